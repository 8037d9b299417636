//! Which suites a plan calls for: those of the packages that it changes, and of the packages that depend on them.

use std::{collections::BTreeSet, time::Duration};

use regraft_model::{
    Package,
    testing::{Ground, Suite, Testing, Transition, owner},
};
use regraft_plan::{RelPath, Result, Snapshot};

use crate::{
    Gates,
    faults::Sides,
    habitats::testable,
    spawn::{self, Environment, ProcessEnding},
};

/// How long a tool may take to tell of itself.
const ASKING_LIMIT: Duration = Duration::from_secs(60);

/// A package, by its language's name and its folder.
type Member = (&'static str, RelPath);

#[derive(Clone, Default)]
pub(crate) struct TestSelection {
    pub suites: Vec<Suite>,
    /// Changed source files for which no runner was found.
    pub untested: Vec<RelPath>,
    members: BTreeSet<Member>,
}

/// Every suite of the project.
pub(crate) fn all(gates: &Gates, tree: &Snapshot) -> Result<Vec<Suite>> {
    let project = RunnerProject::new(gates, ground(gates, None, tree), |_| true)?;
    let members = project.packages().map(|(member, _)| member).collect();
    let configured = gates.settings.package_commands.iter().map(|(folder, _)| folder).collect::<Vec<_>>();
    Ok(project.select(members, &configured)?.suites)
}

/// The suites that the plan can affect in `tree`, which is one of its sides, and those of an `earlier` selection.
pub(crate) fn affected(
    gates: &Gates,
    sides: &Sides,
    tree: &Snapshot,
    earlier: &TestSelection,
) -> Result<TestSelection> {
    let changed: Vec<&RelPath> = sides.plan.changes().keys().collect();
    let (code, data): (Vec<&RelPath>, Vec<&RelPath>) =
        changed.iter().partition(|path| gates.languages.iter().any(|language| language.is_affected_by(path)));
    let mut members = earlier.members.clone();
    for language in testable(gates.languages) {
        members.extend(changed.iter().filter_map(|path| Some((language.name(), language.builder_of(tree, path)?))));
    }
    let is_wanted = |language: &dyn Testing| {
        !data.is_empty()
            || code.iter().any(|path| language.is_affected_by(path))
            || members.iter().any(|(name, _)| *name == language.name())
    };
    let project = RunnerProject::new(gates, ground(gates, Some(sides), tree), is_wanted)?;

    for (language, packages) in &project.languages {
        let own = code.iter().filter(|path| language.is_affected_by(path));
        members.extend(own.filter_map(|path| Some((language.name(), owner(packages, path)?.folder.clone()))));
    }
    let by_code = members.clone();
    for path in data {
        // A document or a data file goes with the nearest package; of several in one folder, with those that change.
        let nearest = project.nearest(path);
        if !nearest.iter().any(|member| by_code.contains(member)) {
            members.extend(nearest);
        }
    }
    let mut selection = project.select(project.with_dependents(members), &changed)?;
    let is_tested = |path: &RelPath, language: &str| {
        selection.suites.iter().any(|suite| suite.may_start(language) && path.starts_with(&suite.folder))
    };
    let untested =
        code.into_iter().filter(|path| gates.languages.of(path).is_some_and(|it| !is_tested(path, it.name())));
    selection.untested = untested.cloned().collect();
    Ok(selection)
}

pub(crate) fn ground<'a>(gates: &'a Gates, sides: Option<&'a Sides>, tree: &'a Snapshot) -> Ground<'a> {
    let transition = sides.map(|sides| Transition {
        plan: sides.plan,
        before: sides.before,
        after: &sides.after,
        is_free_form: gates.settings.is_free_form(),
    });
    let ask = move |folder: &RelPath, command: &str, variables: &[(&str, &str)]| {
        let mut environment = Environment::inherited(&gates.settings.pass_env);
        variables.iter().for_each(|(name, value)| environment.variables.set(name, value));
        // The folder may be one that only the plan brings.
        let full = folder.under(tree.root());
        let folder = full.ancestors().find(|it| it.is_dir()).unwrap_or(tree.root());
        let mut said = Vec::new();
        let hear = |chunk: &[u8]| said.extend_from_slice(chunk);
        let ending = spawn::shell(command, folder, &environment, ASKING_LIMIT.into(), tree.monitor(), hear)?;
        Ok((ending == ProcessEnding::Exited(0)).then(|| String::from_utf8_lossy(&said).into_owned()))
    };
    Ground { tree, transition, ask: Box::new(ask) }
}

struct RunnerProject<'a> {
    gates: &'a Gates<'a>,
    ground: Ground<'a>,
    languages: Vec<(&'a dyn Testing, Vec<Package>)>,
}

impl<'a> RunnerProject<'a> {
    fn new(gates: &'a Gates<'a>, ground: Ground<'a>, wanted: impl Fn(&dyn Testing) -> bool) -> Result<Self> {
        let languages = testable(gates.languages).filter(|language| wanted(*language));
        let languages = languages.map(|it| Ok((it, it.tested_packages(ground.tree)?))).collect::<Result<_>>()?;
        Ok(Self { gates, ground, languages })
    }

    fn packages(&self) -> impl Iterator<Item = (Member, &Package)> {
        let languages = self.languages.iter();
        languages.flat_map(|(language, all)| all.iter().map(|it| ((language.name(), it.folder.clone()), it)))
    }

    fn nearest(&self, path: &RelPath) -> Vec<Member> {
        let holders = || self.packages().map(|(member, _)| member).filter(|(_, folder)| path.starts_with(folder));
        let depth = holders().map(|(_, folder)| folder.as_str().len()).max();
        holders().filter(|(_, folder)| Some(folder.as_str().len()) == depth).collect()
    }

    fn with_dependents(&self, mut members: BTreeSet<Member>) -> BTreeSet<Member> {
        loop {
            let uses_one = |((language, _), package): &(Member, &Package)| {
                package.depends_on.iter().any(|used| members.contains(&(*language, used.clone())))
            };
            let dependents: Vec<Member> = self.packages().filter(uses_one).map(|(member, _)| member).collect();
            let known = members.len();
            members.extend(dependents);
            if members.len() == known {
                return members;
            }
        }
    }

    fn select(&self, members: BTreeSet<Member>, changed: &[&RelPath]) -> Result<TestSelection> {
        let settings = &self.gates.settings;
        let mut paths: Vec<&RelPath> = changed.to_vec();
        paths.extend(members.iter().map(|(_, folder)| folder));
        let configured = |path: &RelPath| {
            let holders = settings.package_commands.iter().filter(|(folder, _)| path.starts_with(folder));
            holders.max_by_key(|(folder, _)| folder.as_str().len())
        };
        let commands: BTreeSet<_> = paths.iter().filter_map(|path| configured(path)).collect();
        let mut suites: Vec<Suite> =
            commands.into_iter().map(|(folder, command)| self.command(folder, command)).collect::<Result<_>>()?;

        if let Some(command) = &settings.command {
            let is_covered = |path: &&RelPath| configured(path).is_some();
            if suites.is_empty() || !paths.iter().all(is_covered) {
                suites.push(self.command(&RelPath::root(), command)?);
            }
            return Ok(TestSelection { suites, members, untested: Vec::new() });
        }
        for (language, packages) in &self.languages {
            let is_chosen = |it: &&Package| {
                members.contains(&(language.name(), it.folder.clone())) && configured(&it.folder).is_none()
            };
            let chosen: Vec<&Package> = packages.iter().filter(is_chosen).collect();
            if !chosen.is_empty() {
                suites.extend(language.suites(&self.ground, packages, &chosen)?);
            }
        }
        Ok(TestSelection { suites, members, untested: Vec::new() })
    }

    fn command(&self, folder: &RelPath, command: &str) -> Result<Suite> {
        let mut suite = Suite::new(folder, "command", None, vec![command.into()]);
        self.languages.iter().try_for_each(|(language, all)| language.adopt(&self.ground, all, &mut suite))?;
        Ok(suite)
    }
}
