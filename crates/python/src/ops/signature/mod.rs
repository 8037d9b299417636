//! Python's syntax for signatures, calls and deletions.

mod calls;
mod definitions;
mod fields;

mod group;
mod holders;
mod indirect;
mod usages;
mod values;

use regraft_model::{
    Census, Definition, Kind, Site,
    signature::{Gaps, Holder, NewParameter, Signature, Signatures, Usage},
};
use regraft_plan::{RelPath, Result, Snapshot, Span};

use crate::semantic::{
    Python,
    census::variables_at,
    entities::{Class, Function},
};

impl Signatures for Python {
    fn gaps(&self) -> Gaps {
        Gaps::Keyword
    }

    fn constructor(&self) -> Option<&'static str> {
        Some("__init__")
    }

    fn is_used_implicitly(&self, symbol: &Definition) -> bool {
        symbol.name().starts_with("__") && symbol.name().ends_with("__") && symbol.kind != Kind::Variable
    }

    fn usages(&self, snapshot: &Snapshot, path: &RelPath, sites: &[&Site]) -> Result<Vec<Usage>> {
        self.visit(snapshot, |program| usages::of(program, path, sites))
    }

    fn unspelled_usages(&self, snapshot: &Snapshot, census: &Census) -> Result<Vec<Usage>> {
        self.visit(snapshot, |program| {
            let variables = census.symbols.iter().flat_map(|it| variables_at(program, [&it.span]).unwrap_or_default());
            if census.symbol().kind == Kind::Variant {
                let enums = variables.filter_map(|variable| Class::owning(&variable));
                return Ok(enums.flat_map(|class| program.listings_of_variants(class)).map(Usage::Value).collect());
            }
            let classes = variables.filter_map(|variable| match Function::bound_to(&variable).next() {
                Some(function) => function.class().filter(|_| function.is_constructor()),
                None => variable.binders().find_map(|binder| Class::at(variable.module, binder.range)),
            });
            Ok(classes.flat_map(|class| program.listings_of_subclass(class)).map(Usage::Value).collect())
        })
    }

    fn unspelled_needs(&self, snapshot: &Snapshot, symbol: &Definition) -> Result<Vec<Span>> {
        self.visit(snapshot, |program| {
            let variables = variables_at(program, [&symbol.span]).unwrap_or_default();
            Ok(variables.iter().flat_map(|member| fields::unspelled_uses(program, member)).collect())
        })
    }

    fn is_called_as_before(&self, snapshot: &Snapshot, site: &Span) -> Result<bool> {
        self.visit(snapshot, |program| values::is_only_called(program, site))
    }

    fn new_parameter(&self, text: &str, _signature: &Signature) -> Option<NewParameter> {
        definitions::new_parameter(text)
    }

    fn holders(&self, snapshot: &Snapshot, path: &RelPath, sites: &[Span]) -> Result<Vec<Vec<Holder>>> {
        self.visit(snapshot, |program| Ok(holders::of(program, program.module(path)?, sites)))
    }
}
