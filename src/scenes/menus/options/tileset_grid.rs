//! The Tileset tab: a paged grid of previews.

use super::Button;
use crate::content::{Content, Id, Tileset};
use crate::render::paint_tileset_preview;
use crate::scenes::Game;
use crate::ui::{Bitmap, Color, Font, Paginator, Rect, UiBuilder};
use std::{collections::HashMap, rc::Rc};

const COLUMN_COUNT: usize = 4;
const PAGE_SIZE: usize = 3 * COLUMN_COUNT;
const GAP: f32 = 10.0;

#[derive(Default)]
pub struct TilesetGrid {
    pager: Option<Paginator>,
    previews: HashMap<Id<Tileset>, Rc<Bitmap>>,
    /// Revision of the content that `previews` shows.
    content_revision: u64,
}

/// `None` stands for each level's own. The newest come next, so that a mod's are on the first page.
fn list_choices(content: &Content) -> Vec<Option<Id<Tileset>>> {
    let mut choices: Vec<_> = content.tilesets.ids().map(Some).collect();
    choices.rotate_left(content.load_info.built_in_tileset_count);
    choices.insert(0, None);
    choices
}

/// The text `tileset.ID` if there is one, or else the id.
fn get_tileset_name(content: &Content, id: Id<Tileset>) -> String {
    let name = content.tilesets.get_name(id);
    content
        .text
        .get_key_value(&format!("tileset.{name}"))
        .map_or_else(|| name.replace('_', " "), |(_, text)| text.to_owned())
}

impl TilesetGrid {
    /// Paints the previews of the current page. The first page shown is that of the selected tileset.
    pub fn update(&mut self, content: &Content) {
        if std::mem::replace(&mut self.content_revision, content.load_info.generation) != content.load_info.generation {
            self.previews.clear();
        }
        let choices = list_choices(content);
        let selected_index = choices.iter().position(|&choice| choice == content.forced_tileset).unwrap_or(0);
        let pager = self.pager.get_or_insert(Paginator::for_index(selected_index, PAGE_SIZE));
        for choice in &choices[pager.get_visible_range(choices.len(), PAGE_SIZE)] {
            let id = choice.unwrap_or(content.rules.tileset);
            self.previews.entry(id).or_insert_with(|| Rc::new(paint_tileset_preview(content, id)));
        }
    }

    pub fn turn_page(&mut self, content: &Content, delta: i32) {
        self.pager.get_or_insert_default().turn_page(delta, content.tilesets.len() + 1, PAGE_SIZE);
        self.update(content);
    }

    pub fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>, area: Rect, pager_area: Rect) {
        let (content, choices, pager) = (&game.content, list_choices(&game.content), self.pager.unwrap_or_default());
        let rows = area.iter_rows((area.h + GAP) / (PAGE_SIZE / COLUMN_COUNT) as f32 - GAP, GAP);
        let cells = rows.flat_map(|row| row.split_columns(COLUMN_COUNT, GAP));
        for (&choice, mut rect) in choices[pager.get_visible_range(choices.len(), PAGE_SIZE)].iter().zip(cells) {
            let is_selected = choice == content.forced_tileset;
            let accent = if is_selected { Color::AMBER } else { Color::BRASS };
            ui.add_tile(Button::Tileset(choice), rect, accent, true, is_selected);
            let name =
                choice.map_or(game.get_text("options.own_tileset").to_owned(), |id| get_tileset_name(content, id));
            let font = Font::BODY.bold().centered().with_color(if is_selected { Color::AMBER } else { Color::TEXT });
            ui.draw_label(rect.cut_bottom(28.0).inset_xy(6.0, 0.0), &name, font);
            if let Some(preview) = self.previews.get(&choice.unwrap_or(content.rules.tileset)) {
                ui.draw_bitmap(preview, rect.inset_xy(3.0, 1.5).translate(0.0, 1.5));
            }
        }
        ui.add_page_controls(pager_area, pager, choices.len(), PAGE_SIZE, Button::TurnPage);
    }
}
