//! Keeping the old name of a member of a class: a method forwards, and anything else gets accessors.

use oxc_ast::{
    AstKind,
    ast::{Class, ClassElement, MethodDefinition, TSAccessibility},
};
use oxc_span::GetSpan;
use regraft_model::{Definition, publishing::Renamed};
use regraft_plan::{Draft, Result, lines};

use super::deprecation;
use crate::{
    edit::{habits::Habits, header::Header},
    semantic::project::JsProject,
    syntax::{
        Parsed, is_declaration_file, is_typed,
        tree::{dotted, range},
    },
};

pub(super) fn keep(project: &JsProject, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
    let members: Vec<&Definition> = renamed.family.iter().filter(|it| it.names.len() > 1).collect();
    for twins in members.chunk_by(|a, b| a.span.path == b.span.path && a.names == b.names) {
        let (path, is_target) = (&twins[0].span.path, renamed.family.first() == Some(twins[0]));
        if project.module(path)?.exports.iter().any(|it| it.span == twins[0].span) {
            continue;
        }
        let habits = Header::read(project, path)?.habits;
        match project.parse(path, |parsed| MemberAlias { parsed, renamed, habits: &habits }.write(twins[0]))? {
            Some((offset, text)) => draft.insert_lines(path, offset, text),
            None if is_target => return Err(renamed.has_no_alias("a member of anything but a class")),
            None => {
                let owner = &twins[0].names[twins[0].names.len() - 2];
                draft.warn(format!("`{owner}` is no class, so it has only `{}` now", renamed.new))
            }
        }
    }
    Ok(())
}

pub(super) fn is_private(parsed: &Parsed, member: &Definition) -> bool {
    let node = parsed.node_at(&member.span);
    let accessibility = parsed.nodes().ancestor_kinds(node.id()).take(2).find_map(|kind| match kind {
        AstKind::MethodDefinition(it) => it.accessibility,
        AstKind::PropertyDefinition(it) => it.accessibility,
        AstKind::FormalParameter(it) => it.accessibility,
        _ => None,
    });
    accessibility == Some(TSAccessibility::Private) || matches!(node.kind(), AstKind::PrivateIdentifier(_))
}

struct MemberAlias<'m, 'a> {
    parsed: &'m Parsed<'a>,
    renamed: &'m Renamed<'m>,
    habits: &'m Habits,
}

impl<'a> MemberAlias<'_, 'a> {
    /// Where the alias goes, and its lines: none if it needs none. `None` if it can have none.
    fn write(&self, member: &Definition) -> Option<(usize, String)> {
        let (parsed, Renamed { old, new, .. }) = (self.parsed, self.renamed);
        let (node, text) = (parsed.node_at(&member.span), parsed.program.source_text);
        let Some(class) = parsed.nodes().ancestor_kinds(node.id()).find_map(AstKind::as_class) else {
            let line =
                lines::before(text, member.span.start).strip_suffix('.').filter(|it| it.ends_with(".prototype"))?;
            let method = format!(
                "function (...args) {{\n{}return this.{new}(...args){}\n}}",
                self.habits.indent, self.habits.end
            );
            let alias = format!("\n{}{line}.{old} = {method}{}\n", deprecation("", new), self.habits.end);
            return Some((lines::next(text, member.extent.end.saturating_sub(1)), alias));
        };
        if parsed
            .nodes()
            .ancestor_kinds(node.id())
            .take(2)
            .any(|it| matches!(it, AstKind::ObjectProperty(_) | AstKind::TSPropertySignature(_)))
        {
            return None;
        }
        if is_private(parsed, member) || self.inherits_alias(class) {
            return Some((0, String::new()));
        }
        let elements: Vec<&ClassElement> =
            class.body.body.iter().filter(|it| it.static_name().is_some_and(|name| name == *new)).collect();
        let holder = class.body.body.iter().find(|it| range(it.span()).contains(&member.span.start));
        let last = elements.last().copied().or(holder)?;
        let indent = lines::indent(text, last.span().start as usize);
        let end = lines::whole(text, &range(last.span()))?.end;
        if is_declaration_file(parsed.path) || class.declare {
            let declare = |it: &&ClassElement| {
                format!("{}{indent}{}\n", deprecation(indent, new), parsed.source(it.span()).replacen(new, old, 1))
            };
            return Some((end, elements.iter().map(declare).collect()));
        }
        let definitions = self.definitions(&elements).into_iter();
        let (unit, stop) = (&self.habits.indent, self.habits.end);
        let written = definitions.map(|(head, body)| {
            format!("\n{}{indent}{head} {{\n{indent}{unit}{body}{stop}\n{indent}}}\n", deprecation(indent, new))
        });
        Some((end, written.collect()))
    }

    fn inherits_alias(&self, class: &Class<'a>) -> bool {
        let base = class.heritage.as_ref().and_then(|base| dotted(&base.expression).pop());
        self.renamed.family.iter().any(|it| it.names.len() > 1 && Some(it.names[it.names.len() - 2].as_str()) == base)
    }

    /// The head and the one statement of each new member. `elements` are those of the class that have the new name.
    fn definitions(&self, elements: &[&ClassElement<'a>]) -> Vec<(String, String)> {
        let Renamed { old, new, .. } = self.renamed;
        let protected = if elements.iter().any(|it| it.accessibility() == Some(TSAccessibility::Protected)) {
            "protected "
        } else {
            ""
        };
        let modifiers = format!("{protected}{}", if elements.iter().any(|it| it.r#static()) { "static " } else { "" });
        let methods: Vec<&MethodDefinition> = elements
            .iter()
            .filter_map(|it| if let ClassElement::MethodDefinition(it) = it { Some(&**it) } else { None })
            .collect();
        if let [method] = methods[..]
            && method.kind.is_method()
            && let Some((signature, arguments)) = self.passed_on(method)
        {
            return vec![(format!("{modifiers}{old}{signature}"), format!("return this.{new}({arguments})"))];
        }
        // A getter gives the method itself, with all its overloads, and a call still passes the receiver.
        let getter = (format!("{modifiers}get {old}()"), format!("return this.{new}"));
        let setter = (format!("{modifiers}set {old}(value)"), format!("this.{new} = value"));
        let is_fixed = |it: &&ClassElement| matches!(it, ClassElement::PropertyDefinition(field) if field.readonly);
        let is_settable = if methods.is_empty() {
            !elements.iter().any(is_fixed) && !self.is_readonly_parameter()
        } else {
            methods.iter().any(|it| it.kind.is_set())
        };
        [getter].into_iter().chain(is_settable.then_some(setter)).collect()
    }

    fn is_readonly_parameter(&self) -> bool {
        let mut parameters = self.parsed.nodes().iter().filter_map(|node| node.kind().as_formal_parameter());
        parameters.any(|it| it.readonly && self.parsed.source(it.pattern.span()) == self.renamed.new)
    }

    /// The method's signature after its name, and the arguments that hand on its parameters, if all have names.
    fn passed_on(&self, method: &MethodDefinition<'a>) -> Option<(String, String)> {
        let (parsed, function) = (self.parsed, &method.value);
        if !is_typed(parsed.path) {
            return Some(("(...args)".into(), "...args".into()));
        }
        let plain = function.params.items.iter().map(|it| {
            it.pattern.get_identifier_name().filter(|_| it.decorators.is_empty()).map(|name| name.to_string())
        });
        let rest = function
            .params
            .rest
            .iter()
            .map(|it| it.rest.argument.get_identifier_name().map(|name| format!("...{name}")));
        let arguments = plain.chain(rest).collect::<Option<Vec<_>>>()?;
        let end = function.return_type.as_ref().map_or(function.params.span.end, |it| it.span.end);
        let signature = &parsed.program.source_text[method.key.span().end as usize..end as usize];
        signature.starts_with(['(', '<']).then(|| (signature.into(), arguments.join(", ")))
    }
}
