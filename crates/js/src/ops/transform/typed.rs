//! Asking TypeScript what kind of value an expression has, where syntax cannot tell.
//!
//! The server is shown the expression followed by a member that only one built-in type has, and asked where that
//! member is declared. An untyped value, or a union with another type, has no such member.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Mutex, PoisonError},
};

use regraft_plan::{FailureKind, RelPath, Result, Span};

use super::kinds::Kinds;
use crate::semantic::{
    project::JsProject,
    server::{NativeEngine, ServerAnswer, ServerQuestion},
};

const TELLTALES: [(&str, Kinds); 3] = [
    ("charCodeAt", Kinds::STRING.or(Kinds::NULLISH)),
    ("toPrecision", Kinds::NUMBER.or(Kinds::NULLISH)),
    ("reduceRight", Kinds::ARRAY.or(Kinds::NULLISH)),
];

#[derive(Default)]
pub(super) struct JsTypes {
    open: Mutex<BTreeSet<Span>>,
    answers: HashMap<Span, Kinds>,
}

impl JsTypes {
    /// What TypeScript said of the expression at `span`. If it has not been asked, it will be.
    pub fn of(&self, span: Span) -> Option<Kinds> {
        let answer = self.answers.get(&span).copied();
        self.open.lock().unwrap_or_else(PoisonError::into_inner).insert(span);
        answer
    }

    /// Puts the open questions, and gives the files of which something was learnt.
    /// Without TypeScript nothing is, and their sites stay listed as being of unknown type.
    pub fn ask(&mut self, engine: &NativeEngine, project: &JsProject) -> Result<BTreeSet<RelPath>> {
        let spans = std::mem::take(self.open.get_mut().unwrap_or_else(PoisonError::into_inner));
        let mut questions = Vec::new();
        for span in &spans {
            let text = project.snapshot.text(&span.path)?;
            questions.extend(TELLTALES.map(|(member, _)| {
                let mut question = ServerQuestion::at(span);
                question.ask_in(span.start, &format!("0 + ({}).", &text[span.range()]), &format!("{member} + "));
                question
            }));
        }
        if questions.is_empty() {
            return Ok(BTreeSet::new());
        }
        let all = Vec::from_iter(0..questions.len());
        let answers = match engine.inquire(project, &questions, |inquiry| inquiry.definitions(&all)) {
            Err(error) if error.outcome == FailureKind::Unproven => Vec::new(),
            answers => answers?,
        };
        let is_standard =
            |answer: &ServerAnswer| matches!(answer, ServerAnswer::Library(file) if file.starts_with("lib."));
        for (span, answers) in spans.into_iter().zip(answers.chunks(TELLTALES.len())) {
            let found =
                answers.iter().zip(TELLTALES).find(|(answer, _)| !answer.is_empty() && answer.iter().all(is_standard));
            self.answers.extend(found.map(|(_, (_, kinds))| (span, kinds)));
        }
        Ok(self.answers.keys().map(|span| span.path.clone()).collect())
    }
}
