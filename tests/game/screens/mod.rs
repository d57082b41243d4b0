//! UI tests that drive the screens with simulated input, and their `TestClient` harness.

mod adaptive_layout;
mod audio;
mod catacombs;
mod danger_hue;
mod file_drop;
mod first_quest;
mod fuzzing;
mod gamepad;
mod hud;
mod inventory;
mod layout;
mod localization;
mod modding;
mod options;
mod progress_safety;
mod rendering;
mod saving;
#[cfg(target_os = "linux")]
mod shutdown;
mod skill_tree;
mod staging;
mod story;
mod text_layout;
mod title;
mod usability;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod x_server;

use crate::support::HOST;
use glam::{IVec2, Vec2, ivec2};
use std::path::PathBuf;
use tithefall::content::{self, LoadOptions, LoadResult};
use tithefall::devtools::screenshot_fixtures;
use tithefall::scenes::{Game, SceneStack};
use tithefall::storage::Storage;
use tithefall::ui::{DrawCommand, InputEvent, Rect};

const DEFAULT_SIZE: IVec2 = ivec2(1280, 720);

/// A headless game instance with simulated input and its own temporary saves directory.
pub struct TestClient {
    pub app: SceneStack,
    saves: tempfile::TempDir,
}

fn create_game(saves: &tempfile::TempDir, size: IVec2) -> (Game, content::Diagnostics) {
    let LoadResult { content, mut report } = content::load_content(&LoadOptions::default()).unwrap();
    (Game::new(content, Storage::locate(Some(saves.path())), size, 1, &mut report).unwrap(), report)
}

impl TestClient {
    /// Starts at the title screen.
    pub fn new() -> Self {
        Self::launch(tempfile::tempdir().unwrap())
    }

    fn launch(saves: tempfile::TempDir) -> Self {
        let (game, report) = create_game(&saves, DEFAULT_SIZE);
        Self { app: SceneStack::new(game, &report), saves }
    }

    /// Quits and restarts with the same saves directory.
    pub fn relaunch(mut self) -> Self {
        self.app.handle_input(&InputEvent::Quit);
        Self::launch(self.saves)
    }

    /// Starts in town with a new hero of `class`.
    pub fn in_town(class: &str) -> Self {
        let mut client = Self::new();
        ["New Game", class].iter().for_each(|label| client.click_label(label));
        if client.has_text("Begin") {
            client.click_label("Begin");
        }
        client.click_label("Skip");
        client.wait_seconds(0.5);
        client
    }

    /// Starts on the gallery screen named `screen`.
    pub fn on_screen(screen: &str, size: IVec2) -> Self {
        Self::on_screen_in_language(content::ENGLISH, screen, size)
    }

    pub fn on_screen_in_language(language: &str, screen: &str, size: IVec2) -> Self {
        Self::on_screen_as_class(language, screen, size, None)
    }

    /// `class` defaults to the first class.
    pub fn on_screen_as_class(
        language: &str,
        screen: &str,
        size: IVec2,
        class: Option<content::Id<content::Class>>,
    ) -> Self {
        let saves = tempfile::tempdir().unwrap();
        let mut game = create_game(&saves, size).0;
        if language != content::ENGLISH {
            game.content = game.content.with_language(language).unwrap();
        }
        let class = class.or(game.content.classes.ids().next()).unwrap();
        Self { app: screenshot_fixtures::stage_shot(game, screen, class).unwrap(), saves }
    }

    pub fn get_save_path(&self, name: &str) -> PathBuf {
        self.saves.path().join(name)
    }

    pub fn get_texts(&self) -> Vec<(String, Rect)> {
        let text = |item| if let DrawCommand::Text { text, rect, .. } = item { Some((text, rect)) } else { None };
        self.app.build_frame().items.into_iter().filter_map(text).collect()
    }

    /// Lines are joined first, so `phrase` is found regardless of wrapping.
    pub fn has_text(&self, phrase: &str) -> bool {
        self.get_screen_text().contains(phrase)
    }

    fn get_screen_text(&self) -> String {
        self.get_texts().into_iter().map(|(text, _)| text).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn assert_text(&self, phrase: &str) {
        assert!(self.has_text(phrase), "\"{phrase}\" is not in: {}", self.get_screen_text());
    }

    /// The center, in pixels, of the topmost text equal to `label` that is on a control.
    #[track_caller]
    pub fn find_label(&self, label: &str) -> Vec2 {
        let frame = self.app.build_frame();
        let is_on_control = |rect: &Rect| frame.controls.iter().any(|(control, _)| control.contains(rect.center()));
        let found = self.get_texts().into_iter().rfind(|(text, rect)| text == label && is_on_control(rect));
        found
            .unwrap_or_else(|| panic!("no control has the label \"{label}\" in: {}", self.get_screen_text()))
            .1
            .center()
            * frame.unit
    }

    /// The center, in pixels, of the first draw of `image`.
    #[track_caller]
    pub fn find_image(&self, image: Option<content::ImageId>) -> Vec2 {
        let frame = self.app.build_frame();
        let get_center = |item: &DrawCommand| match item {
            DrawCommand::Image { id, rect, .. } if Some(*id) == image => Some(rect.center() * frame.unit),
            _ => None,
        };
        frame.items.iter().find_map(get_center).unwrap()
    }

    #[track_caller]
    pub fn click_label(&mut self, label: &str) {
        self.click_at(self.find_label(label));
    }

    pub fn click_at(&mut self, pixel: Vec2) {
        self.move_pointer(pixel);
        self.press_control("Mouse1");
    }

    pub fn move_pointer(&mut self, pixel: Vec2) {
        self.app.handle_input(&InputEvent::Pointer(pixel));
    }

    pub fn press_control(&mut self, control: &str) {
        self.hold_control(control, 0.0);
    }

    pub fn hold_control(&mut self, control: &str, seconds: f32) {
        self.app.handle_input(&InputEvent::Down(control.into()));
        self.wait_seconds(seconds);
        self.app.handle_input(&InputEvent::Up(control.into()));
        self.wait_for_writes();
    }

    pub fn wait_seconds(&mut self, seconds: f32) {
        (0..(seconds * 60.0).round() as u32).for_each(|_| self.app.update(1.0 / 60.0));
        self.wait_for_writes();
    }

    /// Makes the background writes synchronous, so that a test can assert on their outcome.
    fn wait_for_writes(&mut self) {
        let saved_slot_count = self.app.game.saved_slot_count;
        self.app.wait_for_writes();
        if self.app.game.saved_slot_count != saved_slot_count {
            self.app.update(0.0);
        }
    }

    /// The hero's position, in tiles.
    pub fn get_hero_position(&self) -> Vec2 {
        self.app.game.state().world.actors[HOST].position
    }

    /// Converts `position` from tiles to window pixels.
    pub fn world_to_screen(&self, position: Vec2) -> Vec2 {
        self.app.game.renderer.camera.to_window(position)
    }

    pub fn get_level_name(&self) -> &str {
        self.app.game.content.levels.get_name(self.app.game.state().world.level_id)
    }
}
