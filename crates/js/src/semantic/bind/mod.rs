//! Reading every site of a name by the rules of scopes and modules, and classifying it once the family is known.
//!
//! Each site is read as a [`JsToken`] that holds keys: the variable, export or member that it names. Keys that must
//! keep one name are joined into groups, and the family is the target's group.

mod declarations;

mod exchange;
mod foreign;
mod groups;
mod jsdoc;
mod mocks;
mod read;
mod strings;
mod templates;
mod token;
mod verdict;

use std::collections::{BTreeSet, HashMap};

use crate::semantic::project::JsProject;
pub(crate) use groups::{Groups, SiteGroup};
pub(crate) use jsdoc::JSDOC;
use rayon::prelude::*;
use regraft_model::{Role, Site, SiteClass, UnseenUser};
use regraft_plan::{RelPath, Result, Span};
pub(crate) use token::{JsToken, Key, Otherwise};

/// The sites of one name, and what is known of them.
pub(crate) struct NameAnalysis<'p> {
    pub project: &'p JsProject,
    pub name: &'p str,
    /// One for each site, in the same order.
    pub tokens: Vec<JsToken>,
    pub groups: Groups,
    /// A key of the family.
    pub family: Key,
    /// The classes that rules give to groups of members which no type ties to a declaration.
    pub rulings: HashMap<SiteGroup, SiteClass>,
    /// Groups of keys in literals that are taken for strangers by their shape alone.
    pub lookalikes: BTreeSet<SiteGroup>,
    /// The names of the members that sit beside the family.
    pub neighbours: BTreeSet<String>,
    /// Code that may use what a key names without spelling it.
    pub unseen_users: Vec<(Key, UnseenUser)>,
}

impl<'p> NameAnalysis<'p> {
    /// What scopes and modules say of `spans`, which are sorted. It has no family yet.
    pub fn read(project: &'p JsProject, name: &'p str, spans: &[Span]) -> Result<Self> {
        // Threads that each found the classes of Angular missing would each read them.
        if spans.iter().any(|span| span.path.extension() == "html") {
            project.directives()?;
        }
        let in_file = |spans: &[Span]| {
            let path = &spans[0].path;
            if project.holds_code(path)? {
                return project.parse_with_templates(path, |parsed| read::read(project, parsed, name, spans))?;
            }
            let text = project.snapshot.text(path)?;
            Ok((foreign::tokens(&text, spans, name), Vec::new()))
        };
        let files = spans.par_chunk_by(|a, b| a.path == b.path).map(in_file).collect::<Result<Vec<_>>>()?;
        let (mut tokens, mut groups) = (Vec::with_capacity(spans.len()), Groups::default());
        for (read, links) in files {
            tokens.extend(read);
            links.into_iter().for_each(|link| groups.link(link));
        }
        tokens.iter().flat_map(JsToken::keys).for_each(|key| _ = groups.add(key));
        let family = Key::Member(Span::new(&RelPath::root(), 0..0));
        Ok(Self {
            project,
            name,
            tokens,
            groups,
            family,
            rulings: HashMap::new(),
            lookalikes: BTreeSet::new(),
            neighbours: BTreeSet::new(),
            unseen_users: Vec::new(),
        })
    }

    pub fn of_sites(project: &'p JsProject, name: &'p str, sites: &[Site]) -> Result<Self> {
        Self::read(project, name, &sites.iter().map(|site| site.span.clone()).collect::<Vec<_>>())
    }

    pub fn token_at(&self, span: &Span) -> Option<&JsToken> {
        self.index_of(span).map(|index| &self.tokens[index])
    }

    /// The site that `span` covers, with at most a quote or a `#` around it.
    pub fn index_of(&self, span: &Span) -> Option<usize> {
        let index =
            self.tokens.partition_point(|token| (&token.span.path, token.span.start) < (&span.path, span.start));
        let found = &self.tokens.get(index)?.span;
        (found.path == span.path && found.start <= span.start + 1 && span.contains(found)).then_some(index)
    }

    pub fn is_family(&self, key: &Key) -> bool {
        self.groups.together(key, &self.family)
    }

    pub fn reaches_family(&self, token: &JsToken) -> bool {
        token.keys().any(|key| self.is_family(key))
    }

    /// Whether the project or a library declares what `key` names.
    pub fn is_declared(&self, key: &Key) -> bool {
        let declares = |token: &&JsToken| token.role == Role::Definition || token.is_offered || token.outside.is_some();
        self.tokens
            .iter()
            .filter(declares)
            .filter_map(|token| token.label.as_ref())
            .any(|own| self.groups.together(own, key))
    }

    /// The files that export the family under its name.
    pub fn exporters(&self) -> BTreeSet<RelPath> {
        let exporters = self.tokens.iter().filter_map(JsToken::exporter);
        exporters.filter(|&path| self.is_family(&Key::Export(path.clone()))).cloned().collect()
    }

    /// The sites that name the family as a member.
    pub fn members(&self) -> impl Iterator<Item = &JsToken> {
        self.tokens.iter().filter(|token| token.member.is_some() && self.is_family(&token.member_key()))
    }

    pub fn has_members(&self) -> bool {
        self.members().next().is_some()
    }
}
