//! Strings that spell a name, and that the program may use as that name.
//!
//! Such a string is a mention, unless something could match it with the family: a lookup by text, a list of an object's
//! keys, or the `name` of a function or a class. Then nothing shows whether it must change, and it is undecided.

use std::collections::BTreeSet;

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regraft_model::{Lookup, Role, Site, SiteClass, is_test_path, lists};
use regraft_plan::{Result, Span, pattern};

use super::{
    lookups::{JsLookupSite, LookupTaking, definitions_among, holders_of, looked_into, owners_of, reaching},
    owner::{Owner, Owners},
    project::JsProject,
};
use crate::{
    knowledge::{
        JsBehaviour,
        ecmascript::{CALLING_METHODS, KEYED_TRAPS},
    },
    syntax::{
        Parsed,
        definitions::member_name,
        is_source,
        tree::{callee_name, key_of, member_of},
    },
};

/// Makes each string that spells the name undecided, if a lookup could be given it.
pub(crate) fn doubt_strings(project: &JsProject, name: &str, sites: &mut [Site]) -> Result<()> {
    doubt_parts_of_strings(project, name, sites)?;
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
    let by_lookup = lookup_of_whole_name(project, name, sites, |_| true)?;
    let definitions = definitions_among(sites.iter());
    let owners = owners_of(project, &definitions)?;
    let parents = project.each_span(&definitions, |parsed, site| {
        matches!(parsed.parent(parsed.node_at(site).id()).kind(), AstKind::Class(_))
    })?;
    let is_class = parents.contains(&true);
    let reads_own_name = owners.is_empty() && is_name_read(project, sites)?;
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
            None if reads_own_name => "the program reads the definition's own `name`, which may be compared with it",
            None if owners.is_empty() || !is_source(&site.span.path) => continue,
            None if is_given_as_key(project, &site.span)? => "the function that is given it looks members up by text",
            None if is_kept_as_key(project, &site.span)? => "it is kept where code takes keys from",
            None if is_among_keys(project, &site.span)? => "it may be compared with the keys of an object",
            None if is_asked_of_proxy(project, &site.span)? => "a proxy compares it with the key that it is asked for",
            None => continue,
        };
        site.class = SiteClass::undecided("a string that may be looked up", reason);
    }
    Ok(())
}

/// The same for a member whose name is one step of a path, as in `"db.host"`, or a placeholder, as in `"Hi {{name}}"`.
fn doubt_parts_of_strings(project: &JsProject, name: &str, sites: &mut [Site]) -> Result<()> {
    let part_at = |site: &Site| {
        let is_open = site.class == SiteClass::Mention && site.role == Role::String && is_source(&site.span.path);
        StringPart::at(&project.snapshot.text(&site.span.path).ok().filter(|_| is_open)?, &site.span)
    };
    let parts: Vec<(usize, StringPart)> =
        sites.iter().enumerate().filter_map(|(at, it)| Some((at, part_at(it)?))).collect();
    if parts.is_empty() {
        return Ok(());
    }
    let owners = holders_of(project, sites.iter())?;
    if owners.is_empty() {
        return Ok(());
    }
    let lookups = reaching(project, name, sites)?;
    for (index, part) in parts {
        let cuts = |lookup: &JsLookupSite| {
            lookup.takes == LookupTaking::NameAndValue
                && project.snapshot.text(&lookup.at.path).is_ok_and(|text| text.contains(part.cut_by()))
        };
        let span = &sites[index].span;
        if lookups.iter().any(cuts) || is_given_with_owner(project, span, &owners)? || is_given_as_key(project, span)? {
            let reason = "the program may cut it out of the string, and look it up";
            sites[index].class = SiteClass::undecided("a string that may be looked up", reason);
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum StringPart {
    Step,
    Placeholder,
}

impl StringPart {
    fn at(text: &str, site: &Span) -> Option<Self> {
        let is_path = |c: char| c.is_alphanumeric() || "_$.[]".contains(c);
        let (before, after) = (&text[..site.start], &text[site.end..]);
        let (head, tail) = (before.trim_end_matches(is_path), after.trim_start_matches(is_path));
        let quote = head.chars().next_back().filter(|it| matches!(it, '"' | '\'' | '`'));
        if quote.is_some_and(|it| tail.starts_with(it)) {
            return (before.ends_with('.') || after.starts_with(['.', '['])).then_some(Self::Step);
        }
        (head.trim_end().ends_with('{') && tail.trim_start().starts_with('}')).then_some(Self::Placeholder)
    }

    /// The method with which code takes such a string apart.
    fn cut_by(self) -> &'static str {
        match self {
            Self::Step => ".split(",
            Self::Placeholder => ".replace",
        }
    }
}

/// Whether the string at `site` is given to a call together with an object that has the member, or holds one that has.
fn is_given_with_owner(project: &JsProject, site: &Span, owners: &BTreeSet<Owner>) -> Result<bool> {
    project.parse(&site.path, |parsed| {
        let Some(call) = parsed.user(parsed.node_at(site).id()).kind().as_call_expression() else { return false };
        let values = call.arguments.iter().filter_map(|it| Owners::new(project, parsed).of_value(it.as_expression()?));
        values.into_iter().any(|value| owners.iter().any(|owner| owner.below(&value).is_some()))
    })
}

/// Whether the string at `site` is compared with something in a trap of a `Proxy`.
fn is_asked_of_proxy(project: &JsProject, site: &Span) -> Result<bool> {
    project.parse(&site.path, |parsed| {
        let string = parsed.node_at(site).id();
        let is_trap = |kind| member_name(kind).is_some_and(|(name, _)| lists(KEYED_TRAPS, name));
        parsed.program.source_text.contains("Proxy")
            && is_compared(parsed, string)
            && parsed.nodes().ancestor_kinds(string).any(is_trap)
    })
}

fn is_compared(parsed: &Parsed, string: NodeId) -> bool {
    match parsed.user(string).kind() {
        AstKind::BinaryExpression(test) => test.operator.is_equality(),
        AstKind::CallExpression(call) => matches!(callee_name(call), "includes" | "indexOf"),
        other => other.as_switch_case().is_some(),
    }
}

/// A member or an export that no code reads by its name, and no string spells, is there for the lookups on its holder.
/// Gives its definition, and says where one of them is.
pub(crate) fn only_looked_up(project: &JsProject, name: &str, sites: &[Site]) -> Result<Option<(Span, String)>> {
    let is_spelled_use = |site: &Site| {
        let text = project.snapshot.text(&site.span.path);
        let follows = |marks: &[char]| text.as_ref().is_ok_and(|text| text[..site.span.start].ends_with(marks));
        follows(&['"', '\'']) || site.class.is_undecided() || site.class.reaches_family() && follows(&['.'])
    };
    let definitions = definitions_among(sites.iter());
    if sites.iter().any(is_spelled_use) {
        return Ok(None);
    }
    let is_member = !owners_of(project, &definitions)?.is_empty();
    if !is_member && sites.iter().any(|site| site.class.reaches_family() && site.role != Role::Definition) {
        return Ok(None);
    }
    // Most code that takes a whole module needs none of its names.
    let is_by_key = |at: &Span| project.snapshot.text(&at.path).is_ok_and(|text| text[..at.end].ends_with(']'));
    let lookup = lookup_of_whole_name(project, name, sites, |at| is_member || is_by_key(at))?;
    Ok(definitions.into_iter().next().zip(lookup))
}

/// Says where a lookup may be given the whole name.
fn lookup_of_whole_name(
    project: &JsProject,
    name: &str,
    sites: &[Site],
    counts: impl Fn(&Span) -> bool,
) -> Result<Option<String>> {
    let mut lookups = reaching(project, name, sites)?.into_iter().filter(|it| counts(&it.at));
    let found = lookups.find(|it| it.takes != LookupTaking::Value && !matches!(it.lookup, Lookup::Around { .. }));
    Ok(found
        .map(|it| format!("{} looks a name up by text, which may be this one", project.snapshot.disk_place(&it.at))))
}

/// Whether code reads the family's `name`, or holds the family in a list beside code that reads some `name`.
fn is_name_read(project: &JsProject, sites: &[Site]) -> Result<bool> {
    let is_use = |it: &&Site| it.class.reaches_family() && it.role == Role::Use && is_source(&it.span.path);
    let spells = |it: &&Site| project.snapshot.text(&it.span.path).is_ok_and(|text| text.contains(".name"));
    let uses: Vec<Span> = sites.iter().filter(is_use).filter(spells).map(|it| it.span.clone()).collect();
    let reads = project.each_span(&uses, |parsed, site| {
        let is_name = |node: &AstNode| member_of(node.kind()).is_some_and(|(_, name, _)| name == "name");
        let user = parsed.user(parsed.node_at(site).id());
        is_name(user) || user.kind().as_array_expression().is_some() && parsed.nodes().iter().any(is_name)
    })?;
    Ok(reads.contains(&true))
}

/// Whether the string at `site` is in an array whose items are used as keys, as in `fields.map((it) => row[it])`, or is
/// the value of a member that is used as one, as in `row[column.key]`.
fn is_kept_as_key(project: &JsProject, site: &Span) -> Result<bool> {
    let is_member_a_key = |name: &str| -> Result<bool> {
        let lookup = pattern(&format!(r"[\w)\].]\[[\w$.]+\.{}\]", regex::escape(name)));
        let files = project.snapshot.containing_any(&[&format!(".{name}]")], is_source)?;
        Ok(files.iter().any(|path| project.snapshot.text(path).is_ok_and(|text| lookup.is_match(&text))))
    };
    let is_list_of_keys = |name: &str| -> Result<bool> {
        let loops = |parsed: &Parsed| {
            let is_list = |node: &&AstNode| match node.kind() {
                AstKind::IdentifierReference(it) => it.name == name,
                kind => member_of(kind).is_some_and(|(_, member, _)| member == name),
            };
            parsed.nodes().iter().filter(is_list).any(|list| are_items_keys(parsed, list.id()))
        };
        let files = project.snapshot.containing_any(&[name], is_source)?;
        Ok(files.iter().any(|path| project.parse(path, loops).unwrap_or(false)))
    };
    project.parse(&site.path, |parsed| {
        let holder = parsed.user(parsed.node_at(site).id());
        let name = |kind: AstKind| match kind {
            AstKind::VariableDeclarator(it) => it.id.get_identifier_name().map(|name| name.to_string()),
            other => member_name(other).map(|(name, _)| name.to_owned()),
        };
        match holder.kind() {
            AstKind::ObjectProperty(it) => key_of(&it.key).map_or(Ok(false), |(name, _)| is_member_a_key(name)),
            AstKind::ArrayExpression(_) if are_items_keys(parsed, holder.id()) => Ok(true),
            AstKind::ArrayExpression(_) => {
                name(parsed.user(holder.id()).kind()).map_or(Ok(false), |it| is_list_of_keys(&it))
            }
            _ => Ok(false),
        }
    })?
}

/// Whether the value at `list` is looped over, and the loop looks members up by a variable.
fn are_items_keys(parsed: &Parsed, list: NodeId) -> bool {
    let user = parsed.user(list);
    let body = match member_of(user.kind()) {
        Some((_, method, _)) => lists(CALLING_METHODS, method).then(|| parsed.user(user.id()).id()),
        None => user.kind().as_for_of_statement().map(|_| user.id()),
    };
    let mut lookups = body.into_iter().flat_map(|it| parsed.subtree(it)).filter_map(|node| looked_into(parsed, node));
    lookups.any(|(_, key, _)| key.is_some_and(Expression::is_identifier_reference))
}

/// Whether the string at `site` is compared with something, in a function that lists the keys of any object.
fn is_among_keys(project: &JsProject, site: &Span) -> Result<bool> {
    project.parse(&site.path, |parsed| {
        let string = parsed.node_at(site).id();
        let lists_keys =
            |node| matches!(looked_into(parsed, node), Some((_, None, takes)) if takes != LookupTaking::Value);
        is_compared(parsed, string)
            && parsed.function_of(string).is_some_and(|function| parsed.subtree(function).any(lists_keys))
    })
}

/// Whether the string at `site` is an argument, alone or in an array, of a function that takes keys.
fn is_given_as_key(project: &JsProject, site: &Span) -> Result<bool> {
    project.parse(&site.path, |parsed| {
        let mut above = parsed.nodes().ancestor_kinds(parsed.node_at(site).id());
        let holder = above.find(|it| !matches!(it, AstKind::ArrayExpression(_)));
        let Some(AstKind::CallExpression(call)) = holder else { return Ok(false) };
        let is_first = call.arguments.first().is_none_or(|first| first.span().end as usize > site.start);
        let takes_keys = |home: &Parsed, function: NodeId| reads_by_text(home, function, is_first);
        if let Some(function) = parsed.declaration_of(parsed.node_of(&call.callee)) {
            return Ok(takes_keys(parsed, function));
        }
        let origin = parsed.route(&call.callee).map(|route| project.origin(parsed.path, &route)).transpose()?;
        if let Some(token) = origin.flatten() {
            return project.parse(&token.path, |home| home.value_at(&token).is_some_and(|it| takes_keys(home, it)));
        }
        let method = Owners::new(project, parsed).of_member(parsed.node_of(&call.callee));
        let Some((owner, name)) = method.filter(|(owner, _)| owner.is_instance()) else {
            return Ok(!is_first && parsed.behaves(&call.callee, JsBehaviour::LooksUpInItems));
        };
        project.parse(&owner.root.path, |home| {
            let methods = home.nodes().iter().filter(|node| node.kind().as_method_definition().is_some());
            let mut named = methods.filter(|node| member_name(node.kind()).is_some_and(|(own, _)| own == name));
            named.any(|node| takes_keys(home, node.id()))
        })
    })?
}

/// Whether `function` reads a member by a variable. With `of_parameter`, only a member of a parameter counts, also of a
/// callback's: a function whose first argument is a key more often looks into a table of its own.
fn reads_by_text(home: &Parsed, function: NodeId, of_parameter: bool) -> bool {
    let is_parameter = |value: &Expression| {
        let symbol = value.get_identifier_reference().and_then(|name| home.symbol_of(name));
        symbol.is_some_and(|it| home.kind(home.scoping().symbol_declaration(it)).as_formal_parameter().is_some())
    };
    let mut members = home.subtree(function).filter_map(|node| node.kind().as_computed_member_expression());
    members.any(|it| {
        it.expression.is_identifier_reference()
            && (!of_parameter || is_parameter(&it.object) && is_parameter(&it.expression))
    })
}
