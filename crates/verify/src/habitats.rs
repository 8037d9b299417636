//! What the tools of all languages look for and leave behind.

use std::{ffi::OsStr, path::Path};

use regraft_model::{
    Languages,
    testing::{Habitat, PackageFolder, Testing},
};

/// One of a habitat's lists of names.
type HabitatList = fn(&Habitat) -> &'static [&'static str];

/// The languages whose tests can be run.
pub(crate) fn testable(languages: &Languages) -> impl Iterator<Item = &dyn Testing> {
    languages.iter().filter_map(|language| language.capabilities().testing)
}

#[derive(Clone)]
pub(crate) struct Habitats(Vec<&'static Habitat>);

impl Habitats {
    pub fn of(languages: &Languages) -> Self {
        Self(testable(languages).map(Testing::habitat).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static Habitat> {
        self.0.iter().copied()
    }

    pub fn all(&self, list: HabitatList) -> impl Iterator<Item = &'static str> {
        self.iter().flat_map(list).copied()
    }

    pub fn lists(&self, list: HabitatList, name: &OsStr) -> bool {
        self.all(list).any(|listed| name == listed)
    }

    /// Whether `folder` holds an entry of a listed name.
    pub fn marks(&self, list: HabitatList, folder: &Path) -> bool {
        self.all(list).any(|name| folder.join(name).exists())
    }

    pub fn package_folder(&self, name: &OsStr) -> Option<&'static PackageFolder> {
        self.iter().filter_map(|habitat| habitat.package_folder.as_ref()).find(|folder| name == folder.name)
    }

    /// The code that is injected into a run, as file names and contents.
    pub fn injected(&self) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
        self.iter().flat_map(|habitat| habitat.injected)
    }
}
