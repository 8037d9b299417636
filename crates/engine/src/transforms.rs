//! The catalogue of transforms.

use regraft_model::transform::About;
pub use regraft_model::transform::Safety;
use regraft_refactor::transform::catalogue;
use regraft_verify::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Project, Reply};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Catalogue {
    /// In the order in which they run.
    pub transforms: Vec<TransformEntry>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TransformEntry {
    pub language: &'static str,
    #[serde(flatten)]
    pub about: About,
}

impl Project {
    pub fn transforms(&self) -> Reply<Catalogue> {
        let entries =
            catalogue(&self.languages).into_iter().map(|(language, about)| TransformEntry { language, about: *about });
        let transforms: Vec<TransformEntry> = entries.collect();
        Reply::ok(count(transforms.len(), "transform"), Catalogue { transforms })
    }
}
