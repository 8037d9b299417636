//! Names and paths in files of no known language: manifests, templates and documents.

use std::collections::BTreeSet;

use regraft_model::graph::{Standing, words};
use regraft_plan::RelPath;

/// How a file in no known language can name code.
#[derive(Clone, Copy)]
pub(super) enum TextNaming {
    /// With any word or path.
    Freely,
    /// In its examples and its reference directives.
    AsDocument,
}

impl TextNaming {
    /// `None` for a kind of file that never does.
    pub fn of(path: &RelPath) -> Option<Self> {
        const NEVER: [&str; 12] =
            ["lock", "po", "pot", "svg", "map", "log", "css", "scss", "snap", "diff", "patch", "orig"];
        const LEGAL: [&str; 6] = ["LICENSE", "LICENCE", "COPYING", "AUTHORS", "NOTICE", "CHANGE"];
        let name = path.file_name();
        let is_template = path.parts().any(|part| part == "templates");
        match path.extension() {
            extension if NEVER.contains(&extension) || name.contains("-lock.") || name == "regraft.toml" => None,
            _ if LEGAL.iter().any(|start| name.starts_with(start)) || name.ends_with("ignore") => None,
            "md" | "markdown" | "rst" | "txt" | "adoc" if !is_template && name != "entry_points.txt" => {
                Some(Self::AsDocument)
            }
            _ if matches!(name, "README" | "PKG-INFO") => Some(Self::AsDocument),
            _ => Some(Self::Freely),
        }
    }

    /// The names that `text` holds, each with the standing that it gives, and the paths that it may hold.
    pub fn read<'t>(self, path: &RelPath, text: &'t str) -> (BTreeSet<(&'t str, Standing)>, BTreeSet<RelPath>) {
        let named = |text: &'t str, standing| words(text).map(move |(_, word)| (word, standing));
        match self {
            Self::Freely => (named(text, Standing::Entry).collect(), paths(path, text)),
            Self::AsDocument => {
                let lines = text.lines().filter_map(|line| Some(named(line, standing_in_document(line.trim_start())?)));
                (lines.flatten().collect(), BTreeSet::new())
            }
        }
    }
}

fn standing_in_document(line: &str) -> Option<Standing> {
    const DIRECTIVES: [&str; 10] =
        ["auto", "py:", "js:", "function", "class", "method", "attribute", "data", "exception", "decorator"];
    let directive = line.strip_prefix(".. ").filter(|rest| rest.contains("::")).unwrap_or_default();
    let imports = line.starts_with("from ") && line.contains(" import ")
        || line.starts_with("import ") && line.contains(" from ")
        || line.starts_with("const {") && line.contains("require(");
    match () {
        () if line.starts_with(">>> ") || line.starts_with("... ") || imports => Some(Standing::Test),
        () if line.contains("{{") || line.contains("{%") => Some(Standing::Entry),
        () if line.starts_with("::: ") => Some(Standing::Public),
        () => DIRECTIVES.iter().any(|start| directive.starts_with(start)).then_some(Standing::Public),
    }
}

/// Whatever in `text` could be the path of a file, from the folder of `path` or from the root.
fn paths(path: &RelPath, text: &str) -> BTreeSet<RelPath> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && !"._-/@".contains(c));
    let has_extension = |part: &&str| part.rsplit_once('.').is_some_and(|(_, end)| (2..=6).contains(&end.len()));
    let parts: BTreeSet<&str> = parts.filter(has_extension).map(|part| part.trim_start_matches('/')).collect();
    parts.into_iter().flat_map(|part| [path.parent().join(part), RelPath::new(part)]).flatten().collect()
}
