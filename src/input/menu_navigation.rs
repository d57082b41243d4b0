//! Gamepad menu navigation: maps buttons and the left stick to the keys that menus handle, with key repeat.

use crate::ui::{InputEvent, InputMap, gamepad};

const REPEAT_DELAY_SECONDS: f32 = 0.4;
const REPEAT_INTERVAL_SECONDS: f32 = 0.11;
/// Hysteresis: a deflection above the first moves the focus, and must fall below the second before it can again.
const STICK_THRESHOLDS: [f32; 2] = [0.55, 0.3];

#[derive(Default)]
pub struct GamepadNavigation {
    /// The held key, and the seconds until it repeats.
    held: Option<(&'static str, f32)>,
    stick_key: Option<&'static str>,
}

fn map_button_to_key(control: &str) -> Option<&'static str> {
    Some(match control {
        "Pad A" => "Return",
        "Pad B" | "Pad Start" | "Pad Back" => "Escape",
        "Pad RT" => "Delete",
        "Pad LB" => "PageUp",
        "Pad RB" => "PageDown",
        "Pad Up" => "Up",
        "Pad Down" => "Down",
        "Pad Left" => "Left",
        "Pad Right" => "Right",
        _ => return None,
    })
}

impl GamepadNavigation {
    pub fn translate_event(&mut self, controls: &InputMap, event: &InputEvent) -> Option<InputEvent> {
        let key = match event {
            InputEvent::Down(control) => map_button_to_key(control)?,
            InputEvent::Up(control) => {
                self.held.take_if(|(key, _)| Some(*key) == map_button_to_key(control));
                return None;
            }
            _ => {
                let previous_key = self.stick_key;
                self.stick_key = Self::map_stick_to_key(controls, previous_key);
                self.held.take_if(|(key, _)| Some(*key) == previous_key && previous_key != self.stick_key);
                self.stick_key.filter(|_| previous_key != self.stick_key)?
            }
        };
        self.held = Some((key, REPEAT_DELAY_SECONDS));
        Some(InputEvent::Down(key.to_owned()))
    }

    fn map_stick_to_key(controls: &InputMap, previous_key: Option<&'static str>) -> Option<&'static str> {
        let stick = controls.sticks[gamepad::LEFT_STICK];
        let directions = [("Left", -stick.x), ("Right", stick.x), ("Up", -stick.y), ("Down", stick.y)];
        let unchanged =
            directions.iter().find(|(key, deflection)| Some(*key) == previous_key && *deflection > STICK_THRESHOLDS[1]);
        let strongest = directions
            .iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|(_, deflection)| *deflection > STICK_THRESHOLDS[0]);
        unchanged.or(strongest).map(|(key, _)| *key)
    }

    pub fn poll_repeat(&mut self, seconds: f32) -> Option<InputEvent> {
        let (key, repeat_delay) = self.held.as_mut()?;
        *repeat_delay -= seconds;
        (*repeat_delay <= 0.0).then(|| {
            *repeat_delay = REPEAT_INTERVAL_SECONDS;
            InputEvent::Repeat((*key).to_owned())
        })
    }

    /// Releases the held key, so that it does not carry over to the next screen.
    pub fn reset(&mut self, controls: &InputMap) {
        *self = Self { held: None, stick_key: Self::map_stick_to_key(controls, None) };
    }
}
