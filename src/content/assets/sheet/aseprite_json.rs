//! Reads the JSON that Aseprite exports with a sprite sheet, as a hash or as an array.

use super::SheetFrame;
use super::file::Playback;
use super::tags::{Tag, TaggedFrames};
use crate::content::import::{Image, JsonReader};
use anyhow::{Context, Result, bail, ensure};
use glam::{IVec2, ivec2};
use serde::Deserialize;
use serde_json::Value;

/// The top-level keys of an export. Any others are the game's own options.
pub const EXPORT_KEYS: [&str; 2] = ["frames", "meta"];
/// Aseprite's default.
const DEFAULT_FRAME_MS: u16 = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedFrame {
    frame: Rect,
    #[serde(default)]
    rotated: bool,
    /// The position of the trimmed frame on the canvas.
    sprite_source_size: Option<Rect>,
    source_size: Option<Size>,
    duration: Option<u16>,
}

#[derive(Deserialize)]
struct Rect {
    x: i16,
    y: i16,
    w: u16,
    h: u16,
}

#[derive(Deserialize)]
struct Size {
    w: u16,
    h: u16,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    size: Option<Size>,
    frame_tags: Vec<ExportedTag>,
}

#[derive(Deserialize)]
struct ExportedTag {
    name: String,
    from: u16,
    to: u16,
    #[serde(default)]
    direction: Playback,
}

pub fn is_export(json: &Value) -> bool {
    EXPORT_KEYS.iter().all(|key| json.get(key).is_some())
}

/// The path of the exported image, as written.
pub fn get_image_path(json: &Value) -> Option<&str> {
    json.pointer("/meta/image")?.as_str()
}

pub fn read_export(json: &Value, image: &Image) -> Result<TaggedFrames> {
    let metadata: Metadata = JsonReader::deserialize_strict(&json["meta"]).context("meta")?;
    let (width, height) = image.size();
    if let Some(Size { w, h }) = metadata.size {
        ensure!(
            (usize::from(w), usize::from(h)) == (width, height),
            "it describes a {w}x{h} image, but the image is {width}x{height}; export both again"
        );
    }
    let entries: Vec<_> = match &json["frames"] {
        Value::Array(entries) => entries.iter().collect(),
        Value::Object(entries) => entries.values().collect(),
        _ => bail!("frames: expected a list or an object"),
    };
    let (mut frames, mut canvas_size) = (Vec::new(), IVec2::ZERO);
    for (index, entry) in entries.into_iter().enumerate() {
        let entry: ExportedFrame = JsonReader::deserialize_strict(entry).with_context(|| format!("frames[{index}]"))?;
        ensure!(!entry.rotated, "frames[{index}]: rotated frames are not supported; export it without rotation");
        let size = ivec2(entry.frame.w.into(), entry.frame.h.into());
        canvas_size = canvas_size.max(entry.source_size.map_or(size, |Size { w, h }| ivec2(w.into(), h.into())));
        frames.push(SheetFrame {
            position: ivec2(entry.frame.x.into(), entry.frame.y.into()),
            size,
            offset: entry.sprite_source_size.map_or(IVec2::ZERO, |rect| ivec2(rect.x.into(), rect.y.into())),
            duration_ms: entry.duration.unwrap_or(DEFAULT_FRAME_MS).max(1),
            is_mirrored: false,
        });
    }
    let tags = metadata.frame_tags.into_iter().map(|ExportedTag { name, from, to, direction }| Tag {
        name,
        frames: from.into()..=to.into(),
        playback: direction,
        direction: None,
        frame_ms: None,
    });
    Ok(TaggedFrames { tags: tags.collect(), ..TaggedFrames::new(frames, canvas_size, image)? })
}
