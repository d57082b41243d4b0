//! The skill tree screen: the trees, side by side or on tabs, above the hotbar and the reset button.

mod chart;
mod node;
mod node_tooltip;

use super::adaptive::{ArtScale, WindowLayout, draw_centered_paragraph, get_tab_step};
use super::hotbar::draw_hotbar_row;
use crate::content::{SkillNode, SkillTree};
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, notifications};
use crate::sim::Command;
use crate::ui::{Action, Color, Font, FrameKind, InputEvent, Rect, Tint, UiBuilder};
use glam::vec2;

/// In art pixels.
const CHART_GAP: f32 = 8.0;
/// The width of the count of unspent points, in UI units.
const POINTS_WIDTH: f32 = 200.0;

#[derive(Default)]
pub struct SkillTreeScreen {
    /// The index of the visible tree, if there is space for only one.
    active_tree: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    /// The tree index and the node index.
    Node(usize, usize),
    TreeTab(usize),
    HotbarSlot(usize),
    Reset,
    Back,
}

fn get_class_trees(game: &Game) -> &[SkillTree] {
    game.content.get_skill_trees(game.hero().class)
}

fn get_node(game: &Game, button: Button) -> Option<&SkillNode> {
    let Button::Node(tree, node) = button else { return None };
    get_class_trees(game).get(tree)?.nodes.get(node)
}

/// Returns the window that fits in `bounds`, and whether it shows only one of the `tree_count` trees.
fn compute_layout(bounds: Rect, tree_count: usize) -> (WindowLayout, bool) {
    let row_size = chart::MIN_SIZE + vec2(chart::MIN_SIZE.x + CHART_GAP, 0.0) * (tree_count.max(3) - 1) as f32;
    if ArtScale::Large.can_fit(bounds, row_size) {
        return (WindowLayout::new(bounds, row_size, ArtScale::Large), false);
    }
    let scale = if ArtScale::Large.can_fit(bounds, chart::MIN_SIZE) { ArtScale::Large } else { ArtScale::Small };
    let size = chart::fit_size(scale.get_max_body_size(bounds).x);
    (WindowLayout::new(bounds, size, scale), true)
}

fn draw_reset_button(game: &Game, ui: &mut UiBuilder<Button>, rect: Rect) {
    let (content, hero) = (&game.content, game.hero());
    let (reset_error, cost) =
        (game.state().can_reset_skills(content, game.local_player()).err(), hero.get_reset_cost(content));
    let label = game.get_text(if cost.is_some() { "trees.reset" } else { "trees.reset_free" });
    let widget = ui.add_accent_button(Color::RED, Button::Reset, rect, label, reset_error.is_none());
    if let Some(item) = cost {
        let count = hero.count_item(content, item);
        let icon_rect = rect.inset(4.0).cut_left(32.0);
        ui.draw_image(content.items[item].icon, icon_rect, if count > 0 { Tint::Normal } else { Tint::Gray });
        let count_font = Font::SMALL.right_aligned();
        ui.draw_label(rect.inset_xy(8.0, 0.0).cut_right(32.0), &format!("×{count}"), count_font);
    }
    if widget.highlighted {
        let mut lines = vec![(describe_reset_cost(game), Font::SMALL)];
        if let Some(error) = reset_error {
            lines.push((
                game.get_text(notifications::get_command_error_key(error)).to_owned(),
                node_tooltip::ERROR_FONT,
            ));
        }
        ui.show_tooltip(rect, &lines);
    }
}

fn describe_reset_cost(game: &Game) -> String {
    let rules = &game.content.rules.trees;
    let key = if game.hero().get_reset_cost(&game.content).is_some() { "trees.terms" } else { "trees.terms_free" };
    game.format_text(key, &[("level", &rules.free_reset_below), ("item", &game.content.items[rules.reset_item].name)])
}

impl Screen for SkillTreeScreen {
    type Button = Button;
    const TOGGLE_ACTION: Option<Action> = Some(Action::Skills);
    const IS_ADAPTIVE: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let trees = get_class_trees(game);
        let (window, is_tabbed) = compute_layout(ui.screen, trees.len());
        let (mut header, body) = (window.header, window.body);
        let points_rect = header.cut_right(POINTS_WIDTH).inset_xy(8.0, 0.0);
        if !is_tabbed {
            // Keeps the title centered.
            header.cut_left(POINTS_WIDTH);
        }
        window.draw(ui, FrameKind::Brass, header, game.get_text("skills.title"));
        let points = game.hero().count_unspent_skill_points(&game.content);
        ui.draw_label(
            points_rect,
            &game.format_text("trees.points", &[("points", &points)]),
            Font::HEADING.right_aligned().with_color(if points > 0 { Color::AMBER } else { Color::DIM }),
        );
        if trees.is_empty() {
            ui.draw_label(body.rect, game.get_text("trees.none"), Font::BODY.centered());
        } else if is_tabbed {
            chart::build_ui(game, ui, self.active_tree.min(trees.len() - 1), body, true);
        } else {
            let size = chart::fit_size((body.get_size().x + CHART_GAP) / trees.len() as f32 - CHART_GAP);
            let pitch = size.x + CHART_GAP;
            let left = (body.get_size().x + CHART_GAP - pitch * trees.len() as f32) / 2.0;
            for index in 0..trees.len() {
                chart::build_ui(game, ui, index, body.crop(vec2(left + pitch * index as f32, 0.0), size), false);
            }
        }
        let hotbar_width = 270.0;
        draw_hotbar_row(game, ui, { window.footer }.cut_left(hotbar_width), Button::HotbarSlot);
        let mut footer = window.add_back_button(game, ui, Button::Back);
        footer.cut_left(hotbar_width + 8.0);
        draw_reset_button(game, ui, footer.cut_right(footer.w.min(200.0)));
        let help = game.format_text("trees.help", &[("most", &game.content.rules.trees.max_points)]);
        if ui.shaper.measure_width(&help, Font::TINY) < 1.6 * (footer.w - 16.0) {
            draw_centered_paragraph(ui, footer.inset_xy(8.0, 0.0), &help, Font::TINY);
        }
    }

    /// A hotbar key assigns the hovered or focused skill to that slot.
    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        if let Some(step) = get_tab_step(event) {
            let tree_count = get_class_trees(game).len().max(1) as isize;
            self.active_tree = (self.active_tree as isize + step).rem_euclid(tree_count) as usize;
        }
        let InputEvent::Down(control) = event else { return None };
        let Some(Action::Slot(slot @ 1..)) = game.controls.get_action(control) else { return None };
        let skill = get_node(game, ui.get_hovered_widget().or(ui.get_focused_widget())?)?.skill?;
        if game.hero().get_known_skills(&game.content).contains(&skill) {
            game.send_command(Command::SetSlot { slot, skill: game.content.skills.get_name(skill).to_owned() });
        }
        Some(SceneTransition::Stay)
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Node(..) => {
                if let Some(id) = get_node(game, button).map(|node| node.id.clone()) {
                    game.send_command(Command::Learn(id));
                }
                SceneTransition::Stay
            }
            Button::TreeTab(index) => {
                self.active_tree = index;
                SceneTransition::Stay
            }
            Button::HotbarSlot(slot) => SceneTransition::Push(ScreenId::SkillPicker(slot)),
            Button::Reset => {
                let on_confirm = Box::new(|game: &mut Game| {
                    game.send_command(Command::ResetSkills);
                    Ok(())
                });
                SceneTransition::Push(ScreenId::Confirm {
                    action_key: "trees.reset_confirm",
                    text: describe_reset_cost(game),
                    on_confirm,
                })
            }
            Button::Back => SceneTransition::Pop,
        }
    }
}
