//! Options menu: each setting is changed through the UI and checked in gameplay.

use super::{DEFAULT_SIZE, TestClient, layout};
use crate::support::HOST;
use glam::{Vec2, ivec2};
use std::fs;
use tithefall::content::{self, Difficulty, LoadOptions, LoadResult};
use tithefall::devtools::screenshot_fixtures;
use tithefall::scenes::{Game, SceneStack};
use tithefall::sim::{Command, Event, PlayerInput, Step, spawn_enemy};
use tithefall::storage::{Recording, Storage};
use tithefall::ui::Action;

impl TestClient {
    /// Opens Options from gameplay, clicks `option` on `tab`, and resumes.
    fn change_option(&mut self, tab: &str, option: &str) {
        self.press_control("Escape");
        ["Options", tab, option, "Back", "Resume"].iter().for_each(|label| self.click_label(label));
    }

    fn spawn_adjacent_guard(&mut self) {
        let game = &mut self.app.game;
        game.session.edit_state().travel_to(&game.content, game.content.rules.class_room, 1);
        let (guard, position) =
            (game.content.creatures.find_id("guard").unwrap(), game.state().world.actors[HOST].position + Vec2::X);
        spawn_enemy(&mut game.session.edit_state().world, &game.content, guard, &[], position);
    }

    /// The damage of the first hit taken and the first hit dealt by the hero.
    fn measure_first_hits(&mut self) -> [f32; 2] {
        self.spawn_adjacent_guard();
        let aim = self.get_hero_position() + Vec2::X;
        let (game, mut events) = (&mut self.app.game, Vec::new());
        game.sync_difficulty();
        for _ in 0..240 {
            let step = Step::from_input(HOST, PlayerInput { slots: 1, aim, ..PlayerInput::default() });
            game.session.apply_step(&game.content, &step, &mut events);
        }
        game.renderer.handle_events(&game.content, game.session.state(), &events);
        let hits = || events.iter().filter_map(|event| if let Event::Hit(hit) = event { Some(hit) } else { None });
        [true, false].map(|on_hero| hits().find(|hit| hit.creature.is_none() == on_hero).unwrap().amount)
    }
}

#[test]
fn options_apply_immediately_and_persist() {
    let mut client = TestClient::new();
    ["Options", "Sound", "Music"].iter().for_each(|label| client.click_label(label));
    (0..5).for_each(|_| client.press_control("Left"));
    client.assert_text("70%");
    ["Tileset", "Foundry", "Display", "Interface scale"].iter().for_each(|label| client.click_label(label));
    (0..2).for_each(|_| client.press_control("Left"));
    let tileset = client.app.game.content.forced_tileset;
    assert!(tileset.is_some() && client.app.build_frame().unit == 0.9);
    let client = client.relaunch();
    let game = &client.app.game;
    assert_eq!(
        (game.settings.music_volume, game.content.forced_tileset, client.app.build_frame().unit),
        (70, tileset, 0.9)
    );
}

#[test]
fn focus_follows_page_keys_to_next_tab() {
    let mut client = TestClient::new();
    client.click_label("Options");
    ["PageDown", "PageDown", "PageDown", "Return"].iter().for_each(|key| client.press_control(key));
    let (frame, tab) = (client.app.build_frame(), client.find_label("Sound"));
    assert!(frame.controls.iter().any(|(rect, has_focus)| *has_focus && rect.contains(tab / frame.unit)));
    client.assert_text("Music");
}

#[test]
fn changing_language_mid_game_keeps_game_state() {
    let (saves, locale) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::create_dir_all(locale.path().join("data/text")).unwrap();
    fs::write(locale.path().join("data/text/aa.json"), r#"{"language.name": "Afaraf", "pause.resume": "Onward"}"#)
        .unwrap();
    let launch = || {
        let LoadResult { content, mut report } =
            content::load_content(&LoadOptions { mods: vec![locale.path().into()], ..Default::default() }).unwrap();
        let game = Game::new(content, Storage::locate(Some(saves.path())), DEFAULT_SIZE, 1, &mut report).unwrap();
        TestClient { app: SceneStack::new(game, &report), saves: tempfile::tempdir().unwrap() }
    };
    let mut client = launch();
    ["New Game", "Stalker"].iter().for_each(|label| client.click_label(label));
    if client.has_text("Begin") {
        client.click_label("Begin");
    }
    client.click_label("Skip");
    client.wait_seconds(0.5);
    client.press_control("Escape");
    let before = client.app.game.state().state_hash();
    ["Options", "Language"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Afaraf");
    ["Back", "Onward"].iter().for_each(|label| client.click_label(label));
    assert_eq!(client.app.game.state().state_hash(), before);
    assert_eq!(launch().app.game.get_text("pause.resume"), "Onward");
}

#[test]
fn difficulty_scales_both_sides_and_a_recording_keeps_it() {
    let [normal, hard, story] = [0, 1, 2].map(|click_count| {
        let mut client = TestClient::in_town("Stalker");
        (0..click_count).for_each(|_| client.change_option("Game", "Difficulty"));
        client.measure_first_hits()
    });
    for (actual, expected) in [
        (hard[0] / normal[0], 1.5),
        (hard[1] / normal[1], 0.8),
        (story[0] / normal[0], 0.4),
        (story[1] / normal[1], 1.5),
    ] {
        assert!((actual - expected).abs() < 1e-3, "expected {expected}, got {actual}");
    }
    let (content, directory) = (crate::rules::arena::get_builtin_content(), tempfile::tempdir().unwrap());
    let mut recording = Recording::new(content, content.classes.ids().next().unwrap(), 1);
    recording.push(&Step::Command(HOST, Command::SetDifficulty(Difficulty::Hard)));
    let (mut state, file) = (recording.create_initial_state(content).unwrap(), directory.path().join("game.json"));
    recording.write(&file, &state).unwrap();
    for step in Recording::read(&file).unwrap().iter_steps() {
        state.apply_step(content, step);
    }
    state.travel_to(content, content.rules.class_room, 1);
    assert_eq!(state.world.difficulty, Difficulty::Hard);
}

#[test]
fn conflicting_key_binding_is_swapped_and_reported() {
    let mut client = TestClient::in_town("Stalker");
    client.press_control("Escape");
    ["Options", "Controls", "D"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Press a key");
    client.press_control("F11");
    client.assert_text("[F11] belonged to \"Fullscreen\", which now has [D].");
    assert!(!client.app.game.settings.fullscreen);
    ["Back", "Resume"].iter().for_each(|label| client.click_label(label));
    let start = client.get_hero_position();
    client.hold_control("F11", 0.2);
    assert!(client.get_hero_position().x > start.x + 0.5);

    let mut client = client.relaunch();
    client.press_control("D");
    assert!(client.app.game.settings.fullscreen);
    ["Options", "Controls", "Defaults", "Defaults"].iter().for_each(|label| client.click_label(label));
    client.press_control("F11");
    assert!(!client.app.game.settings.fullscreen);
}

#[test]
fn corrupt_settings_keep_valid_fields_report_errors_and_are_backed_up() {
    let text = r#"{"music_volume": 250, "vsync": "perhaps", "zoom": 1.5, "bindings": {"blink": ["Q"], "map": ["q"]}}"#;
    let saves = tempfile::tempdir().unwrap();
    fs::write(saves.path().join("settings.json"), text).unwrap();
    let mut client = TestClient::launch(saves);
    ["music_volume", "vsync", "kept aside"].iter().for_each(|phrase| client.assert_text(phrase));
    let settings = &client.app.game.settings;
    assert_eq!((settings.music_volume, settings.vsync, settings.zoom), (90, true, 1.5));
    ["OK", "Options", "Hints", "Controls"].iter().for_each(|label| client.click_label(label));
    assert_eq!(fs::read_to_string(client.get_save_path("settings.json.kept-1")).unwrap(), text);
    client.move_pointer(client.find_label("! Q"));
    client.assert_text("\"Map\" has this too");
}

#[test]
fn a_toggled_channel_runs_from_one_press_to_the_next() {
    let mut client = TestClient::in_town("Stalker");
    let runs_after_a_tap = |client: &mut TestClient| {
        let game = &client.app.game;
        let slot = game.state().players[HOST]
            .hero
            .hotbar
            .iter()
            .position(|&skill| skill == game.content.skills.find_id("cyclone"))
            .unwrap();
        let key = game.controls.get_primary_control(tithefall::ui::Action::Slot(slot)).to_owned();
        client.hold_control(&key, 0.1);
        client.wait_seconds(0.8);
        client.app.game.state().world.hero_states[HOST].channel.is_some()
    };
    assert!(!runs_after_a_tap(&mut client));
    client.change_option("Game", "Channelled skills");
    assert!(runs_after_a_tap(&mut client) && !runs_after_a_tap(&mut client));
}

#[test]
fn shake_glitch_and_damage_numbers_can_be_turned_off() {
    let moves = |client: &mut TestClient| {
        client.wait_seconds(2.0);
        let still = client.world_to_screen(Vec2::ZERO);
        client.app.game.renderer.camera.add_screen_shake(1.0);
        client.wait_seconds(0.05);
        client.world_to_screen(Vec2::ZERO) != still
    };
    let glitches = |client: &mut TestClient| {
        client.press_control("Escape");
        client.wait_seconds(3.37);
        let glitches = !client.has_text("Paused");
        client.press_control("Escape");
        glitches
    };
    let mut client = TestClient::in_town("Stalker");
    assert!(moves(&mut client) && glitches(&mut client));
    ["Screen shake", "Reduce flashing"].iter().for_each(|option| client.change_option("Accessibility", option));
    assert!(!moves(&mut client) && !glitches(&mut client));

    client.measure_first_hits();
    let with_numbers = client.get_texts().len();
    client.app.game.settings.damage_numbers = false;
    assert!(client.get_texts().len() < with_numbers);
}

#[test]
fn large_text_is_larger_on_every_screen_and_still_fits() {
    for screen in screenshot_fixtures::SCREENS {
        let mut client = TestClient::on_screen(screen, DEFAULT_SIZE);
        let total_text_width = |client: &TestClient| client.get_texts().iter().map(|(_, rect)| rect.w).sum::<f32>();
        let before = total_text_width(&client);
        client.app.game.settings.large_text = true;
        assert!(total_text_width(&client) > before, "{screen}");
        for (control, _) in client.app.build_frame().controls {
            client.move_pointer(control.center());
            layout::assert_legible(&client, screen);
        }
    }
}

#[test]
fn max_interface_scale_enlarges_hud_and_menus_without_overflow() {
    let runs = ["catacombs", "catacombs_summary", "event_altar", "guardian"];
    for (screen, language) in screenshot_fixtures::SCREENS.into_iter().chain(runs).zip(["es", "en"].into_iter().cycle())
    {
        let mut client = TestClient::on_screen_in_language(language, screen, DEFAULT_SIZE);
        client.app.game.settings.interface_scale = *tithefall::storage::INTERFACE_SCALE_RANGE.end();
        let unit = client.app.build_frame().unit;
        let grows_fully = ["town", "map", "loot", "guardian", "dialogue"].contains(&screen);
        assert!(
            unit >= if grows_fully {
                1.29
            } else if screen == "pause" {
                1.25
            } else {
                1.0
            },
            "{screen}: {unit}"
        );
        for size in [DEFAULT_SIZE, ivec2(1024, 600), ivec2(2560, 1080)] {
            client.app.resize(size);
            let frame = client.app.build_frame();
            for position in frame.controls.iter().map(|(control, _)| control.center() * frame.unit).chain([Vec2::ZERO])
            {
                client.move_pointer(position);
                layout::assert_legible(&client, &format!("{screen} in {language} at {size}"));
            }
        }
    }
}

#[test]
fn confirmation_dialog_does_not_move_underlying_menu() {
    let mut client = TestClient::on_screen("controls", DEFAULT_SIZE);
    client.app.game.settings.interface_scale = 130;
    let heading = |client: &TestClient| {
        let (_, rect) = client.get_texts().into_iter().find(|(text, _)| text == "Move up").unwrap();
        (rect.top_left() * client.app.build_frame().unit).round()
    };
    let (before, unit) = (heading(&client), client.app.build_frame().unit);
    client.click_label("Defaults");
    assert!(client.app.build_frame().unit > unit * 1.2 && heading(&client) == before);
}

#[test]
fn inventory_controls_are_rebindable_and_share_keys_with_gameplay() {
    let mut client = TestClient::in_town("Stalker");
    client.press_control("Escape");
    ["Options", "Controls", "Del"].iter().for_each(|label| client.click_label(label));
    client.press_control("Q");
    assert!(!client.has_text("belonged") && !client.has_text("!"));
    // Movement keys also move the inventory focus, so they conflict with inventory actions.
    client.click_label("W");
    client.press_control("R");
    client.assert_text("[R] belonged to \"Inventory: sort\", which now has [W].");
    client.click_label("A");
    client.press_control("E");
    let controls = &client.app.game.controls;
    assert_eq!(
        [Action::Left, Action::ManaPotion, Action::Equip].map(|action| controls.get_primary_control(action)),
        ["E", "A", "A"]
    );
    assert_eq!(controls.get_action("Q"), Some(Action::LifePotion));
}

#[test]
fn window_size_is_shown_in_points() {
    let mut client = TestClient::new();
    client.app.resize(ivec2(1920, 1080));
    client.app.game.window_size_in_points = Some(glam::uvec2(1280, 720));
    ["Options", "Display"].iter().for_each(|label| client.click_label(label));
    client.assert_text("1280 × 720");
}
