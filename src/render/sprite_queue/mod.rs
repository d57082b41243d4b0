//! Collects the visible sprites of a frame and sorts them by depth.

mod drawing;

use super::animation::{self, Appearance, HUMAN_HEIGHT};
use super::canvas::{Canvas, TILE_SIZE, to_pixel_coords, to_pixels};
use super::cast_shadow::ShadowCaster;
use super::fog_overlay::FogOverlay;
use super::lighting::LightMap;
use super::sprite::{Frame, Sprite, SpriteCache, SpriteStyle};
use super::vfx::skill_props::SkillProps;
use super::{RenderContext, Target};
use crate::content::{Class, Content, Id, ImageId, Prop};
use crate::sim::spatial::world_to_tile;
use crate::sim::{Actor, GroundItem, Interactable, InteractableKind, Loot, Pickup};
use glam::{IVec2, Vec2, ivec2, vec2};
use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

/// The maximum distance in pixels that a sprite extends from its anchor, used for culling.
const MAX_SPRITE_EXTENT: f32 = 310.0;

struct SpriteInstance {
    sprite: Rc<Sprite>,
    frame: Frame,
    anchor: IVec2,
    elevation: i32,
    style: SpriteStyle,
}

impl SpriteInstance {
    fn draw(&self, canvas: &mut Canvas) {
        self.sprite.draw(canvas, &self.frame, self.anchor - IVec2::Y * self.elevation, self.style);
    }
}

/// An on-screen actor, for positioning overlays.
pub struct VisibleActor {
    pub actor_index: usize,
    /// The ground position, in world pixels.
    pub anchor: Vec2,
    pub height: f32,
}

#[derive(Default)]
pub struct SpriteQueue {
    upright: Vec<SpriteInstance>,
    flat: Vec<SpriteInstance>,
    draw_order: Vec<(i32, u32)>,
    hero_index: Option<usize>,
    has_hero_outline: bool,
    /// The index in `upright` of each boss, and whether an opponent is next to it.
    bosses: Vec<(usize, bool)>,
    /// The index in `upright` of each prop, and whether it is a lamp, which casts no shadow.
    props: Vec<(usize, bool)>,
    /// Indices in `upright`.
    actor_indices: Range<usize>,
    shadow_caster: ShadowCaster,
    pub visible_actors: Vec<VisibleActor>,
}

/// The renderer state that building a `SpriteQueue` requires.
pub struct SpriteResources<'a> {
    pub canvas: &'a Canvas,
    pub sprites: &'a mut SpriteCache,
    pub lights: &'a mut LightMap,
    /// The hero's class. `None` hides the hero.
    pub class: Option<Id<Class>>,
    pub hovered_target: Option<Target>,
    /// Seconds since the hero died.
    pub hero_death_seconds: f32,
    pub skill_props: &'a SkillProps,
    pub fog_overlay: &'a FogOverlay,
}

pub fn get_interactable_prop(content: &Content, kind: InteractableKind) -> Option<Id<Prop>> {
    let props = &content.rules.interactables;
    match kind {
        InteractableKind::Npc(_) => None,
        InteractableKind::Prop(prop) => Some(prop),
        InteractableKind::Object { prop, .. } => prop,
        InteractableKind::Teleporter => Some(props.teleporter),
        InteractableKind::BossPortal { open } => Some(if open { props.boss_portal } else { props.boss_portal_closed }),
        InteractableKind::Portal { .. } | InteractableKind::ReturnPortal => Some(props.portal),
    }
}

impl SpriteQueue {
    pub fn rebuild(&mut self, resources: &mut SpriteResources, context: RenderContext) {
        let world = context.world;
        self.upright.clear();
        self.flat.clear();
        self.visible_actors.clear();
        self.bosses.clear();
        self.props.clear();
        self.hero_index = None;
        // NPCs are added before scenery, so that a cage is drawn over the NPC inside it.
        for (index, interactable) in world.iter_present_interactables() {
            self.add_interactable(
                resources,
                context,
                interactable,
                resources.hovered_target == Some(Target::Interactable(index)),
            );
        }
        for (index, ..) in world.iter_objects().filter(|&(index, ..)| !world.interactables[index].is_present) {
            self.add_interactable(resources, context, &world.interactables[index], false);
        }
        for scenery in world.scenery.iter().filter(|scenery| scenery.is_present) {
            self.add_prop(resources, context, scenery.prop, scenery.sprite, scenery.position, SpriteStyle::SCENERY);
        }
        world.pickups.iter().for_each(|pickup| self.add_pickup(resources, context, pickup));
        world.ground.items.iter().for_each(|dropped| self.add_gear(resources, context, dropped));
        let margin = 24.0 + (resources.sprites.get_max_scaled_height() as f32 - HUMAN_HEIGHT).max(0.0);
        let first_actor_index = self.upright.len();
        for (index, actor) in world.actors.iter().enumerate() {
            let anchor = context.interpolate_position(actor.previous_position, actor.position);
            if resources.canvas.is_in_view(anchor - vec2(0.0, 24.0), margin + actor.radius * 64.0)
                && world.is_actor_visible(actor)
            {
                self.add_actor(resources, context, index, actor, anchor);
            }
        }
        self.actor_indices = first_actor_index..self.upright.len();
        self.add_downed_hirelings(resources, context);
        resources.skill_props.enqueue(self, resources, context);
        self.fade_occluding_props();
        self.has_hero_outline = world.actors[context.local_player].is_alive()
            && self.hero_index.is_some_and(|index| self.needs_outline(&self.upright[index], context));
        // The largest lie at the bottom, so that a floor never covers stairs or a hazard.
        self.flat.sort_by_key(|instance| {
            let (min, max) = instance.frame.get_bounds();
            (instance.style.min_light, Reverse((max - min).element_product()))
        });
        self.draw_order.clear();
        self.draw_order.extend(self.upright.iter().zip(0..).map(|(instance, index)| (instance.anchor.y, index)));
        self.draw_order.sort_unstable();
    }

    /// Makes a tall prop translucent while it hides an actor.
    fn fade_occluding_props(&mut self) {
        const MIN_PROP_HEIGHT: i32 = 56;
        const MAX_FADE: f32 = 0.42;
        /// The fade is complete when an actor's chest is this many pixels inside the prop's bounds.
        const FADE_DEPTH: f32 = 14.0;
        for &(index, _) in &self.props {
            let SpriteInstance { frame, anchor, style, .. } = &mut self.upright[index];
            let (min, max) = frame.get_bounds();
            if -min.y >= MIN_PROP_HEIGHT && style.min_light == 0 {
                let [min, max] = [min, ivec2(max.x, -TILE_SIZE / 2)].map(|corner| (*anchor + corner).as_vec2());
                let chests = self.visible_actors.iter().map(|actor| actor.anchor - Vec2::Y * actor.height / 2.0);
                let depth = chests.map(|chest| (chest - min).min(max - chest).min_element()).fold(0.0, f32::max);
                style.opacity *= 1.0 - MAX_FADE * (depth / FADE_DEPTH).min(1.0);
            }
        }
    }

    /// Queues an upright sprite. `anchor` and `elevation` are in pixels.
    pub fn add(&mut self, sprite: Rc<Sprite>, frame: Frame, anchor: Vec2, elevation: f32, style: SpriteStyle) {
        self.upright.push(SpriteInstance {
            sprite,
            frame,
            anchor: anchor.floor().as_ivec2(),
            elevation: elevation as i32,
            style,
        });
    }

    fn add_actor(
        &mut self,
        resources: &mut SpriteResources,
        context: RenderContext,
        index: usize,
        actor: &Actor,
        anchor: Vec2,
    ) {
        let Some(appearance) =
            resources.class.and_then(|class| resources.sprites.get_actor_appearance(context, actor, class))
        else {
            return;
        };
        let style = animation::compute_style(
            context,
            actor,
            &appearance,
            resources.hovered_target == Some(Target::Enemy(actor.actor_id)),
        );
        if style.opacity <= 0.0 {
            return;
        }
        let frame = match actor.is_alive() {
            true => animation::select_frame(context, actor, &appearance.sprite).clone(),
            false => {
                appearance.sprite.get_animation("die").sample_once(actor.facing, resources.hero_death_seconds).clone()
            }
        };
        if index == context.local_player.index() {
            self.hero_index = Some(self.upright.len());
        } else if actor.is_boss(context.content) {
            let is_adjacent_opponent = |other: &Actor| {
                other.faction != actor.faction && other.position.distance(actor.position) < actor.radius + 2.0
            };
            let is_surrounded = context.world.actors.creatures().iter().any(is_adjacent_opponent);
            self.bosses.push((self.upright.len(), is_surrounded));
        }
        // A nearly transparent actor gets no life bar.
        if style.opacity > 0.25 {
            self.visible_actors.push(VisibleActor {
                actor_index: index,
                anchor,
                height: appearance.sprite.height as f32,
            });
        }
        self.add(appearance.sprite, frame, anchor, animation::compute_elevation(context, actor), style);
    }

    fn add_downed_hirelings(&mut self, resources: &mut SpriteResources, context: RenderContext) {
        for member in context.world.party.iter().flat_map(|party| &party.members) {
            let Some(downed) = member.downed else { continue };
            let hireling = context.content.catacombs.roles[member.role].hireling;
            if let Some(Appearance { sprite, style }) =
                resources.sprites.get_creature_appearance(context.content, hireling, false)
            {
                let frame = sprite
                    .get_animation("die")
                    .sample_once(downed.facing, context.get_seconds() - downed.start_tick.as_seconds())
                    .clone();
                self.add(sprite, frame, to_pixels(downed.position), 0.0, style);
            }
        }
    }

    fn add_interactable(
        &mut self,
        resources: &mut SpriteResources,
        context: RenderContext,
        interactable: &Interactable,
        is_hovered: bool,
    ) {
        let tint = is_hovered.then_some((0xd0_ffe0, 0.22));
        let Some(npc) = context.world.get_npc(context.content, interactable) else {
            // Portals are hidden when the level is a menu background.
            if resources.class.is_none() && matches!(interactable.kind, InteractableKind::Portal { .. }) {
                return;
            }
            let prop = get_interactable_prop(context.content, interactable.kind);
            let override_image =
                if let InteractableKind::Portal { image, .. } = interactable.kind { image } else { None };
            let image = override_image.or(prop.and_then(|prop| context.content.props[prop].sprite));
            return self.add_prop(
                resources,
                context,
                prop,
                image,
                interactable.position,
                SpriteStyle { tint, ..SpriteStyle::ACTOR },
            );
        };
        let anchor = context.interpolate_position(interactable.previous_position, interactable.position);
        if !resources.canvas.is_in_view(anchor, 80.0) || !context.world.is_explored(interactable.position) {
            return;
        }
        // Legacy data has no NPC sprites, so fall back to the sprite of a town NPC.
        let town_npcs = &context.content.levels[context.content.rules.town].npcs;
        let image = npc.sprite.or_else(|| town_npcs.iter().rev().filter_map(|other| other.sprite).nth(1));
        let Some(Appearance { sprite, style }) = resources.sprites.get_appearance(context.content, image, HUMAN_HEIGHT)
        else {
            return;
        };
        let animation =
            sprite.get_animation(if interactable.position == interactable.previous_position { "idle" } else { "walk" });
        let frame = animation
            .sample_looping(interactable.facing, context.get_seconds() * 0.8 + npc.name.len() as f32 * 0.13)
            .clone();
        let style = SpriteStyle { tint: tint.or(style.tint), ..style };
        self.upright.push(SpriteInstance { sprite, frame, anchor: anchor.floor().as_ivec2(), elevation: 0, style });
    }

    fn add_prop(
        &mut self,
        resources: &mut SpriteResources,
        context: RenderContext,
        prop: Option<Id<Prop>>,
        image: Option<ImageId>,
        position: Vec2,
        style: SpriteStyle,
    ) {
        let anchor = to_pixels(position);
        if !resources.canvas.is_in_view(anchor, MAX_SPRITE_EXTENT) {
            return;
        }
        // A flat prop can span a room, so the fog hides it pixel by pixel, as it does the floor.
        let is_floor = style.min_light == 0 && prop.is_some_and(|prop| context.content.props[prop].flat);
        if !is_floor && !resources.fog_overlay.is_shown(context.world, world_to_tile(position)) {
            return;
        }
        let (prop, time) = (
            prop.map(|prop| &context.content.props[prop]),
            context.get_seconds() + (position.x * 0.37 + position.y * 0.61).abs(),
        );
        let Some(sprite) = image.map(|id| resources.sprites.get(&context.content.images, id, 36.0)) else { return };
        if let Some(light) = prop.and_then(|prop| prop.light) {
            resources.lights.add_lamp(anchor - vec2(0.0, (sprite.height as f32 * 0.4).min(24.0)), light, time);
        }
        let frame = sprite.get_animation("idle").sample_looping(Vec2::Y, time).clone();
        if let Some(prop) = prop.filter(|prop| !prop.flat) {
            self.props.push((self.upright.len(), prop.light.is_some()));
        }
        let list = if prop.is_some_and(|prop| prop.flat) { &mut self.flat } else { &mut self.upright };
        list.push(SpriteInstance { sprite, frame, anchor: to_pixel_coords(position), elevation: 0, style });
    }

    fn add_pickup(&mut self, resources: &mut SpriteResources, context: RenderContext, pickup: &Pickup) {
        let (content, anchor) =
            (context.content, context.interpolate_position(pickup.previous_position, pickup.position));
        let find_image = |name: &str| content.rules.images.get(name).copied();
        let (image, glow) = match pickup.loot {
            Loot::Paste(_) => (find_image("pickup_paste"), [120, 255, 70]),
            Loot::Scrap(_) => (find_image("pickup_scrap"), [255, 190, 90]),
            Loot::Item(item) => (content.items[item].sprite.or(find_image("pickup_item")), [255, 240, 200]),
        };
        if !resources.canvas.is_in_view(anchor, 32.0) || !context.world.is_visible(pickup.position) {
            return;
        }
        let Some(sprite) = image.map(|id| resources.sprites.get(&content.images, id, 18.0)) else { return };
        resources.lights.add(anchor - vec2(0.0, 6.0), 26.0, glow, 0.5, 0.35);
        let fall_progress = context.get_progress(pickup.spawn_tick, pickup.spawn_tick + Pickup::PICKUP_DELAY);
        let hover = if matches!(pickup.loot, Loot::Paste(_)) { 10.0 * fall_progress } else { 0.0 };
        let frame = sprite
            .get_animation("idle")
            .sample_looping(Vec2::Y, context.get_seconds() + pickup.spawn_tick.as_seconds())
            .clone();
        self.add(sprite, frame, anchor, 90.0 * fall_progress * (1.0 - fall_progress) + hover, SpriteStyle::ACTOR);
    }

    fn add_gear(&mut self, resources: &mut SpriteResources, context: RenderContext, dropped: &GroundItem) {
        let (content, fall_progress) =
            (context.content, context.get_progress(dropped.spawn_tick, dropped.get_landing_tick()));
        let anchor = to_pixels(dropped.origin.lerp(dropped.position, fall_progress));
        if !resources.canvas.is_in_view(anchor, 48.0) || !context.world.is_explored(dropped.position) {
            return;
        }
        let slot_image = || Some(content.loot.sprites.get(&dropped.gear.get_slot(content)?)?.ground);
        let items = [dropped.gear.get_item(content), dropped.gear.get_base_item(content)];
        let image = items.into_iter().find_map(|item| item?.sprite).or_else(slot_image);
        let Some(id) = image.or_else(|| content.rules.images.get("pickup_item").copied()) else { return };
        let sprite = resources.sprites.get(&content.images, id, 20.0);
        let frame = sprite
            .get_animation("idle")
            .sample_looping(Vec2::Y, context.get_seconds() + dropped.spawn_tick.as_seconds())
            .clone();
        self.add(sprite, frame, anchor, 150.0 * fall_progress * (1.0 - fall_progress), SpriteStyle::ACTOR);
    }
}
