//! Kinship that TypeScript does not see in JavaScript: inheritance by prototypes, and the declarations beside code.

use std::collections::BTreeSet;

use regraft_plan::{RelPath, Result};

use super::{
    facts::{AccessForm, Facts, MemberFact},
    libraries,
};
use crate::{
    semantic::{
        bind::{Key, NameAnalysis},
        owner::{Base, LibraryClass, Owner, Owners},
        project::JsProject,
    },
    syntax::{is_declaration_file, is_typed},
};

/// The bases of constructors and classes, from the files that have been read.
struct Heritage<'p> {
    project: &'p JsProject,
    read: BTreeSet<RelPath>,
    bases: Vec<(Owner, Base)>,
}

#[derive(Default)]
struct TypeAncestry {
    in_project: Vec<Owner>,
    /// Each base from outside, and the file that names it.
    in_libraries: Vec<(LibraryClass, RelPath)>,
}

impl Heritage<'_> {
    fn ancestry(&mut self, heir: Owner) -> Result<TypeAncestry> {
        let (project, mut ancestry, mut waiting) = (self.project, TypeAncestry::default(), vec![heir]);
        while let Some(heir) = waiting.pop() {
            let file = &heir.root.path;
            if self.read.insert(file.clone()) {
                self.bases.extend(project.parse(file, |parsed| Owners::new(project, parsed).bases())??);
            }
            for (_, base) in self.bases.iter().filter(|(known, _)| *known == heir) {
                match base {
                    Base::Project(base) if ancestry.in_project.contains(base) => {}
                    Base::Project(base) => waiting.push(ancestry.in_project.push_mut(base.clone()).clone()),
                    Base::Library(class) => ancestry.in_libraries.push((class.clone(), file.clone())),
                }
            }
        }
        Ok(ancestry)
    }
}

/// The constructors and classes of the project that `class` inherits from, however indirectly.
pub(crate) fn ancestors(project: &JsProject, class: Owner) -> Result<Vec<Owner>> {
    Ok(Heritage { project, read: BTreeSet::new(), bases: Vec::new() }.ancestry(class)?.in_project)
}

/// Joins the member of each constructor or class with that of its ancestors.
pub(super) fn join_heirs(analysis: &mut NameAnalysis, facts: &Facts) -> Result<()> {
    let read = facts.members.iter().map(|fact| analysis.tokens[fact.site].span.path.clone()).collect();
    let mut heritage = Heritage { project: analysis.project, read, bases: facts.bases.clone() };
    let mut on_libraries = Vec::new();
    for fact in &facts.members {
        let is_untyped = !is_typed(&analysis.tokens[fact.site].span.path);
        // In typed code TypeScript does the joining, but it cannot see a library that is not installed either.
        let is_wanted = is_untyped || matches!(fact.form, AccessForm::Declared { .. });
        let Some(heir) = fact.owner.clone().and_then(Owner::constructor).filter(|_| is_wanted) else { continue };
        let mut ancestry = heritage.ancestry(heir)?;
        ancestry.in_libraries.retain(|(base, file)| is_untyped || libraries::is_missing(base, analysis.project, file));
        for ancestor in ancestry.in_project.into_iter().map(|ancestor| Key::Of(ancestor.instances())) {
            if is_untyped && analysis.groups.of(&ancestor).is_some() {
                analysis.groups.join(&analysis.key_of(fact), &ancestor);
            }
        }
        on_libraries.extend(ancestry.in_libraries.into_iter().map(|base| (fact, base)));
    }
    let mut asked = BTreeSet::new();
    for (fact, (base, file)) in on_libraries {
        if matches!(fact.form, AccessForm::Declared { .. })
            && analysis.is_family(&analysis.key_of(fact))
            && asked.insert((base.clone(), file.clone()))
        {
            let answer = libraries::base_has(&base, analysis.name, analysis.project, &file)?;
            let token = &mut analysis.tokens[fact.site];
            match answer {
                Some(true) => _ = token.outside.get_or_insert(format!("`{}` has a member of this name", base.name)),
                None if !analysis.name.starts_with('#') => token.unseen_base = Some(base.name),
                _ => {}
            }
        }
    }
    Ok(())
}

/// A declaration file describes the code of its package, but TypeScript takes the two for strangers.
pub(super) fn join_declaration_twins(analysis: &mut NameAnalysis, facts: &Facts) {
    let project = analysis.project;
    let declared = facts.members.iter().filter(|fact| matches!(fact.form, AccessForm::Declared { .. }));
    let path = |fact: &MemberFact| analysis.tokens[fact.site].span.path.clone();
    let (described, code): (Vec<&MemberFact>, Vec<&MemberFact>) =
        declared.partition(|fact| is_declaration_file(&path(fact)));
    let package =
        |fact: &MemberFact| project.resolver.manifests_of(&path(fact)).next().map(|manifest| &manifest.folder);
    let owner_name = |fact: &MemberFact| {
        let owner = fact.owner.as_ref()?;
        Some((project.snapshot.text(&owner.root.path).ok()?.get(owner.root.range())?.to_owned(), owner.way.clone()))
    };
    let shape = |fact: &MemberFact| fact.owner.as_ref().and_then(|owner| facts.shapes.get(owner));
    let mut pairs = Vec::new();
    for declaration in described {
        let likeness = |fact: &&MemberFact| {
            let (declared, defined) = (shape(declaration)?, shape(fact)?);
            let shared = declared.intersection(defined).count();
            let same_name = owner_name(fact) == owner_name(declaration);
            (same_name || shared > 1 && shared * 2 >= declared.len().min(defined.len())).then_some((same_name, shared))
        };
        let candidates =
            code.iter().copied().filter(|fact| !is_typed(&path(fact)) && package(fact) == package(declaration));
        if let Some(twin) = candidates.filter(|fact| likeness(fact).is_some()).max_by_key(likeness) {
            pairs.push((analysis.key_of(declaration), analysis.key_of(twin)));
        }
    }
    pairs.iter().for_each(|(a, b)| analysis.groups.join(a, b));
}
