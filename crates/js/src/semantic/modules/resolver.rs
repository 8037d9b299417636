//! Which file a specifier names, by `oxc_resolver`.

use std::{path::Path, sync::Arc};

use oxc_resolver::{ResolveContext, ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery};
use regraft_plan::{RelPath, Snapshot};

use super::{manifest::PackageJson, view::View};
use crate::{knowledge::package_name, syntax::is_typed};

const TYPED_FIRST: [&str; 11] =
    [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".json", ".vue"];
const PLAIN_FIRST: [&str; 11] =
    [".js", ".jsx", ".json", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".d.ts", ".vue"];
/// The folders that compilers and bundlers are told to write to.
const OUTPUT: [&str; 12] =
    ["dist", "build", "lib", "out", "esm", "es", "cjs", "commonjs", "mjs", "types", "dts", "modern"];
/// Aliases that frameworks set up outside any tsconfig, and the folders of the package that they may stand for.
const ALIASES: [(&str, &str); 5] = [("@/", "src/"), ("~/", "src/"), ("@/", ""), ("~/", ""), ("$lib/", "src/lib/")];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ResolvedTarget {
    /// A file of the project, of any kind. Built output is traced back to its source.
    File(RelPath),
    /// Built in, installed, or at least declared as a dependency. Holds the file where there is one.
    Library(Option<std::path::PathBuf>),
    Missing,
}

pub(crate) struct Resolver {
    snapshot: Snapshot,
    pub manifests: Vec<PackageJson>,
    typed: ResolverGeneric<View>,
    plain: ResolverGeneric<View>,
    compilations: std::sync::OnceLock<Vec<super::outputs::Compilation>>,
}

impl Resolver {
    pub fn new(snapshot: &Snapshot) -> Self {
        let typed = ResolverGeneric::new_with_file_system(View(Some(snapshot.clone())), options(&TYPED_FIRST));
        let plain = typed.clone_with_options(options(&PLAIN_FIRST));
        Self {
            snapshot: snapshot.clone(),
            manifests: PackageJson::all(snapshot),
            typed,
            plain,
            compilations: Default::default(),
        }
    }

    /// The `tsconfig.json` that lists `path`, else the nearest one, else the nearest `jsconfig.json`.
    /// What it extends is merged in, and its paths are absolute.
    pub fn config(&self, path: &RelPath) -> Option<Arc<TsConfig>> {
        let root = self.snapshot.root();
        let found = self.typed.find_tsconfig(path.under(root)).ok().flatten();
        found.filter(|config| config.path().starts_with(root)).or_else(|| {
            let mut candidates = path.ancestors().filter_map(|folder| folder.join("jsconfig.json").ok());
            self.typed.resolve_tsconfig(candidates.find(|config| self.snapshot.lists(config))?.under(root)).ok()
        })
    }

    /// The manifests above `path`, nearest first.
    pub fn manifests_of<'r>(&'r self, path: &RelPath) -> impl Iterator<Item = &'r PackageJson> + use<'r> {
        path.ancestors().filter_map(|folder| self.manifests.iter().find(|manifest| manifest.folder == folder))
    }

    pub fn resolve(&self, from: &RelPath, specifier: &str) -> ResolvedTarget {
        let config = self.config(from);
        let resolver = if is_typed(from) { &self.typed } else { &self.plain };
        let conditions = config.as_ref().and_then(|config| config.compiler_options.custom_conditions.clone());
        let custom = conditions.map(|conditions| {
            let mut options = resolver.options().clone();
            options.condition_names.extend(conditions);
            resolver.clone_with_options(options)
        });
        let resolver = custom.as_ref().unwrap_or(resolver);
        let attempt = |folder: &RelPath, specifier: &str| self.attempt(resolver, folder, specifier, config.as_deref());
        attempt(&from.parent(), &self.unescaped(from, specifier))
            .or_else(|| {
                let (package, subpath) = self.workspace_package(specifier)?;
                let by_name = package.json.get("exports").map(|_| specifier.to_string());
                attempt(&package.folder, &by_name.unwrap_or_else(|| format!(".{subpath}")))
            })
            .or_else(|| {
                let package = self.manifests_of(from).next().map(|found| found.folder.clone()).unwrap_or_default();
                let mut aliased = ALIASES.iter().filter_map(|(alias, to)| Some((to, specifier.strip_prefix(alias)?)));
                aliased.find_map(|(folder, rest)| attempt(&package, &format!("./{folder}{rest}")))
            })
            .unwrap_or_else(|| self.unresolved(from, specifier))
    }

    fn attempt(
        &self,
        resolver: &ResolverGeneric<View>,
        folder: &RelPath,
        specifier: &str,
        config: Option<&TsConfig>,
    ) -> Option<ResolvedTarget> {
        let mut tried = ResolveContext::default();
        match resolver.resolve_with_context(folder.under(self.snapshot.root()), specifier, config, &mut tried) {
            Ok(found) => Some(match self.in_project(found.path()) {
                Some(path) if self.snapshot.lists(&path) => ResolvedTarget::File(path),
                Some(path) => ResolvedTarget::File(self.source_of(&path).unwrap_or(path)),
                None => ResolvedTarget::Library(Some(found.into_path_buf())),
            }),
            Err(ResolveError::Builtin { .. }) => Some(ResolvedTarget::Library(None)),
            Err(_) => {
                let absent = tried.missing_dependencies.iter().filter_map(|path| self.in_project(path));
                absent.filter_map(|path| self.source_of(&path)).min().map(ResolvedTarget::File)
            }
        }
    }

    /// The file that `specifier` really leads to, if a build wrote it from the project's sources.
    pub fn built_file(&self, from: &RelPath, specifier: &str) -> Option<RelPath> {
        let found = self.typed.resolve_file(from.under(self.snapshot.root()), specifier).ok()?;
        self.in_project(found.path()).filter(|path| !self.snapshot.lists(path) && self.source_of(path).is_some())
    }

    fn in_project(&self, path: &Path) -> Option<RelPath> {
        let installed = |path: &RelPath| path.parts().any(|part| part == "node_modules");
        let path = RelPath::within(self.snapshot.root(), path)?;
        if installed(&path) { self.snapshot.resolve(&path).ok().filter(|real| !installed(real)) } else { Some(path) }
    }

    /// The source of a file that a build writes: `src/a.ts` for `dist/esm/a.js`.
    pub fn source_of(&self, built: &RelPath) -> Option<RelPath> {
        self.source_by_tsconfig(built).or_else(|| self.source_by_custom(built))
    }

    fn source_by_tsconfig(&self, built: &RelPath) -> Option<RelPath> {
        let compilations = self.compilations.get_or_init(|| super::outputs::compilations(&self.snapshot, &self.typed));
        compilations.iter().filter(|it| self.snapshot.files_under(&it.output).is_empty()).find_map(|compilation| {
            let (stem, _) = built.below(&compilation.output)?.rsplit_once('.')?;
            let names = TYPED_FIRST.map(|end| format!("{}{end}", stem.trim_end_matches(".d")));
            let paths = compilation.sources.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
            paths.flatten().find(|path| self.snapshot.lists(path))
        })
    }

    fn source_by_custom(&self, built: &RelPath) -> Option<RelPath> {
        let package = &self.manifests_of(built).next()?.folder;
        let parts: Vec<&str> = built.below(package)?.split('/').collect();
        let output = parts.iter().take_while(|part| OUTPUT.contains(part)).count();
        let top = package.join(parts.first()?).ok()?;
        if output == 0 || !self.snapshot.files_under(&top).is_empty() {
            return None;
        }
        (1..=output).find_map(|skip| {
            let rest = parts[skip..].join("/");
            let stem = rest.rsplit_once('.').map_or(rest.as_str(), |(stem, _)| stem).trim_end_matches(".d");
            let names =
                ["src/", "source/", ""].into_iter().flat_map(|top| TYPED_FIRST.map(|end| format!("{top}{stem}{end}")));
            names.filter_map(|name| package.join(&name).ok()).find(|path| self.snapshot.lists(path))
        })
    }

    /// The project's own package that a bare specifier names, and the rest of the specifier.
    fn workspace_package<'s>(&self, specifier: &'s str) -> Option<(&PackageJson, &'s str)> {
        let name = package_name(specifier);
        let package = self.manifests.iter().find(|manifest| manifest.name() == Some(name))?;
        Some((package, &specifier[name.len()..]))
    }

    fn unresolved(&self, from: &RelPath, specifier: &str) -> ResolvedTarget {
        let name = package_name(specifier);
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let declared = self.manifests_of(from).any(|manifest| manifest.depends_on(name) || manifest.depends_on(&types));
        let foreign = specifier.contains(':') || declared && self.workspace_package(specifier).is_none();
        if foreign { ResolvedTarget::Library(None) } else { ResolvedTarget::Missing }
    }
}

fn options(extensions: &[&str]) -> ResolveOptions {
    let owned = |items: &[&str]| items.iter().map(|item| item.to_string()).collect::<Vec<_>>();
    // TypeScript writes the extension that a file will have once it is compiled.
    let alias = |written: &str, sources: &[&str], declarations: &str| {
        let mut order = owned(sources);
        order.insert(if extensions.first() == Some(&".js") { 0 } else { order.len() }, written.into());
        order.push(declarations.into());
        (written.to_string(), order)
    };
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: owned(&["source", "types", "import", "require", "node", "svelte"]),
        extensions: owned(extensions),
        extension_alias: vec![
            alias(".js", &[".ts", ".tsx", ".jsx"], ".d.ts"),
            alias(".jsx", &[".tsx"], ".d.ts"),
            alias(".mjs", &[".mts"], ".d.mts"),
            alias(".cjs", &[".cts"], ".d.cts"),
        ],
        main_fields: owned(&["main", "module", "types", "typings"]),
        builtin_modules: true,
        node_path: false,
        ..ResolveOptions::default()
    }
}
