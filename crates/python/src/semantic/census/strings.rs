//! Rules for strings whose meaning depends on what the family is.

use regraft_model::{Kind, Role, SiteClass, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, helpers::map_callable};
use ruff_text_size::{Ranged, TextRange};

use super::{CensusEntry, CensusSurvey, FamilyShape};
use crate::{
    knowledge::{Fact, SIGNATURE_READERS},
    semantic::entities::{Class, Function, Value},
    syntax::{ScopeId, last_name, string_value, word_offsets},
};

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn plain_string(&self, entry: &CensusEntry<'a>) -> SiteClass {
        let ancestors = entry.module.ancestors(entry.range);
        let verdict = match self.family.shape {
            FamilyShape::Global => self.names_global(entry, &ancestors),
            FamilyShape::Member => self.among_members(entry, &ancestors),
            FamilyShape::Parameter => self.in_own_decorator(entry, &ancestors),
            FamilyShape::Local => None,
        };
        let is_exact = literal(&ancestors).is_some_and(|it| it.value.to_str() == self.family.name);
        let as_data = || is_exact.then(|| self.own_name(entry, &ancestors).or_else(|| self.name_as_data())).flatten();
        let verdict = verdict.or_else(|| self.in_template_text(entry, &ancestors));
        verdict.or_else(|| self.format_field(entry, &ancestors)).or_else(as_data).unwrap_or(SiteClass::Mention)
    }

    /// A member or a keyword in a tag of a template that is written as a string.
    fn in_template_text(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<SiteClass> {
        let (before, after) = around(entry);
        let before = &before[literal(ancestors)?.start().to_usize()..];
        let opening = before.rfind("{%").max(before.rfind("{{"));
        let tag = &before[opening.filter(|_| opening > before.rfind("%}").max(before.rfind("}}")))?..];
        let unknown = || SiteClass::undecided("in a template", "what the template is given is unknown");
        match self.family.shape {
            FamilyShape::Member if before.ends_with('.') => self.in_untyped_template(entry.module.path.as_ref()?),
            FamilyShape::Member => (before.ends_with(['"', '\'']) && after.starts_with(['"', '\''])).then(unknown),
            FamilyShape::Parameter if after.starts_with('=') => {
                self.family.takers().any(|it| word_offsets(tag, it.name()).next().is_some()).then(unknown)
            }
            _ => None,
        }
    }

    /// Whether the site is in the code of one of the project's decorators that the family's function has.
    fn is_in_its_decorator(&self, entry: &CensusEntry<'a>) -> bool {
        let holds = |value: &Value<'a>| match value {
            Value::Function(it) => it.module == entry.module && it.node.range.contains_range(entry.range),
            Value::Class(it) => it.module == entry.module && it.node.range.contains_range(entry.range),
            _ => false,
        };
        self.family.takers().any(|function| {
            let callees = function.node.decorator_list.iter().map(|it| map_callable(&it.expression));
            callees.filter_map(|it| self.program.named_values(function.module, it)).any(|it| it.items.iter().any(holds))
        })
    }

    /// A string that is the name and no more, where the program reads what the definition or its object calls itself.
    fn own_name(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<SiteClass> {
        let (program, module) = (self.program, entry.module);
        let statement = &module.text()[ancestors.iter().find(|node| node.is_statement())?.range()];
        let is_own =
            |class: Class<'a>| self.family.has_ancestor(program, class) || self.family.classes.contains(&class);
        let is_listed = |it: &CensusEntry<'a>| {
            let is_item = |node: &AnyNodeRef| node.is_expr_list() || node.is_expr_tuple() || node.is_expr_set();
            // A tuple for `except` or `isinstance` is no list of things to pick from.
            let is_test_of_type = |node: &AnyNodeRef| node.is_except_handler_except_handler() || node.is_arguments();
            let is_kept = |around: &[AnyNodeRef]| matches!(around, [_, list, user, ..] if is_item(list) && !is_test_of_type(user));
            it.module.text().contains(".__name__")
                && it.reference.role == Role::Use
                && self.reaches_family(&it.reference.reach)
                && is_kept(&it.module.ancestors(it.range))
        };
        let reads_parameters = || {
            let scope = Function::around(module, entry.range).map_or(module.range(), |it| it.node.range);
            SIGNATURE_READERS.iter().any(|it| module.occurrences(it, scope).next().is_some())
                || [".arguments", ".parameters"].iter().any(|it| statement.contains(it))
        };
        let reason = match self.family.shape {
            FamilyShape::Global if self.entries.iter().any(is_listed) => {
                "a list that holds it may be keyed by `__name__`"
            }
            FamilyShape::Member if statement.contains("._fields") || statement.contains(".__members__") => {
                "it may be looked for among the names of the class's members"
            }
            FamilyShape::Member
                if statement.contains(".name ")
                    && self.family.classes.iter().any(|class| program.derives_from(*class, "Enum")) =>
            {
                "it may be compared with the member's `name`"
            }
            FamilyShape::Member
                if Function::around(module, entry.range).is_some_and(|it| {
                    lists("__getstate__ __setstate__", it.name()) && it.class().is_some_and(is_own)
                }) =>
            {
                "it may be a key of the object's state"
            }
            FamilyShape::Member => self.way_to_lookup(entry, ancestors)?,
            FamilyShape::Parameter if self.is_in_its_decorator(entry) => {
                "a decorator of the function may look for it among the keywords of a call"
            }
            FamilyShape::Parameter if reads_parameters() && self.is_inspected() => {
                "it may be looked for among the names of the function's parameters"
            }
            _ => return None,
        };
        let is_asserted = module.is_test() && statement.contains("assert");
        Some(if is_asserted {
            SiteClass::expected_text()
        } else {
            SiteClass::undecided("a name that arrives as data", reason)
        })
    }

    fn names_global(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<SiteClass> {
        let value = literal(ancestors)?.value.to_str();
        let definitions =
            self.entries.iter().flat_map(|it| it.module.outline.binder_at(it.range).map(|binder| (it, binder)));
        let mut globals =
            definitions.filter(|(_, binder)| binder.scope == ScopeId::MODULE && binder.kind != Kind::Import);
        let is_only = globals.all(|(definition, _)| self.reaches_family(&definition.reference.reach));
        let is_class = self.family.variables.iter().flat_map(|it| it.binders()).any(|it| it.kind == Kind::Class);
        let call = ancestors.iter().find_map(|node| node.expr_call());
        let rule = if is_class
            && call.is_some_and(|it| self.program.may_be(entry.module, &it.func, Fact::NamesClass))
            && value.rsplit('.').next()? == self.family.name
        {
            "a class that a library looks up by name"
        } else if is_class
            && value == self.family.name
            && entry.module.is_in_annotation(entry.range)
            && !ancestors.iter().any(is_literal_type)
        {
            "a type in quotes that is not imported"
        } else if value == self.family.name && entry.module.outline.binds(ScopeId::MODULE, "__getattr__") {
            "a name that a module's `__getattr__` loads"
        } else {
            return None;
        };
        Some(match is_only {
            true => SiteClass::Presumed(rule),
            false => SiteClass::undecided("a name in a string", "several modules define it"),
        })
    }

    /// A list of the class's own member names, in the class, is there to be given to `getattr`.
    fn among_members(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<SiteClass> {
        let items = match ancestors.get(2)? {
            AnyNodeRef::ExprTuple(ast::ExprTuple { elts, .. })
            | AnyNodeRef::ExprList(ast::ExprList { elts, .. })
            | AnyNodeRef::ExprSet(ast::ExprSet { elts, .. }) => elts,
            _ => return None,
        };
        let class = Class::around(entry.module, entry.range)?;
        let member = |item: &Expr| self.program.class_member(class, string_value(item)?);
        let members: Vec<_> = items.iter().map(member).collect::<Option<_>>()?;
        let reflects = self.program.ancestry(class).classes.iter().any(|it| {
            it.module.is_own() && self.program.lookups_in(it.module).iter().any(|(_, site)| site.key.is_some())
        });
        (reflects && members.len() > 1 && members.iter().any(|it| self.family.contains(it)))
            .then_some(SiteClass::Presumed("one of a list of the class's members"))
    }

    /// `@app.route("/<name>")` and its kin pass a parameter by the name in the string.
    fn in_own_decorator(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<SiteClass> {
        let decorated = ancestors.windows(2).find(|pair| pair[0].is_decorator())?[1].range();
        let function = self.family.takers().find(|it| it.module == entry.module && it.node.range == decorated)?;
        let (before, after) = around(entry);
        let is_name = literal(ancestors)?.value.to_str() == self.family.name
            || (before.ends_with(['<', '{', ':']) && after.starts_with(['>', '}', ':']));
        (is_name && !self.program.is_request(&function.local(&self.family.name))).then(|| {
            SiteClass::undecided(
                "a string in the function's decorator",
                "the decorator may pass the parameter by this name",
            )
        })
    }

    /// `"{name}".format(**locals())` and `"%(name)s" % self.__dict__`.
    fn format_field(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<SiteClass> {
        let (module, before) = (entry.module, around(entry).0);
        if !before.ends_with(['{', '$']) && !before.ends_with("%(") {
            return None;
        }
        let statement = &module.text()[ancestors.iter().find(|node| node.is_statement())?.range()];
        let variable = if ["locals()", "vars()", "globals()"].iter().any(|it| statement.contains(it)) {
            self.program.lookup(module, literal(ancestors)?.into(), &self.family.name)
        } else if ["self.__dict__", "vars(self)"].iter().any(|it| statement.contains(it)) {
            self.program.class_member(Class::around(module, entry.range)?, &self.family.name)
        } else {
            let takes_fields = ["vars(", ".__dict__", "asdict("].iter().any(|it| statement.contains(it));
            return (takes_fields && self.family.shape == FamilyShape::Member).then(|| {
                SiteClass::undecided("a field of a format string", "it is filled from the attributes of an object")
            });
        };
        self.family.contains(&variable?).then_some(SiteClass::Rule("a field of a format string"))
    }
}

pub(super) fn literal<'a>(ancestors: &[AnyNodeRef<'a>]) -> Option<&'a ast::ExprStringLiteral> {
    ancestors.get(1)?.expr_string_literal()
}

fn is_literal_type(node: &AnyNodeRef) -> bool {
    node.is_expr_call()
        || node.expr_subscript().is_some_and(|it| matches!(last_name(&it.value), Some("Literal" | "Annotated")))
}

/// The file's text before the site, and after it.
fn around<'a>(entry: &CensusEntry<'a>) -> (&'a str, &'a str) {
    let text = entry.module.text();
    (&text[TextRange::up_to(entry.range.start())], &text[entry.range.end().to_usize()..])
}
