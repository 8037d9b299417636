//! The top-level statements that only tie a file to others, in both module systems, as plain values.

use std::ops::Range;

use crate::syntax::{
    Parsed,
    tree::{dotted, key_of, member_of, range},
};
use oxc_ast::{
    AstKind,
    ast::{
        BindingIdentifier, BindingPattern, BindingProperty, ExportSpecifier, Expression, ImportDeclaration,
        ImportDeclarationSpecifier, ObjectPropertyKind, Statement, StringLiteral, TSModuleReference,
        VariableDeclaration,
    },
};
use oxc_span::GetSpan;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LinkVerb {
    Import,
    /// `const .. = require(..)`.
    Require,
    /// `import a = require(..)`.
    Equals,
    /// `export { .. }` and `export *`, with or without `from`.
    Export,
    /// `module.exports = { .. }`.
    Exports,
    /// `exports.name = name`.
    Assign,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Taken {
    Default,
    Name(String),
    /// The module as one value.
    Whole,
    /// Each of its exports.
    Star,
    /// Something else in an object of exports.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinkEntry {
    pub taken: Taken,
    /// The name that it gets: in this file by an import, for other files by an export.
    pub given: String,
    pub is_type: bool,
}

impl LinkEntry {
    pub fn named(taken: &str, given: &str, is_type: bool) -> Self {
        let taken = if taken == "default" { Taken::Default } else { Taken::Name(taken.into()) };
        Self { taken, given: given.into(), is_type }
    }

    pub fn whole(given: &str, is_type: bool) -> Self {
        Self { taken: Taken::Whole, given: given.into(), is_type }
    }

    pub fn name(&self) -> Option<&str> {
        match &self.taken {
            Taken::Default => Some("default"),
            Taken::Name(name) => Some(name),
            Taken::Whole | Taken::Star | Taken::Other => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ModuleLink {
    pub range: Range<usize>,
    pub verb: LinkVerb,
    /// With its range between the quotes.
    pub specifier: Option<(String, Range<usize>)>,
    /// `import type` or `export type`.
    pub is_type: bool,
    pub entries: Vec<(LinkEntry, Range<usize>)>,
    /// Its braces and what they hold.
    pub braces: Option<Range<usize>>,
    /// As in ` with { type: "json" }`.
    pub attributes: String,
}

impl ModuleLink {
    pub fn is_import(&self) -> bool {
        matches!(self.verb, LinkVerb::Import | LinkVerb::Require | LinkVerb::Equals)
    }

    pub fn specifier(&self) -> Option<&str> {
        self.specifier.as_ref().map(|(specifier, _)| specifier.as_str())
    }

    pub fn read<'a>(parsed: &Parsed<'a>, statement: &Statement<'a>) -> Option<Self> {
        let link = |verb| Self {
            range: parsed.own_range(statement.node_id()),
            verb,
            specifier: None,
            is_type: false,
            entries: Vec::new(),
            braces: None,
            attributes: String::new(),
        };
        let source = |it: &StringLiteral| Some((it.value.to_string(), range(it.span.shrink(1))));
        let listed = |specifiers: &[oxc_ast::ast::ExportSpecifier], is_type: bool| {
            let entry = |it: &ExportSpecifier| {
                let is_type = is_type || it.export_kind.is_type();
                (LinkEntry::named(&it.local.name(), &it.exported.name(), is_type), range(it.span))
            };
            specifiers.iter().map(entry).collect()
        };
        let mut found = match statement {
            Statement::ImportDeclaration(it) => Self {
                specifier: source(&it.source),
                is_type: it.import_kind.is_type(),
                entries: imported(it),
                ..link(LinkVerb::Import)
            },
            Statement::ExportNamedDeclaration(it) => {
                let is_type = it.export_kind.is_type();
                Self { is_type, entries: listed(&it.specifiers, is_type), ..link(LinkVerb::Export) }
            }
            Statement::ExportFromDeclaration(it) => {
                let is_type = it.export_kind.is_type();
                let entries = listed(&it.specifiers, is_type);
                Self { specifier: source(&it.source), is_type, entries, ..link(LinkVerb::Export) }
            }
            Statement::ExportAllDeclaration(it) => {
                let is_type = it.export_kind.is_type();
                let star = LinkEntry { taken: Taken::Star, given: String::new(), is_type };
                let entry = it.exported.as_ref().map_or(star, |name| LinkEntry::whole(&name.name(), is_type));
                let entries = vec![(entry, range(it.span))];
                Self { specifier: source(&it.source), is_type, entries, ..link(LinkVerb::Export) }
            }
            Statement::TSImportEqualsDeclaration(it) => {
                let TSModuleReference::ExternalModuleReference(module) = &it.module_reference else { return None };
                let entries = vec![(LinkEntry::whole(&it.id.name, it.import_kind.is_type()), range(it.id.span))];
                Self { specifier: source(&module.expression), entries, ..link(LinkVerb::Equals) }
            }
            Statement::VariableDeclaration(it) => required(parsed, it, link(LinkVerb::Require))?,
            Statement::ExpressionStatement(it) => exported(&it.expression, link(LinkVerb::Exports))?,
            _ => return None,
        };
        let text = parsed.program.source_text;
        let head = &text[found.range.start..found.specifier.as_ref().map_or(found.range.end, |(_, it)| it.start)];
        found.braces = head
            .find('{')
            .zip(head.rfind('}'))
            .map(|(open, close)| found.range.start + open..found.range.start + close + 1);
        if let (Some((_, specifier)), LinkVerb::Import | LinkVerb::Export) = (&found.specifier, found.verb) {
            found.attributes = text[specifier.end + 1..found.range.end].trim_end_matches(';').trim_end().into();
        }
        Some(found)
    }
}

fn imported(import: &ImportDeclaration) -> Vec<(LinkEntry, Range<usize>)> {
    let is_type = import.import_kind.is_type();
    let entry = |specifier: &ImportDeclarationSpecifier| match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(it) => {
            LinkEntry::named(&it.imported.name(), &it.local.name, is_type || it.import_kind.is_type())
        }
        ImportDeclarationSpecifier::ImportDefaultSpecifier(it) => LinkEntry::named("default", &it.local.name, is_type),
        ImportDeclarationSpecifier::ImportNamespaceSpecifier(it) => LinkEntry::whole(&it.local.name, is_type),
    };
    import.specifiers.iter().flatten().map(|specifier| (entry(specifier), range(specifier.span()))).collect()
}

fn required<'a>(parsed: &Parsed<'a>, declaration: &VariableDeclaration<'a>, link: ModuleLink) -> Option<ModuleLink> {
    let [variable] = &declaration.declarations[..] else { return None };
    let value = variable.init.as_ref()?;
    let member = member_of(parsed.kind(value.node_id()));
    let Expression::CallExpression(call) = member.map_or(value, |(object, ..)| object) else { return None };
    let (specifier, span) = parsed.loaded_by(call).filter(|_| dotted(&call.callee) == ["require"])?;
    let is_fixed =
        |name: &&BindingIdentifier| name.symbol_id.get().is_some_and(|it| !parsed.scoping().symbol_is_mutated(it));
    let entries = match (&variable.id, member) {
        _ if !variable.id.get_binding_identifiers().iter().all(is_fixed) => return None,
        (BindingPattern::BindingIdentifier(name), None) => {
            vec![(LinkEntry::whole(&name.name, false), range(name.span))]
        }
        (BindingPattern::BindingIdentifier(name), Some((_, taken, _))) => {
            vec![(LinkEntry::named(taken, &name.name, false), range(name.span))]
        }
        (BindingPattern::ObjectPattern(object), None) if object.rest.is_none() => {
            let entry = |it: &BindingProperty| {
                let AstKind::BindingIdentifier(name) = parsed.kind(it.value.node_id()) else { return None };
                Some((LinkEntry::named(key_of(&it.key)?.0, &name.name, false), range(it.span)))
            };
            object.properties.iter().map(entry).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(ModuleLink { specifier: Some((specifier.into(), range(span))), entries, ..link })
}

fn exported(expression: &Expression, link: ModuleLink) -> Option<ModuleLink> {
    let Expression::AssignmentExpression(assignment) = expression else { return None };
    match (own_export(expression)?, &assignment.right) {
        (Some(key), Expression::Identifier(name)) => Some(ModuleLink {
            verb: LinkVerb::Assign,
            entries: vec![(LinkEntry::named(&name.name, key, false), link.range.clone())],
            ..link
        }),
        (None, Expression::ObjectExpression(object)) => {
            let entry = |property: &ObjectPropertyKind| {
                let named = property.as_property().and_then(|it| match &it.value {
                    Expression::Identifier(name) => Some(LinkEntry::named(&name.name, key_of(&it.key)?.0, false)),
                    _ => None,
                });
                let other = LinkEntry { taken: Taken::Other, given: String::new(), is_type: false };
                (named.unwrap_or(other), range(property.span()))
            };
            Some(ModuleLink { entries: object.properties.iter().map(entry).collect(), ..link })
        }
        _ => None,
    }
}

/// For an assignment to `exports.name` the name, and for one to `module.exports` itself `Some(None)`.
pub(crate) fn own_export<'a>(expression: &Expression<'a>) -> Option<Option<&'a str>> {
    let Expression::AssignmentExpression(assignment) = expression else { return None };
    let target = assignment.left.as_member_expression()?;
    match (&dotted(target.object())[..], target.static_property_name()?) {
        (["module"], "exports") => Some(None),
        (["exports"] | ["module", "exports"], name) => Some(Some(name)),
        _ => None,
    }
}
