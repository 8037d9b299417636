//! The arguments of `#[spec]`, `#[verifies]` and `scope!`.

use proc_macro2::{Span, TokenStream};
use syn::{
    Error, Ident, LitInt, LitStr, Result, Token,
    parse::{ParseStream, Parser},
};

use super::{RevisionPin, Tag, Verb};
use crate::address::{Address, SCHEME};

/// `implied` is the verb of a tag that opens with its address.
pub fn parse(arguments: TokenStream, implied: Option<Verb>, symbol: &str, line: usize) -> Result<Tag> {
    let parser = |input: ParseStream| {
        let verb = implied.map_or_else(|| verb(input), Ok)?;
        let mut tag = addressed(&input.parse()?, verb, symbol, line)?;
        while !input.is_empty() {
            let comma: Token![,] = input.parse()?;
            if !input.is_empty() {
                option(input, comma.span, &mut tag)?;
            }
        }
        match (verb == Verb::Deviates, tag.reason.is_some()) {
            (true, false) => Err(input.error("`deviates` needs a `reason`")),
            (false, true) => Err(input.error("only `deviates` takes a `reason`")),
            _ => Ok(tag),
        }
    };
    parser.parse2(arguments)
}

fn verb(input: ParseStream) -> Result<Verb> {
    let word: Ident = input.parse()?;
    input.parse::<Token![=]>()?;
    Verb::parse(&word.to_string()).ok_or_else(|| Error::new(word.span(), format!("`{word}` is not a verb")))
}

fn addressed(literal: &LitStr, verb: Verb, symbol: &str, line: usize) -> Result<Tag> {
    let (value, span) = (literal.value(), literal.span());
    let valid = |address: &Address| address.anchors.len() == 1 && address.pin.as_ref().is_none_or(|(pin, _)| *pin > 0);
    let address = Address::whole(&value).filter(valid);
    let address = address.ok_or_else(|| Error::new(span, format!("`{value}` is not an address with one anchor")))?;
    let start = span.byte_range().start + literal.token().to_string().find(SCHEME).unwrap_or(1);
    let uri_range = start..start + address.unpinned().end;
    let pin = |(_, digits): &(u32, std::ops::Range<usize>)| RevisionPin {
        digits: start + digits.start..start + digits.end,
        range: uri_range.end..start + digits.end,
    };
    Ok(Tag {
        symbol: symbol.into(),
        verb,
        uri: value[address.unpinned()].into(),
        line,
        pin: address.pin.as_ref().map(|(pin, _)| *pin),
        pins: address.pin.iter().map(pin).collect(),
        pin_site: Some((span.byte_range().end, ", r = ")),
        uri_range,
        reason: None,
    })
}

fn option(input: ParseStream, comma: Span, tag: &mut Tag) -> Result<()> {
    let key: Ident = input.parse()?;
    input.parse::<Token![=]>()?;
    if key == "reason" {
        tag.reason = Some(input.parse::<LitStr>()?.value());
    } else if key == "r" {
        let number: LitInt = input.parse()?;
        let (pin, digits) = (number.base10_parse()?, number.span().byte_range());
        if pin == 0 || tag.pin.replace(pin).is_some_and(|other| other != pin) {
            return Err(Error::new(number.span(), "the pin must be at least 1, and agree with `~r`"));
        }
        tag.pins.push(RevisionPin { range: comma.byte_range().start..digits.end, digits });
    } else {
        return Err(Error::new(key.span(), format!("`{key}` is not `r` or `reason`")));
    }
    Ok(())
}
