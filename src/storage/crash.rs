//! The files written after a panic: a log, and a recovery save that replaces no other.

use super::{Lineage, SaveCapture, Storage};
use anyhow::Result;
use std::path::PathBuf;

impl Storage {
    pub fn save_crash_log(&self, text: &str) -> Result<PathBuf> {
        self.disk.write_numbered(|number| self.directory.join(format!("crash_{number}.log")), text.as_bytes())
    }

    /// The save has no snapshot, because the panic may have interrupted a tick. Continue loads it.
    pub fn save_recovery(&self, capture: SaveCapture, lineage: &Lineage) -> Result<PathBuf> {
        let file = self.write_numbered_save("save_recovered_", &capture.without_snapshot(), lineage)?.0;
        self.set_last_played(&file)?;
        Ok(self.directory.join(file))
    }
}
