//! The folders that callers may work in, and the projects kept warm there.

use std::path::{Path, PathBuf};

use regraft_engine::{Project, WarmProjects};
use regraft_plan::{Error, RelPath, Result};

use super::Permissions;

pub struct Roots {
    /// Absolute, with links resolved. The first is the default.
    allowed: Vec<PathBuf>,
    warm: WarmProjects,
}

impl Roots {
    pub fn new(first: &Path, more: &[PathBuf]) -> Result<Self> {
        let given = std::iter::once(first).chain(more.iter().map(PathBuf::as_path));
        Ok(Self {
            allowed: given.map(|root| Project::find_root(Some(root))).collect::<Result<_>>()?,
            warm: WarmProjects::default(),
        })
    }

    /// Where `given` points, if a folder is there. A relative path starts at the default root.
    pub fn locate(&self, given: &str) -> Option<PathBuf> {
        Project::find_root(Some(&self.allowed[0].join(given))).ok()
    }

    pub fn was_given(&self, folder: &Path) -> bool {
        self.allowed.iter().any(|root| root == folder)
    }

    pub fn project(&self, given: Option<&str>, permissions: Permissions) -> Result<Project> {
        // With `.git` for a root, a plan could write the files that no plan may.
        let holds = |root: &Path, folder: &Path| RelPath::within(root, folder).is_some_and(|path| !path.is_reserved());
        let is_allowed =
            |folder: &PathBuf| permissions.allow_any_root || self.allowed.iter().any(|root| holds(root, folder));
        let root = self.locate(given.unwrap_or(".")).filter(is_allowed).ok_or_else(|| {
            let roots = self.allowed.iter().map(|root| root.display().to_string()).collect::<Vec<_>>().join(", ");
            let message = format!("{} is not a folder inside this server's roots: {roots}", given.unwrap_or("."));
            let hint = "name one of those, or ask the user to start the server with --root";
            Error::refused("outside-root", message, hint)
        })?;
        self.warm.open(&root)
    }

    pub fn close(&self) {
        self.warm.close();
    }
}
