//! Where the program looks a member or an export up by text, so that no site spells the name that it reaches.
//!
//! `this[kind]()` can reach any method of its class, ``handlers[`on${event}`]`` those that start with `on`, and
//! `Object.values(module)` or `import.meta.glob(..)` every export. Rename, move, delete and change-signature all ask
//! here, and the graph keeps the same things alive.

use std::collections::BTreeSet;

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use rayon::prelude::*;
use regraft_model::{Lookup, Role, Site, SiteClass, is_test_path};
use regraft_plan::{RelPath, Result, Span, pattern};

use super::{
    members::ancestors,
    owner::{Owner, Owners},
    project::{JsProject, Reached},
};
use crate::{
    knowledge::{GLOBAL, JsBehaviour},
    syntax::{
        Parsed, is_source,
        tree::{argument, string_of},
    },
};

#[derive(Clone, Debug)]
pub(crate) struct JsLookupSite {
    pub at: Span,
    pub lookup: Lookup,
}

/// The lookups that can reach `name`. `sites` are all the sites of that name, classified.
pub(crate) fn reaching(project: &JsProject, name: &str, sites: &[Site]) -> Result<Vec<JsLookupSite>> {
    let family: Vec<&Site> = sites.iter().filter(|it| it.class.reaches_family() && is_source(&it.span.path)).collect();
    let mut found = of_members(project, name, &family)?;
    let mut exporters = BTreeSet::new();
    for site in family.iter().filter(|site| matches!(site.role, Role::Definition | Role::Import)) {
        if project.module(&site.span.path)?.exports.iter().any(|it| it.span == site.span && it.name == name) {
            exporters.insert(site.span.path.clone());
        }
    }
    found.extend(of_exports(project, name, &exporters)?);
    Ok(found)
}

/// Those of them that put the name together from parts.
pub(crate) fn built(project: &JsProject, name: &str, sites: &[Site]) -> Result<Vec<JsLookupSite>> {
    // Reading every user of the family costs more than a search for the literal that such a lookup has.
    let quoted = |(at, _): (usize, char)| {
        let (start, end) = name.split_at(at);
        [
            format!("`{start}${{"),
            format!("'{start}' +"),
            format!("\"{start}\" +"),
            format!("}}{end}`"),
            format!("+ '{end}'"),
            format!("+ \"{end}\""),
        ]
    };
    let literals: Vec<String> =
        name.char_indices().skip(1).flat_map(quoted).flat_map(|it| [it.replace(' ', ""), it]).collect();
    let search = pattern(&literals.iter().map(|it| regex::escape(it)).collect::<Vec<_>>().join("|"));
    let sources = project.snapshot.files().par_iter().filter(|path| is_source(path));
    let is_spelled =
        |path: &RelPath| project.snapshot.try_text(path).is_ok_and(|it| it.is_some_and(|text| search.is_match(&text)));
    if literals.is_empty() || !sources.any(is_spelled) {
        return Ok(Vec::new());
    }
    let mut found = reaching(project, name, sites)?;
    found.retain(|it| matches!(it.lookup, Lookup::Around { .. }));
    Ok(found)
}

/// The lookups that can reach what `exporters` export as `name`.
pub(crate) fn of_exports(project: &JsProject, name: &str, exporters: &BTreeSet<RelPath>) -> Result<Vec<JsLookupSite>> {
    if exporters.is_empty() {
        return Ok(Vec::new());
    }
    let offers = |module: &RelPath| {
        project.lookup(module, name).is_ok_and(|offer| offer.found.iter().any(|it| exporters.contains(&it.span.path)))
    };
    let holders = project.object_holders(exporters)?;
    let in_file = |path: &RelPath| -> Result<Vec<JsLookupSite>> {
        let table = project.module(path)?;
        let reaching = table.lookups.iter().filter(|(route, lookup, _)| {
            lookup.can_reach(name) && matches!(project.follow(path, route), Ok(Reached::Module(it)) if offers(&it))
        });
        Ok(reaching.map(|(_, lookup, at)| JsLookupSite { at: at.clone(), lookup: lookup.clone() }).collect())
    };
    let mut found = holders.par_iter().map(in_file).collect::<Result<Vec<_>>>()?.concat();
    for load in project.glob_loads()? {
        let lookup = load.takes.clone().map_or(Lookup::Any, |(taken, _)| Lookup::Exact(taken));
        if lookup.can_reach(name) && holders.iter().any(|it| load.may_load(it) && offers(it)) {
            found.push(JsLookupSite { at: load.at.clone(), lookup });
        }
    }
    Ok(found)
}

/// The lookups on the objects that have the member, in the files that use it and in those of their base classes.
fn of_members(project: &JsProject, name: &str, family: &[&Site]) -> Result<Vec<JsLookupSite>> {
    let definitions: Vec<Span> =
        family.iter().filter(|it| it.role == Role::Definition).map(|it| it.span.clone()).collect();
    let owner_at = |parsed: &Parsed, site: &Span| {
        let member = parsed.parent(parsed.node_at(site).id()).id();
        Some(Owners::new(project, parsed).of_member(member)?.0)
    };
    let mut owners: BTreeSet<Owner> = project.each_span(&definitions, owner_at)?.into_iter().flatten().collect();
    if owners.is_empty() {
        return Ok(Vec::new());
    }
    for class in owners.clone().into_iter().filter_map(Owner::constructor) {
        owners.extend(ancestors(project, class)?.into_iter().map(Owner::instances));
    }
    let homes: BTreeSet<RelPath> = owners.iter().map(|owner| owner.root.path.clone()).collect();
    let mut files = &homes | &project.importers_of_any(&Vec::from_iter(homes.iter().cloned()))?;
    files.extend(family.iter().map(|site| site.span.path.clone()));
    let in_file = |path: &RelPath| project.parse(path, |parsed| in_file(project, parsed, name, &owners))?;
    Ok(files.par_iter().map(in_file).collect::<Result<Vec<_>>>()?.concat())
}

fn in_file<'a>(
    project: &JsProject,
    parsed: &Parsed<'a>,
    name: &str,
    owners: &BTreeSet<Owner>,
) -> Result<Vec<JsLookupSite>> {
    let keyed = |node: &AstNode<'a>| match node.kind() {
        AstKind::ComputedMemberExpression(it) if parsed.assigned_to(node.id()).is_none() => {
            Some((&it.object, &it.expression, it.span))
        }
        AstKind::CallExpression(call)
            if call.arguments.len() > 1 && parsed.behaves(&call.callee, JsBehaviour::LooksUp) =>
        {
            Some((argument(call, 0)?, argument(call, 1)?, call.span))
        }
        _ => None,
    };
    let mut found = Vec::new();
    for (object, key, at) in parsed.nodes().iter().filter_map(keyed) {
        let owner = Owners::new(project, parsed).of_value(object);
        // A plain string is a site already, unless a constant holds it.
        let Some(owner) = owner.filter(|_| string_of(key).is_none()) else { continue };
        let bases = owner.clone().constructor().map(|class| ancestors(project, class)).transpose()?;
        let mut kin = bases.into_iter().flatten().map(Owner::instances).chain([owner]);
        if kin.any(|owner| owners.contains(&owner))
            && let Some(lookup) = lookup_by(project, parsed, key)?.filter(|it| it.can_reach(name))
        {
            found.push(JsLookupSite { at: parsed.span(at), lookup });
        }
    }
    Ok(found)
}

/// The names that `key` can be, also where another file defines it. `None` for a symbol, which is no name.
fn lookup_by<'a>(project: &JsProject, parsed: &Parsed<'a>, key: &Expression<'a>) -> Result<Option<Lookup>> {
    let read = |parsed: &Parsed, value: NodeId| {
        let made = parsed.qualified_name_at(value).filter(|name| name.module == GLOBAL);
        let is_symbol = made.is_some_and(|name| name.path == "Symbol()" || name.path.starts_with("Symbol."));
        (!is_symbol).then(|| parsed.lookup_at(value))
    };
    match parsed.route(key).map(|route| project.origin(parsed.path, &route)).transpose()?.flatten() {
        Some(token) => {
            project.parse(&token.path, |home| home.value_at(&token).map_or(Some(Lookup::Any), |it| read(home, it)))
        }
        None => Ok(read(parsed, parsed.node_of(key))),
    }
}

/// Makes each string that spells the name undecided, if a lookup could be given it.
pub(crate) fn doubt_strings(project: &JsProject, name: &str, sites: &mut [Site]) -> Result<()> {
    let is_open = |site: &Site| {
        let is_quoted = |text: &str| {
            let quote = text[..site.span.start].chars().next_back().filter(|it| matches!(it, '"' | '\'' | '`'));
            quote.is_some_and(|quote| text[site.span.end..].starts_with(quote))
        };
        site.class == SiteClass::Mention
            && site.role == Role::String
            && project.snapshot.text(&site.span.path).is_ok_and(|text| is_quoted(&text))
    };
    if !sites.iter().any(is_open) {
        return Ok(());
    }
    let lookups = reaching(project, name, sites)?;
    let by_lookup = lookups.iter().find(|it| !matches!(it.lookup, Lookup::Around { .. })).map(|lookup| {
        format!("{} looks a name up by text, which may be this one", project.snapshot.disk_place(&lookup.at))
    });
    let (is_member, is_class) = kind_of_family(project, sites)?;
    let reads_class_name =
        is_class && !project.snapshot.containing_any(&["constructor.name", "new.target.name"], is_source)?.is_empty();
    for site in sites.iter_mut().filter(|site| is_open(site)) {
        let reason = match &by_lookup {
            Some(reason) => reason,
            None if reads_class_name && is_test_path(&site.span.path) => {
                site.class = SiteClass::expected_text();
                continue;
            }
            None if reads_class_name => {
                "the program reads the name of an object's class, which may be compared with it"
            }
            None if is_member && is_source(&site.span.path) && is_given_as_key(project, &site.span)? => {
                "the function that is given it looks members up by text"
            }
            None => continue,
        };
        site.class = SiteClass::undecided("a string that may be looked up", reason);
    }
    Ok(())
}

/// Whether the family has a member, and whether it has a class.
fn kind_of_family(project: &JsProject, sites: &[Site]) -> Result<(bool, bool)> {
    let is_definition =
        |it: &&Site| it.class.reaches_family() && it.role == Role::Definition && is_source(&it.span.path);
    let definitions: Vec<Span> = sites.iter().filter(is_definition).map(|it| it.span.clone()).collect();
    let kinds = project.each_span(&definitions, |parsed, site| {
        let parent = parsed.parent(parsed.node_at(site).id());
        (Owners::new(project, parsed).of_member(parent.id()).is_some(), matches!(parent.kind(), AstKind::Class(_)))
    })?;
    Ok((kinds.iter().any(|it| it.0), kinds.iter().any(|it| it.1)))
}

/// Whether the string at `site` follows another argument, alone or in an array, in a call of a function that takes keys.
fn is_given_as_key(project: &JsProject, site: &Span) -> Result<bool> {
    let reads_by_text = |home: &Parsed, function: NodeId| {
        let mut members = home.subtree(function).filter_map(|node| node.kind().as_computed_member_expression());
        members.any(|it| it.expression.is_identifier_reference())
    };
    project.parse(&site.path, |parsed| {
        let mut above = parsed.nodes().ancestor_kinds(parsed.node_at(site).id());
        let holder = above.find(|it| !matches!(it, AstKind::ArrayExpression(_)));
        let Some(AstKind::CallExpression(call)) = holder else { return Ok(false) };
        if call.arguments.first().is_none_or(|first| first.span().end as usize > site.start) {
            return Ok(false);
        }
        if let Some(function) = parsed.declaration_of(parsed.node_of(&call.callee)) {
            return Ok(reads_by_text(parsed, function));
        }
        let origin = parsed.route(&call.callee).map(|route| project.origin(parsed.path, &route)).transpose()?;
        match origin.flatten() {
            Some(token) => {
                project.parse(&token.path, |home| home.value_at(&token).is_some_and(|it| reads_by_text(home, it)))
            }
            None => Ok(parsed.behaves(&call.callee, JsBehaviour::LooksUpInItems)),
        }
    })?
}
