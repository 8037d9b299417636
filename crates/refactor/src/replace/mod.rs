//! `replace`: rewrites every use of a symbol, the project's or a library's, as a use of another or as an expression.
//!
//! ```fixture
//! $ replace datetime.datetime.utcnow --with 'datetime.datetime.now(datetime.timezone.utc)' --skip-tests
//! ? applied
//! -- clock.py --
//! from datetime import datetime
//!
//! print(datetime.utcnow().year)
//! -- after clock.py --
//! from datetime import datetime, timezone
//!
//! print(datetime.now(timezone.utc).year)
//! ```
//!
//! This is inlining with another body. The expression is written, for the time of planning, as a function with the old
//! parameters (`stand_in`), and the inliner puts that in the place of each call. Where only a name changes, `respelling`
//! does it and leaves the arguments as they are.

mod deprecated;
mod forwarding;
mod original;
mod respelling;
mod stand_in;

use regraft_model::replace::{Named, Successor};
use regraft_plan::{Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    deprecated::migrate_off_forwarders,
    forwarding::{passed_on, receiver_word},
    original::{Original, signature_of},
    respelling::{NewCode, respell},
    stand_in::{Expression, expand_calls, homes_beside},
};
use crate::{
    Planner,
    inline::{calls_among, check_loading},
    sequence::{Sequence, definition_at},
};

/// Rewrites every use of a project's or a library's name. Give `new` or `with`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReplaceUses {
    /// A target, or a library's name: `os.path.join`, `lodash::isNil`.
    pub old: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
    /// An expression of the old parameters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
}

impl ReplaceUses {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let (new, shown) = match (&self.new, &self.with) {
            (Some(name), None) => (
                Successor::Name(original::named(planner, name)?.unwrap_or_else(|_| Named::Library(name.clone()))),
                name,
            ),
            (None, Some(expression)) => (Successor::Expression(expression.trim().into()), expression),
            _ => return Err(Error::invalid("usage", "the uses need one replacement", "give NEW or --with EXPR")),
        };
        let old = Original::given(planner, &self.old)?;
        if old.sites.is_empty() && old.doubts.is_empty() {
            let message = format!("nothing uses `{}`", self.old);
            return Err(Error::refused("unused", message, "`regraft refs` lists the uses of a definition"));
        }
        let mut draft = planner.draft("");
        old.doubts.iter().for_each(|(site, cause, reason)| draft.undecided(site, *cause, reason));
        let mut plan = draft.finish()?.then(replaced(planner, &old, &new)?);
        plan.title = format!("Replace {} with {shown}", self.old);
        Ok(plan)
    }
}

/// The plan that rewrites the uses of `old`.
fn replaced(planner: &Planner, old: &Original, new: &Successor) -> Result<Plan> {
    let mut steps = Sequence::new(planner);
    let mut sites = old.sites.clone();
    let (name, expression, calls) = match new {
        Successor::Name(name) => {
            if let Named::Project(span) = name {
                // The successor may well be built on the original.
                let successor = definition_at(planner, span)?;
                sites.retain(|site| !successor.extent.contains(&site.span));
            }
            let (expression, calls) = forwarding::rearranged(planner, old, name, &mut sites)?.unzip();
            (Some(name.clone()), expression, calls.unwrap_or_default())
        }
        Successor::Expression(text) => {
            let (calls, others) = calls_among(planner, sites)?;
            sites = others;
            (None, Some(Expression::of_user(planner, old, text, &calls)?), calls)
        }
    };
    // The other uses go first, since they may be among the arguments of a call.
    match (name, &expression) {
        (Some(name), _) => respelling::rename_uses(planner, &mut steps, old, &name, sites)?,
        (None, Some(expression)) if !sites.is_empty() => {
            let is_function = !calls.is_empty() || old.header(planner, &old.beside)?.is_some();
            respelling::rewrite_values(&mut steps, old, expression, is_function, sites)?;
        }
        _ => {}
    }
    if let Some(expression) = expression.filter(|_| !calls.is_empty()) {
        expand_calls(&mut steps, old, &expression, calls)?;
    }
    let plan = steps.finish();
    check_loading(planner, &old.beside.path, &plan, "the replacement")?;
    Ok(plan)
}
