//! The fog of war as it is drawn: a brightness for each tile, which fades towards the tile's visibility.

use super::canvas::TILE_SIZE;
use crate::sim::World;
use crate::sim::spatial::{CARDINAL_OFFSETS, iter_adjacent_walls, world_to_tile};
use fixedbitset::FixedBitSet;
use glam::{IVec2, Vec2, ivec2};
use std::collections::HashSet;

/// The brightness of explored tiles that are out of sight.
pub const EXPLORED_BRIGHTNESS: f32 = 0.5;
/// Floor and scenery within this many steps of a hero are drawn as if explored, so that a room never ends in mid-air.
const PREVIEW_STEPS: u32 = 22;

/// Everything is empty in a lit level.
#[derive(Default)]
pub struct FogOverlay {
    /// Both are indexed by tile.
    brightness: Vec<f32>,
    previewed_tiles: FixedBitSet,
    /// The version of the world's fog when `previewed_tiles` was last extended.
    fog_version: u32,
}

impl FogOverlay {
    pub fn new(world: &World) -> Self {
        let tile_count = if world.fog.is_dark() { world.map.tile_count() } else { 0 };
        Self {
            brightness: vec![0.0; tile_count],
            previewed_tiles: FixedBitSet::with_capacity(tile_count),
            fog_version: 0,
        }
    }

    /// Whether the floor and scenery of `tile` are drawn.
    pub fn is_shown(&self, world: &World, tile: IVec2) -> bool {
        world.fog.is_explored(&world.map, tile)
            || world.map.index_of(tile).is_some_and(|index| self.previewed_tiles.contains(index))
    }

    /// A flood fill, which a wall stops, so that a secret room stays hidden.
    fn preview_from(&mut self, world: &World, start: IVec2) {
        let (map, mut frontier) = (&world.map, vec![start]);
        let mut visited: HashSet<_, fnv::FnvBuildHasher> = frontier.iter().copied().collect();
        for _ in 0..PREVIEW_STEPS {
            for &tile in frontier.iter().filter(|&&tile| !map.has_clearance(tile)) {
                self.previewed_tiles.extend(iter_adjacent_walls(map, tile).filter_map(|wall| map.index_of(wall)));
            }
            self.previewed_tiles.extend(frontier.iter().filter_map(|&tile| map.index_of(tile)));
            let neighbors = frontier.iter().flat_map(|&tile| CARDINAL_OFFSETS.map(|offset| tile + offset));
            frontier = neighbors.filter(|&tile| !map.is_wall(tile) && visited.insert(tile)).collect();
        }
    }

    pub fn update(&mut self, world: &World, hero_position: Vec2, (origin, size): (IVec2, IVec2), delta_seconds: f32) {
        if !world.fog.is_dark() {
            return;
        }
        if std::mem::replace(&mut self.fog_version, world.fog.version()) != world.fog.version() {
            self.preview_from(world, world_to_tile(hero_position));
        }
        let (first, last, rate) =
            (origin / TILE_SIZE - 2, (origin + size) / TILE_SIZE + 2, 1.0 - (-9.0 * delta_seconds).exp());
        for tile in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| ivec2(x, y))) {
            let target = match world.fog.is_visible(&world.map, tile) {
                true => 1.0,
                false => EXPLORED_BRIGHTNESS * f32::from(self.is_shown(world, tile)),
            };
            if let Some(brightness) = world.map.index_of(tile).and_then(|index| self.brightness.get_mut(index)) {
                *brightness += (target - *brightness) * rate;
            }
        }
    }

    /// Returns the bilinearly interpolated brightness at `position`, in tiles.
    pub fn sample_brightness(&self, world: &World, position: Vec2) -> f32 {
        if self.brightness.is_empty() {
            return 1.0;
        }
        let tile = world_to_tile(position - 0.5);
        let fraction = position - 0.5 - tile.as_vec2();
        let brightness = |x, y| world.map.index_of(tile + ivec2(x, y)).map_or(0.0, |index| self.brightness[index]);
        let [upper, lower] = [0, 1].map(|y| brightness(0, y) + (brightness(1, y) - brightness(0, y)) * fraction.x);
        upper + (lower - upper) * fraction.y
    }
}
