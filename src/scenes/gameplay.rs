//! The gameplay screen. Town, dungeons and boss fights all use it and differ only in data.

use super::hud::{Hud, HudButton, MapMode, loot_labels};
use super::scene::{FrameRate, SceneTransition, Screen};
use super::screen_id::ScreenId;
use super::{Game, catacombs};
use crate::content::Ticks;
use crate::input::player_controller::{self, DeviceInput, PlayerController};
use crate::session::SlotTarget;
use crate::sim::{Command, Event, InventoryCommand, Potion};
use crate::ui::{Action, InputEvent, LEFT_BUTTON, UiBuilder};

/// Delay from the hero's death to the death screen.
const DEATH_SCREEN_DELAY: Ticks = Ticks::from_millis(1400);

#[derive(Default)]
pub struct GameplayScreen {
    controller: PlayerController,
    order_key: catacombs::PartyOrderInput,
    hud: Hud,
}

impl GameplayScreen {
    /// Updates the HUD once, because a prompt may cover this screen before its first `update`.
    pub fn new(game: &mut Game) -> Self {
        let mut screen = Self::default();
        screen.hud.update(game, 0.0);
        screen
    }

    fn perform_action(&mut self, game: &mut Game, action: Action) -> SceneTransition {
        // A Catacombs run has no town portal and a gamepad has no spare button, so the binding gives party orders
        // there.
        let action =
            if action == Action::TownPortal && game.state().run.is_some() { Action::PartyOrder } else { action };
        if game.state().players[game.local_player()].death.is_some() {
            return SceneTransition::Stay;
        }
        let command = match action {
            Action::Interact => (loot_labels::find_item_in_reach(game)
                .map(|drop_id| Command::Gear(InventoryCommand::PickUp(drop_id))))
            .or(game.state().world.find_interactable_in_range(game.local_player()).map(Command::Interact)),
            Action::LifePotion => Some(Command::Drink(Potion::Life)),
            Action::ManaPotion => Some(Command::Drink(Potion::Mana)),
            Action::TownPortal => Some(Command::TownPortal),
            Action::Slot(0) => self.controller.handle_click(&game.get_input_context()).map(Command::Interact),
            #[cfg(debug_assertions)]
            Action::GainLevel => Some(Command::GainLevel),
            _ => None,
        };
        match action {
            Action::Slot(slot) => self.controller.press_slot(&game.get_input_context(), slot),
            Action::Blink => self.controller.queue_blink(),
            Action::PartyOrder => self.order_key.on_key_down(game),
            Action::Map if self.hud.map_mode == MapMode::Corner => self.hud.map_mode = MapMode::Overlay,
            Action::Map | Action::CloseMap => self.hud.map_mode = MapMode::Corner,
            Action::EnlargeMap => self.hud.map_mode = MapMode::Expanded,
            Action::Pause if self.hud.map_mode == MapMode::Expanded => {
                return self.perform_action(game, Action::CloseMap);
            }
            Action::QuickSave if game.state().run.is_some() => game.session.request_autosave(),
            Action::QuickSave => game.save_to_slot(SlotTarget::Quick),
            _ => {}
        }
        if let Some(command) = command {
            game.send_command(command);
        }
        let Some(screen) = ScreenId::for_action(action) else { return SceneTransition::Stay };
        game.notifications.pause_toasts();
        SceneTransition::Push(screen)
    }
}

impl Screen for GameplayScreen {
    type Button = HudButton;
    const IS_MENU: bool = false;
    const FRAME_RATE: FrameRate = FrameRate::Full;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<HudButton>) {
        self.hud.build_ui(game, ui);
        self.order_key.build_ui(game, ui);
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<HudButton>) -> Option<SceneTransition> {
        match event {
            InputEvent::Down(control) if control == LEFT_BUTTON && ui.captures_pointer() => {
                match ui.get_hovered_widget() {
                    // Act on button down: a loot label moves with the camera and may leave the pointer before button up.
                    Some(HudButton::PickUp(drop_id)) => {
                        game.send_command(Command::Gear(InventoryCommand::PickUp(drop_id)));
                        Some(SceneTransition::Stay)
                    }
                    _ => None,
                }
            }
            InputEvent::Down(control) => {
                game.controls.get_action(control).map(|action| self.perform_action(game, action))
            }
            InputEvent::FocusLost if game.state().players[game.local_player()].death.is_some() => {
                Some(SceneTransition::Stay)
            }
            InputEvent::FocusLost => Some(SceneTransition::Push(ScreenId::Pause)),
            InputEvent::Wheel(steps) => {
                game.renderer.camera.zoom_by(*steps);
                let zoom = game.renderer.camera.zoom;
                game.change_settings(|settings| settings.zoom = zoom);
                None
            }
            _ => None,
        }
    }

    fn on_press(&mut self, game: &mut Game, button: HudButton) -> SceneTransition {
        match button {
            HudButton::Action(action) => self.perform_action(game, action),
            HudButton::HotbarSlot(_) if game.state().players[game.local_player()].death.is_some() => {
                SceneTransition::Stay
            }
            HudButton::HotbarSlot(slot) => SceneTransition::Push(ScreenId::SkillPicker(slot)),
            HudButton::PartyMember(role) => {
                catacombs::hud::order_member(game, role);
                SceneTransition::Stay
            }
            HudButton::Tooltip(_) | HudButton::PickUp(_) => SceneTransition::Stay,
        }
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        game.renderer.hovered_target = player_controller::find_target(&game.get_input_context());
        self.order_key.update(game, seconds);
        game.sync_difficulty();
        let player_id = game.local_player();
        let Game { content, session, controls, renderer, settings, .. } = game;
        let mut devices = DeviceInput { player_id, controller: &mut self.controller, controls, renderer, settings };
        let events = session.advance(content, seconds, &mut devices).events;
        game.present_frame(&events, seconds);
        if events.contains(&Event::LevelEntered) {
            self.controller = PlayerController::default();
        }
        let state = game.state();
        let is_death_screen_due = state.players[game.local_player()]
            .death
            .is_some_and(|death| state.world.now - death.tick >= DEATH_SCREEN_DELAY);
        let next_screen = match state.run {
            Some(_) if catacombs::is_summary_due(game) => Some(ScreenId::RunSummary),
            None if is_death_screen_due => Some(ScreenId::Death),
            _ => ScreenId::for_events(state, &events),
        };
        self.hud.update(game, seconds);
        self.hud.update_hints(game, seconds);
        let Some(screen) = next_screen else { return SceneTransition::Stay };
        game.notifications.pause_toasts();
        SceneTransition::Push(screen)
    }

    fn on_resume(&mut self, game: &mut Game) {
        (self.controller, self.order_key) = Default::default();
        game.notifications.resume_toasts();
        self.hud.invalidate_cache();
        self.hud.update(game, 0.0);
    }
}
