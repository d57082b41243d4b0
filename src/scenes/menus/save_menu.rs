//! The save menu: heroes on the left, the selected hero's history on the right, and save, load and delete.

use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, persistence};
use crate::session::SlotTarget;
use crate::storage::{CopyKind, HeroSaves, SaveSlot, SaveSummary, SlotKind, Uid};
use crate::ui::{Color, Font, FrameKind, InputEvent, Paginator, Rect, Tint, UiBuilder, format_duration};

const ROWS_PER_PAGE: usize = 7;
const ROW_HEIGHT: f32 = 56.0;
const ROW_GAP: f32 = 6.0;
const HERO_COLUMN_WIDTH: f32 = 320.0;

#[derive(Default)]
pub struct SaveMenu {
    heroes: Vec<HeroSaves>,
    /// The hero who is being played, and so can be saved.
    current_hero: Option<Uid>,
    hero_index: usize,
    row_index: usize,
    /// The row that was selected when the last press began. A second press on it activates it.
    row_index_at_press: usize,
    hero_pager: Paginator,
    row_pager: Paginator,
    /// Files are read only for the visible pages, since there may be thousands.
    visible_heroes: Vec<Option<SaveSummary>>,
    /// `None` is the row that creates a new slot.
    visible_rows: Vec<Option<SaveSlot>>,
    saved_slot_count: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Row(usize),
    Hero(usize),
    TurnRowPage(i32),
    TurnHeroPage(i32),
    Save,
    Load,
    Delete,
    Back,
}

impl SaveMenu {
    pub fn new(game: &mut Game) -> Self {
        let current_hero = game.session.autosaver().and_then(|autosaver| autosaver.get_hero_id());
        let mut menu = Self { current_hero, ..Self::default() };
        menu.reload(game);
        menu
    }

    /// Lists the files again, keeping the selection where possible.
    fn reload(&mut self, game: &mut Game) {
        let hero_id = self.heroes.get(self.hero_index).map(|hero| hero.hero_id);
        let file = self.get_selected_slot().map(|slot| slot.file.clone());
        game.session.wait_for_writes();
        (self.heroes, self.saved_slot_count) = (game.storage.list_heroes(), game.saved_slot_count);
        if self.current_hero.is_some() {
            let index = self.heroes.iter().position(|hero| hero.hero_id == self.current_hero);
            let unsaved_hero = HeroSaves { hero_id: self.current_hero, files: Vec::new() };
            let hero = index.map_or(unsaved_hero, |index| self.heroes.remove(index));
            self.heroes.insert(0, hero);
        }
        self.hero_index = self.heroes.iter().position(|hero| Some(hero.hero_id) == hero_id).unwrap_or(0);
        self.row_index = self.list_rows().iter().position(|row| row.cloned() == file).unwrap_or(0);
        self.show_selection(game);
    }

    /// The selected hero's files. `None` is the row that creates a new slot.
    fn list_rows(&self) -> Vec<Option<&String>> {
        let Some(hero) = self.heroes.get(self.hero_index) else { return Vec::new() };
        let mut rows =
            if hero.hero_id.is_some() && hero.hero_id == self.current_hero { vec![None] } else { Vec::new() };
        rows.extend(hero.files.iter().map(Some));
        rows
    }

    /// Turns to the pages of the selected hero and row, and reads their files.
    fn show_selection(&mut self, game: &Game) {
        let inspect = |file: &String| game.storage.inspect_save(&game.content, file);
        let turn_to = |index: usize, count| {
            let mut pager = Paginator::default();
            pager.turn_page((index / ROWS_PER_PAGE) as i32, count, ROWS_PER_PAGE);
            (pager, pager.get_visible_range(count, ROWS_PER_PAGE))
        };
        let rows = self.list_rows();
        let ((hero_pager, hero_range), (row_pager, row_range)) =
            (turn_to(self.hero_index, self.heroes.len()), turn_to(self.row_index, rows.len()));
        let visible_rows = rows[row_range].iter().map(|row| row.and_then(inspect)).collect();
        let summarize = |hero: &HeroSaves| {
            let slot = inspect(hero.hero_id.and(hero.files.first())?)?;
            slot.summary.ok().or(slot.backup)
        };
        let visible_heroes = self.heroes[hero_range].iter().map(summarize).collect();
        (self.hero_pager, self.row_pager, self.visible_heroes, self.visible_rows) =
            (hero_pager, row_pager, visible_heroes, visible_rows);
    }

    fn select_hero(&mut self, game: &Game, index: usize) {
        if index != self.hero_index {
            (self.hero_index, self.row_index) = (index, 0);
            self.show_selection(game);
        }
    }

    fn get_selected_slot(&self) -> Option<&SaveSlot> {
        self.visible_rows.get(self.row_index % ROWS_PER_PAGE)?.as_ref()
    }

    fn draw_hero(&self, game: &Game, ui: &mut UiBuilder<Button>, index: usize, mut rect: Rect) {
        let (hero, summary) = (&self.heroes[index], &self.visible_heroes[index % ROWS_PER_PAGE]);
        let is_current = hero.hero_id.is_some() && hero.hero_id == self.current_hero;
        let current = is_current.then(|| (game.hero().class, game.hero().level));
        let identity = current.or(summary.as_ref().map(|summary| (summary.class, summary.level)));
        ui.add_tile(Button::Hero(index), rect, Color::BRASS, true, index == self.hero_index);
        let (portrait_area, class) =
            (rect.cut_left(rect.h).inset(3.0), identity.map(|(class, _)| &game.content.classes[class]));
        ui.draw_icon_slot(class.and_then(|class| class.portrait.or(class.base_sprite)), portrait_area, Tint::Normal);
        let title = match (class, identity) {
            (Some(class), Some((_, level))) => {
                game.format_text("hero.level_class", &[("level", &level), ("class", &class.name)])
            }
            _ => {
                ui.draw_label(portrait_area, "?", Font::HEADING.centered().with_color(Color::DIM));
                game.get_text(if hero.hero_id.is_some() { "save.unknown_hero" } else { "save.other_files" }).to_owned()
            }
        };
        let mut area = rect.inset_xy(8.0, 5.0);
        ui.draw_label(area.cut_top(24.0), &title, Font::BODY.bold());
        let detail = match summary {
            _ if is_current => game.get_text("save.playing_now"),
            Some(summary) => &summary.saved_at,
            None => "",
        };
        ui.draw_label(area, detail, Font::TINY);
    }

    fn draw_row(&self, game: &Game, ui: &mut UiBuilder<Button>, index: usize, rect: Rect) {
        let row = &self.visible_rows[index % ROWS_PER_PAGE];
        let accent = match row.as_ref().map(|slot| &slot.summary) {
            Some(Err(_)) => Color::RED,
            Some(Ok(summary)) if summary.is_altered => Color::AMBER,
            _ => Color::TEXT,
        };
        ui.add_ledger_row(Button::Row(index), rect, true, index == self.row_index);
        let Some(slot) = row else {
            let font = Font::BUTTON.with_color(Color::RED_INK);
            return ui.draw_label(rect, game.get_text("save.new_slot"), font);
        };
        let mut area = rect.inset_xy(12.0, 5.0);
        let mut name_area = area.cut_left(200.0);
        let (title, subtitle) = format_slot_name(game, slot);
        let title_color = if slot.name.copy.is_some() && accent == Color::TEXT { Color::DIM } else { accent };
        ui.draw_label(name_area.cut_top(24.0), &title, Font::BODY.bold().with_color(title_color));
        ui.draw_label(name_area.cut_left(190.0), &subtitle, Font::TINY);
        let summary = match &slot.summary {
            Ok(summary) => summary,
            Err(error) => {
                if slot.backup.is_some() {
                    ui.draw_label(area.cut_right(130.0), game.get_text("save.has_backup"), Font::SMALL.right_aligned());
                }
                // Strip the directory, which is the same for every row and would truncate the cause.
                let error = error.replace(&game.storage.directory().join("").display().to_string(), "");
                return ui.draw_paragraph(&mut area, &error, Font::SMALL.with_color(Color::RED));
            }
        };
        let mut time_area = area.cut_right(190.0);
        let played = game.format_text("save.played", &[("time", &format_duration(summary.seconds_played))]);
        ui.draw_label(time_area.cut_top(24.0), &summary.saved_at, Font::SMALL.right_aligned());
        ui.draw_label(time_area, &played, Font::TINY.right_aligned());
        let class = &game.content.classes[summary.class].name;
        let hero = game.format_text("hero.level_class", &[("level", &summary.level), ("class", class)]);
        ui.draw_label(area.cut_top(24.0), &hero, Font::BODY);
        let location = summary.level_id.map(|level_id| &game.content.levels[level_id].name);
        match summary.quest {
            _ if summary.is_altered => {
                ui.draw_label(area, game.get_text("save.altered"), Font::TINY.with_color(accent))
            }
            _ if let Some(location) = location => ui.draw_label(area, location, Font::TINY),
            Some(quest) => ui.draw_label(area, &game.content.quests[quest].name, Font::TINY),
            None => ui.draw_label(area, game.get_text("save.no_quest"), Font::TINY),
        }
    }

    fn ask_confirmation(
        &self,
        game: &Game,
        action_key: &'static str,
        question_key: &str,
        action: fn(&mut Game, &str) -> anyhow::Result<()>,
    ) -> SceneTransition {
        let Some(file) = self.get_selected_slot().map(|slot| slot.file.clone()) else { return SceneTransition::Stay };
        let text = game.format_text(question_key, &[("file", &file)]);
        let on_confirm = Box::new(move |game: &mut Game| action(game, &file));
        SceneTransition::Push(ScreenId::Confirm { action_key, text, on_confirm })
    }
}

/// The two lines that name a row. A copy is titled as one, over the name of its original.
fn format_slot_name(game: &Game, slot: &SaveSlot) -> (String, String) {
    let get_text = |key| game.get_text(key).to_owned();
    let name = match slot.name.kind {
        SlotKind::Numbered(number) => game.format_text("save.slot", &[("number", &number)]),
        SlotKind::Auto => get_text("save.auto"),
        SlotKind::Recovered => get_text("save.recovered"),
        SlotKind::Other => get_text("save.other"),
        SlotKind::Run => get_text("lobby.title"),
        SlotKind::NotASave => String::new(),
    };
    match slot.name.copy {
        Some(CopyKind::Backup) => (get_text("save.backup"), name),
        Some(CopyKind::Kept) => (get_text("save.kept"), name),
        None if slot.name.kind == SlotKind::Auto => (name, String::new()),
        None => (name, slot.file.clone()),
    }
}

impl Screen for SaveMenu {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut area = ui.draw_framed_window(
            FrameKind::Ledger,
            game.get_text("save.title"),
            (ui.screen.w - 120.0).clamp(1120.0, 1200.0),
            640.0,
        );
        let mut footer = area.cut_bottom(44.0);
        area.cut_bottom(8.0);
        let mut page_area = area.cut_bottom(34.0);
        if self.heroes.is_empty() {
            ui.draw_label(area, game.get_text("save.none"), Font::BODY.centered().with_color(Color::DIM));
        }
        let (hero_area, row_count) = (area.cut_left(HERO_COLUMN_WIDTH), self.list_rows().len());
        area.cut_left(20.0);
        let mut indices = self.row_pager.get_visible_range(row_count, ROWS_PER_PAGE);
        for mut rect in area.iter_rows(ROW_HEIGHT, ROW_GAP).take(ROWS_PER_PAGE) {
            match indices.next() {
                Some(index) => self.draw_row(game, ui, index, rect),
                None if self.heroes.is_empty() => {}
                None => ui.fill_rect(rect.cut_bottom(1.0), Color::RULE),
            }
        }
        let hero_range = self.hero_pager.get_visible_range(self.heroes.len(), ROWS_PER_PAGE);
        for (index, rect) in hero_range.zip(hero_area.iter_rows(ROW_HEIGHT, ROW_GAP)) {
            self.draw_hero(game, ui, index, rect);
        }
        let name = self.get_selected_slot().map(|slot| slot.name);
        let buttons = [
            (Button::Save, "save.save", Color::BRASS, self.current_hero.is_some()),
            (Button::Load, "save.load", Color::BRASS, name.is_some_and(|name| name.kind != SlotKind::NotASave)),
            (Button::Delete, "save.delete", Color::RED, name.is_some()),
            (Button::Back, "button.back", Color::BRASS, true),
        ];
        for ((button, key, accent, enabled), rect) in
            buttons.into_iter().zip(footer.cut_right(720.0).split_columns(4, 12.0))
        {
            ui.add_accent_button(accent, button, rect, game.get_text(key), enabled);
        }
        ui.add_page_controls(
            page_area.cut_left(220.0),
            self.hero_pager,
            self.heroes.len(),
            ROWS_PER_PAGE,
            Button::TurnHeroPage,
        );
        ui.add_page_controls(page_area.cut_right(220.0), self.row_pager, row_count, ROWS_PER_PAGE, Button::TurnRowPage);
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        match event {
            InputEvent::Wheel(steps) => {
                let is_over_heroes = matches!(ui.get_hovered_widget(), Some(Button::Hero(_)));
                let to_button = if is_over_heroes { Button::TurnHeroPage } else { Button::TurnRowPage };
                return Some(self.on_press(game, to_button(-steps.signum())));
            }
            InputEvent::Down(key) if key == "Delete" && ui.can_press(Button::Delete) => {
                return Some(self.on_press(game, Button::Delete));
            }
            InputEvent::Down(_) => self.row_index_at_press = self.row_index,
            _ => {}
        }
        None
    }

    fn on_focus(&mut self, game: &Game, button: Button) {
        match button {
            Button::Row(index) => self.row_index = index,
            Button::Hero(index) => self.select_hero(game, index),
            _ => {}
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match (button, self.get_selected_slot()) {
            (Button::Hero(index), _) => self.select_hero(game, index),
            (Button::Row(index), _) if index != self.row_index_at_press || index != self.row_index => {
                self.row_index = index
            }
            (Button::Row(_) | Button::Save, None) => game.save_to_slot(SlotTarget::New),
            // A gamepad reaches Save by moving over the rows, so a row that cannot be overwritten must not disable it.
            (Button::Save, Some(slot)) if !slot.name.is_writable() => game.save_to_slot(SlotTarget::New),
            // During a game, a second click could mean either save or load, so it does neither.
            (Button::Row(_), Some(_)) if self.current_hero.is_some() => {}
            (Button::Row(_) | Button::Load, Some(slot)) => return persistence::request_load(game, &slot.file, false),
            (Button::Save, Some(_)) => {
                return self.ask_confirmation(game, "save.overwrite", "save.overwrite_question", |game, file| {
                    game.save_to_slot(SlotTarget::Existing(file.to_owned()));
                    Ok(())
                });
            }
            (Button::Delete, _) => {
                return self.ask_confirmation(game, "save.delete", "save.delete_question", |game, file| {
                    game.storage.delete_slot(file)
                });
            }
            (Button::TurnRowPage(delta), _) => {
                let row_count = self.list_rows().len();
                self.row_pager.turn_page(delta, row_count, ROWS_PER_PAGE);
                self.row_index = self.row_pager.get_visible_range(row_count, ROWS_PER_PAGE).start;
                self.show_selection(game);
            }
            (Button::TurnHeroPage(delta), _) => {
                let mut pager = self.hero_pager;
                pager.turn_page(delta, self.heroes.len(), ROWS_PER_PAGE);
                self.select_hero(game, pager.get_visible_range(self.heroes.len(), ROWS_PER_PAGE).start);
            }
            (Button::Back | Button::Load, _) => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }

    fn update(&mut self, game: &mut Game, _seconds: f32) -> SceneTransition {
        if self.saved_slot_count != game.saved_slot_count {
            self.reload(game);
        }
        SceneTransition::Stay
    }

    fn on_resume(&mut self, game: &mut Game) {
        self.reload(game);
    }
}
