//! Tying the props, events and slots of components to the types that declare them, wherever those are.
//!
//! TypeScript does not know what a tag takes. So each component is asked apart, at the end of its own file, which
//! member of its props has the name, and each value that is spread onto a tag is asked the same.

use std::collections::BTreeSet;

use oxc_syntax::identifier::is_identifier_name;
use rayon::prelude::*;
use regraft_model::{Role, UnseenUser};
use regraft_plan::{RelPath, Result, Span};

use crate::{
    semantic::{
        bind::{Key, NameAnalysis, Otherwise},
        components::Tagged,
        owner::Owner,
        project::JsProject,
        server::{ServerAnswer, ServerQuestion},
    },
    syntax::{
        Parsed,
        component::{
            Facet, is_component,
            typed::{FacetType, facet_types},
        },
    },
};

#[derive(Default)]
pub(super) struct PropQuestions {
    /// Each with the facets that its answer declares a member of.
    facets: Vec<(ServerQuestion, Vec<Owner>)>,
    spreads: Vec<SpreadQuestions>,
}

struct SpreadQuestions {
    value: Span,
    props: Owner,
    /// Its member of the name, and one that every value has whose type is known.
    questions: [ServerQuestion; 2],
}

/// The question that is asked after `access`, which is put after the code that gives the props of `component`.
pub(crate) fn question_of_props(
    project: &JsProject,
    component: &Span,
    access: &str,
    rest: &str,
) -> Result<Option<ServerQuestion>> {
    let text = project.snapshot.text(&component.path)?;
    let props = match &text[component.range()] {
        "" => FacetType::variable(Facet::Props),
        name if is_identifier_name(name) => format!("(null as any as Parameters<typeof {name}>[0])"),
        _ => return Ok(None),
    };
    Ok(Some(ServerQuestion::at_end(&component.path, &text, &format!("{props}{access}"), rest)))
}

impl PropQuestions {
    pub fn read(analysis: &NameAnalysis) -> Result<Self> {
        let (project, rest) = (analysis.project, format!("{}\"]", analysis.name));
        let attributes = analysis.tokens.iter().filter(|token| matches!(token.otherwise, Otherwise::Attribute(..)));
        let tagged = attributes
            .filter_map(|token| if let Some(Key::Of(owner)) = &token.label { Some(owner.root.clone()) } else { None });
        let files = analysis.tokens.iter().map(|token| &token.span.path).filter(|path| is_component(path));
        let components: BTreeSet<Span> = files.map(|path| Span::new(path, 0..0)).chain(tagged).collect();
        let mut all = Self::default();
        for component in &components {
            if !is_component(&component.path) {
                let question = question_of_props(project, component, "[\"", &rest)?;
                all.facets.extend(question.map(|it| (it, vec![Owner::facet(component.clone(), Facet::Props)])));
                continue;
            }
            let (path, text) = (&component.path, project.snapshot.text(&component.path)?);
            for FacetType { facet, .. } in project.parse(path, facet_types)? {
                let also = (facet == Facet::Props && path.extension() == "vue").then_some(Facet::Instance);
                let owners = std::iter::once(facet).chain(also).map(|facet| Owner::facet_of_file(path, facet));
                let access = format!("{}[\"", FacetType::variable(facet));
                all.facets.push((ServerQuestion::at_end(path, &text, &access, &rest), owners.collect()));
            }
        }
        if !components.is_empty() {
            let read = |path: &RelPath| project.parse(path, |parsed| spreads(project, parsed, &components, &rest))?;
            let paths = project.snapshot.containing_any(&["v-bind=", "..."], is_component)?;
            all.spreads = paths.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        }
        Ok(all)
    }

    pub fn questions(&self) -> impl Iterator<Item = &ServerQuestion> {
        self.facets.iter().map(|(question, _)| question).chain(self.spreads.iter().flat_map(|it| &it.questions))
    }

    /// Takes the `answers` in the order of the questions. Gives the spreads whose types are unknown.
    pub fn join(
        &self,
        analysis: &mut NameAnalysis,
        mut answers: impl Iterator<Item = Vec<ServerAnswer>>,
    ) -> Vec<(Key, UnseenUser)> {
        for ((_, owners), answers) in self.facets.iter().zip(answers.by_ref()) {
            owners.iter().for_each(|owner| join_with(analysis, &Key::Of(owner.clone()), &answers));
        }
        let mut unknown = Vec::new();
        for SpreadQuestions { value, props, .. } in &self.spreads {
            let (key, [member, any_member]) =
                (Key::Of(props.clone()), [answers.next(), answers.next()].map(Option::unwrap_or_default));
            if analysis.is_declared(&key) {
                join_with(analysis, &key, &member);
            }
            if member.is_empty() && any_member.is_empty() {
                let reason = format!("the type of this value is unknown, and it may set `{}`", analysis.name);
                unknown.push((key, UnseenUser { definition: value.clone(), cause: "spread onto a component", reason }));
            }
        }
        unknown
    }
}

fn join_with(analysis: &mut NameAnalysis, key: &Key, answers: &[ServerAnswer]) {
    for answer in answers {
        match answer {
            ServerAnswer::Project(span) => {
                let Some(index) = analysis.index_of(span) else { continue };
                let declaration = &mut analysis.tokens[index];
                let member = declaration.member_key();
                if declaration.role == Role::Prose {
                    declaration.label = Some(member.clone());
                }
                analysis.groups.join(key, &member);
            }
            ServerAnswer::Library(file) => {
                let tokens = analysis.tokens.iter_mut().filter(|token| token.label.as_ref() == Some(key));
                tokens.for_each(|token| token.outside = Some(format!("it is declared in {file}")));
            }
        }
    }
}

fn spreads(
    project: &JsProject,
    parsed: &Parsed,
    components: &BTreeSet<Span>,
    rest: &str,
) -> Result<Vec<SpreadQuestions>> {
    let Some(template) = parsed.component.map(|component| &component.template) else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for (range, tag) in template.spreads.iter().filter(|(range, _)| !template.is_unread(range.start)) {
        let Tagged::Project(component) = project.tagged(parsed, &template.tags[*tag])? else { continue };
        if components.contains(&component) {
            let value = Span::new(parsed.path, range.clone());
            let [mut member, mut any_member] = [ServerQuestion::at(&value), ServerQuestion::at(&value)];
            member.additions.push((range.start, "__with(".into()));
            member.ask_in(range.end, ", (it) => [it[\"", &format!("{rest}, "));
            any_member.ask_in(range.end, "it.", "toString])");
            found.push(SpreadQuestions {
                value,
                props: Owner::facet(component, Facet::Props),
                questions: [member, any_member],
            });
        }
    }
    Ok(found)
}
