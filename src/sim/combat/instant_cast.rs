//! Casts a skill instantly, with no wind-up and no cost.

use super::{DamageSource, delivery, get_damage_source};
use crate::content::{Content, Id, Skill};
use crate::sim::World;
use glam::Vec2;

/// Casts `skill` from `from` at `aim`, with `bonus_attack` added to the caster's base damage and `strength` as a
/// multiplier.
pub(in crate::sim) fn cast_instantly(
    world: &mut World,
    content: &Content,
    caster: usize,
    skill: Id<Skill>,
    (from, aim): (Vec2, Vec2),
    bonus_attack: f32,
    strength: f32,
) {
    let (source, stat_block) =
        (DamageSource { strength, ..get_damage_source(world, caster) }, world.actors[caster].stat_block_index as usize);
    // `AttackSnapshot` copies the stats, so `base_damage` can be restored straight after delivery.
    let original_damage = world.stat_blocks[stat_block].base_damage;
    world.stat_blocks[stat_block].base_damage += bonus_attack;
    delivery::deliver_skill(world, content, caster, skill, from, aim, source);
    world.stat_blocks[stat_block].base_damage = original_damage;
}
