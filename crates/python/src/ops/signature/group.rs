//! Parameters that become the fields of a dataclass.

use std::ops::Range;

use regraft_model::{
    grouping::{Group, GroupCall, Grouping, Literal, Reception},
    signature::{Parameter, Signature},
};
use regraft_plan::{Draft, Error, RelPath, Result, Snapshot, lines};
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_python_parser::parse_expression;
use ruff_text_size::Ranged;

use crate::{
    edit::{Imports, exports, indent_unit},
    semantic::{Python, entities::Function, program::Program},
    syntax::{ScopeId, comments, expressions, is_docstring, range_of, root, word_offsets},
};

impl Grouping for Python {
    fn declare(&self, group: &Group, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| declare(program, group, draft))
    }

    fn receive(
        &self,
        snapshot: &Snapshot,
        group: &Group,
        signature: &Signature,
        own: &[&Parameter],
    ) -> Result<Reception> {
        check_defaults(snapshot, group, signature, own)?;
        let default = if group.is_optional() { format!(" = {}()", group.type_name) } else { String::new() };
        let parameter = format!("{}: {}{default}", group.parameter, group.type_name);
        Ok(Reception { parameter, edits: self.visit(snapshot, |program| read_fields(program, group, signature, own))? })
    }

    fn literal(&self, _: &Snapshot, group: &Group, call: &GroupCall) -> Result<Option<Literal>> {
        // A doctest sees the names of its own module.
        if call.is_example && call.site.path != group.target.name.path {
            return Ok(None);
        }
        let fields = field_order(group);
        let in_place = call.given.iter().zip(&fields).take_while(|(given, field)| given.member == **field).count();
        let labels = call.given.iter().enumerate().map(|(index, given)| match given.is_named || index < in_place {
            true => String::new(),
            false => format!("{}=", group.members[given.member].name),
        });
        Ok(Some(Literal { opening: format!("{}(", group.type_name), labels: labels.collect(), closing: ")" }))
    }
}

/// The indices of the members, those without a default first.
fn field_order(group: &Group) -> Vec<usize> {
    let mut order: Vec<usize> = (0..group.members.len()).collect();
    order.sort_by_key(|member| group.members[*member].optional);
    order
}

fn declare(program: &Program, group: &Group, draft: &mut Draft) -> Result<()> {
    let (path, snapshot) = (&group.target.name.path, program.snapshot);
    let mut imports = Imports::of(program, path)?;
    let (module, token) = (imports.module, range_of(&group.target.name));
    // The type must come before every override in the file.
    let in_file = group.family.iter().filter(|it| it.name.path == *path).map(|it| range_of(&it.name));
    let first = in_file.min_by_key(Ranged::start).unwrap_or(token);
    let holder = module.body().iter().find(|it| it.range().contains_range(first));
    let holder = holder.ok_or_else(|| Error::bug("a function is in no statement"))?;
    let stub = RelPath::new(&format!("{path}i"))?;
    if let Some(twin) = group.family.iter().find(|it| it.name.path == stub) {
        return Err(group.refusal(snapshot, &twin.name, "a stub declares the function, and would lack the type"));
    }

    // A default must not change, and a cache needs arguments that it can hash.
    let mut functions =
        group.family.iter().filter_map(|it| Function::at(program.module(&it.name.path).ok()?, range_of(&it.name)));
    let is_frozen = group.is_optional() || functions.any(|function| !program.is_plain(function));
    let options = if is_frozen { "(frozen=True)" } else { "" };
    let mut class =
        format!("@{}{options}\nclass {}:\n", imports.standard_name("dataclasses", "dataclass"), group.type_name);
    let mut assigned: Vec<&str> = Vec::new();
    for member in field_order(group).into_iter().map(|member| group.members[member]) {
        let (field, at) = (field(group, member, &mut imports)?, group.target.span(&member.range));
        let mut names = expressions(module)
            .into_iter()
            .filter_map(Expr::as_name_expr)
            .filter(|it| range_of(&at).contains_range(it.range));
        if names.any(|name| {
            program.variable(module, name).is_some_and(|it| it.module == module && it.scope != ScopeId::MODULE)
        }) {
            return Err(group.refusal(snapshot, &at, "this one names something that only its class or function has"));
        }
        if assigned.iter().any(|name| word_offsets(&field, name).next().is_some()) {
            return Err(group.refusal(snapshot, &at, "an earlier field would hide a name in this one"));
        }
        assigned.extend(member.optional.then_some(member.name.as_str()));
        class += &format!("{}{}: {field}\n", indent_unit(module), member.name);
    }
    imports.write(draft);
    draft.insert(path, lines::extent(module.text(), holder.range().into(), &comments(module)).start, class + "\n\n");
    if module.outline.binders_within(holder.range()).first().is_some_and(|it| exports::lists(module, &it.name)) {
        exports::add(module, path, &[&group.type_name.to_owned()], draft);
    }
    Ok(())
}

/// A field's annotation and default.
fn field(group: &Group, member: &Parameter, imports: &mut Imports) -> Result<String> {
    let text = imports.module.text();
    let annotation = member.annotation.clone().map(|range| text[range].to_owned());
    let annotation = annotation.unwrap_or_else(|| imports.standard_name("typing", "Any"));
    let Some(range) = &member.default else { return Ok(annotation) };
    let default = &text[range.clone()];
    match parse_expression(default).as_ref().map(|parsed| parsed.expr()) {
        Ok(value) if is_constant(value) => Ok(format!("{annotation} = {default}")),
        // A dataclass rejects a default that cannot be hashed, which a name may stand for.
        Ok(value) if root(value).is_some() => {
            let field = imports.standard_name("dataclasses", "field");
            Ok(format!("{annotation} = {field}(default_factory=lambda: {default})"))
        }
        _ => {
            let problem = "this default is made once for all calls; give it a name first";
            Err(group.refusal(imports.program.snapshot, &group.target.span(range), problem))
        }
    }
}

fn is_constant(value: &Expr) -> bool {
    match value {
        Expr::UnaryOp(unary) => is_constant(&unary.operand),
        Expr::BinOp(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Tuple(tuple) => tuple.iter().all(is_constant),
        other => other.is_literal_expr(),
    }
}

/// A call builds the value before it is known which override runs, so all must agree on names and defaults.
fn check_defaults(snapshot: &Snapshot, group: &Group, signature: &Signature, own: &[&Parameter]) -> Result<()> {
    let (theirs, ours) = (snapshot.text(&group.target.name.path)?, snapshot.text(&signature.name.path)?);
    for (member, own) in group.members.iter().zip(own) {
        let default = own.default.clone().map(|range| &ours[range]).filter(|text| *text != "...");
        if default.is_some() && default != member.default.clone().map(|range| &theirs[range]) {
            return Err(group.refusal(snapshot, &signature.span(&own.range), "an override has a default of its own"));
        }
    }
    Ok(())
}

/// Each read of a parameter becomes a read of its field. One that the body assigns to is taken out at the start.
fn read_fields(
    program: &Program,
    group: &Group,
    signature: &Signature,
    own: &[&Parameter],
) -> Result<Vec<(Range<usize>, String)>> {
    let module = program.module(&signature.name.path)?;
    let Some(function) = Function::at(module, range_of(&signature.name)) else { return Ok(Vec::new()) };
    let (text, mut edits, mut unpacked) = (module.text(), Vec::new(), Vec::new());
    for (member, own) in group.members.iter().zip(own) {
        let (variable, field) = (function.local(&own.name), format!("{}.{}", group.parameter, member.name));
        let spelled =
            module.occurrences(&own.name, function.node.range).filter(|at| at.start() > function.node.parameters.end());
        let (mut reads, mut is_plain) = (Vec::new(), variable.binders().count() == 1 && signature.reflects.is_none());
        for at in spelled {
            let around = module.ancestors(at);
            match around.first() {
                Some(AnyNodeRef::ExprName(name)) if program.variable(module, name).as_ref() == Some(&variable) => {
                    // `f"{name=}"` prints its own text.
                    let is_shown =
                        around.iter().filter_map(|node| node.interpolated_element()).any(|it| it.debug_text.is_some());
                    is_plain &= name.ctx.is_load() && !is_shown;
                    reads.push((Range::from(at), field.clone()));
                }
                _ if around.iter().any(|node| node.is_stmt_nonlocal()) => is_plain = false,
                _ => {}
            }
        }
        if is_plain { edits.extend(reads) } else { unpacked.push(format!("{} = {field}", own.name)) }
    }
    if let Some(first) = function.node.body.iter().find(|it| !is_docstring(it)).filter(|_| !unpacked.is_empty()) {
        let start = lines::extent(text, first.range().into(), &comments(module)).start;
        let indent = lines::indent(text, start);
        let line = |it: &String| {
            if start == lines::start(text, start) { format!("{indent}{it}\n") } else { format!("{it}; ") }
        };
        edits.push((start..start, unpacked.iter().map(line).collect()));
    }
    Ok(edits)
}
