//! The settings file.

use super::{TestDirectory, assert_error_contains, assert_reported};
use tithefall::content;
use tithefall::storage::Settings;

const FILE: &str = "settings.json";

#[test]
fn settings_round_trip_and_preserve_unknown_keys() {
    let directory = TestDirectory::with_file(FILE, r#"{"Zoom": "1.5", "volume": 0.25, /* mine */}"#);
    let storage = directory.open_storage();
    assert_eq!(storage.load_settings().unwrap(), Settings { zoom: 1.5, ..Settings::default() });
    let settings = Settings {
        min_rarity: content::Rarity::Rare,
        bindings: [("blink".into(), vec!["Space".into(), "Keypad 0".into()])].into(),
        zoom: 1.1,
        fullscreen: true,
        disabled_mods: ["kiln".into()].into(),
        hints_seen: ["move".into()].into(),
        music_volume: 30,
        ..Settings::default()
    };
    storage.save_settings(&settings).unwrap();
    assert_eq!(storage.load_settings().unwrap(), settings);
    let file = directory.read_json(FILE);
    assert_eq!(["version", "volume", "zoom"].map(|key| file[key].as_f64().unwrap()), [1.0, 0.25, 1.1]);
    assert_eq!(directory.list_file_names(""), [FILE]);
}

#[test]
fn corrupted_settings_are_rejected_and_preserved() {
    for (text, cause) in
        [("{\"zoom\": ", "line 1"), ("{\"zoom\": 0}", "zoom"), ("{\"version\": 2}", "newer"), ("[]", "object")]
    {
        let directory = TestDirectory::with_file(FILE, text);
        assert_error_contains(directory.open_storage().load_settings(), &[FILE, cause]);
        directory.open_storage().save_settings(&Settings::default()).unwrap();
        assert_eq!(directory.read_file("settings.json.kept-1"), text);
        assert_eq!(directory.open_storage().load_settings().unwrap().zoom, 1.0);
    }
}

#[test]
fn check_warns_about_each_ineffective_setting() {
    let valid = serde_json::json!({"language": "ES", "bindings": {"blink": ["left\u{a0}ctrl", "Mouse4"]}});
    let directory = TestDirectory::with_file(FILE, valid.to_string());
    assert_eq!(directory.run_cli("check settings.json").1["warnings"], serde_json::json!([]));
    directory
        .write_file(FILE, r#"{"language": "es.", "tileset": "mos", "bindings": {"blink": ["Ctrl"], "blnk": ["B"]}}"#);
    let warnings: Vec<String> =
        serde_json::from_value(directory.run_cli("check settings.json").1["warnings"].take()).unwrap();
    for expected in ["no language", "no tileset", "no key \"Ctrl\"", "no action \"blnk\""] {
        assert_reported(&warnings, &[FILE, expected]);
    }
}

#[test]
fn v1_settings_load_whole() {
    let text = std::fs::read_to_string(super::get_fixture_path("settings_v1.json")).unwrap();
    let (directory, fixture) =
        (TestDirectory::with_file(FILE, &text), serde_json::from_str::<serde_json::Value>(&text).unwrap());
    let settings = directory.open_storage().load_settings().unwrap();
    assert_ne!(settings, Settings::default());
    let fresh_directory = TestDirectory::new();
    fresh_directory.open_storage().save_settings(&settings).unwrap();
    let rewritten = fresh_directory.read_json(FILE);
    for (key, value) in fixture.as_object().unwrap() {
        assert_eq!(&rewritten[key], value, "{key}");
    }
}
