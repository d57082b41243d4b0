//! Dungeon floor generation: rooms by binary space partitioning (BSP), connected by a spanning tree of corridors.

use crate::content::{RoomKind, TileMap};
use crate::sim::Rng;
use crate::sim::spatial::{CARDINAL_OFFSETS, tile_center};
use crate::sim::worldgen::layout::TileRect as Block;
use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// No split produces a cell smaller than this.
const MIN_CELL_SIZE: IVec2 = ivec2(14, 12);
const BOSS_CELL_SIZE: IVec2 = ivec2(24, 20);
const ROOM_SIZE_RANGE: [IVec2; 2] = [ivec2(10, 8), ivec2(17, 13)];
/// The wall thickness between a room and the edge of its cell, and around the floor.
const MARGIN: i32 = 2;
/// The probability of adding a corridor between adjacent rooms that are already connected.
const LOOP_CHANCE: f32 = 0.3;

const TILE_NAMES: [&str; 4] = ["wall", "wall:secret", "floor", "floor:worn"];
const WALL: u8 = 0;
const SECRET_WALL: u8 = 1;
pub const FLOOR: u8 = 2;
const WORN: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FloorRoom {
    pub kind: RoomKind,
    /// Inclusive bounds.
    pub min: IVec2,
    pub max: IVec2,
    pub is_visited: bool,
}

impl FloorRoom {
    pub fn center(&self) -> IVec2 {
        (self.min + self.max) / 2
    }

    pub fn contains(&self, tile: IVec2) -> bool {
        tile.cmpge(self.min).all() && tile.cmple(self.max).all()
    }
}

/// The wall tiles that become the corridor to a secret room when it is opened.
#[derive(Clone, Serialize, Deserialize)]
pub struct SecretPassage {
    pub room: usize,
    pub tiles: Vec<IVec2>,
    /// The subset of `tiles` adjacent to floor outside the room.
    pub door_tiles: Vec<IVec2>,
}

pub struct FloorLayout {
    pub tiles: TileMap,
    pub rooms: Vec<FloorRoom>,
    pub passages: Vec<SecretPassage>,
    /// The center line of each corridor that is open from the start.
    pub corridors: Vec<Vec<Vec2>>,
    pub start_room: usize,
    /// The index of the room with the stairs.
    pub exit_room: usize,
}

/// A candidate corridor between two adjacent cells. `rooms[0]` is to the west or north.
#[derive(Clone, Copy)]
struct Link {
    rooms: [usize; 2],
    /// A tile on the border between the cells.
    border_tile: IVec2,
    axis: usize,
    is_straight: bool,
}

impl Link {
    fn get_other_room(&self, room: usize) -> Option<usize> {
        self.rooms.iter().position(|&end| end == room).map(|end| self.rooms[1 - end])
    }

    /// The corridor stays within the two cells, so it cannot intersect a third room.
    fn get_waypoints(&self, rooms: &[FloorRoom]) -> [IVec2; 4] {
        let [[start, first_bend], [end, second_bend]] = self.rooms.map(|room| {
            let (room_center, mut bend) = (rooms[room].center(), self.border_tile);
            bend[self.axis] = room_center[self.axis];
            [room_center, bend]
        });
        [start, first_bend, second_bend, end]
    }

    fn get_corridor_tiles(&self, rooms: &[FloorRoom]) -> Vec<IVec2> {
        let get_segment_tiles = |&[from, to]: &[IVec2; 2]| Block(from.min(to) - 1, from.max(to) + 1).iter_tiles();
        self.get_waypoints(rooms).array_windows().flat_map(get_segment_tiles).collect()
    }

    /// Ranks this link as an entrance to `room`. South is preferred: only south-facing walls are drawn, and so show the
    /// secret door's hint.
    fn rank_as_entrance(&self, room: usize) -> (bool, bool) {
        (self.is_straight, self.axis == 1 && self.rooms[0] == room)
    }
}

/// `boss_room` is the kind of the floor's final room, if it has a boss.
pub fn generate_floor_layout(
    size: IVec2,
    weights: &BTreeMap<RoomKind, f32>,
    boss_room: Option<RoomKind>,
    rng: &mut Rng,
) -> FloorLayout {
    let size = size.clamp(BOSS_CELL_SIZE + MIN_CELL_SIZE + 2 * MARGIN, IVec2::splat(128));
    let cells = partition_cells(Block(IVec2::splat(MARGIN), size - MARGIN - 1), boss_room.is_some(), rng);
    let mut rooms: Vec<_> = cells
        .iter()
        .enumerate()
        .map(|(index, &cell)| generate_room(cell, if index == 0 { boss_room } else { None }, rng))
        .collect();
    let links = find_links(&cells, &rooms, rng);
    let start_room = match boss_room {
        Some(_) => find_furthest_room(&rooms, 0),
        None => rng.range_i32(0, rooms.len() as i32 - 1) as usize,
    };
    rooms[start_room].kind = RoomKind::Start;
    roll_room_kinds(&mut rooms, &links, weights, rng);
    let exit_room = if boss_room.is_some() { 0 } else { find_furthest_room(&rooms, start_room) };

    let names = TILE_NAMES.map(String::from).into();
    let (width, height) = (size.x as usize, size.y as usize);
    let mut carver = TileCarver(TileMap { width, height, names, tiles: vec![WALL; width * height] });
    for room in &rooms {
        carver.carve_tiles(Block(room.min + IVec2::X, room.max - IVec2::X).iter_tiles());
        carver.carve_tiles(Block(room.min + IVec2::Y, room.max - IVec2::Y).iter_tiles());
    }
    let open_links = select_corridors(&rooms, &links, rng);
    open_links.iter().for_each(|link| carver.carve_tiles(link.get_corridor_tiles(&rooms)));
    let corridors = open_links.iter().map(|link| link.get_waypoints(&rooms).map(tile_center).into()).collect();
    let secret_rooms = (0..rooms.len()).filter(|&room| rooms[room].kind == RoomKind::Secret);
    let passages = secret_rooms
        .filter_map(|room| Some(carver.create_secret_passage(&rooms, room, find_entrance(&rooms, &links, room)?)))
        .collect();
    carver.paint_worn_patches(rng);
    FloorLayout { tiles: carver.0, rooms, passages, corridors, start_room, exit_room }
}

/// If `has_boss_room`, the first two splits reserve a large corner, which is returned as cell 0.
fn partition_cells(bounds: Block, has_boss_room: bool, rng: &mut Rng) -> Vec<Block> {
    let get_size = |cell: Block| cell.1 - cell.0 + 1;
    let split = |cell: Block, axis: usize, length: i32| {
        let (mut first, mut second) = (cell, cell);
        (first.1[axis], second.0[axis]) = (cell.0[axis] + length - 1, cell.0[axis] + length);
        [first, second]
    };
    let (mut pending, mut cells) = (vec![bounds], Vec::new());
    if has_boss_room {
        pending.clear();
        let mut boss_cell = bounds;
        for axis in 0..2 {
            let side = rng.range_i32(0, 1) as usize;
            let parts =
                split(boss_cell, axis, [BOSS_CELL_SIZE[axis], get_size(boss_cell)[axis] - BOSS_CELL_SIZE[axis]][side]);
            boss_cell = parts[side];
            pending.push(parts[1 - side]);
        }
        cells.push(boss_cell);
    }
    while let Some(cell) = pending.pop() {
        let size = get_size(cell);
        let axis = usize::from(size.y * MIN_CELL_SIZE.x > size.x * MIN_CELL_SIZE.y);
        match size[axis] - MIN_CELL_SIZE[axis] {
            max_length if max_length < MIN_CELL_SIZE[axis] => cells.push(cell),
            max_length => pending.extend(split(cell, axis, rng.range_i32(MIN_CELL_SIZE[axis], max_length))),
        }
    }
    cells
}

fn generate_room(cell: Block, boss_room: Option<RoomKind>, rng: &mut Rng) -> FloorRoom {
    let (available_size, [min_size, max_size]) = (cell.1 - cell.0 + 1 - 2 * MARGIN, ROOM_SIZE_RANGE);
    let requested_size = ivec2(rng.range_i32(min_size.x, max_size.x), rng.range_i32(min_size.y, max_size.y));
    let size = if boss_room.is_some() { available_size } else { requested_size.min(available_size) };
    let min = cell.0
        + MARGIN
        + ivec2(rng.range_i32(0, available_size.x - size.x), rng.range_i32(0, available_size.y - size.y));
    FloorRoom { kind: boss_room.unwrap_or(RoomKind::Empty), min, max: min + size - 1, is_visited: false }
}

fn find_links(cells: &[Block], rooms: &[FloorRoom], rng: &mut Rng) -> Vec<Link> {
    let mut links = Vec::new();
    for (a, b) in (0..cells.len()).flat_map(|a| (0..cells.len()).map(move |b| (a, b))) {
        for axis in (0..2).filter(|&axis| cells[a].1[axis] + 1 == cells[b].0[axis]) {
            let get_overlap = |min: IVec2, max: IVec2, inset: i32| {
                Some((min[1 - axis] + inset, max[1 - axis] - inset)).filter(|(min, max)| min <= max)
            };
            let straight = get_overlap(rooms[a].min.max(rooms[b].min), rooms[a].max.min(rooms[b].max), 2);
            let bent = get_overlap(cells[a].0.max(cells[b].0), cells[a].1.min(cells[b].1), MARGIN + 1);
            if let Some((min, max)) = straight.or(bent) {
                let mut border_tile = cells[b].0;
                border_tile[1 - axis] = rng.range_i32(min, max);
                links.push(Link { rooms: [a, b], border_tile, axis, is_straight: straight.is_some() });
            }
        }
    }
    rng.shuffle(&mut links);
    links.sort_by_key(|link| !link.is_straight);
    links
}

/// Whether `room` has exactly one entrance.
fn is_dead_end(room: &FloorRoom) -> bool {
    matches!(room.kind, RoomKind::Secret | RoomKind::MiniBoss | RoomKind::Boss)
}

fn find_furthest_room(rooms: &[FloorRoom], from: usize) -> usize {
    let candidates = (0..rooms.len()).filter(|&room| !is_dead_end(&rooms[room]));
    candidates.max_by_key(|&room| rooms[room].center().distance_squared(rooms[from].center())).unwrap_or(from)
}

/// Returns the single link by which the dead end `room` is entered.
fn find_entrance<'a>(rooms: &[FloorRoom], links: &'a [Link], room: usize) -> Option<&'a Link> {
    let candidates =
        links.iter().filter(|link| link.get_other_room(room).is_some_and(|other| !is_dead_end(&rooms[other])));
    candidates.max_by_key(|link| link.rank_as_entrance(room))
}

/// Kruskal's algorithm over the rooms that are not dead ends. Returns `(tree links, remaining links)`.
fn build_spanning_tree(rooms: &[FloorRoom], links: &[Link]) -> (Vec<Link>, Vec<Link>) {
    let mut components: Vec<usize> = (0..rooms.len()).collect();
    let candidates = links.iter().copied().filter(|link| link.rooms.iter().all(|&room| !is_dead_end(&rooms[room])));
    candidates.partition(|link| {
        let [kept, merged] = link.rooms.map(|room| components[room]);
        components.iter_mut().filter(|component| **component == merged).for_each(|component| *component = kept);
        kept != merged
    })
}

fn is_connected(rooms: &[FloorRoom], links: &[Link]) -> bool {
    let dead_ends: Vec<_> = (0..rooms.len()).filter(|&room| is_dead_end(&rooms[room])).collect();
    build_spanning_tree(rooms, links).0.len() + dead_ends.len() + 1 == rooms.len()
        && dead_ends.iter().all(|&room| find_entrance(rooms, links, room).is_some())
}

/// Rolls all kinds before assigning them, so that the placement constraints of secret rooms do not bias `weights`.
fn roll_room_kinds(rooms: &mut [FloorRoom], links: &[Link], weights: &BTreeMap<RoomKind, f32>, rng: &mut Rng) {
    let mut unassigned: Vec<_> = (0..rooms.len()).filter(|&room| rooms[room].kind == RoomKind::Empty).collect();
    let weights = weights.iter().map(|(&kind, &weight)| (kind, weight)).filter(|(kind, _)| *kind < RoomKind::Start);
    let mut roll = || rng.choose_weighted(weights.clone()).unwrap_or(RoomKind::Empty);
    let (secrets, mut kinds): (Vec<_>, Vec<_>) =
        unassigned.iter().map(|_| roll()).partition(|&kind| kind == RoomKind::Secret);
    rng.shuffle(&mut unassigned);
    for _ in secrets {
        let mut rank = |room: usize| {
            rooms[room].kind = RoomKind::Secret;
            let link = if is_connected(rooms, links) { find_entrance(rooms, links, room) } else { None };
            rooms[room].kind = RoomKind::Empty;
            link.map(|link| link.rank_as_entrance(room))
        };
        match (0..unassigned.len()).filter_map(|index| Some((rank(unassigned[index])?, index))).max() {
            Some((_, index)) => rooms[unassigned.remove(index)].kind = RoomKind::Secret,
            None => kinds.push(RoomKind::Treasure),
        }
    }
    unassigned.into_iter().zip(kinds).for_each(|(room, kind)| rooms[room].kind = kind);
}

/// Selects the corridors that are open from the start.
fn select_corridors(rooms: &[FloorRoom], links: &[Link], rng: &mut Rng) -> Vec<Link> {
    let (mut corridors, extra_links) = build_spanning_tree(rooms, links);
    corridors.extend(extra_links.into_iter().filter(|link| link.is_straight && rng.roll_chance(LOOP_CHANCE)));
    let boss_rooms = (0..rooms.len()).filter(|&room| is_dead_end(&rooms[room]) && rooms[room].kind != RoomKind::Secret);
    corridors.extend(boss_rooms.filter_map(|room| find_entrance(rooms, links, room)));
    corridors
}

struct TileCarver(TileMap);

impl TileCarver {
    fn get_tile_mut(&mut self, tile: IVec2) -> Option<&mut u8> {
        let is_inside = (tile.x as usize) < self.0.width && (tile.y as usize) < self.0.height;
        is_inside.then(|| &mut self.0.tiles[tile.y as usize * self.0.width + tile.x as usize])
    }

    fn is_floor(&mut self, tile: IVec2) -> bool {
        self.get_tile_mut(tile).is_some_and(|kind| *kind >= FLOOR)
    }

    fn set_tile(&mut self, tile: IVec2, kind: u8) {
        if let Some(old) = self.get_tile_mut(tile) {
            *old = kind;
        }
    }

    fn carve_tiles(&mut self, tiles: impl IntoIterator<Item = IVec2>) {
        tiles.into_iter().for_each(|tile| self.set_tile(tile, FLOOR));
    }

    fn create_secret_passage(&mut self, rooms: &[FloorRoom], room: usize, link: &Link) -> SecretPassage {
        let mut tiles = link.get_corridor_tiles(rooms);
        tiles.retain(|&tile| !self.is_floor(tile));
        tiles.sort_by_key(IVec2::to_array);
        tiles.dedup();
        let mut door_tiles = tiles.clone();
        door_tiles.retain(|&tile| {
            CARDINAL_OFFSETS.iter().any(|&step| self.is_floor(tile + step) && !rooms[room].contains(tile + step))
        });
        door_tiles.iter().for_each(|&tile| self.set_tile(tile, SECRET_WALL));
        SecretPassage { room, tiles, door_tiles }
    }

    fn paint_worn_patches(&mut self, rng: &mut Rng) {
        for _ in 0..self.0.tiles.len() / 60 {
            let center = ivec2(rng.range_i32(0, self.0.width as i32), rng.range_i32(0, self.0.height as i32));
            let radius = rng.range_f32(0.9, 2.4);
            for tile in Block::from_center(center, IVec2::splat(3)).iter_tiles() {
                if tile_center(tile).distance(tile_center(center)) < radius && self.is_floor(tile) {
                    self.set_tile(tile, WORN);
                }
            }
        }
    }
}
