//! Django's fixtures, which give each row's model and then its fields by name.

use regraft_model::{Role, Site, SiteClass};
use regraft_plan::Result;
use serde_json::Value;

use super::fields::FieldRules;
use crate::{
    knowledge::Store,
    syntax::marked::{marked, unmark},
};

impl FieldRules<'_, '_, '_> {
    pub fn rule_on_fixtures(&self, sites: &mut [Site]) -> Result<()> {
        for file in sites.chunk_by_mut(|a, b| a.span.path == b.span.path).filter(|_| self.store == Some(Store::Django))
        {
            let path = file[0].span.path.clone();
            if !matches!(path.extension(), "json" | "jsonl" | "xml" | "yaml" | "yml") {
                continue;
            }
            let text = self.survey.program.snapshot.text(&path)?;
            let found = match path.extension() {
                "json" | "jsonl" => self.keys_in_json(&text, file),
                _ => self.keys_after_model(&text, file),
            };
            for (index, class) in found {
                (file[index].class, file[index].role) = (class, Role::String);
            }
        }
        Ok(())
    }

    fn is_own_label(&self, label: &str) -> bool {
        let Some(from) = self.survey.family.variables.first().map(|member| member.module) else { return false };
        label.contains('.')
            && self.survey.program.model_named(from, label).is_some_and(|model| self.is_member_of(model))
    }

    fn keys_in_json(&self, text: &str, sites: &[Site]) -> Vec<(usize, SiteClass)> {
        let text = marked(text, &sites.iter().map(|site| site.span.end).collect::<Vec<_>>());
        let documents =
            serde_json::Deserializer::from_str(&text).into_iter::<Value>().map_while(|document| document.ok());
        let rows = documents.flat_map(|document| if let Value::Array(rows) = document { rows } else { vec![document] });
        let (mut found, mut labels) = (Vec::new(), std::collections::HashMap::new());
        for row in rows {
            let (Some(label), Some(fields)) = (row["model"].as_str(), row["fields"].as_object()) else { continue };
            let is_own = *labels.entry(unmark(label).0).or_insert_with_key(|label| self.is_own_label(label));
            let marks = fields
                .keys()
                .map(|key| unmark(key))
                .filter(|(key, _)| *key == self.survey.family.name.as_str())
                .flat_map(|(_, marks)| marks);
            found.extend(marks.map(|(index, _)| {
                (index, if is_own { SiteClass::Rule("a field in a fixture") } else { SiteClass::Other })
            }));
        }
        found
    }

    /// In YAML and XML the keys are not told from what a JSON column holds, so they are left to the user.
    fn keys_after_model(&self, text: &str, sites: &[Site]) -> Vec<(usize, SiteClass)> {
        let is_key = |site: &Site| {
            let (before, after) = (&text[..site.span.start], &text[site.span.end..]);
            let label = ["model:", "model="].iter().filter_map(|mark| Some(before.rfind(mark)? + mark.len())).max();
            let label =
                label.and_then(|at| before[at..].split(['"', '\'', ' ', '\r', '\n']).find(|word| !word.is_empty()));
            (after.starts_with(':') || before.ends_with("name=\""))
                && label.is_some_and(|label| self.is_own_label(label))
        };
        let keys = sites.iter().enumerate().filter(|(_, site)| is_key(site));
        keys.map(|(index, _)| (index, SiteClass::undecided("in a fixture", "it follows a row of the field's model")))
            .collect()
    }
}
