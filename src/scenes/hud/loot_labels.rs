//! Ground loot labels, with the loot filter and overlap avoidance.

use super::HudButton;
use super::occlusion::{Occlusion, get_hero_rect};
use crate::content::Rarity;
use crate::render::Target;
use crate::scenes::Game;
use crate::scenes::menus::inventory::gear_tooltip;
use crate::sim::{GroundItem, HOTBAR_SLOTS, InteractableKind, Loot};
use crate::ui::{Action, Color, Font, Rect, UiBuilder};
use glam::{Vec2, vec2};

const LABEL_HEIGHT: f32 = 19.0;
const MAX_LABELS: usize = 60;
/// The label of an item under a panel is left out if it would be farther away than this.
const MAX_PANEL_SHIFT: f32 = 110.0;

/// The minimum rarity that currently gets a label and a beam.
pub fn get_min_visible_rarity(game: &Game) -> Rarity {
    if game.controls.is_held(Action::ShowAllLoot) { Rarity::Common } else { game.settings.min_rarity }
}

fn iter_visible_items(game: &Game) -> impl Iterator<Item = &GroundItem> {
    let (world, min_rarity) = (&game.state().world, get_min_visible_rarity(game));
    world
        .ground
        .items
        .iter()
        .filter(move |dropped| dropped.gear.rarity >= min_rarity && world.is_explored(dropped.position))
}

/// The id of the item that the interact key would pick up. `None` if an interactable in reach is nearer.
pub fn find_item_in_reach(game: &Game) -> Option<u32> {
    let (world, hero) = (&game.state().world, game.hero_actor().position);
    let interactable_distance = world
        .find_interactable_in_range(game.local_player())
        .map_or(f32::MAX, |index| world.interactables[index].position.distance(hero));
    let candidates = iter_visible_items(game).filter(|dropped| {
        world.can_pick_up(game.local_player(), dropped) && dropped.position.distance(hero) < interactable_distance
    });
    candidates.min_by(|a, b| a.position.distance(hero).total_cmp(&b.position.distance(hero))).map(|dropped| dropped.id)
}

/// Ids of the on-screen items that are better than the equipped ones.
pub fn find_upgrades(game: &Game) -> Vec<u32> {
    let mut preview_hero = None;
    let dropped_items =
        iter_visible_items(game).filter(|dropped| game.renderer.camera.is_on_screen(dropped.position)).take(MAX_LABELS);
    let is_better = |dropped: &&GroundItem| {
        preview_hero.get_or_insert_with(|| game.hero().clone_for_comparison()).is_upgrade(&game.content, &dropped.gear)
    };
    dropped_items.filter(is_better).map(|dropped| dropped.id).collect()
}

/// Moves `preferred` vertically to the nearest free position, favoring up, and adds the result to `occupied`.
pub fn place_label(preferred: Rect, occupied: &mut Vec<Rect>) -> Rect {
    let find_free_rect = |direction: f32| {
        let mut rect = preferred;
        while let Some(other) = occupied.iter().find(|other| other.inset(-0.5).overlaps(rect)) {
            rect.y = if direction < 0.0 { other.y - rect.h - 1.0 } else { other.bottom() + 1.0 };
        }
        rect
    };
    let (above, below) = (find_free_rect(-1.0), find_free_rect(1.0));
    let rect = if below.y - preferred.y < (preferred.y - above.y) * 0.7 { below } else { above };
    occupied.push(rect);
    rect
}

/// Like `place_label`. `None` if the label is off `screen`, or if a panel has displaced it too far.
fn place_visible_label(preferred: Rect, screen: Rect, occlusion: &Occlusion, occupied: &mut Vec<Rect>) -> Option<Rect> {
    let rect = place_label(preferred, occupied);
    let is_too_far = occlusion.is_under_panel(preferred) && (rect.y - preferred.y).abs() > MAX_PANEL_SHIFT;
    (!is_too_far && screen.contains(rect.top_left()) && screen.contains(rect.top_left() + rect.size())).then_some(rect)
}

pub(super) fn build_ui(game: &Game, ui: &mut UiBuilder<HudButton>, upgrade_ids: &[u32], occlusion: &Occlusion) {
    let (content, world, camera) = (&game.content, &game.state().world, &game.renderer.camera);
    let pixels_per_unit = ui.pixels_per_unit;
    let get_label_rect = |position: Vec2, width: f32| {
        Rect::from_center(camera.to_window(position - vec2(0.0, 0.75)) / pixels_per_unit, width, LABEL_HEIGHT)
    };
    let mut dropped_items: Vec<_> = iter_visible_items(game)
        .filter(|dropped| world.now >= dropped.get_landing_tick() && camera.is_on_screen(dropped.position))
        .collect();
    if dropped_items.len() > MAX_LABELS {
        dropped_items.sort_by_key(|dropped| std::cmp::Reverse(dropped.gear.rarity));
        dropped_items.truncate(MAX_LABELS);
    }
    // A label must not capture a click aimed at an enemy.
    let is_aiming = matches!(game.renderer.hovered_target, Some(Target::Enemy(_)));
    let is_fighting = !dropped_items.is_empty() && world.is_in_combat(content);
    let is_busy = world.get_countdown(content).is_some()
        || world.actors[game.local_player()].action.is_some()
        || (0..HOTBAR_SLOTS).any(|slot| game.controls.is_held(Action::Slot(slot)));
    let hero = get_hero_rect(game, ui);
    let labeled = world
        .iter_present_interactables()
        .filter(|(_, interactable)| !dropped_items.is_empty() && camera.is_on_screen(interactable.position));
    // NPCs move, which would keep displacing the labels.
    let labeled = labeled.filter(|(_, interactable)| !matches!(interactable.kind, InteractableKind::Npc(_)));
    let mut occupied: Vec<_> =
        labeled.map(|(_, interactable)| super::world_labels::get_nameplate_rect(game, ui, interactable)).collect();
    occupied.extend(&occlusion.panels);
    let nearest = find_item_in_reach(game);
    // Oldest first, so that a new drop displaces no existing label.
    for dropped in dropped_items {
        // The color and pips show the rarity, so the label has only the base item name.
        let name = dropped.gear.get_item(content).map_or(&dropped.gear.item, |item| &item.name);
        let color = gear_tooltip::get_rarity_color(game, dropped.gear.rarity);
        let font = Font { bold: dropped.gear.rarity >= Rarity::Rare, ..Font::TINY }.centered().with_color(color);
        let arrow_width = if upgrade_ids.contains(&dropped.id) { 12.0 } else { 0.0 };
        let preferred =
            get_label_rect(dropped.position, ui.shaper.measure_width(name, font).min(400.0) + 12.0 + arrow_width);
        let Some(rect) = place_visible_label(preferred, ui.screen, occlusion, &mut occupied) else { continue };
        if is_fighting && rect.overlaps(hero) {
            continue;
        }
        let is_highlighted = !is_aiming && ui.add_widget(HudButton::PickUp(dropped.id), rect, true).highlighted;
        let is_nearest = nearest == Some(dropped.id);
        // Fade labels that could hide the hero or an attacker.
        let opacity = if !is_highlighted && (is_fighting || rect.overlaps(hero)) { 0.5 } else { 1.0 };
        let border_color =
            if is_nearest { Color::WHITE } else { color.with_opacity(if font.bold { 0.9 } else { 0.35 }) };
        ui.fill_rect(
            rect,
            Color::BLACK.lerp(color, if is_highlighted { 0.3 } else { 0.1 }).with_opacity(0.85 * opacity * opacity),
        );
        ui.draw_border(rect, 1.0, border_color.with_opacity(opacity));
        ui.draw_label(Rect { w: rect.w - arrow_width, ..rect }, name, Font { outlined: opacity < 1.0, ..font });
        ui.draw_pips(rect.top_left() + vec2(4.0, -2.0), dropped.gear.rarity as usize, color.with_opacity(opacity));
        if arrow_width > 0.0 {
            ui.draw_arrow(
                vec2(rect.right() - 10.0, rect.y + 4.0),
                Vec2::NEG_Y,
                11.0,
                Color::GREEN.with_opacity(opacity),
            );
        }
        if is_highlighted && !is_fighting && !is_busy {
            ui.show_tooltip_cards(rect, &gear_tooltip::build_cards(game, &dropped.gear, false, None));
        }
    }
    let visible_pickups =
        world.pickups.iter().filter(|pickup| camera.is_on_screen(pickup.position) && world.is_visible(pickup.position));
    let items = visible_pickups
        .filter_map(|pickup| if let Loot::Item(id) = pickup.loot { Some((pickup.position, id)) } else { None });
    for (position, item) in items.take(MAX_LABELS / 4) {
        let (name, font) = (&content.items[item].name, Font::TINY.centered().outlined().with_color(Color::TEXT));
        let preferred = get_label_rect(position, ui.shaper.measure_width(name, font));
        if let Some(rect) =
            place_visible_label(preferred, ui.screen, occlusion, &mut occupied).filter(|rect| !rect.overlaps(hero))
        {
            ui.draw_label(rect, name, font);
        }
    }
}
