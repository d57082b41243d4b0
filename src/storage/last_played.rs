//! `last_played.json`: what Continue loads. It is recorded explicitly, because clocks and file dates can be wrong.

use super::save_io::{ParsedSave, SaveHeader};
use super::{Lineage, SaveName, Storage, disk};
use crate::content::import::{JsonReader, parse_json_file};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, fs, time::SystemTime};

const FILE: &str = "last_played.json";
const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LastPlayed {
    version: u32,
    /// The campaign save.
    file: String,
    /// Whether the suspended run was played after it.
    is_in_run: bool,
    /// See `Lineage::sequence`.
    pub sequence: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ContinueTarget {
    Save(String),
    SuspendedRun,
}

impl LastPlayed {
    /// The record after `file` is played. `min_sequence` restores the order if the record was deleted.
    pub(super) fn advance_to(&self, file: &str, min_sequence: u64) -> Self {
        let sequence = self.sequence.saturating_add((self.file != file).into()).max(min_sequence);
        Self { version: VERSION, file: file.to_owned(), is_in_run: false, sequence }
    }
}

impl Storage {
    /// The record only orders saves, so an unreadable one is treated as empty.
    pub(super) fn read_last_played(&self) -> LastPlayed {
        let value = parse_json_file(&self.directory.join(FILE));
        value.and_then(|value| JsonReader::deserialize_strict(&value)).unwrap_or_default()
    }

    pub(super) fn write_last_played(&self, record: &LastPlayed) -> Result<()> {
        if *record == self.read_last_played() {
            return Ok(());
        }
        self.disk.write(&self.directory.join(FILE), &disk::to_pretty_json(record)?)
    }

    /// Makes Continue load `file`.
    pub fn set_last_played(&self, file: &str) -> Result<()> {
        let _lock = disk::lock_directory(&self.directory)?;
        self.write_last_played(&self.read_last_played().advance_to(file, 0))
    }

    /// Makes Continue load the file that `lineage` was last loaded from or autosaved to.
    pub fn set_lineage_last_played(&self, lineage: &Lineage) -> Result<()> {
        match &lineage.file {
            Some(file) if self.autosave_enabled => self.set_last_played(file),
            _ => Ok(()),
        }
    }

    /// The caller holds the directory lock.
    pub(super) fn set_run_last_played(&self) -> Result<()> {
        self.write_last_played(&LastPlayed { version: VERSION, is_in_run: true, ..self.read_last_played() })
    }

    /// A damaged save is still returned, so that Continue reports it instead of loading an older one.
    pub fn find_continue_target(&self) -> Option<ContinueTarget> {
        let record = self.read_last_played();
        if record.is_in_run && self.has_suspended_run() {
            Some(ContinueTarget::SuspendedRun)
        } else if self.get_save_path(&record.file).is_ok_and(|path| path.exists()) {
            Some(ContinueTarget::Save(record.file))
        } else {
            self.find_newest_save().map(ContinueTarget::Save)
        }
    }

    /// Without a record, uses modification times. A save dated in the future comes last. Opens as few files as possible.
    fn find_newest_save(&self) -> Option<String> {
        let now = SystemTime::now();
        let entries = fs::read_dir(&self.directory).ok()?.flatten().filter_map(|entry| {
            let file = entry.file_name().into_string().ok()?;
            SaveName::parse(&file).filter(|name| name.copy.is_none())?;
            let modified = entry.metadata().and_then(|metadata| metadata.modified()).ok();
            Some((modified.filter(|&modified| modified <= now), file))
        });
        let mut candidates: Vec<_> = entries.collect();
        candidates.sort_unstable_by_key(|(modified, _)| Reverse(*modified));
        let is_dated_in_future = |file: &str| {
            let header =
                ParsedSave::read(&self.directory.join(file)).and_then(|save| SaveHeader::from_json(&save.value));
            header.ok().and_then(|header| header.get_saved_at()).is_some_and(|saved_at| saved_at > Timestamp::now())
        };
        const MAX_FILES_OPENED: usize = 20;
        let newest = candidates.iter().take(MAX_FILES_OPENED).find(|(_, file)| !is_dated_in_future(file));
        newest.or(candidates.first()).map(|(_, file)| file.clone())
    }
}
