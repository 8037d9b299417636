//! What a plan must say of the files that planning could not read.
//!
//! A source file that is too large, is not text, or lies behind a link has no sites in a census. If it spells a name
//! that the plan changes, it may be a caller that the plan would break. It is then undecided like any other site,
//! except that it cannot be included: the user leaves it out and mends it by hand, or makes it readable.

use std::collections::BTreeSet;

use regraft_model::{Census, Decisions, Kind, Languages};
use regraft_plan::{PathSet, Plan, RelPath, Result, Sighting, Snapshot, Undecided, UnreadCause, UnreadFile};
use regraft_verify::count;

use crate::{CodeOperation, Operation};

/// The cause of the undecided sites that can only be excluded.
pub const UNREAD_CAUSE: &str = "in a file that Regraft cannot read";
/// Templates, settings and scripts, in which a language's rules find references.
const REFERRING: [&str; 22] = [
    "cfg", "conf", "ejs", "hbs", "htm", "html", "ini", "ipynb", "j2", "jinja", "jinja2", "json", "mdx", "njk", "pug",
    "pxd", "pyx", "sh", "toml", "xml", "yaml", "yml",
];
/// The stems of the files that are imported by their folder's name.
const FOLDER_MODULES: [&str; 3] = ["__init__", "index", "mod"];
/// How a file names another from its own place.
const RELATIVE_IMPORTS: [&str; 3] = ["./", "from .", "super::"];
/// More moved files than this are a folder, which is found by its own name.
const MOST_STEMS: usize = 8;

pub(crate) struct UnreadCheck<'a> {
    pub snapshot: &'a Snapshot,
    pub languages: &'a Languages,
    pub decisions: &'a Decisions,
}

/// A word by which a file would depend on what the plan changes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Clue {
    word: String,
    /// The language whose files can use it, or `None` for any file.
    language: Option<&'static str>,
    /// If there are any, the file must spell one of these too: a parameter is reached through its function.
    owners: Vec<String>,
}

impl UnreadCheck<'_> {
    pub fn account(&self, operation: &Operation, censuses: &[Census], plan: &mut Plan) -> Result<()> {
        match operation {
            Operation::Code(CodeOperation::Patch(_)) => return Ok(()),
            Operation::Code(CodeOperation::Transform(it)) => self.warn_of_passed_over(&it.paths, plan)?,
            Operation::Code(CodeOperation::Rewrite(it)) => self.warn_of_passed_over(&it.paths, plan)?,
            _ if plan.is_empty() => {}
            Operation::Spec(_) => {
                self.search(&[Clue { word: "spec://".into(), language: None, owners: Vec::new() }], plan)?
            }
            Operation::Code(_) => self.search(&self.clues(censuses, plan), plan)?,
        }
        if let hidden @ [first, ..] = self.snapshot.outside_checkout() {
            let shown = hidden.iter().find(|path| self.languages.of(path).is_some()).unwrap_or(first);
            plan.warnings.push(format!(
                "a sparse checkout hides {}, such as {shown}, which Regraft did not read or change; \
                 `git sparse-checkout disable` shows them",
                count(hidden.len(), "tracked file")
            ));
        }
        Ok(())
    }

    fn clues(&self, censuses: &[Census], plan: &Plan) -> Vec<Clue> {
        let clue = |word: &str, path: &RelPath| Clue {
            word: word.into(),
            language: self.languages.of(path).map(|language| language.name()),
            owners: Vec::new(),
        };
        let mut clues = BTreeSet::new();
        for symbol in censuses.iter().map(Census::symbol) {
            let named = clue(symbol.name(), &symbol.span.path);
            match symbol.kind {
                Kind::Parameter => {
                    clues.insert(Clue { owners: symbol.names[..symbol.names.len() - 1].into(), ..named })
                }
                kind => !kind.is_local() && clues.insert(named),
            };
        }
        clues.extend(plan.relocations.iter().map(|(name, from, _)| clue(name, from)));

        let (moves, after) = (plan.moves(), self.snapshot.with(plan));
        let folders: BTreeSet<RelPath> = moves.values().flat_map(RelPath::ancestors).collect();
        let vacated: BTreeSet<&RelPath> = folders.iter().filter(|folder| !after.is_folder(folder)).collect();
        for from in moves.values() {
            let top = from.ancestors().take_while(|folder| vacated.contains(folder)).last();
            clues.extend(top.iter().map(|folder| clue(folder.file_name(), from)));
            if top.is_none() || moves.len() <= MOST_STEMS {
                let is_folder_module = FOLDER_MODULES.contains(&from.stem()) && !from.parent().is_root();
                clues.extend(is_folder_module.then(|| clue(from.parent().file_name(), from)));
                clues.insert(clue(from.stem(), from));
            }
        }
        clues.into_iter().collect()
    }

    fn search(&self, clues: &[Clue], plan: &mut Plan) -> Result<()> {
        let moved: BTreeSet<RelPath> =
            plan.moves().into_values().filter(|it| self.languages.of(it).is_some()).collect();
        let mut words = Vec::from_iter(clues.iter().map(|clue| clue.word.as_str()).collect::<BTreeSet<_>>());
        if moved.iter().any(|path| self.snapshot.text(path).is_err()) {
            words.extend(RELATIVE_IMPORTS);
        }
        if words.is_empty() {
            return Ok(());
        }
        let mut passed_over = Vec::new();
        for file in self.snapshot.unread(&words)? {
            self.snapshot.monitor().check()?;
            if file.obstacle == UnreadCause::TooManyFiles {
                plan.warnings.push(format!("{} {}, so not all were searched", file.path, file.obstacle.describe()));
                continue;
            }
            let Some((word, sighting)) = self.sighting(&file, clues, moved.contains(&file.path))? else { continue };
            let reason = format!("it spells `{word}`, but the file {}", file.obstacle.describe());
            if self.decisions.choices.choice(&sighting.place) == Some(false) {
                continue;
            }
            if self.blocks(&file, word) {
                let reason = format!("{reason}; it can only be excluded, and changed by hand");
                plan.undecided.push(Undecided {
                    site: sighting.place,
                    text: sighting.text,
                    reason,
                    cause: UNREAD_CAUSE.into(),
                });
            } else {
                passed_over.push(format!("{} is left as it is: {reason}", sighting.place));
            }
        }
        plan.warnings.extend(first_of(passed_over));
        Ok(())
    }

    fn sighting<'c>(
        &self,
        file: &UnreadFile,
        clues: &'c [Clue],
        is_moved: bool,
    ) -> Result<Option<(&'c str, Sighting)>> {
        let language = self.languages.of(&file.path).map(|language| language.name());
        // Text in an old encoding may be a template. Other files that are not code are data.
        if language.is_none() && file.obstacle != UnreadCause::Undecodable {
            return Ok(None);
        }
        for clue in clues.iter().filter(|it| language.is_none() || it.language.is_none() || it.language == language) {
            let Some(sighting) = file.find(&clue.word)? else { continue };
            let owners = clue.owners.iter().map(|owner| file.find(owner)).collect::<Result<Vec<_>>>()?;
            if owners.is_empty() || owners.iter().any(Option::is_some) {
                return Ok(Some((&clue.word, sighting)));
            }
        }
        for start in RELATIVE_IMPORTS.into_iter().filter(|_| is_moved) {
            if let Some(sighting) = file.find(start)? {
                return Ok(Some((start, sighting)));
            }
        }
        Ok(None)
    }

    fn blocks(&self, file: &UnreadFile, word: &str) -> bool {
        let may_refer = self.languages.of(&file.path).is_some() || REFERRING.contains(&file.path.extension());
        file.obstacle != UnreadCause::OtherRepository && (may_refer || word == "spec://")
    }

    /// A transform or a rewrite leaves such a file as it is, which breaks nothing.
    fn warn_of_passed_over(&self, paths: &[String], plan: &mut Plan) -> Result<()> {
        let only = PathSet::new(paths)?;
        let is_source = |path: &&RelPath| self.languages.of(path).is_some() && only.admits(path);
        let sources = self.snapshot.files().iter().filter(is_source);
        let errors = sources.filter_map(|path| self.snapshot.text(path).err());
        plan.warnings.extend(first_of(errors.map(|error| format!("{error}, so it is left as it is")).collect()));
        Ok(())
    }
}

/// The first few of like warnings, and how many more there are.
fn first_of(mut warnings: Vec<String>) -> Vec<String> {
    const SHOWN: usize = 5;
    let more = warnings.len().saturating_sub(SHOWN);
    warnings.truncate(SHOWN);
    warnings.extend((more > 0).then(|| format!("so are {} that Regraft does not read", count(more, "more file"))));
    warnings
}
