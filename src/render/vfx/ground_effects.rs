//! Ground effects: persistent area-of-effect zones.

use super::effect::ColorRamp;
use crate::content::{SkillVisuals, Ticks, VfxStyle};
use crate::render::RenderContext;
use crate::render::canvas::{
    Canvas, EMISSIVE, TILE_SIZE, WHITE, add_color, lerp_color, pack_rgb, scale_color, to_pixels,
};
use crate::render::lighting::LightMap;
use crate::render::noise::{sample_noise, sample_white_noise};
use crate::sim::spatial::world_to_tile;
use crate::sim::{ActiveZone, Faction};
use glam::{Vec2, ivec2, vec2};
use std::f32::consts::TAU;

pub fn draw(canvas: &mut Canvas, lights: &mut LightMap, context: RenderContext) {
    let RenderContext { content, world, .. } = context;
    for area in
        world.combat.zones.iter().filter(|area| world.now >= area.telegraph_tick && world.is_explored(area.position))
    {
        let look = &content.skills[area.attack.skill].visuals;
        let is_persistent = world.now >= area.hit_tick && area.end_tick > area.hit_tick;
        if is_persistent
            && look.style != VfxStyle::Invisible
            && canvas.is_in_view(to_pixels(area.position), area.radius * 40.0)
        {
            draw_zone(canvas, context, area, look);
            lights.add(to_pixels(area.position), area.radius * 48.0, look.color, 0.3, 0.03);
        } else if area.attack.faction == Faction::Ally && world.now < area.hit_tick && area.radius > 1.5 {
            let (radius, color) = (area.radius * TILE_SIZE as f32, pack_rgb(look.color) | EMISSIVE);
            canvas.shade_ring(to_pixels(area.position), radius - 1.5, radius, |pixel, _, _| {
                *pixel = lerp_color(*pixel, color, 0.6)
            });
        }
    }
}

/// Shades a disc, skipping pixels inside walls.
fn shade_floor_disc(
    canvas: &mut Canvas,
    context: RenderContext,
    center: Vec2,
    radius: f32,
    mut shader: impl FnMut(&mut u32, Vec2, f32),
) {
    canvas.shade_ring(center, 0.0, radius, |pixel, offset, distance| {
        if !context.world.map.is_wall(world_to_tile((center + offset) / TILE_SIZE as f32)) {
            shader(pixel, offset, distance);
        }
    });
}

fn draw_zone(canvas: &mut Canvas, context: RenderContext, area: &ActiveZone, look: &SkillVisuals) {
    let (center, time) = (to_pixels(area.position), context.get_seconds());
    let grow_progress = context.get_progress(area.hit_tick, area.hit_tick + Ticks(10));
    let fade = 1.0 - context.get_progress(area.end_tick - Ticks(20), area.end_tick);
    let radius = area.radius * TILE_SIZE as f32 * (1.0 - (1.0 - grow_progress).powi(2));
    let (ramp, color) = (ColorRamp::from_look(look), pack_rgb(look.color));
    let accent = look.accent.map_or(lerp_color(color, WHITE, 0.5), pack_rgb);
    let blend_pixel =
        |pixel: &mut u32, color: u32, fraction: f32| *pixel = lerp_color(*pixel, color | EMISSIVE, fraction * fade);
    match look.style {
        VfxStyle::Grid => shade_floor_disc(canvas, context, center, radius, |pixel, offset, distance| {
            // Corrupted blocks of the floor flicker, more of them towards the rim.
            let flicker = sample_white_noise((offset + 4096.0).as_ivec2() / ivec2(9, 4), (time * 7.0) as u32);
            match distance / radius {
                _ if distance > radius - 1.5 => blend_pixel(pixel, accent, 0.35 + flicker * 0.5),
                reach if flicker > 0.97 - reach * reach * 0.16 => blend_pixel(pixel, accent, 0.45),
                reach => blend_pixel(pixel, scale_color(color, 0.7), 0.16 + reach * reach * reach * 0.3),
            }
        }),
        VfxStyle::Web => {
            let web_vertex =
                |spoke: i32, ring: f32| center + Vec2::from_angle(spoke as f32 * TAU / 9.0 + center.x) * radius * ring;
            for spoke in 0..9 {
                canvas.shade_line(center, web_vertex(spoke, 1.0), 1, |pixel| blend_pixel(pixel, color, 0.6));
                for ring in [0.3, 0.58, 0.86] {
                    let sag = web_vertex(spoke, ring).midpoint(web_vertex(spoke + 1, ring)).lerp(center, 0.1);
                    [spoke, spoke + 1].into_iter().for_each(|end| {
                        canvas.shade_line(web_vertex(end, ring), sag, 1, |pixel| blend_pixel(pixel, color, 0.45))
                    });
                }
            }
        }
        VfxStyle::Vortex => shade_floor_disc(canvas, context, center, radius, |pixel, offset, distance| {
            let centrality = 1.0 - distance / radius;
            let arm = (offset.y.atan2(offset.x) / TAU * 3.0 + distance * 0.035 + time * 2.5 + 3.0).fract();
            blend_pixel(pixel, 0x08_0010, (centrality * 1.6).min(0.9));
            ramp.shade(pixel, (arm - 0.45) * 2.0 * (4.0 * centrality * (1.0 - centrality)) * fade);
        }),
        VfxStyle::Flame => shade_floor_disc(canvas, context, center, radius, |pixel, offset, distance| {
            let noise = sample_noise((center + offset) * vec2(1.6, 1.0) + vec2(0.0, time * 45.0));
            blend_pixel(pixel, 0x18_0806, 0.5);
            ramp.shade(pixel, (noise * 1.9 - 0.45 - (distance / radius).powi(4) * 0.6) * fade);
        }),
        VfxStyle::Halo | VfxStyle::Storm | VfxStyle::Ray => {
            canvas.shade_ring(center, radius - 9.0, radius, |pixel, offset, distance| {
                let glint = (offset / distance).dot(Vec2::from_angle(time * 1.5)).abs();
                blend_pixel(
                    pixel,
                    if distance > radius - 2.0 { accent } else { color },
                    (1.0 - (radius - distance) / 9.0) * (0.3 + glint * 0.4),
                );
            })
        }
        VfxStyle::Pool | VfxStyle::Plain | VfxStyle::Invisible => {
            shade_floor_disc(canvas, context, center, radius, |pixel, offset, distance| {
                let depth = radius - distance - sample_noise(center + offset) * 6.0;
                let swirl = sample_noise((center + offset) * vec2(1.0, 2.0) + time * 6.0)
                    + sample_noise(
                        center + offset + 64.0 - vec2(time * 5.0, 0.0).rem_euclid(Vec2::splat(128.0)) + 128.0,
                    );
                if depth > 0.0 {
                    blend_pixel(
                        pixel,
                        scale_color(color, if depth < 2.0 { 0.9 } else { 0.3 + (swirl * 3.0).floor() * 0.09 }),
                        0.72,
                    );
                    if swirl > 1.4 {
                        add_color(pixel, scale_color(accent, 0.3 * fade));
                    }
                }
            })
        }
    }
}
