//! Rewriting sites so that they log what they reach. Nothing adds a line, so tracebacks keep their numbers.

use std::{cmp::Reverse, collections::BTreeSet};

use regraft_model::{Census, Probe, SiteClass};
use regraft_plan::{Draft, Result};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, StringFlags};
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::runtime_name;
use crate::{
    knowledge::Fact,
    semantic::{
        census::{CensusEntry, CensusSurvey, FamilyShape, variables_at},
        program::Program,
        reference::SiteAccess,
    },
    syntax::{is_name_char, span_of},
};

const RUNTIME: &str = include_str!("../../../inject/probe.py");

/// Replaces `range` with `text`. Wrappers that open at one offset are ordered by the extent that they wrap.
struct ProbeSplice {
    range: TextRange,
    text: String,
    wraps: TextSize,
}

pub(crate) fn instrument(program: &Program, census: &Census, watched: &[usize]) -> Result<Option<Probe>> {
    // Python mangles a private name by the class that spells it, so the receiver shows nothing.
    if is_mangled_private(census.name()) {
        return Ok(None);
    }
    let survey =
        CensusSurvey::new(program, variables_at(program, census.symbols.iter().map(|it| &it.span))?, &census.sites)?;
    let (runtime, watched) = (runtime_name(census), watched.iter().collect::<BTreeSet<_>>());
    let mut splices = Vec::new();
    for entry in &survey.entries {
        let Some(path) =
            entry.module.path.as_ref().filter(|it| it.extension() != "pyi" && !program.snapshot.is_excluded(it))
        else {
            continue;
        };
        if watched.contains(&entry.index) || is_informative(&survey, entry, &census.sites[entry.index].class) {
            splices.extend(watch(program, entry, &runtime).into_iter().flatten().map(|splice| (path, splice)));
        }
    }
    if splices.is_empty() {
        return Ok(None);
    }
    splices.sort_by_key(|(_, splice)| Reverse(splice.wraps));
    let mut draft = Draft::new(program.snapshot, format!("Watch {}", census.name()));
    for (path, splice) in splices {
        draft.replace(&span_of(path, splice.range), splice.text);
    }
    let source = format!("{RUNTIME}\n\nNAME = \"{}\"\n", census.name());
    Ok(Some(Probe { plan: draft.finish()?, support: vec![(format!("{runtime}.py"), source)], env: Vec::new() }))
}

/// Since the tests run anyway: the sites that a rule dismissed, and those of the family, which show its stand-ins.
fn is_informative(survey: &CensusSurvey, entry: &CensusEntry, class: &SiteClass) -> bool {
    let reach = &entry.reference.reach;
    match entry.reference.access {
        SiteAccess::Attribute(_) | SiteAccess::Reflected(_) => match survey.family.shape {
            // A declared type can be wrong, but a library's own members are too busy to watch.
            FamilyShape::Member => reach.gap.is_some() || reach.variables.iter().all(|it| it.module.is_own()),
            FamilyShape::Global => reach.gap.is_some(),
            FamilyShape::Parameter | FamilyShape::Local => false,
        },
        SiteAccess::Keyword(..) => reach.gap.is_some() && survey.is_reached_by_keywords(),
        SiteAccess::Key(..) => class.reaches_family() || survey.is_reached_by_keywords(),
        _ => false,
    }
}

/// `None` where the grammar allows no call.
fn watch<'a>(program: &Program<'a>, entry: &CensusEntry<'a>, runtime: &str) -> Option<Vec<ProbeSplice>> {
    let (module, site) = (entry.module, entry.index);
    let ancestors = module.ancestors(entry.range);
    if module.is_broken() || module.is_in_annotation(entry.range) || ancestors.iter().any(|node| node.is_pattern()) {
        return None;
    }
    let quote = free_quote(&ancestors)?;
    let call = |function: &str, at: TextSize| {
        let space = if module.text()[..at.to_usize()].ends_with(is_name_char) { " " } else { "" };
        format!("{space}__import__({quote}{runtime}{quote}).{function}({site}")
    };
    let insert = |at, text, wraps| ProbeSplice { range: TextRange::empty(at), text, wraps };
    let wrap = |function: &str, range: TextRange| {
        // Spaces tell apart two that close at one offset, which a draft would take for the same edit.
        let closing = format!("{})", " ".repeat(site % 16));
        vec![
            insert(range.start(), call(function, range.start()) + ", ", range.len()),
            insert(range.end(), closing, range.len()),
        ]
    };
    match entry.reference.access {
        SiteAccess::Attribute(attribute) => {
            let between = &module.text()[TextRange::new(attribute.value.end(), attribute.attr.start())];
            let dot = attribute.value.end() + TextSize::new(between.rfind('.')? as u32);
            Some(wrap("at", TextRange::new(attribute.start(), dot)))
        }
        SiteAccess::Reflected(Some(object)) if !object.is_starred_expr() && !object.is_string_literal_expr() => {
            Some(wrap("at", object.range()))
        }
        SiteAccess::Reflected(None) => match ancestors[..] {
            [_, AnyNodeRef::ExprStringLiteral(name), _, AnyNodeRef::ExprCall(getter), ..]
                if name.value.to_str().split('.').next() == Some(&module.text()[entry.range])
                    && program.may_be(module, &getter.func, Fact::MakesGetter) =>
            {
                Some(wrap("Getter", getter.range()))
            }
            _ => None,
        },
        SiteAccess::Keyword(made, _) if program.may_be(module, &made.func, Fact::StandIn) => {
            Some(wrap("made", made.range()))
        }
        SiteAccess::Keyword(passing, keyword) if !is_followed_by_positional(passing, keyword) => {
            let value = keyword.arg.as_ref()?.end();
            let equals = value + TextSize::new(module.text()[value.to_usize()..].find('=')? as u32 + 1);
            let kept: String = module.text()[TextRange::new(value, equals)].replace('=', "");
            let label = ProbeSplice {
                range: TextRange::new(keyword.start(), equals),
                text: format!("**{{{}){kept}: ", call("key", keyword.start())),
                wraps: TextSize::new(0),
            };
            Some(vec![label, insert(keyword.end(), "}".into(), TextSize::new(0))])
        }
        SiteAccess::Key(string, _) if string.as_single_part_string().is_some() => Some(vec![ProbeSplice {
            range: string.range,
            text: call("key", string.start()) + ")",
            wraps: TextSize::new(0),
        }]),
        _ => None,
    }
}

/// Before Python 3.12 a string inside an f-string cannot use its quote.
fn free_quote(ancestors: &[AnyNodeRef]) -> Option<char> {
    let taken: Vec<char> =
        ancestors.iter().filter_map(|node| node.f_string()).map(|it| it.flags.quote_style().as_char()).collect();
    ['\'', '"'].into_iter().find(|quote| !taken.contains(quote))
}

/// `f(a=1, *rest)` is valid, but `f(**{...}, *rest)` is not.
fn is_followed_by_positional(call: &ast::ExprCall, keyword: &ast::Keyword) -> bool {
    call.arguments.args.iter().any(|argument: &Expr| argument.start() > keyword.start())
}
