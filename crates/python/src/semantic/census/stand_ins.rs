//! What is given where a class is declared, although it does not derive from that class.
//!
//! Python checks no annotation, so `def pay(cart: Cart)` takes any object that has the members which it reads. If that
//! is of another class of the project, the two members change together. A module or a library's object cannot change.

use std::collections::BTreeSet;

use regraft_plan::RelPath;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::CensusSurvey;
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, Target, Value, Variable},
        program::Program,
    },
    syntax::{Module, is_name_char, last_name, word_offsets},
};

/// A value, with the module that it is written in.
type Given<'a> = (&'a Module, &'a Expr);

impl<'a> CensusSurvey<'_, 'a> {
    /// Says where a module or a library's object is given for something that is declared as `protocol`.
    pub(super) fn foreign_implementation(&self, protocol: Class<'a>) -> Option<String> {
        let (program, name) = (self.program, self.family.name.as_str());
        let has_other_member = |value: &Value<'a>| {
            let member = match value {
                Value::Module(namespace) => program.member(namespace, name).and_then(Target::into_variable),
                Value::Instance(class) | Value::Class(class) => {
                    program.class_member(*class, name).filter(|it| !it.module.is_own() && !class.is_protocol())
                }
                _ => None,
            };
            member.is_some_and(|it| !self.family.contains(&it))
        };
        let annotations = (program.spelling_any(&[protocol.name()]).into_iter())
            .flat_map(|module| module.occurrences(protocol.name(), module.range()).map(move |at| (module, at)));
        let (module, given) = annotations
            .flat_map(|(module, at)| given_for_annotation(program, module, at, &|_| true))
            .find(|(module, given)| program.values(module, given).items.iter().any(has_other_member))?;
        let place = program.snapshot.disk_place(&module.span(given.range())?);
        Some(format!("is also a member of what stands in for the protocol at {place}"))
    }

    /// Whether an object that is put together from keywords, as a `SimpleNamespace` is, is given for the family's class.
    pub(super) fn is_given_a_namespace(&self) -> bool {
        let program = self.program;
        let is_namespace = |value: &Value<'a>| match value {
            Value::Instance(class) => program.is_stand_in(*class),
            _ => false,
        };
        let mut given = self.family.classes.iter().flat_map(|class| given_for_class(program, *class, &|_| true));
        given.any(|(module, value)| program.values(module, value).items.iter().any(is_namespace))
    }
}

/// The others among `members`, which share its name, whose objects are given where the class of `member` is declared.
pub(super) fn stand_ins<'a>(
    program: &Program<'a>,
    member: &Variable<'a>,
    members: &[Variable<'a>],
) -> Vec<Variable<'a>> {
    let Some(class) = Class::owning(member) else { return Vec::new() };
    let is_stranger = |other: &Class<'a>| {
        !program.ancestry(*other).classes.contains(&class) && !program.ancestry(class).classes.contains(other)
    };
    let strangers: Vec<Class> = members.iter().filter_map(Class::owning).filter(is_stranger).collect();
    if strangers.is_empty() {
        return Vec::new();
    }
    // A test may get its stand-in from a fixture, and then does not spell its class.
    let makers = program.paths_spelling(&strangers.iter().map(Class::name).collect::<Vec<_>>());
    let has_fixture = makers.iter().any(|path| path.stem() == "conftest");
    let may_give = |path: &RelPath| makers.contains(path) || has_fixture && regraft_model::is_test_path(path);
    let given = given_for_class(program, class, &may_give).into_iter();
    let values = given.flat_map(|(module, value)| program.values(module, value).items);
    let theirs = values.filter_map(|value| match value {
        Value::Instance(other) if is_stranger(&other) => program.class_member(other, &member.name),
        _ => None,
    });
    theirs.filter(|it| members.contains(it)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The values for all that is declared as `class` or as a subclass, and as nothing else but `None`.
/// Only the files that pass `may_give` are of interest.
fn given_for_class<'a>(program: &Program<'a>, class: Class<'a>, may_give: &dyn Fn(&RelPath) -> bool) -> Vec<Given<'a>> {
    let mut given = Vec::new();
    for declared in program.lineage(class) {
        let name = declared.name();
        let may_declare = |path: &RelPath| {
            let text = program.snapshot.text(path);
            text.is_ok_and(|text| word_offsets(&text, name).any(|at| may_start_type(&text[..at])))
        };
        let paths: Vec<RelPath> = program.paths_spelling(&[name]).into_iter().filter(may_declare).collect();
        for module in program.modules(&paths).unwrap_or_default() {
            let is_declared = |at: &TextRange| {
                let named = program.reference(module, *at).reach.variables.into_iter();
                let mut definitions = named.flat_map(|it| program.definitions_of(it));
                definitions
                    .any(|it| it.module == declared.module && it.binders().any(|it| it.extent == declared.node.range))
            };
            let types = module.occurrences(name, module.range()).filter(|at| is_whole_type(program, module, *at));
            given.extend(types.filter(is_declared).flat_map(|at| given_for_annotation(program, module, at, may_give)));
        }
    }
    given.retain(|(module, _)| module.path.as_ref().is_none_or(may_give));
    given
}

/// Whether an annotation or a cast could go on after `before`. Files with no such place need not be parsed.
fn may_start_type(before: &str) -> bool {
    let before = before.trim_end_matches(|c| is_name_char(c) || c == '.').trim_end_matches(['"', '\'', ' ']);
    [":", "->", "|", "Optional[", "cast("].iter().any(|end| before.ends_with(end))
}

/// Whether the word at `at` is the one class that an annotation or a cast names.
fn is_whole_type<'a>(program: &Program<'a>, module: &'a Module, at: TextRange) -> bool {
    let is_part = |node: &&AnyNodeRef| match node {
        AnyNodeRef::ExprBinOp(union) => union.left.is_none_literal_expr() || union.right.is_none_literal_expr(),
        AnyNodeRef::ExprSubscript(generic) => {
            generic.value.range().contains_range(at) || last_name(&generic.value) == Some("Optional")
        }
        _ => node.is_identifier() || node.is_expr_name() || node.is_expr_attribute() || is_string(node),
    };
    match module.ancestors(at).iter().find(|node| !is_part(node)) {
        Some(AnyNodeRef::Arguments(_)) => cast_value(program, module, at).is_some(),
        Some(AnyNodeRef::Parameter(_) | AnyNodeRef::StmtAnnAssign(_) | AnyNodeRef::StmtFunctionDef(_)) => {
            module.is_in_annotation(at)
        }
        _ => false,
    }
}

fn is_string(node: &AnyNodeRef) -> bool {
    node.is_string_literal() || node.is_expr_string_literal()
}

/// The value of the `cast` whose type holds the word at `at`.
fn cast_value<'a>(program: &Program<'a>, module: &'a Module, at: TextRange) -> Option<&'a Expr> {
    let call = module.ancestors(at).into_iter().find_map(AnyNodeRef::expr_call)?;
    let [wanted, value] = &call.arguments.args[..] else { return None };
    (wanted.range().contains_range(at) && program.is(module, &call.func, Fact::TakesType)).then_some(value)
}

/// The values for the variable, the field, the parameter, the result or the cast whose type holds the word at `at`.
fn given_for_annotation<'a>(
    program: &Program<'a>,
    module: &'a Module,
    at: TextRange,
    may_give: &dyn Fn(&RelPath) -> bool,
) -> Vec<Given<'a>> {
    let here = |value: &'a Expr| (module, value);
    if let Some(value) = cast_value(program, module, at) {
        return vec![here(value)];
    }
    let may_be_called = |name: &str| program.paths_spelling(&[name]).iter().any(may_give);
    let function = Function::around(module, at);
    let owner = module.ancestors(at).into_iter().find(|it| it.is_statement() || it.is_parameter_with_default());
    let (default, uses, name, position) = match (owner, function) {
        (Some(AnyNodeRef::StmtAnnAssign(it)), _) if it.annotation.range().contains_range(at) => {
            let record = Class::around(module, at).filter(|class| module.outline.scope_at(at.start()) == class.scope);
            let position = record.and_then(|class| field_position(class, it.range));
            let uses = record.filter(|it| may_be_called(it.name())).map(|it| program.constructions(it));
            (it.value.as_deref(), uses, last_name(&it.target).unwrap_or_default(), position)
        }
        (Some(AnyNodeRef::StmtFunctionDef(_)), Some(function)) => {
            return function.results().returned.into_iter().map(here).collect();
        }
        (Some(AnyNodeRef::ParameterWithDefault(parameter)), Some(function)) => {
            let mut unbound = function.positional().skip(usize::from(function.receiver().is_some()));
            let position = unbound.position(|it| it.name() == parameter.name());
            let uses = may_be_called(function.called_as()).then(|| program.uses(function));
            (parameter.default(), uses, parameter.name().as_str(), position)
        }
        _ => return Vec::new(),
    };
    let passed = uses.iter().flat_map(|it| &it.calls).filter_map(|&(caller, call)| {
        Some((caller, call.arguments.find_argument_value(name, position.unwrap_or(usize::MAX))?))
    });
    passed.chain(default.map(here)).collect()
}

/// Where the constructor of a record takes the field that `statement` declares.
fn field_position(record: Class, statement: TextRange) -> Option<usize> {
    let has_constructor = record.own_member("__init__").is_some();
    let mut fields = record.node.body.iter().filter(|it| it.is_ann_assign_stmt() && !has_constructor);
    fields.position(|it| it.range() == statement)
}
