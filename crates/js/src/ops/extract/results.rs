//! How a new function hands over its outputs and the way that it was left, and how its caller takes them.

use oxc_ast::AstKind;
use oxc_span::GetSpan;
use regraft_model::extract::{Ending, FlowId, Leaving, NewFunction, PassedVariable, Step};
use regraft_plan::Span;

use super::{annotations::FunctionTypes, homes::Surroundings};
use crate::edit::habits::Habits;

pub(super) struct ScriptResults<'r, 'a> {
    around: &'r Surroundings<'r, 'a>,
    function: &'r NewFunction<'r>,
    habits: &'r Habits,
    /// The outputs are the members of an object, and so is a value that the caller must return. One alone needs that
    /// if it could be `undefined` where that means "none", or a promise, which an `async` function would wait for.
    pub is_wrapped: bool,
    done: String,
}

impl<'r, 'a> ScriptResults<'r, 'a> {
    pub fn of(around: &'r Surroundings<'r, 'a>, function: &'r NewFunction<'r>, habits: &'r Habits) -> Self {
        let flow = function.flow();
        let is_always = |output: &PassedVariable, holds: fn(AstKind) -> bool| {
            let mut writes =
                function.selection.nodes().filter(|it| flow.nodes[*it].step == Step::Write(output.variable));
            let value = |write: FlowId| {
                flow.value_of(flow.nodes[write].parent)
                    .filter(|_| flow.nodes[flow.nodes[write].parent].step == Step::Assign)
            };
            output.is_declared_inside && writes.all(|write| value(write).is_some_and(|it| holds(around.kind(it))))
        };
        let is_wrapped = match (function.leaving, &function.outputs[..]) {
            (Leaving::ValueOrNothing, _) => {
                !function.exit_values().all(|it| it.is_some_and(|it| is_plain_value(around.kind(it))))
            }
            (Leaving::Plainly | Leaving::Jumping, [only]) => function.awaits() && !is_always(only, is_settled),
            (Leaving::OutputsOrNothing, [only]) => !is_always(only, is_plain_value),
            (_, outputs) => !outputs.is_empty(),
        };
        let done = if function.outputs.iter().any(|it| it.name == "done") { "hasLeft" } else { "done" }.into();
        Self { around, function, habits, is_wrapped, done }
    }

    fn braced(&self, entries: &[String], separator: &str) -> String {
        format!("{{{0}{1}{0}}}", self.habits.pad, entries.join(separator))
    }

    /// The `return` statement for one way out.
    pub fn statement(&self, ending: Ending, value: Option<FlowId>) -> String {
        let (outputs, is_exit) =
            (Vec::from_iter(self.function.outputs.iter().map(|it| it.name.clone())), ending == Ending::Exit);
        let entry = match value.map(|it| (self.around.kind(it), &self.function.flow().nodes[it])) {
            None => "undefined".into(),
            Some((AstKind::SequenceExpression(_), node)) if node.range == node.enclosed => {
                format!("({})", NewFunction::VALUE)
            }
            Some(_) => NewFunction::VALUE.to_owned(),
        };
        let flagged = |rest: &[String]| self.braced(&[&[format!("{}: {is_exit}", self.done)], rest].concat(), ", ");
        let result = match self.function.leaving {
            Leaving::Flag if outputs.is_empty() => is_exit.to_string(),
            Leaving::OutputsOrNothing if is_exit => "undefined".into(),
            Leaving::ValueOrNothing if !is_exit => "undefined".into(),
            Leaving::ValueOrNothing if self.is_wrapped => self.braced(&[format!("value: {entry}")], ""),
            Leaving::ValueOrNothing => entry,
            Leaving::ValueOrOutputs if is_exit => flagged(&[format!("value: {entry}")]),
            Leaving::Flag | Leaving::ValueOrOutputs => flagged(&outputs),
            _ if value.is_some() && self.is_wrapped => self.braced(&[format!("{}: {entry}", outputs.concat())], ""),
            _ if value.is_some() => entry,
            _ if self.is_wrapped => self.braced(&outputs, ", "),
            _ => outputs.concat(),
        };
        format!("{}{}", format!("return {result}").trim_end(), self.habits.end)
    }

    /// The keyword by which the caller declares `output`, and the type that its declaration had.
    fn declaration(&self, output: &PassedVariable) -> (&'static str, &'a str) {
        let (parsed, flow, selection) = (self.around.parsed, self.function.flow(), self.function.selection);
        let token = parsed.node_at(&Span::new(&flow.path, flow.variables[output.variable].token.clone())).id();
        let annotation =
            parsed.parent(token).kind().as_variable_declarator().and_then(|it| it.type_annotation.as_ref());
        let statement = parsed
            .nodes()
            .ancestor_kinds(token)
            .take_while(|up| !up.is_function_like())
            .find_map(|up| up.as_variable_declaration());
        let is_assigned =
            |node: FlowId| !selection.nodes().contains(&node) && flow.nodes[node].step == Step::Write(output.variable);
        let keyword = match statement {
            _ if !output.is_declared_inside => return ("", ""),
            Some(statement) if statement.kind.is_var() => "var ",
            _ if (0..flow.nodes.len()).any(is_assigned) => "let ",
            _ => "const ",
        };
        (keyword, annotation.filter(|_| keyword != "const ").map_or("", |it| parsed.source(it.span())))
    }

    /// The statements that give the outputs their values from the object `result`.
    fn taken_from(&self, result: &str) -> Vec<String> {
        if let Some(pattern) = self.pattern().filter(|it| !it.starts_with('{')) {
            return vec![format!("{pattern}{result}{}", self.habits.end)];
        }
        let assignment =
            |output: &PassedVariable| format!("{}{result}.{}{}", self.target(output), output.name, self.habits.end);
        self.function.outputs.iter().map(assignment).collect()
    }

    fn target(&self, output: &PassedVariable) -> String {
        let (keyword, annotation) = self.declaration(output);
        format!("{keyword}{}{annotation} = ", self.function.flow().name(output.variable))
    }

    /// What takes all outputs at once, up to its value. `None` if they are not declared alike.
    fn pattern(&self) -> Option<String> {
        let (outputs, flow) = (&self.function.outputs, self.function.flow());
        let (keyword, _) = self.declaration(outputs.first()?);
        let entry = |it: &PassedVariable| match flow.name(it.variable) {
            own if own == it.name => own.to_owned(),
            own => format!("{}: {own}", it.name),
        };
        let is_uniform = outputs.iter().all(|it| self.declaration(it) == (keyword, ""));
        is_uniform.then(|| format!("{keyword}{} = ", self.braced(&Vec::from_iter(outputs.iter().map(entry)), ", ")))
    }

    /// The lines that replace the statements. `call` writes the call, given what stands before and after it on its line.
    pub fn call_site(&self, call: impl Fn(&str, &str) -> String) -> Vec<String> {
        let (function, Habits { end, indent, .. }) = (self.function, self.habits);
        let (result, jump) = (function.temporary("result"), format!("{}{end}", function.jump()));
        let is_braceless = function.exits.first().is_some_and(|exit| function.flow().stands_alone(*exit));
        let guarded = |head: String, statement: &str| match is_braceless {
            true => vec![format!("{head} {statement}")],
            false => vec![format!("{head} {{"), format!("{indent}{statement}"), "}".into()],
        };
        let held = || vec![call(&format!("const {result} = "), end)];
        let plain = || match (&function.outputs[..], self.pattern()) {
            ([], _) => vec![call("", end)],
            ([only], _) if !self.is_wrapped => vec![call(&self.target(only), end)],
            (_, Some(pattern)) if !pattern.starts_with('{') => vec![call(&pattern, end)],
            (_, Some(pattern)) if !end.is_empty() => vec![call(&format!("({pattern}"), ");")],
            _ => [held(), self.taken_from(&result)].concat(),
        };
        let (if_done, returned) = (format!("if ({result}.{})", self.done), format!("return {result}.value{end}"));
        match function.leaving {
            Leaving::Plainly => plain(),
            Leaving::Returning => vec![call("return ", end)],
            Leaving::Jumping => [plain(), vec![jump]].concat(),
            Leaving::Flag if function.outputs.is_empty() => guarded(call("if (", ")"), &jump),
            Leaving::Flag => [held(), self.taken_from(&result), guarded(if_done, &jump)].concat(),
            Leaving::OutputsOrNothing if self.is_wrapped => {
                [held(), guarded(format!("if (!{result})"), &jump), self.taken_from(&result)].concat()
            }
            Leaving::OutputsOrNothing => {
                let output = function.callers_names(&function.outputs).concat();
                [plain(), guarded(format!("if ({output} === undefined)"), &jump)].concat()
            }
            Leaving::ValueOrNothing if self.is_wrapped => {
                [held(), guarded(format!("if ({result})"), &returned)].concat()
            }
            Leaving::ValueOrNothing => {
                [held(), guarded(format!("if ({result} !== undefined)"), &format!("return {result}{end}"))].concat()
            }
            Leaving::ValueOrOutputs => [held(), guarded(if_done, &returned), self.taken_from(&result)].concat(),
        }
    }

    /// The type of what the function's `return` statements give, if all its parts can be spelled.
    pub fn annotation(&self, types: &FunctionTypes) -> Option<String> {
        let (function, outputs) = (self.function, types.outputs.iter().cloned().collect::<Option<Vec<String>>>()?);
        let members: Vec<String> =
            function.outputs.iter().zip(&outputs).map(|(it, of)| format!("{}: {of}", it.name)).collect();
        let flagged =
            |flag: &str, rest: &[String]| self.braced(&[&[format!("{}: {flag}", self.done)], rest].concat(), "; ");
        let packed = if self.is_wrapped { self.braced(&members, "; ") } else { outputs.concat() };
        let or_nothing =
            |of: &str| if of.contains("=>") { format!("({of}) | undefined") } else { format!("{of} | undefined") };
        let value = || types.returned.as_ref().map(|of| format!("value: {of}"));
        Some(match function.leaving {
            _ if function.selection.is_expression() => types.returned.clone()?,
            Leaving::Plainly if !function.falls_through && function.ends.is_empty() => "never".into(),
            Leaving::Plainly | Leaving::Jumping if outputs.is_empty() => "void".into(),
            Leaving::Plainly | Leaving::Jumping => packed,
            Leaving::Returning => types.returned.clone()?,
            Leaving::Flag if outputs.is_empty() => "boolean".into(),
            Leaving::Flag => flagged("boolean", &members),
            Leaving::OutputsOrNothing => or_nothing(&packed),
            Leaving::ValueOrNothing if self.is_wrapped => or_nothing(&self.braced(&[value()?], "")),
            Leaving::ValueOrNothing => or_nothing(types.returned.as_ref()?),
            Leaving::ValueOrOutputs => format!("{} | {}", flagged("true", &[value()?]), flagged("false", &members)),
        })
    }
}

/// Whether its form shows that the value is neither `undefined` nor a promise.
fn is_plain_value(kind: AstKind) -> bool {
    match kind {
        AstKind::UnaryExpression(it) => !it.operator.is_void(),
        AstKind::ObjectExpression(it) => {
            it.properties.iter().all(|it| it.as_property().is_some_and(|it| !it.key.is_specific_id("then")))
        }
        AstKind::BinaryExpression(_) | AstKind::TemplateLiteral(_) | AstKind::ArrayExpression(_) => true,
        _ => kind.is_literal(),
    }
}

/// Whether its form shows that the value is no promise.
pub(super) fn is_settled(kind: AstKind) -> bool {
    is_plain_value(kind) || matches!(kind, AstKind::AwaitExpression(_))
}
