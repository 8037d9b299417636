//! A `Cargo.toml` that knows where its names stand.

use std::{ops::Range, sync::Arc};

use regraft_plan::{Draft, RelPath, Result, Snapshot, Span, Text};
use toml_edit::{Document, Item, TableLike};

const DEPENDENCY_TABLES: [&str; 5] =
    ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

pub struct CargoManifest {
    pub path: RelPath,
    pub folder: RelPath,
    pub text: Arc<Text>,
    document: Document<String>,
}

/// One entry of a table of dependencies.
#[derive(Clone, Copy)]
pub struct DependencyEntry<'a> {
    pub manifest: &'a CargoManifest,
    pub key: &'a str,
    pub item: &'a Item,
    table: &'a dyn TableLike,
}

impl CargoManifest {
    /// One that is not TOML is passed over: cargo builds nothing from it.
    pub fn all(snapshot: &Snapshot, wanted: impl Fn(&RelPath) -> bool) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for path in snapshot.files().iter().filter(|path| path.file_name() == "Cargo.toml" && wanted(path)) {
            let Some(text) = snapshot.try_text(path)? else { continue };
            let Ok(document) = Document::parse(text.as_str().to_owned()) else { continue };
            all.push(Self { path: path.clone(), folder: path.parent(), text, document });
        }
        Ok(all)
    }

    pub fn root(&self) -> &Item {
        self.document.as_item()
    }

    pub fn name(&self) -> Option<&Item> {
        self.root().get("package")?.get("name")
    }

    /// What its own code depends on, on any platform.
    pub fn dependencies(&self) -> Vec<DependencyEntry<'_>> {
        let owners = std::iter::once(self.root()).chain(children(self.root().get("target")));
        self.declarations(owners.flat_map(|owner| DEPENDENCY_TABLES.iter().filter_map(|name| owner.get(name))))
    }

    /// What its members can inherit.
    pub fn shared(&self) -> Vec<DependencyEntry<'_>> {
        self.declarations(self.root().get("workspace").and_then(|workspace| workspace.get("dependencies")))
    }

    pub fn patches(&self) -> Vec<DependencyEntry<'_>> {
        self.declarations(children(self.root().get("patch")))
    }

    /// Each string in the lists of `[features]`, with its span.
    pub fn feature_values(&self) -> Vec<(&str, Option<Range<usize>>)> {
        let values = children(self.root().get("features")).filter_map(Item::as_array).flatten();
        values.filter_map(|value| Some((value.as_str()?, value.span()))).collect()
    }

    /// Replaces a key or a string, within the quotes that it has.
    pub fn set(&self, draft: &mut Draft, at: Option<Range<usize>>, text: &str) {
        let Some(at) = at else { return };
        let quote = usize::from(self.text[at.clone()].starts_with(['"', '\'']));
        draft.replace(&Span::new(&self.path, at.start + quote..at.end - quote), text);
    }

    fn declarations<'a>(&'a self, tables: impl IntoIterator<Item = &'a Item>) -> Vec<DependencyEntry<'a>> {
        let entries = |table: &'a dyn TableLike| {
            table.iter().map(move |(key, item)| DependencyEntry { manifest: self, key, item, table })
        };
        tables.into_iter().filter_map(Item::as_table_like).flat_map(entries).collect()
    }
}

impl DependencyEntry<'_> {
    pub fn text(&self, field: &str) -> Option<&str> {
        self.item.get(field)?.as_str()
    }

    pub fn is(&self, flag: &str) -> bool {
        self.item.get(flag).and_then(Item::as_bool) == Some(true)
    }

    pub fn folder(&self) -> Option<RelPath> {
        self.manifest.folder.join(self.text("path")?).ok()
    }

    pub fn rename_key(&self, draft: &mut Draft, name: &str) {
        self.manifest.set(draft, self.table.key(self.key).and_then(|key| key.span()), name);
        // A dotted key is spelled again before each field.
        let fields = self.item.as_table_like().filter(|fields| fields.is_dotted());
        for field in
            fields.into_iter().flat_map(|fields| fields.iter().filter_map(|(name, _)| fields.key(name)?.span()))
        {
            let before = self.manifest.text[..field.start].trim_end_matches(['.', ' ', '"', '\'']);
            let spelled = before.strip_suffix(self.key).map(|rest| rest.len()..before.len());
            self.manifest.set(draft, spelled, name);
        }
    }

    /// Makes the entry stand for the package `name`, under the key that it has.
    pub fn alias(&self, draft: &mut Draft, name: &str) {
        let Some(fields) = self.item.as_table_like() else { return self.rename_key(draft, name) };
        let Some(first) = fields.iter().find_map(|(field, _)| fields.key(field)?.span()) else { return };
        let rest = match self.item {
            _ if fields.is_dotted() => format!("\n{}.", self.key),
            Item::Table(_) => "\n".into(),
            _ => ", ".into(),
        };
        draft.insert(&self.manifest.path, first.start, format!("package = \"{name}\"{rest}"));
    }
}

fn children(table: Option<&Item>) -> impl Iterator<Item = &Item> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter().map(|(_, item)| item))
}
