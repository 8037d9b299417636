//! Definitions that cannot stand beside the family once it has the new name.

use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};
use regraft_model::{Census, Definition, Kind};
use regraft_plan::{Note, Result};

use super::family::impl_around;
use crate::{
    semantic::{Analysis, is_rust},
    syntax::{Source, unraw},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Types,
    Values,
    Macros,
    Fields,
    Lifetimes,
    /// That of an import, which only the engine knows.
    Unknown,
}

pub(crate) fn collisions(analysis: &Analysis, census: &Census, name: &str) -> Result<Vec<Note>> {
    let (name, mut members) = (unraw(name), Vec::new());
    for site in census.references().filter(|site| is_rust(&site.span.path)) {
        members.extend(analysis.source(&site.span.path)?.definition_at(&site.span).cloned());
    }
    let own = namespace(&*analysis.source(&census.symbol().span.path)?, census.symbol());
    let mut notes = Vec::new();
    for path in analysis.snapshot.containing_any(&[name], is_rust)? {
        let source = analysis.source(&path)?;
        for other in source.definitions().iter().filter(|other| other.name() == name) {
            let clashes = match (own, namespace(&source, other)) {
                // Convention tells an imported type from an imported function.
                (NameKind::Types, NameKind::Unknown) => {
                    name.starts_with(char::is_uppercase) || census.symbol().kind == Kind::Module
                }
                (NameKind::Values, NameKind::Unknown) | (NameKind::Unknown, _) => true,
                (own, other) => own == other,
            };
            for member in members.iter().filter(|_| clashes) {
                if share_scope(analysis, &source, member, other)? && can_coexist(analysis, member, other)? {
                    let text = format!("`{}` is defined here", other.qualified_name());
                    notes.push(Note { site: analysis.snapshot.disk_place(&other.span), text });
                    break;
                }
            }
        }
    }
    Ok(notes)
}

fn can_coexist(analysis: &Analysis, a: &Definition, b: &Definition) -> Result<bool> {
    Ok(!analysis.guard(&a.span)?.excludes(analysis.guard(&b.span)?))
}

/// `source` is the file of `other`.
fn share_scope(analysis: &Analysis, source: &Source, member: &Definition, other: &Definition) -> Result<bool> {
    if member.span.path == other.span.path && scope(source, member).is_some_and(|it| Some(it) == scope(source, other)) {
        return Ok(true);
    }
    let (Some(a), Some(b)) = (impl_around(analysis, &member.span)?, impl_around(analysis, &other.span)?) else {
        return Ok(false);
    };
    // Two traits may give one type the same name, but an inherent member would hide either.
    let self_type = |block: &ast::Impl| block.self_ty().map(|it| it.to_string());
    if a.trait_().is_some() && b.trait_().is_some() || self_type(&a) != self_type(&b) {
        return Ok(false);
    }
    let owner = |it: &Definition| it.names[..it.names.len() - 1].to_vec();
    let defines_owner = |it: &Definition| -> Result<bool> {
        let is_owner =
            |found: &Definition| found.names == owner(it) && !matches!(found.kind, Kind::Import | Kind::Alias);
        Ok(analysis.source(&it.span.path)?.definitions().iter().any(is_owner))
    };
    let root = |it: &Definition| analysis.module_at(&it.span).map(|module| module.map(|it| it.krate.root.clone()));
    Ok(if member.span.path == other.span.path {
        owner(member) == owner(other)
    } else {
        root(member)? == root(other)? && !(defines_owner(member)? && defines_owner(other)?)
    })
}

/// The list in which a name may appear only once. A later `let` may shadow an earlier one, so a local's is its pattern.
fn scope(source: &Source, definition: &Definition) -> Option<SyntaxNode> {
    use SyntaxKind as K;
    let mut around = source.opened_token_at(definition.span.start)?.parent_ancestors().skip(2);
    match definition.kind {
        _ if definition.span == definition.extent && !definition.kind.is_local() && definition.kind != Kind::Import => {
            None
        }
        Kind::Local | Kind::Parameter => around
            .take_while(|node| {
                ast::Pat::can_cast(node.kind())
                    || matches!(node.kind(), K::PARAM | K::PARAM_LIST | K::RECORD_PAT_FIELD | K::RECORD_PAT_FIELD_LIST)
            })
            .last(),
        Kind::Import | Kind::Alias => {
            around.find(|node| node.kind() == K::USE || node.kind() == K::EXTERN_CRATE)?.parent()
        }
        _ => around.find(|node| !matches!(node.kind(), K::EXTERN_ITEM_LIST | K::EXTERN_BLOCK)),
    }
}

fn namespace(source: &Source, definition: &Definition) -> NameKind {
    let owner = source.opened_token_at(definition.span.start).and_then(|token| token.parent_ancestors().nth(1));
    match (definition.kind, owner.map(|owner| owner.kind())) {
        (_, Some(SyntaxKind::LIFETIME_PARAM | SyntaxKind::LABEL)) => NameKind::Lifetimes,
        (_, Some(SyntaxKind::RECORD_FIELD)) => NameKind::Fields,
        (_, Some(SyntaxKind::TYPE_ALIAS)) => NameKind::Types,
        (Kind::Import | Kind::Alias, _) => NameKind::Unknown,
        (Kind::Macro, _) => NameKind::Macros,
        (Kind::Function | Kind::Method | Kind::Variable | Kind::Field | Kind::Parameter | Kind::Local, _) => {
            NameKind::Values
        }
        _ => NameKind::Types,
    }
}
