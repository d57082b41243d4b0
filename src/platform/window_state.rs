//! Applies the settings to the open window: size, position, fullscreen, vsync, pointer and screen saver.

use super::renderer::SdlRenderer;
use super::x11;
use anyhow::{Error, Result};
use glam::UVec2;
use sdl2::rect::Rect;
use sdl2::video::{FullscreenType, Window};

/// The top, left, bottom and right border sizes where SDL cannot measure them, as on macOS.
const DEFAULT_BORDERS: (u16, u16, u16, u16) = (32, 0, 0, 0);

#[derive(Clone, Copy)]
pub struct WindowState {
    /// In points.
    pub size: Option<[u32; 2]>,
    pub is_fullscreen: bool,
    pub has_vsync: bool,
    pub is_pointer_visible: bool,
    pub is_pointer_grabbed: bool,
    pub is_screen_saver_blocked: bool,
}

pub struct GameWindow {
    pub renderer: SdlRenderer<Window>,
    state: WindowState,
}

impl GameWindow {
    /// `size_setting` is the setting that the initial size already accounts for.
    pub fn new(mut renderer: SdlRenderer<Window>, size_setting: Option<[u32; 2]>) -> Self {
        let window = renderer.canvas.window_mut();
        let frame = Rect::from((window.position().0, window.position().1, window.size().0, window.size().1));
        if get_client_bounds(window).is_some_and(|bounds| !bounds.contains_rect(frame)) {
            resize_and_center(window, window.size().into());
        }
        let state = WindowState {
            size: size_setting,
            is_fullscreen: false,
            has_vsync: true,
            is_pointer_visible: true,
            is_pointer_grabbed: false,
            is_screen_saver_blocked: false,
        };
        Self { renderer, state }
    }

    /// Applies each field of `state` that has changed. A failure is not retried.
    pub fn apply_state(&mut self, state: WindowState) -> Result<()> {
        let previous = std::mem::replace(&mut self.state, state);
        let canvas = &mut self.renderer.canvas;
        if state.has_vsync != previous.has_vsync
            && canvas.info().flags & sdl2::sys::SDL_RendererFlags::SDL_RENDERER_ACCELERATED as u32 != 0
        {
            // SAFETY: `canvas.raw()` points to a live renderer.
            unsafe { sdl2::sys::SDL_RenderSetVSync(canvas.raw(), state.has_vsync.into()) };
        }
        let window = canvas.window_mut();
        if state.is_pointer_visible != previous.is_pointer_visible {
            window.subsystem().sdl().mouse().show_cursor(state.is_pointer_visible);
        }
        match (previous.is_screen_saver_blocked, state.is_screen_saver_blocked) {
            (false, true) => window.subsystem().disable_screen_saver(),
            (true, false) => {
                window.subsystem().enable_screen_saver();
                if window.subsystem().current_video_driver() == "x11" {
                    x11::resume_screen_saver(window);
                }
            }
            _ => {}
        }
        if state.is_pointer_grabbed != previous.is_pointer_grabbed {
            window.set_mouse_grab(state.is_pointer_grabbed);
        }
        if state.is_fullscreen != previous.is_fullscreen {
            let mode = if state.is_fullscreen { FullscreenType::Desktop } else { FullscreenType::Off };
            window.set_fullscreen(mode).map_err(Error::msg)?;
        }
        if state.size != previous.size
            && let Some(size) = state.size
        {
            if window.is_maximized() {
                window.restore();
            }
            resize_and_center(window, size.into());
        }
        Ok(())
    }

    pub fn get_size_in_points(&self) -> UVec2 {
        self.renderer.canvas.window().size().into()
    }

    /// The size in points of the window's display, without its task bars and docks.
    pub fn get_usable_display_size(&self) -> Option<UVec2> {
        get_usable_bounds(self.renderer.canvas.window()).map(|bounds| bounds.size().into())
    }
}

impl Drop for GameWindow {
    /// The leaked `TextureCreator` keeps the window alive, and it would cover a message box that reports a crash.
    fn drop(&mut self) {
        self.renderer.canvas.window_mut().hide();
    }
}

fn get_usable_bounds(window: &Window) -> Option<Rect> {
    window.display_index().and_then(|index| window.subsystem().display_usable_bounds(index)).ok()
}

/// The largest client area whose borders are within the usable bounds of the window's display.
fn get_client_bounds(window: &Window) -> Option<Rect> {
    let bounds = get_usable_bounds(window)?;
    let (top, left, bottom, right) = window.border_size().unwrap_or(DEFAULT_BORDERS);
    Some(Rect::new(
        bounds.x() + i32::from(left),
        bounds.y() + i32::from(top),
        bounds.width().saturating_sub(u32::from(left) + u32::from(right)),
        bounds.height().saturating_sub(u32::from(top) + u32::from(bottom)),
    ))
}

/// Clamps `size`, in points, to the window's current display, and centers the window on that display.
fn resize_and_center(window: &mut Window, size: UVec2) {
    let bounds = get_client_bounds(window);
    let size = bounds.map_or(size, |bounds| size.min(bounds.size().into()));
    window.set_size(size.x, size.y).unwrap_or_else(|error| log::warn!("cannot resize the window to {size}: {error}"));
    if let Some(bounds) = bounds {
        let frame = Rect::from_center(bounds.center(), size.x, size.y);
        window.set_position(frame.x().into(), frame.y().into());
    }
}
