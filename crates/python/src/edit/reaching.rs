//! Making a name of one file mean the same in another: by an import that is there, by a new one, or through a module.

use regraft_model::placing::OuterName;
use regraft_plan::{Draft, Error, RelPath, Result, Span, pattern};
use ruff_python_ast::{ExprName, Stmt};
use ruff_python_stdlib::builtins::{is_python_builtin, python_magic_globals};
use ruff_text_size::{Ranged, TextSize};

use super::imports::{ImportSpot, Imports};
use regraft_model::lists;

use crate::{
    semantic::{
        address::address,
        entities::{Target, Variable},
        program::Program,
    },
    syntax::{
        Binder, BinderForm, ImportEntry, ImportSource, Module, ScopeId, all_imports, entries, range_of, types_block,
    },
};

/// Each module has its own, although Ruff counts them among the built-ins.
const MODULE_ATTRIBUTES: &str = "__doc__ __loader__ __name__ __package__ __spec__";

pub(crate) fn reach(program: &Program, names: &[&OuterName], spot: &Span, draft: &mut Draft) -> Result<Vec<String>> {
    let (mut reacher, mut spellings) = (Reacher::new(program, spot)?, Vec::new());
    for name in names {
        reacher.is_for_types = name.is_type;
        spellings.push(reacher.spell(&program.snapshot.text(&name.home.path)?[name.home.range()], &name.home)?);
    }
    reacher.finish(draft);
    Ok(spellings)
}

pub(super) struct Reacher<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    at: Span,
    imports: Imports<'p, 'a>,
    /// Only a type checker reads the name that is being spelled.
    is_for_types: bool,
}

impl<'p, 'a> Reacher<'p, 'a> {
    pub fn new(program: &'p Program<'a>, at: &Span) -> Result<Self> {
        let imports = Imports::of(program, &at.path)?;
        Ok(Self { program, module: imports.module, at: at.clone(), imports, is_for_types: false })
    }

    /// Keeps new imports out of the statement that binds `name`.
    pub fn avoid_import_of(&mut self, name: Option<&ExprName>) {
        self.imports.leaving =
            name.and_then(|name| self.imports.binding(name)).map(|(statement, ..)| statement.range());
    }

    pub fn finish(self, draft: &mut Draft) {
        self.imports.write(draft);
    }

    /// Whether `home` binds `name` and this place does not.
    pub fn is_lacking(&self, name: &str, home: &Span) -> Result<bool> {
        let from = self.program.module(&home.path)?;
        Ok(self.visible(name).is_none() && self.program.visible(from, range_of(home).start(), name).is_some())
    }

    /// How to write `dotted`, such as `os.path.join`, so that it means here what it means at `home`.
    pub fn spell(&mut self, dotted: &str, home: &Span) -> Result<String> {
        let (program, from) = (self.program, self.program.module(&home.path)?);
        let (name, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        let (meant, here) = (program.visible(from, range_of(home).start(), name), self.visible(name));
        let is_magic = python_magic_globals(u8::MAX).any(|it| it == name) || lists(MODULE_ATTRIBUTES, name);
        let is_of_the_file = from != self.module && is_magic;
        let is_unbound = meant.is_none() && !is_python_builtin(name, u8::MAX, false);
        let is_same = || {
            let is_there =
                here.as_ref().is_some_and(|here| meant.as_ref().is_some_and(|meant| self.serves_as(here, meant)));
            is_there
                && program.referent_in(from, name, meant.as_ref())
                    == program.referent_in(self.module, name, here.as_ref())
        };
        match &meant {
            _ if is_of_the_file => Err(self.out_of_reach(name)),
            _ if is_unbound || meant == here => Ok(dotted.into()),
            Some(meant) if meant.scope == ScopeId::MODULE && from != self.module => {
                let imported = plain_imports(program, from, meant, &home.path)?;
                if is_replaced(program, meant, &home.path) {
                    return Ok(format!("{}.{dotted}", self.qualifier(&home.path)?));
                }
                if is_same() {
                    self.load_submodules(from, imported, dotted)?;
                    return Ok(dotted.into());
                }
                let is_taken =
                    is_python_builtin(name, u8::MAX, false) || here.as_ref().is_some_and(|it| !is_for_types(it));
                let absolute =
                    imported.first().filter(|it| it.source.level == 0 && it.member.is_some()).map(ImportEntry::dotted);
                match program.library_name(meant).filter(|_| !imported.is_empty()).or(absolute) {
                    Some(library) if let Some(known) = self.known_as(&format!("{library}{rest}")) => Ok(known),
                    _ if !imported.is_empty() && !is_taken => {
                        let spot = if is_for_types(meant) { ImportSpot::Types } else { ImportSpot::Top };
                        for entry in relevant(imported, dotted) {
                            self.imports.add(program.respelled(from, entry, &self.at.path)?, spot);
                        }
                        Ok(dotted.into())
                    }
                    Some(library) => self.import_last(&format!("{library}{rest}")),
                    None => self.import_own(meant, &home.path, is_taken).map(|name| name + rest),
                }
            }
            _ => Err(self.out_of_reach(name)),
        }
    }

    fn offset(&self) -> TextSize {
        range_of(&self.at).start()
    }

    fn visible(&self, name: &str) -> Option<Variable<'a>> {
        self.program.visible(self.module, self.offset(), name)
    }

    /// Whether the variable `here` has its value by the time that this place runs, as far as `meant` does at home.
    fn serves_as(&self, here: &Variable<'a>, meant: &Variable<'a>) -> bool {
        let is_late = here.scope != ScopeId::MODULE && here.binders().all(|it| it.range.start() > self.offset());
        !is_late && (!is_for_types(here) || is_for_types(meant))
    }

    /// `import a.b` and `import a.c` both bind `a`, but each loads only its own submodule.
    fn load_submodules(&mut self, from: &'a Module, imported: Vec<ImportEntry>, dotted: &str) -> Result<()> {
        let own: Vec<ImportEntry> = self.module.body().iter().flat_map(entries).map(|(entry, _)| entry).collect();
        let loads_more = |entry: &ImportEntry| {
            entry.is_plain_module() && entry.source.module.contains('.') && entry.source.module != "os.path"
        };
        for entry in relevant(imported, dotted).into_iter().filter(|entry| loads_more(entry) && !own.contains(entry)) {
            self.imports.add(self.program.respelled(from, entry, &self.at.path)?, ImportSpot::Top);
        }
        Ok(())
    }

    /// The shortest way in which the file's own imports spell a library's name.
    fn known_as(&self, library: &str) -> Option<String> {
        let top = self.module.body().iter().flat_map(entries).filter(|(entry, _)| !entry.is_plain_module());
        let spellings = top.filter_map(|(entry, range)| {
            let rest = library.strip_prefix(&entry.dotted()).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            let variable =
                self.visible(entry.bound()).filter(|it| it.scope == ScopeId::MODULE && range.end() < self.offset())?;
            (variable.binders().count() == 1).then(|| format!("{}{rest}", entry.bound()))
        });
        spellings.min_by_key(String::len)
    }

    /// Imports a library's name by its last part, because its first means something else here.
    fn import_last(&mut self, library: &str) -> Result<String> {
        let entry = ImportEntry::last_of(&ImportSource::new(0, library));
        let mut name = entry.bound().to_owned();
        while !self.imports.is_free(&name) || is_python_builtin(&name, u8::MAX, false) {
            name.push('_');
        }
        self.imports.add(entry.named(&name), ImportSpot::Top);
        Ok(name)
    }

    /// Gives this file the top-level variable `meant` of the file at `home`, in the way that it gets that file's others.
    fn import_own(&mut self, meant: &Variable<'a>, home: &RelPath, is_taken: bool) -> Result<String> {
        let (program, path, name) = (self.program, self.at.path.clone(), meant.name.as_str());
        let (spot, like) = self.beside_import_of(meant, home);
        let facade = self.module.body().iter().flat_map(entries).find_map(|(entry, range)| {
            let is_in_view = range.end() < self.offset() && self.visible(entry.bound())?.scope == ScopeId::MODULE;
            let spelling = if entry.is_plain_module() { entry.source.module.clone() } else { entry.bound().into() };
            (is_in_view && self.offers(&entry.as_source(), meant)).then_some(spelling)
        });
        match facade {
            Some(module) if is_taken || like.is_none() || self.is_qualified() => Ok(format!("{module}.{name}")),
            _ if is_taken => Ok(format!("{}.{name}", self.qualifier(home)?)),
            _ => {
                let source = like.map_or_else(|| program.spell(&path, &address(home), &program.style_of(&path)), Ok)?;
                self.imports
                    .add(ImportEntry::member(source, name), if self.is_for_types { ImportSpot::Types } else { spot });
                Ok(name.into())
            }
        }
    }

    /// Whether the code that is replaced starts with a module's name.
    fn is_qualified(&self) -> bool {
        let word = self.module.text()[self.at.range()].split('.').next().unwrap_or_default();
        self.visible(word).is_some_and(|it| self.program.as_module(Target::Variable(it)).is_some())
    }

    /// Whether the module that this file imports as `source` has `meant` under its own name, as a package passes it on.
    fn offers(&self, source: &ImportSource, meant: &Variable<'a>) -> bool {
        let namespace = self.program.import(self.module, source.level, &source.module);
        // Any other module that has the name only imports it for its own use.
        let is_offering =
            |it: &&Module| *it == meant.module || it.path.as_ref().is_some_and(|it| it.stem() == "__init__");
        let offering = namespace.filter(|it| it.modules.iter().any(is_offering));
        let offered = offering.and_then(|it| self.program.member(&it, &meant.name));
        let meant = Target::Variable(meant.clone());
        offered.is_some_and(|it| it == meant || self.program.origins(it).contains(&meant))
    }

    /// An expression for the module at `home`.
    fn qualifier(&mut self, home: &RelPath) -> Result<String> {
        match self.imports.bound_module(self.offset(), &address(home)) {
            Some(bound) => Ok(bound),
            None => self.imports.import_like(None, &self.at.path, &address(home)),
        }
    }

    /// Where the code here gets its other names from `home`, which may be inside a function to avoid a cycle.
    fn beside_import_of(&self, meant: &Variable<'a>, home: &RelPath) -> (ImportSpot, Option<ImportSource>) {
        let (outline, here) = (&self.module.outline, self.offset());
        let is_in_view = |statement: &&Stmt| {
            let function = outline.function_at(statement.start());
            let is_outermost = function != ScopeId::MODULE || self.module.body().contains(statement);
            statement.end() < here && is_outermost && outline.scope(function).range.contains(here)
        };
        let from_home = all_imports(self.module).into_iter().filter(is_in_view).find_map(|statement| {
            let (entry, _) = entries(statement).into_iter().find(|(entry, _)| entry.member.is_some())?;
            let is_home = self.program.address_of(self.module, &entry.source) == Some(address(home));
            (is_home || self.offers(&entry.source, meant))
                .then_some((ImportSpot::Beside(statement.range()), Some(entry.source)))
        });
        from_home.unwrap_or((ImportSpot::Top, None))
    }

    fn out_of_reach(&self, name: &str) -> Error {
        let message = format!("`{name}` would not mean the same where the code is written");
        let error =
            Error::refused("name-conflict", message, format!("rename one `{name}` first, or edit this place by hand"));
        error.note(self.program.snapshot.disk_place(&self.at), self.program.snapshot.excerpt(&self.at))
    }
}

/// The imports that bind `meant` at the top of `from`, if nothing else does and they stand under no condition.
fn plain_imports<'a>(
    program: &Program<'a>,
    from: &'a Module,
    meant: &Variable<'a>,
    path: &RelPath,
) -> Result<Vec<ImportEntry>> {
    let top = || from.body().iter().chain(from.body().iter().filter_map(types_block).flatten());
    let is_plain = |binder: &Binder| binder.import().is_some() && top().any(|it| it.range() == binder.extent);
    if meant.module != from || !meant.binders().all(is_plain) {
        return Ok(Vec::new());
    }
    let source = Imports::of(program, path)?;
    Ok(meant.binders().filter_map(|it| source.entry_at(it.range.start().into())).map(|(_, entry, _)| entry).collect())
}

/// Of several `import a.b`, those that `dotted` goes through. If it shows none, all of them.
fn relevant(imported: Vec<ImportEntry>, dotted: &str) -> Vec<ImportEntry> {
    let leads = |entry: &&ImportEntry| format!("{dotted}.").starts_with(&format!("{}.", entry.source.module));
    let longest = imported.iter().filter(leads).max_by_key(|entry| entry.source.module.len()).cloned();
    longest.map_or(imported, |entry| vec![entry])
}

/// Whether only a type checker sees the variable bound.
fn is_for_types(variable: &Variable) -> bool {
    let blocks = || variable.module.body().iter().filter(|statement| types_block(statement).is_some());
    variable.binders().all(|binder| blocks().any(|block| block.range().contains_range(binder.range)))
}

/// Whether the module's variable may get another value, from the module or from a test's patch. An import of it would
/// keep the old one.
fn is_replaced<'a>(program: &Program<'a>, variable: &Variable<'a>, home: &RelPath) -> bool {
    let is_assigned_later = || {
        variable.binders().any(|it| {
            variable.module.outline.function_at(it.range.start()) != ScopeId::MODULE
                && it.form == BinderForm::Assignment
        })
    };
    let (module, name) = (regex::escape(address(home).file_name()), regex::escape(&variable.name));
    let patch = pattern(&format!(r#"\b{module}(\.{name}(["']|\s*=[^=])|,\s*["']{name}["'])"#));
    is_assigned_later() || program.spelling_any(&[&variable.name]).iter().any(|it| patch.is_match(it.text()))
}
