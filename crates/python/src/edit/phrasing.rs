//! The statements that inlining adds, as Python writes them.

use regraft_model::{
    inline::{DefinedVariable, Phrasing, indented},
    signature::Slot,
};
use ruff_python_ast::{CmpOp, Expr, OperatorPrecedence};
use ruff_python_parser::{parse_expression, parse_module};
use ruff_text_size::Ranged;

use super::layout::indent_unit;
use crate::syntax::{Module, is_name_char};

pub(crate) struct PythonPhrasing {
    indent: String,
}

impl PythonPhrasing {
    pub fn of(module: &Module) -> Self {
        Self { indent: indent_unit(module) }
    }

    fn suite(&self, head: &str, body: &str) -> String {
        let has_code = body.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let body = if has_code { body.into() } else { format!("{body}\n{}", self.filler()).trim_start().to_owned() };
        indented(&format!("{head}:\n{body}"), &self.indent)
    }
}

impl Phrasing for PythonPhrasing {
    fn indent(&self) -> &str {
        &self.indent
    }

    fn nothing(&self) -> &'static str {
        "None"
    }

    fn define(&self, variable: &DefinedVariable, value: Option<&str>) -> String {
        let declared = variable.annotation.map(|annotation| format!("{}: {annotation}", variable.pattern));
        match value {
            Some(value) => self.assign(declared.as_deref().unwrap_or(variable.pattern), value),
            None => declared.unwrap_or_default(),
        }
    }

    fn assign(&self, name: &str, value: &str) -> String {
        format!("{name} = {}", standing_alone(value))
    }

    fn evaluate(&self, value: &str) -> String {
        standing_alone(value)
    }

    fn give_back(&self, value: Option<&str>) -> String {
        format!("return {}", value.unwrap_or(self.nothing()))
    }

    fn negated(&self, test: &str) -> Option<String> {
        let parsed = parse_expression(test).ok()?;
        let opposite = |operator: CmpOp, other: &Expr| match operator {
            CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn => Some(operator.negate()),
            CmpOp::Eq | CmpOp::NotEq if other.is_literal_expr() => Some(operator.negate()),
            _ => None,
        };
        let is_bare = !test.contains(['(', '\r', '\n']);
        Some(match parsed.expr() {
            Expr::UnaryOp(it) if it.op.is_not() && test.starts_with("not") => test["not".len()..].trim_start().into(),
            Expr::Compare(it)
                if let ([operator], [right], true) = (&it.ops[..], &it.comparators[..], is_bare)
                    && let Some(opposite) = opposite(*operator, right) =>
            {
                format!("{} {} {}", &test[it.left.range()], opposite.as_str(), &test[right.range()])
            }
            other if OperatorPrecedence::from(other) > OperatorPrecedence::Not => format!("not {test}"),
            _ => format!("not ({test})"),
        })
    }

    fn branches(&self, arms: &[(String, String)], otherwise: &str) -> String {
        let keywords = std::iter::once("if").chain(std::iter::repeat("elif"));
        let tested = arms.iter().zip(keywords).map(|((test, body), word)| self.suite(&format!("{word} {test}"), body));
        tested.chain((!otherwise.is_empty()).then(|| self.suite("else", otherwise))).collect::<Vec<_>>().join("\n")
    }

    fn choice(&self, test: &str, yes: &str, no: &str) -> Option<String> {
        let is_tight = |part: &&str| {
            parse_expression(part).is_ok_and(|it| {
                let is_bare_tuple = it.expr().as_tuple_expr().is_some_and(|tuple| !tuple.parenthesized);
                OperatorPrecedence::from(it.expr()) > OperatorPrecedence::IfElse && !is_bare_tuple
            })
        };
        [test, yes, no].iter().all(is_tight).then(|| format!("{yes} if {test} else {no}"))
    }

    fn collection(&self, slot: Slot, arguments: &[&str]) -> String {
        let item = |argument: &&str| match argument
            .split_once('=')
            .filter(|(key, _)| key.trim_end().chars().all(is_name_char))
        {
            Some((key, value)) => format!("\"{}\": {}", key.trim_end(), value.trim_start()),
            None => (*argument).into(),
        };
        match (slot, arguments) {
            (Slot::KeywordRest, _) => format!("{{{}}}", arguments.iter().map(item).collect::<Vec<_>>().join(", ")),
            (_, [only]) => format!("({only},)"),
            _ => format!("({})", arguments.join(", ")),
        }
    }

    fn filler(&self) -> &'static str {
        "pass"
    }

    fn all_further(&self) -> Option<&'static str> {
        Some("*args, **kwargs")
    }
}

/// `value`, with the parentheses that it needs outside those of a call.
fn standing_alone(value: &str) -> String {
    let is_one_statement = parse_module(&format!("_ = {value}")).is_ok_and(|it| it.suite().len() == 1);
    if is_one_statement { value.into() } else { format!("({value})") }
}
