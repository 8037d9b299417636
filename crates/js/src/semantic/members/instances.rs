//! Values that syntax shows to be of a library's class, whether or not its types are installed.

use oxc_ast::{AstKind, ast::TSType};
use oxc_semantic::NodeId;

use crate::{
    knowledge::package_name,
    semantic::{modules::ResolvedTarget, project::JsProject},
    syntax::Parsed,
};

pub(super) fn is_library_instance(project: &JsProject, parsed: &Parsed, value: NodeId) -> bool {
    let specifier = class_of(parsed, value).and_then(|class| parsed.route_at(class)?.specifier);
    specifier.is_some_and(|specifier| match project.resolve(parsed.path, &specifier) {
        ResolvedTarget::Library(_) => true,
        ResolvedTarget::File(_) => false,
        // It may be an alias that only a bundler knows, if the project has a file or a folder of that name.
        ResolvedTarget::Missing => {
            let is_named = |part: &str| part.split('.').next() == Some(&specifier);
            specifier.starts_with(char::is_alphabetic)
                && package_name(&specifier) == specifier
                && !project.snapshot.files().iter().any(|path| path.parts().any(is_named))
        }
    })
}

/// The name of the class or type. One that is given a value or a type of the project may take on its members.
fn class_of(parsed: &Parsed, value: NodeId) -> Option<NodeId> {
    let declared = match parsed.source_of_value(value) {
        AstKind::NewExpression(new) => {
            let is_plain = new.type_arguments.is_none()
                && new.arguments.iter().all(|it| it.as_expression().is_some_and(|it| it.is_literal()));
            return is_plain.then(|| parsed.node_of(&new.callee));
        }
        source => declared_type(parsed, source)?,
    };
    let TSType::TSTypeReference(reference) = declared else { return None };
    reference.type_arguments.is_none().then(|| reference.type_name.node_id())
}

/// The annotation of a variable or a parameter, or that of the elements which a loop gives it.
fn declared_type<'a>(parsed: &Parsed<'a>, name: AstKind) -> Option<&'a TSType<'a>> {
    let declaration = parsed.scoping().symbol_declaration(parsed.symbol_of(name.as_identifier_reference()?)?);
    let annotation = match parsed.kind(declaration) {
        AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => &it.type_annotation,
        AstKind::FormalParameter(it) if it.pattern.is_binding_identifier() => &it.type_annotation,
        _ => return None,
    };
    // Two loops over each other's `var` would be followed for ever.
    let is_var = parsed.parent(declaration).kind().as_variable_declaration().is_some_and(|it| it.kind.is_var());
    match (annotation, parsed.nodes().ancestor_kinds(declaration).nth(1)?) {
        (Some(annotation), _) => Some(&annotation.type_annotation),
        (None, AstKind::ForOfStatement(each))
            if !is_var && !each.right.is_specific_id(&name.as_identifier_reference()?.name) =>
        {
            let TSType::TSArrayType(array) = declared_type(parsed, parsed.kind(parsed.node_of(&each.right)))? else {
                return None;
            };
            Some(&array.element_type)
        }
        _ => None,
    }
}
