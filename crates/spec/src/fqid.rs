//! The names of packages.

use std::fmt;

use regraft_plan::{Error, Result};

const KINDS: [&str; 6] = ["flow", "feat", "stack", "tool", "mcp", "lang"];

/// A package's identity, `group/name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fqid(String);

/// `[kind:][group/]name[@requirement]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackageReference<'a> {
    pub kind: Option<&'a str>,
    pub group: Option<&'a str>,
    pub name: &'a str,
    pub requirement: Option<&'a str>,
}

impl Fqid {
    pub fn new(group: &str, name: &str) -> Self {
        Self(format!("{group}/{name}"))
    }

    /// An identity that a package may take.
    pub fn checked(group: &str, name: &str) -> Result<Self> {
        if group.split('.').all(is_label) && is_label(name) && !name.contains("--") {
            return Ok(Self::new(group, name));
        }
        let hint = "write group/name, as in com.acme/billing: lower-case letters, digits and single inner hyphens";
        Err(Error::invalid("bad-package-name", format!("`{group}/{name}` is not a valid package name"), hint))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn group(&self) -> &str {
        self.0.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn name(&self) -> &str {
        self.0.split_once('/').map_or("", |(_, name)| name)
    }

    /// The name of its slot folder and of its file of facts.
    pub fn label(&self) -> String {
        self.0.replace('/', ".")
    }

    /// What qualifies its anchors in the static boot text.
    pub fn slug(&self) -> String {
        self.0.replace('.', "-").replace('/', "--")
    }
}

impl fmt::Display for Fqid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl<'a> PackageReference<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (text, requirement) = text.split_once('@').map_or((text, None), |(text, tail)| (text, Some(tail)));
        let kind = text.split_once(':').filter(|(kind, _)| KINDS.contains(kind));
        let (kind, text) = kind.map_or((None, text), |(kind, text)| (Some(kind), text));
        let (group, name) = text.split_once('/').map_or((None, text), |(group, name)| (Some(group), name));
        Self { kind, group, name, requirement }
    }

    pub fn fqid(&self) -> Option<Fqid> {
        self.group.map(|group| Fqid::new(group, self.name))
    }

    /// Whether it can mean `package`: by its identity or, if it has no group, by its name.
    pub fn fits(&self, package: &Fqid) -> bool {
        self.name == package.name() && self.group.is_none_or(|group| group == package.group())
    }
}

impl fmt::Display for PackageReference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.iter().try_for_each(|kind| write!(out, "{kind}:"))?;
        self.group.iter().try_for_each(|group| write!(out, "{group}/"))?;
        out.write_str(self.name)?;
        self.requirement.iter().try_for_each(|requirement| write!(out, "@{requirement}"))
    }
}

pub(crate) fn is_kind(word: &str) -> bool {
    KINDS.contains(&word)
}

fn is_label(label: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !label.is_empty() && label.bytes().all(allowed) && !label.starts_with('-') && !label.ends_with('-')
}
