//! Attacks and damage that level scripts cause outside an actor's own cast.

use super::{damage, delivery, get_damage_source, triggers};
use crate::content::{Content, CreatureDef, DamageType, Id, Skill};
use crate::sim::world::{caches, spawn};
use crate::sim::{ActorId, Faction, World};
use glam::Vec2;

/// Casts a zone or projectile `skill` for each `(from, aim)` in `casts`, using a temporary actor with the stats of
/// `creature`.
pub(in crate::sim) fn cast_scripted_skill(
    world: &mut World,
    content: &Content,
    creature: Id<CreatureDef>,
    skill: Id<Skill>,
    casts: &[(Vec2, Vec2)],
) {
    let Some(&(first_position, _)) = casts.first() else { return };
    caches::rebuild_grids(world);
    let caster = spawn::spawn_enemy(world, content, creature, &[], first_position);
    casts.iter().for_each(|&(from, aim)| {
        delivery::deliver_skill(world, content, caster, skill, from, aim, get_damage_source(world, caster))
    });
    let caster = world.actors[caster].actor_id;
    world.actors.remove_where(|actor| actor.actor_id == caster);
}

/// Runs `action` outside the world tick. Rebuilds the spatial grids before it and drains the trigger queue after
/// it, because both hold indices that removing an actor invalidates.
fn run_outside_tick(world: &mut World, content: &Content, action: impl FnOnce(&mut World)) {
    caches::update_spatial_caches(world, content);
    action(world);
    triggers::process_trigger_queue(world, content);
}

/// Casts `skill` at `position` with the stats of the nearest hero.
pub(in crate::sim) fn cast_hero_skill_at(world: &mut World, content: &Content, skill: Id<Skill>, position: Vec2) {
    let player_id = world.actors.find_nearest_player(position);
    run_outside_tick(world, content, |world| {
        delivery::deliver_skill(
            world,
            content,
            player_id.index(),
            skill,
            position,
            position,
            get_damage_source(world, player_id.index()),
        )
    });
}

/// Deals `fraction` of `target`'s maximum life as physical damage.
pub(in crate::sim) fn apply_life_fraction_damage(world: &mut World, content: &Content, target: usize, fraction: f32) {
    let player_id = world.actors.find_nearest_player(world.actors[target].position);
    let (amount, source) = (world.actors[target].max_life * fraction, get_damage_source(world, player_id.index()));
    run_outside_tick(world, content, |world| {
        damage::apply_dot_tick(world, content, target, amount, DamageType::Physical, source)
    });
}

/// Kills `enemies` and cancels the attacks of every dead enemy.
pub(in crate::sim) fn end_encounter(world: &mut World, content: &Content, enemies: &[ActorId]) {
    let enemies: Vec<_> = enemies.iter().filter_map(|&enemy| world.actors.index_of(enemy)).collect();
    run_outside_tick(world, content, |world| {
        enemies.iter().for_each(|&enemy| damage::kill_actor(world, content, enemy, get_damage_source(world, enemy)))
    });
    world.combat.cancel_attacks(|attack| {
        attack.faction == Faction::Enemy
            && world.actors.find(attack.source.actor_id).is_none_or(|caster| !caster.is_alive())
    });
}
