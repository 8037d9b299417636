//! Following an offset through the edits of one file.

use std::ops::Range;

use similar::{DiffTag, TextDiff};

use crate::RelPath;

/// Where one file's text came from: its former path, and each replaced range beside its replacement.
#[derive(Clone, Debug)]
pub(crate) struct Shift {
    pub from: RelPath,
    /// Pairs of old and new ranges, in order.
    pub splices: Vec<(Range<usize>, Range<usize>)>,
}

impl Shift {
    /// For a file that was replaced whole: the lines that both texts have keep their identity.
    pub fn between(from: RelPath, old: &str, new: &str) -> Self {
        let diff = TextDiff::configure().diff_lines(old, new);
        let starts = |lines: &mut dyn Iterator<Item = &str>| -> Vec<usize> {
            let ends = lines.scan(0, |end, line| {
                *end += line.len();
                Some(*end)
            });
            std::iter::once(0).chain(ends).collect()
        };
        let (old, new) = (starts(&mut diff.iter_old_slices()), starts(&mut diff.iter_new_slices()));
        let bytes = |starts: &[usize], lines: Range<usize>| starts[lines.start]..starts[lines.end];
        let changed = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
        Self { from, splices: changed.map(|op| (bytes(&old, op.old_range()), bytes(&new, op.new_range()))).collect() }
    }

    /// An offset inside a replaced range goes to the start of its replacement; one in deleted text has no image.
    pub fn forward(&self, offset: usize) -> Option<usize> {
        follow(&self.splices, offset, |(old, new)| (old, new))
    }

    pub fn backward(&self, offset: usize) -> Option<usize> {
        follow(&self.splices, offset, |(old, new)| (new, old))
    }
}

type Pair = (Range<usize>, Range<usize>);

fn follow(splices: &[Pair], offset: usize, sides: impl Fn(&Pair) -> (&Range<usize>, &Range<usize>)) -> Option<usize> {
    let passed = splices.partition_point(|splice| sides(splice).0.start <= offset);
    match splices[..passed].last().map(sides) {
        None => Some(offset),
        Some((from, to)) if offset >= from.end => Some(offset - from.end + to.end),
        Some((_, to)) => (!to.is_empty()).then_some(to.start),
    }
}
