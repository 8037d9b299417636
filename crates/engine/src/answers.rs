//! The last answer of a command that reads the whole project, kept for as long as nothing that it read has changed.

use std::{env, fs, path::PathBuf};

use regraft_plan::{Hash, Result, Snapshot};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Project,
    config::{CONFIG_FILE, REFACTRON_FILE},
};

impl Project {
    /// What `find` gives for `question`, or gave the last time that the inputs had this `stamp`.
    /// `command` names the file that keeps it.
    pub(crate) fn kept_answer<T: Serialize + DeserializeOwned>(
        &self,
        command: &str,
        question: &impl Serialize,
        stamp: Option<Hash>,
        find: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (Some(stamp), Ok(folder)) = (stamp, self.cache.enter(self.root())) else {
            return find();
        };
        let key = Hash::of_parts([stamp.as_ref(), &serde_json::to_vec(question).unwrap_or_default()]);
        let file = folder.join(format!("{command}.json"));
        let kept = serde_json::from_slice::<(Hash, T)>(&fs::read(&file).unwrap_or_default());
        if let Some((_, answer)) = kept.ok().filter(|(kept_for, _)| *kept_for == key) {
            return Ok(answer);
        }
        let answer = find()?;
        // An answer that cannot be kept only has to be found again.
        _ = serde_json::to_vec(&(key, &answer)).map(|bytes| fs::write(file, bytes));
        Ok(answer)
    }

    /// Of the project's files, its configuration, its installed libraries, and Regraft itself.
    pub(crate) fn stamp_of_inputs(&self, snapshot: &Snapshot) -> Option<Hash> {
        let mut others: Vec<PathBuf> = vec![env::current_exe().ok()?, CONFIG_FILE.into(), REFACTRON_FILE.into()];
        for toolchain in self.languages.iter().filter_map(|language| language.capabilities().toolchain) {
            others.extend(toolchain.packages(snapshot).ok()?.into_iter().flat_map(|package| package.library_folders));
        }
        snapshot.stamp_of_all(&others)
    }
}
