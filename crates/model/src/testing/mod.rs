//! Running a project's own tests: what gate 3 asks of a language.
//!
//! A language finds its [`Suite`]s on a [`Ground`], equips each run through a [`Rig`], and reads what its runners tell
//! into an [`Account`]. Its [`Habitat`] says what its tools leave in a tree, so that the shadow can be made.
//!
//! # What injected code is given, and where it reports
//!
//! The files of [`Habitat::injected`] lie in the folder `$REGRAFT_SUPPORT`. Beside that folder are:
//!
//! - `settings`: `name=value` items with a NUL between them. `real` and `shadow` are the two roots, each `select` is a
//!   test or a test file to run, and the rest come from [`Suite::settings`].
//! - `reports/*.jsonl`: one JSON object to a line. Its `kind` is `started`, `test` (with the fields of [`Reported`]),
//!   `deselected` (with a `count`) or `finished`. A runner that starts and does not finish has stopped early.
//! - `origins/*`: lines of a word and an absolute path. `loaded` is code that ran, `read` is any other file that was
//!   opened, and `stray` is a file of the user's tree that was used in place of its copy. A line `escaped COMMAND`
//!   tells of a child process that the injected code could not follow.

mod account;
mod ground;
mod habitat;
mod rig;
mod shell;
mod suite;

use std::{collections::BTreeSet, path::Path};

pub use account::{Account, OutputReader, Reported, TestStatus};
pub use ground::{Ground, Transition, is_aside, is_sample, nested, own_files, owner, with_enclosing};
pub use habitat::{Habitat, PackageFolder, ShadowSite};
use regraft_plan::{RelPath, Result, Snapshot};
pub use rig::{Rig, Variables};
pub use shell::{PATH_SEPARATOR, quote, value_of};
pub use suite::{BuildStep, Suite};

use crate::{Language, Package};

pub trait Testing: Language {
    fn habitat(&self) -> &'static Habitat;

    /// The parts of the project that can have tests of their own.
    fn tested_packages(&self, tree: &Snapshot) -> Result<Vec<Package>> {
        self.capabilities().toolchain.map_or(Ok(Vec::new()), |toolchain| toolchain.packages(tree))
    }

    /// The folder of this language's package that compiles `path`, a file in another language, into an extension.
    fn builder_of(&self, _tree: &Snapshot, _path: &RelPath) -> Option<RelPath> {
        None
    }

    /// The suites that test the `chosen` packages, which are some of `all`.
    fn suites(&self, ground: &Ground, all: &[Package], chosen: &[&Package]) -> Result<Vec<Suite>>;

    /// Adds what this language's runners need to a command of the user's, which may start any of them.
    fn adopt(&self, _ground: &Ground, _all: &[Package], _suite: &mut Suite) -> Result<()> {
        Ok(())
    }

    /// Sets up one run of its own suite, or of a command of the user's.
    fn equip(&self, suite: &Suite, rig: &mut Rig);

    /// For runners that tell of their tests only in what they print.
    fn output_reader(&self) -> Option<Box<dyn OutputReader>> {
        None
    }

    /// Reads a file of the `reports` folder, if it is in a format of this language's runners.
    fn read_report(&self, _report: &Path, _account: &mut Account) {}

    /// The build output that a run loaded, although it was made before the change from code that the change edits.
    fn stale_builds(&self, _ground: &Ground, _trail: &Trail) -> Result<Vec<StaleBuild>> {
        Ok(Vec::new())
    }

    /// A text for `path` that fails whatever loads it, if an install can supply that file in place of the shadow.
    fn spoiled(&self, _path: &RelPath) -> Option<&'static str> {
        None
    }
}

/// What one run did with the files of the shadow.
pub struct Trail<'a> {
    pub loaded: &'a BTreeSet<RelPath>,
    /// Even those that got the content which they had.
    pub written: &'a BTreeSet<RelPath>,
}

pub struct StaleBuild {
    pub output: RelPath,
    /// A changed file that goes into it.
    pub source: RelPath,
    /// What builds it anew in the shadow; empty if no way is known.
    pub remedy: Vec<BuildStep>,
}
