//! Reading and assigning attributes, and the special methods that operators run.

use regraft_model::{Kind, effects::Raising, lists};
use regraft_plan::RelPath;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::Evaluation;
use crate::{
    knowledge::{Fact, PLAIN_MODULES},
    semantic::{
        entities::{Class, Function, Target, Value, Variable},
        program::Stance,
        types::assigned_value,
    },
    syntax::{BinderForm, Module, Token, last_name},
};

/// If more files have a member of some name, they are not all read.
const MOST_FILES: usize = 8;

impl<'a> Evaluation<'_, 'a> {
    pub(super) fn attribute(&mut self, whole: &'a Expr, attribute: &'a ast::ExprAttribute) {
        let (receiver, name) = (&*attribute.value, attribute.attr.as_str());
        if attribute.ctx.is_load() && self.program.named_values(self.module, whole).is_some() {
            return;
        }
        self.expression(receiver);
        self.raises(Raising::ByFault);
        if !attribute.ctx.is_load() {
            self.special_methods(receiver, "__delattr__ __setattr__");
            self.change(receiver);
        }
        self.member(receiver, name, attribute.range);
    }

    /// `receiver.name` is looked up.
    pub(super) fn member(&mut self, receiver: &'a Expr, name: &str, at: TextRange) {
        let owners = self.program.values(self.module, receiver);
        for owner in &owners.items {
            match owner {
                Value::Module(namespace) => match self.program.member(namespace, name) {
                    Some(Target::Variable(it)) if it.module.is_own() => self.read_variable(&it),
                    Some(Target::Variable(it)) => {
                        let is_stream = it.module.standard_name() == Some("sys") && name.starts_with("std");
                        self.effects.reads_shared |= is_stream || self.program.member_index().is_assigned(name);
                    }
                    _ => {}
                },
                Value::Class(_) | Value::Function(_) | Value::Tuple(..) | Value::Foreign => {
                    self.effects.reads_shared |= self.program.member_index().is_assigned(name);
                }
                Value::Instance(class) | Value::Super(class) => {
                    let members = self.implementations(*class, name);
                    if self.stance.seeks_acts || !matches!(&members[..], [only] if self.is_set_once(only)) {
                        self.look_into(receiver);
                    }
                    members.iter().for_each(|member| self.computed_member(member, at));
                    if members.is_empty() {
                        self.special_methods(receiver, "__getattr__");
                    }
                }
                Value::FromLibrary | Value::Unknown => {}
            }
        }
        if is_untyped(&owners.items) {
            self.look_into(receiver);
            let files = self.program.member_index().files_with_property(name);
            self.members_in(files, name).iter().for_each(|member| self.computed_member(member, at));
            self.special_methods(receiver, "__getattr__");
        }
    }

    /// Whether only constructors assign a field of this name, and that of its class does so once. It then holds the
    /// same object for as long as it can be read.
    fn is_set_once(&self, field: &Variable<'a>) -> bool {
        let (program, name) = (self.program, field.name.as_str());
        let [binder] = field.binders().collect::<Vec<_>>()[..] else { return false };
        let Some(class) = Class::owning(field).filter(|_| binder.form == BinderForm::Attribute) else { return false };
        let is_open = |class: &Class| match class.module.standard_name() {
            Some(library) => !lists(PLAIN_MODULES, library),
            None => {
                !class.module.is_own()
                    || ["setattr", "__dict__", "vars("].iter().any(|it| class.module.text().contains(it))
            }
        };
        if program.memo.keeps_to_near_callers.get() || !program.ancestry(class).unknown.is_empty() {
            return false;
        }
        let relatives = [program.ancestry(class).classes.clone(), program.lineage(class)].concat();
        let is_kept = |module: &'a Module, at: TextRange| match Token::at(module, at) {
            Token::Binder(binder) if binder.form == BinderForm::Attribute => {
                Function::around(module, at).is_some_and(|it| {
                    it.name() == "__init__" && it.node.body.iter().any(|statement| statement.range() == binder.extent)
                })
            }
            Token::Attribute(member) => member.ctx.is_load(),
            Token::Keyword(call, _) => !program.may_be(module, &call.func, Fact::PatchesKeywords),
            Token::String(string) => string.value.to_str().rsplit('.').next() != Some(name),
            _ => true,
        };
        !relatives.iter().any(is_open)
            && relatives.iter().filter(|it| **it != class).all(|it| it.own_member(name).is_none())
            && program.paths_spelling(&[name]).len() <= MOST_FILES
            && (program.spelling_any(&[name]).into_iter())
                .all(|module| module.occurrences(name, module.range()).all(|at| is_kept(module, at)))
    }

    /// Reading `member` runs code if it is a property, or holds a descriptor.
    fn computed_member(&mut self, member: &Variable<'a>, at: TextRange) {
        let (module, program) = (member.module, self.program);
        let is_computed = |getter: &Function<'a>| {
            let is_method = |facts: &[Fact]| facts.iter().any(|it| matches!(it, Fact::Marker | Fact::Wrapper));
            let is_field = module.outline.binder_at(getter.node.name.range).is_some_and(|it| it.kind == Kind::Field);
            is_field || module.is_own() && !program.decorations(*getter).all(is_method)
        };
        for getter in Function::bound_to(member).filter(is_computed) {
            let is_setter = getter.positional().count() > 1 && member.binders().count() > 1;
            let is_written =
                self.module.expression_at(at).and_then(Expr::as_attribute_expr).is_some_and(|it| !it.ctx.is_load());
            if module.standard_name().is_none() && is_setter == is_written {
                self.run(getter, at, false);
            }
        }
        let assigned = member.binders().filter(|binder| binder.form == BinderForm::Assignment && module.is_own());
        for call in assigned.filter_map(|binder| assigned_value(module, binder)?.as_call_expr()) {
            let made = program.named_values(module, &call.func).unwrap_or_default();
            let getters = made.classes().filter_map(|class| program.class_member(class, "__get__"));
            if getters.filter(|it| it.module.is_own()).count() > 0
                || last_name(&call.func).is_some_and(|it| it.ends_with("property"))
            {
                self.unknown(at);
            }
        }
    }

    /// One of the special `methods` of `value` is called, if it has one.
    pub(super) fn special_methods(&mut self, value: &'a Expr, methods: &str) {
        let is_overloaded = |name: &&str| !self.program.member_index().files_with_method(name).is_empty();
        for name in methods.split(' ').filter(is_overloaded).collect::<Vec<_>>() {
            let owners = self.program.values(self.module, value).items;
            let classes =
                owners.iter().filter_map(|it| if let Value::Instance(class) = it { Some(*class) } else { None });
            let known: Vec<Variable> = classes.flat_map(|class| self.implementations(class, name)).collect();
            for method in known.iter().filter(|it| it.module.is_own()).flat_map(Function::bound_to) {
                self.run(method, value.range(), name == "__setattr__" && self.stance.first_is_new);
            }
            if is_untyped(&owners) && !self.stance.skips_unknown {
                self.overloads_that_act(name, value.range());
            }
        }
    }

    fn overloads_that_act(&mut self, name: &str, at: TextRange) {
        let mut files = self.program.member_index().files_with_method(name).to_vec();
        if files.len() > MOST_FILES {
            files.retain(|path| self.module.path.as_ref() == Some(path));
        }
        files.retain(|path| self.module.is_test() || !regraft_model::is_test_path(path));
        for method in self.members_in(&files, name).iter().flat_map(Function::bound_to) {
            let stance = Stance { skips_unknown: true, ..self.stance };
            let mut trial = Evaluation { stance, ..Evaluation::new(self.program, self.module) };
            trial.run(method, at, false);
            if trial.effects.writes_shared {
                return self.unknown(at);
            }
        }
    }

    /// The members that `name` can be for an instance of `class` or of a subclass.
    pub(super) fn implementations(&self, class: Class<'a>, name: &str) -> Vec<Variable<'a>> {
        let index = self.program.member_index();
        let has_rival = !index.files_with_method(name).is_empty() || !index.files_with_property(name).is_empty();
        let heirs =
            if class.module.is_own() && has_rival { self.program.subclasses(class).to_vec() } else { Vec::new() };
        let mut found: Vec<Variable> =
            [class].into_iter().chain(heirs).filter_map(|class| self.program.class_member(class, name)).collect();
        found.sort();
        found.dedup();
        found
    }

    pub(super) fn members_in(&self, files: &[RelPath], name: &str) -> Vec<Variable<'a>> {
        let modules = files.iter().filter_map(|path| self.program.module(path).ok());
        let binders = modules.flat_map(|module| module.outline.binders.iter().map(move |binder| (module, binder)));
        let named =
            binders.filter(|(_, binder)| binder.name == name).map(|(module, binder)| Variable::of(module, binder));
        let mut found: Vec<Variable> = named.filter(Variable::is_member).collect();
        found.dedup();
        found
    }
}

pub(super) fn is_untyped(values: &[Value]) -> bool {
    values.is_empty() || values.iter().any(|value| matches!(value, Value::Unknown | Value::FromLibrary))
}
