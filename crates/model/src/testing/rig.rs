//! One run of a suite, while it is being set up.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::Path,
};

use super::{PATH_SEPARATOR, shell::variable_name};

pub struct Rig<'a> {
    /// The shadow's counterpart of the project root. It already holds the tree to be tested.
    pub shadow: &'a Path,
    /// The folder of the injected files.
    pub support: &'a Path,
    /// The tests and test files to run; all if empty. A runner that cannot select runs all.
    pub selection: &'a [String],
    pub commands: &'a mut [String],
    pub variables: &'a mut Variables,
}

/// The variables of a child process.
#[derive(Clone, Default)]
pub struct Variables(pub BTreeMap<OsString, OsString>);

impl Variables {
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(&variable_name(name.as_ref())).map(OsString::as_os_str)
    }

    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.0.insert(variable_name(&name.into()), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(&variable_name(name.as_ref()));
    }

    pub fn prepend(&mut self, name: &str, value: impl Into<OsString>, separator: &str) {
        let mut value = value.into();
        if let Some(rest) = self.get(name).filter(|rest| !rest.is_empty()) {
            value.extend([OsStr::new(separator), rest]);
        }
        self.set(name, value);
    }

    pub fn prepend_path(&mut self, name: &str, folder: &Path) {
        self.prepend(name, folder, PATH_SEPARATOR);
    }
}
