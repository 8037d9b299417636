//! The tree in which runners are looked for.

use std::time::Duration;

use regraft_plan::{RelPath, Result, Snapshot};

use crate::spawn::{self, Ending, Environment};

/// A project on one side of a plan, as runners are looked for in it.
pub(super) struct Ground<'a> {
    pub tree: &'a Snapshot,
    pub environment: Environment,
}

impl Ground<'_> {
    pub fn has(&self, folder: &RelPath, name: &str) -> bool {
        folder.join(name).is_ok_and(|path| self.tree.is_file(&path))
    }

    /// Empty if there is no such file.
    pub fn text(&self, folder: &RelPath, name: &str) -> String {
        let text = folder.join(name).and_then(|path| self.tree.try_text(&path));
        text.ok().flatten().map(|text| text.as_str().to_owned()).unwrap_or_default()
    }

    /// What a tool says of itself, or nothing if it does not run.
    pub fn ask(&self, command: &str) -> Result<Option<String>> {
        let (root, limit) = (self.tree.root(), Duration::from_secs(60));
        let mut environment = self.environment.clone();
        environment.set("PYTHONDONTWRITEBYTECODE", "1");
        environment.set("RUSTUP_AUTO_INSTALL", "0");
        let finished = spawn::shell(command, root, &environment, limit, self.tree.monitor())?;
        Ok((finished.ending == Ending::Exited(0)).then_some(finished.stdout))
    }
}
