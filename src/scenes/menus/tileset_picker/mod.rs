//! The tileset picker: the player clicks the cells of a dropped sheet, sees them in a dungeon, and gets a mod.

mod draft;
mod sheet;

use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::scenes::tooltips::get_variant_key;
use crate::storage::get_mod_name;
use crate::ui::{Bitmap, Color, DrawCommand, Font, InputEvent, Paginator, Rect, UiBuilder};
use anyhow::{Context, Result};
use draft::{DraftMod, render_preview};
use glam::{IVec2, UVec2, Vec2, uvec2};
use serde::Serialize;
use serde_json::{Value, json};
use sheet::SourceSheet;
use std::{collections::BTreeMap, path::Path, rc::Rc};

/// The columns and rows of cells on one page.
const PAGE_CELLS: UVec2 = uvec2(16, 12);
/// In world pixels.
const PREVIEW_SIZE: IVec2 = IVec2::new(540, 380);
const MAX_CELL_SIDE: u32 = 512;

/// What a picked cell is used for. The player is asked for each in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TileRole {
    Floor,
    Wall,
    WallFace,
    WornFloor,
    Portal,
    Decoration,
}

impl TileRole {
    const ALL: [Self; 6] = [Self::Floor, Self::Wall, Self::WallFace, Self::WornFloor, Self::Portal, Self::Decoration];
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GridField {
    TileSize,
    Margin,
    Spacing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    /// Its index along the rows of the sheet.
    Cell(u32),
    Role(TileRole),
    Adjust(GridField, i32),
    ToggleColorKey,
    ToggleEdges,
    TurnPage(i32),
    Keep,
    Cancel,
}

pub struct TilesetPicker {
    sheet: SourceSheet,
    /// The sheet with its color key applied.
    keyed_bitmap: Rc<Bitmap>,
    draft: DraftMod,
    cells_by_role: BTreeMap<TileRole, u32>,
    role: TileRole,
    /// Whether the game adds its own rim and shadow to walls.
    has_edges: bool,
    pager: Paginator,
    preview: Option<Rc<Bitmap>>,
}

impl TilesetPicker {
    pub fn new(game: &Game, path: &Path) -> Result<Self> {
        let sheet = SourceSheet::read(path).with_context(|| path.display().to_string())?;
        let draft = DraftMod::create(game, &sheet)?;
        let (keyed_bitmap, cells_by_role, pager) =
            (Rc::new(Bitmap::placeholder()), BTreeMap::new(), Paginator::default());
        let mut picker = Self {
            sheet,
            keyed_bitmap,
            draft,
            cells_by_role,
            role: TileRole::Floor,
            has_edges: true,
            pager,
            preview: None,
        };
        picker.apply_color_key();
        picker.preview = render_preview(&game.content, PREVIEW_SIZE).map(Rc::new);
        Ok(picker)
    }

    fn apply_color_key(&mut self) {
        self.keyed_bitmap = Rc::new(self.sheet.bitmap.clone().with_color_key(self.sheet.color_key));
    }

    /// The floor stands in for each tile that is not picked yet. `None` until it is picked.
    fn build_tileset(&self) -> Option<Value> {
        let (SourceSheet { grid, color_key, tiled_tileset, files, .. }, cells) = (&self.sheet, &self.cells_by_role);
        let floor = *cells.get(&TileRole::Floor)?;
        let get_cell = |role: TileRole| cells.get(&role).copied().unwrap_or(floor);
        let mut sheet = json!({"image": format!("graphics/{}", files[0].1)});
        if tiled_tileset.is_none() {
            (sheet["tile_size"], sheet["margin"]) = (grid.cell_size.x.into(), grid.margin.into());
            sheet["spacing"] = grid.spacing.into();
        }
        color_key.iter().for_each(|color_key| sheet["colour_key"] = json!(color_key));
        let mut wall = json!({"image": get_cell(TileRole::Wall), "draw_edges": self.has_edges});
        cells.get(&TileRole::WallFace).iter().for_each(|face| wall["face"] = json!(face));
        let wang_color =
            tiled_tileset.as_ref().and_then(|tileset| tileset.find_wang_color(*cells.get(&TileRole::Wall)?));
        if let Some((wang_set, color)) = wang_color.filter(|_| !self.has_edges) {
            wall["autotile"] = json!({"wang_set": wang_set, "colour": color});
        }
        let mut tileset = json!({"sheet": sheet, "floor": floor, "wall": wall});
        cells.get(&TileRole::WornFloor).iter().for_each(|cell| tileset["floor:worn"] = json!(cell));
        (tileset["portal"], tileset["decoration"]) =
            (get_cell(TileRole::Portal).into(), get_cell(TileRole::Decoration).into());
        tileset["unknown"] = floor.into();
        Some(tileset)
    }

    fn refresh_preview(&mut self) -> Result<()> {
        if let Some(tileset) = self.build_tileset() {
            self.preview = render_preview(&self.draft.write_tileset(&tileset)?, PREVIEW_SIZE).map(Rc::new);
        }
        Ok(())
    }

    fn pick_cell(&mut self, index: u32) {
        self.cells_by_role.insert(self.role, index);
        // A Wang set has its own edges.
        if self.role == TileRole::Wall
            && let Some(tileset) = &self.sheet.tiled_tileset
        {
            self.has_edges = tileset.find_wang_color(index).is_none();
        }
        self.role = TileRole::ALL.into_iter().find(|role| !self.cells_by_role.contains_key(role)).unwrap_or(self.role);
    }

    /// Cell numbers depend on the grid, so changing it clears the picks.
    fn adjust_grid(&mut self, field: GridField, delta: i32) {
        let grid = &mut self.sheet.grid;
        let max_side = grid.image_size.min_element().min(MAX_CELL_SIDE);
        match field {
            GridField::TileSize => {
                let step = if grid.cell_size.x.saturating_add_signed(delta) > 32 { 4 } else { 1 };
                grid.cell_size = UVec2::splat(grid.cell_size.x.saturating_add_signed(delta * step).clamp(1, max_side));
            }
            GridField::Margin => grid.margin = grid.margin.saturating_add_signed(delta).min(max_side),
            GridField::Spacing => grid.spacing = grid.spacing.saturating_add_signed(delta).min(max_side),
        }
        (self.cells_by_role, self.role) = (BTreeMap::new(), TileRole::Floor);
    }

    fn keep_tileset(&self, game: &mut Game) -> Result<()> {
        let path = self.draft.install(game)?;
        game.change_settings(|settings| {
            settings.disabled_mods.remove(&get_mod_name(&path));
            settings.tileset = Some(self.draft.name.clone());
        });
        game.add_art_mod(path.clone())?;
        game.select_tileset(game.content.tilesets.find_id(&self.draft.name));
        let text = game.format_text("picker.kept", &[("folder", &path.display())]);
        game.notifications.show_toast_for(&text, Color::GREEN, 10.0);
        Ok(())
    }

    /// The columns and rows of pages.
    fn count_pages(&self) -> UVec2 {
        ((self.sheet.grid.count_cells() + PAGE_CELLS - 1) / PAGE_CELLS).max(UVec2::ONE)
    }

    fn draw_cell(&self, ui: &mut UiBuilder<Button>, index: u32, rect: Rect) {
        let Some(origin) = self.sheet.grid.find_cell_origin(index) else { return };
        let (origin, size) = (origin.as_vec2(), self.sheet.grid.cell_size.as_vec2());
        let source_rect = Rect::new(origin.x, origin.y, size.x, size.y);
        ui.commands.push(DrawCommand::Bitmap { bitmap: self.keyed_bitmap.clone(), source_rect, rect });
    }

    fn draw_sheet(&self, ui: &mut UiBuilder<Button>, area: Rect) {
        ui.draw_box(area);
        let (cell_count, page_count) = (self.sheet.grid.count_cells(), self.count_pages());
        let page = self.pager.get_visible_range(page_count.element_product() as usize, 1).start as u32;
        let first = uvec2(page % page_count.x, page / page_count.x) * PAGE_CELLS;
        let (area, shown_count) = (area.inset(6.0), cell_count.min(PAGE_CELLS).max(UVec2::ONE).as_vec2());
        let stride = (area.size() / shown_count).min_element().floor().min(72.0);
        let (top_left, count) = (area.center() - shown_count * stride / 2.0, (cell_count - first).min(PAGE_CELLS));
        for offset in (0..count.y).flat_map(|y| (0..count.x).map(move |x| uvec2(x, y))) {
            let (cell, position) = (first + offset, top_left + offset.as_vec2() * stride);
            let (index, rect) =
                (cell.y * cell_count.x + cell.x, Rect::new(position.x, position.y, stride, stride).inset(1.5));
            let widget = ui.add_widget(Button::Cell(index), rect, true);
            ui.fill_rect(rect, Color::RAISED);
            self.draw_cell(ui, index, rect);
            if widget.highlighted {
                ui.draw_border(rect.inset(-1.5), 2.0, Color::WHITE);
            } else if self.cells_by_role.values().any(|&picked| picked == index) {
                ui.draw_border(rect.inset(-1.5), 2.0, Color::AMBER);
            }
        }
    }

    fn draw_grid_fields(&self, game: &Game, ui: &mut UiBuilder<Button>, area: Rect) {
        let (grid, is_enabled) = (self.sheet.grid, self.sheet.tiled_tileset.is_none());
        let fields = [
            (GridField::TileSize, grid.cell_size.x),
            (GridField::Margin, grid.margin),
            (GridField::Spacing, grid.spacing),
        ];
        for ((field, value), mut rect) in fields.into_iter().zip(area.split_columns(fields.len(), 12.0)) {
            for (delta, label, button_rect) in [(-1, "-", rect.cut_left(32.0)), (1, "+", rect.cut_right(32.0))] {
                ui.add_accent_button(Color::BRASS, Button::Adjust(field, delta), button_rect, label, is_enabled);
            }
            let text = game.format_text(&get_variant_key("picker_grid", field), &[("pixels", &value)]);
            ui.draw_label(rect.inset_xy(4.0, 0.0), &text, Font::SMALL.centered());
        }
    }

    fn draw_roles(&self, game: &Game, ui: &mut UiBuilder<Button>, area: Rect) {
        let cells = area.iter_rows(44.0, 6.0).flat_map(|row| row.split_columns(3, 6.0));
        for (role, rect) in TileRole::ALL.into_iter().zip(cells) {
            let accent = if role == self.role { Color::AMBER } else { Color::BRASS };
            ui.add_tile(Button::Role(role), rect, accent, true, role == self.role);
            let mut inner = rect.inset(6.0);
            let slot = inner.cut_left(32.0);
            ui.fill_rect(slot, Color::BLACK);
            self.cells_by_role.get(&role).iter().for_each(|&&index| self.draw_cell(ui, index, slot));
            inner.cut_left(8.0);
            ui.draw_label(inner, game.get_text(&get_variant_key("picker_role", role)), Font::SMALL.bold());
        }
    }
}

impl Screen for TilesetPicker {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let title = game.format_text("picker.title", &[("name", &self.draft.name)]);
        let mut area = ui.draw_window(&title, 1240.0, 690.0);
        let mut footer = area.cut_bottom(40.0);
        area.cut_bottom(12.0);
        let mut side = area.cut_right(PREVIEW_SIZE.x as f32);
        area.cut_right(18.0);
        let prompt = game.get_text(&get_variant_key("picker_prompt", self.role)).to_owned();
        ui.draw_label(area.cut_top(28.0), &prompt, Font::BODY.bold().with_color(Color::AMBER));
        let fields_area = area.cut_bottom(34.0);
        self.draw_sheet(ui, area.inset_xy(0.0, 8.0));
        self.draw_grid_fields(game, ui, fields_area);

        self.draw_roles(game, ui, side.cut_top(94.0));
        let toggles = [
            (Button::ToggleEdges, "picker.edges", self.has_edges),
            (Button::ToggleColorKey, "picker.colour_key", self.sheet.color_key.is_some()),
        ];
        for ((button, key, is_on), rect) in toggles.into_iter().zip(side.cut_bottom(34.0).split_columns(2, 8.0)) {
            let state = game.get_text(if is_on { "options.on" } else { "options.off" });
            ui.add_button(button, rect, &game.format_text(key, &[("state", &state)]));
        }
        if let Some(preview) = &self.preview {
            let Vec2 { x: width, y: height } = PREVIEW_SIZE.as_vec2();
            ui.draw_bitmap(preview, side.centered(width, height));
            ui.draw_border(side.centered(width, height), 1.0, Color::BORDER);
        }
        let page_count = self.count_pages().element_product() as usize;
        ui.add_page_controls(footer.cut_left(200.0), self.pager, page_count, 1, Button::TurnPage);
        ui.add_button(Button::Cancel, footer.cut_right(170.0), game.get_text("picker.cancel"));
        footer.cut_right(12.0);
        let is_complete = [TileRole::Floor, TileRole::Wall].iter().all(|role| self.cells_by_role.contains_key(role));
        ui.add_accent_button(
            Color::AMBER,
            Button::Keep,
            footer.cut_right(240.0),
            game.get_text("picker.keep"),
            is_complete,
        );
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, _ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        let InputEvent::Wheel(steps) = event else { return None };
        Some(self.on_press(game, Button::TurnPage(-steps.signum())))
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Cell(index) => self.pick_cell(index),
            Button::Role(role) => self.role = role,
            Button::Adjust(field, delta) => self.adjust_grid(field, delta),
            Button::ToggleEdges => self.has_edges ^= true,
            Button::ToggleColorKey => {
                self.sheet.color_key = self.sheet.color_key.is_none().then(|| self.sheet.suggest_color_key());
                self.apply_color_key();
            }
            Button::TurnPage(delta) => self.pager.turn_page(delta, self.count_pages().element_product() as usize, 1),
            Button::Keep => {
                let error = self.keep_tileset(game).err();
                return error.map_or(SceneTransition::Pop, |error| {
                    SceneTransition::Replace(ScreenId::for_error("notice.failed", &error))
                });
            }
            Button::Cancel => return SceneTransition::Pop,
        }
        if matches!(button, Button::Cell(_) | Button::ToggleEdges | Button::ToggleColorKey)
            && let Err(error) = self.refresh_preview()
        {
            return SceneTransition::Push(ScreenId::for_error("notice.failed", &error));
        }
        SceneTransition::Stay
    }
}
