//! Parses the data files of one content source (the built-in data or a mod) into unmerged JSON entries.

use super::manifest::Manifest;
use super::shorthand;
use crate::content::ContentKind;
use crate::content::assets::source::{CONTENT_DIRECTORIES, MANIFEST_FILE};
use crate::content::defs::{
    Affix, Class, CreatureDef, Cutscene, Dialogue, EliteModifier, Item, LevelDef, PasteTree, Prop, Quest, Skill,
    SkillTrees, Song, Sound, Stage, Status, TiledMap, Tileset, get_kind_noun,
};
use crate::content::import::tiled::{self, UnsupportedFile};
use crate::content::import::{
    self, ContentSource, JsonReader, MAX_JSON_BYTES, format_suggestion, get_extension, is_comment_key, tile_sheet,
};
use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use std::collections::{BTreeSet, HashSet};
use std::{path::PathBuf, sync::Arc};

pub const RULES: &str = "rules";
pub const LOOT: &str = "loot";
pub const CATACOMBS: &str = "catacombs";
pub const TEXT: &str = "text";
/// Leaves room in the 16-bit ids for the skills that the loader derives from each enemy.
pub const MAX_ENTRIES: usize = 10_000;

pub(super) const ZONES: &str = "zone_data";
pub(super) const DATA_DIRECTORY: &str = "data";
pub(super) const DUNGEONS_DIRECTORY: &str = "data/dungeons";
const TEXT_DIRECTORY: &str = "data/text";
pub(super) const TILESETS_DIRECTORY: &str = "data/tilesets";
/// `data/` comes last because `zone_data.json` overrides `tilesets/`.
pub(super) const DIRECTORIES: [&str; 4] = [TILESETS_DIRECTORY, DUNGEONS_DIRECTORY, TEXT_DIRECTORY, DATA_DIRECTORY];

pub fn normalize_tileset_id(name: &str) -> String {
    let name = import::normalize_nfc(name).to_lowercase();
    name.strip_suffix("_tileset").unwrap_or(&name).to_owned()
}

pub(super) fn normalize_file_stem(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    import::normalize_nfc(name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim()).to_lowercase()
}

/// A table may be split across files: the stem `items.gear` belongs to the table `items`.
pub(super) fn get_table_name(stem: &str) -> &str {
    stem.split_once('.').map_or(stem, |(table, _)| table)
}

/// Looks up `key` in `object`, ignoring case and surrounding whitespace.
fn find_field_mut<'a>(object: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    object.as_object_mut()?.iter_mut().find(|(other, _)| other.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

pub(super) fn format_unknown_file_error(name: &str) -> String {
    let known = TABLE_FILES.iter().map(|(file, ..)| *file).chain([RULES, LOOT, CATACOMBS, ZONES]);
    format!("the game reads no file of this name{}", format_suggestion(name, known))
}

#[derive(Clone)]
pub struct Entry {
    /// A `ContentKind::KEY`, or one of `RULES`, `LOOT`, `CATACOMBS` and `TEXT`.
    pub kind: &'static str,
    pub id: String,
    pub value: Map<String, Value>,
    /// The file path, relative to the source's root.
    pub path: String,
    /// The entry's JSON path in that file.
    pub json_path: String,
    /// `Some` for a dungeon that is a Tiled map. `value` then has its objects and properties.
    pub tiled_map: Option<Arc<TiledMap>>,
}

/// All entries of one source, parsed but not yet deserialized.
#[derive(Clone)]
pub struct Layer {
    /// The path in `LoadOptions`. One directory or zip file may hold several mods.
    pub path: PathBuf,
    pub source: ContentSource,
    pub manifest: Manifest,
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    /// The data files, and the Tiled files and images that they were found to need, relative to the source's root.
    pub used_paths: BTreeSet<String>,
    /// The built-in images that it replaces with different ones.
    pub overridden_images: Vec<String>,
    /// The kind and id of each entry from a JSON file, to detect duplicates.
    entry_keys: HashSet<(&'static str, String)>,
}

/// Files that contain multiple entries: the file stem, the content type, and the optional wrapper key.
pub const TABLE_FILES: &[(&str, &str, &str)] = &[
    ("classes", Class::KEY, "classes"),
    ("skills", Skill::KEY, "skills"),
    ("enemy_skills", Skill::KEY, "skills"),
    ("statuses", Status::KEY, "statuses"),
    ("modifiers", EliteModifier::KEY, "modifiers"),
    ("enemy_data", CreatureDef::KEY, "enemies"),
    ("paste_trees", PasteTree::KEY, "paste_trees"),
    ("skill_trees", SkillTrees::KEY, "skill_trees"),
    ("items", Item::KEY, "items"),
    ("affixes", Affix::KEY, "affixes"),
    ("quests", Quest::KEY, "quests"),
    ("dialogue", Dialogue::KEY, "dialogues"),
    ("post_quest_dialogue", Dialogue::KEY, "dialogues"),
    ("tales", Cutscene::KEY, "tales"),
    ("stages", Stage::KEY, "stages"),
    ("props", Prop::KEY, "props"),
    ("sounds", Sound::KEY, "sounds"),
    ("songs", Song::KEY, "songs"),
];

impl Layer {
    pub(super) fn new(path: PathBuf, source: ContentSource) -> Self {
        let (manifest, entries, warnings, used_paths, overridden_images, entry_keys) = Default::default();
        Self { path, source, manifest, entries, warnings, used_paths, overridden_images, entry_keys }
    }

    pub fn load_built_in() -> Result<Self> {
        let mut layer = Self::new(PathBuf::new(), ContentSource::BuiltIn);
        layer.add_data_files().map(|()| layer)
    }

    pub fn from_mod(path: PathBuf, source: ContentSource) -> Result<Self> {
        let mut layer = Self::new(path, source);
        layer.read_manifest().with_context(|| layer.source.display_path(MANIFEST_FILE))?;
        for path in layer.source.list_directory(DUNGEONS_DIRECTORY).iter().filter(|path| get_extension(path) == "tmx") {
            let Some(path) = layer.source.resolve_path(path) else { continue };
            match layer.add_tiled_map(&path) {
                Err(error) if error.is::<UnsupportedFile>() => layer.warn(&path, &format!("{error:#}")),
                result => result.with_context(|| layer.source.display_path(&path))?,
            }
        }
        layer.add_data_files()?;
        if CONTENT_DIRECTORIES.iter().any(|directory| layer.source.resolve_path(directory).is_some()) {
            layer.warn_about_unread_files().with_context(|| layer.source.display_path(""))?;
        } else {
            layer.warn("", "there is no data/, graphics/, music/ or fonts/ directory to read");
        }
        Ok(layer)
    }

    fn add_data_files(&mut self) -> Result<()> {
        for directory in DIRECTORIES {
            for path in self.source.list_json_files(directory) {
                let result = self.parse_file(&path).and_then(|value| self.add_file(directory, &path, value));
                result.with_context(|| self.source.display_path(&path))?;
            }
        }
        Ok(())
    }

    fn read_manifest(&mut self) -> Result<()> {
        let Some(path) = self.source.resolve_path(MANIFEST_FILE) else { return Ok(()) };
        let Value::Object(mut fields) = self.parse_file(&path)? else {
            self.warn(&path, "expected an object in { }, so the file is not used");
            return Ok(());
        };
        fields.retain(|key, value| {
            let (name, field) = (key.trim().to_lowercase(), serde_json::json!({ key: value }));
            let error = if Manifest::KEYS.contains(&name.as_str()) || is_comment_key(key) {
                JsonReader::deserialize_strict::<Manifest>(&field).err().map(|error| error.to_string())
            } else {
                Some(format!("the key \"{name}\" is not known{}", format_suggestion(&name, Manifest::KEYS)))
            };
            error.inspect(|error| self.warn(&path, error)).is_none()
        });
        self.manifest = JsonReader::deserialize_strict(&fields.into())?;
        Ok(())
    }

    pub(super) fn add_tiled_map(&mut self, path: &str) -> Result<()> {
        self.used_paths.insert(path.to_owned());
        let tiled::ImportedMap { map, value, warnings } = tiled::import_map(&self.source, path, &mut self.used_paths)?;
        warnings.iter().for_each(|warning| self.warn(path, warning));
        let (id, tiled_map) = (normalize_file_stem(path), Some(Arc::new(map)));
        let entry =
            Entry { kind: LevelDef::KEY, id, value, path: path.to_owned(), json_path: String::new(), tiled_map };
        self.entries.push(entry);
        Ok(())
    }

    /// The file and JSON path of `entry`, for messages.
    pub fn format_location(&self, entry: &Entry) -> String {
        let file = self.source.display_path(&entry.path);
        if entry.json_path.is_empty() { file } else { format!("{file}: {}", entry.json_path) }
    }

    pub(super) fn parse_file(&mut self, path: &str) -> Result<Value> {
        self.used_paths.insert(path.to_owned());
        let bytes = self.source.read_file(path, MAX_JSON_BYTES)?;
        // Built-in files are strict JSON, and the strict parser is faster. Their export is tested as a mod.
        if self.source == ContentSource::BuiltIn
            && let Ok(value) = serde_json::from_slice(&bytes)
        {
            return Ok(value);
        }
        let (value, warnings) = import::parse_json_lenient(&bytes)?;
        warnings.iter().for_each(|warning| self.warn(path, &format!("{warning}, and the last is used")));
        Ok(value)
    }

    pub(super) fn warn(&mut self, path: &str, message: &str) {
        self.warnings.push(format!("{}: {message}", self.source.display_path(path)));
    }

    /// A value of the wrong shape is a warning, and costs only its own entry or file.
    pub(super) fn add_file(&mut self, directory: &str, path: &str, mut value: Value) -> Result<()> {
        let name = normalize_file_stem(path);
        match (directory, name.as_str()) {
            (TILESETS_DIRECTORY, _) => self.add_entry(Tileset::KEY, &normalize_tileset_id(&name), value, path, ""),
            (DUNGEONS_DIRECTORY, _) => self.add_entry(LevelDef::KEY, &name, value, path, ""),
            (TEXT_DIRECTORY, _) => self.add_entry(TEXT, get_table_name(&name), value, path, ""),
            (DATA_DIRECTORY, RULES) => self.add_entry(RULES, RULES, value, path, ""),
            (DATA_DIRECTORY, LOOT) => self.add_entry(LOOT, LOOT, value, path, ""),
            (DATA_DIRECTORY, CATACOMBS) => self.add_entry(CATACOMBS, CATACOMBS, value, path, ""),
            (DATA_DIRECTORY, ZONES) => {
                let sets = match find_field_mut(&mut value, "tile_sets").map(Value::take) {
                    Some(Value::Object(sets)) => sets,
                    None | Some(Value::Null) if value.is_object() => Map::new(),
                    _ => {
                        self.warn(path, "expected an object in { }, with the tilesets in another under \"tile_sets\"");
                        Map::new()
                    }
                };
                let sets = sets.iter().filter(|(key, _)| !is_comment_key(key));
                sets.filter(|(_, set)| set.as_object().is_none_or(|set| !set.is_empty())).try_for_each(|(key, set)| {
                    self.add_entry(
                        Tileset::KEY,
                        &normalize_tileset_id(key.trim()),
                        set.clone(),
                        path,
                        &format!("tile_sets.{key}"),
                    )
                })
            }
            _ => match TABLE_FILES
                .iter()
                .find(|(file, ..)| *file == get_table_name(&name) && directory == DATA_DIRECTORY)
            {
                Some((_, kind, wrapper)) => self.add_table(kind, wrapper, value, path),
                None => {
                    self.warn(path, &format_unknown_file_error(&name));
                    Ok(())
                }
            },
        }
    }

    fn add_table(&mut self, kind: &'static str, wrapper: &str, mut value: Value, path: &str) -> Result<()> {
        if let Some(inner) = find_field_mut(&mut value, wrapper) {
            value = inner.take();
        }
        match value {
            Value::Object(entries) => (entries.into_iter().filter(|(id, _)| !is_comment_key(id)))
                .try_for_each(|(id, entry)| self.add_entry(kind, id.trim(), entry, path, id.trim())),
            Value::Array(entries) => entries.into_iter().enumerate().try_for_each(|(index, mut entry)| {
                let id =
                    find_field_mut(&mut entry, "id").and_then(|id| JsonReader::deserialize_strict::<String>(id).ok());
                match id.filter(|id| !id.is_empty()) {
                    Some(id) => self.add_entry(kind, &id, entry, path, &id)?,
                    None => self.warn(path, &format!("[{index}]: it has no \"id\", so it is not used")),
                }
                Ok(())
            }),
            _ => {
                self.warn(path, "expected entries in { } or [ ], so the file is not used");
                Ok(())
            }
        }
    }

    fn add_entry(&mut self, kind: &'static str, id: &str, value: Value, path: &str, json_path: &str) -> Result<()> {
        let noun = get_kind_noun(kind);
        let Value::Object(value) = value else {
            self.warn(path, &format!("the {noun} \"{id}\" must be an object in {{ }}, so it is not used"));
            return Ok(());
        };
        ensure!(self.entries.len() < MAX_ENTRIES, "the mod has more than the limit of {MAX_ENTRIES} entries");
        let mut value = if kind == TEXT { value } else { shorthand::expand_shorthand(kind, id, value)? };
        if kind == Tileset::KEY {
            let warnings = tile_sheet::expand_tileset(&mut value, &self.source, path, &mut self.used_paths);
            let prefix = if json_path.is_empty() { String::new() } else { format!("{json_path}.") };
            warnings.iter().for_each(|warning| self.warn(path, &format!("{prefix}{warning}")));
        }
        // Duplicates are expected for tilesets, which `zone_data.json` overrides, and for text, which has one file per
        // topic.
        if ![Tileset::KEY, TEXT].contains(&kind) && !self.entry_keys.insert((kind, id.to_owned())) {
            self.warn(
                path,
                &format!("the {noun} \"{id}\" is defined twice, and the second definition is merged into the first"),
            );
        }
        self.entries.push(Entry {
            kind,
            id: id.to_owned(),
            value,
            path: path.to_owned(),
            json_path: json_path.to_owned(),
            tiled_map: None,
        });
        Ok(())
    }
}
