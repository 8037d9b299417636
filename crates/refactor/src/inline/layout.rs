//! Keeping what a call has besides its arguments: its line breaks and its comments.

use regraft_model::signature::Call;
use regraft_plan::lines;

use super::{
    body::{held, joined},
    results::{BodyEnding, Composed},
};

/// Gives `composed` the lines of `call` where it passes the arguments on, and else puts the call's comments above it.
/// `text` is that of the call's file. Tells whether there were comments to put there.
pub(super) fn keep(call: &Call, text: &str, composed: &mut Composed) -> bool {
    let code = match &mut composed.ending {
        BodyEnding::Result(result) => result,
        _ => &mut composed.statements,
    };
    if let Some(laid_out) = passed_on(call, text, code) {
        *code = laid_out;
        return false;
    }
    let comments = comments(call, text);
    let has_comments = !comments.is_empty();
    composed.statements = joined(comments.into_iter().chain([std::mem::take(&mut composed.statements)]));
    has_comments
}

/// `code` with the lines of `call`, if it has a call that ends with the same arguments.
fn passed_on(call: &Call, text: &str, code: &str) -> Option<String> {
    let first = call.arguments.first().filter(|_| text[call.inside.clone()].contains('\n'))?;
    let (index, head, rest) = (0..call.arguments.len()).find_map(|index| {
        let arguments: Vec<&str> = call.arguments[index..].iter().map(|it| &text[it.range.clone()]).collect();
        let (head, rest) = code.rsplit_once(&held(&format!("{})", arguments.join(", "))))?;
        (head.ends_with('(') || head.ends_with(", ")).then_some((index, head, rest))
    })?;
    // Without parsing, only code that has no string and no comment before that place is known to be a call.
    let is_plain = |code: &str| !code.contains(['"', '\'', '`', '#', '/', '\n']);
    let (callee, leading) = head.rsplit_once('(').filter(|(_, it)| is_plain(head) && !it.contains([')', '[', '{']))?;
    let skipped = &text[first.range.start..call.arguments[index].range.start];
    let opening = Some(&text[call.inside.start..first.range.start]).filter(|_| !skipped.contains(['#', '/']))?;
    let separator = opening.rfind('\n').map_or(" ", |at| &opening[at..]);
    let leading: String = leading.split_terminator(", ").map(|it| format!("{it},{separator}")).collect();
    let kept = &text[call.arguments[index].range.start..call.inside.end];
    Some(format!("{callee}({}){rest}", held(&format!("{opening}{leading}{kept}"))))
}

/// What stands between the arguments, other than commas and parentheses.
fn comments(call: &Call, text: &str) -> Vec<String> {
    let starts = std::iter::once(call.inside.start).chain(call.arguments.iter().map(|it| it.range.end));
    let ends = call.arguments.iter().map(|it| it.range.start).chain([call.inside.end]);
    let gaps = starts.zip(ends).filter_map(|(start, end)| text.get(start..end));
    let is_filler = |c: char| c.is_whitespace() || ",()".contains(c);
    let comment = |line: &str| match line.trim_start_matches(is_filler) {
        line if line.trim_end_matches(is_filler).ends_with("*/") => line.trim_end_matches(is_filler).to_owned(),
        line => line.trim_end().to_owned(),
    };
    gaps.flat_map(str::lines).map(comment).filter(|it| !it.is_empty()).collect()
}

/// An argument as the value of a new variable. One that closes its bracket on a line of its own gives up its margin,
/// unless a string may span its lines.
pub(super) fn as_value(argument: &str) -> String {
    let last = argument.lines().skip(1).last().filter(|line| line.trim_start().starts_with([')', ']', '}']));
    let may_hold_string =
        |line: &str| line.contains(['`', '\\']) || line.contains("'''") || line.matches('"').count() % 2 == 1;
    match last.filter(|_| !argument.lines().any(may_hold_string)) {
        Some(last) => argument.replace("\r\n", "\n").replace(&format!("\n{}", lines::indent(last, 0)), "\n"),
        None => held(argument),
    }
}
