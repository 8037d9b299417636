//! Results that are kept, by the tree's content, the command and the environment.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use regraft_plan::Hash;

use super::results::Results;
use crate::{
    runners::{SUPPORT, Suite},
    shadow::{Shadow, State},
};

/// Tests also depend on what no key can name, such as a database or the date.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Variables whose names start like this differ between shells and mean nothing to a test.
const INCIDENTAL: &[&str] = &[
    "_",
    "COLUMNS",
    "DBUS_",
    "ITERM_",
    "KITTY_",
    "LINES",
    "OLDPWD",
    "PWD",
    "REGRAFT_",
    "SHLVL",
    "SSH_",
    "TERM",
    "TMUX",
    "VSCODE_",
    "WINDOWID",
    "XDG_SESSION",
];

/// The place for the results of one suite on one tree.
pub(super) struct Slot<'a> {
    shadow: &'a Shadow,
    file: PathBuf,
}

impl<'a> Slot<'a> {
    pub fn new(shadow: &'a Shadow, suite: &Suite, state: State) -> Self {
        let (tree, environment) = (shadow.key(state), shadow.environment());
        let variables = environment.iter().map(|(name, value)| [name, value].map(|it| it.as_encoded_bytes()));
        let variables = variables.filter(|[name, _]| !INCIDENTAL.iter().any(|it| name.starts_with(it.as_bytes())));
        let own = [env!("CARGO_PKG_VERSION"), suite.folder.as_str(), &suite.tools].into_iter();
        let texts = own.chain(suite.commands.iter().map(String::as_str)).chain(SUPPORT.iter().map(|(_, code)| *code));
        let key = Hash::of_parts(texts.map(str::as_bytes).chain(variables.flatten()).chain([tree.as_ref()]));
        Self { shadow, file: shadow.cache().join("baselines").join(format!("{key}.json")) }
    }

    pub fn load(&self) -> Option<Results> {
        serde_json::from_slice(&fs::read(&self.file).ok().filter(|_| !is_expired(&self.file))?).ok()
    }

    /// Results that cannot be kept only cost another run.
    pub fn save(&self, results: &Results) {
        let Some(folder) = self.file.parent().filter(|_| self.shadow.is_faithful()) else { return };
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|file| is_expired(file)).for_each(|file| _ = fs::remove_file(file));
        let saved = fs::create_dir_all(folder).and_then(|()| fs::write(&self.file, serde_json::to_vec(results)?));
        if let Err(cause) = saved {
            tracing::warn!("cannot keep the test results: {cause}");
        }
    }
}

fn is_expired(file: &Path) -> bool {
    fs::metadata(file).and_then(|it| it.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
}
