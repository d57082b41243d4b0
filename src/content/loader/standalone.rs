//! Loads one file that is given without its mod: a tileset, a dungeon or another data file.

use super::layer::{
    CATACOMBS, DATA_DIRECTORY, DIRECTORIES, DUNGEONS_DIRECTORY, LOOT, Layer, RULES, TABLE_FILES, TILESETS_DIRECTORY,
    ZONES, format_unknown_file_error, get_table_name, normalize_file_stem,
};
use super::unread_files::explain_extension;
use crate::content::assets::source::MANIFEST_FILE;
use crate::content::import::{ContentSource, get_extension, tiled};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn find_mod_root(file: &Path) -> Option<&Path> {
    let is_data =
        |directory: &&Path| directory.file_name().is_some_and(|name| name.eq_ignore_ascii_case(DATA_DIRECTORY));
    file.ancestors().skip(1).take(2).find(is_data)?.parent()
}

/// The root directory of the mod that would load `file`.
pub fn find_containing_mod(file: &Path) -> Option<PathBuf> {
    let canonical = file.canonicalize().ok()?;
    if canonical.file_name()?.eq_ignore_ascii_case(MANIFEST_FILE) {
        return canonical.parent().map(Path::to_owned);
    }
    let root = find_mod_root(&canonical)?;
    let source = ContentSource::from_directory(root).ok()?;
    let maps = source.list_directory(DUNGEONS_DIRECTORY).into_iter().filter(|path| get_extension(path) == "tmx");
    let mut files = DIRECTORIES.iter().flat_map(|directory| source.list_json_files(directory)).chain(maps);
    files.any(|path| root.join(path) == canonical).then(|| root.to_owned())
}

/// The directory in which a file called `name` would be. Unless the name is a standard one, its keys decide.
fn infer_directory(name: &str, value: &Value) -> Result<&'static str> {
    let has_any_key = |keys: [&str; 2]| keys.iter().any(|key| value.get(key).is_some());
    if [RULES, LOOT, CATACOMBS, ZONES].contains(&name)
        || TABLE_FILES.iter().any(|(file, ..)| *file == get_table_name(name))
    {
        Ok(DATA_DIRECTORY)
    } else if has_any_key(["tile_map", "generator"]) {
        Ok(DUNGEONS_DIRECTORY)
    } else if name.ends_with("_tileset") || has_any_key(["floor", "wall"]) {
        Ok(TILESETS_DIRECTORY)
    } else {
        bail!("it is not a tileset or a dungeon, and {}", format_unknown_file_error(name))
    }
}

impl Layer {
    /// The layer's first entry is the tileset.
    pub fn from_tileset_file(file: &Path) -> Result<Self> {
        let layer = Self::from_standalone_file(file, |_, _| Ok(TILESETS_DIRECTORY))?;
        ensure!(
            layer.entries.first().is_some_and(|entry| entry.tiled_map.is_none()),
            "{}: it names no floor or wall tile; drop a sheet or a .tsx on the game's window to choose them",
            file.display()
        );
        Ok(layer)
    }

    pub fn from_file(file: &Path) -> Result<Self> {
        Self::from_standalone_file(file, infer_directory)
    }

    /// The root of a standalone file is the parent of its `data/` directory, or else its own directory.
    fn from_standalone_file(
        file: &Path,
        infer_directory: impl Fn(&str, &Value) -> Result<&'static str>,
    ) -> Result<Self> {
        let read = || {
            let canonical = file.canonicalize()?;
            let root = find_mod_root(&canonical).or(canonical.parent()).context("it is not a file")?;
            let path = canonical.strip_prefix(root)?.to_string_lossy().replace('\\', "/");
            let mut layer = Self::new(file.to_owned(), ContentSource::from_directory(root)?);
            match get_extension(&path).as_str() {
                "tmx" => layer.add_tiled_map(&path)?,
                "tsx" => {
                    let tileset = tiled::import_tileset(&layer.source, &path, &mut layer.used_paths)?;
                    if let Some(value) = tileset.to_tileset_json(&path) {
                        layer.add_file(TILESETS_DIRECTORY, &path, value)?;
                    }
                }
                "json" | "txt" | "bak" | "" => {
                    let value = layer.parse_file(&path)?;
                    layer.add_file(infer_directory(&normalize_file_stem(&path), &value)?, &path, value)?;
                }
                "png" | "aseprite" | "ase" => bail!(
                    "it is an image; drop a sheet of tiles on the game's window, or name a sprite in a mod's data"
                ),
                extension => bail!(explain_extension(extension)),
            }
            anyhow::Ok(layer)
        };
        read().with_context(|| file.display().to_string())
    }
}
