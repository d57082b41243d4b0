//! Timed objectives: hold a position, defend an actor, or escort one. A failure resets the object.

use super::ScriptEvent;
use crate::content::{Content, Escort, Hold, Ticks, Tiles};
use crate::sim::ai::encounters;
use crate::sim::{ActorId, GameState, World};
use serde::{Deserialize, Serialize};

/// An escort is complete when the follower is within this distance of its destination.
const ARRIVAL_RADIUS: Tiles = 4.5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HoldState {
    /// An index into the level's `objects`.
    pub object: usize,
    pub elapsed: Ticks,
    /// The timer is paused while every hero is outside the hold radius.
    pub is_paused: bool,
    pub defended: Option<ActorId>,
}

impl World {
    pub fn get_active_hold<'a>(&self, content: &'a Content) -> Option<(HoldState, &'a Hold)> {
        let hold_state = self.script.hold?;
        Some((hold_state, content.levels[self.level_id].objects[hold_state.object].hold.as_ref()?))
    }

    /// Returns the destination of the escort that starts at `object`.
    pub fn get_escort_destination(&self, content: &Content, object: usize) -> Option<glam::Vec2> {
        let level_def = &content.levels[self.level_id];
        Some(
            self.get_object_position(
                level_def.find_object_index(&level_def.objects[object].escort.as_ref()?.destination)?,
            ),
        )
    }
}

pub(super) fn start_hold(world: &mut World, content: &Content, object: usize, hold: &Hold) {
    let previous_defended = world.script.hold.take().and_then(|old| old.defended);
    world.actors.remove_where(|actor| Some(actor.actor_id) == previous_defended);
    let defended = hold
        .defend
        .map(|creature| encounters::spawn_escorted_ally(world, content, creature, world.get_object_position(object)));
    world.script.hold = Some(HoldState { object, elapsed: Ticks::ZERO, is_paused: false, defended });
}

pub(super) fn start_escort(world: &mut World, content: &Content, object: usize, escort: &Escort) {
    // A cage blocks its own tile, so the follower spawns towards the nearest hero.
    let position = world.get_object_position(object);
    let spawn_position = position.move_towards(world.actors.find_nearest_hero(position).position, 1.0);
    let follower = encounters::spawn_escorted_ally(world, content, escort.creature, spawn_position);
    world.script.followers.push((object, follower));
}

impl GameState {
    pub(super) fn update_hold(&mut self, content: &Content) {
        let world = &mut self.world;
        let Some((mut hold_state, hold)) = world.get_active_hold(content) else { return };
        let center = world.get_object_position(hold_state.object);
        hold_state.is_paused =
            hold.radius > 0.0 && world.actors.find_nearest_hero(center).position.distance(center) > hold.radius;
        hold_state.elapsed = hold_state.elapsed + Ticks((!hold_state.is_paused).into());
        world.script.hold = Some(hold_state);
        if hold_state.defended.is_some_and(|defended| world.actors.find(defended).is_none()) {
            world.script.hold = None;
            self.fail_object(content, hold_state.object);
        } else if hold_state.elapsed >= hold.time {
            world.script.hold = None;
            world.actors.remove_where(|actor| Some(actor.actor_id) == hold_state.defended);
            self.complete_object(content, hold_state.object);
        }
    }

    pub(super) fn update_escorts(&mut self, content: &Content) {
        let world = &self.world;
        let outcome = world.script.followers.iter().enumerate().find_map(|(index, &(object, actor_id))| {
            let Some(follower) = world.actors.find(actor_id) else { return Some((index, false)) };
            world
                .get_escort_destination(content, object)
                .is_none_or(|destination| follower.position.distance(destination) < ARRIVAL_RADIUS)
                .then_some((index, true))
        });
        let Some((index, has_arrived)) = outcome else { return };
        let (object, actor_id) = self.world.script.followers.remove(index);
        self.world.actors.remove_where(|actor| actor.actor_id == actor_id);
        if has_arrived { self.complete_object(content, object) } else { self.fail_object(content, object) }
    }

    fn fail_object(&mut self, content: &Content, object: usize) {
        let position = self.world.get_object_position(object);
        super::emit_script_event(&mut self.world, ScriptEvent::ObjectFailed(object), position);
        self.sync_world_with_story(content);
    }
}
