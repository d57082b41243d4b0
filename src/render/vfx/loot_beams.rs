//! Loot beams: the column of light above each dropped gear item. Beam height increases with rarity.

use crate::content::{Rarity, Ticks};
use crate::render::RenderContext;
use crate::render::canvas::{Canvas, WHITE, add_color, lerp_color, pack_rgb, scale_color, to_pixels};
use glam::{IVec2, ivec2, vec2};

/// Time for a beam to reach full height after its item lands.
const RISE_DURATION: Ticks = Ticks::from_millis(250);

pub fn draw(canvas: &mut Canvas, context: RenderContext, min_rarity: Rarity) {
    let unfiltered = context.world.ground.items.iter().filter(|item| item.gear.rarity >= min_rarity);
    for item in unfiltered.filter(|item| context.world.is_explored(item.position)) {
        let (rarity_def, base) =
            (&context.content.loot.rarities[item.gear.rarity], to_pixels(item.position).floor() - vec2(0.0, 2.0));
        let height = rarity_def.beam_height.clamp(0.0, 400.0)
            * context.get_progress(item.get_landing_tick(), item.get_landing_tick() + RISE_DURATION);
        if height < 1.0 || !canvas.is_in_view(base, height + 16.0) {
            continue;
        }
        let (color, time) = (pack_rgb(rarity_def.color), context.get_seconds() + item.id as f32 * 0.71);
        let (half_width, pulse) = (3.0 + height.min(160.0) / 24.0, 0.85 + 0.15 * (time * 3.0).sin());
        canvas.shade_box(base - vec2(half_width, height), base + vec2(half_width, 0.0), |pixel, point| {
            let (centrality, height_fraction) =
                (1.0 - ((point.x - base.x) / half_width).abs().min(1.0), (base.y - point.y) / height);
            // Fade in over the lowest 12 pixels, so that the beam does not obscure the item.
            let strength =
                centrality * centrality * (1.0 - height_fraction).max(0.0) * ((base.y - point.y) / 12.0).min(1.0);
            // Blend before adding: additive light alone loses its hue on a bright floor.
            *pixel = lerp_color(*pixel, color, strength.sqrt() * 0.6 * pulse);
            add_color(pixel, scale_color(lerp_color(color, WHITE, centrality.powi(6) * 0.5), strength * pulse * 0.7));
        });
        canvas.draw_glow(base, 9.0 + height.min(160.0) / 12.0, scale_color(color, 0.3 * pulse));
        for mote in 0..(height / 20.0) as u32 {
            let progress = (time * 0.35 + mote as f32 * 0.381).fract();
            let sway = (time * 2.0 + mote as f32 * 2.4).sin() * (half_width + 2.0);
            let position = base.as_ivec2() + ivec2(sway as i32, -(progress * height * 0.8) as i32);
            canvas.shade_rect(position, IVec2::ONE, |pixel| {
                add_color(pixel, scale_color(lerp_color(color, WHITE, 0.4), 1.0 - progress))
            });
        }
    }
}
