//! Rust's part of `inline`.
//!
//! A function does more here than hold code. Its signature gives types to its arguments and to its result, and its end
//! is when its variables are dropped. `arguments` and `calls` keep both, and `retyping` has the engine confirm the types.

mod alias;
mod arguments;
mod callee;
mod calls;
mod retyping;
mod steps;
mod variable;

use ra_ap_syntax::SyntaxKind as K;
use regraft_model::{
    Definition,
    inline::{
        AliasUse, Assignment, CallSite, Callee, Expanded, Formal, GivenValue, Inlining, Passed, Phrasing, Retyped,
        SiteUse, TypeAlias,
    },
    signature::Call,
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Plan, RelPath, Result, Snapshot, Span};

use crate::{
    edit::RustPhrasing,
    semantic::{Oracle, Rust, RustEvaluator},
    syntax::Excerpt,
};

impl Rust {
    /// What `work` finds, unless the engine failed on the way.
    pub(crate) fn evaluate<T>(&self, snapshot: &Snapshot, work: impl FnOnce(&RustEvaluator) -> Result<T>) -> Result<T> {
        let analysis = self.analysis(snapshot)?;
        let oracle = Oracle::new(self, &analysis);
        oracle.vouch(work(&RustEvaluator::new(&oracle))?)
    }
}

/// The name of a definition, as a node.
fn name_at(oracle: &Oracle, name: &Span) -> Outcome<Excerpt> {
    let found = oracle.source(&name.path).and_then(|source| Excerpt::around(&source, &name.range()));
    found.filter(|it| it.node.kind() == K::NAME).ok_or_else(|| Obstacle::new("a macro defines it"))
}

impl Inlining for Rust {
    fn assignment(&self, snapshot: &Snapshot, variable: &Definition) -> Result<Outcome<Assignment>> {
        self.evaluate(snapshot, |it| {
            Ok(name_at(it.oracle, &variable.span).and_then(|name| variable::assignment(it.oracle, &name)))
        })
    }

    fn readings(&self, snapshot: &Snapshot, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>> {
        self.evaluate(snapshot, |it| variable::readings(it.oracle, assignment, sites))
    }

    fn callee(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<Callee>> {
        self.evaluate(snapshot, |it| Ok(name_at(it.oracle, name).and_then(|name| callee::read(it, &name))))
    }

    fn call_sites(&self, snapshot: &Snapshot, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>> {
        self.evaluate(snapshot, |it| calls::sites(it, callee, calls))
    }

    fn pass(&self, snapshot: &Snapshot, callee: &Callee, to: &Formal, value: &GivenValue) -> Result<Outcome<Passed>> {
        self.evaluate(snapshot, |it| Ok(arguments::pass(it, callee, to, value)))
    }

    fn references(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<SiteUse>> {
        sites.iter().map(|site| Ok(calls::reference(&*self.parsed(snapshot, &site.path)?, site))).collect()
    }

    fn phrasing(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Box<dyn Phrasing>> {
        Ok(Box::new(RustPhrasing::of(&*self.parsed(snapshot, path)?)))
    }

    fn retyped(&self, snapshot: &Snapshot, plan: &Plan, callee: &Callee, calls: &[Expanded]) -> Result<Vec<Retyped>> {
        retyping::check(self, snapshot, plan, callee, calls)
    }

    fn type_alias(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<TypeAlias>> {
        self.evaluate(snapshot, |it| Ok(name_at(it.oracle, name).and_then(|name| alias::read(it.oracle, &name))))
    }

    fn alias_uses(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<Outcome<AliasUse>>> {
        sites.iter().map(|site| Ok(alias::used(&*self.parsed(snapshot, &site.path)?, site))).collect()
    }

    fn fit_type(&self, snapshot: &Snapshot, text: &str, spot: &Span) -> Result<Outcome<String>> {
        Ok(alias::fit(&*self.parsed(snapshot, &spot.path)?, text, spot))
    }
}
