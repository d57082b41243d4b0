//! The skill node widget: a brass frame above a name plate. The frame's shape shows the kind of node.

use super::{Button, node_tooltip};
use crate::content::{NodeKind, SkillNode, SkillTree};
use crate::scenes::Game;
use crate::scenes::menus::adaptive::{ArtRect, draw_name_plate};
use crate::sim::SkillLock;
use crate::ui::{Action, Color, Font, Rect, Skin, Tint, UiBuilder};
use glam::vec2;

/// These lengths are in art pixels.
const NODE_SIZE: f32 = 42.0;
const ULTIMATE_FRAME_SIZE: f32 = 50.0;
const GOLD: Color = Color::from_hex(0xf0b840);

pub fn build_ui(
    game: &Game,
    ui: &mut UiBuilder<Button>,
    button: Button,
    tree: &SkillTree,
    node: &SkillNode,
    cell: ArtRect,
) {
    let (content, hero) = (&game.content, game.hero());
    let (rank, locks) = (hero.get_rank(content, node), hero.get_skill_locks(content, tree, node));
    let is_locked = locks
        .iter()
        .any(|lock| matches!(lock, SkillLock::Tier(_) | SkillLock::Prerequisite(_) | SkillLock::Unimplemented));
    let (scale, node_size) = (cell.scale, cell.scale.apply(NODE_SIZE));
    let top = cell.rect.y + scale.select(6.0, 5.0);
    let rect = Rect { y: top, ..cell.rect.centered(node_size.min(cell.rect.w - 2.0), node_size) };
    let widget = ui.add_widget(button, rect, locks.is_empty());

    let (frame_name, frame_size) = match node.kind {
        NodeKind::Active => ("node_active", NODE_SIZE),
        NodeKind::Passive => ("node_passive", NODE_SIZE),
        NodeKind::Ultimate => ("node_ultimate", ULTIMATE_FRAME_SIZE),
    };
    let frame_tint = match () {
        _ if rank > 0 || widget.highlighted => Tint::Normal,
        _ if is_locked => Tint::Dark,
        _ => Tint::Dim,
    };
    let frame = rect.inset(scale.apply(NODE_SIZE - frame_size) / 2.0);
    ui.draw_image(game.get_image(frame_name), frame, frame_tint);
    let tint = match () {
        _ if rank > 0 || locks.is_empty() => Tint::Normal,
        _ if is_locked && !widget.highlighted => Tint::Gray,
        _ => Tint::Dim,
    };
    ui.draw_image(
        node.icon.or(game.get_image("skills")),
        scale.center_icon(rect).translate(0.0, f32::from(widget.pressed)),
        tint,
    );
    if widget.focused {
        ui.draw_focus(rect.inset(-2.0));
    }

    let rank_text = if node.is_implemented {
        format!("{rank} / {}", node.max_rank)
    } else {
        game.get_text("trees.later").to_owned()
    };
    let badge_color = match () {
        _ if locks.is_empty() => Color::GREEN,
        _ if rank > 0 => GOLD,
        _ => Color::DIM,
    };
    let font = Font::TINY.bold().centered().with_color(badge_color);
    let badge_width = ui.shaper.measure_width(&rank_text, font) + 8.0;
    // A small node is too small to be overlapped, so its rank and its key are beside it.
    let badge_center = scale.select(
        vec2(rect.center().x, rect.bottom() - 2.0),
        vec2(rect.right() + 3.0 + badge_width / 2.0, rect.center().y),
    );
    let badge = Rect::from_center(badge_center, badge_width, 14.0);
    ui.fill_rect(badge, Color::BLACK);
    ui.draw_border(badge, 1.0, badge_color.lerp(Color::BLACK, 0.3));
    ui.draw_label(badge, &rank_text, font);
    let name_top = badge.bottom().max(rect.bottom() + 1.0);
    let name_area = Rect { y: name_top, h: cell.rect.bottom() - name_top, ..cell.rect }.inset_xy(1.0, 0.0);
    let is_dimmed = is_locked && rank == 0;
    let (skin, text_color) = if is_dimmed { (Skin::Tile, Color::DIM) } else { (Skin::Keycap, Color::INK) };
    draw_name_plate(ui, name_area, &node.name, Font::TINY.with_color(text_color), skin);
    if let Some(slot) = hero.hotbar.iter().position(|&slot_skill| slot_skill.is_some() && slot_skill == node.skill) {
        let key = game.get_binding_label(Action::Slot(slot));
        let position = scale
            .select(vec2(rect.x - 4.0, rect.y + 6.0), vec2(rect.x - 3.0 - ui.measure_keycap(&key), rect.center().y));
        ui.draw_keycap(position.x, position.y, &key);
    }
    if widget.highlighted {
        let anchor = Rect { h: cell.rect.bottom() - rect.y, ..rect };
        ui.show_tooltip_cards(anchor, &[(node_tooltip::describe_node(game, tree, node), GOLD)]);
    }
}
