//! Rust's part in showing which changed code ran.
//!
//! A mark is a call into a module at the end of its file. The compiler evaluates constants and `const fn`, where no
//! such call may stand, and it checks types, which need none.

mod blocks;
mod items;
#[cfg(clippy)]
#[path = "../../../inject/regraft_marks.rs"]
mod linted;
mod macros;

use std::collections::HashSet;

use ra_ap_syntax::{AstNode, Edition, NodeOrToken, SourceFile, SyntaxKind, SyntaxNode, SyntaxToken, WalkEvent, ast};
use regraft_model::marks::{Lexeme, MarkLog, MarkSpot, Marking, Sketch};
use regraft_plan::RelPath;

use crate::{
    semantic::Rust,
    syntax::{next_token, range, token_range},
};

const LOGGER: &str = include_str!("../../../inject/regraft_marks.rs");

struct RustSketcher<'t> {
    sketch: Sketch<'t>,
    /// The blocks whose parents have already told how they are entered.
    sketched: HashSet<SyntaxNode>,
}

impl Marking for Rust {
    fn sketch<'t>(&self, path: &RelPath, text: &'t str) -> Option<Sketch<'t>> {
        let parse = |text: &str| {
            let mut attempts = [Edition::Edition2021, Edition::Edition2024, Edition::Edition2015].into_iter();
            attempts.find_map(|edition| SourceFile::parse(text, edition).ok().ok())
        };
        let file = parse(text)?;
        let file = macros::opened(text, file.syntax()).and_then(|text| parse(&text)).unwrap_or(file);
        let module = match path.stem() {
            "lib" | "main" => "crate".into(),
            "mod" => path.parent().file_name().to_owned(),
            stem => stem.into(),
        };
        let logger = MarkSpot::around(text.len()..text.len(), "\nmod regraft_marks {\n{logger}}\n", "");
        let mut sketch = Sketch::new(text, &module, logger, items::IMPLICIT);
        sketch.local_words = &["file", "include", "include_bytes", "include_str", "module_path", "super"];
        let mut sketcher = RustSketcher { sketch, sketched: HashSet::new() };
        sketcher.walk(file.syntax());
        Some(sketcher.sketch)
    }

    fn logger(&self, log: &MarkLog) -> String {
        LOGGER
            .replace("MARKS: usize = 1", "MARKS: usize = {marks}")
            .replace("NAMES_TESTS: bool = false", &format!("NAMES_TESTS: bool = {}", log.names_tests))
            .replace("LOG: &str = \"\"", &format!("LOG: &str = \"{}\"", log.file.escape_default()))
    }
}

impl RustSketcher<'_> {
    fn walk(&mut self, root: &SyntaxNode) {
        let mut walk = root.preorder_with_tokens();
        while let Some(event) = walk.next() {
            match event {
                WalkEvent::Enter(NodeOrToken::Token(token)) => self.token(&token),
                WalkEvent::Enter(NodeOrToken::Node(node)) => {
                    let is_ignored = is_only_checked(&node);
                    let lexeme = match node.kind() {
                        _ if is_ignored => Lexeme::Ignored,
                        SyntaxKind::PAREN_EXPR => Lexeme::Wrapper,
                        kind => Lexeme::node(kind),
                    };
                    self.sketch.read(range(&node), lexeme);
                    if is_ignored || !self.item(&node) {
                        self.sketch.read(range(&node), Lexeme::Ignored);
                        walk.skip_subtree();
                        continue;
                    }
                    self.branches(&node);
                    self.breaks(&node);
                }
                WalkEvent::Leave(_) => {}
            }
        }
    }

    fn token(&mut self, token: &SyntaxToken) {
        use SyntaxKind::{ARRAY_EXPR, COMMA, L_PAREN, R_BRACK, R_CURLY, R_PAREN, SEMICOLON, TOKEN_TREE};
        let parent = token.parent().map(|parent| parent.kind());
        let is_last = || next_token(token).is_some_and(|next| matches!(next.kind(), R_PAREN | R_BRACK | R_CURLY));
        let lexeme = match (token.kind(), parent) {
            (SyntaxKind::WHITESPACE, _) => return,
            (kind, _) if kind.is_trivia() => Lexeme::Ignored,
            (COMMA, Some(TOKEN_TREE)) if is_last() => return,
            // Here no node says what the punctuation does.
            (COMMA | SEMICOLON | L_PAREN | R_PAREN, Some(TOKEN_TREE)) | (SEMICOLON, Some(ARRAY_EXPR)) => {
                Lexeme::atom(token.text())
            }
            (kind, _) if kind.is_literal() => Lexeme::atom(token.text()),
            _ => return,
        };
        self.sketch.read(token_range(token), lexeme);
    }
}

/// Whether a node matters to the compiler's checks alone, and not to what the program does.
fn is_only_checked(node: &SyntaxNode) -> bool {
    use SyntaxKind::{ATTR, GENERIC_ARG_LIST, GENERIC_PARAM_LIST, LIFETIME, LIFETIME_ARG, LIFETIME_PARAM};
    let is_lifetime = |node: &SyntaxNode| matches!(node.kind(), LIFETIME_ARG | LIFETIME_PARAM);
    match node.kind() {
        ATTR => ast::Attr::cast(node.clone()).is_some_and(|it| items::is_harmless(&it)),
        GENERIC_ARG_LIST | GENERIC_PARAM_LIST => node.children().all(|it| is_lifetime(&it)),
        LIFETIME => node.parent().is_some_and(|it| matches!(it.kind(), SyntaxKind::REF_TYPE | SyntaxKind::SELF_PARAM)),
        SyntaxKind::VISIBILITY | SyntaxKind::WHERE_CLAUSE => true,
        _ => is_lifetime(node),
    }
}
