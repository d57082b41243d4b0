//! `mod.json`: a mod's identity and dependencies, and the load order that they imply.

use super::layer::Layer;
use crate::content::Diagnostics;
use crate::content::assets::source::MANIFEST_FILE;
use crate::content::import::sanitize_message;
use schemars::JsonSchema;
use serde::Deserialize;
use std::path::Path;

/// Ordering takes quadratic time.
const MAX_MODS: usize = 1000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Manifest {
    /// What other mods call it. Defaults to the name of its directory or zip file.
    pub id: String,
    pub name: String,
    pub version: String,
    pub description: String,
    /// The ids of the mods that it needs. They load first.
    pub dependencies: Vec<String>,
    /// The ids of mods that load first if they are present.
    pub load_after: Vec<String>,
}

impl Manifest {
    pub const KEYS: [&str; 6] = ["id", "name", "version", "description", "dependencies", "load_after"];
}

impl Layer {
    /// Whether `id` names this mod. Without an `id` in its manifest, its directory's or zip file's name does.
    pub fn has_id(&self, id: &str) -> bool {
        let id = id.trim().to_lowercase();
        if !self.manifest.id.is_empty() {
            return self.manifest.id.to_lowercase() == id;
        }
        let root = self.source.get_root_path();
        let names = [root.as_path(), &self.path].into_iter().filter_map(Path::file_name);
        names.map(|name| name.to_string_lossy().to_lowercase()).any(|name| name.trim_end_matches(".zip") == id)
    }

    pub fn get_display_name(&self) -> String {
        let root = self.source.get_root_path();
        let file_name = root.file_name().unwrap_or_default().to_string_lossy();
        sanitize_message(if self.manifest.name.is_empty() { &file_name } else { &self.manifest.name })
    }

    pub fn must_load_after(&self, other: &Self) -> bool {
        let mut ids = self.manifest.dependencies.iter().chain(&self.manifest.load_after);
        other.source != self.source && ids.any(|id| other.has_id(id))
    }
}

/// Removes each mod that lacks a dependency, with an error, and moves the others after those that they name.
pub fn order_mods(mut mods: Vec<Layer>, report: &mut Diagnostics) -> Vec<Layer> {
    if let Some(first_excess) = mods.drain(mods.len().min(MAX_MODS)..).next() {
        report.error(format!("{}: there are more than the limit of {MAX_MODS} mods", first_excess.path.display()));
    }
    while let Some((index, missing)) = find_missing_dependency(&mods) {
        let file = mods.remove(index).source.display_path(MANIFEST_FILE);
        report.error(format!("{file}: it needs the mod \"{missing}\", which is not loaded; install or enable that"));
    }
    let (mut order, mut is_visited) = (Vec::new(), vec![false; mods.len()]);
    for index in 0..mods.len() {
        visit_in_order(&mods, index, &mut is_visited, &mut order, report);
    }
    let mut unplaced: Vec<_> = mods.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| unplaced[index].take()).collect()
}

fn find_missing_dependency(mods: &[Layer]) -> Option<(usize, String)> {
    mods.iter().enumerate().find_map(|(index, layer)| {
        let missing = layer.manifest.dependencies.iter().find(|id| !mods.iter().any(|other| other.has_id(id)))?;
        Some((index, missing.clone()))
    })
}

/// Depth-first topological sort: appends the predecessors of the mod at `index` to `order`, and then `index`.
fn visit_in_order(
    mods: &[Layer],
    index: usize,
    is_visited: &mut [bool],
    order: &mut Vec<usize>,
    report: &mut Diagnostics,
) {
    if std::mem::replace(&mut is_visited[index], true) {
        return;
    }
    for predecessor in (0..mods.len()).filter(|&other| mods[index].must_load_after(&mods[other])) {
        if is_visited[predecessor] && !order.contains(&predecessor) {
            let (file, name) = (mods[index].source.display_path(MANIFEST_FILE), mods[predecessor].get_display_name());
            report.warn(format!("{file}: it and \"{name}\" must each load after the other, so this one loads first"));
        }
        visit_in_order(mods, predecessor, is_visited, order, report);
    }
    order.push(index);
}
