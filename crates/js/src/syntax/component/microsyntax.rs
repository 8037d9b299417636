//! What Angular adds to JavaScript's expressions: pipes, and the clauses of `*ngFor` and its kin.

use std::ops::Range;

use oxc_syntax::identifier::is_identifier_part;

use super::{
    holes::{first_word, keywords, outer, trimmed, unquoted},
    template::TemplatePiece,
    writer::TemplateWriter,
};

/// The expression between one pair of brackets or commas, as far as it has been read.
#[derive(Default)]
struct MicrosyntaxOperand {
    /// The index of its first piece.
    first: usize,
    is_in_pipe: bool,
    /// Its question marks that still wait for a colon.
    open_choices: usize,
}

/// `value | name : argument` as `__pipe(value, "name", argument)`.
pub(super) fn piped(text: &str, range: Range<usize>) -> Vec<TemplatePiece> {
    let range = trimmed(text, range);
    let (mut pieces, mut copied) = (Vec::<TemplatePiece>::new(), range.start);
    let (mut operand, mut around) = (MicrosyntaxOperand::default(), Vec::new());
    let marks = unquoted(&text[range.clone()]).map(|(at, c)| (range.start + at, c));
    for (at, c) in marks.chain([(range.end, ';')]) {
        let (before, after) = (&text[range.start..at], text.get(at + 1..range.end).unwrap_or_default());
        let is_pipe = c == '|' && !before.ends_with('|') && !after.starts_with(['|', '=']);
        if c == '?' && !before.ends_with('?') && !after.starts_with(['?', '.']) {
            operand.open_choices += 1;
        } else if c == ':' && operand.open_choices > 0 {
            operand.open_choices -= 1;
        } else if at >= copied && (is_pipe || "()[]{},;:".contains(c)) {
            pieces.push(TemplatePiece::copy(text, copied..at));
            copied = (at + 1).min(range.end);
            if c == ':' && operand.is_in_pipe {
                pieces.push(TemplatePiece::glue(",", at));
                continue;
            }
            if !"([{".contains(c) && std::mem::take(&mut operand.is_in_pipe) {
                pieces.push(TemplatePiece::glue(")", at));
            }
            if is_pipe {
                let name = after.trim_start().split(|c| !is_identifier_part(c)).next().unwrap_or_default();
                copied = range.end - after.trim_start().len() + name.len();
                pieces.insert(operand.first, TemplatePiece::glue("__pipe(", pieces[operand.first].origin.start));
                pieces.push(TemplatePiece::glue(format!(", \"{name}\""), copied));
                operand.is_in_pipe = true;
                continue;
            }
            pieces.push(TemplatePiece::copy(text, at..copied));
            let next = MicrosyntaxOperand { first: pieces.len(), ..MicrosyntaxOperand::default() };
            match c {
                '(' | '[' | '{' => around.push(std::mem::replace(&mut operand, next)),
                ')' | ']' | '}' => operand = around.pop().unwrap_or(next),
                _ => operand = next,
            }
        }
    }
    pieces.retain(|piece| !piece.text.is_empty());
    if pieces.is_empty() { vec![TemplatePiece::copy(text, range)] } else { pieces }
}

/// The parts of `range` between `separators`.
pub(super) fn clauses(text: &str, range: Range<usize>, separators: &[char]) -> Vec<Range<usize>> {
    let ends = outer(&text[range.clone()]).filter(|(_, c)| separators.contains(c)).map(|(at, _)| range.start + at);
    let mut start = range.start;
    let clause = |end: usize| trimmed(text, std::mem::replace(&mut start, end + 1)..end);
    ends.chain([range.end]).map(clause).filter(|clause| !clause.is_empty()).collect()
}

impl TemplateWriter<'_> {
    /// The value of a structural directive, such as `let row of rows; trackBy: byId` or `user$ | async as user`.
    pub(super) fn microsyntax(&mut self, value: Range<usize>, end: Option<usize>) {
        let text = self.text;
        let keys =
            ["else", "then", "trackBy", "trackBy:", "let"].into_iter().flat_map(|key| keywords(text, &value, key));
        let mut cuts: Vec<usize> = keys.map(|key| key.start).chain([value.start, value.end]).collect();
        cuts.sort_unstable();
        let parts: Vec<_> = cuts.windows(2).flat_map(|cut| clauses(text, cut[0]..cut[1], &[';', ','])).collect();
        // No clause sees the variables of another, so those are declared last.
        let (mut given, mut bound) = (Vec::new(), Vec::new());
        for (index, clause) in parts.into_iter().enumerate() {
            let (word, rest) = first_word(text, clause.clone());
            let alias = keywords(text, &clause, "as").last();
            let key = text[clause.clone()].split(|c| !is_identifier_part(c)).next().unwrap_or_default();
            let start = if index == 0 { clause.start } else { clause.start + key.len() };
            let start = start + usize::from(text[start..clause.end].starts_with(':'));
            let code = trimmed(text, start..alias.as_ref().map_or(clause.end, |alias| alias.start.max(start)));
            match (word, keywords(text, &rest, "of").next(), alias) {
                ("let", Some(of), alias) => {
                    let list = of.end..alias.as_ref().map_or(rest.end, |alias| alias.start.max(of.end));
                    given.extend(alias.map(|alias| alias.end..clause.end));
                    bound.push(("__each", list, rest.start..of.start));
                }
                ("let", None, _) => {
                    given.push(rest.start..rest.start + text[rest.clone()].find('=').unwrap_or(rest.len()))
                }
                (_, _, Some(alias)) if code.is_empty() => given.push(alias.end..clause.end),
                (_, _, Some(alias)) => bound.push(("__with", code, alias.end..clause.end)),
                _ => self.value(piped(text, code)),
            }
        }
        for (function, value, name) in bound {
            self.open_callback(function, piped(text, value), self.copy(name), end);
        }
        given.into_iter().for_each(|name| self.open_given(name, end));
    }

    /// Opens a scope with a variable whose value a directive gives.
    pub(super) fn open_given(&mut self, name: Range<usize>, end: Option<usize>) {
        self.open(self.fill("{ const % = __given();", [self.copy(name)]), "}", end);
    }
}
