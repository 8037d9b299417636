//! What each site of a function or a class does with it.

use regraft_model::{
    Role, Site,
    signature::{Receiver, Usage},
};
use regraft_plan::{RelPath, Result};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt, helpers::any_over_body};
use ruff_text_size::{Ranged, TextRange};

use super::{calls, definitions, indirect};
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, Value},
        program::Program,
        project::is_python,
        types::call_of,
    },
    syntax::{Module, last_name, range_of, span_of},
};

pub(super) fn of(program: &Program, path: &RelPath, sites: &[&Site]) -> Result<Vec<Usage>> {
    let text = program.snapshot.text(path)?;
    let module = if is_python(path) { Some(program.module(path)?) } else { None };
    let is_document = matches!(path.extension(), "" | "md" | "rst" | "txt");
    let mut found = Vec::new();
    for site in sites {
        match (site.role, module) {
            // The examples of a document are one session, in which the name means something else from here on.
            (_, None) if is_document && calls::is_assigned_in_doctest(&text, &site.span) => break,
            (role, _) if role == Role::Prose || module.is_none() && is_document => {
                found.extend(calls::in_doctest(&text, &site.span))
            }
            (Role::Import, _) => {}
            (_, Some(module)) => found.extend(UsageReader { program, module, path }.usages(site)),
            // An entry point or a setting: something outside calls it.
            (_, None) => found.push(Usage::Value(site.span.clone())),
        }
    }
    Ok(found)
}

struct UsageReader<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    path: &'p RelPath,
}

impl<'a> UsageReader<'_, 'a> {
    fn usages(&self, site: &Site) -> Vec<Usage> {
        let token = range_of(&site.span);
        if let Some(function) = Function::at(self.module, token) {
            let is_property =
                function.decorators().any(|name| name.ends_with("property") || ["setter", "deleter"].contains(&name));
            if is_property {
                return Vec::new();
            }
            let definition = Usage::Definition(definitions::signature(self.program, self.path, function));
            let dispatches = indirect::dispatches(self.program, function).into_iter().map(Usage::Value);
            return std::iter::once(definition).chain(dispatches).collect();
        }
        if let Some(class) = Class::at(self.module, token) {
            return self.class(class);
        }
        let around = self.module.ancestors(token);
        let Some(&expression) = around.iter().find(|node| node.is_expression()) else {
            return Vec::from_iter((site.role != Role::Definition).then(|| Usage::Value(site.span.clone())));
        };
        let is_wrapper = |node: &AnyNodeRef| node.is_expr_tuple() || node.is_arguments() || node.is_keyword();
        let user = around.iter().find(|node| !expression.range().contains_range(node.range()) && !is_wrapper(node));
        let is_fetch = |call: &ast::ExprCall| {
            let facts = self.program.likely_facts(self.module, &call.func);
            facts.contains(&Fact::MakesGetter)
                || facts.contains(&Fact::ReadsMember) && !facts.contains(&Fact::OnlyLooks)
        };
        match (expression, user.copied()) {
            (_, Some(AnyNodeRef::ExprCall(call))) if site.role == Role::String && is_fetch(call) => {
                vec![Usage::Value(site.span.clone())]
            }
            _ if site.role == Role::String || self.module.is_in_annotation(token) => Vec::new(),
            (_, Some(AnyNodeRef::ExprCall(call))) if call.func.range() == expression.range() => {
                vec![self.call(token, call)]
            }
            (_, Some(AnyNodeRef::ExprSubscript(generic))) if generic.value.range() == expression.range() => {
                match call_of(self.module, generic.range) {
                    Some(call) => vec![self.call(token, call)],
                    None => self.as_base(generic.range, &around),
                }
            }
            (_, Some(AnyNodeRef::StmtClassDef(_))) => self.as_base(expression.range(), &around),
            (_, Some(AnyNodeRef::ExprAttribute(member))) if &member.attr == "__init__" => {
                Vec::from_iter(call_of(self.module, member.range).map(|call| self.call(token, call)))
            }
            (_, Some(AnyNodeRef::ExprCall(call))) if self.program.only_looks(self.module, call, token) => Vec::new(),
            // As in `task.delay(1)`. A class's own methods are another matter.
            (AnyNodeRef::ExprName(name), Some(AnyNodeRef::ExprAttribute(member)))
                if call_of(self.module, member.range).is_some_and(|call| !call.arguments.is_empty())
                    && name.id.trim_start_matches('_').starts_with(char::is_lowercase) =>
            {
                vec![Usage::Value(site.span.clone())]
            }
            (
                _,
                Some(
                    AnyNodeRef::ExprAttribute(_)
                    | AnyNodeRef::ExprCompare(_)
                    | AnyNodeRef::ExceptHandlerExceptHandler(_)
                    | AnyNodeRef::PatternMatchClass(_)
                    | AnyNodeRef::StmtIf(_),
                ),
            ) => Vec::new(),
            _ => vec![Usage::Value(site.span.clone())],
        }
    }

    fn call(&self, token: TextRange, call: &'a ast::ExprCall) -> Usage {
        let is_class = |owner: &'a Expr| {
            self.program.values(self.module, owner).items.iter().any(|value| matches!(value, Value::Class(_)))
        };
        let through_type = call.func.as_attribute_expr().is_some_and(|member| is_class(&member.value));
        // `module.Class(...)` and `Outer.Inner(...)` pass no instance.
        let receiver = if through_type && !is_class(&call.func) { Receiver::ThroughType } else { Receiver::Implied };

        Usage::Call(calls::call(span_of(self.path, token), call, self.module.parsed.tokens(), 0, receiver))
    }

    /// The class's own constructor, and the calls by which it makes more of itself.
    fn class(&self, class: Class<'a>) -> Vec<Usage> {
        let signatures = constructors(class)
            .map(|function| Usage::Definition(definitions::signature(self.program, self.path, function)));
        let own_calls = self.calls_in(class, &class.node.body, |callee| indirect::is_own_class(self.module, callee));
        // Called on a subclass that has a list of its own, they run that constructor, which stays as it is.
        let has_own_list = |heir: &Class<'a>| {
            constructors(*heir).any(|it| it.node.parameters.vararg.is_none() && it.node.parameters.len() > 1)
        };
        let are_shared = !own_calls.is_empty() && self.program.subclasses(class).iter().any(has_own_list);
        let own_calls = own_calls.into_iter().map(|it| if are_shared { Usage::Value(it.site().clone()) } else { it });
        let others = indirect::constructions(self.program, class).into_iter().map(Usage::Value);
        signatures.chain(own_calls).chain(others).collect()
    }

    /// A subclass inherits the constructor, or calls it from its own.
    fn as_base(&self, base: TextRange, around: &[AnyNodeRef<'a>]) -> Vec<Usage> {
        let statement = around
            .iter()
            .find_map(|node| node.stmt_class_def())
            .filter(|class| class.bases().iter().any(|it| it.range() == base));
        let Some(class) = statement.and_then(|statement| Class::at(self.module, statement.name.range)) else {
            return Vec::new();
        };
        let own: Vec<Function> = constructors(class).collect();
        if own.is_empty() {
            let binder = self.module.outline.binder_at(class.node.name.range);
            return Vec::from_iter(binder.map(|binder| Usage::Heir(self.module.outline.definition(self.path, binder))));
        }
        let is_super = |callee: &Expr| {
            let member = callee.as_attribute_expr().filter(|member| &member.attr == "__init__");
            member.and_then(|member| last_name(&member.value.as_call_expr()?.func)) == Some("super")
        };
        // With an earlier base that has a constructor, `super()` reaches that one.
        let next =
            self.program.ancestry(class).classes.iter().skip(1).copied().find(|it| it.own_member("__init__").is_some());
        let named = class.node.bases().iter().filter(|it| it.range() == base).flat_map(|it| {
            self.program.values(self.module, it.as_subscript_expr().map_or(it, |generic| &generic.value)).items
        });
        let reaches_next = |value| match (value, next) {
            (Value::Class(named), Some(next)) => self.program.ancestry(named).classes.contains(&next),
            _ => false,
        };
        if !named.into_iter().any(reaches_next) {
            return Vec::new();
        }
        own.iter().flat_map(|function| self.calls_in(class, &function.node.body, is_super)).collect()
    }

    fn calls_in(&self, class: Class<'a>, body: &'a [Stmt], is_callee: impl Fn(&Expr) -> bool) -> Vec<Usage> {
        let mut callees = Vec::new();
        any_over_body(body, |expression: &Expr| {
            callees
                .extend(expression.as_call_expr().filter(|call| is_callee(&call.func)).map(|call| call.func.range()));
            false
        });
        callees.retain(|callee| Class::around(self.module, *callee) == Some(class));
        callees.into_iter().filter_map(|callee| Some(self.call(callee, call_of(self.module, callee)?))).collect()
    }
}

fn constructors<'a>(class: Class<'a>) -> impl Iterator<Item = Function<'a>> {
    class.own_member("__init__").into_iter().flat_map(|member| Function::bound_to(&member))
}
