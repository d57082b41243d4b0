//! Software renderer for the world, at pixel-art resolution. It reads the simulation state and never modifies it.

mod animation;
mod backdrop;
mod camera;
mod canvas;
mod cast_shadow;
mod danger;
mod desaturation;
mod events;
mod fog_overlay;
mod lighting;
mod minimap;
mod noise;
mod portrait;
mod set_pieces;
mod skill_effects;
mod sprite;
mod sprite_queue;
mod stage;
mod tilemap;
mod vfx;

pub use camera::Camera;
pub use canvas::{Canvas, TILE_SIZE};
pub use danger::is_danger_color;
pub use events::get_damage_color;
pub use minimap::{MapImage, MapPalette, Minimap};
pub use noise::{sample_noise, sample_white_noise};
pub use portrait::{PORTRAIT_SIZE, PortraitPose, PortraitRenderer};
pub use sprite::{Sprite, SpriteCache, SpriteSize, SpriteStyle};
pub use sprite_queue::VisibleActor;
pub use stage::{STAGE_HEIGHT, StageRenderer, StageView, apply_transition};
pub use tilemap::{LayerSelection, TiledPainter, paint_tileset_preview};
pub use vfx::effect::CHEST_OFFSET;

use crate::content::{Content, Id, LevelDef, Rarity, Rgb, Ticks};
use crate::sim::spatial::Fog;
use crate::sim::{ActorId, Faction, GameState, PlayerId, World};
use canvas::{pack_rgb, to_pixels};
use glam::{IVec2, Vec2, vec2};
use vfx::particles::{self, ParticleKind};
use vfx::{
    damage_numbers, decals, effect, ground_effects, loot_beams, projectiles, skill_props, status_effects, threats,
};

const DARK_AMBIENT: Rgb = [84, 80, 108];
const LIT_AMBIENT: Rgb = [160, 156, 172];

/// The entity under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Enemy(ActorId),
    Interactable(usize),
}

/// The world and content being rendered, at a time between two ticks.
#[derive(Clone, Copy)]
struct RenderContext<'a> {
    content: &'a Content,
    world: &'a World,
    local_player: PlayerId,
    /// Interpolation factor: 0 at the previous tick, 1 at the latest.
    interpolation: f32,
    ticks: f32,
    reduce_flashing: bool,
    hit_flash_strength: f32,
}

impl<'a> RenderContext<'a> {
    fn new(content: &'a Content, world: &'a World, local_player: PlayerId, interpolation: f32) -> Self {
        Self {
            content,
            world,
            local_player,
            interpolation,
            ticks: (world.now.0 as f32 - 1.0 + interpolation).max(0.0),
            reduce_flashing: false,
            hit_flash_strength: animation::compute_hit_flash_strength(0),
        }
    }

    fn get_seconds(self) -> f32 {
        self.ticks * Ticks::SECONDS_PER_TICK
    }

    fn get_progress(self, start: Ticks, end: Ticks) -> f32 {
        ((self.ticks - start.0 as f32) / (end - start).0.max(1) as f32).clamp(0.0, 1.0)
    }

    /// Interpolates between two positions in tiles, and returns the result in world pixels.
    fn interpolate_position(self, previous_position: Vec2, position: Vec2) -> Vec2 {
        to_pixels(previous_position.lerp(position, self.interpolation))
    }
}

pub struct WorldRenderer {
    /// The player whose hero the camera follows.
    local_player: PlayerId,
    pub camera: Camera,
    pub canvas: Canvas,
    pub minimap: Minimap,
    pub damage_numbers: damage_numbers::DamageNumbers,
    pub hovered_target: Option<Target>,
    /// Gear below this rarity has no loot beam.
    pub min_rarity: Rarity,
    /// Disables the light flashes of hits and skills.
    pub reduce_flashing: bool,
    /// Remaining hit stop in seconds. The image is held during it, to emphasize a heavy hit.
    pub hit_stop: f32,
    /// Intensity of the damage feedback for recent hits on the hero, from 0 to 1.
    pub damage_flash: f32,
    /// Interpolation factor: 0 at the previous tick, 1 at the latest.
    pub interpolation: f32,
    /// Seconds since the level was entered.
    pub time: f32,
    next_hit_stop_time: f32,
    is_image_held: bool,
    hero_death_seconds: f32,
    swing_direction: f32,
    is_dirty: bool,
    cached_level: Option<(Id<LevelDef>, u64, tilemap::TilemapRenderer)>,
    fog_overlay: fog_overlay::FogOverlay,
    lights: lighting::LightMap,
    sprites: sprite::SpriteCache,
    sprite_queue: sprite_queue::SpriteQueue,
    skill_props: skill_props::SkillProps,
    effects: Vec<effect::Vfx>,
    particles: particles::ParticleSystem,
    decals: decals::Decals,
}

impl WorldRenderer {
    pub fn new(window_size: IVec2, zoom: f32) -> Self {
        Self {
            local_player: PlayerId::HOST,
            camera: Camera::new(window_size, zoom),
            canvas: Canvas::default(),
            minimap: Minimap::default(),
            damage_numbers: Default::default(),
            hovered_target: None,
            min_rarity: Rarity::Common,
            reduce_flashing: false,
            hit_stop: 0.0,
            damage_flash: 0.0,
            interpolation: 1.0,
            time: 0.0,
            next_hit_stop_time: 0.0,
            is_image_held: false,
            hero_death_seconds: 0.0,
            swing_direction: 1.0,
            is_dirty: true,
            cached_level: None,
            fog_overlay: Default::default(),
            lights: Default::default(),
            sprites: Default::default(),
            sprite_queue: Default::default(),
            skill_props: Default::default(),
            effects: Vec::new(),
            particles: Default::default(),
            decals: Default::default(),
        }
    }

    /// Discards the cached level, for example when another game is loaded.
    pub fn reset(&mut self, local_player: PlayerId) {
        (self.cached_level, self.local_player) = (None, local_player);
    }

    /// Discards the cached level and all sprites, for example after content is reloaded.
    pub fn clear_caches(&mut self) {
        (self.cached_level, self.sprites) = Default::default();
    }

    /// Resets all per-level state if the hero has entered another level.
    fn sync_level(&mut self, content: &Content, state: &GameState) {
        let world = &state.world;
        if self
            .cached_level
            .as_ref()
            .is_some_and(|(level_id, seed, _)| (*level_id, *seed) == (world.level_id, world.seed))
        {
            return;
        }
        let old = std::mem::replace(self, Self::new(self.camera.window_size, self.camera.zoom));
        (self.sprites, self.canvas, self.camera.fixed_position) = (old.sprites, old.canvas, old.camera.fixed_position);
        (self.reduce_flashing, self.camera.is_shake_disabled) = (old.reduce_flashing, old.camera.is_shake_disabled);
        self.local_player = old.local_player;
        self.sprites.evict_unused();
        self.sprites.prefetch_level_sprites(content, state, self.local_player);
        self.cached_level = Some((world.level_id, world.seed, tilemap::TilemapRenderer::new(content, world)));
        self.fog_overlay = fog_overlay::FogOverlay::new(world);
        self.camera.follow(
            world.actors[self.local_player].position,
            world.map.size,
            set_pieces::get_camera_overscroll(content, world),
            0.0,
        );
        self.fog_overlay.update(world, world.actors[self.local_player].position, self.camera.get_viewport(), 10.0);
    }

    /// Advances the camera and all cosmetic effects by `delta_seconds`.
    pub fn update(&mut self, content: &Content, state: &GameState, delta_seconds: f32) {
        self.sync_level(content, state);
        // Hit-stop holds the image of the hit. The simulation runs on.
        if std::mem::replace(&mut self.is_image_held, self.hit_stop > 0.0) && self.hit_stop > 0.0 {
            self.hit_stop -= delta_seconds;
            return;
        }
        let (world, hero) = (&state.world, &state.world.actors[self.local_player]);
        self.camera.follow(
            hero.previous_position.lerp(hero.position, self.interpolation)
                + set_pieces::compute_camera_offset(content, world, self.local_player),
            world.map.size,
            set_pieces::get_camera_overscroll(content, world),
            delta_seconds,
        );
        self.fog_overlay.update(world, hero.position, self.camera.get_viewport(), delta_seconds);
        self.is_dirty = true;
        self.time += delta_seconds;
        self.damage_flash = (self.damage_flash - delta_seconds * 2.0).max(0.0);
        self.hero_death_seconds = if hero.is_alive() { 0.0 } else { self.hero_death_seconds + delta_seconds };
        self.effects.retain_mut(|effect| {
            effect.age += delta_seconds;
            effect.age < effect.lifetime
        });
        self.emit_particles(RenderContext::new(content, world, self.local_player, self.interpolation), delta_seconds);
        self.emit_trails(RenderContext::new(content, world, self.local_player, self.interpolation), delta_seconds);
        self.skill_props.update(delta_seconds);
        self.particles.update(delta_seconds);
        self.decals.update(delta_seconds);
        self.damage_numbers.update(delta_seconds);
    }

    /// Runs the continuous particle emitters.
    fn emit_particles(&mut self, context: RenderContext, delta_seconds: f32) {
        let (RenderContext { content, world, .. }, particles) = (context, &mut self.particles);
        let visible_actor = self
            .sprite_queue
            .visible_actors
            .iter()
            .filter(|visible_actor| visible_actor.actor_index < world.actors.len());
        let rate = (40.0 / self.sprite_queue.visible_actors.len() as f32).min(1.0);
        visible_actor.for_each(|visible_actor| {
            status_effects::emit_particles(particles, context, visible_actor, delta_seconds, rate)
        });
        let (origin, size) = self.camera.get_viewport();
        for _ in 0..particles.roll_spawn_count(14.0, delta_seconds) {
            let position = origin.as_vec2() + size.as_vec2() * vec2(particles.rng.next_f32(), particles.rng.next_f32());
            let motes = world
                .get_ambience(content)
                .and_then(|mood| mood.dust_color)
                .or(content.levels[world.level_id].dust_color);
            if let Some(color) = motes
                && world.is_visible(position / TILE_SIZE as f32)
            {
                particles.spawn_burst(
                    ParticleKind::Mote,
                    1,
                    position.extend(20.0),
                    7.0,
                    vec2(4.0, 0.0),
                    pack_rgb(color),
                );
            }
        }
        let rings = world.combat.novas.iter().map(|ring| {
            let radius = ring.get_radius(context.ticks - ring.start_tick.0 as f32) * TILE_SIZE as f32;
            (to_pixels(ring.position), radius, content.skills[ring.attack.skill].visuals.color, 260.0)
        });
        let channel = projectiles::get_channel_visual(context)
            .map(|(look, center, radius, _)| (center, radius, look.color, 70.0));
        let portal = world.hero_states[self.local_player]
            .town_portal_elapsed
            .map(|_| (to_pixels(world.actors[self.local_player].position), 18.0, [90, 190, 255], 90.0));
        for (center, radius, color, rate) in rings.take(8).chain(channel).chain(portal) {
            for _ in 0..particles.roll_spawn_count(rate, delta_seconds) {
                let direction = particles.rng.random_direction();
                particles.spawn(
                    ParticleKind::Ember,
                    (center + direction * radius).extend(2.0),
                    direction.perp() * 30.0,
                    pack_rgb(color),
                );
            }
        }
    }

    /// Renders into `canvas` if it is out of date. Returns whether it rendered.
    pub fn render(&mut self, content: &Content, state: &GameState) -> bool {
        self.sync_level(content, state);
        if !std::mem::take(&mut self.is_dirty) {
            return false;
        }
        self.draw_region(content, state, self.camera.get_viewport());
        true
    }

    /// Draws the whole level with no hero, enemies or fog.
    pub fn render_overview(content: &Content, mut state: GameState) -> Canvas {
        state.world.fog = Fog::new(&state.world.map, false);
        let (mut renderer, size) = (Self::new(IVec2::splat(TILE_SIZE), 1.0), state.world.map.size * TILE_SIZE);
        renderer.camera.fixed_position = Some(Vec2::ZERO);
        renderer.sync_level(content, &state);
        renderer.draw_region(content, &state, (IVec2::ZERO, size));
        renderer.canvas
    }

    /// `origin` and `size` are in world pixels.
    fn draw_region(&mut self, content: &Content, state: &GameState, (origin, size): (IVec2, IVec2)) {
        let Self { canvas, lights, sprites, sprite_queue, skill_props, .. } = self;
        let world = &state.world;
        let (context, level_def, hero) = (
            RenderContext::new(content, world, self.local_player, self.interpolation),
            &content.levels[world.level_id],
            &world.actors[self.local_player],
        );
        let drawn_actors = sprite_queue.visible_actors.iter().filter_map(|actor| world.actors.get(actor.actor_index));
        let flashing_count = drawn_actors.filter(|actor| animation::get_flash_start(world, actor).is_some()).count();
        let hit_flash_strength = animation::compute_hit_flash_strength(flashing_count);
        let context = RenderContext { reduce_flashing: self.reduce_flashing, hit_flash_strength, ..context };
        canvas.set_viewport(origin, size);
        let default_ambient = level_def.ambient.unwrap_or(if level_def.is_dark { DARK_AMBIENT } else { LIT_AMBIENT });
        lights.reset(canvas, set_pieces::compute_ambient(context, default_ambient));
        let class =
            if self.camera.fixed_position.is_none() { Some(state.players[self.local_player].hero.class) } else { None };
        if class.is_some() {
            let intensity = if level_def.is_dark { 0.62 } else { 0.3 };
            lights.add(
                context.interpolate_position(hero.previous_position, hero.position) + CHEST_OFFSET,
                10.0 * TILE_SIZE as f32,
                [255, 236, 205],
                intensity,
                0.0,
            );
        }
        let (hovered_target, hero_death_seconds) = (self.hovered_target, self.hero_death_seconds);
        sprite_queue.rebuild(
            &mut sprite_queue::SpriteResources {
                canvas,
                sprites,
                lights,
                class,
                hovered_target,
                hero_death_seconds,
                skill_props,
                fog_overlay: &self.fog_overlay,
            },
            context,
        );

        let room_lights =
            world.furnishing.iter_rooms(level_def).map(|(room, template)| (room.origin, &template.lights));
        let light_lists = room_lights.chain([(Vec2::splat(0.5), &level_def.lights)]);
        for (origin, placed) in light_lists.flat_map(|(origin, list)| list.iter().map(move |placed| (origin, placed))) {
            let position = origin + vec2(placed.x, placed.y);
            lights.add_lamp(
                to_pixels(position),
                placed.to_light(),
                context.get_seconds() + position.element_sum().abs(),
            );
        }

        let Some((_, _, tilemap)) = &mut self.cached_level else { return };
        let time_ms = (f64::from(self.time) * 1000.0) as u64;
        tilemap.draw(canvas, &world.map, time_ms);
        self.decals.draw_stains(canvas);
        sprite_queue.draw_flat(canvas);
        self.decals.draw_corpses(canvas);
        sprite_queue.draw_cast_shadows(canvas, lights);
        set_pieces::draw_objective_circles(canvas, lights, context);
        ground_effects::draw(canvas, lights, context);
        threats::draw_telegraph_fills(canvas, context);
        skill_effects::draw_shadows_and_lights(canvas, lights, context);
        sprite_queue.draw_upright(canvas, context);
        self.particles.draw_lit(canvas);
        let hero_position = context.interpolate_position(hero.previous_position, hero.position) + CHEST_OFFSET;
        tilemap.draw_overhead(canvas, &world.map, time_ms, hero_position);

        if !context.reduce_flashing {
            for effect in &self.effects {
                effect.add_light(lights);
            }
        }
        projectiles::add_lights(canvas, lights, context);
        lights.apply(canvas, world, &self.fog_overlay, tilemap.floor_brightness);
        if let Some(backdrop) = &tilemap.backdrop {
            backdrop.draw(canvas, lights, self.time);
        }

        canvas.draw_behind(&sprite_queue.list_hero_spans(), 1.0, |canvas| {
            loot_beams::draw(canvas, context, self.min_rarity);
            set_pieces::draw_tethers(canvas, context);
            self.decals.draw_afterimages(canvas);
            sprite_queue.visible_actors.iter().for_each(|actor| status_effects::draw(canvas, context, actor));
            // A boss is the target of every effect at once, and its wind-up has to be seen.
            canvas.draw_behind(&sprite_queue.list_boss_spans(), 0.8, |canvas| {
                projectiles::draw_friendly(canvas, sprites, context);
                self.effects.iter().for_each(|effect| effect.draw(canvas));
                skill_effects::draw_emissive(canvas, context);
            });
            self.particles.draw_emissive(canvas);
            for actor in &sprite_queue.visible_actors {
                status_effects::draw_life_bar(canvas, context, actor, hovered_target);
            }
            threats::draw_outlines(canvas, context);
            projectiles::draw_projectiles(canvas, sprites, context, Faction::Enemy);
        });
        if state.players[self.local_player].death.is_some() {
            let drain = |canvas: &mut Canvas| desaturation::drain_color(canvas, hero_death_seconds);
            canvas.draw_behind(&sprite_queue.list_hero_spans(), 1.0, drain);
        }
    }

    /// Returns the actors drawn in the last frame.
    pub fn get_visible_actors(&self) -> &[VisibleActor] {
        &self.sprite_queue.visible_actors
    }

    /// Picking: returns the enemy or interactable at `position`, in tiles. Hit areas are slightly larger than the
    /// sprites.
    pub fn pick_target(&self, world: &World, position: Vec2) -> Option<Target> {
        let distance_outside = |anchor: Vec2, radius: f32| {
            ((position - anchor + vec2(0.0, radius * 1.6)) * vec2(1.0, 0.7)).length() - radius
        };
        let enemies = world
            .iter_enemies()
            .filter(|actor| actor.position.distance_squared(position) < 25.0 && world.is_actor_visible(actor));
        let enemies =
            enemies.map(|actor| (distance_outside(actor.position, actor.radius) - 0.4, Target::Enemy(actor.actor_id)));
        let interactables = world
            .iter_present_interactables()
            .filter(|(_, interactable)| world.is_explored(interactable.position))
            .map(|(index, interactable)| {
                let margin =
                    if matches!(interactable.kind, crate::sim::InteractableKind::Npc(_)) { 0.25 } else { 0.75 };
                // The name label and marker above it are part of its hit area.
                let nearest =
                    interactable.position - vec2(0.0, (interactable.position.y - position.y - 0.56).clamp(0.0, 1.4));
                (distance_outside(nearest, 0.35) - margin, Target::Interactable(index))
            });
        let nearest =
            |best: Option<(f32, Target)>, next: (f32, Target)| best.filter(|best| best.0 <= next.0).or(Some(next));
        let enemy = enemies.filter(|(distance_outside, _)| *distance_outside < 0.0).fold(None, nearest);
        enemy
            .or_else(|| interactables.filter(|(distance_outside, _)| *distance_outside < 0.0).fold(None, nearest))
            .map(|(_, target)| target)
    }
}
