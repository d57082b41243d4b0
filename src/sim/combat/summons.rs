//! Summoning and sacrificing minions, and enemy summons.

use super::stats::ArchetypeKey;
use super::{AttackSnapshot, damage, effects, get_damage_source, triggers};
use crate::content::{Content, Id, MAX_ENEMIES, Skill, Summon, Ticks, Trigger};
use crate::sim::world::spawn;
use crate::sim::{Actor, ActorId, Event, Faction, PlayerId, World};
use glam::Vec2;

pub(super) fn spawn_summons(
    world: &mut World,
    content: &Content,
    caster: usize,
    skill: Id<Skill>,
    summon: &Summon,
    position: Vec2,
) {
    let Actor { faction, actor_id, .. } = world.actors[caster];
    let player_id = world.find_responsible_player(&world.actors[caster]);
    let (count, limit) = (world.rng.range_i32(summon.min.into(), summon.max.into()), usize::from(summon.limit));
    let mut summon_count = if faction == Faction::Ally {
        world.iter_minions(player_id, skill).count()
    } else {
        count_summons(world, actor_id)
    };
    for _ in 0..count {
        // Cap the actor count, because summoned creatures can summon recursively.
        let is_at_capacity = world.actors.len() > MAX_ENEMIES;
        let Some(creature) = world.rng.choose(&summon.creatures) else { return };
        if is_at_capacity {
            return;
        }
        if summon_count < limit {
            summon_count += 1;
        } else {
            // A promoted minion never has the lowest life, so without a cap every minion would end up promoted.
            let is_promoted = |actor: &Actor| actor.creature.is_some_and(|id| !summon.creatures.contains(&id));
            let promoted_count = world.iter_minions(player_id, skill).filter(|actor| is_promoted(actor)).count();
            let has_too_many = promoted_count as f32 > limit as f32 * content.rules.minions.max_promoted_fraction;
            let replaceable = world
                .iter_minions(player_id, skill)
                .filter(|actor| faction == Faction::Ally && (!has_too_many || is_promoted(actor)));
            let weakest = replaceable.min_by(|a, b| a.life.total_cmp(&b.life));
            let Some(weakest) = weakest.and_then(|actor| world.actors.index_of(actor.actor_id)) else { return };
            world.actors[weakest].life = 0.0;
        }
        let spawn_position = spawn::pick_position_near(
            world,
            position,
            if summon.max > 1 || faction == Faction::Enemy { 1.6 } else { 0.3 },
        );
        let archetype = match faction {
            Faction::Ally => {
                ArchetypeKey { minion_of: Some(skill), owner: Some(player_id), ..ArchetypeKey::new(creature) }
            }
            Faction::Enemy => ArchetypeKey::new(creature),
        };
        let index = spawn::spawn_actor(world, content, archetype, spawn_position);
        world.actors[index].summoner = Some(actor_id);
        world.actors[index].expiry_tick = summon.lifetime.map_or(Ticks::MAX, |duration| world.now + duration);
        world.events.push(Event::Spawned { creature, position: spawn_position, faction });
        triggers::fire_trigger(
            world,
            content,
            Trigger::Summon,
            get_damage_source(world, caster),
            Some(skill),
            index,
            0.0,
        );
    }
}

pub(in crate::sim) fn count_summons(world: &World, summoner: ActorId) -> usize {
    world.actors.iter().filter(|actor| actor.summoner == Some(summoner) && actor.is_alive()).count()
}

pub(super) fn sacrifice_minions(
    world: &mut World,
    content: &Content,
    player_id: PlayerId,
    attack: &AttackSnapshot,
    summon_skill: Id<Skill>,
    count: u8,
    aim: Vec2,
) {
    if attack.faction != Faction::Ally {
        return;
    }
    for _ in 0..count {
        let nearest = world
            .iter_minions(player_id, summon_skill)
            .min_by(|a, b| a.position.distance(aim).total_cmp(&b.position.distance(aim)));
        let Some(target) = nearest.and_then(|actor| world.actors.index_of(actor.actor_id)) else { return };
        effects::apply_effects(world, content, &content.skills[attack.skill].effects, attack.source, target, aim, 0.0);
        damage::kill_without_attacker(world, content, target);
    }
}
