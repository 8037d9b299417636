//! What each token of a file might reach.

use std::collections::HashSet;

use cargo_metadata::TargetKind;
use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxNode, SyntaxToken, T, ast};
use regraft_model::graph::{GraphReach, Relation, Unit, Use, names_in_code};
use regraft_plan::Result;

use super::{RustNames, is_usual, public::RustApi};
use crate::{
    knowledge::{self, MacroBehaviour, MacroRow},
    semantic::Analysis,
    syntax::{Source, enclosing_call, macro_around, next_token, previous_token, token_range, unraw},
};

/// Adds the uses to `unit`, and gives the indices of those that the engine should decide.
pub(super) fn read(
    analysis: &Analysis,
    api: &RustApi,
    names: &RustNames,
    source: &Source,
    unit: &mut Unit,
) -> Result<Vec<usize>> {
    analysis.snapshot.monitor().check()?;
    let crates: Vec<&TargetKind> = analysis.modules()?.of_file(&source.path).map(|module| &module.krate.kind).collect();
    let locals =
        source.definitions().iter().filter(|it| it.kind.is_local()).map(|it| it.name()).collect::<HashSet<_>>();
    let mut docs = DocLinkReader { reads_examples: !api.is_published(analysis, &source.path)?, in_example: false };
    let mut contested = Vec::new();
    for token in source.tree().syntax().descendants_with_tokens().filter_map(|element| element.into_token()) {
        match token.kind() {
            K::IDENT => {
                let (name, span) = (unraw(token.text()), source.token_span(&token));
                unit.uses.extend(pasted(&token));
                let Some((known, (shape, relation))) = names.0.get(name).zip(classify(&token)) else { continue };
                if shape == UseShape::Bare && !known.has_non_member {
                    continue;
                }
                let is_ambiguous = known.count > 1 || shape == UseShape::Bare && locals.contains(name);
                let matters = known.has_ordinary && !known.has_conditional && relation != Relation::Import;
                if is_ambiguous
                    && matters
                    && (shape != UseShape::Token || is_plain_argument(&token))
                    && crates.len() == 1
                    && is_usual(&analysis.guard(&span)?)
                {
                    contested.push(unit.uses.len());
                }
                let reach = if shape == UseShape::Method {
                    GraphReach::Member(name.into())
                } else {
                    GraphReach::Name(name.into())
                };
                unit.add_use(span.range(), reach, relation);
            }
            K::STRING => unit.uses.extend(string(&token, crates.contains(&&TargetKind::CustomBuild), &locals)),
            _ if is_doc_comment(&token) => docs.read(&token, unit),
            _ => {}
        }
    }
    Ok(contested)
}

#[derive(Clone, Copy, PartialEq)]
enum UseShape {
    /// A path of one segment, which is no member.
    Bare,
    Qualified,
    Method,
    /// Among a macro's or an attribute's tokens, where it could be anything.
    Token,
}

/// `None` for the name of a definition or of a field.
fn classify(token: &SyntaxToken) -> Option<(UseShape, Relation)> {
    let name = token.parent()?;
    let holder = name.parent()?;
    match (name.kind(), holder.kind()) {
        (K::TOKEN_TREE, _) => {
            let is_called = next_token(token).is_some_and(|next| matches!(next.kind(), T!['('] | T![!]));
            Some((UseShape::Token, if is_called { Relation::Call } else { Relation::Reference }))
        }
        // A pattern that names a constant looks like one that binds. By convention it has a capital.
        (K::NAME, K::IDENT_PAT) if token.text().contains(char::is_uppercase) => {
            Some((UseShape::Token, Relation::Reference))
        }
        (K::NAME_REF, K::METHOD_CALL_EXPR) => Some((UseShape::Method, Relation::Call)),
        (K::NAME_REF, K::PATH_SEGMENT) => {
            let path = ast::Path::cast(holder.parent()?)?;
            let user = path.syntax().parent()?;
            let is_bare = path.qualifier().is_none() && user.kind() != K::USE_TREE;
            Some((if is_bare { UseShape::Bare } else { UseShape::Qualified }, relation(&user)))
        }
        _ => None,
    }
}

/// Whether the token is an argument only of macros that evaluate theirs once, as ordinary code.
fn is_plain_argument(token: &SyntaxToken) -> bool {
    let evaluates = |row: &MacroRow| !matches!(row.behaviour, MacroBehaviour::Constant | MacroBehaviour::Matches);
    let mut calls = enclosing_call(token).peekable();
    calls.peek().is_some()
        && macro_around(token).is_none()
        && calls.all(|call| knowledge::standard_macro(call.name.text()).is_some_and(evaluates))
}

/// How the parent of a path uses it.
fn relation(user: &SyntaxNode) -> Relation {
    let above = user.parent();
    let implemented = above.clone().and_then(ast::Impl::cast).and_then(|block| block.trait_());
    match (user.kind(), above.map(|above| above.kind())) {
        // Uses under another name, or of an enum's variants, do not spell this one.
        (K::USE_TREE, _) => match ast::UseTree::cast(user.clone()) {
            Some(tree) if tree.is_simple_path() && tree.rename().is_none() => Relation::Import,
            _ => Relation::Reference,
        },
        (K::PATH_EXPR, Some(K::CALL_EXPR)) | (K::MACRO_CALL | K::RECORD_EXPR, _) => Relation::Call,
        _ if implemented.is_some_and(|name| name.syntax() == user) => Relation::Inheritance,
        _ => Relation::Reference,
    }
}

/// A fixed first or last part of a name that `paste!` puts together, as in `[<get_ $field>]`.
fn pasted(token: &SyntaxToken) -> Option<Use> {
    token
        .parent()
        .filter(|tree| tree.kind() == K::TOKEN_TREE && tree.first_token().is_some_and(|it| it.kind() == T!['[']))?;
    let beside = |step: fn(&SyntaxToken) -> Option<SyntaxToken>| {
        let near = step(token)?;
        Some((near.kind(), step(&near)?.kind()))
    };
    let (prefix, suffix) = match (beside(previous_token)?, beside(next_token)?) {
        ((T![<], T!['[']), _) => (token.text(), ""),
        ((before, _), (T![>], T![']'])) if before != T![$] => ("", token.text()),
        _ => return None,
    };
    Some(pattern(token, prefix, suffix))
}

fn pattern(token: &SyntaxToken, prefix: &str, suffix: &str) -> Use {
    let reach = GraphReach::Pattern { prefix: prefix.into(), suffix: suffix.into() };
    Use { at: token_range(token), reach, relation: Relation::Reference }
}

/// Attributes hold paths in strings, build scripts write code, and format strings capture names.
fn string(token: &SyntaxToken, in_build_script: bool, locals: &HashSet<&str>) -> Vec<Use> {
    let (text, start) = (token.text(), token_range(token).start);
    let key = previous_token(token).filter(|it| it.kind() == T![=]).and_then(|it| previous_token(&it));
    let in_attribute = token.parent_ancestors().any(|node| node.kind() == K::ATTR);
    match key.as_ref().map(SyntaxToken::text) {
        Some("doc" | "feature" | "note" | "reason") if in_attribute => Vec::new(),
        // serde calls these two in the module that is named.
        Some("with") => ["serialize", "deserialize"]
            .map(|name| pattern(token, name, ""))
            .into_iter()
            .chain(names_in_code(text, start))
            .collect(),
        _ if in_attribute || in_build_script => names_in_code(text, start).collect(),
        _ => match (enclosing_call(token).next(), text.trim_matches('"')) {
            (None, _) => Vec::new(),
            (Some(call), format) if call.name.text() == "format_ident" => {
                let (prefix, suffix) =
                    (format.split('{').next().unwrap_or_default(), format.rsplit('}').next().unwrap_or_default());
                let is_whole = prefix == format;
                (!prefix.is_empty() || !suffix.is_empty())
                    .then(|| pattern(token, prefix, if is_whole { "" } else { suffix }))
                    .into_iter()
                    .collect()
            }
            _ => {
                let is_local = |it: &Use| matches!(&it.reach, GraphReach::Name(name) if locals.contains(name.as_str()));
                between(text, start, '{', '}').filter(|it| !is_local(it)).collect()
            }
        },
    }
}

/// The names between each `open` and the next `close`.
fn between(text: &str, start: usize, open: char, close: char) -> impl Iterator<Item = Use> {
    text.match_indices(open).flat_map(move |(at, _)| {
        let inside = text[at..].split(close).next().unwrap_or_default();
        // A width is written `name$`.
        names_in_code(&inside.replace('$', " "), start + at).collect::<Vec<_>>()
    })
}

fn is_doc_comment(token: &SyntaxToken) -> bool {
    ["///", "//!", "/**", "/*!"].iter().any(|mark| token.text().starts_with(mark))
}

/// Reads documentation for links, which rustdoc checks, and for examples.
struct DocLinkReader {
    /// The examples of a published library reach only what is public anyway.
    reads_examples: bool,
    in_example: bool,
}

impl DocLinkReader {
    fn read(&mut self, comment: &SyntaxToken, unit: &mut Unit) {
        let mut start = token_range(comment).start;
        for line in comment.text().split_inclusive('\n') {
            match () {
                () if line.contains("```") => self.in_example = !self.in_example,
                () if self.in_example => unit.add_examples(names_in_code(line, start).filter(|_| self.reads_examples)),
                () => {
                    let target = line.find("]: ").or_else(|| line.find("](")).filter(|_| !line.contains("://"));
                    unit.add_examples(between(line, start, '[', ']'));
                    unit.add_examples(target.into_iter().flat_map(|at| between(&line[at..], start + at, ']', ')')));
                }
            }
            start += line.len();
        }
    }
}
