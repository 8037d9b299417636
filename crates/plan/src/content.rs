//! A file with its text, which is decoded at most once.

use std::sync::{Arc, OnceLock};

use crate::{File, RelPath, Result, Text, nesting};

pub(crate) struct Content {
    pub file: File,
    text: OnceLock<Result<Option<Arc<Text>>>>,
}

impl Content {
    pub fn new(file: File) -> Arc<Self> {
        Arc::new(Self { file, text: OnceLock::new() })
    }

    /// `None` for a binary file. Code that nests too deep for a parser is an error.
    pub fn text(&self, path: &RelPath, is_code: impl FnOnce() -> bool) -> Result<Option<Arc<Text>>> {
        let decode = || {
            let Some(text) = Text::decode(&self.file.bytes) else { return Ok(None) };
            if is_code() {
                nesting::check(path, &text)?;
            }
            Ok(Some(Arc::new(text)))
        };
        self.text.get_or_init(decode).clone()
    }
}
