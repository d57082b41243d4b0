//! Tutorial hints: one line per control, shown the first time that it is relevant.

use super::HudButton;
use crate::content::Tiles;
use crate::scenes::Game;
use crate::sim::{AiState, Guidance};
use crate::ui::{Action, Color, Font, Rect, UiBuilder};
use glam::vec2;

const DISPLAY_SECONDS: f32 = 6.5;
/// Interval between checks of the hint conditions.
const POLL_INTERVAL_SECONDS: f32 = 0.2;
const URGENT_HINTS: [&str; 3] = ["hint.life_potion", "hint.attack", "hint.blink"];
/// A telegraph farther away than this may be unnoticed or off screen.
const MAX_TELEGRAPH_DISTANCE: Tiles = 2.0;
const HEIGHT: f32 = 30.0;
const BOTTOM_OFFSET: f32 = 160.0;

#[derive(Default)]
pub struct Hints {
    /// The text key of the visible hint, and its age in seconds.
    current: Option<(&'static str, f32)>,
    poll_timer: f32,
}

/// The highest-priority hint that applies and that the player has not seen.
fn find_next_hint(game: &Game, guidance: Option<Guidance>) -> Option<&'static str> {
    let (content, state, world) = (&game.content, game.session.state(), &game.state().world);
    let hero = &world.actors[game.local_player()];
    let is_fighting = || world.iter_enemies().any(|enemy| enemy.ai == AiState::Awake && world.is_actor_visible(enemy));
    let hints: [(&str, &dyn Fn() -> bool); _] = [
        ("hint.life_potion", &|| hero.life < hero.max_life / 2.0),
        ("hint.attack", &is_fighting),
        ("hint.skills", &|| is_fighting() && state.players[game.local_player()].hero.hotbar[1].is_some()),
        ("hint.blink", &|| {
            world
                .iter_telegraphs(content)
                .any(|telegraph| telegraph.shape.signed_distance(hero.position) < MAX_TELEGRAPH_DISTANCE)
        }),
        ("hint.mana_potion", &|| world.hero_states[game.local_player()].mana < 10.0),
        ("hint.move", &|| true),
        ("hint.take", &|| {
            !is_fighting() && world.ground.items.iter().any(|ground_item| world.is_visible(ground_item.position))
        }),
        ("hint.inventory", &|| {
            !is_fighting() && state.players[game.local_player()].hero.inventory.iter_bag().next().is_some()
        }),
        ("hint.interact", &|| {
            world.find_interactable_in_range(game.local_player()).is_some()
                && state.players[game.local_player()].hero.level == 1
        }),
        ("hint.points", &|| {
            state.players[game.local_player()].hero.level > 1
                && state.players[game.local_player()].hero.count_unspent_enhancement_points() > 0
                && !is_fighting()
        }),
        ("hint.skill_points", &|| {
            state.players[game.local_player()].hero.count_unspent_skill_points(content) > 0
                && !state.is_in_town(content)
                && !is_fighting()
        }),
        ("hint.footing", &|| is_fighting() && world.hero_states[game.local_player()].footing.is_planted),
        ("hint.map", &|| world.fog.is_dark() && !is_fighting()),
        ("hint.town_portal", &|| guidance == Some(Guidance::ReturnToTown)),
    ];
    hints.into_iter().find(|(key, applies)| !game.settings.hints_seen.contains(*key) && applies()).map(|(key, _)| key)
}

impl Hints {
    pub fn update(&mut self, game: &mut Game, guidance: Option<Guidance>, seconds: f32) {
        self.poll_timer += seconds;
        self.current = self.current.map(|(key, age)| (key, age + seconds)).filter(|(_, age)| *age < DISPLAY_SECONDS);
        if self.poll_timer > POLL_INTERVAL_SECONDS {
            self.poll_timer = 0.0;
            // A hint can be replaced once it has been visible long enough to read, or immediately by an urgent one.
            let can_show = |key: &&str| {
                let is_replaceable = |(current_key, age)| {
                    age > DISPLAY_SECONDS * 0.6 || (URGENT_HINTS.contains(key) && !URGENT_HINTS.contains(&current_key))
                };
                self.current.is_none_or(is_replaceable)
            };
            if game.settings.hints
                && let Some(key) = find_next_hint(game, guidance).filter(can_show)
            {
                self.current = Some((key, 0.0));
                game.change_settings(|settings| settings.hints_seen.extend([key.to_owned()]));
            }
        }
    }

    /// The y coordinate above which the hint covers nothing.
    pub fn get_top_y(&self, ui: &UiBuilder<HudButton>) -> f32 {
        ui.screen.h - BOTTOM_OFFSET + if self.current.is_some() { -HEIGHT } else { HEIGHT } / 2.0
    }

    pub fn build_ui(&self, game: &Game, ui: &mut UiBuilder<HudButton>) {
        let Some((key, age)) = self.current else { return };
        let join_bindings = |actions: &[Action], separator: &str| {
            actions.iter().map(|&action| game.get_binding_label(action)).collect::<Vec<_>>().join(separator)
        };
        let slots: Vec<_> = (1..3)
            .filter_map(|slot| {
                Some(format!(
                    "[{}] {}",
                    game.get_binding_label(Action::Slot(slot)),
                    game.content.skills[game.hero().hotbar[slot]?].name
                ))
            })
            .collect();
        let action = match key {
            "hint.life_potion" => Action::LifePotion,
            "hint.mana_potion" => Action::ManaPotion,
            "hint.blink" => Action::Blink,
            "hint.interact" | "hint.take" => Action::Interact,
            "hint.inventory" => Action::Inventory,
            "hint.points" => Action::LevelUp,
            "hint.skill_points" => Action::Skills,
            "hint.map" => Action::Map,
            "hint.town_portal" => Action::TownPortal,
            _ => Action::Slot(0),
        };
        let movement_keys = join_bindings(&[Action::Up, Action::Left, Action::Down, Action::Right], "");
        let text = game.format_text(
            key,
            &[
                ("key", &game.get_binding_label(action)),
                ("walk", &movement_keys),
                ("still", &game.get_binding_label(Action::StandStill)),
                ("skills", &slots.join(", ")),
            ],
        );
        let (opacity, font) = ((age * 5.0).min((DISPLAY_SECONDS - age) * 2.0), ui.enlarge_font(Font::BODY).centered());
        let rect = Rect::from_center(
            vec2(ui.screen.center().x, ui.screen.h - BOTTOM_OFFSET),
            (ui.shaper.measure_width(&text, font) + 32.0).min(ui.screen.w.min(1116.0) - 16.0),
            HEIGHT,
        );
        ui.draw_note(rect, Color::GOLD, opacity);
        ui.draw_label(rect, &text, font.with_color(Color::WHITE.with_opacity(opacity)));
    }
}
