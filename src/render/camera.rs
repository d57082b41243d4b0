//! Follow camera: zoom, screen shake, and conversion between world and window coordinates.

use super::canvas::{TILE_SIZE, to_pixels};
use glam::{IVec2, Vec2, vec2};

/// Approximate number of tiles visible vertically at the default scale.
const VIEW_HEIGHT_TILES: f32 = 16.0;
/// Centers the hero's chest in the area above the action bar, so that telegraphs to the south stay visible.
const FOCUS_OFFSET: Vec2 = Vec2::new(0.0, 10.0);

pub struct Camera {
    /// In window pixels.
    pub window_size: IVec2,
    /// Multiplies the default scale.
    pub zoom: f32,
    /// If set, the camera centers on this position in tiles, and the hero is not drawn.
    pub fixed_position: Option<Vec2>,
    pub is_shake_disabled: bool,
    /// The strongest shake not yet sent to the gamepad as rumble.
    pub pending_rumble: f32,
    /// The fraction of the window's width that a panel covers: on the right if positive, on the left if negative. The
    /// hero is centered in the remainder.
    pub occluded_fraction: f32,
    /// The world pixel at the top left of the window.
    top_left: IVec2,
    smoothed_target: Option<Vec2>,
    /// Screen shake strength, from 0 to 1.
    shake: f32,
    time: f32,
}

impl Camera {
    pub fn new(window_size: IVec2, zoom: f32) -> Self {
        Self {
            window_size,
            zoom,
            fixed_position: None,
            occluded_fraction: 0.0,
            is_shake_disabled: false,
            pending_rumble: 0.0,
            top_left: IVec2::ZERO,
            smoothed_target: None,
            shake: 0.0,
            time: 0.0,
        }
    }

    fn get_default_scale(&self) -> f32 {
        ((self.window_size.y as f32 / TILE_SIZE as f32 / VIEW_HEIGHT_TILES * 2.0).round() / 2.0).max(1.0)
    }

    /// Returns window pixels per world pixel, in steps of 0.5: the finest step that keeps the pixel pattern regular.
    pub fn get_scale(&self) -> f32 {
        let zoom = if self.zoom.is_finite() { self.zoom.clamp(0.6, 2.0) } else { 1.0 };
        ((self.get_default_scale() * zoom * 2.0).round() / 2.0).max(1.0)
    }

    pub fn zoom_by(&mut self, steps: i32) {
        self.zoom = ((self.get_scale() + 0.5 * steps as f32) / self.get_default_scale()).clamp(0.6, 2.0);
    }

    pub fn add_screen_shake(&mut self, strength: f32) {
        self.shake = self.shake.max(strength.min(1.0));
        self.pending_rumble = self.pending_rumble.max(strength.min(1.0));
    }

    /// Moves smoothly towards `hero_position`, showing at most `overscroll` tiles beyond the map's edges.
    pub fn follow(&mut self, hero_position: Vec2, map_size: IVec2, overscroll: f32, delta_seconds: f32) {
        let target = to_pixels(self.fixed_position.unwrap_or(hero_position));
        let smoothed = self.smoothed_target.map_or(target, |old| old.lerp(target, 1.0 - (-9.0 * delta_seconds).exp()));
        (self.smoothed_target, self.time) = (Some(smoothed), (self.time + delta_seconds) % 1000.0);
        self.shake = if self.is_shake_disabled { 0.0 } else { (self.shake - delta_seconds * 2.8).max(0.0) };
        let shake = vec2((self.time * 71.0).sin(), (self.time * 59.0).cos()) * self.shake * self.shake * 7.0;
        // Rounding the target and the lag separately keeps a moving hero on the same screen pixel.
        let center = target.floor() + (smoothed - target).round() + FOCUS_OFFSET;
        let full_size = self.window_size.as_vec2() / self.get_scale();
        let (view_size, left_offset) = (
            full_size * vec2(1.0 - self.occluded_fraction.abs(), 1.0),
            full_size * vec2(self.occluded_fraction.min(0.0), 0.0),
        );
        let (slack, overscroll) = (to_pixels(map_size.as_vec2()) - view_size, to_pixels(Vec2::splat(overscroll)));
        let top_left =
            (center - view_size / 2.0).clamp((-overscroll).min(slack / 2.0), (slack + overscroll).max(slack / 2.0));
        self.top_left = (top_left + left_offset + shake).floor().as_ivec2();
    }

    /// Returns the origin and size of the region to render, in world pixels. Both are even, so that tiles do not
    /// shimmer at half-integer scales.
    pub fn get_viewport(&self) -> (IVec2, IVec2) {
        (self.top_left & !1, ((self.window_size.as_vec2() / self.get_scale()).ceil().as_ivec2() + 3) & !1)
    }

    /// Returns the position of the canvas's top-left corner in window pixels.
    pub fn get_canvas_offset(&self) -> IVec2 {
        ((self.get_viewport().0 - self.top_left).as_vec2() * self.get_scale()).as_ivec2()
    }

    /// Whether `position`, in tiles, is on screen or within `MARGIN` pixels of it.
    pub fn is_on_screen(&self, position: Vec2) -> bool {
        const MARGIN: f32 = 64.0;
        let (local, view_size) =
            (to_pixels(position) - self.top_left.as_vec2(), self.window_size.as_vec2() / self.get_scale());
        local.min_element() > -MARGIN && (local - view_size).max_element() < MARGIN
    }

    /// Converts `position` from tiles to window pixels.
    pub fn to_window(&self, position: Vec2) -> Vec2 {
        (to_pixels(position).floor() - self.top_left.as_vec2()) * self.get_scale()
    }

    pub fn to_tiles(&self, pointer: Vec2) -> Vec2 {
        (pointer / self.get_scale() + self.top_left.as_vec2()) / TILE_SIZE as f32
    }
}
