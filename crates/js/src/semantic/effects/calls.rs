//! What a call does: by a library's row, by the name of a standard method, or by the body of the project's function.

use oxc_ast::{
    AstKind,
    ast::{Argument, Class, Expression, RegExpFlags},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::{effects::Raising, lists};

use super::{evaluator::JsEvaluator, values::Standard};
use crate::{
    knowledge::{
        JsBehaviour,
        ecmascript::{
            BUILDING_METHODS, CALLING_METHODS, CHANGING_METHODS, LISTING_METHODS, READING_METHODS,
            STANDARD_READING_METHODS, TEXT_METHODS,
        },
    },
    semantic::project::{Reached, Way},
    syntax::tree::{bare, member_of},
};

impl<'a> JsEvaluator<'_, 'a> {
    /// The call at `node`, apart from evaluating its callee and its arguments.
    pub fn call(&mut self, node: NodeId, callee: &Expression<'a>, arguments: &[Argument<'a>], is_marked_pure: bool) {
        let parsed = self.parsed;
        let values: Vec<&Expression<'a>> = arguments.iter().filter_map(Argument::as_expression).collect();
        let is_load = parsed.kind(node).as_call_expression().is_some_and(|call| parsed.loaded_by(call).is_some());
        if callee.is_super() || is_load && self.is_loading() && !parsed.in_function(node) {
            return;
        }
        if is_marked_pure {
            values.iter().for_each(|value| self.look_into(value));
            return self.makes_object(node);
        }
        if self.call_of_library(node, callee, &values) {
            return;
        }
        self.may_fail();
        // Inside the function, nothing may show that a parameter which it converts is an object.
        self.convert_plain_objects(values.iter().copied());
        let callee = parsed.node_of(callee);
        let method = match parsed.kind(callee) {
            AstKind::PrivateFieldExpression(it) => Some((&it.object, it.field.name.as_str())),
            kind => member_of(kind).map(|(receiver, name, _)| (receiver, name)),
        };
        let is_export = matches!(self.project.reached(parsed, callee), Some(Reached::Item(_) | Reached::Module(_)));
        match (parsed.kind(node), method) {
            (AstKind::NewExpression(_) | AstKind::Class(_), _) => self.apply(callee, &Way::Construct),
            (_, Some((receiver, name))) if !is_export => self.call_of_method(node, receiver, name, &values),
            _ => self.apply(callee, &Way::Call),
        }
    }

    /// Says whether a table knows the callee.
    fn call_of_library(&mut self, node: NodeId, callee: &Expression<'a>, values: &[&Expression<'a>]) -> bool {
        use JsBehaviour::{Builds, ChangesFirst, Collects, Computes, Lists, Parses, Varies, Wraps};
        let parsed = self.parsed;
        let Some(name) = self.project.name_at(parsed, parsed.node_of(callee)) else { return false };
        let known = [Varies, Computes, Builds, Lists, Collects, Parses, ChangesFirst, Wraps];
        let Some(behaviour) = name.behaviours().find(|it| known.contains(it)) else { return false };
        match (behaviour, values.first()) {
            (Varies, _) => (self.effects.reads_shared, self.effects.makes_object) = (true, true),
            (Collects, Some(first)) => self.apply(parsed.node_of(first), &Way::Iterate),
            (ChangesFirst, Some(first)) => self.effects.writes_shared |= !self.owns(parsed.node_of(first)),
            // A text that is written out is known to be good, or the program would never have run.
            (Parses, Some(first)) if !first.is_literal() => self.effects.raising = Raising::May,
            _ => {}
        }
        if !matches!(behaviour, Computes | ChangesFirst) {
            self.makes_object(node);
        }
        let takes_primitives = name.path.starts_with("Math.") || name.module == "path";
        match behaviour {
            Wraps => {}
            _ if takes_primitives => self.convert_plain_objects(values.iter().copied()),
            // What these are given second is a base class, which they do not call.
            ChangesFirst if name.has(JsBehaviour::Inherits) => {}
            _ => values.iter().for_each(|value| self.hand_over(value)),
        }
        true
    }

    /// A standard function may call an argument that is a function, and read any other.
    fn hand_over(&mut self, value: &Expression<'a>) {
        let node = self.parsed.node_of(value);
        match self.parsed.declaration_of(node).is_some_and(|it| self.parsed.kind(it).is_function_like()) {
            true => self.call_back(value),
            false => self.read_all(value),
        }
    }

    fn call_back(&mut self, function: &Expression<'a>) {
        match bare(function) {
            // It runs within the call, so it shares what its surroundings own.
            Expression::ArrowFunctionExpression(arrow) => {
                self.parsed.children(arrow.node_id()).for_each(|child| self.walk(child.id()));
            }
            other if self.parsed.behaves(other, JsBehaviour::Computes) => {}
            other => self.apply(other.node_id(), &Way::Call),
        }
    }

    fn call_of_method(&mut self, node: NodeId, receiver: &Expression<'a>, name: &str, values: &[&Expression<'a>]) {
        self.apply(self.parsed.node_of(receiver), &Way::Method(name.into()));
        if lists(LISTING_METHODS, name) && self.standard(node) != Some(Standard::Primitive)
            || lists(BUILDING_METHODS, name)
        {
            self.makes_object(node);
        }
        match (name, values) {
            (_, [callback, ..]) if lists(CALLING_METHODS, name) => self.call_back(callback),
            ("replace" | "replaceAll", [_, replacement]) => self.hand_over(replacement),
            ("concat", _) => values.iter().for_each(|value| self.look_into(value)),
            _ => {}
        }
    }

    /// Adds what it does to use the value at `value` in some way.
    pub fn apply(&mut self, value: NodeId, way: &Way) {
        // Nothing in a function's body could add to the unknown.
        if self.effects.unknown.is_some() || self.apply_standard(value, way) {
            return;
        }
        let parsed = self.parsed;
        let source = parsed.source_of_value(value).node_id();
        let origin = |node| self.project.origin(parsed.path, &parsed.route_at(node)?).ok()?;
        let here = |node: NodeId| parsed.span(parsed.kind(node).span());
        let is_open = |class: &Class| {
            class.id.as_ref().is_none_or(|it| self.project.members().extended.contains(it.name.as_str()))
        };
        match (origin(value).or_else(|| origin(source)), parsed.declaration_of(source), parsed.kind(source), way) {
            (Some(token), ..) => self.enter(token, way, value),
            (_, Some(declaration), ..) => self.enter(here(declaration), way, value),
            (_, _, AstKind::ObjectExpression(_), Way::Method(_)) => self.enter(here(source), way, value),
            (_, _, AstKind::NewExpression(new), Way::Method(name)) => {
                self.apply(parsed.node_of(&new.callee), &Way::InstanceMethod(name.clone()));
            }
            (_, _, AstKind::ThisExpression(_), Way::Method(name)) => match parsed.instance_class(source) {
                Some(class) if !is_open(class) => {
                    self.enter(here(class.node_id()), &Way::InstanceMethod(name.clone()), value);
                }
                _ => self.unknown(value),
            },
            (_, _, source, Way::Method(name)) if self.is_standard_method(source, name) => {
                self.effects.reads_shared |= !lists(TEXT_METHODS, name);
                self.run_accessors(self.project.members().namesakes.get(name), value);
            }
            _ => self.unknown(value),
        }
    }

    /// Whether the name alone shows that the method only reads. What a call gives may be an iterator, which it uses up.
    fn is_standard_method(&self, receiver: AstKind, name: &str) -> bool {
        let may_drain = lists("every some", name) && receiver.as_call_expression().is_some();
        (lists(TEXT_METHODS, name) || lists(READING_METHODS, name))
            && !may_drain
            && !self.project.members().assigned.contains(name)
    }

    /// Says whether `value` is a string, a standard collection or a regular expression, and the way one that it knows.
    fn apply_standard(&mut self, value: NodeId, way: &Way) -> bool {
        if let (AstKind::RegExpLiteral(literal), Way::Method(name)) = (self.parsed.source_of_value(value), way) {
            self.effects.makes_object |= name == "exec";
            // With these flags it remembers where it stopped.
            return lists("exec test", name) && !literal.regex.flags.intersects(RegExpFlags::G | RegExpFlags::Y);
        }
        let Some(standard) = self.standard(value) else { return false };
        let is_shared = standard == Standard::Collection && !self.owns(value);
        let reads =
            |name: &str| [TEXT_METHODS, READING_METHODS, STANDARD_READING_METHODS].iter().any(|it| lists(it, name));
        match way {
            Way::Method(name) if lists(CHANGING_METHODS, name) => self.effects.writes_shared |= is_shared,
            Way::Method(name) if reads(name) => {}
            Way::Iterate => {}
            _ => return false,
        }
        self.effects.reads_shared |= is_shared;
        true
    }
}
