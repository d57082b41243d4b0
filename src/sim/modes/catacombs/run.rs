//! Run lifecycle: start, floor transitions, run commands, per-tick update and end.

use super::{
    FloorFeature, RunCommand, RunEvent, RunOutcome, RunProgress, RunPrompt, RunResult, RunState, build_floor,
    event_rooms, hirelings, party, role_skills,
};
use crate::content::{Class, Content, Id, PartyRole, Perk, Tiles};
use crate::sim::combat::scripted_attacks;
use crate::sim::spatial::tile_center;
use crate::sim::world::{caches, spawn};
use crate::sim::{
    Command, CommandError, Event, GameState, Hero, InteractableKind, InventoryCommand, PlayStats, PlayerId, ShopTab,
    StoryState, World,
};

/// A room is marked visited when the hero is within this distance of its center.
const VISIT_RADIUS: Tiles = 3.5;
/// A hazard further than this from the hero is not cast.
const HAZARD_ACTIVATION_RANGE: Tiles = 12.0;

impl GameState {
    /// Starts a run with a new hero on the first floor.
    pub fn start_run(content: &Content, class: Id<Class>, seed: u64, hirelings: &[PartyRole]) -> Self {
        let (mut hero, potions) = (Hero::new(content, class), &content.rules.potions);
        [potions.life, potions.mana]
            .into_iter()
            .for_each(|potion| hero.add_item(content, potion, potions.refill_count));
        Self::from_run_progress(content, seed, hero, PlayStats::default(), RunProgress::new(content, class, hirelings))
    }

    /// Creates a run at the start of `progress.floor`, with the party fully restored.
    pub fn from_run_progress(
        content: &Content,
        seed: u64,
        hero: Hero,
        play_stats: PlayStats,
        progress: RunProgress,
    ) -> Self {
        let (mut world, run) = build_floor(content, seed, progress);
        party::spawn_party(&mut world, content, &run.progress);
        if world.party.as_ref().is_some_and(|party| party.get_shared_perk(Perk::RevealMap) > 0.0) {
            world.fog.mark_all_explored(&world.map);
        }
        let mut state = Self::from_parts(seed, hero, StoryState::default(), play_stats, world);
        state.run = Some(run);
        state.recompute_player_stats(content, PlayerId::HOST);
        spawn::restore_hero_vitals(&mut state.world, content, PlayerId::HOST);
        state.sync_world_with_story(content);
        caches::update_spatial_caches(&mut state.world, content);
        state
    }

    /// Whether a run forbids `command`: leaving, changing difficulty, or any command after the run has ended.
    pub(in crate::sim) fn is_forbidden_in_run(&self, command: &Command) -> bool {
        let is_forbidden = matches!(
            command,
            Command::TownPortal | Command::ReturnToTown | Command::Teleport { .. } | Command::SetDifficulty(_)
        );
        self.run.as_ref().is_some_and(|run| is_forbidden || run.result.is_some())
    }

    pub(in crate::sim) fn apply_run_command(
        &mut self,
        content: &Content,
        command: &RunCommand,
    ) -> Result<(), CommandError> {
        let run = self.run.as_mut().ok_or(CommandError::NotAllowed)?;
        match command {
            &RunCommand::Party { member, aim } => {
                return role_skills::queue_party_command(&mut self.world, content, member, aim);
            }
            &RunCommand::Choose(index) => return self.resolve_event_choice(content, index),
            RunCommand::GiveUp => run.end_run(&mut self.world, RunOutcome::GaveUp),
            _ if run.prompt != Some(RunPrompt::FloorCleared) => return Err(CommandError::NotAllowed),
            RunCommand::Train { member, branch } => run.progress.unlock_next_node(content, *member, branch)?,
            RunCommand::TakeBoon(id) => run.progress.take_boon(content, self.seed, id)?,
            RunCommand::Descend => {
                let progress = RunProgress { floor: run.progress.floor + 1, ..run.progress.clone() };
                let potions = progress.compute_perks(content, progress.role).get(Perk::Potions);
                self.collect_pending_paste();
                self.players[PlayerId::HOST].hero.add_item(content, content.rules.potions.life, potions as u32);
                self.players[PlayerId::HOST].hero.inventory.shop.kills_at_restock = None;
                *self = Self::from_run_progress(
                    content,
                    self.seed,
                    self.players[PlayerId::HOST].hero.clone(),
                    self.play_stats,
                    progress,
                );
                self.events.push(Event::LevelEntered);
                return Ok(());
            }
        }
        party::recompute_party_stats(&mut self.world, content, &run.progress);
        Ok(())
    }

    /// Caps life potion purchases, so that scrap alone cannot buy depth, and applies the rebate perk.
    pub(in crate::sim) fn apply_inventory_command_in_run(
        &mut self,
        content: &Content,
        command: &InventoryCommand,
    ) -> Result<(), CommandError> {
        let (potion, previous_scrap) = (content.rules.potions.life, self.players[PlayerId::HOST].hero.scrap);
        if matches!(command, InventoryCommand::BuySupply(name) if name == content.items.get_name(potion))
            && self.players[PlayerId::HOST].hero.count_item(content, potion) >= content.catacombs.party.max_potions
        {
            return Err(CommandError::PotionLimitReached);
        }
        self.apply_inventory_command(content, PlayerId::HOST, command)?;
        if let (InventoryCommand::BuySupply(_) | InventoryCommand::Buy { tab: ShopTab::Stock, .. }, Some(party)) =
            (command, &self.world.party)
        {
            let spent = previous_scrap.saturating_sub(self.players[PlayerId::HOST].hero.scrap);
            self.players[PlayerId::HOST].hero.scrap +=
                (spent as f32 * party.get_shared_perk(Perk::Rebate).clamp(0.0, 0.75)) as u64;
        }
        Ok(())
    }

    /// Uses `interactable` if it is a `FloorFeature`. Returns whether it was one.
    pub(in crate::sim) fn use_floor_feature(&mut self, content: &Content, interactable: usize) -> bool {
        let (Some(run), world) = (&mut self.run, &mut self.world) else { return false };
        let Some(&(_, feature)) = run.features.iter().find(|(index, _)| *index == interactable) else { return false };
        match feature {
            _ if run.result.is_some() || !world.interactables[interactable].is_present => {}
            FloorFeature::SecretDoor(secret) => run.open_secret(content, world, secret),
            FloorFeature::Stairs if world.find_boss(content).is_some() => {
                world.events.push(Event::CommandRejected(CommandError::StairsSealed))
            }
            _ if world.is_in_combat(content) => world.events.push(Event::CommandRejected(CommandError::InCombat)),
            FloorFeature::Event(event) => run.open_prompt(world, RunPrompt::Event { interactable, event }),
            FloorFeature::Stairs if run.progress.floor >= content.catacombs.floor_count() => {
                run.end_run(world, RunOutcome::Won)
            }
            FloorFeature::Stairs => {
                run.progress.cleared_floor = run.progress.floor;
                run.open_prompt(world, RunPrompt::FloorCleared);
            }
        }
        self.events.append(&mut self.world.events);
        true
    }

    /// Runs after the world tick.
    pub(in crate::sim) fn update_run(&mut self, content: &Content) {
        let (Some(run), world) = (&mut self.run, &mut self.world) else { return };
        run.prompt = None;
        if run.result.is_some() {
            return;
        } else if !world.actors[PlayerId::HOST].is_alive() {
            return run.end_run(world, RunOutcome::Died);
        }
        let hero_position = world.actors[PlayerId::HOST].position;
        let nearby_rooms =
            run.rooms.iter_mut().filter(|room| tile_center(room.center()).distance(hero_position) < VISIT_RADIUS);
        nearby_rooms.for_each(|room| room.is_visited = true);
        run.update_hazards(content, world);
        run.update_secrets(content, world);
        run.open_stairs_on_boss_death(content, world);
        hirelings::update_downed_members(world, content);
        event_rooms::reapply_curse(world, content);
        self.use_hireling_potions(content);
    }

    /// Adds the combo events of a tick or command to `progress.combos`.
    pub(in crate::sim) fn count_combos(&mut self, content: &Content) {
        let Some(run) = &mut self.run else { return };
        for event in &self.events {
            if let Event::Run(RunEvent::Combo(combo)) = *event {
                let count = run.progress.combos.entry(content.catacombs.combos[combo].id.clone()).or_default();
                *count = count.saturating_add(1);
            }
        }
    }
}

impl RunState {
    fn open_prompt(&mut self, world: &mut World, prompt: RunPrompt) {
        self.prompt = Some(prompt);
        party::emit_run_event(world, RunEvent::PromptOpened(prompt));
    }

    fn end_run(&mut self, world: &mut World, outcome: RunOutcome) {
        let get_killer =
            |event: &Event| if let Event::HeroDied { killer: creature, .. } = event { *creature } else { None };
        (self.prompt, self.result) =
            (None, Some(RunResult { outcome, killer: world.events.iter().find_map(get_killer), tick: world.now }));
        if outcome == RunOutcome::Won {
            self.progress.cleared_floor = self.progress.floor;
        }
        party::emit_run_event(world, RunEvent::Ended(outcome));
    }

    fn update_hazards(&self, content: &Content, world: &mut World) {
        let hazard = content.catacombs.get_theme(self.progress.floor).hazard;
        for (index, &position) in (0u32..).zip(&self.hazards) {
            // Each hazard has its own phase offset, so that those of a room do not all fire at once.
            let is_due = world.now.0.wrapping_add(index * 67).is_multiple_of(hazard.every.0.max(1));
            if is_due
                && position.distance(world.actors[PlayerId::HOST].position) < HAZARD_ACTIVATION_RANGE
                && world.is_explored(position)
            {
                scripted_attacks::cast_scripted_skill(
                    world,
                    content,
                    hazard.source,
                    hazard.skill,
                    &[(position, position)],
                );
            }
        }
    }

    /// Opens the stairs when the floor's boss dies. On the last floor, ends the run as won instead.
    fn open_stairs_on_boss_death(&mut self, content: &Content, world: &mut World) {
        let is_boss_death =
            |event: &Event| matches!(event, Event::Died { creature, .. } if content.creatures[*creature].is_boss());
        if !world.events.iter().any(is_boss_death) || world.find_boss(content).is_some() {
            return;
        } else if self.progress.floor >= content.catacombs.floor_count() {
            return self.end_run(world, RunOutcome::Won);
        }
        world.interactables[self.get_stairs_index()].kind = InteractableKind::Prop(content.catacombs.props.stairs);
        party::emit_run_event(world, RunEvent::StairsOpened);
    }
}
