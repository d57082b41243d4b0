//! `GameState`: the complete simulation state of one game, and its two entry points, `tick` and `apply_command`.

use super::items::{GroundItem, ServiceSession};
use super::world::travel::SuspendedLevel;
use super::{
    Command, CommandError, DialogueState, Event, Faction, Hero, Loot, MAX_PLAYERS, PerPlayer, PlayerId, PlayerInput,
    Potion, Step, StoryState, World, tick, worldgen,
};
use crate::content::{Class, Content, CreatureDef, Id, Stat, Ticks, Trigger};
use crate::sim::combat::{effects, triggers};
use crate::sim::player::control;
use crate::sim::world::{caches, spawn};
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct GameState {
    pub seed: u64,
    pub players: PerPlayer<Player>,
    pub story: StoryState,
    pub play_stats: PlayStats,
    pub world: World,
    /// The world is paused while this is `Some`.
    pub dialogue: Option<DialogueState>,
    /// `Some` during a Catacombs run, which has its own hero.
    pub run: Option<super::RunState>,
    pub(super) suspended_level: Option<SuspendedLevel>,
    /// Valuable gear left on the ground in other levels, each paired with that level's seed.
    pub(super) abandoned_gear: Vec<(u64, GroundItem)>,
    /// The events of the last step.
    #[serde(skip)]
    pub(super) events: Vec<Event>,
}

/// One player's part of the state that is not in the level.
#[derive(Clone, Serialize, Deserialize)]
pub struct Player {
    pub hero: Hero,
    pub death: Option<Death>,
    pub shop_session: Option<ServiceSession>,
}

impl Player {
    fn new(hero: Hero) -> Self {
        Self { hero, death: None, shop_session: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayStats {
    pub ticks: u64,
    pub kills: u64,
    pub deaths: u32,
    /// The number of levels generated so far. It is mixed into each level's seed.
    #[serde(rename = "trips")]
    pub generated_level_count: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Death {
    pub killer: Option<Id<CreatureDef>>,
    pub scrap_lost: u64,
    pub tick: Ticks,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vitals {
    pub current_life: f32,
    pub current_energy_shield: f32,
    pub current_mana: f32,
}

impl GameState {
    pub fn new(content: &Content, class: Id<Class>, seed: u64) -> Self {
        Self::resume(content, seed, Hero::new(content, class), StoryState::default(), PlayStats::default())
    }

    /// Creates a state with the host's hero in town, fully restored.
    pub fn resume(content: &Content, seed: u64, hero: Hero, story: StoryState, play_stats: PlayStats) -> Self {
        let world = worldgen::generate_world(content, content.rules.town, 1, seed);
        let mut state = Self::from_parts(seed, hero, story, play_stats, world);
        state.recompute_player_stats(content, PlayerId::HOST);
        state.restore_vitals_and_potions(content, PlayerId::HOST);
        state.sync_world_with_story(content);
        state
    }

    pub(super) fn from_parts(seed: u64, hero: Hero, story: StoryState, play_stats: PlayStats, world: World) -> Self {
        let (mut players, (dialogue, run, suspended_level, abandoned_gear, events)) =
            (PerPlayer::default(), Default::default());
        players.push(Player::new(hero));
        Self { seed, players, story, play_stats, world, dialogue, run, suspended_level, abandoned_gear, events }
    }

    /// Adds a player whose `hero` appears beside the host's, fully restored. Fails in a Catacombs run and when the game
    /// has `MAX_PLAYERS`.
    pub fn add_player(&mut self, content: &Content, hero: Hero) -> Result<PlayerId, CommandError> {
        if self.run.is_some() || self.players.count() == MAX_PLAYERS {
            return Err(CommandError::NotAllowed);
        }
        let player_id = self.players.push(Player::new(hero));
        let host_position = self.world.actors[PlayerId::HOST].position;
        let position = spawn::pick_position_near(&mut self.world, host_position, 2.0);
        spawn::add_hero(&mut self.world, position);
        self.add_hero_to_suspended_levels();
        self.recompute_player_stats(content, player_id);
        spawn::restore_hero_vitals(&mut self.world, content, player_id);
        caches::update_spatial_caches(&mut self.world, content);
        Ok(player_id)
    }

    /// The hero against whom story conditions are checked, and whom a save holds.
    pub fn get_host_hero(&self) -> &Hero {
        &self.players[PlayerId::HOST].hero
    }

    pub fn are_all_heroes_dead(&self) -> bool {
        self.players.values().all(|player| player.death.is_some())
    }

    /// Applies the host's saved `vitals` and `position`. Vitals are clamped to their maxima, and an unreachable position is
    /// ignored.
    pub fn restore_saved_hero(&mut self, content: &Content, vitals: Option<Vitals>, position: Option<Vec2>) {
        let world = &mut self.world;
        if let Some(vitals) = vitals.filter(|vitals| vitals.current_life > 0.0) {
            world.actors[PlayerId::HOST].life = world.actors[PlayerId::HOST].life.min(vitals.current_life);
            world.hero_states[PlayerId::HOST].shield =
                world.hero_states[PlayerId::HOST].shield.min(vitals.current_energy_shield.max(0.0));
            world.hero_states[PlayerId::HOST].mana =
                world.hero_states[PlayerId::HOST].mana.min(vitals.current_mana.max(0.0));
        }
        // The town map may have changed since the save, so `position` must still be reachable from the entrance.
        if let Some(position) =
            position.filter(|&position| world.map.find_path(world.entrance, position).first() == Some(&position))
        {
            world.actors[PlayerId::HOST].teleport(position);
        }
        caches::update_spatial_caches(world, content);
    }

    pub fn get_vitals(&self, player_id: PlayerId) -> Vitals {
        let world = &self.world;
        Vitals {
            current_life: world.actors[player_id].life,
            current_energy_shield: world.hero_states[player_id].shield,
            current_mana: world.hero_states[player_id].mana,
        }
    }

    pub fn is_in_town(&self, content: &Content) -> bool {
        self.world.level_id == content.rules.town
    }

    /// Call it after modifying the `Hero` of `player_id`.
    pub fn recompute_player_stats(&mut self, content: &Content, player_id: PlayerId) {
        spawn::sync_hero_stats(&mut self.world, content, player_id, &self.players[player_id].hero);
    }

    pub(super) fn restore_vitals_and_potions(&mut self, content: &Content, player_id: PlayerId) {
        spawn::restore_hero_vitals(&mut self.world, content, player_id);
        let potions = &content.rules.potions;
        let hero = &mut self.players[player_id].hero;
        for potion in [potions.life, potions.mana] {
            hero.add_item(content, potion, potions.refill_count.saturating_sub(hero.count_item(content, potion)));
        }
    }

    /// Advances the simulation by one tick (1/60 s). `inputs` is in `PlayerId` order; a player without one is idle.
    pub fn tick(&mut self, content: &Content, inputs: &[PlayerInput]) -> &[Event] {
        self.events.clear();
        if self.dialogue.is_none() {
            self.play_stats.ticks = self.play_stats.ticks.saturating_add(1);
            self.players.values_mut().for_each(|player| player.shop_session = None);
            tick::update_world(&mut self.world, content, inputs);
            self.update_script(content);
            self.update_run(content);
            self.process_world_events(content);
            self.count_combos(content);
            self.recover_abandoned_gear(content);
        }
        &self.events
    }

    /// A command that returns an error leaves the state unchanged.
    pub fn apply_command(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        command: &Command,
    ) -> Result<&[Event], CommandError> {
        self.events.clear();
        let is_allowed = self.players.get(player_id).is_some_and(|player| match command {
            Command::ReturnToTown => self.are_all_heroes_dead(),
            Command::SetDifficulty(_) => player.death.is_none() && player_id == PlayerId::HOST,
            _ => player.death.is_none(),
        });
        if !is_allowed || self.is_forbidden_in_run(command) {
            return Err(CommandError::NotAllowed);
        }
        match command {
            Command::Interact(index) => {
                self.world
                    .interactables
                    .get(*index)
                    .filter(|interactable| interactable.is_present)
                    .ok_or(CommandError::NotAllowed)?;
                control::queue_interaction(&mut self.world, player_id, *index);
            }
            Command::Drink(potion) => self.drink_potion(content, player_id, *potion)?,
            Command::TownPortal if self.is_in_town(content) => return Err(CommandError::NotAllowed),
            Command::TownPortal => control::begin_town_portal(&mut self.world, player_id),
            Command::Run(subcommand) => self.apply_run_command(content, subcommand)?,
            Command::Gear(subcommand) if self.run.is_some() => {
                self.apply_inventory_command_in_run(content, subcommand)?
            }
            Command::Gear(subcommand) => self.apply_inventory_command(content, player_id, subcommand)?,
            Command::Reply(index) => self.select_reply(content, player_id, *index)?,
            Command::EndDialogue => self.dialogue = None,
            Command::Teleport { level_name, tier } => {
                self.teleport(content, content.levels.find_id(level_name).ok_or(CommandError::NotAllowed)?, *tier)?
            }
            Command::ReturnToTown => self.return_to_town(content, player_id),
            Command::Enhance { enhancement, points } => {
                self.players[player_id].hero.spend_enhancement_points(*enhancement, *points)?
            }
            Command::BuyPasteNode(id) => self.players[player_id].hero.buy_paste_node(content, id)?,
            Command::Learn(id) => self.players[player_id].hero.learn_skill_node(content, id)?,
            Command::ResetSkills => self.reset_skills(content, player_id)?,
            Command::SetSlot { slot, skill } => self.players[player_id].hero.set_hotbar_slot(
                content,
                *slot,
                content.skills.find_id(skill).ok_or(CommandError::NotAllowed)?,
            )?,
            Command::SetDifficulty(difficulty) => self.world.difficulty = *difficulty,
            Command::Track(id) => {
                self.story.tracked =
                    self.story.active.iter().position(|progress| progress.id == *id).ok_or(CommandError::NotAllowed)?
            }
            #[cfg(debug_assertions)]
            Command::GainLevel => {
                self.award_experience(content, self.players[player_id].hero.get_next_level_cost(content))
            }
        }
        self.recompute_player_stats(content, player_id);
        self.grant_quest_rewards(content);
        self.sync_world_with_story(content);
        self.recover_abandoned_gear(content);
        // A potion can cause a death. Death events stay queued until the next tick, where quests, scripts and rewards
        // process them.
        let is_death = |event: &Event| matches!(event, Event::Died { .. } | Event::HeroDied { .. });
        self.events.extend(self.world.events.extract_if(.., |event| !is_death(event)));
        self.count_combos(content);
        Ok(&self.events)
    }

    /// Applies a tick or a command. A `CommandError` is returned as `Event::CommandRejected`.
    pub fn apply_step(&mut self, content: &Content, step: &Step) -> &[Event] {
        match step {
            Step::Tick(inputs) => return self.tick(content, inputs),
            &Step::Command(player_id, ref command) => {
                if let Err(error) = self.apply_command(content, player_id, command) {
                    self.events.push(Event::CommandRejected(error));
                }
            }
        }
        &self.events
    }

    /// Not allowed in combat: spending points on life also restores that life, so a reset would be a free heal.
    pub fn can_reset_skills(&self, content: &Content, player_id: PlayerId) -> Result<(), CommandError> {
        self.players[player_id].hero.can_reset_points(content)?;
        if self.world.is_in_combat(content) { Err(CommandError::InCombat) } else { Ok(()) }
    }

    fn reset_skills(&mut self, content: &Content, player_id: PlayerId) -> Result<(), CommandError> {
        self.can_reset_skills(content, player_id)?;
        self.players[player_id].hero.reset_points(content)?;
        spawn::clear_skill_effects(&mut self.world, player_id, &self.players[player_id].hero.get_known_skills(content));
        Ok(())
    }

    fn drink_potion(&mut self, content: &Content, player_id: PlayerId, potion: Potion) -> Result<(), CommandError> {
        let (rules, world) = (&content.rules.potions, &mut self.world);
        let hero = &world.actors[player_id];
        let (item, is_full) = match potion {
            Potion::Life => (rules.life, hero.life >= hero.max_life),
            Potion::Mana => {
                (rules.mana, world.hero_states[player_id].mana >= world.compute_stat(content, hero, Stat::Mana))
            }
        };
        if self.players[player_id].hero.count_item(content, item) == 0 {
            return Err(CommandError::NoPotion);
        } else if is_full {
            return Err(CommandError::AlreadyFull);
        } else if world.hero_states[player_id].get_remaining_potion_cooldown() > Ticks::ZERO {
            return Err(CommandError::NotReady);
        }
        self.players[player_id].hero.consume_item(content, item);
        world.hero_states[player_id].potion_ready_tick = world.hero_states[player_id].clock + rules.cooldown;
        effects::apply_item_effects(world, content, player_id.index(), &content.items[item].on_use);
        triggers::fire_hero_trigger(world, content, player_id, Trigger::Drink);
        world.get_mode_hooks().on_potion(world, content, player_id);
        Ok(())
    }

    /// Applies this tick's world events to the heroes, quests and play statistics, then handles any interaction or level
    /// change.
    fn process_world_events(&mut self, content: &Content) {
        self.events.append(&mut self.world.events);
        let (mut experience, mut has_kills, mut interactions) = (0u64, false, [None; MAX_PLAYERS]);
        for index in 0..self.events.len() {
            match self.events[index] {
                Event::Died { creature, faction: Faction::Enemy, experience: reward, .. } => {
                    self.play_stats.kills = self.play_stats.kills.saturating_add(1);
                    (experience, has_kills) = (experience.saturating_add(reward), true);
                    self.story.advance_objectives(
                        content,
                        |objective| objective.matches_kill(content, creature),
                        &mut self.events,
                    );
                }
                Event::PickedUp(player_id, loot) => self.collect_loot(content, player_id, loot),
                Event::ReachedGear(player_id, id) => {
                    let error =
                        self.pick_up_gear(content, player_id, id).err().filter(|error| *error == CommandError::BagFull);
                    self.events.extend(error.map(Event::CommandRejected));
                }
                Event::WaveCleared { number, experience } => {
                    self.record_cleared_tier(content, self.world.level_id, number);
                    self.award_experience(content, experience);
                }
                Event::HeroDied { player_id, killer } => {
                    let scrap = &mut self.players[player_id].hero.scrap;
                    let scrap_lost =
                        ((*scrap as f64 * f64::from(content.rules.hero.scrap_lost_on_death)) as u64).min(*scrap);
                    *scrap -= scrap_lost;
                    self.play_stats.deaths = self.play_stats.deaths.saturating_add(1);
                    self.players[player_id].death = Some(Death { killer, scrap_lost, tick: self.world.now });
                }
                event @ (Event::ReachedInteractable(player_id, _) | Event::TownPortalCompleted(player_id)) => {
                    interactions[player_id.index()] = Some((player_id, event))
                }
                _ => {}
            }
        }
        if has_kills {
            self.award_experience(content, experience);
            self.check_dungeon_cleared(content);
        }
        if has_kills || self.events.iter().any(|event| matches!(event, Event::ObjectiveAdvanced { .. })) {
            self.grant_quest_rewards(content);
            self.sync_world_with_story(content);
        }
        let level_seed = self.world.seed;
        for (player_id, interaction) in interactions.into_iter().flatten() {
            match interaction {
                // An interactable's index is invalid once another player has changed the level.
                _ if self.players[player_id].death.is_some() || self.world.seed != level_seed => {}
                Event::ReachedInteractable(_, interactable) => self.use_interactable(content, player_id, interactable),
                _ => self.return_to_town(content, player_id),
            }
        }
    }

    pub(super) fn collect_loot(&mut self, content: &Content, player_id: PlayerId, loot: Loot) {
        self.give_loot(content, player_id, loot);
        self.advance_item_objectives(content, loot);
    }

    fn give_loot(&mut self, content: &Content, player_id: PlayerId, loot: Loot) {
        let hero = &mut self.players[player_id].hero;
        match loot {
            Loot::Paste(amount) => hero.paste = hero.paste.saturating_add(amount),
            Loot::Scrap(amount) => hero.scrap = hero.scrap.saturating_add(amount),
            Loot::Item(item) => {
                match content.items[item].slot {
                    Some(_) => self.grant_gear(content, player_id, item),
                    None => hero.add_item(content, item, 1),
                }
                self.recompute_player_stats(content, player_id);
            }
        }
    }

    fn advance_item_objectives(&mut self, content: &Content, loot: Loot) {
        if let Loot::Item(item) = loot {
            self.story.advance_objectives(content, |objective| objective.matches_item(content, item), &mut self.events);
        }
    }

    /// Credits the heroes with paste pickups that are still in flight. Called on leaving a level.
    pub(super) fn collect_pending_paste(&mut self) {
        self.world.pickups.retain(|pickup| {
            let Loot::Paste(amount) = pickup.loot else { return true };
            let hero = &mut self.players[pickup.owner.unwrap_or(PlayerId::HOST)].hero;
            hero.paste = hero.paste.saturating_add(amount);
            false
        });
    }

    /// Every hero gains the whole of `experience`.
    pub fn award_experience(&mut self, content: &Content, experience: u64) {
        for player_id in self.players.ids() {
            if self.players[player_id].hero.gain_experience(content, experience) {
                self.recompute_player_stats(content, player_id);
                if self.world.actors[player_id].is_alive() {
                    spawn::restore_hero_vitals(&mut self.world, content, player_id);
                }
                self.events.push(Event::LevelledUp { level: self.players[player_id].hero.level });
            }
        }
    }

    pub(super) fn grant_quest_rewards(&mut self, content: &Content) {
        while let Some(id) = self.story.take_finished_quest(content) {
            let quest = &content.quests[id];
            self.events.push(Event::QuestCompleted(id));
            for loot in [Loot::Scrap(quest.rewards.scrap.into())].into_iter().chain(quest.rewards.item.map(Loot::Item))
            {
                self.players.ids().for_each(|player_id| self.give_loot(content, player_id, loot));
                self.advance_item_objectives(content, loot);
            }
            self.award_experience(content, quest.rewards.exp.into());
            self.discard_suspended_level(quest);
        }
    }
}
