//! The statements that inlining adds, in the manner of one file.

use oxc_ast::ast::{BinaryOperator, Expression, Statement};
use oxc_span::GetSpan;
use regraft_model::inline::{DefinedVariable, Phrasing};
use regraft_plan::RelPath;

use super::habits::Habits;
use crate::syntax::{Parsed, is_typed, parse, precedence::ExpressionSlot};

pub(crate) struct ScriptPhrasing {
    pub path: RelPath,
    pub habits: Habits,
    /// The file declares its variables with `var` alone.
    pub has_only_var: bool,
}

impl ScriptPhrasing {
    /// What `read` makes of `text`, if that is one expression.
    fn expression<T>(
        &self,
        text: &str,
        read: impl for<'a> FnOnce(&Parsed<'a>, &Expression<'a>) -> Option<T>,
    ) -> Option<T> {
        parse(&self.path, &format!("({text})"), |parsed| match &parsed.program.body[..] {
            [Statement::ExpressionStatement(only)] if parsed.is_well_formed => match &only.expression {
                Expression::ParenthesizedExpression(outer) => read(parsed, &outer.expression),
                _ => None,
            },
            _ => None,
        })
    }
}

impl Phrasing for ScriptPhrasing {
    fn indent(&self) -> &str {
        &self.habits.indent
    }

    fn nothing(&self) -> &'static str {
        "undefined"
    }

    fn define(&self, variable: &DefinedVariable, value: Option<&str>) -> String {
        let keyword = match variable.is_mutable {
            _ if self.has_only_var => "var",
            true => "let",
            false => "const",
        };
        let annotation = variable.annotation.filter(|_| is_typed(&self.path)).map(|it| format!(": {it}"));
        let value = value.map(|value| format!(" = {value}"));
        format!(
            "{keyword} {}{}{}{}",
            variable.pattern,
            annotation.unwrap_or_default(),
            value.unwrap_or_default(),
            self.habits.end
        )
    }

    fn assign(&self, name: &str, value: &str) -> String {
        format!("{name} = {value}{}", self.habits.end)
    }

    fn evaluate(&self, value: &str) -> String {
        let is_misread = ["{", "function", "async function", "class"].iter().any(|start| {
            value.strip_prefix(start).is_some_and(|rest| *start == "{" || rest.starts_with([' ', '(', '*', '{']))
        });
        let value = if is_misread { format!("({value})") } else { value.into() };
        format!("{}{value}{}", self.guard(&value), self.habits.end)
    }

    fn give_back(&self, value: Option<&str>) -> String {
        format!("return {}{}", value.unwrap_or(self.nothing()), self.habits.end)
    }

    fn negated(&self, test: &str) -> Option<String> {
        self.expression(test, |parsed, value| {
            Some(match value {
                Expression::UnaryExpression(it) if it.operator.is_not() => {
                    parsed.source(it.argument.without_parentheses().span()).into()
                }
                Expression::BinaryExpression(it)
                    if let Some(opposite) = BinaryOperator::equality_inverse_operator(it.operator) =>
                {
                    format!(
                        "{} {} {}",
                        parsed.source(it.left.span()),
                        opposite.as_str(),
                        parsed.source(it.right.span())
                    )
                }
                other if ExpressionSlot::OPERAND.needs_parentheses(parsed, other) => format!("!({test})"),
                _ => format!("!{test}"),
            })
        })
    }

    fn branches(&self, arms: &[(String, String)], otherwise: &str) -> String {
        let tested = arms.iter().map(|(test, body)| format!("if ({test}) {}", self.block(body)));
        tested.chain((!otherwise.is_empty()).then(|| self.block(otherwise))).collect::<Vec<_>>().join(" else ")
    }

    fn choice(&self, test: &str, yes: &str, no: &str) -> Option<String> {
        let whole = format!("{test} ? {yes} : {no}");
        self.expression(&whole, |parsed, value| match value {
            Expression::ConditionalExpression(it) => (parsed.source(it.test.span()) == test
                && parsed.source(it.alternate.span()) == no)
                .then(|| whole.clone()),
            _ => None,
        })
    }

    fn numbered(&self, name: &str, number: usize) -> String {
        format!("{name}{number}")
    }

    fn guard(&self, statement: &str) -> &'static str {
        let is_comment = statement.starts_with("//") || statement.starts_with("/*");
        let continues = statement.starts_with(['(', '[', '`', '+', '-', '/', '<']) && !is_comment;
        if continues && self.habits.end.is_empty() { ";" } else { "" }
    }

    fn all_further(&self) -> Option<&'static str> {
        Some("...args")
    }
}
