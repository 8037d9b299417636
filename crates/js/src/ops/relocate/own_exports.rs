//! CommonJS code that reaches the exports of its own file, through `exports` or `this`.

use std::ops::Range;

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use oxc_syntax::{identifier::is_identifier_name, keyword::is_reserved_keyword};
use regraft_model::relocate::{Read, Transfer};
use regraft_plan::{Draft, Error, Result, Span};

use crate::{
    edit::{exports::list_export, header::Header},
    semantic::{modules::links::own_export, project::JsProject},
    syntax::{
        Parsed,
        tree::{member_of, range},
    },
};

pub(super) fn carry(project: &JsProject, transfer: &Transfer, into: &mut Header, draft: &mut Draft) -> Result<()> {
    if !project.module(&transfer.source)?.is_commonjs {
        return Ok(());
    }
    // `module.exports = ..` drops all that was put on `exports`, so there an export becomes a variable.
    let declares = project.parse(&transfer.destination, |parsed| {
        parsed.nodes().iter().any(|node| {
            node.kind().as_assignment_expression().is_some_and(|it| {
                it.left.as_member_expression().is_some_and(|it| it.is_specific_member_access("module", "exports"))
            })
        })
    })?;
    // What the destination imported, it goes on reading by name.
    let declares =
        declares || transfer.displaced.iter().any(|import| transfer.into.reads_of(&import.name).next().is_some());
    project.parse(&transfer.source, |parsed| {
        let assigned = assigned_exports(parsed, transfer);
        for (name, target) in assigned.iter().filter(|_| declares) {
            check_variable(parsed, transfer, name, &assigned)?;
            draft.rewrite(parsed.path, target.clone(), format!("{} {name}", into.habits.keyword));
            list_export(project, into, name)?;
        }
        let text = parsed.program.source_text;
        for read in transfer.carried_reads().filter(|it| transfer.names.contains(&it.name) && is_qualified(it, text)) {
            let is_variable = declares || assigned.iter().all(|(name, _)| *name != read.name);
            if is_variable && !read.is_write {
                draft.rewrite(parsed.path, read.range.clone(), &read.name);
            } else if text[read.range.clone()].starts_with("this") {
                draft.rewrite(parsed.path, read.range.clone(), format!("exports.{}", read.name));
            }
        }
        check_hidden_names(project, parsed, transfer)?;
        ask_of_receivers(project, parsed, transfer, draft);
        Ok(())
    })?
}

/// Whether it is written as `exports.name` or `this.name`.
fn is_qualified(read: &Read, text: &str) -> bool {
    text[read.range.clone()].contains('.')
}

/// The name and the target of each `exports.name = ..` that moves.
fn assigned_exports<'a>(parsed: &Parsed<'a>, transfer: &Transfer) -> Vec<(&'a str, Range<usize>)> {
    let carried = parsed.program.body.iter().filter(|it| transfer.carries(it.span().start as usize));
    let assigned = carried.filter_map(|statement| {
        let value = &parsed.kind(statement.node_id()).as_expression_statement()?.expression;
        let assignment = parsed.kind(value.node_id()).as_assignment_expression()?;
        Some((own_export(value)??, range(assignment.left.span())))
    });
    assigned.collect()
}

fn check_variable(parsed: &Parsed, transfer: &Transfer, name: &str, assigned: &[(&str, Range<usize>)]) -> Result<()> {
    let text = parsed.program.source_text;
    let is_in_the_way = |read: &Read| read.name == name && (read.is_write || !is_qualified(read, text));
    let is_chained = |node: &AstNode| {
        let is_inner = parsed.user(node.id()).kind().as_assignment_expression().is_some();
        let target = node.kind().as_assignment_expression().map(|it| parsed.source(it.left.span()));
        is_inner
            && transfer.carries(range(node.kind().span()).start)
            && target.is_some_and(|it| it.contains("exports."))
    };
    if is_identifier_name(name)
        && !is_reserved_keyword(name)
        && transfer.from.items_of(name).count() == 1
        && assigned.iter().filter(|(other, _)| *other == name).count() == 1
        && !transfer.carried_reads().any(is_in_the_way)
        && !parsed.nodes().iter().any(is_chained)
    {
        return Ok(());
    }
    let message = format!(
        "{} assigns `module.exports`, which would drop `exports.{name}`, and `{name}` cannot be a variable there",
        transfer.destination
    );
    Err(Error::refused("module-system", message, "choose a new file, or one that only adds to `exports`"))
}

/// `this.name` becomes `name`, which a local variable must not hide.
fn check_hidden_names(project: &JsProject, parsed: &Parsed, transfer: &Transfer) -> Result<()> {
    let (text, scoping) = (parsed.program.source_text, parsed.scoping());
    let is_hidden = |read: &&Read| {
        let node = parsed.node_at(&Span::new(parsed.path, read.range.clone()));
        let symbol = scoping.find_binding(node.scope_id(), read.name.as_str().into());
        let is_itself =
            |it| matches!(parsed.kind(scoping.symbol_declaration(it)), AstKind::Function(f) if f.is_expression());
        symbol.is_some_and(|it| scoping.symbol_scope_id(it) != scoping.root_scope_id() && !is_itself(it))
    };
    match respelled(transfer, text).find(is_hidden) {
        Some(read) => {
            let message = format!("a local `{}` would hide the export of that name", read.name);
            let at = project.snapshot.disk_place(&Span::new(parsed.path, read.range.clone()));
            Err(Error::refused("name-conflict", message, "rename the local one first")
                .note(at, "this reads the export"))
        }
        None => Ok(()),
    }
}

/// The reads through the object of exports that the move may turn into plain names.
fn respelled<'t>(transfer: &'t Transfer, text: &'t str) -> impl Iterator<Item = &'t Read> {
    let is_touched = |read: &&Read| transfer.carries(read.range.start) || transfer.names.contains(&read.name);
    transfer.from.reads.iter().filter(is_touched).filter(move |read| is_qualified(read, text))
}

/// Asks about each use of the object of exports that would reach another object afterwards, or none.
fn ask_of_receivers(project: &JsProject, parsed: &Parsed, transfer: &Transfer, draft: &mut Draft) {
    let (table, text) = (project.module_of(parsed), parsed.program.source_text);
    let followed: Vec<&Read> = respelled(transfer, text).filter(|it| transfer.from.binds(&it.name)).collect();
    for node in parsed.nodes().iter().filter(|node| table.is_exports_object(parsed, node.id())) {
        let (at, user) = (range(node.kind().span()), parsed.user(node.id()));
        let is_definition = member_of(user.kind()).is_some()
            && parsed.assigned_to(user.id()).is_some()
            && !parsed.in_function(node.id());
        if is_definition || followed.iter().any(|read| read.range.contains(&at.start)) {
            continue;
        }
        let is_called_plainly = || {
            let holder = transfer.from.items.iter().find(|item| item.extent.contains(&at.start));
            node.kind().as_this_expression().is_some()
                && holder.is_some_and(|item| followed.iter().any(|read| item.defines(&read.name)))
        };
        let reason = match transfer.carries(at.start) {
            true => format!("it would no longer be the exports of {}", transfer.source),
            false if is_called_plainly() => "the moved code would call this function without a `this`".into(),
            false => continue,
        };
        draft.ask(&parsed.span(node.kind().span()), "code that reads its own exports", reason);
    }
}
