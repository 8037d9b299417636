//! Gathering the definitions and the calls that a change of signature reaches.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use regraft_model::{
    Census, Definition, Role,
    placing::{Fragment, Spot},
    signature::{Call, Signature, Signatures, Usage},
};
use regraft_plan::{Basis, Draft, Error, Result, Span};

use crate::{Planner, aliases};

pub(super) struct SignatureFamily<'a> {
    pub planner: &'a Planner<'a>,
    pub language: &'a dyn Signatures,
    pub definitions: Vec<Signature>,
    pub calls: Vec<Call>,
    /// The sites that hand the function on as a value.
    values: Vec<Span>,
    /// The name tokens of its functions or classes.
    symbols: BTreeSet<Span>,
    bases: BTreeMap<Span, (Basis, Option<String>)>,
    /// The sites in doctests and other examples.
    examples: BTreeSet<Span>,
}

impl<'a> SignatureFamily<'a> {
    pub fn gather(planner: &'a Planner<'a>, symbol: &Definition, draft: &mut Draft) -> Result<Self> {
        let language = planner.languages.require(&symbol.span.path)?.signatures()?;
        let mut family = Self {
            planner,
            language,
            definitions: Vec::new(),
            calls: Vec::new(),
            values: Vec::new(),
            symbols: BTreeSet::new(),
            bases: BTreeMap::new(),
            examples: BTreeSet::new(),
        };
        let (mut waiting, mut seen) = (vec![symbol.clone()], BTreeSet::new());
        while let Some(symbol) = waiting.pop() {
            if seen.insert(symbol.span.clone()) {
                for census in aliases::censuses(planner, symbol)? {
                    waiting.extend(family.add(&census.keeping_name(), draft)?);
                }
            }
        }
        Ok(family)
    }

    /// `fragment` as a new entry of the `list` at `site` must be written. An example in a document gets it as it is.
    pub fn place(&self, fragment: &Fragment, site: &Span, list: &Range<usize>, draft: &mut Draft) -> Result<String> {
        let is_code = self.language.owns(&site.path) && !self.is_example(site);
        match self.language.capabilities().placing.filter(|_| is_code) {
            Some(placing) => placing.place(fragment, &Spot::Entry(site.path.clone(), list.start), draft),
            None => Ok(fragment.text.clone()),
        }
    }

    /// Takes in the sites of `census`, and gives the classes that inherit its constructor.
    fn add(&mut self, census: &Census, draft: &mut Draft) -> Result<Vec<Definition>> {
        census.require_inside("given another signature")?;
        census.account(draft);
        self.symbols.extend(census.binding.family.iter().chain([&census.symbol().span]).cloned());
        self.bases.extend(census.sites.iter().filter_map(|site| Some((site.span.clone(), site.class.basis()?))));
        self.examples.extend(census.references().filter(|site| site.role == Role::Prose).map(|site| site.span.clone()));
        let mut usages = self.language.unspelled_usages(self.planner.snapshot, census)?;
        for sites in aliases::by_file(census) {
            usages.extend(self.language.usages(self.planner.snapshot, &sites[0].span.path, &sites)?);
        }
        let mut heirs = Vec::new();
        let mut called: BTreeSet<Span> = self.calls.iter().map(|call| call.site.clone()).collect();
        for usage in usages {
            match usage {
                Usage::Definition(new)
                    if self.definitions.iter().any(|it| it.name == new.name && it.inside == new.inside) => {}
                Usage::Definition(signature) => self.definitions.push(signature),
                Usage::Call(call) => self.calls.extend(called.insert(call.site.clone()).then_some(call)),
                Usage::Heir(class) => heirs.push(class),
                Usage::Value(site) => self.values.push(site),
                Usage::Unreadable(site) => {
                    self.ask(&site, "a list that cannot be read", "change it by hand afterwards", draft)
                }
            }
        }
        Ok(heirs)
    }

    pub fn is_example(&self, site: &Span) -> bool {
        self.examples.contains(site)
    }

    pub fn defines(&self, symbol: &Definition) -> bool {
        self.symbols.contains(&symbol.span)
    }

    /// For a change after which the old arguments no longer do.
    pub fn ask_of_values(&self, draft: &mut Draft) {
        self.values.iter().for_each(|site| self.ask_of_value(site, draft));
    }

    /// For a change after which the old arguments still do. `passed` is the parameter that calls get a value for.
    pub fn spare_plain_values(&self, passed: Option<&str>, draft: &mut Draft) -> Result<()> {
        let snapshot = self.planner.snapshot;
        for site in &self.values {
            match (self.language.is_called_as_before(snapshot, site)?, passed) {
                (false, _) => self.ask_of_value(site, draft),
                (true, None) => {}
                (true, Some(name)) => {
                    let place = snapshot.disk_place(site);
                    draft.warn(format!(
                        "{place} hands the function on, and calls made that way get the default of `{name}`"
                    ))
                }
            }
        }
        Ok(())
    }

    fn ask_of_value(&self, site: &Span, draft: &mut Draft) {
        self.ask(site, "passed as a value", "what gets it may call it with the old arguments", draft)
    }

    pub fn basis(&self, site: &Span) -> (Basis, Option<String>) {
        self.bases.get(site).cloned().unwrap_or((Basis::Resolved, None))
    }

    /// A site that cannot be rewritten. To exclude it leaves it as it is, and so does including that very place in code.
    /// To include a template, or all of a glob, asks for edits, so the site stays undecided.
    pub fn ask(&self, site: &Span, cause: &str, reason: &str, draft: &mut Draft) {
        let place = self.planner.snapshot.disk_place(site);
        match self.planner.decisions.choices.choice(&place) {
            None => draft.undecided(site, cause, reason),
            Some(true) if !self.planner.is_accepted(site) || !self.language.owns(&site.path) => draft.undecided(
                site,
                cause,
                "it is included, but cannot be rewritten; exclude it, and change it by hand",
            ),
            Some(true) => {
                draft.warn(format!("{place} is included but cannot be rewritten, so it stays as it is: {cause}"))
            }
            Some(false) => {}
        }
    }

    /// The definition whose parameters the user's names refer to: of the target's overloads, the fullest.
    pub fn target(&self, symbol: &Definition) -> Result<&Signature> {
        let own = self.language.definitions(self.planner.snapshot, &symbol.span.path)?;
        let is_own = |signature: &&Signature| {
            own.iter().chain([symbol]).any(|twin| twin.names == symbol.names && twin.extent.contains(&signature.name))
        };
        self.definitions.iter().filter(is_own).max_by_key(|signature| signature.named().count()).ok_or_else(|| {
            let message = format!("{} has no list of parameters of its own", symbol.target());
            let hint = "name a function, a method, or a class that defines its constructor";
            Error::invalid("not-a-function", message, hint)
        })
    }
}
