//! Making every citation follow the units, documents and folders that change their place or name.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use regraft_plan::{Plan, RelPath, Result, Span};

use crate::{
    address::{self, Address},
    citation::{Citation, CitationForm},
    facts::refile_facts,
    paths::PathMoves,
    project::SpecProject,
    rewriter::Rewriter,
    shelf::files_in,
    tree::Tree,
    wiring::{Needs, WiringSpelling},
};

/// A document and an anchor in it. Without an anchor, the document as a whole.
pub(crate) type UnitAddress = (RelPath, Option<String>);

#[derive(Default)]
pub struct Relocation {
    /// A document that is named here changes its address. One in a folder that is named keeps it.
    pub moves: PathMoves,
    pub(crate) units: BTreeMap<UnitAddress, UnitAddress>,
    /// Text that goes to another document.
    pub(crate) carried: Option<(Span, RelPath)>,
}

/// One citation while it is being followed.
pub(crate) struct CitationSite<'a> {
    pub citation: &'a Citation,
    pub text: &'a str,
    pub file: &'a RelPath,
    /// The file that holds it afterwards.
    pub home: RelPath,
}

impl CitationSite<'_> {
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }
}

impl Relocation {
    pub fn of(moves: PathMoves) -> Self {
        Self { moves, ..Self::default() }
    }

    /// Adds the edits of all citations and paths to `rewriter`, and gives what the citing projects then need.
    pub fn follow(&self, rewriter: &mut Rewriter) -> Result<Needs> {
        let mut needs = Needs::default();
        for file in self.files(rewriter.tree)? {
            let Some(text) = rewriter.tree.snapshot.try_text(&file)? else { continue };
            let citations = Citation::all(&text, &file);
            for citation in &citations {
                let home = match &self.carried {
                    Some((span, to)) if span.contains(&Span::new(&file, citation.range.clone())) => to.clone(),
                    _ => self.moves.apply(&file),
                };
                let site = CitationSite { citation, text: &text, file: &file, home };
                match &citation.form {
                    CitationForm::Address(address) => self.address(rewriter, &site, address, &mut needs)?,
                    CitationForm::Link { path } => self.link(rewriter, &site, path.clone(), &mut needs)?,
                    CitationForm::Local | CitationForm::Dispute => self.local(rewriter, &site)?,
                    CitationForm::Mention => self.mention(rewriter, &site)?,
                }
            }
            let taken: Vec<_> = citations.into_iter().map(|citation| citation.range).collect();
            if !self.moves.0.is_empty() {
                self.moves.follow(rewriter, &file, &taken)?;
            }
            self.follow_anchored_paths(rewriter, &file, &text, &taken)?;
            self.list_short_forms(rewriter, &file, &text, &taken);
        }
        self.warn_of_installed(rewriter)?;
        Ok(needs)
    }

    /// `plan`, followed by the requirements, external roots and fact rows that it calls for.
    pub fn complete(tree: &Tree, plan: Plan, needs: &Needs) -> Result<Plan> {
        let wired = needs.plan(&tree.snapshot.with(&plan))?;
        let plan = plan.then(wired);
        let refiled = refile_facts(&tree.snapshot, &plan)?;
        Ok(plan.then(refiled))
    }

    /// Only a file that spells the name of something that moves, or that moves itself, can need an edit.
    fn files(&self, tree: &Tree) -> Result<BTreeSet<RelPath>> {
        let documents: BTreeSet<&RelPath> = self.units.keys().map(|(file, _)| file).collect();
        let (releases, others): (Vec<_>, Vec<_>) = self.moves.0.keys().partition(|path| is_release_folder(path));
        let names = others.into_iter().chain(documents.iter().copied()).map(|path| address::shorten(path.file_name()));
        // Every package has a release of that number, so the number alone would select most of the tree.
        let names = names.chain(releases.iter().flat_map(|release| {
            [release.parent().file_name(), ".."].map(|above| format!("{above}/{}", release.file_name()))
        }));
        let mentions = self.renamed().map(|(_, old, _)| format!("##{old}"));
        let needles: BTreeSet<String> =
            names.flat_map(|name| [name.replace(' ', "%20"), name]).chain(mentions).collect();
        let mut files = tree.sources_containing(&needles.iter().map(String::as_str).collect::<Vec<_>>())?;
        if self.moves.0.is_empty() && self.units.keys().all(|(_, anchor)| anchor.is_some()) {
            let anchors: Vec<&String> = self.units.keys().filter_map(|(_, anchor)| anchor.as_ref()).collect();
            files.retain(|file| tree.snapshot.text(file).is_ok_and(|text| anchors.iter().any(|id| text.contains(*id))));
        }
        let moved = self.moves.0.keys().flat_map(|from| tree.snapshot.files_under(from).iter().chain([from]));
        let beside = releases.iter().flat_map(|release| {
            tree.snapshot.files_under(&release.parent()).iter().filter(|file| file.parent() == release.parent())
        });
        files.extend(moved.chain(beside).chain(documents).filter(|file| !tree.is_generated(file)).cloned());
        Ok(files.into_iter().collect())
    }

    /// An installed package whose source is elsewhere cannot follow: an edit would break its hash.
    fn warn_of_installed(&self, rewriter: &mut Rewriter) -> Result<()> {
        let tree = rewriter.tree;
        let slots = tree.slots().iter().filter(|slot| tree.source_of(slot).is_none());
        for (slot, file) in
            slots.flat_map(|slot| files_in(&tree.snapshot, &slot.root).into_iter().map(move |it| (slot, it)))
        {
            let Some(text) = tree.snapshot.try_text(&file)? else { continue };
            for address in Address::all(&text) {
                let anchor = address.anchors.last().map(|anchor| &text[anchor.clone()]);
                let Some(cited) = tree.resolve(tree.locator(&text[address.locator], &file), anchor, &file) else {
                    continue;
                };
                let is_beside = |owner: &SpecProject| {
                    owner.root == slot.owner
                        || tree.slots().iter().any(|it| it.owner == slot.owner && it.is_copy_of(owner))
                };
                if self.destination(&cited.file, anchor) != (cited.file.clone(), anchor.map(String::from))
                    && tree.owner(&cited.file).is_some_and(is_beside)
                {
                    let place = tree.snapshot.place(&Span::new(&file, address.range));
                    rewriter.draft.warn(format!(
                        "{place}: an installed package cites the old address; --tombstone keeps it resolving"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Each anchor that gets another id: its document, the old id and the new.
    pub(crate) fn renamed(&self) -> impl Iterator<Item = (&RelPath, &str, &str)> {
        let pairs =
            self.units.iter().filter_map(|((file, old), (_, new))| Some((file, old.as_deref()?, new.as_deref()?)));
        pairs.filter(|(_, old, new)| old != new)
    }

    /// Where an anchor of `file`, or all of it, is afterwards.
    pub(crate) fn destination(&self, file: &RelPath, anchor: Option<&str>) -> UnitAddress {
        let unit = (file.clone(), anchor.map(String::from));
        self.units.get(&unit).cloned().unwrap_or_else(|| (self.moves.0.get(file).unwrap_or(file).clone(), unit.1))
    }

    fn address(
        &self,
        rewriter: &mut Rewriter,
        site: &CitationSite,
        address: &Address,
        needs: &mut Needs,
    ) -> Result<()> {
        let tree = rewriter.tree;
        let Some(document) = tree.cited(site.citation, site.text, site.file).filter(|it| it.is_in(&tree.snapshot))
        else {
            return self.wildcard(rewriter, site, address);
        };
        let steps: Vec<&str> = address.anchors.iter().map(|anchor| &site.text[anchor.clone()]).collect();
        let is_moved = |step: &&str| self.units.contains_key(&(document.file.clone(), Some((*step).to_owned())));
        let last = steps.iter().copied().rfind(is_moved).or(steps.last().copied());
        let (file, anchor) = self.destination(&document.file, last);
        if file != document.file || self.is_transplanted(site) {
            needs.note(tree, (site.file, &site.home), (&document.file, &file));
        }
        if file == document.file && !steps.iter().any(is_moved) {
            return Ok(());
        }
        let mut new = site.text[address.range.start..address.locator.end].to_owned();
        if file != document.file {
            new = tree.spell(&file, &site.home, WiringSpelling::Like(&site.text[address.locator.clone()]));
        }
        // Of a dotted path, the steps above the unit that moves stay behind.
        let leaves = self.carried.is_some() && steps.iter().any(is_moved);
        let kept = steps.iter().skip_while(|step| leaves && !is_moved(step));
        let mut renamed: Vec<_> = kept.filter_map(|step| self.destination(&document.file, Some(step)).1).collect();
        renamed.extend(anchor.filter(|_| steps.is_empty()));
        if !renamed.is_empty() {
            new += &format!("#{}", renamed.join("."));
        }
        rewriter.replace(&site.span(address.unpinned()), &new, None)
    }

    /// Whether the citation goes to another document, and not merely along with its folder.
    pub(crate) fn is_transplanted(&self, site: &CitationSite) -> bool {
        site.home != *site.file && (self.carried.is_some() || self.moves.0.contains_key(site.file))
    }

    /// An address with `*` in its package name means the unit in each package that fits, of which only one changes.
    fn wildcard(&self, rewriter: &mut Rewriter, site: &CitationSite, address: &Address) -> Result<()> {
        let (tree, written) = (rewriter.tree, &site.text[address.locator.clone()]);
        let locator = tree.locator(written, site.file);
        let Some((start, end)) = locator.namespace.split_once('*') else { return Ok(()) };
        let fitting =
            tree.projects.iter().filter(|it| it.public_name().starts_with(start) && it.public_name().ends_with(end));
        let fitting = fitting.filter(|it| {
            it.fqid()
                .is_none_or(|package| tree.meant(package, site.file).first().is_some_and(|one| one.root == it.root))
        });
        let anchor = site.citation.anchor(site.text);
        for document in fitting.filter_map(|project| project.shelf().find(&address::shorten(locator.doc_path), anchor))
        {
            let (file, new) = self.destination(&document.file, anchor);
            if (&file, new.as_deref()) != (&document.file, anchor) {
                let doc_path = tree.owner(&file).map(|owner| owner.doc_path(&file)).unwrap_or_default();
                let reason = "the address has a `*`, and may mean other packages as well";
                let new = address::uri(locator.namespace, &doc_path, new.as_deref());
                rewriter.ask(&site.span(address.unpinned()), &new, "wildcard address", reason);
                break;
            }
        }
        Ok(())
    }
}

/// Whether `path` is named for a version, as `v1.2.0` and `1.2.0` are.
fn is_release_folder(path: &RelPath) -> bool {
    semver::Version::parse(path.file_name().trim_start_matches('v')).is_ok()
}
