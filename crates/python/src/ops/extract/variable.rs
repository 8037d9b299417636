//! The text of a new variable or constant, and which members keep their value while other code runs.

use regraft_model::{
    extract::{Braces, NewVariable, Selection, Written},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::lines;
use ruff_python_ast::{Expr, Stmt};
use ruff_python_parser::parse_expression;
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange};

use super::text_range;
use crate::{
    semantic::{entities::Function, program::Program},
    syntax::{BinderForm, Module, Token, is_docstring, is_import, is_loose, is_name_char, types_block},
};

/// The expression as the whole value of an assignment or a `return` at `margin`.
pub(super) fn standalone(value: &Selection, margin: &str, unit: &str, may_yield: bool) -> String {
    let flow = value.flow;
    let has_comment =
        flow.comments.iter().any(|it| value.extent.contains(&it.start) && !value.range().contains(&it.start));
    let text = flow.moved(if has_comment { value.extent.clone() } else { value.range() }, Vec::new(), margin);
    match parse_expression(&text).as_ref().map(|parsed| parsed.expr()) {
        _ if has_comment => text,
        Ok(Expr::Tuple(_)) => text,
        Ok(Expr::Yield(_) | Expr::YieldFrom(_)) if may_yield => text,
        Ok(code) if !is_loose(code) => text,
        _ if text.contains('\n') => {
            format!("(\n{margin}{unit}{}\n{margin})", flow.moved(value.range(), Vec::new(), &format!("{margin}{unit}")))
        }
        _ => format!("({text})"),
    }
}

pub(super) fn local(module: &Module, variable: &NewVariable) -> Outcome<Written> {
    let flow = variable.value.flow;
    let host = variable.host.ok_or_else(|| Obstacle::new("no statement can be written before it"))?;
    let start = text_range(&flow.nodes[host].range).start();
    let scopes = module.outline.outward(module.outline.scope_at(start)).map(|scope| module.outline.scope(scope));
    let scope =
        scopes.into_iter().find(|scope| scope.kind.is_class() || scope.name.is_some() || scope.parent.is_none());
    let is_in_class = scope.is_some_and(|scope| scope.kind.is_class());
    require(!is_in_class, "a variable here would be a new member of the class")?;
    let unit = flow.indent_unit("    ");
    let end = if flow.starts_line(flow.nodes[host].range.start) { "" } else { ";" };
    let statement =
        |margin: &str| format!("{} = {}{end}", variable.name, standalone(variable.value, margin, &unit, true));
    let edits = flow.insert_before(host, &Braces { unit: &unit, before: "", after: "" }, statement);
    Ok(Written { edits, replacement: variable.name.into(), signature: String::new() })
}

/// It goes after what it reads, and else at the end of the imports and assignments that open the file.
pub(super) fn constant(module: &Module, constant: &NewVariable) -> Outcome<Written> {
    let (flow, text, body) = (constant.value.flow, module.text(), module.body());
    let mut words = text[constant.value.range()].split(|c| !is_name_char(c));
    require(!words.any(is_mangled_private), "a private name in it means something only in its class")?;
    let holder = body.partition_point(|it| usize::from(it.end()) <= constant.value.range().start);
    let needed =
        constant.host.map_or(0, |host| body.partition_point(|it| usize::from(it.start()) < flow.nodes[host].range.end));
    let is_simple = |it: &Stmt| matches!(it, Stmt::Assign(_) | Stmt::AnnAssign(_));
    let opens = |it: &&Stmt| is_import(it) || is_simple(it) || types_block(it).is_some() || is_docstring(it);
    let index = body.iter().take_while(opens).count().min(holder).max(needed);
    let line = format!("{} = {}\n", constant.name, standalone(constant.value, "", &flow.indent_unit("    "), false));
    let is_definition = |it: &Stmt| it.is_function_def_stmt() || it.is_class_def_stmt();
    let (at, line) = match index.checked_sub(1).map(|last| &body[last]) {
        Some(last) => {
            let gap = if is_simple(last) && !text[last.range()].starts_with("__") {
                ""
            } else if is_definition(last) {
                "\n\n"
            } else {
                "\n"
            };
            (lines::next(text, last.end().into()), format!("{gap}{line}"))
        }
        None => {
            let first = lines::extent(text, body[0].range().into(), &flow.comments).start;
            (first, if is_definition(&body[0]) { line + "\n\n" } else { line })
        }
    };
    require(at <= constant.value.extent.start, "it shares its line with what it reads")?;
    Ok(Written { edits: vec![(at..at, line)], replacement: constant.name.into(), signature: String::new() })
}

/// Whether the attribute at `range` is a method that is called, or a field of the project, and only constructors assign it.
pub(super) fn is_steady<'a>(program: &Program<'a>, module: &'a Module, range: TextRange) -> bool {
    let Some(Expr::Attribute(member)) = module.expression_at(range) else { return false };
    let name = member.attr.as_str();
    if !program.member_index().files_with_property(name).is_empty() {
        return false;
    }
    let mut is_field = false;
    for other in program.spelling_any(&[name]) {
        for at in other.occurrences(name, other.range()) {
            let is_assigned = match Token::at(other, at) {
                Token::Binder(binder) => binder.form == BinderForm::Attribute,
                Token::Attribute(it) => !it.ctx.is_load(),
                // It may be given to `setattr`.
                Token::String(it) => it.value.to_str() == name,
                _ => false,
            };
            if is_assigned && !Function::around(other, at).is_some_and(|function| function.is_constructor()) {
                return false;
            }
            is_field |= is_assigned;
        }
    }
    let is_called =
        module.ancestors(range).get(1).and_then(|up| up.expr_call()).is_some_and(|it| it.func.range() == range);
    is_field || is_called
}
