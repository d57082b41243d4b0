//! Procedural tile textures: bakes the recipes in `tiles/` into seamless floors, walls and decals. `docs/tiles.md`
//! documents the format.

mod block_layouts;
mod blocks;
mod brush;
mod canvas;
mod noise;
mod objects;
mod options;
mod recipe;
mod stamp;
mod surfaces;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::image::encode_png;
use crate::output::OutputFile;
use recipe::{Definitions, Recipe};

const TILES_DIRECTORY: &str = "tiles";
/// The set whose ramps and stamps every other set can reference.
const SHARED_SET: &str = "shared";

/// Bakes each `tiles/SET.tiles` in `source_directory` to `tiles/SET/` in the output directory, unless it is unchanged.
pub fn bake_tile_sets(source_directory: &Path, cache: &Cache) -> Result<()> {
    let sets = TileSetSource::read_all(&source_directory.join(TILES_DIRECTORY))?;
    let shared = sets.iter().find(|set| set.name == SHARED_SET);
    let library =
        shared.map(|set| set.evaluate_recipe(Definitions::default())).transpose()?.map(|recipe| recipe.library);
    let bake_set = |set: &TileSetSource| {
        let mut hasher = DefaultHasher::new();
        (&set.text, shared.map(|shared| &shared.text)).hash(&mut hasher);
        let files = || set.bake_files(library.clone().unwrap_or_default());
        cache.bake_if_stale(&format!("{TILES_DIRECTORY}/{}", set.name), hasher.finish(), files)
    };
    let output_paths: Vec<_> = sets.par_iter().map(bake_set).collect();
    let set_directories = fs::read_dir(cache.output_directory.join(TILES_DIRECTORY)).into_iter().flatten().flatten();
    let set_directories: Vec<_> =
        set_directories.map(|entry| Path::new(TILES_DIRECTORY).join(entry.file_name())).collect();
    cache.remove_stale_files(&set_directories, output_paths.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// One recipe file.
struct TileSetSource {
    name: String,
    text: String,
}

impl TileSetSource {
    fn read_all(directory: &Path) -> Result<Vec<TileSetSource>> {
        if !directory.is_dir() {
            return Ok(Vec::new());
        }
        let mut paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "tiles"));
        paths.sort();
        let read = |path: &Path| {
            let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
            Ok(TileSetSource { name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), text })
        };
        paths.iter().map(|path| read(path)).collect()
    }

    fn evaluate_recipe(&self, library: Definitions) -> Result<Recipe> {
        Recipe::evaluate(&format!("{TILES_DIRECTORY}/{}.tiles", self.name), &self.text, library)
    }

    fn bake_files(&self, library: Definitions) -> Result<Vec<OutputFile>> {
        let images = self.evaluate_recipe(library)?.images.into_iter();
        let files = images.map(|(name, canvas)| {
            let png = encode_png(canvas.size.into(), canvas.to_rgba().as_flattened(), None)?;
            Ok((format!("{TILES_DIRECTORY}/{}/{name}.png", self.name), png))
        });
        files.collect()
    }
}
