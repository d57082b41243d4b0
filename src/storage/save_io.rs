//! Encodes a game as a save file, and loads one.

use super::lineage::Revision;
use super::save::{SaveData, SaveFile, VERSION};
use super::{Lineage, Restoration, Uid, checksum, disk, legacy_save, snapshot};
use crate::content::Content;
use crate::content::import::{JsonReader, parse_json, parse_json_file};
use crate::sim::GameState;
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;

const UNSAVABLE: &str = "the game is in a state that cannot be saved";

/// A copy of a game that needs no `Content` to be written, so that another thread can write it.
pub struct SaveCapture {
    file: SaveFile,
    state: Option<GameState>,
    rules_id: String,
}

impl SaveCapture {
    pub fn new(content: &Content, state: &GameState) -> Result<Self> {
        ensure!(state.run.is_none(), "a run in the Catacombs has no save slot: it is suspended instead");
        let file = SaveFile::from_state(content, state);
        // A save that would not load must never replace one that does.
        file.clone().into_save_data(content).context(UNSAVABLE)?;
        Ok(Self { file, state: Some(state.clone_for_snapshot()), rules_id: snapshot::get_rules_id(content) })
    }

    pub(super) fn without_snapshot(self) -> Self {
        Self { state: None, ..self }
    }

    pub(super) fn class(&self) -> &str {
        &self.file.class
    }

    pub(super) fn encode(&self, lineage: &Lineage) -> Result<(Vec<u8>, Revision)> {
        let mut file = self.file.clone();
        (file.hero_id, file.branch_id, file.sequence) =
            (Some(lineage.hero_id), Some(lineage.branch_id), lineage.sequence);
        // Serializing through text keeps the `f32` 1.1 from being widened to 1.100000023841858.
        let mut value = parse_json(&serde_json::to_vec(&file)?)?;
        JsonReader::deserialize_strict::<SaveFile>(&value).context(UNSAVABLE)?;
        let revision = checksum::compute_revision(&value);
        checksum::insert_checksum(&mut value);
        if let Some(state) = &self.state {
            value[snapshot::KEY] = snapshot::encode(state, &self.rules_id, revision)?;
        }
        Ok((disk::to_pretty_json(&value)?, revision))
    }
}

/// The keys that identify and order a save. They can be read without the content.
#[derive(Deserialize)]
pub struct SaveHeader {
    version: Option<u32>,
    class: String,
    seed: Option<String>,
    hero_id: Option<Uid>,
    branch_id: Option<Uid>,
    #[serde(default)]
    pub sequence: u64,
    saved_at: Option<String>,
    #[serde(default, rename = "tally")]
    pub play_time: PlayTime,
}

#[derive(Default, Deserialize)]
pub struct PlayTime {
    pub ticks: u64,
}

impl SaveHeader {
    /// Skips most of the file, which matters with thousands of saves. `None` unless the game wrote it as it is.
    pub fn parse_unedited(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|header: &Self| header.version.is_some() && header.seed.is_some())
    }

    pub fn from_json(value: &Value) -> Result<Self> {
        let mut header: Self = JsonReader::deserialize_strict(value)?;
        header.seed.get_or_insert_with(|| legacy_save::derive_seed(value).to_string());
        Ok(header)
    }

    fn get_seed(&self) -> u64 {
        self.seed.as_ref().and_then(|seed| seed.trim().parse().ok()).unwrap_or_default()
    }

    pub fn get_hero_id(&self) -> Uid {
        self.hero_id.unwrap_or_else(|| Uid::from_class_and_seed(&self.class, self.get_seed()))
    }

    /// A format 1 autosave is named after its seed.
    fn get_branch_id(&self) -> Uid {
        self.branch_id.unwrap_or(Uid(self.get_seed()))
    }

    pub fn get_saved_at(&self) -> Option<Timestamp> {
        self.saved_at.as_ref()?.trim().parse().ok()
    }
}

/// A save file's JSON, with its snapshot separated.
pub struct ParsedSave {
    pub value: Value,
    snapshot: Option<Value>,
}

impl ParsedSave {
    /// Errors start with the file's path.
    pub fn read(path: &Path) -> Result<Self> {
        parse_json_file(path).map(Self::new)
    }

    fn new(mut value: Value) -> Self {
        Self { snapshot: snapshot::take(&mut value), value }
    }

    pub fn is_altered(&self) -> bool {
        checksum::is_altered(&self.value)
    }

    /// The hero and revision of a save that is complete, matches its checksum, and is not from a newer game.
    pub fn identify_intact(&self) -> Option<(Uid, Revision)> {
        let header = SaveHeader::from_json(&self.value).ok()?;
        let is_intact = (1..=VERSION).contains(&header.version?)
            && !self.is_altered()
            && JsonReader::deserialize_strict::<SaveFile>(&self.value).is_ok();
        is_intact.then(|| (header.get_hero_id(), checksum::compute_revision(&self.value)))
    }

    fn load(self, content: &Content, mode: LoadMode) -> Result<LoadedGame> {
        let data = SaveData::from_json(content, self.value.clone())?;
        let (header, revision) = (SaveHeader::from_json(&self.value)?, checksum::compute_revision(&self.value));
        let (mut state, restoration) = match snapshot::decode(content, self.snapshot.as_ref(), revision) {
            Ok(state) => (state, Restoration::Exact),
            Err(reason) => {
                let (checkpoint, mut state) = (data.checkpoint, data.into_state(content));
                if let Some((level_id, checkpoint)) = checkpoint {
                    state.restart_at_checkpoint(content, level_id, checkpoint);
                }
                (state, reason)
            }
        };
        if mode == LoadMode::InTown {
            state.freeze_level_and_go_to_town(content);
        }
        let lineage = Lineage {
            hero_id: header.get_hero_id(),
            branch_id: header.get_branch_id(),
            base_revision: Some(revision),
            sequence: header.sequence,
            has_unsaved_progress: false,
            quick_slot: None,
            file: None,
        };
        Ok(LoadedGame { state, lineage, restoration })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadMode {
    /// On the tick that was saved.
    Resume,
    /// In town, with a portal back to the tick that was saved.
    InTown,
}

pub struct LoadedGame {
    pub state: GameState,
    pub lineage: Lineage,
    pub restoration: Restoration,
}

/// Errors start with the file's path.
pub fn load_save(content: &Content, path: &Path, mode: LoadMode) -> Result<LoadedGame> {
    ParsedSave::read(path)?.load(content, mode).with_context(|| path.display().to_string())
}

/// Whether a save no longer matches its checksum.
pub fn is_altered(path: &Path) -> bool {
    ParsedSave::read(path).is_ok_and(|save| save.is_altered())
}

fn round_trip(capture: &SaveCapture) -> Result<ParsedSave> {
    Ok(ParsedSave::new(parse_json(&capture.encode(&Lineage::for_new_hero())?.0)?))
}

/// Converts `state` from the content `old` to `new`. The hero is in town with everything that they have earned.
pub fn migrate_to_content(old: &Content, state: &GameState, new: &Content) -> Result<GameState> {
    let save = round_trip(&SaveCapture::new(old, state)?.without_snapshot())?;
    Ok(SaveData::from_json(new, save.value)?.into_state(new))
}

/// Encodes a campaign or a run as its file, in memory, and resumes from that.
pub fn reload_state(content: &Content, state: &GameState) -> Result<GameState> {
    let (state, restoration) = if state.run.is_some() {
        let run = super::suspended_run::round_trip(content, state)?;
        (run.state, run.restoration)
    } else {
        let game = round_trip(&SaveCapture::new(content, state)?)?.load(content, LoadMode::Resume)?;
        (game.state, game.restoration)
    };
    ensure!(restoration == Restoration::Exact, "the snapshot could not be read back: {restoration:?}");
    Ok(state)
}
