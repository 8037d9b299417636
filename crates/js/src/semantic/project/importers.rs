//! Which files import a module. A few that only quote its name can be among them.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

use super::{JsProject, once, twins::stem};
use crate::{
    semantic::modules::{ImportKind, ResolvedTarget},
    syntax::{is_settings, is_source},
};
use rayon::prelude::*;
use regex::Regex;
use regraft_plan::{RelPath, Result, pattern};

/// Matches every specifier and some other strings, at a fraction of the cost of parsing.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:from|import|module|(?:import|quire|wire|[mM]ock|Actual|Import|[mM]odule|resolve)(?:<[^\n]*>)?\s*\()",
        r#"(?:\s|/\*[^*]*\*/|//[^\n]*\n)*["'`][^"'`\n]+"#
    ))
});

/// A search takes one pass over the text for each word, so for more than these the index is quicker.
const MOST_WORDS: usize = 16;

impl JsProject {
    /// `modules` and all that import them, however indirectly. Any file can use what a script declares.
    pub fn dependents(&self, mut modules: BTreeSet<RelPath>) -> Result<BTreeSet<RelPath>> {
        for path in &modules {
            if self.module(path)?.is_script || self.snapshot.text(path)?.contains("declare global") {
                return Ok(self.snapshot.files().iter().filter(|path| is_source(path)).cloned().collect());
            }
        }
        let mut round = Vec::from_iter(modules.iter().cloned());
        while !round.is_empty() {
            round = self.importers_of_any(&round)?.into_iter().filter(|path| modules.insert(path.clone())).collect();
        }
        Ok(modules)
    }

    /// The importers of `path` or a twin of it, sorted. The first call reads the imports of every file.
    pub fn importers(&self, path: &RelPath) -> Result<Vec<RelPath>> {
        let index = once(&self.import_index, || self.index_imports())?;
        let found: BTreeSet<_> = self.with_twins(path).iter().filter_map(|twin| index.get(twin)).flatten().collect();
        Ok(found.into_iter().cloned().collect())
    }

    /// The importers of a few modules. Where it can, it reads only the imports of files that spell their names.
    pub fn importers_of_any(&self, modules: &[RelPath]) -> Result<BTreeSet<RelPath>> {
        let modules: BTreeSet<RelPath> = modules.iter().flat_map(|module| self.with_twins(module)).collect();
        let Some(words) = self.words_in_specifiers(&modules) else {
            let each = modules.iter().map(|module| self.importers(module)).collect::<Result<Vec<_>>>()?;
            return Ok(each.into_iter().flatten().collect());
        };
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut candidates = BTreeSet::from_iter(self.snapshot.containing_any(&words, is_source)?);
        // From below, `.` and `..` name an index.
        let folders = modules.iter().filter(|module| is_index(module)).map(RelPath::parent);
        candidates.extend(folders.flat_map(|it| self.snapshot.files_under(&it)).filter(|it| is_source(it)).cloned());
        let importer = |path: RelPath| Ok(self.imported(&path)?.iter().any(|it| modules.contains(it)).then_some(path));
        candidates.into_par_iter().map(importer).filter_map(Result::transpose).collect()
    }

    /// The stem of each module, or for an index its folder's name. `None` if a specifier could name one of them in
    /// another way, as a package's name or an alias does, or if a search would not pay.
    fn words_in_specifiers(&self, modules: &BTreeSet<RelPath>) -> Option<BTreeSet<String>> {
        let is_main = |module: &RelPath| {
            let package = self.resolver.manifests_of(module).next().map(|it| it.folder.clone()).unwrap_or_default();
            is_index(module) && matches!(module.parent().below(&package), None | Some("" | "src"))
        };
        let word = |module: &RelPath| match is_index(module) {
            true => module.parent().file_name().to_owned(),
            false => stem(module.as_str()).to_owned(),
        };
        let words: BTreeSet<String> = modules.iter().map(word).collect();
        if self.import_index.get().is_some() || words.len() > MOST_WORDS || modules.iter().any(is_main) {
            return None;
        }
        let settings = self.snapshot.files().iter().filter(|path| is_settings(path));
        let texts = settings.filter_map(|path| Some(self.snapshot.text(path).ok()?.to_string()));
        // What a tsconfig extends may have any name.
        let configs = modules.iter().filter_map(|module| self.resolver.config(module));
        let aliases: Vec<_> = configs.filter_map(|config| config.compiler_options.paths.clone()).collect();
        let targets = aliases.iter().flat_map(|it| it.values().flatten()).map(|it| it.to_string_lossy().into_owned());
        let is_spelled =
            |text: String| text.split(['/', '\\', '"']).any(|part| words.iter().any(|it| stem(it) == stem(part)));
        (!texts.chain(targets).any(is_spelled)).then_some(words)
    }

    /// Whether loading `start` may load a file that loads `start`, and so sees it half done.
    pub fn is_in_cycle(&self, start: &RelPath) -> bool {
        let (mut waiting, mut seen) = (vec![start.clone()], HashSet::new());
        while let Some(path) = waiting.pop() {
            let Ok(module) = self.module(&path) else { return true };
            let loads = |kind| matches!(kind, ImportKind::Static | ImportKind::Reexport | ImportKind::Require);
            for import in module.imports.iter().filter(|import| loads(import.kind)) {
                match self.resolve(&path, &import.specifier) {
                    ResolvedTarget::File(next) if next == *start => return true,
                    ResolvedTarget::File(next) if is_source(&next) && seen.insert(next.clone()) => waiting.push(next),
                    _ => {}
                }
            }
        }
        false
    }

    fn index_imports(&self) -> Result<HashMap<RelPath, Vec<RelPath>>> {
        let sources = self.snapshot.files().par_iter().filter(|path| is_source(path));
        let mut index: HashMap<RelPath, Vec<RelPath>> = HashMap::new();
        for (importer, targets) in sources.map(|path| Ok((path, self.imported(path)?))).collect::<Result<Vec<_>>>()? {
            targets.into_iter().for_each(|target| index.entry(target).or_default().push(importer.clone()));
        }
        Ok(index)
    }

    /// Whether each import of one of `modules` in the file at `path` is of the form `import { a, b } from`.
    pub(super) fn takes_only_names(&self, path: &RelPath, modules: &BTreeSet<RelPath>) -> bool {
        let Ok(text) = self.snapshot.text(path) else { return false };
        SPECIFIER.find_iter(&text).all(|found| {
            let list = text[..found.start()].trim_end().strip_suffix('}').and_then(|before| before.rsplit_once('{'));
            let is_import = |head: &str| head.trim_end().trim_end_matches("type").trim_end().ends_with("import");
            let specifier = found.as_str().rsplit(['"', '\'', '`']).next().unwrap_or_default();
            let is_one = |target: &RelPath| modules.iter().any(|module| self.with_twins(module).contains(target));
            found.as_str().starts_with("from")
                && list.is_some_and(|(head, names)| is_import(head) && !names.contains("default"))
                || !matches!(self.resolve(path, specifier), ResolvedTarget::File(target) if is_one(&target))
        })
    }

    pub fn imported(&self, path: &RelPath) -> Result<Vec<RelPath>> {
        self.snapshot.monitor().check()?;
        let Some(text) = self.snapshot.try_text(path)? else { return Ok(Vec::new()) };
        let specifiers: BTreeSet<&str> =
            SPECIFIER.find_iter(&text).filter_map(|found| found.as_str().rsplit(['"', '\'', '`']).next()).collect();
        let files = specifiers.into_iter().filter_map(|specifier| match self.resolve(path, specifier) {
            ResolvedTarget::File(target) => Some(target),
            _ => None,
        });
        Ok(files.collect())
    }
}

fn is_index(path: &RelPath) -> bool {
    stem(path.as_str()) == "index"
}
