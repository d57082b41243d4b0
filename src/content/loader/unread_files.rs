//! Warns about the files of a mod that the game does not read, and says what to do with each.

use super::layer::{DIRECTORIES, Layer, normalize_file_stem};
use crate::content::assets::music::MUSIC_EXTENSIONS;
use crate::content::assets::source::{MANIFEST_FILE, fold_case, get_parent_directory, read_built_in};
use crate::content::import::{ContentSource, MAX_JSON_BYTES, format_suggestion, get_extension, is_json, parse_json};
use anyhow::Result;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Their files are for editors, or another module reports them.
const SKIPPED_DIRECTORIES: [&str; 4] = ["schemas", "tiled", "music", "fonts"];
/// Documentation, editor state and backups, which are not meant for the game.
const SKIPPED_EXTENSIONS: [&str; 10] =
    ["", "txt", "md", "pdf", "html", "url", "rtf", "bak", "tiled-project", "tiled-session"];
const SPRITE_EXTENSIONS: [&str; 4] = ["png", "json", "aseprite", "ase"];
const MAX_LISTED_FILES: usize = 5;

/// What a file with this `extension` is, and what to do with it, given that it is not read where it is.
pub fn explain_extension(extension: &str) -> &'static str {
    match extension {
        "png" | "aseprite" | "ase" => {
            "no data file uses this image; name it in a tileset or a \"sprite_path\", or drop a sheet of tiles on the \
             game's window"
        }
        "jpg" | "jpeg" | "gif" | "bmp" | "webp" | "tga" | "tif" | "tiff" | "svg" | "psd" | "xcf" | "kra" => {
            "the game does not read this image format; export it as a PNG"
        }
        "tmj" | "tsj" | "tj" => "this is Tiled's JSON format; in Tiled, use Save As with the type .tmx, .tsx or .tx",
        "tmx" => "a Tiled map is read only from data/dungeons/; move it there",
        "tsx" | "tx" => "no map or tileset uses this Tiled file",
        "ldtk" => "the game does not read LDtk projects; turn on its Tiled export, and use the .tmx files",
        "zip" => "a zip file inside a mod is not read; move it to the mods directory, or unpack it",
        "7z" | "rar" | "tar" | "gz" | "tgz" | "xz" => "of all archives the game reads only zip files; unpack it",
        _ if MUSIC_EXTENSIONS.contains(&extension) => "audio is read only from a mod's music/ directory; move it there",
        "ttf" | "otf" | "ttc" => "fonts are read only from a mod's fonts/ directory; move it there",
        "json" => "data files are read only from data/; move it there",
        "json5" | "jsonc" | "yaml" | "yml" | "toml" | "xml" | "csv" => "data files must be JSON, and end in .json",
        _ => "the game reads no file of this type; delete it, or hide it with a leading dot",
    }
}

/// Adds the file stem of every string in `value` to `stems`.
fn collect_stems(value: &Value, stems: &mut HashSet<String>) {
    const MAX_PATH_LENGTH: usize = 300;
    match value {
        Value::String(text) if text.len() <= MAX_PATH_LENGTH => {
            let path = crate::content::assets::source::normalize_relative_path(text);
            stems.insert(normalize_file_stem(path.as_ref().unwrap_or(text)));
        }
        Value::Array(items) => items.iter().for_each(|item| collect_stems(item, stems)),
        Value::Object(fields) => fields.values().for_each(|field| collect_stems(field, stems)),
        _ => {}
    }
}

impl Layer {
    /// Also fills `overridden_images`.
    pub(super) fn warn_about_unread_files(&mut self) -> Result<()> {
        let mut stems: HashSet<_> = self.used_paths.iter().map(|path| normalize_file_stem(path)).collect();
        let values = self.entries.iter().flat_map(|entry| entry.value.values());
        values.for_each(|value| collect_stems(value, &mut stems));
        let used_paths: BTreeSet<_> = self.used_paths.iter().map(|path| fold_case(path)).collect();
        let mut paths_by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let paths = self.source.list_all_files()?;
        // An Aseprite export names its own image.
        for path in paths.iter().filter(|path| is_json(path) && read_built_in(&fold_case(path)).is_none()) {
            if !used_paths.contains(&fold_case(path))
                && stems.contains(&normalize_file_stem(path))
                && let Ok(sheet) = self.source.read_file(path, MAX_JSON_BYTES).and_then(|bytes| parse_json(&bytes))
            {
                collect_stems(&sheet["meta"]["image"], &mut stems);
            }
        }
        for path in paths {
            let folded = fold_case(&path);
            if let Some(original) = read_built_in(&folded).filter(|_| folded.starts_with("graphics/")) {
                let bytes = self.source.read_file(&path, original.len() as u64);
                if !is_json(&path) && bytes.ok().as_deref() != Some(original) {
                    self.overridden_images.push(folded);
                }
            } else if !used_paths.contains(&folded)
                && let Some(reason) = explain_unread_file(&self.source, &folded, &stems)
            {
                paths_by_reason.entry(reason).or_default().push(path);
            }
        }
        for (reason, paths) in paths_by_reason {
            let others = &paths[1..paths.len().min(MAX_LISTED_FILES)];
            let ellipsis = if paths.len() > MAX_LISTED_FILES { ", …" } else { "" };
            let count = format!(" ({} files; also {}{ellipsis})", paths.len(), others.join(", "));
            self.warn(&paths[0], &format!("{reason}{}", if others.is_empty() { "" } else { &count }));
        }
        if let ContentSource::Archive(archive, _) = &self.source {
            for name in &archive.rejected_names {
                let message =
                    format!("\"{name}\" is a symbolic link or a path outside the zip file, so it is not read");
                self.warnings.push(format!("{}: {message}", archive.path.display()));
            }
        }
        Ok(())
    }
}

/// `path` is in lowercase. `stems` has the file stem of every path that the mod's data mentions.
fn explain_unread_file(source: &ContentSource, path: &str, stems: &HashSet<String>) -> Option<String> {
    let (extension, directory) = (get_extension(path), get_parent_directory(path));
    let top_directory = directory.split('/').next().unwrap_or_default();
    let is_data = top_directory == "data" && (is_json(path) || extension == "tmx");
    let is_mentioned = stems.contains(&normalize_file_stem(path));
    let is_source_art = is_mentioned && ["psd", "xcf", "kra"].contains(&extension.as_str());
    let is_sprite_file = is_mentioned && SPRITE_EXTENSIONS.contains(&extension.as_str());
    if path.ends_with(".json.txt") {
        Some("it is not read, because its name ends in .txt".into())
    } else if path == MANIFEST_FILE
        || path.ends_with('~')
        || is_source_art
        || SKIPPED_DIRECTORIES.contains(&top_directory)
        || SKIPPED_EXTENSIONS.contains(&extension.as_str())
    {
        None
    } else if source.resolve_path(path).is_none() {
        Some("the symbolic link is broken or leads out of the mod, so it is not read".into())
    } else if is_data && !DIRECTORIES.contains(&directory) {
        Some(format!("the game reads no directory of this name{}", format_suggestion(directory, DIRECTORIES)))
    } else if is_sprite_file && (!is_json(path) || !directory.is_empty()) {
        None
    } else {
        Some(explain_extension(&extension).into())
    }
}
