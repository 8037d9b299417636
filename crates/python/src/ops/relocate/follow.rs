//! Making imports follow the modules and packages that move.

use std::collections::BTreeSet;

use regraft_model::relocate::Moves;
use regraft_plan::{Draft, Error, RelPath, Result, Snapshot, pattern};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::dotted;
use crate::{
    edit::{ImportSpot, Imports, check_name_is_free, create_packages, exports},
    semantic::{
        address::{AddressStyle, address, file_at, files_at},
        program::Program,
        project::{is_package, is_python},
    },
    syntax::{ImportEntry, ImportSource, ScopeId, all_imports, entries, expressions, root},
};

/// A stub goes with its module. Bytecode goes for good: a folder that held only that would still be a package.
pub(super) fn complete(snapshot: &Snapshot, moves: &mut Moves) -> Result<()> {
    let is_bytecode = |path: &RelPath| path.parent().file_name() == "__pycache__";
    let tops: Vec<(RelPath, RelPath)> = moves.tops().map(|(from, to)| (from.clone(), to.clone())).collect();
    for (from, to) in tops.iter().filter(|(from, to)| is_python(from) && is_python(to)) {
        let stub = RelPath::new(&format!("{from}i"))?;
        if snapshot.lists(&stub) && to.extension() == "py" {
            moves.files.insert(stub, RelPath::new(&format!("{to}i"))?);
        }
        let is_rival = |file: &RelPath| {
            file.extension() == to.extension() && snapshot.lists(file) && !moves.files.contains_key(file)
        };
        if let Some(rival) = files_at(&address(to)).find(is_rival) {
            let message = format!("{to} would have the same module name as {rival}");
            return Err(Error::refused("path-exists", message, "choose another name"));
        }
    }
    let has_python = moves.files.keys().any(is_python);
    for folder in tops.iter().flat_map(|(from, _)| from.ancestors()).filter(|folder| has_python && !folder.is_root()) {
        if snapshot.files_under(&folder).iter().all(|file| moves.files.contains_key(file))
            && !moves.files.values().any(|to| to.starts_with(&folder))
        {
            moves.deleted.extend(snapshot.everything_under(&folder).into_iter().filter(is_bytecode));
        }
    }
    moves.deleted.extend(moves.files.extract_if(.., |from, _| is_bytecode(from)).map(|(from, _)| from));
    Ok(())
}

pub(super) fn write(program: &Program, moves: &Moves, ahead: &Snapshot, draft: &mut Draft) -> Result<()> {
    let holds_python =
        |(from, _): &(&RelPath, &RelPath)| is_python(from) || program.snapshot.files_under(from).iter().any(is_python);
    let tops: Vec<(&RelPath, &RelPath)> = moves.tops().filter(holds_python).collect();
    let modules: BTreeSet<RelPath> = tops.iter().flat_map(|(from, _)| top_modules(program, from)).collect();
    let mut needles: Vec<&str> = modules.iter().map(RelPath::file_name).collect();
    needles.extend(tops.iter().any(|(from, _)| from.stem() == "__init__").then_some("from ."));
    let mut paths: BTreeSet<RelPath> = program.snapshot.containing_any(&needles, is_python)?.into_iter().collect();
    let is_above = |path: &RelPath| is_python(path) && tops.iter().any(|(from, _)| from.starts_with(&path.parent()));
    paths.extend(program.snapshot.containing_any(&["__package__", "__name__)"], is_above)?);
    paths.extend(moves.files.keys().filter(|path| is_python(path) && program.snapshot.lists(path)).cloned());
    program.modules(&paths.iter().cloned().collect::<Vec<_>>())?;
    for path in &paths {
        let mut imports = Imports::of(program, path)?;
        imports.order = moves.order;
        PythonFollower { program, moves, to: moves.place_of(path), imports, renamed: Vec::new() }.write(draft)?;
    }
    for module in &modules {
        let new = moved(moves, module);
        if let Some(path) = paths.first() {
            check_name_is_free(program, program.module(path)?, &new, program.snapshot)?;
        }
        let stays = |name: &str| {
            module.join(name).is_ok_and(|it| file_at(program.snapshot, &it).is_some() && moved(moves, &it) == it)
        };
        dotted::follow_module(program, module, &new, stays, draft)?;
    }
    for (from, to) in tops {
        if is_python(from) || is_package(program.snapshot, from) {
            let file = if is_python(from) { to.clone() } else { to.join("__init__.py")? };
            create_packages(program, &file, from, ahead, draft);
        }
        if from.file_name() == "__init__.py" && ahead.files_under(&from.parent()).iter().any(is_python) {
            draft.refill(from);
        }
    }
    Ok(())
}

/// The address of what is at `path`; for a folder that modules are imported from, those of its modules.
fn top_modules(program: &Program, path: &RelPath) -> Vec<RelPath> {
    let inside = program.snapshot.files_under(path).iter().filter(|file| is_python(file));
    let roots = inside.filter_map(|file| {
        let root = program.layout().package_of(file).import_roots.iter().find(|root| file.starts_with(root))?;
        root.starts_with(path).then(|| root.join(address(file).below(root)?.split('/').next()?).ok())?
    });
    let found: Vec<RelPath> = roots.collect();
    if found.is_empty() { vec![if is_python(path) { address(path) } else { path.clone() }] } else { found }
}

/// The address that the module at `old` has afterwards.
pub(super) fn moved(moves: &Moves, old: &RelPath) -> RelPath {
    let runs = |file: &RelPath| file.extension() == "py" || moves.files.keys().all(|other| other.extension() != "py");
    files_at(old).filter(runs).find_map(|file| moves.files.get(&file)).map_or_else(|| moves.place_of(old), address)
}

pub(super) struct PythonFollower<'p, 'a> {
    pub program: &'p Program<'a>,
    pub moves: &'p Moves,
    /// Where the file is afterwards.
    pub to: RelPath,
    pub imports: Imports<'p, 'a>,
    /// Names that are bound to a module and change with its name.
    renamed: Vec<(String, String)>,
}

impl<'a> PythonFollower<'_, 'a> {
    fn write(mut self, draft: &mut Draft) -> Result<()> {
        let module = self.imports.module;
        for statement in all_imports(module) {
            for (entry, range) in entries(statement) {
                if let Some(new) = self.follow(&entry)?.filter(|new| *new != entry) {
                    self.imports.replace(statement, range, new);
                }
            }
        }
        let mut done: Vec<TextRange> = Vec::new();
        for expression in expressions(module) {
            if !done.last().is_some_and(|outer| outer.contains_range(expression.range()))
                && self.chain(expression, draft)?
            {
                done.push(expression.range());
            }
            self.loader_call(expression, draft)?;
            self.anchored_call(expression, draft);
        }
        self.keep_submodule_names()?;
        self.imports.write(draft);
        Ok(())
    }

    /// How the file spells the module at `old` afterwards, given that it spelled `like` as `source`.
    pub fn respell(&self, source: &ImportSource, like: &RelPath, old: &RelPath) -> Result<ImportSource> {
        let style = match AddressStyle::of(source, like) {
            AddressStyle::Absolute(Some(root)) => AddressStyle::Absolute(Some(self.moves.place_of(&root))),
            style => style,
        };
        self.program.spell(&self.to, &moved(self.moves, old), &style)
    }

    fn follow(&mut self, entry: &ImportEntry) -> Result<Option<ImportEntry>> {
        let Some(module) = self.program.address_of(self.imports.module, &entry.source) else { return Ok(None) };
        let submodule = entry.member.as_ref().and_then(|name| self.submodule(&entry.source, &module, name));
        let old = submodule.as_ref().unwrap_or(&module);
        if moved(self.moves, old) == *old && (entry.source.level == 0 || self.to.parent() == self.imports.path.parent())
        {
            return Ok(None);
        }
        let source = self.respell(&entry.source, &module, old)?;
        if submodule.is_none() {
            return Ok(Some(ImportEntry { source, ..entry.clone() }));
        }
        let source = if source.module.is_empty() {
            ImportSource::new(0, &self.program.dotted(&moved(self.moves, old), None)?)
        } else {
            source
        };
        let new = ImportEntry::last_of(&source);
        if entry.alias.is_none() && new.bound() != entry.bound() && self.can_rename(entry.bound(), new.bound())? {
            self.renamed.push((entry.bound().into(), new.bound().into()));
            return Ok(Some(new));
        }
        Ok(Some(if new.bound() == entry.bound() {
            ImportEntry { alias: entry.alias.clone(), ..new }
        } else {
            new.named(entry.bound())
        }))
    }

    /// The address of `name`, if in the module at `address` it is the submodule of that name.
    fn submodule(&self, source: &ImportSource, address: &RelPath, name: &str) -> Option<RelPath> {
        let namespace = self.program.import(self.imports.module, source.level, &source.module)?;
        let own = address.join(name).ok().filter(|_| self.program.submodule(&namespace, name).is_some())?;
        let found = self.program.as_module(self.program.member(&namespace, name)?)?;
        self.program.namespace_address(&found).filter(|found| *found == own)
    }

    /// Whether only plain code of this file knows the module by its old name.
    fn can_rename(&self, old: &str, new: &str) -> Result<bool> {
        let (module, path) = (self.imports.module, &self.imports.path);
        let word = pattern(&format!(r"(^|[^.\w]){old}(\.\w|$)"));
        let is_quoted = |it: &&Expr| {
            it.as_string_literal_expr().is_some_and(|it| {
                word.is_match(it.value.to_str())
                    && (it.value.to_str().contains(">>>") || !it.value.to_str().contains('\n'))
            })
        };
        let is_rebound = module.outline.binders.iter().any(|binder| binder.name == old && binder.import().is_none());
        let taken = [format!("{}.{old}", path.stem()), format!("{} import *", path.stem())];
        let is_taken = !self.program.snapshot.containing_any(&[&taken[0], &taken[1]], is_python)?.is_empty();
        Ok(path.stem() != "__init__"
            && self.imports.is_free(new)
            && !is_rebound
            && !is_taken
            && !expressions(module).iter().any(is_quoted))
    }

    /// The addresses of the root of `expression` and of itself, if each attribute is a submodule.
    fn chain_addresses(&self, expression: &Expr) -> Option<(RelPath, RelPath)> {
        let address = |it: &Expr| self.program.namespace_address(&self.program.module_value(self.imports.module, it)?);
        match expression {
            Expr::Name(_) => address(expression).map(|root| (root.clone(), root)),
            Expr::Attribute(attribute) => {
                let (root, parent) = self.chain_addresses(&attribute.value)?;
                Some((root, address(expression).filter(|own| parent.join(&attribute.attr).is_ok_and(|it| it == *own))?))
            }
            _ => None,
        }
    }

    /// Rewrites `expression` if it is a path to a module, and says whether it is one.
    fn chain(&mut self, expression: &Expr, draft: &mut Draft) -> Result<bool> {
        let Some(name) = root(expression).filter(|name| self.is_imported(name)) else { return Ok(false) };
        let Some((top, old)) = self.chain_addresses(expression) else { return Ok(false) };
        let Some((statement, entry, _)) = self.imports.binding(name) else { return Ok(false) };
        let new = moved(self.moves, &old);
        let text = if entry.is_plain_module() {
            self.full_path(statement, &ImportSource::new(0, &name.id), &top, &old)?
        } else if let Some(rest) = new.below(&moved(self.moves, &top)) {
            let renamed = self.renamed.iter().find(|(old, _)| name.id == old).map_or(name.id.as_str(), |(_, new)| new);
            [renamed].into_iter().chain(rest.split('/').filter(|part| !part.is_empty())).collect::<Vec<_>>().join(".")
        } else {
            self.imports.qualifier(expression, &self.to, &new)?
        };
        if text != self.imports.module.text()[expression.range()] {
            draft.rewrite(&self.imports.path, expression.range().into(), text);
        }
        Ok(true)
    }

    fn is_imported(&self, name: &ast::ExprName) -> bool {
        let outline = &self.imports.module.outline;
        let mut scopes = outline.scopes_around(name.start()).map(|(scope, _)| scope).chain([ScopeId::MODULE]);
        scopes.any(|scope| outline.binders_of(scope, &name.id).any(|binder| binder.import().is_some()))
    }

    /// The dotted name of the module that was at `old`, with an import that binds its first part.
    fn full_path(&mut self, statement: &Stmt, source: &ImportSource, top: &RelPath, old: &RelPath) -> Result<String> {
        let path = ImportEntry::module(&self.respell(source, top, old)?.module);
        let imports = &self.imports;
        let kept =
            all_imports(imports.module).into_iter().flat_map(entries).filter(|(_, it)| !imports.removed.contains(it));
        let mut all = kept.map(|(entry, _)| entry).chain(imports.added.iter().map(|it| it.entry.clone()));
        let name = path.bound();
        let is_imported = all.any(|entry| entry.is_plain_module() && entry.bound() == name);
        let mut binders = imports.module.outline.binders.iter();
        let is_taken = match is_imported {
            true => binders.any(|it| it.name == name && it.import().is_none() && !it.kind.is_member()),
            false => !imports.is_free(name),
        };
        if is_taken && name != source.module {
            let message =
                format!("{} would have to import `{name}`, and uses that name for something else", imports.path);
            let hint = format!("rename that `{name}` first, or choose another path");
            return Err(Error::refused("name-conflict", message, hint));
        }
        if !is_imported {
            self.imports.add(path.clone(), ImportSpot::Beside(statement.range()));
        }
        Ok(path.source.module)
    }

    /// Importing from a submodule binds it in its package, whose `__init__` may read or list it by that name.
    fn keep_submodule_names(&mut self) -> Result<()> {
        let (module, path) = (self.imports.module, self.imports.path.clone());
        let inside = self.moves.tops().filter(|(from, _)| path.stem() == "__init__" && from.parent() == path.parent());
        for old in inside.map(|(from, _)| address(from)).collect::<BTreeSet<_>>() {
            let name = old.file_name();
            let is_read = || expressions(module).iter().any(|it| it.as_name_expr().is_some_and(|it| it.id == name));
            if !module.outline.binds(ScopeId::MODULE, name) && (exports::lists(module, name) || is_read()) {
                let is_from_old =
                    |entry: &ImportEntry| self.program.address_of(module, &entry.source).as_ref() == Some(&old);
                let is_for = |it: &&Stmt| entries(it).iter().any(|(entry, _)| is_from_old(entry));
                let spot =
                    module.body().iter().find(is_for).map_or(ImportSpot::Top, |it| ImportSpot::Beside(it.range()));
                let source = self.program.spell(&self.to, &moved(self.moves, &old), &AddressStyle::Relative)?;
                self.imports.add(ImportEntry::last_of(&source).named(name), spot);
            }
        }
        Ok(())
    }
}
