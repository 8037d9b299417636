//! From groups to the class and spelling of each site.

use std::collections::BTreeSet;

use regraft_model::{Binding, Role, Site, SiteClass, Spelling, UnseenUser};
use regraft_plan::{Note, RelPath, Span};

use super::{JsToken, Key, NameAnalysis, Otherwise, token::AttributeShorthand};
use crate::{
    semantic::owner::Owner,
    syntax::{
        component::{Facet, casing::camel, is_component},
        stylesheet::is_css_module,
    },
};

/// How far the family is visible, which decides what unread code could reach it.
struct Visibility {
    exported: bool,
    global: bool,
    member: bool,
    /// The files in which it is a variable.
    variable_in: BTreeSet<RelPath>,
    /// The parts of components that have it.
    facets: BTreeSet<Facet>,
    /// The scripts in which it is a member.
    member_in: BTreeSet<RelPath>,
    is_class: bool,
    /// The names of the files and folders that hold its name, with and without their extensions.
    path_parts: BTreeSet<String>,
}

impl NameAnalysis<'_> {
    pub fn classify(&self, sites: &mut [Site]) -> Binding {
        let variables = self.tokens.iter().filter(|token| token.value.as_ref().is_some_and(|key| self.is_family(key)));
        let visibility = Visibility {
            exported: !self.exporters().is_empty(),
            global: self.is_family(&Key::Global),
            member: self.has_members(),
            variable_in: variables.map(|token| token.span.path.clone()).collect(),
            facets: self.facets(),
            path_parts: self.path_parts(),
            member_in: self.members().map(|token| token.span.path.clone()).filter(|path| !is_component(path)).collect(),
            is_class: self.tokens.iter().any(|token| is_css_module(&token.span.path) && self.reaches_family(token)),
        };
        let unseen = self.unseen_users.iter().filter(|(key, _)| self.is_family(key)).map(|(_, user)| user.clone());
        let mut binding = Binding { unseen_users: unseen.collect(), ..Binding::default() };
        for (site, token) in sites.iter_mut().zip(&self.tokens) {
            (site.class, site.role, site.spelling) = (self.class(token, &visibility), token.role, self.spelling(token));
            if token.shorthand.as_ref().is_some_and(|it| it.is_braced) && site.spelling != Spelling::default() {
                site.span = self.with_braces(&token.span);
            }
            if !self.reaches_family(token) {
                continue;
            }
            // A shorthand in a pattern declares a variable, and only reads the member.
            let declares = token.value.as_ref().is_none_or(|key| self.is_family(key));
            match token.role {
                Role::Definition if declares => binding.family.push(token.span.clone()),
                Role::Definition => site.role = Role::Use,
                _ => {}
            }
            let user = |base: &str| UnseenUser::uninstalled_base(token.span.clone(), base);
            binding.unseen_users.extend(token.unseen_base.as_deref().map(user));
            if let Some(text) =
                token.outside.clone().filter(|_| token.member.is_none() || self.is_family(&token.member_key()))
            {
                binding.outside.push(Note { site: self.project.snapshot.disk_place(&token.span), text });
            }
        }
        binding
    }

    /// The parts of components that have the family.
    pub fn facets(&self) -> BTreeSet<Facet> {
        let named = self.tokens.iter().filter_map(|token| match &token.otherwise {
            Otherwise::Attribute(_, file) => file.as_ref(),
            _ => Some(&token.span.path),
        });
        let files: BTreeSet<&RelPath> = named.filter(|path| is_component(path)).collect();
        let has = |facet: &Facet| files.iter().any(|file| self.is_family(&Key::Of(Owner::facet_of_file(file, *facet))));
        [Facet::Props, Facet::Instance, Facet::Events, Facet::Slots].into_iter().filter(has).collect()
    }

    fn with_braces(&self, span: &Span) -> Span {
        let braces = |text: &str| Some(text[..span.start].rfind('{')?..span.end + text[span.end..].find('}')? + 1);
        let range = self.project.snapshot.text(&span.path).ok().and_then(|text| braces(&text));
        Span::new(&span.path, range.unwrap_or(span.range()))
    }

    /// An attribute that its component does not declare may be passed on to one that does.
    fn may_set(&self, token: &JsToken, facet: Facet, component: Option<&RelPath>, visibility: &Visibility) -> bool {
        let is_possible =
            visibility.facets.contains(&facet) || component.is_some_and(|it| visibility.member_in.contains(it));
        is_possible && !token.label.as_ref().is_some_and(|key| self.is_declared(key))
    }

    fn path_parts(&self) -> BTreeSet<String> {
        let files = self.project.snapshot.files().iter().filter(|file| file.as_str().contains(self.name));
        files.flat_map(|file| file.parts().chain([file.stem()])).map(String::from).collect()
    }

    /// Whether the word is part of the path of one of the project's files, which keeps its name.
    fn is_in_path(&self, token: &JsToken, visibility: &Visibility) -> bool {
        let Ok(text) = self.project.snapshot.text(&token.span.path) else { return false };
        let is_part = |c: char| c.is_alphanumeric() || "_-.$+".contains(c);
        let (before, after) =
            (text[..token.span.start].trim_end_matches(is_part), text[token.span.end..].trim_start_matches(is_part));
        let part = text[before.len()..text.len() - after.len()].trim_end_matches('.');
        let is_path = before.ends_with('/') || after.starts_with('/') || part.contains('.');
        is_path && visibility.path_parts.contains(part)
    }

    fn class(&self, token: &JsToken, visibility: &Visibility) -> SiteClass {
        if self.reaches_family(token) {
            return token.rule.map_or(SiteClass::Resolved, SiteClass::Rule);
        }
        if let Some(class) = self.ruling(token).filter(|_| token.role != Role::Prose) {
            return class.clone();
        }
        let name = self.name;
        if visibility.exported
            && token.role != Role::Prose
            && token.keys().any(|key| self.groups.together(key, &Key::Stray))
        {
            return SiteClass::undecided(
                "from a module that is not found",
                format!("`{name}` is taken from a module that Regraft cannot find"),
            );
        }
        let is_variable = visibility.global || visibility.variable_in.contains(&token.span.path);
        let quiet = if token.role == Role::Use { SiteClass::Other } else { SiteClass::Mention };
        match &token.otherwise {
            Otherwise::Other => SiteClass::Other,
            Otherwise::Unread { cause, as_member } if *as_member && visibility.member || !as_member && is_variable => {
                SiteClass::undecided(cause, "Regraft cannot tell what the name means there")
            }
            Otherwise::Opaque(cause) if is_variable || visibility.exported || visibility.member => {
                SiteClass::undecided(cause, "Regraft cannot read the code around it")
            }
            Otherwise::Markup if is_variable || visibility.member => {
                SiteClass::undecided("in a template", "Regraft cannot read this part of the template")
            }
            Otherwise::Attribute(facet, component) if self.may_set(token, *facet, component.as_ref(), visibility) => {
                SiteClass::undecided("an attribute of a component", format!("it may set the component's `{name}`"))
            }
            Otherwise::Styling if visibility.is_class => {
                SiteClass::undecided("in a stylesheet", "Regraft cannot tell which module's class this is")
            }
            Otherwise::Page if visibility.global => {
                SiteClass::undecided("in a page", format!("`{name}` is a global, which a page's scripts can use"))
            }
            Otherwise::Listed(others)
                if !others.is_empty() && others.iter().all(|other| self.neighbours.contains(other)) =>
            {
                SiteClass::undecided(
                    "in a list of names",
                    "the other strings of the list name members of the same owner",
                )
            }
            _ if quiet == SiteClass::Mention && self.is_in_path(token, visibility) => SiteClass::Other,
            _ => quiet,
        }
    }

    fn ruling(&self, token: &JsToken) -> Option<&SiteClass> {
        token.keys().find_map(|key| self.rulings.get(&self.groups.of(key)?))
    }

    fn attribute_spelling(&self, token: &JsToken, shorthand: &AttributeShorthand) -> Spelling {
        let AttributeShorthand { written, quotes: [open, close], .. } = shorthand;
        let is_ruled = |key: &Key| {
            self.groups.of(key).and_then(|it| self.rulings.get(&it)).is_some_and(|it| *it != SiteClass::Other)
        };
        let changes = |key: &Option<Key>| key.as_ref().is_some_and(|key| self.is_family(key) || is_ruled(key));
        match (changes(&token.label), changes(&token.value)) {
            (true, true) => Spelling::default(),
            (false, true) => Spelling { before: format!("{written}={open}"), after: close.to_string() },
            (_, false) => Spelling { before: String::new(), after: format!("={open}{}{close}", camel(written)) },
        }
    }

    /// A shorthand property is written out when only its key or only its value changes.
    fn spelling(&self, token: &JsToken) -> Spelling {
        if let Some(shorthand) = &token.shorthand {
            return self.attribute_spelling(token, shorthand);
        }
        let (Some(value), Some(label)) = (&token.value, &token.label) else { return Spelling::default() };
        let name = self.name;
        if self.groups.together(value, label) {
            Spelling::default()
        } else if self.is_family(value) {
            Spelling { before: format!("{name}: "), after: String::new() }
        } else {
            Spelling { before: String::new(), after: format!(": {name}") }
        }
    }
}
