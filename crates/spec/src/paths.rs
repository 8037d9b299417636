//! Making paths in any text file follow the files and folders that move.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use regex::Regex;
use regraft_plan::{RelPath, Result, Span, pattern};

use crate::{
    config::CONFIG, format::Format, manifest::MANIFEST, project::SpecProject, rewriter::Rewriter, toml_file::TomlFile,
    tree::Tree, wiring::WiringSpelling,
};

/// What becomes of a path in some text.
enum Repointed {
    To(String),
    /// It names something in another package now, and no path holds there once the two are installed.
    Stranded(String),
}

/// Files and folders, each with its new path.
#[derive(Clone, Debug, Default)]
pub struct PathMoves(pub BTreeMap<RelPath, RelPath>);

impl PathMoves {
    /// Where `path` is afterwards.
    pub fn apply(&self, path: &RelPath) -> RelPath {
        let mut itself_and_above = std::iter::once(path.clone()).chain(path.ancestors());
        let moved = itself_and_above.find_map(|from| self.0.get(&from)?.join(path.below(&from)?).ok());
        moved.unwrap_or_else(|| path.clone())
    }

    /// Draft the paths in `file`, except within `skipped`.
    pub(crate) fn follow(&self, rewriter: &mut Rewriter, file: &RelPath, skipped: &[Range<usize>]) -> Result<()> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./@+-]*[\w/]"));
        let text = rewriter.tree.snapshot.text(file)?;
        let folder_names = self.folder_names(rewriter, file);
        let is_moved = self.apply(file) != *file;
        for word in WORD.find_iter(&text) {
            let path = word.as_str().trim_matches('/');
            let start = word.start() + word.len() - word.as_str().trim_start_matches('/').len();
            let names_moved = || self.0.keys().any(|moved| path.contains(moved.file_name()));
            let is_path = path.contains(['/', '.']) || folder_names.contains(&start);
            let is_url = word.as_str().starts_with("//");
            if is_path
                && !is_url
                && (is_moved && (path.contains('/') || path.ends_with(".md")) || names_moved())
                && !skipped.iter().any(|range| range.start < word.end() && start < range.end)
            {
                let span = Span::new(file, start..start + path.len());
                match self.repointed(rewriter.tree, file, path) {
                    Some(Repointed::To(new)) => rewriter.replace(&span, &new, Some("a path to what moves"))?,
                    // The link around it is edited, and a name still says what it leads to.
                    Some(Repointed::Stranded(_)) if text[span.end..].trim_start_matches('`').starts_with("](") => {}
                    Some(Repointed::Stranded(new)) => rewriter.mention(&span, &new),
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// `path` is taken from the file's folder, its project or the root: the first where it names something.
    fn repointed(&self, tree: &Tree, file: &RelPath, path: &str) -> Option<Repointed> {
        let home = self.apply(file);
        let project = tree.project_of(file).map(|project| match self.apply(&project.root) {
            moved if moved != project.root => (project.root.clone(), moved),
            same => (same.clone(), tree.project_of(&home).map_or(same, |new| new.root.clone())),
        });
        let mut bases =
            [(file.parent(), home.parent())].into_iter().chain(project).chain([(RelPath::root(), RelPath::root())]);
        let exists = |path: &RelPath| tree.snapshot.is_file(path) || tree.snapshot.is_folder(path);
        let (target, base) = bases.find_map(|(old, new)| {
            let target = old.join(path).ok()?;
            // What is built or trimmed is not on disk, yet a path into a moved folder must follow.
            (exists(&target) || self.apply(&old) == old && self.apply(&target) != target).then_some((target, new))
        })?;
        let (moved, unedited) = (self.apply(&target), base.join(path).ok());
        let leaves_project =
            self.0.contains_key(&target) && tree.document(&target).is_some() && !moved.starts_with(&base);
        if unedited.as_ref() == Some(&moved) || leaves_project && [CONFIG, MANIFEST].contains(&file.file_name()) {
            return None;
        }
        let new = moved.relative_to(&base);
        let new = if path.starts_with("./") && !new.starts_with('.') { format!("./{new}") } else { new };
        let is_whole_project = tree.project_of(file).is_some_and(|project| self.apply(&project.root) != project.root);
        if is_whole_project || !tree.parts_from((file, &home), (&target, &moved)) {
            // What stays is named from the moved file only by a path that climbs; any other is likely from a root.
            return (moved != target || path.starts_with("../")).then_some(Repointed::To(new));
        }
        // The other package may have a folder or a licence of the same name, or get one now.
        let has_counterpart = |path: &RelPath| exists(path) || self.0.values().any(|new| new.starts_with(path));
        match tree.document(&target) {
            Some(_) if !path.contains('/') => {
                Some(Repointed::Stranded(tree.spell(&moved, &home, WiringSpelling::Public)))
            }
            Some(_) => Some(Repointed::To(tree.spell(&moved, &home, WiringSpelling::Public))),
            None if unedited.as_ref().is_some_and(has_counterpart) => None,
            None => Some(Repointed::Stranded(new)),
        }
    }

    /// Where a TOML file gives a folder by its bare name, which anywhere else would be taken for a word.
    fn folder_names(&self, rewriter: &Rewriter, file: &RelPath) -> Vec<usize> {
        let is_beside = file.extension() == "toml" && self.0.keys().any(|moved| moved.parent() == file.parent());
        let toml = is_beside.then(|| TomlFile::read(&rewriter.tree.snapshot, file).ok().flatten()).flatten();
        let keys = ["members", "default-members", "exclude", "path", "root", "scan_roots"];
        let words = toml.iter().flat_map(TomlFile::words);
        words
            .filter(|word| !word.is_key && keys.iter().any(|key| word.is_under(&[key])))
            .map(|word| word.span.start + 1)
            .collect()
    }
}

impl Tree {
    /// Whether a document and what it names, each given before and after, go from one package into two. Installed
    /// packages lie elsewhere than their sources, so no path between them would hold.
    pub(crate) fn parts_from(&self, naming: (&RelPath, &RelPath), named: (&RelPath, &RelPath)) -> bool {
        let [from, home, target, moved] = [naming.0, naming.1, named.0, named.1].map(|file| self.project_of(file));
        let root = |project: Option<&SpecProject>| project.map(|project| project.root.clone());
        Format::of(naming.0).is_some()
            && root(from) == root(target)
            && root(home) != root(moved)
            && home.is_some_and(|home| home.package().is_some())
    }
}
