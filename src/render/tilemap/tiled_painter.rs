//! Paints the layers of a Tiled map as the editor does.

use super::{MAGENTA, TilePainter, TilePixels, VOID_COLOR, composite_over, iter_offsets};
use crate::content::{
    Images, TileReference, TiledArt, TiledFrame, TiledLayer, TiledLayerContent, TiledMap, TiledStamp,
};
use crate::render::canvas::{TILE_SIZE, pack_rgb};
use crate::sim::spatial::Map;
use crate::ui::Bitmap;
use glam::{IVec2, ivec2};
use std::{rc::Rc, sync::Arc};

#[derive(Clone, Copy, PartialEq)]
pub enum LayerSelection {
    Ground,
    Overhead,
    /// Every tile layer, and no image or object.
    Tiles,
}

#[derive(Clone)]
pub struct TiledPainter {
    map: Arc<TiledMap>,
    /// Parallel to `map.images`.
    bitmaps: Rc<[Option<Bitmap>]>,
    selection: LayerSelection,
    /// How far any tile extends beyond its cell: to the top left, and to the bottom right.
    overhang: [IVec2; 2],
}

/// A rectangle of the map that is being painted.
struct Region {
    origin: IVec2,
    bitmap: Bitmap,
    time_ms: u64,
    next_change_ms: Option<u64>,
}

impl Region {
    fn get_end(&self) -> IVec2 {
        self.origin + ivec2(self.bitmap.width as i32, self.bitmap.height as i32)
    }

    fn select_frame(&mut self, frames: &[TiledFrame]) -> TiledFrame {
        let period_ms: u64 = frames.iter().map(|frame| u64::from(frame.duration_ms)).sum();
        let Some(mut end_ms) = self.time_ms.checked_rem(period_ms).map(|elapsed_ms| self.time_ms - elapsed_ms) else {
            return frames[0];
        };
        let current = frames.iter().find(|frame| {
            end_ms += u64::from(frame.duration_ms);
            end_ms > self.time_ms
        });
        self.next_change_ms = Some(self.next_change_ms.map_or(end_ms, |other_ms| other_ms.min(end_ms)));
        *current.unwrap_or(&frames[0])
    }
}

/// Alpha compositing, with `over` multiplied by `tint`. Both pixels may be translucent.
fn blend_tinted(under: u32, over: u32, tint: [f32; 4]) -> u32 {
    let [under, over] = [under, over].map(|pixel| pixel.to_be_bytes().map(f32::from));
    let over_weight = over[0] * tint[0];
    let under_weight = under[0] * (1.0 - over_weight / 255.0);
    let alpha = over_weight + under_weight;
    u32::from_be_bytes(std::array::from_fn(|channel| match channel {
        0 => (alpha + 0.5) as u8,
        _ => ((over[channel] * tint[channel] * over_weight + under[channel] * under_weight) / alpha + 0.5) as u8,
    }))
}

impl TiledPainter {
    pub fn new(images: &Images, art: &TiledArt, selection: LayerSelection) -> Self {
        let bitmaps =
            art.images.iter().zip(&art.map.images).map(|(id, image)| {
                Some(Bitmap::from(images.load_pixels((*id)?).ok()?).with_color_key(image.color_key))
            });
        let (cell_size, mut overhang) = (art.map.cell_size, [IVec2::ZERO; 2]);
        let layers = art.map.layers.iter();
        let whole_images: Vec<_> = layers
            .filter_map(|layer| match &layer.content {
                TiledLayerContent::Image(stamp, _) => Some(stamp.tile.tile_index()),
                _ => None,
            })
            .collect();
        for (_, tile) in art.map.tiles.iter().enumerate().filter(|(index, _)| !whole_images.contains(index)) {
            // A diagonal flip swaps the sides.
            let excess = IVec2::splat(tile.size.max_element()) - cell_size;
            overhang[0] = overhang[0].max(ivec2(0, excess.y) - tile.offset);
            overhang[1] = overhang[1].max(ivec2(excess.x, 0) + tile.offset);
        }
        Self { map: art.map.clone(), bitmaps: bitmaps.collect(), selection, overhang }
    }

    pub fn with_selection(&self, selection: LayerSelection) -> Self {
        Self { selection, ..self.clone() }
    }

    /// The top left and the size of the map in its own pixels, including what the offsets of layers add.
    pub fn get_bounds(&self) -> (IVec2, IVec2) {
        let offsets = self.map.layers.iter().map(|layer| layer.offset);
        let (min, max) =
            offsets.fold((IVec2::ZERO, IVec2::ZERO), |(min, max), offset| (min.min(offset), max.max(offset)));
        (min, self.map.size * self.map.cell_size + max - min)
    }

    /// Paints the rectangle at `origin` of `size`, in the map's own pixels, on a transparent background. Also returns
    /// the time after `time_ms` at which it next changes.
    pub fn paint_region(&self, origin: IVec2, size: IVec2, time_ms: u64) -> (Bitmap, Option<u64>) {
        let (width, height) = (size.x as usize, size.y as usize);
        let bitmap = Bitmap { width, height, pixels: vec![0; width * height] };
        let mut region = Region { origin, bitmap, time_ms, next_change_ms: None };
        for layer in &self.map.layers {
            let is_selected = match self.selection {
                LayerSelection::Tiles => matches!(layer.content, TiledLayerContent::Tiles(_)),
                selection => layer.is_overhead == (selection == LayerSelection::Overhead),
            };
            match &layer.content {
                _ if !is_selected => {}
                TiledLayerContent::Tiles(cells) => self.draw_cells(&mut region, layer, cells),
                TiledLayerContent::Objects(stamps) => {
                    stamps.iter().for_each(|&stamp| self.draw_stamp(&mut region, stamp, layer.tint));
                }
                TiledLayerContent::Image(stamp, repeats) => {
                    let count_copies = |pixel: IVec2| {
                        (pixel - stamp.origin).div_euclid(stamp.size) * IVec2::from(repeats.map(i32::from))
                    };
                    let (first, last) = (count_copies(region.origin), count_copies(region.get_end() - 1));
                    for copy in iter_offsets(last - first + 1) {
                        let origin = stamp.origin + (first + copy) * stamp.size;
                        self.draw_stamp(&mut region, TiledStamp { origin, ..*stamp }, layer.tint);
                    }
                }
            }
        }
        (region.bitmap, region.next_change_ms)
    }

    fn draw_cells(&self, region: &mut Region, layer: &TiledLayer, cells: &[Option<TileReference>]) {
        let TiledMap { size, cell_size, is_order_reversed, .. } = *self.map;
        let first = (region.origin - layer.offset - self.overhang[1]).div_euclid(cell_size).max(IVec2::ZERO);
        let last = (region.get_end() - 1 - layer.offset + self.overhang[0]).div_euclid(cell_size).min(size - 1);
        for offset in iter_offsets(last - first + 1) {
            let cell = IVec2::select(is_order_reversed.into(), last - offset, first + offset);
            let Some(reference) = cells[(cell.y * size.x + cell.x) as usize] else { continue };
            let tile = &self.map.tiles[reference.tile_index()];
            let size = if reference.flips()[2] { ivec2(tile.size.y, tile.size.x) } else { tile.size };
            let origin = cell * cell_size + layer.offset + tile.offset + IVec2::Y * (cell_size.y - size.y);
            self.draw_stamp(region, TiledStamp { tile: reference, origin, size }, layer.tint);
        }
    }

    fn draw_stamp(&self, region: &mut Region, stamp: TiledStamp, tint: [f32; 4]) {
        let (start, end) = (stamp.origin.max(region.origin), (stamp.origin + stamp.size).min(region.get_end()));
        if start.cmpge(end).any() {
            return;
        }
        let frame = region.select_frame(&self.map.tiles[stamp.tile.tile_index()].frames);
        let image = frame.image_index.and_then(|index| self.bitmaps[index].as_ref());
        let ([flips @ .., is_transposed], is_tinted) = (stamp.tile.flips(), tint != [1.0; 4]);
        // The source coordinate that a position on one axis of the region selects.
        let find_source = |axis: usize, position: i32| {
            let (offset, source_axis) = (position - stamp.origin[axis], axis ^ usize::from(is_transposed));
            let offset = i64::from(if flips[axis] { stamp.size[axis] - 1 - offset } else { offset });
            let scaled = match (frame.size[source_axis], stamp.size[axis]) {
                (source_length, length) if source_length == length => offset,
                (source_length, length) => (offset * 2 + 1) * i64::from(source_length) / (i64::from(length) * 2),
            };
            frame.origin[source_axis] as usize + scaled as usize
        };
        for y in start.y..end.y {
            let (local, along_y) = ((ivec2(start.x, y) - region.origin).as_usizevec2(), find_source(1, y));
            let row = &mut region.bitmap.pixels[local.y * region.bitmap.width + local.x..];
            for (pixel, x) in row.iter_mut().zip(start.x..end.x) {
                let along_x = find_source(0, x);
                let (source_x, source_y) = if is_transposed { (along_y, along_x) } else { (along_x, along_y) };
                let over = image.map_or(MAGENTA | 0xff00_0000, |image| image.get(source_x, source_y));
                match over >> 24 {
                    0 => {}
                    255 if !is_tinted => *pixel = over,
                    _ => *pixel = blend_tinted(*pixel, over, tint),
                }
            }
        }
    }
}

impl TilePainter for TiledPainter {
    fn paint_tile(&self, map: &Map, tile: IVec2, time_ms: u64, pixels: &mut TilePixels) -> Option<u64> {
        let (bitmap, next_change_ms) = self.paint_region(tile * self.map.cell_size, self.map.cell_size, time_ms);
        let bitmap = bitmap.resize(TILE_SIZE as usize, TILE_SIZE as usize);
        let background = self.map.background.filter(|_| map.index_of(tile).is_some()).map_or(VOID_COLOR, pack_rgb);
        for (pixel, &painted) in pixels.as_flattened_mut().iter_mut().zip(&bitmap.pixels) {
            *pixel =
                if self.selection == LayerSelection::Ground { composite_over(background, painted) } else { painted };
        }
        next_change_ms
    }
}
