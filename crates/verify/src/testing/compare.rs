//! What became of each test, with ids followed through the plan's renames and moves.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;
use regraft_model::Languages;
use regraft_plan::{RelPath, Snapshot, pattern};

use super::results::{Case, Nature, Results};
use crate::{
    faults::Sides,
    matching::{CommonSpelling, Pairing},
    runners::TestStatus,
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
    let respelling = CommonSpelling::of(sides.plan);
    let respelled = |case: &Case| respelling.apply(&case.id);
    let steady = |case: &Case| VARIABLE.replace_all(&respelled(case), "").into_owned();
    let own_name = |case: &Case| last_name(&steady(case)).to_owned();
    let has_moves = respelling.has_moves || !sides.plan.relocations.is_empty();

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

    let became = |from: fn(TestStatus) -> bool, to: TestStatus| {
        pairing.pairs.iter().filter(move |(old, new)| from(old.status) && new.status == to).map(|(_, new)| *new)
    };
    let mut failing: Vec<&Case> = became(|old| old != TestStatus::Failed, TestStatus::Failed).collect();
    failing.extend(pairing.new.iter().filter(|case| case.status == TestStatus::Failed));
    failing.sort_by_key(|case| &case.id);
    failing.dedup_by_key(|case| &case.id);
    let has_extras = pairing.old.iter().any(|case| case.is_extra);
    let passing: HashSet<String> = after.with(TestStatus::Passed).filter(|_| has_extras).map(steady).collect();
    let is_missing = |case: &&Case| match case.nature {
        _ if case.status != TestStatus::Passed => false,
        // A change may take a test out of one build on purpose. It is lost only if no build runs it.
        _ if case.is_extra && passing.contains(&steady(case)) => false,
        Nature::Test | Nature::Doctest => true,
        Nature::Command => after.with(TestStatus::Passed).next().is_none(),
    };
    let missing = pairing.old.iter().copied().filter(is_missing).collect();
    Comparison { failing, missing, skipped: became(|old| old == TestStatus::Passed, TestStatus::Skipped).collect() }
}

/// The name of the test itself, or of the item that a doctest documents.
fn last_name(id: &str) -> &str {
    id.rsplit([':', '.', '/', ' ']).find(|part| !part.is_empty() && *part != "-").unwrap_or(id)
}

impl Comparison<'_> {
    /// Whether no test has come off worse.
    pub fn is_even(&self) -> bool {
        self.failing.is_empty() && self.missing.is_empty() && self.skipped.is_empty()
    }

    /// A doctest goes with the item or the module that it documents, and that is no loss.
    pub fn excuse_deleted_doctests(&mut self, languages: &Languages, sides: &Sides) {
        let sources = || sides.plan.changes().keys().filter_map(|path| Some((path, languages.of(path)?)));
        let defined = |tree: &Snapshot, name: &str| -> usize {
            let present = sources().filter(|(path, _)| tree.is_file(path));
            let definitions = present.flat_map(|(path, language)| language.definitions(tree, path)).flatten();
            definitions.filter(|definition| definition.name() == name).count()
        };
        self.missing.retain(|case| {
            let id = VARIABLE.replace_all(&case.id, "");
            // An id with no file of its own starts with the file's path from its workspace.
            let file = case.file.as_ref().map_or_else(|| id.split(" - ").next().unwrap_or(&id), RelPath::as_str);
            let lost_file =
                || sources().any(|(it, _)| it.as_str().ends_with(file) && sides.plan.new_path(it).is_none());
            let lost_item = || defined(&sides.after, last_name(&id)) < defined(sides.before, last_name(&id));
            case.nature != Nature::Doctest || !(lost_file() || lost_item())
        });
    }
}
