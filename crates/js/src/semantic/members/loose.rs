//! Rules for the members that no type or owner ties to a declaration.

use std::collections::{BTreeMap, BTreeSet};

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use regraft_model::{Role, SiteClass, UnseenUser, is_test_path};
use regraft_plan::{RelPath, Result};

use super::{
    facts::{AccessForm, Facts, MemberFact, ReceiverSource},
    libraries,
};
use crate::{
    semantic::{
        bind::{NameAnalysis, SiteGroup},
        modules::ResolvedTarget,
        project::JsProject,
        server::NativeEngine,
    },
    syntax::{is_declaration_file, is_source, is_typed},
};

const ONLY_DEFINITION: &str = "nothing else defines a member of this name";
const SAME_SHAPE: &str = "its other members match only the family's owner";
/// Every object has these, so they tell nothing of a shape.
const UNIVERSAL: [&str; 5] = ["constructor", "hasOwnProperty", "toString", "valueOf", "prototype"];

type LooseShape<'f> = BTreeSet<&'f str>;

/// The sites of one group, which name one member of one kind of object.
#[derive(Default)]
struct Cluster<'f> {
    facts: Vec<&'f MemberFact>,
    files: BTreeSet<RelPath>,
    /// The other names that are declared or used on the same objects.
    shape: LooseShape<'f>,
    in_library: bool,
}

impl Cluster<'_> {
    fn has(&self, wanted: impl Fn(AccessForm) -> bool) -> bool {
        self.facts.iter().any(|fact| wanted(fact.form))
    }

    fn is_declared(&self) -> bool {
        self.has(|form| matches!(form, AccessForm::Declared { .. }))
    }

    fn source(&self) -> ReceiverSource {
        self.facts.iter().map(|fact| fact.source).max().unwrap_or(ReceiverSource::Project)
    }

    fn fits(&self, owner: &Self) -> bool {
        !self.shape.is_empty() && self.shape.is_subset(&owner.shape)
    }

    /// Whether one type declares the member and code reads it there, while nothing is seen to supply it.
    fn is_unsupplied(&self) -> bool {
        let mut others = self.facts.iter().filter(|it| !matches!(it.form, AccessForm::Read | AccessForm::Quoted));
        others.next().is_some_and(|only| only.is_expectation)
            && others.next().is_none()
            && !self.in_library
            && self.has(|form| form == AccessForm::Read)
    }

    fn is_unlike(&self, owner: &Self) -> bool {
        !self.shape.is_empty() && self.shape.is_disjoint(&owner.shape)
    }
}

pub(crate) fn rule(analysis: &mut NameAnalysis, facts: &Facts, engine: &NativeEngine) -> Result<()> {
    let mut clusters = clusters(analysis, facts);
    let family = analysis.groups.of(&analysis.family).and_then(|group| clusters.remove(&group)).unwrap_or_default();
    clusters.retain(|_, cluster| cluster.has(|form| form != AccessForm::Quoted));
    let is_settled =
        |cluster: &Cluster| cluster.is_declared() || cluster.in_library || cluster.source() == ReceiverSource::Library;
    let (rivals, loose): (Vec<_>, Vec<_>) = clusters.into_iter().partition(|(_, cluster)| is_settled(cluster));
    let judge = Judge {
        name: analysis.name,
        is_sealed: !family.has(|form| !matches!(form, AccessForm::Read | AccessForm::Quoted))
            || family.facts.iter().any(|fact| fact.in_enum),
        family: &family,
    };
    doubt_unsupplied_types(analysis, &family, &rivals)?;
    let mut rivals: Vec<Cluster> = rivals.into_iter().map(|(_, cluster)| cluster).collect();
    let (strangers, open): (Vec<_>, Vec<_>) = loose.into_iter().partition(|(_, cluster)| judge.is_stranger(cluster));
    analysis.lookalikes = strangers.iter().map(|(group, _)| *group).collect();
    rivals.extend(strangers.into_iter().map(|(_, cluster)| cluster));

    let files: BTreeSet<RelPath> = open.iter().flat_map(|(_, cluster)| cluster.files.iter().cloned()).collect();
    // Where the family is only a literal, any other literal is as much a definition.
    let has_peer =
        !family.is_declared() && open.iter().any(|(_, cluster)| cluster.has(|form| form == AccessForm::Literal));
    // What reads the export from one module may read it from another.
    let is_exported_twice =
        judge.is_sealed && analysis.tokens.iter().any(|it| it.exporter().is_some() && !analysis.reaches_family(it));
    let is_alone = rivals.is_empty()
        && !has_peer
        && !is_exported_twice
        && !libraries::define(analysis.name, analysis.project, &files, engine)?;
    for (group, cluster) in &open {
        let class = judge.class(cluster, &rivals, is_alone);
        let is_apart = class.is_undecided() && are_apart(analysis.project, &cluster.files, &family.files)?;
        analysis.rulings.insert(*group, if is_apart { SiteClass::Other } else { class });
    }
    require_code(analysis, &family, &files);
    let options = family
        .facts
        .iter()
        .filter(|fact| fact.form == AccessForm::Literal && fact.source == ReceiverSource::Foreign && !fact.is_sent);
    for option in options.filter(|_| !family.is_declared()) {
        analysis.tokens[option.site].outside.get_or_insert("this object is given to a library".into());
    }
    for definition in family.facts.iter().filter(|_| !family.is_declared()).filter_map(|fact| fact.handed_at.clone()) {
        let reason = format!("the library has no types, and may read `{}` from this object", analysis.name);
        analysis
            .unseen_users
            .push((analysis.family.clone(), UnseenUser { definition, cause: "given to a library", reason }));
    }
    doubt_unread_argument(analysis, &family);
    analysis.neighbours = family.shape.iter().map(|name| name.to_string()).collect();
    Ok(())
}

/// A type that nothing is seen to supply gets its values somehow, maybe through `any`. They may be those of a type that
/// has all of its members, and no compiler would tell if only one of the two changed.
fn doubt_unsupplied_types(
    analysis: &mut NameAnalysis,
    family: &Cluster,
    rivals: &[(SiteGroup, Cluster)],
) -> Result<()> {
    let supplies = |giver: &Cluster, taker: &Cluster| {
        let is_open =
            |fact: &&MemberFact| matches!(fact.form, AccessForm::Declared { .. }) && !fact.hidden && !fact.in_enum;
        taker.is_unsupplied()
            && taker.shape.is_subset(&giver.shape)
            && giver.facts.iter().any(is_open)
            && !giver.is_unsupplied()
    };
    for (group, rival) in rivals.iter().filter(|(_, rival)| supplies(family, rival) || supplies(rival, family)) {
        let users = |cluster: &Cluster| analysis.project.dependents(cluster.files.clone());
        if forgets_types(analysis.project, &(&users(family)? & &users(rival)?))? {
            let reason =
                format!("one of two types with `{}` fits the other, and they may meet through `any`", analysis.name);
            analysis.rulings.insert(*group, SiteClass::undecided("a type of the same shape", reason));
        }
    }
    Ok(())
}

/// Whether one of `files` is untyped, or has a type that hides where its values come from.
fn forgets_types(project: &JsProject, files: &BTreeSet<RelPath>) -> Result<bool> {
    let hides = |node: &AstNode| matches!(node.kind(), AstKind::TSAnyKeyword(_) | AstKind::TSUnknownKeyword(_));
    for file in files {
        if !is_typed(file) || project.parse(file, |parsed| parsed.nodes().iter().any(hides))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A key that the project writes into an argument and never reads is there for code that the project does not show.
fn doubt_unread_argument(analysis: &mut NameAnalysis, family: &Cluster) {
    let sites = analysis.tokens.iter().filter(|token| token.role != Role::Prose && analysis.reaches_family(token));
    let is_unread = !family.has(|form| form != AccessForm::Literal)
        && sites.count() == family.facts.len()
        && analysis.rulings.values().all(|class| *class == SiteClass::Other);
    let is_known = analysis.unseen_users.iter().any(|(key, _)| analysis.is_family(key));
    if let Some(fact) = family.facts.iter().find(|fact| fact.is_argument).filter(|_| is_unread && !is_known) {
        let reason = format!("the project never reads `{}`, so what is given this object may", analysis.name);
        let definition = analysis.tokens[fact.site].span.clone();
        analysis
            .unseen_users
            .push((analysis.family.clone(), UnseenUser { definition, cause: "given to a library", reason }));
    }
}

/// Whether `files` are programs of their own, which offer nothing and load none of `family` however indirectly.
fn are_apart(project: &JsProject, files: &BTreeSet<RelPath>, family: &BTreeSet<RelPath>) -> Result<bool> {
    for file in files {
        let table = project.module(file)?;
        if table.is_open || table.is_commonjs || !table.exports.is_empty() || !table.stars.is_empty() {
            return Ok(false);
        }
    }
    let (mut reached, mut waiting) = (files.clone(), Vec::from_iter(files.iter().cloned()));
    while let Some(file) = waiting.pop() {
        let table = project.module(&file)?;
        if family.is_empty()
            || table.loads_by_value
            || project.with_twins(&file).iter().any(|twin| family.contains(twin))
        {
            return Ok(false);
        }
        for import in &table.imports {
            match project.resolve(&file, &import.specifier) {
                ResolvedTarget::File(next) if is_source(&next) && reached.insert(next.clone()) => waiting.push(next),
                ResolvedTarget::Missing if import.specifier.starts_with(['.', '#', '~']) => return Ok(false),
                _ => {}
            }
        }
    }
    Ok(true)
}

/// A declaration file may describe a member that its code makes under a computed name. To rename only the
/// description would make it false.
fn require_code(analysis: &mut NameAnalysis, family: &Cluster, open: &BTreeSet<RelPath>) {
    let project = analysis.project;
    let has_code = |file: &RelPath| project.with_twins(file).iter().any(|twin| !is_typed(twin));
    let is_namespaced = family.facts.iter().any(|fact| analysis.tokens[fact.site].value.is_some());
    if !is_namespaced
        && family.files.iter().chain(open).all(is_typed)
        && family.files.iter().any(|file| is_declaration_file(file) && has_code(file))
    {
        for fact in family.facts.iter().filter(|fact| matches!(fact.form, AccessForm::Declared { .. })) {
            analysis.tokens[fact.site]
                .outside
                .get_or_insert("it is only described here: the code never spells its name".into());
        }
    }
}

fn clusters<'f>(analysis: &NameAnalysis, facts: &'f Facts) -> BTreeMap<SiteGroup, Cluster<'f>> {
    let mut clusters: BTreeMap<SiteGroup, Cluster> = BTreeMap::new();
    for fact in &facts.members {
        let Some(group) = analysis.groups.of(&analysis.key_of(fact)) else { continue };
        let (cluster, token) = (clusters.entry(group).or_default(), &analysis.tokens[fact.site]);
        cluster.facts.push(fact);
        cluster.files.insert(token.span.path.clone());
        cluster.in_library |= token.outside.is_some();
    }
    for cluster in clusters.values_mut() {
        let owners: BTreeSet<_> = cluster.facts.iter().filter_map(|fact| fact.owner.as_ref()).collect();
        let names = owners.into_iter().filter_map(|owner| facts.shapes.get(owner)).flatten().map(String::as_str);
        cluster.shape = names.filter(|name| *name != analysis.name && !UNIVERSAL.contains(name)).collect();
    }
    clusters
}

struct Judge<'j> {
    name: &'j str,
    family: &'j Cluster<'j>,
    /// The family is an export or in an enum, which other members can only read.
    is_sealed: bool,
}

impl Judge<'_> {
    /// Whether the cluster makes objects of its own that have nothing to do with the family's.
    fn is_stranger(&self, cluster: &Cluster) -> bool {
        let makes_objects = cluster.has(|form| matches!(form, AccessForm::Literal | AccessForm::Expected));
        // Only a test reaches past `private`.
        let is_shut_out = self.family.facts.iter().any(|fact| fact.hidden)
            && !cluster.files.iter().any(|file| is_test_path(file) || self.family.files.contains(file));
        is_shut_out
            || makes_objects && (self.is_sealed || cluster.is_unlike(self.family) && !self.family.shape.is_empty())
    }

    /// Whether `tsc` would report it if one of the cluster's objects were used as the family's.
    fn is_checked(&self, cluster: &Cluster) -> bool {
        let typed = |cluster: &Cluster| cluster.files.iter().all(is_typed);
        typed(cluster)
            && !cluster.has(|form| form == AccessForm::Asserted)
            && typed(self.family)
            && self.family.is_declared()
            && !self.family.has(|form| form == AccessForm::Declared { optional: true })
            && cluster.facts.iter().any(|fact| fact.form == AccessForm::Read && fact.typed)
    }

    fn class(&self, cluster: &Cluster, rivals: &[Cluster], is_alone: bool) -> SiteClass {
        let name = self.name;
        let fits_rival = rivals.iter().any(|rival| cluster.fits(rival));
        let is_literal = cluster.has(|form| matches!(form, AccessForm::Literal | AccessForm::Expected));
        if cluster.source() == ReceiverSource::Foreign {
            return match cluster.is_unlike(self.family) {
                true => SiteClass::Other,
                false if is_literal => {
                    SiteClass::undecided("given to a library", format!("a library may read `{name}` from this object"))
                }
                false => SiteClass::undecided(
                    "from a library or from data",
                    "the value comes from a library or from parsed data",
                ),
            };
        }
        if is_alone {
            SiteClass::Presumed(ONLY_DEFINITION)
        } else if cluster.fits(self.family) && !fits_rival {
            SiteClass::Presumed(SAME_SHAPE)
        } else if fits_rival && cluster.is_unlike(self.family) || self.is_checked(cluster) {
            SiteClass::Other
        } else if is_literal {
            SiteClass::undecided(
                "an object with no declared type",
                format!("this object may be used where the family's `{name}` is expected"),
            )
        } else {
            SiteClass::undecided(
                "the receiver's type is unknown",
                format!("the type of the value that `{name}` is taken from is unknown"),
            )
        }
    }
}
