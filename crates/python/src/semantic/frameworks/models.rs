//! Models: how they relate to each other, which app they belong to, and which classes work on them.

use std::rc::Rc;

use regraft_model::lists;
use regraft_plan::RelPath;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use super::{ClassRelation, FieldDeclaration, bases::class_of, declared, fields::is_table, is_migration};
use crate::{
    knowledge::{Fact, Service, Store},
    semantic::{
        entities::{Class, Variable},
        program::Program,
    },
    syntax::{Module, ScopeId, is_name_char, last_name, string_value},
};

/// A relation, with the model that declares it.
pub(crate) type ModelRelation<'a> = (Class<'a>, FieldDeclaration<'a>);

impl<'a> Program<'a> {
    pub fn is_model(&self, class: Class<'a>) -> bool {
        self.store(class).is_some()
    }

    /// Whether the model only lends its fields to others, and has no table.
    pub fn is_abstract(&self, class: Class<'a>) -> bool {
        let own_meta = class.own_member("Meta").and_then(|meta| class_of(&meta));
        class.own_member("__abstract__").is_some()
            || own_meta.is_some_and(|meta| meta.own_member("abstract").is_some())
            || self.store(class) == Some(Store::SqlModel) && !is_table(class)
    }

    /// The project's classes in the files that have one of `words`, old migrations apart.
    pub fn classes_near(&self, words: &[&str]) -> Vec<Class<'a>> {
        self.spelling_any(words).into_iter().filter(|it| !is_migration(it)).flat_map(Class::all_in).collect()
    }

    /// The model that `Order`, `shop.Order` or `shop.order` names in a string in `from`.
    pub fn model_named(&self, from: &'a Module, written: &str) -> Option<Class<'a>> {
        let key = (from.file, written.to_owned());
        if let Some(known) = self.memo.named_models.borrow().get(&key) {
            return *known;
        }
        let found = self.afresh(|| self.find_model(from, written));
        self.memo.named_models.borrow_mut().insert(key, found);
        found
    }

    fn find_model(&self, from: &'a Module, written: &str) -> Option<Class<'a>> {
        let (label, name) = written.rsplit_once('.').map_or((None, written), |(label, name)| (Some(label), name));
        if label == Some("auth") {
            return self.shipped_model(from, name);
        }
        let definition = format!("class {}", name.to_lowercase());
        let defines = |text: &str| text.contains("class ") && text.to_lowercase().contains(&definition);
        let paths: Vec<RelPath> = match name.starts_with(char::is_uppercase) {
            true => self.paths_spelling(&[name]),
            false => self.sources().iter().filter(|(_, text)| defines(text)).map(|(path, _)| path.clone()).collect(),
        };
        let classes = paths.iter().filter_map(|path| self.module(path).ok()).flat_map(Class::all_in);
        let models: Vec<Class> =
            classes.filter(|it| it.name().eq_ignore_ascii_case(name) && self.is_model(*it)).collect();
        let is_meant = |model: &&Class<'a>| match label {
            Some(label) if self.store(**model) == Some(Store::Django) => {
                self.app_label(**model).as_deref() == Some(label)
            }
            _ => models.len() == 1 || self.app_folder(model.module) == self.app_folder(from),
        };
        models.iter().find(is_meant).copied()
    }

    fn shipped_model(&self, from: &'a Module, name: &str) -> Option<Class<'a>> {
        let module = *self.import(from, 0, "django.contrib.auth.models")?.modules.first()?;
        Class::all_in(module).find(|class| class.name().eq_ignore_ascii_case(name))
    }

    /// The model of the users who log in.
    pub fn user_model(&self, from: &'a Module) -> Option<Class<'a>> {
        let bases = ["AbstractUser", "AbstractBaseUser", "UserMixin"];
        let is_user = |class: &Class<'a>| bases.iter().any(|base| self.derives_from(*class, base));
        let own = self.classes_near(&bases).into_iter().filter(is_user).find(|class| !self.is_abstract(*class));
        own.or_else(|| self.shipped_model(from, "User").filter(|_| self.source_spells(&["django"])))
    }

    /// The model that a relation which is declared in `owner` leads to.
    pub fn related_model(&self, owner: Class<'a>, field: &FieldDeclaration<'a>) -> Option<Class<'a>> {
        let module = field.module;
        let Some(target) = field.call()?.arguments.find_argument_value("to", 0) else {
            let mut words = module.text()[field.annotation?.range()].split(|c| !is_name_char(c));
            return words.find_map(|word| {
                self.model_named(module, Some(word).filter(|it| it.starts_with(char::is_uppercase))?)
            });
        };
        match string_value(target) {
            Some("self") => Some(owner),
            Some(written) => self.model_named(module, written),
            None if self.is_user_setting(module, target) => self.user_model(module),
            None => self.carried(module, target)?.model(),
        }
    }

    fn is_user_setting(&self, module: &'a Module, expression: &'a Expr) -> bool {
        let alias = self.named_variable_of(module, expression).and_then(|it| declared(&it)?.value);
        [Some(expression), alias].into_iter().flatten().any(|it| last_name(it) == Some("AUTH_USER_MODEL"))
    }

    /// The relations of all models that lead to `model` or to one of its bases.
    pub fn relations_to(&self, model: Class<'a>) -> Rc<[ModelRelation<'a>]> {
        if let Some(known) = self.memo.relations.borrow().get(&model) {
            return known.clone();
        }
        let found = self.afresh(|| self.find_relations_to(model));
        self.memo.relations.borrow_mut().insert(model, found.clone());
        found
    }

    fn find_relations_to(&self, model: Class<'a>) -> Rc<[ModelRelation<'a>]> {
        let bases = self.ancestry(model).classes.clone();
        let mut words: Vec<&str> = bases.iter().filter(|it| it.module.is_own()).map(Class::name).collect();
        words.extend([model.name(), "AUTH_USER_MODEL", "get_user_model"]);
        let owners = self.classes_near(&words).into_iter().filter(|class| self.is_model(*class));
        let relations =
            owners.flat_map(|owner| self.relations_of(owner).into_iter().map(move |(_, field)| (owner, field)));
        relations
            .filter(|(owner, field)| self.related_model(*owner, field).is_some_and(|it| bases.contains(&it)))
            .collect()
    }

    /// The relations that the class itself declares.
    pub fn relations_of(&self, model: Class<'a>) -> Vec<(Variable<'a>, FieldDeclaration<'a>)> {
        let members = model.member_names().filter_map(|name| model.own_member(name));
        let fields = members.filter_map(|member| declared(&member).map(|field| (member, field)));
        fields.filter(|(_, field)| self.relates(field).is_some()).collect()
    }

    /// What `name` leads to from a row of `model`, through a relation in either direction. In a query the way back has
    /// no `_set` at its end.
    pub fn through_relation(&self, model: Class<'a>, name: &str, in_query: bool) -> Option<ClassRelation<'a>> {
        if let Some(member) = self.class_member(model, name) {
            let field = declared(&member)?;
            let (fact, target) = (self.relates(&field)?, self.related_model(model, &field)?);
            let is_many = fact == Fact::RelatesToMany || self.holds_many(model, target, &field);
            return Some(if is_many { ClassRelation::Rows(target) } else { ClassRelation::Row(target) });
        }
        self.relations_to(model).iter().find_map(|&(owner, field)| {
            let is_single = field.callee() == "OneToOneField" || self.holds_many(owner, model, &field);
            let backref = field
                .keyword("backref")
                .and_then(|it| it.as_call_expr().map_or(Some(it), |it| it.arguments.args.first()));
            let given = field.string("related_query_name").filter(|_| in_query).or(field.string("related_name"));
            let default = owner.name().to_lowercase() + if is_single || in_query { "" } else { "_set" };
            let way_back = given.or(backref.and_then(string_value)).unwrap_or(&default);
            (way_back == name).then_some(if is_single { ClassRelation::Row(owner) } else { ClassRelation::Rows(owner) })
        })
    }

    /// Whether a relationship of SQLAlchemy is a collection: by its annotation, or because the key is on the other side.
    fn holds_many(&self, owner: Class<'a>, target: Class<'a>, field: &FieldDeclaration<'a>) -> bool {
        let has_key = |class: Class| class.module.text()[class.node.range].contains("ForeignKey(");
        match field.annotation {
            _ if self.store(owner) == Some(Store::Django) => false,
            Some(annotation) => {
                let mut words = field.module.text()[annotation.range()].split(|c| !is_name_char(c));
                words.any(|word| lists("DynamicMapped List Set WriteOnlyMapped list set", word))
            }
            None => {
                field.keyword("secondary").is_some()
                    || has_key(target) && !has_key(owner) && field.keyword("uselist").is_none()
            }
        }
    }

    /// The folder of the Django app that holds `module`.
    pub fn app_folder(&self, module: &Module) -> Option<RelPath> {
        self.app_around(module.path.as_ref()?)
    }

    pub fn app_around(&self, path: &RelPath) -> Option<RelPath> {
        path.ancestors().find(|folder| self.is_app(folder))
    }

    pub fn is_app(&self, folder: &RelPath) -> bool {
        let marks = ["apps.py", "models.py", "models/__init__.py", "migrations/__init__.py"];
        let is_marked = marks.iter().filter_map(|mark| folder.join(mark).ok()).any(|mark| self.snapshot.lists(&mark));
        is_marked && !folder.is_root() && folder.file_name() != "models"
    }

    /// The classes that configure the app in `folder`.
    pub fn app_configs(&self, folder: &RelPath) -> Vec<Class<'a>> {
        let module =
            folder.join("apps.py").ok().filter(|it| self.snapshot.lists(it)).and_then(|it| self.module(&it).ok());
        module.into_iter().flat_map(Class::all_in).filter(|class| self.derives_from(*class, "AppConfig")).collect()
    }

    pub fn label_of_app(&self, folder: &RelPath) -> String {
        let given =
            self.app_configs(folder).into_iter().find_map(|config| string_value(self.option(config, "label")?.1));
        given.unwrap_or(folder.file_name()).into()
    }

    pub fn app_label(&self, model: Class<'a>) -> Option<String> {
        let given = self.option(model, "app_label").and_then(|(_, value)| string_value(value));
        given.map(String::from).or_else(|| Some(self.label_of_app(&self.app_folder(model.module)?)))
    }

    /// The model that `class` is, or that it works on as its `Meta`, an admin, a form, a view or a manager.
    pub fn model_of(&self, class: Class<'a>) -> Option<Class<'a>> {
        if let Some(known) = self.memo.models.borrow().get(&class) {
            return *known;
        }
        self.memo.models.borrow_mut().insert(class, None);
        let by_heirs = || {
            let models: Vec<Class> =
                self.subclasses(class).iter().filter_map(|heir| self.stated_model(*heir)).collect();
            models.first().copied().filter(|first| models.iter().all(|model| model == first))
        };
        let model = self.stated_model(class).or_else(|| class.module.is_own().then(by_heirs)?);
        self.memo.models.borrow_mut().insert(class, model);
        model
    }

    fn stated_model(&self, class: Class<'a>) -> Option<Class<'a>> {
        if self.is_model(class) {
            return Some(class);
        }
        let set_to = |name| self.option(class, name).and_then(|(it, value)| self.carried(it.module, value)?.model());
        let through =
            |name| self.option(class, name).and_then(|(it, value)| self.model_of(self.named_class(it.module, value)?));
        let returned = || self.carried_by(&self.class_member(class, "get_queryset")?)?.model();
        let stated = set_to("model").or_else(|| set_to("queryset")).or_else(returned);
        stated
            .or_else(|| through("serializer_class"))
            .or_else(|| through("form_class"))
            .or_else(|| self.given_model(class))
    }

    /// The model that an admin is registered for, or that has a manager as its own.
    fn given_model(&self, class: Class<'a>) -> Option<Class<'a>> {
        let (is_admin, is_manager) = (self.serves(class, Service::Admin), self.serves(class, Service::Queries));
        let mut models = Vec::new();
        let mut calls: Vec<_> = class
            .node
            .decorator_list
            .iter()
            .filter_map(|it| Some((class.module, it.expression.as_call_expr()?)))
            .collect();
        for module in
            self.spelling_any(&[class.name()]).into_iter().filter(|it| (is_admin || is_manager) && !is_migration(it))
        {
            for at in module
                .occurrences(class.name(), module.range())
                .filter(|at| *at != class.node.name.range || module != class.module)
            {
                calls.extend(
                    module.ancestors(at).into_iter().find_map(AnyNodeRef::expr_call).map(|call| (module, call)),
                );
                let user = Class::around(module, at).filter(|user| is_manager && *user != class);
                models.extend(
                    user.filter(|_| {
                        module.outline.function_at(at.start()) == ScopeId::MODULE
                            || user.is_some_and(|it| !self.is_model(it))
                    })
                    .and_then(|user| self.model_of(user)),
                );
            }
        }
        for (module, call) in
            calls.into_iter().filter(|(_, call)| is_admin && last_name(&call.func) == Some("register"))
        {
            models.extend(call.arguments.args.iter().filter_map(|it| self.carried(module, it)?.model()));
        }
        models.first().copied().filter(|first| models.iter().all(|model| model == first))
    }
}
