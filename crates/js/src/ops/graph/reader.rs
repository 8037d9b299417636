//! What is known while the uses of one file are read.

use std::{cell::OnceCell, collections::HashMap};

use oxc_ast::ast::Expression;
use regraft_model::graph::{GraphReach, Unit};
use regraft_plan::RelPath;

use super::loading::Loader;
use crate::{
    semantic::{modules::ModuleTable, project::JsProject},
    syntax::Parsed,
};

pub(super) struct UseReader<'p, 'a> {
    pub project: &'p JsProject,
    pub parsed: &'p Parsed<'a>,
    pub module: &'p ModuleTable,
    pub loader: Loader<'p>,
    pub is_plain_commonjs: bool,
    pub ends: HashMap<(Option<String>, Vec<String>), End>,
    pub fields: OnceCell<StoredFields<'a>>,
    pub factories: OnceCell<[String; 2]>,
    pub unit: Unit,
}

/// The values that a file stores in fields, by the field's name.
pub(super) type StoredFields<'a> = HashMap<&'a str, Vec<&'a Expression<'a>>>;

/// Where a route ends.
#[derive(Clone)]
pub(super) enum End {
    Module(RelPath),
    Item(regraft_plan::Span),
    Library,
    /// Somewhere among these.
    Open(Vec<GraphReach>),
}

impl End {
    pub fn reaches(self) -> Vec<GraphReach> {
        match self {
            Self::Module(path) => vec![GraphReach::Exports(path)],
            Self::Item(token) => vec![GraphReach::Definition(token)],
            Self::Library => Vec::new(),
            Self::Open(reaches) => reaches,
        }
    }
}
