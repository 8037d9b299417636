//! Whether an expansion has changed a type.
//!
//! Inference runs both ways. After `let n = 200;`, the call `half(n)` is what makes `n` a `u8`, and without the call it
//! would be an `i32` that no longer overflows. No rule about the call alone sees that, so the engine is asked for the type
//! of every variable of the calling function, and of the call's value, before and after.

use std::collections::{BTreeMap, BTreeSet};

use ra_ap_syntax::{AstNode, SyntaxKind as K, ast};
use regraft_model::inline::{Callee, Expanded, Retyped};
use regraft_plan::{Plan, Result, Snapshot, Span};

use super::{arguments::is_projected, callee::generics_around, variable::erased};
use crate::{
    semantic::{Analysis, Rust, Type},
    syntax::{Excerpt, words},
};

pub(super) fn check(
    rust: &Rust,
    snapshot: &Snapshot,
    plan: &Plan,
    callee: &Callee,
    calls: &[Expanded],
) -> Result<Vec<Retyped>> {
    let (before, after) = (rust.analysis(snapshot)?, rust.analysis(&snapshot.with(plan))?);
    let own = item_around(&before, &callee.name)?.filter(|it| {
        !callee.is_stand_in && generics_around(&it.node).is_empty() && !it.node.to_string().contains("impl ")
    });
    let own: Vec<Span> = own.iter().flat_map(variables).filter(|it| callee.body.range.contains(&it.start)).collect();
    let mut scopes = Vec::new();
    for Expanded { call, .. } in calls {
        let old = item_around(&before, call)?;
        let name = old.as_ref().and_then(|it| Some(it.span(&it.node.children().find(|it| it.kind() == K::NAME)?)));
        let new =
            name.and_then(|name| image(plan, &name)).map(|name| item_around(&after, &name)).transpose()?.flatten();
        scopes.push([old, new].map(|item| item.as_ref().map(variables).unwrap_or_default()));
    }
    // All of the old tree first, so that the engine turns to the changed one only once.
    let old = types(
        rust,
        &before,
        scopes.iter().flat_map(|[old, _]| old).chain(&own).chain(calls.iter().map(|it| &it.call)),
    )?;
    let new = types(
        rust,
        &after,
        scopes.iter().flat_map(|[_, new]| new).chain(calls.iter().filter_map(|it| it.result.as_ref())),
    )?;
    let text = |types: &BTreeMap<Span, Type>, span: &Span| types.get(span).map(|it| erased(&it.text));

    let mut changed = Vec::new();
    for (Expanded { call, result }, [olds, news]) in calls.iter().zip(&scopes) {
        let kept: BTreeMap<Span, &Span> =
            olds.iter().filter_map(|it| Some((image(plan, it).filter(|it| news.contains(it))?, it))).collect();
        let written: BTreeSet<String> = news.iter().filter_map(|it| text(&new, it)).collect();
        let mut rewritten =
            olds.iter().filter(|it| !kept.values().any(|kept| kept == it)).chain(&own).filter_map(|it| text(&old, it));
        let is_same_value = match (old.get(call), result) {
            (Some(old), Some(result)) => {
                is_same(old, new.get(result), Excerpt::in_place(&*after.source(&result.path)?, &result.range()))
            }
            _ => true,
        };
        let differs = |(now, was): &(&Span, &&Span)| text(&old, was).is_some_and(|it| Some(it) != text(&new, now));
        let names: Vec<String> = kept.iter().filter(differs).map(|(_, was)| before.word(was)).collect::<Result<_>>()?;
        changed.push((is_same_value, names, rewritten.any(|it| !written.contains(&it))));
    }
    // A changed variable is laid to the calls that name it, and where none does, to all in its function.
    let texts = calls.iter().map(|it| before.word(&it.call)).collect::<Result<Vec<_>>>()?;
    let names_any = |text: &String, names: &[String]| names.iter().any(|name| words(text, name).next().is_some());
    let is_any_named = texts.iter().zip(&changed).any(|(text, (_, names, _))| names_any(text, names));
    let verdict = |(text, (is_same_value, names, is_lost)): (&String, &(bool, Vec<String>, bool))| match is_same_value {
        false => Retyped::Result,
        true if names_any(text, names) || !is_any_named && (*is_lost || !names.is_empty()) => Retyped::Variable,
        true => Retyped::Nothing,
    };
    Ok(texts.iter().zip(&changed).map(verdict).collect())
}

/// Whether a result of type `new` serves where the call had the type `old`.
fn is_same(old: &Type, new: Option<&Type>, result: Option<Excerpt>) -> bool {
    let Some(new) = new else {
        // The engine gives no type for `a?`, for a block or for a macro's call, whose types their parts decide.
        return result
            .is_none_or(|it| !matches!(it.node.kind(), K::METHOD_CALL_EXPR | K::PATH_EXPR) && !is_plain_call(&it));
    };
    // A method or a field of `str` or of a slice is reached through a `String` or a `Vec` as well.
    if result.is_some_and(|it| is_projected(&it.node)) && old.text.starts_with('&') && !new.text.starts_with('&') {
        return true;
    }
    let wanted = [Some(&old.text), old.coerced.as_ref()].map(|it| it.map(|it| erased(it)));
    old.text.starts_with("impl ")
        || new.text == "!"
        || [Some(&new.text), new.coerced.as_ref()].into_iter().flatten().any(|it| wanted.contains(&Some(erased(it))))
}

fn is_plain_call(code: &Excerpt) -> bool {
    ast::CallExpr::cast(code.node.clone()).is_some_and(|call| code.macro_name(&call).is_none())
}

fn item_around(analysis: &Analysis, span: &Span) -> Result<Option<Excerpt>> {
    let code = Excerpt::around(&*analysis.source(&span.path)?, &span.range());
    Ok(code.and_then(|code| {
        Some(code.with(&code.node.ancestors().find(|it| matches!(it.kind(), K::FN | K::CONST | K::STATIC))?))
    }))
}

/// The names of the variables whose types are inferred.
fn variables(item: &Excerpt) -> Vec<Span> {
    let patterns = item
        .node
        .descendants()
        .filter_map(ast::IdentPat::cast)
        .filter(|it| !it.to_string().starts_with(char::is_uppercase));
    patterns.filter_map(|it| ast::HasName::name(&it)).map(|name| item.word(name.syntax())).collect()
}

fn image(plan: &Plan, word: &Span) -> Option<Span> {
    let (path, start) = plan.forward(&word.path, word.start)?;
    Some(Span::new(&path, start..start + word.range().len()))
}

fn types<'s>(rust: &Rust, analysis: &Analysis, spans: impl Iterator<Item = &'s Span>) -> Result<BTreeMap<Span, Type>> {
    let spans = Vec::from_iter(spans.cloned().collect::<BTreeSet<_>>());
    let found = rust.types(analysis, &spans)?;
    Ok(spans.into_iter().zip(found).filter_map(|(span, of)| Some((span, of?))).collect())
}
