//! Image assets: resolves, caches and decodes the images that data files reference.

use super::get_extension;
use super::prefetch::Prefetcher;
use super::sheet::{aseprite_file, aseprite_json};
use super::skin::Skin;
use super::source::{is_json, read_built_in};
use super::sprites::SpriteNotes;
use crate::content::import::{ContentSource, MAX_JSON_BYTES, parse_json};
use crate::content::{ContentKind, Diagnostics, Id};
use anyhow::{Context, Result, ensure};
use glam::IVec2;
use std::collections::{BTreeSet, HashMap};
use std::{borrow::Cow, io::Cursor, path::PathBuf};

pub(super) const MAX_IMAGE_SIDE: u32 = 8192;
const MAX_IMAGE_BYTES: u64 = 256 << 20;
const MAX_CACHED_BYTES: usize = 64 << 20;

pub type ImageId = Id<Image>;

/// Decoded pixels, as `0xAARRGGBB`.
#[derive(Clone)]
pub enum Image {
    Indexed { width: usize, indices: Vec<u8>, palette: Vec<u32> },
    Direct { width: usize, pixels: Vec<u32> },
}

impl ContentKind for Image {
    const KEY: &'static str = "image";
    const NOUN: &'static str = "image";
}

impl Image {
    /// The width, and every pixel as `0xAARRGGBB`.
    pub fn into_direct(self) -> (usize, Vec<u32>) {
        match self {
            Self::Direct { width, pixels } => (width, pixels),
            Self::Indexed { width, indices, palette } => {
                (width, indices.iter().map(|&index| palette.get(usize::from(index)).copied().unwrap_or(0)).collect())
            }
        }
    }

    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Direct { width, pixels } => (*width, pixels.len() / width.max(&1)),
            Self::Indexed { width, indices, .. } => (*width, indices.len() / width.max(&1)),
        }
    }

    /// `size`, as a vector.
    pub fn get_dimensions(&self) -> IVec2 {
        glam::USizeVec2::from(self.size()).as_ivec2()
    }

    /// `point` must be inside the image.
    pub fn get_pixel(&self, point: IVec2) -> u32 {
        let get_offset = |width: &usize| point.y as usize * width + point.x as usize;
        match self {
            Self::Direct { width, pixels } => pixels[get_offset(width)],
            Self::Indexed { width, indices, palette } => {
                palette.get(usize::from(indices[get_offset(width)])).copied().unwrap_or(0)
            }
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let open = |transformations| {
            let mut decoder = png::Decoder::new(Cursor::new(bytes));
            decoder.set_transformations(transformations);
            decoder.read_info().context("it is not a readable PNG")
        };
        let mut reader = open(png::Transformations::IDENTITY)?;
        let info = reader.info();
        ensure!(
            info.width.max(info.height) <= MAX_IMAGE_SIDE,
            "it is larger than the limit of {MAX_IMAGE_SIDE} pixels a side"
        );
        let indexed = info.color_type == png::ColorType::Indexed && info.bit_depth == png::BitDepth::Eight;
        if !indexed {
            reader = open(png::Transformations::normalize_to_color8())?;
        }
        let mut data = vec![0; reader.output_buffer_size().context("it is too large")?];
        let frame = reader.next_frame(&mut data).context("the PNG is damaged")?;
        data.truncate(frame.buffer_size());
        let width = frame.width as usize;
        if indexed {
            let info = reader.info();
            let alpha =
                |index: usize| info.trns.as_deref().and_then(|alphas| alphas.get(index)).copied().unwrap_or(255);
            let colors = info.palette.as_deref().unwrap_or(&[]).as_chunks().0.iter().enumerate();
            let palette = colors.map(|(index, &[r, g, b])| u32::from_be_bytes([alpha(index), r, g, b])).collect();
            return Ok(Self::Indexed { width, indices: data, palette });
        }
        let pixel = |samples: &[u8]| match *samples {
            [gray] => [255, gray, gray, gray],
            [gray, a] => [a, gray, gray, gray],
            [r, g, b] => [255, r, g, b],
            [r, g, b, a] => [a, r, g, b],
            _ => [0; 4],
        };
        Ok(Self::Direct {
            width,
            pixels: data.chunks(frame.color_type.samples()).map(pixel).map(u32::from_be_bytes).collect(),
        })
    }
}

pub(super) fn is_aseprite_file(path: &str) -> bool {
    aseprite_file::EXTENSIONS.contains(&get_extension(path).as_str())
}

/// The path of the JSON file beside `image_path`.
pub(super) fn get_sheet_path(image_path: &str) -> String {
    format!("{}.json", image_path.rsplit_once('.').map_or(image_path, |(stem, _)| stem))
}

/// A source index, and the directory in that source of a JSON file that references images.
pub type AssetSearchPath = (usize, String);

/// The registry of every image that content references. Pixels are decoded on demand, since a level needs few of them.
pub struct Images {
    sources: Vec<ContentSource>,
    files: Vec<(usize, String)>,
    /// The resolved sheet of each mod image that had one at validation time, or that content references by its sheet.
    sheet_paths: HashMap<ImageId, String>,
    sprite_notes: HashMap<ImageId, SpriteNotes>,
    /// Also caches failures, so that a large invalid file is decoded only once.
    ids: HashMap<(usize, String), Result<ImageId, String>>,
    /// The bytes of mod files at validation time, so that a later invalid edit cannot affect them.
    cache: HashMap<(usize, String), Cow<'static, [u8]>>,
    cached_bytes: usize,
    prefetcher: Prefetcher,
    skins: HashMap<Skin, ImageId>,
    /// The filesystem paths of images and sheets, including missing ones, for hot reload.
    pub(in crate::content) watched_paths: BTreeSet<PathBuf>,
}

impl Images {
    /// `sources` is in ascending priority, starting with the built-in content.
    pub(in crate::content) fn new(sources: Vec<ContentSource>) -> Self {
        let (files, sheet_paths, sprite_notes, ids, cache, cached_bytes, prefetcher, watched_paths) =
            Default::default();
        let skins = HashMap::new();
        Self { sources, files, sheet_paths, sprite_notes, ids, cache, cached_bytes, prefetcher, skins, watched_paths }
    }

    /// Resolves every `Skin`. A mod's unusable replacement is a warning, and the built-in image is used.
    pub(in crate::content) fn register_skins(&mut self, report: &mut Diagnostics) {
        for &skin in Skin::ALL {
            let id = self.resolve_image(&[], skin.get_path()).or_else(|error| {
                report.warn(error);
                self.register_image((0, skin.get_path().to_owned()))
            });
            self.skins.extend(id.map(|id| (skin, id)));
        }
    }

    pub fn get_skin(&self, skin: Skin) -> Option<ImageId> {
        self.skins.get(&skin).copied()
    }

    /// Resolves `raw_path` to an id, or returns an error message. `search_paths` has one element per file that
    /// contributed to the entry, in load order.
    pub(crate) fn resolve_image(
        &mut self,
        search_paths: &[AssetSearchPath],
        raw_path: &str,
    ) -> Result<ImageId, String> {
        let find_with_extension = |extension| self.find_file(search_paths, &format!("{}.{extension}", raw_path.trim()));
        let mut extensions = std::iter::once("png").chain(aseprite_file::EXTENSIONS);
        let Some(file) = self.find_file(search_paths, raw_path).or_else(|| extensions.find_map(find_with_extension))
        else {
            for (source, directory) in search_paths {
                let candidates = [raw_path.to_owned(), format!("./{directory}/{}", raw_path.trim())];
                self.watched_paths
                    .extend(candidates.iter().filter_map(|candidate| self.sources[*source].to_disk_path(candidate)));
            }
            let reason = if ContentSource::is_outside_root(raw_path) {
                "is outside the mod's directory"
            } else {
                "was not found"
            };
            return Err(format!("the image \"{raw_path}\" {reason}"));
        };
        if !self.ids.contains_key(&file) {
            let result = self.register_image(file.clone()).map_err(|error| format!("{error:#}"));
            self.ids.insert(file.clone(), result);
        }
        self.ids[&file].clone()
    }

    fn find_file(&self, search_paths: &[AssetSearchPath], path: &str) -> Option<(usize, String)> {
        let find_in_source = |source: usize, path: &str| Some((source, self.sources[source].resolve_path(path)?));
        let mut mods =
            search_paths.iter().rev().filter(|(source, _)| *source != 0 && !path.trim().starts_with(['/', '\\']));
        let in_mod = mods.find_map(|(source, directory)| {
            find_in_source(*source, path).or_else(|| find_in_source(*source, &format!("./{directory}/{}", path.trim())))
        });
        // Any mod may override a built-in image by using the same path, even where an earlier mod has a copy of it.
        let relative_path = search_paths.last().map(|(_, directory)| format!("./{directory}/{}", path.trim()));
        let (_, built_in_path) = match &in_mod {
            Some((_, resolved)) => find_in_source(0, resolved),
            None => find_in_source(0, path).or_else(|| find_in_source(0, &relative_path?)),
        }
        .unzip();
        let overridden =
            built_in_path.and_then(|path| (0..self.sources.len()).rev().find_map(|index| find_in_source(index, &path)));
        overridden.or(in_mod)
    }

    fn register_image(&mut self, (source, mut path): (usize, String)) -> Result<ImageId> {
        ensure!(
            self.files.len() < ImageId::MAX_COUNT,
            "there are more images than the limit of {}",
            ImageId::MAX_COUNT
        );
        let id = Id::new(self.files.len());
        if is_json(&path) {
            self.watched_paths.extend(self.sources[source].to_disk_path(&path));
            let image_path =
                self.find_sheet_image(source, &path).with_context(|| self.sources[source].display_path(&path))?;
            self.sheet_paths.insert(id, std::mem::replace(&mut path, image_path));
        }
        self.files.push((source, path));
        // Tests validate the built-in images, so they are not decoded at startup.
        if source != 0 && !self.cache_mod_files(id) {
            let mut notes = SpriteNotes::default();
            if let Err(error) = self.read_sprite(id, Some(&mut notes)) {
                self.files.pop();
                self.sheet_paths.remove(&id);
                return Err(error);
            }
            self.sprite_notes.insert(id, notes);
        }
        Ok(id)
    }

    /// The image that the sheet `sheet_path` names, or else the one with the same stem.
    fn find_sheet_image(&mut self, source: usize, sheet_path: &str) -> Result<String> {
        let source = &self.sources[source];
        let json = parse_json(&source.read_file(sheet_path, MAX_JSON_BYTES)?)?;
        let directory = sheet_path.rsplit_once('/').map_or("", |(directory, _)| directory);
        let stem = sheet_path.rsplit_once('.').map_or(sheet_path, |(stem, _)| stem);
        // An export may hold an absolute path from its author's computer.
        let named = aseprite_json::get_image_path(&json)
            .into_iter()
            .flat_map(|path| [Some(path), path.rsplit(['/', '\\']).next()]);
        let extensions = std::iter::once("png").chain(aseprite_file::EXTENSIONS);
        let candidates: Vec<_> = (named.flatten().map(|path| format!("./{directory}/{path}")))
            .chain(extensions.map(|extension| format!("{stem}.{extension}")))
            .collect();
        self.watched_paths.extend(candidates.iter().filter_map(|path| source.to_disk_path(path)));
        candidates.iter().find_map(|path| source.resolve_path(path)).with_context(|| {
            let expected = aseprite_json::get_image_path(&json).map_or(format!("{stem}.png"), str::to_owned);
            format!("its image \"{expected}\" was not found; put it beside this file")
        })
    }

    /// Caches a mod's image and its sheet, and returns whether both are identical to the built-in files.
    fn cache_mod_files(&mut self, id: ImageId) -> bool {
        let (index, image_path) = &self.files[id.index()];
        let source = &self.sources[*index];
        let sheet = self.sheet_paths.get(&id).cloned().unwrap_or_else(|| get_sheet_path(image_path));
        self.sheet_paths.extend(source.resolve_path(&sheet).map(|resolved| (id, resolved)));
        let mut is_copy = true;
        for (path, max_bytes) in [(image_path.clone(), MAX_IMAGE_BYTES), (sheet, MAX_JSON_BYTES)] {
            let resolved = source.resolve_path(&path);
            self.watched_paths.extend(source.to_disk_path(resolved.as_ref().unwrap_or(&path)));
            let bytes = resolved.as_ref().and_then(|resolved| source.read_file(resolved, max_bytes).ok());
            let original = read_built_in(&path).filter(|&original| bytes.as_deref() == Some(original));
            is_copy &= original.is_some() || (resolved.is_none() && read_built_in(&path).is_none());
            let Some((resolved, bytes)) = resolved.zip(bytes) else { continue };
            let added_bytes = if original.is_some() { 0 } else { bytes.len() };
            if self.cached_bytes + added_bytes <= MAX_CACHED_BYTES {
                self.cached_bytes += added_bytes;
                self.cache.insert((*index, resolved), original.map_or(bytes, Cow::Borrowed));
            }
        }
        is_copy
    }

    fn read_file(&self, id: ImageId, path: &str, max_bytes: u64) -> Result<Cow<'_, [u8]>> {
        let source = self.files[id.index()].0;
        match self.cache.get(&(source, path.to_owned())) {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => self.sources[source].read_file(path, max_bytes),
        }
    }

    /// The error of an image that was valid in `old` and is now invalid, if there is one.
    pub fn find_new_error(&self, old: &Self) -> Option<&str> {
        let was_valid = |(source, path): &(usize, String)| {
            let old_source = old.sources.iter().position(|old_source| *old_source == self.sources[*source]);
            old_source.and_then(|old_source| old.ids.get(&(old_source, path.clone()))).is_some_and(Result::is_ok)
        };
        let previously_valid = self.ids.iter().filter(|&(file, _)| was_valid(file));
        previously_valid.filter_map(|(_, id)| id.as_ref().err()).min().map(String::as_str)
    }

    /// Validates an image and its sheet by decoding them.
    pub fn verify_image(&self, id: ImageId) -> Result<()> {
        self.load_sprite(id).map(drop)
    }

    pub fn ids(&self) -> impl Iterator<Item = ImageId> + use<> {
        (0..self.files.len()).map(Id::new)
    }

    fn get_built_in_path(&self, id: ImageId) -> Option<&str> {
        let (source, path) = self.get_file(id);
        (*source == ContentSource::BuiltIn).then_some(path)
    }

    /// Prefetches `ids` in order on a background thread, canceling any earlier request.
    pub fn prefetch(&self, ids: impl Iterator<Item = ImageId>) {
        self.prefetcher.start(ids.filter_map(|id| self.get_built_in_path(id)));
    }

    /// The frames of an Aseprite file are laid out in rows.
    pub fn load_pixels(&self, id: ImageId) -> Result<Image> {
        if let Some(image) = self.get_built_in_path(id).and_then(|path| self.prefetcher.take(path)) {
            return Ok(image);
        }
        if is_aseprite_file(self.get_file(id).1) {
            return Ok(self.decode_file(id, aseprite_file::decode_aseprite)?.0);
        }
        self.decode_file(id, Image::decode)
    }

    /// Passes the bytes of the image file to `decode`. An error names the file.
    pub(super) fn decode_file<T>(&self, id: ImageId, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let bytes = self.read_file(id, self.get_file(id).1, MAX_IMAGE_BYTES);
        bytes.and_then(|bytes| decode(&bytes)).with_context(|| self.display_path(id))
    }

    /// The path and bytes of the image's JSON file, if it has one.
    pub(super) fn read_sheet_file(&self, id: ImageId) -> Result<Option<(String, Cow<'_, [u8]>)>> {
        let (source, image_path) = self.get_file(id);
        let path = self.sheet_paths.get(&id).cloned().or_else(|| source.resolve_path(&get_sheet_path(image_path)));
        let Some(path) = path else { return Ok(None) };
        let bytes = self.read_file(id, &path, MAX_JSON_BYTES).with_context(|| source.display_path(&path))?;
        Ok(Some((path, bytes)))
    }

    /// Whether the image is from a mod, and is not an exact copy of a built-in one.
    pub fn is_modded(&self, id: ImageId) -> bool {
        self.sprite_notes.contains_key(&id)
    }

    /// `None` for a built-in image.
    pub(in crate::content) fn get_sprite_notes(&self, id: ImageId) -> Option<&SpriteNotes> {
        self.sprite_notes.get(&id)
    }

    /// Formats the path of the image for messages.
    pub fn display_path(&self, id: ImageId) -> String {
        let (source, path) = self.get_file(id);
        source.display_path(path)
    }

    pub(super) fn get_file(&self, id: ImageId) -> (&ContentSource, &str) {
        let (source, path) = &self.files[id.index()];
        (&self.sources[*source], path)
    }
}
