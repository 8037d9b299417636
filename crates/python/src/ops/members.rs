//! Python's part of moving a member.

use std::ops::Range;

use regraft_model::{
    inline::{Callee, Phrasing, TextEdit},
    members::{Lodging, MemberForm, MovingMembers, Redeclared, Redeclaring},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span, lines};
use ruff_python_ast::{Expr, Stmt, helpers::any_over_expr};
use ruff_text_size::Ranged;

use crate::{
    edit::PythonPhrasing,
    semantic::{
        Python,
        entities::{Class, Function},
        program::Program,
        reads::has_lazy_annotations,
    },
    syntax::{Module, ScopeId, comments, range_of},
};

impl MovingMembers for Python {
    fn ancestors(&self, snapshot: &Snapshot, class: &Span) -> Result<Vec<Span>> {
        self.visit(snapshot, |program| {
            let ancestry = Class::at(program.module(&class.path)?, range_of(class)).map(|it| program.ancestry(it));
            Ok(ancestry
                .iter()
                .flat_map(|it| &it.classes[1..])
                .filter_map(|it| it.module.span(it.node.name.range))
                .collect())
        })
    }

    fn fellow_bases(&self, snapshot: &Snapshot, class: &Span) -> Result<Vec<Span>> {
        self.visit(snapshot, |program| {
            let Some(class) = Class::at(program.module(&class.path)?, range_of(class)) else { return Ok(Vec::new()) };
            let orders: Vec<_> = program.subclasses(class).iter().map(|heir| program.ancestry(*heir)).collect();
            let later = orders.iter().flat_map(|order| order.classes.iter().skip_while(|it| **it != class).skip(1));
            Ok(later.filter_map(|it| it.module.span(it.node.name.range)).collect())
        })
    }

    fn redeclare(&self, snapshot: &Snapshot, function: &Callee, to: &Redeclaring) -> Result<Outcome<Redeclared>> {
        self.visit(snapshot, |program| {
            let found = Function::at(program.module(&function.name.path)?, range_of(&function.name));
            let destination = program.module(&to.lodging.path)?;
            Ok(found
                .ok_or_else(|| Obstacle::new("no `def` defines it"))
                .and_then(|it| redeclare(program, it, destination, to)))
        })
    }

    fn empty_class(&self, snapshot: &Snapshot, path: &RelPath, name: &str) -> Result<String> {
        self.visit(snapshot, |program| {
            Ok(format!("class {name}:\n{}pass", PythonPhrasing::of(program.module(path)?).indent()))
        })
    }

    fn lodge(&self, text: &dyn Fn(&str) -> String, to: &Lodging, draft: &mut Draft) -> Result<()> {
        let (range, margin, around) =
            self.visit(draft.snapshot(), |program| Ok(room(program.module(&to.path)?, to)))?;
        draft.replace(&Span::new(&to.path, range), format!("{}{margin}{}{}", around[0], text(&margin), around[1]));
        Ok(())
    }
}

/// Where a new definition goes, its margin, and the line ends before and after it.
fn room(module: &Module, to: &Lodging) -> (Range<usize>, String, [&'static str; 2]) {
    let text = module.text();
    let after = |statement: &Stmt| {
        text[..lines::extent(text, statement.range().into(), &comments(module)).end].trim_end().len()
    };
    if let Some(class) = to.class.as_ref().and_then(|name| Class::at(module, range_of(name)))
        && let Some(last) = class.node.body.last()
    {
        let (start, is_filler) = (
            last.start().into(),
            last.is_pass_stmt() || last.as_expr_stmt().is_some_and(|it| it.value.is_ellipsis_literal_expr()),
        );
        let head = text[..start].trim_end().len();
        let margin = match lines::before(text, start).trim().is_empty() {
            true => lines::indent(text, start).into(),
            false => format!("{}{}", lines::indent(text, start), PythonPhrasing::of(module).indent()),
        };
        return match is_filler {
            true => (head..last.end().into(), margin, [if class.node.body.len() == 1 { "\n" } else { "\n\n" }, ""]),
            false => (after(last)..after(last), margin, ["\n\n", ""]),
        };
    }
    let own = module
        .body()
        .iter()
        .find(|it| to.original.path == to.path && it.range().contains_range(range_of(&to.original)));
    // What runs at the end of a script may call it.
    let last = own
        .or_else(|| module.body().iter().rfind(|it| !it.is_if_stmt() && !it.is_expr_stmt()))
        .or(module.body().last());
    match last.map(after) {
        Some(end) => (end..end, String::new(), ["\n\n\n", ""]),
        None => (text.len()..text.len(), String::new(), [if text.is_empty() { "" } else { "\n\n" }, "\n"]),
    }
}

fn redeclare<'a>(
    program: &Program<'a>,
    function: Function<'a>,
    destination: &'a Module,
    to: &Redeclaring,
) -> Outcome<Redeclared> {
    let (module, node, text) = (function.module, function.node, function.module.text());
    let mut edits = quoted_annotations(function, destination, to);
    if to.form == MemberForm::Unchanged {
        return Ok(Redeclared { edits, leading: Vec::new(), receiver: "self" });
    }
    for decorator in &node.decorator_list {
        let range: Range<usize> = decorator.range.into();
        if program.is_builtin(module, &decorator.expression, "classmethod staticmethod") {
            edits.push((range.start..text.len() - text[range.end..].trim_start().len(), String::new()));
        } else if function.receiver().is_some() || to.form == MemberForm::Method {
            return Err(Obstacle::at(
                module.span(decorator.range),
                "this decorator may rely on what the first argument is",
            ));
        }
    }
    if to.form == MemberForm::Static {
        let start = node.start().into();
        edits.push((start..start, format!("@staticmethod\n{}", lines::indent(text, start))));
    }
    let former =
        to.former.map(|(name, class)| if class.is_empty() { name.into() } else { format!("{name}: \"{class}\"") });
    let leading = (to.form == MemberForm::Method).then(|| "self".into()).into_iter().chain(former).collect();
    Ok(Redeclared { edits, leading, receiver: "self" })
}

/// The edits that put off each annotation which names something that the new place has not defined by then.
fn quoted_annotations(function: Function, destination: &Module, to: &Redeclaring) -> Vec<TextEdit> {
    let (module, node) = (function.module, function.node);
    let start = to.lodging.class.as_ref().map_or(usize::MAX, |class| class.start);
    let is_late = |part: &Expr| {
        let binders =
            part.as_name_expr().into_iter().flat_map(|it| destination.outline.binders_of(ScopeId::MODULE, &it.id));
        binders.into_iter().any(|it| usize::from(it.range.start()) >= start)
    };
    let was_lazy = |it: &Expr| {
        has_lazy_annotations(module)
            && any_over_expr(it, |part: &Expr| {
                part.as_name_expr().is_some_and(|it| module.outline.binds(ScopeId::MODULE, &it.id))
            })
    };
    let annotations = node.parameters.iter().filter_map(|it| it.annotation()).chain(node.returns.as_deref());
    let needs_quotes = |it: &&Expr| {
        !has_lazy_annotations(destination)
            && (was_lazy(it) || any_over_expr(it, is_late))
            && !module.text()[it.range()].contains(['"', '\n'])
    };
    let quote = |at: usize| (at..at, "\"".to_owned());
    annotations.filter(needs_quotes).flat_map(|it| [quote(it.start().into()), quote(it.end().into())]).collect()
}
