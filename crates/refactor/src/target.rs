//! From what the user typed to the definitions that it can mean.

use std::collections::BTreeSet;

use rayon::prelude::*;
use regraft_model::{Definition, Kind, Languages, word_at, words_in};
use regraft_plan::{Error, Place, RelPath, Result, Snapshot, Span};

/// The definitions that match `target` best, in order. Never empty.
pub(crate) fn candidates(snapshot: &Snapshot, languages: &Languages, target: &str) -> Result<Vec<Definition>> {
    let search = TargetSearch { snapshot, languages, target };
    if let Some((path, line, column)) = position(target) {
        return Ok(vec![search.at(&Place { path: search.file(path)?, line, column })?]);
    }
    if let Some(words) = search.on_line()? {
        let found = words.iter().map(|word| search.at(&snapshot.place(word)));
        let (mut known, unknown): (Vec<_>, Vec<_>) = found.partition(Result::is_ok);
        known.dedup_by(|a, b| a.as_ref().ok() == b.as_ref().ok());
        return if known.is_empty() { unknown } else { known }.into_iter().collect();
    }
    let (path, name) = match target.split_once("::") {
        Some((path, name)) if search.is_path(path) => (Some(search.file(path)?), name),
        _ => (None, target),
    };
    let names: Vec<&str> = name.split("::").flat_map(|part| part.split('.')).collect();
    if names.iter().any(|name| name.is_empty()) || path.is_none() && search.is_path(target) && target.contains('/') {
        return Err(Error::invalid("bad-target", format!("`{target}` is not a target"), FORMS));
    }
    search.named(path, &names)
}

/// The word that `target` points at, if it is a position.
pub(crate) fn pointed_at(snapshot: &Snapshot, languages: &Languages, target: &str) -> Result<Option<Span>> {
    let search = TargetSearch { snapshot, languages, target };
    let Some((path, line, column)) = position(target) else {
        return match search.on_line()?.as_deref() {
            Some([_, _, ..]) => {
                let message = format!("`{target}` is ambiguous: that line has the name more than once");
                Err(Error::invalid("ambiguous-target", message, "give the column, as in PATH:LINE:COLUMN"))
            }
            words => Ok(words.and_then(|words| words.first().cloned())),
        };
    };
    search.word(&Place { path: search.file(path)?, line, column }).map(Some)
}

/// The project's source file at `path`.
pub(crate) fn file(snapshot: &Snapshot, languages: &Languages, path: &str) -> Result<RelPath> {
    TargetSearch { snapshot, languages, target: path }.file(path)
}

const FORMS: &str = "write a name, PATH::NAME as in cart.py::Cart.total, PATH:LINE:NAME or PATH:LINE:COLUMN";

fn position(target: &str) -> Option<(&str, usize, usize)> {
    let (rest, column) = target.rsplit_once(':')?;
    let (path, line) = rest.rsplit_once(':')?;
    Some((path, line.parse().ok()?, column.parse().ok()?))
}

struct TargetSearch<'a> {
    snapshot: &'a Snapshot,
    languages: &'a Languages,
    target: &'a str,
}

impl TargetSearch<'_> {
    fn is_path(&self, text: &str) -> bool {
        text.contains('/')
            || RelPath::new(text).is_ok_and(|path| self.snapshot.is_file(&path) || self.languages.of(&path).is_some())
    }

    fn file(&self, given: &str) -> Result<RelPath> {
        let path = self.snapshot.user_path(given)?;
        let path = if self.snapshot.lists(&path) { path } else { self.snapshot.resolve(&path)? };
        if self.snapshot.is_file(&path) {
            if !self.snapshot.lists(&path) {
                let message = format!("{path} is ignored or installed, so it is no part of the project's source");
                return Err(Error::refused("ignored", message, "name a file that .gitignore does not cover"));
            }
            return self.snapshot.text(&path).map(|_| path);
        }
        let like = self.snapshot.files().iter().filter(|file| file.file_name() == path.file_name());
        let hint =
            did_you_mean(like.take(5).map(RelPath::to_string)).unwrap_or("give the path from the project root".into());
        Err(Error::invalid("unknown-target", format!("there is no file {path}"), hint))
    }

    /// For `PATH:LINE:NAME`, each place of that name on that line. Never empty.
    fn on_line(&self) -> Result<Option<Vec<Span>>> {
        let Some((path, line, name)) = self.target.rsplit_once(':').and_then(|(rest, name)| {
            let (path, line) = rest.trim_end_matches(':').rsplit_once(':')?;
            Some((path, line.parse::<usize>().ok()?, name.rsplit('.').next().filter(|name| !name.is_empty())?))
        }) else {
            return Ok(None);
        };
        let path = self.file(path)?;
        let mut words = words_in(self.snapshot, &**self.languages.require(&path)?, name, &path)?;
        let line_of = |word: &Span| self.snapshot.place(word).line;
        let nearest = words.iter().map(line_of).min_by_key(|found| found.abs_diff(line));
        words.retain(|word| line_of(word) == line);
        if words.is_empty() {
            let hint = did_you_mean(nearest.into_iter().map(|line| format!("{path}:{line}:{name}")));
            let message = format!("there is no `{name}` on line {line} of {path}");
            return Err(Error::invalid("unknown-target", message, hint.unwrap_or(FORMS.into())));
        }
        Ok(Some(words))
    }

    fn word(&self, place: &Place) -> Result<Span> {
        let language = self.languages.require(&place.path)?;
        let no_name = || {
            Error::invalid("unknown-target", format!("there is no name at {place}"), "lines and columns count from 1")
        };
        let offset = self.snapshot.text(&place.path)?.offset(place.line, place.column).ok_or_else(no_name)?;
        word_at(self.snapshot, &**language, &place.path, offset)?.ok_or_else(no_name)
    }

    fn at(&self, place: &Place) -> Result<Definition> {
        let (language, word) = (self.languages.require(&place.path)?, self.word(place)?);
        let here = language
            .definitions(self.snapshot, &place.path)?
            .into_iter()
            .find(|found| found.span.contains(&word) || word.contains(&found.span));
        let literal = language.literals(self.snapshot, &place.path)?.into_iter().find(|it| it.span.contains(&word));
        match here {
            Some(definition) => self.through_import(definition),
            None => language.definition_of(self.snapshot, &word)?.or(literal).ok_or_else(|| {
                let name =
                    self.snapshot.text(&place.path).map(|text| text[word.range()].to_owned()).unwrap_or_default();
                let message = format!("`{name}` at {place} has no known definition in the project");
                Error::invalid("unknown-target", message, "point at the definition, or name it as PATH::NAME")
            }),
        }
    }

    fn named(&self, path: Option<RelPath>, names: &[&str]) -> Result<Vec<Definition>> {
        let name = names.last().copied().unwrap_or_default();
        let paths = match &path {
            Some(path) => vec![self.languages.require(path).map(|_| path.clone())?],
            None => self.snapshot.containing_any(&[name], |path| self.languages.of(path).is_some())?,
        };
        let with_rank = |found: Definition| Some((rank(&found, names, path.is_some())?, found));
        let mut ranked: Vec<_> = self.definitions(&paths)?.into_iter().filter_map(with_rank).collect();
        if ranked.is_empty() {
            let literals = paths.iter().map(|path| self.languages.require(path)?.literals(self.snapshot, path));
            ranked = literals.collect::<Result<Vec<_>>>()?.concat().into_iter().filter_map(with_rank).collect();
        }
        let Some(best) = ranked.iter().map(|(rank, _)| *rank).min() else {
            return Err(self.unknown(path.as_ref(), names));
        };
        let mut best: Vec<Definition> =
            ranked.into_iter().filter(|(rank, _)| *rank == best).map(|(_, found)| found).collect();
        if best.iter().all(|found| found.kind == Kind::Import) {
            best = vec![self.through_import(best.swap_remove(0))?];
        }
        Ok(best)
    }

    fn definitions(&self, paths: &[RelPath]) -> Result<Vec<Definition>> {
        let of = |path: &RelPath| self.languages.require(path)?.definitions(self.snapshot, path);
        Ok(paths.par_iter().map(of).collect::<Result<Vec<_>>>()?.concat())
    }

    fn through_import(&self, definition: Definition) -> Result<Definition> {
        if definition.kind != Kind::Import {
            return Ok(definition);
        }
        let origin = self.languages.require(&definition.span.path)?.definition_of(self.snapshot, &definition.span)?;
        origin.ok_or_else(|| {
            let message =
                format!("`{}` is imported, and nothing in the project defines it as a symbol", definition.name());
            Error::refused(
                "outside-project",
                message,
                "a library's names cannot change; for a module of the project, use `move-file`",
            )
            .note(self.snapshot.disk_place(&definition.span), "imported here")
        })
    }

    fn unknown(&self, path: Option<&RelPath>, names: &[&str]) -> Error {
        let wanted = names.join(".");
        if let Some(fault) =
            path.and_then(|path| self.languages.of(path)?.check_syntax(self.snapshot, path).ok()?.into_iter().next())
        {
            let message =
                format!("`{}` was not found, and {} does not parse: {}", self.target, fault.place, fault.message);
            return Error::invalid("unknown-target", message, "correct the syntax error first");
        }
        let all = || self.snapshot.files().iter().filter(|path| self.languages.of(path).is_some()).cloned().collect();
        let hint = did_you_mean(self.near(path.map_or_else(all, |path| vec![path.clone()]), names))
            .or_else(|| did_you_mean(self.near(path.map(|_| all())?, names)));
        let message = path.map_or_else(
            || format!("nothing in the project is named `{wanted}`"),
            |path| format!("{path} defines no `{wanted}`"),
        );
        Error::invalid("unknown-target", message, hint.unwrap_or(FORMS.into()))
    }

    /// Targets whose name is like the wanted one, best first. Only files that spell such a name are parsed.
    fn near(&self, mut paths: Vec<RelPath>, names: &[&str]) -> Vec<String> {
        const MOST_FILES: usize = 200;
        let name = names.last().copied().unwrap_or_default().to_lowercase();
        let is_like = |word: &str| {
            word.len().abs_diff(name.len()) <= 3
                && strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &name) >= 0.6
        };
        let spells_like = |path: &RelPath| {
            let text = self.snapshot.try_text(path).ok().flatten();
            text.is_some_and(|text| {
                text.split(|c| !unicode_ident::is_xid_continue(c)).collect::<BTreeSet<_>>().into_iter().any(is_like)
            })
        };
        paths = paths.into_par_iter().filter(spells_like).collect();
        paths.truncate(MOST_FILES);
        let wanted = names.join(".");
        let distance = |found: &Definition| {
            let tail = found.names[found.names.len().saturating_sub(names.len())..].join(".");
            (strsim::damerau_levenshtein(&tail, &wanted), found.kind.is_local(), found.target())
        };
        let found = self.definitions(&paths).unwrap_or_default();
        let near: BTreeSet<_> =
            found.iter().filter(|found| found.kind != Kind::Import && is_like(found.name())).map(distance).collect();
        near.into_iter().take(5).map(|(.., target)| target).collect()
    }
}

/// Lower is better. Within one file the full name wins; across the project a name must be unique among all
/// that are not local.
fn rank(found: &Definition, names: &[&str], in_file: bool) -> Option<(bool, bool, bool)> {
    let module: Vec<&str> = {
        let path = found.span.path.as_str();
        path.rsplit_once('.').map_or(path, |(module, _)| module).split('/').collect()
    };
    let ends_with = |all: &[&str]| all.ends_with(names);
    let own: Vec<&str> = found.names.iter().map(String::as_str).collect();
    let through_module = || {
        let folder = &module[..module.len() - 1];
        !in_file && (ends_with(&[&module[..], &own].concat()) || ends_with(&[folder, &own].concat()))
    };
    (ends_with(&own) || through_module())
        .then(|| (in_file && own != names, found.kind == Kind::Import, found.kind.is_local()))
}

fn did_you_mean(targets: impl IntoIterator<Item = String>) -> Option<String> {
    let targets: Vec<String> = targets.into_iter().collect();
    (!targets.is_empty()).then(|| format!("did you mean {}?", targets.join(" or ")))
}

/// Lists `candidates` in forms that can be pasted back: by name where that tells them apart, else by position.
pub(crate) fn ambiguous(snapshot: &Snapshot, target: &str, candidates: &[Definition]) -> Error {
    const MOST: usize = 25;
    let mut distinct: Vec<&Definition> = candidates.iter().collect();
    distinct.dedup_by_key(|found| found.target());
    let forms: Vec<(String, &Definition)> = match distinct.len() {
        1 => candidates.iter().map(|found| (snapshot.place(&found.span).to_string(), found)).collect(),
        _ => distinct.into_iter().map(|found| (found.target(), found)).collect(),
    };
    let message = format!("`{target}` can mean {} definitions", forms.len());
    let error = Error::invalid("ambiguous-target", message, format!("name one of them, such as {}", forms[0].0));
    forms.into_iter().take(MOST).fold(error, |error, (form, found)| error.note(snapshot.disk_place(&found.span), form))
}
