//! Whether a function that is handed on as a value can only be called.
//!
//! A caller that passed too many arguments would fail, so none does. But a library may read the list of parameters, and
//! make an option or a query parameter of each. So the value must stay with the project's own code and the standard library.

use regraft_plan::{Result, Span};
use ruff_python_ast::{self as ast, AnyNodeRef};
use ruff_python_stdlib::sys::is_known_standard_library;
use ruff_text_size::Ranged;

use crate::{
    semantic::{entities::Value, program::Program, project::is_python},
    syntax::{Module, all_imports, entries, range_of},
};

pub(super) fn is_only_called(program: &Program, site: &Span) -> Result<bool> {
    if !is_python(&site.path) {
        return Ok(false);
    }
    let (module, token) = (program.module(&site.path)?, range_of(site));
    // Where the name is given another value, its calls may reach that one.
    let is_read = match module.ancestors(token).first() {
        Some(AnyNodeRef::ExprName(name)) => name.ctx.is_load(),
        Some(AnyNodeRef::Identifier(_) | AnyNodeRef::ExprAttribute(_)) => {
            let mut members = module.ancestors(token).into_iter().take(2).filter_map(AnyNodeRef::expr_attribute);
            members.any(|member| member.ctx.is_load())
        }
        _ => false,
    };
    let version = program.layout().package_of(&site.path).running_version.minor;
    let mut imported = all_imports(module).into_iter().flat_map(entries).map(|(entry, _)| entry.source);
    let knows_no_library = imported.all(|source| {
        let top = source.module.split('.').next().unwrap_or_default();
        program.address_of(module, &source).is_some()
            || is_known_standard_library(version, top)
            || matches!(top, "__future__" | "pytest" | "typing_extensions")
    });
    let around = module.ancestors(token).into_iter().take_while(|node| !node.is_statement());
    let mut takers =
        around.filter_map(AnyNodeRef::expr_call).filter(|call| call.arguments.range().contains_range(token));
    Ok(is_read && knows_no_library && takers.all(|call| is_plain_taker(program, module, call)))
}

/// Whether `call` runs the project's own code, or the standard library's apart from `inspect`.
fn is_plain_taker<'a>(program: &Program<'a>, module: &'a Module, call: &'a ast::ExprCall) -> bool {
    let is_plain = |home: &Module| home.is_own() || home.standard_name().is_some_and(|name| name != "inspect");
    let callees = program.values(module, &call.func).items;
    !callees.is_empty()
        && callees.into_iter().all(|callee| match callee {
            Value::Function(function) => is_plain(function.module),
            Value::Class(class) | Value::Instance(class) => {
                let ancestry = program.ancestry(class);
                ancestry.unknown.is_empty() && ancestry.classes.iter().all(|class| is_plain(class.module))
            }
            _ => false,
        })
}
