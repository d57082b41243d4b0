//! Metadata about how a `Content` was loaded, for diagnostics and hot reload.

use super::conflicts::ModConflict;
use super::file_watcher::WatchedPaths;
use super::layer::Layer;
use super::manifest::Manifest;
use crate::content::import::sanitize_message;
use crate::content::{Diagnostics, LoadOptions};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct LoadInfo {
    pub options: LoadOptions,
    pub report: Diagnostics,
    /// The paths of the mods and the tileset file that loaded successfully, as given in `options`.
    pub loaded_paths: Vec<PathBuf>,
    /// In load order.
    pub mods: Vec<LoadedMod>,
    pub conflicts: Vec<ModConflict>,
    /// The tilesets that mods add come after these.
    pub built_in_tileset_count: usize,
    /// Unique to each load, so that image and sound caches can detect that they are stale.
    pub generation: u64,
    /// A hash of everything except the art of tiles. While it is unchanged, every id held by a running game stays valid.
    pub rules_hash: u64,
    pub watched_paths: Arc<WatchedPaths>,
    /// The JSON Schema generator for each content type.
    pub(crate) schemas: BTreeMap<&'static str, fn() -> Value>,
}

#[derive(Clone)]
pub struct LoadedMod {
    /// As given in `LoadOptions`.
    pub path: PathBuf,
    pub manifest: Manifest,
    /// The paths of the mods that it must load after.
    pub predecessors: Vec<PathBuf>,
}

impl LoadedMod {
    pub(super) fn new(layer: &Layer, mods: &[Layer]) -> Self {
        let predecessors = mods.iter().filter(|other| layer.must_load_after(other)).map(|other| other.path.clone());
        Self { path: layer.path.clone(), manifest: layer.manifest.clone(), predecessors: predecessors.collect() }
    }
}

/// Removes the mod's `path` from a diagnostic `message`. Returns `None` if the message is about another mod.
pub fn strip_mod_path(message: &str, path: &Path) -> Option<String> {
    let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let prefixes =
        [canonical.join(""), canonical, path.to_owned()].map(|prefix| sanitize_message(&prefix.display().to_string()));
    let rest = message.strip_prefix(&prefixes[0]);
    let rest =
        rest.or_else(|| prefixes[1..].iter().find_map(|prefix| message.strip_prefix(prefix)?.strip_prefix(':')))?;
    Some(rest.trim_start_matches([':', ' ']).replace(&prefixes[0], ""))
}
