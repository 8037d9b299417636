//! Strings that are joined with `+` become template literals.

use oxc_ast::{
    AstKind,
    ast::{BinaryExpression, Expression},
};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};
use oxc_syntax::operator::BinaryOperator;
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::ops::transform::{JsFile, JsRule, Outcome, kinds::Kinds, require};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "string_concat_to_template_literal",
        tier: Tier::Style,
        safety: Safety::KeepsBehaviour,
        summary: "strings that are joined with `+` become template literals",
        before: "export const width = (a, b) => a + b + \"px, \" + (a * 2) + \"em\";\n",
        after: "export const width = (a, b) => `${a + b}px, ${a * 2}em`;\n",
        preconditions: "ES2015. Every operand is known to be a primitive or an array, since `+` asks an object for \
            `valueOf` and a template for `toString`; or the file is a whole program that has no `valueOf`. A leading sum stays a sum. No literal has an octal escape. Line breaks stay.",
        trigger: r#"["'`][\s)]*\+|\+[\s(]*["'`]"#,
    },
    find,
};

/// The ways to make an object that `+` and a template print differently.
const OWN_VALUES: &str = r"valueOf|toPrimitive|(?:new|extends)\s+(?:Number|String|Boolean)|Object\(|\.prototype\s*[,)]";

#[derive(Clone, Copy)]
struct ConcatOperand<'a> {
    value: &'a Expression<'a>,
    span: Span,
}

impl ConcatOperand<'_> {
    fn is_text(&self) -> bool {
        matches!(self.value, Expression::StringLiteral(_) | Expression::TemplateLiteral(_))
    }
}

fn find(file: &mut JsFile) {
    let is_sum =
        |kind: AstKind| matches!(kind, AstKind::BinaryExpression(it) if it.operator == BinaryOperator::Addition);
    for (node, kind) in file.nodes().filter(|(_, kind)| is_sum(*kind)) {
        let (AstKind::BinaryExpression(chain), false) = (kind, is_sum(file.parsed.parent(node).kind())) else {
            continue;
        };
        let operands = operands(chain);
        let source = file.parsed.program.source_text;
        for line in operands.chunk_by(|a, b| !Span::new(a.span.end, b.span.start).source_text(source).contains('\n')) {
            if line.iter().any(ConcatOperand::is_text) && !line.iter().all(ConcatOperand::is_text) {
                let outcome = rewrite(file, node, line);
                file.site(line[0].span.merge(line[line.len() - 1].span), outcome);
            }
        }
    }
}

/// What comes before the first string may be added as numbers, so it stays one operand.
fn operands<'a>(chain: &'a BinaryExpression<'a>) -> Vec<ConcatOperand<'a>> {
    let mut links = vec![chain];
    while let Expression::BinaryExpression(left) = &links[links.len() - 1].left
        && left.operator == BinaryOperator::Addition
    {
        links.push(left);
    }
    links.reverse();
    let operand = |it: &'a Expression<'a>| ConcatOperand { value: it.without_parentheses(), span: it.span() };
    let first = links.iter().position(|link| operand(&link.left).is_text() || operand(&link.right).is_text());
    let links = first.map_or(&[][..], |first| &links[first..]);
    links.iter().take(1).map(|link| &link.left).chain(links.iter().map(|link| &link.right)).map(operand).collect()
}

fn rewrite<'a>(file: &JsFile<'_, 'a>, chain: NodeId, operands: &[ConcatOperand<'a>]) -> Outcome {
    file.needs(2015)?;
    let whole = operands[0].span.merge(operands[operands.len() - 1].span);
    file.keep_comments(whole, &operands.iter().map(|it| it.value.span()).collect::<Vec<_>>())?;
    require(
        !file.parsed.nodes().ancestor_kinds(chain).any(|up| matches!(up, AstKind::TSEnumMember(_))),
        "it is the value of an enum's member",
    )?;
    if whole.start == file.span_of(chain).start {
        file.allow_bracket(chain)?;
    }
    require(operands.iter().all(|it| it.is_text() || !file.text(it.span).contains('\n')), "an operand spans lines")?;
    // All are asked, so that TypeScript gets every question at once.
    let prints_alike = |it: &ConcatOperand<'a>| file.kinds(it.value).is_within(Kinds::PRIMITIVE.or(Kinds::ARRAY));
    let unknown: Vec<_> = operands.iter().filter(|it| !prints_alike(it)).collect();
    if let Some(operand) = unknown.first().filter(|_| !file.is_program_without(OWN_VALUES)) {
        return Err(file
            .blocked(operand.span, "an operand may be an object, whose `valueOf` need not agree with its `toString`"));
    }
    let mut template = String::new();
    for operand in operands {
        let source = file.text(operand.value.span());
        let piece = match operand.value {
            Expression::StringLiteral(_) => requote(&source[1..source.len() - 1])?,
            Expression::TemplateLiteral(_) => source[1..source.len() - 1].into(),
            _ => format!("${{{source}}}"),
        };
        let opens_slot = template.ends_with('$') && piece.starts_with('{');
        template += &format!("{}{piece}", if opens_slot { "\\" } else { "" });
    }
    Ok(vec![file.edit(whole, format!("`{template}`"))])
}

/// The inside of a string literal, as a template must write it.
fn requote(source: &str) -> Outcome<String> {
    let (mut text, mut characters) = (String::new(), source.chars().peekable());
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some('0'..='9')) => return Err(Obstacle::new("a template cannot hold an octal escape")),
            ('\\', Some('"' | '\'')) => text.extend(characters.next()),
            ('\\', _) => text.extend(['\\'].into_iter().chain(characters.next())),
            ('`', _) | ('$', Some('{')) => text.extend(['\\', character]),
            _ => text.push(character),
        }
    }
    Ok(text)
}
