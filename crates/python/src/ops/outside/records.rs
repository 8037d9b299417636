//! Plain classes that leave the program: records that are serialised, classes that are pickled, and enums.

use regraft_model::{Census, Role};
use regraft_plan::Result;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{PythonNameKeeper, exposed::capitalised};
use crate::{
    edit::quoted,
    knowledge::{NameForm, Schema},
    semantic::{
        entities::{Class, Function, Variable},
        frameworks::{FieldDeclaration, declared},
        project::is_python,
    },
    syntax::{BinderForm, Module, range_of},
};

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    pub(super) fn keep_plain_class(&mut self, class: Class<'a>) {
        let (program, path) = (self.program, self.definition.path.clone());
        if self.new.is_some() && program.is_pickled(class) {
            self.change(self.name("pickled class", |name| program.published_name(NameForm::WithModule, &path, name)));
        }
        let is_tagged = |base: &Class| {
            base.node
                .arguments
                .as_ref()
                .and_then(|it| it.find_keyword("tag"))
                .is_some_and(|it| !it.value.is_string_literal_expr())
        };
        if program.schema(class) == Some(Schema::Msgspec) && program.ancestry(class).classes.iter().any(is_tagged) {
            self.change(self.same_name("tag"));
        }
    }

    pub(super) fn keep_record_field(&mut self, class: Class<'a>, member: &Variable<'a>) {
        let program = self.program;
        let is_declared = declared(member).is_some_and(|it| {
            it.annotated_as() != Some("ClassVar") && (it.annotation.is_some() || it.call().is_some())
        });
        let is_state = Function::bound_to(member).next().is_none()
            && (is_declared || member.binders().any(|it| it.form == BinderForm::Attribute));
        let heirs = || program.lineage(class).into_iter();
        let is_key = if program.is_record(class) {
            is_declared && heirs().any(|heir| program.is_sent(heir))
        } else {
            is_state && heirs().any(|heir| program.is_state_sent(heir))
        };
        if is_key {
            self.change(self.same_name("key"));
        } else if is_state && !class.has_base_named("NamedTuple") && heirs().any(|heir| program.is_pickled(heir)) {
            self.change(self.same_name("pickled field"));
        }
    }

    pub(super) fn keep_variant(&mut self, class: Class<'a>, field: &FieldDeclaration<'a>) {
        let (program, module) = (self.program, field.module);
        // `Colour(1)` finds a member by its value.
        if let Some(value) = field.value.filter(|_| self.new.is_none())
            && !program.constructions(class).calls.is_empty()
        {
            self.stated("value", &module.text()[value.range()]);
        }
        let Some(value) = field.value.filter(|_| self.new.is_some()) else { return };
        if program.travels_by_name(class) {
            self.change(self.same_name("stored name"));
        }
        if field.callee() == "auto" {
            let is_text = program.derives_from(class, "StrEnum");
            let is_computed = program.class_member(class, "_generate_next_value_").is_some_and(|it| it.module.is_own());
            if is_computed || program.derives_from(class, "TextChoices") {
                self.change(self.same_name("value that is made from"));
            } else if is_text && self.keep(self.name("value", str::to_lowercase), "a literal") {
                let text = quoted(module, &self.old.to_lowercase());
                self.writer(module).replace(value.range(), text);
            }
            return;
        }
        // Django makes a choice's label from its name, and writes that into migrations.
        let label =
            |name: &str| name.split('_').map(|word| capitalised(&word.to_lowercase())).collect::<Vec<_>>().join(" ");
        let is_choice =
            ["Choices", "IntegerChoices", "TextChoices"].iter().any(|base| program.derives_from(class, base));
        if is_choice && !value.is_tuple_expr() && self.keep(self.name("label", label), "a second value") {
            let text = format!(", {}", quoted(module, &label(self.old)));
            self.writer(module).insert(value.end(), text);
        }
    }

    /// `for key in ("a", "b"): setattr(self, key, sent[key])` makes the member's name a key of the data.
    pub(super) fn keep_data_keys(&mut self, census: &Census) -> Result<()> {
        let listed = census.references().filter(|site| site.role == Role::String && is_python(&site.span.path));
        for site in listed.filter(|_| census.symbol().kind.is_member()) {
            let module = self.program.module(&site.span.path)?;
            if !module.is_test() && is_looped_as_key(module, range_of(&site.span)) {
                self.give_up_key(&site.span);
            }
        }
        Ok(())
    }
}

/// Whether the string at `word` is one of a list whose loop also uses its items as the keys of a mapping.
fn is_looped_as_key(module: &Module, word: TextRange) -> bool {
    let around = module.ancestors(word);
    let Some(list) = around.get(2).filter(|it| it.is_expr_list() || it.is_expr_tuple() || it.is_expr_set()) else {
        return false;
    };
    let kept = around.get(3).and_then(|it| it.stmt_assign()?.targets.first()?.as_name_expr());
    let mut places =
        kept.into_iter().flat_map(|name| module.occurrences(&name.id, module.range())).chain([list.range()]);
    places.any(|place| {
        let each = module.ancestors(place).windows(2).find_map(|pair| match pair[0] {
            AnyNodeRef::StmtFor(each) if each.iter.end() == place.end() => Some((&*each.target, each.range())),
            AnyNodeRef::Comprehension(each) if each.iter.end() == place.end() => Some((&each.target, pair[1].range())),
            _ => None,
        });
        let Some((Expr::Name(key), body)) = each else { return false };
        module.occurrences(&key.id, body).any(|at| is_key_of_data(module, at))
    })
}

fn is_key_of_data(module: &Module, key: TextRange) -> bool {
    // An object's own attributes and a function's keywords are names of the code.
    let is_data =
        |mapping: &Expr| !["__dict__", "kwargs", "vars("].iter().any(|it| module.text()[mapping.range()].contains(it));
    match module.ancestors(key)[..] {
        [_, AnyNodeRef::ExprSubscript(item), ..] => item.slice.range() == key && is_data(&item.value),
        [_, AnyNodeRef::ExprDictComp(_), user, ..] => !user.is_keyword(),
        [_, AnyNodeRef::Arguments(_), AnyNodeRef::ExprCall(call), ..] => call
            .func
            .as_attribute_expr()
            .is_some_and(|it| matches!(it.attr.as_str(), "get" | "pop") && is_data(&it.value)),
        _ => false,
    }
}
