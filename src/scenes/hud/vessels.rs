//! The life and mana gauges: glass globes in brass mounts.

use super::{GAUGE_FONT, HudButton};
use crate::ui::{Color, Font, Paint, Rect, Skin, UiBuilder, format_compact};
use glam::{Vec2, vec2};

/// These are in art pixels, and match `vessel` in `graphics/ui/hud.model`. Heights are from the bottom edge.
const MOUNT_SIZE: Vec2 = vec2(96.0, 88.0);
const GLOBE_RADIUS: f32 = 30.0;
const GLOBE_HEIGHT: f32 = 47.0;
const PLATE_HEIGHT: f32 = 9.5;
/// The mount hides this much of the globe's top and bottom.
const RIM_WIDTH: f32 = 2.0;
const BUBBLE_COUNT: usize = 5;
const LABEL_WIDTH: f32 = 104.0;

pub fn format_amount(current: f32, max: f32) -> String {
    format!("{} / {}", format_compact(current.ceil().min(max)), format_compact(max))
}

/// Draws a vessel that stands on `base`, and returns its bounds.
pub fn draw_vessel(ui: &mut UiBuilder<HudButton>, base: Vec2, current: f32, max: f32, color: Color) -> Rect {
    let pixel = ui.get_art_pixel_size();
    let center = base - Vec2::Y * GLOBE_HEIGHT * pixel;
    let globe = Rect::from_center(center, 0.0, 0.0).inset(-GLOBE_RADIUS * pixel);
    ui.draw_skin(Skin::VesselLiquid, globe, Paint { trim: Color::WELL.lerp(color, 0.12), ..Paint::BRASS });
    let fraction = if current > 0.0 { (current / max).min(1.0) } else { 0.0 };
    let inner_radius = GLOBE_RADIUS - RIM_WIDTH;
    // From the center of the globe, downward.
    let surface = (inner_radius * (1.0 - 2.0 * fraction)).floor();
    if fraction > 0.0 {
        let hidden_fraction = if fraction < 1.0 { (GLOBE_RADIUS + surface) / (2.0 * GLOBE_RADIUS) } else { 0.0 };
        ui.draw_cropped_skin(Skin::VesselLiquid, globe, Paint { trim: color, ..Paint::BRASS }, hidden_fraction);
        let (foam, chord) = (color.lerp(Color::WHITE, 0.45), 2.0 * (GLOBE_RADIUS.powi(2) - surface.powi(2)).sqrt());
        if fraction < 1.0 {
            ui.fill_rect(Rect::from_center(center + Vec2::Y * surface * pixel, chord * pixel, pixel), foam);
        }
        for index in (0..BUBBLE_COUNT).map(|index| index as f32) {
            let progress = (ui.age * (0.17 + index * 0.03) + index * 0.37).fract();
            let offset = vec2(index * 7.0 - 14.0 + (progress * 9.0).sin() * 1.5, 23.0 - progress * 46.0).round();
            if offset.y > surface + 1.0 {
                let size = pixel * (1.0 + index % 2.0);
                ui.fill_rect(Rect::from_center(center + offset * pixel, size, size), foam.with_opacity(0.6));
            }
        }
    }
    let size = MOUNT_SIZE * pixel;
    let mount = Rect::new(base.x - size.x / 2.0, base.y - size.y, size.x, size.y);
    ui.draw_skin(Skin::Vessel, mount, Paint { face: color.scale_brightness(0.8), ..Paint::BRASS });
    let label = Rect::from_center(base - Vec2::Y * PLATE_HEIGHT * pixel, LABEL_WIDTH, 16.0);
    ui.draw_label(label, &format_amount(current, max), Font { advance: 8.0, ..GAUGE_FONT });
    ui.click_blockers.push(globe);
    mount
}
