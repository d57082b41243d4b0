//! Renders a cutscene's stage. The image is a pure function of the stage and the time.

mod compositor;
mod counter;
mod paint;
mod particles;
mod scenery;
mod timeline;
mod transition;

pub use transition::apply_transition;

use super::canvas::{Canvas, WHITE, pack_rgb, scale_color};
use super::sprite::SpriteCache;
use crate::content::{Class, Content, HeroImage, Stage, StageLayer, StoryCondition};
use crate::ui::Bitmap;
use compositor::Compositor;
use glam::{IVec2, Vec2, ivec2};
use paint::Paint;
use timeline::LayerState;

/// The height of the image that stages are composed for, in stage pixels.
pub const STAGE_HEIGHT: i32 = 270;
/// The size that a mod's sprite is fitted to, if its sheet has no `scale`.
const PERSON_SIZE: f32 = 42.0;
const FIGURE_SIZE: f32 = 108.0;

/// The inputs of one image.
#[derive(Clone, Copy)]
pub struct StageView<'a> {
    pub content: &'a Content,
    pub stage: &'a Stage,
    pub hero_class: &'a Class,
    pub is_condition_met: &'a dyn Fn(&StoryCondition) -> bool,
    /// In stage pixels.
    pub size: IVec2,
    /// Since the page began.
    pub seconds: f32,
    pub reduce_flashing: bool,
}

#[derive(Default)]
pub struct StageRenderer {
    canvas: Canvas,
    compositor: Compositor,
    sprites: SpriteCache,
}

impl StageRenderer {
    pub fn render(&mut self, view: StageView) -> Bitmap {
        let stages: Vec<_> = view.stage.iter_with_includes(&view.content.stages).collect();
        let ambient = stages.iter().rev().find_map(|stage| stage.ambient).map_or(WHITE, pack_rgb);
        let haze = stages.iter().rev().find_map(|stage| stage.haze).map_or(0, pack_rgb);
        let sky = stages.iter().rev().find_map(|stage| stage.sky.as_deref()).unwrap_or_default();
        let size = view.size.max(IVec2::ONE);
        self.canvas.set_viewport(-size / 2, size);
        self.compositor.reset(&self.canvas, ambient);
        scenery::draw_sky(&mut self.canvas, sky);

        let layers = stages.iter().flat_map(|stage| &stage.layers);
        let mut layers: Vec<_> = layers.filter(|layer| (view.is_condition_met)(&layer.when)).collect();
        layers.sort_by(|a, b| a.parallax.total_cmp(&b.parallax));
        let camera = timeline::sample_camera(view.stage.camera, view.seconds);
        for layer in layers {
            let states = (0..layer.repeat.count).map(|copy| LayerState::sample(layer, copy, camera, view.seconds));
            for state in states.filter(|state| state.opacity > 0.0) {
                self.draw_layer(view, layer, state, Paint::new(layer, state, ambient, haze));
            }
        }
        self.compositor.resolve(&self.canvas)
    }

    /// Frees the sprites that have not been drawn since the previous call.
    pub fn evict_unused_sprites(&mut self) {
        self.sprites.evict_unused();
    }

    fn draw_layer(&mut self, view: StageView, layer: &StageLayer, state: LayerState, paint: Paint) {
        if let Some(terrain) = &layer.terrain {
            scenery::draw_terrain(&mut self.canvas, terrain, state, paint);
        }
        if let Some(clouds) = &layer.clouds {
            scenery::draw_clouds(&mut self.canvas, clouds, state);
        }
        if let Some(light) = &layer.light {
            self.compositor.add_light(&mut self.canvas, light, layer.parallax, state, view.reduce_flashing);
        }
        self.draw_sprite(view, layer, state, paint);
        if let Some(emitter) = &layer.particles {
            let sprite = emitter.sprite.map(|id| self.sprites.get(&view.content.images, id, PERSON_SIZE / 3.0));
            particles::draw(&mut self.canvas, emitter, sprite.as_deref(), state, paint);
        }
        if let Some(counter) = &layer.counter {
            let seconds = (state.animation_seconds - layer.during[0].as_seconds()).max(0.0);
            // Digits that change on every frame flicker.
            let seconds = if view.reduce_flashing { seconds.floor() } else { seconds };
            counter::draw(&mut self.canvas, counter, state.position, seconds, paint);
        }
    }

    fn draw_sprite(&mut self, view: StageView, layer: &StageLayer, state: LayerState, paint: Paint) {
        let class = view.hero_class;
        let (image, nominal_size) = match layer.hero {
            Some(HeroImage::Sprite) => (class.base_sprite, PERSON_SIZE),
            Some(HeroImage::Figure) => (class.full_body_image.or(class.base_sprite), FIGURE_SIZE),
            None => (layer.sprite, PERSON_SIZE),
        };
        let Some(image) = image else { return };
        let (sprite, canvas) = (self.sprites.get(&view.content.images, image, nominal_size), &mut self.canvas);
        let displacement = layer.to.map(|to| Vec2::from(to) - Vec2::from(layer.at));
        let facing = layer.facing.map(Vec2::from).or(displacement).unwrap_or(Vec2::Y);
        let default_name = if state.is_moving { "walk" } else { "idle" };
        let animation = sprite.get_animation(layer.animation.as_deref().unwrap_or(default_name));
        let frame = match layer.play_at.map(|start| state.animation_seconds - start.as_seconds()) {
            Some(..0.0) => sprite.get_animation(default_name).sample_looping(facing, state.animation_seconds),
            Some(seconds) => animation.sample_once(facing, seconds),
            None => animation.sample_looping(facing, state.animation_seconds + state.phase_seconds),
        };
        let (anchor, shadow_radius) = (state.position, sprite.shadow_radius);
        canvas.shade_ellipse(anchor, ivec2(shadow_radius, (shadow_radius + 3) / 4), |pixel| {
            *pixel = *pixel & !WHITE | scale_color(*pixel & WHITE, 1.0 - 0.35 * state.opacity);
        });
        if let Some(rim) = layer.rim.map(pack_rgb) {
            sprite.shade(canvas, frame, anchor - ivec2(0, 2), layer.mirror, |pixel, _| paint.blend(pixel, rim));
        }
        sprite.shade(canvas, frame, anchor, layer.mirror, |pixel, color| paint.blend(pixel, color));
    }
}
