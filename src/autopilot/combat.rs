//! Autopilot combat: target selection, positioning, and utility scoring of skills from their content data.

use super::Intent;
use crate::content::{
    AiRole, Content, Delivery, Effect, Flag, Id, LevelKind, Skill, Stat, StatusApplication, Summon, Throw, Ticks,
    Tiles, ZoneLayout,
};
use crate::sim::{Actor, AiState, PlayerId, World};
use glam::Vec2;

/// Approximately the visible screen radius. An active boss has a health bar, so it is detected at any distance.
const VIEW_RANGE: Tiles = 9.0;
/// How long the autopilot pursues a target after losing line of sight.
const PURSUIT_TIMEOUT: Ticks = Ticks::from_millis(3000);
/// A hero whose basic attack range exceeds this kites enemies.
const MAX_MELEE_RANGE: Tiles = 4.0;
/// Below this fraction of maximum mana, the autopilot starts no channel and summons nothing outside combat.
const MANA_RESERVE_FRACTION: f32 = 0.4;
/// A skill with at least `SHORT_COOLDOWN` is used as soon as it is ready. One with at least `LONG_COOLDOWN` is reserved
/// for high-value targets.
const SHORT_COOLDOWN: Ticks = Ticks::from_millis(2000);
const LONG_COOLDOWN: Ticks = Ticks::from_millis(30_000);

#[derive(Clone, Default)]
pub struct CombatPlanner {
    /// The target's last known position, and the time at which it was seen.
    last_seen: Option<(Vec2, Ticks)>,
}

pub fn find_visible_enemies<'a>(content: &Content, world: &'a World, player_id: PlayerId) -> Vec<&'a Actor> {
    let hero_position = world.actors[player_id].position;
    let is_arena = content.levels[world.level_id].kind == LevelKind::Arena;
    let is_in_sight = |enemy: &Actor| {
        (enemy.is_boss(content) && (is_arena || enemy.ai == AiState::Awake))
            || (enemy.position.distance(hero_position) < VIEW_RANGE
                && world.map.has_line_of_sight(hero_position, enemy.position)
                && world.is_reachable_from_hero(enemy.position))
    };
    // A visible tether reveals the enemy that makes its recipient invulnerable.
    let is_tether_source = |enemy: &Actor| {
        let tethers = world.script.ward_links.iter().filter(|[source, _]| *source == enemy.actor_id);
        tethers
            .filter_map(|&[_, recipient]| world.actors.find(recipient))
            .any(|recipient| world.is_actor_visible(recipient) && is_in_sight(recipient))
    };
    let is_known = |enemy: &&Actor| (world.is_actor_visible(enemy) && is_in_sight(enemy)) || is_tether_source(enemy);
    world.iter_enemies().filter(|enemy| !enemy.flags.has(Flag::Invulnerable)).filter(is_known).collect()
}

impl CombatPlanner {
    /// Returns `None` if there is no enemy to attack or pursue.
    pub fn plan_intent(
        &mut self,
        content: &Content,
        world: &World,
        player_id: PlayerId,
        enemies: &[&Actor],
    ) -> Option<Intent> {
        let hero = &world.actors[player_id];
        let priority = |enemy: &Actor| hero.range_to(enemy) - if is_support_enemy(content, enemy) { 2.0 } else { 0.0 };
        let Some(&target) = enemies.iter().min_by(|a, b| priority(a).total_cmp(&priority(b))) else {
            self.last_seen.take_if(|(position, seen_time)| {
                world.now > *seen_time + PURSUIT_TIMEOUT || position.distance(hero.position) < 1.0
            });
            return self.last_seen.map(|(position, _)| Intent { move_target: Some(position), ..Intent::default() });
        };
        self.last_seen = Some((target.position, world.now));

        let attack_range = iter_hotbar_skills(world, player_id).find(|&(_, id)| content.skills[id].damage.is_some());
        let attack_range = attack_range.map_or(1.0, |(_, id)| content.skills[id].range);
        let adjacent_enemies: Vec<_> =
            enemies.iter().filter(|enemy| hero.range_to(enemy) < MAX_MELEE_RANGE * 0.7).collect();
        let retreat_direction = adjacent_enemies
            .iter()
            .map(|enemy| (hero.position - enemy.position).normalize_or_zero())
            .sum::<Vec2>()
            .try_normalize();
        let move_target = match retreat_direction {
            Some(retreat_direction) if attack_range > MAX_MELEE_RANGE => {
                Some(world.map.move_and_slide(hero.position, retreat_direction * 2.0, hero.radius))
            }
            _ if hero.range_to(target) > attack_range * 0.8
                || !world.map.has_line_of_sight(hero.position, target.position) =>
            {
                Some(target.position)
            }
            _ => None,
        };
        let max_adjacent = if hero.life < hero.max_life * 0.3 {
            1
        } else if attack_range > MAX_MELEE_RANGE {
            4
        } else {
            usize::MAX
        };
        let cast = choose_best_slot(content, world, player_id, enemies, target).map(|slot| (slot, target.position));
        Some(Intent { move_target, cast, is_surrounded: adjacent_enemies.len() > max_adjacent })
    }
}

/// Healers, spawners and raiders get a higher target priority.
fn is_support_enemy(content: &Content, enemy: &Actor) -> bool {
    let mut skills = enemy.creature.iter().flat_map(|&id| &content.creatures[id].skills).map(|&id| &content.skills[id]);
    enemy.creature.is_some_and(|id| content.creatures[id].role == AiRole::Raider)
        || skills.any(|skill| skill.for_allies || matches!(skill.delivery, Delivery::Summon(_)))
}

fn iter_hotbar_skills(world: &World, player_id: PlayerId) -> impl Iterator<Item = (usize, Id<Skill>)> {
    world.hero_states[player_id].hotbar.into_iter().enumerate().filter_map(|(slot, skill)| Some((slot, skill?)))
}

fn has_spare_mana(content: &Content, world: &World, player_id: PlayerId) -> bool {
    world.hero_states[player_id].mana
        > world.compute_stat(content, &world.actors[player_id], Stat::Mana) * MANA_RESERVE_FRACTION
}

/// Whether skill `id` is off cooldown and would leave enough mana for a blink.
fn can_use_skill(content: &Content, world: &World, player_id: PlayerId, id: Id<Skill>) -> bool {
    let cost = |id| world.get_hero_stat_block(player_id).compute_mana_cost(&content.skills[id]);
    let is_ready = |id| world.hero_states[player_id].get_remaining_cooldown(id) == Ticks::ZERO;
    // Reserve mana for ready skills with longer cooldowns. Otherwise cheap skills would starve them.
    let cooldown = |other: Id<Skill>| content.skills[other].cooldown;
    let slower = iter_hotbar_skills(world, player_id)
        .filter(|&(_, other)| is_ready(other) && cooldown(other) > cooldown(id).max(SHORT_COOLDOWN));
    let reserved_mana = slower.map(|(_, other)| cost(other)).fold(0.0, f32::max);
    is_ready(id)
        && (cost(id) == 0.0
            || world.hero_states[player_id].mana >= cost(id) + cost(content.rules.blink) + reserved_mana)
}

fn has_minion_capacity(content: &Content, world: &World, player_id: PlayerId, id: Id<Skill>) -> bool {
    matches!(&content.skills[id].delivery, Delivery::Summon(summon)
        if world.iter_minions(player_id, id).count() + usize::from(summon.min) <= usize::from(summon.limit))
}

/// Returns the slot and aim position of a permanent summon to cast outside combat.
pub fn choose_idle_summon(content: &Content, world: &World, player_id: PlayerId) -> Option<(usize, Vec2)> {
    let is_permanent =
        |id: Id<Skill>| matches!(content.skills[id].delivery, Delivery::Summon(Summon { lifetime: None, .. }));
    let should_summon =
        content.levels[world.level_id].kind != LevelKind::Town && has_spare_mana(content, world, player_id);
    let summon_slot = iter_hotbar_skills(world, player_id).find(|&(_, id)| {
        should_summon
            && is_permanent(id)
            && can_use_skill(content, world, player_id, id)
            && has_minion_capacity(content, world, player_id, id)
    });
    summon_slot.map(|(slot, _)| (slot, world.actors[player_id].position))
}

fn choose_best_slot(
    content: &Content,
    world: &World,
    player_id: PlayerId,
    enemies: &[&Actor],
    target: &Actor,
) -> Option<usize> {
    let usable = iter_hotbar_skills(world, player_id).filter(|&(_, id)| can_use_skill(content, world, player_id, id));
    let scored = usable.map(|(slot, id)| {
        (slot, score_skill(content, world, player_id, id, enemies, target), content.skills[id].cooldown)
    });
    let best = scored.filter(|&(_, score, _)| score > 0.0).max_by(|a, b| a.1.total_cmp(&b.1).then(a.2.cmp(&b.2)));
    best.map(|(slot, ..)| slot)
}

/// Returns a skill's utility score: approximately its damage per second of cast time.
fn score_skill(
    content: &Content,
    world: &World,
    player_id: PlayerId,
    id: Id<Skill>,
    enemies: &[&Actor],
    target: &Actor,
) -> f32 {
    /// The score of a non-damaging skill whenever it would have an effect.
    const MAX_SCORE: f32 = f32::MAX;
    let (skill, hero) = (&content.skills[id], &world.actors[player_id]);
    let hit_count = estimate_hit_count(content, world, player_id, id, enemies, target);
    // Reserve ultimates for a group, an elite or a boss.
    let has_priority_target =
        enemies.len() >= 4 || enemies.iter().any(|enemy| enemy.is_boss(content) || world.is_elite(enemy));
    if skill.cooldown >= LONG_COOLDOWN && !has_priority_target {
        return 0.0;
    }
    let cast_time = match &skill.delivery {
        Delivery::Sacrifice { minions, count } => {
            let nearby_count =
                world.iter_minions(player_id, *minions).filter(|minion| minion.range_to(target) < 2.0).count();
            return if nearby_count >= usize::from(*count) { MAX_SCORE } else { 0.0 };
        }
        Delivery::Throw(Throw { pulse_skill: Some(_), .. }) => return if hit_count > 0.0 { MAX_SCORE } else { 0.0 },
        Delivery::Summon(_) => return if has_minion_capacity(content, world, player_id, id) { MAX_SCORE } else { 0.0 },
        Delivery::Channel(_)
            if world.hero_states[player_id].channel.is_none() && !has_spare_mana(content, world, player_id) =>
        {
            return 0.0;
        }
        Delivery::Channel(channel) => world.get_hero_stat_block(player_id).compute_channel_interval(channel),
        _ => skill.windup + skill.recovery,
    };
    let Some((min_damage, max_damage)) = world.get_hero_stat_block(player_id).compute_damage_range(content, id) else {
        let lacks_status = |actor: &Actor, application: &StatusApplication| {
            actor.statuses.iter().all(|active| active.status != application.status)
        };
        let is_useful = |effect: &Effect| match effect {
            Effect::Gain(application)
                if content.statuses[application.status].power.flags.contains(&Flag::CannotAct) =>
            {
                hero.life < hero.max_life * 0.6
            }
            Effect::Gain(application) => {
                lacks_status(hero, application) && (skill.range <= 0.0 || hero.range_to(target) <= skill.range)
            }
            Effect::Inflict(application) if skill.for_allies => {
                lacks_status(hero, application) && hero.range_to(target) <= MAX_MELEE_RANGE
            }
            Effect::Inflict(application) => hit_count > 0.0 && lacks_status(target, application),
            Effect::Recover(_) if !skill.effects.is_empty() && hit_count == 0.0 => false,
            Effect::Recover(_) | Effect::Heal(_) => hero.life < hero.max_life * 0.7,
            _ => skill.cooldown >= Ticks::SECOND && hero.range_to(target) <= skill.range.max(MAX_MELEE_RANGE),
        };
        return if skill.effects.iter().chain(&skill.on_use).any(is_useful) { MAX_SCORE } else { 0.0 };
    };
    // The first hit underestimates a cooldown skill, and delaying it has no benefit.
    if hit_count > 0.0 && skill.cooldown >= SHORT_COOLDOWN {
        return MAX_SCORE;
    }
    // Mana limits long fights, so weight the cost more as current mana decreases.
    let relative_cost =
        world.get_hero_stat_block(player_id).compute_mana_cost(skill) / world.hero_states[player_id].mana.max(1.0);
    hit_count * (min_damage + max_damage) / 2.0 / cast_time.as_seconds().max(0.2) / (1.0 + 3.0 * relative_cost)
}

/// Estimates the number of hits if skill `id` is aimed at `target`.
fn estimate_hit_count(
    content: &Content,
    world: &World,
    player_id: PlayerId,
    id: Id<Skill>,
    enemies: &[&Actor],
    target: &Actor,
) -> f32 {
    let (skill, hero) = (&content.skills[id], &world.actors[player_id]);
    let count = |is_hit: &dyn Fn(&Actor) -> bool| enemies.iter().filter(|enemy| is_hit(enemy)).count() as f32;
    if let Some(shape) = world.get_hit_shape(content, hero, id, hero.position, target.position) {
        return count(&|enemy| shape.signed_distance(enemy.position) < enemy.radius);
    }
    let range = match skill.delivery {
        Delivery::Zone(zone) if zone.layout == ZoneLayout::OnEnemies => skill.range + zone.scatter * 0.8,
        _ => skill.range,
    };
    if hero.range_to(target) > range || !world.map.has_line_of_sight(hero.position, target.position) {
        return 0.0;
    }
    let count_near_target =
        |radius: Tiles| count(&|enemy| enemy.position.distance(target.position) < radius + enemy.radius);
    match skill.delivery {
        Delivery::Chain { bolts, depth, jump_range } => {
            count_near_target(jump_range * 1.5).min(f32::from(bolts) * f32::from(depth)).max(bolts.into())
        }
        Delivery::Zone(zone) => {
            let pulses = if zone.interval > Ticks::ZERO { zone.duration.0 / zone.interval.0 / 2 } else { 0 };
            count_near_target(zone.radius + zone.scatter) * (1 + pulses) as f32
        }
        Delivery::Blink { .. } => 0.0,
        _ => 1.0,
    }
}
