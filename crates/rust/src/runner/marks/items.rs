//! Rust's items as pieces.

use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxNode,
    ast::{self, HasAttrs, HasName},
};
use regraft_model::{
    lists,
    marks::{BranchWay, Piece, PieceKind, Removal, Witness},
};

use super::RustSketcher;
use crate::syntax::range;

/// The end of a list of items. Only a deletion that the compiler cannot judge has to reach it.
pub(super) const IMPLICIT: Witness = Witness::Unknown("code that was called without its name is deleted here");

const HARMLESS_ATTRIBUTES: &str = "allow cold deny deprecated doc expect forbid inline must_use non_exhaustive warn";
/// What these derive follows from the type alone, and hangs on no name or order.
const PLAIN_DERIVES: &str = "derive Clone Copy Debug Default Eq Hash PartialEq";

fn words(attribute: &ast::Attr) -> Vec<String> {
    let tokens = attribute.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter(|token| token.kind().is_any_identifier()).map(|token| token.text().to_owned()).collect()
}

pub(super) fn is_harmless(attribute: &ast::Attr) -> bool {
    let words = words(attribute);
    match words.first().map_or("", String::as_str) {
        "derive" => words.iter().all(|word| lists(PLAIN_DERIVES, word)),
        "cfg_attr" => words.iter().any(|word| word == "doc" || word == "docsrs"),
        first => lists(HARMLESS_ATTRIBUTES, first) || first == "rustfmt",
    }
}

pub(super) fn conditions(node: &SyntaxNode) -> impl Iterator<Item = ast::Attr> {
    node.children().filter_map(ast::Attr::cast).filter(|it| words(it).first().is_some_and(|word| word == "cfg"))
}

fn is_test(item: &ast::Item) -> bool {
    item.attrs().any(|attribute| match &words(&attribute).iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cfg", "test"] | ["cfg", "all", "test", ..] | ["test" | "bench" | "rstest" | "test_case", ..] => true,
        [first, "test", ..] => !first.starts_with("cfg"),
        _ => false,
    })
}

impl RustSketcher<'_> {
    /// Adds the piece of `node`, if it is an item. Tells whether there is more to sketch inside it.
    pub(super) fn item(&mut self, node: &SyntaxNode) -> bool {
        if conditions(node).next().is_some() {
            self.sketch.doubts.push((range(node), "it did not run, and its `cfg` may be off on this machine"));
        }
        let is_listed = node.parent().is_some_and(|parent| {
            !ast::Expr::can_cast(parent.kind())
                && !ast::Type::can_cast(parent.kind())
                && !ast::Pat::can_cast(parent.kind())
        });
        let is_item = is_listed && node.kind() != SyntaxKind::ASM_EXPR;
        let Some(item) = ast::Item::cast(node.clone()).filter(|_| is_item) else { return true };
        let name = ast::AnyHasName::cast(node.clone()).and_then(|it| it.name()).map(|name| name.text().to_string());
        let mut piece = Piece { name, removal: Removal::Checked, ..Piece::code(range(node), Witness::Needless) };
        match &item {
            _ if is_test(&item) => piece.kind = PieceKind::Inert,
            ast::Item::Use(it) => {
                it.use_tree().into_iter().for_each(|tree| self.imports(&tree, String::new()));
                return false;
            }
            ast::Item::Fn(it) if it.body().is_some() => {
                let owner = node.parent().and_then(|list| list.parent()).and_then(ast::Impl::cast);
                piece.kind = PieceKind::Function;
                if owner.is_some_and(|owner| owner.trait_().is_some()) {
                    // The trait's default takes over without a word.
                    piece.removal = Removal::Unused;
                }
            }
            ast::Item::Impl(it) => {
                let (implemented, owner) =
                    (it.trait_().map(|it| it.to_string()), it.self_ty().map(|it| it.to_string()));
                if implemented.as_deref().is_some_and(|name| name.ends_with("Drop")) {
                    piece.removal = Removal::Gap;
                }
                piece.name =
                    Some(format!("impl {} for {}", implemented.unwrap_or_default(), owner.unwrap_or_default()));
            }
            ast::Item::Module(it) if it.item_list().is_some() => {}
            ast::Item::Trait(_) => {}
            ast::Item::Const(_) | ast::Item::Static(_) if piece.name.is_some() => piece.witness = Witness::Users,
            ast::Item::Struct(_) | ast::Item::Enum(_) | ast::Item::Union(_) if is_more_than_a_type(node) => {
                piece.witness = Witness::Users;
            }
            ast::Item::MacroRules(_) | ast::Item::MacroDef(_) | ast::Item::MacroCall(_) => {
                piece.witness = Witness::Unknown("no mark can stand in a macro");
            }
            _ => piece.kind = PieceKind::Inert,
        }
        let is_live = piece.kind != PieceKind::Inert;
        self.sketch.piece(piece);
        let list = node.children().find(|it| matches!(it.kind(), SyntaxKind::ITEM_LIST | SyntaxKind::ASSOC_ITEM_LIST));
        if let Some(list) = list.filter(|_| is_live) {
            self.sketch.branch(range(&list), BranchWay::Always, 0..0, IMPLICIT);
        }
        is_live
    }

    fn imports(&mut self, tree: &ast::UseTree, mut path: String) {
        path.extend(tree.path().map(|own| format!("::{own}")));
        if let Some(list) = tree.use_tree_list() {
            return list.use_trees().for_each(|inner| self.imports(&inner, path.clone()));
        }
        let mut parts = path.trim_end_matches("::self").rsplit("::").map(|part| part.trim().to_owned());
        let (own, module) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let name = tree.rename().and_then(|it| it.name()).map_or_else(|| own.clone(), |name| name.text().to_string());
        if tree.star_token().is_some() {
            return self.sketch.piece(Piece::inert(range(tree.syntax())));
        }
        self.sketch.imported.insert(name.clone(), (module, own));
        let kind = PieceKind::Import { source: path, is_exported: false };
        let piece = Piece::code(range(tree.syntax()), Witness::Users);
        self.sketch.piece(Piece { kind, name: Some(name), removal: Removal::Checked, ..piece });
    }
}

/// Whether a type's definition says what the program does, through a macro's attribute or a discriminant.
fn is_more_than_a_type(node: &SyntaxNode) -> bool {
    let acts = |it: ast::Attr| !is_harmless(&it) && words(&it).first().is_none_or(|word| word != "cfg");
    node.descendants().any(|inner| {
        ast::Variant::cast(inner.clone()).is_some_and(|it| it.eq_token().is_some())
            || ast::Attr::cast(inner).is_some_and(acts)
    })
}
