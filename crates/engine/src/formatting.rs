//! Keeping files clean under the project's own formatter, which runs in the shadow.

use std::{collections::BTreeMap, ffi::OsString};

use regraft_code::{Process, Workbench};
use regraft_plan::{Draft, File, Outcome, Plan, RelPath, Result, Snapshot};

use crate::{
    Options, Project,
    formatters::{self, Formatter},
};

/// `plan`, followed by what the formatter changes in those of its files that were clean before.
/// A file that was not clean is left, since formatting it would touch lines that the plan does not.
pub(crate) fn tidy(project: &Project, snapshot: &Snapshot, plan: Plan) -> Result<Plan> {
    let after = snapshot.with(&plan);
    let is_edited = |path: &&RelPath| {
        let old = plan.old_path(path).and_then(|old| snapshot.file(&old).ok().flatten());
        old.map(|file| file.bytes) != after.file(path).ok().flatten().map(|file| file.bytes)
    };
    let mut groups: BTreeMap<Formatter, Vec<&RelPath>> = BTreeMap::new();
    for (path, formatter) in formatters::detect(&project.languages, &after, plan.written().filter(is_edited))? {
        groups.entry(formatter).or_default().push(path);
    }
    if groups.is_empty() {
        return Ok(plan);
    }

    snapshot.monitor().step("Running the project's formatter");
    let mut draft = Draft::new(&after, "");
    project.gates(&Options::default()).workbench(after.overlay(), &snapshot.on_disk(), |bench| {
        for (formatter, paths) in &groups {
            match (Run { formatter, bench, before: snapshot, plan: &plan }).tidy(paths, &mut draft) {
                Err(error) if error.outcome != Outcome::Interrupted => {
                    draft.warn(format!("the formatter did not run: {error}"))
                }
                result => result?,
            }
        }
        Ok(())
    })?;
    let formatted = draft.finish()?;
    Ok(plan.then(formatted))
}

struct Run<'a> {
    formatter: &'a Formatter,
    bench: &'a dyn Workbench,
    before: &'a Snapshot,
    plan: &'a Plan,
}

impl Run<'_> {
    fn tidy(&self, paths: &[&RelPath], draft: &mut Draft) -> Result<()> {
        for path in self.unformatted(paths)? {
            let Some(file) = draft.snapshot().file(path)? else { continue };
            let Some(formatted) = self.format(path, &file)?.filter(|formatted| *formatted != file) else { continue };
            // A new file follows the files that its code came from.
            let mut models = std::iter::once(&path).chain(paths).filter_map(|path| self.plan.old_path(path));
            if models.next().map_or(Ok(true), |model| self.was_clean(&model))? {
                draft.write_file(path, formatted);
            }
        }
        Ok(())
    }

    /// Asks in one run which files need formatting, where starting the formatter is slow.
    fn unformatted<'p>(&self, paths: &[&'p RelPath]) -> Result<Vec<&'p RelPath>> {
        let Some(args) = self.formatter.list_args().filter(|_| paths.len() > 1) else { return Ok(paths.into()) };
        let files = paths.iter().map(|path| format!("./{}", path.relative_to(&self.formatter.folder)));
        let output = self.bench.run(&self.process(args.iter().map(|arg| (*arg).into()).chain(files), None))?;
        let listed = output.stdout + &output.stderr;
        Ok(paths.iter().copied().filter(|path| listed.contains(&path.relative_to(&self.formatter.folder))).collect())
    }

    fn was_clean(&self, path: &RelPath) -> Result<bool> {
        let Some(file) = self.before.file(path)? else { return Ok(false) };
        Ok(self.format(path, &file)?.is_some_and(|formatted| formatted == file))
    }

    /// `None` where the formatter declines, as it does on a syntax error, which gate 1 then reports.
    fn format(&self, path: &RelPath, file: &File) -> Result<Option<File>> {
        if std::str::from_utf8(&file.bytes).is_err() {
            return Ok(None);
        }
        let args = self.formatter.filter_args(&path.relative_to(&self.formatter.folder));
        let output = self.bench.run(&self.process(args.into_iter(), Some(file.bytes.to_vec())))?;
        Ok((output.code == Some(0) && !output.stdout.is_empty())
            .then(|| File::new(output.stdout.into_bytes(), file.mode)))
    }

    fn process(&self, args: impl Iterator<Item = String>, input: Option<Vec<u8>>) -> Process {
        Process {
            program: self.formatter.program.clone(),
            args: args.map(OsString::from).collect(),
            folder: self.formatter.folder.clone(),
            env: Vec::new(),
            input,
        }
    }
}
