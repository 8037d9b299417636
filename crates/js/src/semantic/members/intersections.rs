//! A member that one part of an intersection declares again, as `email` in `User & { email: string }`.

use oxc_ast::{AstKind, ast::TSType};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_plan::Result;

use super::facts::{AccessForm, Facts, MemberFact};
use crate::{
    semantic::{
        bind::NameAnalysis,
        server::{NativeEngine, ServerQuestion},
    },
    syntax::{Parsed, is_typed},
};

/// Joins each such member with that of the other parts.
pub(super) fn join(analysis: &mut NameAnalysis, facts: &Facts, engine: &NativeEngine) -> Result<()> {
    let (mut asked, mut questions) = (Vec::new(), Vec::new());
    let path = |fact: &MemberFact| &analysis.tokens[fact.site].span.path;
    let declared =
        facts.members.iter().filter(|it| matches!(it.form, AccessForm::Declared { .. } | AccessForm::Asserted));
    let declared: Vec<&MemberFact> = declared.filter(|fact| is_typed(path(fact))).collect();
    for facts in declared.chunk_by(|a, b| path(a) == path(b)) {
        analysis.project.parse(path(facts[0]), |parsed| {
            for fact in facts {
                let found = analysis.tokens[fact.site].member.and_then(|it| question(parsed, it, analysis.name));
                asked.extend(found.is_some().then_some(*fact));
                questions.extend(found);
            }
        })?;
    }
    if questions.is_empty() {
        return Ok(());
    }
    let all = Vec::from_iter(0..questions.len());
    let answers = engine.inquire(analysis.project, &questions, |inquiry| inquiry.definitions(&all))?;
    for (fact, mut answers) in asked.into_iter().zip(answers) {
        answers.retain(|answer| answer.span().is_some());
        super::join_answers(analysis, fact, answers);
    }
    Ok(())
}

/// It is asked in `((never & (User)["email"]) | {}) &`, a further part that adds nothing.
fn question(parsed: &Parsed, member: NodeId, name: &str) -> Option<ServerQuestion> {
    let literal = parsed.parent(member).kind().as_ts_type_literal()?;
    let AstKind::TSIntersectionType(whole) = parsed.parent(literal.node_id()).kind() else { return None };
    let named = whole.types.iter().filter(|part| !matches!(part, TSType::TSTypeLiteral(_)));
    let others: Vec<&str> = named.map(|part| parsed.source(part.span())).collect();
    let mut question = ServerQuestion::at(&parsed.span(literal.span));
    let before = format!("((never & ({})[\"", others.join(" & "));
    question.ask_in(literal.span.start as usize, &before, &format!("{name}\"]) | {{}}) & "));
    (!others.is_empty()).then_some(question)
}
