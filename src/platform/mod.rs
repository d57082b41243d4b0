//! The platform layer: window, input devices, audio output and textures. No other module uses SDL.

mod audio_output;
pub mod console;
mod events;
mod gamepads;
mod main_loop;
mod renderer;
mod shutdown;
mod window;
mod window_state;
mod x11;

pub use events::validate_bindings;
pub use gamepads::Gamepads;
pub use main_loop::run_main_loop;
pub use renderer::OffscreenRenderer;
pub use window::{Backend, list_audio_drivers, list_video_drivers, show_error_box};
