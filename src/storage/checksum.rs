//! A checksum of a save's values, independent of the file's formatting and encoding.
//!
//! It covers the parsed JSON rather than the typed save, so that keys added by later versions do not change it.

use super::lineage::Revision;
use crate::content::import::is_comment_key;
use serde_json::Value;
use std::hash::Hasher;

const KEY: &str = "checksum";

pub fn insert_checksum(save: &mut Value) {
    let checksum = compute_checksum(save);
    if let Some(save) = save.as_object_mut() {
        save.insert(KEY.into(), checksum.into());
    }
}

/// A hash of the game data in `file`, without the keys that say when and where it was written.
pub fn compute_revision(file: &Value) -> Revision {
    let mut data = canonicalize_value(file);
    if let Some(keys) = data.as_object_mut() {
        keys.retain(|key, _| !is_checksum_key(key) && !["saved_at", "sequence", "branch_id"].contains(&key.as_str()));
    }
    data.sort_all_objects();
    Revision(xxhash_rust::xxh3::xxh3_64(data.to_string().as_bytes()))
}

/// Whether the stored checksum differs from the computed one. Early saves have none and count as unaltered.
pub fn is_altered(save: &Value) -> bool {
    let stored =
        save.as_object().and_then(|save| save.iter().find(|(key, value)| is_checksum_key(key) && !value.is_null()));
    stored.is_some_and(|(_, checksum)| {
        checksum.as_str().is_none_or(|checksum| !checksum.trim().eq_ignore_ascii_case(&compute_checksum(save)))
    })
}

fn is_checksum_key(key: &str) -> bool {
    key.trim().eq_ignore_ascii_case(KEY)
}

fn compute_checksum(save: &Value) -> String {
    let mut canonical = canonicalize_value(save);
    if let Some(keys) = canonical.as_object_mut() {
        keys.retain(|key, _| !is_checksum_key(key));
    }
    canonical.sort_all_objects();
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(canonical.to_string().as_bytes());
    // The prefix prevents JSON tools from parsing it as a number.
    format!("fnv1a:{:016x}", hasher.finish())
}

/// Maps all values that the lenient reader treats as equal to one canonical form.
fn canonicalize_value(value: &Value) -> Value {
    match value {
        Value::Object(keys) => (keys.iter())
            .filter(|(key, value)| !(value.is_null() || (is_comment_key(key) && value.is_string())))
            .map(|(key, value)| (key.trim(), canonicalize_value(value)))
            .collect(),
        Value::Array(items) => items.iter().map(canonicalize_value).collect(),
        Value::String(text) => canonicalize_text(text.trim()),
        Value::Number(number) => canonicalize_text(&number.to_string()),
        Value::Bool(boolean) => canonicalize_text(&boolean.to_string()),
        Value::Null => Value::Null,
    }
}

fn canonicalize_text(text: &str) -> Value {
    let integer = text.parse::<u64>().map(|integer| integer.to_string());
    // Adding zero normalizes -0 to 0, as some tools do.
    let float = || text.parse::<f64>().ok().filter(|float| float.is_finite()).map(|float| (float + 0.0).to_string());
    // PowerShell rewrites timestamps in local time, with lower precision.
    let timestamp = || text.parse::<jiff::Timestamp>().ok().map(|timestamp| format!("@{}", timestamp.as_second()));
    integer.ok().or_else(float).or_else(timestamp).unwrap_or_else(|| text.to_owned()).into()
}
