//! The `snapshot` key of a save or a suspended run: a compressed `GameState` that resumes on the exact tick.

use super::lineage::Revision;
use crate::content::Content;
use crate::sim::GameState;
use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::io::{Read, Write};

pub const KEY: &str = "snapshot";
const MAX_DECOMPRESSED_BYTES: u64 = 256 << 20;
const COMPRESSION_LEVEL: i32 = 3;

/// How much of a game a file restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restoration {
    Exact,
    /// The file has no snapshot.
    NoSnapshot,
    /// The snapshot is from another game version or other mods.
    OtherRules,
    /// The snapshot is corrupt, or the rest of the file was edited.
    Damaged,
}

/// Names the game version and content that a snapshot is valid for.
pub fn get_rules_id(content: &Content) -> String {
    format!("{}+{}", env!("CARGO_PKG_VERSION"), content.hash)
}

/// `revision` binds the snapshot to the rest of its file.
pub fn encode(state: &GameState, rules_id: &str, revision: Revision) -> Result<Value> {
    let mut encoder = zstd::Encoder::new(Vec::new(), COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    encoder.write_all(&revision.0.to_le_bytes())?;
    encoder.write_all(&state.to_snapshot())?;
    Ok(json!({"rules": rules_id, "data": BASE64_STANDARD.encode(encoder.finish()?)}))
}

/// Removes the snapshot from `file`, and returns it.
pub fn take(file: &mut Value) -> Option<Value> {
    file.as_object_mut()?.shift_remove(KEY).filter(|snapshot| !snapshot.is_null())
}

/// The state in `snapshot`, or the reason why it cannot be used.
pub fn decode(content: &Content, snapshot: Option<&Value>, revision: Revision) -> Result<GameState, Restoration> {
    let snapshot = snapshot.ok_or(Restoration::NoSnapshot)?;
    if snapshot["rules"].as_str().is_some_and(|rules_id| rules_id.trim() != get_rules_id(content)) {
        return Err(Restoration::OtherRules);
    }
    let decode_data = || {
        ensure!(snapshot["rules"].is_string(), "the key `rules` is missing");
        let compressed =
            BASE64_STANDARD.decode(snapshot["data"].as_str().context("the key `data` is missing")?.trim())?;
        let mut bytes = Vec::new();
        zstd::Decoder::new(&*compressed)?.take(MAX_DECOMPRESSED_BYTES).read_to_end(&mut bytes)?;
        GameState::from_snapshot(bytes.strip_prefix(&revision.0.to_le_bytes()).context("the file was edited")?)
    };
    decode_data().inspect_err(|error| log::warn!("snapshot: {error:#}")).map_err(|_| Restoration::Damaged)
}
