//! The tables and the columns of Django's models, and what its generic views name after a model.

use regraft_plan::OutsideName;
use ruff_python_ast::helpers::map_subscript;
use ruff_text_size::Ranged;

use super::{PythonNameKeeper, migrations::Migration};
use crate::{
    edit::quoted,
    knowledge::Fact,
    semantic::{
        entities::Class,
        frameworks::{FieldDeclaration, declared},
    },
    syntax::string_value,
};

/// Django shortens a longer name of a table in a way that depends on the database.
const LONGEST_NAME: usize = 63;

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    /// The table that the model's own `Meta` gives it.
    fn stated_table(&self, model: Class<'a>) -> Option<&'a str> {
        let (_, table) = self
            .program
            .option(model, "db_table")
            .filter(|(it, _)| it.module == model.module && model.own_member("Meta").is_some())?;
        Some(string_value(table).unwrap_or(&model.module.text()[table.range()]))
    }

    fn default_table(&self, model: Class<'a>, name: &str) -> Option<String> {
        Some(format!("{}_{}", self.program.app_label(model)?, name.to_lowercase()))
    }

    /// `is_shown` says whether a form or a serializer has the field, and with it the label that is made from its name.
    pub(super) fn keep_django_field(&mut self, model: Class<'a>, field: &FieldDeclaration<'a>, is_shown: bool) {
        let relation = self.program.relates(field);
        let (keyword, kept) = match relation {
            Some(Fact::RelatesToMany) => ("db_table", self.keep_link_table(model, field)),
            _ => ("db_column", self.keep_django_column(field, if relation.is_some() { "_id" } else { "" })),
        };
        let has_label = field.keyword("verbose_name").is_some()
            || relation.is_none() && field.call().is_some_and(|it| !it.arguments.args.is_empty());
        let label = self.old.replace('_', " ");
        let keeps_label = is_shown && !has_label && self.new.is_some() && !self.draft.may_change_outside_names();
        let keywords =
            [kept.as_deref().map(|name| (keyword, name)), keeps_label.then_some(("verbose_name", label.as_str()))];
        self.add_keywords(field, &Vec::from_iter(keywords.into_iter().flatten()));
        let is_needed = kept.is_none() && field.keyword(keyword).is_none();
        for heir in self.program.lineage(model) {
            self.ask_for(Migration { model: heir, field: Some(self.old), kept: kept.as_deref(), is_needed });
        }
    }

    fn keep_django_column(&mut self, field: &FieldDeclaration<'a>, ending: &str) -> Option<String> {
        if field.keyword("db_column").is_some() {
            self.stated("column", field.string("db_column").unwrap_or(self.old));
            return None;
        }
        self.keep(self.name("column", |name| format!("{name}{ending}")), "db_column")
            .then(|| format!("{}{ending}", self.old))
    }

    fn keep_link_table(&mut self, model: Class<'a>, field: &FieldDeclaration<'a>) -> Option<String> {
        if field.keyword("through").is_some() {
            return None;
        }
        if field.keyword("db_table").is_some() {
            self.stated("table", field.string("db_table").unwrap_or(self.old));
            return None;
        }
        let owner = self.stated_table(model).map(String::from).or_else(|| self.default_table(model, model.name()));
        let name = self.name("table", |name| format!("{}_{name}", owner.as_deref().unwrap_or(model.name())));
        // Each model that derives from an abstract one has a table of its own for the field.
        match owner
            .map(|owner| format!("{owner}_{}", self.old))
            .filter(|it| it.len() <= LONGEST_NAME && !self.program.is_abstract(model))
        {
            Some(table) => self.keep(name, "db_table").then_some(table),
            None => {
                self.change(name);
                None
            }
        }
    }

    pub(super) fn keep_django_model(&mut self, model: Class<'a>) {
        let program = self.program;
        if program.is_abstract(model) {
            return;
        }
        let is_proxy =
            |class: Class<'a>| class.own_member("Meta").is_some() && program.option(class, "proxy").is_some();
        if program.subclasses(model).iter().any(|heir| !is_proxy(*heir)) && !is_proxy(model) {
            self.change(self.name("column", |name| format!("{}_ptr_id", name.to_lowercase())));
        }
        if program.user_model(model.module) == Some(model) {
            self.change(self.same_name("model of users, which old migrations name through the settings,"));
        }
        let default = self.default_table(model, self.old).filter(|table| table.len() <= LONGEST_NAME);
        let name = self.name("table", |name| self.default_table(model, name).unwrap_or_else(|| name.to_lowercase()));
        let has_own_name = is_proxy(model) || self.stated_table(model).is_some();
        self.stated_table(model).into_iter().for_each(|table| self.stated("table", table));
        let kept = default.filter(|_| !has_own_name && self.keep(name.clone(), "db_table"));
        let is_stable = has_own_name || kept.is_some();
        if !is_stable {
            self.change(name);
        }
        kept.iter().for_each(|table| self.add_to_meta(model, &format!("db_table = {}", quoted(model.module, table))));
        let is_linked = self.is_linked(model);
        let is_migrated =
            self.ask_for(Migration { model, field: None, kept: kept.as_deref(), is_needed: is_linked || !is_stable });
        let Some(new) = self.new else { return };
        if is_linked && !is_migrated {
            self.change(self.name("column of a link table", |name| format!("{}_id", name.to_lowercase())));
        }
        self.draft.renames(self.old.to_lowercase(), new.to_lowercase());
        self.keep_pages(model);
    }

    /// Whether a table that Django makes for a many-to-many field has a column that is named after the model.
    fn is_linked(&self, model: Class<'a>) -> bool {
        let program = self.program;
        let bases = program.ancestry(model).classes.clone().into_iter().filter(|base| base.module.is_own());
        let own = bases.flat_map(|base| program.relations_of(base)).map(|(_, field)| field);
        let relations = program.relations_to(model);
        let mut fields = own.chain(relations.iter().map(|&(_, field)| field));
        fields.any(|field| field.callee() == "ManyToManyField" && field.keyword("through").is_none())
    }

    fn add_to_meta(&mut self, model: Class<'a>, line: &str) {
        let program = self.program;
        if let Some(meta) = program.meta(model).filter(|_| model.own_member("Meta").is_some()) {
            return self.writer(model.module).open_class_with(meta, line);
        }
        // A model with no `Meta` has that of its abstract base.
        let lends_meta = |base: &&ruff_python_ast::Expr| {
            program.named_class(model.module, base).is_some_and(|it| program.is_abstract(it))
        };
        let base = model.node.bases().iter().map(map_subscript).find(lends_meta);
        let head = base
            .map_or("class Meta:".into(), |base| format!("class Meta({}.Meta):", &model.module.text()[base.range()]));
        self.writer(model.module).end_class_with(model, &["", &head, &format!("\t{line}")]);
    }

    /// A generic view finds its template, and names what it gives it, after the model.
    fn keep_pages(&mut self, model: Class<'a>) {
        let program = self.program;
        let views = program.classes_near(&[self.old]).into_iter().filter(|view| program.model_of(*view) == Some(model));
        for (view, (template, page)) in views.filter_map(|view| Some((view, program.default_template(view)?))) {
            let is_unset = |option| {
                program.class_member(view, option).and_then(|it| declared(&it).filter(|_| it.module.is_own())).is_none()
            };
            let exists = program.snapshot.files().iter().any(|path| path.as_str().ends_with(&template));
            let variable = self.old.to_lowercase() + if page == "_list" { page } else { "" };
            let settings = [
                ("template_name", "template", template, exists),
                ("context_object_name", "name in templates", variable, true),
            ];
            for (option, kind, name, _) in
                settings.into_iter().filter(|(option, .., is_used)| *is_used && is_unset(option))
            {
                if self.keep(OutsideName::new(&self.definition, kind, &name), option) {
                    self.writer(view.module)
                        .open_class_with(view, &format!("{option} = {}", quoted(view.module, &name)));
                }
            }
        }
    }
}
