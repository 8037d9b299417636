//! Dotted paths in strings, entry points, settings and documents, and the imports in examples.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use regraft_model::relocate::{Transfer, is_history};
use regraft_plan::{Draft, RelPath, Result, Span, lines, pattern};
use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use super::{
    loggers,
    users::{ModuleAccess, PythonUsers},
};
use crate::{
    semantic::{
        address::{address, file_at},
        program::Program,
        project::is_python,
    },
    syntax::{comments, is_name_char, member_at, range_of},
};

const RULE: &str = "a dotted path";
const EXAMPLE: &str = "an import in an example";
/// What shows that a lone word on a line is a module's name.
const LOADERS: [&str; 15] = [
    "import_module",
    "run_module",
    "__import__",
    "importorskip",
    "sys.modules",
    "modules",
    "packages",
    "module::",
    "pytest_plugins",
    "-m ",
    "\"-m\",",
    "'-m',",
    "--cov",
    "module-name",
    "source_pkgs",
];

/// A file's text, without its code if it is Python.
struct ProseText {
    path: RelPath,
    /// `None` where all of it is prose.
    parts: Option<Vec<Range<usize>>>,
}

impl ProseText {
    fn containing(program: &Program, needle: &str) -> Result<Vec<Self>> {
        let is_relevant = |path: &RelPath| {
            !matches!(path.extension(), "lock" | "js" | "ts" | "rs" | "map" | "po") && path.file_name() != "PKG-INFO"
        };
        let read = |path: RelPath| {
            let module = is_python(&path).then(|| program.module(&path)).transpose()?;
            let parts = module.map(|module| {
                let tokens = module.parsed.tokens().iter();
                let is_prose = |kind| matches!(kind, TokenKind::String | TokenKind::FStringMiddle | TokenKind::Comment);
                tokens.filter(|token| is_prose(token.kind())).map(|token| token.range().into()).collect()
            });
            Ok(Self { path, parts })
        };
        program.snapshot.containing_any(&[needle], is_relevant)?.into_iter().map(read).collect()
    }

    fn holds(&self, offset: usize) -> bool {
        self.parts.as_ref().is_none_or(|parts| parts.iter().any(|part| part.contains(&offset)))
    }

    /// Where `dotted` stands as a path of its own, or as the start of one.
    fn occurrences(&self, text: &str, dotted: &str) -> Vec<Range<usize>> {
        let is_whole = |range: &Range<usize>| {
            !text[..range.start].ends_with(|c| is_name_char(c) || "./-\\".contains(c))
                && !text[range.end..].starts_with(|c| is_name_char(c) || "/-".contains(c))
        };
        let found = text.match_indices(dotted).map(|(start, _)| start..start + dotted.len());
        found.filter(|range| is_whole(range) && self.holds(range.start)).collect()
    }

    fn edit(&self, range: Range<usize>, text: String, rule: &str, draft: &mut Draft) {
        let span = Span::new(&self.path, range);
        match is_history(&self.path) {
            _ if draft.is_claimed(&span) => {}
            true => draft.mention(&span),
            false => draft.by_rule(&span, text, rule),
        }
    }

    /// Moves the names for which `new_name` answers out of each one-line `from old import ...`.
    fn split_imports(
        &self,
        text: &str,
        old: &str,
        new: &str,
        new_name: impl Fn(&str) -> Option<String>,
        draft: &mut Draft,
    ) {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"from ([\w.]+) import (\w[\w, ]*\w|\w)"));
        let imports = IMPORT.captures_iter(text).filter(|found| &found[1] == old);
        for (whole, list) in imports.filter_map(|found| found.get(0).zip(found.get(2))) {
            let (mut kept, mut gone) = (Vec::new(), Vec::new());
            for entry in list.as_str().split(',').map(str::trim) {
                match new_name(entry) {
                    Some(new) => gone.push(new),
                    None => kept.push(entry),
                }
            }
            if gone.is_empty() || !self.holds(whole.start()) {
                continue;
            }
            let mut statements =
                if new.is_empty() { "import ".into() } else { format!("from {new} import ") } + &gone.join(", ");
            if !kept.is_empty() {
                let lead = lines::before(text, whole.start());
                let between = if matches!(lead.trim(), "" | ">>>" | "...") { format!("\n{lead}") } else { "; ".into() };
                statements = format!("from {old} import {}{between}{statements}", kept.join(", "));
            }
            self.edit(whole.range(), statements, EXAMPLE, draft);
        }
    }
}

/// The dotted names of the module at `old`, and at `new`, if they differ.
fn names(program: &Program, old: &RelPath, new: &RelPath) -> Option<(String, String)> {
    let root = program.root_of(old);
    let (old, new) = (program.dotted(old, Some(&root)).ok()?, program.dotted(new, Some(&root)).ok()?);
    (old != new && !old.is_empty()).then_some((old, new))
}

pub(super) fn follow_items(program: &Program, users: &PythonUsers, draft: &mut Draft) -> Result<()> {
    let Some((old, new)) = names(program, &users.old, &users.new) else { return Ok(()) };
    for prose in ProseText::containing(program, &old)? {
        let text = program.snapshot.text(&prose.path)?;
        let moved =
            |entry: &str| users.follows(entry.split(' ').next()?, ModuleAccess::Read).then(|| entry.to_string());
        prose.split_imports(&text, &old, &new, moved, draft);
        for range in prose.occurrences(&text, &old) {
            let Some(name) = member_at(&text, range.end) else { continue };
            let call = &text[lines::start(&text, lines::start(&text, range.start).saturating_sub(1))..range.start];
            let callee = call.trim_end_matches(['"', '\'']).trim_end().strip_suffix('(').unwrap_or_default();
            let is_patch = ["patch", "setattr", "delattr"].iter().any(|patcher| callee.ends_with(patcher));
            let is_deeper = text[range.end + 1 + name.len()..].starts_with('.');
            let is_spent = users.transfer.unused.iter().any(|import| import.name == name);
            let follows = match (is_patch, is_deeper) {
                (true, false) if users.is_copied(name) && is_python(&prose.path) => {
                    let token = range_of(&Span::new(&prose.path, range.clone()));
                    users.is_patched_for_cargo(name, program.module(&prose.path)?, token)
                }
                (true, false) => users.follows(name, ModuleAccess::Patch),
                _ => users.follows(name, ModuleAccess::Read) || is_patch && is_spent,
            };
            // In an example the module is a variable, which an import elsewhere has bound.
            let is_example = prose.parts.is_some() && lines::before(&text, range.start).trim_start().starts_with(">>>");
            if follows && !is_example {
                prose.edit(range.clone(), new.clone(), RULE, draft);
            }
            draft.claim(&Span::new(&prose.path, range.end + 1..range.end + 1 + name.len()));
        }
    }
    Ok(())
}

pub(super) fn follow_logger_of_items(program: &Program, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let Some((old, new)) = names(program, &address(&transfer.source), &address(&transfer.destination)) else {
        return Ok(());
    };
    let text = program.snapshot.text(&transfer.source)?;
    let code: String = transfer.cargo.iter().map(|extent| &text[extent.clone()]).collect();
    loggers::follow(program, &code, [&old, &new], false, draft)
}

/// `stays` says whether a submodule keeps its name although the module's own file moves.
pub(super) fn follow_module(
    program: &Program,
    old_address: &RelPath,
    new_address: &RelPath,
    stays: impl Fn(&str) -> bool,
    draft: &mut Draft,
) -> Result<()> {
    let module = file_at(program.snapshot, old_address).map(|file| program.module(&file)).transpose()?;
    let exists = |it: RelPath| file_at(program.snapshot, &it).is_some() || program.snapshot.is_folder(&it);
    let has = |name: &str| {
        old_address.join(name).is_ok_and(exists) || module.is_some_and(|module| program.global(module, name).is_some())
    };
    // `from .parse import parse` makes `package.parse` the function.
    let package = file_at(program.snapshot, &old_address.parent()).and_then(|file| program.namespace(&file));
    let member = package.and_then(|package| program.member(&package, old_address.file_name()));
    let is_hidden = member.is_some_and(|member| program.as_module(member).is_none());
    let Some((old, new)) = names(program, old_address, new_address) else { return Ok(()) };
    let files = program.snapshot.files_under(old_address).iter().filter(|path| is_python(path));
    let texts = files.filter_map(|path| program.snapshot.text(path).ok());
    let code: String = texts.map(|text| text.to_string()).chain(module.map(|it| it.text().to_owned())).collect();
    loggers::follow(program, &code, [&old, &new], true, draft)?;
    if old.contains('.') && !is_hidden {
        follow_patterns(program, &old, &new, &stays, draft)?;
        follow_tails(program, &old, &new, |name| has(name) && !stays(name), draft)?;
    }
    let ((old_parent, old_name), (new_parent, new_name)) = (split(&old), split(&new));
    for prose in ProseText::containing(program, if old_parent.is_empty() { &old } else { old_parent })? {
        let text = program.snapshot.text(&prose.path)?;
        let renamed = |entry: &str| match entry.strip_prefix(old_name).filter(|_| !is_hidden)? {
            "" if old_name != new_name => Some(format!("{new_name} as {old_name}")),
            rest => (rest.is_empty() || rest.starts_with(' ')).then(|| format!("{new_name}{rest}")),
        };
        prose.split_imports(&text, old_parent, new_parent, renamed, draft);
        for range in prose.occurrences(&text, &old) {
            let (member, before) = (member_at(&text, range.end), lines::before(&text, range.start));
            let is_imported = before.ends_with("from ") && text[range.end..].starts_with(" import")
                || before.trim_start_matches([' ', '>']) == "import ";
            let table = text[..range.start].rsplit("\n[").next().and_then(|table| table.lines().next());
            let is_key =
                before.is_empty() && table.is_some_and(|name| name.replace('_', "-").ends_with("package-data]"));
            let is_loaded = is_key || LOADERS.iter().any(|loader| before.contains(loader));
            let is_module =
                is_imported || member.map_or(is_loaded, has) || old.contains('.') && !is_hidden && member != Some("py");
            match is_module {
                _ if member.is_some_and(&stays) || draft.is_claimed(&Span::new(&prose.path, range.clone())) => {}
                true => prose.edit(range, new.clone(), RULE, draft),
                false if text[..range.start].ends_with(['"', '\'']) && member != Some("py") => {
                    draft.mention(&Span::new(&prose.path, range))
                }
                false => {}
            }
        }
        let mut holes = [".{", ".%s", ".\" +", ".' +"].into_iter().filter(|_| !old_parent.is_empty());
        if let Some(at) = holes.find_map(|hole| text.find(&format!("{old_parent}{hole}"))) {
            let (span, reason) = (
                Span::new(&prose.path, at..at),
                format!("it builds the name of a module as it runs, which may be `{old}`"),
            );
            if draft.choice(&span) != Some(false) {
                draft.undecided(&span, "a name that is built", reason);
            }
        }
    }
    Ok(())
}

/// The module's name in a regular expression, as in one that matches a printed object.
fn follow_patterns(
    program: &Program,
    old: &str,
    new: &str,
    stays: impl Fn(&str) -> bool,
    draft: &mut Draft,
) -> Result<()> {
    let [old, new] = [old, new].map(|name| name.replace('.', "\\."));
    for prose in ProseText::containing(program, &old)? {
        let text = program.snapshot.text(&prose.path)?;
        for range in prose.occurrences(&text, &old) {
            if !text[range.end..].strip_prefix('\\').and_then(|rest| member_at(rest, 0)).is_some_and(&stays) {
                prose.edit(range, new.clone(), RULE, draft);
            }
        }
    }
    Ok(())
}

/// A comment may leave out the top package, as in `db.models.Model`. `has` says whether a name is the module's.
fn follow_tails(program: &Program, old: &str, new: &str, has: impl Fn(&str) -> bool, draft: &mut Draft) -> Result<()> {
    let tails = old.split_once('.').zip(new.split_once('.')).filter(|(old, new)| old.0 == new.0 && old.1.contains('.'));
    let Some(((_, old), (_, new))) = tails else { return Ok(()) };
    for prose in ProseText::containing(program, old)?.into_iter().filter(|prose| is_python(&prose.path)) {
        let module = program.module(&prose.path)?;
        let comments = comments(module);
        for range in prose.occurrences(module.text(), old) {
            if comments.iter().any(|it| it.contains(&range.start))
                && member_at(module.text(), range.end).is_some_and(&has)
            {
                prose.edit(range, new.into(), RULE, draft);
            }
        }
    }
    Ok(())
}

fn split(dotted: &str) -> (&str, &str) {
    dotted.rsplit_once('.').unwrap_or(("", dotted))
}
