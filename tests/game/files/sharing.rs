//! Mods as they are shared: zip files, nested directories, manifests, merging, and what is reported about them.

use super::{
    ASH_COLOR, BUILT_IN, KILN_FILES, TestDirectory, assert_reported, encode_pixel_png, expect_no_diagnostics,
    get_first_pixel_color, get_tile_image, load_mods, new_game,
};
use crate::fuzzer::for_each_seed;
use crate::support::{RunnerExt, encode_zip};
use serde_json::{Value, json};
use std::fs;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use tithefall::content::{self, Content, LoadOptions, LoadResult};

const ENEMIES: &str = "data/enemy_data.json";
const TOWN: &str = "data/dungeons/spawn_town.json";

fn load_paths(directory: &TestDirectory, paths: &[&str]) -> LoadResult {
    content::load_content(&LoadOptions { mods: paths.iter().map(|path| directory.join(path)).collect(), tileset: None })
        .unwrap()
}

/// The kiln mod as a zip file, with `prefix` before each path.
fn zip_kiln_mod(prefix: &str, separator: &str) -> Vec<u8> {
    let kiln = TestDirectory::with_kiln_mod();
    let images = ["ash", "brick", "figure"].map(|name| format!("graphics/kiln/{name}.png"));
    let paths = KILN_FILES.map(String::from).into_iter().chain(images);
    let mut files: Vec<_> = paths
        .map(|path| (format!("{prefix}{path}").replace('/', separator), fs::read(kiln.join(&path)).unwrap()))
        .collect();
    let metadata = [format!("__MACOSX/{prefix}data/._quests.json"), format!("{prefix}graphics/Thumbs.db")];
    files.extend(metadata.map(|path| (path, vec![0])));
    encode_zip(&files.iter().map(|(path, bytes)| (path.as_str(), bytes)).collect::<Vec<_>>())
}

fn get_enemy_name<'a>(content: &'a Content, id: &str) -> Option<&'a str> {
    Some(&content.creatures.get_by_name(id)?.name)
}

fn list_town_npcs(content: &Content) -> Vec<&str> {
    content.levels[content.rules.town].npcs.iter().map(|npc| npc.id.as_str()).collect()
}

#[test]
fn zipped_or_nested_mod_loads_as_its_directory_does() {
    let expected_hash = TestDirectory::with_kiln_mod().load_valid_mod().hash;
    for (prefix, separator) in [("", "/"), ("Kiln Mod/", "/"), ("kiln-1.0/Kiln/", "\\")] {
        let directory = TestDirectory::with_file("kiln.zip", zip_kiln_mod(prefix, separator));
        let content = expect_no_diagnostics(load_paths(&directory, &["kiln.zip"]));
        assert_eq!(content.hash, expected_hash, "{prefix}");
        assert_eq!(get_first_pixel_color(&content, get_tile_image(&content, "kiln", "floor")), ASH_COLOR);
    }
    let directory =
        TestDirectory::with_file("download/Mites/DATA/Enemy_Data.json", r#"{"debt_mite": {"name": "Nested"}}"#);
    directory.write_file("__MACOSX/Mites/data/._enemy_data.json", "?");
    assert_eq!(get_enemy_name(&directory.load_valid_mod(), "debt_mite"), Some("Nested"));
}

#[test]
fn zip_reads_nothing_outside_itself() {
    let tileset = r#"{"floor": "../secret.png", "wall": "graphics/wall.png"}"#.as_bytes();
    let png = encode_pixel_png(ASH_COLOR);
    let files =
        [("data/tilesets/t.json", tileset), ("graphics/wall.png", &png), ("../secret.png", &png), ("/etc/x", &png)];
    let directory = TestDirectory::with_file("mods/t.zip", encode_zip(&files));
    directory.write_file("mods/secret.png", &png);
    let LoadResult { content, report } = load_paths(&directory, &["mods/t.zip"]);
    assert_reported(&report.warnings, &["t.json: floor", "outside the mod's directory"]);
    assert_reported(&report.warnings, &["t.zip", "\"../secret.png\"", "not read", "\"/etc/x\""]);
    assert_eq!((get_tile_image(&content, "t", "floor"), report.errors.len()), (None, 0));
}

#[cfg(target_os = "linux")]
#[test]
fn zip_past_a_limit_is_rejected_within_512_mib() {
    let inflating = encode_zip(&[(ENEMIES, vec![b' '; 33 << 20])]);
    let set_declared_size = |size: u32| {
        let (mut bytes, actual_size) = (inflating.clone(), (33u32 << 20).to_le_bytes());
        while let Some(offset) = bytes.windows(4).position(|window| window == actual_size) {
            bytes[offset..offset + 4].copy_from_slice(&size.to_le_bytes());
        }
        bytes
    };
    let names: Vec<_> = (0..100_001).map(|index| format!("data/{index}/")).collect();
    let mut crowded = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    names.iter().for_each(|name| crowded.add_directory(name, zip::write::SimpleFileOptions::default()).unwrap());
    let cases = [
        (inflating.clone(), "limit of 32 MiB"),
        (set_declared_size(100), "damaged"),
        (crowded.finish().unwrap().into_inner(), "limit of 100000 files"),
        (b"Rar!".to_vec(), "not a readable zip file"),
    ];
    for (bytes, cause) in cases {
        let directory = TestDirectory::with_file("big.zip", bytes);
        assert_reported(&[super::run_with_memory_cap(&directory, &["check", "big.zip"])], &["big.zip", cause]);
    }
}

#[test]
fn corrupted_zip_or_manifest_is_rejected_with_its_name_or_loaded() {
    let valid = zip_kiln_mod("Kiln/", "/");
    let manifest = json!({"id": "a", "name": "A", "version": "1", "dependencies": ["a"], "load_after": ["b", "c"]});
    for_each_seed(200, |fuzzer| {
        let mut bytes = valid.clone();
        (0..=fuzzer.random_index(3)).for_each(|_| fuzzer.mutate_bytes(&mut bytes));
        let directory = TestDirectory::with_file("kiln.zip", bytes);
        directory.write_file("kiln/mod.json", fuzzer.serialize_mutated(manifest.clone()));
        for path in ["kiln.zip", "kiln"] {
            if let Err(error) = content::verify_mod(&directory.join(path)) {
                assert!(format!("{error:#}").contains(path), "{error:#}");
            }
        }
    });
}

#[test]
fn mods_load_after_their_dependencies_and_not_without_them() {
    let directory = TestDirectory::with_file("addon/mod.json", r#"{"name": "Hard", "dependencies": ["Base"]}"#);
    directory.write_file(&format!("addon/{ENEMIES}"), r#"{"gremlin": {"name": "Hard Gremlin"}}"#);
    directory.write_file("base.zip", encode_zip(&[(ENEMIES, r#"{"gremlin": {"name": "Gremlin", "health": 3}}"#)]));
    directory.write_file("after/mod.json", r#"{"load_after": ["addon", "absent"], "version": 2}"#);
    directory.write_file(&format!("after/{ENEMIES}"), r#"{"gremlin": {"name": "Last Gremlin"}}"#);
    for (paths, name) in
        [(&["addon", "base.zip"][..], "Hard Gremlin"), (&["after", "addon", "base.zip"], "Last Gremlin")]
    {
        assert_eq!(get_enemy_name(&expect_no_diagnostics(load_paths(&directory, paths)), "gremlin"), Some(name));
    }
    let LoadResult { content, report } = load_paths(&directory, &["addon"]);
    assert_reported(&report.errors, &["addon/mod.json", "needs the mod \"Base\""]);
    assert_eq!((get_enemy_name(&content, "gremlin"), content.load_info.loaded_paths.len()), (None, 0));

    directory.write_file("addon/mod.json", r#"{"load_after": ["after"], "nmae": "Hard", "dependencies": 4}"#);
    let report = load_paths(&directory, &["addon", "after"]).report;
    assert_reported(&report.warnings, &["mod.json", "each load after the other"]);
    assert_reported(&report.warnings, &["mod.json", "did you mean \"name\""]);
    assert_reported(&report.warnings, &["mod.json: dependencies", "a list"]);
}

#[test]
fn lists_merge_by_id_and_remove_deletes_an_entry() {
    let add_npc = |id: &str| TestDirectory::with_file(TOWN, json!({"npcs": [{"id": id, "name": id}]}).to_string());
    let built_in = list_town_npcs(&BUILT_IN);
    let content = expect_no_diagnostics(load_mods(&[&add_npc("baker"), &add_npc("smith")]));
    assert_eq!(list_town_npcs(&content), [&built_in[..], &["baker", "smith"]].concat());
    assert!(content.load_info.conflicts.is_empty());

    let npcs =
        json!([{"id": "baker", "remove": true}, {"id": "bob", "name": "Robert"}, {"id": "nobody", "remove": true}]);
    let editor = TestDirectory::with_file(TOWN, json!({"npcs": npcs}).to_string());
    editor.write_file("data/songs.json", json!({&BUILT_IN.songs.names()[0]: {"remove": true}}).to_string());
    let LoadResult { content, report } = load_mods(&[&add_npc("baker"), &editor]);
    assert_eq!((list_town_npcs(&content), content.songs.names()), (built_in, &BUILT_IN.songs.names()[1..]));
    let bob = content.levels[content.rules.town].npcs.iter().find(|npc| npc.id == "bob").unwrap();
    assert!(bob.name == "Robert" && bob.dialogue_id.is_some());
    assert_reported(&report.warnings, &["spawn_town.json", "no \"nobody\" to remove"]);

    let blink = json!({BUILT_IN.skills.get_name(BUILT_IN.rules.blink): {"remove": true}});
    let report = TestDirectory::with_file("data/skills.json", blink.to_string()).load_mod().report;
    assert_reported(&report.errors, &["removes an entry that the game needs", "blink"]);
}

#[test]
fn conflict_names_only_the_changes_that_a_later_mod_overrides() {
    let directory = TestDirectory::new();
    let unchanged_speed = BUILT_IN.creatures.get_by_name("debt_mite").unwrap().speed as u32;
    for (name, mite, color) in [
        ("first", json!({"health": 5, "damage": 9, "xp_value": 77, "speed": unchanged_speed}), [1, 2, 3]),
        ("second", json!({"health": 6, "damage": 9, "speed": 1}), [3, 2, 1]),
    ] {
        directory.write_file(&format!("{name}/{ENEMIES}"), json!({"debt_mite": mite}).to_string());
        directory.write_file(&format!("{name}/graphics/tiles/default/floor.png"), encode_pixel_png(color));
    }
    let expected = "second overrides first: enemy debt_mite.health, graphics/tiles/default/floor.png";
    assert_eq!(directory.run_cli("check --mod first --mod second").1["conflicts"], json!([expected]));
}

#[test]
fn each_unread_file_is_explained() {
    let directory = TestDirectory::with_kiln_mod();
    let cases = [
        ("graphics/spare.png", "no data file uses this image"),
        ("graphics/photo.JPG", "export it as a PNG"),
        ("data/dungeons/cave.tmj", "Save As"),
        ("maps/cave.tmx", "only from data/dungeons/"),
        ("items.json", "only from data/"),
        ("extra.rar", "only zip files"),
        ("theme.ogg", "music/"),
        ("script.lua", "no file of this type"),
    ];
    let silent_paths = ["README.md", "LICENSE", "graphics/kiln/ash.xcf", ".git/config.png"];
    cases.iter().map(|(path, _)| *path).chain(silent_paths).for_each(|path| drop(directory.write_file(path, "?")));
    (0..300).for_each(|index| drop(directory.write_file(&format!("graphics/unused/{index}.png"), "?")));
    let report = directory.load_mod().report;
    cases.iter().for_each(|(path, advice)| assert_reported(&report.warnings, &[path, advice]));
    assert_reported(&report.warnings, &["spare.png", "301 files"]);
    assert_eq!(report.warnings.len(), cases.len(), "{report:#?}");
    for (path, advice) in [("graphics/spare.png", "it is an image"), ("data/dungeons/cave.tmj", "Save As"), cases[5]] {
        directory.assert_cli_fails(&format!("check {path}"), 1, &[path, advice]);
    }
}

#[test]
fn image_that_only_an_aseprite_export_names_is_used() {
    let directory = TestDirectory::with_file(ENEMIES, r#"{"debt_mite": {"sprite_path": "graphics/mite.json"}}"#);
    let frame = json!({"frame": {"x": 0, "y": 0, "w": 1, "h": 1}, "duration": 100});
    directory.write_file("graphics/mite.json", json!({"frames": [frame], "meta": {"image": "atlas.png"}}).to_string());
    directory.write_file("graphics/atlas.png", encode_pixel_png(ASH_COLOR));
    assert!(directory.load_valid_mod().creatures.get_by_name("debt_mite").unwrap().sprite_path.is_some());
}

#[test]
fn file_or_entry_of_an_unknown_shape_costs_only_itself() {
    let directory = TestDirectory::with_kiln_mod();
    directory.write_file("data/skills.json", r#"[{"title": "Cleave"}, 3]"#);
    directory.write_file("data/items.json", r#"{"mug": {"name": "Mug"}, "count": 2}"#);
    directory.write_file("data/props.json", "17");
    directory.write_file("data/affixes.json", r#"{"odd": {"tiers": "many"}}"#);
    directory.write_file("data/songs.json", r#"{"tune": {"bpm": "fast"}}"#);
    let LoadResult { content, report } = directory.load_mod();
    for file in ["skills.json", "items.json", "props.json", "affixes.json", "songs.json"] {
        assert_reported(&report.warnings, &[file]);
    }
    assert_eq!(report.errors, [""; 0]);
    assert!(content.items.find_id("mug").is_some() && content.classes.find_id("stoker").is_some());
}

#[test]
fn repeated_warnings_are_counted_and_hide_no_other() {
    let enemies: Value =
        (0..600).map(|index| (format!("e{index}"), json!({"name": "E", format!("k{index}"): 1}))).collect();
    let directory = TestDirectory::with_file(ENEMIES, enemies.to_string());
    directory.write_file("data/dialogue.json", r#"{"talk": {"start_node": "gone", "nodes": {}}}"#);
    let warnings = directory.load_mod().report.warnings;
    assert_reported(&warnings, &["enemy_data.json: e0", "\"k0\"", "600 times", "e1 \"k1\""]);
    assert_reported(&warnings, &["dialogue.json", "no node \"gone\""]);
    assert_eq!(warnings.len(), 2);
}

#[test]
fn misspelled_id_and_time_in_seconds_warn() {
    let enemies =
        json!({"debt_mte": {"health": 5}, "debt_mite": {"attack_cooldown": 1.5}, "debt_kite": {"name": "Kite"}});
    let warnings = TestDirectory::with_file(ENEMIES, enemies.to_string()).load_mod().report.warnings;
    assert_reported(&warnings, &["enemy_data.json: debt_mte", "did you mean \"debt_mite\""]);
    assert_reported(&warnings, &["debt_mite.attack_cooldown", "seconds, write 1500"]);
    assert_eq!(warnings.len(), 2);
}

#[test]
fn giver_offers_a_quest_that_no_dialogue_starts() {
    let directory = TestDirectory::with_file(TOWN, r#"{"npcs": [{"id": "mute", "name": "Mute", "x": 32, "y": 24}]}"#);
    let pit = json!({"tile_map": ["@......."], "enemies": [{"type": "debt_mite", "x": 7, "y": 0}]});
    directory.write_file("data/dungeons/pit.json", pit.to_string());
    for (giver, warning_count) in [("Bob", 0), ("mute", 0), ("bbo", 1)] {
        let quest =
            json!({"id": "cull", "giver": giver, "tilemap_scene_name": "pit", "objectives": ["Kill 1 Debt Mite"]});
        directory.write_file("data/quests.json", json!([quest]).to_string());
        let LoadResult { content, report } = directory.load_mod();
        assert_eq!(report.warnings.len(), warning_count, "{report:?}");
        let mut state = new_game(&content, "stalker", 1);
        let is_on_teleporter = state.list_destinations(&content).iter().any(|destination| {
            destination.quest == content.quests.find_id("cull") && destination.max_unlocked_tier > 0
        });
        assert_eq!(is_on_teleporter, warning_count > 0);
        let mut runner = AutopilotRunner::new(&content, &state, Goal::from_name(&content, "cull").unwrap());
        assert_eq!(runner.run_to_end(&content, &mut state), AutopilotOutcome::Reached, "{giver}");
    }
}
