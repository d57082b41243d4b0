//! Triggered effects (procs). They run from a bounded queue, so a chain reaction can neither recurse nor loop forever.

use super::{ActiveStatus, DamageSource, delivery, effects, get_damage_source};
use crate::content::{Condition, Content, Effect, Id, Skill, TICKS_PER_SECOND, Ticks, Trigger, TriggeredEffect};
use crate::sim::{ActorId, PlayerId, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc};

const MAX_TRIGGERS_PER_TICK: usize = 1024;

/// The counter and cooldown of each owner's stateful effects.
pub type TriggerStates = BTreeMap<(ActorId, TriggerKey), TriggerState>;

/// Identifies a stateful `TriggeredEffect` by its definition, so that it survives a content reload and a snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TriggerKey {
    definition_hash: u64,
    /// Distinguishes equal definitions from different sources.
    source_index: u32,
}

impl TriggerKey {
    /// `chance` and `strength` are left out, because they change with a node's rank.
    fn new(effect: &TriggeredEffect, source_index: u32) -> Self {
        if !effect.is_stateful() {
            return Self::default();
        }
        let definition = (effect.on, effect.skill, effect.when, effect.every, effect.cooldown, &effect.effects);
        Self { definition_hash: crate::sim::snapshot::compute_hash(&definition), source_index }
    }

    /// The key of `effect` when it is added after `existing`. Two copies of one item share a key, and so a cooldown.
    pub(super) fn for_new_effect(effect: &Arc<TriggeredEffect>, existing: &[(Self, Arc<TriggeredEffect>)]) -> Self {
        if let Some((key, _)) = existing.iter().find(|(_, other)| Arc::ptr_eq(other, effect)) {
            return *key;
        }
        let key = Self::new(effect, 0);
        let equal_count = existing.iter().filter(|(other, _)| other.definition_hash == key.definition_hash).count();
        Self { source_index: equal_count as u32, ..key }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TriggerState {
    event_count: u16,
    ready_tick: Ticks,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct QueuedTrigger {
    action: QueuedAction,
    owner: DamageSource,
    /// Unused by `QueuedAction::Cast`.
    target: usize,
    /// The position of `target` when the trigger fired.
    position: Vec2,
    amount: f32,
}

#[derive(Clone, Serialize, Deserialize)]
enum QueuedAction {
    Effect(Arc<TriggeredEffect>),
    Cast { skill: Id<Skill>, aim: Vec2 },
}

/// Dispatches `trigger` to the triggered effects of `owner` and of its statuses. Returns whether any fired.
pub(super) fn fire_trigger(
    world: &mut World,
    content: &Content,
    trigger: Trigger,
    owner: DamageSource,
    skill: Option<Id<Skill>>,
    target: usize,
    amount: f32,
) -> bool {
    let index = world.actors.index_of(owner.actor_id);
    let (mut has_fired, owner) = (false, DamageSource { strength: 1.0, ..owner });
    for slot in 0..world.stat_blocks[owner.stat_block as usize].triggered_effects.len() {
        let (key, triggered_effect) = &world.stat_blocks[owner.stat_block as usize].triggered_effects[slot];
        if triggered_effect.on == trigger {
            has_fired |= try_queue_effect(world, &triggered_effect.clone(), *key, owner, skill, target, amount);
        }
    }
    let Some(index) = index else { return has_fired };
    for slot in 0..world.actors[index].statuses.len() {
        let ActiveStatus { status, strength, end_tick, .. } = world.actors[index].statuses[slot];
        let is_due = trigger != Trigger::Expire || world.now >= end_tick;
        for triggered_effect in content.statuses[status]
            .power
            .triggered_effects
            .iter()
            .filter(|triggered_effect| triggered_effect.on == trigger && is_due)
        {
            let key = TriggerKey::new(triggered_effect, u32::MAX - status.index() as u32);
            has_fired |= try_queue_effect(
                world,
                triggered_effect,
                key,
                DamageSource { strength, ..owner },
                skill,
                target,
                amount,
            );
        }
    }
    has_fired
}

fn try_queue_effect(
    world: &mut World,
    triggered_effect: &Arc<TriggeredEffect>,
    key: TriggerKey,
    owner: DamageSource,
    skill: Option<Id<Skill>>,
    target: usize,
    amount: f32,
) -> bool {
    let is_met = |condition: Condition| match condition.depends_on_target() {
        true => world.actors[target].meets_target_condition(condition),
        false => world.actors.find(owner.actor_id).is_some_and(|actor| world.is_condition_met(condition, actor)),
    };
    let casts_skill =
        || triggered_effect.effects.iter().any(|effect| matches!(effect, Effect::Cast(_) | Effect::CastAtTarget(_)));
    if (owner.is_triggered && matches!(triggered_effect.on, Trigger::Hit | Trigger::Crit) && casts_skill())
        || triggered_effect.skill.is_some_and(|required_skill| Some(required_skill) != skill)
        || !triggered_effect.when.is_none_or(is_met)
        || !world.rng.roll_chance(triggered_effect.chance)
    {
        return false;
    }
    if triggered_effect.is_stateful() {
        let stat_block = &world.stat_blocks[owner.stat_block as usize];
        let (states, owner_id, now) = match stat_block.owner {
            // A hero's counters and cooldowns persist across levels.
            Some(player_id) if stat_block.archetype.is_none() => {
                let hero_state = &mut world.hero_states[player_id];
                (&mut hero_state.trigger_states, ActorId::default(), hero_state.clock)
            }
            _ => (&mut world.combat.trigger_states, owner.actor_id, world.now),
        };
        let state = states.entry((owner_id, key)).or_default();
        if now < state.ready_tick {
            return false;
        }
        state.event_count += 1;
        if state.event_count < triggered_effect.every {
            return false;
        }
        *state = TriggerState { event_count: 0, ready_tick: now + triggered_effect.cooldown };
    }
    let owner =
        DamageSource { strength: owner.strength * triggered_effect.strength, skill: None, is_triggered: true, ..owner };
    let (position, amount) = (world.actors[target].position, amount * triggered_effect.strength);
    enqueue_trigger(
        world,
        QueuedTrigger { action: QueuedAction::Effect(triggered_effect.clone()), owner, target, position, amount },
    );
    true
}

/// Queues a free cast of `skill` by `owner`, to run before the tick ends.
pub(super) fn queue_cast(world: &mut World, owner: DamageSource, skill: Id<Skill>, from: Vec2, aim: Vec2) {
    enqueue_trigger(
        world,
        QueuedTrigger { action: QueuedAction::Cast { skill, aim }, owner, target: 0, position: from, amount: 0.0 },
    );
}

fn enqueue_trigger(world: &mut World, entry: QueuedTrigger) {
    if world.combat.trigger_queue.len() < MAX_TRIGGERS_PER_TICK {
        world.combat.trigger_queue.push_back(entry);
    }
}

pub(super) fn process_trigger_queue(world: &mut World, content: &Content) {
    for _ in 0..MAX_TRIGGERS_PER_TICK {
        let Some(QueuedTrigger { action, owner, target, position, amount }) = world.combat.trigger_queue.pop_front()
        else {
            break;
        };
        let caster = world.actors.index_of(owner.actor_id);
        match (action, caster) {
            (QueuedAction::Effect(triggered_effect), _) => {
                let from = caster.map_or(position, |caster| world.actors[caster].position);
                // A projectile can outlive its owner. `target` is then the effect's own owner, so skip the effects
                // meant for the attacker.
                let is_attacker_missing =
                    matches!(triggered_effect.on, Trigger::HitTaken | Trigger::Block) && caster == Some(target);
                for &effect in
                    triggered_effect.effects.iter().filter(|effect| !is_attacker_missing || effect.targets_owner())
                {
                    match effect {
                        Effect::Cast(skill) => queue_cast(world, owner, skill, position, position),
                        _ => effects::apply_effects(world, content, &[effect], owner, target, from, amount),
                    }
                }
            }
            (QueuedAction::Cast { skill, aim }, Some(caster)) => {
                delivery::deliver_skill(world, content, caster, skill, position, aim, owner)
            }
            (QueuedAction::Cast { .. }, None) => {}
        }
    }
    // Entries hold actor indices, which the end of the tick invalidates.
    world.combat.trigger_queue.clear();
    if world.now.0.is_multiple_of(10 * TICKS_PER_SECOND) {
        world.combat.trigger_states.retain(|&(owner, _), _| world.actors.index_of(owner).is_some());
    }
}

/// Fires `trigger` with the hero of `player_id` as both owner and target.
pub(in crate::sim) fn fire_hero_trigger(world: &mut World, content: &Content, player_id: PlayerId, trigger: Trigger) {
    fire_trigger(world, content, trigger, get_damage_source(world, player_id.index()), None, player_id.index(), 0.0);
}
