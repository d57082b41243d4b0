//! Visuals for scripted encounters: camera framing, objective circles, ward tethers and alarm lighting.

use super::RenderContext;
use super::canvas::{Canvas, EMISSIVE, TILE_SIZE, add_color, lerp_color, pack_rgb, scale_color, to_pixels};
use super::lighting::LightMap;
use super::vfx::effect::CHEST_OFFSET;
use crate::content::{Content, LevelKind, Rgb, ScriptTrigger, Ticks, Tiles};
use crate::sim::spatial::world_to_tile;
use crate::sim::{Actor, AiState, PlayerId, ScriptDirective, World};
use glam::{Vec2, Vec3, vec2};
use std::f32::consts::TAU;

const SAFE_COLOR: Rgb = [110, 255, 200];
const PAUSED_COLOR: Rgb = [255, 200, 90];

/// Returns the camera's offset from the hero, in tiles, that keeps a boss's head clear of its life bar, and shows its
/// room rather than what is outside it.
pub fn compute_camera_offset(content: &Content, world: &World, player_id: PlayerId) -> Vec2 {
    const LARGE_BOSS_RADIUS: Tiles = 1.5;
    const MAX_OFFSET: Tiles = 2.5;
    const MAX_SIDE_OFFSET: Tiles = 4.5;
    /// From the middle of the window to the top of the HUD.
    const SOUTH_VIEW_DISTANCE: Tiles = 4.8;
    let is_engaged =
        |boss: &&Actor| boss.ai == AiState::Awake || content.levels[world.level_id].kind == LevelKind::Arena;
    let Some(boss) = world.find_boss(content).filter(is_engaged) else { return Vec2::ZERO };
    let offset = ((boss.position - Vec2::Y * boss.radius * 1.5 - world.actors[player_id].position) * 0.35)
        .clamp_length_max(MAX_OFFSET);
    // Only very large bosses need a horizontal offset, unless the party frames occupy the side of the window.
    let offset = if boss.radius >= LARGE_BOSS_RADIUS || world.party.is_some() { offset } else { offset * Vec2::Y };
    let to_stage =
        find_stage_center(content, world, boss).map_or(Vec2::ZERO, |center| center - world.actors[player_id].position);
    // The floor just south of the hero stays above the HUD.
    let hero = world.actors[player_id].position;
    let south_floor_depth = world.map.clip_to_walls(hero, hero + Vec2::Y * MAX_OFFSET).distance(hero);
    let min_offset = vec2(-MAX_SIDE_OFFSET, south_floor_depth - SOUTH_VIEW_DISTANCE);
    (offset * 0.8 + to_stage * 0.5).max(min_offset).min(vec2(MAX_SIDE_OFFSET, MAX_OFFSET))
}

/// The middle of the arena or room that `boss` is in, including its north wall.
fn find_stage_center(content: &Content, world: &World, boss: &Actor) -> Option<Vec2> {
    let center = match content.levels[world.level_id].kind {
        LevelKind::Arena => world.map.size.as_vec2() / 2.0,
        _ => world.furnishing.rooms.iter().find(|room| room.bounds.contains(world_to_tile(boss.position)))?.origin,
    };
    Some(center - Vec2::Y * 2.5)
}

/// Returns how far the camera can scroll past the map's edges, so that combat at a wall is not hidden by the HUD.
pub fn get_camera_overscroll(content: &Content, world: &World) -> Tiles {
    let level_def = &content.levels[world.level_id];
    if level_def.kind == LevelKind::Arena || level_def.is_dark { 3.0 } else { 0.0 }
}

/// Returns the ambient color, after applying story overrides and alarms to the level's `default_ambient`.
pub fn compute_ambient(context: RenderContext, default_ambient: Rgb) -> Rgb {
    let RenderContext { content, world, .. } = context;
    let base = world.get_ambience(content).and_then(|mood| mood.ambient).unwrap_or(default_ambient);
    let get_alarm = |(_, trigger, age): (usize, &ScriptTrigger, Ticks)| {
        let is_active = trigger.tide.is_none()
            || matches!(world.get_script_directive(content), Some(ScriptDirective::StayWithin { .. }));
        if is_active { trigger.ambient.map(|color| (color, age.as_seconds().min(1.0))) } else { None }
    };
    let Some((alarm, fade_in)) = world.iter_running_triggers(content).filter_map(get_alarm).last() else { return base };
    // A slow, low-amplitude pulse, so that the alarm never flashes.
    let fraction = fade_in * (0.7 + 0.3 * (context.get_seconds() * 3.0).sin());
    let [base, alarm] = [base, alarm].map(|color| Vec3::from(color.map(f32::from)));
    base.lerp(alarm, fraction).to_array().map(|channel| channel as u8)
}

pub fn draw_objective_circles(canvas: &mut Canvas, lights: &mut LightMap, context: RenderContext) {
    let RenderContext { content, world, .. } = context;
    if let Some((holding, hold)) = world.get_active_hold(content).filter(|(_, hold)| hold.radius > 0.0) {
        let (color, elapsed_seconds) =
            (if holding.is_paused { PAUSED_COLOR } else { SAFE_COLOR }, holding.elapsed.as_seconds());
        draw_progress_ring(
            canvas,
            lights,
            context,
            (world.get_object_position(holding.object), hold.radius),
            color,
            elapsed_seconds / hold.time.as_seconds(),
        );
    }
    for tide in world.iter_running_triggers(content).filter_map(|(_, trigger, _)| trigger.tide.as_ref()) {
        for position in world.iter_shelters(tide).filter(|&position| world.is_explored(position)) {
            draw_progress_ring(canvas, lights, context, (position, tide.radius), SAFE_COLOR, 1.0);
        }
    }
    if let Some(&(object, _)) = world.script.followers.first()
        && let Some(position) = world.get_escort_destination(content, object)
    {
        draw_progress_ring(canvas, lights, context, (position, 3.0), SAFE_COLOR, 0.0);
    }
}

/// Draws a rotating dashed ring, filled clockwise up to `fraction`.
fn draw_progress_ring(
    canvas: &mut Canvas,
    lights: &mut LightMap,
    context: RenderContext,
    (position, radius): (Vec2, Tiles),
    color: Rgb,
    fraction: f32,
) {
    let (center, radius, ring_color) =
        (to_pixels(position), radius.min(32.0) * TILE_SIZE as f32, pack_rgb(color) | EMISSIVE);
    if !canvas.is_in_view(center, radius) {
        return;
    }
    lights.add(center, radius * 1.6, color, 0.25, 0.02);
    canvas.shade_ring(center, (radius - 9.0).max(0.0), radius, |pixel, offset, distance| {
        let turns = (offset.x.atan2(-offset.y) / TAU).rem_euclid(1.0);
        let is_dash = (turns * 36.0 + context.get_seconds()).fract() < 0.55;
        let strength = match radius - distance {
            depth if depth < 3.0 && turns <= fraction => 0.85,
            depth if depth < 4.0 && is_dash => 0.85,
            depth => 0.3 * (1.0 - depth / 9.0),
        };
        if !context.world.map.is_wall(world_to_tile((center + offset) / TILE_SIZE as f32)) {
            *pixel = lerp_color(*pixel, ring_color, strength);
        }
    });
}

/// Draws an animated tether from each ward's source to the actor it shields.
pub fn draw_tethers(canvas: &mut Canvas, context: RenderContext) {
    let RenderContext { content, world, .. } = context;
    for &[source, target] in &world.script.ward_links {
        let (Some(source), Some(target)) = (world.actors.find(source), world.actors.find(target)) else { continue };
        let Some(ward) = target.creature.and_then(|id| content.creatures[id].ward) else { continue };
        let [from, to] = [source, target]
            .map(|actor| context.interpolate_position(actor.previous_position, actor.position) + CHEST_OFFSET * 1.4);
        if !world.is_actor_visible(source) && !world.is_actor_visible(target) {
            continue;
        }
        let (color, dot_count) = (pack_rgb(content.statuses[ward.status].color), (from.distance(to) / 22.0).ceil());
        canvas.shade_line(from, to, 2, |pixel| add_color(pixel, scale_color(color, 0.45)));
        for dot in 0..dot_count as u32 {
            let position = from.lerp(to, (dot as f32 + (context.get_seconds() * 2.5).fract()) / dot_count);
            canvas.shade_rect(position.as_ivec2() - 2, glam::IVec2::splat(4), |pixel| add_color(pixel, color));
        }
    }
}
