//! Keeping the names that the outside world holds, each in its library's own way.
//!
//! A rename, a deletion and a move all ask the same question of a definition: which columns, keys, routes and queued
//! names are made from it? For each, the code here either writes what pins the old name, or says that it would change.
//! Whether that is allowed is not decided here.

mod django;
mod exposed;
mod functions;
mod migrations;
pub(crate) mod moves;
mod parameters;
mod records;
mod schemas;
mod sqlalchemy;

use std::collections::{BTreeMap, HashMap};

use regraft_model::{Census, Kind};
use regraft_plan::{Draft, OutsideName, RelPath, Result, Span};

use crate::{
    edit::{DeclarationWriter, ImportSpot, Imports, quoted},
    knowledge::Store,
    semantic::{
        census::variables_at,
        entities::{Class, Function, Variable},
        frameworks::{FieldDeclaration, declared},
        program::Program,
    },
    syntax::{Binder, ImportEntry, ImportSource, Module, ScopeId},
};

struct PythonNameKeeper<'k, 'd, 'a> {
    program: &'k Program<'a>,
    draft: &'k mut Draft<'d>,
    /// The name token of the definition that is being asked about.
    definition: Span,
    old: &'k str,
    /// `None` if the definition is deleted.
    new: Option<&'k str>,
    imports: BTreeMap<RelPath, Imports<'k, 'a>>,
    /// The lists of fields that have been written out, each of which several serializers may share.
    written_lists: HashMap<Span, String>,
}

/// Keeps the outside names of a family that becomes `new`, or says that they go with one that is deleted.
pub(crate) fn keep_names(program: &Program, census: &Census, new: Option<&str>, draft: &mut Draft) -> Result<()> {
    let mut variables = variables_at(program, &census.binding.family)?;
    variables.dedup();
    let mut keeper = PythonNameKeeper::new(program, draft, census.symbol().span.clone(), census.name(), new);
    for variable in variables.iter().filter(|it| !it.module.is_test()) {
        let Some(definition) = variable.span() else { continue };
        keeper.definition = definition;
        keeper.keep_all_of(variable, census);
    }
    keeper.keep_data_keys(census)?;
    std::mem::take(&mut keeper.imports).into_values().for_each(|imports| imports.write(keeper.draft));
    Ok(())
}

impl<'k, 'd, 'a> PythonNameKeeper<'k, 'd, 'a> {
    fn new(
        program: &'k Program<'a>,
        draft: &'k mut Draft<'d>,
        definition: Span,
        old: &'k str,
        new: Option<&'k str>,
    ) -> Self {
        Self { program, draft, definition, old, new, imports: BTreeMap::new(), written_lists: HashMap::new() }
    }

    fn keep_all_of(&mut self, variable: &Variable<'a>, census: &Census) {
        let program = self.program;
        Function::bound_to(variable).for_each(|function| self.keep_function(function));
        if let Some(function) = Function::taking(variable) {
            self.keep_parameter(function, variable, census);
        }
        for class in variable.binders().filter_map(|binder| Class::at(variable.module, binder.range)) {
            match program.store(class) {
                Some(Store::Django) => self.keep_django_model(class),
                Some(store) => self.keep_table(class, store),
                None => self.keep_plain_class(class),
            }
        }
        if variable.binders().any(Binder::is_tuple_field) && program.is_tuple_sent(variable) {
            return self.change(self.same_name("key"));
        }
        let Some(class) = Class::owning(variable) else { return };
        let is_shown = self.keep_exposures(variable);
        let Some(field) = declared(variable) else { return self.keep_record_field(class, variable) };
        match program.column_store(variable) {
            Some(Store::Django) => self.keep_django_field(class, &field, is_shown),
            Some(store) => self.keep_column(&field, store),
            None => {}
        }
        match program.schema_of_lineage(class).filter(|_| program.is_schema_field(variable)) {
            Some(schema) => self.keep_schema_field(class, &field, schema, census),
            None if variable.binders().any(|binder| binder.kind == Kind::Variant) => self.keep_variant(class, &field),
            None => self.keep_record_field(class, variable),
        }
    }

    /// The outside name of this `kind` that `form` makes from the definition's.
    fn name(&self, kind: &str, form: impl Fn(&str) -> String) -> OutsideName {
        let name = OutsideName::new(&self.definition, kind, form(self.old));
        self.new.into_iter().fold(name, |name, new| name.becoming(form(new)))
    }

    /// The one that is the definition's name as it stands.
    fn same_name(&self, kind: &str) -> OutsideName {
        self.name(kind, str::to_owned)
    }

    /// Whether to write `means`, which keeps the name.
    fn keep(&mut self, name: OutsideName, means: &str) -> bool {
        if self.new.is_none() {
            self.change(name);
            return false;
        }
        self.draft.keep_outside_name(name, means)
    }

    fn change(&mut self, name: OutsideName) {
        self.draft.change_outside_name(name);
    }

    /// For an outside name that the code gives by itself, which only a deletion takes away.
    fn stated(&mut self, kind: &str, name: &str) {
        if self.new.is_none() {
            self.change(OutsideName::new(&self.definition, kind, name));
        }
    }

    fn writer<'w>(&'w mut self, module: &'w Module) -> DeclarationWriter<'w, 'd> {
        DeclarationWriter { module, draft: self.draft, why: "keeps an outside name" }
    }

    /// Gives the call that declares `field` these keywords, each with a string.
    fn add_keywords(&mut self, field: &FieldDeclaration<'a>, keywords: &[(&str, &str)]) {
        let entries: Vec<String> =
            keywords.iter().map(|(key, value)| format!("{key}={}", quoted(field.module, value))).collect();
        if let Some(call) = field.call().filter(|_| !entries.is_empty()) {
            self.writer(field.module).add_arguments(&call.arguments, &entries);
        }
    }

    /// How `module` can spell `name` of the library's module `home`, which is imported if need be.
    /// `None` if the file uses that name for something else.
    fn imported(&mut self, module: &'a Module, home: &str, name: &str) -> Option<String> {
        let (program, path) = (self.program, module.path.as_ref()?);
        let package = home.split('.').next().unwrap_or(home);
        let mut globals = module.outline.binders.iter().filter(|binder| binder.scope == ScopeId::MODULE);
        let spelled = globals.find_map(|binder| match program.library_name(&Variable::of(module, binder))? {
            library if library == home => Some(format!("{}.{name}", binder.name)),
            library => (library.starts_with(package) && library.rsplit('.').next() == Some(name))
                .then(|| binder.name.to_string()),
        });
        spelled.or_else(|| {
            let imports = self.imports.entry(path.clone()).or_insert_with(|| Imports::in_module(program, module, path));
            let alias = [name.to_owned(), format!("{package}_{name}")].into_iter().find(|it| imports.is_free(it))?;
            imports.add(ImportEntry::member(ImportSource::new(0, home), name).named(&alias), ImportSpot::Top);
            Some(alias)
        })
    }
}
