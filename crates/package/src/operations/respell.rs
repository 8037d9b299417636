//! Replacing a package's name wherever it is spelled: in references, addresses, paths and qualified anchors.

use std::collections::BTreeSet;

use regraft_plan::{Plan, RelPath, Result, Span};
use regraft_spec::{Decide, FACTS, Format, Fqid, Rewriter, SLOTS, SpecProject};

use super::{
    releases::{Releases, Stated},
    steps::Steps,
};

const SCHEME: &str = "spec://";
/// Files that nothing runs. In any that is neither these nor [`SETTINGS`], a name may be joined with a version that
/// stands elsewhere.
const PROSE_AND_DATA: [&str; 6] = ["md", "xml", "json", "jsonl", "txt", "log"];
const SETTINGS: [&str; 2] = ["toml", "lock"];

pub struct Respelling<'a> {
    pub from: &'a Releases<'a>,
    pub to: &'a Fqid,
    pub kind: Option<&'a str>,
    /// The one-word namespace that the package also has, and the one that takes its place.
    pub nickname: Option<(&'a str, &'a str)>,
    /// The names of files to leave alone.
    pub spared: &'a [&'a str],
    /// Further old and new names, whose remaining sites are listed.
    pub listed: &'a [(String, String)],
}

#[derive(Clone, Copy, PartialEq)]
enum PackageSpelling {
    Identity,
    Label,
    FormerLabel,
    Slug,
    Nickname,
    Short,
    /// What a registry, or anything else that Regraft does not read, calls it.
    Outside,
}

#[derive(PartialEq)]
enum RespellVerdict {
    Resolved,
    Rule(&'static str),
    Mention,
    Other,
}

impl Respelling<'_> {
    pub fn plan(&self, steps: &Steps, decide: Decide) -> Result<Plan> {
        let (tree, spellings) = (steps.tree(), self.spellings());
        let mut rewriter = Rewriter::new(tree, "", decide);
        rewriter.draft.renames(format!("{SCHEME}{}", self.from.package), format!("{SCHEME}{}", self.to));
        let needles: Vec<&str> = spellings.iter().map(|(_, old, _)| old.as_str()).collect();
        let packages = self.from.tree.projects.iter().filter_map(SpecProject::fqid);
        let dotted_names = packages.flat_map(|package| [package.group().into(), package.label()]).collect();
        for file in tree.sources_containing(&needles)?.iter().filter(|file| !self.spared.contains(&file.file_name())) {
            let (text, origin) = (tree.snapshot.text(file)?, steps.origin(file));
            let mut sites = Vec::new();
            for (spelling, old, new) in spellings.iter().filter(|_| !self.from.spares(&origin)) {
                for (start, _) in text.match_indices(old.as_str()) {
                    let span = Span::new(file, start..start + old.len());
                    let verdict = judge(*spelling, &span, &text, &dotted_names);
                    if verdict != RespellVerdict::Other {
                        sites.push((self.stated(&origin, &text, &span), verdict, span, new));
                    }
                }
            }
            let is_meant = self.from.are_meant_in(&origin);
            let is_mixed = sites.iter().any(|(stated, ..)| *stated == Some(Stated::Staying));
            // A report or a log that names a release which stays tells of the time before.
            let is_history = is_mixed && PROSE_AND_DATA.contains(&file.extension()) && tree.document(file).is_none();
            let is_unclear =
                is_mixed && !PROSE_AND_DATA.contains(&file.extension()) && !SETTINGS.contains(&file.extension());
            for (stated, verdict, span, new) in sites {
                match (stated, verdict) {
                    (Some(Stated::Staying), _) => rewriter.draft.claim(&span),
                    (None | Some(Stated::Unknown), _) if !is_meant => {}
                    _ if rewriter.draft.is_claimed(&span) => {}
                    (Some(Stated::Unknown), _) | (_, RespellVerdict::Mention | RespellVerdict::Other) => {
                        rewriter.mention(&span, new)
                    }
                    (None, _) if is_history => rewriter.mention(&span, new),
                    (None, _) if is_unclear => {
                        let reason = "this file also names a release that keeps the old name";
                        rewriter.ask(&span, new, "release not stated", reason);
                        rewriter.draft.claim(&span);
                    }
                    (_, RespellVerdict::Resolved) => rewriter.replace(&span, new, None)?,
                    (_, RespellVerdict::Rule(rule)) => rewriter.replace(&span, new, Some(rule))?,
                }
            }
        }
        rewriter.finish()
    }

    /// Which release a site itself says that it means: by the document of its address, or by a version.
    fn stated(&self, origin: &RelPath, text: &str, span: &Span) -> Option<Stated> {
        let start = text[..span.start].strip_suffix(SCHEME).map_or(span.start, str::len);
        let address = text[start..].starts_with(SCHEME).then(|| self.from.tree.addressee(&text[start..], origin));
        match address.flatten() {
            Some(owner) if owner.is_some_and(|owner| self.from.has(owner)) => Some(Stated::Taken),
            Some(_) => Some(Stated::Staying),
            None => self.from.stated(origin, &text[span.end..]),
        }
    }

    /// Where two overlap, the earlier counts.
    fn spellings(&self) -> Vec<(PackageSpelling, String, String)> {
        let both = |spelling, spell: &dyn Fn(&Fqid) -> String| (spelling, spell(self.from.package), spell(self.to));
        let mut all = vec![
            both(PackageSpelling::Identity, &Fqid::to_string),
            both(PackageSpelling::Identity, &|package| package.as_str().replace('/', "\\")),
            both(PackageSpelling::Identity, &|package| package.as_str().replace('/', "\\\\")),
            both(PackageSpelling::Label, &Fqid::label),
            both(PackageSpelling::Slug, &|package| format!("{}--", package.slug())),
            both(PackageSpelling::Outside, &|package| package.as_str().replace('/', "_")),
            both(PackageSpelling::Outside, &|package| format!("`{}`", package.name())),
            both(PackageSpelling::Outside, &|package| format!("{}.git", package.name())),
        ];
        if let Some(kind) = self.kind {
            all.push(both(PackageSpelling::FormerLabel, &|package| format!("{SLOTS}/{kind}-{}", package.name())));
            all.push(both(PackageSpelling::Short, &|package| format!("{kind}:{}", package.name())));
            all.push(both(PackageSpelling::Outside, &|package| format!("{kind}-{}", package.name())));
        }
        let nickname = |name: &str| format!("{SCHEME}{name}/");
        all.extend(self.nickname.map(|(old, new)| (PackageSpelling::Nickname, nickname(old), nickname(new))));
        all.extend(self.listed.iter().map(|(old, new)| (PackageSpelling::Outside, old.clone(), new.clone())));
        all.retain(|(_, old, new)| old != new);
        all
    }
}

/// `dotted_names` are the groups and labels of the tree.
fn judge(spelling: PackageSpelling, span: &Span, text: &str, dotted_names: &BTreeSet<String>) -> RespellVerdict {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let is_filed = [SLOTS, FACTS]
        .iter()
        .any(|folder| before.trim_end_matches(['/', '\\']).ends_with(folder) && !before.ends_with(folder));
    let rest = after.find(|c: char| !in_word(c) && c != '.').map_or(after, |end| &after[..end]).trim_end_matches('.');
    let is_other_name = || dotted_names.contains(&text[span.start..span.end + rest.len()]);
    let is_suffixed = rest.starts_with('.') && !(is_filed && rest == ".toml");
    let has_version = rest.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_numeric) && it.contains('.'));
    let word = before.rsplit(|c: char| c.is_whitespace() || "\"'`(<".contains(c)).next().unwrap_or("");
    // In a string of code, the letter of an escape is no part of a word.
    let opens_word =
        !before.ends_with(|c| in_word(c) || c == '.') || before.ends_with("\\n") || before.ends_with("\\t");
    match spelling {
        _ if !opens_word => RespellVerdict::Other,
        PackageSpelling::Nickname => RespellVerdict::Resolved,
        PackageSpelling::Slug => RespellVerdict::Rule("an anchor of the static boot text"),
        // A repository or an archive: what a server calls the package does not change with this tree.
        _ if is_suffixed || has_version => {
            if is_other_name() {
                RespellVerdict::Other
            } else {
                RespellVerdict::Mention
            }
        }
        _ if after.starts_with(in_word) => RespellVerdict::Other,
        _ if ["http://", "https://", "ssh://", "git+", "git@"].iter().any(|it| word.starts_with(it)) => {
            RespellVerdict::Mention
        }
        PackageSpelling::Identity => RespellVerdict::Resolved,
        PackageSpelling::FormerLabel => RespellVerdict::Rule("the path of its slot"),
        PackageSpelling::Label if is_filed => RespellVerdict::Rule("the path of its slot or its facts"),
        // Followed by a name, it may be a group; in code it may be any dotted name.
        PackageSpelling::Label if after.starts_with('/') && dotted_names.iter().any(|it| is_member(it, span, text)) => {
            RespellVerdict::Other
        }
        PackageSpelling::Label
            if Format::of(&span.path).is_some() && !before.ends_with('/') && !after.starts_with('/') =>
        {
            RespellVerdict::Rule("its name, with a dot for the slash")
        }
        PackageSpelling::Label | PackageSpelling::Short | PackageSpelling::Outside => RespellVerdict::Mention,
    }
}

/// Whether `label` is that of a package in the group that `span` spells.
fn is_member(label: &str, span: &Span, text: &str) -> bool {
    label.rsplit_once('.').is_some_and(|(group, _)| group == &text[span.range()])
}
