//! Keeping the name under which serde writes and reads a field or a variant.

use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};
use regraft_plan::{Basis, Span};

use super::{RustNameKeeper, has_key, value_of};
use crate::{
    knowledge::{self, DeriveRole},
    syntax::{Cfg, derives, next_token, range, settings, string_after},
};

impl RustNameKeeper<'_, '_> {
    pub(super) fn serde(&mut self, new: &str) {
        let Some(owner) = self.item.ancestors().find(|node| ast::Adt::can_cast(node.kind())) else { return };
        let derived =
            derives(&owner).into_iter().filter(|(name, _)| knowledge::derive(name) == Some(DeriveRole::Serde));
        let conditions: Vec<Cfg> = derived.map(|(_, at)| self.source.guard_within(range(&owner), at)).collect();
        let is_variant = self.item.kind() == SyntaxKind::VARIANT;
        let nameless = ["skip", "flatten", "untagged"].iter().any(|key| has_key(self.item, &["serde"], key))
            || has_key(&owner, &["serde"], "transparent")
            || is_variant && has_key(&owner, &["serde"], "untagged");
        if conditions.is_empty() || nameless || self.drop_idle_rename(&owner, new) {
            return;
        }
        let mut kept = Vec::new();
        for direction in
            ["serialize", "deserialize"].into_iter().filter(|it| setting(self.item, "rename", it).is_none())
        {
            let case = self.case(&owner, direction).unwrap_or_default();
            kept.push((direction, recased(self.old, &case, is_variant), recased(new, &case, is_variant)));
        }
        let rename = match &kept[..] {
            all if all.iter().all(|(_, old, new)| old == new) => return,
            [(_, out, _), (_, into, _)] if out == into => format!("rename = {out:?}"),
            each => format!(
                "rename({})",
                each.iter().map(|(way, name, _)| format!("{way} = {name:?}")).collect::<Vec<_>>().join(", ")
            ),
        };
        let own = self.source.guard_within(range(&owner), range(&owner).end - 1);
        let attribute = match Cfg::any(conditions) {
            condition if condition == own => format!("#[serde({rename})]"),
            condition => format!("#[cfg_attr({condition}, serde({rename}))]"),
        };
        self.add(&attribute, "serialised name");
    }

    /// Removes a lone `serde(rename = "...")` that the new name makes idle, so that renaming back restores the item.
    fn drop_idle_rename(&mut self, owner: &SyntaxNode, new: &str) -> bool {
        let is_variant = self.item.kind() == SyntaxKind::VARIANT;
        let [out, into] = ["serialize", "deserialize"]
            .map(|direction| recased(new, &self.case(owner, direction).unwrap_or_default(), is_variant));
        let idle = format!("serde(rename = {out:?})");
        let is_idle = |attribute: &ast::Attr| {
            let text = attribute.to_string();
            text == format!("#[{idle}]")
                || text.ends_with(&format!(", {idle})]")) && attribute.skip_cfg_attrs().len() == 1
        };
        let found = self.item.children().filter_map(ast::Attr::cast).find(is_idle).filter(|_| out == into);
        let Some(whole) = found.map(|attribute| range(attribute.syntax())) else { return false };
        let end = self.source.text.len() - self.source.text[whole.end..].trim_start().len();
        let why = Some("the new name is the serialised one".into());
        self.draft.replace_because(&Span::new(&self.source.path, whole.start..end), "", Basis::Rule, why);
        true
    }

    /// The `rename_all` rule that applies to the item.
    fn case(&self, owner: &SyntaxNode, direction: &str) -> Option<String> {
        match self.item.ancestors().skip(1).find(|node| ast::VariantDef::can_cast(node.kind()) || node == owner) {
            Some(variant) if variant != *owner => {
                setting(&variant, "rename_all", direction).or_else(|| setting(owner, "rename_all_fields", direction))
            }
            _ => setting(owner, "rename_all", direction).filter(|_| self.item != owner),
        }
    }
}

/// The value of `key = "..."` or `key(direction = "...")` in a `serde` attribute.
fn setting(item: &SyntaxNode, key: &str, direction: &str) -> Option<String> {
    settings(item, &["serde"]).iter().filter(|token| token.text() == key).find_map(|key| {
        let list = next_token(key).filter(|it| it.text() == "(").and_then(|it| it.parent());
        value_of(key).or_else(|| Some(string_after(&list?, direction)?.0))
    })
}

/// What serde's `rename_all = case` makes of a name. It takes a variant to be in PascalCase and a field in snake_case.
fn recased(name: &str, case: &str, is_variant: bool) -> String {
    let capital = |word: &str| {
        word.chars().take(1).map(|c| c.to_ascii_uppercase()).chain(word.chars().skip(1)).collect::<String>()
    };
    let parted = |(at, c): (usize, char)| {
        (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c.to_ascii_lowercase()])
    };
    let (snake, pascal): (String, String) = if is_variant {
        (name.char_indices().flat_map(parted).collect(), name.into())
    } else {
        (name.into(), name.split('_').map(capital).collect())
    };
    match case {
        "lowercase" if is_variant => name.to_ascii_lowercase(),
        "UPPERCASE" => name.to_ascii_uppercase(),
        "PascalCase" => pascal,
        "camelCase" => pascal.chars().take(1).map(|c| c.to_ascii_lowercase()).chain(pascal.chars().skip(1)).collect(),
        "snake_case" => snake,
        "SCREAMING_SNAKE_CASE" => snake.to_ascii_uppercase(),
        "kebab-case" => snake.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => snake.to_ascii_uppercase().replace('_', "-"),
        _ => name.into(),
    }
}
