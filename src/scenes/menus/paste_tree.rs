//! The Paste Tree screen: nodes that float in a vat and are bought with Profit Paste.

use super::adaptive::{ArtRect, ArtScale, WindowLayout, draw_name_plate};
use crate::content::PasteNode;
use crate::scenes::scene::{FrameRate, SceneTransition, Screen};
use crate::scenes::{Game, tooltips};
use crate::sim::{Command, NodeState};
use crate::ui::{Action, Color, Font, FrameKind, InputEvent, LEFT_BUTTON, Rect, Skin, Tint, UiBuilder, format_grouped};
use glam::{Vec2, vec2};

/// These lengths are in art pixels.
const VAT_SIZE: Vec2 = Vec2::splat(360.0);
const SIDEBAR_GAP: f32 = 6.0;
const BODY_SIZE: Vec2 = Vec2::new(614.0, VAT_SIZE.y);
const NODE_SIZE: f32 = 46.0;
const MAX_NAME_WIDTH: f32 = 160.0;
const BUBBLE_COUNT: usize = 30;
const PIPE_COLOR: Color = Color::from_hex(0x9c5832);

pub struct PasteTreeScreen {
    selected: usize,
    /// Whether the last press was a click. A click only selects a node, so that a misclick cannot buy it.
    by_pointer: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Node(usize),
    Buy,
    Back,
}

fn get_nodes(game: &Game) -> &[PasteNode] {
    game.content.get_paste_nodes(game.hero().class)
}

/// The center of each node, scaled to fill `area`.
fn compute_node_positions(nodes: &[PasteNode], area: Rect) -> Vec<Vec2> {
    let grid_position = |(index, node): (usize, &PasteNode)| {
        node.position.map_or(vec2((index % 3) as f32, (index / 3) as f32), Vec2::from)
    };
    let grid_positions: Vec<Vec2> = nodes.iter().enumerate().map(grid_position).collect();
    let [min, max] = [Vec2::min, Vec2::max].map(|pick| grid_positions.iter().copied().reduce(pick).unwrap_or_default());
    grid_positions
        .iter()
        .map(|&position| area.center() + (position - min.midpoint(max)) / (max - min).max(Vec2::ONE) * area.size())
        .collect()
}

/// Draws bubbles that rise through `liquid`, each at its own speed.
fn draw_bubbles(game: &Game, ui: &mut UiBuilder<Button>, liquid: ArtRect) {
    for index in 0..BUBBLE_COUNT {
        // The fractional parts of multiples of an irrational number are evenly distributed.
        let [x, phase, speed] = [0.618_034, 0.414_214, 0.732_051].map(|step| (index as f32 * step).fract());
        let (image_name, size) = if index % 3 == 0 { ("bubble_large", 14.0) } else { ("bubble_small", 7.0) };
        let progress = (phase + ui.age * (0.06 + 0.08 * speed)).fract();
        let sway = 0.015 * (progress * 20.0 + phase * 6.0).sin();
        let position = vec2(0.02 + 0.96 * x + sway, 1.0 - progress) * (liquid.get_size() - size);
        liquid.crop(position.round(), Vec2::splat(size)).draw_background(game, ui, image_name);
    }
}

/// Draws a pipe from `from` to `to`. If `is_flowing`, paste moves along it.
fn draw_pipe(ui: &mut UiBuilder<Button>, from: Vec2, to: Vec2, scale: ArtScale, is_flowing: bool) {
    let core_color =
        if is_flowing { Color::PASTE.lerp(Color::BLACK, 0.25) } else { PIPE_COLOR.lerp(Color::BLACK, 0.6) };
    for (width, color) in [(9.0, Color::BLACK), (7.0, PIPE_COLOR), (3.0, core_color)] {
        ui.draw_line(from, to, scale.apply(width), color);
    }
    if is_flowing {
        for phase in [0.0, 0.25, 0.5, 0.75] {
            let position = from.lerp(to, (phase + ui.age * 0.2).fract());
            let drop = Rect::from_center(position, scale.apply(3.0), scale.apply(3.0));
            ui.fill_rect(drop, Color::PASTE.lerp(Color::WHITE, 0.6));
        }
    }
}

fn draw_balance(game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect, scale: ArtScale) {
    let (balance, price) = (game.hero().paste, game.content.rules.paste_per_node);
    ui.draw_image(game.get_image("paste"), scale.center_icon(area.cut_left(area.h)), Tint::Normal);
    area.cut_left(4.0);
    let text = game.format_text("inventory.paste", &[("amount", &format_grouped(balance))]);
    let font = scale.select(Font::HEADING, Font::BODY.bold()).with_color(Color::PASTE);
    ui.draw_label(area.cut_top(scale.apply(22.0)), &text, font);
    ui.draw_progress_bar(area.cut_top(scale.apply(11.0)), balance as f32 / price as f32, Color::PASTE);
}

fn draw_node_details(game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect, scale: ArtScale, node: &PasteNode) {
    let title = (node.name.clone(), scale.select(Font::TITLE, Font::HEADING));
    ui.draw_paragraphs(&mut area, &[title, (ui.apply_glitch(&node.description), tooltips::FLAVOR_FONT)]);
    area.cut_top(scale.apply(8.0));
    let describe_power = |font| tooltips::describe_power(game, &node.power, font);
    let largest_fitting = [scale.select(Font::BODY, Font::SMALL), Font::SMALL]
        .into_iter()
        .map(describe_power)
        .find(|lines| ui.measure_paragraphs(lines, area.w) <= area.h);
    let lines = largest_fitting.unwrap_or_else(|| describe_power(Font::TINY.with_color(Color::TEXT)));
    ui.draw_paragraphs(&mut area, &lines);
}

fn add_buy_button(game: &Game, ui: &mut UiBuilder<Button>, rect: Rect, node: &PasteNode) {
    let (state, price) = (game.hero().get_paste_node_state(node), game.content.rules.paste_per_node);
    let label = match state {
        NodeState::Acquired => game.get_text("paste.acquired").to_owned(),
        NodeState::Unavailable => game.get_text("paste.unavailable").to_owned(),
        NodeState::Available => game.format_text("paste.buy", &[("price", &format_grouped(price))]),
    };
    let can_buy = state == NodeState::Available && game.hero().paste >= price;
    ui.add_accent_button(Color::AMBER, Button::Buy, rect, &label, can_buy);
}

impl PasteTreeScreen {
    pub fn new(game: &Game) -> Self {
        let selected =
            get_nodes(game).iter().position(|node| game.hero().get_paste_node_state(node) == NodeState::Available);
        Self { selected: selected.unwrap_or(0), by_pointer: false }
    }

    fn draw_vat(&self, game: &Game, ui: &mut UiBuilder<Button>, vat: ArtRect) {
        let (hero, nodes, scale) = (game.hero(), get_nodes(game), vat.scale);
        vat.draw_background(game, ui, "vat");
        draw_bubbles(game, ui, vat.crop(vec2(24.0, 48.0), vec2(312.0, 290.0)));
        let positions = compute_node_positions(nodes, vat.get_region(92.0, 72.0, 176.0, 219.0));
        let placed_nodes: Vec<_> = nodes.iter().zip(positions).collect();
        for &(node, position) in &placed_nodes {
            for &(prerequisite, from) in placed_nodes.iter().filter(|(other, _)| node.prerequisites.contains(&other.id))
            {
                draw_pipe(ui, from, position, scale, hero.get_paste_node_state(prerequisite) == NodeState::Acquired);
            }
        }
        for (index, &(node, position)) in placed_nodes.iter().enumerate() {
            let (flask_tint, icon_tint, text_color) = match hero.get_paste_node_state(node) {
                NodeState::Acquired => (Tint::Normal, Tint::Normal, Color::PASTE),
                NodeState::Available => (Tint::Normal, Tint::Gray, Color::WHITE),
                NodeState::Unavailable => (Tint::Dim, Tint::Dark, Color::DIM),
            };
            let rect = Rect::from_center(position, scale.apply(NODE_SIZE), scale.apply(NODE_SIZE));
            let widget = ui.add_widget(Button::Node(index), rect, true);
            ui.draw_image(game.get_image("paste_flask"), rect, if widget.hovered { Tint::Normal } else { flask_tint });
            let icon_rect = scale.center_icon(rect).translate(0.0, f32::from(widget.pressed));
            ui.draw_image(node.icon.or(game.get_image("paste")), icon_rect, icon_tint);
            if index == self.selected {
                ui.draw_focus(rect);
            }
            let font = scale.select(Font::SMALL, Font::TINY).with_color(text_color);
            let name_area = Rect { y: rect.bottom() + 1.0, ..rect.centered(scale.apply(MAX_NAME_WIDTH), rect.h) };
            draw_name_plate(ui, name_area, &node.name, font, Skin::Tile);
        }
    }
}

impl Screen for PasteTreeScreen {
    type Button = Button;
    const TOGGLE_ACTION: Option<Action> = Some(Action::PasteTree);
    const IS_ADAPTIVE: bool = true;
    const FRAME_RATE: FrameRate = FrameRate::Reduced;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let scale = if ArtScale::Large.can_fit(ui.screen, BODY_SIZE) { ArtScale::Large } else { ArtScale::Small };
        let window = WindowLayout::new(ui.screen, BODY_SIZE, scale);
        window.draw(ui, FrameKind::Vat, window.header, game.get_text("paste.title"));
        self.draw_vat(game, ui, window.body.crop(Vec2::ZERO, VAT_SIZE));

        let sidebar_offset = vec2(VAT_SIZE.x + SIDEBAR_GAP, 0.0);
        let sidebar = window.body.crop(sidebar_offset, BODY_SIZE - sidebar_offset).rect;
        ui.draw_box(sidebar);
        let mut details = sidebar.inset(scale.apply(10.0));
        draw_balance(game, ui, details.cut_top(scale.apply(36.0)), scale);
        details.cut_top(scale.apply(10.0));
        match get_nodes(game).get(self.selected) {
            None => ui.draw_paragraph(&mut details, game.get_text("paste.none"), Font::BODY),
            Some(node) => {
                add_buy_button(game, ui, Rect { w: scale.apply(VAT_SIZE.x), ..window.footer }, node);
                draw_node_details(game, ui, details, scale, node);
            }
        }
        window.add_back_button(game, ui, Button::Back);
    }

    fn get_initial_focus(&self) -> Option<Button> {
        Some(Button::Node(self.selected))
    }

    fn on_input(&mut self, _game: &mut Game, event: &InputEvent, _ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        if let InputEvent::Down(control) = event {
            self.by_pointer = control == LEFT_BUTTON;
        }
        None
    }

    fn on_focus(&mut self, _game: &Game, button: Button) {
        if let Button::Node(index) = button {
            self.selected = index;
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match (button, get_nodes(game).get(self.selected)) {
            (Button::Back, _) | (_, None) => return SceneTransition::Pop,
            (Button::Node(_), _) if self.by_pointer => {}
            (_, Some(node)) => drop(game.send_command(Command::BuyPasteNode(node.id.clone()))),
        }
        SceneTransition::Stay
    }
}
