//! Keeping the old name of a renamed item: beside its definition, and beside each `pub use` of it.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, HasGenericParams, HasName},
};
use regraft_model::publishing::Renamed;
use regraft_plan::{Draft, Result, lines, spliced};

use super::{implements_trait, item_at, owner, visibility};
use crate::{
    edit::prefixed,
    knowledge::{self, AttributeRole},
    semantic::Analysis,
    syntax::{
        Source, angled, attribute_names, generic_name, has_attribute, leaves, range, visibility_of, visibility_range,
    },
};

/// The attributes that hold for an alias as they do for its item.
const SHARED_ATTRIBUTES: [&str; 6] =
    ["#[cfg(", "#[must_use", "#[track_caller", "#[doc(hidden", "#[allow(", "#[target_feature"];

pub(super) fn keep(analysis: &Analysis, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
    let mut has_alias = false;
    for definition in &renamed.family {
        let source = analysis.source(&definition.span.path)?;
        let Some(item) = item_at(analysis, &definition.span)? else {
            return Err(renamed.has_no_alias("what a macro defines"));
        };
        let is_offered = visibility(&item) == "pub" || has_attribute(&item, "macro_export");
        if !is_offered || item.kind() == K::RENAME || owner(&item).is_some_and(|it| implements_trait(&it)) {
            has_alias |= item.kind() == K::RENAME;
            continue;
        }
        let indent = lines::indent(&source.text, visibility_range(&item).start);
        let attributes = item.children().filter(|it| it.kind() == K::ATTR).map(|it| it.to_string());
        let shared = attributes.filter(|it| SHARED_ATTRIBUTES.iter().any(|start| it.starts_with(start)));
        let (own, is_item) = match (Alias { source: &source, renamed, indent }).of(&item)? {
            Some(alias) => (vec![format!("#[deprecated(note = \"use `{}`\")]", renamed.new), alias], true),
            None => (vec![format!("pub use self::{} as {};", renamed.new, renamed.old)], false),
        };
        let shared = shared.filter(|it| item.kind() == K::FN && is_item || it.starts_with("#[cfg("));
        let rows = [format!("/// Deprecated: use `{}`.", renamed.new)].into_iter().chain(shared).chain(own);
        let text: String = rows.map(|row| format!("{indent}{row}\n")).collect();
        match lines::whole(&source.text, &range(&item)) {
            Some(lines) => draft.insert_lines(&source.path, lines.end, format!("\n{text}")),
            None => draft.insert(&source.path, range(&item).end, format!("\n{text}")),
        }
        has_alias = true;
    }
    for site in renamed.sites.iter().filter(|_| has_alias) {
        let source = analysis.source(&site.path)?;
        let item =
            source.opened_token_at(site.start).and_then(|it| it.parent_ancestors().find(|it| it.kind() == K::USE));
        let Some(list) = item.filter(|it| visibility_of(it) == "pub").and_then(|it| it.parent()) else { continue };
        for leaf in leaves::within(&list).into_iter().filter(|it| it.range.end == site.end && !it.is_glob) {
            let mut names = leaf.names();
            let taken = if leaf.alias.is_some() {
                names.pop().map(|it| format!("{it} as {}", renamed.old))
            } else {
                names.pop().map(|_| renamed.old.into())
            };
            let statement = format!("pub use {};", Vec::from_iter(names.into_iter().chain(taken)).join("::"));
            let conditions = leaf.attributes.iter().filter(|it| it.starts_with("#[cfg(")).cloned();
            let indent = lines::indent(&source.text, leaf.item.start);
            let rows =
                conditions.chain(["#[allow(deprecated)]".into(), statement]).map(|row| format!("{indent}{row}\n"));
            draft.insert_lines(&site.path, lines::next(&source.text, leaf.item.end), String::from_iter(rows));
        }
    }
    Ok(())
}

struct Alias<'a> {
    source: &'a Source,
    renamed: &'a Renamed<'a>,
    indent: &'a str,
}

impl Alias<'_> {
    /// An item under the old name, or `None` if only a `use` can stand for `item`.
    fn of(&self, item: &SyntaxNode) -> Result<Option<String>> {
        let (Renamed { old, new, .. }, is_member) = (self.renamed, owner(item).is_some());
        let (visibility, way) = (prefixed(&visibility_of(item)), if is_member { "Self::" } else { "" });
        // An attribute macro may give the function another signature than the one that is written.
        let is_known = |name| matches!(knowledge::attribute(&name), Some(AttributeRole::Inert | AttributeRole::Wraps));
        let is_as_written =
            attribute_names(item).all(is_known) && item.parent().is_none_or(|it| it.kind() != K::EXTERN_ITEM_LIST);
        let has_named_fields = item.children().any(|it| it.kind() == K::RECORD_FIELD_LIST);
        Ok(match item.kind() {
            K::FN if is_member || is_as_written => ast::Fn::cast(item.clone()).and_then(|it| self.forwarder(&it, way)),
            K::CONST => item.children().find_map(ast::Type::cast).map(|it| format!("{visibility}const {old}: {it} = {way}{new};")),
            K::RECORD_FIELD => return Err(self.renamed.has_no_alias("a field")),
            K::VARIANT => return Err(self.renamed.has_no_alias("a variant")),
            _ if is_member => return Err(self.renamed.has_no_alias("an associated type")),
            // A type alias is no constructor of a tuple struct, and no way to import an enum's variants.
            K::STRUCT if !has_named_fields => None,
            K::STRUCT | K::UNION | K::TYPE_ALIAS => {
                let generics = generics(item);
                let names = Vec::from_iter(generics.iter().map(generic_name));
                Some(format!("{visibility}type {old}{} = {new}{};", angled(&Vec::from_iter(generics.iter().map(without_bounds))), angled(&names)))
            }
            K::MACRO_RULES => Some(format!("#[macro_export]\nmacro_rules! {old} {{\n    ($($tokens:tt)*) => {{ $crate::{new}! {{ $($tokens)* }} }};\n}}").replace('\n', &format!("\n{}", self.indent))),
            _ => None,
        })
    }

    fn forwarder(&self, function: &ast::Fn, way: &str) -> Option<String> {
        let (Self { source, renamed, indent }, list) = (self, function.param_list()?);
        let mut edits = vec![(range(function.name()?.syntax()), renamed.old.to_owned())];
        let mut arguments = Vec::new();
        if let Some(receiver) = list.self_param() {
            let is_owned = receiver.amp_token().is_none();
            edits.extend(
                is_owned
                    .then(|| (range(receiver.syntax()), receiver.to_string().trim_start_matches("mut ").to_owned())),
            );
            arguments.push("self".to_owned());
        }
        for (index, pattern) in list.params().filter_map(|it| it.pat()).enumerate() {
            let name = if let ast::Pat::IdentPat(binding) = &pattern { binding.name() } else { None };
            let name = name
                .map(|it| it.to_string())
                .filter(|it| it != renamed.new)
                .unwrap_or_else(|| format!("argument_{index}"));
            edits.push((range(pattern.syntax()), name.clone()));
            arguments.push(name);
        }
        let end = function.body().map_or(range(function.syntax()).end - 1, |body| range(body.syntax()).start);
        let head = spliced(
            &source.text,
            visibility_range(function.syntax()).start..end,
            edits.iter().map(|(at, new)| (at, new.as_str())),
        );
        let head = if function.body().is_some() { head } else { head + " " };

        let is_given = |it: &&ast::GenericParam| !matches!(it, ast::GenericParam::LifetimeParam(_));
        let given = angled(&Vec::from_iter(generics(function.syntax()).iter().filter(is_given).map(generic_name)));
        let turbofish = if given.is_empty() { given } else { format!("::{given}") };
        let wait = if function.async_token().is_some() { ".await" } else { "" };
        let call = format!("{way}{}{turbofish}({}){wait}", renamed.new, arguments.join(", "));
        let call = if function.unsafe_token().is_some() { format!("unsafe {{ {call} }}") } else { call };
        Some(format!("{head}{{\n{indent}    {call}\n{indent}}}"))
    }
}

fn generics(item: &SyntaxNode) -> Vec<ast::GenericParam> {
    let list = ast::AnyHasGenericParams::cast(item.clone()).and_then(|it| it.generic_param_list());
    list.into_iter().flat_map(|it| it.generic_params()).collect()
}

/// A type alias does not enforce bounds, and the compiler warns of them.
fn without_bounds(generic: &ast::GenericParam) -> String {
    match generic {
        ast::GenericParam::ConstParam(constant) => constant.to_string(),
        ast::GenericParam::TypeParam(it) if let Some(default) = it.default_type() => {
            format!("{} = {default}", generic_name(generic))
        }
        _ => generic_name(generic),
    }
}
