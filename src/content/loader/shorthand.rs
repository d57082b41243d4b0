//! Alternative forms in data files: rewrites them into the canonical form, and adds them to the JSON Schemas.

use super::merge::REMOVE_KEY;
use crate::content::ContentKind;
use crate::content::defs::{Class, LevelDef, MAX_ENEMIES, MAX_MAP_SIDE, Prop, Quest, Tileset};
use crate::content::import::{JsonReader, is_comment_key, tile_sheet};
use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

/// Lists in which a string stands for an object with one key: the content type, the list and that key.
const STRING_ITEMS: [(&str, &str, &str); 2] =
    [(Quest::KEY, "objectives", "description"), (LevelDef::KEY, "decorations", "sprite")];

/// Keys that valid files may have and that the game does not read: the content type, the list whose items have the
/// key (`None` for the entry itself) and the key.
const IGNORED_KEYS: [(&str, Option<&str>, &str); 6] = [
    (Quest::KEY, None, "is_completed"),
    (Quest::KEY, Some("objectives"), "completed"),
    (LevelDef::KEY, None, "map_algorithm"),
    (LevelDef::KEY, Some("npcs"), "type"),
    (LevelDef::KEY, Some("decorations"), "type"),
    (LevelDef::KEY, Some("decorations"), "name"),
];

/// Runs on each entry before deserialization. Also enforces the size limits, so that an oversized map is rejected
/// early.
pub fn expand_shorthand(kind: &str, id: &str, entry: Map<String, Value>) -> Result<Map<String, Value>> {
    let keys = entry.into_iter().filter(|(key, _)| !is_comment_key(key));
    let mut entry: Map<_, _> = keys.map(|(key, value)| (key.trim().to_lowercase(), value)).collect();
    // An entry in a list has an `id` key, but only `Quest` has a field for it.
    if kind != Quest::KEY {
        entry.shift_remove("id");
    }
    remove_ignored_keys(kind, &mut entry);
    for (_, list, key) in STRING_ITEMS.into_iter().filter(|(other, ..)| *other == kind) {
        iter_list_items(&mut entry, list).for_each(|item| wrap_string(item, key));
    }
    match kind {
        Prop::KEY => drop(entry.entry("sprite").or_insert(json!(format!("graphics/sprites/{id}.png")))),
        Class::KEY => {
            if let Some(stats) = entry.shift_remove("base_stats") {
                entry.insert("stats".into(), stats);
            }
        }
        LevelDef::KEY => {
            let max_side = measure_longest_side(&entry);
            ensure!(max_side <= MAX_MAP_SIDE, "the map is larger than the limit of {MAX_MAP_SIDE} tiles a side");
            let mut legend = entry.shift_remove("legend").unwrap_or_default();
            crate::content::import::legend::expand_markers(&mut entry, &mut legend)?;
            let enemies = entry.get("enemies").and_then(Value::as_array).map_or(0, Vec::len);
            ensure!(enemies <= MAX_ENEMIES, "it has more than the limit of {MAX_ENEMIES} enemies");
            if let Some(rows) = entry.get_mut("tile_map").and_then(Value::as_array_mut) {
                crate::content::import::tile_map::expand_rows(rows, &legend);
            }
        }
        _ => {}
    }
    Ok(entry)
}

fn iter_list_items<'a>(entry: &'a mut Map<String, Value>, list: &str) -> impl Iterator<Item = &'a mut Value> {
    entry.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn wrap_string(value: &mut Value, key: &str) {
    if value.is_string() {
        *value = json!({ key: value.take() });
    }
}

fn remove_ignored_keys(kind: &str, entry: &mut Map<String, Value>) {
    for (_, list, ignored_key) in IGNORED_KEYS.into_iter().filter(|(other, ..)| *other == kind) {
        let remove_key =
            |object: &mut Map<String, Value>| object.retain(|key, _| !key.trim().eq_ignore_ascii_case(ignored_key));
        match list {
            Some(list) => iter_list_items(entry, list).filter_map(Value::as_object_mut).for_each(remove_key),
            None => remove_key(entry),
        }
    }
}

fn measure_longest_side(level_json: &Map<String, Value>) -> usize {
    let rows = level_json.get("tile_map").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let row_length = |row: &Value| row.as_array().map(Vec::len).or(row.as_str().map(|row| row.chars().count()));
    let generator_side = |side| JsonReader::deserialize_strict(level_json.get("generator")?.get(side)?).ok();
    let sides = rows.iter().filter_map(row_length).chain(["width", "height"].into_iter().filter_map(generator_side));
    sides.fold(rows.len(), usize::max)
}

/// Extends an entry's JSON Schema with the forms that `expand_shorthand` accepts.
pub fn add_shorthand_to_schema(kind: &str, schema: &mut Value) {
    let string_schema = json!({"type": "string"});
    let remove_schema = json!({"type": "boolean", "description": "Deletes the entry with this id."});
    let allow_string = |schema: &mut Value| *schema = json!({"anyOf": [string_schema, schema.take()]});
    for (_, list, key) in IGNORED_KEYS.into_iter().filter(|(other, ..)| *other == kind) {
        let reference = list.and_then(|list| schema["properties"][list]["items"]["$ref"].as_str());
        let pointer = format!("{}/properties", reference.unwrap_or_default().trim_start_matches('#'));
        if let Some(properties) = schema.pointer_mut(&pointer) {
            properties[key] = json!({"description": "Ignored by the game."});
        }
    }
    let definitions = schema.get_mut("$defs").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for properties in definitions.filter_map(|definition| definition.get_mut("properties")) {
        if properties.get("id").is_some() {
            properties[REMOVE_KEY] = remove_schema.clone();
        }
    }
    if kind == Tileset::KEY {
        return tile_sheet::add_sheets_to_schema(schema);
    }
    let Some(properties) = schema.get_mut("properties") else { return };
    properties["id"] = string_schema.clone();
    properties[REMOVE_KEY] = remove_schema;
    for (_, list, _) in STRING_ITEMS.into_iter().filter(|(other, ..)| *other == kind) {
        allow_string(&mut properties[list]["items"]);
    }
    match kind {
        Class::KEY => properties["base_stats"] = properties["stats"].clone(),
        LevelDef::KEY => {
            let marker_schema = json!({"type": "object", "additionalProperties": false, "properties": {
                "tile": string_schema, "prop": string_schema, "enemy": string_schema, "object": string_schema,
                "pack": {}, "boss_portal": {}, "when": {}
            }});
            properties["legend"] =
                json!({"type": "object", "additionalProperties": {"anyOf": [string_schema, marker_schema]}});
            properties["tile_map"]["items"] =
                json!({"anyOf": [string_schema, {"type": "array", "items": string_schema}]});
        }
        _ => {}
    }
}
