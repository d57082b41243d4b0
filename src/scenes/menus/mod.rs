//! The menu screens.

mod attract_mode;
pub(super) mod class_select;
pub(crate) mod cutscene;
pub(super) mod damaged_save;
pub(super) mod death;
pub(super) mod dialogs;
pub(super) mod dialogue;
pub(super) mod hotbar;
pub(super) mod inventory;
pub(super) mod journal;
mod level_charts;
pub(super) mod level_up;
pub(super) mod mods;
pub(crate) mod options;
pub(super) mod paste_tree;
pub(super) mod pause;
mod portrait_view;
pub(super) mod resume_prompt;
mod rubber_stamp;
pub(super) mod save_menu;
pub(super) mod skill_tree;
pub(super) mod speech_panel;
mod stage_player;
pub(crate) mod teleporter;
pub(crate) mod tileset_picker;
pub(crate) mod title;
mod typewriter;
