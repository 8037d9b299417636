//! Which component a tag stands for, and the keys by which its props, events and slots are known.

pub(crate) mod angular;
pub(crate) mod spellings;

use std::collections::{BTreeSet, HashMap};

use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_plan::{RelPath, Result, Span};

use super::{
    modules::ResolvedTarget,
    owner::{Owner, Owners},
    project::{JsProject, Reached},
};
use crate::{
    knowledge::frameworks::{AUTO_IMPORTED, AUTO_IMPORTING},
    syntax::{
        Parsed,
        component::{
            ComponentTag, Dialect, Facet,
            casing::{kebab, pascal},
            is_component,
        },
        is_declaration_file, is_source,
        tree::{range, string_of},
    },
};

/// What a tag stands for.
pub(crate) enum Tagged {
    /// A component's file by an empty span at its start, or a script's function or class by its name token.
    Project(Span),
    Library,
    Unknown,
}

/// Vue's files by the names that a tag can have for them without an import.
pub(crate) type ComponentNames = HashMap<String, BTreeSet<RelPath>>;

impl Owner {
    /// `component` is as in [`Tagged::Project`].
    pub fn facet(component: Span, facet: Facet) -> Self {
        Self::value(component).then(facet.name())
    }

    pub fn facet_of_file(path: &RelPath, facet: Facet) -> Self {
        Self::facet(Span::new(path, 0..0), facet)
    }
}

impl JsProject {
    pub fn tagged(&self, parsed: &Parsed, tag: &ComponentTag) -> Result<Tagged> {
        let name = &parsed.program.source_text[tag.name.clone()];
        if let Some(node) = parsed.node_of_tag(tag) {
            return Ok(self.component_at(parsed, node));
        }
        if name == "svelte:self" {
            return Ok(Tagged::Project(Span::new(parsed.path, 0..0)));
        }
        if let Some(file) = self.component_named(parsed.path, name) {
            return Ok(Tagged::Project(Span::new(&file, 0..0)));
        }
        // A component of the project that no file is named for must be registered by some script.
        let is_script = |path: &RelPath| is_source(path) && !is_component(path) && !is_declaration_file(path);
        let is_spelled = !self.snapshot.containing_any(&[&pascal(name), &kebab(name)], is_script)?.is_empty();
        Ok(if is_spelled || self.component_names().contains_key(&pascal(name)) {
            Tagged::Unknown
        } else {
            Tagged::Library
        })
    }

    /// The component that the value at `node` is, maybe one that is loaded late.
    pub fn component_at(&self, parsed: &Parsed, node: NodeId) -> Tagged {
        let loaded = || {
            let call = parsed.source_of_value(node).as_call_expression()?;
            let import = parsed.subtree(call.node_id()).find_map(|inner| inner.kind().as_import_expression())?;
            match self.resolve(parsed.path, string_of(&import.source)?.0) {
                ResolvedTarget::File(file) if is_component(&file) => Some(Tagged::Project(Span::new(&file, 0..0))),
                _ => None,
            }
        };
        match self.reached(parsed, node) {
            Some(Reached::Item(item)) if is_component(&item.path) => Tagged::Project(Span::new(&item.path, 0..0)),
            Some(Reached::Item(item)) => Tagged::Project(item),
            Some(Reached::Library(_)) => Tagged::Library,
            _ => loaded().unwrap_or(Tagged::Unknown),
        }
    }

    /// The one file of Vue that a tag in `user` names without an import.
    pub fn component_named(&self, user: &RelPath, tag: &str) -> Option<RelPath> {
        let (names, name) = (self.component_names(), pascal(tag));
        let files = names.get(&name).or_else(|| names.get(name.strip_prefix("Lazy")?))?;
        let package = |path: &RelPath| self.resolver.manifests_of(path).next().map(|it| &it.folder);
        let mut near = files.iter().filter(|file| package(file) == package(user));
        near.next().filter(|_| near.next().is_none() && user.extension() == "vue").cloned()
    }

    fn component_names(&self) -> &ComponentNames {
        self.component_names.get_or_init(|| {
            let mut names = ComponentNames::new();
            for path in self.snapshot.files().iter().filter(|path| path.extension() == "vue") {
                names.entry(self.tag_name(path)).or_default().insert(path.clone());
            }
            names
        })
    }

    /// What a tag calls the Vue file at `path` when nothing imports it. Nuxt puts its folders before its name.
    pub fn tag_name(&self, path: &RelPath) -> String {
        let own = path.file_name().split('.').next().filter(|name| *name != "index").map(pascal);
        let parent = path.parent();
        let folders: Vec<String> =
            parent.parts().skip_while(|part| *part != "components").skip(1).map(pascal).collect();
        if folders.is_empty() || !self.depends_on(path, "nuxt") {
            return own.unwrap_or_else(|| pascal(parent.file_name()));
        }
        let own = own.unwrap_or_default();
        let unrepeated = (0..folders.len()).find(|start| own.starts_with(&folders[*start..].concat()));
        folders[..unrepeated.unwrap_or(folders.len())].concat() + &own
    }

    /// Whether a tool gives other files the exports of `path`, or the component that it is, with no import.
    pub fn is_auto_imported(&self, path: &RelPath) -> bool {
        let below = self.resolver.manifests_of(path).next().and_then(|manifest| path.below(&manifest.folder));
        let below = below.unwrap_or_default().trim_start_matches("app/").trim_start_matches("src/");
        let is_in = |folder: &str| below.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        match path.extension() {
            "vue" => is_in("components") && self.depends_on(path, AUTO_IMPORTING),
            _ => AUTO_IMPORTED.split(' ').any(is_in) && self.depends_on(path, "nuxt"),
        }
    }

    /// Whether a manifest above `path` lists one of `packages`, which have spaces between.
    pub fn depends_on(&self, path: &RelPath, packages: &str) -> bool {
        self.resolver.manifests_of(path).any(|manifest| packages.split(' ').any(|name| manifest.depends_on(name)))
    }

    /// The instance whose members the template at `offset` reads.
    pub fn instance_at(&self, parsed: &Parsed, offset: usize) -> Option<Owner> {
        match parsed.component?.dialect {
            Dialect::Vue => Some(Owner::facet_of_file(parsed.path, Facet::Instance)),
            Dialect::Angular => match parsed.class_around(offset) {
                Some(class) => Some(Owners::new(self, parsed).of_item(class.node_id()).instances()),
                None => Some(self.directives().ok()?.of_template(parsed.path).next()?.instances()),
            },
            Dialect::Astro | Dialect::Mdx | Dialect::Svelte => None,
        }
    }
}

impl Parsed<'_> {
    /// The expression that the name of `tag` is, unless the template finds the component in another way.
    pub fn node_of_tag(&self, tag: &ComponentTag) -> Option<NodeId> {
        let node = self.node_at(&Span::new(self.path, tag.name.clone()));
        (range(node.kind().span()) == tag.name).then(|| node.id())
    }
}
