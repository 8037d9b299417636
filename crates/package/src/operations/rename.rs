//! `rename-package` and `move-package-between-groups`.

use regraft_plan::{Error, Plan, RelPath, Result, Snapshot};
use regraft_spec::{
    Decide, FACTS, Fqid, LOCK, MANIFEST, Needs, PathMoves, Relocation, Rewriter, SLOTS, SpecProject, Tree,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    PackageCode, manifests,
    name_fields::{NameFields, has_nickname, short_references},
    releases::Releases,
    respell::Respelling,
    steps::Steps,
    target,
};
use crate::content;

/// Rename a vibevm package: its folders and manifest, and every reference, address and path that spells it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RenamePackage {
    /// The package, as `group/name`, which means its newest release, or as `group/name@version`.
    pub from: String,
    /// Its new `group/name`, or only the new name.
    pub to: String,
    /// Rename every release that is on disk.
    #[serde(default)]
    pub all_versions: bool,
    /// Also rename the crates that are named after it, with their folders and uses.
    #[serde(default)]
    pub code: bool,
}

/// Move a vibevm package to another group. It keeps its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MovePackageBetweenGroups {
    /// The package, as `group/name`, which means its newest release, or as `group/name@version`.
    pub package: String,
    /// The new group, such as `com.acme.billing`.
    pub group: String,
    /// Move every release that is on disk.
    #[serde(default)]
    pub all_versions: bool,
}

impl RenamePackage {
    /// `listed` are the old and new names of its code, if that has been renamed; their remaining sites are listed.
    pub fn plan(&self, snapshot: &Snapshot, listed: &[(String, String)], decide: Decide) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let from = releases(&tree, &self.from, self.all_versions)?;
        rename(&from, &target::identity(&self.to, from.package.group())?, listed, decide)
    }

    /// Where the code is that may be named after the package.
    pub fn package_code(&self, snapshot: &Snapshot) -> Result<PackageCode> {
        let tree = target::open(snapshot)?;
        let from = releases(&tree, &self.from, self.all_versions)?;
        let slots = |source: &SpecProject| {
            tree.slots().iter().filter(|it| it.is_copy_of(source)).map(|it| it.root.clone()).collect()
        };
        Ok(PackageCode {
            old_name: from.package.name().into(),
            new_name: target::identity(&self.to, from.package.group())?.name().into(),
            folders: from.sources.iter().map(|source| (source.root.clone(), slots(source))).collect(),
            installed: tree.slots().iter().map(|slot| slot.root.clone()).collect(),
        })
    }
}

impl MovePackageBetweenGroups {
    pub fn plan(&self, snapshot: &Snapshot, decide: Decide) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let from = releases(&tree, &self.package, self.all_versions)?;
        rename(&from, &Fqid::checked(&self.group, from.package.name())?, &[], decide)
    }
}

fn releases<'a>(tree: &'a Tree, argument: &str, all_versions: bool) -> Result<Releases<'a>> {
    let (project, _) = target::project(tree, argument)?;
    let no_group =
        || Error::invalid("not-a-package", format!("{argument} has no group"), "give it one in its manifest");
    let package = project.fqid().ok_or_else(no_group)?;
    let sources = if all_versions { tree.versions(package) } else { vec![project] };
    Ok(Releases { tree, package, sources, spared: Vec::new() })
}

fn rename(from: &Releases, to: &Fqid, listed: &[(String, String)], decide: Decide) -> Result<Plan> {
    let (tree, package, staying) = (from.tree, from.package, from.staying());
    let version = from.sources.first().filter(|_| !staying.is_empty()).map(|it| format!(" {}", it.version()));
    let mut steps = Steps::new(tree, format!("Rename {package}{} to {to}", version.unwrap_or_default()));
    if package == to {
        return steps.finish(&Needs::default());
    }
    if !rejoins(from, to) {
        target::require_free(tree, to)?;
    }
    target::require_editable_users(from)?;

    let moves = folders(from, to)?;
    steps.add(move_folders(tree, &moves, decide)?)?;
    steps.edit_from(|steps, draft| short_references(from, steps, draft, to.name(), &[MANIFEST, LOCK]))?;
    let nickname = has_nickname(tree, package).then_some((package.name(), to.name()));
    let kind = from.sources.first().and_then(|source| source.kind());
    steps.add(Respelling { from, to, kind, nickname, spared: &[], listed }.plan(&steps, decide)?)?;
    let fields = NameFields { from, to, moves: &moves, has_nickname: nickname.is_some() };
    steps.edit(|now, draft| {
        if !staying.is_empty() {
            let versions = staying.iter().map(|source| source.version()).collect::<Vec<_>>().join(", ");
            draft.warn(format!("{package} stays the name of {versions}, and whatever uses that is left; --all-versions renames every release"));
        }
        fields.rename(now, draft)
    })?;
    for source in &from.sources {
        manifests::enlist(&mut steps, tree, &source.root, &moves.apply(&source.root))?;
    }
    steps.finish(&Needs::default())
}

/// Whether the package `to` is just other releases of the same thing, as it is when they are renamed one by one:
/// it has other versions of the same kind with some of the same documents, and nothing uses both.
fn rejoins(from: &Releases, to: &Fqid) -> bool {
    let (tree, others) = (from.tree, from.tree.versions(to));
    let pairs = || from.sources.iter().flat_map(|source| others.iter().map(move |other| (*source, *other)));
    let share_document = |(source, other): (&SpecProject, &SpecProject)| {
        source.shelf().documents.iter().any(|document| other.shelf().find(&document.doc_path, None).is_some())
    };
    let uses_both = |project: &SpecProject| {
        from.sources.iter().any(|source| source.root == project.root || tree.selects(project, source))
            && (project.fqid() == Some(to) || tree.reaches(project, to))
    };
    pairs().all(|(source, other)| source.kind() == other.kind() && source.version() != other.version())
        && pairs().any(share_document)
        && !tree.projects.iter().any(uses_both)
}

/// The sources, slots and fact files that are named after the package. A folder of several releases moves as a whole
/// only if they all do.
fn folders(from: &Releases, to: &Fqid) -> Result<PathMoves> {
    let (tree, package, mut moves) = (from.tree, from.package, PathMoves::default());
    let mut add = |old: RelPath, new: RelPath, release: &RelPath, is_alone: bool| {
        let is_whole = is_alone && tree.snapshot.everything_under(&new).is_empty();
        let inside = release.below(&old).filter(|_| !is_whole).unwrap_or("");
        old.join(inside).and_then(|old| Ok(_ = moves.0.insert(old, new.join(inside)?)))
    };
    for source in &from.sources {
        let mut named = [source.root.parent(), source.root.clone()].into_iter();
        let full = named.find_map(|folder| Some((above(&folder, package.as_str())?.join(to.as_str()), folder)));
        let short = || Some((above(&source.root, package.name())?.join(to.name()), source.root.clone()));
        if let Some((new, old)) = full.or_else(short) {
            let is_alone = from.staying().iter().all(|other| !other.root.starts_with(&old));
            add(old, new?, &source.root, is_alone)?;
        }
    }
    for slot in tree.slots().iter().filter(|slot| from.has_slot(slot)) {
        let kind = slot.label.split('-').next().unwrap_or_default();
        let label = if slot.label == package.label() { to.label() } else { format!("{kind}-{}", to.name()) };
        let mut beside = tree.slots().iter().filter(|other| other.owner == slot.owner && other.label == slot.label);
        let slots = slot.owner.join(SLOTS)?;
        add(slots.join(&slot.label)?, slots.join(&label)?, &slot.root, beside.all(|other| from.has_slot(other)))?;
    }
    for project in &tree.projects {
        let [old, new] = [package, to].map(|package| project.root.join(&format!("{FACTS}/{}.toml", package.label())));
        moves.0.extend(Some((old?, new?)).filter(|(old, _)| tree.snapshot.is_file(old) && from.are_meant_in(old)));
    }
    // What lies in a folder that moves, such as a package's own facts, goes to its new name in the new folder.
    let outer = moves.clone();
    for (old, new) in &mut moves.0 {
        *new = outer.apply(&old.parent()).join(&new.relative_to(&old.parent()))?;
    }
    moves.0.retain(|old, new| old != new);
    Ok(moves)
}

/// The folder in which `path` is `tail`.
pub fn above(path: &RelPath, tail: &str) -> Option<RelPath> {
    path.ancestors().find(|base| path.below(base) == Some(tail))
}

fn move_folders(tree: &Tree, moves: &PathMoves, decide: Decide) -> Result<Plan> {
    let mut rewriter = Rewriter::new(tree, "", decide);
    for (old, new) in &moves.0 {
        if !tree.snapshot.everything_under(new).is_empty() {
            return Err(Error::refused(
                "path-exists",
                format!("{new} already exists"),
                "choose another name, or move it first",
            ));
        }
        content::movable(&tree.snapshot, old)
            .iter()
            .for_each(|file| rewriter.draft.move_file(file, &moves.apply(file)));
    }
    Relocation::of(moves.clone()).follow(&mut rewriter)?;
    rewriter.finish()
}
