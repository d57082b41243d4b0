//! Rasterizes a draw list into fills and bitmap blits at the window's resolution, with a glyph and image cache.

use super::glyph_bitmaps::{rasterize_button_glyph, rasterize_glyph};
use super::nine_slice::compose_skin;
use super::{Align, Bitmap, Color, DrawCommand, Font, GlyphSource, Paint, Rect, ShapedLine, Skin, Tint, gamepad};
use crate::content::import::{SheetFrame, SpriteSheet};
use crate::content::{ImageId, Images};
use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{IVec2, Vec2, ivec2};
use harfrust::GlyphId;
use std::{collections::HashMap, rc::Rc};

/// The cache is cleared when it holds more entries than this.
const MAX_CACHE_ENTRIES: usize = 4000;
/// The skin cache is cleared when its bitmaps hold more pixels than this many times the largest.
const MAX_SKIN_AREA_RATIO: usize = 6;
const MIN_SKIN_CACHE_PIXELS: usize = 4 << 20;
const MAX_SKIN_SIDE: i32 = 8192;
/// Text sizes and glyph positions are multiples of one pixel divided by this.
const SUBPIXEL_STEPS: i32 = 4;

/// A surface that receives fills and blits. Rectangles are `[x, y, width, height]` in pixels.
pub trait DrawTarget {
    fn fill_rect(&mut self, rect: [i32; 4], color: Color);
    fn blit(&mut self, bitmap: &Rc<Bitmap>, source_rect: Option<[i32; 4]>, rect: [i32; 4], alpha: u8);
}

/// Multiplies the opacity of everything that is drawn to `target`.
struct FadingTarget<'a, T> {
    target: &'a mut T,
    opacity: f32,
}

impl<T: DrawTarget> DrawTarget for FadingTarget<'_, T> {
    fn fill_rect(&mut self, rect: [i32; 4], color: Color) {
        self.target.fill_rect(rect, color.with_opacity(self.opacity));
    }

    fn blit(&mut self, bitmap: &Rc<Bitmap>, source_rect: Option<[i32; 4]>, rect: [i32; 4], alpha: u8) {
        self.target.blit(bitmap, source_rect, rect, (f32::from(alpha) * self.opacity) as u8);
    }
}

#[derive(PartialEq, Eq, Hash)]
enum CacheKey {
    Glyph { face_id: u32, id: GlyphId, advance_steps: i32, subpixel_step: i32, outlined: bool, color: Color },
    GamepadButton { character: char, advance: i32 },
    Image { id: ImageId, frame: Option<SheetFrame>, size: IVec2, tint: Tint },
    Polygon(Vec<IVec2>, Color),
}

/// A bitmap and the offset from its anchor to its top-left corner.
pub(super) type AnchoredBitmap = (Rc<Bitmap>, IVec2);

#[derive(Default)]
pub struct UiRasterizer {
    cache: HashMap<CacheKey, AnchoredBitmap>,
    /// By skin, size, the bits of the pixel size, and paint.
    skins: HashMap<(Skin, IVec2, u32, Paint), Rc<Bitmap>>,
    sheets: HashMap<ImageId, Rc<(Bitmap, Option<SpriteSheet>)>>,
}

impl UiRasterizer {
    /// Rasterizes `commands` to `target`. `pixels_per_unit` is the size of one UI unit.
    pub fn draw(
        &mut self,
        images: &Images,
        commands: &[DrawCommand],
        pixels_per_unit: f32,
        target: &mut impl DrawTarget,
    ) {
        if self.cache.len() > MAX_CACHE_ENTRIES {
            self.cache.clear();
        }
        let skin_areas = self.skins.values().map(|bitmap| bitmap.pixels.len());
        let max_area = (skin_areas.clone().max().unwrap_or(0) * MAX_SKIN_AREA_RATIO).max(MIN_SKIN_CACHE_PIXELS);
        if self.skins.len() > MAX_CACHE_ENTRIES || skin_areas.sum::<usize>() > max_area {
            self.skins.clear();
        }
        let target = &mut FadingTarget { target, opacity: 1.0 };
        for command in commands {
            match command {
                DrawCommand::Opacity(opacity) => target.opacity = *opacity,
                DrawCommand::Fill(rect, color) if rect.w > 0.0 && rect.h > 0.0 => {
                    target.fill_rect(to_pixel_rect(*rect, pixels_per_unit), *color)
                }
                DrawCommand::Fill(..) => {}
                DrawCommand::Polygon(points, color) => {
                    let anchor = (points.first().copied().unwrap_or_default() * pixels_per_unit).floor();
                    let shape = points.iter().map(|&position| position * pixels_per_unit - anchor);
                    blit_anchored(target, self.rasterize_polygon(shape, *color), anchor.as_ivec2(), 255);
                }
                DrawCommand::Text { line, rect, font, .. } => {
                    self.draw_text(line, to_pixel_rect(*rect, pixels_per_unit), *font, pixels_per_unit, target)
                }
                &DrawCommand::Image { id, rect, tint } => {
                    let [x, y, w, h] = to_pixel_rect(rect, pixels_per_unit);
                    blit_anchored(
                        target,
                        &self.rasterize_image(images, id, None, ivec2(w, h), tint),
                        ivec2(x + w / 2, y + h / 2),
                        255,
                    );
                }
                &DrawCommand::Sprite { id, animation, elapsed_ms, origin, height, tint } => {
                    let source = self.load_source(images, id);
                    let (source_rect, center, size) =
                        select_frame(source.1.as_ref(), animation, elapsed_ms, height * pixels_per_unit);
                    let anchored = self.rasterize_image(images, id, source_rect, size.round().as_ivec2(), tint);
                    blit_anchored(target, &anchored, (origin * pixels_per_unit + center).round().as_ivec2(), 255);
                }
                &DrawCommand::Skin { skin, rect, pixel_size, paint, opacity, hidden_fraction } => {
                    let [x, y, w, h] = to_pixel_rect(rect, pixels_per_unit);
                    let bitmap = self.rasterize_skin(images, skin, ivec2(w, h), pixel_size * pixels_per_unit, paint);
                    let (w, h) = (bitmap.width as i32, bitmap.height as i32);
                    let top = ((h as f32 * hidden_fraction).round() as i32).clamp(0, h - 1);
                    target.blit(&bitmap, Some([0, top, w, h - top]), [x, y + top, w, h - top], (opacity * 255.0) as u8);
                }
                DrawCommand::Bitmap { bitmap, source_rect, rect } => {
                    target.blit(
                        bitmap,
                        Some(to_pixel_rect(*source_rect, 1.0)),
                        to_pixel_rect(*rect, pixels_per_unit),
                        255,
                    );
                }
            }
        }
    }

    fn draw_text(
        &mut self,
        line: &ShapedLine,
        [x, y, w, h]: [i32; 4],
        font: Font,
        pixels_per_unit: f32,
        target: &mut impl DrawTarget,
    ) {
        // Rounding down keeps the text inside its rectangle.
        let steps = SUBPIXEL_STEPS as f32;
        let advance = ((font.advance * pixels_per_unit * steps + 0.01).floor() / steps).max(2.0);
        let slack = w - (line.width * advance).round() as i32;
        let left = match font.align {
            Align::Left => x,
            Align::Center => x + slack / 2,
            Align::Right => x + slack,
        };
        let origin = ivec2(left, y + (h + (advance * 1.15) as i32 + 1) / 2);
        self.draw_glyphs(line, origin, advance, font, target);
        // The outline of each glyph covers the join with the previous one.
        if font.outlined && line.may_have_joins {
            self.draw_glyphs(line, origin, advance, Font { outlined: false, ..font }, target);
        }
    }

    /// `origin` is the left end of the baseline. It and `advance` are in pixels.
    fn draw_glyphs(
        &mut self,
        line: &ShapedLine,
        origin: IVec2,
        advance: f32,
        font: Font,
        target: &mut impl DrawTarget,
    ) {
        let advance_steps = (advance * SUBPIXEL_STEPS as f32) as i32;
        let (outlined, color) = (font.outlined, Color::from_hex(font.color.0));
        for glyph in line.glyphs.iter().filter(|glyph| !line.text[glyph.text_offset..].starts_with(' ')) {
            let position = (glyph.position * advance).clamp(Vec2::splat(-1e6), Vec2::splat(1e6));
            let x_steps = (position.x * SUBPIXEL_STEPS as f32).round() as i32;
            let anchored = match glyph.source {
                GlyphSource::Font(ref face, id) => {
                    let subpixel_step = x_steps.rem_euclid(SUBPIXEL_STEPS);
                    let key = CacheKey::Glyph { face_id: face.id, id, advance_steps, subpixel_step, outlined, color };
                    let x_offset = subpixel_step as f32 / SUBPIXEL_STEPS as f32;
                    self.cache
                        .entry(key)
                        .or_insert_with(|| rasterize_glyph(face, id, advance, x_offset, outlined, color))
                }
                GlyphSource::GamepadButton(character) => {
                    let Some((label, color)) = gamepad::decode_glyph(character) else { continue };
                    let advance = advance as i32;
                    let key = CacheKey::GamepadButton { character, advance };
                    self.cache.entry(key).or_insert_with(|| rasterize_button_glyph(label, advance, color))
                }
            };
            let anchor = origin + ivec2(x_steps.div_euclid(SUBPIXEL_STEPS), position.y.round() as i32);
            blit_anchored(target, anchored, anchor, font.color.alpha());
        }
    }

    fn load_source(&mut self, images: &Images, id: ImageId) -> Rc<(Bitmap, Option<SpriteSheet>)> {
        let load =
            || images.load_sprite(id).map_or((Bitmap::placeholder(), None), |(image, sheet)| (image.into(), sheet));
        self.sheets.entry(id).or_insert_with(|| Rc::new(load())).clone()
    }

    /// `size` and `pixel_size` are in pixels.
    fn rasterize_skin(
        &mut self,
        images: &Images,
        skin: Skin,
        size: IVec2,
        pixel_size: f32,
        paint: Paint,
    ) -> Rc<Bitmap> {
        let pixel_size = ((pixel_size * 2.0).round() / 2.0).max(1.0);
        let key = (skin, size, pixel_size.to_bits(), paint);
        if let Some(bitmap) = self.skins.get(&key) {
            return bitmap.clone();
        }
        let source = images.get_skin(skin).map(|id| self.load_source(images, id));
        let size = size.clamp(IVec2::ONE, IVec2::splat(MAX_SKIN_SIDE)).as_usizevec2();
        let bitmap = source.map_or_else(Bitmap::placeholder, |source| {
            compose_skin(&source.0, size, skin.is_nine_slice().then_some(pixel_size), paint)
        });
        self.skins.entry(key).or_insert(Rc::new(bitmap)).clone()
    }

    /// The result is anchored at its center.
    fn rasterize_image(
        &mut self,
        images: &Images,
        id: ImageId,
        requested_frame: Option<SheetFrame>,
        size: IVec2,
        tint: Tint,
    ) -> AnchoredBitmap {
        let key = CacheKey::Image { id, frame: requested_frame, size, tint };
        if let Some(anchored) = self.cache.get(&key) {
            return anchored.clone();
        }
        let source = self.load_source(images, id);
        let (sheet_bitmap, size) = (&source.0, size.clamp(IVec2::ONE, IVec2::splat(4096)).as_usizevec2());
        let mut bitmap = match requested_frame.or(select_frame(source.1.as_ref(), "idle", 0, 1.0).0) {
            Some(frame) => {
                let frame_size = frame.size.as_usizevec2();
                let get_pixel = |x: usize, y: usize| {
                    let point = frame.to_image_coords(ivec2(x as i32, y as i32)).as_usizevec2();
                    sheet_bitmap.get(point.x, point.y)
                };
                match frame_size.min_element() {
                    0 => Bitmap::from_fn(1, 1, |_, _| 0),
                    _ => Bitmap::from_fn(frame_size.x, frame_size.y, get_pixel).resize_to_fit(size.x, size.y),
                }
            }
            None => sheet_bitmap.resize_to_fit(size.x, size.y),
        };
        bitmap.pixels.iter_mut().for_each(|pixel| *pixel = apply_tint(*pixel, tint));
        let offset = -ivec2(bitmap.width as i32, bitmap.height as i32) / 2;
        self.cache.entry(key).or_insert((Rc::new(bitmap), offset)).clone()
    }

    fn rasterize_polygon(&mut self, points: impl Iterator<Item = Vec2>, color: Color) -> &AnchoredBitmap {
        const VERTEX_STEPS: f32 = 2.0;
        let snapped: Vec<IVec2> = points.map(|vertex| (vertex * VERTEX_STEPS).round().as_ivec2()).collect();
        self.cache.entry(CacheKey::Polygon(snapped.clone(), color)).or_insert_with(|| {
            let points: Vec<Vec2> = snapped.iter().map(|vertex| vertex.as_vec2() / VERTEX_STEPS).collect();
            let min = points.iter().copied().reduce(Vec2::min).unwrap_or_default().floor() - 1.0;
            let size = (points.iter().copied().fold(min, Vec2::max) - min + 2.0).as_usizevec2();
            let mut outline = Rasterizer::new(size.x, size.y);
            for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
                outline.draw_line(point(from.x - min.x, from.y - min.y), point(to.x - min.x, to.y - min.y));
            }
            let mut bitmap = Bitmap::from_fn(size.x, size.y, |_, _| 0);
            outline.for_each_pixel(|index, coverage| bitmap.pixels[index] = color.with_opacity(coverage).0);
            (Rc::new(bitmap), min.as_ivec2())
        })
    }
}

fn to_pixel_rect(rect: Rect, pixels_per_unit: f32) -> [i32; 4] {
    let [x, y, right, bottom] =
        [rect.x, rect.y, rect.right(), rect.bottom()].map(|edge| (edge * pixels_per_unit).round() as i32);
    [x, y, (right - x).max(1), (bottom - y).max(1)]
}

fn blit_anchored(target: &mut impl DrawTarget, (bitmap, offset): &AnchoredBitmap, anchor: IVec2, alpha: u8) {
    let position = anchor + *offset;
    target.blit(bitmap, None, [position.x, position.y, bitmap.width as i32, bitmap.height as i32], alpha);
}

/// Returns the animation frame, the offset from the sprite's origin to the frame's center, and the frame's size, for a
/// sprite `height` pixels tall.
fn select_frame(
    sheet: Option<&SpriteSheet>,
    animation: &str,
    elapsed_ms: u32,
    height: f32,
) -> (Option<SheetFrame>, Vec2, Vec2) {
    let frame = sheet.and_then(|sheet| {
        let animation =
            sheet.animations.get(animation).or(sheet.animations.get("idle")).or(sheet.animations.values().next())?;
        let frames = animation.directions.get(animation.directions.len() / 4)?;
        let cycle_ms: u64 = frames.iter().map(|frame| u64::from(frame.duration_ms)).sum();
        let mut end_ms = 0;
        let frame = frames.iter().find(|frame| {
            end_ms += u64::from(frame.duration_ms);
            end_ms > u64::from(elapsed_ms) % cycle_ms
        })?;
        Some((*frame, height / sheet.extent.max(8) as f32))
    });
    let Some((frame, scale)) = frame else { return (None, Vec2::new(0.0, -height / 2.0), Vec2::splat(height)) };
    let (offset, size) = (frame.offset.as_vec2() * scale, frame.size.as_vec2() * scale);
    (Some(frame), offset + size / 2.0, size)
}

fn apply_tint(pixel: u32, tint: Tint) -> u32 {
    let [alpha, r, g, b] = pixel.to_be_bytes();
    let gray = ((u32::from(r) * 3 + u32::from(g) * 5 + u32::from(b) * 2) / 10) as u8;
    let (desaturation, darkness) = match tint {
        Tint::Normal => return pixel,
        Tint::Dim => (0.3, 0.4),
        Tint::Gray => (0.85, 0.15),
        Tint::Dark => (1.0, 0.62),
    };
    let color = Color(pixel).lerp([gray; 3].into(), desaturation).lerp(Color::BLACK, darkness);
    u32::from(alpha) << 24 | color.0 & 0xff_ffff
}
