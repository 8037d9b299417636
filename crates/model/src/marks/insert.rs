//! Plans for the shadow alone: a change with its marks, or with one unit broken.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

use regraft_plan::{Change, File, Plan, RelPath, Result, Snapshot, spliced};

use super::{ChangedCode, ChangedUnit, MarkLog, MarkSpot, changed::marking};
use crate::Languages;

impl ChangedCode {
    /// What to lay over `after`, the changed tree, so that its units log when they run.
    pub fn marked(&self, languages: &Languages, after: &Snapshot, log: &MarkLog) -> Result<Plan> {
        let mut by_file: BTreeMap<&RelPath, Vec<(&MarkSpot, String)>> = BTreeMap::new();
        for ((path, spot), number) in &self.marks {
            by_file.entry(path).or_default().push((spot, number.to_string()));
        }
        let mut changes = Vec::new();
        for (path, marks) in by_file {
            let logger = marking(languages, path).map(|language| language.logger(log)).unwrap_or_default();
            let logger = logger.replace("{marks}", &self.marks.len().to_string());
            let mut spots: Vec<MarkSpot> = marks.iter().map(|(spot, number)| filled(spot, "{mark}", number)).collect();
            spots.extend(self.loggers.get(path).map(|spot| filled(spot, "{logger}", &logger)));
            changes.push(edited(after, path, &insertions(spots))?);
        }
        Ok(Plan::from_changes(changes))
    }
}

impl ChangedUnit {
    /// What to lay over `after` to break this unit in one of its [ways](Self::breaks).
    pub fn broken(&self, after: &Snapshot, way: &(Range<usize>, String)) -> Result<Plan> {
        Ok(Plan::from_changes([edited(after, &self.span.path, std::slice::from_ref(way))?]))
    }
}

fn filled(spot: &MarkSpot, hole: &str, text: &str) -> MarkSpot {
    MarkSpot { open: spot.open.replace(hole, text), close: spot.close.replace(hole, text), ..spot.clone() }
}

/// The texts of `spots` in the order that nests them: at one offset, inner spots close, then outer ones open.
fn insertions(mut spots: Vec<MarkSpot>) -> Vec<(Range<usize>, String)> {
    spots.sort_by_cached_key(|spot| {
        (spot.range.start, Reverse(spot.range.end), !spot.is_outer, spot.open.clone(), spot.close.clone())
    });
    let (mut opens, mut closes) = (Vec::new(), Vec::new());
    for MarkSpot { range, open, close, .. } in spots {
        if range.is_empty() {
            opens.push((range, open + &close));
        } else {
            opens.push((range.start..range.start, open));
            closes.push((range.end..range.end, close));
        }
    }
    let mut all: Vec<_> = closes.into_iter().rev().chain(opens).collect();
    all.sort_by_key(|(range, _)| range.start);
    all
}

fn edited(tree: &Snapshot, path: &RelPath, edits: &[(Range<usize>, String)]) -> Result<(RelPath, Change)> {
    let (text, before) = (tree.text(path)?, tree.file(path)?);
    let bytes =
        text.encode(path, spliced(&text, 0..text.len(), edits.iter().map(|(range, new)| (range, new.as_str()))))?;
    let after = before.as_ref().map(|file| File::new(bytes, file.mode));
    Ok((path.clone(), Change { before, after }))
}
