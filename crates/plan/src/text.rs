//! Decoding a file as people really save it, and encoding it back to the same bytes.

use std::{borrow::Cow, ops::Deref, sync::OnceLock};

use crate::{Error, RelPath, Result};

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// The start of the private characters that stand for raw bytes.
const ESCAPES: u32 = 0x10_fe00;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// Named by a coding line. `encoding_rs` reads this label as Windows-1252, so it is kept apart.
    Latin1,
    Declared(&'static encoding_rs::Encoding),
    /// Not UTF-8 and not declared: each byte stands for itself, and only ASCII may be added.
    Unknown,
}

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
        let (text, encoding) = match bytes {
            [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes)?, Encoding::Utf16Le),
            [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes)?, Encoding::Utf16Be),
            _ => eight_bit(bytes)?,
        };
        Some(Self { text, encoding, line_starts: OnceLock::new() })
    }

    /// The bytes of `text`, saved the way that this file was.
    pub fn encode(&self, path: &RelPath, text: &str) -> Result<Vec<u8>> {
        let narrow = || text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<u8>>>();
        let wide = || std::iter::once(0xfeff).chain(text.encode_utf16());
        let bytes = match self.encoding {
            Encoding::Utf8 => Some(text.into()),
            Encoding::Utf8WithBom => Some([UTF8_BOM, text.as_bytes()].concat()),
            Encoding::Utf16Le => Some(wide().flat_map(u16::to_le_bytes).collect()),
            Encoding::Utf16Be => Some(wide().flat_map(u16::to_be_bytes).collect()),
            Encoding::Latin1 => narrow(),
            Encoding::Declared(encoding) => encode_as(encoding, text),
            Encoding::Unknown => {
                let foreign = |text: &str| text.chars().filter(|c| !c.is_ascii()).count();
                narrow().filter(|_| foreign(text) <= foreign(&self.text))
            }
        };
        bytes.ok_or_else(|| {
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
        let text = Self::decode(bytes)?;
        if matches!(text.encoding, Encoding::Utf8WithBom | Encoding::Utf16Le | Encoding::Utf16Be) {
            return Some(text.text);
        }
        let escape = |byte: &u8| char::from_u32(ESCAPES + u32::from(*byte));
        Some(
            bytes
                .utf8_chunks()
                .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(escape)))
                .collect(),
        )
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

/// The bytes that [`Text::decode_mixed`] made `text` from.
pub(crate) fn unescaped(text: &str) -> Vec<u8> {
    let raw = |c: char| u8::try_from(u32::from(c).checked_sub(ESCAPES)?).ok();
    text.chars().flat_map(|c| raw(c).map_or_else(|| c.to_string().into_bytes(), |byte| vec![byte])).collect()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok()
}

fn eight_bit(bytes: &[u8]) -> Option<(String, Encoding)> {
    let widened = || bytes.iter().copied().map(char::from).collect();
    let utf8 = std::str::from_utf8(bytes);
    // Source code may hold a NUL in a string; binary formats have many, or are not UTF-8.
    let nuls = memchr::memchr_iter(0, bytes).count();
    if nuls > 0 && (utf8.is_err() || nuls * 20 > bytes.len()) {
        return None;
    }
    if let Some(text) = utf8.ok().and_then(|text| text.strip_prefix('\u{feff}')) {
        return Some((text.into(), Encoding::Utf8WithBom));
    }
    match declared_encoding(bytes) {
        Some(Encoding::Latin1) => return Some((widened(), Encoding::Latin1)),
        Some(Encoding::Declared(encoding)) => {
            let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
            if let Some(text) = text.filter(|text| encode_as(encoding, text).as_deref() == Some(bytes)) {
                return Some((text.into_owned(), Encoding::Declared(encoding)));
            }
        }
        _ => {}
    }
    Some(utf8.map_or_else(|_| (widened(), Encoding::Unknown), |text| (text.into(), Encoding::Utf8)))
}

fn encode_as(encoding: &'static encoding_rs::Encoding, text: &str) -> Option<Vec<u8>> {
    let (bytes, used, lossy) = encoding.encode(text);
    (used == encoding && !lossy).then(|| bytes.into_owned())
}

/// Reads a `# coding: NAME` comment from the first two lines.
fn declared_encoding(bytes: &[u8]) -> Option<Encoding> {
    let label = bytes.split(|&byte| byte == b'\n').take(2).find_map(|line| {
        let comment = line.trim_ascii_start().strip_prefix(b"#")?;
        let value = memchr::memmem::find_iter(comment, b"coding").find_map(|at| match &comment[at + 6..] {
            [b':' | b'=', value @ ..] => Some(value.trim_ascii_start()),
            _ => None,
        })?;
        let name = value.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
        Some(name.map(|&byte| char::from(byte.to_ascii_lowercase())).collect::<String>().replace('_', "-"))
    })?;
    let label = match label.as_str() {
        "latin-1" | "latin1" | "latin" | "l1" | "iso-8859-1" | "iso8859-1" | "iso-latin-1" => {
            return Some(Encoding::Latin1);
        }
        "ascii" | "us-ascii" => return None,
        "cp932" => "shift-jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "latin-9" => "l9",
        "latin-2" => "l2",
        other => other,
    };
    encoding_rs::Encoding::for_label(label.as_bytes())
        .filter(|&found| found != encoding_rs::UTF_8)
        .map(Encoding::Declared)
}
