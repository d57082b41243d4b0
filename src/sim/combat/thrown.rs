//! Piercing thrown projectiles: returning shields, hovering saws and charging rows.

use super::persistent_skills::record_hit;
use super::{AttackSnapshot, damage, delivery, triggers};
use crate::content::{Content, Delivery, Stat, Throw, Ticks, Tiles};
use crate::sim::spatial::{Shape, world_to_tile};
use crate::sim::{ActorId, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

const MAX_THROWN_PROJECTILES: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ThrownProjectile {
    pub attack: AttackSnapshot,
    pub position: Vec2,
    pub previous_position: Vec2,
    pub direction: Vec2,
    pub radius: Tiles,
    pub start_tick: Ticks,
    phase: FlightPhase,
    /// The actors already hit, sorted.
    hit_actors: Vec<ActorId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum FlightPhase {
    Outbound { remaining_distance: Tiles },
    Hovering { end_tick: Ticks },
    Returning,
}

pub(super) fn spawn_thrown_projectiles(
    world: &mut World,
    content: &Content,
    caster: usize,
    attack: AttackSnapshot,
    throw: &Throw,
    from: Vec2,
    aim: Vec2,
) {
    let actor = &world.actors[caster];
    let (forward, radius) =
        ((aim - from).normalize_or(actor.facing), world.get_skill_radius(content, actor, attack.skill, throw.radius));
    let count = world
        .compute_stat_total(content, actor, Stat::Projectiles, Some(attack.skill))
        .apply_to(f32::from(throw.extra) + 1.0);
    let count = (count as usize).min(MAX_THROWN_PROJECTILES - world.combat.thrown.len());
    let remaining_distance =
        if throw.hover_duration > Ticks::ZERO { throw.distance.min(from.distance(aim)) } else { throw.distance };
    for index in 0..count {
        let offset = index as f32 - (count - 1) as f32 / 2.0;
        let lateral_position = from + forward.perp() * (offset * throw.spacing).clamp(-32.0, 32.0);
        let position = world.map.clip_to_walls(from, lateral_position).move_towards(from, 0.05);
        world.combat.thrown.push(ThrownProjectile {
            attack,
            position,
            previous_position: position,
            direction: Vec2::from_angle((offset * throw.degrees % 360.0).to_radians()).rotate(forward),
            radius,
            start_tick: world.now,
            phase: FlightPhase::Outbound { remaining_distance: remaining_distance.min(64.0) },
            hit_actors: Vec::new(),
        });
    }
}

pub(super) fn update_thrown_projectiles(world: &mut World, content: &Content) {
    let mut projectiles = std::mem::take(&mut world.combat.thrown);
    projectiles.retain_mut(|projectile| {
        let (attack, skill) = (projectile.attack, &content.skills[projectile.attack.skill]);
        let Delivery::Throw(throw) = &skill.delivery else { return false };
        let is_active = move_thrown_projectile(world, projectile, throw);
        if throw.interval > Ticks::ZERO && (world.now - projectile.start_tick).0.is_multiple_of(throw.interval.0) {
            projectile.hit_actors.clear();
            if let Some(skill) = throw.pulse_skill {
                triggers::queue_cast(world, attack.source, skill, projectile.position, projectile.position);
            }
        }
        let shape = Shape::Circle { position: projectile.position, radius: projectile.radius };
        delivery::for_each_target(world, content, &attack, shape, |world, target| {
            if record_hit(&mut projectile.hit_actors, world.actors[target].actor_id) {
                // Knockback follows `direction` while the projectile moves, and is radial while it hovers.
                let is_moving = projectile.position != projectile.previous_position;
                let from =
                    if is_moving { world.actors[target].position - projectile.direction } else { projectile.position };
                damage::resolve_hit(world, content, &attack, target, from, 1.0, &skill.effects);
            }
        });
        if !is_active && let Some(skill) = throw.end_skill {
            triggers::queue_cast(world, attack.source, skill, projectile.position, projectile.position);
        }
        is_active
    });
    world.combat.thrown = projectiles;
}

/// Advances `projectile` by one tick. Returns whether it is still active.
fn move_thrown_projectile(world: &World, projectile: &mut ThrownProjectile, throw: &Throw) -> bool {
    let step = (throw.speed * Ticks::SECONDS_PER_TICK).clamp(0.01, 0.6);
    projectile.previous_position = projectile.position;
    match projectile.phase {
        FlightPhase::Outbound { remaining_distance } => {
            let next_position = projectile.position + projectile.direction * step;
            if remaining_distance <= 0.0 || world.map.is_wall(world_to_tile(next_position)) {
                projectile.phase = FlightPhase::Hovering { end_tick: world.now + throw.hover_duration };
            } else {
                (projectile.position, projectile.phase) =
                    (next_position, FlightPhase::Outbound { remaining_distance: remaining_distance - step });
            }
            true
        }
        FlightPhase::Hovering { end_tick } if world.now < end_tick => true,
        FlightPhase::Hovering { .. } => {
            projectile.phase = FlightPhase::Returning;
            if throw.returns {
                projectile.hit_actors.clear();
            }
            throw.returns
        }
        // The return flight ignores walls, so that it cannot get stuck at a corner.
        FlightPhase::Returning => world.actors.find(projectile.attack.source.actor_id).is_some_and(|owner| {
            projectile.direction = (owner.position - projectile.position).normalize_or(projectile.direction);
            projectile.position = projectile.position.move_towards(owner.position, step);
            projectile.position.distance(owner.position) > owner.radius
        }),
    }
}
