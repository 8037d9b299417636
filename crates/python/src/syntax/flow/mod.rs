//! A file's [`Flow`]: the order in which its code runs, and what that does to its variables.

mod expressions;
mod statements;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use regraft_model::extract::{Flow, FlowForm, FlowId, FlowVariable, Start, Step, VariableId};
use regraft_plan::{RelPath, Text};
use ruff_python_ast::{
    PySourceType,
    name::Name,
    token::{TokenKind, Tokens},
};
use ruff_python_parser::parse_unchecked_source;
use ruff_text_size::{Ranged, TextRange, TextSize};
use ty_python_core::scope::ScopeKind;

use super::{BinderForm, Outline, ScopeId};

/// `None` if the file does not parse.
pub(crate) fn flow_of(path: &RelPath, text: Arc<Text>) -> Option<Flow> {
    let parsed = parse_unchecked_source(&text, PySourceType::from(path.as_str()));
    if !parsed.errors().is_empty() {
        return None;
    }
    let (outline, tokens, mut flow) = (Outline::of(parsed.syntax()), parsed.tokens(), Flow::new(path, text));
    for token in tokens.iter() {
        match token.kind() {
            TokenKind::Comment => flow.comments.push(token.range().into()),
            TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle => {
                flow.strings.push(token.range().into());
            }
            _ => {}
        }
    }
    let (known, globals, loops, lists) = Default::default();
    let mut lowering = PythonLowering { flow, outline: &outline, tokens, known, globals, loops, lists };
    lowering.block(parsed.suite());
    lowering.flow.close(Flow::FILE);
    Some(lowering.flow)
}

struct PythonLowering<'a> {
    flow: Flow,
    outline: &'a Outline,
    tokens: &'a Tokens,
    known: HashMap<(ScopeId, Name), VariableId>,
    /// What the `global` statements so far have named, each with its function.
    globals: HashSet<(ScopeId, Name)>,
    /// Where `break` and `continue` lead in each open loop.
    loops: Vec<(FlowId, FlowId)>,
    /// Where lists of arguments open, whose parentheses group nothing.
    lists: HashSet<TextSize>,
}

impl PythonLowering<'_> {
    fn variable(&mut self, name: &Name, token: TextRange) -> Option<VariableId> {
        let outline = self.outline;
        let scope = match outline.binder_at(token) {
            Some(binder) => binder.scope,
            None if self.globals.contains(&(outline.function_at(token.start()), name.clone())) => ScopeId::MODULE,
            None => outline.visible(token.start(), name)?,
        };
        let first = outline.binders_of(scope, name).next()?;
        if outline.scope(scope).kind == ScopeKind::TypeParams {
            return None;
        }
        let variables = &mut self.flow.variables;
        Some(*self.known.entry((scope, name.clone())).or_insert_with(|| {
            variables.push(FlowVariable {
                name: name.to_string(),
                token: first.range.into(),
                scope: (scope != ScopeId::MODULE).then(|| outline.scope(scope).range.into()),
                start: if first.form == BinderForm::Parameter { Start::Set } else { Start::Unbound },
            });
            variables.len() - 1
        }))
    }

    /// Adds a use of `name` that cannot be selected.
    fn touch(&mut self, name: &Name, token: TextRange, step: fn(VariableId) -> Step) {
        if let Some(variable) = self.variable(name, token) {
            self.flow.leaf(token.into(), FlowForm::Part, step(variable));
        }
    }

    /// Assigns the names that an import or a pattern binds.
    fn bind_all(&mut self, within: TextRange) {
        for binder in self.outline.binders_within(within) {
            self.touch(&binder.name, binder.range, Step::Write);
        }
    }

    /// Whether `name` means the built-in at `offset`.
    fn is_unbound(&self, name: &str, offset: TextSize) -> bool {
        self.outline.visible(offset, name).is_none()
    }
}
