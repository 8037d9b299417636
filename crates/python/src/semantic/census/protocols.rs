//! What stands in for a protocol of the project although it cannot change with it: a module, or a library's object.

use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::CensusSurvey;
use crate::{
    semantic::entities::{Class, Function, Target, Value},
    syntax::Module,
};

impl<'a> CensusSurvey<'_, 'a> {
    /// Says where such a value is given for something that is declared as `protocol`.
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
            .flat_map(|(module, at)| self.given_for_annotation(module, at))
            .find(|(module, given)| program.values(module, given).items.iter().any(has_other_member))?;
        let place = program.snapshot.disk_place(&module.span(given.range())?);
        Some(format!("is also a member of what stands in for the protocol at {place}"))
    }

    /// The values for the variable, the parameter or the result whose annotation holds the word at `at`.
    fn given_for_annotation(&self, module: &'a Module, at: TextRange) -> Vec<(&'a Module, &'a Expr)> {
        let here = |value: &'a Expr| (module, value);
        let function = Function::around(module, at);
        let owner = module.ancestors(at).into_iter().find(|it| it.is_statement() || it.is_parameter_with_default());
        match (owner, function) {
            (Some(AnyNodeRef::StmtAnnAssign(it)), _) if it.annotation.range().contains_range(at) => {
                it.value.as_deref().map(here).into_iter().collect()
            }
            (Some(AnyNodeRef::StmtFunctionDef(_)), Some(function)) => {
                function.results().returned.into_iter().map(here).collect()
            }
            (Some(AnyNodeRef::ParameterWithDefault(parameter)), Some(function)) => {
                let mut unbound = function.positional().skip(usize::from(function.receiver().is_some()));
                let position = unbound.position(|it| it.name() == parameter.name()).unwrap_or(usize::MAX);
                let uses = self.program.uses(function);
                let passed = uses.calls.iter().filter_map(|&(caller, call)| {
                    Some((caller, call.arguments.find_argument_value(parameter.name(), position)?))
                });
                passed.chain(parameter.default().map(here)).collect()
            }
            _ => Vec::new(),
        }
    }
}
