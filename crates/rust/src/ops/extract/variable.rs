//! The text of a new variable or constant.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, Expr, UnaryOp},
};
use regraft_model::{
    extract::{Braces, NewVariable, TextEdits, Written},
    transform::{Obstacle, Outcome, require},
    unless_refused,
};
use regraft_plan::{Draft, Result, lines};

use super::{
    access::{PlaceUse, TypedCode, outermost_place},
    homes::generic_names,
    lifetimes::borrows,
};
use crate::{
    knowledge::MacroBehaviour,
    syntax::{extent, has_attribute, range},
};

/// Whether the expression names memory, as a variable, a field or an item of a list does.
pub(super) fn is_place(node: &SyntaxNode) -> bool {
    match Expr::cast(node.clone()) {
        Some(Expr::PrefixExpr(it)) => it.op_kind() == Some(UnaryOp::Deref),
        Some(Expr::PathExpr(_)) => !node.to_string().contains(char::is_uppercase) && !node.to_string().contains("::"),
        _ => matches!(node.kind(), K::FIELD_EXPR | K::INDEX_EXPR),
    }
}

pub(super) fn local(code: &TypedCode, variable: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
    let (around, flow, value) = (&code.around, variable.value.flow, &code.around.tops[0]);
    unless_refused!(around.function());
    let host = unless_refused!(variable.host.ok_or_else(|| Obstacle::new("no statement can be written before it")));
    let mut on_the_way = value.ancestors().take_while(|it| range(it).start >= flow.nodes[host].range.start);
    unless_refused!(require(!on_the_way.any(|it| has_attribute(&it, "cfg")), "`cfg` decides whether it is compiled"));

    let (of, how) = (code.value_type(value), code.use_of(value));
    let is_reference = of.as_ref().is_some_and(|it| it.text.starts_with('&'));
    let is_copy = of.as_ref().is_some_and(|it| code.evaluator.types.is_copy(it));
    let is_whole = outermost_place(value).kind() == K::PAREN_EXPR || outermost_place(value) == *value;
    let is_moved = how == PlaceUse::Moves && is_whole;
    let is_changed = how == PlaceUse::Mutates;
    // A copy of a place would lose what is done to it, and a borrow of the copy would point elsewhere.
    let is_copied = is_copy && (how == PlaceUse::Copies || how == PlaceUse::Borrows && !is_lent_on(code, value))
        || is_copy && is_reference && !is_changed;
    let borrow = match (is_place(value) && !is_moved && !is_copied, is_changed) {
        (false, _) => "",
        (true, true) => "&mut ",
        (true, false) => "&",
    };
    unless_refused!(require(borrow.is_empty() || how != PlaceUse::Moves, "a part of it is moved, and the rest stays"));
    let outlives = borrow.is_empty() && !is_moved && !is_reference && !is_copy;
    unless_refused!(require(
        !outlives || code.is_quiet(of.clone()),
        "it would live to the end of the block, and may hold a lock or a borrow"
    ));
    // `let` keeps alive what it borrows directly.
    let gives_borrow = (of.as_ref().is_some_and(|it| borrows(&it.text))
        && !matches!(value.kind(), K::REF_EXPR | K::CLOSURE_EXPR))
        && borrow.is_empty();
    unless_refused!(code.check_temporaries(value, gives_borrow));

    let annotations = unless_refused!(parameter_types(code, value, draft)?);
    let is_lent_mutably = is_changed && borrow.is_empty() && !is_reference;
    let (mutable, unit) = (if is_lent_mutably { "mut " } else { "" }, flow.indent_unit("    "));
    let statement = |margin: &str| {
        format!(
            "let {mutable}{} = {borrow}{};",
            variable.name,
            flow.moved(variable.value.range(), annotations.clone(), margin)
        )
    };
    let mut edits = flow.insert_before(host, &Braces { unit: &unit, before: "", after: "" }, statement);
    // An arm that gets a block needs no comma.
    let end = flow.nodes[host].range.end;
    let is_arm = around.syntax(host).parent().is_some_and(|it| it.kind() == K::MATCH_ARM) && flow.stands_alone(host);
    edits.extend((is_arm && flow.text[end..].starts_with(',')).then(|| (end..end + 1, String::new())));
    let mut replacement = variable.name.to_owned();
    if !borrow.is_empty() {
        let (replaced, text) = code.through_reference(value, variable.name, is_changed);
        if replaced != *value {
            edits.push((range(&replaced).start..variable.value.extent.start, String::new()));
        }
        replacement = text;
    }
    let arm = value.parent().and_then(ast::MatchArm::cast).filter(|_| value.kind() == K::BLOCK_EXPR);
    replacement.extend(arm.filter(|it| it.comma_token().is_none()).map(|_| ','));
    let signature =
        format!("{borrow} {mutable} {:?} {}", of.map(|it| it.text), !is_copy && borrow.is_empty() && is_moved);
    Ok(Ok(Written { edits, replacement, signature }))
}

/// Whether what is made from a borrow of `place` may point into it.
fn is_lent_on(code: &TypedCode, place: &SyntaxNode) -> bool {
    let user = outermost_place(place).parent().filter(|it| matches!(it.kind(), K::REF_EXPR | K::METHOD_CALL_EXPR));
    user.is_some_and(|it| code.type_of(&it).is_none_or(|it| it.text.contains(['&', '\'', '*'])))
}

/// Apart from its call, a closure needs the types of its parameters.
fn parameter_types(code: &TypedCode, value: &SyntaxNode, draft: &mut Draft) -> Result<Outcome<TextEdits>> {
    let parameters =
        ast::ClosureExpr::cast(value.clone()).and_then(|it| it.param_list()).into_iter().flat_map(|it| it.params());
    let mut edits = TextEdits::new();
    for pattern in parameters.filter(|it| it.ty().is_none()).filter_map(|it| it.pat()) {
        let (of, end) =
            (unless_refused!(code.spelled_expression(pattern.syntax(), draft)?), range(pattern.syntax()).end);
        edits.push((end..end, format!(": {of}")));
    }
    Ok(Ok(edits))
}

/// It goes before the item of its module that holds it.
pub(super) fn constant(code: &TypedCode, constant: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
    let (around, flow, value) = (&code.around, constant.value.flow, &code.around.tops[0]);
    let generics = value.ancestors().flat_map(|it| generic_names(&it)).chain(["Self".into()]);
    let is_generic = generics.into_iter().any(|name| around.spells(&name));
    unless_refused!(require(!is_generic, "it depends on the type or the function that it is in"));
    if let Some(call) = around.nodes().find(|it| !is_constant(code, it)) {
        return Ok(Err(around.obstacle(&call, "the compiler cannot evaluate this")));
    }
    unless_refused!(require(code.use_of(value) != PlaceUse::Mutates, "it is changed where it stands"));
    let of = unless_refused!(code.spelled_expression(value, draft)?);
    let is_of_module =
        |it: &SyntaxNode| it.parent().is_some_and(|it| matches!(it.kind(), K::SOURCE_FILE | K::ITEM_LIST));
    let item = value.ancestors().find(is_of_module).unwrap_or(value.clone());
    // Among the constants and imports that open the module, if it is in none of them.
    let siblings = item.parent().into_iter().flat_map(|it| it.children()).filter(|it| it.kind() != K::ATTR);
    let opens = |it: &SyntaxNode| {
        *it != item
            && (matches!(it.kind(), K::USE | K::CONST | K::EXTERN_CRATE)
                || ast::Module::cast(it.clone()).is_some_and(|it| it.item_list().is_none()))
    };
    let next = siblings.into_iter().find(|it| !opens(it)).unwrap_or(item.clone());
    let source = code.evaluator.oracle.analysis.source(&flow.path)?;
    let start = extent(&source, &next, &flow.comments).start;
    let margin = lines::indent(&flow.text, range(&next).start);
    let visibility = if constant.is_shared { "pub(crate) " } else { "" };
    let line = format!(
        "{margin}{visibility}const {}: {of} = {};",
        constant.name,
        flow.moved(constant.value.range(), Vec::new(), margin)
    );
    let edit = match next
        .prev_sibling()
        .filter(|it| it.kind() == K::CONST && lines::whole(&flow.text, &range(it)).is_some())
    {
        Some(last) => (lines::next(&flow.text, range(&last).end), format!("{line}\n")),
        None => (start, format!("{line}\n\n")),
    };
    Ok(Ok(Written { edits: vec![(edit.0..edit.0, edit.1)], replacement: constant.name.into(), signature: of }))
}

/// Whether `node` itself, apart from its operands, can be part of a constant.
fn is_constant(code: &TypedCode, node: &SyntaxNode) -> bool {
    let excerpt = &code.around.code;
    let name = match Expr::cast(node.clone()) {
        Some(Expr::CallExpr(call)) if let Some(name) = excerpt.macro_name(&call) => {
            return code.evaluator.macro_row(&name).is_some_and(|row| row.behaviour == MacroBehaviour::Constant);
        }
        Some(Expr::CallExpr(call)) => {
            call.expr().and_then(|it| excerpt.last_word(&ast::PathExpr::cast(it.syntax().clone())?.path()?))
        }
        Some(Expr::MethodCallExpr(call)) => call.name_ref().map(|it| excerpt.word(it.syntax())),
        Some(Expr::MacroExpr(_) | Expr::ClosureExpr(_) | Expr::TryExpr(_) | Expr::ForExpr(_)) => return false,
        _ => return true,
    };
    let is_variant = name.as_ref().is_some_and(|it| excerpt.text[it.range()].starts_with(char::is_uppercase));
    is_variant
        || name.and_then(|it| code.evaluator.oracle.describe(&it)).is_some_and(|it| it.header.contains("const fn "))
}
