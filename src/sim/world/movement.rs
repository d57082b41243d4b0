//! Actor movement for one tick: heading, knockback, crowd separation and wall collision.

use super::{Actor, AiState, Faction, World};
use crate::content::Flag;
use crate::sim::spatial::{tile_center, world_to_tile};
use glam::{IVec2, Vec2};

/// The fraction of the remaining knockback applied per tick.
const KNOCKBACK_RATE: f32 = 0.25;
/// The fraction of an overlap resolved per tick.
const SEPARATION_RATE: f32 = 0.2;
const MAX_SEPARATION_SPEED: f32 = 0.07;

pub(in crate::sim) fn move_actors(world: &mut World) {
    for index in 0..world.actors.len() {
        let actor = &world.actors[index];
        let mut step = actor.knockback * KNOCKBACK_RATE;
        if actor.is_hero() {
            step += steer_around_obstacle(world, actor) * actor.speed + compute_hero_separation(world, actor);
        } else if actor.ai == AiState::Awake && actor.speed > 0.0 && actor.action.is_none_or(|action| action.has_hit) {
            step += compute_crowd_step(world, actor, index);
        }
        let actor = &mut world.actors[index];
        actor.previous_position = actor.position;
        if step != Vec2::ZERO {
            actor.position = world.map.move_and_slide(actor.position, step, actor.radius);
            actor.knockback = if actor.knockback.length_squared() < 1e-4 {
                Vec2::ZERO
            } else {
                actor.knockback * (1.0 - KNOCKBACK_RATE)
            };
        }
    }
}

/// The hero's heading, deflected if it points directly at an isolated prop or the end of a wall. Keyboard input has
/// only eight directions, so without this a lamp would stop the hero completely.
fn steer_around_obstacle(world: &World, hero: &Actor) -> Vec2 {
    let (tile, direction) = (world_to_tile(hero.position), hero.heading.as_ivec2());
    let ahead = world_to_tile(hero.position + hero.heading * (hero.radius + hero.speed));
    if direction.length_squared() != 1 || world.map.is_walkable(ahead) {
        return hero.heading;
    }
    let offset = (hero.position - tile_center(tile)).dot(direction.perp().as_vec2());
    let nearer = if offset < 0.0 { -direction.perp() } else { direction.perp() };
    let side_count = if !world.map.is_wall(ahead) { 2 } else { usize::from(offset.abs() > 0.1) };
    let is_clear = |side: &IVec2| world.map.is_walkable(tile + side) && world.map.is_walkable(ahead + side);
    [nearer, -nearer].into_iter().take(side_count).find(is_clear).map_or(hero.heading, |side| side.as_vec2())
}

/// Only enemies that are immune to knockback push the hero, so a crowd can never trap the hero.
fn compute_hero_separation(world: &World, hero: &Actor) -> Vec2 {
    let mut push = Vec2::ZERO;
    world.get_grid(Faction::Enemy).query_circle(hero.position, hero.radius, |collider| {
        if world.actors[collider.actor_index as usize].flags.has(Flag::KnockbackImmune) {
            let overlap = hero.radius + collider.radius - hero.position.distance(collider.position);
            // The perpendicular component slides the hero around a collider that is hit head-on.
            let away = (hero.position - collider.position).normalize_or(Vec2::Y);
            push += (away + away.perp() * 0.2) * (overlap * 0.4);
        }
    });
    push
}

fn compute_crowd_step(world: &World, actor: &Actor, index: usize) -> Vec2 {
    let (mut push, mut max_forward_overlap) = (Vec2::ZERO, 0.0f32);
    let mut add_separation = |position: Vec2, radius: f32, other: usize| {
        let away = actor.position - position;
        let distance = away.length_squared().sqrt();
        let overlap = actor.radius + radius - distance;
        // Coincident actors separate in a direction derived from their indices, which is deterministic.
        let away = if distance > 1e-4 { away / distance } else { Vec2::from_angle((index * 7 + other) as f32) };
        push += away * overlap;
        max_forward_overlap = max_forward_overlap.max(-away.dot(actor.heading) * overlap);
    };
    if !actor.flags.has(Flag::KnockbackImmune) {
        world.get_grid(actor.faction).query_circle(actor.position, actor.radius, |collider| {
            if collider.actor_index as usize != index {
                add_separation(collider.position, collider.radius, collider.actor_index as usize);
            }
        });
        if actor.faction == Faction::Ally {
            world.get_grid(Faction::Enemy).query_circle(actor.position, actor.radius, |collider| {
                add_separation(collider.position, collider.radius, collider.actor_index as usize)
            });
        } else {
            for (hero_index, hero) in world.actors.heroes().iter().enumerate() {
                if actor.position.distance_squared(hero.position) < (actor.radius + hero.radius).powi(2) {
                    add_separation(hero.position, hero.radius, hero_index);
                }
            }
        }
    }
    // Slow down behind a neighbor, so that the back of a horde does not compress the front into one tile.
    let speed_factor = (1.0 - max_forward_overlap * 7.0).max(0.0);
    actor.heading * (actor.speed * speed_factor) + (push * SEPARATION_RATE).clamp_length_max(MAX_SEPARATION_SPEED)
}
