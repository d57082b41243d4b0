//! Scripted objects: lock conditions, activation, traps, and the story progress that they record.

use super::{ScriptEvent, holds};
use crate::content::{Content, Id, LevelDef, ObjectDef, Quest, QuestState, Tiles};
use crate::sim::combat::scripted_attacks;
use crate::sim::world::pickup;
use crate::sim::{Event, GameState, InteractableKind, Loot, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ObjectState {
    Locked,
    Ready,
    /// Its hold or escort is in progress.
    Busy,
    Done,
}

impl World {
    /// Iterates over `(interactable index, object index, state)` of each scripted object.
    pub fn iter_objects(&self) -> impl Iterator<Item = (usize, usize, ObjectState)> {
        self.interactables.iter().enumerate().filter_map(|(interactable, entry)| match entry.kind {
            InteractableKind::Object { index, state, .. } => Some((interactable, index, state)),
            _ => None,
        })
    }

    pub fn get_object_position(&self, object: usize) -> Vec2 {
        let found = self.iter_objects().find(|&(_, index, _)| index == object);
        found.map_or(self.entrance, |(interactable, ..)| self.interactables[interactable].position)
    }
}

/// Whether a living hero is nearer than `range` to `position`, with line of sight to it.
pub(super) fn is_hero_in_sight(world: &World, position: Vec2, range: Tiles) -> bool {
    world
        .actors
        .iter_living_heroes()
        .any(|hero| position.distance(hero.position) < range && world.map.has_line_of_sight(hero.position, position))
}

pub(super) fn is_object_busy(world: &World, object: usize) -> bool {
    world.script.hold.is_some_and(|hold| hold.object == object)
        || world.script.followers.iter().any(|&(index, _)| index == object)
}

impl GameState {
    pub fn has_used_object(&self, content: &Content, level_id: Id<LevelDef>, object: &ObjectDef) -> bool {
        self.story.choices.contains(&object.format_choice_key(content.levels.get_name(level_id)))
    }

    pub(super) fn compute_object_state(&self, content: &Content, index: usize) -> ObjectState {
        let (story, object) = (&self.story, &content.levels[self.world.level_id].objects[index]);
        let ready_if = |is_unlocked| if is_unlocked { ObjectState::Ready } else { ObjectState::Locked };
        let is_enabled = story.is_condition_met(content, self.get_host_hero(), &object.when);
        if object.leads_to.is_some() {
            return ready_if(is_enabled);
        } else if is_object_busy(&self.world, index) {
            return ObjectState::Busy;
        } else if self.has_used_object(content, self.world.level_id, object) {
            return ObjectState::Done;
        }
        let Some(action) = &object.completes_objective else { return ready_if(is_enabled) };
        let get_state_if_met = |(id, quest): (Id<Quest>, &Quest)| {
            let objective = quest.objectives.iter().position(|objective| objective.matches_action(action))?;
            story.is_objective_complete(quest, objective).then(|| story.get_quest_state(content, id))
        };
        // Using it before its objective is active would consume it uncounted, and make the objective impossible to
        // complete.
        match content.quests.iter().find_map(get_state_if_met) {
            _ if story.has_open_objective(content, |objective| objective.matches_action(action)) => {
                ready_if(is_enabled)
            }
            Some(QuestState::Active) if object.usable_after_objective => ready_if(is_enabled),
            Some(_) => ObjectState::Done,
            None => ObjectState::Locked,
        }
    }

    /// Called when a hero reaches the `interactable` of object `index`.
    pub(in crate::sim) fn use_object(&mut self, content: &Content, interactable: usize, index: usize) {
        let object = &content.levels[self.world.level_id].objects[index];
        match (self.compute_object_state(content, index), object.dialogue_id) {
            (ObjectState::Locked, _) => {
                let position = self.world.get_object_position(index);
                super::emit_script_event(&mut self.world, ScriptEvent::ObjectLocked(index), position);
            }
            (ObjectState::Ready, None) => self.activate_object(content, index),
            (ObjectState::Ready, Some(dialogue)) => {
                self.start_dialogue(content, interactable, dialogue);
                if object.is_lore() {
                    self.activate_object(content, index);
                }
            }
            (ObjectState::Done, Some(dialogue)) if object.is_lore() => {
                self.start_dialogue(content, interactable, dialogue)
            }
            (ObjectState::Busy | ObjectState::Done, _) => {}
        }
        self.events.append(&mut self.world.events);
    }

    /// Activates object `index` if it is `Ready`.
    pub(in crate::sim) fn activate_object(&mut self, content: &Content, index: usize) {
        let object = &content.levels[self.world.level_id].objects[index];
        if self.compute_object_state(content, index) != ObjectState::Ready {
            return;
        }
        self.world.script.checkpoint =
            Some(self.world.actors.find_nearest_hero(self.world.get_object_position(index)).position);
        match (&object.hold, &object.escort) {
            (Some(hold), _) => holds::start_hold(&mut self.world, content, index, hold),
            (None, Some(escort)) => holds::start_escort(&mut self.world, content, index, escort),
            (None, None) => return self.complete_object(content, index),
        }
        let position = self.world.get_object_position(index);
        super::emit_script_event(&mut self.world, ScriptEvent::ObjectStarted(index), position);
        self.sync_world_with_story(content);
    }

    pub(super) fn complete_object(&mut self, content: &Content, index: usize) {
        let (level_id, position) = (self.world.level_id, self.world.get_object_position(index));
        let object = &content.levels[level_id].objects[index];
        if self.story.choices.insert(object.format_choice_key(content.levels.get_name(level_id))) {
            self.events.push(Event::Script { level_id, event: ScriptEvent::ObjectCompleted(index), position });
            if object.paste > 0 {
                for player_id in self.players.ids() {
                    pickup::drop_loot(&mut self.world, Some(player_id), Loot::Paste(object.paste.into()), position);
                }
            }
            self.award_experience(content, object.experience.into());
        }
        if let Some(action) = &object.completes_objective {
            self.story.advance_objectives(content, |objective| objective.matches_action(action), &mut self.events);
        }
        self.grant_quest_rewards(content);
        match object.leads_to {
            Some(next_level) => {
                // Keep this level's events, except those that hold interactable indices, which are invalid in the next
                // level.
                self.events.extend(
                    self.world.events.drain(..).filter(|event| !matches!(event, Event::ReachedInteractable(..))),
                );
                self.suspended_level = None;
                self.travel_to(content, next_level, self.world.tier);
            }
            None => self.sync_world_with_story(content),
        }
    }

    /// Activates proximity objects and fires traps.
    pub(super) fn update_objects(&mut self, content: &Content) {
        let (world, objects) = (&self.world, &content.levels[self.world.level_id].objects);
        if objects.is_empty() {
            return;
        }
        let is_reached = |&(interactable, index, state): &(usize, usize, ObjectState)| {
            state == ObjectState::Ready
                && is_hero_in_sight(world, world.interactables[interactable].position, objects[index].trigger_radius)
        };
        let fired_trap = world.iter_objects().find_map(|(interactable, index, state)| {
            let is_armed = state == ObjectState::Done && !world.script.fired_traps.contains(&index);
            if !is_armed {
                return None;
            }
            let (trap, position) = (objects[index].trap.as_ref()?, world.interactables[interactable].position);
            world
                .iter_wagons()
                .any(|wagon| wagon.position.distance(position) < trap.range)
                .then_some((index, trap.skill, position))
        });
        let reached = world.iter_objects().find(is_reached);
        if let Some((index, skill, position)) = fired_trap {
            self.world.script.fired_traps.push(index);
            scripted_attacks::cast_hero_skill_at(&mut self.world, content, skill, position);
        }
        if let Some((_, index, _)) = reached {
            self.activate_object(content, index);
        }
    }
}
