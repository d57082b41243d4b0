//! The intermission screen between floors: spend branch points, choose a boon, then descend.

use super::descriptions;
use crate::content::{Boon, Branch, PartyRole};
use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::sim::{Command, CommandError, RunCommand, RunProgress};
use crate::ui::{Color, Font, FrameKind, InputEvent, Rect, Tint, UiBuilder};

pub struct IntermissionScreen {
    /// The button that receives the focus when the focused one disappears.
    default_focus: Button,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Branch(PartyRole, usize),
    /// Index into `catacombs.boons`.
    Boon(usize),
    /// Has a tooltip but no action.
    OwnedBoon(usize),
    Descend,
    Back,
}

/// The buttons of every available branch and boon, in display order.
fn list_available_choices(game: &Game) -> Vec<Button> {
    let (content, Some(run)) = (&game.content, &game.state().run) else { return Vec::new() };
    let (rules, progress) = (&content.catacombs, &run.progress);
    let branches = progress.iter_members().flat_map(|member| {
        let is_available =
            move |(_, branch): &(usize, &Branch)| progress.validate_training(content, member, &branch.id).is_ok();
        rules.roles[member]
            .branches
            .iter()
            .enumerate()
            .filter(is_available)
            .map(move |(index, _)| Button::Branch(member, index))
    });
    let boons = progress.get_offered_boons(content, game.state().seed).into_iter();
    branches
        .chain(
            boons.filter_map(|boon| rules.boons.iter().position(|candidate| candidate.id == boon.id)).map(Button::Boon),
        )
        .collect()
}

impl IntermissionScreen {
    pub fn new(game: &Game) -> Self {
        Self { default_focus: list_available_choices(game).first().copied().unwrap_or(Button::Descend) }
    }
}

fn draw_member_column(
    game: &Game,
    ui: &mut UiBuilder<Button>,
    progress: &RunProgress,
    role: PartyRole,
    mut rect: Rect,
) {
    let (role_def, (name, portrait)) =
        (&game.content.catacombs.roles[role], descriptions::get_name_and_portrait(game, role));
    let mut header = rect.cut_top(56.0);
    ui.draw_icon_slot(portrait, header.cut_left(56.0), Tint::Normal);
    header.cut_left(10.0);
    ui.draw_label(header.cut_top(28.0), name, Font::BODY.bold().with_color(role_def.color.into()));
    let points = progress.get_available_points(&game.content, role);
    let key = if points > 0 { "landing.points" } else { "landing.no_points" };
    let font = Font::SMALL.with_color(if points > 0 { Color::AMBER } else { Color::DIM });
    ui.draw_label(header, &game.format_text(key, &[("role", &role_def.name), ("points", &points)]), font);
    rect.cut_top(8.0);
    for ((index, branch), rect) in
        role_def.branches.iter().enumerate().take(2).zip(rect.iter_rows((rect.h - 8.0) / 2.0, 8.0))
    {
        draw_branch(game, ui, progress, (role, index), branch, rect);
    }
}

fn draw_branch(
    game: &Game,
    ui: &mut UiBuilder<Button>,
    progress: &RunProgress,
    (role, index): (PartyRole, usize),
    branch: &Branch,
    rect: Rect,
) {
    let unlocked_count = progress
        .get_branch(&game.content, role)
        .filter(|(chosen, _)| chosen.id == branch.id)
        .map_or(0, |(_, unlocked_count)| unlocked_count.len());
    let availability = progress.validate_training(&game.content, role, &branch.id);
    let is_locked = availability == Err(CommandError::Locked);
    // Only available branches are focusable, so that keyboard navigation skips the rest.
    if availability.is_ok() {
        ui.add_tile(Button::Branch(role, index), rect, Color::AMBER, true, false);
    } else {
        ui.draw_box(rect);
    }
    let mut inner = rect.inset_xy(10.0, 8.0);
    let mut header = inner.cut_top(36.0);
    ui.draw_image(branch.icon, header.cut_left(42.0).cut_left(36.0), if is_locked { Tint::Dark } else { Tint::Normal });
    ui.draw_label(header, &branch.name, Font::HEADING.with_color(if is_locked { Color::FAINT } else { Color::WHITE }));
    inner.cut_top(4.0);
    for ((node_index, node), mut row) in
        branch.nodes.iter().enumerate().take(3).zip(inner.iter_rows(inner.h / 3.0, 0.0))
    {
        let color = match node_index {
            _ if node_index < unlocked_count => Color::GREEN,
            _ if node_index == unlocked_count && availability.is_ok() => Color::AMBER,
            _ if is_locked => Color::FAINT,
            _ => Color::DIM,
        };
        let checkbox = row.cut_left(20.0).cut_top(20.0).centered(10.0, 10.0);
        if node_index < unlocked_count {
            ui.fill_rect(checkbox, color)
        } else {
            ui.draw_border(checkbox, 1.0, color)
        }
        ui.draw_label(row.cut_top(19.0), &node.name, Font::SMALL.bold().with_color(color));
        ui.draw_label(
            row.cut_top(16.0),
            &descriptions::describe_perks(game, &node.perks, progress.floor + 1).join(", "),
            Font::TINY.with_color(color),
        );
    }
}

fn draw_boon_card(game: &Game, ui: &mut UiBuilder<Button>, button: Button, boon: &Boon, rect: Rect) {
    ui.add_tile(button, rect, Color::AMBER, true, false);
    let mut inner = rect.inset(18.0);
    ui.draw_icon_slot(boon.icon, inner.cut_top(110.0).centered(100.0, 100.0), Tint::Normal);
    ui.draw_label(inner.cut_top(40.0), &boon.name, Font::HEADING.centered().with_color(Color::AMBER));
    ui.draw_paragraphs(
        &mut inner,
        &descriptions::describe_boon(game, boon, descriptions::get_current_floor(game) + 1, Font::BODY.centered()),
    );
    inner.cut_top(12.0);
    ui.draw_paragraph(&mut inner, &boon.description, Font::SMALL.centered().with_color(Color::DIM));
}

impl Screen for IntermissionScreen {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let (rules, Some(run)) = (&game.content.catacombs, &game.state().run) else { return };
        let (progress, choices) = (&run.progress, list_available_choices(game));
        let mut area = ui.draw_framed_window(
            FrameKind::StainedGlass,
            &game.format_text("landing.title", &[("floor", &progress.floor)]),
            1120.0,
            680.0,
        );
        let (mut footer, mut boon_row) = (area.cut_bottom(44.0), area.cut_bottom(52.0).inset_xy(0.0, 8.0));
        let boons: Vec<_> = choices
            .iter()
            .filter_map(|&button| if let Button::Boon(boon) = button { Some((button, boon)) } else { None })
            .collect();
        let key = match (choices.is_empty(), boons.is_empty()) {
            (true, _) => "landing.ready",
            (false, true) => "landing.spend",
            (false, false) => "landing.boon",
        };
        ui.draw_label(area.cut_top(30.0).cut_top(20.0), game.get_text(key), Font::SMALL);
        if boons.is_empty() {
            let count = progress.iter_members().count();
            for (role, rect) in progress
                .iter_members()
                .zip(area.centered(272.0 * count as f32 - 12.0, area.h).split_columns(count, 12.0))
            {
                draw_member_column(game, ui, progress, role, rect);
            }
        } else {
            for (&(button, boon), rect) in
                boons.iter().zip(area.centered(area.w, 330.0).split_columns(boons.len(), 18.0))
            {
                draw_boon_card(game, ui, button, &rules.boons[boon], rect);
            }
        }

        let (next_floor, color) = (progress.floor + 1, if choices.is_empty() { Color::AMBER } else { Color::BRASS });
        ui.add_accent_button(
            color,
            Button::Descend,
            footer.cut_right(250.0),
            &game.format_text("landing.descend", &[("floor", &next_floor)]),
            true,
        );
        ui.add_button(Button::Back, footer.cut_left(150.0), game.get_text("run.not_yet"));
        let theme = rules.get_theme(next_floor);
        let next_floor_text = match rules.get_floor_boss(next_floor) {
            Some((boss, _)) => game.format_text("landing.keeper", &[("name", &game.content.creatures[boss].name)]),
            None => descriptions::describe_theme_effect(game, theme),
        };
        let next_floor_text = format!("{}. {next_floor_text}", game.content.levels[theme.level_id].name);
        ui.draw_label(
            footer.inset_xy(16.0, 0.0),
            &next_floor_text,
            Font::SMALL.right_aligned().with_color(theme.color.into()),
        );
        for (index, boon) in progress.iter_taken_boons(&game.content).enumerate().take(26) {
            let rect = boon_row.cut_left(40.0).cut_left(36.0);
            ui.draw_icon_slot(boon.icon, rect, Tint::Normal);
            if ui.add_widget(Button::OwnedBoon(index), rect, true).highlighted {
                let lines = [
                    vec![(boon.name.clone(), Font::HEADING)],
                    descriptions::describe_boon(game, boon, next_floor, Font::SMALL),
                ];
                ui.show_tooltip(rect, &lines.concat());
            }
        }
    }

    fn get_initial_focus(&self) -> Option<Button> {
        Some(self.default_focus)
    }

    fn get_focus_target(&self, game: &Game, event: &InputEvent, current_focus: Option<Button>) -> Option<Button> {
        let (InputEvent::Down(key) | InputEvent::Repeat(key)) = event else { return None };
        let mut focus_order = list_available_choices(game);
        focus_order.push(Button::Descend);
        let step = match key.as_str() {
            "]" => 1,
            "[" => focus_order.len() - 1,
            _ => return None,
        };
        Some(
            focus_order[focus_order
                .iter()
                .position(|&button| Some(button) == current_focus)
                .map_or(0, |index| (index + step) % focus_order.len())],
        )
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        let rules = &game.content.catacombs;
        let command = match button {
            Button::Branch(member, index) => {
                RunCommand::Train { member, branch: rules.roles[member].branches[index].id.clone() }
            }
            Button::Boon(index) => RunCommand::TakeBoon(rules.boons[index].id.clone()),
            Button::Descend => RunCommand::Descend,
            Button::OwnedBoon(_) => return SceneTransition::Stay,
            Button::Back => return SceneTransition::Pop,
        };
        game.send_command(Command::Run(command));
        *self = Self::new(game);
        if button == Button::Descend { SceneTransition::Pop } else { SceneTransition::Stay }
    }
}
