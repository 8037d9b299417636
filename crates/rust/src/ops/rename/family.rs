//! The definitions that must change together.

use std::collections::BTreeSet;

use ra_ap_syntax::{AstNode, ast};
use regraft_model::{Definition, Kind};
use regraft_plan::{Result, Span};

use crate::{
    semantic::{Analysis, Answer, ModulePlacement, Occurrence, Rust, RustTarget, is_rust},
    syntax::Cfg,
};

/// One site with all that is known of it.
pub(super) struct FamilyEntry {
    pub occurrence: Occurrence,
    pub answer: Answer,
    pub definition: Option<Definition>,
    /// What it means under other `cfg` settings.
    pub elsewhere: Vec<RustTarget>,
}

/// Every definition that shares a site with another of them, since one word cannot have two names.
pub(super) struct RustFamily(BTreeSet<RustTarget>);

impl FamilyEntry {
    pub fn span(&self) -> &Span {
        &self.occurrence.span
    }

    /// What the word means, leaving out the field of shorthand.
    pub fn meanings(&self) -> impl Iterator<Item = &RustTarget> {
        self.answer.targets.iter().chain(&self.elsewhere)
    }
}

impl RustFamily {
    pub fn of(rust: &Rust, analysis: &Analysis, symbols: &[Definition], entries: &mut [FamilyEntry]) -> Result<Self> {
        let mut family = Self(symbols.iter().map(|symbol| RustTarget::Project(symbol.span.clone())).collect());
        let mut tried = BTreeSet::new();
        loop {
            let size = family.0.len();
            family.close(entries);
            family.add_twins(analysis, entries)?;
            if family.0.len() == size && !family.ask_elsewhere(rust, analysis, entries, &mut tried)? {
                return Ok(family);
            }
        }
    }

    pub fn has_value(&self, entry: &FamilyEntry) -> bool {
        self.0.contains(&RustTarget::Project(entry.span().clone())) || entry.meanings().any(|it| self.0.contains(it))
    }

    pub fn has_field(&self, entry: &FamilyEntry) -> bool {
        entry.answer.field.iter().flatten().any(|field| self.0.contains(field))
    }

    fn close(&mut self, entries: &[FamilyEntry]) {
        for entry in entries {
            if self.has_value(entry) {
                self.0.extend(entry.meanings().cloned().chain([RustTarget::Project(entry.span().clone())]));
            }
            if self.has_field(entry) {
                self.0.extend(entry.answer.field.iter().flatten().cloned());
            }
        }
    }

    /// Definitions with one path of which `cfg` chooses one, and `mod` items that load one file.
    fn add_twins(&mut self, analysis: &Analysis, entries: &[FamilyEntry]) -> Result<()> {
        let is_item = |it: &&Definition| !it.kind.is_local() && (it.span != it.extent || it.kind == Kind::Import);
        let items = || entries.iter().filter_map(|entry| entry.definition.as_ref()).filter(is_item);
        let is_own = |it: &&Definition| self.0.contains(&RustTarget::Project(it.span.clone()));
        let (own, others): (Vec<&Definition>, Vec<&Definition>) = items().partition(is_own);
        for (member, other) in own.iter().flat_map(|member| others.iter().map(move |other| (member, other))) {
            if share_file(analysis, member, other)? || are_twins(analysis, member, other)? {
                self.0.insert(RustTarget::Project(other.span.clone()));
            }
        }
        Ok(())
    }

    /// Where `cfg` chooses what a use means, asks for its other meanings. True if there was anything to ask.
    fn ask_elsewhere(
        &self,
        rust: &Rust,
        analysis: &Analysis,
        entries: &mut [FamilyEntry],
        tried: &mut BTreeSet<(Cfg, bool)>,
    ) -> Result<bool> {
        let mut guards = BTreeSet::new();
        for entry in entries.iter().filter(|entry| entry.definition.is_some()) {
            guards.insert((analysis.guard(entry.span())?, self.has_value(entry)));
        }
        guards.retain(|(guard, _)| *guard != Cfg::ALWAYS);
        let is_chosen = guards.iter().any(|(_, own)| *own);
        guards.retain(|guard| is_chosen && tried.insert(guard.clone()));
        for (guard, own) in &guards {
            // Under a member's guard any use may reach it; under another's, only the family's uses matter.
            let is_use = |entry: &FamilyEntry| entry.definition.as_ref().is_none_or(|it| it.kind == Kind::Import);
            let mut asked: Vec<&mut FamilyEntry> =
                entries.iter_mut().filter(|it| is_use(it) && self.has_value(it) != *own).collect();
            let spans: Vec<Span> = asked.iter().map(|entry| entry.span().clone()).collect();
            for (entry, answer) in asked.iter_mut().zip(rust.answers_if(analysis, guard, &spans)?) {
                entry.elsewhere.extend(answer.targets);
                entry.answer.field.iter_mut().for_each(|known| known.extend(answer.field.iter().flatten().cloned()));
            }
        }
        Ok(!guards.is_empty())
    }
}

fn share_file(analysis: &Analysis, a: &Definition, b: &Definition) -> Result<bool> {
    let modules = analysis.modules()?;
    let loads = |file| modules.of_file(file).any(|module| module.declaration.as_ref() == Some(&b.span));
    Ok(a.kind == Kind::Module
        && modules
            .declared_by(&a.span)
            .any(|module| module.placement == ModulePlacement::ByName && loads(&module.file)))
}

fn are_twins(analysis: &Analysis, a: &Definition, b: &Definition) -> Result<bool> {
    let home = |it: &Definition| -> Result<_> {
        let module = analysis.modules()?.of_file(&it.span.path).next();
        let header = impl_around(analysis, &it.span)?
            .map(|block| [block.trait_(), block.self_ty()].map(|part| part.map(|part| part.syntax().to_string())));
        Ok(module.map(|module| (module.krate.root.clone(), [&module.path[..], &it.names].concat(), header)))
    };
    let (first, second) = (analysis.guard(&a.span)?, analysis.guard(&b.span)?);
    // Names of different kinds can stand side by side, and syntax does not tell the kind of what is imported.
    let is_choice = if a.kind == b.kind && a.kind != Kind::Import { first != second } else { first.excludes(second) };
    Ok(is_choice && home(a)?.is_some_and(|found| home(b).is_ok_and(|other| other == Some(found))))
}

/// The `impl` block of which the item with this name is a direct member.
pub(super) fn impl_around(analysis: &Analysis, name: &Span) -> Result<Option<ast::Impl>> {
    if !is_rust(&name.path) {
        return Ok(None);
    }
    let token = analysis.source(&name.path)?.opened_token_at(name.start);
    Ok(token.and_then(|token| token.parent_ancestors().nth(3)).and_then(ast::Impl::cast))
}
