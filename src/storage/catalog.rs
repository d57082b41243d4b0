//! Lists the saves by hero, and summarizes one for the save menu.

use super::save::SaveData;
use super::save_io::{ParsedSave, SaveHeader};
use super::slots::get_backup_path;
use super::{SaveName, SlotKind, Storage, Uid, catacombs};
use crate::content::import::{MAX_JSON_BYTES, read_limited, sanitize_message};
use crate::content::{Class, Content, Id, LevelDef, Quest, TICKS_PER_SECOND};
use anyhow::{Result, bail};
use jiff::{Timestamp, tz::TimeZone};
use std::collections::HashMap;
use std::{cmp::Reverse, fs, path::Path};

/// The files of one hero, most recently played first.
#[derive(Clone, Debug, PartialEq)]
pub struct HeroSaves {
    /// `None` for the files that belong to no known hero.
    pub hero_id: Option<Uid>,
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SaveSlot {
    pub file: String,
    pub name: SaveName,
    /// For a save that cannot be loaded, its name and the cause.
    pub summary: Result<SaveSummary, String>,
    /// The previous intact copy, for a save that is altered or cannot be loaded.
    pub backup: Option<SaveSummary>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SaveSummary {
    pub class: Id<Class>,
    pub level: u32,
    pub quest: Option<Id<Quest>>,
    /// `None` in town, after a death and in the Catacombs.
    pub level_id: Option<Id<LevelDef>>,
    pub seconds_played: u64,
    /// Formatted in local time.
    pub saved_at: String,
    /// Whether it fails its checksum.
    pub is_altered: bool,
}

/// Sorts in descending order. Only format 1 files, which have no `sequence`, are ordered by date.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct PlayOrder {
    sequence: u64,
    format_1_date: Option<Timestamp>,
    ticks: u64,
    is_autosave: bool,
}

impl Storage {
    /// Every save, backup and kept copy, grouped by hero. The most recently played hero is first.
    pub fn list_heroes(&self) -> Vec<HeroSaves> {
        let list_names = |directory: &Path| {
            let entries = fs::read_dir(directory).into_iter().flatten().flatten();
            entries.filter_map(|entry| entry.file_name().into_string().ok())
        };
        let run_directory = self.directory.join(catacombs::DIRECTORY);
        let run_files = list_names(&run_directory).map(|file| format!("{}/{file}", catacombs::DIRECTORY));
        let indexed = list_names(&self.directory).chain(run_files).filter_map(|file| self.index_file(file));
        let mut indexed: Vec<_> = indexed.collect();
        indexed.sort_by(|a, b| (a.0.is_none(), Reverse(&a.1), &a.2).cmp(&(b.0.is_none(), Reverse(&b.1), &b.2)));
        let (mut heroes, mut hero_indices) = (Vec::new(), HashMap::new());
        for (hero_id, _, file) in indexed {
            let index = *hero_indices.entry(hero_id).or_insert_with(|| {
                heroes.push(HeroSaves { hero_id, files: Vec::new() });
                heroes.len() - 1
            });
            heroes[index].files.push(file);
        }
        heroes
    }

    fn index_file(&self, file: String) -> Option<(Option<Uid>, PlayOrder, String)> {
        let (name, path) = (SaveName::parse(&file)?, self.directory.join(&file));
        // An unreadable save is listed with the hero of its backup.
        let header =
            if name.is_campaign() { read_header(&path).or_else(|| read_header(&get_backup_path(&path))) } else { None };
        let Some(header) = header else { return Some((None, PlayOrder::default(), file)) };
        let order = PlayOrder {
            sequence: header.sequence,
            format_1_date: if header.sequence == 0 { header.get_saved_at() } else { None },
            ticks: header.play_time.ticks,
            is_autosave: name.kind == SlotKind::Auto && name.copy.is_none(),
        };
        Some((Some(header.get_hero_id()), order, file))
    }

    /// `None` if `file` is not the name of a save.
    pub fn inspect_save(&self, content: &Content, file: &str) -> Option<SaveSlot> {
        let (name, path) = (SaveName::parse(file)?, self.directory.join(file));
        let summary = self.read_summary(content, &path, name.kind);
        let is_intact = |summary: &SaveSummary| !summary.is_altered;
        let backup = if summary.as_ref().is_ok_and(is_intact) {
            None
        } else {
            self.read_summary(content, &get_backup_path(&path), name.kind).ok().filter(is_intact)
        };
        // A menu row has no room for the directory.
        let shorten = |error| sanitize_message(&format!("{error:#}").replacen(&path.display().to_string(), file, 1));
        Some(SaveSlot { file: file.to_owned(), name, summary: summary.map_err(shorten), backup })
    }

    fn read_summary(&self, content: &Content, path: &Path, kind: SlotKind) -> Result<SaveSummary> {
        let modified = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        let format_date = |date: Option<Timestamp>| {
            let date = date.or_else(|| modified?.try_into().ok()).unwrap_or_default();
            date.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
        };
        let (hero, ticks, (quest, level_id), saved_at, is_altered) = match kind {
            SlotKind::NotASave => bail!("{}: it was replaced because it could not be read", path.display()),
            SlotKind::Run => {
                let (hero, play_stats) = super::suspended_run::read_hero(content, path)?;
                (hero, play_stats.ticks, (None, None), None, false)
            }
            _ => {
                let save = ParsedSave::read(path)?;
                let is_altered = save.is_altered();
                let data = SaveData::from_json(content, save.value)
                    .map_err(|error| error.context(path.display().to_string()))?;
                let progress = (data.story.get_current_quest(content), data.checkpoint.map(|(level_id, _)| level_id));
                (data.hero, data.play_stats.ticks, progress, data.saved_at, is_altered)
            }
        };
        let (seconds_played, saved_at) = (ticks / u64::from(TICKS_PER_SECOND), format_date(saved_at));
        Ok(SaveSummary { class: hero.class, level: hero.level, quest, level_id, seconds_played, saved_at, is_altered })
    }
}

fn read_header(path: &Path) -> Option<SaveHeader> {
    SaveHeader::parse_unedited(&read_limited(path, MAX_JSON_BYTES).ok()?)
        .or_else(|| SaveHeader::from_json(&ParsedSave::read(path).ok()?.value).ok())
}
