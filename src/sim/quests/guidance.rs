//! Quest guidance: derives the next navigation target from content data. Used by the HUD's objective marker and the
//! autopilot.

use crate::content::{
    Content, CreatureDef, Id, LevelDef, LevelKind, ObjectDef, Objective, Quest, QuestState, ScriptTrigger, Tiles,
};
use crate::sim::spatial::{CARDINAL_OFFSETS, world_to_tile};
use crate::sim::{GameState, InteractableKind, Loot, ObjectState, PlayerId, ScriptDirective, World};
use glam::Vec2;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guidance {
    /// Use the interactable with this index.
    Use(usize),
    /// Move to this position to fight or collect what is there.
    MoveTo(Vec2),
    /// The only way to progress is the town portal.
    ReturnToTown,
}

impl GameState {
    /// The next target for `quest`. With no quest, or in a dungeon outside the quest, guides towards that dungeon's
    /// boss.
    pub fn compute_guidance(
        &self,
        content: &Content,
        player_id: PlayerId,
        quest: Option<Id<Quest>>,
    ) -> Option<Guidance> {
        if let Some(run) = &self.run {
            return run.get_navigation_target(content, &self.world);
        }
        let world = &self.world;
        let level_def = &content.levels[world.level_id];
        let interactable = |predicate: &dyn Fn(InteractableKind) -> bool| {
            world
                .iter_present_interactables()
                .find(|(_, interactable)| predicate(interactable.kind))
                .map(|(index, _)| Guidance::Use(index))
        };
        let find_enemy = |predicate: &dyn Fn(Id<CreatureDef>) -> bool| {
            // Evaluate `predicate`, which compares names, once per creature definition instead of once per actor.
            let is_match: Vec<bool> = content.creatures.ids().map(predicate).collect();
            let targets = world.iter_enemies().filter(|actor| actor.creature.is_some_and(|id| is_match[id.index()]));
            // If the enemy is warded, target the source of the ward first.
            self.find_nearest_target(
                player_id,
                targets.map(|actor| {
                    let ward_source = world.script.ward_links.iter().find(|[_, warded]| *warded == actor.actor_id);
                    ward_source.and_then(|&[ward_source, _]| world.actors.find(ward_source)).unwrap_or(actor).position
                }),
            )
        };
        let find_boss_portal = || interactable(&|kind| kind == InteractableKind::BossPortal { open: true });
        let find_town_exit = || {
            let exit = world.iter_present_interactables().find(|(_, interactable)| {
                matches!(interactable.kind, InteractableKind::Portal { to, .. } if to == content.rules.town)
                    && interactable.position.distance(world.actors[player_id].position) < 25.0
            });
            Some(exit.map_or(Guidance::ReturnToTown, |(index, _)| Guidance::Use(index)))
        };
        let is_quest_level =
            |level_id: Id<LevelDef>| quest.is_some_and(|quest| content.quests[quest].levels.contains(&level_id));
        if world.wave.is_some() {
            return None;
        }
        if let Some(ScriptDirective::StayWithin { center: position, .. }) = world.get_script_directive(content) {
            return Some(Guidance::MoveTo(position));
        }
        let is_quest_done =
            world.script.quest.is_some_and(|id| self.story.get_quest_state(content, id) == QuestState::Done);
        if is_quest_done {
            return find_town_exit();
        } else if level_def.kind != LevelKind::Town && !is_quest_level(world.level_id) {
            return find_boss_portal().or_else(|| find_enemy(&|_| true)).or_else(find_town_exit);
        }

        let (id, quest) = quest.map(|id| (id, &content.quests[id]))?;
        let is_active = self.story.get_quest_state(content, id) == QuestState::Active;
        let objective = if is_active { quest.objectives.get(self.story.get_current_step(quest)) } else { None };
        let is_quest_npc = |kind| matches!(kind, InteractableKind::Npc(index) if self.has_quest_dialogue(content, &level_def.npcs[index]));
        if level_def.kind == LevelKind::Town {
            // Only the teleporter starts a quest, or regenerates a dungeon that no longer contains the objective's
            // targets.
            let is_completable = |objective: &Objective| {
                self.get_suspended_world()
                    .is_some_and(|suspended| has_objective_target(content, suspended, quest, objective))
            };
            let should_resume =
                self.get_suspended_level_id().is_some_and(is_quest_level) && objective.is_some_and(is_completable);
            return interactable(&is_quest_npc).or_else(|| {
                interactable(&|kind| {
                    kind == if should_resume { InteractableKind::ReturnPortal } else { InteractableKind::Teleporter }
                })
            });
        }
        let Some(objective) = objective else { return find_town_exit() };
        let items = world
            .pickups
            .iter()
            .filter(|pickup| matches!(pickup.loot, Loot::Item(item) if objective.matches_item(content, item)));
        let has_town_dialogue =
            content.levels[content.rules.town].npcs.iter().any(|npc| self.has_quest_dialogue(content, npc));
        let exit = || self.find_ready_object(content, player_id, |object| object.leads_to.is_some());
        if world.script.hold.is_some() {
            return None;
        }
        let local_target = (find_enemy(&|creature| objective.matches_kill(content, creature)))
            .or_else(|| self.get_escort_guidance(content, player_id, objective))
            .or_else(|| self.find_ready_object(content, player_id, |object| object.matches_objective(objective)))
            .or_else(|| self.find_nearest_target(player_id, items.map(|pickup| pickup.position)))
            .or_else(|| interactable(&is_quest_npc));
        if local_target.is_some()
            || world.iter_pending_spawns(content).any(|creature| objective.matches_kill(content, creature))
        {
            return local_target;
        }
        if has_town_dialogue { find_town_exit() } else { exit().or_else(find_boss_portal).or_else(find_town_exit) }
    }

    /// Guides to the escort destination if the followers would complete `objective`, number `MAX_FOLLOWERS`, or are
    /// near it.
    fn get_escort_guidance(&self, content: &Content, player_id: PlayerId, objective: &Objective) -> Option<Guidance> {
        const MAX_FOLLOWERS: usize = 3;
        const NEAR_DISTANCE: Tiles = 12.0;
        let followers = &self.world.script.followers;
        let remaining_count =
            self.story.get_remaining_count(content, |open| std::ptr::eq(open, objective)).unwrap_or(0) as usize;
        let (destination, hero_position) =
            (self.world.get_escort_destination(content, followers.first()?.0)?, self.world.actors[player_id].position);
        let is_near = destination.distance(hero_position) < NEAR_DISTANCE
            && self.world.map.has_direct_path(hero_position, destination + Vec2::Y);
        (is_near || followers.len() >= remaining_count.min(MAX_FOLLOWERS)).then_some(Guidance::MoveTo(destination))
    }

    /// Guides to the nearest `Ready` object that matches `predicate`.
    fn find_ready_object(
        &self,
        content: &Content,
        player_id: PlayerId,
        predicate: impl Fn(&ObjectDef) -> bool,
    ) -> Option<Guidance> {
        let (world, objects) = (&self.world, &content.levels[self.world.level_id].objects);
        let ready = || {
            world.iter_objects().filter(|&(_, index, state)| state == ObjectState::Ready && predicate(&objects[index]))
        };
        let Guidance::MoveTo(position) = self.find_nearest_target(
            player_id,
            ready().map(|(interactable_index, ..)| world.interactables[interactable_index].position),
        )?
        else {
            return None;
        };
        let usable = ready().find(|&(interactable_index, ..)| {
            world.interactables[interactable_index].position == position
                && world.interactables[interactable_index].is_present
        });
        Some(usable.map_or(Guidance::MoveTo(position), |(interactable_index, ..)| Guidance::Use(interactable_index)))
    }

    /// Uses path distance in levels that may have gates, and Euclidean distance elsewhere.
    fn find_nearest_target(&self, player_id: PlayerId, positions: impl Iterator<Item = Vec2>) -> Option<Guidance> {
        let (world, mut positions) = (&self.world, positions.peekable());
        let hero_position = world.actors[player_id].position;
        let has_gates = positions.peek().is_some() && world.iter_objects().next().is_some();
        let distances = if has_gates { world.map.compute_distances(world_to_tile(hero_position)) } else { Vec::new() };
        let sort_key = |position: Vec2| {
            let neighbor_distances = CARDINAL_OFFSETS
                .iter()
                .filter_map(|&offset| distances.get(world.map.index_of(world_to_tile(position) + offset)?));
            (neighbor_distances.min().copied(), (position.distance_squared(hero_position) * 256.0) as u64)
        };
        positions.min_by_key(|&position| sort_key(position)).map(Guidance::MoveTo)
    }
}

/// Whether `world`, or a later level of `quest`, still contains the target of `objective`.
fn has_objective_target(content: &Content, world: &World, quest: &Quest, objective: &Objective) -> bool {
    match objective.verb.as_str() {
        Objective::KILL => {
            let later_levels = quest.levels.iter().skip_while(|&&level_id| level_id != world.level_id).skip(1);
            let creatures = (world.iter_enemies().filter_map(|actor| actor.creature))
                .chain(content.levels[world.level_id].triggers.iter().flat_map(ScriptTrigger::creature_types))
                .chain(later_levels.flat_map(|&level_id| content.levels[level_id].creature_types()));
            let kinds: BTreeSet<_> = creatures.collect();
            kinds.into_iter().any(|creature| objective.matches_kill(content, creature))
        }
        Objective::COLLECT => (world.pickups.iter())
            .any(|pickup| matches!(pickup.loot, Loot::Item(item) if objective.matches_item(content, item))),
        _ => true,
    }
}
