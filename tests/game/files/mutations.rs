//! Mutation fuzzing: a corrupted file of any type is either rejected with its name or playable. Nothing panics.

use super::{
    ASH_COLOR, BUILT_IN, KILN_FILES, TestDirectory, encode_pixel_png, encode_png, get_fixture_path, load_mods, new_game,
};
use crate::fuzzer::{Fuzzer, for_each_seed};
use crate::support::HOST;
use crate::support::{RunnerExt, StorageExt};
use serde_json::Value;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use tithefall::audio::{Audio, Mixer, MixerCommand, Sequencer, Track};
use tithefall::autopilot::{Autopilot, AutopilotRunner, Goal};
use tithefall::content::import;
use tithefall::content::{Content, Diagnostics, LoadResult};
use tithefall::devtools::screenshot_fixtures;
use tithefall::scenes::{Game, SceneStack};
use tithefall::sim::{Command, GameState, RunCommand};
use tithefall::storage::{LoadedRun, Recording, RunCapture, SETTINGS_FILE, Storage};

const SAVE: &str = "save_1.json";

fn create_game(content: Content, home: &TestDirectory) -> Game {
    let storage = Storage::locate(Some(&home.join("saves"))).without_autosave();
    Game::new(content, storage, glam::ivec2(640, 360), 1, &mut Diagnostics::default()).unwrap()
}

fn run_autopilot(content: &Content, state: &mut GameState, step_count: usize) {
    let mut autopilot = Autopilot::new();
    for _ in 0..step_count {
        let step = autopilot.choose_step(content, state);
        state.apply_step(content, &step);
    }
}

#[test]
fn corrupted_save_is_rejected_flagged_or_unchanged() {
    let fixtures = ["save_v1_checksum.json", "save_v1.json", "save_classic.json"]
        .map(|name| import::parse_json_file(&get_fixture_path(name)).unwrap());
    let directory = TestDirectory::with_file(SAVE, fixtures[0].to_string());
    let (storage, content) = (directory.open_storage(), &*BUILT_IN);
    let valid = storage.load_slot(content, SAVE).unwrap().state_hash();
    for_each_seed(400, |fuzzer| {
        let index_roll = fuzzer.random_index(4).saturating_sub(1);
        let path = directory.write_file(SAVE, fuzzer.serialize_mutated(fixtures[index_roll].clone()));
        match (storage.list_slots(content).remove(0).summary, storage.load_slot(content, SAVE)) {
            (Err(error), Err(_)) => assert!(error.starts_with(SAVE), "{error}"),
            (Ok(summary), Ok(mut state)) => {
                let has_valid_checksum =
                    import::parse_json_file(&path).unwrap()["checksum"].is_string() && !summary.is_altered;
                assert!(!has_valid_checksum || state.state_hash() == valid);
                run_autopilot(content, &mut state, 30);
                tithefall::storage::migrate_to_content(content, &state, content).unwrap();
            }
            (summary, _) => panic!("the menu and loading disagree: {summary:?}"),
        }
    });
}

#[test]
fn corrupted_classic_save_is_rejected_or_playable() {
    let (valid, directory) =
        (import::parse_json_file(&get_fixture_path("save_classic.json")).unwrap(), TestDirectory::new());
    for_each_seed(100, |fuzzer| {
        directory.write_file(SAVE, fuzzer.serialize_mutated(valid.clone()));
        match directory.open_storage().load_slot(&BUILT_IN, SAVE) {
            Err(error) => assert!(format!("{error:#}").contains(SAVE), "{error:#}"),
            Ok(mut state) => {
                run_autopilot(&BUILT_IN, &mut state, 30);
                tithefall::storage::migrate_to_content(&BUILT_IN, &state, &BUILT_IN).unwrap();
            }
        }
    });
}

#[test]
fn corrupted_catacombs_files_are_rejected_or_resumable() {
    let valid = ["suspended", "results"]
        .map(|name| (name, import::parse_json_file(&get_fixture_path(&format!("catacombs_{name}_v1.json"))).unwrap()));
    let mut content = None;
    for_each_seed(16, |fuzzer| {
        let (home, index_roll) = (TestDirectory::new(), fuzzer.random_index(3));
        for (index, (name, value)) in valid.iter().enumerate() {
            let bytes = if index == index_roll % 2 {
                fuzzer.serialize_mutated(value.clone())
            } else {
                value.to_string().into()
            };
            home.write_file(&format!("saves/catacombs/{name}.json"), bytes);
        }
        let game = create_game(content.take().unwrap_or_else(|| load_mods(&[]).content), &home);
        let (storage, class) = (Storage::locate(Some(&home.join("saves"))), game.state().players[HOST].hero.class);
        let mut scene_stack = screenshot_fixtures::stage_shot(game, "catacombs", class).unwrap();
        fuzzer.send_random_input(&mut scene_stack, 12);
        match storage.load_suspended_run(&BUILT_IN) {
            Err(error) => assert!(format!("{error:#}").contains("suspended.json"), "{error:#}"),
            Ok(suspended) => {
                let LoadedRun { state: mut run, metadata, mut lineage, .. } = suspended.unwrap();
                run_autopilot(&BUILT_IN, &mut run, 200);
                run.apply_command(&BUILT_IN, HOST, &Command::Run(RunCommand::GiveUp)).ok();
                storage.save_run(&RunCapture::new(&BUILT_IN, &run, &metadata, None).unwrap(), &mut lineage).unwrap();
            }
        }
        let mut owner = new_game(&BUILT_IN, "stalker", 7);
        let mut lineage = crate::support::create_lineage(&BUILT_IN, &owner);
        storage.claim_pending_rewards(&BUILT_IN, &mut owner, &mut lineage).unwrap();
        content = Some(scene_stack.game.content);
    });
}

#[test]
fn corrupted_settings_never_prevent_startup() {
    let home = TestDirectory::new();
    let storage = Storage::locate(Some(&home.join("saves")));
    let mut settings = storage.load_settings().unwrap();
    settings.bindings.insert("blink".into(), vec!["B".into(), "Mouse4".into()]);
    settings.disabled_mods.insert("kiln".into());
    storage.save_settings(&settings).unwrap();
    let file = format!("saves/{SETTINGS_FILE}");
    let valid = home.read_json(&file);
    let mut content = Some(load_mods(&[]).content);
    for_each_seed(40, |fuzzer| {
        home.write_file(&file, fuzzer.serialize_mutated(valid.clone()));
        if let Err(error) = storage.load_settings() {
            assert!(format!("{error:#}").contains(SETTINGS_FILE), "{error:#}");
        }
        let mut scene_stack = SceneStack::new(
            create_game(content.take().unwrap_or_else(|| load_mods(&[]).content), &home),
            &Diagnostics::default(),
        );
        scene_stack.update(0.1);
        scene_stack.render_world();
        scene_stack.build_frame();
        content = Some(scene_stack.game.content);
    });
}

#[test]
fn corrupted_recording_is_rejected_or_playable() {
    let (content, directory) = (&*BUILT_IN, TestDirectory::new());
    let mut state = new_game(content, "technomancer", 3);
    let mut recording = Recording::new(content, state.players[HOST].hero.class, state.seed);
    let mut run = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_001").unwrap());
    (0..900).for_each(|_| recording.push(&run.step(content, &mut state).0));
    recording.write(&directory.join("run.json"), &state).unwrap();
    let valid = directory.read_json("run.json");
    for_each_seed(60, |fuzzer| {
        match Recording::read(&directory.write_file("run.json", fuzzer.serialize_mutated(valid.clone()))) {
            Err(error) => assert!(format!("{error:#}").contains("run.json"), "{error:#}"),
            Ok(recording) => {
                if let Ok(mut state) = recording.create_initial_state(content) {
                    recording.iter_steps().take(900).for_each(|step| _ = state.apply_step(content, step));
                }
            }
        }
    });
}

#[test]
fn arbitrary_bytes_are_parsed_or_rejected() {
    let texts = KILN_FILES.map(|file| fs::read_to_string(get_fixture_path("kiln_mod").join(file)).unwrap());
    for_each_seed(3000, |fuzzer| {
        let text = fuzzer.choose(&texts);
        let mut bytes = match fuzzer.random_index(4) {
            0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.clone().into_bytes(),
        };
        (0..=fuzzer.random_index(6)).for_each(|_| fuzzer.mutate_bytes(&mut bytes));
        match import::parse_json(&bytes) {
            Ok(value) => assert_eq!(import::parse_json(value.to_string().as_bytes()).unwrap(), value),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    });
}

/// Loads a mod, asserts that any error names it, and then plays and renders one level.
pub(super) fn load_and_play(directory: &TestDirectory, level_id: Option<&str>, fuzzer: &mut Fuzzer) {
    let LoadResult { content, report } = directory.load_mod();
    let name = directory.root().file_name().unwrap().to_string_lossy();
    assert!(report.errors.iter().all(|error| error.contains(&*name)), "{report:?}");
    let class = *fuzzer.choose(&content.classes.ids().collect::<Vec<_>>());
    let level_id = level_id.and_then(|name| content.levels.find_id(name));
    let level_id = level_id.unwrap_or(*fuzzer.choose(&content.levels.ids().collect::<Vec<_>>()));
    let mut state = GameState::new(&content, class, 1);
    state.travel_to(&content, level_id, 1);
    run_autopilot(&content, &mut state, 400);

    let home = TestDirectory::new();
    let mut scene_stack = screenshot_fixtures::stage_shot(create_game(content, &home), "town", class).unwrap();
    scene_stack.game.start_session(tithefall::session::Session::new(state));
    scene_stack.render_world();
    fuzzer.send_random_input(&mut scene_stack, 30);
}

#[test]
fn corrupted_mod_is_rejected_or_playable() {
    for_each_seed(12, |fuzzer| {
        let directory = TestDirectory::with_kiln_mod();
        for file in KILN_FILES {
            directory.edit_json(file, |value| fuzzer.mutate_json(value));
        }
        let mut png = encode_pixel_png(ASH_COLOR);
        fuzzer.mutate_bytes(&mut png);
        directory.write_file("graphics/kiln/brick.png", png);
        load_and_play(&directory, Some("kiln"), fuzzer);
    });
}

#[test]
fn corrupted_built_in_file_is_rejected_or_playable() {
    let files: BTreeMap<_, _> = import::built_in_files().filter(|(path, _)| path.starts_with("data/")).collect();
    let files: Vec<_> = files.into_iter().filter(|(path, _)| import::is_json(path)).collect();
    for_each_seed(12, |fuzzer| {
        let (path, bytes) = *fuzzer.choose(&files);
        let mut value = import::parse_json(bytes).unwrap();
        (0..=bytes.len() / 400).for_each(|_| fuzzer.mutate_json(&mut value));
        println!("{path}");
        let level_id = path.strip_prefix("data/dungeons/").and_then(|name| name.strip_suffix(".json"));
        load_and_play(&TestDirectory::with_file(path, value.to_string()), level_id, fuzzer);
    });
}

#[test]
fn corrupted_image_or_sprite_sheet_is_rejected_or_rendered() {
    let clip = json!({"frame_ms": 90, "directions": vec![[[0, 0, 2, 1, -1, -1], [2, 0, 2, 1, 0, 0]]; 8]});
    let clips = Value::from_iter(["idle", "walk", "attack", "die"].map(|name| (name, clip.clone())));
    let valid = json!({"height": 40, "shadow": 9, "glow": [1], "animations": clips});
    for_each_seed(6, |fuzzer| {
        let (directory, mut sheet) = (TestDirectory::new(), valid.clone());
        // Mutate each field separately. Otherwise nearly all mutations would hit the frame arrays.
        for part in ["/height", "/shadow", "/glow", "/animations/idle/frame_ms", "/animations/walk", "/animations"] {
            if fuzzer.random_index(3) == 0 {
                fuzzer.mutate_json(sheet.pointer_mut(part).unwrap());
            }
        }
        let palette = vec![200; 3 * (1 + fuzzer.random_index(4))];
        let mut png = encode_png(4, &[0, 1, 2, *fuzzer.choose(&[3, 255])], |encoder| {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(palette);
        });
        (0..fuzzer.random_index(5) / 3).for_each(|_| fuzzer.mutate_bytes(&mut png));
        for name in BUILT_IN.classes.names().iter().map(String::as_str).chain(["debtor_husk", "debt_mite", "bob"]) {
            directory.write_file(&format!("graphics/sprites/{name}.png"), &png);
            directory.write_file(&format!("graphics/sprites/{name}.json"), sheet.to_string());
        }
        load_and_play(&directory, None, fuzzer);
    });
}

#[test]
fn corrupted_song_or_sound_is_rejected_or_plays_without_clipping() {
    let file =
        |path: &str| import::parse_json(import::built_in_files().find(|(other, _)| *other == path).unwrap().1).unwrap();
    let (songs, band) = (file("data/songs.json"), file("data/sounds.band.json"));
    for_each_seed(8, |fuzzer| {
        let (name, mut song, mut band) = {
            let name = fuzzer.choose(BUILT_IN.songs.names());
            (name, songs[name].clone(), band.clone())
        };
        for part in song["parts"].as_object_mut().unwrap().values_mut() {
            let mut notes = part["notes"].as_str().unwrap().to_owned();
            if fuzzer.random_index(8) == 0 {
                let fragment = fuzzer.choose(&["1", "9'", "1,", "[159]", "x", "1-", "1#", "1b", "."]);
                let tail = &fragment[fragment.len() - 1..];
                let repeat_count = *fuzzer.choose(&[0, 1, 400]);
                notes = if fuzzer.random_index(2) == 0 {
                    fragment.repeat(repeat_count)
                } else {
                    notes + fragment + &tail.repeat(repeat_count)
                };
            }
            part["notes"] = notes.into();
        }
        (0..fuzzer.random_index(4)).for_each(|_| fuzzer.mutate_json(&mut song));
        // Keep these values numeric, because a rejected sound definition would prevent the song from being tested.
        for tone in band.as_object_mut().unwrap().values_mut().filter_map(|sound| sound.get_mut("tones")?.get_mut(0)) {
            let key = *fuzzer
                .choose(&["hz", "gain", "delay", "attack", "decay", "sustain", "release", "cutoff", "q", "drive"]);
            tone[key] = json!(fuzzer.choose(&[0.0, 1e-9, 0.5, 255.0, 65535.0]));
        }
        (0..fuzzer.random_index(3) / 2).for_each(|_| fuzzer.mutate_json(&mut band));
        let directory = TestDirectory::with_file("data/songs.json", json!({ "damaged": song }).to_string());
        directory.write_file("data/sounds.band.json", band.to_string());
        let LoadResult { content, report } = directory.load_mod();
        let Some(song) = content.songs.get_by_name("damaged") else {
            return assert!(!report.errors.is_empty(), "{name}");
        };
        let score = Sequencer::new(&content, song)
            .with_start_second(fuzzer.random_index(song.duration_seconds() as usize) as u32);
        let ((mut music, link), mut audio) = (Mixer::new(false), Audio::new(1));
        assert!(link.commands.send(MixerCommand::PlayMusic(0, Some(Box::new(Track::Sequenced(score))))).is_ok());
        let mut effects = audio.connect(false);
        content
            .sounds
            .names()
            .iter()
            .filter(|name| name.starts_with("band."))
            .for_each(|name| audio.play_sound(&content, name));
        for mixer in [&mut music, &mut effects] {
            let mut frames = vec![[0.0; 2]; 22_050];
            mixer.fill_buffer(&mut frames);
            assert!(frames.as_flattened().iter().all(|sample| sample.abs() < 0.9));
        }
    });
}
