//! From the probe's log to what each site reaches.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::{Census, Observation, SiteClass};
use regraft_plan::{RelPath, Result};

use super::{
    log::{ProbeEvent, SeenClass, parse},
    runtime_name,
};
use crate::{
    semantic::{
        census::{CensusEntry, CensusSurvey, variables_at},
        entities::{Class, Function, Variable},
        program::Program,
        reference::SiteAccess,
    },
    syntax::{BinderForm, Module},
};

type Log<'l> = BTreeMap<usize, Vec<ProbeEvent<'l>>>;

/// What one site was seen to reach.
#[derive(Clone, Default, PartialEq)]
struct Seen {
    family: bool,
    others: BTreeSet<String>,
    /// It ran, and found nothing to reach.
    nothing: bool,
}

struct ProbeReader<'r, 'p, 'a> {
    program: &'p Program<'a>,
    census: &'r Census,
    survey: CensusSurvey<'p, 'a>,
    log: &'r Log<'r>,
}

pub(crate) fn read(program: &Program, census: &Census, lines: &[String]) -> Result<Vec<(usize, Observation)>> {
    let (runtime, mut log) = (runtime_name(census), Log::new());
    for (site, event) in
        lines.iter().filter_map(|line| parse(&runtime, line)).filter(|(site, _)| *site < census.sites.len())
    {
        log.entry(site).or_default().push(event);
    }
    let seeds = variables_at(program, census.symbols.iter().map(|symbol| &symbol.span))?;
    let mut reader =
        ProbeReader { program, census, survey: CensusSurvey::new(program, seeds.clone(), &census.sites)?, log: &log };
    let doubles = reader.doubles();
    if !doubles.is_empty() {
        let wider = CensusSurvey::new(program, [seeds, doubles].concat(), &census.sites)?;
        if wider.family.binding().outside.is_empty() {
            reader.survey = wider;
        }
    }
    Ok(reader.observations())
}

impl<'a> ProbeReader<'_, '_, 'a> {
    fn events(&self, entry: &CensusEntry) -> &[ProbeEvent<'_>] {
        self.log.get(&entry.index).map_or(&[], Vec::as_slice)
    }

    fn class(&self, entry: &CensusEntry) -> &SiteClass {
        &self.census.sites[entry.index].class
    }

    fn is_certain(&self, entry: &CensusEntry<'a>) -> bool {
        let reach = &entry.reference.reach;
        let is_own = |variable| self.survey.family.contains(variable);
        matches!(self.class(entry), SiteClass::Resolved | SiteClass::Rule(_))
            || (reach.is_certain() && !reach.variables.is_empty() && reach.variables.iter().all(is_own))
    }

    /// The members of classes in the tests that were used where the family is meant.
    fn doubles(&self) -> Vec<Variable<'a>> {
        let is_tests_own = self.survey.family.variables.iter().all(|variable| variable.module.is_test());
        let means_family = |entry: &&CensusEntry<'a>| {
            self.is_certain(entry)
                || self.seen(entry).family
                || (matches!(self.class(entry), SiteClass::Presumed(_)) && !entry.module.is_test())
        };
        let events = self
            .survey
            .entries
            .iter()
            .filter(|_| !is_tests_own)
            .filter(means_family)
            .flat_map(|entry| self.events(entry));
        let doubles = events.filter_map(|event| match event {
            ProbeEvent::Member(classes) if !self.is_family(classes) => {
                self.rival(classes)?.own_member(&self.survey.family.name)
            }
            _ => None,
        });
        doubles.filter(|double| double.module.is_test()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn observations(&self) -> Vec<(usize, Observation)> {
        let entries: Vec<&CensusEntry> =
            self.survey.entries.iter().filter(|entry| entry.module.path.is_some()).collect();
        let mut seen: BTreeMap<usize, Seen> = entries.iter().map(|entry| (entry.index, self.seen(entry))).collect();
        self.follow_keys(&entries, &mut seen);
        self.follow_mocks(&entries, &mut seen);
        let mut found: BTreeMap<usize, Observation> =
            entries.iter().filter_map(|entry| Some((entry.index, self.judge(entry, &seen[&entry.index])?))).collect();
        let unseen =
            entries.iter().filter(|entry| self.class(entry).is_undecided() && !found.contains_key(&entry.index));
        let inferred: Vec<_> =
            unseen.filter_map(|entry| Some((entry.index, self.infer(entry, &entries, &found)?))).collect();
        found.extend(inferred);
        found.into_iter().collect()
    }

    fn judge(&self, entry: &CensusEntry<'a>, seen: &Seen) -> Option<Observation> {
        let class = self.class(entry);
        if self.is_certain(entry) {
            return (!class.reaches_family()).then_some(Observation::Family);
        }
        match (seen.family, seen.others.is_empty()) {
            (true, true) => Some(Observation::Family),
            (true, false) => Some(Observation::Both(seen.others.iter().cloned().collect())),
            (false, _) if !class.is_undecided() && !class.reaches_family() => None,
            (false, false) => Some(Observation::Other),
            (false, true) => (seen.nothing && class.is_undecided()).then_some(Observation::Other),
        }
    }

    /// What follows for a site that did not run.
    fn infer(
        &self,
        entry: &CensusEntry<'a>,
        entries: &[&CensusEntry<'a>],
        found: &BTreeMap<usize, Observation>,
    ) -> Option<Observation> {
        // What only the tests define can only reach code that the tests run.
        let is_tests_own = self.survey.family.variables.iter().all(|variable| variable.module.is_test());
        let is_apart = self.survey.family.variables.iter().all(|variable| variable.module != entry.module);
        if is_tests_own && is_apart && !entry.module.is_broken() && self.events(entry).is_empty() {
            return Some(Observation::Other);
        }
        let receiver = self.survey.same_receiver(entry)?;
        let alike =
            entries.iter().filter(|it| it.module == entry.module && self.survey.same_receiver(it) == Some(receiver));
        let mut verdicts = alike.filter_map(|other| found.get(&other.index));
        let first = verdicts.next()?;
        verdicts.all(|other| other == first).then(|| first.clone())
    }

    fn seen(&self, entry: &CensusEntry<'a>) -> Seen {
        let mut seen = Seen::default();
        let is_store = entry.attribute().is_some_and(|attribute| attribute.ctx.is_store());
        for event in self.events(entry) {
            match event {
                ProbeEvent::Member(classes) | ProbeEvent::Absent(classes) | ProbeEvent::Proxy(classes)
                    if self.is_family(classes) =>
                {
                    seen.family = true
                }
                ProbeEvent::Member(classes) => seen.others.extend(self.describe(classes)),
                ProbeEvent::Absent(classes) if is_store => seen.others.extend(self.describe(classes)),
                ProbeEvent::Absent(_) | ProbeEvent::Ran => seen.nothing = true,
                ProbeEvent::Module(file) => {
                    match self.module(file).and_then(|it| self.program.global(it, &self.survey.family.name)) {
                        Some(variable) if self.survey.family.contains(&variable) => seen.family = true,
                        Some(variable) => drop(seen.others.insert(variable.describe())),
                        None => seen.nothing = true,
                    }
                }
                ProbeEvent::Call { file, line, name, classes } => match self.parameter(file, *line, name) {
                    Some(parameter) if self.survey.family.contains(&parameter) => seen.family = true,
                    Some(parameter) => drop(seen.others.insert(parameter.describe())),
                    None if self.is_family(classes) => seen.family = true,
                    // Generated code that copies a signature, as a mock's or a decorator's does, follows the original.
                    None if file.starts_with('<') && classes.is_empty() => {}
                    None => drop(seen.others.insert(format!("a parameter of `{name}`"))),
                },
                ProbeEvent::Bound(before) => {
                    seen.family |= self.survey.family.takers().any(|it| self.is_deferred_after(it, before))
                }
                ProbeEvent::Proxy(_) | ProbeEvent::Object(_) | ProbeEvent::Met(_) => {}
            }
        }
        seen
    }

    /// A key and the keys that it is looked up with must keep one spelling.
    fn follow_keys(&self, entries: &[&CensusEntry<'a>], seen: &mut BTreeMap<usize, Seen>) {
        let meetings = self.log.iter().flat_map(|(site, events)| {
            events
                .iter()
                .filter_map(move |event| if let ProbeEvent::Met(other) = event { Some((*site, *other)) } else { None })
        });
        let meetings: Vec<(usize, usize)> =
            meetings.filter(|(a, b)| seen.contains_key(a) && seen.contains_key(b)).collect();
        for entry in
            entries.iter().filter(|it| matches!(it.reference.access, SiteAccess::Key(..)) && self.is_certain(it))
        {
            seen.entry(entry.index).or_default().family = true;
        }
        while let Some((a, b)) =
            meetings.iter().find(|(a, b)| (seen[a].family, &seen[a].others) != (seen[b].family, &seen[b].others))
        {
            let both = Seen {
                family: seen[a].family || seen[b].family,
                others: &seen[a].others | &seen[b].others,
                nothing: true,
            };
            seen.extend([(*a, both.clone()), (*b, both)]);
        }
    }

    /// A mock stands in for the family if a site of the family meets it, and for something else if only tests do.
    fn follow_mocks(&self, entries: &[&CensusEntry<'a>], seen: &mut BTreeMap<usize, Seen>) {
        let mocks = |entry: &CensusEntry| -> Vec<&str> {
            self.log
                .get(&entry.index)
                .into_iter()
                .flatten()
                .filter_map(|it| if let ProbeEvent::Object(id) = it { Some(*id) } else { None })
                .collect()
        };
        let means_family = |it: &CensusEntry<'a>| {
            let own = &seen[&it.index];
            self.is_certain(it)
                || own.family
                || (self.class(it).reaches_family() && own.others.is_empty() && !it.module.is_test())
        };
        let stand_ins: BTreeSet<&str> = entries.iter().filter(|it| means_family(it)).flat_map(|it| mocks(it)).collect();
        let is_open = |it: &CensusEntry<'a>| {
            !it.module.is_test() && self.class(it).is_undecided() && seen[&it.index].others.is_empty()
        };
        let unclear: BTreeSet<&str> = entries.iter().filter(|it| is_open(it)).flat_map(|it| mocks(it)).collect();
        for entry in entries {
            let (met, own) = (mocks(entry), seen.entry(entry.index).or_default());
            own.family |= met.iter().any(|mock| stand_ins.contains(mock));
            own.nothing |= !met.is_empty() && met.iter().all(|mock| !unclear.contains(mock));
        }
    }

    fn is_family(&self, classes: &[SeenClass]) -> bool {
        classes.iter().any(|seen| self.survey.family.classes.iter().any(|class| self.is_class(seen, class)))
    }

    fn rival(&self, classes: &[SeenClass]) -> Option<Class<'a>> {
        classes
            .iter()
            .find_map(|seen| self.survey.rivals().classes.iter().find(|class| self.is_class(seen, class)).copied())
    }

    fn describe(&self, classes: &[SeenClass]) -> Option<String> {
        let name = &self.survey.family.name;
        let own = self.rival(classes).and_then(|class| class.own_member(name)).map(|member| member.describe());
        own.or_else(|| classes.first().map(|class| format!("`{}.{name}`", class.qualified_name)))
    }

    /// Some packages give their classes the name of the package that exports them, which hides their file.
    fn is_class(&self, seen: &SeenClass, class: &Class) -> bool {
        let is_exported = |path: &RelPath| {
            let is_below = |name: &String| name.strip_prefix(seen.module).is_some_and(|rest| rest.starts_with('.'));
            let has_own = |module: &Module| {
                module.outline.binders.iter().any(|it| it.form == BinderForm::Class && it.name == class.name())
            };
            self.program.module_names(path).iter().any(is_below) && !self.module(seen.file).is_some_and(has_own)
        };
        let is_in = |path: &RelPath| match seen.file {
            "" => seen.module.rsplit('.').next() == Some(path.stem()),
            file => self.module(file) == Some(class.module) || is_exported(path),
        };
        seen.qualified_name.replace(".<locals>", "") == class.qualified_name()
            && class.module.path.as_ref().is_some_and(is_in)
    }

    /// The project's module that the shadow has at `file`.
    fn module(&self, file: &str) -> Option<&'a Module> {
        let file = file.replace('\\', "/");
        if file.contains("/site-packages/") || file.contains("/lib/python3") {
            return None;
        }
        let tails = [file.as_str()].into_iter().chain(file.match_indices('/').map(|(at, _)| &file[at + 1..]));
        let path = tails.filter_map(|tail| RelPath::new(tail).ok()).find(|path| self.program.snapshot.lists(path))?;
        self.program.module(&path).ok()
    }

    /// The parameter of the function that starts at `line`, its decorators included.
    fn parameter(&self, file: &str, line: usize, name: &str) -> Option<Variable<'a>> {
        let module = self.module(file)?;
        let text = self.program.snapshot.text(module.path.as_ref()?).ok()?;
        let binders = module
            .outline
            .binders
            .iter()
            .filter(|it| it.form == BinderForm::Parameter && it.name == self.survey.family.name);
        binders.map(|binder| Variable::of(module, binder)).find(|parameter| {
            let scope = module.outline.scope(parameter.scope);
            text.position(scope.range.start().to_usize()).0 == line
                && scope.name.as_deref().is_none_or(|own| own == name)
        })
    }

    /// Whether `function` is a generator or a coroutine whose parameters before the family's end as `before` does.
    fn is_deferred_after(&self, function: Function, before: &[&str]) -> bool {
        let parameters = function.node.parameters.args.iter().chain(&function.node.parameters.kwonlyargs);
        let own: Vec<&str> =
            parameters.map(|it| it.name().as_str()).take_while(|it| *it != self.survey.family.name).collect();
        let same = if own.is_empty() {
            before.is_empty()
        } else {
            before.ends_with(&own) || (before.len() > 8 && own.ends_with(before))
        };
        (function.node.is_async || function.results().is_generator) && same
    }
}
