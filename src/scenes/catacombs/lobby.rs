//! The Catacombs lobby: choose a class, party and seed, or resume the suspended run.

use super::{descriptions, enter_run, handle_events};
use crate::content::{Class, Id, PartyRole};
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, persistence};
use crate::session::{Autosaver, Session};
use crate::sim::{Event, GameState, Rng, RngStream, RunProgress};
use crate::storage::{CampaignHeroId, Recording, RunLineage, RunMetadata, compute_daily_seed};
use crate::ui::{Color, Font, InputEvent, Paginator, Rect, Tint, UiBuilder, format_percent};

const CLASSES_PER_PAGE: usize = 4;

pub struct LobbyScreen {
    class: Id<Class>,
    /// May include the hero's own role, which is ignored, so that changing class preserves the selection.
    hirelings: Vec<PartyRole>,
    seed: u64,
    /// Whether the next digit is appended to `seed` instead of replacing it.
    is_typing: bool,
    daily_seed: u64,
    suspended_run: Option<GameState>,
    /// The error from loading the suspended run.
    load_error: Option<String>,
    paginator: Paginator,
    rng: Rng,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Class(Id<Class>),
    TurnPage(i32),
    ToggleHireling(PartyRole),
    Digit(u8),
    Backspace,
    Reroll,
    Start,
    Daily,
    Resume,
    GiveUp,
    ShowError,
    Leaderboard,
    Back,
}

impl LobbyScreen {
    pub fn new(game: &Game) -> Self {
        let suspended = game.storage.load_suspended_run(&game.content).map_err(|error| format!("{error:#}"));
        let mut lobby = Self {
            class: game.hero().class,
            hirelings: PartyRole::ALL.into(),
            seed: 0,
            is_typing: false,
            daily_seed: compute_daily_seed(jiff::Timestamp::now()),
            load_error: suspended.as_ref().err().cloned(),
            suspended_run: suspended.ok().flatten().map(|run| run.state),
            paginator: Paginator::default(),
            rng: Rng::new(game.state().seed.wrapping_add(game.state().play_stats.ticks), RngStream::Cosmetic),
        };
        lobby.reroll_seed();
        lobby
    }

    /// Picks a six-digit seed, which is short enough to share.
    fn reroll_seed(&mut self) {
        (self.seed, self.is_typing) = (self.rng.range_i32(100_000, 999_999) as u64, false);
    }

    fn append_digit(&mut self, digit: u8) {
        let prefix = if self.is_typing { self.seed } else { 0 };
        self.seed = prefix.checked_mul(10).and_then(|seed| seed.checked_add(digit.into())).unwrap_or(prefix);
        self.is_typing = true;
    }

    fn start_new_run(&self, game: &mut Game, seed: u64) -> SceneTransition {
        let run_state = GameState::start_run(&game.content, self.class, seed, &self.hirelings);
        let hero_id = game.session.autosaver().and_then(Autosaver::get_hero_id);
        let recipient = hero_id.map(|hero_id| CampaignHeroId::new(&game.content, game.state(), hero_id));
        let autosaver =
            Autosaver::for_run(RunMetadata { is_daily: seed == self.daily_seed, recipient }, RunLineage::default());
        let recording = Recording::from_new_game(&game.content, &run_state);
        enter_run(game, Session::new(run_state).with_recording(Some(recording)).with_autosaver(autosaver));
        handle_events(game, &[Event::LevelEntered]);
        SceneTransition::ReplaceAll(ScreenId::Gameplay)
    }

    fn draw_class_picker(&self, game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect) {
        let (content, mut header) = (&game.content, area.cut_top(30.0));
        ui.add_page_controls(
            header.cut_right(170.0).inset_xy(0.0, 2.0),
            self.paginator,
            content.classes.len(),
            CLASSES_PER_PAGE,
            Button::TurnPage,
        );
        ui.draw_label(header, game.get_text("lobby.class"), Font::HEADING);
        let classes: Vec<_> = content.classes.iter().collect();
        for (&(id, class), rect) in classes[self.paginator.get_visible_range(classes.len(), CLASSES_PER_PAGE)]
            .iter()
            .zip(area.split_columns(CLASSES_PER_PAGE, 10.0))
        {
            let role_def = &content.catacombs.roles[content.catacombs.get_class_role(content.classes.get_name(id))];
            ui.add_tile(Button::Class(id), rect, class.color.map_or(Color::BRASS, Color::from), true, id == self.class);
            draw_card(
                ui,
                rect,
                class.portrait,
                id == self.class,
                [&class.name, &role_def.name, &content.skills[role_def.skill].name],
            );
        }
    }

    fn draw_party_picker(&self, game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect) {
        let (content, header) = (&game.content, area.cut_top(30.0));
        let progress = RunProgress::new(content, self.class, &self.hirelings);
        ui.draw_label(header, game.get_text("lobby.party"), Font::HEADING);
        let reward_text = match game.is_playing() {
            true => {
                game.format_text("lobby.pay", &[("rate", &format_percent(progress.get_reward_multiplier(content)))])
            }
            false => game.get_text("lobby.unpaid").to_owned(),
        };
        ui.draw_label(header, &reward_text, Font::SMALL.right_aligned().with_color(Color::AMBER));
        for (role, rect) in PartyRole::ALL.into_iter().zip(area.split_columns(4, 10.0)) {
            let (role_def, hireling) = (&content.catacombs.roles[role], descriptions::get_hireling_def(game, role));
            let is_hired = progress.hirelings.contains(&role);
            if role == progress.role {
                let class = &content.classes[self.class];
                ui.draw_box(rect);
                draw_card(ui, rect, class.portrait, true, [&class.name, &role_def.name, game.get_text("lobby.you")]);
            } else {
                ui.add_tile(Button::ToggleHireling(role), rect, role_def.color.into(), true, is_hired);
                let status_text = game.get_text(if is_hired { "lobby.hired" } else { "lobby.left" });
                draw_card(ui, rect, hireling.portrait, is_hired, [&hireling.name, &role_def.name, status_text]);
            }
        }
    }

    fn draw_seed_input(&self, game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect) {
        let header = area.cut_top(30.0);
        ui.draw_label(header, game.get_text("lobby.seed"), Font::HEADING);
        ui.draw_label(header, game.get_text("lobby.seed_about"), Font::SMALL.right_aligned().with_color(Color::DIM));
        let field = area.cut_left(254.0);
        ui.fill_rect(field, Color::BLACK);
        ui.draw_border(field, 1.0, Color::BORDER);
        let cursor = if self.is_typing { "_" } else { "" };
        ui.draw_label(
            field.inset_xy(10.0, 0.0),
            &format!("{}{cursor}", self.seed),
            Font::HEADING.with_color(Color::WHITE),
        );
        area.cut_left(10.0);
        for digit in (1..=10).map(|digit| digit % 10) {
            ui.add_button(Button::Digit(digit), area.cut_left(50.0).cut_left(44.0), &digit.to_string());
        }
        for ((button, key), rect) in [(Button::Backspace, "lobby.erase"), (Button::Reroll, "lobby.reroll")]
            .into_iter()
            .zip(area.split_columns(2, 6.0))
        {
            ui.add_button(button, rect, game.get_text(key));
        }
    }

    fn draw_suspended_run(&self, game: &Game, ui: &mut UiBuilder<Button>, run_state: &GameState, mut area: Rect) {
        let (content, class) =
            (&game.content, &game.content.classes[run_state.players[game.local_player()].hero.class]);
        let floor = run_state.run.as_ref().map_or(1, |run| run.progress.floor);
        ui.draw_icon_slot(class.portrait, area.cut_left(150.0).cut_top(130.0).cut_left(130.0), Tint::Normal);
        let level_name = &content.levels[run_state.world.level_id].name;
        let lines = [
            (game.get_text("lobby.suspended").to_owned(), Font::HEADING),
            (
                game.format_text(
                    "hero.level_class",
                    &[("level", &run_state.players[game.local_player()].hero.level), ("class", &class.name)],
                ),
                Font::BODY,
            ),
            (
                game.format_text(
                    "lobby.suspended_at",
                    &[("floor", &floor), ("place", level_name), ("seed", &run_state.seed)],
                ),
                Font::BODY,
            ),
            (game.get_text("lobby.one_at_a_time").to_owned(), Font::SMALL.with_color(Color::DIM)),
        ];
        ui.draw_paragraphs(&mut area, &lines);
    }
}

fn draw_card(
    ui: &mut UiBuilder<Button>,
    rect: Rect,
    portrait: Option<crate::content::ImageId>,
    is_selected: bool,
    lines: [&str; 3],
) {
    let mut inner = rect.inset(8.0);
    ui.draw_icon_slot(portrait, inner.cut_left(inner.h), if is_selected { Tint::Normal } else { Tint::Gray });
    let name = Font::BODY.bold().with_color(if is_selected { Color::WHITE } else { Color::DIM });
    for ((text, font), row) in
        lines.into_iter().zip([name, Font::SMALL, Font::TINY]).zip(inner.inset_xy(8.0, 6.0).iter_rows(24.0, 0.0))
    {
        ui.draw_label(row, text, font);
    }
}

fn key_to_seed_button(event: &InputEvent) -> Option<Button> {
    let (InputEvent::Down(key) | InputEvent::Repeat(key)) = event else { return None };
    let digit = key.trim_start_matches("Keypad ").parse().ok().filter(|digit| *digit < 10).map(Button::Digit);
    digit.or((key == "Backspace").then_some(Button::Backspace))
}

impl Screen for LobbyScreen {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let height = if self.suspended_run.is_some() { 370.0 } else { 620.0 };
        let mut area = ui.draw_window(game.get_text("lobby.title"), 1080.0, height);
        let (description, mut footer) = (
            game.format_text("lobby.about", &[("depth", &game.content.catacombs.floor_count())]),
            area.cut_bottom(50.0),
        );
        ui.draw_paragraph(&mut area.cut_top(52.0), &description, Font::BODY);
        let (primary_rect, secondary_rect) = (footer.cut_right(220.0), footer.cut_right(290.0).cut_left(280.0));
        if let Some(run_state) = &self.suspended_run {
            self.draw_suspended_run(game, ui, run_state, area.inset_xy(0.0, 10.0));
            ui.add_accent_button(Color::AMBER, Button::Resume, primary_rect, game.get_text("lobby.resume"), true);

            ui.add_accent_button(Color::RED, Button::GiveUp, secondary_rect, game.get_text("run.give_up"), true);
        } else {
            self.draw_class_picker(game, ui, area.cut_top(146.0).cut_top(132.0));
            self.draw_party_picker(game, ui, area.cut_top(146.0).cut_top(132.0));
            self.draw_seed_input(game, ui, area.cut_top(76.0));
            ui.add_accent_button(Color::AMBER, Button::Start, primary_rect, game.get_text("lobby.begin"), true);
            ui.add_button(
                Button::Daily,
                secondary_rect,
                &game.format_text("lobby.daily", &[("day", &super::leaderboard::format_daily_seed(self.daily_seed))]),
            );
        }
        ui.add_button(Button::Back, footer.cut_left(130.0).cut_left(120.0), game.get_text("button.back"));
        ui.add_button(Button::Leaderboard, footer.cut_left(170.0).cut_left(160.0), game.get_text("results.title"));
        if self.load_error.is_some() {
            ui.add_accent_button(
                Color::RED,
                Button::ShowError,
                footer.cut_left(210.0),
                game.get_text("lobby.fault"),
                true,
            );
        }
    }

    fn get_initial_focus(&self) -> Option<Button> {
        Some(if self.suspended_run.is_some() { Button::Resume } else { Button::Start })
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, _ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        if let Some(button) = key_to_seed_button(event) {
            drop(self.on_press(game, button));
        }
        None
    }

    /// Typing a seed focuses the start button, so that Enter starts the run.
    fn get_focus_target(&self, _game: &Game, event: &InputEvent, _from: Option<Button>) -> Option<Button> {
        key_to_seed_button(event).and(self.get_initial_focus())
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Class(class) => self.class = class,
            Button::TurnPage(delta) => self.paginator.turn_page(delta, game.content.classes.len(), CLASSES_PER_PAGE),
            Button::ToggleHireling(role) if self.hirelings.contains(&role) => {
                self.hirelings.retain(|other| *other != role)
            }
            Button::ToggleHireling(role) => self.hirelings.push(role),
            Button::Digit(digit) => self.append_digit(digit),
            Button::Backspace => (self.seed, self.is_typing) = (self.seed / 10, true),
            Button::Reroll => self.reroll_seed(),
            Button::Start => return self.start_new_run(game, self.seed),
            Button::Daily => return self.start_new_run(game, self.daily_seed),
            Button::Resume => return persistence::request_suspended_run(game),
            Button::GiveUp => return SceneTransition::Push(ScreenId::GiveUp),
            Button::ShowError => {
                let lines =
                    self.load_error.iter().cloned().chain([game.get_text("lobby.fault_kept").to_owned()]).collect();
                return SceneTransition::Push(ScreenId::Message { title: "lobby.fault", lines });
            }
            Button::Leaderboard => return SceneTransition::Push(ScreenId::Leaderboard),
            Button::Back => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }
}
