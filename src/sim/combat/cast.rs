//! Casting a skill: cooldown, wind-up, resource consumption and the attack snapshot.

use super::{AttackSnapshot, DamageSource, delivery, get_damage_source, triggers};
use crate::content::{ConsumedResource, Content, Id, Skill, SkillKind, Stat, Ticks, Trigger};
use crate::sim::player::footing;
use crate::sim::world::caches;
use crate::sim::{Action, Actor, World};
use glam::Vec2;

impl World {
    pub fn get_cooldown(&self, content: &Content, caster: usize, skill: Id<Skill>) -> Ticks {
        let (actor, base) = (&self.actors[caster], content.skills[skill].cooldown.as_seconds());
        let seconds = self.compute_stat_total(content, actor, Stat::Cooldown, Some(skill)).apply_to(base);
        // A creature's attack rate depends only on the cooldown, so attack speed shortens it too.
        Ticks::from_seconds(if actor.is_hero() { seconds } else { seconds / get_attack_speed(self, content, actor) })
    }
}

fn get_attack_speed(world: &World, content: &Content, actor: &Actor) -> f32 {
    world.compute_stat_total(content, actor, Stat::AttackSpeed, None).apply_to(1.0).max(0.1)
}

pub(in crate::sim) fn start_action(world: &mut World, content: &Content, caster: usize, id: Id<Skill>, aim: Vec2) {
    let skill = &content.skills[id];
    let time_scale = get_attack_speed(world, content, &world.actors[caster]).recip();
    // Attack speed never shortens a telegraphed wind-up, so that its timing stays predictable.
    let hit_tick = world.now + if skill.telegraph { skill.windup } else { skill.windup.mul_f32(time_scale) };
    let actor = &mut world.actors[caster];
    actor.facing = actor.direction_to(aim);
    actor.action = Some(Action {
        skill: id,
        aim,
        start_tick: world.now,
        hit_tick,
        end_tick: hit_tick + skill.recovery.mul_f32(time_scale),
        has_hit: false,
    });
    update_action(world, content, caster);
}

pub(in crate::sim) fn update_action(world: &mut World, content: &Content, caster: usize) {
    let actor = &mut world.actors[caster];
    let Some(action) = actor.action.as_mut() else { return };
    if !action.has_hit && world.now >= action.hit_tick {
        action.has_hit = true;
        let (id, mut aim, from) = (action.skill, action.aim, actor.position);
        let skill = &content.skills[id];
        // An attack without a telegraph tracks its target. A telegraphed one keeps its original `aim`.
        if !skill.telegraph
            && !skill.for_allies
            && let Some(target) = actor.target.and_then(|target| world.actors.find(target))
        {
            aim = target.position;
        }
        let cause = DamageSource {
            strength: consume_skill_resource(world, content, caster, skill),
            ..get_damage_source(world, caster)
        };
        triggers::fire_trigger(world, content, Trigger::Use, cause, Some(id), caster, 0.0);
        delivery::deliver_skill(world, content, caster, id, from, aim, cause);
        let repeat_chance =
            world.compute_stat_total(content, &world.actors[caster], Stat::RepeatChance, Some(id)).apply_to(0.0);
        if skill.kind == SkillKind::Spell && world.rng.roll_chance(repeat_chance) {
            delivery::deliver_skill(world, content, caster, id, from, aim, cause);
        }
    }
    world.actors[caster].action.take_if(|action| action.has_hit && world.now >= action.end_tick);
}

/// Consumes the Footing or status stacks in `skill.consumes`. Returns the resulting strength multiplier.
fn consume_skill_resource(world: &mut World, content: &Content, caster: usize, skill: &Skill) -> f32 {
    let bonus = match skill.consumes {
        Some(ConsumedResource::Footing(bonus)) if let Some(player_id) = world.actors[caster].player_id => {
            bonus * footing::add_footing(world, content, player_id, -1.0)
        }
        Some(ConsumedResource::Stacks { status, more: bonus }) => {
            let consumed = world.actors[caster].statuses.extract_if(.., |active| active.status == status);
            let stacks: f32 = consumed.map(|active| f32::from(active.stacks)).sum();
            caches::recompute_actor_stats(world, content, caster);
            bonus * stacks
        }
        _ => 0.0,
    };
    (1.0 + bonus).max(0.0)
}

/// Captures the caster's current stats for skill `id`, scaled by `cause.strength`.
pub(super) fn snapshot_attack(
    world: &World,
    content: &Content,
    caster: usize,
    id: Id<Skill>,
    cause: DamageSource,
) -> AttackSnapshot {
    let (actor, skill) = (&world.actors[caster], &content.skills[id]);
    let get_total = |stat| world.compute_stat_total(content, actor, stat, Some(id));
    let (strength, damage) =
        (cause.strength.min(1e6), world.get_stat_block(actor).compute_damage_range_with(skill, get_total));
    AttackSnapshot {
        skill: id,
        faction: actor.faction,
        source: DamageSource {
            skill: Some(id),
            strength: get_total(Stat::Potency).apply_to(strength),
            is_triggered: cause.is_triggered,
            ..get_damage_source(world, caster)
        },
        damage: damage.map(|(min, max)| (min * strength, max * strength)),
        crit_chance: get_total(Stat::CritChance).apply_to(0.0),
        crit_multiplier: get_total(Stat::CritDamage).apply_to(content.rules.combat.crit_multiplier),
        flags: actor.flags,
        ignores_minions: actor.is_boss(content) && skill.telegraph && !skill.for_allies,
    }
}
