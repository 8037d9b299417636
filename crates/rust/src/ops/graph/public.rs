//! Which items the users of a library can name.

use std::collections::HashSet;

use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxNode,
    ast::{self, HasVisibility},
};
use regraft_plan::{RelPath, Result, Span};
use toml_edit::DocumentMut;

use crate::{
    semantic::{Analysis, CargoPackage, ModulePlacement, RustModule},
    syntax::{range, unraw},
};

#[derive(Default)]
pub(in crate::ops) struct RustApi {
    /// The folders of the packages whose library has users outside the project.
    published: HashSet<RelPath>,
    /// The modules whose `pub` items can all be named, by their file and where their body starts.
    open: HashSet<(RelPath, usize)>,
    /// The last segments of the `pub use` items in those. A path may lead through any number of others.
    re_exported: HashSet<String>,
}

impl RustApi {
    pub fn find(analysis: &Analysis) -> Result<Self> {
        let published = analysis.layout.packages.iter().filter(|package| !is_internal(analysis, package));
        let mut api = Self { published: published.map(|package| package.folder.clone()).collect(), ..Self::default() };
        let modules: Vec<&RustModule> =
            analysis.modules()?.all.iter().filter(|module| module.krate.is_library()).collect();
        loop {
            let before = api.open.len();
            for module in &modules {
                let key = (module.file.clone(), module.body.start);
                if !api.open.contains(&key) && api.opens(analysis, module)? {
                    api.open.insert(key);
                    api.re_exported.extend(re_exports(analysis, module)?);
                }
            }
            if api.open.len() == before {
                return Ok(api);
            }
        }
    }

    fn opens(&self, analysis: &Analysis, module: &RustModule) -> Result<bool> {
        let is_re_exported = self.re_exported.contains(module.path.last().unwrap_or(&module.krate.name));
        let Some(declaration) = &module.declaration else {
            let is_part = module.placement == ModulePlacement::Included || module.path.is_empty();
            return Ok(is_re_exported || is_part && self.published.contains(&module.krate.package));
        };
        let token = analysis.source(&declaration.path)?.opened_token_at(declaration.start);
        let item = token.and_then(|token| token.parent_ancestors().find(|node| node.kind() == SyntaxKind::MODULE));
        Ok(is_re_exported || item.is_some_and(|item| is_pub(&item)) && self.is_open_at(analysis, declaration)?)
    }

    pub fn is_open_at(&self, analysis: &Analysis, span: &Span) -> Result<bool> {
        Ok(analysis
            .module_at(span)?
            .is_some_and(|module| self.open.contains(&(module.file.clone(), module.body.start))))
    }

    /// Whether a `pub` item of a module, whose name is at `span`, can be named from outside.
    pub fn offers(&self, analysis: &Analysis, span: &Span, name: &str) -> Result<bool> {
        let in_library = analysis.module_at(span)?.is_some_and(|module| module.krate.is_library());
        Ok(in_library && self.re_exported.contains(name) || self.is_open_at(analysis, span)?)
    }

    /// Whether values of the file's types may get into the hands of outside users.
    pub fn is_published(&self, analysis: &Analysis, path: &RelPath) -> Result<bool> {
        let is_published = |module: &RustModule| {
            let users = analysis
                .layout
                .packages
                .iter()
                .filter(|it| it.uses.iter().any(|(used, _)| *used == module.krate.package));
            let mut libraries = users.filter(|user| user.library().is_some()).map(|user| &user.folder);
            module.krate.is_library()
                && (self.published.contains(&module.krate.package) || libraries.any(|it| self.published.contains(it)))
        };
        Ok(analysis.modules()?.of_file(path).any(is_published))
    }
}

/// Whether it is plain `pub`.
pub(super) fn is_pub(item: &SyntaxNode) -> bool {
    let visibility = ast::AnyHasVisibility::cast(item.clone()).and_then(|item| item.visibility());
    visibility.is_some_and(|visibility| visibility.syntax().text() == "pub")
}

fn re_exports(analysis: &Analysis, module: &RustModule) -> Result<Vec<String>> {
    let root = analysis.source(&module.file)?.opened();
    let is_list = |node: &SyntaxNode| node.kind() == SyntaxKind::ITEM_LIST && range(node) == module.body;
    let inline = (module.placement == ModulePlacement::Inline).then(|| root.descendants().find(is_list)).flatten();
    let items = inline.unwrap_or(root).children().filter(|item| item.kind() == SyntaxKind::USE && is_pub(item));
    let trees = items.flat_map(|item| item.descendants().filter_map(ast::UseTree::cast));
    let leaves = trees.filter(|tree| tree.use_tree_list().is_none());
    let last_name = |leaf: ast::UseTree| {
        let outward = leaf.syntax().ancestors().filter_map(ast::UseTree::cast);
        let mut names = outward.filter_map(|tree| Some(tree.path()?.segment()?.name_ref()?.to_string()));
        names.find(|name| name != "self").map(|name| unraw(&name).to_owned())
    };
    Ok(leaves.filter_map(last_name).collect())
}

/// A library that is never published, and that the project uses itself, has no other users.
fn is_internal(analysis: &Analysis, package: &CargoPackage) -> bool {
    let manifest = |folder: &RelPath| -> Option<DocumentMut> {
        analysis.snapshot.text(&folder.join("Cargo.toml").ok()?).ok()?.parse().ok()
    };
    let publishes = || {
        let own = manifest(&package.folder)?;
        let own = own.get("package")?.get("publish")?;
        own.as_bool().or_else(|| {
            own.get("workspace")?;
            manifest(&package.workspace)?.get("workspace")?.get("package")?.get("publish")?.as_bool()
        })
    };
    let has_program = package.crates.iter().any(|krate| krate.kind == cargo_metadata::TargetKind::Bin);
    let mut others = analysis.layout.packages.iter().filter(|other| other.folder != package.folder);
    publishes() == Some(false)
        && (has_program || others.any(|other| other.uses.iter().any(|(used, _)| *used == package.folder)))
}
