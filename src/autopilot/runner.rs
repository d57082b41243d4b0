//! Runs the autopilot to a goal one step at a time, and collects statistics for each stage.

use super::{Autopilot, AutopilotOptions, Goal, StallReason};
use crate::content::{Content, Id, Quest, QuestState, Ticks};
use crate::sim::{Event, Faction, GameState, PlayerId, Step};
use serde::Serialize;
use std::collections::VecDeque;

/// Does not own the `GameState`, so a window can render the game while the autopilot plays it.
#[derive(Clone)]
pub struct AutopilotRunner {
    /// The current goal is at the front.
    goals: VecDeque<Goal>,
    autopilot: Autopilot,
    stages: Vec<StageStats>,
    stage_ticks: u32,
    boss_ticks: u32,
}

/// Statistics for one quest or dungeon.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StageStats {
    pub name: String,
    pub seconds: f32,
    /// The hero's level at the end of the stage.
    pub level: u32,
    pub deaths: u32,
    /// As a fraction of maximum life.
    pub lowest_life: f32,
    /// The duration of the fight in which the stage's last boss died.
    pub boss_seconds: Option<f32>,
    /// The duration of each boss fight in seconds, in order.
    pub boss_fights: Vec<f32>,
    /// The number of paste nodes owned at the end of the stage.
    pub paste_nodes: usize,
    /// Unspent paste at the end of the stage.
    pub paste: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AutopilotOutcome {
    Reached,
    Stalled(StallReason),
}

impl AutopilotRunner {
    /// Queues the prerequisites of `goal` first: for a quest, the quests that unlock it; for a dungeon, every unlocked
    /// goal of a lower level.
    pub fn new(content: &Content, state: &GameState, goal: Goal) -> Self {
        let mut goals = VecDeque::from([goal]);
        match goal {
            Goal::Quest(last) => {
                let quests: Vec<_> = content.quests.ids().take(last.index() + 1).collect();
                let is_prerequisite =
                    |pair: &&[Id<Quest>]| state.story.get_quest_state(content, pair[1]) == QuestState::Locked;
                quests
                    .windows(2)
                    .rev()
                    .take_while(is_prerequisite)
                    .for_each(|pair| goals.push_front(Goal::Quest(pair[0])));
            }
            Goal::Floor(last) => goals = (1..=last).map(Goal::Floor).collect(),
            Goal::Dungeon(_) => {
                let level =
                    |goal: &Goal| goal.get_level_id(content).map_or(0, |level_id| content.levels[level_id].level);
                let is_locked = |goal: &Goal| matches!(*goal, Goal::Quest(id) if state.story.get_quest_state(content, id) == QuestState::Locked);
                goals.extend(
                    Goal::iter_all(content).filter(|earlier| level(earlier) < level(&goal) && !is_locked(earlier)),
                );
                goals.make_contiguous().sort_by_key(level);
            }
        }
        let (autopilot, stages) = Default::default();
        let mut runner = Self { goals, autopilot, stages, stage_ticks: 0, boss_ticks: 0 };
        runner.begin_stage(content, state);
        runner
    }

    /// Sets the index of the skill tree that receives points first.
    pub fn with_preferred_tree(self, preferred_tree: usize) -> Self {
        Self { autopilot: self.autopilot.with_preferred_tree(preferred_tree), ..self }
    }

    pub fn with_options(self, options: AutopilotOptions) -> Self {
        Self { autopilot: self.autopilot.with_options(options), ..self }
    }

    /// Returns `None` while the run is in progress.
    pub fn get_outcome(&self) -> Option<AutopilotOutcome> {
        if self.goals.is_empty() {
            Some(AutopilotOutcome::Reached)
        } else {
            self.autopilot.get_stall_reason().map(AutopilotOutcome::Stalled)
        }
    }

    /// The last stage is the current one.
    pub fn stages(&self) -> &[StageStats] {
        &self.stages
    }

    pub fn choose_step(&mut self, content: &Content, state: &GameState) -> Step {
        self.autopilot.choose_step(content, state)
    }

    /// Updates the stage after `step` has been applied to `state` and has caused `events`.
    pub fn record_step(&mut self, content: &Content, state: &GameState, step: &Step, events: &[Event]) {
        if let Some(&goal) = self.goals.front() {
            self.update_stage_stats(content, state, matches!(step, Step::Tick(_)), events);
            if goal.is_reached(content, state) {
                self.begin_stage(content, state);
            }
        }
    }

    fn begin_stage(&mut self, content: &Content, state: &GameState) {
        self.goals.retain(|goal| !goal.is_reached(content, state));
        if let Some(&goal) = self.goals.front() {
            (self.autopilot, self.stage_ticks) = (
                Autopilot::with_goal(goal)
                    .with_preferred_tree(self.autopilot.preferred_tree)
                    .with_options(self.autopilot.options),
                0,
            );
            let name = goal.get_name(content);
            self.stages.push(StageStats {
                name,
                level: state.get_host_hero().level,
                lowest_life: 1.0,
                ..StageStats::default()
            });
        }
    }

    fn update_stage_stats(&mut self, content: &Content, state: &GameState, is_tick: bool, events: &[Event]) {
        let (Some(stage), hero) = (self.stages.last_mut(), &state.world.actors[PlayerId::HOST]) else { return };
        self.stage_ticks += u32::from(is_tick);
        stage.seconds = Ticks(self.stage_ticks).as_seconds();
        (stage.level, stage.paste) = (state.get_host_hero().level, state.players[PlayerId::HOST].hero.paste);
        stage.paste_nodes = state.players[PlayerId::HOST].hero.paste_nodes.len();
        stage.lowest_life = stage.lowest_life.min(hero.life / hero.max_life);
        for event in events {
            match *event {
                Event::HeroDied { .. } => stage.deaths += 1,
                Event::Died { creature, faction: Faction::Enemy, .. } if content.creatures[creature].is_boss() => {
                    stage.boss_seconds = Some(Ticks(self.boss_ticks).as_seconds());
                    stage.boss_fights.extend(stage.boss_seconds);
                }
                _ => {}
            }
        }
        let is_boss_engaged = state.world.find_active_boss(content).is_some();
        self.boss_ticks = if is_boss_engaged { self.boss_ticks + u32::from(is_tick) } else { 0 };
    }
}
