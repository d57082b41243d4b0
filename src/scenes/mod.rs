//! The screens, the scene stack that holds them, and the `Game` that they share.

pub(super) mod catacombs;
mod crash;
mod file_drop;
mod game;
mod gameplay;
mod hot_reload;
mod hud;
pub(super) mod menus;
mod notifications;
mod persistence;
pub(super) mod scene;
mod scene_stack;
pub(crate) mod screen_factory;
pub(crate) mod screen_id;
mod settings;
mod spectator;
mod tooltips;

pub use crash::run_with_crash_handler;
pub use game::Game;
pub use scene::FrameRate;
pub use scene_stack::{Frame, SceneStack};
