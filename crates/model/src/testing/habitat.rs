//! What a language's tools look for and leave behind, in a tree and around it.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::Variables;

type HabitatNames = &'static [&'static str];

/// A language fills in what it has, and leaves the rest to `..Habitat::BARE`.
pub struct Habitat {
    /// The code that is injected into a run, as file names and contents.
    pub injected: &'static [(&'static str, &'static str)],
    /// What its tools look for in the folders above the one that they run in.
    pub inherited_config: HabitatNames,
    /// Folders of its tools' state, which no test reads.
    pub left_out: HabitatNames,
    /// What changes with every run of the tests and says nothing of the next one.
    pub by_products: HabitatNames,
    /// The ends of the paths of caches that the shadow keeps from run to run.
    pub kept_warm: HabitatNames,
    /// A folder that holds one of these is an installed environment, and is linked whole.
    pub environment_marks: HabitatNames,
    /// A folder that holds one of these is a build cache, and is left out.
    pub build_marks: HabitatNames,
    pub package_folder: Option<PackageFolder>,
    /// Where its tools keep their caches, from the user's home folder. Runs may write there.
    pub caches: HabitatNames,
    /// The variables that move those caches.
    pub cache_variables: HabitatNames,
    /// Variables that list folders to load code from. Those in the project are exchanged for the shadow's.
    pub search_paths: HabitatNames,
    /// Variables that make its snapshot libraries rewrite what they expect, and pass.
    pub update_switches: HabitatNames,
    /// Sets the variables of any process in the shadow.
    pub settle: fn(&mut Variables, &ShadowSite),
    /// The cached files that must go when a file of the shadow is replaced, given that file and the scratch folder.
    pub cached_from: fn(&Path, &Path) -> Vec<PathBuf>,
    /// Finds the path and the line of each frame, if its traces end with the innermost.
    pub outermost_first: Option<&'static LazyLock<Regex>>,
    /// Finds the message of a failure that is not worded as `SomeError: message`.
    pub failure_message: Option<&'static LazyLock<Regex>>,
    /// What its runners exit with when they find nothing to run.
    pub exit_without_tests: Option<i32>,
}

impl Habitat {
    pub const BARE: Self = Self {
        injected: &[],
        inherited_config: &[],
        left_out: &[],
        by_products: &[],
        kept_warm: &[],
        environment_marks: &[],
        build_marks: &[],
        package_folder: None,
        caches: &[],
        cache_variables: &[],
        search_paths: &[],
        update_switches: &[],
        settle: |_, _| {},
        cached_from: |_, _| Vec::new(),
        outermost_first: None,
        failure_message: None,
        exit_without_tests: None,
    };
}

/// A folder of installed packages. In the shadow it is a real folder with a link for each package, so that links to
/// the project's own packages, and caches, are the shadow's own.
pub struct PackageFolder {
    pub name: &'static str,
    /// Whether an entry of this name groups further entries, and is opened up in the same way.
    pub is_group: fn(&str) -> bool,
    /// Entries that tools write to, and that are left out.
    pub caches: HabitatNames,
}

pub struct ShadowSite<'a> {
    /// Holds the folders that stay warm between runs.
    pub scratch: &'a Path,
    /// Whether the project holds a folder with one of the [`Habitat::environment_marks`].
    pub has_environment: bool,
}
