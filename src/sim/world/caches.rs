//! Recomputes the parts of a `World` that are derived from its actors: spatial indexes and cached stats.

use super::{AiState, World};
use crate::content::{Content, Flag, Stat, Ticks};
use crate::sim::MAX_PLAYERS;
use crate::sim::spatial::{Collider, SpatialGrid, world_to_tile};
use arrayvec::ArrayVec;
use glam::IVec2;
use std::sync::Arc;

/// Updates the spatial grids, fog of war and flow field from the current actor positions.
pub(in crate::sim) fn update_spatial_caches(world: &mut World, content: &Content) {
    rebuild_grids(world);
    let has_living_hero = world.actors.has_living_hero();
    let tracked_heroes = world.actors.heroes().iter().filter(|hero| hero.is_alive() || !has_living_hero);
    let tiles: ArrayVec<IVec2, MAX_PLAYERS> = tracked_heroes.map(|hero| world_to_tile(hero.position)).collect();
    world.fog.update(&world.map, &tiles, content.rules.hero.sight_radius);
    world.flow_field.set_goals(&world.map, &tiles);
}

/// The grids store actor indices, which are invalidated when an actor is removed.
pub(in crate::sim) fn rebuild_grids(world: &mut World) {
    let grids = Arc::make_mut(&mut world.grids);
    grids.iter_mut().for_each(SpatialGrid::clear);
    for (actor, actor_index) in world.actors.iter().zip(0..) {
        if actor.is_alive() && actor.ai != AiState::Hidden {
            let collider = Collider { position: actor.position, radius: actor.radius, actor_index };
            grids[actor.faction as usize].insert(collider);
        }
    }
    grids.iter_mut().for_each(SpatialGrid::sort_into_cells);
}

/// Recomputes the actor's cached `flags`, `speed` and `max_life`. Call it when its stat block or statuses change.
pub(in crate::sim) fn recompute_actor_stats(world: &mut World, content: &Content, index: usize) {
    let actor = &world.actors[index];
    let mut flags = world.get_stat_block(actor).flags;
    actor.statuses.iter().for_each(|active| flags.add(&content.statuses[active.status].power.flags));
    let is_immobilized = flags.has(Flag::CannotAct) || flags.has(Flag::CannotMove);
    let speed = if is_immobilized {
        0.0
    } else {
        (world.compute_stat(content, actor, Stat::MoveSpeed) * Ticks::SECONDS_PER_TICK).min(1.0)
    };
    let max_life = world.compute_stat(content, actor, Stat::Life).max(1.0);
    let actor = &mut world.actors[index];
    // An increase in `max_life` adds the same amount to `life`.
    if actor.is_alive() {
        actor.life = (actor.life + (max_life - actor.max_life).max(0.0)).min(max_life);
    }
    (actor.flags, actor.speed, actor.max_life) = (flags, speed, max_life);
    if flags.has(Flag::CannotAct) {
        actor.action = None;
    }
    if flags.has(Flag::TauntsMinions) {
        world.combat.minion_target = Some(actor.actor_id);
    }
}
