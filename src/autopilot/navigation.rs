//! Autopilot goals, and navigation outside combat.

use crate::content::{Content, Id, LevelDef, LevelKind, Quest, QuestState, Tiles};
use crate::sim::{Command, GameState, Guidance, InteractableKind, Loot, PlayerId, World};
use glam::Vec2;

/// The maximum distance to a pickup that the autopilot detours for.
const LOOT_RANGE: Tiles = 7.0;
/// With no life potion and less than this fraction of maximum life, the autopilot returns to town.
const RETREAT_LIFE_FRACTION: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Quest(Id<Quest>),
    /// The first tier of a repeatable dungeon, or its waves up to par.
    Dungeon(Id<LevelDef>),
    /// Clearing this floor of the Catacombs.
    Floor(u32),
}

impl Goal {
    /// Finds the quest, dungeon or floor whose ID is `name`.
    pub fn from_name(content: &Content, name: &str) -> Option<Self> {
        let floors = (1..=content.catacombs.floor_count()).map(Self::Floor);
        Self::iter_all(content).chain(floors).find(|goal| goal.get_name(content) == name)
    }

    /// Iterates over every quest, and every dungeon that is not part of a quest.
    pub fn iter_all(content: &Content) -> impl Iterator<Item = Self> {
        let is_standalone = |&id: &Id<LevelDef>| {
            content.levels[id].kind == LevelKind::Dungeon
                && content.quests.values().all(|quest| !quest.levels.contains(&id))
                && !content.levels[id].story_only
        };
        content.quests.ids().map(Self::Quest).chain(content.levels.ids().filter(is_standalone).map(Self::Dungeon))
    }

    pub fn get_name(self, content: &Content) -> String {
        match self {
            Self::Quest(id) => content.quests.get_name(id).to_owned(),
            Self::Dungeon(id) => content.levels.get_name(id).to_owned(),
            Self::Floor(floor) => format!("floor_{floor}"),
        }
    }

    pub fn get_level_id(self, content: &Content) -> Option<Id<LevelDef>> {
        match self {
            Self::Quest(id) => content.quests[id].level_id,
            Self::Dungeon(id) => Some(id),
            Self::Floor(floor) => Some(content.catacombs.get_theme(floor).level_id),
        }
    }

    pub fn is_reached(self, content: &Content, state: &GameState) -> bool {
        match self {
            Self::Quest(id) => state.story.get_quest_state(content, id) == QuestState::Done,
            Self::Floor(floor) => state.run.as_ref().is_some_and(|run| run.progress.cleared_floor >= floor),
            Self::Dungeon(id) => {
                state.get_highest_cleared_tier(content, id)
                    >= content.levels[id].waves.as_ref().map_or(1, |waves| waves.expected_wave)
            }
        }
    }
}

pub(super) enum NavAction {
    Walk(Vec2),
    Command(Command),
    Wait,
}

#[derive(Clone, Default)]
pub(super) struct Navigator {
    goal: Option<Goal>,
    /// Cached until reached, because the nearest enemy by straight-line distance keeps changing in a maze.
    current_target: Option<Guidance>,
    /// Cached until collected, because the path to it may lose line of sight.
    loot_position: Option<Vec2>,
}

impl Navigator {
    pub fn with_goal(goal: Goal) -> Self {
        Self { goal: Some(goal), ..Self::default() }
    }

    pub fn clear_target(&mut self) {
        self.current_target = None;
    }

    pub fn next_action(&mut self, content: &Content, state: &GameState, player_id: PlayerId) -> NavAction {
        let (world, hero_position) = (&state.world, state.world.actors[player_id].position);
        if world.hero_states[player_id].town_portal_elapsed.is_some() {
            return NavAction::Wait;
        }
        let is_on_ground = |position: &Vec2| world.pickups.iter().any(|pickup| pickup.position == *position);
        self.loot_position = if world.get_script_directive(content).is_none() {
            find_nearest_loot(world, player_id).or(self.loot_position.filter(is_on_ground))
        } else {
            None
        };
        if let Some(loot_position) = self.loot_position {
            self.clear_target();
            return NavAction::Walk(loot_position);
        }
        if should_retreat(content, state, player_id) {
            return NavAction::Command(Command::TownPortal);
        }
        self.current_target.take_if(
            |target| matches!(target, Guidance::MoveTo(destination) if destination.distance(hero_position) < 1.0),
        );
        self.current_target = self.current_target.or_else(|| self.find_target(content, state, player_id));
        match self.current_target {
            None => NavAction::Wait,
            Some(Guidance::MoveTo(destination)) => NavAction::Walk(destination),
            Some(Guidance::ReturnToTown) => NavAction::Command(Command::TownPortal),
            Some(Guidance::Use(index)) => {
                let interactable = &world.interactables[index];
                if !interactable.is_in_range(&world.map, hero_position) {
                    return NavAction::Walk(interactable.position);
                }
                self.clear_target();
                match (interactable.kind, self.goal.and_then(|goal| goal.get_level_id(content))) {
                    (InteractableKind::Teleporter, Some(level_id)) => {
                        let tier = if content.levels[level_id].waves.is_some() {
                            state.get_highest_cleared_tier(content, level_id)
                        } else {
                            0
                        };
                        let level_id = content.levels.get_name(level_id).to_owned();
                        NavAction::Command(Command::Teleport { level_name: level_id, tier: tier.saturating_add(1) })
                    }
                    _ => NavAction::Command(Command::Interact(index)),
                }
            }
        }
    }

    fn find_target(&self, content: &Content, state: &GameState, player_id: PlayerId) -> Option<Guidance> {
        let world = &state.world;
        let interactable =
            |kind| world.iter_present_interactables().find(|(_, interactable)| interactable.kind == kind);
        let use_interactable = |kind| interactable(kind).map(|(index, _)| Guidance::Use(index));
        if let Some(run) = &state.run {
            return super::catacombs::find_target(content, state, run);
        }
        match (self.goal, state.is_in_town(content)) {
            (Some(Goal::Floor(_)), _) => None,
            (Some(goal), _) if goal.is_reached(content, state) => None,
            (Some(goal), _) if world.wave.is_some() && goal.get_level_id(content) != Some(world.level_id) => {
                Some(Guidance::ReturnToTown)
            }
            (Some(Goal::Quest(quest)), _) => state.compute_guidance(content, player_id, Some(quest)),
            (Some(Goal::Dungeon(level_id)), true) if state.get_suspended_level_id() != Some(level_id) => {
                use_interactable(InteractableKind::Teleporter)
            }
            (_, true) => use_interactable(InteractableKind::ReturnPortal),
            (Some(Goal::Dungeon(_)), false) => state.compute_guidance(content, player_id, None),
            (None, false) => {
                let is_unfinished = world.iter_enemies().next().is_some()
                    || interactable(InteractableKind::BossPortal { open: true }).is_some();
                if is_unfinished || world.iter_objects().next().is_some() {
                    state.compute_guidance(content, player_id, world.script.quest)
                } else {
                    None
                }
            }
        }
    }
}

fn find_nearest_loot(world: &World, player_id: PlayerId) -> Option<Vec2> {
    let hero_position = world.actors[player_id].position;
    (world.pickups.iter().filter(|pickup| !matches!(pickup.loot, Loot::Paste(_))).map(|pickup| pickup.position))
        .filter(|&position| {
            position.distance(hero_position) < LOOT_RANGE
                && world.is_visible(position)
                && world.map.has_direct_path(hero_position, position)
        })
        .min_by(|a, b| a.distance_squared(hero_position).total_cmp(&b.distance_squared(hero_position)))
}

fn should_retreat(content: &Content, state: &GameState, player_id: PlayerId) -> bool {
    let hero = &state.world.actors[player_id];
    content.levels[state.world.level_id].kind == LevelKind::Dungeon
        && state.run.is_none()
        && hero.life < hero.max_life * RETREAT_LIFE_FRACTION
        && state.players[player_id].hero.count_item(content, content.rules.potions.life) == 0
}
