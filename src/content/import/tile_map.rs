//! Parses authored tile maps, whose rows are legend characters or lists of tile names.
//!
//! Between parsing and deserialization, each row is one delimited string. One JSON value per tile took a quarter of the
//! startup time.

use crate::content::TileMap;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

const NAME_TERMINATOR: char = '|';
/// Without this limit, a legend could expand a small file to gigabytes.
const MAX_NAME_LENGTH: usize = 64;

/// Rewrites each row as a delimited string of tile names.
pub fn expand_rows(rows: &mut [Value], legend: &Value) {
    let defaults = [('#', "wall"), ('.', "floor"), ('@', "player_spawn")]
        .map(|(character, name)| (character, encode_tile_name(&name.into())));
    let names: BTreeMap<_, _> = defaults
        .into_iter()
        .chain(legend_entries(legend).map(|(character, name)| (character, encode_tile_name(name))))
        .collect();
    for row in rows {
        let mut text = String::new();
        match row {
            Value::Array(tiles) => text.extend(tiles.iter().map(encode_tile_name)),
            Value::String(characters) => characters.chars().for_each(|character| match names.get(&character) {
                Some(name) => text += name,
                None => text += &encode_tile_name(&character.to_string().into()),
            }),
            // The deserializer reports the wrong type.
            _ => continue,
        }
        *row = text.into();
    }
}

/// Each single-character key of `legend`, with its value.
pub fn legend_entries(legend: &Value) -> impl Iterator<Item = (char, &Value)> {
    legend.as_object().into_iter().flatten().filter_map(|(key, value)| Some((key.parse().ok()?, value)))
}

/// A non-string `tile` still occupies one column, so that the rest of the row does not shift. Validation reports it.
fn encode_tile_name(tile: &Value) -> String {
    let name = tile.as_str().map_or_else(|| tile.to_string(), |name| name.trim().to_owned());
    let characters =
        name.chars().take(MAX_NAME_LENGTH).map(|character| if character == NAME_TERMINATOR { '¦' } else { character });
    characters.chain([NAME_TERMINATOR]).collect()
}

impl TryFrom<Vec<String>> for TileMap {
    type Error = &'static str;

    fn try_from(rows: Vec<String>) -> Result<Self, Self::Error> {
        let rows: Vec<Vec<&str>> = rows.iter().map(|row| row.split_terminator(NAME_TERMINATOR).collect()).collect();
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut map = Self { width, height: rows.len(), names: Vec::new(), tiles: Vec::new() };
        let mut indices: HashMap<&str, u8> = HashMap::new();
        for mut row in rows {
            row.resize(width, "wall");
            for run in row.chunk_by(|left, right| left == right) {
                let name = run[0];
                if !indices.contains_key(name) {
                    let index =
                        u8::try_from(indices.len()).or(Err("it has more than the limit of 256 kinds of tile"))?;
                    indices.insert(name, index);
                    map.names.push(name.to_lowercase());
                }
                map.tiles.resize(map.tiles.len() + run.len(), indices[name]);
            }
        }
        Ok(map)
    }
}
