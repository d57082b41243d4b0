//! Enemy and minion AI: aggro, target selection, skill selection, steering and boss phases.

use super::encounters;
use crate::content::{AiRole, Content, CreatureDef, Delivery, Flag, Id, MAX_CREATURE_SKILLS, Skill, Ticks, Tiles};
use crate::sim::combat::stats::ArchetypeKey;
use crate::sim::combat::{cast, damage, summons};
use crate::sim::world::{Actor, AiState, Faction, World, pickup, spawn};
use crate::sim::{Event, Loot};
use glam::Vec2;

/// Ticks between a creature's AI updates, staggered by actor index. It keeps its heading between updates.
const AI_UPDATE_INTERVAL: u32 = 6;
/// Beyond this distance, creatures skip direct-path checks and minion targeting.
const MAX_ENGAGE_DISTANCE: Tiles = 20.0;
/// A skirmisher retreats from a target closer than this.
const SKIRMISHER_RETREAT_DISTANCE: Tiles = 3.5;
const PACK_RADIUS: Tiles = 4.5;
/// How far ahead of a moving hero minions position themselves.
const MINION_LEAD_DISTANCE: Tiles = 5.0;

pub(crate) fn update_ai(world: &mut World, content: &Content) {
    for index in world.actors.creature_indices() {
        let actor = &world.actors[index];
        if !actor.is_alive() {
            continue;
        }
        if world.now >= actor.expiry_tick {
            damage::kill_without_attacker(world, content, index);
        } else if actor.action.is_some() {
            cast::update_action(world, content, index);
        } else if (index as u32).wrapping_add(world.now.0).is_multiple_of(AI_UPDATE_INTERVAL) {
            match actor.ai {
                AiState::Awake => update_creature_ai(world, content, index),
                AiState::Asleep => check_aggro(world, content, index, content.rules.enemies.aggro_range),
                AiState::Hidden => check_aggro(world, content, index, content.rules.enemies.ambush_range),
            }
        }
    }
}

fn check_aggro(world: &mut World, content: &Content, index: usize, range: Tiles) {
    let actor = &world.actors[index];
    let is_noticed =
        |hero: &Actor| actor.range_to(hero) <= range && world.map.has_line_of_sight(actor.position, hero.position);
    if world.actors.iter_living_heroes().any(is_noticed) {
        wake_pack(world, content, index);
    }
}

/// Wakes the creature, and sleeping creatures of its faction within `PACK_RADIUS` that have line of sight to it.
pub(in crate::sim) fn wake_pack(world: &mut World, content: &Content, index: usize) {
    let Actor { position, ai, faction, creature, .. } = world.actors[index];
    if ai == AiState::Awake {
        return;
    }
    if let (AiState::Hidden, Some(creature)) = (ai, creature) {
        world.events.push(Event::Spawned { creature, position, faction });
        world.actors[index].spawn_tick = world.now;
    }
    let mut pack = vec![index];
    world.get_grid(faction).query_circle(position, PACK_RADIUS, |collider| {
        let other = collider.actor_index as usize;
        if other != index
            && world.actors[other].ai == AiState::Asleep
            && world.map.has_line_of_sight(position, collider.position)
        {
            pack.push(other);
        }
    });
    for member in pack {
        let boss = world.actors[member].creature.filter(|&id| content.creatures[id].is_boss());
        world.events.extend(boss.map(Event::BossActivated));
        world.actors[member].ai = AiState::Awake;
        stagger_cooldowns(world, content, member);
        if boss.is_some() {
            let initial_delay = content.rules.enemies.boss_intro_duration;
            world.actors[member]
                .cooldown_end_ticks
                .iter_mut()
                .for_each(|end_tick| *end_tick = *end_tick + initial_delay);
        }
    }
}

/// Randomizes initial cooldowns, so that a pack does not attack simultaneously and a boss does not chain all its
/// skills.
pub(crate) fn stagger_cooldowns(world: &mut World, content: &Content, index: usize) {
    let skills = get_creature_skills(world, content, &world.actors[index]);
    for (slot, &skill) in skills.iter().enumerate() {
        world.actors[index].cooldown_end_ticks[slot] =
            world.now + content.skills[skill].cooldown.mul_f32(world.rng.range_f32(0.1, 0.5));
    }
}

fn get_creature_skills<'a>(world: &World, content: &'a Content, actor: &Actor) -> &'a [Id<Skill>] {
    let skills = actor
        .creature
        .map_or(&[][..], |creature| content.creatures[creature].skills_for_phase(world.get_stat_block(actor).phase()));
    &skills[..skills.len().min(MAX_CREATURE_SKILLS)]
}

fn update_creature_ai(world: &mut World, content: &Content, index: usize) {
    world.actors[index].heading = Vec2::ZERO;
    let Some(creature) = world.actors[index].creature.map(|creature| &content.creatures[creature]) else { return };
    if creature.is_boss() {
        update_boss_phase(world, content, index, creature);
    }
    if world.actors[index].flags.has(Flag::CannotAct) || !world.actors.has_living_hero() {
        return;
    }
    let hooks = world.get_mode_hooks();
    if hooks.override_ai(world, content, index) || encounters::update_role_ai(world, content, index, creature) {
        return;
    }
    let target = match world.actors[index].faction {
        Faction::Enemy => Some(hooks.select_target(world, content, index, select_enemy_target(world, content, index))),
        Faction::Ally => select_minion_target(world, content, index),
    };
    let Some(target) = target else { return follow_hero(world, content, index) };
    world.actors[index].target = Some(world.actors[target].actor_id);
    let is_near = world.actors[index].position.distance_squared(world.actors[target].position)
        < MAX_ENGAGE_DISTANCE * MAX_ENGAGE_DISTANCE;
    if is_near && try_use_creature_skill(world, content, index, target, creature.is_boss()) {
        return;
    }
    let (actor, enemy) = (&world.actors[index], &world.actors[target]);
    let (distance, direction) = (actor.range_to(enemy), actor.direction_to(enemy.position));
    let heading = if creature.role == AiRole::Skirmisher && distance < SKIRMISHER_RETREAT_DISTANCE {
        direction * -0.7
    } else if distance <= world.get_stat_block(actor).engage_range
        && world.map.has_line_of_sight(actor.position, enemy.position)
    {
        Vec2::ZERO
    } else if (enemy.is_hero() && world.flow_field.can_move_directly(&world.map, actor.position, direction))
        || (is_near && world.map.has_direct_path(actor.position, enemy.position))
    {
        direction
    } else {
        get_direction_to_hero(world, actor)
    };
    let actor = &mut world.actors[index];
    actor.heading = heading;
    if creature.speed > 0.0 {
        actor.facing = heading.normalize_or(direction);
    }
}

fn get_direction_to_hero(world: &World, actor: &Actor) -> Vec2 {
    let waypoint = world.flow_field.get_next_waypoint(&world.map, actor.position);
    actor.direction_to(waypoint.unwrap_or_else(|| world.actors[world.find_responsible_player(actor)].position))
}

fn select_enemy_target(world: &World, content: &Content, index: usize) -> usize {
    let position = world.actors[index].position;
    let player_id = world.actors.find_nearest_player(position);
    if position.distance_squared(world.actors[player_id].position) > MAX_ENGAGE_DISTANCE * MAX_ENGAGE_DISTANCE {
        return player_id.index();
    }
    let range = content.rules.enemies.minion_targeting_range;
    let minion = world.get_grid(Faction::Ally).find_nearest(position, range, |collider| {
        !world.actors[collider.actor_index as usize].is_hero() && world.map.has_direct_path(position, collider.position)
    });
    minion.map_or(player_id.index(), |collider| collider.actor_index as usize)
}

fn select_minion_target(world: &World, content: &Content, index: usize) -> Option<usize> {
    let player_id = world.find_responsible_player(&world.actors[index]);
    let (position, hero_position, rules) =
        (world.actors[index].position, world.actors[player_id].position, &content.rules.minions);
    // Minions never wake a boss: the player decides when that fight starts.
    let can_wake = |enemy: &Actor| {
        world.is_visible(enemy.position)
            && enemy.position.distance(position) < rules.aggro_range
            && !enemy.is_boss(content)
    };
    let is_valid_target = |collider: &crate::sim::spatial::Collider| {
        let enemy = &world.actors[collider.actor_index as usize];
        !enemy.flags.has(Flag::Invulnerable)
            && collider.position.distance(hero_position) < rules.leash
            && (enemy.ai == AiState::Awake || can_wake(enemy))
            && world.map.has_direct_path(position, collider.position)
    };
    if let Some(priority_target) =
        world.combat.minion_target.and_then(|priority_target| world.actors.index_of(priority_target))
    {
        let enemy = &world.actors[priority_target];
        let is_marked = enemy.faction == Faction::Enemy && enemy.flags.has(Flag::TauntsMinions) && enemy.is_alive();
        if is_marked
            && position.distance(enemy.position) < rules.aggro_range
            && world.map.has_direct_path(position, enemy.position)
        {
            return Some(priority_target);
        }
    }
    // Search the smallest range first: in a crowd it succeeds and the wide queries are skipped.
    [1.5, rules.aggro_range, rules.leash * 1.5]
        .into_iter()
        .find_map(|range| world.get_grid(Faction::Enemy).find_nearest(position, range, is_valid_target))
        .map(|collider| collider.actor_index as usize)
}

pub(in crate::sim) fn follow_hero(world: &mut World, content: &Content, index: usize) {
    let player_id = world.find_responsible_player(&world.actors[index]);
    let (actor, hero_position) = (&world.actors[index], world.actors[player_id].position);
    let distance = actor.position.distance(hero_position);
    let is_immobile = actor.creature.is_some_and(|creature| content.creatures[creature].speed <= 0.0);
    if is_immobile {
        return;
    } else if distance > content.rules.minions.leash * 1.5 {
        let position = spawn::pick_position_near(world, hero_position, 2.5);
        return world.actors[index].teleport(position);
    }
    // Vary the follow distance by index, so that a swarm spreads out instead of colliding.
    let follow_distance = 1.8 + (index % 8) as f32 * 0.3;
    // Minions speed up to a point ahead of the hero and then match speed, so that they reach the next pack first.
    let is_leading = world.get_stat_block(actor).minion_of().is_some() && world.actors[player_id].heading != Vec2::ZERO;
    let (lead_direction, speed_multiplier) =
        if is_leading { (world.actors[player_id].heading, 1.5) } else { (Vec2::ZERO, 1.0) };
    let ahead = world.map.move_and_slide(hero_position, lead_direction * MINION_LEAD_DISTANCE, actor.radius);
    let heading = match [ahead, hero_position].into_iter().find(|&goal| world.map.has_direct_path(actor.position, goal))
    {
        Some(goal) if actor.position.distance(goal) < follow_distance => lead_direction,
        Some(goal) => actor.direction_to(goal) * speed_multiplier,
        // The flow field leads to the nearest hero, who may not be the one to follow.
        None if world.actors.find_nearest_player(actor.position) != player_id => {
            let mut path = world.map.find_path(actor.position, hero_position).into_iter();
            let waypoint = path.find(|&waypoint| world.map.has_direct_path(actor.position, waypoint));
            actor.direction_to(waypoint.unwrap_or(hero_position)) * speed_multiplier
        }
        None => get_direction_to_hero(world, actor) * speed_multiplier,
    };
    let actor = &mut world.actors[index];
    (actor.heading, actor.facing) = (heading, heading.normalize_or(actor.facing));
}

/// Starts the usable skill whose cooldown ended earliest. The basic attack, listed last, has the lowest priority.
pub(in crate::sim) fn try_use_creature_skill(
    world: &mut World,
    content: &Content,
    index: usize,
    target: usize,
    is_boss: bool,
) -> bool {
    let actor = &world.actors[index];
    let skills = get_creature_skills(world, content, actor);
    let ready = skills.iter().enumerate().filter(|&(slot, _)| actor.cooldown_end_ticks[slot] <= world.now);
    let usable = ready.filter_map(|(slot, &id)| {
        let skill = &content.skills[id];
        let enemy = if is_boss && skill.telegraph {
            world.actors.find_nearest_hero(actor.position)
        } else {
            &world.actors[target]
        };
        let aim = match &skill.delivery {
            _ if skill.for_allies => find_injured_ally(world, actor, skill.range)?,
            _ if actor.range_to(enemy) > skill.range
                || !world.map.has_line_of_sight(actor.position, enemy.position) =>
            {
                return None;
            }
            _ if actor.range_to(enemy).max(0.0) < skill.min_range => return None,
            Delivery::Summon(summon) if summons::count_summons(world, actor.actor_id) >= usize::from(summon.limit) => {
                return None;
            }
            Delivery::Dash { .. } if !world.map.has_direct_path(actor.position, enemy.position) => return None,
            _ => enemy.position,
        };
        Some((slot, id, aim))
    });
    let Some((slot, skill, aim)) =
        usable.min_by_key(|&(slot, ..)| (slot + 1 == skills.len(), actor.cooldown_end_ticks[slot]))
    else {
        return false;
    };
    // The delay until the next AI update would cancel a small cooldown reduction, so it is subtracted for
    // hirelings.
    let (cooldown, delay) = (world.get_cooldown(content, index, skill), world.now - actor.cooldown_end_ticks[slot]);
    let is_cooldown_reduced = cooldown < content.skills[skill].cooldown && actor.is_hireling(content);
    let compensation = if is_cooldown_reduced && delay.0 < AI_UPDATE_INTERVAL { delay } else { Ticks::ZERO };
    world.actors[index].cooldown_end_ticks[slot] = world.now + cooldown - compensation;
    cast::start_action(world, content, index, skill, aim);
    true
}

fn find_injured_ally(world: &World, actor: &Actor, range: Tiles) -> Option<Vec2> {
    let is_injured = |collider: &crate::sim::spatial::Collider| {
        let ally = &world.actors[collider.actor_index as usize];
        ally.life < ally.max_life * 0.9 && world.map.has_line_of_sight(actor.position, collider.position)
    };
    world.get_grid(actor.faction).find_nearest(actor.position, range, is_injured).map(|collider| collider.position)
}

fn update_boss_phase(world: &mut World, content: &Content, index: usize, boss: &CreatureDef) {
    let actor = &world.actors[index];
    let Some(archetype) = &world.get_stat_block(actor).archetype else { return };
    let Some(phase) = archetype.phase.checked_add(1) else { return };
    if boss.phases.get(usize::from(phase)).is_some_and(|next| actor.life < actor.max_life * next.life_threshold) {
        let next = ArchetypeKey { phase, ..archetype.clone() };
        world.events.push(Event::PhaseStarted { boss: next.creature, phase, position: actor.position });
        spawn::set_archetype(world, content, index, next);
        stagger_cooldowns(world, content, index);
        for player_id in world.hero_states.ids() {
            if pickup::needs_life_potion(world, content, player_id) {
                pickup::drop_loot(
                    world,
                    Some(player_id),
                    Loot::Item(content.rules.potions.life),
                    world.actors[player_id].position,
                );
            }
        }
    }
}
