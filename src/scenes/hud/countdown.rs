//! The countdown timer of a timed fight, and the life bar of the defended actor.

use super::HudButton;
use crate::content::Ticks;
use crate::scenes::Game;
use crate::sim::Countdown;
use crate::ui::{Color, Font, Rect, UiBuilder, format_duration};
use glam::vec2;

/// The timer turns red below this remaining time.
const WARNING_THRESHOLD: Ticks = Ticks::from_millis(6000);

/// Returns the y coordinate of the bottom edge, or 0 if nothing is drawn.
pub fn build_ui(game: &Game, ui: &mut UiBuilder<HudButton>) -> f32 {
    let (content, world) = (&game.content, &game.state().world);
    let Some(Countdown { label, remaining, is_paused }) = world.get_countdown(content) else {
        return draw_expired_title(game, ui);
    };
    let defended = world.script.hold.and_then(|hold| world.actors.find(hold.defended?));
    // The target bar of a boss or hovered enemy occupies the top of the screen.
    let has_boss_bar = world.find_active_boss(content).is_some();
    let (top, height) = (if has_boss_bar { 94.0 } else { 48.0 }, if defended.is_some() { 62.0 } else { 50.0 });
    let mut area = Rect::from_center(vec2(ui.screen.center().x, top + height / 2.0), 330.0, height);
    let color = match () {
        _ if is_paused => Color::DIM,
        _ if remaining < WARNING_THRESHOLD => Color::RED,
        _ => Color::AMBER,
    };
    ui.draw_box(area.inset(-2.0));
    let time =
        game.format_text("hud.time_remaining", &[("time", &format_duration(remaining.as_seconds().ceil() as u64))]);
    ui.draw_label(area.cut_top(30.0), &time, Font::HEADING.centered().with_color(color));
    let (text, text_color) =
        if is_paused { (game.get_text("hud.hold_paused"), Color::RED) } else { (label, Color::TEXT) };
    ui.draw_label(area.cut_top(16.0).inset_xy(6.0, 0.0), text, Font::TINY.centered().with_color(text_color));
    if let Some(defended) = defended {
        ui.draw_progress_bar(area.inset_xy(12.0, 4.0), defended.life / defended.max_life, Color::GREEN);
    }
    top + height
}

/// Shows the title of the trigger whose countdown expired, while that trigger is running. Returns the bottom y.
fn draw_expired_title(game: &Game, ui: &mut UiBuilder<HudButton>) -> f32 {
    let mut triggers = game.state().world.iter_running_triggers(&game.content).map(|(_, trigger, _)| trigger);
    let Some(trigger) = triggers.find(|trigger| trigger.countdown.is_some() && !trigger.title.is_empty()) else {
        return 0.0;
    };
    let font = Font::HEADING.centered().with_color(Color::RED);
    let rect =
        Rect::from_center(vec2(ui.screen.center().x, 66.0), ui.shaper.measure_width(&trigger.title, font) + 40.0, 30.0);
    ui.draw_note(rect, Color::RED, 1.0);
    ui.draw_label(rect, &trigger.title, font);
    rect.bottom()
}
