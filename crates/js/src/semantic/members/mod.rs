//! Binding the sites that name a member: by types where there are any, then by owners, then by rules.

mod facts;
mod flow;
mod handover;
mod instances;
mod intersections;
mod libraries;
mod lineage;
mod loose;
mod meetings;
mod props;

use std::collections::{BTreeMap, BTreeSet};

use facts::{AccessForm, MemberFact};
pub(crate) use facts::{Facts, compared_with};
pub(crate) use flow::has_expected_type;
pub(crate) use lineage::ancestors;
pub(crate) use loose::rule;

use props::PropQuestions;
pub(crate) use props::question_of_props;
use rayon::prelude::*;
use regraft_model::{Role, UnseenUser, lists};
use regraft_plan::Result;

use crate::{
    knowledge::{
        ecmascript::{OF_ITERATORS, OF_STEPS, PROTOCOL},
        web::OF_ELEMENTS,
    },
    semantic::{
        bind::{JsToken, Key, NameAnalysis},
        owner::Owner,
        server::{Inquiry, NativeEngine, ServerAnswer},
    },
    syntax::is_typed,
};

pub(crate) fn join(analysis: &mut NameAnalysis, engine: &NativeEngine) -> Result<Facts> {
    let mut facts = read_facts(analysis)?;
    let owners = facts.members.iter().filter_map(|fact| fact.owner.as_ref()).collect();
    let flows = flow::flows(&owners, &facts.handed_over, analysis.name);
    let questions = facts.members.iter().map(|fact| &fact.question).chain(flows.iter().map(|flow| &flow.question));
    let props = PropQuestions::read(analysis)?;
    let questions: Vec<_> = questions.chain(props.questions()).cloned().collect();
    engine.inquire(analysis.project, &questions, |inquiry| {
        let mut answers = inquiry.definitions(&Vec::from_iter(0..questions.len()))?.into_iter();
        for (fact, answers) in facts.members.iter_mut().zip(answers.by_ref()) {
            fact.typed = join_answers(analysis, fact, answers);
        }
        flows
            .iter()
            .zip(answers.by_ref())
            .for_each(|(flow, answers)| join_flow(analysis, &facts, &flow.owner, answers));
        let users = props.join(analysis, answers);
        analysis.unseen_users.extend(users);
        join_owners(analysis, &facts);
        lineage::join_heirs(analysis, &facts)?;
        lineage::join_declaration_twins(analysis, &facts);
        join_related(analysis, &facts, inquiry)
    })?;
    let size = |analysis: &NameAnalysis| analysis.tokens.iter().filter(|token| analysis.reaches_family(token)).count();
    let (alone, handovers) = (size(analysis), handover::find(analysis, &facts, engine)?);
    handover::join(analysis, &handovers);
    intersections::join(analysis, &facts, engine)?;
    meetings::join(analysis, &facts, engine)?;
    if size(analysis) > alone {
        engine.inquire(analysis.project, &questions, |inquiry| join_related(analysis, &facts, inquiry))?;
    }
    mark_protocols(analysis, &facts)?;
    Ok(facts)
}

fn read_facts(analysis: &NameAnalysis) -> Result<Facts> {
    let (project, mut first) = (analysis.project, 0);
    let mut files = Vec::new();
    for tokens in analysis.tokens.chunk_by(|a, b| a.span.path == b.span.path) {
        if tokens.iter().any(|token| token.member.is_some()) {
            files.push((first, tokens));
        }
        first += tokens.len();
    }
    let read = files.par_iter().map(|&(first, tokens)| {
        project.parse_with_templates(&tokens[0].span.path, |parsed| {
            Facts::read(project, parsed, analysis.name, first, tokens)
        })?
    });
    Ok(read.collect::<Result<Vec<_>>>()?.into_iter().fold(Facts::default(), Facts::merge))
}

impl NameAnalysis<'_> {
    fn key_of(&self, fact: &MemberFact) -> Key {
        self.tokens[fact.site].member_key()
    }
}

/// Joins a site with the declarations that TypeScript gives for it, and says whether there was any but itself.
fn join_answers(analysis: &mut NameAnalysis, fact: &MemberFact, answers: Vec<ServerAnswer>) -> bool {
    let key = analysis.key_of(fact);
    let mut typed = false;
    let answers = if fact.form == AccessForm::Literal { expected_of_object(answers) } else { answers };
    for answer in answers {
        match answer {
            ServerAnswer::Project(span) => {
                // Anything else is an index signature or a mapped type, which any name would reach.
                let Some(index) = analysis.index_of(&span).filter(|&index| index != fact.site) else { continue };
                let declaration = &mut analysis.tokens[index];
                let other = declaration.keys().last().cloned().unwrap_or_else(|| declaration.member_key());
                if declaration.role == Role::Prose {
                    declaration.label = Some(other.clone());
                }
                analysis.groups.join(&key, &other);
            }
            // What `Object.fromEntries` gives has an index signature, and the members of whatever it was made from.
            ServerAnswer::Library(file) if file == "lib.es2019.object.d.ts" && analysis.name != "fromEntries" => {
                continue;
            }
            ServerAnswer::Library(file) => {
                analysis.tokens[fact.site].outside = Some(format!("it is declared in {file}"))
            }
        }
        typed = true;
    }
    typed
}

/// The members that are expected of an object. Where a function would do as well, as in React's `setUser({ name })`,
/// TypeScript also gives the `name` or the `length` that every function has.
fn expected_of_object(mut answers: Vec<ServerAnswer>) -> Vec<ServerAnswer> {
    if answers.iter().any(|answer| answer.span().is_some()) {
        answers.retain(|answer| !answer.library().is_some_and(|file| file.starts_with("lib.es")));
    }
    answers
}

/// Joins an owner's member with the one that is expected where the owner is handed over.
fn join_flow(analysis: &mut NameAnalysis, facts: &Facts, owner: &Owner, answers: Vec<ServerAnswer>) {
    let answers = expected_of_object(answers);
    // A value that is one of an expected union has nothing to do with the others.
    let own = || facts.members.iter().filter(|fact| fact.typed && fact.owner.as_ref() == Some(owner));
    let mut expected = answers.iter().filter_map(|answer| analysis.token_at(answer.span()?)).map(JsToken::member_key);
    if answers.len() > 1 && expected.any(|key| own().any(|fact| analysis.groups.together(&key, &analysis.key_of(fact))))
    {
        return;
    }
    for answer in answers {
        match answer {
            ServerAnswer::Project(span) => {
                let expected = analysis.token_at(&span).map(JsToken::member_key);
                expected.iter().for_each(|expected| analysis.groups.join(&Key::Of(owner.clone()), expected));
            }
            ServerAnswer::Library(file) => {
                let reason = format!("it is given to code that {file} declares");
                for fact in facts.members.iter().filter(|fact| fact.owner.as_ref() == Some(owner)) {
                    let definition = analysis.tokens[fact.site].span.clone();
                    match fact.form {
                        AccessForm::Literal => analysis.tokens[fact.site].outside = Some(reason.clone()),
                        // The library may take an instance for something else than what has this member.
                        AccessForm::Declared { .. } if !is_typed(&definition.path) => {
                            let user = UnseenUser { definition, cause: "given to a library", reason: reason.clone() };
                            let entry = (analysis.key_of(fact), user);
                            if analysis.unseen_users.iter().all(|(_, known)| known.definition != entry.1.definition) {
                                analysis.unseen_users.push(entry);
                            }
                        }
                        _ => {}
                    }
                }
            }
        }
    }
}

/// Sites on one owner name one member. Where types narrow a value to several, only the untyped sites are joined.
fn join_owners(analysis: &mut NameAnalysis, facts: &Facts) {
    let mut typed: BTreeMap<&Owner, Vec<Key>> = BTreeMap::new();
    for fact in &facts.members {
        let (Some(owner), key) = (&fact.owner, analysis.key_of(fact)) else { continue };
        if fact.typed && matches!(fact.form, AccessForm::Read | AccessForm::Written | AccessForm::Literal) {
            typed.entry(owner).or_default().push(key);
        } else {
            analysis.groups.join(&key, &Key::Of(owner.clone()));
        }
    }
    for (owner, keys) in typed {
        let own = Key::Of(owner.clone());
        if analysis.groups.of(&own).is_some() && keys.iter().all(|key| analysis.groups.together(key, &keys[0])) {
            analysis.groups.join(&own, &keys[0]);
        }
    }
}

/// Adds the overrides and implementations of the family's declarations, until no more are found.
fn join_related(analysis: &mut NameAnalysis, facts: &Facts, inquiry: &mut Inquiry) -> Result<()> {
    let mut asked = BTreeSet::new();
    loop {
        analysis.groups.gather_followers(&analysis.family);
        let is_new = |&index: &usize| {
            let fact = &facts.members[index];
            // An assignment that TypeScript ties to a declaration would only repeat that one's answer.
            let repeats = fact.typed && analysis.tokens[fact.site].role != Role::Definition;
            matches!(fact.form, AccessForm::Declared { .. })
                && !repeats
                && analysis.is_family(&analysis.key_of(fact))
                && asked.insert(index)
        };
        let round: Vec<usize> = (0..facts.members.len()).filter(is_new).collect();
        if round.is_empty() {
            return Ok(());
        }
        for (index, mut answers) in round.iter().zip(inquiry.references(&round)?) {
            answers.retain(|answer| match answer {
                ServerAnswer::Project(span) => analysis.token_at(span).is_some_and(|token| token.member.is_some()),
                ServerAnswer::Library(_) => true,
            });
            join_answers(analysis, &facts.members[*index], answers);
        }
    }
}

fn mark_protocols(analysis: &mut NameAnalysis, facts: &Facts) -> Result<()> {
    for fact in
        facts.members.iter().filter(|fact| matches!(fact.form, AccessForm::Declared { .. } | AccessForm::Literal))
    {
        let token = &mut analysis.tokens[fact.site];
        let text = analysis.project.snapshot.text(&token.span.path)?;
        let is_iterable = ["[Symbol.iterator]", "[Symbol.asyncIterator]"].iter().any(|key| text.contains(key));
        let shape = fact.owner.as_ref().and_then(|owner| facts.shapes.get(owner));
        let is_step = fact.form == AccessForm::Literal && shape.is_some_and(|names| names.contains("done"));
        let iterates = is_iterable
            && (lists(OF_ITERATORS, analysis.name) && text[token.span.end..].trim_start().starts_with('(')
                || lists(OF_STEPS, analysis.name) && is_step);
        if iterates || lists(PROTOCOL, analysis.name) || lists(OF_ELEMENTS, analysis.name) {
            token.outside.get_or_insert("JavaScript itself uses a member of this name".into());
        }
        if fact.owner.as_ref().is_some_and(|owner| facts.read_by_built_ins.contains(owner)) {
            token.outside.get_or_insert("its object is given to a built-in that reads it".into());
        }
    }
    Ok(())
}
