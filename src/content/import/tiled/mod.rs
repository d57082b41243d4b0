//! Imports maps and tilesets made in the Tiled editor, through the `tiled` crate.

mod collision;
mod map;
mod objects;
pub(in crate::content) mod project;
mod tileset;
mod xml_filter;

pub use map::{ImportedMap, import_map};
pub use tileset::{ImportedTileset, import_tileset};

use super::ContentSource;
use crate::content::Rgb;
use crate::content::assets::source::normalize_relative_path;
use crate::content::defs::TiledImage;
use anyhow::{Context, Error, Result, anyhow, ensure};
use std::{collections::BTreeSet, fmt, io::Cursor, path::Path};

/// The largest map takes 90 MiB with four layers in Tiled's XML encoding.
const MAX_FILE_BYTES: u64 = 128 << 20;
/// Bounds the recursion of tilesets and templates that reference each other.
const MAX_FILE_COUNT: usize = 256;

/// A well-formed file that the game cannot use. It costs its mod only that file.
#[derive(Debug)]
pub struct UnsupportedFile(String);

impl fmt::Display for UnsupportedFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UnsupportedFile {}

/// Reads the files of one map or tileset from a `ContentSource`, through `xml_filter`.
struct FileReader<'a> {
    source: &'a ContentSource,
    used_paths: &'a mut BTreeSet<String>,
    /// The crate caches a file when it is fully parsed, so a path that is requested twice is in a cycle.
    requested_paths: Vec<std::path::PathBuf>,
    budget: xml_filter::Budget,
    /// The crate's error type would hide the cause.
    error: Option<Error>,
}

impl FileReader<'_> {
    fn read_file(&mut self, path: &Path) -> Result<Vec<u8>> {
        ensure!(!self.requested_paths.iter().any(|other| other == path), "{} references itself", path.display());
        ensure!(self.requested_paths.len() < MAX_FILE_COUNT, "it uses more than the limit of {MAX_FILE_COUNT} files");
        self.requested_paths.push(path.to_owned());
        let (raw_path, extension) = (path.to_string_lossy(), super::get_extension(path));
        let relative_path = normalize_relative_path(&raw_path).ok_or_else(|| {
            UnsupportedFile(format!(
                "\"{raw_path}\" is outside the mod's directory; move it in, and fix the link in Tiled"
            ))
        })?;
        if !["tmx", "tsx", "tx", "xml"].contains(&extension.as_str()) {
            let advice = "is not in Tiled's XML format; in Tiled, use Save As with the type .tsx or .tx";
            return Err(UnsupportedFile(format!("\"{relative_path}\" {advice}")).into());
        }
        let resolved = self.source.resolve_path(&relative_path);
        self.used_paths.insert(resolved.clone().unwrap_or(relative_path.clone()));
        let resolved =
            resolved.ok_or_else(|| UnsupportedFile(format!("the file \"{relative_path}\" was not found")))?;
        let result = self.source.read_file(&resolved, MAX_FILE_BYTES);
        let result = result.and_then(|bytes| xml_filter::filter_document(&bytes, &mut self.budget));
        if self.requested_paths.len() == 1 { result } else { result.context(resolved) }
    }
}

impl tiled::ResourceReader for FileReader<'_> {
    type Resource = Cursor<Vec<u8>>;
    type Error = std::io::Error;

    fn read_from(&mut self, path: &Path) -> std::io::Result<Self::Resource> {
        self.read_file(path).map(Cursor::new).map_err(|error| {
            self.error = Some(error);
            std::io::ErrorKind::Other.into()
        })
    }
}

type Loader<'a> = tiled::Loader<tiled::DefaultResourceCache, FileReader<'a>>;

/// Calls `load` with a loader that reads from `source`, and adds each file that it reads to `used_paths`.
fn run_loader<T>(
    source: &ContentSource,
    used_paths: &mut BTreeSet<String>,
    load: impl FnOnce(&mut Loader) -> tiled::Result<T>,
) -> Result<T> {
    let (requested_paths, budget, error) = Default::default();
    let mut loader = tiled::Loader::with_reader(FileReader { source, used_paths, requested_paths, budget, error });
    load(&mut loader).map_err(|error| loader.reader_mut().error.take().unwrap_or_else(|| anyhow!("{error}")))
}

fn to_rgb(color: tiled::Color) -> Rgb {
    [color.red, color.green, color.blue]
}

fn convert_image(image: &tiled::Image) -> TiledImage {
    let raw_path = image.source.to_string_lossy();
    let path = normalize_relative_path(&raw_path).unwrap_or_else(|| raw_path.into_owned());
    TiledImage { path, color_key: image.transparent_colour.map(to_rgb) }
}

/// The property called `name` in any letter case, as text.
fn find_property(properties: &tiled::Properties, name: &str) -> Option<String> {
    let matches = properties.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    let value = objects::convert_property(matches.min_by_key(|(key, _)| *key)?.1);
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}
