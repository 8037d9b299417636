//! Taking entries out of a comma-separated list and putting others in, in the list's own layout and order.

use std::ops::Range;

use regraft_plan::RelPath;

use super::{Edits, lines};

pub struct List<'a> {
    pub path: &'a RelPath,
    pub text: &'a str,
    pub entries: Vec<Range<usize>>,
}

impl List<'_> {
    /// Removes the entries for which `goes` holds and adds `added`. The list must have an entry to begin with.
    pub fn edit(&self, goes: impl Fn(&Range<usize>) -> bool, added: &[String], edits: &mut Edits) {
        let kept: Vec<&Range<usize>> = self.entries.iter().filter(|entry| !goes(entry)).collect();
        let (Some(first), Some(last)) = (self.entries.first(), self.entries.last()) else { return };
        let mut added: Vec<&String> = added.iter().collect();
        added.sort_by_key(|entry| entry.to_lowercase());
        let Some(last_kept) = kept.last() else {
            let added: Vec<&str> = added.iter().map(|entry| entry.as_str()).collect();
            let comma = self.text[last.end..].starts_with(',') && added.is_empty();
            let all = first.start..last.end + usize::from(comma);
            return edits.replace(self.path, all, added.join(&self.separator(first)));
        };
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| goes(entry)) {
            let range = match (self.own_lines(entry), self.entries.get(index + 1)) {
                (Some(lines), _) => lines,
                (None, Some(next)) if entry.start < last_kept.start => entry.start..next.start,
                (None, _) => self.entries[index - 1].end..entry.end,
            };
            edits.remove(self.path, range);
        }
        let names: Vec<&str> = kept.iter().map(|entry| &self.text[(*entry).clone()]).collect();
        for entry in added {
            match (kept.get(sorted_place(&names, entry)), self.own_lines(last_kept)) {
                (Some(next), _) => edits.insert(self.path, next.start, format!("{entry}{}", self.separator(next))),
                (None, Some(lines)) if self.text[last_kept.end..].starts_with(',') => {
                    edits.insert(self.path, lines.end, format!("{}{entry},\n", lines::indent(self.text, lines.start)));
                }
                (None, _) => edits.insert(self.path, last_kept.end, format!("{}{entry}", self.separator(last_kept))),
            }
        }
    }

    fn own_lines(&self, entry: &Range<usize>) -> Option<Range<usize>> {
        lines::whole(self.text, entry).filter(|lines| !self.text[..lines.start].trim_end().ends_with('\\'))
    }

    fn separator(&self, beside: &Range<usize>) -> String {
        match self.own_lines(beside) {
            Some(_) => format!(",\n{}", lines::indent(self.text, beside.start)),
            None => ", ".into(),
        }
    }
}

/// The index at which `new` keeps `names` in the order that they have, or the end if they have none.
pub fn sorted_place(names: &[&str], new: &str) -> usize {
    type Order = fn(&str) -> (u8, String);
    let orders: [Order; 3] =
        [|name| (case_rank(name), name.to_lowercase()), |name| (0, name.to_lowercase()), |name| (0, name.to_string())];
    let order = orders.into_iter().find(|key| names.is_sorted_by_key(|name| key(name)));
    order.map_or(names.len(), |key| names.partition_point(|name| key(name) <= key(new)))
}

/// isort puts constants first, then classes, then the rest.
fn case_rank(entry: &str) -> u8 {
    let name = entry.trim_matches(['"', '\'']).split(' ').next().unwrap_or(entry);
    match name.starts_with(char::is_uppercase) {
        true if name.len() > 1 && !name.contains(char::is_lowercase) => 0,
        true => 1,
        false => 2,
    }
}
