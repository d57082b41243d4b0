//! Status effect visuals and overhead life bars.

use super::particles::{ParticleKind, ParticleSystem};
use crate::content::StatusVisual;
use crate::render::animation::get_time_offset;
use crate::render::canvas::{Canvas, TILE_SIZE, WHITE, add_color, lerp_color, pack_rgb, scale_color};
use crate::render::sprite_queue::VisibleActor;
use crate::render::{RenderContext, Target};
use crate::sim::Faction;
use glam::{IVec2, Vec2, ivec2, vec2};
use std::f32::consts::TAU;

/// Emits the particles of an actor's statuses. `rate` scales emission down, so that a large group with statuses does
/// not exhaust the particle pool.
pub fn emit_particles(
    particles: &mut ParticleSystem,
    context: RenderContext,
    visible_actor: &VisibleActor,
    delta_seconds: f32,
    rate: f32,
) {
    let actor = &context.world.actors[visible_actor.actor_index];
    for status in actor.statuses.iter().map(|active| &context.content.statuses[active.status]) {
        let (kind, per_second, drift) = match status.visual {
            StatusVisual::Flames => (ParticleKind::Ember, 45.0, Vec2::ZERO),
            StatusVisual::Bubbles => (ParticleKind::Ember, 10.0, Vec2::ZERO),
            StatusVisual::Drips => (ParticleKind::Debris, 9.0, Vec2::ZERO),
            StatusVisual::Streaks => (ParticleKind::Spark, 22.0, actor.facing * -150.0),
            StatusVisual::Tint => (ParticleKind::Ember, 4.0, Vec2::ZERO),
            _ => continue,
        };
        for _ in 0..particles.roll_spawn_count(per_second * rate, delta_seconds) {
            let position = visible_actor.anchor + particles.rng.point_in_disk(actor.radius * 24.0);
            let height = particles.rng.range_f32(0.15, 0.85) * visible_actor.height;
            particles.spawn(kind, position.extend(height), drift, pack_rgb(status.color));
        }
    }
}

pub fn draw(canvas: &mut Canvas, context: RenderContext, visible_actor: &VisibleActor) {
    let actor = &context.world.actors[visible_actor.actor_index];
    let (anchor, width) = (visible_actor.anchor.floor(), actor.radius * TILE_SIZE as f32 + 4.0);
    let time = context.get_seconds() + get_time_offset(actor);
    for status in actor.statuses.iter().map(|active| &context.content.statuses[active.status]) {
        let color = pack_rgb(status.color);
        let orbit = |turns: f32, height: f32, radius: f32| {
            anchor + Vec2::from_angle(turns * TAU) * vec2(radius, radius * 0.45) - vec2(0.0, height)
        };
        match status.visual {
            StatusVisual::Ice => {
                for (offset_x, spike_height) in [(-0.7, 0.45), (0.0, 0.3), (0.65, 0.6)] {
                    let (base, spike_height) =
                        (anchor + vec2(offset_x * width, 3.0), visible_actor.height * spike_height);
                    canvas.shade_box(base - vec2(6.0, spike_height), base + vec2(6.0, 0.0), |pixel, point| {
                        let (rise, lateral_offset) =
                            (base.y - point.y, point.x - base.x - offset_x * (base.y - point.y) * 0.2);
                        if lateral_offset.abs() < 5.0 * (1.0 - rise / spike_height) {
                            *pixel = lerp_color(
                                *pixel,
                                if lateral_offset < 0.0 {
                                    lerp_color(color, WHITE, 0.7)
                                } else {
                                    scale_color(color, 0.8)
                                },
                                0.8,
                            );
                        }
                    });
                }
            }
            StatusVisual::Stars => (0..3)
                .map(|star| orbit(time * 1.3 + star as f32 / 3.0, visible_actor.height + 3.0, 9.0).as_ivec2())
                .for_each(|position| {
                    canvas.shade_rect(position - ivec2(2, 0), ivec2(5, 1), |pixel| add_color(pixel, color));
                    canvas.shade_rect(position - ivec2(0, 2), ivec2(1, 5), |pixel| add_color(pixel, color));
                }),
            StatusVisual::Web => (0..6).for_each(|strand| {
                let attach_point = anchor - vec2(0.0, visible_actor.height * (0.25 + strand as f32 * 0.05));
                canvas.shade_line(orbit(strand as f32 / 6.0 + 0.04, 0.0, width + 3.0), attach_point, 1, |pixel| {
                    *pixel = lerp_color(*pixel, color, 0.7)
                });
            }),
            StatusVisual::Ring => (0..10).for_each(|dot| {
                let position = orbit(time * 0.4 + dot as f32 / 10.0, 2.0, width + 2.0).as_ivec2();
                canvas.shade_rect(position, IVec2::splat(2), |pixel| add_color(pixel, color));
            }),
            StatusVisual::Shell => {
                let radius = (visible_actor.height * 0.58).max(width);
                canvas.shade_ring(
                    anchor - vec2(0.0, visible_actor.height * 0.45),
                    radius - 4.0,
                    radius,
                    |pixel, offset, distance| {
                        let glint = (offset / distance).dot(Vec2::from_angle(time * 2.5)).abs();
                        add_color(
                            pixel,
                            scale_color(color, (1.0 - (radius - distance) / 4.0) * (0.2 + glint * glint * 0.45)),
                        );
                    },
                );
            }
            StatusVisual::Crosshair => (0..4).for_each(|arm| {
                let (direction, chest) = (
                    Vec2::from_angle(time * 2.0 + arm as f32 * TAU / 4.0),
                    anchor - Vec2::Y * visible_actor.height / 2.0,
                );
                canvas.shade_line(chest + direction * width, chest + direction * (width + 9.0), 2, |pixel| {
                    *pixel = color
                });
            }),
            StatusVisual::Stone | StatusVisual::Airborne | StatusVisual::Faded => {}
            StatusVisual::Tint
            | StatusVisual::Flames
            | StatusVisual::Bubbles
            | StatusVisual::Drips
            | StatusVisual::Streaks => {}
        }
    }
}

/// Draws a life bar above a damaged elite, hovered enemy or ally that is not a minion. The hero and bosses have theirs
/// on the HUD.
pub fn draw_life_bar(
    canvas: &mut Canvas,
    context: RenderContext,
    visible_actor: &VisibleActor,
    hovered_target: Option<Target>,
) {
    let RenderContext { world, content, .. } = context;
    let actor = &world.actors[visible_actor.actor_index];
    let fraction = actor.life / actor.max_life;
    let (color, hide_threshold) = if actor.faction == Faction::Enemy { (0xe0_3838, 0.999) } else { (0x58_c878, 0.6) };
    if fraction > hide_threshold || visible_actor.actor_index == context.local_player.index() {
        return;
    }
    let has_life_bar = match actor.faction {
        Faction::Enemy => world.is_elite(actor) || hovered_target == Some(Target::Enemy(actor.actor_id)),
        _ => actor.is_hireling(content) || world.get_stat_block(actor).minion_of().is_none(),
    };
    if !has_life_bar || actor.is_boss(content) {
        return;
    }
    let width = (actor.radius * 60.0) as i32;
    let top_left = visible_actor.anchor.floor().as_ivec2() - ivec2(width / 2, visible_actor.height as i32 + 6);
    canvas.shade_rect(top_left - 1, ivec2(width + 2, 4), |pixel| *pixel = 0x14_0a10);
    canvas.shade_rect(top_left, ivec2((width as f32 * fraction).ceil() as i32, 2), |pixel| *pixel = color);
}
