//! Valid and invalid gear data in saves and mods.

use super::{BUILT_IN, TestDirectory, assert_error_contains, assert_reported, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::{RunnerExt, StorageExt};
use serde_json::json;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use tithefall::content::LoadResult;
use tithefall::sim::InventorySlot;

const FILE: &str = "save_1.json";

#[test]
fn corrupted_gear_reports_file_name_and_cause() {
    let directory = TestDirectory::with_file(FILE, std::fs::read(get_fixture_path("save_v1.json")).unwrap());
    let storage = directory.open_storage();
    storage.overwrite_save(&BUILT_IN, &storage.load_slot(&BUILT_IN, FILE).unwrap(), FILE).unwrap();
    let text = directory.read_file(FILE);
    for (valid, corrupted, cause) in [
        ("\"gear\"", "\"geer\"", "geer"),
        ("\"stash\"", "\"stahs\"", "stash"),
        ("\"unique\"", "\"mythic\"", "gear.worn[4].rarity"),
        ("\"worn\": [", "\"worn\": [null, null, null, null, null, ", "at most 9 slots"),
    ] {
        assert!(text.contains(valid), "{valid}");
        let corrupted = TestDirectory::with_file(FILE, text.replace(valid, corrupted));
        assert_error_contains(corrupted.open_storage().load_slot(&BUILT_IN, FILE), &[FILE, cause]);
    }
}

#[test]
fn legacy_save_with_stacked_gear_keeps_every_item() {
    let directory = TestDirectory::with_file(FILE, std::fs::read(get_fixture_path("save_v1.json")).unwrap());
    directory.edit_json(FILE, |save| save["bag"]["arm_grafter"] = json!(45));
    let gear = directory.open_storage().load_slot(&BUILT_IN, FILE).unwrap().get_host_hero().inventory.clone();
    assert_eq!((gear.iter_equipped(&BUILT_IN).count(), gear.iter_bag().count(), gear.iter().count()), (1, 40, 45));
}

#[test]
fn invalid_mod_gear_warns_and_game_remains_playable() {
    let invalid_mod =
        TestDirectory::with_file("data/items.json", r#"{"odd": {"base": "life_potion"}, "hat": {"slot": "head"}}"#);
    invalid_mod.write_file(
        "data/affixes.json",
        r#"{"bare": {}, "backwards": {"slots": ["ring"], "weight": 1e9, "tiers": [{"level": 1, "roll": [9, 2]}]}}"#,
    );
    invalid_mod.write_file(
        "data/loot.json",
        r#"{"bag_size": 0, "stash_size": 0, "level_half_life": 0, "rare_names": [[], []],
            "hoards": {"enemy": {"chance": 1, "rarities": [0, 0, -1, 0]}, "elite": {"chance": 1, "pieces": [9, 2]}}}"#,
    );
    let LoadResult { content, report } = invalid_mod.load_mod();
    for parts in [["items.json", "odd"], ["hat.slot", "head"], ["bare", "never rolls"], ["backwards", "must rise"]] {
        assert_reported(&report.warnings, &parts);
    }
    let (mut state, goal) = (new_game(&content, "stalker", 1), Goal::from_name(&content, "quest_001").unwrap());
    assert_eq!(
        AutopilotRunner::new(&content, &state, goal).run_to_end(&content, &mut state),
        AutopilotOutcome::Reached
    );
    assert_eq!(state.players[HOST].hero.inventory.get(InventorySlot::Stash(0)).unwrap().item, "arm_grafter");
}
