//! A file with its text, which is decoded at most once.

use std::sync::{Arc, OnceLock};

use crate::{File, Text, UnreadCause, nesting};

pub(crate) struct Content {
    pub file: File,
    text: OnceLock<Result<Arc<Text>, UnreadCause>>,
}

impl Content {
    pub fn new(file: File) -> Arc<Self> {
        Arc::new(Self { file, text: OnceLock::new() })
    }

    pub fn text(&self, is_code: impl FnOnce() -> bool) -> Result<Arc<Text>, UnreadCause> {
        let decode = || {
            let (text, is_code) = (Text::decode(&self.file.bytes), is_code());
            // A NUL marks a binary file, as it does for git. Code is the exception: it may have one in a string.
            let has_nul = text.as_ref().map_or(&*self.file.bytes, |text| text.as_bytes()).contains(&0);
            match text {
                _ if has_nul && !is_code => Err(UnreadCause::Binary),
                None => Err(UnreadCause::Undecodable),
                Some(text) if is_code => nesting::check(&text).map(|()| Arc::new(text)),
                Some(text) => Ok(Arc::new(text)),
            }
        };
        self.text.get_or_init(decode).clone()
    }
}
