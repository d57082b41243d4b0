//! Populates a floor layout with monsters, treasure, events, hazards and stairs.

use super::layout::{self, FloorRoom};
use super::secrets::SecretRoom;
use super::{Party, RunProgress, RunState};
use crate::content::{
    AiRole, Content, CreatureDef, EliteModifier, Id, MonsterSpawn, Prop, ROOM_PURPOSES, RewardBudget, RoomKind, Tiles,
};
use crate::sim::spatial::{Map, tile_center, world_to_tile};
use crate::sim::world::spawn;
use crate::sim::worldgen::furnishing::{EmptyRoom, furnish_rooms};
use crate::sim::worldgen::{TileRect, decoration, spawn_prop};
use crate::sim::{AiState, Interactable, InteractableKind, Rng, RngStream, World};
use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};

const DEFAULT_FLOOR_SIZE: IVec2 = ivec2(64, 50);
/// From the middle of a boss's room to each of its statues.
const STATUE_OFFSET: IVec2 = ivec2(4, 3);
/// The scrap dropped per point of `xp_value`, before the floor's gold multiplier.
const SCRAP_PER_XP: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FloorFeature {
    Stairs,
    /// An index into the event rooms in the content.
    Event(usize),
    /// An index into the floor's secret rooms.
    SecretDoor(usize),
}

/// Hashes `seed` with `floor`, so that floor 2 of one seed is uncorrelated with floor 1 of the next.
pub(super) fn derive_floor_seed(seed: u64, floor: u32) -> u64 {
    (seed ^ seed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(u64::from(floor) << 40 | u64::from(floor))
}

/// Builds floor `progress.floor`. The hero's stats are not yet computed. The layout depends only on `seed` and the
/// floor number.
pub fn build_floor(content: &Content, seed: u64, progress: RunProgress) -> (World, RunState) {
    let (rules, floor) = (&content.catacombs, progress.floor);
    let (id, seed) = (rules.get_theme(floor).level_id, derive_floor_seed(seed, floor));
    let (level_def, mut rng) = (&content.levels[id], Rng::new(seed, RngStream::Layout));
    let size = level_def
        .generator
        .as_ref()
        .map_or(DEFAULT_FLOOR_SIZE, |generator| ivec2(generator.width.into(), generator.height.into()));
    let layout = layout::generate_floor_layout(
        size,
        &rules.room_weights,
        rules.get_floor_boss(floor).map(|(_, kind)| kind),
        &mut rng,
    );

    let mut world =
        World::empty(content, id, Map::new(layout.tiles), tile_center(layout.rooms[layout.start_room].center()), seed);
    (world.level, world.party) = (rules.get_floor_scale(floor).level.max(1), Some(Party::new(content, floor)));
    let (features, prompt, result, secrets, hazards) = Default::default();
    let run = RunState { progress, rooms: layout.rooms.clone(), features, prompt, result, secrets, hazards };
    let mut builder = FloorBuilder { content, floor, world, run, rng };

    let exit = layout.rooms[layout.exit_room];
    match rules.get_floor_boss(floor) {
        Some(_) => builder.add_feature(FloorFeature::Stairs, rules.props.sealed_stairs, exit.center() - IVec2::Y * 3),
        None => builder.add_feature(FloorFeature::Stairs, rules.props.stairs, exit.max - ivec2(2, 1)),
    }
    layout.passages.into_iter().for_each(|passage| builder.add_secret(passage));
    layout.rooms.iter().for_each(|room| builder.place_room_props(room));
    let empty_rooms = layout.rooms.iter().map(|room| EmptyRoom {
        bounds: TileRect(room.min, room.max),
        purpose: serde_variant::to_variant_name(&room.kind).ok().filter(|name| ROOM_PURPOSES.contains(name)),
    });
    furnish_rooms(content, &mut builder.world, empty_rooms.collect(), layout.corridors, &mut builder.rng);
    layout.rooms.iter().for_each(|room| builder.place_hazards_and_breakables(room));
    decoration::spawn_props_and_decorations(content, level_def, &mut builder.world, &mut builder.rng);
    layout.rooms.iter().for_each(|room| builder.spawn_room_enemies(room));
    builder.set_reward_rates();
    (builder.world, builder.run)
}

struct FloorBuilder<'a> {
    content: &'a Content,
    floor: u32,
    world: World,
    run: RunState,
    rng: Rng,
}

impl FloorBuilder<'_> {
    fn add_feature(&mut self, feature: FloorFeature, prop: Id<Prop>, tile: IVec2) {
        if self.content.props[prop].solid.is_some() {
            self.world.map.block_tile(tile);
        }
        self.run.features.push((self.world.interactables.len(), feature));
        self.world.interactables.push(Interactable::new(InteractableKind::Prop(prop), tile_center(tile)));
    }

    fn add_secret(&mut self, passage: layout::SecretPassage) {
        let (props, room) = (&self.content.catacombs.props, self.run.rooms[passage.room]);
        let door = passage.door_tiles.get(passage.door_tiles.len() / 2).map_or(room.center(), |&tile| tile);
        let outside = self
            .world
            .map
            .find_nearest_tile(tile_center(door), |tile| self.world.map.is_walkable(tile) && !room.contains(tile));
        let (front_tile, interactable) = (outside.unwrap_or(door), self.world.interactables.len());
        self.add_feature(FloorFeature::SecretDoor(self.run.secrets.len()), props.hollow_wall, front_tile);
        self.world.interactables[interactable].is_present = false;
        spawn_prop(
            self.content,
            &mut self.world,
            props.secret_hint,
            tile_center(front_tile).lerp(tile_center(door), 0.25),
            None,
        );
        self.run.secrets.push(SecretRoom { passage, interactable, is_open: false });
    }

    fn pick_position_in(&mut self, room: &FloorRoom, inset: i32) -> Vec2 {
        let (min, max) = (room.min + inset, room.max - inset);
        self.world.map.find_nearest_walkable(tile_center(ivec2(
            self.rng.range_i32(min.x, max.x),
            self.rng.range_i32(min.y, max.y),
        )))
    }

    fn place_room_props(&mut self, room: &FloorRoom) {
        let (content, rules, anchor) = (self.content, &self.content.catacombs, room.center() - IVec2::Y);
        match room.kind {
            RoomKind::Treasure | RoomKind::Secret => {
                let count = if room.kind == RoomKind::Secret { rules.props.secret_treasure.min(4).into() } else { 1 };
                for index in 0..count {
                    let position = tile_center(anchor + IVec2::X * (2 * index + 1 - count));
                    spawn_prop(content, &mut self.world, rules.props.treasure, position, None);
                }
            }
            RoomKind::Shop if !content.levels[self.world.level_id].npcs.is_empty() => {
                self.world.interactables.push(Interactable::new(InteractableKind::Npc(0), tile_center(anchor)));
            }
            RoomKind::Event => {
                // An event repeats on a floor only after all the others have been used.
                let is_new = |&event: &usize| {
                    self.run.features.iter().all(|(_, feature)| *feature != FloorFeature::Event(event))
                };
                let unused_events: Vec<_> = (0..rules.events.len()).filter(is_new).collect();
                if let Some(event) = self.rng.choose(&unused_events).or((!rules.events.is_empty()).then_some(0)) {
                    self.add_feature(FloorFeature::Event(event), rules.events[event].prop, anchor);
                }
            }
            RoomKind::MiniBoss | RoomKind::Boss => self.add_statues(anchor),
            RoomKind::Shop | RoomKind::Start | RoomKind::Combat | RoomKind::Empty => {}
        }
    }

    /// These go around the furniture, so they are placed after it.
    fn place_hazards_and_breakables(&mut self, room: &FloorRoom) {
        let (content, rules) = (self.content, &self.content.catacombs);
        if matches!(room.kind, RoomKind::Combat | RoomKind::Empty) {
            self.add_hazards(room);
        }
        for _ in 0..self.rng.range_i32(0, if room.kind == RoomKind::Empty { 6 } else { 3 }) {
            let row = room.min.y + self.rng.range_i32(0, 1);
            let position = tile_center(ivec2(self.rng.range_i32(room.min.x + 1, room.max.x - 1), row));
            let is_free = self.world.map.is_walkable(world_to_tile(position))
                && self.world.scenery.iter().all(|other| other.position != position)
                && self.world.interactables.iter().all(|interactable| interactable.position.distance(position) > 2.0);
            if let Some(prop) = self.rng.choose(&rules.props.breakables)
                && is_free
            {
                spawn_prop(content, &mut self.world, prop, position, None);
            }
        }
    }

    fn add_statues(&mut self, center: IVec2) {
        let Some(statue) = self.content.catacombs.get_theme(self.floor).statue else { return };
        for corner in [ivec2(-1, -1), ivec2(1, -1), ivec2(-1, 1), ivec2(1, 1)] {
            let tile = center + corner * STATUE_OFFSET;
            if self.world.map.has_clearance(tile) {
                spawn_prop(self.content, &mut self.world, statue, tile_center(tile), None);
            }
        }
    }

    fn add_hazards(&mut self, room: &FloorRoom) {
        const MIN_SPACING: Tiles = 3.0;
        let hazard = self.content.catacombs.get_theme(self.floor).hazard;
        for _ in 0..self.rng.range_i32(hazard.count[0].into(), hazard.count[1].into()) {
            // A prop beside it or just south of it would hide it.
            let candidates = [(); 4].map(|()| self.pick_position_in(room, 1));
            let is_exposed = |position: &Vec2| {
                let tile = world_to_tile(*position);
                self.world.map.has_clearance(tile) && self.world.map.is_walkable(tile + 2 * IVec2::Y)
            };
            let position = candidates.into_iter().find(is_exposed).unwrap_or(candidates[0]);
            let others = self
                .run
                .hazards
                .iter()
                .copied()
                .chain(self.world.interactables.iter().map(|interactable| interactable.position));
            if others.chain([tile_center(room.center())]).all(|other| other.distance(position) >= MIN_SPACING) {
                spawn_prop(self.content, &mut self.world, hazard.prop, position, None);
                self.run.hazards.push(position);
            }
        }
    }

    fn spawn_room_enemies(&mut self, room: &FloorRoom) {
        let (rules, floor) = (&self.content.catacombs, self.floor);
        if let Some((boss, _)) = rules.get_floor_boss(floor).filter(|(_, kind)| *kind == room.kind) {
            self.spawn_monster(boss, None, self.world.map.find_nearest_walkable(tile_center(room.center())));
        } else if room.kind == RoomKind::Combat {
            let spawns_on_floor =
                |entry: &&MonsterSpawn| (entry.from_floor..=entry.to_floor.unwrap_or(floor)).contains(&floor);
            let entries = rules.monsters.iter().chain(&rules.get_theme(floor).monsters).filter(spawns_on_floor);
            let mut kinds: Vec<_> = entries.map(|entry| entry.creature).collect();
            // Limit each room to 2 or 3 creature types, so that fights vary.
            self.rng.shuffle(&mut kinds);
            kinds.truncate(self.rng.range_i32(2, 3) as usize);
            let prefixes = self.content.modifiers.iter().filter(|(_, modifier)| modifier.prefix);
            let (prefixes, [min, max]) =
                (prefixes.map(|(id, _)| id).collect::<Vec<_>>(), rules.get_floor_scale(floor).pack_size);
            for &creature in kinds.iter().cycle().take(self.rng.range_i32(min.into(), max.into()) as usize) {
                let prefix = if let Some(prefix) = self.rng.choose(&prefixes)
                    && self.rng.roll_chance(rules.prefix_chance)
                {
                    Some(prefix)
                } else {
                    None
                };
                let base_position = self.pick_position_in(room, 2);
                let position = self.world.map.move_and_slide(base_position, self.rng.point_in_disk(0.6), 0.38);
                self.spawn_monster(creature, prefix, position);
            }
        }
    }

    fn spawn_monster(&mut self, creature: Id<CreatureDef>, prefix: Option<Id<EliteModifier>>, position: Vec2) {
        let index = spawn::spawn_enemy(&mut self.world, self.content, creature, prefix.as_slice(), position);
        let is_ambusher = self.content.creatures[creature].role == AiRole::Ambusher;
        self.world.actors[index].ai = if is_ambusher { AiState::Hidden } else { AiState::Asleep };
        self.world.initial_enemy_count += 1;
    }

    /// Normalizes rewards by the floor's total `xp_value`, so that every seed gives the same total experience.
    fn set_reward_rates(&mut self) {
        let (content, scale) = (self.content, self.content.catacombs.get_floor_scale(self.floor));
        let creatures = self.world.iter_enemies().filter_map(|enemy| enemy.creature);
        let total_xp = creatures.map(|id| content.creatures[id].xp_value).sum::<f32>().max(1.0);
        let scrap = scale.gold * SCRAP_PER_XP;
        self.world.reward_rates =
            RewardBudget { experience: scale.experience / total_xp, paste: scale.paste / total_xp, scrap };
    }
}
