//! The event room screen: an image, the choices with their probabilities, and the outcome of the selected choice.

use super::descriptions;
use crate::content::EventChoice;
use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::sim::{Command, Event, RunCommand, RunEvent, UnmetCost};
use crate::ui::{Color, Font, FrameKind, Rect, Tint, UiBuilder, format_compact, format_grouped, format_percent};

const MAX_CHOICES: usize = 4;

pub struct EventScreen {
    event_index: usize,
    /// The indices of the choice and of its result.
    outcome: Option<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Choice(usize),
    Close,
}

impl EventScreen {
    pub fn new(event_index: usize) -> Self {
        Self { event_index, outcome: None }
    }
}

/// The cost of `choice` and each of its possible results.
fn describe_choice(game: &Game, choice: &EventChoice) -> String {
    let results = choice.result_probabilities().map(|(result, chance)| match choice.results.len() {
        1 => descriptions::describe_event_result(game, result),
        _ => format!("{}: {}", format_percent(chance), descriptions::describe_event_result(game, result)),
    });
    let mut parts = descriptions::describe_resource_changes(game, -choice.costs.life, -choice.costs.gold);
    parts.push(results.collect::<Vec<_>>().join("  |  "));
    parts.join(", ")
}

fn draw_choice(game: &Game, ui: &mut UiBuilder<Button>, index: usize, choice: &EventChoice, rect: Rect) {
    let shortfall = game.state().find_unmet_cost(&game.content, choice).map(|shortfall| match shortfall {
        UnmetCost::Life(life) => game.format_text("event.needs_life", &[("amount", &format_compact(life))]),
        UnmetCost::Scrap(scrap) => game.format_text("event.needs_scrap", &[("amount", &format_grouped(scrap))]),
    });
    ui.add_tile(Button::Choice(index), rect, Color::BRASS, shortfall.is_none(), false);
    let mut inner = rect.inset_xy(14.0, 6.0);
    ui.draw_keycap(inner.cut_left(28.0).x, rect.center().y, &(index + 1).to_string());
    let header = inner.cut_top(24.0);
    ui.draw_label(
        header,
        &choice.name,
        Font::BODY.bold().with_color(if shortfall.is_some() { Color::DIM } else { Color::WHITE }),
    );
    ui.draw_label(header, shortfall.as_deref().unwrap_or_default(), Font::SMALL.right_aligned().with_color(Color::RED));
    ui.draw_label(inner, &describe_choice(game, choice), Font::SMALL.with_color(Color::DIM));
}

impl Screen for EventScreen {
    type Button = Button;
    const IS_CONVERSATION: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let Some(event) = game.content.catacombs.events.get(self.event_index) else { return };
        let choices = &event.choices[..event.choices.len().min(MAX_CHOICES)];
        let mut area = ui.draw_framed_window(
            FrameKind::StainedGlass,
            &game.content.props[event.prop].name,
            940.0,
            452.0 + 64.0 * choices.len() as f32,
        );
        let mut top = area.cut_top(304.0);
        ui.draw_icon_slot(event.image, top.cut_left(404.0), Tint::Normal);
        top.cut_left(22.0);
        let (hero, mut footer) = (game.hero_actor(), area.cut_bottom(38.0));
        let (life, max_life) = (format_compact(hero.life.ceil().min(hero.max_life)), format_compact(hero.max_life));
        let resources_text = game.format_text(
            "event.purse",
            &[("life", &life), ("most", &max_life), ("scrap", &format_grouped(game.hero().scrap))],
        );
        let key = if self.outcome.is_some() { "event.go_on" } else { "run.not_yet" };
        let close_rect = footer.cut_right(180.0);
        ui.draw_label(footer, &resources_text, Font::SMALL.with_color(Color::AMBER));
        ui.draw_paper(top);
        ui.draw_paragraph(&mut top.inset(20.0), &event.text, Font { advance: 11.0, ..Font::BODY });
        area.cut_top(14.0);

        match self
            .outcome
            .and_then(|(choice, result)| Some((choices.get(choice)?, choices.get(choice)?.results.get(result)?)))
        {
            Some((choice, result)) => {
                let is_harmful =
                    result.curses || result.life.value_at_floor(descriptions::get_current_floor(game)) < 0.0;
                let lines = [
                    (choice.name.clone(), Font::HEADING),
                    (result.text.clone(), Font::BODY),
                    (
                        descriptions::describe_event_result(game, result),
                        Font::BODY.bold().with_color(if is_harmful { Color::RED } else { Color::AMBER }),
                    ),
                ];
                ui.draw_paragraphs(&mut area, &lines);
            }
            None => {
                for ((index, choice), rect) in choices.iter().enumerate().zip(area.iter_rows(56.0, 8.0)) {
                    draw_choice(game, ui, index, choice, rect);
                }
            }
        }
        ui.add_button(Button::Close, close_rect, game.get_text(key));
    }

    fn is_numbered_choice(button: Button) -> bool {
        button != Button::Close
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        let Button::Choice(index) = button else { return SceneTransition::Pop };
        self.outcome =
            game.send_command(Command::Run(RunCommand::Choose(index))).into_iter().find_map(|event| match event {
                Event::Run(RunEvent::ChoiceResolved { choice, result, .. }) => Some((choice, result)),
                _ => None,
            });
        SceneTransition::Stay
    }
}
