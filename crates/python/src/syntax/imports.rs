//! Import statements as values: reading them from the tree, and writing them.

use std::fmt;

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::TextRange;

use super::{Module, suites};

/// The module that a statement names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ImportSource {
    /// The number of leading dots.
    pub level: u32,
    pub module: String,
}

impl ImportSource {
    pub fn new(level: u32, module: &str) -> Self {
        Self { level, module: module.into() }
    }

    pub fn of(import: &ast::StmtImportFrom) -> Self {
        Self::new(import.level, import.module.as_deref().unwrap_or_default())
    }
}

impl fmt::Display for ImportSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", ".".repeat(self.level as usize), self.module)
    }
}

/// One name of an import statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ImportEntry {
    pub source: ImportSource,
    /// `None` in `import a.b`.
    pub member: Option<String>,
    pub alias: Option<String>,
    /// `lazy import a`, which loads the module only when its name is first read.
    pub is_lazy: bool,
}

impl ImportEntry {
    pub fn member(source: ImportSource, member: &str) -> Self {
        Self { source, member: Some(member.into()), alias: None, is_lazy: false }
    }

    pub fn module(name: &str) -> Self {
        Self { source: ImportSource::new(0, name), member: None, alias: None, is_lazy: false }
    }

    /// The import that binds the module `source` to its last name.
    pub fn last_of(source: &ImportSource) -> Self {
        match source.module.rsplit_once('.') {
            Some((parent, name)) => Self::member(ImportSource::new(source.level, parent), name),
            None if source.level > 0 => Self::member(ImportSource::new(source.level, ""), &source.module),
            None => Self::module(&source.module),
        }
    }

    pub fn bound(&self) -> &str {
        let first = || self.source.module.split('.').next().unwrap_or_default();
        self.alias.as_deref().or(self.member.as_deref()).unwrap_or_else(first)
    }

    /// The same import, binding `name`.
    pub fn named(self, name: &str) -> Self {
        let alias = (self.member.as_deref().unwrap_or(&self.source.module) != name).then(|| name.into());
        Self { alias, ..self }
    }

    /// Whether it is `import a.b`, which binds `a`.
    pub fn is_plain_module(&self) -> bool {
        self.member.is_none() && self.alias.is_none()
    }

    /// Whether it is `a as a`, which linters and type checkers take for a re-export.
    pub fn is_doubled(&self) -> bool {
        self.alias.is_some() && self.alias == self.member
    }

    /// As a statement of its own.
    pub fn statement(&self) -> String {
        self.head() + &self.text()
    }

    /// As it stands in a list.
    pub fn text(&self) -> String {
        let name = self.member.as_deref().unwrap_or(&self.source.module);
        self.alias.as_ref().map_or_else(|| name.into(), |alias| format!("{name} as {alias}"))
    }

    /// What comes before the list.
    pub fn head(&self) -> String {
        let lazy = if self.is_lazy { "lazy " } else { "" };
        if self.member.is_some() { format!("{lazy}from {} import ", self.source) } else { format!("{lazy}import ") }
    }

    /// What it takes, read as the name of a module.
    pub fn as_source(&self) -> ImportSource {
        let parts = [self.source.module.as_str()].into_iter().chain(self.member.as_deref());
        ImportSource::new(self.source.level, &parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."))
    }

    pub fn dotted(&self) -> String {
        self.as_source().to_string()
    }

    pub fn is_star(&self) -> bool {
        self.member.as_deref() == Some("*")
    }
}

/// The entries of `statement`, each with its range. There are none unless it is an import.
pub(crate) fn entries(statement: &Stmt) -> Vec<(ImportEntry, TextRange)> {
    let is_lazy = matches!(
        statement,
        Stmt::Import(ast::StmtImport { is_lazy: true, .. })
            | Stmt::ImportFrom(ast::StmtImportFrom { is_lazy: true, .. })
    );
    let entry = |plain: ImportEntry, alias: &ast::Alias| {
        (ImportEntry { alias: alias.asname.as_ref().map(ToString::to_string), is_lazy, ..plain }, alias.range)
    };
    match statement {
        Stmt::Import(import) => import.names.iter().map(|it| entry(ImportEntry::module(&it.name), it)).collect(),
        Stmt::ImportFrom(from) => {
            from.names.iter().map(|it| entry(ImportEntry::member(ImportSource::of(from), &it.name), it)).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn is_import(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_))
}

/// The import statements of every block.
pub(crate) fn all_imports(module: &Module) -> Vec<&Stmt> {
    suites(module).into_iter().flatten().filter(|statement| is_import(statement)).collect()
}
