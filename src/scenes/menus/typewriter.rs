//! Reveals text one character at a time, with the pauses of speech.

use crate::ui::{DrawCommand, Font, Rect, ShapedLine, UiBuilder};
use std::rc::Rc;

const SECONDS_PER_CHARACTER: f32 = 1.0 / 60.0;
const SENTENCE_PAUSE_SECONDS: f32 = 0.26;

/// How much of a text has been typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypingProgress {
    Typing {
        /// Whitespace is not counted, since wrapping drops some of it.
        visible_count: usize,
        is_paused: bool,
    },
    Finished,
}

impl TypingProgress {
    /// The progress through `text`, `seconds` after typing began.
    pub fn sample(text: &str, mut seconds: f32) -> Self {
        let (mut visible_count, mut previous) = (0, ' ');
        for character in text.chars() {
            let is_paused = character.is_whitespace() && ".!?…".contains(previous);
            seconds -= if is_paused { SENTENCE_PAUSE_SECONDS } else { SECONDS_PER_CHARACTER };
            if seconds < 0.0 {
                return Self::Typing { visible_count, is_paused };
            }
            (visible_count, previous) = (visible_count + usize::from(!character.is_whitespace()), character);
        }
        Self::Finished
    }

    pub fn is_talking(self) -> bool {
        matches!(self, Self::Typing { is_paused: false, .. })
    }

    /// Like `UiBuilder::draw_paragraph`, but what is not yet typed has `untyped_opacity`. The whole text is laid out,
    /// so no word moves as it is typed.
    pub fn draw_paragraph<B: Copy + PartialEq>(
        self,
        ui: &mut UiBuilder<B>,
        area: &mut Rect,
        text: &str,
        font: Font,
        untyped_opacity: f32,
    ) {
        let first_command = ui.commands.len();
        ui.draw_paragraph(area, text, font);
        let Self::Typing { visible_count: mut remaining_count, .. } = self else { return };
        let mut typed_prefix = None;
        for command in &mut ui.commands[first_command..] {
            let mut prefix = command.clone();
            let DrawCommand::Text { line, font, .. } = command else { continue };
            let visible = line.text.char_indices().filter(|(_, character)| !character.is_whitespace());
            let Some((end, _)) = visible.clone().nth(remaining_count) else {
                remaining_count -= visible.count();
                continue;
            };
            if let (DrawCommand::Text { text, line, .. }, 1..) = (&mut prefix, std::mem::take(&mut remaining_count)) {
                let glyphs = line.glyphs.iter().filter(|glyph| glyph.text_offset < end).cloned().collect();
                *text = line.text[..end].to_owned();
                *line = Rc::new(ShapedLine { glyphs, ..ShapedLine::clone(line) });
                typed_prefix = Some(prefix);
            }
            font.color = font.color.with_opacity(untyped_opacity);
        }
        ui.commands.extend(typed_prefix);
    }
}

#[cfg(test)]
mod tests {
    use super::TypingProgress;

    #[test]
    fn typing_pauses_after_a_sentence_and_then_finishes() {
        let sample = |seconds| TypingProgress::sample("Pay up. Now.", seconds);
        assert_eq!(sample(0.0), TypingProgress::Typing { visible_count: 0, is_paused: false });
        assert_eq!(sample(0.25), TypingProgress::Typing { visible_count: 6, is_paused: true });
        assert!(sample(0.4).is_talking());
        assert_eq!(sample(0.5), TypingProgress::Finished);
    }
}
