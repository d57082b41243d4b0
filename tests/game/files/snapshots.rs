//! Snapshots: resuming on the exact tick, and what loads when the snapshot cannot be used.

use super::{BUILT_IN, TestDirectory, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::{RunnerExt, StorageExt};
use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;
use serde_json::Value;
use tithefall::autopilot::{AutopilotRunner, Goal};
use tithefall::content::PartyRole;
use tithefall::sim::{Command, GameState, InteractableKind};
use tithefall::storage::{LoadMode, LoadedGame, Restoration, reload_state};

const FILE: &str = "save_1.json";

/// Plays `step_count` steps towards `goal`, and reloads after each `reload_interval` of them.
fn play_steps(mut state: GameState, goal: &str, step_count: u32, reload_interval: u32) -> GameState {
    let mut runner = AutopilotRunner::new(&BUILT_IN, &state, Goal::from_name(&BUILT_IN, goal).unwrap());
    for step in 1..=step_count {
        runner.step(&BUILT_IN, &mut state);
        if step % reload_interval == 0 {
            state = reload_state(&BUILT_IN, &state).unwrap();
        }
    }
    state
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn reloading_at_any_interval_gives_the_hash_of_an_unbroken_game(class in 0..4usize, seed in 0..1000u64, interval in 20..400u32) {
        let class = BUILT_IN.classes.ids().nth(class).unwrap();
        for (state, goal) in [
            (GameState::new(&BUILT_IN, class, seed), "quest_002"),
            (GameState::start_run(&BUILT_IN, class, seed, &PartyRole::ALL), "floor_5"),
        ] {
            let [unbroken, reloaded] = [u32::MAX, interval].map(|interval| play_steps(state.clone(), goal, 12_000, interval));
            prop_assert_eq!(reloaded.state_hash(), unbroken.state_hash());
        }
    }
}

#[test]
fn state_hash_covers_cooldowns_and_scripts() {
    let state = new_game(&BUILT_IN, "technomancer", 1);
    let [mut with_cooldown, mut with_script] = [state.clone(), state.clone()];
    with_cooldown.world.hero_states[HOST].town_portal_elapsed = Some(tithefall::content::Ticks(1));
    with_script.world.script.ambience_index = Some(99);
    assert!([with_cooldown, with_script].iter().all(|other| other.state_hash() != state.state_hash()));
}

/// A game in the middle of the first boss fight, and a directory in which it is saved as `FILE`.
fn save_in_boss_fight() -> (GameState, TestDirectory) {
    let mut state = new_game(&BUILT_IN, "hordemonger", 1);
    let mut runner = AutopilotRunner::new(&BUILT_IN, &state, Goal::from_name(&BUILT_IN, "quest_001").unwrap());
    while state.world.find_active_boss(&BUILT_IN).is_none_or(|boss| boss.life > boss.max_life * 0.8) {
        runner.step(&BUILT_IN, &mut state);
    }
    let directory = TestDirectory::new();
    directory.open_storage().save_new(&BUILT_IN, &state).unwrap();
    (state, directory)
}

#[test]
fn slot_loads_in_town_with_a_portal_to_the_saved_tick() {
    let (saved, directory) = save_in_boss_fight();
    let mut state = directory.open_storage().load_slot(&BUILT_IN, FILE).unwrap();
    assert!(state.is_in_town(&BUILT_IN));
    // The portal survives another save.
    state = reload_state(&BUILT_IN, &state).unwrap();
    let portal =
        state.world.iter_present_interactables().find(|(_, other)| other.kind == InteractableKind::ReturnPortal);
    state.apply_command(&BUILT_IN, HOST, &Command::Interact(portal.unwrap().0)).unwrap();
    (0..2000).find(|_| {
        state.tick(&BUILT_IN, &[]);
        !state.is_in_town(&BUILT_IN)
    });
    let describe = |state: &GameState| {
        let actors: Vec<_> =
            state.world.actors.iter().map(|actor| (actor.position, actor.life.round(), actor.ai)).collect();
        (state.world.now, actors, state.world.combat.projectiles.len(), state.get_suspended_level_id())
    };
    assert_eq!(describe(&state), describe(&saved));
}

#[test]
fn unusable_snapshot_loads_everything_earned_at_the_checkpoint() {
    let (saved, directory) = save_in_boss_fight();
    let valid = directory.read_json(FILE);
    type Edit = fn(&mut Value);
    let edits: [(Edit, Restoration); 5] = [
        (|save| save["snapshot"]["rules"] = "0.0.1+0".into(), Restoration::OtherRules),
        (
            |save| save["snapshot"]["data"] = save["snapshot"]["data"].as_str().unwrap().replace('Q', "R").into(),
            Restoration::Damaged,
        ),
        (|save| save["snapshot"] = 7.into(), Restoration::Damaged),
        (|save| save["tally"]["deaths"] = 9.into(), Restoration::Damaged),
        (|save| save["snapshot"] = Value::Null, Restoration::NoSnapshot),
    ];
    for (edit, expected) in edits {
        let mut save = valid.clone();
        edit(&mut save);
        directory.write_file(FILE, save.to_string());
        let LoadedGame { state, restoration, .. } =
            directory.open_storage().load_game(&BUILT_IN, FILE, LoadMode::Resume).unwrap();
        assert_eq!((restoration, state.world.level_id, &state.story), (expected, saved.world.level_id, &saved.story));
        assert_eq!(
            (state.players[HOST].hero.level, state.players[HOST].hero.experience, state.players[HOST].hero.scrap),
            (saved.players[HOST].hero.level, saved.players[HOST].hero.experience, saved.players[HOST].hero.scrap)
        );
        assert!(state.players[HOST].hero.inventory.iter().eq(saved.players[HOST].hero.inventory.iter()));
        assert!(state.world.find_boss(&BUILT_IN).is_some_and(|boss| boss.life == boss.max_life));
    }
}

#[test]
fn format_2_fixtures_load() {
    let directory = TestDirectory::with_file(FILE, std::fs::read(get_fixture_path("save_v2.json")).unwrap());
    let game = directory.open_storage().load_game(&BUILT_IN, FILE, LoadMode::Resume).unwrap();
    let file = directory.read_json(FILE);
    assert_eq!(
        (file["version"].as_u64(), file["hero_id"].as_str()),
        (Some(2), Some(&*format!("#{}", game.lineage.hero_id)))
    );
    assert_eq!(
        (Some(game.state.players[HOST].hero.scrap), file["place"].as_str()),
        (file["scrap"].as_u64(), Some(BUILT_IN.levels.get_name(game.state.world.level_id)))
    );
    for name in ["suspended", "results"] {
        directory.write_file(
            &format!("catacombs/{name}.json"),
            std::fs::read(get_fixture_path(&format!("catacombs_{name}_v2.json"))).unwrap(),
        );
    }
    let storage = directory.open_storage();
    assert!(storage.load_suspended_run(&BUILT_IN).unwrap().unwrap().metadata.recipient.unwrap().hero_id.is_some());
    assert_eq!(storage.load_run_results().unwrap().best.len(), 1);
}

#[test]
fn autoplay_stops_at_max_ticks_and_saves_in_mid_fight() {
    let directory = TestDirectory::new();
    let arguments = "autoplay --class stalker --until quest_001 --max-ticks 2500";
    let [unbroken, reloaded] =
        ["--save", "--reload-every 97"].map(|extra| directory.run_cli(&format!("{arguments} {extra}")).1);
    assert_eq!(
        (&unbroken["reached"], &unbroken["ticks"], &unbroken["state_hash"]),
        (&false.into(), &2500.into(), &reloaded["state_hash"])
    );
    assert_eq!(directory.run_cli("check home/saves/save_1.json").1["save"]["resume_map_id"], "quest_001_dungeon");
}
