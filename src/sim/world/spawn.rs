//! Actor spawning, and transfer of heroes and minions between levels.

use super::{Actor, AiState, Faction, HeroState, World, caches};
use crate::content::{Content, CreatureDef, Difficulty, EliteModifier, Id, Skill, Stat, Ticks, Tiles};
use crate::sim::combat::stats::ArchetypeKey;
use crate::sim::{ActiveStatus, Hero, PlayerId, StatBlock, script};
use glam::Vec2;

/// The heroes and their minions during a level transition.
pub struct PlayersTransfer {
    difficulty: Difficulty,
    /// In `PlayerId` order.
    heroes: Vec<HeroTransfer>,
}

struct HeroTransfer {
    state: HeroState,
    stat_block: StatBlock,
    life: f32,
    /// Each minion's archetype and remaining life fraction.
    minions: Vec<(ArchetypeKey, f32)>,
}

/// Adds the hero of the next `PlayerId`, with no stats yet.
pub(in crate::sim) fn add_hero(world: &mut World, position: Vec2) -> PlayerId {
    let (player_id, stat_block_index) = (world.hero_states.push(HeroState::default()), world.stat_blocks.len() as u32);
    world.stat_blocks.push(StatBlock::new(1).with_owner(Some(player_id)));
    let actor = Actor::new(position, Faction::Ally, world.now);
    world.actors.add_hero(Actor { player_id: Some(player_id), stat_block_index, ..actor });
    player_id
}

pub(in crate::sim) fn build_creature_stat_block(
    world: &World,
    content: &Content,
    archetype: ArchetypeKey,
) -> StatBlock {
    if let Some(owner) = archetype.owner {
        return StatBlock::for_minion(content, archetype, world.get_hero_stat_block(owner));
    }
    let is_enemy = archetype.get_faction() == Faction::Enemy;
    let mut stat_block = world.get_mode_hooks().build_stat_block(world, content, archetype);
    if is_enemy {
        stat_block.add_power(&content.levels[world.level_id].enemy_power);
    }
    stat_block
}

fn get_or_insert_stat_block(world: &mut World, content: &Content, archetype: ArchetypeKey) -> u32 {
    if let Some(&index) = world.stat_block_indices.get(&archetype) {
        return index;
    }
    let (index, stat_block) =
        (world.stat_blocks.len() as u32, build_creature_stat_block(world, content, archetype.clone()));
    world.stat_blocks.push(stat_block);
    world.stat_block_indices.insert(archetype, index);
    index
}

/// Spawns an awake enemy and returns its index.
pub fn spawn_enemy(
    world: &mut World,
    content: &Content,
    creature: Id<CreatureDef>,
    modifiers: &[Id<EliteModifier>],
    position: Vec2,
) -> usize {
    spawn_actor(world, content, ArchetypeKey { modifiers: modifiers.to_vec(), ..ArchetypeKey::new(creature) }, position)
}

pub(in crate::sim) fn spawn_actor(
    world: &mut World,
    content: &Content,
    archetype: ArchetypeKey,
    position: Vec2,
) -> usize {
    let mut actor = Actor::new(world.map.find_nearest_walkable(position), archetype.get_faction(), world.now);
    actor.facing = world.rng.random_direction();
    actor.summoner = archetype.owner.map(|owner| world.actors[owner].actor_id);
    actor.statuses.extend(
        archetype.modifiers.iter().filter_map(|&id| content.modifiers[id].status).map(ActiveStatus::new_permanent),
    );
    let index = world.actors.add(actor);
    set_archetype(world, content, index, archetype);
    index
}

pub(in crate::sim) fn set_archetype(world: &mut World, content: &Content, index: usize, archetype: ArchetypeKey) {
    const ELITE_RADIUS_SCALE: f32 = 1.25;
    let radius_scale = if archetype.modifiers.is_empty() { 1.0 } else { ELITE_RADIUS_SCALE };
    world.actors[index].radius = (content.creatures[archetype.creature].radius * radius_scale).clamp(0.1, 4.0);
    world.actors[index].creature = Some(archetype.creature);
    world.actors[index].stat_block_index = get_or_insert_stat_block(world, content, archetype);
    caches::recompute_actor_stats(world, content, index);
}

/// Recomputes the stats of the hero's actor and minions from `hero`.
pub(in crate::sim) fn sync_hero_stats(world: &mut World, content: &Content, player_id: PlayerId, hero: &Hero) {
    world.hero_states[player_id].hotbar = hero.hotbar;
    world.hero_states[player_id].has_life_potion = hero.count_item(content, content.rules.potions.life) > 0;
    let mut stat_block = hero.compute_stat_block(content);
    world.get_mode_hooks().adjust_hero_stats(world, content, &mut stat_block);
    set_hero_stat_block(world, content, player_id, stat_block);
}

pub fn set_hero_stat_block(world: &mut World, content: &Content, player_id: PlayerId, stat_block: StatBlock) {
    let stat_block_index = world.actors[player_id].stat_block_index as usize;
    let previous = std::mem::replace(&mut world.stat_blocks[stat_block_index], stat_block.with_owner(Some(player_id)));
    let HeroState { mana, shield, .. } = &mut world.hero_states[player_id];
    for (stat, current) in [(Stat::Mana, mana), (Stat::Shield, shield)] {
        let max = world.stat_blocks[stat_block_index].compute_stat(content, stat);
        *current = (*current + (max - previous.compute_stat(content, stat)).max(0.0)).min(max);
    }
    for index in 0..world.stat_blocks.len() {
        if let Some(archetype) = &world.stat_blocks[index].archetype
            && archetype.owner == Some(player_id)
        {
            world.stat_blocks[index] = build_creature_stat_block(world, content, archetype.clone());
        }
    }
    for index in 0..world.actors.len() {
        if world.actors[index].faction == Faction::Ally {
            caches::recompute_actor_stats(world, content, index);
        }
    }
}

pub(in crate::sim) fn restore_hero_vitals(world: &mut World, content: &Content, player_id: PlayerId) {
    world.actors[player_id].life = world.actors[player_id].max_life;
    world.hero_states[player_id].mana = world.get_hero_stat_block(player_id).compute_stat(content, Stat::Mana);
    world.hero_states[player_id].shield = world.get_hero_stat_block(player_id).compute_stat(content, Stat::Shield);
    world.hero_states[player_id].deferred_damage.clear();
}

/// Removes the minions of skills that are not in `known_skills`.
pub(in crate::sim) fn remove_orphaned_minions(world: &mut World, player_id: PlayerId, known_skills: &[Id<Skill>]) {
    let stat_blocks = &world.stat_blocks;
    world.actors.remove_where(|actor| {
        let stat_block = &stat_blocks[actor.stat_block_index as usize];
        stat_block.owner == Some(player_id)
            && stat_block.minion_of().is_some_and(|skill| !known_skills.contains(&skill))
    });
}

/// Removes minions of skills not in `known_skills`, and cancels the hero's own statuses and attacks, so that no
/// effect outlasts a skill reset.
pub(in crate::sim) fn clear_skill_effects(world: &mut World, player_id: PlayerId, known_skills: &[Id<Skill>]) {
    remove_orphaned_minions(world, player_id, known_skills);
    let (stat_block_index, stat_blocks) = (world.actors[player_id].stat_block_index, &world.stat_blocks);
    world.actors[player_id].statuses.retain(|active| !active.is_from_stat_block(stat_block_index));
    (world.actors[player_id].action, world.hero_states[player_id].channel) = (None, None);
    world.combat.cancel_attacks(|attack| {
        attack.faction == Faction::Ally && attack.get_owner(stat_blocks).is_none_or(|owner| owner == player_id)
    });
}

/// Removes all allies and resets combat, AI and bosses, so that the level can be resumed later.
pub(in crate::sim) fn extract_players(world: &mut World, content: &Content) -> PlayersTransfer {
    script::reset_script(world);
    let heroes = world.hero_states.ids().map(|player_id| create_hero_transfer(world, player_id)).collect();
    world.actors.remove_where(|actor| actor.faction == Faction::Ally);
    world.combat = Default::default();
    for index in world.actors.creature_indices() {
        let Some(archetype) = world.get_stat_block(&world.actors[index]).archetype.clone() else { continue };
        if content.creatures[archetype.creature].is_boss() {
            set_archetype(world, content, index, ArchetypeKey { phase: 0, ..archetype });
            world.actors[index].life = world.actors[index].max_life;
        }
        let actor = &mut world.actors[index];
        (actor.action, actor.heading) = (None, Vec2::ZERO);
        if actor.ai == AiState::Awake {
            actor.ai = AiState::Asleep;
        }
    }
    PlayersTransfer { difficulty: world.difficulty, heroes }
}

fn create_hero_transfer(world: &World, player_id: PlayerId) -> HeroTransfer {
    let hero = &world.actors[player_id];
    // Temporary minions are not transferred, because each transition would reset their duration.
    let minions = (world.actors.creatures().iter())
        .filter(|actor| hero.is_alive() && world.get_owner(actor) == Some(player_id) && actor.expiry_tick == Ticks::MAX)
        .filter_map(|actor| Some((world.get_stat_block(actor).archetype.clone()?, actor.life / actor.max_life)))
        .collect();
    let (state, stat_block) = (world.hero_states[player_id].to_idle(), world.get_stat_block(hero).clone());
    HeroTransfer { state, stat_block, life: hero.life, minions }
}

pub(in crate::sim) fn insert_players(world: &mut World, content: &Content, transfer: PlayersTransfer, position: Vec2) {
    let position = world.map.find_nearest_walkable(position);
    world.difficulty = transfer.difficulty;
    for _ in world.hero_states.count()..transfer.heroes.len() {
        add_hero(world, position);
    }
    for (player_id, hero_transfer) in world.hero_states.ids().zip(transfer.heroes) {
        let Actor { actor_id, stat_block_index, .. } = world.actors[player_id];
        let actor = Actor::new(position, Faction::Ally, world.now);
        world.actors[player_id] = Actor { actor_id, stat_block_index, player_id: Some(player_id), ..actor };
        set_hero_stat_block(world, content, player_id, hero_transfer.stat_block);
        (world.hero_states[player_id], world.actors[player_id].life) = (hero_transfer.state, hero_transfer.life);
        for (archetype, life_fraction) in hero_transfer.minions {
            let spawn_position = pick_position_near(world, position, 2.5);
            let index = spawn_actor(world, content, archetype, spawn_position);
            world.actors[index].life *= life_fraction;
        }
    }
    caches::update_spatial_caches(world, content);
}

/// The position of a random living hero. With one hero it does not advance the RNG.
pub(in crate::sim) fn pick_living_hero_position(world: &mut World) -> Vec2 {
    let last_index = world.actors.iter_living_heroes().count() as i32 - 1;
    let index = if last_index > 0 { world.rng.range_i32(0, last_index) as usize } else { 0 };
    world.actors.iter_living_heroes().nth(index).map_or(world.entrance, |hero| hero.position)
}

/// A random point within `radius` of `position` that is not behind an obstacle.
pub(in crate::sim) fn pick_position_near(world: &mut World, position: Vec2, radius: Tiles) -> Vec2 {
    let offset = world.rng.point_in_disk(radius);
    world.map.move_and_slide(world.map.find_nearest_walkable(position), offset, 0.35)
}
