//! The types of what a new function takes and gives, and of a new variable, with the imports that they need.

use std::collections::BTreeSet;

use oxc_ast::{AstKind, ast::TSType};
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_part;
use regraft_model::{
    Kind, Language,
    extract::{FlowId, FunctionHome, Leaving, NewFunction, PassedVariable, Step, TextEdits},
    placing::{Fragment, FragmentKind, Home, Placing, Spot},
};
use regraft_plan::{Draft, RelPath, Result};

use super::homes::Surroundings;
use crate::{
    semantic::{
        TypeScript,
        server::{ServerQuestion, probing::TypeProbe},
    },
    syntax::{is_declaration_file, is_typed, parse},
};

/// Each is `None` where TypeScript gives no text for it.
pub(super) struct FunctionTypes {
    pub inputs: Vec<Option<String>>,
    pub outputs: Vec<Option<String>>,
    /// Of the expression, or of the values that the caller must return.
    pub returned: Option<String>,
}

pub(super) fn of_function(
    language: &TypeScript,
    around: &Surroundings,
    function: &NewFunction,
    draft: &Draft,
) -> Result<FunctionTypes> {
    let (flow, range) = (function.flow(), function.selection.range());
    let is_expression = function.selection.is_expression();
    let mut probe = TypeProbe::new(&flow.path, &flow.text);
    let token = |it: &PassedVariable| flow.variables[it.variable].token.start;
    let is_reassigned = |it: &&PassedVariable| it.is_assigned && token(it) < range.start;
    let declared: Vec<_> = function
        .inputs
        .iter()
        .filter(is_reassigned)
        .map(|it| (it.variable, probe.copy_to(token(it)).ask_name()))
        .collect();

    let ask_all = |probe: &mut TypeProbe, passed: &[PassedVariable]| -> Vec<usize> {
        let ask = |it: &PassedVariable| {
            (probe.ask(flow.name(it.variable)), probe.add(if is_expression { "," } else { ";" })).0
        };
        passed.iter().map(ask).collect()
    };
    let (extent, written) = (&function.selection.extent, declared_result(around, function));
    // A lone statement needs a block. Any other must not get one, which would end the scope of its declarations.
    let is_alone = flow.stands_alone(function.selection.first);
    let (opening, closing) = if is_expression {
        ("(", ")")
    } else if is_alone {
        ("{", "}")
    } else {
        (";", ";")
    };
    let inputs = ask_all(probe.copy_to(extent.start).add(opening), &function.inputs);
    let valued: Vec<_> = match is_expression {
        true => vec![function.selection.first],
        false => function.exit_values().flatten().filter(|_| written.is_none()).collect(),
    };
    let mut values = Vec::new();
    for value in valued.iter().map(|it| &flow.nodes[*it].enclosed) {
        values.push(probe.copy_to(value.start).add(" ").skip_to(value.end).ask(&flow.text[value.clone()]));
    }
    let outputs = ask_all(probe.copy_to(extent.end).add(if is_expression { "" } else { "\n;" }), &function.outputs);
    probe.add(closing);

    let answers = probe.answers(&language.engine, &language.project(draft.snapshot()))?;
    let quote = around.habits(&language.project(draft.snapshot())).quote;
    let answer = |index: &usize| answers[*index].as_deref().map(|text| requoted(&widened(text), quote));
    let output_of = |input: &PassedVariable| {
        function.outputs.iter().position(|it| it.variable == input.variable).and_then(|at| answer(&outputs[at]))
    };
    // A variable that is assigned needs its declared type, unless it is narrowed alike before and after.
    let input = |(input, index): (&PassedVariable, &usize)| match declared
        .iter()
        .find(|(variable, _)| *variable == input.variable)
    {
        Some((_, declared)) if answer(index) != output_of(input) => {
            answer(declared).filter(|it| it != "any").or(answer(index))
        }
        _ => answer(index),
    };
    let inputs: Vec<Option<String>> = function.inputs.iter().zip(&inputs).map(input).collect();
    // At an early way out, an output may still be what came in.
    let output = |(output, index): (&PassedVariable, &usize)| match function
        .inputs
        .iter()
        .position(|it| it.variable == output.variable)
    {
        Some(at) if !function.exits.is_empty() || !function.ends.is_empty() => inputs[at].clone(),
        _ => answer(index),
    };
    let outputs = function.outputs.iter().zip(&outputs).map(output).collect();
    let may_be_undefined = function.exit_values().any(|it| it.is_none())
        || function.falls_through && function.leaving == Leaving::Returning;
    let members = values.iter().map(answer).chain(may_be_undefined.then(|| Some("undefined".into())));
    let returned = written.filter(|_| !is_expression).or_else(|| union(members.collect::<Option<_>>()?));
    Ok(FunctionTypes { inputs, outputs, returned })
}

/// The edits that keep, in a new function, what tests before the selection have shown of the members that it reads.
pub(super) fn narrowings(language: &TypeScript, function: &NewFunction, draft: &Draft) -> Result<TextEdits> {
    let (flow, selection) = (function.flow(), function.selection);
    let earlier = selection.function()..selection.first;
    let is_member = |node: &FlowId| flow.nodes[*node].step == Step::Member && flow.nodes[*node].pinned.is_none();
    let spelling = |node: FlowId| flow.source(node).replace("?.", ".");
    let is_tested = |node: &FlowId| {
        !flow.source(*node).contains('(') && earlier.clone().any(|it| is_member(&it) && spelling(it) == spelling(*node))
    };
    let members: Vec<FlowId> = selection.running().filter(is_member).filter(is_tested).collect();
    // Inside a closure a member has its declared type again.
    let mut probe = TypeProbe::new(&flow.path, &flow.text);
    let is_alone = !selection.is_expression() && flow.stands_alone(selection.first);
    let (opening, closing) = if selection.is_expression() {
        ("(", ")")
    } else if is_alone {
        ("{", "}")
    } else {
        (";", ";")
    };
    probe.copy_to(selection.extent.start).add(opening).add("[");
    for member in &members {
        probe.ask(flow.source(*member));
        probe.add(", () => ").ask(flow.source(*member));
        probe.add(",");
    }
    probe.add(if selection.is_expression() { "]," } else { "];" }).copy_to(selection.extent.end).add("\n").add(closing);
    let answers = probe.answers(&language.engine, &language.project(draft.snapshot()))?;
    let mut edits = TextEdits::new();
    for (member, pair) in members.iter().zip(answers.chunks(2)) {
        let (range, [Some(narrowed), Some(declared)]) = (&flow.nodes[*member].range, pair) else { continue };
        let is_assigned =
            flow.text[selection.range().start..range.start].contains(&format!("{} = ", flow.source(*member)));
        if widened(narrowed) == *declared || narrowed == declared || declared == "any" || is_assigned {
            continue;
        }
        // A statement that opened with a parenthesis could continue the one before it.
        let opens_statement = flow.host_of(*member).is_some_and(|host| flow.nodes[host].range.start == range.start);
        match declared.replace(" | undefined", "").replace(" | null", "") == *narrowed {
            true => edits.push((range.end..range.end, "!".into())),
            false if opens_statement && !flow.text[..range.start].trim_end().ends_with([';', '{']) => {}
            false => edits
                .extend([(range.start..range.start, "(".into()), (range.end..range.end, format!(" as {narrowed})"))]),
        }
    }
    Ok(edits)
}

/// What the function around the selection says that its `return` statements give.
fn declared_result(around: &Surroundings, function: &NewFunction) -> Option<String> {
    let parsed = around.parsed;
    let (annotation, is_async) = match parsed.kind(parsed.function_of(around.top())?) {
        AstKind::Function(it) if !it.generator => (it.return_type.as_ref()?, it.r#async),
        AstKind::ArrowFunctionExpression(it) => (it.return_type.as_ref()?, it.r#async),
        _ => return None,
    };
    let text = parsed.source(annotation.type_annotation.span());
    let is_predicate = matches!(annotation.type_annotation, TSType::TSTypePredicate(_));
    match text {
        _ if is_predicate => None,
        "this" if function.destination.home == FunctionHome::Free => None,
        // A function that does not wait may hand on a promise as well as a value.
        _ if is_async => {
            text.strip_prefix("Promise<")?.strip_suffix('>').filter(|_| function.awaits()).map(String::from)
        }
        _ => Some(text.into()),
    }
}

/// Whether the function around the selection spells its own result.
pub(super) fn spells_result(around: &Surroundings) -> bool {
    around.parsed.nodes().ancestor_kinds(around.top()).any(|up| match up {
        AstKind::Function(it) => it.return_type.is_some(),
        AstKind::ArrowFunctionExpression(it) => it.return_type.is_some(),
        _ => false,
    })
}

fn union(mut members: Vec<String>) -> Option<String> {
    let mut seen = BTreeSet::new();
    members.retain(|member| seen.insert(member.clone()));
    let is_alone = members.len() == 1;
    let member = |text: &String| if text.contains("=>") && !is_alone { format!("({text})") } else { text.clone() };
    (!members.is_empty()).then(|| members.iter().map(member).collect::<Vec<_>>().join(" | "))
}

/// TypeScript prints double quotes.
fn requoted(text: &str, quote: char) -> String {
    if text.contains(['\'', '\\']) { text.into() } else { text.replace('"', quote.encode_utf8(&mut [0; 4])) }
}

/// A variable that happens to hold `0` or `true` is a number or a boolean to a reader.
fn widened(text: &str) -> String {
    match text {
        "true" | "false" => "boolean",
        _ if text.parse::<f64>().is_ok() => "number",
        _ => text,
    }
    .into()
}

/// The type that the selected expression gets from its place, if it would have another without that.
pub(super) fn from_context(language: &TypeScript, around: &Surroundings, draft: &Draft) -> Result<Option<String>> {
    let (flow, extent) = (around.selection.flow, &around.selection.extent);
    let takes_context = |kind: AstKind| {
        use AstKind::{
            ArrayExpression, CallExpression, ConditionalExpression, LogicalExpression, NewExpression, ObjectExpression,
        };
        kind.is_function_like()
            || matches!(
                kind,
                ArrayExpression(_)
                    | ObjectExpression(_)
                    | NewExpression(_)
                    | ConditionalExpression(_)
                    | LogicalExpression(_)
            )
            || matches!(kind, CallExpression(call) if call.arguments.is_empty() && call.callee.is_identifier_reference())
    };
    if !around.is_typed() || !takes_context(around.parsed.kind(around.top())) {
        return Ok(None);
    }
    let mut probe = TypeProbe::new(&flow.path, &flow.text);
    probe.copy_to(extent.start).skip_to(extent.end).add("(").ask(&flow.text[extent.clone()]);
    probe.add(",").ask(&flow.text[extent.clone()]);
    probe.add(")");
    let mut answers = probe.answers(&language.engine, &language.project(draft.snapshot()))?;
    let (placed, alone) = (answers.pop().flatten(), answers.pop().flatten());
    let quote = around.habits(&language.project(draft.snapshot())).quote;
    let placed =
        placed.filter(|placed| Some(placed) != alone.as_ref() || alone.is_some_and(|it| it.ends_with("never[]")));
    Ok(placed.map(|text| requoted(&text, quote)))
}

/// The type parameters around the selection that `text` names and that are not in view at `offset`, as they are declared.
pub(super) fn type_parameters(around: &Surroundings, text: &str, offset: usize) -> Vec<String> {
    let parsed = around.parsed;
    let outer = parsed
        .nodes()
        .ancestor_kinds(around.top())
        .filter(|up| !(up.span().start as usize..up.span().end as usize).contains(&offset));
    let lists = outer.filter_map(|up| match up {
        AstKind::Function(it) => it.type_parameters.as_ref(),
        AstKind::ArrowFunctionExpression(it) => it.type_parameters.as_ref(),
        AstKind::Class(it) => it.type_parameters.as_ref(),
        _ => None,
    });
    let mut waiting: Vec<_> = lists.flat_map(|list| &list.params).collect();
    let (mut taken, mut text) = (Vec::new(), text.to_owned());
    // A constraint can name another parameter.
    while let Some(index) =
        waiting.iter().position(|it| text.split(|c| !is_identifier_part(c)).any(|word| it.name.name == word))
    {
        let found = waiting.remove(index);
        let end = found.constraint.as_ref().map_or(found.name.span.end, |it| it.span().end);
        let declared = parsed.source(oxc_span::Span::new(found.name.span.start, end));
        waiting.retain(|other| other.name.name != found.name.name);
        text = format!("{text} {declared}");
        let line = declared.split_whitespace().collect::<Vec<_>>().join(" ").replace("extends | ", "extends ");
        taken.push((found.span.start, if declared.contains(['{', '/']) { declared.to_owned() } else { line }));
    }
    taken.sort();
    taken.into_iter().map(|(_, declared)| declared).collect()
}

/// Imports the types of the project that `types` name and the file does not have. Any other name is taken for a global.
pub(super) fn import_all(
    language: &TypeScript,
    around: &Surroundings,
    types: &[&String],
    draft: &mut Draft,
) -> Result<()> {
    let (snapshot, path, at) = (draft.snapshot(), around.parsed.path, around.selection.extent.start);
    let code: String = types.iter().enumerate().map(|(index, text)| format!("type _{index} = {text};\n")).collect();
    let names = parse(&RelPath::new("types.ts")?, &code, |parsed| {
        let free = parsed.nodes().iter().filter_map(|node| node.kind().as_identifier_reference());
        free.filter(|name| parsed.symbol_of(name).is_none()).map(|name| name.name.to_string()).collect::<BTreeSet<_>>()
    });
    let outline = language.project(snapshot).outline(path)?;
    for name in names.iter().filter(|name| !outline.binds_at(name, at)) {
        let declarations = ["interface", "type", "class", "enum"].map(|keyword| format!("{keyword} {name}"));
        let needles: Vec<&str> = declarations.iter().map(String::as_str).collect();
        let mut homes = Vec::new();
        for other in snapshot.containing_any(&needles, |other| is_typed(other) && !is_declaration_file(other))? {
            let is_type = |kind| matches!(kind, Kind::Class | Kind::Interface | Kind::Enum | Kind::TypeAlias);
            homes.extend(
                language
                    .definitions(snapshot, &other)?
                    .into_iter()
                    .find(|it| it.names == [name.as_str()] && is_type(it.kind)),
            );
        }
        if let [home] = &homes[..]
            && !is_global(language, around, name, draft)?
        {
            let fragment = Fragment {
                text: format!("_: {name}"),
                kind: FragmentKind::Parameter,
                home: Home::Code(home.span.clone()),
            };
            language.place(&fragment, &Spot::Entry(path.clone(), at), draft)?;
        }
    }
    Ok(())
}

fn is_global(language: &TypeScript, around: &Surroundings, name: &str, draft: &Draft) -> Result<bool> {
    let flow = around.selection.flow;
    let mut question = ServerQuestion::at(&around.selection.span());
    question.ask_in(flow.text.len(), "\n;type __Probed = ", &format!("{name};"));
    let found = language.engine.inquire(&language.project(draft.snapshot()), &[question], |it| it.definitions(&[0]))?;
    Ok(found.iter().any(|answers| !answers.is_empty()))
}
