//! `vibe.lock`: which packages are installed.

use std::{collections::BTreeSet, ops::Range};

use regraft_plan::{Result, Snapshot};
use regraft_spec::{Fqid, LOCK, PackageReference, PackageSlot, Requirement, SpecProject, TomlFile, Tree};
use toml_edit::{Item, Table};

const SCHEMA: i64 = 5;

pub struct Lock {
    pub file: TomlFile,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub fqid: Fqid,
    pub version: String,
    pub table: Table,
}

impl Lock {
    pub fn of(snapshot: &Snapshot, project: &SpecProject) -> Result<Option<Self>> {
        let Some(file) = TomlFile::read(snapshot, &project.root.join(LOCK)?)? else { return Ok(None) };
        file.require_schema(file.root().get("meta").and_then(|meta| meta.get("schema_version")), SCHEMA)?;
        let row = |table: &Table| {
            let missing = |key: &str| file.error(table.span(), &format!("the package has no `{key}`"));
            let text = |key: &str| table.get(key).and_then(Item::as_str).ok_or_else(|| missing(key));
            Ok(Row {
                fqid: Fqid::new(text("group")?, text("name")?),
                version: text("version")?.into(),
                table: table.clone(),
            })
        };
        let tables = file.root().get("package").and_then(Item::as_array_of_tables).into_iter().flatten();
        let rows = tables.map(row).collect::<Result<_>>()?;
        Ok(Some(Self { file, rows }))
    }

    /// Every lock of the tree, with its project.
    pub fn all(tree: &Tree) -> Result<Vec<(&SpecProject, Self)>> {
        let locks =
            tree.projects.iter().map(|project| Ok(Self::of(&tree.snapshot, project)?.map(|lock| (project, lock))));
        locks.filter_map(Result::transpose).collect()
    }

    pub fn row(&self, package: &Fqid) -> Option<&Row> {
        self.rows.iter().find(|row| row.fqid == *package)
    }

    pub fn meets(&self, requirement: &Requirement) -> bool {
        self.row(&requirement.fqid).is_some_and(|row| requirement.admits(&row.version))
    }

    /// `roots` and all that they depend on, as far as the lock says.
    pub fn reached_from(&self, roots: impl Iterator<Item = Fqid>) -> BTreeSet<Fqid> {
        let (mut open, mut reached): (Vec<_>, _) = (roots.collect(), BTreeSet::new());
        while let Some(package) = open.pop() {
            if reached.insert(package.clone()) {
                open.extend(self.row(&package).map(Row::dependencies).unwrap_or_default());
            }
        }
        reached
    }
}

impl Row {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.table.get(key)?.as_str()
    }

    pub fn span(&self, key: &str) -> Option<Range<usize>> {
        self.table.get(key)?.span()
    }

    pub fn dependencies(&self) -> Vec<Fqid> {
        strings(self.table.get("dependencies")).iter().filter_map(|it| PackageReference::parse(it).fqid()).collect()
    }

    /// Its source, if that is on disk.
    pub fn source<'a>(&self, tree: &'a Tree) -> Option<&'a SpecProject> {
        tree.versions(&self.fqid).into_iter().find(|source| source.version() == self.version)
    }

    /// Its slot in the project `owner`.
    pub fn slot<'a>(&self, tree: &'a Tree, owner: &SpecProject) -> Option<&'a PackageSlot> {
        let has_version = |slot: &PackageSlot| slot.version.as_ref().is_none_or(|version| *version == self.version);
        tree.slots().iter().find(|slot| slot.owner == owner.root && slot.holds(&self.fqid) && has_version(slot))
    }
}

/// The requirements that the lock of `project` must meet: its own and those of its members.
pub fn roots(tree: &Tree, project: &SpecProject) -> Vec<Requirement> {
    let members = tree.projects.iter().filter(|member| project.has_member(&member.root));
    std::iter::once(project).chain(members).flat_map(SpecProject::requirements).cloned().collect()
}

/// The strings of an array.
pub fn strings(array: Option<&Item>) -> Vec<String> {
    array.and_then(Item::as_array).into_iter().flatten().filter_map(|value| value.as_str().map(String::from)).collect()
}
