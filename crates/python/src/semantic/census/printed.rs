//! A class's name in what the program prints, where a doctest or a test's string expects it.

use regraft_model::{Role, Site, SiteClass};
use ruff_python_ast::AnyNodeRef;
use ruff_text_size::Ranged;

use super::{CensusEntry, CensusSurvey, FamilyShape};
use crate::semantic::entities::{Class, Function};

/// The ways in which a method reads the name of its object's class.
const OWN_NAME: [&str; 4] =
    ["type(self).__name__", "type(self).__qualname__", "self.__class__.__name__", "self.__class__.__qualname__"];

impl<'a> CensusSurvey<'_, 'a> {
    /// Whether a doctest's output, with this text around the name, is an exception's line or a `repr`.
    pub(super) fn prints_class_name(&self, before: &str, after: &str) -> bool {
        let Some(class) = self.own_class() else { return false };
        let ends_line = after.lines().next().is_none_or(|rest| rest.trim().is_empty());
        let is_exception = before.trim().is_empty()
            && (after.starts_with(':') || ends_line)
            && self.program.derives_from(class, "BaseException");
        !before.ends_with('.')
            && (is_exception || after.starts_with('(') && !self.has_literal_name())
            && self.is_only_definition()
    }

    /// Leaves undecided the strings of tests that may expect the class's name in the program's output.
    pub(super) fn doubt_expected_names(&self, sites: &mut [Site]) {
        let Some(class) = self.own_class() else { return };
        let is_expected = |it: &&CensusEntry<'a>| {
            it.reference.role == Role::String
                && sites[it.index].class == SiteClass::Mention
                && it.module.path.is_some()
                && it.module.is_test()
                && !is_message_of_test(it)
        };
        let expected: Vec<&CensusEntry> = self.entries.iter().filter(is_expected).collect();
        if expected.is_empty() || self.has_literal_name() {
            return;
        }
        let (is_data, is_in_repr) = (self.reads_own_name(class, false), self.has_repr_with_name(class));
        for entry in expected {
            let text = entry.module.text();
            let looks_like_repr =
                text[..entry.range.start().into()].ends_with('<') || text[entry.range.end().into()..].starts_with('(');
            if is_data || is_in_repr && looks_like_repr {
                sites[entry.index].class = SiteClass::expected_text();
            }
        }
    }

    /// The class that the family is, if it is one at the top of its module.
    fn own_class(&self) -> Option<Class<'a>> {
        let variables = self.family.variables.iter().filter(|_| self.family.shape == FamilyShape::Global);
        variables.flat_map(|it| it.binders().filter_map(|binder| Class::at(it.module, binder.range))).next()
    }

    /// Whether a string of the program spells the name, so that output may come from that and not from the class.
    fn has_literal_name(&self) -> bool {
        self.entries.iter().any(|it| {
            it.reference.role == Role::String
                && it.module.path.is_some()
                && !it.module.is_test()
                && !self.reaches_family(&it.reference.reach)
        })
    }

    /// Only the `repr` of a plain class is known to leave the bare name out. It has the dotted path.
    fn has_repr_with_name(&self, class: Class<'a>) -> bool {
        let ancestry = self.program.ancestry(class);
        let is_made = |it: &Class| !it.node.decorator_list.is_empty() || !it.module.is_own() && it.name() != "object";
        ancestry.classes.iter().any(is_made) || self.reads_own_name(class, true)
    }

    /// Whether a method of the class, or of one of the project's bases, reads the name: its `__repr__`, or another.
    fn reads_own_name(&self, class: Class<'a>, in_repr: bool) -> bool {
        let ancestry = self.program.ancestry(class);
        let members = ancestry.classes.iter().filter(|it| it.module.is_own()).flat_map(|class| {
            class.member_names().filter(|name| (*name == "__repr__") == in_repr).filter_map(|it| class.own_member(it))
        });
        let mut methods = members.flat_map(|member| Function::bound_to(&member));
        methods.any(|it| OWN_NAME.iter().any(|way| it.module.text()[it.node.range].contains(way)))
    }
}

/// Whether the string is what the test itself says when it fails.
fn is_message_of_test(entry: &CensusEntry) -> bool {
    entry.module.ancestors(entry.range).iter().any(|node| match node {
        AnyNodeRef::StmtAssert(it) => !it.test.range().contains_range(entry.range),
        _ => node.is_stmt_raise(),
    })
}
