//! The exported mod and its JSON schemas, the modding guide's examples, and size limits under a memory cap.

use super::{BUILT_IN, KILN_FILES, TestDirectory, assert_reported, expect_no_diagnostics, get_fixture_path, new_game};
use crate::support::{RunnerExt, encode_image};
use serde_json::Value;
use serde_json::json;
use std::fs;
use std::path::Path;
use tithefall::autopilot::{AutopilotRunner, Goal};
use tithefall::content::{self, Content, LoadOptions, import};

/// Returns the paths in `value` that violate `schema`. Supports only the keywords that the exported schemas use.
fn find_schema_violations(root: &Value, schema: &Value, value: &Value, path: &str) -> Vec<String> {
    if let Some(reference) = schema["$ref"].as_str() {
        return find_schema_violations(root, root.pointer(&reference[1..]).expect(reference), value, path);
    } else if let Some(alternatives) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let results = alternatives.iter().map(|alternative| find_schema_violations(root, alternative, value, path));
        // Report the alternative whose violation is deepest, as it is the most specific.
        return results
            .max_by_key(|violations| violations.iter().map(String::len).max().unwrap_or(usize::MAX))
            .unwrap();
    }
    let is_of_type = |kind: &Value| match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && number.as_f64().unwrap().fract() == 0.0),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    };
    let matches_type = match &schema["type"] {
        Value::Null => true,
        Value::Array(kinds) => kinds.iter().any(is_of_type),
        kind => is_of_type(kind),
    };
    let is_in_range = |min: &str, max: &str, actual: Option<f64>| {
        let bound = |key: &str| schema[key].as_f64().zip(actual);
        bound(min).is_none_or(|(min, actual)| actual >= min) && bound(max).is_none_or(|(max, actual)| actual <= max)
    };
    let is_allowed = *schema != false
        && matches_type
        && schema["enum"].as_array().is_none_or(|names| names.contains(value))
        && schema.get("const").is_none_or(|expected| expected == value)
        && schema["required"].as_array().into_iter().flatten().all(|key| value.get(key.as_str().unwrap()).is_some())
        && is_in_range("minimum", "maximum", value.as_f64())
        && is_in_range("minItems", "maxItems", value.as_array().map(|items| items.len() as f64));
    let check_child =
        |segment: &str, schema, value| find_schema_violations(root, schema, value, &format!("{path}/{segment}"));
    match value {
        _ if !is_allowed => vec![path.to_owned()],
        Value::Array(items) => (items.iter().enumerate())
            .flat_map(|(index, item)| {
                check_child("item", schema["prefixItems"].get(index).unwrap_or(&schema["items"]), item)
            })
            .collect(),
        Value::Object(keys) => (keys.iter().filter(|(key, _)| !import::is_comment_key(key)))
            .flat_map(|(key, value)| {
                check_child(key, schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]), value)
            })
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn exported_mod_has_no_warnings_and_gives_the_same_state_hash() {
    let directory = TestDirectory::new();
    assert_eq!(directory.run_cli("export copy").0, 0);
    for (path, _) in import::built_in_files() {
        assert!(directory.join("copy").join(path).is_file(), "{path}");
    }
    let (status, checked) = directory.run_cli("check copy");
    assert_eq!((status, &checked["warnings"]), (0, &json!([])));

    let final_state_hash = |content: &Content| {
        let mut state = new_game(content, "hordemonger", 5);
        let mut run = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_001").unwrap());
        (0..4000).for_each(|_| drop(run.step(content, &mut state)));
        assert!(state.play_stats.kills > 0);
        state.state_hash()
    };
    let copy = || {
        expect_no_diagnostics(
            content::load_content(&LoadOptions { mods: vec![directory.join("copy")], ..Default::default() }).unwrap(),
        )
    };
    assert_eq!(final_state_hash(&copy()), final_state_hash(&BUILT_IN));
    directory.edit_json("copy/data/rules.json", |rules| rules["hero"]["speed"] = json!(7.5));
    assert_ne!(
        final_state_hash(&copy()),
        final_state_hash(&BUILT_IN),
        "editing the exported mod must change the state hash"
    );

    directory.assert_cli_fails("export copy", 1, &["copy", "not empty"]);
    assert_eq!(directory.read_json("copy/data/rules.json")["hero"]["speed"], 7.5);
}

#[test]
fn schemas_accept_exported_files_and_reject_invalid_entries() {
    let files = content::export_content(&BUILT_IN).unwrap();
    let json = |path: &str| import::parse_json(&files[path]).unwrap();
    let check = |schema: &str, value: &Value| {
        let schema = json(schema.trim_start_matches(['.', '/']));
        find_schema_violations(&schema, &schema, value, "")
    };
    let mut linked_count = 0;
    for path in files.keys().filter(|path| path.starts_with("data/") && import::is_json(path)) {
        let value = json(path);
        if let Some(schema) = value["$schema"].as_str() {
            assert_eq!(check(schema, &value), [""; 0], "{path}; a new shorthand belongs in `add_shorthand_to_schema`");
            linked_count += 1;
        }
    }
    assert!(linked_count > 50);
    for reference in json(".vscode/settings.json")["json.schemas"].as_array().unwrap() {
        let path = &reference["fileMatch"][0].as_str().unwrap()[1..];
        assert_eq!(check(reference["url"].as_str().unwrap(), &json(path)), [""; 0], "{path}");
    }
    assert_eq!(check("schemas/sheet.schema.json", &json("graphics/sprites/stalker.json")), [""; 0]);
    for frame_size in [json!(16), json!([16, 24])] {
        let grid = json!({"frame_size": frame_size, "margin": 1, "spacing": 1, "directions": ["down", "west"], "scale": 2,
            "mirror": false, "anchor": [8, 15], "animations": {"walk": {"row": 1, "from": 0, "to": 2, "playback": "pingpong"}}});
        assert_eq!(check("schemas/sheet.schema.json", &grid), [""; 0]);
    }
    assert_eq!(check("schemas/sheet.schema.json", &json!({"frame_size": 0})), ["/frame_size"]);
    for (file, kind) in KILN_FILES.into_iter().zip(["tileset", "dungeon", "class", "enemy", "quest", "dialogue"]) {
        let value = import::parse_json_file(&get_fixture_path("kiln_mod").join(file)).unwrap();
        assert_eq!(check(&format!("schemas/{kind}.schema.json"), &value), [""; 0], "{file}");
    }
    for (invalid_entry, path) in [
        (json!({"helth": 1}), "/rat/helth"),
        (json!({"role": "wizard"}), "/rat/role"),
        (json!({"attack_cooldown": -1}), "/rat/attack_cooldown"),
        (json!({"on_hit": [{"inflict": {"status": 3}}]}), "/rat/on_hit/item/inflict/status"),
    ] {
        assert_eq!(check("schemas/enemy.schema.json", &json!({"rat": invalid_entry})), [path]);
    }
    let suggested = &json("schemas/dungeon.schema.json")["$defs"]["enemy_id"]["examples"];
    assert_eq!(suggested.as_array().unwrap().len(), BUILT_IN.creatures.len());
}

#[test]
fn schemas_and_loader_accept_aliases_shorthand_and_ignored_keys() {
    let files = content::export_content(&BUILT_IN).unwrap();
    let image = "graphics/sprites/stalker.png";
    let dungeon = json!({
        "tile_map": ["@..."],
        "map_algorithm": {"name": "cellular"},
        "npcs": [{"name": "Clerk", "type": "npc", "opens_menu": "save_menu"}],
        "decorations": [image, {"path": image, "type": "statue"}, {"graphic": image, "name": "Bust"}, {"image": image}],
        "items": [{"id": "hex_nut", "x": 1, "y": 0}, {"item": "hex_nut", "x": 2, "y": 0}],
    });
    let objectives = json!(["Kill 2 Debt Mites", {"description": "Kill 3 Debt Mites", "completed": true}]);
    let directory = TestDirectory::new();
    for (path, kind, value) in [
        ("data/dungeons/pit.json", "dungeon", dungeon),
        ("data/quests.json", "quest", json!([{"id": "cull", "is_completed": true, "objectives": objectives}])),
        ("data/classes.json", "class", json!({"stalker": {"base_stats": {"max_life": 7}}})),
        ("data/rules.json", "rules", json!({"hero": {"speed": 5}})),
    ] {
        let schema = import::parse_json(&files[&format!("schemas/{kind}.schema.json")]).unwrap();
        assert_eq!(find_schema_violations(&schema, &schema, &value, ""), [""; 0], "{path}");
        directory.write_file(path, value.to_string());
    }
    let content = directory.load_valid_mod();
    assert!(content.levels.get_by_name("pit").unwrap().decorations.iter().all(|item| item.sprite.is_some()));
    assert_eq!(content.classes.get_by_name("stalker").unwrap().stats.max_life, 7.0);
}

#[test]
fn schema_descriptions_name_json_keys_instead_of_rust_items() {
    let files = content::export_content(&BUILT_IN).unwrap();
    let schemas = files.iter().filter(|(path, _)| path.starts_with("schemas/"));
    let text: String = schemas.map(|(_, bytes)| str::from_utf8(bytes).unwrap()).collect();
    let spans = text.split('`').skip(1).step_by(2);
    let identifiers: Vec<_> =
        spans.filter(|span| span.chars().all(|c| c.is_ascii_alphabetic() || "_:".contains(c))).collect();
    let is_json_name = |name: &str| {
        let is_free_text_value = ["collect", "decoration"].contains(&name);
        is_free_text_value || (name == name.to_lowercase() && text.contains(&format!("\"{name}\"")))
    };
    assert!(identifiers.len() > 100);
    assert_eq!(identifiers.into_iter().filter(|name| !is_json_name(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn modding_guide_examples_run_without_warnings() {
    let guide = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/modding.md")).unwrap();
    let (directory, mut command_count) = (TestDirectory::new(), 0);
    let images = ["floor", "wall", "portal", "decoration", "unknown"].map(|name| (name, 1));
    let images = [&images[..], &[("tiles", 64), ("slug", 64)]].concat();
    for [prose, block] in guide.split("```").collect::<Vec<_>>().as_chunks().0 {
        // The guide tells the reader to create each image.
        for (name, side) in images.iter().filter(|(name, _)| prose.contains(&format!("`{name}.png`"))) {
            directory.write_file(&format!("moss/graphics/{name}.png"), encode_image(*side, *side, |_, _| 0xff5a_5046));
        }
        let (info_string, body) = block.split_once('\n').unwrap();
        if let Some(("json" | "xml", path)) = info_string.split_once(' ') {
            directory.write_file(path, body);
            continue;
        }
        assert_eq!(info_string, "sh");
        for line in body.lines() {
            let line = line.split('#').next().unwrap().trim().strip_prefix("tithefall ").unwrap();
            // Running the game requires a window. `check` loads the same content without one.
            let line = if line.starts_with("--") { format!("check {line}") } else { line.to_owned() };
            let (status, json) = directory.run_cli(&line);
            assert!(status == 0 && json["warnings"].as_array().is_none_or(Vec::is_empty), "{line}: {json:#}");
            command_count += 1;
        }
    }
    assert!(
        command_count >= 9
            && ["cellar.png", "pond.png", "grotto.png"].iter().all(|name| directory.join(name).is_file())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn oversized_files_are_rejected_within_512_mib() {
    let list = |item: &str, count: usize| format!("[{}{item}]", format!("{item},").repeat(count - 1));
    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    drop(writer);
    let cases = [
        (" ".repeat(33 << 20), "32 MiB"),
        ("[".repeat(20 << 20), "limit of 64"),
        (format!("{{\"tile_map\": {}}}", list(&list("0", 4000), 4000)), "1024 tiles"),
        (format!("{{\"tile_map\": {}}}", list(&format!("\"{}\"", ".".repeat(5000)), 5000)), "1024 tiles"),
        (format!("{{\"enemies\": {}}}", list("{\"x\":1,\"y\":1}", 2_000_000)), "50000 enemies"),
        (
            json!({"legend": {"e": {"enemy": "debt_mite"}}, "tile_map": vec!["e".repeat(1024); 1024]}).to_string(),
            "50000 enemies",
        ),
        (r#"{"tile_map": ["@."], "decorations": ["huge.png"]}"#.to_owned(), "8192 pixels"),
    ];
    let directory = TestDirectory::with_file("huge.png", huge);
    for (text, limit) in cases {
        directory.write_file("data/dungeons/pit.json", text);
        assert_reported(&[super::run_with_memory_cap(&directory, &["map", "pit", "--mod", "."])], &["pit.json", limit]);
    }
}
