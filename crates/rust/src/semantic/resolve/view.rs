//! Files as rust-analyzer is shown them, and the way between their offsets and the project's.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use regraft_lsp::Snippet;
use regraft_plan::{RelPath, Result, Snapshot, Span, Text};

/// Replacements in the project's files.
#[derive(Clone, Default)]
pub(super) struct ViewSplices(BTreeMap<RelPath, Vec<(Range<usize>, Snippet)>>);

impl ViewSplices {
    /// Of two that overlap, the one that starts first counts.
    pub fn replace(&mut self, span: &Span, snippet: Snippet) {
        self.0.entry(span.path.clone()).or_default().push((span.range(), snippet));
    }

    pub fn render(self, snapshot: &Snapshot) -> Result<ResolverView> {
        let mut view = ResolverView::default();
        for (path, mut splices) in self.0 {
            let (text, mut file, mut copied) = (snapshot.text(&path)?, Snippet::default(), 0);
            splices.sort_by_key(|(range, _)| (range.start, range.end));
            for (range, snippet) in splices {
                if range.start >= copied {
                    file.copy(Span::new(&path, copied..range.start), &text[copied..range.start]);
                    for (at, origin) in snippet.copies() {
                        let copy = Span::new(&path, file.text.len() + at..file.text.len() + at);
                        view.stand_ins.entry(origin.path.clone()).or_default().push((origin.clone(), copy));
                    }
                    file.append(snippet);
                    copied = range.end;
                }
            }
            file.copy(Span::new(&path, copied..text.len()), &text[copied..]);
            view.files.insert(path, file);
        }
        Ok(view)
    }
}

#[derive(Default)]
pub(super) struct ResolverView {
    files: BTreeMap<RelPath, Snippet>,
    /// By the file of the origin: each span that a snippet stands for, and where that starts in the view.
    stand_ins: BTreeMap<RelPath, Vec<(Span, Span)>>,
}

impl ResolverView {
    pub fn texts(&self) -> impl Iterator<Item = (&RelPath, Arc<Text>)> {
        self.files.iter().map(|(path, file)| (path, Arc::new(Text::new(&file.text))))
    }

    /// The places to ask for `span`: where snippets stand for it, or else where it still is.
    pub fn forward(&self, span: &Span) -> Vec<Span> {
        let at = |path: &RelPath, start: usize| Span::new(path, start..start + span.range().len());
        let stand_ins = self.stand_ins.get(&span.path).into_iter().flatten();
        let holding = stand_ins.filter(|(origin, _)| origin.contains(span));
        let found: Vec<Span> =
            holding.map(|(origin, copy)| at(&copy.path, copy.start + span.start - origin.start)).collect();
        match self.files.get(&span.path) {
            _ if !found.is_empty() => found,
            Some(file) => file.offsets(span).map(|start| at(&span.path, start)).collect(),
            None => vec![span.clone()],
        }
    }

    /// The project's text that a span of this view stands for.
    pub fn backward(&self, span: &Span) -> Option<Span> {
        self.files.get(&span.path).map_or_else(|| Some(span.clone()), |file| file.original(span.range()))
    }

    pub fn text(&self, path: &RelPath) -> Option<&str> {
        self.files.get(path).map(|file| file.text.as_str())
    }
}
