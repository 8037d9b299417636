//! A file's text, with its lines and the way to save it again.

use std::{borrow::Cow, ops::Deref, sync::OnceLock};

use crate::{
    Error, RelPath, Result,
    encoding::{Encoding, escaped},
};

/// A file's text without its byte-order mark. Line ends are as in the file. All offsets are into this string.
#[derive(Debug)]
pub struct Text {
    text: String,
    encoding: Encoding,
    line_starts: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), encoding: Encoding::Utf8, line_starts: OnceLock::new() }
    }

    /// `None` for a binary file. Encoding the result again always gives `bytes`.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        Encoding::decode(bytes).map(|(text, encoding)| Self { encoding, ..Self::new(text) })
    }

    /// The bytes of `text`, saved the way that this file was.
    pub fn encode(&self, path: &RelPath, text: impl Into<String>) -> Result<Vec<u8>> {
        self.encoding.encode(text.into(), &self.text).ok_or_else(|| {
            Error::refused(
                "encoding",
                format!("the new text of {path} cannot be written in that file's encoding"),
                "use ASCII, or save the file as UTF-8 first",
            )
        })
    }

    /// Whether it was saved as UTF-8, with or without a mark.
    pub(crate) fn is_utf8(&self) -> bool {
        matches!(self.encoding, Encoding::Utf8 | Encoding::Utf8WithBom)
    }

    /// For input that may mix encodings, as a diff of several files does. Each byte that is not UTF-8
    /// becomes a private character, from which a patch gets it back.
    pub fn decode_mixed(bytes: &[u8]) -> Option<String> {
        let (text, encoding) = Encoding::decode(bytes)?;
        let is_marked = matches!(encoding, Encoding::Utf8WithBom | Encoding::Utf16Le | Encoding::Utf16Be);
        Some(if is_marked { text } else { escaped(bytes) })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The line end that most lines have.
    pub fn newline(&self) -> &'static str {
        let feeds = memchr::memchr_iter(b'\n', self.as_bytes()).count();
        let pairs = self.matches("\r\n").count();
        match feeds {
            0 if self.contains('\r') => "\r",
            _ if pairs * 2 > feeds => "\r\n",
            _ => "\n",
        }
    }

    /// `text` with this file's line ends.
    pub fn with_newlines<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if text.contains('\n') { text.replace("\r\n", "\n").replace('\n', self.newline()).into() } else { text.into() }
    }

    /// The 1-based line and character column of `offset`.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.floor_char_boundary(offset);
        let line = self.starts().partition_point(|&start| start <= offset);
        (line, self.text[self.starts()[line - 1]..offset].chars().count() + 1)
    }

    /// The offset of a 1-based line and character column; the column may be just past the line's end.
    pub fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let (start, text) = (self.line_start(line)?, self.line(line));
        text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(column.checked_sub(1)?).map(|at| start + at)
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
        text.chars().skip(skip).take(WIDTH).collect::<String>().trim().into()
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

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
