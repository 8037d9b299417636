//! What each site of a function does with it.

use std::ops::Range;

use ra_ap_syntax::{AstNode, Edition, SyntaxKind, SyntaxToken, T, ast};
use regraft_model::{
    Role, Site,
    signature::{Argument, Call, Parameter, Passing, Receiver, Signature, SignatureForm, Slot, Usage},
};
use regraft_plan::{Span, lines};

use super::fragment::{self, FragmentDialect, ListOffsets};
use crate::{
    knowledge::{self, AttributeRole},
    semantic::Setting,
    syntax::{Source, call_at, captures, names_in, previous_token, range, token_range},
};

pub(super) fn of(text: &str, site: &Site, setting: &Setting, edition: Edition) -> Option<Usage> {
    let in_docs = matches!(setting, Setting::Example(_));
    let dialect = FragmentDialect { edition, in_docs };
    let is_link = matches!(setting, Setting::DocLink { .. } | Setting::Prose);
    let (before, after) =
        (text[..site.span.start].trim_end_matches("r#").trim_end(), text[site.span.end..].trim_start());
    let unreadable = || Usage::Unreadable(site.span.clone());
    if is_link || site.role == Role::Import {
        None
    } else if before.ends_with("fn") && !before[..before.len() - 2].ends_with(unicode_ident::is_xid_continue) {
        let found = fragment::function(text, &site.span, dialect);
        let found = found.and_then(|(function, fragment)| signature(text, site, &function, &fragment));
        Some(found.map_or_else(unreadable, Usage::Definition))
    } else if after.starts_with('(') || after.starts_with("::<") {
        // A method's bare name stands among the arguments of a macro, which supplies the receiver.
        let receiver = if before.ends_with("::") { Receiver::ThroughType } else { Receiver::Implied };
        let found = fragment::arguments(text, &site.span, dialect);
        Some(found.map_or_else(unreadable, |(list, fragment)| Usage::Call(call(site, &list, &fragment, receiver))))
    } else {
        (!in_docs && site.role != Role::Definition).then(|| Usage::Value(site.span.clone()))
    }
}

/// What may call the function with arguments that no call shows: an attribute such as a route, `#[test_case]` or
/// `#[no_mangle]`, or the `extern` block whose library defines it.
pub(super) fn outside_caller(source: &Source, name: &Span) -> Option<Range<usize>> {
    let function =
        source.opened_token_at(name.start)?.parent_ancestors().nth(1).filter(|it| it.kind() == SyntaxKind::FN)?;
    if let Some(block) = function.ancestors().nth(2).and_then(ast::ExternBlock::cast) {
        return Some(range(block.abi()?.syntax()));
    }
    let calls = |name| !matches!(knowledge::attribute(&name), Some(AttributeRole::Inert | AttributeRole::Wraps));
    let mut attributes = function.children().filter_map(ast::Attr::cast);
    attributes.find(|it| names_in(it).any(calls)).map(|it| range(it.syntax()))
}

fn inside(list: Range<usize>) -> Range<usize> {
    list.start + 1..list.end - 1
}

fn call(site: &Site, list: &ast::ArgList, fragment: &ListOffsets, receiver: Receiver) -> Call {
    let argument =
        |value: ast::Expr| Argument { range: fragment.range(&value), passing: Passing::Position, must_be_alone: false };
    Call {
        site: site.span.clone(),
        inside: inside(fragment.range(list)),
        arguments: list.args().map(argument).collect(),
        receiver,
    }
}

fn signature(text: &str, site: &Site, function: &ast::Fn, fragment: &ListOffsets) -> Option<Signature> {
    let list = function.param_list()?;
    let receiver = list.self_param().map(|own| Parameter::new("self", fragment.range(&own), Slot::Instance));
    let parameter = |parameter: ast::Param| {
        let pattern = parameter.pat().map(|pattern| pattern.syntax().clone());
        let names: Vec<ast::Name> =
            pattern.iter().flat_map(|pattern| pattern.descendants()).filter_map(ast::Name::cast).collect();
        let name = match (&names[..], pattern) {
            ([only], _) => only.to_string(),
            (_, pattern) => pattern.map(|pattern| pattern.to_string()).unwrap_or_default(),
        };
        let binds = names.iter().map(|name| fragment.range(name)).collect();
        let annotation = parameter.ty().map(|it| fragment.range(&it));
        Parameter { binds, annotation, ..Parameter::new(name, fragment.range(&parameter), Slot::Positional) }
    };
    let tokens = [Some(list.syntax().clone()), function.body().map(|body| body.syntax().clone())].into_iter().flatten();
    let tokens = tokens.flat_map(|node| node.descendants_with_tokens().filter_map(|element| element.into_token()));
    Some(Signature {
        name: site.span.clone(),
        extent: site.span.start..fragment.range(function).end,
        inside: inside(fragment.range(&list)),
        parameters: receiver.into_iter().chain(list.params().map(parameter)).collect(),
        form: if function.body().is_some() { SignatureForm::WithBody } else { SignatureForm::Declaration },
        names: tokens.flat_map(|token| names(&token)).map(|name| fragment.at(name)).collect(),
        reflects: None,
        wrapper: None,
        cache: None,
        docs: docs(text, site.span.start).filter(|_| site.role != Role::Prose),
    })
}

/// The token if it is a plain name, or the names that a format string captures.
fn names(token: &SyntaxToken) -> Vec<Range<usize>> {
    let own = token_range(token);
    let is =
        |neighbour: Option<SyntaxToken>, kinds: &[SyntaxKind]| neighbour.is_some_and(|it| kinds.contains(&it.kind()));
    let is_label = token
        .parent_ancestors()
        .nth(1)
        .is_some_and(|node| matches!(node.kind(), SyntaxKind::RECORD_EXPR_FIELD | SyntaxKind::RECORD_PAT_FIELD));
    let follows_dot =
        previous_token(token).is_some_and(|dot| dot.kind() == T![.] && !is(previous_token(&dot), &[T![.]]));
    // Among a macro's tokens `::` is two colons.
    let is_colons = |step: fn(&SyntaxToken) -> Option<SyntaxToken>| {
        step(token).is_some_and(|it| it.kind() == T![::] || it.kind() == T![:] && is(step(&it), &[T![:]]))
    };
    let is_in_path = is_colons(SyntaxToken::prev_token) || is_colons(SyntaxToken::next_token);
    match token.kind() {
        SyntaxKind::IDENT if is_label || follows_dot || is_in_path || call_at(token).is_some() => Vec::new(),
        SyntaxKind::IDENT => vec![own],
        SyntaxKind::STRING if token.parent().is_some_and(|parent| parent.kind() == SyntaxKind::TOKEN_TREE) => {
            captures(token)
        }
        _ => Vec::new(),
    }
}

/// The run of doc comments above the line at `offset`, past its attributes.
fn docs(text: &str, offset: usize) -> Option<Range<usize>> {
    let end = lines::start(text, offset);
    let above = text[..end]
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.trim_start().starts_with("///") || line.trim_start().starts_with("#["));
    let start = end - above.map(str::len).sum::<usize>();
    text[start..end].find("///").map(|at| start + at..end)
}
