//! How the project uses a function: the calls of it, and whether it is ever handed on as a value.

use std::rc::Rc;

use ruff_python_ast::{self as ast, AnyNodeRef};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, FunctionUses, Target, Variable},
        program::Program,
    },
    syntax::{Module, Token},
};

/// A name that more files spell is taken to escape, without reading them all.
const MOST_FILES: usize = 60;
/// The same, where every file of the project is being read.
const MOST_NEAR_FILES: usize = 4;

impl<'a> Program<'a> {
    pub fn uses(&self, function: Function<'a>) -> Rc<FunctionUses<'a>> {
        match function.class() {
            Some(class) if function.is_constructor() => self.constructions(class),
            class => self.remembered(function.module, function.node.range, || {
                // A call of the method that it overrides may be a call of this one.
                let bases = class.map(|class| self.ancestry(class).classes[1..].to_vec()).unwrap_or_default();
                let overridden = bases.iter().filter_map(|base| base.own_member(function.name()));
                let called: Vec<Variable> = [function.variable()?].into_iter().chain(overridden).collect();
                let is_hook = function.name().ends_with("__") || called.iter().any(|it| !it.module.is_own());
                self.find_uses(&called, is_hook || !self.is_plain(function))
            }),
        }
    }

    /// The uses of a class as its constructor. Deriving from it counts as handing it on.
    pub fn constructions(&self, class: Class<'a>) -> Rc<FunctionUses<'a>> {
        self.remembered(class.module, class.node.range, || {
            let body = &class.module.text()[class.node.range];
            let makes_itself = ["cls(", "__class__(", "type(self)("].iter().any(|call| body.contains(call));
            let variable = Variable::of(class.module, class.module.outline.binder_at(class.node.name.range)?);
            self.find_uses(&[variable], makes_itself)
        })
    }

    fn remembered(
        &self,
        module: &Module,
        node: TextRange,
        find: impl FnOnce() -> Option<FunctionUses<'a>>,
    ) -> Rc<FunctionUses<'a>> {
        let (key, unknown) = ((module.file, node), || FunctionUses { escapes: true, ..FunctionUses::default() });
        if let Some(known) = self.memo.uses.borrow().get(&key) {
            return known.clone();
        }
        self.memo.uses.borrow_mut().insert(key, Rc::new(unknown()));
        let uses = Rc::new(find().unwrap_or_else(unknown));
        self.memo.uses.borrow_mut().insert(key, uses.clone());
        uses
    }

    fn find_uses(&self, called: &[Variable<'a>], escapes: bool) -> Option<FunctionUses<'a>> {
        let mut uses = FunctionUses { escapes, ..FunctionUses::default() };
        let first = &called[0];
        let is_local = !first.is_member() && first.module.outline.is_in_function(first.scope);
        let most = if self.memo.keeps_to_near_callers.get() { MOST_NEAR_FILES } else { MOST_FILES };
        if !is_local && self.paths_spelling(&[&first.name]).len() > most {
            return None;
        }
        for module in if is_local { vec![first.module] } else { self.spelling_any(&[&first.name]) } {
            for range in module.occurrences(&first.name, module.range()) {
                self.note_use(module, range, called, &mut uses);
            }
        }
        Some(uses)
    }

    /// Whether the expression is only looked at, as in an annotation or `isinstance`, so nothing gets to call it.
    fn is_only_named(&self, module: &'a Module, expression: TextRange) -> bool {
        let ancestors = module.ancestors(expression);
        let mut outer =
            ancestors.iter().filter(|node| node.range() != expression && !node.is_expr_tuple() && !node.is_arguments());
        module.is_in_annotation(expression)
            || match outer.next() {
                Some(AnyNodeRef::ExprAttribute(attribute)) => !attribute.attr.ends_with("__"),
                Some(AnyNodeRef::ExprCall(call)) => self.only_looks(module, call, expression),
                Some(AnyNodeRef::ExceptHandlerExceptHandler(_) | AnyNodeRef::ExprCompare(_)) => true,
                _ => false,
            }
    }

    /// Whether `call` never calls what it is given at `argument`.
    pub fn only_looks(&self, module: &'a Module, call: &ast::ExprCall, argument: TextRange) -> bool {
        let facts = self.likely_facts(module, &call.func);
        let is_first = call.arguments.args.first().is_some_and(|first| first.range().contains_range(argument));
        facts.contains(&Fact::OnlyLooks) || is_first && facts.contains(&Fact::OnlyLooksAtFirst)
    }

    fn note_use(&self, module: &'a Module, range: TextRange, called: &[Variable<'a>], uses: &mut FunctionUses<'a>) {
        let (expression, reach) = match Token::at(module, range) {
            Token::Name(name) => (name.range, self.variable(module, name).into()),
            Token::Attribute(attribute) => (attribute.range, self.attribute(module, &attribute.value, &attribute.attr)),
            Token::Imported(_) => return uses.escapes = true,
            Token::String(string) => {
                let is_export =
                    || module.exports().is_some_and(|it| it.names.iter().any(|name| name.range == string.range));
                return uses.escapes |= string.value.to_str() == called[0].name && !is_export();
            }
            _ => return,
        };
        let mut origins = reach.variables.iter().flat_map(|it| self.origins(Target::Variable(it.clone())));
        let is_sure = origins.any(|origin| origin.into_variable().is_some_and(|it| called.contains(&it)));
        if !is_sure && (reach.gap.is_none() || !called[0].is_member()) {
            return;
        }
        match call_of(module, expression) {
            Some(call) if is_sure => uses.calls.push((module, call)),
            Some(call) => uses.doubtful.push((module, call)),
            None => uses.escapes |= !self.is_only_named(module, expression),
        }
    }
}

/// The call whose callee is the expression at `callee`.
pub(crate) fn call_of(module: &Module, callee: TextRange) -> Option<&ast::ExprCall> {
    module.ancestors(callee).into_iter().find_map(AnyNodeRef::expr_call).filter(|call| call.func.range() == callee)
}
