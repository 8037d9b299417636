//! Blanking out the functions that a question about a few words need not parse.

use std::ops::Range;

use memchr::memmem::find_iter;

/// Stands for all of a function after its name. The comment swallows the rest.
const STUB: &str = "():0#";

/// `text` with a stub for each function that spells none of `words`. All else keeps its offset.
///
/// It goes by indentation alone, so it can be misled: then the result lacks other text that spells none of `words`,
/// or does not parse.
pub(crate) fn abridge(text: &str, words: &[&str]) -> String {
    let offsets = |needles: &[&str]| {
        let mut found: Vec<usize> = needles.iter().flat_map(|needle| find_iter(text.as_bytes(), needle)).collect();
        found.sort_unstable();
        found
    };
    let count = |offsets: &[usize], within: &Range<usize>| {
        offsets.partition_point(|at| *at < within.end) - offsets.partition_point(|at| *at < within.start)
    };
    let (spellings, quotes) = (offsets(words), [offsets(&["\"\"\""]), offsets(&["'''"])]);
    let mut abridged = String::with_capacity(text.len());
    for keyword in find_iter(text.as_bytes(), "def ") {
        let Some(rest) = (keyword >= abridged.len()).then(|| after_name(text, keyword)).flatten() else { continue };
        let ends_in_string = quotes.iter().any(|quotes| count(quotes, &rest) % 2 == 1);
        let has_room = rest.len() > STUB.len() && text.is_char_boundary(rest.start + STUB.len() - 1);
        if count(&spellings, &rest) == 0 && !ends_in_string && has_room {
            abridged.extend([&text[abridged.len()..rest.start], STUB, &"#".repeat(rest.len() - STUB.len())]);
        }
    }
    abridged.push_str(&text[abridged.len()..]);
    abridged
}

/// From the bracket after the name of the function whose `def` is at `keyword`, to the end of its last line.
fn after_name(text: &str, keyword: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let indent = |line: &[u8]| line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let opening = text[..keyword].strip_suffix("async ").unwrap_or(&text[..keyword]);
    let above = opening.trim_end_matches([' ', '\t']);
    if !above.is_empty() && !above.ends_with('\n') {
        return None;
    }
    let own = opening.len() - above.len();
    let start = keyword + memchr::memchr3(b'(', b'[', b'\n', &bytes[keyword..])?;
    let is_outside = |line: &[u8]| {
        let depth = indent(&line[..line.len().min(own + 1)]);
        depth <= own && !matches!(line.get(depth), Some(b'\n' | b'\r' | b'#' | b')'))
    };
    let mut ends = memchr::memchr_iter(b'\n', &bytes[start..]).map(|end| start + end);
    (bytes[start] != b'\n').then(|| start..ends.find(|end| is_outside(&bytes[end + 1..])).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::abridge;

    #[test]
    fn only_functions_without_the_word_are_blanked() {
        let text = "class A:\n    def a(\n        x,\n    ):\n# why\n\n        é\n    async def b(): word\n\
                    def c():\n    def d(): pass\n    word\nx = 1\n";
        let abridged = abridge(text, &["word"]);
        assert_eq!(abridged.len(), text.len());
        assert_eq!(
            abridged.replace('#', ""),
            "class A:\n    def a():0\n    async def b(): word\ndef c():\n    def d():0\n    word\nx = 1\n"
        );
    }

    #[test]
    fn a_string_that_leaves_the_indentation_keeps_its_function() {
        let text = "def a():\n    return '''\nword\n'''\n";
        assert_eq!(abridge(text, &["word"]), text);
    }
}
