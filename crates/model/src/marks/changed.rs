//! The units of a plan, and the state of each after a run.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::Range,
};

use rayon::prelude::*;
use regraft_plan::{Plan, RelPath, Result, Snapshot, Span};

use super::{
    MarkSpot, Marking, Witness,
    compare::{Comparer, Demand},
    files::{is_beside_the_program, is_data, is_prose},
    tree::CodeTree,
    users::{users, users_elsewhere},
};
use crate::{Languages, is_test_path};

/// How many ways to break a unit are kept. The later ones serve when the first does not compile.
const MOST_BREAKS: usize = 3;

/// What a plan changes, in the terms of the tree after it.
#[derive(Default)]
pub struct ChangedCode {
    /// Those that are not excused, in the order of their places.
    pub units: Vec<ChangedUnit>,
    /// How many changes need no run.
    pub excused: usize,
    /// Changed data and configuration, and code beside the program such as examples. Nothing is asked of these.
    pub unmeasured: Vec<RelPath>,
    /// The number of each mark.
    pub(super) marks: HashMap<(RelPath, MarkSpot), usize>,
    pub(super) loggers: BTreeMap<RelPath, MarkSpot>,
}

pub struct ChangedUnit {
    /// Empty for a gap or a branch's entry.
    pub span: Span,
    /// Replacements that break it, the most telling first.
    pub breaks: Vec<(Range<usize>, String)>,
    /// It ran if one of these was hit.
    marks: Vec<usize>,
    otherwise: UnitState,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnitState {
    Ran,
    /// Holds what the tests fail to do.
    NotRun(&'static str),
    /// Holds why no mark can tell.
    Unknown(String),
}

/// The marks that a run hit, each with the tests that did. A test that the logger could not name is empty.
#[derive(Default)]
pub struct Hits(BTreeMap<usize, BTreeSet<String>>);

impl Hits {
    pub fn read<'a>(&mut self, log: impl IntoIterator<Item = &'a String>) {
        for (mark, test) in log.into_iter().filter_map(|line| line.split_once('\t')) {
            if let Ok(mark) = mark.parse() {
                self.0.entry(mark).or_default().insert(test.into());
            }
        }
    }
}

impl ChangedUnit {
    pub fn state(&self, hits: &Hits) -> UnitState {
        if self.reached_by(hits).next().is_some() { UnitState::Ran } else { self.otherwise.clone() }
    }

    pub fn reached_by<'h>(&self, hits: &'h Hits) -> impl Iterator<Item = &'h String> {
        self.marks.iter().filter_map(|mark| hits.0.get(mark)).flatten()
    }

    fn unknown(span: Span, cause: impl Into<String>) -> Self {
        Self { span, breaks: Vec::new(), marks: Vec::new(), otherwise: UnitState::Unknown(cause.into()) }
    }
}

/// What one changed file comes to.
enum MarkedChange {
    Code(Option<Box<CodeTree>>, Option<Box<CodeTree>>),
    Excused,
    Unmeasured,
    Unknown(Range<usize>, String),
}

impl ChangedCode {
    pub fn of(languages: &Languages, plan: &Plan, before: &Snapshot, after: &Snapshot) -> Result<Self> {
        let is_news = |path: &&RelPath| {
            plan.changes()[*path].after.is_some() || plan.new_path(path).is_none_or(|new| new == **path)
        };
        let paths: Vec<&RelPath> = plan.changes().keys().filter(is_news).collect();
        let read = |path: &&RelPath| file_change(languages, plan.old_path(path).as_ref(), path, before, after);
        let changes: Vec<MarkedChange> = paths.par_iter().map(read).collect::<Result<_>>()?;

        let (mut code, mut comparer) = (Self::default(), Comparer::default());
        for (path, change) in paths.into_iter().zip(&changes) {
            match change {
                MarkedChange::Code(old, new) => {
                    comparer.leftovers.versions.extend(old.as_deref().map(|old| (path, old)));
                    comparer.files(old.as_deref(), new.as_deref());
                }
                MarkedChange::Excused => code.excused += 1,
                MarkedChange::Unmeasured => code.unmeasured.push(path.clone()),
                MarkedChange::Unknown(range, cause) => {
                    code.units.push(ChangedUnit::unknown(Span::new(path, range.clone()), cause));
                }
            }
        }
        comparer.settle(after)?;
        code.excused += comparer.excused;
        // A branch's entry or a gap is no unit of its own where a changed piece stands at the same mark.
        comparer.demands.sort_by_key(|demand| demand.changed.is_none());
        let mut taken = HashSet::new();
        for demand in &comparer.demands {
            let is_new = match demand.witness {
                Witness::Mark(spot) => taken.insert((&demand.tree.path, spot)),
                _ => true,
            };
            if is_new || demand.changed.is_some() {
                code.add(demand, languages, after)?;
            }
        }
        code.units.sort_by(|a, b| a.span.cmp(&b.span));
        Ok(code)
    }

    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    fn add(&mut self, demand: &Demand, languages: &Languages, after: &Snapshot) -> Result<()> {
        let (tree, span) = (demand.tree, Span::new(&demand.tree.path, demand.range.clone()));
        let piece = demand.changed.as_ref().map(|(piece, _)| &tree.pieces[*piece].piece);
        let mut marks = Vec::new();
        match (demand.witness, piece.and_then(|piece| piece.name.as_deref())) {
            (Witness::Mark(spot), _) => marks.push(self.mark(tree, spot)),
            (Witness::Users, Some(name)) => {
                marks.extend(users(tree, name).iter().map(|spot| self.mark(tree, spot)));
                let is_import = piece.is_some_and(|piece| piece.is_import());
                if let Some(language) = marking(languages, &tree.path).filter(|_| marks.is_empty() && !is_import) {
                    for (other, spots) in users_elsewhere(language, after, tree, name)? {
                        marks.extend(spots.iter().map(|spot| self.mark(&other, spot)));
                    }
                }
                if marks.is_empty() && is_import {
                    self.excused += 1;
                    return Ok(());
                }
            }
            (Witness::Unknown(cause), _) => {
                self.units.push(ChangedUnit::unknown(span, *cause));
                return Ok(());
            }
            _ => {
                self.excused += usize::from(piece.is_some());
                return Ok(());
            }
        }
        let otherwise = match tree.doubts.iter().find(|(range, _)| range.contains(&span.start)) {
            _ if marks.is_empty() => UnitState::Unknown("the compiler evaluates it, and no function names it".into()),
            Some((_, cause)) => UnitState::Unknown((*cause).into()),
            None if matches!(demand.witness, Witness::Users) => UnitState::NotRun("no test runs code that names it"),
            None => UnitState::NotRun(demand.complaint),
        };
        self.units.push(ChangedUnit { span, breaks: breaks(demand), marks, otherwise });
        Ok(())
    }

    fn mark(&mut self, tree: &CodeTree, spot: &MarkSpot) -> usize {
        self.loggers.entry(tree.path.clone()).or_insert_with(|| tree.logger.clone());
        let next = self.marks.len();
        *self.marks.entry((tree.path.clone(), spot.clone())).or_insert(next)
    }
}

pub(super) fn marking<'l>(languages: &'l Languages, path: &RelPath) -> Option<&'l dyn Marking> {
    languages.of(path)?.capabilities().marking
}

fn file_change(
    languages: &Languages,
    old_path: Option<&RelPath>,
    path: &RelPath,
    before: &Snapshot,
    after: &Snapshot,
) -> Result<MarkedChange> {
    let old = old_path.map(|old| Ok(before.try_text(old)?.map(|text| (old, text)))).transpose()?.flatten();
    let new = after.try_text(path)?;
    // Tests are the evidence, not its subject. Gate 3 says by itself when one is lost.
    if is_test_path(path) || is_prose(path) {
        return Ok(MarkedChange::Excused);
    }
    if is_beside_the_program(path, after) {
        return Ok(MarkedChange::Unmeasured);
    }
    let is_link = after.file(path)?.is_some_and(|file| file.mode.is_link());
    let Some(language) = marking(languages, path).filter(|_| !is_link) else {
        return Ok(match (old, new) {
            (Some((_, old)), Some(new)) if old.as_str() == new.as_str() => MarkedChange::Excused,
            (old, Some(new)) if !is_link && !is_data(path, &new) => {
                let same = old.map_or(0, |(_, old)| old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
                MarkedChange::Unknown(same..new.len(), "Regraft cannot mark this kind of file".into())
            }
            _ => MarkedChange::Unmeasured,
        });
    };
    let old = old.and_then(|(path, text)| CodeTree::read(language, path, text)).map(Box::new);
    if !after.is_file(path) {
        return Ok(MarkedChange::Code(old, None));
    }
    let length = new.as_ref().map_or(0, |text| text.len());
    Ok(match new.and_then(|text| CodeTree::read(language, path, text)) {
        Some(new) => MarkedChange::Code(old, Some(Box::new(new))),
        None => MarkedChange::Unknown(0..length, "the file does not parse".into()),
    })
}

/// The ways to break a piece outside its branches. Those in the part that changed come first.
fn breaks(demand: &Demand) -> Vec<(Range<usize>, String)> {
    let Some((id, focus)) = &demand.changed else { return Vec::new() };
    let (tree, node) = (demand.tree, &demand.tree.pieces[*id]);
    let lies_in = |inner: &Range<usize>, outer: &Range<usize>| outer.start <= inner.start && inner.end <= outer.end;
    let from = &tree.breaks[tree.breaks.partition_point(|it| it.range.start < demand.range.start)..];
    let inside =
        from.iter().take_while(|it| it.range.start < demand.range.end).filter(|it| lies_in(&it.range, &demand.range));
    let mut own: Vec<_> = inside
        .filter(|it| !node.branches.iter().any(|&id| lies_in(&it.range, &tree.branches[id].branch.range)))
        .collect();
    own.sort_by_key(|it| (it.range.end <= focus.start || focus.end <= it.range.start, it.is_blunt, it.range.len()));
    own.into_iter().take(MOST_BREAKS).map(|it| (it.range.clone(), it.text.clone())).collect()
}
