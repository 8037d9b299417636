//! What became of each test, with ids followed through the plan's renames and moves.

use std::sync::LazyLock;

use regex::Regex;

use super::results::{Case, Nature, Results};
use crate::{
    faults::Sides,
    matching::{Pairing, Respelling, pattern},
    runners::Status,
};

/// The parts of an id that can differ between two runs of one test: parameters, line numbers, addresses, times.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\[.*\]$|\(line \d+\)|0x[0-9a-f]+|\d{4,}|\d*\.\d+"));

pub(super) struct Comparison<'a> {
    /// Tests that fail now and did not before.
    pub failing: Vec<&'a Case>,
    /// Tests that passed before, and are now missing.
    pub missing: Vec<&'a Case>,
    /// Tests that passed before, and are now skipped.
    pub skipped: Vec<&'a Case>,
}

pub(super) fn compare<'a>(sides: &Sides, before: &'a Results, after: &'a Results) -> Comparison<'a> {
    let respelling = Respelling::of(sides.plan);
    let respelled = |case: &Case| respelling.apply(&case.id);
    let steady = |case: &Case| VARIABLE.replace_all(&respelled(case), "").into_owned();
    let own_name = |case: &Case| last_name(&steady(case)).to_owned();
    let has_moves = respelling.has_moves() || !sides.plan.relocations.is_empty();

    let mut pairing = Pairing::of(&before.cases, &after.cases);
    let mut round = |key: &dyn Fn(&Case) -> String| {
        // Of several tests with one id, those that ended alike are taken to be the same.
        pairing.round(|case| (key(case), case.status), |case| (key(case), case.status));
        pairing.round(key, key);
    };
    round(&|case| if case.nature == Nature::Doctest { steady(case) } else { case.id.clone() });
    round(&respelled);
    round(&steady);
    if has_moves {
        // A move changes the module paths in ids in ways that only the language knows.
        round(&own_name);
    }

    let became = |from: fn(Status) -> bool, to: Status| {
        pairing.pairs.iter().filter(move |(old, new)| from(old.status) && new.status == to).map(|(_, new)| *new)
    };
    let mut failing: Vec<&Case> = became(|old| old != Status::Failed, Status::Failed).collect();
    failing.extend(pairing.new.iter().filter(|case| case.status == Status::Failed));
    failing.sort_by_key(|case| &case.id);
    failing.dedup_by_key(|case| &case.id);
    let is_missing = |case: &&Case| match case.nature {
        _ if case.status != Status::Passed => false,
        Nature::Test => true,
        Nature::Doctest => !documents_deleted_code(sides, case),
        Nature::Command => after.with(Status::Passed).next().is_none(),
    };
    let missing = pairing.old.iter().copied().filter(is_missing).collect();
    Comparison { failing, missing, skipped: became(|old| old == Status::Passed, Status::Skipped).collect() }
}

/// The name of the test itself, or of the item that a doctest documents.
fn last_name(id: &str) -> &str {
    id.rsplit([':', '.', '/', ' ']).find(|part| !part.is_empty() && *part != "-").unwrap_or(id)
}

/// A doctest goes with its item, and that is no loss.
fn documents_deleted_code(sides: &Sides, case: &Case) -> bool {
    let id = VARIABLE.replace_all(&case.id, "");
    let file = case.file.as_ref().map_or_else(|| id.split(" - ").next().unwrap_or(""), |file| file.as_str());
    let Ok(defined) = Regex::new(&format!(
        r"\b(def|class|fn|struct|enum|trait|type|const|static|mod|macro_rules!)\s+{}\b",
        regex::escape(last_name(&id))
    )) else {
        return false;
    };
    let count = |tree: &regraft_plan::Snapshot, path| {
        tree.try_text(path).ok().flatten().map_or(0, |text| defined.find_iter(&text).count())
    };
    let changed = || sides.plan.changes().keys();
    let is_source = |path: &&regraft_plan::RelPath| matches!(path.extension(), "py" | "rs");
    let is_gone =
        changed().filter(is_source).any(|it| it.as_str().ends_with(file) && sides.plan.new_path(it).is_none());
    is_gone
        || changed().map(|path| count(&sides.after, path)).sum::<usize>()
            < changed().map(|path| count(sides.before, path)).sum()
}
