//! Strings that name a field in a call on its record: `model_copy(update=...)`, `model_dump(exclude=...)`, `_asdict()`.

use regraft_model::{Role, SiteClass, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use super::{
    super::{CensusEntry, CensusSurvey, FamilyShape, strings::literal},
    Ruling,
};
use crate::{knowledge::Fact, syntax::last_name};

/// Pydantic's methods that take the names of fields, and the keywords that they take them by.
const METHODS: &str = "copy dict json model_copy model_dump model_dump_json";
const KEYWORDS: &str = "exclude include update";
/// Keywords of marshmallow's constructors and of FastAPI's routes that do too.
const OTHER_KEYWORDS: &str = "dump_only exclude load_only only partial response_model_exclude response_model_include";
/// Attributes that are keyed by the names of the fields.
const TABLES: &str = "__annotations__ __dataclass_fields__ __fields__ __fields_set__ _field_defaults _fields model_fields \
    model_fields_set";

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn in_record_call(&self, entry: &CensusEntry<'a>) -> Option<Ruling> {
        if self.family.shape != FamilyShape::Member || entry.reference.role != Role::String {
            return None;
        }
        let (program, module, ancestors) = (self.program, entry.module, entry.module.ancestors(entry.range));
        literal(&ancestors).filter(|it| it.value.to_str() == self.family.name)?;
        let record = self.keyed_record(entry, &ancestors).map(Some).or_else(|| self.given_to_record(&ancestors))?;
        let reach = record.map(|record| program.attribute(module, record, &self.family.name));
        let by_reach =
            reach.as_ref().and_then(|reach| self.class_by_reach(&reach.clone().by("a field that a string names")));
        let unknown = || match self.rivals().classes.is_empty() && !self.rivals().has_unseen && record.is_some() {
            true => SiteClass::Presumed("a field that no other class has"),
            false => {
                SiteClass::undecided("a member named in a string", "the object that it is looked up on is unknown")
            }
        };
        Some(
            by_reach
                .unwrap_or_else(|| if reach.is_none_or(|it| it.gap.is_some()) { unknown() } else { SiteClass::Other })
                .into(),
        )
    }

    /// `record` in `record._asdict()["name"]`, `asdict(record)["name"]` and `"name" in record.model_fields_set`.
    fn keyed_record(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<&'a Expr> {
        let mapping = match ancestors.get(2)? {
            AnyNodeRef::ExprSubscript(item) => &*item.value,
            AnyNodeRef::ExprCompare(test) => test.comparators.first()?,
            _ => return None,
        };
        match mapping {
            Expr::Attribute(table) if lists(TABLES, &table.attr) => Some(&table.value),
            Expr::Call(call) if last_name(&call.func) == Some("_asdict") => Some(&call.func.as_attribute_expr()?.value),
            Expr::Call(call) if self.program.is(entry.module, &call.func, Fact::ListsFields) => {
                call.arguments.args.first()
            }
            _ => None,
        }
    }

    /// The record whose fields a keyword lists, or `Some(None)` if the list is of some record that the code does not show.
    fn given_to_record(&self, ancestors: &[AnyNodeRef<'a>]) -> Option<Option<&'a Expr>> {
        self.family.variables.iter().find(|member| self.program.is_schema_field(member))?;
        let inner: Vec<&AnyNodeRef> = ancestors[2..]
            .iter()
            .take_while(|node| !node.is_keyword() && !node.is_statement() && !node.is_expr_call())
            .collect();
        let [AnyNodeRef::Keyword(ast::Keyword { arg: Some(keyword), .. }), _, AnyNodeRef::ExprCall(call), ..] =
            ancestors[2 + inner.len()..]
        else {
            return None;
        };
        let is_value = inner
            .first()
            .and_then(|node| node.expr_dict())
            .is_some_and(|dict| dict.items.iter().any(|item| item.value.range() == ancestors[1].range()));
        let record = match &*call.func {
            _ if is_value => return None,
            Expr::Attribute(method) if lists(METHODS, &method.attr) && lists(KEYWORDS, keyword) => Some(&*method.value),
            _ if keyword.starts_with("response_model_") => {
                call.arguments.find_keyword("response_model").map(|it| &it.value)
            }
            made if lists(OTHER_KEYWORDS, keyword) => Some(made).filter(|it| last_name(it) != Some("Nested")),
            _ => return None,
        };
        Some(record.filter(|_| inner.len() == 1))
    }
}
