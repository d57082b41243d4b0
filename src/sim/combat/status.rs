//! Status effects (buffs, debuffs, damage over time) on any actor: application, stacking, ticking and expiry.

use super::{DamageSource, damage, get_damage_source, triggers};
use crate::content::{Content, Flag, Id, Stat, Status, StatusApplication, TICKS_PER_SECOND, Ticks, Tiles, Trigger};
use crate::sim::world::caches;
use crate::sim::{ActorId, AiState, Faction, World};
use serde::{Deserialize, Serialize};

/// Bounds the work per actor when many enemies apply a status that stacks by source.
const MAX_STATUSES: usize = 24;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ActiveStatus {
    pub status: Id<Status>,
    pub stacks: u8,
    pub strength: f32,
    pub start_tick: Ticks,
    pub end_tick: Ticks,
    /// The damage per stack of its next tick.
    damage: f32,
    next_tick: Ticks,
    source: DamageSource,
}

impl ActiveStatus {
    pub(in crate::sim) fn new_permanent(status: Id<Status>) -> Self {
        let source = DamageSource::new(ActorId::default(), 0);
        Self {
            status,
            stacks: 1,
            strength: 1.0,
            start_tick: Ticks::ZERO,
            end_tick: Ticks::MAX,
            damage: 0.0,
            next_tick: Ticks::MAX,
            source,
        }
    }

    pub(in crate::sim) fn is_from_stat_block(&self, stat_block_index: u32) -> bool {
        self.source.stat_block == stat_block_index
    }
}

/// Applies a status to `target` with the actor at `source_index` as its source.
pub fn apply_status_from(
    world: &mut World,
    content: &Content,
    application: StatusApplication,
    source_index: usize,
    target: usize,
) {
    apply_status(world, content, application, get_damage_source(world, source_index), target, 0.0);
}

pub(super) fn apply_status(
    world: &mut World,
    content: &Content,
    application: StatusApplication,
    source: DamageSource,
    target: usize,
    hit_damage: f32,
) {
    if world.rng.roll_chance(application.chance) {
        let status = application.status;
        let strength = content.statuses[status].scale_strength(application.strength, source.strength);
        let damage = strength * world.stat_blocks[source.stat_block as usize].status_damage_scale
            + application.hit_damage_fraction * hit_damage;
        let is_ally = world.actors[target].faction == Faction::Ally;
        let source_creature = if is_ally { world.stat_blocks[source.stat_block as usize].creature() } else { None };
        let (damage, duration) =
            world.get_mode_hooks().scale_status(world, content, application, damage, source_creature);
        add_or_stack_status(
            world,
            content,
            target,
            ActiveStatus { strength, damage, source, ..ActiveStatus::new_permanent(status) },
            duration,
        );
    }
}

fn add_or_stack_status(
    world: &mut World,
    content: &Content,
    target: usize,
    mut new: ActiveStatus,
    mut duration: Ticks,
) {
    let (status, rules, actor) = (&content.statuses[new.status], &content.rules.combat, &mut world.actors[target]);
    if !actor.is_alive() || (status.hex && actor.flags.has(Flag::Hexproof)) {
        return;
    }
    let is_boss = actor.is_boss(content);
    if status.is_crowd_control() && (is_boss || actor.is_full_combatant(content)) {
        if world.now < actor.stun_immunity_end_tick {
            return;
        }
        duration = if is_boss { duration.mul_f32(rules.boss_crowd_control_multiplier) } else { duration };
        actor.stun_immunity_end_tick = world.now + duration + rules.crowd_control_immunity;
    }
    (new.start_tick, new.end_tick) = (world.now, world.now + duration);
    new.next_tick = status.damage.map_or(Ticks::MAX, |damage| world.now + damage.interval);
    let is_same_status = |old: &&mut ActiveStatus| {
        old.status == new.status && (!status.by_source || old.source.actor_id == new.source.actor_id)
    };
    let has_capacity = actor.statuses.len() < MAX_STATUSES;
    match actor.statuses.iter_mut().find(is_same_status) {
        None if has_capacity => actor.statuses.push(new),
        Some(old) if old.end_tick != Ticks::MAX && (status.max_stacks > 1 || new.strength >= old.strength) => {
            let end_tick = if new.strength > old.strength { new.end_tick } else { new.end_tick.max(old.end_tick) };
            let stacks = old.stacks.saturating_add(1).min(status.max_stacks.max(1));
            // Keep `next_tick`, or rapid reapplication would postpone the damage indefinitely.
            *old =
                ActiveStatus { stacks, end_tick, damage: old.damage.max(new.damage), next_tick: old.next_tick, ..new };
        }
        _ => return,
    }
    caches::recompute_actor_stats(world, content, target);
}

/// Copies `status` from `carrier` to the nearest `target_count` actors of its faction that lack it, at the same
/// strength.
pub(super) fn spread_status(
    world: &mut World,
    content: &Content,
    carrier: usize,
    status: Id<Status>,
    radius: Tiles,
    target_count: u8,
) {
    let (position, faction) = (world.actors[carrier].position, world.actors[carrier].faction);
    let Some(&original) = world.actors[carrier].statuses.iter().find(|active| active.status == status) else {
        return;
    };
    for _ in 0..target_count {
        let next = world.get_grid(faction).find_nearest(position, radius, |body| {
            let neighbor = &world.actors[body.actor_index as usize];
            neighbor.is_alive()
                && neighbor.statuses.iter().all(|active| active.status != status)
                && world.map.has_line_of_sight(position, body.position)
        });
        let Some(next) = next else { return };
        add_or_stack_status(
            world,
            content,
            next.actor_index as usize,
            original,
            original.end_tick - original.start_tick,
        );
    }
}

pub(super) fn update_statuses(world: &mut World, content: &Content) {
    const PULSES_PER_SECOND: u32 = 4;
    for index in 0..world.actors.len() {
        if !world.actors[index].statuses.is_empty() {
            update_actor_statuses(world, content, index);
        }
        // Offset by `index`, to distribute the periodic work evenly over ticks.
        let staggered_tick = world.now.0.wrapping_add(index as u32);
        if staggered_tick.is_multiple_of(TICKS_PER_SECOND / PULSES_PER_SECOND)
            && world.actors[index].ai == AiState::Awake
        {
            let actor = &world.actors[index];
            if actor.life < actor.max_life {
                let regenerated =
                    actor.max_life * world.compute_stat(content, actor, Stat::LifeRegen) / PULSES_PER_SECOND as f32;
                damage::apply_healing(world, content, index, regenerated);
            }
            if world.actors[index].is_alive() {
                triggers::fire_trigger(
                    world,
                    content,
                    Trigger::Pulse,
                    get_damage_source(world, index),
                    None,
                    index,
                    0.0,
                );
            }
            if staggered_tick.is_multiple_of(TICKS_PER_SECOND) && world.actors[index].is_alive() {
                triggers::fire_trigger(
                    world,
                    content,
                    Trigger::EachSecond,
                    get_damage_source(world, index),
                    None,
                    index,
                    0.0,
                );
            }
        }
    }
}

fn update_actor_statuses(world: &mut World, content: &Content, index: usize) {
    let is_boss = world.actors[index].is_boss(content);
    for slot in 0..world.actors[index].statuses.len() {
        let actor = &mut world.actors[index];
        let active = &mut actor.statuses[slot];
        let Some(dot) = content.statuses[active.status].damage else { continue };
        if world.now < active.next_tick {
            continue;
        }
        let damage_per_stack = dot.max_life_fraction.map_or(active.damage, |fraction| actor.max_life * fraction);
        let (amount, source) = (
            damage_per_stack * f32::from(active.stacks) * if is_boss { dot.boss_multiplier } else { 1.0 },
            active.source,
        );
        active.damage += dot.growth * world.stat_blocks[source.stat_block as usize].status_damage_scale;
        active.next_tick = world.now + dot.interval;
        damage::apply_dot_tick(world, content, index, amount, dot.kind, source);
    }
    let actor = &world.actors[index];
    if actor.is_alive() && actor.statuses.iter().any(|active| world.now >= active.end_tick) {
        triggers::fire_trigger(world, content, Trigger::Expire, get_damage_source(world, index), None, index, 0.0);
        world.actors[index].statuses.retain(|active| world.now < active.end_tick);
        caches::recompute_actor_stats(world, content, index);
    }
}
