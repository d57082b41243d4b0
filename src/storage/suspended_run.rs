//! `catacombs/suspended.json`: the run in progress, and its recording so far.

use super::catacombs::{VERSION, deserialize_versioned};
use super::lineage::Revision;
use super::{
    CampaignHeroId, Recording, Restoration, RunCapture, RunLineage, RunMetadata, Storage, checksum, disk, find_class,
    snapshot,
};
use crate::content::Content;
use crate::content::import::{parse_json, parse_json_file};
use crate::sim::{Enhancements, GameState, Gear, Hero, InventorySlot, PlayStats, RunProgress, Shop};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, path::Path};

const FILE: &str = "suspended.json";
const REPLAY_FILE: &str = "suspended_replay.json";

#[derive(Serialize, Deserialize)]
pub(super) struct SuspendedRunFile {
    version: u32,
    seed: u64,
    pub is_daily: bool,
    #[serde(rename = "patron")]
    pub recipient: Option<CampaignHeroId>,
    pub progress: RunProgress,
    #[serde(rename = "tally")]
    play_stats: PlayStats,
    hero: RunHero,
}

impl SuspendedRunFile {
    pub fn new(content: &Content, state: &GameState, progress: &RunProgress, metadata: &RunMetadata) -> Self {
        Self {
            version: VERSION,
            seed: state.seed,
            is_daily: metadata.is_daily,
            recipient: metadata.recipient.clone(),
            progress: progress.clone(),
            play_stats: state.play_stats,
            hero: RunHero::from_hero(content, state.get_host_hero()),
        }
    }

    pub fn class(&self) -> &str {
        &self.hero.class
    }
}

#[derive(Serialize, Deserialize)]
struct RunHero {
    class: String,
    level: u32,
    experience: u64,
    enhancements: Enhancements,
    skill_ranks: BTreeMap<String, u8>,
    paste: u64,
    paste_nodes: Vec<String>,
    scrap: u64,
    bag: BTreeMap<String, u32>,
    gear: Vec<(InventorySlot, Gear)>,
    shop: Shop,
    hotbar: Vec<Option<String>>,
}

impl RunHero {
    fn from_hero(content: &Content, hero: &Hero) -> Self {
        let Hero { level, experience, enhancements, skill_ranks, paste, paste_nodes, scrap, item_counts: bag, .. } =
            hero.clone();
        Self {
            class: content.classes.get_name(hero.class).to_owned(),
            level,
            experience,
            enhancements,
            skill_ranks,
            paste,
            paste_nodes,
            scrap,
            bag,
            gear: hero.inventory.iter().map(|(slot, gear)| (slot, gear.clone())).collect(),
            shop: hero.inventory.shop.clone(),
            hotbar: hero
                .hotbar
                .iter()
                .map(|hotbar_slot| hotbar_slot.map(|id| content.skills.get_name(id).to_owned()))
                .collect(),
        }
    }

    fn into_hero(self, content: &Content) -> Result<Hero> {
        let Self { level, experience, enhancements, skill_ranks, paste, paste_nodes, scrap, bag, .. } = self;
        ensure!((1..=content.rules.hero.max_level).contains(&level), "hero.level: there is no level {level}");
        let new_hero = Hero::new(content, find_class(content, &self.class)?);
        let mut hero = Hero {
            level,
            experience,
            enhancements,
            skill_ranks,
            paste,
            paste_nodes,
            scrap,
            item_counts: bag,
            ..new_hero
        };
        hero.inventory.shop = self.shop;
        for (slot, gear) in self.gear {
            hero.inventory.add_gear(content, gear, Some(slot));
        }
        let (known, mut names) = (hero.get_known_skills(content), self.hotbar.into_iter());
        hero.hotbar = std::array::from_fn(|_| content.skills.find_id(&names.next()??).filter(|id| known.contains(id)));
        Ok(hero)
    }
}

pub struct LoadedRun {
    pub state: GameState,
    pub metadata: RunMetadata,
    pub lineage: RunLineage,
    pub restoration: Restoration,
}

fn encode(capture: &RunCapture) -> Result<(Vec<u8>, Revision)> {
    let mut value = parse_json(&serde_json::to_vec(&capture.file)?)?;
    let revision = checksum::compute_revision(&value);
    value[snapshot::KEY] = snapshot::encode(&capture.state, &capture.rules_id, revision)?;
    Ok((disk::to_pretty_json(&value)?, revision))
}

/// Without a usable snapshot, the party restarts its floor with everything that it has earned.
fn load(content: &Content, mut value: Value) -> Result<LoadedRun> {
    let (snapshot, revision) = (snapshot::take(&mut value), checksum::compute_revision(&value));
    let SuspendedRunFile { seed, is_daily, recipient, mut progress, play_stats, hero, .. } =
        deserialize_versioned(&value)?;
    let (RunProgress { floor, cleared_floor, .. }, floor_count) = (&progress, content.catacombs.floor_count());
    ensure!((1..=floor_count).contains(floor), "progress.floor: there is no floor {floor}");
    ensure!(cleared_floor <= floor, "progress.cleared: floor {cleared_floor} cannot be cleared before floor {floor}");
    let hero = hero.into_hero(content)?;
    let (state, restoration) = match snapshot::decode(content, snapshot.as_ref(), revision) {
        Ok(state) => (state, Restoration::Exact),
        Err(reason) => {
            progress.floor = progress.floor.max(progress.cleared_floor + 1).min(floor_count);
            (GameState::from_run_progress(content, seed, hero, play_stats, progress), reason)
        }
    };
    let lineage = RunLineage { base_revision: Some(revision), rank: None };
    Ok(LoadedRun { state, metadata: RunMetadata { is_daily, recipient }, lineage, restoration })
}

pub(super) fn round_trip(content: &Content, state: &GameState) -> Result<LoadedRun> {
    load(content, parse_json(&encode(&RunCapture::new(content, state, &RunMetadata::default(), None)?)?.0)?)
}

/// Reads a suspended run's hero without generating its floor.
pub(super) fn read_hero(content: &Content, path: &Path) -> Result<(Hero, PlayStats)> {
    let value = parse_json_file(path)?;
    let read = |file: SuspendedRunFile| Ok((file.hero.into_hero(content)?, file.play_stats));
    deserialize_versioned(&value).and_then(read).with_context(|| path.display().to_string())
}

impl Storage {
    pub fn has_suspended_run(&self) -> bool {
        self.get_run_path(FILE).exists()
    }

    fn is_suspended_run_ours(&self, lineage: &RunLineage) -> bool {
        parse_json_file(&self.get_run_path(FILE)).is_ok_and(|mut value| {
            snapshot::take(&mut value);
            Some(checksum::compute_revision(&value)) == lineage.base_revision
        })
    }

    pub(super) fn suspend_run(&self, capture: &RunCapture, lineage: &mut RunLineage) -> Result<()> {
        let (path, (bytes, revision)) = (self.get_run_path(FILE), encode(capture)?);
        let keep_other_run = || if self.is_suspended_run_ours(lineage) { Ok(()) } else { self.disk.keep_copy(&path) };
        self.disk.replace(&path, &bytes, keep_other_run)?;
        lineage.base_revision = Some(revision);
        self.set_run_last_played()?;
        let Some(recording) = &capture.recording else { return Ok(()) };
        self.disk.write(&self.get_run_path(REPLAY_FILE), &recording.to_json(&capture.state)?)
    }

    /// Leaves a run that another copy of the game has suspended since.
    pub(super) fn delete_suspended_run(&self, lineage: &RunLineage) -> Result<()> {
        if self.is_suspended_run_ours(lineage) {
            disk::remove_file(&self.get_run_path(FILE))?;
            disk::remove_file(&self.get_run_path(REPLAY_FILE))?;
        }
        Ok(())
    }

    pub fn load_suspended_run(&self, content: &Content) -> Result<Option<LoadedRun>> {
        self.has_suspended_run().then(|| load_path(content, &self.get_run_path(FILE))).transpose()
    }

    /// Loads a suspended run that was kept aside as `file`.
    pub fn load_kept_run(&self, content: &Content, file: &str) -> Result<LoadedRun> {
        load_path(content, &self.get_save_path(file)?)
    }

    /// The suspended run's recording, if its content hash matches and its final state hash is that of `state`.
    pub fn load_suspended_recording(&self, content: &Content, state: &GameState) -> Option<Recording> {
        let recording = Recording::read(&self.get_run_path(REPLAY_FILE)).inspect_err(|error| log::warn!("{error:#}"));
        recording.ok().filter(|old| old.ensure_compatible(content).is_ok() && old.state_hash == state.state_hash())
    }
}

fn load_path(content: &Content, path: &Path) -> Result<LoadedRun> {
    load(content, parse_json_file(path)?).with_context(|| path.display().to_string())
}
