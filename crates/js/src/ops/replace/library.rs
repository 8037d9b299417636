//! The uses of a library's name, such as `lodash::isNil` or `Object.assign`, and the parameters of what it names.

use std::fs;

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use regraft_model::{Role, Site, SiteClass, Spelling};
use regraft_plan::{RelPath, Result, Span};
use serde_json::Value;

use crate::{
    knowledge::{GLOBAL, JsQualifiedName},
    semantic::{modules::ResolvedTarget, project::JsProject, server::NativeEngine},
    syntax::{Parsed, is_source, parse, tree::member_of},
};

pub(super) fn uses(project: &JsProject, name: &str) -> Result<Vec<Site>> {
    let wanted = match name.rsplit_once("::") {
        Some((module, path)) => {
            JsQualifiedName::exported(module, &path.split('.').map(String::from).collect::<Vec<_>>())
        }
        None => JsQualifiedName { module: GLOBAL.into(), path: name.into() },
    };
    let word = wanted.path.rsplit('.').next().filter(|it| !it.is_empty()).unwrap_or(&wanted.module);
    let spelling = project.snapshot.containing_any(&[word], is_source)?;
    // A file that passes the name on may give it another.
    let mut paths = if wanted.module == GLOBAL { Default::default() } else { project.importers_of_any(&spelling)? };
    paths.extend(spelling);
    let mut found = Vec::new();
    for path in paths.iter().filter(|path| is_source(path)) {
        found.extend(project.parse(path, |parsed| {
            let tokens = parsed.nodes().iter().filter_map(|node| Some((node.id(), token(parsed, node)?)));
            let sites = tokens.filter(|(node, _)| project.name_at(parsed, *node).as_ref() == Some(&wanted));
            sites
                .map(|(_, span)| Site {
                    span,
                    class: SiteClass::Resolved,
                    role: Role::Use,
                    spelling: Spelling::default(),
                })
                .collect::<Vec<_>>()
        })?);
    }
    found.sort_by(|a, b| a.span.cmp(&b.span));
    Ok(found)
}

/// The last word of an expression that names something, unless it is only being passed on by an export.
fn token(parsed: &Parsed, node: &AstNode) -> Option<Span> {
    match node.kind() {
        _ if matches!(parsed.parent(node.id()).kind(), AstKind::ExportSpecifier(_)) => None,
        AstKind::IdentifierReference(name) => {
            let is_copy = parsed
                .symbol_of(name)
                .is_some_and(|it| parsed.constant(it).is_some() && parsed.symbol_route(it).is_none());
            (!is_copy).then(|| parsed.span(name.span))
        }
        kind => {
            let is_import = parsed.user(node.id()).kind().as_variable_declarator().is_some()
                && parsed.route_at(node.id()).is_some();
            member_of(kind).filter(|_| !is_import).map(|(.., name)| parsed.span(name))
        }
    }
}

/// What the library's types call the parameters, or else what its code does.
pub(super) fn parameters(project: &JsProject, engine: &NativeEngine, site: &Span) -> Result<Option<String>> {
    let text = project.snapshot.text(&site.path)?;
    let Some(open) = text[site.end..]
        .find('(')
        .filter(|at| text[site.end..][..*at].trim().is_empty() || text[site.end..].starts_with('<'))
    else {
        return in_code(project, site);
    };
    let inside = Span::new(&site.path, site.end + open + 1..site.end + open + 1);
    let help = engine.serve(project, std::iter::once(&site.path), |server| {
        let at = server.at(&inside)?;
        server.connection.batch("textDocument/signatureHelp", &[at])
    })?;
    let names = |signature: &Value| {
        let labels = signature["parameters"]
            .as_array()?
            .iter()
            .map(|it| it["label"].as_str()?.split([':', '?']).next().map(String::from));
        labels.collect::<Option<Vec<String>>>()
    };
    let signatures = help.iter().filter_map(|it| it["signatures"].as_array()).flatten();
    match signatures.filter_map(names).max_by_key(Vec::len) {
        Some(fullest) => Ok(Some(fullest.join(", "))),
        None => in_code(project, site),
    }
}

fn in_code(project: &JsProject, site: &Span) -> Result<Option<String>> {
    let route = project.parse(&site.path, |parsed| {
        let token = parsed.node_at(site).id();
        parsed.route_at(token).or_else(|| parsed.route_at(parsed.parent(token).id()))
    })?;
    let Some((specifier, names)) = route.and_then(|it| Some((it.specifier?, it.names))) else { return Ok(None) };
    let ResolvedTarget::Library(Some(file)) = project.resolve(&site.path, &specifier) else { return Ok(None) };
    let name = JsQualifiedName::exported(&specifier, &names).path;
    let code = fs::read_to_string(file).unwrap_or_default();
    Ok(parse(&RelPath::new("library.js")?, &code, |parsed| {
        let mut functions = parsed.nodes().iter().filter_map(|node| node.kind().as_function());
        let function =
            functions.find(|it| it.id.as_ref().is_some_and(|id| Some(id.name.as_str()) == name.rsplit('.').next()))?;
        Some(parsed.source(function.params.span.shrink(1)).into())
    }))
}
