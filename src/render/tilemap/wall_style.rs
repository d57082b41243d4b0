//! A tileset's wall ornaments: trim, the border on the floor, and the fixtures that are set into faces.

use crate::content::{ImageId, Images, TileArt, WallOutline};
use crate::render::canvas::{Canvas, TILE_SIZE, VOID_PIXEL, pack_rgb};
use crate::render::{SpriteCache, SpriteStyle};
use arrayvec::ArrayVec;
use glam::{IVec2, Vec2, ivec2};

/// The area of a face that a fixture is centered in, and the height of that area's bottom row.
const FIXTURE_SIZE: IVec2 = ivec2(48, 44);
const FIXTURE_BASE_HEIGHT: i32 = 4;
const DEFAULT_FIXTURE_SPACING: u8 = 3;
const MAX_FIXTURES: usize = 32;

#[derive(Default)]
pub struct WallStyle {
    pub outline: WallOutline,
    pub trim_color: Option<u32>,
    pub border_color: Option<u32>,
    /// Each is `FIXTURE_SIZE`, with `VOID_PIXEL` where it is transparent.
    fixtures: Vec<Vec<u32>>,
    fixture_spacing: i32,
}

/// The fixtures that can appear in one tile, each with the wall tile that it stands on.
pub struct NearbyFixtures<'a>(ArrayVec<(IVec2, &'a [u32]), 15>);

fn rasterize_fixture(images: &Images, id: ImageId) -> Vec<u32> {
    let sprite = SpriteCache::default().get(images, id, 36.0);
    let frame = sprite.get_animation("idle").sample_once(Vec2::Y, 0.0);
    let mut canvas = Canvas::default();
    canvas.set_viewport(frame.center() - FIXTURE_SIZE / 2, FIXTURE_SIZE);
    canvas.pixels.fill(VOID_PIXEL);
    sprite.draw(&mut canvas, &frame.without_translucent_pixels(), IVec2::ZERO, SpriteStyle::SCENERY);
    canvas.pixels
}

impl WallStyle {
    pub fn new(images: &Images, wall: &TileArt) -> Self {
        Self {
            outline: wall.outline,
            trim_color: wall.trim_color.map(pack_rgb),
            border_color: wall.border_color.map(pack_rgb),
            fixtures: wall.fixtures.iter().take(MAX_FIXTURES).map(|&id| rasterize_fixture(images, id)).collect(),
            fixture_spacing: wall.fixture_spacing.unwrap_or(DEFAULT_FIXTURE_SPACING).max(2).into(),
        }
    }

    /// `has_tall_face` is whether a tile is the foot of a plain wall that is thick enough for a full face.
    pub fn find_fixtures(&self, tile: IVec2, has_tall_face: impl Fn(IVec2) -> bool) -> NearbyFixtures<'_> {
        let columns = (tile.x - 1..=tile.x + 1).filter(|x| !self.fixtures.is_empty() && x % self.fixture_spacing == 0);
        let feet = columns.flat_map(|x| (tile.y - 1..=tile.y + 3).map(move |y| ivec2(x, y)));
        // The wall must continue on both sides, level or diagonally.
        let has_room = |&foot: &IVec2| {
            has_tall_face(foot) && [-1, 1].iter().all(|&x| (-1..=1).any(|y| has_tall_face(foot + ivec2(x, y))))
        };
        let select =
            |foot: IVec2| (foot.x / self.fixture_spacing + foot.y).unsigned_abs() as usize % self.fixtures.len();
        NearbyFixtures(feet.filter(has_room).map(|foot| (foot, &self.fixtures[select(foot)][..])).collect())
    }
}

impl NearbyFixtures<'_> {
    /// The fixture's color at the world pixel `position`, which is `height` pixels up a face.
    pub fn sample(&self, position: IVec2, height: u8) -> Option<u32> {
        let foot_row = (position.y + i32::from(height)).div_euclid(TILE_SIZE);
        self.0.iter().filter(|(foot, _)| (foot.y - foot_row).abs() <= 1).find_map(|(foot, pixels)| {
            let x = position.x - foot.x * TILE_SIZE + (FIXTURE_SIZE.x - TILE_SIZE) / 2;
            let texel = ivec2(x, FIXTURE_BASE_HEIGHT + FIXTURE_SIZE.y - 1 - i32::from(height));
            let is_inside = texel.cmpge(IVec2::ZERO).all() && texel.cmplt(FIXTURE_SIZE).all();
            is_inside
                .then(|| pixels[(texel.y * FIXTURE_SIZE.x + texel.x) as usize])
                .filter(|&pixel| pixel != VOID_PIXEL)
        })
    }
}
