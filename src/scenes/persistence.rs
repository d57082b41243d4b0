//! Connects `Game` to storage: loading a session, reporting writes, and saving before the game is left.

use super::Game;
use super::scene::SceneTransition;
use super::screen_id::{Exit, LoadedSession, ScreenId};
use crate::session::{Autosaver, SaveEvent, Session, SlotTarget};
use crate::storage::{BackgroundWriter, LoadMode, LoadedRun, SaveName, SaveSlot, Settings, SlotKind, WriteFailure};
use crate::ui::Color;
use anyhow::Result;
use std::io::{self, ErrorKind};

/// Settings are written once they have been unchanged for this long, so that a turning wheel causes one write.
const SETTINGS_DEBOUNCE_SECONDS: f32 = 1.0;

#[derive(Default)]
pub struct SettingsWriter {
    writer: BackgroundWriter<(), ()>,
    /// `None` if there is no unwritten change.
    seconds_since_change: Option<f32>,
}

impl Game {
    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.settings_writer.seconds_since_change = Some(0.0);
    }

    fn update_settings_file(&mut self, seconds: f32) {
        let SettingsWriter { writer, seconds_since_change } = &mut self.settings_writer;
        *seconds_since_change = seconds_since_change.map(|elapsed| elapsed + seconds);
        if seconds_since_change.take_if(|elapsed| *elapsed >= SETTINGS_DEBOUNCE_SECONDS).is_some() {
            let (storage, settings) = (self.storage.clone(), self.settings.clone());
            writer.submit((), move || storage.save_settings(&settings));
        }
        while let Some(((), result)) = self.settings_writer.writer.poll() {
            self.report_error(result);
        }
    }

    pub(super) fn flush_settings(&mut self) {
        self.update_settings_file(SETTINGS_DEBOUNCE_SECONDS);
        while let Some(((), result)) = self.settings_writer.writer.wait() {
            self.report_error(result);
        }
    }

    /// Starts the writes that are due and reports those that have finished. Returns the dialog for a failed slot.
    pub(super) fn update_saving(&mut self, seconds: f32) -> Option<ScreenId> {
        self.update_settings_file(seconds);
        let mut dialog = None;
        for event in self.session.update_saving(&self.content, &self.storage, seconds) {
            match event {
                SaveEvent::SlotSaved(file) => {
                    let text = match SaveName::parse(&file).map(|name| name.kind) {
                        Some(SlotKind::Numbered(number)) => {
                            self.format_text("save.saved_in_slot", &[("number", &number)])
                        }
                        _ => self.format_text("save.saved", &[("file", &file)]),
                    };
                    self.notifications.show_toast(&text, Color::GREEN);
                    self.saved_slot_count += 1;
                }
                SaveEvent::SlotFailed(error) => {
                    log::warn!("{error:#}");
                    dialog =
                        Some(ScreenId::Message { title: "notice.not_saved", lines: vec![self.describe_error(&error)] });
                }
                SaveEvent::AutosaveFailed(error) => _ = self.report_error::<()>(Err(error)),
            }
        }
        dialog
    }

    /// Translates a failed write and its common causes. Any other error is in English.
    pub(super) fn describe_error(&self, error: &anyhow::Error) -> String {
        let (Some(WriteFailure(path)), Some(cause)) = (error.downcast_ref(), error.downcast_ref::<io::Error>()) else {
            return format!("{error:#}");
        };
        let cause = match cause.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => self.get_text("unsaved.disk_full").to_owned(),
            ErrorKind::PermissionDenied => self.get_text("unsaved.permission_denied").to_owned(),
            ErrorKind::ReadOnlyFilesystem => self.get_text("unsaved.read_only").to_owned(),
            _ => cause.to_string(),
        };
        self.format_text("unsaved.cannot_write", &[("file", &path.display()), ("cause", &cause)])
    }

    pub(super) fn save_to_slot(&mut self, target: SlotTarget) {
        self.session.save_to_slot(&self.content, &self.storage, target);
    }

    /// Saves everything that is unsaved, and blocks until it is on the disk.
    pub fn save_and_wait(&mut self) -> Result<()> {
        self.flush_settings();
        let campaign =
            self.campaign_session.as_mut().map(|session| session.save_and_wait(&self.content, &self.storage));
        self.session.save_and_wait(&self.content, &self.storage).and(campaign.unwrap_or(Ok(())))
    }

    /// An autosave or a run resumes on its tick. A slot starts in town, unless `is_continuing`.
    pub(super) fn load_file(&mut self, file: &str, is_continuing: bool) -> Result<Exit> {
        self.session.wait_for_writes();
        let kind = SaveName::parse(file).map(|name| name.kind);
        if kind == Some(SlotKind::Run) {
            let run = self.storage.load_kept_run(&self.content, file)?;
            return Ok(Exit::ToLoadedGame(Box::new(self.resume_run(run))));
        }
        let starts_paused = is_continuing || kind == Some(SlotKind::Auto);
        let mode = if starts_paused { LoadMode::Resume } else { LoadMode::InTown };
        let game = self.storage.load_game(&self.content, file, mode)?;
        let session = Session::new(game.state).with_autosaver(Autosaver::for_campaign(game.lineage));
        Ok(Exit::ToLoadedGame(Box::new(LoadedSession { session, restoration: game.restoration, starts_paused })))
    }

    pub(super) fn resume_run(&self, run: LoadedRun) -> LoadedSession {
        let recording = self.storage.load_suspended_recording(&self.content, &run.state);
        let autosaver = Autosaver::for_run(run.metadata, run.lineage);
        let session = Session::new(run.state).with_recording(recording).with_autosaver(autosaver);
        LoadedSession { session, restoration: run.restoration, starts_paused: true }
    }
}

/// Loads `file`, or asks what to do if it is damaged or edited and there is a choice.
pub fn request_load(game: &mut Game, file: &str, is_continuing: bool) -> SceneTransition {
    let has_choice =
        |slot: &SaveSlot| slot.backup.is_some() || slot.summary.as_ref().is_ok_and(|summary| summary.is_altered);
    match game.storage.inspect_save(&game.content, file).filter(has_choice) {
        Some(slot) => SceneTransition::Push(ScreenId::DamagedSave(slot)),
        None => to_load_transition(game.load_file(file, is_continuing)),
    }
}

pub fn to_load_transition(result: Result<Exit>) -> SceneTransition {
    result.map_or_else(
        |error| SceneTransition::Push(ScreenId::for_error("notice.not_loaded", &error)),
        SceneTransition::Exit,
    )
}

pub fn request_suspended_run(game: &Game) -> SceneTransition {
    let Some(result) = game.storage.load_suspended_run(&game.content).transpose() else { return SceneTransition::Stay };
    to_load_transition(result.map(|run| Exit::ToLoadedGame(Box::new(game.resume_run(run)))))
}
