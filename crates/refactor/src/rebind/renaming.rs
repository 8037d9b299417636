//! The rebind check of a rename: no reference of the family is shadowed, and no namesake is captured.

use std::collections::BTreeSet;

use regraft_model::{Census, Kind, Referent, Role, Site, SiteClass, whole_words};
use regraft_plan::{Error, Plan, RelPath, Result, Snapshot, Span};

const HINT: &str = "choose another name, or rename that one first";

pub(crate) fn check_rename(snapshot: &Snapshot, census: &Census, name: &str, plan: &Plan) -> Result<()> {
    let language = &*census.language;
    // A parameter's keyword uses lie in other files, and so may a keyword that it would capture.
    let confined = matches!(census.symbol().kind, Kind::Local | Kind::TypeParameter);
    let in_reach = |path: &RelPath| language.owns(path) && (!confined || plan.changes().contains_key(path));
    let namesakes = whole_words(snapshot, language, name, in_reach)?;
    // Asked first, so that the engine turns to the changed tree only once.
    let collisions = language.renaming()?.collisions(snapshot, census, name)?;
    let check = Rebind {
        before: snapshot,
        after: snapshot.with(plan),
        census,
        name,
        plan,
        edited: census.references().map(|site| (site.span.path.clone(), site.span.start)).collect(),
    };
    if !namesakes.is_empty() {
        snapshot.monitor().step("Checking that no name changes its meaning");
        check.no_namesake_is_captured(&namesakes)?;
        check.no_reference_is_shadowed()?;
    }
    if collisions.is_empty() {
        return Ok(());
    }
    let mut error =
        check.conflict(format!("renaming `{}` to `{name}` would collide with an existing `{name}`", census.name()));
    error.notes.extend(collisions);
    Err(error)
}

struct Rebind<'a> {
    before: &'a Snapshot,
    after: Snapshot,
    census: &'a Census,
    name: &'a str,
    plan: &'a Plan,
    edited: BTreeSet<(RelPath, usize)>,
}

impl Rebind<'_> {
    /// Code that already spells the new name must not come to mean the family.
    fn no_namesake_is_captured(&self, namesakes: &[Span]) -> Result<()> {
        let pairs = namesakes.iter().filter_map(|span| Some((span.clone(), self.forward(span, 0)?)));
        let (old, new): (Vec<Span>, Vec<Span>) = pairs.unzip();
        let now = self.census.language.resolve(&self.after, &new)?;
        let captured: Vec<Span> =
            old.into_iter().zip(now).filter(|(_, now)| self.is_family(now)).map(|(span, _)| span).collect();
        if captured.is_empty() {
            return Ok(());
        }
        let was = self.census.language.resolve(self.before, &captured)?;
        // An alias that spells the new name already meant the family before.
        let was_other = |was: &Referent| match was {
            Referent::Project(span) => !self.edited.contains(&(span.path.clone(), span.start)),
            other => *other != Referent::Unknown,
        };
        let mut known: Vec<(&Span, Referent)> = captured.iter().zip(was).filter(|(_, was)| was_other(was)).collect();
        // A use explains the conflict better than the other definition itself does.
        known.sort_by_key(|(span, was)| *was == Referent::Project((*span).clone()));
        let Some((span, was)) = known.first() else { return Ok(()) };
        let (error, name) = (self.changed_meaning(), self.name);
        Err(match was {
            Referent::Project(other) if other == *span => {
                error.note(self.before.disk_place(span), format!("and be the same variable as this `{name}`"))
            }
            Referent::Project(other) => error
                .note(self.before.disk_place(span), format!("this `{name}` would then read it"))
                .note(self.before.disk_place(other), format!("instead of the `{name}` defined here")),
            _ => error.note(
                self.before.disk_place(span),
                format!("this `{name}` would then read it, instead of the one from outside the project"),
            ),
        })
    }

    /// The family's own references must not come to mean something else.
    fn no_reference_is_shadowed(&self) -> Result<()> {
        let judged = |site: &&Site| {
            site.class == SiteClass::Resolved && site.role != Role::Prose && self.census.language.owns(&site.span.path)
        };
        let pairs = self
            .census
            .sites
            .iter()
            .filter(judged)
            .filter_map(|site| Some((site, self.forward(&site.span, site.spelling.before.len())?)));
        let (sites, new): (Vec<&Site>, Vec<Span>) = pairs.unzip();
        let now = self.census.language.resolve(&self.after, &new)?;
        let mut lost: Vec<(&Site, Referent)> =
            sites.into_iter().zip(now).filter(|(_, now)| *now != Referent::Unknown && !self.is_family(now)).collect();
        lost.sort_by_key(|(site, _)| site.role == Role::Definition);
        let (old, name) = (self.census.name(), self.name);
        for (site, now) in lost {
            let error = self
                .changed_meaning()
                .note(self.before.disk_place(&site.span), format!("this `{old}` would no longer reach it"));
            match now {
                Referent::Project(other) => match self.backward(&other) {
                    // An engine may answer with something that is not called by the new name, such as a module's file.
                    Some(other) if self.spells_new_name(&other) && !self.is_alias_of(&site.span, &other)? => {
                        return Err(
                            error.note(self.before.disk_place(&other), format!("but the `{name}` defined here"))
                        );
                    }
                    _ => {}
                },
                _ => {
                    let was = self.census.language.resolve(self.before, std::slice::from_ref(&site.span))?;
                    if matches!(was.first(), Some(Referent::Project(_))) {
                        return Err(error);
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the name at `site` reached `definition` before the change, as an import's alias does.
    fn is_alias_of(&self, site: &Span, definition: &Span) -> Result<bool> {
        let was = self.census.language.resolve(self.before, std::slice::from_ref(site))?;
        Ok(was.first() == Some(&Referent::Project(definition.clone())))
    }

    fn spells_new_name(&self, span: &Span) -> bool {
        self.before
            .text(&span.path)
            .is_ok_and(|text| text.get(span.range()).is_some_and(|word| word.ends_with(self.name)))
    }

    fn is_family(&self, referent: &Referent) -> bool {
        let Referent::Project(span) = referent else { return false };
        self.plan.backward(&span.path, span.start).is_some_and(|origin| self.edited.contains(&origin))
    }

    /// The new name's token where `span` is afterwards, `skip` bytes into its replacement.
    fn forward(&self, span: &Span, skip: usize) -> Option<Span> {
        let (path, start) = self.plan.forward(&span.path, span.start)?;
        Some(Span::new(&path, start + skip..start + skip + self.name.len()))
    }

    fn backward(&self, span: &Span) -> Option<Span> {
        let (path, start) = self.plan.backward(&span.path, span.start)?;
        Some(Span::new(&path, start..start + span.range().len()))
    }

    fn changed_meaning(&self) -> Error {
        self.conflict(format!(
            "renaming `{}` to `{}` would change what a name refers to",
            self.census.name(),
            self.name
        ))
    }

    fn conflict(&self, message: String) -> Error {
        let renamed = format!("`{}` would become `{}`", self.census.name(), self.name);
        Error::refused("name-conflict", message, HINT).note(self.before.disk_place(&self.census.symbol().span), renamed)
    }
}
