//! Rules for the sites to which rust-analyzer has no answer.

use std::cell::OnceCell;

use regraft_model::{Definition, Kind, SiteClass};
use regraft_plan::Result;

use super::{
    exclusions,
    family::{FamilyEntry, RustFamily},
};
use crate::{
    semantic::{Analysis, Rust, Setting, Shape},
    syntax::is_quoted,
};

pub(super) struct Rules<'a> {
    rust: &'a Rust,
    analysis: &'a Analysis,
    symbol: &'a Definition,
    is_lifetime: bool,
    /// Whether some site that looks as if it could be the family is known to be something else.
    has_rival: bool,
    in_libraries: OnceCell<Result<bool>>,
}

impl<'a> Rules<'a> {
    pub fn new(
        rust: &'a Rust,
        analysis: &'a Analysis,
        symbol: &'a Definition,
        family: &RustFamily,
        entries: &[FamilyEntry],
    ) -> Result<Self> {
        let is_lifetime = analysis.snapshot.text(&symbol.span.path)?[..symbol.span.start].ends_with('\'');
        let mut rules = Self { rust, analysis, symbol, is_lifetime, has_rival: false, in_libraries: OnceCell::new() };
        let is_variable = |entry: &FamilyEntry| {
            let binds = |it: &FamilyEntry| it.definition.as_ref().is_some_and(|it| it.kind.is_local());
            entry
                .answer
                .in_project()
                .any(|span| entries.binary_search_by(|it| it.span().cmp(span)).is_ok_and(|at| binds(&entries[at])))
        };
        let is_rival = |entry: &FamilyEntry| {
            let is_other = entry.meanings().next().is_some() && !family.has_value(entry) && !family.has_field(entry);
            is_other && rules.fits(entry.occurrence.shape) && !(symbol.kind.is_member() && is_variable(entry))
        };
        rules.has_rival = entries.iter().any(is_rival);
        Ok(rules)
    }

    /// Whether the site could reach the family, and nothing says what it does reach.
    pub fn is_open(&self, entry: &FamilyEntry) -> bool {
        let is_unknown = match &entry.answer.field {
            Some(field) if self.symbol.kind == Kind::Field => field.is_empty(),
            _ => entry.meanings().next().is_none(),
        };
        is_unknown && self.fits(entry.occurrence.shape)
    }

    pub fn class(&self, entry: &FamilyEntry) -> Result<SiteClass> {
        let (shape, name) = (entry.occurrence.shape, self.symbol.name());
        let token = self.analysis.source(&entry.occurrence.anchor.path)?.token_at(entry.occurrence.anchor.start);
        let called = |family: &str| token.as_ref().is_some_and(|token| is_quoted(token, family));
        let is_optional = match &entry.occurrence.setting {
            Setting::DocLink { .. } | Setting::AttributePath(_) => true,
            Setting::Example(example) => !example.tested,
            _ => false,
        };
        let is_local = self.symbol.kind.is_local();
        if shape == Shape::Capture || called("stringify") || is_local && is_optional {
            return Ok(SiteClass::Mention);
        }
        // What a procedural macro quotes sees none of its variables, and a key names none.
        if is_local
            && (called("quote")
                || shape == Shape::Key
                || !matches!(entry.occurrence.setting, Setting::Code | Setting::MacroBody))
        {
            return Ok(SiteClass::Other);
        }
        if exclusions::rule_out(self.analysis, self.symbol, &entry.occurrence)? {
            return Ok(if is_optional { SiteClass::Mention } else { SiteClass::Other });
        }
        let (cause, reason) = match (&entry.occurrence.setting, shape) {
            _ if !self.has_rival && (is_local || !self.is_in_libraries(shape)?) => {
                return Ok(SiteClass::Presumed("nothing else has this name"));
            }
            _ if is_optional => return Ok(SiteClass::Mention),
            (Setting::MacroBody, _) => ("in a macro body", "no call of the macro shows what it means".into()),
            (_, Shape::Method | Shape::Field) => {
                ("receiver of unknown type", format!("the type before `.{name}` is unknown"))
            }
            (_, Shape::Token | Shape::Key) => ("among a macro's arguments", "the macro's use of it is unknown".into()),
            _ => ("unresolved", "rust-analyzer cannot resolve it".into()),
        };
        Ok(SiteClass::undecided(cause, reason))
    }

    fn fits(&self, shape: Shape) -> bool {
        let Definition { kind, span, extent, .. } = self.symbol;
        match (shape, kind) {
            (Shape::Lifetime, _) => self.is_lifetime,
            _ if self.is_lifetime => false,
            // What a macro's tokens define could be anything.
            _ if span == extent && !kind.is_local() => true,
            (Shape::Token, _) => true,
            (Shape::Method, _) => *kind == Kind::Method,
            (Shape::Field, _) => *kind == Kind::Field,
            (Shape::Macro, _) => matches!(kind, Kind::Macro | Kind::Alias),
            (Shape::Qualified, _) => !kind.is_local(),
            (Shape::Declared, _) => matches!(kind, Kind::Method | Kind::Field),
            (Shape::Key | Shape::Shorthand { .. }, _) => *kind == Kind::Field || kind.is_local(),
            (Shape::Capture, _) => *kind == Kind::Variable || kind.is_local(),
            (Shape::Bare, _) => !matches!(kind, Kind::Method | Kind::Field),
        }
    }

    /// Whether a library could give a name of this shape. A bare one would have shown in an import.
    fn is_in_libraries(&self, shape: Shape) -> Result<bool> {
        if matches!(shape, Shape::Bare | Shape::Macro) {
            return Ok(false);
        }
        self.in_libraries
            .get_or_init(|| self.rust.is_in_libraries(self.analysis, &self.symbol.span, self.symbol.name()))
            .clone()
    }
}
