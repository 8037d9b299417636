//! Which elements a spec document may hold, and where.

use std::ops::Range;

use super::element::{self, Misfit, XmlElement};

pub const NAMESPACE: &str = "https://vibevm.org/spec/1";
/// What a status may say besides its stage and state.
pub const STATUS_DETAILS: [&str; 5] = ["action", "actionstage", "audience", "comment", "ref"];
const BLOCKS: [&str; 6] = ["p", "quote", "list", "facts", "table", "fence"];
const OTHERS: [&str; 8] = ["spec", "title", "status", "section", "fact", "item", "tr", "td"];
const MAX_SECTION_DEPTH: usize = 5;

/// Whether an element may be named after this anchor.
pub fn can_name_element(id: &str) -> bool {
    !BLOCKS.contains(&id) && !OTHERS.contains(&id) && !id.to_ascii_lowercase().starts_with("xml")
}

impl XmlElement<'_> {
    pub fn is_named(&self) -> bool {
        can_name_element(self.name)
    }

    pub fn is_fact(&self) -> bool {
        self.name == "fact" || self.is_named() && self.value("fact") == Some("true")
    }

    pub fn is_section(&self) -> bool {
        self.name == "section" || self.is_named() && !self.is_fact() && self.attribute("title").is_some()
    }

    /// The anchor of a title, section or fact, and where it is first spelled.
    pub fn id(&self) -> Option<(&str, Range<usize>)> {
        if self.is_named() {
            self.tag_names().next().map(|name| (self.name, name))
        } else {
            self.attribute("id").map(|id| (id.value.as_str(), id.value_range.clone()))
        }
    }

    fn allow(&self, names: &[&str]) -> Result<(), Misfit> {
        match self.attributes.iter().find(|attribute| !names.contains(&attribute.name)) {
            Some(unknown) => Err(self.misfit(format!("<{}> has no attribute `{}`", self.name, unknown.name))),
            None => Ok(()),
        }
    }

    /// Checks an element that holds only elements, each of which `check` must accept.
    fn holds(&self, names: &[&str], check: impl Fn(&Self) -> Result<(), Misfit>) -> Result<(), Misfit> {
        self.allow(names)?;
        if !self.text.trim().is_empty() {
            return Err(self.misfit(format!("<{}> holds text outside a block", self.name)));
        }
        self.children.iter().try_for_each(check)
    }

    fn holds_text(&self, names: &[&str]) -> Result<(), Misfit> {
        self.allow(names)?;
        self.children.first().map_or(Ok(()), |child| Err(child.out_of_place()))
    }

    fn out_of_place(&self) -> Misfit {
        self.misfit(format!("<{}> is not allowed here", self.name))
    }
}

/// The root element, if the whole document keeps to the dialect.
pub fn read(source: &str) -> Result<XmlElement<'_>, Misfit> {
    let root = element::parse(source)?;
    if root.name != "spec" || root.value("xmlns") != Some(NAMESPACE) {
        return Err(root.misfit(format!("the root must be <spec xmlns=\"{NAMESPACE}\">")));
    }
    root.holds(&["xmlns"], |child| part(child, 0))?;
    Ok(root)
}

fn part(element: &XmlElement, depth: usize) -> Result<(), Misfit> {
    match element.name {
        "title" if depth == 0 => element.holds_text(&["id"]),
        "status" => element.holds_text(&[&["stage", "state"][..], &STATUS_DETAILS].concat()),
        "p" | "quote" => leaf(element, element.name),
        "list" => element.holds(&["ordered"], |item| leaf(item, "item")),
        "facts" => element.holds(&["ordered"], fact),
        "table" => element.holds(&[], |row| match row.name {
            "tr" => row.holds(&[], |cell| leaf(cell, "td")),
            _ => Err(row.out_of_place()),
        }),
        "fence" => element.holds_text(&["lang", "fact"]),
        _ if !element.is_section() => Err(element.out_of_place()),
        _ if depth == MAX_SECTION_DEPTH => Err(element.misfit("sections are nested more than five deep")),
        "section" => element.holds(&["id", "title"], |child| part(child, depth + 1)),
        _ => element.holds(&["title"], |child| part(child, depth + 1)),
    }
}

fn leaf(element: &XmlElement, name: &str) -> Result<(), Misfit> {
    match &element.children[..] {
        _ if element.name != name => Err(element.out_of_place()),
        [] => element.allow(&[]),
        [_] => element.holds(&[], fact),
        [_, second, ..] => Err(second.out_of_place()),
    }
}

fn fact(element: &XmlElement) -> Result<(), Misfit> {
    if !element.is_fact() {
        return Err(element.out_of_place());
    }
    let identity = if element.is_named() { "fact" } else { "id" };
    element.holds_text(&[&[identity, "status"][..], &STATUS_DETAILS].concat())
}
