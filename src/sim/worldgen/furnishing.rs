//! Assigns room templates to a level's rooms, and spawns their props.

use super::decoration::{can_block, preserves_connectivity};
use super::layout::TileRect;
use super::spawn_prop;
use crate::content::{Content, Id, LevelDef, MAX_DRAWN_ROOMS, MAX_TEMPLATE_SIDE, Prop, ROOM_PURPOSES, RoomTemplate};
use crate::sim::spatial::{CARDINAL_OFFSETS, Map, tile_center, world_to_tile};
use crate::sim::{Rng, World};
use fixedbitset::FixedBitSet;
use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, sync::Arc};

/// No prop is placed within this many tiles of the entrance or an interactable, on either axis.
const RESERVED_RADIUS: i32 = 1;

/// What the renderer needs of a level's layout to paint its inlays and add its lights.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Furnishing {
    pub rooms: Vec<FurnishedRoom>,
    /// The center line of each corridor.
    pub corridors: Vec<Vec<Vec2>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FurnishedRoom {
    /// An index into the level's `room_templates`.
    pub template_index: usize,
    pub bounds: TileRect,
    /// The position that the template's inlays and lights are relative to.
    pub origin: Vec2,
}

impl Furnishing {
    pub fn iter_rooms<'a>(&self, level_def: &'a LevelDef) -> impl Iterator<Item = (FurnishedRoom, &'a RoomTemplate)> {
        self.rooms.iter().filter_map(|&room| Some((room, level_def.room_templates.get(room.template_index)?)))
    }
}

/// A generated room. `purpose` is one of `ROOM_PURPOSES`.
#[derive(Clone, Copy)]
pub struct EmptyRoom {
    pub bounds: TileRect,
    pub purpose: Option<&'static str>,
}

/// Furnishes the rooms that the templates name, and `generated_rooms`. Must run after interactables are spawned.
pub fn furnish_rooms(
    content: &Content,
    world: &mut World,
    mut generated_rooms: Vec<EmptyRoom>,
    corridors: Vec<Vec<Vec2>>,
    rng: &mut Rng,
) {
    let templates = &content.levels[world.level_id].room_templates;
    let mut furnisher = Furnisher::new(content, world, templates);
    let drawn_rooms = templates
        .iter()
        .enumerate()
        .flat_map(|(index, template)| template.drawn_rooms.iter().zip(std::iter::repeat(index)));
    for (&rect, index) in drawn_rooms.take(MAX_DRAWN_ROOMS) {
        let [x, y, width, height] = rect.map(i32::from);
        let max = ivec2(x + width - 1, y + height - 1).min(furnisher.world.map.size);
        furnisher.furnish_room(index, TileRect(ivec2(x, y), max));
    }
    generated_rooms.retain(|room| {
        let index = templates.iter().position(|template| Some(template.id.as_str()) == room.purpose);
        index.map(|index| furnisher.furnish_room(index, room.bounds)).is_none()
    });
    let is_general = |&index: &usize| {
        templates[index].drawn_rooms.is_empty() && !ROOM_PURPOSES.contains(&templates[index].id.as_str())
    };
    let (landmarks, mut ordinary): (Vec<_>, Vec<_>) =
        (0..templates.len()).filter(is_general).partition(|&index| templates[index].is_landmark);
    for index in landmarks {
        let rank = |&room_index: &usize| {
            let EmptyRoom { bounds, purpose } = generated_rooms[room_index];
            let floor_area = bounds.iter_tiles().filter(|&tile| furnisher.world.map.is_walkable(tile)).count();
            (furnisher.count_misfits(index, bounds), purpose.is_some(), Reverse(floor_area))
        };
        if let Some(room_index) = (0..generated_rooms.len()).min_by_key(rank) {
            furnisher.furnish_room(index, generated_rooms.remove(room_index).bounds);
        }
    }
    rng.shuffle(&mut ordinary);
    for room in generated_rooms {
        // `ordinary` is ordered from the least recently used. A close fit is accepted, so that templates alternate.
        let rank = |&position: &usize| position + 2 * furnisher.count_misfits(ordinary[position], room.bounds);
        let Some(position) = (0..ordinary.len()).min_by_key(rank) else { break };
        furnisher.furnish_room(ordinary[position], room.bounds);
        ordinary[position..].rotate_left(1);
    }
    world.furnishing = Arc::new(Furnishing { rooms: furnisher.rooms, corridors });
}

struct Furnisher<'a> {
    content: &'a Content,
    world: &'a mut World,
    templates: &'a [RoomTemplate],
    /// For each template, the result of `list_center_props`.
    center_props: Vec<Vec<(IVec2, Id<Prop>)>>,
    /// By tile index, the tiles that have a prop or are reserved.
    occupied_tiles: FixedBitSet,
    rooms: Vec<FurnishedRoom>,
}

impl<'a> Furnisher<'a> {
    fn new(content: &'a Content, world: &'a mut World, templates: &'a [RoomTemplate]) -> Self {
        let reserved = world.interactables.iter().map(|interactable| interactable.position).chain([world.entrance]);
        let reserved_tiles = reserved.flat_map(|position| {
            TileRect::from_center(world_to_tile(position), IVec2::splat(RESERVED_RADIUS)).iter_tiles()
        });
        let tiles = reserved_tiles.chain(world.scenery.iter().map(|scenery| world_to_tile(scenery.position)));
        let mut occupied_tiles = FixedBitSet::with_capacity(world.map.tile_count());
        occupied_tiles.extend(tiles.filter_map(|tile| world.map.index_of(tile)));
        let center_props = templates.iter().map(RoomTemplate::list_center_props).collect();
        Self { content, world, templates, center_props, occupied_tiles, rooms: Vec::new() }
    }

    /// The tiles that `prop` covers when it stands on `tile`.
    fn get_footprint(&self, prop: Id<Prop>, tile: IVec2) -> TileRect {
        TileRect::from_footprint(tile, self.content.props[prop].solid.unwrap_or([1, 1]).map(|length| length.max(1)))
    }

    fn is_vacant(&self, footprint: TileRect) -> bool {
        let map = &self.world.map;
        let is_occupied = |tile| map.index_of(tile).is_none_or(|index| self.occupied_tiles.contains(index));
        footprint.iter_tiles().all(|tile| map.is_walkable(tile) && !is_occupied(tile))
    }

    /// The number of the template's center props that would be left out of the room, or stand against a wall.
    fn count_misfits(&self, template_index: usize, bounds: TileRect) -> usize {
        let is_misfit = |&&(offset, prop): &&(IVec2, Id<Prop>)| {
            let tile = bounds.center() + offset;
            !self.is_vacant(self.get_footprint(prop, tile)) || !self.world.map.has_clearance(tile)
        };
        self.center_props[template_index].iter().filter(is_misfit).count()
    }

    fn furnish_room(&mut self, template_index: usize, bounds: TileRect) {
        let template = &self.templates[template_index];
        for (offset, prop) in self.center_props[template_index].clone() {
            self.try_spawn_prop(prop, bounds.center() + offset, preserves_connectivity);
        }
        if let Some(prop) = template.corners.chars().next().and_then(|character| template.get_prop(character)) {
            self.furnish_corners(prop, bounds);
        }
        let walls = [&template.north_wall, &template.side_walls, &template.side_walls, &template.south_wall];
        for (pattern, inward) in walls.into_iter().zip([IVec2::Y, IVec2::X, IVec2::NEG_X, IVec2::NEG_Y]) {
            let props: Vec<_> =
                pattern.chars().take(MAX_TEMPLATE_SIDE).map(|character| template.get_prop(character)).collect();
            self.furnish_wall(&props, bounds, inward);
        }
        // The middle of an even number of rows or columns is between two tiles.
        let origin = tile_center(bounds.center()) + ((template.get_center_size() + 1) % 2).as_vec2() / 2.0;
        self.rooms.push(FurnishedRoom { template_index, bounds, origin });
    }

    fn furnish_corners(&mut self, prop: Id<Prop>, bounds: TileRect) {
        for inward in [ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1), ivec2(-1, -1)] {
            let corner = IVec2::select(inward.cmpgt(IVec2::ZERO), bounds.0, bounds.1);
            let map = &self.world.map;
            let mut diagonal = (0..(bounds.1 - bounds.0).min_element() / 2).map(|step| corner + inward * step);
            let is_beside_wall = |tile: &IVec2| CARDINAL_OFFSETS.iter().any(|&offset| map.is_wall(*tile + offset));
            if let Some(tile) = diagonal.find(|&tile| !map.is_wall(tile)).filter(is_beside_wall) {
                self.spawn_against_wall(prop, tile, inward);
            }
        }
    }

    /// `inward` points from the wall into the room. `props` begins at the middle of the wall.
    fn furnish_wall(&mut self, props: &[Option<Id<Prop>>], bounds: TileRect, inward: IVec2) {
        let (center, along) = (bounds.center(), inward.perp().abs());
        let depth = (center - if inward.element_sum() > 0 { bounds.0 } else { bounds.1 }).dot(inward);
        for offset in (bounds.0 - center).dot(along)..=(bounds.1 - center).dot(along) {
            let index = (offset.unsigned_abs() as usize).checked_rem(props.len());
            let Some(prop) = index.and_then(|index| props[index]) else { continue };
            let outside = center + along * offset - inward * (depth + 1);
            // Floor just outside the room is a doorway.
            let first_floor =
                (0..=depth).map(|step| outside + inward * step).find(|&tile| !self.world.map.is_wall(tile));
            if let Some(tile) = first_floor.filter(|&tile| tile != outside) {
                self.spawn_against_wall(prop, tile, inward);
            }
        }
    }

    /// Spawns `prop` so that its footprint begins at `tile` and extends `inward`.
    fn spawn_against_wall(&mut self, prop: Id<Prop>, tile: IVec2, inward: IVec2) {
        let TileRect(min, max) = self.get_footprint(prop, IVec2::ZERO);
        let shift = -(inward.max(IVec2::ZERO) * min) + inward.min(IVec2::ZERO) * max;
        self.try_spawn_prop(prop, tile + shift, can_block);
    }

    /// Spawns `prop` if its footprint is vacant and, for a solid prop, `may_block` holds for each tile of it in turn.
    fn try_spawn_prop(&mut self, prop: Id<Prop>, tile: IVec2, may_block: fn(&Map, IVec2) -> bool) {
        let footprint = self.get_footprint(prop, tile);
        if !self.is_vacant(footprint) {
            return;
        }
        let map = &mut self.world.map;
        if self.content.props[prop].solid.is_some() {
            let mut tiles = footprint.iter_tiles();
            if let Some(refused) = tiles.find(|&tile| may_block(map, tile).then(|| map.block_tile(tile)).is_none()) {
                return footprint
                    .iter_tiles()
                    .take_while(|&tile| tile != refused)
                    .for_each(|tile| map.unblock_tile(tile));
            }
        }
        self.occupied_tiles.extend(footprint.iter_tiles().filter_map(|tile| map.index_of(tile)));
        spawn_prop(self.content, self.world, prop, tile_center(tile), None);
    }
}
