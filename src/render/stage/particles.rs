//! Stateless particles: the position of each is a function of its index and the time.

use super::paint::Paint;
use super::timeline::{LayerState, snap_to_pixel};
use crate::content::Particles;
use crate::render::canvas::{Canvas, EMISSIVE, pack_rgb};
use crate::render::noise::sample_white_noise;
use crate::render::sprite::Sprite;
use glam::{IVec2, Vec2, ivec2, vec2};
use std::f32::consts::TAU;

const MAX_COUNT: u16 = 2000;
const MAX_SIZE: u8 = 8;

/// `sprite` is the image of `emitter.sprite`.
pub fn draw(canvas: &mut Canvas, emitter: &Particles, sprite: Option<&Sprite>, state: LayerState, paint: Paint) {
    let (lifetime, velocity) = (emitter.lifetime.as_seconds().max(0.1), Vec2::from(emitter.velocity));
    let color = pack_rgb(emitter.color) | if emitter.glow { EMISSIVE } else { 0 };
    for index in 0..i32::from(emitter.count.min(MAX_COUNT)) {
        let cycles = state.animation_seconds / lifetime + sample_white_noise(ivec2(index, -1), state.seed);
        let get_random = |salt: u32| sample_white_noise(ivec2(index, cycles as i32), state.seed + salt);
        let (fraction, age) = (cycles.fract(), cycles.fract() * lifetime);
        let offset = (vec2(get_random(1), get_random(2)) - 0.5) * Vec2::from(emitter.area)
            + velocity * age * (0.7 + 0.6 * get_random(3))
            + Vec2::X * emitter.sway * (age * 1.7 + get_random(4) * TAU).sin();
        let position = state.position + snap_to_pixel(offset);
        if !canvas.is_in_view(position.as_vec2(), 64.0) {
            continue;
        }
        let paint = paint.with_opacity(fraction.min(1.0 - fraction) * 6.0);
        if let Some(sprite) = sprite {
            let frame = sprite.get_animation("idle").sample_looping(Vec2::Y, age + get_random(5) * 4.0);
            sprite.shade(canvas, frame, position, velocity.x < 0.0, |pixel, color| paint.blend(pixel, color));
            continue;
        }
        let (paint, size) = (paint.with_opacity(0.45 + 0.55 * get_random(5)), emitter.size.clamp(1, MAX_SIZE).into());
        if emitter.trail == 0 {
            canvas.shade_rect(position, IVec2::splat(size), |pixel| paint.blend(pixel, color));
        } else {
            let tail = position.as_vec2() - velocity.normalize_or_zero() * f32::from(emitter.trail);
            canvas.shade_line(position.as_vec2(), tail, size, |pixel| paint.blend(pixel, color));
        }
    }
}
