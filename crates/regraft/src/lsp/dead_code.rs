//! Dead code as faded diagnostics. Once it is asked for, it is found again after every change.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use regraft_engine::graph::{Advice, DeadCodeFilter, Unused};
use regraft_plan::{Monitor, Result};
use serde_json::{Value, json};

use super::{
    call::LspCall,
    locked,
    protocol::{Mark, Severity, Topic},
    server::LspServer,
    view::{EditorView, Root},
};

/// How long the files must be left alone before the search runs again.
const QUIET: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct DeadCodeWatch(Mutex<Option<Watch>>);

struct Watch {
    root: Root,
    /// When a file last changed, unless a search has started since.
    changed: Option<Instant>,
    search: Monitor,
}

impl DeadCodeWatch {
    pub fn note_change(&self) {
        if let Some(watch) = locked(&self.0).as_mut() {
            watch.changed = Some(Instant::now());
        }
    }

    /// The project to search again now, if any.
    pub fn take_due(&self) -> Option<Root> {
        let mut watch = locked(&self.0);
        let watch = watch.as_mut()?;
        watch.changed.take_if(|since| since.elapsed() > QUIET).map(|_| watch.root.clone())
    }
}

impl LspServer {
    pub fn hide_dead_code(&self) {
        let mut watch = locked(&self.dead_code.0);
        watch.take().into_iter().for_each(|watch| watch.search.cancel());
        self.marks.set(Topic::DeadCode, []);
    }
}

impl LspCall<'_> {
    pub fn mark_dead_code(&self, view: &EditorView) -> Result<()> {
        let watch = Watch { root: view.root.clone(), changed: None, search: Monitor::default() };
        locked(&self.server.dead_code.0).replace(watch).into_iter().for_each(|old| old.search.cancel());
        self.find_dead_code(view).map(|summary| self.show(Severity::Information, summary))
    }

    pub fn find_dead_code(&self, view: &EditorView) -> Result<String> {
        if let Some(watch) = locked(&self.server.dead_code.0).as_mut() {
            std::mem::replace(&mut watch.search, self.monitor().clone()).cancel();
        }
        let reply = view.project.dead_code(&DeadCodeFilter::default())?;
        let marks: Vec<Mark> = reply.data.dead.iter().filter_map(|dead| mark(view, dead)).collect();
        // After another change these lines are no longer the ones that were read.
        let watch = locked(&self.server.dead_code.0);
        self.monitor().check()?;
        if watch.as_ref().is_some_and(|watch| watch.changed.is_none()) {
            self.server.marks.set(Topic::DeadCode, marks);
        }
        Ok(reply.summary)
    }
}

/// The operation that deletes `target` with the dead code that is tied to it, since each may be the other's last use.
pub fn deletion(view: &EditorView, target: &str) -> Result<Value> {
    let suggestions = view.project.suggest()?.data.suggestions;
    let mut removals = suggestions.iter().filter(|it| it.advice == Advice::Remove).map(|it| &it.symbols);
    let targets: Vec<&str> = match removals.find(|symbols| symbols.iter().any(|symbol| symbol.target == target)) {
        Some(symbols) => symbols.iter().map(|symbol| symbol.target.as_str()).collect(),
        None => vec![target],
    };
    Ok(json!({"op": "delete-symbol", "targets": targets}))
}

fn mark(view: &EditorView, Unused { symbol, reason }: &Unused) -> Option<Mark> {
    let text = view.text(&symbol.path)?;
    let bytes =
        text.line_start(symbol.start_line)?..text.line_start(symbol.end_line)? + text.line(symbol.end_line).len();
    Some(Mark {
        uri: view.uri(&symbol.path),
        range: view.range(&text, &bytes),
        severity: Severity::Information,
        message: format!("{}: {reason}", symbol.name),
        data: json!({"dead": symbol.target}),
    })
}
