//! The strings and keywords by which a framework names a member of a model, a form or a schema.

use regraft_model::{Role, SiteClass, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{
    super::{CensusEntry, CensusSurvey, FamilyShape, strings::literal},
    Ruling,
};
use crate::{
    knowledge::{Fact, Schema, Service, Store, django},
    semantic::{
        entities::{Class, Function},
        frameworks::{Exposure, FieldOwner, declared},
        reference::{SiteAccess, chain_before},
    },
    syntax::{Module, Nodes, last_name},
};

const FIELD: &str = "a field of its model or form";

/// The rules for a family that is a member of a class whose members a framework names in strings.
pub(super) struct FieldRules<'s, 'p, 'a> {
    pub survey: &'s CensusSurvey<'p, 'a>,
    pub store: Option<Store>,
    pub is_in_model: bool,
    /// Whether something outside the program knows it by its name, as a key or as SQLAlchemy's column.
    pub is_sent: bool,
    /// Whether the constructor of its class takes the outside name.
    takes_alias: bool,
    /// Whether some query gives mappings that have it as a key.
    is_projected: bool,
}

impl<'p, 'a> CensusSurvey<'p, 'a> {
    pub(super) fn fields(&self) -> Option<FieldRules<'_, 'p, 'a>> {
        let (program, members) = (self.program, || self.family.variables.iter());
        let heirs: Vec<Class> = self.family.classes.iter().flat_map(|class| program.lineage(*class)).collect();
        let store = members().find_map(|member| program.column_store(member));
        let is_served =
            heirs.iter().any(|heir| program.base_facts(*heir).iter().any(|fact| fact.makes_use_of_fields()));
        if self.family.shape != FamilyShape::Member || store.is_none() && !is_served {
            return None;
        }
        let unaliased = || {
            members()
                .filter(|it| program.is_schema_field(it) && declared(it).is_some_and(|it| !it.text().contains("alias")))
        };
        let is_shown = |it: &Exposure| !matches!(it, Exposure::Lookup(_));
        let is_sent = unaliased().next().is_some()
            || store.is_some_and(|store| store != Store::Django)
            || members().any(|member| program.exposures(member, &self.family.name).iter().any(is_shown));
        let mut schemas = unaliased().filter_map(|member| program.schema_of_lineage(Class::owning(member)?));
        let takes_alias = schemas.any(|schema| matches!(schema, Schema::Pydantic | Schema::Settings));
        let is_in_model = store.is_some() || heirs.iter().any(|heir| program.is_model(*heir));
        let is_projected = members().any(|member| !program.projections(member).is_empty());
        Some(FieldRules { survey: self, store, is_in_model, is_sent, takes_alias, is_projected })
    }
}

impl<'a> FieldRules<'_, '_, 'a> {
    pub fn rule_on(&self, entry: &CensusEntry<'a>, class: &SiteClass) -> Option<Ruling> {
        let (survey, role) = (self.survey, entry.reference.role);
        let is_argument = role == Role::Keyword || matches!(entry.reference.access, SiteAccess::Key(..));
        if self.takes_alias
            && is_argument
            && (class.reaches_family() || class.is_undecided())
            && survey.in_record_call(entry).is_none()
        {
            return Some(Ruling::outside(class.clone()));
        }
        if entry.receiver().is_some_and(|it| matches!(last_name(it), Some("c" | "columns")))
            && self.store.is_some_and(|it| it != Store::Django)
        {
            return Some(Ruling::maybe_outside());
        }
        match role {
            _ if *class == SiteClass::Resolved => None,
            Role::Definition => self.on_namesake(entry),
            Role::Keyword | Role::String => match self.owner(entry.module, entry.range) {
                Some(FieldOwner::Unknown | FieldOwner::UnknownModel) if class.reaches_family() || !self.is_in_model => {
                    None
                }
                Some(FieldOwner::Class(class))
                    if !entry.reference.reach.variables.is_empty()
                        && !survey.program.serves(class, Service::MakesRows) =>
                {
                    None
                }
                Some(owner) => Some(self.by_owner(owner)),
                None if *class == SiteClass::Mention && survey.in_record_call(entry).is_none() => {
                    self.on_loose_string(entry)
                }
                None => None,
            },
            _ => None,
        }
    }

    /// [`Program::field_owner`](crate::semantic::program::Program::field_owner), and SQLAlchemy's `"Child.name"`.
    pub fn owner(&self, module: &'a Module, word: TextRange) -> Option<FieldOwner<'a>> {
        let program = self.survey.program;
        let call = module.ancestors(word).into_iter().find_map(AnyNodeRef::expr_call);
        let in_relationship = call.is_some_and(|it| last_name(&it.func) == Some("relationship"));
        let named = chain_before(module.text(), word.start().into())
            .last()
            .filter(|_| in_relationship)
            .and_then(|it| program.model_named(module, it));
        named.map(FieldOwner::Class).or_else(|| program.field_owner(module, word))
    }

    /// Whether the member of the name in `class`, or in a class that derives from it, is the family's.
    pub fn is_member_of(&self, class: Class<'a>) -> bool {
        self.survey.is_member_of(class)
    }

    pub fn is_member_of_model(&self, class: Class<'a>) -> bool {
        self.survey.program.model_of(class).is_some_and(|model| self.is_member_of(model))
    }

    /// Whether no other model has a member of the name.
    pub fn is_only_field(&self) -> bool {
        let survey = self.survey;
        !lists(django::SHIPPED_FIELDS, &survey.family.name)
            && !survey.rivals().classes.iter().any(|it| survey.program.is_model(*it))
    }

    pub fn by_owner(&self, owner: FieldOwner<'a>) -> Ruling {
        let (program, name) = (self.survey.program, &self.survey.family.name);
        // What a serializer has validated is keyed by the sources of its fields.
        let has_own = |class| program.schema(class) != Some(Schema::RestFramework) && self.is_member_of(class);
        let stands_apart = |serializer| {
            let own = program.class_member(serializer, name).and_then(|member| declared(&member));
            own.is_some_and(|it| it.keyword("source").is_some() || it.callee() == "SerializerMethodField")
        };
        let is_loose_mixin = |class: Class<'a>| {
            program.model_of(class).is_none()
                && program.schema(class).is_none()
                && program.lineage(class).into_iter().any(|it| self.is_member_of_model(it))
        };
        match owner {
            FieldOwner::Class(class) if has_own(class) || self.is_member_of_model(class) => {
                SiteClass::Rule(FIELD).into()
            }
            FieldOwner::Class(class) if is_loose_mixin(class) => SiteClass::undecided(
                "a class that serves several models",
                "only some of its subclasses have this field",
            )
            .into(),
            FieldOwner::Serializer(class) if self.is_member_of(class) => SiteClass::Rule(FIELD).into(),
            FieldOwner::Serializer(class) if self.is_member_of_model(class) && !stands_apart(class) => {
                Ruling::outside(SiteClass::Rule("the key of its serializer"))
            }
            FieldOwner::Class(_) | FieldOwner::Serializer(_) | FieldOwner::Nothing => SiteClass::Other.into(),
            FieldOwner::UnknownModel if self.is_only_field() => {
                SiteClass::Presumed("a field that no other model has").into()
            }
            FieldOwner::UnknownModel | FieldOwner::Unknown => {
                SiteClass::undecided("a query of an unknown model", "the model that is meant is unknown").into()
            }
        }
    }

    /// A field of a form or a schema that has the name of the model's, and so stands for it.
    fn on_namesake(&self, entry: &CensusEntry<'a>) -> Option<Ruling> {
        let program = self.survey.program;
        let holder = entry.reference.reach.variables.first().and_then(Class::owning);
        if let Some(factory) = holder.filter(|class| self.is_in_model && program.serves(*class, Service::MakesRows)) {
            return Some(self.by_owner(FieldOwner::Class(factory)));
        }
        let member =
            entry.reference.reach.variables.first().filter(|it| self.is_in_model && program.is_schema_field(it))?;
        let (class, field) = (Class::owning(member)?, declared(member)?);
        let reads_attributes =
            match (program.schema_of_lineage(class)?, program.model_of(class).filter(|model| *model != class)) {
                (Schema::RestFramework, Some(_)) => return Some(self.by_owner(FieldOwner::Serializer(class))),
                (Schema::DjangoForm, Some(_)) => return Some(self.by_owner(FieldOwner::Class(class))),
                (_, Some(model)) => self.is_member_of(model),
                (Schema::RestFramework | Schema::Marshmallow, None) => {
                    !["source", "attribute"].iter().any(|it| field.keyword(it).is_some())
                }
                (Schema::Pydantic | Schema::Fixed, None) => {
                    program.source_spells(&["fastapi", "from_attributes", "ninja", "orm_mode"])
                }
                (Schema::Wtforms, None) => program.source_spells(&["populate_obj"]),
                (Schema::DjangoForm, None) => program.is_unpacked("cleaned_data"),
                (Schema::Msgspec | Schema::Settings, None) => false,
            };
        // A schema that stands for the model names it, or has mostly its fields.
        let fields =
            || class.member_names().filter_map(|name| class.own_member(name)).filter(|it| program.is_schema_field(it));
        let fits = |model: &Class<'a>| {
            class.module.text()[class.node.range].contains(model.name())
                || 2 * fields().filter(|it| program.class_member(*model, &it.name).is_some()).count() > fields().count()
        };
        let mut models = self.survey.family.classes.iter().flat_map(|class| program.lineage(*class));
        (reads_attributes && models.any(|model| fits(&model))).then(|| {
            let reason = format!(
                "`{}` may read or write the model's field under this name; if so, rename both by --with",
                class.name()
            );
            SiteClass::undecided("a schema's field of the same name", reason).into()
        })
    }

    /// A string that is the name, in no place that is known to take one.
    fn on_loose_string(&self, entry: &CensusEntry<'a>) -> Option<Ruling> {
        let (program, module, ancestors) = (self.survey.program, entry.module, entry.module.ancestors(entry.range));
        let value = literal(&ancestors)?.value.to_str();
        if value.trim_start_matches('-').rsplit('.').next() != Some(self.survey.family.name.as_str()) {
            return None;
        }
        let call = ancestors.iter().find_map(|node| node.expr_call());
        let is_text = call.is_some_and(|it| program.may_be(module, &it.func, Fact::ShowsText));
        let function = Function::around(module, entry.range);
        let holder = Class::around(module, entry.range).filter(|_| function.is_none() && call.is_none());
        let is_setting = holder.is_some_and(|it| self.is_in_options_of(it))
            && !module.text()[ancestors.iter().find(|it| it.is_statement())?.range()].starts_with("__table");
        match () {
            () if is_text => None,
            () if self.is_projected && is_read_from_untold_mapping(module, &ancestors) => {
                Some(SiteClass::undecided("an untyped mapping", "it may be a row that `values` gives").into())
            }
            () if is_setting => Some(
                SiteClass::undecided(
                    "a string in the settings of a class",
                    "its library may take it for the member's name",
                )
                .into(),
            ),
            () if self.is_in_model
                && (value.starts_with('-') || self.may_reach_query(module, &ancestors, function)) =>
            {
                Some(
                    SiteClass::undecided(
                        "a name that may reach a query",
                        "a query nearby takes its fields from a variable",
                    )
                    .into(),
                )
            }
            () => self.is_sent.then(Ruling::maybe_outside),
        }
    }

    fn is_in_options_of(&self, holder: Class<'a>) -> bool {
        let outer = holder
            .module
            .ancestors(holder.node.range)
            .into_iter()
            .filter_map(AnyNodeRef::stmt_class_def)
            .find(|it| it.name.id != "Meta");
        let class = outer.and_then(|it| Class::at(holder.module, it.name.range));
        let is_in_mapping_of_others = holder.name() == "Meta"
            && class.is_some_and(|it| self.survey.program.schema(it) == Some(Schema::RestFramework));
        class.is_some_and(|it| !is_in_mapping_of_others && (self.is_member_of(it) || self.is_member_of_model(it)))
    }

    /// Whether the string is kept in a variable, near a query that takes its fields from one.
    fn may_reach_query(
        &self,
        module: &'a Module,
        ancestors: &[AnyNodeRef<'a>],
        function: Option<Function<'a>>,
    ) -> bool {
        let is_kept = ancestors.iter().any(|it| {
            it.is_stmt_assign() || it.is_stmt_ann_assign() || it.is_stmt_for() || it.is_parameter_with_default()
        });
        let is_request_key = matches!(ancestors[2..], [AnyNodeRef::ExprSubscript(it), ..] if it.ctx.is_load())
            || matches!(ancestors[2..], [AnyNodeRef::Arguments(it), ..] if it.args.first().is_some_and(|first| first.range() == ancestors[1].range()));
        let body = function.map_or(module.body(), |function| &function.node.body[..]);
        is_kept
            && !is_request_key
            && Nodes::of(body)
                .expressions
                .into_iter()
                .filter_map(Expr::as_call_expr)
                .any(|call| self.takes_computed_fields(module, call))
    }

    fn takes_computed_fields(&self, module: &'a Module, call: &'a ast::ExprCall) -> bool {
        let (program, callee) = (self.survey.program, last_name(&call.func).unwrap_or_default());
        let is_computed = |value: &Expr| value.is_name_expr() || value.is_starred_expr() || value.is_subscript_expr();
        let by_keyword = call.arguments.keywords.iter().any(|it| {
            is_computed(&it.value) && it.arg.as_ref().is_none_or(|name| lists("defaults update_fields", name))
        });
        let by_string = lists(django::QUERY_STRINGS, callee) && call.arguments.args.iter().any(is_computed);
        if !by_keyword && !by_string {
            return false;
        }
        let receiver = call.func.as_attribute_expr().map_or(&*call.func, |method| &method.value);
        match program.carried(module, receiver) {
            Some(carried) => self.is_member_of(carried.class()),
            None => by_string || callee == "Q" || lists(django::QUERY_KEYWORDS, callee),
        }
    }
}

impl<'a> CensusSurvey<'_, 'a> {
    /// Whether the member of the name in `class`, or in a class that derives from it, is the family's.
    pub(super) fn is_member_of(&self, class: Class<'a>) -> bool {
        let member = |class| self.program.class_member(class, &self.family.name);
        match member(class) {
            Some(own) => self.family.contains(&own),
            None => {
                class.module.is_own()
                    && self
                        .program
                        .subclasses(class)
                        .iter()
                        .filter_map(|heir| member(*heir))
                        .any(|it| self.family.contains(&it))
            }
        }
    }
}

/// Whether the string is a key that is read from something other than a request.
fn is_read_from_untold_mapping(module: &Module, ancestors: &[AnyNodeRef]) -> bool {
    let item = ancestors.get(2).and_then(|node| node.expr_subscript()).filter(|item| item.ctx.is_load());
    item.is_some_and(|item| {
        !["request", "response", "json"].iter().any(|it| module.text()[item.value.range()].contains(it))
    })
}
