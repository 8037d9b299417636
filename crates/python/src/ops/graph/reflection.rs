//! Calls that reach definitions without spelling them: lookups, and imports at run time.

use regraft_model::{
    Lookup,
    graph::{GraphReach, Relation},
};
use ruff_python_ast::{self as ast, Expr, visitor::Visitor};
use ruff_text_size::Ranged;

use super::uses::PythonUseReader;
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Target, Value, Variable},
        lookups::{PythonLookupSite, Searched, fixed_ends},
    },
    syntax::{ScopeId, last_name, string_value, word_offsets},
};

impl<'a> PythonUseReader<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a ast::ExprCall) {
        let callee = self.value(&call.func, Relation::Call);
        let (facts, arguments) = (self.program.likely_facts(self.module, &call.func), &call.arguments.args[..]);
        let names_member = facts.contains(&Fact::ReadsMember) || facts.contains(&Fact::WritesMember);
        let takes_one_name = names_member && arguments.get(1).is_some_and(Expr::is_string_literal_expr);
        for (index, argument) in arguments.iter().chain(call.arguments.keywords.iter().map(|it| &it.value)).enumerate()
        {
            match () {
                // A logger's name is spelled like a module's.
                () if argument.is_string_literal_expr() && last_name(&call.func) == Some("getLogger") => {}
                () if index == 0 && takes_one_name => _ = self.chain(argument, Relation::Reference),
                () if names_member
                    || facts.contains(&Fact::OnlyLooks)
                    || index == 0 && facts.contains(&Fact::OnlyLooksAtFirst) =>
                {
                    self.visit_expr(argument)
                }
                () => self.handed_over(&callee, call, argument),
            }
        }
        let reaches = match (arguments, call.func.as_attribute_expr()) {
            ([path, ..], _) if facts.contains(&Fact::ImportsByName) => self.loaded(path),
            _ if facts.contains(&Fact::ImportsFiles) => vec![GraphReach::Unimported],
            (_, Some(method)) if method.attr.id == "format" => self.built_name(&method.value),
            _ => Vec::new(),
        };
        self.add(call.range(), reaches, Relation::Reference);
    }

    /// Records what `expression` may reach, if it looks a name up by text.
    pub(super) fn lookup(&mut self, expression: &'a Expr) {
        let Some(site) = self.program.lookup_at(self.module, expression) else { return };
        let reaches = match (site.namespace, &site.names[..]) {
            (Searched::Globals | Searched::Scope, [Lookup::Any]) => self.all_globals(),
            (Searched::Globals | Searched::Scope, _) => self.globals_fitting(&site),
            (Searched::Members(receiver), [Lookup::Any]) => {
                self.members_looked_up(expression, receiver, site.key.is_some())
            }
            (Searched::Members(_) | Searched::AnyObject, names) => {
                let is_spelled = site.key.is_some_and(Expr::is_string_literal_expr);
                let reach = |lookup: &Lookup| match lookup.clone() {
                    Lookup::Exact(name) => (!is_spelled).then_some(GraphReach::Name(name)),
                    Lookup::Around { prefix, suffix } => Some(GraphReach::Pattern { prefix, suffix }),
                    Lookup::Any => None,
                };
                names.iter().filter_map(reach).collect()
            }
            (Searched::Locals | Searched::Fields(_), _) => Vec::new(),
        };
        self.add(expression.range(), reaches, Relation::Reference);
    }

    fn all_globals(&self) -> Vec<GraphReach> {
        let own = self.unit.items.iter().filter(|item| item.owner.is_none());
        own.map(|item| GraphReach::Definition(item.definition.span.clone()))
            .chain([GraphReach::Exports(self.unit.path.clone())])
            .collect()
    }

    fn globals_fitting(&mut self, site: &PythonLookupSite) -> Vec<GraphReach> {
        let module = self.module;
        let mut reaches: Vec<GraphReach> =
            module.outline.star_imports.iter().flat_map(|star| self.source_of(star)).collect();
        for binder in module.outline.binders.iter().filter(|it| it.scope == ScopeId::MODULE && site.can_reach(&it.name))
        {
            reaches.extend(self.meaning(Target::Variable(Variable::of(module, binder))).definitions());
        }
        reaches
    }

    /// What `getattr(receiver, name)` might reach where the name is data, and `dir(receiver)`, which has no key.
    fn members_looked_up(&self, call: &Expr, receiver: &'a Expr, has_key: bool) -> Vec<GraphReach> {
        // A proxy passes on the names that its users spell, and a test spells its own.
        if self.module.is_test() || self.function.is_some_and(|it| it.name.starts_with("__getattr")) {
            return Vec::new();
        }
        let reach = |value: &Value| match value {
            Value::Class(class) | Value::Instance(class) | Value::Super(class) => {
                class.module.span(class.node.name.range).map(GraphReach::Members)
            }
            Value::Unknown if has_key && self.is_called(call) => Some(GraphReach::AnyMember),
            _ => None,
        };
        self.program.values(self.module, receiver).items.iter().filter_map(reach).collect()
    }

    /// What `owner.__dict__` holds if `owner` is a class. That of an instance has no methods.
    pub(super) fn members_of_class(&self, owner: &'a Expr) -> Vec<GraphReach> {
        if self.module.is_test() || last_name(owner) == Some("self") {
            return Vec::new();
        }
        let values = self.program.values(self.module, owner);
        values.classes().filter_map(|class| class.module.span(class.node.name.range)).map(GraphReach::Members).collect()
    }

    /// Whether the value of `lookup` is called, at once or through the variable that takes it.
    fn is_called(&self, lookup: &Expr) -> bool {
        let text = self.module.text();
        let rest = &text[lookup.end().into()..self.function.map_or(text.len(), |it| it.end().into())];
        let taker = self.module.ancestors(lookup.range()).into_iter().find_map(|node| match node {
            ast::AnyNodeRef::StmtAssign(assign) => last_name(assign.targets.first()?),
            ast::AnyNodeRef::StmtAnnAssign(assign) => last_name(&assign.target),
            ast::AnyNodeRef::ExprNamed(named) => last_name(&named.target),
            _ => None,
        });
        rest.starts_with('(')
            || taker.is_some_and(|name| word_offsets(rest, name).any(|at| rest[at + name.len()..].starts_with('(')))
    }

    fn loaded(&self, path: &Expr) -> Vec<GraphReach> {
        let (start, end) = match string_value(path) {
            Some(whole) => (whole, ""),
            None => fixed_ends(path).unwrap_or_default(),
        };
        let (is_relative, is_whole) = (start.starts_with('.'), path.is_string_literal_expr());
        let fits = |name: &str| match () {
            () if is_whole => name == start || is_relative && name.ends_with(start.trim_start_matches('.')),
            () if is_relative => name.contains(start.trim_start_matches('.')) && name.ends_with(end),
            () => name.starts_with(start) && name.ends_with(end),
        };
        if !is_whole && start.trim_matches('.').is_empty() && end.is_empty() {
            return vec![GraphReach::Unimported];
        }
        let mut paths: Vec<_> =
            self.context.modules.iter().filter(|(name, _)| fits(name)).flat_map(|(_, paths)| paths).collect();
        paths.sort();
        paths.into_iter().cloned().map(GraphReach::Exports).collect()
    }
}
