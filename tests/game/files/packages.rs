//! Where an unpacked release package keeps its saves, what it imports from an earlier one, and the build scripts.

use super::{BUILT_IN, TestDirectory, get_fixture_path};
use std::{fs, path::Path, process::Command};
use tithefall::storage::Storage;

const OLD_PACKAGE: &str = "games/tithefall-0.0.1-linux-x86_64";
const NEW_PACKAGE: &str = "games/tithefall-9.0.0-linux-x86_64";
const USER_SAVES: &str = ".local/share/tithefall/saves";

impl TestDirectory {
    /// Runs the game from `package`, with this directory as `HOME`, and returns its stderr. Playing fails after
    /// start-up, because there is no display.
    fn run_package(&self, package: &str, arguments: &[&str]) -> String {
        let executable = self.join(package).join("tithefall");
        for directory in [package, "tmp"] {
            fs::create_dir_all(self.join(directory)).unwrap();
        }
        if !executable.exists() {
            // A file that this process wrote could still be open in another test's fork, and fail with `ETXTBSY`.
            assert!(
                Command::new("cp").arg(env!("CARGO_BIN_EXE_tithefall")).arg(&executable).status().unwrap().success()
            );
        }
        let mut command = Command::new(executable);
        command.env_clear().env("HOME", self.root()).env("TMPDIR", self.join("tmp")).current_dir(self.root());
        String::from_utf8(command.args(arguments).output().unwrap().stderr).unwrap()
    }

    /// Asserts that start-up reports nothing but the missing display.
    #[track_caller]
    fn play_package(&self, package: &str) {
        let stderr = self.run_package(package, &["play"]);
        assert!(stderr.contains("there is no display") && !stderr.contains("warning"), "{stderr}");
    }
}

#[test]
fn next_version_imports_saves_and_mods_once_and_keeps_the_originals() {
    let save = fs::read_to_string(get_fixture_path("save_v1.json")).unwrap();
    let home = TestDirectory::new();
    let files = [
        ("saves/save_1.json", save.as_str()),
        ("saves/save_1.json.bak", "backup"),
        ("saves/save_2.json", save.as_str()),
        ("saves/settings.json", r#"{"zoom": 2}"#),
        ("saves/screenshots/screenshot_1.png", "image"),
        ("mods/rename/data/classes.json", r#"{"hoplite": {"name": "Phalanx"}}"#),
    ];
    for (path, contents) in files {
        home.write_file(&format!("{OLD_PACKAGE}/{path}"), contents);
    }
    home.run_package(NEW_PACKAGE, &["map", "spawn_town"]);
    home.run_package(NEW_PACKAGE, &["play", "--saves", "other/saves"]);
    assert!(!home.join(USER_SAVES).exists() && !home.join("other/saves/save_1.json").exists());

    home.play_package(NEW_PACKAGE);
    for (path, contents) in files {
        assert_eq!(home.read_file(&format!("{USER_SAVES}/../{path}")), contents);
        assert_eq!(home.read_file(&format!("{OLD_PACKAGE}/{path}")), contents);
    }
    let storage = Storage::locate(Some(&home.join(USER_SAVES)));
    let is_listed = |file| storage.inspect_save(&BUILT_IN, file).is_some();
    assert!(is_listed("save_1.json") && is_listed("save_2.json") && !storage.list_heroes().is_empty());

    storage.delete_slot("save_2.json").unwrap();
    home.play_package(NEW_PACKAGE);
    assert!(!home.join(USER_SAVES).join("save_2.json").exists());
    assert_eq!(home.list_file_names(NEW_PACKAGE), ["tithefall"]);
}

#[test]
fn import_replaces_no_file_and_finds_nested_packages() {
    let home = TestDirectory::new();
    for (file, old, current) in [("save_1.json", "old", "current"), ("settings.json", r#"{"zoom": 2}"#, "{}")] {
        home.write_file(&format!("{OLD_PACKAGE}/tithefall-0.0.1/saves/{file}"), old);
        home.write_file(&format!("{USER_SAVES}/{file}"), current);
    }
    home.write_file(&format!("{OLD_PACKAGE}/tithefall-0.0.1/saves/save_1.json.bak"), "older");
    home.write_file("games/other-game/saves/save_5.json", "unrelated");
    home.play_package(&format!("{NEW_PACKAGE}/tithefall-9.0.0"));
    assert_eq!(
        home.list_file_names(USER_SAVES),
        ["imported.json", "save_1.json", "save_imported_1.json", "settings.json"]
    );
    for (file, expected) in [("save_1.json", "current"), ("save_imported_1.json", "old"), ("settings.json", "{}")] {
        assert_eq!(home.read_file(&format!("{USER_SAVES}/{file}")), expected);
    }
}

#[test]
fn failed_import_is_reported_and_retried() {
    let home = TestDirectory::with_file(&format!("{OLD_PACKAGE}/saves/save_1.json"), "old");
    home.write_file(&format!("{OLD_PACKAGE}/mods/empty/data/classes.json"), "{}");
    let blocking_file = home.write_file(".local/share/tithefall/mods", "");
    let stderr = home.run_package(NEW_PACKAGE, &["play"]);
    assert!(stderr.contains("cannot import") && stderr.contains("mods/empty"), "{stderr}");
    assert_eq!(home.read_file(&format!("{USER_SAVES}/save_1.json")), "old");
    fs::remove_file(blocking_file).unwrap();
    home.play_package(NEW_PACKAGE);
    assert_eq!(home.read_file(".local/share/tithefall/mods/empty/data/classes.json"), "{}");
}

#[test]
fn saves_beside_the_executable_are_used_except_in_a_temporary_directory() {
    for (package, is_portable) in [(NEW_PACKAGE, true), ("tmp/7zO4A1", false), (".cache/.fr-a1b2/game", false)] {
        let home = TestDirectory::with_file(&format!("{package}/saves/settings.json"), r#"{"zoom": "far"}"#);
        let directory = if is_portable { home.join(package).join("saves") } else { home.join(USER_SAVES) };
        // The error about `zoom` names the file that was read.
        let stderr = home.run_package(package, &["play"]);
        assert!(stderr.contains(directory.join("settings.json").to_str().unwrap()), "{package}: {stderr}");
        assert_eq!(home.join(USER_SAVES).exists(), !is_portable);
    }
}

/// Runs on the real target directory with `cargo` replaced, so that it fails if cargo's layout changes.
#[test]
fn newer_system_libraries_make_the_scripts_rebuild_sdl() {
    let script = ". scripts/packages.sh; cargo() { echo \"$*\"; }; has_library_newer_than() { true; }; clean_stale_sdl";
    let mut command = Command::new("sh");
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-c", script]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("clean --quiet --package sdl2-sys"), "{output:?}");
}
