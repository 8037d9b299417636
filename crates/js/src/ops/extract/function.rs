//! The text of a new function, and of its call.

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use regraft_model::{
    Language,
    extract::{Ending, FunctionHome, Leaving, NewFunction, PassedVariable, Step, TextEdits, VariableId, Written},
    transform::{Obstacle, Outcome},
    unless_refused,
};
use regraft_plan::{Draft, Result, Span, lines};

use super::{
    annotations,
    homes::Surroundings,
    results::{ScriptResults, is_settled},
    variable::{declared_before, in_markup, standalone},
};
use crate::{
    edit::habits::Habits,
    semantic::{TypeScript, server::ServerQuestion},
    syntax::{Parsed, is_source},
};

pub(super) fn write(
    language: &TypeScript,
    around: &Surroundings,
    function: &NewFunction,
    draft: &mut Draft,
) -> Result<Outcome<Written>> {
    let habits = around.habits(&language.project(draft.snapshot()));
    let writer = ScriptFunction {
        language,
        around,
        function,
        habits: &habits,
        results: ScriptResults::of(around, function, &habits),
    };
    unless_refused!(writer.check_promises());
    unless_refused!(writer.check_member(draft)?);
    Ok(writer.signature(draft)?.map(|signature| writer.written(&signature)))
}

struct ScriptFunction<'r, 'a> {
    language: &'r TypeScript,
    around: &'r Surroundings<'r, 'a>,
    function: &'r NewFunction<'r>,
    habits: &'r Habits,
    results: ScriptResults<'r, 'a>,
}

#[derive(Default)]
struct ScriptSignature {
    generics: Vec<String>,
    /// Whether the call must spell them, since no argument shows one of them.
    are_explicit: bool,
    /// One for each input, or none in JavaScript.
    types: Vec<String>,
    result: Option<String>,
    /// The edits of the body that keep narrowed types.
    narrowings: TextEdits,
}

impl ScriptFunction<'_, '_> {
    fn home(&self) -> FunctionHome {
        self.function.destination.home
    }

    fn is_static(&self) -> bool {
        self.around.member().is_some_and(|member| match self.around.parsed.kind(member) {
            AstKind::MethodDefinition(it) => it.r#static,
            AstKind::PropertyDefinition(it) => it.r#static,
            other => matches!(other, AstKind::StaticBlock(_)),
        })
    }

    /// An `async` function waits for a promise that it returns, which the selection did not.
    fn check_promises(&self) -> Outcome<()> {
        let (function, flow) = (self.function, self.function.flow());
        let mut returned = match function.leaving {
            _ if function.selection.is_expression() => vec![function.selection.first],
            Leaving::Returning if function.selection.handler().is_some() => function.exit_values().flatten().collect(),
            _ => Vec::new(),
        };
        returned.retain(|value| function.awaits() && !is_settled(self.around.kind(*value)));
        let reason = "if this is a promise, the new `async` function would wait for it";
        returned.first().map_or(Ok(()), |value| Err(Obstacle::at(flow.span(*value), reason)))
    }

    /// A new method must not override a member, nor be overridden by one.
    fn check_member(&self, draft: &Draft) -> Result<Outcome<()>> {
        let (parsed, snapshot, name) = (self.around.parsed, draft.snapshot(), self.function.name);
        let class = self.around.member().and_then(|it| parsed.nodes().ancestor_kinds(it).find_map(|up| up.as_class()));
        let Some(class) = class.filter(|_| self.home() == FunctionHome::Method) else { return Ok(Ok(())) };
        let taken = |place: Option<Span>| {
            Ok(Err(Obstacle::at(place, format!("the class or a relative may have a `{name}` already"))))
        };
        for path in snapshot.containing_any(&[name], is_source)? {
            let may_be_heir = snapshot.text(&path)?.contains(" extends ") && class.id.is_some();
            let all = self.language.definitions(snapshot, &path)?;
            let has_base = |member: &Span| {
                let has_base = |parsed: &Parsed| {
                    let mut around = parsed.nodes().ancestor_kinds(parsed.node_at(member).id());
                    around.find_map(|up| up.as_class()).is_some_and(|it| it.heritage.is_some())
                };
                may_be_heir && self.language.project(snapshot).parse(&member.path, has_base).unwrap_or(true)
            };
            let mut members = all.into_iter().filter(|it| it.kind.is_member() && it.name() == name).map(|it| it.span);
            if let Some(member) = members.find(|it| parsed.span(class.span).contains(it) || has_base(it)) {
                return taken(Some(member));
            }
        }
        let Some(this) = self
            .around
            .with_own_this(|kind| matches!(kind, AstKind::ThisExpression(_)))
            .filter(|_| class.heritage.is_some())
        else {
            return Ok(Ok(()));
        };
        let this = parsed.span(parsed.kind(this).span());
        let mut question = ServerQuestion::at(&this);
        question.ask_in(this.start, "(this.", &format!("{name}, "));
        question.additions.push((this.end, ")".into()));
        let found =
            self.language.engine.inquire(&self.language.project(snapshot), &[question], |it| it.definitions(&[0]))?;
        found.iter().flatten().next().map_or(Ok(Ok(())), |answer| taken(answer.span().cloned()))
    }

    fn signature(&self, draft: &mut Draft) -> Result<Outcome<ScriptSignature>> {
        let (around, function, flow) = (self.around, self.function, self.function.flow());
        if !around.is_typed() {
            return Ok(Ok(ScriptSignature::default()));
        }
        let found = annotations::of_function(self.language, around, function, draft)?;
        let mut types = Vec::new();
        for (input, known) in function.inputs.iter().zip(&found.inputs) {
            let Some(text) = known.clone().or_else(|| self.declared_type(input.variable)) else {
                let place = Span::new(&flow.path, flow.variables[input.variable].token.clone());
                return Ok(Err(Obstacle::at(
                    place,
                    format!("the type of `{}` is too long to spell; give it a name", input.name),
                )));
            };
            types.push(text);
        }
        // Without it TypeScript would widen what tells the ways out apart, or what the caller expects to be narrow.
        let is_needed = !function.falls_through && function.leaving == Leaving::Plainly
            || function.leaving == Leaving::ValueOrOutputs
            || function.outputs.iter().any(|it| self.declared_type(it.variable).is_some())
            || function.selection.is_expression() && annotations::from_context(self.language, around, draft)?.is_some();
        let result = self
            .results
            .annotation(&found)
            .filter(|_| (is_needed || annotations::spells_result(around)) && !function.yields());
        let result = result.map(|text| if function.awaits() { format!("Promise<{text}>") } else { text });
        annotations::import_all(self.language, around, &Vec::from_iter(types.iter().chain(&result)), draft)?;
        let locals: String =
            function.locals.iter().filter_map(|it| self.declared_type(*it)).map(|it| it + " ").collect();
        let spelled = format!(
            "{} {locals} {} {}",
            types.join(" "),
            result.as_deref().unwrap_or_default(),
            &flow.text[function.selection.range()]
        );
        let generics = annotations::type_parameters(around, &spelled, function.destination.at);
        // Inference can find a parameter only where it is all of an input's type.
        let are_explicit =
            generics.iter().any(|it| !types.iter().any(|of| of.trim_end_matches("[]") == first_word(it)));
        let narrowings = annotations::narrowings(self.language, function, draft)?;
        Ok(Ok(ScriptSignature { generics, are_explicit, types, result, narrowings }))
    }

    fn declared_type(&self, variable: VariableId) -> Option<String> {
        let (parsed, flow) = (self.around.parsed, self.function.flow());
        let token = parsed.node_at(&Span::new(&flow.path, flow.variables[variable].token.clone())).id();
        let annotation = match parsed.parent(token).kind() {
            AstKind::VariableDeclarator(it) => it.type_annotation.as_ref(),
            AstKind::FormalParameter(it) if !it.optional => it.type_annotation.as_ref(),
            _ => None,
        };
        annotation.map(|it| parsed.source(it.type_annotation.span()).into())
    }

    fn written(&self, signature: &ScriptSignature) -> Written {
        let (function, flow, parsed) = (self.function, self.function.flow(), self.around.parsed);
        let (at, first) = (function.destination.at, function.selection.first);
        let beside = |node| {
            let margin = lines::indent(&flow.text, parsed.own_range(node).start);
            vec![(at..at, format!("\n\n{margin}{}", self.definition(signature, margin)))]
        };
        let mut rows = self.call_site(signature);
        let edits = match (self.home(), self.around.member(), flow.host_of(first)) {
            (FunctionHome::Method, Some(member), _) => beside(member),
            (FunctionHome::Nested, _, Some(host)) if host != first => {
                declared_before(flow, host, self.habits, |margin| self.definition(signature, margin))
            }
            (FunctionHome::Nested, ..) => {
                rows.insert(0, self.definition(signature, &self.call_margin(true)));
                Vec::new()
            }
            _ => beside(self.around.anchor()),
        };
        // A lone statement gets a block if it becomes several, and keeps the one that it was.
        let was_block = flow.source(first).starts_with('{');
        let is_several = rows.len() > 1 || rows.iter().any(|row| row.starts_with("if") || row.starts_with("const"));
        let needs_block = !function.selection.is_expression() && flow.stands_alone(first) && (is_several || was_block);
        let margin = self.call_margin(needs_block);
        let lines = rows.join(&format!("\n{margin}"));
        let replacement = if needs_block { format!("{{\n{margin}{lines}\n{}}}", function.margin()) } else { lines };
        let signature = format!(
            "{:?} {:?} {} {}",
            signature.types,
            signature.result,
            self.results.is_wrapped,
            self.home() == FunctionHome::Method && self.is_static()
        );
        Written { edits, replacement, signature }
    }

    fn call_margin(&self, may_get_block: bool) -> String {
        let gets_block = may_get_block && self.function.flow().stands_alone(self.function.selection.first);
        format!("{}{}", self.function.margin(), if gets_block { self.habits.indent.as_str() } else { "" })
    }

    fn call_site(&self, signature: &ScriptSignature) -> Vec<String> {
        let function = self.function;
        let mut arguments = function.callers_names(&function.inputs);
        let mut callee = function.name.to_owned();
        if self.home() == FunctionHome::Method {
            callee.insert_str(0, "this.");
        } else if self.home() == FunctionHome::Free && self.around.uses_this() {
            callee.push_str(".call");
            arguments.insert(0, "this".into());
        }
        if signature.are_explicit {
            callee +=
                &format!("<{}>", signature.generics.iter().map(|it| first_word(it)).collect::<Vec<_>>().join(", "));
        }
        let operator = if function.yields() {
            "yield* "
        } else if function.awaits() {
            "await "
        } else {
            ""
        };
        if function.selection.is_expression() {
            return vec![in_markup(self.around, format!("{operator}{callee}({})", arguments.join(", ")))];
        }
        let call = |before: &str, after: &str| {
            function.flow().listed(
                &format!("{before}{operator}{callee}"),
                &arguments,
                after,
                function.margin(),
                &self.habits.indent,
            )
        };
        self.results.call_site(call)
    }

    /// From its first word on, with its further lines under `margin`.
    fn definition(&self, signature: &ScriptSignature, margin: &str) -> String {
        let (function, Habits { indent, end, .. }) = (self.function, self.habits);
        let typed = |(index, input): (usize, &PassedVariable)| {
            signature.types.get(index).map_or(input.name.clone(), |of| format!("{}: {of}", input.name))
        };
        let parameters: Vec<String> = function.inputs.iter().enumerate().map(typed).collect();
        let generics =
            if signature.generics.is_empty() { String::new() } else { format!("<{}>", signature.generics.join(", ")) };
        let result = signature.result.as_ref().map_or(String::new(), |of| format!(": {of}"));
        let is_in_async = matches!(self.around.parsed.function_of(self.around.top()).map(|it| self.around.parsed.kind(it)), Some(AstKind::Function(it)) if it.r#async);
        let asynchronous = if function.awaits() || function.yields() && is_in_async { "async " } else { "" };
        let (star, name) = (if function.yields() { "*" } else { "" }, function.name);
        let gap = if self.has_space_before_parameters() { " " } else { "" };
        let (head, tail, closing) = match self.home() {
            FunctionHome::Free => {
                (format!("{asynchronous}function{star} {name}{generics}{gap}"), format!("{result} {{"), "")
            }
            FunctionHome::Nested => (format!("const {name} = {asynchronous}"), format!("{result} => {{"), *end),
            FunctionHome::Method => {
                let (private, of_class) = (
                    if self.around.is_typed() { "private " } else { "" },
                    if self.is_static() { "static " } else { "" },
                );
                (format!("{private}{of_class}{asynchronous}{star}{name}{generics}{gap}"), format!("{result} {{"), "")
            }
        };
        let header = function.flow().listed(&head, &parameters, &tail, margin, indent);
        format!(
            "{header}\n{}{margin}}}{closing}",
            self.body(&format!("{margin}{indent}"), signature.narrowings.clone())
        )
    }

    fn has_space_before_parameters(&self) -> bool {
        let parsed = self.around.parsed;
        let is_named = |node: &&AstNode| {
            parsed.parent(node.id()).kind().as_method_definition().is_some()
                || node.kind().as_function().is_some_and(|it| it.id.is_some())
        };
        let first = parsed.nodes().iter().filter(is_named).find_map(|node| node.kind().as_function());
        first.is_some_and(|it| self.function.flow().text[..it.params.span.start as usize].ends_with(' '))
    }

    fn body(&self, margin: &str, mut edits: TextEdits) -> String {
        let (function, flow, selection) = (self.function, self.function.flow(), self.function.selection);
        if selection.is_expression() {
            return format!("{margin}return {}{}\n", standalone(self.around, edits, margin), self.habits.end);
        }
        edits.extend(function.rewritten_jumps(|ending, value| self.results.statement(ending, value)));
        let mut rows: Vec<String> =
            function.locals.iter().filter_map(|local| self.declare(*local, &mut edits)).collect();
        rows.push(flow.moved(selection.extent.clone(), edits, margin));
        rows.extend(function.needs_ending().then(|| self.results.statement(Ending::Through, None)));
        rows.iter().map(|row| format!("{margin}{row}\n")).collect()
    }

    /// Declares `local` where it is first assigned, if that is a statement of the selection. Else gives a declaration.
    fn declare(&self, local: VariableId, edits: &mut TextEdits) -> Option<String> {
        let (flow, selection) = (self.function.flow(), self.function.selection);
        let annotation = self.declared_type(local).map_or(String::new(), |of| format!(": {of}"));
        let uses: Vec<_> = selection.nodes().filter(|node| flow.nodes[*node].step.variable() == Some(local)).collect();
        let (first, statement) = (&flow.nodes[*uses.first()?], &flow.nodes[flow.nodes[uses[0]].parent]);
        if statement.step != Step::Assign
            || statement.parent >= selection.first
            || first.range.start != statement.range.start
        {
            return Some(format!("let {}{annotation}{}", flow.name(local), self.habits.end));
        }
        let keyword =
            if uses[1..].iter().any(|node| flow.nodes[*node].step == Step::Write(local)) { "let" } else { "const" };
        edits.push((first.range.clone(), format!("{keyword} {}{annotation}", flow.name(local))));
        None
    }
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}
