//! Convoys: wagons that follow a waypoint route with an escort formation.

use super::triggers::is_timer_due;
use super::{ScriptEvent, to_world_position};
use crate::content::{Content, Convoy, Ticks, Tiles};
use crate::sim::ai::encounters;
use crate::sim::world::spawn;
use crate::sim::{Actor, ActorId, GameState, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The distance between a wagon and its escorts.
const FORMATION_RADIUS: Tiles = 2.8;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Wagon {
    pub actor_id: ActorId,
    /// The index of its next waypoint in the route.
    waypoint_index: usize,
    escort: Vec<ActorId>,
}

impl GameState {
    pub(super) fn update_convoy(&mut self, content: &Content, trigger_index: usize, convoy: &Convoy, elapsed: Ticks) {
        let world = &mut self.world;
        let mut wagons = std::mem::take(&mut world.script.triggers[trigger_index].wagons);
        wagons.retain_mut(|wagon| update_wagon(world, trigger_index, convoy, wagon));
        if is_timer_due(elapsed, Ticks::ZERO, convoy.every) && convoy.route.len() > 1 {
            let remaining_kills =
                self.story.get_remaining_count(content, |objective| objective.matches_kill(content, convoy.wagon));
            let state = &mut world.script.triggers[trigger_index];
            let needs_wagon = remaining_kills
                .map_or(state.spawned_wagon_count < convoy.count.into(), |remaining_kills| {
                    wagons.len() < (remaining_kills as usize).min(convoy.count.into())
                });
            if needs_wagon {
                state.spawned_wagon_count += 1;
                let start = to_world_position(convoy.route[0]);
                let wagon = spawn::spawn_enemy(world, content, convoy.wagon, &[], start);
                let (actor_id, escort) = (
                    world.actors[wagon].actor_id,
                    encounters::spawn_scripted_pack(world, content, &convoy.escort, start),
                );
                for member in escort.iter().chain([&actor_id]) {
                    if let Some(index) = world.actors.index_of(*member) {
                        world.actors[index].convoy_destination = Some(start);
                    }
                }
                world.script.triggers[trigger_index].enemies.extend(&escort);
                wagons.push(Wagon { actor_id, waypoint_index: 1, escort });
            }
        }
        world.script.triggers[trigger_index].wagons = wagons;
    }
}

impl World {
    pub fn iter_wagons(&self) -> impl Iterator<Item = &Actor> {
        self.script
            .triggers
            .iter()
            .flat_map(|trigger| &trigger.wagons)
            .filter_map(|wagon| self.actors.find(wagon.actor_id))
    }
}

/// Sets the move targets of `wagon` and its escort. Returns whether it is still on its route.
fn update_wagon(world: &mut World, trigger_index: usize, convoy: &Convoy, wagon: &mut Wagon) -> bool {
    let position = world.actors.find(wagon.actor_id).map(|actor| actor.position);
    for (formation_index, &escort) in wagon.escort.iter().enumerate() {
        let direction =
            Vec2::from_angle((formation_index as f32 + 0.5) / wagon.escort.len() as f32 * std::f32::consts::TAU);
        if let Some(escort) = world.actors.index_of(escort) {
            let move_target = &mut world.actors[escort].convoy_destination;
            *move_target = move_target.and(position).map(|position| position + direction * FORMATION_RADIUS);
        }
    }
    let (Some(position), Some(index)) = (position, world.actors.index_of(wagon.actor_id)) else { return false };
    wagon.waypoint_index += usize::from(position.distance(to_world_position(convoy.route[wagon.waypoint_index])) < 1.0);
    world.actors[index].convoy_destination =
        convoy.route.get(wagon.waypoint_index).map(|&next| to_world_position(next));
    if world.actors[index].convoy_destination.is_some() {
        return true;
    }
    world.actors.remove_where(|actor| {
        actor.actor_id == wagon.actor_id
            || (actor.convoy_destination.is_some() && wagon.escort.contains(&actor.actor_id))
    });
    super::emit_script_event(world, ScriptEvent::WagonEscaped(trigger_index), position);
    false
}

/// Returns the time that the leading wagon of trigger `trigger_index` needs to finish its route unobstructed.
pub(super) fn get_time_to_escape(
    world: &World,
    content: &Content,
    trigger_index: usize,
    convoy: &Convoy,
) -> Option<Ticks> {
    let distances = world.script.triggers[trigger_index].wagons.iter().filter_map(|wagon| {
        let (position, remaining_route) =
            (world.actors.find(wagon.actor_id)?.position, &convoy.route[wagon.waypoint_index..]);
        let segment_lengths = remaining_route
            .windows(2)
            .map(|segment| to_world_position(segment[0]).distance(to_world_position(segment[1])));
        Some(position.distance(to_world_position(*remaining_route.first()?)) + segment_lengths.sum::<f32>())
    });
    let speed = content.creatures[convoy.wagon].tiles_per_second().max(0.1);
    distances.min_by(f32::total_cmp).map(|distance| Ticks::from_seconds(distance / speed))
}
