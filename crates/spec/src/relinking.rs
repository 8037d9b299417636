//! Making the citations that are no address follow: links, `(#anchor)`, `##ID` and short forms in prose.

use std::ops::Range;

use regraft_plan::{RelPath, Result, Span};

use crate::{
    address::{self, last_segment},
    citation::{CitationForm, link_target},
    relocation::{CitationSite, Relocation},
    rewriter::Rewriter,
    shelf::Document,
    tree::Tree,
    wiring::{Needs, WiringSpelling},
};

impl Relocation {
    pub(crate) fn link(
        &self,
        rewriter: &mut Rewriter,
        site: &CitationSite,
        path: Range<usize>,
        needs: &mut Needs,
    ) -> Result<()> {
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
        } else if document.is_some() && changes_owner && (parts || tree.is_installed(&target) && new_target == file) {
            // Installed packages lie elsewhere than their sources, so only an address holds between two of them.
            needs.note(tree, (site.file, &site.home), (source, &file));
            tree.spell(&file, &site.home, WiringSpelling::Public)
        } else {
            relinked(site, written, &new_target)
        };
        let fragment = new_anchor.map(|anchor| format!("#{anchor}")).unwrap_or_default();
        rewriter.replace(&site.span(site.citation.range.clone()), &(new_path + &fragment), None)
    }

    /// A link in a fence is an example. So is one that leads nowhere, if it is in a code span or has no path.
    fn is_example(&self, tree: &Tree, site: &CitationSite, document: Option<&Document>, path: &str) -> Result<bool> {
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

    pub(crate) fn local(&self, rewriter: &mut Rewriter, site: &CitationSite) -> Result<()> {
        let (tree, anchor) = (rewriter.tree, site.citation.anchor(site.text));
        let (file, new) = self.destination(site.file, anchor);
        let (file, span) = (self.moves.apply(&file), site.span(site.citation.range.clone()));
        if file == site.home && new.as_deref() == anchor || self.is_example(tree, site, tree.document(site.file), "")? {
            return Ok(());
        }
        let fragment = format!("#{}", new.unwrap_or_default());
        if file == site.home {
            rewriter.replace(&span, &fragment, None)
        } else if site.citation.form == CitationForm::Dispute {
            let place = tree.snapshot.disk_place(&span);
            rewriter
                .draft
                .warn(format!("{place}: `disputed({fragment})` now names a unit of another document, {file}"));
            rewriter.replace(&span, &fragment, None)
        } else {
            rewriter.replace(&span, &(tree.spell(&file, &site.home, WiringSpelling::Public) + &fragment), None)
        }
    }

    /// `##ID` means the document's own anchor if it has one, and otherwise one elsewhere in the project.
    pub(crate) fn mention(&self, rewriter: &mut Rewriter, site: &CitationSite) -> Result<()> {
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
    pub(crate) fn list_short_forms(&self, rewriter: &mut Rewriter, file: &RelPath, text: &str, taken: &[Range<usize>]) {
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
fn relinked(site: &CitationSite, written: &str, target: &RelPath) -> String {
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
    let same_project =
        |owner: &&crate::SpecProject| tree.project_of(from).is_some_and(|other| other.root == owner.root);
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
