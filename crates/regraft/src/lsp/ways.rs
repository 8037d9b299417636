//! The ways on from a change that is blocked. The engine's hints name them as flags; an editor needs them as buttons.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use regraft_engine::{ErrorView, Options, count};
use regraft_plan::{Place, pattern};
use serde::{Deserialize, Serialize};

use super::{attempt::Attempt, intent::Intent};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum WayStep {
    /// Run the gates, and make the change if they pass.
    Apply,
    /// Run the gates, and let the tests decide what they can.
    Check,
    /// Plan again, on the files as they are now.
    Again,
    Decide {
        sites: Vec<Place>,
        include: bool,
    },
    /// Take a decision back.
    Reopen {
        site: Place,
    },
    /// Pass one of the [`FLAGS`].
    Allow {
        flag: String,
    },
    /// Rename these definitions too.
    Together {
        with: Vec<String>,
    },
    Undo,
}

#[derive(Serialize)]
pub struct NextMove {
    pub label: String,
    pub step: WayStep,
}

struct Flag {
    name: &'static str,
    label: &'static str,
    effect: WayEffect,
}

enum WayEffect {
    /// It lets the same plan through, so the change is made at once.
    Waives(fn(&mut Options)),
    /// It gives another plan.
    Replans(fn(&mut Options)),
    /// It is a field of the operation, which gives another plan.
    Field,
}

const FLAGS: &[Flag] = &[
    Flag { name: "skip-tests", label: "Apply without tests", effect: WayEffect::Waives(|it| it.skip_tests = true) },
    Flag {
        name: "allow-failing-baseline",
        label: "Apply if no test fails anew",
        effect: WayEffect::Waives(|it| it.allow_failing_baseline = true),
    },
    Flag {
        name: "allow-untested",
        label: "Apply with untested code",
        effect: WayEffect::Waives(|it| it.allow_untested = true),
    },
    Flag {
        name: "leave-undecided",
        label: "Apply without the undecided sites",
        effect: WayEffect::Waives(|it| it.leave_undecided = true),
    },
    Flag {
        name: "change-outside-names",
        label: "Let outside names change",
        effect: WayEffect::Replans(|it| it.change_outside_names = true),
    },
    Flag { name: "keep-old", label: "Keep the old name", effect: WayEffect::Field },
    Flag { name: "merge", label: "Merge the modules", effect: WayEffect::Field },
    Flag { name: "keep-export", label: "Keep the old export", effect: WayEffect::Field },
];

static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(pass )?--([a-z][a-z-]*)( SITE)?"));
static SITE: LazyLock<Regex> = LazyLock::new(|| pattern(r"--(?:in|ex)clude (.+?:\d+:\d+)"));

/// The sites that the hint of `error` lets the user include or exclude.
pub fn decidable_sites(error: &ErrorView) -> Vec<Place> {
    if error.hint.contains("--include SITE") {
        return error.notes.iter().map(|note| note.site.clone()).collect();
    }
    SITE.captures_iter(&error.hint).filter_map(|found| found[1].parse().ok()).collect()
}

/// `hint` in terms of buttons and configuration.
pub fn reword(hint: &str) -> String {
    let reworded = FLAG.replace_all(hint, |found: &Captures| {
        let label = match (&found[2], FLAGS.iter().find(|flag| flag.name == &found[2])) {
            (_, Some(flag)) => flag.label,
            ("include", _) => "Include",
            ("exclude", _) => "Exclude",
            ("test-cmd", _) => return "tests.command in regraft.toml".into(),
            ("timeout", _) => return "tests.timeout in regraft.toml".into(),
            ("value", _) => return "the next try".into(),
            ("with", _) => return String::new(),
            _ => return found[0].to_owned(),
        };
        format!("{}“{label}”", if found.get(1).is_some() { "choose " } else { "" })
    });
    reworded.into()
}

impl Attempt {
    /// All but the decisions on single sites.
    pub fn ways(&self) -> Vec<NextMove> {
        let hint = self.reply.error.as_ref().map_or("", |error| &error.hint);
        let reasons =
            self.plan().into_iter().flat_map(|it| it.undecided.iter().map(|it| &it.reason).chain(&it.warnings));
        let said: Vec<&str> = reasons.map(String::as_str).chain([hint]).collect();
        let named = FLAGS.iter().filter(|flag| said.iter().any(|text| text.contains(&format!("--{}", flag.name))));
        let named = named.filter(|flag| !self.intent.fields.contains_key(flag.name));
        let mut ways: Vec<NextMove> = named
            .map(|flag| NextMove { label: flag.label.into(), step: WayStep::Allow { flag: flag.name.into() } })
            .collect();
        let with: Vec<String> = hint.split(" --with ").skip(1).map(String::from).collect();
        if !with.is_empty() {
            ways.push(NextMove { label: "Rename them together".into(), step: WayStep::Together { with } });
        }
        let sites: Vec<Place> = self.open_sites.keys().cloned().collect();
        for (verb, include) in [("Include", true), ("Exclude", false)] {
            let is_possible = !self.undecided().is_empty() || hint.contains(&format!("--{}", verb.to_lowercase()));
            if is_possible && !sites.is_empty() {
                let which = if let [site] = &sites[..] { site.to_string() } else { count(sites.len(), "site") };
                ways.push(NextMove {
                    label: format!("{verb} {which}"),
                    step: WayStep::Decide { sites: sites.clone(), include },
                });
            }
        }
        ways
    }

    /// What the user wants once they have taken `step`.
    pub fn intent_after(&self, step: &WayStep) -> Intent {
        let mut intent = self.intent.clone();
        match step {
            WayStep::Decide { sites, include } => {
                let known = sites.iter().filter_map(|site| self.open_sites.get(site));
                intent.decisions.extend(known.map(|anchor| (anchor.clone(), *include)));
            }
            WayStep::Reopen { site } => intent.decisions.retain(|(anchor, _)| anchor.place() != *site),
            WayStep::Allow { flag } => match effect_of(flag) {
                Some(WayEffect::Waives(set) | WayEffect::Replans(set)) => set(&mut intent.options),
                Some(WayEffect::Field) => _ = intent.fields.insert(flag.clone(), true.into()),
                None => {}
            },
            WayStep::Together { with } => {
                let known = intent.fields.get("with").and_then(|it| it.as_array()).cloned().unwrap_or_default();
                let all = known.into_iter().chain(with.iter().map(|target| target.as_str().into())).collect();
                intent.fields.insert("with".into(), all);
            }
            // Whoever goes without the tests must say so each time.
            WayStep::Apply | WayStep::Check => intent.options.skip_tests = false,
            // What was waived for one plan is not waived for the next.
            WayStep::Again => {
                let change_outside_names = intent.options.change_outside_names;
                intent.options = Options { change_outside_names, ..Options::default() };
            }
            WayStep::Undo => {}
        }
        intent
    }
}

impl WayStep {
    /// Whether the user means the change to be made now.
    pub fn applies(&self) -> bool {
        match self {
            Self::Allow { flag } => matches!(effect_of(flag), Some(WayEffect::Waives(_))),
            step => *step == Self::Apply,
        }
    }
}

fn effect_of(name: &str) -> Option<&'static WayEffect> {
    FLAGS.iter().find(|flag| flag.name == name).map(|flag| &flag.effect)
}
