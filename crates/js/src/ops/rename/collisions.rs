//! What stands in the way of a new name. The family is bound again under it, and must then be the same.

use regraft_model::{Census, Definition, Role, Site, SiteClass, whole_words};
use regraft_plan::{Draft, Note, Plan, RelPath, Result, Span};

use crate::{
    knowledge::node::OF_THE_MODULE,
    semantic::{
        TypeScript,
        bind::{JsToken, Key, NameAnalysis, Otherwise},
        components::spellings::{other_spellings, respelled},
        family::escaped::escaped_words,
        held::called_by_name,
        literals,
        project::JsProject,
    },
    syntax::{is_source, stylesheet::is_css_module},
};

pub(crate) fn collisions(language: &TypeScript, project: &JsProject, census: &Census, name: &str) -> Result<Vec<Note>> {
    let (before, symbol) = (&project.snapshot, census.symbol());
    let note = |span: &Span, text: String| Note { site: before.disk_place(span), text };
    if literals::is_literal(project, symbol) {
        let taken = literals::siblings(project, symbol)?.into_iter().filter(|other| other.name() == name);
        return Ok(taken.map(|other| note(&other.span, format!("the union has this `{name}` already"))).collect());
    }
    let is_top_level = symbol.names.len() == 1 && !symbol.kind.is_local();
    if OF_THE_MODULE.contains(&name) && is_top_level && project.module(&symbol.span.path)?.is_commonjs {
        return Ok(vec![note(&symbol.span, format!("a CommonJS module has its own `{name}`"))]);
    }
    let in_reach = |path: &RelPath| {
        if symbol.kind.is_local() {
            *path == symbol.span.path
        } else {
            is_source(path) || path.extension() == "html" || is_css_module(path)
        }
    };
    let escaped = [escaped_words(project, symbol, name)?, other_spellings(project, name, in_reach)?].concat();
    let namesakes = sorted(whole_words(before, language, name, in_reach)?, escaped.iter().cloned());
    let is_code = |token: &JsToken| token.keys().next().is_some() || token.otherwise != Otherwise::Mention;
    let exporters = census.binding.family.iter().filter(|span| is_source(&span.path));
    for span in exporters
        .filter(|span| project.module(&span.path).is_ok_and(|it| it.exports.iter().any(|it| it.span == **span)))
    {
        if let Some(framework) = project.reserving(&span.path, name)? {
            return Ok(vec![note(span, format!("{framework} would take an export `{name}` of this file for its own"))]);
        }
    }
    if !symbol.kind.is_member() && !NameAnalysis::read(project, name, &namesakes)?.tokens.iter().any(is_code) {
        return Ok(Vec::new());
    }

    let renaming = JsRenaming::new(project, census, name)?;
    let after = language.project(&before.with(&renaming.plan));
    let words = whole_words(&after.snapshot, language, name, in_reach)?;
    let words = sorted(words, escaped.iter().filter_map(|span| renaming.unedited(span)));
    let mut analysis = NameAnalysis::read(&after, name, &words)?;
    let symbols: Vec<Definition> = census.symbols.iter().filter_map(|symbol| renaming.definition(symbol)).collect();
    analysis.join(&language.engine, &symbols)?;
    let now = |span: Option<Span>| analysis.token_at(&span?).filter(|token| token.role != Role::Prose);

    let namesakes_now = namesakes.iter().filter_map(|span| Some((span, now(renaming.unedited(span))?)));
    let captured = namesakes_now.filter(|(_, token)| analysis.reaches_family(token));
    let first = captured.min_by_key(|(_, token)| token.role != Role::Definition);
    let mut notes =
        Vec::from_iter(first.map(|(span, _)| note(span, format!("this `{name}` would become one with it"))));

    let is_lost = |site: &&Site| {
        matches!(site.class, SiteClass::Resolved | SiteClass::Rule(_))
            && now(renaming.edited(site)).is_some_and(|token| token.member.is_none() && !analysis.reaches_family(token))
    };
    let lost = census.references().find(is_lost).filter(|_| !namesakes.is_empty());
    notes.extend(lost.map(|site| note(&site.span, format!("this would mean another `{name}`"))));

    let outside = analysis.members().find_map(|token| token.outside.as_ref());
    notes.extend(outside.map(|outside| note(&symbol.span, format!("`{name}` is taken: {outside}"))));
    let called = called_by_name(&analysis)?.into_iter();
    notes.extend(called.map(|(_, kind)| note(&symbol.span, format!("`{name}` would be a {kind}"))).take(1));
    notes.extend(barrel_clashes(project, &analysis, name)?);
    Ok(notes)
}

fn sorted(mut words: Vec<Span>, more: impl Iterator<Item = Span>) -> Vec<Span> {
    words.extend(more);
    words.sort();
    words
}

/// The sites alone given the new name, and where words are afterwards.
struct JsRenaming<'a> {
    census: &'a Census,
    name: &'a str,
    plan: Plan,
}

impl<'a> JsRenaming<'a> {
    fn new(project: &JsProject, census: &'a Census, name: &'a str) -> Result<Self> {
        let mut draft = Draft::new(&project.snapshot, "");
        for site in census.references() {
            let name = respelled(&project.snapshot.text(&site.span.path)?, site, census.name(), name);
            draft.replace(&site.span, format!("{}{name}{}", site.spelling.before, site.spelling.after));
        }
        Ok(Self { census, name, plan: draft.finish()? })
    }

    fn unedited(&self, span: &Span) -> Option<Span> {
        let (path, start) = self.plan.forward(&span.path, span.start)?;
        Some(Span::new(&path, start..start + span.range().len()))
    }

    fn edited(&self, site: &Site) -> Option<Span> {
        let (path, start) = self.plan.forward(&site.span.path, site.span.start)?;
        let start = start + site.spelling.before.len();
        Some(Span::new(&path, start..start + self.name.len()))
    }

    fn definition(&self, symbol: &Definition) -> Option<Definition> {
        let site = self.census.references().find(|site| symbol.span.contains(&site.span))?;
        Some(Definition { span: self.edited(site)?, ..symbol.clone() })
    }
}

/// Exports of `name` that the family would meet in a module that passes both on with `export *`.
fn barrel_clashes(before: &JsProject, after: &NameAnalysis, name: &str) -> Result<Vec<Note>> {
    let exporters = after.exporters();
    let is_rival = |key: &Key| matches!(key, Key::Export(path) if !exporters.contains(path));
    if exporters.is_empty() || !after.tokens.iter().filter_map(|token| token.label.as_ref()).any(is_rival) {
        return Ok(Vec::new());
    }
    let mut notes = Vec::new();
    for barrel in before.barrels(&exporters)? {
        for export in before.lookup(&barrel, name)?.found {
            notes.push(Note {
                site: before.snapshot.disk_place(&export.span),
                text: format!("{barrel} exports this `{name}` too"),
            });
        }
    }
    Ok(notes)
}
