//! Hot reload: applies changed content files while the game runs.

use super::notifications::Notifications;
use super::scene::{FrameRate, SceneTransition};
use super::screen_id::ScreenId;
use super::{Game, SceneStack};
use crate::content::{Content, Diagnostics, LoadOptions, strip_mod_path};
use crate::sim::{Checkpoint, GameState};
use crate::storage::{get_mod_name, migrate_to_content};
use crate::ui::Color;
use anyhow::{Context, Result, bail, ensure};
use std::path::PathBuf;
use std::sync::Arc;

const MAX_ERROR_TOASTS: usize = 3;
const ERROR_TOAST_SECONDS: f32 = 20.0;

impl SceneStack {
    pub(super) fn poll_hot_reload(&mut self, seconds: f32) {
        let is_in_run = self.game.state().run.is_some();
        let is_retry_due = self.reload_pending && !is_in_run;
        let paths = &self.game.content.load_info.watched_paths;
        if !self.hot_reload_enabled || !(self.file_watcher.poll_change(paths, seconds) || is_retry_due) {
            return;
        }
        let reloaded = self.reload_content();
        self.reload_pending = is_in_run && reloaded.is_err();
        if let Err(error) = reloaded {
            log::warn!("{error:#}");
            let text = self.game.format_text(
                "reload.failed",
                &[("fault", &shorten_mod_path(&self.game.content, &format!("{error:#}")))],
            );
            self.game.notifications = Notifications::default();
            self.game.notifications.show_error(&text, Color::RED, ERROR_TOAST_SECONDS);
        }
    }

    fn reload_content(&mut self) -> Result<()> {
        let content = self.game.content.reload(&self.game.content.load_info.options)?;
        let migrated =
            ensure_no_regression(&self.game.content, &content).and_then(|()| self.game.migrate_state(&content));
        // Also watch the images that a rejected edit references, since fixing one of them may resolve the error.
        let state = migrated.inspect_err(|_| {
            Arc::make_mut(&mut self.game.content.load_info.watched_paths).merge_from(&content.load_info.watched_paths)
        })?;
        let (previous_report, was_paused) =
            (self.game.content.load_info.report.clone(), self.get_frame_rate() != FrameRate::Full);
        match state {
            Some(state) if !self.survives_reload() => {
                // Screens may hold content ids, so close them while those ids are still valid.
                self.close_all();
                // Closing a screen can commit pending points, so migrate the state again.
                let state = self.game.migrate_state(&content).ok().flatten().unwrap_or(state);
                self.game.replace_content(content, Some(state));
                if self.game.is_playing() {
                    self.apply_transition(SceneTransition::Push(ScreenId::Gameplay));
                    if was_paused {
                        self.apply_transition(SceneTransition::Push(ScreenId::Pause));
                    }
                } else {
                    self.apply_transition(SceneTransition::Push(ScreenId::Title));
                }
            }
            state => self.game.replace_content(content, state),
        }
        self.game.report_reload(&previous_report);
        Ok(())
    }
}

/// At launch a broken mod is skipped. During play the reload is rejected instead, keeping the last valid content.
fn ensure_no_regression(old: &Content, new: &Content) -> Result<()> {
    let (before, after) = (&old.load_info, &new.load_info);
    let lost_tileset = before.options.tileset.is_some() && old.forced_tileset.is_some() && new.forced_tileset.is_none();
    if lost_tileset || before.loaded_paths.iter().any(|path| !after.loaded_paths.contains(path)) {
        let mut errors = after.report.errors.iter();
        bail!(
            "{}",
            errors.find(|error| !before.report.errors.contains(error)).map_or("a mod failed to load", String::as_str)
        );
    }
    new.images.find_new_error(&old.images).map_or(Ok(()), |image_error| bail!("{image_error}"))
}

/// Replaces a mod's path in `message` with its name, to fit a toast.
fn shorten_mod_path(content: &Content, message: &str) -> String {
    let options = &content.load_info.options;
    let mut mods = options.mods.iter().map(|path| path.as_path()).chain(options.tileset.as_deref().map(AsRef::as_ref));
    let shortened = mods.find_map(|path| Some(format!("{}: {}", get_mod_name(path), strip_mod_path(message, path)?)));
    shortened.unwrap_or_else(|| message.to_owned())
}

impl Game {
    /// The mods given with `--mod`.
    pub(super) fn list_cli_mods(&self) -> Vec<PathBuf> {
        let installed = self.storage.get_mods_directory();
        self.content.load_info.options.mods.iter().filter(|path| path.parent() != Some(&installed)).cloned().collect()
    }

    /// Whether the Mods screen lists `message`, which then needs no toast on the title screen.
    pub(super) fn is_mod_message(&self, message: &str) -> bool {
        self.content.load_info.options.mods.iter().any(|path| strip_mod_path(message, path).is_some())
    }

    /// Reloads the content if a mod was installed, removed or toggled.
    pub(crate) fn reload_mods(&mut self) -> Result<()> {
        if self.list_mods_to_load() == self.content.load_info.options.mods { Ok(()) } else { self.load_mods() }
    }

    fn list_mods_to_load(&self) -> Vec<PathBuf> {
        self.storage.list_enabled_mods(&self.settings).into_iter().chain(self.list_cli_mods()).collect()
    }

    pub(super) fn load_mods(&mut self) -> Result<()> {
        let options = LoadOptions { mods: self.list_mods_to_load(), ..self.content.load_info.options.clone() };
        let content = self.content.reload(&options)?;
        let state = self.migrate_state(&content)?;
        self.replace_content(content, state);
        Ok(())
    }

    /// Loads one more mod, which must have no effect on the rules, while screens that hold content ids are open.
    pub(super) fn add_art_mod(&mut self, path: PathBuf) -> Result<()> {
        let mut options = self.content.load_info.options.clone();
        options.mods.push(path);
        let content = self.content.reload(&options)?;
        ensure!(
            content.load_info.rules_hash == self.content.load_info.rules_hash,
            "{}",
            self.get_text("picker.next_start")
        );
        self.replace_content(content, None);
        Ok(())
    }

    /// The game state rebuilt for `content`, or `None` if the rules hash is unchanged.
    pub(super) fn migrate_state(&self, content: &Content) -> Result<Option<GameState>> {
        let (old, world) = (&self.content, &self.state().world);
        if content.load_info.rules_hash == old.load_info.rules_hash {
            return Ok(None);
        } else if self.state().run.is_some() {
            bail!("{}", self.get_text("run.keeps_rules"));
        } else if !self.is_playing() {
            let class = content.classes.ids().next().context("there is no class to play")?;
            return Ok(Some(GameState::new(content, class, self.state().seed)));
        }
        let mut state = migrate_to_content(old, self.state(), content)?;
        let level_id = content.levels.find_id(old.levels.get_name(world.level_id));
        if let Some(level_id) = level_id.filter(|&level_id| {
            level_id != state.world.level_id && self.state().players[self.session.local_player()].death.is_none()
        }) {
            state.restart_at_checkpoint(
                content,
                level_id,
                Checkpoint { tier: world.tier, position: world.actors[self.session.local_player()].position },
            );
        }
        Ok(Some(state))
    }

    /// `state` is the result of `migrate_state`.
    pub(super) fn replace_content(&mut self, content: Content, state: Option<GameState>) {
        self.content = content;
        if let Some(state) = state {
            *self.session.edit_state() = state;
        }
        self.notifications = Notifications::default();
        self.apply_settings();
        self.renderer.clear_caches();
        self.update_renderer(0.0);
    }

    fn report_reload(&mut self, previous_report: &Diagnostics) {
        self.notifications.show_toast(self.content.text.get("reload.done"), Color::GREEN);
        let report = &self.content.load_info.report;
        let errors = report.errors.iter().map(|error| (error, Color::RED));
        let warnings = report.warnings.iter().filter(|warning| !previous_report.warnings.contains(warning));
        for (index, (message, color)) in errors.chain(warnings.map(|warning| (warning, Color::AMBER))).enumerate() {
            log::warn!("{message}");
            if index < MAX_ERROR_TOASTS {
                self.notifications.show_error(&shorten_mod_path(&self.content, message), color, ERROR_TOAST_SECONDS);
            }
        }
    }
}
