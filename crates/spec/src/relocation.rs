//! Making every citation follow the units, documents and folders that change their place or name.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use regraft_plan::{Plan, RelPath, Result, Span};

use crate::{
    address::{self, Address, last_segment},
    citation::{Citation, Form, link_target},
    facts::refile_facts,
    paths::Moves,
    rewriter::Rewriter,
    shelf::{Document, files_in},
    slot::is_installed,
    tree::Tree,
    wiring::{Needs, Spelling},
};

/// A document and an anchor in it. Without an anchor, the document as a whole.
pub(crate) type Unit = (RelPath, Option<String>);

#[derive(Default)]
pub struct Relocation {
    /// A document that is named here changes its address. One in a folder that is named keeps it.
    pub moves: Moves,
    pub(crate) units: BTreeMap<Unit, Unit>,
    /// Text that goes to another document.
    pub(crate) carried: Option<(Span, RelPath)>,
}

/// One citation while it is being followed.
struct Site<'a> {
    citation: &'a Citation,
    text: &'a str,
    file: &'a RelPath,
    /// The file that holds it afterwards.
    home: RelPath,
}

impl Site<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }
}

impl Relocation {
    pub fn of(moves: Moves) -> Self {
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
                let site = Site { citation, text: &text, file: &file, home };
                match &citation.form {
                    Form::Address(address) => self.address(rewriter, &site, address, &mut needs)?,
                    Form::Link { path } => self.link(rewriter, &site, path.clone(), &mut needs)?,
                    Form::Local | Form::Dispute => self.local(rewriter, &site)?,
                    Form::Mention => self.mention(rewriter, &site)?,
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
        let names = self.moves.0.keys().chain(documents.iter().copied()).map(|path| address::shorten(path.file_name()));
        let mentions = self.renamed().map(|(_, old, _)| format!("##{old}"));
        let needles: BTreeSet<String> =
            names.flat_map(|name| [name.replace(' ', "%20"), name]).chain(mentions).collect();
        let mut files = tree.sources_containing(&needles.iter().map(String::as_str).collect::<Vec<_>>())?;
        if self.moves.0.is_empty() && self.units.keys().all(|(_, anchor)| anchor.is_some()) {
            let anchors: Vec<&String> = self.units.keys().filter_map(|(_, anchor)| anchor.as_ref()).collect();
            files.retain(|file| tree.snapshot.text(file).is_ok_and(|text| anchors.iter().any(|id| text.contains(*id))));
        }
        let moved = self.moves.0.keys().flat_map(|from| tree.snapshot.files_under(from).iter().chain([from]));
        files.extend(moved.chain(documents).filter(|file| !tree.is_generated(file)).cloned());
        Ok(files.into_iter().collect())
    }

    /// An installed package whose source is elsewhere cannot follow: an edit would break its hash.
    fn warn_of_installed(&self, rewriter: &mut Rewriter) -> Result<()> {
        let tree = rewriter.tree;
        let slots = tree.slots().iter().filter(|slot| tree.source_of(slot).is_none());
        for file in slots.flat_map(|slot| files_in(&tree.snapshot, &slot.root)) {
            let Some(text) = tree.snapshot.try_text(&file)? else { continue };
            for address in Address::all(&text) {
                let anchor = address.anchors.last().map(|anchor| &text[anchor.clone()]);
                let Some(cited) = tree.resolve(tree.locator(&text[address.locator], &file), anchor, &file) else {
                    continue;
                };
                if self.destination(&cited.file, anchor) != (cited.file.clone(), anchor.map(String::from)) {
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
    fn renamed(&self) -> impl Iterator<Item = (&RelPath, &str, &str)> {
        let pairs =
            self.units.iter().filter_map(|((file, old), (_, new))| Some((file, old.as_deref()?, new.as_deref()?)));
        pairs.filter(|(_, old, new)| old != new)
    }

    /// Where an anchor of `file`, or all of it, is afterwards.
    fn destination(&self, file: &RelPath, anchor: Option<&str>) -> Unit {
        let unit = (file.clone(), anchor.map(String::from));
        self.units.get(&unit).cloned().unwrap_or_else(|| (self.moves.0.get(file).unwrap_or(file).clone(), unit.1))
    }

    fn address(&self, rewriter: &mut Rewriter, site: &Site, address: &Address, needs: &mut Needs) -> Result<()> {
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
            new = tree.spell(&file, &site.home, Spelling::Like(&site.text[address.locator.clone()]));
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
    fn is_transplanted(&self, site: &Site) -> bool {
        site.home != *site.file && (self.carried.is_some() || self.moves.0.contains_key(site.file))
    }

    /// An address with `*` in its package name means the unit in each package that fits, of which only one changes.
    fn wildcard(&self, rewriter: &mut Rewriter, site: &Site, address: &Address) -> Result<()> {
        let (tree, written) = (rewriter.tree, &site.text[address.locator.clone()]);
        let locator = tree.locator(written, site.file);
        let Some((start, end)) = locator.namespace.split_once('*') else { return Ok(()) };
        let fitting =
            tree.projects.iter().filter(|it| it.public_name().starts_with(start) && it.public_name().ends_with(end));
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

    fn link(&self, rewriter: &mut Rewriter, site: &Site, path: Range<usize>, needs: &mut Needs) -> Result<()> {
        let (tree, written, anchor) = (rewriter.tree, &site.text[path.clone()], site.citation.anchor(site.text));
        let Some(target) = link_target(written, site.file) else { return Ok(()) };
        let document = tree.original(&target);
        let source = document.map_or(&target, |document| &document.file);
        let (file, new_anchor) = self.destination(source, anchor);
        let new_target = if file == *source || self.moves.0.contains_key(&target) {
            self.moves.apply(&target)
        } else {
            file.clone()
        };
        let joins = new_target == site.home && new_anchor.is_some() && source != site.file;
        let stays = !joins && link_target(written, &site.home).as_ref() == Some(&new_target);
        if stays && new_anchor.as_deref() == anchor || self.is_example(tree, site, document, written)? {
            return Ok(());
        }
        let project = |file: &RelPath| tree.owner(file).map(|project| &project.root);
        // A file that leaves the spec roots is still in its package.
        let keeper = |file: &RelPath| tree.owner(file).or(tree.project_of(file)).map(|project| &project.root);
        let parts = project(site.file) == project(source) && keeper(&site.home) != keeper(&file);
        let changes_owner = file != *source || self.is_transplanted(site);
        let new_path = if stays {
            written.to_owned()
        } else if joins {
            String::new()
        } else if document.is_some() && changes_owner && (parts || is_installed(&target) && new_target == file) {
            // Installed packages lie elsewhere than their sources, so only an address holds between two of them.
            needs.note(tree, (site.file, &site.home), (source, &file));
            tree.spell(&file, &site.home, Spelling::Public)
        } else {
            relinked(site, written, &new_target)
        };
        let fragment = new_anchor.map(|anchor| format!("#{anchor}")).unwrap_or_default();
        rewriter.replace(&site.span(site.citation.range.clone()), &(new_path + &fragment), None)
    }

    /// A link in a fence is an example. So is one that leads nowhere, if it is in a code span or has no path.
    fn is_example(&self, tree: &Tree, site: &Site, document: Option<&Document>, path: &str) -> Result<bool> {
        if let (Some(document), Some(anchor), "") = (document, site.citation.anchor(site.text), path)
            && !document.outline()?.has_fragment(anchor)
        {
            return Ok(true);
        }
        let exists = |target: RelPath| tree.snapshot.is_file(&target) || tree.snapshot.is_folder(&target);
        if document.is_none()
            && site.citation.is_in_code_span(site.text)
            && !link_target(path, site.file).is_some_and(exists)
        {
            return Ok(true);
        }
        tree.is_fenced(site.file, site.citation.range.start)
    }

    fn local(&self, rewriter: &mut Rewriter, site: &Site) -> Result<()> {
        let (tree, anchor) = (rewriter.tree, site.citation.anchor(site.text));
        let (file, new) = self.destination(site.file, anchor);
        let (file, span) = (self.moves.apply(&file), site.span(site.citation.range.clone()));
        if file == site.home && new.as_deref() == anchor || self.is_example(tree, site, tree.document(site.file), "")? {
            return Ok(());
        }
        let fragment = format!("#{}", new.unwrap_or_default());
        if file == site.home {
            rewriter.replace(&span, &fragment, None)
        } else if site.citation.form == Form::Dispute {
            let place = tree.snapshot.disk_place(&span);
            rewriter
                .draft
                .warn(format!("{place}: `disputed({fragment})` now names a unit of another document, {file}"));
            rewriter.replace(&span, &fragment, None)
        } else {
            rewriter.replace(&span, &(tree.spell(&file, &site.home, Spelling::Public) + &fragment), None)
        }
    }

    /// `##ID` means the document's own anchor if it has one, and otherwise one elsewhere in the project.
    fn mention(&self, rewriter: &mut Rewriter, site: &Site) -> Result<()> {
        let (tree, id) = (rewriter.tree, site.citation.anchor(site.text));
        let Some((file, old, new)) = self.renamed().find(|(_, old, _)| Some(*old) == id) else { return Ok(()) };
        let span = site.span(site.citation.anchors[0].clone());
        let own = match tree.document(site.file) {
            Some(document) => document.outline()?.find(old).map(|anchor| anchor.name.clone()),
            None => None,
        };
        let line = site.text[..span.start].rsplit('\n').next().unwrap_or("");
        let names_document = address::document_number(file.stem()).is_some_and(|number| line.contains(number));
        match own {
            _ if tree.is_fenced(site.file, span.start)? => {}
            Some(definition) if site.file == file && definition != span.range() => {
                rewriter.replace(&span, new, None)?
            }
            Some(_) => {}
            None if names_document || is_only_one(tree, file, old, site.file)? => {
                rewriter.replace(&span, new, Some("a mention that only this anchor fits"))?;
            }
            None => rewriter.mention(&span, new),
        }
        Ok(())
    }

    /// Lists `PROP-007#refund` in prose, which no reader resolves.
    fn list_short_forms(&self, rewriter: &mut Rewriter, file: &RelPath, text: &str, taken: &[Range<usize>]) {
        for (document, old, new) in self.renamed() {
            let short = format!("{}#{old}", last_segment(&address::shorten(document.file_name())));
            for end in text.match_indices(&short).map(|(at, _)| at + short.len()) {
                let start = end - old.len();
                if address::id_length(&text[start..]) == old.len() && !taken.iter().any(|range| range.contains(&start))
                {
                    rewriter.mention(&Span::new(file, start..end), new);
                }
            }
        }
    }
}

/// The way from the site's new file to `target`, in the style of the path that was `written`.
fn relinked(site: &Site, written: &str, target: &RelPath) -> String {
    let mut path = target.relative_to(&site.home.parent());
    if written.starts_with('/') {
        path = format!("/{target}");
    } else if written.starts_with("./") && !path.starts_with('.') {
        path.insert_str(0, "./");
    }
    path.extend((written.len() > 1 && written.ends_with('/')).then_some('/'));
    if site.text[..site.citation.range.start].ends_with('<') { path } else { path.replace(' ', "%20") }
}

/// Whether `from` is in the project of the document `file`, and no other document there has the anchor `id`.
fn is_only_one(tree: &Tree, file: &RelPath, id: &str, from: &RelPath) -> Result<bool> {
    let same_project = |owner: &&crate::Project| tree.project_of(from).is_some_and(|other| other.root == owner.root);
    let Some(project) = tree.owner(file).filter(same_project) else { return Ok(false) };
    for other in project.shelf().documents.iter().filter(|other| other.file != *file) {
        if tree.snapshot.try_text(&other.file)?.is_some_and(|text| text.contains(id))
            && other.outline()?.find(id).is_some()
        {
            return Ok(false);
        }
    }
    Ok(true)
}
