//! The tables and the columns of SQLAlchemy, also under Flask and SQLModel.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::PythonNameKeeper;
use crate::{
    edit::quoted,
    knowledge::Store,
    semantic::{
        entities::{Class, Function},
        frameworks::{FieldDeclaration, declared},
    },
    syntax::string_value,
};

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    pub(super) fn keep_column(&mut self, field: &FieldDeclaration<'a>, store: Store) {
        let (module, name, old) = (field.module, self.same_name("column"), quoted(field.module, self.old));
        let call = field
            .keyword("sa_column")
            .and_then(Expr::as_call_expr)
            .or(field.call().filter(|_| store != Store::SqlModel));
        if let Some(call) = call {
            match call.arguments.find_argument_value("name", 0).and_then(string_value) {
                Some(given) => self.stated("column", given),
                None if call.arguments.find_keyword("name").is_some() => self.stated("column", self.old),
                None if self.keep(name, "its name") => self.writer(module).add_first_argument(call, &old),
                None => {}
            }
            return;
        }
        let options = field.keyword("sa_column_kwargs");
        if options.is_some_and(|it| module.text()[it.range()].contains("name")) {
            return self.stated("column", self.old);
        }
        match store {
            _ if self.new.is_none() || self.draft.may_change_outside_names() || options.is_some() => self.change(name),
            Store::SqlModel => self.declare_with(
                field,
                name,
                ("sqlmodel", "Field"),
                &format!("sa_column_kwargs={{{}: {old}}}", quoted(module, "name")),
            ),
            _ if field.value.is_some() => self.change(name),
            _ => self.declare_with(field, name, ("sqlalchemy.orm", "mapped_column"), &old),
        }
    }

    pub(super) fn keep_table(&mut self, model: Class<'a>, store: Store) {
        let program = self.program;
        if let Some(given) = ["__tablename__", "__table__"].into_iter().find_map(|it| declared(&model.own_member(it)?))
        {
            return self.stated("table", given.value.and_then(string_value).unwrap_or(self.old));
        }
        let bases = program.ancestry(model).classes.clone();
        let has_key = model.module.text()[model.node.range].contains("primary_key");
        let shares_table = !has_key
            && bases[1..]
                .iter()
                .any(|base| base.module.is_own() && base.module.text()[base.node.range].contains("polymorphic_on"));
        if program.is_abstract(model) || shares_table {
            return;
        }
        let maker = bases
            .iter()
            .filter(|base| base.module.is_own())
            .find_map(|base| Function::bound_to(&base.own_member("__tablename__")?).next());
        let is_lowered = |it: Function| {
            it.results().returned.iter().all(|value| it.module.text()[value.range()].ends_with(".__name__.lower()"))
        };
        let form: fn(&str) -> String = match (maker, store) {
            (Some(maker), _) if maker.class() == Some(model) && !program.subclasses(model).is_empty() => return,
            (Some(maker), _) if is_lowered(maker) => str::to_lowercase,
            (Some(_), _) => return self.change(self.same_name("table that is named after")),
            (None, Store::FlaskSqlAlchemy) => snake_case,
            (None, Store::SqlModel) => str::to_lowercase,
            (None, _) => return,
        };
        if self.keep(self.name("table", form), "__tablename__") {
            let line = format!("__tablename__ = {}", quoted(model.module, &form(self.old)));
            self.writer(model.module).open_class_with(model, &line);
        }
    }
}

/// As Flask-SQLAlchemy has it: a word starts at a capital that follows a small letter or a digit, or precedes the former.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let starts_word = |at: usize| {
        let follows_small = letters[at - 1].is_ascii_lowercase() || letters[at - 1].is_ascii_digit();
        letters[at].is_ascii_uppercase() && (follows_small || letters.get(at + 1).is_some_and(char::is_ascii_lowercase))
    };
    let parted =
        (0..letters.len()).flat_map(|at| (at > 0 && starts_word(at)).then_some('_').into_iter().chain([letters[at]]));
    parted.collect::<String>().to_lowercase().trim_start_matches('_').into()
}
