//! Renders a speaker's animated portrait, in a niche of stained glass.

use super::canvas::{Canvas, WHITE, add_color, scale_color};
use super::sprite::{Animation, Frame, Sprite, SpriteCache, SpriteSize};
use crate::content::{Content, ImageId};
use crate::ui::Bitmap;
use glam::{IVec2, Vec2, ivec2};
use std::rc::Rc;

/// The size of the image in world pixels.
pub const PORTRAIT_SIZE: IVec2 = ivec2(196, 244);
/// The size in world pixels that an image other than a baked bust is fitted to.
const FITTED_SIZE: i32 = 176;
/// The height of the niche's sill, on which the speaker stands.
const SILL_HEIGHT: i32 = 10;
const MAX_MAGNIFICATION: i32 = 4;
const BLINK_PERIOD_SECONDS: f32 = 3.7;
const BLINK_SECONDS: f32 = 0.14;
const OPAQUE: u32 = !WHITE;

#[derive(Clone, Copy)]
pub struct PortraitPose<'a> {
    /// The name of an animation. `None`, or one that the sheet lacks, selects `idle`.
    pub mood: Option<&'a str>,
    pub is_talking: bool,
    pub seconds: f32,
}

#[derive(Default)]
pub struct PortraitRenderer {
    sprites: SpriteCache,
}

/// The animated bust that replaces `portrait`, unless a mod has repainted `portrait` and not the bust.
fn find_bust(content: &Content, portrait: ImageId) -> Option<ImageId> {
    let bust = content.rules.busts.iter().rfind(|bust| bust.portrait == portrait)?.sprite;
    (!content.images.is_modded(portrait) || content.images.is_modded(bust)).then_some(bust)
}

impl PortraitRenderer {
    pub fn render(&mut self, content: &Content, portrait: Option<ImageId>, pose: PortraitPose) -> Bitmap {
        let mut canvas = Canvas::default();
        canvas.set_viewport(ivec2(-PORTRAIT_SIZE.x / 2, -PORTRAIT_SIZE.y), PORTRAIT_SIZE);
        let niche = content.rules.images.get("portrait_niche");
        let niche = niche.map(|&id| self.sprites.get(&content.images, id, PORTRAIT_SIZE.y as f32));
        let draw_niche = |canvas: &mut Canvas, animation: Option<&Animation>| {
            if let Some((niche, animation)) = niche.as_ref().zip(animation) {
                let frame = animation.sample_looping(Vec2::Y, pose.seconds);
                niche.shade(canvas, frame, IVec2::ZERO, false, |pixel, color| *pixel = color | OPAQUE);
            }
        };
        draw_niche(&mut canvas, niche.as_ref().map(|niche| niche.get_animation("idle")));
        if let Some(portrait) = portrait {
            let bust = find_bust(content, portrait);
            let sprite = self.load_fitted(content, bust.unwrap_or(portrait), bust.is_some());
            draw_speaker(&mut canvas, &sprite, bust.is_some(), pose);
        }
        draw_niche(&mut canvas, niche.as_ref().and_then(|niche| niche.find_animation("frame")));
        Bitmap { width: PORTRAIT_SIZE.x as usize, height: PORTRAIT_SIZE.y as usize, pixels: canvas.pixels }
    }

    /// A baked sheet has a fixed scale, so a small one, such as a prop's, is enlarged by a whole number.
    fn load_fitted(&mut self, content: &Content, id: ImageId, is_bust: bool) -> Rc<Sprite> {
        let mut load = |factor: i32| {
            self.sprites.get_with_size(
                &content.images,
                id,
                SpriteSize::for_creature(FITTED_SIZE as f32, factor as f32, false),
            )
        };
        let (min, max) = load(1).get_animation("idle").sample_once(Vec2::Y, 0.0).get_bounds();
        load(if is_bust { 1 } else { (FITTED_SIZE / (max - min).max_element().max(1)).clamp(1, MAX_MAGNIFICATION) })
    }
}

/// Prefers `MOOD_talk` or `MOOD_blink`, then `MOOD` or `talk` or `blink`, then `idle`.
fn select_frame<'a>(sprite: &'a Sprite, pose: PortraitPose) -> &'a Frame {
    let is_blinking = pose.seconds % BLINK_PERIOD_SECONDS > BLINK_PERIOD_SECONDS - BLINK_SECONDS;
    let action = if pose.is_talking { Some("talk") } else { is_blinking.then_some("blink") };
    let find_mood_animation = |mood: &str| {
        action.and_then(|action| sprite.find_animation(&format!("{mood}_{action}"))).or(sprite.find_animation(mood))
    };
    let animation = pose.mood.and_then(find_mood_animation).or_else(|| sprite.find_animation(action?));
    animation.unwrap_or(sprite.get_animation("idle")).sample_looping(Vec2::Y, pose.seconds)
}

/// Draws over the opaque pixels of `canvas` only, so that the niche crops the speaker.
fn draw_speaker(canvas: &mut Canvas, sprite: &Sprite, is_bust: bool, pose: PortraitPose) {
    const SHADOW_OFFSET: IVec2 = ivec2(7, 3);
    let (min, max) = sprite.get_animation("idle").sample_once(Vec2::Y, 0.0).get_bounds();
    let anchor = ivec2(0, -SILL_HEIGHT) - if is_bust { IVec2::ZERO } else { ivec2((min.x + max.x) / 2, max.y) };
    let mut figure = Canvas::default();
    figure.set_viewport(canvas.origin, canvas.size);
    sprite.shade(&mut figure, select_frame(sprite, pose), anchor, false, |pixel, color| *pixel = color | OPAQUE);
    // One who can talk also breathes, and sways from the waist.
    let amplitude = f32::from(sprite.find_animation("talk").is_some());
    let (sway, breath) = ((pose.seconds * 0.9).sin() * 3.0, (pose.seconds * 1.7).sin() * 1.4 + 1.4);
    let sample_figure = |point: IVec2| {
        // The head moves as a whole, so that the face is never sheared.
        let bend = ((PORTRAIT_SIZE.y - point.y) as f32 / 70.0).min(1.0) * amplitude;
        let source = point - (Vec2::new(sway, breath) * bend).round().as_ivec2();
        let is_inside = source.min_element() >= 0 && source.cmplt(PORTRAIT_SIZE).all();
        if is_inside { figure.pixels[(source.y * PORTRAIT_SIZE.x + source.x) as usize] } else { 0 }
    };
    for (pixel, index) in canvas.pixels.iter_mut().zip(0..).filter(|(pixel, _)| **pixel != 0) {
        let point = ivec2(index % PORTRAIT_SIZE.x, index / PORTRAIT_SIZE.x);
        if sample_figure(point - SHADOW_OFFSET) != 0 {
            *pixel = scale_color(*pixel, 0.55) | OPAQUE;
        }
        // A translucent pixel of `figure` is premultiplied by its alpha.
        let color = sample_figure(point);
        *pixel = scale_color(*pixel, 1.0 - (color >> 24) as f32 / 255.0);
        add_color(pixel, color | OPAQUE);
    }
}
