//! What a framework or a library holds of a family by its name.

use oxc_ast::{AstKind, ast::Decorator};
use regraft_model::{Binding, Lookup, Role, UnseenUser, lists};
use regraft_plan::{Note, OutsideName, RelPath, Result, Span};

use super::{
    bind::{JsToken, NameAnalysis},
    components::angular::{AngularClass, BoundMember},
    project::JsProject,
};
use crate::{
    knowledge::frameworks::LIFECYCLES,
    syntax::{
        Parsed,
        component::{Facet, casing::pascal},
        is_source,
        stylesheet::is_css_module,
    },
};

/// Adds to `binding` what is held, and by whom.
pub(crate) fn add(analysis: &NameAnalysis, binding: &mut Binding) -> Result<()> {
    let names = called_by_name(analysis)?.into_iter();
    binding.outside_names.extend(names.map(|(span, kind)| OutsideName::new(&span, kind, analysis.name)));
    let may_be_decorated =
        |token: &&JsToken| analysis.project.snapshot.text(&token.span.path).is_ok_and(|text| text.contains('@'));
    for token in declarations(analysis).filter(may_be_decorated) {
        let decorator =
            analysis.project.parse(&token.span.path, |parsed| unknown_decorator(analysis.project, parsed, token))?;
        binding.held_by = binding.held_by.take().or(decorator);
        let declared = |parsed: &Parsed| declared_for_unknown_library(analysis.project, parsed, token);
        binding.unseen_users.extend(analysis.project.parse(&token.span.path, declared)?);
    }
    for span in binding.family.iter().filter(|span| is_source(&span.path)) {
        let of_class = |parsed: &Parsed| {
            let class = parsed.parent(parsed.node_at(span).id()).kind().as_class()?;
            first_unknown(analysis.project, parsed, &class.decorators)
        };
        binding.held_by = binding.held_by.take().or(analysis.project.parse(&span.path, of_class)?);
    }
    if declarations(analysis).any(|token| analysis.project.depends_on(&token.span.path, "@angular/core")) {
        for class in analysis.project.directives()?.all() {
            for member in
                class.bindings.iter().filter(|member| binding.family.contains(&member.span)).collect::<Vec<_>>()
            {
                add_bound_member(analysis.project, class, member, binding)?;
            }
        }
    }
    if analysis.facets().contains(&Facet::Events) {
        binding.unseen_users.extend(listeners_as_props(analysis)?);
    }
    let sheets = binding.family.iter().map(|span| span.path.clone()).find(is_css_module);
    binding
        .unseen_users
        .extend(sheets.map(|sheet| computed_classes(analysis, &sheet)).transpose()?.unwrap_or_default());
    Ok(())
}

/// The definitions of the family that a framework asks for by their name, each with what it is to that framework.
pub(crate) fn called_by_name(analysis: &NameAnalysis) -> Result<Vec<(Span, String)>> {
    let (project, mut found) = (analysis.project, Vec::new());
    for token in analysis.tokens.iter().filter(|token| analysis.reaches_family(token)) {
        let path = &token.span.path;
        if token.exporter() == Some(path)
            && project.module(path)?.exports.iter().any(|export| export.span == token.span)
        {
            found.extend(
                project.reserving(path, analysis.name)?.map(|name| (token.span.clone(), format!("export for {name}"))),
            );
        }
    }
    for token in declarations(analysis) {
        let imports = &project.module(&token.span.path)?.imports;
        let calls = |(scope, names): &(&str, &str)| {
            lists(names, analysis.name) && imports.iter().any(|it| it.specifier.starts_with(scope))
        };
        let is_in_class =
            |parsed: &Parsed| token.member.is_some_and(|it| matches!(parsed.parent(it).kind(), AstKind::ClassBody(_)));
        if LIFECYCLES.iter().any(calls) && project.parse(&token.span.path, is_in_class)? {
            found.push((token.span.clone(), "lifecycle method".into()));
        }
    }
    Ok(found)
}

fn declarations<'a>(analysis: &'a NameAnalysis) -> impl Iterator<Item = &'a JsToken> {
    analysis.members().filter(|token| token.role == Role::Definition && is_source(&token.span.path))
}

/// A decorator of the member, of which it is not known that it ignores the member's name.
fn unknown_decorator(project: &JsProject, parsed: &Parsed, token: &JsToken) -> Option<String> {
    let decorators = match parsed.kind(token.member.filter(|it| it.index() < parsed.script_nodes)?) {
        AstKind::MethodDefinition(method) => &method.decorators,
        AstKind::PropertyDefinition(field) => &field.decorators,
        _ => return None,
    };
    first_unknown(project, parsed, decorators)
}

/// A library that decorates a field may make a column, a key or an attribute of its name.
fn declared_for_unknown_library(project: &JsProject, parsed: &Parsed, token: &JsToken) -> Option<UnseenUser> {
    let field = parsed.kind(token.member.filter(|it| it.index() < parsed.script_nodes)?).as_property_definition()?;
    let mut names = field.decorators.iter().filter_map(|decorator| project.decorator_name(parsed, decorator));
    let library = names.find(|name| !name.module.is_empty() && !name.is_of_known_library())?.module;
    let reason = format!("`{library}` may store or publish it under its name");
    Some(UnseenUser { definition: token.span.clone(), cause: "declared for a library", reason })
}

fn first_unknown(project: &JsProject, parsed: &Parsed, decorators: &[Decorator]) -> Option<String> {
    let unknown = decorators.iter().find(|decorator| !project.is_harmless(parsed, decorator))?;
    Some(format!("`{}`", parsed.source(unknown.span).split('(').next()?))
}

fn add_bound_member(
    project: &JsProject,
    class: &AngularClass,
    member: &BoundMember,
    binding: &mut Binding,
) -> Result<()> {
    let (name, snapshot) = (member.name.as_str(), &project.snapshot);
    if class.selecting_attributes().any(|attribute| name.starts_with(attribute)) {
        let text = format!("the selector `{}` goes by this name; give it an alias first", class.selector);
        binding.outside.push(Note { site: snapshot.disk_place(&member.span), text });
    }
    let is_code = |path: &RelPath| is_source(path) || path.extension() == "html";
    let is_spelled = |text: &str| Ok::<_, regraft_plan::Error>(!snapshot.containing_any(&[text], is_code)?.is_empty());
    let input = name.strip_suffix("Change").unwrap_or(name);
    let has = |wanted: &str| class.bindings.iter().any(|other| other.name == wanted);
    if has(input) && has(&format!("{input}Change")) && is_spelled(&format!("[({input})]"))? {
        let reason = format!("`[({input})]` needs `{input}` and `{input}Change` to match; rename both in one recipe");
        binding.unseen_users.push(UnseenUser { definition: member.span.clone(), cause: "bound both ways", reason });
    }
    let is_routed = is_spelled("withComponentInputBinding(")? || is_spelled("bindToComponentInputs")?;
    if is_routed && !is_spelled(&format!("<{}", class.selector))? && class.selecting_attributes().next().is_none() {
        binding.outside_names.push(OutsideName::new(&member.span, "route parameter", name));
    }
    Ok(())
}

/// A render function and a test listen to the event `save` by the prop `onSave`.
fn listeners_as_props(analysis: &NameAnalysis) -> Result<Vec<UnseenUser>> {
    let (snapshot, key) = (&analysis.project.snapshot, format!("on{}:", pascal(analysis.name)));
    let mut users = Vec::new();
    for path in snapshot.containing_any(&[&key], is_source)? {
        let text = snapshot.text(&path)?;
        users.extend(text.match_indices(&key).map(|(at, _)| UnseenUser {
            definition: Span::new(&path, at..at + key.len()),
            cause: "a listener given as a prop",
            reason: format!("it may listen to `{}`, and would not follow", analysis.name),
        }));
    }
    Ok(users)
}

/// The code that picks a class of `sheet` by a name that it computes, or that hands all its classes on.
fn computed_classes(analysis: &NameAnalysis, sheet: &RelPath) -> Result<Vec<UnseenUser>> {
    let (project, mut users) = (analysis.project, Vec::new());
    for importer in project.importers(sheet)? {
        let table = project.module(&importer)?;
        let escapes = table.escapes.iter().map(|(route, at)| (route.clone(), Lookup::Any, at.clone()));
        for (route, lookup, at) in &table.lookups.iter().cloned().chain(escapes).collect::<Vec<_>>() {
            let is_known = users.iter().any(|user: &UnseenUser| user.definition == *at);
            if lookup.can_reach(analysis.name)
                && project.css_module(&importer, route).as_ref() == Some(sheet)
                && !is_known
            {
                let reason = format!("the class that is picked here may be `{}`, and would not follow", analysis.name);
                users.push(UnseenUser { definition: at.clone(), cause: "a class that is picked by text", reason });
            }
        }
    }
    Ok(users)
}
