//! The project's `package.json` files, and the packages that they make.

use std::path::Path;

use regraft_model::Package;
use regraft_plan::{RelPath, Snapshot, path_glob};
use serde_json::Value;

use crate::syntax::is_source;

const DEPENDENCIES: [&str; 4] = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const ENTRIES: [&str; 6] = ["main", "module", "browser", "source", "types", "typings"];

pub(crate) struct PackageJson {
    pub folder: RelPath,
    pub json: Value,
}

impl PackageJson {
    /// One that is not JSON is passed over: Node would not load it, and tests keep such files as data.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let paths = snapshot.files().iter().filter(|path| path.file_name() == "package.json");
        paths.filter_map(|path| Some(Self { folder: path.parent(), json: read_json(snapshot, path)? })).collect()
    }

    pub fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    pub fn depends_on(&self, name: &str) -> bool {
        DEPENDENCIES.iter().any(|list| self.json[list].get(name).is_some())
    }

    /// For each subpath that the package offers, the files that stand for it under any condition, as written.
    pub fn entries(&self) -> Vec<Vec<&str>> {
        let mut main: Vec<&str> = ENTRIES.iter().filter_map(|field| self.json[field].as_str()).collect();
        if self.json["main"].is_null() {
            main.push("index.js");
        }
        let mut groups = Vec::new();
        match self.json["exports"].as_object().filter(|map| map.keys().any(|key| key.starts_with('.'))) {
            Some(subpaths) => subpaths.iter().for_each(|(subpath, targets)| match subpath.as_str() {
                "." => main.extend(strings(targets)),
                _ => groups.push(strings(targets)),
            }),
            None => main.extend(strings(&self.json["exports"])),
        }
        groups.extend(self.json["imports"].as_object().into_iter().flat_map(|map| map.values().map(strings)));
        let replaced = self.json["browser"].as_object().into_iter().flatten();
        groups.extend(replaced.filter_map(|(from, to)| Some(vec![from.as_str(), to.as_str()?])));
        groups.push(main);
        groups
    }

    /// The globs of its workspaces, for npm, Yarn and pnpm.
    fn workspaces(&self, snapshot: &Snapshot) -> Vec<String> {
        let listed = self.json["workspaces"].get("packages").unwrap_or(&self.json["workspaces"]);
        let mut globs: Vec<String> = strings(listed).into_iter().map(String::from).collect();
        let pnpm = self.folder.join("pnpm-workspace.yaml").ok().and_then(|path| snapshot.try_text(&path).ok()?);
        globs.extend(pnpm.iter().flat_map(|text| pnpm_globs(text)));
        globs
    }
}

/// JSON as Node's tools read it, with comments.
pub(crate) fn read_json(snapshot: &Snapshot, path: &RelPath) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&snapshot.try_text(path).ok()??, &Default::default()).ok()
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(map) => map.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The items of the list under `packages:`, in block or flow style.
fn pnpm_globs(yaml: &str) -> Vec<String> {
    let mut lines = yaml.lines().skip_while(|line| !line.starts_with("packages:"));
    let first = lines.next().map(|line| line.trim_start_matches("packages:"));
    let list = first.into_iter().chain(lines.take_while(|line| !line.starts_with(char::is_alphabetic)));
    let items = list.flat_map(|line| line.split('#').next()).flat_map(|line| line.split(", "));
    let globs = items.map(|item| item.trim_matches([' ', '\t', '-', '[', ']', ',', '"', '\'']));
    globs.filter(|glob| !glob.is_empty()).map(String::from).collect()
}

fn in_workspace(globs: &[String], folder: &str) -> bool {
    let matches = |glob: &str| path_glob(glob.trim_end_matches('/')).is_some_and(|glob| glob.is_match(folder));
    globs.iter().any(|glob| matches(glob)) && !globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(matches)
}

/// The outermost manifests and the members of their workspaces. Other nested ones are examples and fixtures.
pub(crate) fn packages(snapshot: &Snapshot, manifests: &[PackageJson]) -> Vec<Package> {
    if !snapshot.files().iter().any(is_source) {
        return Vec::new();
    }
    let workspaces: Vec<_> = manifests.iter().map(|manifest| (manifest, manifest.workspaces(snapshot))).collect();
    let is_package = |manifest: &&PackageJson| {
        let above = workspaces.iter().filter_map(|(outer, globs)| Some((manifest.folder.below(&outer.folder)?, globs)));
        let mut above = above.filter(|(below, _)| !below.is_empty()).peekable();
        above.peek().is_none()
            || manifests.iter().any(|other| links_to(other, manifest))
            || above.any(|(below, globs)| in_workspace(globs, below))
    };
    let members: Vec<&PackageJson> = manifests.iter().filter(is_package).collect();
    let package = |manifest: &&PackageJson| {
        let used = members.iter().filter(|other| other.name().is_some_and(|name| manifest.depends_on(name)));
        Package {
            folder: manifest.folder.clone(),
            name: manifest.name().map(String::from),
            depends_on: used.map(|other| other.folder.clone()).filter(|folder| *folder != manifest.folder).collect(),
            library_folders: vec![Path::new(manifest.folder.as_str()).join("node_modules")],
            ..Package::default()
        }
    };
    if members.is_empty() { vec![Package::default()] } else { members.iter().map(package).collect() }
}

/// Whether `user` depends on `used` by its path.
fn links_to(user: &PackageJson, used: &PackageJson) -> bool {
    let versions = DEPENDENCIES.iter().filter_map(|list| user.json[list].get(used.name()?)?.as_str());
    let mut paths = versions.filter_map(|version| version.strip_prefix("file:").or(version.strip_prefix("link:")));
    paths.any(|path| user.folder.join(path).is_ok_and(|folder| folder == used.folder))
}
