//! Model outputs: sprites at several scales, a large figure sprite, a portrait, or an icon scaled to fit.

use anyhow::{Context, Result};
use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;
use serde_json::{Map, json};

use crate::atlas;
use crate::image::{Frame, Palette};
use crate::library::BlockKind;
use crate::model::Model;
use crate::raymarch::Camera;
use crate::rig::{Animation, AnimationTime};
use crate::shading::{build_palette, render_frame};
use crate::tokenizer::Tokens;

pub const KEYWORDS: [&str; 9] =
    ["camera", "zoom", "shadow", "directions", "also", "figure", "portrait", "size", "plain"];

const FIGURE_ZOOM: f32 = 2.6;
const FIGURE_IDLE_FRAMES: usize = 8;
const PORTRAIT_SIZE: i32 = 96;

pub struct OutputSettings {
    camera: Camera,
    /// The ground shadow's radius in model units.
    shadow_radius: f32,
    direction_count: usize,
    /// Additional sprites, as (name suffix, relative zoom).
    scaled_variants: Vec<(String, f32)>,
    has_figure: bool,
    /// The portrait's center and half extent, in model units.
    portrait: Option<(Vec3, f32)>,
    /// The size of an icon or UI image, in pixels.
    size: IVec2,
}

impl OutputSettings {
    pub fn new(kind: BlockKind) -> OutputSettings {
        let (pitch, shadow_radius, direction_count) = match kind {
            BlockKind::Creature | BlockKind::Rig => (35.0, 10.0, 8),
            BlockKind::Prop => (35.0, 0.0, 1),
            BlockKind::Icon | BlockKind::Ui => (0.0, 0.0, 1),
        };
        let camera = Camera { pitch, yaw: 0.0, zoom: 1.0, offset: Vec2::ZERO };
        OutputSettings {
            camera,
            shadow_radius,
            direction_count,
            scaled_variants: Vec::new(),
            has_figure: false,
            portrait: None,
            size: IVec2::splat(32),
        }
    }

    /// Parses and applies a statement whose `keyword` is one of [`KEYWORDS`].
    pub fn parse_statement(&mut self, keyword: &str, tokens: &mut Tokens) -> Result<()> {
        match keyword {
            "camera" => {
                (self.camera.pitch, self.camera.yaw) = (tokens.parse_in_range(-90.0..=90.0)?, tokens.parse_number()?)
            }
            "zoom" => self.camera.zoom = tokens.parse_in_range(0.05..=20.0)?,
            "shadow" => self.shadow_radius = tokens.parse_in_range(0.0..=500.0)?,
            "directions" => {
                self.direction_count = tokens.parse_count(8)?;
                anyhow::ensure!(
                    matches!(self.direction_count, 1 | 8),
                    "`directions` must be 1 or 8, got {}",
                    self.direction_count
                );
            }
            "also" => self.scaled_variants.push((tokens.parse_name()?.to_owned(), tokens.parse_in_range(0.05..=20.0)?)),
            "figure" => self.has_figure = true,
            "portrait" => self.portrait = Some((tokens.parse_vec3()?, tokens.parse_in_range(2.0..=500.0)?)),
            "size" => self.size = IVec2::new(tokens.parse_count(1024)? as i32, tokens.parse_count(1024)? as i32),
            // `plain`
            _ => (self.scaled_variants, self.has_figure, self.portrait) = (Vec::new(), false, None),
        }
        Ok(())
    }
}

pub struct Sprite {
    pub name: String,
    pub shadow_radius: i32,
    pub clips: Vec<Clip>,
}

/// A rendered animation.
pub struct Clip {
    pub name: String,
    frame_ms: usize,
    pub directions: Vec<Vec<Frame>>,
}

/// A single frame that is saved as `directory/NAME.png`.
pub struct StillImage {
    pub directory: &'static str,
    pub frame: Frame,
}

/// A path relative to the output directory, and the file's contents.
pub type OutputFile = (String, Vec<u8>);

pub fn bake_model(model: &Model) -> Result<Vec<OutputFile>> {
    let palette = build_palette(model);
    let mut files = Vec::new();
    for sprite in render_sprites(model, |_| true)? {
        files.extend(encode_sprite(&sprite, &palette)?);
    }
    if let Some(StillImage { directory, frame }) = render_still(model)? {
        files.push((format!("{directory}/{}.png", model.name), frame.to_rgba_png(&palette)?));
    }
    Ok(files)
}

/// Renders each of the model's sprites, with the animations whose names satisfy `predicate`. The main sprite is first.
pub fn render_sprites(model: &Model, predicate: impl Fn(&str) -> bool) -> Result<Vec<Sprite>> {
    let settings = &model.settings;
    if matches!(model.kind, BlockKind::Icon | BlockKind::Ui) {
        return Ok(Vec::new());
    }
    let animations = || model.rig.animations.iter().filter(|animation| predicate(&animation.name));
    let make_sprite = |name: String, camera: Camera, clips: Result<Vec<Clip>>| {
        anyhow::Ok(Sprite { name, shadow_radius: (settings.shadow_radius * camera.zoom).round() as i32, clips: clips? })
    };
    let scaled_variants =
        settings.scaled_variants.iter().map(|(suffix, zoom)| (format!("{}_{suffix}", model.name), *zoom));
    let mut sprites = Vec::new();
    for (name, zoom) in [(model.name.clone(), 1.0)].into_iter().chain(scaled_variants) {
        let camera = Camera { zoom: settings.camera.zoom * zoom, ..settings.camera };
        let clips = animations()
            .map(|animation| render_clip(model, animation, animation.frame_count, camera, settings.direction_count));
        sprites.push(make_sprite(name, camera, clips.collect())?);
    }
    if settings.has_figure {
        let camera = Camera { pitch: 18.0, yaw: 22.0, zoom: settings.camera.zoom * FIGURE_ZOOM, offset: Vec2::ZERO };
        let clips = animations().filter_map(|animation| match animation.name.as_str() {
            "idle" => Some(render_clip(model, animation, FIGURE_IDLE_FRAMES, camera, 1)),
            "attack" | "cast" => Some(render_clip(model, animation, animation.frame_count, camera, 1)),
            _ => None,
        });
        sprites.push(make_sprite(format!("{}_figure", model.name), camera, clips.collect())?);
    }
    Ok(sprites)
}

/// Renders `animation`, resampled to `frame_count` frames.
fn render_clip(
    model: &Model,
    animation: &Animation,
    frame_count: usize,
    camera: Camera,
    direction_count: usize,
) -> Result<Clip> {
    let render_direction = |index: usize| {
        // Directions are ordered clockwise from east. Models are authored facing south.
        let yaw_offset = if direction_count == 1 { 0.0 } else { 90.0 - 45.0 * index as f32 };
        let camera = Camera { yaw: camera.yaw + yaw_offset, ..camera };
        let anim_time = |frame: usize| AnimationTime {
            animation,
            frame: (frame * animation.frame_count) as f32 / frame_count as f32,
        };
        (0..frame_count).into_par_iter().map(|frame| render_frame(model, anim_time(frame), camera)).collect()
    };
    Ok(Clip {
        name: animation.name.clone(),
        frame_ms: animation.frame_ms * animation.frame_count / frame_count,
        directions: (0..direction_count).into_par_iter().map(render_direction).collect::<Result<_>>()?,
    })
}

/// Renders the model's icon, UI image or portrait, if it has one.
pub fn render_still(model: &Model) -> Result<Option<StillImage>> {
    let anim_time =
        AnimationTime { animation: model.rig.find_animation("idle").context("no idle animation")?, frame: 0.0 };
    if matches!(model.kind, BlockKind::Icon | BlockKind::Ui) {
        return Ok(Some(StillImage {
            directory: model.kind.directory_name(),
            frame: render_to_fit(model, anim_time)?,
        }));
    }
    let Some((center, half_extent)) = model.settings.portrait else { return Ok(None) };
    let mut camera =
        Camera { pitch: 8.0, yaw: 26.0, zoom: PORTRAIT_SIZE as f32 / 2.0 / half_extent, offset: Vec2::ZERO };
    camera.offset = -camera.view_matrix().transform_point3(center).truncate();
    let frame =
        render_frame(model, anim_time, camera)?.cropped(IVec2::splat(-PORTRAIT_SIZE / 2), IVec2::splat(PORTRAIT_SIZE));
    // Cropping can leave disconnected fragments at the edge, such as the tip of a staff.
    Ok(Some(StillImage { directory: "portraits", frame: frame.extract_largest_component() }))
}

/// Renders the model centered, at the largest zoom at which it and its outline fit in `settings.size`.
fn render_to_fit(model: &Model, anim_time: AnimationTime) -> Result<Frame> {
    const OUTLINE_PIXELS: f32 = 2.0;
    let (size, mut camera) = (model.settings.size, model.settings.camera);
    let available_size = (size.as_vec2() - OUTLINE_PIXELS).max(Vec2::ONE);
    // The first pass estimates the zoom. The second measures at 3x the final size, accurate to a third of a pixel.
    for supersampling in [3.0_f32.min(1536.0 / available_size.max_element()), 1.0] {
        let frame = render_frame(model, anim_time, camera)?;
        let factor =
            (available_size * supersampling / (frame.size.as_vec2() - OUTLINE_PIXELS).max(Vec2::ONE)).min_element();
        camera.offset = (camera.offset - frame.top_left.as_vec2() - frame.size.as_vec2() / 2.0) * factor;
        camera.zoom *= factor;
    }
    let frame = render_frame(model, anim_time, camera)?;
    Ok(frame.cropped(frame.top_left - (size - frame.size) / 2, size))
}

fn encode_sprite(sprite: &Sprite, palette: &Palette) -> Result<[OutputFile; 2]> {
    let atlas = atlas::pack_frames(sprite.clips.iter().flat_map(|clip| &clip.directions).flatten());
    let serialize_frame =
        |frame: &Frame| [atlas.positions[frame], frame.size, frame.top_left].map(|pair| pair.to_array()).concat();
    let mut animations = Map::new();
    for clip in &sprite.clips {
        let directions: Vec<Vec<_>> =
            clip.directions.iter().map(|frames| frames.iter().map(serialize_frame).collect()).collect();
        animations.insert(clip.name.clone(), json!({"frame_ms": clip.frame_ms, "directions": directions}));
    }
    // The minimum height over all directions measures the head, not a weapon that extends north.
    let idle = sprite.clips.iter().filter(|clip| clip.name == "idle").flat_map(|clip| &clip.directions);
    let height = idle.map(|frames| -frames[0].top_left.y).min().unwrap_or(0).max(0);
    let mut metadata =
        json!({"height": height, "shadow": sprite.shadow_radius, "glow": palette.emissive, "animations": animations});
    // Otherwise key order would depend on which serde_json features the rest of the build enables.
    metadata.sort_all_objects();
    Ok([
        (format!("sprites/{}.png", sprite.name), atlas.image.to_indexed_png(palette)?),
        (format!("sprites/{}.json", sprite.name), serde_json::to_vec(&metadata)?),
    ])
}
