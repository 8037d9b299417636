//! Which of the user's variables a child process may see.

use std::{collections::BTreeMap, env, ffi::OsString, sync::LazyLock};

use regex::Regex;
use regraft_plan::pattern;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY)(_|$)",
        r"|_(KEY|KEY_ID|PASS|PWD|PAT|AUTH|AUTH_SOCK|AUTHORIZATION|COOKIE)$",
    ))
});

static SECRET_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u)(^|[\s=:])(gh[pousr]_|github_pat_|glpat-|npm_|pypi-Ag|xox[abprs]-|sk-|[rs]k_live_|hf_|AIza)[\w-]{24,}",
        r"|\bA[KS]IA[A-Z0-9]{16}\b|PRIVATE KEY-----|\beyJ[\w-]{8,}\.eyJ",
    ))
});

static URL_WITH_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/@:\s]*:[^/@\s]+@([^/:\s]+)"));

/// A shorter value turns up in other variables by chance.
const DISTINCT_LENGTH: usize = 16;

/// This process's variables without the secrets, and the names of those.
pub(crate) fn split(passed: &[String]) -> (BTreeMap<OsString, OsString>, Vec<String>) {
    let is_passed = |name: &OsString| passed.iter().any(|passed| name == passed.as_str());
    let (mut secret, rest): (Vec<_>, Vec<_>) = env::vars_os()
        .partition(|(name, value)| !is_passed(name) && is_secret(&name.to_string_lossy(), &value.to_string_lossy()));
    let values: Vec<String> = secret.iter().map(|(_, value)| value.to_string_lossy().into_owned()).collect();
    let distinct = || values.iter().filter(|value| value.len() >= DISTINCT_LENGTH && !value.starts_with('/'));
    let (copies, kept): (Vec<_>, Vec<_>) = rest.into_iter().partition(|(name, value)| {
        !is_passed(name) && distinct().any(|secret| value.to_string_lossy().contains(secret))
    });
    secret.extend(copies);
    let mut names: Vec<String> = secret.iter().map(|(name, _)| name.to_string_lossy().into_owned()).collect();
    names.sort();
    (kept.into_iter().collect(), names)
}

fn is_secret(name: &str, value: &str) -> bool {
    // A database on this machine is there for the tests.
    let remote = |url: regex::Captures| !matches!(&url[1], "localhost" | "127.0.0.1");
    SECRET_NAME.is_match(name) || SECRET_VALUE.is_match(value) || URL_WITH_PASSWORD.captures_iter(value).any(remote)
}
