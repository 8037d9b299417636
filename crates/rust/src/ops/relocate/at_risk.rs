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
    syntax::{Source, attribute_start, leaves, macro_around, previous_token, token_range, tokens, unraw},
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
    let traits =
        rust.with_routes(before, |routes| Ok(Vec::from_iter(homes.iter().flat_map(|it| routes.traits_of(it)))))?;
    let is_changed = |name: &String| changed.defined.contains(name) || changed.imported.contains(name);
    changed.methods =
        traits.into_iter().filter(|(name, _)| is_changed(name)).flat_map(|(_, members)| members).collect();

    let names = changed.defined.iter().chain(&changed.imported).chain(&changed.methods);
    let spelling = before.containing_any(&names.map(String::as_str).collect::<Vec<_>>(), is_rust)?;
    let written = plan.changes().keys().filter(|it| is_rust(it) && before.lists(it));
    for path in spelling.iter().chain(written).collect::<BTreeSet<_>>() {
        pairs.extend(staying(&*old.source(path)?, &changed, plan, &new)?);
    }
    Ok(pairs)
}

/// The words at risk that stay in `source`, each with its place afterwards.
fn staying(source: &Source, changed: &ChangedNames, plan: &Plan, after: &Analysis) -> Result<Vec<(Span, Span)>> {
    let words: Vec<SyntaxToken> = names_in(source).collect();
    let first_kept = words.iter().find_map(|it| plan.forward(&source.path, token_range(it).start));
    let Some((path, _)) = first_kept else { return Ok(Vec::new()) };
    let new = after.source(&path)?;
    let is_written = plan.changes().contains_key(&source.path);
    let shares_imports = is_written || source.text.contains("::*") || source.text.contains("super::");
    let image = |token: &SyntaxToken| {
        let (_, start) = plan.forward(&source.path, token_range(token).start)?;
        let (_, end) = plan.forward(&source.path, token_range(token).end - 1)?;
        new.opened_token_at(start).filter(|it| it.text() == token.text() && token_range(it) == (start..end + 1))
    };
    let is_at_risk = |token: &SyntaxToken| {
        let (name, qualifier) = (unraw(token.text()), qualifier_of(token));
        let follows_dot = previous_token(token).is_some_and(|it| it.kind() == T![.]);
        let is_changed = changed.defined.contains(name) || shares_imports && changed.imported.contains(name);
        let leads_elsewhere = |it: &SyntaxToken| path != source.path && it.text() == "super" || image(it).is_none();
        changed.with_new_glob.contains(&path)
            || is_changed && !follows_dot
            || shares_imports && changed.methods.contains(name)
            || is_written && qualifier.as_ref().is_some_and(leads_elsewhere)
    };
    let pair = |token: SyntaxToken| Some((source.token_span(&token), new.token_span(&image(&token)?)));
    Ok(words.into_iter().filter(is_at_risk).filter_map(pair).collect())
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
