//! The names of elites, and the nameplates that show them with an icon for each modifier.

use super::HudButton;
use super::occlusion::Occlusion;
use crate::content::EliteModifier;
use crate::render::TILE_SIZE;
use crate::scenes::Game;
use crate::sim::{Actor, Faction};
use crate::ui::{Color, Font, Rect, Tint, UiBuilder};
use glam::vec2;
use std::hash::BuildHasher;

const MAX_NAMEPLATES: usize = 6;
const HEIGHT: f32 = 20.0;
/// A nameplate that would have to rise by more rows than this is left out.
const MAX_ROW_SHIFTS: usize = 3;

pub fn iter_modifiers<'a>(game: &'a Game, actor: &Actor) -> impl Iterator<Item = &'a EliteModifier> + use<'a> {
    game.state().world.get_stat_block(actor).modifiers().iter().map(|&id| &game.content.modifiers[id])
}

/// A name that stays the same for as long as `actor` lives, such as "Gary from Collections". With a prefix modifier it
/// is the creature's, as in "Venomous Orc". `None` unless `actor` is an elite.
pub fn format_name(game: &Game, actor: &Actor) -> Option<String> {
    let (world, creature) = (&game.state().world, &game.content.creatures[actor.creature?]);
    if let Some(prefix) = iter_modifiers(game, actor).find(|modifier| modifier.prefix) {
        return Some(game.format_text("run.prefixed", &[("prefix", &prefix.name), ("name", &creature.name)]));
    }
    let choose_entry = |key: &'static str| {
        let entries: Vec<_> = game.get_text(key).split('|').collect();
        let hash = fnv::FnvBuildHasher::default().hash_one((world.seed, actor.actor_id, key));
        entries[(hash >> 32) as usize % entries.len()].trim()
    };
    (world.is_elite(actor) && !creature.is_boss()).then(|| {
        let (name, department) = (choose_entry("elite.names"), choose_entry("elite.departments"));
        game.format_text("elite.name", &[("name", &name), ("department", &department)])
    })
}

/// Draws the modifier's own icon, or else its status's, or else its initial.
pub fn draw_modifier_icon(game: &Game, ui: &mut UiBuilder<HudButton>, modifier: &EliteModifier, rect: Rect) {
    match modifier.icon.or_else(|| game.content.statuses[modifier.status?].icon) {
        None => {
            let initial: String = modifier.name.chars().take(1).collect();
            ui.draw_label(rect, &initial, Font::SMALL.bold().centered().outlined())
        }
        icon => ui.draw_image(icon, rect, Tint::Normal),
    }
}

/// Adds each nameplate to `occupied`, and overlaps nothing that is already in it.
pub fn draw_nameplates(game: &Game, ui: &mut UiBuilder<HudButton>, occlusion: &Occlusion, occupied: &mut Vec<Rect>) {
    let (world, renderer) = (&game.state().world, &game.renderer);
    let elites = renderer.get_visible_actors().iter().filter_map(|visible| {
        let is_elite = |actor: &&Actor| actor.faction == Faction::Enemy && world.is_elite(actor);
        Some((visible, world.actors.get(visible.actor_index).filter(is_elite)?))
    });
    let mut elites: Vec<_> = elites.collect();
    let get_distance = |actor: &Actor| actor.position.distance_squared(game.hero_actor().position);
    if elites.len() > MAX_NAMEPLATES {
        elites.sort_by(|(_, a), (_, b)| get_distance(a).total_cmp(&get_distance(b)));
        elites.truncate(MAX_NAMEPLATES);
    }
    // A fixed order keeps stacked nameplates from swapping rows.
    elites.sort_by_key(|(visible, _)| visible.actor_index);
    let font = Font::TINY.bold().centered().outlined().with_color(Color::GOLD);
    for (visible, actor) in elites {
        let name = format_name(game, actor).unwrap_or_default();
        let width = ui.shaper.measure_width(&name, font) + 8.0 + iter_modifiers(game, actor).count() as f32 * HEIGHT;
        let top = renderer.camera.to_window((visible.anchor - vec2(0.0, visible.height + 8.0)) / TILE_SIZE as f32);
        let preferred = Rect::from_center(top / ui.pixels_per_unit - vec2(0.0, HEIGHT / 2.0 + 2.0), width, HEIGHT);
        let is_free = |rect: &Rect| {
            rect.y >= 0.0 && !occlusion.is_under_panel(*rect) && !occupied.iter().any(|other| other.overlaps(*rect))
        };
        let mut rows = preferred.clamp_to(ui.screen).iter_rows(HEIGHT, -2.0 * HEIGHT - 1.0).take(MAX_ROW_SHIFTS + 1);
        let Some(mut rect) = rows.find(is_free) else { continue };
        occupied.push(rect);
        ui.fill_rect(rect, Color::BLACK.with_opacity(0.4));
        for modifier in iter_modifiers(game, actor) {
            draw_modifier_icon(game, ui, modifier, rect.cut_left(HEIGHT));
        }
        ui.draw_label(rect, &name, font);
    }
}
