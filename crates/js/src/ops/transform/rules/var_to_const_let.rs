//! `var` becomes `const`, or `let` if it is assigned again.

use oxc_ast::{
    AstKind,
    ast::{VariableDeclaration, VariableDeclarator},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::{
    knowledge::node::OF_THE_MODULE,
    ops::transform::{JsFile, JsRule, Outcome, require, timing::Moment},
    syntax::is_typed,
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "var_to_const_let",
        tier: Tier::Debt,
        safety: Safety::KeepsBehaviour,
        summary: "`var` becomes `const`, or `let` if it is assigned again",
        before: "export function sum(items) {\n  var total = 0;\n  for (var item of items) total += item;\n  return total;\n}\n",
        after: "export function sum(items) {\n  let total = 0;\n  for (const item of items) total += item;\n  return total;\n}\n",
        preconditions: "ES2015, or TypeScript. Each name is used only in its block, or in that of another declaration \
            that gives it a new value. It is no global that another script may use. Nothing can read it before its declaration has run, through hoisted functions, callbacks or an \
            import cycle. In a loop, no closure keeps it and no value is carried from one round to the next.",
        trigger: r"(?-u:\b)var(?-u:\b)",
    },
    find,
};

/// Where a declaration stands.
struct DeclarationSetting {
    /// What would be its scope.
    block: Span,
    /// Set in the head of `for .. in` and `for .. of`, where the variable has its value once this offset is passed.
    iterated: Option<u32>,
    /// Whether the declaration may run more than once in one call.
    repeats: bool,
    /// Whether each round of a loop would get a variable of its own.
    in_loop: bool,
}

fn find(file: &mut JsFile) {
    for (node, kind) in file.nodes() {
        if let AstKind::VariableDeclaration(declaration) = kind
            && declaration.kind.is_var()
            && !declaration.declare
        {
            let outcome = rewrite(file, node, declaration);
            file.site(declaration.span, outcome);
        }
    }
}

fn rewrite<'a>(file: &JsFile<'_, 'a>, node: NodeId, declaration: &VariableDeclaration<'a>) -> Outcome {
    if !is_typed(file.parsed.path) {
        file.needs(2015)?;
    }
    let setting = setting(file, node)?;
    let mut is_constant = true;
    for variable in &declaration.declarations {
        let has_value = variable.init.is_some() != setting.iterated.is_some();
        require(has_value || setting.iterated.is_none(), "the variable of the loop has an initialiser")?;
        for symbol in variable.id.get_symbol_ids() {
            check_binding(file, node, symbol)?;
            let others = other_blocks(file, &setting, variable, symbol)?;
            check_uses(file, &setting, variable, symbol, &others)?;
            require(
                has_value || !setting.repeats || is_set_first(file, node, symbol),
                "it keeps its value from one round of the loop to the next",
            )?;
            let mut writes = file.references(symbol).filter(|reference| reference.is_write());
            is_constant &= has_value && !writes.any(|it| setting.block.contains_inclusive(file.span_of(it.node_id())));
        }
    }
    let keyword = Span::sized(declaration.span.start, "var".len() as u32);
    let mut edits = vec![file.edit(keyword, if is_constant { "const" } else { "let" })];
    if is_constant {
        edits.extend(realign(file, declaration));
    }
    Ok(edits)
}

fn setting(file: &JsFile, node: NodeId) -> Outcome<DeclarationSetting> {
    let nodes = file.parsed.nodes();
    let is_ambient = |up: AstKind| matches!(up, AstKind::TSModuleBlock(_));
    require(!nodes.ancestor_kinds(node).any(is_ambient), "it is in a namespace, which other declarations may share")?;
    let (span, parent) = (file.span_of(node), nodes.parent_kind(node));
    let in_head = |body: Span| span.end <= body.start;
    let (block, iterated) = match parent {
        AstKind::ForStatement(it) if in_head(it.body.span()) => (it.span, None),
        AstKind::ForInStatement(it) if in_head(it.body.span()) => (it.span, Some(it.right.span().end)),
        AstKind::ForOfStatement(it) if in_head(it.body.span()) => (it.span, Some(it.right.span().end)),
        AstKind::ExportDeclaration(_) if file.is_in_cycle() => {
            return Err(Obstacle::new("a module in an import cycle may read it early"));
        }
        AstKind::ExportDeclaration(_) | AstKind::Program(_) => (Span::new(0, u32::MAX), None),
        AstKind::BlockStatement(_) | AstKind::FunctionBody(_) | AstKind::StaticBlock(_) | AstKind::SwitchCase(_) => {
            (parent.span(), None)
        }
        _ => return Err(Obstacle::new("it is a body without braces, where only `var` may stand")),
    };
    let around = nodes.ancestor_kinds(node).take_while(|up| !up.is_function_like());
    let loops = around.filter(|up| up.is_iteration_statement()).count();
    Ok(DeclarationSetting {
        block,
        iterated,
        repeats: loops > usize::from(parent.is_iteration_statement()),
        in_loop: loops > 0,
    })
}

fn check_binding(file: &JsFile, node: NodeId, symbol: SymbolId) -> Outcome<()> {
    let scoping = file.parsed.scoping();
    let name = scoping.symbol_name(symbol);
    require(!matches!(name, "let" | "arguments" | "undefined"), "its name cannot be declared with `let`")?;
    require(!file.is_open(symbol), "it is a global of a script, or `eval`, `with` or a template may reach it")?;
    let home = file.parsed.function_of(node);
    let is_wrapper_parameter = home.is_none() && OF_THE_MODULE.contains(&name);
    require(!is_wrapper_parameter, "CommonJS has already declared its name")?;
    // In old code a function in a block assigns to the `var` of its name, and a `var` in `catch` to the error.
    let shares = |other: &SymbolId| {
        let declaration = scoping.symbol_declaration(*other);
        let is_kin = matches!(file.parsed.kind(declaration), AstKind::Function(_) | AstKind::CatchParameter(_));
        *other != symbol && is_kin && file.parsed.function_of(declaration) == home
    };
    let is_declared = |other: &SymbolId| !matches!(file.parsed.kind(scoping.symbol_declaration(*other)), AstKind::Function(it) if it.is_expression());
    match scoping.symbol_ids().filter(|other| scoping.symbol_name(*other) == name).filter(is_declared).find(shares) {
        Some(other) => Err(file.blocked(scoping.symbol_span(other), format!("`{name}` is declared more than once"))),
        None => Ok(()),
    }
}

/// Where each other declaration of the name holds, if all have blocks apart and start with a value of their own.
fn other_blocks(
    file: &JsFile,
    own: &DeclarationSetting,
    variable: &VariableDeclarator,
    symbol: SymbolId,
) -> Outcome<Vec<Span>> {
    let scoping = file.parsed.scoping();
    let holds = |declarator: NodeId| {
        let variable = file.parsed.kind(declarator).as_variable_declarator()?;
        let setting = setting(file, file.parsed.parent(declarator).id()).ok()?;
        let start = setting.iterated.or(variable.init.as_ref().map(|_| variable.span.end))?;
        Some((setting.block, Span::new(start, setting.block.end)))
    };
    let is_apart = |block: Span| block.end <= own.block.start || own.block.end <= block.start;
    let is_shared = variable.init.is_none() && own.iterated.is_none()
        || file.references(symbol).any(|it| is_captured(file, variable.node_id(), it.node_id()));
    let others = scoping.symbol_redeclarations(symbol).iter().filter(|it| !variable.span.contains_inclusive(it.span));
    let blocks = others.map(|other| match holds(other.declaration) {
        Some((block, rest)) if is_apart(block) && !is_shared => Ok(rest),
        _ => Err(file.blocked(other.span, format!("`{}` is declared more than once", scoping.symbol_name(symbol)))),
    });
    let blocks: Vec<Span> = blocks.collect::<Outcome<_>>()?;
    require(scoping.symbol_redeclarations(symbol).len() <= blocks.len() + 1, "it declares a name twice")?;
    Ok(blocks)
}

fn check_uses(
    file: &JsFile,
    setting: &DeclarationSetting,
    variable: &VariableDeclarator,
    symbol: SymbolId,
    others: &[Span],
) -> Outcome<()> {
    let node = variable.node_id();
    let name = file.parsed.scoping().symbol_name(symbol);
    let mut moment = Moment::new(file, node, setting.iterated.unwrap_or(variable.span.end));
    for reference in file.parsed.scoping().get_resolved_references(symbol) {
        let (user, span) = (reference.node_id(), file.span_of(reference.node_id()));
        let mut is_early = || match file.parsed.parent(user).kind() {
            AstKind::ExportSpecifier(_) => file.is_in_cycle(),
            _ => reference.is_value() && !moment.precedes(user),
        };
        let reason = if others.iter().any(|block| block.contains_inclusive(span)) {
            continue;
        } else if !setting.block.contains_inclusive(span) {
            "is used outside its block"
        } else if setting.in_loop && is_captured(file, node, user) {
            "is kept by a closure in a loop, and each round would get its own"
        } else if is_early() {
            "may be used before its declaration has run"
        } else {
            continue;
        };
        return Err(file.blocked(span, format!("`{name}` {reason}")));
    }
    Ok(())
}

fn is_captured(file: &JsFile, declarator: NodeId, user: NodeId) -> bool {
    let in_field = |up: AstKind| matches!(up, AstKind::PropertyDefinition(it) if !it.span.contains_inclusive(file.span_of(declarator)));
    file.parsed.function_of(user) != file.parsed.function_of(declarator)
        || file.parsed.nodes().ancestor_kinds(user).any(in_field)
}

/// Whether the first thing done with the variable is a plain assignment, in a statement beside its declaration.
fn is_set_first(file: &JsFile, declaration: NodeId, symbol: SymbolId) -> bool {
    let mut users: Vec<NodeId> = file.references(symbol).map(|reference| reference.node_id()).collect();
    users.sort_by_key(|user| file.span_of(*user).start);
    let Some((&first, rest)) = users.split_first() else { return true };
    let (assignment, nodes) = (file.parsed.parent(first), file.parsed.nodes());
    let statement = file.parsed.parent(assignment.id());
    file.parsed.assigned_to(first).is_some()
        && matches!(statement.kind(), AstKind::ExpressionStatement(_))
        && nodes.parent_id(statement.id()) == nodes.parent_id(declaration)
        && rest.iter().all(|user| file.span_of(*user).start >= assignment.kind().span().end)
}

/// `const` is two letters longer, so names that were lined up under the first move with it.
fn realign(file: &JsFile, declaration: &VariableDeclaration) -> Vec<(regraft_plan::Span, String)> {
    let column = file.indentation(declaration.span.start).len() + "var ".len();
    let is_lined_up = |variable: &&VariableDeclarator| {
        let indent = file.indentation(variable.span.start);
        indent.len() == column && file.text(Span::new(0, variable.span.start)).ends_with(&format!("\n{indent}"))
    };
    let is_simple = declaration.declarations.iter().all(|variable| !file.text(variable.span).contains('\n'));
    let moved = declaration
        .declarations
        .iter()
        .skip(1)
        .filter(is_lined_up)
        .filter(|_| is_simple && file.indent_unit().len() != 4);
    moved.map(|variable| file.edit(Span::empty(variable.span.start), "  ")).collect()
}
