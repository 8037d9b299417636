//! A file's text, with its lines and the way to save it again.

use std::{
    any::Any,
    borrow::Cow,
    ops::Deref,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use crate::{Error, RelPath, Result, encoding::Encoding};

/// Characters are counted ahead in blocks of this size, so that a column on a very long line costs no more than this.
const BLOCK_BYTES: usize = 4096;

/// A file's text without its byte-order mark. Line ends are as in the file. All offsets are into this string.
#[derive(Debug)]
pub struct Text {
    text: String,
    encoding: Encoding,
    newline: OnceLock<&'static str>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters start before each block.
    block_counts: OnceLock<Vec<usize>>,
    derived: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Text {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            encoding: Encoding::Utf8,
            newline: OnceLock::new(),
            line_starts: OnceLock::new(),
            block_counts: OnceLock::new(),
            derived: Mutex::default(),
        }
    }

    /// `None` unless `bytes` are UTF-8, or what their mark or declaration says. Encoding the result again always gives `bytes`.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        Encoding::decode(bytes).map(|(text, encoding)| Self { encoding, ..Self::new(text) })
    }

    /// The bytes of `text`, saved the way that this file was.
    pub fn encode(&self, path: &RelPath, text: impl Into<String>) -> Result<Vec<u8>> {
        self.encoding.encode(text.into()).ok_or_else(|| {
            Error::refused(
                "encoding",
                format!("the new text of {path} cannot be written in that file's encoding"),
                "use ASCII, or save the file as UTF-8 first",
            )
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// What `derive` makes of this text, made once for each type. It must depend on nothing else.
    /// A file that has not changed keeps its `Text` through a command, and in a server from one request to the next.
    pub fn derived<T: Any + Send + Sync>(&self, derive: impl FnOnce(&str) -> T) -> Arc<T> {
        let kept = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().iter().find_map(|value| value.clone().downcast::<T>().ok());
        known.unwrap_or_else(|| {
            let made = Arc::new(derive(&self.text));
            kept().push(made.clone());
            made
        })
    }

    /// The line end that most lines have.
    pub fn newline(&self) -> &'static str {
        self.newline.get_or_init(|| {
            let feeds = memchr::memchr_iter(b'\n', self.as_bytes()).count();
            let pairs = self.matches("\r\n").count();
            match feeds {
                0 if self.contains('\r') => "\r",
                _ if pairs * 2 > feeds => "\r\n",
                _ => "\n",
            }
        })
    }

    /// `text` with this file's line ends.
    pub fn with_newlines<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if text.contains('\n') { text.replace("\r\n", "\n").replace('\n', self.newline()).into() } else { text.into() }
    }

    /// The 1-based line and character column of `offset`.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.floor_char_boundary(offset);
        let line = self.starts().partition_point(|&start| start <= offset);
        let start = self.starts()[line - 1];
        if offset - start <= BLOCK_BYTES {
            return (line, self.text[start..offset].chars().count() + 1);
        }
        (line, self.characters_before(offset) - self.characters_before(start) + 1)
    }

    /// The offset of a 1-based line and character column; the column may be just past the line's end.
    pub fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let (start, text) = (self.line_start(line)?, self.line(line));
        let (mut from, mut ahead) = (start, column.checked_sub(1)?);
        if ahead > BLOCK_BYTES {
            let wanted = self.characters_before(start).checked_add(ahead)?;
            let block = self.block_counts().partition_point(|count| *count <= wanted) - 1;
            from = self.ceil_char_boundary(block * BLOCK_BYTES);
            ahead = wanted - self.block_counts()[block];
        }
        let rest = self.text.get(from..start + text.len())?;
        rest.char_indices().map(|(at, _)| at).chain([rest.len()]).nth(ahead).map(|at| from + at)
    }

    pub fn line_start(&self, line: usize) -> Option<usize> {
        self.starts().get(line.checked_sub(1)?).copied()
    }

    /// A 1-based line without its line end; empty past the end.
    pub fn line(&self, line: usize) -> &str {
        let start = self.line_start(line).unwrap_or(self.len());
        let end = self.line_start(line.saturating_add(1)).unwrap_or(self.len());
        self.text.get(start..end).unwrap_or("").trim_end_matches(['\r', '\n'])
    }

    /// The trimmed line around `offset`, cut to a length that suits a report.
    pub fn excerpt(&self, offset: usize) -> String {
        const WIDTH: usize = 160;
        let (line, column) = self.position(offset);
        let text = self.line(line);
        let skip = if text.len() > WIDTH { column.saturating_sub(WIDTH / 2) } else { 0 };
        let from = self.offset(line, skip + 1).map_or(0, |from| from - self.starts()[line - 1]);
        text[from..].chars().take(WIDTH).collect::<String>().trim().into()
    }

    fn characters_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        self.block_counts()[block] + characters_in(&self.as_bytes()[block * BLOCK_BYTES..offset])
    }

    fn block_counts(&self) -> &[usize] {
        self.block_counts.get_or_init(|| {
            let sums = self.as_bytes().chunks(BLOCK_BYTES).scan(0, |sum, block| {
                *sum += characters_in(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        })
    }

    fn starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
        })
    }
}

/// How many characters start in `bytes`, which may begin or end inside one.
pub(crate) fn characters_in(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count()
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
