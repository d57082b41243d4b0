//! The dialogue screen: an NPC's text and the player's replies.

use super::speech_panel::SpeechPanel;
use crate::scenes::Game;
use crate::scenes::scene::{FrameRate, SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::sim::Command;
use crate::ui::{Color, Font, Paginator, UiBuilder};
use glam::Vec2;

const KEYCAP_WIDTH: f32 = 26.0;
const ROW_PADDING: Vec2 = Vec2::new(9.0, 5.0);
const ROW_GAP: f32 = 4.0;
const REPLIES_PER_PAGE: usize = 6;

#[derive(Default)]
pub struct DialogueScreen {
    pager: Paginator,
    speech: SpeechPanel,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    /// The reply's index, and the node's text length as a tag, so that the focus resets to the first reply at each
    /// node.
    Reply(usize, usize),
    Leave,
    TurnPage(i32),
}

impl DialogueScreen {
    fn count_replies(game: &Game) -> usize {
        game.state()
            .get_dialogue_node(&game.content)
            .map_or(0, |node| game.state().get_available_replies(&game.content, node).len())
    }
}

impl Screen for DialogueScreen {
    type Button = Button;
    const IS_ADAPTIVE: bool = true;
    const IS_CONVERSATION: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let Some(node) = game.state().get_dialogue_node(&game.content) else { return };
        let replies = game.state().get_available_replies(&game.content, node);
        let mut rows: Vec<_> = (self.pager.get_visible_range(replies.len(), REPLIES_PER_PAGE))
            .map(|index| {
                let affects_quest = replies[index].uses_object
                    || replies[index].triggers_quest.is_some()
                    || replies[index].completes_objective.is_some();
                (Button::Reply(index, node.text.len()), replies[index].text.as_str(), affects_quest)
            })
            .collect();
        if rows.is_empty() {
            rows.push((Button::Leave, game.get_text("dialogue.leave"), false));
        }
        let shaper = ui.shaper.clone();
        let measure_row = |text: &str, width: f32, font: Font| {
            let line_count = shaper.wrap_text(text, font, width - KEYCAP_WIDTH - 2.0 * ROW_PADDING.x).len();
            line_count.clamp(1, 3) as f32 * font.line_height() + 2.0 * ROW_PADDING.y
        };
        let pager_height = if replies.len() > REPLIES_PER_PAGE { 32.0 } else { 0.0 };
        let measure_replies = |width, font| {
            rows.iter().map(|(_, text, _)| measure_row(text, width, font) + ROW_GAP).sum::<f32>()
                + ROW_GAP
                + pager_height
        };
        let Some((mut area, font)) = self.speech.draw(game, ui, measure_replies) else { return };
        area.cut_top(ROW_GAP);
        for (number, (button, text, affects_quest)) in (1..).zip(rows) {
            area.cut_top(ROW_GAP);
            let mut rect = area.cut_top(measure_row(text, area.w, font));
            let accent = if affects_quest { Color::AMBER } else { Color::BRASS };
            ui.add_tile(button, rect, accent, true, false);
            ui.draw_keycap(rect.cut_left(KEYCAP_WIDTH).x + 8.0, rect.center().y, &format!("{number}"));
            let color = if affects_quest { Color::AMBER } else { Color::TEXT };
            ui.draw_paragraph(&mut rect.inset_xy(ROW_PADDING.x, ROW_PADDING.y), text, font.with_color(color));
        }
        ui.add_page_controls(
            area.cut_left(180.0).translate(0.0, 5.0),
            self.pager,
            replies.len(),
            REPLIES_PER_PAGE,
            Button::TurnPage,
        );
    }

    fn is_numbered_choice(button: Button) -> bool {
        !matches!(button, Button::TurnPage(_))
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Leave => return self.on_back(game),
            Button::TurnPage(delta) => self.pager.turn_page(delta, Self::count_replies(game), REPLIES_PER_PAGE),
            Button::Reply(index, _) => {
                self.pager = Paginator::default();
                let events = game.send_command(Command::Reply(index));
                if game.state().dialogue.is_none() {
                    return ScreenId::for_events(game.state(), &events)
                        .map_or(SceneTransition::Pop, SceneTransition::Replace);
                }
            }
        }
        SceneTransition::Stay
    }

    fn get_frame_rate(&self) -> FrameRate {
        if self.speech.is_typing() { FrameRate::Full } else { FrameRate::Idle }
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        self.speech.update(game, seconds);
        SceneTransition::Stay
    }

    fn on_back(&mut self, game: &mut Game) -> SceneTransition {
        game.send_command(Command::EndDialogue);
        SceneTransition::Pop
    }
}
