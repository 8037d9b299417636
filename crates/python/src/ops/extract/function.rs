//! The text of a new function, and of its call.

use regraft_model::{
    extract::{Ending, FunctionHome, Leaving, NewFunction, TextEdits, VariableId, Written},
    transform::{Obstacle, Outcome},
    unless_refused,
};
use regraft_plan::{Draft, Result, lines};
use ruff_text_size::Ranged;

use super::{
    annotations::{Annotator, is_annotated},
    homes::{SelectionOrigin, forwarded},
    results::PythonResults,
    variable::standalone,
};
use crate::{semantic::entities::Function, syntax::is_name_char};

/// Methods that get the class without being marked so.
const OF_THE_CLASS: [&str; 3] = ["__new__", "__init_subclass__", "__class_getitem__"];

pub(super) fn write(origin: &SelectionOrigin, function: &NewFunction, draft: &mut Draft) -> Result<Outcome<Written>> {
    let (flow, at) = (function.flow(), function.destination.at);
    let method = origin.method().filter(|_| function.destination.home == FunctionHome::Method);
    let writer = PythonFunction {
        origin,
        function,
        results: PythonResults::of(origin, function),
        method,
        margin: method.map_or("", |it| lines::indent(&flow.text, it.node.start().into())),
        unit: flow.indent_unit("    "),
    };
    unless_refused!(writer.check_member());
    let replacement = unless_refused!(writer.call_site());
    let (header, types) = writer.header(draft)?;
    let definition = format!("{header}\n{}", writer.body());
    let text = match method {
        Some(_) => format!("\n\n{definition}"),
        None => {
            let blank = flow.text[lines::blank_before(&flow.text, at)].matches('\n').count();
            format!("{}{definition}\n\n\n", "\n".repeat(if at == 0 { 0 } else { 2 - blank.min(2) }))
        }
    };
    let edits = [(at..at, text)].into_iter().chain(writer.spent_declarations()).collect();
    let signature = format!("{types} {} {}", writer.results.is_wrapped, writer.is_of_class());
    Ok(Ok(Written { edits, replacement, signature }))
}

struct PythonFunction<'r, 'p, 'a> {
    origin: &'r SelectionOrigin<'p, 'a>,
    function: &'r NewFunction<'r>,
    results: PythonResults<'r, 'p, 'a>,
    /// The method that the code is in, if the new function is one too.
    method: Option<Function<'a>>,
    margin: &'r str,
    unit: String,
}

impl PythonFunction<'_, '_, '_> {
    fn receiver(&self) -> Option<String> {
        Some(self.method?.receiver()?.name().to_string())
    }

    fn is_of_class(&self) -> bool {
        self.method.is_some_and(|it| OF_THE_CLASS.contains(&it.name()) || it.decorators().any(|it| it == "classmethod"))
    }

    fn is_async_generator(&self) -> bool {
        self.function.yields() && self.origin.functions().next().is_some_and(|it| it.node.is_async)
    }

    /// A new method must not override a member, nor be overridden by one.
    fn check_member(&self) -> Outcome<()> {
        let (program, name) = (self.origin.program, self.function.name);
        let classes = self.method.and_then(|it| it.class()).map(|class| program.lineage(class)).unwrap_or_default();
        match classes.into_iter().find_map(|class| program.class_member(class, name)) {
            Some(member) => Err(Obstacle::at(member.span(), format!("{} has that name already", member.describe()))),
            None => Ok(()),
        }
    }

    fn call_site(&self) -> Outcome<String> {
        let (function, flow, margin) = (self.function, self.function.flow(), self.function.margin());
        let callee = self.receiver().map_or(function.name.into(), |receiver| format!("{receiver}.{}", function.name));
        let arguments = function.callers_names(&function.inputs);
        let call = |before: &str| {
            let (opening, closing) = match (function.yields(), function.awaits()) {
                _ if self.is_async_generator() => ("", ""),
                (true, _) if before.ends_with("= ") || before.is_empty() => ("yield from ", ""),
                (true, _) => ("(yield from ", ")"),
                (_, true) => ("await ", ""),
                _ => ("", ""),
            };
            let head = format!("{before}{opening}{callee}");
            match function.selection.is_expression() {
                true => format!("{head}({}){closing}", arguments.join(", ")),
                false => flow.listed(&head, &arguments, closing, margin, &self.unit),
            }
        };
        let rows = match self.is_async_generator() {
            true if function.leaving != Leaving::Plainly || !function.outputs.is_empty() => {
                return Err(Obstacle::new("an asynchronous generator cannot return what the code after it needs"));
            }
            true => {
                let item = function.temporary("item");
                vec![call(&format!("async for {item} in ")) + ":", format!("{}yield {item}", self.unit)]
            }
            false if function.selection.is_expression() => vec![call("")],
            false => self.results.call_site(call, &self.unit),
        };
        let extent = &function.selection.extent;
        if rows.len() > 1 && lines::whole(&flow.text, extent).is_none() {
            return Err(Obstacle::new("the call needs lines of its own, and these statements share theirs"));
        }
        Ok(rows.join(&format!("\n{margin}")))
    }

    /// With the types that it spells.
    fn header(&self, draft: &mut Draft) -> Result<(String, String)> {
        let (function, flow, margin) = (self.function, self.function.flow(), self.margin);
        let mut parameters: Vec<String> = function.inputs.iter().map(|it| it.name.clone()).collect();
        let (mut types, mut tail) = (Vec::new(), String::from(":"));
        if self.origin.functions().any(is_annotated) {
            let mut annotator = Annotator::new(self.origin, function.destination.at)?;
            for (parameter, input) in parameters.iter_mut().zip(&function.inputs) {
                let annotation = annotator.of_input(function, input);
                *parameter = format!("{parameter}: {}", annotator.finished(&annotation));
                types.push(annotation);
            }
            let returned = self.results.annotation(&mut annotator);
            let returned = annotator.of_generator(function, returned, self.is_async_generator());
            tail = format!(" -> {}:", annotator.finished(&returned));
            types.push(returned);
            annotator.write_imports(draft);
        }
        let (types, code) = (types.join(", "), &flow.text[function.selection.range()]);
        let is_named = |name: &str| words_of(&types).chain(words_of(code)).any(|word| word == name);
        let generics = self.origin.functions().filter_map(|it| it.node.type_params.as_deref()).flat_map(|it| it.iter());
        let generics: Vec<&str> =
            generics.filter(|it| is_named(it.name())).map(|it| &flow.text.as_str()[it.range()]).collect();
        let generics = if generics.is_empty() { String::new() } else { format!("[{}]", generics.join(", ")) };

        parameters.splice(0..0, self.receiver());
        let keyword = if function.awaits() || self.is_async_generator() { "async def" } else { "def" };
        let line =
            flow.listed(&format!("{keyword} {}{generics}", function.name), &parameters, &tail, margin, &self.unit);
        let decorator = if self.is_of_class() { format!("{margin}@classmethod\n") } else { String::new() };
        Ok((format!("{decorator}{margin}{line}"), types))
    }

    fn body(&self) -> String {
        let (function, flow, selection) = (self.function, self.function.flow(), self.function.selection);
        let margin = format!("{}{}", self.margin, self.unit);
        let declared: Vec<&str> =
            self.origin.statements(self.origin.range).flat_map(forwarded).map(|it| it.as_str()).collect();
        let declaration = |keyword: &str, is_global: bool| {
            let is_such = |it: &&VariableId| flow.variables[**it].scope.is_none() == is_global;
            let names = function.shared.iter().filter(is_such).map(|it| flow.name(*it));
            let names: Vec<&str> = names.filter(|name| !declared.contains(name)).collect();
            (!names.is_empty()).then(|| format!("{keyword} {}", names.join(", ")))
        };
        let mut rows = Vec::from_iter(declaration("global", true).into_iter().chain(declaration("nonlocal", false)));
        if selection.is_expression() {
            rows.push(format!("return {}", standalone(selection, &margin, &self.unit, false)));
        } else {
            let edits = function.rewritten_jumps(|ending, value| self.results.statement(ending, value));
            // A definition is set off from the statement after it.
            let defines = flow.children(selection.last).any(|it| flow.nodes[it].step.is_closure());
            let gap = if defines && function.needs_ending() { "\n" } else { "" };
            rows.push(flow.moved(selection.extent.clone(), edits, &margin) + gap);
            rows.extend(function.needs_ending().then(|| self.results.statement(Ending::Through, None)));
        }
        rows.iter().map(|row| format!("{margin}{row}")).collect::<Vec<_>>().join("\n")
    }

    /// Removes the `global` statements of the old function whose names only the extracted code had.
    fn spent_declarations(&self) -> TextEdits {
        let (origin, text) = (self.origin, self.origin.module.text());
        let within = origin.own_function();
        let spent = origin.statements(within).filter(|statement| {
            let is_moved = |at| origin.range.contains_range(at) || statement.range().contains_range(at);
            let is_spent = |name: &str| origin.module.occurrences(name, within).all(is_moved);
            let is_apart = !origin.range.contains_range(statement.range()) && !self.function.shared.is_empty();
            is_apart && statement.is_global_stmt() && forwarded(statement).iter().all(|name| is_spent(name))
        });
        spent.filter_map(|statement| Some((lines::whole(text, &statement.range().into())?, String::new()))).collect()
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c))
}
