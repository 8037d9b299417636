//! Replacing a package's name wherever it is spelled: in references, addresses, paths and qualified anchors.

use regraft_plan::{Plan, RelPath, Result, Span};
use regraft_spec::{Decide, FACTS, Format, Fqid, Rewriter, SLOTS, Tree};

pub struct Respelling<'a> {
    pub from: &'a Fqid,
    pub to: &'a Fqid,
    pub kind: Option<&'a str>,
    /// The one-word namespace that the package also has, and the one that takes its place.
    pub nickname: Option<(&'a str, &'a str)>,
    /// The names of files to leave alone.
    pub spared: &'a [&'a str],
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Identity,
    Label,
    FormerLabel,
    Slug,
    Nickname,
    Short,
}

enum Verdict {
    Resolved,
    Rule(&'static str),
    Mention,
    Other,
}

impl Respelling<'_> {
    pub fn plan(&self, tree: &Tree, decide: Decide) -> Result<Plan> {
        let mut rewriter = Rewriter::new(tree, "", decide);
        rewriter.draft.renames(format!("spec://{}", self.from), format!("spec://{}", self.to));
        let spellings = self.spellings();
        let needles: Vec<&str> = spellings.iter().map(|(_, old, _)| old.as_str()).collect();
        for file in tree.sources_containing(&needles)?.iter().filter(|file| !self.spared.contains(&file.file_name())) {
            let text = tree.snapshot.text(file)?;
            for (spelling, old, new) in &spellings {
                for (start, _) in text.match_indices(old.as_str()) {
                    let span = Span::new(file, start..start + old.len());
                    match judge(*spelling, file, &text[..start], &text[span.end..]) {
                        Verdict::Resolved => rewriter.replace(&span, new, None)?,
                        Verdict::Rule(rule) => rewriter.replace(&span, new, Some(rule))?,
                        Verdict::Mention => rewriter.mention(&span, new),
                        Verdict::Other => {}
                    }
                }
            }
        }
        rewriter.finish()
    }

    fn spellings(&self) -> Vec<(Spelling, String, String)> {
        let both = |spelling, spell: &dyn Fn(&Fqid) -> String| (spelling, spell(self.from), spell(self.to));
        let mut all = vec![
            both(Spelling::Identity, &Fqid::to_string),
            both(Spelling::Identity, &|package| package.as_str().replace('/', "\\")),
            both(Spelling::Label, &Fqid::label),
            both(Spelling::Slug, &|package| format!("{}--", package.slug())),
        ];
        if let Some(kind) = self.kind {
            all.push(both(Spelling::FormerLabel, &|package| format!("{SLOTS}/{kind}-{}", package.name())));
            all.push(both(Spelling::Short, &|package| format!("{kind}:{}", package.name())));
        }
        all.extend(
            self.nickname.map(|(old, new)| (Spelling::Nickname, format!("spec://{old}/"), format!("spec://{new}/"))),
        );
        all.retain(|(_, old, new)| old != new);
        all
    }
}

fn judge(spelling: Spelling, file: &RelPath, before: &str, after: &str) -> Verdict {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let is_filed =
        [SLOTS, FACTS].iter().any(|folder| before.strip_suffix(['/', '\\']).is_some_and(|it| it.ends_with(folder)));
    let continues = after.starts_with(in_word)
        || after
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(in_word) && !(is_filed && rest.starts_with("toml")));
    let word = before.rsplit(|c: char| c.is_whitespace() || "\"'`(<".contains(c)).next().unwrap_or("");
    match spelling {
        _ if before.ends_with(|c| in_word(c) || c == '.') => Verdict::Other,
        Spelling::Nickname => Verdict::Resolved,
        Spelling::Slug => Verdict::Rule("an anchor of the static boot text"),
        _ if continues => Verdict::Other,
        // What a server calls the package does not change with this tree.
        _ if word.starts_with("http://") || word.starts_with("https://") || word.starts_with("git@") => {
            Verdict::Mention
        }
        Spelling::Identity => Verdict::Resolved,
        Spelling::FormerLabel => Verdict::Rule("the path of its slot"),
        Spelling::Label if is_filed => Verdict::Rule("the path of its slot or its facts"),
        // Followed by a name, it is a group; in code it may be any dotted name.
        Spelling::Label | Spelling::Short if after.starts_with('/') => Verdict::Other,
        Spelling::Label if Format::of(file).is_some() => Verdict::Rule("its name, with a dot for the slash"),
        Spelling::Short if file.extension() == "toml" || file.extension() == "lock" => Verdict::Other,
        Spelling::Label | Spelling::Short => Verdict::Mention,
    }
}
