//! The words whose meaning a move could change without touching them, for the rebind check to compare.
//!
//! A name that arrives in a module can hide another in every module that has a glob of it, and a trait that arrives can
//! take a method's calls. The words are found from the two trees alone, so they also test the routes that the move was
//! planned by.

use std::collections::{BTreeMap, BTreeSet};

use ra_ap_syntax::{SyntaxKind as K, SyntaxToken, T};
use regraft_model::{Definition, Kind};
use regraft_plan::{Plan, RelPath, Result, Snapshot, Span};

use crate::{
    semantic::{Analysis, Rust, is_rust},
    syntax::{Source, attribute_start, leaves, macro_around, previous_token, tokens},
};

/// Each such word, with its place afterwards. `copies` are the pieces of code that go to another file.
pub(super) fn words(
    rust: &Rust,
    before: &Snapshot,
    plan: &Plan,
    copies: &[(Span, RelPath)],
) -> Result<Vec<(Span, Span)>> {
    let after = before.with(plan);
    let (old, new) = (rust.analysis(before)?, rust.analysis(&after)?);
    let (mut changed, mut pairs) = (ChangedNames::default(), Vec::new());
    for path in plan.written().filter(|path| is_rust(path)) {
        let was = plan.old_path(path).filter(|it| is_rust(it) && before.lists(it));
        changed.add(was.map(|it| old.source(&it)).transpose()?.as_deref(), &*new.source(path)?);
    }
    for into in copies.iter().map(|(_, into)| into).collect::<BTreeSet<_>>() {
        let pieces: Vec<&Span> = copies.iter().filter(|it| it.1 == *into).map(|(piece, _)| piece).collect();
        pairs.extend(carried(&old, &pieces, &*new.source(into)?, plan)?);
    }
    let homes: BTreeSet<&RelPath> = copies.iter().map(|(piece, _)| &piece.path).collect();
    for (name, members) in
        rust.with_routes(before, |routes| Ok(homes.iter().flat_map(|it| routes.traits_of(it)).collect::<Vec<_>>()))?
    {
        if changed.defined.contains(&name) || changed.imported.contains(&name) {
            changed.methods.extend(members);
        }
    }
    let names = changed.defined.iter().chain(&changed.imported).chain(&changed.methods);
    let mut files = before.containing_any(&names.map(String::as_str).collect::<Vec<_>>(), is_rust)?;
    files.extend(plan.changes().keys().filter(|it| is_rust(it) && before.lists(it)).cloned());
    for path in files.iter().collect::<BTreeSet<_>>() {
        let source = old.source(path)?;
        let is_written = plan.changes().contains_key(path);
        let shares_imports = is_written || source.text.contains("::*") || source.text.contains("super::");
        let has_moved = plan.forward(path, 0).is_some_and(|(now, _)| now != *path);
        for token in names_in(&source) {
            let (word, qualifier) = (source.token_span(&token), qualifier_of(&token));
            let Some(image) = image(plan, &new, &word, &source.text[word.range()])? else { continue };
            let is_member = previous_token(&token).is_some_and(|it| it.kind() == T![.]);
            let is_respelled = |it: &SyntaxToken| {
                let own = source.token_span(it);
                has_moved && it.text() == "super"
                    || matches!(self::image(plan, &new, &own, &source.text[own.range()]), Ok(None))
            };
            let name = &source.text[word.range()];
            if shares_imports && (is_member || qualifier.is_some()) && changed.methods.contains(name)
                || !is_member && (changed.defined.contains(name) || shares_imports && changed.imported.contains(name))
                || changed.with_new_glob.contains(&image.path)
                || is_written && qualifier.as_ref().is_some_and(is_respelled)
            {
                pairs.push((word, image));
            }
        }
    }
    Ok(pairs)
}

/// The names that come to a module or leave it.
#[derive(Default)]
struct ChangedNames {
    defined: BTreeSet<String>,
    /// Those of imports, which only a glob or `super` takes further.
    imported: BTreeSet<String>,
    /// The members of the traits among them.
    methods: BTreeSet<String>,
    /// The files that gain a glob, which may bring any name.
    with_new_glob: BTreeSet<RelPath>,
}

impl ChangedNames {
    fn add(&mut self, old: Option<&Source>, new: &Source) {
        let bound = |source: &Source| -> BTreeSet<(Vec<String>, bool)> {
            let is_import = |it: &Definition| matches!(it.kind, Kind::Import | Kind::Alias);
            let items = source.definitions().iter().filter(|it| !it.kind.is_local() && !it.kind.is_member());
            let nameless = leaves::within(&source.opened()).into_iter().filter(|it| it.alias.as_deref() == Some("_"));
            let nameless = nameless.map(|it| (Vec::from_iter(it.name()), true));
            items.map(|it| (it.names.clone(), is_import(it))).chain(nameless).collect()
        };
        for (mut names, is_import) in &old.map(bound).unwrap_or_default() ^ &bound(new) {
            if is_import { &mut self.imported } else { &mut self.defined }.extend(names.pop());
        }
        let globs = |source: &Source| source.text.matches("::*").count();
        if old.is_some_and(|old| globs(old) < globs(new)) {
            self.with_new_glob.insert(new.path.clone());
        }
    }
}

/// The words of `pieces`, each with its copy in `into`. The copies of one name are in the same order, unless the move
/// has written or dropped some of them.
fn carried(old: &Analysis, pieces: &[&Span], into: &Source, plan: &Plan) -> Result<Vec<(Span, Span)>> {
    let is_import = |token: &SyntaxToken| token.parent_ancestors().any(|it| it.kind() == K::USE);
    let mut by_name: BTreeMap<String, (Vec<Span>, Vec<Span>)> = BTreeMap::new();
    for path in pieces.iter().map(|it| &it.path).collect::<BTreeSet<_>>() {
        let source = old.source(path)?;
        for token in names_in(&source).filter(|it| !is_import(it)) {
            let word = Some(source.token_span(&token)).filter(|word| pieces.iter().any(|it| it.contains(word)));
            by_name.entry(token.text().into()).or_default().0.extend(word);
        }
    }
    for token in names_in(into).filter(|it| !is_import(it)) {
        let word = Some(into.token_span(&token)).filter(|it| plan.backward(&it.path, it.start).is_none());
        by_name.entry(token.text().into()).or_default().1.extend(word);
    }
    let whole = by_name.into_values().filter(|(old, new)| old.len() == new.len());
    Ok(whole.flat_map(|(old, new)| old.into_iter().zip(new)).collect())
}

/// The identifiers that refer to something where they stand.
fn names_in(source: &Source) -> impl Iterator<Item = SyntaxToken> {
    let refers = |token: &SyntaxToken| {
        let is_defined = token.parent().is_some_and(|name| {
            name.kind() == K::NAME && name.parent().is_none_or(|owner| owner.kind() != K::IDENT_PAT)
        });
        token.kind() == K::IDENT && !is_defined && macro_around(token).is_none() && attribute_start(token).is_none()
    };
    tokens(&source.opened()).into_iter().filter(refers)
}

/// The segment before `name` in a path.
fn qualifier_of(name: &SyntaxToken) -> Option<SyntaxToken> {
    let mut before = std::iter::successors(name.prev_token(), SyntaxToken::prev_token).peekable();
    let colons: String =
        std::iter::from_fn(|| before.next_if(|it| it.text().starts_with(':'))).map(|it| it.to_string()).collect();
    before.next().filter(|_| colons == "::")
}

/// Where the word is afterwards, if the plan leaves it as it is.
fn image(plan: &Plan, new: &Analysis, word: &Span, text: &str) -> Result<Option<Span>> {
    let Some((path, start)) = plan.forward(&word.path, word.start) else { return Ok(None) };
    let image = Span::new(&path, start..start + text.len());
    let token = new.source(&path)?.opened_token_at(start);
    let is_kept = plan.forward(&word.path, word.end).is_some_and(|(_, end)| end == image.end);
    Ok((is_kept && token.is_some_and(|it| it.text().trim_start_matches("r#") == text)).then_some(image))
}
