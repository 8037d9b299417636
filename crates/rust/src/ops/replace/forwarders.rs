//! The `#[deprecated]` items that only forward to another: a function that passes its arguments on, and a type or a
//! constant that is the other.

use std::{collections::BTreeSet, fs, path::PathBuf, sync::Arc};

use ra_ap_syntax::{
    AstNode, Edition, SyntaxKind as K, SyntaxNode,
    ast::{self, HasArgList, HasGenericArgs, HasName},
};
use regraft_model::{
    lists,
    replace::{Forwarder, Named, Successor},
};
use regraft_plan::{RelPath, Result, Span, Text};

use crate::{
    semantic::{Answer, Oracle, RustTarget, is_rust},
    syntax::{Excerpt, Source, has_attribute, leaves, names, paths},
};

pub(super) fn find(oracle: &Oracle) -> Result<Vec<Forwarder>> {
    let (snapshot, mut found) = (&oracle.analysis.snapshot, BTreeSet::new());
    for path in snapshot.containing_any(&["#[deprecated"], is_rust)? {
        let code = Excerpt::of(&*oracle.analysis.source(&path)?);
        for (old, new) in declared(&code.node) {
            if let Some(RustTarget::Project(new)) = oracle.target(&code.word(&new)) {
                found.insert(Forwarder {
                    old: Named::Project(code.word(&old)),
                    new: Successor::Name(Named::Project(new)),
                });
            }
        }
    }
    for (library, way, file) in library_files(oracle)? {
        let text = fs::read_to_string(file).unwrap_or_default();
        if !text.contains("#[deprecated") {
            continue;
        }
        let source = Source::parse(&RelPath::root(), Arc::new(Text::new(text)), Edition::Edition2021);
        for (old, new) in declared(&source.unfolded()) {
            // A method is found by its type, and any other item beside the one that the project imports.
            let owner = old.ancestors().find_map(|it| paths::self_type(&it)).map(|owner| format!("{library}::{owner}"));
            let owner = owner.or_else(|| Some(way.strip_suffix(&format!("::{old}"))?.to_owned()));
            let name = |owner: &String, word: &SyntaxNode| Named::Library(format!("{owner}::{word}"));
            found.extend(
                owner.map(|owner| Forwarder { old: name(&owner, &old), new: Successor::Name(name(&owner, &new)) }),
            );
        }
    }
    Ok(found.into_iter().collect())
}

/// For each path that the project spells into a library: that library, the path, and the file that it leads to.
fn library_files(oracle: &Oracle) -> Result<BTreeSet<(String, String, PathBuf)>> {
    let (analysis, mut written) = (oracle.analysis, Vec::<(String, Span)>::new());
    let mut seen = BTreeSet::new();
    for path in analysis.snapshot.files().iter().filter(|path| is_rust(path)) {
        let source = analysis.source(path)?;
        let leaves = leaves::within(&source.opened()).into_iter().map(|leaf| leaf.segments);
        for segments in leaves.chain(paths::of(&source, &source.opened()).into_iter().map(|it| it.segments)) {
            let (Some(first), Some(last)) = (segments.first(), segments.last()) else { continue };
            let way = names(&segments).join("::");
            let is_foreign =
                first.name.starts_with(char::is_lowercase) && !lists("alloc core crate self std super", &first.name);
            if is_foreign && segments.len() > 1 && seen.insert(way.clone()) {
                written.push((way, Span::new(path, last.range.clone())));
            }
        }
    }
    let answers = oracle.answers(&written.iter().map(|(_, word)| word.clone()).collect::<Vec<_>>());
    let file = |((way, _), answer): ((String, Span), Answer)| match answer.targets.into_iter().next()? {
        RustTarget::Outside { path, .. } => Some((way.split("::").next()?.to_owned(), way, path)),
        RustTarget::Project(_) => None,
    };
    Ok(written.into_iter().zip(answers).filter_map(file).collect())
}

/// The name of each forwarder below `root`, and the word by which it names its successor.
fn declared(root: &SyntaxNode) -> Vec<(SyntaxNode, SyntaxNode)> {
    let items = root
        .descendants()
        .filter(|it| matches!(it.kind(), K::FN | K::TYPE_ALIAS | K::CONST) && has_attribute(it, "deprecated"));
    let pair =
        |item: SyntaxNode| Some((item.children().find(|it| it.kind() == K::NAME)?, successor(&item)?.syntax().clone()));
    items.filter_map(pair).collect()
}

fn successor(item: &SyntaxNode) -> Option<ast::NameRef> {
    let last = |value: ast::Expr| ast::PathExpr::cast(value.syntax().clone())?.path()?.segment()?.name_ref();
    if let Some(alias) = ast::TypeAlias::cast(item.clone()) {
        let segment = ast::PathType::cast(alias.ty()?.syntax().clone())?.path()?.segment()?;
        let own = alias
            .syntax()
            .descendants()
            .filter_map(ast::TypeParam::cast)
            .filter_map(|it| it.name())
            .map(|it| it.to_string());
        let given = segment.generic_arg_list().into_iter().flat_map(|it| it.generic_args()).map(|it| it.to_string());
        return segment.name_ref().filter(|_| own.eq(given.filter(|it| !it.starts_with('\''))));
    }
    let Some(function) = ast::Fn::cast(item.clone()) else { return last(item.children().find_map(ast::Expr::cast)?) };
    let (list, parameters) =
        (function.body()?.stmt_list().filter(|it| it.statements().next().is_none())?, function.param_list()?);
    let receiver = parameters.self_param().map(|_| "self".to_owned());
    let own: Vec<String> =
        receiver.into_iter().chain(parameters.params().filter_map(|it| Some(it.pat()?.to_string()))).collect();
    let value = match list.tail_expr()? {
        ast::Expr::AwaitExpr(it) => it.expr()?,
        other => other,
    };
    let (name, given): (_, Vec<ast::Expr>) = match value {
        ast::Expr::CallExpr(call) => (last(call.expr()?), call.arg_list()?.args().collect()),
        ast::Expr::MethodCallExpr(call) => {
            (call.name_ref(), call.receiver().into_iter().chain(call.arg_list()?.args()).collect())
        }
        _ => return None,
    };
    name.filter(|_| given.iter().map(ToString::to_string).eq(own))
}
