//! A `def` as a signature.

use std::ops::Range;

use regraft_model::signature::{NewParameter, Parameter, Signature, SignatureForm, Slot};
use regraft_plan::RelPath;
use ruff_python_ast::{
    self as ast, AnyNodeRef, Expr,
    token::{TokenKind, parenthesized_range},
    visitor::{Visitor, walk_expr},
};
use ruff_python_parser::parse_module;
use ruff_text_size::{Ranged, TextRange};

use crate::{
    knowledge::Fact,
    semantic::{entities::Function, program::Program},
    syntax::{ScopeId, span_of},
};

pub(super) fn signature<'a>(program: &Program<'a>, path: &RelPath, function: Function<'a>) -> Signature {
    let node = function.node;
    // Defaults and annotations are left out: they are evaluated outside the function.
    let found = node.parameters.iter().map(|parameter| parameter.name().range.into()).collect();
    let mut names = ParameterNames { program, function, found };
    names.visit_body(&node.body);
    let within = |range: &TextRange| node.range.contains_range(*range) && *range != node.name.range;
    let binders = function.module.outline.binders.iter().filter(|binder| binder.scope == function.scope);
    names.found.extend(binders.map(|binder| binder.range).filter(within).map(Range::from));
    let reflects =
        names.found.iter().find(|name| function.module.text()[name.start..].starts_with("locals()")).cloned();
    let reflects = reflects.or_else(|| prints_arguments(program, function).then(|| node.parameters.range.into()));
    let mut decorators = node.decorator_list.iter();
    let docstring = node.body.first().and_then(|first| first.as_expr_stmt()?.value.as_string_literal_expr());
    Signature {
        name: span_of(path, node.name.range),
        extent: node.range.into(),
        inside: usize::from(node.parameters.start()) + 1..usize::from(node.parameters.end()) - 1,
        parameters: parameters(function),
        form: SignatureForm::WithBody,
        names: names.found,
        reflects,
        wrapper: decorators
            .find(|it| !program.passes_arguments_on(function.module, &it.expression))
            .map(|it| it.range.into()),
        cache: program.decorators_with(function, Fact::Caches).first().map(|it| it.range().into()),
        docs: docstring.map(|string| string.range.into()),
    }
}

/// An exception keeps the arguments by position that it was made with, and prints them, unless it passes on others.
fn prints_arguments<'a>(program: &Program<'a>, function: Function<'a>) -> bool {
    let Some(class) = function.class().filter(|_| function.name() == "__init__") else { return false };
    let code = &function.module.text()[function.node.range];
    program.derives_from(class, "BaseException")
        && !code.contains(".__init__(")
        && !code.contains(".args =")
        && program.class_member(class, "__str__").is_none_or(|it| !it.module.is_own())
}

fn parameters(function: Function) -> Vec<Parameter> {
    let all = &function.node.parameters;
    let is_of_class = function.decorators().any(|name| name == "classmethod") || function.name() == "__new__";
    let receiver = function.receiver().map(Ranged::range);
    let written = |value: &Expr, parent: AnyNodeRef| -> Range<usize> {
        parenthesized_range(value.into(), parent, function.module.parsed.tokens()).unwrap_or(value.range()).into()
    };
    let describe = |parameter: &ast::Parameter, range: TextRange, slot: Slot, optional: bool| {
        let slot = match receiver {
            Some(receiver) if receiver == range && is_of_class => Slot::Implied,
            Some(receiver) if receiver == range => Slot::Instance,
            _ => slot,
        };
        let binds = vec![parameter.name.range.into()];
        let annotation = parameter.annotation().map(|it| written(it, parameter.into()));
        Parameter { binds, optional, annotation, ..Parameter::new(parameter.name.as_str(), range.into(), slot) }
    };
    let groups = [
        (&all.posonlyargs[..], Slot::PositionalOnly),
        (&all.args[..], Slot::Positional),
        (&all.kwonlyargs[..], Slot::KeywordOnly),
    ];
    let plain = groups.into_iter().flat_map(|(group, slot)| {
        group.iter().map(move |it| Parameter {
            default: it.default().map(|default| written(default, it.into())),
            ..describe(&it.parameter, it.range, slot, it.default.is_some())
        })
    });
    let rests = [(&all.vararg, Slot::Rest), (&all.kwarg, Slot::KeywordRest)].into_iter();
    let mut found: Vec<Parameter> = plain
        .chain(rests.filter_map(|(rest, slot)| rest.as_ref().map(|it| describe(it, it.range, slot, true))))
        .collect();
    for token in function.module.parsed.tokens().in_range(all.range) {
        let slot = match token.kind() {
            TokenKind::Slash => Slot::EndOfPositional,
            TokenKind::Star => Slot::StartOfKeywords,
            _ => continue,
        };
        if !found.iter().any(|parameter| parameter.range.contains(&token.start().into())) {
            found.push(Parameter::new("", token.range().into(), slot));
        }
    }
    found.sort_by_key(|parameter| parameter.range.start);
    found
}

/// `*, name` asks for a keyword-only one.
pub(super) fn new_parameter(text: &str) -> Option<NewParameter> {
    let after_star = text.strip_prefix('*').and_then(|rest| rest.trim_start().strip_prefix(','));
    let text = after_star.map_or(text, str::trim_start);
    let module = parse_module(&format!("def f({text}): ...")).ok()?.into_syntax();
    let [ast::Stmt::FunctionDef(function)] = &module.body[..] else { return None };
    let [parameter] = &function.parameters.args[..] else { return None };
    (usize::from(parameter.range.len()) == text.len()).then(|| NewParameter {
        name: parameter.name().to_string(),
        text: text.into(),
        optional: parameter.default.is_some(),
        is_keyword_only: after_star.is_some(),
    })
}

struct ParameterNames<'p, 'a> {
    program: &'p Program<'a>,
    function: Function<'a>,
    found: Vec<Range<usize>>,
}

impl<'a> Visitor<'a> for ParameterNames<'_, 'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        // What an inner function or a comprehension binds for itself cannot meet a parameter.
        let Function { module, scope, node, .. } = self.function;
        let is_inner = |name: &ast::ExprName| {
            let variable =
                self.program.variable(module, name).filter(|it| it.scope != scope && it.scope != ScopeId::MODULE);
            variable.is_some_and(|it| {
                it.binders()
                    .all(|binder| node.parameters.end() < binder.range.start() && binder.range.end() <= node.end())
            })
        };
        self.found.extend(expression.as_name_expr().filter(|name| !is_inner(name)).map(|name| Range::from(name.range)));
        walk_expr(self, expression);
    }
}
