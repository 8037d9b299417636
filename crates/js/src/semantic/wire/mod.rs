//! Whether a member's name is data that leaves the program or enters it: a key of JSON, a query string or storage.
//!
//! No type says so. `Health` becomes JSON in `Response.json(health())`, three files from where it is declared, and
//! `User` comes from JSON because `setUser` is handed what `fetch` gave. So the search starts from the other end:
//!
//! 1. `crossings` finds each place where a value crosses, by the rows of `knowledge`.
//! 2. `arrivals` follows a value that enters, which has no type, to the places that give it one.
//! 3. A function of the project that passes any value across is a crossing itself, and step 1 is run for its calls.
//! 4. TypeScript is asked, at each place, for the declarations of the name at any depth of the type there.
//!
//! A value that is `any` from end to end tells nothing, and its members are left undecided by the census.

mod arrivals;
mod crossings;

use std::collections::BTreeSet;

use crossings::{CrossingReader, Passer};
use rayon::prelude::*;
use regraft_model::is_test_path;
use regraft_plan::{RelPath, Result, Span};

use super::{
    project::JsProject,
    server::{NativeEngine, ServerQuestion},
};
use crate::syntax::{is_declaration_file, is_source};

/// Every crossing that a row describes has one of these in its file.
const SIGNS: [&str; 30] = [
    "JSON.", "json", "Params", "params", "query", "Query", "body", "Body", ".env", "ersist", "torage", "Cookie",
    "etch", ".send(", "socket", "http", "Http", "api", "Api", "client", "axios", "@nestjs/", "object(", "Object(",
    "enum(", "Schema", "yaml", "ky", "qs", "jwt",
];

/// Functions that pass values on to others that do are followed this far.
const MOST_ROUNDS: usize = 4;

/// A place where data crosses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Crossing {
    pub span: Span,
    /// What a name is there, such as "JSON key".
    pub kind: &'static str,
    form: WireForm,
}

/// What the text of a crossing is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum WireForm {
    /// A value that crosses. In a shorthand property, its key must be written out.
    Value {
        is_shorthand: bool,
    },
    /// A value with no type, in a place that expects the type that crosses.
    Arrival {
        is_shorthand: bool,
    },
    Type,
    /// A function whose first parameter crosses.
    Consumer,
    /// A function whose result crosses.
    Producer,
    /// A method whose result crosses, with the way to it from the top of its file.
    Method(String),
}

/// What to look for in the types that cross.
pub(crate) struct Sought<'s> {
    pub name: &'s str,
    /// The sites of the family.
    pub sites: &'s BTreeSet<Span>,
    /// For a member of a union of strings, the additions that put `name` in that union.
    pub marks: Vec<ServerQuestion>,
}

/// The first place where the family crosses.
pub(crate) fn crossing(project: &JsProject, engine: &NativeEngine, sought: &Sought) -> Result<Option<Crossing>> {
    let mut crossings = crossings(project)?;
    if crossings.is_empty() {
        return Ok(None);
    }
    let holds_site =
        |it: &&Crossing| it.form == WireForm::Type && sought.sites.iter().any(|site| it.span.contains(site));
    if let Some(crossing) = crossings.iter().find(holds_site) {
        return Ok(Some(crossing.clone()));
    }
    if let Some(users) = users(project, sought.sites)? {
        crossings.retain(|crossing| users.contains(&crossing.span.path));
    }
    if crossings.is_empty() {
        return Ok(None);
    }
    // Of two that start together, the outer one is opened first.
    crossings.sort_by_key(|it| (it.span.path.clone(), it.span.start, std::cmp::Reverse(it.span.end)));
    let questions = crossings.iter().map(|crossing| question(project, crossing, sought.name));
    let questions = [questions.collect::<Result<Vec<_>>>()?, sought.marks.clone()].concat();
    let asked = Vec::from_iter(0..crossings.len());
    let found = engine.inquire(project, &questions, |inquiry| {
        if !sought.marks.is_empty() {
            return inquiry.are_declared(&asked);
        }
        // A declaration may have quotes around its name.
        let is_site = |span: &Span| sought.sites.iter().any(|site| span.contains(site) && site.start <= span.start + 1);
        Ok(inquiry.definitions(&asked)?.iter().map(|all| all.iter().filter_map(|it| it.span()).any(is_site)).collect())
    })?;
    Ok(crossings.into_iter().zip(found).find(|(_, is_found)| *is_found).map(|(crossing, _)| crossing))
}

fn crossings(project: &JsProject) -> Result<Vec<Crossing>> {
    let is_program = |path: &RelPath| is_source(path) && !is_test_path(path) && !is_declaration_file(path);
    let (mut crossings, mut passers) = (BTreeSet::new(), BTreeSet::<Passer>::new());
    let mut paths = project.snapshot.containing_any(&SIGNS, is_program)?;
    for _ in 0..MOST_ROUNDS {
        let read = |path: &RelPath| project.parse(path, |parsed| CrossingReader::read(project, parsed, &passers));
        let (found, new): (Vec<_>, Vec<_>) =
            paths.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        crossings.extend(found.into_iter().flatten());
        let new: Vec<Passer> = new.into_iter().flatten().filter(|passer| passers.insert(passer.clone())).collect();
        if new.is_empty() {
            break;
        }
        paths = project.snapshot.containing_any(&Vec::from_iter(new.iter().map(|it| it.name.as_str())), is_program)?;
    }
    Ok(crossings.into_iter().collect())
}

/// The files that can hold a value with one of `sites`: their own, and all that import those, however indirectly.
/// `None` if a declaration may be global.
fn users(project: &JsProject, sites: &BTreeSet<Span>) -> Result<Option<BTreeSet<RelPath>>> {
    let mut users: BTreeSet<RelPath> = sites.iter().map(|site| site.path.clone()).filter(is_source).collect();
    for path in &users {
        if is_declaration_file(path)
            || project.module(path)?.is_script
            || project.snapshot.text(path)?.contains("declare global")
        {
            return Ok(None);
        }
    }
    let mut waiting = Vec::from_iter(users.iter().cloned());
    while let Some(path) = waiting.pop() {
        waiting.extend(project.importers(&path)?.into_iter().filter(|importer| users.insert(importer.clone())));
    }
    Ok(Some(users))
}

/// All questions end alike, so it does not matter in which order those that end together are closed.
fn question(project: &JsProject, Crossing { span, form, .. }: &Crossing, name: &str) -> Result<ServerQuestion> {
    let text = project.snapshot.text(&span.path)?;
    let (source, asking, rest) =
        (&text[span.range()], format!(", \"{name}\", (holders) => holders[\""), format!("{name}\"])"));
    let around = |function: &str, is_shorthand: bool| {
        let mut question = ServerQuestion::at(span);
        let key = if is_shorthand { format!("{source}: ") } else { String::new() };
        question.additions.push((span.start, format!("{key}{function}(")));
        question.ask_in(span.end, &asking, &rest);
        question
    };
    let at_end = |start: String| ServerQuestion::at_end(&span.path, &text, &format!("{start}{asking}"), &rest);
    let mut question = match form {
        WireForm::Value { is_shorthand } => around("__value", *is_shorthand),
        WireForm::Arrival { is_shorthand } => around("__arrival", *is_shorthand),
        WireForm::Consumer => around("__consumer", false),
        WireForm::Producer => around("__producer", false),
        WireForm::Type => at_end(format!("__value(null as any as ({source})")),
        WireForm::Method(way) => at_end(format!("__producer({way}")),
    };
    question.appendix = include_str!("../../../inject/regraft-wire.d.ts");
    Ok(question)
}
