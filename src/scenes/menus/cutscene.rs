//! The cutscene screen: the opening, the endings and the credits, as letterboxed stages with subtitles.

use super::portrait_view::{PortraitView, floor_pixel_scale};
use super::stage_player::StagePlayer;
use super::typewriter::TypingProgress;
use crate::content::{Cutscene, CutsceneKind, CutscenePage, Id, StoryCondition};
use crate::render::{PortraitPose, STAGE_HEIGHT};
use crate::scenes::Game;
use crate::scenes::scene::{FrameRate, SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::ui::{Color, Font, InputEvent, LEFT_BUTTON, Rect, UiBuilder};
use glam::{Vec2, vec2};

/// The part of a stage that is visible in every window, and the most that is visible in any, in stage pixels.
const MIN_STAGE_WIDTH: f32 = 560.0;
const MAX_STAGE_WIDTH: f32 = 960.0;
const HEADER_HEIGHT: f32 = 38.0;
const MIN_SUBTITLE_BAR_HEIGHT: f32 = 140.0;
const HEADING_HEIGHT: f32 = 34.0;
const MAX_SUBTITLE_WIDTH: f32 = 900.0;
const BUTTON_SIZE: Vec2 = vec2(128.0, 32.0);
const MARGIN: f32 = 12.0;
/// The subtitles wait for the transition to reveal the stage.
const TYPING_DELAY_SECONDS: f32 = 0.5;
/// The time on one page after which the frame rate is reduced.
const FULL_RATE_SECONDS: f32 = 40.0;

pub struct CutsceneScreen {
    /// The pages whose conditions hold, each as its cutscene and its index in it.
    pages: Vec<(Id<Cutscene>, usize)>,
    page_index: usize,
    page_seconds: f32,
    is_typing_skipped: bool,
    stage_player: StagePlayer,
    portrait: PortraitView,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Next,
    Skip,
}

pub(super) fn is_condition_met(game: &Game, condition: &StoryCondition) -> bool {
    game.state().story.is_condition_met(&game.content, game.hero(), condition)
}

impl CutsceneScreen {
    /// Starts at the page at `first_page`. `None` if no page is left to show.
    pub fn new(game: &Game, id: Id<Cutscene>, first_page: usize) -> Option<Self> {
        let cutscenes = &game.content.cutscenes;
        let is_ending = cutscenes[id].kind == CutsceneKind::Ending;
        let credits = cutscenes.ids().filter(|&other| is_ending && cutscenes[other].kind == CutsceneKind::Credits);
        let pages = std::iter::once(id).chain(credits).flat_map(|id| {
            let pages = cutscenes[id].pages.iter().enumerate();
            pages.filter(|(_, page)| is_condition_met(game, &page.when)).map(move |(index, _)| (id, index))
        });
        let pages: Vec<_> = pages.collect();
        Some(Self {
            page_index: pages.iter().position(|&(other, index)| other != id || index >= first_page)?,
            pages,
            page_seconds: 0.0,
            is_typing_skipped: false,
            stage_player: StagePlayer::default(),
            portrait: PortraitView::default(),
        })
    }

    fn get_page<'a>(&self, game: &'a Game) -> (&'a Cutscene, &'a CutscenePage) {
        let (id, index) = self.pages[self.page_index];
        (&game.content.cutscenes[id], &game.content.cutscenes[id].pages[index])
    }

    fn get_typing_progress(&self, game: &Game) -> TypingProgress {
        let (cutscene, page) = self.get_page(game);
        if self.is_typing_skipped || cutscene.kind == CutsceneKind::Credits {
            return TypingProgress::Finished;
        }
        TypingProgress::sample(&page.text, self.page_seconds - TYPING_DELAY_SECONDS)
    }

    /// The camera position for a page of an ending that has no stage: the NPC with the page's portrait, or else the
    /// town square, which shows the ending's changes.
    fn find_camera_target(&self, game: &Game) -> Option<Vec2> {
        const SUBTITLE_OFFSET: Vec2 = Vec2::new(0.0, 0.5);
        const TOWN_SQUARE_OFFSET: Vec2 = Vec2::new(0.0, 3.5);
        let ((cutscene, page), world) = (self.get_page(game), &game.state().world);
        let npc = world.iter_present_interactables().map(|(_, interactable)| interactable).find(|candidate| {
            page.portrait.is_some()
                && world.get_npc(&game.content, candidate).is_some_and(|npc| npc.portrait == page.portrait)
        });
        (cutscene.kind != CutsceneKind::Opening)
            .then(|| npc.map_or(world.entrance + TOWN_SQUARE_OFFSET, |npc| npc.position) + SUBTITLE_OFFSET)
    }

    /// Draws the stage, or leaves the world visible, between black bars. Returns the image's rectangle.
    fn draw_image(&self, game: &Game, ui: &mut UiBuilder<Button>) -> Rect {
        let (screen, unit) = (ui.screen, ui.pixels_per_unit);
        let available = screen.size() - vec2(0.0, HEADER_HEIGHT + MIN_SUBTITLE_BAR_HEIGHT);
        let scale = floor_pixel_scale((available * unit / vec2(MIN_STAGE_WIDTH, STAGE_HEIGHT as f32)).min_element());
        // Even, so that the image is a whole number of window pixels at a half-step scale.
        let stage_size =
            ((available * unit / scale / 2.0).ceil() * 2.0).min(vec2(MAX_STAGE_WIDTH, STAGE_HEIGHT as f32));
        let size = stage_size * scale / unit;
        let top = HEADER_HEIGHT + (available.y - size.y) * 0.4;
        let image = Rect::new((screen.w - size.x) / 2.0, top, size.x, size.y);
        if let Some(stage) = self.get_page(game).1.stage {
            ui.fill_rect(screen, Color::BLACK);
            ui.draw_bitmap(&self.stage_player.render(game, stage, stage_size.as_ivec2(), self.page_seconds), image);
        } else {
            ui.fill_rect(Rect { h: image.y, ..screen }, Color::BLACK);
            ui.fill_rect(Rect { y: image.bottom(), h: screen.h - image.bottom(), ..screen }, Color::BLACK);
        }
        image
    }

    /// Draws the tale's name, and one mark for each page.
    fn draw_header(&self, game: &Game, ui: &mut UiBuilder<Button>, header: Rect) {
        let name_rect = Rect { w: header.w * 0.3, ..header };
        ui.draw_label(name_rect, &self.get_page(game).0.name, Font::HEADING.with_color(Color::DIM));
        let pitch = (header.w * 0.36 / self.pages.len() as f32).min(16.0);
        for index in 0..self.pages.len() {
            let center = header.center() + Vec2::X * pitch * (index as f32 - (self.pages.len() - 1) as f32 / 2.0);
            let radius = if index == self.page_index { 5.0 } else { 3.0 };
            let corners = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|corner| center + corner * radius);
            ui.draw_polygon(corners, if index <= self.page_index { Color::BRASS } else { Color::FAINT });
        }
    }

    /// `area` grows upward, over the image, if the text does not fit in it in the smallest font.
    fn draw_subtitles(&self, game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect) {
        let page = self.get_page(game).1;
        let measure_height = |font| ui.shaper.measure_height(&page.text, font, area.w) + HEADING_HEIGHT;
        let large = Font { advance: 12.0, ..Font::BODY };
        let fonts = [ui.enlarge_font(large), large, Font { advance: 10.0, ..Font::BODY }, Font::BODY];
        let font = fonts.into_iter().find(|&font| measure_height(font) <= area.h).unwrap_or(Font::SMALL);
        let overflow = (measure_height(font) - area.h).clamp(0.0, (area.y - HEADER_HEIGHT).max(0.0));
        (area.y, area.h) = (area.y - overflow, area.h + overflow);
        ui.fill_rect(Rect { y: area.y, h: overflow, ..ui.screen }, Color::BLACK.with_opacity(0.85));
        let heading_color = Color::GOLD.with_opacity(self.page_seconds / TYPING_DELAY_SECONDS);
        ui.draw_label(
            area.cut_top(HEADING_HEIGHT),
            &page.heading,
            Font { advance: 13.0, color: heading_color, ..Font::HEADING }.centered(),
        );
        self.get_typing_progress(game).draw_paragraph(ui, &mut area, &page.text, font.centered(), 0.0);
    }

    /// Draws a page of credits as a receipt that feeds up into `bounds`.
    fn draw_receipt(&self, game: &Game, ui: &mut UiBuilder<Button>, bounds: Rect) {
        const PADDING: f32 = 22.0;
        const FEED_SECONDS: f32 = 0.7;
        let (page, width) = (self.get_page(game).1, (bounds.w * 0.4).clamp(300.0, 440.0));
        let measure_height = |font| {
            ui.shaper.measure_height(&page.text, font, width - 2.0 * PADDING) + HEADING_HEIGHT + 2.0 * PADDING + 8.0
        };
        let fonts = [Font { advance: 11.0, ..Font::BODY }, Font::BODY, Font::SMALL];
        let font = fonts.into_iter().find(|&font| measure_height(font) <= bounds.h).unwrap_or(Font::TINY);
        let height = measure_height(font).min(bounds.h);
        let feed_offset = (1.0 - self.page_seconds / FEED_SECONDS).max(0.0).powi(3) * bounds.h;
        let receipt = Rect { x: bounds.right() - width, ..bounds.centered(width, height) }.translate(0.0, feed_offset);
        ui.draw_paper(receipt);
        let mut area = receipt.inset(PADDING);
        ui.draw_label(area.cut_top(HEADING_HEIGHT), &page.heading, Font::HEADING.centered().with_color(Color::INK));
        ui.draw_divider(area.cut_top(7.0), Color::BORDER);
        ui.draw_paragraph(&mut area, &page.text, font.centered().with_color(Color::INK));
    }
}

impl Screen for CutsceneScreen {
    type Button = Button;
    const IS_ADAPTIVE: bool = true;
    const IS_CONVERSATION: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let ((cutscene, page), screen) = (self.get_page(game), ui.screen);
        let image = self.draw_image(game, ui);
        // In an ultrawide window, the controls stay near the subtitles.
        let mut area = screen.centered(screen.w.min(1280.0) - 2.0 * MARGIN, screen.h);
        let mut header = Rect { y: image.y - HEADER_HEIGHT, h: HEADER_HEIGHT, ..area }.inset_xy(0.0, 5.0);
        self.draw_header(game, ui, header);
        if page.portrait.is_some() {
            let size = PortraitView::measure_size(ui, image.size() * vec2(0.33, 0.9));
            let pose = PortraitPose { mood: None, is_talking: false, seconds: self.page_seconds };
            let rect = Rect::new(area.x + MARGIN, image.bottom() - size.y, size.x, size.y);
            self.portrait.draw(game, ui, rect, page.portrait, pose);
        }
        area.cut_bottom(MARGIN / 2.0);
        let next_rect = Rect { y: area.bottom() - BUTTON_SIZE.y, h: BUTTON_SIZE.y, ..area }.cut_right(BUTTON_SIZE.x);
        if cutscene.kind == CutsceneKind::Credits {
            let top = image.y + MARGIN;
            let bounds = Rect { y: top, h: next_rect.y - MARGIN - top, ..area };
            self.draw_receipt(game, ui, bounds.inset_xy(area.w * 0.05, 0.0));
        } else {
            area.cut_top(image.bottom() + 4.0);
            // The button is beside the subtitles if there is space, and otherwise below them.
            let width_beside = area.w - 2.0 * (BUTTON_SIZE.x + MARGIN);
            let is_beside = width_beside >= 640.0;
            area.cut_bottom(if is_beside { 0.0 } else { BUTTON_SIZE.y });
            let width = if is_beside { width_beside.min(MAX_SUBTITLE_WIDTH) } else { area.w };
            self.draw_subtitles(game, ui, area.centered(width, area.h));
        }
        let is_last = self.page_index + 1 == self.pages.len();
        let next_label = game.get_text(if is_last { "tale.close" } else { "tale.next" });
        ui.add_accent_button(Color::AMBER, Button::Next, next_rect, next_label, true);
        ui.add_button(Button::Skip, header.cut_right(BUTTON_SIZE.x * 0.75), game.get_text("tale.skip"));
    }

    fn is_numbered_choice(button: Button) -> bool {
        button == Button::Next
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        // Not the second half of the double-click that opened the page.
        let is_click = matches!(event, InputEvent::Down(control) if control == LEFT_BUTTON)
            && self.page_seconds >= TYPING_DELAY_SECONDS;
        (is_click && ui.get_hovered_widget().is_none()).then(|| self.on_press(game, Button::Next))
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Next if self.get_typing_progress(game) != TypingProgress::Finished => self.is_typing_skipped = true,
            Button::Next if self.page_index + 1 < self.pages.len() => {
                (self.page_index, self.page_seconds, self.is_typing_skipped) = (self.page_index + 1, 0.0, false);
                self.stage_player.begin_page();
            }
            Button::Next | Button::Skip => return self.on_back(game),
        }
        SceneTransition::Stay
    }

    fn on_back(&mut self, _game: &mut Game) -> SceneTransition {
        SceneTransition::ReplaceAll(ScreenId::Gameplay)
    }

    fn on_close(&mut self, game: &mut Game) {
        game.renderer.camera.fixed_position = None;
    }

    fn get_frame_rate(&self) -> FrameRate {
        if self.page_seconds < FULL_RATE_SECONDS { FrameRate::Full } else { FrameRate::Reduced }
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        let elapsed = self.page_seconds..self.page_seconds + seconds;
        self.page_seconds = elapsed.end;
        game.notifications.pause_toasts();
        if let Some(stage) = self.get_page(game).1.stage {
            StagePlayer::play_sounds(game, stage, elapsed);
        } else {
            game.renderer.camera.fixed_position = self.find_camera_target(game);
            game.update_renderer(seconds);
        }
        SceneTransition::Stay
    }
}
