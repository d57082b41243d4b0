//! Decides when a session is saved, and hands the writes to a background thread.

use crate::content::Content;
use crate::sim::{Command, Event, GameState, RunEvent, ScriptEvent, Step};
use crate::storage::{
    BackgroundWriter, Lineage, Recording, RunCapture, RunLineage, RunMetadata, SaveCapture, Storage, Uid,
};
use anyhow::{Error, Result};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// In real time, so that changes made in a menu are saved too.
const AUTOSAVE_INTERVAL_SECONDS: f32 = 30.0;

pub enum SlotTarget {
    New,
    Quick,
    Existing(String),
}

pub enum SaveEvent {
    SlotSaved(String),
    SlotFailed(Error),
    AutosaveFailed(Error),
}

/// What is saved. The writer thread updates the lineage.
enum Target {
    Campaign { hero_id: Uid, lineage: Arc<Mutex<Lineage>> },
    Run { metadata: RunMetadata, lineage: Arc<Mutex<RunLineage>> },
}

enum WriteKind {
    Autosave,
    Slot,
    LastPlayed,
}

pub struct Autosaver {
    target: Target,
    /// A slot write returns its file's name.
    writer: BackgroundWriter<WriteKind, Option<String>>,
    events: Vec<SaveEvent>,
    /// Whether the state has changed since the last autosave began.
    is_dirty: bool,
    /// Whether that change is more than time passing in town.
    has_progress: bool,
    is_requested: bool,
    seconds_since_autosave: f32,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether `event` is progress that is saved at once.
fn is_milestone(event: &Event) -> bool {
    matches!(
        event,
        Event::LevelEntered
            | Event::QuestStarted(_)
            | Event::ObjectiveAdvanced { done: true, .. }
            | Event::Script { event: ScriptEvent::ObjectCompleted(_), .. }
            | Event::QuestCompleted(_)
            | Event::TierCleared(_)
            | Event::Run(RunEvent::Ended(_))
    )
}

impl Autosaver {
    pub fn for_campaign(lineage: Lineage) -> Self {
        let is_unsaved = lineage.has_unsaved_progress;
        Self::new(Target::Campaign { hero_id: lineage.hero_id, lineage: Arc::new(Mutex::new(lineage)) }, is_unsaved)
    }

    pub fn for_run(metadata: RunMetadata, lineage: RunLineage) -> Self {
        Self::new(Target::Run { metadata, lineage: Arc::new(Mutex::new(lineage)) }, true)
    }

    fn new(target: Target, is_unsaved: bool) -> Self {
        Self {
            target,
            writer: BackgroundWriter::default(),
            events: Vec::new(),
            is_dirty: is_unsaved,
            has_progress: is_unsaved,
            is_requested: is_unsaved,
            seconds_since_autosave: 0.0,
        }
    }

    /// `None` for a run.
    pub fn get_hero_id(&self) -> Option<Uid> {
        if let Target::Campaign { hero_id, .. } = self.target { Some(hero_id) } else { None }
    }

    /// `None` for a run. Blocks while a write is in progress.
    pub fn get_lineage(&self) -> Option<Lineage> {
        if let Target::Campaign { lineage, .. } = &self.target { Some(lock(lineage).clone()) } else { None }
    }

    pub fn get_run_metadata(&self) -> Option<&RunMetadata> {
        if let Target::Run { metadata, .. } = &self.target { Some(metadata) } else { None }
    }

    /// The leaderboard index of a run whose result has been stored.
    pub fn get_run_rank(&self) -> Option<usize> {
        if let Target::Run { lineage, .. } = &self.target { lineage.try_lock().ok()?.rank? } else { None }
    }

    pub(super) fn mark_progress(&mut self) {
        (self.is_dirty, self.has_progress) = (true, true);
    }

    pub(super) fn request_autosave(&mut self) {
        self.is_requested = true;
    }

    pub(super) fn observe_step(&mut self, content: &Content, state: &GameState, step: &Step, events: &[Event]) {
        let is_player_action = match step {
            Step::Tick(inputs) => inputs.iter().any(|input| !input.is_idle()),
            Step::Command(_, command) => !matches!(command, Command::SetDifficulty(_)),
        };
        let has_milestone = events.iter().any(is_milestone);
        self.is_dirty = true;
        self.has_progress |= is_player_action || has_milestone || !state.is_in_town(content);
        self.is_requested |= has_milestone;
    }

    pub(super) fn update(
        &mut self,
        content: &Content,
        storage: &Storage,
        state: &GameState,
        recording: Option<&Recording>,
        seconds: f32,
    ) -> Vec<SaveEvent> {
        while let Some((kind, result)) = self.writer.poll() {
            self.handle_result(kind, result);
        }
        self.seconds_since_autosave += seconds;
        // On a slow disk, requests merge instead of queueing.
        if (self.is_requested || self.seconds_since_autosave >= AUTOSAVE_INTERVAL_SECONDS) && self.writer.is_idle() {
            self.submit_autosave(content, storage, state, recording);
        }
        std::mem::take(&mut self.events)
    }

    fn submit_autosave(
        &mut self,
        content: &Content,
        storage: &Storage,
        state: &GameState,
        recording: Option<&Recording>,
    ) {
        (self.is_requested, self.seconds_since_autosave) = (false, 0.0);
        if !std::mem::take(&mut self.is_dirty) {
            return;
        }
        let (storage, has_progress) = (storage.clone(), std::mem::take(&mut self.has_progress));
        match &self.target {
            Target::Campaign { lineage, .. } => {
                let (capture, lineage) = (SaveCapture::new(content, state), lineage.clone());
                self.writer.submit(WriteKind::Autosave, move || {
                    let mut lineage = lock(&lineage);
                    lineage.has_unsaved_progress |= has_progress;
                    storage.autosave(&capture?, &mut lineage).map(|()| None)
                });
            }
            Target::Run { metadata, lineage } => {
                let (capture, lineage) = (RunCapture::new(content, state, metadata, recording), lineage.clone());
                self.writer.submit(WriteKind::Autosave, move || {
                    storage.save_run(&capture?, &mut lock(&lineage)).map(|()| None)
                });
            }
        }
    }

    pub(super) fn save_to_slot(&mut self, content: &Content, storage: &Storage, state: &GameState, target: SlotTarget) {
        let Target::Campaign { lineage, .. } = &self.target else { return };
        let lineage = lineage.clone();
        // The autosave gets the same revision as the slot, so that loading the slot continues this branch.
        self.submit_autosave(content, storage, state, None);
        let (capture, storage) = (SaveCapture::new(content, state), storage.clone());
        self.writer.submit(WriteKind::Slot, move || {
            let (capture, mut lineage) = (capture?, lock(&lineage));
            Ok(Some(match target {
                SlotTarget::New => storage.create_slot(&capture, &lineage)?,
                SlotTarget::Quick => storage.quick_save(&capture, &mut lineage)?,
                SlotTarget::Existing(file) => storage.overwrite_slot(&capture, &mut lineage, &file).map(|()| file)?,
            }))
        });
    }

    fn handle_result(&mut self, kind: WriteKind, result: Result<Option<String>>) {
        match (kind, result) {
            (_, Ok(file)) => self.events.extend(file.map(SaveEvent::SlotSaved)),
            (WriteKind::Slot, Err(error)) => self.events.push(SaveEvent::SlotFailed(error)),
            (WriteKind::LastPlayed, Err(error)) => self.events.push(SaveEvent::AutosaveFailed(error)),
            (WriteKind::Autosave, Err(error)) => {
                self.is_dirty = true;
                self.events.push(SaveEvent::AutosaveFailed(error));
            }
        }
    }

    pub(super) fn wait_for_writes(&mut self) {
        while let Some((kind, result)) = self.writer.wait() {
            self.handle_result(kind, result);
        }
    }

    pub(super) fn save_and_wait(
        &mut self,
        content: &Content,
        storage: &Storage,
        state: &GameState,
        recording: Option<&Recording>,
    ) -> Result<()> {
        self.wait_for_writes();
        self.submit_autosave(content, storage, state, recording);
        let result = self.writer.wait().map_or(Ok(None), |(_, result)| result);
        self.is_dirty = result.is_err();
        result.map(drop)
    }

    pub(super) fn activate(
        &mut self,
        content: &Content,
        storage: &Storage,
        state: &mut GameState,
    ) -> Result<Option<(u64, u64)>> {
        let Target::Campaign { lineage, .. } = &self.target else { return Ok(None) };
        let reward = storage.claim_pending_rewards(content, state, &mut lock(lineage));
        let (storage, lineage) = (storage.clone(), lineage.clone());
        self.writer
            .submit(WriteKind::LastPlayed, move || storage.set_lineage_last_played(&lock(&lineage)).map(|()| None));
        reward
    }
}
