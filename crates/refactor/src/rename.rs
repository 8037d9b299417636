//! `rename`: gives a symbol, its whole family and every reference another name.
//!
//! ```fixture
//! $ rename cart.py::total amount --skip-tests
//! ? applied
//! -- cart.py --
//! def total(prices):
//!     return sum(prices)
//! -- after cart.py --
//! def amount(prices):
//!     return sum(prices)
//! -- report.py --
//! from cart import total
//! -- after report.py --
//! from cart import amount
//! ```

use regraft_model::{Census, Definition, SiteClass};
use regraft_plan::{Basis, Draft, Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Planner, keep_old, namesakes, rebind};

/// Renames a symbol with its whole family and every reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RenameSymbol {
    /// A unique name, `path::Qualified.name`, or `path:line:column`.
    pub target: String,
    /// The new name.
    pub to: String,
    /// Also edit comments, prose and strings that spell the name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentions: bool,
    /// Other definitions of the same name to rename in the same change, as duck-typed code needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// Leave a deprecated alias under the old name, for callers outside the project.
    #[serde(default, alias = "keep_old", skip_serializing_if = "std::ops::Not::not")]
    pub keep_old: bool,
    /// Its files too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub files: bool,
}

impl RenameSymbol {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        if self.files || namesakes::file_target(planner, &self.target).is_some() {
            return namesakes::plan(self, planner);
        }
        self.plan_for(planner, self.symbols(planner)?)
    }

    pub(crate) fn plan_for(&self, planner: &Planner, symbols: Vec<Definition>) -> Result<Plan> {
        let (symbol, old) = (&symbols[0], symbols[0].name().to_owned());
        let mut draft = planner.draft(format!("Rename {old} to {}", self.to));
        if old == self.to {
            return draft.finish();
        }
        planner.languages.require(&symbol.span.path)?.renaming()?.check_name(planner.snapshot, symbol, &self.to)?;

        planner.snapshot.look_ahead([&old, &self.to])?;
        let census = planner.census_of(symbols)?;
        census.require_inside("renamed")?;
        check_definition_is_edited(planner, &census)?;
        census.account(&mut draft);
        census.give_up_outside_names(&mut draft);
        self.edit_sites(planner, &census, &mut draft)?;
        census.language.renaming()?.complete_rename(&census, &self.to, &mut draft)?;
        draft.renames(old, &self.to);
        let plan = draft.finish()?;
        rebind::check_rename(planner.snapshot, &census, &self.to, &plan)?;
        let mut plan = census.language.renaming()?.tidy_rename(planner.snapshot, &census, &self.to, plan)?;
        if self.keep_old {
            return keep_old::name(planner, &census, &self.to, plan);
        }
        plan.warnings.extend(keep_old::notice_of_name(planner, &*census.language, census.symbol())?);
        Ok(plan)
    }

    pub(crate) fn symbols(&self, planner: &Planner) -> Result<Vec<Definition>> {
        let targets = std::iter::once(&self.target).chain(&self.with);
        let symbols = targets.map(|target| planner.definition(target)).collect::<Result<Vec<_>>>()?;
        let kin = |symbol: &Definition| {
            (symbol.name().to_owned(), planner.languages.of(&symbol.span.path).map(|language| language.name()))
        };
        if let Some(stranger) = symbols.iter().find(|symbol| kin(symbol) != kin(&symbols[0])) {
            let message =
                format!("{} does not share the name and language of {}", stranger.target(), symbols[0].target());
            return Err(Error::invalid("bad-target", message, "rename it on its own, or as another step of a recipe"));
        }
        Ok(symbols)
    }

    fn edit_sites(&self, planner: &Planner, census: &Census, draft: &mut Draft) -> Result<()> {
        for site in &census.sites {
            let wanted = || {
                let path = &site.span.path;
                self.mentions
                    && !planner.snapshot.is_excluded(path)
                    && planner.decisions.choices.choice_in(path) != Some(false)
            };
            let basis = match &site.class {
                SiteClass::Mention if wanted() => Some((Basis::Chosen, Some("a mention".into()))),
                SiteClass::Mention => {
                    draft.mention(&site.span);
                    None
                }
                class => class.basis(),
            };
            if let Some((basis, why)) = basis {
                let name = census.language.renaming()?.spell(census, &draft.text(&site.span.path)?, site, &self.to);
                let text = format!("{}{name}{}", site.spelling.before, site.spelling.after);
                draft.replace_because(&site.span, text, basis, why);
            }
        }
        Ok(())
    }
}

/// An engine that does not bind even the definition has not understood the project; that is never a success.
fn check_definition_is_edited(planner: &Planner, census: &Census) -> Result<()> {
    let symbol = census.symbol();
    if census.references().any(|site| symbol.span.contains(&site.span) || site.span.contains(&symbol.span)) {
        return Ok(());
    }
    let (path, place) = (&symbol.span.path, planner.snapshot.disk_place(&symbol.span));
    if planner.snapshot.is_excluded(path) || planner.decisions.choices.choice(&place) == Some(false) {
        let message = format!("the definition of `{}` at {place} is excluded from editing", symbol.name());
        return Err(Error::refused("excluded", message, "narrow `exclude` or --exclude"));
    }
    let cause = match census.language.check_syntax(planner.snapshot, path)?.first() {
        Some(fault) => format!("{} does not parse: {}", fault.place, fault.message),
        None => format!("the {} engine cannot resolve it", census.language.name()),
    };
    let message = format!("the references of `{}` at {place} are unknown, because {cause}", symbol.name());
    Err(Error::unproven(
        "unresolved-target",
        message,
        "check that the file parses and is part of the build; `regraft doctor` shows the engines",
    ))
}
