//! Moving code to another margin, and adding a statement before another. No language differs in this.

use std::ops::Range;

use regraft_plan::{lines, spliced};

use super::{Flow, FlowForm, FlowId};

/// Replacements in the text of one file.
pub type TextEdits = Vec<(Range<usize>, String)>;

/// What a lone statement or expression needs to become the last statement of a block.
pub struct Braces<'a> {
    /// One level of indentation.
    pub unit: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

impl Flow {
    /// The text of `range` with `edits` made, and its further lines under `margin`.
    pub fn moved(&self, range: Range<usize>, mut edits: TextEdits, margin: &str) -> String {
        let is_free = |(line, _): &(Range<usize>, String)| {
            !edits.iter().any(|(edited, _)| edited.start < line.start && line.start <= edited.end)
        };
        let margins: TextEdits = self.remargined(range.clone(), margin).into_iter().filter(is_free).collect();
        // A margin goes before what is inserted at the start of its line.
        edits.splice(0..0, margins);
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        spliced(&self.text, range, edits.iter().map(|(range, text)| (range, text.as_str())))
    }

    /// The edits that bring the lines of `range`, after its first, from the margin of that line to `margin`.
    fn remargined(&self, range: Range<usize>, margin: &str) -> TextEdits {
        let old = lines::indent(&self.text, range.start);
        let is_in_string = |at: usize| {
            let before = self.strings.partition_point(|string| string.start < at);
            before > 0 && at <= self.strings[before - 1].end
        };
        let starts = self.text[range.clone()].match_indices('\n').map(|(at, _)| range.start + at + 1);
        let has_margin = |at: &usize| {
            let line = &self.text[*at..lines::next(&self.text, *at)];
            line.starts_with(old) && !line.trim().is_empty() && !is_in_string(*at)
        };
        starts.filter(has_margin).map(|at| (at..at + old.len(), margin.to_owned())).collect()
    }

    /// Whether nothing stands before `offset` on its line.
    pub fn starts_line(&self, offset: usize) -> bool {
        lines::before(&self.text, offset).trim().is_empty()
    }

    /// Whether `host` is the only statement or expression of a branch that has no block.
    pub fn stands_alone(&self, host: FlowId) -> bool {
        self.nodes[self.nodes[host].parent].form != FlowForm::Block
    }

    /// The edits that write `statement` before `host`, which gets a block if it has none. `statement` is given the
    /// margin that it will have.
    pub fn insert_before(&self, host: FlowId, braces: &Braces, statement: impl Fn(&str) -> String) -> TextEdits {
        let Range { start, end } = self.nodes[host].range;
        let margin = lines::indent(&self.text, start);
        if !self.stands_alone(host) {
            let gap = if self.starts_line(start) { format!("\n{margin}") } else { " ".into() };
            let above = self.above_directives(start);
            return vec![(above..above, format!("{}{gap}", statement(margin)))];
        }
        // What stands on a line of its own has its margin already, unless a comment keeps the brace from going up.
        let head = self.text[..start].trim_end().len();
        let has_own_line = self.starts_line(start) && !self.comments.iter().any(|comment| comment.end == head);
        let (outer, inner) = match has_own_line {
            true => (margin.strip_suffix(braces.unit).unwrap_or(margin), margin.to_owned()),
            false => (margin, format!("{margin}{}", braces.unit)),
        };
        let (opening, brace) = if has_own_line { (head..start, " {") } else { (start..start, "{") };
        let mut edits = vec![(opening, format!("{brace}\n{inner}{}\n{inner}{}", statement(&inner), braces.before))];
        edits.extend(self.remargined(start..end, &inner).into_iter().filter(|_| !has_own_line));
        edits.push((end..end, format!("{}\n{outer}}}", braces.after)));
        edits
    }

    /// Where the comments start that stand directly above the code at `offset` and tell a tool about its line.
    pub fn above_directives(&self, offset: usize) -> usize {
        const DIRECTIVES: [&str; 5] = ["@ts-expect-error", "@ts-ignore", "-ignore", "disable-next", "ignore next"];
        let above = self.comments[..self.comments.partition_point(|comment| comment.end <= offset)].iter().rev();
        let mut start = offset;
        for comment in above {
            let is_directive = DIRECTIVES.iter().any(|it| self.text[comment.clone()].contains(it));
            if !is_directive || !self.text[comment.end..start].trim().is_empty() || !self.starts_line(comment.start) {
                break;
            }
            start = comment.start;
        }
        start
    }

    /// `head(a, b)tail`, with one entry a line if it would be longer than the file's lines are.
    pub fn listed(&self, head: &str, entries: &[String], tail: &str, margin: &str, unit: &str) -> String {
        const WIDTHS: [usize; 4] = [80, 88, 100, 120];
        let longest = self.text.lines().map(|line| line.chars().count()).filter(|it| *it <= WIDTHS[3]).max();
        let width = WIDTHS.into_iter().find(|width| longest <= Some(*width)).unwrap_or(WIDTHS[3]);
        let line = format!("{head}({}){tail}", entries.join(", "));
        if entries.is_empty() || margin.len() + line.chars().count() <= width {
            return line;
        }
        let rows: String = entries.iter().map(|entry| format!("{margin}{unit}{entry},\n")).collect();
        format!("{head}(\n{rows}{margin}){tail}")
    }

    /// One level of indentation, as most of the file's blocks have it.
    pub fn indent_unit(&self, usual: &str) -> String {
        let margin = |node: FlowId| lines::indent(&self.text, self.nodes[node].range.start);
        let step = |node: FlowId| {
            let outer = self.outward(node).skip(1).find(|up| self.nodes[*up].form.is_statement());
            let unit = margin(node).strip_prefix(margin(outer.unwrap_or(self.function_of(node))))?;
            (!unit.is_empty() && self.starts_line(self.nodes[node].range.start)).then_some(unit)
        };
        let statements = (0..self.nodes.len()).filter(|node| self.nodes[*node].form.is_statement());
        statements.filter_map(step).take(50).min_by_key(|unit| unit.len()).unwrap_or(usual).into()
    }

    /// `wanted`, with a number if the code in `range` has that name already, other than for a member.
    pub fn unused_name(&self, wanted: &str, range: Range<usize>) -> String {
        let is_word = unicode_ident::is_xid_continue;
        let is_name = |at: usize, end: usize| {
            let (before, is_prose) =
                (&self.text[..at], self.comments.iter().chain(&self.strings).any(|it| it.contains(&at)));
            let is_member = before.ends_with('.') && !before.ends_with("..");
            !before.ends_with(is_word) && !self.text[end..].starts_with(is_word) && !is_member && !is_prose
        };
        let is_used = |name: &str| {
            let mut starts = self.text[range.clone()].match_indices(name).map(|(at, _)| range.start + at);
            starts.any(|at| is_name(at, at + name.len()))
        };
        let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}{number}")));
        names.find(|name| !is_used(name)).unwrap_or_default()
    }
}
