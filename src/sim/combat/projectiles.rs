//! Projectiles: the five firing patterns, movement and collision.

use super::{AttackSnapshot, CastHit, cast, damage, get_damage_source};
use crate::content::{Content, Delivery, Flag, Id, Pattern, Skill, Stat, Ticks, Tiles, Volley};
use crate::sim::spatial::{Collider, world_to_tile};
use crate::sim::{Event, Faction, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

const MAX_PROJECTILES: usize = 20_000;
const PROJECTILE_RADIUS: Tiles = 0.15;
/// The angle between adjacent projectiles of a spread, in radians.
const SPREAD_ANGLE: f32 = 0.26;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Projectile {
    pub position: Vec2,
    /// In tiles per tick.
    pub velocity: Vec2,
    pub attack: AttackSnapshot,
    pub spawn_tick: Ticks,
    end_tick: Ticks,
}

/// A volley that still has projectiles to spawn.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ActiveVolley {
    pub attack: AttackSnapshot,
    definition: Volley,
    origin: Vec2,
    direction: Vec2,
    fired_count: u32,
    total_count: u32,
    next_fire_tick: Ticks,
}

/// Returns the projectile count of `pattern` and the interval between projectiles.
fn get_count_and_interval(pattern: Pattern) -> (f32, Ticks) {
    match pattern {
        Pattern::Single => (1.0, Ticks::ZERO),
        Pattern::Spread => (3.0, Ticks::ZERO),
        Pattern::Burst => (3.0, Ticks::from_millis(100)),
        Pattern::Circle => (8.0, Ticks::ZERO),
        Pattern::Spiral => (15.0, Ticks::from_millis(67)),
    }
}

impl ActiveVolley {
    fn get_next_angle(&self) -> f32 {
        let (index, count) = (self.fired_count as f32, self.total_count as f32);
        match self.definition.pattern {
            Pattern::Single | Pattern::Spread => (index - (count - 1.0) / 2.0) * SPREAD_ANGLE,
            Pattern::Burst => 0.0,
            Pattern::Circle | Pattern::Spiral => index / count * TAU,
        }
    }
}

pub(super) fn start_volley(
    world: &mut World,
    content: &Content,
    caster: usize,
    attack: AttackSnapshot,
    definition: Volley,
    origin: Vec2,
    direction: Vec2,
) {
    let total_count = world
        .compute_stat_total(content, &world.actors[caster], Stat::Projectiles, Some(attack.skill))
        .apply_to(get_count_and_interval(definition.pattern).0);
    if world.combat.volleys.len() < MAX_PROJECTILES {
        world.combat.volleys.push(ActiveVolley {
            attack,
            definition,
            origin,
            direction,
            fired_count: 0,
            total_count: total_count.min(64.0) as u32,
            next_fire_tick: world.now,
        });
    }
}

/// Fires the projectile `skill` with `caster`'s stats from an arbitrary `origin`.
pub fn fire_projectile_skill(
    world: &mut World,
    content: &Content,
    caster: usize,
    skill: Id<Skill>,
    origin: Vec2,
    direction: Vec2,
) {
    if let Delivery::Projectile(definition) = content.skills[skill].delivery {
        start_volley(
            world,
            content,
            caster,
            cast::snapshot_attack(world, content, caster, skill, get_damage_source(world, caster)),
            definition,
            origin,
            direction,
        );
    }
}

pub(super) fn update_volleys(world: &mut World) {
    let projectiles = &mut world.combat.projectiles;
    world.combat.volleys.retain_mut(|volley| {
        let speed = (volley.definition.speed * Ticks::SECONDS_PER_TICK).clamp(0.01, 0.6);
        while volley.fired_count < volley.total_count
            && volley.next_fire_tick <= world.now
            && projectiles.len() < MAX_PROJECTILES
        {
            let velocity = Vec2::from_angle(volley.get_next_angle()).rotate(volley.direction) * speed;
            projectiles.push(Projectile {
                position: volley.origin,
                velocity,
                attack: volley.attack,
                spawn_tick: world.now,
                end_tick: world.now + Ticks((volley.definition.distance / speed) as u32),
            });
            volley.fired_count += 1;
            volley.next_fire_tick = world.now + get_count_and_interval(volley.definition.pattern).1;
        }
        let can_act =
            world.actors.find(volley.attack.source.actor_id).is_some_and(|caster| !caster.flags.has(Flag::CannotAct));
        can_act && volley.fired_count < volley.total_count
    });
}

pub(super) fn update_projectiles(world: &mut World, content: &Content) {
    let mut index = 0;
    // Iterates by index, because a hit can remove other projectiles.
    while let Some(projectile) = world.combat.projectiles.get_mut(index) {
        let from = projectile.position;
        projectile.position += projectile.velocity;
        let Projectile { position, velocity, attack, spawn_tick, end_tick } = *projectile;
        let ignores_minions = attack.faction == Faction::Enemy
            && (attack.ignores_minions || attack.flags.has(Flag::ProjectilesPierceMinions));
        let predicate = |body: &Collider| {
            let actor = &world.actors[body.actor_index as usize];
            actor.is_alive() && (!ignores_minions || actor.is_full_combatant(content))
        };
        // Allied projectiles have twice the collision radius, in the player's favor.
        let radius = if attack.faction == Faction::Ally { PROJECTILE_RADIUS * 2.0 } else { PROJECTILE_RADIUS };
        let target = world
            .get_grid(attack.faction.opposite())
            .find_nearest(position, radius, predicate)
            .map(|body| body.actor_index as usize);
        let is_blocked = world.map.is_wall(world_to_tile(position))
            || is_blocked_by_barrier(world, content, attack.faction, from, position);
        if target.is_none() && !is_blocked && world.now < end_tick {
            index += 1;
            continue;
        }
        world.combat.projectiles.swap_remove(index);
        world.events.push(Event::ProjectileEnded { skill: attack.skill, position });
        if !is_blocked && let Some(target) = target {
            // Projectiles spawned on the same tick hit each hero only once. Otherwise a spread would deal triple
            // damage at melee range.
            let (caster, target_id) = (attack.source.actor_id, world.actors[target].actor_id);
            let hit = CastHit { caster, skill: attack.skill, cast_tick: spawn_tick, target: target_id };
            if world.actors[target].is_hero() && !world.combat.record_cast_hit(hit, world.now, end_tick) {
                continue;
            }
            let is_intercepted = attack.faction == Faction::Enemy && !world.actors[target].is_full_combatant(content);
            let scale = if is_intercepted { content.rules.minions.intercept_damage_fraction } else { 1.0 };
            let origin = world.actors[target].position - velocity;
            damage::resolve_hit(world, content, &attack, target, origin, scale, &content.skills[attack.skill].effects);
        }
    }
}

/// Rolls each barrier's block chance once, on the tick that the projectile crosses its edge.
fn is_blocked_by_barrier(world: &mut World, content: &Content, faction: Faction, from: Vec2, to: Vec2) -> bool {
    world.combat.zones.iter().any(|active_zone| {
        let is_inside =
            |point: Vec2| point.distance_squared(active_zone.position) < active_zone.radius * active_zone.radius;
        let Delivery::Zone(zone) = &content.skills[active_zone.attack.skill].delivery else { return false };
        active_zone.attack.faction != faction
            && zone.block_chance > 0.0
            && is_inside(to)
            && !is_inside(from)
            && world.rng.roll_chance(zone.block_chance)
    })
}

pub(super) fn destroy_projectiles(world: &mut World, faction: Faction, position: Vec2, radius: Tiles) {
    world.combat.projectiles.retain(|projectile| {
        let is_in_range =
            projectile.attack.faction == faction && projectile.position.distance_squared(position) <= radius * radius;
        if is_in_range {
            world.events.push(Event::ProjectileEnded { skill: projectile.attack.skill, position: projectile.position });
        }
        !is_in_range
    });
}
