//! The places where the code of one package names a crate: the first segment of a path.

use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind, SyntaxToken, TextSize};
use regraft_plan::{Draft, Error, RelPath, Result, Span};

use crate::syntax::{next_token, previous_token, words};

enum CrateUse {
    Path,
    /// `extern crate pay;`, which also makes the crate a member of its module.
    Declaration,
    /// `crate::pay` or `super::pay`.
    Member,
    /// `pub use pay;`, by which others know the crate as a member of this one.
    Export,
    /// A path in a doc comment, a README or the string of an attribute.
    Quoted,
    /// A module, a type, an import or an alias of the same name.
    Rival,
    Other,
}

/// `files` are the Rust and Markdown files of one package.
pub fn rename(draft: &mut Draft, files: &[&RelPath], from: &str, to: &str) -> Result<()> {
    let sites = uses_of(draft, files, from)?;
    if sites.is_empty() {
        return Ok(());
    }
    let hides_a_use = |(rival, it): &&(Span, CrateUse)| {
        matches!(it, CrateUse::Rival)
            && sites.iter().any(|(span, it)| span.path == rival.path && matches!(it, CrateUse::Path))
    };
    if let Some((rival, _)) = uses_of(draft, files, to)?.iter().find(hides_a_use) {
        let error = Error::refused("name-conflict", format!("`{to}` would hide the crate"), "rename that first");
        return Err(error.note(draft.snapshot().place(rival), format!("`{to}` is defined here")));
    }
    // Tests and examples are crates of their own, which do not see what `src` defines.
    let is_in_src = |span: &Span| span.path.parts().any(|part| part == "src");
    for (span, found) in &sites {
        let nearby = || sites.iter().filter(|(other, _)| is_in_src(other) == is_in_src(span)).map(|(_, it)| it);
        let has_rival = nearby().any(|it| matches!(it, CrateUse::Rival));
        let text = if matches!(found, CrateUse::Export) { format!("{to} as {from}") } else { to.into() };
        match found {
            CrateUse::Rival | CrateUse::Other => {}
            CrateUse::Member if !nearby().any(|it| matches!(it, CrateUse::Declaration)) => {}
            CrateUse::Declaration => draft.replace(span, text),
            CrateUse::Quoted if has_rival => draft.mention(span),
            CrateUse::Quoted => draft.by_rule(span, text, "a path into the crate"),
            CrateUse::Path | CrateUse::Member | CrateUse::Export if has_rival => {
                if draft.ask(span, "name is also defined here", format!("this package defines a `{from}` of its own")) {
                    draft.replace_because(span, text, regraft_plan::Basis::Chosen, None);
                }
            }
            CrateUse::Path | CrateUse::Member | CrateUse::Export => draft.replace(span, text),
        }
    }
    Ok(())
}

fn uses_of(draft: &Draft, files: &[&RelPath], name: &str) -> Result<Vec<(Span, CrateUse)>> {
    let mut uses = Vec::new();
    for file in files {
        let Some(text) = draft.snapshot().try_text(file)?.filter(|text| text.contains(name)) else { continue };
        let tree = (file.extension() == "rs").then(|| SourceFile::parse(&text, Edition::LATEST).tree());
        for start in words(&text, name) {
            let (before, after) = (&text[..start], &text[start + name.len()..]);
            let at = TextSize::try_from(start).ok();
            let token = tree.as_ref().zip(at).and_then(|(tree, at)| tree.syntax().token_at_offset(at).right_biased());
            let is_quoted_path =
                after.starts_with("::") && !before.ends_with([':', '.', '-']) || before.ends_with("extern crate ");
            let found = match token {
                Some(token) if token.kind() == SyntaxKind::IDENT => classify(&token, after),
                // Any other string is data, such as a log target.
                Some(token) if token.kind() == SyntaxKind::STRING && !is_in_attribute(&token) => CrateUse::Other,
                _ if is_quoted_path => CrateUse::Quoted,
                _ => CrateUse::Other,
            };
            uses.push((Span::new(file, start..start + name.len()), found));
        }
    }
    Ok(uses)
}

fn is_in_attribute(token: &SyntaxToken) -> bool {
    token.parent_ancestors().any(|node| node.kind() == SyntaxKind::ATTR)
}

/// By the tokens around it, since a macro's arguments have no tree. There `::` is two tokens.
fn classify(token: &SyntaxToken, after: &str) -> CrateUse {
    let earlier: Vec<SyntaxToken> = std::iter::successors(previous_token(token), previous_token).take(5).collect();
    let earlier: Vec<&str> = earlier.iter().map(SyntaxToken::text).collect();
    let opens_path = after.trim_start().starts_with("::") && !after.trim_start().starts_with("::<");
    let is_aliased = next_token(token).is_some_and(|next| next.text() == "as");
    let is_segment = |text: &str| {
        let is_keyword = SyntaxKind::from_keyword(text, Edition::LATEST).is_some();
        [">", "crate", "self", "super", "Self"].contains(&text)
            || text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !is_keyword
    };
    let in_use_list = || {
        let trees = token.parent_ancestors().filter(|node| node.kind() == SyntaxKind::USE_TREE).skip(1);
        trees.into_iter().any(|tree| tree.children().any(|child| child.kind() == SyntaxKind::PATH))
    };
    let is_imported = token.parent_ancestors().any(|node| node.kind() == SyntaxKind::USE);
    match earlier[..] {
        ["crate", "extern", "pub" | ")", ..] | ["use", "pub" | ")", ..] if !opens_path && !is_aliased => {
            CrateUse::Export
        }
        ["crate", "extern", ..] if !is_aliased => CrateUse::Declaration,
        ["crate", "extern", ..] | ["as", "self", "crate", "extern", ..] => CrateUse::Path,
        ["mod" | "struct" | "enum" | "trait" | "type" | "union", ..] => CrateUse::Rival,
        ["as", ..] if is_imported || earlier.get(2) == Some(&"crate") => CrateUse::Rival,
        ["::", "crate" | "super", ..] | [":", ":", "crate" | "super", ..] if opens_path => CrateUse::Member,
        ["::", outer, ..]
            if is_imported && !opens_path && !is_aliased && is_segment(outer) && outer != token.text() =>
        {
            CrateUse::Rival
        }
        ["::", outer, ..] | [":", ":", outer, ..] if is_segment(outer) => CrateUse::Other,
        ["." | "$" | "#", ..] => CrateUse::Other,
        _ if in_use_list() => CrateUse::Other,
        _ if opens_path || is_imported => CrateUse::Path,
        _ => CrateUse::Other,
    }
}
