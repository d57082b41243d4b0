//! Marks every enemy attack in the danger hue: fills on the floor, and outlines that no crowd or effect can hide.

use crate::render::RenderContext;
use crate::render::canvas::{Canvas, GLOW, TILE_SIZE, WHITE, lerp_color, to_pixels};
use crate::render::danger::{DANGER_COLOR, DANGER_EDGE_COLOR, DANGER_OUTLINE_COLOR};
use crate::sim::spatial::{Shape, world_to_tile};
use crate::sim::{Faction, Telegraph};
use glam::Vec2;

/// The size of a pixel, in tiles.
const PIXEL: f32 = 1.0 / TILE_SIZE as f32;
/// In pixels. The last of them is dark.
const OUTLINE_WIDTH: f32 = 3.0;
/// The most overlapping areas that one outline is tested against.
const MAX_MERGED_AREAS: usize = 8;

fn iter_telegraphs<'a>(context: RenderContext<'a>) -> impl Iterator<Item = Telegraph> + 'a {
    let RenderContext { content, world, .. } = context;
    world.iter_telegraphs(content).filter(move |telegraph| world.is_explored(telegraph.shape.origin()))
}

/// Calls `shader` with each floor pixel that is from 0 to `max_depth` pixels inside `shape`, its position in tiles, and
/// that depth.
fn shade_shape(
    canvas: &mut Canvas,
    context: RenderContext,
    shape: Shape,
    max_depth: f32,
    shader: impl Fn(&mut u32, Vec2, f32),
) {
    let (center, reach) = shape.bounding_circle();
    let (center, reach) = (to_pixels(center), reach * TILE_SIZE as f32 + 1.0);
    if !canvas.is_in_view(center, reach) {
        return;
    }
    let rows = ((center.y - reach) as i32).max(canvas.origin.y)
        ..((center.y + reach) as i32).min(canvas.origin.y + canvas.size.y);
    for y in rows {
        let (left, row) = canvas.clip_span(y, (center.x - reach) as i32, (center.x + reach) as i32);
        let mut index = 0;
        while let Some(pixel) = row.get_mut(index) {
            let position = (Vec2::new((left + index as i32) as f32, y as f32) + 0.5) * PIXEL;
            let depth = -shape.signed_distance(position) * TILE_SIZE as f32;
            if (0.0..max_depth).contains(&depth) && !context.world.map.is_wall(world_to_tile(position)) {
                shader(pixel, position, depth);
            }
            // No pixel nearer than this is in range.
            index += ((-depth).max(depth - max_depth) as usize).max(1);
        }
    }
}

/// Fills the area of each attack from its origin, until it is full when the attack hits.
pub fn draw_telegraph_fills(canvas: &mut Canvas, context: RenderContext) {
    let is_pending = |telegraph: &Telegraph| context.ticks < telegraph.hit_tick.0 as f32;
    for Telegraph { shape, start_tick, hit_tick } in iter_telegraphs(context).filter(is_pending) {
        let progress = context.get_progress(start_tick, hit_tick);
        shade_shape(canvas, context, shape, f32::MAX, |pixel, position, _| {
            let (along, length) = match shape {
                Shape::Circle { radius, .. } | Shape::Cone { radius, .. } => {
                    (position.distance(shape.origin()), radius)
                }
                Shape::Rectangle { direction, length, .. } => ((position - shape.origin()).dot(direction), length),
            };
            let (color, fraction) = match (progress * length - along) / PIXEL {
                ..0.0 => (DANGER_COLOR, 0.21),
                ..2.0 => (DANGER_EDGE_COLOR, 0.6),
                _ => (DANGER_COLOR, 0.34 + progress * 0.14),
            };
            *pixel = lerp_color(*pixel, color, fraction) & WHITE | GLOW;
        });
    }
}

/// Outlines each telegraph, which includes lasting zones, and each of the enemy's expanding rings.
pub fn draw_outlines(canvas: &mut Canvas, context: RenderContext) {
    let RenderContext { world, ticks, .. } = context;
    let novas = world
        .combat
        .novas
        .iter()
        .filter(|nova| nova.attack.faction == Faction::Enemy && world.is_explored(nova.position));
    let circles = novas.map(|nova| Shape::Circle {
        position: nova.position,
        radius: nova.get_radius(ticks - nova.start_tick.0 as f32),
    });
    let is_in_view = |shape: &Shape| {
        let (center, reach) = shape.bounding_circle();
        canvas.is_in_view(to_pixels(center), reach * TILE_SIZE as f32)
    };
    let areas: Vec<_> = iter_telegraphs(context).map(|telegraph| telegraph.shape).filter(is_in_view).collect();
    for shape in areas.iter().copied().chain(circles) {
        let (center, reach) = shape.bounding_circle();
        let is_near = |other: &&Shape| **other != shape && other.signed_distance(center) < reach;
        let overlapping: Vec<_> = areas.iter().filter(is_near).take(MAX_MERGED_AREAS).collect();
        shade_shape(canvas, context, shape, OUTLINE_WIDTH, |pixel, position, depth| {
            // An edge inside another area is faint, so that the edge of the safe ground stands out.
            let is_inner = overlapping.iter().any(|other| other.signed_distance(position) < -OUTLINE_WIDTH * PIXEL);
            *pixel = match (depth < OUTLINE_WIDTH - 1.0, is_inner) {
                (true, false) => lerp_color(*pixel, DANGER_EDGE_COLOR, 0.92),
                (true, true) => lerp_color(*pixel, DANGER_EDGE_COLOR, 0.2),
                (false, false) => lerp_color(*pixel, DANGER_OUTLINE_COLOR, 0.45),
                (false, true) => *pixel,
            }
        });
    }
}
