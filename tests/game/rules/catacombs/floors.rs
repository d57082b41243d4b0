//! Catacombs floor generation: room probabilities, reachability, determinism, secret walls and hazards.

use super::{TestRun, get_catacombs_rules};
use crate::rules::arena::{assert_within, get_builtin_content, get_test_content, offset_east};
use crate::support::HOST;
use PartyRole::Rogue;
use glam::Vec2;
use std::collections::BTreeMap;
use std::fmt::Write;
use tithefall::content::{PartyRole, RoomKind, Ticks};
use tithefall::sim::spatial::{CARDINAL_OFFSETS, tile_center, world_to_tile};
use tithefall::sim::{
    Actor, FloorFeature, GameState, Interactable, InteractableKind, PlayerInput, RunCommand, RunEvent, RunProgress,
    RunState, World, build_floor,
};

fn generate_floor(seed: u64, floor: u32) -> (World, RunState) {
    let class = get_builtin_content().classes.ids().next().unwrap();
    build_floor(
        get_builtin_content(),
        seed,
        RunProgress { floor, ..RunProgress::new(get_builtin_content(), class, &[]) },
    )
}

fn build_reachability_check(world: &World) -> impl Fn(Vec2) -> bool + use<> {
    let (map, steps) = (world.map.clone(), world.map.compute_distances(world_to_tile(world.entrance)));
    move |position| {
        CARDINAL_OFFSETS.iter().any(|&step| steps[map.index_of(world_to_tile(position) + step).unwrap()] != u32::MAX)
    }
}

#[test]
fn thousand_floors_match_room_probabilities_and_all_rooms_are_reachable() {
    let (mut kinds, mut monsters, mut prefixes) = (BTreeMap::new(), 0, BTreeMap::new());
    for (seed, floor) in (0..50).flat_map(|seed| (1..=20).map(move |floor| (seed, floor))) {
        let (mut world, mut run) = generate_floor(seed, floor);
        let count = |kind| run.rooms.iter().filter(|room| room.kind == kind).count();
        let special_room_counts = [RoomKind::Start, RoomKind::MiniBoss, RoomKind::Boss].map(count);
        assert_eq!(
            special_room_counts,
            [1, usize::from(floor % 5 == 4), usize::from(floor % 5 == 0)],
            "{seed} {floor}"
        );

        let (is_open, secrets) = (build_reachability_check(&world), count(RoomKind::Secret));
        for room in &run.rooms {
            assert_eq!(is_open(tile_center(room.center())), room.kind != RoomKind::Secret, "{seed} {floor} {room:?}");
            *kinds.entry(room.kind).or_insert(0.0f32) += 1.0;
            let is_chest = |interactable: &&Interactable| {
                interactable.kind == InteractableKind::Prop(get_builtin_content().catacombs.props.treasure)
            };
            let chests = world
                .interactables
                .iter()
                .filter(is_chest)
                .filter(|chest| room.contains(world_to_tile(chest.position)))
                .count();
            let expected = [RoomKind::Treasure, RoomKind::Secret].iter().position(|kind| *kind == room.kind);
            assert_eq!(chests, expected.map_or(0, |index| index + 1), "{seed} {floor} {room:?}");
        }
        (0..secrets).for_each(|secret| run.open_secret(get_builtin_content(), &mut world, secret));
        let is_open = build_reachability_check(&world);
        assert!(run.rooms.iter().all(|room| is_open(tile_center(room.center()))), "{seed} {floor}");
        assert!(
            world.iter_present_interactables().all(|(_, interactable)| is_open(interactable.position)),
            "{seed} {floor}"
        );

        for enemy in world.iter_enemies() {
            let (is_boss, modifiers) = (
                get_builtin_content().creatures[enemy.creature.unwrap()].is_boss(),
                world.get_stat_block(enemy).modifiers(),
            );
            assert!(is_open(enemy.position) && modifiers.len() <= usize::from(!is_boss), "{seed} {floor}");
            monsters += u32::from(!is_boss);
            modifiers
                .iter()
                .for_each(|&id| *prefixes.entry(get_builtin_content().modifiers.get_name(id)).or_insert(0.0f32) += 1.0);
        }
    }
    let probabilities = [
        (RoomKind::Combat, 0.45),
        (RoomKind::Treasure, 0.15),
        (RoomKind::Shop, 0.1),
        (RoomKind::Event, 0.15),
        (RoomKind::Secret, 0.05),
        (RoomKind::Empty, 0.1),
    ];
    let rooms: f32 = probabilities.iter().map(|(kind, _)| kinds[kind]).sum();
    for (kind, fraction) in probabilities {
        assert_eq!(get_builtin_content().catacombs.room_weights[&kind], fraction);
        assert_within(kinds[&kind] / rooms, fraction, 3.0 * (fraction * (1.0 - fraction) / rooms).sqrt());
    }
    assert!(prefixes.keys().eq(&["bleeding", "burning", "freezing", "vampiric", "venomous"]));
    assert_within(prefixes.values().sum::<f32>() / monsters as f32, 0.2, 0.008);
    prefixes.values().for_each(|count| assert_within(count / monsters as f32, 0.04, 0.004));
}

#[test]
fn seed_snapshot_is_unchanged() {
    let mut text = String::new();
    for (seed, floor) in [(1, 1), (1, 2), (7, 9), (42, 5), (42, 13), (20_310_704, 20)] {
        let (world, run) = generate_floor(seed, floor);
        writeln!(text, "seed {seed}, floor {floor}: {}", get_builtin_content().levels[world.level_id].name).unwrap();
        for room in &run.rooms {
            let name = |enemy: &Actor| {
                let prefix = world
                    .get_stat_block(enemy)
                    .modifiers()
                    .iter()
                    .map(|&id| get_builtin_content().modifiers.get_name(id));
                prefix
                    .chain([get_builtin_content().creatures.get_name(enemy.creature.unwrap())])
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let objects = world
                .iter_present_interactables()
                .filter(|(_, interactable)| room.contains(world_to_tile(interactable.position)));
            let objects = objects.map(|(_, interactable)| match interactable.kind {
                InteractableKind::Prop(prop) => get_builtin_content().props.get_name(prop).to_owned(),
                _ => "merchant".to_owned(),
            });
            let contents: Vec<_> = objects
                .chain(world.iter_enemies().filter(|enemy| room.contains(world_to_tile(enemy.position))).map(name))
                .collect();
            let line = format!("  {:?} {} to {}: {}", room.kind, room.min, room.max, contents.join(", "));
            writeln!(text, "{}", line.trim_end()).unwrap();
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/catacombs_seeds.txt");
    if std::env::var_os("UPDATE_SEEDS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert_eq!(
        text,
        std::fs::read_to_string(path).unwrap(),
        "the seed snapshot changed; if intended, rerun with UPDATE_SEEDS=1"
    );
}

#[test]
fn floor_layout_is_independent_of_party_and_earlier_input() {
    let layout = |state: &GameState| {
        let enemies: Vec<_> =
            state.world.iter_enemies().map(|enemy| (enemy.creature, enemy.position, enemy.max_life)).collect();
        let interactables: Vec<_> =
            state.world.interactables.iter().map(|interactable| (interactable.kind, interactable.position)).collect();
        (state.run.as_ref().unwrap().rooms.clone(), enemies, interactables)
    };
    let second_floor = |class, seed, hirelings: &[PartyRole], delay_millis| {
        let mut test_run = TestRun::with_progress(class, seed, 1, hirelings, |_| {});
        test_run.spawn_enemy("prize", &[], offset_east(2.0));
        test_run.hold_input(
            PlayerInput { slots: 1, aim: test_run.state.world.entrance + offset_east(2.0), ..PlayerInput::default() },
            delay_millis,
        );
        test_run.interact_with(test_run.get_run_state().get_stairs_index());
        test_run.send_run_command(RunCommand::Descend).unwrap();
        layout(&test_run.state)
    };
    assert_eq!(second_floor("stalker", 5, &[], 1000), second_floor("hoplite", 5, &PartyRole::ALL, 4000));
    assert_ne!(second_floor("stalker", 5, &[], 1000), second_floor("stalker", 6, &[], 1000));
}

fn create_run_at_secret_wall(class: &str) -> (TestRun, usize, Vec2) {
    let has_secret = |test_run: &TestRun| test_run.get_run_state().iter_secret_doors().count() == 3;
    let mut test_run = (0..).map(|seed| TestRun::with_progress(class, seed, 1, &[], |_| {})).find(has_secret).unwrap();
    let &(interactable, _) =
        test_run.get_run_state().features.iter().find(|(_, each)| *each == FloorFeature::SecretDoor(0)).unwrap();
    let (front, door) = (
        test_run.state.world.interactables[interactable].position,
        test_run.get_run_state().iter_secret_doors().nth(1).unwrap(),
    );
    assert_eq!(test_run.state.world.map.get_tile_name(door), "wall:secret");
    test_run.move_hero(front);
    test_run.wait_millis(500);
    (test_run, interactable, tile_center(door))
}

#[test]
fn secret_wall_opens_on_collision_or_attack() {
    let (test_run, interactable, door) = create_run_at_secret_wall("technomancer");
    assert!(
        !test_run.state.world.interactables[interactable].is_present
            && test_run.get_run_state().progress.secrets_found == 0
    );
    let walk = door - test_run.state.world.actors[HOST].position;
    for input in [
        PlayerInput { move_direction: walk, ..PlayerInput::default() },
        PlayerInput { aim: door, slots: 1, ..PlayerInput::default() },
    ] {
        let mut test_run = test_run.clone();
        test_run.hold_input(input, 500);
        assert!(
            test_run.state.world.map.is_walkable(world_to_tile(door))
                && test_run.get_run_state().progress.secrets_found == 1
        );
    }
}

#[test]
fn rogue_detects_secret_wall_and_makes_it_interactable() {
    let (mut test_run, interactable, door) = create_run_at_secret_wall("stalker");
    assert_eq!(test_run.get_event_ticks(RunEvent::SecretDetected(Rogue)).len(), 1);
    test_run.interact_with(interactable);
    assert!(test_run.state.world.map.is_walkable(world_to_tile(door)));
}

#[test]
fn each_theme_has_a_hazard_that_telegraphs_before_damage() {
    for floor in [1, 6, 11, 16] {
        let (mut test_run, hazard) =
            (TestRun::new("hoplite", floor, &[]), get_catacombs_rules().get_theme(floor).hazard);
        test_run.move_hero(
            test_run.state.world.scenery.iter().find(|each| each.prop == Some(hazard.prop)).unwrap().position,
        );
        let mut telegraph_ticks = 0;
        while test_run.get_skill_hits(get_test_content().skills.get_name(hazard.skill)).is_empty() {
            let (world, hero) = (&test_run.state.world, test_run.state.world.actors[HOST].position);
            telegraph_ticks += u32::from(
                world.iter_telegraphs(get_test_content()).any(|telegraph| telegraph.shape.signed_distance(hero) < 0.0),
            );
            assert!(world.now < Ticks::from_millis(12_000), "floor {floor}");
            test_run.wait_millis(17);
        }
        assert!(telegraph_ticks >= 55, "floor {floor}: {telegraph_ticks}");
    }
}
