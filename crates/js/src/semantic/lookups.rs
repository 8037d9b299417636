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
use regraft_model::{Lookup, Role, Site};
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
        tree::{argument, member_of, string_of},
    },
};

#[derive(Clone, Debug)]
pub(crate) struct JsLookupSite {
    pub at: Span,
    pub lookup: Lookup,
    pub takes: LookupTaking,
}

/// What a lookup needs of the member that it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LookupTaking {
    /// As `object[key]` does.
    NameAndValue,
    /// As `key in object`, `object[key] = value` and `Object.keys(object)` do.
    Name,
    /// As `Object.values(object)` does.
    Value,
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
        Ok(reaching
            .map(|(_, lookup, at)| JsLookupSite {
                at: at.clone(),
                lookup: lookup.clone(),
                takes: LookupTaking::NameAndValue,
            })
            .collect())
    };
    let mut found = holders.par_iter().map(in_file).collect::<Result<Vec<_>>>()?.concat();
    for load in project.glob_loads()? {
        let lookup = load.takes.clone().map_or(Lookup::Any, |(taken, _)| Lookup::Exact(taken));
        if lookup.can_reach(name) && holders.iter().any(|it| load.may_load(it) && offers(it)) {
            found.push(JsLookupSite { at: load.at.clone(), lookup, takes: LookupTaking::NameAndValue });
        }
    }
    Ok(found)
}

/// The lookups on the objects that have the member, in the files that use it and in those of their base classes.
fn of_members(project: &JsProject, name: &str, family: &[&Site]) -> Result<Vec<JsLookupSite>> {
    let mut owners = owners_of(project, &definitions_among(family.iter().copied()))?;
    if owners.is_empty() {
        return Ok(Vec::new());
    }
    for class in owners.clone().into_iter().filter_map(Owner::constructor) {
        owners.extend(ancestors(project, class)?.into_iter().map(Owner::instances));
    }
    let holders = holders_of(project, family.iter().copied())?;
    let homes: BTreeSet<RelPath> = owners.iter().map(|owner| owner.root.path.clone()).collect();
    let mut files = &homes | &project.importers_of_any(&Vec::from_iter(homes.iter().cloned()))?;
    files.extend(family.iter().map(|site| site.span.path.clone()));
    let in_file = |path: &RelPath| project.parse(path, |parsed| in_file(project, parsed, name, &owners, &holders))?;
    Ok(files.par_iter().map(in_file).collect::<Result<Vec<_>>>()?.concat())
}

/// The family's definitions. A member that only object literals and assignments make has none, and all its sites stand in.
pub(super) fn definitions_among<'s>(sites: impl Iterator<Item = &'s Site>) -> Vec<Span> {
    let family = sites.filter(|it| it.class.reaches_family() && is_source(&it.span.path));
    let (definitions, others): (Vec<&Site>, Vec<&Site>) = family.partition(|it| it.role == Role::Definition);
    let standing_in = others.into_iter().filter(|it| definitions.is_empty() && it.role == Role::Use);
    definitions.iter().copied().chain(standing_in).map(|it| it.span.clone()).collect()
}

/// The objects that have the family's member: those that define it, and the literals and values that are seen to have
/// it, as those of an interface are. None if the family is no member.
pub(super) fn holders_of<'s>(
    project: &JsProject,
    sites: impl Iterator<Item = &'s Site> + Clone,
) -> Result<BTreeSet<Owner>> {
    let mut owners = owners_of(project, &definitions_among(sites.clone()))?;
    if !owners.is_empty() {
        let uses = sites.filter(|it| it.class.reaches_family() && it.role == Role::Use && is_source(&it.span.path));
        owners.extend(owners_of(project, &Vec::from_iter(uses.map(|it| it.span.clone())))?);
    }
    Ok(owners)
}

/// The objects that have those of `definitions` which are members.
pub(super) fn owners_of(project: &JsProject, definitions: &[Span]) -> Result<BTreeSet<Owner>> {
    let owner_at = |parsed: &Parsed, site: &Span| {
        let member = parsed.parent(parsed.node_at(site).id()).id();
        Some(Owners::new(project, parsed).of_member(member)?.0)
    };
    Ok(project.each_span(definitions, owner_at)?.into_iter().flatten().collect())
}

fn in_file<'a>(
    project: &JsProject,
    parsed: &Parsed<'a>,
    name: &str,
    owners: &BTreeSet<Owner>,
    holders: &BTreeSet<Owner>,
) -> Result<Vec<JsLookupSite>> {
    let mut found = Vec::new();
    for node in parsed.nodes().iter() {
        let Some((object, key, takes)) = looked_into(parsed, node) else { continue };
        let owner = Owners::new(project, parsed).of_value(object);
        // A plain string is a site already, unless a constant holds it.
        let Some(owner) = owner.filter(|_| key.and_then(string_of).is_none()) else { continue };
        // A list of an instance's members has none of its methods.
        if key.is_none() && owner.is_instance() {
            continue;
        }
        let bases = owner.clone().constructor().map(|class| ancestors(project, class)).transpose()?;
        let is_held = holders.contains(&owner) && key.is_some_and(|key| !is_checked_key(parsed, key));
        let mut kin = bases.into_iter().flatten().map(Owner::instances).chain([owner]);
        if !is_held && !kin.any(|owner| owners.contains(&owner)) {
            continue;
        }
        let lookup = key.map_or(Ok(Some(Lookup::Any)), |key| lookup_by(project, parsed, key))?;
        let at = parsed.span(node.kind().span());
        found.extend(lookup.filter(|it| it.can_reach(name)).map(|lookup| JsLookupSite { at, lookup, takes }));
    }
    Ok(found)
}

/// Whether `key` is a parameter of a type such as `keyof User`, so that the compiler sees each string that it is given.
fn is_checked_key(parsed: &Parsed, key: &Expression) -> bool {
    let symbol = key.get_identifier_reference().and_then(|name| parsed.symbol_of(name));
    let parameter = symbol.and_then(|it| parsed.kind(parsed.scoping().symbol_declaration(it)).as_formal_parameter());
    let annotation = parameter.and_then(|it| it.type_annotation.as_ref()).map(|it| &it.type_annotation);
    annotation.is_some_and(|it| !it.is_keyword() && !parsed.source(it.span()).contains("string"))
}

/// The object that `node` looks into by text, and the key. There is no key where it lists all members.
pub(super) fn looked_into<'a>(
    parsed: &Parsed<'a>,
    node: &AstNode<'a>,
) -> Option<(&'a Expression<'a>, Option<&'a Expression<'a>>, LookupTaking)> {
    use LookupTaking::{Name, NameAndValue, Value};
    match node.kind() {
        AstKind::ComputedMemberExpression(it) => {
            let takes = if parsed.assigned_to(node.id()).is_some() { Name } else { NameAndValue };
            Some((&it.object, Some(&it.expression), takes))
        }
        AstKind::BindingProperty(it) if it.computed => {
            let variable = parsed.parent(parsed.parent(node.id()).id()).kind().as_variable_declarator()?;
            Some((variable.init.as_ref()?, Some(it.key.as_expression()?), NameAndValue))
        }
        AstKind::BinaryExpression(test) if test.operator.is_in() => Some((&test.right, Some(&test.left), Name)),
        AstKind::ForInStatement(each) => Some((&each.right, None, Name)),
        AstKind::CallExpression(call) => {
            let first = argument(call, 0)?;
            if let Some((object, "hasOwnProperty", _)) = member_of(parsed.kind(parsed.node_of(&call.callee))) {
                return Some((object, Some(first), Name));
            }
            let has = |behaviour| parsed.behaves(&call.callee, behaviour);
            if let Some(key) = argument(call, 1) {
                return has(JsBehaviour::LooksUp).then_some((first, Some(key), NameAndValue));
            }
            match (has(JsBehaviour::ListsKeys), has(JsBehaviour::ListsValues)) {
                (true, true) => Some((first, None, NameAndValue)),
                (true, false) => Some((first, None, Name)),
                (false, true) => Some((first, None, Value)),
                (false, false) => None,
            }
        }
        _ => None,
    }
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
