//! Paths that code puts together as it runs. They cannot follow a move, so the user is asked about those that it may break.

use std::{ops::Range, sync::LazyLock};

use globset::GlobMatcher;
use regex::Regex;
use regraft_model::{is_test_path, relocate::Moves};
use regraft_plan::{Draft, RelPath, Span, lines, path_glob, pattern};

const CAUSE: &str = "a path that is built";

/// The words by which code finds its own file or folder.
static OWN_PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"__file__|__filename|__dirname|import\.meta\.(?:dirname|filename|url)"));
/// A line that only passes such a word on under another of them, loads packages by it, compares it or is a comment.
static NO_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"__(?:dir|file)name *=|createRequire\(|==|^\s*(?:#|//|\*)"));
static STEP_UP: LazyLock<Regex> = LazyLock::new(|| pattern(r#"dirname\(|\.parents\[(\d)\]|\.parent\b|["'`/]\.\."#));
/// What follows the token of a pattern that is written out: perhaps a choice such as `{js,ts}`, and the last quote.
static PATTERN_END: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^((?:\{\w+(?:,\w+)+\})?)["'`]\s*[^\s+%.]"#));

/// Asks about each line of the moved file at `path` that starts from its own place, and would reach another folder.
/// Paths that are spelled whole have followed by now, and are claimed.
pub(super) fn ask_of_own_place(moves: &Moves, path: &RelPath, text: &str, draft: &mut Draft) {
    for word in OWN_PLACE.find_iter(text) {
        let range = lines::start(text, word.start())..lines::next(text, word.start());
        let line = &text[range.clone()];
        let steps =
            STEP_UP.captures_iter(line).map(|it| 1 + it.get(1).and_then(|n| n.as_str().parse().ok()).unwrap_or(0));
        let is_folder = word.as_str().ends_with("dirname") || line.contains("new URL(");
        let up = (steps.sum::<usize>() + usize::from(is_folder)).max(1);
        let reached = |file: &RelPath| file.ancestors().nth(up - 1);
        let is_same = reached(path).map(|folder| moves.place_of(&folder)) == reached(&moves.place_of(path));
        if !is_same && !NO_PATH.is_match(line) && !draft.is_claimed(&Span::new(path, range)) {
            let reason = "what it builds from its own place would start from another folder";
            draft.ask(&Span::new(path, word.range()), CAUSE, reason);
        }
    }
}

/// Asks about the token at `range` of the code at `path`, if it is the name of a moved file in quotes, or the start of a
/// pattern that the file fits. Tells whether it is.
pub(super) fn ask_of_part(moves: &Moves, path: &RelPath, text: &str, range: Range<usize>, draft: &mut Draft) -> bool {
    let (token, after) = (&text[range.clone()], &text[range.end..]);
    let is_quote = |c: char| matches!(c, '"' | '\'' | '`');
    if is_test_path(path) || !text[..range.start].ends_with(is_quote) {
        return false;
    }
    let goes_on =
        after.starts_with(['{', '$', '%']) || after.trim_start_matches(is_quote).trim_start().starts_with('+');
    let start = token.split('*').next().filter(|start| token.contains('*') || goes_on && start.ends_with('/'));
    let folder =
        start.map(|start| start.trim_start_matches(['.', '/']).trim_end_matches('/')).filter(|it| !it.is_empty());
    // The extension tells a file's path from an address on the web.
    let rest_of_line = &text[range.start..lines::next(text, range.start)];
    let files = draft.snapshot().files();
    let whole = whole_pattern(token, after);
    // A tool's settings only select files, where a program may also use their names.
    let only_selects = path.stem().ends_with(".config") || path.file_name().starts_with('.');
    let is_right_in = |from: &RelPath, folder: &str| format!("/{}", from.parent()).ends_with(&format!("/{folder}"));
    let is_meant = |from: &RelPath| match (folder, &whole) {
        (Some(folder), Some(whole)) => {
            let drops_out = !whole.is_match(moves.place_of(from).as_str());
            whole.is_match(from.as_str()) && (drops_out || !only_selects && is_right_in(from, folder))
        }
        (Some(folder), None) => is_right_in(from, folder) && rest_of_line.contains(&format!(".{}", from.extension())),
        (None, _) => {
            token == from.file_name()
                && after.starts_with(is_quote)
                && token.contains('.')
                && files.iter().filter(|it| it.file_name() == token).count() == 1
        }
    };
    let mut alone = moves.tops().map(|(from, _)| from).filter(|from| moves.files.contains_key(*from) && *from != path);
    let Some(from) = alone.find(|from| is_meant(from)) else { return false };
    draft.ask(&Span::new(path, range), CAUSE, format!("it may be part of a path to {from}"));
    true
}

/// The pattern that `token` starts, if no part of it is added as the code runs. It may start from any folder.
fn whole_pattern(token: &str, after: &str) -> Option<GlobMatcher> {
    let end = PATTERN_END.captures(after).filter(|_| token.contains('*'))?;
    path_glob(&format!("**/{}{}", token.trim_start_matches(['.', '/']), &end[1]))
}
