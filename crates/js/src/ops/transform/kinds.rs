//! The kinds of value that an expression can have, from operators, annotations and all that a variable is given.

use oxc_ast::{
    AstKind,
    ast::{BindingPattern, CallExpression, Expression, FormalParameter, TSType, VariableDeclarator},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;
use oxc_syntax::operator::{AssignmentOperator, BinaryOperator, UnaryOperator};
use regraft_model::lists;

use super::{JsFile, file::root_of};
use crate::syntax::{
    is_typed,
    tree::{argument, dotted},
};

/// How many variables and calls deep a value is followed.
const MOST_STEPS: usize = 6;

/// Standard methods whose names are taken at their word, whatever they are called on.
const STRING_METHODS: &str = "charAt padEnd padStart substr substring toExponential toFixed toISOString \
    toLocaleString toLowerCase toPrecision toString toUTCString toUpperCase trim trimEnd trimStart";
const NUMBER_METHODS: &str = "charCodeAt getTime indexOf lastIndexOf";
const STRING_GLOBALS: &str = "String decodeURI decodeURIComponent encodeURI encodeURIComponent escape";

/// A set of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kinds(u8);

impl Kinds {
    const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    /// A number that is not `NaN`, or a big integer.
    pub const PROPER_NUMBER: Self = Self(2);
    pub const NUMBER: Self = Self(2 | 4);
    pub const BOOLEAN: Self = Self(8);
    pub const NULL: Self = Self(16);
    const UNDEFINED: Self = Self(32);
    pub const NULLISH: Self = Self(16 | 32);
    pub const ARRAY: Self = Self(64);
    pub const PRIMITIVE: Self = Self(63);
    const ANY: Self = Self(u8::MAX);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether it is within `other` wherever reading a member of it succeeds.
    pub fn is_receiver(self, other: Self) -> bool {
        self.is_within(other.or(Self::NULLISH)) && !self.is_within(Self::NULLISH)
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            _ if self.is_within(Self::STRING) || other.is_within(Self::STRING) => Self::STRING,
            _ if self.or(other).is_within(Self::NUMBER.or(Self::UNDEFINED)) => Self::NUMBER,
            _ => Self::STRING.or(Self::NUMBER),
        }
    }
}

impl FromIterator<Self> for Kinds {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::NONE, Self::or)
    }
}

impl<'a> JsFile<'_, 'a> {
    pub fn kinds(&self, expression: &Expression<'a>) -> Kinds {
        let kinds = self.evident_kinds(expression);
        let is_open = kinds == Kinds::ANY && is_typed(self.parsed.path);
        is_open.then(|| self.types.of(self.parsed.span(expression.span()))).flatten().unwrap_or(kinds)
    }

    /// What the file alone shows.
    pub fn evident_kinds(&self, expression: &Expression<'a>) -> Kinds {
        KindReader { file: self, following: Vec::new() }.expression(expression)
    }
}

struct KindReader<'r, 'f, 'a> {
    file: &'r JsFile<'f, 'a>,
    following: Vec<SymbolId>,
}

impl<'a> KindReader<'_, '_, 'a> {
    fn expression(&mut self, expression: &Expression<'a>) -> Kinds {
        match expression.get_inner_expression() {
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => Kinds::STRING,
            Expression::NumericLiteral(_) | Expression::BigIntLiteral(_) => Kinds::PROPER_NUMBER,
            Expression::BooleanLiteral(_) | Expression::PrivateInExpression(_) => Kinds::BOOLEAN,
            Expression::NullLiteral(_) => Kinds::NULL,
            Expression::ArrayExpression(_) => Kinds::ARRAY,
            Expression::UpdateExpression(_) => Kinds::NUMBER,
            Expression::UnaryExpression(unary) => match unary.operator {
                UnaryOperator::Typeof => Kinds::STRING,
                UnaryOperator::Void => Kinds::UNDEFINED,
                UnaryOperator::LogicalNot | UnaryOperator::Delete => Kinds::BOOLEAN,
                _ if unary.argument.is_number_literal() => Kinds::PROPER_NUMBER,
                _ => Kinds::NUMBER,
            },
            Expression::BinaryExpression(binary) => match binary.operator {
                BinaryOperator::Addition => self.expression(&binary.right).plus(self.leftmost(&binary.left)),
                operator if operator.is_arithmetic() || operator.is_bitwise() => Kinds::NUMBER,
                _ => Kinds::BOOLEAN,
            },
            Expression::LogicalExpression(choice) => self.expression(&choice.left).or(self.expression(&choice.right)),
            Expression::ConditionalExpression(choice) => {
                self.expression(&choice.consequent).or(self.expression(&choice.alternate))
            }
            Expression::AssignmentExpression(it) if it.operator.is_assign() => self.expression(&it.right),
            Expression::StaticMemberExpression(member) if member.property.name == "length" => {
                Kinds::NUMBER.or(Kinds::UNDEFINED)
            }
            Expression::StaticMemberExpression(member) if dotted(&member.object) == ["process", "env"] => {
                Kinds::STRING.or(Kinds::UNDEFINED)
            }
            Expression::CallExpression(call) => self.call(call),
            Expression::Identifier(name) => match (self.file.parsed.symbol_of(name), name.name.as_str()) {
                (Some(symbol), _) => self.following(symbol, Self::variable),
                (None, "undefined") => Kinds::UNDEFINED,
                (None, "__dirname" | "__filename") => Kinds::STRING,
                (None, _) => Kinds::ANY,
            },
            _ => Kinds::ANY,
        }
    }

    /// The left side of a `+`, without recursion, as generated chains have thousands of links.
    fn leftmost(&mut self, mut left: &Expression<'a>) -> Kinds {
        let mut rights = Vec::new();
        while let Expression::BinaryExpression(binary) = left
            && binary.operator == BinaryOperator::Addition
        {
            rights.push(&binary.right);
            left = &binary.left;
        }
        let first = self.expression(left);
        rights
            .into_iter()
            .rfold(first, |sum, right| if sum == Kinds::STRING { sum } else { sum.plus(self.expression(right)) })
    }

    /// A value that is made from itself adds nothing to itself.
    fn following(&mut self, symbol: SymbolId, read: fn(&mut Self, SymbolId) -> Kinds) -> Kinds {
        if self.following.contains(&symbol) {
            return Kinds::NONE;
        }
        let parsed = self.file.parsed;
        let mut declarations = parsed.scoping().symbol_redeclarations(symbol).iter();
        if self.following.len() == MOST_STEPS
            || self.file.is_open(symbol)
            || declarations.any(|it| !matches!(parsed.kind(it.declaration), AstKind::VariableDeclarator(_)))
        {
            return Kinds::ANY;
        }
        self.following.push(symbol);
        let kinds = read(self, symbol);
        self.following.pop();
        kinds
    }

    /// Stops at the first part of which nothing is known.
    fn all<T>(&mut self, parts: impl IntoIterator<Item = T>, read: impl Fn(&mut Self, T) -> Kinds) -> Kinds {
        parts
            .into_iter()
            .fold(Kinds::NONE, |kinds, part| if kinds == Kinds::ANY { kinds } else { kinds.or(read(self, part)) })
    }

    fn variable(&mut self, symbol: SymbolId) -> Kinds {
        let parsed = self.file.parsed;
        let node = parsed.scoping().symbol_declaration(symbol);
        let is_whole = |pattern: &BindingPattern| pattern.is_binding_identifier();
        let (annotation, first) = match parsed.kind(node) {
            AstKind::VariableDeclarator(it) if is_whole(&it.id) => (&it.type_annotation, self.initial(node, it)),
            AstKind::FormalParameter(it) if is_whole(&it.pattern) && it.type_annotation.is_some() => {
                (&it.type_annotation, if it.optional { Kinds::UNDEFINED } else { Kinds::NONE })
            }
            AstKind::FormalParameter(it) if is_whole(&it.pattern) => (&it.type_annotation, self.passed(node, it)),
            AstKind::FormalParameterRest(_) => (&None, Kinds::ARRAY),
            _ => return Kinds::ANY,
        };
        if let Some(annotation) = annotation {
            return annotated(&annotation.type_annotation).or(Kinds(first.0 & Kinds::UNDEFINED.0));
        }
        let declared = |this: &mut Self, node: NodeId| match parsed.kind(node) {
            AstKind::VariableDeclarator(it) if is_whole(&it.id) => this.initial(node, it),
            _ => Kinds::ANY,
        };
        let again = parsed.scoping().symbol_redeclarations(symbol).iter().map(|it| it.declaration);
        let first = first.or(self.all(again, declared));
        let writes = self.file.references(symbol).filter(|reference| reference.is_write());
        let later = if first == Kinds::ANY { first } else { self.all(writes, |this, it| this.written(it.node_id())) };
        // `+=` keeps a string a string, and may make a number of anything else.
        let may_be_added =
            Kinds::STRING.is_within(later) && !first.or(later).is_within(Kinds::STRING.or(Kinds::UNDEFINED));
        first.or(later).or(if may_be_added { Kinds::NUMBER } else { Kinds::NONE })
    }

    fn initial(&mut self, node: NodeId, variable: &VariableDeclarator<'a>) -> Kinds {
        let parsed = self.file.parsed;
        let declaration = parsed.parent(node);
        let is_hoisted = matches!(declaration.kind(), AstKind::VariableDeclaration(it) if it.kind.is_var());
        let value = match (&variable.init, parsed.parent(declaration.id()).kind()) {
            (Some(value), _) => self.expression(value),
            (None, AstKind::ForInStatement(_)) => Kinds::STRING,
            (None, AstKind::ForOfStatement(each)) if self.makes_strings(&each.right) => Kinds::STRING,
            (None, AstKind::ForOfStatement(_)) => Kinds::ANY,
            _ if matches!(declaration.kind(), AstKind::VariableDeclaration(it) if it.declare) => Kinds::ANY,
            (None, _) => Kinds::UNDEFINED,
        };
        if is_hoisted { value.or(Kinds::UNDEFINED) } else { value }
    }

    fn written(&mut self, target: NodeId) -> Kinds {
        match self.file.parsed.user(target).kind() {
            AstKind::UpdateExpression(_) => Kinds::NUMBER,
            AstKind::ForInStatement(_) => Kinds::STRING,
            AstKind::AssignmentExpression(assignment) => match assignment.operator {
                AssignmentOperator::Addition => Kinds::STRING,
                operator if operator.is_assign() || operator.is_logical() => self.expression(&assignment.right),
                _ => Kinds::NUMBER,
            },
            _ => Kinds::ANY,
        }
    }

    fn passed(&mut self, node: NodeId, parameter: &FormalParameter<'a>) -> Kinds {
        let list = self.file.parsed.parent(node);
        let AstKind::FormalParameters(parameters) = list.kind() else { return Kinds::ANY };
        let function = self.file.parsed.parent(list.id()).id();
        if self.file.text(self.file.span_of(function)).contains("arguments") {
            return Kinds::ANY;
        }
        if parameters.items.len() <= 2 && parameters.rest.is_none() && self.visits_strings(function) {
            return if parameters.items[0].span == parameter.span { Kinds::STRING } else { Kinds::PROPER_NUMBER };
        }
        let calls = self.file.only_calls(function);
        let (Some(calls), Some(index)) = (calls, parameters.items.iter().position(|it| it.span == parameter.span))
        else {
            return Kinds::ANY;
        };
        let default = parameter.initializer.as_ref().map_or(Kinds::NONE, |value| self.expression(value));
        let given = |this: &mut Self, call: &CallExpression<'a>| {
            call.arguments
                .get(index)
                .and_then(|it| it.as_expression())
                .map_or(Kinds::UNDEFINED, |it| this.expression(it))
        };
        default.or(self.all(calls, given))
    }

    /// Whether `function` is known only as the callback in `Object.keys(..).forEach(..)` or the like.
    fn visits_strings(&mut self, function: NodeId) -> bool {
        let parsed = self.file.parsed;
        let Some(call) = parsed.user(function).kind().as_call_expression() else { return false };
        let Expression::StaticMemberExpression(method) = &call.callee else { return false };
        parsed.kind(function).as_function().is_none_or(|it| it.id.is_none())
            && argument(call, 0).is_some_and(|first| parsed.node_of(first) == function)
            && matches!(
                method.property.name.as_str(),
                "every" | "filter" | "find" | "flatMap" | "forEach" | "map" | "some"
            )
            && self.makes_strings(&method.object)
    }

    /// Whether `expression` makes a new array of strings.
    fn makes_strings(&mut self, expression: &Expression<'a>) -> bool {
        let Expression::CallExpression(call) = expression.get_inner_expression() else { return false };
        let Expression::StaticMemberExpression(method) = &call.callee else { return false };
        match method.property.name.as_str() {
            "keys" | "getOwnPropertyNames" => self.file.is_global(&method.object, "Object"),
            "sort" | "reverse" | "slice" => self.makes_strings(&method.object),
            _ => false,
        }
    }

    fn call(&mut self, call: &CallExpression<'a>) -> Kinds {
        let names = dotted(&call.callee);
        let is_global = self.file.is_global(root_of(&call.callee), names[0]);
        match (&names[..], call.callee.get_inner_expression()) {
            ([name], _) if is_global && lists(STRING_GLOBALS, name) => Kinds::STRING,
            (["Number" | "parseInt" | "parseFloat"] | ["Math", _] | ["Date", "now"], _) if is_global => Kinds::NUMBER,
            (["JSON", "stringify"], _) if is_global => Kinds::STRING.or(Kinds::UNDEFINED),
            (["String", "fromCharCode" | "fromCodePoint"] | ["process", "cwd"], _) if is_global => Kinds::STRING,
            (["Object", "keys" | "values" | "entries" | "getOwnPropertyNames"] | ["Array", "from" | "of"], _)
                if is_global =>
            {
                Kinds::ARRAY
            }
            ([.., "toString", "call"], _) => Kinds::STRING,
            (_, Expression::StaticMemberExpression(member)) => {
                self.method(&member.object, member.property.name.as_str())
            }
            (_, Expression::Identifier(name)) => {
                self.file.parsed.symbol_of(name).map_or(Kinds::ANY, |symbol| self.following(symbol, Self::returned))
            }
            _ => Kinds::ANY,
        }
    }

    fn method(&mut self, receiver: &Expression<'a>, name: &str) -> Kinds {
        if lists(STRING_METHODS, name) {
            return Kinds::STRING;
        }
        if lists(NUMBER_METHODS, name) {
            return Kinds::NUMBER;
        }
        let library = self.file.parsed.route(receiver).and_then(|route| route.specifier);
        let library = library.as_deref().map(|it| it.trim_start_matches("node:"));
        match (library, name) {
            (Some("path"), "basename" | "dirname" | "extname" | "join" | "normalize" | "relative" | "resolve") => {
                return Kinds::STRING;
            }
            (Some("util"), "format" | "inspect") => return Kinds::STRING,
            _ => {}
        }
        let receiver = self.expression(receiver);
        let is = |kinds: Kinds| receiver.is_within(kinds.or(Kinds::NULLISH));
        match name {
            "concat" | "repeat" | "replace" | "replaceAll" | "slice" if is(Kinds::STRING) => Kinds::STRING,
            "split" if is(Kinds::STRING) => Kinds::ARRAY,
            "concat" | "filter" | "map" | "reverse" | "slice" | "sort" if is(Kinds::ARRAY) => Kinds::ARRAY,
            "join" if is(Kinds::ARRAY) => Kinds::STRING,
            _ => Kinds::ANY,
        }
    }

    fn returned(&mut self, symbol: SymbolId) -> Kinds {
        let file = self.file;
        let node = file.parsed.scoping().symbol_declaration(symbol);
        let AstKind::Function(function) = file.parsed.kind(node) else { return Kinds::ANY };
        if function.r#async
            || function.generator
            || function.body.is_none()
            || file.references(symbol).any(|it| it.is_write())
        {
            return Kinds::ANY;
        }
        let values = file.within(function.span).filter_map(|(inner, kind)| match kind {
            AstKind::ReturnStatement(it) if file.parsed.function_of(inner) == Some(node) => it.argument.as_ref(),
            _ => None,
        });
        Kinds::UNDEFINED.or(self.all(values, Self::expression))
    }
}

fn annotated(annotation: &TSType) -> Kinds {
    match annotation {
        TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => Kinds::STRING,
        TSType::TSNumberKeyword(_) | TSType::TSBigIntKeyword(_) => Kinds::NUMBER,
        TSType::TSBooleanKeyword(_) => Kinds::BOOLEAN,
        TSType::TSNullKeyword(_) => Kinds::NULL,
        TSType::TSUndefinedKeyword(_) => Kinds::UNDEFINED,
        TSType::TSArrayType(_) | TSType::TSTupleType(_) => Kinds::ARRAY,
        TSType::TSUnionType(union) => union.types.iter().map(annotated).collect(),
        _ => Kinds::ANY,
    }
}
