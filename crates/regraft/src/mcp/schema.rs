//! The tools' input schemas, in a form that costs an agent few tokens.
//!
//! Every session reads the whole tool list. So an argument that several tools share is described only in the first, and
//! the operations are one line each. A call that gets an operation wrong is told all about that one.

use std::{collections::HashSet, sync::LazyLock};

use regraft_engine::Operation;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

static OPERATIONS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let whole = inlined::<Operation>();
    variants(&whole).into_iter().filter(|variant| name(variant).is_some()).cloned().collect()
});

/// The schema of the arguments `A`.
pub fn of<A: JsonSchema>() -> Map<String, Value> {
    let whole = inlined::<A>();
    let fields = whole["properties"].as_object().into_iter().flatten();
    let property = |(name, field): (&String, &Value)| {
        (name.clone(), if name == "operations" { operations() } else { plain(field) })
    };
    let mut schema = Map::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), fields.map(property).collect());
    schema.extend(whole.get("required").map(|required| ("required".into(), required.clone())));
    schema
}

/// Takes the descriptions that are in `said` out of `schema`, and adds the others to `said`.
pub fn without_repeats(schema: &mut Map<String, Value>, said: &mut HashSet<String>) {
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for (name, field) in fields.filter_map(|(name, field)| Some((name, field.as_object_mut()?))) {
        if field.get("description").is_some_and(|text| !said.insert(format!("{name} {text}"))) {
            field.remove("description");
            if name == "operations" {
                field.insert("description".into(), "As in `refactor`.".into());
                let items =
                    json!({"type": "object", "properties": {"op": {"type": "string"}}, "additionalProperties": true});
                field.insert("items".into(), items);
            }
        }
    }
}

/// All fields of the operation `op`, with what each means.
pub fn usage(op: &str) -> Option<String> {
    let operation = OPERATIONS.iter().find(|operation| name(operation) == Some(op))?;
    let lines = fields(operation).map(|(label, field)| format!("\n  {label}: {}", description(field)));
    Some(format!("`{op}` takes:{}", lines.collect::<String>()))
}

fn inlined<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The schemas among which `schema` is a choice, or itself.
fn variants(schema: &Value) -> Vec<&Value> {
    match schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        Some(choices) => choices.iter().flat_map(variants).collect(),
        None => vec![schema],
    }
}

/// What an agent needs of one argument: its type, its values and its meaning.
fn plain(field: &Value) -> Value {
    let variants = variants(field);
    let types =
        variants.iter().flat_map(|it| it["type"].as_array().map_or(std::slice::from_ref(&it["type"]), |all| all));
    let mut plain = json!({"type": types.into_iter().find(|kind| *kind != "null")});
    let values = variants.iter().flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const")));
    let values: Vec<Value> = values.cloned().collect();
    if !values.is_empty() {
        plain["enum"] = values.into();
    }
    if let Some(items) = field.get("items") {
        plain["items"] = self::plain(items);
    }
    if field["default"].is_string() || field["default"].as_u64().is_some_and(|number| number > 0) {
        plain["default"] = field["default"].clone();
    }
    if field.get("description").is_some() {
        plain["description"] = description(field).into();
    }
    plain
}

fn operations() -> Value {
    let line = |operation: &Value| {
        let labels: Vec<String> = fields(operation).map(|(label, _)| label).collect();
        format!("\n{}: {}", name(operation).unwrap_or_default(), labels.join(" "))
    };
    let lines: String = OPERATIONS.iter().map(line).collect();
    let names: Vec<&str> = OPERATIONS.iter().filter_map(name).collect();
    json!({
        "type": "array",
        "items": {"type": "object", "properties": {"op": {"type": "string", "enum": names}}, "additionalProperties": true},
        "description": format!(
            "Such as {{\"op\":\"rename-symbol\",\"target\":\"cart.py::Cart.total\",\"to\":\"amount\"}}. A target is a \
             unique name, `path::Name` or `path:line:name`. Fields are strings; [] marks a list, ! a boolean and \
             ? an optional one. Send `op` alone to have its fields explained.{lines}"
        ),
    })
}

fn name(operation: &Value) -> Option<&str> {
    operation["properties"]["op"]["const"].as_str()
}

/// Each field but `op`, labelled with its marks.
fn fields(operation: &Value) -> impl Iterator<Item = (String, &Value)> {
    let fields = operation["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "op");
    fields.map(|(name, field)| {
        let is_required = operation["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
        let kind = match field["type"].as_str() {
            Some("array") => "[]",
            Some("boolean") => "!",
            _ => "",
        };
        (format!("{name}{kind}{}", if is_required { "" } else { "?" }), field)
    })
}

fn description(field: &Value) -> String {
    field["description"].as_str().unwrap_or_default().replace('\n', " ")
}
