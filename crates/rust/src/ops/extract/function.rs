//! The text of a new function, and of its call.

use std::ops::Range;

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, HasAttrs, HasGenericParams},
};
use regraft_model::{
    extract::{Ending, FunctionHome, NewFunction, PassedVariable, TextEdits, Written},
    transform::{Obstacle, Outcome, require},
    unless_refused, whole_words,
};
use regraft_plan::{Draft, Result, lines};

use super::{
    access::{PlaceUse, TypedCode, outermost_place},
    homes::generic_names,
    lifetimes::{Generics, borrows, tie, tie_stored},
    ownership::{Loan, Ownership},
    results::RustResults,
    spelling::first_argument,
    variable::is_place,
};
use crate::{
    semantic::is_rust,
    syntax::{name_of, range, token_range},
};

pub(super) fn write(code: &TypedCode, function: &NewFunction, draft: &mut Draft) -> Result<Outcome<Written>> {
    let outer = unless_refused!(code.around.function());
    unless_refused!(code.check_macros(function));
    unless_refused!(check_method_name(code, function, draft)?);
    let results = unless_refused!(RustResults::of(code, function, draft)?);
    let gives_borrow = borrows(&results.text);
    if gives_borrow {
        unless_refused!(code.check_borrowed_locals());
    }
    if let [value] = &code.around.tops[..]
        && function.selection.is_expression()
    {
        let is_lent = matches!(code.use_of(value), PlaceUse::Mutates | PlaceUse::Unknown)
            || !code.type_of(value).is_some_and(|it| code.evaluator.types.is_copy(&it))
                && (code.use_of(value) != PlaceUse::Moves || outermost_place(value) != *value);
        unless_refused!(require(
            !is_place(value) || !is_lent,
            "this is a place that is borrowed or changed, and not a value"
        ));
        unless_refused!(require(value.kind() != K::CLOSURE_EXPR, "a closure's type cannot be written down"));
        unless_refused!(code.check_temporaries(value, gives_borrow));
    }
    let mut parameters = Vec::new();
    for input in &function.inputs {
        let of = unless_refused!(code.spelled_variable(input.variable, draft)?);
        let loan = unless_refused!(code.loan(input.variable, &of, gives_borrow));
        parameters.push(ExtractedParameter { input, of: passed_as(&of, loan.passing), loan });
    }
    let (result, unit) = (results.text.clone(), function.flow().indent_unit("    "));
    let mut writer =
        RustFunction { code, function, outer, results, parameters, result, generics: Generics::default(), unit };
    writer.settle_types();
    Ok(Ok(writer.written()))
}

/// A new method would take the calls that now reach a trait's method of its name.
fn check_method_name(code: &TypedCode, function: &NewFunction, draft: &Draft) -> Result<Outcome<()>> {
    if function.destination.home != FunctionHome::Method {
        return Ok(Ok(()));
    }
    for word in whole_words(draft.snapshot(), code.evaluator.oracle.rust, function.name, is_rust)? {
        let text = draft.snapshot().text(&word.path)?;
        let is_member = [".", "::", "fn "].iter().any(|before| text[..word.start].ends_with(before));
        if is_member && text[word.end..].starts_with(['(', '<', ':']) {
            return Ok(Err(Obstacle::at(word, "a method of that name may be meant here already")));
        }
    }
    Ok(Ok(()))
}

fn passed_as(of: &str, passing: Ownership) -> String {
    let operand = if of.starts_with("impl ") && of.contains(" + ") { format!("({of})") } else { of.into() };
    match passing {
        Ownership::Value | Ownership::MutableValue => of.into(),
        Ownership::Weakened => of.replacen("mut ", "", 1),
        Ownership::Borrowed | Ownership::BorrowedMutably => format!("{}{operand}", passing.borrow()),
        Ownership::Sliced | Ownership::SlicedMutably => {
            first_argument(of).map_or("&str".into(), |item| format!("{}[{}]", passing.borrow(), &of[item]))
        }
    }
}

struct ExtractedParameter<'r> {
    input: &'r PassedVariable,
    of: String,
    loan: Loan,
}

struct RustFunction<'r> {
    code: &'r TypedCode<'r>,
    function: &'r NewFunction<'r>,
    /// The function that the code is in.
    outer: ast::Fn,
    results: RustResults<'r>,
    parameters: Vec<ExtractedParameter<'r>>,
    result: String,
    generics: Generics,
    unit: String,
}

impl RustFunction<'_> {
    fn is_method(&self) -> bool {
        self.function.destination.home == FunctionHome::Method
    }

    fn block(&self) -> Option<ast::Impl> {
        self.code.around.holder().and_then(ast::Impl::cast)
    }

    /// Spells out what only the old `impl` block could name, and adds lifetimes and generic parameters.
    fn settle_types(&mut self) {
        let (block, holder) = (self.block(), self.code.around.holder());
        let aliases = block.iter().flat_map(|it| it.syntax().descendants()).filter_map(ast::TypeAlias::cast);
        let mut meanings: Vec<(String, String)> =
            aliases.filter_map(|it| Some((format!("Self::{}", name_of(it.syntax())?), it.ty()?.to_string()))).collect();
        meanings.extend(
            block.and_then(|it| it.self_ty()).filter(|_| !self.is_method()).map(|own| ("Self".into(), own.to_string())),
        );
        let spelled_out =
            |text: &String| meanings.iter().fold(text.clone(), |text, (name, meaning)| text.replace(name, meaning));
        let mut types: Vec<String> = self.parameters.iter().map(|it| spelled_out(&it.of)).collect();
        self.result = spelled_out(&self.result);

        let of_type = holder.iter().flat_map(generic_names).find(|name| name.starts_with('\'') && self.is_method());
        let takes_mutably = types.iter().any(|it| it == "&mut Self");
        let is_promised = |name: &String| {
            takes_mutably
                || self.outer.ret_type().is_none_or(|it| !borrows(&it.to_string()) || it.to_string().contains(name))
        };
        let around = holder.as_ref().unwrap_or(self.outer.syntax()).to_string();
        let fresh = ('a'..='z').map(|letter| format!("'{letter}")).find(|name| {
            !around.contains(&format!("{name} "))
                && !around.contains(&format!("{name}>"))
                && !around.contains(&format!("{name},"))
        });
        let fresh = fresh.unwrap_or("'part".into());
        let sinks = Vec::from_iter((0..types.len()).filter(|it| self.parameters[*it].loan.passing.borrow() == "&mut "));
        let is_stored = tie_stored(&mut types, &sinks, &fresh);
        let of_result = tie(&mut types, &mut self.result, of_type.filter(is_promised).as_deref(), &fresh);
        let fresh = of_result.or(is_stored.then_some(fresh));

        let items: Vec<SyntaxNode> =
            holder.filter(|_| !self.is_method()).into_iter().chain([self.outer.syntax().clone()]).collect();
        self.generics =
            Generics::needed(&items, &format!("{} {} {}", types.join(" "), self.result, self.code.around.text()));
        self.generics.parameters.splice(0..0, fresh.map(|name| (name.clone(), name)));
        self.parameters.iter_mut().zip(types).for_each(|(parameter, of)| parameter.of = of);
    }

    fn written(&self) -> Written {
        let (function, flow, at) = (self.function, self.function.flow(), self.function.destination.at);
        let margin_of = |node: &SyntaxNode| lines::indent(&flow.text, range(node).end - 1).to_owned();
        let text = match self.block().filter(|_| self.is_method()) {
            Some(block) if self.code.around.inherent(&block).is_none() => {
                let margin = margin_of(block.syntax());
                let [generics, own, clause] = [
                    block.generic_param_list().map(|it| it.to_string()),
                    block.self_ty().map(|it| it.to_string()),
                    block.where_clause().map(|it| format!("\n{margin}{it}\n{margin}")),
                ];
                let method = self.definition(&format!("{margin}{}", self.unit));
                let head = format!(
                    "impl{} {}{}",
                    generics.unwrap_or_default(),
                    own.unwrap_or_default(),
                    clause.unwrap_or(" ".into())
                );
                format!("{}{margin}{head}{{\n{method}\n{margin}}}", attributes(block.syntax(), &margin))
            }
            Some(_) => self.definition(&margin_of(self.outer.syntax())),
            None => self.definition(&margin_of(self.code.around.holder().as_ref().unwrap_or(self.outer.syntax()))),
        };
        let mut replacement = self.call_site().join(&format!("\n{}", function.margin()));
        // An arm that was a block may have had no comma.
        let arm = self.code.around.tops[0].parent().and_then(ast::MatchArm::cast);
        replacement.extend(
            arm.filter(|it| {
                it.comma_token().is_none() && it.expr().is_some_and(|it| *it.syntax() == self.code.around.tops[0])
            })
            .map(|_| ','),
        );
        let types: Vec<&str> = self.parameters.iter().map(|it| it.of.as_str()).collect();
        let signature = format!("{types:?} {} {:?}", self.result, self.generics.parameters);
        Written { edits: vec![(at..at, format!("\n\n{text}"))], replacement, signature }
    }

    fn call_site(&self) -> Vec<String> {
        let (function, flow) = (self.function, self.function.flow());
        let argument = |it: &ExtractedParameter| {
            let name = flow.name(it.input.variable);
            (name != "self").then(|| format!("{}{name}", it.loan.passing.borrow()))
        };
        let arguments: Vec<String> = self.parameters.iter().filter_map(argument).collect();
        let owner = if arguments.len() < self.parameters.len() {
            "self."
        } else if self.is_method() {
            "Self::"
        } else {
            ""
        };
        let types: Vec<&str> = self.parameters.iter().map(|it| it.of.as_str()).collect();
        let callee = format!("{owner}{}{}", function.name, self.generics.turbofish(&types.join(" ")));
        let suffix =
            format!("{}{}", if function.awaits() { ".await" } else { "" }, if function.propagates { "?" } else { "" });
        let call = |before: &str, after: &str| match function.selection.is_expression() {
            true => format!("{before}{callee}({}){suffix}{after}", arguments.join(", ")),
            false => flow.listed(
                &format!("{before}{callee}"),
                &arguments,
                &format!("{suffix}{after}"),
                function.margin(),
                &self.unit,
            ),
        };
        self.results.call_site(call, &self.unit)
    }

    fn definition(&self, margin: &str) -> String {
        let (function, around, Generics { parameters, predicates }) =
            (self.function, &self.code.around, &self.generics);
        let parameter = |it: &ExtractedParameter| {
            let mutable = if it.loan.passing == Ownership::MutableValue { "mut " } else { "" };
            match it
                .of
                .strip_suffix("Self")
                .filter(|it| it.is_empty() || it.starts_with('&') && it.matches('&').count() == 1)
            {
                Some(prefix) if it.input.name == "self" => format!("{mutable}{prefix}self"),
                _ => format!("{mutable}{}: {}", it.input.name, it.of),
            }
        };
        let declared: Vec<&str> = parameters.iter().map(|(_, declaration)| declaration.as_str()).collect();
        let generics = if declared.is_empty() { String::new() } else { format!("<{}>", declared.join(", ")) };
        let is_unsafe = around.tops[0]
            .ancestors()
            .skip(1)
            .take_while(|it| it != self.outer.syntax())
            .filter_map(ast::BlockExpr::cast)
            .any(|it| it.unsafe_token().is_some());
        let keywords = [
            (function.is_shared, "pub(crate) "),
            (self.outer.const_token().is_some(), "const "),
            (function.awaits(), "async "),
            (is_unsafe || self.outer.unsafe_token().is_some(), "unsafe "),
        ];
        let keywords: String =
            keywords.into_iter().filter_map(|(applies, keyword)| applies.then_some(keyword)).collect();
        let result = if self.result == "()" { String::new() } else { format!(" -> {}", self.result) };
        let bounds: String = predicates.iter().map(|it| format!("{margin}{}{it},\n", self.unit)).collect();
        let opening = if bounds.is_empty() { " {".into() } else { format!("\n{margin}where\n{bounds}{margin}{{") };
        let entries: Vec<String> = self.parameters.iter().map(parameter).collect();
        let header = function.flow().listed(
            &format!("{keywords}fn {}{generics}", function.name),
            &entries,
            &result,
            margin,
            &self.unit,
        );
        let of_block =
            around.holder().filter(|_| !self.is_method()).map(|it| attributes(&it, margin)).unwrap_or_default();
        let body = self.body(&format!("{margin}{}", self.unit));
        format!("{of_block}{}{margin}{header}{opening}\n{body}{margin}}}", attributes(self.outer.syntax(), margin))
    }

    fn body(&self, margin: &str) -> String {
        let (function, flow, selection) = (self.function, self.function.flow(), self.function.selection);
        let last = &self.code.around.tops[self.code.around.tops.len() - 1];
        let is_result = |value| function.result.is_some() && value == function.result;
        let jumps = function.rewritten_jumps(|ending, value| match self.results.value(ending, value) {
            text if is_result(value) => text,
            text if text == "()" => "return".into(),
            text => format!("return {text}"),
        });
        // What opens a result goes before a dereference at the same place, and a value that is dropped takes its edits along.
        let mut edits = jumps.clone();
        if let Some((before, after)) = self
            .results
            .succeeding(NewFunction::VALUE)
            .split_once(NewFunction::VALUE)
            .filter(|_| selection.has_value() && function.falls_through)
        {
            edits.extend([
                (range(last).start..range(last).start, before.to_owned()),
                (range(last).end..range(last).end, after.to_owned()),
            ]);
        }
        let is_kept = |(at, _): &(Range<usize>, String)| {
            !jumps.iter().any(|(jump, _)| jump.start <= at.start && at.end <= jump.end)
        };
        edits.extend(self.dereferences().into_iter().chain(self.spent_keywords()).filter(is_kept));
        let ending = self.results.value(Ending::Through, None);
        let needs_ending = function.needs_ending()
            || function.propagates && function.falls_through && !selection.has_value() && function.result.is_none();
        if needs_ending && ast::Expr::cast(last.clone()).is_some_and(|it| !it.is_block_like()) {
            edits.push((range(last).end..range(last).end, ";".into()));
        }
        let types: String = self.parameters.iter().map(|it| format!("{} ", it.of)).collect();
        let mut rows = self.code.around.local_imports(&types);
        rows.extend(self.code.around.trait_import());
        rows.extend(
            function
                .locals
                .iter()
                .map(|it| format!("let {}{};", if self.code.is_mutable(*it) { "mut " } else { "" }, flow.name(*it))),
        );
        let is_bare_block = selection.is_expression()
            && last.kind() == K::BLOCK_EXPR
            && flow.text[range(last).start..].starts_with('{')
            && !function.propagates;
        let inside = flow.text
            [range(last).start + usize::from(is_bare_block)..range(last).end - usize::from(is_bare_block)]
            .trim_start();
        let start = range(last).end - usize::from(is_bare_block) - inside.len();
        let code =
            if selection.is_expression() { start..start + inside.trim_end().len() } else { selection.extent.clone() };
        rows.push(flow.moved(code, edits, margin));
        rows.extend(needs_ending.then_some(ending));
        rows.iter().map(|row| format!("{margin}{row}\n")).collect()
    }

    /// The edits of the uses of variables that have become references.
    fn dereferences(&self) -> TextEdits {
        let mut edits = TextEdits::new();
        for ExtractedParameter { input, loan, .. } in &self.parameters {
            if loan.passing.borrow().is_empty() {
                continue;
            }
            for (node, _) in loan.uses.iter().filter(|(node, _)| node.kind() == K::PATH_EXPR) {
                let (replaced, text) =
                    self.code.through_reference(node, &input.name, loan.passing == Ownership::BorrowedMutably);
                let is_key =
                    node.parent().and_then(ast::RecordExprField::cast).is_some_and(|it| it.name_ref().is_none());
                edits.push((range(&replaced), if is_key { format!("{}: {text}", input.name) } else { text }));
            }
        }
        edits
    }

    /// Removes the `mut` of an output that only the caller changes.
    fn spent_keywords(&self) -> TextEdits {
        let (code, selection) = (self.code, self.function.selection);
        let spent = |output: &PassedVariable| {
            let pattern = code
                .declaration(output.variable)
                .and_then(ast::IdentPat::cast)
                .filter(|_| output.is_declared_inside && code.is_mutable(output.variable))?;
            let is_changed = code
                .uses(output.variable, selection.nodes())
                .iter()
                .any(|(_, how)| matches!(how, PlaceUse::Mutates | PlaceUse::Unknown));
            let keyword = token_range(&pattern.mut_token().filter(|_| !is_changed)?);
            Some((keyword.start..self.function.flow().variables[output.variable].token.start, String::new()))
        };
        self.function.outputs.iter().filter_map(spent).collect()
    }
}

/// The lines of the attributes that hold for the code in `item`, wherever that goes.
fn attributes(item: &SyntaxNode, margin: &str) -> String {
    let all = ast::AnyHasAttrs::cast(item.clone()).into_iter().flat_map(|it| it.attrs()).map(|it| it.to_string());
    let kept = |text: String| match text.as_str() {
        "#[test]" => {
            Some("#[cfg(test)]".into()).filter(|_| item.parent().is_some_and(|it| it.kind() == K::SOURCE_FILE))
        }
        _ => ["#[cfg(", "#[allow(", "#[track_caller", "#[target_feature"]
            .iter()
            .any(|it| text.starts_with(it))
            .then_some(text),
    };
    all.filter_map(kept).map(|text: String| format!("{margin}{text}\n")).collect()
}
