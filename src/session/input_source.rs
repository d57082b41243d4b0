//! `InputSource`: where a session's steps come from. The keyboard, mouse and gamepad implement it in `input`.

use crate::autopilot::{Autopilot, AutopilotRunner};
use crate::content::Content;
use crate::sim::{Event, GameState, Step};
use crate::storage::Playback;
use std::{cell::RefCell, rc::Rc};

pub trait InputSource {
    /// `None` when there are no more steps.
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step>;

    /// Called after `step` is applied, with the resulting state and events.
    fn observe_step(&mut self, _content: &Content, _state: &GameState, _step: &Step, _events: &[Event]) {}

    /// An error if the source ended because it failed.
    fn get_result(&self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// Endless ticks with no input.
pub struct IdleInput;

impl InputSource for IdleInput {
    fn next_step(&mut self, _content: &Content, _state: &GameState) -> Option<Step> {
        Some(Step::IDLE)
    }
}

impl InputSource for Autopilot {
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step> {
        Some(self.choose_step(content, state))
    }
}

impl InputSource for AutopilotRunner {
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step> {
        self.get_outcome().is_none().then(|| self.choose_step(content, state))
    }

    fn observe_step(&mut self, content: &Content, state: &GameState, step: &Step, events: &[Event]) {
        self.record_step(content, state, step, events);
    }
}

impl InputSource for Playback {
    fn next_step(&mut self, _content: &Content, state: &GameState) -> Option<Step> {
        self.take_next_step(state)
    }

    fn observe_step(&mut self, _content: &Content, state: &GameState, step: &Step, _events: &[Event]) {
        self.verify_step(step, state);
    }

    fn get_result(&self) -> anyhow::Result<()> {
        self.ensure_in_sync()
    }
}

impl<F: FnMut(&Content, &GameState) -> Option<Step>> InputSource for F {
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step> {
        self(content, state)
    }
}

/// Lets the caller read a source after handing it to a screen.
impl<T: InputSource> InputSource for Rc<RefCell<T>> {
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step> {
        self.borrow_mut().next_step(content, state)
    }

    fn observe_step(&mut self, content: &Content, state: &GameState, step: &Step, events: &[Event]) {
        self.borrow_mut().observe_step(content, state, step, events);
    }
}
