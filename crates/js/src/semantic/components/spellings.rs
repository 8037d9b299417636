//! Sites that a search for the whole word misses: `<user-card>`, `:page-title`, `$store` and `(valueChange)`.

use std::ops::Range;

use oxc_span::GetSpan;
use rayon::prelude::*;
use regraft_model::Site;
use regraft_plan::{RelPath, Result, Span};

use crate::{
    semantic::project::JsProject,
    syntax::{
        Parsed,
        component::{
            Dialect, Facet, TemplatePieceKind,
            casing::{camel, kebab, pascal},
            offers::offers,
            typed::is_rune,
        },
        tree::range,
    },
};

/// Where the files that pass `wanted` spell `name` in another way, sorted.
pub(crate) fn other_spellings(
    project: &JsProject,
    name: &str,
    wanted: impl Fn(&RelPath) -> bool + Sync,
) -> Result<Vec<Span>> {
    let holding = |spelling: String, extensions: &[&str]| match spelling == name {
        true => Ok(Vec::new()),
        false => {
            project.snapshot.containing_any(&[&spelling], |path| extensions.contains(&path.extension()) && wanted(path))
        }
    };
    let mut paths = [
        holding(kebab(name), &["vue"])?,
        holding(camel(name), &["vue"])?,
        holding(format!("${name}"), &["svelte"])?,
        holding(format!("({name}Change)"), &["html", "ts"])?,
    ]
    .concat();
    paths.sort();
    paths.dedup();
    let read = |path: &RelPath| project.parse_with_templates(path, |parsed| in_file(parsed, name));
    Ok(paths.par_iter().map(read).collect::<Result<Vec<_>>>()?.concat())
}

fn in_file(parsed: &Parsed, name: &str) -> Vec<Span> {
    let Some(component) = parsed.component else { return Vec::new() };
    let (text, template) = (parsed.program.source_text, &component.template);
    let mut found: Vec<Range<usize>> = match component.dialect {
        Dialect::Vue => {
            let words =
                template.pieces.iter().filter(|piece| piece.kind == TemplatePieceKind::Word && piece.text == name);
            let labels = template.labels.iter().map(|label| label.range.clone());
            let labels = labels.chain(offers(parsed).into_iter().map(|offer| range(offer.span)));
            let all =
                labels.filter(|it| camel(&text[it.clone()]) == camel(name)).chain(words.map(|it| it.origin.clone()));
            all.filter(|it| text[it.clone()] != *name).collect()
        }
        Dialect::Svelte => {
            let stores = parsed.nodes().iter().filter(|node| parsed.store_read_at(node.id()) == Some(name));
            stores.map(|node| range(node.kind().span().shrink_left(1))).collect()
        }
        Dialect::Angular => {
            let events = template.labels.iter().filter(|label| label.facet == Facet::Events);
            events.map(|label| label.range.clone()).filter(|it| text[it.clone()] == *name).collect()
        }
        Dialect::Astro | Dialect::Mdx => Vec::new(),
    };
    found.sort_by_key(|it| it.start);
    found.dedup();
    found.into_iter().map(|it| Span::new(parsed.path, it)).collect()
}

impl<'a> Parsed<'a> {
    /// `count` for the `$count` of a Svelte component.
    pub fn store_read_at(&self, node: oxc_semantic::NodeId) -> Option<&'a str> {
        let reference = self.kind(node).as_identifier_reference().filter(|_| self.path.extension() == "svelte")?;
        let name = reference.name.as_str().strip_prefix('$').filter(|_| self.symbol_of(reference).is_none())?;
        let is_rune = is_rune(name) && (self.is_callee(node) || self.is_callee(self.user(node).id()));
        (!is_rune && self.scoping().get_root_binding(name.into()).is_some()).then_some(name)
    }
}

/// `new` in the manner in which `site` spells `old`.
pub(crate) fn respelled(text: &str, site: &Site, old: &str, new: &str) -> String {
    let written = &text[site.span.range()];
    let is_tag = text[..site.span.start].trim_end_matches('/').ends_with('<');
    if written == old || !site.spelling.before.is_empty() || site.span.path.extension() != "vue" {
        new.into()
    } else if written != kebab(old) {
        camel(new)
    } else if is_tag && !kebab(new).contains('-') {
        // With no dash it might be taken for an element.
        pascal(new)
    } else {
        kebab(new)
    }
}
