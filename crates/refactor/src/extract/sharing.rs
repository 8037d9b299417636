//! `--all`: which copies of the extracted code can use the new name too.

use std::collections::BTreeSet;

use regraft_model::{
    Kind, Referent,
    extract::{Flow, FlowId, NewFunction, NewVariable, PassedVariable, Selection, Step, VariableId, Written},
    is_test_path,
    transform::{Obstacle, Outcome, require},
    unless_refused,
};
use regraft_plan::{Draft, RelPath, Result, Span};

use super::{
    Extraction, check_pins,
    equal::{CodeLikeness, copies},
    hoisting::FirstOrRepeated,
};

/// A copy of the code, and what replaces it or why nothing does.
pub(super) type CopyReplacement<'a> = (Selection<'a>, Outcome<String>);

impl Extraction<'_> {
    /// The other files that may hold a copy: those that spell the longest word of the code that is no variable.
    pub fn other_flows(&self, original: &Selection) -> Result<Vec<Flow>> {
        let (snapshot, flow) = (self.planner.snapshot, original.flow);
        let variables: BTreeSet<&str> = CodeLikeness::of(original).variables.iter().map(|it| flow.name(*it)).collect();
        let is_commented = |word: &str| flow.comments.iter().any(|comment| flow.text[comment.clone()].contains(word));
        let words = flow.text[original.range()].split(|c| !self.language.continues_name(c));
        let word = words.filter(|word| !variables.contains(word) && !is_commented(word)).max_by_key(|word| word.len());
        let packages = self.language.capabilities().toolchain.map(|it| it.packages(snapshot)).transpose()?;
        let folders: Vec<_> = packages.into_iter().flatten().map(|package| package.folder).collect();
        let package = |path: &RelPath| {
            folders.iter().filter(|folder| path.starts_with(folder)).max_by_key(|folder| folder.as_str().len())
        };
        let can_use = |path: &RelPath| {
            self.language.owns(path)
                && *path != flow.path
                && !snapshot.is_excluded(path)
                && package(path) == package(&flow.path)
                // A test that repeats the code checks it, and a product must not load its tests.
                && is_test_path(path) == is_test_path(&flow.path)
        };
        let paths = match word.filter(|word| !word.is_empty()) {
            Some(word) => snapshot.containing_any(&[word], can_use)?,
            None => snapshot.files().iter().filter(|path| can_use(path)).cloned().collect(),
        };
        paths.iter().filter_map(|path| self.writer.flow(snapshot, path).transpose()).collect()
    }

    /// The copies of `original` in which every name that is no variable means what it means there.
    pub fn namesakes<'f>(
        &self,
        original: &Selection,
        flows: &[&'f Flow],
    ) -> Result<Vec<(Selection<'f>, CodeLikeness)>> {
        let mut found: Vec<_> = flows.iter().flat_map(|flow| copies(original, flow)).collect();
        if found.is_empty() {
            return Ok(found);
        }
        let meant = self.meanings(original)?;
        let assigns_outer = original.nodes().any(|node| {
            matches!(original.flow.nodes[node].step, Step::Write(it) if original.flow.variables[it].scope.is_none())
        });
        let mut same = Vec::new();
        for (copy, likeness) in found.drain(..) {
            let is_home = copy.flow.path == original.flow.path;
            let is_known = is_home || !assigns_outer && !meant.contains(&Referent::Unknown);
            if is_known && self.meanings(&copy)? == meant {
                same.push((copy, likeness));
            }
        }
        Ok(same)
    }

    fn meanings(&self, selection: &Selection) -> Result<Vec<Referent>> {
        let (flow, span) = (selection.flow, selection.span());
        let is_local =
            |node: &FlowId| flow.nodes[*node].step.variable().is_some_and(|it| flow.variables[it].scope.is_some());
        let locals: BTreeSet<usize> =
            selection.nodes().filter(is_local).map(|node| flow.nodes[node].range.end).collect();
        let mut names = self.language.scoped_names(self.planner.snapshot, &flow.path)?;
        names.retain(|name| span.contains(name) && !locals.contains(&name.end));
        self.language.resolve(self.planner.snapshot, &names)
    }

    /// The variables of `original` that stand for what the code after one of `copies` needs.
    pub fn needed_by(&self, original: &Selection, copies: &[(Selection, CodeLikeness)]) -> Result<Vec<VariableId>> {
        let (own, mut needed) = (CodeLikeness::of(original).variables, Vec::new());
        for (copy, likeness) in copies {
            let outputs = self.decide(copy, &[])?.map(|function| function.outputs).unwrap_or_default();
            needed.extend(outputs.iter().filter_map(|it| counterpart(it.variable, &likeness.variables, &own)));
        }
        Ok(needed)
    }

    /// The call of `function` that does the work of `copy`.
    pub fn call_at(
        &self,
        (function, written): (&NewFunction, &Written),
        (copy, likeness): &(Selection, CodeLikeness),
    ) -> Result<Outcome<String>> {
        let (own, theirs) = (CodeLikeness::of(function.selection).variables, &likeness.variables);
        let is_home = copy.flow.path == function.flow().path;
        let there = |variable: VariableId| counterpart(variable, &own, theirs).or(is_home.then_some(variable));
        let kept: Vec<VariableId> = function.outputs.iter().filter_map(|it| there(it.variable)).collect();
        let mut other = unless_refused!(self.decide(copy, &kept)?);

        let reach = &function.destination.reach;
        let is_near = reach.as_ref().is_none_or(|reach| is_home && reach.contains(&copy.extent.start));
        let is_same_home = other.destination.home == function.destination.home && other.destination.reach == *reach;
        unless_refused!(require(is_near && is_same_home, "the new function cannot be called from here"));
        // A variable that the function sees where it is must be that very one.
        let is_seen = |variable: &&VariableId| {
            let scope = function.flow().variables[**variable].scope.as_ref();
            scope.is_some_and(|scope| scope.start < function.destination.at && function.destination.at < scope.end)
        };
        let sees_same = own.iter().filter(is_seen).all(|variable| there(*variable) == Some(*variable));
        let alike = |wanted: &[PassedVariable], found: &[PassedVariable]| -> Option<Vec<PassedVariable>> {
            let find = |it: &PassedVariable| {
                let same = found.iter().find(|other| Some(other.variable) == there(it.variable))?;
                Some(PassedVariable { name: it.name.clone(), ..same.clone() })
            };
            wanted.iter().map(find).collect::<Option<_>>().filter(|_| wanted.len() == found.len())
        };
        let passed = alike(&function.inputs, &other.inputs).zip(alike(&function.outputs, &other.outputs));
        let ways = |it: &NewFunction| (it.leaving, it.exits.len(), it.ends.len(), it.propagates, it.shared.len());
        let passed = passed.filter(|_| sees_same && ways(function) == ways(&other));
        (other.inputs, other.outputs) =
            unless_refused!(passed.ok_or_else(|| Obstacle::new("the code around it needs other things of it")));
        let call = self.writer.write_function(&other, &mut Draft::new(self.planner.snapshot, ""))?;
        Ok(call.and_then(|call| agreeing(call, written)))
    }

    /// The first of `equal` expressions whose value can serve `selected` too, if that is not `selected` itself.
    pub fn leader<'f>(&self, selected: &Selection, equal: &[Selection<'f>]) -> Result<Option<Selection<'f>>> {
        for first in equal.iter().filter(|it| it.first < selected.first && check_pins(it).is_ok()) {
            let Some(host) = first.flow.host_of(first.first).filter(|host| sees(selected, *host)) else { continue };
            if self.check_hoisting(first, host, FirstOrRepeated::First)?.is_ok()
                && self.check_hoisting(selected, host, FirstOrRepeated::Again)?.is_ok()
            {
                return Ok(Some(first.clone()));
            }
        }
        Ok(None)
    }

    /// What reads `variable` in the place of `copy`.
    pub fn reading_at(
        &self,
        (variable, written): (&NewVariable, &Written),
        copy: &Selection,
    ) -> Result<Outcome<String>> {
        let host = variable.host.filter(|host| sees(copy, *host) && variable.value.first < copy.first);
        let host = unless_refused!(host.ok_or_else(|| Obstacle::new("the new variable is not in view here")));
        unless_refused!(check_pins(copy));
        unless_refused!(self.check_hoisting(copy, host, FirstOrRepeated::Again)?);
        let there = NewVariable { value: copy, ..*variable };
        let reading = self.writer.write_variable(&there, &mut Draft::new(self.planner.snapshot, ""))?;
        Ok(reading.and_then(|reading| agreeing(reading, written)))
    }

    /// What reads `constant` in the place of `copy`.
    pub fn constant_at(
        &self,
        (constant, written): (&NewVariable, &Written),
        copy: &Selection,
    ) -> Result<Outcome<String>> {
        unless_refused!(check_pins(copy));
        let is_home = copy.flow.path == constant.value.flow.path;
        let defined = written.edits.first().map_or(0, |(at, _)| at.start);
        unless_refused!(require(!is_home || defined <= copy.extent.start, "it comes before the new constant"));
        let there = NewVariable { value: copy, host: None, ..*constant };
        let reading = self.writer.write_constant(&there, &mut Draft::new(self.planner.snapshot, ""))?;
        Ok(reading.and_then(|reading| agreeing(reading, written)))
    }

    /// The definition that has the new name already, and that code at `selection` or the new one would meet.
    pub fn namesake(&self, selection: &Selection, kind: Kind) -> Result<Option<Span>> {
        let flow = selection.flow;
        let is_in_way = |scope: &std::ops::Range<usize>| {
            let function = &flow.nodes[selection.function()].range;
            scope.contains(&selection.extent.start) || kind == Kind::Local && function.contains(&scope.start)
        };
        let mut variables = flow.variables.iter().filter(|it| it.name == self.name && kind != Kind::Method);
        if let Some(variable) = variables.find(|it| it.scope.as_ref().is_some_and(is_in_way)) {
            return Ok(Some(Span::new(&flow.path, variable.token.clone())));
        }
        let is_top_level = kind != Kind::Method && (kind != Kind::Local || selection.function() == Flow::FILE);
        let all = self.language.definitions(self.planner.snapshot, &flow.path)?;
        Ok(all.into_iter().find(|it| is_top_level && it.names == [self.name]).map(|it| it.span))
    }
}

/// The variable that has the place among `to` that `variable` has among `from`.
fn counterpart(variable: VariableId, from: &[VariableId], to: &[VariableId]) -> Option<VariableId> {
    to.get(from.iter().position(|it| *it == variable)?).copied()
}

/// Whether a variable that is declared before `host` is in view at `selection`.
fn sees(selection: &Selection, host: FlowId) -> bool {
    let flow = selection.flow;
    let scope = if flow.stands_alone(host) { host } else { flow.nodes[host].parent };
    (host..flow.nodes[scope].end).contains(&selection.first)
}

fn agreeing(here: Written, original: &Written) -> Outcome<String> {
    require(here.signature == original.signature, "its types differ").map(|()| here.replacement)
}
