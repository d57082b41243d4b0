//! The main loop: event polling, frame pacing and presentation.

use super::audio_output::AudioOutput;
use super::events;
use super::gamepads::Gamepads;
use super::renderer::SurfaceAccess;
use super::shutdown::{self, ShutdownHandlers, guard_sdl_call};
use super::window::{self, Backend};
use super::window_state::{GameWindow, WindowState};
use crate::scenes::{Frame, FrameRate, SceneStack};
use crate::ui::{Bitmap, Color, InputEvent};
use anyhow::{Error, Result};
use glam::UVec2;
use sdl2::event::{Event, WindowEvent};
use sdl2::{EventPump, Sdl};
use std::time::{Duration, Instant};

/// Upper bound on a frame's elapsed time, so that time spent suspended is not simulated.
const MAX_FRAME_SECONDS: f32 = 0.25;
/// After this long without input, a menu's backdrop drops to a low frame rate.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// A signal does not end SDL's wait for an event, so the wait is split into intervals of this length.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(100);

pub fn run_main_loop(app: &mut SceneStack, backend: Backend, is_muted: bool) -> Result<()> {
    let sdl = window::init_sdl()?;
    let video = window::init_video(&sdl)?;
    let _handlers = ShutdownHandlers::install(&video)?;
    let icon =
        app.game.get_image("window_icon").and_then(|id| app.game.content.images.load_pixels(id).ok()).map(Bitmap::from);
    let renderer = window::open_window(&video, backend, app.game.renderer.camera.window_size, icon.as_ref())?;
    let mut pump = sdl.event_pump().map_err(Error::msg)?;
    let audio_output = AudioOutput::new(is_muted);
    app.game.controls.key_labels = events::get_key_labels();
    let window = GameWindow::new(renderer, app.game.settings.window_size);
    app.game.desktop_size = window.get_usable_display_size();
    let mut platform = Platform {
        window,
        audio_output,
        gamepads: None,
        presented_frame: None,
        is_focused: true,
        last_input_time: Instant::now(),
    };
    let mut previous_frame_start = Instant::now();
    loop {
        while let Some(event) = guard_sdl_call(app, || pump.poll_event()) {
            platform.handle_event(app, &event);
        }
        if app.is_running() && shutdown::is_termination_requested() {
            app.handle_input(&InputEvent::Terminate);
        }
        if !app.is_running() {
            return Ok(());
        }
        let frame_start = Instant::now();
        platform.sync_window(app);
        app.update(
            frame_start
                .duration_since(std::mem::replace(&mut previous_frame_start, frame_start))
                .as_secs_f32()
                .min(MAX_FRAME_SECONDS),
        );
        if let Err(error) = platform.present_frame(app) {
            app.handle_input(&InputEvent::Terminate);
            return Err(error);
        }
        // After the first frame, so that a slow audio device does not delay the launch.
        platform.audio_output.reconnect_if_needed(&sdl, &mut app.game.audio);
        platform.update_gamepads(&sdl, app);
        // With vsync, presenting has already consumed this time.
        std::thread::sleep(platform.get_min_frame_time().saturating_sub(frame_start.elapsed()));
        let deadline = frame_start + platform.get_max_frame_time(app);
        if app.is_running()
            && let Some(event) = guard_sdl_call(app, || wait_for_event(&mut pump, deadline))
        {
            platform.handle_event(app, &event);
        }
    }
}

/// Returns `None` at `deadline`, or when termination is requested.
fn wait_for_event(pump: &mut EventPump, deadline: Instant) -> Option<Event> {
    loop {
        let timeout_millis = deadline.saturating_duration_since(Instant::now()).min(SIGNAL_POLL_INTERVAL).as_millis();
        if timeout_millis == 0 || shutdown::is_termination_requested() {
            return None;
        }
        if let Some(event) = pump.wait_event_timeout(timeout_millis as u32) {
            return Some(event);
        }
    }
}

struct Platform {
    window: GameWindow,
    audio_output: AudioOutput,
    /// `None` until gamepads are first enabled, and `Some(None)` if their initialization failed.
    gamepads: Option<Option<Gamepads>>,
    /// The frame that the window currently shows, if known.
    presented_frame: Option<Frame>,
    is_focused: bool,
    last_input_time: Instant,
}

impl Platform {
    fn handle_event(&mut self, app: &mut SceneStack, event: &Event) {
        self.audio_output.handle_event(event);
        if let Some(Some(gamepads)) = &mut self.gamepads
            && let Some(event) = gamepads.translate_event(event)
        {
            app.handle_input(&event);
        }
        // The `sdl2` crate has no keymap-changed event. A layout change coincides with a key release or a focus change.
        if matches!(event, Event::KeyUp { .. } | Event::Window { win_event: WindowEvent::FocusGained, .. }) {
            app.game.controls.key_labels = events::get_key_labels();
        }
        match event {
            Event::RenderTargetsReset { .. } | Event::RenderDeviceReset { .. } => {
                self.window.renderer.clear_textures();
                self.presented_frame = None;
            }
            Event::Window { win_event, .. } => {
                self.is_focused =
                    *win_event == WindowEvent::FocusGained || (self.is_focused && *win_event != WindowEvent::FocusLost);
                self.presented_frame = None;
                if *win_event == WindowEvent::FocusGained {
                    // Otherwise an input method editor consumes key presses. On Windows this affects only a window that
                    // has the focus.
                    guard_sdl_call(app, || self.window.renderer.canvas.window().subsystem().text_input().stop());
                }
                app.game.desktop_size = guard_sdl_call(app, || self.window.get_usable_display_size());
            }
            _ => self.last_input_time = Instant::now(),
        }
        let points = self.window.get_size_in_points().max(UVec2::ONE).as_vec2();
        events::translate_event(event, app.game.renderer.camera.window_size.as_vec2() / points)
            .iter()
            .for_each(|event| app.handle_input(event));
    }

    fn update_gamepads(&mut self, sdl: &Sdl, app: &mut SceneStack) {
        let open = || Gamepads::new(sdl).inspect_err(|error| log::warn!("cannot initialize gamepads: {error}")).ok();
        if app.game.settings.gamepad
            && let Some(gamepads) = self.gamepads.get_or_insert_with(open)
        {
            gamepads.play_rumble(app.game.take_rumble());
            app.game.controls.gamepad_layout = gamepads.get_layout();
        }
    }

    fn sync_window(&mut self, app: &mut SceneStack) {
        let (settings, is_using_gamepad) = (&app.game.settings, app.game.controls.is_using_gamepad);
        let is_in_gameplay = app.game.is_playing() && app.get_frame_rate() == FrameRate::Full;
        let state = WindowState {
            size: settings.window_size,
            is_fullscreen: settings.fullscreen,
            has_vsync: settings.vsync,
            is_pointer_visible: !is_using_gamepad,
            // Otherwise a click on another display takes the focus, which pauses the game.
            is_pointer_grabbed: settings.fullscreen && is_in_gameplay,
            // The system does not count gamepad input as activity.
            is_screen_saver_blocked: is_in_gameplay
                || (is_using_gamepad && self.last_input_time.elapsed() < IDLE_TIMEOUT),
        };
        let result = guard_sdl_call(app, || self.window.apply_state(state));
        app.game.report_error(result);
        app.game.window_size_in_points = Some(self.window.get_size_in_points());
        if let Ok(size) = guard_sdl_call(app, || self.window.renderer.canvas.output_size()) {
            app.resize(UVec2::from(size).max(UVec2::splat(64)).as_ivec2());
        }
    }

    fn present_frame(&mut self, app: &mut SceneStack) -> Result<()> {
        let has_world_changed = app.render_world();
        let frame = app.build_frame();
        if !app.is_running()
            || (!has_world_changed && !app.screenshot_requested && self.presented_frame.as_ref() == Some(&frame))
        {
            return Ok(());
        }
        // After a resize this recreates the surface. Drawing then makes no call to the display server.
        guard_sdl_call(app, || _ = self.window.renderer.canvas.get_surface());
        self.window.renderer.draw(app, &frame)?;
        if std::mem::take(&mut app.screenshot_requested) {
            let image = guard_sdl_call(app, || self.window.renderer.read_pixels());
            let saved = image.and_then(|image| app.game.storage.save_screenshot(&image.to_png()?));
            if let Some(path) = app.game.report_error(saved) {
                let text = app.game.format_text("save.saved", &[("file", &path.display())]);
                app.game.notifications.show_toast(&text, Color::GREEN);
            }
        }
        guard_sdl_call(app, || self.window.renderer.canvas.present());
        self.presented_frame = Some(frame);
        Ok(())
    }

    /// The minimum time between frames.
    fn get_min_frame_time(&self) -> Duration {
        let (canvas, window) = (&self.window.renderer.canvas, self.window.renderer.canvas.window());
        let mode = window.display_index().and_then(|index| window.subsystem().current_display_mode(index));
        let rate = mode.ok().map(|mode| mode.refresh_rate).filter(|&rate| rate >= 24).unwrap_or(60);
        let has_vsync = canvas.info().flags & sdl2::sys::SDL_RendererFlags::SDL_RENDERER_PRESENTVSYNC as u32 != 0;
        Duration::from_secs_f32(if has_vsync { 0.5 } else { 1.0 } / rate as f32)
    }

    /// The maximum time between frames when there is no input.
    fn get_max_frame_time(&self, app: &SceneStack) -> Duration {
        Duration::from_millis(match app.get_frame_rate() {
            FrameRate::Full => 0,
            // Gamepads are polled, and their key repeat advances once per frame.
            _ if self.is_focused
                && app.game.controls.is_using_gamepad
                && self.last_input_time.elapsed() < IDLE_TIMEOUT =>
            {
                25
            }
            _ if !self.is_focused => 1000,
            FrameRate::Reduced if self.last_input_time.elapsed() < IDLE_TIMEOUT => 60,
            FrameRate::Reduced => 240,
            FrameRate::Idle => 80,
        })
    }
}
