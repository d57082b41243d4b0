//! Enemy placement: spawns sleeping packs and elites, and divides the level's reward budget among them.

use super::DistanceMap;
use super::layout::TileRect;
use crate::content::{AiRole, Content, CreatureDef, Delivery, Id, LevelDef, MAX_ENEMIES, PackMember, RewardBudget};
use crate::sim::spatial::{tile_center, world_to_tile};
use crate::sim::world::spawn;
use crate::sim::{AiState, Rng, World};
use glam::{IVec2, Vec2, vec2};

/// The minimum walking distance from the entrance to a pack.
const MIN_ENTRANCE_DISTANCE: u32 = 15;
const PACK_SPACING: i32 = 6;

pub fn spawn_enemies(
    content: &Content,
    level_def: &LevelDef,
    world: &mut World,
    distances: &DistanceMap,
    rng: &mut Rng,
) {
    for placement in &level_def.enemies {
        if let Some(creature) = placement.creature {
            let position = distances.find_nearest_reachable(world, vec2(placement.x, placement.y) + 0.5);
            spawn_sleeping_enemy(content, world, creature, position, rng);
        }
    }
    let default_packs =
        level_def.enemy_types.iter().map(|&creature| vec![PackMember { creature, count: [2, 4] }]).collect();
    let packs =
        if level_def.packs.is_empty() && level_def.enemies.is_empty() { &default_packs } else { &level_def.packs };
    if !packs.is_empty() && level_def.pack_spawns.is_empty() {
        spawn_random_packs(content, level_def, packs, world, distances, rng);
    }
    for camp in &level_def.pack_spawns {
        let center = distances.find_nearest_reachable(world, vec2(camp.x, camp.y) + 0.5);
        let pack = camp.pack.checked_sub(1).and_then(|pack| level_def.packs.get(pack));
        spawn_pack(content, world, pack.map_or(&[], Vec::as_slice), world_to_tile(center), rng);
    }
    for (index, object) in level_def.objects.iter().enumerate() {
        let center = distances.find_nearest_reachable(world, world.get_object_position(index) + Vec2::Y);
        spawn_pack(content, world, &object.guards, world_to_tile(center), rng);
    }
    let total_xp_value: f32 = world
        .iter_enemies()
        .filter_map(|actor| actor.creature)
        .map(|creature| content.creatures[creature].xp_value)
        .sum();
    if total_xp_value > 0.0
        && let Some(budget) = level_def.budget
    {
        world.reward_rates = RewardBudget {
            experience: budget.experience / total_xp_value,
            paste: budget.paste / total_xp_value,
            scrap: budget.scrap / total_xp_value,
        };
    }
    world.reward_rates = world.reward_rates.scale_to_level(level_def, world.level);
}

fn spawn_random_packs(
    content: &Content,
    level_def: &LevelDef,
    packs: &[Vec<PackMember>],
    world: &mut World,
    distances: &DistanceMap,
    rng: &mut Rng,
) {
    let mut candidates: Vec<(IVec2, u32)> =
        world.map.iter_tiles().filter_map(|tile| Some((tile, distances.get_distance(&world.map, tile)?))).collect();
    let max_distance = candidates.iter().map(|&(_, steps)| steps).max().unwrap_or(0).max(1);
    let pack_count =
        level_def.generator.as_ref().map_or(candidates.len() / 120 + 1, |generator| generator.packs.into());
    candidates.retain(|&(tile, steps)| {
        steps >= MIN_ENTRANCE_DISTANCE.min(max_distance / 2)
            && (max_distance < 30 || tile_center(tile).distance(world.entrance) > 11.0)
    });
    rng.shuffle(&mut candidates);
    // Prefer tiles with clearance, so that packs occupy rooms rather than doorways.
    let map = world.map.clone();
    let [open, narrow] = [true, false].map(|is_open| {
        let map = &map;
        candidates.iter().copied().filter(move |&(tile, _)| map.has_clearance(tile) == is_open)
    });
    let mut is_reserved = vec![false; world.map.tile_count()];
    let mut placed_count = 0;
    for (tile, steps) in open.chain(narrow) {
        if placed_count == pack_count {
            break;
        } else if world.map.index_of(tile).is_some_and(|index| is_reserved[index]) {
            continue;
        }
        placed_count += 1;
        TileRect::from_center(tile, IVec2::splat(PACK_SPACING - 1))
            .iter_tiles()
            .filter_map(|neighbor| world.map.index_of(neighbor))
            .for_each(|index| is_reserved[index] = true);
        let depth = (steps as f32 / max_distance as f32 * 1.2 + rng.range_f32(-0.25, 0.1)) * packs.len() as f32;
        spawn_pack(content, world, &packs[(depth as usize).min(packs.len() - 1)], tile, rng);
    }
}

fn spawn_pack(content: &Content, world: &mut World, pack: &[PackMember], tile: IVec2, rng: &mut Rng) {
    for member in pack {
        for _ in 0..rng.range_i32(member.count[0].into(), member.count[1].into()) {
            let position = world.map.move_and_slide(tile_center(tile), rng.point_in_disk(2.2), 0.38);
            // An immobile creature must not block a passage.
            let is_immobile = content.creatures[member.creature].speed <= 0.0;
            let position = if is_immobile && !world.map.has_clearance(world_to_tile(position)) {
                tile_center(tile)
            } else {
                position
            };
            spawn_sleeping_enemy(content, world, member.creature, position, rng);
        }
    }
}

fn spawn_sleeping_enemy(content: &Content, world: &mut World, id: Id<CreatureDef>, position: Vec2, rng: &mut Rng) {
    let (creature, rules) = (&content.creatures[id], &content.rules.enemies);
    if world.initial_enemy_count as usize >= MAX_ENEMIES {
        return;
    }
    let mut modifiers = Vec::new();
    // Bosses and creatures involved in a ward never become elites, so that scripted encounters keep their tuned
    // difficulty.
    let has_fixed_stats = creature.is_boss() || creature.ward.is_some();
    let is_ward_source = || content.creatures.values().any(|other| other.ward.is_some_and(|ward| ward.source == id));
    if !has_fixed_stats && rng.roll_chance(rules.elite_chance) && !is_ward_source() {
        let is_ranged =
            creature.skills.iter().any(|&skill| matches!(content.skills[skill].delivery, Delivery::Projectile(_)));
        modifiers.extend(
            content
                .modifiers
                .iter()
                .filter(|(_, modifier)| !modifier.prefix && (is_ranged || !modifier.ranged_only))
                .map(|(id, _)| id),
        );
        rng.shuffle(&mut modifiers);
        let [min, max] = rules.elite_modifiers.map(u32::from);
        let max = max.min(min.saturating_add(world.level.saturating_sub(1) / rules.levels_per_modifier.max(1)));
        modifiers.truncate(rng.range_i32(min as i32, max as i32) as usize);
        modifiers.sort();
    }
    let index = spawn::spawn_enemy(world, content, id, &modifiers, position);
    world.actors[index].ai = if creature.role == AiRole::Ambusher { AiState::Hidden } else { AiState::Asleep };
    world.initial_enemy_count += 1;
}
