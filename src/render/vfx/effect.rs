//! Short-lived procedural visual effects (VFX): arcs, blasts, beams and lightning.

use crate::content::{Rgb, SkillVisuals, VfxStyle};
use crate::render::canvas::{Canvas, TILE_SIZE, WHITE, add_color, lerp_color, pack_rgb, scale_color, to_pixels};
use crate::render::lighting::LightMap;
use crate::render::noise::{sample_noise, sample_white_noise};
use crate::sim::spatial::Shape;
use glam::{Vec2, ivec2, vec2};

/// Offset from the ground at which hits and projectiles are drawn, in pixels.
pub const CHEST_OFFSET: Vec2 = Vec2::new(0.0, -16.0);

/// A skill's color gradient from its dim edge to its white core, quantized to a few bands for a pixel-art look.
#[derive(Clone, Copy)]
pub struct ColorRamp([u32; 7]);

impl ColorRamp {
    pub fn from_look(look: &SkillVisuals) -> Self {
        let color = pack_rgb(look.color);
        let edge = look.accent.map_or(color, pack_rgb);
        let [warm, hot] = [0.35, 0.85].map(|fraction| lerp_color(color, WHITE, fraction));
        Self([
            0,
            scale_color(edge, 0.2),
            scale_color(edge, 0.5),
            scale_color(lerp_color(edge, color, 0.6), 0.75),
            color,
            warm,
            hot,
        ])
    }

    /// Shades `pixel` with the band for `intensity`, from 0 to 1.
    #[inline]
    pub fn shade(&self, pixel: &mut u32, intensity: f32) {
        let band = ((intensity * 6.6) as usize).min(6);
        if band > 0 {
            // Darken the background first, to keep the color saturated on a bright floor.
            *pixel = scale_color(*pixel, 1.0 - band as f32 * 0.11);
            add_color(pixel, self.0[band]);
        }
    }
}

#[derive(Clone, Copy)]
pub enum VfxKind {
    /// `shape` is in tiles. `swing_direction` is 1 or -1, so that swings alternate.
    Sweep {
        shape: Shape,
        swing_direction: f32,
    },
    /// This and the following variants are in world pixels.
    Bolt {
        from: Vec2,
        to: Vec2,
    },
    Streak {
        from: Vec2,
        to: Vec2,
    },
    Star {
        position: Vec2,
        radius: f32,
    },
    Ripple {
        position: Vec2,
        radius: f32,
    },
    Pillar {
        position: Vec2,
    },
}

pub struct Vfx {
    pub kind: VfxKind,
    pub look: SkillVisuals,
    /// In seconds. Negative while the effect is delayed.
    pub age: f32,
    pub lifetime: f32,
}

pub fn create_plain_look(color: Rgb) -> SkillVisuals {
    SkillVisuals { color, ..SkillVisuals::default() }
}

impl Vfx {
    fn get_progress(&self) -> Option<f32> {
        (self.age >= 0.0).then(|| (self.age / self.lifetime).min(1.0))
    }

    pub fn add_light(&self, lights: &mut LightMap) {
        let Some(progress) = self.get_progress() else { return };
        let (position, radius) = match self.kind {
            VfxKind::Sweep { shape: Shape::Cone { position, direction, radius, .. }, .. } => {
                (to_pixels(position + direction * radius * 0.6), radius * 40.0)
            }
            VfxKind::Sweep { shape, .. } => {
                (to_pixels(shape.bounding_circle().0), shape.bounding_circle().1 * 40.0 + 30.0)
            }
            VfxKind::Bolt { from, to } | VfxKind::Streak { from, to } => {
                (from.lerp(to, 0.7), from.distance(to) * 0.4 + 60.0)
            }
            VfxKind::Star { position, radius } => (position, radius * 4.0),
            VfxKind::Ripple { position, radius } => (position, radius * 1.5),
            VfxKind::Pillar { position } => (position, 150.0),
        };
        lights.add(position, radius, self.look.color, 0.6 * (1.0 - progress), 0.1);
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let Some(progress) = self.get_progress() else { return };
        let (ramp, remaining) = (ColorRamp::from_look(&self.look), 1.0 - progress);
        match self.kind {
            VfxKind::Sweep {
                shape: Shape::Cone { position, direction, radius, half_angle: spread },
                swing_direction,
            } => {
                self.draw_arc(
                    canvas,
                    to_pixels(position) + CHEST_OFFSET * 0.6,
                    direction,
                    radius * TILE_SIZE as f32,
                    spread,
                    swing_direction,
                );
            }
            VfxKind::Sweep { shape: Shape::Circle { position, radius }, .. } => {
                self.draw_blast(canvas, to_pixels(position), radius * TILE_SIZE as f32)
            }
            VfxKind::Sweep { shape: Shape::Rectangle { position, direction, length, width }, .. } => {
                let from = to_pixels(position) + CHEST_OFFSET * 0.6;
                self.draw_beam(
                    canvas,
                    from,
                    from + to_pixels(direction * length),
                    (width * TILE_SIZE as f32 / 2.0).max(5.0),
                );
            }
            VfxKind::Streak { from, to } => self.draw_beam(canvas, from.lerp(to, progress * 0.9), to, 7.0),
            VfxKind::Bolt { from, to } => draw_lightning(canvas, from, to, &ramp, remaining, (self.age * 30.0) as u32),
            VfxKind::Star { position, radius } => {
                let reach = radius * (0.6 + progress * 0.6);
                canvas.shade_ring(position, 0.0, reach, |pixel, offset, distance| {
                    let ray = offset.abs().min_element().min((offset.x.abs() - offset.y.abs()).abs() + distance * 0.22);
                    ramp.shade(pixel, (1.0 - distance / reach) * remaining * 1.9 - ray * 0.3);
                });
            }
            VfxKind::Ripple { position, radius } => {
                let (reach, width) = (radius * (1.0 - remaining * remaining * remaining), 2.0 + 7.0 * remaining);
                canvas.shade_ring(position, reach - width, reach, |pixel, _, distance| {
                    ramp.shade(pixel, (1.0 - (reach - distance) / width) * remaining);
                });
            }
            VfxKind::Pillar { position } => {
                canvas.shade_box(position - vec2(22.0, 170.0), position + vec2(22.0, 9.0), |pixel, point| {
                    let offset = point - position;
                    let across = 1.0 - vec2(offset.x, offset.y.max(0.0) * 2.4).length() / 22.0;
                    let rays = sample_noise(vec2(point.x * 4.0, point.y * 0.25 + self.age * 70.0));
                    ramp.shade(
                        pixel,
                        across.max(0.0).sqrt() * (1.0 + offset.y / 170.0) * (remaining * 2.0).min(1.0) * rays * 1.1,
                    );
                })
            }
        }
    }

    /// Draws crescents that sweep from one edge of a cone to the other and fade behind the leading edge.
    fn draw_arc(
        &self,
        canvas: &mut Canvas,
        center: Vec2,
        direction: Vec2,
        radius: f32,
        spread: f32,
        swing_direction: f32,
    ) {
        let (ramp, progress) = (ColorRamp::from_look(&self.look), self.age / self.lifetime);
        let is_flame = self.look.style == VfxStyle::Flame;
        // The reach, thickness and lag of each layer.
        let layers: &[[f32; 3]] =
            if is_flame { &[[1.0, 0.36, 0.0], [0.7, 0.2, 0.16], [0.46, 0.13, 0.3]] } else { &[[1.0, 0.3, 0.0]] };
        let (leading_edge, min_cosine) = (0.35 + progress * 3.0, (spread * 1.1).min(std::f32::consts::PI).cos());
        canvas.shade_ring(center, radius * 0.3, radius * 1.05, |pixel, offset, distance| {
            if offset.dot(direction) < distance * min_cosine {
                return;
            }
            let along = (direction.perp_dot(offset).atan2(direction.dot(offset)) * swing_direction / (spread * 1.1)
                + 1.0)
                / 2.0;
            let noise = if is_flame {
                sample_noise(vec2(along * 60.0 + 300.0, distance * 1.6 - self.age * 160.0 + 300.0))
            } else {
                0.6
            };
            let width_profile = (4.0 * along * (1.0 - along)).max(0.0);
            let intensity =
                layers.iter().filter(|[_, _, lag]| along <= leading_edge - lag).map(|[reach, thickness, lag]| {
                    let depth = (reach + (noise - 0.5) * 0.1 - distance / radius) / (thickness * width_profile + 0.001);
                    let decay = (leading_edge - lag - along) * 0.3 + lag * 0.5;
                    if depth < 0.0 { 0.0 } else { (1.0 - depth) * (0.7 + noise * 0.8) - decay }
                });
            ramp.shade(pixel, intensity.fold(0.0, f32::max) * ((1.0 - progress) * 3.0).min(1.0));
        });
    }

    fn draw_blast(&self, canvas: &mut Canvas, center: Vec2, radius: f32) {
        let (ramp, remaining) = (ColorRamp::from_look(&self.look), 1.0 - self.age / self.lifetime);
        let inwards = self.look.style == VfxStyle::Vortex;
        let reach = radius * if inwards { remaining } else { 1.0 - 0.6 * remaining * remaining * remaining };
        let width = if self.look.style == VfxStyle::Flame {
            reach * (0.3 + remaining * 0.5)
        } else {
            4.0 + reach * 0.45 * remaining
        };
        canvas.shade_ring(center, reach - width, reach, |pixel, offset, distance| {
            // Noise by direction gives it tongues that reach inwards, and leaves what it hits visible.
            let noise = sample_noise(offset / distance.max(1.0) * (radius + distance * 0.25) + center);
            let depth = (reach - distance) / (width * (noise * 1.5 - 0.25).max(0.1));
            ramp.shade(pixel, (1.0 - depth) * (0.55 + noise * 0.5) * (remaining * 1.4).min(1.0));
        });
    }

    fn draw_beam(&self, canvas: &mut Canvas, from: Vec2, to: Vec2, half_width: f32) {
        let (ramp, remaining) = (ColorRamp::from_look(&self.look), 1.0 - self.age / self.lifetime);
        let (direction, length) = ((to - from).normalize_or(Vec2::X), from.distance(to));
        canvas.shade_box(from.min(to) - half_width, from.max(to) + half_width, |pixel, point| {
            let (along, across) = (direction.dot(point - from), direction.perp_dot(point - from));
            let taper = (along.min(length - along) / (half_width * 2.0)).min(1.0);
            if taper > 0.0 && across.abs() < half_width {
                let noise = sample_noise(vec2(along * 0.3 - self.age * 300.0 + 900.0, across * 3.0 + 900.0));
                ramp.shade(
                    pixel,
                    (1.0 - across.abs() / (half_width * taper.sqrt() * remaining.sqrt()))
                        * (0.5 + noise)
                        * (0.4 + remaining * 0.7),
                );
            }
        });
    }
}

/// `seed` selects the path. Changing it over time animates the bolt.
pub fn draw_lightning(canvas: &mut Canvas, from: Vec2, to: Vec2, ramp: &ColorRamp, strength: f32, seed: u32) {
    let segment_count = ((from.distance(to) / 13.0) as i32).clamp(2, 48);
    let normal = (to - from).perp().normalize_or_zero();
    let jitter =
        |index: i32, salt: u32| sample_white_noise(to.as_ivec2() + ivec2(index, 0), seed * 4 + salt) * 2.0 - 1.0;
    let point = |index: i32| {
        let displacement = if index == 0 || index == segment_count {
            0.0
        } else {
            jitter(index, 0) * 6.0 + jitter(index / 3, 1) * 5.0
        };
        from.lerp(to, index as f32 / segment_count as f32) + normal * displacement
    };
    for (width, intensity) in [(7, 0.2), (3, 0.62), (1, 1.0)] {
        let intensity = intensity * (strength * 1.8).min(1.0);
        (0..segment_count).for_each(|index| {
            canvas.shade_line(point(index), point(index + 1), width, |pixel| ramp.shade(pixel, intensity))
        });
    }
    for index in (1..segment_count).filter(|&index| jitter(index, 2) > 0.5) {
        let fork = point(index) + normal * jitter(index, 3) * 16.0 - normal.perp() * 7.0;
        canvas.shade_line(point(index), fork, 1, |pixel| ramp.shade(pixel, 0.65 * strength));
    }
}
