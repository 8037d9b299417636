//! The forms, serializers and views that show a member of a model to the outside under its name.

use regraft_model::lists;
use ruff_python_ast::{Expr, ExprCall};

use super::{ClassRelation, declared, is_migration};
use crate::{
    knowledge::{Fact, Schema, Service, Store, django},
    semantic::{
        entities::{Class, Variable},
        program::Program,
        types::call_of,
    },
    syntax::{Module, Token, string_value},
};

/// How many names deep a list of fields is followed.
const MOST_STEPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exposure<'a> {
    /// A serializer of the REST framework sends it.
    Serializer(Class<'a>, FieldListing),
    /// A form has it, as one of its model's fields or as its own.
    Form(Class<'a>),
    /// A view finds its row by it, and the URL's variable has that name.
    Lookup(Class<'a>),
    /// Something shows it, as this kind of outside name, and has no way to give it another.
    Fixed(Class<'a>, &'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldListing {
    /// `fields` has its name.
    Named,
    /// It comes with `"__all__"`, or with all that `exclude` leaves.
    Implied,
    /// The list is made as the program runs.
    Computed,
}

impl<'a> Program<'a> {
    /// What shows `key`, which is the name of `member` or that of its column.
    pub fn exposures(&self, member: &Variable<'a>, key: &str) -> Vec<Exposure<'a>> {
        let Some(owner) = Class::owning(member) else { return Vec::new() };
        let models: Vec<Class> = self.lineage(owner).into_iter().filter(|class| self.is_model(*class)).collect();
        let mut words: Vec<&str> = models.iter().map(Class::name).collect();
        words.extend(["depth", "get_user_model"].into_iter().filter(|_| !models.is_empty()));
        let near = self.classes_near(&words).into_iter().filter(|it| it.name() != "Meta" && !self.is_model(*it));
        let users = near.filter(|class| self.base_facts(*class).iter().any(|fact| fact.makes_use_of_fields()));
        let is_implied = key == member.name && self.column_store(member).is_some();
        let mut found = Vec::new();
        for class in users.flat_map(|class| self.lineage(class)).filter(|class| !class.module.is_test()) {
            let Some(model) = self.model_of(class) else { continue };
            let shown = models.contains(&model).then(|| self.exposure(class, member, key, is_implied)).flatten();
            let is_nested = is_implied && self.nested_models(class, model).iter().any(|it| models.contains(it));
            for exposure in shown.into_iter().chain(is_nested.then_some(Exposure::Fixed(class, "key"))) {
                if !found.contains(&exposure) {
                    found.push(exposure);
                }
            }
        }
        found
    }

    fn exposure(&self, class: Class<'a>, member: &Variable<'a>, key: &str, is_implied: bool) -> Option<Exposure<'a>> {
        let listing = self.listing(class, "fields", key, is_implied);
        let is_declared = self.class_member(class, key).is_some_and(|it| self.is_schema_field(&it));
        let is_editable = || {
            declared(member).is_some_and(|it| !it.text().contains("editable=False") && !it.text().contains("auto_now"))
        };
        let as_parameter = Exposure::Fixed(class, "query parameter");
        match self.schema(class) {
            Some(Schema::RestFramework) => listing.map(|listing| Exposure::Serializer(class, listing)),
            Some(Schema::DjangoForm) => {
                (is_declared || listing.is_some() && is_editable()).then_some(Exposure::Form(class))
            }
            _ if self.serves(class, Service::Filters) => (is_declared || listing.is_some()).then_some(as_parameter),
            _ if !self.serves(class, Service::View) => None,
            _ if django::QUERY_PARAMETER_OPTIONS
                .split(' ')
                .any(|it| self.listing(class, it, key, is_implied).is_some()) =>
            {
                Some(as_parameter)
            }
            _ if listing.is_some() && is_editable() => Some(Exposure::Fixed(class, "posted name")),
            _ => {
                let looked_up_by = self.option(class, "lookup_field").and_then(|(_, value)| string_value(value));
                (looked_up_by == Some(key)).then_some(Exposure::Lookup(class))
            }
        }
    }

    fn listing(&self, class: Class<'a>, option: &str, key: &str, is_implied: bool) -> Option<FieldListing> {
        let listed = |name| self.option(class, name).map(|(it, value)| self.listed_strings(it.module, value));
        let is_it = |name: &&str| name.trim_start_matches('-').split("__").any(|step| step == key);
        match listed(option) {
            Some(Some(names)) if names == ["__all__"] => is_implied.then_some(FieldListing::Implied),
            Some(Some(names)) => names.iter().any(is_it).then_some(FieldListing::Named),
            Some(None) => Some(FieldListing::Computed),
            None if option != "fields" || !is_implied => None,
            None => listed("exclude")?
                .map_or(Some(FieldListing::Computed), |names| (!names.contains(&key)).then_some(FieldListing::Implied)),
        }
    }

    /// The calls of `values` whose mappings have the Django field `member` as a key, tests apart.
    pub fn projections(&self, member: &Variable<'a>) -> Vec<(&'a Module, &'a ExprCall)> {
        let Some(owner) = Class::owning(member).filter(|_| self.column_store(member) == Some(Store::Django)) else {
            return Vec::new();
        };
        let (models, mut found) = (self.lineage(owner), Vec::new());
        for module in self.spelling_any(&["values"]).into_iter().filter(|it| !it.is_test() && !is_migration(it)) {
            for at in module.occurrences("values", module.range()) {
                let Token::Attribute(method) = Token::at(module, at) else { continue };
                let Some(call) = call_of(module, method.range) else { continue };
                let is_own = || {
                    self.carried(module, &method.value)
                        .and_then(ClassRelation::model)
                        .is_none_or(|it| models.contains(&it))
                };
                let has_key = match call.arguments.is_empty() {
                    true => self.carried(module, &method.value).is_some_and(|it| it.item().is_some()) && is_own(),
                    false => call
                        .arguments
                        .args
                        .iter()
                        .filter_map(string_value)
                        .any(|it| it == member.name && is_own() || it.ends_with(&format!("__{}", member.name))),
                };
                found.extend(has_key.then_some((module, call)));
            }
        }
        found
    }

    /// The strings of a list or the keys of a mapping, through `+`, `*` and the names of other lists.
    pub fn listed_strings(&self, module: &'a Module, list: &'a Expr) -> Option<Vec<&'a str>> {
        self.listed_within(module, list, MOST_STEPS)
    }

    fn listed_within(&self, module: &'a Module, list: &'a Expr, steps: usize) -> Option<Vec<&'a str>> {
        let steps = steps.checked_sub(1)?;
        let parts: Vec<&Expr> = match list {
            Expr::StringLiteral(string) => return Some(vec![string.value.to_str()]),
            Expr::List(it) => it.elts.iter().collect(),
            Expr::Tuple(it) => it.elts.iter().collect(),
            Expr::Dict(it) => it.items.iter().map(|item| item.key.as_ref().unwrap_or(&item.value)).collect(),
            Expr::BinOp(sum) => vec![&sum.left, &sum.right],
            Expr::Starred(starred) => vec![&starred.value],
            named => {
                let other = declared(&self.named_variable_of(module, named)?)?;
                return self.listed_within(other.module, other.value?, steps);
            }
        };
        Some(
            parts.into_iter().map(|part| self.listed_within(module, part, steps)).collect::<Option<Vec<_>>>()?.concat(),
        )
    }

    /// The models that a serializer with a `depth` sends whole.
    fn nested_models(&self, serializer: Class<'a>, model: Class<'a>) -> Vec<Class<'a>> {
        let depth =
            self.option(serializer, "depth").and_then(|(_, it)| it.as_number_literal_expr()?.value.as_int()?.as_u8());
        let (mut found, mut level) = (Vec::new(), vec![model]);
        for _ in 0..depth.unwrap_or(0) {
            let bases =
                level.iter().flat_map(|model| self.ancestry(*model).classes.clone()).filter(|it| it.module.is_own());
            let related =
                bases.flat_map(|owner| self.relations_of(owner).into_iter().map(move |(_, field)| (owner, field)));
            level = related.filter_map(|(owner, field)| self.related_model(owner, &field)).collect();
            found.extend(&level);
        }
        found
    }

    /// The fields that `"__all__"` stands for in a serializer, in the order that it sends them.
    /// `None` if a library's model lends some.
    pub fn all_serialized_fields(&self, serializer: Class<'a>, model: Class<'a>) -> Option<Vec<&'a str>> {
        let members = |class: Class<'a>| {
            let bases = self.ancestry(class).classes.clone().into_iter().rev().filter(|it| it.module.is_own());
            bases.flat_map(|base| base.member_names().filter_map(move |name| Some((name, base.own_member(name)?))))
        };
        let ancestry = self.ancestry(model);
        let is_plain = |base: &Class<'a>| {
            if base.module.is_own() {
                !self.is_model(*base) || self.is_abstract(*base)
            } else {
                lists("AltersData Model", base.name())
            }
        };
        if !ancestry.classes[1..].iter().all(is_plain) || !ancestry.unknown.iter().all(|base| base.ends_with("Model")) {
            return None;
        }
        let columns = members(model).filter(|(_, member)| self.column_store(member).is_some());
        let mut fields: Vec<_> = columns.filter_map(|(name, member)| Some((name, declared(&member)?))).collect();
        fields.sort_by_key(|(_, field)| self.relates(field).map(|fact| fact == Fact::RelatesToMany));
        let key =
            fields.iter().find(|(_, field)| field.keyword("primary_key").is_some()).map_or("id", |(name, _)| *name);
        let first = if self.derives_from(serializer, "HyperlinkedModelSerializer") { "url" } else { key };
        let own = members(serializer).filter(|(_, member)| self.is_schema_field(member)).map(|(name, _)| name);
        let mut names = vec![first];
        for name in own.chain(fields.iter().map(|(name, _)| *name).filter(|name| *name != key)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Some(names)
    }
}
