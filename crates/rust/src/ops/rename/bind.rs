//! Giving each site of a name its class.

use std::sync::LazyLock;

use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use regex::Regex;
use regraft_model::{Binding, Definition, Kind, Role, Site, SiteClass, Spelling};
use regraft_plan::{Note, Result, Span, pattern};

use super::{
    family::{FamilyEntry, RustFamily, impl_around},
    unanswered::Rules,
};
use crate::{
    knowledge,
    semantic::{Analysis, Occurrence, OccurrenceReader, Rust, RustTarget, Setting, Shape, is_rust},
    syntax::{attribute_names, words},
};

pub(crate) fn bind(rust: &Rust, analysis: &Analysis, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding> {
    let symbol = &symbols[0];
    if analysis.package_of(&symbol.span.path)?.is_none() || analysis.layout.breakage(&symbol.span.path).is_some() {
        return Err(analysis.layout.unbuilt(&symbol.span.path));
    }
    let reaches = symbols.iter().map(|symbol| reach(analysis, symbol)).collect::<Result<Option<Vec<Span>>>>()?;
    let in_reach = |span: &Span| reaches.as_ref().is_none_or(|all| all.iter().any(|reach| reach.contains(span)));
    let (near, far): (Vec<&mut Site>, Vec<&mut Site>) = sites.iter_mut().partition(|site| in_reach(&site.span));
    // Outside the item that holds a local, not even prose is about it.
    far.into_iter().for_each(|site| site.class = SiteClass::Other);

    let mut entries = entries(rust, analysis, &near.iter().map(|site| site.span.clone()).collect::<Vec<_>>())?;
    if symbol.kind == Kind::Alias {
        lead_to_alias(symbol, &mut entries);
    }
    let family = RustFamily::of(rust, analysis, symbols, &mut entries)?;
    let rules = Rules::new(rust, analysis, symbol, &family, &entries)?;
    for (site, entry) in near.into_iter().zip(&entries) {
        site.role = role(analysis, entry)?;
        site.class = match &entry.occurrence.setting {
            _ if family.has_value(entry) || family.has_field(entry) => reached(entry),
            Setting::NotAName => SiteClass::Other,
            Setting::String | Setting::Prose => SiteClass::Mention,
            _ if rules.is_open(entry) => rules.class(entry)?,
            _ => SiteClass::Other,
        };
        site.spelling = spelling(analysis, symbol, &family, entry)?;
    }
    binding(analysis, symbol, &family, &entries)
}

/// The item outside which nothing can refer to `symbol`, if there is one.
fn reach(analysis: &Analysis, symbol: &Definition) -> Result<Option<Span>> {
    let source = analysis.source(&symbol.span.path)?;
    let token = source.opened_token_at(symbol.span.start).filter(|_| symbol.kind.is_local());
    let item = token.and_then(|token| token.parent_ancestors().find_map(ast::Item::cast));
    Ok(item.map(|item| source.span(item.syntax())))
}

fn entries(rust: &Rust, analysis: &Analysis, spans: &[Span]) -> Result<Vec<FamilyEntry>> {
    let found = OccurrenceReader::new(analysis).read_all(spans)?.into_iter().zip(rust.answers(analysis, spans)?);
    let entry = |(occurrence, answer): (Occurrence, _)| {
        let source = is_rust(&occurrence.span.path).then(|| analysis.source(&occurrence.span.path)).transpose()?;
        let definition = source.and_then(|source| source.definition_at(&occurrence.span).cloned());
        Ok(FamilyEntry { occurrence, answer, definition, elsewhere: Vec::new() })
    };
    found.map(entry).collect()
}

/// The engine answers a use of an alias with the original. Here it gets the alias of its own file, or else `alias`.
fn lead_to_alias(alias: &Definition, entries: &mut [FamilyEntry]) {
    let is_alias = |entry: &&FamilyEntry| entry.definition.as_ref().is_some_and(|it| it.kind == Kind::Alias);
    let mut aliases: Vec<(Span, Vec<RustTarget>)> =
        entries.iter().filter(is_alias).map(|entry| (entry.span().clone(), entry.answer.targets.clone())).collect();
    aliases.sort_by_key(|(span, _)| *span != alias.span);
    for entry in entries {
        let same =
            || aliases.iter().filter(|(_, original)| original.iter().any(|it| entry.answer.targets.contains(it)));
        if let Some((span, _)) = same().find(|(span, _)| span.path == entry.span().path).or_else(|| same().next()) {
            entry.answer.targets = vec![RustTarget::Project(span.clone())];
        }
    }
}

fn reached(entry: &FamilyEntry) -> SiteClass {
    match &entry.occurrence.setting {
        Setting::DocLink { .. } => SiteClass::Rule("a doc link"),
        Setting::Example(_) => SiteClass::Rule("a doctest"),
        Setting::AttributePath(_) => SiteClass::Rule("a path in an attribute"),
        Setting::FieldCapture(_) => SiteClass::Rule("a field in a derived message"),
        _ if entry.answer.presumed => SiteClass::Presumed("code that no build compiles as it stands"),
        Setting::MacroBody => SiteClass::Rule("a macro body"),
        _ => SiteClass::Resolved,
    }
}

fn role(analysis: &Analysis, entry: &FamilyEntry) -> Result<Role> {
    Ok(match (&entry.occurrence.setting, &entry.definition) {
        (Setting::Prose | Setting::DocLink { .. } | Setting::Example(_), _) => Role::Prose,
        (Setting::String | Setting::AttributePath(_) | Setting::FieldCapture(_), _) => Role::String,
        (_, Some(definition)) if definition.kind != Kind::Import => Role::Definition,
        _ => {
            let token = analysis.source(&entry.span().path)?.opened_token_at(entry.span().start);
            let is_import = token.is_some_and(|it| it.parent_ancestors().any(|node| node.kind() == SyntaxKind::USE));
            if is_import { Role::Import } else { Role::Use }
        }
    })
}

/// Shorthand is written out. The `ref mut ` before it moves behind the colon; completing the rename deletes it in front.
fn spelling(analysis: &Analysis, symbol: &Definition, family: &RustFamily, entry: &FamilyEntry) -> Result<Spelling> {
    let Shape::Shorthand { modifiers, .. } = entry.occurrence.shape else { return Ok(Spelling::default()) };
    let (span, text) = (entry.span(), analysis.snapshot.text(&entry.span().path)?);
    let raw = if text[..span.start].ends_with("r#") { "r#" } else { "" };
    let modifiers = &text[span.start - raw.len() - modifiers..span.start - raw.len()];
    let old = &text[span.range()];
    let as_field = Spelling { before: String::new(), after: format!(": {modifiers}{raw}{old}") };
    let as_value = Spelling { before: format!("{raw}{old}: {modifiers}"), after: String::new() };
    Ok(match (family.has_field(entry), family.has_value(entry)) {
        (true, true) => Spelling::default(),
        (false, true) if entry.answer.field.is_none() => Spelling::default(),
        (true, false) => as_field,
        (false, false) if symbol.kind == Kind::Field => as_field,
        (false, _) => as_value,
    })
}

fn binding(analysis: &Analysis, symbol: &Definition, family: &RustFamily, entries: &[FamilyEntry]) -> Result<Binding> {
    let (mut binding, name) = (Binding::default(), symbol.name());
    let note = |entry: &FamilyEntry, text: String| Note { site: analysis.snapshot.disk_place(entry.span()), text };
    for entry in entries.iter().filter(|entry| family.has_value(entry)) {
        let own = RustTarget::Project(entry.span().clone());
        let is_declared = entry.definition.as_ref().is_some_and(|it| it.kind != Kind::Import);
        if is_declared || entry.answer.targets.contains(&own) {
            binding.family.push(entry.span().clone());
        }
        let implemented = impl_around(analysis, entry.span())?.and_then(|block| block.trait_()).filter(|_| is_declared);
        let is_library = entry.meanings().any(|target| is_spelled_outside(target, name));
        match implemented {
            Some(of) if is_library || entry.answer.targets == [own] => {
                binding.outside.push(note(entry, format!("this implements `{name}` of the trait `{of}`")));
            }
            _ if is_library && entry.meanings().count() > 1 => {
                binding.outside.push(note(entry, format!("by a macro or `cfg`, this also means a library's `{name}`")));
            }
            _ if is_library && is_declared => {
                binding.outside.push(note(entry, format!("this implements a library's `{name}`")))
            }
            _ if entry.answer.in_project().count() > 1 && !symbol.kind.is_local() && binding.warnings.is_empty() => {
                let place = analysis.snapshot.disk_place(entry.span());
                binding
                    .warnings
                    .push(format!("`{name}` at {place} means several definitions, so they change together"));
            }
            _ => {}
        }
    }
    binding.held_by = match symbol.kind {
        Kind::Variant => debug_text(analysis, entries)?,
        _ => holder(analysis, symbol)?,
    };
    Ok(binding)
}

/// `Debug`, if a file with a string that spells the variant also keeps what `Debug` prints as a string of its own.
fn debug_text(analysis: &Analysis, entries: &[FamilyEntry]) -> Result<Option<String>> {
    static ONLY_DEBUG: LazyLock<Regex> = LazyLock::new(|| pattern(r#"format!\(\s*"\{\w*:\?\}""#));
    for entry in entries.iter().filter(|entry| matches!(entry.occurrence.setting, Setting::String)) {
        if ONLY_DEBUG.is_match(&analysis.snapshot.text(&entry.span().path)?) {
            return Ok(Some("code that reads what `Debug` prints".into()));
        }
    }
    Ok(None)
}

/// An unknown attribute on the item, or on the `impl` block around it, which may file it under its name.
fn holder(analysis: &Analysis, symbol: &Definition) -> Result<Option<String>> {
    let token = analysis.source(&symbol.span.path)?.opened_token_at(symbol.span.start);
    let item = token.and_then(|it| it.parent_ancestors().nth(1)).filter(|it| ast::Item::can_cast(it.kind()));
    let block = item.iter().flat_map(|it| it.ancestors().nth(2)).find(|it| it.kind() == SyntaxKind::IMPL);
    let mut attributes = item.iter().chain(&block).flat_map(attribute_names);
    Ok(attributes.find(|name| knowledge::attribute(name).is_none()).map(|name| format!("`#[{}]`", name.last())))
}

/// Whether a library defines `name` there, and not something that the project imports under that name.
fn is_spelled_outside(target: &RustTarget, name: &str) -> bool {
    let RustTarget::Outside { path, line } = target else { return false };
    let text = std::fs::read_to_string(path).unwrap_or_default();
    *line == 1 || text.lines().nth(line - 1).is_none_or(|line| words(line, name).next().is_some())
}
