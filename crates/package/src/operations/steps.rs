//! An operation as a series of steps, each of which sees the tree that the one before left.

use regraft_plan::{Draft, Plan, RelPath, Result};
use regraft_spec::{Manifest, Needs, Relocation, SpecProject, Tree};

pub struct Steps<'a> {
    start: &'a Tree,
    current: Option<Tree>,
    plan: Plan,
}

impl<'a> Steps<'a> {
    pub fn new(start: &'a Tree, title: String) -> Self {
        let mut plan = Plan::default();
        plan.title = title;
        Self { start, current: None, plan }
    }

    pub fn tree(&self) -> &Tree {
        self.current.as_ref().unwrap_or(self.start)
    }

    /// Where `file` was at the start. A new file is taken as it is.
    pub fn origin(&self, file: &RelPath) -> RelPath {
        self.plan.old_path(file).unwrap_or_else(|| file.clone())
    }

    /// Adds a plan that was made from [`Steps::tree`].
    pub fn add(&mut self, next: Plan) -> Result<()> {
        if !next.is_empty() {
            self.current = Some(self.tree().with(&next)?);
        }
        self.plan = std::mem::take(&mut self.plan).then(next);
        Ok(())
    }

    pub fn edit(&mut self, edit: impl FnOnce(&Tree, &mut Draft) -> Result<()>) -> Result<()> {
        self.edit_from(|steps, draft| edit(steps.tree(), draft))
    }

    /// The same, for a step that asks where files came from.
    pub fn edit_from(&mut self, edit: impl FnOnce(&Self, &mut Draft) -> Result<()>) -> Result<()> {
        let mut draft = Draft::new(&self.tree().snapshot, "");
        edit(self, &mut draft)?;
        let next = draft.finish()?;
        self.add(next)
    }

    /// A step on the project at `root`, if it has a manifest.
    pub fn edit_manifest(
        &mut self,
        root: &RelPath,
        edit: impl FnOnce(&Tree, &mut Draft, &SpecProject, &Manifest) -> Result<()>,
    ) -> Result<()> {
        self.edit(|tree, draft| {
            match tree.project_at(root).and_then(|project| Some((project, project.manifest.as_ref()?))) {
                Some((project, manifest)) => edit(tree, draft, project, manifest),
                None => Ok(()),
            }
        })
    }

    pub fn finish(self, needs: &Needs) -> Result<Plan> {
        Relocation::complete(self.start, self.plan, needs)
    }
}
