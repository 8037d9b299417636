//! The names that rust-analyzer resolves on their crate alone, so that renaming one does not load the workspace.
//!
//! Most of a cold start goes into the standard library, the dependencies and build scripts. None of them can spell a
//! private item. So if every word of the project with that name is in one crate, and is found there to mean one
//! definition, they would add nothing. Without them the engine is blind to what their globs, macros and types bring,
//! and wherever that could give a word another meaning, the workspace is loaded after all.

use std::{collections::BTreeSet, sync::Arc};

use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxNode, ast};
use regraft_model::{Definition, Kind, lists};
use regraft_plan::{RelPath, Result, Span};

use super::{Occurrence, OccurrenceReader, Setting, Shape, asker::Asker};
use crate::{
    knowledge::{self, PRELUDE, PRELUDES},
    semantic::{Analysis, Answer, Crate, Rust, RustTarget, is_rust},
    syntax::{RustQualifiedName, Source, attribute_names, attribute_start, derives, enclosing_call, words},
};

/// The answer for each of `asked`, if all are about one such name.
pub(super) fn answers(rust: &Rust, analysis: &Analysis, asked: &[Occurrence]) -> Result<Option<Vec<Answer>>> {
    let Some(first) = asked.iter().find(|it| it.setting.is_evaluated()).filter(|_| !rust.has_workspace()) else {
        return Ok(None);
    };
    let name = analysis.word(&first.span)?;
    let all = occurrences(analysis, &name)?;
    let is_covered = |it: &Occurrence| !it.setting.is_evaluated() || all.iter().any(|word| word.span == it.span);
    let Some(definition) = only_definition(analysis, &all)?.filter(|_| asked.iter().all(is_covered)) else {
        return Ok(None);
    };
    let Some(krate) = only_crate(analysis, &all)?.filter(|_| !lists(PRELUDE, &name)) else { return Ok(None) };
    for word in &all {
        if !is_plain(&*analysis.source(&word.span.path)?, word, &definition) {
            return Ok(None);
        }
    }
    let Some(globs) = globs_on_the_way(analysis, &krate, &all)? else { return Ok(None) };
    // What stands before a member may be of a library's type, or have a library's trait.
    if definition.kind.is_member() && rust.is_in_libraries(analysis, &definition.span, &name)? {
        return Ok(None);
    }

    let questions: Vec<&Occurrence> = all.iter().chain(&globs).collect();
    let found = rust.with_crate(analysis, &krate, |analyzer| Asker { analysis, analyzer }.answer(&questions))?;
    let (of_words, of_globs) = found.split_at(all.len());
    let own = Answer { targets: vec![RustTarget::Project(definition.span)], ..Answer::default() };
    let is_own = |it: &Answer| it.targets == own.targets && it.field.is_none() && !it.presumed;
    let is_projects = |it: &Answer| it.in_project().next().is_some() && !it.presumed;
    let answer = |it: &Occurrence| if it.setting.is_evaluated() { own.clone() } else { Answer::default() };
    Ok((of_words.iter().all(is_own) && of_globs.iter().all(is_projects)).then(|| asked.iter().map(answer).collect()))
}

/// Each word of the project that spells `name` and is evaluated.
fn occurrences(analysis: &Analysis, name: &str) -> Result<Vec<Occurrence>> {
    let (documents, mut spans) = (&analysis.modules()?.documents, Vec::new());
    for path in analysis.snapshot.containing_any(&[name], |path| is_rust(path) || documents.contains_key(path))? {
        spans.extend(words(&analysis.snapshot.text(&path)?, name).map(|at| Span::new(&path, at..at + name.len())));
    }
    let mut all = OccurrenceReader::new(analysis).read_all(&spans)?;
    all.retain(|it| it.setting.is_evaluated());
    Ok(all)
}

/// The item that is all that `words` define, besides importing it.
fn only_definition(analysis: &Analysis, words: &[Occurrence]) -> Result<Option<Definition>> {
    let mut found = Vec::new();
    for Occurrence { span, .. } in words.iter().filter(|it| is_rust(&it.span.path)) {
        found.extend(analysis.source(&span.path)?.definition_at(span).filter(|it| it.kind != Kind::Import).cloned());
    }
    let [only] = &found[..] else { return Ok(None) };
    let token = analysis.source(&only.span.path)?.token_at(only.span.start);
    let block = token.and_then(|it| it.parent_ancestors().nth(3)).and_then(ast::Impl::cast);
    let implements = block.is_some_and(|it| it.trait_().is_some());
    Ok((!only.kind.is_local() && only.kind != Kind::Alias && !implements).then(|| only.clone()))
}

/// The crate that compiles all of `words`, if no other compiles one.
fn only_crate(analysis: &Analysis, words: &[Occurrence]) -> Result<Option<Arc<Crate>>> {
    let modules = analysis.modules()?;
    let crates = |word: &Occurrence| modules.of_file(&word.span.path).map(|it| &it.krate).collect::<Vec<_>>();
    let first = words.first().map(crates).filter(|first| first.len() == 1);
    Ok(first.filter(|first| words.iter().all(|it| crates(it) == *first)).map(|first| Arc::clone(first[0])))
}

/// Whether no macro could rewrite the word, and no macro or glob of a block around it could hide the definition.
fn is_plain(source: &Source, word: &Occurrence, definition: &Definition) -> bool {
    let Some(token) = source.token_at(word.span.start) else { return false };
    let may_hide = |statement: SyntaxNode| match ast::Use::cast(statement.clone()) {
        Some(import) => globs_in(import.syntax()).next().is_some(),
        None => may_make_names(&statement),
    };
    let mut statements = token.parent_ancestors().filter(|it| it.kind() == K::STMT_LIST).flat_map(|it| it.children());
    matches!(word.setting, Setting::Code | Setting::DocLink { .. })
        && attribute_start(&token).is_none()
        // Of a macro that it does not have, the engine may answer with a function of that name.
        && (word.shape != Shape::Macro || definition.kind == Kind::Macro)
        && enclosing_call(&token).all(|call| knowledge::standard_macro(call.name.text()).is_some())
        && !token.parent_ancestors().any(|it| has_unknown_attribute(&it))
        && !statements.any(may_hide)
}

/// The last words of the globs through which one of `words` may be looked up, which must all be the project's.
/// `None` if a macro beside one of them could make a name that hides what it brings.
fn globs_on_the_way(analysis: &Analysis, krate: &Crate, words: &[Occurrence]) -> Result<Option<Vec<Occurrence>>> {
    let mut files: BTreeSet<&RelPath> = words.iter().map(|it| &it.span.path).collect();
    let mut leads_away = false;
    for path in &files {
        let stays = |glob: &ast::UseTree| glob.to_string() == "super::*" && is_in_inline_module(glob.syntax());
        leads_away |= module_globs(&*analysis.source(path)?).any(|glob| !stays(&glob));
    }
    let of_crate = analysis.modules()?.all.iter().filter(|it| *it.krate == *krate);
    files.extend(of_crate.filter(|_| leads_away).map(|it| &it.file));

    let mut found = Vec::new();
    for path in files {
        let source = analysis.source(path)?;
        for glob in module_globs(&source) {
            let item = glob.syntax().ancestors().find(|it| it.kind() == K::USE);
            let mut neighbours = item.and_then(|it| it.parent()).into_iter().flat_map(|list| list.children());
            let last = glob.syntax().ancestors().find_map(|it| ast::UseTree::cast(it)?.path()?.segment()?.name_ref());
            let Some(last) = last.filter(|_| !neighbours.any(|it| may_make_names(&it))) else { return Ok(None) };
            found.extend(last.ident_token().map(|it| source.token_span(&it)));
        }
    }
    OccurrenceReader::new(analysis).read_all(&found).map(Some)
}

fn globs_in(node: &SyntaxNode) -> impl Iterator<Item = ast::UseTree> + use<> {
    node.descendants().filter_map(ast::UseTree::cast).filter(|it| it.star_token().is_some())
}

/// Those outside blocks, but for the prelude's.
fn module_globs(source: &Source) -> impl Iterator<Item = ast::UseTree> + use<> {
    let list = |glob: &ast::UseTree| glob.syntax().ancestors().find_map(ast::Use::cast)?.syntax().parent();
    let is_prelude =
        |glob: &ast::UseTree| glob.path().is_some_and(|it| knowledge::is_within(&it.to_string(), PRELUDES));
    globs_in(&source.opened()).filter(move |it| list(it).is_some_and(|it| it.kind() != K::STMT_LIST) && !is_prelude(it))
}

fn is_in_inline_module(node: &SyntaxNode) -> bool {
    node.ancestors().any(|it| it.kind() == K::MODULE)
}

/// Whether an item or a statement is, or is under, a macro that is not known to define nothing.
fn may_make_names(node: &SyntaxNode) -> bool {
    let mut leftmost = std::iter::successors(Some(node.clone()), SyntaxNode::first_child);
    let call = leftmost.find(|it| !matches!(it.kind(), K::EXPR_STMT | K::MACRO_EXPR)).and_then(ast::MacroCall::cast);
    let name = call.and_then(|it| it.path()).map(|it| RustQualifiedName::at(node, &it.to_string()));
    name.is_some_and(|it| knowledge::written_macro(&it).is_none())
        || has_unknown_attribute(node)
        || derives(node).iter().any(|(name, _)| knowledge::derive(name).is_none())
}

fn has_unknown_attribute(node: &SyntaxNode) -> bool {
    ast::Item::can_cast(node.kind()) && attribute_names(node).any(|name| knowledge::attribute(&name).is_none())
}
