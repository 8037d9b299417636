//! How a new function hands over its outputs and the way that it was left, and how its caller takes them.

use ra_ap_syntax::{AstNode, SyntaxKind as K, ast};
use regraft_model::{
    extract::{Ending, FlowId, Leaving, NewFunction, PassedVariable},
    transform::{Obstacle, Outcome, require},
    unless_refused,
};
use regraft_plan::{Draft, Result};

use super::{
    access::{PlaceUse, TypedCode},
    spelling::first_argument,
};
use crate::syntax::is_deferred;

pub(super) struct RustResults<'r> {
    code: &'r TypedCode<'r>,
    function: &'r NewFunction<'r>,
    /// `Ok` or `Some`, if the function passes errors on.
    success: Option<&'static str>,
    /// How the module names `ControlFlow`, if it is needed.
    control: String,
    /// The whole type of the result.
    pub text: String,
}

impl<'r> RustResults<'r> {
    pub fn of(code: &'r TypedCode<'r>, function: &'r NewFunction<'r>, draft: &mut Draft) -> Result<Outcome<Self>> {
        let is_declared = |it: &PassedVariable| it.is_declared_inside;
        let are_alike = function.outputs.iter().all(is_declared)
            || !function.outputs.iter().any(is_declared) && function.leaving == Leaving::Plainly;
        unless_refused!(require(are_alike, "it gives a first value to a variable that is declared before it"));
        let mut outputs = Vec::new();
        for output in &function.outputs {
            outputs.push(unless_refused!(code.spelled_variable(output.variable, draft)?));
        }
        let (outputs, mut control) = (tuple(&outputs), String::new());
        let is_last = function.selection.has_value() && function.selection.ends_with(function.selection.function());
        let returned = match function.propagates
            || function.leaving.carries_values()
            || function.leaving == Leaving::Returning
            || is_last
        {
            true => unless_refused!(returned(code, draft)?),
            false => String::new(),
        };
        let inner = match function.leaving {
            Leaving::Returning => returned.clone(),
            _ if is_last && !returned.contains("impl ") && !function.selection.is_expression() => returned.clone(),
            Leaving::Plainly if !function.falls_through && function.ends.is_empty() && !function.propagates => {
                "!".into()
            }
            Leaving::Plainly if function.selection.has_value() => {
                unless_refused!(code.spelled_expression(&code.around.tops[code.around.tops.len() - 1], draft)?)
            }
            Leaving::Plainly | Leaving::Jumping => outputs,
            Leaving::Flag => "bool".into(),
            Leaving::OutputsOrNothing => format!("Option<{outputs}>"),
            Leaving::ValueOrNothing => format!("Option<{returned}>"),
            Leaving::ValueOrOutputs => {
                control = code.reach("core::ops::ControlFlow", None, draft)?;
                format!("{control}<{returned}, {outputs}>")
            }
        };
        let (success, text) = match function.propagates {
            true => unless_refused!(fallible(&unaliased(code, returned, draft)?, &inner)),
            false => (None, inner),
        };
        Ok(Ok(Self { code, function, success, control, text }))
    }

    /// `value` as the function gives it when nothing has failed.
    pub fn succeeding(&self, value: &str) -> String {
        self.success.map_or(value.into(), |success| format!("{success}({value})"))
    }

    /// What the function gives at one way out.
    pub fn value(&self, ending: Ending, value: Option<FlowId>) -> String {
        let outputs = tuple(&Vec::from_iter(self.function.outputs.iter().map(|it| it.name.clone())));
        let (is_exit, carried) = (ending == Ending::Exit, if value.is_some() { NewFunction::VALUE } else { "()" });
        self.succeeding(&match self.function.leaving {
            Leaving::Flag => is_exit.to_string(),
            Leaving::OutputsOrNothing if is_exit => "None".into(),
            Leaving::OutputsOrNothing => format!("Some({outputs})"),
            Leaving::ValueOrNothing if is_exit => format!("Some({carried})"),
            Leaving::ValueOrNothing => "None".into(),
            Leaving::ValueOrOutputs if is_exit => format!("{}::Break({carried})", self.control),
            Leaving::ValueOrOutputs => format!("{}::Continue({outputs})", self.control),
            _ if value.is_some() => carried.into(),
            _ => outputs,
        })
    }

    /// The lines that replace the selection. `call` writes the call, given what stands before and after it on its line.
    pub fn call_site(&self, call: impl Fn(&str, &str) -> String, unit: &str) -> Vec<String> {
        let (function, selection) = (self.function, self.function.selection);
        let (pattern, jump) =
            (tuple(&Vec::from_iter(function.outputs.iter().map(|it| self.binding(it)))), function.jump());
        let (value, guarded) = (function.temporary("value"), |jump: &str| format!("{unit}{jump};"));
        let plain = || match function.outputs.first() {
            None => call("", ";"),
            Some(output) if output.is_declared_inside => call(&format!("let {pattern} = "), ";"),
            Some(_) => call(&format!("{pattern} = "), ";"),
        };
        let is_last = selection.ends_with(selection.function())
            && self.code.around.tops[0]
                .parent()
                .is_some_and(|it| it.ancestors().nth(2).is_some_and(|it| it.kind() == K::FN));
        match function.leaving {
            Leaving::Returning if !(is_last || selection.has_value() && function.falls_through) => {
                vec![call("return ", if selection.is_expression() { "" } else { ";" })]
            }
            Leaving::Returning => vec![call("", "")],
            Leaving::Jumping if selection.is_expression() => vec![call("{ ", &format!("; {jump} }}"))],
            Leaving::Jumping => vec![plain(), format!("{jump};")],
            _ if selection.has_value() && function.leaving == Leaving::Plainly => vec![call("", "")],
            Leaving::Plainly => vec![plain()],
            Leaving::Flag => vec![call("if ", " {"), guarded(jump), "}".into()],
            Leaving::OutputsOrNothing => {
                vec![call(&format!("let Some({pattern}) = "), " else {"), guarded(jump), "};".into()]
            }
            Leaving::ValueOrNothing => {
                vec![call(&format!("if let Some({value}) = "), " {"), guarded(&format!("return {value}")), "}".into()]
            }
            Leaving::ValueOrOutputs => {
                let outputs = tuple(&function.callers_names(&function.outputs));
                vec![
                    call(&format!("let {pattern} = match "), " {"),
                    format!("{unit}{}::Continue({outputs}) => {outputs},", self.control),
                    format!("{unit}{}::Break({value}) => return {value},", self.control),
                    "};".into(),
                ]
            }
        }
    }

    /// How the caller binds `output`: with `mut` if it changes it, and with an underscore if it only keeps it alive.
    fn binding(&self, output: &PassedVariable) -> String {
        let (flow, selection) = (self.function.flow(), self.function.selection);
        let name = flow.name(output.variable);
        let later = self.code.uses(output.variable, selection.nodes().end..flow.nodes.len());
        match &later[..] {
            _ if !output.is_declared_inside => name.into(),
            [] if !name.starts_with('_') => format!("_{}", name.trim_start_matches("r#")),
            _ if self.code.is_mutable(output.variable)
                && later.iter().any(|(_, how)| matches!(how, PlaceUse::Mutates | PlaceUse::Unknown)) =>
            {
                format!("mut {name}")
            }
            _ => name.into(),
        }
    }
}

fn tuple(parts: &[String]) -> String {
    if let [only] = parts { only.clone() } else { format!("({})", parts.join(", ")) }
}

/// The type that the function or the closure around the selection returns.
fn returned(code: &TypedCode, draft: &mut Draft) -> Result<Outcome<String>> {
    let own = code.around.tops[0].ancestors().skip(1).find(is_deferred);
    let written = own.iter().flat_map(|it| it.children()).find_map(ast::RetType::cast).and_then(|it| it.ty());
    match (written, own) {
        (Some(written), own) => {
            // A path can hide a lifetime, as `Chars` does, which the new signature may have to name.
            let is_bare = !written.to_string().contains(['&', '\'', '<']);
            let last = own.and_then(ast::Fn::cast).and_then(|it| it.body()?.tail_expr()).filter(|_| is_bare);
            match last.filter(|it| code.type_of(it.syntax()).is_some_and(|it| it.text.contains('\''))) {
                Some(last) => code.spelled_expression(last.syntax(), draft),
                None => Ok(Ok(written.to_string())),
            }
        }
        (None, Some(own)) if let Some(body) = ast::ClosureExpr::cast(own.clone()).and_then(|it| it.body()) => {
            code.spelled_expression(body.syntax(), draft)
        }
        (None, Some(own)) if own.kind() == K::FN => Ok(Ok("()".into())),
        _ => Ok(Err(Obstacle::new("the type of the `async` block around it is not written down"))),
    }
}

/// An alias such as `type Outcome = Result<Matches, Fail>` has no place for another value, but what it stands for has.
fn unaliased(code: &TypedCode, returned: String, draft: &mut Draft) -> Result<String> {
    let is_open = fallible(&returned, "").is_ok();
    let last = code.around.function().ok().and_then(|it| it.body()?.tail_expr()).filter(|_| !is_open);
    let meaning = last.map(|it| code.spelled_expression(it.syntax(), draft)).transpose()?;
    Ok(meaning.and_then(Result::ok).unwrap_or(returned))
}

/// The type that fails as `returned` does and otherwise gives `inner`, with its constructor for that.
fn fallible(returned: &str, inner: &str) -> Outcome<(Option<&'static str>, String)> {
    let head = returned.split('<').next().unwrap_or_default();
    let success = if head.ends_with("Option") { "Some" } else { "Ok" };
    let text = match first_argument(returned) {
        _ if !head.ends_with("Option") && !head.ends_with("Result") => None,
        Some(first) => Some(format!("{}{inner}{}", &returned[..first.start], &returned[first.end..])),
        None if !returned.ends_with("fmt::Result") => None,
        None if inner == "()" => Some(returned.into()),
        None => Some(format!("Result<{inner}, {}Error>", returned.trim_end_matches("Result"))),
    };
    let text =
        text.ok_or_else(|| Obstacle::new(format!("it passes errors on, and `{returned}` cannot hold another value")))?;
    Ok((Some(success), text))
}
