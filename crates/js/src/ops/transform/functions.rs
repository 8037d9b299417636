//! Functions and arrows alike, for the transforms that make one `async` and take the body of another into it.

use oxc_ast::{
    AstKind,
    ast::{
        BindingIdentifier, Expression, FormalParameters, FunctionBody, MethodDefinitionKind, PropertyKind, Statement,
        TSTypeAnnotation,
    },
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use super::{JsFile, Outcome, require};

#[derive(Clone, Copy)]
pub(super) struct Callable<'a> {
    pub node: NodeId,
    pub span: Span,
    pub parameters: &'a FormalParameters<'a>,
    pub body: TransformedBody<'a>,
    pub is_async: bool,
    is_generator: bool,
    return_type: Option<&'a TSTypeAnnotation<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum TransformedBody<'a> {
    Block(&'a FunctionBody<'a>),
    Value(&'a Expression<'a>),
}

/// A function that ends by returning `value`, at `place`: a `return` statement, or the whole body of an arrow.
#[derive(Clone, Copy)]
pub(super) struct Returning<'a> {
    pub function: Callable<'a>,
    pub value: &'a Expression<'a>,
    pub place: Span,
}

impl<'a> Callable<'a> {
    pub fn of(node: NodeId, kind: AstKind<'a>) -> Option<Self> {
        let (parameters, body, is_async, is_generator, return_type) = match kind {
            AstKind::Function(it) => {
                (&it.params, TransformedBody::Block(it.body.as_ref()?), it.r#async, it.generator, &it.return_type)
            }
            AstKind::ArrowFunctionExpression(it) => {
                let body = it
                    .get_expression()
                    .map(TransformedBody::Value)
                    .or_else(|| it.get_function_body().map(TransformedBody::Block))?;
                (&it.params, body, it.r#async, false, &it.return_type)
            }
            _ => return None,
        };
        Some(Self {
            node,
            span: kind.span(),
            parameters,
            body,
            is_async,
            is_generator,
            return_type: return_type.as_deref(),
        })
    }

    pub fn returning(self) -> Option<Returning<'a>> {
        let (value, place) = match self.body {
            TransformedBody::Value(value) => (value, value.span()),
            TransformedBody::Block(block) => match block.statements.last()? {
                Statement::ReturnStatement(last) => (last.argument.as_ref()?, last.span),
                _ => return None,
            },
        };
        Some(Returning { function: self, value: value.without_parentheses(), place })
    }
}

impl<'a> JsFile<'_, 'a> {
    pub fn returning_functions(&self) -> Vec<Returning<'a>> {
        self.nodes().filter_map(|(node, kind)| Callable::of(node, kind)?.returning()).collect()
    }

    pub fn callable(&self, expression: &Expression<'a>) -> Option<Callable<'a>> {
        let node = expression.without_parentheses().node_id();
        Callable::of(node, self.parsed.kind(node))
    }

    /// The edit, if one is needed, that makes `function` async.
    pub fn make_async(&self, function: Callable<'a>) -> Outcome {
        self.needs(2017)?;
        require(!function.is_generator, "it is a generator")?;
        if function.is_async {
            return Ok(Vec::new());
        }
        let parameters = function.parameters;
        let is_plain = parameters
            .items
            .iter()
            .all(|it| it.pattern.is_binding_identifier() && it.initializer.as_ref().is_none_or(|it| it.is_literal()));
        require(is_plain, "an error in its parameters would become a rejection")?;
        let is_promise = |it: &TSTypeAnnotation| self.text(it.type_annotation.span()).starts_with("Promise<");
        require(function.return_type.is_none_or(is_promise), "its return type is not `Promise`")?;
        let spells_await = |kind: AstKind| matches!(kind, AstKind::IdentifierReference(it) if it.name == "await");
        require(!self.within(function.span).any(|(_, kind)| spells_await(kind)), "it uses `await` as a name")?;
        let uses = self.function_symbol(function.node).into_iter().flat_map(|symbol| self.references(symbol));
        let is_constructed = |node: &NodeId| match self.parsed.user(*node).kind() {
            AstKind::StaticMemberExpression(member) => member.property.name == "prototype",
            other => matches!(other, AstKind::NewExpression(_) | AstKind::Class(_)),
        };
        if let Some(node) = uses.map(|reference| reference.node_id()).find(is_constructed) {
            return Err(self.blocked(self.span_of(node), "it is used as a constructor"));
        }
        let (key, is_computed, is_method) = match self.parsed.parent(function.node).kind() {
            AstKind::MethodDefinition(it) => {
                (it.key.span(), it.computed, it.kind == MethodDefinitionKind::Method && it.decorators.is_empty())
            }
            AstKind::ObjectProperty(it) if it.method || it.kind != PropertyKind::Init => {
                (it.key.span(), it.computed, it.method)
            }
            _ => (function.span, false, true),
        };
        require(
            is_method && !is_computed,
            "it is an accessor or a constructor, or has a decorator or a computed name",
        )?;
        Ok(vec![self.edit(Span::empty(key.start), "async ")])
    }

    /// Fails unless the statements of `inner` before its last would do the same in the body of `outer`.
    /// `renamed` are the symbols that get names which nothing else has.
    pub fn check_inlining(&self, inner: Callable<'a>, outer: Callable<'a>, renamed: &[SymbolId]) -> Outcome<()> {
        let is_arrow = matches!(self.parsed.kind(inner.node), AstKind::ArrowFunctionExpression(_));
        require(!inner.is_generator, "a handler is a generator")?;
        let last = match inner.body {
            TransformedBody::Block(block) => {
                require(block.directives.is_empty(), "a handler has a directive")?;
                block.statements.last().map(GetSpan::span)
            }
            TransformedBody::Value(_) => None,
        };
        let is_used = |name: &BindingIdentifier| name.symbol_id.get().is_some_and(|it| self.references(it).count() > 0);
        for (node, kind) in self.within(inner.span) {
            let is_own = || self.parsed.this_scope(node).map(|it| it.id()) == Some(inner.node);
            let reason = match kind {
                AstKind::ReturnStatement(it)
                    if Some(it.span) != last && self.parsed.function_of(node) == Some(inner.node) =>
                {
                    "a handler returns early"
                }
                AstKind::ThisExpression(_) | AstKind::NewTarget(_) if !is_arrow && is_own() => {
                    "a handler uses its own `this`"
                }
                AstKind::IdentifierReference(it) if it.name == "arguments" && !is_arrow && is_own() => {
                    "a handler uses its own `arguments`"
                }
                AstKind::Function(it) if node == inner.node && it.id.iter().any(is_used) => "a handler calls itself",
                _ => continue,
            };
            return Err(self.blocked(kind.span(), reason));
        }
        self.check_names(inner, outer, renamed)
    }

    /// The names that `inner` declares at its top must be spelled nowhere else in `outer`.
    fn check_names(&self, inner: Callable<'a>, outer: Callable<'a>, renamed: &[SymbolId]) -> Outcome<()> {
        let scoping = self.parsed.scoping();
        let is_inner = |symbol: &SymbolId| {
            scoping.get_node_id(scoping.symbol_scope_id(*symbol)) == inner.node && !renamed.contains(symbol)
        };
        let declared: Vec<&str> =
            scoping.symbol_ids().filter(is_inner).map(|symbol| scoping.symbol_name(symbol)).collect();
        let mut outside = self.within(outer.span).filter(|(_, kind)| !inner.span.contains_inclusive(kind.span()));
        let stays = |kind: AstKind| self.symbol_at(kind).is_none_or(|symbol| !renamed.contains(&symbol));
        match outside.find(|(_, kind)| name_of(*kind).is_some_and(|name| declared.contains(&name)) && stays(*kind)) {
            Some((_, clash)) => Err(self.blocked(clash.span(), "a handler declares a name that the function uses too")),
            None => Ok(()),
        }
    }

    /// The symbol that a name declares or uses.
    pub fn symbol_at(&self, kind: AstKind) -> Option<SymbolId> {
        match kind {
            AstKind::BindingIdentifier(it) => it.symbol_id.get(),
            other => self.parsed.symbol_of(other.as_identifier_reference()?),
        }
    }

    /// The text at `span`, with new names for some symbols.
    pub fn renamed_text(&self, span: Span, names: &[(SymbolId, String)]) -> String {
        let renamed = |(node, kind): (NodeId, AstKind)| {
            let (_, name) = names.iter().find(|(symbol, _)| self.symbol_at(kind) == Some(*symbol))?;
            let is_shorthand = matches!(self.parsed.parent(node).kind(), AstKind::ObjectProperty(it) if it.shorthand);
            Some((kind.span(), if is_shorthand { format!("{}: {name}", self.text(kind.span())) } else { name.clone() }))
        };
        let mut edits: Vec<(Span, String)> = self.within(span).filter_map(renamed).collect();
        edits.sort();
        let mut text = self.text(span).to_owned();
        for (at, name) in edits.iter().rev() {
            text.replace_range((at.start - span.start) as usize..(at.end - span.start) as usize, name);
        }
        text
    }

    /// A name from `base` that is spelled nowhere in `span`.
    pub fn fresh_name(&self, base: &str, span: Span, taken: &[String]) -> String {
        let is_spelled = |name: &str| self.within(span).any(|(_, kind)| name_of(kind) == Some(name));
        free_name(base, |name| taken.iter().any(|it| it == name) || is_spelled(name))
    }

    /// The text at `span` as lines with no indentation in common, to be laid out by [`JsFile::replace_return`].
    pub fn lines(&self, span: Span, names: &[(SymbolId, String)]) -> Outcome<Vec<String>> {
        let spans_lines = |kind: AstKind| {
            matches!(kind, AstKind::TemplateLiteral(_) | AstKind::StringLiteral(_))
                && self.text(kind.span()).contains('\n')
        };
        require(
            !self.within(span).any(|(_, kind)| spans_lines(kind)),
            "a string spans lines, so it cannot be indented anew",
        )?;
        let text = self.text(span);
        // A comment may follow the brace that opens a block, and says nothing of the block's indentation.
        let opens_block = self.text(Span::new(0, span.start)).ends_with('{');
        let below = text.split_once('\n').map(|(_, rest)| rest).filter(|_| opens_block).unwrap_or(text);
        let indent = self.indentation(span.end - below.trim_start().len() as u32);
        Ok(self
            .renamed_text(span, names)
            .trim()
            .lines()
            .map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned())
            .collect())
    }

    /// Puts `lines` in the place of what `returning` returns.
    pub fn replace_return(&self, returning: Returning<'a>, lines: &[String]) -> (regraft_plan::Span, String) {
        let is_block = matches!(returning.function.body, TransformedBody::Block(_));
        let outer = self.indentation(if is_block { returning.place.start } else { returning.function.span.start });
        let indent = if is_block { outer.to_owned() } else { format!("{outer}{}", self.indent_unit()) };
        let indented = lines.iter().map(|line| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") });
        let text: String = indented.collect();
        self.edit(returning.place, if is_block { text.trim_start().into() } else { format!("{{{text}\n{outer}}}") })
    }
}

/// `base`, or else `base2`, `base3` and so on.
pub(super) fn free_name(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

pub(super) fn name_of<'a>(kind: AstKind<'a>) -> Option<&'a str> {
    match kind {
        AstKind::IdentifierReference(it) => Some(it.name.as_str()),
        AstKind::BindingIdentifier(it) => Some(it.name.as_str()),
        _ => None,
    }
}

/// `lines`, with `before` and `after` around them.
pub(super) fn wrapped(before: &str, mut lines: Vec<String>, after: &str) -> Vec<String> {
    lines.iter_mut().take(1).for_each(|first| first.insert_str(0, before));
    lines.iter_mut().rev().take(1).for_each(|last| last.push_str(after));
    lines
}
