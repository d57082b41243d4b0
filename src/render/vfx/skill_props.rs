//! Sprites spawned by skills: falling, rising, scattered and thrown objects, and status attachments.

use super::effect::CHEST_OFFSET;
use crate::content::{Delivery, ImageId, Skill, SpawnAnimation, Ticks, VfxStyle};
use crate::render::RenderContext;
use crate::render::canvas::{TILE_SIZE, to_pixels};
use crate::render::sprite::SpriteStyle;
use crate::render::sprite_queue::{SpriteQueue, SpriteResources};
use crate::sim::spatial::Shape;
use crate::sim::{ActiveZone, Rng, ThrownProjectile};
use glam::Vec2;
use std::f32::consts::TAU;

const MAX_PROPS: usize = 220;
/// The size that a static image is scaled to, in pixels.
const STATIC_IMAGE_SIZE: f32 = 32.0;
/// The height in pixels at which a falling prop starts, which is off screen.
const FALL_HEIGHT: f32 = 420.0;
const MAX_FALL_DURATION: Ticks = Ticks::from_millis(600);
const DEPTH_BIAS: f32 = 48.0;
const RISE_SECONDS: f32 = 0.09;
const SINK_SECONDS: f32 = 0.3;

struct SkillProp {
    image: ImageId,
    entrance: SpawnAnimation,
    /// In world pixels.
    position: Vec2,
    /// The total displacement of a scattering prop.
    displacement: Vec2,
    /// In seconds. Negative while the prop is delayed.
    age: f32,
    lifetime: f32,
}

#[derive(Default)]
pub struct SkillProps {
    props: Vec<SkillProp>,
}

/// Returns the progress, from 0 to 1, of the prop falling towards `area`, or `None` if none is falling.
pub fn get_fall_progress(context: RenderContext, area: &ActiveZone) -> Option<f32> {
    let look = &context.content.skills[area.attack.skill].visuals;
    let start = area.telegraph_tick.max(area.hit_tick - MAX_FALL_DURATION);
    let is_falling =
        look.spawn_animation == SpawnAnimation::Falls && (start..area.hit_tick).contains(&context.world.now);
    (is_falling && look.sprite.is_some()).then(|| context.get_progress(start, area.hit_tick))
}

impl SkillProps {
    /// Spawns the props of a skill that hit `shape`. `is_open` tells whether a position in tiles is walkable.
    pub fn spawn(&mut self, skill: &Skill, shape: Shape, rng: &mut Rng, is_open: impl Fn(Vec2) -> bool) {
        let (Some(image), Shape::Circle { position, radius }) = (skill.visuals.sprite, shape) else { return };
        let duration = match skill.delivery {
            Delivery::Channel(_) => return,
            Delivery::Zone(zone) => zone.duration.as_seconds(),
            _ => 0.0,
        };
        let entrance = skill.visuals.spawn_animation;
        let (count, lifetime) = match entrance {
            SpawnAnimation::Rises => (1, 1.0),
            SpawnAnimation::Falls => (1, 1.6),
            SpawnAnimation::Sprouts => ((radius * radius * 2.4).clamp(1.0, 30.0) as u32, 0.9),
            SpawnAnimation::Scatters => ((radius * radius * 2.5).clamp(4.0, 50.0) as u32, 0.5),
        };
        let start_angle = rng.next_f32() * TAU;
        for index in 0..count {
            // A golden-angle (Vogel) spiral distributes points evenly over a disc.
            let radial_fraction = (index as f32 / count as f32).sqrt();
            let offset = Vec2::from_angle(start_angle + index as f32 * 2.4) * radial_fraction * radius * 0.92;
            let (position, displacement, age, lifetime) = match entrance {
                SpawnAnimation::Scatters => {
                    (position, offset.normalize_or(Vec2::X) * radius * (0.5 + radial_fraction / 2.0), 0.0, lifetime)
                }
                _ => (position + offset, Vec2::ZERO, -radial_fraction * 0.12, duration.max(lifetime)),
            };
            if self.props.len() < MAX_PROPS && is_open(position) {
                self.props.push(SkillProp {
                    image,
                    entrance,
                    position: to_pixels(position),
                    displacement: to_pixels(displacement),
                    age,
                    lifetime,
                });
            }
        }
    }

    pub fn update(&mut self, delta_seconds: f32) {
        self.props.retain_mut(|prop| {
            prop.age += delta_seconds;
            prop.age < prop.lifetime
        });
    }

    /// Adds all props, thrown objects and status attachments to `queue`.
    pub fn enqueue(&self, queue: &mut SpriteQueue, resources: &mut SpriteResources, context: RenderContext) {
        let RenderContext { content, world, .. } = context;
        for prop in
            self.props.iter().filter(|prop| prop.age >= 0.0 && resources.canvas.is_in_view(prop.position, 200.0))
        {
            prop.enqueue(queue, resources, context);
        }
        for area in world.combat.zones.iter().filter(|area| world.is_explored(area.position)) {
            if let Some((fall_progress, image)) =
                get_fall_progress(context, area).zip(content.skills[area.attack.skill].visuals.sprite)
            {
                let sprite = resources.sprites.get(&content.images, image, STATIC_IMAGE_SIZE);
                let frame = sprite.get_animation("idle").sample_looping(Vec2::Y, context.get_seconds()).clone();
                queue.add(
                    sprite,
                    frame,
                    to_pixels(area.position),
                    FALL_HEIGHT * (1.0 - fall_progress * fall_progress),
                    SpriteStyle::ACTOR,
                );
            }
        }
        for thrown in world.combat.thrown.iter().filter(|thrown| world.is_visible(thrown.position)) {
            enqueue_thrown(thrown, queue, resources, context);
        }
        for index in 0..queue.visible_actors.len() {
            let (actor, anchor) =
                (&world.actors[queue.visible_actors[index].actor_index], queue.visible_actors[index].anchor);
            for status in actor.statuses.iter().map(|active| &content.statuses[active.status]) {
                let Some(sprite) = status.overlay_sprite.map(|id| resources.sprites.get(&content.images, id, 64.0))
                else {
                    continue;
                };
                let frame = sprite.get_animation("idle").sample_looping(actor.facing, context.get_seconds()).clone();
                resources.lights.add(anchor + CHEST_OFFSET, 130.0, status.color, 0.5, 0.05);
                queue.add(sprite, frame, anchor + Vec2::Y, 0.0, SpriteStyle::ACTOR);
            }
        }
    }
}

impl SkillProp {
    fn enqueue(&self, queue: &mut SpriteQueue, resources: &mut SpriteResources, context: RenderContext) {
        let sprite = resources.sprites.get(&context.content.images, self.image, STATIC_IMAGE_SIZE);
        let facing = self.displacement.normalize_or(Vec2::Y);
        let frame = sprite
            .get_animation("idle")
            .sample_looping(facing, self.age + (self.position.x + self.displacement.x).abs() * 0.013)
            .clone();
        if self.entrance == SpawnAnimation::Scatters {
            let progress = self.age / self.lifetime;
            let style = SpriteStyle { opacity: ((1.0 - progress) * 5.0).min(1.0), ..SpriteStyle::ACTOR };
            let position = self.position + self.displacement * (1.0 - (1.0 - progress).powi(2));
            return queue.add(sprite, frame, position, 8.0 + 110.0 * progress * (1.0 - progress), style);
        }
        let rise_progress = if self.entrance == SpawnAnimation::Falls { 1.0 } else { self.age / RISE_SECONDS };
        let visible_fraction = rise_progress.min((self.lifetime - self.age) / SINK_SECONDS).min(1.0);
        let (frame, sink_depth) = sprite.clip_below_ground(&frame, 1.0 - visible_fraction);
        let tint = (self.age < 0.07).then_some((0xff_ffff, 0.6));
        // Large props become translucent quickly, so that they do not hide the combat behind them.
        let opacity = if sprite.height > 80 { (1.5 - self.age * 1.2).clamp(0.6, 1.0) } else { 1.0 };
        queue.add(
            sprite,
            frame,
            self.position,
            -sink_depth as f32,
            SpriteStyle { tint, opacity, ..SpriteStyle::ACTOR },
        );
    }
}

fn enqueue_thrown(
    thrown: &ThrownProjectile,
    queue: &mut SpriteQueue,
    resources: &mut SpriteResources,
    context: RenderContext,
) {
    let (look, anchor) = (
        &context.content.skills[thrown.attack.skill].visuals,
        context.interpolate_position(thrown.previous_position, thrown.position),
    );
    let Some(sprite) = look.sprite.map(|id| resources.sprites.get(&context.content.images, id, 20.0)) else { return };
    resources.lights.add(anchor + CHEST_OFFSET, 36.0 + thrown.radius * 50.0, look.color, 0.45, 0.08);
    let time = context.get_seconds();
    if let Some(walk) = sprite.find_animation("walk") {
        let frame = walk.sample_looping(thrown.direction, time * 1.6).clone();
        return queue.add(sprite, frame, anchor, 0.0, SpriteStyle::ACTOR);
    }
    let orbiter_count = if look.style == VfxStyle::Vortex { 2 } else { 0 };
    for index in 0..orbiter_count.max(1) {
        let (facing, offset) = match orbiter_count {
            0 => (thrown.direction, Vec2::ZERO),
            _ => {
                let direction = Vec2::from_angle(time * 14.0 + index as f32 * TAU / 2.0);
                (direction, direction * (thrown.radius * TILE_SIZE as f32 - 14.0))
            }
        };
        let frame = sprite.get_animation("idle").sample_looping(facing, time).clone();
        let elevation = frame.center().y as f32 - CHEST_OFFSET.y * if orbiter_count > 0 { 0.5 } else { 1.0 };
        // Bias the depth towards the camera, so that the enemies it passes through do not hide it.
        queue.add(
            sprite.clone(),
            frame,
            anchor + offset + Vec2::Y * DEPTH_BIAS,
            elevation + DEPTH_BIAS,
            SpriteStyle::ACTOR,
        );
    }
}
