//! Draws projectiles, nova rings, and the weapons that orbit the hero during a channeled skill.

use super::effect::{CHEST_OFFSET, ColorRamp};
use crate::content::{Delivery, SkillVisuals};
use crate::render::RenderContext;
use crate::render::canvas::{Canvas, TILE_SIZE, WHITE, add_color, lerp_color, pack_rgb, scale_color, to_pixels};
use crate::render::danger::{DANGER_COLOR, DANGER_OUTLINE_COLOR};
use crate::render::lighting::LightMap;
use crate::render::noise::sample_noise;
use crate::render::sprite::{SpriteCache, SpriteStyle};
use crate::sim::{Faction, Projectile};
use glam::{IVec2, Vec2, vec2};
use std::f32::consts::TAU;

/// Additional projectile lights would make no visible difference.
const MAX_PROJECTILE_LIGHTS: usize = 40;

fn iter_visible_projectiles<'a>(
    canvas: &Canvas,
    context: RenderContext<'a>,
) -> impl Iterator<Item = (&'a Projectile, Vec2)> + use<'a> {
    let (min, max) = (canvas.origin.as_vec2() - 24.0, (canvas.origin + canvas.size).as_vec2() + 24.0);
    let positioned = context.world.combat.projectiles.iter().map(move |projectile| {
        (
            projectile,
            to_pixels(projectile.position - projectile.velocity * (1.0 - context.interpolation)) + CHEST_OFFSET,
        )
    });
    positioned.filter(move |(projectile, position)| {
        position.cmpgt(min).all() && position.cmplt(max).all() && context.world.is_visible(projectile.position)
    })
}

/// Returns the look, center and radius of the hero's channeled skill, and the angle of its first orbiting weapon.
pub fn get_channel_visual(context: RenderContext<'_>) -> Option<(&SkillVisuals, Vec2, f32, f32)> {
    let RenderContext { content, world, .. } = context;
    let (id, hero) = (world.hero_states[context.local_player].channel?.0, &world.actors[context.local_player]);
    let Delivery::Channel(channel) = &content.skills[id].delivery else { return None };
    let radius = world.get_skill_radius(content, hero, id, channel.radius) * TILE_SIZE as f32;
    let angle =
        context.ticks / world.get_stat_block(hero).compute_channel_interval(channel).0.max(6) as f32 * TAU / 3.0;
    Some((
        &content.skills[id].visuals,
        context.interpolate_position(hero.previous_position, hero.position) + CHEST_OFFSET * 0.5,
        radius,
        angle,
    ))
}

pub fn add_lights(canvas: &Canvas, lights: &mut LightMap, context: RenderContext) {
    let skills = &context.content.skills;
    for (projectile, position) in iter_visible_projectiles(canvas, context).take(MAX_PROJECTILE_LIGHTS) {
        lights.add(position, 46.0, skills[projectile.attack.skill].visuals.color, 0.55, 0.3);
    }
    for ring in &context.world.combat.novas {
        let radius = ring.get_radius(context.ticks - ring.start_tick.0 as f32) * TILE_SIZE as f32;
        lights.add(to_pixels(ring.position), radius * 1.6 + 30.0, skills[ring.attack.skill].visuals.color, 0.5, 0.03);
    }
    if let Some((look, center, radius, _)) = get_channel_visual(context) {
        lights.add(center, radius * 1.8, look.color, 0.5, 0.03);
    }
}

pub fn draw_friendly(canvas: &mut Canvas, sprites: &mut SpriteCache, context: RenderContext) {
    for ring in context.world.combat.novas.iter().filter(|ring| context.world.is_explored(ring.position)) {
        let ramp = ColorRamp::from_look(&context.content.skills[ring.attack.skill].visuals);
        let age = context.ticks - ring.start_tick.0 as f32;
        let (radius, center) = (ring.get_radius(age) * TILE_SIZE as f32, to_pixels(ring.position));
        let strength = if ring.get_radius(age + 0.5) >= ring.get_radius(age) {
            0.9
        } else {
            0.25 + 0.6 * ring.get_radius(age) / ring.max_radius
        };
        let width = 10.0 + radius * 0.12;
        canvas.shade_ring(center, radius - width, radius, |pixel, offset, distance| {
            // Sampling noise by direction only gives the ring radial spikes.
            let noise = sample_noise(offset / distance * 230.0 + 512.0);
            ramp.shade(pixel, (1.0 - (radius - distance) / (width * (noise * 1.5 - 0.2).max(0.12))) * strength);
        });
    }
    if let Some((look, center, radius, angle)) = get_channel_visual(context) {
        let ramp = ColorRamp::from_look(look);
        canvas.shade_ring(center, radius * 0.5, radius, |pixel, offset, distance| {
            let trail_fraction = ((angle - offset.y.atan2(offset.x)) / TAU * 3.0).rem_euclid(1.0);
            let depth = (1.0 - distance / radius) / (0.5 * (1.0 - trail_fraction) + 0.02);
            ramp.shade(
                pixel,
                (1.0 - depth)
                    * (1.0 - trail_fraction)
                    * (0.45 + sample_noise(vec2(distance * 5.0, trail_fraction * 9.0)) * 0.7),
            );
        });
        for weapon in 0..3 {
            let direction = Vec2::from_angle(angle + weapon as f32 * TAU / 3.0);
            if let Some(sprite) = look.sprite.map(|id| sprites.get(&context.content.images, id, 24.0)) {
                let anchor = (center + direction * (radius - 20.0)).as_ivec2() + IVec2::Y * sprite.height / 2;
                sprite.draw(
                    canvas,
                    sprite.get_animation("idle").sample_looping(direction, context.get_seconds()),
                    anchor,
                    SpriteStyle::ACTOR,
                );
            }
        }
    }
    draw_projectiles(canvas, sprites, context, Faction::Ally);
}

pub fn draw_projectiles(canvas: &mut Canvas, sprites: &mut SpriteCache, context: RenderContext, faction: Faction) {
    for (projectile, position) in
        iter_visible_projectiles(canvas, context).filter(|(projectile, _)| projectile.attack.faction == faction)
    {
        let look = &context.content.skills[projectile.attack.skill].visuals;
        let (color, backward) = (pack_rgb(look.color), -projectile.velocity.normalize_or_zero());
        canvas.shade_ellipse((position - CHEST_OFFSET).as_ivec2(), IVec2::new(4, 2), |pixel| {
            *pixel = scale_color(*pixel, 0.7)
        });
        let trail = if faction == Faction::Enemy { DANGER_COLOR } else { look.accent.map_or(color, pack_rgb) };
        for (reach, width, strength) in [(22.0, 1, 0.35), (15.0, 3, 0.3), (9.0, 5, 0.3)] {
            canvas.shade_line(position, position + backward * reach, width, |pixel| {
                add_color(pixel, scale_color(trail, strength))
            });
        }
        let discs: &[(i32, u32)] = match faction {
            Faction::Enemy => {
                &[(8, DANGER_OUTLINE_COLOR), (7, DANGER_COLOR), (4, color), (2, lerp_color(color, WHITE, 0.85))]
            }
            Faction::Ally if look.sprite.is_some() => &[],
            Faction::Ally => &[(4, color), (3, lerp_color(color, WHITE, 0.5)), (2, WHITE)],
        };
        discs.iter().for_each(|&(radius, color)| {
            canvas.shade_ellipse(position.as_ivec2(), IVec2::splat(radius), |pixel| *pixel = color)
        });
        if let Some(sprite) = look.sprite.map(|id| sprites.get(&context.content.images, id, 14.0)) {
            let frame = sprite.get_animation("idle").sample_looping(-backward, context.get_seconds());
            let anchor = position.as_ivec2() - frame.center();
            if faction == Faction::Enemy {
                sprite.draw_outline(canvas, frame, anchor, DANGER_COLOR);
            }
            sprite.draw(canvas, frame, anchor, SpriteStyle::ACTOR);
        }
    }
}
