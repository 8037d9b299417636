//! Rewriting a list of parameters or arguments in its own layout.

use std::ops::Range;

use regraft_model::signature::Signature;
use regraft_plan::{Basis, Draft, RelPath, Result, Span, lines, spliced};

#[derive(Clone)]
pub(super) enum ListPiece {
    /// The entry at this index, with text to put before and after it.
    Old(usize, String, String),
    New(String),
}

impl ListPiece {
    pub fn kept(index: usize) -> Self {
        Self::Old(index, String::new(), String::new())
    }

    pub fn prepend(&mut self, text: &str) {
        let (Self::Old(_, first, _) | Self::New(first)) = self;
        first.insert_str(0, text);
    }

    pub fn append(&mut self, text: &str) {
        let (Self::Old(.., last) | Self::New(last)) = self;
        last.push_str(text);
    }

    /// The index of the entry that it keeps.
    pub fn old(&self) -> Option<usize> {
        if let Self::Old(index, ..) = self { Some(*index) } else { None }
    }
}

#[derive(Clone)]
pub(super) struct ListRewrite {
    pub path: RelPath,
    pub inside: Range<usize>,
    pub entries: Vec<Range<usize>>,
    pub pieces: Vec<ListPiece>,
    /// Further edits of the file, which go along if they lie in an entry that moves.
    pub edits: Vec<(Range<usize>, String)>,
    /// Why its site is known to reach the family.
    pub basis: (Basis, Option<String>),
}

impl ListRewrite {
    pub fn of_definition(signature: &Signature, pieces: Vec<ListPiece>, basis: (Basis, Option<String>)) -> Self {
        let entries = signature.parameters.iter().map(|parameter| parameter.range.clone()).collect();
        let (path, inside) = (signature.name.path.clone(), signature.inside.clone());
        Self { path, inside, entries, pieces, edits: Vec::new(), basis }
    }

    /// The same, with each entry reaching over the `/* .. */` that stands beside it on its side of the commas.
    fn with_comments(&self, text: &str) -> Self {
        let is_comment = |it: &str| it.starts_with("/*") && it.ends_with("*/") && !it.contains('\n');
        let mut list = self.clone();
        for (index, entry) in list.entries.iter_mut().enumerate() {
            let start = index.checked_sub(1).map_or(self.inside.start, |before| self.entries[before].end);
            let end = self.entries.get(index + 1).map_or(self.inside.end, |next| next.start);
            let (Some(before), Some(after)) = (text.get(start..entry.start), text.get(entry.end..end)) else {
                continue;
            };
            let before = if index == 0 { before } else { after_comma(before).unwrap_or_default() };
            let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
            if is_comment(before.trim_end()) {
                entry.start -= before.len();
            }
            let after = after_comma(after).map_or(after, |rest| &after[..after.len() - rest.len() - 1]).trim_end();
            if is_comment(after.trim_start_matches(' ')) {
                entry.end += after.len();
            }
        }
        list
    }

    /// The entries that the list loses.
    pub fn dropped(&self) -> impl Iterator<Item = Span> {
        let gone = (0..self.entries.len()).filter(|index| self.pieces.iter().all(|piece| piece.old() != Some(*index)));
        gone.map(|index| Span::new(&self.path, self.entries[index].clone()))
    }
}

/// What follows the comma in the text between two entries. One in a comment before it does not count.
fn after_comma(between: &str) -> Option<&str> {
    let mut rest = between.trim_start();
    while let Some(comment) = rest.strip_prefix("/*") {
        rest = comment.split_once("*/")?.1.trim_start();
    }
    rest.strip_prefix(',')
}

/// Makes the edits of all `rewrites`. Inner lists go first, so that an argument that moves takes its edits along.
pub(super) fn write(mut rewrites: Vec<ListRewrite>, draft: &mut Draft) -> Result<()> {
    rewrites.sort_by(|a, b| (&a.path, b.inside.start).cmp(&(&b.path, a.inside.start)));
    rewrites.dedup_by(|a, b| (&a.path, &a.inside) == (&b.path, &b.inside));
    for file in rewrites.chunk_by(|a, b| a.path == b.path) {
        let path = &file[0].path;
        let text = draft.snapshot().text(path)?;
        let mut editor = Editor { text: &text, splices: file.iter().flat_map(|list| list.edits.clone()).collect() };
        file.iter().for_each(|rewrite| editor.rewrite(&rewrite.with_comments(&text)));
        for (range, new) in editor.splices {
            let is_around = |list: &&ListRewrite| list.inside.start <= range.start && range.end <= list.inside.end;
            let (basis, why) = file.iter().find(is_around).map_or((Basis::Resolved, None), |list| list.basis.clone());
            draft.replace_because(&Span::new(path, range), new, basis, why);
        }
    }
    Ok(())
}

struct Editor<'a> {
    text: &'a str,
    splices: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    fn rewrite(&mut self, list: &ListRewrite) {
        let sources: Vec<usize> = list.pieces.iter().filter_map(ListPiece::old).collect();
        // The entries that stay keep their places in the text, and trade contents.
        let places: Vec<usize> = (0..list.entries.len()).filter(|index| sources.contains(index)).collect();
        let Some(&last) = places.last() else { return self.replace_all(list) };

        let (mut edits, mut appended): (Vec<(Range<usize>, String)>, Vec<String>) = Default::default();
        let mut remaining = places.iter().peekable();
        for piece in &list.pieces {
            match (piece, remaining.peek().copied()) {
                (ListPiece::New(new), Some(&next)) => {
                    let (at, new) = (list.entries[next].start, format!("{new}{}", self.separator(list, next)));
                    match edits.last_mut().filter(|(range, _)| *range == (at..at)) {
                        Some((_, earlier)) => earlier.push_str(&new),
                        None => edits.push((at..at, new)),
                    }
                }
                (ListPiece::New(new), None) => appended.push(new.clone()),
                (ListPiece::Old(index, before, after), Some(&place)) => {
                    remaining.next();
                    if *index != place || !before.is_empty() || !after.is_empty() {
                        let moved = self.take(list.entries[*index].clone());
                        edits.push((list.entries[place].clone(), format!("{before}{moved}{after}")));
                        let notes = self.note(list, place).zip(self.note(list, *index)).filter(|_| *index != place);
                        edits.extend(notes.map(|(here, theirs)| (here, self.text[theirs].into())));
                    }
                }
                (ListPiece::Old(..), None) => {}
            }
        }
        edits.extend((!appended.is_empty()).then(|| self.append(list, last, &appended)));
        for index in (0..list.entries.len()).filter(|index| !places.contains(index)) {
            let range = self.removal(list, index, last);
            self.take(range.clone());
            edits.push((range, String::new()));
        }
        self.splices.extend(edits);
    }

    fn replace_all(&mut self, list: &ListRewrite) {
        let new = list
            .pieces
            .iter()
            .filter_map(|piece| if let ListPiece::New(new) = piece { Some(new.as_str()) } else { None });
        let new = new.collect::<Vec<_>>().join(", ");
        let range = match (list.entries.first(), list.entries.last()) {
            (Some(first), Some(last)) if !new.is_empty() => first.start..last.end,
            (Some(_), _) => list.inside.clone(),
            _ => list.inside.start..list.inside.start,
        };
        self.take(range.clone());
        self.splices.push((range, new));
    }

    fn append(&self, list: &ListRewrite, last: usize, new: &[String]) -> (Range<usize>, String) {
        let (separator, end) = (self.separator(list, last), list.entries[last].end);
        match self.note(list, last).filter(|_| self.text[end..].starts_with(',')) {
            // After the line's comment, with a trailing comma like the others'.
            Some(note) => {
                let ends_list = last + 1 == list.entries.len()
                    || self.text[list.entries[list.entries.len() - 1].end..].starts_with(',');
                let comma = if ends_list { "," } else { "" };
                (note.end..note.end, format!("{}{}{comma}", &separator[1..], new.join(&separator)))
            }
            None => (end..end, format!("{separator}{}", new.join(&separator))),
        }
    }

    fn removal(&self, list: &ListRewrite, index: usize, last_kept: usize) -> Range<usize> {
        let entry = &list.entries[index];
        let has_lines = |index: usize| self.note(list, index).is_some();
        let all_on_lines =
            if index < last_kept { has_lines(index) } else { (last_kept..list.entries.len()).all(has_lines) };
        match list.entries.get(index + 1).filter(|_| index < last_kept) {
            _ if all_on_lines => lines::start(self.text, entry.start)..lines::next(self.text, entry.end),
            Some(next) if has_lines(index + 1) => entry.start..lines::start(self.text, next.start),
            Some(next) => entry.start..next.start,
            None => list.entries[index - 1].end..entry.end,
        }
    }

    /// What comes before an entry that starts its line: indentation, and the marks of an example in documentation.
    fn margin(&self, list: &ListRewrite, index: usize) -> Option<&str> {
        let start = lines::start(self.text, list.entries[index].start);
        let margin = &self.text[start..list.entries[index].start];
        (start > list.inside.start && margin.chars().all(|c| " \t/!#.".contains(c))).then_some(margin)
    }

    fn separator(&self, list: &ListRewrite, beside: usize) -> String {
        let starts_line = self.margin(list, beside).filter(|_| {
            self.note(list, beside).is_some()
                || list.entries.len() > 1 && (0..list.entries.len()).all(|index| self.margin(list, index).is_some())
        });
        starts_line.map_or(", ".into(), |margin| format!(",\n{margin}"))
    }

    /// For an entry that has its lines to itself, what follows its comma there: a comment, or nothing.
    fn note(&self, list: &ListRewrite, index: usize) -> Option<Range<usize>> {
        self.margin(list, index)?;
        let end = list.entries[index].end;
        let line_end = lines::next(self.text, end);
        let rest = self.text[end..line_end].trim_end_matches(['\r', '\n']);
        let note = rest.strip_prefix(',').unwrap_or(rest);
        let is_note =
            note.trim().is_empty() || note.trim_start().starts_with("//") || note.trim_start().starts_with("# ");
        (is_note && line_end <= list.inside.end).then(|| end + rest.len() - note.len()..end + rest.len())
    }

    /// The text of `range` with the edits inside it, which are taken out.
    fn take(&mut self, range: Range<usize>) -> String {
        let mut inside: Vec<_> =
            self.splices.extract_if(.., |(edit, _)| range.start <= edit.start && edit.end <= range.end).collect();
        inside.sort_by_key(|(edit, _)| (edit.start, edit.end));
        spliced(self.text, range, inside.iter().map(|(edit, new)| (edit, new.as_str())))
    }
}
