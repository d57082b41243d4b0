//! A `.tsx` file as the sheet of one of the game's tilesets: its grid, animations and Wang sets.

use super::{convert_image, run_loader};
use crate::content::AutotileRule;
use crate::content::defs::TiledImage;
use crate::content::import::ContentSource;
use crate::content::import::tile_sheet::{SheetGrid, read_image_size};
use anyhow::{Context, Result};
use glam::{UVec2, uvec2};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use tiled::{WangSet, WangSetType};

/// How often a frame may be repeated to give an animation one duration per frame.
const MAX_FRAME_REPEATS: u32 = 32;

pub struct ImportedTileset {
    /// `None` for a collection of separate images.
    pub sheet: Option<(TiledImage, SheetGrid)>,
    tileset: tiled::Tileset,
}

pub fn import_tileset(
    source: &ContentSource,
    path: &str,
    used_paths: &mut BTreeSet<String>,
) -> Result<ImportedTileset> {
    let tileset = run_loader(source, used_paths, |loader| loader.load_tsx_tileset(path))?;
    let mut sheet = None;
    if let Some(image) = tileset.image.as_ref().map(convert_image) {
        used_paths.insert(source.resolve_path(&image.path).unwrap_or(image.path.clone()));
        let image_size = read_image_size(source, &image.path)
            .with_context(|| format!("the image \"{}\" was not found, or is not a PNG", image.path))?;
        sheet = Some((image, get_grid(&tileset, image_size)));
    }
    Ok(ImportedTileset { sheet, tileset })
}

pub(super) fn get_grid(tileset: &tiled::Tileset, image_size: UVec2) -> SheetGrid {
    let (cell_size, margin, spacing) =
        (uvec2(tileset.tile_width, tileset.tile_height), tileset.margin, tileset.spacing);
    SheetGrid { image_size, cell_size, margin, spacing }
}

impl ImportedTileset {
    /// A tileset in which each tile's class is its name, if one of those is `floor`. `path` is the `.tsx` file's.
    pub fn to_tileset_json(&self, path: &str) -> Option<Value> {
        let classified = self.tileset.tiles().filter(|(_, tile)| !tile.user_type.is_empty());
        let mut cells_by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        classified
            .for_each(|(index, tile)| cells_by_name.entry(tile.user_type.to_lowercase()).or_default().push(index));
        let mut tiles = Map::from_iter([("sheet".to_owned(), path.into())]);
        for (name, mut cells) in cells_by_name {
            cells.sort_unstable();
            tiles.entry(name).or_insert(json!({"image": cells[0], "variants": cells[1..]}));
        }
        tiles.contains_key("floor").then(|| tiles.into())
    }

    /// The cells of the animation that starts at `index`, and one duration for all of them, in milliseconds.
    pub fn get_animation(&self, index: u32) -> Option<(Vec<u32>, u32)> {
        let tile = self.tileset.get_tile(index)?;
        let frames = tile.animation.as_ref()?;
        let frame_ms = frames.iter().map(|frame| frame.duration.max(1)).min()?;
        let repeat_frame = |frame: &tiled::Frame| {
            let count = (frame.duration.saturating_add(frame_ms / 2) / frame_ms).clamp(1, MAX_FRAME_REPEATS);
            std::iter::repeat_n(frame.tile_id, count as usize)
        };
        Some((frames.iter().flat_map(repeat_frame).collect(), frame_ms))
    }

    /// The name of a Wang set that has the cell `index`, and the number of the color that covers most of that cell.
    pub fn find_wang_color(&self, index: u32) -> Option<(&str, u8)> {
        self.tileset.wang_sets.iter().find_map(|set| {
            let colors = set.wang_tiles.get(&index)?.wang_id.0;
            Some((set.name.as_str(), find_most_common(colors.into_iter().filter(|&color| color != 0))?))
        })
    }

    /// The `mask`, `compared_bits` and cell of each `AutotileRule` for one color of a Wang set. `color` is a name or a
    /// number from 1. Each defaults to the first.
    pub fn list_wang_rules(&self, name: Option<&str>, color: Option<&str>) -> Result<Vec<(u8, u8, u32)>> {
        let sets = &self.tileset.wang_sets;
        let set = sets.iter().find(|set| name.is_none_or(|name| set.name.trim().eq_ignore_ascii_case(name)));
        let set = set.with_context(|| {
            let names = sets.iter().map(|set| set.name.as_str()).collect::<Vec<_>>();
            format!("there is no Wang set \"{}\"; the tileset has [{}]", name.unwrap_or_default(), names.join(", "))
        })?;
        let color_number = (1..=u8::MAX).zip(&set.wang_colors).find_map(|(number, wang_color)| {
            let is_match =
                |color: &str| color == number.to_string() || wang_color.name.trim().eq_ignore_ascii_case(color);
            color.is_none_or(is_match).then_some(number)
        });
        let color_number = color_number.with_context(|| {
            format!("the Wang set \"{}\" has no colour \"{}\"", set.name, color.unwrap_or_default())
        })?;
        Ok(convert_wang_set(set, color_number))
    }
}

fn find_most_common(colors: impl Iterator<Item = u8>) -> Option<u8> {
    let mut counts = BTreeMap::<u8, usize>::new();
    colors.for_each(|color| *counts.entry(color).or_default() += 1);
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(color, _)| color)
}

/// Keeps the tiles in which `color` meets nothing or its most common neighbor, since a tile of the game has one outside.
fn convert_wang_set(set: &WangSet, color: u8) -> Vec<(u8, u8, u32)> {
    let compared_bits = match set.wang_set_type {
        WangSetType::Corner => !AutotileRule::EDGE_BITS,
        WangSetType::Edge => AutotileRule::EDGE_BITS,
        WangSetType::Mixed => u8::MAX,
    };
    let tiles = set.wang_tiles.iter().map(|(&index, tile)| (index, tile.wang_id.0));
    let tiles: BTreeMap<_, _> = tiles.filter(|(_, colors)| colors.contains(&color)).collect();
    let outside = find_most_common(tiles.values().flatten().copied().filter(|&other| other != color && other != 0));
    let has_no_third_color =
        |colors: &[u8; 8]| colors.iter().all(|&other| [0, color, outside.unwrap_or(0)].contains(&other));
    let to_mask = |colors: [u8; 8]| colors.iter().rev().fold(0, |mask, &other| mask << 1 | u8::from(other == color));
    let tiles = tiles.into_iter().filter(|(_, colors)| has_no_third_color(colors));
    tiles.map(|(index, colors)| (to_mask(colors), compared_bits, index)).collect()
}
