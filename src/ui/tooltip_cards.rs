//! Side-by-side tooltips for item comparison.

use super::card_layout::CardLayout;
use super::{Color, Font, Paragraph, Rect, TextShaper, UiBuilder};

const MARGIN: f32 = 11.0;
const PARAGRAPH_GAP: f32 = 3.0;
const DIVIDER_HEIGHT: f32 = 8.0;

/// The paragraphs of one tooltip, and its border color. An empty paragraph is drawn as a horizontal divider.
pub type TooltipCard = (Vec<Paragraph>, Color);

fn measure_height(shaper: &TextShaper, lines: &[Paragraph], card_width: f32, paragraph_gap: f32) -> f32 {
    let paragraph_height = |(text, font): &Paragraph| match text.is_empty() {
        true => DIVIDER_HEIGHT,
        false => shaper.measure_height(text, *font, card_width - 2.0 * MARGIN) + paragraph_gap,
    };
    lines.iter().map(paragraph_height).sum::<f32>() + 2.0 * MARGIN
}

fn map_fonts(cards: &[TooltipCard], map_font: impl Fn(Font) -> Font) -> Vec<TooltipCard> {
    let map_lines = |lines: &[Paragraph]| lines.iter().map(|(text, font)| (text.clone(), map_font(*font))).collect();
    cards.iter().map(|(lines, border_color)| (map_lines(lines), *border_color)).collect()
}

impl<B: Copy + PartialEq> UiBuilder<B> {
    /// Returns `cards` in the largest fonts that fit beside `anchor`, their rectangles and the gap between paragraphs.
    fn fit_cards(&self, anchor: Rect, cards: &[TooltipCard]) -> (Vec<TooltipCard>, Vec<Rect>, f32) {
        let place = |cards: &[TooltipCard], paragraph_gap: f32, is_last_attempt: bool| {
            let layout = CardLayout {
                anchor,
                bounds: self.screen.inset(4.0),
                card_count: cards.len(),
                measure_height: |index: usize, width| {
                    measure_height(&self.shaper, &cards[index].0, width, paragraph_gap)
                },
            };
            let place_anywhere = || layout.place_unevenly().unwrap_or_else(|| layout.place_over_anchor());
            layout.place_beside_anchor().or_else(|| is_last_attempt.then(place_anywhere))
        };
        let enlarged = self.style.has_large_text.then(|| map_fonts(cards, |font| self.enlarge_font(font)));
        for cards in enlarged.into_iter().chain([cards.to_vec()]) {
            if let Some(rects) = place(&cards, PARAGRAPH_GAP, false) {
                return (cards, rects, PARAGRAPH_GAP);
            }
        }
        let dense = map_fonts(cards, |font| Font { advance: (font.advance - 2.0).max(Font::TINY.advance), ..font });
        let rects = place(&dense, 0.0, true).unwrap_or_default();
        (dense, rects, 0.0)
    }

    /// Shows `cards` inside `screen`, with the first next to `anchor`.
    pub fn show_tooltip_cards(&mut self, anchor: Rect, cards: &[TooltipCard]) {
        let (cards, rects, paragraph_gap) = self.fit_cards(anchor, cards);
        let first_command = self.commands.len();
        for ((lines, border_color), rect) in cards.iter().zip(rects) {
            self.draw_tooltip_frame(rect, *border_color);
            let mut area = rect.inset(MARGIN);
            for line in lines {
                match line.0.is_empty() {
                    true => self.draw_divider(
                        area.cut_top(DIVIDER_HEIGHT).translate(0.0, -1.5),
                        Color::WELL.lerp(*border_color, 0.45),
                    ),
                    false => {
                        self.draw_paragraph(&mut area, &line.0, line.1);
                        area.cut_top(paragraph_gap);
                    }
                }
            }
        }
        self.tooltip = self.commands.split_off(first_command);
    }
}
