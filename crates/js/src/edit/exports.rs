//! Making a file export one of its items.

use std::ops::Range;

use oxc_ast::{AstKind, ast::Statement};
use oxc_span::GetSpan;
use regraft_plan::{Draft, Error, RelPath, Result};

use super::header::{Header, ImportAddition};
use crate::{
    semantic::{
        modules::{
            Export,
            links::{LinkEntry, LinkVerb},
        },
        project::JsProject,
    },
    syntax::tree::range,
};

/// The moved item is exported under its own name, however the source exported it.
pub(crate) fn from_destination(
    project: &JsProject,

    source: &Header,
    destination: &mut Header,
    name: &str,
    draft: &mut Draft,
) -> Result<()> {
    let mut listed = destination.links.iter().filter(|link| link.specifier.is_none()).flat_map(|link| &link.entries);
    if listed.any(|(entry, _)| entry.name() == Some(name) && entry.given == name) {
        return Ok(());
    }
    for Declaring { start, export } in statements_of(project, &source.path, name)? {
        match export {
            Some(default) => draft.remove(&source.path, default),
            None if source.habits.is_commonjs => list_export(project, destination, name)?,
            None => draft.prefix(&source.path, start, "export "),
        }
    }
    Ok(())
}

/// One statement that declares a name.
struct Declaring {
    start: usize,
    /// If it is exported, the range of any `default ` in that.
    export: Option<Range<usize>>,
}

fn statements_of(project: &JsProject, path: &RelPath, name: &str) -> Result<Vec<Declaring>> {
    project.parse(path, |parsed| {
        let (scoping, symbol) = (parsed.scoping(), parsed.scoping().get_root_binding(name.into()));
        let declarations: Vec<_> = symbol.into_iter().flat_map(|it| scoping.symbol_declarations(it)).collect();
        let declares = |statement: &&Statement| {
            let inside = statement.node_id().index()..parsed.after(statement.node_id());
            declarations.iter().any(|node| inside.contains(&node.index()))
        };
        let declaring = |statement: &Statement| {
            let whole = range(statement.span());
            let export = match parsed.kind(statement.node_id()) {
                AstKind::ExportDeclaration(_) => Some(0..0),
                AstKind::ExportDefaultDeclaration(_) => {
                    let start = whole.start + parsed.source(statement.span()).find("default ").unwrap_or(0);
                    Some(start..start + "default ".len())
                }
                _ => None,
            };
            // By custom `export` comes after the decorators.
            let decorated = match statement {
                Statement::ClassDeclaration(class) => class.decorators.last().map(|last| last.span.end as usize),
                _ => None,
            };
            let text = parsed.program.source_text;
            let start = decorated.map_or(whole.start, |end| text.len() - text[end..].trim_start().len());
            Declaring { start, export }
        };
        parsed.program.body.iter().filter(declares).map(declaring).collect()
    })
}

/// The name under which the file exports its item `name`, which it is made to do if it does not.
pub(crate) fn from_source(project: &JsProject, header: &mut Header, name: &str, draft: &mut Draft) -> Result<String> {
    let module = project.module(&header.path)?;
    let is_it = |export: &&Export| export.local.as_ref().map_or(&export.name, |(local, _)| local) == name;
    let usable = module.exports.iter().filter(is_it).filter(|export| !(module.is_commonjs && export.name == "default"));
    if let Some(export) = usable.min_by_key(|export| export.name != name) {
        return Ok(export.name.clone());
    }
    if module.exports.iter().any(|export| export.name == name) {
        let message = format!("{} would have to export `{name}`, and exports something else by that name", header.path);
        return Err(Error::refused("name-conflict", message, format!("rename one `{name}`, or move it as well")));
    }
    if header.habits.is_commonjs {
        list_export(project, header, name)?;
    } else {
        for statement in statements_of(project, &header.path, name)? {
            draft.prefix(&header.path, statement.start, "export ");
        }
    }
    Ok(name.into())
}

/// Exports `name` from a CommonJS module: in its object of exports if it has or can get one.
pub(crate) fn list_export(project: &JsProject, header: &mut Header, name: &str) -> Result<()> {
    let module = project.module(&header.path)?;
    let whole = module.exports.iter().find(|export| export.name == "default");
    if whole.is_some_and(|it| header.text[it.span.range()].starts_with("Object.freeze")) {
        let message = format!("{} would have to export `{name}`, and its exports are frozen", header.path);
        return Err(Error::refused("module-system", message, "choose another file, or export it by hand first"));
    }
    let has_object = header.links.iter().any(|link| link.verb == LinkVerb::Exports && !link.entries.is_empty());
    let verb = if has_object || !module.is_commonjs { LinkVerb::Exports } else { LinkVerb::Assign };
    header.add(ImportAddition::new(verb, None, LinkEntry::named(name, name, false)));
    Ok(())
}
