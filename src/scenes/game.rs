//! `Game`: the content, session, settings and services that all scenes share.

use super::catacombs;
use super::notifications::Notifications;
use super::persistence::SettingsWriter;
use crate::audio::{Audio, Volumes};
use crate::content::{Content, Diagnostics, Id, ImageId, LevelDef};
use crate::input::InputContext;
use crate::render::WorldRenderer;
use crate::session::{Autosaver, FrameOutput, InputSource, Session};
use crate::sim::{Actor, Command, Event, GameState, Hero, HeroState, PlayerId, Step};
use crate::storage::{Lineage, SETTINGS_FILE, Settings, Storage};
use crate::ui::{Action, Color, InputMap, TextShaper, format_grouped, gamepad};
use anyhow::{Context, Result};
use glam::{IVec2, Vec2};
use std::{cell::RefCell, fmt::Display, rc::Rc};

pub struct Game {
    pub content: Content,
    /// The player's game, or the backdrop behind the title screen.
    pub session: Session,
    pub settings: Settings,
    pub storage: Storage,
    pub controls: InputMap,
    pub renderer: WorldRenderer,
    pub notifications: Notifications,
    pub audio: Audio,
    /// Usable size in points of the display that holds the window. `None` when headless.
    pub desktop_size: Option<glam::UVec2>,
    /// `None` when headless.
    pub window_size_in_points: Option<glam::UVec2>,
    /// The system's language tags in order of preference, which apply until the player chooses a language. Empty when
    /// headless.
    pub system_languages: Vec<String>,
    pub(super) text_shaper: RefCell<Rc<TextShaper>>,
    /// The campaign that waits while `session` is a run or a replay.
    pub(super) campaign_session: Option<Box<Session>>,
    pub(super) combat_log: catacombs::CombatLog,
    pub(super) settings_writer: SettingsWriter,
    /// The number of slots written since launch. The save menu refreshes when it changes.
    pub saved_slot_count: u32,
    /// Whether `session` is only a menu backdrop, which is never saved and plays no audio.
    is_backdrop: bool,
}

impl Game {
    /// `seed` is the seed of the first new game. Errors in the settings file are added to `report`.
    pub fn new(
        content: Content,
        storage: Storage,
        window_size: IVec2,
        seed: u64,
        report: &mut Diagnostics,
    ) -> Result<Self> {
        let (settings, errors) = storage.load_settings_lenient();
        for error in &errors {
            report.error(error);
        }
        let (controls, warnings) = InputMap::new(&settings.bindings, &settings.pad_bindings);
        let file = storage.directory().join(SETTINGS_FILE);
        for warning in &warnings {
            report.warn(format!("{}: {warning}", file.display()));
        }
        let state = GameState::new(&content, content.classes.ids().next().context("there is no class to play")?, seed);
        let mut renderer = WorldRenderer::new(window_size, settings.zoom);
        renderer.camera.fixed_position = Some(Vec2::ZERO);
        Ok(Self {
            text_shaper: RefCell::new(Rc::new(TextShaper::new(&content))),
            content,
            session: Session::new(state),
            settings,
            storage,
            controls,
            renderer,
            notifications: Notifications::default(),
            audio: Audio::new(seed),
            desktop_size: None,
            window_size_in_points: None,
            system_languages: Vec::new(),
            campaign_session: None,
            combat_log: Default::default(),
            settings_writer: SettingsWriter::default(),
            saved_slot_count: 0,
            is_backdrop: true,
        })
    }

    pub fn state(&self) -> &GameState {
        self.session.state()
    }

    pub fn local_player(&self) -> PlayerId {
        self.session.local_player()
    }

    /// The local player's hero.
    pub fn hero(&self) -> &Hero {
        &self.state().players[self.local_player()].hero
    }

    pub fn hero_actor(&self) -> &Actor {
        &self.state().world.actors[self.local_player()]
    }

    pub fn hero_state(&self) -> &HeroState {
        &self.state().world.hero_states[self.local_player()]
    }

    pub(super) fn get_input_context(&self) -> InputContext<'_> {
        let Self { content, controls, renderer, settings, .. } = self;
        InputContext { content, state: self.state(), player_id: self.local_player(), controls, renderer, settings }
    }

    /// Starts a campaign with a new hero, who is autosaved.
    pub fn start_new_game(&mut self, state: GameState) {
        self.start_session(Session::new(state).with_autosaver(Autosaver::for_campaign(Lineage::for_new_hero())));
    }

    /// Makes `session` the player's game. A campaign waits while a run is played, and is otherwise dropped.
    pub fn start_session(&mut self, session: Session) {
        let was_in_campaign = self.is_playing() && self.state().run.is_none();
        let previous = self.replace_session(session, false, None);
        if self.state().run.is_none() {
            self.campaign_session = None;
        } else if was_in_campaign {
            self.campaign_session = Some(Box::new(previous));
        }
        let reward = self.session.activate(&self.content, &self.storage);
        if let Some((scrap, paste)) = self.report_error(reward).flatten() {
            let message =
                self.format_text("run.paid", &[("scrap", &format_grouped(scrap)), ("paste", &format_grouped(paste))]);
            self.notifications.show_toast_for(&message, Color::AMBER, 10.0);
        }
        self.notifications.handle_events(
            &self.content,
            self.session.state(),
            self.session.local_player(),
            &[Event::LevelEntered],
        );
    }

    /// Drops the player's game and shows `level_id` without a hero, with the camera at `offset` from its entrance.
    pub fn show_backdrop(&mut self, level_id: Id<LevelDef>, offset: Vec2) {
        // Each new game in one process gets a different seed.
        let seed = self.state().seed.wrapping_add(self.state().play_stats.ticks * u64::from(self.is_playing()));
        let mut state = GameState::new(&self.content, self.hero().class, seed);
        if level_id != state.world.level_id {
            state.travel_to(&self.content, level_id, 1);
        }
        let camera_position = state.world.entrance + offset;
        self.replace_session(Session::new(state), true, Some(camera_position));
        self.campaign_session = None;
    }

    /// Shows `session` as a backdrop, with the camera following its hero.
    pub(super) fn show_demo(&mut self, session: Session) {
        self.replace_session(session, true, None);
    }

    fn replace_session(&mut self, session: Session, is_backdrop: bool, camera_position: Option<Vec2>) -> Session {
        let previous = std::mem::replace(&mut self.session, session);
        (self.is_backdrop, self.renderer.camera.fixed_position) = (is_backdrop, camera_position);
        self.combat_log = Default::default();
        self.notifications.clear_banners();
        self.renderer.reset(self.session.local_player());
        self.update_renderer(0.0);
        previous
    }

    pub fn is_playing(&self) -> bool {
        !self.is_backdrop
    }

    pub fn send_command(&mut self, command: Command) -> Vec<Event> {
        let (step, mut events) = (Step::Command(self.local_player(), command), Vec::new());
        self.session.apply_step(&self.content, &step, &mut events);
        self.audio.handle_step(&self.content, &step, &events);
        self.dispatch_events(&events);
        events
    }

    /// Runs the session for `seconds` with steps from `source`, and shows the result.
    pub(super) fn advance_session(&mut self, seconds: f32, source: &mut dyn InputSource) -> FrameOutput {
        let output = self.session.advance(&self.content, seconds, source);
        self.present_frame(&output.events, seconds);
        output
    }

    /// Shows what `Session::advance` did in a frame of `seconds`.
    pub(super) fn present_frame(&mut self, events: &[Event], seconds: f32) {
        self.renderer.interpolation = self.session.get_interpolation();
        self.dispatch_events(events);
        self.update_renderer(seconds);
    }

    pub(super) fn update_renderer(&mut self, seconds: f32) {
        self.renderer.update(&self.content, self.session.state(), seconds);
    }

    pub(super) fn dispatch_events(&mut self, events: &[Event]) {
        self.renderer.handle_events(&self.content, self.session.state(), events);
        if self.is_playing() {
            self.notifications.handle_events(&self.content, self.session.state(), self.session.local_player(), events);
            self.audio.handle_events(&self.content, self.session.state(), self.session.local_player(), events);
            catacombs::handle_events(self, events);
        }
    }

    pub fn play_sound(&mut self, name: &str) {
        self.audio.play_sound(&self.content, name);
    }

    pub(super) fn update_audio(&mut self, seconds: f32) {
        // Squared, so that slider steps are roughly equal in perceived loudness.
        let to_gain = |percent: u8| (f32::from(percent) * f32::from(self.settings.master_volume) / 1e4).powi(2);
        let (music, effects) = (to_gain(self.settings.music_volume), to_gain(self.settings.effects_volume));
        self.audio.set_volumes(Volumes { music, effects });
        let state = self.is_playing().then(|| self.session.state());
        for error in self.audio.update(&self.content, state, seconds) {
            self.report_error::<()>(Err(anyhow::Error::msg(error)));
        }
    }

    /// Logs a non-fatal error and shows it as a toast. Returns the `Ok` value, if any.
    pub fn report_error<T>(&mut self, result: Result<T>) -> Option<T> {
        let report = |error: &anyhow::Error| {
            log::warn!("{error:#}");
            self.notifications.show_error(&self.describe_error(error), Color::RED, 12.0);
        };
        result.inspect_err(report).ok()
    }

    pub fn get_text<'a>(&'a self, key: &'a str) -> &'a str {
        self.get_gamepad_text(key).map_or(self.content.text.get(key), |(_, text)| text)
    }

    /// The `KEY.pad` entry, which overrides text about the mouse or keyboard while a gamepad is active.
    fn get_gamepad_text(&self, key: &str) -> Option<(&str, &str)> {
        self.controls.is_using_gamepad.then(|| self.content.text.get_key_value(&format!("{key}.pad")))?
    }

    pub fn format_text(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let text = self.content.text.format(self.get_gamepad_text(key).map_or(key, |(key, _)| key), values);
        if text.contains(gamepad::GLYPH_PADDING) { gamepad::strip_glyph_brackets(&text) } else { text }
    }

    /// The display label of the control bound to `action`.
    pub fn get_binding_label(&self, action: Action) -> String {
        match action {
            // The left stick replaces all four movement keys.
            Action::Up if self.controls.is_using_gamepad => self.get_control_label("Pad LS"),
            _ if self.controls.is_using_gamepad && action.is_movement() => String::new(),
            _ => self.get_control_label(self.controls.get_primary_control(action)),
        }
    }

    pub fn get_image(&self, name: &str) -> Option<ImageId> {
        self.content.rules.images.get(name).copied()
    }
}
