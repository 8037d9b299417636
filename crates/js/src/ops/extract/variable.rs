//! The text of a new variable or constant, and which members keep their value while other code runs.

use oxc_ast::{AstKind, ast::Statement};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::{
    extract::{Braces, Flow, FlowForm, FlowId, NewVariable, TextEdits, Written},
    transform::{Obstacle, Outcome, require},
    unless_refused,
};
use regraft_plan::{Draft, Result, Span, lines};

use super::{annotations, homes::Surroundings};
use crate::{
    edit::habits::Habits,
    semantic::{TypeScript, modules::links::ModuleLink, project::JsProject},
    syntax::{Parsed, is_source, tree::member_of},
};

/// The expression as the whole value of a declaration or a `return` at `margin`.
pub(super) fn standalone(around: &Surroundings, edits: TextEdits, margin: &str) -> String {
    let (selection, flow) = (around.selection, around.selection.flow);
    let (own, kind) = (selection.range(), around.parsed.kind(around.top()));
    let has_comment = flow.comments.iter().any(|it| selection.extent.contains(&it.start) && !own.contains(&it.start));
    let is_laid_out = flow.text[selection.extent.start..own.start].contains('\n');
    match flow.moved(if has_comment || is_laid_out { selection.extent.clone() } else { own }, edits, margin) {
        text if matches!(kind, AstKind::SequenceExpression(_)) && !has_comment && !is_laid_out => format!("({text})"),
        text => text,
    }
}

/// `expression` as it is written in the place of the selection, which may be an element among others.
pub(super) fn in_markup(around: &Surroundings, expression: String) -> String {
    match around.parsed.parent(around.top()).kind() {
        AstKind::JSXElement(_) | AstKind::JSXFragment(_) | AstKind::JSXAttribute(_) => format!("{{{expression}}}"),
        _ => expression,
    }
}

/// The edits that write a declaration before `host`.
pub(super) fn declared_before(
    flow: &Flow,
    host: FlowId,
    habits: &Habits,
    statement: impl Fn(&str) -> String,
) -> TextEdits {
    let (before, after) = if flow.nodes[host].form == FlowForm::Body { ("return ", habits.end) } else { ("", "") };
    // Without a semicolon it would run on into a statement on its line, or one that opens with a bracket.
    let start = flow.nodes[host].range.start;
    let runs_on = before.is_empty()
        && (flow.text[start..].starts_with(['(', '[', '`']) || !flow.starts_line(start) && !flow.stands_alone(host));
    let ended = |margin: &str| statement(margin) + if runs_on && habits.end.is_empty() { ";" } else { "" };
    flow.insert_before(host, &Braces { unit: &habits.indent, before, after }, ended)
}

pub(super) fn local(
    language: &TypeScript,
    around: &Surroundings,
    variable: &NewVariable,
    draft: &mut Draft,
) -> Result<Outcome<Written>> {
    let (flow, habits) = (variable.value.flow, around.habits(&language.project(draft.snapshot())));
    let host = variable.host.ok_or_else(|| Obstacle::new("no statement can be written before it"));
    let host = host.and_then(|host| {
        around.check_scope()?;
        let is_in_place = flow.function_of(host) == variable.value.function();
        check_unbound(around, is_in_place).and(check_name(around)).map(|()| host)
    });
    let host = unless_refused!(host);
    let annotation = annotations::from_context(language, around, draft)?;
    annotations::import_all(language, around, &Vec::from_iter(&annotation), draft)?;
    let annotation = annotation.map_or(String::new(), |of| format!(": {of}"));
    let keyword = keyword(around.parsed);
    let statement = |margin: &str| {
        format!("{keyword} {}{annotation} = {}{}", variable.name, standalone(around, Vec::new(), margin), habits.end)
    };
    let edits = declared_before(flow, host, &habits, statement);
    Ok(Ok(Written { edits, replacement: in_markup(around, variable.name.into()), signature: String::new() }))
}

/// It goes after what it reads, and else at the end of the imports and constants that open the file.
pub(super) fn constant(project: &JsProject, around: &Surroundings, constant: &NewVariable) -> Outcome<Written> {
    let (parsed, flow, habits) = (around.parsed, constant.value.flow, around.habits(project));
    around.check_scope()?;
    check_unbound(around, false)?;
    let body = &parsed.program.body;
    let holder = body.partition_point(|it| it.span().end as usize <= constant.value.range().start);
    let needed = constant
        .host
        .map_or(0, |host| body.partition_point(|it| (it.span().start as usize) < flow.nodes[host].range.end));
    let is_import = |it: &Statement| ModuleLink::read(parsed, it).is_some_and(|link| link.is_import());
    // Any other statement may call the function that reads the constant.
    let is_plain = |it: &Statement| match it {
        Statement::VariableDeclaration(all) => {
            all.declarations.iter().all(|it| it.init.as_ref().is_none_or(|it| it.is_literal()))
        }
        _ => false,
    };
    let index = body.iter().take_while(|it| is_import(it) || is_plain(it)).count().min(holder).max(needed);
    let line =
        format!("{} {} = {}{}\n", keyword(parsed), constant.name, standalone(around, Vec::new(), ""), habits.end);
    let (at, line) = match index.checked_sub(1).map(|last| &body[last]) {
        Some(last) => {
            let gap = if is_plain(last) { "" } else { "\n" };
            (lines::next(&flow.text, parsed.own_range(last.node_id()).end), format!("{gap}{line}"))
        }
        None => (parsed.extent(body[0].node_id()).start, line + "\n"),
    };
    require(at <= constant.value.extent.start, "it shares its line with what it reads")?;
    Ok(Written {
        edits: vec![(at..at, line)],
        replacement: in_markup(around, constant.name.into()),
        signature: String::new(),
    })
}

/// `const`, unless the file is of the time before it.
fn keyword(parsed: &Parsed) -> &'static str {
    let kinds: Vec<_> =
        parsed.nodes().iter().filter_map(|node| node.kind().as_variable_declaration()).map(|it| it.kind).collect();
    if !kinds.is_empty() && kinds.iter().all(|kind| kind.is_var()) { "var" } else { "const" }
}

/// Unless it stays in its function, the value may not use what belongs to that.
fn check_unbound(around: &Surroundings, stays: bool) -> Outcome<()> {
    let this = around.with_own_this(|kind| matches!(kind, AstKind::ThisExpression(_)));
    let tie = this.or(around.of_the_call()).or(around.of_the_class());
    around.forbid(tie.filter(|_| !stays), "this means something else outside its function")
}

/// A function or a class without a name takes that of the variable or the property that it is given to.
fn check_name(around: &Surroundings) -> Outcome<()> {
    let is_nameless = match around.parsed.kind(around.top()) {
        AstKind::Class(class) => class.id.is_none(),
        AstKind::Function(function) => function.id.is_none(),
        kind => kind.is_function_like(),
    };
    let is_named_here = matches!(around.parsed.user(around.top()).kind(), AstKind::VariableDeclarator(_));
    require(!is_nameless || !is_named_here, "it takes its `name` from the variable that it is assigned to")
}

/// Whether the member at `span` is a method that is called, or a field of the project, and only constructors assign it.
pub(super) fn is_steady(project: &JsProject, span: &Span) -> Result<bool> {
    let read = |parsed: &Parsed| {
        let node = parsed.node_at(span);
        member_of(node.kind()).map(|(_, name, _)| (name.to_owned(), parsed.is_callee(node.id())))
    };
    let Some((name, is_called)) = project.parse(&span.path, read)? else { return Ok(false) };
    if project.members().getters.contains_key(name.as_str()) {
        return Ok(false);
    }
    let mut is_field = false;
    for path in project.snapshot.containing_any(&[&name], is_source)? {
        let assignments = project.parse(&path, |parsed| {
            let is_named = |kind| member_of(kind).is_some_and(|(_, found, _)| found == name);
            let is_assigned = |node: NodeId| match parsed.user(node).kind() {
                AstKind::AssignmentExpression(it) => it.left.span().contains_inclusive(parsed.kind(node).span()),
                AstKind::UnaryExpression(it) => it.operator.is_delete(),
                AstKind::UpdateExpression(_) | AstKind::ArrayAssignmentTarget(_) => true,
                other => matches!(other, AstKind::AssignmentTargetPropertyProperty(_)),
            };
            let found = parsed.nodes().iter().filter(|node| is_named(node.kind()) && is_assigned(node.id()));
            found.map(|node| is_set_up(parsed, node.id())).collect::<Vec<bool>>()
        })?;
        if assignments.contains(&false) {
            return Ok(false);
        }
        is_field |= !assignments.is_empty();
    }
    Ok(is_field || is_called)
}

/// Whether the assignment of the member at `node` is made by a constructor, or gives a prototype its method.
fn is_set_up(parsed: &Parsed, node: NodeId) -> bool {
    let Some(function) = parsed.function_of(node) else {
        return parsed.source(parsed.kind(node).span()).contains(".prototype.");
    };
    let is_constructor =
        parsed.parent(function).kind().as_method_definition().is_some_and(|it| it.kind.is_constructor());
    let name = parsed.kind(function).as_function().and_then(|it| it.id.as_ref());
    is_constructor
        || name.is_some_and(|it| it.name.starts_with(char::is_uppercase))
            && parsed.source(parsed.kind(node).span()).starts_with("this.")
}
