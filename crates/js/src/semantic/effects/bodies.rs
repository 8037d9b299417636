//! Looking into the project's own functions, classes and getters, in whatever file they are.

use oxc_ast::{
    AstKind,
    ast::{Class, ClassElement, Expression, MethodDefinitionKind},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::effects::Effects;
use regraft_plan::Span;

use super::evaluator::{Callers, JsEvaluator};
use crate::{
    semantic::project::{Application, Way},
    syntax::{Parsed, tree::key_of},
};

impl<'a> JsEvaluator<'_, 'a> {
    pub fn run_accessors(&mut self, tokens: Option<&Vec<Span>>, at: NodeId) {
        for token in tokens.into_iter().flatten() {
            let is_under_way = self.callers.is_some_and(|callers| callers.accessors.borrow().contains(token));
            if self.effects.unknown.is_none() && !is_under_way {
                self.enter(token.clone(), &Way::Access, at);
            }
        }
    }

    /// Goes to what `place` is or names, in any file, and uses it in that way.
    pub fn enter(&mut self, place: Span, way: &Way, at: NodeId) {
        let site = self.parsed.span(self.parsed.kind(at).span());
        let is_loading = self.is_loading() && place.path == *self.parsed.path;
        let application = Application { place, way: way.clone(), is_loading };
        let run = |callers: &Callers| {
            let body = || match application.place.path == *self.parsed.path {
                true => self.inside(self.parsed, &application, callers),
                false => self
                    .project
                    .parse(&application.place.path, |parsed| self.inside(parsed, &application, callers))
                    .unwrap_or_else(|_| Effects::unknown(site.clone())),
            };
            callers.accessors.borrow_mut().push(application.place.clone());
            let effects = callers.known.of(&application, &site, body);
            callers.accessors.borrow_mut().pop();
            effects
        };
        // Only an answer that was worked out from its start is the same for every caller, and so can be kept.
        let effects = match self.callers {
            Some(callers) => run(callers),
            None => self.project.applications.get_or(&application, || run(&Callers::default())),
        };
        self.effects.add(Effects { unknown: effects.unknown.as_ref().map(|_| site), ..effects });
    }

    fn inside(&self, parsed: &Parsed, application: &Application, callers: &Callers) -> Effects {
        let Application { place, way, is_loading } = application;
        let mut inner = JsEvaluator { callers: Some(callers), ..JsEvaluator::loading(self.project, parsed) };
        if !is_loading {
            inner.territory = oxc_span::SPAN;
        }
        match (parsed.value_at(place), way) {
            // A search of the text also finds words in comments, in types and in calls.
            (value, Way::Access) if !value.is_some_and(|it| parsed.kind(it).is_function_like()) => {}
            (None, _) => return Effects::unknown(place.clone()),
            (Some(value), Way::Access) => inner.use_value(value, &Way::Call),
            (Some(value), way) => inner.use_value(value, way),
        }
        inner.effects
    }

    fn use_value(&mut self, value: NodeId, way: &Way) {
        let kind = self.parsed.kind(value);
        let is_replaced = |name: &String| self.project.members().assigned.contains(name);
        match (kind, way) {
            (_, Way::Method(name) | Way::InstanceMethod(name))
                if self.standard(value).is_none() && is_replaced(name) =>
            {
                self.unknown(value);
            }
            (_, Way::Call | Way::Construct) if kind.is_function_like() => self.run_function(value, way),
            (_, Way::Method(name)) if kind.is_function_like() => match name.as_str() {
                "apply" | "call" => self.run_function(value, &Way::Call),
                "bind" => {}
                _ => self.unknown(value),
            },
            (AstKind::Class(class), _)
                if class.decorators.iter().all(|it| self.project.is_harmless(self.parsed, it)) =>
            {
                self.use_class(class, way);
            }
            (AstKind::ObjectExpression(object), Way::Method(name)) => {
                let is_it = |key| key_of(key).is_some_and(|(own, _)| own == name);
                let last = object.properties.iter().rfind(|it| it.as_property().is_none_or(|it| is_it(&it.key)));
                match last.and_then(|it| it.as_property()) {
                    Some(method) => self.apply(self.parsed.node_of(&method.value), &Way::Call),
                    None if name == "hasOwnProperty" => self.effects.reads_shared = true,
                    None => self.unknown(value),
                }
            }
            (AstKind::Class(_), _) => self.unknown(value),
            _ if kind.is_function_like() => self.unknown(value),
            _ => self.apply(value, way),
        }
    }

    fn run_function(&mut self, function: NodeId, way: &Way) {
        let (has_body, is_lazy, is_async, is_marked_pure) = match self.parsed.kind(function) {
            AstKind::Function(it) => (it.body.is_some(), it.generator, it.r#async, it.pure),
            AstKind::ArrowFunctionExpression(it) => (true, false, it.r#async, it.pure),
            _ => return self.unknown(function),
        };
        self.effects.makes_object |= is_lazy || is_async || is_marked_pure;
        self.effects.reads_shared |= is_marked_pure;
        if !has_body {
            self.unknown(function);
        } else if !is_lazy && !is_marked_pure {
            self.take_over(function, *way == Way::Construct);
            self.parsed.children(function).for_each(|child| self.walk(child.id()));
        }
    }

    fn take_over(&mut self, node: NodeId, owns_this: bool) {
        self.owns_this = owns_this;
        if !self.is_loading() {
            self.territory = self.parsed.kind(node).span();
        }
    }

    fn use_class(&mut self, class: &Class<'a>, way: &Way) {
        let base = class.heritage.as_ref().map(|it| &it.expression);
        let (Way::Method(name) | Way::InstanceMethod(name)) = way else {
            return if *way == Way::Construct { self.construct(class, base) } else { self.unknown(class.node_id()) };
        };
        let is_it = |element: &&ClassElement| {
            element.property_key().and_then(key_of).is_some_and(|(own, _)| own == name)
                && element.r#static() == matches!(way, Way::Method(_))
        };
        match (class.body.body.iter().rfind(is_it), base) {
            (Some(ClassElement::MethodDefinition(it)), _) if it.decorators.is_empty() && !it.kind.is_accessor() => {
                self.run_function(it.value.node_id(), &Way::Call);
            }
            (None, Some(base)) => self.apply(self.parsed.node_of(base), way),
            _ => self.unknown(class.node_id()),
        }
    }

    fn construct(&mut self, class: &Class<'a>, base: Option<&Expression<'a>>) {
        base.into_iter().for_each(|base| self.call(class.node_id(), base, &[], false));
        for element in class.body.body.iter().filter(|element| !element.r#static()) {
            self.take_over(element.node_id(), true);
            match element {
                ClassElement::PropertyDefinition(it) => it.value.iter().for_each(|it| self.walk(it.node_id())),
                ClassElement::AccessorProperty(it) => it.value.iter().for_each(|it| self.walk(it.node_id())),
                ClassElement::MethodDefinition(it)
                    if it.kind == MethodDefinitionKind::Constructor && it.value.body.is_some() =>
                {
                    self.run_function(it.value.node_id(), &Way::Construct);
                }
                _ => {}
            }
        }
    }
}
