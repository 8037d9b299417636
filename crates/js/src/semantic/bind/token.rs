//! What syntax and modules say of one site, before any type is known.

use oxc_semantic::NodeId;
use regraft_model::Role;
use regraft_plan::{RelPath, Span};

use crate::{semantic::owner::Owner, syntax::component::Facet};

/// Something that a site can name. All keys of one census have the same spelling, so none holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    /// A variable, a type or a private member, by the token of its first declaration.
    Binding(Span),
    Export(RelPath),
    Global,
    /// Whatever member the site at this span names.
    Member(Span),
    /// The member of this object or class.
    Of(Owner),
    /// An export of a module that cannot be found.
    Stray,
}

#[derive(Clone, Debug)]
pub(crate) enum KeyLink {
    Same(Key, Key),
    /// The first borrows its name from the second: it changes with it, but can also change alone.
    Follows(Key, Key),
}

/// What a site is if it does not reach the family.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Otherwise {
    #[default]
    Other,
    Mention,
    /// Code that is not parsed, in a template or a string. It may use a variable of this file, or any member.
    Unread {
        cause: &'static str,
        as_member: bool,
    },
    /// A file that does not parse, or that is in another language and imports the name.
    Opaque(&'static str),
    /// A page or a setting, which could name a global.
    Page,
    /// A part of a template that does not parse. It may use a variable of this file, or any member.
    Markup,
    /// An attribute of a component's tag. Holds that component's file, if it is known.
    Attribute(Facet, Option<RelPath>),
    /// A class in a part of a stylesheet that is not understood.
    Styling,
    /// A string in a list with these others.
    Listed(Vec<String>),
}

/// An attribute that also stands for its value, as `:unit-cost` and `{title}` do.
#[derive(Clone, Debug)]
pub(crate) struct AttributeShorthand {
    pub written: String,
    /// What stands around a value that is written out.
    pub quotes: [char; 2],
    pub is_braced: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct JsToken {
    pub span: Span,
    pub role: Role,
    /// The variable or type that it names.
    pub value: Option<Key>,
    /// The property or export that it names. A shorthand property has both.
    pub label: Option<Key>,
    /// The node that makes it a member's name. Node ids are the same in every parse of one text.
    pub member: Option<NodeId>,
    /// The convention that binds it, where the language does not.
    pub rule: Option<&'static str>,
    /// Why code outside the project relies on what it names.
    pub outside: Option<String>,
    /// A base class of its owner whose library is not installed.
    pub unseen_base: Option<String>,
    pub otherwise: Otherwise,
    pub shorthand: Option<AttributeShorthand>,
    /// It declares a prop or a member of a component, in a way that only the framework knows.
    pub is_offered: bool,
    /// Its receiver was loaded by a computed specifier, so it could be any module.
    pub on_unknown_module: bool,
    /// Its variable is an export, although its label is something else.
    pub is_exported: bool,
}

impl JsToken {
    pub fn prose(span: &Span) -> Self {
        Self {
            span: span.clone(),
            role: Role::Prose,
            value: None,
            label: None,
            member: None,
            rule: None,
            outside: None,
            unseen_base: None,
            otherwise: Otherwise::Mention,
            shorthand: None,
            is_offered: false,
            on_unknown_module: false,
            is_exported: false,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.value.iter().chain(&self.label)
    }

    /// Whether it reads a member of a value that could be a module.
    pub fn may_read_an_export(&self) -> bool {
        // A shorthand in a pattern defines its variable, and reads the member.
        let defines = self.role == Role::Definition && self.value.is_none();
        self.member.is_some() && self.label.is_some() && self.role != Role::Prose && !defines
    }

    /// The file whose export it names.
    pub fn exporter(&self) -> Option<&RelPath> {
        match &self.label {
            _ if self.is_exported => Some(&self.span.path),
            Some(Key::Export(path)) => Some(path),
            _ => None,
        }
    }

    pub fn member_key(&self) -> Key {
        Key::Member(self.span.clone())
    }
}
