//! Deserializes parsed JSON into typed definitions, in lenient or strict mode.
//!
//! Content names and image paths are resolved here too, so every unresolved reference is reported in the same format,
//! with its JSON path. Definitions must not use serde's `untagged` or `flatten`, which would bypass this.

use super::deserializer::{PassState, PathSegment, ReferenceResolver, ValueDeserializer};
use super::{AssetSearchPath, Diagnostics, Images};
use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::{cell::RefCell, collections::HashMap};

/// Each error requires another pass over the entry.
const MAX_PASSES: usize = 100;

/// By `ContentKind::KEY`, the table index of every name.
pub type NameIndex = HashMap<&'static str, HashMap<String, usize>>;

/// Deserializes the entries of one file.
pub struct JsonReader<'a> {
    pub names: &'a NameIndex,
    pub images: &'a mut Images,
    pub report: &'a mut Diagnostics,
    /// The locations searched for images.
    pub search_paths: &'a [AssetSearchPath],
    /// The file name used in messages.
    pub file: &'a str,
}

impl JsonReader<'_> {
    /// Deserializes content. An invalid value produces a warning and is removed, so that its default applies.
    pub fn deserialize_lenient<T: DeserializeOwned>(&mut self, mut value: Value, entry: &str) -> Result<T> {
        let mut reported_paths: Vec<Vec<PathSegment>> = Vec::new();
        let mut cause = None;
        for _ in 0..MAX_PASSES {
            let resolver =
                ReferenceResolver { names: self.names, images: self.images, search_paths: self.search_paths };
            let pass = RefCell::new(PassState { resolver: Some(resolver), ..PassState::default() });
            let result = T::deserialize(ValueDeserializer { value: &value, pass: &pass });
            let PassState { path, mut errors, warnings, .. } = pass.into_inner();
            let parsed = match result {
                Ok(parsed) => Some(parsed),
                Err(error) if path.is_empty() && errors.is_empty() => {
                    // A required field has no default, so the error that removed its value is the root cause.
                    bail!(cause.unwrap_or_else(|| format!(
                        "{}: {}{error}",
                        self.file,
                        format_path_prefix(entry, &path)
                    )))
                }
                Err(error) => {
                    if !path.is_empty() {
                        errors.push((path, error.to_string()));
                    }
                    None
                }
            };
            if errors.is_empty()
                && let Some(parsed) = parsed
            {
                warnings.iter().for_each(|(path, warning)| {
                    self.report.warn(format!("{}: {}{warning}", self.file, format_path_prefix(entry, path)))
                });
                return Ok(parsed);
            }
            for (path, error) in errors {
                // Removing a value can make its parent invalid. Do not report that as a second error.
                if !reported_paths.iter().rev().take(MAX_PASSES).any(|reported| reported.starts_with(&path)) {
                    self.report.warn(cause.insert(format!(
                        "{}: {}{error}",
                        self.file,
                        format_path_prefix(entry, &path)
                    )));
                }
                set_null_at_path(&mut value, &path);
                reported_paths.push(path);
            }
        }
        bail!("{}: {}there are more than {MAX_PASSES} errors", self.file, format_path_prefix(entry, &[]))
    }

    /// Deserializes `value`, failing on any invalid field. Unknown keys are ignored, for forward compatibility.
    pub fn deserialize_strict<T: DeserializeOwned>(value: &Value) -> Result<T> {
        let pass = RefCell::new(PassState { is_strict: true, ..PassState::default() });
        T::deserialize(ValueDeserializer { value, pass: &pass })
            .map_err(|error| anyhow!("{}{error}", format_path_prefix("", &pass.borrow().path)))
    }
}

fn format_path_prefix(entry: &str, path: &[PathSegment]) -> String {
    let mut prefix = entry.to_owned();
    for segment in path {
        match segment {
            PathSegment::Key(key) if prefix.is_empty() => prefix += key,
            PathSegment::Key(key) => prefix += &format!(".{key}"),
            PathSegment::Index(index) => prefix += &format!("[{index}]"),
        }
    }
    if prefix.is_empty() { prefix } else { prefix + ": " }
}

/// Sets the value at `path` to null. Lists and structs skip nulls, and the indices in other paths stay valid.
fn set_null_at_path(value: &mut Value, path: &[PathSegment]) {
    let Some((segment, rest)) = path.split_first() else { return *value = Value::Null };
    let inner = match segment {
        PathSegment::Key(key) => value.get_mut(key),
        PathSegment::Index(index) => value.get_mut(index),
    };
    match inner {
        Some(inner) if !inner.is_null() => set_null_at_path(inner, rest),
        _ => *value = Value::Null,
    }
}
