//! The Mods screen: enables, disables and reorders mods, and lists the errors, warnings and conflicts of each.

use crate::content::strip_mod_path;
use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::storage::get_mod_name;
use crate::ui::{Color, Font, InputEvent, Paginator, Rect, UiBuilder};
use glam::Vec2;
use std::path::{Path, PathBuf};

const ROWS_PER_PAGE: usize = 7;
const LINES_PER_PAGE: usize = 22;
const WIDTH: f32 = 1120.0;
const LIST_WIDTH: f32 = 400.0;
const TEXT_WIDTH: f32 = 628.0;

pub struct ModsScreen {
    rows: Vec<Row>,
    selected: usize,
    pager: Paginator,
    details_pager: Paginator,
    /// Revision of the content that `rows` describes.
    content_revision: u64,
}

struct Row {
    path: PathBuf,
    /// The name in its manifest, or else its file name.
    name: String,
    /// The paths of the mods that it must load after.
    predecessors: Vec<PathBuf>,
    /// `None` for a mod given on the command line, which cannot be toggled.
    is_enabled: Option<bool>,
    status: (String, Color),
    /// Its errors and warnings, word-wrapped.
    lines: Vec<(String, Color)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Row(usize),
    Toggle(usize),
    /// Moves the selected mod by this many rows.
    Move(i32),
    TurnPage(i32),
    TurnDetailsPage(i32),
    Back,
}

impl Row {
    fn new(game: &Game, path: &Path, is_enabled: Option<bool>) -> Self {
        let report = &game.content.load_info.report;
        let filter_for_mod =
            |messages: &[String]| messages.iter().filter_map(|message| strip_mod_path(message, path)).collect();
        let (errors, warnings): (Vec<_>, Vec<_>) = (filter_for_mod(&report.errors), filter_for_mod(&report.warnings));
        let is_loaded = game.content.load_info.loaded_paths.iter().any(|used| used == path);
        let (status, description_key, color) = match (is_enabled, warnings.len()) {
            (Some(false), _) => ("mods.is_off", "mods.about_off", Color::DIM),
            _ if !is_loaded => ("mods.is_broken", "mods.about_broken", Color::RED),
            (_, 0) => ("mods.is_sound", "mods.about_sound", Color::GREEN),
            _ => ("mods.has_warnings", "mods.about_warnings", Color::AMBER),
        };
        let mut status = (game.format_text(status, &[("count", &warnings.len())]), color);
        let mods: Vec<_> = game.content.load_info.mods.iter().filter(|loaded| loaded.path == path).collect();
        let manifest = if let [only] = mods[..] { only.manifest.clone() } else { Default::default() };
        let mut conflicts = Vec::new();
        for conflict in &game.content.load_info.conflicts {
            let (key, other) = match (&conflict.earlier, &conflict.later) {
                ((own_path, _), (_, other)) if own_path == path => ("mods.overridden_by", other),
                ((_, other), (own_path, _)) if own_path == path => ("mods.overrides", other),
                _ => continue,
            };
            let text = game.format_text(key, &[("mod", other), ("changes", &conflict.summarize_changes())]);
            conflicts.push((text, Color::EXPERIENCE));
            if conflict.earlier.0 == path && warnings.is_empty() {
                status = (game.get_text("mods.is_overridden").to_owned(), Color::EXPERIENCE);
            }
        }
        let description =
            [(manifest.description, Color::DIM), (game.get_text(description_key).to_owned(), Color::TEXT)];
        let description = description.into_iter().filter(|(text, _)| !text.is_empty());
        let diagnostics = errors.into_iter().map(|error| (error, Color::RED));
        let diagnostics = diagnostics.chain(warnings.into_iter().map(|warning| (warning, Color::AMBER)));
        let mut lines = Vec::new();
        for (text, color) in description.chain(conflicts).chain(diagnostics) {
            if !lines.is_empty() {
                lines.push((String::new(), color));
            }
            lines.extend(
                game.get_text_shaper().wrap_text(&text, Font::SMALL, TEXT_WIDTH).into_iter().map(|line| (line, color)),
            );
        }
        let name = if manifest.name.is_empty() { get_mod_name(path) } else { manifest.name };
        let name = format!("{name} {}", manifest.version).trim().to_owned();
        let predecessors = mods.iter().flat_map(|loaded| loaded.predecessors.clone()).collect();
        Self { path: path.to_owned(), name, predecessors, is_enabled, status, lines }
    }
}

impl ModsScreen {
    pub fn new(game: &Game, selected_name: Option<&str>) -> Self {
        let (pager, details_pager) = Default::default();
        let mut screen = Self { rows: Vec::new(), selected: 0, pager, details_pager, content_revision: 0 };
        screen.refresh_rows(game);
        screen.select_by_name(selected_name.unwrap_or_default());
        screen
    }

    fn refresh_rows(&mut self, game: &Game) {
        self.content_revision = game.content.load_info.generation;
        let is_enabled = |path: &Path| !game.settings.disabled_mods.contains(&get_mod_name(path));
        let installed = game.storage.list_mods(&game.settings);
        let installed = installed.iter().map(|path| Row::new(game, path, Some(is_enabled(path))));
        self.rows = installed.chain(game.list_cli_mods().into_iter().map(|path| Row::new(game, &path, None))).collect();
        // The loaded mods are listed in the order that their dependencies gave them. The others keep their rows.
        let find_position = |row: &Row| game.content.load_info.mods.iter().position(|loaded| loaded.path == row.path);
        let loaded_indices: Vec<_> =
            (0..self.rows.len()).filter(|&index| find_position(&self.rows[index]).is_some()).collect();
        for (rank, &index) in loaded_indices.iter().enumerate() {
            let earliest = loaded_indices[rank..].iter().min_by_key(|&&other| find_position(&self.rows[other]));
            self.rows.swap(index, *earliest.unwrap_or(&index));
        }
        self.selected = self.selected.min(self.rows.len().saturating_sub(1));
    }

    fn select_by_name(&mut self, name: &str) {
        if let Some(index) = self.rows.iter().position(|row| get_mod_name(&row.path) == name) {
            self.select_row(index);
            self.pager = Paginator::for_index(index, ROWS_PER_PAGE);
        }
    }

    /// The row that the selected one would swap with, unless either is from the command line or must keep its order.
    fn find_move_target(&self, delta: i32) -> Option<usize> {
        let target = self.selected.checked_add_signed(delta as isize)?;
        let (earlier, later) = (self.rows.get(self.selected.min(target))?, self.rows.get(self.selected.max(target))?);
        let is_installed = earlier.is_enabled.and(later.is_enabled).is_some();
        (is_installed && !later.predecessors.contains(&earlier.path)).then_some(target)
    }

    /// Applies a change to the settings, and keeps the selected mod selected.
    fn reload_mods(&mut self, game: &mut Game, selected_name: &str) -> SceneTransition {
        if let Err(error) = game.reload_mods() {
            return SceneTransition::Push(ScreenId::for_error("notice.failed", &error));
        }
        self.refresh_rows(game);
        self.select_by_name(selected_name);
        SceneTransition::Stay
    }

    fn select_row(&mut self, index: usize) {
        if std::mem::replace(&mut self.selected, index) != index {
            self.details_pager = Paginator::default();
        }
    }

    fn draw_row(&self, game: &Game, ui: &mut UiBuilder<Button>, index: usize, mut rect: Rect) {
        let Row { name, is_enabled, status: (status, color), .. } = &self.rows[index];
        if index == self.selected && self.rows.len() > 1 {
            for (delta, direction) in [(1, Vec2::Y), (-1, Vec2::NEG_Y)] {
                let (area, is_enabled) =
                    (rect.cut_right(36.0).inset_xy(1.0, 0.0), self.find_move_target(delta).is_some());
                ui.add_tile(Button::Move(delta), area, Color::BRASS, is_enabled, false);
                let color = if is_enabled { Color::GREEN } else { Color::FAINT };
                ui.draw_arrow(area.center() + direction * 8.0, direction, 16.0, color);
            }
            rect.cut_right(4.0);
        }
        let toggle_area = rect.cut_right(74.0);
        rect.cut_right(6.0);
        ui.add_tile(Button::Row(index), rect, *color, true, index == self.selected);
        let mut area = rect.inset_xy(12.0, 6.0);
        ui.draw_label(area.cut_top(24.0), name, Font::BODY.bold());
        ui.draw_label(area, status, Font::TINY.with_color(*color));
        let (key, accent) = match is_enabled {
            Some(true) => ("mods.on", Color::GREEN),
            Some(false) => ("mods.off", Color::DIM),
            None => ("mods.given", Color::DIM),
        };
        ui.add_accent_button(accent, Button::Toggle(index), toggle_area, game.get_text(key), is_enabled.is_some());
    }
}

impl Screen for ModsScreen {
    type Button = Button;
    const SURVIVES_RELOAD: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let directory = game.format_text("mods.folder", &[("folder", &game.storage.get_mods_directory().display())]);
        let Some(row) = self.rows.get(self.selected) else {
            let mut area = ui.draw_window(game.get_text("mods.title"), 760.0, 340.0);
            ui.add_button(Button::Back, area.cut_bottom(44.0).cut_right(170.0), game.get_text("button.back"));
            ui.draw_label(area.cut_top(36.0), game.get_text("mods.none"), Font::HEADING);
            return ui.draw_paragraphs(
                &mut area,
                &[(directory, Font::BODY), (game.get_text("mods.make").to_owned(), Font::BODY)],
            );
        };
        let mut area = ui.draw_window(game.get_text("mods.title"), WIDTH, 660.0);
        let mut footer = area.cut_bottom(44.0);
        ui.draw_paragraph(&mut area.cut_bottom(46.0).inset_xy(0.0, 4.0), &directory, Font::TINY);
        let list = area.cut_left(LIST_WIDTH);
        for (index, rect) in self.pager.get_visible_range(self.rows.len(), ROWS_PER_PAGE).zip(list.iter_rows(60.0, 8.0))
        {
            self.draw_row(game, ui, index, rect);
        }
        area.cut_left(20.0);
        ui.draw_box(area);
        let mut text = area.inset_xy(14.0, 8.0);
        ui.draw_label(text.cut_top(34.0), &row.name, Font::HEADING);
        for (line, color) in &row.lines[self.details_pager.get_visible_range(row.lines.len(), LINES_PER_PAGE)] {
            ui.draw_label(text.cut_top(Font::SMALL.line_height()), line, Font::SMALL.with_color(*color));
        }
        ui.add_page_controls(
            footer.cut_left(LIST_WIDTH + 20.0).cut_left(180.0),
            self.pager,
            self.rows.len(),
            ROWS_PER_PAGE,
            Button::TurnPage,
        );
        ui.add_page_controls(
            footer.cut_left(180.0),
            self.details_pager,
            row.lines.len(),
            LINES_PER_PAGE,
            Button::TurnDetailsPage,
        );
        ui.add_button(Button::Back, footer.cut_right(170.0), game.get_text("button.back"));
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        let InputEvent::Wheel(steps) = event else { return None };
        let is_on_list = ui.pointer.x < ui.screen.center().x - WIDTH / 2.0 + LIST_WIDTH + 30.0;
        Some(self.on_press(
            game,
            if is_on_list { Button::TurnPage(-steps.signum()) } else { Button::TurnDetailsPage(-steps.signum()) },
        ))
    }

    fn on_focus(&mut self, _game: &Game, button: Button) {
        if let Button::Row(index) | Button::Toggle(index) = button {
            self.select_row(index);
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Row(index) => self.select_row(index),
            Button::Toggle(index) => {
                let name = get_mod_name(&self.rows[index].path);
                game.change_settings(|settings| {
                    if !settings.disabled_mods.remove(&name) {
                        settings.disabled_mods.insert(name.clone());
                    }
                });
                return self.reload_mods(game, &name);
            }
            Button::Move(delta) => {
                let Some(target) = self.find_move_target(delta) else { return SceneTransition::Stay };
                self.rows.swap(self.selected, target);
                let installed = self.rows.iter().filter(|row| row.is_enabled.is_some());
                game.change_settings(|settings| {
                    settings.mod_order = installed.map(|row| get_mod_name(&row.path)).collect()
                });
                return self.reload_mods(game, &get_mod_name(&self.rows[target].path));
            }
            Button::TurnPage(delta) => {
                self.pager.turn_page(delta, self.rows.len(), ROWS_PER_PAGE);
                self.select_row(self.pager.get_visible_range(self.rows.len(), ROWS_PER_PAGE).start);
            }
            Button::TurnDetailsPage(delta) => self.details_pager.turn_page(
                delta,
                self.rows.get(self.selected).map_or(0, |row| row.lines.len()),
                LINES_PER_PAGE,
            ),
            Button::Back => return self.on_back(game),
        }
        SceneTransition::Stay
    }

    fn update(&mut self, game: &mut Game, _seconds: f32) -> SceneTransition {
        if self.content_revision != game.content.load_info.generation {
            self.refresh_rows(game);
        }
        SceneTransition::Stay
    }

    fn on_back(&mut self, _game: &mut Game) -> SceneTransition {
        SceneTransition::Replace(ScreenId::Title)
    }
}
