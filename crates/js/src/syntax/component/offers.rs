//! Where a component's own code declares or uses its props, events, slots and members.
//!
//! A framework ties these together by name, which no type shows: `props: ["title"]`, `this.title`, and the `title`
//! of the template are one thing.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression, ObjectProperty},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::{GetSpan, Span};

use super::{Dialect, Facet};
use crate::syntax::{
    Parsed,
    tree::{argument, callee_name, dotted, key_of, member_of, string_of},
};

pub(crate) struct ComponentOffer {
    /// The name's token, without quotes.
    pub span: Span,
    /// The property, the access or the string that holds it.
    pub node: NodeId,
    pub facet: Facet,
    pub is_declaration: bool,
}

impl Facet {
    /// What targets call it, as in `Card.vue::props.title`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Props => "props",
            Self::Instance => "this",
            Self::Events => "emits",
            Self::Slots => "slots",
        }
    }
}

/// Sorted by their start.
pub(crate) fn offers(parsed: &Parsed) -> Vec<ComponentOffer> {
    let Some(component) = parsed.component.filter(|it| it.dialect != Dialect::Angular) else { return Vec::new() };
    let options = vue_options(parsed).filter(|_| component.dialect == Dialect::Vue);
    let mut reader = OfferReader { parsed, dialect: component.dialect, options, found: Vec::new() };
    parsed.nodes().iter().for_each(|node| reader.node(node));
    options.into_iter().flat_map(|options| properties(parsed, options)).for_each(|option| reader.option(option));
    reader.found.sort_by_key(|offer| (offer.span.start, !offer.is_declaration));
    reader.found.dedup_by_key(|offer| offer.span);
    reader.found
}

/// The entries of a Vue component's `components` that are just a variable.
pub(crate) fn registered_components<'a>(parsed: &Parsed<'a>) -> impl Iterator<Item = &'a ObjectProperty<'a>> {
    let options = vue_options(parsed).map(|options| properties(parsed, options)).unwrap_or_default();
    let list = options.into_iter().find(|it| key_of(&it.key).is_some_and(|(key, _)| key == "components"));
    let entries = list.map(|list| properties(parsed, parsed.node_of(&list.value))).unwrap_or_default();
    entries.into_iter().filter(|entry| entry.shorthand)
}

/// The object that a script exports by default, maybe through a function such as `defineComponent`.
fn vue_options(parsed: &Parsed) -> Option<NodeId> {
    let exported = parsed.program.body.iter().find_map(|statement| match parsed.kind(statement.node_id()) {
        AstKind::ExportDefaultDeclaration(export) => export.declaration.as_expression(),
        _ => None,
    })?;
    let value = match parsed.source_of_value(parsed.node_of(exported)) {
        AstKind::CallExpression(call) => parsed.source_of_value(parsed.node_of(argument(call, 0)?)),
        other => other,
    };
    value.as_object_expression().map(|object| object.node_id())
}

fn properties<'a>(parsed: &Parsed<'a>, object: NodeId) -> Vec<&'a ObjectProperty<'a>> {
    let object = parsed.source_of_value(object).as_object_expression();
    object.into_iter().flat_map(|object| &object.properties).filter_map(|it| it.as_property()).collect()
}

struct OfferReader<'p, 'a> {
    parsed: &'p Parsed<'a>,
    dialect: Dialect,
    options: Option<NodeId>,
    found: Vec<ComponentOffer>,
}

impl<'a> OfferReader<'_, 'a> {
    /// `update:title` is the event by which the prop `title` changes.
    fn add(&mut self, span: Span, node: NodeId, facet: Facet, is_declaration: bool) {
        const UPDATE: &str = "update:";
        self.found.push(match facet == Facet::Events && self.parsed.source(span).starts_with(UPDATE) {
            true => ComponentOffer {
                span: span.shrink_left(UPDATE.len() as u32),
                node,
                facet: Facet::Props,
                is_declaration: false,
            },
            false => ComponentOffer { span, node, facet, is_declaration },
        });
    }

    fn add_string(&mut self, value: Option<&Expression<'a>>, facet: Facet, is_declaration: bool) {
        if let Some((value, (_, span))) = value.and_then(|value| Some((value, string_of(value)?))) {
            self.add(span, self.parsed.node_of(value), facet, is_declaration);
        }
    }

    /// The keys of an object, or the strings of an array.
    fn add_list(&mut self, list: Option<&Expression<'a>>, facet: Facet, is_declaration: bool) {
        let Some(list) = list.map(|list| self.parsed.node_of(list)) else { return };
        for property in properties(self.parsed, list) {
            key_of(&property.key)
                .into_iter()
                .for_each(|(_, span)| self.add(span, property.node_id(), facet, is_declaration));
        }
        for element in self.parsed.source_of_value(list).as_array_expression().into_iter().flat_map(|it| &it.elements) {
            self.add_string(element.as_expression(), facet, is_declaration);
        }
    }

    fn node(&mut self, node: &AstNode<'a>) {
        let (parsed, id) = (self.parsed, node.id());
        match node.kind() {
            AstKind::CallExpression(call) => self.call(call),
            AstKind::BindingProperty(property) => {
                let pattern = parsed.parent(id).id();
                if let Some((facet, (_, span))) = self.facet_of(pattern).zip(key_of(&property.key)) {
                    let is_typed = parsed
                        .parent(pattern)
                        .kind()
                        .as_variable_declarator()
                        .is_some_and(|it| it.type_annotation.is_some());
                    self.add(span, id, facet, self.dialect == Dialect::Svelte && !is_typed);
                }
            }
            // `export let title`, as Svelte declared a prop before it had runes.
            AstKind::ExportDeclaration(export) if self.dialect == Dialect::Svelte => {
                let variables = parsed.kind(export.declaration.node_id()).as_variable_declaration();
                for variable in variables.filter(|it| !it.kind.is_const()).into_iter().flat_map(|it| &it.declarations) {
                    variable
                        .id
                        .get_binding_identifier()
                        .into_iter()
                        .for_each(|it| self.add(it.span, id, Facet::Props, false));
                }
            }
            // `(event: "save", id: number): void` in the type that `defineEmits` is given.
            AstKind::TSCallSignatureDeclaration(signature) if parsed.program.source_text.contains("defineEmits<") => {
                let first = signature.params.items.first().into_iter().flat_map(|it| parsed.subtree(it.node_id()));
                for string in first.filter_map(|it| it.kind().as_string_literal()) {
                    self.add(string.span.shrink(1), string.node_id(), Facet::Events, true);
                }
            }
            AstKind::TSPropertySignature(member) if self.dialect == Dialect::Vue => {
                let update = key_of(&member.key).filter(|(key, _)| key.starts_with("update:"));
                update.into_iter().for_each(|(_, span)| self.add(span, id, Facet::Events, false));
            }
            kind => {
                if let Some((receiver, _, span)) = member_of(kind)
                    && let Some(facet) = self.facet_of(parsed.node_of(receiver))
                {
                    self.add(span, id, facet, false);
                }
            }
        }
    }

    fn call(&mut self, call: &CallExpression<'a>) {
        let (first, second) = (argument(call, 0), argument(call, 1));
        match callee_name(call) {
            "defineProps" => self.add_list(first, Facet::Props, true),
            "defineEmits" => self.add_list(first, Facet::Events, true),
            "defineModel" => self.add_string(first, Facet::Props, true),
            "withDefaults" => self.add_list(second, Facet::Props, false),
            "toRef" | "useModel" | "useVModel" => {
                let facet = first.and_then(|first| self.facet_of(self.parsed.node_of(first)));
                facet.into_iter().for_each(|facet| self.add_string(second, facet, false));
            }
            "$watch" => self.add_string(first, Facet::Instance, false),
            _ => {
                let maker = self.parsed.source_of_value(self.parsed.node_of(&call.callee)).as_call_expression();
                let is_made =
                    maker.is_some_and(|it| matches!(callee_name(it), "defineEmits" | "createEventDispatcher"));
                // A socket or a bus has events of its own.
                let is_own = matches!(
                    dotted(&call.callee)[..],
                    ["emit" | "$emit"] | ["context" | "ctx", "emit"] | ["self" | "this" | "vm", "$emit"]
                );
                if is_made || self.dialect == Dialect::Vue && is_own {
                    self.add_string(first, Facet::Events, false);
                }
            }
        }
    }

    /// One of the options of a Vue component.
    fn option(&mut self, option: &ObjectProperty<'a>) {
        let (parsed, value) = (self.parsed, Some(&option.value));
        match key_of(&option.key).map_or("", |(key, _)| key) {
            "props" => self.add_list(value, Facet::Props, true),
            "emits" => self.add_list(value, Facet::Events, true),
            "computed" | "methods" => self.add_list(value, Facet::Instance, true),
            "watch" | "expose" => self.add_list(value, Facet::Instance, false),
            "data" | "setup" => {
                let function = parsed.node_of(&option.value);
                let results = parsed.results_of(function).into_iter().flat_map(|result| properties(parsed, result));
                for (property, (_, span)) in results.filter_map(|it| Some((it, key_of(&it.key)?))) {
                    self.add(span, property.node_id(), Facet::Instance, true);
                }
            }
            _ => {}
        }
    }

    /// Which part of the component the value at `node` is.
    fn facet_of(&self, node: NodeId) -> Option<Facet> {
        let parsed = self.parsed;
        let in_options = |span: Span| self.options.is_some_and(|it| parsed.kind(it).span().contains_inclusive(span));
        let by_name = |name: &str| match name {
            "$props" | "$$props" | "defineProps" | "withDefaults" => Some(Facet::Props),
            "$slots" | "$$slots" | "defineSlots" | "useSlots" => Some(Facet::Slots),
            _ => None,
        };
        match parsed.source_of_value(node) {
            // Only a pattern is followed further, so this ends.
            AstKind::CallExpression(call)
                if callee_name(call) == "toRefs" && parsed.kind(node).as_object_pattern().is_some() =>
            {
                self.facet_of(parsed.node_of(argument(call, 0)?))
            }
            AstKind::CallExpression(call) => by_name(callee_name(call)),
            AstKind::ThisExpression(this) => {
                let is_in_class = parsed.nodes().ancestor_kinds(this.node_id()).any(|up| up.as_class().is_some());
                (in_options(this.span) && !is_in_class).then_some(Facet::Instance)
            }
            AstKind::StaticMemberExpression(member) if dotted(&member.object) == ["Astro"] => {
                (member.property.name == "props").then_some(Facet::Props)
            }
            AstKind::StaticMemberExpression(member) => by_name(&member.property.name),
            AstKind::IdentifierReference(name) => match parsed.symbol_of(name) {
                Some(symbol) => {
                    self.is_given_to_setup(parsed.scoping().symbol_declaration(symbol)).then_some(Facet::Props)
                }
                None if self.dialect == Dialect::Mdx => (name.name == "props").then_some(Facet::Props),
                None => by_name(&name.name),
            },
            AstKind::ObjectPattern(pattern) => {
                self.is_given_to_setup(parsed.parent(pattern.node_id()).id()).then_some(Facet::Props)
            }
            _ => None,
        }
    }

    /// Whether `parameter` is the first of the option `setup`.
    fn is_given_to_setup(&self, parameter: NodeId) -> bool {
        let (parsed, list) = (self.parsed, self.parsed.parent(parameter));
        let first = list.kind().as_formal_parameters().and_then(|list| list.items.first());
        let holder = parsed.user(parsed.parent(list.id()).id()).kind().as_object_property();
        first.is_some_and(|first| first.node_id() == parameter)
            && self.options.is_some()
            && holder.and_then(|holder| key_of(&holder.key)).is_some_and(|(key, _)| key == "setup")
    }
}
