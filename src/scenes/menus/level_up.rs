//! The level-up screen, which spends Enhancement Points. They are committed on close, so every choice can be undone.

use super::level_charts;
use crate::content::Stat;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::{Game, tooltips};
use crate::sim::{Command, Enhancement, Hero};
use crate::ui::{
    Action, Color, Font, FrameKind, InputEvent, RIGHT_BUTTON, Rect, Tint, UiBuilder, format_compact, format_decimal,
};

const REPEAT_SECONDS: f32 = 0.07;

#[derive(Default)]
pub struct LevelUpScreen {
    pending: Vec<(Enhancement, u32)>,
    by_tens: bool,
    /// The enhancement that the right button is held on, and the seconds until it repeats.
    held: Option<(Enhancement, f32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Spend(Enhancement),
    ToggleStep,
    Undo,
    Done,
}

impl LevelUpScreen {
    /// The hero with the pending points applied.
    fn preview_hero(&self, game: &Game) -> Hero {
        let mut hero = game.hero().clone();
        self.pending
            .iter()
            .try_for_each(|&(enhancement, points)| hero.spend_enhancement_points(enhancement, points))
            .ok();
        hero
    }

    fn get_cost(&self, enhancement: Enhancement) -> u32 {
        if enhancement == Enhancement::All && self.by_tens { 10 } else { 1 }
    }

    fn spend_points(&mut self, game: &Game, enhancement: Enhancement) {
        if self.preview_hero(game).count_unspent_enhancement_points() >= self.get_cost(enhancement) {
            self.pending.push((enhancement, self.get_cost(enhancement)));
        }
    }

    fn draw_enhancement_row(
        &self,
        game: &Game,
        ui: &mut UiBuilder<Button>,
        planned: &Hero,
        enhancement: Enhancement,
        mut rect: Rect,
    ) {
        let (content, steps) = (&game.content, &game.content.rules.enhancements);
        let (before, after) =
            (game.state().world.get_hero_stat_block(game.local_player()), planned.compute_stat_block(content));
        let compare_stat = |stat| Some([before, &after].map(|stat_block| stat_block.compute_stat(content, stat)));
        let (image, name, gain, totals) = match enhancement {
            Enhancement::Life => ("enhance_life", "level.life", steps.life, compare_stat(Stat::Life)),
            Enhancement::Mana => ("enhance_mana", "level.mana", steps.mana, compare_stat(Stat::Mana)),
            Enhancement::Shield => ("enhance_shield", "level.shield", steps.shield, compare_stat(Stat::Shield)),
            Enhancement::Damage => {
                ("enhance_damage", "level.damage", steps.damage, Some([before.base_damage, after.base_damage]))
            }
            Enhancement::All => {
                ("enhance_all", "level.all", steps.all_fraction * self.get_cost(enhancement) as f32, None)
            }
        };
        let (mut totals_area, affordable) = (
            rect.cut_right(290.0).inset_xy(14.0, 0.0),
            planned.count_unspent_enhancement_points() >= self.get_cost(enhancement),
        );
        if ui.add_tile(Button::Spend(enhancement), rect, Color::AMBER, affordable, false).highlighted
            && totals.is_none()
        {
            let [life, mana, shield, damage] =
                [steps.life, steps.mana, steps.shield, steps.damage].map(|step| format_decimal(step * gain));
            let text = game.format_text(
                "level.all_explained",
                &[("life", &life), ("mana", &mana), ("shield", &shield), ("damage", &damage)],
            );
            ui.show_tooltip(rect, &[(text, Font::SMALL)]);
        }
        ui.draw_image(
            game.get_image(image),
            rect.cut_left(64.0).centered(48.0, 48.0),
            if affordable { Tint::Normal } else { Tint::Dim },
        );
        let mut text_area = rect.centered(rect.w, 44.0);
        let text_color = if affordable { Color::AMBER } else { Color::DIM };
        ui.draw_label(text_area.cut_top(24.0), game.get_text(name), Font::HEADING.with_color(text_color));
        let gain_text = match enhancement {
            Enhancement::All => game.get_text("level.all_gain").to_owned(),
            Enhancement::Life if planned.has_summon_skill(content) => {
                game.format_text("level.life_gain", &[("life", &format_decimal(gain))])
            }
            _ => format!("+{}", format_decimal(gain)),
        };
        ui.draw_label(text_area, &gain_text, Font::SMALL);
        let Some([old, new]) = totals else {
            let label = game.format_text("level.step", &[("points", &self.get_cost(enhancement))]);
            ui.add_button(Button::ToggleStep, totals_area.centered(totals_area.w, 36.0), &label);
            return;
        };
        if enhancement != Enhancement::Damage {
            let (text, color) = if new > old {
                (format!("{} → {}", format_compact(old), format_compact(new)), Color::AMBER)
            } else {
                (format_compact(old), Color::TEXT)
            };
            return ui.draw_label(totals_area, &text, Font::HEADING.with_color(color));
        }
        let skills: Vec<_> = planned
            .get_known_skills(content)
            .into_iter()
            .filter_map(|skill| Some((skill, after.compute_damage_range(content, skill)?)))
            .collect();
        // If the names do not fit, show only icons, three per row.
        if skills.len() as f32 * 15.0 > totals_area.h {
            let rows = totals_area.iter_rows((totals_area.h / skills.len().div_ceil(3) as f32).min(26.0), 0.0);
            for (&(skill, damage), mut cell) in skills.iter().zip(rows.flat_map(|row| row.split_columns(3, 2.0))) {
                ui.draw_image(content.skills[skill].icon, cell.cut_left(20.0), Tint::Normal);
                let average = format_compact((damage.0 + damage.1) / 2.0);
                ui.draw_label(
                    cell.inset_xy(4.0, 0.0),
                    &average,
                    Font::SMALL.with_color(if new > old { Color::AMBER } else { Color::TEXT }),
                );
            }
            return;
        }
        totals_area = totals_area.centered(totals_area.w, (skills.len() as f32 * 20.0).min(totals_area.h));
        let height = totals_area.h / skills.len().max(1) as f32;
        for (&(skill, damage), mut row) in skills.iter().zip(totals_area.iter_rows(height, 0.0)) {
            let font = if height < 16.0 { Font::TINY } else { Font::SMALL };
            ui.draw_label(
                row.cut_right(100.0),
                &tooltips::format_range(damage),
                font.right_aligned().with_color(if new > old { Color::AMBER } else { Color::TEXT }),
            );
            ui.draw_label(row, &content.skills[skill].name, font.with_color(Color::DIM));
        }
    }
}

impl Screen for LevelUpScreen {
    type Button = Button;
    const TOGGLE_ACTION: Option<Action> = Some(Action::LevelUp);

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let planned = self.preview_hero(game);
        let mut area = ui.draw_framed_window(FrameKind::StainedGlass, game.get_text("level.title"), 1200.0, 680.0);
        level_charts::draw_charts(game, ui, &planned, area.cut_right(600.0));
        area.cut_right(6.0);
        let points = game.format_text("level.points", &[("points", &planned.count_unspent_enhancement_points())]);
        ui.draw_label(area.cut_top(28.0), &points, Font::HEADING.with_color(Color::AMBER));
        ui.draw_label(area.cut_top(20.0), game.get_text("level.how"), Font::TINY);
        let footer = area.cut_bottom(44.0);
        for enhancement in Enhancement::VALUES {
            area.cut_top(10.0);
            self.draw_enhancement_row(
                game,
                ui,
                &planned,
                enhancement,
                area.cut_top(if enhancement == Enhancement::Damage { 150.0 } else { 70.0 }),
            );
        }
        for (rect, (button, key)) in (Rect { w: footer.w - 14.0, ..footer })
            .split_columns(2, 12.0)
            .zip([(Button::Undo, "level.undo"), (Button::Done, "button.done")])
        {
            ui.add_accent_button(
                Color::AMBER,
                button,
                rect,
                game.get_text(key),
                button == Button::Done || !self.pending.is_empty(),
            );
        }
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        match (event, ui.get_hovered_widget(), ui.get_focused_widget()) {
            (InputEvent::Down(control), Some(Button::Spend(enhancement)), _) if control == RIGHT_BUTTON => {
                self.spend_points(game, enhancement);
                self.held = Some((enhancement, 0.25));
            }
            (InputEvent::Repeat(key), _, Some(Button::Spend(enhancement))) if key == "Return" => {
                self.spend_points(game, enhancement)
            }
            (InputEvent::Down(key) | InputEvent::Repeat(key), ..) if key == "Backspace" => drop(self.pending.pop()),
            _ => {}
        }
        None
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        if let Some((enhancement, mut repeat_delay)) = self.held.take()
            && game.controls.is_down(RIGHT_BUTTON)
        {
            repeat_delay -= seconds;
            while repeat_delay <= 0.0 {
                self.spend_points(game, enhancement);
                repeat_delay += REPEAT_SECONDS;
            }
            self.held = Some((enhancement, repeat_delay));
        }
        SceneTransition::Stay
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Spend(enhancement) => self.spend_points(game, enhancement),
            Button::ToggleStep => self.by_tens ^= true,
            Button::Undo => drop(self.pending.pop()),
            Button::Done => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }

    fn on_close(&mut self, game: &mut Game) {
        for (enhancement, points) in self.pending.drain(..) {
            game.send_command(Command::Enhance { enhancement, points });
        }
    }
}
