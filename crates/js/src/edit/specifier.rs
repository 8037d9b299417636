//! Writing a specifier in the manner of another, and checking with the resolver that it names the file.

use regraft_plan::{RelPath, Result};

use crate::{
    knowledge::frameworks::BUNDLING,
    semantic::{
        modules::{ResolvedTarget, urls},
        project::JsProject,
    },
    syntax::{component::is_component, is_source, is_typed},
};

/// How many files of a folder to look at for the way in which they write their imports.
const MOST_NEIGHBOURS: usize = 12;

/// An existing specifier, and the file that it named.
#[derive(Clone)]
pub(crate) struct Sample {
    pub specifier: String,
    pub target: RelPath,
}

#[derive(Clone, Copy, PartialEq)]
enum SpecifierEnding {
    /// The file's own extension.
    Exact,
    /// The one that it has once it is compiled.
    Compiled,
    /// No extension.
    Bare,
    /// No extension, and no `index`.
    Folder,
}

/// A file's name without its extension, of which `.d.ts` is one.
pub(crate) fn stem(path: &RelPath) -> &str {
    if is_typed(path) { path.stem().strip_suffix(".d").unwrap_or(path.stem()) } else { path.stem() }
}

/// The relative specifier by which the file at `from` names `place`.
pub(crate) fn relative(from: &RelPath, place: &RelPath) -> String {
    match place.relative_to(&from.parent()) {
        way if way == "." || way == ".." || way.starts_with("../") => way,
        way => format!("./{way}"),
    }
}

/// What a relative `specifier` in `from` points at, whether or not that exists.
pub(crate) fn pointed_at(from: &RelPath, specifier: &str) -> Option<RelPath> {
    from.parent().join(specifier).ok().filter(|_| specifier.starts_with('.'))
}

impl Sample {
    /// The path, and any query that a bundler reads.
    fn parts(&self) -> (&str, &str) {
        self.specifier.split_at(self.specifier.find('?').unwrap_or(self.specifier.len()))
    }

    fn ending(&self) -> SpecifierEnding {
        let last = urls::decoded(self.parts().0.rsplit('/').next().unwrap_or_default());
        match last.strip_prefix(stem(&self.target)) {
            _ if last == urls::decoded(self.target.file_name()) || last == self.target.file_name() => {
                SpecifierEnding::Exact
            }
            Some("") if last == "index" => SpecifierEnding::Bare,
            Some(extension) if extension.starts_with('.') => SpecifierEnding::Compiled,
            _ => SpecifierEnding::Folder,
        }
    }

    /// For an alias, each start of it with the folder that it stands for, the longest first.
    fn roots(&self) -> Vec<(String, RelPath)> {
        let written: Vec<&str> = self.parts().0.split('/').collect();
        let names_file = written.last().is_some_and(|last| last.starts_with(stem(&self.target)));
        let place = if names_file { self.target.clone() } else { self.target.parent() };
        let pairs = written.iter().rev().zip(place.parts().rev()).skip(usize::from(names_file));
        let shared = usize::from(names_file) + pairs.take_while(|(a, b)| *a == b).count();
        let root = |depth: usize| {
            let folder = std::iter::once(place.clone()).chain(place.ancestors()).nth(depth)?;
            Some((written[..written.len() - depth].iter().map(|part| format!("{part}/")).collect(), folder))
        };
        if self.specifier.starts_with('.') { Vec::new() } else { (0..=shared).filter_map(root).collect() }
    }
}

impl SpecifierEnding {
    fn of(self, file: &RelPath) -> Option<RelPath> {
        let compiled = match file.extension() {
            "ts" | "tsx" => "js",
            "mts" => "mjs",
            "cts" => "cjs",
            other => other,
        };
        // Only these extensions are tried for a specifier that has none.
        let can_be_bare = matches!(file.extension(), "js" | "jsx" | "ts" | "tsx" | "json" | "vue");
        match self {
            Self::Compiled => file.parent().join(&format!("{}.{compiled}", stem(file))).ok(),
            Self::Folder if stem(file) == "index" && can_be_bare => Some(file.parent()),
            Self::Bare | Self::Folder if can_be_bare => file.parent().join(stem(file)).ok(),
            Self::Bare | Self::Folder => None,
            Self::Exact => Some(file.clone()),
        }
    }
}

impl JsProject {
    /// How `from` names `to`, as like `sample` as will resolve.
    pub(crate) fn specifier(&self, from: &RelPath, to: &RelPath, sample: &Sample) -> String {
        let relative = |place: &RelPath| self.resolver.escaped(from, relative(from, place));
        let own = match sample.ending() {
            // Few bundlers try the extension of a component.
            _ if is_component(to) && !is_component(&sample.target) => SpecifierEnding::Exact,
            SpecifierEnding::Exact if is_component(&sample.target) && is_source(to) && !is_component(to) => {
                self.usual_ending(from)
            }
            SpecifierEnding::Exact if is_typed(to) && !is_typed(&sample.target) => SpecifierEnding::Compiled,
            ending => ending,
        };
        let places: Vec<RelPath> = [own, SpecifierEnding::Bare, SpecifierEnding::Compiled, SpecifierEnding::Exact]
            .iter()
            .filter_map(|it| it.of(to))
            .collect();
        let roots = sample.roots().into_iter();
        let aliased = roots.filter_map(|(start, folder)| Some(format!("{start}{}", places.first()?.below(&folder)?)));
        let aliased = aliased.map(|it| it.trim_end_matches('/').to_string());
        let mut candidates = aliased.chain(self.public_names(from, to, sample)).chain(places.iter().map(relative));
        candidates.find(|it| self.names(from, it, to)).unwrap_or_else(|| relative(to)) + sample.parts().1
    }

    /// Every name that the package of `to` offers, if `sample` is one of them or `from` newly reaches into it.
    fn public_names(&self, from: &RelPath, to: &RelPath, sample: &Sample) -> Vec<String> {
        let Some(manifest) = self.resolver.manifests_of(to).next() else { return Vec::new() };
        let is_new = self.package_folder(&sample.target) != Some(&manifest.folder);
        let is_used = |name: &&str| {
            sample.specifier.starts_with(name)
                || is_new && self.resolver.manifests_of(from).take(1).any(|it| it.depends_on(name))
        };
        let Some(name) = manifest.name().filter(is_used) else { return Vec::new() };
        let keys = manifest.json["exports"].as_object().into_iter().flat_map(|exports| exports.keys());
        let subpaths = keys.filter_map(|key| key.strip_prefix('.')).chain([""]);
        subpaths.map(|subpath| format!("{name}{subpath}")).collect()
    }

    /// The folder of the package that holds `path`.
    pub(crate) fn package_folder(&self, path: &RelPath) -> Option<&RelPath> {
        self.resolver.manifests_of(path).next().map(|manifest| &manifest.folder)
    }

    /// Whether `specifier` in `from` names `to`, or what stands for it.
    pub(crate) fn names(&self, from: &RelPath, specifier: &str, to: &RelPath) -> bool {
        let ResolvedTarget::File(found) = self.resolve(from, specifier) else { return false };
        found == *to || found.parent() == to.parent() && self.with_twins(to).contains(&found)
    }

    pub(crate) fn sample(&self, from: &RelPath, specifier: &str) -> Option<Sample> {
        let ResolvedTarget::File(target) = self.resolve(from, specifier) else { return None };
        Some(Sample { specifier: specifier.into(), target })
    }

    /// How `file` names the project's modules, or else how the files beside it or its importers do.
    pub(crate) fn habit(&self, file: &RelPath) -> Result<Sample> {
        let package = |path: &RelPath| self.package_folder(path);
        let first_in = |path: &RelPath| -> Result<Option<Sample>> {
            let module = self.module(path)?;
            let samples = module.imports.iter().filter_map(|import| self.sample(path, &import.specifier));
            let is_own = |it: &Sample| {
                is_source(&it.target) && package(&it.target) == package(file) && it.specifier.contains('/')
            };
            Ok(samples.filter(is_own).min_by_key(|it| (is_component(&it.target), it.target.parent() != path.parent())))
        };
        if let Some(sample) = first_in(file)? {
            return Ok(sample);
        }
        let beside =
            self.snapshot.files_under(&file.parent()).iter().filter(|it| it.parent() == file.parent() && is_source(it));
        let importers = self.importers(file)?.into_iter().filter(|importer| package(importer) == package(file));
        for neighbour in beside
            .take(MOST_NEIGHBOURS)
            .cloned()
            .chain(importers)
            .filter(|it| is_typed(it) == is_typed(file) || is_component(it))
        {
            if let Some(sample) = first_in(&neighbour)? {
                return Ok(sample);
            }
        }
        let name = self.usual_ending(file).of(file).unwrap_or_else(|| file.clone());
        Ok(Sample { specifier: format!("./{}", name.file_name()), target: file.clone() })
    }

    /// How a specifier in `file` ends where no other shows it. Node needs the extension, and a bundler may not take it.
    fn usual_ending(&self, file: &RelPath) -> SpecifierEnding {
        let is_native = self.resolver.manifests_of(file).next().is_some_and(|it| it.json["type"] == "module");
        let is_bundled = self.depends_on(file, BUNDLING) && (is_typed(file) || is_component(file));
        if is_native && !is_bundled || matches!(file.extension(), "mjs" | "mts" | "cjs" | "cts") {
            SpecifierEnding::Compiled
        } else {
            SpecifierEnding::Folder
        }
    }
}
