//! Tokens that a framework ties together by name: props, events and slots, and what a template takes from its instance.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::{Role, lists};
use regraft_plan::{Result, Span};

use super::{
    read::JsTokenReader,
    token::{AttributeShorthand, JsToken, Key, KeyLink, Otherwise},
};
use crate::{
    knowledge::frameworks::{MOUNTING, RESERVED_PROPS},
    semantic::{components::Tagged, owner::Owner},
    syntax::{
        component::{
            CLASSES, Dialect, Facet, INSTANCE, Label, is_component,
            offers::{offers, registered_components},
        },
        tree::{argument, callee_name, key_of, member_of, range},
    },
};

const IN_TEMPLATE: &str = "a use in a template";
const BY_NAME: &str = "a component's prop, event or slot";

impl JsTokenReader<'_, '_> {
    /// Reads the file's `tokens` again, for what is special in a component.
    pub fn component(&mut self, tokens: &mut [JsToken]) -> Result<()> {
        let parsed = self.parsed;
        let Some(component) = parsed.component else { return Ok(()) };
        let offers = offers(parsed);
        for token in tokens.iter_mut() {
            let offer = offers.binary_search_by_key(&token.span.start, |offer| offer.span.start as usize).ok();
            if let Some(offer) = offer.map(|index| &offers[index]).filter(|it| range(it.span) == token.span.range()) {
                self.offered(token, offer.node, offer.facet, offer.is_declaration);
            }
            if !component.in_script(token.span.start) {
                self.in_template(token)?;
            } else if component.template.is_unread(token.span.start) && token.role == Role::String {
                token.otherwise = Otherwise::Markup;
            }
        }
        // The key under which a component is registered is the name of its tags.
        for entry in registered_components(parsed).map(|entry| parsed.span(entry.span)) {
            if let Some(token) = tokens.iter_mut().find(|token| token.span == entry) {
                (token.label, token.member) = (None, None);
            }
        }
        self.auto_imports(tokens);
        Ok(())
    }

    fn offered(&mut self, token: &mut JsToken, node: NodeId, facet: Facet, is_declaration: bool) {
        let path = self.parsed.path;
        if token.label.is_none() && token.value.is_none() {
            (token.label, token.rule, token.otherwise) = (Some(token.member_key()), Some(BY_NAME), Otherwise::Other);
            token.member = is_declaration.then_some(node);
        }
        let Some(own) = token.label.clone() else { return };
        self.same(&own, Key::Of(Owner::facet_of_file(path, facet)));
        if facet == Facet::Props && path.extension() == "vue" && is_declaration {
            self.same(&own, Key::Of(Owner::facet_of_file(path, Facet::Instance)));
        }
        if facet == Facet::Props && self.is_reserved_prop() {
            token.outside = Some("the framework itself sets a prop of this name".into());
        }
        token.is_offered = is_declaration;
        token.role = if is_declaration && token.value.is_none() { Role::Definition } else { token.role };
    }

    fn is_reserved_prop(&self) -> bool {
        let (path, name) = (self.parsed.path, self.name);
        let applies =
            |files: &str| if files == "+" { path.file_name().starts_with('+') } else { path.extension() == files };
        RESERVED_PROPS.iter().any(|(files, names)| applies(files) && lists(names, name))
    }

    fn in_template(&mut self, token: &mut JsToken) -> Result<()> {
        let (parsed, span) = (self.parsed, token.span.range());
        let Some(template) = parsed.component.map(|component| &component.template) else { return Ok(()) };
        if template.is_unread(span.start) {
            (token.role, token.otherwise) = (Role::String, Otherwise::Markup);
        }
        // The names of elements and attributes are no prose.
        let (before, after) = (&parsed.program.source_text[..span.start], &parsed.program.source_text[span.end..]);
        if token.role == Role::Prose
            && (before.trim_end_matches('/').ends_with(['<', '-']) || after.starts_with(['=', '-']))
        {
            (token.role, token.otherwise) = (Role::Use, Otherwise::Other);
        }
        if token.keys().next().is_some() {
            token.rule.get_or_insert(IN_TEMPLATE);
        }
        if let Some(shorthand) = template.shorthand_at(&span) {
            let written = parsed.program.source_text[span.clone()].into();
            token.shorthand =
                Some(AttributeShorthand { written, quotes: shorthand.quotes, is_braced: shorthand.is_braced });
            // A member of the instance is the attribute's value, and its name is another thing.
            token.value = token.label.take().or(token.value.take());
        }
        template.label_at(&span).map_or(Ok(()), |label| self.attribute(token, label))
    }

    fn attribute(&mut self, token: &mut JsToken, label: &Label) -> Result<()> {
        let (project, parsed) = (self.project, self.parsed);
        let Some(component) = parsed.component else { return Ok(()) };
        let tag = label.tag.map(|index| &component.template.tags[index]);
        (token.role, token.otherwise) = (Role::Use, Otherwise::Other);
        token.rule = Some(BY_NAME);
        match tag {
            None => token.label = Some(Key::Of(Owner::facet_of_file(parsed.path, label.facet))),
            Some(tag) if component.dialect == Dialect::Angular => {
                let members = project.directives()?.bound(project, parsed.program.source_text, tag, self.name)?;
                for member in members.into_iter().filter(|member| member.is_model || label.facet == Facet::Props) {
                    let key = Key::Member(member.span.clone());
                    self.same(token.label.get_or_insert_with(|| key.clone()), key);
                }
            }
            Some(tag) => match project.tagged(parsed, tag)? {
                Tagged::Project(component) => {
                    token.otherwise = Otherwise::Attribute(label.facet, Some(component.path.clone()));
                    token.label = Some(Key::Of(Owner::facet(component, label.facet)));
                }
                Tagged::Unknown => token.otherwise = Otherwise::Attribute(label.facet, None),
                Tagged::Library => {}
            },
        }
        Ok(())
    }

    /// For `{ name }` in a template that takes `name` from its instance.
    pub fn instance_shorthand(&self, node: NodeId, is_outer: bool) -> Option<Key> {
        let (parsed, start) = (self.parsed, self.parsed.kind(node).span().start as usize);
        let component = parsed.component.filter(|it| it.has_instance() && !it.in_script(start))?;
        let is_key = parsed.parent(node).kind().as_object_property().is_some_and(|property| property.shorthand);
        let is_member = is_key && is_outer && !component.template.taken.contains(self.name);
        self.project.instance_at(parsed, start).filter(|_| is_member).map(Key::Of)
    }

    /// Whether the keys of the object at `object` are classes or styles.
    pub fn holds_classes(&self, object: NodeId) -> bool {
        let is_between = |up: &AstKind| {
            matches!(
                up,
                AstKind::ArrayExpression(_) | AstKind::ConditionalExpression(_) | AstKind::LogicalExpression(_)
            ) || matches!(up, AstKind::ParenthesizedExpression(_))
        };
        let user = self.parsed.nodes().ancestor_kinds(object).find(|up| !is_between(up));
        user.and_then(AstKind::as_call_expression).is_some_and(|call| callee_name(call) == CLASSES)
    }

    /// Ties a key of `object` to a component's prop, as in `mount(Card, { props: { title } })` or a story's `args`.
    pub fn given_as_prop(&mut self, token: &mut JsToken, object: NodeId) {
        let parsed = self.parsed;
        let key =
            parsed.user(object).kind().as_object_property().and_then(|it| Some((key_of(&it.key)?.0, it.node_id())));
        let first_argument = |options: NodeId| match parsed.user(options).kind() {
            AstKind::CallExpression(call) if key.is_some() || lists(MOUNTING, callee_name(call)) => argument(call, 0),
            AstKind::NewExpression(new) if key.is_some() => Some(&new.callee),
            _ => None,
        };
        let named_in =
            |property: &oxc_ast::ast::ObjectProperty| key_of(&property.key).is_some_and(|(key, _)| key == "component");
        let component = match key {
            None => first_argument(object),
            Some(("props" | "propsData", property)) => first_argument(parsed.parent(property).id()),
            Some(("args" | "argTypes", _)) if parsed.path.file_name().contains(".stories.") => parsed
                .nodes()
                .iter()
                .filter_map(|it| it.kind().as_object_property())
                .find(|it| named_in(it))
                .map(|it| &it.value),
            Some(_) => None,
        };
        component.into_iter().for_each(|component| self.set_on(token, parsed.node_of(component)));
    }

    /// Ties the token to the prop of that name, if `component` is a file of markup, which TypeScript does not know.
    pub fn set_on(&mut self, token: &mut JsToken, component: NodeId) {
        if let Tagged::Project(file) = self.project.component_at(self.parsed, component)
            && is_component(&file.path)
        {
            token.otherwise = Otherwise::Attribute(Facet::Props, Some(file.path.clone()));
            (token.label, token.member) = (Some(Key::Of(Owner::facet(file, Facet::Props))), None);
            token.rule = Some(BY_NAME);
        }
    }

    /// Angular gives `ngOnChanges` an object whose keys are the names of inputs.
    pub fn changed_input(&mut self, token: &mut JsToken, value: NodeId) {
        let parsed = self.parsed;
        let parameter = match parsed.source_of_value(value) {
            AstKind::IdentifierReference(name) => {
                parsed.symbol_of(name).map(|it| parsed.scoping().symbol_declaration(it))
            }
            AstKind::ObjectPattern(pattern) => Some(parsed.parent(pattern.node_id()).id()),
            _ => None,
        };
        let parameter = parameter.filter(|it| parsed.kind(*it).as_formal_parameter().is_some());
        let method = parameter.and_then(|it| parsed.nodes().ancestor_kinds(it).nth(2)?.as_method_definition());
        if method.and_then(|it| key_of(&it.key)).is_some_and(|(name, _)| name == "ngOnChanges")
            && let Some(class) = parsed.class_around(token.span.start).and_then(|class| class.id.as_ref())
        {
            self.same(&token.member_key(), Key::Of(Owner::value(parsed.span(class.span)).instances()));
        }
    }

    /// Under Nuxt, a name that a component does not declare may be one that it imports by itself.
    fn auto_imports(&mut self, tokens: &[JsToken]) {
        let parsed = self.parsed;
        let is_on_instance = |token: &&JsToken| {
            let access = token.member.and_then(|node| member_of(parsed.kind(node)));
            access.is_some_and(|(receiver, ..)| receiver.is_specific_id(INSTANCE))
        };
        if self.project.depends_on(parsed.path, "nuxt") && tokens.iter().all(|token| token.role != Role::Definition) {
            let spans = tokens.iter().filter(is_on_instance).map(|token| token.span.clone());
            self.links.extend(spans.map(|span: Span| KeyLink::Follows(Key::Member(span), Key::Global)));
        }
    }
}
