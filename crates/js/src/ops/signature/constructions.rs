//! Code that may call a class's constructor through a class that it only gets as it runs.

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use regraft_plan::{RelPath, Span};

use crate::{
    semantic::{
        members::ancestors,
        owner::{Owner, Owners},
        project::JsProject,
    },
    syntax::{Parsed, is_source, tree::member_of},
};

/// The places that may give arguments to the constructor of `class`, apart from the direct calls in its own body.
pub(super) fn indirect<'a>(project: &JsProject, parsed: &Parsed<'a>, class: &AstNode<'a>) -> Vec<Span> {
    let own = Owners::new(project, parsed).of_item(class.id());
    let mut members = parsed.subtree(class.id()).filter_map(|node| node.kind().as_method_definition());
    // A class with no constructor changes with its base, whose own calls are rewritten.
    let bases = match members.any(|it| it.kind.is_constructor()) {
        true => ancestors(project, own.clone()).unwrap_or_default(),
        false => Vec::new(),
    };
    let mut files = project.snapshot.containing_any(&[".constructor"], is_source).unwrap_or_default();
    files.extend(bases.iter().map(|base| base.root.path.clone()));
    files.sort();
    files.dedup();
    let in_file = |path: &RelPath| project.parse(path, |parsed| in_file(project, parsed, &own, &bases));
    files.iter().flat_map(|path| in_file(path).unwrap_or_default()).collect()
}

fn in_file<'a>(project: &JsProject, parsed: &Parsed<'a>, own: &Owner, bases: &[Owner]) -> Vec<Span> {
    let owners = Owners::new(project, parsed);
    let may_be_own = |callee: &Expression<'a>| {
        let source = parsed.source_of_value(parsed.node_of(callee));
        let (object, class) = match member_of(source) {
            Some((object, "constructor", _)) => (Some(object), owners.of_value(object).and_then(Owner::constructor)),
            _ if matches!(source, AstKind::ThisExpression(_)) => (None, owners.of_node(source.node_id())),
            _ => return false,
        };
        let is_direct = ["this", "this.constructor"].contains(&parsed.source(callee.span()));
        match class {
            Some(class) => bases.contains(&class) || class == *own && !is_direct,
            // Nothing says what class the object has.
            None => object.is_some_and(|it| !parsed.is_this(it)),
        }
    };
    let made = parsed.nodes().iter().filter_map(|node| node.kind().as_new_expression());
    let given = made.filter(|new| !new.arguments.is_empty());
    given.filter(|new| may_be_own(&new.callee)).map(|new| parsed.span(new.callee.span())).collect()
}
