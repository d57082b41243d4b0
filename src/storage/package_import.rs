//! Copies the saves and mods that other packages of the game keep beside their executables to the user data directory.

use super::disk::{self, REAL_DISK};
use super::{SAVES_DIRECTORY, SaveName, Storage, get_user_saves_directory};
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const PACKAGE_PREFIX: &str = "tithefall-";
/// Lists each source path that has been copied, so that a save or mod that the player deletes does not return.
const IMPORT_LOG_FILE: &str = "imported.json";

impl Storage {
    /// Does nothing unless the saves are in the user data directory. It never changes a source or replaces a file.
    /// Returns an error for each entry that could not be copied, which the next call tries again.
    pub fn import_package_files(&self) -> Vec<anyhow::Error> {
        if self.directory != get_user_saves_directory() {
            return Vec::new();
        }
        let mut entries = Vec::new();
        for package in find_packages() {
            entries.extend(list_entries(&package.join(SAVES_DIRECTORY)).map(|path| (path, self.directory.clone())));
            entries.extend(list_entries(&package.join("mods")).map(|path| (path, self.get_mods_directory())));
        }
        if entries.is_empty() {
            return Vec::new();
        }
        let log_path = self.directory.join(IMPORT_LOG_FILE);
        let mut imported = match read_import_log(&log_path) {
            Ok(imported) => imported,
            Err(error) => return vec![error.context(format!("cannot read {}", log_path.display()))],
        };
        let (previous_count, mut errors) = (imported.len(), Vec::new());
        for (source, directory) in entries {
            let key = source.to_string_lossy().into_owned();
            if !imported.contains(&key) {
                match import_entry(&source, &directory) {
                    Ok(()) => drop(imported.insert(key)),
                    Err(error) => errors.push(error.context(format!("cannot import {key}"))),
                }
            }
        }
        if imported.len() > previous_count {
            errors.extend(disk::to_pretty_json(&imported).and_then(|json| REAL_DISK.write(&log_path, &json)).err());
        }
        errors
    }
}

fn read_import_log(path: &Path) -> Result<BTreeSet<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeSet::new()),
        bytes => Ok(serde_json::from_slice(&bytes?)?),
    }
}

/// The executable's directory and its sibling packages, if they have saves. Windows Explorer extracts `NAME.zip` to
/// `NAME/NAME/`, so either may be nested.
fn find_packages() -> Vec<PathBuf> {
    let Ok(executable) = env::current_exe() else { return Vec::new() };
    let Some(own_directory) = executable.parent() else { return Vec::new() };
    let is_package = |path: &Path| get_file_name(path).starts_with(PACKAGE_PREFIX);
    let list_packages = |directory: &Path| list_entries(directory).filter(|path| is_package(path)).collect::<Vec<_>>();
    let mut packages = vec![own_directory.to_owned()];
    if let Some(root) = own_directory.ancestors().skip(1).find(|directory| !is_package(directory)) {
        // In descending order, so that the latest version keeps its file names and supplies the settings.
        for sibling in list_packages(root).into_iter().rev() {
            packages.extend(list_packages(&sibling));
            packages.push(sibling);
        }
    }
    packages.retain(|package| package.join(SAVES_DIRECTORY).is_dir());
    packages
}

/// The entries of `directory` that are not hidden, sorted by name, so that a save precedes its backup.
fn list_entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| !get_file_name(path).starts_with('.')).collect::<BTreeSet<_>>().into_iter()
}

fn get_file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// Copies `source` into `directory`. If its name is taken, a save gets another name and any other entry is skipped.
fn import_entry(source: &Path, directory: &Path) -> Result<()> {
    let destination = directory.join(source.file_name().context("the path has no file name")?);
    let is_name_taken = destination.symlink_metadata().is_ok();
    if source.is_dir() {
        return if is_name_taken { Ok(()) } else { copy_directory(source, &destination) };
    }
    // A backup must not be attached to a different save of the same name.
    let is_unrelated_backup = source.extension() == Some("bak".as_ref())
        && !has_same_contents(&source.with_extension(""), &destination.with_extension(""));
    if !source.is_file() || is_unrelated_backup {
        return Ok(());
    }
    let is_save = SaveName::parse(get_file_name(source)).is_some_and(|name| name.is_campaign() && name.copy.is_none());
    if !is_name_taken {
        REAL_DISK.write(&destination, &fs::read(source)?)?;
    } else if is_save && !has_same_contents(source, &destination) {
        REAL_DISK
            .write_numbered(|number| directory.join(format!("save_imported_{number}.json")), &fs::read(source)?)?;
    }
    Ok(())
}

fn has_same_contents(first: &Path, second: &Path) -> bool {
    matches!((fs::read(first), fs::read(second)), (Ok(first), Ok(second)) if first == second)
}

/// Copies under a hidden name first, so that an interrupted copy is never mistaken for a complete one.
fn copy_directory(source: &Path, destination: &Path) -> Result<()> {
    let staging = destination.with_file_name(format!(".{}.importing", get_file_name(destination)));
    for entry in walkdir::WalkDir::new(source).follow_links(true) {
        let entry = entry?;
        let path = staging.join(entry.path().strip_prefix(source)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(path)?;
        } else if entry.file_type().is_file() {
            // `fs::copy` would also copy a read-only permission.
            io::copy(&mut fs::File::open(entry.path())?, &mut fs::File::create(path)?)?;
        }
    }
    Ok(fs::rename(staging, destination)?)
}
