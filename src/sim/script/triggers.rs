//! Script triggers: their start and stop conditions, and the enemies that they spawn.

use super::convoy::Wagon;
use super::{ScriptEvent, hazards, objects, to_world_position};
use crate::content::{Content, CreatureDef, Id, Reinforcements, ScriptTrigger, Ticks, Tiles};
use crate::sim::ai::encounters;
use crate::sim::combat::scripted_attacks;
use crate::sim::world::pickup;
use crate::sim::{ActorId, GameState, Loot, PlayerId, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The distance from an object within which a trigger's `near` condition is met.
const PROXIMITY_RADIUS: Tiles = 6.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ScriptTriggerState {
    /// The cached result of the trigger's story condition, which changes only with `StoryState`.
    pub is_enabled: bool,
    was_near: bool,
    /// The tick on which its conditions became true.
    pub conditions_met_tick: Option<Ticks>,
    /// The time since it started, while it is running.
    pub elapsed: Option<Ticks>,
    spawned_pack_count: usize,
    pub enemies: Vec<ActorId>,
    pub wagons: Vec<Wagon>,
    pub spawned_wagon_count: u32,
    /// The position of the nearest shelter, set during the tide warning.
    pub shelter: Option<Vec2>,
}

impl ScriptTriggerState {
    /// Resets the state. Returns the actors that the trigger spawned.
    pub fn reset_and_take_actors(&mut self) -> Vec<ActorId> {
        let old = std::mem::replace(self, Self { is_enabled: self.is_enabled, ..Self::default() });
        old.enemies.into_iter().chain(old.wagons.into_iter().map(|wagon| wagon.actor_id)).collect()
    }
}

/// Whether a timer that first fires at `offset` and repeats every `interval` fires at `elapsed`.
pub(super) fn is_timer_due(elapsed: Ticks, offset: Ticks, interval: Ticks) -> bool {
    elapsed >= offset && (elapsed - offset).0.is_multiple_of(interval.0.max(1))
}

impl GameState {
    pub(super) fn update_script_triggers(&mut self, content: &Content) {
        let triggers = &content.levels[self.world.level_id].triggers;
        for (index, trigger) in triggers.iter().enumerate().take(self.world.script.triggers.len()) {
            let Some(elapsed) = update_trigger_timer(&mut self.world, content, index, trigger) else { continue };
            if elapsed == Ticks::ZERO {
                start_script_trigger(&mut self.world, content, index, trigger);
            }
            let world = &mut self.world;
            if let Some(reinforcements) = trigger
                .reinforcements
                .as_ref()
                .filter(|reinforcements| is_timer_due(elapsed, Ticks::SECOND, reinforcements.every))
            {
                spawn_reinforcements(world, content, index, trigger, reinforcements);
            }
            trigger.hazards.iter().for_each(|hazard| hazards::update_hazard(world, content, hazard, elapsed));
            if trigger.drain > 0.0 && is_timer_due(elapsed, Ticks::SECOND, Ticks::SECOND) {
                for player_id in world.hero_states.ids() {
                    scripted_attacks::apply_life_fraction_damage(world, content, player_id.index(), trigger.drain);
                }
            }
            if let Some(tide) = &trigger.tide {
                hazards::update_tide(world, content, index, tide, elapsed);
            }
            if let Some(convoy) = &trigger.convoy {
                self.update_convoy(content, index, convoy, elapsed);
            }
        }
    }
}

impl World {
    /// Iterates over the running triggers, as `(index, trigger, elapsed)`.
    pub fn iter_running_triggers<'a>(
        &self,
        content: &'a Content,
    ) -> impl Iterator<Item = (usize, &'a ScriptTrigger, Ticks)> {
        let triggers = content.levels[self.level_id].triggers.iter().zip(&self.script.triggers).enumerate();
        triggers.filter_map(|(index, (trigger, state))| Some((index, trigger, state.elapsed?)))
    }

    /// Iterates over the creature types that triggers have yet to spawn.
    pub fn iter_pending_spawns(&self, content: &Content) -> impl Iterator<Item = Id<CreatureDef>> {
        let triggers = content.levels[self.level_id].triggers.iter().zip(&self.script.triggers);
        let is_pending = |(trigger, state): &(&ScriptTrigger, &ScriptTriggerState)| {
            let spawns_repeatedly = trigger.convoy.is_some() || trigger.reinforcements.is_some();
            // A trigger with no other condition starts on the next tick, even in a level just entered.
            let starts_next_tick =
                state.is_enabled && trigger.phase.is_none() && trigger.during.is_none() && trigger.near.is_none();
            state.conditions_met_tick.map_or(starts_next_tick, |conditions_met_tick| {
                self.now - conditions_met_tick < trigger.after || (spawns_repeatedly && state.elapsed.is_some())
            })
        };
        triggers.filter(is_pending).flat_map(|(trigger, _)| trigger.creature_types())
    }
}

/// Starts or stops `trigger` according to its conditions. Returns its elapsed time if it is running.
fn update_trigger_timer(world: &mut World, content: &Content, index: usize, trigger: &ScriptTrigger) -> Option<Ticks> {
    let (level_def, state) = (&content.levels[world.level_id], &world.script.triggers[index]);
    let is_near = |id: &String| {
        let position = level_def.find_object_index(id).map(|object| world.get_object_position(object));
        state.was_near || position.is_some_and(|position| objects::is_hero_in_sight(world, position, PROXIMITY_RADIUS))
    };
    let is_phase = |phase: u8| {
        world
            .find_active_boss(content)
            .is_some_and(|boss| Some(world.get_stat_block(boss).phase()) == phase.checked_sub(1))
    };
    let are_conditions_met = state.is_enabled
        && trigger.near.as_ref().is_none_or(is_near)
        && trigger.during.as_ref().is_none_or(|id| {
            level_def.find_object_index(id).is_some_and(|object| objects::is_object_busy(world, object))
        })
        && trigger.phase.is_none_or(is_phase);
    let state = &mut world.script.triggers[index];
    if are_conditions_met {
        let time_since_met = world.now - *state.conditions_met_tick.get_or_insert(world.now);
        let is_running = time_since_met >= trigger.after && trigger.until.is_none_or(|until| time_since_met < until);
        (state.was_near, state.elapsed) = (true, is_running.then(|| time_since_met - trigger.after));
        return state.elapsed;
    }
    if state.conditions_met_tick.is_some() {
        let enemies = state.reset_and_take_actors();
        // End the encounter on success or failure, so that enemies do not accumulate across retries.
        if trigger.phase.is_some() || trigger.during.is_some() {
            scripted_attacks::end_encounter(world, content, &enemies);
        }
    }
    None
}

fn start_script_trigger(world: &mut World, content: &Content, index: usize, trigger: &ScriptTrigger) {
    let hero_position = world.actors[PlayerId::HOST].position;
    super::emit_script_event(world, ScriptEvent::TriggerStarted(index), hero_position);
    for (creature, position) in
        trigger.enemies.iter().filter_map(|placement| Some((placement.creature?, [placement.x, placement.y])))
    {
        let enemy = encounters::spawn_scripted_enemy(world, content, creature, to_world_position(position));
        world.script.triggers[index].enemies.push(enemy);
    }
    for player_id in world.hero_states.ids() {
        for &item in &trigger.supplies {
            pickup::drop_loot(world, Some(player_id), Loot::Item(item), world.actors[player_id].position);
        }
    }
}

fn spawn_reinforcements(
    world: &mut World,
    content: &Content,
    index: usize,
    trigger: &ScriptTrigger,
    reinforcements: &Reinforcements,
) {
    let state = &mut world.script.triggers[index];
    state.enemies.retain(|&enemy| world.actors.find(enemy).is_some());
    let pack_index = state.spawned_pack_count;
    if reinforcements.packs.is_empty()
        || state.enemies.len() >= usize::from(reinforcements.max_alive) + trigger.enemies.len()
    {
        return;
    }
    let spawn_point = reinforcements
        .spawn_points
        .get(pack_index % reinforcements.spawn_points.len().max(1))
        .map(|&spawn_point| to_world_position(spawn_point));
    let Some(position) = spawn_point.or_else(|| encounters::pick_hidden_spawn_position(world)) else { return };
    let enemies = encounters::spawn_scripted_pack(
        world,
        content,
        &reinforcements.packs[pack_index % reinforcements.packs.len()],
        position,
    );
    let state = &mut world.script.triggers[index];
    state.spawned_pack_count += 1;
    state.enemies.extend(enemies);
}
