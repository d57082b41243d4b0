//! Finds the changes of one mod that a later mod overrides.

use super::layer::{Entry, Layer};
use super::merge::{get_item_id, merges_by_id};
use crate::content::defs::get_kind_noun;
use crate::content::import::{is_comment_key, sanitize_message};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

/// The changes of one mod that have no effect, because a later mod makes different ones.
#[derive(Clone, Debug)]
pub struct ModConflict {
    /// The path and name of each mod.
    pub earlier: (PathBuf, String),
    pub later: (PathBuf, String),
    /// Each is an entry with a JSON path in it, or an image's path.
    pub changes: Vec<String>,
}

/// `layers[0]` is the built-in content.
pub fn find_conflicts(layers: &[Layer]) -> Vec<ModConflict> {
    if layers.len() < 3 {
        return Vec::new();
    }
    let mut changes: BTreeMap<(usize, usize), Vec<String>> = BTreeMap::new();
    let mut definitions: HashMap<(&str, &str), Vec<(usize, &Entry)>> = HashMap::new();
    let mut image_owners: HashMap<&str, usize> = HashMap::new();
    for (index, layer) in layers.iter().enumerate() {
        for entry in &layer.entries {
            let earlier_entries = definitions.entry((entry.kind, &entry.id)).or_default();
            let built_in = earlier_entries.first().filter(|(layer_index, _)| *layer_index == 0);
            for &(earlier_index, earlier) in earlier_entries.iter().filter(|(other, _)| (1..index).contains(other)) {
                let (original, name) =
                    (built_in.map(|(_, entry)| &entry.value), format!("{} {}", get_kind_noun(entry.kind), entry.id));
                let paths = changes.entry((earlier_index, index)).or_default();
                if !entry.replaces_whole() && !entry.is_removal() {
                    compare_objects(original, &earlier.value, &entry.value, &name, paths);
                } else if earlier.value != entry.value && original != Some(&earlier.value) {
                    paths.push(name);
                }
            }
            earlier_entries.push((index, entry));
        }
        for path in &layer.overridden_images {
            if let Some(earlier_index) = image_owners.insert(path, index) {
                changes.entry((earlier_index, index)).or_default().push(path.clone());
            }
        }
    }
    let describe = |index: usize| (layers[index].path.clone(), layers[index].get_display_name());
    let conflicts = changes.into_iter().filter(|(_, changes)| !changes.is_empty());
    conflicts
        .map(|((earlier, later), changes)| ModConflict {
            earlier: describe(earlier),
            later: describe(later),
            changes: changes.iter().map(|change| sanitize_message(change)).collect(),
        })
        .collect()
}

fn compare_objects(
    original: Option<&Map<String, Value>>,
    earlier: &Map<String, Value>,
    later: &Map<String, Value>,
    path: &str,
    paths: &mut Vec<String>,
) {
    for (key, later_value) in later.iter().filter(|(key, _)| !is_comment_key(key)) {
        if let Some(earlier_value) = earlier.get(key) {
            let original_value = original.and_then(|original| original.get(key));
            compare_values(original_value, earlier_value, later_value, key, &format!("{path}.{key}"), paths);
        }
    }
}

/// Appends the path of each value that `earlier` changes from `original`, and `later` changes again.
fn compare_values(
    original: Option<&Value>,
    earlier: &Value,
    later: &Value,
    key: &str,
    path: &str,
    paths: &mut Vec<String>,
) {
    match (earlier, later) {
        _ if earlier == later || original == Some(earlier) => {}
        (Value::Object(earlier), Value::Object(later)) => {
            compare_objects(original.and_then(Value::as_object), earlier, later, path, paths);
        }
        (Value::Array(earlier), Value::Array(later)) if merges_by_id(key, earlier, later) => {
            let original = original.and_then(Value::as_array).map(|items| index_by_id(items));
            compare_objects(original.as_ref(), &index_by_id(earlier), &index_by_id(later), path, paths);
        }
        _ => paths.push(path.to_owned()),
    }
}

fn index_by_id(items: &[Value]) -> Map<String, Value> {
    items.iter().filter_map(|item| Some((get_item_id(item)?.to_owned(), item.clone()))).collect()
}

impl ModConflict {
    /// The first few changes, with a count of the rest.
    pub fn summarize_changes(&self) -> String {
        const MAX_LISTED: usize = 5;
        let listed = self.changes[..self.changes.len().min(MAX_LISTED)].join(", ");
        match self.changes.len().saturating_sub(MAX_LISTED) {
            0 => listed,
            unlisted_count => format!("{listed} (+{unlisted_count})"),
        }
    }
}
