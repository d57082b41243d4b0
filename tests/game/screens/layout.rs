//! Layout invariants for every screen at small, default and ultrawide window sizes, and source-level architecture
//! checks.

use super::{DEFAULT_SIZE, TestClient};
use glam::{IVec2, ivec2};
use std::path::PathBuf;
use std::{collections::BTreeSet, fs, path::Path};
use tithefall::devtools::screenshot_fixtures;
use tithefall::ui::{DrawCommand, GlyphSource, Rect, ShapedGlyph};

const SIZES: [IVec2; 4] = [ivec2(1024, 600), DEFAULT_SIZE, ivec2(2560, 1080), ivec2(3840, 2160)];
const LANGUAGES: [&str; 2] = ["en", "es"];

pub fn get_menu_screens() -> impl Iterator<Item = &'static str> {
    screenshot_fixtures::SCREENS.into_iter().filter(|screen| !matches!(*screen, "town" | "map" | "loot"))
}

/// Whether `text` has a raw translation key (lowercase words joined by dots) or an unfilled `{placeholder}`.
fn has_raw_key(text: &str) -> bool {
    let is_word = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let is_key = |word: &str| word.contains('.') && word.split('.').all(is_word) && !word.ends_with(".json");
    text.split(' ').any(is_key) || (text.contains('{') && text.contains('}'))
}

#[track_caller]
pub fn assert_legible(client: &TestClient, context: &str) {
    let frame = client.app.build_frame();
    let size = client.app.game.renderer.camera.window_size.as_vec2() / frame.unit;
    let screen = Rect::new(0.0, 0.0, size.x, size.y).inset(-0.5);
    for item in &frame.items {
        if let DrawCommand::Text { text, line, is_truncated: cut, .. } = item {
            // A glyph from another face would make the game scan the system's fonts.
            let is_built_in = |glyph: &ShapedGlyph| match &glyph.source {
                GlyphSource::Font(face, id) => id.to_u32() != 0 && face.typeface.is_some(),
                GlyphSource::GamepadButton(_) => true,
            };
            assert!(line.glyphs.iter().all(is_built_in), "{context}: the built-in font cannot draw \"{text}\"");
            assert!(!cut && !has_raw_key(text), "{context}: \"{text}\"");
        }
    }
    for (control, _) in &frame.controls {
        let corners = [control.top_left(), control.top_left() + control.size()];
        assert!(corners.iter().all(|&corner| screen.contains(corner)), "{context}: {control:?} is off the screen");
    }
}

#[test]
fn no_screen_or_tooltip_has_truncated_text_or_raw_keys() {
    assert!(has_raw_key("Press hint.move") && has_raw_key("Level {level}") && !has_raw_key("Saved as save_1.json"));
    for (screen, language) in
        screenshot_fixtures::SCREENS.into_iter().flat_map(|screen| LANGUAGES.map(|code| (screen, code)))
    {
        let mut client = TestClient::on_screen_in_language(language, screen, DEFAULT_SIZE);
        for size in SIZES {
            client.app.resize(size);
            assert_legible(&client, &format!("{screen} in {language} at {size}"));
            let frame = client.app.build_frame();
            for (control, _) in frame.controls {
                client.move_pointer(control.center() * frame.unit);
                assert_legible(&client, &format!("{screen} in {language} at {size}, pointing at {control:?}"));
            }
        }
    }
}

#[track_caller]
fn assert_tab_reaches_all(client: &mut TestClient, context: &str) {
    let corner = |rect: &Rect| (rect.x as i32, rect.y as i32);
    let mut reached = BTreeSet::new();
    for _ in 0..=client.app.build_frame().controls.len() * 2 {
        client.press_control("Tab");
        let controls = client.app.build_frame().controls;
        reached.extend(controls.iter().filter(|(_, has_focus)| *has_focus).map(|(rect, _)| corner(rect)));
        if !controls.is_empty() && controls.iter().all(|(rect, _)| reached.contains(&corner(rect))) {
            return;
        }
    }
    panic!("{context}: of {:?} only {reached:?} were reached", client.app.build_frame().controls);
}

#[test]
fn the_keyboard_reaches_every_control_of_every_menu() {
    for (screen, language) in get_menu_screens().flat_map(|screen| LANGUAGES.map(|language| (screen, language))) {
        let mut client = TestClient::on_screen_in_language(language, screen, DEFAULT_SIZE);
        for size in SIZES {
            client.app.resize(size);
            assert_tab_reaches_all(&mut client, &format!("{screen} in {language} at {size}"));
        }
    }
}

#[test]
fn a_menu_pauses_the_world_changes_nothing_and_closes_on_escape() {
    for screen in get_menu_screens().filter(|screen| !matches!(*screen, "title" | "showreel" | "class_select" | "mods"))
    {
        let mut client = TestClient::on_screen(screen, DEFAULT_SIZE);
        let before = client.app.game.state().state_hash();
        client.hold_control("Left Shift", 1.0);
        assert_eq!(client.app.game.state().state_hash(), before, "{screen}");
        client.press_control("Escape");
        let ticks = client.app.game.state().play_stats.ticks;
        client.wait_seconds(0.5);
        assert_eq!(client.app.game.state().play_stats.ticks, ticks + 30, "{screen}");
    }
}

#[test]
fn escape_returns_from_class_select_to_title_and_stops() {
    let mut client = TestClient::on_screen("class_select", DEFAULT_SIZE);
    (0..3).for_each(|_| client.press_control("Escape"));
    client.assert_text("New Game");
}

fn list_source_files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { list_source_files(&path) } else { vec![path] }).collect()
}

#[test]
fn every_translation_key_in_scenes_has_text() {
    let text = &crate::rules::arena::get_builtin_content().text;
    let mut found = 0;
    for file in list_source_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/scenes")) {
        let source = fs::read_to_string(&file).unwrap();
        for key in source.split('"').filter(|literal| has_raw_key(literal) && !literal.contains([' ', '{'])) {
            let is_prefix = source.contains(&format!("get_variant_key(\"{key}\""));
            let is_sound = crate::rules::arena::get_builtin_content().sounds.find_id(key).is_some();
            assert!(is_prefix || is_sound || text.contains_key(key), "{}: {key}", file.display());
            found += 1;
        }
    }
    assert!(found > 150);
}
