//! Reading a path in an argument as git does: from the current folder. If nothing is there, it is read from the root,
//! so that a path from a reply can be pasted back in any folder.

use std::{
    env,
    path::{Path, PathBuf},
};

use regraft_engine::{CodeOperation, Operation, Options, specs::SpecOperation};
use regraft_plan::{Error, RealPath, RelPath, Result};

pub struct CurrentFolder {
    root: PathBuf,
    folder: RelPath,
}

impl CurrentFolder {
    /// The process's own, inside the project at `root`.
    pub fn within(root: &Path) -> Self {
        let folder = env::current_dir().ok().and_then(|here| RelPath::within(root, &here));
        Self { root: root.into(), folder: folder.unwrap_or_default() }
    }

    /// As `-C` makes it.
    pub fn at_root(root: &Path) -> Self {
        Self { root: root.into(), folder: RelPath::root() }
    }

    /// Makes the paths of an operation that was given as arguments start from the root.
    pub fn adapt(&self, operation: &mut Operation) -> Result<()> {
        let target = |given: &mut String| self.target(given).map(|read| *given = read);
        let path = |given: &mut String| self.path(given).map(|read| *given = read);
        match operation {
            Operation::Code(CodeOperation::RenameSymbol(it)) => {
                target(&mut it.target).and(it.with.iter_mut().try_for_each(target))
            }
            Operation::Code(CodeOperation::Extract(it)) if it.range.contains(':') => target(&mut it.range),
            Operation::Code(CodeOperation::Extract(it)) => path(&mut it.range),
            Operation::Code(CodeOperation::ChangeSignature(it)) => {
                it.paths.iter_mut().try_for_each(path)?;
                target(&mut it.target).and(it.through.iter_mut().try_for_each(target))
            }
            Operation::Code(CodeOperation::Inline(it)) => target(&mut it.target),
            Operation::Code(CodeOperation::ReplaceUses(it)) => {
                target(&mut it.old).and(it.new.iter_mut().try_for_each(target))
            }
            Operation::Code(CodeOperation::DeleteSymbol(it)) => it.targets.iter_mut().try_for_each(target),
            Operation::Code(CodeOperation::MoveItem(it)) => {
                let (file, class) = split_place(&it.to);
                it.to = self.path(file)? + class;
                it.targets.iter_mut().try_for_each(target)
            }
            Operation::Code(CodeOperation::MoveFile(it)) => {
                // No file can move onto another, so one of that name at the root is not what is meant.
                let onto_file =
                    !it.merge && !self.folder.is_root() && self.root.join(&it.to).is_file() && !it.to.contains('/');
                it.to = if onto_file { format!("./{}", it.to) } else { it.to.clone() };
                path(&mut it.from).and(path(&mut it.to))
            }
            Operation::Code(CodeOperation::Transform(it)) => it.paths.iter_mut().try_for_each(path),
            Operation::Code(CodeOperation::Rewrite(it)) => it.paths.iter_mut().try_for_each(path),
            Operation::Spec(SpecOperation::RetargetEdge(it)) => target(&mut it.symbol),
            Operation::Spec(SpecOperation::RefreshPackages(it)) => it.project.iter_mut().try_for_each(path),
            Operation::Code(CodeOperation::Patch(_)) | Operation::Spec(_) => Ok(()),
        }
    }

    /// The same for the sites that `--include` and `--exclude` name.
    pub fn options(&self, mut options: Options) -> Result<Options> {
        for site in options.include.iter_mut().chain(&mut options.exclude) {
            let (path, rest) = split_place(site);
            *site = self.path(path)? + rest;
        }
        Ok(options)
    }

    /// A target from the root. One that starts with no file, such as `Cart::total`, stays as it is.
    pub fn target(&self, given: &str) -> Result<String> {
        let (path, rest) = split_place(given);
        let is_file = (!rest.is_empty() || path.contains('.')) && self.folder.under(&self.root).join(path).is_file();
        Ok(if is_file { self.path(path)? + rest } else { given.into() })
    }

    /// A path or a glob from the root. It need not exist.
    pub fn path(&self, given: &str) -> Result<String> {
        if self.folder.is_root() || Path::new(given).is_absolute() || given.starts_with("**") {
            return Ok(given.into());
        }
        let here = self.folder.join(given)?;
        let mut read = here.to_string();
        read.extend(given.ends_with('/').then_some('/'));
        let is_explicit = matches!(given.split('/').next(), Some("." | ".."));
        let Some(there) = RelPath::new(given).ok().filter(|_| !is_explicit) else { return Ok(read) };
        // How many of its last parts are not there. A new file or a glob belongs where more of its way is.
        let missing = |path: &RelPath| {
            let way = std::iter::once(path.clone()).chain(path.ancestors());
            way.take_while(|part| part.under(&self.root).symlink_metadata().is_err()).count()
        };
        let real = |path: &RelPath| path.under(&self.root).real().ok();
        match (missing(&here), missing(&there)) {
            (0, 0) if real(&here) != real(&there) => {
                Err(ambiguous(given, &format!("./{given}"), &there.relative_to(&self.folder)))
            }
            (here, there) if there < here => Ok(given.into()),
            _ => Ok(read),
        }
    }

    /// A file to read, which may lie outside the project; `-` is standard input.
    pub fn input(&self, given: &Path) -> Result<PathBuf> {
        let in_root = self.root.join(given);
        let is_explicit = given == "-" || given.starts_with(".") || given.starts_with("..");
        match (given.real(), in_root.real()) {
            (Err(_), Ok(_)) if given != "-" => Ok(in_root),
            (Ok(here), Ok(there)) if here != there && !is_explicit => {
                Err(ambiguous(&given.to_string_lossy(), &here.to_string_lossy(), &there.to_string_lossy()))
            }
            _ => Ok(given.into()),
        }
    }
}

/// The path that a target or a site starts with, and the rest: `::Name`, `:line:column` or nothing.
fn split_place(given: &str) -> (&str, &str) {
    let mut colons = given.match_indices(':').map(|(at, _)| at);
    let end = colons.find(|at| given[at + 1..].starts_with(|c: char| c == ':' || c.is_ascii_digit()));
    given.split_at(end.unwrap_or(given.len()))
}

fn ambiguous(given: &str, here: &str, there: &str) -> Error {
    let message = format!("`{given}` is ambiguous: it is both in the current folder and at the project root");
    Error::invalid("ambiguous-path", message, format!("write {here} or {there}"))
}
