//! A TOML file that knows where its values stand, so that errors have a line and edits touch nothing else.

use std::{ops::Range, sync::Arc};

use regraft_plan::{Draft, Error, Place, RelPath, Result, Snapshot, Span, Text};
use serde::de::DeserializeOwned;
use toml_edit::{Document, DocumentMut, Item, TableLike, Value};

/// The code of the error for a manifest, lock or index that cannot be read.
const MALFORMED: &str = "malformed-manifest";

pub struct TomlFile {
    pub path: RelPath,
    pub text: Arc<Text>,
    document: Document<String>,
}

/// A string value or a key.
#[derive(Clone, Debug)]
pub struct TomlWord {
    /// The keys of the tables around it. For a value, its own key is the last.
    pub keys: Vec<String>,
    pub text: String,
    /// With its quotes.
    pub span: Span,
    pub is_key: bool,
}

impl TomlFile {
    /// `None` if there is no such file.
    pub fn read(snapshot: &Snapshot, path: &RelPath) -> Result<Option<Self>> {
        if snapshot.file(path)?.is_none() {
            return Ok(None);
        }
        let text = snapshot.text(path)?;
        match Document::parse(text.as_str().to_owned()) {
            Ok(document) => Ok(Some(Self { path: path.clone(), text, document })),
            Err(cause) => Err(malformed(path, &text, cause.span(), cause.message())),
        }
    }

    pub fn root(&self) -> &Item {
        self.document.as_item()
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|cause| self.error(cause.span(), cause.message()))
    }

    pub fn error(&self, at: Option<Range<usize>>, message: &str) -> Error {
        malformed(&self.path, &self.text, at, message)
    }

    /// Fails unless `version`, where it is given, is `known`.
    pub fn require_schema(&self, version: Option<&Item>, known: i64) -> Result<()> {
        match version.filter(|version| version.as_integer() != Some(known)) {
            Some(version) => Err(unknown_schema(&self.path, &self.text, version.span().unwrap_or_default(), known)),
            None => Ok(()),
        }
    }

    /// Every key and string value.
    pub fn words(&self) -> Vec<TomlWord> {
        let mut words = Vec::new();
        self.gather_table(self.document.as_table(), &[], &mut words);
        words
    }

    /// Gives a string value or a key another text, in the quotes that it has.
    pub fn set(&self, draft: &mut Draft, at: Option<Range<usize>>, text: &str) {
        let Some(at) = at else { return };
        let literal = self.text[at.clone()].starts_with('\'') && !text.contains('\'');
        draft.replace(&Span::new(&self.path, at), if literal { format!("'{text}'") } else { quoted(text) });
    }

    /// Changes the file's structure. Comments, order and line ends stay.
    pub fn restructure(&self, draft: &mut Draft, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
        let mut document = self.editable();
        let unchanged = document.to_string();
        change(&mut document);
        match document.to_string() {
            text if text == unchanged => Ok(()),
            text => draft.write_text(&self.path, &self.text.with_newlines(&text)),
        }
    }

    pub fn editable(&self) -> DocumentMut {
        self.document.clone().into_mut()
    }

    /// The whole lines that hold `range`.
    pub fn lines(&self, range: Range<usize>) -> Span {
        let (first, last) = (self.text.position(range.start).0, self.text.position(range.end).0);
        Span::new(
            &self.path,
            self.text.line_start(first).unwrap_or(0)..self.text.line_start(last + 1).unwrap_or(self.text.len()),
        )
    }

    /// Adds `block` as the file's last paragraph.
    pub fn append(&self, draft: &mut Draft, block: &str) {
        let gap = if self.text.ends_with('\n') { "\n" } else { "\n\n" };
        draft.insert(&self.path, self.text.len(), format!("{gap}{block}"));
    }

    fn gather_table(&self, table: &dyn TableLike, keys: &[String], words: &mut Vec<TomlWord>) {
        for (name, item) in table.iter() {
            words.extend(self.word(keys, name, table.key(name).and_then(|key| key.span()), true));
            let keys = [keys, &[name.to_owned()]].concat();
            match item {
                Item::Value(value) => self.gather_value(value, &keys, words),
                Item::Table(table) => self.gather_table(table, &keys, words),
                Item::ArrayOfTables(rows) => rows.iter().for_each(|row| self.gather_table(row, &keys, words)),
                Item::None => {}
            }
        }
    }

    fn gather_value(&self, value: &Value, keys: &[String], words: &mut Vec<TomlWord>) {
        match value {
            Value::String(text) => words.extend(self.word(keys, text.value(), value.span(), false)),
            Value::Array(values) => values.iter().for_each(|value| self.gather_value(value, keys, words)),
            Value::InlineTable(table) => self.gather_table(table, keys, words),
            _ => {}
        }
    }

    fn word(&self, keys: &[String], text: &str, at: Option<Range<usize>>, is_key: bool) -> Option<TomlWord> {
        Some(TomlWord { keys: keys.to_vec(), text: text.into(), span: Span::new(&self.path, at?), is_key })
    }
}

impl TomlWord {
    pub fn is_under(&self, keys: &[&str]) -> bool {
        self.keys.len() >= keys.len() && self.keys[self.keys.len() - keys.len()..] == *keys
    }
}

/// `text` as a TOML basic string, whose escapes are also JSON's.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn place(path: &RelPath, text: &Text, offset: usize) -> Place {
    let (line, column) = text.position(offset);
    Place { path: path.clone(), line, column }
}

fn malformed(path: &RelPath, text: &Text, at: Option<Range<usize>>, message: &str) -> Error {
    let place = place(path, text, at.map_or(0, |at| at.start));
    Error::invalid(MALFORMED, format!("{place}: {}", message.trim()), format!("correct {path}, then try again"))
        .note(place, message.trim())
}

pub fn unknown_schema(path: &RelPath, text: &Text, at: Range<usize>, known: i64) -> Error {
    let message = format!("schema version {} is unknown; Regraft reads version {known}", &text[at.clone()]);
    Error {
        code: "unknown-schema",
        hint: "use a Regraft that knows this version".into(),
        ..malformed(path, text, Some(at), &message)
    }
}
