//! The class selection screen, with an animated figure for each class.

use crate::content::{Class, CutsceneKind, Difficulty, Id};
use crate::scenes::scene::{FrameRate, SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, tooltips};
use crate::session::IdleInput;
use crate::sim::{GameState, Hero};
use crate::ui::{Color, DrawCommand, Font, FrameKind, InputEvent, Paginator, Paint, Rect, Skin, Tint, UiBuilder};
use glam::vec2;

const CLASSES_PER_PAGE: usize = 4;
/// Duration of the attack animation that plays when a class is selected.
const SELECT_ANIMATION_SECONDS: f32 = 0.55;

pub struct ClassSelectScreen {
    selected: Id<Class>,
    seconds_since_selected: f32,
    /// The class that was selected when the last press began. A second press on it confirms it.
    selected_at_press: Option<Id<Class>>,
    pager: Paginator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Class(Id<Class>),
    Skill(usize),
    TurnPage(i32),
    Difficulty,
    Start,
    Back,
}

impl ClassSelectScreen {
    pub fn new(game: &mut Game) -> Self {
        game.show_backdrop(game.content.rules.class_room, vec2(0.0, 1.6));
        let selected = game.content.classes.ids().next().unwrap_or(game.hero().class);
        Self {
            selected,
            seconds_since_selected: SELECT_ANIMATION_SECONDS,
            selected_at_press: None,
            pager: Paginator::default(),
        }
    }

    fn draw_class_figure(&self, game: &Game, ui: &mut UiBuilder<Button>, id: Id<Class>, mut rect: Rect) {
        let (class, is_selected) = (&game.content.classes[id], id == self.selected);
        let (interaction, color) =
            (ui.add_widget(Button::Class(id), rect, true), class.color.map_or(Color::GREEN, Color::from));
        let name = rect.cut_bottom(36.0).inset_xy(24.0, 0.0);
        let feet = vec2(rect.center().x, rect.bottom() - 34.0);
        let disc = |radius: f32| {
            (0..32).map(move |step| {
                feet + glam::Vec2::from_angle(step as f32 / 32.0 * std::f32::consts::TAU) * vec2(radius, radius * 0.32)
            })
        };
        if is_selected {
            ui.draw_polygon(disc(84.0), color.with_opacity(0.2));
            ui.draw_polygon(disc(68.0), color.with_opacity(0.3));
        }
        ui.draw_polygon(disc(50.0), Color::BLACK.with_opacity(0.55));
        if let Some(image) = class.full_body_image.or(class.base_sprite) {
            let plays_attack = is_selected && self.seconds_since_selected < SELECT_ANIMATION_SECONDS;
            let (animation, seconds) = if plays_attack {
                ("attack", self.seconds_since_selected)
            } else {
                ("idle", ui.age + id.index() as f32 * 0.2)
            };
            let tone = if is_selected || interaction.highlighted { Tint::Normal } else { Tint::Dim };
            ui.commands.push(DrawCommand::Sprite {
                id: image,
                animation,
                elapsed_ms: (seconds * 1000.0) as u32,
                origin: feet,
                height: 230.0,
                tint: tone,
            });
        }
        let tint = 0.3 * f32::from(is_selected) + 0.15 * f32::from(interaction.highlighted)
            - 0.1 * f32::from(interaction.pressed);
        ui.draw_skin(Skin::Plaque, name.inset(-2.0), Paint { face: Color::PANEL.lerp(color, tint), ..Paint::BRASS });
        if interaction.focused {
            ui.draw_focus(name.inset(-2.0));
        }
        ui.draw_label(
            name.inset_xy(12.0, 0.0),
            &class.name,
            Font::HEADING.centered().with_color(if is_selected { Color::WHITE } else { Color::DIM }),
        );
    }

    fn draw_details(&self, game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect) {
        let (class, hero) = (&game.content.classes[self.selected], Hero::new(&game.content, self.selected));
        let mut buttons = area.cut_right(190.0);
        ui.add_accent_button(Color::AMBER, Button::Start, buttons.cut_top(62.0), game.get_text("class.begin"), true);
        ui.add_button(Button::Back, buttons.cut_bottom(40.0), game.get_text("button.back"));
        area.cut_right(26.0);

        let mut stats_area = area.cut_right(290.0);
        let stats = &class.stats;
        for (key, amount, color) in [
            ("stat.life", stats.max_life, Color::LIFE),
            ("stat.shield", stats.max_energy_shield, Color::SHIELD),
            ("stat.mana", stats.max_mana, Color::MANA),
        ] {
            let mut row = stats_area.cut_top(26.0);
            ui.draw_label(row.cut_left(116.0), &tooltips::capitalize(game, game.get_text(key)), Font::SMALL);
            ui.draw_label(row.cut_right(44.0), &crate::ui::format_compact(amount), Font::SMALL.right_aligned());
            ui.draw_progress_bar(row.inset_xy(0.0, 7.0), amount / 800.0, color);
        }
        let attributes = tooltips::format_attributes(game, &hero);
        for (rect, (name, value)) in stats_area.cut_bottom(42.0).split_columns(4, 6.0).zip(attributes) {
            ui.draw_icon_slot(None, rect, Tint::Normal);
            ui.draw_label(
                Rect { h: 26.0, ..rect },
                &crate::ui::abbreviate(&name, &game.content.locales.current),
                Font::TINY.centered(),
            );
            ui.draw_label(rect.translate(0.0, 8.0), &value, Font::BODY.bold().centered());
        }
        area.cut_right(26.0);

        let (stat_block, mut row) = (hero.compute_stat_block(&game.content), area.cut_bottom(44.0));
        for (index, skill) in hero.get_known_skills(&game.content).into_iter().take(3).enumerate() {
            let mut rect = row.cut_left(196.0).cut_left(188.0);
            if ui.add_tile(Button::Skill(index), rect, Color::BRASS, true, false).highlighted {
                ui.show_tooltip(rect, &tooltips::describe_skill(game, &stat_block, skill));
            }
            ui.draw_image(game.content.skills[skill].icon, rect.cut_left(44.0).inset(6.0), Tint::Normal);
            ui.draw_label(rect.inset_xy(3.0, 0.0), &game.content.skills[skill].name, Font::SMALL);
        }
        ui.draw_paragraph(&mut area, &class.description, Font::BODY);
    }
}

impl Screen for ClassSelectScreen {
    type Button = Button;
    const FRAME_RATE: FrameRate = FrameRate::Reduced;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut area = ui.screen.centered(1200.0, 680.0);
        let mut header = area.cut_top(56.0);
        ui.draw_plaque(FrameKind::Brass, header.inset_xy(266.0, 2.0), game.get_text("class.title"));
        let details = area.cut_bottom(168.0);
        area.cut_bottom(20.0);
        let classes: Vec<_> = game.content.classes.ids().collect();
        let shown = &classes[self.pager.get_visible_range(classes.len(), CLASSES_PER_PAGE)];
        let figures_area = area.cut_bottom(340.0).centered(shown.len() as f32 * 290.0, 340.0);
        shown
            .iter()
            .zip(figures_area.split_columns(shown.len(), 10.0))
            .for_each(|(&id, rect)| self.draw_class_figure(game, ui, id, rect));
        ui.draw_panel(details);
        self.draw_details(game, ui, details.inset(20.0));
        ui.add_page_controls(
            header.cut_right(180.0).inset_xy(0.0, 8.0),
            self.pager,
            classes.len(),
            CLASSES_PER_PAGE,
            Button::TurnPage,
        );
        let name = game.get_text(&tooltips::get_variant_key("difficulty", game.settings.difficulty)).to_owned();
        ui.add_button(
            Button::Difficulty,
            header.cut_left(260.0).inset_xy(0.0, 8.0),
            &game.format_text("class.difficulty", &[("name", &name)]),
        );
    }

    fn on_input(&mut self, _game: &mut Game, event: &InputEvent, _ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        if let InputEvent::Down(_) = event {
            self.selected_at_press = Some(self.selected);
        }
        None
    }

    fn on_focus(&mut self, _game: &Game, button: Button) {
        if let Button::Class(id) = button {
            (self.selected, self.seconds_since_selected) = (id, 0.0);
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Class(id) if self.selected_at_press != Some(id) || self.selected != id => {
                self.on_focus(game, button)
            }
            Button::Class(_) | Button::Start => {
                game.start_new_game(GameState::new(&game.content, self.selected, game.state().seed));
                let cutscenes = &game.content.cutscenes;
                let opening = cutscenes.iter().filter(|(_, cutscene)| cutscene.kind == CutsceneKind::Opening).last();
                return SceneTransition::ReplaceAll(
                    opening.map_or(ScreenId::Gameplay, |(id, _)| ScreenId::Cutscene(id)),
                );
            }
            Button::TurnPage(delta) => self.pager.turn_page(delta, game.content.classes.len(), CLASSES_PER_PAGE),
            Button::Difficulty => game.change_settings(|settings| {
                let mut remaining =
                    Difficulty::ALL.into_iter().cycle().skip_while(|&difficulty| difficulty != settings.difficulty);
                settings.difficulty = remaining.nth(1).unwrap_or_default();
            }),
            Button::Back => return self.on_back(game),
            Button::Skill(_) => {}
        }
        SceneTransition::Stay
    }

    fn on_back(&mut self, _game: &mut Game) -> SceneTransition {
        SceneTransition::Replace(ScreenId::Title)
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        self.seconds_since_selected += seconds;
        game.advance_session(seconds, &mut IdleInput);
        SceneTransition::Stay
    }
}
