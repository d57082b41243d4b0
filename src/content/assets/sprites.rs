//! Loads an image with its sprite sheet, in whichever format the files have.

use super::images::{Image, ImageId, Images, get_sheet_path, is_aseprite_file};
use super::sheet::aseprite_file::decode_aseprite;
use super::sheet::file::SheetFile;
use super::sheet::tags::ExtraTag;
use super::sheet::{Glow, STANDARD_ANIMATIONS, SpriteSheet, aseprite_json, grid, strip_detection};
use super::source::{ContentSource, read_built_in};
use crate::content::import::parse_json;
use anyhow::{Context, Result};
use serde_json::Value;

/// An image, and its sheet unless it is a still image.
pub type SpriteSource = (Image, Option<SpriteSheet>);

/// The problems of an image that matter only where it is used as a sprite.
#[derive(Default)]
pub(in crate::content) struct SpriteNotes {
    /// Each names its file.
    pub warnings: Vec<String>,
    pub extra_tags: Vec<ExtraTag>,
}

impl Images {
    pub fn load_sprite(&self, id: ImageId) -> Result<SpriteSource> {
        self.read_sprite(id, None)
    }

    /// The checks that only produce warnings run only if `notes` is given.
    pub(super) fn read_sprite(&self, id: ImageId, mut notes: Option<&mut SpriteNotes>) -> Result<SpriteSource> {
        let (source, path) = self.get_file(id);
        let sheet_file = self.read_sheet_file(id)?;
        let sheet_name = source.display_path(sheet_file.as_ref().map_or(path, |(sheet_path, _)| sheet_path));
        if let Some(built_in_path) = find_built_in_sheet(source, path)
            && sheet_file.as_ref().is_none_or(|(_, bytes)| Some(&**bytes) == read_built_in(&built_in_path))
        {
            return self.read_repainted_sprite(id, &built_in_path, sheet_file.is_some(), notes);
        }
        let (image, aseprite_frames) = match is_aseprite_file(path) {
            true => self.decode_file(id, decode_aseprite).map(|(image, frames)| (image, Some(frames)))?,
            false => (self.load_pixels(id)?, None),
        };
        let in_sheet = || match &sheet_file {
            Some(_) => format!("{sheet_name}, the sheet of {path}"),
            None => sheet_name.clone(),
        };
        let json = sheet_file.as_ref().map(|(_, bytes)| parse_json(bytes)).transpose().with_context(in_sheet)?;
        let is_sheet = |json: &Value| aseprite_json::is_export(json) || SheetFile::is_sheet(json);
        let mut json = match json.filter(is_sheet) {
            Some(json) => json,
            None => {
                // A data file may have the same stem as an image that it references.
                if let Some(notes) = notes.as_deref_mut().filter(|_| sheet_file.is_some() && !path.starts_with("data/"))
                {
                    notes.warnings.push(format!(
                        "{sheet_name}: it is neither a grid with a \"frame_size\" nor an Aseprite export with \
                         \"frames\" and \"meta\", so it is ignored; write it as one of those, or rename it"
                    ));
                }
                if aseprite_frames.is_none() {
                    if let Some(notes) = notes {
                        notes.warnings.extend(describe_undeclared_frames(&image, source, path));
                    }
                    return Ok((image, None));
                }
                Value::Object(Default::default())
            }
        };
        let options = SheetFile::parse(&json).with_context(in_sheet)?;
        let mut warnings = Vec::new();
        let built = match aseprite_frames {
            Some(frames) => frames.build_sheet(&options),
            None if aseprite_json::is_export(&json) => {
                aseprite_json::read_export(&json, &image).and_then(|frames| frames.build_sheet(&options))
            }
            None if options.lists_frames() => options.build_baked_sheet(&image).map(|sheet| {
                let extra_tags = list_extra_animations(&sheet);
                (sheet, extra_tags)
            }),
            None => grid::read_grid(&options, &image, &mut warnings).and_then(|frames| frames.build_sheet(&options)),
        };
        let (mut sheet, extra_tags) = built.with_context(in_sheet)?;
        if matches!((&sheet.glow, &image), (Glow::PaletteIndices(_), Image::Direct { .. })) {
            warnings.push("glow: it lists palette indices, so save the image as an 8-bit indexed PNG".into());
            sheet.glow = Glow::None;
        }
        if let Some(notes) = notes {
            if aseprite_json::is_export(&json) {
                aseprite_json::EXPORT_KEYS.iter().for_each(|&key| json[key] = Value::Null);
            }
            notes.warnings.extend(warnings.iter().map(|warning| format!("{sheet_name}: {warning}")));
            notes.warnings.extend(SheetFile::list_unknown_keys(json, &sheet_name));
            notes.extra_tags = extra_tags;
        }
        Ok((image, Some(sheet)))
    }

    /// Reads a mod's replacement for the image of the built-in sheet `sheet_path`. `has_sheet_copy` is whether the mod
    /// has an unchanged copy of that sheet.
    fn read_repainted_sprite(
        &self,
        id: ImageId,
        sheet_path: &str,
        has_sheet_copy: bool,
        notes: Option<&mut SpriteNotes>,
    ) -> Result<SpriteSource> {
        let ((source, path), image) = (self.get_file(id), self.load_pixels(id)?);
        let read = |path: &str| read_built_in(path).context("there is no such built-in file");
        let original = Image::decode(read(&path.to_lowercase())?)?;
        let file = SheetFile::parse(&parse_json(read(sheet_path)?)?)?;
        let ((width, height), (expected_width, expected_height)) = (image.size(), original.size());
        if (width, height) == (expected_width, expected_height) {
            let mut sheet = file.build_baked_sheet(&image)?;
            // An editor may reorder or discard the palette, so the same pixels glow instead of the same indices.
            if let (Glow::PaletteIndices(glow), Image::Indexed { indices, .. }) = (&sheet.glow, &original) {
                sheet.glow = Glow::Mask(indices.iter().map(|index| glow.contains(index)).collect());
            }
            return Ok((image, Some(sheet)));
        }
        let sheet = file.build_baked_sheet(&image).ok().filter(|_| has_sheet_copy);
        if let Some(notes) = notes {
            let result =
                if sheet.is_some() { "its frames may be misaligned" } else { "it is drawn as one still image" };
            notes.warnings.push(format!(
                "{}: it is {width}x{height}, but the built-in sheet that it replaces is \
                 {expected_width}x{expected_height}, so {result}; keep the built-in size, or give its own \
                 \"frame_size\" in {}",
                source.display_path(path),
                get_sheet_path(path)
            ));
        }
        Ok((image, sheet))
    }
}

/// The path of the built-in sheet whose image the mod file `path` replaces.
fn find_built_in_sheet(source: &ContentSource, path: &str) -> Option<String> {
    let built_in = ContentSource::BuiltIn;
    (*source != built_in).then(|| built_in.resolve_path(path).and(built_in.resolve_path(&get_sheet_path(path))))?
}

fn list_extra_animations(sheet: &SpriteSheet) -> Vec<ExtraTag> {
    let is_standard = |name: &str| STANDARD_ANIMATIONS.iter().any(|standard| standard.eq_ignore_ascii_case(name));
    // Without a standard animation, the first one is played.
    let has_standard = sheet.animations.keys().any(|name| is_standard(name));
    let names = sheet.animations.keys().filter(|name| !is_standard(name)).skip(usize::from(!has_standard));
    names.map(|name| ExtraTag { label: name.clone(), animation: Some(name.clone()) }).collect()
}

/// The warning for a still image that appears to hold several frames.
fn describe_undeclared_frames(image: &Image, source: &ContentSource, path: &str) -> Option<String> {
    let size = strip_detection::detect_frame_size(image)?;
    let ((width, height), sheet_path) = (image.size(), get_sheet_path(path));
    Some(format!(
        "{}: it appears to be a sheet of frames, but is drawn as one still image; to animate it, write \
         {{\"frame_size\": [{}, {}]}} in {sheet_path}, or [{width}, {height}] to keep it whole",
        source.display_path(path),
        size.x,
        size.y
    ))
}
