//! Every change that can be asked for, as a typed value.

use std::sync::LazyLock;

use regraft_plan::{Plan, Result, plan_patch};
use regraft_refactor::Planner;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::{
    ChangeSignature, Config, DeleteSymbol, Extract, Inline, MoveFile, MoveItem, RenameSymbol, ReplaceUses, Rewrite,
    Transform, specs::SpecOperation,
};

static SPEC_NAMES: LazyLock<Vec<String>> = LazyLock::new(names_of::<SpecOperation>);

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Operation {
    Code(CodeOperation),
    Spec(SpecOperation),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "kebab-case")]
pub enum CodeOperation {
    #[serde(alias = "rename")]
    RenameSymbol(RenameSymbol),
    #[serde(alias = "move")]
    MoveItem(MoveItem),
    MoveFile(MoveFile),
    ChangeSignature(ChangeSignature),
    #[serde(alias = "delete")]
    DeleteSymbol(DeleteSymbol),
    Extract(Extract),
    Inline(Inline),
    #[serde(alias = "replace")]
    ReplaceUses(ReplaceUses),
    Transform(Transform),
    Rewrite(Rewrite),
    Patch(Patch),
}

/// Applies a free-form change through the same gates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    /// The text of a unified or git diff.
    #[serde(deserialize_with = "with_last_line_end")]
    #[schemars(with = "String")]
    pub diff: String,
}

/// In a file, a last line with no end may have been cut off. In a string, the closing quote shows that it is whole.
fn with_last_line_end<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|diff| if diff.ends_with('\n') { diff } else { diff + "\n" })
}

impl Operation {
    /// Its name in recipes and over MCP.
    pub(crate) fn name(&self) -> String {
        serde_json::to_value(self).ok().and_then(|value| value["op"].as_str().map(String::from)).unwrap_or_default()
    }

    pub(crate) fn plan(&self, planner: &Planner, config: &Config) -> Result<Plan> {
        let operation = match self {
            Self::Spec(operation) => return operation.plan(planner),
            Self::Code(operation) => operation,
        };
        match operation {
            CodeOperation::RenameSymbol(rename) => rename.plan(planner),
            CodeOperation::MoveItem(relocation) => relocation.plan(planner),
            CodeOperation::MoveFile(relocation) => relocation.plan(planner),
            CodeOperation::ChangeSignature(change) => change.plan(planner),
            CodeOperation::DeleteSymbol(deletion) => deletion.plan(planner),
            CodeOperation::Extract(extraction) => extraction.plan(planner),
            CodeOperation::Inline(inline) => inline.plan(planner),
            CodeOperation::ReplaceUses(replacement) => replacement.plan(planner),
            CodeOperation::Transform(transform) if transform.ids.is_empty() => {
                Transform { ids: config.transforms.clone(), ..transform.clone() }.plan(planner)
            }
            CodeOperation::Transform(transform) => transform.plan(planner),
            CodeOperation::Rewrite(rewrite) => rewrite.plan(planner),
            CodeOperation::Patch(patch) => plan_patch(planner.snapshot, &patch.diff),
        }
    }

    pub fn is_rename(&self) -> bool {
        matches!(self, Self::Code(CodeOperation::RenameSymbol(_)))
    }

    /// Whether the user wrote its edits, so that no analysis stands behind them.
    pub(crate) fn is_free_form(&self) -> bool {
        matches!(self, Self::Code(CodeOperation::Patch(_) | CodeOperation::Rewrite(_) | CodeOperation::ReplaceUses(_)))
    }

    /// Whether Regraft lays out the code that it writes. A rename changes names alone, and a diff is its author's.
    pub(crate) fn wants_formatting(&self) -> bool {
        match self {
            Self::Code(CodeOperation::RenameSymbol(rename)) => rename.keep_old,
            Self::Spec(_) | Self::Code(CodeOperation::Patch(_)) => false,
            Self::Code(_) => true,
        }
    }
}

impl From<CodeOperation> for Operation {
    fn from(operation: CodeOperation) -> Self {
        Self::Code(operation)
    }
}

/// By hand, because a derived untagged enum says only that nothing matched.
impl<'de> Deserialize<'de> for Operation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let Some(name) = value["op"].as_str().map(String::from) else {
            return Err(de::Error::custom("an operation is an object whose `op` names it"));
        };
        let parsed = if SPEC_NAMES.contains(&name) {
            serde_json::from_value(value).map(Self::Spec)
        } else {
            serde_json::from_value(value).map(Self::Code)
        };
        parsed.map_err(|cause| match cause.to_string() {
            cause if cause.starts_with(&format!("unknown variant `{name}`")) => {
                let names = [&names_of::<CodeOperation>()[..], &SPEC_NAMES].concat().join(", ");
                de::Error::custom(format!("there is no operation `{name}`; there are {names}"))
            }
            cause => de::Error::custom(format!("{name}: {cause}")),
        })
    }
}

fn names_of<T: JsonSchema>() -> Vec<String> {
    let schema = schemars::schema_for!(T).to_value();
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    variants.filter_map(|variant| variant["properties"]["op"]["const"].as_str().map(String::from)).collect()
}
