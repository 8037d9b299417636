//! Rust's deprecated aliases.
//!
//! The compiler ignores `#[deprecated]` on a `use`. So an alias is an item of its own where one can do all that the
//! old name did, and else a `pub use` whose documentation says that it is deprecated.

mod items;
mod modules;

use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};
use regraft_model::{
    Definition,
    publishing::{Audience, Publishing, Renamed},
    relocate::{Moves, Transfer},
};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use super::graph::public::RustApi;
use crate::{
    semantic::{Analysis, Rust},
    syntax::visibility_of,
};

impl Publishing for Rust {
    fn audience(&self, snapshot: &Snapshot, symbol: &Definition) -> Result<Audience> {
        let analysis = self.analysis(snapshot)?;
        let Some(item) = item_at(&analysis, &symbol.span)? else { return Ok(Audience::Project) };
        let top = symbol.names[symbol.names.len().saturating_sub(1 + usize::from(symbol.kind.is_member()))].as_str();
        Ok(match visibility(&item).as_str() {
            "" if !item.to_string().contains("#[macro_export") => Audience::Module,
            "" | "pub" if RustApi::find(&analysis)?.offers(&analysis, &symbol.span, top)? => Audience::Public,
            _ => Audience::Project,
        })
    }

    fn is_published_module(&self, snapshot: &Snapshot, path: &RelPath) -> Result<bool> {
        let analysis = self.analysis(snapshot)?;
        RustApi::find(&analysis)?.is_open_at(&analysis, &Span::new(path, 0..0))
    }

    fn keep_name(&self, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
        items::keep(&*self.analysis(draft.snapshot())?, renamed, draft)
    }

    fn keep_items(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
        modules::mark_re_exports(&*self.analysis(draft.snapshot())?, transfer, draft)
    }

    fn keep_modules(&self, before: &Snapshot, moves: &Moves, draft: &mut Draft) -> Result<()> {
        let public = modules::public_among(&*self.analysis(before)?, moves)?;
        self.with_routes(draft.snapshot(), |routes| modules::keep(routes, &public, draft))
    }
}

/// The item, field or variant whose name is at `name`.
fn item_at(analysis: &Analysis, name: &Span) -> Result<Option<SyntaxNode>> {
    let token = analysis.source(&name.path)?.opened_token_at(name.start);
    Ok(token.and_then(|it| it.parent()).filter(|it| it.kind() == SyntaxKind::NAME).and_then(|it| it.parent()))
}

/// The trait, the `impl` or the enum that `item` is a member of.
fn owner(item: &SyntaxNode) -> Option<SyntaxNode> {
    item.parent().filter(|it| matches!(it.kind(), SyntaxKind::ASSOC_ITEM_LIST | SyntaxKind::VARIANT_LIST))?.parent()
}

/// Its own, or that of the trait or the enum that decides it. The members of a trait's `impl` count as `pub`.
fn visibility(item: &SyntaxNode) -> String {
    match owner(item) {
        Some(owner) if implements_trait(&owner) => "pub".into(),
        Some(owner) if owner.kind() != SyntaxKind::IMPL => visibility_of(&owner),
        _ => visibility_of(item),
    }
}

fn implements_trait(owner: &SyntaxNode) -> bool {
    ast::Impl::cast(owner.clone()).is_some_and(|it| it.trait_().is_some())
}
