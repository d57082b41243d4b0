//! `catacombs/results.json`: the leaderboard with its replays, and the rewards owed to campaign heroes.

use super::catacombs::{VERSION, deserialize_versioned};
use super::{CampaignHeroId, Lineage, RunCapture, RunLineage, SaveCapture, Storage, disk};
use crate::content::import::parse_json_file;
use crate::content::{Content, PartyRole};
use crate::sim::{GameState, PlayerId, RunOutcome};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, path::PathBuf};

const FILE: &str = "results.json";
/// The leaderboard keeps this many results overall, plus the best of each of the last `MAX_DAILY_RESULTS` Daily
/// Descents.
const MAX_BEST_RESULTS: usize = 10;
const MAX_DAILY_RESULTS: usize = 7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub class: String,
    pub seed: u64,
    pub is_daily: bool,
    pub hirelings: Vec<PartyRole>,
    pub fate: RunOutcome,
    pub cleared: u32,
    pub ticks: u64,
    pub kills: u64,
    pub level: u32,
    /// The number in its replay's file name.
    pub replay: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingReward {
    #[serde(rename = "patron")]
    pub recipient: CampaignHeroId,
    pub scrap: u64,
    pub paste: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResults {
    version: u32,
    /// Sorted by floors cleared, descending, then by ticks.
    pub best: Vec<RunResult>,
    /// Rewards that campaign heroes receive when they are next played.
    pub owed: Vec<PendingReward>,
}

impl Default for RunResults {
    fn default() -> Self {
        Self { version: VERSION, best: Vec::new(), owed: Vec::new() }
    }
}

impl RunResults {
    /// Inserts `result`, and removes and returns the results that drop off the leaderboard.
    fn insert(&mut self, result: RunResult) -> Vec<RunResult> {
        self.best.push(result);
        self.best.sort_by_key(|result| (Reverse(result.cleared), result.ticks));
        let mut days: Vec<_> = self.best.iter().filter(|result| result.is_daily).map(|result| result.seed).collect();
        days.sort_by_key(|&day| Reverse(day));
        days.dedup();
        days.truncate(MAX_DAILY_RESULTS);
        let mut rank = 0;
        let is_dropped = |result: &mut RunResult| {
            rank += 1;
            let day = days.iter().position(|&day| result.is_daily && day == result.seed);
            day.map(|day| days.remove(day)).is_none() && rank > MAX_BEST_RESULTS
        };
        self.best.extract_if(.., is_dropped).collect()
    }
}

impl Storage {
    pub fn get_replay_path(&self, number: u32) -> PathBuf {
        self.get_run_path(&format!("replay_{number}.json"))
    }

    pub fn load_run_results(&self) -> Result<RunResults> {
        let path = self.get_run_path(FILE);
        if !path.exists() {
            return Ok(RunResults::default());
        }
        let results = deserialize_versioned(&parse_json_file(&path)?).with_context(|| path.display().to_string())?;
        Ok(RunResults { version: VERSION, ..results })
    }

    /// Stores an ended run's result, replay and reward, and sets `lineage.rank`.
    pub(super) fn store_run_result(
        &self,
        capture: &RunCapture,
        outcome: RunOutcome,
        lineage: &mut RunLineage,
    ) -> Result<()> {
        let (RunCapture { file, state, recording, reward: (scrap, paste), .. }, path) =
            (capture, self.get_run_path(FILE));
        let mut results =
            self.load_run_results().or_else(|_| self.disk.keep_copy(&path).map(|()| RunResults::default()))?;
        let number = (1..u32::MAX).find(|&number| !self.get_replay_path(number).exists()).unwrap_or_default();
        // Defer a replay write error until the result is stored.
        let replay = recording
            .as_ref()
            .map(|recording| self.disk.write(&self.get_replay_path(number), &recording.to_json(state)?));
        let result = RunResult {
            class: file.class().to_owned(),
            seed: state.seed,
            is_daily: file.is_daily,
            hirelings: file.progress.hirelings.clone(),
            fate: outcome,
            cleared: file.progress.cleared_floor,
            ticks: state.play_stats.ticks,
            kills: state.play_stats.kills,
            level: state.get_host_hero().level,
            replay: matches!(replay, Some(Ok(()))).then_some(number),
        };
        let dropped = results.insert(result.clone());
        if let Some(recipient) = file.recipient.clone()
            && (*scrap > 0 || *paste > 0)
        {
            results.owed.push(PendingReward { recipient, scrap: *scrap, paste: *paste });
        }
        self.disk.write(&path, &disk::to_pretty_json(&results)?)?;
        lineage.rank = Some(results.best.iter().position(|other| *other == result));

        self.delete_suspended_run(lineage)?;
        for number in dropped.iter().filter_map(|result| result.replay) {
            disk::remove_file(&self.get_replay_path(number))?;
        }
        replay.unwrap_or(Ok(()))
    }

    /// Adds a campaign hero's pending rewards to `state` and autosaves it. Returns the scrap and paste added.
    pub fn claim_pending_rewards(
        &self,
        content: &Content,
        state: &mut GameState,
        lineage: &mut Lineage,
    ) -> Result<Option<(u64, u64)>> {
        if !self.autosave_enabled || !self.get_run_path(FILE).exists() {
            return Ok(None);
        }
        let _lock = disk::lock_directory(&self.directory)?;
        // Ignore a corrupt results file here: the Catacombs lobby reports it.
        let mut results = self.load_run_results().unwrap_or_default();
        let due = results.owed.extract_if(.., |reward| reward.recipient.get_hero_id() == lineage.hero_id);
        let due = due.map(|reward| (reward.scrap, reward.paste));
        let due = due.reduce(|sum, next| (sum.0.saturating_add(next.0), sum.1.saturating_add(next.1)));
        let Some((scrap, paste)) = due else { return Ok(None) };
        // Remove the entry from `results.owed` on disk only after the autosave succeeds.
        let mut rewarded = state.clone();
        let hero = &mut rewarded.players[PlayerId::HOST].hero;
        (hero.scrap, hero.paste) = (hero.scrap.saturating_add(scrap), hero.paste.saturating_add(paste));
        lineage.has_unsaved_progress = true;
        self.autosave_locked(&SaveCapture::new(content, &rewarded)?, lineage)?;
        *state = rewarded;
        self.disk.write(&self.get_run_path(FILE), &disk::to_pretty_json(&results)?)?;
        Ok(Some((scrap, paste)))
    }
}
