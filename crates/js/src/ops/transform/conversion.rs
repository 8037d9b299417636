//! Reading a CommonJS file as the imports and exports that an ES module would have.

use oxc_ast::{
    AstKind,
    ast::{BindingPattern, Expression, IdentifierReference, ObjectExpression, Statement, VariableDeclaration},
};
use oxc_semantic::SymbolId;
use oxc_span::GetSpan;
use oxc_syntax::{identifier::is_identifier_name, keyword::is_reserved_keyword};
use regraft_model::transform::Obstacle;
use regraft_plan::Span;

use super::{
    Outcome,
    strictness::{self, Locking},
};
use crate::{
    knowledge::node::OF_THE_MODULE,
    semantic::project::JsProject,
    syntax::{
        Parsed,
        tree::{dotted, key_of, member_of},
    },
};

#[derive(Default)]
pub(super) struct Conversion {
    pub requires: Vec<Require>,
    pub exports: ConvertedExports,
    /// Those that turn the exports into declarations.
    pub edits: Vec<(Span, String)>,
    pub locking: Locking,
    /// Whether `module.exports` was assigned, after which `exports` is another object.
    is_replaced: bool,
}

#[derive(Default, PartialEq)]
pub(super) enum ConvertedExports {
    #[default]
    Nothing,
    Default,
    Named(Vec<String>),
}

/// A top-level statement that only loads a module.
pub(super) struct Require {
    pub statement: Span,
    pub specifier: String,
    pub quote: char,
    pub terminator: &'static str,
    pub taken: Required,
    /// The first statement before it that does something.
    pub after: Option<Span>,
}

pub(super) enum Required {
    Nothing,
    /// The whole module under a name, with the members that are read if nothing else is done with it.
    Whole(String, Option<Vec<String>>),
    /// Members, each with its local name.
    Members(Vec<(String, String)>),
}

pub(super) fn read(project: &JsProject, parsed: &Parsed) -> Outcome<Conversion> {
    let mut conversion = Conversion::default();
    let mut understood: Vec<oxc_span::Span> = Vec::new();
    let mut first_effect = None;
    for statement in &parsed.program.body {
        if let Some(require) = require_of(parsed, statement) {
            understood.push(statement.span());
            conversion.requires.push(Require { after: first_effect.map(|it| parsed.span(it)), ..require });
            continue;
        }
        understood.extend(export(parsed, statement, &mut conversion)?);
        let effects = project.load_effects(parsed, statement.node_id());
        if effects.acts() || effects.reads_shared {
            first_effect.get_or_insert(statement.span());
        }
    }
    let is_left = |name: &&IdentifierReference| {
        OF_THE_MODULE.contains(&name.name.as_str())
            && parsed.symbol_of(name).is_none()
            && !understood.iter().any(|span| span.contains_inclusive(name.span))
    };
    if let Some(name) = parsed.nodes().iter().filter_map(|node| node.kind().as_identifier_reference()).find(is_left) {
        return Err(Obstacle::at(parsed.span(name.span), "an ES module has nothing like this use of CommonJS"));
    }
    Ok(Conversion { locking: strictness::check(parsed)?, ..conversion })
}

fn require_of<'a>(parsed: &Parsed<'a>, statement: &Statement<'a>) -> Option<Require> {
    let (value, pattern) = match statement {
        Statement::ExpressionStatement(it) => (&it.expression, None),
        Statement::VariableDeclaration(it) => single(parsed, it).map(|(pattern, value)| (value, Some(pattern)))?,
        _ => return None,
    };
    let (loaded, member) = match value {
        Expression::StaticMemberExpression(it) => (&it.object, Some(it.property.name.to_string())),
        other => (other, None),
    };
    let Expression::CallExpression(call) = loaded else { return None };
    let is_global = call.callee.get_identifier_reference().is_some_and(|it| parsed.symbol_of(it).is_none());
    let specifier = call.common_js_require().filter(|_| is_global)?;
    let taken = match (pattern, member) {
        (None, None) => Required::Nothing,
        (Some(BindingPattern::BindingIdentifier(name)), Some(member)) => {
            Required::Members(vec![(member, name.name.to_string())])
        }
        (Some(BindingPattern::BindingIdentifier(name)), None) => {
            Required::Whole(name.name.to_string(), members_read(parsed, name.symbol_id.get()?))
        }
        (Some(BindingPattern::ObjectPattern(object)), None) if object.rest.is_none() => {
            let members = object.properties.iter().map(|property| {
                let BindingPattern::BindingIdentifier(local) = &property.value else { return None };
                Some((
                    key_of(&property.key).filter(|(key, _)| is_identifier_name(key))?.0.into(),
                    local.name.to_string(),
                ))
            });
            Required::Members(members.collect::<Option<_>>()?)
        }
        _ => return None,
    };
    let span = statement.span();
    let has_comment = parsed.program.comments.iter().any(|comment| span.contains_inclusive(comment.span));
    (!has_comment).then_some(Require {
        statement: parsed.span(span),
        specifier: specifier.value.to_string(),
        quote: parsed.source(specifier.span).chars().next()?,
        terminator: if parsed.source(span).ends_with(';') { ";" } else { "" },
        taken,
        after: None,
    })
}

/// The pattern and value of a declaration that has one of each, and whose names are never assigned again.
fn single<'d, 'a>(
    parsed: &Parsed,
    declaration: &'d VariableDeclaration<'a>,
) -> Option<(&'d BindingPattern<'a>, &'d Expression<'a>)> {
    let [variable] = &declaration.declarations[..] else { return None };
    let is_fixed = variable.type_annotation.is_none()
        && variable.id.get_symbol_ids().into_iter().all(|symbol| is_fixed(parsed, symbol));
    Some((&variable.id, variable.init.as_ref().filter(|_| is_fixed)?))
}

fn is_fixed(parsed: &Parsed, symbol: SymbolId) -> bool {
    let scoping = parsed.scoping();
    scoping.symbol_redeclarations(symbol).is_empty() && scoping.get_resolved_references(symbol).all(|it| !it.is_write())
}

fn members_read(parsed: &Parsed, symbol: SymbolId) -> Option<Vec<String>> {
    let member = |reference: &oxc_semantic::Reference| {
        let user = parsed.user(reference.node_id());
        let is_changed = match parsed.user(user.id()).kind() {
            AstKind::AssignmentExpression(it) => it.left.span() == user.kind().span(),
            AstKind::UnaryExpression(it) => it.operator.is_delete(),
            other => matches!(other, AstKind::UpdateExpression(_)),
        };
        member_of(user.kind()).filter(|_| !is_changed).map(|(_, name, _)| name.to_owned())
    };
    parsed.scoping().get_resolved_references(symbol).map(member).collect()
}

/// If `statement` assigns an export, records it and gives the span of its target.
fn export<'a>(
    parsed: &Parsed<'a>,
    statement: &Statement<'a>,
    conversion: &mut Conversion,
) -> Outcome<Option<oxc_span::Span>> {
    let Statement::ExpressionStatement(statement) = statement else { return Ok(None) };
    let Expression::AssignmentExpression(assignment) = &statement.expression else { return Ok(None) };
    let target = assignment.left.as_member_expression().filter(|_| assignment.operator.is_assign());
    let Some((owner, name)) = target.and_then(|it| Some((dotted(it.object()), it.static_property_name()?))) else {
        return Ok(None);
    };
    let head = parsed.span(oxc_span::Span::new(assignment.span.start, assignment.right.span().start));
    let is_free = |name: &str| {
        let mut names = parsed.nodes().iter().filter_map(|node| node.kind().as_identifier_reference());
        is_identifier_name(name)
            && !is_reserved_keyword(name)
            && parsed.scoping().symbol_names().all(|it| it != name)
            && names.all(|it| it.name != name)
    };
    match (&owner[..], name, &mut conversion.exports) {
        (["module"], "exports", ConvertedExports::Nothing) => match listed_names(parsed, &assignment.right) {
            Some(names) => {
                let list: Vec<String> = names.iter().map(|(name, local)| aliased(local, name)).collect();
                conversion.edits.push((parsed.span(assignment.span), format!("export {{ {} }}", list.join(", "))));
                conversion.is_replaced = true;
                conversion.exports = ConvertedExports::Named(names.into_iter().map(|(name, _)| name).collect());
            }
            None => {
                // After `export default`, a named function or class would be a declaration, and bind its name.
                let declares = ["function", "async", "class"]
                    .iter()
                    .any(|word| parsed.source(assignment.right.span()).starts_with(word));
                let end = assignment.right.span().end;
                conversion.edits.push((head, format!("export default {}", if declares { "(" } else { "" })));
                conversion.edits.extend(declares.then(|| (parsed.span(oxc_span::Span::empty(end)), ")".into())));
                conversion.exports = ConvertedExports::Default;
            }
        },
        (["exports"] | ["module", "exports"], name, exports) if *exports != ConvertedExports::Default => {
            let mut names =
                if let ConvertedExports::Named(names) = exports { std::mem::take(names) } else { Vec::new() };
            let is_new = !names.iter().any(|other| other == name) && !conversion.is_replaced;
            conversion.edits.push(match local_name(parsed, &assignment.right) {
                Some(local) if is_new && is_identifier_name(name) => {
                    (parsed.span(assignment.span), format!("export {{ {} }}", aliased(local, name)))
                }
                None if is_new && is_free(name) && !uses_this(parsed, &assignment.right) => {
                    (head, format!("export const {name} = "))
                }
                _ => return Err(Obstacle::at(head, "this export cannot become a constant of the same name")),
            });
            names.push(name.into());
            *exports = ConvertedExports::Named(names);
        }
        _ => return Ok(None),
    }
    Ok(Some(assignment.left.span()))
}

/// The exported and local names of `{ a, b: c }`.
fn listed_names<'a>(parsed: &Parsed<'a>, value: &Expression<'a>) -> Option<Vec<(String, &'a str)>> {
    let Expression::ObjectExpression(object) = value else { return None };
    let ObjectExpression { span, properties, .. } = &**object;
    let names = properties.iter().map(|property| {
        let property = property.as_property()?;
        let (name, _) = key_of(&property.key).filter(|(name, _)| is_identifier_name(name))?;
        Some((name.to_owned(), local_name(parsed, &property.value)?))
    });
    names.collect::<Option<_>>().filter(|_| parsed.program.comments.iter().all(|it| !span.contains_inclusive(it.span)))
}

/// An export follows later assignments to its variable, where a property would not.
fn local_name<'a>(parsed: &Parsed<'a>, value: &Expression<'a>) -> Option<&'a str> {
    let name = value.get_identifier_reference()?;
    parsed.symbol_of(name).filter(|&symbol| is_fixed(parsed, symbol)).map(|_| name.name.as_str())
}

fn uses_this(parsed: &Parsed, value: &Expression) -> bool {
    let mut nodes = parsed.nodes().iter().filter(|node| matches!(node.kind(), AstKind::ThisExpression(_)));
    nodes.any(|node| parsed.this_scope(node.id()).is_some_and(|scope| scope.kind().span() == value.span()))
}

pub(super) fn aliased(name: &str, alias: &str) -> String {
    if name == alias { name.into() } else { format!("{name} as {alias}") }
}
