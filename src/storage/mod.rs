//! Persistence of the player's files: saves, settings, screenshots and recordings, and locating their directory.

mod catacombs;
mod catalog;
mod checksum;
mod crash;
mod disk;
mod gear;
mod last_played;
mod legacy_save;
mod lineage;
mod mods;
mod package_import;
mod playback;
mod recording;
mod run_results;
mod save;
mod save_io;
mod save_name;
mod settings;
mod slots;
mod snapshot;
mod suspended_run;
mod writer;

pub use catacombs::{CampaignHeroId, RunCapture, RunLineage, RunMetadata, compute_daily_seed};
pub use catalog::{HeroSaves, SaveSlot, SaveSummary};
pub use disk::{WriteFailure, WriteStep};
pub use last_played::ContinueTarget;
pub use lineage::{Lineage, Uid};
pub use mods::get_mod_name;
pub use playback::Playback;
pub use recording::Recording;
pub use run_results::{PendingReward, RunResult, RunResults};
pub use save::{find_class, list_unresolved_entries};
pub use save_io::{LoadMode, LoadedGame, SaveCapture, is_altered, load_save, migrate_to_content, reload_state};
pub use save_name::{CopyKind, SaveName, SlotKind};
pub use settings::{
    DEAD_ZONE_RANGE, INTERFACE_SCALE_RANGE, SETTINGS_FILE, Settings, WINDOW_HEIGHT_RANGE, WINDOW_WIDTH_RANGE,
};
pub use snapshot::Restoration;
pub use suspended_run::LoadedRun;
pub use writer::BackgroundWriter;

use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::{env, fs};

const SAVES_DIRECTORY: &str = "saves";

#[derive(Clone, Debug)]
pub struct Storage {
    directory: PathBuf,
    /// Whether files are written without an explicit request from the player.
    autosave_enabled: bool,
    disk: disk::Disk,
}

impl Storage {
    /// Uses `saves` if given, else the `saves` directory of a portable install or checkout, else the user data
    /// directory. It is created on the first write.
    pub fn locate(saves: Option<&Path>) -> Self {
        let directory = saves.map(Path::to_owned).or_else(find_portable_saves).unwrap_or_else(get_user_saves_directory);
        Self {
            directory: std::path::absolute(&directory).unwrap_or(directory),
            autosave_enabled: true,
            disk: disk::REAL_DISK,
        }
    }

    /// Disables every write that the player does not ask for.
    pub fn without_autosave(self) -> Self {
        Self { autosave_enabled: false, ..self }
    }

    /// Fault injection: calls `hook` before each step of writing a save, and treats its error as an I/O error.
    pub fn with_write_hook(self, hook: fn(WriteStep) -> std::io::Result<()>) -> Self {
        Self { disk: disk::Disk(hook), ..self }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn save_screenshot(&self, png: &[u8]) -> Result<PathBuf> {
        self.disk
            .write_numbered(|number| self.directory.join("screenshots").join(format!("screenshot_{number}.png")), png)
    }
}

fn get_user_saves_directory() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("tithefall").join(SAVES_DIRECTORY)
}

/// Whether `directory` is where an archiver extracts a program to run it, and deletes it afterwards.
fn is_temporary(directory: &Path) -> bool {
    // On Windows the cache directory also holds installed programs, and archivers use only the temporary one.
    let cache_directory = if cfg!(windows) { None } else { dirs::cache_dir() };
    let mut roots = cache_directory.into_iter().chain([env::temp_dir()]).flat_map(fs::canonicalize);
    directory.canonicalize().is_ok_and(|directory| roots.any(|root| directory.starts_with(root)))
}

fn find_portable_saves() -> Option<PathBuf> {
    let executable = env::current_exe().ok()?;
    let executable_directory = executable.parent()?;
    // `cargo run` sets this to the checkout, whose target directory may be anywhere.
    let manifest_directory = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let is_checkout = |root: &&Path| root.join("Cargo.toml").is_file() && root.join("graphics/baker").is_dir();
    let checkouts = executable_directory.ancestors().chain(manifest_directory.as_deref()).filter(is_checkout);
    std::iter::once(executable_directory)
        .filter(|directory| !is_temporary(directory))
        .chain(checkouts)
        .map(|root| root.join(SAVES_DIRECTORY))
        .find(|saves| disk::is_writable(saves))
}

/// Parsed before the rest of a file, whose schema depends on it.
#[derive(serde::Deserialize)]
struct Header {
    version: Option<u32>,
}

/// Rejects a file whose format version `found` is 0 or greater than `max_supported`.
fn ensure_version(found: u32, max_supported: u32) -> Result<()> {
    ensure!(found > 0, "version: must be at least 1, got 0");
    ensure!(
        found <= max_supported,
        "it was written by a newer version of the game (format {found}; this one reads up to {max_supported})"
    );
    Ok(())
}
