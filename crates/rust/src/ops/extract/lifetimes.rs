//! The generic parameters and the lifetimes of a new function's signature.

use std::sync::LazyLock;

use ra_ap_syntax::{AstNode, SyntaxNode, ast};
use regex::{Captures, Regex};
use regraft_plan::pattern;

use super::homes::generic_name;

/// A lifetime that is left out or has no name. Those of a function type are its own, so that is matched to be skipped.
static ELIDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:Fn\w*|fn)\([^)]*\)(?: -> &?\w+)?|&'[\p{L}]\w*|&|'_\b"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"'?\w+"));

fn is_elided(found: &str) -> bool {
    matches!(found, "&" | "'_")
}

fn elided(text: &str) -> usize {
    ELIDED.find_iter(text).filter(|it| is_elided(it.as_str())).count()
}

/// Whether a value of this type may point into something else.
pub(super) fn borrows(text: &str) -> bool {
    ELIDED.find_iter(text).any(|it| is_elided(it.as_str()))
}

fn named(text: &str, lifetime: &str) -> String {
    let name = |found: &Captures| match &found[0] {
        "&" => format!("&{lifetime} "),
        "'_" => lifetime.into(),
        other => other.to_owned(),
    };
    ELIDED.replace_all(text, name).into()
}

/// Gives one name to the lifetimes within the variables at `sinks`, which are lent by `&mut`, and to those of the
/// parameters of a type that could be stored there. Tells whether there were any.
pub(super) fn tie_stored(parameters: &mut [String], sinks: &[usize], fresh: &str) -> bool {
    let inner = |index: &usize| parameters[*index].strip_prefix("&mut ").filter(|it| borrows(it)).map(String::from);
    let held: Vec<String> = sinks.iter().filter_map(inner).collect();
    let could_be_stored = |text: &str| borrows(text) && held.iter().any(|it| it.contains(text) || it.contains("'_"));
    let is_tied = |(index, text): (usize, &String)| {
        could_be_stored(if sinks.contains(&index) { &text["&mut ".len()..] } else { text })
    };
    let tied: Vec<bool> = parameters.iter().enumerate().map(is_tied).collect();
    if tied.iter().filter(|it| **it).count() < 2 {
        return false;
    }
    for parameter in parameters.iter_mut().zip(tied).filter_map(|(parameter, is_tied)| is_tied.then_some(parameter)) {
        *parameter = parameter
            .strip_prefix("&mut ")
            .map_or_else(|| named(parameter, fresh), |it| format!("&mut {}", named(it, fresh)));
    }
    true
}

/// Names the lifetimes of `result` where the rules of elision would give none, or one that is too short.
/// `parameters` include the receiver's type, and `outer` is a lifetime that the function's type has.
/// Gives the new lifetime that must be declared.
pub(super) fn tie(parameters: &mut [String], result: &mut String, outer: Option<&str>, fresh: &str) -> Option<String> {
    let is_of_self = |text: &String| text.ends_with("Self") && text.starts_with('&');
    let sources: usize = parameters.iter().filter(|it| !is_of_self(it)).map(|it| elided(it)).sum();
    let has_self = parameters.iter().any(is_of_self);
    let declared = parameters
        .iter()
        .flat_map(|it| WORD.find_iter(it))
        .map(|it| it.as_str())
        .find(|it| it.starts_with('\'') && *it != "'_");
    // Elision picks a parameter's lifetime only if no other parameter has one, named or not.
    let can_elide = sources + usize::from(has_self) == 1 && (has_self || declared.is_none());
    let known = declared.or(outer).map(String::from);
    match known {
        _ if !borrows(result) => None,
        Some(known)
            if sources == 0 || parameters.iter().all(|it| !borrows(it) || it.contains(&known) || is_of_self(it)) =>
        {
            *result = named(result, &known);
            None
        }
        _ if can_elide => None,
        _ if sources == 0 => {
            *result = named(result, "'static");
            None
        }
        _ => {
            // What a `&mut` points at may outlive the loan, which then must not last as long as the result.
            for parameter in parameters.iter_mut() {
                *parameter = match parameter.strip_prefix("&mut ") {
                    Some(inner) if borrows(inner) || !result.contains("&mut ") => {
                        format!("&mut {}", named(inner, fresh))
                    }
                    _ => named(parameter, fresh),
                };
            }
            *result = named(result, fresh);
            Some(fresh.into())
        }
    }
}

/// The generic parameters that a new function takes over, and their predicates.
#[derive(Default)]
pub(super) struct Generics {
    /// Each name, with its declaration.
    pub parameters: Vec<(String, String)>,
    pub predicates: Vec<String>,
}

impl Generics {
    /// Those of `items` that `text` names, or that the bounds of those do.
    pub fn needed(items: &[SyntaxNode], text: &str) -> Self {
        let children = || items.iter().flat_map(SyntaxNode::children);
        let declared: Vec<_> =
            children().filter_map(ast::GenericParamList::cast).flat_map(|it| it.generic_params()).collect();
        let predicates: Vec<_> = children().filter_map(ast::WhereClause::cast).flat_map(|it| it.predicates()).collect();
        let all: Vec<String> = declared.iter().map(generic_name).collect();
        let names_in = |text: &str| {
            Vec::from_iter(WORD.find_iter(text).map(|it| it.as_str().to_owned()).filter(|it| all.contains(it)))
        };
        let mut needed = names_in(text);
        loop {
            let own = declared.iter().filter(|it| needed.contains(&generic_name(it)));
            let mut parameters: Vec<_> = own.map(|it| (generic_name(it), it.to_string())).collect();
            let is_about_needed = |it: &String| {
                let bounded = names_in(it.split_once(": ").map_or("", |(bounded, _)| bounded));
                bounded.iter().any(|it| needed.contains(it)) || names_in(it).is_empty()
            };
            let predicates: Vec<String> = predicates.iter().map(|it| it.to_string()).filter(is_about_needed).collect();
            let more = parameters.iter().map(|(_, it)| it).chain(&predicates).flat_map(|it| names_in(it));
            let more: Vec<String> = more.filter(|it| !needed.contains(it)).collect();
            if more.is_empty() {
                parameters.sort_by_key(|(name, _)| !name.starts_with('\''));
                return Self { parameters, predicates };
            }
            needed.extend(more);
        }
    }

    /// What a call must spell, if `parameters` do not show all of them.
    pub fn turbofish(&self, parameters: &str) -> String {
        let types: Vec<&str> =
            self.parameters.iter().map(|(name, _)| name.as_str()).filter(|it| !it.starts_with('\'')).collect();
        let is_shown = |name: &&str| {
            WORD.find_iter(parameters).any(|it| it.as_str() == *name && !parameters[it.end()..].starts_with("::"))
        };
        if types.iter().all(is_shown) { String::new() } else { format!("::<{}>", types.join(", ")) }
    }
}
