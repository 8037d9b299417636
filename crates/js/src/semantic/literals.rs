//! Binding a member of a union of strings, such as `"open"` of `type Status = "open" | "done"`.
//!
//! A string has no declaration to go to, and the same one may belong to many unions. So TypeScript is shown the union
//! with one more member, and is asked at each site what could be written there. Where it offers the new member, the
//! site is typed by that union.

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use rayon::prelude::*;
use regraft_model::{Binding, Definition, Kind, Role, Site, SiteClass, Spelling};
use regraft_plan::{Result, Span};

use super::{
    components::Tagged,
    members::question_of_props,
    project::JsProject,
    server::{NativeEngine, ServerQuestion},
};
use crate::syntax::{
    Parsed,
    component::{Dialect, Label, casing::camel},
    definitions::literals,
    stylesheet::is_stylesheet,
    tree::{callee_name, key_of, range},
};

/// The member that is added. `inject/regraft-wire.d.ts` knows it too.
pub(crate) const MARKER: &str = "regraftMarker";

const TYPED_BY_UNION: &str = "typed by the union";

/// Whether `symbol` is a string, and no member of an enum.
pub(crate) fn is_literal(project: &JsProject, symbol: &Definition) -> bool {
    let is_listed = |parsed: &Parsed| literals(parsed).iter().any(|literal| literal.span == symbol.span);
    symbol.kind == Kind::Variant && project.parse(&symbol.span.path, is_listed).unwrap_or_default()
}

/// The additions that put the marker beside each of `symbols`.
pub(crate) fn marks(project: &JsProject, symbols: &[Definition]) -> Result<Vec<ServerQuestion>> {
    let mark = |parsed: &Parsed, literal: &Span| {
        let is_element = parsed.parent(parsed.node_at(literal).id()).kind().as_array_expression().is_some();
        let mut question = ServerQuestion::at(literal);
        question.additions.push((literal.end + 1, format!("{} \"{MARKER}\"", if is_element { "," } else { " |" })));
        question
    };
    project.each_span(&Vec::from_iter(symbols.iter().map(|symbol| symbol.span.clone())), mark)
}

/// The other members of the union that `literal` is in.
pub(crate) fn siblings(project: &JsProject, literal: &Definition) -> Result<Vec<Definition>> {
    project.parse(&literal.span.path, |parsed| {
        let node = parsed.node_at(&literal.span).id();
        let is_list = |up: &AstKind| !matches!(up, AstKind::TSLiteralType(_));
        let list = parsed.nodes().ancestor_kinds(node).find(is_list).map(|up| parsed.span(up.span()));
        let beside =
            |other: &Definition| other.span != literal.span && list.as_ref().is_some_and(|it| it.contains(&other.span));
        literals(parsed).into_iter().filter(beside).collect()
    })
}

pub(crate) fn bind(
    project: &JsProject,
    engine: &NativeEngine,
    symbols: &[Definition],
    sites: &mut [Site],
) -> Result<Binding> {
    let others: Vec<String> = siblings(project, &symbols[0])?.iter().map(|it| it.name().to_owned()).collect();
    let read = |sites: &mut [Site]| -> Result<Vec<Option<ServerQuestion>>> {
        let path = sites[0].span.path.clone();
        if !project.holds_code(&path)? {
            let text = project.snapshot.text(&path)?;
            sites.iter_mut().for_each(|site| in_data(&text, site));
            return Ok(vec![None; sites.len()]);
        }
        project.parse_with_templates(&path, |parsed| {
            sites.iter_mut().map(|site| in_code(project, parsed, site, &others)).collect()
        })?
    };
    let by_file = sites.par_chunk_by_mut(|a, b| a.span.path == b.span.path).map(read).collect::<Result<Vec<_>>>()?;
    let asked =
        sites.iter_mut().zip(by_file.into_iter().flatten()).filter_map(|(site, question)| Some((site, question?)));
    let (asked, questions): (Vec<&mut Site>, Vec<ServerQuestion>) = asked.unzip();
    let indices = Vec::from_iter(0..questions.len());
    let offers =
        engine.inquire(project, &[questions, marks(project, symbols)?].concat(), |it| it.completions(&indices))?;
    for (site, offered) in asked.into_iter().zip(offers) {
        if offered.iter().any(|label| label == MARKER) {
            site.class = SiteClass::Rule(TYPED_BY_UNION);
        } else if site.role == Role::String && !offered.is_empty() {
            site.class = SiteClass::Other;
        }
    }
    let family: Vec<Span> = symbols.iter().map(|symbol| symbol.span.clone()).collect();
    for site in sites.iter_mut().filter(|site| family.contains(&site.span)) {
        (site.class, site.role) = (SiteClass::Resolved, Role::Definition);
    }
    Ok(Binding { family, ..Binding::default() })
}

fn untyped() -> SiteClass {
    SiteClass::undecided("a string with no type of its own", "nothing says whether it is this member of the union")
}

/// Stored data holds the member as a string, and a stylesheet may have a class that is built from it.
fn in_data(text: &str, site: &mut Site) {
    let (before, after) = (&text[..site.span.start], &text[site.span.end..]);
    let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
    let is_class = is_stylesheet(&site.span.path) && before.ends_with(['.', '-']) && !after.starts_with('-');
    if is_class || is_quoted && (site.span.path.extension() == "json" || is_stylesheet(&site.span.path)) {
        (site.class, site.role) = (untyped(), Role::String);
    }
}

/// Gives `site` the class that it has unless TypeScript knows better, and gives the question that would show that.
fn in_code(project: &JsProject, parsed: &Parsed, site: &mut Site, others: &[String]) -> Result<Option<ServerQuestion>> {
    let (node, span) = (parsed.node_at(&site.span), site.span.range());
    let parent = parsed.parent(node.id());
    let is_whole = |quotes: u32| node.kind().span().size() == span.len() as u32 + quotes;
    if let Some(component) = parsed.component.filter(|it| !it.in_script(span.start)) {
        if let Some(label) = component.template.labels.iter().find(|label| label.text.as_ref() == Some(&span)) {
            (site.class, site.role) = (untyped(), Role::String);
            return attribute(project, parsed, label, site);
        }
        if component.template.is_unread(span.start) {
            (site.class, site.role) = (untyped(), Role::String);
        }
    }
    match node.kind() {
        AstKind::StringLiteral(_) if is_whole(2) => (site.class, site.role) = (string(parsed, node), Role::String),
        AstKind::TemplateElement(_) if is_whole(0) => (site.class, site.role) = (untyped(), Role::String),
        AstKind::IdentifierName(_) | AstKind::BindingIdentifier(_) | AstKind::IdentifierReference(_) if is_whole(0) => {
            (site.class, site.role) = (SiteClass::Other, Role::Use);
            let is_shorthand = match parent.kind() {
                AstKind::ObjectProperty(it) if range(it.key.span()) == span => {
                    let mut keys = parsed
                        .children(parsed.parent(parent.id()).id())
                        .filter_map(|it| key_of(&it.kind().as_object_property()?.key));
                    if keys.any(|(key, _)| others.iter().any(|other| other == key)) {
                        site.class = SiteClass::undecided(
                            "an object with no declared type",
                            "its other keys are members of the union",
                        );
                    }
                    it.shorthand
                }
                AstKind::BindingProperty(it) if range(it.key.span()) == span => it.shorthand,
                AstKind::StaticMemberExpression(it) if range(it.property.span) == span => false,
                _ => return Ok(None),
            };
            if is_shorthand {
                site.spelling =
                    Spelling { before: String::new(), after: format!(": {}", &parsed.program.source_text[span]) };
            }
        }
        _ => return Ok(None),
    }
    Ok(Some(ServerQuestion::at(&site.span)))
}

/// The class of a string at which TypeScript offers nothing.
fn string(parsed: &Parsed, node: &AstNode) -> SiteClass {
    let parent = parsed.parent(node.id());
    let is_apart = match parent.kind() {
        // Another union has a member of its own, unless it picks from this one, as `Exclude<Status, "open">` does.
        AstKind::TSLiteralType(_) => !parsed.nodes().ancestor_kinds(parent.id()).any(|up| {
            matches!(
                up,
                AstKind::TSTypeParameterInstantiation(_)
                    | AstKind::TSConditionalType(_)
                    | AstKind::TSIndexedAccessType(_)
            )
        }),
        AstKind::JSXAttribute(_) => {
            let tag = parsed.parent(parent.id()).kind().as_jsx_opening_element();
            tag.is_some_and(|tag| parsed.source(tag.name.span()).starts_with(char::is_lowercase))
        }
        AstKind::CallExpression(call) => matches!(callee_name(call), "describe" | "it" | "require" | "test"),
        other => other.as_module_declaration_kind().is_some(),
    };
    if is_apart { SiteClass::Other } else { untyped() }
}

/// The question for the plain text that an attribute gives a component.
fn attribute(project: &JsProject, parsed: &Parsed, label: &Label, site: &mut Site) -> Result<Option<ServerQuestion>> {
    let (Some(component), text) = (parsed.component, parsed.program.source_text) else { return Ok(None) };
    let Some(tag) = label.tag.map(|index| &component.template.tags[index]) else { return Ok(None) };
    let prop = camel(&text[label.range.clone()]);
    if component.dialect == Dialect::Angular {
        if project.directives()?.bound(project, text, tag, &prop)?.is_empty() {
            site.class = SiteClass::Other;
        }
        return Ok(None);
    }
    match project.tagged(parsed, tag)? {
        Tagged::Project(component) => question_of_props(project, &component, &format!("[{prop:?}] === \""), "\""),
        Tagged::Library | Tagged::Unknown => Ok(None),
    }
}
