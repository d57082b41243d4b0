//! The map: in its corner, expanded to half the screen, or as a translucent overlay on the world.

use super::occlusion::{Occlusion, get_hero_rect};
use super::{Hud, HudButton, loot_labels, world_labels};
use crate::render::MapPalette;
use crate::scenes::Game;
use crate::sim::{Faction, InteractableKind, ObjectState};
use crate::ui::{Action, Color, DrawCommand, Focus, Font, Paint, Rect, Skin, UiBuilder};
use glam::{Vec2, vec2};

pub const COLLAPSED_SIZE: Vec2 = Vec2::new(240.0, 160.0);
/// More actor dots than this would only overlap.
const MAX_DOTS: usize = 400;
/// The height at the bottom of the screen that is left to the action bar.
const ACTION_BAR_MARGIN: f32 = 140.0;
const OVERLAY_COMBAT_OPACITY: f32 = 0.55;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MapMode {
    #[default]
    Corner,
    Expanded,
    /// Over the whole screen, with the hero at the same point as in the world. It captures no input.
    Overlay,
}

/// Returns the screen rectangle, the tile at its center, and the scale in window pixels per tile.
fn compute_viewport(game: &Game, ui: &UiBuilder<HudButton>, mode: MapMode) -> (Rect, Vec2, i32) {
    let (world, is_in_town) = (&game.state().world, game.state().is_in_town(&game.content));
    let hero = game.hero_actor().previous_position.lerp(game.hero_actor().position, game.renderer.interpolation);
    let to_scale = |units_per_tile: f32| (units_per_tile * ui.pixels_per_unit).round().max(2.0) as i32;
    match mode {
        MapMode::Corner => (
            Rect::new(ui.screen.w - COLLAPSED_SIZE.x - 8.0, 8.0, COLLAPSED_SIZE.x, COLLAPSED_SIZE.y),
            hero,
            to_scale(4.0),
        ),
        MapMode::Expanded => {
            let rect =
                Rect::new(ui.screen.w / 2.0 - 8.0, 8.0, ui.screen.w / 2.0, ui.screen.h - ACTION_BAR_MARGIN - 8.0);
            let (pixels, size) = (rect.inset(4.0).size() * ui.pixels_per_unit, world.map.size.as_vec2());
            // Towns are zoomed in so that their labels fit, which crops only the outskirts.
            let min_scale = if is_in_town { (15.0 * ui.pixels_per_unit) as i32 } else { 3 };
            let scale = ((pixels / size).min_element() as i32).clamp(3, 16).max(min_scale);
            let half = (pixels / scale as f32).min(size) / 2.0;
            (rect, hero.clamp(half, size - half), scale)
        }
        MapMode::Overlay => {
            let scale = to_scale(if is_in_town { 14.0 } else { 7.0 });
            let offset = ui.screen.center() * ui.pixels_per_unit - game.renderer.camera.to_window(hero);
            (ui.screen, hero + offset / scale as f32, scale)
        }
    }
}

pub fn update_bitmap(game: &mut Game, mode: MapMode) {
    let ui = game.create_ui(Vec2::ZERO, Focus::default(), 0.0);
    let (rect, center, scale) = compute_viewport(game, &ui, mode);
    let palette = if mode == MapMode::Overlay { MapPalette::TRANSLUCENT } else { MapPalette::OPAQUE };
    game.renderer.minimap.update(&game.session.state().world, center, rect.size() * ui.pixels_per_unit, scale, palette);
}

/// Draws the walls and floors. Returns their rectangle and a function from tiles to the screen, or `None` if the bitmap
/// for `mode` has not been rendered yet.
fn draw_terrain<'a>(
    game: &'a Game,
    ui: &mut UiBuilder<HudButton>,
    mode: MapMode,
) -> Option<(Rect, impl Fn(Vec2) -> Vec2 + use<'a>)> {
    let ((rect, center, scale), pixels_per_unit) = (compute_viewport(game, ui, mode), ui.pixels_per_unit);
    let map_image = game.renderer.minimap.image.as_ref().filter(|map_image| map_image.scale == scale)?;
    let origin = (map_image.to_bitmap_position(center) - rect.size() * pixels_per_unit / 2.0).round();
    ui.commands.push(DrawCommand::Bitmap {
        bitmap: map_image.bitmap.clone(),
        source_rect: Rect::new(origin.x, origin.y, rect.w * pixels_per_unit, rect.h * pixels_per_unit),
        rect,
    });
    Some((rect, move |position| rect.top_left() + (map_image.to_bitmap_position(position) - origin) / pixels_per_unit))
}

/// Draws the framed map, in its corner or expanded.
pub fn build_panel(hud: &Hud, game: &Game, ui: &mut UiBuilder<HudButton>) {
    let Some((rect, to_screen)) = draw_terrain(game, ui, hud.map_mode) else { return };
    ui.draw_skin(Skin::Map, rect.inset(-7.0), Paint::BRASS);
    ui.click_blockers.push(rect);
    // Drawn before the markers, so that it never hides the objective arrow.
    let is_expanded = hud.map_mode == MapMode::Expanded;
    let (action, label) = if is_expanded { (Action::CloseMap, "X") } else { (Action::EnlargeMap, "+") };
    let button = Rect::from_center(vec2(rect.right() - 21.0, rect.y + 21.0), 26.0, 26.0);
    ui.add_tile(HudButton::Action(action), button, Color::BRASS, true, false);
    ui.draw_label(button, label, Font::BUTTON);
    let inner = rect.inset(9.0);
    draw_markers(hud, game, ui, inner, &to_screen);
    if is_expanded {
        draw_marker_labels(game, ui, inner, &to_screen, Vec::new());
    }
    let hero = game.hero_actor();
    let position = to_screen(hero.previous_position.lerp(hero.position, game.renderer.interpolation)).round();
    ui.draw_arrow(position + hero.facing * 6.0, hero.facing, 11.0, Color::WHITE);
}

/// The hero in the world is the overlay's marker for the hero.
pub fn build_overlay(hud: &Hud, game: &Game, ui: &mut UiBuilder<HudButton>, occlusion: &Occlusion) {
    let first_command = ui.commands.len();
    let Some((rect, to_screen)) = draw_terrain(game, ui, MapMode::Overlay) else { return };
    let inner = Rect { h: rect.h - ACTION_BAR_MARGIN, ..rect }.inset(16.0);
    draw_markers(hud, game, ui, inner, &to_screen);
    let occupied = occlusion.panels.iter().copied().chain([get_hero_rect(game, ui)]).collect();
    draw_marker_labels(game, ui, inner, &to_screen, occupied);
    if game.state().world.is_in_combat(&game.content) {
        ui.fade_commands(first_command, OVERLAY_COMBAT_OPACITY);
    }
}

/// Draws the markers that are inside `inner`, and arrows on its edge towards the important ones that are not.
fn draw_markers(hud: &Hud, game: &Game, ui: &mut UiBuilder<HudButton>, inner: Rect, to_screen: &dyn Fn(Vec2) -> Vec2) {
    let world = &game.state().world;
    let draw_dot = |ui: &mut UiBuilder<HudButton>, position: Vec2, size: f32, color: Color| {
        ui.fill_rect(Rect::from_center(to_screen(position).round(), size, size), color)
    };
    let draw_edge_arrow = |ui: &mut UiBuilder<HudButton>, position: Vec2, color: Color| {
        let direction = to_screen(position) - inner.center();
        ui.draw_arrow(
            inner.center() + direction / (direction.abs() / (inner.size() / 2.0 + 4.0)).max_element(),
            direction.normalize_or_zero(),
            10.0,
            color,
        );
    };
    let iter_visible_actors = || {
        world
            .actors
            .creatures()
            .iter()
            .filter(|actor| inner.contains(to_screen(actor.position)) && world.is_actor_visible(actor))
    };
    for actor in iter_visible_actors().step_by(iter_visible_actors().count() / MAX_DOTS + 1) {
        let (size, color) = if actor.faction == Faction::Enemy { (3.0, Color::YELLOW) } else { (2.0, Color::DIM) };
        draw_dot(ui, actor.position, size, color);
    }
    let pulse = (ui.age * 5.0).sin();
    for (_, interactable) in
        world.iter_present_interactables().filter(|(_, interactable)| world.is_explored(interactable.position))
    {
        let (size, color, arrow_color) = match interactable.kind {
            InteractableKind::Npc(_) => (5.0, Color::from_hex(0x4d9bff), Color::PURPLE),
            InteractableKind::Object { state: ObjectState::Ready, .. } => (5.0, Color::GREEN, Color::GREEN),
            InteractableKind::Object { .. } => (4.0, Color::DIM, Color::DIM),
            InteractableKind::Prop(_) => (4.0, Color::AMBER, Color::AMBER),
            InteractableKind::Teleporter => (7.0, Color::ORANGE, Color::ORANGE),
            InteractableKind::BossPortal { .. } => (8.0 + (pulse * 2.0).round(), Color::RED, Color::RED),
            InteractableKind::Portal { .. } | InteractableKind::ReturnPortal => {
                (6.0, Color::EXPERIENCE, Color::EXPERIENCE)
            }
        };
        if inner.contains(to_screen(interactable.position)) {
            // Markers differ in shape as well as in color.
            let center = to_screen(interactable.position).round();
            match interactable.kind {
                InteractableKind::Npc(_) => ui.draw_polygon(
                    [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|direction| center + direction * 4.5),
                    color,
                ),
                InteractableKind::Teleporter => ui.draw_arrow(center - Vec2::Y * 6.0, -Vec2::Y, 11.0, color),
                InteractableKind::Portal { .. } | InteractableKind::ReturnPortal => {
                    ui.draw_border(Rect::from_center(center, 8.0, 8.0), 2.0, color)
                }
                _ => draw_dot(ui, interactable.position, size, color),
            }
        } else if !matches!(interactable.kind, InteractableKind::Prop(_) | InteractableKind::Object { .. }) {
            draw_edge_arrow(ui, interactable.position, arrow_color)
        }
    }
    match hud.get_objective_position(game) {
        Some(position) if inner.contains(to_screen(position)) => ui.draw_border(
            Rect::from_center(to_screen(position).round(), 12.0, 12.0).inset((pulse * 1.5).round() - 1.0),
            2.0,
            Color::AMBER,
        ),
        Some(position) => draw_edge_arrow(ui, position, Color::AMBER),
        None => {}
    }
}

/// Labels every marker except containers, clear of the `occupied` rectangles.
fn draw_marker_labels(
    game: &Game,
    ui: &mut UiBuilder<HudButton>,
    inner: Rect,
    to_screen: &dyn Fn(Vec2) -> Vec2,
    mut occupied: Vec<Rect>,
) {
    let world = &game.state().world;
    let is_container =
        |kind| matches!(kind, InteractableKind::Prop(prop) if game.content.props[prop].container.is_some());
    let explored = world.iter_present_interactables().map(|(_, interactable)| interactable).filter(|interactable| {
        world.is_explored(interactable.position)
            && inner.contains(to_screen(interactable.position))
            && !is_container(interactable.kind)
    });
    for interactable in explored {
        let (name, _, color) = world_labels::describe_interactable(game, interactable);
        let font = Font::TINY.centered().outlined().with_color(color);
        let preferred = Rect::from_center(
            to_screen(interactable.position) - Vec2::Y * 13.0,
            ui.shaper.measure_width(&name, font) + 4.0,
            14.0,
        )
        .clamp_to(inner);
        ui.draw_label(loot_labels::place_label(preferred, &mut occupied), &name, font);
    }
}
