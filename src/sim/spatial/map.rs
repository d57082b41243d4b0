//! The tile map: collision, raycast, line of sight and A* pathfinding. Walls block sight and movement; props and low
//! tiles block only movement.

use super::bevel::{Bevel, push_from_point};
use crate::content::{Solidity, TileMap, Tiles};
use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub const CARDINAL_OFFSETS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
const DIAGONAL_OFFSETS: [IVec2; 4] = [ivec2(1, 1), ivec2(-1, 1), ivec2(-1, -1), ivec2(1, -1)];

const WALL: u8 = 1;
const BLOCKED: u8 = 2;
/// Set next to a blocked tile. Movement on a tile without it skips collision resolution.
const NEAR_BLOCKED: u8 = 4;
/// Set on a wall or a low tile, which stays blocked when a prop on it is removed.
const TERRAIN: u8 = 8;
/// The cap on the radius used for wall collision, so that even a boss fits through a corridor.
const MAX_COLLISION_RADIUS: Tiles = 0.38;
/// Just over the depth of a bevel, so that a center that is clear of one is never in its wall tile.
const MIN_BEVEL_RADIUS: Tiles = 0.36;

pub fn world_to_tile(position: Vec2) -> IVec2 {
    // `floor` is a library call on baseline x86-64, and this is the hottest line with many actors.
    let truncated = position.as_ivec2();
    truncated
        .saturating_sub(ivec2(i32::from(position.x < truncated.x as f32), i32::from(position.y < truncated.y as f32)))
}

pub fn tile_center(tile: IVec2) -> Vec2 {
    tile.as_vec2() + 0.5
}

/// Whether `point`, in the wall `tile`, is in a corner that one of `bevels` makes floor.
fn is_cut_away(bevels: &[Bevel], tile: IVec2, point: Vec2) -> bool {
    bevels.iter().any(|bevel| bevel.is_convex && bevel.tile() == tile && bevel.contains(point))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Map {
    pub size: IVec2,
    /// The distinct tile names, indexed by the result of `get_kind`.
    pub names: Vec<String>,
    /// The number of walls removed since the map was created.
    pub removed_wall_count: u32,
    /// Whether steps in its walls are cut diagonally. A Tiled map collides as it is drawn, in whole tiles.
    pub has_bevels: bool,
    /// Both are copied on write, so that cloning a large map for a snapshot is cheap.
    kinds: Arc<[u8]>,
    flags: Arc<[u8]>,
}

impl Map {
    pub fn new(tiles: TileMap) -> Self {
        Self::with_solidity(tiles, Solidity::from_tile_name)
    }

    /// `get_solidity` takes a tile name.
    pub fn with_solidity(tiles: TileMap, get_solidity: impl Fn(&str) -> Solidity) -> Self {
        let size = ivec2(tiles.width as i32, tiles.height as i32);
        let get_flags = |name: &String| match get_solidity(name) {
            Solidity::Open => 0,
            Solidity::Low => BLOCKED | TERRAIN,
            Solidity::Wall => BLOCKED | TERRAIN | WALL,
        };
        let flags_by_kind: Vec<u8> = tiles.names.iter().map(get_flags).collect();
        let walls: Vec<u8> = tiles.tiles.iter().map(|&kind| flags_by_kind[usize::from(kind)]).collect();
        // Computed per row: calling `block_tile` for each wall took 20% of the largest map's generation time.
        let (rows, out_of_bounds_row): (Vec<_>, _) =
            (walls.chunks(tiles.width.max(1)).collect(), vec![BLOCKED; tiles.width]);
        let (mut flags, mut columns) = (Vec::with_capacity(walls.len()), vec![BLOCKED; tiles.width + 2]);
        for (y, row) in rows.iter().enumerate() {
            let [above, below] = [y.wrapping_sub(1), y + 1].map(|y| rows.get(y).copied().unwrap_or(&out_of_bounds_row));
            (0..row.len()).for_each(|x| columns[x + 1] = above[x] | row[x] | below[x]);
            flags.extend(row.iter().zip(columns.windows(3)).map(|(&own_flags, window)| {
                own_flags | (u8::from(window[0] | window[1] | window[2] != 0) * NEAR_BLOCKED)
            }));
        }
        Self {
            size,
            names: tiles.names,
            removed_wall_count: 0,
            has_bevels: true,
            flags: flags.into(),
            kinds: tiles.tiles.into(),
        }
    }

    pub fn iter_tiles(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
    }

    /// The walkable tiles that have no clearance.
    pub fn iter_edge_tiles(&self) -> impl Iterator<Item = IVec2> {
        let edges = self.flags.iter().zip(0..).filter(|&(flags, _)| flags & (BLOCKED | NEAR_BLOCKED) == NEAR_BLOCKED);
        edges.map(|(_, index)| ivec2(index % self.size.x, index / self.size.x))
    }

    pub fn tile_count(&self) -> usize {
        self.kinds.len()
    }

    pub fn index_of(&self, tile: IVec2) -> Option<usize> {
        ((tile.x as u32) < self.size.x as u32 && (tile.y as u32) < self.size.y as u32)
            .then(|| (tile.y * self.size.x + tile.x) as usize)
    }

    pub fn get_kind(&self, tile: IVec2) -> Option<usize> {
        self.index_of(tile).map(|index| self.kinds[index].into())
    }

    pub fn get_tile_name(&self, tile: IVec2) -> &str {
        self.get_kind(tile).map_or("wall", |kind| &self.names[kind])
    }

    fn get_flags(&self, tile: IVec2) -> u8 {
        self.index_of(tile).map_or(u8::MAX, |index| self.flags[index])
    }

    pub fn is_wall(&self, tile: IVec2) -> bool {
        self.get_flags(tile) & WALL != 0
    }

    pub fn is_walkable(&self, tile: IVec2) -> bool {
        self.get_flags(tile) & BLOCKED == 0
    }

    /// Whether the tile and its eight neighbors are all walkable.
    pub fn has_clearance(&self, tile: IVec2) -> bool {
        self.get_flags(tile) & (BLOCKED | NEAR_BLOCKED) == 0
    }

    pub fn block_tile(&mut self, tile: IVec2) {
        let (min, max) =
            (tile.saturating_sub(IVec2::ONE).max(IVec2::ZERO), tile.saturating_add(IVec2::ONE).min(self.size - 1));
        let flags = Arc::make_mut(&mut self.flags);
        for y in min.y..=max.y {
            for x in min.x..=max.x {
                flags[(y * self.size.x + x) as usize] |= if ivec2(x, y) == tile { BLOCKED } else { NEAR_BLOCKED };
            }
        }
    }

    /// Replaces a wall with a floor tile of `kind`.
    pub(in crate::sim) fn remove_wall(&mut self, tile: IVec2, kind: u8) {
        if let Some(index) = self.index_of(tile) {
            Arc::make_mut(&mut self.kinds)[index] = kind;
            self.removed_wall_count += 1;
            Arc::make_mut(&mut self.flags)[index] &= !(WALL | TERRAIN);
            self.unblock_tile(tile);
        }
    }

    /// Makes a tile that a prop blocked walkable. Has no effect on a wall or a low tile.
    pub fn unblock_tile(&mut self, tile: IVec2) {
        if self.get_flags(tile) & TERRAIN != 0 {
            return;
        }
        let Some(index) = self.index_of(tile) else { return };
        Arc::make_mut(&mut self.flags)[index] &= !BLOCKED;
        let neighbors_of =
            |tile: IVec2| CARDINAL_OFFSETS.into_iter().chain(DIAGONAL_OFFSETS).map(move |offset| tile + offset);
        for neighbor in neighbors_of(tile) {
            if let Some(index) = self.index_of(neighbor)
                && neighbors_of(neighbor).all(|other| self.is_walkable(other))
            {
                Arc::make_mut(&mut self.flags)[index] &= !NEAR_BLOCKED;
            }
        }
    }

    /// The walkable neighbors of `tile`, each with its move cost. Diagonal moves never cut a corner.
    pub fn iter_neighbors(&self, tile: IVec2) -> impl Iterator<Item = (IVec2, u32)> {
        let is_corner_clear = move |offset: &IVec2| {
            self.is_walkable(tile + ivec2(offset.x, 0)) && self.is_walkable(tile + ivec2(0, offset.y))
        };
        (CARDINAL_OFFSETS
            .into_iter()
            .map(|offset| (offset, 10))
            .chain(DIAGONAL_OFFSETS.into_iter().filter(is_corner_clear).map(|offset| (offset, 14))))
        .map(move |(offset, cost)| (tile + offset, cost))
        .filter(|&(next, _)| self.is_walkable(next))
    }

    pub fn has_line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        self.raycast(from, to, WALL) == 1.0
    }

    pub fn has_direct_path(&self, from: Vec2, to: Vec2) -> bool {
        self.raycast(from, to, BLOCKED) == 1.0
    }

    /// The point where the segment first hits a wall, or `to` if it hits none.
    pub fn clip_to_walls(&self, from: Vec2, to: Vec2) -> Vec2 {
        from.lerp(to, self.raycast(from, to, WALL))
    }

    /// The fraction of the segment before the first tile with `flag`, or 1 if there is none.
    fn raycast(&self, from: Vec2, to: Vec2, flag: u8) -> f32 {
        let (mut tile, last, delta) = (world_to_tile(from), world_to_tile(to), to - from);
        let step = delta.signum().as_ivec2();
        let per_tile = delta.abs().max(Vec2::splat(1e-9)).recip();
        let mut next = ((tile.as_vec2() + step.max(IVec2::ZERO).as_vec2()) - from).abs() * per_tile;
        while tile != last {
            let axis = usize::from(tile.x == last.x || (tile.y != last.y && next.y < next.x));
            tile[axis] += step[axis];
            if self.get_flags(tile) & flag != 0 {
                return next[axis].min(0.999);
            }
            next[axis] += per_tile[axis];
        }
        1.0
    }

    /// Moves a circle by `displacement`, sliding along obstacles. Returns the new position.
    pub fn move_and_slide(&self, mut position: Vec2, displacement: Vec2, radius: Tiles) -> Vec2 {
        const MAX_SUBSTEP: Tiles = 0.3;
        if displacement.length_squared() <= MAX_SUBSTEP * MAX_SUBSTEP {
            return self.move_substep(position, displacement, radius);
        }
        let displacement = if displacement.is_finite() { displacement.clamp_length_max(8.0) } else { Vec2::ZERO };
        let substep_count = (displacement.length() / MAX_SUBSTEP) as u32 + 1;
        for _ in 0..substep_count {
            position = self.move_substep(position, displacement / substep_count as f32, radius);
        }
        position
    }

    fn move_substep(&self, from: Vec2, displacement: Vec2, radius: Tiles) -> Vec2 {
        let position = from + displacement;
        let tile = world_to_tile(position);
        if self.has_clearance(tile) {
            return position;
        }
        let radius = radius.clamp(0.31, MAX_COLLISION_RADIUS);
        match self.resolve_bevels(from, position, radius.max(MIN_BEVEL_RADIUS)) {
            Some(resolved) => resolved,
            None if self.is_walkable(tile) => self.resolve_tiles(tile, position, radius, &[]),
            None => from,
        }
    }

    /// Moves a circle that went from `from` to `position` clear of its obstacles, if it is near a bevel and fits.
    fn resolve_bevels(&self, from: Vec2, position: Vec2, radius: Tiles) -> Option<Vec2> {
        let entered_tile = world_to_tile(position);
        let tile = if self.is_walkable(entered_tile) { entered_tile } else { world_to_tile(from) };
        if !self.has_bevels || !self.is_walkable(tile) {
            return None;
        }
        let bevels = Bevel::find_around(&|tile| self.is_wall(tile), tile);
        let is_on_floor = tile == entered_tile || is_cut_away(&bevels, entered_tile, position);
        if bevels.is_empty() || !is_on_floor {
            return None;
        }
        // Faces first, so that the circle never catches on the seam between two bevels.
        let position = bevels.iter().fold(position, |position, bevel| bevel.push_from_face(position, radius));
        let position = bevels.iter().fold(position, |position, bevel| bevel.push_from_end(position, radius));
        Some(self.resolve_tiles(tile, position, radius, &bevels))
            .filter(|&resolved| self.is_walkable(world_to_tile(resolved)))
    }

    /// Moves a circle clear of the blocked neighbors of `tile`, apart from the corners that `bevels` cut away.
    fn resolve_tiles(&self, tile: IVec2, mut position: Vec2, radius: Tiles, bevels: &[Bevel]) -> Vec2 {
        // Resolve cardinal neighbors first, so that the circle never catches on the seam between two wall tiles.
        for other in CARDINAL_OFFSETS.into_iter().chain(DIAGONAL_OFFSETS).map(|offset| tile + offset) {
            let nearest = position.clamp(other.as_vec2(), other.as_vec2() + 1.0);
            if !self.is_walkable(other) && !is_cut_away(bevels, other, nearest) {
                position = push_from_point(position, nearest, radius);
            }
        }
        position
    }

    /// `position` if it is walkable, otherwise the center of the nearest walkable tile.
    pub fn find_nearest_walkable(&self, position: Vec2) -> Vec2 {
        if self.is_walkable(world_to_tile(position)) && position.is_finite() {
            return position;
        }
        self.find_nearest_tile(position, |tile| self.is_walkable(tile)).map_or(self.size.as_vec2() / 2.0, tile_center)
    }

    pub fn find_nearest_tile(&self, position: Vec2, predicate: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let center = world_to_tile(position).clamp(IVec2::ZERO, self.size - 1);
        (0..self.size.max_element()).find_map(|radius| {
            let ring = (-radius..=radius)
                .flat_map(|n| [ivec2(n, radius), ivec2(n, -radius), ivec2(radius, n), ivec2(-radius, n)]);
            let found =
                ring.map(|offset| center + offset).filter(|&tile| self.index_of(tile).is_some() && predicate(tile));
            found.min_by(|&a, &b| {
                tile_center(a).distance_squared(position).total_cmp(&tile_center(b).distance_squared(position))
            })
        })
    }

    /// A* search. Returns waypoints in reverse order, starting with `to`. If `to` is unreachable, the path leads to the
    /// closest reachable tile.
    pub fn find_path(&self, from: Vec2, to: Vec2) -> Vec<Vec2> {
        /// Bounds the search on a large map. A click target is always on screen.
        const MAX_VISITED_TILES: u32 = 20_000;
        let (start, goal) = (world_to_tile(from), world_to_tile(self.find_nearest_walkable(to)));
        let heuristic = |tile: &IVec2| {
            let delta = (*tile - goal).abs();
            (10 * delta.max_element() + 4 * delta.min_element()) as u32
        };
        let (mut visited, mut closest) = (0, start);
        let mut search = |goal: IVec2| {
            visited = 0;
            let is_done = |tile: &IVec2| {
                closest = std::cmp::min_by_key(closest, *tile, heuristic);
                visited += 1;
                *tile == goal || visited > MAX_VISITED_TILES
            };
            let found =
                pathfinding::directed::astar::astar(&start, |&tile| self.iter_neighbors(tile), heuristic, is_done);
            found.map(|(tiles, _)| tiles).filter(|tiles| tiles.last() == Some(&goal)).ok_or(closest)
        };
        let tiles = search(goal).or_else(&mut search).unwrap_or_default();
        let mut points: Vec<Vec2> = tiles.into_iter().rev().map(tile_center).collect();
        if let Some(end) = points.first_mut().filter(|end| world_to_tile(**end) == world_to_tile(to)) {
            *end = to;
        }
        points
    }

    /// Breadth-first distances in cardinal steps from `start` to each tile, or `u32::MAX` for unreachable tiles.
    pub fn compute_distances(&self, start: IVec2) -> Vec<u32> {
        let mut distances = vec![u32::MAX; self.tile_count()];
        let Some(start) = self.index_of(start) else { return distances };
        // One bit for each tile fits in the cache, which the distances of a large map do not.
        let mut is_open: Vec<u64> = (self.flags.chunks(64))
            .map(|flags| flags.iter().rev().fold(0, |bits, flags| bits << 1 | u64::from(flags & BLOCKED == 0)))
            .collect();
        let mut visit = |index: usize, frontier: &mut Vec<u32>| {
            if let Some(bits) = is_open.get_mut(index / 64).filter(|bits| **bits >> (index % 64) & 1 == 1) {
                *bits &= !(1 << (index % 64));
                frontier.push(index as u32);
            }
        };
        let (mut frontier, mut next_frontier, mut distance) = (Vec::new(), Vec::new(), 0);
        visit(start, &mut frontier);
        let width = self.size.x as u32;
        while !frontier.is_empty() {
            for index in frontier.drain(..) {
                distances[index as usize] = distance;
                let x = index % width;
                visit(index.wrapping_sub(width) as usize, &mut next_frontier);
                visit((index + width) as usize, &mut next_frontier);
                visit((index - u32::from(x > 0)) as usize, &mut next_frontier);
                visit((index + u32::from(x + 1 < width)) as usize, &mut next_frontier);
            }
            distance += 1;
            std::mem::swap(&mut frontier, &mut next_frontier);
        }
        distances
    }
}
