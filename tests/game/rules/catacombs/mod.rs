//! Catacombs mode tests, checked against the design values, and their harness.

mod boons;
mod events;
mod floors;
mod monsters;
mod party;
mod runs;
mod training;

use super::arena::{get_skill_id, get_test_content};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::{Catacombs, PartyRole, Stat, Ticks};
use tithefall::sim::{
    ActiveStatus, Actor, ActorId, BranchProgress, Command, CommandError, Event, Faction, GameState, Hero, Hit, Party,
    PlayStats, PlayerInput, RunCommand, RunEvent, RunProgress, RunState, spawn_enemy,
};

fn get_catacombs_rules() -> &'static Catacombs {
    &get_test_content().catacombs
}

/// A run on a floor whose enemies have been removed, using the arena's test content. Durations are in milliseconds.
#[derive(Clone)]
struct TestRun {
    state: GameState,
    log: Vec<(Ticks, Event)>,
}

impl TestRun {
    fn new(class: &str, floor: u32, hirelings: &[PartyRole]) -> Self {
        Self::with_progress(class, 1, floor, hirelings, |_| {})
    }

    fn with_progress(
        class: &str,
        seed: u64,
        floor: u32,
        hirelings: &[PartyRole],
        modify: impl FnOnce(&mut RunProgress),
    ) -> Self {
        let (content, class) = (get_test_content(), get_test_content().classes.find_id(class).unwrap());
        let mut progress =
            RunProgress { floor, cleared_floor: floor - 1, ..RunProgress::new(content, class, hirelings) };
        modify(&mut progress);
        let mut state =
            GameState::from_run_progress(content, seed, Hero::new(content, class), PlayStats::default(), progress);
        state
            .world
            .actors
            .iter_mut()
            .filter(|actor| actor.faction == Faction::Enemy)
            .for_each(|enemy| enemy.life = 0.0);
        state.tick(content, &[]);
        Self { state, log: Vec::new() }
    }

    fn get_run_state(&self) -> &RunState {
        self.state.run.as_ref().unwrap()
    }

    fn get_party(&self) -> &Party {
        self.state.world.party.as_ref().unwrap()
    }

    fn get_member_id(&self, role: PartyRole) -> ActorId {
        self.get_party().get_member(role).unwrap().actor_id
    }

    fn get_actor_mut(&mut self, actor_id: ActorId) -> &mut Actor {
        let index = self.state.world.actors.index_of(actor_id).expect("no living actor has this ID");
        &mut self.state.world.actors[index]
    }

    fn get_member_mut(&mut self, role: PartyRole) -> &mut Actor {
        self.get_actor_mut(self.get_member_id(role))
    }

    fn get_stat(&self, actor_id: ActorId, stat: Stat) -> f32 {
        self.state.world.compute_stat(get_test_content(), self.state.world.actors.find(actor_id).unwrap(), stat)
    }

    fn get_base_damage(&self, actor_id: ActorId) -> f32 {
        self.state.world.get_stat_block(self.state.world.actors.find(actor_id).unwrap()).base_damage
    }

    fn spawn_enemy(&mut self, enemy: &str, prefixes: &[&str], offset: Vec2) -> ActorId {
        let (content, world) = (get_test_content(), &mut self.state.world);
        let prefixes: Vec<_> = prefixes.iter().map(|name| content.modifiers.find_id(name).unwrap()).collect();
        let position = world.actors[HOST].position + offset;
        let index = spawn_enemy(world, content, content.creatures.find_id(enemy).unwrap(), &prefixes, position);
        world.actors[index].actor_id
    }

    fn move_hero(&mut self, position: Vec2) {
        (self.state.world.actors[HOST].position, self.state.world.actors[HOST].previous_position) =
            (position, position);
    }

    fn hold_input(&mut self, input: PlayerInput, millis: u32) {
        for _ in 0..Ticks::from_millis(millis).0 {
            let now = self.state.world.now + Ticks(1);
            self.log.extend(self.state.tick(get_test_content(), &[input]).iter().map(|&event| (now, event)));
        }
    }

    fn wait_millis(&mut self, millis: u32) {
        self.hold_input(PlayerInput::default(), millis);
    }

    fn send_command(&mut self, command: Command) -> Result<(), CommandError> {
        let now = self.state.world.now;
        self.log
            .extend(self.state.apply_command(get_test_content(), HOST, &command)?.iter().map(|&event| (now, event)));
        Ok(())
    }

    fn send_run_command(&mut self, command: RunCommand) -> Result<(), CommandError> {
        self.send_command(Command::Run(command))
    }

    fn use_role_skill(&mut self, member: PartyRole) {
        self.send_run_command(RunCommand::Party { member: Some(member), aim: None }).unwrap();
    }

    /// Moves the hero to `interactable` and interacts with it.
    fn interact_with(&mut self, interactable: usize) {
        self.move_hero(
            self.state.world.map.find_nearest_walkable(self.state.world.interactables[interactable].position),
        );
        self.send_command(Command::Interact(interactable)).unwrap();
        self.wait_millis(17);
    }

    fn get_event_ticks(&self, expected: RunEvent) -> Vec<Ticks> {
        self.log.iter().filter(|(_, event)| *event == Event::Run(expected)).map(|&(tick, _)| tick).collect()
    }

    fn get_skill_hits(&self, name: &str) -> Vec<(Ticks, Hit)> {
        let hit = |&(tick, event): &(Ticks, Event)| if let Event::Hit(hit) = event { Some((tick, hit)) } else { None };
        self.log.iter().filter_map(hit).filter(|(_, hit)| hit.skill == Some(get_skill_id(name))).collect()
    }

    fn get_heal_amounts(&self, actor_id: ActorId) -> Vec<f32> {
        let heal = |(_, event): &(Ticks, Event)| match *event {
            Event::Healed { target, amount, .. } if target == actor_id => Some(amount),
            _ => None,
        };
        self.log.iter().filter_map(heal).collect()
    }

    fn find_status(&mut self, actor_id: ActorId, name: &str) -> Option<ActiveStatus> {
        self.get_actor_mut(actor_id)
            .statuses
            .iter()
            .find(|active| Some(active.status) == get_test_content().statuses.find_id(name))
            .copied()
    }
}

fn set_training(member: PartyRole, branch: &str, nodes: u32) -> impl FnOnce(&mut RunProgress) {
    move |progress| drop(progress.training.insert(member, BranchProgress { branch: branch.into(), node_count: nodes }))
}
