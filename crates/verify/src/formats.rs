//! The syntax of JSON, TOML and XML files.

use jsonc_parser::ParseOptions;
use quick_xml::{Reader, events::Event};
use regraft_plan::{Fault, Place, RelPath, Text};

/// The readers of files whose names hold one of these allow comments and trailing commas.
const COMMENTED_NAMES: &[&str] = &["tsconfig", "jsconfig", "eslintrc", "babelrc", "devcontainer", "deno.", "turbo."];

#[derive(Clone, Copy, Debug)]
pub(crate) enum DataFormat {
    Json,
    JsonWithComments,
    Toml,
    Xml,
}

/// An offset and what is wrong there.
type FormatFlaw = (usize, String);

impl DataFormat {
    /// `earlier` is the file's text before the change: comments that were there show that its reader allows them.
    pub fn of(path: &RelPath, earlier: Option<&Text>) -> Option<Self> {
        let commented = || {
            COMMENTED_NAMES.iter().any(|name| path.file_name().contains(name))
                || path.parts().any(|part| part == ".vscode")
                || earlier.is_some_and(|text| json(text, false).is_err() && json(text, true).is_ok())
        };
        match path.extension() {
            "jsonc" => Some(Self::JsonWithComments),
            "json" if commented() => Some(Self::JsonWithComments),
            "json" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            "lock" if matches!(path.stem(), "Cargo" | "uv" | "poetry" | "vibe") => Some(Self::Toml),
            "xml" => Some(Self::Xml),
            _ => None,
        }
    }

    pub fn check(self, path: &RelPath, text: &Text) -> Option<Fault> {
        let (code, checked) = match self {
            Self::Json => ("invalid-json", json(text, false)),
            Self::JsonWithComments => ("invalid-json", json(text, true)),
            Self::Toml => ("invalid-toml", toml(text)),
            Self::Xml => ("invalid-xml", xml(text)),
        };
        let (offset, message) = checked.err()?;
        let (line, column) = text.position(offset);
        Some(Fault { place: Place { path: path.clone(), line, column }, code: code.into(), message })
    }
}

fn json(text: &str, commented: bool) -> Result<(), FormatFlaw> {
    let options = ParseOptions {
        allow_comments: commented,
        allow_trailing_commas: commented,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    match jsonc_parser::parse_to_value(text, &options) {
        Ok(None) if !commented => Err((0, "there is no JSON value".into())),
        Ok(_) => Ok(()),
        Err(error) => Err((error.range().start, error.kind().to_string())),
    }
}

fn toml(text: &str) -> Result<(), FormatFlaw> {
    let flaw = |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().to_owned());
    text.parse::<toml::Table>().map(drop).map_err(flaw)
}

fn xml(text: &str) -> Result<(), FormatFlaw> {
    let mut reader = Reader::from_str(text);
    let mut open = Vec::new();
    loop {
        let at = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| (reader.error_position() as usize, error.to_string()))?;
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            tag.attributes().try_for_each(|attribute| attribute.map(drop)).map_err(|error| (at, error.to_string()))?;
        }
        match event {
            Event::Start(tag) => open.push((at, format!("<{}> is never closed", tag.name().0))),
            Event::End(_) => drop(open.pop()),
            Event::Eof => return open.pop().map_or(Ok(()), Err),
            _ => {}
        }
    }
}
