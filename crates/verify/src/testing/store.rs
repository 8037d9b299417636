//! Results that are kept, by the tree's content, the command and the environment, and while all else that they read
//! stays as it was.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use regraft_plan::{Hash, RealPath};

use super::results::Results;
use crate::{
    runners::Suite,
    shadow::{LedgerStamp, Shadow, ShadowState},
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
pub(super) struct ResultSlot<'a> {
    shadow: &'a Shadow,
    /// `None` when nothing can name all that the results depend on.
    file: Option<PathBuf>,
}

impl<'a> ResultSlot<'a> {
    pub fn new(shadow: &'a Shadow, suite: &Suite, state: ShadowState) -> Self {
        let environment = shadow.environment();
        let is_incidental =
            |name: &OsStr| INCIDENTAL.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()));
        let variables = || environment.variables.0.iter().filter(|(name, _)| !is_incidental(name));
        // A variable may name a file of settings, which any program may read.
        let named = variables().map(|(_, value)| Path::new(value)).filter(|path| path.is_absolute() && path.is_file());
        let named =
            named.filter(|path| !shadow.allows_writing(path)).filter_map(|path| LedgerStamp::at(&path.real().ok()?));
        let named = Hash::of_parts(named.map(LedgerStamp::hash));

        let mut texts = vec![env!("CARGO_PKG_VERSION"), suite.folder.as_str(), &suite.tools];
        texts.extend(suite.builds.iter().flat_map(|step| [step.folder.as_str(), &step.command]));
        texts.extend(suite.commands.iter().map(String::as_str));
        texts.extend(suite.settings.iter().flat_map(|(name, value)| [*name, value.as_str()]));
        texts.extend(shadow.habitats().injected().map(|(_, code)| *code));
        let variables = variables().flat_map(|(name, value)| [name, value].map(|it| it.as_encoded_bytes()));
        let setting = Hash::of_parts(texts.into_iter().map(str::as_bytes).chain(variables));

        let key = shadow.surroundings_key(state).map(|it| Hash::of_parts([shadow.key(state), it, setting, named]));
        Self { shadow, file: key.map(|key| shadow.cache().join("baselines").join(format!("{key}.json"))) }
    }

    pub fn load(&self) -> Option<Results> {
        let file = self.file.as_ref().filter(|file| !is_expired(file))?;
        let results: Results = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        results.origins.still_hold().then_some(results)
    }

    /// Results that cannot be kept only cost another run.
    pub fn save(&self, results: &Results) {
        let Some(file) = self.file.as_ref().filter(|_| self.shadow.is_faithful()) else { return };
        let Some(folder) = file.parent() else { return };
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|file| is_expired(file)).for_each(|file| _ = fs::remove_file(file));
        let saved = fs::create_dir_all(folder).and_then(|()| fs::write(file, serde_json::to_vec(results)?));
        if let Err(cause) = saved {
            tracing::warn!("cannot keep the test results: {cause}");
        }
    }
}

fn is_expired(file: &Path) -> bool {
    fs::metadata(file).and_then(|it| it.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
}
