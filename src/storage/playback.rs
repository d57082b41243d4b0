//! Replay playback: applies a recording step by step and verifies its state hashes.

use super::Recording;
use crate::sim::{GameState, Step};
use anyhow::{Result, bail};

const DESYNC_HINT: &str = "it was made with other rules or mods, or has been changed";

#[derive(Clone)]
pub struct Playback {
    recording: Recording,
    /// The index of the next step, and how many of its repeats have been applied.
    cursor: (usize, u32),
    checks_passed: usize,
    desync: Option<String>,
}

impl Playback {
    pub fn new(recording: Recording) -> Self {
        Self { recording, cursor: (0, 0), checks_passed: 0, desync: None }
    }

    /// The fraction of the steps applied, from 0 to 1.
    pub fn get_progress(&self) -> f32 {
        self.cursor.0 as f32 / self.recording.steps.len().max(1) as f32
    }

    /// The next step, or `None` after the last one or a desync.
    pub fn take_next_step(&mut self, state: &GameState) -> Option<Step> {
        let Recording { steps, state_hash, .. } = &self.recording;
        while steps.get(self.cursor.0).is_some_and(|(repeat_count, _)| self.cursor.1 >= *repeat_count) {
            self.cursor = (self.cursor.0 + 1, 0);
        }
        if self.desync.is_some() {
            return None;
        }
        let Some((_, step)) = steps.get(self.cursor.0) else {
            let (ticks, hash) = (state.play_stats.ticks, state.state_hash());
            if hash != *state_hash {
                self.desync = Some(format!("{ticks} ticks end in the state {hash}, not the recorded {state_hash}"));
            }
            return None;
        };
        self.cursor.1 += 1;
        Some(step.clone())
    }

    /// Compares `state`, to which `step` has just been applied, with the recorded hash if one is due.
    pub fn verify_step(&mut self, step: &Step, state: &GameState) {
        let ticks = state.play_stats.ticks;
        if let Some((tick, recorded)) = self.recording.checks.get(self.checks_passed)
            && matches!(step, Step::Tick(_))
            && ticks >= *tick
        {
            let hash = state.state_hash();
            if hash != *recorded {
                self.desync = Some(format!(
                    "the first check that differs is at tick {ticks}, where the state is {hash}, not the recorded {recorded}"
                ));
            }
            self.checks_passed += 1;
        }
    }

    /// Fails if a state hash has differed from the recorded one.
    pub fn ensure_in_sync(&self) -> Result<()> {
        self.desync.as_ref().map_or(Ok(()), |desync| bail!("{desync}; {DESYNC_HINT}"))
    }
}
