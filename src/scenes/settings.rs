//! Applies the player's settings to the running game.

use super::Game;
use crate::content::{Id, Tileset};
use crate::sim::Command;
use crate::ui::{Focus, Style, TextShaper, UiBuilder, gamepad};
use glam::Vec2;
use std::rc::Rc;

impl Game {
    /// Applies the settings that are too expensive to apply every frame. A tileset on the command line takes
    /// precedence.
    pub(super) fn apply_settings(&mut self) {
        self.controls.rebind(&self.settings.bindings, &self.settings.pad_bindings);
        let locales = &self.content.locales;
        let language = self.settings.language.as_deref().or_else(|| locales.match_language(&self.system_languages));
        if let Some(code) = language.filter(|code| *code != locales.current) {
            let translated = self.content.with_language(code);
            if let Some(content) = self.report_error(translated) {
                self.content = content;
                self.notifications.clear_banners();
            }
        }
        let tileset = self.settings.tileset.as_ref().and_then(|name| self.content.tilesets.find_id(name));
        self.content.forced_tileset = self.content.forced_tileset.or(tileset);
    }

    /// Draws every level with `tileset`, or else with its own, and saves that choice.
    pub(super) fn select_tileset(&mut self, tileset: Option<Id<Tileset>>) {
        let name = tileset.map(|id| self.content.tilesets.get_name(id).to_owned());
        self.change_settings(|settings| settings.tileset = name);
        self.content.forced_tileset = tileset;
        self.renderer.reset(self.session.local_player());
        self.update_renderer(0.0);
        // The renderer's clock stops under a menu, so a fade-in would leave the world black.
        self.renderer.time = super::hud::FADE_SECONDS;
    }

    pub(super) fn apply_frame_settings(&mut self) {
        if !self.settings.gamepad {
            self.controls.reset_gamepad();
        }
        (self.renderer.reduce_flashing, self.renderer.camera.is_shake_disabled) =
            (self.settings.reduce_flashing, !self.settings.screen_shake);
    }

    /// Difficulty is simulation state, so it is applied through a command. Catacombs runs ignore it, so that a seed is the same challenge for every player.
    pub fn sync_difficulty(&mut self) {
        if self.state().run.is_none()
            && self.state().world.difficulty != self.settings.difficulty
            && self.state().players[self.session.local_player()].death.is_none()
        {
            self.send_command(Command::SetDifficulty(self.settings.difficulty));
        }
    }

    /// An empty `UiBuilder` for the HUD, with the player's scale and style. `pointer` is in pixels.
    pub fn create_ui<B: Copy + PartialEq>(&self, pointer: Vec2, focus: Focus<B>, age: f32) -> UiBuilder<B> {
        self.create_ui_with_min_size(super::hud::MIN_SIZE, pointer, focus, age)
    }

    pub(crate) fn create_ui_with_min_size<B: Copy + PartialEq>(
        &self,
        min_size: Vec2,
        pointer: Vec2,
        focus: Focus<B>,
        age: f32,
    ) -> UiBuilder<B> {
        let style = Style {
            scale: f32::from(self.settings.interface_scale) / 100.0,
            has_large_text: self.settings.large_text,
            reduce_flashing: self.settings.reduce_flashing,
        };
        UiBuilder::new(
            self.renderer.camera.window_size.as_vec2(),
            min_size,
            pointer,
            focus,
            age,
            style,
            self.get_text_shaper(),
        )
    }

    /// The shaper for the current content's language and fonts.
    pub fn get_text_shaper(&self) -> Rc<TextShaper> {
        let mut shaper = self.text_shaper.borrow_mut();
        if !shaper.is_for_content(&self.content) {
            *shaper = Rc::new(TextShaper::new(&self.content));
        }
        shaper.clone()
    }

    /// The label of a key or button: its gamepad glyph, else its keyboard layout label, else its name.
    pub fn get_control_label(&self, control: &str) -> String {
        let key = format!("key.{control}");
        let get_name =
            || if self.content.text.contains_key(&key) { self.content.text.get(&key) } else { control }.to_owned();
        gamepad::encode_glyph(control, self.controls.gamepad_layout)
            .or_else(|| self.controls.key_labels.get(control).cloned())
            .unwrap_or_else(get_name)
    }

    /// The gamepad rumble strength, from 0 to 1, accumulated since the last call.
    pub fn take_rumble(&mut self) -> f32 {
        std::mem::take(&mut self.renderer.camera.pending_rumble)
            * f32::from(self.settings.rumble && self.controls.is_using_gamepad)
    }
}
