//! `inline`: writes a variable's value, a function's body or an alias's type in the place of its uses.
//!
//! ```fixture
//! $ inline price.py::taxed --skip-tests
//! ? applied
//! -- price.py --
//! def taxed(cents, rate=20):
//!     return cents + cents * rate // 100
//!
//!
//! def total(cart):
//!     return 2 * taxed(cart.checkout())
//! -- after price.py --
//! def total(cart):
//!     cents = cart.checkout()
//!     return 2 * (cents + cents * 20 // 100)
//! ```
//!
//! Pasting a body over a call is right only by luck. Above, `cart.checkout()` would run twice, and the sum would lose its
//! parentheses. A local of the body may hide a variable of the caller, and a `return` would leave the caller.
//!
//! The method is that of gopls. `arguments` binds a call's arguments to the parameters. `passing` writes an argument in
//! the place of its parameter where that keeps the count and the order of all effects, and otherwise gives it a variable.
//! `naming` keeps the body's variables apart from the caller's, `body` and `results` rewrite its `return`s, and
//! `writing` puts the result in the call's place and any statements before it. `expansion` runs those steps for one call,
//! and `rounds` for many, which may nest. `replace` and moving a member do the same with a body of their own.
//!
//! It gives up where a person would not accept the result: it writes no function that is called on the spot, and no flag
//! that stands for a `return`.

mod alias;
mod arguments;
mod body;
mod expansion;
mod function;
mod layout;
mod naming;
mod passing;
mod results;
mod retiring;
mod rounds;
mod uses;
mod variable;
mod writing;

use regraft_model::{Definition, Kind, transform::Obstacle};
use regraft_plan::{Error, Plan, Result, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    body::{BodyText, settled},
    function::{check_loading, check_only_body},
    naming::renamed,
    retiring::{account, remove_definition},
    rounds::{InlinedFunction, calls_among, calls_at, expand},
    uses::is_use,
};
use crate::{Planner, replace::migrate_off_forwarders};

/// Replaces the uses of a variable, function or type alias by its value, body or type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Inline {
    /// The definition, for all its uses; or the position of one use, for that alone.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub target: String,
    /// Leave the definition where it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep: bool,
    /// With no target: leave every deprecated name that only forwards to another.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
}

impl Inline {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        if self.deprecated != self.target.is_empty() {
            return Err(Error::invalid("usage", "there must be one thing to inline", "give a target, or --deprecated"));
        }
        if self.deprecated {
            return migrate_off_forwarders(planner);
        }
        let symbol = planner.definition(&self.target)?;
        planner.languages.require(&symbol.span.path)?.inlining()?;
        let inline = match symbol.kind {
            Kind::Local | Kind::Variable => variable::inline,
            Kind::Function | Kind::Method => function::inline,
            Kind::TypeAlias => alias::inline,
            _ => {
                let message = format!("{} is no variable, function, method or type alias", symbol.target());
                let hint = "make the change by hand, and check it with `regraft patch`";
                return Err(Error::refused("unsupported", message, hint));
            }
        };
        let title = format!("Inline {}", symbol.qualified_name());
        let mut plan = inline(planner, &uses::InlinedUses::find(planner, symbol, self)?)?;
        plan.title = title;
        Ok(plan)
    }
}

/// The refusal to inline `symbol` anywhere.
fn refusal(planner: &Planner, symbol: &Definition, obstacle: Obstacle) -> Error {
    let hint = match symbol.kind {
        Kind::Local | Kind::Variable => "keep the variable, or inline single uses by their positions",
        _ => "keep it, or make the change by hand and check it with `regraft patch`",
    };
    let error = Error::refused("not-inlinable", format!("`{}` cannot be inlined", symbol.name()), hint);
    error.note(planner.snapshot.disk_place(obstacle.place.as_ref().unwrap_or(&symbol.span)), obstacle.reason)
}

/// The refusal to rewrite the use at `site`.
pub(crate) fn refusal_at(planner: &Planner, site: &Span, obstacle: Obstacle) -> Error {
    let place = planner.snapshot.disk_place(site);
    let message = format!("the use at {place} cannot be rewritten");
    let error = Error::refused("not-inlinable", message, format!("leave it as it is with --exclude {place}"));
    error.note(planner.snapshot.disk_place(obstacle.place.as_ref().unwrap_or(site)), obstacle.reason)
}
