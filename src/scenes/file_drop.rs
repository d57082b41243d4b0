//! Files that are dropped on the window: a zip file is installed as a mod, and a sheet opens the tileset picker.

use super::SceneStack;
use super::scene::SceneTransition;
use super::screen_id::ScreenId;
use crate::content::import::get_extension;
use crate::content::verify_mod;
use crate::storage::get_mod_name;
use crate::ui::Color;
use anyhow::Result;
use std::path::Path;

const TOAST_SECONDS: f32 = 10.0;

impl SceneStack {
    pub(super) fn open_dropped_file(&mut self, path: &Path) {
        // The content of a spectated game must not change.
        if !self.hot_reload_enabled {
            return;
        }
        let name = get_mod_name(path);
        let screen = match get_extension(path).as_str() {
            "png" | "tsx" => Some(ScreenId::TilesetPicker(path.to_owned())),
            "zip" => {
                self.install_dropped_mod(path).unwrap_or_else(|error| Some(ScreenId::for_error("drop.failed", &error)))
            }
            _ => {
                let directory = self.game.storage.get_mods_directory();
                let text = self.game.format_text("drop.unknown", &[("file", &name), ("folder", &directory.display())]);
                Some(ScreenId::Message { title: "drop.failed", lines: vec![text] })
            }
        };
        if let Some(screen) = screen {
            self.apply_transition(SceneTransition::Push(screen));
        }
    }

    /// A game in progress keeps its rules, so the mod loads at once only from the title's menus.
    fn install_dropped_mod(&mut self, source: &Path) -> Result<Option<ScreenId>> {
        verify_mod(source)?;
        let name = get_mod_name(&self.game.storage.install_mod(source)?);
        self.game.change_settings(|settings| _ = settings.disabled_mods.remove(&name));
        let is_playing = self.game.is_playing();
        if !is_playing {
            // Screens may hold content ids, so they close before the reload.
            self.close_all();
            let result = self.game.load_mods();
            self.game.report_error(result);
        }
        let text = self
            .game
            .format_text(if is_playing { "drop.installed_later" } else { "drop.installed" }, &[("file", &name)]);
        self.game.notifications.show_toast_for(&text, Color::GREEN, TOAST_SECONDS);
        Ok((!is_playing).then_some(ScreenId::Mods(Some(name))))
    }
}
