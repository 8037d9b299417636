//! A module that holds the user's expression as a function, with an import for each module that it names.

use std::collections::BTreeSet;

use regraft_model::{
    replace::{STAND_IN, StandIn, StandInBody, WrittenStandIn},
    signature::Slot,
};
use regraft_plan::{Draft, Error, Result};
use ruff_python_ast::{Expr, name::UnqualifiedName};
use ruff_python_parser::{parse_expression, parse_module};
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::Ranged;

use super::library::split;
use crate::{
    semantic::program::Program,
    syntax::{Nodes, Outline},
};

pub(super) fn write(program: &Program, request: &StandIn, draft: &mut Draft) -> Result<WrittenStandIn> {
    let from = program.module(&request.beside.path)?;
    let (mut imports, mut unbound) = (BTreeSet::new(), Vec::new());
    let expression = match request.body {
        StandInBody::Expression(text) => text.clone(),
        StandInBody::Name { name, is_qualified } => {
            let name = name.replace("::", ".");
            let unknown = || {
                Error::invalid(
                    "unknown-target",
                    format!("`{name}` is no definition of the project, and in no module"),
                    "install its library, or name it as PATH::NAME",
                )
            };
            match split(program, from, &name).ok_or_else(unknown)? {
                (module, rest) if module.name == "builtins" => rest
                    .first()
                    .filter(|it| is_python_builtin(it, u8::MAX, false))
                    .map(|_| rest.join("."))
                    .ok_or_else(unknown)?,
                (module, rest) if !is_qualified && !rest.is_empty() => {
                    imports.insert(format!("from {} import {}\n", module.name, rest[0]));
                    rest.join(".")
                }
                _ => name,
            }
        }
    };
    // A line end in it, or a bare `yield`, needs parentheses.
    let value = if parse_expression(&expression).is_ok() { expression } else { format!("({expression})") };
    let definition = format!("async def {STAND_IN}({}):\n    return {value}\n", request.header.parameters);
    let code = format!("{}{definition}", imports.iter().cloned().collect::<String>());
    if let Ok(parsed) = parse_module(&code) {
        let (outline, nodes) = (Outline::of(parsed.syntax()), Nodes::of(parsed.suite()));
        let in_body = |it: &&Expr| usize::from(it.start()) + value.len() + 1 >= code.len();
        let mut done = Vec::new();
        // An outer chain comes before its parts.
        for chain in nodes.expressions.into_iter().filter(in_body) {
            let Some(name) = UnqualifiedName::from_expr(chain).filter(|_| !done.contains(&chain.start())) else {
                continue;
            };
            done.push(chain.start());
            let first = name.segments()[0];
            if outline.visible(chain.start(), first).is_some()
                || request.known.iter().any(|it| it == first)
                || is_python_builtin(first, u8::MAX, false)
            {
                continue;
            }
            match split(program, from, &name.to_string())
                .filter(|(module, _)| module.name != "builtins" && name.segments().len() > 1)
            {
                Some((module, _)) => imports.extend([format!("import {}\n", module.name)]),
                None => unbound.push(first.to_owned()),
            }
        }
    }
    let definition = match request.header.receiver {
        None => definition,
        Some(slot) => {
            let decorator = if slot == Slot::Implied { "    @classmethod\n" } else { "" };
            format!("class Receiver:\n{decorator}    {}", definition.replacen("\n    return", "\n        return", 1))
        }
    };
    let (path, text) = (
        request.beside.path.parent().join(&format!("{STAND_IN}.py"))?,
        imports.into_iter().collect::<String>() + &definition,
    );
    draft.write_text(&path, &text)?;
    Ok(WrittenStandIn { path, range: 0..text.len(), unbound })
}
