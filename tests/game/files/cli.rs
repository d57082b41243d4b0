//! CLI commands, run as headless subprocesses.

use super::{BUILT_IN, KILN_FILES, TestDirectory, assert_reported, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::RunnerExt;
use serde_json::Value;
use serde_json::json;
use std::fs;
use std::process::{Command, Stdio};
use tithefall::autopilot::{AutopilotRunner, Goal};
use tithefall::storage::Recording;

impl TestDirectory {
    /// Builds a game command that uses this directory as its working directory and for saves and mods.
    fn build_command(&self, command_line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tithefall"));
        command.current_dir(self.root()).env_clear().env("HOME", self.root());
        command.args(["--saves", "home/saves"]).args(command_line.split(' '));
        command
    }

    /// Returns the exit status and stdout, which must be a single JSON object.
    pub(super) fn run_cli(&self, command_line: &str) -> (i32, Value) {
        let output = self.build_command(command_line).arg("--json").output().unwrap();
        let json: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command_line}: {output:?}"));
        assert_eq!(json["ok"], output.status.success(), "{json:#}");
        (output.status.code().unwrap(), json)
    }

    #[track_caller]
    pub(super) fn assert_cli_fails(&self, command_line: &str, status: i32, parts: &[&str]) {
        let (actual_status, json) = self.run_cli(command_line);
        assert_eq!(actual_status, status, "{command_line}: {json:#}");
        assert_reported(&serde_json::from_value::<Vec<String>>(json["errors"].clone()).unwrap(), parts);
    }
}

#[test]
fn built_in_content_passes_check_without_warnings() {
    let (status, json) = TestDirectory::new().run_cli("check");
    assert_eq!((status, &json["errors"], &json["warnings"]), (0, &json!([]), &json!([])));
    let kinds = "classes enemies models bosses quests dialogues dungeons tilesets skill_nodes paste_nodes item_bases \
                 affixes uniques songs";
    kinds.split(' ').for_each(|kind| assert!(json["counts"][kind].is_u64(), "{kind}"));
    assert_eq!(json["counts"]["classes"], BUILT_IN.classes.len());
}

#[test]
fn check_detects_the_file_type_of_a_path() {
    let directory = TestDirectory::with_kiln_mod();
    for path in [".", "data/quests.json"] {
        let (status, json) = directory.run_cli(&format!("check {path}"));
        assert_eq!((status, &json["warnings"]), (0, &json!([])));
        assert_eq!(json["counts"]["classes"], BUILT_IN.classes.len() + 1);
    }
    directory.write_file("backup.json", fs::read(get_fixture_path("save_classic.json")).unwrap());
    directory.write_file("settings.json", r#"{"zoom": 2}"#);
    directory.write_file("lone.json", directory.read_file(KILN_FILES[0]));
    assert_eq!(directory.run_cli("check lone.json").1["counts"]["tilesets"], BUILT_IN.tilesets.len() + 1);
    assert_eq!(directory.run_cli("check settings.json").1["settings"]["zoom"], 2.0);
    let json = directory.run_cli("check backup.json").1;
    let fields = ["class", "level", "paste", "paste_nodes", "quests_completed"].map(|key| &json["save"][key]);
    assert_eq!(json!(fields), json!(["hordemonger", 2400, 4321, 1, 1]));
    assert!(json["warnings"][0].as_str().unwrap().contains("Firing Squad"));
}

#[test]
fn failure_exits_1_and_usage_error_exits_2_with_cause() {
    let directory = TestDirectory::with_file("bad/data/items.json", "{,");
    directory.write_file("save_4.json", "{\"class\": ");
    directory.write_file("notes.json", "{}");
    directory.assert_cli_fails("check bad", 1, &["items.json", "line 1"]);
    directory.assert_cli_fails("check save_4.json", 1, &["save_4.json", "line 1"]);
    directory.assert_cli_fails("check notes.json", 1, &["notes.json", "no file of this name"]);
    directory.assert_cli_fails("check nowhere", 1, &["nowhere"]);
    directory.assert_cli_fails("map spawn_town --mod bad", 1, &["items.json"]);
    directory.assert_cli_fails("map spawn_twon", 1, &["did you mean \"spawn_town\""]);
    directory.assert_cli_fails("replay notes.json", 1, &["notes.json", "not a recording"]);
    directory.assert_cli_fails("chek", 2, &["chek"]);
    directory.assert_cli_fails("map", 2, &["<ID>"]);
    directory.assert_cli_fails("check --size 0x0", 2, &["--size", "320x200"]);

    let plain = directory.build_command("map nowhere").output().unwrap();
    assert!(plain.stdout.is_empty() && plain.stderr.starts_with(b"error: "), "{plain:?}");
    assert_eq!(directory.build_command("--seed x").output().unwrap().status.code(), Some(2));
}

#[test]
fn mods_load_from_mods_directory_and_from_flags_before_and_after_subcommand() {
    let directory = TestDirectory::new();
    for (index, mod_path) in ["home/mods/a", "b", "c", "d"].into_iter().enumerate() {
        directory.write_file(&format!("{mod_path}/data/classes.json"), format!("{{\"class_{index}\": {{}}}}"));
    }
    assert_eq!(directory.run_cli("--mod b check --mod=c --mod d").1["counts"]["classes"], BUILT_IN.classes.len() + 4);
}

#[test]
fn map_prints_entities_and_is_deterministic_per_seed() {
    let directory = TestDirectory::with_kiln_mod();
    let kiln = directory.run_cli("--mod . map kiln").1;
    assert_eq!(kiln["rows"], json!(["##########", "#<..#.e.e#", "#....P...#", "#.@.#..ee#", "##########"]));
    assert_eq!(kiln["theme"], "kiln");

    let cells = directory.run_cli("map quest_001_dungeon --seed 5").1;
    assert_eq!(cells, directory.run_cli("--seed 5 map quest_001_dungeon").1);
    assert_ne!(cells["rows"], directory.run_cli("map quest_001_dungeon --seed 6").1["rows"]);
    let rooms = |kind: &str| cells["rooms"].as_array().unwrap().iter().filter(|room| room["kind"] == kind).count();
    assert!(rooms("start") == 1 && rooms("boss") == 1 && rooms("combat") > 1, "{cells:#}");
}

#[test]
fn replay_verifies_recording_and_detects_modification() {
    let (content, directory) = (&*BUILT_IN, TestDirectory::new());
    let mut state = new_game(content, "technomancer", 3);
    let mut recording = Recording::new(content, state.players[HOST].hero.class, state.seed);
    let mut run = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_001").unwrap());
    let steps: Vec<_> = (0..3000).map(|_| run.step(content, &mut state).0).collect();
    assert!(state.play_stats.kills > 0, "the recording must contain at least one kill");
    steps.iter().for_each(|step| recording.push(step));
    recording.write(&directory.join("run.json"), &state).unwrap();
    assert!(Recording::read(&directory.join("run.json")).unwrap().iter_steps().eq(&steps));
    assert!(directory.read_json("run.json")["steps"].as_array().unwrap().len() < steps.len() / 2);

    let (status, json) = directory.run_cli("replay run.json");
    assert_eq!(
        (status, &json["ticks"], &json["state_hash"]),
        (0, &json!(state.play_stats.ticks), &json!(state.state_hash()))
    );
    for (key, value, cause) in [
        ("/seed", json!(4), "not the recorded"),
        ("/class", json!("stoker"), "no class"),
        ("/steps/0/0", json!(u32::MAX), "limit of 48 hours"),
        ("/version", json!(3), "newer version"),
        ("/version", json!(1), "earlier version"),
    ] {
        directory.edit_json("run.json", |file| *file.pointer_mut(key).unwrap() = value);
        directory.assert_cli_fails("replay run.json", 1, &["run.json", cause]);
    }
}

#[test]
fn read_only_commands_write_no_files() {
    let directory = TestDirectory::with_file("save_1.json", fs::read(get_fixture_path("save_classic.json")).unwrap());
    for command_line in ["check", "check save_1.json", "map spawn_town", "replay save_1.json", "--help"] {
        directory.run_cli(command_line);
    }
    assert_eq!(directory.list_file_names(""), ["save_1.json"]);
    assert_eq!(directory.read_file("save_1.json").as_bytes(), fs::read(get_fixture_path("save_classic.json")).unwrap());
}

#[test]
fn a_closed_pipe_is_not_a_failure() {
    let (directory, (reader, writer)) = (TestDirectory::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = directory.build_command("map spawn_town").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
