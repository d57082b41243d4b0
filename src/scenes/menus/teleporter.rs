//! The teleporter screen: selects a quest or a repeatable dungeon, with a preview of its map.

use super::journal;
use crate::content::{Content, CreatureDef, Id, LevelDef, QuestState};
use crate::render::{MapImage, MapPalette};
use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::sim::{Command, Destination, InteractableKind, World, worldgen};
use crate::ui::{
    Color, DrawCommand, Font, FrameKind, InputEvent, Paginator, Paint, Rect, Skin, Tint, UiBuilder, format_grouped,
};
use glam::IVec2;

const ROWS_PER_PAGE: usize = 7;
const PREVIEW_SIZE: f32 = 300.0;

pub struct TeleporterScreen {
    shows_quests: bool,
    destinations: Vec<Destination>,
    selected: usize,
    selected_at_press: usize,
    tier: u32,
    preview: Option<(World, MapImage)>,
    pager: Paginator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Tab { quests: bool },
    Row(usize),
    TurnPage(i32),
    Tier(i32),
    Teleport,
    Back,
}

fn find_boss(content: &Content, level_id: Id<LevelDef>) -> Option<&CreatureDef> {
    let quest = content.quests.values().find(|quest| quest.level_id == Some(level_id));
    (content.levels[level_id].boss_room.iter().chain(quest.into_iter().flat_map(|quest| &quest.levels)))
        .flat_map(|&boss_level| &content.levels[boss_level].enemies)
        .filter_map(|spawn| spawn.creature)
        .map(|id| &content.creatures[id])
        .find(|creature| creature.is_boss())
}

impl TeleporterScreen {
    pub fn new(game: &Game) -> Self {
        let is_unfinished = |destination: &Destination| {
            destination
                .quest
                .is_some_and(|quest| game.state().story.get_quest_state(&game.content, quest) != QuestState::Done)
        };
        Self::with_tab(game, game.state().list_destinations(&game.content).iter().any(is_unfinished))
    }

    pub fn with_tab(game: &Game, shows_quests: bool) -> Self {
        let mut destinations = game.state().list_destinations(&game.content);
        destinations.retain(|destination| destination.quest.is_some() == shows_quests);
        // Hide the destinations of locked quests, which would be spoilers.
        let is_known = |quest| game.state().story.get_quest_state(&game.content, quest) != QuestState::Locked;
        destinations.retain(|destination| destination.quest.is_none_or(is_known));
        // Preselect the highest-level dungeon that does not exceed the hero's level.
        let is_suitable = |destination: &Destination| {
            !shows_quests
                && destination.max_unlocked_tier > 0
                && game.content.levels[destination.level_id].level <= game.hero().level
        };
        let level =
            |&index: &usize| (game.content.levels[destinations[index].level_id].level, std::cmp::Reverse(index));
        let initial_index =
            ((0..destinations.len()).filter(|&index| is_suitable(&destinations[index])).max_by_key(level))
                .or_else(|| destinations.iter().position(|destination| destination.max_unlocked_tier > 0))
                .unwrap_or(destinations.len().saturating_sub(1));
        let mut screen = Self {
            shows_quests,
            destinations,
            selected: initial_index,
            selected_at_press: initial_index,
            tier: 1,
            preview: None,
            pager: Paginator::default(),
        };
        screen.pager.turn_page((initial_index / ROWS_PER_PAGE) as i32, screen.destinations.len(), ROWS_PER_PAGE);
        screen.select_row(game, initial_index);
        screen
    }

    fn select_row(&mut self, game: &Game, index: usize) {
        let Some(&destination) = self.destinations.get(index) else { return };
        let (level_id, open_tiers) =
            (game.state().get_arrival_level(&game.content, destination), destination.max_unlocked_tier);
        let world = worldgen::generate_world(
            &game.content,
            level_id,
            1,
            game.state().compute_next_seed(&game.content, level_id),
        );
        let scale = (PREVIEW_SIZE as i32 * 2 / world.map.size.max_element()).clamp(1, 4);
        let map_image = MapImage::new(&world, IVec2::ZERO, world.map.size, scale, true, MapPalette::OPAQUE);
        (self.selected, self.tier, self.preview) = (index, open_tiers.max(1), Some((world, map_image)));
    }

    fn get_enemy_level(game: &Game, destination: Destination, tier: u32) -> u32 {
        game.content.levels[destination.level_id].enemy_level_at_tier(tier, &game.content.rules)
    }

    fn draw_row(&self, game: &Game, ui: &mut UiBuilder<Button>, index: usize, rect: Rect) {
        let (destination, content) = (self.destinations[index], &game.content);
        ui.add_tile(Button::Row(index), rect, Color::BRASS, true, index == self.selected);
        let level_def = &content.levels[destination.level_id];
        let (name, status) = match destination.quest {
            Some(quest) => (&content.quests[quest].name, journal::format_quest_status(game, quest)),
            None if level_def.waves.is_some() => (
                &level_def.name,
                game.format_text(
                    "wave.best",
                    &[("wave", &game.state().get_highest_cleared_tier(content, destination.level_id))],
                ),
            ),
            None => (&level_def.name, game.format_text("teleporter.tier", &[("tier", &destination.max_unlocked_tier)])),
        };
        let mut area = rect.inset_xy(12.0, 7.0);
        let text_color = if destination.max_unlocked_tier > 0 { Color::TEXT } else { Color::DIM };
        ui.draw_label(area.cut_top(22.0), name, Font::BODY.bold().with_color(text_color));
        let level = Self::get_enemy_level(game, destination, destination.max_unlocked_tier);
        let level_color = if level > game.hero().level + 2 { Color::RED } else { Color::DIM };
        ui.draw_label(
            area.cut_right(90.0),
            &game.format_text("hud.level", &[("level", &level)]),
            Font::TINY.right_aligned().with_color(level_color),
        );
        ui.draw_label(area, &status, Font::TINY);
    }

    fn draw_details(&self, game: &Game, ui: &mut UiBuilder<Button>, destination: Destination, mut area: Rect) {
        let level_def = &game.content.levels[game.state().get_arrival_level(&game.content, destination)];
        let mut top = area.cut_top(PREVIEW_SIZE);
        let frame = top.cut_left(PREVIEW_SIZE * 1.3);
        ui.fill_rect(frame, MapPalette::OPAQUE.background);
        ui.draw_skin(Skin::Map, frame.inset(-5.0), Paint::BRASS);
        if let Some((world, map_image)) = &self.preview {
            let (size, source) = (
                world.map.size.as_vec2(),
                Rect::new(0.0, 0.0, map_image.bitmap.width as f32, map_image.bitmap.height as f32),
            );
            let zoom = (frame.inset(10.0).size() / size).min_element();
            let zoom = if zoom >= map_image.scale as f32 {
                (zoom / map_image.scale as f32).floor() * map_image.scale as f32
            } else {
                zoom
            };
            let rect = frame.centered(size.x * zoom, size.y * zoom);
            ui.commands.push(DrawCommand::Bitmap { bitmap: map_image.bitmap.clone(), source_rect: source, rect });
            let portals = world
                .interactables
                .iter()
                .filter(|interactable| matches!(interactable.kind, InteractableKind::BossPortal { .. }));
            for (position, color) in
                portals.map(|portal| (portal.position, Color::RED)).chain([(world.entrance, Color::WHITE)])
            {
                ui.fill_rect(Rect::from_center(rect.top_left() + position * zoom, 7.0, 7.0), color);
            }
        }
        top.cut_left(18.0);
        ui.draw_paragraphs(&mut top, &[(level_def.name.clone(), Font::HEADING)]);
        if let Some(boss) = find_boss(&game.content, destination.level_id) {
            let mut card = top.cut_bottom(100.0);
            ui.draw_icon_slot(boss.portrait.or(boss.sprite_path), card.cut_left(100.0), Tint::Normal);
            let lines = [
                (game.get_text("teleporter.boss").to_owned(), Font::TINY),
                (boss.name.clone(), Font::BODY.bold().with_color(Color::RED)),
            ];
            ui.draw_paragraphs(&mut card.inset_xy(10.0, 8.0), &lines);
        }
        ui.draw_paragraph(&mut top, &level_def.description, Font::SMALL.with_color(Color::DIM));
        area.cut_top(14.0);
        match destination.quest {
            Some(quest) => ui.draw_paragraphs(&mut area, &journal::format_objectives(game, quest, Font::SMALL)),
            None => {
                let mut row = area.cut_top(40.0).cut_left(frame.w);
                ui.add_accent_button(Color::BRASS, Button::Tier(-1), row.cut_left(44.0), "-", self.tier > 1);
                ui.add_accent_button(
                    Color::BRASS,
                    Button::Tier(1),
                    row.cut_right(44.0),
                    "+",
                    self.tier < destination.max_unlocked_tier,
                );
                let level = Self::get_enemy_level(game, destination, self.tier);
                let (key, help_text) = match &level_def.waves {
                    Some(waves) => (
                        "wave.level",
                        game.format_text(
                            "wave.how",
                            &[("size", &format_grouped(waves.compute_size(self.tier).into()))],
                        ),
                    ),
                    None if level_def.generator.is_none() => {
                        ("hud.tier_level", game.get_text("teleporter.tiers_fixed").to_owned())
                    }
                    None => ("hud.tier_level", game.get_text("teleporter.tiers").to_owned()),
                };
                ui.draw_label(
                    row,
                    &game.format_text(key, &[("tier", &self.tier), ("level", &level)]),
                    Font::HEADING.centered(),
                );
                area.cut_top(10.0);
                ui.draw_paragraph(&mut area, &help_text, Font::SMALL.with_color(Color::DIM));
            }
        }
    }
}

impl Screen for TeleporterScreen {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut area = ui.draw_framed_window(FrameKind::StainedGlass, game.get_text("teleporter.title"), 1120.0, 620.0);
        let mut left = area.cut_left(340.0);
        for (rect, (quests, key)) in
            left.cut_top(38.0).split_columns(2, 2.0).zip([(true, "teleporter.quests"), (false, "teleporter.dungeons")])
        {
            ui.add_tab(Button::Tab { quests }, rect, game.get_text(key), quests == self.shows_quests);
        }
        ui.fill_rect(Rect { y: left.y - 2.0, h: 2.0, ..left }, Color::BRASS);
        left.cut_top(14.0);
        for (index, rect) in
            self.pager.get_visible_range(self.destinations.len(), ROWS_PER_PAGE).zip(left.iter_rows(56.0, 6.0))
        {
            self.draw_row(game, ui, index, rect);
        }
        ui.add_page_controls(
            left.cut_bottom(36.0),
            self.pager,
            self.destinations.len(),
            ROWS_PER_PAGE,
            Button::TurnPage,
        );
        area.cut_left(22.0);
        let (mut footer, selected) = (area.cut_bottom(46.0), self.destinations.get(self.selected));
        if let Some(&destination) = selected {
            self.draw_details(game, ui, destination, area);
        }
        let is_open = selected.is_some_and(|destination| destination.max_unlocked_tier > 0);
        ui.add_accent_button(
            Color::AMBER,
            Button::Teleport,
            footer.cut_right(220.0),
            game.get_text("teleporter.go"),
            is_open,
        );
        footer.cut_right(12.0);
        ui.add_button(Button::Back, footer.cut_right(150.0), game.get_text("button.back"));
    }

    fn get_initial_focus(&self) -> Option<Button> {
        Some(Button::Row(self.selected))
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, _ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        match event {
            InputEvent::Wheel(steps) => return Some(self.on_press(game, Button::TurnPage(-steps.signum()))),
            InputEvent::Down(_) => self.selected_at_press = self.selected,
            _ => {}
        }
        None
    }

    fn on_focus(&mut self, game: &Game, button: Button) {
        match button {
            Button::Row(index) if index != self.selected => self.select_row(game, index),
            _ => {}
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Tab { quests } => *self = Self::with_tab(game, quests),
            Button::TurnPage(delta) => self.pager.turn_page(delta, self.destinations.len(), ROWS_PER_PAGE),
            Button::Tier(delta) => self.tier = self.tier.saturating_add_signed(delta),
            Button::Row(index) if index != self.selected_at_press || index != self.selected => {
                self.select_row(game, index)
            }
            Button::Row(_) | Button::Teleport => {
                if let Some(destination) =
                    self.destinations.get(self.selected).filter(|destination| destination.max_unlocked_tier > 0)
                {
                    let level_name = game.content.levels.get_name(destination.level_id).to_owned();
                    game.send_command(Command::Teleport { level_name, tier: self.tier });
                    return SceneTransition::Pop;
                }
            }
            Button::Back => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }
}
