//! Writes, loads and deletes numbered slots and autosaves.

use super::lineage::Revision;
use super::save_io::ParsedSave;
use super::{Lineage, LoadMode, LoadedGame, SaveCapture, SaveName, Storage, Uid, disk, load_save};
use crate::content::Content;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

impl Storage {
    /// Saves under the lowest free number, and returns the file's name.
    pub fn create_slot(&self, capture: &SaveCapture, lineage: &Lineage) -> Result<String> {
        Ok(self.write_numbered_save("save_", capture, lineage)?.0)
    }

    pub(super) fn write_numbered_save(
        &self,
        prefix: &str,
        capture: &SaveCapture,
        lineage: &Lineage,
    ) -> Result<(String, Revision)> {
        let (bytes, revision) = capture.encode(lineage)?;
        let path = self.disk.write_numbered(|number| self.directory.join(format!("{prefix}{number}.json")), &bytes)?;
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), revision))
    }

    pub fn overwrite_slot(&self, capture: &SaveCapture, lineage: &mut Lineage, file: &str) -> Result<()> {
        // A quick save must not replace what the player saved explicitly.
        lineage.quick_slot.take_if(|(quick_file, _)| quick_file == file);
        self.replace_save(capture, lineage, file).map(drop)
    }

    /// Replaces this game's previous quick save. Takes a new slot if there is none, or if that file has changed.
    pub fn quick_save(&self, capture: &SaveCapture, lineage: &mut Lineage) -> Result<String> {
        let _lock = disk::lock_directory(&self.directory)?;
        let (file, revision) = match lineage.quick_slot.clone() {
            Some((file, revision)) if self.read_revision(&file) == Some(revision) => {
                self.replace_save(capture, lineage, &file).map(|revision| (file, revision))?
            }
            _ => self.write_numbered_save("save_", capture, lineage)?,
        };
        lineage.quick_slot = Some((file.clone(), revision));
        Ok(file)
    }

    /// Writes the autosave of `lineage`'s branch. If that file holds anything other than `base_revision`, forks a new
    /// branch and leaves the file alone.
    pub fn autosave(&self, capture: &SaveCapture, lineage: &mut Lineage) -> Result<()> {
        if !self.autosave_enabled {
            return Ok(());
        }
        let _lock = disk::lock_directory(&self.directory)?;
        self.autosave_locked(capture, lineage)
    }

    pub(super) fn autosave_locked(&self, capture: &SaveCapture, lineage: &mut Lineage) -> Result<()> {
        let mut file = format_autosave_name(capture.class(), lineage.branch_id);
        let is_ours = lineage.base_revision.is_some() && self.read_revision(&file) == lineage.base_revision;
        if !is_ours && !lineage.has_unsaved_progress {
            return Ok(());
        } else if !is_ours && self.directory.join(&file).exists() {
            lineage.branch_id = Uid::generate();
            file = format_autosave_name(capture.class(), lineage.branch_id);
        }
        let last_played =
            lineage.has_unsaved_progress.then(|| self.read_last_played().advance_to(&file, lineage.sequence));
        if let Some(last_played) = &last_played {
            lineage.sequence = last_played.sequence;
        }
        lineage.base_revision = Some(self.replace_save(capture, lineage, &file)?);
        lineage.file = Some(file);
        if let Some(last_played) = last_played {
            self.write_last_played(&last_played)?;
        }
        lineage.has_unsaved_progress = false;
        Ok(())
    }

    /// An intact old save of the same hero becomes the backup. Any other old file is kept aside permanently.
    fn replace_save(&self, capture: &SaveCapture, lineage: &Lineage, file: &str) -> Result<Revision> {
        let (path, (bytes, revision)) = (self.get_save_path(file)?, capture.encode(lineage)?);
        self.disk.replace(&path, &bytes, || match identify_save(&path) {
            Some((hero_id, _)) if hero_id == lineage.hero_id => {
                let old_bytes = fs::read(&path).with_context(|| format!("cannot back up {}", path.display()))?;
                self.disk.write(&get_backup_path(&path), &old_bytes)
            }
            _ => self.disk.keep_copy(&path),
        })?;
        Ok(revision)
    }

    fn read_revision(&self, file: &str) -> Option<Revision> {
        identify_save(&self.directory.join(file)).map(|(_, revision)| revision)
    }

    pub fn load_game(&self, content: &Content, file: &str, mode: LoadMode) -> Result<LoadedGame> {
        let mut game = load_save(content, &self.get_save_path(file)?, mode)?;
        game.lineage.file = Some(file.to_owned());
        Ok(game)
    }

    /// Also deletes the backup, which the next save in this slot would otherwise inherit.
    pub fn delete_slot(&self, file: &str) -> Result<()> {
        let path = self.get_save_path(file)?;
        disk::remove_file(&path)?;
        disk::remove_file(&get_backup_path(&path))
    }

    pub(super) fn get_save_path(&self, file: &str) -> Result<PathBuf> {
        ensure!(SaveName::parse(file).is_some(), "\"{file}\" is not the name of a save");
        Ok(self.directory.join(file))
    }
}

fn identify_save(path: &Path) -> Option<(Uid, Revision)> {
    ParsedSave::read(path).ok()?.identify_intact()
}

fn format_autosave_name(class: &str, branch_id: Uid) -> String {
    // A mod's class ID may contain characters that are invalid in a file name.
    let class: String = class.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
    format!("autosave_{}_{branch_id}.json", class.to_lowercase())
}

pub(super) fn get_backup_path(path: &Path) -> PathBuf {
    path.with_added_extension("bak")
}
