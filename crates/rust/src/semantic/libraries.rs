//! Names that the standard library and the dependencies define.

use std::{fs, path::PathBuf};

use rayon::prelude::*;
use regex::bytes::Regex;
use regraft_plan::{Error, Result, Span};
use walkdir::{DirEntry, WalkDir};

use super::{Analysis, Analyzer, Features, Rust};

impl Rust {
    /// Whether a library of the workspace that holds `code` may define `name`, judged by its text.
    pub(crate) fn is_in_libraries(&self, analysis: &Analysis, code: &Span, name: &str) -> Result<bool> {
        let list = |analyzer: &mut Analyzer| Ok(analyzer.libraries());
        let folders = match analysis.module_at(code)? {
            Some(module) => self.with_crate(analysis, &module.krate, list)?,
            None => self.with_analyzer(analysis, [&code.path], Features::Default, list)?,
        };
        let keywords = "pub|fn|const|static|type|struct|enum|trait|mod";
        let pattern = format!(r"({keywords}) (r#)?{}[ ;:<(]", regex::escape(name));
        let pattern = Regex::new(&pattern).map_err(|cause| Error::bug(cause.to_string()))?;
        let files = folders.iter().flat_map(WalkDir::new).flatten().map(DirEntry::into_path);
        let sources: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect();
        Ok(sources.par_iter().any(|path| fs::read(path).is_ok_and(|bytes| pattern.is_match(&bytes))))
    }
}
