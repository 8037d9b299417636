//! Modules by their place, and the names that files import them by.
//!
//! A module's address is its path with no extension and no `__init__`, so a package and its folder share one.

use regraft_plan::{Error, RelPath, Result, Snapshot};
use ruff_python_ast::Expr;
use ruff_python_stdlib::identifiers::is_identifier;
use ruff_text_size::Ranged;

use crate::{
    semantic::{
        entities::{Namespace, Target},
        program::Program,
        project::{is_package, is_python},
    },
    syntax::{ImportEntry, ImportSource, Module, expressions, root},
};

pub(crate) fn address(file: &RelPath) -> RelPath {
    match file.stem() {
        "__init__" => file.parent(),
        stem => file.parent().join(stem).unwrap_or_default(),
    }
}

/// The files that may hold the module at `address`, the one that runs first.
pub(crate) fn files_at(address: &RelPath) -> impl Iterator<Item = RelPath> {
    ["/__init__.py", ".py", "/__init__.pyi", ".pyi"]
        .into_iter()
        .filter_map(move |end| RelPath::new(&format!("./{address}{end}")).ok())
}

pub(crate) fn file_at(snapshot: &Snapshot, address: &RelPath) -> Option<RelPath> {
    files_at(address).find(|file| snapshot.lists(file))
}

impl<'a> Program<'a> {
    /// The address of what `from` imports as `source`, if that is the project's.
    pub fn address_of(&self, from: &Module, source: &ImportSource) -> Option<RelPath> {
        let (path, below) = (from.path.as_ref()?, source.module.replace('.', "/"));
        if source.level > 0 {
            return path.ancestors().nth(source.level as usize - 1)?.join(&below).ok();
        }
        if let Some(file) = self.import_files(from, 0, &source.module).unwrap_or_default().first() {
            let found = RelPath::within(self.snapshot.root(), file.path(self.db).as_system_path()?.as_std_path())?;
            return self.snapshot.lists(&found).then(|| address(&found));
        }
        let script = path.ancestors().find(|folder| !is_package(self.snapshot, folder));
        let roots = self.layout().roots_seen_by(self.layout().package_of(path)).chain(&script);
        let exists =
            |at: &RelPath| file_at(self.snapshot, at).is_some() || self.snapshot.files_under(at).iter().any(is_python);
        roots.filter_map(|root| root.join(&below).ok()).find(exists)
    }

    pub fn namespace_address(&self, namespace: &Namespace) -> Option<RelPath> {
        self.address_of(namespace.from, &ImportSource::new(namespace.level, &namespace.name))
    }

    /// The module that `target` stands for in the end.
    pub fn as_module(&self, target: Target<'a>) -> Option<Namespace<'a>> {
        match self.origins(target).into_iter().next()? {
            Target::Module(namespace) => Some(namespace),
            Target::Variable(_) => None,
        }
    }

    /// The module that a name, or a chain of attributes, stands for.
    pub fn module_value(&self, module: &'a Module, expression: &Expr) -> Option<Namespace<'a>> {
        match expression {
            Expr::Name(name) => self.as_module(Target::Variable(self.variable(module, name)?)),
            Expr::Attribute(it) => self.as_module(self.member(&self.module_value(module, &it.value)?, &it.attr)?),
            _ => None,
        }
    }

    /// The longest chains such as `kit.units` that reach a submodule which its package may not load by itself.
    pub fn submodules_reached(&self, module: &'a Module) -> Vec<(&'a Expr, Namespace<'a>)> {
        let mut found: Vec<(&Expr, Namespace)> = Vec::new();
        for chain in expressions(module) {
            let Expr::Attribute(last) = chain else { continue };
            let is_imported = root(chain)
                .and_then(|it| self.visible(module, it.start(), &it.id))
                .is_some_and(|it| it.binders().any(|binder| binder.import().is_some()));
            if !is_imported || found.last().is_some_and(|(outer, _)| outer.range().contains_range(chain.range())) {
                continue;
            }
            let Some(package) = self.module_value(module, &last.value) else { continue };
            let is_spelled =
                package.modules.iter().any(|init| init.occurrences(&last.attr, init.range()).next().is_some());
            if let Some(Target::Module(submodule)) = self.member(&package, &last.attr).filter(|_| !is_spelled) {
                found.push((chain, submodule));
            }
        }
        found
    }

    /// Whether the import `entry` of `module` loads `submodule`.
    pub fn loads(&self, module: &'a Module, entry: &ImportEntry, submodule: &Namespace<'a>) -> bool {
        let ImportSource { level, module: name } = entry.as_source();
        let mut prefixes = name.match_indices('.').map(|(at, _)| &name[..at]).chain([name.as_str()]);
        let is_it = |files: Vec<_>| files.first() == submodule.modules.first().map(|it| &it.file);
        prefixes.any(|prefix| self.import_files(module, level, prefix).is_some_and(is_it))
    }

    /// The folder that the dotted name of `path` starts in. It need not exist.
    pub fn root_of(&self, path: &RelPath) -> RelPath {
        let root = self.declared_root(path);
        let is_plain = |folder: &RelPath| {
            let own = self.snapshot.files_under(folder).iter().any(|file| is_python(file) && file != path);
            own && !is_package(self.snapshot, folder) && !is_package(self.snapshot, &folder.parent())
        };
        // A plain folder, such as one of tests or scripts, is a root unless something imports it by name.
        match path.ancestors().take_while(|folder| *folder != root).find(is_plain) {
            Some(plain) if !self.is_named_in_imports(&plain, &root) => plain,
            _ => root,
        }
    }

    fn declared_root(&self, path: &RelPath) -> RelPath {
        let roots =
            self.layout().package_of(path).import_roots.iter().filter(|root| path.starts_with(root) && *root != path);
        roots.max_by_key(|root| root.as_str().len()).cloned().unwrap_or_default()
    }

    fn is_named_in_imports(&self, folder: &RelPath, root: &RelPath) -> bool {
        let name = folder.below(root).unwrap_or_default().replace('/', ".");
        let needles = [format!("from {name} "), format!("from {name}."), format!("import {name}.")];
        let needles: Vec<&str> = needles.iter().map(String::as_str).collect();
        self.snapshot.containing_any(&needles, is_python).is_ok_and(|files| !files.is_empty())
    }

    /// The dotted name of `address`, from `root` if it lies there.
    pub fn dotted(&self, address: &RelPath, root: Option<&RelPath>) -> Result<String> {
        let own = &self.layout().package_of(address).import_roots;
        let is_deeper =
            |root: &RelPath| own.iter().any(|own| own != root && own.starts_with(root) && address.starts_with(own));
        let root = root.filter(|root| address.starts_with(root) && !is_deeper(root)).cloned();
        let below = address.below(&root.unwrap_or_else(|| self.root_of(address))).unwrap_or_default();
        importable(address, below)
    }

    /// How the file that will be at `from` imports `address`, in the given style where that is possible.
    pub fn spell(&self, from: &RelPath, address: &RelPath, style: &AddressStyle) -> Result<ImportSource> {
        let folder = from.parent();
        let shared = from.ancestors().find(|up| address.starts_with(up)).unwrap_or_default();
        let is_plain = |folder: &RelPath| self.snapshot.is_folder(folder) && !is_package(self.snapshot, folder);
        // A plain folder is a root only for the files in it.
        let outer = || {
            let shared = Some(self.root_of(from)).filter(|root| address.starts_with(root));
            (!from.starts_with(&self.root_of(address))).then(|| shared.unwrap_or_else(|| self.declared_root(address)))
        };
        match style {
            AddressStyle::Relative
                if (!is_plain(&shared) || is_plain(&folder))
                    && !self.layout().package_of(from).import_roots.contains(&shared) =>
            {
                let level = folder.parts().count() - shared.parts().count() + 1;
                Ok(ImportSource::new(level as u32, &importable(address, address.below(&shared).unwrap_or_default())?))
            }
            AddressStyle::Relative => Ok(ImportSource::new(0, &self.dotted(address, outer().as_ref())?)),
            AddressStyle::Absolute(root) => {
                let root = root.clone().filter(|root| address.starts_with(root)).or_else(outer);
                Ok(ImportSource::new(0, &self.dotted(address, root.as_ref())?))
            }
        }
    }

    /// The same for an import of the module itself, which needs a name: `from . import` has none for its own package.
    pub fn spell_whole(&self, from: &RelPath, address: &RelPath, style: &AddressStyle) -> Result<ImportSource> {
        let source = self.spell(from, address, style)?;
        if source.module.is_empty() { self.spell(from, address, &AddressStyle::Absolute(None)) } else { Ok(source) }
    }

    /// An import of `module` as the file at `path` must write it.
    pub fn respelled(&self, module: &Module, entry: ImportEntry, path: &RelPath) -> Result<ImportEntry> {
        match self.address_of(module, &entry.source).filter(|_| entry.source.level > 0) {
            Some(address) => Ok(ImportEntry { source: self.spell(path, &address, &AddressStyle::Relative)?, ..entry }),
            None => Ok(entry),
        }
    }

    /// How the file at `path` imports its neighbours, or else how they do.
    pub fn style_of(&self, path: &RelPath) -> AddressStyle {
        let top = path.below(&self.root_of(path)).and_then(|below| below.split('/').next()).unwrap_or_default();
        let absolute = [format!("from {top} "), format!("from {top}.")];
        let vote = |file: &RelPath| {
            let text = self.snapshot.try_text(file).ok()??;
            let count = |start: &str| text.lines().filter(|line| line.trim_start().starts_with(start)).count();
            let (relative, absolute) = (count("from ."), count(&absolute[0]) + count(&absolute[1]));
            (relative + absolute > 0).then_some(relative >= absolute)
        };
        let folder = path.parent();
        let neighbours = self.snapshot.files_under(&folder).iter().filter(|it| is_python(it) && it.parent() == folder);
        let is_relative = vote(path).unwrap_or_else(|| {
            neighbours.filter_map(vote).map(|relative| if relative { 1 } else { -1 }).sum::<i32>() > 0
        });
        if is_relative { AddressStyle::Relative } else { AddressStyle::Absolute(None) }
    }
}

#[derive(Clone)]
pub(crate) enum AddressStyle {
    Relative,
    /// Holds the folder that names start in, where an existing import shows it.
    Absolute(Option<RelPath>),
}

impl AddressStyle {
    /// That of an import that spells `address` as `source`.
    pub fn of(source: &ImportSource, address: &RelPath) -> Self {
        match source.level {
            0 => Self::Absolute(address.ancestors().nth(source.module.matches('.').count())),
            _ => Self::Relative,
        }
    }
}

fn importable(address: &RelPath, below: &str) -> Result<String> {
    match below.split('/').find(|part| !is_identifier(part) && !below.is_empty()) {
        None => Ok(below.replace('/', ".")),
        Some(part) => {
            let message = format!("{address} could not be imported, because `{part}` is not a Python name");
            Err(Error::invalid("bad-destination", message, "use letters, digits and underscores, and no keyword"))
        }
    }
}
