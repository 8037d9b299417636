//! Loggers that are named by `__name__`. Their levels and handlers are set by that name, or by one of its packages'.

use std::sync::LazyLock;

use regex::Regex;
use regraft_plan::{Draft, RelPath, Result, Span, pattern};

use crate::semantic::program::Program;

static OWN_LOGGER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:getLogger|get_\w*logger)\(\s*__name__"));
/// A logger's name: in a call, in an INI file, and as a key of a mapping in Python, JSON or YAML.
static CONFIGURED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)(?:getLogger\(\s*["']|qualname\s*=\s*)([\w.]+)["'\s]|["']([\w.]+)["']\s*:\s*\{|^ +([\w.]+):\s*$"#)
});

/// Deals with the configured loggers that `code` would leave or come under, once its module is `new` and not `old`.
/// If `is_whole_module`, the logger of the module's own name follows it.
pub(super) fn follow(
    program: &Program,
    code: &str,
    [old, new]: [&str; 2],
    is_whole_module: bool,
    draft: &mut Draft,
) -> Result<()> {
    if !OWN_LOGGER.is_match(code) {
        return Ok(());
    }
    let covers = |logger: &str, module: &str| format!("{module}.").starts_with(&format!("{logger}."));
    let is_setting =
        |path: &RelPath| !regraft_model::is_test_path(path) && !matches!(path.extension(), "md" | "rst" | "txt");
    for path in program.snapshot.containing_any(&["loggers", "getLogger(\"", "getLogger('", "qualname"], is_setting)? {
        let text = program.snapshot.text(&path)?;
        let keys_start = text.find("loggers").unwrap_or(text.len());
        for found in CONFIGURED.captures_iter(&text) {
            let key = || found.get(2).or(found.get(3)).filter(|key| key.start() > keys_start);
            let Some(name) = found.get(1).or_else(key) else { continue };
            let span = Span::new(&path, name.range());
            if covers(name.as_str(), old) == covers(name.as_str(), new) || draft.is_claimed(&span) {
                continue;
            }
            if is_whole_module && name.as_str() == old {
                draft.by_rule(&span, new.to_owned(), "the name of the module's logger");
            } else {
                let reason = format!("the moved code would log as `{new}`, and no longer as `{old}`");
                draft.ask(&span, "a logger that is configured", reason);
            }
        }
    }
    Ok(())
}
