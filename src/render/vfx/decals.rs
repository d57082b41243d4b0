//! Timed decals: corpses, stains, and the afterimages of spawns, blinks and dashes.

use crate::render::animation::Appearance;
use crate::render::canvas::{Canvas, lerp_color};
use crate::render::noise::sample_noise;
use crate::render::sprite::SpriteStyle;
use glam::{Vec2, vec2};
use std::collections::VecDeque;

const MAX_CORPSES: usize = 160;
const CORPSE_SECONDS: f32 = 5.5;
const MAX_STAINS: usize = 90;
const STAIN_SECONDS: f32 = 16.0;
const SCORCH_SECONDS: f32 = 2.5;
const MAX_AFTERIMAGES: usize = 48;
const AFTERIMAGE_SECONDS: f32 = 0.6;

pub struct ActorSnapshot {
    pub appearance: Appearance,
    /// In world pixels.
    pub position: Vec2,
    pub facing: Vec2,
}

struct Stain {
    position: Vec2,
    radius: f32,
    color: u32,
}

/// Each queue holds entries with their ages in seconds, oldest first.
#[derive(Default)]
pub struct Decals {
    corpses: VecDeque<(ActorSnapshot, f32)>,
    stains: VecDeque<(Stain, f32)>,
    afterimages: VecDeque<((ActorSnapshot, u32, f32), f32)>,
}

fn push_bounded<T>(queue: &mut VecDeque<(T, f32)>, capacity: usize, entry: T) {
    if queue.len() == capacity {
        queue.pop_front();
    }
    queue.push_back((entry, 0.0));
}

fn age_and_expire<T>(queue: &mut VecDeque<(T, f32)>, delta_seconds: f32, lifetime: f32) {
    queue.iter_mut().for_each(|(_, age)| *age += delta_seconds);
    queue.retain(|(_, age)| *age < lifetime);
}

impl Decals {
    pub fn add_corpse(&mut self, snapshot: ActorSnapshot) {
        push_bounded(&mut self.corpses, MAX_CORPSES, snapshot);
    }

    pub fn add_stain(&mut self, position: Vec2, radius: f32, color: u32) {
        push_bounded(&mut self.stains, MAX_STAINS, Stain { position, radius: radius.min(40.0), color });
    }

    /// Adds a stain that is already fading.
    pub fn add_scorch(&mut self, position: Vec2, radius: f32) {
        self.add_stain(position, radius, 0x14_1014);
        self.stains.back_mut().into_iter().for_each(|(_, age)| *age = STAIN_SECONDS - SCORCH_SECONDS);
    }

    /// Adds a silhouette that fades out while moving up by `rise` pixels.
    pub fn add_afterimage(&mut self, snapshot: ActorSnapshot, color: u32, rise: f32) {
        push_bounded(&mut self.afterimages, MAX_AFTERIMAGES, (snapshot, color, rise));
    }

    pub fn update(&mut self, delta_seconds: f32) {
        age_and_expire(&mut self.corpses, delta_seconds, CORPSE_SECONDS);
        age_and_expire(&mut self.stains, delta_seconds, STAIN_SECONDS);
        age_and_expire(&mut self.afterimages, delta_seconds, AFTERIMAGE_SECONDS);
    }

    pub fn draw_stains(&self, canvas: &mut Canvas) {
        for (stain, age) in &self.stains {
            let radius = stain.radius * (0.4 + age * 1.5).min(1.0);
            let (radii, strength) = (vec2(radius, radius * 0.6), ((STAIN_SECONDS - age) / 8.0).min(0.4));
            canvas.shade_box(stain.position - radii, stain.position + radii, |pixel, point| {
                if ((point - stain.position) / radii).length_squared() < sample_noise(point * 2.0) * 1.7 - 0.3 {
                    *pixel = lerp_color(*pixel, stain.color, strength);
                }
            });
        }
    }

    pub fn draw_corpses(&self, canvas: &mut Canvas) {
        for (ActorSnapshot { appearance: Appearance { sprite, .. }, position, facing }, age) in &self.corpses {
            // A sprite with no death animation fades out immediately.
            let opacity =
                if sprite.find_animation("die").is_some() { (CORPSE_SECONDS - age) / 2.0 } else { 1.0 - age * 2.5 };
            // Tint corpses gray, to distinguish them from living actors.
            let (tint, min_light) = match *age {
                ..0.08 => (Some((0xff_ffff, 0.45)), SpriteStyle::ACTOR.min_light),
                _ => (Some((0x2c_2634, ((age - 0.3) * 1.2).clamp(0.0, 0.62))), 0),
            };
            if opacity > 0.0 {
                sprite.draw(
                    canvas,
                    sprite.get_animation("die").sample_once(*facing, *age),
                    position.as_ivec2(),
                    SpriteStyle { tint, opacity, min_light },
                );
            }
        }
    }

    pub fn draw_afterimages(&self, canvas: &mut Canvas) {
        for ((ActorSnapshot { appearance: Appearance { sprite, .. }, position, facing }, color, rise), age) in
            &self.afterimages
        {
            let progress = age / AFTERIMAGE_SECONDS;
            let style =
                SpriteStyle { tint: Some((*color, 1.0)), opacity: 0.65 * (1.0 - progress), ..SpriteStyle::ACTOR };
            sprite.draw(
                canvas,
                sprite.get_animation("idle").sample_once(*facing, 0.0),
                (*position - vec2(0.0, rise * progress)).as_ivec2(),
                style,
            );
        }
    }
}
