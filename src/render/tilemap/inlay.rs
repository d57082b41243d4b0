//! Paints a level's inlays over its floor tiles: carpets, medallions, roads and pools.

use super::inlay_shape::{Segment, ShapeSample};
use super::material::{Material, MaterialLoader};
use super::motif::{measure_to_multiple, sample_motif};
use super::{CHUNK_SIZE, CHUNK_TILES, TilePixels, VOID_COLOR, composite_over, sample_tiled};
use crate::content::{BorderStyle, Inlay, InlayPart, InlayShape, LevelDef, MAX_INLAYS, MAX_PATH_POINTS, Tiles};
use crate::render::canvas::{EMISSIVE, GLOW, TILE_SIZE, WHITE, lerp_color, pack_rgb, scale_color, to_pixels};
use crate::render::noise::{get_dither_threshold, sample_noise};
use crate::sim::worldgen::Furnishing;
use glam::{IVec2, Vec2, ivec2};
use std::{cell::RefCell, collections::HashMap, rc::Rc};

/// These bound the cost of a tile. The topmost inlays and the first segments are painted.
const MAX_INLAYS_PER_TILE: usize = 16;
const MAX_SEGMENTS_PER_TILE: usize = 24;
const DEFAULT_PATH_WIDTH: Tiles = 2.0;
const DEFAULT_SIZE: Vec2 = Vec2::splat(4.0);
/// The distance from the center of a tile to its corners, in pixels, rounded up.
const TILE_RADIUS: f32 = TILE_SIZE as f32 * 0.71;

/// A floor material, with the mean brightness of its image.
struct Fill {
    material: Material,
    mean_brightness: f32,
}

/// An inlay in world pixels.
struct PlacedInlay {
    style: Inlay,
    center: Vec2,
    /// For a path, half its width on both axes.
    half_size: Vec2,
    segments: Vec<Segment>,
    /// The minimum and maximum corners of its bounding box.
    bounds: [Vec2; 2],
    /// The material of `style.tile`, or else that of the floor.
    fill: Rc<Fill>,
}

#[derive(Default)]
pub struct InlayPainter {
    inlays: Vec<PlacedInlay>,
    /// The last chunk painted, and the inlays that reach it. Tiles are painted by chunk.
    last_chunk: RefCell<Option<(IVec2, Vec<PlacedInlay>)>>,
}

fn measure_brightness(color: u32) -> f32 {
    color.to_le_bytes().into_iter().take(3).map(f32::from).sum::<f32>() + 8.0
}

impl InlayPainter {
    pub fn new(loader: &mut MaterialLoader, level_def: &LevelDef, furnishing: &Furnishing) -> Self {
        let mut fills = HashMap::new();
        let mut place = |style: &Inlay, origin: Vec2, default_size: Vec2, paths: Option<&[Vec<Vec2>]>| {
            let fill = fills.entry(style.tile.clone()).or_insert_with(|| {
                let material = loader.load_material(style.tile.as_deref().unwrap_or("floor"));
                Rc::new(Fill { mean_brightness: measure_brightness(material.compute_mean_color()), material })
            });
            PlacedInlay::new(style, origin, default_size, paths, fill.clone())
        };
        let corridor = level_def.generator.as_ref().and_then(|generator| generator.corridor.as_ref());
        let mut inlays =
            Vec::from_iter(corridor.map(|style| place(style, Vec2::ZERO, DEFAULT_SIZE, Some(&furnishing.corridors))));
        inlays.extend(
            level_def.inlays.iter().take(MAX_INLAYS).map(|style| place(style, Vec2::splat(0.5), DEFAULT_SIZE, None)),
        );
        let room_inlays = furnishing.iter_rooms(level_def).flat_map(|(room, template)| {
            let to_walls = (room.origin - room.bounds.0.as_vec2()).min(room.bounds.1.as_vec2() + 1.0 - room.origin);
            template.inlays.iter().map(move |style| (style, room.origin, (to_walls - 2.0).max(Vec2::ONE) * 2.0))
        });
        inlays.extend(room_inlays.take(8 * MAX_INLAYS).map(|(style, origin, size)| place(style, origin, size, None)));
        Self { inlays, last_chunk: RefCell::default() }
    }

    pub fn paint_tile(&self, tile: IVec2, pixels: &mut TilePixels) {
        let (chunk, mut last_chunk) = (tile.div_euclid(IVec2::splat(CHUNK_TILES)), self.last_chunk.borrow_mut());
        last_chunk.take_if(|(old_chunk, _)| *old_chunk != chunk);
        let (_, chunk_inlays) = last_chunk.get_or_insert_with(|| {
            let circle = ((chunk.as_vec2() + 0.5) * CHUNK_SIZE as f32, TILE_RADIUS * CHUNK_TILES as f32);
            (chunk, self.inlays.iter().filter_map(|inlay| inlay.clip_to_circle(circle)).collect())
        });
        let circle = (to_pixels(tile.as_vec2() + 0.5), TILE_RADIUS);
        let nearby =
            chunk_inlays.iter().rev().filter_map(|inlay| inlay.clip_to_circle(circle)).take(MAX_INLAYS_PER_TILE);
        for mut inlay in nearby.collect::<Vec<_>>().into_iter().rev() {
            inlay.segments.truncate(MAX_SEGMENTS_PER_TILE);
            inlay.paint_tile(tile, pixels);
        }
    }
}

impl PlacedInlay {
    /// `origin`, `default_size` and `paths` are in tiles. `paths` replaces the inlay's own shape.
    fn new(style: &Inlay, origin: Vec2, default_size: Vec2, paths: Option<&[Vec<Vec2>]>, fill: Rc<Fill>) -> Self {
        let convert = |tiles: Vec2| to_pixels(tiles.max(Vec2::splat(-4096.0)).min(Vec2::splat(4096.0)));
        let center = origin + Vec2::new(style.x, style.y);
        let own_path = [style.points.iter().take(MAX_PATH_POINTS).map(|&point| center + Vec2::from(point)).collect()];
        let shape = if paths.is_some() { InlayShape::Path } else { style.shape };
        let (paths, size) = match shape {
            InlayShape::Path => (paths.unwrap_or(&own_path), Vec2::splat(style.width.unwrap_or(DEFAULT_PATH_WIDTH))),
            _ => (&[][..], style.size.map_or(default_size, Vec2::from)),
        };
        let paths: Vec<Vec<_>> = paths.iter().map(|path| path.iter().copied().map(convert).collect()).collect();
        let (center, half_size) = (convert(center), convert(size / 2.0).max(Vec2::ONE));
        let points = paths.iter().flatten().copied();
        let [min, max] = [Vec2::min, Vec2::max].map(|select| points.clone().reduce(select).unwrap_or(center));
        Self {
            style: Inlay { shape, points: Vec::new(), ..style.clone() },
            center,
            half_size,
            segments: paths.iter().flat_map(|path| Segment::list_from_points(path)).collect(),
            bounds: [min - half_size, max + half_size],
            fill,
        }
    }

    /// A copy with only the segments that reach the circle, or `None` if it cannot reach it.
    fn clip_to_circle(&self, (center, radius): (Vec2, f32)) -> Option<Self> {
        if center.clamp(self.bounds[0], self.bounds[1]).distance_squared(center) >= radius * radius {
            return None;
        }
        let is_near = |segment: &Segment| segment.measure_distance(center) < self.half_size.x + radius;
        let segments: Vec<_> = self.segments.iter().copied().filter(is_near).collect();
        (self.style.shape != InlayShape::Path || !segments.is_empty()).then(|| Self {
            segments,
            style: self.style.clone(),
            fill: self.fill.clone(),
            ..*self
        })
    }

    fn paint_tile(&self, tile: IVec2, pixels: &mut TilePixels) {
        let image = self.style.tile.as_ref().and_then(|_| self.fill.material.select_image(tile, 0, || u8::MAX));
        for (row, y) in pixels.iter_mut().zip(0..) {
            for (pixel, x) in row.iter_mut().zip(0..) {
                let position = tile * TILE_SIZE + ivec2(x, y);
                let point = position.as_vec2() + 0.5;
                let sample = match self.style.shape {
                    InlayShape::Path => ShapeSample::from_path(&self.segments, self.half_size.x, point),
                    shape => Some(ShapeSample::from_area(shape, self.center, self.half_size, point)),
                };
                if let Some(sample) = sample.filter(|sample| sample.depth > 0.0) {
                    let base =
                        image.map_or(*pixel & WHITE, |image| composite_over(*pixel, sample_tiled(image, position)));
                    *pixel = self.shade_pixel(*pixel, base & WHITE, &sample, position);
                }
            }
        }
    }

    /// `under` is the pixel that it covers, and `base` the undyed fill.
    fn shade_pixel(&self, under: u32, base: u32, sample: &ShapeSample, position: IVec2) -> u32 {
        let style = &self.style;
        let get_glow = |part: InlayPart, level: u32| if style.glow == Some(part) { level } else { 0 };
        let grain = 0.76 + 0.24 * (measure_brightness(base) / self.fill.mean_brightness).min(1.6);
        let dye = |color: u32| {
            if grain < 1.0 { scale_color(color, grain) } else { lerp_color(color, WHITE, (grain - 1.0) * 0.2) }
        };
        let fill = style.color.map_or(base, |color| dye(pack_rgb(color))) | get_glow(InlayPart::Fill, GLOW);
        let mut color = lerp_color(under, fill, style.opacity.unwrap_or(1.0));
        if let Some(shaded) = self.shade_border(under, color, sample, position) {
            return shaded;
        }
        if let Some(motif) = style.motif {
            let coverage = sample_motif(motif, sample, position.as_vec2());
            let motif_color =
                style.motif_color.map_or(lerp_color(color & WHITE, WHITE, 0.2), |color| dye(pack_rgb(color)));
            color = match coverage {
                ..0.0 => lerp_color(color, VOID_COLOR | color & !WHITE, -coverage),
                _ => lerp_color(color, motif_color | get_glow(InlayPart::Motif, EMISSIVE) | fill & !WHITE, coverage),
            };
        }
        if style.border_style == BorderStyle::Soft {
            const STEP_COUNT: f32 = 6.0;
            let fade_width = (sample.half_size.min_element() * 0.6).min(26.0);
            let fraction = sample.depth / fade_width - sample_noise(position.as_vec2()) * 0.4;
            color =
                lerp_color(under, color, (fraction * STEP_COUNT + get_dither_threshold(position)).floor() / STEP_COUNT);
        }
        color
    }

    /// `None` if the pixel is not part of the border.
    fn shade_border(&self, under: u32, fill: u32, sample: &ShapeSample, position: IVec2) -> Option<u32> {
        let (style, darken) = (&self.style, |color: u32, fraction: f32| lerp_color(color, VOID_COLOR, fraction));
        let glow = if style.glow == Some(InlayPart::Border) { EMISSIVE } else { 0 };
        let line = style.border_color.map(|color| pack_rgb(color) | glow);
        match (style.border_style, sample.depth) {
            (BorderStyle::Soft, _) => None,
            (BorderStyle::Bank, depth) => {
                // The far bank of a sunken area shows its side.
                let is_far_side = if style.shape == InlayShape::Path { false } else { sample.local.y < 0.0 };
                let side_height = if is_far_side { 7.0 * -sample.local.y / sample.half_size.y } else { 0.0 };
                match depth {
                    ..2.5 => Some(line.unwrap_or(lerp_color(under, WHITE, 0.12))),
                    _ if depth < 4.0 + side_height => Some(darken(line.unwrap_or(under) & WHITE, 0.6)),
                    _ if depth < 8.0 + side_height => Some(darken(fill, 0.25)),
                    _ => None,
                }
            }
            (_, ..1.0) => line.map(|_| darken(under, 0.45)),
            (_, ..2.8) | (BorderStyle::Double, 6.0..7.2) | (BorderStyle::Studded, 13.0..14.5) => line,
            (BorderStyle::Double, ..6.0) => line.map(|_| darken(fill, 0.3)),
            (BorderStyle::Studded, ..13.0) => {
                const PERIOD: f32 = 20.0;
                let to_stud = measure_to_multiple(sample.measure_along_outline(style.shape, PERIOD), PERIOD);
                let is_stud = to_stud + (sample.depth - 7.9).abs() * 1.3 < 4.2;
                line.map(|line| if is_stud { line } else { darken(fill, 0.35) })
            }
            (BorderStyle::Hazard, ..9.0) => {
                line.map(|line| if position.element_sum() & 8 == 0 { line } else { darken(fill & WHITE, 0.7) })
            }
            _ => None,
        }
    }
}
