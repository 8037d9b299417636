//! `%` and `str.format` become f-strings.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use regraft_plan::Span;
use ruff_python_ast::{
    self as ast, AnyNodeRef, Expr, StringFlags,
    helpers::{any_over_expr, is_dotted_name},
    token::TokenKind,
};
use ruff_python_literal::format::{FieldNamePart, FieldType};
use ruff_python_stdlib::identifiers::is_identifier;
use ruff_text_size::{Ranged, TextRange};

use crate::{
    ops::transform::{
        Outcome, PythonFile, PythonRule,
        known::{Basic, Known},
        require,
        template::{self, Field, FieldStyle, FormatPiece},
    },
    syntax::{is_name_char, string_value},
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "format_to_fstring",
        tier: Tier::Style,
        safety: Safety::KeepsBehaviour,
        summary: "`%` and `.format` become f-strings",
        before: "def label(name, count: int):\n    return \"%s: %3d\" % (name, count) + \" {!r}\".format(name)\n",
        after: "def label(name, count: int):\n    return f\"{name!s}: {count:3d}\" + f\" {name!r}\"\n",
        preconditions: "Python 3.6. The template is a literal. Arguments with effects run once each, in order, and after \
            nothing that they could change. A lone operand of `%` is known not to be a tuple, and that of `%d` or `%f` \
            to be a number. `%s` keeps `!s` unless the type is known, since `__format__` may differ from `__str__`. \
            No line grows past 120 characters.",
        trigger: r#"["'](?:[\s)\\]|#.*)*(?:%|\.\s*format(?-u:\b))"#,
    },
    find,
};

const LONGEST_LINE: usize = 120;
/// Subclasses of built-in types that `format` does not treat as their base.
const OWN_FORMATS: &str =
    r"class \w+\((?:(?:int|float), *(?:\w+\.)?(?:Enum|Flag)\)|(?:int|float|str)[,)](?s:.)*def __format__)";

struct FormatSite<'a> {
    whole: &'a Expr,
    template: &'a ast::ExprStringLiteral,
    /// Where the template ends, with its parentheses.
    enclosed: TextRange,
    read: fn(&str) -> Outcome<Vec<FormatPiece>>,
}

/// The values in the order in which they are evaluated, each with its keyword or key.
type FormatArguments<'a> = Vec<(Option<&'a str>, &'a Expr)>;

fn find(file: &mut PythonFile) {
    for whole in file.nodes().expressions {
        let (template, parent, read): (&Expr, AnyNodeRef, fn(&str) -> _) = match whole {
            Expr::BinOp(operation) if operation.op.is_mod() => {
                (&operation.left, operation.into(), template::of_percent)
            }
            Expr::Call(call) => match &*call.func {
                Expr::Attribute(method) if method.attr.id == "format" => {
                    (&method.value, method.into(), template::of_braces)
                }
                _ => continue,
            },
            _ => continue,
        };
        if let Expr::StringLiteral(literal) = template {
            let site = FormatSite { whole, template: literal, enclosed: file.enclosed(template, parent), read };
            let outcome = rewrite(file, &site);
            file.site(whole, outcome);
        }
    }
}

fn rewrite<'a>(file: &PythonFile<'_, 'a>, site: &FormatSite<'a>) -> Outcome {
    file.needs(6)?;
    require(site.enclosed.start() == site.whole.start(), "its method is in parentheses")?;
    require(
        !file.around(site.whole).any(|up| up.is_expr_f_string() || up.is_expr_t_string()),
        "it is inside an f-string",
    )?;
    let tail = TextRange::new(site.enclosed.end(), site.whole.end());
    file.keep_comments(tail)?;
    let parts: Vec<Vec<FormatPiece>> =
        site.template.value.iter().map(|part| read(file, site, part)).collect::<Outcome<_>>()?;
    let fields: Vec<&Field> = parts.iter().flatten().filter_map(as_field).collect();
    let in_one = (site.read)(site.template.value.to_str())?;
    require(in_one.iter().filter_map(as_field).count() == fields.len(), "a field is split between two literals")?;
    require(!fields.is_empty(), "the template has no field")?;
    let arguments = arguments(file, site.whole, &fields)?;
    let chosen = choose(&fields, &arguments)?;

    let mut values = chosen.iter().map(|&index| arguments[index].1);
    let mut edits = vec![file.edit(tail, "")];
    for (part, pieces) in site.template.value.iter().zip(&parts) {
        edits.push(file.edit(part, literal(file, part, pieces, &mut values)?));
    }
    check_length(file, site, &edits)?;
    // This may read the functions that the arguments call, so it comes last.
    check_order(file, site, &fields, &chosen, &arguments)?;
    // Parentheses that were there only for the method's sake go with it.
    if site.enclosed != site.template.range && !file.text(site.enclosed).contains('\n') && parts.len() == 1 {
        return Ok(vec![file.edit(site.whole, apart(file, site.whole.range(), edits.swap_remove(1).1))]);
    }
    edits[1].1 = apart(file, site.template.range, std::mem::take(&mut edits[1].1));
    Ok(edits)
}

fn as_field(piece: &FormatPiece) -> Option<&Field> {
    if let FormatPiece::Field(field) = piece { Some(field) } else { None }
}

/// Reads the source and not the value, so that escapes stay as they were written.
fn read(file: &PythonFile, site: &FormatSite, part: &ast::StringLiteral) -> Outcome<Vec<FormatPiece>> {
    let source = file.text(part.content_range());
    let marks = |text: &str| text.matches(['{', '}', '%']).count();
    require(
        marks(source) == marks(&part.value) && !source.contains("\\N{"),
        "an escape spells a brace or a percent sign",
    )?;
    (site.read)(source)
}

fn arguments<'a>(file: &PythonFile<'_, 'a>, whole: &'a Expr, fields: &[&Field]) -> Outcome<FormatArguments<'a>> {
    let unpacked = || Obstacle::new("its arguments are unpacked");
    let positional = |value: &'a Expr| if value.is_starred_expr() { Err(unpacked()) } else { Ok((None, value)) };
    let has_keys = fields.iter().any(|field| matches!(field.argument, FieldType::Keyword(_)));
    match whole {
        Expr::Call(call) => {
            let named = |it: &'a ast::Keyword| Ok((Some(it.arg.as_ref().ok_or_else(unpacked)?.as_str()), &it.value));
            call.arguments.args.iter().map(positional).chain(call.arguments.keywords.iter().map(named)).collect()
        }
        Expr::BinOp(operation) => match &*operation.right {
            Expr::Tuple(tuple) => tuple.elts.iter().map(positional).collect(),
            Expr::Dict(mapping) if has_keys => {
                let entry = |it: &'a ast::DictItem| {
                    Ok((Some(it.key.as_ref().and_then(string_value).ok_or_else(unpacked)?), &it.value))
                };
                mapping.items.iter().map(entry).collect()
            }
            _ if has_keys || fields.len() > 1 => Err(unpacked()),
            lone if file.known(lone).is_always(|basic| basic != Basic::Tuple) => Ok(vec![(None, lone)]),
            _ => Err(Obstacle::new("the operand may be a tuple, which `%` would unpack")),
        },
        _ => Err(unpacked()),
    }
}

/// The index of each field's argument.
fn choose(fields: &[&Field], arguments: &FormatArguments) -> Outcome<Vec<usize>> {
    let mut automatic = 0..;
    let index = |field: &&Field| match &field.argument {
        FieldType::Auto => automatic.next().filter(|&at| arguments.get(at).is_some_and(|it| it.0.is_none())),
        FieldType::Index(at) => Some(*at).filter(|&at| arguments.get(at).is_some_and(|it| it.0.is_none())),
        FieldType::Keyword(name) => arguments.iter().rposition(|(key, _)| *key == Some(name)),
    };
    let chosen: Option<Vec<usize>> = fields.iter().map(index).collect();
    let has = |test: fn(&FieldType) -> bool| fields.iter().any(|field| test(&field.argument));
    let is_mixed = has(|it| matches!(it, FieldType::Auto)) && has(|it| matches!(it, FieldType::Index(_)));
    let chosen = chosen.filter(|chosen| !is_mixed && (0..arguments.len()).all(|index| chosen.contains(&index)));
    chosen.ok_or_else(|| Obstacle::new("its fields and arguments do not match"))
}

/// The old forms evaluate every argument and then print them. An f-string prints each as it goes.
fn check_order<'a>(
    file: &PythonFile<'_, 'a>,
    site: &FormatSite,
    fields: &[&Field],
    chosen: &[usize],
    arguments: &FormatArguments<'a>,
) -> Outcome<()> {
    if chosen.len() == 1 {
        return Ok(());
    }
    for (index, (_, value)) in arguments.iter().enumerate() {
        let is_repeated = chosen.iter().filter(|&&other| other == index).count() > 1;
        require(
            !is_repeated
                || is_dotted_name(value) && file.program.effects(file.module, value).can_repeat()
                || value.is_literal_expr(),
            "an argument would be evaluated twice",
        )?;
    }
    // Looking a key up adds it to a `defaultdict`, which an untyped value may be.
    let changes_earlier = |at: usize| {
        let is_earlier = |owner: &Expr| arguments[..at].iter().any(|(_, it)| file.text(*it) == file.text(owner));
        matches!(arguments[at].1, Expr::Subscript(item) if is_earlier(&item.value) && !item.slice.is_slice_expr())
    };
    let acts = |at: &usize| changes_earlier(*at) || file.program.changes_anything(file.module, arguments[*at].1);
    let is_in_order = chosen.iter().copied().eq(0..arguments.len());
    // In order, nothing is printed before the first argument runs, so what that does is no matter.
    let later = || usize::from(is_in_order)..arguments.len();
    let blocker = file.pass.earlier_blocker(&RULE.about, &file.span(site.whole));
    let known = later().find(|at| blocker == Some(&file.span(arguments[*at].1)));
    let Some(last) = known.or_else(|| later().rfind(acts)) else { return Ok(()) };
    require(is_in_order, "arguments with effects would run in another order")?;
    let is_fixed = |at: usize| fields[at].accessors.is_empty() && file.known(arguments[at].1).is_among(Basic::SCALARS);
    if !(0..last).all(is_fixed) {
        return Err(file.blocked(arguments[last].1, "a later argument may change an earlier one before it is printed"));
    }
    Ok(())
}

fn literal<'a>(
    file: &PythonFile<'_, 'a>,
    part: &ast::StringLiteral,
    pieces: &[FormatPiece],
    values: &mut impl Iterator<Item = &'a Expr>,
) -> Outcome<String> {
    let has_fields = pieces.iter().any(|piece| as_field(piece).is_some());
    let mut content = String::new();
    for piece in pieces {
        match piece {
            FormatPiece::Text(text) if has_fields => content += &text.replace('{', "{{").replace('}', "}}"),
            FormatPiece::Text(text) => content += text,
            FormatPiece::Field(field) => {
                let value = values.next().ok_or_else(|| Obstacle::new("its fields and arguments do not match"))?;
                let quote = part.flags.quote_style().as_char();
                content += &format!("{{{}{}}}", expression(file, value, field, quote)?, suffix(file, value, field)?);
            }
        }
    }
    let raw = if part.flags.prefix().is_raw() { "r" } else { "" };
    let quotes = part.flags.quote_str();
    Ok(format!("{raw}{}{quotes}{content}{quotes}", if has_fields { "f" } else { "" }))
}

fn suffix<'a>(file: &PythonFile<'_, 'a>, value: &'a Expr, field: &Field) -> Outcome<String> {
    // From 3.11 an enum that derives from `str` or `int` formats as it prints.
    let known = || {
        let mut known: Known = file.known(value);
        if !known.is_exact && known.is_known() && !file.pass.search(OWN_FORMATS).is_empty() {
            return Known::default();
        }
        known.is_exact |=
            file.needs(11).is_ok() && matches!(&field.style, FieldStyle::Percent(spec) if spec.format_char == 's');
        known
    };
    match &field.style {
        FieldStyle::Braces(suffix) => Ok(suffix.clone()),
        FieldStyle::Percent(spec) => template::suffix(spec, known),
    }
}

/// `value` as a field may hold it before Python 3.12: on one line, with no backslash, `#` or `quote`.
fn expression<'a>(file: &PythonFile<'_, 'a>, value: &'a Expr, field: &Field, quote: char) -> Outcome<String> {
    require(file.may_spell(value, &field.accessors), "a field reads an attribute that its value is not known to have")?;
    let other = if quote == '"' { "'" } else { "\"" };
    let mut code = file.text(value).to_owned();
    for token in file.tokens(value.range()).iter().filter(|token| token.kind() == TokenKind::String) {
        let source = file.text(token.range());
        if !source.contains(other) {
            code.replace_range(
                std::ops::Range::<usize>::from(token.range() - value.start()),
                &source.replace(quote, other),
            );
        }
    }
    let is_atom = is_dotted_name(value) || matches!(value, Expr::Call(_) | Expr::Subscript(_));
    let is_loose = matches!(value, Expr::Named(_) | Expr::Yield(_) | Expr::YieldFrom(_))
        || !is_atom && any_over_expr(value, Expr::is_lambda_expr)
        || value.as_generator_expr().is_some_and(|generator| !generator.parenthesized);
    if is_loose || code.starts_with('{') || !is_atom && !field.accessors.is_empty() {
        code = format!("({code})");
    }
    for accessor in &field.accessors {
        code += &match accessor {
            FieldNamePart::Attribute(name) if is_identifier(name) && !is_private(name) => format!(".{name}"),
            FieldNamePart::Index(index) => format!("[{index}]"),
            FieldNamePart::StringIndex(key) if !key.contains(other) => format!("[{other}{key}{other}]"),
            _ => return Err(Obstacle::new("a field names something that code cannot")),
        };
    }
    require(
        !code.contains(['\n', '\r', '\\', '#', quote]),
        "an argument spans lines, or holds a backslash, `#` or the same quote",
    )?;
    Ok(code)
}

/// In a class, such a name is mangled in code but not in a template.
fn is_private(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

fn check_length(file: &PythonFile, site: &FormatSite, edits: &[(Span, String)]) -> Outcome<()> {
    let lines = TextRange::new(file.line_start(site.whole.start()), file.line_end(site.whole.end()));
    let mut text = file.text(lines).to_owned();
    let longest = |text: &str| text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let (limit, base) = (longest(&text).max(LONGEST_LINE), lines.start().to_usize());
    for (span, new) in edits[..1].iter().chain(edits[1..].iter().rev()) {
        text.replace_range(span.start - base..span.end - base, new);
    }
    require(longest(&text) <= limit, "the line would grow too long")
}

/// `text`, set apart from a keyword that touches `at`, as in `return"{}".format(x)`.
fn apart(file: &PythonFile, at: TextRange, text: String) -> String {
    if file.text(TextRange::up_to(at.start())).ends_with(is_name_char) { format!(" {text}") } else { text }
}
