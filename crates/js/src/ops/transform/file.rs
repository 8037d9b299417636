//! One file as a transform sees it: its nodes, its text, and where sites are recorded.

use std::cell::OnceCell;

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::{NodeId, Reference, SymbolId};
use oxc_span::{GetSpan, Span};
use regraft_model::transform::{Findings, Obstacle, Pass};

use super::{JsTypes, Outcome, require};
use crate::{semantic::project::JsProject, syntax::Parsed};

pub(super) struct JsFile<'f, 'a> {
    pub project: &'f JsProject,
    pub parsed: &'f Parsed<'a>,
    pub pass: &'f Pass<'f>,
    pub types: &'f JsTypes,
    pub findings: &'f mut Findings,
    pub facts: FileFacts,
}

/// What is worked out of the whole file, when first asked.
#[derive(Default)]
pub(super) struct FileFacts {
    is_script: OnceCell<bool>,
    is_in_cycle: OnceCell<bool>,
    has_with: OnceCell<bool>,
    /// Each node after the offset at which it ends, in that order.
    ends: OnceCell<Vec<(u32, NodeId)>>,
    pub spelled_edition: OnceCell<u32>,
    pub is_whole_program: OnceCell<bool>,
}

/// `a` of `a.b.c`.
pub(super) fn root_of<'e, 'a>(expression: &'e Expression<'a>) -> &'e Expression<'a> {
    match expression.get_inner_expression() {
        Expression::StaticMemberExpression(member) => root_of(&member.object),
        root => root,
    }
}

impl<'f, 'a> JsFile<'f, 'a> {
    /// Each node before those inside it. A component's template is left out.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, AstKind<'a>)> + use<'f, 'a> {
        let parsed = self.parsed;
        let nodes = parsed.nodes().iter().map(|node| (node.id(), node.kind()));
        nodes.filter(move |(_, kind)| parsed.component.is_none_or(|it| it.in_script(kind.span().start as usize)))
    }

    pub fn site(&mut self, site: Span, outcome: Outcome) {
        self.findings.site(self.parsed.span(site), outcome);
    }

    pub fn edit(&self, span: Span, text: impl Into<String>) -> (regraft_plan::Span, String) {
        (self.parsed.span(span), text.into())
    }

    pub fn blocked(&self, by: Span, reason: impl Into<String>) -> Obstacle {
        Obstacle::at(self.parsed.span(by), reason)
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.parsed.source(span)
    }

    pub fn span_of(&self, node: NodeId) -> Span {
        self.parsed.kind(node).span()
    }

    /// The nodes that lie within `span`.
    pub fn within(&self, span: Span) -> impl Iterator<Item = (NodeId, AstKind<'a>)> {
        self.ending_in(span).filter(move |(_, kind)| span.start <= kind.span().start)
    }

    /// The nodes that end within `span`, wherever they start.
    pub fn ending_in(&self, span: Span) -> impl Iterator<Item = (NodeId, AstKind<'a>)> {
        let ends = self.facts.ends.get_or_init(|| {
            let mut ends: Vec<_> = self.nodes().map(|(node, kind)| (kind.span().end, node)).collect();
            ends.sort_unstable();
            ends
        });
        let from = &ends[ends.partition_point(|(end, _)| *end < span.start)..];
        from.iter().take_while(move |(end, _)| *end <= span.end).map(|(_, node)| (*node, self.parsed.kind(*node)))
    }

    pub fn references(&self, symbol: SymbolId) -> impl Iterator<Item = &'f Reference> + use<'f, 'a> {
        self.parsed.scoping().get_resolved_references(symbol).filter(|reference| reference.is_value())
    }

    /// Whether `expression` is this name, and the file does not bind it.
    pub fn is_global(&self, expression: &Expression, name: &str) -> bool {
        expression.get_identifier_reference().is_some_and(|it| it.name == name && self.parsed.symbol_of(it).is_none())
    }

    /// Whether what the file declares at its top is seen by other scripts.
    pub fn is_script(&self) -> bool {
        let is_module_package = || {
            self.project.resolver.manifests_of(self.parsed.path).next().is_some_and(|it| it.json["type"] == "module")
        };
        *self.facts.is_script.get_or_init(|| self.project.module_of(self.parsed).is_script && !is_module_package())
    }

    pub fn is_in_cycle(&self) -> bool {
        *self.facts.is_in_cycle.get_or_init(|| self.project.is_in_cycle(self.parsed.path))
    }

    pub fn has_with(&self) -> bool {
        *self.facts.has_with.get_or_init(|| self.nodes().any(|(_, kind)| matches!(kind, AstKind::WithStatement(_))))
    }

    /// Fails if a comment lies in `span` and outside all of `kept`.
    pub fn keep_comments(&self, span: Span, kept: &[Span]) -> Outcome<()> {
        let comments = &self.parsed.program.comments;
        let from = &comments[comments.partition_point(|comment| comment.span.start < span.start)..];
        let mut inside = from.iter().take_while(|comment| comment.span.end <= span.end);
        require(
            inside.all(|comment| kept.iter().any(|it| it.contains_inclusive(comment.span))),
            "a comment would be lost",
        )
    }

    /// That of the line which holds `offset`.
    pub fn indentation(&self, offset: u32) -> &'a str {
        let line = self.text(Span::new(0, offset)).rsplit(['\n', '\r']).next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level, going by the file's first indented line of code.
    pub fn indent_unit(&self) -> &'a str {
        let lines =
            self.parsed.program.source_text.lines().map(|line| line.split_at(line.len() - line.trim_start().len()));
        let mut indented =
            lines.filter(|(indent, code)| !indent.is_empty() && !code.is_empty() && !code.starts_with('*'));
        indented.next().map_or("  ", |(indent, _)| indent)
    }

    /// `;`, unless the statement at `like` goes without.
    pub fn terminator(&self, like: Span) -> &'static str {
        if self.text(like).ends_with(';') { ";" } else { "" }
    }

    /// Fails where a bracket or a backtick at `node` would continue the statement before.
    pub fn allow_bracket(&self, node: NodeId) -> Outcome<()> {
        let continues = self.parsed.slot(node).is_some_and(|slot| slot.continues_statement("("));
        require(!continues, "it opens a statement, and would continue the one before")
    }
}
