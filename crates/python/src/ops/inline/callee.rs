//! A `def`, as the inliner needs to know it.

use heck::ToSnakeCase;
use regraft_model::{
    inline::{Callee, Formal, LocalName, Manner, ParameterUse, Renamable},
    lists,
    placing::OuterName,
    signature::Slot,
    transform::{Obstacle, Outcome},
};
use regraft_plan::{RelPath, Span};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, ExprName, Stmt, token::TokenKind};
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange};
use ty_python_core::scope::ScopeKind;

use super::steps::{PythonStepReader, returns_in};
use crate::{
    semantic::{entities::Function, program::Program},
    syntax::{BinderForm, Module, Nodes, Part, ScopeId, last_name, range_of, span_of},
};

/// Decorators that leave a call of the function as it is.
const TRANSPARENT: &str = "classmethod staticmethod typing.final typing.no_type_check";

/// Functions whose result depends on which function calls them.
const READ_THE_FRAME: &str = "breakpoint eval exec inspect.currentframe inspect.stack locals sys._getframe \
                              traceback.extract_stack traceback.format_stack";

pub(super) fn read<'a>(program: &Program<'a>, module: &'a Module, name: &Span) -> Outcome<Callee> {
    let function = Function::at(module, range_of(name)).ok_or_else(|| Obstacle::new("no `def` defines it"))?;
    let (steps, node) = (PythonStepReader::new(program, function), function.node);
    let whole = module
        .parts_within(node.range)
        .into_iter()
        .find_map(|it| if let Part::Statement(it) = it { Some(it) } else { None });
    let nodes = Nodes::of(whole.map(std::slice::from_ref).unwrap_or_default());
    let reader = PythonCalleeReader { program, function, path: &name.path, statements: steps.statements(), nodes };
    let is_string = |kind| matches!(kind, TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle);
    let docstring = node.body.first().filter(|_| steps.statements().len() < node.body.len()).map(Ranged::range);
    let strings = module
        .parsed
        .tokens()
        .in_range(node.range)
        .iter()
        .filter(|it| is_string(it.kind()) && Some(it.range()) != docstring);
    let keyword = |it: &ast::StmtReturn| it.start().into()..usize::from(it.start()) + "return".len();
    Ok(Callee {
        name: name.clone(),
        extent: span_of(&name.path, node.range),
        manner: match (node.is_async, function.results().is_generator) {
            (_, true) => Manner::Delegated,
            (true, false) => Manner::Awaited,
            (false, false) => Manner::Called,
        },
        parameters: reader.parameters(),
        result_type: None,
        body: steps.body(steps.statements()),
        locals: reader.locals(),
        outer_names: reader
            .names()
            .filter(|it| reader.is_outer(it))
            .map(|it| outer_name(program, module, &name.path, it))
            .collect(),
        verbatim: strings.filter(|it| module.text()[it.range()].contains('\n')).map(|it| it.range().into()).collect(),
        returns: node.body.iter().flat_map(returns_in).map(keyword).collect(),
        class_bound: reader.class_bound().map(|range| span_of(&name.path, range)),
        obstacle: reader.obstacle(),
        is_stand_in: false,
    })
}

/// `name` with the attributes that lead from a module to one of its members, as in `os.path.join`.
pub(super) fn outer_name<'a>(
    program: &Program<'a>,
    module: &'a Module,
    path: &RelPath,
    name: &'a ExprName,
) -> OuterName {
    let is_member = |member: &&ast::ExprAttribute| {
        member.ctx.is_load()
            && !module.text()[member.range].contains(char::is_whitespace)
            && program.module_value(module, &member.value).is_some()
    };
    let members =
        module.ancestors(name.range).into_iter().skip(1).map_while(|up| up.expr_attribute().filter(is_member));
    OuterName::at(span_of(path, members.last().map_or(name.range, |member| member.range)), false)
}

struct PythonCalleeReader<'r, 'a> {
    program: &'r Program<'a>,
    function: Function<'a>,
    path: &'r RelPath,
    statements: &'a [Stmt],
    /// Those of the whole definition.
    nodes: Nodes<'a>,
}

impl<'a> PythonCalleeReader<'_, 'a> {
    fn names(&self) -> impl Iterator<Item = &'a ExprName> {
        self.nodes.expressions.iter().filter_map(|expression| expression.as_name_expr())
    }

    fn is_outer(&self, name: &ExprName) -> bool {
        let Function { module, node, .. } = self.function;
        let variable = self.program.variable(module, name).filter(|it| it.module == module);
        !variable.is_some_and(|it| {
            node.range.contains_range(module.outline.scope(it.scope).range) && it.scope != ScopeId::MODULE
        })
    }

    fn parameters(&self) -> Vec<Formal> {
        let (function, all) = (self.function, &self.function.node.parameters);
        let groups = [
            (&all.posonlyargs[..], Slot::PositionalOnly),
            (&all.args[..], Slot::Positional),
            (&all.kwonlyargs[..], Slot::KeywordOnly),
        ];
        let mut found = Vec::new();
        for (parameter, slot) in groups.into_iter().flat_map(|(group, slot)| group.iter().map(move |it| (it, slot))) {
            let slot = match function.receiver().is_some_and(|it| it.range == parameter.range) {
                true if function.decorators().any(|name| name == "classmethod") => Slot::Implied,
                true => Slot::Instance,
                false => slot,
            };
            let default = parameter.default.as_ref().map(|it| it.range().into());
            found.push(Formal { default, range: parameter.range.into(), ..self.formal(&parameter.parameter, slot) });
        }
        for (rest, slot) in [(&all.vararg, Slot::Rest), (&all.kwarg, Slot::KeywordRest)] {
            found.extend(rest.as_ref().map(|rest| self.formal(rest, slot)));
        }
        found.sort_by_key(|formal| formal.range.start);
        found
    }

    fn formal(&self, parameter: &'a ast::Parameter, slot: Slot) -> Formal {
        let (function, variable) = (self.function, self.function.local(&parameter.name));
        let is_own = |name: &&ExprName| {
            name.id == variable.name && self.program.variable(function.module, name).as_ref() == Some(&variable)
        };
        let names: Vec<&ExprName> = self.names().filter(is_own).collect();
        let mut tokens: Vec<TextRange> =
            names.iter().map(|name| name.range).chain(variable.binders().skip(1).map(|it| it.range)).collect();
        tokens.sort_by_key(|token| token.start());
        tokens.dedup();
        let name = match (slot, function.class()) {
            (Slot::Instance, Some(class)) => class.name().to_snake_case(),
            _ => parameter.name.to_string(),
        };
        Formal {
            name,
            slot,
            range: parameter.range.into(),
            pattern: None,
            annotation: parameter.annotation().map(|it| it.range().into()),
            default: None,
            is_assigned: variable.binders().count() > 1 || names.iter().any(|name| name.ctx.is_del()),
            uses: tokens.into_iter().map(|token| self.parameter_use(token, slot)).collect(),
        }
    }

    fn parameter_use(&self, token: TextRange, slot: Slot) -> ParameterUse {
        let around = self.function.module.ancestors(token);
        let (spread, list) = match (slot, &around[..]) {
            (Slot::Rest, [_, AnyNodeRef::ExprStarred(it), AnyNodeRef::Arguments(list), ..]) => {
                (Some(it.range), Some(list))
            }
            (Slot::KeywordRest, [_, AnyNodeRef::Keyword(it), AnyNodeRef::Arguments(list), ..]) if it.arg.is_none() => {
                (Some(it.range), Some(list))
            }
            _ => (None, None),
        };
        // In `f(*args, **kwargs)` nothing runs between the two, since the tuple is the function's own.
        let rest = self.function.node.parameters.vararg.as_ref().map(|rest| rest.name.as_str());
        let is_rest = |last: &&Expr| {
            last.as_starred_expr().is_some_and(|it| it.value.is_name_expr() && last_name(&it.value) == rest)
        };
        let list = list.filter(|list| slot == Slot::KeywordRest && list.keywords.len() == 1);
        let sibling = list.and_then(|list| list.args.last()).filter(is_rest).map(Ranged::range);
        let parts = self.statements.iter().map(Part::Statement).collect();
        let mut approach = self.program.approach(self.function.module, parts, sibling.unwrap_or(token));
        approach.passed.extend(sibling.map(Into::into));
        ParameterUse {
            token: Renamable { range: token.into(), key_at: None },
            approach,
            takes_only_name: around.iter().any(|up| up.is_pattern()),
            spread: spread.map(Into::into),
        }
    }

    fn locals(&self) -> Vec<LocalName> {
        let Function { module, scope, node } = self.function;
        let mut found = Vec::new();
        let inside = TextRange::new(node.parameters.end(), node.end());
        for binder in module.outline.binders_within(inside).iter().filter(|it| it.form != BinderForm::Attribute) {
            let kind = module.outline.scope(binder.scope).kind;
            let is_inner = node.range.contains_range(module.outline.scope(binder.scope).range);
            if binder.scope == scope && node.parameters.includes(&binder.name)
                || !is_inner
                || binder.scope == ScopeId::MODULE
            {
                continue;
            }
            let is_same = |name: &&ExprName| {
                name.id == binder.name && self.program.variable(module, name).is_some_and(|it| it.scope == binder.scope)
            };
            let ranges = std::iter::once(binder.range)
                .chain(self.names().filter(is_same).map(|it| it.range).filter(|it| *it != binder.range));
            let is_plain =
                matches!(binder.form, BinderForm::Assignment | BinderForm::Declaration) || kind == ScopeKind::Lambda;
            let local = LocalName {
                name: binder.name.to_string(),
                tokens: ranges.map(|range| Renamable { range: range.into(), key_at: None }).collect(),
                is_outermost: binder.scope == scope,
                can_be_renamed: is_plain && kind != ScopeKind::Class,
            };
            local.add_to(&mut found);
        }
        found
    }

    fn class_bound(&self) -> Option<TextRange> {
        let is_bound = |expression: &&&Expr| match expression {
            Expr::Call(call) => {
                call.arguments.is_empty() && call.func.is_name_expr() && last_name(&call.func) == Some("super")
            }
            Expr::Name(name) if name.id == "__class__" => true,
            other => self.function.class().is_some() && last_name(other).is_some_and(is_mangled_private),
        };
        self.nodes.expressions.iter().find(is_bound).map(|expression| expression.range())
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let (program, Function { module, node, .. }) = (self.program, self.function);
        let at = |range: TextRange, reason: &str| Obstacle::at(span_of(self.path, range), reason);
        let is_listed =
            |names: &str, it: &Expr| program.qualified_name(module, it).is_some_and(|name| lists(names, &name));
        let reads_frame = |call: &&ast::ExprCall| {
            is_listed(READ_THE_FRAME, &call.func)
                || call.arguments.is_empty() && is_listed("dir globals vars", &call.func)
                || call.arguments.find_keyword("stacklevel").is_some()
        };
        let is_printed = |name: &&ExprName| {
            let prints = |up: &AnyNodeRef| up.interpolated_element().is_some_and(|it| it.debug_text.is_some());
            module.ancestors(name.range).iter().any(prints)
        };
        let variable = self.function.variable()?;
        let other = variable.binders().find(|binder| binder.range != node.name.range);
        let decorator = node.decorator_list.iter().find(|it| !is_listed(TRANSPARENT, &it.expression));
        let forward = self.nodes.statements.iter().find(|it| matches!(it, Stmt::Global(_) | Stmt::Nonlocal(_)));
        let frame = self.nodes.expressions.iter().filter_map(|it| it.as_call_expr()).find(reads_frame);
        let is_stub = matches!(self.statements, [Stmt::Expr(only)] if only.value.is_ellipsis_literal_expr());
        let is_async_generator = node.is_async && self.function.results().is_generator;
        None.or(decorator.map(|it| at(it.range, "it is decorated, so a call may do more than run its body")))
            .or(other.map(|it| at(it.range, "its name is bound here as well")))
            .or(forward.map(|it| at(it.range(), "this names variables of another scope, as the caller does not")))
            .or(frame.map(|it| at(it.range(), "this depends on the function that it stands in")))
            .or(self.names().find(is_printed).map(|it| at(it.range, "this f-string prints the name")))
            .or(is_stub.then(|| Obstacle::new("it has no body")))
            .or(is_async_generator.then(|| Obstacle::new("it is an asynchronous generator")))
    }
}
