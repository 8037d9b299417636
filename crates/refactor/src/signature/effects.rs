//! Whether dropping or reordering arguments changes what a program does.

use regraft_model::{effects::Evaluating, signature::Call};
use regraft_plan::{Error, Result, Snapshot, Span};

use super::lists::ListPiece;

/// `pieces` are the arguments of `call` afterwards.
pub(super) fn check(snapshot: &Snapshot, language: &dyn Evaluating, call: &Call, pieces: &[ListPiece]) -> Result<()> {
    let order: Vec<usize> = pieces.iter().filter_map(ListPiece::old).collect();
    if order.iter().copied().eq(0..call.arguments.len()) {
        return Ok(());
    }
    let spans: Vec<Span> = call.arguments.iter().map(|it| Span::new(&call.site.path, it.range.clone())).collect();
    let effects = language.effects(snapshot, &spans)?;
    let place = |index: usize| snapshot.disk_place(&spans[index]);
    let refuse = |verb: &str| {
        let site = snapshot.disk_place(&call.site);
        let hint = format!("compute it in a variable before the call, or accept this with --include {site}");
        Error::refused("side-effects", format!("the call at {site} would {verb} a side effect"), hint)
    };
    if let Some(index) =
        (0..spans.len()).find(|index| !order.contains(index) && (effects[*index].acts() || effects[*index].hands_over))
    {
        return Err(refuse("lose").note(place(index), "this argument would be dropped"));
    }
    for (at, &later) in order.iter().enumerate() {
        // Which of two errors is raised first is nothing that a caller can have relied on.
        let matters = |earlier: usize| effects[earlier].changes_anything() || effects[later].changes_anything();
        let mut passed = order[at..].iter().copied().filter(|earlier| *earlier < later && matters(*earlier));
        if let Some(earlier) = passed.find(|earlier| !effects[*earlier].commutes_with(&effects[later])) {
            return Err(refuse("reorder")
                .note(place(earlier), "this argument runs first")
                .note(place(later), "and this one would run before it"));
        }
    }
    Ok(())
}
