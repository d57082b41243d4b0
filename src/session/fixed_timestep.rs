//! Fixed timestep: converts real time into whole ticks. A slow frame delays ticks and never lengthens one.

use crate::content::Ticks;

const MAX_TICKS_PER_FRAME: f32 = 6.0;

#[derive(Default)]
pub struct FixedTimestep {
    accumulator: f32,
}

impl FixedTimestep {
    pub fn take_due_ticks(&mut self, seconds: f32) -> u32 {
        self.accumulator = (self.accumulator + seconds / Ticks::SECONDS_PER_TICK).min(MAX_TICKS_PER_FRAME);
        // Without the epsilon, frames of exactly one tick could round to 0 ticks and then to 2.
        let due = (self.accumulator + 1e-3).floor();
        self.accumulator = (self.accumulator - due).max(0.0);
        due as u32
    }

    /// From 0 to 1 tick.
    pub fn get_remainder(&self) -> f32 {
        self.accumulator
    }
}
