//! Applies the effects of skills, triggers and items: statuses, knockback, healing and the rest.

use super::stats::ArchetypeKey;
use super::{DamageSource, damage, get_damage_source, status, triggers};
use crate::content::{Content, Effect, Flag, Stat};
use crate::sim::player::footing;
use crate::sim::world::{caches, spawn};
use crate::sim::{Event, World};
use glam::Vec2;

/// Applies a consumable item's `effects` to `user`.
pub(in crate::sim) fn apply_item_effects(world: &mut World, content: &Content, user: usize, effects: &[Effect]) {
    caches::rebuild_grids(world);
    apply_effects(world, content, effects, get_damage_source(world, user), user, world.actors[user].position, 0.0);
}

/// `origin` is the center of the skill, and `hit_damage` is the damage that it dealt.
pub(super) fn apply_effects(
    world: &mut World,
    content: &Content,
    effects: &[Effect],
    source: DamageSource,
    target: usize,
    origin: Vec2,
    hit_damage: f32,
) {
    for effect in effects {
        let owner = world.actors.index_of(source.actor_id);
        let owner_player_id = owner.and_then(|owner| world.actors[owner].player_id);
        let (position, strength) = (world.actors[target].position, source.strength);
        let offset = position - origin;
        match (*effect, owner) {
            (Effect::Inflict(application), _) => {
                status::apply_status(world, content, application, source, target, hit_damage)
            }
            (Effect::Knockback(distance), _) => apply_knockback(world, target, offset.normalize_or_zero() * distance),
            (Effect::Pull(distance), _) => apply_knockback(world, target, -offset.clamp_length_max(distance.max(0.0))),
            (Effect::Heal(fraction), _) => heal_fraction(world, content, target, fraction * strength),
            (Effect::Cast(skill), _) => triggers::queue_cast(world, source, skill, position, position),
            (Effect::Execute(fraction), _) => {
                let victim = &world.actors[target];
                let is_non_boss = victim.creature.is_some_and(|creature| !content.creatures[creature].is_boss());
                if is_non_boss && victim.life < victim.max_life * fraction {
                    damage::kill_actor(world, content, target, source);
                }
            }
            (Effect::CastAtTarget(skill), Some(owner)) => {
                triggers::queue_cast(world, source, skill, world.actors[owner].position, position)
            }
            (Effect::ResetCooldown(skill), _) if let Some(player_id) = owner_player_id => {
                world.hero_states[player_id].reset_cooldown(skill)
            }
            (Effect::GainFooting(fraction), _) if let Some(player_id) = owner_player_id => {
                _ = footing::add_footing(world, content, player_id, fraction * strength)
            }
            (Effect::RecoverShield(fraction), _) if let Some(player_id) = owner_player_id => {
                let max = world.compute_stat(content, &world.actors[player_id], Stat::Shield);
                world.hero_states[player_id].shield =
                    (world.hero_states[player_id].shield + max * (fraction * strength).max(0.0)).min(max);
            }
            (Effect::Transform(creature), _) => {
                if let Some(archetype) = world.get_stat_block(&world.actors[target]).archetype.clone() {
                    spawn::set_archetype(world, content, target, ArchetypeKey { creature, phase: 0, ..archetype });
                }
            }
            (Effect::Gain(application), Some(owner)) => {
                status::apply_status(world, content, application, source, owner, hit_damage)
            }
            (Effect::Recover(fraction), Some(owner)) => heal_fraction(world, content, owner, fraction * strength),
            (Effect::RecoverMana(fraction), _) if let Some(player_id) = owner_player_id => {
                let max = world.compute_stat(content, &world.actors[player_id], Stat::Mana);
                world.hero_states[player_id].mana =
                    (world.hero_states[player_id].mana + max * (fraction * strength).max(0.0)).min(max);
            }
            (Effect::Spread { status, radius, targets }, Some(owner)) => {
                status::spread_status(world, content, owner, status, radius, targets)
            }
            (Effect::ReduceCooldowns(duration), _) if let Some(player_id) = owner_player_id => {
                world.hero_states[player_id].reduce_cooldowns(duration)
            }
            (Effect::KillOwner, Some(owner)) => damage::kill_actor(world, content, owner, source),
            (
                Effect::Gain(_)
                | Effect::Recover(_)
                | Effect::RecoverMana(_)
                | Effect::CastAtTarget(_)
                | Effect::ResetCooldown(_)
                | Effect::GainFooting(_)
                | Effect::RecoverShield(_)
                | Effect::Spread { .. }
                | Effect::ReduceCooldowns(_)
                | Effect::KillOwner,
                _,
            ) => {}
        }
    }
}

fn heal_fraction(world: &mut World, content: &Content, target: usize, fraction: f32) {
    let amount = damage::apply_healing(world, content, target, world.actors[target].max_life * fraction);
    if amount > 0.0 {
        world.events.push(Event::Healed {
            target: world.actors[target].actor_id,
            position: world.actors[target].position,
            amount,
        });
    }
}

fn apply_knockback(world: &mut World, target: usize, displacement: Vec2) {
    let is_planted =
        world.get_hero_state(&world.actors[target]).is_some_and(|hero_state| hero_state.footing.is_planted);
    let actor = &mut world.actors[target];
    if !actor.flags.has(Flag::KnockbackImmune) && !is_planted {
        actor.knockback = (actor.knockback + displacement).clamp_length_max(4.0);
    }
}
