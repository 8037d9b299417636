//! Rules for the lookups that may arrive at the family without spelling its name.

use std::{collections::BTreeSet, sync::Arc};

use rayon::prelude::*;
use regraft_model::{Lookup, SiteClass};
use regraft_plan::{Place, RelPath, Text};
use ruff_python_ast::Expr;
use ruff_text_size::{Ranged, TextRange};

use super::{CensusSurvey, FamilyShape};
use crate::{
    semantic::{
        entities::{Class, Function, Value, Variable},
        lookups::{LOOKUP_WORDS, PythonLookupSite, Searched, fixed_ends, has_part_of, looped_over},
    },
    syntax::{BinderForm, Module, expressions, is_name_char, word_offsets},
};

/// A lookup whose name could be the family's.
pub(super) struct NearLookup<'a> {
    module: &'a Module,
    at: TextRange,
    lookup: Lookup,
    /// Whether it is known to look into an object or a module of the family.
    is_aimed: bool,
}

/// A lookup that builds a name which the family's fits.
pub(super) struct BuiltName {
    pub text: String,
    /// Whether the part that the lookup fills in is spelled nearby, so that it very likely does arrive.
    pub is_spelled: bool,
    /// Whether it is known to look into an object or a module of the family.
    pub is_aimed: bool,
}

impl<'a> CensusSurvey<'_, 'a> {
    /// The class of a string that is the family's name and no more, if the program looks such names up as data.
    pub(super) fn name_as_data(&self) -> Option<SiteClass> {
        let place = self.data_lookup().or_else(|| self.member_set_by_data())?;
        Some(SiteClass::undecided(
            "a name that arrives as data",
            format!("the lookup at {place} may be given this string"),
        ))
    }

    /// Where the program looks into what holds the family, by a name of which nothing is known.
    pub(super) fn data_lookup(&self) -> Option<Place> {
        let first = || {
            let found = self.near_lookups(true).find(|it| it.is_aimed)?;
            Some(self.program.snapshot.disk_place(&found.module.span(found.at)?))
        };
        self.data_lookup.get_or_init(first).clone()
    }

    /// A lookup such as `getattr(self, "visit_" + kind)` that could arrive at the name.
    pub(super) fn built_name(&self) -> Option<BuiltName> {
        let built = self.built_lookups.get_or_init(|| self.near_lookups(false).collect()).iter().filter_map(|found| {
            let Lookup::Around { prefix, suffix } = &found.lookup else { return None };
            let hole = self.family.name.strip_prefix(prefix.as_str())?.strip_suffix(suffix.as_str())?;
            let is_quoted = |module: &Module| {
                let text = module.text();
                word_offsets(text, hole)
                    .any(|at| text[..at].ends_with(['"', '\'']) && text[at + hole.len()..].starts_with(['"', '\'']))
            };
            let mut homes = self.family.variables.iter().map(|it| it.module).chain([found.module]);
            let is_spelled = found.is_aimed && !hole.is_empty() && homes.any(is_quoted);
            let fixed = [prefix, suffix].into_iter().find(|end| end.contains(char::is_alphanumeric));
            let fixed = fixed.or(is_spelled.then_some(prefix))?;
            let text = format!("may be looked up by a name that {} builds from `{fixed}`", found.module.describe());
            Some(BuiltName { text, is_spelled, is_aimed: found.is_aimed })
        });
        built.max_by_key(|it| (it.is_spelled, it.is_aimed))
    }

    /// For a class, a lookup such as `getattr(self, "visit_" + type(node).__name__)` that finds something by its name.
    pub(super) fn dispatched_on_class_name(&self, variable: &Variable<'a>) -> Option<String> {
        let (program, name) = (self.program, variable.name.as_str());
        variable.binders().find(|binder| binder.form == BinderForm::Class)?;
        let longer = self.longer_words(name);
        let may_build = |text: &str| text.contains(".__name__") && longer.iter().any(|it| has_part_of(text, it));
        let looking = if longer.is_empty() { Vec::new() } else { self.modules_that_look_up(may_build) };
        looking.into_iter().find_map(|module| {
            let reads_name = |at: &Expr| {
                Function::around(module, at.range())
                    .is_some_and(|it| module.text()[it.node.range].contains(".__name__"))
            };
            let lookups = program.lookups_in(module).into_iter().filter(|(at, _)| reads_name(at));
            lookups.flat_map(|(_, site)| site.names).find_map(|lookup| {
                let Lookup::Around { prefix, suffix } = lookup else { return None };
                let is_defined = |built: &String| {
                    program
                        .spelling_any(&[built])
                        .iter()
                        .any(|it| it.outline.binders.iter().any(|binder| binder.name == built.as_str()))
                };
                let built = [name.into(), name.to_lowercase()]
                    .map(|it: String| format!("{prefix}{it}{suffix}"))
                    .into_iter()
                    .find(is_defined)?;
                Some(format!("leads to `{built}`, by a name that {} builds from the class's", module.describe()))
            })
        })
    }

    /// The words that hold `name`, as it is or in lower case, and more.
    fn longer_words(&self, name: &str) -> BTreeSet<&'a str> {
        let spellings = [name.to_owned(), name.to_lowercase()];
        let in_file = |(_, text): &'a (RelPath, Arc<Text>)| {
            let found = spellings.iter().flat_map(|it| memchr::memmem::find_iter(text.as_bytes(), it));
            let word = |at: usize| {
                let start = text[..at].trim_end_matches(is_name_char).len();
                text.as_str()[start..].split(|c| !is_name_char(c)).next().filter(|word| word.len() > name.len())
            };
            found.filter_map(word).collect::<Vec<&str>>()
        };
        self.program.sources().par_iter().flat_map_iter(in_file).collect()
    }

    /// The modules that may hold a lookup, and whose text is `wanted`.
    pub(super) fn modules_that_look_up(&self, wanted: impl Fn(&str) -> bool + Sync) -> Vec<&'a Module> {
        struct SpellsLookup(bool);
        let spells = |text: &str| SpellsLookup(LOOKUP_WORDS.iter().any(|it| word_offsets(text, it).next().is_some()));
        let looks_up = |text: &Text| text.derived(spells).0;
        let sources = self.program.sources().par_iter().filter(|(_, text)| wanted(text) && looks_up(text));
        self.program.modules(&sources.map(|(path, _)| path.clone()).collect::<Vec<_>>()).unwrap_or_default()
    }

    /// The lookups that take any name, or else those that build one. They are found apart, because there are many of
    /// the first kind, telling what each looks into is slow, and most renames never ask for them.
    fn near_lookups(&self, are_open: bool) -> impl Iterator<Item = NearLookup<'a>> {
        let relatives = self.relatives();
        let is_wanted = move |lookup: &Lookup| (*lookup == Lookup::Any) == are_open;
        let mut fitting = Vec::new();
        for module in self.modules_with_lookups(&relatives, are_open) {
            for (expression, site) in self.program.lookups_in(module) {
                let lookup = site.names.iter().find(|it| it.can_reach(&self.family.name));
                let lookup = lookup.filter(|it| is_wanted(it) && takes_data(module, &site)).cloned();
                fitting.extend(lookup.map(|lookup| (module, expression.range(), site, lookup)));
            }
        }
        // Where the first is enough, those whose object needs no inference spare the others.
        fitting.sort_by_cached_key(|(module, _, site, _)| self.needs_inference(module, site));
        let aimed = fitting.into_iter().filter_map(move |(module, at, site, lookup)| {
            Some(NearLookup { module, at, lookup, is_aimed: self.aim(module, &site, &relatives)? })
        });
        aimed.chain(self.built_paths().into_iter().filter(move |it| is_wanted(&it.lookup)))
    }

    /// The project's classes whose methods may run on an object that has the family's member.
    pub(super) fn relatives(&self) -> Vec<Class<'a>> {
        let heirs = self.family.classes.iter().flat_map(|class| self.program.lineage(*class));
        let ancestors = heirs.flat_map(|heir| self.program.ancestry(heir).classes.clone());
        ancestors.filter(|class| class.module.is_own()).collect()
    }

    fn needs_inference(&self, module: &'a Module, site: &PythonLookupSite<'a>) -> bool {
        matches!(site.namespace, Searched::Members(object) | Searched::Fields(object)
            if self.program.named_values(module, object).is_none())
    }

    /// Strings such as `f"shop.jobs.{name}"`, which end the dotted path of the family's module with a name that is data.
    fn built_paths(&self) -> Vec<NearLookup<'a>> {
        let globals = self
            .family
            .variables
            .iter()
            .filter(|it| self.family.shape == FamilyShape::Global && it.binders().any(|it| it.import().is_none()));
        let homes = globals.filter_map(|it| self.program.module_names(it.module.path.as_ref()?).into_iter().next());
        let mut found = Vec::new();
        for start in homes.flat_map(|home| [format!("{home}."), format!("{home}:")]) {
            let is_quoted = |text: &str| {
                memchr::memmem::find_iter(text.as_bytes(), &start).any(|at| text[..at].ends_with(['"', '\'']))
            };
            let paths: Vec<_> = self.program.sources().par_iter().filter(|(_, text)| is_quoted(text)).collect();
            for module in paths.into_iter().filter_map(|(path, _)| self.program.module(path).ok()) {
                let built =
                    expressions(module).into_iter().filter(|it| !it.is_string_literal_expr()).filter_map(|it| {
                        let (prefix, suffix) = fixed_ends(it)?;
                        Some((it.range(), Lookup::built(prefix.strip_prefix(&start)?, suffix)))
                    });
                let fitting = built.filter(|(_, lookup)| lookup.can_reach(&self.family.name));
                found.extend(fitting.map(|(at, lookup)| NearLookup { module, at, lookup, is_aimed: true }));
            }
        }
        found
    }

    /// The files of the family and of its relatives, and those that name its class or its module.
    pub(super) fn modules_with_lookups(&self, relatives: &[Class<'a>], are_open: bool) -> Vec<&'a Module> {
        let homes = || self.family.variables.iter().map(|variable| variable.module);
        let stems = homes().filter_map(|home| home.path.as_ref()).map(RelPath::stem);
        let mut owners: Vec<&str> = match self.family.shape {
            FamilyShape::Member => self.family.classes.iter().map(Class::name).collect(),
            FamilyShape::Global => stems.filter(|stem| *stem != "__init__").collect(),
            FamilyShape::Local | FamilyShape::Parameter => return Vec::new(),
        };
        owners.dedup();
        let name = self.family.name.as_str();
        let may_reach = |text: &str| are_open || has_part_of(text, name);
        let names_owner = |text: &str| owners.iter().any(|owner| word_offsets(text, owner).next().is_some());
        let mut modules = self.modules_that_look_up(|text| names_owner(text) && may_reach(text));
        modules.extend(homes().chain(relatives.iter().map(|class| class.module)).filter(|it| may_reach(it.text())));
        modules.sort();
        modules.dedup();
        modules
    }

    /// Whether the lookup is known to search what holds the family. `None` if it is known not to.
    pub(super) fn aim(&self, module: &'a Module, site: &PythonLookupSite<'a>, relatives: &[Class<'a>]) -> Option<bool> {
        let is_home = |module: &Module| self.family.variables.iter().any(|it| it.module == module && !it.is_member());
        let object = match site.namespace {
            Searched::Globals | Searched::Scope => return is_home(module).then_some(true),
            Searched::Locals => return None,
            Searched::AnyObject => return (self.family.shape == FamilyShape::Member).then_some(false),
            Searched::Members(object) | Searched::Fields(object) => object,
        };
        if self.family.shape == FamilyShape::Global && self.needs_inference(module, site) && !self.may_hold_home(module)
        {
            return None;
        }
        let values = self.program.values(module, object).items;
        let holds = |value: &Value<'a>| match value {
            Value::Class(class) | Value::Instance(class) | Value::Super(class) => relatives.contains(class),
            Value::Module(namespace) => namespace.modules.iter().any(|it| is_home(it)),
            _ => false,
        };
        let is_aimed = values.iter().any(holds);
        (is_aimed || values.contains(&Value::Unknown) && self.family.shape == FamilyShape::Member).then_some(is_aimed)
    }
}

/// A proxy passes on the names that its users spell as code, and a loop over an object's own names spells none.
fn takes_data(module: &Module, site: &PythonLookupSite) -> bool {
    let Some(key) = site.key else { return false };
    let Expr::Name(name) = key else { return true };
    let lists_own_names = |(_, iterable): (&Expr, &Expr)| {
        let text = &module.text()[iterable.range()];
        ["__slots__", "__dict__", "__annotations__", "__all__", "dir(", "vars("].iter().any(|it| text.contains(it))
    };
    let is_proxy = Function::around(module, key.range()).is_some_and(|it| it.name().starts_with("__getattr"));
    !is_proxy && !looped_over(module, name).is_some_and(lists_own_names)
}
