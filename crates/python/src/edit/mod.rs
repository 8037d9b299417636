//! The only code that composes source text: imports, `__all__`, and code that is written in a new place.

mod declarations;
mod deferred;
pub(crate) mod exports;
mod imports;
mod layout;
mod loads;
mod packages;
mod phrasing;
mod placing;
mod qualifier;
mod reaching;
mod standard;

pub(crate) use declarations::{DeclarationWriter, quoted};
pub(crate) use imports::{ImportSpot, Imports};
pub(crate) use layout::indent_unit;
pub(crate) use loads::add_load;
pub(crate) use packages::{check_name_is_free, create_packages};
pub(crate) use phrasing::PythonPhrasing;
pub(crate) use placing::{is_expression, place};
pub(crate) use reaching::reach;
