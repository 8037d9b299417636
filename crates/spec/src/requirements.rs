//! Edits to `[requires.packages]`.

use regraft_plan::{Draft, Result};
use toml_edit::{InlineTable, Item, TableLike, Value};

use crate::{
    manifest::{Manifest, Requirement},
    project::SpecProject,
    toml_file::quoted,
};

impl SpecProject {
    /// The key and the version constraint under which others require this package.
    fn as_requirement(&self) -> (String, String) {
        let kind = self.kind().unwrap_or_default();
        (
            format!("{kind}:{}", self.public_name()),
            format!("{}{}", if kind == "mcp" { '=' } else { '^' }, self.version()),
        )
    }

    /// Whether it lies where sources are looked for, so that a requirement needs no `path`.
    pub fn is_in_registry(&self) -> bool {
        self.root.as_str().ends_with(&format!("{}/v{}", self.public_name(), self.version()))
    }
}

impl Requirement {
    /// Its version constraint if `package` meets it, or else a like one that `package` meets.
    pub fn constraint_for(&self, package: &SpecProject) -> String {
        let is_exact = |text: &str| text.starts_with('=');
        match (self.version.as_deref(), package.as_requirement().1) {
            (Some(old), usual) if admits(old, package.version()) && (is_exact(old) || !is_exact(&usual)) => old.into(),
            (Some(old), _) if is_exact(old) => format!("={}", package.version()),
            (_, usual) => usual,
        }
    }
}

/// Whether `version` meets `constraint`.
pub fn admits(constraint: &str, version: &str) -> bool {
    let parsed = semver::VersionReq::parse(constraint).ok().zip(semver::Version::parse(version).ok());
    parsed.is_some_and(|(constraint, version)| constraint.matches(&version))
}

/// Makes `consumer` require `package`, unless it does, with the link and constraint of the requirement `like`.
pub fn require(
    draft: &mut Draft,
    consumer: &SpecProject,
    package: &SpecProject,
    like: Option<&Requirement>,
) -> Result<()> {
    let (Some(manifest), Some(fqid)) = (&consumer.manifest, package.package()) else { return Ok(()) };
    if manifest.requirement(fqid).is_some() {
        return Ok(());
    }
    let (key, usual) = package.as_requirement();
    let (version, link) = like.map_or((usual, None), |like| (like.constraint_for(package), like.link));
    let path = (!package.is_in_registry()).then(|| package.root.relative_to(&consumer.root));
    let options = path.map(|path| ("path", path)).into_iter().chain(link.map(|link| ("link", link.name().into())));
    let mut table = InlineTable::from_iter([("version", version.clone())].into_iter().chain(options));
    table.fmt();
    manifest.add_requirement(draft, &key, if table.len() == 1 { version.into() } else { table.into() })
}

/// Takes one requirement out. Comments above it stay.
pub fn unrequire(draft: &mut Draft, manifest: &Manifest, requirement: &Requirement) -> Result<()> {
    let (file, key) = (&manifest.file, &requirement.key);
    let packages = manifest.packages().filter(|packages| packages.is_table());
    let Some(value) = packages.and_then(|packages| packages.get(key)?.as_value()?.span()) else {
        return file.restructure(draft, |document| {
            document["requires"]["packages"].as_table_like_mut().into_iter().for_each(|table| _ = table.remove(key));
            respace(&mut document["requires"]["packages"]);
        });
    };
    draft.replace(&file.lines(requirement.key_range.start..value.end), "");
    Ok(())
}

/// The space before an inline table's brace belongs to its last value, and so is lost or stranded when that changes.
fn respace(packages: &mut Item) {
    packages
        .as_inline_table_mut()
        .filter(|table| !table.to_string().contains('\n'))
        .into_iter()
        .for_each(InlineTable::fmt);
}

impl Manifest {
    /// Its `[requires.packages]`.
    fn packages(&self) -> Option<&Item> {
        self.file.root().get("requires")?.get("packages")
    }

    pub fn add_requirement(&self, draft: &mut Draft, key: &str, mut value: Value) -> Result<()> {
        value.decor_mut().clear();
        let requires = self.file.root().get("requires");
        if self.packages().is_none()
            && requires.is_none_or(|requires| requires.as_table().is_some_and(|it| !it.is_dotted()))
        {
            self.file.append(draft, &format!("[requires.packages]\n{} = {value}\n", quoted(key)));
            return Ok(());
        }
        self.file.restructure(draft, |document| {
            let packages = document["requires"]["packages"].or_insert(Item::Value(InlineTable::new().into()));
            packages
                .as_table_like_mut()
                .into_iter()
                .for_each(|table| _ = TableLike::insert(table, key, value.clone().into()));
            respace(packages);
        })
    }
}
