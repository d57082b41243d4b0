//! Renders a map to a bitmap, for the minimap, the overlay map and the teleporter preview.

use crate::sim::World;
use crate::ui::{Bitmap, Color};
use glam::{IVec2, Vec2, ivec2, vec2};
use std::{f32::consts::FRAC_1_SQRT_2, rc::Rc};

pub struct MapImage {
    pub bitmap: Rc<Bitmap>,
    /// The tile at the top left. `scale` is in pixels per tile.
    pub origin: IVec2,
    pub scale: i32,
}

/// The colors of a map. `floor` is for ground that is in sight, remembered, and under an obstacle.
#[derive(Clone, Copy, PartialEq)]
pub struct MapPalette {
    pub background: Color,
    outline: Color,
    floor: [Color; 3],
}

impl MapPalette {
    pub const OPAQUE: Self = Self {
        background: Color::from_hex(0x0d090b),
        outline: Color::from_hex(0xc8a060),
        floor: [Color::from_hex(0x46342a), Color::from_hex(0x30241f), Color::from_hex(0x705636)],
    };
    /// For drawing over the world. A dark floor makes the light outline readable on any ground.
    pub const TRANSLUCENT: Self = Self {
        background: Color(0),
        outline: Color(0xd8ff_e2a0),
        floor: [Color(0x5810_0a14), Color(0x4010_0a14), Color(0x60c8_a060)],
    };
}

/// The corners of a cell, in the order of the bits of its index. They are the centers of four tiles.
const CELL_CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)];

/// Marching squares: the distance from `point`, in a cell of size 1, into the floor. It is negative inside a wall.
/// `floor_mask` has a bit set for each of `CELL_CORNERS` that is not a wall.
fn measure_floor_depth(floor_mask: usize, point: Vec2) -> f32 {
    let measure_corner_depth = |mask: usize| {
        let corners = (0..4).filter(|bit| mask >> bit & 1 == 1).map(|bit| CELL_CORNERS[bit].as_vec2());
        corners.map(|corner| (0.5 - (point - corner).abs().element_sum()) * FRAC_1_SQRT_2).fold(f32::MIN, f32::max)
    };
    match floor_mask {
        0b0011 => 0.5 - point.y,
        0b1100 => point.y - 0.5,
        0b0101 => 0.5 - point.x,
        0b1010 => point.x - 0.5,
        _ if floor_mask.count_ones() >= 3 => -measure_corner_depth(!floor_mask),
        _ => measure_corner_depth(floor_mask),
    }
}

impl MapImage {
    /// `reveal_all` includes unexplored tiles.
    pub fn new(world: &World, origin: IVec2, size: IVec2, scale: i32, reveal_all: bool, palette: MapPalette) -> Self {
        let (map, pixels, side) = (&world.map, (size * scale).as_usizevec2(), scale as usize);
        let mut bitmap =
            Bitmap { width: pixels.x, height: pixels.y, pixels: vec![palette.background.0; pixels.element_product()] };
        let outline_width = (scale as f32 / 5.0).round().max(1.0);
        let paint_cell = |floor_mask: usize, floor: Color| {
            Bitmap::from_fn(side, side, |x, y| {
                match measure_floor_depth(floor_mask, (vec2(x as f32, y as f32) + 0.5) / scale as f32) * scale as f32 {
                    ..-0.01 => palette.background.0,
                    depth if depth < outline_width => palette.outline.0,
                    _ => floor.0,
                }
            })
        };
        let cells: [_; 16] = std::array::from_fn(|floor_mask| palette.floor.map(|floor| paint_cell(floor_mask, floor)));
        // A cell is offset by half a tile, so the last row and column of tiles have none.
        let (first, end) = ((-origin - 1).max(IVec2::ZERO), (map.size - origin).min(size - 1));
        for local in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| ivec2(x, y))) {
            let tiles = CELL_CORNERS.map(|corner| origin + local + corner);
            let floor_mask = (0..4).filter(|&bit| !map.is_wall(tiles[bit])).fold(0, |mask, bit| mask | 1 << bit);
            let floors = || (0..4).filter(|bit| floor_mask >> bit & 1 == 1).map(|bit| tiles[bit]);
            let shade = match () {
                _ if !floors().any(|tile| reveal_all || world.fog.is_explored(map, tile)) => continue,
                _ if floors().all(|tile| !map.is_walkable(tile)) => 2,
                _ => usize::from(!floors().any(|tile| reveal_all || world.fog.is_visible(map, tile))),
            };
            let top_left = (local * scale + scale / 2).as_usizevec2();
            for (row, colors) in cells[floor_mask][shade].pixels.chunks(side).enumerate() {
                bitmap.pixels[(top_left.y + row) * pixels.x + top_left.x..][..side].copy_from_slice(colors);
            }
        }
        Self { bitmap: Rc::new(bitmap), origin, scale }
    }

    /// Converts `position` from tiles to bitmap pixels.
    pub fn to_bitmap_position(&self, position: Vec2) -> Vec2 {
        (position - self.origin.as_vec2()) * self.scale as f32
    }
}

/// The map region around the hero. It is re-rendered only when the fog of war changes or the hero nears its edge.
#[derive(Default)]
pub struct Minimap {
    pub image: Option<MapImage>,
    cache_key: Option<(u64, u32, IVec2, IVec2, i32, MapPalette)>,
}

impl Minimap {
    /// Ensures that `image` covers an area of size `pixels` around `center`, at `scale` pixels per tile.
    pub fn update(&mut self, world: &World, center: Vec2, pixels: Vec2, scale: i32, palette: MapPalette) {
        const STEP: i32 = 8;
        let size = (pixels / scale as f32).as_ivec2() + 2 * STEP + 4;
        let origin = center.floor().as_ivec2().div_euclid(IVec2::splat(STEP)) * STEP - size / 2;
        let cache_key = (world.seed, world.fog.version(), origin, size, scale, palette);
        if self.cache_key.replace(cache_key) != Some(cache_key) {
            self.image = Some(MapImage::new(world, origin, size, scale, false, palette));
        }
    }
}
