//! A returned chain of `then` becomes a series of `await`.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression},
};
use oxc_semantic::SymbolId;
use oxc_span::{GetSpan, Span};
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::{
    ops::transform::{
        JsFile, JsRule, Outcome,
        functions::{Callable, Returning, TransformedBody, name_of, wrapped},
        kinds::Kinds,
        require,
    },
    syntax::{
        precedence::ExpressionSlot,
        tree::{argument, dotted},
    },
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "promise_chains_to_async",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly(
            "these functions now give a native promise, which rejects where they threw at once, and may settle some ticks apart",
        ),
        summary: "a returned chain of `then` becomes a series of `await`",
        before: "export function size(url) {\n  return fetch(url).then((reply) => reply.text()).then((text) => text.length);\n}\n",
        after: "export async function size(url) {\n  const reply = await fetch(url);\n  const text = await reply.text();\n  return text.length;\n}\n",
        preconditions: "ES2017. The chain is the function's only way out and has only `then`, with one handler each. No \
            handler returns early, uses its own `this`, or declares a name that the function uses too. Nothing in sight \
            catches what it throws at once, races with it, or defines a `then` of its own.",
        trigger: r"\.\s*then\s*\(",
    },
    find,
};

/// A definition of `then`, or a subclass of `Promise`.
const OWN_PROMISES: &str = r"(?:[{,]|(?m:^))\s*then\s*(?:\([^()]*\)\s*\{|:\s*(?:function|\(|\w+\s*=>))|\.then\s*=[^=]|extends\s+Promise(?-u:\b)";

/// The statements so far, and the value that the next handler gets.
struct ChainProgress {
    lines: Vec<String>,
    /// `None` after a handler that returns nothing.
    value: Option<Vec<String>>,
    /// Whether `await` would bind to only a part of the value.
    is_loose: bool,
    names: Vec<String>,
    /// The parameters of handlers that need other names.
    renamed: Vec<(SymbolId, String)>,
    /// Whether each step runs on the same tick as before.
    keeps_pace: bool,
    /// The parts of the old text that are carried over.
    kept: Vec<Span>,
    end: &'static str,
}

fn find(file: &mut JsFile) {
    for returning in file.returning_functions() {
        let (mut head, mut links) = (returning.value, Vec::new());
        while let Expression::CallExpression(call) = head
            && let Expression::StaticMemberExpression(method) = &call.callee
            && matches!(method.property.name.as_str(), "then" | "catch" | "finally")
        {
            links.insert(0, (method.property.name.as_str(), &**call));
            head = &method.object;
        }
        if links.iter().any(|(name, _)| *name == "then") {
            let outcome = rewrite(file, returning, head, &links);
            file.site(returning.value.span(), outcome);
        }
    }
}

fn rewrite<'a>(
    file: &JsFile<'_, 'a>,
    returning: Returning<'a>,
    head: &'a Expression<'a>,
    links: &[(&str, &'a CallExpression<'a>)],
) -> Outcome {
    let function = returning.function;
    require(
        links.iter().all(|(name, call)| *name == "then" && call.arguments.len() == 1),
        "the chain handles rejections",
    )?;
    let leaves = |kind: AstKind| {
        matches!(kind, AstKind::ReturnStatement(_) | AstKind::ThrowStatement(_)) && kind.span() != returning.place
    };
    let mut exits = file
        .within(function.span)
        .filter(|(node, kind)| leaves(*kind) && file.parsed.function_of(*node) == Some(function.node));
    if let Some((_, exit)) = exits.next().filter(|_| !function.is_async) {
        return Err(file.blocked(exit.span(), "another way out of the function would give a promise too"));
    }
    let mut edits = file.make_async(function)?;
    let end = if matches!(function.body, TransformedBody::Value(_)) { ";" } else { file.terminator(returning.place) };
    file.check_throws(returning, head)?;
    if let Some(place) = file.pass.search(OWN_PROMISES).first() {
        return Err(Obstacle::at(place.clone(), "the project has promises of its own, which `await` would replace"));
    }
    let renamed = new_names(file, function, links);
    let names = renamed.iter().map(|(_, name)| name.clone()).collect();
    let keeps_pace = !function.is_async;
    let mut progress = ChainProgress {
        lines: Vec::new(),
        value: None,
        is_loose: false,
        names,
        renamed,
        keeps_pace,
        kept: Vec::new(),
        end,
    };
    progress.take(file, head)?;
    for (index, (_, call)) in links.iter().enumerate() {
        let handler = argument(call, 0).ok_or_else(|| Obstacle::new("its handlers are spread"))?;
        // `then` takes three ticks for a promise that a handler returns and one for nothing; `await` takes one and none.
        let returned = file.callable(handler).filter(|it| !it.is_async).and_then(Callable::returning);
        progress.keeps_pace &= index + 1 == links.len()
            || returned.is_some_and(|it| file.evident_kinds(it.value).is_within(Kinds::PRIMITIVE.or(Kinds::ARRAY)));
        match (file.callable(handler), handler) {
            (Some(inline), _) => progress.inline(file, inline, function)?,
            (None, Expression::Identifier(_) | Expression::StaticMemberExpression(_)) if is_function(file, handler) => {
                let value = file.fresh_name("value", function.span, &progress.names);
                progress.bind(Some(&format!("const {value}")));
                (progress.value, progress.is_loose) =
                    (Some(vec![format!("{}({value})", file.text(handler.span()))]), false);
                progress.names.push(value);
            }
            _ => return Err(file.blocked(handler.span(), "a handler is not known to be a function")),
        }
    }
    require(
        progress.keeps_pace || !file.has_races(function.node),
        "it would run on other ticks, and the file runs several chains side by side",
    )?;
    file.keep_comments(returning.place, &progress.kept)?;
    progress.lines.extend(progress.value.into_iter().flat_map(|value| wrapped("return ", value, end)));
    edits.push(file.replace_return(returning, &progress.lines));
    Ok(edits)
}

/// A handler's parameter keeps its name unless an earlier one has it, or the function uses it for something else.
fn new_names<'a>(
    file: &JsFile<'_, 'a>,
    function: Callable<'a>,
    links: &[(&str, &'a CallExpression<'a>)],
) -> Vec<(SymbolId, String)> {
    let parameter = |call: &CallExpression<'a>| {
        let handler = file.callable(argument(call, 0)?)?;
        let pattern = Some(&handler.parameters.items.first()?.pattern).filter(|it| it.is_binding_identifier())?;
        let symbol = pattern.get_binding_identifier()?.symbol_id.get()?;
        (!file.parsed.scoping().symbol_is_mutated(symbol)).then_some((symbol, handler.span))
    };
    let parameters: Vec<(SymbolId, Span)> = links.iter().filter_map(|(_, call)| parameter(call)).collect();
    let mut renamed: Vec<(SymbolId, String)> = Vec::new();
    for (index, (symbol, handler)) in parameters.iter().enumerate() {
        let name = file.parsed.scoping().symbol_name(*symbol);
        let is_later = |kind| parameters[index..].iter().any(|(later, _)| file.symbol_at(kind) == Some(*later));
        let clashes = |kind: AstKind<'a>| {
            name_of(kind) == Some(name) && !handler.contains_inclusive(kind.span()) && !is_later(kind)
        };
        if file.within(function.span).any(|(_, kind)| clashes(kind)) {
            let taken: Vec<String> = renamed.iter().map(|(_, name)| name.clone()).collect();
            renamed.push((*symbol, file.fresh_name(name, function.span, &taken)));
        }
    }
    renamed
}

/// `then` passes over a handler that is `undefined`, so a parameter or a variable will not do.
fn is_function<'a>(file: &JsFile<'_, 'a>, handler: &Expression<'a>) -> bool {
    let Some(symbol) = handler.get_identifier_reference().and_then(|name| file.parsed.symbol_of(name)) else {
        return matches!(
            dotted(handler)[..],
            ["console", "log" | "error"] | ["JSON", "parse" | "stringify"] | ["String" | "Number"]
        );
    };
    let flags = file.parsed.scoping().symbol_flags(symbol);
    flags.is_function() || flags.is_import() || file.parsed.constant(symbol).is_some_and(Expression::is_function)
}

impl ChainProgress {
    fn take<'a>(&mut self, file: &JsFile<'_, 'a>, value: &Expression<'a>) -> Outcome<()> {
        self.kept.push(value.span());
        self.value = Some(file.lines(value.span(), &self.renamed)?);
        self.is_loose = ExpressionSlot::OPERAND.needs_parentheses(file.parsed, value);
        Ok(())
    }

    /// Awaits the value, into `declaration` if there is one.
    fn bind(&mut self, declaration: Option<&str>) {
        let start = declaration.map(|it| format!("{it} = ")).unwrap_or_default();
        let (open, close) = if self.is_loose { ("(", ")") } else { ("", "") };
        match self.value.take() {
            Some(value) => {
                self.lines.extend(wrapped(&format!("{start}await {open}"), value, &format!("{close}{}", self.end)))
            }
            None => self.lines.extend(declaration.map(|_| format!("{start}undefined{}", self.end))),
        }
    }

    fn inline<'a>(&mut self, file: &JsFile<'_, 'a>, handler: Callable<'a>, function: Callable<'a>) -> Outcome<()> {
        file.check_inlining(handler, function, &Vec::from_iter(self.renamed.iter().map(|(symbol, _)| *symbol)))?;
        let parameters = handler.parameters;
        require(parameters.parameters_count() == parameters.items.len().min(1), "a handler takes several parameters")?;
        let parameter = parameters.items.first();
        require(
            parameter.is_none_or(|it| it.initializer.is_none() && !it.optional),
            "a handler's parameter has a default",
        )?;
        let declaration = parameter.map(|parameter| {
            let mut uses = parameter.pattern.get_symbol_ids().into_iter().flat_map(|symbol| file.references(symbol));
            format!(
                "{} {}",
                if uses.any(|it| it.is_write()) { "let" } else { "const" },
                file.renamed_text(parameter.span, &self.renamed)
            )
        });
        self.bind(declaration.as_deref());
        let returning = handler.returning();
        if let TransformedBody::Block(block) = handler.body {
            let last = block.statements.last().filter(|it| matches!(it, oxc_ast::ast::Statement::ReturnStatement(_)));
            let earlier = Span::new(block.span.start + 1, last.map_or(block.span.end - 1, |it| it.span().start));
            require(
                self.end == ";" || !file.text(earlier).trim_start().starts_with(['(', '[', '`']),
                "a handler would continue the statement before it",
            )?;
            self.kept.push(earlier);
            self.lines.extend(file.lines(earlier, &self.renamed)?);
        }
        returning.map_or(Ok(()), |returning| self.take(file, returning.value))
    }
}
