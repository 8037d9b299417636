//! The outside names that a decorator makes from a function's name, and from those of its parameters.

use regraft_model::lists;
use regraft_plan::RelPath;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, helpers::map_callable};
use ruff_text_size::Ranged;

use super::declared;
use crate::{
    knowledge::{Fact, NameForm, OutsideNaming, Schema, names_with},
    semantic::{
        entities::{Function, Variable},
        program::Program,
    },
    syntax::{Module, is_name_char, string_value},
};

/// Types that FastAPI reads from the query, and those that it supplies itself.
const SCALARS: &str = "Decimal EmailStr Literal None Optional UUID Union bool date datetime decimal float int str time \
    timedelta typing uuid";
const SUPPLIED: &str = "BackgroundTasks HTTPConnection Request Response SecurityScopes WebSocket";

/// One outside name of a function.
pub(crate) struct Publication<'a> {
    pub naming: OutsideNaming,
    pub module: &'a Module,
    /// The decorator, or the call that is given the function.
    pub publisher: &'a Expr,
    /// Whether the publisher is known to be the library's, and does not only share its name.
    pub is_certain: bool,
}

/// Where FastAPI finds the value of a parameter by its name.
pub(crate) enum RequestPart<'a> {
    /// The parameter has this marker already.
    Marked(&'a Module, &'a ast::ExprCall),
    /// It has none, and is read as if it had this one: `Query`.
    Unmarked(&'static str),
    Unknown,
}

impl Publication<'_> {
    /// The name that the code gives, if it gives one.
    pub fn given(&self) -> Option<&Expr> {
        let arguments = &self.publisher.as_call_expr()?.arguments;
        let first = arguments.args.first().filter(|_| self.naming.is_first);
        first.or_else(|| arguments.find_keyword(self.naming.keyword?).map(|keyword| &keyword.value))
    }
}

impl<'a> Program<'a> {
    pub fn publications(&self, function: Function<'a>) -> Vec<Publication<'a>> {
        let module = function.module;
        let mut publishers: Vec<(&Module, &Expr)> =
            function.node.decorator_list.iter().map(|it| (module, &it.expression)).collect();
        let rules = self.calls_given(function, &["add_url_rule"]).into_iter();
        publishers.extend(
            rules
                .filter(|(_, call)| call.arguments.args.len() < 2)
                .filter_map(|(module, call)| Some((module, module.expression_at(call.range())?))),
        );
        let mut found = Vec::new();
        for (module, publisher) in publishers.into_iter().filter(|(module, _)| !module.is_test()) {
            let callee = map_callable(publisher);
            let (certain, likely) = (self.member_facts(module, callee), self.likely_member_facts(module, callee));
            let namings =
                likely.iter().filter_map(|fact| if let Fact::Publishes(naming) = fact { Some(*naming) } else { None });
            let most = if certain.is_empty() { 1 } else { usize::MAX };
            found.extend(namings.take(most).map(|naming| Publication {
                naming,
                module,
                publisher,
                is_certain: !certain.is_empty(),
            }));
        }
        found
    }

    /// The outside name in `form` of a function called `name` in the file at `path`.
    pub fn published_name(&self, form: NameForm, path: &RelPath, name: &str) -> String {
        match form {
            NameForm::Same => name.into(),
            NameForm::Dashed => name.to_lowercase().replace('_', "-"),
            NameForm::WithModule => {
                self.module_names(path).into_iter().take(1).chain([name.into()]).collect::<Vec<_>>().join(".")
            }
        }
    }

    /// The calls of something named one of `callees` that have `function` among their arguments, or its dotted path.
    pub fn calls_given(&self, function: Function<'a>, callees: &[&str]) -> Vec<(&'a Module, &'a ast::ExprCall)> {
        let (Some(own), spelling) = (function.variable(), self.paths_spelling(callees)) else { return Vec::new() };
        let path =
            function.module.path.as_ref().map(|it| self.published_name(NameForm::WithModule, it, function.name()));
        let paths = self.paths_spelling(&[function.name()]).into_iter().filter(|path| spelling.contains(path));
        let mut found = Vec::new();
        for module in paths.filter_map(|path| self.module(&path).ok()) {
            for at in module.occurrences(function.name(), module.range()) {
                let Some(call) = module.ancestors(at).into_iter().find_map(AnyNodeRef::expr_call) else { continue };
                let mut arguments = call.arguments.iter_source_order().map(|argument| argument.value());
                let is_it = |it: &Expr| {
                    self.named_variable_of(module, it).as_ref() == Some(&own)
                        || string_value(it).is_some_and(|it| Some(it) == path.as_deref())
                };
                let is_callee = module.outline.original_name(&call.func).is_some_and(|name| callees.contains(&name));
                if is_callee && arguments.any(|it| it.range().contains_range(at) && is_it(it)) {
                    found.push((module, call));
                }
            }
        }
        found
    }

    /// Whether the function is handed to a queue, which stores its dotted path.
    pub fn is_enqueued(&self, function: Function<'a>) -> bool {
        let callees: Vec<&str> = names_with(Fact::Enqueues).collect();
        self.calls_given(function, &callees).iter().any(|(module, _)| !module.is_test())
    }

    /// Whether `method` is one such as `task.delay`, whose keywords a worker passes to the task.
    pub fn is_queueing(&self, module: &'a Module, method: &ast::ExprAttribute) -> bool {
        let task =
            lists("delay delay_on_commit s si", &method.attr).then(|| self.named_variable_of(module, &method.value));
        task.flatten()
            .iter()
            .flat_map(Function::bound_to)
            .any(|task| self.publications(task).iter().any(|it| it.naming.form == NameForm::WithModule))
    }

    /// The decorators of `function` for which `fact` holds.
    pub fn decorators_with(&self, function: Function<'a>, fact: Fact) -> Vec<&'a Expr> {
        let decorators = function.node.decorator_list.iter().map(|decorator| &decorator.expression);
        decorators.filter(|it| self.member_facts(function.module, map_callable(it)).contains(&fact)).collect()
    }

    /// `None` unless FastAPI fills `parameter` in by its name.
    pub fn request_part(&self, parameter: &Variable<'a>) -> Option<RequestPart<'a>> {
        let function = Function::taking(parameter).filter(|it| !it.module.is_test())?;
        let routes = self.decorators_with(function, Fact::FillsFromRequest);
        let callees: Vec<&str> = names_with(Fact::MarksDependency).collect();
        if routes.is_empty() && self.calls_given(function, &callees).is_empty() {
            return None;
        }
        let (module, own) = (function.module, function.node.parameters.find(&parameter.name)?);
        if let Some((home, marker)) = self.marker(module, own) {
            let is_named =
                self.is(home, &marker.func, Fact::MarksRequestPart) && marker.arguments.find_keyword("alias").is_none();
            // A marker in an alias of a type serves other parameters too.
            let is_own = home == module && own.range().contains_range(marker.range());
            return is_named.then_some(if is_own { RequestPart::Marked(home, marker) } else { RequestPart::Unknown });
        }
        let in_url = |text: &str| {
            [format!("{{{}}}", parameter.name), format!("{{{}:", parameter.name)].iter().any(|it| text.contains(it))
        };
        if routes.iter().any(|route| in_url(&module.text()[route.range()])) {
            return Some(RequestPart::Unmarked("Path"));
        }
        let is_body = |it: &&'a ast::ParameterWithDefault| {
            self.marker(module, it).is_none() && self.is_body(module, it.annotation())
        };
        let words = || {
            own.annotation()
                .into_iter()
                .flat_map(|it| module.text()[it.range()].split(|c| !is_name_char(c)))
                .filter(|it| !it.is_empty())
        };
        let is_enum = own
            .annotation()
            .and_then(|it| self.named_class(module, it))
            .is_some_and(|it| self.derives_from(it, "Enum"));
        // A router's prefix, or the route that depends on the function, may have it in its URL.
        let is_prefix =
            |text: &str| text.lines().any(|line| in_url(line) && (routes.is_empty() || line.contains("prefix")));
        match () {
            () if words().any(|word| lists(SUPPLIED, word)) => None,
            () if words().any(|word| word == "UploadFile") => Some(RequestPart::Unmarked("File")),
            // The only body is the whole request, and has no name.
            () if is_body(&own) => (function.node.parameters.iter_non_variadic_params().filter(is_body).count() > 1)
                .then_some(RequestPart::Unmarked("Body")),
            () if self.sources().iter().any(|(_, text)| is_prefix(text)) => Some(RequestPart::Unknown),
            () if is_enum || words().all(|word| lists(SCALARS, word)) => Some(RequestPart::Unmarked("Query")),
            () => Some(RequestPart::Unknown),
        }
    }

    fn is_body(&self, module: &'a Module, annotation: Option<&Expr>) -> bool {
        let class = annotation.and_then(|it| self.named_class(module, it));
        class.is_some_and(|class| {
            matches!(self.schema(class), Some(Schema::Pydantic | Schema::Fixed)) || self.is_record(class)
        })
    }

    /// The `Query(...)` or `Depends(...)` of a parameter: its default, or a part of its `Annotated` type.
    fn marker(
        &self,
        module: &'a Module,
        parameter: &'a ast::ParameterWithDefault,
    ) -> Option<(&'a Module, &'a ast::ExprCall)> {
        let alias = parameter.annotation().and_then(|it| declared(&self.named_variable_of(module, it)?));
        let (home, annotation) = alias.map_or((module, parameter.annotation()), |alias| (alias.module, alias.value));
        let extras =
            annotation.and_then(|it| it.as_subscript_expr()?.slice.as_tuple_expr()).into_iter().flat_map(|it| &it.elts);
        let candidates = parameter.default().map(|it| (module, it)).into_iter().chain(extras.map(|it| (home, it)));
        let is_marker = |fact: &Fact| matches!(fact, Fact::MarksRequestPart | Fact::MarksDependency);
        candidates
            .filter_map(|(module, it)| Some((module, it.as_call_expr()?)))
            .find(|(module, call)| self.facts(module, &call.func).iter().any(is_marker))
    }
}
