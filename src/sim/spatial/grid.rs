//! Spatial hash grid for broad-phase collision and neighbor queries.
//!
//! Colliders are counting-sorted by tile every tick, so each row of a query is one slice. Tile coordinates wrap at
//! `size`, which keeps the table small on any map. Distant colliders that share a cell fail the distance test.

use super::world_to_tile;
use crate::content::Tiles;
use glam::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::Range;

/// Larger colliders are stored in `large`, so that one boss does not widen every query.
const MAX_CELL_COLLIDER_RADIUS: Tiles = 0.6;

const BATCH_SIZE: usize = 16;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Collider {
    pub position: Vec2,
    pub radius: Tiles,
    /// An index into `World::actors`.
    pub actor_index: u32,
}

#[derive(Clone, Default)]
pub struct SpatialGrid {
    size: i32,
    /// The offset in `sorted` of each cell's first collider, plus a final end offset.
    cell_offsets: Vec<u32>,
    sorted: Vec<Collider>,
    unsorted: Vec<Collider>,
    large: Vec<Collider>,
    max_radius: Tiles,
}

/// Only the colliders are serialized. The cells are rebuilt from them.
impl Serialize for SpatialGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [&self.unsorted, &self.large].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SpatialGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut grid = Self::default();
        grid.rebuild(<[Vec<Collider>; 2]>::deserialize(deserializer)?.into_iter().flatten());
        Ok(grid)
    }
}

impl SpatialGrid {
    pub fn rebuild(&mut self, colliders: impl Iterator<Item = Collider>) {
        self.clear();
        colliders.for_each(|collider| self.insert(collider));
        self.sort_into_cells();
    }

    /// A copy of what is serialized. It cannot be queried.
    pub fn clone_colliders(&self) -> Self {
        Self { unsorted: self.unsorted.clone(), large: self.large.clone(), ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.unsorted.clear();
        self.large.clear();
        self.max_radius = 0.0;
    }

    /// Call `sort_into_cells` before the next query.
    #[inline]
    pub fn insert(&mut self, collider: Collider) {
        if collider.radius > MAX_CELL_COLLIDER_RADIUS {
            self.large.push(collider);
        } else {
            self.max_radius = self.max_radius.max(collider.radius);
            self.unsorted.push(collider);
        }
    }

    pub fn sort_into_cells(&mut self) {
        // About eight cells per collider keeps distant crowds from sharing cells.
        self.size = ((self.unsorted.len() * 8).isqrt().next_power_of_two() as i32).clamp(16, 512);
        let size = self.size;
        let cell = |collider: &Collider| {
            let tile = world_to_tile(collider.position) & (size - 1);
            (tile.y * size + tile.x) as usize
        };
        self.cell_offsets.clear();
        self.cell_offsets.resize((size * size + 1) as usize, 0);
        self.unsorted.iter().for_each(|collider| self.cell_offsets[cell(collider)] += 1);
        let mut total = 0;
        for offset in &mut self.cell_offsets {
            total += *offset;
            *offset = total;
        }
        self.sorted.resize(self.unsorted.len(), Collider::default());
        for collider in self.unsorted.iter().rev() {
            let offset = &mut self.cell_offsets[cell(collider)];
            *offset -= 1;
            self.sorted[*offset as usize] = *collider;
        }
    }

    /// Calls `visit` once for each collider that overlaps the circle.
    #[inline]
    pub fn query_circle(&self, center: Vec2, radius: Tiles, mut visit: impl FnMut(&Collider)) {
        let overlaps = |collider: &Collider| {
            collider.position.distance_squared(center) < (radius + collider.radius) * (radius + collider.radius)
        };
        self.large.iter().filter(|collider| overlaps(collider)).for_each(&mut visit);
        // In a crowd a branch on the distance test is unpredictable, so matches are first collected without branching.
        let (mut found, mut count) = ([0u32; BATCH_SIZE], 0);
        self.visit_cell_ranges(center, radius, |range| {
            for (index, collider) in (range.start as u32..).zip(&self.sorted[range]) {
                found[count % BATCH_SIZE] = index;
                count += usize::from(overlaps(collider));
                if count == BATCH_SIZE {
                    found.iter().for_each(|&index| visit(&self.sorted[index as usize]));
                    count = 0;
                }
            }
        });
        found[..count].iter().for_each(|&index| visit(&self.sorted[index as usize]));
    }

    /// Calls `scan` with each range of `sorted` whose cells the circle may overlap.
    #[inline(always)]
    fn visit_cell_ranges(&self, center: Vec2, radius: Tiles, mut scan: impl FnMut(Range<usize>)) {
        let search_radius = (radius + self.max_radius).min(2048.0);
        let (min, max) = (world_to_tile(center - search_radius), world_to_tile(center + search_radius));
        let (size, span) = (self.size, max.saturating_sub(min));
        if span.max_element() >= size - 1 || self.sorted.len() < 8 {
            return scan(0..self.sorted.len());
        }
        let (first, last) = (min.x & (size - 1), max.x & (size - 1));
        for y in min.y..=max.y {
            let row = (y & (size - 1)) * size;
            let cells = |from: i32, to: i32| {
                self.cell_offsets[(row + from) as usize] as usize..self.cell_offsets[(row + to + 1) as usize] as usize
            };
            if first <= last {
                scan(cells(first, last));
            } else {
                scan(cells(first, size - 1));
                scan(cells(0, last));
            }
        }
    }

    /// The collider matching `predicate` whose edge is nearest to `center`, within `radius`.
    pub fn find_nearest(
        &self,
        center: Vec2,
        radius: Tiles,
        mut predicate: impl FnMut(&Collider) -> bool,
    ) -> Option<Collider> {
        let mut best: Option<(f32, Collider)> = None;
        self.query_circle(center, radius, |collider| {
            let distance = collider.position.distance(center) - collider.radius;
            if best.is_none_or(|(best_distance, _)| distance < best_distance) && predicate(collider) {
                best = Some((distance, *collider));
            }
        });
        best.map(|(_, collider)| collider)
    }
}
