//! Synchronizes a level with `StoryState`: NPCs, portals, objects, gates, lighting and surviving enemies.

use super::ObjectState;
use crate::content::{Content, CreatureDef, Id, LevelDef, LevelKind, Objective, StoryCondition, Ticks};
use crate::sim::ai::encounters;
use crate::sim::combat::stats::ArchetypeKey;
use crate::sim::spatial::world_to_tile;
use crate::sim::world::spawn;
use crate::sim::{Event, GameState, InteractableKind, PlayerId, World};

impl GameState {
    /// Updates everything in the world whose visibility or state depends on `StoryState`.
    pub(in crate::sim) fn sync_world_with_story(&mut self, content: &Content) {
        let (level_def, is_portal_open) = (&content.levels[self.world.level_id], self.is_boss_portal_open(content));
        let is_sealed = level_def.kind == LevelKind::Arena && self.world.find_boss(content).is_some();
        let is_met = |condition: &StoryCondition| {
            self.story.is_condition_met(content, &self.players[PlayerId::HOST].hero, condition)
        };
        for (index, interactable) in self.world.interactables.iter_mut().enumerate() {
            match &mut interactable.kind {
                // An NPC stays present while its dialogue is open.
                InteractableKind::Npc(npc_index) => {
                    interactable.is_present = is_met(&level_def.npcs[*npc_index].when)
                        || self.dialogue.as_ref().is_some_and(|dialogue| dialogue.speaker == index)
                }
                InteractableKind::BossPortal { open } if *open != is_portal_open => {
                    *open = is_portal_open;
                    if is_portal_open && self.world.now > Ticks::ZERO {
                        self.events.push(Event::BossPortalOpened);
                    }
                }
                InteractableKind::Portal { .. } => interactable.is_present = !is_sealed,
                InteractableKind::ReturnPortal => interactable.is_present = self.suspended_level.is_some(),
                InteractableKind::Teleporter
                | InteractableKind::BossPortal { .. }
                | InteractableKind::Prop(_)
                | InteractableKind::Object { .. } => {}
            }
        }
        self.sync_script_with_story(content);
    }

    fn is_boss_portal_open(&self, content: &Content) -> bool {
        let Some(arena) = content.levels[self.world.level_id].boss_room else { return false };
        let Some(quest) = self.find_quest_for_level(content, self.world.level_id) else {
            return self.count_kills_to_open_portal(content) == Some(0);
        };
        let is_for_boss = |objective: &Objective| {
            content.levels[arena]
                .enemies
                .iter()
                .filter_map(|placement| placement.creature)
                .any(|boss| objective.matches_kill(content, boss))
        };
        self.story.get_current_step(quest) >= quest.objectives.iter().position(is_for_boss).unwrap_or(0)
    }

    fn sync_script_with_story(&mut self, content: &Content) {
        let level_def = &content.levels[self.world.level_id];
        for interactable in 0..self.world.interactables.len() {
            let InteractableKind::Object { index, .. } = self.world.interactables[interactable].kind else { continue };
            let (object, state) = (&level_def.objects[index], self.compute_object_state(content, index));
            let prop = match state {
                ObjectState::Busy if object.hold.as_ref().is_some_and(|hold| hold.defend.is_some()) => None,
                ObjectState::Busy if object.escort.is_some() => object.done_prop.or(object.prop),
                ObjectState::Done => object.done_prop.or(object.prop),
                ObjectState::Locked => object.locked_prop.or(object.prop),
                ObjectState::Ready | ObjectState::Busy => object.prop,
            };
            let is_used = state == ObjectState::Busy || (state == ObjectState::Done && !object.is_lore());
            let interactable = &mut self.world.interactables[interactable];
            (interactable.kind, interactable.is_present) =
                (InteractableKind::Object { index, state, prop }, prop.is_some() && !is_used);
        }
        let is_met = |condition: &StoryCondition| {
            self.story.is_condition_met(content, &self.players[PlayerId::HOST].hero, condition)
        };
        let script = &mut self.world.script;
        script.ambience_index = level_def.ambiences.iter().rposition(|ambience| is_met(&ambience.when));
        script.triggers.resize_with(level_def.triggers.len(), Default::default);
        level_def
            .triggers
            .iter()
            .zip(&mut script.triggers)
            .for_each(|(trigger, state)| state.is_enabled = is_met(&trigger.when));
        sync_scenery_with_story(&mut self.world, content, is_met);
    }

    /// Removes from a new `world` the enemies whose kills a quest has already counted, and replaces creatures with
    /// their variant for the hero's class.
    pub(in crate::sim) fn sync_enemies_with_story(&self, content: &Content, world: &mut World) {
        world.script.quest =
            self.find_quest_for_level(content, world.level_id).and_then(|quest| content.quests.find_id(&quest.id));
        if let Some(quest) = world.script.quest.map(|id| &content.quests[id]) {
            for index in 0..quest.objectives.len() {
                let is_kill_target = |creature: Option<Id<CreatureDef>>| {
                    creature.is_some_and(|creature| quest.objectives[index].matches_kill(content, creature))
                };
                let count_targets_in = |level_id: &Id<LevelDef>| {
                    content.levels[*level_id]
                        .enemies
                        .iter()
                        .filter(|placement| is_kill_target(placement.creature))
                        .count()
                };
                let earlier_count: usize =
                    quest.levels.iter().take_while(|&&level_id| level_id != world.level_id).map(count_targets_in).sum();
                // If the placed count equals the objective's count, each enemy is unique and does not respawn. Nor does a
                // boss.
                let is_exact =
                    quest.levels.iter().map(count_targets_in).sum::<usize>() == quest.objectives[index].count as usize;
                let dead_count = if is_exact {
                    (self.story.get_objective_count(quest, index) as usize).saturating_sub(earlier_count)
                } else {
                    0
                };
                let targets = world.iter_enemies().filter(|enemy| is_kill_target(enemy.creature)).enumerate();
                let is_boss = |id: Id<CreatureDef>| {
                    content.creatures[id].is_boss() && self.story.is_objective_complete(quest, index)
                };
                let removed_ids: Vec<_> = targets
                    .filter(|&(target_index, enemy)| {
                        target_index < dead_count.min(count_targets_in(&world.level_id))
                            || enemy.creature.is_some_and(is_boss)
                    })
                    .map(|(_, enemy)| enemy.actor_id)
                    .collect();
                world.actors.remove_where(|actor| removed_ids.contains(&actor.actor_id));
            }
        }
        let class = content.classes.get_name(self.get_host_hero().class);
        for index in 0..world.actors.len() {
            let variant = world.actors[index].creature.and_then(|id| content.creatures[id].by_class.get(class));
            if let Some(&variant) = variant {
                spawn::set_archetype(world, content, index, ArchetypeKey::new(variant));
            }
        }
    }
}

/// Shows or hides conditional scenery. A solid conditional prop acts as a gate.
fn sync_scenery_with_story(world: &mut World, content: &Content, is_met: impl Fn(&StoryCondition) -> bool) {
    let mut has_changed = false;
    for &index in &world.conditional_scenery {
        let scenery = &mut world.scenery[index];
        let Some(should_be_present) =
            scenery.when.as_deref().map(&is_met).filter(|&present| present != scenery.is_present)
        else {
            continue;
        };
        scenery.is_present = should_be_present;
        for tile in scenery.iter_blocked_tiles(content) {
            world.map.unblock_tile(tile);
            has_changed = true;
        }
    }
    if !has_changed {
        return;
    }
    let present_scenery = world.scenery.iter().filter(|scenery| scenery.is_present);
    let tiles = present_scenery.flat_map(|scenery| scenery.iter_blocked_tiles(content));
    tiles.filter(|&tile| tile != world_to_tile(world.entrance)).for_each(|tile| world.map.block_tile(tile));
    for actor in world.actors.iter_mut().filter(|actor| !world.map.is_walkable(world_to_tile(actor.position))) {
        actor.teleport(world.map.find_nearest_walkable(actor.position));
    }
    encounters::invalidate_flow_field(world);
}
