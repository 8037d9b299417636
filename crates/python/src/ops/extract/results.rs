//! How a new function hands over its outputs and the way that it was left, and how its caller takes them.

use regraft_model::extract::{Ending, FlowId, Leaving, NewFunction, Step};
use ruff_python_ast::Expr;

use super::{annotations::Annotator, homes::SelectionOrigin};
use crate::{semantic::entities::Value, syntax::is_loose};

pub(super) struct PythonResults<'r, 'p, 'a> {
    origin: &'r SelectionOrigin<'p, 'a>,
    function: &'r NewFunction<'r>,
    /// What stands beside `None` as a result could be `None` itself, so it is put in a tuple, or comes with a flag.
    pub is_wrapped: bool,
}

impl<'r, 'p, 'a> PythonResults<'r, 'p, 'a> {
    pub fn of(origin: &'r SelectionOrigin<'p, 'a>, function: &'r NewFunction<'r>) -> Self {
        let flow = function.flow();
        let is_something = |value: Option<FlowId>| {
            value.and_then(|it| origin.expression(it)).is_some_and(|it| is_never_none(origin, it))
        };
        let is_wrapped = match (function.leaving, &function.outputs[..]) {
            (Leaving::ValueOrNothing, _) => !function.exit_values().all(is_something),
            (Leaving::OutputsOrNothing, [only]) if function.inputs.iter().all(|it| it.variable != only.variable) => {
                let writes = function.selection.nodes().filter(|it| flow.nodes[*it].step == Step::Write(only.variable));
                let mut statements = writes.map(|write| flow.nodes[write].parent);
                !statements.all(|it| flow.nodes[it].step == Step::Assign && is_something(flow.value_of(it)))
            }
            (leaving, _) => leaving == Leaving::OutputsOrNothing,
        };
        Self { origin, function, is_wrapped }
    }

    /// The `return` statement for one way out.
    pub fn statement(&self, ending: Ending, value: Option<FlowId>) -> String {
        let outputs: Vec<&str> = self.function.outputs.iter().map(|it| it.name.as_str()).collect();
        let (listed, is_exit) = (outputs.join(", "), ending == Ending::Exit);
        let flag = if is_exit { "True" } else { "False" };
        let is_open = |node: FlowId| {
            let own = &self.function.flow().nodes[node];
            own.enclosed == own.range && self.origin.expression(node).is_some_and(is_loose)
        };
        let entry = match value {
            None => "None".into(),
            Some(value) if is_open(value) => format!("({})", NewFunction::VALUE),
            Some(_) => NewFunction::VALUE.to_owned(),
        };
        let result = match self.function.leaving {
            Leaving::Flag => [flag].into_iter().chain(outputs).collect::<Vec<_>>().join(", "),
            Leaving::OutputsOrNothing if is_exit => "None".into(),
            Leaving::OutputsOrNothing if self.is_wrapped && outputs.len() == 1 => format!("({listed},)"),
            Leaving::ValueOrNothing if self.is_wrapped => format!("{flag}, {entry}"),
            Leaving::ValueOrNothing => entry,
            Leaving::ValueOrOutputs if is_exit => format!("{flag}, {entry}"),
            Leaving::ValueOrOutputs if outputs.len() > 1 => format!("{flag}, ({listed})"),
            Leaving::ValueOrOutputs => format!("{flag}, {listed}"),
            _ => match value.and_then(|it| self.origin.expression(it)) {
                Some(Expr::Yield(_) | Expr::YieldFrom(_)) => entry,
                Some(_) => NewFunction::VALUE.into(),
                None => listed,
            },
        };
        format!("return {result}").trim_end().into()
    }

    /// The lines that replace the statements. `call` writes the call, given what stands before it on its line.
    pub fn call_site(&self, call: impl Fn(&str) -> String, unit: &str) -> Vec<String> {
        let function = self.function;
        let outputs = function.callers_names(&function.outputs);
        let (listed, result, done) = (outputs.join(", "), function.temporary("result"), function.temporary("done"));
        let jump = format!("{unit}{}", function.jump());
        let plain = || call(&if outputs.is_empty() { String::new() } else { format!("{listed} = ") });
        match function.leaving {
            Leaving::Plainly => vec![plain()],
            Leaving::Returning => vec![call("return ")],
            Leaving::Jumping => vec![plain(), function.jump().into()],
            Leaving::Flag if outputs.is_empty() => vec![call("if ") + ":", jump],
            Leaving::Flag => vec![call(&format!("{done}, {listed} = ")), format!("if {done}:"), jump],
            Leaving::OutputsOrNothing if !self.is_wrapped => vec![plain(), format!("if {listed} is None:"), jump],
            Leaving::OutputsOrNothing => {
                let targets = if outputs.len() == 1 { format!("({listed},)") } else { listed };
                vec![
                    call(&format!("{result} = ")),
                    format!("if {result} is None:"),
                    jump,
                    format!("{targets} = {result}"),
                ]
            }
            Leaving::ValueOrNothing if self.is_wrapped => {
                vec![call(&format!("{done}, {result} = ")), format!("if {done}:"), format!("{unit}return {result}")]
            }
            Leaving::ValueOrNothing => {
                vec![
                    call(&format!("{result} = ")),
                    format!("if {result} is not None:"),
                    format!("{unit}return {result}"),
                ]
            }
            Leaving::ValueOrOutputs => vec![
                call(&format!("{done}, {result} = ")),
                format!("if {done}:"),
                format!("{unit}return {result}"),
                format!("{listed} = {result}"),
            ],
        }
    }

    /// The type of what the function returns.
    pub fn annotation(&self, annotator: &mut Annotator<'_, 'p, 'a>) -> String {
        let function = self.function;
        let mut outputs: Vec<String> = function.outputs.iter().map(|it| annotator.of_output(function, it)).collect();
        let tuple = |all: &[String]| format!("tuple[{}]", all.join(", "));
        let or_none = |it: String| format!("{} | None", it.trim_end_matches(" | None"));
        match function.leaving {
            _ if function.selection.is_expression() => annotator.of_expressions([function.selection.first]),
            Leaving::Plainly if !function.falls_through && function.ends.is_empty() => annotator.typing("NoReturn"),
            Leaving::Plainly | Leaving::Jumping if outputs.len() > 1 => tuple(&outputs),
            Leaving::Plainly | Leaving::Jumping => outputs.pop().unwrap_or("None".into()),
            Leaving::Returning => annotator.of_returns(function),
            Leaving::Flag if outputs.is_empty() => "bool".into(),
            Leaving::Flag => tuple(&[&["bool".into()], &outputs[..]].concat()),
            Leaving::OutputsOrNothing if self.is_wrapped => or_none(tuple(&outputs)),
            Leaving::OutputsOrNothing => or_none(outputs.concat()),
            Leaving::ValueOrNothing if !self.is_wrapped => or_none(annotator.of_returns(function)),
            Leaving::ValueOrNothing | Leaving::ValueOrOutputs => tuple(&["bool".into(), annotator.typing("Any")]),
        }
    }
}

/// Annotations can be wrong, so only the form of the expression counts.
fn is_never_none<'a>(origin: &SelectionOrigin<'_, 'a>, value: &'a Expr) -> bool {
    let SelectionOrigin { program, module, .. } = origin;
    match value {
        Expr::Call(call) => {
            let callees = program.named_values(module, &call.func);
            callees.is_some_and(|all| all.items.iter().all(|it| matches!(it, Value::Class(_))))
                || program.is_builtin(
                    module,
                    &call.func,
                    "bool bytes dict float int len list repr set sorted str tuple",
                )
        }
        Expr::BinOp(_) | Expr::UnaryOp(_) | Expr::Compare(_) | Expr::FString(_) | Expr::Lambda(_) => true,
        Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) | Expr::Dict(_) => true,
        Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => true,
        other => other.is_literal_expr() && !other.is_none_literal_expr(),
    }
}
