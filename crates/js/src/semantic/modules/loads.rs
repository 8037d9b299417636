//! Code that loads every file that fits a pattern: a glob, a folder, or a specifier that is put together.

use globset::{Glob, GlobSet};
use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression},
};
use regraft_model::Lookup;
use regraft_plan::{RelPath, Span};

use crate::syntax::{
    Parsed,
    tree::{argument, bare, callee_name, key_of, member_of, string_of},
};

#[derive(Clone, Debug)]
pub(crate) struct GlobLoad {
    patterns: GlobSet,
    /// The one export that it takes from each module, with the string that names it.
    pub takes: Option<(String, Span)>,
    pub at: Span,
}

impl GlobLoad {
    pub(super) fn read<'a>(parsed: &Parsed<'a>, kind: AstKind<'a>) -> Option<Self> {
        let built = |specifier: &Expression<'a>| match parsed.lookup_at(parsed.node_of(specifier)) {
            Lookup::Around { prefix, suffix } if prefix.starts_with('.') => Some(vec![format!("{prefix}*{suffix}*")]),
            _ => joined(parsed, specifier, 0).filter(|path| path.contains('*')).map(|path| vec![path]),
        };
        let (patterns, takes, at) = match kind {
            AstKind::ImportExpression(import) => (built(&import.source)?, None, import.span),
            AstKind::CallExpression(call) => {
                let first = argument(call, 0)?;
                let patterns = match member_of(parsed.kind(parsed.node_of(&call.callee))) {
                    None if call.callee.is_specific_id("require") => built(first)?,
                    Some((Expression::ImportMeta(_), "glob" | "globEager", _)) => strings(first),
                    Some((loader, "context", _)) if loader.is_specific_id("require") => {
                        vec![format!("{}/**", string_of(first)?.0.trim_end_matches('/'))]
                    }
                    _ => return None,
                };
                (patterns, import_option(call).map(|(name, at)| (name.into(), parsed.span(at))), call.span)
            }
            _ => return None,
        };
        let rooted = patterns.iter().filter_map(|pattern| match pattern.split_once('/')? {
            _ if pattern.starts_with('!') => None,
            ("." | "..", _) => Some(parsed.path.parent().join(pattern).ok()?.to_string()),
            // It starts at the package's folder or at an alias, and some folder will do for either.
            (_, rest) => Some(format!("**/{rest}")),
        });
        let patterns = GlobSet::new(rooted.filter_map(|pattern| Glob::new(&pattern).ok())).ok()?;
        Some(Self { patterns, takes, at: parsed.span(at) })
    }

    pub fn may_load(&self, path: &RelPath) -> bool {
        self.patterns.is_match(path.as_str())
    }
}

/// The path that `path.join(__dirname, ..)` gives, from the file's folder, with `*` for each part that is not known.
fn joined<'a>(parsed: &Parsed<'a>, path: &Expression<'a>, depth: usize) -> Option<String> {
    const MOST_STEPS: usize = 4;
    let call = match parsed.source_of_value(parsed.node_of(path)) {
        AstKind::IdentifierReference(name) if name.name == "__dirname" => return Some(".".into()),
        AstKind::CallExpression(call) if depth < MOST_STEPS && matches!(callee_name(call), "join" | "resolve") => call,
        _ => return None,
    };
    let parts =
        (1..call.arguments.len()).map(|at| argument(call, at).and_then(string_of).map_or("*", |(text, _)| text));
    Some(parts.fold(joined(parsed, argument(call, 0)?, depth + 1)?, |start, part| format!("{start}/{part}")))
}

fn strings(value: &Expression) -> Vec<String> {
    match bare(value) {
        Expression::ArrayExpression(all) => {
            all.elements.iter().filter_map(|it| it.as_expression()).flat_map(strings).collect()
        }
        one => string_of(one).map(|(text, _)| text.into()).into_iter().collect(),
    }
}

fn import_option<'a>(call: &CallExpression<'a>) -> Option<(&'a str, oxc_span::Span)> {
    let Expression::ObjectExpression(options) = bare(argument(call, 1)?) else { return None };
    let mut properties = options.properties.iter().filter_map(|it| it.as_property());
    let option = properties.find(|it| key_of(&it.key).is_some_and(|(key, _)| key == "import"))?;
    string_of(&option.value).filter(|(name, _)| *name != "*")
}
