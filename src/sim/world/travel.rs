//! Level transitions by teleporter, portal or death, and the state that each preserves.

use super::spawn;
use crate::content::{Content, Id, LevelDef, LevelKind, Menu, Objective, Quest, QuestState};
use crate::sim::items::containers;
use crate::sim::{CommandError, Event, GameState, InteractableKind, PlayerId, World, worldgen};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::hash::Hasher;

/// A dungeon that the heroes have left and can resume.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SuspendedLevel {
    pub world: World,
    /// `None` for a level that is frozen in mid-fight with its heroes and minions still in it.
    resume_position: Option<Vec2>,
    /// The level that was already suspended when this one was frozen, such as the dungeon outside an arena.
    pub outer: Option<Box<SuspendedLevel>>,
}

impl SuspendedLevel {
    fn new(world: World, resume_position: Vec2) -> Self {
        Self { world, resume_position: Some(resume_position), outer: None }
    }
}

/// Where play restarts when a level must be generated again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub tier: u32,
    pub position: Vec2,
}

/// An entry in the teleporter menu.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Destination {
    pub level_id: Id<LevelDef>,
    /// `None` for a repeatable dungeon.
    pub quest: Option<Id<Quest>>,
    /// The highest tier that can be entered, or 0.
    pub max_unlocked_tier: u32,
}

/// The first point on the path back to the entrance that is outside every enemy's aggro range. If a gate blocks the
/// path, the last checkpoint.
fn find_safe_respawn_position(world: &World, content: &Content, start: Vec2) -> Vec2 {
    let (path, clearance) = (world.map.find_path(world.entrance, start), content.rules.enemies.aggro_range + 3.0);
    if path.first().is_none_or(|end| end.distance(start) > 1.5) {
        return world.script.checkpoint.unwrap_or(world.entrance);
    }
    let is_safe = |position: &Vec2| {
        world.iter_enemies().all(|enemy| {
            let distance = enemy.position.distance(*position);
            distance > clearance
                || (distance > clearance / 2.0 && !world.map.has_line_of_sight(enemy.position, *position))
        })
    };
    path.into_iter().find(is_safe).unwrap_or(world.entrance)
}

impl GameState {
    pub fn list_destinations(&self, content: &Content) -> Vec<Destination> {
        let mut destinations: Vec<_> = (content.quests.iter())
            .filter_map(|(id, quest)| {
                let is_unlocked = match self.story.get_quest_state(content, id) {
                    QuestState::Active => true,
                    QuestState::Available => quest.giver.is_none(),
                    QuestState::Locked | QuestState::Done => false,
                };
                let is_locked = |(index, objective): (usize, &Objective)| {
                    objective.verb == Objective::UNLOCK
                        && index == self.story.get_current_step(quest)
                        && quest.is_unlocked_by(content, &objective.target)
                };
                let is_unlocked = is_unlocked && !quest.objectives.iter().enumerate().any(is_locked);
                Some(Destination { level_id: quest.level_id?, quest: Some(id), max_unlocked_tier: is_unlocked.into() })
            })
            .collect();
        let is_repeatable = |level_id: Id<LevelDef>| {
            self.find_quest_for_level(content, level_id).is_none() && !content.levels[level_id].story_only
        };
        let mut dungeons: Vec<_> = content
            .levels
            .ids()
            .filter(|&id| content.levels[id].kind == LevelKind::Dungeon && is_repeatable(id))
            .collect();
        dungeons.sort_by_key(|&id| content.levels[id].level);
        destinations.extend(dungeons.into_iter().map(|level_id| {
            Destination {
                level_id,
                quest: None,
                max_unlocked_tier: self
                    .get_highest_cleared_tier(content, level_id)
                    .max(self.count_outleveled_tiers(content, level_id))
                    .saturating_add(1),
            }
        }));
        destinations
    }

    /// The unfinished quest that includes `level_id`. A dungeon with none is repeatable.
    pub(crate) fn find_quest_for_level<'a>(&self, content: &'a Content, level_id: Id<LevelDef>) -> Option<&'a Quest> {
        content
            .quests
            .values()
            .find(|quest| quest.levels.contains(&level_id) && !self.story.completed.contains(&quest.id))
    }

    /// The dungeon that the return portal in town leads to.
    pub fn get_suspended_level_id(&self) -> Option<Id<LevelDef>> {
        self.get_suspended_world().map(|world| world.level_id)
    }

    pub(crate) fn get_suspended_world(&self) -> Option<&World> {
        self.suspended_level.as_ref().map(|suspended| &suspended.world)
    }

    /// The seed that `level_id` would be generated with next, so that the teleporter can preview it.
    pub fn compute_next_seed(&self, content: &Content, level_id: Id<LevelDef>) -> u64 {
        // Hash the name rather than the index, so that a mod that adds a level does not change other levels' maps.
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(content.levels.get_name(level_id).as_bytes());
        self.seed
            .wrapping_mul(1_000_003)
            .wrapping_add(u64::from(self.play_stats.generated_level_count) << 20)
            .wrapping_add(hasher.finish())
    }

    pub(crate) fn teleport(
        &mut self,
        content: &Content,
        level_id: Id<LevelDef>,
        tier: u32,
    ) -> Result<(), CommandError> {
        if content.levels[self.world.level_id].kind != LevelKind::Town {
            return Err(CommandError::NotAllowed);
        }
        let is_match = |destination: &Destination| {
            destination.level_id == level_id && (1..=destination.max_unlocked_tier).contains(&tier)
        };
        let destination = self.list_destinations(content).into_iter().find(is_match).ok_or(CommandError::Locked)?;
        if let Some(quest) = destination.quest {
            self.story.start_quest(content, quest, &mut self.events);
        }
        self.suspended_level = None;
        self.travel_to(content, self.get_arrival_level(content, destination), tier);
        Ok(())
    }

    /// The level that the teleporter sends the heroes to: for a quest, the furthest floor reached.
    pub fn get_arrival_level(&self, content: &Content, destination: Destination) -> Id<LevelDef> {
        let floors = destination.quest.iter().flat_map(|&quest| &content.quests[quest].levels);
        let reached = floors.flat_map(|&floor| {
            let exits =
                content.levels[floor].objects.iter().filter(move |exit| self.has_used_object(content, floor, exit));
            exits.filter_map(|exit| exit.leads_to)
        });
        reached.rev().find(|&floor| content.levels[floor].kind == LevelKind::Dungeon).unwrap_or(destination.level_id)
    }

    /// Generates a new instance of `level_id` and moves the heroes to it. Returns the previous world.
    pub fn travel_to(&mut self, content: &Content, level_id: Id<LevelDef>, tier: u32) -> World {
        let mut world = worldgen::generate_world(content, level_id, tier, self.compute_next_seed(content, level_id));
        self.play_stats.generated_level_count = self.play_stats.generated_level_count.wrapping_add(1);
        self.sync_enemies_with_story(content, &mut world);
        let entrance = world.entrance;
        self.enter_world(content, world, entrance)
    }

    fn enter_world(&mut self, content: &Content, world: World, position: Vec2) -> World {
        self.collect_pending_paste();
        let transfer = spawn::extract_players(&mut self.world, content);
        let mut previous_world = std::mem::replace(&mut self.world, world);
        self.transfer_ground_items(&mut previous_world);
        spawn::insert_players(&mut self.world, content, transfer, position);
        self.dialogue = None;
        for player_id in self.players.ids() {
            if content.levels[self.world.level_id].kind == LevelKind::Town {
                self.restore_vitals_and_potions(content, player_id);
                self.players[player_id].death = None;
            }
            self.players[player_id].shop_session = None;
        }
        self.sync_world_with_story(content);
        self.events.push(Event::LevelEntered);
        previous_world
    }

    /// A dungeon is suspended at the position of the hero of `player_id`, or at a safe position near it if every hero
    /// is dead.
    pub(crate) fn return_to_town(&mut self, content: &Content, player_id: PlayerId) {
        let (hero_position, died) = (self.world.actors[player_id].position, self.are_all_heroes_dead());
        let previous_world = self.travel_to(content, content.rules.town, 1);
        // Wave levels are not suspended: the teleporter restarts them at any wave already reached.
        if content.levels[previous_world.level_id].kind == LevelKind::Dungeon && previous_world.wave.is_none() {
            self.suspended_level = Some(SuspendedLevel::new(previous_world, hero_position));
        }
        if died
            && let Some(SuspendedLevel { world, resume_position: Some(resume_position), .. }) =
                self.suspended_level.as_mut()
        {
            *resume_position = find_safe_respawn_position(world, content, *resume_position);
        }
        self.sync_world_with_story(content);
    }

    pub(crate) fn use_interactable(&mut self, content: &Content, player_id: PlayerId, index: usize) {
        if self.use_floor_feature(content, index) {
            return;
        }
        let Some(interactable) = self.world.interactables.get(index).filter(|interactable| interactable.is_present)
        else {
            return;
        };
        match (interactable.kind, content.levels[self.world.level_id].boss_room) {
            (InteractableKind::Npc(_), _) => self.interact_with_npc(content, player_id, index),
            (InteractableKind::Prop(prop), _) => match content.props[prop].opens_menu {
                Some(menu) => self.open_menu(content, player_id, menu),
                None => containers::open_chest(&mut self.world, content, index, prop),
            },
            (InteractableKind::Object { index: object, .. }, _) => self.use_object(content, index, object),
            (InteractableKind::Teleporter, _) => self.events.push(Event::MenuOpened(Menu::Teleporter)),
            (InteractableKind::BossPortal { open: true }, Some(arena)) => {
                let resume_position = interactable.position + Vec2::Y * 1.5;
                self.suspended_level =
                    Some(SuspendedLevel::new(self.travel_to(content, arena, self.world.tier), resume_position));
            }
            (InteractableKind::BossPortal { .. }, _) => {
                self.events.push(Event::CommandRejected(CommandError::PortalClosed))
            }
            (InteractableKind::Portal { to, .. }, _) if to == content.rules.town => {
                self.return_to_town(content, player_id)
            }
            (InteractableKind::Portal { to, .. }, _) => drop(self.travel_to(content, to, self.world.tier)),
            (InteractableKind::ReturnPortal, _) => self.resume_suspended_level(content),
        }
    }

    fn resume_suspended_level(&mut self, content: &Content) {
        let Some(SuspendedLevel { world, resume_position, outer }) = self.suspended_level.take() else { return };
        self.suspended_level = outer.map(|outer| *outer);
        if let Some(position) = resume_position {
            self.enter_world(content, world, position);
            return;
        }
        self.collect_pending_paste();
        let mut town = std::mem::replace(&mut self.world, world);
        self.transfer_ground_items(&mut town);
        for player_id in self.players.ids() {
            spawn::remove_orphaned_minions(
                &mut self.world,
                player_id,
                &self.players[player_id].hero.get_known_skills(content),
            );
            self.apply_equipment_change(content, player_id);
            // The visit to town revived a hero who is dead in this level. One who joined since starts dead in it.
            if !self.world.actors[player_id].is_alive() {
                spawn::restore_hero_vitals(&mut self.world, content, player_id);
            }
        }
        self.sync_world_with_story(content);
        self.events.push(Event::LevelEntered);
    }

    /// Moves the heroes to town, with a return portal to the current tick. This is how a numbered slot loads.
    pub fn freeze_level_and_go_to_town(&mut self, content: &Content) {
        if self.are_all_heroes_dead() {
            return self.return_to_town(content, PlayerId::HOST);
        } else if self.is_in_town(content) {
            return;
        }
        self.collect_pending_paste();
        let (mut world, vitals) = (self.world.clone(), self.get_vitals(PlayerId::HOST));
        world.ground = self.travel_to(content, content.rules.town, 1).ground;
        let outer = self.suspended_level.take().map(Box::new);
        self.suspended_level = Some(SuspendedLevel { world, resume_position: None, outer });
        self.restore_saved_hero(content, Some(vitals), None);
        self.sync_world_with_story(content);
    }

    /// The last position at which a hero made progress in this level. `None` in town and after a death.
    pub fn get_checkpoint(&self, content: &Content) -> Option<Checkpoint> {
        let position = self.world.script.checkpoint.unwrap_or(self.world.entrance);
        (!self.is_in_town(content) && !self.are_all_heroes_dead())
            .then_some(Checkpoint { tier: self.world.tier, position })
    }

    /// Generates `level_id` again with the seed that it last had, and moves the heroes to `checkpoint`.
    pub fn restart_at_checkpoint(&mut self, content: &Content, level_id: Id<LevelDef>, checkpoint: Checkpoint) {
        self.play_stats.generated_level_count = self.play_stats.generated_level_count.wrapping_sub(1);
        self.travel_to(content, level_id, checkpoint.tier);
        self.restore_saved_hero(content, None, Some(checkpoint.position));
    }

    /// Adds a hero to each suspended level, so that a player who joins can enter it.
    pub(crate) fn add_hero_to_suspended_levels(&mut self) {
        let mut suspended = self.suspended_level.as_mut();
        while let Some(level) = suspended {
            let position = level.world.actors[PlayerId::HOST].position;
            let player_id = spawn::add_hero(&mut level.world, position);
            level.world.actors[player_id].life = 0.0;
            suspended = level.outer.as_deref_mut();
        }
    }

    /// Whether the level with `seed` can still be returned to.
    pub(crate) fn is_level_suspended(&self, seed: u64) -> bool {
        std::iter::successors(self.suspended_level.as_ref(), |level| level.outer.as_deref())
            .any(|level| level.world.seed == seed)
    }

    pub(crate) fn discard_suspended_level(&mut self, quest: &Quest) {
        self.suspended_level.take_if(|suspended| quest.levels.contains(&suspended.world.level_id));
    }
}
