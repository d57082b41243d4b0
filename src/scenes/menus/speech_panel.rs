//! The speaker's portrait, name and text, as the dialogue screen and the spectator show them.

use super::portrait_view::PortraitView;
use super::typewriter::TypingProgress;
use crate::render::PortraitPose;
use crate::scenes::Game;
use crate::sim::DialogueState;
use crate::ui::{Color, Font, Paint, Rect, Skin, UiBuilder};
use glam::vec2;

const MAX_PANEL_WIDTH: f32 = 720.0;
const NAME_HEIGHT: f32 = 45.0;
const PADDING: f32 = 20.0;
const PAPER_PADDING: f32 = 14.0;
const NAMEPLATE_COLOR: Color = Color::from_hex(0x42181c);
const GAP: f32 = 8.0;
/// Text that is not yet typed is faint, so that a fast reader need not wait.
const UNTYPED_OPACITY: f32 = 0.2;

#[derive(Default)]
pub struct SpeechPanel {
    portrait: PortraitView,
    /// The node being typed, and the value of `seconds` when it began.
    typed_node: Option<(DialogueState, f32)>,
    seconds: f32,
    is_typing: bool,
}

#[derive(Clone, Copy)]
struct Layout {
    has_portrait: bool,
    panel_width: f32,
    paper_height: f32,
    font: Font,
    panel_height: f32,
}

impl SpeechPanel {
    pub fn update(&mut self, game: &Game, seconds: f32) {
        let start_seconds = self.seconds - self.get_typing_seconds(game);
        self.typed_node = game.state().dialogue.clone().map(|node| (node, start_seconds));
        self.seconds += seconds;
        self.is_typing = game.state().get_dialogue_node(&game.content).is_some_and(|node| {
            TypingProgress::sample(&node.text, self.get_typing_seconds(game)) != TypingProgress::Finished
        });
    }

    pub fn is_typing(&self) -> bool {
        self.is_typing
    }

    fn get_typing_seconds(&self, game: &Game) -> f32 {
        let current = self.typed_node.as_ref().filter(|(node, _)| Some(node) == game.state().dialogue.as_ref());
        current.map_or(0.0, |(_, start_seconds)| self.seconds - start_seconds)
    }

    /// Draws the current node. `measure_replies` maps a width and a font to the height of the replies. Returns the
    /// area and the font for them.
    pub fn draw<B: Copy + PartialEq>(
        &self,
        game: &Game,
        ui: &mut UiBuilder<B>,
        measure_replies: impl Fn(f32, Font) -> f32,
    ) -> Option<(Rect, Font)> {
        let (node, (name, portrait)) =
            (game.state().get_dialogue_node(&game.content)?, game.state().get_speaker(&game.content)?);
        let bounds = ui.screen.inset_xy(6.0, (ui.screen.h / 30.0).floor() - 8.0);
        let portrait_size = PortraitView::measure_size(ui, bounds.size() * vec2(0.33, 0.8));
        let measure_layout = |(has_portrait, font): (bool, Font)| {
            let panel_width = (bounds.w - (portrait_size.x + GAP) * f32::from(has_portrait)).min(MAX_PANEL_WIDTH);
            let width = panel_width - 2.0 * PADDING;
            let paper_height =
                ui.shaper.measure_height(&node.text, font, width - 2.0 * PAPER_PADDING) + 2.0 * PAPER_PADDING;
            let name_height = if has_portrait { 0.0 } else { NAME_HEIGHT };
            let panel_height = name_height + paper_height + measure_replies(width, font) + 2.0 * PADDING;
            Layout { has_portrait, panel_width, paper_height, font, panel_height }
        };
        // A long node in a small window gets a smaller font, and then the portrait's space.
        let large = Font { advance: 10.0, ..Font::BODY };
        let fonts = [ui.enlarge_font(large), large, Font::BODY, Font::SMALL];
        let candidates = [true, false].into_iter().flat_map(|has_portrait| fonts.map(|font| (has_portrait, font)));
        let layout = (candidates.map(measure_layout).find(|layout| layout.panel_height <= bounds.h))
            .unwrap_or_else(|| measure_layout((false, Font::TINY)));

        let progress = TypingProgress::sample(&node.text, self.get_typing_seconds(game));
        let portrait_width = (portrait_size.x + GAP) * f32::from(layout.has_portrait);
        let mut row = bounds.centered(portrait_width + layout.panel_width, bounds.h);
        let mut column = Rect { w: portrait_size.x, ..row.cut_left(portrait_width) };
        let panel = row.cut_bottom(layout.panel_height.min(bounds.h));
        ui.draw_panel(panel);
        let mut area = panel.inset(PADDING);
        let nameplate = if layout.has_portrait { column.cut_bottom(NAME_HEIGHT) } else { area.cut_top(NAME_HEIGHT) };
        if layout.has_portrait {
            let pose =
                PortraitPose { mood: node.mood.as_deref(), is_talking: progress.is_talking(), seconds: self.seconds };
            self.portrait.draw(game, ui, column.cut_bottom(portrait_size.y), portrait, pose);
        }
        ui.draw_skin(Skin::Plaque, nameplate, Paint { face: NAMEPLATE_COLOR, ..Paint::BRASS });
        ui.draw_label(nameplate.inset_xy(18.0, 4.0), name, Font { advance: 13.0, ..Font::HEADING }.centered());
        let replies = area.cut_bottom(measure_replies(area.w, layout.font));
        let paper = area.cut_top(layout.paper_height.min(area.h + 0.1));
        ui.draw_paper(paper);
        let font = layout.font.with_color(Color::INK);
        progress.draw_paragraph(ui, &mut paper.inset(PAPER_PADDING), &node.text, font, UNTYPED_OPACITY);
        Some((replies, layout.font))
    }
}
