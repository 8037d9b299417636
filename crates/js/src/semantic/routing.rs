//! What a framework makes of a file's place: its address, and the exports that it is asked for.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use regraft_model::{Census, lists};
use regraft_plan::{RelPath, Result, Span, pattern};

use super::{
    modules::{Export, JsImport, ResolvedTarget, manifest::PackageJson},
    project::JsProject,
};
use crate::{
    knowledge::routers::{REACT_ROUTER, ROUTE_MODULE, ROUTED, RouteNaming, RoutedFiles, SHARED_EXPORTS, WRAPPING},
    syntax::{Parsed, component::is_component, is_declaration_file, is_source},
};

/// A file that a framework finds by its place.
pub(crate) struct RoutedFile {
    row: &'static RoutedFiles,
    /// The dependency that shows the framework.
    pub framework: &'static str,
    /// All that the framework reads from the place, such as `/pricing (page)`.
    pub address: String,
    /// What the file does for its folder, if the folder is the address.
    pub role: Option<String>,
}

impl RoutedFile {
    pub fn reserves(&self, export: &str) -> bool {
        let is_shared =
            SHARED_EXPORTS.iter().any(|(package, names)| *package == self.framework && lists(names, export));
        is_shared || lists(self.row.exports, export)
    }

    pub fn is_closed(&self) -> bool {
        self.row.is_closed
    }

    pub fn wraps(&self) -> bool {
        self.role.as_ref().is_some_and(|role| lists(WRAPPING, role))
    }
}

impl JsProject {
    /// `path` need not exist.
    pub fn routed(&self, path: &RelPath) -> Option<RoutedFile> {
        let manifest = self.resolver.manifests_of(path).next().filter(|_| !is_declaration_file(path))?;
        ROUTED.iter().find_map(|row| routed_by(manifest, row, path))
    }

    /// The modules that React Router's `routes.ts` lists for the package of `path`, each with its string.
    /// `None` if the routes are not listed there.
    pub fn listed_routes(&self, path: &RelPath) -> Result<Option<Vec<(Span, RelPath)>>> {
        let Some(manifest) = self.resolver.manifests_of(path).next().filter(|_| self.depends_on(path, REACT_ROUTER))
        else {
            return Ok(None);
        };
        let mut configs =
            ["app/routes.ts", "app/routes.js"].into_iter().filter_map(|name| manifest.folder.join(name).ok());
        let is_listing = |config: &RelPath| self.snapshot.text(config).is_ok_and(|text| !text.contains("flatRoutes"));
        let listed = |parsed: &Parsed| {
            let strings = parsed.nodes().iter().filter_map(|node| node.kind().as_string_literal());
            let files = strings
                .filter_map(|it| Some((parsed.span(it.span.shrink(1)), parsed.path.parent().join(&it.value).ok()?)));
            files.filter(|(_, file)| self.snapshot.lists(file)).collect()
        };
        configs.find(is_listing).map(|config| self.parse(&config, listed)).transpose()
    }

    /// The exports of the file at `path` that a deployment calls, as with `handler: src/orders.create`.
    pub fn deployed_handlers(&self, path: &RelPath) -> Result<Vec<String>> {
        static HANDLER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[Hh]andler"? *[:=] *["']?([\w./-]+)\.(\w+)"#));
        let is_deployment =
            |file: &RelPath| matches!(file.extension(), "tf" | "yaml" | "yml") || file.stem() == "serverless";
        let module = format!("/{}/{}", path.parent(), path.stem());
        let mut handlers = Vec::new();
        for file in self.snapshot.containing_any(&["andler"], is_deployment)? {
            let text = self.snapshot.text(&file)?;
            let is_own = |it: &Captures| module.ends_with(&format!("/{}", it[1].trim_start_matches("./")));
            handlers.extend(HANDLER.captures_iter(&text).filter(is_own).map(|it| it[2].to_owned()));
        }
        Ok(handlers)
    }

    /// The framework that asks the file at `path` for the export `name`.
    pub fn reserving(&self, path: &RelPath, name: &str) -> Result<Option<&'static str>> {
        if let Some(file) = self.routed(path).filter(|file| file.reserves(name) && path.extension() != "svelte") {
            return Ok(Some(file.framework));
        }
        if self.deployed_handlers(path)?.iter().any(|handler| handler == name) {
            return Ok(Some("a deployment's `handler`"));
        }
        if !lists(ROUTE_MODULE, name) {
            return Ok(None);
        }
        let is_listed = self.listed_routes(path)?.is_some_and(|routes| routes.iter().any(|(_, file)| file == path));
        let is_lazy_route = |parsed: &Parsed| {
            let options = parsed.nodes().iter().filter_map(|node| node.kind().as_object_property());
            let lazy: Vec<Span> =
                options.filter(|it| it.key.is_specific_static_name("lazy")).map(|it| parsed.span(it.span)).collect();
            let loads =
                |import: &&JsImport| self.resolve(parsed.path, &import.specifier) == ResolvedTarget::File(path.clone());
            self.module_of(parsed)
                .imports
                .iter()
                .filter(loads)
                .any(|import| lazy.iter().any(|it| it.contains(&import.span)))
        };
        let importers = self.importers_of_any(std::slice::from_ref(path))?;
        let is_lazy = importers.iter().any(|importer| self.parse(importer, is_lazy_route).unwrap_or_default());
        Ok((is_listed || is_lazy).then_some("react-router"))
    }
}

fn routed_by(manifest: &PackageJson, row: &'static RoutedFiles, path: &RelPath) -> Option<RoutedFile> {
    let framework = row.packages.split(' ').find(|package| manifest.depends_on(package))?;
    let mut folders = row.folders.split(' ').filter_map(|folder| manifest.folder.join(folder).ok());
    let is_direct = matches!(row.naming, RouteNaming::Only(_));
    let folder = folders.find(|folder| if is_direct { path.parent() == *folder } else { path.starts_with(folder) })?;
    let inner = RelPath::new(path.below(&folder)?).ok()?;
    let (parent, stem) = (inner.parent(), path.stem().split('@').next().unwrap_or_default());
    // A folder in parentheses groups routes, and is no part of their address.
    let is_group = |part: &&str| part.starts_with('(') && part.ends_with(')');
    let way: String = parent.parts().filter(|part| !is_group(part)).map(|part| format!("/{part}")).collect();
    let is_page = is_source(path) || matches!(path.extension(), "md" | "html");
    let is_image = framework == "next"
        && matches!(path.extension(), "ico" | "jpeg" | "jpg" | "json" | "png" | "svg" | "txt" | "xml");
    let (address, role) = match row.naming {
        RouteNaming::Roles(roles)
            if lists(roles, stem) && (is_page || is_image && !row.is_closed) && !way.contains("/_") =>
        {
            let kind = if is_component(path) { path.file_name() } else { stem };
            (format!("{} ({kind})", if way.is_empty() { "/" } else { &way }), Some(stem.to_owned()))
        }
        RouteNaming::Modules if is_page => {
            let own = if matches!(stem, "index" | "route") { String::new() } else { format!("/{stem}") };
            let top = if matches!(folder.file_name(), "pages" | "routes") { "" } else { folder.file_name() };
            (Some(format!("{top}{way}{own}")).filter(|it| !it.is_empty()).unwrap_or("/".into()), None)
        }
        RouteNaming::Assets => (format!("/{inner}"), None),
        RouteNaming::Only(names)
            if lists(names, stem) && is_page && (stem != "index" || folder.file_name() != "src") =>
        {
            (if stem == "index" { folder.file_name() } else { stem }.to_owned(), None)
        }
        _ => return None,
    };
    Some(RoutedFile { row, framework, address, role })
}

/// Where a manifest lists the framework that calls the family, if that is a route's default export.
pub(crate) fn framework_using_default(project: &JsProject, census: &Census) -> Result<Option<Span>> {
    for definition in &census.binding.family {
        let Some(file) = project.routed(&definition.path).filter(|_| is_source(&definition.path)) else { continue };
        let is_own = |export: &Export| export.local.as_ref().is_some_and(|(_, token)| token == definition);
        if project.module(&definition.path)?.exports.iter().any(|export| export.name == "default" && is_own(export))
            && let Some(manifest) = project.resolver.manifests_of(&definition.path).next()
        {
            let path = manifest.folder.join("package.json")?;
            let start = project.snapshot.text(&path)?.find(&format!("\"{}\"", file.framework)).unwrap_or_default();
            return Ok(Some(Span::new(&path, start..start + 1)));
        }
    }
    Ok(None)
}
