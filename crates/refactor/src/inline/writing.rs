//! Writing the code that stands for a call into the call's file.

use std::ops::Range;

use regraft_model::{
    inline::{Anchor, AnchorKind, CallSite, Expanded, Phrasing},
    placing::{Fragment, Home, Placing, Spot},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Basis, Draft, Plan, Result, Snapshot, Span, lines};

use super::{
    body::{joined, settled},
    results::{BodyEnding, Composed},
};

/// Marks where the call's own statement goes in a block that is written around it.
const STATEMENT: &str = "\u{1}";

pub(super) struct Expansion {
    /// The name in the call.
    pub site: Span,
    pub whole: Span,
    pub edits: CallEdits,
    /// Where the outer names that it writes are at home.
    pub homes: Vec<Span>,
    /// The variables that it defines.
    pub variables: Vec<String>,
}

#[derive(Default)]
pub(super) struct CallEdits {
    /// The expression in the call's place.
    result: Option<String>,
    others: Vec<(Range<usize>, String)>,
}

impl Expansion {
    pub fn write(&self, basis: Option<(Basis, Option<String>)>, draft: &mut Draft) {
        let (basis, why) = basis.unwrap_or((Basis::Resolved, None));
        for (range, new) in &self.edits.others {
            match new.is_empty() {
                true => draft.remove(&self.whole.path, range.clone()),
                false => draft.replace_because(&Span::new(&self.whole.path, range.clone()), new, basis, why.clone()),
            }
        }
        if let Some(result) = &self.edits.result {
            draft.replace_expression(&self.whole, result, basis, why);
        }
    }

    /// What `plan`, which holds these edits, makes of the call.
    pub fn written(&self, snapshot: &Snapshot, plan: &Plan) -> Result<Expanded> {
        let text = snapshot.text(&self.whole.path)?;
        let result = self.edits.result.as_ref().zip(plan.forward(&self.whole.path, self.whole.start));
        let result = result.map(|(new, (path, start))| Span::new(&path, start..start + text.with_newlines(new).len()));
        Ok(Expanded { call: self.whole.clone(), result })
    }
}

pub(super) struct ExpansionWriter<'w> {
    pub placing: &'w dyn Placing,
    pub phrasing: &'w dyn Phrasing,
    /// That of the call's file.
    pub text: &'w str,
    pub site: &'w CallSite,
}

impl ExpansionWriter<'_> {
    pub fn edits(&self, composed: Composed, anchor: Outcome<&Anchor>, draft: &mut Draft) -> Result<Outcome<CallEdits>> {
        let Composed { statements, has_code, ending } = composed;
        let result = match ending {
            BodyEnding::Result(result) => Some(result),
            BodyEnding::Nothing => None,
            BodyEnding::Complete => {
                return Ok(anchor.map(|anchor| self.in_place_of(anchor, statements, has_code, draft)));
            }
        };
        // A body that gives no value may never end, which only a block's type can say.
        let is_own_block = self.phrasing.blocks_have_values() && has_code && (anchor.is_err() || result.is_none());
        if is_own_block {
            let block = self.phrasing.block(&joined([statements].into_iter().chain(result)));
            return Ok(Ok(CallEdits { result: Some(self.placed(&block, draft)?), others: Vec::new() }));
        }
        let others = match anchor {
            Ok(anchor) if has_code => self.before(anchor, &statements, draft),
            Err(obstacle) if has_code => {
                let reason = format!("the body needs statements of its own, and {}", obstacle.reason);
                return Ok(Err(Obstacle { reason, ..obstacle }));
            }
            Ok(anchor) if !statements.is_empty() && self.starts_line(anchor) => self.before(anchor, &statements, draft),
            _ => Vec::new(),
        };
        let result = self.placed(result.as_deref().unwrap_or(self.phrasing.nothing()), draft)?;
        Ok(Ok(CallEdits { result: Some(result), others }))
    }

    fn placed(&self, result: &str, draft: &mut Draft) -> Result<String> {
        let whole = &self.site.whole;
        let text = settled(result, lines::indent(self.text, whole.start));
        self.placing.place(
            &Fragment::expression(text, Home::Beside(whole.clone())),
            &Spot::Replacing(whole.clone()),
            draft,
        )
    }

    pub fn starts_line(&self, anchor: &Anchor) -> bool {
        matches!(anchor.kind, AnchorKind::InBlock | AnchorKind::FillsBlock)
            && lines::before(self.text, anchor.range.start).trim().is_empty()
    }

    /// `statements` where `anchor` starts. Short ones stay on a line that has other code.
    fn laid_out(&self, anchor: &Anchor, statements: &str) -> String {
        let statements = format!("{}{statements}", self.phrasing.guard(statements));
        let is_flat = |line: &str| line == STATEMENT || line.ends_with(';') && !line.contains("//");
        match !self.starts_line(anchor) && statements.lines().all(is_flat) {
            true => settled(&statements.replace('\n', " "), ""),
            false => settled(&statements, lines::indent(self.text, anchor.range.start)),
        }
    }

    fn in_place_of(&self, anchor: &Anchor, statements: String, has_code: bool, draft: &mut Draft) -> CallEdits {
        draft.claim(&Span::new(&self.site.whole.path, anchor.range.clone()));
        let statements = match anchor.kind {
            AnchorKind::FillsBlock if !has_code => joined([statements, self.phrasing.filler().into()]),
            AnchorKind::InBlock | AnchorKind::FillsBlock => statements,
            AnchorKind::Unbraced | AnchorKind::FunctionResult => self.phrasing.block(&statements),
        };
        let is_bare = |lines: &Range<usize>| self.text[anchor.range.end..lines.end].trim().is_empty();
        let edit = match lines::whole(self.text, &anchor.range).filter(|lines| statements.is_empty() && is_bare(lines))
        {
            Some(lines) => (lines, statements),
            None => (anchor.range.clone(), self.laid_out(anchor, &statements)),
        };
        CallEdits { result: None, others: vec![edit] }
    }

    /// The insertions that put `statements` before the anchor, with braces around both where it needs them.
    fn before(&self, anchor: &Anchor, statements: &str, draft: &mut Draft) -> Vec<(Range<usize>, String)> {
        let Range { start, end } = anchor.range;
        let own = match anchor.kind {
            AnchorKind::FunctionResult => self.phrasing.give_back(Some(STATEMENT)),
            _ => format!("{}{STATEMENT}", self.phrasing.guard(&self.text[start..end])),
        };
        let mut all = format!("{statements}\n{own}");
        if matches!(anchor.kind, AnchorKind::Unbraced | AnchorKind::FunctionResult) {
            draft.claim(&Span::new(&self.site.whole.path, start..end));
            all = self.phrasing.block(&all);
        }
        let all = self.laid_out(anchor, &all);
        let (opening, closing) = all.split_once(STATEMENT).unwrap_or_default();
        [(start..start, opening.to_owned()), (end..end, closing.to_owned())]
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .collect()
    }
}
