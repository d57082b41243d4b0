//! Map legend markers: characters that also place a prop, an enemy, a pack, an object or the boss portal.

use crate::content::MAX_ENEMIES;
use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// Appends each marker's placements to the lists in `level_json`, and reduces its `legend` entry to a tile name.
pub fn expand_markers(level_json: &mut Map<String, Value>, legend: &mut Value) -> Result<()> {
    let rows = level_json.get("tile_map").and_then(Value::as_array).into_iter().flatten();
    let characters = rows.enumerate().flat_map(|(y, row)| {
        row.as_str().unwrap_or_default().chars().enumerate().map(move |(x, character)| (x, y, character))
    });
    let definitions = super::tile_map::legend_entries(legend)
        .filter_map(|(character, marker)| Some((character, marker.as_object()?)));
    let definitions: BTreeMap<_, _> = definitions.collect();
    let markers: Vec<_> =
        characters.filter_map(|(x, y, character)| Some((x, y, *definitions.get(&character)?))).collect();
    ensure!(markers.len() <= MAX_ENEMIES, "its legend places more than the limit of {MAX_ENEMIES} enemies and props");
    for (x, y, marker) in markers {
        for (key, value) in marker {
            match key.as_str() {
                "prop" => append_entry(
                    level_json,
                    "props",
                    json!({"type": value, "x": x, "y": y, "when": marker.get("when")}),
                ),
                "enemy" => append_entry(level_json, "enemies", json!({"type": value, "x": x, "y": y})),
                "pack" => append_entry(level_json, "camps", json!({"pack": value, "x": x, "y": y})),
                "boss_portal" => drop(level_json.insert(key.clone(), json!({"x": x, "y": y}))),
                "object" => {
                    let objects = level_json.get_mut("objects").and_then(Value::as_array_mut).into_iter().flatten();
                    match objects.filter_map(Value::as_object_mut).find(|object| object.get("id") == Some(value)) {
                        Some(object) => drop(object.insert("at".into(), json!({"x": x, "y": y}))),
                        // An object with only an id, which validation reports.
                        None => append_entry(level_json, "objects", json!({"id": value})),
                    }
                }
                "tile" | "when" => {}
                // The deserializer reports it as an unknown key.
                _ => drop(level_json.insert(format!("legend.{key}"), value.clone())),
            }
        }
    }
    for marker in legend.as_object_mut().into_iter().flat_map(Map::values_mut).filter(|marker| marker.is_object()) {
        *marker = marker.get("tile").cloned().unwrap_or(json!("floor"));
    }
    Ok(())
}

fn append_entry(level_json: &mut Map<String, Value>, list: &str, entry: Value) {
    if let Some(list) = level_json.entry(list).or_insert(json!([])).as_array_mut() {
        list.push(entry);
    }
}
