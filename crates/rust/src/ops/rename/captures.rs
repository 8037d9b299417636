//! Methods of libraries that would take the calls of a renamed one.

use regraft_model::{Census, Kind};
use regraft_plan::{Draft, Note, Result, Span};

use crate::semantic::{Analysis, Rust, RustTarget};

/// The calls of a method that would reach a library's method under the new name, as `rc.clone()` reaches `Rc`'s.
/// The rebind check sees that only if the project already spells the name.
pub(crate) fn captures(rust: &Rust, analysis: &Analysis, census: &Census, name: &str) -> Result<Vec<Note>> {
    if census.symbol().kind != Kind::Method || !rust.is_in_libraries(analysis, &census.symbol().span, name)? {
        return Ok(Vec::new());
    }
    let mut draft = Draft::new(&analysis.snapshot, "");
    census.references().for_each(|site| draft.replace(&site.span, name));
    let plan = draft.finish()?;
    let moved = |old: &Span| {
        let (path, start) = plan.forward(&old.path, old.start)?;
        Some((old.clone(), Span::new(&path, start..start + name.len())))
    };
    let (old, new): (Vec<Span>, Vec<Span>) = census.references().filter_map(|site| moved(&site.span)).unzip();
    let answers = rust.answers(&*rust.analysis(&analysis.snapshot.with(&plan))?, &new)?;
    let is_outside = |target: &RustTarget| matches!(target, RustTarget::Outside { .. });
    let captured = old.iter().zip(answers).filter(|(_, answer)| answer.targets.iter().any(is_outside));
    let text = format!("this would reach a library's `{name}`");
    Ok(captured.map(|(span, _)| Note { site: analysis.snapshot.disk_place(span), text: text.clone() }).collect())
}
