//! Which names a symbol may have.

use oxc_syntax::{identifier::is_identifier_name, keyword::is_reserved_keyword};
use regraft_model::{Definition, Kind};
use regraft_plan::{Error, Result};

const NOT_VARIABLES: [&str; 5] = ["arguments", "eval", "undefined", "NaN", "Infinity"];
const NOT_TYPES: [&str; 9] = ["any", "unknown", "never", "number", "bigint", "boolean", "string", "symbol", "object"];
const NOT_MEMBERS: [&str; 3] = ["constructor", "prototype", "__proto__"];

pub(crate) fn check_name(symbol: &Definition, name: &str) -> Result<()> {
    let is_type =
        matches!(symbol.kind, Kind::Class | Kind::Interface | Kind::Enum | Kind::TypeAlias | Kind::TypeParameter);
    let reserved = match symbol.kind.is_member() {
        true => NOT_MEMBERS.contains(&name),
        false => is_reserved_keyword(name) || NOT_VARIABLES.contains(&name) || is_type && NOT_TYPES.contains(&name),
    };
    if !is_identifier_name(name) {
        let hint = if name.starts_with('#') {
            "leave out the `#`: a private member keeps it"
        } else {
            "use letters, digits, `_` and `$`, and no digit first"
        };
        return Err(Error::invalid("bad-name", format!("`{name}` is not a name in JavaScript"), hint));
    }
    if reserved {
        return Err(Error::invalid(
            "bad-name",
            format!("`{name}` is reserved in JavaScript or TypeScript"),
            "choose another name",
        ));
    }
    if !is_identifier_name(symbol.name()) {
        let message = format!("`{}` is a quoted key and not a name, so its uses cannot be found", symbol.name());
        return Err(Error::refused("not-a-name", message, "use `regraft rewrite` to change it by a pattern"));
    }
    Ok(())
}

/// For what is written as a string or in a stylesheet, and so need not be a name in JavaScript.
pub(crate) fn check_text(name: &str) -> Result<()> {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_$:/.".contains(c)) {
        let message = format!("`{name}` cannot be written in every place that may spell it");
        return Err(Error::invalid("bad-name", message, "use letters, digits, `-` and `_`"));
    }
    Ok(())
}
