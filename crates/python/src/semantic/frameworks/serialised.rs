//! Whether the instances of a plain class leave the program, with the names of their fields or of the class.

use regraft_plan::RelPath;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};
use ty_python_semantic::HasType;

use crate::{
    knowledge::{Fact, Store, names_with},
    semantic::{
        entities::{Class, Function, Value, Variable},
        program::Program,
    },
    syntax::{Module, expressions, last_name, word_offsets},
};

impl<'a> Program<'a> {
    /// Whether the fields of a record are keys outside the program: a `TypedDict`, a dataclass or a named tuple.
    pub fn is_sent(&self, class: Class<'a>) -> bool {
        let is_mapping = self.derives_from(class, "TypedDict");
        // Any other object gets to a serialiser only as a mapping of its fields.
        let is_unpacked = |text: &str| is_mapping || ["**", "__dict__", "vars("].iter().any(|way| text.contains(way));
        let is_key_read = |module: &Module, call: &ast::ExprCall| {
            module.ancestors(call.range()).get(1).is_some_and(|it| it.is_expr_subscript())
        };
        self.meetings(class, Fact::ListsFields).iter().any(|(module, call, _)| !is_key_read(module, call))
            || self.meetings(class, Fact::Sends).iter().any(|(module, _, around)| is_unpacked(&module.text()[*around]))
            || self.is_in_schema(class)
    }

    /// The same for the attributes of any other object, which a serialiser is given as its `__dict__`.
    pub fn is_state_sent(&self, class: Class<'a>) -> bool {
        let gives_state = |module: &'a Module, call: &'a ast::ExprCall| {
            let is_state = |value: &Expr| {
                last_name(ast::helpers::map_callable(value)).is_some_and(|it| it == "__dict__" || it == "vars")
            };
            let mut given = call.arguments.iter_source_order().map(|argument| argument.value());
            given.any(|value| is_state(value) && self.may_hold(module, value, class))
        };
        let is_spelled =
            |path: &RelPath| self.snapshot.text(path).is_ok_and(|it| it.contains("__dict__") || it.contains("vars("));
        let modules = self
            .paths_spelling(&[class.name()])
            .into_iter()
            .filter(|path| !regraft_model::is_test_path(path) && is_spelled(path));
        modules.filter_map(|path| self.module(&path).ok()).any(|module| {
            let mut calls = expressions(module).into_iter().filter_map(Expr::as_call_expr);
            calls.any(|call| gives_state(module, call) && self.is(module, &call.func, Fact::Sends))
        })
    }

    /// The same for a named tuple that a call makes, given one of its fields.
    pub fn is_tuple_sent(&self, field: &Variable<'a>) -> bool {
        let lists_fields = regraft_plan::pattern(r"\._asdict\(\)[^\[]|\._fields\b");
        let name = field.module.outline.scope(field.scope).name.as_deref().unwrap_or_default();
        self.spelling_any(&[name]).iter().any(|module| !module.is_test() && lists_fields.is_match(module.text()))
    }

    pub fn is_pickled(&self, class: Class<'a>) -> bool {
        self.source_spells(&["pickle"]) && !self.meetings(class, Fact::Pickles).is_empty()
    }

    /// Whether some code passes the mapping in an attribute of this name as keywords: `**form.cleaned_data`.
    pub fn is_unpacked(&self, attribute: &str) -> bool {
        let unpacking = regraft_plan::pattern(&format!(r"\*\*[\w.]*\b{attribute}\b"));
        let is_of_form =
            |text: &str| unpacking.find_iter(text).any(|found| attribute != "data" || found.as_str().contains("form"));
        self.sources().iter().any(|(path, text)| !regraft_model::is_test_path(path) && is_of_form(text))
    }

    /// Whether a call of `function` takes its keywords from parsed data: `f(**json.loads(text))`.
    pub fn is_given_parsed_data(&self, function: Function<'a>) -> bool {
        self.uses(function).calls.iter().filter(|(module, _)| !module.is_test()).any(|&(module, call)| {
            let mut mappings = call.arguments.keywords.iter().filter(|keyword| keyword.arg.is_none());
            mappings.any(|mapping| {
                let stored = self.named_variable_of(module, &mapping.value).and_then(|it| super::declared(&it));
                let (home, value) = stored.map_or((module, Some(&mapping.value)), |it| (it.module, it.value));
                value.and_then(Expr::as_call_expr).is_some_and(|it| {
                    self.is(home, &it.func, Fact::Sends) || last_name(&it.func).is_some_and(|it| it.ends_with("json"))
                })
            })
        })
    }

    /// Whether the members of an enum are stored or sent by their names, and not by their values.
    pub fn travels_by_name(&self, class: Class<'a>) -> bool {
        let by_name = |module: &'a Module, at: TextRange| {
            let around = module.ancestors(at);
            let is_looked_up = matches!(around[..], [_, AnyNodeRef::ExprSubscript(it), ..] if it.value.range() == at && !it.slice.is_string_literal_expr());
            let column = around
                .iter()
                .find(|node| node.is_statement())
                .and_then(|statement| module.outline.binders_within(statement.range()).first());
            let is_column = column
                .is_some_and(|it| self.column_store(&Variable::of(module, it)).is_some_and(|it| it != Store::Django));
            is_looked_up || is_column && !around.get(1).is_some_and(|it| it.is_expr_attribute())
        };
        self.users_of(class)
            .into_iter()
            .any(|module| module.occurrences(class.name(), module.range()).any(|at| by_name(module, at)))
            || self
                .meetings(class, Fact::Sends)
                .iter()
                .any(|(module, call, _)| module.text()[call.range()].contains(".name"))
    }

    fn users_of(&self, class: Class<'a>) -> Vec<&'a Module> {
        self.spelling_any(&[class.name()]).into_iter().filter(|module| !module.is_test()).collect()
    }

    /// Whether the class is the type of a field of a schema, or of what a route takes or gives.
    fn is_in_schema(&self, class: Class<'a>) -> bool {
        let is_outside = |module: &'a Module, at: TextRange| match Function::around(module, at) {
            Some(function) => {
                function.node.body.first().is_some_and(|it| at.start() < it.start())
                    && !self.decorators_with(function, Fact::FillsFromRequest).is_empty()
            }
            None => {
                module.is_in_annotation(at)
                    && Class::around(module, at).is_some_and(|holder| self.schema(holder).is_some())
            }
        };
        self.users_of(class)
            .into_iter()
            .any(|module| module.occurrences(class.name(), module.range()).any(|at| is_outside(module, at)))
    }

    /// The calls for which `fact` holds and that may be given an instance of `class`, or make one. Each comes with
    /// the function or the top-level statement around it.
    fn meetings(&self, class: Class<'a>, fact: Fact) -> Vec<(&'a Module, &'a ast::ExprCall, TextRange)> {
        let mut found = Vec::new();
        let spells_pickling = |module: &Module| {
            names_with(Fact::Pickles).any(|name| module.occurrences(name, module.range()).next().is_some())
        };
        let mut users = self.users_of(class);
        users.retain(|module| fact != Fact::Pickles || spells_pickling(module));
        for module in users {
            for call in expressions(module).into_iter().filter_map(Expr::as_call_expr) {
                let is_method = |name| call.func.is_attribute_expr() && last_name(&call.func) == Some(name);
                let is_it = match fact {
                    Fact::ListsFields if is_method("_asdict") => true,
                    Fact::Sends if is_method("json") || call.arguments.find_keyword("json").is_some() => true,
                    _ => self.is(module, &call.func, fact),
                };
                if !is_it {
                    continue;
                }
                let statement = module
                    .body()
                    .iter()
                    .find(|it| it.range().contains_range(call.range()))
                    .map_or(call.range(), Ranged::range);
                let around = Function::around(module, call.range()).map_or(statement, |function| function.node.range);
                let is_spelled = module.occurrences(class.name(), around).next().is_some();
                let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
                let mut given = call.arguments.iter_source_order().map(|argument| argument.value()).chain(receiver);
                if is_spelled || given.any(|value| self.may_hold(module, value, class)) {
                    found.push((module, call, around));
                }
            }
        }
        found
    }

    /// Whether the type of `value`, or of what it is a literal or an attribute of, has `class` in it.
    fn may_hold(&self, module: &'a Module, value: &'a Expr, class: Class<'a>) -> bool {
        let model = self.model(module);
        let holds = |part: &'a Expr| {
            let shown =
                part.inferred_type(&model).map(|it| it.display(self.db, &model.program_environment()).to_string());
            let is_self = self.is_receiver(module, part) && Class::around(module, part.range()) == Some(class);
            is_self
                || shown.is_some_and(|shown| word_offsets(&shown, class.name()).next().is_some())
                || part.is_name_expr() && self.values(module, part).items.contains(&Value::Instance(class))
        };
        match value {
            Expr::Attribute(member) if matches!(member.attr.as_str(), "__dict__" | "name") => {
                self.may_hold(module, &member.value, class)
            }
            Expr::Dict(dict) => dict.items.iter().any(|item| self.may_hold(module, &item.value, class)),
            Expr::Call(call) if self.is_builtin(module, &call.func, "vars") => call.arguments.args.iter().any(holds),
            _ => holds(value),
        }
    }
}
