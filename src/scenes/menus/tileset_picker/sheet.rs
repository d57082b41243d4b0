//! The file that the picker was opened with: its pixels, its grid, and the files to copy into the new mod.

use crate::content::import::tile_sheet::SheetGrid;
use crate::content::import::tiled::{ImportedTileset, import_tileset};
use crate::content::import::{ContentSource, get_extension, read_limited};
use crate::content::{Image, Rgb};
use crate::ui::Bitmap;
use anyhow::{Context, Result};
use glam::{UVec2, uvec2};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// Smallest first.
const COMMON_CELL_SIDES: [u32; 9] = [8, 12, 16, 20, 24, 32, 48, 64, 128];
/// The margin and the spacing.
const COMMON_GAPS: [(u32, u32); 6] = [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)];
const MAGENTA: Rgb = [255, 0, 255];

pub struct SourceSheet {
    pub bitmap: Bitmap,
    pub grid: SheetGrid,
    pub color_key: Option<Rgb>,
    pub tiled_tileset: Option<ImportedTileset>,
    /// Each file's path on disk and its path under `graphics/`. The dropped file is first.
    pub files: Vec<(PathBuf, String)>,
}

impl SourceSheet {
    pub fn read(path: &Path) -> Result<Self> {
        let canonical = path.canonicalize()?;
        let decode = |path: &Path| anyhow::Ok(Bitmap::from(Image::decode(&read_limited(path, MAX_FILE_BYTES)?)?));
        if get_extension(path) != "tsx" {
            let (bitmap, name) = (decode(&canonical)?, path.file_name().unwrap_or_default().to_string_lossy());
            let color_key = bitmap.pixels.contains(&0xffff_00ff).then_some(MAGENTA);
            let (grid, files) = (guess_grid(&bitmap), vec![(canonical, name.replace([':', '\\'], "_"))]);
            return Ok(Self { bitmap, grid, color_key, tiled_tileset: None, files });
        }
        // The player chose this file, so its image may be anywhere on the same drive.
        let root = canonical.ancestors().last().context("it is not a file")?;
        let relative_path = canonical.strip_prefix(root)?.to_string_lossy().replace('\\', "/");
        let mut used_paths = BTreeSet::new();
        let tileset = import_tileset(&ContentSource::from_directory(root)?, &relative_path, &mut used_paths)?;
        let (image, grid) = tileset.sheet.as_ref().context("it is a collection of images, not one sheet")?;
        let others = used_paths.iter().map(|path| root.join(path)).filter(|path| *path != canonical);
        let paths: Vec<_> = [canonical.clone()].into_iter().chain(others).collect();
        let bitmap = decode(paths.iter().find(|path| get_extension(path) == "png").context("its image is not a PNG")?)?;
        // The copies keep their relative positions, so that the links between them still hold.
        let base =
            canonical.ancestors().skip(1).find(|base| paths.iter().all(|path| path.starts_with(base))).unwrap_or(root);
        let to_relative = |path: &Path| path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let files = paths.iter().map(|path| (path.clone(), to_relative(path))).collect();
        Ok(Self { bitmap, grid: *grid, color_key: image.color_key, files, tiled_tileset: Some(tileset) })
    }

    /// The color key to offer: magenta if the image has it, or else the color of its first pixel.
    pub fn suggest_color_key(&self) -> Rgb {
        let [_, first @ ..] = self.bitmap.get(0, 0).to_be_bytes();
        if self.bitmap.pixels.contains(&0xffff_00ff) { MAGENTA } else { first }
    }
}

/// The mean difference in color across the first edge of each cell but the first.
fn measure_edge_contrast(bitmap: &Bitmap, grid: SheetGrid) -> f32 {
    const MAX_SAMPLES_PER_EDGE: u32 = 256;
    let get_channels = |position: UVec2| match bitmap.get(position.x as usize, position.y as usize) {
        pixel if pixel >> 24 == 0 => [0; 4],
        pixel => pixel.to_be_bytes(),
    };
    let (mut sum, mut count) = (0u64, 0u64);
    for (axis, step) in UVec2::AXES.into_iter().enumerate() {
        let (length, stride) = (grid.image_size[1 - axis], grid.cell_size[axis] + grid.spacing);
        for edge in (1..grid.count_cells()[axis]).map(|index| grid.margin + index * stride) {
            for along in (0..length).step_by((length / MAX_SAMPLES_PER_EDGE) as usize | 1) {
                let position = step * edge + (1 - step) * along;
                let pairs = get_channels(position).into_iter().zip(get_channels(position - step));
                (sum, count) = (sum + pairs.map(|(a, b)| u64::from(a.abs_diff(b))).sum::<u64>(), count + 1);
            }
        }
    }
    sum as f32 / count.max(1) as f32
}

/// Of the common grids that fit the image exactly, the finest whose edges are nearly as sharp as the sharpest's.
pub fn guess_grid(bitmap: &Bitmap) -> SheetGrid {
    const MIN_RELATIVE_CONTRAST: f32 = 0.8;
    let image_size = uvec2(bitmap.width as u32, bitmap.height as u32);
    let create_grid =
        |side, (margin, spacing)| SheetGrid { image_size, cell_size: UVec2::splat(side), margin, spacing };
    let fits = |grid: &SheetGrid| {
        let used_size = grid.count_cells() * (grid.cell_size + grid.spacing) + grid.margin * 2;
        grid.count_cells().min_element() > 0 && (used_size == image_size + grid.spacing || used_size == image_size)
    };
    let grids = COMMON_CELL_SIDES.into_iter().flat_map(|side| COMMON_GAPS.map(|gaps| create_grid(side, gaps)));
    let scored: Vec<_> = grids.filter(fits).map(|grid| (grid, measure_edge_contrast(bitmap, grid))).collect();
    let max_contrast = scored.iter().map(|(_, contrast)| *contrast).fold(0.0, f32::max);
    let best = scored.into_iter().find(|(_, contrast)| *contrast >= max_contrast * MIN_RELATIVE_CONTRAST);
    best.map_or(create_grid(image_size.min_element().min(16), (0, 0)), |(grid, _)| grid)
}
