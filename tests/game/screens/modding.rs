//! The Mods screen, and hot reload of mod files.

use super::layout::assert_legible;
use super::{DEFAULT_SIZE, TestClient};
use crate::support::HOST;
use notify::event::{CreateKind, DataChange, ModifyKind, RenameMode};
use notify::{Event, EventKind};
use std::{fs, thread, time::Duration};
use tithefall::content::{self, FileWatcher, LoadOptions, LoadResult};
use tithefall::scenes::{Game, SceneStack};
use tithefall::storage::Storage;

const TILESET: &str = "mods/moss/data/tilesets/moss_tileset.json";
const CELLAR: &str = "mods/moss/data/dungeons/cellar.json";
const ENEMIES: &str = "mods/moss/data/enemy_data.json";
const FLOOR: &str = "mods/moss/graphics/floor.png";
pub(super) const RED: [u8; 3] = [255, 0, 0];
pub(super) const BLUE: [u8; 3] = [0, 0, 255];
const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// Calls `predicate` until it holds, and returns the number of calls.
#[track_caller]
fn poll_until(mut predicate: impl FnMut() -> bool) -> u32 {
    let call_count = (1..=3000).find(|_| {
        thread::sleep(Duration::from_millis(5));
        predicate()
    });
    call_count.expect("timed out waiting for a file change")
}

pub(super) fn write_file(home_directory: &tempfile::TempDir, path: &str, bytes: impl AsRef<[u8]>) {
    let path = home_directory.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn encode_png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&color).unwrap();
    bytes
}

/// Creates a home directory with one mod: a level with a red floor and a stationary enemy.
pub(super) fn create_home_with_mod() -> tempfile::TempDir {
    let home_directory = tempfile::tempdir().unwrap();
    write_file(&home_directory, FLOOR, encode_png(RED));
    write_file(&home_directory, TILESET, r#"{"floor": "graphics/floor.png", "wall": "graphics/floor.png"}"#);
    write_file(&home_directory, ENEMIES, r#"{"slug": {"health": 50, "speed": 0}}"#);
    write_file(&home_directory, "mods/moss/data/classes.json", r#"{"gardener": {"skills": ["cleave"]}}"#);
    let rows = vec!["@.................."; 1].into_iter().chain(vec!["..................."; 11]).collect::<Vec<_>>();
    let cellar =
        serde_json::json!({"tileset": "moss", "tile_map": rows, "enemies": [{"type": "slug", "x": 17, "y": 10}]});
    write_file(&home_directory, CELLAR, cellar.to_string());
    home_directory
}

pub(super) fn launch_client(home_directory: tempfile::TempDir, tileset: Option<String>) -> TestClient {
    let storage = Storage::locate(Some(&home_directory.path().join("saves")));
    let mods =
        if tileset.is_some() { Vec::new() } else { storage.list_enabled_mods(&storage.load_settings().unwrap()) };
    let LoadResult { content, mut report } = content::load_content(&LoadOptions { mods, tileset }).unwrap();
    let game = Game::new(content, storage, DEFAULT_SIZE, 1, &mut report).unwrap();
    TestClient { app: SceneStack::new(game, &report), saves: home_directory }
}

pub(super) fn launch_in_cellar() -> TestClient {
    let mut client = launch_client(create_home_with_mod(), None);
    ["New Game", "Begin", "Skip"].iter().for_each(|label| client.click_label(label));
    let Game { content, session, .. } = &mut client.app.game;
    let state = session.edit_state();
    state.travel_to(content, content.levels.find_id("cellar").unwrap(), 1);
    client.hold_control("D", 0.5);
    client
}

impl TestClient {
    /// Updates the game until `predicate` holds, and returns the number of frames.
    #[track_caller]
    fn wait_until(&mut self, predicate: impl Fn(&Self) -> bool) -> u32 {
        poll_until(|| {
            self.app.update(FRAME_SECONDS);
            predicate(self)
        })
    }

    /// Applies `modify` to the home directory, waits for a successful reload, and returns the number of frames.
    #[track_caller]
    fn reload_after(&mut self, modify: impl FnOnce(&tempfile::TempDir)) -> u32 {
        // The watcher starts on the first update after a load.
        self.app.update(0.0);
        let generation = self.app.game.content.load_info.generation;
        modify(&self.saves);
        self.wait_until(|client| client.app.game.content.load_info.generation != generation)
    }

    #[track_caller]
    pub(super) fn edit_file(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> u32 {
        self.reload_after(|home_directory| write_file(home_directory, path, bytes))
    }

    /// Writes a file, and waits until the reload is rejected with `expected_text`.
    #[track_caller]
    fn edit_file_expecting_error(&mut self, path: &str, bytes: &str, expected_text: &str) {
        self.app.update(0.0);
        write_file(&self.saves, path, bytes);
        self.wait_until(|client| client.has_text("Not reloaded") && client.has_text(expected_text));
    }

    /// Returns `RED` or `BLUE` if that channel dominates the rendered world, otherwise black.
    pub(super) fn get_dominant_color(&mut self) -> [u8; 3] {
        self.app.render_world();
        let sum = |shift: u32| {
            self.app.game.renderer.canvas.pixels.iter().map(|pixel| u64::from(pixel >> shift & 255)).sum::<u64>()
        };
        match (sum(16), sum(0)) {
            (red, blue) if red > blue * 2 => RED,
            (red, blue) if blue > red * 2 => BLUE,
            _ => [0; 3],
        }
    }

    fn get_slug_life(&self) -> f32 {
        self.app.game.state().world.iter_enemies().next().unwrap().life
    }

    fn has_class(&self, id: &str) -> bool {
        self.app.game.content.classes.find_id(id).is_some()
    }
}

#[test]
fn changed_image_or_tileset_reloads_without_resetting_world() {
    let mut client = launch_in_cellar();
    assert_eq!(client.get_dominant_color(), RED);
    let start_tick = client.app.game.state().world.now;
    let mut frame_count = client.edit_file(FLOOR, encode_png(BLUE));
    assert_eq!(client.get_dominant_color(), BLUE);
    frame_count += client.edit_file(TILESET, r#"{"floor": "graphics/new.png", "wall": "graphics/new.png"}"#);
    client.assert_text("was not found");
    frame_count += client.edit_file("mods/moss/graphics/new.png", encode_png(RED));
    assert_eq!(client.get_dominant_color(), RED);
    assert_eq!(client.app.game.state().world.now - start_tick, content::Ticks(frame_count));
}

#[test]
fn changed_data_rebuilds_level_and_keeps_hero() {
    let mut client = launch_in_cellar();
    client.app.game.session.edit_state().players[HOST].hero.scrap = 321;
    let (position, life) = (client.get_hero_position(), client.get_slug_life());
    client.press_control("I");
    // The new entry shifts the ids of later entries.
    client.edit_file(ENEMIES, r#"{"snail": {}, "slug": {"health": 100, "speed": 0}}"#);
    client.assert_text("Resume");
    assert_eq!(
        (client.get_level_name(), client.get_slug_life(), client.app.game.state().players[HOST].hero.scrap),
        ("cellar", life * 2.0, 321)
    );
    assert!(client.get_hero_position().distance(position) < 0.2 && position.x > 2.0);

    client.reload_after(|home_directory| fs::remove_file(home_directory.path().join(CELLAR)).unwrap());
    assert_eq!((client.get_level_name(), client.app.game.state().players[HOST].hero.scrap), ("spawn_town", 321));
}

#[test]
fn invalid_edit_shows_error_and_keeps_last_valid_content() {
    let mut client = launch_in_cellar();
    let life = client.get_slug_life();
    client.edit_file_expecting_error(FLOOR, "invalid PNG data", "graphics/floor.png");
    client.app.game.renderer.clear_caches();
    client.wait_seconds(0.1);
    assert_eq!(client.get_dominant_color(), RED);

    client.edit_file_expecting_error(ENEMIES, "{\"slug\":\n{\"health\" 100}}", "data/enemy_data.json");
    client.assert_text("line 2");
    assert_eq!(client.get_slug_life(), life);

    write_file(&client.saves, FLOOR, encode_png(BLUE));
    client.edit_file(ENEMIES, r#"{"slug": {"health": 100, "speed": 0}}"#);
    assert_eq!(
        (client.get_dominant_color(), client.get_slug_life(), client.has_text("Not reloaded")),
        (BLUE, life * 2.0, false)
    );
}

#[test]
fn removing_hero_class_is_rejected() {
    let mut client = launch_client(create_home_with_mod(), None);
    ["New Game", ">", "Gardener"].iter().for_each(|label| client.click_label(label));
    if client.has_text("Begin") {
        client.click_label("Begin");
    }
    client.click_label("Skip");
    client.edit_file_expecting_error("mods/moss/data/classes.json", "{}", "gardener");
    assert!(client.has_class("gardener"));
}

#[test]
fn temporary_and_unrelated_files_are_ignored() {
    let client = launch_client(create_home_with_mod(), None);
    let paths = &client.app.game.content.load_info.watched_paths;
    let root = paths.roots.first().unwrap();
    let is_affected = |kind, path: &str| paths.is_affected_by(&Event::new(kind).add_path(root.join(path)));
    let (write, rename) = (ModifyKind::Data(DataChange::Any), ModifyKind::Name(RenameMode::To));
    for kind in [EventKind::Create(CreateKind::File), EventKind::Modify(write), EventKind::Modify(rename)] {
        assert!(is_affected(kind, "data/classes.json") && is_affected(kind, "Music/new.OGG"), "{kind:?}");
        assert!(is_affected(kind, "graphics/new.aseprite") && is_affected(kind, "music/new.m4a"), "{kind:?}");
        for path in ["data/.classes.json.swp", "data/.#classes.json", "data/classes.json~", "saves/save_1.json"] {
            assert!(!is_affected(kind, path), "{kind:?} {path}");
        }
    }
    assert!(!is_affected(EventKind::Modify(ModifyKind::Any), "data"));
}

#[test]
fn change_is_reported_only_after_the_debounce_interval() {
    let client = launch_client(create_home_with_mod(), None);
    let (paths, mut watcher) = (&client.app.game.content.load_info.watched_paths, FileWatcher::default());
    assert!(!watcher.poll_change(paths, 1.0));
    write_file(&client.saves, ENEMIES, "{");
    assert!(poll_until(|| watcher.poll_change(paths, 0.01)) >= 15);
}

#[test]
fn save_by_rename_new_directory_and_replaced_mod_are_hot_reloaded() {
    let mut client = launch_client(create_home_with_mod(), None);
    let rename = |home_directory: &tempfile::TempDir, from: &str, to: &str| {
        fs::rename(home_directory.path().join(from), home_directory.path().join(to)).unwrap();
    };
    let format_enemies = |health: f32| serde_json::json!({"slug": {"health": health}}).to_string();
    let get_health = |client: &TestClient| client.app.game.content.creatures.get_by_name("slug").unwrap().health;
    for health in [60.0, 70.0] {
        client.reload_after(|home_directory| {
            write_file(home_directory, "mods/moss/data/save.tmp", format_enemies(health));
            rename(home_directory, "mods/moss/data/save.tmp", ENEMIES);
        });
        assert_eq!(get_health(&client), health);
    }

    client.reload_after(|home_directory| {
        write_file(home_directory, "text/fr.json", "{}");
        rename(home_directory, "text", "mods/moss/data/text");
    });
    assert!(client.app.game.content.locales.has_language("fr"));

    client.reload_after(|home_directory| {
        write_file(home_directory, "update/data/enemy_data.json", format_enemies(80.0));
        rename(home_directory, "mods/moss", "backup");
        rename(home_directory, "update", "mods/moss");
    });
    assert_eq!(get_health(&client), 80.0);
    client.edit_file(ENEMIES, format_enemies(90.0));
    assert_eq!(get_health(&client), 90.0);

    fs::remove_dir_all(client.saves.path().join("mods")).unwrap();
    client.wait_until(|client| client.has_text("Not reloaded"));
    client.edit_file(ENEMIES, format_enemies(100.0));
    assert_eq!(get_health(&client), 100.0);
}

#[test]
fn images_of_standalone_tileset_are_hot_reloaded() {
    let home_directory = tempfile::tempdir().unwrap();
    write_file(&home_directory, "moss.json", r#"{"floor": "moss.png", "wall": "moss.png"}"#);
    let file = home_directory.path().join("moss.json").display().to_string();
    let mut client = launch_client(home_directory, Some(file));
    for color in [RED, BLUE] {
        client.edit_file("moss.png", encode_png(color));
        let content = &client.app.game.content;
        let floor = content.tilesets[content.forced_tileset.unwrap()]
            .get_art_or_unknown("floor")
            .unwrap()
            .image
            .unwrap()
            .id
            .unwrap();
        assert_eq!(content.images.load_pixels(floor).unwrap().into_direct().1[0].to_be_bytes()[1..], color);
    }
}

#[test]
fn disabled_mod_stays_disabled_after_restart_and_can_be_enabled() {
    let mut client = launch_client(create_home_with_mod(), None);
    ["Mods", "On"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Switched off");
    assert!(!client.has_class("gardener"));

    let mut client = launch_client(client.saves, None);
    assert!(!client.has_class("gardener"));
    ["Mods", "Off", "Back", "New Game", ">"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Gardener");
}

#[test]
fn each_mod_shows_its_errors_until_fixed() {
    let mut client = launch_client(create_home_with_mod(), None);
    for index in 0..30 {
        let path = format!("mods/moss 2/data/enemy_data.{index:02}.json");
        write_file(&client.saves, &path, format!("{{\"rat_{index}\": {{\"helth\": 1}}}}"));
    }
    write_file(&client.saves, "mods/torn/data/items.json", "{,");
    client.click_label("Mods");
    client.assert_text("nothing is wrong");
    client.click_label("moss 2");
    ["Warnings: 30", "data/enemy_data.00.json: rat_0", "\"health\""]
        .iter()
        .for_each(|phrase| client.assert_text(phrase));
    assert_legible(&client, "warnings");
    client.click_label(">");
    assert!(!client.has_text("rat_0") && client.has_text("rat_"));
    client.click_label("torn");
    ["Left out", "data/items.json: line 1"].iter().for_each(|phrase| client.assert_text(phrase));
    client.edit_file("mods/torn/data/items.json", r#"{"mug": {}}"#);
    assert!(client.has_text("nothing is wrong") && !client.has_text("Left out"));

    let client = launch_client(client.saves, None);
    assert!(client.has_text("Faults: 30") && !client.has_text("rat_0"));
}

#[test]
fn run_reloads_images_immediately_and_rules_after_exit() {
    let mut client = launch_client(create_home_with_mod(), None);
    ["The Catacombs", "Descend"].iter().for_each(|label| client.click_label(label));
    client.hold_control("D", 0.5);
    client.press_control("Escape");
    let slug_life = |client: &TestClient| client.app.game.content.creatures.get_by_name("slug").unwrap().health;
    let before = client.app.game.state().state_hash();
    client.edit_file(FLOOR, encode_png(BLUE));
    client.assert_text(client.app.game.get_text("reload.done"));
    client.edit_file_expecting_error(ENEMIES, r#"{"slug": {"health": 700, "speed": 0}}"#, "a run keeps its rules");
    assert_eq!((client.app.game.state().state_hash(), slug_life(&client)), (before, 50.0));

    ["Give Up the Run", "End It"].iter().for_each(|label| client.click_label(label));
    let Game { content, storage, session, .. } = &client.app.game;
    let state = session.state();
    let replay = storage.get_replay_path(storage.load_run_results().unwrap().best[0].replay.unwrap());
    let recording = tithefall::storage::Recording::read(&replay).unwrap();
    let mut replayed = recording.create_initial_state(content).unwrap();
    recording.iter_steps().for_each(|step| _ = replayed.apply_step(content, step));
    assert_eq!(replayed.state_hash(), state.state_hash());
    client.click_label("Back to the Title");
    client.wait_seconds(0.1);
    assert_eq!(slug_life(&client), 700.0);
}

#[test]
fn a_font_is_reloaded_and_the_mods_screen_lists_undrawable_text() {
    let home_directory = tempfile::tempdir().unwrap();
    write_file(&home_directory, "mods/script/data/text/xx.json", r#"{"title.quit": "\ud8ff\udffd"}"#);
    write_file(&home_directory, "mods/script/fonts/sans.ttf", dejavu::serif::regular());
    let mut client = launch_client(home_directory, None);
    client.edit_file("mods/script/fonts/sans.ttf", dejavu::sans_condensed::regular());
    let face = client.app.game.content.fonts.find_face("א", false, true).unwrap();
    assert_eq!(face.get_family_name(), "DejaVu Sans Condensed");
    client.click_label("Mods");
    ["data/text/xx.json: no font can draw", "(U+4FFFD)"].iter().for_each(|phrase| client.assert_text(phrase));
}
