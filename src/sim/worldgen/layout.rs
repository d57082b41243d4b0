//! Dungeon layout generation in four styles: rooms, caves, maze and open ground. Every layout is fully connected.

use crate::content::{Generator, LayoutStyle, MAX_MAP_SIDE, TileMap};
use crate::sim::Rng;
use crate::sim::spatial::{CARDINAL_OFFSETS, Map, tile_center};
use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The thickness of solid tiles at the map edge, so that every wall has a top tile to draw.
const BORDER: i32 = 3;

/// A rectangle given by its inclusive minimum and maximum corners.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TileRect(pub IVec2, pub IVec2);

impl TileRect {
    pub fn center(self) -> IVec2 {
        (self.0 + self.1) / 2
    }

    pub fn iter_tiles(self) -> impl Iterator<Item = IVec2> {
        (self.0.y..=self.1.y).flat_map(move |y| (self.0.x..=self.1.x).map(move |x| ivec2(x, y)))
    }

    pub fn from_center(center: IVec2, half_size: IVec2) -> Self {
        Self(center - half_size, center + half_size)
    }

    /// The footprint of a prop on `tile`, whose width is centered and whose depth extends north.
    pub fn from_footprint(tile: IVec2, [width, depth]: [u8; 2]) -> Self {
        let size = ivec2(width.into(), depth.into());
        let min = tile - ivec2(size.x / 2, size.y - 1);
        Self(min, min + size - 1)
    }

    pub fn contains(self, tile: IVec2) -> bool {
        tile.cmpge(self.0).all() && tile.cmple(self.1).all()
    }
}

pub struct FloorPlan {
    pub size: IVec2,
    floor: Vec<bool>,
    pub rooms: Vec<TileRect>,
    /// The chambers of a cave or the clearings of open ground, which are furnished as rooms are.
    pub clearings: Vec<TileRect>,
    /// The center line of each corridor.
    pub corridors: Vec<Vec<Vec2>>,
    pub entrance: IVec2,
    pub exit_tile: IVec2,
}

pub fn generate_layout(generator: &Generator, rng: &mut Rng) -> FloorPlan {
    let size = ivec2(generator.width.into(), generator.height.into())
        .clamp(IVec2::splat(32), IVec2::splat(MAX_MAP_SIDE as i32));
    let mut plan = FloorPlan {
        size,
        floor: vec![false; (size.x * size.y) as usize],
        rooms: Vec::new(),
        clearings: Vec::new(),
        corridors: Vec::new(),
        entrance: size / 2,
        exit_tile: size / 2,
    };
    let start = match generator.style {
        LayoutStyle::Rooms => plan.generate_rooms(rng),
        LayoutStyle::Caves => plan.generate_caves(rng),
        LayoutStyle::Maze => plan.generate_maze(rng),
        LayoutStyle::Open => plan.generate_open_ground(rng),
    };
    plan.finalize(start);
    plan
}

/// A grid of cells connected by a randomized depth-first spanning tree, plus extra edges that form loops.
struct CellGraph {
    cell_count: IVec2,
    cell_size: IVec2,
    origin: IVec2,
    edges: Vec<(IVec2, IVec2)>,
}

impl CellGraph {
    fn new(size: IVec2, cell_size: IVec2, loop_chance: f32, rng: &mut Rng) -> Self {
        let cell_count = ((size - 2 * BORDER) / cell_size).max(IVec2::ONE);
        let index = |cell: IVec2| {
            (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(cell_count).all())
                .then(|| (cell.y * cell_count.x + cell.x) as usize)
        };
        let (mut visited, mut edges, mut stack) =
            (vec![false; (cell_count.x * cell_count.y) as usize], Vec::new(), vec![IVec2::ZERO]);
        visited[0] = true;
        while let Some(&cell) = stack.last() {
            let mut neighbors = CARDINAL_OFFSETS.map(|offset| cell + offset);
            rng.shuffle(&mut neighbors);
            match neighbors
                .into_iter()
                .find_map(|next| index(next).filter(|&index| !visited[index]).map(|index| (next, index)))
            {
                Some((next, index)) => {
                    visited[index] = true;
                    edges.push((cell, next));
                    stack.push(next);
                }
                None => {
                    stack.pop();
                    if index(neighbors[0]).is_some() && rng.roll_chance(loop_chance) {
                        edges.push((cell, neighbors[0]));
                    }
                }
            }
        }
        Self { cell_count, cell_size, origin: (size - cell_count * cell_size) / 2, edges }
    }

    fn cell_center(&self, cell: IVec2) -> IVec2 {
        self.origin + cell * self.cell_size + self.cell_size / 2
    }

    fn iter_centers(&self) -> impl Iterator<Item = IVec2> {
        TileRect(IVec2::ZERO, self.cell_count - 1).iter_tiles().map(|cell| self.cell_center(cell))
    }

    fn iter_edges(&self) -> impl Iterator<Item = (IVec2, IVec2)> {
        self.edges.iter().map(|&(a, b)| (self.cell_center(a), self.cell_center(b)))
    }
}

impl FloorPlan {
    pub fn bounds(&self) -> TileRect {
        TileRect(IVec2::ZERO, self.size - 1)
    }

    pub fn is_floor(&self, tile: IVec2) -> bool {
        tile.cmpge(IVec2::ZERO).all()
            && tile.cmplt(self.size).all()
            && self.floor[(tile.y * self.size.x + tile.x) as usize]
    }

    fn set_floor(&mut self, tile: IVec2, is_floor: bool) {
        if tile.min_element() >= BORDER && (self.size - tile).min_element() > BORDER {
            self.floor[(tile.y * self.size.x + tile.x) as usize] = is_floor;
        }
    }

    fn carve_rect(&mut self, rect: TileRect) {
        rect.iter_tiles().for_each(|tile| self.set_floor(tile, true));
    }

    fn carve_corridor(&mut self, from: IVec2, to: IVec2) {
        self.carve_rect(TileRect(from.min(to) - 1, from.max(to) + 1));
        self.corridors.push(vec![tile_center(from), tile_center(to)]);
    }

    fn fill_disk(&mut self, center: Vec2, radius: f32, is_floor: bool) {
        let square = TileRect::from_center(center.as_ivec2(), IVec2::splat(radius as i32 + 1));
        square
            .iter_tiles()
            .filter(|tile| tile.as_vec2().distance(center) <= radius)
            .for_each(|tile| self.set_floor(tile, is_floor));
    }

    fn generate_rooms(&mut self, rng: &mut Rng) -> IVec2 {
        let graph = CellGraph::new(self.size, ivec2(19, 16), 0.35, rng);
        for center in graph.iter_centers() {
            let mut roll = |min, max| rng.range_i32(min, max);
            let room = TileRect(center - ivec2(roll(4, 8), roll(3, 6)), center + ivec2(roll(4, 7), roll(3, 5)));
            // Carve two overlapping rectangles, which notches the corners so that the room is not a plain box.
            let notch = ivec2(roll(0, 2), roll(1, 2));
            self.carve_rect(TileRect(room.0 + ivec2(notch.x, 0), room.1 - ivec2(notch.x, 0)));
            self.carve_rect(TileRect(room.0 + ivec2(0, notch.y), room.1 - ivec2(0, notch.y)));
            self.rooms.push(room);
        }
        graph.iter_edges().for_each(|(from, to)| self.carve_corridor(from, to));
        graph.cell_center(IVec2::ZERO)
    }

    fn generate_maze(&mut self, rng: &mut Rng) -> IVec2 {
        let graph = CellGraph::new(self.size, ivec2(5, 6), 0.3, rng);
        graph.iter_edges().for_each(|(from, to)| self.carve_corridor(from, to));
        // A fixed share of the cells become halls, so that every maze has some. No two overlap.
        const CELLS_PER_HALL: usize = 14;
        let mut centers: Vec<_> = graph.iter_centers().collect();
        let hall_count = centers.len().div_ceil(CELLS_PER_HALL);
        rng.shuffle(&mut centers);
        let mut used_corners = BTreeSet::new();
        for center in centers {
            let corners =
                [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|cell| (center + cell * graph.cell_size).to_array());
            let hall = TileRect(center - 1, center + graph.cell_size + 1);
            let is_free = corners.iter().all(|corner| !used_corners.contains(corner))
                && (self.size - hall.1).min_element() > BORDER;
            if is_free && self.rooms.len() < hall_count {
                used_corners.extend(corners);
                self.carve_rect(hall);
                self.rooms.push(hall);
            }
        }
        graph.cell_center(IVec2::ZERO)
    }

    fn generate_caves(&mut self, rng: &mut Rng) -> IVec2 {
        let graph = CellGraph::new(self.size, ivec2(17, 15), 0.4, rng);
        for center in graph.iter_centers() {
            for _ in 0..5 {
                self.fill_disk(center.as_vec2() + rng.point_in_disk(4.0), rng.range_f32(2.5, 4.2), true);
            }
            self.clearings.push(TileRect::from_center(center, ivec2(8, 7)));
        }
        for (from, to) in graph.iter_edges() {
            let (from, to, amplitude) = (from.as_vec2(), to.as_vec2(), rng.range_f32(-3.5, 3.5));
            let normal = (to - from).perp().normalize_or_zero();
            let points = (0..=24).map(|step| step as f32 / 24.0).map(|fraction| {
                from.lerp(to, fraction) + normal * (libm::sinf(fraction * std::f32::consts::TAU) * amplitude)
            });
            points.clone().for_each(|point| self.fill_disk(point, rng.range_f32(1.7, 2.5), true));
            self.corridors.push(points.map(|point| point + 0.5).collect());
        }
        self.erode_thin_walls();
        graph.cell_center(IVec2::ZERO)
    }

    fn generate_open_ground(&mut self, rng: &mut Rng) -> IVec2 {
        self.carve_rect(self.bounds());
        let size = self.size.as_vec2();
        for _ in 0..(self.size.x + self.size.y) / 2 {
            let (fraction, edge) = (rng.next_f32(), rng.range_i32(0, 1) as f32);
            let position = if rng.roll_chance(0.5) { Vec2::new(fraction, edge) } else { Vec2::new(edge, fraction) };
            self.fill_disk(position * size, rng.range_f32(3.0, 7.5), false);
        }
        for _ in 0..self.size.x * self.size.y / 260 {
            let obstacle_center = Vec2::new(rng.next_f32(), rng.next_f32()) * size;
            (0..3)
                .for_each(|_| self.fill_disk(obstacle_center + rng.point_in_disk(2.0), rng.range_f32(1.0, 2.2), false));
        }
        self.erode_thin_walls();
        // Carve a path along the diagonal, so that obstacles never enclose the start.
        let (start, end) = (Vec2::splat(10.0), size - 10.0);
        (0..=self.size.max_element())
            .for_each(|step| self.fill_disk(start.lerp(end, step as f32 / size.max_element()), 1.6, true));
        self.corridors.push(vec![start + 0.5, end + 0.5]);
        self.find_clearings();
        start.as_ivec2()
    }

    /// Finds a clearing in each cell of a grid, centered where the fewest walls are near.
    fn find_clearings(&mut self) {
        const CELL_SIZE: IVec2 = ivec2(16, 13);
        let count_walls = |center: IVec2| {
            TileRect::from_center(center, ivec2(4, 3)).iter_tiles().filter(|&tile| !self.is_floor(tile)).count()
        };
        let cell_count = (self.size - 4 * BORDER) / CELL_SIZE;
        let origin = (self.size - (cell_count - 1) * CELL_SIZE) / 2;
        let centers = TileRect(IVec2::ZERO, cell_count - 1).iter_tiles().filter_map(|cell| {
            let candidates = TileRect::from_center(origin + cell * CELL_SIZE, ivec2(3, 2)).iter_tiles();
            candidates.min_by_key(|&center| (count_walls(center), center.distance_squared(origin + cell * CELL_SIZE)))
        });
        let centers = centers.filter(|&center| self.is_floor(center));
        self.clearings = centers.map(|center| TileRect::from_center(center, ivec2(6, 5))).collect();
    }

    /// Removes walls that are one tile thick, which render badly and obstruct paths.
    fn erode_thin_walls(&mut self) {
        for _ in 0..2 {
            for tile in self.bounds().iter_tiles() {
                if [IVec2::X, IVec2::Y].iter().any(|&step| self.is_floor(tile + step) && self.is_floor(tile - step)) {
                    self.set_floor(tile, true);
                }
            }
        }
    }

    /// Carves space around the entrance and `exit_tile`, and turns unreachable floor into wall.
    fn finalize(&mut self, start: IVec2) {
        self.entrance = start;
        self.carve_rect(TileRect::from_center(start, ivec2(3, 3)));
        let tiles = self.floor.iter().map(|&floor| u8::from(floor)).collect();
        let names = vec!["wall".into(), "floor".into()];
        let map = Map::new(TileMap { width: self.size.x as usize, height: self.size.y as usize, names, tiles });
        let distances = map.compute_distances(start);
        self.floor = distances.iter().map(|&distance| distance != u32::MAX).collect();
        let is_interior =
            |tile: &IVec2| tile.min_element() >= BORDER + 3 && (self.size - *tile).min_element() > BORDER + 3;
        let distance =
            |tile: &IVec2| map.index_of(*tile).map(|index| distances[index]).filter(|&distance| distance != u32::MAX);
        let centers =
            self.rooms.iter().map(|room| room.center()).filter(is_interior).filter(|tile| distance(tile) > Some(0));
        let find_furthest_clear_tile = || {
            self.bounds().iter_tiles().filter(|tile| is_interior(tile) && map.has_clearance(*tile)).max_by_key(distance)
        };
        self.exit_tile = centers.max_by_key(distance).or_else(find_furthest_clear_tile).unwrap_or(start);
        self.carve_rect(TileRect::from_center(self.exit_tile, ivec2(3, 3)));
    }
}
