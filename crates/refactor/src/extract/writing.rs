//! Turning what the language has written into a plan, and checking that its names mean what they should.

use std::collections::BTreeSet;

use regraft_model::{
    Kind,
    extract::{Selection, Written},
    placing::{Fragment, Home, Spot},
    transform::Obstacle,
    words_in,
};
use regraft_plan::{Basis, Draft, Error, FailureKind, Plan, Result, Span};

use super::{Extraction, sharing::CopyReplacement};
use crate::{
    leftovers,
    loading::CycleCheck,
    rebind::{self, Claim},
};

/// An extraction with all its texts.
pub(super) struct Texts<'a> {
    pub original: &'a Selection<'a>,
    /// What the new name is.
    pub kind: Kind,
    pub written: Written,
    /// Holds the imports that the definition needs.
    pub draft: Draft<'a>,
    pub copies: Vec<CopyReplacement<'a>>,
}

impl Extraction<'_> {
    pub fn finish(&self, texts: Texts) -> Result<Plan> {
        let Texts { original, kind, written, mut draft, mut copies } = texts;
        let (planner, flow) = (self.planner, original.flow);
        if let Some(other) = self.namesake(original, kind)? {
            let message = format!("there is a `{}` already", self.name);
            let error = Error::refused("name-conflict", message, "choose another name");
            return Err(error.note(planner.snapshot.disk_place(&other), "defined here"));
        }
        for (copy, replacement) in copies.iter_mut().filter(|(_, replacement)| replacement.is_ok()) {
            if draft.choice(&copy.span()) == Some(false) {
                *replacement = Err(Obstacle::new("--exclude names it"));
            } else if let Some(other) = self.namesake(copy, kind)? {
                *replacement = Err(Obstacle::at(other, format!("`{}` means something else here", self.name)));
            }
        }
        // Insertions at one offset keep their order, so the definition goes first.
        let mut replaced = vec![(original, &written.replacement)];
        let (near, far): (Vec<_>, Vec<_>) = copies.iter().partition(|(copy, _)| copy.flow.path == flow.path);
        replaced.extend(near.iter().filter_map(|(copy, replacement)| Some((copy, replacement.as_ref().ok()?))));
        for (range, text) in &written.edits {
            if !replaced.iter().any(|(it, _)| it.extent.start < range.start && range.start < it.extent.end) {
                draft.replace(&Span::new(&flow.path, range.clone()), text);
            }
        }
        for (selection, text) in &replaced {
            self.replace(selection, text, &mut draft)?;
        }
        for (copy, obstacle) in copies.iter().filter_map(|(copy, it)| Some((copy, it.as_ref().err()?))) {
            draft.skip(&copy.span(), "extract", &obstacle.reason, obstacle.place.as_ref());
        }
        let mut plan = draft.finish()?;
        if kind != Kind::Method && kind != Kind::Local {
            let others: Vec<&Selection> = replaced[1..].iter().map(|(copy, _)| *copy).collect();
            plan = self.reach(plan, original, &others)?;
        }
        for in_file in far.chunk_by(|a, b| a.0.flow.path == b.0.flow.path) {
            plan = self.share(plan, original, in_file)?;
        }

        // A variable that is passed or returned is another one afterwards, by design.
        let variables = original.nodes().filter_map(|node| flow.nodes[node].step.variable());
        let interchangeable: BTreeSet<String> = variables
            .filter(|_| matches!(kind, Kind::Function | Kind::Method))
            .map(|it| flow.name(it).into())
            .collect();
        let claim = Claim { copies: vec![(original.span(), flow.path.clone())], interchangeable, ..Claim::default() };
        rebind::check(planner, &plan, &claim)?;
        self.check_types(&plan, original)?;
        Ok(plan)
    }

    fn replace(&self, selection: &Selection, text: &str, draft: &mut Draft) -> Result<()> {
        let (flow, span) = (selection.flow, Span::new(&selection.flow.path, selection.extent.clone()));
        let mut text = text.to_owned();
        if selection.is_expression() {
            let fragment = Fragment::expression(text, Home::Anywhere);
            text = self.language.placing()?.place(&fragment, &Spot::Replacing(span.clone()), draft)?;
            // As in `return(a)`, or `"a"if b else c`.
            let is_name = |c| self.language.continues_name(c);
            let before = if flow.text[..span.start].ends_with(is_name) { " " } else { "" };
            let after = if flow.text[span.end..].starts_with(is_name) { " " } else { "" };
            text = format!("{before}{text}{after}");
        }
        draft.replace_because(&span, text, Basis::Resolved, None);
        Ok(())
    }

    /// `plan`, followed by the imports or qualifiers by which what it wrote for `copies` reaches the new name.
    fn reach(&self, plan: Plan, original: &Selection, copies: &[&Selection]) -> Result<Plan> {
        let after = self.planner.snapshot.with(&plan);
        let written_for = |selection: &Selection| -> Result<Span> {
            let start = plan.forward(&selection.flow.path, selection.extent.start).map_or(0, |(_, start)| start);
            let words = words_in(&after, self.language, self.name, &selection.flow.path)?;
            words.into_iter().find(|word| word.start >= start).ok_or_else(|| Error::bug("the new name was not written"))
        };
        let mut draft = Draft::new(&after, "");
        for copy in copies {
            let fragment = Fragment::expression(self.name, Home::Code(written_for(original)?));
            let name = written_for(copy)?;
            let placed = self.language.placing()?.place(&fragment, &Spot::Replacing(name.clone()), &mut draft)?;
            draft.replace(&name, placed);
        }
        let imports = draft.finish()?;
        Ok(plan.then(imports))
    }

    /// `plan`, followed by the replacement of the copies in one other file if that can import the new name.
    fn share(&self, plan: Plan, original: &Selection, copies: &[&CopyReplacement]) -> Result<Plan> {
        let snapshot = self.planner.snapshot;
        let usable: Vec<_> = copies.iter().filter_map(|(copy, text)| Some((copy, text.as_ref().ok()?))).collect();
        let Some((first, _)) = usable.first() else { return Ok(plan) };
        let after = snapshot.with(&plan);
        let attempt = || {
            let mut draft = Draft::new(&after, "");
            usable.iter().try_for_each(|(copy, text)| self.replace(copy, text, &mut draft))?;
            let selections: Vec<&Selection> = usable.iter().map(|(copy, _)| *copy).collect();
            let shared = self.reach(plan.clone().then(draft.finish()?), original, &selections)?;
            self.check_loading(&shared, original, first)?;
            leftovers::tidy(self.planner, shared, &selections.iter().map(|it| it.span()).collect::<Vec<_>>())
        };
        match attempt() {
            Err(error) if error.outcome == FailureKind::Refused => {
                let mut draft = Draft::new(&after, "");
                usable.iter().for_each(|(copy, _)| draft.skip(&copy.span(), "extract", &error.message, None));
                let skipped = draft.finish()?;
                Ok(plan.then(skipped))
            }
            shared => shared,
        }
    }

    /// The file of `copy` comes to import that of `original`, which must neither fail nor set anything going.
    fn check_loading(&self, plan: &Plan, original: &Selection, copy: &Selection) -> Result<()> {
        let (snapshot, home, user) = (self.planner.snapshot, &original.flow.path, &copy.flow.path);
        let Some(cycles) = CycleCheck::of(self.language, snapshot, plan, None)? else { return Ok(()) };
        let message = if cycles.new_failure()?.is_some() || cycles.is_new_cycle(home, user)? {
            format!("importing {home} here would make a cycle")
        } else if crate::loading::starts_acting(self.language, snapshot, user, home)? {
            format!("importing {home} here would run code that this file does not run now")
        } else {
            return Ok(());
        };
        Err(Error::refused("import-cycle", message, "move the new definition to a file of its own"))
    }

    fn check_types(&self, plan: &Plan, original: &Selection) -> Result<()> {
        let (snapshot, after) = (self.planner.snapshot, self.planner.snapshot.with(plan));
        if self.planner.is_accepted(&original.span()) {
            return Ok(());
        }
        let Some((place, fault)) = self.writer.new_type_fault(snapshot, &after, &original.flow.path)? else {
            return Ok(());
        };
        let start = snapshot.disk_place(&original.span());
        let hint = format!("take the test that narrows the type into the range, or accept it with --include {start}");
        Err(Error::refused("type-lost", "the extracted code would no longer pass a type checker", hint)
            .note(start, format!("`{}`: {fault}", after.excerpt(&place))))
    }
}
