//! `split-package`.

use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot};
use regraft_spec::{
    Address, CONFIG, Decide, Fqid, MANIFEST, Manifest, PathMoves, SpecProject, Tree, move_documents, quoted, require,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{manifests, rename::above, steps::Steps, target};
use crate::{content, references::snippet_file};

/// What a new package takes over from the `[package]` of the one that it comes from.
const INHERITED: [&str; 7] = ["kind", "version", "epoch", "authors", "license", "format", "materialization"];

/// Move some documents of a vibevm package into a new package. Whoever requires the old one gets the new one too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SplitPackage {
    /// The package to take from, as `group/name`.
    pub package: String,
    /// The `group/name` of the new package.
    pub to: String,
    /// The documents that move: each a doc path, an address, or a file or folder of the package.
    pub docs: Vec<String>,
}

impl SplitPackage {
    pub fn plan(&self, snapshot: &Snapshot, decide: Decide) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let (old, manifest, from) = target::package(&tree, &self.package)?;
        let to = target::identity(&self.to, from.group())?;
        target::require_free(&tree, &to)?;
        let root = folder(old, from, &to)?;
        if !snapshot.everything_under(&root).is_empty() {
            return Err(Error::refused("path-exists", format!("{root} already exists"), "choose another name"));
        }
        let mut moves = PathMoves::default();
        for file in self.files(&tree, old)? {
            moves.0.insert(file.clone(), root.join(old.relative(&file))?);
        }
        let takes_snippet = snippet_file(&tree, old, manifest).is_some_and(|snippet| moves.0.contains_key(&snippet));

        let mut steps = Steps::new(&tree, format!("Split {to} off {from}"));
        steps.edit(|_, draft| {
            let carried: &[&str] = if takes_snippet { &["compatibility", "boot_snippet"] } else { &["compatibility"] };
            establish(draft, old, manifest, (&to, &root), carried)?;
            match takes_snippet {
                true => manifest.file.restructure(draft, |document| _ = document.remove("boot_snippet")),
                false => Ok(()),
            }
        })?;
        manifests::enlist(&mut steps, &tree, &old.root, &root)?;
        let (moved, needs) = move_documents(steps.tree(), String::new(), &moves, decide)?;
        steps.add(moved)?;
        for consumer in manifests::consumers(&tree, old) {
            steps.edit_manifest(&consumer, |now, draft, consumer, manifest| {
                now.project_at(&root).map_or(Ok(()), |new| require(draft, consumer, new, manifest.requirement(from)))
            })?;
        }
        steps.finish(&needs)
    }

    fn files(&self, tree: &Tree, package: &SpecProject) -> Result<Vec<RelPath>> {
        let documents = || package.shelf().documents.iter().filter(|document| !tree.is_generated(&document.file));
        let mut files = Vec::new();
        for argument in &self.docs {
            let address =
                Address::whole(argument).map(|address| tree.locator(&argument[address.locator], &package.root));
            let doc_path =
                address.filter(|it| package.is_called(it.namespace)).map_or(argument.as_str(), |it| it.doc_path);
            let paths = [
                package.root.join(doc_path),
                package.root.join(&format!("spec/{doc_path}")),
                tree.snapshot.user_path(argument),
            ];
            let is_named = |file: &RelPath| {
                paths.iter().flatten().any(|path| {
                    file.starts_with(path)
                        || file.as_str().rsplit_once('.').is_some_and(|(stem, _)| stem == path.as_str())
                })
            };
            let known = files.len();
            files.extend(
                documents().filter(|it| it.doc_path == doc_path || is_named(&it.file)).map(|it| it.file.clone()),
            );
            if files.len() == known {
                let all = documents().map(|document| document.doc_path.clone());
                return Err(regraft_spec::unknown(
                    format!("{} has no document {argument}", package.public_name()),
                    doc_path,
                    all,
                ));
            }
        }
        if files.is_empty() {
            return Err(Error::invalid(
                "no-documents",
                "no document is named",
                "name the documents of the new package",
            ));
        }
        Ok(files)
    }
}

/// The new package lies as the old one does.
fn folder(old: &SpecProject, from: &Fqid, to: &Fqid) -> Result<RelPath> {
    let versioned = format!("{to}/v{}", old.version());
    match above(&old.root.parent(), from.as_str()) {
        Some(base) => base.join(&versioned),
        None if old.root.is_root() => RelPath::new("packages")?.join(&versioned),
        None => old.root.parent().join(to.name()),
    }
}

/// Writes the new package's manifest with the tables `carried`, and gives it the old one's licence and spec roots.
fn establish(
    draft: &mut Draft,
    old: &SpecProject,
    manifest: &Manifest,
    (to, root): (&Fqid, &RelPath),
    carried: &[&str],
) -> Result<()> {
    let field = |file: &regraft_spec::TomlFile, table: &toml_edit::Item, key: &str| {
        Some(format!("{key} = {}\n", &file.text[table.get(key)?.span()?]))
    };
    let mut text = format!("[package]\nname = {}\ngroup = {}\n", quoted(to.name()), quoted(to.group()));
    text.extend(INHERITED.iter().filter_map(|key| field(&manifest.file, manifest.identity()?, key)));
    text.extend(
        Some(manifests::tables(manifest, carried))
            .filter(|tables| !tables.is_empty())
            .map(|tables| format!("\n{tables}")),
    );
    draft.write_text(&root.join(MANIFEST)?, &manifest.file.text.with_newlines(&text))?;
    if let Some(config) = &old.config_file {
        let roots = field(config, config.root(), "spec_roots").unwrap_or_default();
        draft.write_text(&root.join(CONFIG)?, &format!("namespace = {}\n{roots}", quoted(to.as_str())))?;
    }
    let snapshot = draft.snapshot();
    for name in
        content::files(snapshot, &old.root)?.iter().filter(|name| name.starts_with("LICENSE") && !name.contains('/'))
    {
        if let Some(licence) = snapshot.file(&old.root.join(name)?)? {
            draft.write_file(&root.join(name)?, licence);
        }
    }
    Ok(())
}
