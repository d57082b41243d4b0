//! Save slots: numbering, listing, autosaves and protection against data loss.

use super::{BUILT_IN, TestDirectory, assert_error_contains, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::StorageExt;
use std::{cell::Cell, fs};
use tithefall::sim::GameState;
use tithefall::storage::{Lineage, LoadMode, SaveCapture, Settings, Storage, WriteStep};

fn new_stalker_game() -> GameState {
    new_game(&BUILT_IN, "stalker", 1)
}

#[test]
fn new_save_uses_next_free_number_and_modifies_no_other_file() {
    let directory = TestDirectory::with_file("save_2.json", "damaged");
    let (storage, state) = (directory.open_storage(), new_stalker_game());
    let save = || storage.save_new(&BUILT_IN, &state).unwrap();
    assert_eq!([save(), save()], ["save_1.json", "save_3.json"]);
    storage.delete_slot("save_1.json").unwrap();
    assert_eq!(directory.list_file_names(""), ["save_2.json", "save_3.json"]);
    assert_eq!((save(), directory.read_file("save_2.json")), ("save_1.json".into(), "damaged".into()));
}

#[test]
fn concurrent_saves_use_distinct_slots() {
    let directory = TestDirectory::new();
    std::thread::scope(|scope| {
        for seed in 0..8 {
            let storage = directory.open_storage();
            scope.spawn(move || storage.save_new(&BUILT_IN, &new_game(&BUILT_IN, "stalker", seed)).unwrap());
        }
    });
    let mut seeds: Vec<_> = directory
        .list_file_names("")
        .iter()
        .map(|file| directory.open_storage().load_slot(&BUILT_IN, file).unwrap().seed)
        .collect();
    seeds.sort();
    assert_eq!(seeds, [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn saves_are_grouped_by_hero_in_play_order_with_every_copy() {
    let directory =
        TestDirectory::with_file("save_old friend.json", fs::read(get_fixture_path("save_v1.json")).unwrap());
    let storage = directory.open_storage();
    directory.edit_json("save_old friend.json", |save| save["saved_at"] = "2001-06-15T12:00:00Z".into());
    directory.write_file("autosave_stalker_7.json.kept-1", fs::read(get_fixture_path("save_v1.json")).unwrap());
    for file in ["settings.json", "settings.json.kept-1", "notes.json"] {
        directory.write_file(file, "{}");
    }
    directory.write_file("save_9.json", "{\"class\": }");
    let (capture, mut lineage) = (SaveCapture::new(&BUILT_IN, &new_stalker_game()).unwrap(), Lineage::for_new_hero());
    storage.autosave(&capture, &mut lineage).unwrap();
    storage.create_slot(&capture, &lineage).unwrap();

    let heroes = storage.list_heroes();
    assert_eq!((heroes.len(), heroes[0].hero_id, heroes[2].hero_id), (3, Some(lineage.hero_id), None));
    assert!(
        heroes[0].files[0].starts_with("autosave_stalker_") && heroes[0].files[1..] == ["save_1.json"],
        "{heroes:?}"
    );
    assert_eq!(heroes[1].files, ["autosave_stalker_7.json.kept-1", "save_old friend.json"]);
    assert_eq!(heroes[2].files, ["save_9.json", "settings.json.kept-1"]);
    let slots = storage.list_slots(&BUILT_IN);
    let old = slots[3].summary.clone().unwrap();
    assert_eq!((old.level, old.seconds_played, old.quest), (7, 900, BUILT_IN.quests.find_id("quest_001")));
    assert!(old.saved_at.starts_with("2001-06-1"), "{}", old.saved_at);
    assert!(slots[4].summary.clone().unwrap_err().starts_with("save_9.json: line 1, column 11"), "{slots:?}");
}

#[test]
fn overwrite_preserves_corrupted_newer_and_classic_saves() {
    let classic = fs::read_to_string(get_fixture_path("save_classic.json")).unwrap();
    let directory = TestDirectory::new();
    for (number, old) in (1..).zip(["{\"level\": ", "{\"version\": 99}", &classic]) {
        directory.write_file("save_1.json", old);
        directory.open_storage().overwrite_save(&BUILT_IN, &new_stalker_game(), "save_1.json").unwrap();
        assert_eq!(directory.read_file(&format!("save_1.json.kept-{number}")), old);
    }
    directory.open_storage().overwrite_save(&BUILT_IN, &new_game(&BUILT_IN, "stalker", 2), "save_1.json").unwrap();
    assert_eq!((directory.list_file_names("").len(), directory.open_storage().list_slots(&BUILT_IN).len()), (5, 5));
    assert_eq!(directory.open_storage().load_slot(&BUILT_IN, "save_1.json").unwrap().seed, 2);
}

#[test]
fn format_1_autosave_is_continued_in_place() {
    let text = fs::read_to_string(get_fixture_path("save_v1.json")).unwrap();
    let directory = TestDirectory::with_file("save_1.json", &text);
    let storage = directory.open_storage();
    let state = storage.load_slot(&BUILT_IN, "save_1.json").unwrap();
    let file = format!("autosave_{}_{:x}.json", BUILT_IN.classes.get_name(state.players[HOST].hero.class), state.seed);
    fs::rename(directory.join("save_1.json"), directory.join(&file)).unwrap();
    let mut game = storage.load_game(&BUILT_IN, &file, LoadMode::Resume).unwrap();
    storage.autosave(&SaveCapture::new(&BUILT_IN, &game.state).unwrap(), &mut game.lineage).unwrap();
    assert_eq!(storage.list_heroes().remove(0).files.len(), 2);
    assert_eq!(
        (directory.read_json(&file)["version"].as_u64(), directory.read_file(&format!("{file}.bak"))),
        (Some(2), text)
    );
}

#[test]
fn rename_is_retried_while_another_program_holds_the_file() {
    thread_local!(static REFUSALS_LEFT: Cell<u32> = const { Cell::new(2) });
    let refuse_twice = |step| {
        let is_refused = step == WriteStep::Rename && REFUSALS_LEFT.replace(REFUSALS_LEFT.get().saturating_sub(1)) > 0;
        if is_refused { Err(std::io::ErrorKind::PermissionDenied.into()) } else { Ok(()) }
    };
    let directory = TestDirectory::new();
    directory
        .open_storage()
        .with_write_hook(refuse_twice)
        .overwrite_save(&BUILT_IN, &new_stalker_game(), "save_1.json")
        .unwrap();
    assert_eq!((directory.list_file_names(""), REFUSALS_LEFT.get()), (vec!["save_1.json".to_owned()], 0));
}

#[cfg(unix)]
#[test]
fn symbolic_link_is_kept_and_its_target_is_updated() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (directory, targets) = (TestDirectory::new(), TestDirectory::new());
    let (storage, mut state, mut lineage) = (directory.open_storage(), new_stalker_game(), Lineage::for_new_hero());
    storage.autosave(&SaveCapture::new(&BUILT_IN, &state).unwrap(), &mut lineage).unwrap();
    let autosave = storage.list_heroes().remove(0).files.remove(0);
    fs::rename(directory.join(&autosave), targets.join(&autosave)).unwrap();
    fs::set_permissions(targets.join(&autosave), fs::Permissions::from_mode(0o600)).unwrap();
    // The link to the settings is dangling.
    for file in [&autosave, "settings.json"] {
        symlink(targets.join(file), directory.join(file)).unwrap();
    }
    state.players[HOST].hero.scrap = 99;
    storage.autosave(&SaveCapture::new(&BUILT_IN, &state).unwrap(), &mut lineage).unwrap();
    storage.save_settings(&Settings { zoom: 1.5, ..Settings::default() }).unwrap();
    let get_mode = |file| fs::metadata(targets.join(file)).unwrap().permissions().mode() & 0o777;
    assert!(directory.join(&autosave).is_symlink() && directory.join("settings.json").is_symlink());
    assert_eq!((targets.read_json(&autosave)["scrap"].as_u64(), get_mode(&autosave)), (Some(99), 0o600));
    assert_eq!(
        (targets.read_json("settings.json")["zoom"].as_f64(), get_mode("settings.json") & 0o113),
        (Some(1.5), 0)
    );
}

#[test]
fn save_directory_is_created_on_first_write() {
    let home = TestDirectory::new();
    let storage = Storage::locate(Some(&home.join("new/saves"))).without_autosave();
    assert!(storage.list_slots(&BUILT_IN).is_empty() && storage.list_mods(&Default::default()).is_empty());
    storage.save_settings(&storage.load_settings().unwrap()).unwrap();
    storage.autosave(&SaveCapture::new(&BUILT_IN, &new_stalker_game()).unwrap(), &mut Lineage::for_new_hero()).unwrap();
    assert_eq!(home.list_file_names(""), [""; 0]);
    let screenshots = [b"one", b"two"].map(|png| storage.save_screenshot(png).unwrap());
    assert_eq!(screenshots.map(|path| fs::read(path).unwrap()), [b"one", b"two"]);
}

#[test]
fn failed_save_reports_cause_and_leaves_old_file_intact() {
    let directory = TestDirectory::with_file("taken", "");
    assert_error_contains(
        Storage::locate(Some(&directory.join("taken"))).save_new(&BUILT_IN, &new_stalker_game()),
        &["cannot write", "taken"],
    );

    let (storage, mut state) = (directory.open_storage(), new_stalker_game());
    let file = storage.save_new(&BUILT_IN, &state).unwrap();
    let before = directory.read_file(&file);
    state.world.hero_states[HOST].mana = f32::NAN;
    assert_error_contains(storage.overwrite_save(&BUILT_IN, &state, &file), &["current_mana"]);
    assert_eq!(directory.read_file(&file), before);
    assert_error_contains(storage.delete_slot("taken"), &["not the name of a save"]);
}
