//! `rewrite`: replaces code that matches an ast-grep pattern or rule.
//!
//! ```fixture
//! $ rewrite --lang python --pattern 'double($X)' --to '$X * 2' --skip-tests
//! ? applied
//! -- sums.py --
//! print(double(1 + 2), double(3) ** 2, double(4))
//! -- after sums.py --
//! print((1 + 2) * 2, (3 * 2) ** 2, 4 * 2)
//! ```

use ast_grep_core::tree_sitter::LanguageExt;
use rayon::prelude::*;
use regraft_model::transform::TransformSelection;
use regraft_plan::{Basis, Draft, Error, Plan, RelPath, Result, Snapshot, Span};
use regraft_refactor::{
    Planner,
    rebind::{self, Claim, Keeps},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    replacement::{Replacement, parenthesise},
    rules::{self, PatternRule},
};

/// Replaces code that matches an ast-grep pattern or rule. Give `lang`, `pattern` and `to`, or else `rule`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rewrite {
    /// `python`, `javascript`, `typescript`, `tsx` or `rust`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lang: Option<String>,
    /// Code with metavariables, such as `log($MESSAGE)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// What each match becomes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// ast-grep rules as YAML text, or the path of a rule file in the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Change only these files, folders or globs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

impl Rewrite {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let snapshot = planner.snapshot;
        let (rules, selection) =
            (self.rules(snapshot)?, TransformSelection::new(snapshot, planner.decisions, &self.paths)?);
        let files = snapshot.files().par_iter().filter(|path| selection.holds(snapshot, path));
        let found: Vec<_> = files.map(|path| replacements(snapshot, path, &rules)).collect::<Result<_>>()?;

        let title = self.pattern.as_ref().map_or("Rewrite by rule".into(), |pattern| format!("Rewrite `{pattern}`"));
        let mut draft = Draft::new(snapshot, title);
        selection.complaints().for_each(|complaint| draft.warn(complaint));
        let mut taken: Vec<Replacement> = Vec::new();
        for replacement in found.into_iter().flatten() {
            let Replacement { span, rule, .. } = &replacement;
            let overlapped =
                taken.last().map(|last| &last.span).filter(|it| it.path == span.path && span.start < it.end);
            if selection.excludes_site(snapshot, span) {
                draft.skip(span, rule, "--exclude names it", None);
            } else if overlapped.is_some() {
                draft.skip(span, rule, "it overlaps another match; run the rewrite again to reach it", overlapped);
            } else {
                taken.push(replacement);
            }
        }
        for language in planner.languages.iter().filter_map(|language| language.capabilities().placing) {
            let mut own: Vec<&mut Replacement> = taken.iter_mut().filter(|it| language.owns(&it.span.path)).collect();
            if !own.is_empty() {
                parenthesise(language, snapshot, &mut own)?;
            }
        }
        for replacement in &taken {
            draft.replace_because(&replacement.span, replacement.text(), Basis::Rule, Some(replacement.rule.into()));
        }
        let plan = draft.finish()?;
        let copies = taken.iter().flat_map(Replacement::captures).map(|it| (it.clone(), it.path.clone())).collect();
        rebind::check(planner, &plan, &Claim { keeps: Keeps::CopiedNames, copies, ..Claim::default() })?;
        Ok(plan)
    }

    fn rules(&self, snapshot: &Snapshot) -> Result<Vec<PatternRule>> {
        match (&self.lang, &self.pattern, &self.to, &self.rule) {
            (Some(lang), Some(pattern), Some(to), None) => rules::from_pattern(lang, pattern, to),
            (None, None, None, Some(rule)) if !rule.contains(['\n', '{']) => {
                rules::from_yaml(&snapshot.text(&snapshot.user_path(rule)?)?)
            }
            (None, None, None, Some(yaml)) => rules::from_yaml(yaml),
            _ => Err(Error::invalid(
                "bad-rule",
                "a rewrite takes `lang`, `pattern` and `to`, or else `rule`",
                "give one of the two forms",
            )),
        }
    }
}

/// All matches in one file, by offset and outermost first.
fn replacements<'a>(snapshot: &Snapshot, path: &RelPath, rules: &'a [PatternRule]) -> Result<Vec<Replacement<'a>>> {
    snapshot.monitor().check()?;
    let rules: Vec<&PatternRule> = rules.iter().filter(|rule| rule.covers(path)).collect();
    let Some(first) = rules.first() else { return Ok(Vec::new()) };
    let Some(text) = snapshot.try_text(path)? else { return Ok(Vec::new()) };
    let tree = first.config.language.ast_grep(text.as_str());
    let mut found = Vec::new();
    for PatternRule { config, .. } in rules {
        let Some(fixer) = config.fixer.first() else { continue };
        for matched in tree.root().find_all(&config.matcher) {
            let edit = matched.make_edit(&config.matcher, fixer);
            let text = String::from_utf8_lossy(&edit.inserted_text).into_owned();
            let span = Span::new(path, edit.position..edit.position + edit.deleted_length);
            found.push(Replacement::new(span, &config.id, &text, |name| {
                Some(matched.get_env().get_match(name)?.range())
            }));
        }
    }
    found.sort_by_key(|replacement| (replacement.span.start, std::cmp::Reverse(replacement.span.end)));
    Ok(found)
}
