//! Save file format: serialization, loading and migration.

use super::{BUILT_IN, TestDirectory, assert_error_contains, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::StorageExt;
use proptest::{collection, prelude::*};
use serde_json::Value;
use serde_json::json;
use std::fs;
use tithefall::content::Stat;
use tithefall::sim::{Enhancements, GameState, Hero, PlayStats, QuestProgress, StoryState};

const FILE: &str = "save_1.json";

fn copy_save_fixture(name: &str) -> TestDirectory {
    TestDirectory::with_file(FILE, fs::read(get_fixture_path(name)).unwrap())
}

fn load_edited_save(name: &str, modify: impl FnOnce(&mut Value)) -> anyhow::Result<GameState> {
    let directory = copy_save_fixture(name);
    directory.edit_json(FILE, modify);
    directory.open_storage().load_slot(&BUILT_IN, FILE)
}

fn make_quest_progress(id: &str, counts: &[u32]) -> QuestProgress {
    QuestProgress { id: id.into(), counts: counts.into() }
}

/// Generates mostly unknown IDs, like those left after a mod is removed.
fn any_id() -> impl Strategy<Value = String> {
    "[a-zé鍵\"\\\\_]{1,8}"
}

prop_compose! {
    fn any_hero()(
        class in 0..BUILT_IN.classes.len(),
        level in 1..=9999u32,
        rolls in any::<[u16; 5]>(),
        (experience, paste, scrap) in any::<(u64, u64, u64)>(),
        (nodes, unknown_nodes) in (0..=6usize, collection::btree_set(any_id(), 0..3)),
        bag in collection::btree_map(any_id(), 1..=u32::MAX, 0..4),
        order in Just([0, 1, 2, 3, 4, 5]).prop_shuffle(),
    ) -> Hero {
        let hero = Hero::new(&BUILT_IN, BUILT_IN.classes.ids().nth(class).unwrap());
        let [life, mana, shield, damage, all] = rolls.map(|roll| u32::from(roll) % (level / 5 + 1));
        let nodes = BUILT_IN.get_paste_nodes(hero.class).iter().take(nodes).map(|node| node.id.clone());
        Hero {
            class: hero.class,
            level,
            experience,
            enhancements: Enhancements { life, mana, shield, damage, all },
            skill_ranks: unknown_nodes.iter().take(1).map(|node| (node.clone(), 1)).collect(),
            paste,
            paste_nodes: nodes.chain(unknown_nodes).collect(),
            scrap,
            item_counts: bag,
            inventory: Default::default(),
            hotbar: order.map(|slot| hero.hotbar[slot]),
        }
    }
}

prop_compose! {
    fn any_story()(
        mut quests in collection::btree_map(any_id(), proptest::option::of(collection::vec(any::<u32>(), 0..4)), 0..5),
        first in proptest::option::of(proptest::option::of(collection::vec(0..2u32, 4))),
        tracked in any::<usize>(),
        choices in collection::btree_set(any_id(), 0..4),
        tiers in collection::btree_map(any_id(), any::<u32>(), 0..4),
    ) -> StoryState {
        quests.extend(first.map(|counts| ("quest_001".to_owned(), counts)));
        let active: Vec<_> = quests.iter().filter_map(|(id, counts)| Some(make_quest_progress(id, counts.as_ref()?))).collect();
        let completed = quests.into_iter().filter(|(_, counts)| counts.is_none()).map(|(id, _)| id).collect();
        StoryState { tracked: tracked % active.len().max(1), active, completed, choices, tiers }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn save_round_trips(
        hero in any_hero(),
        story in any_story(),
        (seed, ticks, kills, deaths, trips) in any::<(u64, u64, u64, u32, u32)>(),
        (left, step) in (0.01..1f32, -0.4..0.4f32),
    ) {
        let mut state = GameState::resume(&BUILT_IN, seed, hero, story, PlayStats { ticks, kills, deaths, generated_level_count: trips });
        state.world.actors[HOST].life *= left;
        state.world.actors[HOST].position += step;
        state.world.hero_states[HOST].mana *= left;
        let directory = TestDirectory::new();
        let loaded = directory.open_storage().load_slot(&BUILT_IN, &directory.open_storage().save_new(&BUILT_IN, &state).unwrap()).unwrap();
        prop_assert_eq!((&loaded.players[HOST].hero, &loaded.story, loaded.seed), (&state.players[HOST].hero, &state.story, state.seed));
        prop_assert_eq!(loaded.get_vitals(HOST), state.get_vitals(HOST));
        prop_assert_eq!(loaded.state_hash(), state.state_hash());
    }
}

#[test]
fn v1_save_loads() {
    let content = &*BUILT_IN;
    let state = copy_save_fixture("save_v1.json").open_storage().load_slot(content, FILE).unwrap();
    let (hero, story) = (&state.players[HOST].hero, &state.story);
    assert_eq!((content.classes.get_name(hero.class), state.seed), ("stalker", u64::MAX - 58));
    assert_eq!((hero.level, hero.experience, hero.paste, hero.scrap), (7, 345, 12_345, 678));
    assert_eq!(hero.enhancements, Enhancements { life: 2, mana: 1, shield: 0, damage: 2, all: 1 });
    let hotbar = hero.hotbar.map(|slot| slot.map_or("", |skill| content.skills.get_name(skill)));
    assert_eq!(hotbar, ["cleave", "slash", "", "", "cyclone", ""]);
    assert_eq!(
        (&*hero.paste_nodes[0], hero.item_counts["life_potion"], state.get_vitals(HOST).current_life),
        ("cleave_empower", 9, 412.5)
    );
    let worn: Vec<_> = hero.inventory.iter_equipped(content).map(|(_, gear)| gear.format_name(content)).collect();
    assert_eq!((worn, hero.item_counts.get("arm_grafter")), (vec!["Arm Grafter".to_owned()], None));
    assert_eq!(story.active, [make_quest_progress("quest_001", &[2, 0, 0, 0])]);
    assert!(story.choices.contains("met_bob") && story.tiers["paste_sumps"] == 2);
    assert_eq!(state.play_stats, PlayStats { ticks: 54_000, kills: 310, deaths: 1, generated_level_count: 5 });
    assert!(state.is_in_town(content), "it was saved in a dungeon");
    assert_eq!(state.world.actors[HOST].position, state.world.entrance);
}

#[test]
fn save_contains_the_keys_used_by_external_scripts() {
    let directory = TestDirectory::new();
    directory.open_storage().save_new(&BUILT_IN, &new_game(&BUILT_IN, "technomancer", 1)).unwrap();
    let save = directory.read_json(FILE);
    let keys = "version class level x y stats skills paste_tree/acquired_paste_nodes paste_tree/paste \
                quest_tracker/active_quests quest_tracker/completed_quests quest_tracker/current_active_quest_index";
    keys.split(' ').for_each(|key| assert!(save.pointer(&format!("/{key}")).is_some(), "{key}"));
}

#[test]
fn loading_clamps_vitals_and_recomputes_maxima() {
    let state = load_edited_save("save_v1.json", |save| {
        save["stats"] =
            json!({"current_life": 1e9, "current_energy_shield": 1e9, "current_mana": 1e9, "max_life": 1e9});
    });
    let state = state.unwrap();
    let get_max = |stat| state.world.compute_stat(&BUILT_IN, &state.world.actors[HOST], stat);
    // One point in mana, plus a quarter of that bonus from the point in `all`. Life also scales with vitality.
    assert_eq!(
        (state.get_vitals(HOST).current_mana, state.get_vitals(HOST).current_energy_shield),
        (200.0 + 250.0, 150.0 + 37.5)
    );
    assert_eq!(state.get_vitals(HOST).current_life, get_max(Stat::Life));
    assert!(get_max(Stat::Life) < 2000.0);
}

#[test]
fn dead_or_out_of_bounds_hero_loads_alive_at_entrance() {
    let state = load_edited_save("save_v1.json", |save| {
        (save["place"], save["x"], save["stats"]["current_life"]) = (json!("spawn_town"), json!(-1e11), json!(0));
    });
    let world = state.unwrap().world;
    assert!(world.actors[HOST].is_alive() && world.actors[HOST].position == world.entrance);
}

#[test]
fn missing_quest_data_starts_the_first_quest() {
    for name in ["save_v1.json", "save_classic.json"] {
        for tracker in [None, Some(Value::Null), Some(json!({}))] {
            let state = load_edited_save(name, |save| match tracker {
                Some(tracker) => save["quest_tracker"] = tracker,
                None => drop(save.as_object_mut().unwrap().remove("quest_tracker")),
            });
            assert_eq!(state.unwrap().story.active, [make_quest_progress("quest_001", &[0; 4])]);
        }
    }
}

#[test]
fn corrupted_save_reports_file_name_and_cause() {
    let text = fs::read_to_string(get_fixture_path("save_v1.json")).unwrap();
    for (valid, corrupted, cause) in [
        ("\"version\": 1", "\"version\": 3", "newer version"),
        ("\"version\"", "\"versoin\"", "version"),
        ("\"level\": 7", "\"level\": 0", "level"),
        ("\"level\": 7", "\"level\": 7.5", "level"),
        ("\"level\": 7", "\"level\": 5", "6 points are spent"),
        ("\"level\": 7", "\"level\": 7, \"level\": 70", "twice"),
        ("678", "-678", "scrap"),
        ("\"bag\"", "\"bog\"", "bag"),
        ("\"quest_tracker\"", "\"quest_trackor\"", "quest_trackor"),
        ("\"completed_quests\": []", "\"completed_quests\": [\"quest_001\"]", "twice"),
        ("[2, 0, 0, 0]", "[2, null, 0, 0]", "counts[1]"),
        ("\"stalker\"", "\"stoker\"", "mod"),
    ] {
        assert!(text.contains(valid));
        assert_error_contains(
            TestDirectory::with_file(FILE, text.replace(valid, corrupted)).open_storage().load_slot(&BUILT_IN, FILE),
            &[FILE, cause],
        );
    }
}

#[test]
fn loading_truncated_save_reports_file_name() {
    let (text, directory) = (fs::read_to_string(get_fixture_path("save_v1.json")).unwrap(), TestDirectory::new());
    for length in 0..text.trim_end().len() {
        directory.write_file(FILE, &text[..length]);
        assert_error_contains(directory.open_storage().load_slot(&BUILT_IN, FILE), &[FILE]);
    }
}

#[test]
fn data_from_removed_mod_is_preserved_until_it_is_reinstalled() {
    let mod_directory = TestDirectory::with_kiln_mod();
    mod_directory.write_file("data/items.json", r#"{"mug": {}}"#);
    mod_directory.write_file("data/classes.json", r#"{"stalker": {"skills": ["cleave", "cyclone", "arc"]}}"#);
    let modded = &mod_directory.load_valid_mod();
    let mut state = new_game(modded, "stalker", 1);
    state.players[HOST].hero.item_counts.insert("mug".into(), 2);
    state.story.active.push(make_quest_progress("quest_700", &[2, 0]));

    let directory = TestDirectory::new();
    let storage = directory.open_storage();
    storage.save_new(modded, &state).unwrap();
    let unmodded = storage.load_slot(&BUILT_IN, FILE).unwrap();
    assert_eq!(unmodded.players[HOST].hero.hotbar[3], None);
    storage.overwrite_save(&BUILT_IN, &unmodded, FILE).unwrap();
    let restored = storage.load_slot(modded, FILE).unwrap();
    assert_eq!((restored.get_host_hero(), &restored.story), (state.get_host_hero(), &state.story));
}

#[test]
fn a_classic_save_is_imported_and_left_unchanged() {
    let directory = copy_save_fixture("save_classic.json");
    let state = directory.open_storage().load_slot(&BUILT_IN, FILE).unwrap();
    let fresh = new_game(&BUILT_IN, "hordemonger", 0).get_host_hero().clone();
    assert_eq!(
        state.players[HOST].hero,
        Hero { level: 2400, paste: 4321, paste_nodes: vec!["skeleton_armor".into()], ..fresh }
    );
    assert_eq!(state.players[HOST].hero.count_unspent_enhancement_points(), 2400);
    assert_eq!(state.story.completed, ["quest_001"]);
    assert_eq!(state.get_vitals(HOST).current_life, state.world.actors[HOST].max_life);
    assert_eq!(state.world.actors[HOST].position, state.world.entrance);
    let capture = tithefall::storage::SaveCapture::new(&BUILT_IN, &state).unwrap();
    directory.open_storage().autosave(&capture, &mut crate::support::create_lineage(&BUILT_IN, &state)).unwrap();
    assert_eq!(directory.read_file(FILE), fs::read_to_string(get_fixture_path("save_classic.json")).unwrap());
}

#[test]
fn unknown_classic_quest_resumes_once_a_mod_defines_it() {
    let directory = copy_save_fixture("save_classic.json");
    let storage = directory.open_storage();
    let converted = storage.save_new(&BUILT_IN, &storage.load_slot(&BUILT_IN, FILE).unwrap()).unwrap();
    let with_quest = TestDirectory::with_kiln_mod().load_valid_mod();
    for file in [FILE, &converted] {
        // The classic save lists the two objectives in reverse order.
        assert_eq!(
            storage.load_slot(&with_quest, file).unwrap().story.active,
            [make_quest_progress("quest_700", &[2, 0])]
        );
    }
}
