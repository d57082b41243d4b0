//! Ways of losing progress through the menus, each of which must keep it.

use super::{DEFAULT_SIZE, TestClient, create_game};
use crate::support::HOST;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::{fs, io};
use tithefall::scenes::SceneStack;
use tithefall::storage::WriteStep;
use tithefall::ui::{DrawCommand, InputEvent};

impl TestClient {
    fn set_level(&mut self, level: u32) {
        self.app.game.session.edit_state().players[HOST].hero.level = level;
    }

    fn quit(&mut self) {
        self.app.handle_input(&InputEvent::Quit);
    }

    /// Another copy of the game that uses the same saves.
    fn launch_second_copy(&self) -> Self {
        let (game, report) = create_game(&self.saves, DEFAULT_SIZE);
        Self { app: SceneStack::new(game, &report), saves: tempfile::tempdir().unwrap() }
    }

    fn click_labels(&mut self, labels: &[&str]) {
        labels.iter().for_each(|label| self.click_label(label));
    }

    fn double_click_label(&mut self, label: &str) {
        let pixel = self.find_label(label);
        self.click_at(pixel);
        self.wait_seconds(0.15);
        self.click_at(pixel);
    }
}

/// A hero with a level 13 slot and a level 20 autosave that has 5 more seconds of play, after loading the slot.
fn load_earlier_slot() -> TestClient {
    let mut client = TestClient::in_town("Stalker");
    client.set_level(13);
    client.press_control("F5");
    client.set_level(20);
    client.wait_seconds(5.0);
    let mut client = client.relaunch();
    client.click_labels(&["Load Game", "Slot 1", "Load Game"]);
    assert_eq!(client.app.game.state().players[HOST].hero.level, 13);
    client
}

#[test]
fn playing_an_earlier_slot_for_longer_keeps_the_later_autosave() {
    let mut client = load_earlier_slot();
    client.set_level(14);
    client.wait_seconds(10.0);
    let mut client = client.relaunch();
    client.click_labels(&["Continue", "Resume"]);
    client.hold_control("D", 1.0);
    let mut client = client.relaunch();
    client.click_label("Load Game");
    ["Level 20 Stalker", "Level 14 Stalker", "Level 13 Stalker"].iter().for_each(|phrase| client.assert_text(phrase));
}

#[test]
fn quitting_an_earlier_slot_at_once_keeps_both_in_the_menu() {
    let mut client = load_earlier_slot().relaunch();
    client.assert_text("Level 13 Stalker");
    client.click_label("Load Game");
    ["Level 20 Stalker", "Level 13 Stalker"].iter().for_each(|phrase| client.assert_text(phrase));
    assert!(!client.has_text("Kept copy"));
}

#[test]
fn idle_copy_closed_last_does_not_replace_the_other_copys_progress() {
    let mut active = TestClient::in_town("Stalker").relaunch();
    let mut idle = active.launch_second_copy();
    for client in [&mut active, &mut idle] {
        client.click_labels(&["Continue", "Resume"]);
    }
    active.set_level(9);
    idle.wait_seconds(20.0);
    active.quit();
    idle.quit();
    let mut client = TestClient::launch(active.saves);
    client.assert_text("Level 9 Stalker");
    client.click_label("Load Game");
    client.assert_text("Level 1 Stalker");
}

#[test]
fn continue_ignores_a_slot_dated_in_the_future() {
    let mut client = TestClient::in_town("Stalker");
    client.press_control("F5");
    client.set_level(6);
    client.quit();
    let file = client.get_save_path("save_1.json");
    let mut save: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    save["saved_at"] = "2099-01-01T00:00:00Z".into();
    fs::write(file, save.to_string()).unwrap();
    let client = TestClient::launch(client.saves);
    client.assert_text("Level 6 Stalker");
    // Saves from before the record existed have only their dates.
    fs::remove_file(client.get_save_path("last_played.json")).unwrap();
    TestClient::launch(client.saves).assert_text("Level 6 Stalker");
}

#[test]
fn new_hero_with_the_same_class_and_seed_is_a_second_hero() {
    let mut client = TestClient::in_town("Stalker");
    client.set_level(8);
    let seed = client.app.game.state().seed;
    let mut client = client.relaunch();
    client.click_labels(&["New Game", "Begin", "Skip"]);
    assert_eq!(client.app.game.state().seed, seed);
    let mut client = client.relaunch();
    assert_eq!(client.app.game.storage.list_heroes().len(), 2);
    client.click_labels(&["Load Game", "Level 8 Stalker", "Load Game"]);
    assert_eq!(client.app.game.state().players[HOST].hero.level, 8);
}

#[test]
fn failed_save_on_exit_keeps_the_game_open_and_offers_retry() {
    static IS_FULL: AtomicBool = AtomicBool::new(false);
    let fail_if_full = |_| if IS_FULL.load(Ordering::SeqCst) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) };
    let exits: [fn(&mut TestClient); 3] =
        [|client| client.click_label("Quit Game"), |client| client.click_label("Quit to Title"), TestClient::quit];
    for (exit, retries) in exits.into_iter().flat_map(|exit| [(exit, true), (exit, false)]) {
        let mut client = TestClient::in_town("Stalker");
        client.app.game.storage = client.app.game.storage.clone().with_write_hook(fail_if_full);
        client.set_level(5);
        client.press_control("Escape");
        IS_FULL.store(true, Ordering::SeqCst);
        exit(&mut client);
        client.wait_seconds(1.0);
        client.click_label("Retry");
        client.wait_seconds(1.0);
        ["The Game Was Not Saved", "no storage space"].iter().for_each(|phrase| client.assert_text(phrase));
        super::layout::assert_legible(&client, "a failed save");
        assert!(client.app.is_running() && client.app.game.state().players[HOST].hero.level == 5);
        IS_FULL.store(!retries, Ordering::SeqCst);
        client.click_label(if retries { "Retry" } else { "Quit Anyway" });
        assert!(!client.app.is_running() || client.has_text("New Game"));
        IS_FULL.store(false, Ordering::SeqCst);
        TestClient::launch(client.saves).assert_text(if retries { "Level 5 Stalker" } else { "Level 1 Stalker" });
    }
}

#[test]
fn killed_game_has_saved_within_a_minute_or_on_losing_the_focus() {
    let waits: [fn(&mut TestClient); 3] = [
        |client| client.wait_seconds(59.0),
        |client| {
            client.press_control("I");
            client.wait_seconds(59.0);
        },
        |client| {
            client.app.handle_input(&InputEvent::FocusLost);
            client.wait_seconds(0.1);
        },
    ];
    for wait in waits {
        let mut client = TestClient::in_town("Stalker");
        client.set_level(3);
        wait(&mut client);
        TestClient::launch(client.saves).assert_text("Level 3 Stalker");
    }
}

#[test]
fn saves_and_settings_are_written_off_the_frame_thread_and_a_turning_wheel_writes_once() {
    static WRITE_COUNT: AtomicU32 = AtomicU32::new(0);
    let count_writes = |step| {
        WRITE_COUNT.fetch_add((step == WriteStep::Create).into(), Ordering::SeqCst);
        // The test harness names its threads.
        if std::thread::current().name().is_some() { Err(io::Error::other("on the frame thread")) } else { Ok(()) }
    };
    let mut client = TestClient::in_town("Stalker");
    client.app.game.storage = client.app.game.storage.clone().with_write_hook(count_writes);
    for _ in 0..20 {
        client.app.handle_input(&InputEvent::Wheel(1));
        client.app.update(0.05);
    }
    client.wait_seconds(2.0);
    assert_eq!(WRITE_COUNT.load(Ordering::SeqCst), 1);
    assert_eq!(client.app.game.storage.load_settings().unwrap().zoom, client.app.game.renderer.camera.zoom);
    client.press_control("F5");
    client.assert_text("Saved in slot 1");
    assert!(!client.has_text("frame thread"));
}

#[test]
fn double_click_does_not_confirm_giving_up() {
    let mut client = TestClient::new();
    client.click_labels(&["The Catacombs", "Descend"]);
    client.press_control("Escape");
    client.double_click_label("Give Up the Run");
    assert!(client.app.game.state().run.as_ref().unwrap().result.is_none());
    let mut client = client.relaunch();
    client.click_label("The Catacombs");
    client.double_click_label("Give Up the Run");
    assert!(client.app.game.storage.has_suspended_run());

    // The same holds when the confirm button opens under the pointer.
    let confirm = client.find_label(client.app.game.get_text("run.end_it"));
    client.press_control("Escape");
    client.move_pointer(confirm);
    client.press_control("Return");
    client.click_at(confirm);
    assert!(client.app.game.storage.has_suspended_run());
    client.wait_seconds(1.0);
    client.click_at(confirm);
    assert!(!client.app.game.storage.has_suspended_run());
}

#[test]
fn continue_resumes_paused_on_the_tick_that_was_left() {
    let mut in_dungeon = TestClient::in_town("Stalker");
    let game = &mut in_dungeon.app.game;
    game.session.edit_state().travel_to(&game.content, game.content.levels.find_id("quest_001_dungeon").unwrap(), 1);
    let mut in_run = TestClient::new();
    in_run.click_labels(&["The Catacombs", "Descend"]);
    for mut client in [in_dungeon, in_run] {
        client.hold_control("D", 2.0);
        let hash = client.app.game.state().state_hash();
        let mut client = client.relaunch();
        client.click_label("Continue");
        client.wait_seconds(1.0);
        client.assert_text("Paused");
        assert_eq!(client.app.game.state().state_hash(), hash);
        let covers_world =
            |item: &DrawCommand| matches!(item, DrawCommand::Fill(rect, _) if rect.w > 1000.0 && rect.h > 600.0);
        assert!(!client.app.build_frame().items.iter().any(covers_world));
        assert!(client.app.game.renderer.minimap.image.is_some());
    }
}

#[test]
fn continue_says_when_the_snapshot_is_from_other_rules() {
    let mut client = TestClient::in_town("Stalker");
    client.set_level(4);
    client.quit();
    let file = client.get_save_path(&client.app.game.storage.list_heroes()[0].files[0]);
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("\"rules\": \"", "\"rules\": \"0")).unwrap();
    let mut client = TestClient::launch(client.saves);
    client.click_label("Continue");
    client.assert_text("another version or other mods");
    assert_eq!(client.app.game.state().players[HOST].hero.level, 4);
}
