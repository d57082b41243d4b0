//! Autopilot: a bot that plays through the normal player input. It derives objectives and skill use from the content
//! data, and uses only information that is visible to a player.

mod catacombs;
mod combat;
mod constraint;
mod dodge;
mod gear;
mod navigation;
mod resources;
mod runner;
mod skills;
pub mod staging;
mod watchdog;

pub use navigation::Goal;
pub use resources::PointAllocation;
pub use runner::{AutopilotOutcome, AutopilotRunner, StageStats};
pub use watchdog::StallReason;

use crate::content::{Content, Cutscene, Id, Quest, Ticks};
use crate::sim::{Command, GameState, PlayerAction, PlayerId, PlayerInput, ScriptDirective, Step};
use glam::Vec2;

/// How long each input is held before the next decision, to approximate a human's input rate.
const DECISION_INTERVAL: Ticks = Ticks::from_millis(100);
/// The delay between the hero's death and `Command::ReturnToTown`.
const RESPAWN_DELAY: Ticks = Ticks::SECOND;

#[derive(Clone, Default)]
pub struct Autopilot {
    player_id: PlayerId,
    navigator: navigation::Navigator,
    combat: combat::CombatPlanner,
    gear_manager: gear::GearManager,
    watchdog: watchdog::Watchdog,
    held_input: PlayerInput,
    hold_remaining: Ticks,
    /// The seed of the world that the cached navigation, combat and gear state belongs to.
    world_seed: u64,
    /// The index of the skill tree that receives points first.
    preferred_tree: usize,
    options: AutopilotOptions,
}

/// The default models a typical player. Other values are baselines for balance measurements.
#[derive(Clone, Copy, Default)]
pub struct AutopilotOptions {
    /// The ending to choose. If `None`, the first one offered is chosen.
    pub ending: Option<Id<Cutscene>>,
    pub points: PointAllocation,
    /// Disables dodging.
    pub never_dodges: bool,
}

/// The planned movement and skill use for one decision interval, before dodging adjusts it.
#[derive(Clone, Copy, Default)]
struct Intent {
    move_target: Option<Vec2>,
    /// A hotbar slot and its aim position.
    cast: Option<(usize, Vec2)>,
    /// Whether enough enemies are adjacent to justify a blink.
    is_surrounded: bool,
}

impl Autopilot {
    /// Creates an autopilot with no goal: it clears the current level, including the boss, and then idles.
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_quest(quest: Id<Quest>) -> Self {
        Self::with_goal(Goal::Quest(quest))
    }

    pub fn with_goal(goal: Goal) -> Self {
        Self { navigator: navigation::Navigator::with_goal(goal), ..Self::default() }
    }

    pub fn with_preferred_tree(self, preferred_tree: usize) -> Self {
        Self { preferred_tree, ..self }
    }

    /// Sets the player that it controls. The default is the host.
    pub fn with_player(self, player_id: PlayerId) -> Self {
        Self { player_id, ..self }
    }

    pub fn with_options(self, options: AutopilotOptions) -> Self {
        Self { options, ..self }
    }

    /// Returns why the autopilot has stopped making progress, if it has.
    pub fn get_stall_reason(&self) -> Option<StallReason> {
        self.watchdog.get_stall_reason()
    }

    /// Returns the next step. Call it once per step, and apply each returned step to `state`.
    pub fn choose_step(&mut self, content: &Content, state: &GameState) -> Step {
        self.choose_action(content, state).into_step(self.player_id)
    }

    /// The controlled player's part of the next step.
    pub fn choose_action(&mut self, content: &Content, state: &GameState) -> PlayerAction {
        self.watchdog.update(content, state, self.player_id);
        if std::mem::replace(&mut self.world_seed, state.world.seed) != state.world.seed {
            self.navigator.clear_target();
            (self.combat, self.gear_manager, self.hold_remaining) = Default::default();
        }
        if let Some(step) = catacombs::next_paused_action(content, state, self.player_id) {
            self.navigator.clear_target();
            return step;
        }
        if let Some(death) = state.players[self.player_id].death {
            let is_delay_over = state.world.now >= death.tick + RESPAWN_DELAY;
            return if is_delay_over {
                PlayerAction::Command(Command::ReturnToTown)
            } else {
                PlayerAction::Tick(PlayerInput::default())
            };
        }
        if let Some(dialogue) = &state.dialogue {
            self.navigator.clear_target();
            let reply = state.find_quest_reply(
                content,
                &content.dialogues[dialogue.dialogue],
                &dialogue.node,
                self.options.ending,
            );
            return PlayerAction::Command(reply.map_or(Command::EndDialogue, Command::Reply));
        }
        if let Some(command) = self.gear_manager.next_trade_command(content, state, self.player_id) {
            return PlayerAction::Command(command);
        }
        if self.hold_remaining == Ticks::ZERO {
            self.hold_remaining = DECISION_INTERVAL;
            match self.decide_action(content, state) {
                PlayerAction::Tick(input) => self.held_input = input,
                command => {
                    self.held_input.blink = false;
                    self.held_input.move_target = None;
                    return command;
                }
            }
        }
        self.hold_remaining = self.hold_remaining - Ticks(1);
        PlayerAction::Tick(self.held_input)
    }

    fn next_action(&mut self, content: &Content, state: &GameState, has_objective: bool) -> navigation::NavAction {
        let gear_action =
            if has_objective { None } else { self.gear_manager.next_action(content, state, self.player_id) };
        gear_action.unwrap_or_else(|| self.navigator.next_action(content, state, self.player_id))
    }

    fn decide_action(&mut self, content: &Content, state: &GameState) -> PlayerAction {
        let enemies = combat::find_visible_enemies(content, &state.world, self.player_id);
        if let Some(command) =
            resources::next_command(content, state, self.player_id, !enemies.is_empty(), self.options.points)
        {
            return PlayerAction::Command(command);
        }
        if self.options.points != PointAllocation::None
            && let Some(command) =
                skills::next_command(content, &state.players[self.player_id].hero, self.preferred_tree)
        {
            return PlayerAction::Command(command);
        }
        if let Some(command) = catacombs::choose_party_order(content, &state.world, self.player_id, &enemies) {
            return PlayerAction::Command(command);
        }
        if let Some(command) = self.gear_manager.equip_best_upgrade(content, &state.players[self.player_id].hero) {
            return PlayerAction::Command(command);
        }
        let (combat_intent, objective) = (
            self.combat.plan_intent(content, &state.world, self.player_id, &enemies),
            state.world.get_script_directive(content),
        );
        let intent = match (combat_intent, objective) {
            (_, Some(ScriptDirective::StayWithin { center, radius })) => {
                self.navigator.clear_target();
                let idle = || Intent {
                    cast: combat::choose_idle_summon(content, &state.world, self.player_id),
                    ..Intent::default()
                };
                constraint::clamp_to_circle(
                    &state.world,
                    self.player_id,
                    center,
                    radius,
                    combat_intent.unwrap_or_else(idle),
                )
            }
            (Some(intent), None) => {
                self.navigator.clear_target();
                self.gear_manager.clear_target();
                intent
            }
            // During a timed objective, attack enemies in range without stopping.
            (_, Some(ScriptDirective::Hurry)) | (None, None) => {
                match self.next_action(content, state, objective.is_some()) {
                    navigation::NavAction::Command(command) => {
                        self.held_input =
                            PlayerInput { aim: state.world.actors[self.player_id].position, ..PlayerInput::default() };
                        return PlayerAction::Command(command);
                    }
                    navigation::NavAction::Walk(destination) => {
                        let cast = combat_intent.map_or_else(
                            || combat::choose_idle_summon(content, &state.world, self.player_id),
                            |intent| intent.cast,
                        );
                        Intent { move_target: Some(destination), cast, is_surrounded: false }
                    }
                    navigation::NavAction::Wait => combat_intent.unwrap_or_default(),
                }
            }
        };
        if self.options.never_dodges {
            return PlayerAction::Tick(dodge::build_direct_input(&state.world, self.player_id, intent));
        }
        PlayerAction::Tick(dodge::build_dodging_input(content, &state.world, self.player_id, &enemies, intent))
    }
}
