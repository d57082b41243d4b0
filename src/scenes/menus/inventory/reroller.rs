//! The affix reroll pane, drawn as a slot machine.

use super::{Button, InventoryScreen, gear_tooltip};
use crate::content::Rarity;
use crate::scenes::Game;
use crate::scenes::menus::adaptive::{ArtRect, draw_centered_paragraph};
use crate::sim::{Currency, Gear};
use crate::ui::{Color, Font, Paginator, Rect, Tint, UiBuilder, format_compact};

/// The number of affixes on a page, if they do not all fit.
const AFFIX_PAGE_SIZE: usize = 2;
const GAP: f32 = 3.0;
const ROW_PADDING: f32 = 8.0;

/// Adds a row for each affix of `gear`. Returns the page if only one page of them fits in `area`.
fn add_affix_rows(
    game: &Game,
    ui: &mut UiBuilder<Button>,
    area: ArtRect,
    gear: &Gear,
    selected: usize,
) -> Option<Paginator> {
    let (font, mut rows) = (area.scale.select(Font::SMALL, area.scale.get_font()), area.rect);
    let texts: Vec<String> = gear.affixes.iter().map(|rolled| gear_tooltip::describe_affix(game, rolled)).collect();
    let measure_row = |text: &String| ui.shaper.measure_height(text, font, rows.w - 2.0 * ROW_PADDING) + ROW_PADDING;
    let heights: Vec<f32> = texts.iter().map(measure_row).collect();
    let sum_heights = |heights: &[f32]| heights.iter().map(|height| height + GAP).sum::<f32>();
    let page = (sum_heights(&heights) > rows.h).then(|| Paginator::for_index(selected, AFFIX_PAGE_SIZE));
    let visible = page.map_or(0..texts.len(), |page| page.get_visible_range(texts.len(), AFFIX_PAGE_SIZE));
    let extra_height =
        ((rows.h - sum_heights(&heights[visible.clone()])) / visible.len() as f32).min(area.scale.apply(14.0)).floor();
    for index in visible {
        let rect = rows.cut_top(heights[index] + extra_height);
        rows.cut_top(GAP);
        let accent = gear_tooltip::get_rarity_color(game, Rarity::Magic);
        ui.add_tile(Button::Affix(index), rect, accent, true, index == selected);
        draw_centered_paragraph(ui, rect.inset_xy(ROW_PADDING, 0.0), &texts[index], font);
    }
    page
}

fn add_payment_buttons(game: &Game, ui: &mut UiBuilder<Button>, row: Rect, gear: &Gear) {
    let prices = [(Currency::Scrap, "reroll.for_scrap"), (Currency::Paste, "reroll.for_paste")];
    for ((currency, key), rect) in prices.into_iter().zip(row.split_columns(2, GAP)) {
        let cost = currency.get_reroll_cost(&game.content, gear);
        let label = game.format_text(key, &[("price", &format_compact(cost as f32))]);
        let can_pay = cost <= currency.get_balance(game.hero());
        ui.add_accent_button(Color::AMBER, Button::Reroll(currency), rect, &label, can_pay);
    }
}

fn add_undo_button(game: &Game, ui: &mut UiBuilder<Button>, rect: Rect) {
    let shop_session = game.state().players[game.local_player()].shop_session.as_ref();
    let last_reroll = shop_session.and_then(|session| session.last_reroll.as_ref());
    let label = game.get_text("reroll.keep_old");
    if ui.add_accent_button(Color::BRASS, Button::KeepOldAffix, rect, label, last_reroll.is_some()).highlighted
        && let Some((.., old_affix)) = last_reroll
    {
        ui.show_tooltip(rect, &[(gear_tooltip::describe_affix(game, old_affix), Font::SMALL)]);
    }
}

impl InventoryScreen {
    /// Selects the first affix of the page `delta` pages away.
    pub(super) fn turn_affix_page(&mut self, game: &Game, delta: i32) {
        if let Some((slot, selected)) = &mut self.reroll_selection
            && let Some(gear) = game.hero().inventory.get(*slot)
        {
            let mut page = Paginator::for_index(*selected, AFFIX_PAGE_SIZE);
            page.turn_page(delta, gear.affixes.len(), AFFIX_PAGE_SIZE);
            *selected = page.get_visible_range(gear.affixes.len(), AFFIX_PAGE_SIZE).start;
        }
    }

    pub(super) fn draw_reroller(&self, game: &Game, ui: &mut UiBuilder<Button>, pane: ArtRect) {
        pane.draw_background(game, ui, "reroll_cabinet");
        let selection = self.reroll_selection.and_then(|(slot, affix)| Some((game.hero().inventory.get(slot)?, affix)));
        let rerollable = selection.filter(|(gear, _)| !gear.affixes.is_empty());
        let icon = rerollable.and_then(|(gear, _)| gear.get_item(&game.content)?.icon).or(game.get_image("scrap"));
        ui.draw_image(icon, pane.scale.center_icon(pane.get_region(14.0, 14.0, 60.0, 66.0)), Tint::Normal);
        let prompt = game.get_text(if rerollable.is_some() { "reroll.choose_affix" } else { "reroll.patter" });
        let prompt_font = pane.scale.select(Font::SMALL, Font::TINY).with_color(Color::AMBER);
        draw_centered_paragraph(ui, pane.get_region(82.0, 14.0, 206.0, 66.0), prompt, prompt_font);
        let Some((gear, selected)) = rerollable else {
            let text = game.get_text(if selection.is_some() { "reroll.no_affixes" } else { "reroll.choose_piece" });
            return draw_centered_paragraph(ui, pane.get_region(40.0, 90.0, 224.0, 196.0), text, Font::BODY.centered());
        };
        let name_font = pane.scale.select(Font::HEADING, Font::BODY.bold()).centered();
        ui.draw_label(
            pane.get_region(14.0, 89.0, 276.0, 22.0),
            &gear.format_name(&game.content),
            name_font.with_color(gear_tooltip::get_rarity_color(game, gear.rarity)),
        );
        let list = ArtRect { rect: pane.get_region(13.0, 112.0, 278.0, 176.0), ..pane };
        let page = add_affix_rows(game, ui, list, gear, selected);
        add_payment_buttons(game, ui, pane.get_region(10.0, 295.0, 284.0, 28.0), gear);
        let mut row = pane.get_region(10.0, 325.0, 284.0, 28.0);
        if let Some(page) = page {
            let rect = row.cut_right(pane.scale.apply(super::slots::PAGE_CONTROLS_WIDTH));
            ui.add_page_controls(rect, page, gear.affixes.len(), AFFIX_PAGE_SIZE, Button::TurnAffixPage);
            row.cut_right(GAP);
        }
        add_undo_button(game, ui, row);
    }
}
