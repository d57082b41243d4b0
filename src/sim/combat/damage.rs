//! Damage pipeline: critical hit and block rolls, mitigation, shield absorption and death.

use super::stats::applies_to_skill;
use super::{AttackSnapshot, DamageSource, effects, get_damage_source, triggers};
use crate::content::{Content, DamageType, Effect, Flag, Stat, TICKS_PER_SECOND, Trigger};
use crate::sim::ai::behavior;
use crate::sim::items::ground;
use crate::sim::mode_hooks::HitBonus;
use crate::sim::world::pickup;
use crate::sim::{Event, Faction, Hit, PlayerId, StatTotal, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The part of a hit on a hero that is applied over the following seconds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DeferredDamage {
    damage_per_second: f32,
    remaining_seconds: u32,
    source: DamageSource,
}

/// Resolves `attack` against `target`. `scale` multiplies its damage.
pub(super) fn resolve_hit(
    world: &mut World,
    content: &Content,
    attack: &AttackSnapshot,
    target: usize,
    origin: Vec2,
    scale: f32,
    effects: &[Effect],
) {
    let (actor, skill) = (&world.actors[target], &content.skills[attack.skill]);
    if !actor.is_alive() || (actor.flags.has(Flag::Invulnerable) && !skill.for_allies) {
        return;
    }
    let (mut dealt, mut is_critical, mut is_blocked) = (0.0, false, false);
    if let (Some((min, max)), Some(damage)) = (attack.damage, &skill.damage) {
        let [extra_damage, extra_crit] = get_conditional_modifiers(world, content, attack, target);
        is_critical = world.rng.roll_chance(extra_crit.apply_to(attack.crit_chance));
        is_blocked =
            !skill.telegraph && world.rng.roll_chance(world.compute_block_chance(content, &world.actors[target]));
        let HitBonus { added_damage, multiplier } =
            world.get_mode_hooks().on_hit(world, content, attack.source.actor_id, attack.skill, target);
        let rolled = extra_damage.apply_to(world.rng.range_f32(min, max) + added_damage * damage.effectiveness)
            * multiplier
            * scale
            * if is_critical { attack.crit_multiplier } else { 1.0 };
        let actor = &world.actors[target];
        let direction = (actor.position - origin).normalize_or(-actor.facing);
        let is_guarding =
            direction.dot(actor.facing) < -0.4 && !actor.flags.has(Flag::CannotAct) && actor.action.is_none();
        let block_fraction =
            if is_guarding { world.compute_stat(content, actor, Stat::FrontBlock).min(1.0) } else { 0.0 };
        let block_fraction =
            if is_blocked { block_fraction.max(content.rules.combat.block_reduction.min(1.0)) } else { block_fraction };
        dealt = mitigate_damage(world, content, target, rolled * (1.0 - block_fraction), damage.kind, attack.source);
        if skill.telegraph && world.get_stat_block(actor).minion_of().is_some() {
            dealt = dealt.min(actor.max_life * content.rules.minions.max_telegraph_damage_fraction);
        }
        let hit = Hit {
            skill: Some(attack.skill),
            direction,
            critical: is_critical,
            blocked: block_fraction > 0.0,
            ..create_hit(world, target, dealt, damage.kind)
        };
        world.events.push(Event::Hit(hit));
        match world.actors[target].player_id {
            Some(player_id) if is_blocked => world.hero_states[player_id].last_block_tick = Some(world.now),
            _ => world.actors[target].last_hit_tick = Some(world.now),
        }
        behavior::wake_pack(world, content, target);
    }
    // Apply effects before damage, so that a killing hit still applies its statuses.
    if !is_blocked {
        effects::apply_effects(world, content, effects, attack.source, target, origin, dealt);
    }
    if attack.damage.is_some() {
        let immediate_damage = dealt - defer_damage(world, content, target, dealt, attack.source);
        apply_damage(world, content, target, immediate_damage, attack.source);
        apply_hit_reactions(world, content, attack, target, dealt);
    }
    if is_critical {
        triggers::fire_trigger(world, content, Trigger::Crit, attack.source, Some(attack.skill), target, dealt);
    }
    if is_blocked {
        let attacker = world.actors.index_of(attack.source.actor_id).unwrap_or(target);
        triggers::fire_trigger(world, content, Trigger::Block, get_damage_source(world, target), None, attacker, dealt);
    }
}

/// Returns the damage and critical chance modifiers that are conditional on `target`. A minion uses its hero's.
fn get_conditional_modifiers(
    world: &World,
    content: &Content,
    attack: &AttackSnapshot,
    target: usize,
) -> [StatTotal; 2] {
    let attacker_stats = &world.stat_blocks[attack.source.stat_block as usize];
    let (stat_block, skill) = attacker_stats
        .minion_of()
        .zip(attacker_stats.owner)
        .map_or((attacker_stats, attack.skill), |(summon, player_id)| (world.get_hero_stat_block(player_id), summon));
    let mut totals = [StatTotal::IDENTITY; 2];
    for modifier in
        stat_block.iter_target_modifiers().filter(|modifier| applies_to_skill(content, modifier, Some(skill)))
    {
        let slot = [Stat::Damage, Stat::CritChance].iter().position(|&stat| stat == modifier.stat);
        if let Some(slot) = slot
            && modifier.when.is_some_and(|condition| world.actors[target].meets_target_condition(condition))
        {
            totals[slot].add(modifier, 1.0);
        }
    }
    totals
}

fn apply_hit_reactions(world: &mut World, content: &Content, attack: &AttackSnapshot, target: usize, dealt: f32) {
    let attacker = world.actors.index_of(attack.source.actor_id);
    triggers::fire_trigger(world, content, Trigger::Hit, attack.source, Some(attack.skill), target, dealt);
    let attacker_stats = &world.stat_blocks[attack.source.stat_block as usize];
    if let Some((summon, player_id)) = attacker_stats.minion_of().zip(attacker_stats.owner) {
        triggers::fire_trigger(
            world,
            content,
            Trigger::MinionHit,
            get_damage_source(world, player_id.index()),
            Some(summon),
            target,
            dealt,
        );
    }
    triggers::fire_trigger(
        world,
        content,
        Trigger::HitTaken,
        get_damage_source(world, target),
        None,
        attacker.unwrap_or(target),
        dealt,
    );
    if let Some(attacker) = attacker {
        let leeched = dealt * world.compute_stat(content, &world.actors[attacker], Stat::LifeLeech);
        if leeched > 0.0 {
            apply_healing(world, content, attacker, leeched);
        }
    }
    let reflected = dealt * world.compute_stat(content, &world.actors[target], Stat::Reflect);
    if reflected > 0.0
        && let Some(attacker) = attacker
    {
        let (victim, mut amount) = (&world.actors[attacker], reflected);
        if let Some(player_id) = victim.player_id {
            // Reflected damage leaves a hero at least 1 life.
            let recent_fraction = &mut world.hero_states[player_id].recent_reflected_fraction;
            let max = victim.max_life * (content.rules.combat.max_reflected_fraction - *recent_fraction);
            amount = reflected.min(max.min(victim.life - 1.0)).max(0.0);
            *recent_fraction += amount / victim.max_life;
        }
        apply_indirect_damage(world, content, attacker, amount, DamageType::Physical, get_damage_source(world, target));
    }
}

fn mitigate_damage(
    world: &World,
    content: &Content,
    target: usize,
    amount: f32,
    kind: DamageType,
    source: DamageSource,
) -> f32 {
    let (actor, rules) = (&world.actors[target], &content.rules.combat);
    let stat = |stat| world.compute_stat(content, actor, stat);
    let reduction = match kind {
        DamageType::Physical => {
            rules.compute_armour_reduction(stat(Stat::Armour), world.stat_blocks[source.stat_block as usize].level)
        }
        DamageType::Fire => stat(Stat::FireResistance),
        DamageType::Cold => stat(Stat::ColdResistance),
        DamageType::Lightning => stat(Stat::LightningResistance),
        DamageType::Poison => stat(Stat::PoisonResistance),
    };
    scale_damage_taken(world, content, target, amount * (1.0 - reduction.min(rules.max_reduction)))
}

/// Applies `Stat::DamageTaken` and the difficulty multiplier to `amount`.
fn scale_damage_taken(world: &World, content: &Content, target: usize, amount: f32) -> f32 {
    let (actor, multipliers) = (&world.actors[target], content.rules.difficulty.get_multipliers(world.difficulty));
    let multiplier = if actor.faction == Faction::Ally { multipliers.taken } else { multipliers.dealt };
    world.compute_stat_total(content, actor, Stat::DamageTaken, None).apply_to(amount) * multiplier.max(0.0)
}

/// Applies one tick of damage over time. Resistance reduces it; armour does not.
pub(super) fn apply_dot_tick(
    world: &mut World,
    content: &Content,
    target: usize,
    amount: f32,
    kind: DamageType,
    source: DamageSource,
) {
    let amount = if kind == DamageType::Physical {
        scale_damage_taken(world, content, target, amount)
    } else {
        mitigate_damage(world, content, target, amount, kind, source)
    };
    apply_indirect_damage(world, content, target, amount, kind, source);
}

/// Applies damage that is not a hit, so causes no on-hit triggers, leech or reflection.
fn apply_indirect_damage(
    world: &mut World,
    content: &Content,
    target: usize,
    amount: f32,
    kind: DamageType,
    source: DamageSource,
) {
    let actor = &world.actors[target];
    if amount > 0.0 && actor.is_alive() && !actor.flags.has(Flag::Invulnerable) {
        world.events.push(Event::Hit(create_hit(world, target, amount, kind)));
        apply_damage(world, content, target, amount, source);
    }
}

fn create_hit(world: &World, target: usize, amount: f32, kind: DamageType) -> Hit {
    let actor = &world.actors[target];
    Hit {
        target: actor.actor_id,
        creature: actor.creature,
        faction: actor.faction,
        position: actor.position,
        direction: Vec2::ZERO,
        amount,
        kind,
        skill: None,
        critical: false,
        blocked: false,
    }
}

/// Defers the hero's `Stat::DeferredDamage` fraction of `amount`. Returns the deferred amount.
fn defer_damage(world: &mut World, content: &Content, target: usize, amount: f32, source: DamageSource) -> f32 {
    let Some(player_id) = world.actors[target].player_id else { return 0.0 };
    let deferred = amount * world.compute_stat(content, &world.actors[target], Stat::DeferredDamage).min(1.0);
    if deferred > 0.0 {
        let remaining_seconds = (content.rules.combat.deferred_damage_duration.0 / TICKS_PER_SECOND).max(1);
        let damage_per_second = deferred / remaining_seconds as f32;
        // Hits within one second share an entry, which bounds the length of the list.
        match world.hero_states[player_id]
            .deferred_damage
            .last_mut()
            .filter(|last| last.remaining_seconds == remaining_seconds)
        {
            Some(last) => last.damage_per_second += damage_per_second,
            None => world.hero_states[player_id].deferred_damage.push(DeferredDamage {
                damage_per_second,
                remaining_seconds,
                source,
            }),
        }
    }
    deferred
}

pub(super) fn apply_deferred_damage(world: &mut World, content: &Content, player_id: PlayerId) {
    if !world.now.0.is_multiple_of(TICKS_PER_SECOND) {
        return;
    }
    let Some(last) = world.hero_states[player_id].deferred_damage.last().copied() else { return };
    let total_damage = world.hero_states[player_id].deferred_damage.iter().map(|entry| entry.damage_per_second).sum();
    world.hero_states[player_id].deferred_damage.iter_mut().for_each(|entry| entry.remaining_seconds -= 1);
    world.hero_states[player_id].deferred_damage.retain(|entry| entry.remaining_seconds > 0);
    apply_indirect_damage(world, content, player_id.index(), total_damage, DamageType::Physical, last.source);
}

fn apply_damage(world: &mut World, content: &Content, target: usize, mut amount: f32, source: DamageSource) {
    if let Some(player_id) = world.actors[target].player_id {
        let absorbed = amount.min(world.hero_states[player_id].shield);
        world.hero_states[player_id].shield -= absorbed;
        world.hero_states[player_id].last_damage_tick = world.hero_states[player_id].clock;
        amount -= absorbed;
        if absorbed > 0.0 && world.hero_states[player_id].shield <= 0.0 {
            triggers::fire_hero_trigger(world, content, player_id, Trigger::ShieldBroken);
        }
        let guarded = (amount * world.compute_stat(content, &world.actors[player_id], Stat::ManaGuard).min(1.0))
            .min(world.hero_states[player_id].mana);
        world.hero_states[player_id].mana -= guarded;
        amount -= guarded;
    }
    if !world.actors[target].is_alive() {
        // An effect of the same hit has already killed `target`.
    } else if amount < world.actors[target].life {
        world.actors[target].life -= amount;
    } else if triggers::fire_trigger(
        world,
        content,
        Trigger::LethalHit,
        get_damage_source(world, target),
        None,
        target,
        amount,
    ) {
        world.events.push(Event::DeathPrevented { position: world.actors[target].position });
        if let Some(player_id) = world.actors[target].player_id {
            world.hero_states[player_id].deferred_damage.clear();
        }
    } else {
        kill_actor(world, content, target, source);
    }
}

pub fn apply_healing(world: &mut World, content: &Content, target: usize, amount: f32) -> f32 {
    let amount = world.compute_stat_total(content, &world.actors[target], Stat::HealingReceived, None).apply_to(amount);
    let actor = &mut world.actors[target];
    let healed = if actor.is_alive() { amount.min(actor.max_life - actor.life) } else { 0.0 };
    actor.life += healed;
    healed
}

/// Kills `target` with itself as the damage source.
pub(in crate::sim) fn kill_without_attacker(world: &mut World, content: &Content, target: usize) {
    kill_actor(world, content, target, get_damage_source(world, target));
}

pub(super) fn kill_actor(world: &mut World, content: &Content, target: usize, killer: DamageSource) {
    if !world.actors[target].is_alive() {
        return;
    }
    (world.actors[target].life, world.actors[target].action) = (0.0, None);
    let actor = &world.actors[target];
    if let Some(player_id) = actor.player_id {
        (world.hero_states[player_id].channel, world.hero_states[player_id].town_portal_elapsed) = (None, None);
        return world
            .events
            .push(Event::HeroDied { player_id, killer: world.stat_blocks[killer.stat_block as usize].creature() });
    }
    let Some(id) = actor.creature else { return };
    let (creature, stat_block) = (&content.creatures[id], world.get_stat_block(actor));
    let (position, facing, faction, actor_id) = (actor.position, actor.facing, actor.faction, actor.actor_id);
    let (is_elite, minion_of) = (world.is_elite(actor), stat_block.minion_of().zip(stat_block.owner));
    let mut experience = 0;
    if faction == Faction::Enemy && !actor.is_summoned() {
        let bonus = if is_elite { content.rules.enemies.elite_experience } else { 1.0 };
        experience = ((creature.xp_value * world.reward_rates.experience).round() * bonus) as u64;
        world.kill_count += 1;
        for player_id in world.hero_states.ids() {
            pickup::drop_rewards(world, content, player_id, position, creature.xp_value * bonus, creature.is_boss());
            ground::drop_creature_gear(world, content, player_id, creature, is_elite, position);
        }
    }
    world.events.push(Event::Died { creature: id, position, facing, faction, elite: is_elite, experience });
    triggers::fire_trigger(world, content, Trigger::Death, get_damage_source(world, target), None, target, 0.0);
    triggers::fire_trigger(world, content, Trigger::Kill, killer, killer.skill, target, 0.0);
    if let Some((summon, player_id)) = minion_of {
        triggers::fire_trigger(
            world,
            content,
            Trigger::MinionDeath,
            get_damage_source(world, player_id.index()),
            Some(summon),
            target,
            0.0,
        );
    }
    for player_id in world.hero_states.ids().filter(|_| faction == Faction::Enemy) {
        let hero_source = get_damage_source(world, player_id.index());
        if world.actors[player_id].is_alive() {
            triggers::fire_trigger(world, content, Trigger::EnemyDeath, hero_source, None, target, 0.0);
        }
        if is_elite {
            triggers::fire_trigger(world, content, Trigger::EliteDeath, hero_source, None, target, 0.0);
        }
    }
    if creature.is_boss() {
        clean_up_after_boss(world, content, actor_id, killer);
    }
}

/// Cancels the attacks of `boss` and kills its summons, so that they cannot kill a hero after the victory.
fn clean_up_after_boss(world: &mut World, content: &Content, boss: crate::sim::ActorId, killer: DamageSource) {
    world.combat.cancel_attacks(|attack| attack.source.actor_id == boss);
    for index in 0..world.actors.len() {
        if world.actors[index].summoner == Some(boss) {
            kill_actor(world, content, index, killer);
        }
    }
}
