//! Rules for strings whose meaning depends on what the family is.

use regraft_code::{Class as Verdict, Kind};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{Entry, Shape, Survey};
use crate::{
    rename::Storage,
    syntax::{ScopeId, last_name, string_value},
    types::Class,
};

/// Calls of ORMs and schema libraries that take a class by its name.
const CLASS_BY_NAME: &[&str] =
    &["relationship", "ForeignKey", "OneToOneField", "ManyToManyField", "get_model", "Nested", "Pluck", "SubFactory"];
/// Methods of a query whose keywords or strings are a model's fields.
const QUERY_METHODS: &[&str] = &[
    "filter",
    "exclude",
    "get",
    "create",
    "update",
    "get_or_create",
    "update_or_create",
    "filter_by",
    "values",
    "values_list",
    "order_by",
    "only",
    "defer",
    "select_related",
    "prefetch_related",
    "distinct",
    "latest",
    "earliest",
];

impl<'a> Survey<'_, 'a> {
    pub(super) fn plain_string(&self, entry: &Entry<'a>) -> Verdict {
        let ancestors = entry.module.ancestors(entry.range);
        let verdict = match self.family.shape {
            Shape::Global => self.names_global(entry, &ancestors),
            Shape::Member => self.names_column(entry, &ancestors).or_else(|| self.among_members(entry, &ancestors)),
            Shape::Parameter => self.in_own_decorator(entry, &ancestors),
            Shape::Local => None,
        };
        verdict.or_else(|| self.format_field(entry, &ancestors)).unwrap_or(Verdict::Mention)
    }

    fn names_global(&self, entry: &Entry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<Verdict> {
        let value = literal(ancestors)?.value.to_str();
        let definitions =
            self.entries.iter().flat_map(|it| it.module.outline.binder_at(it.range).map(|binder| (it, binder)));
        let mut globals =
            definitions.filter(|(_, binder)| binder.scope == ScopeId::MODULE && binder.kind != Kind::Import);
        let is_only = globals.all(|(definition, _)| self.reaches_family(&definition.reference.reach));
        let is_class = self.family.variables.iter().flat_map(|it| it.binders()).any(|it| it.kind == Kind::Class);
        let callee = ancestors.iter().find_map(|node| node.expr_call()).and_then(|call| last_name(&call.func));
        let rule = if is_class
            && callee.is_some_and(|it| CLASS_BY_NAME.contains(&it))
            && value.rsplit('.').next()? == self.family.name
        {
            "a class that a library looks up by name"
        } else if is_class
            && value == self.family.name
            && entry.module.is_in_annotation(entry.range)
            && !ancestors.iter().any(is_literal_type)
        {
            "a type in quotes that is not imported"
        } else if value == self.family.name && entry.module.outline.binds(ScopeId::MODULE, "__getattr__") {
            "a name that a module's `__getattr__` loads"
        } else {
            return None;
        };
        let is_history = entry.module.path.as_ref().is_some_and(|path| path.parts().any(|part| part == "migrations"));
        (!is_history).then(|| match is_only {
            true => Verdict::Presumed(rule),
            false => Verdict::undecided("a name in a string", "several modules define it"),
        })
    }

    fn is_column(&self) -> bool {
        self.family.variables.iter().any(|it| Storage::of(self.program, it).is_some_and(|it| it.is_column()))
    }

    fn names_column(&self, entry: &Entry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<Verdict> {
        let is_exact = literal(ancestors)?.value.to_str().trim_start_matches('-') == self.family.name;
        let is_history = entry.module.path.as_ref()?.parts().any(|part| matches!(part, "migrations" | "versions"));
        if !is_exact || is_history || !self.is_column() {
            return None;
        }
        let call = ancestors.iter().find_map(|node| node.expr_call());
        if let Some(verdict) = call.and_then(|call| self.in_query(entry, call)) {
            return Some(verdict);
        }
        let classes = ancestors.iter().filter_map(|node| node.stmt_class_def());
        let mut classes = classes.filter_map(|class| Class::at(entry.module, class.name.range));
        let is_listed = ancestors.iter().any(|node| node.is_expr_list() || node.is_expr_tuple());
        let in_body = !ancestors.iter().any(|node| node.is_stmt_function_def());
        match classes.next_back() {
            Some(class) if is_listed && in_body && self.family.classes.contains(&class) => {
                Some(Verdict::Rule("a field in its model's options"))
            }
            Some(_) if is_listed && in_body => Some(Verdict::undecided(
                "a string that may name a column",
                "forms and the like list a model's fields by name",
            )),
            _ => None,
        }
    }

    /// A keyword or a string in `Model.objects.filter(...)` and its kin, if the family is a model's field.
    pub(super) fn in_query(&self, entry: &Entry<'a>, call: &'a ast::ExprCall) -> Option<Verdict> {
        if !call.func.is_attribute_expr() || !QUERY_METHODS.contains(&last_name(&call.func)?) || !self.is_column() {
            return None;
        }
        let mut link = &*call.func;
        let model = loop {
            link = match link {
                Expr::Attribute(step) if step.attr.id == "objects" || step.attr.id == "query" => {
                    break Some(&*step.value);
                }
                Expr::Attribute(step) if QUERY_METHODS.contains(&step.attr.as_str()) || step.attr.id == "all" => {
                    &step.value
                }
                Expr::Call(step) if last_name(&step.func) == Some("query") => break step.arguments.args.first(),
                Expr::Call(step) => &step.func,
                _ => break None,
            };
        };
        let reach = model.map(|model| self.program.attribute(entry.module, model, &self.family.name));
        match reach.filter(|reach| !reach.variables.is_empty() || !reach.lacking.is_empty()) {
            Some(reach) if self.reaches_family(&reach) => Some(Verdict::Rule("a field in a query of its model")),
            Some(_) => Some(Verdict::Other),
            None if entry.reference.role == regraft_code::Role::String && last_name(&call.func) == Some("get") => None,
            None => Some(Verdict::undecided("a query of an unknown model", "the model that is queried is unknown")),
        }
    }

    /// A list of the class's own member names, in the class, is there to be given to `getattr`.
    fn among_members(&self, entry: &Entry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<Verdict> {
        let items = match ancestors.get(2)? {
            AnyNodeRef::ExprTuple(ast::ExprTuple { elts, .. })
            | AnyNodeRef::ExprList(ast::ExprList { elts, .. })
            | AnyNodeRef::ExprSet(ast::ExprSet { elts, .. }) => elts,
            _ => return None,
        };
        let class = Class::around(entry.module, entry.range)?;
        let member = |item: &Expr| self.program.class_member(class, string_value(item)?);
        let members: Vec<_> = items.iter().map(member).collect::<Option<_>>()?;
        let reflects = self
            .program
            .ancestry(class)
            .classes
            .iter()
            .any(|it| it.module.is_own() && it.module.text().contains("getattr("));
        (reflects && members.len() > 1 && members.iter().any(|it| self.family.contains(it)))
            .then_some(Verdict::Presumed("one of a list of the class's members"))
    }

    /// `@app.route("/<name>")` and its kin pass a parameter by the name in the string.
    fn in_own_decorator(&self, entry: &Entry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<Verdict> {
        let decorated = ancestors.windows(2).find(|pair| pair[0].is_decorator())?[1].range();
        let function = self.family.takers().find(|it| it.module == entry.module && it.node.range == decorated)?;
        let (before, after) = around(entry);
        let is_name = literal(ancestors)?.value.to_str() == self.family.name
            || (before.ends_with(['<', '{', ':']) && after.starts_with(['>', '}', ':']));
        (is_name && !self.program.is_request(&function.local(&self.family.name))).then(|| {
            Verdict::undecided(
                "a string in the function's decorator",
                "the decorator may pass the parameter by this name",
            )
        })
    }

    /// `"{name}".format(**locals())` and `"%(name)s" % self.__dict__`.
    fn format_field(&self, entry: &Entry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<Verdict> {
        let (module, before) = (entry.module, around(entry).0);
        if !before.ends_with('{') && !before.ends_with("%(") {
            return None;
        }
        let statement = &module.text()[ancestors.iter().find(|node| node.is_statement())?.range()];
        let variable = if ["locals()", "vars()", "globals()"].iter().any(|it| statement.contains(it)) {
            self.program.lookup(module, literal(ancestors)?.into(), &self.family.name)
        } else if ["self.__dict__", "vars(self)"].iter().any(|it| statement.contains(it)) {
            self.program.class_member(Class::around(module, entry.range)?, &self.family.name)
        } else {
            None
        };
        self.family.contains(&variable?).then_some(Verdict::Rule("a field of a format string"))
    }
}

fn literal<'a>(ancestors: &[AnyNodeRef<'a>]) -> Option<&'a ast::ExprStringLiteral> {
    ancestors.get(1)?.expr_string_literal()
}

fn is_literal_type(node: &AnyNodeRef) -> bool {
    node.is_expr_call()
        || node.expr_subscript().is_some_and(|it| matches!(last_name(&it.value), Some("Literal" | "Annotated")))
}

/// The file's text before the site, and after it.
fn around<'a>(entry: &Entry<'a>) -> (&'a str, &'a str) {
    let text = entry.module.text();
    (&text[TextRange::up_to(entry.range.start())], &text[entry.range.end().to_usize()..])
}
