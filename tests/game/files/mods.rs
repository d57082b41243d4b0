//! Valid mods: merge rules and playability.

use super::{
    ASH_COLOR, BUILT_IN, KILN_FILES, TestDirectory, encode_pixel_png, expect_no_diagnostics, get_first_pixel_color,
    get_tile_image, load_mods, new_game,
};
use crate::support::HOST;
use crate::support::RunnerExt;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use tithefall::content::{self, LoadOptions};
use tithefall::sim::worldgen;
use tithefall::storage::Storage;

#[test]
fn legacy_format_mod_quest_completes_and_grants_reward() {
    let content = &TestDirectory::with_kiln_mod().load_valid_mod();
    let mut state = new_game(content, "stoker", 1);
    assert_eq!(state.get_vitals(HOST).current_life, 900.0);
    let outcome = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_700").unwrap())
        .run_to_end(content, &mut state);
    assert_eq!(outcome, AutopilotOutcome::Reached);
    assert_eq!(state.story.completed, ["quest_700"]);
    assert!(
        state.play_stats.kills >= 3 && (7000..8000).contains(&state.players[HOST].hero.scrap),
        "{:?}",
        state.players[HOST].hero
    );
    assert_eq!(state.players[HOST].hero.inventory.iter().filter(|(_, gear)| gear.item == "arm_grafter").count(), 1);
}

#[test]
fn minimal_standalone_tileset_applies_to_every_level() {
    let (kiln, standalone) = (
        TestDirectory::with_kiln_mod(),
        TestDirectory::with_file("moss.json", r#"{"floor": "moss", "wall": "./moss.png"}"#),
    );
    standalone.write_file("moss.png", encode_pixel_png(ASH_COLOR));
    for file in [kiln.join(KILN_FILES[0]), standalone.join("moss.json")] {
        let options = LoadOptions { mods: Vec::new(), tileset: Some(file.display().to_string()) };
        let content = expect_no_diagnostics(content::load_content(&options).unwrap());
        for level_id in content.levels.ids() {
            let set = &content.tilesets[content.get_level_tileset(level_id)];
            assert_eq!(
                get_first_pixel_color(&content, set.get_art_or_unknown("floor").unwrap().image.unwrap().id),
                ASH_COLOR
            );
            for tile in worldgen::generate_world(&content, level_id, 1, 1).map.names {
                assert!(set.get_art(&tile).is_some() || ["player_spawn", "teleporter"].contains(&&*tile), "{tile}");
            }
        }
    }
}

#[test]
fn non_empty_zone_data_overrides_tileset_file() {
    let directory = TestDirectory::with_kiln_mod();
    directory.write_file("graphics/zone.png", encode_pixel_png([1, 2, 3]));
    let zone = directory.read_file(KILN_FILES[0]).replace("kiln/ash", "zone");
    for (set, color) in [(zone.as_str(), [1, 2, 3]), ("{}", ASH_COLOR)] {
        directory
            .write_file("data/zone_data.json", format!(r#"{{"zones": {{}}, "tile_sets": {{"kiln_tileset": {set}}}}}"#));
        let content = directory.load_valid_mod();
        assert_eq!(get_first_pixel_color(&content, get_tile_image(&content, "kiln", "floor")), color);
        std::fs::remove_file(directory.join("graphics/zone.png")).ok();
    }
}

#[test]
fn later_mod_overrides_only_the_keys_it_defines() {
    let patch = TestDirectory::with_file("data/enemy_data.json", r#"{"bellows": {"health": 7}}"#);
    patch.write_file("data/classes.json", r#"{"stalker": {"stats": {"Max_Life": 5}}}"#);
    let sprite_mod = TestDirectory::with_file("graphics/sprites/stalker.png", encode_pixel_png([9, 9, 9]));
    sprite_mod.write_file("graphics/sprites/stalker.json", r#"{"frame_size": 1}"#);
    let content = expect_no_diagnostics(load_mods(&[&sprite_mod, &TestDirectory::with_kiln_mod(), &patch]));
    let (bellows, stalker) =
        (content.creatures.get_by_name("bellows").unwrap(), content.classes.get_by_name("stalker").unwrap());
    assert_eq!((bellows.health, bellows.damage), (7.0, 3.0));
    assert_eq!((stalker.stats.max_life, stalker.stats.max_mana), (5.0, 200.0));
    assert!(bellows.sprite_path.is_some());
    let sheet = content.images.load_sprite(stalker.base_sprite.unwrap()).unwrap().1.unwrap();
    assert!(sheet.iter_frames().all(|frame| frame.size == glam::IVec2::ONE), "the mod's image must replace the sheet");
}

#[test]
fn tile_map_or_full_dialogue_replaces_the_built_in_one() {
    let directory =
        TestDirectory::with_file("data/dungeons/quest_001_dungeon.json", r#"{"tile_map": ["@....", "....."]}"#);
    directory.write_file(
        "data/dialogue.json",
        r#"{"bob_dialogue": {"start_node": "hm", "nodes": {"hm": {"text": "Hm."}}}}"#,
    );
    let content = directory.load_mod().content;
    let world = worldgen::generate_world(&content, content.levels.find_id("quest_001_dungeon").unwrap(), 1, 1);
    assert_eq!(world.map.size.to_array(), [5, 2]);
    assert!(BUILT_IN.dialogues.get_by_name("bob_dialogue").unwrap().nodes.len() > 1);
    let bob = content.dialogues.get_by_name("bob_dialogue").unwrap();
    // Bob is still the giver of the first quest, so the game adds his offer.
    assert_eq!(bob.nodes.keys().collect::<Vec<_>>(), ["hm", "offer:quest_001"]);
    assert!(bob.starts.is_empty());
}

#[test]
fn installed_mods_are_the_subdirectories_and_archives_in_the_mods_directory() {
    let home = TestDirectory::with_file("mods/notes.txt", "");
    for name in ["b", "a", ".git", "__MACOSX"] {
        home.write_file(&format!("mods/{name}/data/items.json"), "{}");
    }
    home.write_file("mods/c.ZIP", "");
    let (storage, mut settings) = (Storage::locate(Some(&home.join("saves"))), tithefall::storage::Settings::default());
    assert_eq!(storage.list_mods(&settings), ["mods/a", "mods/b", "mods/c.ZIP"].map(|path| home.join(path)));
    settings.mod_order = vec!["removed".into(), "b".into()];
    assert_eq!(storage.list_mods(&settings), ["mods/b", "mods/a", "mods/c.ZIP"].map(|path| home.join(path)));
}

#[test]
fn prefetched_image_equals_image_decoded_on_demand() {
    let content = super::load_mods(&[]).content;
    let ids: Vec<_> = content.classes.values().filter_map(|class| class.base_sprite).collect();
    let load_all = || ids.iter().map(|&id| content.images.load_pixels(id).unwrap().into_direct()).collect::<Vec<_>>();
    let expected = load_all();
    content.images.prefetch(ids.iter().copied());
    assert!(!expected.is_empty() && load_all() == expected);
}
