//! The `Screen` and `Scene` traits, and the pointer, keyboard and focus handling common to all screens.

use super::screen_id::{Exit, ScreenId};
use super::{Frame, Game, hud};
use crate::ui::{Action, COMPACT_SIZE, DrawCommand, Focus, InputEvent, LEFT_BUTTON, REFERENCE_SIZE, UiBuilder};
use glam::Vec2;

/// A scene's request to the scene stack.
#[must_use]
pub enum SceneTransition {
    Stay,
    Push(ScreenId),
    Pop,
    Replace(ScreenId),
    /// Closes every scene, then pushes this one.
    ReplaceAll(ScreenId),
    /// Saves the game and leaves it.
    Exit(Exit),
    ExitUnsaved(Exit),
}

/// How often a screen must be redrawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameRate {
    /// The display's refresh rate.
    Full,
    /// For an animated backdrop.
    Reduced,
    /// For a screen that changes only on input, apart from minor animation.
    Idle,
}

pub trait Screen: Sized + 'static {
    type Button: Copy + PartialEq;
    /// Whether the screens below are hidden.
    const HIDES_BELOW: bool = true;
    /// Whether the keyboard moves the focus between buttons. In gameplay it moves the hero.
    const IS_MENU: bool = true;
    /// Whether its layout adapts to any `UiBuilder::screen` of at least `COMPACT_SIZE`.
    const IS_ADAPTIVE: bool = false;
    const FRAME_RATE: FrameRate = FrameRate::Idle;
    /// The action that opens this screen and also closes it.
    const TOGGLE_ACTION: Option<Action> = None;
    /// Whether it handles inventory actions.
    const HANDLES_GEAR: bool = false;
    /// Whether it stays open across a hot reload of the rules. It must then hold no ids and have no screen below it.
    const SURVIVES_RELOAD: bool = false;
    /// Whether it confirms something irreversible. It then ignores the second half of the double-click that opened it.
    const IS_CONFIRMATION: bool = false;
    /// Whether Space presses the focused button, and a number key one of the buttons that `is_numbered_choice` accepts.
    const IS_CONVERSATION: bool = false;
    /// Whether it reports a failed save on exit. Another failure replaces it instead of stacking on it.
    const IS_SAVE_FAILED_DIALOG: bool = false;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Self::Button>);

    fn on_press(&mut self, game: &mut Game, button: Self::Button) -> SceneTransition;

    fn is_numbered_choice(_button: Self::Button) -> bool {
        false
    }

    fn on_back(&mut self, _game: &mut Game) -> SceneTransition {
        SceneTransition::Pop
    }

    /// Receives each event first. Returning `None` falls through to the default handling.
    fn on_input(
        &mut self,
        _game: &mut Game,
        _event: &InputEvent,
        _ui: &UiBuilder<Self::Button>,
    ) -> Option<SceneTransition> {
        None
    }

    /// The button that has the initial focus. `None` means the first enabled button.
    fn get_initial_focus(&self) -> Option<Self::Button> {
        None
    }

    fn on_focus(&mut self, _game: &Game, _button: Self::Button) {}

    /// The button to which a screen-specific key moves the focus.
    fn get_focus_target(&self, _game: &Game, _event: &InputEvent, _from: Option<Self::Button>) -> Option<Self::Button> {
        None
    }

    fn get_frame_rate(&self) -> FrameRate {
        Self::FRAME_RATE
    }

    /// Called once per frame, on the top screen only.
    fn update(&mut self, _game: &mut Game, _seconds: f32) -> SceneTransition {
        SceneTransition::Stay
    }

    /// Called when the screen above it closes.
    fn on_resume(&mut self, _game: &mut Game) {}

    /// Called when it is removed from the stack, for any reason.
    fn on_close(&mut self, _game: &mut Game) {}

    fn into_scene(self) -> Box<dyn Scene> {
        let focus = Focus { current: self.get_initial_focus(), ..Focus::default() };
        Box::new(ScreenAdapter { screen: self, focus, age: 0.0, opening_pointer: None })
    }
}

/// A `Screen` with its `Button` type erased, so that the scene stack can hold any screen.
pub trait Scene {
    fn handle_input(&mut self, game: &mut Game, event: &InputEvent) -> SceneTransition;
    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition;
    /// Returns the frame and, separately, the tooltip, which is drawn above every layer. Pointer hover applies only if
    /// `is_top`.
    fn draw(&self, game: &Game, is_top: bool) -> (Frame, Vec<DrawCommand>);
    /// Called when it becomes the top scene.
    fn on_activate(&mut self, game: &mut Game, is_new: bool);
    fn on_close(&mut self, game: &mut Game);
    fn hides_below(&self) -> bool;
    fn is_menu(&self) -> bool;
    fn is_save_failed_dialog(&self) -> bool;
    fn handles_gear(&self) -> bool;
    fn get_frame_rate(&self) -> FrameRate;
    fn survives_reload(&self) -> bool;
}

struct ScreenAdapter<S: Screen> {
    screen: S,
    focus: Focus<S::Button>,
    age: f32,
    /// The pointer position, in pixels, at which the screen was opened.
    opening_pointer: Option<Vec2>,
}

impl<S: Screen> ScreenAdapter<S> {
    fn is_second_click(&self, game: &Game, event: &InputEvent) -> bool {
        const DOUBLE_CLICK_SECONDS: f32 = 0.6;
        const DOUBLE_CLICK_PIXELS: f32 = 8.0;
        matches!(event, InputEvent::Down(control) if control == LEFT_BUTTON)
            && self.age < DOUBLE_CLICK_SECONDS
            && self.opening_pointer.is_some_and(|pointer| pointer.distance(game.controls.pointer) < DOUBLE_CLICK_PIXELS)
    }

    fn build_ui(&self, game: &Game, pointer: Vec2) -> UiBuilder<S::Button> {
        let build_with_size = |min_size| {
            let mut ui = game.create_ui_with_min_size(min_size, pointer, self.focus, self.age);
            self.screen.build_ui(game, &mut ui);
            ui
        };
        if S::IS_ADAPTIVE {
            return build_with_size(COMPACT_SIZE);
        }
        let ui = build_with_size(if S::IS_MENU { REFERENCE_SIZE } else { hud::MIN_SIZE });
        // A menu's maximum scale is known only after a first layout pass. It never exceeds the HUD's scale.
        let can_grow =
            S::IS_MENU && (ui.style.scale > 1.0 || ui.pixels_per_unit < 1.0) && ui.required_size != REFERENCE_SIZE;
        if can_grow { build_with_size(ui.required_size.max(hud::MIN_SIZE)) } else { ui }
    }

    /// Moves the focus to an existing button if the focused one is gone.
    fn validate_focus(&mut self, game: &Game) {
        if S::IS_MENU {
            let ui = self.build_ui(game, game.controls.pointer);
            let exists = |button: &S::Button| ui.widgets.iter().any(|(candidate, _)| candidate == button);
            let first = ui.widgets.iter().map(|&(button, _)| button).find(|&button| ui.can_press(button));
            self.focus.current =
                self.focus.current.filter(exists).or(self.screen.get_initial_focus().filter(exists)).or(first);
        }
    }

    fn find_button_for_key(&self, game: &Game, ui: &UiBuilder<S::Button>, key: &str) -> Option<S::Button> {
        // Space and the number keys also cast skills, so a press intended for combat must not select a choice.
        const HOTKEY_DELAY_SECONDS: f32 = 0.6;
        let has_hotkeys =
            S::IS_CONVERSATION && (self.age >= HOTKEY_DELAY_SECONDS || game.state().is_in_town(&game.content));
        match key {
            "Return" | "Keypad Enter" => self.focus.current,
            _ if !has_hotkeys => None,
            "Space" => self.focus.current,
            _ => {
                let number: usize = key.trim_start_matches("Keypad ").parse().ok()?;
                let mut choices =
                    ui.widgets.iter().map(|&(button, _)| button).filter(|&button| S::is_numbered_choice(button));
                choices.nth(number.checked_sub(1)?)
            }
        }
    }

    fn route_input(&mut self, game: &mut Game, event: &InputEvent) -> SceneTransition {
        let ui = self.build_ui(game, game.controls.pointer);
        if let Some(transition) = self.screen.on_input(game, event, &ui) {
            return transition;
        }
        let previous_focus = self.focus.current;
        if let Some(button) = self.screen.get_focus_target(game, event, previous_focus) {
            (self.focus.current, self.focus.is_using_keyboard) = (Some(button), true);
        }
        let pressed = match event {
            InputEvent::Down(control) if control == LEFT_BUTTON => {
                self.focus.pressed = ui.get_hovered_widget();
                self.focus.current = if S::IS_MENU { self.focus.pressed.or(previous_focus) } else { previous_focus };
                self.focus.is_using_keyboard = false;
                None
            }
            InputEvent::Up(control) if control == LEFT_BUTTON => {
                self.focus.pressed.take().filter(|&button| ui.get_hovered_widget() == Some(button))
            }
            InputEvent::Down(key) | InputEvent::Repeat(key) if S::IS_MENU => {
                let (is_new_press, action) = (matches!(event, InputEvent::Down(_)), game.controls.get_action(key));
                let closes = key == "Escape"
                    || action.is_some_and(|action| action == Action::Pause || S::TOGGLE_ACTION == Some(action));
                match (key.as_str(), action) {
                    _ if closes && is_new_press => {
                        game.play_sound("menu.back");
                        return self.screen.on_back(game);
                    }
                    ("Up", _) | (_, Some(Action::Up)) => self.focus.move_in_direction(&ui.widgets, Vec2::NEG_Y),
                    ("Down", _) | (_, Some(Action::Down)) => self.focus.move_in_direction(&ui.widgets, Vec2::Y),
                    ("Left", _) | (_, Some(Action::Left)) => self.focus.move_in_direction(&ui.widgets, Vec2::NEG_X),
                    ("Right", _) | (_, Some(Action::Right)) => self.focus.move_in_direction(&ui.widgets, Vec2::X),
                    ("Tab", _) => self.focus.cycle(&ui.widgets, !game.controls.is_held(Action::StandStill)),
                    _ => {}
                }
                if is_new_press { self.find_button_for_key(game, &ui, key) } else { None }
            }
            _ => None,
        };
        if let Some(button) = self.focus.current.filter(|&button| Some(button) != previous_focus) {
            game.play_sound("menu.move");
            self.screen.on_focus(game, button);
        }
        if let Some(button) = pressed {
            game.play_sound(if ui.can_press(button) { "menu.press" } else { "menu.refuse" });
        }
        pressed
            .filter(|&button| ui.can_press(button))
            .map_or(SceneTransition::Stay, |button| self.screen.on_press(game, button))
    }
}

impl<S: Screen> Scene for ScreenAdapter<S> {
    fn handle_input(&mut self, game: &mut Game, event: &InputEvent) -> SceneTransition {
        if let InputEvent::Pointer(_) = event {
            self.focus.is_using_keyboard = false;
            return SceneTransition::Stay;
        } else if S::IS_CONFIRMATION && self.is_second_click(game, event) {
            return SceneTransition::Stay;
        }
        let transition = self.route_input(game, event);
        self.validate_focus(game);
        transition
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        self.age += seconds;
        self.screen.update(game, seconds)
    }

    fn draw(&self, game: &Game, is_top: bool) -> (Frame, Vec<DrawCommand>) {
        let ui = self.build_ui(game, if is_top { game.controls.pointer } else { Vec2::splat(-1.0) });
        let controls =
            ui.widgets.into_iter().map(|(button, rect)| (rect, self.focus.current == Some(button))).collect();
        (Frame { items: ui.commands, unit: ui.pixels_per_unit, controls }, ui.tooltip)
    }

    fn on_activate(&mut self, game: &mut Game, is_new: bool) {
        self.focus.pressed = None;
        self.focus.is_using_keyboard |= game.controls.is_using_gamepad;
        if is_new {
            self.opening_pointer = Some(game.controls.pointer);
        } else {
            self.screen.on_resume(game);
        }
        self.validate_focus(game);
    }

    fn on_close(&mut self, game: &mut Game) {
        self.screen.on_close(game);
    }

    fn hides_below(&self) -> bool {
        S::HIDES_BELOW
    }

    fn is_save_failed_dialog(&self) -> bool {
        S::IS_SAVE_FAILED_DIALOG
    }

    fn is_menu(&self) -> bool {
        S::IS_MENU
    }

    fn handles_gear(&self) -> bool {
        S::HANDLES_GEAR
    }

    fn get_frame_rate(&self) -> FrameRate {
        self.screen.get_frame_rate()
    }

    fn survives_reload(&self) -> bool {
        S::SURVIVES_RELOAD
    }
}
