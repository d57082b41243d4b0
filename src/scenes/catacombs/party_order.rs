//! Input for the party order: a tap orders every member, and a hold opens a radial menu to select one.

use super::descriptions;
use crate::content::PartyRole;
use crate::scenes::Game;
use crate::sim::{Command, RunCommand};
use crate::ui::{Action, Color, Font, Rect, Tint, UiBuilder};
use glam::{Vec2, vec2};

/// A press longer than this is a hold.
const MAX_TAP_SECONDS: f32 = 0.25;
/// Until the pointer moves `MIN_FLICK_PIXELS`, the selection cycles at this interval, so that no pointer is needed.
const CYCLE_INTERVAL_SECONDS: f32 = 0.5;
const MIN_FLICK_PIXELS: f32 = 24.0;
/// The direction of each member's portrait from the hero.
const PORTRAIT_DIRECTIONS: [Vec2; 4] = [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X];

#[derive(Default)]
pub struct PartyOrderInput {
    /// Seconds since the key was pressed, and the pointer position at the press.
    held: Option<(f32, Vec2)>,
}

fn list_party_roles(game: &Game) -> Vec<PartyRole> {
    game.state().run.iter().flat_map(|run| run.progress.iter_members()).collect()
}

impl PartyOrderInput {
    pub fn on_key_down(&mut self, game: &Game) {
        self.held = game.state().run.is_some().then_some((0.0, game.controls.pointer));
    }

    fn get_selected_role(&self, game: &Game) -> Option<PartyRole> {
        let ((seconds, press_position), members) =
            (self.held.filter(|(seconds, _)| *seconds > MAX_TAP_SECONDS)?, list_party_roles(game));
        let flick = game.controls.pointer - press_position;
        let pointer_index = (0..members.len())
            .max_by(|&a, &b| PORTRAIT_DIRECTIONS[a].dot(flick).total_cmp(&PORTRAIT_DIRECTIONS[b].dot(flick)))?;
        let cycle_index = ((seconds - MAX_TAP_SECONDS) / CYCLE_INTERVAL_SECONDS) as usize % members.len();
        Some(members[if flick.length() > MIN_FLICK_PIXELS { pointer_index } else { cycle_index }])
    }

    /// Sends the order when the key is released.
    pub fn update(&mut self, game: &mut Game, seconds: f32) {
        if game.controls.is_held(Action::PartyOrder) || game.controls.is_held(Action::TownPortal) {
            if let Some((held_seconds, _)) = &mut self.held {
                *held_seconds += seconds;
            }
        } else if self.held.is_some() {
            // After selecting a member, the pointer is no longer aimed at an enemy.
            let member = self.get_selected_role(game);
            let aim = match game.renderer.hovered_target {
                Some(crate::render::Target::Enemy(actor_id)) if member.is_none() => {
                    game.state().world.actors.find(actor_id).map(|enemy| enemy.position)
                }
                _ => None,
            };
            self.held = None;
            game.send_command(Command::Run(RunCommand::Party { member, aim }));
        }
    }

    pub fn build_ui<B: Copy + PartialEq>(&self, game: &Game, ui: &mut UiBuilder<B>) {
        let (Some(selected), Some(party)) = (self.get_selected_role(game), &game.state().world.party) else { return };
        let center = game.renderer.camera.to_window(game.hero_actor().position) / ui.pixels_per_unit - vec2(0.0, 24.0);
        for (member, direction) in party.members.iter().zip(PORTRAIT_DIRECTIONS) {
            let (role_def, is_selected) = (&game.content.catacombs.roles[member.role], member.role == selected);
            let size = if is_selected { 64.0 } else { 48.0 };
            let rect = Rect::from_center(center + direction * 96.0, size, size);
            let tint = if member.is_ready(game.state().world.now) { Tint::Normal } else { Tint::Dark };
            ui.draw_icon_slot(descriptions::get_name_and_portrait(game, member.role).1, rect, tint);
            if is_selected {
                ui.draw_border(rect, 2.0, role_def.color.into());
                let font = Font::SMALL.bold().outlined().with_color(Color::WHITE);
                ui.draw_caption(rect.center() + vec2(0.0, 44.0), &game.content.skills[role_def.skill].name, font);
            }
        }
    }
}
