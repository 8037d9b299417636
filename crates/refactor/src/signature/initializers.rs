//! Whether the defaults of parameters still work in their new order. Some languages evaluate them at each call, from
//! left to right, and let each read the parameters before it.

use std::ops::Range;

use regraft_model::signature::{Gaps, NewParameter, Parameter, Signature, SignatureForm};
use regraft_plan::{Error, Result};

use super::{family::SignatureFamily, lists::ListPiece};

/// `pieces` are the parameters of `signature` afterwards, with `added` among them.
pub(super) fn check(
    family: &SignatureFamily,
    signature: &Signature,
    pieces: &[ListPiece],
    added: Option<&NewParameter>,
) -> Result<()> {
    if !matches!(family.language.gaps(), Gaps::Filler(_)) || signature.form != SignatureForm::WithBody {
        return Ok(());
    }
    let snapshot = family.planner.snapshot;
    let text = snapshot.text(&signature.name.path)?;
    let refuse = |message: String, at: &Range<usize>| {
        let error = Error::refused("signature-conflict", message, "choose another order, or change that default first");
        Err(error.note(snapshot.disk_place(&signature.span(at)), "in this definition"))
    };
    let order: Vec<Option<usize>> = pieces.iter().map(ListPiece::old).collect();
    for (place, entry) in order.iter().enumerate() {
        let (name, read) = match (entry, added) {
            (Some(index), _) => (&signature.parameters[*index].name, names_read(signature, *index, &text)),
            (None, Some(added)) => (&added.name, words_of_default(&added.text)),
            (None, None) => continue,
        };
        for (index, other) in signature.parameters.iter().enumerate() {
            let was_before = entry.is_none_or(|own| index < own);
            if !was_before || order[..place].contains(&Some(index)) {
                continue;
            }
            if other.binds.iter().any(|bound| read.contains(&&text[bound.clone()])) {
                let message = format!("the default of `{name}` reads `{}`, which would not come before it", other.name);
                return refuse(message, &other.range);
            }
            if let Some(own) = entry.filter(|_| order.contains(&Some(index)))
                && !defaults_commute(family, signature, [other, &signature.parameters[own]])?
            {
                let message = format!("the defaults of `{}` and `{name}` would run in the other order", other.name);
                return refuse(message, &other.range);
            }
        }
    }
    Ok(())
}

/// The names that a parameter reads, in its own default or in those of its pattern.
fn names_read<'t>(signature: &Signature, index: usize, text: &'t str) -> Vec<&'t str> {
    let Parameter { range, binds, annotation, .. } = &signature.parameters[index];
    let is_read = |name: &&Range<usize>| {
        range.contains(&name.start)
            && !binds.contains(name)
            && !annotation.as_ref().is_some_and(|it| it.contains(&name.start))
    };
    signature.names.iter().filter(is_read).map(|name| &text[name.clone()]).collect()
}

/// The words after the `=` of a new parameter that are no members, and not in quotes.
fn words_of_default(parameter: &str) -> Vec<&str> {
    let default = parameter.split_once('=').map_or("", |(_, default)| default);
    let code = default.split(['"', '\'']).step_by(2);
    let paths = code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)));
    paths.filter_map(|path| path.trim_start_matches("...").split('.').next()).collect()
}

fn defaults_commute(family: &SignatureFamily, signature: &Signature, pair: [&Parameter; 2]) -> Result<bool> {
    let ([Some(first), Some(second)], Some(language)) =
        (pair.map(|it| it.default.as_ref()), family.language.capabilities().evaluating)
    else {
        return Ok(true);
    };
    let effects = language.effects(family.planner.snapshot, &[signature.span(first), signature.span(second)])?;
    Ok(!effects.iter().any(|it| it.changes_anything()) || effects[0].commutes_with(&effects[1]))
}
