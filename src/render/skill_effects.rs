//! Skill-specific visual effects: impacts, dashes, trails, shadows of falling props, sky beams and lightning strikes.

use super::canvas::{Canvas, TILE_SIZE, pack_rgb, scale_color, to_pixels};
use super::danger::apply_faction;
use super::lighting::LightMap;
use super::noise::sample_noise;
use super::vfx::decals::ActorSnapshot;
use super::vfx::effect::{CHEST_OFFSET, ColorRamp, VfxKind};
use super::vfx::particles::ParticleKind;
use super::vfx::skill_props;
use super::{RenderContext, WorldRenderer, animation};
use crate::content::{Content, Delivery, Id, Skill, SkillVisuals, SpawnAnimation, Ticks, VfxStyle};
use crate::sim::spatial::{Shape, world_to_tile};
use crate::sim::{ActiveZone, GameState};
use glam::{Vec2, ivec2, vec2};
use std::f32::consts::TAU;

/// The height in pixels at which a lightning strike starts, which is off screen.
const LIGHTNING_HEIGHT: f32 = 340.0;
const DUST_COLOR: u32 = 0x6a_5c50;

impl WorldRenderer {
    /// Spawns a skill's impact effects, other than its sweep.
    pub(super) fn spawn_impact_vfx(&mut self, state: &GameState, skill: &Skill, look: SkillVisuals, shape: Shape) {
        let center = to_pixels(shape.origin());
        if !self.camera.is_on_screen(shape.origin()) {
            return;
        }
        let is_open = |position: Vec2| state.world.map.is_walkable(world_to_tile(position));
        self.skill_props.spawn(skill, shape, &mut self.particles.rng, is_open);
        let Shape::Circle { radius, .. } = shape else { return };
        if look.style == VfxStyle::Storm {
            let from = center + vec2(self.particles.rng.range_f32(-70.0, 70.0), -LIGHTNING_HEIGHT);
            self.spawn_vfx(VfxKind::Bolt { from, to: center }, look, 0.32, 0.0);
            self.spawn_vfx(VfxKind::Bolt { from: from + vec2(9.0, 0.0), to: center + Vec2::X * 3.0 }, look, 0.2, 0.03);
            self.spawn_vfx(VfxKind::Star { position: center, radius: 34.0 }, look, 0.16, 0.0);
            self.decals.add_scorch(center, 16.0);
            self.camera.add_screen_shake(0.25);
        }
        let has_fallen = look.sprite.is_some() && look.spawn_animation == SpawnAnimation::Falls;
        if has_fallen || matches!(skill.delivery, Delivery::Leap { .. }) {
            let (size, position) = (radius * TILE_SIZE as f32, center.extend(2.0));
            self.particles.spawn_burst(
                ParticleKind::Smoke,
                (radius * 4.0) as u32,
                position,
                size * 2.5,
                Vec2::ZERO,
                DUST_COLOR,
            );
            self.particles.spawn_burst(
                ParticleKind::Debris,
                (radius * radius * 5.0) as u32,
                position,
                size * 1.6,
                Vec2::ZERO,
                pack_rgb(look.color),
            );
            self.spawn_vfx(VfxKind::Star { position: center, radius: 16.0 + radius * 6.0 }, look, 0.14, 0.0);
            self.camera.add_screen_shake((radius * 0.22).min(1.0));
            if radius > 2.0 {
                self.spawn_vfx(VfxKind::Ripple { position: center, radius: size * 1.5 }, look, 0.5, 0.0);
                self.decals.add_scorch(center, size);
            }
        }
    }

    pub(super) fn spawn_dash_vfx(&mut self, content: &Content, state: &GameState, id: Id<Skill>, from: Vec2, to: Vec2) {
        let (skill, is_hero) =
            (&content.skills[id], state.world.actors[self.local_player].position.distance(from) < 0.7);
        let (look, facing, from, to) = (skill.visuals, to - from, to_pixels(from), to_pixels(to));
        self.particles.spawn_burst(ParticleKind::Smoke, 5, from.extend(2.0), 60.0, Vec2::ZERO, DUST_COLOR);
        if matches!(skill.delivery, Delivery::Leap { .. }) {
            return self.spawn_vfx(VfxKind::Ripple { position: from, radius: 30.0 }, look, 0.3, 0.0);
        }
        self.spawn_vfx(VfxKind::Streak { from: from + CHEST_OFFSET, to: to + CHEST_OFFSET }, look, 0.35, 0.0);
        if look.style == VfxStyle::Storm {
            self.spawn_vfx(VfxKind::Bolt { from: from + CHEST_OFFSET, to: to + CHEST_OFFSET }, look, 0.45, 0.0);
        }
        if !is_hero {
            return;
        }
        for fraction in [0.0, 0.25, 0.5] {
            let sprite = content.classes[state.players[self.local_player].hero.class].base_sprite;
            if let Some(appearance) = self.sprites.get_appearance(content, sprite, animation::HUMAN_HEIGHT) {
                self.decals.add_afterimage(
                    ActorSnapshot { appearance, position: from.lerp(to, fraction), facing },
                    pack_rgb(look.color),
                    0.0,
                );
            }
        }
    }

    /// Emits the particle trails of thrown objects and sky beams.
    pub(super) fn emit_trails(&mut self, context: RenderContext, delta_seconds: f32) {
        let (RenderContext { content, world, .. }, particles) = (context, &mut self.particles);
        for thrown in world.combat.thrown.iter().filter(|thrown| world.is_visible(thrown.position)).take(24) {
            let color = pack_rgb(content.skills[thrown.attack.skill].visuals.color);
            for _ in 0..particles.roll_spawn_count(30.0 + thrown.radius * 40.0, delta_seconds) {
                let position = to_pixels(thrown.position + particles.rng.point_in_disk(thrown.radius * 0.7));
                particles.spawn(ParticleKind::Ember, position.extend(10.0), thrown.direction * -30.0, color);
            }
        }
        for (area, look) in iter_sky_beams(context).filter(|(area, _)| world.now >= area.hit_tick) {
            let (position, count) = (to_pixels(area.position), particles.roll_spawn_count(220.0, delta_seconds));
            particles.spawn_burst(
                ParticleKind::Spark,
                count,
                position.extend(4.0),
                260.0,
                Vec2::ZERO,
                pack_rgb(look.accent.unwrap_or(look.color)),
            );
            if particles.roll_spawn_count(7.0, delta_seconds) > 0 {
                self.decals.add_stain(position, area.radius * 20.0, 0x10_0806);
                self.camera.add_screen_shake(0.2);
            }
        }
    }
}

fn iter_sky_beams<'a>(context: RenderContext<'a>) -> impl Iterator<Item = (&'a ActiveZone, SkillVisuals)> {
    let RenderContext { content, world, .. } = context;
    let looks = world
        .combat
        .zones
        .iter()
        .map(|area| (area, apply_faction(content.skills[area.attack.skill].visuals, area.attack.faction)));
    looks.filter(|(area, look)| {
        look.style == VfxStyle::Ray && world.now >= area.telegraph_tick && world.is_explored(area.position)
    })
}

/// Draws the shadows under falling and thrown objects, and adds the lights of sky beams.
pub fn draw_shadows_and_lights(canvas: &mut Canvas, lights: &mut LightMap, context: RenderContext) {
    let world = context.world;
    for area in world.combat.zones.iter().filter(|area| world.is_explored(area.position)) {
        if let Some(fall_progress) = skill_props::get_fall_progress(context, area) {
            let radius = (area.radius * area.radius.min(3.0) * 9.0 * (0.3 + fall_progress * 0.7)) as i32;
            let radii = ivec2(radius, radius * 2 / 3);
            canvas.shade_ellipse(to_pixels(area.position).as_ivec2(), radii, |pixel| {
                *pixel = scale_color(*pixel, 0.8 - fall_progress * 0.45)
            });
        }
    }
    for thrown in world.combat.thrown.iter().filter(|thrown| world.is_visible(thrown.position)) {
        let anchor = context.interpolate_position(thrown.previous_position, thrown.position).as_ivec2();
        canvas.shade_ellipse(anchor, ivec2(7, 3), |pixel| *pixel = scale_color(*pixel, 0.7));
    }
    for (area, look) in iter_sky_beams(context) {
        lights.add(
            to_pixels(area.position),
            230.0,
            look.color,
            context.get_progress(area.telegraph_tick, area.hit_tick),
            0.12,
        );
    }
}

pub fn draw_emissive(canvas: &mut Canvas, context: RenderContext) {
    let (RenderContext { content, world, .. }, time) = (context, context.get_seconds());
    for thrown in world.combat.thrown.iter().filter(|thrown| world.is_visible(thrown.position)) {
        let (look, anchor) = (
            &apply_faction(content.skills[thrown.attack.skill].visuals, thrown.attack.faction),
            context.interpolate_position(thrown.previous_position, thrown.position),
        );
        let (ramp, radius) = (ColorRamp::from_look(look), thrown.radius * TILE_SIZE as f32);
        if look.style == VfxStyle::Vortex {
            canvas.shade_ring(anchor + CHEST_OFFSET * 0.5, radius * 0.3, radius, |pixel, offset, distance| {
                let trail_fraction = ((time * 14.0 - offset.y.atan2(offset.x)) / TAU * 2.0).rem_euclid(1.0);
                ramp.shade(
                    pixel,
                    (1.0 - (1.0 - distance / radius) / (0.7 * (1.0 - trail_fraction) + 0.02)) * (1.0 - trail_fraction),
                );
            });
        } else if look.sprite.is_some() {
            canvas.draw_glow(
                anchor + CHEST_OFFSET,
                radius + 10.0,
                scale_color(pack_rgb(look.accent.unwrap_or(look.color)), 0.45),
            );
        } else {
            canvas.shade_ring(anchor + CHEST_OFFSET, 0.0, radius, |pixel, _, distance| {
                ramp.shade(pixel, 1.0 - distance / radius)
            });
        }
    }
    for (area, look) in iter_sky_beams(context) {
        let (ramp, base) = (ColorRamp::from_look(&look), to_pixels(area.position));
        // The beam is thin before the impact tick, and narrows again as it ends.
        let grow_progress = context.get_progress(area.hit_tick, area.hit_tick + Ticks(6));
        let remaining = 1.0 - context.get_progress(area.end_tick - Ticks(15), area.end_tick);
        let width =
            2.0 + area.radius * TILE_SIZE as f32 * 0.7 * grow_progress * remaining * (1.0 + (time * 40.0).sin() * 0.06);
        let top = vec2(base.x - width, canvas.origin.y as f32);
        canvas.shade_box(top, base + vec2(width, width * 0.6), |pixel, point| {
            let offset = point - base;
            let across = 1.0 - vec2(offset.x, offset.y.max(0.0) / 0.6).length() / width;
            let noise = sample_noise(vec2(offset.x * 3.0 + 900.0, (offset.y * 0.2 - time * 160.0).rem_euclid(1024.0)));
            ramp.shade(pixel, across.max(0.0) * (0.7 + noise * 0.9));
        });
    }
}
