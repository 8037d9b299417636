//! Rewriting the references to a symbol, and nothing around them.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::{
    Definition, Role, Site,
    inline::SiteUse,
    placing::{Fragment, Home, OuterName, Spot},
    replace::{FunctionHeader, Named, StandInBody},
    transform::Obstacle,
};
use regraft_plan::{Basis, Draft, Error, Plan, RelPath, Result, Span, spliced};

use super::{
    original::Original,
    stand_in::{Expression, with_stand_in},
};
use crate::{
    Planner,
    inline::{InlinedFunction, refusal_at},
    leftovers,
    loading::keep_loads,
    rebind::{self, Claim},
    sequence::{Sequence, definition_at, follow},
};

/// Code that takes the place of references. The ranges of its names are within its text.
pub(crate) struct NewCode {
    text: String,
    names: Vec<OuterName>,
}

impl NewCode {
    /// The path from the top level of its file to `definition`.
    pub fn naming(planner: &Planner, definition: &Definition) -> Result<Self> {
        let (path, first) = (&definition.span.path, &definition.names[0]);
        let language = planner.languages.require(path)?;
        let root =
            language.definitions(planner.snapshot, path)?.into_iter().find(|it| it.names == definition.names[..1]);
        let home = root.map_or_else(|| definition.span.clone(), |root| root.span);
        let separator = language.inlining()?.phrasing(planner.snapshot, path)?.path_separator();
        Ok(Self {
            text: definition.names.join(separator),
            names: vec![OuterName { range: 0..first.len(), home, is_type: false }],
        })
    }

    /// The expression of a stand-in, or with `only_callee` the name that it calls with all its parameters in order.
    fn of(planner: &Planner, template: &InlinedFunction, only_callee: bool) -> Result<Option<Self>> {
        let (callee, source) = (template.read(planner)?, planner.snapshot.text(&template.name.path)?);
        let Some(mut value) = callee.body.steps.last().and_then(|last| last.value()).cloned() else { return Ok(None) };
        if only_callee {
            let parameters = callee.parameters.iter().filter(|it| !it.range.is_empty()).map(|it| it.name.as_str());
            let compact: String = source[value.clone()].split_whitespace().collect();
            let name = compact.strip_suffix(&format!("({})", parameters.collect::<Vec<_>>().join(",")));
            let Some(name) = name.filter(|name| source[value.clone()].starts_with(name) && !name.contains(['(', '!']))
            else {
                return Ok(None);
            };
            value.end = value.start + name.len();
        }
        if callee.parameters.iter().flat_map(|it| &it.uses).any(|at| value.contains(&at.token.range.start)) {
            return Ok(None);
        }
        let inside = callee.outer_names.into_iter().filter(|name| value.contains(&name.range.start));
        let names =
            inside.map(|it| OuterName { range: it.range.start - value.start..it.range.end - value.start, ..it });
        Ok(Some(Self { names: names.collect(), text: source[value].into() }))
    }
}

/// Makes `sites`, which are in the tree before the first of `steps`, refer to `new`.
pub(super) fn rename_uses(
    planner: &Planner,
    steps: &mut Sequence,
    old: &Original,
    new: &Named,
    sites: Vec<Site>,
) -> Result<()> {
    let language = planner.languages.require(&old.beside.path)?.inlining()?;
    let (word, is_sibling) = last_word(planner, old, new)?;
    let now = steps.follow_sites(sites.clone())?;
    let references = references(&steps.planner(), &now)?;
    let (mut members, mut qualified, mut bare) = (Vec::new(), Vec::new(), Vec::new());
    for ((site, now), reference) in sites.into_iter().zip(now).zip(references) {
        let is_member =
            planner.snapshot.text(&site.span.path)?[..site.span.start].ends_with('.') && site.role == Role::Use;
        match reference {
            SiteUse::Read { receiver: Some(_), .. } if is_sibling => members.push(now),
            SiteUse::Replaces if is_sibling && is_member && old.definition.is_some() => members.push(now),
            SiteUse::Read { receiver: Some(_), .. } => qualified.push(site),
            _ => bare.push(site),
        }
    }
    let later = steps.planner();
    let mut draft = later.draft("");
    for site in &members {
        let (basis, why) = site.class.basis().unwrap_or((Basis::Resolved, None));
        draft.replace_because(&site.span, &word, basis, why);
    }
    let plan = draft.finish()?;
    steps.add(plan);
    for (sites, is_qualified) in [(bare, false), (qualified, true)].into_iter().filter(|(sites, _)| !sites.is_empty()) {
        match new {
            Named::Project(name) => {
                let later = steps.planner();
                let code = NewCode::naming(&later, &definition_at(&later, &steps.follow(name)?)?)?;
                let sites = steps.follow_sites(sites)?;
                respell(steps, code, sites)?;
            }
            Named::Library(name) => {
                let body = StandInBody::Name { name: name.clone(), is_qualified };
                let expression = Expression { header: FunctionHeader::default(), body, homes: BTreeMap::new() };
                with_stand_in(steps, old, &expression, sites, |steps, template, sites| {
                    let code = NewCode::of(&steps.planner(), &template, false)?;
                    respell(
                        steps,
                        code.ok_or_else(|| Error::bug(format!("`{name}` is no name of {}", language.name())))?,
                        sites,
                    )
                })?;
            }
        }
    }
    Ok(())
}

/// The last word of `new`, and whether whatever has `old` as a member has `new` too.
fn last_word(planner: &Planner, old: &Original, new: &Named) -> Result<(String, bool)> {
    fn split(name: &str) -> (&str, &str) {
        name.split_at(name.rfind(['.', ':']).map_or(0, |at| at + 1))
    }
    Ok(match (&old.named, &old.definition, new) {
        (Named::Library(old), _, Named::Library(new)) => (split(new).1.into(), split(old).0 == split(new).0),
        (_, _, Named::Library(new)) => (split(new).1.into(), false),
        (_, old, Named::Project(name)) => {
            let new = definition_at(planner, name)?;
            let language = planner.languages.require(&name.path)?.inlining()?;
            let takes_object = language.callee(planner.snapshot, name)?.map_or(true, |it| it.takes_object());
            let is_beside = |old: &Definition| {
                old.span.path == name.path && old.names[..old.names.len() - 1] == new.names[..new.names.len() - 1]
            };
            let is_member = old.as_ref().is_none_or(|old| old.kind.is_member()) && new.kind.is_member();
            (new.name().into(), is_member && (takes_object || old.as_ref().is_some_and(is_beside)))
        }
    })
}

/// Rewrites the uses that are no calls where `expression` says exactly what they become, and lists the others.
pub(super) fn rewrite_values(
    steps: &mut Sequence,
    old: &Original,
    expression: &Expression,
    is_function: bool,
    sites: Vec<Site>,
) -> Result<()> {
    with_stand_in(steps, old, expression, sites, |steps, template, sites| {
        let planner = steps.planner();
        if let Some(code) = NewCode::of(&planner, &template, is_function)? {
            return respell(steps, code, sites);
        }
        let mut draft = planner.draft("");
        sites
            .iter()
            .for_each(|site| skip(&mut draft, site, "it is no call, so it has no arguments for the expression"));
        let plan = draft.finish()?;
        steps.add(plan);
        Ok(())
    })
}

pub(super) fn skip(draft: &mut Draft, site: &Site, reason: &str) {
    draft.skip(&site.span, "replace-uses", reason, None);
}

fn references(planner: &Planner, sites: &[Site]) -> Result<Vec<SiteUse>> {
    let mut found = Vec::new();
    for file in sites.chunk_by(|a, b| a.span.path == b.span.path) {
        let spans: Vec<Span> = file.iter().map(|site| site.span.clone()).collect();
        match planner.languages.of(&spans[0].path) {
            Some(language) => found.extend(language.inlining()?.references(planner.snapshot, &spans)?),
            None => found.extend(spans.iter().map(|_| SiteUse::Other)),
        }
    }
    Ok(found)
}

/// Adds to `steps` the writing of `code` in the place of each reference. All spans are in the tree as they have left it.
pub(crate) fn respell(steps: &mut Sequence, mut code: NewCode, mut sites: Vec<Site>) -> Result<()> {
    let planner = steps.planner();
    let mut inner = Sequence::new(&planner);
    let freeing = free_names(&planner, &code, &sites)?;
    for span in sites.iter_mut().map(|it| &mut it.span).chain(code.names.iter_mut().map(|it| &mut it.home)) {
        *span = follow(&freeing, span)?;
    }
    inner.add(freeing);
    let written = write(&inner.planner(), &code, &sites)?;
    inner.add(written);
    let plan = keep_loads(&planner, inner.finish())?;
    steps.add(plan);
    Ok(())
}

/// Removes the imports that give a name of `code` its old meaning, as when `a.load` gives way to `b.load`.
fn free_names(planner: &Planner, code: &NewCode, sites: &[Site]) -> Result<Plan> {
    let wanted: BTreeSet<&str> =
        code.names.iter().filter_map(|it| code.text[it.range.clone()].split(['.', ':']).next()).collect();
    let mut by_file: BTreeMap<&RelPath, Vec<_>> = BTreeMap::new();
    for site in sites.iter().filter(|site| site.role == Role::Use) {
        if wanted.contains(&planner.snapshot.text(&site.span.path)?[site.span.range()]) {
            by_file.entry(&site.span.path).or_default().push(site.span.range());
        }
    }
    let mut draft = planner.draft("");
    for (path, ranges) in by_file {
        let Some(language) = planner.languages.of(path).and_then(|it| it.capabilities().relocating) else { continue };
        for anatomy in language.anatomies(planner.snapshot, std::slice::from_ref(path))? {
            language.remove_imports(path, &anatomy.imports_only_for(&ranges), &mut draft)?;
        }
    }
    draft.finish()
}

fn write(planner: &Planner, code: &NewCode, sites: &[Site]) -> Result<Plan> {
    let (mut draft, mut gone, mut claim) = (planner.draft(""), Vec::new(), Claim::default());
    let references = references(planner, sites)?;
    let is_value = |it: &SiteUse| matches!(it, SiteUse::Read { is_type: false, .. });
    let with_values: BTreeSet<&RelPath> =
        sites.iter().zip(&references).filter(|it| is_value(it.1)).map(|it| &it.0.span.path).collect();
    for (site, reference) in sites.iter().zip(&references) {
        let SiteUse::Read { whole, receiver, .. } = reference else {
            skip(&mut draft, site, "no other code can stand here");
            continue;
        };
        let language = planner.languages.require(&whole.path)?;
        let has_call = planner.snapshot.text(&whole.path)?[whole.range()].contains('(');
        if has_call && language.evaluating()?.effects(planner.snapshot, receiver.as_slice())?.iter().any(|it| it.acts())
        {
            return Err(refusal_at(planner, &site.span, Obstacle::new("the code before the dot would no longer run")));
        }
        let is_type = !with_values.contains(&whole.path);
        let names: Vec<OuterName> = code.names.iter().map(|it| OuterName { is_type, ..it.clone() }).collect();
        let spellings = language.placing()?.reach(&Vec::from_iter(&names), whole, &mut draft)?;
        let edits = names.iter().zip(&spellings).map(|(name, new)| (&name.range, new.as_str()));
        let text = Fragment::expression(spliced(&code.text, 0..code.text.len(), edits), Home::Beside(whole.clone()));
        let placed = language.placing()?.place(&text, &Spot::Replacing(whole.clone()), &mut draft)?;
        let (basis, why) = site.class.basis().unwrap_or((Basis::Resolved, None));
        draft.replace_because(whole, placed, basis, why);
        claim.copies.extend(names.into_iter().map(|name| (name.home, whole.path.clone())));
        gone.push(whole.clone());
    }
    let plan = leftovers::tidy(planner, draft.finish()?, &gone)?;
    rebind::check(planner, &plan, &claim)?;
    Ok(plan)
}
