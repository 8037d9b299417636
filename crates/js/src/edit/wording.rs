//! The text of a new import or export, in its file's own manner.

use super::{
    habits::Habits,
    header::{Header, ImportAddition},
};
use crate::semantic::modules::links::{LinkVerb, Taken};

const WIDTH: usize = 80;

impl ImportAddition {
    /// As it stands in a list, which may be one of types alone.
    pub fn listed(&self, among_types: bool) -> String {
        let (taken, given) = (self.entry.name().unwrap_or_default(), &self.entry.given);
        let kind = if self.entry.is_type && !among_types { "type " } else { "" };
        match self.verb {
            _ if taken == given => format!("{kind}{taken}"),
            LinkVerb::Require => format!("{taken}: {given}"),
            LinkVerb::Exports => format!("{given}: {taken}"),
            _ => format!("{kind}{taken} as {given}"),
        }
    }
}

impl Header {
    /// The text of one statement for additions that share a list, maybe after a default import, or for a single other one.
    pub fn statement(&self, group: &[&ImportAddition]) -> String {
        let Habits { quote, end, pad, indent, keyword, .. } = &self.habits;
        let ImportAddition { verb, specifier, entry, attributes, .. } = group[0];
        let source = specifier.as_ref().map(|it| format!("{quote}{it}{quote}")).unwrap_or_default();
        let from = if source.is_empty() { String::new() } else { format!(" from {source}{attributes}") };
        let are_types = group.iter().all(|it| it.entry.is_type);
        let kind = if are_types { "type " } else { "" };
        let write = |what: &str| match verb {
            LinkVerb::Import => format!("import {kind}{what}{from}{end}"),
            LinkVerb::Export => format!("export {kind}{what}{from}{end}"),
            LinkVerb::Require => format!("{keyword} {what} = require({source}){end}"),
            LinkVerb::Equals => format!("import {kind}{what} = require({source}){end}"),
            LinkVerb::Exports => format!("module.exports = {what}{end}"),
            LinkVerb::Assign => format!("module.exports.{} = {}{end}", entry.given, entry.name().unwrap_or_default()),
        };
        let mut names: Vec<String> = group.iter().filter(|it| it.is_listed()).map(|it| it.listed(are_types)).collect();
        names.sort_by_key(|name| name.trim_start_matches("type ").to_lowercase());
        match entry.taken {
            Taken::Whole if matches!(verb, LinkVerb::Import | LinkVerb::Export) => {
                write(&format!("* as {}", entry.given))
            }
            _ if names.is_empty() => write(&entry.given),
            _ => {
                let default = if group[0].is_listed() { String::new() } else { format!("{}, ", entry.given) };
                let line = write(&format!("{default}{{{pad}{}{pad}}}", names.join(", ")));
                let rows: String = names.iter().map(|name| format!("{indent}{name},\n")).collect();
                let longest =
                    self.links.iter().flat_map(|link| self.text[link.range.clone()].lines()).map(str::len).max();
                if line.len() <= longest.unwrap_or(0).max(WIDTH) || names.len() == 1 {
                    line
                } else {
                    write(&format!("{default}{{\n{rows}}}"))
                }
            }
        }
    }
}
