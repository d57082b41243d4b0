//! Saving and loading through the menus.

use super::{TestClient, layout};
use crate::support::HOST;
use crate::support::StorageExt;
use std::fs;
use tithefall::scenes::Game;

fn open_save_menu(class: &str) -> TestClient {
    let mut client = TestClient::in_town(class);
    client.press_control("Escape");
    client.click_label("Save and Load");
    client
}

#[test]
fn saved_game_persists_after_quit() {
    let mut client = TestClient::in_town("Technomancer");
    client.hold_control("D", 0.4);
    let position = client.get_hero_position();
    client.press_control("Escape");
    ["Save and Load", "Save Game"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Saved in slot 1");

    let mut client = client.relaunch();
    ["Load Game", "Slot 1"].iter().for_each(|label| client.click_label(label));
    if client.has_text("Saved Games") {
        client.click_label("Load Game");
    }
    assert_eq!(
        client.app.game.content.classes.get_name(client.app.game.state().players[HOST].hero.class),
        "technomancer"
    );
    assert!(client.get_hero_position().distance(position) < 0.1);
}

#[test]
fn continue_loads_autosave_without_manual_save() {
    let mut client = TestClient::in_town("Hordemonger").relaunch();
    client.assert_text("Level 1 Hordemonger");
    ["Continue", "Resume"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Spawn Town");
    assert!(!client.get_save_path("save_1.json").exists());
}

#[test]
fn overwrite_and_delete_require_confirmation_and_default_to_cancel() {
    let mut client = open_save_menu("Stalker");
    client.click_label("Save Game");
    let file = client.get_save_path("save_1.json");
    let saved = fs::read(&file).unwrap();
    client.app.game.session.edit_state().players[HOST].hero.scrap += 77;
    for (button, confirm_label) in [("Save Game", "Overwrite"), ("Delete", "Delete")] {
        let before = fs::read(&file).unwrap();
        ["save_1.json", button].iter().for_each(|label| client.click_label(label));
        client.assert_text("Are You Sure?");
        client.press_control("Return");
        assert_eq!(fs::read(&file).unwrap(), before);
        [button, confirm_label].iter().for_each(|label| client.click_label(label));
        assert_ne!(fs::read(&file).ok(), Some(saved.clone()));
    }
    assert!(!file.exists());
}

#[test]
fn corrupt_save_shows_error_and_is_not_modified() {
    let client = TestClient::new();
    let (file, corrupt_text) = (client.get_save_path("save_1.json"), "{\"version\": 1, \"class\": ");
    fs::write(&file, corrupt_text).unwrap();
    let mut client = client.relaunch();
    client.click_label("Continue");
    ["The Save Was Not Loaded", "save_1.json"].iter().for_each(|phrase| client.assert_text(phrase));
    ["OK", "New Game", "Begin", "Skip"].iter().for_each(|label| client.click_label(label));
    client.press_control("F5");
    client.assert_text("Saved in slot 2");
    assert_eq!(fs::read_to_string(file).unwrap(), corrupt_text);
}

#[test]
fn quick_saves_reuse_one_slot_per_session() {
    let save_with = |client: &mut TestClient, scrap| {
        client.app.game.session.edit_state().players[HOST].hero.scrap = scrap;
        client.press_control("F5");
    };
    let mut client = TestClient::in_town("Stalker");
    [1, 2, 3].into_iter().for_each(|scrap| save_with(&mut client, scrap));
    let mut client = client.relaunch();
    ["Continue", "Resume"].iter().for_each(|label| client.click_label(label));
    save_with(&mut client, 4);
    let scrap_in = |name| {
        let save: serde_json::Value = serde_json::from_slice(&fs::read(client.get_save_path(name)).ok()?).unwrap();
        save["scrap"].as_u64()
    };
    let files = ["save_1.json.bak", "save_1.json", "save_2.json", "save_3.json"];
    assert_eq!(files.map(scrap_in), [Some(2), Some(3), Some(4), None]);
}

/// Saves one slot with 1 scrap and then 2, applies `corrupt` to the file, and restarts at the title screen.
fn launch_with_corrupt_save(corrupt: fn(String) -> String) -> TestClient {
    let mut client = TestClient::new();
    let Game { content, session, storage, .. } = &mut client.app.game;
    let state = session.edit_state();
    for scrap in [1, 2] {
        state.players[HOST].hero.scrap = scrap;
        storage.overwrite_save(content, state, "save_1.json").unwrap();
    }
    let file = client.get_save_path("save_1.json");
    fs::write(&file, corrupt(fs::read_to_string(&file).unwrap())).unwrap();
    client.relaunch()
}

#[test]
fn edited_save_is_flagged_and_offers_backup_or_load_anyway() {
    for (choice, scrap) in [("Load Backup", 1), ("Load Anyway", 9000)] {
        let mut client = launch_with_corrupt_save(|text| text.replace("\"scrap\": 2", "\"scrap\": 9000"));
        let before = fs::read(client.get_save_path("save_1.json")).unwrap();
        client.click_label("Load Game");
        client.assert_text("Edited or damaged");
        client.click_label("Load Game");
        layout::assert_legible(&client, "an edited save");
        client.click_label(choice);
        assert_eq!(client.app.game.state().players[HOST].hero.scrap, scrap);
        assert_eq!(fs::read(client.get_save_path("save_1.json")).unwrap(), before);
    }
}

#[test]
fn continue_offers_backup_of_truncated_save() {
    let mut client = launch_with_corrupt_save(|text| text[..200].to_owned());
    ["Continue", "Load Anyway"].iter().for_each(|label| client.click_label(label));
    client.assert_text("save_1.json: line");
    client.press_control("Escape");
    ["Continue", "Load Backup"].iter().for_each(|label| client.click_label(label));
    assert_eq!((client.get_level_name(), client.app.game.state().players[HOST].hero.scrap), ("spawn_town", 1));
}

#[test]
fn game_continues_when_disk_is_full() {
    let mut client = TestClient::in_town("Stalker");
    let full = client.app.game.storage.clone().with_write_hook(|_| Err(std::io::ErrorKind::StorageFull.into()));
    client.app.game.storage = full;
    client.press_control("F5");
    ["The Game Was Not Saved", "save_1.json", "space"].iter().for_each(|phrase| client.assert_text(phrase));
    client.click_label("OK");
    let position = client.get_hero_position();
    client.hold_control("D", 0.3);
    assert!(client.get_hero_position().x > position.x);
}

#[test]
fn a_panic_leaves_a_log_and_a_save_that_continue_loads() {
    let mut client = TestClient::in_town("Stalker");
    let message = tithefall::scenes::run_with_crash_handler(&mut client.app, |app| {
        app.game.session.edit_state().players[HOST].hero.scrap = 4321;
        panic!("test panic message");
    });
    let message: String = message.err().unwrap();
    for file in ["save_recovered_1.json", "crash_1.log"] {
        assert!(message.contains(&client.get_save_path(file).display().to_string()), "{message}");
    }
    let log = fs::read_to_string(client.get_save_path("crash_1.log")).unwrap();
    assert!(["test panic message", "saving.rs", "spawn_town"].iter().all(|part| log.contains(part)), "{log}");

    let mut client = TestClient::launch(client.saves);
    client.click_label("Continue");
    assert_eq!(client.app.game.state().players[HOST].hero.scrap, 4321);

    let message = tithefall::scenes::run_with_crash_handler(&mut client.app, |app| {
        app.game.session.edit_state().world.hero_states[HOST].mana = f32::NAN;
        panic!("again");
    });
    assert!(message.is_err_and(|message| message.contains("could not be saved") && message.contains("crash_2.log")));
}
