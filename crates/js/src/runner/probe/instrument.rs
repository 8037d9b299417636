//! The edits that make sites log their objects.

use std::collections::{BTreeMap, BTreeSet};

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};
use regraft_model::{Census, Probe, Role};
use regraft_plan::{Draft, RelPath, Result};

use crate::{
    semantic::{
        bind::NameAnalysis,
        members::compared_with,
        modules::reflection::{LookupSubject, subject},
        project::{JsProject, escapes},
    },
    syntax::{
        Parsed, is_declaration_file, is_typed,
        tree::{dotted, is_pattern, member_of},
    },
};

const RUNTIME: &str = "regraft-watch.cjs";

pub(crate) fn probe(project: &JsProject, census: &Census, watched: &[usize]) -> Result<Option<Probe>> {
    let analysis = NameAnalysis::of_sites(project, census.name(), &census.sites)?;
    let mut pairs = analysis.tokens.iter().zip(&census.sites);
    // With no site in doubt the run is still of use: it shows which other members share objects with the family.
    let watches_all =
        watched.is_empty() && pairs.any(|(token, site)| token.member.is_some() && site.class.reaches_family());
    let (mut draft, mut is_useful) = (Draft::new(&project.snapshot, "Watch sites"), false);
    for (path, file) in files(&analysis, census)? {
        project.parse_with_templates(&path, |parsed| {
            let mut writer = ProbeWriter { parsed, name: census.name(), wraps: Vec::new() };
            for &(site, node) in &file.members {
                is_useful |= writer.member(site, node).is_some() && (watches_all || watched.contains(&site));
            }
            file.modules.iter().for_each(|&(site, span)| writer.module(site, span));
            writer.finish(&mut draft);
        })?;
    }
    let probe = Probe {
        plan: draft.finish()?,
        support: vec![(RUNTIME.into(), include_str!("../../../inject/regraft-watch.cjs").into())],
        env: vec![("NODE_OPTIONS".into(), format!("--require \"{{support}}/{RUNTIME}\""))],
    };
    Ok(is_useful.then_some(probe))
}

/// What to watch in each file that runs and may be edited.
fn files(analysis: &NameAnalysis, census: &Census) -> Result<BTreeMap<RelPath, ProbedFile>> {
    let mut files: BTreeMap<RelPath, ProbedFile> = BTreeMap::new();
    let (mut exporters, mut first_export) = (BTreeSet::new(), None);
    for (site, token) in analysis.tokens.iter().enumerate() {
        if let Some(node) = token.member.filter(|_| token.role != Role::Prose) {
            files.entry(token.span.path.clone()).or_default().members.push((site, node));
        }
        if let Some(exporter) = token.exporter().filter(|_| census.sites[site].class.reaches_family()) {
            exporters.insert(exporter.clone());
            first_export.get_or_insert(site);
        }
    }
    if let Some(site) = first_export {
        for module in escapes(analysis.project, &exporters, census.name())? {
            let span = Span::new(module.start as u32, module.end as u32);
            files.entry(module.path).or_default().modules.push((site, span));
        }
    }
    files.retain(|path, _| !is_declaration_file(path) && !analysis.project.snapshot.is_excluded(path));
    Ok(files)
}

#[derive(Default)]
struct ProbedFile {
    members: Vec<(usize, NodeId)>,
    /// Expressions that are the family's module, each with a site of the family to log for it.
    modules: Vec<(usize, Span)>,
}

struct Wrap {
    span: Span,
    before: String,
    after: String,
}

struct ProbeWriter<'p, 'a> {
    parsed: &'p Parsed<'a>,
    name: &'p str,
    wraps: Vec<Wrap>,
}

impl<'a> ProbeWriter<'_, 'a> {
    /// A call of the runtime, up to its last argument.
    fn call(&self, step: &str, site: usize) -> String {
        format!("globalThis.process.__regraft.{step}({site}, \"{}\", ", self.name)
    }

    fn wrap(&mut self, step: &str, site: usize, span: Span) {
        self.wraps.push(Wrap { span, before: self.call(step, site), after: ")".into() });
    }

    fn insert(&mut self, offset: u32, text: String) {
        self.wraps.push(Wrap { span: Span::empty(offset), before: text, after: String::new() });
    }

    /// `None` if the site cannot be watched.
    fn member(&mut self, site: usize, node: NodeId) -> Option<()> {
        let parsed = self.parsed;
        let parent = parsed.parent(node);
        // Templates are compiled in a scope of their own, and Vue reads the arguments of its macros before that.
        if parsed.component.is_some_and(|component| {
            !component.in_script(parsed.kind(node).span().start as usize) || !parsed.in_function(node)
        }) {
            return None;
        }
        match parsed.kind(node) {
            AstKind::StaticMemberExpression(_) | AstKind::ComputedMemberExpression(_) => self.access(site, node)?,
            AstKind::StringLiteral(_) | AstKind::TemplateLiteral(_) => match subject(parsed, node)? {
                LookupSubject::Value(value) => self.wrap("reach", site, value.span()),
                LookupSubject::Type(_) => return None,
            },
            AstKind::ObjectProperty(_) => match compared_with(parsed, parent.id()) {
                Some(value) => self.wrap("search", site, value.span()),
                None => self.wrap("make", site, parent.kind().span()),
            },
            AstKind::BindingProperty(_) if self.pattern(site, parent.id()).is_some() => {}
            AstKind::BindingProperty(_)
            | AstKind::AssignmentTargetPropertyIdentifier(_)
            | AstKind::AssignmentTargetPropertyProperty(_) => {
                // No expression stands for the object here, so the pattern reads one more key, which is a getter.
                self.insert(parsed.kind(node).span().start, format!("[{}{{}})]: {{}} = 0, ", self.call("key", site)));
            }
            AstKind::MethodDefinition(method) => self.class(site, node, method.r#static)?,
            AstKind::PropertyDefinition(field) => self.class(site, node, field.r#static)?,
            AstKind::FormalParameter(_) => self.class(site, node, false)?,
            _ => return None,
        }
        Some(())
    }

    fn access(&mut self, site: usize, node: NodeId) -> Option<()> {
        let kind = self.parsed.kind(node);
        let (receiver, ..) = member_of(kind)?;
        // Tools find `process.env.NAME` and `vi.mock` by their spelling, and a decorator allows no call before a dot.
        let is_spelled = matches!(dotted(receiver)[..], [.., "env"] | ["vi" | "jest" | "require"])
            || matches!(receiver, Expression::ImportMeta(_))
            || self.parsed.nodes().ancestor_kinds(node).take(2).any(|up| up.as_decorator().is_some());
        if receiver.is_super() || is_spelled {
            return None;
        }
        let (mut before, mut after) = (self.call("reach", site), String::from(")"));
        let rest = self.parsed.source(Span::new(receiver.span().end, kind.span().end)).trim_start();
        if has_optional_link(receiver) && !rest.starts_with('?') {
            // The call ends the chain that `?.` would have cut short.
            self.insert(kind.span().end - rest.len() as u32, if rest.starts_with('[') { "?." } else { "?" }.into());
        }
        let starts_here =
            |up: &AstKind| up.as_new_expression().is_some_and(|new| new.callee.span().start == receiver.span().start);
        if self.parsed.nodes().ancestor_kinds(node).any(|up| starts_here(&up)) {
            (before, after) = (format!("({before}"), format!("{after})"));
        }
        self.wraps.push(Wrap { span: receiver.span(), before, after });
        Some(())
    }

    fn pattern(&mut self, site: usize, pattern: NodeId) -> Option<()> {
        let holder = self.parsed.nodes().ancestors(pattern).find(|up| !is_pattern(up.kind()))?;
        let step = if self.parsed.parent(pattern).id() == holder.id() { "reach" } else { "search" };
        match holder.kind() {
            AstKind::VariableDeclarator(variable) => self.wrap(step, site, variable.init.as_ref()?.span()),
            AstKind::FormalParameter(parameter) => {
                let function = self.parsed.parent(self.parsed.parent(holder.id()).id()).kind().as_function()?;
                let index = function.params.items.iter().position(|item| item.span == parameter.span)?;
                let first = function.body.as_ref()?.statements.first()?;
                self.insert(first.span().start, format!(";{}arguments[{index}]); ", self.call(step, site)));
            }
            _ => return None,
        }
        Some(())
    }

    fn class(&mut self, site: usize, member: NodeId, is_static: bool) -> Option<()> {
        let class =
            self.parsed.nodes().ancestor_kinds(member).find_map(|up| up.as_class()).filter(|class| !class.declare)?;
        let object = if is_static { "this" } else { "this.prototype" };
        self.insert(class.body.span.start + 1, format!(" static {{ {}{object}) }} ", self.call("declare", site)));
        Some(())
    }

    fn module(&mut self, site: usize, span: Span) {
        let Some(node) = self.parsed.nodes().iter().filter(|node| node.kind().span() == span).last() else { return };
        match self.parsed.parent(node.id()).kind() {
            AstKind::TSTypeQuery(_) => {}
            AstKind::ObjectProperty(property) if property.shorthand => {
                let name = self.parsed.source(span);
                self.insert(span.end, format!(": {}{name})", self.call("make", site)));
            }
            _ => self.wrap("make", site, span),
        }
    }

    fn finish(mut self, draft: &mut Draft) {
        if self.wraps.is_empty() {
            return;
        }
        let path = self.parsed.path;
        let mut edits: BTreeMap<u32, (String, String)> = BTreeMap::new();
        if is_typed(path) {
            // ts-jest and ts-node would reject the calls. Jest reads its own settings from the first comment.
            let program = self.parsed.program;
            let first = program.directives.first().map(GetSpan::span).or(program.body.first().map(GetSpan::span));
            edits.entry(first.unwrap_or_default().start).or_default().1.push_str("// @ts-nocheck\n");
        }
        self.wraps.sort_by_key(|wrap| (!wrap.span.is_empty(), u32::MAX - wrap.span.size()));
        for wrap in &self.wraps {
            edits.entry(wrap.span.start).or_default().1.push_str(&wrap.before);
            edits.entry(wrap.span.end).or_default().0.insert_str(0, &wrap.after);
        }
        let source = self.parsed.program.source_text;
        for (offset, (closing, opening)) in edits {
            // As in `return{..}`.
            let touches_word = source[..offset as usize].ends_with(char::is_alphabetic) && closing.is_empty();
            draft.insert(path, offset as usize, format!("{closing}{}{opening}", if touches_word { " " } else { "" }));
        }
    }
}

fn has_optional_link(expression: &Expression) -> bool {
    match expression {
        Expression::CallExpression(call) => call.optional || has_optional_link(&call.callee),
        Expression::TSNonNullExpression(inner) => has_optional_link(&inner.expression),
        _ => expression
            .as_member_expression()
            .is_some_and(|member| member.optional() || has_optional_link(member.object())),
    }
}
