//! The symbol whose uses are replaced, and those uses.

use regraft_model::{
    Census, Definition, Kind, Role, Site, SiteClass, Spelling,
    replace::{FunctionHeader, Named},
    signature::{Signature, Slot, Usage},
};
use regraft_plan::{Error, Result, Span};

use crate::{Planner, aliases, inline::is_use, sequence::definition_at};

pub(crate) struct Original {
    pub named: Named,
    /// `None` for a library's.
    pub definition: Option<Definition>,
    /// The name token of its definition, or else its first use.
    pub beside: Span,
    /// Its uses, but for those within its own definition.
    pub sites: Vec<Site>,
    /// The sites that may be uses, each with the cause and the reason.
    pub doubts: Vec<(Span, &'static str, String)>,
    /// Its parameters, where the user has spelled them.
    pub parameters: Option<String>,
}

/// The project's definition that `given` names, or else why there is none.
pub(super) fn named(planner: &Planner, given: &str) -> Result<Result<Named, Error>> {
    match planner.definition(given) {
        Ok(definition) => Ok(Ok(Named::Project(definition.span))),
        Err(error) => {
            let names_file = given.split_once(':').is_some_and(|(path, _)| {
                planner.snapshot.user_path(path).is_ok_and(|it| planner.snapshot.is_file(&it))
            });
            let may_be_library = matches!(error.code, "unknown-target" | "bad-target" | "outside-project");
            if may_be_library && !names_file { Ok(Err(error)) } else { Err(error) }
        }
    }
}

impl Original {
    /// `given` is a target or a library's name, which its parameters may follow: `lodash::isNil(value)`.
    pub fn given(planner: &Planner, given: &str) -> Result<Self> {
        let (name, parameters) = match given.strip_suffix(')').and_then(|it| it.split_once('(')) {
            Some((name, parameters)) => (name, Some(parameters.to_owned())),
            None => (given, None),
        };
        let found = match named(planner, name)? {
            Ok(own) => Self::find(planner, &own)?,
            Err(unknown) => Some(Self::find(planner, &Named::Library(name.into()))?.ok_or_else(|| {
                let message = format!("`{name}` is no definition of the project, and no library's name that it uses");
                Error::invalid("unknown-target", message, unknown.hint)
            })?),
        };
        Ok(Self { parameters, ..found.ok_or_else(|| Error::bug("a definition has no census"))? })
    }

    /// `None` for a library's name that nothing uses.
    pub fn find(planner: &Planner, named: &Named) -> Result<Option<Self>> {
        match named {
            Named::Project(name) => {
                let definition = definition_at(planner, name)?;
                // A property's accessors and a function's overloads are one definition.
                let mut twins = planner.languages.require(&name.path)?.definitions(planner.snapshot, &name.path)?;
                twins.retain(|other| other.names == definition.names);
                let mut found = Self::of_project(definition.clone(), &aliases::censuses(planner, definition)?);
                found.sites.retain(|site| twins.iter().all(|twin| !twin.extent.contains(&site.span)));
                Ok(Some(found))
            }
            Named::Library(name) => {
                for language in planner.languages.iter().filter_map(|it| it.capabilities().replacing) {
                    let mut sites = language.library_uses(planner.snapshot, name)?;
                    let Some(beside) = sites.first().map(|first| first.span.clone()) else { continue };
                    for site in &mut sites {
                        site.class = planner.decided(site, name);
                    }
                    return Ok(Some(Self::new(named.clone(), None, beside, sites.iter())));
                }
                Ok(None)
            }
        }
    }

    pub fn of_project(definition: Definition, censuses: &[Census]) -> Self {
        let (name, extent) = (definition.span.clone(), definition.extent.clone());
        let sites = censuses.iter().flat_map(|census| &census.sites).filter(|site| !extent.contains(&site.span));
        Self::new(Named::Project(name.clone()), Some(definition), name, sites)
    }

    fn new<'s>(
        named: Named,
        definition: Option<Definition>,
        beside: Span,
        all: impl Iterator<Item = &'s Site>,
    ) -> Self {
        let (mut sites, mut doubts) = (Vec::new(), Vec::new());
        for site in all.filter(|site| is_use(site)) {
            match &site.class {
                SiteClass::Undecided { cause, reason } => doubts.push((site.span.clone(), *cause, reason.clone())),
                class if class.reaches_family() => sites.push(site.clone()),
                _ => {}
            }
        }
        Self { named, definition, beside, sites, doubts, parameters: None }
    }

    /// Its parameters, as the call at `call` shows them if it is a library's.
    pub fn header(&self, planner: &Planner, call: &Span) -> Result<Option<FunctionHeader>> {
        let language = planner.languages.require(&self.beside.path)?;
        let found = match &self.definition {
            Some(definition) => {
                signature_of(planner, definition)?.map(|it| header_of(planner, definition, &it)).transpose()?
            }
            None if self.parameters.is_some() => None,
            None => language.replacing()?.library_header(planner.snapshot, call)?,
        };
        let Some(parameters) = self.parameters.clone() else { return Ok(found) };
        let takes_self = parameters.trim_start_matches(['&', ' ']).trim_start_matches("mut ").starts_with("self");
        Ok(Some(FunctionHeader { parameters, receiver: takes_self.then_some(Slot::Instance) }))
    }
}

/// The fullest signature that the definition has, or for a class that its constructor has.
pub(crate) fn signature_of(planner: &Planner, definition: &Definition) -> Result<Option<Signature>> {
    let (language, span) = (planner.languages.require(&definition.span.path)?.signatures()?, definition.span.clone());
    let site = Site { span, class: SiteClass::Resolved, role: Role::Definition, spelling: Spelling::default() };
    let usages = language.usages(planner.snapshot, &definition.span.path, &[&site])?.into_iter();
    let signatures = usages.filter_map(|usage| if let Usage::Definition(it) = usage { Some(it) } else { None });
    Ok(signatures.max_by_key(|signature| signature.parameters.len()))
}

fn header_of(planner: &Planner, definition: &Definition, signature: &Signature) -> Result<FunctionHeader> {
    let text = planner.snapshot.text(&signature.name.path)?;
    let is_receiver = |slot: Slot| matches!(slot, Slot::Instance | Slot::Implied);
    let own = signature.parameters.iter().filter(|it| definition.kind != Kind::Class || !is_receiver(it.slot));
    let (texts, slots): (Vec<&str>, Vec<Slot>) = own.map(|it| (&text[it.range.clone()], it.slot)).unzip();
    Ok(FunctionHeader { parameters: texts.join(", "), receiver: slots.into_iter().find(|slot| is_receiver(*slot)) })
}
