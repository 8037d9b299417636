//! Doctests, read as modules of their own so that every rule for code holds in them too.

use std::{collections::BTreeSet, ops::Range};

use regraft_model::{Role, SiteClass};
use regraft_plan::{Result, Span};
use ruff_python_ast::PySourceType;
use ruff_python_parser::parse_unchecked_source;
use ruff_text_size::{Ranged, TextRange};

use super::{CensusEntry, CensusSurvey, FamilyShape, other_files::is_document};
use crate::{
    semantic::{program::Program, reference::SiteAccess},
    syntax::{Module, Outline, ScopeId, Token, is_name_char, range_of},
};

const DOCTEST: &str = "a doctest";

/// If `span` is in a doctest's code: that code as a module, and the place of `span` in it.
pub(super) fn locate<'a>(
    program: &Program<'a>,
    owner: Option<&'a Module>,
    span: &Span,
) -> Result<Option<(&'a Module, TextRange)>> {
    let text = program.snapshot.text(&span.path)?;
    let line = text[..span.start].rsplit('\n').next().unwrap_or_default().trim_start_matches([' ', '\t', '"', '\'']);
    if !line.starts_with(">>> ") && !line.starts_with("... ") {
        return Ok(None);
    }
    let within: Range<usize> = match owner.map(|module| Token::at(module, range_of(span))) {
        Some(Token::Docstring(string)) if let Some(part) = string.as_single_part_string() => {
            part.content_range().into()
        }
        None if is_document(&span.path) => 0..text.len(),
        _ => return Ok(None),
    };
    let (mut code, mut offset) = (String::new(), None);
    for line in examples(&text, within) {
        if line.contains(&span.start) {
            offset = Some(code.len() + span.start - line.start);
        }
        code.push_str(&text[line]);
        code.push('\n');
    }
    let prelude = owner.and_then(|owner| prelude(program, owner, &code)).unwrap_or_default();
    let token = offset.map(|offset| offset + prelude.len()).map(|at| Span {
        start: at,
        end: at + span.range().len(),
        ..span.clone()
    });
    Ok(token.and_then(|token| Some((program.excerpt(&span.path, prelude + &code)?, range_of(&token)))))
}

/// The code of each example line, without its prompt.
fn examples(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut start, mut is_open) = (Vec::new(), within.start, false);
    for line in text[within].split_inclusive('\n') {
        let content = line.trim();
        is_open = content.starts_with(">>> ") || (is_open && (content.starts_with("... ") || content == "..."));
        if is_open && content.len() > 4 {
            let at = start + line.len() - line.trim_start().len();
            found.push(at + 4..at + content.len());
        }
        start += line.len();
    }
    found
}

/// A docstring's examples start with the globals of its module.
fn prelude<'a>(program: &Program<'a>, owner: &'a Module, code: &str) -> Option<String> {
    let is_owner = |name: &String| program.import(owner, 0, name).is_some_and(|it| it.modules.contains(&owner));
    let module = program.module_names(owner.path.as_ref()?).into_iter().find(is_owner)?;
    let own = Outline::of(parse_unchecked_source(code, PySourceType::Python).syntax());
    let words: BTreeSet<&str> = code.split(|c| !is_name_char(c)).filter(|word| !word.is_empty()).collect();
    let globals =
        words.into_iter().filter(|word| !own.binds(ScopeId::MODULE, word) && program.global(owner, word).is_some());
    Some(globals.map(|name| format!("from {module} import {name}\n")).collect())
}

/// Whether the line at `offset` is what an example is expected to print.
pub(super) fn is_expected_output(text: &str, offset: usize) -> bool {
    let above = text[..offset].rsplit('\n').skip(1).map(str::trim);
    above.take_while(|line| !line.is_empty() && !line.ends_with("\"\"\"")).any(|line| line.starts_with(">>> "))
}

impl<'a> CensusSurvey<'_, 'a> {
    /// Many doctests are never run, so one that stays unclear does not block; a trial can still try it.
    pub(super) fn in_doctest(&self, entry: &CensusEntry<'a>) -> (SiteClass, Role) {
        let assumed = || {
            let is_undefined = match (entry.reference.access, Token::at(entry.module, entry.range)) {
                (SiteAccess::Attribute(attribute), _) => {
                    let from = self.family.variables.first()?.module;
                    let by_path = self.program.absolute(from, entry.module.text(), attribute.attr.range());
                    return (entry.reference.reach.gap.is_some() && self.reaches_family(&by_path))
                        .then_some(SiteClass::Rule(DOCTEST));
                }
                (_, Token::Name(_)) => entry.reference.reach.is_empty(),
                _ => false,
            };
            (is_undefined && self.family.shape == FamilyShape::Global && self.is_only_definition())
                .then_some(SiteClass::Rule(DOCTEST))
        };
        match assumed().unwrap_or_else(|| self.class_of(entry)) {
            SiteClass::Resolved | SiteClass::Rule(_) | SiteClass::Presumed(_) => {
                (SiteClass::Rule(DOCTEST), Role::Prose)
            }
            SiteClass::Other => (SiteClass::Other, Role::Prose),
            _ => (SiteClass::Mention, Role::String),
        }
    }
}
