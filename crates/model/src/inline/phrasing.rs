//! Composing the few statements that inlining adds, in the manner of one file.
//!
//! Texts start at no indentation, and have no line end after their last line. The defaults suit a language with braces.

use crate::signature::Slot;

pub trait Phrasing {
    /// One level of indentation.
    fn indent(&self) -> &str;

    /// The value of a function that returns none.
    fn nothing(&self) -> &'static str;

    /// Defines a variable. With no value it only declares it, which in some languages takes no statement.
    fn define(&self, variable: &DefinedVariable, value: Option<&str>) -> String;

    fn assign(&self, name: &str, value: &str) -> String;

    /// The statement that only evaluates `value`.
    fn evaluate(&self, value: &str) -> String;

    /// The statement that returns `value`.
    fn give_back(&self, value: Option<&str>) -> String;

    /// The test that holds when `test` does not, if one can be written.
    fn negated(&self, test: &str) -> Option<String>;

    /// An `if` with a test for each arm, and an `else` unless `otherwise` is empty.
    fn branches(&self, arms: &[(String, String)], otherwise: &str) -> String;

    /// A conditional expression, if these can be its parts as they are.
    fn choice(&self, _test: &str, _yes: &str, _no: &str) -> Option<String> {
        None
    }

    /// What a rest parameter holds, given these arguments as they are written.
    fn collection(&self, _slot: Slot, arguments: &[&str]) -> String {
        format!("[{}]", arguments.join(", "))
    }

    /// The name for the variable after the first that would be called `name`.
    fn numbered(&self, name: &str, number: usize) -> String {
        format!("{name}_{number}")
    }

    /// What fills a block that has no statement.
    fn filler(&self) -> &'static str {
        ""
    }

    fn block(&self, statements: &str) -> String {
        match statements {
            "" => "{}".into(),
            _ => format!("{{\n{}{}\n}}", self.indent(), indented(statements, self.indent())),
        }
    }

    /// Whether a block and an `if` are expressions.
    fn blocks_have_values(&self) -> bool {
        false
    }

    /// What goes before a block that can be left with a value, and the words that leave it.
    fn label(&self, _name: &str) -> Option<(String, String)> {
        None
    }

    /// What must stand before `statement` so that it is not read as the rest of the one above.
    fn guard(&self, _statement: &str) -> &'static str {
        ""
    }

    /// What stands between a type and its member.
    fn path_separator(&self) -> &'static str {
        "."
    }

    /// The parameters that take all further arguments, which are also the arguments that pass them on.
    fn all_further(&self) -> Option<&'static str> {
        None
    }
}

pub struct DefinedVariable<'a> {
    /// A name or a pattern.
    pub pattern: &'a str,
    pub annotation: Option<&'a str>,
    pub is_mutable: bool,
}

/// `text` with `margin` before each line but the first. Empty lines stay empty.
pub fn indented(text: &str, margin: &str) -> String {
    let mut lines = text.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |all, line| all + "\n" + if line.is_empty() { "" } else { margin } + line)
}
