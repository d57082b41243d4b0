//! The pause menu, with a list of the controls.

use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::{Exit, ScreenId};
use crate::ui::{Action, Color, Font, UiBuilder};

pub struct PauseMenu;

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Resume,
    Saves,
    AbandonRun,
    Open(Action),
    Options,
    Title,
    Quit,
}

const BUTTONS: [(Button, &str); 10] = [
    (Button::Resume, "pause.resume"),
    (Button::Saves, "pause.saves"),
    (Button::Open(Action::Inventory), "inventory.title"),
    (Button::Open(Action::Skills), "skills.title"),
    (Button::Open(Action::LevelUp), "pause.level_up"),
    (Button::Open(Action::PasteTree), "paste.title"),
    (Button::Open(Action::Journal), "journal.title"),
    (Button::Options, "options.title"),
    (Button::Title, "pause.to_title"),
    (Button::Quit, "pause.quit"),
];

const CONTROLS: [(&str, &[Action]); 11] = [
    ("control.move", &[Action::Up, Action::Left, Action::Down, Action::Right]),
    ("control.attack", &[Action::Slot(0)]),
    ("control.stand_still", &[Action::StandStill]),
    ("control.skills", &[Action::Slot(1), Action::Slot(2), Action::Slot(3), Action::Slot(4), Action::Slot(5)]),
    ("control.blink", &[Action::Blink]),
    ("control.interact", &[Action::Interact]),
    ("control.potions", &[Action::LifePotion, Action::ManaPotion]),
    ("control.town_portal", &[Action::TownPortal]),
    ("control.map", &[Action::Map]),
    ("control.quick_save", &[Action::QuickSave]),
    ("control.window", &[Action::Fullscreen, Action::Screenshot]),
];

impl Screen for PauseMenu {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let is_run = game.state().run.is_some();
        let mut area = ui.draw_window(game.get_text("pause.title"), 820.0, 540.0);
        for ((button, key), rect) in BUTTONS.into_iter().zip(area.cut_left(300.0).iter_rows(38.0, 7.5)) {
            let (button, key) =
                if is_run && button == Button::Saves { (Button::AbandonRun, "run.give_up") } else { (button, key) };
            ui.add_button(button, rect, game.get_text(key));
            if let Button::Open(action) = button {
                ui.draw_keycap(rect.x + 10.0, rect.center().y, &game.get_binding_label(action));
            }
        }
        area.cut_left(18.0);
        ui.draw_paper(area.inset_xy(0.0, -3.0));
        let mut area = area.inset_xy(16.0, 6.0);
        ui.draw_label(area.cut_top(32.0), game.get_text("control.title"), Font::HEADING.with_color(Color::RED_INK));
        ui.draw_label(
            area.cut_bottom(24.0),
            game.get_text(if is_run { "run.suspends" } else { "pause.autosaves" }),
            Font::TINY,
        );
        for ((key, actions), mut row) in CONTROLS.into_iter().zip(area.iter_rows(34.0, 0.0)) {
            let is_order = is_run && actions == [Action::TownPortal];
            let (key, actions) =
                if is_order { ("control.party_order", &[Action::PartyOrder][..]) } else { (key, actions) };
            ui.fill_rect(row.cut_bottom(1.0), Color::RULE);
            ui.draw_label(row.cut_left(284.0), game.get_text(key), Font::SMALL);
            actions
                .iter()
                .fold(row.x, |x, &action| x + ui.draw_keycap(x, row.center().y, &game.get_binding_label(action)) + 4.0);
        }
    }

    fn on_press(&mut self, _game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Resume => SceneTransition::Pop,
            Button::Saves => SceneTransition::Push(ScreenId::SaveMenu),
            Button::AbandonRun => SceneTransition::Push(ScreenId::GiveUp),
            Button::Open(action) => ScreenId::for_action(action).map_or(SceneTransition::Stay, SceneTransition::Push),
            Button::Options => SceneTransition::Push(ScreenId::Options),
            Button::Title => SceneTransition::Exit(Exit::ToTitle),
            Button::Quit => SceneTransition::Exit(Exit::Quit),
        }
    }
}
