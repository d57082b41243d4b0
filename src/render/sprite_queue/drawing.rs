//! Draws the queued sprites back to front, with their shadows and the marks that tell the hero and allies apart.

use super::{SpriteInstance, SpriteQueue};
use crate::render::RenderContext;
use crate::render::canvas::{Canvas, EMISSIVE, GLOW, TILE_SIZE, WHITE, lerp_color};
use crate::render::cast_shadow::draw_contact_shadow;
use crate::render::lighting::LightMap;
use crate::render::sprite::SpriteStyle;
use crate::sim::Faction;
use glam::{IVec2, ivec2, vec2};
use std::ops::Range;

const HERO_GREEN: u32 = 0x70_ffb0;
const MARKER_OUTLINE_COLOR: u32 = 0x06_1810;
const MINION_COLOR: u32 = 0x38_b080;

/// The rows of the arrowhead that points down at the hero in a fight.
fn iter_marker_spans(hero: &SpriteInstance) -> impl Iterator<Item = (i32, Range<i32>)> + use<> {
    let tip = hero.anchor - IVec2::Y * (hero.elevation + hero.sprite.height + 7);
    (0..8).map(move |row| (tip.y - row, tip.x - row..tip.x + row + 1))
}

impl SpriteQueue {
    pub fn draw_flat(&self, canvas: &mut Canvas) {
        self.flat.iter().for_each(|instance| instance.draw(canvas));
    }

    /// Must run after the lamps are added to `lights`.
    pub fn draw_cast_shadows(&mut self, canvas: &mut Canvas, lights: &LightMap) {
        // In a crowd they would merge into one dark shape, so the actors' shadows fade out.
        let actor_strength = ((60.0 - self.actor_indices.len() as f32) / 30.0).min(1.0);
        let actors = self.actor_indices.clone().filter(|_| actor_strength > 0.0).map(|index| (index, actor_strength));
        for prop in
            self.props.iter().map(|&(index, _)| &self.upright[index]).filter(|prop| prop.sprite.shadow_radius == 0)
        {
            draw_contact_shadow(canvas, &prop.sprite, &prop.frame, prop.anchor);
        }
        let props = self.props.iter().filter(|(_, is_lamp)| !is_lamp).map(|&(index, _)| (index, 1.0));
        for (index, strength) in props.chain(actors) {
            let SpriteInstance { sprite, frame, anchor, style, .. } = &self.upright[index];
            if canvas.is_in_view(anchor.as_vec2(), 0.0) {
                self.shadow_caster.draw(canvas, lights, sprite, frame, *anchor, strength * style.opacity.min(1.0));
            }
        }
    }

    pub fn draw_upright(&self, canvas: &mut Canvas, context: RenderContext) {
        for instance in self.upright.iter().filter(|instance| instance.sprite.shadow_radius > 0) {
            let radii = ivec2(instance.sprite.shadow_radius, (instance.sprite.shadow_radius + 1) / 2);
            // Darken by 3/8 (blue by 1/4) using only shifts, because a frame can have thousands of shadows.
            canvas.shade_ellipse(instance.anchor + IVec2::X, radii, |pixel| {
                *pixel -= (*pixel >> 2 & 0x3f_3f3f) + (*pixel >> 3 & 0x1f_1f00)
            });
        }
        for visible_actor in &self.visible_actors {
            let actor = &context.world.actors[visible_actor.actor_index];
            // A ring on the ground identifies each ally and elite.
            let color = match actor.faction {
                Faction::Ally if visible_actor.actor_index == context.local_player.index() && actor.is_alive() => {
                    HERO_GREEN
                }
                Faction::Ally if actor.is_hireling(context.content) => 0x50_a0ff,
                Faction::Enemy if context.world.is_elite(actor) => 0xff_c040,
                Faction::Ally if actor.is_alive() => MINION_COLOR,
                Faction::Ally | Faction::Enemy => continue,
            };
            let radius = actor.radius * TILE_SIZE as f32 + 3.0;
            canvas.shade_box(
                visible_actor.anchor.floor() - radius,
                visible_actor.anchor.floor() + radius,
                |pixel, point| {
                    if (radius - 1.6..radius)
                        .contains(&((point - visible_actor.anchor.floor()) * vec2(1.0, 1.8)).length())
                    {
                        *pixel = lerp_color(*pixel, color | EMISSIVE, 0.5);
                    }
                },
            );
        }
        self.draw_order.iter().for_each(|&(_, index)| self.upright[index as usize].draw(canvas));
        // Redraw surrounded bosses on top, so that their wind-up animations stay visible.
        for boss in
            self.bosses.iter().filter(|(_, is_surrounded)| *is_surrounded).map(|&(index, _)| &self.upright[index])
        {
            let style = SpriteStyle { opacity: boss.style.opacity * 0.8, ..boss.style };
            boss.sprite.draw(canvas, &boss.frame, boss.anchor - IVec2::Y * boss.elevation, style);
        }
        let Some(hero) = self.hero_index.map(|index| &self.upright[index]) else { return };
        let anchor = hero.anchor - IVec2::Y * hero.elevation;
        if self.has_hero_outline {
            self.dim_crowd(canvas, hero);
            hero.sprite.draw_outline(canvas, &hero.frame, anchor, HERO_GREEN | GLOW);
            for (y, columns) in iter_marker_spans(hero) {
                canvas.clip_span(y, columns.start, columns.end).1.fill(MARKER_OUTLINE_COLOR);
                canvas.clip_span(y, columns.start + 1, columns.end - 1).1.fill(HERO_GREEN | GLOW);
            }
            hero.draw(canvas);
        } else {
            // A translucent second pass shows the hero through occluding scenery, and changes no other pixels.
            hero.sprite.draw(
                canvas,
                &hero.frame.without_translucent_pixels(),
                anchor,
                SpriteStyle { opacity: hero.style.opacity * 0.55, ..hero.style },
            );
        }
    }

    /// Darkens a crowd that presses around `hero`, who then stands out from figures of any color.
    fn dim_crowd(&self, canvas: &mut Canvas, hero: &SpriteInstance) {
        const RADIUS: f32 = 52.0;
        let center = hero.anchor.as_vec2() - vec2(0.0, hero.sprite.height as f32 / 2.0);
        let crowd =
            self.visible_actors.iter().filter(|actor| actor.anchor.distance(hero.anchor.as_vec2()) < 1.5 * RADIUS);
        let strength = ((crowd.count() as f32 - 5.0) / 20.0).min(0.6);
        if strength > 0.0 {
            canvas.shade_ring(center, 0.0, RADIUS, |pixel, _, distance| {
                *pixel = lerp_color(*pixel, *pixel & !WHITE, strength * (2.0 - 2.0 * distance / RADIUS).min(1.0));
            });
        }
    }

    pub fn list_boss_spans(&self) -> Vec<(i32, Range<i32>)> {
        let bosses =
            self.bosses.iter().map(|&(index, _)| &self.upright[index]).filter(|boss| boss.style.opacity >= 1.0);
        bosses.flat_map(|boss| boss.sprite.iter_spans(&boss.frame, boss.anchor - IVec2::Y * boss.elevation)).collect()
    }

    /// The opaque spans of the hero's sprite and outline, each as its row and its columns, in world pixels.
    pub fn list_hero_spans(&self) -> Vec<(i32, Range<i32>)> {
        let Some(hero) = self.hero_index.map(|index| &self.upright[index]) else { return Vec::new() };
        let anchor = hero.anchor - IVec2::Y * hero.elevation;
        match self.has_hero_outline {
            true => hero.sprite.iter_outline_spans(&hero.frame, anchor).chain(iter_marker_spans(hero)).collect(),
            false => hero.sprite.iter_spans(&hero.frame, anchor).collect(),
        }
    }

    /// Whether `hero` is behind a taller sprite, or is not alone on the screen outside the town.
    pub(super) fn needs_outline(&self, hero: &SpriteInstance, context: RenderContext) -> bool {
        let head = hero.anchor - IVec2::Y * hero.sprite.height;
        let occludes =
            |other: &SpriteInstance| other.anchor.y > hero.anchor.y && other.frame.contains(head - other.anchor);
        let is_in_town = context.world.level_id == context.content.rules.town;
        (!is_in_town && self.visible_actors.len() > 1) || self.upright.iter().any(occludes)
    }
}
