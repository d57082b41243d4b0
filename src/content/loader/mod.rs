//! Content loader: merges the entries of the built-in data and of every mod by id, and builds `Content`.

pub(super) mod conflicts;
pub(super) mod file_watcher;
pub(super) mod layer;
pub(super) mod load_info;
pub(super) mod manifest;
mod merge;
pub(super) mod normalize;
mod quest_offers;
pub(super) mod shorthand;
pub(super) mod skill_trees;
pub(super) mod standalone;
pub(super) mod unread_files;

use super::defs::{LevelDef, Quest, TiledArt, TiledMap, Tileset};
use super::import::schema::generate_schema;
use super::import::{AssetSearchPath, ContentSource, JsonReader, NameIndex, get_extension};
use super::{
    Content, ContentKind, Diagnostics, ENGLISH, Id, Images, LoadInfo, Locales, StringTable, Table, validation,
};
use anyhow::{Result, anyhow, ensure};
use file_watcher::WatchedPaths;
use layer::{CATACOMBS, Entry, LOOT, Layer, RULES, TEXT, normalize_tileset_id};
use load_info::LoadedMod;
use merge::{LayerError, MergedEntry};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{collections::BTreeMap, collections::HashMap, path::Path, path::PathBuf};

#[derive(Clone, Default)]
pub struct LoadOptions {
    /// Mod directories, zip files, or standalone data files.
    pub mods: Vec<PathBuf>,
    /// The name or file path of a tileset that overrides every level's.
    pub tileset: Option<String>,
}

pub struct LoadResult {
    pub content: Content,
    pub report: Diagnostics,
}

/// A mod with an error is reported and skipped. Fails only if the built-in content is invalid.
pub fn load_content(options: &LoadOptions) -> Result<LoadResult> {
    static NEXT_GENERATION: AtomicU64 = AtomicU64::new(0);
    let files = options.mods.iter().map(PathBuf::as_path).chain(options.tileset_file());
    let roots = files.filter_map(|path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok()).collect();
    let mut watched_paths = WatchedPaths { roots, ..WatchedPaths::default() };
    let LoadResult { mut content, report } = load_files(options)?;
    watched_paths.files = std::mem::take(&mut content.images.watched_paths);
    for layer in &content.locales.mods {
        watched_paths.files.extend(layer.used_paths.iter().filter_map(|path| layer.source.to_disk_path(path)));
        if layer.path.is_dir() {
            watched_paths.roots.insert(layer.source.get_root_path());
        }
    }
    let load_info = &mut content.load_info;
    (load_info.options, load_info.report) = (options.clone(), report.clone());
    load_info.watched_paths = Arc::new(watched_paths);
    load_info.generation = NEXT_GENERATION.fetch_add(1, Ordering::Relaxed);
    Ok(LoadResult { content, report })
}

impl LoadOptions {
    fn tileset_file(&self) -> Option<&Path> {
        self.tileset.as_deref().map(Path::new).filter(|path| path.is_file() || path.extension().is_some())
    }
}

/// The mods at `path`. An error in one of them does not affect the others.
pub(super) fn open_layers(path: &Path) -> Vec<Result<Layer>> {
    if path.is_file() && get_extension(path) != "zip" {
        return vec![Layer::from_file(path)];
    }
    match ContentSource::open_mods(path) {
        Ok(sources) => sources.into_iter().map(|source| Layer::from_mod(path.to_owned(), source)).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// Fails if the mod at `path` cannot be read or is empty. Its dependencies need not be present.
pub fn verify_mod(path: &Path) -> Result<()> {
    for layer in open_layers(path) {
        let Layer { source, .. } = layer?;
        ensure!(source.is_mod_root(), "{}: it has no data/, graphics/, music/ or fonts/ directory", path.display());
    }
    Ok(())
}

fn load_files(options: &LoadOptions) -> Result<LoadResult> {
    let (mut report, mut mods, mut failed_paths) = (Diagnostics::default(), Vec::<Layer>::new(), Vec::new());
    let mut add_layer = |path: &Path, result: Result<Layer>| match result {
        Ok(layer) => {
            // A mod that is listed twice is loaded once, at its last position.
            let is_standalone = path.is_file() && matches!(layer.source, ContentSource::Directory(_));
            mods.retain(|existing| is_standalone || existing.source != layer.source);
            mods.push(layer);
        }
        Err(error) => {
            report.error(format!("{error:#}"));
            failed_paths.push(path.to_owned());
        }
    };
    for path in &options.mods {
        open_layers(path).into_iter().for_each(|result| add_layer(path, result));
    }
    let mut forced_tileset = options.tileset.as_deref().map(|name| normalize_tileset_id(name.trim()));
    if let Some(path) = options.tileset_file() {
        let result = Layer::from_tileset_file(path);
        forced_tileset = result.as_ref().ok().map(|layer| layer.entries[0].id.clone());
        add_layer(path, result);
    }
    let opened: Vec<_> = mods.iter().map(|layer| (layer.path.clone(), layer.source.clone())).collect();
    let (mut content, mut report) = build_without_invalid_parts(mods, report)?;
    if let Some(name) = &forced_tileset {
        content.forced_tileset = content.tilesets.find_id(name);
        if content.forced_tileset.is_none() {
            let known = content.tilesets.names().join(", ");
            report.error(format!("there is no tileset \"{name}\"; the tilesets are {known}"));
        }
    }
    let layers = &content.locales.mods;
    let is_dropped = |source: &ContentSource| layers.iter().all(|layer| layer.source != *source);
    failed_paths.extend(opened.into_iter().filter(|(_, source)| is_dropped(source)).map(|(path, _)| path));
    let paths = options.mods.iter().map(PathBuf::as_path).chain(options.tileset_file()).map(Path::to_owned);
    content.load_info.loaded_paths = paths.filter(|path| !failed_paths.contains(path)).collect();
    content.load_info.mods = layers.iter().map(|layer| LoadedMod::new(layer, layers)).collect();
    Ok(LoadResult { content, report })
}

/// Builds the content, and again without each entry or mod that prevented it.
fn build_without_invalid_parts(mut mods: Vec<Layer>, mut report: Diagnostics) -> Result<(Content, Diagnostics)> {
    loop {
        let mut layers = vec![Layer::load_built_in()?];
        layers.extend(manifest::order_mods(mods, &mut report));
        let (conflicts, mut attempt_report) = (conflicts::find_conflicts(&layers), report.clone());
        layers.iter().flat_map(|layer| &layer.warnings).for_each(|warning| attempt_report.warn(warning));
        match build_content(&mut layers, ENGLISH, &mut attempt_report) {
            Ok(mut content) => {
                content.load_info.conflicts = conflicts;
                return Ok((content, attempt_report));
            }
            Err(BuildError::Entries(invalid_entries)) => {
                for InvalidEntry { layer, kind, id, error } in invalid_entries {
                    layers[layer].entries.retain(|entry| entry.kind != kind || entry.id != id);
                    layers[layer].warnings.push(format!("{error:#}, so the entry is not used"));
                }
            }
            Err(BuildError::Layer((0, error))) => {
                // A mod has removed an entry that the built-in content requires.
                let remover = layers.iter().rposition(|layer| layer.entries.iter().any(Entry::is_removal));
                let Some(index) = remover else { return Err(error.context("the built-in content is invalid")) };
                let root = layers.remove(index).source.display_path("");
                report.error(format!("{root}: it removes an entry that the game needs: {error:#}"));
            }
            Err(BuildError::Layer((index, error))) => {
                report.error(format!("{error:#}"));
                layers.remove(index);
            }
        }
        mods = layers.split_off(1);
    }
}

impl Content {
    /// Rebuilds the content in the language `code`. Ids are unchanged, so a running game can switch to it.
    pub fn with_language(&self, code: &str) -> Result<Self> {
        let (code, known) = (code.trim().to_lowercase(), self.locales.list_languages());
        let known: Vec<_> = known.iter().map(|(code, _)| *code).collect();
        ensure!(
            self.locales.has_language(&code),
            "there is no language \"{code}\"; the languages are {}",
            known.join(", ")
        );
        let mut layers = vec![Layer::load_built_in()?];
        layers.extend_from_slice(&self.locales.mods);
        let content = build_content(&mut layers, &code, &mut Diagnostics::default()).map_err(BuildError::into_error)?;
        let has_same_images = content.images.ids().count() == self.images.ids().count();
        ensure!(has_same_images, "a mod's images have changed on disk, so the language changes at the next start");
        Ok(Self { forced_tileset: self.forced_tileset, load_info: self.load_info.clone(), ..content })
    }

    /// Reloads from disk, keeping the current language if it is still available.
    pub fn reload(&self, options: &LoadOptions) -> Result<Self> {
        let (content, language) = (load_content(options)?.content, &self.locales.current);
        if language != ENGLISH && content.locales.has_language(language) {
            content.with_language(language)
        } else {
            Ok(content)
        }
    }
}

/// A mod's entry that cannot be deserialized.
struct InvalidEntry {
    layer: usize,
    kind: &'static str,
    id: String,
    error: anyhow::Error,
}

enum BuildError {
    /// Never empty.
    Entries(Vec<InvalidEntry>),
    Layer(LayerError),
}

impl From<LayerError> for BuildError {
    fn from(error: LayerError) -> Self {
        Self::Layer(error)
    }
}

impl BuildError {
    fn into_error(self) -> anyhow::Error {
        match self {
            Self::Entries(mut entries) => entries.swap_remove(0).error,
            Self::Layer((_, error)) => error,
        }
    }
}

type PendingTiledMap = (Arc<TiledMap>, Vec<AssetSearchPath>);

/// Deserializes the merged entries of each content type into tables.
struct ContentBuilder<'a> {
    layers: &'a [Layer],
    entries: HashMap<&'static str, Vec<MergedEntry>>,
    names: NameIndex,
    images: Images,
    report: &'a mut Diagnostics,
    locations: validation::SourceLocations,
    load_info: LoadInfo,
    invalid_entries: Vec<InvalidEntry>,
}

impl<'a> ContentBuilder<'a> {
    fn new(layers: &'a [Layer], built_in: Vec<Entry>, report: &'a mut Diagnostics) -> Result<Self, LayerError> {
        let (entries, names) = merge::merge_layers(layers, built_in, report)?;
        let images = Images::new(layers.iter().map(|layer| layer.source.clone()).collect());
        Ok(Self {
            layers,
            entries,
            names,
            images,
            report,
            locations: validation::SourceLocations::default(),
            load_info: LoadInfo::default(),
            invalid_entries: Vec::new(),
        })
    }

    fn deserialize_entries<T: DeserializeOwned + JsonSchema>(
        &mut self,
        kind: &'static str,
    ) -> Result<Table<T>, LayerError> {
        let mut table = Table::default();
        let mut hasher = fnv::FnvHasher::with_key(self.load_info.rules_hash);
        self.load_info.schemas.insert(kind, generate_schema::<T>);
        for MergedEntry { entry, layer, search_paths } in self.entries.remove(kind).unwrap_or_default() {
            // Built-in values cannot change, so they are not hashed at startup.
            let affects_rules = kind != Tileset::KEY;
            if affects_rules {
                (&entry.id, (layer > 0).then_some(&entry.value)).hash(&mut hasher);
            } else {
                iter_solid_tiles(&entry).for_each(|solid_tile| solid_tile.hash(&mut hasher));
            }
            let (file, location) =
                (self.layers[layer].source.display_path(&entry.path), self.layers[layer].format_location(&entry));
            let mut reader = JsonReader {
                names: &self.names,
                images: &mut self.images,
                report: self.report,
                search_paths: &search_paths,
                file: &file,
            };
            match reader.deserialize_lenient(Value::Object(entry.value), &entry.json_path) {
                Ok(definition) => {
                    let id: Id<T> = table.push(entry.id, definition);
                    self.locations.insert((kind, id.index()), location);
                }
                Err(error) if layer == 0 || [RULES, LOOT, CATACOMBS].contains(&kind) => return Err((layer, error)),
                Err(error) => self.invalid_entries.push(InvalidEntry { layer, kind, id: entry.id, error }),
            }
            if affects_rules {
                self.images.ids().count().hash(&mut hasher);
            }
        }
        self.load_info.rules_hash = hasher.finish();
        Ok(table)
    }

    /// Translates every entry into `language`, and returns the UI string table and the locales.
    fn translate_entries(&mut self, language: &str) -> Result<(StringTable, Locales), LayerError> {
        let texts: Table<BTreeMap<String, String>> = self.deserialize_entries(TEXT)?;
        let mut texts: BTreeMap<_, _> = texts.names().to_vec().into_iter().zip(texts.into_values()).collect();
        let english = texts.remove(ENGLISH).unwrap_or_default();
        let mut locales = Locales::new(language, texts);
        let text = locales.translate_ui_strings(&english);
        let mut kinds: Vec<_> = self.entries.iter_mut().collect();
        kinds.sort_by_key(|(kind, _)| **kind);
        kinds
            .into_iter()
            .flat_map(|(_, merged_entries)| merged_entries)
            .for_each(|merged_entry| locales.translate_entry(&mut merged_entry.entry));
        locales.mods = self.layers[1..].to_vec();
        Ok((text, locales))
    }

    fn deserialize_table<T: DeserializeOwned + JsonSchema + ContentKind>(&mut self) -> Result<Table<T>, LayerError> {
        self.deserialize_entries(T::KEY)
    }

    /// Gives each level that is a Tiled map its collision and its art. `maps` has one element per level.
    fn attach_tiled_maps(&mut self, levels: &mut Table<LevelDef>, maps: Vec<Option<PendingTiledMap>>) {
        for (id, (map, search_paths)) in levels.ids().zip(maps).filter_map(|(id, map)| Some((id, map?))) {
            let location = &self.locations[&(LevelDef::KEY, id.index())];
            let images = map.images.iter().map(|image| {
                let result = self.images.resolve_image(&search_paths, &image.path);
                result.inspect_err(|error| self.report.warn(format!("{location}: {error}"))).ok()
            });
            let images = images.collect();
            levels[id].tile_map = map.collision.clone();
            levels[id].tiled_art = Some(TiledArt { map, images });
        }
    }

    fn deserialize_singleton<T: DeserializeOwned + JsonSchema>(&mut self, kind: &'static str) -> Result<T, LayerError> {
        self.deserialize_entries(kind)?.into_values().next().ok_or_else(|| (0, anyhow!("there is no {kind} file")))
    }
}

/// The tileset's id, and each tile name and value, for the tiles that set `solid`. Nothing else in a tileset affects the
/// simulation.
fn iter_solid_tiles(tileset: &Entry) -> impl Iterator<Item = (&str, &str, String)> {
    let solid_tiles = tileset.value.iter().filter_map(|(name, art)| Some((name, art.get("solid")?)));
    solid_tiles.map(|(name, solid)| (tileset.id.as_str(), name.as_str(), solid.to_string()))
}

/// Text and art are excluded: they cannot affect the simulation, so a recording stays valid when they or the language
/// change.
fn compute_content_hash(layers: &[Layer]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for entry in layers.iter().flat_map(|layer| &layer.entries).filter(|entry| entry.kind != TEXT) {
        if entry.kind == Tileset::KEY {
            iter_solid_tiles(entry).for_each(|(id, name, solid)| hasher.write([id, name, &solid].concat().as_bytes()));
        } else {
            hasher.write(entry.id.as_bytes());
            hasher.write(&serde_json::to_vec(&entry.value).unwrap_or_default());
        }
    }
    format!("{:016x}", hasher.finish())
}

/// Consumes the entries of the built-in layer, `layers[0]`, because cloning them would slow down startup.
fn build_content(layers: &mut [Layer], language: &str, report: &mut Diagnostics) -> Result<Content, BuildError> {
    let hash = compute_content_hash(layers);
    let (built_in, layers) = (std::mem::take(&mut layers[0].entries), &*layers);
    let built_in_tileset_count = built_in.iter().filter(|entry| entry.kind == Tileset::KEY).count();
    let mut builder = ContentBuilder::new(layers, built_in, report)?;
    builder.load_info.built_in_tileset_count = built_in_tileset_count;
    let (text, locales) = builder.translate_entries(language)?;
    let level_entries = builder.entries.get(LevelDef::KEY).into_iter().flatten();
    let tiled_maps: Vec<_> =
        level_entries.map(|merged| Some((merged.entry.tiled_map.clone()?, merged.search_paths.clone()))).collect();
    let mut content = Content {
        rules: builder.deserialize_singleton(RULES)?,
        loot: builder.deserialize_singleton(LOOT)?,
        catacombs: builder.deserialize_singleton(CATACOMBS)?,
        hash,
        text,
        locales,
        fonts: Arc::new(super::localization::glyph_coverage::load_fonts(&layers[1..], language, builder.report)),
        classes: builder.deserialize_table()?,
        skills: builder.deserialize_table()?,
        statuses: builder.deserialize_table()?,
        modifiers: builder.deserialize_table()?,
        creatures: builder.deserialize_table()?,
        paste_trees: builder.deserialize_table()?,
        skill_trees: builder.deserialize_table()?,
        items: builder.deserialize_table()?,
        affixes: builder.deserialize_table()?,
        quests: builder.deserialize_table()?,
        dialogues: builder.deserialize_table()?,
        cutscenes: builder.deserialize_table()?,
        levels: builder.deserialize_table()?,
        props: builder.deserialize_table()?,
        sounds: builder.deserialize_table()?,
        songs: builder.deserialize_table()?,
        stages: builder.deserialize_table()?,
        // Deserialized last, so that changing its images changes no other id and leaves `rules_hash` unchanged.
        tilesets: builder.deserialize_table()?,
        music: layers
            .iter()
            .flat_map(|layer| super::assets::music::find_music_files(&layer.source, builder.report))
            .collect(),
        forced_tileset: None,
        images: Images::new(Vec::new()),
        load_info: LoadInfo::default(),
    };
    if !builder.invalid_entries.is_empty() {
        return Err(BuildError::Entries(builder.invalid_entries));
    }
    builder.attach_tiled_maps(&mut content.levels, tiled_maps);
    builder.images.register_skins(builder.report);
    (content.images, content.load_info) = (builder.images, builder.load_info);
    content.text.strings.extend(content.locales.translate_rare_words(&content.loot));
    normalize::finalize_content(&mut content);
    for (id, warning) in quest_offers::add_quest_offers(&mut content) {
        builder.report.warn(format!("{}: {warning}", builder.locations[&(Quest::KEY, id.index())]));
    }
    validation::validate_content(&content, &builder.locations, builder.report);
    Ok(content)
}
