//! What a plan takes away from other modules, and so which files gate 2 must look at.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::Scope;
use regraft_plan::{RelPath, Result};
use ruff_python_ast::{PySourceType, Stmt, name::Name};
use ruff_python_parser::parse_unchecked_source;
use ruff_text_size::Ranged;

use crate::{
    semantic::{program::Program, project::is_python},
    syntax::{Import, Module, Outline, ScopeId, is_name_char, word_offsets},
};

/// The plan's own files, and those that spell one of `names`.
pub(super) fn affected(program: &Program, scope: Scope, names: &BTreeSet<Name>) -> Result<Vec<RelPath>> {
    let mut paths: BTreeSet<RelPath> = scope.only.unwrap_or_default().iter().cloned().collect();
    if scope.only.is_none() {
        paths.extend(scope.plan.changes().keys().cloned());
        if !names.is_empty() {
            let needles: Vec<&str> = names.iter().map(Name::as_str).collect();
            for path in program.snapshot.containing_any(&needles, is_python)? {
                let text = program.snapshot.text(&path)?;
                if needles.iter().any(|name| word_offsets(&text, name).next().is_some()) {
                    paths.insert(path);
                }
            }
        }
    }
    let is_text = |path: &RelPath| matches!(program.snapshot.try_text(path), Ok(Some(_)));
    Ok(paths.into_iter().filter(|path| is_python(path) && is_text(path)).collect())
}

/// What a plan means for imports.
#[derive(Default)]
pub(super) struct Losses {
    /// An import that the plan leaves can only break if it spells one of these:
    /// a top-level name, an entry of `__all__` or a module that the plan takes away.
    pub lost: BTreeSet<Name>,
    /// The imports that each edited file had before.
    pub kept: BTreeMap<RelPath, BTreeSet<ImportKey>>,
}

type ImportKey = (u32, String, Option<Name>);

pub(super) fn key(import: &Import) -> ImportKey {
    (import.level, import.module.clone(), import.member.clone())
}

pub(super) fn words(import: &Import) -> impl Iterator<Item = &str> {
    import.module.split('.').chain(import.member.as_deref())
}

pub(super) fn imports_of(outline: &Outline) -> impl Iterator<Item = &Import> {
    outline.binders.iter().filter_map(|binder| binder.import()).chain(&outline.star_imports)
}

impl Losses {
    pub fn of(program: &Program, scope: Scope) -> Result<Self> {
        let changes = scope.plan.changes().iter().filter(|(path, _)| is_python(path) && scope.only.is_none());
        let effects = program.in_parallel(&changes.collect::<Vec<_>>(), |program, (path, change)| {
            let folder = path.parent();
            let module_name = Name::new(if path.stem() == "__init__" { folder.file_name() } else { path.stem() });
            // A new module can hide another of its name.
            let Some(text) = scope.before.try_text(path)?.filter(|_| change.before.is_some()) else {
                return Ok((BTreeSet::from([module_name]), None));
            };
            let now = program.module(path).ok();
            let was = text.derived(TopLevel::parse);
            let before = ModuleSurface::of(program, now, &was);
            let after = now.map(|it| ModuleSurface::of(program, now, &TopLevel::of(&it.outline, it.body(), it.text())));
            let mut lost = match &after {
                Some(after) => &(&before.names - &after.names) | &before.hidden_in(after),
                None => before.names,
            };
            if after.is_none() || lost.contains("__getattr__") {
                lost.insert(module_name);
            }
            Ok((lost, Some(((*path).clone(), was.imports.clone()))))
        })?;
        let (lost, kept): (Vec<_>, Vec<_>) = effects.into_iter().unzip();
        let lost = lost.into_iter().flatten().filter(|name| !name.is_empty()).collect();
        Ok(Self { lost, kept: kept.into_iter().flatten().collect() })
    }
}

/// What one version of a file says by itself of the names that it takes and offers.
struct TopLevel {
    names: BTreeSet<Name>,
    star_imports: Vec<Import>,
    imports: BTreeSet<ImportKey>,
    exports: String,
}

impl TopLevel {
    fn parse(text: &str) -> Self {
        let parsed = parse_unchecked_source(text, PySourceType::Python);
        Self::of(&Outline::of(parsed.syntax()), parsed.suite(), text)
    }

    fn of(outline: &Outline, body: &[Stmt], text: &str) -> Self {
        Self {
            names: top_level_names(outline),
            star_imports: outline.star_imports.clone(),
            imports: imports_of(outline).map(key).collect(),
            exports: exporting(body, text),
        }
    }
}

/// What other modules can import from one version of a file.
struct ModuleSurface {
    names: BTreeSet<Name>,
    exports: String,
}

impl ModuleSurface {
    /// `module` is the file after the plan, from which the star imports of either version are resolved.
    fn of<'a>(program: &Program<'a>, module: Option<&'a Module>, top: &TopLevel) -> Self {
        let mut names = top.names.clone();
        if let Some(from) = module {
            starred_names(program, from, &top.star_imports, &mut Vec::new(), &mut names);
        }
        Self { names, exports: top.exports.clone() }
    }

    /// The names that a star import brought from this version, and may not bring from `after`.
    fn hidden_in(&self, after: &Self) -> BTreeSet<Name> {
        let lists = |surface: &Self, name: &Name| {
            surface.exports.is_empty() || surface.exports.split(|c| !is_name_char(c)).any(|word| name == word)
        };
        self.names.iter().filter(|name| lists(self, name) && !lists(after, name)).cloned().collect()
    }
}

/// The text of the statements that set `__all__`.
fn exporting(body: &[Stmt], text: &str) -> String {
    let statements = body.iter().filter(|it| !matches!(it, Stmt::FunctionDef(_) | Stmt::ClassDef(_)));
    statements.map(|statement| &text[statement.range()]).filter(|statement| statement.contains("__all__")).collect()
}

fn top_level_names(outline: &Outline) -> BTreeSet<Name> {
    let binders = outline.binders.iter().filter(|binder| binder.scope == ScopeId::MODULE);
    binders.map(|binder| binder.name.clone()).collect()
}

fn starred_names<'a>(
    program: &Program<'a>,
    from: &'a Module,
    imports: &[Import],
    seen: &mut Vec<&'a Module>,
    names: &mut BTreeSet<Name>,
) {
    let namespaces = imports.iter().filter_map(|import| program.import(from, import.level, &import.module));
    for module in namespaces.flat_map(|namespace| namespace.modules) {
        if !seen.contains(&module) {
            seen.push(module);
            names.extend(top_level_names(&module.outline));
            starred_names(program, module, &module.outline.star_imports, seen, names);
        }
    }
}
