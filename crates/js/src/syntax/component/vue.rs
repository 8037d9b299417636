//! Vue's single-file components.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use oxc_ast::AstKind;
use regex::Regex;
use regraft_model::lists;
use regraft_plan::{RelPath, pattern};

use super::{
    Component, Dialect,
    casing::{camel, pascal},
    holes::{keywords, trimmed},
    markup::{Attribute, ComponentEvent, Element, Markup},
    offers::registered_components,
    only_scripts,
    template::{Facet, Label, TemplatePiece},
    writer::TemplateWriter,
};
use crate::syntax::{
    Parsed, parse,
    tree::{argument, callee_name, string_of},
};

/// The globals that a template can use.
const GLOBALS: &str = "Array BigInt Boolean Date Error Infinity Intl JSON Map Math NaN Number Object RegExp Set String \
    Symbol console decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt \
    require undefined";

/// The elements of HTML and SVG. Any other tag may be a component's, even in small letters.
const ELEMENTS: &str = "a abbr address animate area article aside audio b base bdi bdo blockquote body br button canvas \
    caption circle cite code col colgroup data datalist dd defs del desc details dfn dialog div dl dt ellipse em embed \
    fieldset figcaption figure filter footer form g h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img \
    input ins kbd label legend li line link main map mark marker mask menu meta meter nav noscript object ol optgroup \
    option output p path pattern picture polygon polyline pre progress q rect rp rt ruby s samp script section select \
    set slot small source span stop strong style sub summary sup svg switch symbol table tbody td template text \
    textarea tfoot th thead time title tr track tspan u ul use var video view wbr";

static STYLE_BINDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)/\*.*?\*/|v-bind\(\s*(?:"([^"]*)"|'([^']*)'|((?:[^()]|\([^()]*\))*))"#));

pub(super) fn read(text: &str) -> Component {
    let markup = Markup::read(text, 0, Dialect::Vue);
    let scripts: Vec<&Element> =
        markup.blocks(text, "script").filter(|it| it.script_language(text).is_some()).collect();
    let extension = scripts.iter().filter_map(|it| it.script_language(text)).max().unwrap_or("js");
    let shares_scope = scripts.iter().any(|script| script.attribute(text, "setup").is_some());
    let scripts: Vec<Range<usize>> = scripts.iter().map(|script| script.content.clone()).collect();
    let code = only_scripts(text, &scripts, true);
    let path = RelPath::new(&format!("script.{extension}")).unwrap_or_default();
    let script = parse(&path, &code, |parsed| ScriptNames::read(parsed, shares_scope));

    let is_member = |name: &str| !script.variables.contains(name) && !name.starts_with('$') && !lists(GLOBALS, name);
    let mut writer = TemplateWriter::new(text, extension, &is_member);
    writer.template.unread.extend_from_slice(&markup.unread);
    writer.function(0..text.len(), |writer| {
        for block in markup.blocks(text, "template") {
            match block.value(text, "lang") {
                None | Some("html") => VueReader { writer, script: &script, text }.content(&markup, block),
                Some(_) => writer.template.unread.push(block.content.clone()),
            }
        }
        writer.advance(text.len());
        for style in markup.blocks(text, "style").map(|style| &style.content) {
            let bindings = STYLE_BINDING.captures_iter(&text[style.clone()]);
            for value in bindings.filter_map(|found| found.iter().skip(1).flatten().next()) {
                writer.expression(style.start + value.start()..style.start + value.end());
            }
        }
    });
    Component { dialect: Dialect::Vue, extension, scripts, shares_scope, template: writer.finish() }
}

/// What the template can take from the scripts.
struct ScriptNames {
    variables: BTreeSet<String>,
    /// Those that a tag or a directive can name.
    components: BTreeSet<String>,
    /// The keys that `useTemplateRef` is given. A `ref` attribute with one of them names no variable.
    template_refs: BTreeSet<String>,
}

impl ScriptNames {
    fn read(parsed: &Parsed, shares_scope: bool) -> Self {
        let scoping = parsed.scoping();
        let symbols = scoping.iter_bindings_in(scoping.root_scope_id());
        let values = symbols.filter(|it| shares_scope && !scoping.symbol_flags(*it).is_interface());
        let variables: BTreeSet<String> = values.map(|symbol| scoping.symbol_name(symbol).into()).collect();
        let registered = registered_components(parsed).map(|property| parsed.source(property.span).to_owned());
        let template_ref = |kind: AstKind| {
            let call = kind.as_call_expression().filter(|call| callee_name(call) == "useTemplateRef")?;
            Some(string_of(argument(call, 0)?)?.0.to_owned())
        };
        Self {
            components: variables.iter().cloned().chain(registered).collect(),
            template_refs: parsed.nodes().iter().filter_map(|node| template_ref(node.kind())).collect(),
            variables,
        }
    }
}

/// `v-on:save.once`, or `@save.once` for short.
struct Directive<'t> {
    name: &'t str,
    argument: Option<Range<usize>>,
}

impl<'t> Directive<'t> {
    fn read(text: &'t str, range: &Range<usize>) -> Option<Self> {
        let written = &text[range.clone()];
        let (name, length) = match written.chars().next()? {
            ':' | '.' => ("bind", 1),
            '@' => ("on", 1),
            '#' => ("slot", 1),
            _ if written == "slot-scope" => ("slot", written.len()),
            _ => {
                let name = written.strip_prefix("v-")?.split([':', '.']).next()?;
                let end = "v-".len() + name.len();
                (name, if written[end..].starts_with(':') { end + 1 } else { written.len() })
            }
        };
        let (start, rest) = (range.start + length, &written[length..]);
        let end = if rest.starts_with('[') { rest.find(']').map(|at| at + 1) } else { rest.find('.') };
        Some(Self { name, argument: Some(start..start + end.unwrap_or(rest.len())).filter(|it| !it.is_empty()) })
    }
}

struct VueReader<'w, 't> {
    writer: &'w mut TemplateWriter<'t>,
    script: &'w ScriptNames,
    text: &'t str,
}

impl VueReader<'_, '_> {
    fn content(&mut self, markup: &Markup, block: &Element) {
        let mut verbatim_until = 0;
        for event in markup.events(block.content.clone()) {
            self.writer.advance(event.start());
            match event {
                _ if event.start() < verbatim_until => {}
                ComponentEvent::Element(element) if element.attribute(self.text, "v-pre").is_some() => {
                    verbatim_until = element.end
                }
                ComponentEvent::Element(element) => self.element(element),
                ComponentEvent::Hole(hole) => {
                    self.writer.expression(hole.start + 2..(hole.end - 2).max(hole.start + 2))
                }
            }
        }
    }

    /// A condition is outside of a loop, the other attributes are inside, and only the content sees a slot's props.
    fn element(&mut self, element: &Element) {
        let (text, end) = (self.text, Some(element.end));
        let value_of = |name: &str| element.attribute(text, name).and_then(|it| it.value.clone());
        if let Some(test) = value_of("v-if").or(value_of("v-else-if")) {
            self.writer.open_if(self.writer.copy(test), end);
        }
        if let Some(header) = value_of("v-for") {
            self.open_loop(header, end);
        }
        let tag = self.component(element);
        let mut slot_props = None;
        for attribute in &element.attributes {
            match Directive::read(text, &attribute.name) {
                Some(directive) => {
                    slot_props = attribute.value.clone().filter(|_| directive.name == "slot").or(slot_props);
                    self.directive(element, attribute, directive, tag);
                }
                None => self.plain_attribute(element, attribute, tag),
            }
        }
        if let Some(props) = slot_props.filter(|props| !text[props.clone()].trim().is_empty()) {
            self.writer.open(self.writer.fill("{ const % = __given();", [self.writer.copy(props)]), "}", end);
        }
    }

    fn open_loop(&mut self, header: Range<usize>, end: Option<usize>) {
        let text = self.text;
        let found = ["in", "of"].into_iter().filter_map(|word| keywords(text, &header, word).next());
        let Some(keyword) = found.min_by_key(|keyword| keyword.start) else {
            return self.writer.template.unread.push(header);
        };
        let names = trimmed(text, header.start..keyword.start);
        let is_wrapped = text[names.clone()].starts_with('(') && text[names.clone()].ends_with(')');
        let names = if is_wrapped { names.start + 1..names.end - 1 } else { names };
        self.writer.open_callback("__each", self.writer.copy(keyword.end..header.end), self.writer.copy(names), end);
    }

    /// Writes the uses that the tag's name makes, and gives its index if it is a component's.
    fn component(&mut self, element: &Element) -> Option<usize> {
        let (text, written) = (self.text, &self.text[element.name.clone()]);
        if lists(ELEMENTS, written) {
            return None;
        }
        let chosen = element.attribute(text, ":is").or(element.attribute(text, "v-bind:is"));
        if let Some(chosen) =
            chosen.and_then(|it| it.value.clone()).filter(|_| written.eq_ignore_ascii_case("component"))
        {
            return Some(self.writer.tag(trimmed(text, chosen), Vec::new()));
        }
        let is_known = |name: &String| self.script.components.contains(name.split('.').next().unwrap_or(name));
        if let Some(name) = [written.to_owned(), camel(written), pascal(written)].into_iter().find(is_known) {
            self.writer.component_tags(element, &name);
        }
        let tag = self.writer.tag(element.name.clone(), Vec::new());
        self.writer.template.tags[tag].closing_name = element.closing_name.clone();
        Some(tag)
    }

    fn plain_attribute(&mut self, element: &Element, attribute: &Attribute, tag: Option<usize>) {
        let text = self.text;
        match (&text[attribute.name.clone()], attribute.value.clone()) {
            ("ref", Some(value)) => {
                let name = &text[value.clone()];
                let is_variable = self.script.variables.contains(name) && !self.script.template_refs.contains(name);
                if is_variable && !self.writer.is_declared(name) {
                    self.writer.expression(value);
                }
            }
            ("name", Some(range)) if &text[element.name.clone()] == "slot" => {
                self.writer.template.labels.push(Label { range, facet: Facet::Slots, tag: None, text: None });
            }
            (_, value) => self.writer.label(attribute.name.clone(), Facet::Props, tag, value),
        }
    }

    fn directive(&mut self, element: &Element, attribute: &Attribute, directive: Directive, tag: Option<usize>) {
        let (text, Directive { name, argument }) = (self.text, directive);
        let (computed, argument): (Option<_>, Option<_>) = match argument {
            Some(it) if text[it.clone()].starts_with('[') && text[it.clone()].ends_with(']') => (Some(it), None),
            other => (None, other),
        };
        computed.iter().for_each(|it| self.writer.expression(it.start + 1..it.end - 1));
        let named = argument.clone().map_or("", |argument| &text[argument]);
        match (name, argument.clone()) {
            ("bind" | "model", Some(prop)) => self.writer.label(prop, Facet::Props, tag, None),
            ("on", Some(event)) => match named.strip_prefix("update:") {
                Some(prop) => self.writer.label(event.end - prop.len()..event.end, Facet::Props, tag, None),
                None => self.writer.label(event, Facet::Events, tag, None),
            },
            ("slot", Some(slot)) => {
                let tag = tag.or_else(|| Some(self.writer.tag(element.parent.clone()?, Vec::new())));
                self.writer.label(slot, Facet::Slots, tag, None);
            }
            _ => {}
        }
        let variable = camel(&format!("v-{name}"));
        if self.script.variables.contains(&variable) && text[attribute.name.clone()].starts_with("v-") {
            let start = attribute.name.start;
            self.writer.value(vec![TemplatePiece::word(variable, start..start + "v-".len() + name.len())]);
        }
        match (name, attribute.value.clone()) {
            ("if" | "else-if" | "for" | "slot", _) => {}
            ("bind", None) => argument.into_iter().for_each(|prop| self.writer.shorthand(prop, ['"', '"'], false)),
            ("bind", Some(value)) if matches!(named, "class" | "style") => self.writer.classes(self.writer.copy(value)),
            ("bind", Some(value)) if argument.is_none() && computed.is_none() => self.writer.spread(value, tag),
            ("on", Some(value)) if text[value.clone()].contains(';') || text[value.clone()].starts_with("if") => {
                self.writer.statement(self.writer.fill("{%\n}", [self.writer.copy(value)]));
            }
            (_, Some(value)) => self.writer.expression(value),
            (_, None) => {}
        }
    }
}
