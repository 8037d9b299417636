//! The state of one evaluation, and what it records of variables.

use std::cell::RefCell;

use oxc_ast::{AstKind, ast::IdentifierReference};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};
use regraft_model::effects::{CallEffects, Effects, Raising};

use crate::{
    knowledge::JsBehaviour,
    semantic::project::{Application, JsProject, Reached},
    syntax::Parsed,
};

const WHOLE_FILE: Span = Span::new(0, u32::MAX);

pub(super) struct JsEvaluator<'e, 'a> {
    pub project: &'e JsProject,
    pub parsed: &'e Parsed<'a>,
    /// Variables that are declared in here, and objects that are made in here, are nobody else's.
    pub territory: Span,
    /// A constructor is running, so `this` is nobody else's yet.
    pub owns_this: bool,
    /// Set inside a function that the code calls. Its caller cannot tell one outer variable from another.
    pub callers: Option<&'e Callers>,
    pub effects: Effects,
}

/// What one call and all the calls below it share.
#[derive(Default)]
pub(super) struct Callers {
    pub known: CallEffects<Application>,
    /// The getters under way. `get size() { return this.items.size }` seems to call itself, and adds nothing by it.
    pub accessors: RefCell<Vec<regraft_plan::Span>>,
}

impl<'e, 'a> JsEvaluator<'e, 'a> {
    pub fn in_place(project: &'e JsProject, parsed: &'e Parsed<'a>, node: NodeId) -> Self {
        Self { territory: parsed.full_span(node), ..Self::loading(project, parsed) }
    }

    pub fn loading(project: &'e JsProject, parsed: &'e Parsed<'a>) -> Self {
        Self { project, parsed, territory: WHOLE_FILE, owns_this: false, callers: None, effects: Effects::default() }
    }

    pub fn is_loading(&self) -> bool {
        self.territory == WHOLE_FILE
    }

    pub fn unknown(&mut self, at: NodeId) {
        self.effects.add(Effects::unknown(self.parsed.span(self.parsed.kind(at).span())));
    }

    pub fn may_fail(&mut self) {
        self.effects.raising = self.effects.raising.max(Raising::ByFault);
    }

    /// Records that `node` makes an object, unless the code around it at once takes a primitive from that.
    pub fn makes_object(&mut self, node: NodeId) {
        let around = self.parsed.nodes().ancestor_kinds(node);
        let mut inside = around.take_while(|up| !up.is_statement() && self.territory.contains_inclusive(up.span()));
        let is_spent = inside.any(|up| match up {
            AstKind::BinaryExpression(_) | AstKind::UnaryExpression(_) => true,
            AstKind::StaticMemberExpression(member) => matches!(member.property.name.as_str(), "length" | "size"),
            AstKind::CallExpression(call) => self.gives_primitive(call),
            _ => false,
        });
        self.effects.makes_object |= !is_spent;
    }

    pub fn read_variable(&mut self, name: &IdentifierReference<'a>) {
        let Some(symbol) = self.parsed.symbol_of(name) else { return self.read_global(name) };
        if self.is_private(symbol) {
            return;
        }
        if self.parsed.scoping().symbol_flags(symbol).is_import() {
            self.effects.reads_shared |= self.may_change_elsewhere(name.node_id());
        } else if self.may_change(symbol, name.span) {
            self.effects.reads.insert(self.parsed.symbol_span(symbol));
            self.effects.reads_shared |= self.callers.is_some() || self.is_used_elsewhere(symbol, true);
        }
    }

    pub fn write_variable(&mut self, name: &IdentifierReference<'a>) {
        match self.parsed.symbol_of(name) {
            Some(symbol) if self.is_private(symbol) => {}
            Some(symbol) => {
                let is_top = self.parsed.scoping().symbol_scope_id(symbol) == self.parsed.scoping().root_scope_id();
                self.effects.writes.insert(self.parsed.symbol_span(symbol));
                self.effects.writes_shared |= self.callers.is_some() || is_top || self.is_used_elsewhere(symbol, false);
            }
            None => self.effects.writes_shared |= !(self.is_loading() && name.name == "exports"),
        }
    }

    /// The global in `console.log` or `fetch(..)` is taken to stay what it is, unless the project assigns it.
    fn read_global(&mut self, name: &IdentifierReference<'a>) {
        let user = self.parsed.user(name.node_id()).kind();
        let starts_user = user.span().start == name.span.start
            && (user.as_member_expression_kind().is_some() || user.as_call_expression().is_some());
        let is_steady = starts_user
            || matches!(name.name.as_str(), "exports" | "module")
            || self.project.name_at(self.parsed, name.node_id()).is_some_and(|it| it.has(JsBehaviour::Constant));
        let is_assigned = || self.project.members().assigned.contains(name.name.as_str()) && name.name != "exports";
        self.effects.reads_shared |= !is_steady || is_assigned();
    }

    /// Whether the import at `node` is a view of a variable that its module assigns.
    pub fn may_change_elsewhere(&self, node: NodeId) -> bool {
        match self.project.reached(self.parsed, node) {
            Some(Reached::Item(token)) => {
                self.project.module(&token.path).map_or(true, |table| table.reassigned.contains(&token))
            }
            _ => false,
        }
    }

    fn is_private(&self, symbol: SymbolId) -> bool {
        let scoping = self.parsed.scoping();
        self.territory.contains_inclusive(scoping.symbol_span(symbol)) && !scoping.symbol_flags(symbol).is_import()
    }

    /// A `var` changes at its declaration too, if that comes after the read or runs more than once.
    fn may_change(&self, symbol: SymbolId, read: Span) -> bool {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let declaration = scoping.symbol_declaration(symbol);
        let is_var = parsed.parent(declaration).kind().as_variable_declaration().is_some_and(|it| it.kind.is_var());
        scoping.symbol_is_mutated(symbol)
            || is_var
                && (!scoping.symbol_redeclarations(symbol).is_empty()
                    || parsed.in_loop(declaration)
                    || read.start < scoping.symbol_span(symbol).start && self.callers.is_none())
    }

    /// Whether a function other than the one that declares it assigns the variable, or uses it at all.
    fn is_used_elsewhere(&self, symbol: SymbolId, only_writes: bool) -> bool {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let home = parsed.function_of(scoping.symbol_declaration(symbol));
        let mut uses = scoping.get_resolved_references(symbol).filter(|it| it.is_write() || !only_writes);
        uses.any(|it| parsed.function_of(it.node_id()) != home)
    }
}
