//! Asking TypeScript for the text of a type.
//!
//! Pointing at a name gives its declaration, and pointing at an expression gives nothing. So the server is shown the
//! expression as the argument of `<T>(value: T) => T`, and asked what `T` is in that call. This passes on what the
//! place expects, which gives a callback's parameters their types.

use std::sync::Arc;

use regraft_plan::{RelPath, Result, Span, Text};

use super::NativeEngine;
use crate::semantic::project::JsProject;

const IDENTITY: &str = "__regraftTypeOf";
const PARAMETER: &str = "__regraftValue";

/// A file with additions, and the places in it that are asked about.
pub(crate) struct TypeProbe<'t> {
    path: &'t RelPath,
    original: &'t str,
    copied: usize,
    text: String,
    questions: Vec<usize>,
}

impl<'t> TypeProbe<'t> {
    pub fn new(path: &'t RelPath, original: &'t str) -> Self {
        Self { path, original, copied: 0, text: String::new(), questions: Vec::new() }
    }

    /// Goes on to `offset` in the file.
    pub fn copy_to(&mut self, offset: usize) -> &mut Self {
        self.text.push_str(self.original.get(self.copied..offset).unwrap_or_default());
        self.copied = self.copied.max(offset);
        self
    }

    /// The same, and leaves out the text on the way.
    pub fn skip_to(&mut self, offset: usize) -> &mut Self {
        self.copied = offset;
        self
    }

    pub fn add(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// Asks for the declared type of the name that comes next. Gives the index of the answer.
    pub fn ask_name(&mut self) -> usize {
        self.questions.push(self.text.len());
        self.questions.len() - 1
    }

    /// Adds `expression`, and asks for its type there.
    pub fn ask(&mut self, expression: &str) -> usize {
        let index = self.ask_name();
        self.add(&format!("{IDENTITY}(({expression}))"));
        index
    }

    /// An answer is `None` where the server has none, or has cut it short.
    pub fn answers(mut self, engine: &NativeEngine, project: &JsProject) -> Result<Vec<Option<String>>> {
        if self.questions.is_empty() {
            return Ok(Vec::new());
        }
        self.copy_to(self.original.len()).add(&format!("\n;declare function {IDENTITY}<T>({PARAMETER}: T): T;\n"));
        engine.serve(project, std::iter::once(self.path), |server| {
            server.show(self.path, Arc::new(Text::new(self.text)))?;
            let places = self.questions.iter().map(|at| server.at(&Span::new(self.path, *at..*at)));
            let places = places.collect::<Result<Vec<_>>>()?;
            let hovers = server.connection.batch("textDocument/hover", &places)?;
            Ok(hovers.iter().map(|hover| type_in(hover["contents"]["value"].as_str()?)).collect())
        })
    }
}

fn type_in(hover: &str) -> Option<String> {
    let code = hover.split("```").nth(1).and_then(|fenced| fenced.split_once('\n')).map_or(hover, |(_, code)| code);
    let rows = code.lines().take_while(|row| !row.trim().is_empty());
    let line = rows.map(str::trim).collect::<Vec<_>>().join(" ").replace("; }", " }");
    let text = match line.split_once(&format!("{IDENTITY}<")) {
        Some((_, rest)) => rest.split_once(&format!(">({PARAMETER}:"))?.0,
        None => line.split_once(": ")?.1,
    };
    let is_cut = ["...;", "... }", "...>", "...,", "...]", " more ...", "(...)"].iter().any(|mark| text.contains(mark));
    (!is_cut && !text.ends_with("...")).then(|| text.into())
}
