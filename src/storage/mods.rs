//! The mods directory: which mods are installed and enabled, their order, and installing one.

use super::{Settings, Storage};
use crate::content::import::{get_extension, is_hidden};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// Only zip files can be read. The others are listed so that the Mods screen says so.
const ARCHIVE_EXTENSIONS: [&str; 7] = ["zip", "7z", "rar", "tar", "gz", "tgz", "xz"];

/// The name that identifies a mod in the settings and on the Mods screen.
pub fn get_mod_name(path: &Path) -> String {
    let canonical = path.file_name().is_none().then(|| path.canonicalize().ok()).flatten();
    canonical.as_deref().unwrap_or(path).file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl Storage {
    pub fn get_mods_directory(&self) -> PathBuf {
        self.directory.parent().unwrap_or(&self.directory).join("mods")
    }

    /// The subdirectories and archives in the mods directory: those in `settings.mod_order`, then the rest by name.
    pub fn list_mods(&self, settings: &Settings) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.get_mods_directory()).into_iter().flatten().flatten();
        let visible =
            entries.filter(|entry| !is_hidden(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
        let mut mods: Vec<_> = visible
            .filter(|path| path.is_dir() || ARCHIVE_EXTENSIONS.contains(&get_extension(path).as_str()))
            .collect();
        mods.sort_by_cached_key(|path| {
            let position = settings.mod_order.iter().position(|name| *name == get_mod_name(path));
            (position.unwrap_or(usize::MAX), path.clone())
        });
        mods
    }

    pub fn list_enabled_mods(&self, settings: &Settings) -> Vec<PathBuf> {
        let mods = self.list_mods(settings).into_iter();
        mods.filter(|path| !settings.disabled_mods.contains(&get_mod_name(path))).collect()
    }

    /// `stem` in the mods directory, with a number after it if that path exists.
    pub fn find_free_mod_path(&self, stem: &str, suffix: &str) -> PathBuf {
        let numbers = (1u32..).map(|number| if number == 1 { String::new() } else { format!("_{number}") });
        let mut paths = numbers.map(|number| self.get_mods_directory().join(format!("{stem}{number}{suffix}")));
        paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }

    /// Copies the zip file at `source` into the mods directory. A file with the same name is renamed to end in `.bak`.
    pub fn install_mod(&self, source: &Path) -> Result<PathBuf> {
        let (directory, name) = (self.get_mods_directory(), get_mod_name(source));
        let (path, partial_path) = (directory.join(&name), directory.join(format!(".{name}.partial")));
        let install = || {
            if path.canonicalize().ok() == Some(source.canonicalize()?) {
                return Ok(());
            }
            fs::create_dir_all(&directory)?;
            fs::copy(source, &partial_path).inspect_err(|_| _ = fs::remove_file(&partial_path))?;
            if path.exists() {
                fs::rename(&path, self.find_free_mod_path(&name, ".bak"))?;
            }
            fs::rename(&partial_path, &path)
        };
        install().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
