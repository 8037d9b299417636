//! Carrying the rename of a member on into the variables that patterns name after it.
//!
//! `const { notify } = useStore()` becomes `const { push: notify }` by the rename alone. Where nothing stands in the
//! way, the variable is then renamed too, which gives `const { push }`.

use oxc_ast::AstKind;
use regraft_model::{Census, Definition, Kind, Site, words_in};
use regraft_plan::{Basis, Draft, Plan, RelPath, Result, Span};

use super::{names::check_name, shorthand::shorten};
use crate::{
    semantic::{
        TypeScript,
        bind::NameAnalysis,
        components::spellings::{other_spellings, respelled},
        project::JsProject,
    },
    syntax::{Parsed, definitions::is_exported, is_source},
};

const WHY: &str = "a variable named after the member";

/// `plan` was made from `project`, and gives the family of `census` the name `new`.
pub(crate) fn follow(
    language: &TypeScript,
    project: &JsProject,
    census: &Census,
    new: &str,
    plan: Plan,
) -> Result<Plan> {
    let (old, alias) = (census.name(), format!(": {}", census.name()));
    let patterns = census.references().filter(|site| site.spelling.after == alias && is_source(&site.span.path));
    let variable = |site: &Site| {
        let (path, start) = plan.forward(&site.span.path, site.span.start)?;
        let span = Span::new(&path, start + new.len() + ": ".len()..start + new.len() + alias.len());
        Some(Definition { names: vec![old.into()], kind: Kind::Local, extent: span.clone(), span })
    };
    let variables: Vec<Definition> = patterns.filter_map(variable).filter(|it| check_name(it, new).is_ok()).collect();
    if variables.is_empty() {
        return Ok(plan);
    }
    let after = language.project(&project.snapshot.with(&plan));
    let (mut draft, mut edited) = (Draft::new(&after.snapshot, ""), Vec::new());
    for variables in variables.chunk_by(|a, b| a.span.path == b.span.path) {
        let (path, text) = (&variables[0].span.path, after.snapshot.text(&variables[0].span.path)?);
        let free: Vec<Definition> = after
            .parse(path, |parsed| variables.iter().filter(|it| is_free(parsed, &it.span, new)).cloned().collect())?;
        for site in sites_of(language, &after, path, &free)? {
            let name = format!("{}{}{}", site.spelling.before, respelled(&text, &site, old, new), site.spelling.after);
            draft.replace_because(&site.span, name, Basis::Rule, Some(WHY.into()));
            edited.push(site);
        }
    }
    let renamed = draft.finish()?;
    Ok(plan.then(shorten(&after, &Vec::from_iter(&edited), new, renamed)?))
}

/// The sites of `variables`, which are all in the file at `path`. None, unless each is sure.
fn sites_of(language: &TypeScript, project: &JsProject, path: &RelPath, variables: &[Definition]) -> Result<Vec<Site>> {
    let Some(name) = variables.first().map(Definition::name) else { return Ok(Vec::new()) };
    let mut spans =
        [words_in(&project.snapshot, language, name, path)?, other_spellings(project, name, |it| it == path)?].concat();
    spans.sort();
    let mut sites: Vec<Site> = spans.into_iter().map(Site::unclassed).collect();
    let mut analysis = NameAnalysis::of_sites(project, name, &sites)?;
    analysis.start_family(variables);
    analysis.classify(&mut sites);
    let is_sure = sites.iter().all(|site| !site.class.is_undecided());
    sites.retain(|site| is_sure && site.class.reaches_family());
    Ok(sites)
}

/// Whether the variable at `token` can be called `name` with no name changing its meaning, in this file or another.
fn is_free(parsed: &Parsed, token: &Span, name: &str) -> bool {
    let scoping = parsed.scoping();
    let Some(symbol) = parsed.node_at(token).kind().as_binding_identifier().and_then(|it| it.symbol_id.get()) else {
        return false;
    };
    let (scope, declaration) = (scoping.symbol_scope_id(symbol), scoping.symbol_declaration(symbol));
    let takes_name = |node: &oxc_semantic::AstNode| match node.kind() {
        AstKind::IdentifierReference(other) => other.name == name || other.name == "eval",
        AstKind::BindingIdentifier(other) => other.name == name,
        _ => false,
    };
    let mut users = scoping.get_resolved_references(symbol).map(|it| parsed.parent(it.node_id()).kind());
    let is_tag = |user: AstKind| matches!(user, AstKind::JSXOpeningElement(_)) || parsed.component.is_some();
    let hides_tag = name.starts_with(char::is_lowercase) && scoping.symbol_name(symbol).starts_with(char::is_uppercase);
    let is_global =
        scope == scoping.root_scope_id() && !parsed.program.source_type.is_module() && parsed.component.is_none();
    !(is_global
        || is_exported(parsed, declaration)
        || parsed.subtree(scoping.get_node_id(scope)).any(takes_name)
        || users.any(|user| matches!(user, AstKind::ExportSpecifier(_)) || hides_tag && is_tag(user)))
}
