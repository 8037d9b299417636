//! What the name at a position refers to.

use oxc_ast::AstKind;
use oxc_semantic::{AstNode, NodeId, SymbolId};
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_name;
use regraft_model::{Definition, Kind, Referent};
use regraft_plan::{RelPath, Result, Span};

use crate::{
    knowledge::JsQualifiedName,
    semantic::{
        bind::{JSDOC, Key, NameAnalysis},
        members::Facts,
        modules::Route,
        owner::Owner,
        project::{JsProject, Reached},
        server::{NativeEngine, ServerAnswer},
    },
    syntax::{
        Parsed,
        definitions::definition_at,
        is_source,
        stylesheet::{class_definitions, is_css_module},
    },
};

/// The tokens of the file that are looked up in scope.
pub(crate) fn scoped_names(parsed: &Parsed) -> Vec<Span> {
    let is_listed = |node: NodeId| matches!(parsed.parent(node).kind(), AstKind::ExportSpecifier(_));
    // A template may declare names that the script's scopes do not show.
    let in_script = |span: &Span| parsed.component.is_none_or(|component| component.in_script(span.start));
    let names = parsed.nodes().iter().filter_map(|node| node.kind().as_identifier_reference());
    let mut spans: Vec<Span> =
        names.filter(|name| !is_listed(name.node_id())).map(|name| parsed.span(name.span)).filter(in_script).collect();
    spans.sort();
    spans
}

/// The variable or type that each span names, past imports. Members are left to the search for collisions.
pub(crate) fn referents(project: &JsProject, spans: &[Span]) -> Result<Vec<Referent>> {
    let sources: Vec<Span> = spans.iter().filter(|span| is_source(&span.path)).cloned().collect();
    let mut found = project.each_span(&sources, |parsed, span| referent(project, parsed, span))?.into_iter();
    let next = |span: &Span| is_source(&span.path).then(|| found.next()).flatten().unwrap_or(Ok(Referent::Unknown));
    spans.iter().map(next).collect()
}

fn referent(project: &JsProject, parsed: &Parsed, span: &Span) -> Result<Referent> {
    let symbol = match parsed.node_at(span).kind() {
        kind if parsed.span(kind.span()) != *span => return Ok(Referent::Unknown),
        AstKind::IdentifierReference(name) => parsed.symbol_of(name),
        AstKind::BindingIdentifier(name) => name.symbol_id.get(),
        _ => return Ok(Referent::Unknown),
    };
    let word = &parsed.program.source_text[span.range()];
    let Some(symbol) = symbol else { return Ok(Referent::Outside(word.into())) };
    let Some(route) = parsed.symbol_route(symbol).filter(|_| is_import(parsed, symbol)) else {
        return Ok(Referent::Project(parsed.symbol_span(symbol)));
    };
    // A CommonJS module is the value that it exports whole, if it has one.
    let reached = project
        .origin(parsed.path, &route)?
        .map_or_else(|| project.follow(parsed.path, &route), |it| Ok(Reached::Item(it)))?;
    Ok(match reached {
        Reached::Module(path) => Referent::Project(Span::new(&path, 0..0)),
        // A default export may have no name to know it by.
        Reached::Item(token) if is_identifier_name(&project.snapshot.text(&token.path)?[token.range()]) => {
            Referent::Project(token)
        }
        Reached::Library(Route { specifier: Some(specifier), names }) if !specifier.starts_with('.') => {
            let JsQualifiedName { module, path } = JsQualifiedName::exported(&specifier, &names);
            Referent::Outside(format!("{module}::{path}"))
        }
        // Gate 2 reports an import that does not resolve.
        _ => Referent::Unknown,
    })
}

/// Whether an `import` declares the symbol, or a variable that is filled straight from a module, or a pattern at the top.
fn is_import(parsed: &Parsed, symbol: SymbolId) -> bool {
    let declaration = parsed.scoping().symbol_declaration(symbol);
    let loads = |node: &AstNode| match node.kind() {
        AstKind::CallExpression(call) => parsed.loaded_by(call).is_some(),
        kind => kind.as_import_expression().is_some(),
    };
    let is_pattern = parsed.kind(declaration).as_variable_declarator().is_some_and(|it| !it.id.is_binding_identifier());
    parsed.scoping().symbol_flags(symbol).is_import()
        || parsed.subtree(declaration).any(loads)
        || is_pattern && !parsed.in_function(declaration)
}

pub(crate) fn definition_of(
    project: &JsProject,
    engine: &NativeEngine,
    span: &Span,
    words: &[Span],
) -> Result<Option<Definition>> {
    let text = project.snapshot.text(&span.path)?;
    let name = &text[span.range()];
    let mut analysis = NameAnalysis::read(project, name, words)?;
    let Some(token) = analysis.token_at(span).cloned() else { return Ok(None) };
    let unlisted =
        |kind, span: &Span| Definition { names: vec![name.into()], kind, span: span.clone(), extent: span.clone() };
    let declared = match (&token.label, &token.value) {
        (Some(Key::Export(module)), _) => return exported(project, module, name),
        (Some(Key::Of(Owner { root, .. })), _) if is_css_module(&root.path) => {
            let classes = class_definitions(&root.path, &project.snapshot.text(&root.path)?);
            return Ok(classes.into_iter().find(|class| class.name() == name));
        }
        (_, Some(Key::Binding(binding))) | (Some(Key::Binding(binding)), _) => {
            // Labels and JSDoc's types are declared by no node that `definitions` lists.
            let rule = analysis.token_at(binding).and_then(|token| token.rule);
            let kind = if rule.is_some() { Kind::TypeAlias } else { Kind::Local };
            defined_at(project, binding)?.or(rule.is_none_or(|rule| rule == JSDOC).then(|| unlisted(kind, binding)))
        }
        _ => None,
    };
    match declared {
        Some(definition) if definition.kind != Kind::Import => return Ok(Some(definition)),
        Some(import) if import.span != *span => return definition_of(project, engine, &import.span, words),
        _ => {}
    }
    if token.member.is_some() {
        for answer in engine.definitions(project, std::slice::from_ref(span))?.concat() {
            if let ServerAnswer::Project(found) = answer
                && let Some(definition) = defined_at(project, &found)?.filter(|definition| definition.name() == name)
            {
                return Ok(Some(definition));
            }
        }
    }
    // What is left is defined by whatever its group declares: an import, a global, a member of a prototype.
    let kind = if token.value.is_some() { Kind::Variable } else { Kind::Field };
    let facts = analysis.join(engine, &[unlisted(kind, span)])?;
    let mut family: Vec<_> = analysis.tokens.iter().filter(|token| analysis.reaches_family(token)).collect();
    // A shorthand in a pattern also declares a variable, which is another thing.
    family.sort_by_key(|token| token.value.as_ref().is_some_and(|key| !analysis.is_family(key)));
    for token in family {
        if let Some(definition) = defined_at(project, &token.span)?.filter(|definition| definition.kind != Kind::Import)
        {
            return Ok(Some(definition));
        }
    }
    let mut makers = facts.iter().flat_map(Facts::makers).map(|site| &analysis.tokens[site]);
    Ok(makers.find(|token| analysis.reaches_family(token)).map(|token| unlisted(Kind::Field, &token.span)))
}

/// The definition of an export: the nearest that gives it this name.
fn exported(project: &JsProject, module: &RelPath, name: &str) -> Result<Option<Definition>> {
    let mut current = module.clone();
    let mut seen = Vec::new();
    while let Some(export) =
        project.lookup(&current, name)?.found.into_iter().next().filter(|_| !seen.contains(&current))
    {
        let local = export.local.filter(|(local, _)| local == name && !export.aliased).map(|(_, span)| span);
        let found = defined_at(project, local.as_ref().unwrap_or(&export.span))?;
        let Some(mut route) = export.route.filter(|_| found.as_ref().is_none_or(|found| found.kind == Kind::Import))
        else {
            return Ok(found);
        };
        route.names.pop();
        let Reached::Module(next) = project.follow(&export.span.path, &route)? else { break };
        seen.push(std::mem::replace(&mut current, next));
    }
    Ok(None)
}

fn defined_at(project: &JsProject, span: &Span) -> Result<Option<Definition>> {
    if !is_source(&span.path) {
        return Ok(None);
    }
    project.parse(&span.path, |parsed| definition_at(parsed, span))
}
