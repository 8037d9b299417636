//! What an application's frameworks add to a census.
//!
//! These rules run once every site has the class that the language alone gives it. They reclassify the strings,
//! keywords and templates that a framework evaluates, add the sites that are parts of longer words, and mark those that
//! spell an outside name.

mod derived;
mod fields;
mod fixtures;
mod handed;
mod held;
mod model_names;
mod published;
mod schemas;
mod settings;
mod templates;
mod unknown;
mod url_variables;
mod validators;

use regraft_model::{Binding, Role, Site, SiteClass, Spelling};
use regraft_plan::{Result, Span};

use super::{CensusEntry, CensusSurvey, FamilyShape};

/// What a rule says of one site.
#[derive(Clone)]
struct Ruling {
    class: SiteClass,
    /// Whether the site spells the outside name, so that `class` holds only when that may change.
    is_outside: bool,
}

impl From<SiteClass> for Ruling {
    fn from(class: SiteClass) -> Self {
        Self { class, is_outside: false }
    }
}

impl Ruling {
    fn outside(class: SiteClass) -> Self {
        Self { class, is_outside: true }
    }

    /// For a string that may spell the outside name, and that nothing shows to.
    fn maybe_outside() -> Self {
        Self::outside(SiteClass::undecided("a string that may be the outside name", "the outside name changes"))
    }

    fn apply(self, site: &mut Site, binding: &mut Binding) {
        binding.outside_sites.extend(self.is_outside.then(|| site.span.clone()));
        site.class = self.class;
    }

    /// Adds the site at `span`, which is a part of a longer word or another form of the name.
    fn add(self, span: Span, binding: &mut Binding) {
        if self.class != SiteClass::Other {
            let mut site = Site { span, class: SiteClass::Other, role: Role::String, spelling: Spelling::default() };
            self.apply(&mut site, binding);
            binding.derived_sites.push(site);
        }
    }
}

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn apply_frameworks(&self, sites: &mut [Site], binding: &mut Binding) -> Result<()> {
        if self.family.shape == FamilyShape::Local {
            return Ok(());
        }
        let (fields, publisher) = (self.fields(), self.publisher());
        let (setting, routed) = (self.flask_setting(), self.routed());
        let in_code = |entry: &&CensusEntry| entry.reference.role != Role::Prose && !entry.module.is_broken();
        for entry in self.entries.iter().filter(in_code) {
            let site = &mut sites[entry.index];
            let is_doctest = entry.module.path.is_none() && site.span.path.extension() != "ipynb";
            if is_doctest {
                continue;
            }
            let ruling = (self.in_validator(entry, &site.class))
                .or_else(|| fields.as_ref()?.rule_on(entry, &site.class))
                .or_else(|| publisher.as_ref()?.rule_on(entry, &site.class))
                .or_else(|| routed.as_ref()?.rule_on(entry))
                .or_else(|| setting.as_ref()?.rule_on(entry, &site.class))
                .or_else(|| self.in_record_call(entry))
                .or_else(|| self.names_model(entry));
            ruling.into_iter().for_each(|ruling| ruling.apply(site, binding));
        }
        let rules = templates::TemplateRules {
            survey: self,
            fields: fields.as_ref(),
            routed: routed.as_ref(),
            setting: setting.as_ref(),
        };
        rules.apply(sites, binding)?;
        if let Some(publisher) = &publisher {
            publisher.rule_on_other_files(sites, binding)?;
        }
        if let Some(fields) = &fields {
            fields.add_derived_sites(binding)?;
            fields.rule_on_fixtures(sites)?;
        }
        self.add_model_names(binding)?;
        self.add_private_keywords(binding);
        self.note_holder(sites, binding);
        self.leave_migrations_alone(sites);
        Ok(())
    }
}
