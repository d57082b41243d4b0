//! Samples the camera and the layers of a stage at a time.

use crate::content::{CameraMove, Interval, Motion, StageLayer};
use crate::render::noise::sample_white_noise;
use glam::{IVec2, Vec2, ivec2, vec2};

/// Positions are clamped to this distance from the center, so that integer offsets from them cannot overflow.
const MAX_COORDINATE: f32 = 100_000.0;

/// One copy of a layer at one time.
#[derive(Clone, Copy)]
pub struct LayerState {
    /// In the image, after parallax.
    pub position: IVec2,
    pub is_moving: bool,
    pub opacity: f32,
    /// Falls from 1 to 0 during `power_down`.
    pub power: f32,
    /// The time of its animation, which slows as `power` falls.
    pub animation_seconds: f32,
    /// An offset that keeps the looping animations of copies out of step.
    pub phase_seconds: f32,
    /// Differs between layers and between copies.
    pub seed: u32,
}

/// The fraction of `interval` that has elapsed at `seconds`, unclamped. An empty interval is a step at its start.
fn get_progress([start, end]: Interval, seconds: f32) -> f32 {
    match (end - start).as_seconds() {
        0.0 => f32::from(seconds >= start.as_seconds()),
        duration => (seconds - start.as_seconds()) / duration,
    }
}

/// Smoothstep, clamped to 0..=1.
pub fn ease_in_out(fraction: f32) -> f32 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

pub fn snap_to_pixel(position: Vec2) -> IVec2 {
    position.clamp(Vec2::splat(-MAX_COORDINATE), Vec2::splat(MAX_COORDINATE)).round().as_ivec2()
}

pub fn sample_camera(camera: CameraMove, seconds: f32) -> Vec2 {
    Vec2::from(camera.from).lerp(camera.to.into(), ease_in_out(get_progress(camera.during, seconds)))
}

impl LayerState {
    pub fn sample(layer: &StageLayer, copy: u8, camera: Vec2, seconds: f32) -> Self {
        let (repeat, start) = (layer.repeat, Vec2::from(layer.at));
        let local_seconds = seconds - repeat.stagger.as_seconds() * f32::from(copy);
        let get_fraction = |interval| get_progress(interval, local_seconds).clamp(0.0, 1.0);
        let progress = get_progress(layer.during, local_seconds);
        let fraction = match layer.motion {
            Motion::Linear => progress.clamp(0.0, 1.0),
            Motion::Eased => ease_in_out(progress),
            Motion::Loop => progress.rem_euclid(1.0),
        };
        let get_random = |salt| sample_white_noise(snap_to_pixel(start) + ivec2(0, i32::from(copy) * 977), salt);
        let jitter = Vec2::from(repeat.jitter) * (vec2(get_random(1), get_random(2)) * 2.0 - 1.0);
        let offset = Vec2::from(repeat.step) * f32::from(copy) + jitter;
        let position = start.lerp(layer.to.map_or(start, Vec2::from), fraction) + offset;
        let animation_seconds = layer.power_down.map_or(seconds, |interval @ [start, end]| {
            // The integral of a speed that falls linearly from 1 to 0.
            let fraction = get_progress(interval, seconds).clamp(0.0, 1.0);
            seconds.min(start.as_seconds()) + (end - start).as_seconds() * fraction * (1.0 - fraction / 2.0)
        });
        Self {
            // Rounded separately, so that layers of equal parallax scroll on the same frame.
            position: snap_to_pixel(position) - snap_to_pixel(camera * layer.parallax),
            is_moving: layer.to.is_some() && (layer.motion == Motion::Loop || (0.0..1.0).contains(&progress)),
            opacity: layer.fade_in.map_or(1.0, get_fraction) * (1.0 - layer.fade_out.map_or(0.0, get_fraction)),
            power: 1.0 - layer.power_down.map_or(0.0, get_fraction),
            animation_seconds,
            phase_seconds: if copy == 0 { 0.0 } else { get_random(3) * 4.0 },
            seed: (get_random(4) * 1e6) as u32,
        }
    }
}
