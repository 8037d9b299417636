//! The names under `@deprecated` that only forward to another: a constant or a type that is the other, and a function or
//! a method that passes its arguments on.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use oxc_ast::{
    AstKind,
    ast::{Argument, Expression, Function, Statement, TSType},
};
use oxc_semantic::AstNode;
use oxc_span::{GetSpan, Span};
use regraft_model::replace::{Forwarder, Named, Successor};
use regraft_plan::{RelPath, Result};

use crate::{
    semantic::{modules::ResolvedTarget, project::JsProject},
    syntax::{
        Parsed, is_source, parse,
        tree::{bare, dotted, key_of},
    },
};

const MARK: &str = "@deprecated";

pub(super) fn find(project: &JsProject) -> Result<Vec<Forwarder>> {
    let mut found = BTreeSet::new();
    for path in project.snapshot.containing_any(&[MARK], is_source)? {
        found.extend(project.parse(&path, |parsed| {
            let own = |(old, new): (Span, Span)| {
                let new = project.successor(parsed, old, new)?;
                Some(Forwarder { old: Named::Project(parsed.span(old)), new: Successor::Name(Named::Project(new)) })
            };
            declared(parsed).into_iter().filter_map(own).collect::<Vec<_>>()
        })?);
    }
    let mut libraries: BTreeMap<String, PathBuf> = BTreeMap::new();
    for path in project.snapshot.files().iter().filter(|path| is_source(path)) {
        for import in &project.module(path)?.imports {
            if let ResolvedTarget::Library(Some(file)) = project.resolve(path, &import.specifier) {
                libraries.insert(import.specifier.clone(), file);
            }
        }
    }
    for (specifier, entry) in libraries {
        let name = |word: &str| Named::Library(format!("{specifier}::{word}"));
        let pairs = in_library(&entry).into_iter();
        found.extend(pairs.map(|(old, new)| Forwarder { old: name(&old), new: Successor::Name(name(&new)) }));
    }
    Ok(found.into_iter().collect())
}

impl JsProject {
    /// The definition that the word `new` means in the forwarder `old`.
    fn successor(&self, parsed: &Parsed, old: Span, new: Span) -> Option<regraft_plan::Span> {
        let (token, word) = (parsed.node_at(&parsed.span(new)), parsed.source(new));
        if let AstKind::IdentifierReference(name) = token.kind() {
            let imported = parsed.route_at(token.id()).and_then(|route| self.origin(parsed.path, &route).ok()?);
            return imported.or_else(|| Some(parsed.symbol_span(parsed.symbol_of(name)?)));
        }
        let class =
            parsed.nodes().ancestor_kinds(parsed.node_at(&parsed.span(old)).id()).find_map(AstKind::as_class)?;
        let mut keys = class.body.body.iter().filter_map(|member| key_of(member.property_key()?));
        keys.find(|(name, _)| *name == word).map(|(_, token)| parsed.span(token))
    }
}

/// The old and the new name of each forwarder at the top level of a library's entry, or of a file that it passes on.
fn in_library(entry: &Path) -> Vec<(String, String)> {
    let (mut waiting, mut seen, mut found) =
        (vec![entry.to_owned(), entry.with_extension("d.ts")], BTreeSet::new(), Vec::new());
    while let Some(file) = waiting.pop().filter(|_| seen.len() < MOST_FILES) {
        let name = file.file_name().and_then(|it| RelPath::new(&it.to_string_lossy()).ok());
        let (Some(name), Ok(code), true) = (name, fs::read_to_string(&file), seen.insert(file.clone())) else {
            continue;
        };
        if !code.contains(MARK) && !code.contains("export ") {
            continue;
        }
        parse(&name, &code, |parsed| {
            let is_top = |old: &Span| {
                !parsed
                    .nodes()
                    .ancestor_kinds(parsed.node_at(&parsed.span(*old)).id())
                    .any(|it| it.as_class().is_some())
            };
            let pairs = declared(parsed).into_iter().filter(|(old, _)| is_top(old));
            found.extend(pairs.map(|(old, new)| (parsed.source(old).to_owned(), parsed.source(new).to_owned())));
            let exports = parsed
                .program
                .body
                .iter()
                .filter(|it| it.is_module_declaration() && !matches!(it, Statement::ImportDeclaration(_)));
            let strings =
                exports.filter_map(|it| parsed.children(it.node_id()).find_map(|it| it.kind().as_string_literal()));
            for specifier in strings.map(|it| it.value.as_str()).filter(|it| it.starts_with('.')) {
                let stem = file.with_file_name(specifier.trim_end_matches(".js"));
                waiting.extend(
                    [".js", ".d.ts", ".ts", "/index.js"].map(|end| PathBuf::from(format!("{}{end}", stem.display()))),
                );
            }
        });
    }
    found
}

/// A library that passes on more files than this is read only so far.
const MOST_FILES: usize = 2000;

/// The name token of each forwarder of the file, and the word by which it names its successor.
fn declared(parsed: &Parsed) -> Vec<(Span, Span)> {
    let text = parsed.program.source_text;
    let is_marked = |node: &&AstNode| {
        let before = text[..parsed.item_span(node.id()).start as usize].trim_end().len();
        let comments = parsed.comments();
        comments.binary_search_by_key(&before, |it| it.end).is_ok_and(|at| text[comments[at].clone()].contains(MARK))
    };
    let is_item = |node: &&AstNode| {
        matches!(
            node.kind(),
            AstKind::VariableDeclarator(_)
                | AstKind::TSTypeAliasDeclaration(_)
                | AstKind::Function(_)
                | AstKind::MethodDefinition(_)
        )
    };
    let pair = |node: &AstNode| match node.kind() {
        AstKind::VariableDeclarator(it) => {
            let new = match (&it.init, it.type_annotation.as_ref().map(|it| &it.type_annotation)) {
                (Some(value), _) => bare(value).get_identifier_reference()?.span,
                // A declaration file shows the type alone, and the comment must say that the value is the same.
                (None, Some(TSType::TSTypeQuery(query))) => Some(query.expr_name.span())
                    .filter(|it| text.contains(&format!("{{@link {}}}", parsed.source(*it))))?,
                _ => return None,
            };
            Some((it.id.get_binding_identifier()?.span, new))
        }
        AstKind::TSTypeAliasDeclaration(it) => {
            let TSType::TSTypeReference(other) = &it.type_annotation else { return None };
            let own = it.type_parameters.iter().flat_map(|it| &it.params).map(|it| it.name.name.as_str());
            let given = other.type_arguments.iter().flat_map(|it| &it.params).map(|it| parsed.source(it.span()));
            (own.eq(given) && other.type_name.is_identifier()).then(|| (it.id.span, other.type_name.span()))
        }
        AstKind::Function(it) => {
            Some((it.id.as_ref()?.span, passed_to(parsed, it).filter(|it| it.is_identifier_reference())?.span()))
        }
        AstKind::MethodDefinition(it) => {
            let value = if it.kind.is_accessor() { result_of(&it.value) } else { passed_to(parsed, &it.value) };
            let Expression::StaticMemberExpression(member) =
                value.filter(|it| matches!(dotted(it)[..], ["this", _]))?
            else {
                return None;
            };
            Some((key_of(&it.key)?.1, member.property.span))
        }
        _ => None,
    };
    parsed.nodes().iter().filter(is_item).filter(is_marked).filter_map(pair).collect()
}

fn result_of<'f, 'a>(function: &'f Function<'a>) -> Option<&'f Expression<'a>> {
    let [Statement::ReturnStatement(only)] = &function.body.as_ref()?.statements[..] else { return None };
    only.argument.as_ref().map(bare)
}

/// What the function calls with all its own arguments, if that is all that it does.
fn passed_to<'f, 'a>(parsed: &Parsed<'a>, function: &'f Function<'a>) -> Option<&'f Expression<'a>> {
    let Expression::CallExpression(call) = result_of(function)? else { return None };
    let plain = function.params.items.iter().map(|it| parsed.source(it.pattern.span()));
    let own = plain.chain(function.params.rest.iter().map(|it| parsed.source(it.rest.span)));
    own.eq(call.arguments.iter().map(|it: &Argument| parsed.source(it.span()))).then_some(&call.callee)
}
