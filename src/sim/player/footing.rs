//! Footing: a meter that fills while the hero is stationary, and grants block chance and knockback immunity.

use crate::content::{Content, Flag, Stat, Ticks};
use crate::sim::PlayerId;
use crate::sim::world::{Actor, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Footing {
    /// From 0 to 1.
    pub fraction: f32,
    /// Whether `fraction` is high enough to resist knockback.
    pub is_planted: bool,
    /// Increases while moving and decreases while stationary. The meter drains once it reaches `grace_period`.
    moving_ticks: Ticks,
}

impl World {
    pub fn compute_block_chance(&self, content: &Content, actor: &Actor) -> f32 {
        if actor.flags.has(Flag::CannotAct) {
            return 0.0;
        }
        let footing = self.get_hero_state(actor).map_or(0.0, |hero_state| hero_state.footing.fraction);
        let total = self.compute_stat_total(content, actor, Stat::BlockChance, None);
        total.apply_to(footing * content.rules.footing.block_chance).min(content.rules.combat.max_block_chance)
    }
}

pub(crate) fn update_footing(world: &mut World, content: &Content, player_id: PlayerId) {
    let (hero, rules) = (&world.actors[player_id], &content.rules.footing);
    let rate = world.compute_stat(content, hero, Stat::Footing);
    if rate <= 0.0 {
        world.hero_states[player_id].footing = Footing::default();
        return;
    }
    let (moving_multiplier, is_moving) =
        (world.compute_stat(content, hero, Stat::MarchingFooting), hero.heading != Vec2::ZERO);
    let moving_ticks = &mut world.hero_states[player_id].footing.moving_ticks;
    // Decreases three times as fast as it increases, so that a second dodge soon after the first is also within
    // `grace_period`.
    *moving_ticks =
        if is_moving { (*moving_ticks + Ticks(1)).min(rules.grace_period) } else { *moving_ticks - Ticks(3) };
    let change_per_second = match is_moving {
        false => rate,
        true if moving_multiplier > 0.0 => rate * moving_multiplier,
        true if *moving_ticks < rules.grace_period => 0.0,
        true => -rules.drain,
    };
    add_footing(world, content, player_id, change_per_second * Ticks::SECONDS_PER_TICK);
}

/// Adds `delta`, which may be negative, to the meter. Returns the previous value.
pub(in crate::sim) fn add_footing(world: &mut World, content: &Content, player_id: PlayerId, delta: f32) -> f32 {
    let footing = &mut world.hero_states[player_id].footing;
    let previous = footing.fraction;
    footing.fraction = (previous + delta).clamp(0.0, 1.0);
    footing.is_planted = footing.fraction > 0.0 && footing.fraction >= content.rules.footing.planted_threshold;
    previous
}
