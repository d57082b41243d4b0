//! Tilemap renderer: tiles are painted once into cached chunks, which are then blitted. An animated tile is repainted
//! when its frame changes.

mod inlay;
mod inlay_shape;
mod material;
mod motif;
mod relief;
mod tiled_painter;
mod tileset_painter;
mod wall_style;

pub use tiled_painter::{LayerSelection, TiledPainter};

use super::backdrop::Backdrop;
use super::canvas::{Canvas, TILE_SIZE, lerp_color_fixed};
use crate::content::{Content, Id, TileMap, Tileset};
use crate::sim::World;
use crate::sim::spatial::Map;
use crate::ui::Bitmap;
use glam::{IVec2, Vec2, ivec2};
use std::collections::HashMap;
use tileset_painter::TilesetPainter;

const CHUNK_TILES: i32 = 4;
const CHUNK_SIZE: i32 = CHUNK_TILES * TILE_SIZE;
const VOID_COLOR: u32 = 0x04_0409;
const MAGENTA: u32 = 0xff_00ff;
/// Overhead layers fade within this many pixels of the hero.
const REVEAL_RADIUS: f32 = 64.0;

type TilePixels = [[u32; TILE_SIZE as usize]; TILE_SIZE as usize];

trait TilePainter {
    /// Paints `tile` as it is at `time_ms`. Returns the time at which it next changes, if it is animated.
    fn paint_tile(&self, map: &Map, tile: IVec2, time_ms: u64, pixels: &mut TilePixels) -> Option<u64>;

    /// Like `paint_tile`, but it may omit walls and their shadows.
    fn paint_floor(&self, map: &Map, tile: IVec2, time_ms: u64, pixels: &mut TilePixels) -> Option<u64> {
        self.paint_tile(map, tile, time_ms, pixels)
    }
}

fn iter_offsets(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
}

/// Blends the `0xAARRGGBB` `pixel` over `under`.
fn composite_over(under: u32, pixel: u32) -> u32 {
    lerp_color_fixed(under, pixel & 0xff_ffff, (pixel >> 24) + (pixel >> 31))
}

/// Samples `image` as a repeating texture at the world pixel `position`.
fn sample_tiled(image: &Bitmap, position: IVec2) -> u32 {
    image.pixels[position.y.rem_euclid(image.height as i32) as usize * image.width
        + position.x.rem_euclid(image.width as i32) as usize]
}

struct Chunk {
    pixels: Vec<u32>,
    /// Each tile that must be painted, as an offset in the chunk, with the time at which that is due.
    pending_tiles: Vec<(IVec2, u64)>,
}

/// The chunks that one painter has painted near the viewport.
struct ChunkCache {
    painter: Box<dyn TilePainter>,
    chunks: HashMap<IVec2, Chunk>,
}

impl ChunkCache {
    fn new(painter: impl TilePainter + 'static) -> Self {
        Self { painter: Box::new(painter), chunks: HashMap::new() }
    }

    /// Calls `draw_span` with each row of each visible chunk: its first position, its canvas pixels and its own.
    fn draw(&mut self, canvas: &mut Canvas, map: &Map, time_ms: u64, draw_span: impl Fn(IVec2, &mut [u32], &[u32])) {
        let [first, last] = [canvas.origin, canvas.origin + canvas.size - 1]
            .map(|position| position.div_euclid(IVec2::splat(CHUNK_SIZE)));
        self.chunks.retain(|chunk, _| chunk.cmpge(first - 2).all() && chunk.cmple(last + 2).all());
        let mut tile_pixels = TilePixels::default();
        for position in iter_offsets(last - first + 1).map(|offset| first + offset) {
            let Chunk { pixels, pending_tiles } = self.chunks.entry(position).or_insert_with(|| Chunk {
                pixels: vec![0; (CHUNK_SIZE * CHUNK_SIZE) as usize],
                pending_tiles: iter_offsets(IVec2::splat(CHUNK_TILES)).map(|offset| (offset, 0)).collect(),
            });
            pending_tiles.retain_mut(|(offset, due_ms)| {
                if *due_ms > time_ms {
                    return true;
                }
                let next_ms = self.painter.paint_tile(map, position * CHUNK_TILES + *offset, time_ms, &mut tile_pixels);
                copy_tile(&tile_pixels, pixels, CHUNK_SIZE as usize, *offset);
                next_ms.map(|next_ms| *due_ms = next_ms).is_some()
            });
            let top_left = position * CHUNK_SIZE;
            for (y, source) in (top_left.y..).zip(pixels.chunks(CHUNK_SIZE as usize)) {
                let (left, row) = canvas.clip_span(y, top_left.x, top_left.x + CHUNK_SIZE);
                let source = &source[(left - top_left.x) as usize..][..row.len()];
                draw_span(ivec2(left, y), row, source);
            }
        }
    }
}

/// Copies `tile_pixels` to the tile at `offset` in `pixels`, whose rows are `width` long.
fn copy_tile(tile_pixels: &TilePixels, pixels: &mut [u32], width: usize, offset: IVec2) {
    let top_left = (offset * TILE_SIZE).as_usizevec2();
    for (row, source) in pixels.chunks_mut(width).skip(top_left.y).zip(tile_pixels) {
        row[top_left.x..][..source.len()].copy_from_slice(source);
    }
}

pub struct TilemapRenderer {
    ground: ChunkCache,
    overhead: Option<ChunkCache>,
    /// The map's modification count when the chunks were painted.
    map_version: u32,
    /// The brightest color channel of the floor's highlights, from 0 to 255.
    pub floor_brightness: u8,
    /// `None` for a Tiled map, which is drawn as it was made.
    pub backdrop: Option<Backdrop>,
}

impl TilemapRenderer {
    pub fn new(content: &Content, world: &World) -> Self {
        let (ground, overhead, backdrop) = match &content.levels[world.level_id].tiled_art {
            Some(art) => {
                let painter = TiledPainter::new(&content.images, art, LayerSelection::Ground);
                let has_overhead = art.map.layers.iter().any(|layer| layer.is_overhead);
                let overhead = has_overhead.then(|| ChunkCache::new(painter.with_selection(LayerSelection::Overhead)));
                (ChunkCache::new(painter), overhead, None)
            }
            None => {
                let tileset = &content.tilesets[content.get_level_tileset(world.level_id)];
                let painter = TilesetPainter::new(
                    &content.images,
                    tileset,
                    &world.map,
                    Some((&content.levels[world.level_id], &world.furnishing)),
                );
                let backdrop =
                    Backdrop::new(tileset.get_art("wall").and_then(|wall| wall.backdrop), painter.get_wall_color());
                (ChunkCache::new(painter), None, Some(backdrop))
            }
        };
        let floor_brightness = measure_floor_brightness(&*ground.painter, &world.map);
        Self { ground, overhead, map_version: 0, floor_brightness, backdrop }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, map: &Map, time_ms: u64) {
        if std::mem::replace(&mut self.map_version, map.removed_wall_count) != map.removed_wall_count {
            self.ground.chunks.clear();
        }
        self.ground.draw(canvas, map, time_ms, |_, row, source| row.copy_from_slice(source));
    }

    /// Draws the layers that cover creatures. `hero_position` is in pixels.
    pub fn draw_overhead(&mut self, canvas: &mut Canvas, map: &Map, time_ms: u64, hero_position: Vec2) {
        let Some(overhead) = &mut self.overhead else { return };
        overhead.draw(canvas, map, time_ms, |start, row, source| {
            for ((pixel, &over), x) in
                row.iter_mut().zip(source).zip(start.x..).filter(|((_, over), _)| **over >> 24 > 0)
            {
                let nearness = ivec2(x, start.y).as_vec2().distance_squared(hero_position) / REVEAL_RADIUS.powi(2);
                let alpha = ((over >> 24) as f32 * nearness.clamp(0.3, 1.0)) as u32;
                *pixel = composite_over(*pixel, over & 0xff_ffff | alpha << 24);
            }
        });
    }
}

/// The 90th percentile of each pixel's brightest channel, over a sample of walkable tiles.
fn measure_floor_brightness(painter: &dyn TilePainter, map: &Map) -> u8 {
    const CANDIDATE_COUNT: usize = 1024;
    const SAMPLE_COUNT: usize = 24;
    let indices = (0..map.tile_count() as i32).step_by((map.tile_count() / CANDIDATE_COUNT) | 1);
    let tiles = indices.map(|index| ivec2(index % map.size.x, index / map.size.x));
    let floor_tiles: Vec<_> = tiles.filter(|&tile| map.is_walkable(tile)).collect();
    let (mut pixels, mut values) = (TilePixels::default(), Vec::new());
    for &tile in floor_tiles.iter().step_by(floor_tiles.len() / SAMPLE_COUNT + 1) {
        painter.paint_floor(map, tile, 0, &mut pixels);
        values.extend(pixels.as_flattened().iter().filter_map(|pixel| pixel.to_le_bytes().into_iter().take(3).max()));
    }
    let index = values.len() * 9 / 10;
    if values.is_empty() { 0 } else { *values.select_nth_unstable(index).1 }
}

/// A corner of a room in `tileset`, unlit.
pub fn paint_tileset_preview(content: &Content, tileset: Id<Tileset>) -> Bitmap {
    const ROWS: [&str; 4] = ["########", "########", "#....###", "#......."];
    let tiles = ROWS.concat().bytes().map(|glyph| u8::from(glyph == b'#')).collect();
    let names = vec!["floor".into(), "wall".into()];
    let map = Map::new(TileMap { width: ROWS[0].len(), height: ROWS.len(), names, tiles });
    let painter = TilesetPainter::new(&content.images, &content.tilesets[tileset], &map, None);
    let (size, mut tile_pixels) = ((map.size * TILE_SIZE).as_usizevec2(), TilePixels::default());
    let mut pixels = vec![0; size.x * size.y];
    for tile in map.iter_tiles() {
        painter.paint_tile(&map, tile, 0, &mut tile_pixels);
        copy_tile(&tile_pixels, &mut pixels, size.x, tile);
    }
    pixels.iter_mut().for_each(|pixel| *pixel |= 0xff00_0000);
    Bitmap { width: size.x, height: size.y, pixels }
}
