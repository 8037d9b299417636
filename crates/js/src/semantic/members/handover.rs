//! Typed values that are handed to another type. An optional member that only one of the two renames is lost in silence.

use std::collections::BTreeSet;

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use rayon::prelude::*;
use regraft_plan::{RelPath, Result};

use super::{
    facts::{AccessForm, Facts, MemberFact},
    flow::{has_expected_type, is_spread},
};
use crate::{
    semantic::{
        bind::{Key, NameAnalysis},
        server::{NativeEngine, ServerAnswer, ServerQuestion},
    },
    syntax::{Parsed, is_declaration_file, is_typed},
};

/// A value is shown twice, so long ones are passed over: they are mostly calls that hold callbacks.
const LONGEST: u32 = 120;

/// The member that a value has, and the one that is expected of it.
pub(super) struct Handover {
    given: Vec<ServerAnswer>,
    expected: Vec<ServerAnswer>,
}

/// The handovers of values that have the member. None are sought if the answer could not change the family.
pub(super) fn find(analysis: &NameAnalysis, facts: &Facts, engine: &NativeEngine) -> Result<Vec<Handover>> {
    let project = analysis.project;
    let read = |path: &RelPath| project.parse(path, |parsed| questions(parsed, analysis.name));
    let questions = files(analysis, facts)?.par_iter().map(read).collect::<Result<Vec<_>>>()?.concat();
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    engine.inquire(project, &questions, |inquiry| {
        let values: Vec<usize> = (0..questions.len()).step_by(2).collect();
        let answered = values.iter().zip(inquiry.definitions(&values)?).filter(|(_, given)| !given.is_empty());
        let (keys, given): (Vec<usize>, Vec<_>) = answered.map(|(value, given)| (value + 1, given)).unzip();
        let pairs = given.into_iter().zip(inquiry.definitions(&keys)?);
        Ok(pairs.map(|(given, expected)| Handover { given, expected: super::expected_of_object(expected) }).collect())
    })
}

/// The typed files that spell the name, and those that import both the family and another member of the name.
fn files(analysis: &NameAnalysis, facts: &Facts) -> Result<BTreeSet<RelPath>> {
    let path = |fact: &MemberFact| analysis.tokens[fact.site].span.path.clone();
    let typed = || facts.members.iter().filter(|fact| is_typed(&path(fact)));
    let defining = typed().filter(|fact| matches!(fact.form, AccessForm::Declared { .. } | AccessForm::Literal));
    let (family, others): (Vec<&MemberFact>, Vec<&MemberFact>) =
        defining.partition(|fact| analysis.is_family(&analysis.key_of(fact)));
    let is_optional = family.iter().any(|fact| fact.form == AccessForm::Declared { optional: true });
    if family.is_empty() || others.is_empty() && !is_optional {
        return Ok(BTreeSet::new());
    }
    let mut files: BTreeSet<RelPath> = typed().map(path).collect();
    if is_optional && !others.is_empty() {
        let holders = |facts: Vec<&MemberFact>| analysis.project.holders(&facts.into_iter().map(path).collect());
        files.extend(holders(family)?.intersection(&holders(others)?).cloned());
    }
    files.retain(|file| is_typed(file) && !is_declaration_file(file));
    Ok(files)
}

/// Two for each value, in `(value.name, value ?? { name: 0 })`: at the access, then at the key.
fn questions(parsed: &Parsed, name: &str) -> Vec<ServerQuestion> {
    let pair = |node: &AstNode| {
        let span = node.kind().span();
        let parent = parsed.parent(node.id());
        if !is_plain_value(node.kind())
            || span.size() > LONGEST
            || !is_spread(parsed, node) && !has_expected_type(parsed, node)
        {
            return None;
        }
        let (start, end) = (span.start as usize, span.end as usize);
        let (mut key, mut access) = (ServerQuestion::at(&parsed.span(span)), ServerQuestion::at(&parsed.span(span)));
        let value = parsed.source(span);
        let is_shorthand = parent.kind().as_object_property().is_some_and(|property| property.shorthand);
        let label = if is_shorthand { format!("{value}: ") } else { String::new() };
        access.ask_in(start, &format!("{label}(({value})!."), &format!("{name}, "));
        key.ask_in(end, " ?? { ", &format!("{name}: 0 as never }})"));
        Some([access, key])
    };
    parsed.nodes().iter().filter_map(pair).flatten().collect()
}

fn is_plain_value(kind: AstKind) -> bool {
    match kind {
        AstKind::IdentifierReference(name) => name.name != "undefined",
        _ => matches!(
            kind,
            AstKind::StaticMemberExpression(_)
                | AstKind::ComputedMemberExpression(_)
                | AstKind::ChainExpression(_)
                | AstKind::CallExpression(_)
                | AstKind::NewExpression(_)
                | AstKind::AwaitExpression(_)
                | AstKind::TSNonNullExpression(_)
                | AstKind::ThisExpression(_)
        ),
    }
}

/// Joins each given member with the expected one, and marks those that meet a library's.
pub(super) fn join(analysis: &mut NameAnalysis, handovers: &[Handover]) {
    for Handover { given, expected } in handovers {
        let sites = |answers: &[ServerAnswer]| -> Vec<usize> {
            answers.iter().filter_map(|answer| analysis.index_of(answer.span()?)).collect()
        };
        // A union may go to the same union, whose members need not match each other.
        let strange: Vec<ServerAnswer> = given.iter().filter(|answer| !expected.contains(answer)).cloned().collect();
        let (from, to) = (sites(&strange), sites(expected));
        let library = strange.iter().chain(expected).find_map(ServerAnswer::library);
        if expected.is_empty() || strange.is_empty() {
            continue;
        }
        let keys: Vec<Key> = from.iter().chain(&to).map(|&site| analysis.tokens[site].member_key()).collect();
        keys.iter().for_each(|key| analysis.groups.join(&keys[0], key));
        if let (Some(file), Some(&site)) = (library, from.first().or(to.first()))
            && (from.is_empty() || to.is_empty())
        {
            analysis.tokens[site].outside.get_or_insert(format!("its objects also have a type that {file} declares"));
        }
    }
}
