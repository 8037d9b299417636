//! The names that a body's variables get in the caller.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

use regraft_model::{
    inline::{Assigning, Callee, LocalName, Phrasing, Purpose, Renamable, StepKind, TextEdit},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{RelPath, Result, Span};

use super::passing::{Actual, Fate};
use crate::Planner;

/// The names that each scope of a file reads or binds, with those that expansions have added to it.
pub(super) struct NamesAround<'n> {
    planner: &'n Planner<'n>,
    callee: &'n Callee,
    path: &'n RelPath,
    /// Those of the whole file, read at the first need.
    tokens: Option<Vec<Span>>,
    by_scope: HashMap<Range<usize>, BTreeSet<String>>,
}

impl<'n> NamesAround<'n> {
    pub fn new(planner: &'n Planner<'n>, callee: &'n Callee, path: &'n RelPath) -> Self {
        Self { planner, callee, path, tokens: None, by_scope: HashMap::new() }
    }

    pub fn within(&mut self, scope: &Range<usize>) -> Result<&mut BTreeSet<String>> {
        let (snapshot, language) = (self.planner.snapshot, self.planner.languages.require(self.path)?);
        if self.tokens.is_none() {
            let bound = language.definitions(snapshot, self.path)?.into_iter().filter(|it| !it.kind.is_member());
            let mut tokens = language.scoped_names(snapshot, self.path)?;
            tokens.extend(bound.map(|definition| definition.span));
            tokens.retain(|token| !self.callee.extent.contains(token) || *token == self.callee.name);
            tokens.sort();
            self.tokens = Some(tokens);
        }
        let (text, tokens) = (snapshot.text(self.path)?, self.tokens.as_deref().unwrap_or_default());
        let index = |offset: usize| tokens.partition_point(|token| token.start < offset);
        let names = || tokens[index(scope.start)..index(scope.end)].iter().map(|it| text[it.range()].into()).collect();
        Ok(self.by_scope.entry(scope.clone()).or_insert_with(names))
    }
}

pub(super) struct Naming<'n> {
    pub phrasing: &'n dyn Phrasing,
    /// What the code around the call reads or binds, which a variable that it can see must not hide.
    pub around: &'n BTreeSet<String>,
    /// The words that are written into the body, which none of its variables must capture.
    pub incoming: BTreeSet<String>,
    /// By the names that they have in the body.
    pub chosen: BTreeMap<String, String>,
}

impl Naming<'_> {
    /// Names the body's variables and the parameters that are bound, and gives the edits that this takes.
    pub fn choose(&mut self, callee: &Callee, source: &str, actuals: &[Actual]) -> Outcome<Vec<TextEdit>> {
        let mut edits = Vec::new();
        let bound = actuals.iter().filter(|it| it.fate == Fate::Bound).filter_map(|it| it.formal);
        for formal in bound.filter(|formal| formal.pattern.is_none()) {
            let name = self.name(callee, &formal.name, true);
            edits.extend(formal.uses.iter().flat_map(|it| renamed(source, &it.token, &name)));
        }
        for local in &callee.locals {
            let name = self.name(callee, &local.name, local.is_outermost);
            if name != local.name && !local.can_be_renamed {
                let reason =
                    format!("this `{}` would meet one of the caller's, and cannot have another name", local.name);
                return Err(Obstacle::at(local.tokens.first().map(|it| callee.span(&it.range)), reason));
            }
            edits.extend(local.tokens.iter().flat_map(|token| renamed(source, token, &name)));
        }
        Ok(edits)
    }

    /// A name like `wanted` for a variable that the body does not have.
    pub fn unused(&mut self, callee: &Callee, wanted: &str) -> String {
        if let Some(taken) = self.chosen.remove(wanted) {
            self.chosen.insert(format!("{wanted} of the body"), taken);
        }
        self.name(callee, wanted, true)
    }

    /// The name of the variable that the body calls `own`: that, unless it is in the way.
    fn name(&mut self, callee: &Callee, own: &str, is_outermost: bool) -> String {
        if let Some(name) = self.chosen.get(own) {
            return name.clone();
        }
        let is_free = |name: &String| {
            let is_another = name != own && callee.locals.iter().any(|local| local.name == *name);
            let is_taken = self.incoming.contains(name) || is_outermost && self.around.contains(name);
            !is_taken && !is_another && !self.chosen.values().any(|chosen| chosen == name)
        };
        let numbered = (2..).map(|number| self.phrasing.numbered(own, number));
        let name = std::iter::once(own.to_owned()).chain(numbered).find(is_free).unwrap_or_default();
        self.chosen.insert(own.into(), name.clone());
        name
    }
}

pub(crate) fn renamed(source: &str, token: &Renamable, name: &str) -> Vec<TextEdit> {
    let old = &source[token.range.clone()];
    if old == name {
        return Vec::new();
    }
    let key = token.key_at.map(|at| (at..at, format!("{old}: ")));
    key.into_iter().chain([(token.range.clone(), name.to_owned())]).collect()
}

/// The names that the body takes from around it, but for those that it also has for variables of its own.
pub(super) fn outer_words(callee: &Callee, source: &str) -> Vec<String> {
    let parameters = &callee.parameters[usize::from(callee.receiver().is_some())..];
    let is_own =
        |word: &String| parameters.iter().any(|it| it.name == *word) || callee.locals.iter().any(|it| it.name == *word);
    let all = callee.outer_names.iter().filter_map(|name| words(&source[name.range.clone()]).next());
    all.filter(|word| !is_own(word)).collect()
}

/// The words of `text` that may be variables.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    let is_member = |word: &&str| {
        let before = &text[..word.as_ptr().addr() - text.as_ptr().addr()];
        before.ends_with('.') && !before.ends_with("..")
    };
    let all = text.split(|c: char| !unicode_ident::is_xid_continue(c) && c != '$').filter(|word| !word.is_empty());
    all.filter(move |word| !is_member(word)).map(String::from)
}

/// The variables of the body that can simply be the caller's, where the call only copies the ones to the others:
///
/// ```text
/// def part(a):                 b = a * 3
///     b = a * 3        ->      total = b + 1
///     c = b + 1
///     return c
/// total = part(a)
/// ```
///
/// Each pair has the body's name first. A parameter can be the variable that was passed for it.
pub(super) fn merged(
    callee: &Callee,
    [source, caller]: [&str; 2],
    purpose: &Purpose,
    actuals: &[Actual],
) -> Option<BTreeMap<String, String>> {
    let Purpose::Assigned { variables: targets, manner, are_unwatched: true } = purpose else { return None };
    let (_, last) = callee.body.split_result();
    let StepKind::Return { variables, .. } = &last?.kind else { return None };
    let mut pairs = BTreeMap::new();
    for target in targets {
        let returned = variables.iter().find(|it| it.key == target.key)?;
        let (own, name) = (&source[returned.range.clone()], &caller[target.range.clone()]);
        let parameter = actuals.iter().position(|it| it.uses().iter().any(|at| at.token.range == returned.range));
        let can_merge = match parameter {
            Some(index) => *manner != Assigning::Declares && actuals[index].passed.text == name,
            None => {
                let can_rename = |local: &LocalName| local.can_be_renamed || own == name;
                *manner != Assigning::Overwrites
                    && (returned.is_mutable || !target.is_mutable)
                    && callee.locals.iter().any(|local| local.name == own && can_rename(local))
                    && callee.parameters.iter().all(|formal| formal.name != own)
            }
        };
        let mut others = actuals.iter().enumerate().filter(|(index, _)| Some(*index) != parameter);
        let is_read = others.any(|(_, it)| words(&it.passed.text).any(|word| word == name))
            || callee.outer_names.iter().any(|it| words(&source[it.range.clone()]).any(|word| word == name));
        if !can_merge
            || is_read
            || pairs.values().any(|it| it == name)
            || pairs.insert(own.into(), name.to_owned()).is_some()
        {
            return None;
        }
    }
    Some(pairs)
}
