//! Level scripting at runtime. Only `StoryState` is saved, so all script state can be rebuilt from it.

mod convoy;
mod directives;
mod hazards;
mod holds;
mod objects;
mod story_sync;
mod triggers;
mod wards;

pub use directives::{Countdown, ScriptDirective};
pub use holds::HoldState;
pub use objects::ObjectState;

use super::{Actor, ActorId, Event, GameState, World};
use crate::content::{Ambience, Content, Id, Quest};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The script state of one level.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ScriptState {
    /// The quest that the level was entered for.
    pub quest: Option<Id<Quest>>,
    pub hold: Option<HoldState>,
    /// The escorted actors, each with the index of the object that spawned it.
    pub followers: Vec<(usize, ActorId)>,
    /// `[provider, recipient]` for each active ward.
    pub ward_links: Vec<[ActorId; 2]>,
    /// An index into the level's lighting presets.
    pub ambience_index: Option<usize>,
    /// The respawn position: where a hero last made progress.
    pub(super) checkpoint: Option<Vec2>,
    triggers: Vec<triggers::ScriptTriggerState>,
    /// The indices of the objects whose traps have fired.
    fired_traps: Vec<usize>,
}

/// An event of a level script, with the index of its trigger or object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptEvent {
    TriggerStarted(usize),
    WagonEscaped(usize),
    TideHit { trigger_index: usize, is_sheltered: bool },
    ObjectLocked(usize),
    ObjectStarted(usize),
    ObjectFailed(usize),
    ObjectCompleted(usize),
}

/// Converts tile coordinates from content to the position of the tile's center.
fn to_world_position([x, y]: [f32; 2]) -> Vec2 {
    Vec2::new(x, y) + 0.5
}

impl World {
    /// Iterates over the escorted and defended actors, which the heroes must keep alive.
    pub fn iter_protected_actors(&self) -> impl Iterator<Item = &Actor> {
        let followers = self.script.followers.iter().map(|&(_, actor_id)| actor_id);
        followers
            .chain(self.script.hold.and_then(|hold| hold.defended))
            .filter_map(|actor_id| self.actors.find(actor_id))
    }

    pub fn get_ambience<'a>(&self, content: &'a Content) -> Option<&'a Ambience> {
        content.levels[self.level_id].ambiences.get(self.script.ambience_index?)
    }
}

fn emit_script_event(world: &mut World, event: ScriptEvent, position: Vec2) {
    world.events.push(Event::Script { level_id: world.level_id, event, position });
}

/// Cancels all scripts in progress and removes their actors, so that they can be retried.
pub(in crate::sim) fn reset_script(world: &mut World) {
    let script = &mut world.script;
    let followers = script.followers.drain(..).map(|(_, actor_id)| actor_id);
    let mut actor_ids: Vec<_> = followers.chain(script.hold.take().and_then(|hold| hold.defended)).collect();
    actor_ids.extend(script.triggers.iter_mut().flat_map(triggers::ScriptTriggerState::reset_and_take_actors));
    script.fired_traps.clear();
    script.ward_links.clear();
    world.actors.remove_where(|actor| actor_ids.contains(&actor.actor_id));
}

impl GameState {
    /// Runs after the world tick, with access to `StoryState`.
    pub(super) fn update_script(&mut self, content: &Content) {
        if !self.world.actors.has_living_hero() {
            return;
        }
        let boss_death_position = self.world.events.iter().find_map(|event| match *event {
            Event::Died { creature, position, .. } if content.creatures[creature].is_boss() => Some(position),
            _ => None,
        });
        self.world.script.checkpoint = boss_death_position.or(self.world.script.checkpoint);
        self.update_objects(content);
        self.update_hold(content);
        self.update_escorts(content);
        self.update_script_triggers(content);
        wards::update_wards(&mut self.world, content);
    }
}
