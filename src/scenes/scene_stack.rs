//! The scene stack over one `Game`. The window, the CLI commands and the tests all drive the game through it.

use super::Game;
use super::hud::Occlusion;
use super::scene::{FrameRate, Scene, SceneTransition};
use super::screen_factory::create_scene;
use super::screen_id::{Exit, LoadedSession, ScreenId};
use crate::content::{Diagnostics, FileWatcher};
use crate::input::menu_navigation::GamepadNavigation;
use crate::session::InputSource;
use crate::storage::Restoration;
use crate::ui::{Action, Color, DrawCommand, Focus, InputEvent, Rect, UiBuilder};
use glam::{IVec2, Vec2};

/// The UI draw list for one frame, drawn over the world.
#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    pub items: Vec<DrawCommand>,
    /// The size of a UI unit in pixels.
    pub unit: f32,
    /// The top screen's controls, and whether each has the keyboard focus.
    pub controls: Vec<(Rect, bool)>,
}

pub struct SceneStack {
    pub game: Game,
    /// Whether the player has requested a screenshot of the next frame.
    pub screenshot_requested: bool,
    /// Whether changed content files are hot reloaded. Off for spectated games, whose rules must not change.
    pub(super) hot_reload_enabled: bool,
    pub(super) file_watcher: FileWatcher,
    /// A reload was rejected during a Catacombs run and is retried after it.
    pub(super) reload_pending: bool,
    scenes: Vec<Box<dyn Scene>>,
    gamepad_navigation: GamepadNavigation,
}

impl SceneStack {
    /// Starts at the title screen, and shows the warnings and errors in `report` over it.
    pub fn new(mut game: Game, report: &Diagnostics) -> Self {
        const MAX_WARNINGS_SHOWN: usize = 3;
        game.apply_settings();
        let mut app = Self { hot_reload_enabled: true, ..Self::with_screen(game, ScreenId::Title) };
        let warnings: Vec<_> = report.warnings.iter().filter(|warning| !app.game.is_mod_message(warning)).collect();
        for warning in warnings.iter().take(MAX_WARNINGS_SHOWN) {
            app.game.notifications.show_error(warning, Color::AMBER, 12.0);
        }
        if warnings.len() > MAX_WARNINGS_SHOWN {
            let more =
                app.game.format_text("notice.more_warnings", &[("count", &(warnings.len() - MAX_WARNINGS_SHOWN))]);
            app.game.notifications.show_error(&more, Color::AMBER, 12.0);
        }
        if !report.errors.is_empty() {
            app.apply_transition(SceneTransition::Push(ScreenId::Message {
                title: "notice.files",
                lines: report.errors.clone(),
            }));
        }
        app
    }

    /// Starts in spectator mode, with steps from `source`, and quits when it ends.
    pub fn with_spectator(game: Game, source: impl InputSource + 'static) -> Self {
        Self::with_screen(game, ScreenId::Spectator(Box::new(source), Exit::Quit))
    }

    pub(crate) fn with_screen(game: Game, screen: ScreenId) -> Self {
        let mut app = Self {
            game,
            screenshot_requested: false,
            hot_reload_enabled: false,
            file_watcher: FileWatcher::default(),
            reload_pending: false,
            scenes: Vec::new(),
            gamepad_navigation: GamepadNavigation::default(),
        };
        app.apply_transition(SceneTransition::Push(screen));
        app
    }

    pub fn is_running(&self) -> bool {
        !self.scenes.is_empty()
    }

    pub fn get_frame_rate(&self) -> FrameRate {
        self.scenes.last().map_or(FrameRate::Idle, |top| top.get_frame_rate())
    }

    pub fn resize(&mut self, window_size: IVec2) {
        if self.game.renderer.camera.window_size != window_size {
            self.game.renderer.camera.window_size = window_size;
            self.game.update_renderer(0.0);
        }
    }

    pub fn handle_input(&mut self, event: &InputEvent) {
        let (settings, controls) = (&self.game.settings, &mut self.game.controls);
        let event = &match *event {
            _ if event.is_from_gamepad() && !settings.gamepad => return,
            InputEvent::GamepadDisconnected if !controls.is_using_gamepad => return,
            InputEvent::Stick(stick, deflection) => {
                let dead_zone = f32::from(settings.dead_zone) / 100.0;
                InputEvent::Stick(
                    stick,
                    deflection.normalize_or_zero()
                        * ((deflection.length() - dead_zone) / (1.0 - dead_zone)).clamp(0.0, 1.0),
                )
            }
            _ => event.clone(),
        };
        controls.handle_event(event);
        let action = if let InputEvent::Down(control) = event { controls.get_action(control) } else { None };
        let is_gear_action =
            matches!(event, InputEvent::Down(control) if controls.get_inventory_action(control).is_some());
        let is_navigating = !controls.is_capturing
            && self.scenes.last().is_some_and(|top| top.is_menu() && !(is_gear_action && top.handles_gear()));
        match (event, if controls.is_capturing { None } else { action }) {
            (InputEvent::Quit, _) => self.save_and_exit(Exit::Quit),
            (InputEvent::Terminate, _) => self.perform_exit(Exit::Quit),
            (InputEvent::FileDropped(path), _) => self.open_dropped_file(path),
            (_, Some(Action::Screenshot)) => self.screenshot_requested = true,
            (_, Some(Action::Fullscreen)) => self.game.change_settings(|settings| settings.fullscreen ^= true),
            _ => {
                let translated = match event {
                    InputEvent::GamepadDisconnected => Some(InputEvent::FocusLost),
                    _ if event.is_from_gamepad() && is_navigating => {
                        self.gamepad_navigation.translate_event(&self.game.controls, event)
                    }
                    _ => Some(event.clone()),
                };
                if translated == Some(InputEvent::FocusLost) {
                    self.game.session.request_autosave();
                }
                if translated == Some(InputEvent::FocusLost) || self.game.controls.is_capturing {
                    self.gamepad_navigation.reset(&self.game.controls);
                }
                let top = self.scenes.last_mut().zip(translated);
                let transition = top
                    .map_or(SceneTransition::Stay, |(top, translated)| top.handle_input(&mut self.game, &translated));
                if let (InputEvent::Down(control), false) = (event, matches!(transition, SceneTransition::Stay)) {
                    self.game.controls.release(control);
                }
                self.apply_transition(transition);
            }
        }
    }

    pub fn update(&mut self, seconds: f32) {
        if self.is_running() {
            self.poll_hot_reload(seconds);
        }
        self.game.notifications.update(seconds);
        self.game.update_audio(seconds);
        self.game.apply_frame_settings();
        if let Some(repeat) = self.gamepad_navigation.poll_repeat(seconds)
            && self.game.settings.gamepad
        {
            self.handle_input(&repeat);
        }
        let transition =
            self.scenes.last_mut().map_or(SceneTransition::Stay, |top| top.update(&mut self.game, seconds));
        self.apply_transition(transition);
        self.update_saving(seconds);
    }

    fn update_saving(&mut self, seconds: f32) {
        if self.is_running()
            && let Some(dialog) = self.game.update_saving(seconds)
        {
            self.apply_transition(SceneTransition::Push(dialog));
        }
    }

    /// Blocks until every write that has been asked for is finished and reported.
    pub fn wait_for_writes(&mut self) {
        self.game.flush_settings();
        // The first pass starts a requested autosave, and the second finishes it.
        for _ in 0..2 {
            self.game.session.wait_for_writes();
            self.update_saving(0.0);
        }
    }

    /// Renders the world into the renderer's canvas, and returns whether the canvas changed.
    pub fn render_world(&mut self) -> bool {
        self.game.renderer.render(&self.game.content, self.game.session.state())
    }

    pub fn build_frame(&self) -> Frame {
        let mut toasts: UiBuilder<()> = self.game.create_ui(Vec2::ZERO, Focus::default(), 0.0);
        let is_over_menu = self.scenes.last().is_some_and(|scene| scene.is_menu());
        let has_world_toasts = !is_over_menu && self.game.notifications.has_toasts();
        let occlusion = if has_world_toasts { Occlusion::new(&self.game, &toasts) } else { Occlusion::default() };
        self.game.notifications.draw_toasts(&mut toasts, is_over_menu, &occlusion);
        let first_visible = self.scenes.iter().rposition(|scene| scene.hides_below()).unwrap_or(0);
        let scenes = self.scenes.iter().enumerate().skip(first_visible);
        let (mut layers, mut tooltips): (Vec<_>, Vec<_>) =
            scenes.map(|(index, scene)| scene.draw(&self.game, index + 1 == self.scenes.len())).unzip();
        let (unit, controls) = layers
            .last_mut()
            .map_or((toasts.pixels_per_unit, Vec::new()), |top| (top.unit, std::mem::take(&mut top.controls)));
        layers.push(Frame { items: toasts.commands, unit: toasts.pixels_per_unit, controls: Vec::new() });
        // Each layer has its own scale, so convert all of them to the top screen's unit.
        let mut items = Vec::new();
        for mut layer in layers {
            layer.items.iter_mut().for_each(|item| item.scale(layer.unit / unit));
            items.append(&mut layer.items);
        }
        items.extend(tooltips.pop().into_iter().flatten());
        Frame { items, unit, controls }
    }

    pub(super) fn survives_reload(&self) -> bool {
        self.scenes.last().is_some_and(|top| top.survives_reload())
    }

    /// Closes every scene. The caller must push another immediately.
    pub(super) fn close_all(&mut self) {
        self.scenes.drain(..).rev().for_each(|mut scene| scene.on_close(&mut self.game));
    }

    pub(crate) fn apply_transition(&mut self, transition: SceneTransition) {
        let (close_count, screen) = match transition {
            SceneTransition::Stay => return,
            SceneTransition::Push(screen) => {
                self.game.play_sound("menu.open");
                (0, Some(screen))
            }
            SceneTransition::Pop => (1, None),
            SceneTransition::Replace(screen) => (1, Some(screen)),
            SceneTransition::ReplaceAll(screen) => (self.scenes.len(), Some(screen)),
            SceneTransition::Exit(exit) => return self.save_and_exit(exit),
            SceneTransition::ExitUnsaved(exit) => return self.perform_exit(exit),
        };
        let kept_count = self.scenes.len().saturating_sub(close_count);
        self.scenes.drain(kept_count..).rev().for_each(|mut scene| scene.on_close(&mut self.game));
        let mut scene = screen.and_then(|screen| create_scene(&mut self.game, screen));
        // A cutscene may have no page to show.
        if scene.is_none() && self.scenes.is_empty() {
            scene = create_scene(&mut self.game, ScreenId::Gameplay);
        }
        self.activate_top(scene);
    }

    /// Pushes `scene`, or else resumes the scene that is on top.
    pub(crate) fn activate_top(&mut self, scene: Option<Box<dyn Scene>>) {
        self.gamepad_navigation.reset(&self.game.controls);
        let is_new = scene.is_some();
        self.scenes.extend(scene);
        if let Some(top) = self.scenes.last_mut() {
            top.on_activate(&mut self.game, is_new);
        }
    }

    /// If the save fails, the game stays open under a dialog that offers to retry or to leave anyway.
    fn save_and_exit(&mut self, exit: Exit) {
        let Err(error) = self.game.save_and_wait() else { return self.perform_exit(exit) };
        log::warn!("{error:#}");
        let dialog = ScreenId::SaveFailed { error: self.game.describe_error(&error), exit };
        let is_dialog_open = self.scenes.last().is_some_and(|top| top.is_save_failed_dialog());
        self.apply_transition(if is_dialog_open {
            SceneTransition::Replace(dialog)
        } else {
            SceneTransition::Push(dialog)
        });
    }

    fn perform_exit(&mut self, exit: Exit) {
        // Closing a screen can commit points that it held, so save again.
        self.close_all();
        let result = self.game.save_and_wait();
        self.game.report_error(result);
        match exit {
            Exit::Quit => {}
            Exit::ToLoadedGame(loaded) => self.start_loaded_session(*loaded),
            Exit::FromRun if let Some(campaign) = self.game.campaign_session.take() => {
                self.game.start_session(*campaign);
                self.apply_transition(SceneTransition::Push(ScreenId::Gameplay));
            }
            Exit::FromRun | Exit::ToTitle => self.apply_transition(SceneTransition::Push(ScreenId::Title)),
        }
    }

    fn start_loaded_session(&mut self, LoadedSession { session, restoration, starts_paused }: LoadedSession) {
        let is_unrecorded_run = session.state().run.is_some() && session.recording().is_none();
        self.game.start_session(session);
        if is_unrecorded_run {
            self.game.notifications.show_toast_for(self.game.content.text.get("run.unrecorded"), Color::AMBER, 10.0);
        }
        self.apply_transition(SceneTransition::Push(ScreenId::Gameplay));
        let overlay = match self.game.state().run.as_ref().and_then(|run| run.prompt) {
            Some(prompt) => Some(ScreenId::RunPrompt(prompt)),
            None if self.game.state().dialogue.is_some() => Some(ScreenId::Dialogue),
            None if starts_paused => Some(ScreenId::ResumePrompt),
            None => None,
        };
        if let Some(overlay) = overlay {
            // The renderer's clock stops under an overlay, so a fade-in would leave the world black.
            self.game.renderer.time = super::hud::FADE_SECONDS;
            self.apply_transition(SceneTransition::Push(overlay));
        }
        let cause = match restoration {
            Restoration::Exact | Restoration::NoSnapshot => return,
            Restoration::OtherRules => "resume.other_rules",
            Restoration::Damaged => "resume.damaged",
        };
        let lines = [cause, "resume.kept"].map(|key| self.game.get_text(key).to_owned()).into();
        self.apply_transition(SceneTransition::Push(ScreenId::Message { title: "resume.title", lines }));
    }
}
