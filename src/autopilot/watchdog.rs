//! Watchdog: detects when the autopilot has stopped making progress.

use crate::content::{Content, TICKS_PER_SECOND};
use crate::sim::{ActorId, GameState, PlayerId, StoryState};
use std::fmt;

const IDLE_TIMEOUT_MINUTES: u32 = 2;
const STORY_TIMEOUT_MINUTES: u32 = 30;
const MAX_DEATHS: u32 = 8;
const STEPS_PER_MINUTE: u32 = 60 * TICKS_PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StallReason {
    /// No experience, kills or boss damage for `IDLE_TIMEOUT_MINUTES`.
    Idle,
    /// No story progress for `STORY_TIMEOUT_MINUTES`.
    NoStoryProgress,
    TooManyDeaths,
    /// The hero died in a Catacombs run, which has no respawn.
    DiedInRun,
}

impl fmt::Display for StallReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DiedInRun => write!(f, "it died, which ends a run"),
            Self::Idle => write!(f, "it achieved nothing for {IDLE_TIMEOUT_MINUTES} minutes"),
            Self::NoStoryProgress => write!(f, "it advanced no objective for {STORY_TIMEOUT_MINUTES} minutes"),
            Self::TooManyDeaths => write!(f, "it died {MAX_DEATHS} times without advancing an objective"),
        }
    }
}

/// Counts steps instead of ticks, because ticks do not advance during a dialogue loop.
#[derive(Clone, Default)]
pub(super) struct Watchdog {
    story: StoryState,
    best_progress: (u32, u64, u32, u64),
    /// The current boss and the minimum life it has had.
    min_boss_life: Option<(ActorId, f32)>,
    deaths: u32,
    steps_since_progress: u32,
    steps_since_story: u32,
    deaths_since_story: u32,
    has_died_in_run: bool,
}

impl Watchdog {
    pub fn update(&mut self, content: &Content, state: &GameState, player_id: PlayerId) {
        self.steps_since_progress = self.steps_since_progress.saturating_add(1);
        self.steps_since_story = self.steps_since_story.saturating_add(1);
        self.deaths_since_story += state.play_stats.deaths.saturating_sub(self.deaths);
        self.deaths = state.play_stats.deaths;
        self.has_died_in_run = state.run.is_some() && state.players[player_id].death.is_some();
        if self.story != state.story {
            self.story = state.story.clone();
            (self.steps_since_progress, self.steps_since_story, self.deaths_since_story) = (0, 0, 0);
        }
        let wave_kills = if state.world.wave.is_some() { state.play_stats.kills } else { 0 };
        let progress = (
            state.players[player_id].hero.level,
            state.players[player_id].hero.experience,
            state.world.kill_count,
            wave_kills,
        );
        let boss = state.world.find_boss(content);
        let min_life = self.min_boss_life.filter(|(actor_id, _)| boss.is_some_and(|boss| boss.actor_id == *actor_id));
        let has_damaged_boss = boss.zip(min_life).is_some_and(|(boss, (_, min_life))| boss.life < min_life);
        self.min_boss_life =
            boss.map(|boss| (boss.actor_id, min_life.map_or(boss.life, |(_, min_life)| min_life.min(boss.life))));
        let is_holding = state.world.script.hold.is_some_and(|hold| !hold.is_paused);
        if progress > self.best_progress || has_damaged_boss || is_holding {
            (self.best_progress, self.steps_since_progress) = (progress.max(self.best_progress), 0);
        }
    }

    pub fn get_stall_reason(&self) -> Option<StallReason> {
        if self.has_died_in_run {
            Some(StallReason::DiedInRun)
        } else if self.deaths_since_story >= MAX_DEATHS {
            Some(StallReason::TooManyDeaths)
        } else if self.steps_since_progress > IDLE_TIMEOUT_MINUTES * STEPS_PER_MINUTE {
            Some(StallReason::Idle)
        } else {
            (self.steps_since_story > STORY_TIMEOUT_MINUTES * STEPS_PER_MINUTE).then_some(StallReason::NoStoryProgress)
        }
    }
}
