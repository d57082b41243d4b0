//! Non-combat entities in a level: interactables (NPCs, portals, quest objects, chests) and scenery.

use super::{Faction, World};
use crate::content::{Content, Id, ImageId, LevelDef, Menu, Npc, Prop, StoryCondition, Ticks, Tiles};
use crate::sim::spatial::{Map, world_to_tile};
use crate::sim::worldgen::layout::TileRect;
use crate::sim::{Event, ObjectState, PlayerId};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InteractableKind {
    /// An index into the level's `npcs`.
    Npc(usize),
    /// One of the level's `objects`. It is drawn even when it can no longer be used.
    Object {
        index: usize,
        state: ObjectState,
        prop: Option<Id<Prop>>,
    },
    Teleporter,
    BossPortal {
        open: bool,
    },
    Portal {
        to: Id<LevelDef>,
        image: Option<ImageId>,
    },
    /// The portal from town to the suspended level.
    ReturnPortal,
    /// A chest, or a prop that opens a menu.
    Prop(Id<Prop>),
}

/// An entity that the hero can use.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interactable {
    pub kind: InteractableKind,
    pub position: Vec2,
    pub previous_position: Vec2,
    pub facing: Vec2,
    pub is_present: bool,
    spawn_position: Vec2,
    wander_target: Vec2,
}

impl Interactable {
    pub const INTERACT_RANGE: Tiles = 1.9;

    pub(in crate::sim) fn new(kind: InteractableKind, position: Vec2) -> Self {
        Self {
            kind,
            position,
            previous_position: position,
            facing: Vec2::Y,
            is_present: true,
            spawn_position: position,
            wander_target: position,
        }
    }

    pub fn is_in_range(&self, map: &Map, from: Vec2) -> bool {
        self.position.distance(from) <= Self::INTERACT_RANGE && map.has_line_of_sight(from, self.position)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scenery {
    pub position: Vec2,
    pub prop: Option<Id<Prop>>,
    pub sprite: Option<ImageId>,
    pub is_present: bool,
    pub(in crate::sim) when: Option<Box<StoryCondition>>,
}

impl Scenery {
    /// The tiles that it blocks.
    pub(in crate::sim) fn iter_blocked_tiles(&self, content: &Content) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.prop.and_then(|prop| content.props[prop].solid).unwrap_or_default();
        let tile = world_to_tile(self.position.clamp(Vec2::splat(-4096.0), Vec2::splat(4096.0)));
        TileRect::from_footprint(tile, size).iter_tiles()
    }
}

impl World {
    pub fn get_npc<'a>(&self, content: &'a Content, interactable: &Interactable) -> Option<&'a Npc> {
        let InteractableKind::Npc(index) = interactable.kind else { return None };
        content.levels[self.level_id].npcs.get(index)
    }

    pub fn iter_present_interactables(&self) -> impl Iterator<Item = (usize, &Interactable)> {
        self.interactables.iter().enumerate().filter(|(_, interactable)| interactable.is_present)
    }

    /// The index of the NPC or prop that opens `menu`.
    pub fn find_menu_interactable(&self, content: &Content, menu: Menu) -> Option<usize> {
        let get_menu = |interactable: &Interactable| match interactable.kind {
            InteractableKind::Prop(prop) => content.props[prop].opens_menu,
            _ => self.get_npc(content, interactable)?.opens_menu,
        };
        self.iter_present_interactables()
            .find(|(_, interactable)| get_menu(interactable) == Some(menu))
            .map(|(index, _)| index)
    }

    /// The index of the nearest interactable in range, which the interact key would use.
    pub fn find_interactable_in_range(&self, player_id: PlayerId) -> Option<usize> {
        let hero_position = self.actors[player_id].position;
        let in_range = self
            .iter_present_interactables()
            .filter(|(_, interactable)| interactable.is_in_range(&self.map, hero_position));
        in_range
            .min_by(|a, b| a.1.position.distance(hero_position).total_cmp(&b.1.position.distance(hero_position)))
            .map(|(index, _)| index)
    }
}

pub(in crate::sim) fn update_interactables(world: &mut World, content: &Content) {
    for index in 0..world.interactables.len() {
        let interactable = &world.interactables[index];
        if let Some(npc) = world.get_npc(content, interactable) {
            update_npc_wander(world, index, npc.wander_radius);
        } else if interactable.is_present
            && let Some(player_id) =
                world.hero_states.ids().find(|&player_id| has_walked_into(world, player_id, interactable.position))
        {
            world.events.push(Event::ReachedInteractable(player_id, index));
        }
    }
}

/// Whether the hero entered the trigger radius of `position` in this tick, with no enemy within 6 tiles and no move
/// target elsewhere.
fn has_walked_into(world: &World, player_id: PlayerId, position: Vec2) -> bool {
    const TRIGGER_RADIUS: Tiles = 0.6;
    let hero = &world.actors[player_id];
    hero.is_alive()
        && position.distance(hero.position) < TRIGGER_RADIUS
        && position.distance(hero.previous_position) >= TRIGGER_RADIUS
        && world.hero_states[player_id].get_path_destination().is_none_or(|goal| goal.distance(position) <= 1.0)
        && world.get_grid(Faction::Enemy).find_nearest(hero.position, 6.0, |_| true).is_none()
}

fn update_npc_wander(world: &mut World, index: usize, range: Tiles) {
    const WANDER_SPEED: f32 = 1.3 * Ticks::SECONDS_PER_TICK;
    let npc = &mut world.interactables[index];
    let hero_position = world.actors.find_nearest_hero(npc.position).position;
    npc.previous_position = npc.position;
    if npc.position.distance(hero_position) < 2.6 {
        npc.facing = (hero_position - npc.position).normalize_or(npc.facing);
    } else if npc.position.distance(npc.wander_target) > 0.5 {
        npc.facing = (npc.wander_target - npc.position).normalize();
        npc.position = world.map.move_and_slide(npc.position, npc.facing * WANDER_SPEED, 0.35);
        if npc.position.distance(npc.previous_position) < WANDER_SPEED / 2.0 {
            npc.wander_target = npc.position;
        }
    } else if range > 0.0 && world.rng.roll_chance(0.006) {
        npc.wander_target = npc.spawn_position + world.rng.point_in_disk(range);
    }
}
