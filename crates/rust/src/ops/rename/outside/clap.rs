//! Keeping the flags, environment variables, subcommands and values that clap makes of names.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use ra_ap_syntax::{SyntaxKind, SyntaxNode};
use regraft_plan::Basis;

use super::{RustNameKeeper, has_key, value_of};
use crate::{
    knowledge::DeriveRole,
    syntax::{next_token, settings},
};

/// Version 3 has only the last.
const ATTRIBUTES: &[&str] = &["arg", "command", "value", "clap"];

impl RustNameKeeper<'_, '_> {
    pub(super) fn clap(&mut self, new: &str) {
        let has = |key: &&str| has_key(self.item, ATTRIBUTES, key);
        if ["skip", "flatten", "external_subcommand"].iter().any(has) {
            return;
        }
        match self.item.kind() {
            SyntaxKind::VARIANT if has(&"name") => {}
            SyntaxKind::VARIANT if self.has_derive(DeriveRole::Values) => self.keep_variant("value", new),
            SyntaxKind::VARIANT if self.has_derive(DeriveRole::Arguments) => self.keep_variant("command", new),
            SyntaxKind::RECORD_FIELD if self.has_derive(DeriveRole::Arguments) && !has(&"subcommand") => {
                self.keep_field(new)
            }
            _ => {}
        }
    }

    fn keep_variant(&mut self, attribute: &str, new: &str) {
        let [old, new] = [self.old, new].map(|name| recased(self.item, name, "rename_all", "kebab"));
        if old != new {
            self.add(&format!("#[{}(name = {old:?})]", self.spelled(attribute)), "command-line name");
        }
    }

    /// A bare `long`, `short` or `env` takes its value from the field's name.
    fn keep_field(&mut self, new: &str) {
        let is_named = ["id", "name"].iter().any(|key| has_key(self.item, ATTRIBUTES, key));
        let bare = settings(self.item, ATTRIBUTES)
            .into_iter()
            .filter(|key| next_token(key).is_some_and(|it| matches!(it.text(), "," | ")")));
        for key in bare.filter(|_| !is_named) {
            let value = |name: &str| match key.text() {
                "long" => Some(format!("{:?}", recased(self.item, name, "rename_all", "kebab"))),
                "short" => Some(format!("{:?}", recased(self.item, name, "rename_all", "kebab").chars().next()?)),
                "env" => Some(format!("{:?}", recased(self.item, name, "rename_all_env", "screamingsnake"))),
                _ => None,
            };
            if let Some(old) = value(self.old).filter(|old| Some(old) != value(new).as_ref()) {
                let (kept, why) = (format!("{key} = {old}"), Some("the command line stays".into()));
                if self.keeps("command-line name", &kept) {
                    self.draft.replace_because(&self.source.token_span(&key), kept, Basis::Rule, why);
                }
            }
        }
        // Other arguments name it by its id, as in `requires = "dry_run"`.
        if !is_named && self.owner().is_some_and(|owner| owner.to_string().contains(&format!("{:?}", self.old))) {
            let shown = Some(format!(", value_name = {:?}", self.old.to_shouty_snake_case()));
            let shown = shown.filter(|_| !has_key(self.item, ATTRIBUTES, "value_name")).unwrap_or_default();
            self.add(&format!("#[{}(id = {:?}{shown})]", self.spelled("arg"), self.old), "id of the argument");
        }
    }

    fn spelled<'n>(&self, attribute: &'n str) -> &'n str {
        if self.owner().is_some_and(|owner| owner.to_string().contains("#[clap(")) { "clap" } else { attribute }
    }
}

/// `name` in the case that the nearest `key` around `item` gives, or else in the `usual` one.
fn recased(item: &SyntaxNode, name: &str, key: &str, usual: &str) -> String {
    let mut keys = item.ancestors().flat_map(|holder| settings(&holder, ATTRIBUTES)).filter(|it| it.text() == key);
    let case = keys.find_map(|key| value_of(&key)).map(|case| case.to_upper_camel_case().to_lowercase());
    match case.as_deref().unwrap_or(usual).trim_end_matches("case") {
        "camel" => name.to_lower_camel_case(),
        "kebab" => name.to_kebab_case(),
        "lower" => name.to_snake_case().replace('_', ""),
        "pascal" => name.to_upper_camel_case(),
        "screamingsnake" => name.to_shouty_snake_case(),
        "snake" => name.to_snake_case(),
        "upper" => name.to_shouty_snake_case().replace('_', ""),
        _ => name.into(),
    }
}
