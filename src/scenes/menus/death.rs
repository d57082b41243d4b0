//! The death screen: a notice of termination that names the killer and the fee, and is stamped.

use super::rubber_stamp::{STAMP_SIZE, render_stamp};
use crate::content::Difficulty;
use crate::scenes::Game;
use crate::scenes::scene::{FrameRate, SceneTransition, Screen};
use crate::sim::{Command, Death};
use crate::ui::{Action, Bitmap, Color, Font, Paragraph, Rect, Tint, UiBuilder, format_grouped};
use glam::Vec2;
use std::{cell::RefCell, rc::Rc};

/// Death count from which the easier difficulty is suggested.
const MIN_DEATHS_FOR_HINT: u32 = 2;
const NOTICE_WIDTH: f32 = 560.0;
const PADDING: f32 = 24.0;
const TITLE_HEIGHT: f32 = 40.0;
const PHOTO_SIZE: f32 = 100.0;
const SIGNATURE_HEIGHT: f32 = 68.0;
const BUTTON_HEIGHT: f32 = 42.0;
const GAP: f32 = 8.0;
/// The fraction of a wide window that the notice takes, so that the fallen hero is seen beside it.
const NOTICE_FRACTION: f32 = 0.5;
const MIN_WIDE_ASPECT_RATIO: f32 = 1.5;
const SLIDE_SECONDS: f32 = 0.45;
/// When the stamp begins to fall, and when it lands.
const STAMP_START_SECONDS: f32 = 0.85;
const STAMP_IMPACT_SECONDS: f32 = 1.0;
const ANIMATION_SECONDS: f32 = 1.5;
const RED_INK: Color = Color::from_hex(0xb01c20);

#[derive(Default)]
pub struct DeathScreen {
    seconds: f32,
    /// The stamp, and the pixels per unit that it was rendered for.
    stamp: RefCell<Option<(f32, Rc<Bitmap>)>>,
}

fn is_window_wide(game: &Game) -> bool {
    let size = game.renderer.camera.window_size.as_vec2();
    size.x >= size.y * MIN_WIDE_ASPECT_RATIO
}

/// What the hero keeps, and up to two hints.
fn list_small_print(game: &Game, death: Death) -> Vec<String> {
    let suggests_easier =
        game.state().play_stats.deaths >= MIN_DEATHS_FOR_HINT && game.settings.difficulty != Difficulty::Story;
    let hints = [
        (game.hero().count_unspent_enhancement_points() > 0, "death.unspent", Action::LevelUp),
        (suggests_easier, "death.easier", Action::Pause),
        (death.killer.is_some_and(|id| game.content.creatures[id].is_boss()), "death.dodge", Action::Blink),
    ];
    let hints = hints.into_iter().filter(|(applies, ..)| *applies).take(2);
    let hints = hints.map(|(_, key, action)| game.format_text(key, &[("key", &game.get_binding_label(action))]));
    std::iter::once(game.get_text("death.kept").to_owned()).chain(hints).collect()
}

/// Draws the killer's image and name, and the fee.
fn draw_particulars(game: &Game, ui: &mut UiBuilder<()>, mut area: Rect, death: Death) {
    let killer = death.killer.map(|id| &game.content.creatures[id]);
    let photo = killer
        .map_or(game.content.classes[game.hero().class].portrait, |killer| killer.portrait.or(killer.sprite_path));
    ui.draw_icon_slot(photo, area.cut_left(PHOTO_SIZE), Tint::Normal);
    area.cut_left(2.0 * GAP);
    let name = killer.map_or(game.get_text("death.nobody"), |killer| &killer.name);
    let fee = game.format_text("death.fee", &[("scrap", &format_grouped(death.scrap_lost))]);
    ui.draw_label(area.cut_bottom(30.0), &fee, Font::BODY.bold().with_color(RED_INK));
    ui.fill_rect(area.cut_bottom(1.0), Color::INK.with_opacity(0.4));
    let (text, font) = (game.format_text("death.killer", &[("killer", &name)]), Font::HEADING.with_color(Color::INK));
    area.cut_top(((area.h - ui.shaper.measure_height(&text, font, area.w)) / 2.0).max(0.0));
    ui.draw_paragraph(&mut area, &text, font);
}

impl DeathScreen {
    /// The notice's offset from its place: it slides up into view, and recoils from the stamp.
    fn get_notice_offset(&self, screen_height: f32) -> f32 {
        let slide = (1.0 - self.seconds / SLIDE_SECONDS).max(0.0).powi(3) * screen_height;
        let since_impact = self.seconds - STAMP_IMPACT_SECONDS;
        slide + if since_impact < 0.0 { 0.0 } else { (1.0 - since_impact * 4.0).max(0.0).powi(2) * 9.0 }
    }

    fn draw_stamp(&self, game: &Game, ui: &mut UiBuilder<()>, center: Vec2) {
        if self.seconds >= STAMP_START_SECONDS {
            let (mut cached, unit) = (self.stamp.borrow_mut(), ui.pixels_per_unit);
            cached.take_if(|(cached_unit, _)| *cached_unit != unit);
            let render = || (unit, Rc::new(render_stamp(game, game.get_text("death.title"), RED_INK, unit)));
            let height = (STAMP_IMPACT_SECONDS - self.seconds).max(0.0) / (STAMP_IMPACT_SECONDS - STAMP_START_SECONDS);
            let size = STAMP_SIZE * (1.0 + 1.6 * height);
            ui.draw_bitmap(&cached.get_or_insert_with(render).1, Rect::from_center(center, size.x, size.y));
        }
    }
}

impl Screen for DeathScreen {
    type Button = ();
    const IS_ADAPTIVE: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<()>) {
        let Some(death) = game.state().players[game.local_player()].death else { return };
        let (screen, small_print) = (ui.screen, list_small_print(game, death));
        let lay_out = |font: Font| {
            let small_font = Font { advance: font.advance - 1.0, ..font }.with_color(Color::INK.with_opacity(0.8));
            let letter = (game.get_text("death.letter").to_owned(), font.with_color(Color::INK));
            let notes = small_print.iter().map(|text| (text.clone(), small_font));
            let paragraphs: Vec<Paragraph> = std::iter::once(letter).chain(notes).collect();
            let measure =
                |(text, font): &Paragraph| ui.shaper.measure_height(text, *font, NOTICE_WIDTH - 2.0 * PADDING) + 3.0;
            let fixed_height = TITLE_HEIGHT + PHOTO_SIZE + SIGNATURE_HEIGHT + BUTTON_HEIGHT + 2.0 * PADDING + 5.0 * GAP;
            (paragraphs.iter().map(measure).sum::<f32>() + fixed_height, paragraphs)
        };
        let layouts = [ui.enlarge_font(Font::BODY), Font::BODY].map(lay_out);
        let (height, paragraphs) =
            layouts.into_iter().find(|(height, _)| *height <= screen.h).unwrap_or_else(|| lay_out(Font::SMALL));
        let shift = if is_window_wide(game) { screen.h * 0.38 } else { 0.0 };
        let mut notice = screen.centered(NOTICE_WIDTH, height.min(screen.h)).translate(shift, 0.0).clamp_to(screen);
        let button_rect = notice.cut_bottom(BUTTON_HEIGHT).centered(NOTICE_WIDTH / 2.0, BUTTON_HEIGHT);
        notice.cut_bottom(GAP);
        let notice = notice.translate(0.0, self.get_notice_offset(screen.h));
        ui.add_accent_button(Color::AMBER, (), button_rect, game.get_text("death.return"), true);
        ui.draw_paper(notice);

        let mut area = notice.inset(PADDING);
        ui.draw_label(
            area.cut_top(TITLE_HEIGHT),
            game.get_text("death.notice"),
            Font::TITLE.centered().with_color(Color::INK),
        );
        ui.draw_divider(area.cut_top(2.0 * GAP), Color::BORDER);
        let (letter, notes) = paragraphs.split_at(1);
        ui.draw_paragraphs(&mut area, letter);
        area.cut_top(GAP);
        draw_particulars(game, ui, area.cut_top(PHOTO_SIZE), death);
        area.cut_top(GAP);
        let mut footer = area.cut_bottom(SIGNATURE_HEIGHT);
        ui.draw_paragraphs(&mut area, notes);
        let stamp_center = footer.cut_right(STAMP_SIZE.x).center() + Vec2::Y * GAP;
        footer.cut_top(2.0 * GAP);
        let signature = game.format_text("death.signature", &[("number", &game.state().play_stats.deaths)]);
        ui.draw_paragraph(&mut footer, &signature, Font::SMALL.with_color(Color::INK));
        self.draw_stamp(game, ui, stamp_center);
    }

    fn on_press(&mut self, game: &mut Game, (): ()) -> SceneTransition {
        self.on_back(game)
    }

    fn on_back(&mut self, game: &mut Game) -> SceneTransition {
        game.send_command(Command::ReturnToTown);
        SceneTransition::Pop
    }

    fn on_close(&mut self, game: &mut Game) {
        game.renderer.camera.occluded_fraction = 0.0;
    }

    fn get_frame_rate(&self) -> FrameRate {
        if self.seconds < ANIMATION_SECONDS { FrameRate::Full } else { FrameRate::Idle }
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        let elapsed = self.seconds..self.seconds + seconds;
        self.seconds = elapsed.end;
        if elapsed.contains(&STAMP_IMPACT_SECONDS) {
            ["heavy", "land"].into_iter().for_each(|sound| game.play_sound(sound));
            game.renderer.camera.add_screen_shake(0.7);
        }
        let pan = 1.0 - (1.0 - self.seconds / SLIDE_SECONDS).max(0.0).powi(3);
        let fraction = NOTICE_FRACTION * pan * f32::from(is_window_wide(game));
        let old_fraction = std::mem::replace(&mut game.renderer.camera.occluded_fraction, fraction);
        if elapsed.start < ANIMATION_SECONDS || old_fraction != fraction {
            game.update_renderer(seconds);
        }
        SceneTransition::Stay
    }
}
