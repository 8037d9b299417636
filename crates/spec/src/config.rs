//! `specmap.toml`: what a project's index covers.

use serde::Deserialize;

pub const CONFIG: &str = "specmap.toml";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpecConfig {
    pub namespace: String,
    #[serde(default = "scan_roots")]
    pub scan_roots: Vec<String>,
    #[serde(default = "spec_roots")]
    pub spec_roots: Vec<String>,
    #[serde(default)]
    pub root_spec_docs: Vec<String>,
    #[serde(default)]
    pub schema_roots: Vec<String>,
    #[serde(default)]
    pub spec_exclude: Vec<String>,
    #[serde(default)]
    pub exempt: Vec<String>,
    #[serde(default)]
    pub dispositioned: Vec<Disposition>,
    #[serde(default)]
    pub external_specs: Vec<External>,
    max_connections_per_item: Option<usize>,
    max_section_lines: Option<usize>,
    #[serde(default)]
    pub section_grain: Grain,
}

/// An orphan that the project knows of.
#[derive(Clone, Debug, Deserialize)]
pub struct Disposition {
    pub symbol: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct External {
    pub namespace: String,
    pub root: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grain {
    #[default]
    Leaf,
    All,
}

impl SpecConfig {
    /// The settings of a project that has no `specmap.toml`.
    pub fn implied(namespace: String) -> Self {
        Self {
            namespace,
            scan_roots: scan_roots(),
            spec_roots: spec_roots(),
            root_spec_docs: Vec::new(),
            schema_roots: Vec::new(),
            spec_exclude: Vec::new(),
            exempt: Vec::new(),
            dispositioned: Vec::new(),
            external_specs: Vec::new(),
            max_connections_per_item: None,
            max_section_lines: None,
            section_grain: Grain::default(),
        }
    }

    /// How many distinct targets overload an item, unless that warning is off.
    pub fn connection_limit(&self) -> Option<usize> {
        Some(self.max_connections_per_item.unwrap_or(3)).filter(|&limit| limit > 0)
    }

    /// How many lines make a section long, unless that warning is off.
    pub fn section_limit(&self) -> Option<usize> {
        Some(self.max_section_lines.unwrap_or(120)).filter(|&limit| limit > 0)
    }
}

fn scan_roots() -> Vec<String> {
    vec!["crates/*".into()]
}

fn spec_roots() -> Vec<String> {
    vec!["spec".into()]
}
