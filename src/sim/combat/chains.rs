//! Chain attacks: bolts that jump from enemy to enemy.

use super::{AttackSnapshot, damage};
use crate::content::{Content, Delivery, Flag, Id, Skill, Stat};
use crate::sim::spatial::Collider;
use crate::sim::{Actor, Event, World};
use glam::Vec2;

/// Returns the enemy in range that is nearest to `aim` and not in `hit_indices`.
pub(in crate::sim) fn find_first_chain_target(
    world: &World,
    content: &Content,
    caster: usize,
    skill: Id<Skill>,
    from: Vec2,
    aim: Vec2,
    hit_indices: &[usize],
) -> Option<Collider> {
    let actor = &world.actors[caster];
    let range = content.skills[skill].range;
    let aim = from.move_towards(aim, range);
    let predicate = |body: &Collider| {
        body.position.distance(from) <= range + body.radius && can_chain_to(world, actor, from, body, hit_indices)
    };
    world.get_grid(actor.faction.opposite()).find_nearest(aim, range * 2.0, predicate)
}

fn can_chain_to(world: &World, caster: &Actor, from: Vec2, to: &Collider, hit_indices: &[usize]) -> bool {
    let index = to.actor_index as usize;
    world.actors[index].is_alive()
        && !hit_indices.contains(&index)
        && (caster.flags.has(Flag::ChainsThroughWalls) || world.map.has_line_of_sight(from, to.position))
}

pub(super) fn deliver_chain(
    world: &mut World,
    content: &Content,
    caster: usize,
    attack: &AttackSnapshot,
    origin: Vec2,
    aim: Vec2,
) {
    let (id, skill) = (attack.skill, &content.skills[attack.skill]);
    let Delivery::Chain { bolts: bolt_count, depth, jump_range } = skill.delivery else { return };
    let get_total =
        |stat, base| world.compute_stat_total(content, &world.actors[caster], stat, Some(id)).apply_to(base);
    let bolt_count = get_total(Stat::Projectiles, bolt_count.into()).min(32.0) as usize;
    let (jump_range, growth) = (get_total(Stat::ChainRange, jump_range), 1.0 + get_total(Stat::JumpDamage, 0.0));
    let mut hit_indices = Vec::new();
    // With fewer enemies than bolts, the surplus bolts hit the first target, so that a lone boss takes all of them.
    let mut heads: Vec<(Vec2, Collider, f32)> = Vec::new();
    for _ in 0..bolt_count {
        let new_target =
            find_first_chain_target(world, content, caster, id, origin, aim, &hit_indices).map(|body| (body, 1.0));
        let fallback_target = heads.first().map(|head| (head.1, content.rules.combat.surplus_bolt_multiplier));
        if let Some((body, strength)) = new_target.or(fallback_target) {
            hit_indices.push(body.actor_index as usize);
            heads.push((origin, body, strength));
        }
    }
    for jump in 0..depth.min(32) {
        for &(from, body, strength) in &heads {
            world.events.push(Event::ChainJumped { skill: id, from, to: body.position, jump, faction: attack.faction });
            damage::resolve_hit(world, content, attack, body.actor_index as usize, from, strength, &skill.effects);
        }
        heads.retain_mut(|(from, body, strength)| {
            (*from, *strength) = (body.position, *strength * growth);
            let next = world.get_grid(attack.faction.opposite()).find_nearest(*from, jump_range, |next| {
                can_chain_to(world, &world.actors[caster], *from, next, &hit_indices)
            });
            let Some(next) = next else { return false };
            hit_indices.push(next.actor_index as usize);
            *body = next;
            true
        });
    }
}
