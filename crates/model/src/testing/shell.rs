//! How the system's shell spells a word, a variable and a list of folders. It is `sh`, or `cmd` on Windows.

use std::ffi::{OsStr, OsString};

pub const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// `word` as one argument of a shell command.
pub fn quote(word: &str) -> String {
    if cfg!(windows) { quote_for_cmd(word) } else { shlex::try_quote(word).map_or_else(|_| "''".into(), Into::into) }
}

/// What the shell replaces by the value of the variable `name`, inside an assignment.
pub fn value_of(name: &str) -> String {
    if cfg!(windows) { format!("%{name}%") } else { format!("\"${name}\"") }
}

/// The one spelling of a variable's name. To Windows, `Path` is `PATH`.
pub(super) fn variable_name(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.into() }
}

fn quote_for_cmd(word: &str) -> String {
    // The program that is started takes backslashes before a quote for escapes.
    let double_last_backslashes = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    let parts: Vec<String> = word.split('"').map(double_last_backslashes).collect();
    // `cmd` expands `%name%` even between quotes. An empty slice of a variable after each `%` keeps it from that.
    format!("\"{}\"", parts.join("\"\"").replace('%', "%%cd:~,%"))
}
