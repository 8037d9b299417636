//! Astro's components and MDX. Both are markup whose attributes and holes are written as in JSX.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event as Markdown, Options, Parser, Tag};
use regraft_plan::lines;

use super::{
    Component, Dialect, Facet,
    markup::{Attribute, ComponentEvent, Element, Markup},
    svelte::{component, inside, plain_attribute},
    writer::TemplateWriter,
};

const FENCE: &str = "---";

pub(super) fn read(text: &str) -> Component {
    let opening = text.trim_start().strip_prefix(FENCE).map(|rest| text.len() - rest.len());
    let front = opening.and_then(|start| Some(start..start + text[start..].find(&format!("\n{FENCE}"))? + 1));
    let start = front.as_ref().map_or(0, |front| front.end + FENCE.len());
    let mut markup = Markup::read(&text[start..], start, Dialect::Astro);
    let mut scripts = Vec::from_iter(front);
    for script in markup.elements.iter().filter(|element| &text[element.name.clone()] == "script") {
        // Astro bundles only a script that has no attributes. Any other may be handed the variables of the page.
        match (script.attributes.is_empty(), script.attribute(text, "define:vars")) {
            (true, _) => scripts.push(script.content.clone()),
            (false, Some(_)) => markup.unread.push(script.content.clone()),
            (false, None) => {}
        }
    }
    write(text, &markup, Dialect::Astro, "tsx", scripts)
}

pub(super) fn read_mdx(text: &str) -> Component {
    let mut prose = text.as_bytes().to_vec();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        if matches!(
            event,
            Markdown::Code(_) | Markdown::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)) | Tag::MetadataBlock(_))
        ) {
            prose[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    let scripts = module_paragraphs(text, &prose);
    scripts.iter().for_each(|script| prose[script.clone()].fill(b' '));
    // An escaped brace opens no hole, and the mark of a quotation closes no tag.
    let prose = String::from_utf8_lossy(&prose).replace("\\{", "  ").replace("\\<", "  ").replace("\n> ", "\n  ");
    write(text, &Markup::read(&prose, 0, Dialect::Mdx), Dialect::Mdx, "js", scripts)
}

/// The paragraphs that start with `import` or `export`. `prose` is `text` with its samples of code blank.
fn module_paragraphs(text: &str, prose: &[u8]) -> Vec<Range<usize>> {
    let (mut paragraphs, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let mut end = lines::next(text, start);
        if [b"import ", b"export "].iter().any(|keyword| prose[start..].starts_with(*keyword))
            && follows_break(prose, start)
        {
            // A blank line inside braces ends nothing.
            let depth = |line: &str| line.matches('{').count() as isize - line.matches('}').count() as isize;
            let mut open = depth(&text[start..end]);
            while let Some(line) = Some(&text[end..lines::next(text, end)])
                .filter(|it| !it.is_empty() && (open > 0 || !it.trim().is_empty()))
            {
                (open, end) = (open + depth(line), end + line.len());
            }
            paragraphs.push(start..start + text[start..end].trim_end().len());
        }
        start = end;
    }
    paragraphs
}

/// Whether the line before the one at `start` is blank or a heading, so that a paragraph starts there.
fn follows_break(prose: &[u8], start: usize) -> bool {
    let above = prose[..start].rsplit(|byte| *byte == b'\n').nth(1).unwrap_or_default();
    above.trim_ascii().is_empty() || above.starts_with(b"#")
}

fn write(
    text: &str,
    markup: &Markup,
    dialect: Dialect,
    extension: &'static str,
    scripts: Vec<Range<usize>>,
) -> Component {
    let mut writer = TemplateWriter::new(text, extension, &|_| false);
    writer.template.unread.extend_from_slice(&markup.unread);
    let start = scripts.first().filter(|script| script.start == 0).map_or(0, |script| script.end);
    writer.function(start..text.len(), |writer| {
        for event in markup.events(0..text.len()) {
            match event {
                ComponentEvent::Element(it) => element(writer, it),
                ComponentEvent::Hole(hole) => writer.expression(inside(&hole)),
            }
        }
    });
    Component { dialect, extension, scripts, shares_scope: true, template: writer.finish() }
}

fn element(writer: &mut TemplateWriter, element: &Element) {
    let tag = component(writer, element);
    for attribute in &element.attributes {
        match &attribute.value {
            Some(value) if !attribute.is_quoted && writer.text[value.clone()].starts_with('`') => {
                writer.template.unread.push(attribute.name.start..element.start_tag.end);
            }
            // A brace between quotes is text.
            _ if attribute.is_quoted => {
                let Attribute { name, value, .. } = attribute;
                writer.label(name.clone(), Facet::Props, tag, value.clone());
            }
            _ => plain_attribute(writer, attribute, tag),
        }
    }
}
