//! Handed to a library means held by it.
//!
//! A decorator, a base class or a metaclass may file a definition under its name, and no list of those that do is
//! complete. So unless the language knows them all to be indifferent, a string such as `"shop.send_invoice"` may be
//! how the program asks the library for that definition, and is no mere mention.

use regraft_plan::{Result, Snapshot};

use crate::{Census, Role, SiteClass};

impl Census {
    /// Makes undecided each string in code that is the name of a held definition, or a dotted name that ends in it.
    pub fn question_held_names(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Some(holder) = &self.binding.held_by else { return Ok(()) };
        for site in self.sites.iter_mut().filter(|site| site.class == SiteClass::Mention && site.role == Role::String) {
            let text = snapshot.text(&site.span.path)?;
            if ends_quoted_name(&text[..site.span.start], &text[site.span.end..]) {
                let reason = format!("{holder} may look it up by this string");
                site.class = SiteClass::undecided("a name that a library may hold", reason);
            }
        }
        Ok(())
    }
}

/// Whether the word between `before` and `after` is a whole string, or the last part of one that is a dotted name.
fn ends_quoted_name(before: &str, after: &str) -> bool {
    let Some(quote) = after.chars().next().filter(|c| matches!(c, '"' | '\'' | '`')) else { return false };
    let is_in_name = |c: char| unicode_ident::is_xid_continue(c) || matches!(c, '.' | ':');
    before.trim_end_matches(is_in_name).ends_with(quote)
}

#[cfg(test)]
mod tests {
    use super::ends_quoted_name;

    #[test]
    fn only_a_whole_string_or_the_end_of_a_dotted_name_counts() {
        for before in ["f(\"", "f(\"shop.jobs.", "f(\"shop:", "f(\"."] {
            assert!(ends_quoted_name(before, "\")"), "{before}");
        }
        for (before, after) in [("f(\"cannot ", "\")"), ("f(\"", " failed\")"), ("f(\"", ".txt\")"), ("f(\"a/", "\")")]
        {
            assert!(!ends_quoted_name(before, after), "{before}");
        }
    }
}
