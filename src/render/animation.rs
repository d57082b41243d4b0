//! Actor animation: selects the sprite, animation frame, elevation and tint from an actor's state.

use super::RenderContext;
use super::canvas::{WHITE, pack_rgb};
use super::sprite::{Frame, Sprite, SpriteCache, SpriteSize, SpriteStyle};
use crate::content::{Class, Content, CreatureDef, Delivery, Flag, Id, ImageId, SkillKind, StatusVisual, Ticks};
use crate::sim::{ActiveStatus, Actor, AiState, GameState, PlayerId, World};
use glam::Vec2;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

/// The height of a human sprite in pixels. A mod's sprites are fitted to it.
pub const HUMAN_HEIGHT: f32 = 42.0;
const HIT_FLASH_DURATION: Ticks = Ticks(6);
/// Actors with at least this radius, in tiles, get a weaker hit flash.
const LARGE_RADIUS: f32 = 0.5;
const FLINCH_DURATION: Ticks = Ticks(11);

/// A sprite and its base style, whose tint also marks a placeholder sprite.
pub struct Appearance {
    pub sprite: Rc<Sprite>,
    pub style: SpriteStyle,
}

impl SpriteCache {
    /// If `id` is `None`, returns the first class's sprite tinted magenta as a placeholder.
    pub fn get_appearance(&mut self, content: &Content, id: Option<ImageId>, size: f32) -> Option<Appearance> {
        self.get_sized_appearance(content, id, SpriteSize::new(size))
    }

    fn get_sized_appearance(&mut self, content: &Content, id: Option<ImageId>, size: SpriteSize) -> Option<Appearance> {
        let placeholder = || content.classes.values().find_map(|class| class.base_sprite);
        let style = SpriteStyle { tint: id.is_none().then_some((0xff_00ff, 0.9)), ..SpriteStyle::ACTOR };
        Some(Appearance { sprite: self.get_with_size(&content.images, id.or_else(placeholder)?, size), style })
    }

    /// Prefetches the sprite sheets of every creature that can appear in the level, nearest first.
    pub fn prefetch_level_sprites(&self, content: &Content, state: &GameState, player_id: PlayerId) {
        let (world, mut image_ids) = (&state.world, Vec::new());
        let summoned = |skills: &[Id<crate::content::Skill>]| -> Vec<_> {
            let summons = skills.iter().filter_map(|&skill| match &content.skills[skill].delivery {
                Delivery::Summon(summon) => Some(&summon.creatures),
                _ => None,
            });
            summons.flatten().map(|&id| (id, false)).collect()
        };
        let mut actors: Vec<_> = world.actors.iter().collect();
        actors.sort_by_key(|actor| actor.position.distance_squared(world.entrance) as u32);
        let present = actors.iter().filter_map(|actor| Some((actor.creature?, world.is_elite(actor))));
        let waves = content.levels[world.level_id].waves.iter().flat_map(|waves| &waves.enemies);
        let mut queue: VecDeque<_> =
            summoned(&state.players[player_id].hero.get_known_skills(content)).into_iter().chain(present).collect();
        queue.extend(waves.map(|member| (member.creature, false)));
        let mut visited = BTreeSet::new();
        while let Some((id, is_elite)) = queue.pop_front() {
            if visited.insert((id, is_elite)) {
                let creature = &content.creatures[id];
                let elite_sprite = if is_elite { creature.elite_sprite_path } else { None };
                image_ids.extend(elite_sprite.or(creature.sprite_path));
                image_ids.extend(creature.phases.iter().filter_map(|phase| phase.sprite_path));
                let skills = creature.phases.iter().map(|phase| &phase.skills).chain([&creature.skills]);
                queue.extend(skills.flat_map(|skills| summoned(skills)));
            }
        }
        content.images.prefetch(image_ids.into_iter().filter(|&id| !self.contains(id)));
    }

    /// For a boss, returns the appearance of its last phase.
    pub fn get_creature_appearance(
        &mut self,
        content: &Content,
        id: Id<CreatureDef>,
        is_elite: bool,
    ) -> Option<Appearance> {
        self.get_phase_appearance(content, id, is_elite, u8::MAX)
    }

    fn get_phase_appearance(
        &mut self,
        content: &Content,
        id: Id<CreatureDef>,
        is_elite: bool,
        phase: u8,
    ) -> Option<Appearance> {
        let creature = &content.creatures[id];
        let size = SpriteSize::for_creature(HUMAN_HEIGHT, creature.scale_factor, is_elite);
        let elite_sprite = if is_elite { creature.elite_sprite_path } else { None };
        let image = elite_sprite.or(creature.sprite_for_phase(phase));
        let mut appearance = self.get_sized_appearance(content, image.or(creature.sprite_path), size)?;
        appearance.style.tint = appearance.style.tint.or(creature.tint.map(|tint| (pack_rgb(tint), 0.3)));
        Some(appearance)
    }

    pub(super) fn get_actor_appearance(
        &mut self,
        context: RenderContext,
        actor: &Actor,
        class: Id<Class>,
    ) -> Option<Appearance> {
        if let Some(form) =
            actor.statuses.iter().find_map(|active| context.content.statuses[active.status].replacement_sprite)
        {
            return self.get_appearance(context.content, Some(form), HUMAN_HEIGHT);
        }
        match actor.creature {
            Some(id) => self.get_phase_appearance(
                context.content,
                id,
                context.world.is_elite(actor),
                context.world.get_stat_block(actor).phase(),
            ),
            None => self.get_appearance(context.content, context.content.classes[class].base_sprite, HUMAN_HEIGHT),
        }
    }
}

/// Returns a per-actor time offset in seconds, which desynchronizes the animations of a group.
pub fn get_time_offset(actor: &Actor) -> f32 {
    (actor.actor_id.slot() % 97) as f32 * 0.173
}

pub fn select_frame<'a>(context: RenderContext, actor: &Actor, sprite: &'a Sprite) -> &'a Frame {
    let (world, time) = (context.world, context.get_seconds() + get_time_offset(actor));
    let hero_state = world.get_hero_state(actor);
    if actor.flags.has(Flag::CannotAct) {
        return sprite.get_animation("hurt").sample_once(actor.facing, 0.0);
    }
    if hero_state.is_some_and(|hero| hero.channel.is_some()) {
        return sprite.get_animation("spin").sample_looping(Vec2::from_angle(time * 17.0), time);
    }
    if hero_state.is_some_and(|hero| hero.town_portal_elapsed.is_some()) {
        return sprite.get_animation("cast").sample_at_progress(actor.facing, 0.4);
    }
    if let Some(action) = actor.action {
        let skill = &context.content.skills[action.skill];
        let is_cast = match skill.delivery {
            Delivery::Zone(_) | Delivery::Summon(_) | Delivery::Nova(_) | Delivery::None => true,
            _ => skill.kind == SkillKind::Spell || skill.for_allies,
        };
        let progress = match (&skill.delivery, action.has_hit) {
            // Frame 0 is the crouch, frames 1 and 2 are airborne, and the rest are the landing.
            (Delivery::Leap { .. }, false) => 0.0,
            (Delivery::Leap { time, .. }, true) => {
                let landing_tick = action.hit_tick + *time;
                0.17 + context.get_progress(action.hit_tick, landing_tick) * 0.329
                    + context.get_progress(landing_tick, action.end_tick) / 2.0
            }
            (_, false) => context.get_progress(action.start_tick, action.hit_tick) * 0.499,
            (_, true) => 0.5 + context.get_progress(action.hit_tick, action.end_tick) / 2.0,
        };
        let default_animation = || sprite.get_animation(if is_cast { "cast" } else { "attack" });
        return sprite
            .find_animation(&skill.animation)
            .unwrap_or_else(default_animation)
            .sample_at_progress(actor.facing, progress);
    }
    let block_tick =
        hero_state.and_then(|hero| hero.last_block_tick).filter(|&block_tick| world.now - block_tick < FLINCH_DURATION);
    if let Some((block_tick, block)) =
        block_tick.and_then(|block_tick| Some((block_tick, sprite.find_animation("block")?)))
    {
        return block.sample_at_progress(actor.facing, context.get_progress(block_tick, block_tick + FLINCH_DURATION));
    }
    let is_walking = actor.heading != Vec2::ZERO && actor.position.distance_squared(actor.previous_position) > 2e-5;
    match actor
        .last_hit_tick
        .filter(|&hit_tick| world.now - hit_tick < FLINCH_DURATION && !actor.flags.has(Flag::KnockbackImmune))
    {
        Some(hit_tick) if actor.creature.is_some() || !is_walking => sprite
            .get_animation("hurt")
            .sample_at_progress(actor.facing, context.get_progress(hit_tick, hit_tick + FLINCH_DURATION)),
        _ if is_walking => sprite.get_animation("walk").sample_looping(actor.facing, time),
        _ => sprite
            .get_animation("idle")
            .sample_looping(actor.facing, if actor.ai == AiState::Asleep { time * 0.6 } else { time }),
    }
}

/// Returns the actor's height above the ground, in pixels.
pub fn compute_elevation(context: RenderContext, actor: &Actor) -> f32 {
    let is_airborne = |active: &&ActiveStatus| context.content.statuses[active.status].visual == StatusVisual::Airborne;
    let knock_up = actor.statuses.iter().find(is_airborne).map(|active| (active.start_tick, active.end_tick));
    let leap = || actor.action.and_then(|_| context.world.get_leap_ticks(actor.actor_id));
    knock_up.or_else(leap).map_or(0.0, |(start, end)| {
        let progress = context.get_progress(start, end);
        ((end - start).as_seconds() * 400.0).min(230.0) * progress * (1.0 - progress)
    })
}

/// The tick of the hit for which `actor` is flashing.
pub fn get_flash_start(world: &World, actor: &Actor) -> Option<Ticks> {
    actor.last_hit_tick.filter(|&hit_tick| world.now - hit_tick < HIT_FLASH_DURATION)
}

/// The flash weakens as more actors flash together, so that a crowd never becomes one white shape.
pub fn compute_hit_flash_strength(flashing_count: usize) -> f32 {
    (1.0 / flashing_count.max(2) as f32).max(0.18)
}

pub fn compute_style(context: RenderContext, actor: &Actor, appearance: &Appearance, is_hovered: bool) -> SpriteStyle {
    let mut style = appearance.style;
    if let Some(active) =
        actor.statuses.iter().max_by_key(|active| context.content.statuses[active.status].is_crowd_control())
    {
        let status = &context.content.statuses[active.status];
        let strength = match status.visual {
            _ if status.replacement_sprite.is_some() => 0.0,
            StatusVisual::Airborne => 0.0,
            StatusVisual::Stone => 0.9,
            StatusVisual::Ice => 0.75,
            StatusVisual::Tint => 0.45,
            _ => 0.22,
        };
        style.tint =
            Some((pack_rgb(status.color), if actor.is_boss(context.content) { strength * 0.5 } else { strength }));
    }
    if is_hovered {
        style.tint = Some((0xff_e0c0, 0.14));
    }
    if let Some(hit_tick) = get_flash_start(context.world, actor) {
        // Large actors are hit continuously, and a full-strength flash would hide their animation.
        let strength =
            if actor.flags.has(Flag::KnockbackImmune) || actor.radius >= LARGE_RADIUS || context.reduce_flashing {
                0.2
            } else {
                context.hit_flash_strength
            };
        let color = if actor.creature.is_some() { WHITE } else { 0xff_5040 };
        style.tint =
            Some((color, strength * (1.0 - context.get_progress(hit_tick, hit_tick + HIT_FLASH_DURATION) * 0.6)));
    }
    if actor.statuses.iter().any(|active| context.content.statuses[active.status].visual == StatusVisual::Faded) {
        style.opacity = 0.3;
    } else if actor.creature.is_some() && actor.spawn_tick > Ticks::ZERO {
        style.opacity = context.get_progress(actor.spawn_tick, actor.spawn_tick + Ticks(16));
    }
    // Fade out minions in town, where they would hide the NPCs.
    if context.world.level_id == context.content.rules.town && context.world.get_stat_block(actor).minion_of().is_some()
    {
        style.opacity *=
            1.0 - context.get_progress(actor.spawn_tick + Ticks::SECOND, actor.spawn_tick + Ticks::SECOND.mul_f32(2.0));
    }
    style
}
