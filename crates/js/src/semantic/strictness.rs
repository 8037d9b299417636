//! What code does differently in strict mode.

use oxc_ast::{
    AstKind,
    ast::{MemberExpression, MethodDefinitionKind, PropertyKind, Statement},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regraft_model::lists;
use regraft_plan::{Result, Span};

use super::project::JsProject;
use crate::{
    knowledge::ecmascript::LOCKING_FUNCTIONS,
    syntax::{Parsed, is_source, is_typed, tree::dotted},
};

/// Whether all of the file runs in strict mode.
pub(crate) fn is_strict(parsed: &Parsed) -> bool {
    is_typed(parsed.path)
        || parsed.path.extension() == "mjs"
        || parsed.component.is_some()
        || parsed.program.has_use_strict_directive()
        || parsed.program.body.iter().any(Statement::is_module_declaration)
}

impl JsProject {
    /// The first of `nodes` that may act otherwise in a file of the other mode, and why.
    pub fn tie_to_mode<'n, 'a: 'n>(
        &self,
        parsed: &Parsed<'a>,
        nodes: impl Iterator<Item = &'n AstNode<'a>>,
    ) -> Result<Option<(Span, &'static str)>> {
        let sets_mode = |up: AstKind| {
            up.as_class().is_some() || up.as_function_body().is_some_and(|body| body.has_use_strict_directive())
        };
        let mut write = None;
        for node in nodes.filter(|node| !parsed.nodes().ancestor_kinds(node.id()).any(sets_mode)) {
            let at = || parsed.span(node.kind().span());
            if let Some(reason) = difference(parsed, node) {
                return Ok(Some((at(), reason)));
            }
            write = write.or_else(|| may_fail_silently(node.kind()).then(at));
        }
        Ok(match write {
            Some(at) if self.locks_properties()? => {
                Some((at, "only in strict mode does a write to a locked property throw"))
            }
            _ => None,
        })
    }

    fn locks_properties(&self) -> Result<bool> {
        let words: Vec<&str> = LOCKING_FUNCTIONS.split(' ').chain(["get "]).collect();
        for path in self.snapshot.containing_any(&words, is_source)? {
            if self.parse(&path, |parsed| parsed.nodes().iter().any(|node| locks(node.kind())))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Outside strict mode, a write to a locked property does nothing. In it, it throws.
pub(crate) fn may_fail_silently(kind: AstKind) -> bool {
    written(kind).is_some_and(|it| !matches!(dotted(it.object())[..], ["exports" | "module", ..]))
}

/// How the node acts in strict mode, if that is otherwise than outside it.
pub(crate) fn difference(parsed: &Parsed, node: &AstNode) -> Option<&'static str> {
    let scope = || parsed.this_scope(node.id());
    Some(match node.kind() {
        AstKind::ThisExpression(_) if scope().is_some_and(|it| may_lack_receiver(parsed, it)) => {
            "in strict mode, `this` is `undefined` in a plain call"
        }
        AstKind::StaticMemberExpression(it) if matches!(it.property.name.as_str(), "callee" | "caller") => {
            "strict mode forbids `callee` and `caller`"
        }
        AstKind::Function(it)
            if it.is_declaration() && parsed.parent(node.id()).kind().as_block_statement().is_some() =>
        {
            "in strict mode, this function is seen only in its block"
        }
        AstKind::IdentifierReference(it) if it.name == "eval" => "in strict mode, `eval` has a scope of its own",
        AstKind::IdentifierReference(it) if it.name == "arguments" && is_aliased(parsed, node.id(), scope()?) => {
            "in strict mode, `arguments` does not follow the parameters"
        }
        AstKind::IdentifierReference(it) if parsed.symbol_of(it).is_none() => {
            let is_written = it.reference_id.get().is_some_and(|id| parsed.scoping().get_reference(id).is_write());
            is_written.then_some("this assigns to a global, which strict mode may forbid")?
        }
        _ => return None,
    })
}

/// Whether `scope` is a function that is neither stored in a property nor named like a constructor.
fn may_lack_receiver(parsed: &Parsed, scope: &AstNode) -> bool {
    let AstKind::Function(function) = scope.kind() else { return false };
    let name = match parsed.user(scope.id()).kind() {
        AstKind::MethodDefinition(_) | AstKind::ObjectProperty(_) => return false,
        AstKind::AssignmentExpression(it) if it.left.as_member_expression().is_some() => return false,
        AstKind::VariableDeclarator(variable) => variable.id.get_binding_identifier(),
        _ => function.id.as_ref(),
    };
    !name.is_some_and(|it| it.name.starts_with(char::is_uppercase))
}

/// Whether a parameter of the function, or an item of this `arguments`, is assigned.
fn is_aliased(parsed: &Parsed, arguments: NodeId, scope: &AstNode) -> bool {
    let AstKind::Function(function) = scope.kind() else { return false };
    let mut parameters = function.params.iter_bindings().flat_map(|pattern| pattern.get_symbol_ids());
    let item = parsed.user(arguments);
    written(parsed.user(item.id()).kind()).is_some_and(|it| it.span() == item.kind().span())
        || parameters.any(|symbol| parsed.scoping().symbol_is_mutated(symbol))
}

/// The property that the node assigns, counts up or deletes.
fn written<'a>(kind: AstKind<'a>) -> Option<&'a MemberExpression<'a>> {
    match kind {
        AstKind::AssignmentExpression(it) => it.left.as_member_expression(),
        AstKind::UpdateExpression(it) => it.argument.as_member_expression(),
        AstKind::UnaryExpression(it) if it.operator.is_delete() => it.argument.as_member_expression(),
        _ => None,
    }
}

/// Whether the node may make a property that cannot be assigned.
pub(crate) fn locks(kind: AstKind) -> bool {
    match kind {
        AstKind::StaticMemberExpression(it) => lists(LOCKING_FUNCTIONS, &it.property.name),
        AstKind::ObjectProperty(it) => it.kind == PropertyKind::Get,
        AstKind::MethodDefinition(it) => it.kind == MethodDefinitionKind::Get,
        _ => false,
    }
}
