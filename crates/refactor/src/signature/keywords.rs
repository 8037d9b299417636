//! Making parameters keyword-only.

use regraft_model::{
    Definition,
    signature::{Gaps, Signature, Slot},
};
use regraft_plan::{Draft, Error, Plan, Result};

use super::{
    ChangeSignature, body,
    calls::Convention,
    change::{checked, write},
    docs,
    family::SignatureFamily,
    lists::{ListPiece, ListRewrite},
    shape::SignatureShape,
};
use crate::{Planner, rebind::Claim};

pub(super) fn plan(change: &ChangeSignature, planner: &Planner, symbol: &Definition, mut draft: Draft) -> Result<Plan> {
    let language = planner.languages.require(&symbol.span.path)?.signatures()?;
    if language.gaps() != Gaps::Keyword {
        let message = format!("{} has no keyword arguments", language.name());
        return Err(Error::refused("unsupported", message, "to have callers name them, use --group"));
    }
    let family = SignatureFamily::gather(planner, symbol, &mut draft)?;
    let target = family.target(symbol)?;
    let shape = SignatureShape::with_keywords(target, &change.keyword_only)?;
    if shape.keyworded.is_empty() {
        return planner.draft("").finish();
    }
    family.ask_of_values(&mut draft);

    let (convention, mut rewrites) = (Convention::new(&family, &shape, target), Vec::new());
    for call in family.calls.iter().filter(|call| !convention.is_forwarding(call)) {
        rewrites.extend(convention.rewrite(call, None, &mut draft)?);
    }
    for signature in &family.definitions {
        body::ask_of_observers(&family, &shape, signature, false, &mut draft);
        let moved = moved_in(&family, &shape, signature)?;
        if !moved.is_empty() {
            let pieces = behind_star(signature, &moved);
            docs::follow(signature, &pieces, None, &mut draft)?;
            rewrites.push(ListRewrite::of_definition(signature, pieces, family.basis(&signature.name)));
        }
    }
    checked(planner, write(planner, rewrites, draft)?, &Claim::default())
}

/// The entries of `signature` that lose their position.
fn moved_in(family: &SignatureFamily, shape: &SignatureShape, signature: &Signature) -> Result<Vec<usize>> {
    let mut moved = Vec::new();
    for &index in &shape.keyworded {
        let name = &shape.old[index].name;
        match shape.counterpart(signature, index).map(|at| (at, &signature.parameters[at])) {
            Some((at, own)) if own.name == *name => moved.extend(own.slot.has_position().then_some(at)),
            None if signature.has(&[Slot::KeywordRest]) => {}
            _ => {
                let message = format!("a definition in the family could not be passed `{name}` by keyword");
                let error = Error::refused("signature-conflict", message, format!("name its parameter `{name}` first"));
                return Err(error.note(family.planner.snapshot.disk_place(&signature.name), "this one"));
            }
        }
    }
    Ok(moved)
}

/// The list of `signature`, with the `moved` entries first among the keyword-only ones.
fn behind_star(signature: &Signature, moved: &[usize]) -> Vec<ListPiece> {
    let slot = |at: &usize| signature.parameters[*at].slot;
    let staying = (0..signature.parameters.len()).filter(|at| !moved.contains(at));
    let (after, mut before): (Vec<usize>, Vec<usize>) =
        staying.partition(|at| matches!(slot(at), Slot::KeywordOnly | Slot::KeywordRest));
    if before.first().is_some_and(|first| slot(first) == Slot::EndOfPositional) {
        before.remove(0);
    }
    let star = (!signature.has(Slot::STARS)).then(|| ListPiece::New("*".into()));
    let keywords = moved.iter().copied().chain(after).map(ListPiece::kept);
    before.into_iter().map(ListPiece::kept).chain(star).chain(keywords).collect()
}
