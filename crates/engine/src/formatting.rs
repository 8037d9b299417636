//! Keeping files clean under the project's own formatter, which runs in the shadow.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs,
    path::PathBuf,
};

use regraft_model::{Process, Workbench};
use regraft_plan::{Draft, Error, FailureKind, File, Plan, RelPath, Result, Snapshot};

use crate::{
    Options, Project,
    formatters::{self, Formatter, FormatterCall},
};

/// Few enough for any system's command line.
const FILES_PER_RUN: usize = 200;

type FormattedFiles<'p> = BTreeMap<&'p RelPath, File>;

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
    let mut gates = project.gates(&Options::default());
    if project.unsaved.is_some() {
        // An editor's last change may have its tests running in the usual shadow, and the next must not wait for them.
        gates.settings.cache.push("formatting");
    }
    gates.workbench(after.overlay(), &snapshot.on_disk(), |bench| {
        for (formatter, paths) in &groups {
            match (FormatterRun { formatter, bench, before: snapshot, plan: &plan }).tidy(paths, &mut draft) {
                Err(error) if error.outcome != FailureKind::Interrupted => {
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

struct FormatterRun<'a> {
    formatter: &'a Formatter,
    bench: &'a dyn Workbench,
    before: &'a Snapshot,
    plan: &'a Plan,
}

impl FormatterRun<'_> {
    fn tidy(&self, paths: &[&RelPath], draft: &mut Draft) -> Result<()> {
        let mut edited = FormattedFiles::new();
        for &path in paths {
            let is_plain = |file: &File| !file.mode.is_link() && std::str::from_utf8(&file.bytes).is_ok();
            edited.extend(draft.snapshot().file(path)?.filter(is_plain).map(|file| (path, file)));
        }
        let changed = self.reformatted(&edited)?;
        let mut models = FormattedFiles::new();
        for &path in changed.keys() {
            // A new file follows the files that its code came from.
            if let Some(model) = std::iter::once(&path).chain(paths).find_map(|path| self.plan.old_path(path)) {
                models.extend(self.before.file(&model)?.map(|file| (path, file)));
            }
        }
        let unclean = self.unclean(&models)?;
        for (path, formatted) in changed.into_iter().filter(|(path, _)| !unclean.contains(path)) {
            draft.write_file(path, formatted);
        }
        Ok(())
    }

    /// Those of `files` that the formatter would change or cannot read. It leaves the latter as it leaves clean ones,
    /// so each gets blank lines at its end, and is clean only if the formatter gives the original back.
    fn unclean<'p>(&self, files: &FormattedFiles<'p>) -> Result<BTreeSet<&'p RelPath>> {
        let padded = |file: &File| {
            let blank_lines: &[u8] = if file.bytes.ends_with(b"\r\n") { b"\r\n\r\n" } else { b"\n\n" };
            File::new([&file.bytes, blank_lines].concat(), file.mode)
        };
        let with_code = || files.iter().filter(|(_, file)| !file.bytes.trim_ascii().is_empty());
        let formatted = self.reformatted(&with_code().map(|(&path, file)| (path, padded(file))).collect())?;
        Ok(with_code().filter(|(path, file)| formatted.get(*path) != Some(file)).map(|(&path, _)| path).collect())
    }

    /// Those of `files` that the formatter changes. It leaves one with a syntax error, which gate 1 then reports.
    fn reformatted<'p>(&self, files: &FormattedFiles<'p>) -> Result<FormattedFiles<'p>> {
        let mut formatted = FormattedFiles::new();
        for batch in Vec::from_iter(files).chunks(FILES_PER_RUN) {
            let outputs = match self.formatter.call() {
                FormatterCall::InPlace(args) => self.in_place(args, batch)?,
                FormatterCall::Filter(args) => {
                    batch.iter().map(|(_, file)| self.filter(&args, file)).collect::<Result<_>>()?
                }
            };
            let changed = batch.iter().zip(outputs).filter(|((_, file), bytes)| **bytes != *file.bytes);
            formatted.extend(changed.map(|((path, file), bytes)| (**path, File::new(bytes, file.mode))));
        }
        Ok(formatted)
    }

    fn in_place(&self, args: &[&str], files: &[(&&RelPath, &File)]) -> Result<Vec<Vec<u8>>> {
        let root = self.bench.root()?;
        for (path, file) in files {
            fs::write(path.under(root), &file.bytes).map_err(|cause| Error::io("write", path.under(root), &cause))?;
        }
        let names = files.iter().map(|(path, _)| format!("./{}", path.relative_to(&self.formatter.folder)));
        self.bench.run(&self.process(args.iter().map(|arg| (*arg).into()).chain(names), None))?;
        let read = |path: PathBuf| fs::read(&path).map_err(|cause| Error::io("read", &path, &cause));
        files.iter().map(|(path, _)| read(path.under(root))).collect()
    }

    fn filter(&self, args: &[String], file: &File) -> Result<Vec<u8>> {
        let output = self.bench.run(&self.process(args.iter().cloned(), Some(file.bytes.to_vec())))?;
        let has_formatted = output.code == Some(0) && !output.stdout.is_empty();
        Ok(if has_formatted { output.stdout.into_bytes() } else { file.bytes.to_vec() })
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
