//! `indexOf` that is only tested for a hit becomes `includes`.

use oxc_ast::{
    AstKind,
    ast::{BinaryExpression, CallExpression, Expression, StaticMemberExpression},
};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::{
    ops::transform::{JsFile, JsRule, Outcome, kinds::Kinds, require},
    syntax::tree::{argument, bare},
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "indexof_to_includes",
        tier: Tier::Modernisation,
        safety: Safety::KeepsBehaviour,
        summary: "`indexOf` that is only tested for a hit becomes `includes`",
        before: "export const isSafe = (verb) => [\"GET\", \"HEAD\"].indexOf(verb) !== -1;\n",
        after: "export const isSafe = (verb) => [\"GET\", \"HEAD\"].includes(verb);\n",
        preconditions: "ES2016. The receiver is known to be a string and the needle a primitive, or it is known to be an \
            array and either the needle or every item can be neither `NaN` nor `undefined`. In a whole \
            program that defines no `indexOf`, any receiver will do. It is not in an optional chain.",
        trigger: r"indexOf\s*\(",
    },
    find,
};

/// The values that `indexOf` and `includes` compare alike.
const COMPARABLE: Kinds = Kinds::STRING.or(Kinds::PROPER_NUMBER).or(Kinds::BOOLEAN).or(Kinds::NULL);

/// Either name, other than in a call of a method.
const OWN_SEARCHES: &str = r"[^.](?-u:\b)(?:indexOf|includes)(?-u:\b)|\.(?:indexOf|includes)\s*[^\s(]";

struct Test {
    whole: Span,
    is_negated: bool,
}

fn find(file: &mut JsFile) {
    for (node, kind) in file.nodes() {
        if let AstKind::CallExpression(call) = kind
            && let Expression::StaticMemberExpression(method) = &call.callee
            && method.property.name == "indexOf"
            && let Some(test) = test(file, node)
        {
            let outcome = rewrite(file, node, call, method, &test);
            file.site(test.whole, outcome);
        }
    }
}

fn test(file: &JsFile, call: NodeId) -> Option<Test> {
    let user = file.parsed.user(call);
    match user.kind() {
        AstKind::BinaryExpression(comparison) => {
            Some(Test { whole: comparison.span, is_negated: !finds(comparison, file.span_of(call))? })
        }
        AstKind::UnaryExpression(flip) if flip.operator == UnaryOperator::BitwiseNot => {
            match file.parsed.user(user.id()).kind() {
                AstKind::UnaryExpression(not) if not.operator.is_not() => {
                    Some(Test { whole: not.span, is_negated: true })
                }
                AstKind::IfStatement(_) => Some(Test { whole: flip.span, is_negated: false }),
                AstKind::ConditionalExpression(it) if it.test.span().contains_inclusive(flip.span) => {
                    Some(Test { whole: flip.span, is_negated: false })
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether the comparison is true for a hit, if it tells hits from misses and no more.
fn finds(comparison: &BinaryExpression, call: Span) -> Option<bool> {
    use BinaryOperator::{
        Equality, GreaterEqualThan, GreaterThan, Inequality, LessEqualThan, LessThan, StrictEquality, StrictInequality,
    };
    let (operator, bound) = match comparison.left.span().contains_inclusive(call) {
        true => (comparison.operator, &comparison.right),
        false => (comparison.operator.compare_inverse_operator().unwrap_or(comparison.operator), &comparison.left),
    };
    let bound = bound.without_parentheses();
    let is_minus_one = matches!(bound, Expression::UnaryExpression(it) if it.operator == UnaryOperator::UnaryNegation && it.argument.is_number_value(1.0));
    match operator {
        Inequality | StrictInequality | GreaterThan if is_minus_one => Some(true),
        Equality | StrictEquality | LessEqualThan if is_minus_one => Some(false),
        GreaterEqualThan if bound.is_number_0() => Some(true),
        LessThan if bound.is_number_0() => Some(false),
        _ => None,
    }
}

fn rewrite<'a>(
    file: &JsFile<'_, 'a>,
    node: NodeId,
    call: &CallExpression<'a>,
    method: &StaticMemberExpression<'a>,
    test: &Test,
) -> Outcome {
    file.needs(2016)?;
    file.keep_comments(test.whole, &[call.span])?;
    let is_chained = matches!(file.parsed.parent(node).kind(), AstKind::ChainExpression(_));
    require(!is_chained, "it is in an optional chain, which gives `undefined` and not -1")?;
    let needle = argument(call, 0)
        .filter(|_| call.arguments.len() == 1)
        .ok_or_else(|| Obstacle::new("it does not have one argument"))?;
    let (receiver, sought) = (file.kinds(&method.object), file.kinds(needle));
    if receiver.is_receiver(Kinds::STRING) {
        require(
            sought.is_within(Kinds::PRIMITIVE),
            "the needle may be a regular expression, which `includes` refuses",
        )?;
    } else {
        require(
            receiver.is_receiver(Kinds::ARRAY.or(Kinds::STRING)) || file.is_program_without(OWN_SEARCHES),
            "the receiver is not known to be a string or an array",
        )?;
        let is_alike = sought.is_within(COMPARABLE) || holds_comparables(file, &method.object);
        require(is_alike, "the needle may be `NaN` or `undefined`, which only `includes` finds")?;
    }
    let before = Span::new(test.whole.start, call.span.start);
    let touches_word = file.text(Span::new(0, before.start)).ends_with(char::is_alphabetic);
    let opening = if test.is_negated {
        "!"
    } else if touches_word {
        " "
    } else {
        ""
    };
    Ok(vec![
        file.edit(before, opening),
        file.edit(method.property.span, "includes"),
        file.edit(Span::new(call.span.end, test.whole.end), ""),
    ])
}

/// Whether `array` is a literal of such values, or a variable that holds one and is only ever searched.
fn holds_comparables<'a>(file: &JsFile<'_, 'a>, array: &Expression<'a>) -> bool {
    match bare(array) {
        Expression::ArrayExpression(literal) => literal
            .elements
            .iter()
            .all(|item| item.as_expression().is_some_and(|item| file.evident_kinds(item).is_within(COMPARABLE))),
        Expression::Identifier(name) => file.parsed.symbol_of(name).is_some_and(|symbol| {
            let only_reads = |node: NodeId| {
                let member = file.parsed.user(node).kind().as_static_member_expression();
                member.is_some_and(|it| {
                    matches!(it.property.name.as_str(), "indexOf" | "includes" | "join" | "concat" | "slice")
                })
            };
            let declaration =
                file.parsed.kind(file.parsed.scoping().symbol_declaration(symbol)).as_variable_declarator();
            let value = declaration.filter(|it| it.id.is_binding_identifier()).and_then(|it| it.init.as_ref());
            !file.is_exported(symbol)
                && file.references(symbol).all(|reference| only_reads(reference.node_id()))
                && value.is_some_and(|value| {
                    matches!(bare(value), Expression::ArrayExpression(_)) && holds_comparables(file, value)
                })
        }),
        _ => false,
    }
}
