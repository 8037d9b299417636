//! Every site of a name, each in exactly one class.
//!
//! An engine lists the references that it can resolve, and says nothing of the rest. Asked about `Cart.total`, it finds
//! `cart.total()` where it knows the type of `cart`, and passes over `row.total()` where it does not. A change that
//! trusts its list is silently incomplete, and one that edits every `total` is silently wrong.
//!
//! So the census starts from the other end. A plain search finds every whole-word occurrence of the name in every text
//! file, and the language must put each in a [`SiteClass`]. What it cannot place is undecided, which blocks the write until
//! a rule, the tests or the user decides it.
//!
//! The search cannot see a name that the program builds from parts as it runs. A [`Lookup`](crate::Lookup) covers those.

use std::{collections::BTreeSet, sync::Arc};

use regraft_plan::{Basis, Draft, Error, Note, OutsideName, Result, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Definition, Language};

/// What a site is known to reach. Languages give the first six; the rest come from decisions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SiteClass {
    /// The engine binds it to the family.
    Resolved,
    /// A convention binds it for certain, as `__all__` does. Holds the rule's name as a short phrase.
    Rule(&'static str),
    /// A rule binds it unless evidence says otherwise, as with a member name that nothing else defines.
    /// It is edited, and watched when the tests run.
    Presumed(&'static str),
    /// It binds to something else.
    Other,
    /// It might reach the family. `cause` is a short phrase that like sites share.
    Undecided {
        cause: &'static str,
        reason: String,
    },
    /// Nothing evaluates it as this name.
    Mention,
    /// Evidence showed that it reaches the family. Holds what the evidence was.
    Observed(String),
    Chosen,
}

impl SiteClass {
    /// Why a name that is taken from a module which the code does not spell is presumed to be the family's.
    pub const ONLY_MODULE: &str = "a name that no other module defines";
    const SHARED: &str = "reaches other definitions too";

    pub fn undecided(cause: &'static str, reason: impl Into<String>) -> Self {
        Self::Undecided { cause, reason: reason.into() }
    }

    /// A site that is known to reach other definitions besides the family.
    pub fn shared(reason: impl Into<String>) -> Self {
        Self::undecided(Self::SHARED, reason)
    }

    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Undecided { cause: Self::SHARED, .. })
    }

    /// A test's string that holds what the program prints. Only the user may say that this should change.
    pub fn expected_text() -> Self {
        Self::undecided(
            "text that a test expects",
            "the program's output changes with the name, and a test expects the old one",
        )
    }

    /// Why a site of this class is edited, if it is.
    pub fn basis(&self) -> Option<(Basis, Option<String>)> {
        match self {
            Self::Resolved => Some((Basis::Resolved, None)),
            Self::Rule(rule) | Self::Presumed(rule) => Some((Basis::Rule, Some((*rule).into()))),
            Self::Observed(evidence) => Some((Basis::Observed, Some(evidence.clone()))),
            Self::Chosen => Some((Basis::Chosen, None)),
            Self::Other | Self::Undecided { .. } | Self::Mention => None,
        }
    }

    pub fn reaches_family(&self) -> bool {
        matches!(self, Self::Resolved | Self::Rule(_) | Self::Presumed(_) | Self::Observed(_) | Self::Chosen)
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self, Self::Undecided { .. })
    }
}

/// The part that a site plays in its file, whatever it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Definition,
    /// In an import, a re-export or a list of exports.
    Import,
    /// Any other use as a token of code.
    Use,
    /// The label of a keyword argument.
    Keyword,
    /// Inside a string that the program could evaluate, or in a template. Trial may try such a site.
    String,
    /// In a comment, a docstring, a doctest or a document.
    Prose,
}

/// Text to put around the new name so that the code keeps its meaning: `{ttl}` becomes `{ttl: NEW}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    pub before: String,
    pub after: String,
}

/// One whole-word occurrence of the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub span: Span,
    pub class: SiteClass,
    pub role: Role,
    /// Set on every site that could come to be edited, undecided ones too.
    pub spelling: Spelling,
}

impl Site {
    /// As a language is given it.
    pub fn unclassed(span: Span) -> Self {
        Self { span, class: SiteClass::Mention, role: Role::Prose, spelling: Spelling::default() }
    }
}

/// What a language says of a symbol, besides the classes of its sites.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// The name tokens of all definitions that change together.
    pub family: Vec<Span>,
    /// Where the family reaches code outside the project, such as an override of a library's method.
    /// Such a family can be listed but not changed.
    pub outside: Vec<Note>,
    /// The definitions that something may rely on without spelling them. Each is undecided until the user includes it.
    pub unseen_users: Vec<UnseenUser>,
    /// The decorator or the base that may know the family by its name, as a report would call it: "`@app.route`".
    pub held_by: Option<String>,
    /// The outside names that a rename or a deletion of the family would change, and that nothing can keep.
    pub outside_names: Vec<OutsideName>,
    /// The sites that spell an outside name and not the code's own, as in `url_for("index")`. While outside names
    /// stay as they are, these are another name's.
    pub outside_sites: Vec<Span>,
    /// Sites that a search for the whole word cannot find: `total` in `total__gt`, or `order` in `order_set`.
    pub derived_sites: Vec<Site>,
    /// What any change to this family should tell the user.
    pub warnings: Vec<String>,
}

/// Something that may use a definition in a way that no site shows.
#[derive(Clone, Debug)]
pub struct UnseenUser {
    pub definition: Span,
    /// A short phrase that like cases share.
    pub cause: &'static str,
    pub reason: String,
}

impl UnseenUser {
    /// The cause where code may look the name up in the module or the object that has it.
    pub const LOOKED_UP: &str = "looked up by a computed name";

    /// The class of the member at `definition` has a base that cannot be read.
    pub fn uninstalled_base(definition: Span, base: &str) -> Self {
        let reason =
            format!("it may override a member of `{base}`; install its library, or include this if it does not");
        Self { definition, cause: "a base class is not installed", reason }
    }
}

#[derive(Clone)]
pub struct Census {
    pub language: Arc<dyn Language>,
    /// The definitions that were named: the target, then any that the user asked to change with it.
    pub symbols: Vec<Definition>,
    pub binding: Binding,
    /// Sorted by path and offset.
    pub sites: Vec<Site>,
}

impl Census {
    pub fn symbol(&self) -> &Definition {
        &self.symbols[0]
    }

    pub fn name(&self) -> &str {
        self.symbol().name()
    }

    /// Takes the derived sites in among the others.
    pub fn merge_derived_sites(&mut self) {
        self.sites.append(&mut self.binding.derived_sites);
        self.sites.sort_by(|a, b| a.span.cmp(&b.span));
    }

    /// For a change under which outside names stay as they are.
    pub fn set_outside_sites_aside(&mut self) {
        let outside: BTreeSet<&Span> = self.binding.outside_sites.iter().collect();
        self.sites
            .iter_mut()
            .filter(|site| outside.contains(&site.span))
            .for_each(|site| site.class = SiteClass::Other);
    }

    /// For a change under which the family keeps its name, so that the program prints it as before.
    pub fn keeping_name(mut self) -> Self {
        let expected = SiteClass::expected_text();
        self.sites.iter_mut().filter(|site| site.class == expected).for_each(|site| site.class = SiteClass::Mention);
        self
    }

    /// The name `new` in the form in which a derived site has `written` the family's: in lower case, or without the
    /// underscores in front.
    pub fn in_form_of(&self, written: &str, new: &str) -> String {
        let forms: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, |it| it.trim_start_matches('_').into()];
        forms.into_iter().find(|form| form(self.name()) == written).map_or_else(|| new.into(), |form| form(new))
    }

    /// The sites that reach the family.
    pub fn references(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(|site| site.class.reaches_family())
    }

    /// Refuses if the family reaches code outside the project. `verb` is what was asked, such as "renamed".
    pub fn require_inside(&self, verb: &str) -> Result<()> {
        if self.binding.outside.is_empty() {
            return Ok(());
        }
        let message = format!(
            "`{}` cannot be {verb}: code that cannot change with it relies on it",
            self.symbol().qualified_name()
        );
        let error = Error::refused("outside-project", message, "keep it, and add what you need beside it");
        Err(Error { notes: self.binding.outside.clone(), ..error })
    }

    /// Lists the undecided sites in `draft`, passes on the language's warnings,
    /// and makes the plan stale if a file that holds code sites changes.
    pub fn account(&self, draft: &mut Draft) {
        for site in self.sites.iter().filter(|site| site.class != SiteClass::Mention) {
            draft.depend_on(&site.span.path);
            if let SiteClass::Undecided { cause, reason } = &site.class {
                draft.undecided(&site.span, *cause, reason);
            }
        }
        self.list_unseen_users(draft);
        self.binding.warnings.iter().for_each(|warning| draft.warn(warning));
    }

    /// For a change after which the family no longer has its name.
    pub fn give_up_outside_names(&self, draft: &mut Draft) {
        self.binding.outside_names.iter().for_each(|name| draft.change_outside_name(name.clone()));
    }

    pub fn list_unseen_users(&self, draft: &mut Draft) {
        self.binding.unseen_users.iter().for_each(|user| draft.undecided(&user.definition, user.cause, &user.reason));
    }
}
