//! `extract`: gives a name to an expression, or to statements in a row.
//!
//! ```fixture
//! $ extract price.py:2-3 total_of --skip-tests
//! ? applied
//! -- price.py --
//! def gross(items, vat):
//!     prices = [item.price for item in items]
//!     net = sum(prices)
//!     return net * (100 + vat) // 100
//! -- after price.py --
//! def total_of(items):
//!     prices = [item.price for item in items]
//!     return sum(prices)
//!
//!
//! def gross(items, vat):
//!     net = total_of(items)
//!     return net * (100 + vat) // 100
//! ```
//!
//! The language gives the file as a [`Flow`], and `range` finds the selection in it. For a function, `passing` decides
//! what goes in and out, and `leaving` what becomes of jumps. For a variable or a constant, `hoisting` decides whether
//! the value may be evaluated earlier. `equal` and `sharing` serve `--all`. The language then writes the texts, and
//! `writing` makes the plan of them.

mod candidates;
mod equal;
mod function;
mod hoisting;
mod leaving;
mod passing;
mod range;
mod sharing;
mod tracking;
mod writing;

pub(crate) use candidates::{ExtractionCandidate, candidates};
use equal::CodeLikeness;
use hoisting::FirstOrRepeated;
use range::Readings;
use regraft_model::{
    Definition, Kind, Language, Languages,
    extract::{Destination, Extracting, Flow, FlowForm, FlowId, FunctionHome, NewVariable, Pin, Selection, Step},
    transform::{Obstacle, Outcome, require},
    unless_refused,
};
use regraft_plan::{Draft, Error, Plan, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use writing::Texts;

use crate::Planner;

/// Makes a function, a variable or a constant of a range of code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Extract {
    /// `path:14-19` or `path:14:9-14:31`, without the end column. With `text`, also `path` or `path::function`.
    #[serde(alias = "target")]
    pub range: String,
    /// The new name.
    #[serde(alias = "to")]
    pub name: String,
    /// `function`, `variable` or `constant`. By default statements become a function, and an expression a variable.
    #[serde(rename = "as", default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<ExtractAs>,
    /// Also replace equal code that gives the same result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
    /// The code to extract, which `range` must hold once. It saves counting columns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ExtractAs {
    Function,
    Variable,
    Constant,
}

impl ExtractAs {
    pub const ALL: [Self; 3] = [Self::Function, Self::Variable, Self::Constant];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Variable => "variable",
            Self::Constant => "constant",
        }
    }
}

/// What `span` could be extracted as, going by its syntax alone. Planning may still refuse.
pub fn extractable(snapshot: &Snapshot, languages: &Languages, span: &Span) -> Result<Vec<ExtractAs>> {
    let writer = languages.of(&span.path).and_then(|language| language.capabilities().extracting);
    let Some(writer) = writer.filter(|_| !span.range().is_empty()) else { return Ok(Vec::new()) };
    let Some(flow) = writer.flow(snapshot, &span.path)? else { return Ok(Vec::new()) };
    let Readings { statements, expression } = Readings::of(&flow, span.range());
    let expression = expression.filter(|it| check_pins(it).is_ok() && is_used(it));
    let is_local = |node: FlowId| flow.nodes[node].step.variable().is_some_and(|it| flow.variables[it].scope.is_some());
    let is_possible = |kind: &ExtractAs| match kind {
        ExtractAs::Function => statements.is_some() || expression.is_some(),
        ExtractAs::Variable => expression.is_some(),
        ExtractAs::Constant => expression.as_ref().is_some_and(|it| !it.nodes().any(is_local)),
    };
    Ok(ExtractAs::ALL.into_iter().filter(is_possible).collect())
}

impl Extract {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let span = range::locate(planner, &self.range, self.text.as_deref())?;
        let language = &**planner.languages.require(&span.path)?;
        let extraction =
            Extraction { planner, language, writer: language.extracting()?, name: &self.name, all: self.all };
        let flow = extraction.writer.flow(planner.snapshot, &span.path)?.ok_or_else(|| {
            Error::refused("syntax-error", format!("{} does not parse", span.path), "mend its syntax first")
        })?;
        let chosen = Readings::of(&flow, span.range()).choose(self.kind);
        let (selection, kind) = chosen.ok_or_else(|| range::nearest(planner.snapshot, &flow, span.range()))?;
        if kind != ExtractAs::Function && !selection.is_expression() {
            let message = format!("statements cannot become a {}", kind.as_str());
            return Err(Error::invalid("bad-range", message, "select one expression, or extract a function"));
        }
        let unnamed = Definition { names: vec!["_".into()], kind: Kind::Local, span: span.clone(), extent: span };
        language.renaming()?.check_name(planner.snapshot, &unnamed, &self.name)?;

        let draft = planner.draft(format!("Extract {} {}", kind.as_str(), self.name));
        let (planned, hint) = match kind {
            ExtractAs::Function => (extraction.function(&selection, draft)?, "choose a range that holds more, or less"),
            ExtractAs::Variable => (extraction.variable(&selection, draft)?, "select more, or use --as function"),
            ExtractAs::Constant => (extraction.constant(&selection, draft)?, "use --as variable or --as function"),
        };
        planned.map_err(|obstacle| {
            let error = Error::refused("not-extractable", format!("this code cannot become a {}", kind.as_str()), hint);
            error.note(planner.snapshot.disk_place(&obstacle.place.unwrap_or(selection.span())), obstacle.reason)
        })
    }
}

/// One request while it is planned.
struct Extraction<'a> {
    planner: &'a Planner<'a>,
    language: &'a dyn Language,
    writer: &'a dyn Extracting,
    name: &'a str,
    all: bool,
}

impl Extraction<'_> {
    fn function(&self, original: &Selection, mut draft: Draft) -> Result<Outcome<Plan>> {
        let mut function = unless_refused!(self.decide(original, &[])?);
        let others =
            if self.all && function.destination.reach.is_none() { self.other_flows(original)? } else { Vec::new() };
        let flows: Vec<&Flow> = self.all.then_some(original.flow).into_iter().chain(&others).collect();
        let equal = self.namesakes(original, &flows)?;
        if let Ok(serving_all) = self.decide(original, &self.needed_by(original, &equal)?)? {
            function = serving_all;
        }
        function.is_shared = equal.iter().any(|(copy, _)| copy.flow.path != original.flow.path);
        // What runs while the file loads needs the function by then.
        let earlier = equal.iter().map(|(copy, _)| copy).filter(|copy| copy.flow.path == original.flow.path);
        for destinations in earlier.map(|copy| self.writer.destinations(self.planner.snapshot, copy)) {
            let own = &function.destination;
            let is_like = |it: &Destination| it.home == own.home && it.reach == own.reach;
            let at = destinations?.unwrap_or_default().into_iter().find(is_like).map(|it| it.at);
            if own.home == FunctionHome::Free && own.at <= original.extent.start {
                function.destination.at = own.at.min(at.unwrap_or(own.at));
            }
        }

        let written = unless_refused!(self.writer.write_function(&function, &mut draft)?);
        let call = |copy: &(Selection, CodeLikeness)| self.call_at((&function, &written), copy);
        let calls = equal.iter().map(call).collect::<Result<Vec<_>>>()?;
        let copies = equal.into_iter().map(|(copy, _)| copy).zip(calls).collect();
        let kind = if function.destination.home == FunctionHome::Method { Kind::Method } else { Kind::Function };
        self.finish(Texts { original, kind, written, draft, copies }).map(Ok)
    }

    fn variable(&self, selected: &Selection, mut draft: Draft) -> Result<Outcome<Plan>> {
        let (flow, variables) = (selected.flow, CodeLikeness::of(selected).variables);
        unless_refused!(check_pins(selected));
        unless_refused!(require(is_used(selected), "nothing uses its value"));
        let equal = self.namesakes(selected, &Vec::from_iter(self.all.then_some(flow)))?.into_iter();
        let is_near = |copy: &Selection| flow.subtree(selected.function()).contains(&copy.first);
        let mut equal: Vec<Selection> =
            equal.filter(|(copy, it)| it.variables == variables && is_near(copy)).map(|(copy, _)| copy).collect();
        let leader = self.leader(selected, &equal)?;
        let original = leader.as_ref().unwrap_or(selected);
        equal.extend(leader.is_some().then(|| selected.clone()));
        equal.retain(|copy| copy.first != original.first);

        let host = flow.host_of(original.first).ok_or_else(|| Obstacle::new("no statement can be written before it"));
        let host = unless_refused!(host);
        unless_refused!(self.check_hoisting(original, host, FirstOrRepeated::First)?);
        let variable = NewVariable { name: self.name, value: original, host: Some(host), is_shared: false };
        let written = unless_refused!(self.writer.write_variable(&variable, &mut draft)?);
        let readings = equal.iter().map(|it| self.reading_at((&variable, &written), it)).collect::<Result<Vec<_>>>()?;
        let copies = equal.into_iter().zip(readings).collect();
        self.finish(Texts { original, kind: Kind::Local, written, draft, copies }).map(Ok)
    }

    fn constant(&self, original: &Selection, mut draft: Draft) -> Result<Outcome<Plan>> {
        unless_refused!(check_pins(original));
        let host = unless_refused!(self.check_constant(original)?);
        let others = if self.all { self.other_flows(original)? } else { Vec::new() };
        let flows: Vec<&Flow> = self.all.then_some(original.flow).into_iter().chain(&others).collect();
        let equal: Vec<Selection> = self.namesakes(original, &flows)?.into_iter().map(|(copy, _)| copy).collect();
        let is_shared = equal.iter().any(|copy| copy.flow.path != original.flow.path);
        let constant = NewVariable { name: self.name, value: original, host, is_shared };
        let written = unless_refused!(self.writer.write_constant(&constant, &mut draft)?);
        let readings =
            equal.iter().map(|it| self.constant_at((&constant, &written), it)).collect::<Result<Vec<_>>>()?;
        let copies = equal.into_iter().zip(readings).collect();
        self.finish(Texts { original, kind: Kind::Variable, written, draft, copies }).map(Ok)
    }
}

/// Fails if the language has said that other code cannot stand in the place of `selection`.
fn check_pins(selection: &Selection) -> Outcome<()> {
    let flow = selection.flow;
    for node in flow.outward(selection.first) {
        match flow.nodes[node].pinned {
            Some(Pin::Throughout(reason)) => return Err(Obstacle::new(reason)),
            Some(Pin::Itself(reason)) if node == selection.first => return Err(Obstacle::new(reason)),
            _ => {}
        }
    }
    Ok(())
}

/// Whether the expression is more than a statement of its own.
fn is_used(expression: &Selection) -> bool {
    let (flow, parent) = (expression.flow, expression.flow.nodes[expression.first].parent);
    let is_whole = flow.source(parent).trim_end_matches(';').trim_end() == &flow.text[expression.extent.clone()];
    !(is_whole && flow.nodes[parent].form == FlowForm::Statement && flow.nodes[parent].step != Step::Assign)
}
