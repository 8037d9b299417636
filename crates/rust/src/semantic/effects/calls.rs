//! What a call does: by its row, or by the body of the project's own function.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, Expr, HasArgList, HasName},
};
use regraft_model::effects::{Effects, Raising};
use regraft_plan::Span;

use super::{
    RustEvaluator,
    walk::{Access, EffectWalk},
};
use crate::{
    knowledge::{self, AttributeRole, MacroBehaviour, MacroRow, RustBehaviour, traits},
    semantic::{Description, RustTarget},
    syntax::{Excerpt, attribute_names, captures, has_attribute, named_argument},
};

/// An expression that a call is given, and how it is passed.
type CallOperand = (SyntaxNode, Access);

impl EffectWalk<'_> {
    pub(super) fn call(&mut self, call: &ast::CallExpr) {
        if let Some(name) = self.code.macro_name(call) {
            return self.macro_call(call, &name);
        }
        let word = call.expr().and_then(|it| self.code.last_word(&ast::PathExpr::cast(it.syntax().clone())?.path()?));
        let callee = word.as_ref().and_then(|word| self.evaluator.oracle.describe(word));
        let operands: Vec<CallOperand> = arguments(call).map(|it| (it.syntax().clone(), Access::Take)).collect();
        match callee {
            Some(callee) if callee.keyword == "fn" => self.function(call.syntax(), &callee, &operands),
            // By convention only a tuple struct or a variant is called by a name with a capital.
            callee
                if callee.as_ref().is_none_or(|it| !matches!(it.keyword.as_str(), "const" | "static"))
                    && word.is_some_and(|word| self.code.text[word.range()].starts_with(char::is_uppercase)) =>
            {
                self.operands(&operands);
                self.produce(call.syntax());
            }
            _ => {
                call.expr().iter().for_each(|callee| self.expose(callee.syntax()));
                self.operands(&operands);
                self.unknown(call.syntax());
            }
        }
    }

    pub(super) fn method_call(&mut self, call: &ast::MethodCallExpr) {
        let callee = call.name_ref().and_then(|name| self.evaluator.oracle.describe(&self.code.word(name.syntax())));
        let receiver = call.receiver().map(|it| (it, callee.as_ref().map_or(Access::Lend, receiver_access)));
        let operands = receiver.into_iter().chain(arguments(call).map(|it| (it, Access::Take)));
        let operands: Vec<CallOperand> = operands.map(|(it, access)| (it.syntax().clone(), access)).collect();
        match callee {
            Some(callee) => self.function(call.syntax(), &callee, &operands),
            None => {
                self.operands(&operands);
                self.unknown(call.syntax());
            }
        }
    }

    fn operands(&mut self, operands: &[CallOperand]) {
        operands.iter().for_each(|(node, access)| self.node(node, *access));
    }

    fn function(&mut self, call: &SyntaxNode, callee: &Description, operands: &[CallOperand]) {
        let earlier = std::mem::take(&mut self.effects.hands_over);
        match (&callee.definition, knowledge::function(&callee.path)) {
            (Some(RustTarget::Project(name)), _) if self.evaluator.is_derived(name) => {
                let name = callee.name();
                match knowledge::function(&format!("core::clone::{name}")) {
                    Some(behaviour) if matches!(name, "clone" | "default" | "eq" | "cmp" | "partial_cmp") => {
                        self.library_function(call, behaviour, operands);
                    }
                    _ => self.own_function(call, None, operands),
                }
            }
            (Some(RustTarget::Project(name)), _) => self.own_function(call, Some(name), operands),
            (_, Some(behaviour)) => self.library_function(call, behaviour, operands),
            (_, None) => self.own_function(call, None, operands),
        }
        self.effects.hands_over |= earlier;
        self.produce(call);
    }

    /// With no `name`, nothing is known of it.
    fn own_function(&mut self, call: &SyntaxNode, name: Option<&Span>, operands: &[CallOperand]) {
        self.operands(operands);
        let Some(name) = name.filter(|_| self.effects.unknown.is_none()) else { return self.unknown(call) };
        let body = self.evaluator.called(name, &self.code.span(call));
        // What it is handed and does not hand on, it drops.
        if self.effects.hands_over && !body.hands_over {
            self.unknown(call);
        }
        self.effects.add(Effects { hands_over: false, ..body });
    }

    fn library_function(&mut self, call: &SyntaxNode, behaviour: RustBehaviour, operands: &[CallOperand]) {
        for (operand, access) in operands {
            match Expr::cast(operand.clone()) {
                Some(Expr::ClosureExpr(closure)) => self.run_closure(&closure),
                _ => self.library_operand(operand, *access, behaviour),
            }
        }
        match behaviour {
            RustBehaviour::Builds => {}
            RustBehaviour::Calls(traits) => {
                self.implicit(call, traits);
                self.may_raise(Raising::ByFault);
            }
            RustBehaviour::Panics => self.may_raise(Raising::May),
            RustBehaviour::ReadsShared => self.effects.reads_shared = true,
        }
    }

    /// The `return` of a closure is its own, as that of a function that is looked into.
    fn run_closure(&mut self, closure: &ast::ClosureExpr) {
        let (own, writes) = (self.code.span(closure.syntax()), std::mem::take(&mut self.effects.writes));
        self.children(closure.syntax(), Access::Take);
        self.effects.writes.retain(|variable| !own.contains(variable));
        self.effects.writes.extend(writes);
    }

    fn library_operand(&mut self, operand: &SyntaxNode, access: Access, behaviour: RustBehaviour) {
        let is_borrowed = || self.type_of(operand).is_none_or(|it| it.text.contains("&mut "));
        match ast::RefExpr::cast(operand.clone()).filter(|it| it.mut_token().is_some()) {
            Some(borrow) => self.children(borrow.syntax(), Access::Write),
            None if access == Access::Lend || access == Access::Take && is_borrowed() => {
                self.node(operand, Access::Write)
            }
            None => self.node(operand, access),
        }
        if let RustBehaviour::Calls(traits) = behaviour {
            self.implicit(operand, traits);
        }
    }

    fn macro_call(&mut self, call: &ast::CallExpr, name: &Span) {
        let (node, all) = (call.syntax(), Vec::from_iter(arguments(call)));
        let Some(row) = self.evaluator.macro_row(name) else {
            self.unknown(node);
            return self.expose(node);
        };
        for (index, argument) in all.iter().enumerate().map(|(index, it)| (index, it.syntax())) {
            match (row.behaviour, index) {
                (MacroBehaviour::Constant, _) | (MacroBehaviour::Matches, 1..) => {}
                (MacroBehaviour::Matches, _) => self.node(argument, Access::Read),
                (MacroBehaviour::Writes, 0) => {
                    self.library_operand(argument, Access::Lend, RustBehaviour::Calls(traits::ALL))
                }
                _ if row.format.is_some_and(|format| index >= format) => self.formatted(&all[index]),
                (MacroBehaviour::Panics, _) => {
                    self.node(argument, Access::Read);
                    self.implicit(argument, traits::COMPARISON);
                }
                _ => self.node(argument, Access::Take),
            }
        }
        match row.behaviour {
            MacroBehaviour::Panics => self.may_raise(Raising::May),
            MacroBehaviour::Acts | MacroBehaviour::Returns => self.unknown(node),
            // `vec![value; count]` clones its value.
            MacroBehaviour::Builds
                if row.format.is_none() && self.code.text[self.code.span(node).range()].contains(';') =>
            {
                self.implicit(node, traits::CLONE);
                self.produce(node);
            }
            MacroBehaviour::Builds => self.produce(node),
            _ => {}
        }
    }

    /// A format string, or one of the values that it shows.
    fn formatted(&mut self, argument: &Expr) {
        let value = named_argument(argument).map_or_else(|| argument.clone(), |(_, value)| value);
        self.node(value.syntax(), Access::Read);
        self.implicit(value.syntax(), traits::FORMAT);
        let string = value.syntax().first_token().filter(|_| matches!(value, Expr::Literal(_)));
        for word in string.iter().flat_map(captures).map(|name| self.code.span_of(name)) {
            // With no target it names one of the arguments, which are walked anyway.
            if self.evaluator.oracle.target(&word).is_some() {
                let variable = self.evaluator.variable(&word);
                let of = self.evaluator.oracle.type_of(variable.as_ref().unwrap_or(&word));
                self.effects.reads.extend(variable);
                self.implicit_at(of, word, traits::FORMAT, false);
            }
        }
    }
}

impl RustEvaluator<'_> {
    /// What is known of the macro that `name` calls.
    pub fn macro_row(&self, name: &Span) -> Option<&'static MacroRow> {
        let callee = self.oracle.describe(name).filter(|it| !matches!(it.definition, Some(RustTarget::Project(_))))?;
        knowledge::macro_row(&callee.path)
    }

    /// What the methods may do by which the type with this name implements `traits`.
    pub(super) fn implemented(&self, name: &Span, traits: &str, at: &Span) -> Effects {
        let Some(all) = self.types.implementations(name) else { return Effects::unknown(at.clone()) };
        let mut effects = Effects::default();
        for found in all.iter().filter(|it| knowledge::is_within(&it.of, traits)) {
            for method in found.block.node.descendants().filter_map(|it| ast::Fn::cast(it)?.name()) {
                let mut body = self.called(&found.block.word(method.syntax()), at);
                // It can only have written to the formatter, which is its caller's own.
                if knowledge::is_within(&found.of, traits::FORMAT) && body.unknown.is_none() {
                    body.writes_shared = false;
                }
                effects.add(Effects { makes_object: false, hands_over: false, ..body });
            }
        }
        effects
    }

    /// What the call at `call` of the project's function with this name does.
    fn called(&self, name: &Span, call: &Span) -> Effects {
        self.calls.of(name, call, || {
            let Some(body) = self.plain_body(name) else { return Effects::unknown(call.clone()) };
            self.prepare(&body);
            let mut walk = EffectWalk { is_callee: true, ..EffectWalk::new(self, &body) };
            walk.node(&body.node, Access::Take);
            walk.effects
        })
    }

    /// The body, if a call runs it and nothing else: no override, twin or attribute can stand in its place.
    fn plain_body(&self, name: &Span) -> Option<Excerpt> {
        let source = self.oracle.source(&name.path)?;
        let code = Excerpt::around(&source, &name.range())?;
        let function = ast::Fn::cast(code.node.parent()?).filter(|it| it.async_token().is_none())?;
        let (node, own) = (function.syntax(), source.definition_at(name)?);
        let is_inert =
            |item: SyntaxNode| attribute_names(&item).all(|it| knowledge::attribute(&it) == Some(AttributeRole::Inert));
        let has_twin = || source.definitions().iter().any(|it| it.names == own.names && it.span != own.span);
        let is_plain = node.ancestors().all(|it| it.kind() != K::TRAIT)
            && node.ancestors().filter(|it| matches!(it.kind(), K::FN | K::IMPL)).all(is_inert)
            && !(node.ancestors().any(|it| has_attribute(&it, "cfg")) && has_twin());
        Some(code.with(function.body().filter(|_| is_plain)?.syntax()))
    }

    /// Whether what stands at a function's definition is a derive, or the type that it is on.
    fn is_derived(&self, name: &Span) -> bool {
        let code = self.oracle.source(&name.path).and_then(|source| Excerpt::around(&source, &name.range()));
        code.is_some_and(|it| {
            it.node.ancestors().find_map(ast::Item::cast).is_some_and(|it| ast::Adt::can_cast(it.syntax().kind()))
        })
    }
}

fn arguments(call: &impl HasArgList) -> impl Iterator<Item = Expr> {
    call.arg_list().into_iter().flat_map(|list| list.args())
}

/// How a method takes `self`.
fn receiver_access(method: &Description) -> Access {
    let own = method.header.split_once("fn ").map_or("", |(_, rest)| rest);
    let before = own.split_once("self").map_or("", |(before, _)| before.rsplit('(').next().unwrap_or_default());
    match (before.contains('&'), before.contains("mut ")) {
        (true, true) => Access::Lend,
        (true, false) => Access::Read,
        (false, _) => Access::Take,
    }
}
