//! Each reader with what must hold for any input: no panic, no error that blames Regraft, and its own rule.

use std::sync::LazyLock;

use regraft_engine::{
    History, Project, Recipe,
    specs::{MoveUnit, RenameAddress},
};
use regraft_plan::{
    Change, FailureKind, File, Mode, Monitor, Plan, RelPath, Result, Snapshot, Text, diff_text, plan_patch,
};
use regraft_testkit::Project as Scratch;

type Reader = fn(&[u8]);

pub const READERS: [(&str, Reader); 5] =
    [("target", target), ("recipe", recipe), ("journal", journal), ("diff", diff), ("spec", spec)];

const FILES: &[(&str, &str)] = &[
    ("price.py", "import os\n\n\nclass Cart:\n    def total(self, é):\n        return é\n"),
    ("web/cart.ts", "export const due = (n) => n;\r\nexport default due;"),
    ("specmap.toml", "namespace = \"shop\"\n"),
    ("vibe.toml", "[project]\nname = \"shop\"\n"),
    ("spec/pay.md", "# Pay {#root}\n\n## Tip {#tip}\n\n`req r1` See [the till](till.xml#root).\n"),
    ("spec/till.xml", "<spec xmlns=\"https://vibevm.org/spec/1\">\n  <title id=\"root\">Till</title>\n</spec>\n"),
    ("crates/a/src/tip.rs", "#[spec(implements = \"spec://shop/pay#tip\")]\npub fn tip() {}\n"),
];

static SHOP: LazyLock<Scratch> = LazyLock::new(|| Scratch::new(FILES));
static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| SHOP.snapshot());

#[track_caller]
fn handled<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.code, "internal", "{error}")).ok()
}

/// A target that is found names a place that finds it again.
fn target(bytes: &[u8]) {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| Project::open(SHOP.root()).unwrap());
    match PROJECT.locate(&String::from_utf8_lossy(bytes)) {
        Ok(place) => assert_eq!(PROJECT.locate(&place.to_string()).unwrap(), place),
        Err(error) => assert_ne!(error.outcome, FailureKind::Failed, "{error}"),
    }
}

/// Operations that are read come back the same from JSON, in which previews keep them.
fn recipe(bytes: &[u8]) {
    let Some(text) = Text::decode(bytes) else { return };
    let Some(operations) = handled(Recipe::parse("recipe", &text).map(|it| it.operations)) else { return };
    let saved = serde_json::json!({"operations": operations}).to_string();
    assert_eq!(Recipe::parse("saved.json", &saved).unwrap().operations, operations);
}

/// An undo that fails changes nothing, and a recovery that succeeds leaves nothing to recover.
fn journal(bytes: &[u8]) {
    let project = Scratch::new(&[("price.py", "def amount(n):\n    return n * 2\n")]);
    let (root, before) = (project.root(), project.tree());
    project.write(".regraft/history/000001.journal", bytes);
    handled(History::read(root));
    if handled(History::undo(root, &Monitor::default())).is_none() {
        assert_eq!(project.tree(), before);
    }
    project.write(".regraft/pending.journal", bytes);
    if handled(History::recover(root)).is_some() {
        assert!(History::recover(root).unwrap().data.recovered.is_none());
    }
}

/// The diffs that a plan shows are that plan.
fn diff(bytes: &[u8]) {
    let text = diff_text(bytes);
    let Some(plan) = handled(plan_patch(&SNAPSHOT, &text)) else { return };
    let shown: String = plan.diffs().into_iter().map(|file| file.diff).collect();
    let is_text = |file: &File| !file.bytes.contains(&0) && std::str::from_utf8(&file.bytes).is_ok();
    if !plan.is_empty() && plan.changes().values().flat_map(|change| &change.after).all(is_text) {
        let again = plan_patch(&SNAPSHOT, &shown).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        assert_eq!(again.changes(), plan.changes(), "{shown}");
    }
}

/// The first line names one of the project's files, and the rest is its content.
fn spec(bytes: &[u8]) {
    let named = |(path, _): &(&'static str, &str)| Some((*path, bytes.strip_prefix(format!("{path}\n").as_bytes())?));
    let Some((path, content)) = FILES.iter().find_map(named) else { return };
    let path = RelPath::new(path).unwrap();
    let change = Change { before: SNAPSHOT.file(&path).unwrap(), after: Some(File::new(content, Mode::PLAIN)) };
    let tree = SNAPSHOT.with(&Plan::from_changes([(path, change)]));
    handled(regraft_spec::check(&tree));
    handled(regraft_package::check(&tree));
    for (unit, document) in [("pay#tip", "till"), ("till#drawer", "pay")] {
        let (from, to) = (format!("spec://shop/{unit}"), format!("spec://shop/{document}"));
        handled(RenameAddress { from: from.clone(), to: "#fresh".into(), tombstone: true }.plan(&tree, &|_| None));
        handled(MoveUnit { from, to, tombstone: false }.plan(&tree, &|_| None));
    }
}
