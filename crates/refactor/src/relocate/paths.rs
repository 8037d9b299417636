//! Paths that manifests, configuration, documents and strings spell, which follow the files that they name.

use std::{collections::BTreeSet, ops::Range};

use regraft_model::relocate::{Moves, is_history};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span, lines};

use super::built_paths;

const RULE: &str = "a path";
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// What shows that a line of code builds a path from its own file's place.
const ANCHORS: [&str; 5] = ["import.meta", "include", "<reference", "@import", "src="];
/// The settings under which a bare word is a folder and not just a name.
const FOLDER_KEYS: [&str; 22] = [
    "baseurl",
    "context",
    "default-members",
    "directory",
    "exclude",
    "files",
    "include",
    "members",
    "omit",
    "packages",
    "path",
    "paths",
    "pythonpath",
    "root",
    "rootdir",
    "roots",
    "source",
    "src",
    "testpaths",
    "where",
    "working-directory",
    "workspaces",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PathHost {
    /// Source code. Its imports are the language's business, and are claimed by now.
    Code,
    Data,
}

pub(super) fn follow(
    moves: &Moves,
    wanted: impl Fn(&RelPath) -> bool + Sync,
    host: PathHost,
    draft: &mut Draft,
) -> Result<()> {
    let snapshot = draft.snapshot();
    // A pattern or a path that is built may spell only the file's folder, or stand for it with `**`.
    let folders = moves.tops().filter(|_| host == PathHost::Code).map(|(from, _)| from.parent());
    let folders = folders.filter(|it| !it.is_root()).flat_map(|it| [format!("{}/", it.file_name()), "/**/".into()]);
    let folders: BTreeSet<String> = folders.collect();
    let stems = moves.tops().map(|(from, _)| from.stem());
    let stems: Vec<&str> = stems.chain(folders.iter().map(String::as_str)).collect();
    let mut files: BTreeSet<RelPath> = snapshot.containing_any(&stems, &wanted)?.into_iter().collect();
    files.extend(moves.files.keys().filter(|path| wanted(path) && snapshot.lists(path)).cloned());
    for path in &files {
        let Some(text) = snapshot.try_text(path)? else { continue };
        // MDX has imports, which are claimed by now, and is a document in all else.
        let host = if path.extension() == "mdx" { PathHost::Data } else { host };
        let file = PathSpelling { snapshot, moves, path, text: &text, host };
        let has_moved = moves.files.contains_key(path);
        for range in tokens(&text) {
            let (token, span) = (&text[range.clone()], Span::new(path, range.clone()));
            if let Some((all, new)) = file.joined(&range) {
                let span = Span::new(path, all.clone());
                if new == text[all] {
                    draft.claim(&span)
                } else {
                    draft.by_rule(&span, new, RULE)
                }
                continue;
            }
            if !(has_moved || stems.iter().any(|stem| token.contains(stem))) || draft.is_claimed(&span) {
                continue;
            }
            let respelled = file.respelled(&range);
            let is_left = host == PathHost::Code && respelled.as_ref().is_none_or(|new| new == token);
            if is_left && built_paths::ask_of_part(moves, path, &text, range.clone(), draft) {
                continue;
            }
            match respelled {
                Some(new) if new == token && has_moved => draft.claim(&span),
                Some(new) if new == token => {}
                Some(new) if !is_history(path) => draft.by_rule(&span, new, RULE),
                Some(_) => draft.mention(&span),
                None if file.may_name_a_moved_file(token) => draft.mention(&span),
                None => {}
            }
        }
        if has_moved && host == PathHost::Code {
            built_paths::ask_of_own_place(moves, path, &text, draft);
        }
    }
    Ok(())
}

/// The runs of characters that paths are made of, and whole quoted strings that hold spaces.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_part = |c: char| c.is_alphanumeric() || "_-./@+~*".contains(c);
    let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let words = text.split(|c| !is_part(c)).map(|word| match word.strip_suffix('.') {
        Some(sentence) if sentence.ends_with(char::is_alphanumeric) => sentence,
        _ => word,
    });
    let is_spaced =
        |part: &&str| part.contains(' ') && part.trim() == *part && part.chars().all(|c| is_part(c) || c == ' ');
    let spaced = text.split(QUOTES).filter(is_spaced);
    spaced.chain(words).filter(|part| !part.is_empty()).map(|part| offset(part)..offset(part) + part.len()).collect()
}

/// One file that may spell paths.
struct PathSpelling<'a> {
    snapshot: &'a Snapshot,
    moves: &'a Moves,
    path: &'a RelPath,
    text: &'a str,
    host: PathHost,
}

/// The folder that a path starts from, before and after.
struct PathBase {
    old: RelPath,
    new: RelPath,
}

impl PathSpelling<'_> {
    /// What the token must become, if it is a path to something in the project.
    fn respelled(&self, range: &Range<usize>) -> Option<String> {
        let token = &self.text[range.clone()];
        let fixed = token.find('*').map_or(token, |star| token[..star].rsplit_once('/').map_or("", |(fixed, _)| fixed));
        let (fixed, lead) = match fixed.trim_end_matches('/') {
            fixed if fixed.starts_with("//") => return None,
            fixed => fixed.strip_prefix('/').map_or((fixed, ""), |rest| (rest, "/")),
        };
        let tail = &token[lead.len() + fixed.len()..];
        if fixed.is_empty() || !self.reads_as_path(range, lead) {
            return None;
        }
        self.bases(range).into_iter().find_map(|base| {
            let (old, new) = self.target(&base.old.join(fixed).ok()?, token)?;
            if old == new && base.old == base.new || base.new.join(fixed).is_ok_and(|same| same == new) {
                return Some(token.into());
            }
            let way = new.relative_to(&base.new);
            let dot = if fixed.starts_with('.') && fixed.contains("./") && !way.starts_with("..") { "./" } else { "" };
            Some(format!("{lead}{dot}{way}{tail}"))
        })
    }

    /// A path in several strings, as in `join(__dirname, "lib", "a.js")`, from the one at `first`, and what it becomes.
    fn joined(&self, first: &Range<usize>) -> Option<(Range<usize>, String)> {
        let rest = &self.text[first.end..];
        let quote = rest.chars().next().filter(|c| self.host == PathHost::Code && QUOTES.contains(c))?;
        let joint =
            [", ", " / ", ","].map(|it| format!("{quote}{it}{quote}")).into_iter().find(|it| rest.starts_with(it))?;
        let mut end = first.end;
        while let Some(length) = self.text[end..].strip_prefix(&joint).and_then(|part| part.find(quote)) {
            end += joint.len() + length;
        }
        let written = &self.text[first.start..end];
        let old = self.path.parent().join(&written.replace(&joint, "/")).ok()?;
        let (old, new) = self.target(&old, "").filter(|_| self.follows_own_folder(first) == Some(true))?;
        let home = self.moves.place_of(self.path).parent();
        let is_same = new.relative_to(&home) == old.relative_to(&self.path.parent());
        Some((first.start..end, if is_same { written.into() } else { new.relative_to(&home).replace('/', &joint) }))
    }

    /// The place of what `path` names, before and after. Settings may leave out a script's extension.
    fn target(&self, path: &RelPath, token: &str) -> Option<(RelPath, RelPath)> {
        if self.snapshot.is_file(path) || self.snapshot.is_folder(path) {
            return Some((path.clone(), self.moves.place_of(path)));
        }
        let bare = |file: &RelPath| file.parent().join(file.stem()).ok();
        let mut scripts = self.moves.files.iter().filter(|(from, _)| matches!(from.extension(), "js" | "ts" | "tsx"));
        let is_setting = self.path.extension() == "json" && token.contains('/');
        let (_, to) = scripts.find(|(from, _)| is_setting && bare(from).as_ref() == Some(path))?;
        Some((path.clone(), bare(to)?))
    }

    fn reads_as_path(&self, range: &Range<usize>, lead: &str) -> bool {
        let (before, token, after) = (&self.text[..range.start], &self.text[range.clone()], &self.text[range.end..]);
        let is_quoted = before.ends_with(QUOTES) && after.starts_with(QUOTES);
        let is_key = is_quoted && self.path.extension() == "json" && after[1..].trim_start().starts_with(':');
        // The key of `exports` is a public name, and other keys that are paths stand beside a path.
        if is_key && self.path.file_name() == "package.json" && self.is_public_subpath(range) {
            return false;
        }
        if self.host == PathHost::Code
            && let Some(is_first) = self.follows_own_folder(range)
        {
            return is_first;
        }
        if !lead.is_empty() {
            let is_rooted = ["<rootDir>", "}", ")"].iter().any(|variable| before.ends_with(variable));
            // A page names its scripts and stylesheets from the top of its site.
            let is_link = self.path.extension() == "html"
                && token.contains('.')
                && before.trim_end_matches(QUOTES).ends_with('=');
            return self.host == PathHost::Data && (is_rooted || is_link || self.path.file_name().starts_with('.'));
        }
        if !token.contains(char::is_alphanumeric) {
            return self.host == PathHost::Data
                && is_quoted
                && token.starts_with("..")
                && self.is_under_folder_key(range);
        }
        let has_extension = token.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && !end.is_empty());
        match self.host {
            PathHost::Code if token.contains('/') => before.ends_with(QUOTES) || has_extension,
            PathHost::Code => is_quoted && has_extension,
            PathHost::Data => token.contains('/') || has_extension || self.is_under_folder_key(range),
        }
    }

    /// For a string that is joined to a place which its file's own gives, whether it starts from the file's folder.
    fn follows_own_folder(&self, range: &Range<usize>) -> Option<bool> {
        let before = lines::before(self.text, range.start);
        let anchor = ["__dirname", "__file__", "import.meta.dirname"].into_iter().find(|it| before.contains(it))?;
        let between = before.rsplit(anchor).next()?.strip_suffix(['"', '\'', '`', '}']);
        let ups = before.matches("dirname(").count() + before.matches(".parent").count();
        let joins = |it: &str| !it.contains(QUOTES) && (it.is_empty() || it.trim_end().ends_with([',', '+', '/']));
        Some(between.is_some_and(joins) && ups == usize::from(anchor == "__file__") && !before.contains(".parents"))
    }

    fn is_public_subpath(&self, range: &Range<usize>) -> bool {
        let last = |key: &str| self.text[..range.start].rfind(key);
        last("\"exports\"").max(last("\"typesVersions\"")) > last("\"browser\"")
    }

    /// Whether the nearest key before `range` is one whose values are folders.
    fn is_under_folder_key(&self, range: &Range<usize>) -> bool {
        let is_settings = matches!(self.path.extension(), "json" | "toml" | "yaml" | "yml" | "cfg" | "ini");
        let is_key = self.text[range.end..].trim_start_matches(['"', '\'', ' ']).starts_with([':', '=']);
        let Some(end) = self.text[..range.start].rfind([':', '=']).filter(|_| is_settings && !is_key) else {
            return false;
        };
        let mut between = self.text[end..range.start].lines().skip(1);
        let is_new_table = between.any(|line| line.starts_with('[')) || self.text[end..range.start].contains(']');
        let mut words = self.text[..end].trim_end_matches(['"', '\'', ' ']).rsplit(['"', '\'', ' ', '\n', '\t', '.']);
        !is_new_table && words.next().is_some_and(|key| FOLDER_KEYS.contains(&key.to_lowercase().as_str()))
    }

    /// The folders that the token may start from, the likeliest first.
    fn bases(&self, range: &Range<usize>) -> Vec<PathBase> {
        let token = &self.text[range.clone()];
        let line = &self.text[lines::start(self.text, range.start)..lines::next(self.text, range.start)];
        let own = PathBase { old: self.path.parent(), new: self.moves.place_of(self.path).parent() };
        if self.host == PathHost::Code && self.follows_own_folder(range).is_some() {
            return vec![own];
        }
        let is_anchored = ANCHORS.iter().any(|anchor| line.contains(anchor));
        let mut bases = Vec::new();
        // A script is run from the top of its package, whatever its own place.
        let is_run = self.host == PathHost::Code || matches!(self.path.extension(), "sh" | "bash");
        if !is_run || is_anchored || token.starts_with("../") || token.starts_with("./") && !self.is_top(&own.old) {
            bases.push(own);
        }
        let is_bare = !token.contains('/');
        let is_in_view = |top: &RelPath| !is_bare || *top == self.path.parent() || self.path.as_str().starts_with('.');
        let tops = self.path.ancestors().filter(|up| self.is_top(up) && is_in_view(up) && !token.starts_with("../"));
        bases.extend(tops.map(|old| PathBase { new: self.moves.place_of(&old), old }));
        bases
    }

    fn is_top(&self, folder: &RelPath) -> bool {
        let manifests = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml"];
        folder.is_root() || manifests.iter().any(|name| folder.join(name).is_ok_and(|path| self.snapshot.lists(&path)))
    }

    fn may_name_a_moved_file(&self, token: &str) -> bool {
        let is_tail = |path: &RelPath| format!("/{path}").ends_with(&format!("/{token}"));
        token.contains(['.', '/']) && self.moves.tops().any(|(from, _)| is_tail(from))
    }
}
