//! Errors and warnings for invalid mods, and the fallback behavior.

use super::{
    ASH_COLOR, KILN_FILES, TestDirectory, assert_reported, encode_pixel_png, encode_png, get_first_pixel_color,
    get_tile_image, load_mods,
};
use serde_json::Value;
use serde_json::json;
use std::fs;
use tithefall::content::{self, Content, LoadOptions, LoadResult};

const TILESET: &str = KILN_FILES[0];
const DUNGEON: &str = KILN_FILES[1];
const ENEMIES: &str = KILN_FILES[3];

/// Loads the kiln mod after applying `modify` to `file`, asserts that there are no errors, and returns the content and
/// warnings.
fn load_edited_mod(file: &str, modify: impl FnOnce(&mut Value)) -> (Content, Vec<String>) {
    let directory = TestDirectory::with_kiln_mod();
    directory.edit_json(file, modify);
    let LoadResult { content, report } = directory.load_mod();
    assert_eq!(report.errors, [""; 0]);
    (content, report.warnings)
}

#[test]
fn unparsable_mod_is_reported_and_skipped_entirely() {
    let other = TestDirectory::with_file("data/items.json", r#"{"mug": {}}"#);
    let cases: [(&[u8], &[&str]); 8] = [
        (b"{\n  \"a\": {}\n  \"b\": {}\n}", &["line ", "column ", "comma"]),
        (b"{\n  \"a\": {\"health\": NaN}}", &["line 2, column 19", "NaN"]),
        (br#"{"a": {"sprite_path": "graphics\kiln"}}"#, &["line 1", "write /"]),
        (b"{\"a\": {", &["line 1"]),
        (b"{\n\"caf\xe9\": {}}", &["line 2", "UTF-8"]),
        (b"\xff\xfe{\0\n\0\0\xd8}\0", &["line 2", "not valid UTF-16LE"]),
        (b"{\0}\0", &["line 1, column 2"]),
        (b"", &["empty"]),
    ];
    for (bytes, cause) in cases {
        let invalid_mod = TestDirectory::with_kiln_mod();
        invalid_mod.write_file(ENEMIES, bytes);
        let LoadResult { content, report } = load_mods(&[&invalid_mod, &other]);
        assert_reported(&report.errors, &[&["enemy_data.json"], cause].concat());
        assert!(content.classes.find_id("stoker").is_none() && content.items.find_id("mug").is_some());
    }
}

#[test]
fn invalid_value_without_default_is_reported_as_the_cause() {
    let report = TestDirectory::with_file("data/rules.json", r#"{"hero": {"speed": "brisk"}}"#).load_mod().report;
    assert_reported(&report.errors, &["rules.json", "hero.speed", "brisk"]);
}

#[test]
fn invalid_or_unknown_tileset_is_an_error_and_falls_back_to_defaults() {
    let directory = TestDirectory::with_file("moss.json", "{\"floor\": \"a.png\"\n\"wall\"");
    for (tileset, cause) in
        [(directory.join("moss.json"), "line"), (directory.join("gone.json"), ""), ("mos".into(), "default")]
    {
        let tileset = tileset.display().to_string();
        let loaded = content::load_content(&LoadOptions { mods: Vec::new(), tileset: Some(tileset.clone()) }).unwrap();
        assert_reported(&loaded.report.errors, &[&tileset, cause]);
        assert_eq!(loaded.content.forced_tileset, None);
    }
}

#[test]
fn invalid_image_warns_and_affects_only_its_tile() {
    let directory = TestDirectory::with_kiln_mod();
    let valid_png = encode_pixel_png(ASH_COLOR);
    directory.write_file("graphics/text.png", "not a picture");
    directory.write_file("graphics/cut.png", &valid_png[..valid_png.len() - 20]);
    directory.write_file("graphics/wide.png", encode_png(8193, &[0; 8193], |_| {}));
    directory.write_file("graphics/sheet.png", &valid_png);
    let sheet = json!({"animations": {"idle": {"frame_ms": 100, "directions": [[[0, 0, 2, 1, 0, 0]]]}}});
    directory.write_file("graphics/sheet.json", sheet.to_string());
    let cases =
        [("gone", "not found"), ("text", "PNG"), ("cut", "PNG"), ("wide", "8192"), ("sheet", "outside the 1x1")];
    for (name, cause) in cases {
        directory.edit_json(TILESET, |set| set["wall"] = format!("graphics/{name}.png").into());
        let LoadResult { content, report } = directory.load_mod();
        assert_reported(&report.warnings, &["kiln_tileset.json: wall", &format!("{name}.png"), cause]);
        assert_eq!(get_tile_image(&content, "kiln", "wall"), None);
        assert_eq!(get_first_pixel_color(&content, get_tile_image(&content, "kiln", "floor")), ASH_COLOR);
    }
}

#[cfg(unix)]
#[test]
fn mod_cannot_read_outside_its_directory() {
    let (directory, outside) =
        (TestDirectory::with_kiln_mod(), TestDirectory::with_file("items.json", r#"{"mug": {}}"#));
    let secret = outside.write_file("secret.png", encode_pixel_png(ASH_COLOR));
    std::os::unix::fs::symlink(&secret, directory.join("graphics/link.png")).unwrap();
    std::os::unix::fs::symlink(outside.join("items.json"), directory.join("data/items.json")).unwrap();
    let traversal_path = format!("../{}/secret.png", outside.root().file_name().unwrap().display());
    for path in [secret.display().to_string(), traversal_path, "graphics/link.png".into()] {
        directory.edit_json(TILESET, |set| set["wall"] = path.clone().into());
        let LoadResult { content, report } = directory.load_mod();
        assert_reported(&report.warnings, &[&path]);
        assert_reported(&report.warnings, &["items.json", "link"]);
        assert!(get_tile_image(&content, "kiln", "wall").is_none() && content.items.find_id("mug").is_none());
    }
}

#[test]
fn invalid_field_warns_with_its_path_and_other_fields_load() {
    let (content, warnings) = load_edited_mod(ENEMIES, |enemies| {
        enemies["bellows"]["helth"] = json!(1);
        enemies["bellows"]["role"] = json!("ambuser");
        enemies["bellows"]["damage"] = json!("lots");
        enemies["bellows"]["max_spawned_enemies"] = json!(-1);
        enemies["bellows"]["enemies_to_spawn"] = json!(["cinder_ipm", "cinder_imp"]);
    });
    assert_reported(&warnings, &["enemy_data.json: bellows", "\"helth\"", "did you mean \"health\""]);
    assert_reported(&warnings, &["bellows.damage", "a number", "lots"]);
    assert_reported(&warnings, &["bellows.max_spawned_enemies", "from 0 to 65535"]);
    assert_reported(&warnings, &["bellows.enemies_to_spawn[0]", "did you mean \"cinder_imp\""]);
    assert_reported(&warnings, &["bellows.role", "did you mean \"ambusher\""]);
    assert_eq!(warnings.len(), 5);
    let bellows = content.creatures.get_by_name("bellows").unwrap();
    assert_eq!((bellows.health, bellows.enemies_to_spawn.len()), (150.0, 1));
}

#[test]
fn a_wrong_size_or_tile_warns_and_moves_no_other_tile() {
    let (content, warnings) = load_edited_mod(DUNGEON, |kiln| {
        kiln["height"] = json!(9);
        kiln["tile_map"][2][1] = json!("lava");
        kiln["tile_map"][3][1] = Value::Null;
    });
    assert_reported(&warnings, &["kiln.json", "height", "9", "5"]);
    assert_reported(&warnings, &["kiln.json", "\"lava\""]);
    assert_reported(&warnings, &["kiln.json", "\"null\""]);
    let map = &content.levels.get_by_name("kiln").unwrap().tile_map;
    assert_eq!(map.names[usize::from(map.tiles[3 * 10 + 2])], "player_spawn");
}

#[test]
fn duplicate_keys_and_unrecognized_files_warn() {
    let directory =
        TestDirectory::with_file("data/items.json", r#"{"mug": {"name": "First"}, "mug": {"name": "Second"}}"#);
    directory.write_file("data/props.json", r#"[{"id": "pillar"}, {"id": "pillar"}]"#);
    for unrecognized_path in ["data/quest.json", "data/classes.json.txt", "data/dungeon/pit.json"] {
        directory.write_file(unrecognized_path, "{}");
    }
    let LoadResult { content, report } = directory.load_mod();
    assert_reported(&report.warnings, &["items.json: mug", "twice"]);
    assert_reported(&report.warnings, &["props.json", "pillar", "twice"]);
    assert_reported(&report.warnings, &["quest.json", "did you mean \"quests\""]);
    assert_reported(&report.warnings, &["classes.json.txt"]);
    assert_reported(&report.warnings, &["did you mean \"data/dungeons\""]);
    assert_eq!(content.items.get_by_name("mug").unwrap().name, "Second");
    assert_reported(&TestDirectory::new().load_mod().report.warnings, &["no data/"]);
}

#[test]
fn control_characters_from_a_file_are_escaped() {
    let (_, warnings) = load_edited_mod(DUNGEON, |kiln| kiln["tileset"] = json!("\u{1b}[2J\nx"));
    assert_reported(&warnings, &["\\u{1b}[2J\\nx"]);
    assert!(!warnings.concat().contains(char::is_control));
}

#[test]
fn each_limit_accepts_its_maximum_and_rejects_one_more() {
    let nested = |depth: usize| format!("{{\"_x\": {}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    let wide = |side: usize| json!({"Tile_Map": [".".repeat(side)]}).to_string();
    let tall = |side: usize| json!({"tile_map": vec![["floor"]; side]}).to_string();
    let generated = |side: usize| json!({"generator": {"style": "open", "width": side, "height": 40}}).to_string();
    let crowded = |count: usize| json!({"enemies": vec![json!({"x": 0, "y": 0}); count]}).to_string();
    let limits: [(usize, &dyn Fn(usize) -> String); 5] =
        [(64, &nested), (1024, &wide), (1024, &tall), (1024, &generated), (50_000, &crowded)];
    let errors = |text: String| TestDirectory::with_file("data/dungeons/pit.json", text).load_mod().report.errors;
    for (limit, file) in limits {
        assert_eq!(errors(file(limit)), [""; 0]);
        assert_reported(&errors(file(limit + 1)), &["pit.json", &format!("limit of {limit}")]);
    }
    assert_reported(&errors(nested(1_000_000)), &["limit of 64"]);

    let directory = TestDirectory::with_file("data/items.json", "{}");
    fs::File::options().write(true).open(directory.join("data/items.json")).unwrap().set_len((32 << 20) + 1).unwrap();
    assert_reported(&directory.load_mod().report.errors, &["items.json", "limit of 32 MiB"]);
}

#[test]
fn messages_use_the_noun_and_translations_use_the_key() {
    let loaded = TestDirectory::with_file("data/paste_trees.json", r#"{"stalker": 3}"#).load_mod();
    assert_reported(&loaded.report.warnings, &["the paste tree \"stalker\" must be an object"]);
    assert!(loaded.content.locales.get_english("paste_tree.hoplite.nodes.forced_march.name").is_some());
}
