//! Decoding a file as people really save it, and encoding it back to the same bytes.

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// The start of the private characters that stand for raw bytes.
const ESCAPES: u32 = 0x10_fe00;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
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

impl Encoding {
    /// `None` for a binary file.
    pub fn decode(bytes: &[u8]) -> Option<(String, Self)> {
        match bytes {
            [0xff, 0xfe, rest @ ..] => Some((utf16(rest, u16::from_le_bytes)?, Self::Utf16Le)),
            [0xfe, 0xff, rest @ ..] => Some((utf16(rest, u16::from_be_bytes)?, Self::Utf16Be)),
            _ => eight_bit(bytes),
        }
    }

    /// `None` if `text`, which replaces `earlier`, has a character that this encoding lacks.
    pub fn encode(self, text: String, earlier: &str) -> Option<Vec<u8>> {
        let narrow = || text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<u8>>>();
        let wide = || std::iter::once(0xfeff).chain(text.encode_utf16());
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf8WithBom => Some([UTF8_BOM, text.as_bytes()].concat()),
            Self::Utf16Le => Some(wide().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Some(wide().flat_map(u16::to_be_bytes).collect()),
            Self::Latin1 => narrow(),
            Self::Declared(encoding) => encode_as(encoding, &text),
            Self::Unknown => {
                let foreign = |text: &str| text.chars().filter(|c| !c.is_ascii()).count();
                narrow().filter(|_| foreign(&text) <= foreign(earlier))
            }
        }
    }
}

/// `bytes` as UTF-8, with a private character for each byte that is not.
pub(crate) fn escaped(bytes: &[u8]) -> String {
    let escape = |byte: &u8| char::from_u32(ESCAPES + u32::from(*byte));
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(escape)))
        .collect()
}

/// The bytes that [`escaped`] made `text` from.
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
