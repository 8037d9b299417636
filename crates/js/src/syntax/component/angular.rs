//! Angular's templates, in files of their own and in the decorators of their classes.

use std::ops::Range;

use oxc_ast::ast::{Class, Expression};
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_name;
use regraft_model::lists;
use regraft_plan::RelPath;

use super::{
    Component, Dialect,
    holes::{first_word, keywords},
    markup::{Attribute, ComponentEvent, Element, Markup},
    microsyntax::{clauses, piped},
    template::{Facet, Template, TemplatePiece},
    writer::TemplateWriter,
};
use crate::syntax::{
    Parsed, parse,
    tree::{argument, bare, callee_name, key_of, range, string_of},
};

/// The names that Angular itself gives a template. It has no other globals.
const GIVEN: &str = "$any $count $even $event $first $index $last $localize $odd undefined";

fn is_member(name: &str) -> bool {
    !lists(GIVEN, name)
}

fn component(scripts: Vec<Range<usize>>, template: Template) -> Component {
    Component { dialect: Dialect::Angular, extension: "ts", scripts, shares_scope: false, template }
}

pub(super) fn read_file(text: &str) -> Component {
    let mut writer = TemplateWriter::new(text, "ts", &is_member);
    template(&mut writer, 0..text.len());
    component(Vec::new(), writer.finish())
}

/// `None` for a script that holds no template and no binding of a host.
pub(super) fn read_inline(path: &RelPath, text: &str) -> Option<Component> {
    if path.extension() != "ts" || !text.contains("@angular/") || !(text.contains("template") || text.contains("host"))
    {
        return None;
    }
    let mut writer = TemplateWriter::new(text, "ts", &is_member);
    let mut strings = parse(path, text, |parsed| inline_strings(parsed, &mut writer));
    strings.sort_by_key(|string| string.start);
    let mut start = 0;
    let before = |string: Range<usize>| std::mem::replace(&mut start, string.end)..string.start;
    let scripts = strings.into_iter().chain(std::iter::once(text.len()..text.len())).map(before).collect();
    Some(component(scripts, writer.finish()))
        .filter(|it| !it.template.pieces.is_empty() || !it.template.unread.is_empty())
}

/// What the `@Component` or `@Directive` of `class` has under `key`.
pub(crate) fn metadata_of<'c, 'a>(class: &'c Class<'a>, key: &str) -> Option<&'c Expression<'a>> {
    class.decorators.iter().find_map(|decorator| {
        let Expression::CallExpression(call) = &decorator.expression else { return None };
        let options = argument(call, 0).filter(|_| matches!(callee_name(call), "Component" | "Directive"));
        let Expression::ObjectExpression(options) = bare(options?) else { return None };
        let mut properties = options.properties.iter().filter_map(|it| it.as_property());
        properties.find(|it| key_of(&it.key).is_some_and(|(name, _)| name == key)).map(|it| &it.value)
    })
}

/// Writes the code that the decorators hold, and gives the strings that it is in.
fn inline_strings(parsed: &Parsed, writer: &mut TemplateWriter) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    for class in parsed.nodes().iter().filter_map(|node| node.kind().as_class()) {
        match metadata_of(class, "template").map(|value| (value, string_of(value))) {
            Some((_, Some((_, string)))) => template(writer, strings.push_mut(range(string)).clone()),
            Some((value, None)) => {
                writer.template.unread.push(range(parsed.source_of_value(parsed.node_of(value)).span()))
            }
            None => {}
        }
        let Some(Expression::ObjectExpression(host)) = metadata_of(class, "host").map(bare) else { continue };
        for binding in host.properties.iter().filter_map(|it| it.as_property()) {
            let name = key_of(&binding.key).map(|(name, _)| name).filter(|name| name.starts_with(['[', '(']));
            if let Some((name, (_, string))) = name.zip(string_of(&binding.value)) {
                writer.function(range(string), |writer| bound_value(writer, name, range(string)));
                strings.push(range(string));
            }
        }
    }
    strings
}

fn template(writer: &mut TemplateWriter, range: Range<usize>) {
    let text = writer.text;
    let markup = Markup::read(&text[range.clone()], range.start, Dialect::Angular);
    writer.template.unread.extend_from_slice(&markup.unread);
    writer.function(range.clone(), |writer| {
        // A reference such as `#input` can be used before its element. Strings in the class name it too, so it is
        // declared as no site.
        let attributes = markup.elements.iter().flat_map(|element| &element.attributes);
        let references = attributes.filter_map(|it| text[it.name.clone()].strip_prefix('#'));
        for name in references.filter(|name| is_identifier_name(name)) {
            writer.statement(vec![TemplatePiece::glue(format!("var {name} = __given();"), range.start)]);
        }
        let mut verbatim_until = 0;
        for event in markup.events(range) {
            writer.advance(event.start());
            match event {
                _ if event.start() < verbatim_until => {}
                ComponentEvent::Element(it) if it.attribute(text, "ngNonBindable").is_some() => verbatim_until = it.end,
                ComponentEvent::Element(it) => element(writer, it),
                ComponentEvent::Hole(range) => hole(writer, range),
            }
        }
    });
}

fn element(writer: &mut TemplateWriter, element: &Element) {
    let (text, end) = (writer.text, Some(element.end));
    let written = |attribute: &Attribute| &text[attribute.name.clone()];
    let names = element.attributes.iter().map(|it| text[bare_name(text, it)].to_owned());
    let tag = Some(writer.tag(element.name.clone(), names.collect()));
    for value in element.attributes.iter().filter(|it| written(it).starts_with('*')).filter_map(|it| it.value.clone()) {
        writer.microsyntax(value, end);
    }
    for attribute in &element.attributes {
        let (name, bare) = (written(attribute), bare_name(text, attribute));
        // What a model gives out is named after it.
        if let Some(model) = text[bare.clone()].strip_suffix("Change").filter(|_| name.starts_with('(')) {
            writer.label(bare.start..bare.start + model.len(), Facet::Events, tag, None);
        }
        writer.label(bare.clone(), Facet::Props, tag, attribute.value.clone().filter(|_| bare == attribute.name));
        match attribute.value.clone() {
            Some(value) if name.starts_with(['[', '(']) => bound_value(writer, name, value),
            _ => attribute
                .holes
                .iter()
                .filter(|it| text[(*it).clone()].starts_with("{{"))
                .for_each(|it| hole(writer, it.clone())),
        }
    }
    for name in element.attributes.iter().filter(|it| written(it).starts_with("let-")).map(|it| &it.name) {
        writer.open_given(name.start + "let-".len()..name.end, end);
    }
}

/// `value` of `[value]`, `(value)`, `[(value)]` or `*value`.
fn bare_name(text: &str, attribute: &Attribute) -> Range<usize> {
    let name = text[attribute.name.clone()].trim_start_matches(['[', '(', '*']);
    let start = attribute.name.end - name.len();
    start..start + name.trim_end_matches([']', ')']).len()
}

fn bound_value(writer: &mut TemplateWriter, name: &str, value: Range<usize>) {
    let code = piped(writer.text, value);
    match name {
        "[class]" | "[ngClass]" | "[ngStyle]" | "[style]" => writer.classes(code),
        _ if name.starts_with('(') => writer.statement(writer.fill("{%\n}", [code])),
        _ => writer.value(code),
    }
}

fn hole(writer: &mut TemplateWriter, range: Range<usize>) {
    let (text, written) = (writer.text, &writer.text[range.clone()]);
    match written {
        "}" => return writer.close_block(range.start),
        // A message with plural forms starts with the value that picks one.
        "{" => {
            let mut parts = text[range.end..].splitn(3, ',');
            let (value, kind) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            if matches!(kind.trim(), "plural" | "select" | "selectordinal") && !value.contains(['{', '}']) {
                writer.value(piped(text, range.end..range.end + value.len()));
            }
            return writer.open_plain(range.start, None);
        }
        _ if written.starts_with("{{") => {
            return writer.value(piped(text, range.start + 2..(range.end - 2).max(range.start + 2)));
        }
        _ => {}
    }
    let (word, rest) = first_word(text, range.start..range.end - 1);
    if word == "@let" {
        let equals = rest.start + text[rest.clone()].find('=').unwrap_or(rest.len());
        let parts = [writer.copy(rest.start..equals), piped(text, (equals + 1).min(rest.end)..rest.end)];
        return writer.statement(writer.fill("const % = %\n;", parts));
    }
    let header =
        written.find('(').zip(written.rfind(')')).map(|(open, close)| range.start + open + 1..range.start + close);
    let parts = header.map(|header| clauses(text, header, &[';'])).unwrap_or_default();
    if !block(writer, word, &parts) && written.ends_with('{') {
        writer.open_plain(range.end, None);
    }
}

/// Writes the `parts` of a block's header, and says whether that opened a scope.
fn block(writer: &mut TemplateWriter, word: &str, parts: &[Range<usize>]) -> bool {
    let text = writer.text;
    let after = |wanted: &'static str| {
        let words = parts.iter().map(move |part| first_word(text, part.clone()));
        words.filter(move |(word, _)| *word == wanted).map(|(_, rest)| rest)
    };
    let Some(first) = parts.first().cloned() else { return false };
    match (word, after("as").next(), keywords(text, &first, "of").next()) {
        ("@if" | "@else", Some(alias), _) => {
            writer.open_callback("__with", piped(text, first), writer.copy(alias), None)
        }
        ("@if" | "@else", None, _) => writer.open_if(piped(text, first), None),
        ("@for", _, Some(of)) => {
            writer.open_callback("__each", piped(text, of.end..first.end), writer.copy(first.start..of.start), None);
            after("let").for_each(|aliases| writer.statement(writer.fill("const %\n;", [writer.copy(aliases)])));
            after("track").for_each(|key| writer.expression(key));
        }
        ("@switch" | "@case" | "@for", ..) => {
            writer.value(piped(text, first));
            return false;
        }
        _ => {
            let conditions = parts.iter().filter_map(|part| Some(keywords(text, part, "when").next()?.end..part.end));
            after("when").chain(conditions).for_each(|condition| writer.value(piped(text, condition)));
            return false;
        }
    }
    true
}
