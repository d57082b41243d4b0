//! Run-length encoded, palette-indexed sprites, which are fast to blit and to tint, and the sprite cache.

mod builder;
mod palette;
mod scaling;
mod shading;

use super::canvas::{Canvas, EMISSIVE, lerp_color, lerp_color_fixed};
use crate::content::{ImageId, Images};
use glam::{IVec2, Vec2, ivec2};
pub use scaling::SpriteSize;
use std::{collections::HashMap, ops::Range, rc::Rc};

/// Consecutive opaque pixels of a row.
struct Run {
    /// Relative to the sprite's anchor.
    x: i16,
    y: i16,
    length: u16,
}

/// Kept apart from the runs, so that opaque pixels are copied without blending.
struct TranslucentPixel {
    /// Relative to the sprite's anchor.
    x: i16,
    y: i16,
    index: u8,
    alpha: u8,
}

#[derive(Clone)]
pub struct Frame {
    runs: Range<u32>,
    first_index: u32,
    translucent_pixels: Range<u32>,
    /// The time from the start of the animation to the end of this frame.
    end_ms: u32,
    min: IVec2,
    max: IVec2,
}

impl Frame {
    /// Relative to the sprite's anchor.
    pub fn center(&self) -> IVec2 {
        (self.min + self.max) / 2
    }

    /// The minimum corner and the exclusive maximum corner, relative to the sprite's anchor.
    pub fn get_bounds(&self) -> (IVec2, IVec2) {
        (self.min, self.max)
    }

    pub fn without_translucent_pixels(&self) -> Self {
        Self { translucent_pixels: 0..0, ..self.clone() }
    }

    /// Whether the bounding box contains `point`, which is relative to the sprite's anchor.
    pub fn contains(&self, point: IVec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }
}

pub struct Animation {
    /// Never empty, and each direction has at least one frame.
    directions: Vec<Vec<Frame>>,
}

impl Animation {
    fn get_frames(&self, facing: Vec2) -> &[Frame] {
        match self.directions.len() {
            // A prop faces due south, which must not select the mirrored direction.
            2 => &self.directions[usize::from(facing.x < -0.01)],
            count => {
                let turns = facing.y.atan2(facing.x) / std::f32::consts::TAU + 1.0;
                &self.directions[(turns * count as f32 + 0.5) as usize % count]
            }
        }
    }

    /// `get_time_ms` maps the duration of the animation to a time in it. A later time selects the last frame.
    fn sample(&self, facing: Vec2, get_time_ms: impl FnOnce(u32) -> u32) -> &Frame {
        let frames = self.get_frames(facing);
        let last_index = frames.len() - 1;
        let time_ms = get_time_ms(frames[last_index].end_ms);
        &frames[frames[..last_index].partition_point(|frame| frame.end_ms <= time_ms)]
    }

    pub fn sample_looping(&self, facing: Vec2, seconds: f32) -> &Frame {
        self.sample(facing, |duration_ms| ((seconds * 1000.0) as u64 % u64::from(duration_ms)) as u32)
    }

    /// Plays once and then holds the last frame.
    pub fn sample_once(&self, facing: Vec2, seconds: f32) -> &Frame {
        self.sample(facing, |_| (seconds * 1000.0) as u32)
    }

    /// `progress` ranges from 0 to 1.
    pub fn sample_at_progress(&self, facing: Vec2, progress: f32) -> &Frame {
        self.sample(facing, |duration_ms| (progress * duration_ms as f32) as u32)
    }
}

#[derive(Clone, Copy)]
pub struct SpriteStyle {
    /// The tint color and its strength, from 0 to 1.
    pub tint: Option<(u32, f32)>,
    pub opacity: f32,
    /// The minimum light level.
    pub min_light: u32,
}

impl SpriteStyle {
    pub const SCENERY: Self = Self { tint: None, opacity: 1.0, min_light: 0 };
    pub const ACTOR: Self = Self { min_light: 108, ..Self::SCENERY };
}

pub struct Sprite {
    pub height: i32,
    pub shadow_radius: i32,
    /// The first is the fallback for a missing animation.
    animations: Vec<(String, Animation)>,
    runs: Vec<Run>,
    indices: Vec<u8>,
    translucent_pixels: Vec<TranslucentPixel>,
    color_count: usize,
    /// The palettes for `SpriteStyle::SCENERY` and `SpriteStyle::ACTOR`.
    palettes: [[u32; 256]; 2],
}

impl Sprite {
    fn get_runs(&self, frame: &Frame) -> &[Run] {
        &self.runs[frame.runs.start as usize..frame.runs.end as usize]
    }

    fn get_translucent_pixels(&self, frame: &Frame) -> &[TranslucentPixel] {
        &self.translucent_pixels[frame.translucent_pixels.start as usize..frame.translucent_pixels.end as usize]
    }

    /// Clips `frame` as if `fraction` of its height were below ground. Returns the clipped frame and that depth in
    /// pixels.
    pub fn clip_below_ground(&self, frame: &Frame, fraction: f32) -> (Frame, i32) {
        let depth = ((frame.max.y - frame.min.y) as f32 * fraction) as i32;
        let is_above = |y: i16| i32::from(y) < frame.max.y - depth;
        let mut clipped = frame.clone();
        clipped.runs.end = frame.runs.start + self.get_runs(frame).partition_point(|run| is_above(run.y)) as u32;
        clipped.translucent_pixels.end = frame.translucent_pixels.start
            + self.get_translucent_pixels(frame).partition_point(|pixel| is_above(pixel.y)) as u32;
        (clipped, depth)
    }

    pub fn find_animation(&self, name: &str) -> Option<&Animation> {
        self.animations.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, animation)| animation)
    }

    pub fn get_animation(&self, name: &str) -> &Animation {
        self.find_animation(name).unwrap_or(&self.animations[0].1)
    }

    /// The opaque spans of `frame` drawn at `anchor`, each as its row and its columns.
    pub fn iter_spans(&self, frame: &Frame, anchor: IVec2) -> impl Iterator<Item = (i32, Range<i32>)> {
        self.get_runs(frame).iter().map(move |run| {
            let left = anchor.x + i32::from(run.x);
            (anchor.y + i32::from(run.y), left..left + i32::from(run.length))
        })
    }

    /// Overlapping spans that cover the frame's silhouette, dilated by two pixels.
    pub fn iter_outline_spans(&self, frame: &Frame, anchor: IVec2) -> impl Iterator<Item = (i32, Range<i32>)> {
        self.iter_spans(frame, anchor).flat_map(|(y, columns)| {
            [(-2, 0), (-1, 1), (0, 2), (1, 1), (2, 0)]
                .map(|(dy, dilation)| (y + dy, columns.start - dilation..columns.end + dilation))
        })
    }

    pub fn draw_outline(&self, canvas: &mut Canvas, frame: &Frame, anchor: IVec2, color: u32) {
        for (y, columns) in self.iter_outline_spans(frame, anchor) {
            canvas.clip_span(y, columns.start, columns.end).1.fill(color);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, frame: &Frame, anchor: IVec2, style: SpriteStyle) {
        let (min, max) = (anchor + frame.min - canvas.origin, anchor + frame.max - canvas.origin);
        if max.min_element() <= 0 || (min - canvas.size).max_element() >= 0 {
            return;
        }
        let mut tinted;
        let mut palette = &self.palettes[usize::from(style.min_light > 0)];
        if let Some((color, fraction)) = style.tint {
            tinted = *palette;
            // A tint makes an actor emissive. Tinted scenery is still lit normally.
            let emissive = if style.min_light > 0 { EMISSIVE } else { 0 };
            let apply_tint =
                |entry: &mut u32| *entry = lerp_color(*entry, modulate_tint(color, *entry) | emissive, fraction);
            tinted[..self.color_count].iter_mut().for_each(apply_tint);
            palette = &tinted;
        }
        let opacity = (style.opacity * 256.0) as u32;
        let mut indices = &self.indices[frame.first_index as usize..];
        let is_unclipped_opaque = min.min_element() >= 0 && (max - canvas.size).max_element() <= 0 && opacity >= 256;
        let (local, pitch) = (anchor - canvas.origin, canvas.size.x);
        for run in self.get_runs(frame) {
            let source;
            (source, indices) = indices.split_at(run.length.into());
            if is_unclipped_opaque {
                let start = ((local.y + i32::from(run.y)) * pitch + local.x + i32::from(run.x)) as usize;
                let row = &mut canvas.pixels[start..start + source.len()];
                row.iter_mut().zip(source).for_each(|(pixel, &index)| *pixel = palette[usize::from(index)]);
            } else {
                let left = anchor.x + i32::from(run.x);
                let (first, row) = canvas.clip_span(anchor.y + i32::from(run.y), left, left + i32::from(run.length));
                let pairs = row.iter_mut().zip(&source[(first - left) as usize..]);
                pairs.for_each(|(pixel, &index)| {
                    *pixel = lerp_color_fixed(*pixel, palette[usize::from(index)], opacity.min(256))
                });
            }
        }
        for source in self.get_translucent_pixels(frame) {
            let position = anchor + ivec2(source.x.into(), source.y.into());
            if let [pixel] = canvas.clip_span(position.y, position.x, position.x + 1).1 {
                let fraction = u32::from(source.alpha) * opacity.min(256) / 255;
                *pixel = lerp_color_fixed(*pixel, palette[usize::from(source.index)], fraction);
            }
        }
    }
}

/// Scales the tint `color` by the brightness of `under`, so that a tinted sprite keeps its shading.
fn modulate_tint(color: u32, under: u32) -> u32 {
    let brightness = (under >> 16 & 255).max(under >> 8 & 255).max(under & 255);
    // Outlines stay dark, so that overlapping tinted sprites remain distinguishable.
    lerp_color_fixed(0, color, (brightness.saturating_sub(24) * 3).min(256))
}

/// Sprites are decoded on first use, and evicted after a level in which they were not used.
#[derive(Default)]
pub struct SpriteCache {
    loaded: HashMap<(ImageId, SpriteSize), (Rc<Sprite>, bool), fnv::FnvBuildHasher>,
    max_scaled_height: i32,
}

impl SpriteCache {
    /// `nominal_size` is the usual size in pixels of a sprite in this role.
    pub fn get(&mut self, images: &Images, id: ImageId, nominal_size: f32) -> Rc<Sprite> {
        self.get_with_size(images, id, SpriteSize::new(nominal_size))
    }

    pub fn get_with_size(&mut self, images: &Images, id: ImageId, size: SpriteSize) -> Rc<Sprite> {
        let (sprite, used) = self.loaded.entry((id, size)).or_insert_with(|| {
            let (sprite, scale) = builder::load_sprite(images, id, size);
            if scale > 1.0 {
                self.max_scaled_height = self.max_scaled_height.max(sprite.height);
            }
            (Rc::new(sprite), true)
        });
        *used = true;
        sprite.clone()
    }

    /// The height of the tallest enlarged sprite that has been loaded. An actor's radius does not predict it.
    pub fn get_max_scaled_height(&self) -> i32 {
        self.max_scaled_height
    }

    pub fn contains(&self, id: ImageId) -> bool {
        self.loaded.keys().any(|(other, _)| *other == id)
    }

    pub fn evict_unused(&mut self) {
        self.loaded.retain(|_, (_, used)| std::mem::take(used));
    }
}
