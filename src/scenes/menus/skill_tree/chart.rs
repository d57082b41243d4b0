//! One skill tree, drawn as an organisation chart on a stained-glass window. Lengths are in art pixels.

use super::{Button, get_class_trees, node};
use crate::content::{SkillNode, SkillTree};
use crate::scenes::Game;
use crate::scenes::menus::adaptive::{ArtRect, add_tabs, draw_centered_paragraph};
use crate::ui::{Color, FRAME_OUTSET, Font, FrameKind, Rect, Tint, UiBuilder};
use glam::{Vec2, vec2};

const TIER_COUNT: usize = SkillNode::ULTIMATE_TIER as usize;
/// The size of the repeated glass image. Each tier is one row of tiles.
const TILE_SIZE: Vec2 = Vec2::new(40.0, 74.0);
const HALO_WIDTH: f32 = 200.0;
const BORDER: f32 = 12.0;
const HEADER_HEIGHT: f32 = 40.0;
const MIN_TILE_COUNT: f32 = 6.0;
const MAX_TILE_COUNT: f32 = 16.0;
pub const MIN_SIZE: Vec2 = Vec2::new(
    MIN_TILE_COUNT * TILE_SIZE.x + 2.0 * BORDER,
    HEADER_HEIGHT + TIER_COUNT as f32 * TILE_SIZE.y + 2.0 * BORDER,
);
const LEAD: Color = Color::from_hex(0x14101c);

/// The size of the widest chart, in whole tiles, that is at most `max_width` wide.
pub fn fit_size(max_width: f32) -> Vec2 {
    let tile_count = ((max_width - 2.0 * BORDER) / TILE_SIZE.x).floor().clamp(MIN_TILE_COUNT, MAX_TILE_COUNT);
    vec2(tile_count * TILE_SIZE.x + 2.0 * BORDER, MIN_SIZE.y)
}

fn get_color(tree: &SkillTree) -> Color {
    tree.color.map_or(Color::GREEN, Color::from)
}

/// The cell of each node: its tier's row, divided equally among that tier's nodes.
fn compute_node_cells(tree: &SkillTree, rows: &[ArtRect]) -> Vec<ArtRect> {
    let compute_cell = |(index, node): (usize, &SkillNode)| {
        let count_in_tier = |nodes: &[SkillNode]| nodes.iter().filter(|other| other.tier == node.tier).count();
        let row = rows[usize::from(node.tier) - 1];
        let mut cells = row.rect.split_columns(count_in_tier(&tree.nodes), 0.0);
        ArtRect { rect: cells.nth(count_in_tier(&tree.nodes[..index])).unwrap_or(row.rect), ..row }
    };
    tree.nodes.iter().enumerate().map(compute_cell).collect()
}

/// Draws the glass of `tier`, which is dark until the tier is unlocked.
fn draw_tier(game: &Game, ui: &mut UiBuilder<Button>, tree: &SkillTree, tier: u8, row: ArtRect) {
    let required = game.content.rules.trees.points_to_unlock(tier);
    let (is_locked, width) = (game.hero().count_tree_points(tree) < required, row.get_size().x);
    let draw_tiles = |ui: &mut UiBuilder<Button>, image_name| {
        for column in 0..(width / TILE_SIZE.x).round() as usize {
            row.crop(vec2(column as f32 * TILE_SIZE.x, 0.0), TILE_SIZE).draw_background(game, ui, image_name);
        }
    };
    draw_tiles(ui, "glass_panes");
    ui.fill_rect(row.rect, get_color(tree).with_opacity(0.5));
    draw_tiles(ui, "glass_leads");
    if is_locked {
        ui.fill_rect(row.rect, LEAD.with_opacity(0.58));
    }
    if tier == SkillNode::ULTIMATE_TIER {
        let halo = row.get_region((width - HALO_WIDTH) / 2.0, 0.0, HALO_WIDTH, TILE_SIZE.y);
        ui.draw_image(game.get_image("glass_halo"), halo, if is_locked { Tint::Dim } else { Tint::Normal });
    }
    ui.fill_rect(row.get_region(0.0, -1.0, width, 3.0), LEAD);
    if is_locked {
        let (label, font) = (game.format_text("trees.tier_needs", &[("points", &required)]), Font::TINY);
        // The label is in the margin above the row's nodes.
        let size = vec2(ui.shaper.measure_width(&label, font) + 8.0, 14.0);
        let plate = Rect::new(row.rect.x, row.rect.y - 2.0, size.x, size.y);
        ui.fill_rect(plate, LEAD);
        ui.draw_label(plate, &label, font.centered());
    }
}

/// Draws a right-angled line from the name plate of the node in `from` to the node in `to`.
fn draw_connector(ui: &mut UiBuilder<Button>, from: ArtRect, to: ArtRect, color: Color) {
    let (start, end) = (from.rect.center(), to.rect.center());
    let (bend_y, width) = (from.rect.bottom() + from.scale.apply(0.5), from.scale.apply(3.0));
    let points = [start, vec2(start.x, bend_y), vec2(end.x, bend_y), end];
    for (margin, color) in [(1.5, LEAD), (0.0, color)] {
        for [a, b] in points.array_windows() {
            let size = (*a - *b).abs() + width + 2.0 * margin;
            ui.fill_rect(Rect::from_center(a.midpoint(*b), size.x, size.y), color);
        }
    }
}

fn draw_title(game: &Game, ui: &mut UiBuilder<Button>, tree: &SkillTree, mut row: Rect) {
    let points = game.format_text("trees.spent", &[("points", &game.hero().count_tree_points(tree))]);
    let font = Font::SMALL.bold().right_aligned().with_color(get_color(tree));
    ui.draw_label(row.cut_right(ui.shaper.measure_width(&points, font) + 8.0), &points, font);
    ui.draw_label(row, &tree.name, Font::HEADING.with_color(get_color(tree)));
}

fn add_tree_tabs(game: &Game, ui: &mut UiBuilder<Button>, active_tree: usize, row: Rect) {
    let format_label = |tree: &SkillTree| format!("{} ({})", tree.name, game.hero().count_tree_points(tree));
    let tabs: Vec<_> = (0..).map(Button::TreeTab).zip(get_class_trees(game).iter().map(format_label)).collect();
    add_tabs(ui, row, &tabs, Button::TreeTab(active_tree));
}

/// If `is_tabbed`, the header has a tab for each tree instead of this tree's name.
pub fn build_ui(game: &Game, ui: &mut UiBuilder<Button>, tree_index: usize, area: ArtRect, is_tabbed: bool) {
    let (tree, width) = (&get_class_trees(game)[tree_index], area.get_size().x - 2.0 * BORDER);
    ui.draw_framed_panel(FrameKind::StainedGlass, area.rect.inset(FRAME_OUTSET));
    let get_row =
        |index| area.crop(vec2(BORDER, BORDER + HEADER_HEIGHT + index as f32 * TILE_SIZE.y), TILE_SIZE.with_x(width));
    let rows: Vec<ArtRect> = (0..TIER_COUNT).map(get_row).collect();
    for (tier, &row) in (1..).zip(&rows) {
        draw_tier(game, ui, tree, tier, row);
    }
    let nodes: Vec<_> = tree.nodes.iter().zip(compute_node_cells(tree, &rows)).collect();
    for &(node, cell) in &nodes {
        for &(prerequisite, from) in nodes.iter().filter(|(other, _)| node.prerequisites.contains(&other.id)) {
            let is_learned = game.hero().get_rank(&game.content, prerequisite) > 0;
            draw_connector(ui, from, cell, if is_learned { Color::AMBER } else { Color::BRASS.lerp(LEAD, 0.3) });
        }
    }
    for (index, &(node, cell)) in nodes.iter().enumerate() {
        node::build_ui(game, ui, Button::Node(tree_index, index), tree, node, cell);
    }
    let mut header = area.get_region(BORDER, BORDER, width, HEADER_HEIGHT - 1.0);
    let description_font = if is_tabbed {
        add_tree_tabs(game, ui, tree_index, header.cut_top(area.scale.apply(23.0)));
        Font::TINY.centered()
    } else {
        draw_title(game, ui, tree, header.cut_top(26.0).inset_xy(6.0, 0.0));
        Font::TINY
    };
    draw_centered_paragraph(ui, header.inset_xy(6.0, 0.0), &tree.description, description_font);
}
