//! Rules for `receiver.name` where nothing shows what the receiver is.

use std::collections::BTreeSet;

use regraft_model::{Kind, Role, SiteClass};
use ruff_python_ast::{
    self as ast, Expr,
    visitor::source_order::{SourceOrderVisitor, walk_expr},
};
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange};

use super::{CensusEntry, CensusSurvey, FamilyShape};
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, Gap},
        program::Program,
        types::call_of,
    },
    syntax::{Binder, Module, last_name},
};

/// What else in the project has a member of the name.
pub(crate) struct Rivals<'a> {
    pub classes: Vec<Class<'a>>,
    /// Members that no class statement shows, such as a named tuple's.
    pub has_unseen: bool,
}

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn open_member(&self, entry: &CensusEntry<'a>, gap: Gap) -> SiteClass {
        if matches!(self.family.shape, FamilyShape::Local | FamilyShape::Parameter) || self.cannot_reach(entry) {
            return SiteClass::Other;
        }
        if self.family.shape == FamilyShape::Global {
            return self.on_unknown_module(entry, gap);
        }
        if is_mangled_private(&self.family.name) {
            let is_inside =
                Class::around(entry.module, entry.range).is_some_and(|it| self.family.classes.contains(&it));
            return if is_inside { SiteClass::Rule("a private name inside its class") } else { SiteClass::Other };
        }
        if gap != Gap::Library && self.is_unique(entry.module) {
            return SiteClass::Presumed("a member name that nothing else defines");
        }
        self.by_other_members(entry).unwrap_or_else(|| untyped(entry))
    }

    /// Whether nothing but the family has a member of the name, among all that `site` can meet.
    pub(super) fn is_unique(&self, site: &Module) -> bool {
        !self.has_rival(site) && !self.rivals().has_unseen && !self.library_defines(site, &self.family.name)
    }

    /// Whether another of the project's classes that `site` can meet has a member of the name.
    pub(super) fn has_rival(&self, site: &Module) -> bool {
        self.rivals().classes.iter().any(|rival| site.is_test() || !rival.module.is_test())
    }

    pub fn rivals(&self) -> &Rivals<'a> {
        self.rivals.get_or_init(|| {
            let definitions =
                self.entries.iter().filter(|it| it.reference.role == Role::Definition && it.module.path.is_some());
            let others =
                definitions.flat_map(|it| &it.reference.reach.variables).filter(|it| !self.family.contains(it));
            let has_tuple = others.clone().any(|it| it.binders().any(Binder::is_tuple_field));
            let mut classes: Vec<Class> = others.filter_map(Class::owning).collect();
            classes.dedup();
            let has_unseen = self
                .entries
                .iter()
                .any(|it| !self.reaches_family(&it.reference.reach) && makes_member(self.program, it));
            Rivals { classes, has_unseen: has_unseen || has_tuple }
        })
    }

    /// A call that no method of the family could take, or a script that has no way to the family's code.
    fn cannot_reach(&self, entry: &CensusEntry<'a>) -> bool {
        let binders = || self.family.variables.iter().flat_map(|it| it.binders()).filter(|it| it.kind != Kind::Import);
        let does_not_fit = |call: &ast::ExprCall| {
            binders().all(|binder| matches!(binder.kind, Kind::Method | Kind::Function))
                && !self
                    .family
                    .variables
                    .iter()
                    .flat_map(Function::bound_to)
                    .any(|it| !self.program.is_plain(it) || it.could_take(call))
        };
        // A test may make a wrong call on purpose.
        let call = entry.attribute().and_then(|it| call_of(entry.module, it.range)).filter(|_| !entry.module.is_test());
        call.is_some_and(does_not_fit) || self.stands_apart(entry.module)
    }

    /// Judges a receiver by what else is asked of it nearby.
    pub(super) fn by_other_members(&self, entry: &CensusEntry<'a>) -> Option<SiteClass> {
        let names = self.other_members(entry);
        names.first().and(self.family.classes.first())?;
        let has = |class: Class<'a>, name: &str| self.program.class_member(class, name).is_some();
        let fits = |class: &Class<'a>| {
            self.program.lineage(*class).into_iter().any(|it| names.iter().all(|name| has(it, name)))
        };
        let is_closed =
            |class: &Class<'a>| self.program.ancestry(*class).unknown.is_empty() && !has(*class, "__getattr__");
        let in_library = |name: &str| self.library_defines(entry.module, name);
        match (self.family.classes.iter().any(fits), self.rivals().classes.iter().any(fits)) {
            (true, false) if !in_library(&self.family.name) || !names.iter().all(|name| in_library(name)) => {
                Some(SiteClass::Presumed("a receiver whose other members match only the family"))
            }
            (false, rival_fits) if self.family.classes.iter().all(is_closed) => {
                let library_fits = || in_library(&self.family.name) && names.iter().all(|name| in_library(name));
                (rival_fits || library_fits()).then_some(SiteClass::Other)
            }
            _ => None,
        }
    }

    /// The other members that are read from the same variable, or from the same attribute of `self` in the class.
    pub(super) fn other_members(&self, entry: &CensusEntry<'a>) -> BTreeSet<&'a str> {
        let Some((receiver, within)) = self.same_receiver(entry) else { return BTreeSet::new() };
        let mut reads = Reads { text: entry.module.text(), receiver, names: BTreeSet::new() };
        entry.module.ancestors(within).iter().take(1).for_each(|node| node.visit_source_order(&mut reads));
        reads.names.retain(|name| *name != self.family.name && !name.starts_with("__"));
        reads.names
    }

    /// The text of the site's receiver, and the range within which that text always means the same thing.
    pub fn same_receiver(&self, entry: &CensusEntry<'a>) -> Option<(&'a str, TextRange)> {
        let (module, receiver) = (entry.module, entry.receiver()?);
        let mut root = receiver;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        let variable = self.program.variable(module, root.as_name_expr()?).filter(|it| it.module == module)?;
        let method =
            Function::taking(&variable).filter(|it| it.receiver().is_some_and(|it| it.name().id == variable.name));
        let within =
            method.and_then(|it| it.class()).map_or(module.outline.scope(variable.scope).range, |it| it.node.range);
        let text = &module.text()[receiver.range()];
        let is_told_apart = ["isinstance(", "hasattr(", "type("]
            .iter()
            .any(|test| module.text()[within].contains(&format!("{test}{text}")));
        (variable.binders().count() == 1 && !is_told_apart).then_some((text, within))
    }
}

pub(super) fn untyped(entry: &CensusEntry) -> SiteClass {
    match entry.receiver().map(|receiver| &entry.module.text()[receiver.range()]) {
        Some(text) if text.len() <= 40 && !text.contains('\n') => {
            SiteClass::undecided("an untyped receiver", format!("type of `{text}` is unknown"))
        }
        Some(_) => SiteClass::undecided("an untyped receiver", "the type of the receiver is unknown"),
        None => SiteClass::undecided("a member named in a string", "the object that it is looked up on is unknown"),
    }
}

/// Whether the site gives a member of the name to something that is not the family's.
fn makes_member<'a>(program: &Program<'a>, entry: &CensusEntry<'a>) -> bool {
    let reach = &entry.reference.reach;
    if let Some(attribute) = entry.attribute() {
        return attribute.ctx.is_store() && reach.is_empty();
    }
    let ancestors = entry.module.ancestors(entry.range);
    let mut assigned = ancestors.iter().filter_map(|node| node.stmt_assign()).flat_map(|it| &it.targets);
    if reach.is_empty() && assigned.any(|target| last_name(target) == Some("__slots__")) {
        return true;
    }
    let call = ancestors.iter().find_map(|node| node.expr_call());
    let facts = call.map_or(&[][..], |call| program.likely_facts(entry.module, &call.func));
    let is_maker = facts.contains(&Fact::MakesMembers) || facts.contains(&Fact::WritesMember) && reach.is_empty();
    matches!(entry.reference.role, Role::String | Role::Keyword) && is_maker && !entry.module.is_test()
}

struct Reads<'a> {
    text: &'a str,
    receiver: &'a str,
    names: BTreeSet<&'a str>,
}

impl<'a> SourceOrderVisitor<'a> for Reads<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Attribute(attribute) = expression
            && attribute.ctx.is_load()
            && self.text[attribute.value.range()] == *self.receiver
        {
            self.names.insert(&attribute.attr);
        }
        walk_expr(self, expression);
    }
}
