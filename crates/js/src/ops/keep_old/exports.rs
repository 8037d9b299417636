//! Exporting a renamed item under its old name too, from each module that did.

use oxc_ast::{AstKind, ast::TSTypeParameterDeclaration};
use regraft_model::{Definition, Kind, publishing::Renamed};
use regraft_plan::{Draft, RelPath, Result, lines};

use super::deprecation;
use crate::{
    edit::header::Header,
    ops::signature::group::angled,
    semantic::{modules::links::LinkVerb, project::JsProject},
    syntax::{Parsed, component::is_component, is_declaration_file, is_typed},
};

pub(super) fn keep(before: &JsProject, project: &JsProject, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
    let exports = |project: &JsProject, path: &RelPath, name: &str| {
        project.module(path).map(|module| module.exports.iter().any(|it| it.name == name))
    };
    for path in renamed.files() {
        if !exports(before, path, renamed.old)?
            || exports(project, path, renamed.old)?
            || !exports(project, path, renamed.new)?
        {
            continue;
        }
        if is_component(path) {
            return Err(renamed.has_no_alias("an export of a component"));
        }
        let (header, Renamed { old, new, .. }) = (Header::read(project, path)?, renamed);
        let (comment, end) = (deprecation("", new), header.habits.end);
        if project.module(path)?.is_commonjs {
            draft.append(path, format!("\n{comment}module.exports.{old} = module.exports.{new}{end}\n"));
            continue;
        }
        let own: Vec<&Definition> = renamed
            .family
            .iter()
            .filter(|it| it.span.path == *path && it.names.len() == 1 && it.kind != Kind::Alias)
            .collect();
        let (offset, statements) = match own.last() {
            Some(last) => (
                lines::next(&header.text, last.extent.end.saturating_sub(1)),
                project.parse(path, |parsed| aliases(parsed, &own, renamed))?,
            ),
            None => re_export(&header, renamed),
        };
        let statements: String = statements.iter().map(|it| format!("{comment}{it}{end}\n")).collect();
        draft.insert_lines(path, offset, if own.is_empty() { statements } else { format!("\n{statements}") });
    }
    Ok(())
}

/// The statements that export the items `own` under the old name: as a value, as a type, or as both.
fn aliases(parsed: &Parsed, own: &[&Definition], renamed: &Renamed) -> Vec<String> {
    let (Renamed { old, new, .. }, is_typed) = (renamed, is_typed(parsed.path));
    let (mut value, mut type_alias) = (None, None);
    for definition in own {
        let declaration = parsed.parent(parsed.node_at(&definition.span).id());
        let is_constant = parsed.nodes().ancestor_kinds(declaration.id()).find_map(AstKind::as_variable_declaration);
        let generics = match declaration.kind() {
            AstKind::Class(class) => class.type_parameters.as_deref(),
            AstKind::TSInterfaceDeclaration(interface) => interface.type_parameters.as_deref(),
            AstKind::TSTypeAliasDeclaration(alias) => alias.type_parameters.as_deref(),
            AstKind::Function(_) => None,
            _ if is_constant.is_some_and(|it| it.kind.is_const()) => None,
            // Only a list of exports follows a variable, and carries the types inside an enum or a namespace.
            _ => return vec![format!("export {{ {new} as {old} }}")],
        };
        if !matches!(definition.kind, Kind::Interface | Kind::TypeAlias) {
            value = Some(match (is_declaration_file(parsed.path), is_typed) {
                (true, _) => format!("export declare const {old}: typeof {new}"),
                (false, true) => format!("export const {old}: typeof {new} = {new}"),
                (false, false) => format!("export const {old} = {new}"),
            });
        }
        if is_typed && matches!(definition.kind, Kind::Class | Kind::Interface | Kind::TypeAlias) {
            let (parameters, arguments) = both_lists(parsed, generics);
            type_alias = Some(format!("export type {old}{parameters} = {new}{arguments}"));
        }
    }
    value.into_iter().chain(type_alias).collect()
}

/// The type parameters as an alias may declare them, and as it passes them on.
fn both_lists(parsed: &Parsed, generics: Option<&TSTypeParameterDeclaration>) -> (String, String) {
    let (text, all) = (parsed.program.source_text, || generics.into_iter().flat_map(|it| &it.params));
    let without_modifiers = all().map(|it| &text[it.name.span.start as usize..it.span.end as usize]);
    (angled(without_modifiers), angled(all().map(|it| it.name.name.as_str())))
}

/// The end of the list that exports the new name, and a statement like it for the old one.
fn re_export(header: &Header, renamed: &Renamed) -> (usize, Vec<String>) {
    let Renamed { old, new, .. } = renamed;
    let lists = header.links.iter().filter(|link| link.verb == LinkVerb::Export);
    let mut entries = lists.flat_map(|link| link.entries.iter().map(move |(entry, _)| (link, entry)));
    let Some((link, entry)) = entries.find(|(_, entry)| entry.given == *new) else { return (0, Vec::new()) };
    let (quote, pad) = (header.habits.quote, header.habits.pad);
    let keyword = if link.is_type || entry.is_type { "export type" } else { "export" };
    let from = link.specifier().map(|it| format!(" from {quote}{it}{quote}")).unwrap_or_default();
    let list = match entry.name() {
        // Passing on the alias itself keeps its mark, which editors lose on an entry that renames.
        Some(taken) if taken == *new && link.specifier.is_some() => format!("{{{pad}{old}{pad}}}"),
        Some(taken) => format!("{{{pad}{taken} as {old}{pad}}}"),
        None => format!("* as {old}"),
    };
    (lines::next(&header.text, link.range.end), vec![format!("{keyword} {list}{from}")])
}
