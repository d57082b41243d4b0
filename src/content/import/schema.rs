//! JSON Schema generation: adapts the output of `schemars` to the way that data files are read.
//!
//! The doc comments of definitions become descriptions for modders, so they name JSON keys, not Rust items.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

/// The schema of `T`, with the `$defs` that it references.
pub fn generate_schema<T: JsonSchema>() -> Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let mut schema = T::json_schema(&mut generator);
    schema.insert("$defs".into(), generator.take_definitions(false).into());
    RecursiveTransform(adapt_schema).transform(&mut schema);
    schema.to_value()
}

fn adapt_schema(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // Defaults are serialized in internal units, and formats such as `uint8` are not standard.
    keywords.retain(|keyword, _| !["default", "format"].contains(&keyword.as_str()));
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // An enum variant is the only object that `schemars` closes. It needs its key and allows no comment.
    let is_variant = keywords.get("additionalProperties") == Some(&Value::Bool(false));
    if keywords.get("type").is_some_and(|name| name == "object") && !is_variant {
        // A mod gives only the keys that it changes.
        keywords.shift_remove("required");
        keywords.entry("additionalProperties").or_insert(false.into());
        keywords.insert("patternProperties".into(), build_comment_patterns());
    }
}

fn build_comment_patterns() -> Value {
    json!({"^[$_]": {}})
}

/// The schema of an object that may also have comment keys.
pub fn build_object_schema(properties: Map<String, Value>, additional_properties: Value) -> Value {
    json!({
        "type": "object",
        "properties": properties,
        "patternProperties": build_comment_patterns(),
        "additionalProperties": additional_properties,
    })
}

/// The name in `$defs` of a reference to content of the type `kind`.
pub fn format_id_definition_name(kind: &str) -> String {
    format!("{kind}_id")
}

/// A transform that adds the `#[serde(alias)]` names of the field `key`, which `schemars` omits.
pub fn add_key_aliases(key: &'static str, aliases: &'static [&'static str]) -> impl Transform {
    move |schema: &mut Schema| {
        if let Some(properties) = schema.get_mut("properties") {
            aliases.iter().for_each(|alias| properties[alias] = properties[key].clone());
        }
    }
}

/// A transform that adds the `#[serde(alias)]` name of a unit variant, which `schemars` omits.
pub fn add_variant_alias(alias: &'static str) -> impl Transform {
    move |schema: &mut Schema| {
        if let Some(Value::Array(names)) = schema.get_mut("enum") {
            names.push(alias.into());
        }
    }
}
