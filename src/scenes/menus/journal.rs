//! The journal (quest log), as an open ledger: every unlocked quest, and which one is tracked.

use crate::content::{Id, Quest, QuestState};
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::{Game, notifications};
use crate::sim::Command;
use crate::ui::{Action, Color, Font, FrameKind, Paginator, Paragraph, Rect, UiBuilder};

const ROWS_PER_PAGE: usize = 7;
const ROW_HEIGHT: f32 = 62.0;
const COLUMN_FONT: Font = Font { advance: 9.0, color: Color::RED_INK, ..Font::HEADING };

pub struct JournalScreen {
    quests: Vec<Id<Quest>>,
    selected: Option<Id<Quest>>,
    pager: Paginator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Row(Id<Quest>),
    TurnPage(i32),
    Track,
    Back,
}

/// A short text with a quest's status, or with how to start it.
pub fn format_quest_status(game: &Game, id: Id<Quest>) -> String {
    let (content, quest) = (&game.content, &game.content.quests[id]);
    match (game.state().story.get_quest_state(content, id), &quest.giver) {
        (QuestState::Available, Some(giver)) => {
            let npcs = &content.levels[content.rules.town].npcs;
            let npc = npcs.iter().find(|npc| npc.has_name(giver));
            game.format_text("quest.talk_to", &[("name", npc.map_or(giver, |npc| &npc.name))])
        }
        (QuestState::Available, None) => game.get_text("quest.at_teleporter").to_owned(),
        (QuestState::Active, _) => game.get_text("quest.active").to_owned(),
        (QuestState::Done, _) => game.get_text("quest.done").to_owned(),
        (QuestState::Locked, _) => game.get_text("quest.locked").to_owned(),
    }
}

/// One line per objective, with the current objective highlighted.
pub fn format_objectives(game: &Game, id: Id<Quest>, font: Font) -> Vec<Paragraph> {
    let (story, quest) = (&game.state().story, &game.content.quests[id]);
    let line = |(index, objective): (usize, &crate::content::Objective)| {
        let (mark, color) = match story.is_objective_complete(quest, index) {
            true => ('✓', Color::GREEN.lerp(Color::DIM, 0.6)),
            false if index == story.get_current_step(quest) => ('▸', Color::WHITE),
            false => ('▹', Color::DIM),
        };
        let counter = if objective.count > 1 {
            format!(" {}/{}", story.get_objective_count(quest, index), objective.count)
        } else {
            String::new()
        };
        (format!("{mark} {}{counter}", objective.description), font.with_color(color))
    };
    quest.objectives.iter().enumerate().map(line).collect()
}

impl JournalScreen {
    pub fn new(game: &Game) -> Self {
        let (content, story) = (&game.content, &game.state().story);
        let mut quests: Vec<_> =
            content.quests.ids().filter(|&id| story.get_quest_state(content, id) != QuestState::Locked).collect();
        quests.sort_by_key(|&id| {
            (Some(id) != story.get_current_quest(content), story.get_quest_state(content, id) == QuestState::Done)
        });
        Self { selected: quests.first().copied(), quests, pager: Paginator::default() }
    }

    /// The left page: a ruled line for each quest.
    fn draw_index(&self, game: &Game, ui: &mut UiBuilder<Button>, mut page: Rect) {
        const NUMBER_WIDTH: f32 = 46.0;
        let header = page.cut_top(28.0);
        ui.draw_label(header.translate(NUMBER_WIDTH + 10.0, 0.0), game.get_text("journal.accounts"), COLUMN_FONT);
        draw_double_rule(ui, page.cut_top(4.0));
        let mut quests = self.quests[self.pager.get_visible_range(self.quests.len(), ROWS_PER_PAGE)].iter();
        for mut row in page.iter_rows(ROW_HEIGHT, 0.0).take(ROWS_PER_PAGE) {
            let Some(&id) = quests.next() else {
                ui.fill_rect(row.cut_bottom(1.0), Color::RULE);
                continue;
            };
            ui.add_ledger_row(Button::Row(id), row, true, self.selected == Some(id));
            ui.draw_label(row.cut_left(NUMBER_WIDTH), &format!("{:02}", id.index() + 1), COLUMN_FONT.centered());
            let is_done = game.state().story.get_quest_state(&game.content, id) == QuestState::Done;
            let mut lines = row.inset_xy(10.0, 8.0);
            let font = Font::BODY.bold().with_color(if is_done { Color::DIM } else { Color::TEXT });
            ui.draw_label(lines.cut_top(23.0), &game.content.quests[id].name, font);
            ui.draw_label(lines, &format_quest_status(game, id), Font::SMALL.with_color(Color::DIM));
        }
        let margin =
            Rect::new(page.x + NUMBER_WIDTH, header.y, 1.0, page.y - header.y + ROW_HEIGHT * ROWS_PER_PAGE as f32);
        ui.fill_rect(margin, Color::RED_INK.with_opacity(0.6));
        ui.add_page_controls(page.cut_bottom(36.0), self.pager, self.quests.len(), ROWS_PER_PAGE, Button::TurnPage);
    }
}

/// Shades the fold between the two pages.
fn draw_gutter(ui: &mut UiBuilder<Button>, rect: Rect) {
    for width in [40.0, 28.0, 18.0, 10.0, 4.0, 2.0] {
        ui.fill_rect(rect.centered(width, rect.h), Color::INK.with_opacity(0.04 + 0.5 / width));
    }
}

fn draw_double_rule(ui: &mut UiBuilder<Button>, mut rect: Rect) {
    for line in [rect.cut_top(1.0), rect.cut_bottom(1.0)] {
        ui.fill_rect(line, Color::RED_INK.with_opacity(0.7));
    }
}

/// The right page: the quest as a statement, with its objectives as items and its reward as the total.
fn draw_account(game: &Game, ui: &mut UiBuilder<Button>, id: Id<Quest>, mut page: Rect) {
    let (content, quest) = (&game.content, &game.content.quests[id]);
    let mut header = page.cut_top(42.0);
    let (key, color) = match game.state().story.get_quest_state(content, id) {
        QuestState::Done => ("journal.settled", Color::GREEN.to_ink()),
        _ => ("journal.outstanding", Color::RED_INK),
    };
    let (text, font) = (game.get_text(key), Font::BUTTON.with_color(color));
    let stamp = header.cut_right(ui.shaper.measure_width(text, font) + 28.0).inset_xy(0.0, 4.0);
    ui.draw_border(stamp, 2.0, color.with_opacity(0.8));
    ui.draw_border(stamp.inset(4.0), 1.0, color.with_opacity(0.8));
    ui.draw_label(stamp, text, font);
    header.cut_right(10.0);
    ui.draw_label(header, &quest.name, Font { advance: 14.0, ..Font::TITLE }.with_color(Color::INK));
    ui.draw_paragraphs(&mut page, &[(quest.description.clone(), Font::BODY)]);
    page.cut_top(8.0);
    ui.draw_label(page.cut_top(26.0), game.get_text("journal.items"), COLUMN_FONT);
    draw_double_rule(ui, page.cut_top(4.0));

    let rewards = game.format_text("journal.rewards", &[("rewards", &notifications::format_rewards(content, quest))]);
    let total = [(rewards, Font::BODY.bold().with_color(Color::RED))];
    let mut total_area = page.cut_bottom(ui.measure_paragraphs(&total, page.w) + 12.0);
    let objectives = format_objectives(game, id, Font::BODY);
    let spare_height = page.h - ui.measure_paragraphs(&objectives, page.w);
    let padding = (spare_height / objectives.len().max(1) as f32 / 2.0).floor().clamp(0.0, 5.0);
    for objective in objectives {
        page.cut_top(padding);
        ui.draw_paragraphs(&mut page, &[objective]);
        page.cut_top(padding);
        ui.fill_rect(Rect { y: page.y - 1.0, h: 1.0, ..page }, Color::RULE);
    }
    draw_double_rule(ui, total_area.cut_top(10.0).cut_top(4.0));
    ui.draw_paragraphs(&mut total_area, &total);
}

impl Screen for JournalScreen {
    type Button = Button;
    const TOGGLE_ACTION: Option<Action> = Some(Action::Journal);

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut area = ui.draw_framed_window(FrameKind::Ledger, game.get_text("journal.title"), 1060.0, 620.0);
        let left_page = area.cut_left(380.0).inset_xy(8.0, 0.0);
        draw_gutter(ui, area.cut_left(44.0).inset_xy(0.0, -11.0));
        self.draw_index(game, ui, left_page);
        let mut page = area.inset_xy(8.0, 0.0);
        let mut footer = page.cut_bottom(44.0);
        ui.add_button(Button::Back, footer.cut_right(150.0), game.get_text("button.back"));
        let Some(id) = self.selected else { return };
        let (content, story) = (&game.content, &game.state().story);
        let is_active = story.get_quest_state(content, id) == QuestState::Active;
        let is_tracked = is_active && story.get_current_quest(content) == Some(id);
        let label = game.get_text(if is_tracked { "journal.tracked" } else { "journal.track" });
        ui.add_accent_button(Color::BRASS, Button::Track, footer.cut_left(180.0), label, is_active && !is_tracked);
        page.cut_bottom(10.0);
        draw_account(game, ui, id, page);
    }

    fn on_focus(&mut self, _game: &Game, button: Button) {
        if let Button::Row(id) = button {
            self.selected = Some(id);
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match (button, self.selected) {
            (Button::Row(id), _) => self.selected = Some(id),
            (Button::TurnPage(delta), _) => self.pager.turn_page(delta, self.quests.len(), ROWS_PER_PAGE),
            (Button::Track, Some(id)) => drop(game.send_command(Command::Track(game.content.quests[id].id.clone()))),
            (Button::Track | Button::Back, _) => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }
}
