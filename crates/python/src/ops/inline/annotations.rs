//! Which of a function's annotations the variables that stand for its parameters and its result can keep.

use ruff_python_ast::{Expr, helpers::any_over_expr};
use ruff_text_size::TextRange;

use crate::{
    semantic::{entities::Function, program::Program},
    syntax::Module,
};

/// Whether `annotation`, which is in `home`, can stand on a variable at `at` in `module`.
///
/// That must be in a function, where Python does not evaluate it. A type variable would mean nothing there, and no
/// import of the project's own code is added for the sake of an annotation.
pub(super) fn can_copy<'a>(
    program: &Program<'a>,
    (home, annotation): (&'a Module, &Expr),
    (module, at): (&'a Module, TextRange),
) -> bool {
    let is_lost = |part: &Expr| match part {
        Expr::Name(_) | Expr::Attribute(_) => match program.qualified_name(home, part) {
            Some(name) if name.ends_with(".Self") || name.contains(".TypeGuard") || name.contains(".TypeIs") => true,
            Some(name) => !std::ptr::eq(home, module) && name.contains('.') && !name.starts_with("typing."),
            None => true,
        },
        _ => part.is_string_literal_expr(),
    };
    Function::around(module, at).is_some() && !any_over_expr(annotation, &is_lost)
}
