//! Writing `{ name: name }` as `{ name }` where a rename makes the two alike, so that renaming back restores it.

use std::collections::BTreeSet;

use oxc_ast::{AstKind, ast::PropertyKey};
use oxc_semantic::AstNode;
use oxc_span::{GetSpan, Span};
use regraft_model::Site;
use regraft_plan::{Draft, Plan, Result};

use crate::{
    semantic::project::JsProject,
    syntax::{Parsed, is_source},
};

pub(crate) fn shorten(project: &JsProject, sites: &[&Site], name: &str, plan: Plan) -> Result<Plan> {
    let after = project.snapshot.with(&plan);
    let mut draft = Draft::new(&after, "");
    for sites in sites.chunk_by(|a, b| a.span.path == b.span.path).filter(|sites| is_source(&sites[0].span.path)) {
        let path = &sites[0].span.path;
        if !project.snapshot.text(path)?.contains(name) {
            continue;
        }
        for half in project.parse(path, |parsed| needless_halves(parsed, sites, name))? {
            if let Some((path, start)) = plan.forward(path, half.start as usize) {
                draft.replace(&regraft_plan::Span::new(&path, start..start + half.size() as usize), "");
            }
        }
    }
    let shortened = draft.finish()?;
    Ok(plan.then(shortened))
}

/// In each pair whose names will be alike, the one that is not edited, with the separator.
fn needless_halves(parsed: &Parsed, sites: &[&Site], name: &str) -> Vec<Span> {
    let edited: BTreeSet<usize> = sites.iter().map(|site| site.span.start).collect();
    let is_edited = |span: Span| edited.contains(&(span.start as usize));
    let pairs: Vec<(&AstNode, Span, Span)> =
        parsed.nodes().iter().filter_map(|node| pair(node.kind()).map(|(key, value)| (node, key, value))).collect();
    // A file may write all its pairs out, by its style or because it is ES5.
    let is_short = |like: &AstNode| {
        let alike = pairs.iter().filter(|(node, key, value)| {
            node.kind().ty() == like.kind().ty() && parsed.source(*key) == parsed.source(*value)
        });
        let is_beside = |node: &AstNode| parsed.parent(node.id()).id() == parsed.parent(like.id()).id();
        let vote = |(_, key, value): &(&AstNode, Span, Span)| if key == value { 1 } else { -1 };
        let votes: [i32; 2] =
            [alike.clone().filter(|(node, ..)| is_beside(node)).map(vote).sum(), alike.map(vote).sum()];
        votes.into_iter().find(|votes| *votes != 0).map_or_else(|| is_modern(parsed), |votes| votes > 0)
    };
    let mut halves = Vec::new();
    for &(node, key, value) in pairs.iter().filter(|(_, key, value)| key.end < value.start) {
        let dropped = match (is_edited(key), is_edited(value)) {
            (false, true) if parsed.source(key) == name => Span::new(key.start, value.start),
            (true, false) if parsed.source(value) == name => Span::new(key.end, value.end),
            _ => continue,
        };
        if matches!(parsed.source(Span::new(key.end, value.start)), ": " | " as ") && is_short(node) {
            halves.push(dropped);
        }
    }
    halves
}

/// The two names of a property, an import or an export. In a shorthand they are one token.
fn pair(kind: AstKind) -> Option<(Span, Span)> {
    let plain = |key: &PropertyKey| matches!(key, PropertyKey::StaticIdentifier(_)).then(|| key.span());
    Some(match kind {
        AstKind::ObjectProperty(property) if property.value.is_identifier_reference() => {
            (plain(&property.key)?, property.value.span())
        }
        AstKind::BindingProperty(property) => (plain(&property.key)?, property.value.get_binding_identifier()?.span),
        AstKind::AssignmentTargetPropertyProperty(property) => {
            (plain(&property.name)?, property.binding.identifier()?.span)
        }
        AstKind::ImportSpecifier(import) => (import.imported.span(), import.local.span),
        AstKind::ExportSpecifier(export) => (export.local.span(), export.exported.span()),
        _ => return None,
    })
}

fn is_modern(parsed: &Parsed) -> bool {
    let is_new = |kind: AstKind| match kind {
        AstKind::VariableDeclaration(variables) => !variables.kind.is_var(),
        _ => matches!(kind, AstKind::ArrowFunctionExpression(_) | AstKind::Class(_) | AstKind::ObjectPattern(_)),
    };
    parsed.program.source_type.is_typescript()
        || parsed.program.source_type.is_module()
        || parsed.nodes().iter().any(|node| is_new(node.kind()))
}
