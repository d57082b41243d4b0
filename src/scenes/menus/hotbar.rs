//! Assigning the hero's skills to hotbar slots.

use super::adaptive::draw_centered_paragraph;
use crate::content::{Id, Skill};
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::{Game, tooltips};
use crate::sim::{Command, HOTBAR_SLOTS};
use crate::ui::{Action, Color, Font, Paginator, Rect, Tint, UiBuilder};

/// Draws the six hotbar slots as a row of buttons.
pub fn draw_hotbar_row<B: Copy + PartialEq>(game: &Game, ui: &mut UiBuilder<B>, rect: Rect, button: fn(usize) -> B) {
    for (slot, cell) in rect.split_columns(HOTBAR_SLOTS, 6.0).enumerate() {
        let skill = game.hero().hotbar[slot];
        if ui.add_tile(button(slot), cell, Color::BRASS, true, false).highlighted {
            ui.show_tooltip(cell, &tooltips::describe_hotbar_slot(game, skill));
        }
        ui.draw_image(skill.and_then(|skill| game.content.skills[skill].icon), cell.inset(2.0), Tint::Normal);
        ui.draw_keycap(cell.x, cell.bottom() - 8.0, &game.get_binding_label(Action::Slot(slot)));
    }
}

const SKILLS_PER_PAGE: usize = 12;

/// Dialog that selects the skill for one slot.
pub struct SkillPicker {
    slot: usize,
    pager: Paginator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SkillPickerButton {
    Skill(Id<Skill>),
    TurnPage(i32),
    Cancel,
}

impl SkillPicker {
    pub fn new(slot: usize) -> Self {
        Self { slot, pager: Paginator::default() }
    }
}

impl Screen for SkillPicker {
    type Button = SkillPickerButton;
    const HIDES_BELOW: bool = false;
    const IS_ADAPTIVE: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<SkillPickerButton>) {
        let skills = game.hero().get_known_skills(&game.content);
        let title = game.format_text("skills.pick", &[("key", &game.get_binding_label(Action::Slot(self.slot)))]);
        let mut area = ui.draw_window(
            &title,
            (ui.screen.w - 16.0).min(780.0),
            150.0 + skills.len().min(SKILLS_PER_PAGE).div_ceil(3) as f32 * 62.0,
        );
        let mut footer = area.cut_bottom(40.0);
        let cells = area.iter_rows(54.0, 8.0).flat_map(|row| row.split_columns(3, 8.0));
        for (&skill, mut cell) in skills[self.pager.get_visible_range(skills.len(), SKILLS_PER_PAGE)].iter().zip(cells)
        {
            if ui
                .add_tile(
                    SkillPickerButton::Skill(skill),
                    cell,
                    Color::GREEN,
                    true,
                    game.hero().hotbar[self.slot] == Some(skill),
                )
                .highlighted
            {
                ui.show_tooltip(
                    cell,
                    &tooltips::describe_skill(game, game.state().world.get_hero_stat_block(game.local_player()), skill),
                );
            }
            ui.draw_image(game.content.skills[skill].icon, cell.cut_left(54.0).inset(3.0), Tint::Normal);
            draw_centered_paragraph(ui, cell.inset_xy(6.0, 0.0), &game.content.skills[skill].name, Font::BODY);
        }
        ui.add_button(SkillPickerButton::Cancel, footer.cut_right(150.0), game.get_text("button.cancel"));
        ui.add_page_controls(
            footer.cut_left(180.0),
            self.pager,
            skills.len(),
            SKILLS_PER_PAGE,
            SkillPickerButton::TurnPage,
        );
    }

    fn on_press(&mut self, game: &mut Game, button: SkillPickerButton) -> SceneTransition {
        match button {
            SkillPickerButton::Skill(skill) => drop(game.send_command(Command::SetSlot {
                slot: self.slot,
                skill: game.content.skills.get_name(skill).to_owned(),
            })),
            SkillPickerButton::TurnPage(delta) => {
                self.pager.turn_page(delta, game.hero().get_known_skills(&game.content).len(), SKILLS_PER_PAGE);
                return SceneTransition::Stay;
            }
            SkillPickerButton::Cancel => {}
        }
        SceneTransition::Pop
    }
}
