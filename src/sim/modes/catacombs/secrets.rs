//! Secret rooms: detecting and opening their doors.

use super::layout::{FLOOR, SecretPassage};
use super::{RunEvent, RunState, party};
use crate::content::Content;
use crate::sim::ai::encounters;
use crate::sim::spatial::{tile_center, world_to_tile};
use crate::sim::{Event, PlayerId, World};
use glam::IVec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SecretRoom {
    pub passage: SecretPassage,
    /// The index of the interactable in front of the door. It is present once the door has been detected.
    pub interactable: usize,
    pub is_open: bool,
}

impl RunState {
    /// Iterates over the door tiles of unopened secret rooms.
    pub fn iter_secret_doors(&self) -> impl Iterator<Item = IVec2> {
        self.secrets.iter().filter(|secret| !secret.is_open).flat_map(|secret| &secret.passage.door_tiles).copied()
    }

    pub(super) fn update_secrets(&mut self, content: &Content, world: &mut World) {
        for index in 0..self.secrets.len() {
            let SecretRoom { passage, interactable, is_open } = &self.secrets[index];
            let door_position = world.interactables[*interactable].position;
            if *is_open || door_position.distance(world.actors[PlayerId::HOST].position) > 12.0 {
                continue;
            }
            if passage.door_tiles.iter().any(|&tile| is_wall_hit(world, tile)) {
                self.open_secret(content, world, index);
            } else if !world.interactables[*interactable].is_present {
                let can_detect = |member: &&super::PartyMember| {
                    let is_near = |position: glam::Vec2| {
                        position.distance(door_position) <= content.catacombs.party.sense_range
                            && world.map.has_line_of_sight(position, door_position)
                    };
                    content.catacombs.roles[member.role].senses_secrets
                        && world.actors.find(member.actor_id).is_some_and(|actor| is_near(actor.position))
                };
                let members = world.party.iter().flat_map(|party| &party.members);
                if let Some(role) = members.into_iter().find(can_detect).map(|member| member.role) {
                    world.interactables[*interactable].is_present = true;
                    party::emit_run_event(world, RunEvent::SecretDetected(role));
                }
            }
        }
    }

    pub fn open_secret(&mut self, content: &Content, world: &mut World, index: usize) {
        let Some(secret) = self.secrets.get_mut(index).filter(|secret| !secret.is_open) else { return };
        (secret.is_open, world.interactables[secret.interactable].is_present) = (true, false);
        secret.passage.tiles.iter().for_each(|&tile| world.map.remove_wall(tile, FLOOR));
        // Remove solid scenery adjacent to the passage, which could otherwise block it.
        for scenery in &mut world.scenery {
            let footprint: Vec<_> = scenery.iter_blocked_tiles(content).collect();
            let is_adjacent = |tile: &IVec2| footprint.iter().any(|blocked| blocked.chebyshev_distance(*tile) <= 1);
            if secret.passage.tiles.iter().any(is_adjacent) {
                scenery.is_present = false;
                footprint.into_iter().for_each(|tile| world.map.unblock_tile(tile));
            }
        }
        world.events.extend(
            secret
                .passage
                .door_tiles
                .iter()
                .map(|&tile| Event::ContainerOpened { position: tile_center(tile), broken: true }),
        );
        world.fog.invalidate();
        encounters::invalidate_flow_field(world);
        party::emit_run_event(world, RunEvent::SecretOpened);
        self.progress.secrets_found = self.progress.secrets_found.saturating_add(1);
    }
}

/// Whether the hero pushed against or attacked `wall` during this tick.
fn is_wall_hit(world: &World, wall: IVec2) -> bool {
    let (hero, is_on_hotbar) =
        (&world.actors[PlayerId::HOST], |skill| world.hero_states[PlayerId::HOST].hotbar.contains(&Some(skill)));
    let is_hit = |event: &Event| match *event {
        Event::ProjectileEnded { skill, position } => is_on_hotbar(skill) && world_to_tile(position) == wall,
        Event::AreaHit { skill, shape, .. } => {
            is_on_hotbar(skill)
                && shape.signed_distance(tile_center(wall)) <= 0.0
                && shape.origin().distance(tile_center(wall)) < 2.5
        }
        _ => false,
    };
    world_to_tile(hero.position + hero.heading * (hero.radius + 0.1)) == wall || world.events.iter().any(is_hit)
}
