//! What a rename needs besides the census: valid names, collisions, and the edits that are not sites.

mod components;
mod shorthand;

use oxc_ast::ast::JSXElementName;
use oxc_syntax::{identifier::is_identifier_name, keyword::is_reserved_keyword};
use regraft_code::{Census, Class, Definition, Kind, Role, Site, whole_words};
use regraft_plan::{Draft, Error, Note, RelPath, Result, Span};
pub(crate) use shorthand::shorten;

use crate::{
    TypeScript,
    bind::{Analysis, Key, Otherwise, Token},
    members,
    project::Project,
    syntax::{Parsed, is_source},
};

const NOT_VARIABLES: [&str; 5] = ["arguments", "eval", "undefined", "NaN", "Infinity"];
const NOT_TYPES: [&str; 9] = ["any", "unknown", "never", "number", "bigint", "boolean", "string", "symbol", "object"];
/// The parameters of the function that Node wraps a CommonJS module in.
const OF_COMMONJS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];
const NOT_MEMBERS: [&str; 3] = ["constructor", "prototype", "__proto__"];

pub(crate) fn check_name(symbol: &Definition, name: &str) -> Result<()> {
    let is_type =
        matches!(symbol.kind, Kind::Class | Kind::Interface | Kind::Enum | Kind::TypeAlias | Kind::TypeParameter);
    let reserved = match symbol.kind.is_member() {
        true => NOT_MEMBERS.contains(&name),
        false => is_reserved_keyword(name) || NOT_VARIABLES.contains(&name) || is_type && NOT_TYPES.contains(&name),
    };
    if !is_identifier_name(name) {
        let hint = if name.starts_with('#') {
            "leave out the `#`: a private member keeps it"
        } else {
            "use letters, digits, `_` and `$`, and no digit first"
        };
        return Err(Error::invalid("bad-name", format!("`{name}` is not a name in JavaScript"), hint));
    }
    if reserved {
        return Err(Error::invalid(
            "bad-name",
            format!("`{name}` is reserved in JavaScript or TypeScript"),
            "choose another name",
        ));
    }
    if !is_identifier_name(symbol.name()) {
        let message = format!("`{}` is a quoted key and not a name, so its uses cannot be found", symbol.name());
        return Err(Error::refused("not-a-name", message, "use `regraft rewrite` to change it by a pattern"));
    }
    Ok(())
}

impl TypeScript {
    /// Binds the family again under its new name. Whatever else is then part of it is in the way.
    pub(crate) fn find_collisions(&self, census: &Census, project: &Project, name: &str) -> Result<Vec<Note>> {
        let (before, symbol) = (&project.snapshot, census.symbol());
        let in_reach =
            |path: &RelPath| if symbol.kind.is_local() { *path == symbol.span.path } else { is_source(path) };
        if OF_COMMONJS.contains(&name)
            && symbol.names.len() == 1
            && !symbol.kind.is_local()
            && project.module(&symbol.span.path)?.is_commonjs
        {
            let text = format!("a CommonJS module has its own `{name}`");
            return Ok(vec![Note { site: before.disk_place(&symbol.span), text }]);
        }
        let namesakes = whole_words(before, self, name, in_reach)?;
        let is_code = |token: &Token| token.keys().next().is_some() || token.otherwise != Otherwise::Mention;
        if !symbol.kind.is_member() && !Analysis::read(project, name, &namesakes)?.tokens.iter().any(is_code) {
            return Ok(Vec::new());
        }
        let mut draft = Draft::new(before, "");
        for site in census.references() {
            draft.replace(&site.span, format!("{}{name}{}", site.spelling.before, site.spelling.after));
        }
        let plan = draft.finish()?;
        let forward = |span: &Span, skip: usize| {
            plan.forward(&span.path, span.start)
                .map(|(path, start)| Span::new(&path, start + skip..start + skip + name.len()))
        };
        let renamed = |site: &Site| forward(&site.span, site.spelling.before.len());
        let moved = |symbol: &Definition| {
            let site = census.references().find(|site| symbol.span.contains(&site.span))?;
            Some(Definition { span: renamed(site)?, ..symbol.clone() })
        };
        let after = self.project(&before.with(&plan));
        let mut analysis = Analysis::read(&after, name, &whole_words(&after.snapshot, self, name, in_reach)?)?;
        analysis.join(&self.engine, &census.symbols.iter().filter_map(moved).collect::<Vec<_>>())?;

        let note = |span: &Span, text: String| Note { site: before.disk_place(span), text };
        let now = |span: Option<Span>| analysis.token_at(&span?).filter(|token| token.role != Role::Prose);
        let captured = namesakes
            .iter()
            .filter_map(|span| Some((span, now(forward(span, 0)).filter(|token| analysis.reaches_family(token))?)));
        let first = captured.min_by_key(|(_, token)| token.role != Role::Definition);
        let mut notes =
            Vec::from_iter(first.map(|(span, _)| note(span, format!("this `{name}` would become one with it"))));
        let is_lost = |site: &&Site| {
            now(renamed(site)).is_some_and(|token| token.member.is_none() && !analysis.reaches_family(token))
        };
        let is_bound = |site: &&Site| matches!(site.class, Class::Resolved | Class::Rule(_)) && !namesakes.is_empty();
        let lost = census.references().filter(is_bound).find(is_lost);
        notes.extend(lost.map(|site| note(&site.span, format!("this would mean another `{name}`"))));
        let mut members =
            analysis.tokens.iter().filter(|token| token.member.is_some() && analysis.is_family(&token.member_key()));
        let outside = members.find_map(|token| token.outside.as_ref());
        notes.extend(outside.map(|outside| note(&symbol.span, format!("`{name}` is taken: {outside}"))));
        notes.extend(barrel_clashes(project, &analysis, name)?);
        Ok(notes)
    }
}

/// Exports of `name` that the family would meet in a module that passes both on with `export *`.
fn barrel_clashes(before: &Project, after: &Analysis, name: &str) -> Result<Vec<Note>> {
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

pub(crate) fn complete(project: &Project, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
    let sites: Vec<&Site> = census.references().filter(|site| is_source(&site.span.path)).collect();
    let hides_tag = name.starts_with(|c: char| c.is_ascii_lowercase())
        && !census.name().starts_with(|c: char| c.is_ascii_lowercase());
    for sites in sites.chunk_by(|a, b| a.span.path == b.span.path) {
        let path = &sites[0].span.path;
        if hides_tag {
            project.parse(path, |parsed| check_tags(project, parsed, sites, name))??;
        }
        if sites
            .iter()
            .any(|site| matches!(site.role, Role::Definition | Role::Import) && site.spelling.after.is_empty())
            && !census.symbol().kind.is_member()
        {
            components::respell(project, path, sites, (census.name(), name), draft)?;
        }
    }
    components::list_dashed_props(project, census, draft)?;
    members::keep_outside_names(project, census, draft)
}

/// JSX reads a tag that starts with a small letter as an HTML element.
fn check_tags(project: &Project, parsed: &Parsed, sites: &[&Site], name: &str) -> Result<()> {
    let mut tags = parsed.nodes().iter().filter_map(|node| match &node.kind().as_jsx_opening_element()?.name {
        JSXElementName::IdentifierReference(tag) => Some(parsed.span(tag.span)),
        _ => None,
    });
    match tags.find(|tag| sites.iter().any(|site| site.span == *tag)) {
        Some(tag) => Err(Error::refused(
            "name-conflict",
            format!("JSX would read <{name}> as an HTML element"),
            "start the name with a capital",
        )
        .note(project.snapshot.disk_place(&tag), "used as a component here")),
        None => Ok(()),
    }
}
