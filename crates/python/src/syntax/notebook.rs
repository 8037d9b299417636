//! The code of a Jupyter notebook, and where in it the words of the notebook's file are.

use std::collections::HashMap;

use serde_json::Value;

use super::marked::{marked, unmark};

pub(crate) struct Notebook {
    /// The code cells, one after the other. Lines for the shell or for IPython are left out.
    pub code: String,
    /// For each word that is in a code cell, by its index: the offset of its end in `code`, unless it was left out.
    pub words: HashMap<usize, Option<usize>>,
}

impl Notebook {
    /// `ends` are the offsets in `text` at which the words end, in order. `None` unless it is a notebook in Python.
    pub fn of(text: &str, ends: &[usize]) -> Option<Self> {
        let document: Value = serde_json::from_str(&marked(text, ends)).ok()?;
        if document["metadata"]["language_info"]["name"].as_str().is_some_and(|language| language != "python") {
            return None;
        }
        let mut notebook = Self { code: String::new(), words: HashMap::new() };
        for cell in document["cells"].as_array()?.iter().filter(|cell| cell["cell_type"] == "code") {
            let source: String = match &cell["source"] {
                Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
                whole => whole.as_str().unwrap_or_default().into(),
            };
            source.lines().for_each(|line| notebook.add(line, source.starts_with("%%")));
        }
        Some(notebook)
    }

    fn add(&mut self, line: &str, is_foreign_cell: bool) {
        let (plain, words) = unmark(line);
        let code = plain.trim_start();
        let is_magic = code.starts_with(['%', '!']) && code[1..].starts_with(char::is_alphabetic);
        let start = (!is_magic && !is_foreign_cell).then_some(self.code.len());
        self.words.extend(words.into_iter().map(|(index, end)| (index, start.map(|start| start + end))));
        match start {
            Some(_) => self.code += &plain,
            None if is_foreign_cell => {}
            None => self.code += &format!("{}pass", &plain[..plain.len() - code.len()]),
        }
        self.code.push('\n');
    }
}
