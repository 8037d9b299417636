//! Which parameter each argument of a call fills.

use std::ops::Range;

use regraft_model::{
    inline::{CallSite, Callee, Formal},
    signature::{Argument, Call, Gaps, Passing, Receiver, Slot},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::Span;

/// One value that the call evaluates, and the parameter that gets it.
pub(super) struct GivenArgument<'c> {
    pub formal: Option<&'c Formal>,
    pub source: ArgumentSource<'c>,
}

pub(super) enum ArgumentSource<'c> {
    Receiver(Span),
    Written(&'c Argument),
    /// The arguments that a rest parameter gathers.
    Rest(Vec<&'c Argument>),
    Default(Range<usize>),
    /// The language's value for an argument that is left out.
    Missing(&'static str),
}

/// The values of `call`, in the order of their evaluation.
pub(super) fn bind<'c>(
    callee: &'c Callee,
    call: &'c Call,
    site: &CallSite,
    gaps: Gaps,
) -> Outcome<Vec<GivenArgument<'c>>> {
    let receiver = callee.receiver().filter(|it| it.slot == Slot::Implied || call.receiver == Receiver::Implied);
    let is_needed = receiver.is_some_and(|it| !it.uses.is_empty());
    require(!is_needed || site.receiver.is_some(), "the method is called without its object")?;
    let mut given = Vec::from_iter(
        site.receiver.clone().map(|it| GivenArgument { formal: receiver, source: ArgumentSource::Receiver(it) }),
    );
    let is_open = |formal: &&Formal| formal.slot.has_position() || formal.slot == Slot::Instance && receiver.is_none();
    let mut positions = callee.parameters.iter().filter(is_open);
    let rest = |slot: Slot| callee.parameters.iter().find(|formal| formal.slot == slot);
    let is_filled = |given: &[GivenArgument], formal: &Formal| {
        given.iter().any(|it| it.formal.is_some_and(|it| std::ptr::eq(it, formal)))
    };

    let is_keyword = |argument: &&Argument| matches!(argument.passing, Passing::Keyword(_) | Passing::KeywordSpread);
    let (keywords, positional): (Vec<&Argument>, Vec<&Argument>) = call.arguments.iter().partition(is_keyword);
    for argument in positional.into_iter().chain(keywords) {
        let takes_keyword = |formal: &&Formal| matches!(formal.slot, Slot::Positional | Slot::KeywordOnly);
        let (named, rest) = match &argument.passing {
            Passing::Position => (positions.next(), rest(Slot::Rest)),
            Passing::Keyword(name) => {
                (callee.parameters.iter().filter(takes_keyword).find(|it| it.name == *name), rest(Slot::KeywordRest))
            }
            Passing::Spread => {
                require(positions.next().is_none(), SPREAD)?;
                (None, Some(rest(Slot::Rest).ok_or_else(|| Obstacle::new(SPREAD))?))
            }
            Passing::KeywordSpread => {
                require(callee.parameters.iter().filter(takes_keyword).all(|it| is_filled(&given, it)), SPREAD)?;
                (None, rest(Slot::KeywordRest))
            }
        };
        match (named, rest, given.last_mut()) {
            (None, Some(rest), Some(GivenArgument { formal: Some(last), source: ArgumentSource::Rest(gathered) }))
                if std::ptr::eq(*last, rest) =>
            {
                gathered.push(argument);
            }
            (None, Some(rest), _) => {
                require(!is_filled(&given, rest), "named and further keywords are mixed here")?;
                given.push(GivenArgument { formal: Some(rest), source: ArgumentSource::Rest(vec![argument]) });
            }
            (formal, ..) => {
                let fits = formal.map_or(matches!(gaps, Gaps::Filler(_)), |it| !is_filled(&given, it));
                require(fits, "its arguments do not fit the parameters")?;
                given.push(GivenArgument { formal, source: ArgumentSource::Written(argument) });
            }
        }
    }
    for formal in &callee.parameters {
        let source = match (&formal.default, gaps) {
            _ if is_filled(&given, formal) || receiver.is_some_and(|it| std::ptr::eq(it, formal)) => continue,
            _ if matches!(formal.slot, Slot::Rest | Slot::KeywordRest) => ArgumentSource::Rest(Vec::new()),
            (Some(default), _) => ArgumentSource::Default(default.clone()),
            (None, Gaps::Filler(filler)) => ArgumentSource::Missing(filler),
            (None, _) => return Err(Obstacle::new(format!("it gives no value for `{}`", formal.name))),
        };
        given.push(GivenArgument { formal: Some(formal), source });
    }
    Ok(given)
}

const SPREAD: &str = "it is unknown which parameters its spread arguments fill";

/// The expression of an argument, without its keyword.
pub(super) fn value_of(text: &str, argument: &Argument) -> Range<usize> {
    let Range { start, end } = argument.range;
    match (&argument.passing, text[start..end].split_once('=')) {
        (Passing::Keyword(_), Some((_, value))) => end - value.trim_start().len()..end,
        _ => start..end,
    }
}
