//! A file's [`Flow`]: the order in which its code runs, and what that does to its variables.

mod expressions;
mod statements;

use std::{collections::HashMap, sync::Arc};

use oxc_ast::AstKind;
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::extract::{Flow, FlowForm, FlowId, FlowVariable, Pin, Start, Step, VariableId};
use regraft_plan::Text;

use super::{Parsed, tree::range};

/// `None` if the file does not parse.
pub(crate) fn flow_of(parsed: &Parsed, text: Arc<Text>) -> Option<Flow> {
    if !parsed.is_well_formed {
        return None;
    }
    let mut flow = Flow::new(parsed.path, text);
    flow.comments = parsed.program.comments.iter().map(|comment| range(comment.span)).collect();
    let is_text = |kind: &AstKind| {
        matches!(kind, AstKind::StringLiteral(_) | AstKind::TemplateElement(_) | AstKind::RegExpLiteral(_))
    };
    flow.strings = parsed.nodes().iter().map(|node| node.kind()).filter(is_text).map(|it| range(it.span())).collect();
    // In markup, white space counts only between the words of a line.
    for words in parsed.nodes().iter().filter_map(|node| node.kind().as_jsx_text()) {
        let mut start = words.span.start as usize;
        for line in parsed.source(words.span).split_inclusive('\n') {
            let margin = if start == words.span.start as usize { 0 } else { line.len() - line.trim_start().len() };
            let end = start + if line.ends_with('\n') { line.trim_end().len() } else { line.len() };
            flow.strings.extend(Some(start + margin..end).filter(|it| !it.is_empty()));
            start += line.len();
        }
    }
    flow.strings.sort_by_key(|string| string.start);
    let mut lowering = ScriptLowering { flow, parsed, known: HashMap::new(), targets: Vec::new() };
    lowering.block(&parsed.program.body);
    lowering.flow.close(Flow::FILE);
    Some(lowering.flow)
}

struct ScriptLowering<'p, 'a> {
    flow: Flow,
    parsed: &'p Parsed<'a>,
    known: HashMap<SymbolId, VariableId>,
    /// The open loops, switches and labelled statements, innermost last.
    targets: Vec<JumpTarget>,
}

struct JumpTarget {
    statement: NodeId,
    /// Where `break` leads, and in a loop where `continue` does.
    end: FlowId,
    round: Option<FlowId>,
}

impl ScriptLowering<'_, '_> {
    fn variable(&mut self, symbol: SymbolId) -> Option<VariableId> {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let flags = scoping.symbol_flags(symbol);
        if !flags.is_value() || flags.is_enum_member() {
            return None;
        }
        let variables = &mut self.flow.variables;
        Some(*self.known.entry(symbol).or_insert_with(|| {
            let scope = Some(scoping.symbol_scope_id(symbol)).filter(|scope| *scope != scoping.root_scope_id());
            let declaration = scoping.symbol_declaration(symbol);
            let start = match (parsed.kind(declaration), parsed.parent(declaration).kind()) {
                (_, AstKind::VariableDeclaration(it)) if it.kind.is_var() => Start::Empty,
                (AstKind::VariableDeclarator(_) | AstKind::CatchParameter(_), _) => Start::Unbound,
                (AstKind::Class(class), _) if class.is_declaration() => Start::Unbound,
                _ => Start::Set,
            };
            variables.push(FlowVariable {
                name: scoping.symbol_name(symbol).into(),
                token: parsed.symbol_span(symbol).range(),
                scope: scope.map(|scope| range(parsed.kind(scoping.get_node_id(scope)).span())),
                start,
            });
            variables.len() - 1
        }))
    }

    /// The variable that the name at `node` reads, assigns or declares.
    fn named(&mut self, node: NodeId) -> Option<VariableId> {
        let symbol = match self.parsed.kind(node) {
            AstKind::IdentifierReference(name) => self.parsed.symbol_of(name),
            AstKind::BindingIdentifier(name) => name.symbol_id.get(),
            _ => None,
        };
        self.variable(symbol?)
    }

    /// Adds a use of the name at `node` that cannot be selected.
    fn touch(&mut self, node: NodeId, step: fn(VariableId) -> Step) {
        if let Some(variable) = self.named(node) {
            let leaf = self.flow.leaf(range(self.parsed.kind(node).span()), FlowForm::Part, step(variable));
            self.flow.nodes[leaf].pinned = self.is_spelled(node).then_some(Pin::Spelling);
        }
    }

    /// Each round of `for (let ..)` has variables of its own, which start as copies. A closure keeps the old ones.
    fn renew_variables(&mut self, head: NodeId) {
        let Some(head) = self.parsed.kind(head).as_variable_declaration().filter(|it| !it.kind.is_var()) else {
            return;
        };
        for name in head.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()) {
            let Some(variable) = self.named(name.node_id()) else { continue };
            for step in [Step::Read, Step::Declare, Step::Write] {
                self.flow.mark(step(variable));
            }
        }
    }

    /// Whether the name is a key too.
    fn is_spelled(&self, name: NodeId) -> bool {
        let start = self.parsed.kind(name).span().start;
        self.parsed.nodes().ancestor_kinds(name).take_while(|up| up.span().start == start).any(|up| match up {
            AstKind::ObjectProperty(it) => it.shorthand,
            AstKind::BindingProperty(it) => it.shorthand,
            other => matches!(other, AstKind::AssignmentTargetPropertyIdentifier(_)),
        })
    }

    /// Nothing in a type or an export list is selected, but it may name variables.
    fn read_all(&mut self, node: NodeId) {
        let names = self.parsed.subtree(node).filter(|it| it.kind().as_identifier_reference().is_some());
        names.for_each(|name| self.touch(name.id(), Step::Read));
    }

    fn children(&mut self, node: NodeId) {
        self.parsed.children(node).for_each(|child| self.node(child.id()));
    }
}
