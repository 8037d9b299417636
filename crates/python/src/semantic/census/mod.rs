//! The census of a Python name: its family, and the class of every site.

mod built_names;
mod conventions;
mod doctest;
mod documents;
mod family;
mod frameworks;
mod keywords;
mod libraries;
mod listings;
mod member_names;
mod members;
mod modules;
mod notebooks;
mod other_files;
mod own_names;
mod printed;
mod risks;
mod stand_ins;
mod strings;

use std::{cell::OnceCell, collections::BTreeSet};

use regraft_model::{Binding, Role, Site, SiteClass};
use regraft_plan::{Error, Place, RelPath, Result, Span};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::TextRange;

use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Certainty, Function, Gap, Variable},
        program::Program,
        project::is_python,
        reference::{Reach, Reference, SiteAccess},
    },
    syntax::{Module, Token, is_name_char, range_of},
};

pub(crate) use conventions::option_passing;
pub(crate) use family::{Family, FamilyShape};

/// A site in Python code, or in a doctest.
pub(crate) struct CensusEntry<'a> {
    /// Among the census's sites.
    pub index: usize,
    pub module: &'a Module,
    pub range: TextRange,
    pub reference: Reference<'a>,
}

impl<'a> CensusEntry<'a> {
    pub fn attribute(&self) -> Option<&'a ast::ExprAttribute> {
        if let SiteAccess::Attribute(attribute) = self.reference.access { Some(attribute) } else { None }
    }

    pub fn receiver(&self) -> Option<&'a Expr> {
        match self.reference.access {
            SiteAccess::Attribute(attribute) => Some(&attribute.value),
            SiteAccess::Reflected(object) => object,
            _ => None,
        }
    }
}

pub(crate) struct CensusSurvey<'p, 'a> {
    program: &'p Program<'a>,
    pub entries: Vec<CensusEntry<'a>>,
    pub family: Family<'a>,
    rivals: OnceCell<members::Rivals<'a>>,
    exposure: OnceCell<keywords::KeywordExposure>,
    module_escapes: OnceCell<bool>,
    data_lookup: OnceCell<Option<Place>>,
    built_lookups: OnceCell<Vec<built_names::NearLookup<'a>>>,
    libraries: libraries::Libraries,
    /// The sites in the text and the output of notebooks, in order.
    notebook_prose: Vec<usize>,
}

/// The variables whose names are the tokens at `spans`.
pub(crate) fn variables_at<'a, 's>(
    program: &Program<'a>,
    spans: impl IntoIterator<Item = &'s Span>,
) -> Result<Vec<Variable<'a>>> {
    let variable = |span: &Span| {
        let module = program.module(&span.path)?;
        let missing = || Error::bug(format!("nothing is defined at {}", program.snapshot.place(span)));
        Ok(Variable::of(module, module.outline.binder_at(range_of(span)).ok_or_else(missing)?))
    };
    spans.into_iter().map(variable).collect()
}

impl<'p, 'a> CensusSurvey<'p, 'a> {
    pub fn new(program: &'p Program<'a>, seeds: Vec<Variable<'a>>, sites: &[Site]) -> Result<Self> {
        let confinement = family::confinement(program, &seeds);
        // The sites of a finished census include parts of words, which are no tokens.
        let is_word = |span: &Span| {
            let is_name = |text: &str| seeds.iter().any(|seed| seed.name == text[span.range()]);
            let goes_on = |text: &str| text[..span.start].ends_with('_') || text[span.end..].starts_with(is_name_char);
            program.snapshot.text(&span.path).is_ok_and(|text| is_name(&text) && !goes_on(&text))
        };
        let wanted = |site: &Site| confinement.as_ref().is_none_or(|it| it.contains(&site.span)) && is_word(&site.span);
        let paths: BTreeSet<&RelPath> = sites.iter().filter(|site| wanted(site)).map(|site| &site.span.path).collect();
        let code: Vec<RelPath> = paths.into_iter().filter(|path| is_code(program, path)).cloned().collect();
        let modules = program.modules(&code)?;
        let is_plain = |seed: &Variable<'a>| {
            !program.is_request(seed) && !Function::bound_to(seed).any(|it| program.is_fixture(&it))
        };
        let shapes: Vec<Option<FamilyShape>> =
            seeds.iter().map(|seed| is_plain(seed).then(|| family::shape(seed))).collect();
        if shapes.iter().any(|shape| *shape != Some(FamilyShape::Global)) {
            program.index(&code)?;
        }
        let (mut entries, notebooks) = (Vec::new(), notebooks::locate(program, sites)?);
        for (index, site) in sites.iter().enumerate().filter(|(_, site)| wanted(site)) {
            program.snapshot.monitor().check()?;
            let module = code.binary_search(&site.span.path).ok().map(|found| modules[found]);
            let place = doctest::locate(program, module, &site.span)?.or(module.map(|it| (it, range_of(&site.span))));
            let place = notebooks.in_code.get(&index).copied().or(place);
            entries.extend(place.map(|(module, range)| CensusEntry {
                index,
                module,
                range,
                reference: relevant_reference(program, &shapes, module, range),
            }));
        }
        let family = Family::grow(program, seeds, &entries, confinement)?;
        Ok(Self {
            program,
            entries,
            family,
            rivals: OnceCell::new(),
            exposure: OnceCell::new(),
            module_escapes: OnceCell::new(),
            data_lookup: OnceCell::new(),
            built_lookups: OnceCell::new(),
            libraries: Default::default(),
            notebook_prose: notebooks.in_prose,
        })
    }

    pub fn classify(&self, sites: &mut [Site]) -> Result<Binding> {
        let mut entries = self.entries.iter().peekable();
        for (index, site) in sites.iter_mut().enumerate() {
            self.program.snapshot.monitor().check()?;
            (site.class, site.role) = match entries.next_if(|entry| entry.index == index) {
                Some(entry) if site.span.path.extension() == "ipynb" => self.in_notebook(entry),
                Some(entry) if entry.module.path.is_none() => self.in_doctest(entry),
                Some(entry) if entry.reference.role == Role::Prose => self.in_prose(Some(entry.module), &site.span)?,
                Some(entry) if entry.module.is_broken() => {
                    let reason = format!("{} has a syntax error", site.span.path);
                    (SiteClass::undecided("in a file that does not parse", reason), Role::Use)
                }
                Some(entry) => (self.class_of(entry), entry.reference.role),
                None if self.family.confinement.is_some() => (SiteClass::Other, Role::Use),
                None if self.notebook_prose.binary_search(&index).is_ok() => (SiteClass::Mention, Role::Prose),
                None => self.in_other_file(&site.span)?,
            };
        }
        let mut binding = self.family.binding();
        self.apply_frameworks(sites, &mut binding)?;
        self.doubt_expected_names(sites);
        self.note_conventions(sites, &mut binding);
        Ok(binding)
    }

    fn class_of(&self, entry: &CensusEntry<'a>) -> SiteClass {
        let reach = &entry.reference.reach;
        // The receiver may be the family's, and also something unknown, such as an object of a rival class.
        let is_partly_known =
            reach.gap == Some(Gap::Untyped) && entry.attribute().is_some() && self.has_rival(entry.module);
        let by_reach = self.class_by_reach(reach).map(|class| match is_partly_known && class.reaches_family() {
            true => self.by_other_members(entry).filter(SiteClass::reaches_family).unwrap_or_else(|| {
                SiteClass::shared("the receiver may also be of another class that has such a member")
            }),
            false => class,
        });
        if let Some(class) = by_reach.or_else(|| self.django_setting(entry)) {
            return class;
        }
        let may_be_subclass = || reach.lacking.iter().any(|class| self.family.has_ancestor(self.program, *class));
        let gap = reach.gap.or_else(|| may_be_subclass().then_some(Gap::Untyped));
        match (entry.reference.access, gap) {
            (SiteAccess::Attribute(_) | SiteAccess::Reflected(_), Some(gap)) => self.open_member(entry, gap),
            (SiteAccess::Keyword(call, _), _) if let Some(gap) = reach.gap => self.open_keyword(entry, call, gap),
            (SiteAccess::Key(_, dict), _) if let Some(gap) = reach.gap => self.open_key(entry, dict, gap),
            (SiteAccess::Text | SiteAccess::Key(..), _) if reach.variables.is_empty() => self.plain_string(entry),
            _ => SiteClass::Other,
        }
    }

    /// The class of a site that is known to reach the family.
    fn class_by_reach(&self, reach: &Reach<'a>) -> Option<SiteClass> {
        let (own, others): (Vec<_>, Vec<_>) = reach.variables.iter().partition(|it| self.family.contains(it));
        own.first()?;
        if !others.is_empty() {
            let others: Vec<String> = others.into_iter().map(Variable::describe).collect();
            return Some(SiteClass::shared(format!("it can also reach {}", others.join(", "))));
        }
        Some(match reach.ground {
            Certainty::Engine => SiteClass::Resolved,
            Certainty::Rule(rule) if reach.gap.is_none() => SiteClass::Rule(rule),
            Certainty::Rule(rule) | Certainty::Presumed(rule) => SiteClass::Presumed(rule),
        })
    }

    pub fn reaches_family(&self, reach: &Reach<'a>) -> bool {
        reach.variables.iter().any(|variable| self.family.contains(variable))
    }
}

/// Spares the inference of sites that cannot reach seeds of these shapes. A fixture has no one shape.
fn relevant_reference<'a>(
    program: &Program<'a>,
    shapes: &[Option<FamilyShape>],
    module: &'a Module,
    range: TextRange,
) -> Reference<'a> {
    let are_all = |wanted: FamilyShape| shapes.iter().all(|shape| *shape == Some(wanted));
    let (role, access) = match Token::at(module, range) {
        Token::Attribute(attribute) if are_all(FamilyShape::Parameter) => (Role::Use, SiteAccess::Attribute(attribute)),
        Token::Keyword(call, keyword)
            if are_all(FamilyShape::Global) && !program.may_be(module, &call.func, Fact::PatchesKeywords) =>
        {
            (Role::Keyword, SiteAccess::Keyword(call, keyword))
        }
        _ => return program.reference(module, range),
    };
    Reference { role, access, reach: Reach::default() }
}

/// A script with no extension is code too, if its first line says so.
fn is_code(program: &Program, path: &RelPath) -> bool {
    let is_script = |line: &str| line.starts_with("#!") && line.contains("python");
    is_python(path)
        || (path.extension().is_empty() && program.snapshot.text(path).is_ok_and(|text| is_script(text.line(1))))
}
