//! Declared types that meet where no value shows it: through a constraint, or inside arrays, promises and callbacks.
//!
//! In `notify<M extends Mailer>(all: M[])`, nothing says that the `Smtp` which is passed shares `send` with `Mailer`.
//! But TypeScript compares the two when it checks the call. So it is shown each type that declares the member with one
//! more property, a brand, which is alike only where the members are already joined. It then reports a conflict of
//! brands wherever two types meet, however deep, and names both.
//!
//! Types that meet only through `any` or `unknown` are never compared, and so are not seen to meet.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regex::Regex;
use regraft_plan::{Result, Span, pattern};

use super::facts::{AccessForm, Facts, MemberFact};
use crate::{
    semantic::{
        bind::{Key, NameAnalysis, SiteGroup},
        server::{NativeEngine, ServerQuestion},
    },
    syntax::{Parsed, is_declaration_file, is_typed},
};

const BRAND: &str = "__regraftBrand";
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#""regraft(\d+)""#));

/// The body of a type, a class or an object that has the member.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct BrandedBody {
    /// The empty span after its opening brace.
    inside: Span,
    /// The text before and after the brand's value.
    around: [String; 2],
}

/// Joins the members of all types that meet. Nothing is asked unless both the family and another type declare one.
pub(super) fn join(analysis: &mut NameAnalysis, facts: &Facts, engine: &NativeEngine) -> Result<()> {
    let path = |fact: &MemberFact| analysis.tokens[fact.site].span.path.clone();
    let is_family = |fact: &&MemberFact| analysis.is_family(&analysis.key_of(fact));
    let can_meet = |fact: &&MemberFact| match fact.form {
        AccessForm::Declared { .. } => !fact.hidden && !fact.in_enum,
        // Other objects with no declared type are for the rules to judge.
        AccessForm::Literal => !fact.typed && is_family(fact),
        _ => false,
    };
    let typed: Vec<&MemberFact> = facts.members.iter().filter(|it| is_typed(&path(it))).filter(can_meet).collect();
    let (family, others): (Vec<&MemberFact>, Vec<&MemberFact>) = typed.iter().copied().partition(is_family);
    if family.is_empty() || others.is_empty() {
        return Ok(());
    }
    let users = |facts: Vec<&MemberFact>| analysis.project.dependents(facts.into_iter().map(path).collect());
    let mut files = &users(family)? & &users(others)?;
    files.retain(|file| is_typed(file) && !is_declaration_file(file));

    let mut bodies = BTreeMap::new();
    for facts in typed.chunk_by(|a, b| path(a) == path(b)) {
        analysis.project.parse(&path(facts[0]), |parsed| {
            let body = |fact: &&MemberFact| {
                Some((body_of(parsed, analysis.tokens[fact.site].member?)?, analysis.key_of(fact)))
            };
            bodies.extend(facts.iter().filter_map(body));
        })?;
    }
    let mut questions: Vec<ServerQuestion> = files.iter().map(|it| ServerQuestion::at(&Span::new(it, 0..0))).collect();
    let is_read = |fact: &&MemberFact| fact.form == AccessForm::Read && fact.typed && files.contains(&path(fact));
    let reads: Vec<&MemberFact> = facts.members.iter().filter(is_read).collect();
    questions.extend(reads.iter().map(|fact| fact.question.clone()));
    let quoted: Vec<&MemberFact> = facts.members.iter().filter(|it| it.form == AccessForm::Quoted).collect();
    for facts in quoted.chunk_by(|a, b| path(a) == path(b)).filter(|facts| is_typed(&path(facts[0]))) {
        analysis.project.parse(&path(facts[0]), |parsed| {
            questions.extend(facts.iter().filter_map(|it| choose_brand(parsed, &analysis.tokens[it.site].span)));
        })?;
    }
    let trial = BrandTrial { bodies, files: files.len(), reads, questions };
    // Each report names only its first conflict, which may hide another.
    while trial.join_conflicts(analysis, engine)? {}
    Ok(())
}

struct BrandTrial<'f> {
    bodies: BTreeMap<BrandedBody, Key>,
    /// How many files are checked.
    files: usize,
    /// TypeScript takes `[smtp, mailer]` for an array of one of the two. With brands, a read names both.
    reads: Vec<&'f MemberFact>,
    /// One for each file, one for each read, and then those that only add text.
    questions: Vec<ServerQuestion>,
}

impl BrandTrial<'_> {
    /// Has the files checked with the brands in place, and says whether that joined anything.
    fn join_conflicts(&self, analysis: &mut NameAnalysis, engine: &NativeEngine) -> Result<bool> {
        let (mut questions, keys) = (self.questions.clone(), Vec::from_iter(self.bodies.values()));
        let mut numbers: BTreeMap<SiteGroup, usize> = BTreeMap::new();
        for (index, (BrandedBody { inside, around: [before, after] }, key)) in self.bodies.iter().enumerate() {
            let number = numbers.entry(analysis.groups.add(key)).or_insert(index);
            let mut question = ServerQuestion::at(inside);
            question.additions.push((inside.start, format!("{before}\"regraft{number}\"{after}")));
            questions.push(question);
        }
        if numbers.len() < 2 || self.files == 0 {
            return Ok(false);
        }
        let (files, reads) = (Vec::from_iter(0..self.files), Vec::from_iter(self.files..self.files + self.reads.len()));
        let (reports, answers) = engine.inquire(analysis.project, &questions, |inquiry| {
            Ok((inquiry.reports(&files)?, inquiry.definitions(&reads)?))
        })?;
        for line in reports.iter().flat_map(|report| conflicts(report)) {
            let numbers = VALUE.captures_iter(line).filter_map(|found| found[1].parse::<usize>().ok());
            let met: Vec<&Key> = numbers.filter_map(|number| keys.get(number).copied()).collect();
            met.iter().for_each(|key| analysis.groups.join(met[0], key));
        }
        for (fact, mut answers) in self.reads.iter().zip(answers) {
            answers.retain(|answer| answer.span().is_some());
            super::join_answers(analysis, fact, answers);
        }
        let groups: BTreeSet<SiteGroup> = keys.iter().map(|key| analysis.groups.add(key)).collect();
        Ok(groups.len() < numbers.len())
    }
}

/// Makes `Pick<Order, "name">` and `Omit<Order, "name">` do with the brand what they do with the member.
fn choose_brand(parsed: &Parsed, name: &Span) -> Option<ServerQuestion> {
    let string = parsed.node_at(name).kind().as_string_literal()?;
    let user = parsed.nodes().ancestor_kinds(string.node_id()).find_map(AstKind::as_ts_type_reference)?;
    let mut question = ServerQuestion::at(name);
    question.additions.push((string.span.end as usize, format!(" | \"{BRAND}\"")));
    matches!(parsed.source(user.type_name.span()), "Pick" | "Omit").then_some(question)
}

/// The lines that compare two brands. Each follows one that names the property in quotes.
fn conflicts(report: &str) -> impl Iterator<Item = &str> {
    let quoted = format!("{BRAND}'");
    report.lines().zip(report.lines().skip(1)).filter(move |(line, _)| line.contains(&quoted)).map(|(_, next)| next)
}

fn body_of(parsed: &Parsed, member: NodeId) -> Option<BrandedBody> {
    let (body, is_static) = match parsed.kind(member) {
        AstKind::FormalParameter(_) => {
            (parsed.nodes().ancestor_kinds(member).find(|up| up.as_class_body().is_some())?, false)
        }
        AstKind::MethodDefinition(it) => (parsed.parent(member).kind(), it.r#static),
        AstKind::PropertyDefinition(it) => (parsed.parent(member).kind(), it.r#static),
        AstKind::AccessorProperty(it) => (parsed.parent(member).kind(), it.r#static),
        _ => (parsed.parent(member).kind(), false),
    };
    let around = match body {
        AstKind::ClassBody(_) if is_static => [format!("static {BRAND}?: "), ";".into()],
        AstKind::ClassBody(_) | AstKind::TSInterfaceBody(_) | AstKind::TSTypeLiteral(_) => {
            [format!("{BRAND}?: "), ";".into()]
        }
        AstKind::ObjectExpression(_) => [format!("{BRAND}: "), " as const,".into()],
        _ => return None,
    };
    let start = body.span().start as usize + 1;
    Some(BrandedBody { inside: Span::new(parsed.path, start..start), around })
}
