//! A plan in the terms that an editor can carry out: texts, and files that come, move and go.

use std::{collections::BTreeSet, sync::Arc};

use regraft_plan::{Error, File, Plan, RelPath, Result, Text, Undecided};

use super::difference::{TextReplacement, between};
use crate::lsp::view::EditorView;

#[derive(Clone)]
pub struct EditHandover {
    pub files: Vec<EditorFileChange>,
}

#[derive(Clone)]
pub struct EditorFileChange {
    /// `None` for a new file.
    pub from: Option<RelPath>,
    /// `None` for a deleted one.
    pub to: Option<RelPath>,
    /// Before and after. `None` for a file that moves as it is.
    pub texts: Option<[Arc<Text>; 2]>,
    /// The edits at undecided sites, which are made only if the user agrees.
    pub doubtful: Vec<(TextReplacement, Undecided)>,
}

impl EditHandover {
    pub fn of(plan: &Plan) -> Result<Self> {
        let moves = plan.moves();
        let left: BTreeSet<&RelPath> = moves.values().collect();
        let mut files = Vec::new();
        for (path, change) in plan.changes().iter().filter(|(path, _)| !left.contains(path)) {
            let from = moves.get(path).unwrap_or(path);
            let (before, after) = (&plan.changes()[from].before, &change.after);
            let texts = if before == after { None } else { Some([text_of(from, before)?, text_of(path, after)?]) };
            let (from, to) = (before.as_ref().map(|_| from.clone()), after.as_ref().map(|_| path.clone()));
            files.push(EditorFileChange { from, to, texts, doubtful: Vec::new() });
        }
        Ok(Self { files })
    }

    /// With the edits that `wider`, a plan that includes all of `sites`, makes besides. `None` unless those are edits
    /// at the sites alone and each site has one, since only then can the user accept them one by one.
    pub fn with_doubtful(mut self, wider: Self, sites: &[Undecided]) -> Option<Self> {
        let mut matched = 0;
        for wide in wider.files {
            let known = self.files.iter().position(|file| (&file.from, &file.to) == (&wide.from, &wide.to));
            matched += usize::from(known.is_some());
            let (sure, all) = (known.map(|index| self.files[index].edits()).unwrap_or_default(), wide.edits());
            if !sure.iter().all(|edit| all.contains(edit)) || known.is_none() && wide.from != wide.to {
                return None;
            }
            let Some([before, _]) = &wide.texts else { continue };
            let site_of = |edit: TextReplacement| {
                let (line, column) = before.position(edit.range.start);
                let on_line =
                    sites.iter().filter(|it| Some(&it.site.path) == wide.from.as_ref() && it.site.line == line);
                on_line.min_by_key(|it| it.site.column.abs_diff(column)).map(|site| (edit, site.clone()))
            };
            let doubtful = all.into_iter().filter(|edit| !sure.contains(edit)).map(site_of).collect::<Option<_>>()?;
            let texts = known.and_then(|it| self.files[it].texts.clone()).or(Some([before.clone(), before.clone()]));
            let file = EditorFileChange { texts, doubtful, ..wide };
            match known {
                Some(index) => self.files[index] = file,
                None => {
                    matched += 1;
                    self.files.push(file)
                }
            }
        }
        let served: BTreeSet<_> = self.files.iter().flat_map(|file| &file.doubtful).map(|(_, it)| &it.site).collect();
        let is_whole = matched == self.files.len() && sites.iter().all(|it| served.contains(&it.site));
        is_whole.then_some(self)
    }

    pub fn reversed(&self) -> Self {
        let reverse = |file: &EditorFileChange| EditorFileChange {
            from: file.to.clone(),
            to: file.from.clone(),
            texts: file.texts.clone().map(|[before, after]| [after, before]),
            doubtful: Vec::new(),
        };
        Self { files: self.files.iter().map(reverse).collect() }
    }

    /// A file of `view` that is no longer as this change found it.
    pub fn outdated(&self, view: &EditorView) -> Option<&RelPath> {
        self.files.iter().find_map(|file| file.outdated(view))
    }

    pub fn moves(&self, from: &RelPath, to: &RelPath) -> bool {
        self.files.iter().any(|file| file.from.as_ref() == Some(from) && file.to.as_ref() == Some(to))
    }

    /// What the editor must do besides and before it moves `from` to `to` itself. `None` if the plan moves them elsewhere.
    pub fn ahead_of_move(mut self, from: &RelPath, to: &RelPath) -> Option<Self> {
        for file in &mut self.files {
            let is_carried = file.from.as_ref().is_some_and(|path| path.starts_with(from));
            match file.to.as_ref().map(|path| path.below(to)) {
                Some(Some(rest)) => file.to = Some(from.join(rest).ok()?),
                Some(None) if is_carried => return None,
                _ => {}
            }
        }
        Some(self)
    }
}

impl EditorFileChange {
    pub fn edits(&self) -> Vec<TextReplacement> {
        self.texts.as_ref().map(|[before, after]| between(before, after)).unwrap_or_default()
    }

    fn outdated(&self, view: &EditorView) -> Option<&RelPath> {
        let differs = |path: &&RelPath| match &self.texts {
            Some([before, _]) => view.text(path).is_none_or(|text| text.as_str() != before.as_str()),
            None => !view.is_on_disk(path),
        };
        let is_taken = |path: &&RelPath| self.from != self.to && view.is_on_disk(path);
        self.from.as_ref().filter(differs).or_else(|| self.to.as_ref().filter(is_taken))
    }
}

fn text_of(path: &RelPath, file: &Option<File>) -> Result<Arc<Text>> {
    let Some(file) = file else { return Ok(Arc::new(Text::new(""))) };
    Text::decode(&file.bytes).filter(|_| !file.mode.is_link()).map(Arc::new).ok_or_else(|| {
        let message = format!("{path} must change, and it is a link or no text, which an editor cannot change");
        Error::refused("unsupported", message, "make this change on the command line")
    })
}
