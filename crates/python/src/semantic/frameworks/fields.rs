//! The statement that declares a field, and what kind of field it declares.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, helpers::map_subscript};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    knowledge::{Fact, Schema, Store},
    semantic::{
        entities::{Class, Variable},
        program::Program,
    },
    syntax::{BinderForm, Module, last_name, string_value},
};

/// `name: annotation = value`, with either part left out.
#[derive(Clone, Copy)]
pub(crate) struct FieldDeclaration<'a> {
    pub module: &'a Module,
    pub statement: TextRange,
    pub annotation: Option<&'a Expr>,
    pub value: Option<&'a Expr>,
}

/// The first statement that assigns to the plain name of `variable`, or declares it.
pub(crate) fn declared<'a>(variable: &Variable<'a>) -> Option<FieldDeclaration<'a>> {
    let module = variable.module;
    let binder =
        variable.binders().find(|binder| matches!(binder.form, BinderForm::Assignment | BinderForm::Declaration))?;
    let (statement, annotation, value) = match module.ancestors(binder.range).get(1)? {
        AnyNodeRef::StmtAssign(it) => (it.range(), None, Some(&*it.value)),
        AnyNodeRef::StmtAnnAssign(it) => (it.range(), Some(&*it.annotation), it.value.as_deref()),
        _ => return None,
    };
    Some(FieldDeclaration { module, statement, annotation, value })
}

impl<'a> FieldDeclaration<'a> {
    pub fn call(&self) -> Option<&'a ast::ExprCall> {
        self.value?.as_call_expr()
    }

    /// The last word of what is called, under any alias.
    pub fn callee(&self) -> &'a str {
        self.call().and_then(|call| self.module.outline.original_name(&call.func)).unwrap_or_default()
    }

    pub fn keyword(&self, name: &str) -> Option<&'a Expr> {
        self.call()?.arguments.find_keyword(name).map(|keyword| &keyword.value)
    }

    pub fn string(&self, keyword: &str) -> Option<&'a str> {
        string_value(self.keyword(keyword)?)
    }

    pub fn text(&self) -> &'a str {
        &self.module.text()[self.statement]
    }

    /// `Mapped` of `Mapped[int]`.
    pub fn annotated_as(&self) -> Option<&'a str> {
        last_name(map_subscript(self.annotation?))
    }
}

impl<'a> Program<'a> {
    /// The library that stores `member` under its name, as a column or as Django's table for a many-to-many field.
    pub fn column_store(&self, member: &Variable<'a>) -> Option<Store> {
        let (class, field) = (Class::owning(member)?, declared(member)?);
        let is_mapped = field.annotated_as() == Some("Mapped") && field.call().is_none();
        match self.store(class) {
            Some(Store::Django) => self.is_django_field(&field).then_some(Store::Django),
            Some(Store::SqlModel) => {
                let is_column = self.is_schema_field(member) && self.relates(&field).is_none();
                (is_column && self.lineage(class).into_iter().any(is_table)).then_some(Store::SqlModel)
            }
            _ => (is_mapped || matches!(field.callee(), "Column" | "mapped_column")).then_some(Store::SqlAlchemy),
        }
    }

    fn is_django_field(&self, field: &FieldDeclaration<'a>) -> bool {
        let class = field.call().and_then(|call| self.named_class(field.module, &call.func));
        match class {
            Some(class) => self.derives_from(class, "Field") && field.callee() != "GenericRelation",
            None => field.callee().ends_with("Field") || field.callee() == "ForeignKey",
        }
    }

    /// [`Fact::RelatesToOne`] or [`Fact::RelatesToMany`], if the field leads to the rows of a model.
    pub fn relates(&self, field: &FieldDeclaration<'a>) -> Option<Fact> {
        let callee = &field.call()?.func;
        let inherited = self.named_class(field.module, callee).map(|class| self.base_facts(class)).unwrap_or_default();
        let mut facts = self.member_facts(field.module, callee).iter().chain(inherited.iter());
        facts.find(|fact| matches!(fact, Fact::RelatesToOne | Fact::RelatesToMany)).copied()
    }

    /// Whether the class of `member` reads and writes it under its name.
    pub fn is_schema_field(&self, member: &Variable<'a>) -> bool {
        let (Some(class), Some(field)) = (Class::owning(member), declared(member)) else { return false };
        match self.schema_of_lineage(class) {
            _ if member.name.starts_with('_') || field.annotated_as() == Some("ClassVar") => false,
            None => false,
            Some(Schema::Settings | Schema::Pydantic | Schema::Msgspec) => field.annotation.is_some(),
            Some(Schema::Fixed) => field.annotation.is_some() || field.call().is_some(),
            Some(_) => field.call().is_some_and(|call| self.makes_library_object(field.module, call)),
        }
    }

    /// A plain mixin lends its fields to the schemas that derive from it.
    pub fn schema_of_lineage(&self, class: Class<'a>) -> Option<Schema> {
        self.schema(class).or_else(|| self.subclasses(class).iter().find_map(|heir| self.schema(*heir)))
    }

    /// Whether `call` may make a library's field, and is not plainly a call of the standard library or the project.
    pub fn makes_library_object(&self, module: &'a Module, call: &ast::ExprCall) -> bool {
        let Some(class) = self.named_class(module, &call.func) else {
            return self.named_variable_of(module, &call.func).is_none_or(|it| it.module.standard_name().is_none())
                && !self.is_builtin(module, &call.func, "dict frozenset list property set tuple");
        };
        let ancestry = self.ancestry(class);
        let is_librarys = |base: &Class| !base.module.is_own() && base.module.standard_name().is_none();
        !ancestry.unknown.is_empty() || ancestry.classes.iter().any(is_librarys)
    }
}

/// Whether an SQLModel class says `table=True`.
pub(super) fn is_table(class: Class) -> bool {
    class.node.arguments.as_ref().is_some_and(|arguments| arguments.find_keyword("table").is_some())
}
