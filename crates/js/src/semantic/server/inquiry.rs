//! Questions to the server, on texts with small additions that make it answer where it would not.

use std::{collections::BTreeMap, ops::Range, path::Path, sync::Arc};

use regraft_lsp::{Location, Server, Snippet};
use regraft_plan::{RelPath, Result, Snapshot, Span, Text};
use serde_json::{Value, json};

use super::view::{FileView, ViewRun};
use crate::semantic::project::JsProject;

#[derive(Clone, Debug)]
pub(crate) struct ServerQuestion {
    span: Span,
    /// Text that the server is shown, each with the offset that it is put at.
    pub additions: Vec<(usize, String)>,
    /// If set, the question is asked this far into the first addition.
    inside: Option<usize>,
    /// Declarations that the additions need, which are shown once after the file.
    pub appendix: &'static str,
}

impl ServerQuestion {
    pub fn at(span: &Span) -> Self {
        Self { span: span.clone(), additions: Vec::new(), inside: None, appendix: "" }
    }

    /// It is asked between `before` and `after`, which make a statement after all of `text`, the file at `path`.
    pub fn at_end(path: &RelPath, text: &str, before: &str, after: &str) -> Self {
        let mut question = Self::at(&Span::new(path, 0..0));
        question.ask_in(text.len(), &format!("\n;{before}"), &format!("{after};"));
        question
    }

    pub fn path(&self) -> &RelPath {
        &self.span.path
    }

    /// Adds `before` and `after` at `offset`, and asks between them.
    pub fn ask_in(&mut self, offset: usize, before: &str, after: &str) {
        self.additions.insert(0, (offset, format!("{before}{after}")));
        self.inside = Some(before.len());
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ServerAnswer {
    Project(Span),
    /// The last parts of the file's path.
    Library(String),
}

impl ServerAnswer {
    pub fn span(&self) -> Option<&Span> {
        if let Self::Project(span) = self { Some(span) } else { None }
    }

    pub fn library(&self) -> Option<&String> {
        if let Self::Library(file) = self { Some(file) } else { None }
    }
}

pub(crate) struct Inquiry<'s> {
    server: &'s mut Server,
    snapshot: &'s Snapshot,
    /// By the path that the server knows: a component goes by the name of a script.
    shown: BTreeMap<RelPath, Snippet>,
    places: Vec<Span>,
}

impl<'s> Inquiry<'s> {
    pub(super) fn open(server: &'s mut Server, project: &'s JsProject, questions: &[ServerQuestion]) -> Result<Self> {
        let snapshot = &project.snapshot;
        let places = questions.iter().map(|question| question.span.clone()).collect();
        let mut inquiry = Self { server, snapshot, shown: BTreeMap::new(), places };
        let mut by_file: BTreeMap<&RelPath, Vec<usize>> = BTreeMap::new();
        for (index, question) in questions.iter().enumerate() {
            by_file.entry(question.path()).or_default().push(index);
        }
        for (path, indices) in by_file {
            inquiry.show(path, FileView::of(project, path)?, &indices, questions)?;
        }
        Ok(inquiry)
    }

    fn show(&mut self, path: &RelPath, view: FileView, indices: &[usize], questions: &[ServerQuestion]) -> Result<()> {
        let known_as = &view.known_as;
        let additions_of = |&index: &usize| {
            questions[index].additions.iter().zip(0..).map(move |((at, text), nth)| (*at, index, nth, text))
        };
        let mut additions: Vec<_> = indices.iter().flat_map(additions_of).map(|it| (view.run_at(it.0), it)).collect();
        additions.sort();

        let (mut shown, mut additions) = (Snippet::default(), additions.into_iter().peekable());
        for (number, run) in view.runs.iter().enumerate() {
            let (mut from, origin) = (0, run.origin.clone().unwrap_or_default());
            while let Some((_, (at, index, nth, addition))) = additions.next_if(|(host, _)| *host == number) {
                // A name may be longer or shorter in the file than it is here.
                let to = if at == origin.end && at > origin.start {
                    run.text.len()
                } else {
                    (at - origin.start).min(run.text.len())
                };
                copy(&mut shown, path, run, from..to);
                if let Some(start) =
                    questions[index].inside.filter(|_| nth == 0).map(|inside| shown.text.len() + inside)
                {
                    self.places[index] = Span::new(known_as, start..start);
                }
                shown.push(addition);
                from = to;
            }
            copy(&mut shown, path, run, from..run.text.len());
        }
        for &index in indices.iter().filter(|&&index| questions[index].inside.is_none()) {
            let start = questions[index].span.start;
            let start = shown.offsets(&Span::new(path, start..start + 1)).next_back().unwrap_or(start);
            self.places[index] = Span::new(known_as, start..start);
        }
        view.repeats.iter().for_each(|run| copy(&mut shown, path, run, 0..run.text.len()));
        shown.push("\n");
        shown.push(indices.iter().map(|&index| questions[index].appendix).max().unwrap_or_default());
        self.server.show(known_as, Arc::new(Text::new(std::mem::take(&mut shown.text))))?;
        self.shown.insert(view.known_as, shown);
        Ok(())
    }

    /// Whether anything declares what each of the questions at `indices` asks about, text that is made up too.
    pub fn are_declared(&mut self, indices: &[usize]) -> Result<Vec<bool>> {
        let places: Vec<Span> = indices.iter().map(|&index| self.places[index].clone()).collect();
        Ok(self.server.locate("textDocument/definition", &places)?.iter().map(|found| !found.is_empty()).collect())
    }

    /// What TypeScript would offer to write at each of the questions at `indices`.
    pub fn completions(&mut self, indices: &[usize]) -> Result<Vec<Vec<String>>> {
        let places = indices.iter().map(|&index| self.server.at(&self.places[index])).collect::<Result<Vec<_>>>()?;
        let labels = |list: Value| {
            let items = list["items"].as_array().into_iter().flatten();
            items.filter_map(|item| Some(item["label"].as_str()?.trim_end_matches('?').to_owned())).collect()
        };
        Ok(self.server.connection.batch("textDocument/completion", &places)?.into_iter().map(labels).collect())
    }

    /// What TypeScript finds wrong in the files of the questions at `indices`.
    pub fn reports(&mut self, indices: &[usize]) -> Result<Vec<String>> {
        let places = indices.iter().map(|&index| self.server.at(&self.places[index])).collect::<Result<Vec<_>>>()?;
        let files: Vec<Value> = places.iter().map(|place| json!({"textDocument": place["textDocument"]})).collect();
        let answers = self.server.connection.batch("textDocument/diagnostic", &files)?;
        let items = answers.iter().flat_map(|answer| answer["items"].as_array().into_iter().flatten());
        Ok(items.filter_map(|item| Some(item["message"].as_str()?.to_owned())).collect())
    }

    /// The declarations of the questions at `indices`.
    pub fn definitions(&mut self, indices: &[usize]) -> Result<Vec<Vec<ServerAnswer>>> {
        self.ask("textDocument/definition", indices)
    }

    /// Their references, which take in those of overrides and implementations.
    pub fn references(&mut self, indices: &[usize]) -> Result<Vec<Vec<ServerAnswer>>> {
        self.ask("textDocument/references", indices)
    }

    fn ask(&mut self, method: &str, indices: &[usize]) -> Result<Vec<Vec<ServerAnswer>>> {
        let places: Vec<Span> = indices.iter().map(|&index| self.places[index].clone()).collect();
        let found = self.server.locate(method, &places)?;
        let answers = |locations: Vec<Location>| locations.into_iter().filter_map(|at| self.answer(at)).collect();
        Ok(found.into_iter().map(answers).collect())
    }

    fn answer(&self, location: Location) -> Option<ServerAnswer> {
        match location {
            Location::Project(span) => match self.shown.get(&span.path) {
                Some(shown) => shown.original(span.range()).map(ServerAnswer::Project),
                None if self.snapshot.lists(&span.path) => Some(ServerAnswer::Project(span)),
                None if span.path.parts().any(|part| part == "node_modules") => {
                    Some(library(Path::new(span.path.as_str())))
                }
                // Built output stands for a source that TypeScript cannot see behind it.
                None => None,
            },
            Location::Outside { path, .. } => Some(library(&path)),
        }
    }
}

/// Adds the `part` of the text of `run`, which is in the file at `path`.
fn copy(shown: &mut Snippet, path: &RelPath, run: &ViewRun, part: Range<usize>) {
    match run.origin.as_ref().filter(|origin| !origin.is_empty()) {
        Some(origin) => {
            shown.copy(Span::new(path, origin.start + part.start..origin.start + part.end), &run.text[part])
        }
        None => shown.push(&run.text[part]),
    }
}

fn library(file: &Path) -> ServerAnswer {
    let file = file.to_string_lossy();
    let name = file.rsplit('/').next().filter(|name| name.starts_with("lib."));
    ServerAnswer::Library(name.or_else(|| file.rsplit("node_modules/").next()).unwrap_or_default().into())
}
