//! Property tests for level generation, pathfinding and collision.

use super::arena::{Arena, get_builtin_content, get_test_content, offset_east};
use crate::support::HOST;
use glam::{IVec2, Vec2, ivec2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tithefall::content::{Id, LayoutStyle, LevelDef, Objective, TICKS_PER_SECOND, TileMap};
use tithefall::sim::spatial::{Map, tile_center, world_to_tile};
use tithefall::sim::{
    Command, CommandError, Event, GameState, InteractableKind, PlayerInput, World, spawn_enemy, worldgen,
};

fn get_generated_levels() -> impl Iterator<Item = Id<LevelDef>> {
    get_builtin_content().levels.ids().filter(|&id| get_builtin_content().levels[id].generator.is_some())
}

fn has_boss(level_id: &Id<LevelDef>) -> bool {
    get_builtin_content().levels[*level_id].boss_room.is_some()
}

/// A square map in which `is_wall` tells each tile's kind from its offset to the center.
fn create_map(is_wall: impl Fn(IVec2) -> bool) -> Map {
    let offsets = (-20..20).flat_map(|y| (-20..20).map(move |x| ivec2(x, y)));
    let tiles = offsets.map(|offset| u8::from(is_wall(offset))).collect();
    Map::new(TileMap { width: 40, height: 40, names: vec!["floor".into(), "wall".into()], tiles })
}

#[test]
fn hero_held_against_any_diagonal_wall_slides() {
    const STEP: f32 = 0.08;
    for normal in [ivec2(1, 1), ivec2(1, -1), ivec2(-1, 1), ivec2(-1, -1)] {
        let map = create_map(|offset| offset.dot(normal) > 0);
        for direction in [ivec2(normal.x, 0), ivec2(0, normal.y)] {
            let mut position = Vec2::splat(20.5) - normal.as_vec2();
            for tick in 0..200 {
                let next = map.move_and_slide(position, direction.as_vec2() * STEP, 0.35);
                let progress = (next - position).dot(direction.as_vec2());
                assert!(progress > STEP * 0.4, "wall {normal}, direction {direction}: stuck at {next} on tick {tick}");
                assert!(map.is_walkable(world_to_tile(next)));
                position = next;
            }
        }
    }
}

fn assert_all_reachable(world: &World) {
    let distances = world.map.compute_distances(world_to_tile(world.entrance));
    let reachable = |tile: IVec2| world.map.index_of(tile).is_some_and(|index| distances[index] != u32::MAX);
    assert!(world.iter_enemies().all(|enemy| reachable(world_to_tile(enemy.position))));
    for interactable in &world.interactables {
        assert!(
            world
                .map
                .iter_tiles()
                .any(|tile| reachable(tile) && interactable.is_in_range(&world.map, tile_center(tile)))
        );
    }
    if get_test_content().levels[world.level_id].generator.is_some() {
        assert!(world.map.iter_tiles().all(|tile| reachable(tile) == world.map.is_walkable(tile)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_level_is_connected_and_all_enemies_and_interactables_are_reachable(seed: u64) {
        get_builtin_content().levels.ids().for_each(|level_id| assert_all_reachable(&worldgen::generate_world(get_builtin_content(), level_id, 1, seed)));
    }

    #[test]
    fn every_kill_objective_has_enough_enemies(seed: u64) {
        let content = get_builtin_content();
        for quest in content.quests.values() {
            let worlds: Vec<_> = quest.levels.iter().map(|&level_id| worldgen::generate_world(content, level_id, 1, seed)).collect();
            let convoys = quest.levels.iter().flat_map(|&level_id| &content.levels[level_id].triggers).flat_map(|trigger| &trigger.convoy);
            let wagons: Vec<_> = convoys.flat_map(|convoy| vec![convoy.wagon; convoy.count.into()]).collect();
            for objective in quest.objectives.iter().filter(|objective| objective.verb == Objective::KILL) {
                let enemies = worlds.iter().flat_map(World::iter_enemies).filter_map(|enemy| enemy.creature).chain(wagons.iter().copied());
                prop_assert!(enemies.filter(|&id| objective.matches_kill(content, id)).count() >= objective.count as usize);
            }
        }
    }
}

#[test]
fn repeatable_dungeons_increase_in_level_and_differ_in_layout_tileset_and_boss() {
    let content = get_builtin_content();
    let state = GameState::new(content, content.classes.ids().next().unwrap(), 1);
    let destinations = state.list_destinations(content).into_iter().filter(|destination| destination.quest.is_none());
    let level_defs = destinations.map(|destination| &content.levels[destination.level_id]);
    let dungeons: Vec<_> = level_defs.filter(|level_def| level_def.waves.is_none()).collect();
    assert!(dungeons.len() >= 4);
    for style in [LayoutStyle::Rooms, LayoutStyle::Caves, LayoutStyle::Maze, LayoutStyle::Open] {
        assert!(dungeons.iter().any(|dungeon| dungeon.generator.as_ref().unwrap().style == style));
    }
    for (index, dungeon) in dungeons.iter().enumerate() {
        let differs = |easier: &&LevelDef| {
            easier.level < dungeon.level && easier.tileset != dungeon.tileset && easier.boss_room != dungeon.boss_room
        };
        assert!(dungeon.boss_room.is_some() && dungeons[..index].iter().all(differs), "{}", dungeon.name);
    }
}

#[test]
fn no_enemy_gets_stuck_on_a_wall() {
    let content = get_test_content();
    for (level_id, seed) in get_generated_levels().flat_map(|level_id| [(level_id, 1), (level_id, 2)]) {
        let mut state = GameState::new(content, content.classes.find_id("stalker").unwrap(), seed);
        state.travel_to(content, level_id, 1);
        let world = &mut state.world;
        world.wave = None;
        world.actors.creatures_mut().iter_mut().for_each(|enemy| enemy.life = 0.0);
        let distances = world.map.compute_distances(world_to_tile(world.entrance));
        let by_walls =
            world.map.iter_tiles().zip(distances).filter(|&(tile, steps)| steps < 40 && !world.map.has_clearance(tile));
        let starts: Vec<_> = by_walls.map(|(tile, _)| tile_center(tile)).collect();
        for (spawn_index, &position) in starts.iter().step_by(starts.len() / 24).enumerate() {
            let index = spawn_enemy(world, content, content.creatures.find_id("walker").unwrap(), &[], position);
            world.actors[index].radius = [0.24, 0.35, 0.6][spawn_index % 3];
        }
        for _ in 0..40 * TICKS_PER_SECOND {
            state.tick(content, &[]);
            let hero = state.world.actors[HOST].position;
            let arrived =
                state.world.actors.creatures_mut().iter_mut().filter(|enemy| enemy.position.distance(hero) < 2.0);
            arrived.for_each(|enemy| enemy.life = 0.0);
        }
        let stuck: Vec<_> = state.world.iter_enemies().map(|enemy| enemy.position).collect();
        assert!(stuck.is_empty(), "{} with seed {seed}: {stuck:?}", content.levels.get_name(level_id));
    }
}

#[test]
fn a_click_walks_the_hero_from_the_entrance_to_the_boss_portal() {
    let content = get_builtin_content();
    for level_id in get_generated_levels().filter(has_boss) {
        let mut state = GameState::new(content, content.classes.find_id("stalker").unwrap(), 3);
        state.travel_to(content, level_id, 1);
        state.world.actors.creatures_mut().iter_mut().for_each(|enemy| enemy.life = 0.0);
        let portal = state
            .world
            .interactables
            .iter()
            .position(|interactable| matches!(interactable.kind, InteractableKind::BossPortal { .. }));
        state.apply_command(content, HOST, &Command::Interact(portal.unwrap())).unwrap();
        let shut = Event::CommandRejected(CommandError::PortalClosed);
        assert!((0..120 * TICKS_PER_SECOND).any(|_| state.tick(content, &[]).contains(&shut)));
    }
}

#[test]
fn movement_slides_around_single_prop_but_not_along_wall() {
    let walk_east = |mut arena: Arena| {
        arena.hold_input(PlayerInput { move_direction: glam::Vec2::X, ..PlayerInput::default() }, 2000);
        arena.get_position(arena.get_hero_id())
    };
    let mut arena = Arena::new("stalker");
    let lamp = world_to_tile(arena.state.world.entrance + offset_east(2.0));
    arena.state.world.map.block_tile(lamp);
    assert!(walk_east(arena).x > 6.0);
    let stopped = walk_east(Arena::in_level("stalker", "walled"));
    assert!(stopped.x < 2.5 && stopped.y == 0.0, "{stopped}");
}

/// A regenerating ward source could be unkillable for a hero with no mana.
#[test]
fn ward_source_is_never_elite() {
    let content = get_builtin_content();
    let (sanctum, piston) =
        (content.levels.find_id("final_sanctum").unwrap(), content.creatures.find_id("engine_piston"));
    let elites = (1..=30).flat_map(|seed| {
        let world = worldgen::generate_world(content, sanctum, 1, seed);
        let pistons = world.iter_enemies().filter(|enemy| enemy.creature == piston);
        pistons.map(|piston| !world.get_stat_block(piston).modifiers().is_empty()).collect::<Vec<_>>()
    });
    let elites: Vec<bool> = elites.collect();
    assert!(elites.len() >= 30 && !elites.contains(&true), "{elites:?}");
}
