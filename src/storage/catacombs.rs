//! What the files of a Catacombs run have in common: their directory, format version and metadata.

use super::lineage::Revision;
use super::suspended_run::SuspendedRunFile;
use super::{Header, Recording, Storage, Uid, disk, ensure_version, snapshot};
use crate::content::Content;
use crate::sim::{GameState, RunState};
use anyhow::{Context, Result};
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::path::PathBuf;

pub(super) const VERSION: u32 = 2;
pub(super) const DIRECTORY: &str = "catacombs";

/// The UTC date of `time` as the number YYYYMMDD, which is the seed of that day's Daily Descent.
pub fn compute_daily_seed(time: Timestamp) -> u64 {
    time.to_zoned_datetime(TimeZone::UTC).strftime("%Y%m%d").to_string().parse().unwrap_or(0)
}

/// Identifies the campaign hero who receives a run's reward.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CampaignHeroId {
    pub class: String,
    pub seed: u64,
    /// Absent from format 1.
    pub hero_id: Option<Uid>,
}

impl CampaignHeroId {
    pub fn new(content: &Content, state: &GameState, hero_id: Uid) -> Self {
        Self {
            class: content.classes.get_name(state.get_host_hero().class).to_owned(),
            seed: state.seed,
            hero_id: Some(hero_id),
        }
    }

    pub fn get_hero_id(&self) -> Uid {
        self.hero_id.unwrap_or_else(|| Uid::from_class_and_seed(&self.class, self.seed))
    }
}

/// Data about a run that is not part of the simulation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunMetadata {
    pub is_daily: bool,
    pub recipient: Option<CampaignHeroId>,
}

/// What this process last read or wrote for its run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunLineage {
    /// A suspended run with any other revision is kept aside before it is replaced.
    pub(super) base_revision: Option<Revision>,
    /// `Some` once the ended run is stored. It holds the run's index in the leaderboard, if it has one.
    pub rank: Option<Option<usize>>,
}

/// A copy of a run that needs no `Content` to be written, so that another thread can write it.
pub struct RunCapture {
    pub(super) file: SuspendedRunFile,
    pub(super) state: GameState,
    pub(super) recording: Option<Recording>,
    pub(super) rules_id: String,
    /// The scrap and paste that the run has earned.
    pub(super) reward: (u64, u64),
}

impl RunCapture {
    pub fn new(
        content: &Content,
        state: &GameState,
        metadata: &RunMetadata,
        recording: Option<&Recording>,
    ) -> Result<Self> {
        let RunState { progress, .. } = state.run.as_ref().context("the game is not a run in the Catacombs")?;
        Ok(Self {
            file: SuspendedRunFile::new(content, state, progress, metadata),
            state: state.clone_for_snapshot(),
            recording: recording.cloned(),
            rules_id: snapshot::get_rules_id(content),
            reward: progress.compute_reward(content),
        })
    }
}

pub(super) fn deserialize_versioned<T: DeserializeOwned>(value: &Value) -> Result<T> {
    const DAMAGED: &str = "it is damaged";
    let header = Header::deserialize(value).context(DAMAGED)?;
    ensure_version(header.version.context("the key `version` is missing")?, VERSION)?;
    T::deserialize(value).context(DAMAGED)
}

impl Storage {
    pub(super) fn get_run_path(&self, name: &str) -> PathBuf {
        self.directory.join(DIRECTORY).join(name)
    }

    /// Suspends a run that is in progress. Stores the result of one that has ended, once.
    pub fn save_run(&self, capture: &RunCapture, lineage: &mut RunLineage) -> Result<()> {
        if !self.autosave_enabled || lineage.rank.is_some() {
            return Ok(());
        }
        let _lock = disk::lock_directory(&self.directory)?;
        match capture.state.run.as_ref().and_then(|run| run.result) {
            Some(result) => self.store_run_result(capture, result.outcome, lineage),
            None => self.suspend_run(capture, lineage),
        }
    }
}
