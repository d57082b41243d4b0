//! The session owns a `GameState` and its time. Every step goes through it, and it records and autosaves them.

mod autosave;
mod fixed_timestep;
mod input_source;

pub use autosave::{Autosaver, SaveEvent, SlotTarget};
pub use input_source::{IdleInput, InputSource};

use crate::content::Content;
use crate::sim::{Event, GameState, PlayerId, Step};
use crate::storage::{Recording, Storage};
use anyhow::Result;
use fixed_timestep::FixedTimestep;

pub struct Session {
    state: GameState,
    /// The player whom this machine shows and controls.
    local_player: PlayerId,
    timestep: FixedTimestep,
    recording: Option<Recording>,
    /// `None` for a game that is never saved: a menu backdrop, a replay or a command-line run.
    autosaver: Option<Autosaver>,
}

/// The result of `Session::advance`.
pub struct FrameOutput {
    pub events: Vec<Event>,
    /// Whether the input source has run out of steps.
    pub is_finished: bool,
}

impl Session {
    pub fn new(state: GameState) -> Self {
        Self {
            state,
            local_player: PlayerId::HOST,
            timestep: FixedTimestep::default(),
            recording: None,
            autosaver: None,
        }
    }

    /// `recording` must end at the current state.
    pub fn with_recording(self, recording: Option<Recording>) -> Self {
        Self { recording, ..self }
    }

    pub fn with_autosaver(self, autosaver: Autosaver) -> Self {
        Self { autosaver: Some(autosaver), ..self }
    }

    pub fn state(&self) -> &GameState {
        &self.state
    }

    pub fn local_player(&self) -> PlayerId {
        self.local_player
    }

    /// For changes that are not play: fixtures, benchmarks and tests, and swapping in a reloaded state. They are not
    /// recorded.
    pub fn edit_state(&mut self) -> &mut GameState {
        if let Some(autosaver) = &mut self.autosaver {
            autosaver.mark_progress();
        }
        &mut self.state
    }

    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }

    pub fn autosaver(&self) -> Option<&Autosaver> {
        self.autosaver.as_ref()
    }

    /// The fraction of a tick that has elapsed since the last one, for render interpolation.
    pub fn get_interpolation(&self) -> f32 {
        self.timestep.get_remainder()
    }

    /// The tick loop: runs the ticks that are due after `seconds` of real time, and any commands between them. Stops
    /// early when the player must see something first.
    pub fn advance(&mut self, content: &Content, seconds: f32, source: &mut dyn InputSource) -> FrameOutput {
        let (mut due_ticks, mut events) = (self.timestep.take_due_ticks(seconds), Vec::new());
        while due_ticks > 0 {
            let first_event = events.len();
            let Some(step) = self.run_next_step(content, source, &mut events) else {
                return FrameOutput { events, is_finished: true };
            };
            due_ticks -= u32::from(matches!(step, Step::Tick(_)));
            if self.state.dialogue.is_some() || events[first_event..].iter().any(Event::interrupts_play) {
                break;
            }
        }
        FrameOutput { events, is_finished: false }
    }

    /// Applies the next step of `source`, regardless of time, and appends its events to `events`. Returns that step.
    pub fn run_next_step(
        &mut self,
        content: &Content,
        source: &mut dyn InputSource,
        events: &mut Vec<Event>,
    ) -> Option<Step> {
        let (step, first_event) = (source.next_step(content, &self.state)?, events.len());
        self.apply_step(content, &step, events);
        source.observe_step(content, &self.state, &step, &events[first_event..]);
        Some(step)
    }

    /// Applies `step` and appends its events to `events`.
    pub fn apply_step(&mut self, content: &Content, step: &Step, events: &mut Vec<Event>) {
        let first_event = events.len();
        events.extend(self.state.apply_step(content, step));
        if let Some(recording) = &mut self.recording {
            recording.record_step(step, &self.state);
        }
        if let Some(autosaver) = &mut self.autosaver {
            autosaver.observe_step(content, &self.state, step, &events[first_event..]);
        }
    }

    /// Starts an autosave if one is due. Returns the outcomes of the writes that have finished.
    pub fn update_saving(&mut self, content: &Content, storage: &Storage, seconds: f32) -> Vec<SaveEvent> {
        let Self { autosaver: Some(autosaver), state, recording, .. } = self else { return Vec::new() };
        autosaver.update(content, storage, state, recording.as_ref(), seconds)
    }

    /// Has the next `update_saving` autosave, if anything has changed.
    pub fn request_autosave(&mut self) {
        if let Some(autosaver) = &mut self.autosaver {
            autosaver.request_autosave();
        }
    }

    /// Blocks until the writes in progress have finished.
    pub fn wait_for_writes(&mut self) {
        if let Some(autosaver) = &mut self.autosaver {
            autosaver.wait_for_writes();
        }
    }

    /// Autosaves if anything is unsaved, and blocks until it is on the disk.
    pub fn save_and_wait(&mut self, content: &Content, storage: &Storage) -> Result<()> {
        let Self { autosaver: Some(autosaver), state, recording, .. } = self else { return Ok(()) };
        autosaver.save_and_wait(content, storage, state, recording.as_ref())
    }

    /// Starts saving to a numbered slot. `update_saving` reports the outcome.
    pub fn save_to_slot(&mut self, content: &Content, storage: &Storage, target: SlotTarget) {
        if let Some(autosaver) = &mut self.autosaver {
            autosaver.save_to_slot(content, storage, &self.state, target);
        }
    }

    /// Makes this the game that Continue loads, and pays its hero for finished runs. Returns that scrap and paste.
    pub fn activate(&mut self, content: &Content, storage: &Storage) -> Result<Option<(u64, u64)>> {
        let Some(autosaver) = &mut self.autosaver else { return Ok(None) };
        autosaver.activate(content, storage, &mut self.state)
    }
}
