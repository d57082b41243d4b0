//! Wave mode: spawns enemies in waves of increasing size.

use super::{ActorId, World, pickup, spawn};
use crate::content::{Content, RewardBudget, Ticks, Tiles, Waves};
use crate::sim::Event;
use crate::sim::items::ground;
use crate::sim::spatial::world_to_tile;
use serde::{Deserialize, Serialize};

/// The minimum and maximum spawn distance: off screen, but inside the flow field.
const SPAWN_DISTANCE_RANGE: [Tiles; 2] = [14.5, 22.0];
/// A wave is cleared when at most this fraction of it is alive, so that the player need not find the last enemies.
const MAX_SURVIVOR_FRACTION: f32 = 0.04;

/// The state of the current wave. Its number is `World::tier`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Wave {
    pub size: u32,
    pub spawned_count: u32,
    pub start_tick: Ticks,
}

impl World {
    /// The number of enemies in the current wave that are alive or not yet spawned.
    pub fn count_remaining_in_wave(&self) -> Option<u32> {
        self.wave.map(|wave| wave.size - wave.spawned_count + self.iter_enemies().count() as u32)
    }
}

/// Schedules wave `number` to start after the rest period.
pub(in crate::sim) fn schedule_wave(world: &mut World, content: &Content, waves: &Waves, number: u32) {
    (world.tier, world.level) = (number, content.levels[world.level_id].enemy_level_at_tier(number, &content.rules));
    // New enemies have the new level, so they must not reuse the cached stat blocks.
    world.stat_block_indices.retain(|archetype, _| archetype.minion_of.is_some());
    world.wave = Some(Wave { size: waves.compute_size(number), spawned_count: 0, start_tick: world.now + waves.delay });
}

pub(in crate::sim) fn update_waves(world: &mut World, content: &Content) {
    let (Some(wave), Some(waves)) = (world.wave, &content.levels[world.level_id].waves) else { return };
    if world.now < wave.start_tick || !world.actors.has_living_hero() {
        return;
    }
    if world.now == wave.start_tick {
        world.events.push(Event::WaveStarted { number: world.tier, size: wave.size });
    }
    if wave.spawned_count < wave.size {
        let expected_count = (wave.size as f32
            * world.now.progress_between(wave.start_tick, wave.start_tick + waves.spawn_duration))
        .ceil() as u32;
        let newly_spawned = (wave.spawned_count..expected_count.min(wave.size))
            .filter(|_| try_spawn_wave_enemy(world, content, waves))
            .count() as u32;
        world.wave = Some(Wave { spawned_count: wave.spawned_count + newly_spawned, ..wave });
    } else if world.iter_enemies().nth((wave.size as f32 * MAX_SURVIVOR_FRACTION) as usize).is_none() {
        grant_wave_rewards(world, content);
        schedule_wave(world, content, waves, world.tier.saturating_add(1));
    }
}

/// Spawns one enemy at a random position. Returns false if that position has no path to a hero.
fn try_spawn_wave_enemy(world: &mut World, content: &Content, waves: &Waves) -> bool {
    // A small map has no off-screen positions, so the distance shrinks while spawns are overdue.
    let overdue = world.wave.map_or(Ticks::ZERO, |wave| world.now - (wave.start_tick + waves.spawn_duration));
    let distance = world.rng.range_f32(SPAWN_DISTANCE_RANGE[0], SPAWN_DISTANCE_RANGE[1]) / (1.0 + overdue.as_seconds());
    let position = spawn::pick_living_hero_position(world) + world.rng.random_direction() * distance;
    if !world.map.is_walkable(world_to_tile(position)) || !world.flow_field.has_path_from(position) {
        return false;
    }
    let members = waves.enemies.iter().filter(|member| member.from_wave <= world.tier);
    let selected = world.rng.choose_weighted(members.map(|member| (member, member.weight)));
    if let Some(member) = selected.or(waves.enemies.first()) {
        let index = spawn::spawn_enemy(world, content, member.creature, &[], position);
        // Rewards are granted per wave, not per enemy, to avoid thousands of drops.
        world.actors[index].summoner = Some(ActorId::default());
    }
    true
}

fn grant_wave_rewards(world: &mut World, content: &Content) {
    let level_def = &content.levels[world.level_id];
    let budget = level_def.budget.unwrap_or_default().scale_to_level(level_def, world.level);
    world.reward_rates = RewardBudget { experience: 0.0, ..budget };
    for player_id in world.hero_states.ids() {
        pickup::drop_rewards(world, content, player_id, world.actors[player_id].position, 1.0, true);
        ground::drop_from_loot_table(
            world,
            content,
            player_id,
            &content.loot.loot_tables.wave,
            1.0,
            world.actors[player_id].position,
        );
    }
    world.events.push(Event::WaveCleared { number: world.tier, experience: budget.experience as u64 });
}
