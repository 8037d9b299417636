//! Where a keyword or a string names the field of a model, and of which.
//!
//! In `Order.objects.filter(Q(customer__town__startswith="E"))` the word `town` is one step of a path. Three things
//! settle what it means: that its place holds a path at all, the model that the path starts from, and the relations
//! that the earlier steps follow.

use regraft_model::lists;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{ClassRelation, declared};
use crate::{
    knowledge::{Schema, Service, Store, django},
    semantic::{
        entities::{Class, Value},
        program::Program,
    },
    syntax::{Module, ScopeId, is_name_char, last_name, string_value},
};

/// What a word that stands where a field is named is looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldOwner<'a> {
    /// A model, or a class that has fields of its own beside those of its model.
    Class(Class<'a>),
    /// The word is the key that this serializer sends a field under, and not the name of the field.
    Serializer(Class<'a>),
    /// Certainly a model, but it is not known which.
    UnknownModel,
    /// Maybe a model.
    Unknown,
    /// No model: the word is a title, a lookup such as `year`, or a key inside a JSON column.
    Nothing,
}

/// A word in a keyword or a string.
struct PathSite<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    range: TextRange,
    /// The nodes around it, innermost first, up to its statement.
    around: Vec<AnyNodeRef<'a>>,
}

impl<'a> Program<'a> {
    /// `None` if nothing shows that the word at `range` names a field.
    pub fn field_owner(&self, module: &'a Module, range: TextRange) -> Option<FieldOwner<'a>> {
        let site = PathSite::at(self, module, range);
        let root = match site.around[..] {
            [AnyNodeRef::Identifier(_), AnyNodeRef::Keyword(_), _, AnyNodeRef::ExprCall(call), ..] => {
                site.of_keyword(call)?
            }
            [_, AnyNodeRef::ExprStringLiteral(string), ..] if is_path(string.value.to_str()) => {
                site.of_string(string)?
            }
            _ => return None,
        };
        let before = &module.text()[..range.start().to_usize()];
        let earlier = &before[before.trim_end_matches(|c| is_name_char(c) || c == '.').len()..];
        Some(
            earlier
                .split('.')
                .flat_map(|part| part.split("__"))
                .filter(|step| !step.is_empty())
                .fold(root, |owner, step| self.owner_after(owner, step)),
        )
    }

    fn owner_after(&self, owner: FieldOwner<'a>, step: &str) -> FieldOwner<'a> {
        let (FieldOwner::Class(class) | FieldOwner::Serializer(class)) = owner else { return owner };
        let Some(model) = self.model_of(class) else { return FieldOwner::Unknown };
        let through = self.through_relation(model, step, true).or_else(|| self.step(ClassRelation::Row(model), step));
        let field = self.class_member(model, step).and_then(|member| declared(&member));
        match (through, field) {
            (Some(related), _) => FieldOwner::Class(related.class()),
            (None, Some(field)) if self.relates(&field).is_none() => FieldOwner::Nothing,
            _ => FieldOwner::UnknownModel,
        }
    }

    /// The model whose fields the keywords of `call` are.
    pub fn queried_by_keywords(&self, module: &'a Module, call: &'a ast::ExprCall) -> Option<Class<'a>> {
        let name = module.outline.original_name(&call.func)?;
        let is_query = lists(django::QUERY_KEYWORDS, name) || lists(django::COMMON_QUERY_KEYWORDS, name);
        if lists(django::GIVES_ROW, name) || name == "get_list_or_404" {
            return self.carried(module, call.arguments.args.first()?)?.model();
        }
        let method = call.func.as_attribute_expr().filter(|_| is_query)?;
        // After a join, SQLAlchemy's `filter_by` is about what was joined.
        let is_joined = name == "filter_by" && module.text()[method.range()].contains("join(");
        self.carried(module, &method.value).filter(|rows| rows.item().is_some() && !is_joined)?.model()
    }
}

/// Whether `text` could be a path of fields, with the sign before it that orders or searches by it.
fn is_path(text: &str) -> bool {
    text.trim_start_matches(['-', '^', '=', '@', '$']).chars().all(|c| is_name_char(c) || c == '.')
}

impl<'p, 'a> PathSite<'p, 'a> {
    fn at(program: &'p Program<'a>, module: &'a Module, range: TextRange) -> Self {
        let mut around = module.ancestors(range);
        around.truncate(around.iter().position(|node| node.is_statement()).map_or(0, |at| at + 1));
        Self { program, module, range, around }
    }

    fn callee(&self, call: &'a ast::ExprCall) -> &'a str {
        self.module.outline.original_name(&call.func).unwrap_or_default()
    }

    /// Whether `call` makes one of Django's expressions, such as `Q`, `F`, `Sum` or `Index`.
    fn is_expression(&self, call: &'a ast::ExprCall) -> bool {
        let (name, callee) = (self.program.qualified_name(self.module, &call.func), self.callee(call));
        let is_djangos =
            name.is_some_and(|it| it.starts_with("django.db.models") || it.starts_with("django.contrib.postgres"));
        is_djangos && !lists("ForeignKey RawSQL Value", callee) && !callee.ends_with("Field")
    }

    fn of_keyword(&self, call: &'a ast::ExprCall) -> Option<FieldOwner<'a>> {
        let (program, module, callee) = (self.program, self.module, self.callee(call));
        if let Some(model) = program.queried_by_keywords(module, call) {
            return Some(FieldOwner::Class(model));
        }
        if matches!(callee, "Q" | "When") && self.is_expression(call) {
            return Some(self.root());
        }
        let made = program
            .named_class(module, &call.func)
            .filter(|it| program.is_model(*it) || program.serves(*it, Service::MakesRows));
        let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
        match (made, receiver.and_then(|it| program.carried(module, it))) {
            (Some(class), _) => Some(FieldOwner::Class(class)),
            (_, Some(ClassRelation::Form(serializer))) if callee == "save" => Some(FieldOwner::Class(serializer)),
            (_, Some(ClassRelation::Rows(model))) if callee.starts_with("create_") => Some(FieldOwner::Class(model)),
            (_, Some(ClassRelation::Rows(model) | ClassRelation::KeyedRows(model))) if callee == "values" => {
                Some(if program.store(model) == Some(Store::Django) {
                    FieldOwner::Nothing
                } else {
                    FieldOwner::Class(model)
                })
            }
            _ if lists(django::QUERY_KEYWORDS, callee) => {
                self.may_be_query(receiver?).then_some(FieldOwner::UnknownModel)
            }
            _ if lists(django::COMMON_QUERY_KEYWORDS, callee) => {
                self.may_be_query(receiver?).then_some(FieldOwner::Unknown)
            }
            _ => (lists(django::GIVES_ROW, callee)).then_some(FieldOwner::UnknownModel),
        }
    }

    fn may_be_query(&self, receiver: &'a Expr) -> bool {
        let is_open = |value: &Value<'a>| match value {
            Value::Instance(class) => {
                self.program.serves(*class, Service::Queries) || lists("Query Select", class.name())
            }
            other => matches!(other, Value::Unknown | Value::FromLibrary | Value::Super(_)),
        };
        // The client of a test has a `get` too.
        last_name(receiver) != Some("client") && self.program.values(self.module, receiver).items.iter().any(is_open)
    }

    fn of_string(&self, string: &'a ast::ExprStringLiteral) -> Option<FieldOwner<'a>> {
        if let Some(owner) = self.of_key(string.range()) {
            return Some(owner);
        }
        let call = self
            .around
            .iter()
            .find_map(|node| node.expr_call().filter(|it| it.arguments.range().contains_range(self.range)));
        match call {
            Some(call) => self.of_argument(call),
            None => self.of_option(),
        }
    }

    /// `row["total"]`, `form.cleaned_data.get("total")` and `"total" in form.errors`.
    fn of_key(&self, string: TextRange) -> Option<FieldOwner<'a>> {
        let mapping = match self.around[2..] {
            [AnyNodeRef::ExprSubscript(item), ..] if item.slice.range() == string => &*item.value,
            [AnyNodeRef::ExprCompare(test), ..] if matches!(test.ops[..], [ast::CmpOp::In | ast::CmpOp::NotIn]) => {
                test.comparators.first()?
            }
            [AnyNodeRef::Arguments(arguments), AnyNodeRef::ExprCall(call), ..]
                if arguments.args.first()?.range() == string =>
            {
                let method = call.func.as_attribute_expr()?;
                (lists("get pop setdefault", &method.attr) || lists(django::FORM_METHODS, &method.attr))
                    .then_some(&*method.value)?
            }
            _ => return None,
        };
        let is_serializer = |class| self.program.schema_of_lineage(class) == Some(Schema::RestFramework);
        match self.program.carried(self.module, mapping) {
            Some(ClassRelation::Keyed(class))
                if is_serializer(class) && matches!(last_name(mapping), Some("errors" | "fields")) =>
            {
                Some(FieldOwner::Serializer(class))
            }
            Some(ClassRelation::Keyed(class) | ClassRelation::Form(class)) => Some(FieldOwner::Class(class)),
            _ => matches!(last_name(mapping)?, "cleaned_data" | "validated_data").then_some(FieldOwner::Unknown),
        }
    }

    /// The mappings of the statement that hold the word, innermost first, each with the key that it is the value of.
    fn keys_above(&self) -> Vec<Option<&'a str>> {
        let value_of = |dict: &'a ast::ExprDict| {
            let item = dict.items.iter().find(|item| item.value.range().contains_range(self.range))?;
            Some(item.key.as_ref().and_then(string_value).unwrap_or_default())
        };
        let inside_call = self.around.iter().take_while(|node| !node.is_expr_call());
        inside_call.filter_map(|node| node.expr_dict()).map(value_of).collect()
    }

    fn of_argument(&self, call: &'a ast::ExprCall) -> Option<FieldOwner<'a>> {
        let (program, module, callee) = (self.program, self.module, self.callee(call));
        let holder = call.arguments.keywords.iter().find(|keyword| keyword.range().contains_range(self.range));
        let keyword = holder.map(|it| it.arg.as_ref().map_or("**", |name| name.as_str()));
        let class = self.class_around();
        match (keyword, &self.keys_above()[..]) {
            (Some("**" | "create_defaults" | "defaults"), [None]) => self.of_keyword(call),
            (None, [None]) if lists("update values", callee) => {
                self.of_keyword(call).filter(|it| matches!(it, FieldOwner::Class(_)))
            }
            (Some("through_fields"), []) => Some(FieldOwner::Unknown),
            (Some("initial"), [None]) => program
                .named_class(module, &call.func)
                .filter(|it| program.schema(*it).is_some())
                .map(FieldOwner::Class),
            (None, [None]) if callee == "ValidationError" => class.map(|class| self.by_its_own_names(class)),
            (Some(keyword), [] | [None]) if lists(django::RELATED_KEYWORDS, keyword) => Some(self.related(call)),
            (Some("fields"), []) if callee.starts_with("UniqueTogether") => class.map(FieldOwner::Serializer),
            (Some(keyword), []) if lists(django::FIELD_KEYWORDS, keyword) => match self.root() {
                FieldOwner::UnknownModel if keyword != "update_fields" && !self.is_expression(call) => None,
                root => Some(root),
            },
            (None, []) if self.is_expression(call) => Some(self.root()),
            (None, []) if lists(django::QUERY_STRINGS, callee) && call.func.is_attribute_expr() => {
                Some(match self.root() {
                    // SQLAlchemy takes a string for a label or for a column, as the query has them.
                    FieldOwner::Class(model) if program.store(model).is_some_and(|it| it != Store::Django) => {
                        FieldOwner::Unknown
                    }
                    root => root,
                })
            }
            _ => None,
        }
    }

    fn by_its_own_names(&self, class: Class<'a>) -> FieldOwner<'a> {
        let is_serializer = self.program.schema(class) == Some(Schema::RestFramework);
        if is_serializer { FieldOwner::Serializer(class) } else { FieldOwner::Class(class) }
    }

    /// The model at the other end of the field that `call` declares.
    fn related(&self, call: &'a ast::ExprCall) -> FieldOwner<'a> {
        let (program, module) = (self.program, self.module);
        let queried =
            call.arguments.find_keyword("queryset").and_then(|it| program.carried(module, &it.value)?.model());
        let declared = || {
            let source = call.arguments.find_keyword("source").and_then(|it| string_value(&it.value));
            let model = program.model_of(self.class_around()?)?;
            program.through_relation(model, source.or(self.assigned_name())?, false).map(ClassRelation::class)
        };
        queried.or_else(declared).map_or(FieldOwner::UnknownModel, FieldOwner::Class)
    }

    /// The model of the query that the word is a part of, or else of the class in whose body it stands.
    fn root(&self) -> FieldOwner<'a> {
        let (program, module) = (self.program, self.module);
        let mut outer_queries = 0;
        for node in &self.around {
            let Some(call) = node.expr_call().filter(|it| it.arguments.range().contains_range(self.range)) else {
                continue;
            };
            let (callee, receiver) = (self.callee(call), call.func.as_attribute_expr().map(|method| &*method.value));
            let holder = call.arguments.keywords.iter().find(|it| it.range().contains_range(self.range));
            if holder.is_some_and(|it| it.arg.as_ref().is_some_and(|name| name == "limit_choices_to")) {
                return self.related(call);
            }
            let receiver = receiver
                .map(|it| it.as_attribute_expr().filter(|it| it.attr.id == "_meta").map_or(it, |it| &*it.value));
            let queried = receiver.and_then(|it| program.carried(module, it)).map(ClassRelation::class);
            let is_query =
                [django::QUERY_KEYWORDS, django::QUERY_STRINGS, django::KEEPS_QUERY].iter().any(|it| lists(it, callee));
            match queried.or_else(|| program.queried_by_keywords(module, call)) {
                _ if callee == "OuterRef" => outer_queries += 1,
                Some(_) if outer_queries > 0 => outer_queries -= 1,
                Some(model) => return FieldOwner::Class(model),
                None if is_query && receiver.is_some() => return FieldOwner::UnknownModel,
                None => {}
            }
        }
        let in_body =
            self.class_around().filter(|_| self.is_in_class_body() || self.around.iter().any(|it| it.is_decorator()));
        let in_class =
            in_body.filter(|class| outer_queries == 0 && program.model_of(*class).is_some()).map(FieldOwner::Class);
        in_class.or_else(|| self.root_of_variable().filter(|_| outer_queries == 0)).unwrap_or(FieldOwner::UnknownModel)
    }

    /// For `wanted = Q(...)`, the model of the queries that are given `wanted`.
    fn root_of_variable(&self) -> Option<FieldOwner<'a>> {
        let (module, name) = (self.module, self.assigned_name()?);
        let scope = module.outline.scope(module.outline.scope_at(self.range.start())).range;
        let uses = module.occurrences(name, scope).map(|at| Self::at(self.program, module, at));
        let mut roots = uses
            .filter(|it| it.assigned_name() != Some(name) && it.around.iter().any(|node| node.is_arguments()))
            .map(|it| it.root_without_variables());
        let first = roots.next()?;
        roots.all(|root| root == first).then_some(first)
    }

    fn root_without_variables(mut self) -> FieldOwner<'a> {
        self.around.pop();
        self.root()
    }

    fn assigned_name(&self) -> Option<&'a str> {
        match self.around.last()? {
            AnyNodeRef::StmtAssign(assign) => last_name(assign.targets.first()?),
            AnyNodeRef::StmtAnnAssign(assign) => last_name(&assign.target),
            AnyNodeRef::StmtAugAssign(assign) => last_name(&assign.target),
            _ => None,
        }
    }

    fn is_in_class_body(&self) -> bool {
        let scope = self.module.outline.scope_at(self.range.start());
        scope != ScopeId::MODULE && self.module.outline.scope(scope).kind.is_class()
    }

    /// The class around the word, or the one that this is the `Meta` of.
    fn class_around(&self) -> Option<Class<'a>> {
        let classes = self.module.ancestors(self.range).into_iter().filter_map(AnyNodeRef::stmt_class_def);
        classes.filter(|class| class.name.id != "Meta").find_map(|class| Class::at(self.module, class.name.range))
    }

    /// A string in a setting of a class, such as `list_display` or the `fields` of a `Meta`.
    fn of_option(&self) -> Option<FieldOwner<'a>> {
        let (class, option) = (self.class_around().filter(|_| self.is_in_class_body())?, self.assigned_name()?);
        let program = self.program;
        let is_served = |it: Class<'a>| program.base_facts(it).iter().any(|fact| fact.makes_use_of_fields());
        if !program.lineage(class).into_iter().any(is_served) {
            return None;
        }
        let is_field = match (option, &self.keys_above()[..]) {
            ("admin_order_field", _) => true,
            _ if !lists(django::FIELD_OPTIONS, option) => return None,
            ("fieldsets" | "add_fieldsets", keys) => keys == [Some("fields")],
            ("extra_kwargs", [Some("source"), _]) => return Some(FieldOwner::Class(class)),
            ("prepopulated_fields", _) | (_, [] | [None]) => true,
            _ => false,
        };
        Some(match option {
            _ if !is_field => FieldOwner::Nothing,
            "exclude" | "lookup_field" => FieldOwner::Class(class),
            _ => self.by_its_own_names(class),
        })
    }
}
