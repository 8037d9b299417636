//! Plans that wait in the cache to be applied, once, by any process.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use regraft_commit::stale;
use regraft_model::{Decisions, Finding, Question};
use regraft_plan::{Basis, Edit, Error, File, Hash, Place, Plan, RelPath, Result, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{Operation, Options, cache::age};

const LIFETIME: Duration = Duration::from_secs(600);

/// What it takes to make a plan again, and to see that it came out the same.
#[derive(Serialize, Deserialize)]
pub(crate) struct Preview {
    pub operations: Vec<Operation>,
    pub options: Options,
    findings: Vec<(Question, Finding)>,
    companions: BTreeSet<Place>,
    #[serde(default)]
    fetched: Option<Vec<(RelPath, String)>>,
    /// Each file that the plan replaces or that holds one of its sites; no hash where it must not exist.
    inputs: BTreeMap<RelPath, Option<Hash>>,
    outputs: BTreeMap<RelPath, Option<Hash>>,
    edits: Vec<Edit>,
    undecided: BTreeSet<Place>,
}

impl Preview {
    pub fn of(operations: &[Operation], options: &Options, decisions: &Decisions, plan: &Plan) -> Self {
        let replaced =
            plan.changes().iter().map(|(path, change)| (path.clone(), change.before.as_ref().map(File::hash)));
        Self {
            operations: operations.into(),
            options: options.clone(),
            findings: decisions.findings.clone().into_iter().collect(),
            companions: decisions.companions.clone(),
            fetched: decisions.fetched.clone(),
            inputs: plan.reads.iter().map(|(path, hash)| (path.clone(), Some(*hash))).chain(replaced).collect(),
            outputs: outputs(plan),
            edits: plan.edits.clone(),
            undecided: plan.undecided.iter().map(|undecided| undecided.site.clone()).collect(),
        }
    }

    /// The same request on the same tree always gets the same id.
    pub fn id(&self) -> String {
        Hash::of(serde_json::to_vec(self).unwrap_or_default()).short(8)
    }

    /// What the user says in `options`, with the evidence that this plan was made with.
    pub fn decisions(&self, options: &Options) -> Result<Decisions> {
        let mut decisions = options.decisions()?;
        (decisions.findings, decisions.companions) = (self.findings.iter().cloned().collect(), self.companions.clone());
        // What the framework wrote fits only the choices that it was written for.
        let chosen =
            |options: &Options| (options.change_outside_names, options.include.clone(), options.exclude.clone());
        decisions.fetched = self.fetched.clone().filter(|_| chosen(options) == chosen(&self.options));
        Ok(decisions)
    }

    pub fn check_inputs(&self, snapshot: &Snapshot) -> Result<()> {
        for (path, hash) in &self.inputs {
            if snapshot.file(path)?.map(|file| file.hash()) != *hash {
                return Err(stale(format!("{path} changed after the plan was made")));
            }
        }
        Ok(())
    }

    /// Fails if planning again gave other edits or new undecided sites.
    pub fn check_same(&self, again: &Plan) -> Result<()> {
        let outdated = |how: String| Err(stale(format!("the project changed after the plan was made, and {how}")));
        let now = outputs(again);
        let differs = |path: &&RelPath| now.get(*path) != self.outputs.get(*path);
        if let Some(path) = now.keys().chain(self.outputs.keys()).find(differs) {
            return outdated(format!("{path} now needs other edits"));
        }
        match again.undecided.iter().find(|undecided| !self.undecided.contains(&undecided.site)) {
            Some(new) => outdated(format!("{} is now undecided", new.site)),
            None => Ok(()),
        }
    }

    /// The edits of `plan` that this preview did not show and the user did not choose.
    pub fn unseen(&self, plan: &Plan) -> Vec<Edit> {
        let key = |edit: &Edit| (edit.path.clone(), edit.line, edit.column, edit.new.clone());
        let shown: BTreeSet<_> = self.edits.iter().map(key).collect();
        plan.edits.iter().filter(|edit| edit.basis != Basis::Chosen && !shown.contains(&key(edit))).cloned().collect()
    }
}

fn outputs(plan: &Plan) -> BTreeMap<RelPath, Option<Hash>> {
    plan.changes().iter().map(|(path, change)| (path.clone(), change.after.as_ref().map(File::hash))).collect()
}

pub(crate) struct Previews {
    folder: PathBuf,
}

impl Previews {
    /// Opens a project's previews and purges the expired ones.
    pub fn open(project_cache: &Path) -> Self {
        let folder = project_cache.join("previews");
        let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|file| is_expired(file)).for_each(|file| _ = fs::remove_file(file));
        Self { folder }
    }

    /// Stores `preview` under `id`, which starts its lifetime afresh.
    pub fn save(&self, id: &str, preview: &Preview) -> Result<()> {
        let saved = fs::create_dir_all(&self.folder).and_then(|()| {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec(preview)?)?;
            file.persist(self.path(id)).map(drop).map_err(|failure| failure.error)
        });
        saved.map_err(|cause| Error::io("keep the plan in", &self.folder, &cause))
    }

    pub fn load(&self, id: &str) -> Result<Preview> {
        let is_id = id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let stored = Some(self.path(id)).filter(|path| is_id && !is_expired(path)).and_then(|path| fs::read(path).ok());
        stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).ok_or_else(|| {
            let message = format!("plan {id} is unknown, already applied or expired");
            let hint = "preview the change again; a plan can be applied once, within 600 seconds";
            Error::refused("unknown-plan", message, hint)
        })
    }

    pub fn remove(&self, id: &str) {
        _ = fs::remove_file(self.path(id));
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{}.json", id.to_ascii_lowercase()))
    }
}

fn is_expired(file: &Path) -> bool {
    age(file).is_some_and(|age| age > LIFETIME)
}
