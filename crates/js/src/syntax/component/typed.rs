//! What TypeScript must be told of a component, besides its code, to know the types in its template.

use std::ops::Range;

use oxc_ast::AstKind;
use oxc_span::GetSpan;

use super::{Component, Dialect, Facet, INSTANCE};
use crate::syntax::{
    Parsed,
    tree::{callee_name, range},
};

/// The code that has the type of one facet, as text and ranges of the file in turn.
pub(crate) struct FacetType {
    pub facet: Facet,
    pub before: &'static str,
    pub code: Range<usize>,
    pub after: &'static str,
}

impl FacetType {
    /// The variable that has this type in what TypeScript is shown.
    pub fn variable(facet: Facet) -> String {
        format!("__{}", facet.name())
    }
}

/// The facets whose members a type or an object declares.
pub(crate) fn facet_types(parsed: &Parsed) -> Vec<FacetType> {
    let value = |facet, span| FacetType { facet, before: "", code: range(span), after: "" };
    let of_type = |span| FacetType { facet: Facet::Props, before: "null as any as (", code: range(span), after: ")" };
    let is_astro = parsed.component.is_some_and(|it| it.dialect == Dialect::Astro);
    let facet_type = |kind: AstKind| match kind {
        AstKind::CallExpression(call) => match callee_name(call) {
            "defineProps" => Some(value(Facet::Props, call.span)),
            "defineSlots" => Some(value(Facet::Slots, call.span)),
            "defineEmits" | "createEventDispatcher" => {
                let events = call.type_arguments.as_ref()?.params.first()?;
                Some(FacetType { facet: Facet::Events, ..of_type(events.span()) })
            }
            "$props" => {
                let variable = parsed.user(call.node_id()).kind().as_variable_declarator()?;
                Some(of_type(variable.type_annotation.as_ref()?.type_annotation.span()))
            }
            _ => None,
        },
        AstKind::BindingIdentifier(name) if name.name == "$$Props" || is_astro && name.name == "Props" => {
            Some(of_type(name.span))
        }
        _ => None,
    };
    let mut types: Vec<FacetType> = parsed.nodes().iter().filter_map(|node| facet_type(node.kind())).collect();
    types.sort_by_key(|it| it.facet);
    types.dedup_by_key(|it| it.facet);
    types
}

/// The statement that opens the code of the template at `offset`.
pub(crate) fn prelude(parsed: &Parsed, component: &Component, offset: usize) -> String {
    match component.dialect {
        Dialect::Angular => {
            let name = parsed.class_around(offset).and_then(|class| class.id.as_ref());
            name.map(|name| format!("const {INSTANCE} = {}.prototype;", name.name)).unwrap_or_default()
        }
        Dialect::Vue => format!("const {{{}}} = __unwrapped;", variables(parsed, component).join(", ")),
        _ => String::new(),
    }
}

/// The declarations that follow all the code.
pub(crate) fn epilogue(parsed: &Parsed, component: &Component) -> String {
    let (scoping, props) = (parsed.scoping(), FacetType::variable(Facet::Props));
    match component.dialect {
        // The template reads a ref without `.value`.
        Dialect::Vue => {
            let entries: String =
                variables(parsed, component).iter().map(|name| format!("{name}: __unref({name}), ")).collect();
            format!("const __unwrapped = {{{entries}}}, {INSTANCE} = {props};")
        }
        Dialect::Svelte => {
            let free = scoping.root_unresolved_references().keys().filter_map(|name| name.as_str().strip_prefix('$'));
            let stores = free.filter(|name| !is_rune(name) && scoping.get_root_binding((*name).into()).is_some());
            stores.map(|name| format!("const ${name} = __stored({name});")).collect()
        }
        Dialect::Astro => format!("const Astro = {{ props: {props} }};"),
        Dialect::Angular | Dialect::Mdx => String::new(),
    }
}

/// Whether `$name` is Svelte's own, and not the value of a store.
pub(crate) fn is_rune(name: &str) -> bool {
    matches!(name, "bindable" | "derived" | "effect" | "host" | "inspect" | "props" | "state")
}

fn variables<'c>(parsed: &Parsed, component: &'c Component) -> Vec<&'c str> {
    let taken = component.template.taken.iter().map(String::as_str);
    taken.filter(|name| parsed.scoping().get_root_binding((*name).into()).is_some()).collect()
}
