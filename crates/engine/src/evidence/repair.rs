//! Repair: a failure that points at an unedited site of the old name shows that the site reaches the family.

use regraft_model::{Decisions, Finding, Question, Role, Site, SiteClass, is_test_path};
use regraft_plan::{Place, Span};
use regraft_verify::{Pointer, Report};

use super::EvidenceInquiry;

/// A site that the plan leaves as it is.
pub(super) struct Unedited<'a> {
    pub site: &'a Site,
    pub name: &'a str,
    /// Its key in the decisions.
    pub question: Question,
    /// Where it is in the changed tree.
    pub changed: Place,
    pub step: usize,
}

/// The sites that evidence may still add: not those that the user or a watched run has ruled on, nor what a test expects.
pub(super) fn unedited<'a>(inquiry: &'a EvidenceInquiry) -> Vec<Unedited<'a>> {
    let after = inquiry.planning.snapshot.with(inquiry.plan());
    let mut found = Vec::new();
    for (index, step) in inquiry.planned.steps.iter().enumerate() {
        for census in &step.censuses {
            let in_question =
                |site: &&Site| site.class.is_undecided() || step.is_rename && !site.class.reaches_family();
            // A failure shows that a site reaches the family, and not that it reaches nothing else.
            let is_editable = |site: &&Site| {
                !step.snapshot.is_excluded(&site.span.path)
                    && site.class != SiteClass::expected_text()
                    && !site.class.is_shared()
            };
            for site in census.sites.iter().filter(in_question).filter(is_editable) {
                let question = Question::new(&step.snapshot, census, site);
                let finding = inquiry.decisions.findings.get(&question);
                let open = matches!(finding, None | Some(Finding::NeverRan | Finding::LikeNeeded));
                if let Some((path, start)) = inquiry.planned.finally(index, &site.span)
                    && open
                    && inquiry.decisions.choices.choice(&question.place) != Some(false)
                {
                    let changed = after.place(&Span::new(&path, start..start));
                    found.push(Unedited { site, name: census.name(), question, changed, step: index });
                }
            }
        }
    }
    found
}

/// The inquiry's decisions, with what the report's failures point at.
pub(super) fn repair(inquiry: &EvidenceInquiry, report: &Report) -> Decisions {
    let mut decisions = inquiry.decisions.clone();
    let sites = unedited(inquiry);
    for frames in &report.pointers {
        let pointed = frames.iter().find_map(|pointer| Some((pointer, pointed_at(pointer, &sites)?)));
        if let Some((pointer, unedited)) = pointed {
            let cause: String = pointer.message.lines().next().unwrap_or_default().chars().take(120).collect();
            let finding = if !report.failing.is_empty() && is_expectation(pointer, unedited) {
                Finding::Expected
            } else {
                Finding::Family(format!("left as it was, it fails: {cause}"))
            };
            decisions.findings.insert(unedited.question.clone(), finding);
        }
    }
    decisions
}

/// The one site that `pointer` blames. A line with several that could be meant is left to trial.
fn pointed_at<'a>(pointer: &Pointer, sites: &'a [Unedited<'a>]) -> Option<&'a Unedited<'a>> {
    let on_line: Vec<&Unedited> =
        sites.iter().filter(|site| site.changed.path == pointer.path && site.changed.line == pointer.line).collect();
    let covers = |site: &&&Unedited| {
        let token = site.changed.column..site.changed.column + site.name.chars().count();
        pointer.column.is_some_and(|column| token.contains(&column))
    };
    if let Some(site) = on_line.iter().find(covers) {
        return Some(site);
    }
    let could_fail = |site: &&Unedited| {
        spells(&pointer.message, site.name) && site.site.class != SiteClass::Other && site.site.role != Role::Prose
    };
    match on_line.into_iter().filter(could_fail).collect::<Vec<_>>()[..] {
        [site] => Some(site),
        _ => None,
    }
}

/// A string that a test compares with, or looks up in, the program's output. Editing it would hide a change of
/// behaviour, so that is the user's to decide.
fn is_expectation(pointer: &Pointer, unedited: &Unedited) -> bool {
    let in_test = is_test_path(&unedited.site.span.path)
        || ["assert", "expect"].iter().any(|word| pointer.message.to_lowercase().contains(word));
    in_test && unedited.site.class == SiteClass::Mention && unedited.site.role == Role::String
}

fn spells(message: &str, name: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    message
        .match_indices(name)
        .any(|(at, _)| !message[..at].ends_with(continues) && !message[at + name.len()..].starts_with(continues))
}
