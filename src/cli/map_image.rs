//! `map --out`: writes a whole level as a PNG.

use crate::content::{Content, TiledArt};
use crate::render::{Canvas, LayerSelection, TiledPainter, WorldRenderer};
use crate::sim::{GameState, PlayerId, World};
use crate::ui::Bitmap;
use anyhow::{Context, Result, ensure};
use glam::{IVec2, ivec2};
use std::io::{BufWriter, Write};
use std::{fs::File, path::Path};

/// The image is painted in bands of this many rows, since the largest would not fit in memory.
const BAND_HEIGHT: i32 = 64;
const MAX_OVERVIEW_TILES: usize = 200 * 200;

/// Draws the tile layers of a Tiled map, unlit and at the map's own pixel size. Returns the image's size.
pub fn write_map_image(content: &Content, art: &TiledArt, path: &Path) -> Result<IVec2> {
    let painter = TiledPainter::new(&content.images, art, LayerSelection::Tiles);
    let (origin, size) = painter.get_bounds();
    let write = || {
        let mut file = BufWriter::new(File::create(path)?);
        let mut encoder = png::Encoder::new(&mut file, size.x as u32, size.y as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 20)?;
        for y in (0..size.y).step_by(BAND_HEIGHT as usize) {
            let (mut band, _) =
                painter.paint_region(origin + ivec2(0, y), ivec2(size.x, BAND_HEIGHT.min(size.y - y)), 0);
            band.pixels.iter_mut().for_each(|pixel| *pixel = pixel.rotate_left(8).to_be());
            stream.write_all(bytemuck::cast_slice(&band.pixels))?;
        }
        stream.finish()?;
        writer.finish()?;
        anyhow::Ok(file.flush()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(size)
}

/// Draws `world` as the game does, with no fog. Returns the image's size.
pub fn write_overview(content: &Content, world: World, path: &Path) -> Result<IVec2> {
    ensure!(
        world.map.tile_count() <= MAX_OVERVIEW_TILES,
        "the map has {} tiles, and --out draws at most {MAX_OVERVIEW_TILES}",
        world.map.tile_count()
    );
    let class = content.classes.ids().next().context("there is no class to play")?;
    let mut state = GameState::new(content, class, world.seed);
    state.world = world;
    state.recompute_player_stats(content, PlayerId::HOST);
    let Canvas { size, mut pixels, .. } = WorldRenderer::render_overview(content, state);
    pixels.iter_mut().for_each(|pixel| *pixel |= 0xff00_0000);
    let png = Bitmap { width: size.x as usize, height: size.y as usize, pixels }.to_png()?;
    std::fs::write(path, png).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(size)
}
