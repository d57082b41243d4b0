//! Gamepad input, hot-plugging and rumble. Only SDL game controllers are opened, which excludes accelerometers.

use crate::ui::InputEvent;
use crate::ui::gamepad::{self, GamepadLayout};
use glam::Vec2;
use sdl2::controller::{Axis, Button, GameController};
use sdl2::{GameControllerSubsystem, Sdl, event::Event, hint, sys};

/// Hysteresis: a trigger is pressed above the first value and released below the second.
const TRIGGER_THRESHOLDS: [f32; 2] = [0.35, 0.2];
const RUMBLE_MILLIS: u32 = 140;

pub struct Gamepads {
    connected: Vec<GameController>,
    /// Instance id of the most recently used gamepad.
    active: Option<u32>,
    sticks: [Vec2; 2],
    triggers: [bool; 2],
    system: GameControllerSubsystem,
}

fn get_button_name(button: Button) -> String {
    let short_name = match button {
        Button::LeftShoulder => "LB",
        Button::RightShoulder => "RB",
        Button::LeftStick => "L3",
        Button::RightStick => "R3",
        Button::DPadUp => "Up",
        Button::DPadDown => "Down",
        Button::DPadLeft => "Left",
        Button::DPadRight => "Right",
        other => return format!("Pad {other:?}"),
    };
    format!("Pad {short_name}")
}

impl Gamepads {
    /// Gamepads that are already connected also arrive as `ControllerDeviceAdded` events.
    pub fn new(sdl: &Sdl) -> Result<Self, String> {
        hint::set("SDL_ACCELEROMETER_AS_JOYSTICK", "0");
        // Over Bluetooth, PlayStation gamepads rumble only in their extended report mode.
        hint::set("SDL_JOYSTICK_HIDAPI_PS4_RUMBLE", "1");
        hint::set("SDL_JOYSTICK_HIDAPI_PS5_RUMBLE", "1");
        let (connected, active, sticks, triggers) = Default::default();
        Ok(Self { connected, active, sticks, triggers, system: sdl.game_controller()? })
    }

    pub fn translate_event(&mut self, event: &Event) -> Option<InputEvent> {
        match *event {
            Event::ControllerDeviceAdded { which, .. } => {
                let added = self
                    .system
                    .open(which)
                    .inspect_err(|error| log::warn!("cannot open gamepad {which}: {error}"))
                    .ok()?;
                self.connected.retain(|other| other.instance_id() != added.instance_id());
                self.connected.push(added);
                None
            }
            Event::ControllerDeviceRemoved { which, .. } => {
                self.connected.retain(GameController::attached);
                self.active.take_if(|active| *active == which)?;
                (self.sticks, self.triggers) = Default::default();
                Some(InputEvent::GamepadDisconnected)
            }
            Event::ControllerButtonDown { which, button, .. } => {
                self.active = Some(which);
                Some(InputEvent::Down(get_button_name(button)))
            }
            Event::ControllerButtonUp { button, .. } => Some(InputEvent::Up(get_button_name(button))),
            Event::ControllerAxisMotion { which, axis, value, .. } => {
                let value = f32::from(value) / f32::from(i16::MAX);
                self.active = if value.abs() > 0.5 { Some(which) } else { self.active };
                // Ignore inactive gamepads, whose idle axes would recenter the active one's sticks.
                self.active.is_none_or(|active| active == which).then(|| self.translate_axis(axis, value))?
            }
            _ => None,
        }
    }

    fn translate_axis(&mut self, axis: Axis, value: f32) -> Option<InputEvent> {
        let (stick, component) = match axis {
            Axis::LeftX => (gamepad::LEFT_STICK, 0),
            Axis::LeftY => (gamepad::LEFT_STICK, 1),
            Axis::RightX => (gamepad::RIGHT_STICK, 0),
            Axis::RightY => (gamepad::RIGHT_STICK, 1),
            Axis::TriggerLeft | Axis::TriggerRight => {
                let (trigger_index, name) = if axis == Axis::TriggerLeft { (0, "Pad LT") } else { (1, "Pad RT") };
                let is_down = value > TRIGGER_THRESHOLDS[usize::from(self.triggers[trigger_index])];
                let event = if is_down { InputEvent::Down } else { InputEvent::Up };
                return (std::mem::replace(&mut self.triggers[trigger_index], is_down) != is_down)
                    .then(|| event(name.into()));
            }
        };
        self.sticks[stick][component] = value;
        Some(InputEvent::Stick(stick, self.sticks[stick]))
    }

    /// The layout of the most recently used gamepad, or else of the first connected one.
    pub fn get_layout(&self) -> GamepadLayout {
        use sys::SDL_GameControllerType::{SDL_CONTROLLER_TYPE_PS3, SDL_CONTROLLER_TYPE_PS4, SDL_CONTROLLER_TYPE_PS5};
        let instance_id = self.active.or_else(|| self.connected.first().map(GameController::instance_id));
        // SAFETY: SDL returns null for an unknown id, and `SDL_GameControllerGetType` accepts null.
        let get_type = |id| unsafe { sys::SDL_GameControllerGetType(sys::SDL_GameControllerFromInstanceID(id as i32)) };
        match instance_id.map(get_type) {
            Some(SDL_CONTROLLER_TYPE_PS3 | SDL_CONTROLLER_TYPE_PS4 | SDL_CONTROLLER_TYPE_PS5) => {
                GamepadLayout::PlayStation
            }
            _ => GamepadLayout::Xbox,
        }
    }

    /// `strength` is from 0 to 1.
    pub fn play_rumble(&mut self, strength: f32) {
        let level = (strength * f32::from(u16::MAX)) as u16;
        if let Some(pad) = self.connected.iter_mut().find(|pad| level > 0 && Some(pad.instance_id()) == self.active) {
            // Ignore the error: many gamepads have no rumble motors.
            let _ = pad.set_rumble(level, level / 2, RUMBLE_MILLIS);
        }
    }
}
