//! What the level script currently requires of the hero, and its countdown. Read by the HUD and the autopilot.

use super::convoy;
use super::hazards::get_time_to_tide;
use crate::content::{Content, Ticks, Tiles};
use crate::sim::World;
use glam::Vec2;

/// The distance within which the hero should stay of a defended actor.
const GUARD_RADIUS: Tiles = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScriptDirective {
    StayWithin {
        center: Vec2,
        radius: Tiles,
    },
    /// A time limit or life drain is active, so fights should be avoided.
    Hurry,
}

#[derive(Clone, Copy, Debug)]
pub struct Countdown<'a> {
    pub label: &'a str,
    pub remaining: Ticks,
    pub is_paused: bool,
}

impl World {
    pub fn get_script_directive(&self, content: &Content) -> Option<ScriptDirective> {
        let shelter = self.iter_running_triggers(content).find_map(|(index, trigger, _)| {
            Some(ScriptDirective::StayWithin {
                center: self.script.triggers[index].shelter?,
                radius: trigger.tide.as_ref()?.radius,
            })
        });
        let guard = self.get_active_hold(content).and_then(|(hold_state, hold)| {
            let radius = if hold.radius > 0.0 { hold.radius } else { hold.defend.map(|_| GUARD_RADIUS)? };
            Some(ScriptDirective::StayWithin { center: self.get_object_position(hold_state.object), radius })
        });
        let mut triggers = content.levels[self.level_id].triggers.iter().zip(&self.script.triggers);
        let is_time_limited = triggers.any(|(trigger, state)| {
            state.conditions_met_tick.is_some() && (trigger.countdown.is_some() || trigger.drain > 0.0)
        });
        shelter.or(guard).or(is_time_limited.then_some(ScriptDirective::Hurry))
    }

    pub fn get_countdown<'a>(&self, content: &'a Content) -> Option<Countdown<'a>> {
        if let Some((hold_state, hold)) = self.get_active_hold(content) {
            return Some(Countdown {
                label: &hold.label,
                remaining: hold.time - hold_state.elapsed,
                is_paused: hold_state.is_paused,
            });
        }
        let triggers = content.levels[self.level_id].triggers.iter().zip(&self.script.triggers).enumerate();
        let timers =
            triggers.filter_map(|(index, (trigger, state))| match (state.elapsed, &trigger.tide, &trigger.convoy) {
                (None, ..) => {
                    Some((trigger.countdown.as_ref()?, state.conditions_met_tick? + trigger.after - self.now))
                }
                (Some(elapsed), Some(tide), _) => Some((&tide.label, get_time_to_tide(tide, elapsed))),
                (Some(_), _, Some(convoy)) => {
                    Some((&convoy.label, convoy::get_time_to_escape(self, content, index, convoy)?))
                }
                (Some(_), None, None) => None,
            });
        let earliest = timers.filter(|(_, remaining)| *remaining > Ticks::ZERO).min_by_key(|(_, remaining)| *remaining);
        earliest.map(|(label, remaining)| Countdown { label, remaining, is_paused: false })
    }
}
