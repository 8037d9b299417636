//! Svelte's components, with runes or without.

use std::ops::Range;

use oxc_syntax::identifier::is_identifier_name;

use super::{
    Component, Dialect,
    holes::{first_word, keywords, outer, trimmed},
    markup::{Attribute, ComponentEvent, Element, Markup},
    template::{Facet, Shorthand, TemplatePiece},
    writer::TemplateWriter,
};

const BRACES: [char; 2] = ['{', '}'];

pub(super) fn read(text: &str) -> Component {
    let markup = Markup::read(text, 0, Dialect::Svelte);
    let scripts: Vec<&Element> =
        markup.blocks(text, "script").filter(|it| it.script_language(text).is_some()).collect();
    let extension = scripts.iter().filter_map(|it| it.script_language(text)).max().unwrap_or("js");
    let mut writer = TemplateWriter::new(text, extension, &|_| false);
    writer.template.unread.extend_from_slice(&markup.unread);
    writer.function(0..text.len(), |writer| {
        // The components that are open, each with its end and the index of its tag, and `None` for a block.
        let mut parents: Vec<Option<(usize, usize)>> = Vec::new();
        for event in markup.events(0..text.len()) {
            writer.advance(event.start());
            while parents.pop_if(|parent| parent.is_some_and(|(end, _)| end <= event.start())).is_some() {}
            match event {
                ComponentEvent::Element(it) => parents.extend(element(writer, it).map(|tag| Some((it.end, tag)))),
                ComponentEvent::Hole(range) => {
                    let parent = parents.last().copied().flatten().map(|(_, tag)| tag);
                    match text[range.start + 1..range.end].trim_start().chars().next() {
                        Some('#') => parents.push(None),
                        Some('/') => drop(parents.pop_if(|parent| parent.is_none())),
                        _ => {}
                    }
                    hole(writer, inside(&range), parent);
                }
            }
        }
    });
    let scripts = scripts.iter().map(|script| script.content.clone()).collect();
    Component { dialect: Dialect::Svelte, extension, scripts, shares_scope: true, template: writer.finish() }
}

pub(super) fn inside(hole: &Range<usize>) -> Range<usize> {
    hole.start + 1..hole.end - 1
}

/// Gives the index of the tag, if it is a component's.
fn element(writer: &mut TemplateWriter, element: &Element) -> Option<usize> {
    let text = writer.text;
    let chosen = element.attribute(text, "this").and_then(|it| it.holes.first());
    let tag = match (&text[element.name.clone()], chosen) {
        ("svelte:component", Some(hole)) => Some(writer.tag(trimmed(text, inside(hole)), Vec::new())),
        ("svelte:self", _) => Some(writer.tag(element.name.clone(), Vec::new())),
        _ => component(writer, element),
    };
    let (lets, others): (Vec<&Attribute>, Vec<&Attribute>) =
        element.attributes.iter().partition(|it| text[it.name.clone()].starts_with("let:"));
    others.into_iter().for_each(|it| attribute(writer, it, tag));
    if tag.is_some() || !lets.is_empty() {
        writer.open_plain(element.start_tag.end, Some(element.end));
    }
    for Attribute { name, holes, .. } in lets {
        let key = name.start + "let:".len()..name.end;
        let names = holes.first().map_or_else(|| key.clone(), inside);
        if names == key {
            writer.template.shorthands.push(Shorthand { range: key, quotes: BRACES, is_braced: false });
        }
        writer.statement(writer.fill("const % = __given();", [writer.copy(names)]));
    }
    tag
}

/// For a tag that names a variable, as in JSX: writes its uses, and gives its index.
pub(super) fn component(writer: &mut TemplateWriter, element: &Element) -> Option<usize> {
    let name = &writer.text[element.name.clone()];
    if !name.starts_with(char::is_uppercase) && !name.contains('.') {
        return None;
    }
    writer.component_tags(element, name);
    Some(writer.tag(element.name.clone(), Vec::new()))
}

fn attribute(writer: &mut TemplateWriter, attribute: &Attribute, tag: Option<usize>) {
    let (text, whole) = (writer.text, &attribute.name);
    let directive = text[whole.clone()].split_once(':').filter(|_| !text[whole.clone()].starts_with('{'));
    let Some((directive, rest)) = directive else { return plain_attribute(writer, attribute, tag) };
    let start = whole.end - rest.len();
    let name = start..start + rest.find('|').unwrap_or(rest.len());
    match directive {
        "bind" if rest != "this" => writer.label(name.clone(), Facet::Props, tag, None),
        "on" => writer.label(name.clone(), Facet::Events, tag, None),
        "use" | "transition" | "in" | "out" | "animate" => writer.expression(name.clone()),
        _ => {}
    }
    if attribute.value.is_none() && matches!(directive, "bind" | "class" | "style") && is_identifier_name(rest) {
        writer.shorthand(name, BRACES, false);
    }
    attribute.holes.iter().for_each(|hole| writer.expression(inside(hole)));
}

/// `name="text {value}"`, `name={value}`, `{name}` or `{...values}`.
pub(super) fn plain_attribute(writer: &mut TemplateWriter, attribute: &Attribute, tag: Option<usize>) {
    let (text, name) = (writer.text, &writer.text[attribute.name.clone()]);
    if !name.starts_with('{') {
        writer.label(
            attribute.name.clone(),
            Facet::Props,
            tag,
            attribute.value.clone().filter(|_| attribute.holes.is_empty()),
        );
    }
    for code in attribute.holes.iter().map(|hole| trimmed(text, inside(hole))) {
        match first_word(text, code.clone()) {
            ("@attach", rest) => writer.expression(rest),
            _ if text[code.clone()].starts_with("...") => writer.spread(code.start + "...".len()..code.end, tag),
            _ if name.starts_with('{') && is_identifier_name(&text[code.clone()]) => {
                writer.label(code.clone(), Facet::Props, tag, None);
                writer.shorthand(code, BRACES, true);
            }
            _ if name == "class" || name == "class:list" => writer.classes(writer.copy(code)),
            _ => writer.expression(code),
        }
    }
}

/// `parent` is the component that the hole stands directly in.
fn hole(writer: &mut TemplateWriter, code: Range<usize>, parent: Option<usize>) {
    let (text, at) = (writer.text, code.start);
    let (word, rest) = first_word(text, code.clone());
    if matches!(word, ":else" | ":then" | ":catch" | "/if" | "/each" | "/await" | "/key" | "/snippet") {
        writer.close_block(at);
    }
    match (word, first_word(text, rest.clone())) {
        (":else", ("if", test)) => writer.open_if(writer.copy(test), None),
        ("#if", _) => writer.open_if(writer.copy(rest), None),
        ("#each", _) => each(writer, rest),
        ("#await", _) => wait(writer, rest),
        (":then", _) if !rest.is_empty() => {
            writer.open(writer.fill("{ const % = await __pending;", [writer.copy(rest)]), "}", None);
        }
        (":catch", _) if !rest.is_empty() => {
            writer.open(writer.fill("{ const % = __given();", [writer.copy(rest)]), "}", None)
        }
        (":else" | ":then" | ":catch", _) => writer.open_plain(at, None),
        ("#key", _) => {
            writer.expression(rest);
            writer.open_plain(at, None);
        }
        ("#snippet", _) => snippet(writer, rest, parent),
        ("/await", _) => writer.close_block(at),
        ("/if" | "/each" | "/key" | "/snippet", _) => {}
        ("@const", _) => writer.statement(writer.fill("const %\n;", [writer.copy(rest)])),
        ("@debug" | "@html" | "@render", _) => writer.expression(rest),
        _ => writer.expression(code),
    }
}

/// `rows as row, index (key)`, of which only the first is needed.
fn each(writer: &mut TemplateWriter, header: Range<usize>) {
    let text = writer.text;
    let first = |range: &Range<usize>, wanted: char| {
        outer(&text[range.clone()]).find(|(_, c)| *c == wanted).map(|(at, _)| range.start + at)
    };
    let Some(keyword) = keywords(text, &header, "as").last() else {
        let comma = first(&header, ',').unwrap_or(header.end);
        let names = writer.fill("__row%", [writer.copy(comma..header.end)]);
        return writer.open_callback("__each", writer.copy(header.start..comma), names, None);
    };
    let key = first(&(keyword.end..header.end), '(').unwrap_or(header.end);
    writer.open_callback("__each", writer.copy(header.start..keyword.start), writer.copy(keyword.end..key), None);
    if key < header.end {
        writer.expression(key..header.end);
    }
}

/// It opens two blocks: one that holds the promise for all its branches, and the first branch.
fn wait(writer: &mut TemplateWriter, header: Range<usize>) {
    let text = writer.text;
    let keyword = keywords(text, &header, "then").chain(keywords(text, &header, "catch")).next();
    let promise = writer.copy(header.start..keyword.as_ref().map_or(header.end, |keyword| keyword.start));
    writer.open_callback("__with", promise, vec![TemplatePiece::glue("__pending", header.end)], None);
    match keyword.filter(|keyword| keyword.end < header.end) {
        Some(keyword) => {
            let value = if &text[keyword.clone()] == "then" { "await __pending" } else { "__given()" };
            let head = writer.fill(&format!("{{ const % = {value};"), [writer.copy(keyword.end..header.end)]);
            writer.open(head, "}", None);
        }
        None => writer.open_plain(header.end, None),
    }
}

/// A snippet that stands directly in a component is one of its props, and no variable.
fn snippet(writer: &mut TemplateWriter, signature: Range<usize>, parent: Option<usize>) {
    let length = writer.text[signature.clone()].find(['(', '<']).unwrap_or(signature.len());
    let name = trimmed(writer.text, signature.start..signature.start + length);
    writer.label(name.clone(), Facet::Props, parent, None);
    match parent {
        Some(_) => {
            writer.open(writer.fill("(async function %\n{", [writer.copy(name.end..signature.end)]), "});", None)
        }
        None => writer.open(writer.fill("async function %\n{", [writer.copy(signature)]), "}", None),
    }
}
