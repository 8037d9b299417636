//! The jumps that macros hold, which the flow does not show.

use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxToken, ast::Expr};
use regraft_model::{
    extract::{Leaving, NewFunction},
    lists,
    transform::{Obstacle, Outcome},
};
use regraft_plan::Span;

use super::access::TypedCode;
use crate::{
    knowledge::{self, MacroBehaviour},
    semantic::RustTarget,
    syntax::{Excerpt, name_of, running_in, token_range, tokens},
};

/// How many macros deep their rules are read.
const DEEPEST: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HiddenJump {
    Return,
    Any,
}

impl TypedCode<'_> {
    /// A hidden `return` is harmless only where the caller returns what the new function gives.
    pub fn check_macros(&self, function: &NewFunction) -> Outcome<()> {
        let (code, selection) = (&self.around.code, function.selection);
        let gives_result =
            function.leaving == Leaving::Returning || selection.ends_with(selection.function()) && !function.propagates;
        for node in self.around.tops.iter().flat_map(running_in) {
            let name = match Expr::cast(node.clone()) {
                Some(Expr::CallExpr(call)) => code.macro_name(&call),
                Some(Expr::MacroExpr(it)) => it.macro_call().and_then(|it| code.last_word(&it.path()?)),
                _ => None,
            };
            let Some(name) = name else { continue };
            let arguments = if node.kind() == K::MACRO_EXPR { tokens(&node) } else { Vec::new() };
            let is_safe = match arguments.iter().filter_map(jump).chain(self.hidden_jump(&name, 0)).max() {
                None => true,
                Some(HiddenJump::Return) => {
                    let is_in_flow = lists("bail ensure", &code.text[name.range()]) && function.propagates;
                    gives_result || is_in_flow && self.evaluator.macro_row(&name).is_some()
                }
                Some(HiddenJump::Any) => false,
            };
            if !is_safe {
                let reason = format!("`{}!` may leave the function or the loop", &code.text[name.range()]);
                return Err(Obstacle::at(name, reason));
            }
        }
        Ok(())
    }

    fn hidden_jump(&self, name: &Span, depth: usize) -> Option<HiddenJump> {
        if let Some(row) = self.evaluator.macro_row(name) {
            return (row.behaviour == MacroBehaviour::Returns).then_some(HiddenJump::Return);
        }
        let Some(rules) = self.rules_of(name).filter(|_| depth < DEEPEST) else {
            let found =
                self.evaluator.oracle.describe(name).filter(|it| knowledge::is_within(&it.path, "core alloc std"));
            return found.is_none_or(|it| lists("try r#try ready", it.name())).then_some(HiddenJump::Any);
        };
        let (all, own) = (tokens(&rules.node), name_of(&rules.node));
        let called =
            all.windows(3).filter(|it| it[0].kind() == K::IDENT && it[1].text() == "!" && lists("( [ {", it[2].text()));
        let others = called
            .map(|it| &it[0])
            .filter(|it| Some(it.text()) != own.as_deref() && knowledge::standard_macro(it.text()).is_none());
        let inner = others.filter_map(|it| self.hidden_jump(&rules.span_of(token_range(it)), depth + 1));
        all.iter().filter_map(jump).chain(inner).max()
    }

    /// The `macro_rules!` of the project that `name` calls.
    fn rules_of(&self, name: &Span) -> Option<Excerpt> {
        let RustTarget::Project(at) = self.evaluator.oracle.target(name)? else { return None };
        let code = Excerpt::around(&*self.evaluator.oracle.source(&at.path)?, &at.range())?;
        Some(code.with(&code.node.ancestors().find(|it| it.kind() == K::MACRO_RULES)?))
    }
}

fn jump(token: &SyntaxToken) -> Option<HiddenJump> {
    match token.text() {
        "return" | "?" => Some(HiddenJump::Return),
        "break" | "continue" | "await" => Some(HiddenJump::Any),
        _ => None,
    }
}
