//! Fog of war: the visible and explored tiles, from a shadowcasting field of view (FOV).

use super::Map;
use crate::content::Tiles;
use fixedbitset::FixedBitSet;
use glam::{IVec2, ivec2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Fog {
    /// Indexed by tile. Both are empty in a lit level, where every tile is visible.
    visible: FixedBitSet,
    explored: FixedBitSet,
    version: u32,
    origins: Vec<IVec2>,
}

impl Fog {
    pub fn new(map: &Map, is_dark: bool) -> Self {
        let tiles = FixedBitSet::with_capacity(if is_dark { map.tile_count() } else { 0 });
        Self { visible: tiles.clone(), explored: tiles, version: 1, origins: Vec::new() }
    }

    pub fn is_dark(&self) -> bool {
        !self.visible.is_empty()
    }

    /// Incremented whenever visibility is recomputed.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Forces the next `update` to recompute visibility. Call it after the map changes.
    pub fn invalidate(&mut self) {
        self.origins.clear();
    }

    /// Marks every floor tile and its adjacent walls as explored.
    pub fn mark_all_explored(&mut self, map: &Map) {
        for (tile, index) in map.iter_tiles().zip(0..self.explored.len()) {
            if (-1..=2).any(|y| (-1..=1).any(|x| !map.is_wall(tile + ivec2(x, y)))) {
                self.explored.insert(index);
            }
        }
    }

    /// Makes visible the tiles that can be seen from any of `origins`.
    pub fn update(&mut self, map: &Map, origins: &[IVec2], radius: Tiles) {
        if !self.is_dark() || self.origins == origins {
            return;
        }
        origins.clone_into(&mut self.origins);
        self.version += 1;
        self.visible.clear();
        origins.iter().for_each(|&origin| self.reveal_from(map, origin, radius));
    }

    fn reveal_from(&mut self, map: &Map, origin: IVec2, radius: Tiles) {
        let tile = |(x, y): (isize, isize)| ivec2(x as i32, y as i32);
        let radius = radius.clamp(1.0, 40.0) + 0.5;
        let in_range = |tile: IVec2| tile.distance_squared(origin) as f32 <= radius * radius;
        let mut reveal = |tile: IVec2| {
            if let Some(index) = map.index_of(tile) {
                self.visible.insert(index);
                self.explored.insert(index);
            }
        };
        symmetric_shadowcasting::compute_fov(
            (origin.x as isize, origin.y as isize),
            // `compute_fov` has no range limit, so tiles beyond `radius` are treated as walls.
            &mut |point| map.is_wall(tile(point)) || !in_range(tile(point)),
            &mut |point| {
                let visible_tile = tile(point);
                if in_range(visible_tile) && !map.is_wall(visible_tile) {
                    reveal(visible_tile);
                    if !map.has_clearance(visible_tile) {
                        iter_adjacent_walls(map, visible_tile).for_each(&mut reveal);
                    }
                }
            },
        );
    }

    pub fn is_visible(&self, map: &Map, tile: IVec2) -> bool {
        map.index_of(tile).is_some_and(|index| !self.is_dark() || self.visible.contains(index))
    }

    pub fn is_explored(&self, map: &Map, tile: IVec2) -> bool {
        map.index_of(tile).is_some_and(|index| !self.is_dark() || self.explored.contains(index))
    }
}

/// The wall tiles on which the walls around `tile` are drawn: a tall face to the north, and an outer face to the south.
pub fn iter_adjacent_walls(map: &Map, tile: IVec2) -> impl Iterator<Item = IVec2> {
    let rays = [-1, 0, 1].into_iter().flat_map(|x| [(x, -1, 3), (x, 0, 1), (x, 1, 2)]);
    rays.flat_map(move |(x, direction, length)| {
        (1..=length).map(move |step| tile + ivec2(x, direction * step)).take_while(|&wall| map.is_wall(wall))
    })
}
