//! Reading the templates of `%` and `str.format` into one form, with Ruff's parsers.

use std::str::FromStr;

use regraft_model::transform::Obstacle;
use ruff_python_literal::{
    cformat::{
        CConversionFlags, CFormatPart, CFormatPrecision, CFormatQuantity, CFormatSpec, CFormatString, CFormatType,
    },
    format::{FieldName, FieldNamePart, FieldType, FormatPart, FormatString, FromTemplate},
};

use super::{
    Outcome,
    known::{Basic, Known},
    require,
};

pub(super) enum FormatPiece {
    /// With no brace or percent sign doubled.
    Text(String),
    Field(Field),
}

pub(super) struct Field {
    pub argument: FieldType,
    /// As in `{0.name[1]}`.
    pub accessors: Vec<FieldNamePart>,
    pub style: FieldStyle,
}

pub(super) enum FieldStyle {
    /// What follows the name in `str.format`, such as `!r:>8`.
    Braces(String),
    Percent(CFormatSpec),
}

pub(super) fn of_braces(source: &str) -> Outcome<Vec<FormatPiece>> {
    let piece = |part| match part {
        FormatPart::Literal(text) => Ok(FormatPiece::Text(text)),
        FormatPart::Field { field_name, conversion_spec, format_spec } => {
            require(!format_spec.contains(['{', '\\']), "a format specification holds a field or an escape")?;
            require(conversion_spec.is_none_or(|it| "rsa".contains(it)), "the template is malformed")?;
            let FieldName { field_type, parts } = FieldName::parse(&field_name).map_err(|_| malformed())?;
            let conversion = conversion_spec.map(|it| format!("!{it}")).unwrap_or_default();
            let style = FieldStyle::Braces(conversion + &with_colon(&format_spec));
            Ok(FormatPiece::Field(Field { argument: field_type, accessors: parts, style }))
        }
    };
    FormatString::from_raw_str(source).map_err(|_| malformed())?.format_parts.into_iter().map(piece).collect()
}

pub(super) fn of_percent(source: &str) -> Outcome<Vec<FormatPiece>> {
    let piece = |part: &mut CFormatPart<String>| match std::mem::replace(part, CFormatPart::Literal(String::new())) {
        CFormatPart::Literal(text) => FormatPiece::Text(text),
        CFormatPart::Spec(spec) => {
            let argument = spec.mapping_key.clone().map_or(FieldType::Auto, FieldType::Keyword);
            FormatPiece::Field(Field { argument, accessors: Vec::new(), style: FieldStyle::Percent(spec) })
        }
    };
    Ok(CFormatString::from_str(source).map_err(|_| malformed())?.iter_mut().map(|(_, part)| piece(part)).collect())
}

fn malformed() -> Obstacle {
    Obstacle::new("the template is malformed")
}

fn with_colon(specification: &str) -> String {
    if specification.is_empty() { String::new() } else { format!(":{specification}") }
}

/// What follows the value in an f-string's field that prints as `spec` does. `value` is asked only if it matters.
pub(super) fn suffix(spec: &CFormatSpec, value: impl Fn() -> Known) -> Outcome<String> {
    let amount = |quantity: &CFormatQuantity| match quantity {
        CFormatQuantity::Amount(amount) => Ok(amount.to_string()),
        CFormatQuantity::FromValuesTuple => Err(Obstacle::new("a width or precision is given by `*`")),
    };
    let width = spec.min_field_width.as_ref().map(amount).transpose()?.unwrap_or_default();
    let precision = match &spec.precision {
        Some(CFormatPrecision::Quantity(quantity)) => format!(".{}", amount(quantity)?),
        Some(CFormatPrecision::Dot) => ".0".into(),
        None => String::new(),
    };
    let is_left = spec.flags.contains(CConversionFlags::LEFT_ADJUST) && !width.is_empty();
    let letter = spec.format_char;
    match spec.format_type {
        CFormatType::Character => Err(Obstacle::new("`%c` takes a character or a number, and no field does")),
        CFormatType::String(_) => {
            let align = match width.as_str() {
                "" => "",
                _ if is_left => "<",
                _ => ">",
            };
            let layout = with_colon(&format!("{align}{width}{precision}"));
            // `{x}` calls `__format__`, which need not agree with `__str__`: NumPy's floats and older enums do not.
            let allowed = if layout.is_empty() { Basic::SCALARS } else { &[Basic::Str] };
            let is_plain = letter == 's' && Some(value()).is_some_and(|it| it.is_exact && it.is_among(allowed));
            Ok(if is_plain { layout } else { format!("!{letter}{layout}") })
        }
        CFormatType::Number(_) => {
            require(precision.is_empty(), "a field cannot give an integer a precision")?;
            let value = value();
            let reason = format!("`%{letter}` also takes other numbers, and this is not known to be an `int`");
            require(value.is_among(&[Basic::Int, Basic::Bool]), &reason)?;
            let layout = number_layout(spec.flags, is_left, &width);
            Ok(match letter {
                'o' | 'x' | 'X' => format!(":{layout}{letter}"),
                _ if layout.is_empty() && value.is_exact && value.is_among(&[Basic::Int]) => String::new(),
                _ => format!(":{layout}d"),
            })
        }
        CFormatType::Float(_) => {
            let reason = format!("`%{letter}` turns a `Decimal` into a `float`, and this is not known to be one");
            require(value().is_among(&[Basic::Float, Basic::Int, Basic::Bool]), &reason)?;
            Ok(format!(":{}{precision}{letter}", number_layout(spec.flags, is_left, &width)))
        }
    }
}

fn number_layout(flags: CConversionFlags, is_left: bool, width: &str) -> String {
    let marks = [
        (is_left, '<'),
        (flags.contains(CConversionFlags::SIGN_CHAR), '+'),
        (flags.contains(CConversionFlags::BLANK_SIGN) && !flags.contains(CConversionFlags::SIGN_CHAR), ' '),
        (flags.contains(CConversionFlags::ALTERNATE_FORM), '#'),
        (flags.contains(CConversionFlags::ZERO_PAD) && !is_left && !width.is_empty(), '0'),
    ];
    marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).chain(width.chars()).collect()
}
