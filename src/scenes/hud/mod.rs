//! The heads-up display (HUD).

mod action_bar;
mod countdown;
mod elites;
mod hints;
mod indicators;
pub mod loot_labels;
mod minimap;
mod occlusion;
mod target_bar;
mod tracker;
mod vessels;
mod world_labels;

pub use minimap::MapMode;
pub use occlusion::Occlusion;
pub use tracker::TRACKER_TITLE_FONT;

use super::Game;
use crate::content::Npc;
use crate::sim::{AiState, Guidance};
use crate::ui::{Action, Align, Color, Font, Rect, UiBuilder, gamepad};
use glam::Vec2;

/// The smallest area that fits the HUD, in UI units.
pub const MIN_SIZE: Vec2 = Vec2::new(980.0, 550.0);
/// Interval between recomputations of the objective and its waypoint.
const REFRESH_INTERVAL_SECONDS: f32 = 0.3;
const GAUGE_FONT: Font = Font { color: Color::WHITE, outlined: true, bold: true, align: Align::Center, ..Font::TINY };

#[derive(Clone, Copy, PartialEq)]
pub enum HudButton {
    Action(Action),
    HotbarSlot(usize),
    /// The label of the ground item with this id.
    PickUp(u32),
    /// A party member's frame.
    PartyMember(crate::content::PartyRole),
    /// Has a tooltip but no action.
    Tooltip(usize),
}

/// The duration of the fade-in on entering a level.
pub(super) const FADE_SECONDS: f32 = 0.35;

#[derive(Default)]
pub struct Hud {
    pub map_mode: MapMode,
    guidance: Option<Guidance>,
    /// A point a few tiles along the path to the objective.
    waypoint: Option<Vec2>,
    /// Interactable indices of the NPCs who can start or advance a quest.
    quest_npcs: Vec<usize>,
    /// Ids of the ground items that are better than the equipped ones.
    upgrade_ids: Vec<u32>,
    /// Interactable indices of the NPCs who have new dialogue.
    new_dialogue_npcs: Vec<usize>,
    refresh_timer: f32,
    world_seed: u64,
    hints: hints::Hints,
}

impl Hud {
    /// Forces a refresh on the next update. Call it when the story state may have changed.
    pub fn invalidate_cache(&mut self) {
        self.refresh_timer = 0.0;
    }

    pub fn update(&mut self, game: &mut Game, seconds: f32) {
        game.notifications.update_banners(seconds);
        minimap::update_bitmap(game, self.map_mode);
        game.renderer.camera.occluded_fraction = if self.map_mode == MapMode::Expanded { 0.5 } else { 0.0 };
        game.renderer.min_rarity = loot_labels::get_min_visible_rarity(game);
        self.refresh_timer -= seconds;
        let (content, state, world) = (&game.content, game.session.state(), &game.state().world);
        if self.refresh_timer > 0.0 && self.world_seed == world.seed {
            return;
        }
        (self.refresh_timer, self.world_seed) = (REFRESH_INTERVAL_SECONDS, world.seed);
        self.guidance = state.compute_guidance(content, game.local_player(), state.story.get_current_quest(content));
        self.upgrade_ids = loot_labels::find_upgrades(game);
        let has_quest_dialogue = |npc: &Npc| state.has_quest_dialogue(content, npc);
        self.quest_npcs = world
            .iter_present_interactables()
            .filter(|(_, interactable)| world.get_npc(content, interactable).is_some_and(has_quest_dialogue))
            .map(|(index, _)| index)
            .collect();
        let has_new_dialogue = |interactable| {
            world.get_npc(content, interactable).is_some_and(|npc| state.has_unread_dialogue(content, npc))
        };
        self.new_dialogue_npcs = world
            .iter_present_interactables()
            .filter(|(_, candidate)| has_new_dialogue(candidate))
            .map(|(index, _)| index)
            .collect();
        let hero_position = world.actors[game.local_player()].position;
        let is_safe = world.get_script_directive(content).is_some()
            || !world.iter_enemies().any(|enemy| {
                enemy.ai == AiState::Awake
                    && enemy.position.distance_squared(hero_position) < 100.0
                    && world.is_actor_visible(enemy)
            });
        let is_near_and_visible =
            |goal: Vec2| goal.distance(hero_position) <= 6.0 && world.map.has_line_of_sight(hero_position, goal);
        self.waypoint =
            self.get_objective_position(game).filter(|&goal| is_safe && !is_near_and_visible(goal)).and_then(|goal| {
                let path = world.map.find_path(hero_position, goal);
                path.iter()
                    .rev()
                    .take(9)
                    .take_while(|&&step| world.map.has_line_of_sight(hero_position, step))
                    .last()
                    .copied()
            });
    }

    pub fn update_hints(&mut self, game: &mut Game, seconds: f32) {
        self.hints.update(game, self.guidance, seconds);
    }

    fn get_objective_position(&self, game: &Game) -> Option<Vec2> {
        match self.guidance? {
            Guidance::Use(index) => {
                game.state().world.interactables.get(index).map(|interactable| interactable.position)
            }
            Guidance::MoveTo(position) => Some(position),
            Guidance::ReturnToTown => None,
        }
    }

    pub fn build_ui(&self, game: &Game, ui: &mut UiBuilder<HudButton>) {
        // The panels are laid out first, so that the labels can avoid them, and are drawn last.
        let (first_command, mut occlusion) = (ui.commands.len(), Occlusion::new(game, ui));
        self.build_panels(game, ui, &mut occlusion);
        let panel_commands = ui.commands.split_off(first_command);
        if self.map_mode == MapMode::Overlay {
            minimap::build_overlay(self, game, ui, &occlusion);
        }
        loot_labels::build_ui(game, ui, &self.upgrade_ids, &occlusion);
        world_labels::build_ui(self, game, ui, &occlusion);
        Self::draw_screen_effects(game, ui);
        ui.commands.extend(panel_commands);
        if !ui.tooltip.is_empty() && game.state().world.is_in_combat(&game.content) {
            occlusion.hide_covering_tooltip(ui);
        }
    }

    /// The gamepad's aim marker, the damage vignette and the fade-in.
    fn draw_screen_effects(game: &Game, ui: &mut UiBuilder<HudButton>) {
        let hero = game.hero_actor();
        if game.controls.sticks[gamepad::RIGHT_STICK] != Vec2::ZERO && game.renderer.hovered_target.is_none() {
            let position =
                game.renderer.camera.to_window(crate::input::aim::compute_aim_position(&game.get_input_context()))
                    / ui.pixels_per_unit;
            ui.draw_corner_brackets(Rect::from_center(position, 22.0, 22.0), 7.0, Color::GOLD);
        }
        // A red vignette signals damage without a full-screen flash.
        let damage_flash = game.renderer.damage_flash * if ui.style.reduce_flashing { 0.3 } else { 1.0 };
        let vignette_opacity = damage_flash.max((0.35 - hero.life / hero.max_life) * 2.5);
        if vignette_opacity > 0.05 {
            for band in 0..5 {
                let color = Color::LIFE.with_opacity(vignette_opacity * (0.4 - band as f32 * 0.08));
                ui.draw_border(ui.screen.inset(band as f32 * 7.0), 7.0, color);
            }
        }
        if game.renderer.time < FADE_SECONDS {
            ui.fill_rect(ui.screen, Color::BLACK.with_opacity(1.0 - game.renderer.time / FADE_SECONDS));
        }
    }

    fn build_panels(&self, game: &Game, ui: &mut UiBuilder<HudButton>, occlusion: &mut Occlusion) {
        occlusion.draw_panel(ui, |ui| tracker::draw_level_name(game, ui));
        if self.map_mode != MapMode::Expanded {
            occlusion.draw_panel(ui, |ui| tracker::draw_objectives(self, game, ui));
        }
        // A boss is often beside its own bar, which must stay readable.
        occlusion.draw_solid_panel(ui, |ui| target_bar::build_ui(game, ui));
        let mut countdown_bottom = 0.0;
        occlusion.draw_panel(ui, |ui| countdown_bottom = countdown::build_ui(game, ui));
        super::catacombs::hud::build_ui(game, ui, occlusion);
        match self.map_mode {
            MapMode::Corner => occlusion.draw_panel(ui, |ui| minimap::build_panel(self, game, ui)),
            // The camera keeps the hero in the other half of the screen.
            MapMode::Expanded => occlusion.draw_solid_panel(ui, |ui| minimap::build_panel(self, game, ui)),
            MapMode::Overlay => {}
        }
        game.notifications.draw_command_error(ui);
        occlusion.draw_fading(ui, |ui| game.notifications.draw_banner(ui, countdown_bottom, self.hints.get_top_y(ui)));
        action_bar::build_ui(game, ui, occlusion);
        occlusion.draw_panel(ui, |ui| self.hints.build_ui(game, ui));
    }
}
