//! `settings.json`: the player's settings, shared by all heroes.

use super::{Storage, disk, ensure_version};
use crate::content::import::{JsonReader, parse_json_file};
use crate::content::{Difficulty, Rarity};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::{ops::RangeInclusive, path::Path};

/// Valid window sizes, in pixels.
pub const WINDOW_WIDTH_RANGE: RangeInclusive<u32> = 320..=8192;
pub const WINDOW_HEIGHT_RANGE: RangeInclusive<u32> = 200..=8192;
pub const SETTINGS_FILE: &str = "settings.json";
/// In percent, as is `DEAD_ZONE_RANGE`.
pub const INTERFACE_SCALE_RANGE: RangeInclusive<u8> = 50..=130;
pub const DEAD_ZONE_RANGE: RangeInclusive<u8> = 5..=60;
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// For each action that the player has rebound, its keys and buttons.
    pub bindings: BTreeMap<String, Vec<String>>,
    pub pad_bindings: BTreeMap<String, Vec<String>>,
    pub zoom: f32,
    pub fullscreen: bool,
    pub hints_seen: BTreeSet<String>,
    /// Names in the mods directory, as in `mod_order`.
    pub disabled_mods: BTreeSet<String>,
    /// The order in which mods load, where their dependencies allow it. Mods that are not listed load last.
    pub mod_order: Vec<String>,
    /// Gear on the ground below this rarity has no label or beam.
    #[serde(rename = "least_rarity")]
    pub min_rarity: Rarity,
    /// In percent, as are `music_volume` and `effects_volume`.
    pub master_volume: u8,
    pub music_volume: u8,
    pub effects_volume: u8,
    pub language: Option<String>,
    pub difficulty: Difficulty,
    pub damage_numbers: bool,
    /// One press starts a channelled skill, and the next stops it.
    pub toggle_channels: bool,
    pub hints: bool,
    pub window_size: Option<[u32; 2]>,
    pub vsync: bool,
    pub interface_scale: u8,
    /// Overrides the tileset of every level.
    pub tileset: Option<String>,
    pub large_text: bool,
    pub reduce_flashing: bool,
    pub screen_shake: bool,
    pub gamepad: bool,
    pub dead_zone: u8,
    pub aim_assist: bool,
    pub rumble: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            bindings: BTreeMap::new(),
            pad_bindings: BTreeMap::new(),
            zoom: 1.0,
            fullscreen: false,
            hints_seen: BTreeSet::new(),
            disabled_mods: BTreeSet::new(),
            mod_order: Vec::new(),
            min_rarity: Rarity::Common,
            master_volume: 100,
            music_volume: 90,
            effects_volume: 100,
            language: None,
            difficulty: Difficulty::Normal,
            damage_numbers: true,
            toggle_channels: false,
            hints: true,
            window_size: None,
            vsync: true,
            interface_scale: 100,
            tileset: None,
            large_text: false,
            reduce_flashing: false,
            screen_shake: true,
            gamepad: true,
            dead_zone: 20,
            aim_assist: true,
            rumble: true,
        }
    }
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_json(&parse_json_file(path)?).with_context(|| path.display().to_string())
    }

    fn from_json(value: &Value) -> Result<Self> {
        ensure_version(JsonReader::deserialize_strict::<super::Header>(value)?.version.unwrap_or(VERSION), VERSION)?;
        let mut settings: Self = JsonReader::deserialize_strict(value)?;
        // A name copied from a web page may contain a no-break space.
        for control in settings.bindings.values_mut().chain(settings.pad_bindings.values_mut()).flatten() {
            *control = control.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        ensure!(settings.zoom > 0.0, "zoom must be greater than 0, got {}", settings.zoom);
        for (key, percent, range) in [
            ("master_volume", settings.master_volume, 0..=100),
            ("music_volume", settings.music_volume, 0..=100),
            ("effects_volume", settings.effects_volume, 0..=100),
            ("interface_scale", settings.interface_scale, INTERFACE_SCALE_RANGE),
            ("dead_zone", settings.dead_zone, DEAD_ZONE_RANGE),
        ] {
            ensure!(
                range.contains(&percent),
                "{key}: must be from {} to {}, got {percent}",
                range.start(),
                range.end()
            );
        }
        let is_in_range =
            |[width, height]: [u32; 2]| WINDOW_WIDTH_RANGE.contains(&width) && WINDOW_HEIGHT_RANGE.contains(&height);
        ensure!(settings.window_size.is_none_or(is_in_range), "window_size: must be from 320x200 to 8192x8192");
        Ok(settings)
    }
}

impl Storage {
    /// Returns the defaults if the file does not exist.
    pub fn load_settings(&self) -> Result<Settings> {
        let path = self.directory.join(SETTINGS_FILE);
        if path.exists() { Settings::read(&path) } else { Ok(Settings::default()) }
    }

    /// Loads every valid key, uses defaults for the rest, and returns a message for each error.
    pub fn load_settings_lenient(&self) -> (Settings, Vec<String>) {
        const FALLBACK_NOTE: &str =
            "The default is used, and the file is kept aside when the settings are next written";
        let file_error = match self.load_settings() {
            Ok(settings) => return (settings, Vec::new()),
            Err(error) => format!("{error:#}. {FALLBACK_NOTE}."),
        };
        let (path, mut errors) = (self.directory.join(SETTINGS_FILE), Vec::new());
        let mut keys = if let Ok(Value::Object(keys)) = parse_json_file(&path) { keys } else { Map::new() };
        keys.retain(|key, value| {
            let error = Settings::from_json(&serde_json::json!({ key: value })).err();
            errors.extend(error.as_ref().map(|error| format!("{}: {error:#}. {FALLBACK_NOTE}.", path.display())));
            error.is_none()
        });
        (
            Settings::from_json(&keys.into()).unwrap_or_default(),
            if errors.is_empty() { vec![file_error] } else { errors },
        )
    }

    /// Preserves unknown keys. A file that fails to parse is archived first.
    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        if !self.autosave_enabled {
            return Ok(());
        }
        let path = self.directory.join(SETTINGS_FILE);
        // Serializing through text keeps a `zoom` of 1.1 from being widened to 1.100000023841858.
        let known: Map<String, Value> = serde_json::from_slice(&disk::to_pretty_json(settings)?)?;
        let mut file = Map::from_iter([("version".to_owned(), VERSION.into())]);
        file.extend(known);
        match parse_json_file(&path).and_then(|old| Settings::from_json(&old).map(|_| old)) {
            Ok(Value::Object(mut old)) => {
                old.retain(|key, _| !file.contains_key(&key.trim().to_lowercase()));
                file.extend(old);
            }
            _ => self.disk.keep_copy(&path)?,
        }
        self.disk.write(&path, &disk::to_pretty_json(&file)?)
    }
}
