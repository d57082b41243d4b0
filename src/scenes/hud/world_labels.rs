//! World-space labels: damage numbers, nameplates, quest markers and the waypoint arrow.

use super::occlusion::{Occlusion, get_hero_rect};
use super::{Hud, HudButton, elites};
use crate::render::Target;
use crate::scenes::Game;
use crate::scenes::notifications::BANNER_SECONDS;
use crate::sim::{Guidance, Interactable, InteractableKind};
use crate::ui::{Action, Color, Font, Rect, UiBuilder, format_compact};
use glam::{Vec2, vec2};

const MAX_OVERLAP_SHIFTS: usize = 2;
/// A nameplate is shown within this many tiles of the hero.
const NAMEPLATE_DISTANCE: f32 = 5.0;

fn world_to_ui(game: &Game, ui: &UiBuilder<HudButton>, position: Vec2) -> Vec2 {
    game.renderer.camera.to_window(position) / ui.pixels_per_unit
}

pub fn build_ui(hud: &Hud, game: &Game, ui: &mut UiBuilder<HudButton>, occlusion: &Occlusion) {
    let (world, renderer) = (&game.state().world, &game.renderer);
    let hero = world.actors[game.local_player()]
        .previous_position
        .lerp(world.actors[game.local_player()].position, renderer.interpolation);
    if let Some(direction) = hud.waypoint.and_then(|waypoint| (waypoint - hero).try_normalize()) {
        let tip =
            world_to_ui(game, ui, hero) + direction * 78.0 * renderer.camera.get_scale() / 1.5 / ui.pixels_per_unit;
        ui.draw_arrow(tip + direction * 4.0, direction, 27.0, Color::BLACK.with_opacity(0.7));
        ui.draw_arrow(tip, direction, 20.0, Color::AMBER);
    }
    for (index, interactable) in world.iter_present_interactables().filter(|(_, interactable)| {
        renderer.camera.is_on_screen(interactable.position) && world.is_explored(interactable.position)
    }) {
        draw_nameplate(hud, game, ui, index, interactable);
    }
    let hero_rect = get_hero_rect(game, ui);
    let mut occupied = vec![hero_rect];
    elites::draw_nameplates(game, ui, occlusion, &mut occupied);
    if game.settings.damage_numbers {
        for number in renderer.damage_numbers.iter() {
            let size_boost = if number.age < 0.08 { 3.0 } else { 0.0 };
            let font = Font { advance: if number.critical { 13.0 } else { 9.0 } + size_boost, ..Font::BODY };
            let text = format!(
                "{}{}{}",
                if number.is_healing { "+" } else { "" },
                format_compact(number.amount),
                if number.critical { "!" } else { "" }
            );
            let mut rect = Rect::from_center(
                world_to_ui(game, ui, number.position - vec2(0.0, number.get_rise_offset())),
                ui.shaper.measure_width(&text, font),
                15.0,
            );
            // The older number keeps its position, and the newer one is shifted sideways.
            for _ in 0..MAX_OVERLAP_SHIFTS {
                let Some(other) = occupied.iter().find(|other| other.inset_xy(-3.0, 0.0).overlaps(rect)) else { break };
                rect.x = if rect.center().x < other.center().x { other.x - rect.w - 9.0 } else { other.right() + 9.0 };
            }
            if rect.overlaps(hero_rect) {
                continue;
            }
            occupied.push(rect);
            ui.draw_caption(
                rect.center(),
                &text,
                font.bold().outlined().with_color(number.color.with_opacity(number.get_opacity())),
            );
        }
    }
    if let Some(time) = world.hero_states[game.local_player()].town_portal_elapsed {
        let rect = Rect::from_center(world_to_ui(game, ui, hero - vec2(0.0, 1.8)), 90.0, 9.0);
        ui.draw_progress_bar(
            rect,
            time.progress_between(Default::default(), game.content.rules.hero.town_portal_time),
            Color::EXPERIENCE,
        );
    }
}

/// Returns the nameplate's text, its height above the ground in tiles, and its color.
pub fn describe_interactable(game: &Game, interactable: &Interactable) -> (String, f32, Color) {
    let (content, state) = (&game.content, game.session.state());
    let format_portal_label =
        |level_id| game.format_text("sign.portal_to", &[("place", &content.levels[level_id].name)]);
    match interactable.kind {
        InteractableKind::Npc(npc_index) => {
            (content.levels[state.world.level_id].npcs[npc_index].name.clone(), 1.55, Color::TEXT)
        }
        InteractableKind::Prop(prop) => (
            content.props[prop].name.clone(),
            if content.props[prop].container.is_some() { 1.1 } else { 1.8 },
            Color::AMBER,
        ),
        InteractableKind::Object { index, state: object_state, .. } => {
            let color = if object_state == crate::sim::ObjectState::Ready { Color::AMBER } else { Color::DIM };
            (content.levels[state.world.level_id].objects[index].name.clone(), 2.1, color)
        }
        InteractableKind::Teleporter => (game.get_text("teleporter.title").to_owned(), 1.1, Color::ORANGE),
        InteractableKind::BossPortal { open: false } => (game.get_text("sign.sealed").to_owned(), 2.7, Color::DIM),
        InteractableKind::BossPortal { open: true } => (
            content.levels[state.world.level_id].boss_room.map(format_portal_label).unwrap_or_default(),
            2.7,
            Color::RED,
        ),
        InteractableKind::Portal { to, .. } => (format_portal_label(to), 2.0, Color::EXPERIENCE),
        InteractableKind::ReturnPortal => {
            (state.get_suspended_level_id().map(format_portal_label).unwrap_or_default(), 2.0, Color::EXPERIENCE)
        }
    }
}

/// The nameplate's rectangle, before it is shifted to avoid the hero.
pub fn get_nameplate_rect(game: &Game, ui: &UiBuilder<HudButton>, interactable: &Interactable) -> Rect {
    let (name, height, _) = describe_interactable(game, interactable);
    let position =
        interactable.previous_position.lerp(interactable.position, game.renderer.interpolation) - vec2(0.0, height);
    Rect::from_center(world_to_ui(game, ui, position), ui.shaper.measure_width(&name, Font::SMALL) + 8.0, 18.0)
}

fn draw_nameplate(hud: &Hud, game: &Game, ui: &mut UiBuilder<HudButton>, index: usize, interactable: &Interactable) {
    let (content, state) = (&game.content, game.session.state());
    let ((name, _, color), rect) =
        (describe_interactable(game, interactable), get_nameplate_rect(game, ui, interactable));
    let mut position = rect.center();
    // On entering a level, its title banner covers the portal's nameplate.
    let is_under_title = game.renderer.time < BANNER_SECONDS
        && matches!(interactable.kind, InteractableKind::Portal { .. } | InteractableKind::ReturnPortal);
    let is_near = interactable.position.distance(state.world.actors[game.local_player()].position) < NAMEPLATE_DISTANCE;
    let is_marked = hud.quest_npcs.contains(&index) || hud.guidance == Some(Guidance::Use(index));
    if ((is_near || is_marked) && !is_under_title) || game.renderer.hovered_target == Some(Target::Interactable(index))
    {
        let font = Font::SMALL.bold().outlined().with_color(color);
        let hero = get_hero_rect(game, ui);
        // Shift it off the hero in the shorter direction.
        if rect.overlaps(hero) {
            position.y = if position.y < hero.center().y { hero.y - 10.0 } else { hero.bottom() + 10.0 };
        }
        ui.draw_note(Rect::from_center(position, rect.w + 10.0, rect.h + 6.0), color, 0.85);
        ui.draw_caption(position, &name, font);
        if state.world.find_interactable_in_range(game.local_player()) == Some(index)
            && super::loot_labels::find_item_in_reach(game).is_none()
        {
            ui.draw_keycap(
                position.x + ui.shaper.measure_width(&name, font) / 2.0 + 10.0,
                position.y,
                &game.get_binding_label(Action::Interact),
            );
        }
        position.y -= 18.0;
    }
    position.y -= ((ui.age * 4.0).sin() * 3.0).round() + 6.0;
    if hud.quest_npcs.contains(&index) {
        let has_quest = state
            .story
            .get_current_quest(content)
            .is_some_and(|quest| state.story.get_quest_state(content, quest) == crate::content::QuestState::Active);
        let center = position - vec2(0.0, 10.0);
        for (radius, color) in [(18.0, Color::BLACK), (15.0, Color::YELLOW)] {
            ui.draw_polygon(
                [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|direction| center + direction * radius),
                color,
            );
        }
        ui.draw_caption(center, if has_quest { "?" } else { "!" }, Font::HEADING.with_color(Color::BLACK));
    } else if hud.new_dialogue_npcs.contains(&index) {
        let bubble = Rect::from_center(position - vec2(0.0, 6.0), 30.0, 18.0);
        ui.fill_rect(bubble.inset(-2.0), Color::BLACK);
        ui.fill_rect(bubble, Color::TEXT);
        ui.draw_arrow(position + vec2(0.0, 11.0), Vec2::Y, 10.0, Color::TEXT);
        for dot in [-8.0, 0.0, 8.0] {
            ui.fill_rect(Rect::from_center(bubble.center() + Vec2::X * dot, 4.0, 4.0), Color::BLACK);
        }
    } else if is_marked {
        ui.draw_arrow(position + vec2(0.0, 10.0), Vec2::Y, 18.0, Color::YELLOW);
    }
}
