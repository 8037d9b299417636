//! `vibe.toml`: who a project or package is, and what it requires.

use std::ops::Range;

use regraft_plan::{RelPath, Result, Snapshot};
use toml_edit::Item;

use crate::{
    format::Format,
    fqid::{Fqid, PackageReference, is_kind},
    toml_file::TomlFile,
};

pub const MANIFEST: &str = "vibe.toml";

pub struct Manifest {
    pub file: TomlFile,
    /// A project need not have a group, and a bare workspace has no name.
    pub fqid: Option<Fqid>,
    pub version: String,
    /// Only a package has a kind.
    pub kind: Option<String>,
    /// What installed documents are converted to, unless they are left as they are.
    pub spec_format: Option<Format>,
    pub members: Vec<String>,
    pub requires: Vec<Requirement>,
    pub snippet: Option<BootSnippet>,
    pub default_link: Option<ManifestLink>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub key: String,
    pub key_range: Range<usize>,
    pub fqid: Fqid,
    /// `None` too where `[workspace.versions]` gives it.
    pub version: Option<String>,
    pub path: Option<String>,
    /// Where `path` leads, if that is inside the tree.
    pub folder: Option<RelPath>,
    pub link: Option<ManifestLink>,
}

#[derive(Clone, Debug)]
pub struct BootSnippet {
    pub source: String,
    pub category: Option<String>,
    pub link: Option<ManifestLink>,
    pub when: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ManifestLink {
    Dynamic,
    Static,
    StaticTransitive,
    StaticHard,
}

impl BootSnippet {
    /// Its file in the package or slot at `root`. A manifest may name it in the other format.
    pub fn file(&self, snapshot: &Snapshot, root: &RelPath) -> Option<RelPath> {
        let named = root.join(&self.source).ok()?;
        let converted = Format::of(&named).and_then(|format| root.join(&format.other().name(&self.source)).ok());
        [named].into_iter().chain(converted).find(|file| snapshot.is_file(file))
    }
}

impl ManifestLink {
    const ALL: [Self; 4] = [Self::Dynamic, Self::Static, Self::StaticTransitive, Self::StaticHard];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dynamic => "dynamic",
            Self::Static => "static",
            Self::StaticTransitive => "static-transitive",
            Self::StaticHard => "static-hard",
        }
    }
}

impl Manifest {
    /// The manifest in `folder`, if there is one.
    pub fn read(snapshot: &Snapshot, folder: &RelPath) -> Result<Option<Self>> {
        TomlFile::read(snapshot, &folder.join(MANIFEST)?)?.map(Self::of).transpose()
    }

    pub fn requirement(&self, package: &Fqid) -> Option<&Requirement> {
        self.requires.iter().find(|requirement| requirement.fqid == *package)
    }

    /// Its `[package]` or `[project]`.
    pub fn identity(&self) -> Option<&Item> {
        self.file.root().get("package").or_else(|| self.file.root().get("project"))
    }

    fn of(file: TomlFile) -> Result<Self> {
        let (reader, root) = (ManifestReader(&file), file.root());
        let (package, project, workspace) = (root.get("package"), root.get("project"), root.get("workspace"));
        match (package, project, workspace) {
            (Some(_), Some(second), _) => return Err(file.error(second.span(), "it has both [package] and [project]")),
            (None, None, None) => return Err(file.error(None, "it needs [package], [project] or [workspace]")),
            (Some(package), ..) => {
                for key in ["name", "group", "version"] {
                    reader.required(package, key)?;
                }
                if !is_kind(&reader.required(package, "kind")?) {
                    let at = package.get("kind").and_then(Item::span);
                    return Err(file.error(at, "`kind` must be flow, feat, stack, tool, mcp or lang"));
                }
            }
            _ => {}
        }
        let identity = package.or(project);
        let name = (reader.text(identity, "group")?, reader.text(identity, "name")?);
        let spec_format = match reader.text(project, "spec_format")?.as_deref() {
            Some("xml") => Some(Format::Xml),
            Some("markdown") => Some(Format::Markdown),
            None | Some("mixed") => None,
            Some(_) => {
                let at = project.and_then(|project| project.get("spec_format")?.span());
                return Err(file.error(at, "`spec_format` must be mixed, markdown or xml"));
            }
        };
        let members = workspace.and_then(|workspace| workspace.get("members")?.as_array()).into_iter().flatten();
        Ok(Self {
            fqid: name.0.zip(name.1).map(|(group, name)| Fqid::new(&group, &name)),
            version: reader.text(identity, "version")?.unwrap_or_default(),
            kind: reader.text(package, "kind")?,
            spec_format,
            members: members.filter_map(|member| member.as_str().map(String::from)).collect(),
            requires: reader.requirements(root.get("requires").and_then(|requires| requires.get("packages")))?,
            snippet: root.get("boot_snippet").map(|snippet| reader.snippet(snippet)).transpose()?,
            default_link: reader.link(root.get("boot"), "default_link")?,
            file,
        })
    }
}

struct ManifestReader<'a>(&'a TomlFile);

impl ManifestReader<'_> {
    fn text(&self, table: Option<&Item>, key: &str) -> Result<Option<String>> {
        let Some(value) = table.and_then(|table| table.get(key)) else { return Ok(None) };
        let text = value.as_str().ok_or_else(|| self.0.error(value.span(), &format!("`{key}` must be a string")))?;
        Ok(Some(text.into()))
    }

    fn required(&self, table: &Item, key: &str) -> Result<String> {
        self.text(Some(table), key)?.ok_or_else(|| self.0.error(table.span(), &format!("`{key}` is missing")))
    }

    fn link(&self, table: Option<&Item>, key: &str) -> Result<Option<ManifestLink>> {
        let Some(name) = self.text(table, key)? else { return Ok(None) };
        let at = table.and_then(|table| table.get(key)?.span());
        let link = ManifestLink::ALL.into_iter().find(|link| link.name() == name);
        link.map(Some).ok_or_else(|| self.0.error(at, &format!("`{name}` is not a kind of link")))
    }

    fn snippet(&self, table: &Item) -> Result<BootSnippet> {
        Ok(BootSnippet {
            source: self.required(table, "source")?,
            category: self.text(Some(table), "category")?,
            link: self.link(Some(table), "link")?,
            when: self.text(Some(table), "when")?,
        })
    }

    fn requirements(&self, packages: Option<&Item>) -> Result<Vec<Requirement>> {
        let Some(packages) = packages else { return Ok(Vec::new()) };
        let not_table = || self.0.error(packages.span(), "`requires.packages` must be a table");
        let (table, mut all) = (packages.as_table_like().ok_or_else(not_table)?, Vec::<Requirement>::new());
        for (key, value) in table.iter() {
            let key_range = table.key(key).and_then(|key| key.span()).unwrap_or_default();
            let flaw = |message: &str| self.0.error(Some(key_range.clone()), &format!("`{key}` {message}"));
            let reference = Some(PackageReference::parse(key)).filter(|reference| reference.requirement.is_none());
            let fqid = reference.and_then(|found| found.fqid()).ok_or_else(|| flaw("is not [kind:]group/name"))?;
            if all.iter().any(|earlier| earlier.fqid == fqid) {
                return Err(flaw("is required twice"));
            }
            if !value.is_str() && !value.is_table_like() {
                return Err(flaw("needs a version constraint or a table"));
            }
            let version = value.get("version").unwrap_or(value).as_str().map(String::from);
            let (path, link) = (self.text(Some(value), "path")?, self.link(Some(value), "link")?);
            let folder = path.as_ref().and_then(|path| self.0.path.parent().join(path).ok());
            all.push(Requirement { key: key.into(), key_range, fqid, version, path, folder, link });
        }
        Ok(all)
    }
}
