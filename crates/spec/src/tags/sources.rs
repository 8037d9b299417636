//! Which files a project's tags are read from.

use regraft_plan::{RelPath, Result, Snapshot, Text};

use super::{Scan, go, jtd, rust, typescript};
use crate::{project::SpecProject, tree::Tree};

#[derive(Clone, Debug, PartialEq, Eq)]
enum TagDialect {
    /// With the file's module path.
    Rust(String),
    TypeScript,
    Go,
    Schema,
}

/// A file that the index scans.
#[derive(Clone, Debug)]
pub(crate) struct ScannedSource {
    pub file: RelPath,
    pub crate_name: String,
    /// Whether its untagged exports are orphans.
    pub needs_tags: bool,
    /// The file from its project's root.
    name: String,
    dialect: TagDialect,
}

impl ScannedSource {
    /// `None` if `project` does not scan `file`.
    pub fn of(tree: &Tree, project: &SpecProject, file: &RelPath) -> Option<Self> {
        let (name, snapshot) = (file.below(&project.root).filter(|_| !tree.is_installed(file))?, &tree.snapshot);
        let source = |crate_name: &str, needs_tags: bool, dialect| {
            let needs_tags = needs_tags && !project.config.exempt.iter().any(|exempt| exempt == crate_name);
            Some(Self { file: file.clone(), crate_name: crate_name.into(), needs_tags, name: name.into(), dialect })
        };
        let dialect = dialect(file)?;
        if dialect == TagDialect::Schema {
            project.paths(&project.config.schema_roots).find(|root| file.starts_with(root))?;
            return source("<schema>", false, dialect);
        }
        let mut roots = project.config.scan_roots.iter().filter_map(|root| scan_root(project, root, file));
        if let TagDialect::Rust(_) = dialect {
            return roots.find_map(|root| {
                let (inside, folder) = (file.below(&root)?, root.under(snapshot.root()));
                let crate_name = folder.file_name()?.to_str()?;
                source(crate_name, inside.starts_with("src/"), TagDialect::Rust(module_path(crate_name, inside)?))
            });
        }
        // A script inside a crate is no part of what that crate offers.
        let in_crate = roots.next()?.join("Cargo.toml").is_ok_and(|manifest| snapshot.lists(&manifest));
        let is_test = ["_test.go", ".test.", ".spec.", ".d.ts", "__tests__/"].iter().any(|mark| name.contains(mark));
        let crate_name = if dialect == TagDialect::Go { "go" } else { name.split('/').next().unwrap_or(name) };
        source(crate_name, !in_crate && !is_test, dialect)
    }

    pub fn is_go(&self) -> bool {
        self.dialect == TagDialect::Go
    }

    pub fn scan(&self, snapshot: &Snapshot) -> Result<Scan> {
        Ok(snapshot.try_text(&self.file)?.map(|text| self.dialect.scan(&self.name, &text)).unwrap_or_default())
    }
}

impl TagDialect {
    fn scan(&self, name: &str, text: &Text) -> Scan {
        match self {
            Self::Rust(module) => rust::scan(module, text),
            Self::TypeScript => typescript::scan(name, text),
            Self::Go => go::scan(name, text),
            Self::Schema => jtd::scan(name, text),
        }
    }
}

pub(crate) fn sources(tree: &Tree, project: &SpecProject) -> Vec<ScannedSource> {
    tree.snapshot.files_under(&project.root).iter().filter_map(|file| ScannedSource::of(tree, project, file)).collect()
}

/// The tags of any code file, scanned or not. Their symbols mean nothing.
pub(crate) fn scan_file(file: &RelPath, text: &Text) -> Scan {
    dialect(file).map(|dialect| dialect.scan(file.as_str(), text)).unwrap_or_default()
}

fn dialect(file: &RelPath) -> Option<TagDialect> {
    match file.as_str().rsplit_once('.')? {
        (_, "rs") => Some(TagDialect::Rust(String::new())),
        (_, "ts" | "tsx" | "mts" | "cts") => Some(TagDialect::TypeScript),
        (_, "go") => Some(TagDialect::Go),
        (stem, "json") if stem.ends_with(".jtd") => Some(TagDialect::Schema),
        _ => None,
    }
}

/// The folder that the `scan_roots` entry `root` stands for, if `file` is in it.
fn scan_root(project: &SpecProject, root: &str, file: &RelPath) -> Option<RelPath> {
    let Some(parent) = root.strip_suffix('*') else {
        return project.root.join(root).ok().filter(|folder| file.starts_with(folder));
    };
    let parent = project.root.join(parent).ok()?;
    parent.join(file.below(&parent)?.split_once('/')?.0).ok()
}

fn module_path(crate_name: &str, file: &str) -> Option<String> {
    let mut parts: Vec<&str> = file.strip_suffix(".rs")?.split('/').collect();
    let stem = parts.pop().filter(|stem| !["lib", "main", "mod"].contains(stem));
    let folders = match &parts[..] {
        _ if parts.contains(&"generated") => return None,
        ["src", folders @ ..] => folders,
        all @ ["tests", ..] => all,
        _ => return None,
    };
    let crate_name = crate_name.replace('-', "_");
    Some([crate_name.as_str()].into_iter().chain(folders.iter().copied()).chain(stem).collect::<Vec<_>>().join("::"))
}
