//! Turns the keyboard, mouse and gamepad into simulation input and menu navigation.

pub(super) mod aim;
pub(super) mod menu_navigation;
pub(super) mod player_controller;

use crate::content::Content;
use crate::render::WorldRenderer;
use crate::sim::{GameState, PlayerId};
use crate::storage::Settings;
use crate::ui::InputMap;

/// What is needed to interpret the devices: what they hold, what the pointer is over, and the player's settings.
pub struct InputContext<'a> {
    pub content: &'a Content,
    pub state: &'a GameState,
    pub player_id: PlayerId,
    pub controls: &'a InputMap,
    pub renderer: &'a WorldRenderer,
    pub settings: &'a Settings,
}
