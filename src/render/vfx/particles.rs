//! Particle system: sparks, embers, gore, smoke and dust.

use crate::render::canvas::{Canvas, WHITE, add_color, lerp_color, scale_color};
use crate::sim::{Rng, RngStream};
use glam::{IVec2, Vec2, Vec3};

const MAX_PARTICLES: usize = 2500;

#[derive(Clone, Copy, PartialEq)]
pub enum ParticleKind {
    /// Emissive and fast, drawn as a streak.
    Spark,
    /// Emissive, and rises.
    Ember,
    /// Falls under gravity, bounces and comes to rest.
    Debris,
    Smoke,
    /// Ambient dust that drifts and fades in and out.
    Mote,
}

struct Particle {
    kind: ParticleKind,
    /// In world pixels; z is the height above the ground.
    position: Vec3,
    velocity: Vec3,
    color: u32,
    size: i32,
    age: f32,
    lifetime: f32,
}

impl Particle {
    fn project_position(&self) -> Vec2 {
        Vec2::new(self.position.x, self.position.y - self.position.z)
    }
}

pub struct ParticleSystem {
    particles: Vec<Particle>,
    pub rng: Rng,
}

impl Default for ParticleSystem {
    fn default() -> Self {
        Self { particles: Vec::new(), rng: Rng::new(0, RngStream::Cosmetic) }
    }
}

impl ParticleSystem {
    /// Spawns one particle. `drift` is its horizontal velocity in pixels per second.
    pub fn spawn(&mut self, kind: ParticleKind, position: Vec3, drift: Vec2, color: u32) {
        let rng = &mut self.rng;
        let (lifetime, vertical_speed) = match kind {
            ParticleKind::Spark => (rng.range_f32(0.15, 0.4), rng.range_f32(-20.0, 70.0)),
            ParticleKind::Ember => (rng.range_f32(0.35, 0.8), rng.range_f32(20.0, 55.0)),
            ParticleKind::Debris => (rng.range_f32(0.7, 1.5), rng.range_f32(30.0, 130.0)),
            ParticleKind::Smoke => (rng.range_f32(0.5, 0.9), rng.range_f32(8.0, 28.0)),
            ParticleKind::Mote => (rng.range_f32(2.5, 5.0), rng.range_f32(-2.0, 6.0)),
        };
        let size = if kind == ParticleKind::Smoke { rng.range_i32(3, 5) } else { 1 + i32::from(rng.roll_chance(0.45)) };
        if self.particles.len() < MAX_PARTICLES {
            self.particles.push(Particle {
                kind,
                position,
                velocity: drift.extend(vertical_speed),
                color,
                size,
                age: 0.0,
                lifetime,
            });
        }
    }

    /// Spawns `count` particles, each with a random velocity of up to `speed`, plus a random multiple of `drift`.
    pub fn spawn_burst(&mut self, kind: ParticleKind, count: u32, position: Vec3, speed: f32, drift: Vec2, color: u32) {
        for _ in 0..count.min((MAX_PARTICLES - self.particles.len()) as u32) {
            let velocity = self.rng.point_in_disk(speed) + drift * self.rng.range_f32(0.4, 1.2);
            self.spawn(kind, position, velocity, color);
        }
    }

    /// Returns how many particles to emit this frame, to average `rate` per second.
    pub fn roll_spawn_count(&mut self, rate: f32, delta_seconds: f32) -> u32 {
        (rate * delta_seconds + self.rng.next_f32()) as u32
    }

    pub fn update(&mut self, delta_seconds: f32) {
        self.particles.retain_mut(|particle| {
            let (gravity, drag) = match particle.kind {
                ParticleKind::Spark => (160.0, 4.0),
                ParticleKind::Debris => (520.0, 1.0),
                ParticleKind::Ember | ParticleKind::Smoke => (-90.0, 3.0),
                ParticleKind::Mote => (0.0, 0.0),
            };
            particle.velocity.z -= gravity * delta_seconds;
            particle.velocity /= 1.0 + drag * delta_seconds;
            particle.position += particle.velocity * delta_seconds;
            if particle.position.z < 0.0 {
                particle.position.z = 0.0;
                particle.velocity *= Vec3::new(0.4, 0.4, -0.3);
            }
            particle.age += delta_seconds;
            particle.age < particle.lifetime
        });
    }

    /// Draws debris and smoke. Call it before lighting is applied.
    pub fn draw_lit(&self, canvas: &mut Canvas) {
        for particle in &self.particles {
            let (position, remaining) =
                (particle.project_position().as_ivec2(), 1.0 - particle.age / particle.lifetime);
            match particle.kind {
                ParticleKind::Debris => canvas.shade_rect(position, IVec2::splat(particle.size), |pixel| {
                    *pixel = lerp_color(*pixel, particle.color, remaining * 3.0)
                }),
                ParticleKind::Smoke => {
                    let radii = IVec2::splat(particle.size + (particle.age * 6.0) as i32);
                    canvas.shade_ellipse(position, radii, |pixel| {
                        *pixel = lerp_color(*pixel, particle.color, remaining * 0.55)
                    });
                }
                ParticleKind::Spark | ParticleKind::Ember | ParticleKind::Mote => {}
            }
        }
    }

    pub fn draw_emissive(&self, canvas: &mut Canvas) {
        for particle in &self.particles {
            let (position, remaining) = (particle.project_position(), 1.0 - particle.age / particle.lifetime);
            let glow_color = scale_color(lerp_color(particle.color, WHITE, remaining - 0.55), remaining * 2.0);
            match particle.kind {
                ParticleKind::Spark => {
                    let tail = Vec2::new(particle.velocity.x, particle.velocity.y - particle.velocity.z) * 0.035;
                    canvas.shade_line(position, position - tail, 1, |pixel| add_color(pixel, glow_color));
                }
                ParticleKind::Ember => canvas
                    .shade_rect(position.as_ivec2(), IVec2::splat(particle.size), |pixel| add_color(pixel, glow_color)),
                ParticleKind::Mote => {
                    let color = scale_color(particle.color, remaining * (1.0 - remaining) * 2.4);
                    canvas.shade_rect(position.as_ivec2(), IVec2::ONE, |pixel| add_color(pixel, color));
                }
                ParticleKind::Debris | ParticleKind::Smoke => {}
            }
        }
    }
}
