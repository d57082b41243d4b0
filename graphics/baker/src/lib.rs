//! Asset pipeline: bakes the text sources in `graphics/` into the PNG sprite sheets that the game embeds.
//!
//! Text is parsed into blocks (`tokenizer`, `library`), a block is built into a `model` of posed `part`s, each frame is
//! ray marched (`raymarch`) and shaded (`shading`), and `output` packs the frames into files. `docs/art.md` documents
//! the source format.

mod atlas;
mod cache;
mod contact_sheet;
mod font;
mod image;
mod library;
mod material;
mod model;
mod output;
mod part;
mod part_group;
mod pattern;
mod raymarch;
mod rig;
mod shading;
mod shape;
mod shared_cache;
#[cfg(test)]
mod tests;
mod tiles;
mod tokenizer;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use cache::Cache;
pub use contact_sheet::{SheetOptions, write_contact_sheet};
use library::Library;
use model::Model;

const MODEL_OUTPUT_DIRECTORIES: [&str; 4] = ["sprites", "portraits", "icons", "ui"];

/// Bakes everything in `source_directory` into `output_directory`, skipping models that are unchanged since the last
/// bake.
pub fn bake(source_directory: &Path, output_directory: &Path) -> Result<()> {
    bake_with_store(source_directory, output_directory, None)
}

/// Like [`bake`], but reads and populates `store_directory`, a cache shared between output directories.
pub fn bake_with_store(source_directory: &Path, output_directory: &Path, store_directory: Option<&Path>) -> Result<()> {
    let cache = Cache::open(output_directory, store_directory)?;
    bake_models(source_directory, &cache)?;
    tiles::bake_tile_sets(source_directory, &cache)
}

fn bake_models(source_directory: &Path, cache: &Cache) -> Result<()> {
    let library = Library::load(source_directory)?;
    let models = library.iter_models().map(|block| Model::build(&library, block)).collect::<Result<Vec<_>>>()?;
    let output_paths: Vec<_> = models
        .par_iter()
        .map(|model| cache.bake_if_stale(&model.id(), model.fingerprint, || output::bake_model(model)))
        .collect();
    cache.remove_stale_files(&MODEL_OUTPUT_DIRECTORIES, output_paths.into_iter().collect::<Result<Vec<_>>>()?.concat())
}
