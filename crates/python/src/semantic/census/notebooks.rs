//! Jupyter notebooks, whose code is read as a module of its own so that every rule for code holds in it too.

use std::collections::HashMap;

use regraft_model::{Role, Site, SiteClass};
use regraft_plan::{Result, Span};
use ruff_text_size::TextRange;

use super::{CensusEntry, CensusSurvey};
use crate::{
    semantic::program::Program,
    syntax::{Module, notebook::Notebook, range_of},
};

/// Where the sites of the notebooks that could be read are.
#[derive(Default)]
pub(super) struct NotebookSites<'a> {
    /// Those in code, by their index among the census's sites.
    pub in_code: HashMap<usize, (&'a Module, TextRange)>,
    /// Those in text and in output.
    pub in_prose: Vec<usize>,
}

pub(super) fn locate<'a>(program: &Program<'a>, sites: &[Site]) -> Result<NotebookSites<'a>> {
    let (mut found, mut end) = (NotebookSites::default(), 0);
    for file in sites.chunk_by(|a, b| a.span.path == b.span.path) {
        let (path, first) = (&file[0].span.path, end);
        end += file.len();
        if path.extension() != "ipynb" {
            continue;
        }
        let ends: Vec<usize> = file.iter().map(|site| site.span.end).collect();
        let Some(Notebook { code, words }) = Notebook::of(&program.snapshot.text(path)?, &ends) else { continue };
        let module = program.excerpt(path, code).filter(|module| !module.is_broken());
        for (index, site) in file.iter().enumerate() {
            match (words.get(&index), module) {
                (None, _) => found.in_prose.push(first + index),
                (Some(Some(end)), Some(module)) => {
                    let word = Span::new(path, end.saturating_sub(site.span.range().len())..*end);
                    found.in_code.insert(first + index, (module, range_of(&word)));
                }
                _ => {}
            }
        }
    }
    Ok(found)
}

impl<'a> CensusSurvey<'_, 'a> {
    /// A site is in a string of the notebook's file, so no operation may take it for a token that it can rewrite around.
    pub(super) fn in_notebook(&self, entry: &CensusEntry<'a>) -> (SiteClass, Role) {
        if entry.reference.role == Role::Prose {
            return (SiteClass::Mention, Role::Prose);
        }
        match self.class_of(entry) {
            SiteClass::Resolved => (SiteClass::Rule("code in a notebook"), Role::String),
            class => (class, Role::String),
        }
    }
}
