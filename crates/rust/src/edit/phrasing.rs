//! The statements that inlining adds, as Rust writes them.

use ra_ap_syntax::{
    AstNode, Edition, T,
    ast::{self, UnaryOp},
};
use regraft_model::inline::{DefinedVariable, Phrasing};
use regraft_plan::lines;

use crate::syntax::{Source, parse_expression};

pub(crate) struct RustPhrasing {
    indent: String,
    edition: Edition,
}

impl RustPhrasing {
    pub fn of(source: &Source) -> Self {
        let is_code = |line: &&str| {
            line.starts_with([' ', '\t']) && !line.trim().is_empty() && !line.trim_start().starts_with('*')
        };
        let indent = source.text.lines().find(is_code).map_or("    ", |line| lines::indent(line, 0));
        Self { indent: indent.into(), edition: source.edition }
    }
}

impl Phrasing for RustPhrasing {
    fn indent(&self) -> &str {
        &self.indent
    }

    fn nothing(&self) -> &'static str {
        "()"
    }

    fn define(&self, variable: &DefinedVariable, value: Option<&str>) -> String {
        let annotation = variable.annotation.map(|it| format!(": {it}")).unwrap_or_default();
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        format!("let {}{}{annotation}{value};", if variable.is_mutable { "mut " } else { "" }, variable.pattern)
    }

    fn assign(&self, name: &str, value: &str) -> String {
        format!("{name} = {value};")
    }

    fn evaluate(&self, value: &str) -> String {
        format!("{value};")
    }

    fn give_back(&self, value: Option<&str>) -> String {
        value.map_or("return;".into(), |value| format!("return {value};"))
    }

    fn negated(&self, test: &str) -> Option<String> {
        let value = parse_expression(test, self.edition)?;
        if value.syntax().descendants().any(|it| ast::LetExpr::can_cast(it.kind())) {
            return None;
        }
        let start = usize::from(value.syntax().text_range().start());
        Some(match &value {
            ast::Expr::PrefixExpr(it) if it.op_kind() == Some(UnaryOp::Not) => test[1..].into(),
            ast::Expr::BinExpr(it)
                if let Some(operator) = it.op_token().filter(|it| matches!(it.kind(), T![==] | T![!=])) =>
            {
                let at = usize::from(operator.text_range().start()) - start;
                format!("{}{}{}", &test[..at], if operator.kind() == T![==] { "!" } else { "=" }, &test[at + 1..])
            }
            ast::Expr::BinExpr(_) | ast::Expr::CastExpr(_) => format!("!({test})"),
            _ => format!("!{test}"),
        })
    }

    fn branches(&self, arms: &[(String, String)], otherwise: &str) -> String {
        /// rustfmt keeps an `if` with an `else` on one line up to this length.
        const ONE_LINE: usize = 50;
        if let [(test, yes)] = arms {
            let short = format!("if {test} {{ {yes} }} else {{ {otherwise} }}");
            if short.len() <= ONE_LINE && !otherwise.is_empty() && !short.contains(['\n', '\r', ';', '/']) {
                return short;
            }
        }
        let tested = arms.iter().map(|(test, body)| format!("if {test} {}", self.block(body)));
        tested.chain((!otherwise.is_empty()).then(|| self.block(otherwise))).collect::<Vec<_>>().join(" else ")
    }

    fn blocks_have_values(&self) -> bool {
        true
    }

    fn label(&self, name: &str) -> Option<(String, String)> {
        Some((format!("'{name}: "), format!("break '{name}")))
    }

    fn path_separator(&self) -> &'static str {
        "::"
    }
}
