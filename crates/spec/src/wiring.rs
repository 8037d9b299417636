//! What a project needs in order to cite another: a name for it, an external root and a requirement.

use std::collections::BTreeSet;

use regraft_plan::{Draft, Plan, RelPath, Result, Snapshot};
use toml_edit::{InlineTable, Item, Value};

use crate::{
    address, config::External, project::SpecProject, requirements::require, resolve::Locator, toml_file::quoted,
    tree::Tree,
};

/// Pairs of project roots: one that comes to cite the other.
#[derive(Debug, Default)]
pub struct Needs {
    /// The flag sorts first those who cite what was their own, so that theirs is the requirement that a cycle spares.
    requirements: BTreeSet<(bool, RelPath, RelPath)>,
    externals: BTreeSet<(RelPath, RelPath)>,
}

#[derive(Clone, Copy)]
pub(crate) enum WiringSpelling<'a> {
    /// Under the namespace of this locator, if that still leads there.
    Like(&'a str),
    Public,
}

impl Needs {
    /// Notes a citation. Each pair is a file before and after: the one that cites, and the one that is cited.
    pub(crate) fn note(&mut self, tree: &Tree, citing: (&RelPath, &RelPath), cited: (&RelPath, &RelPath)) {
        let projects = (tree.project_of(citing.0), tree.project_of(citing.1), tree.owner(cited.0), tree.owner(cited.1));
        let (Some(old_citer), Some(citer), Some(old_owner), Some(owner)) = projects else { return };
        let scanner = tree.scanner(citing.1).map(|(project, _)| project).filter(|scanner| scanner.root != owner.root);
        let sees = |scanner: &SpecProject, file: &RelPath| tree.mounts(scanner, file).next().is_some();
        // A tag that the index did not see before needs no root now.
        if let Some(scanner) =
            scanner.filter(|it| !sees(it, cited.1) && (it.root == old_owner.root || sees(it, cited.0)))
        {
            self.externals.insert((scanner.root.clone(), owner.root.clone()));
        }
        let is_new = (&citer.root, &owner.root) != (&old_citer.root, &old_owner.root) && citer.root != owner.root;
        // Documents also cite packages that they do not require, and then go on doing so.
        let relied =
            || old_citer.root == old_owner.root || old_owner.fqid().is_some_and(|it| tree.reaches(old_citer, it));
        if is_new && relied() {
            self.requirements.insert((citer.root != old_owner.root, citer.root.clone(), owner.root.clone()));
        }
    }

    /// Forgets the requirements of and on the project at `root`.
    pub fn without(mut self, root: &RelPath) -> Self {
        self.requirements.retain(|(_, citer, owner)| citer != root && owner != root);
        self
    }

    /// Forgets all that the project at `root` would need.
    pub fn sparing(mut self, root: &RelPath) -> Self {
        self.requirements.retain(|(_, citer, _)| citer != root);
        self.externals.retain(|(citer, _)| citer != root);
        self
    }

    pub(crate) fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let mut plan = Plan::default();
        for (_, citer, owner) in &self.requirements {
            plan = step(snapshot, plan, (citer, owner), |tree, draft, citer, owner| {
                let Some(package) = owner.package().filter(|_| citer.manifest.is_some()) else { return Ok(()) };
                if let Some(cycle) = citer.fqid().filter(|citer| tree.reaches(owner, citer)) {
                    draft.warn(format!("{cycle} cites {package} but cannot require it: that would be a cycle"));
                    return Ok(());
                }
                require(draft, citer, owner, None)
            })?;
        }
        for (citer, owner) in &self.externals {
            plan = step(snapshot, plan, (citer, owner), add_external)?;
        }
        Ok(plan)
    }
}

fn step(
    snapshot: &Snapshot,
    plan: Plan,
    (citer, owner): (&RelPath, &RelPath),
    change: impl Fn(&Tree, &mut Draft, &SpecProject, &SpecProject) -> Result<()>,
) -> Result<Plan> {
    let tree = Tree::read(&snapshot.with(&plan))?;
    let mut draft = Draft::new(&tree.snapshot, "");
    if let (Some(citer), Some(owner)) = (tree.project_at(citer), tree.project_at(owner)) {
        change(&tree, &mut draft, citer, owner)?;
    }
    Ok(plan.then(draft.finish()?))
}

/// Makes the units of `owner` resolve for the tags of `citer`: in its slot if it has or gets one, else in its source.
pub(crate) fn add_external(tree: &Tree, draft: &mut Draft, citer: &SpecProject, owner: &SpecProject) -> Result<()> {
    let Some(config) = &citer.config_file else { return Ok(()) };
    let home = tree.installer(citer);
    let slot = tree.slots().iter().find(|slot| config.path.starts_with(&slot.owner) && slot.is_copy_of(owner));
    let mut folder = match (slot, home, owner.package()) {
        (Some(slot), ..) => slot.root.clone(),
        (None, Some(home), Some(package)) if tree.reaches(citer, package) => owner.slot_in(&home.root)?,
        _ => owner.root.clone(),
    };
    if owner.paths(&owner.config.spec_roots).all(|root| owner.relative(&root).split('/').next() == Some("spec")) {
        folder = folder.join("spec")?;
    }
    add_external_root(draft, citer, owner.public_name(), &folder)
}

pub(crate) fn add_external_root(
    draft: &mut Draft,
    citer: &SpecProject,
    namespace: &str,
    folder: &RelPath,
) -> Result<()> {
    let Some(config) = &citer.config_file else { return Ok(()) };
    let root = folder.relative_to(&citer.root);
    if config.root().get("external_specs").is_some_and(Item::is_array) {
        let entry = InlineTable::from_iter([("namespace", Value::from(namespace)), ("root", Value::from(root))]);
        return config.restructure(draft, |document| {
            document["external_specs"].as_array_mut().into_iter().for_each(|all| all.push(entry.clone()))
        });
    }
    config.append(draft, &format!("[[external_specs]]\nnamespace = {}\nroot = {}\n", quoted(namespace), quoted(&root)));
    Ok(())
}

impl Tree {
    /// The address, without an anchor, that the document `file` has in the file `from`.
    pub(crate) fn spell(&self, file: &RelPath, from: &RelPath, spelling: WiringSpelling) -> String {
        let written = if let WiringSpelling::Like(text) = spelling { Some(self.locator(text, from)) } else { None };
        let is_written = |namespace: &str| written.is_some_and(|written| written.namespace == namespace);
        let (scanner, owner) =
            (self.scanner(from).map(|(project, _)| project), self.owner(file).or(self.project_of(file)));
        let Some(owner) = owner else { return address::uri("", &address::doc_path(file.as_str()), None) };
        let mut mounts = self.around(from).flat_map(|project| self.mounts(project, file));
        let mounted = mounts.find(|(entry, _)| is_written(&entry.namespace));
        let under = |namespace: &str| address::uri(namespace, &owner.doc_path(file), None);
        let is_unmounted = |written: Locator| {
            scanner.is_none_or(|it| it.external(written.namespace).iter().all(|shelf| shelf.documents.is_empty()))
        };
        match (scanner, written) {
            (_, Some(written)) if owner.is_called(written.namespace) && is_unmounted(written) => {
                let version = written.version.map(|version| format!("@{version}")).unwrap_or_default();
                under(&format!("{}{version}", written.namespace))
            }
            (Some(scanner), _) if scanner.root == owner.root => under(&owner.config.namespace),
            _ => match mounted.or_else(|| self.mounts(scanner?, file).next()) {
                Some((entry, doc_path)) => address::uri(&entry.namespace, &doc_path, None),
                None => under(owner.public_name()),
            },
        }
    }

    /// The external roots of `project` that hold the source document `file`, each with its doc path there.
    pub(crate) fn mounts<'a>(
        &'a self,
        project: &'a SpecProject,
        file: &'a RelPath,
    ) -> impl Iterator<Item = (&'a External, String)> {
        project.config.external_specs.iter().filter_map(move |entry| {
            let root = project.root.join(&entry.root).ok()?;
            let root = match self.slot_of(&root.join("any").ok()?) {
                Some(slot) => self.source_of(slot)?.root.join(root.below(&slot.root)?).ok()?,
                None => root,
            };
            Some((entry, address::doc_path(file.below(&root)?)))
        })
    }
}
