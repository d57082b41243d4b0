//! Input events, actions and key bindings. A key is named by its physical position (scancode), independent of the
//! keyboard layout.

use super::gamepad;
use crate::content::import::format_suggestion;
use glam::Vec2;
use std::collections::{BTreeMap, BTreeSet};

pub const LEFT_BUTTON: &str = "Mouse1";
pub const RIGHT_BUTTON: &str = "Mouse2";
/// The only key combination that is a control of its own.
pub const ALT_ENTER: &str = "Alt+Enter";

#[derive(Clone, Debug, PartialEq)]
pub enum InputEvent {
    Down(String),
    /// Auto-repeat of a held key.
    Repeat(String),
    Up(String),
    /// In window pixels.
    Pointer(Vec2),
    /// Mouse wheel steps. Positive is away from the player.
    Wheel(i32),
    /// A gamepad stick's index and deflection, with a magnitude of at most 1.
    Stick(usize, Vec2),
    GamepadDisconnected,
    FocusLost,
    /// A file or directory was dropped on the window.
    FileDropped(std::path::PathBuf),
    /// The player asks to quit.
    Quit,
    /// The process must end now, and no question can be asked.
    Terminate,
}

impl InputEvent {
    pub fn is_from_gamepad(&self) -> bool {
        match self {
            Self::Down(control) | Self::Up(control) => gamepad::is_gamepad_control(control),
            other => matches!(other, Self::Stick(..)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Up,
    Down,
    Left,
    Right,
    Slot(usize),
    StandStill,
    Blink,
    Interact,
    ShowAllLoot,
    LifePotion,
    ManaPotion,
    TownPortal,
    PartyOrder,
    Inventory,
    Skills,
    PasteTree,
    LevelUp,
    Journal,
    Map,
    EnlargeMap,
    CloseMap,
    Pause,
    QuickSave,
    Fullscreen,
    Screenshot,
    Equip,
    PickUp,
    Drop,
    Sort,
    #[cfg(debug_assertions)]
    GainLevel,
}

/// Each action, its name in `settings.json`, and the default controls that apply unless that file overrides them.
const DEFAULT_BINDINGS: &[(Action, &str, &[&str])] = &[
    (Action::Up, "up", &["W", "Up"]),
    (Action::Down, "down", &["S", "Down"]),
    (Action::Left, "left", &["A", "Left"]),
    (Action::Right, "right", &["D", "Right"]),
    (Action::Slot(0), "slot_1", &[LEFT_BUTTON]),
    (Action::Slot(1), "slot_2", &[RIGHT_BUTTON]),
    (Action::Slot(2), "slot_3", &["1", "Mouse4"]),
    (Action::Slot(3), "slot_4", &["2", "Mouse5"]),
    (Action::Slot(4), "slot_5", &["3"]),
    (Action::Slot(5), "slot_6", &["4"]),
    (Action::StandStill, "stand_still", &["Left Shift", "Right Shift"]),
    (Action::Blink, "blink", &["Space"]),
    (Action::Interact, "interact", &["F"]),
    (Action::ShowAllLoot, "show_all_loot", &["Z"]),
    (Action::LifePotion, "life_potion", &["Q"]),
    (Action::ManaPotion, "mana_potion", &["E"]),
    (Action::TownPortal, "town_portal", &["T"]),
    (Action::PartyOrder, "party_order", &["G"]),
    (Action::Inventory, "inventory", &["I"]),
    (Action::Skills, "skills", &["N", "K"]),
    (Action::PasteTree, "paste_tree", &["P"]),
    (Action::LevelUp, "level_up", &["L"]),
    (Action::Journal, "journal", &["J"]),
    (Action::Map, "map", &["Tab"]),
    (Action::EnlargeMap, "enlarge_map", &["=", "Keypad +"]),
    (Action::CloseMap, "close_map", &["X"]),
    (Action::Pause, "pause", &["Escape"]),
    (Action::QuickSave, "quick_save", &["F5"]),
    (Action::Fullscreen, "fullscreen", &["F11", ALT_ENTER]),
    (Action::Screenshot, "screenshot", &["F12"]),
    (Action::Equip, "wear", &["E"]),
    (Action::PickUp, "lift", &["Space"]),
    (Action::Drop, "drop", &["Delete", "Backspace"]),
    (Action::Sort, "sort", &["R"]),
    #[cfg(debug_assertions)]
    (Action::GainLevel, "gain_level", &["F9"]),
];

impl Action {
    /// Iterates over the actions that the player can rebind.
    pub fn iter_rebindable() -> impl Iterator<Item = Self> {
        DEFAULT_BINDINGS.iter().filter(|(_, name, _)| *name != "gain_level").map(|&(action, ..)| action)
    }

    /// The action's name in `settings.json`.
    pub fn name(self) -> &'static str {
        DEFAULT_BINDINGS.iter().find(|(action, ..)| *action == self).map_or("", |(_, name, _)| name)
    }

    pub fn is_movement(self) -> bool {
        matches!(self, Self::Up | Self::Down | Self::Left | Self::Right)
    }

    /// Whether the action applies only on the inventory screen.
    fn is_inventory_action(self) -> bool {
        matches!(self, Self::Equip | Self::PickUp | Self::Drop | Self::Sort)
    }

    /// Whether some screen handles both `self` and `other`, so that they cannot share `control`.
    pub fn conflicts_with(self, other: Self, control: &str) -> bool {
        // Gamepad menu navigation uses fixed buttons, regardless of their gameplay bindings.
        let is_in_menus = |action: Self| {
            matches!(action, Self::Fullscreen | Self::Screenshot)
                || (!gamepad::is_gamepad_control(control)
                    && (action.is_movement() || matches!(action, Self::Inventory | Self::Pause)))
        };
        self.is_inventory_action() == other.is_inventory_action() || is_in_menus(self) || is_in_menus(other)
    }
}

type Bindings = BTreeMap<String, Vec<String>>;

/// The active bindings and the current state of the input devices.
#[derive(Default)]
pub struct InputMap {
    bindings: Vec<(Action, String)>,
    held: BTreeSet<String>,
    /// In window pixels.
    pub pointer: Vec2,
    pub sticks: [Vec2; 2],
    /// The last input came from a gamepad, so the gamepad aims and hints show its buttons.
    pub is_using_gamepad: bool,
    /// Selects the button glyphs.
    pub gamepad_layout: gamepad::GamepadLayout,
    /// A screen is capturing a control for rebinding, so events must reach it untranslated.
    pub is_capturing: bool,
    /// The keyboard layout's label for each key whose label differs from its scancode name.
    pub key_labels: BTreeMap<String, String>,
}

impl InputMap {
    /// Also returns an error message for each binding of an unknown action.
    pub fn new(keys: &Bindings, buttons: &Bindings) -> (Self, Vec<String>) {
        let mut input_map = Self { pointer: Vec2::NEG_ONE, ..Self::default() };
        input_map.rebind(keys, buttons);
        let names = || DEFAULT_BINDINGS.iter().map(|(_, name, _)| *name);
        let unknown = keys.keys().chain(buttons.keys()).filter(|name| names().all(|known| known != *name));
        let errors =
            unknown.map(|name| format!("bindings: there is no action \"{name}\"{}", format_suggestion(name, names())));
        (input_map, errors.collect())
    }

    pub fn rebind(&mut self, keys: &Bindings, buttons: &Bindings) {
        self.bindings.clear();
        for &(action, name, default_keys) in DEFAULT_BINDINGS {
            for (overrides, defaults) in [(keys, default_keys), (buttons, gamepad::get_default_bindings(action))] {
                // A control that the player bound to one action loses its default binding to conflicting actions.
                let is_free = |control: &&&str| {
                    let conflicting =
                        DEFAULT_BINDINGS.iter().filter(|(other, ..)| action.conflicts_with(*other, control));
                    let mut taken = conflicting.filter_map(|(_, name, _)| overrides.get(*name)).flatten();
                    taken.all(|taken| !taken.eq_ignore_ascii_case(control))
                };
                match overrides.get(name) {
                    Some(controls) => self.bindings.extend(controls.iter().map(|control| (action, control.clone()))),
                    None => self
                        .bindings
                        .extend(defaults.iter().filter(is_free).map(|&control| (action, control.to_owned()))),
                }
            }
        }
    }

    pub fn handle_event(&mut self, event: &InputEvent) {
        match event {
            InputEvent::Down(control) => {
                self.held.insert(control.clone());
                self.is_using_gamepad = gamepad::is_gamepad_control(control);
            }
            InputEvent::Up(control) => {
                self.held.remove(control);
            }
            InputEvent::Pointer(position) => (self.pointer, self.is_using_gamepad) = (*position, false),
            InputEvent::Stick(stick, position) => {
                self.sticks[stick % 2] = *position;
                self.is_using_gamepad |= *position != Vec2::ZERO;
            }
            InputEvent::FocusLost | InputEvent::GamepadDisconnected => {
                (self.held, self.sticks) = Default::default();
                self.is_using_gamepad &= *event == InputEvent::FocusLost;
            }
            InputEvent::Repeat(_)
            | InputEvent::Wheel(_)
            | InputEvent::FileDropped(_)
            | InputEvent::Quit
            | InputEvent::Terminate => {}
        }
        if self.is_using_gamepad {
            self.pointer = Vec2::NEG_ONE;
        }
    }

    /// Clears gamepad state, for a gamepad that was disabled while a stick or button was held.
    pub fn reset_gamepad(&mut self) {
        self.held.retain(|control| !gamepad::is_gamepad_control(control));
        (self.sticks, self.is_using_gamepad) = Default::default();
    }

    /// Marks `control` as released, so that the press that opened or closed a screen does not affect the next screen.
    pub fn release(&mut self, control: &str) {
        self.held.remove(control);
    }

    pub fn get_action(&self, control: &str) -> Option<Action> {
        self.iter_actions(control).find(|action| !action.is_inventory_action())
    }

    /// Returns the action bound to `control` on the inventory screen.
    pub fn get_inventory_action(&self, control: &str) -> Option<Action> {
        self.iter_actions(control).find(|action| action.is_inventory_action())
    }

    fn iter_actions(&self, control: &str) -> impl Iterator<Item = Action> {
        self.bindings.iter().filter(|(_, bound)| bound.eq_ignore_ascii_case(control)).map(|&(action, _)| action)
    }

    pub fn is_down(&self, control: &str) -> bool {
        self.held.contains(control)
    }

    pub fn is_held(&self, action: Action) -> bool {
        self.held.iter().any(|control| self.get_action(control) == Some(action))
    }

    pub fn iter_bound_controls(&self, action: Action) -> impl Iterator<Item = &str> {
        self.bindings.iter().filter(move |(bound, _)| *bound == action).map(|(_, control)| control.as_str())
    }

    /// Returns the first control bound to `action`, preferring the most recently used device.
    pub fn get_primary_control(&self, action: Action) -> &str {
        let on_active_device = self
            .iter_bound_controls(action)
            .find(|control| gamepad::is_gamepad_control(control) == self.is_using_gamepad);
        on_active_device.or(self.iter_bound_controls(action).next()).unwrap_or("-")
    }
}
