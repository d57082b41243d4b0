//! Merges the entries of every layer by id.

use super::layer::{Entry, Layer, MAX_ENTRIES, TABLE_FILES};
use super::skill_trees::MAX_TREES;
use crate::content::assets::source::get_parent_directory;
use crate::content::defs::{Tileset, get_kind_noun};
use crate::content::import::{AssetSearchPath, JsonReader, NameIndex};
use crate::content::{ContentKind, Diagnostics};
use anyhow::anyhow;
use serde_json::{Map, Value};
use std::collections::{HashMap, HashSet};

pub const REMOVE_KEY: &str = "remove";
/// In a dungeon's `items`, `id` names the item's type, so it may repeat.
const UNKEYED_LISTS: [&str; 1] = ["items"];
/// An entry with one of these is a new definition. Without any, it is probably a change to an existing one.
const DEFINING_KEYS: [&str; 11] = [
    "name",
    "sprite",
    "sprite_path",
    "nodes",
    "tile_map",
    "generator",
    "tones",
    "parts",
    "pages",
    "layers",
    "delivery",
];

/// An error, with the index of the layer that caused it.
pub type LayerError = (usize, anyhow::Error);

/// An entry, merged across every layer that defines it.
pub struct MergedEntry {
    pub entry: Entry,
    pub layer: usize,
    /// One per contributing file, since each may reference its own images.
    pub search_paths: Vec<AssetSearchPath>,
}

impl Entry {
    /// A tileset, or a dialogue with both `start_node` and `nodes`, is a complete definition.
    pub fn replaces_whole(&self) -> bool {
        self.kind == Tileset::KEY || (self.value.contains_key("start_node") && self.value.contains_key("nodes"))
    }

    pub fn is_removal(&self) -> bool {
        TABLE_FILES.iter().any(|(_, kind, _)| *kind == self.kind) && is_removal(&self.value)
    }
}

impl MergedEntry {
    /// Returns the id of each list item that `later` removes and that does not exist.
    fn merge_from(&mut self, mut later: Self) -> Vec<String> {
        let mut unknown_ids = Vec::new();
        if !later.entry.replaces_whole() {
            let (base, overrides) = (&mut self.entry.value, &later.entry.value);
            let has_own_map = overrides.contains_key("tile_map") || later.entry.tiled_map.is_some();
            if has_own_map || (overrides.contains_key("generator") && !base.contains_key("generator")) {
                // These were composed for the map that is replaced.
                base.retain(|key, _| !["rooms", "inlays", "lights"].contains(&key.as_str()));
            }
            if has_own_map {
                base.retain(|key, _| !["generator", "width", "height", "tile_map"].contains(&key.as_str()));
            } else if !overrides.contains_key("generator") {
                later.entry.tiled_map = self.entry.tiled_map.take();
            }
            merge_objects(base, later.entry.value, &mut unknown_ids);
            later.entry.value = std::mem::take(base);
            later.search_paths.splice(..0, self.search_paths.drain(..));
        }
        *self = later;
        unknown_ids
    }
}

/// Returns the merged entries of each kind in definition order, and their indices by name. `built_in` has the entries
/// of `layers[0]`.
pub fn merge_layers(
    layers: &[Layer],
    mut built_in: Vec<Entry>,
    report: &mut Diagnostics,
) -> Result<(HashMap<&'static str, Vec<MergedEntry>>, NameIndex), LayerError> {
    let mut names: NameIndex = TABLE_FILES.iter().map(|(_, kind, _)| (*kind, HashMap::new())).collect();
    let mut entries: HashMap<_, Vec<MergedEntry>> = HashMap::new();
    for (index, layer) in layers.iter().enumerate() {
        for entry in built_in.drain(..).chain(layer.entries.iter().cloned()) {
            let (list, indices) = (entries.entry(entry.kind).or_default(), names.entry(entry.kind).or_default());
            let location = if index == 0 { String::new() } else { layer.format_location(&entry) };
            let (noun, existing_index) = (get_kind_noun(entry.kind), indices.get(&entry.id).copied());
            if entry.is_removal() {
                let Some(removed_index) = existing_index else {
                    report.warn(format!("{location}: there is no such {noun} to remove"));
                    continue;
                };
                indices.remove(&list.remove(removed_index).entry.id);
                indices.values_mut().for_each(|other| *other -= usize::from(*other > removed_index));
                continue;
            }
            let search_paths = vec![(index, get_parent_directory(&entry.path).to_owned())];
            let merged = MergedEntry { search_paths, layer: index, entry };
            if let Some(existing_index) = existing_index {
                for id in list[existing_index].merge_from(merged) {
                    report.warn(format!("{location}: there is no \"{id}\" to remove"));
                }
            } else if list.len() >= MAX_ENTRIES {
                return Err((
                    index,
                    anyhow!("{location}: the mods exceed the limit of {MAX_ENTRIES} entries of a kind"),
                ));
            } else {
                if let Some(known) = find_misspelled_id(&merged, list) {
                    report.warn(format!("{location}: this adds a new {noun} (did you mean \"{known}\"?)"));
                }
                indices.insert(merged.entry.id.clone(), list.len());
                list.push(merged);
            }
        }
    }
    Ok((entries, names))
}

/// The id in an earlier layer that the new entry `merged` was probably meant to change.
fn find_misspelled_id<'a>(merged: &MergedEntry, existing: &'a [MergedEntry]) -> Option<&'a str> {
    const MAX_ID_LENGTH: usize = 64;
    let Entry { id, value, json_path, .. } = &merged.entry;
    let is_definition = json_path.is_empty() || DEFINING_KEYS.iter().any(|key| value.contains_key(*key));
    if merged.layer == 0 || is_definition || id.len() > MAX_ID_LENGTH {
        return None;
    }
    let strip_digits = |id: &str| id.replace(|c: char| c.is_ascii_digit(), "");
    let earlier_ids = existing.iter().filter(|other| other.layer < merged.layer).map(|other| other.entry.id.as_str());
    earlier_ids.filter(|known| known.len().abs_diff(id.len()) <= 1).find(|known| {
        strsim::osa_distance(&id.to_lowercase(), known) <= usize::from(id.len() > 4)
            && strip_digits(id) != strip_digits(known)
    })
}

fn find_field<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    object.iter().find(|(other, _)| other.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

fn is_removal(object: &Map<String, Value>) -> bool {
    find_field(object, REMOVE_KEY).is_some_and(|value| JsonReader::deserialize_strict(value).unwrap_or(false))
}

pub fn get_item_id(item: &Value) -> Option<&str> {
    find_field(item.as_object()?, "id")?.as_str().map(str::trim).filter(|id| !id.is_empty())
}

fn count_merged_items(base: &[Value], overrides: &[Value]) -> usize {
    let (removals, others): (Vec<_>, Vec<_>) =
        overrides.iter().partition(|item| item.as_object().is_some_and(is_removal));
    let ids: HashSet<_> = base.iter().chain(others).map(get_item_id).collect();
    ids.len().saturating_sub(removals.len())
}

/// Whether the lists under `key` merge by id. A list with no id in it replaces the old one, and so do skill trees that
/// would otherwise exceed a class's limit.
pub fn merges_by_id(key: &str, base: &[Value], overrides: &[Value]) -> bool {
    let has_id = |items: &[Value]| items.iter().any(|item| get_item_id(item).is_some());
    if key == "trees" && count_merged_items(base, overrides) > MAX_TREES {
        return false;
    }
    !UNKEYED_LISTS.contains(&key) && has_id(overrides) && (base.is_empty() || has_id(base))
}

/// Objects are merged by key, and lists of objects by id. Any other value is replaced.
fn merge_objects(base: &mut Map<String, Value>, overrides: Map<String, Value>, unknown_ids: &mut Vec<String>) {
    for (key, value) in overrides {
        // Otherwise the deserializer would report `Max_Life` and `max_life` as a duplicate key. A single character
        // is a key of a legend, in which letter case matters.
        let normalized = key.trim().to_lowercase();
        let key = if key.chars().count() > 1 && base.contains_key(&normalized) { normalized } else { key };
        match (base.get_mut(&key), value) {
            // A single-key object may be an enum variant, such as a delivery, which cannot be merged with a different
            // variant.
            (Some(Value::Object(base_object)), Value::Object(override_object))
                if base_object.len() > 1 || base_object.keys().eq(override_object.keys()) =>
            {
                merge_objects(base_object, override_object, unknown_ids);
            }
            (Some(Value::Array(base_items)), Value::Array(items)) if merges_by_id(&key, base_items, &items) => {
                merge_lists(base_items, items, unknown_ids);
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

fn merge_lists(base: &mut Vec<Value>, overrides: Vec<Value>, unknown_ids: &mut Vec<String>) {
    let ids = base.iter().enumerate().filter_map(|(index, item)| Some((get_item_id(item)?.to_owned(), index)));
    let mut indices: HashMap<_, _> = ids.collect();
    for item in overrides {
        let id = get_item_id(&item).map(str::to_owned);
        let existing = id.as_ref().and_then(|id| indices.remove(id)).map(|index| &mut base[index]);
        match (existing, item) {
            (Some(existing), Value::Object(item)) if is_removal(&item) => *existing = Value::Null,
            (Some(Value::Object(existing)), Value::Object(item)) => merge_objects(existing, item, unknown_ids),
            (_, Value::Object(item)) if is_removal(&item) => unknown_ids.extend(id),
            (_, item) => base.push(item),
        }
    }
    base.retain(|item| !item.is_null());
}
