//! Maps simulation events to visual effects, damage numbers, screen shake and hit stop.

use super::canvas::{TILE_SIZE, pack_rgb, scale_color, to_pixels};
use super::danger::apply_faction;
use super::vfx::damage_numbers::DamageNumber;
use super::vfx::decals::ActorSnapshot;
use super::vfx::effect::{CHEST_OFFSET, Vfx, VfxKind, create_plain_look};
use super::vfx::particles::ParticleKind;
use super::{WorldRenderer, animation};
use crate::content::{Content, CreatureDef, DamageType, Delivery, Id, Rarity, Rgb, Skill, SkillVisuals, VfxStyle};
use crate::sim::spatial::Shape;
use crate::sim::{Event, Faction, GameState, Hit, Loot, ScriptEvent};
use crate::ui::Color;
use glam::{Vec2, vec2};

const MAX_EFFECTS: usize = 120;
const GOLD: Rgb = [255, 210, 110];
const SPAWN_AFTERIMAGE_COLOR: u32 = 0x5a_2c8c;

pub fn get_damage_color(kind: DamageType) -> Rgb {
    match kind {
        DamageType::Physical => [255, 244, 224],
        DamageType::Fire => [255, 170, 70],
        DamageType::Cold => [150, 220, 255],
        DamageType::Lightning => [190, 200, 255],
        DamageType::Poison => [170, 235, 90],
    }
}

impl WorldRenderer {
    pub fn handle_events(&mut self, content: &Content, state: &GameState, events: &[Event]) {
        self.sync_level(content, state);
        let hero = to_pixels(state.world.actors[self.local_player].position);
        for &event in events {
            match event {
                Event::AreaHit { skill, shape, faction } if state.world.is_explored(shape.origin()) => {
                    let skill = &content.skills[skill];
                    // A heal or a buff among enemies is no threat.
                    let look = if skill.for_allies { skill.visuals } else { apply_faction(skill.visuals, faction) };
                    self.spawn_sweep_vfx(skill, look, shape);
                    self.spawn_impact_vfx(state, skill, look, shape);
                }
                Event::Dashed { skill, from, to, faction: Faction::Ally } => {
                    self.spawn_dash_vfx(content, state, skill, from, to)
                }
                Event::ChainJumped { skill, from, to, jump, faction } => {
                    let (from, to) = (to_pixels(from) + CHEST_OFFSET * 1.3, to_pixels(to) + CHEST_OFFSET * 1.2);
                    self.spawn_vfx(
                        VfxKind::Bolt { from, to },
                        apply_faction(content.skills[skill].visuals, faction),
                        0.3,
                        f32::from(jump) * 0.03,
                    );
                }
                Event::Blinked { skill, from, to } => {
                    self.spawn_blink_vfx(content, state, content.skills[skill].visuals, from, to)
                }
                Event::ProjectileEnded { skill, position } if self.is_visible(state, position) => {
                    let color = pack_rgb(content.skills[skill].visuals.color);
                    self.particles.spawn_burst(
                        ParticleKind::Spark,
                        4,
                        to_pixels(position).extend(-CHEST_OFFSET.y),
                        110.0,
                        Vec2::ZERO,
                        color,
                    );
                }
                Event::Hit(hit) if self.is_visible(state, hit.position) => self.spawn_hit_vfx(content, state, hit),
                Event::Healed { position, amount, .. } if self.is_visible(state, position) => {
                    let head_position = position - vec2(0.0, 1.2);
                    self.damage_numbers.add(DamageNumber {
                        position: head_position,
                        amount,
                        color: Color::GREEN,
                        critical: false,
                        is_healing: true,
                        age: 0.0,
                    });
                    self.particles.spawn_burst(
                        ParticleKind::Ember,
                        14,
                        to_pixels(position).extend(10.0),
                        50.0,
                        Vec2::ZERO,
                        0x60_ff90,
                    );
                }
                Event::Spawned { creature, position, .. } if self.is_visible(state, position) => {
                    self.particles.spawn_burst(
                        ParticleKind::Smoke,
                        3,
                        to_pixels(position).extend(2.0),
                        40.0,
                        Vec2::ZERO,
                        0x24_1438,
                    );
                    self.particles.spawn_burst(
                        ParticleKind::Ember,
                        5,
                        to_pixels(position).extend(2.0),
                        40.0,
                        Vec2::ZERO,
                        0x90_60ff,
                    );
                    if let Some(appearance) = self.sprites.get_creature_appearance(content, creature, false) {
                        self.decals.add_afterimage(
                            ActorSnapshot { appearance, position: to_pixels(position), facing: Vec2::Y },
                            SPAWN_AFTERIMAGE_COLOR,
                            34.0,
                        );
                    }
                }
                Event::Died { creature, position, facing, elite, .. } if self.is_visible(state, position) => {
                    self.spawn_death_vfx(content, creature, position, facing, elite)
                }
                Event::PhaseStarted { position, .. } => {
                    self.spawn_shockwave(to_pixels(position), 220.0, [255, 90, 60], 0.9)
                }
                Event::Script { level_id, event: script_event, position } if level_id == state.world.level_id => {
                    match script_event {
                        ScriptEvent::ObjectStarted(_) => {
                            self.spawn_shockwave(to_pixels(position), 70.0, [110, 255, 200], 0.0)
                        }
                        ScriptEvent::ObjectCompleted(_) => self.spawn_shockwave(to_pixels(position), 130.0, GOLD, 0.3),
                        ScriptEvent::ObjectFailed(_) => {
                            self.spawn_shockwave(to_pixels(position), 130.0, [255, 60, 50], 0.6)
                        }
                        ScriptEvent::TideHit { is_sheltered: sheltered, .. } => {
                            self.spawn_shockwave(hero, 320.0, [255, 90, 130], if sheltered { 0.4 } else { 1.0 })
                        }
                        ScriptEvent::TriggerStarted(_)
                        | ScriptEvent::WagonEscaped(_)
                        | ScriptEvent::ObjectLocked(_) => {}
                    }
                }
                Event::DeathPrevented { position } => {
                    self.spawn_shockwave(to_pixels(position), 120.0, [190, 120, 255], 0.7)
                }
                Event::HeroDied { .. } => self.spawn_shockwave(hero, 90.0, [255, 40, 40], 0.9),
                Event::LevelledUp { .. } | Event::QuestCompleted(_) => {
                    self.spawn_vfx(VfxKind::Pillar { position: hero }, create_plain_look(GOLD), 1.1, 0.0);
                    self.spawn_shockwave(hero, 90.0, GOLD, 0.0);
                }
                Event::PickedUp(_, loot) => {
                    let color = if matches!(loot, Loot::Paste(_)) { 0x80_ff40 } else { pack_rgb(GOLD) };
                    self.particles.spawn_burst(ParticleKind::Ember, 3, hero.extend(14.0), 45.0, Vec2::ZERO, color);
                }
                Event::GearDropped { rarity: Rarity::Unique, position } if self.is_visible(state, position) => {
                    self.spawn_shockwave(to_pixels(position), 70.0, content.loot.rarities[Rarity::Unique].color, 0.0)
                }
                Event::GearPickedUp(_) => self.particles.spawn_burst(
                    ParticleKind::Ember,
                    6,
                    hero.extend(14.0),
                    45.0,
                    Vec2::ZERO,
                    pack_rgb(GOLD),
                ),
                Event::ContainerOpened { position, broken } if self.is_visible(state, position) => {
                    let (kind, color) =
                        if broken { (ParticleKind::Smoke, 0x70_6458) } else { (ParticleKind::Ember, pack_rgb(GOLD)) };
                    self.particles.spawn_burst(kind, 8, to_pixels(position).extend(8.0), 60.0, Vec2::ZERO, color);
                }
                Event::LevelEntered => {
                    self.spawn_vfx(VfxKind::Pillar { position: hero }, create_plain_look([110, 190, 255]), 0.7, 0.0)
                }
                _ => {}
            }
        }
    }

    /// Whether `position` is on screen and not hidden by the fog of war.
    fn is_visible(&self, state: &GameState, position: Vec2) -> bool {
        self.camera.is_on_screen(position) && state.world.is_visible(position)
    }

    pub(super) fn spawn_vfx(&mut self, kind: VfxKind, look: SkillVisuals, lifetime: f32, delay: f32) {
        if self.effects.len() < MAX_EFFECTS
            && look.style != VfxStyle::Invisible
            && !(self.reduce_flashing && matches!(kind, VfxKind::Star { .. }))
        {
            self.effects.push(Vfx { kind, look, age: -delay, lifetime });
        }
    }

    fn spawn_shockwave(&mut self, position: Vec2, radius: f32, color: Rgb, shake: f32) {
        self.spawn_vfx(VfxKind::Ripple { position, radius }, create_plain_look(color), 0.6, 0.0);
        self.particles.spawn_burst(
            ParticleKind::Ember,
            36,
            position.extend(8.0),
            radius * 2.0,
            Vec2::ZERO,
            pack_rgb(color),
        );
        self.camera.add_screen_shake(shake);
    }

    /// Starts a hit stop of `seconds`. Those of 0.1 seconds or less are rate-limited, so that long fights do not
    /// stutter.
    fn start_hit_stop(&mut self, seconds: f32) {
        if self.time >= self.next_hit_stop_time || seconds > 0.1 {
            (self.hit_stop, self.next_hit_stop_time) = (self.hit_stop.max(seconds), self.time + 0.7);
        }
    }

    fn spawn_sweep_vfx(&mut self, skill: &Skill, look: SkillVisuals, shape: Shape) {
        let (center, reach) = shape.bounding_circle();
        let is_persistent = matches!(skill.delivery, Delivery::Zone(zone) if zone.duration.0 > 0 && zone.delay.0 == 0);
        // Skip skills that spawn many small zones at once, because a ring around each would hide the combat.
        let is_small_prop = look.sprite.is_some() && matches!(skill.delivery, Delivery::Zone(zone) if zone.extra > 0);
        if is_persistent
            || is_small_prop
            || matches!(skill.delivery, Delivery::Channel(_))
            || look.style == VfxStyle::Invisible
            || !self.camera.is_on_screen(center)
        {
            return;
        }
        self.swing_direction = -self.swing_direction;
        let is_flame = look.style == VfxStyle::Flame;
        self.spawn_vfx(
            VfxKind::Sweep { shape, swing_direction: self.swing_direction },
            look,
            if is_flame || look.heavy { 0.34 } else { 0.22 },
            0.0,
        );
        if let (Shape::Cone { position, direction, radius, .. }, true) = (shape, is_flame) {
            let position = to_pixels(position + direction * radius * 0.6) + CHEST_OFFSET * 0.6;
            self.spawn_vfx(VfxKind::Star { position, radius: 24.0 }, look, 0.14, 0.03);
        }
        for _ in 0..(reach * if is_flame { 36.0 } else { 10.0 }).min(160.0) as u32 {
            let position = center + self.particles.rng.point_in_disk(reach);
            if shape.signed_distance(position) < 0.0 {
                let drift = (position - shape.origin()).normalize_or_zero() * 70.0;
                self.particles.spawn(ParticleKind::Ember, to_pixels(position).extend(8.0), drift, pack_rgb(look.color));
            }
        }
        if look.heavy {
            self.camera.add_screen_shake(0.6);
        }
    }

    fn spawn_blink_vfx(&mut self, content: &Content, state: &GameState, look: SkillVisuals, from: Vec2, to: Vec2) {
        let (is_hero, facing) = (state.world.actors[self.local_player].position.distance(to) < 0.5, to - from);
        let (from, to) = (to_pixels(from), to_pixels(to));
        self.spawn_vfx(VfxKind::Streak { from: from + CHEST_OFFSET, to: to + CHEST_OFFSET }, look, 0.22, 0.0);
        self.spawn_vfx(VfxKind::Ripple { position: to, radius: 26.0 }, look, 0.3, 0.0);
        if !is_hero {
            return;
        }
        for fraction in [0.0, 0.35, 0.7] {
            if let Some(appearance) = self.sprites.get_appearance(
                content,
                content.classes[state.players[self.local_player].hero.class].base_sprite,
                animation::HUMAN_HEIGHT,
            ) {
                self.decals.add_afterimage(
                    ActorSnapshot { appearance, position: from.lerp(to, fraction), facing },
                    pack_rgb(look.color),
                    0.0,
                );
            }
        }
    }

    fn spawn_hit_vfx(&mut self, content: &Content, state: &GameState, hit: Hit) {
        let is_hero = hit.creature.is_none();
        let color = match hit.faction {
            _ if is_hero => Color::RED,
            Faction::Enemy if hit.blocked => Color::DIM,
            Faction::Enemy if hit.critical => Color::YELLOW,
            Faction::Enemy | Faction::Ally => get_damage_color(hit.kind).into(),
        };
        if is_hero || hit.faction == Faction::Enemy {
            // A large creature is tall, and its number must not cover its face.
            let extra_height =
                hit.creature.map_or(0.0, |id| ((content.creatures[id].radius - 0.45) * 4.0).clamp(0.0, 2.2));
            let position = hit.position + vec2(self.particles.rng.range_f32(-0.25, 0.25), -1.3 - extra_height);
            self.damage_numbers.add(DamageNumber {
                position,
                amount: hit.amount,
                color,
                critical: hit.critical,
                is_healing: false,
                age: 0.0,
            });
        }
        let Some(skill) = hit.skill.map(|skill| &content.skills[skill]) else { return };
        let (chest, drift) = (to_pixels(hit.position).extend(-CHEST_OFFSET.y), hit.direction * 110.0);
        if hit.blocked {
            return self.particles.spawn_burst(ParticleKind::Spark, 8, chest, 130.0, -drift, 0xff_e8a0);
        }
        let gore_color = hit.creature.map_or(0xb0_2028, |creature| pack_rgb(content.creatures[creature].gore));
        self.particles.spawn_burst(ParticleKind::Debris, 3, chest, 45.0, drift * 0.6, gore_color);
        self.particles.spawn_burst(
            ParticleKind::Spark,
            if hit.critical { 9 } else { 3 },
            chest,
            130.0,
            drift,
            pack_rgb(get_damage_color(hit.kind)),
        );
        if self.effects.len() < MAX_EFFECTS / 3 && (is_hero || hit.faction == Faction::Enemy) {
            let kind = VfxKind::Star {
                position: to_pixels(hit.position) + CHEST_OFFSET - hit.direction * 5.0,
                radius: if hit.critical { 20.0 } else { 10.0 },
            };
            self.spawn_vfx(kind, create_plain_look(get_damage_color(hit.kind)), 0.11, 0.0);
        }
        let fraction = if is_hero { hit.amount / state.world.actors[self.local_player].max_life } else { 0.0 };
        self.camera.pending_rumble = self.camera.pending_rumble.max((fraction * 8.0).min(1.0));
        self.damage_flash = (self.damage_flash + fraction * 5.0).min(1.0);
        if fraction > 0.1 || (skill.visuals.heavy && (is_hero || hit.faction == Faction::Enemy)) {
            self.camera.add_screen_shake(0.7);
            self.start_hit_stop(0.06);
        } else if hit.critical && skill.kind == crate::content::SkillKind::Melee {
            self.camera.add_screen_shake(0.45);
            self.start_hit_stop(0.035);
        }
    }

    fn spawn_death_vfx(&mut self, content: &Content, id: Id<CreatureDef>, position: Vec2, facing: Vec2, elite: bool) {
        let (creature, position) = (&content.creatures[id], to_pixels(position));
        let (gore_color, size) = (pack_rgb(creature.gore), creature.radius * TILE_SIZE as f32);
        self.particles.spawn_burst(
            ParticleKind::Debris,
            size as u32,
            position.extend(14.0),
            85.0,
            -facing * 40.0,
            gore_color,
        );
        self.decals.add_stain(position - facing * 6.0, size * 1.5, scale_color(gore_color, 0.55));
        // A downed hireling is drawn by `SpriteQueue` until revived, and leaves no corpse.
        let leaves_corpse = creature.role != crate::content::AiRole::Hireling;
        if let Some(appearance) = self.sprites.get_creature_appearance(content, id, elite)
            && leaves_corpse
        {
            self.decals.add_corpse(ActorSnapshot { appearance, position, facing });
        }
        if creature.is_boss() {
            self.spawn_shockwave(position, 300.0, GOLD, 1.0);
            self.spawn_vfx(VfxKind::Pillar { position }, create_plain_look(GOLD), 1.4, 0.0);
            self.start_hit_stop(0.3);
        } else if elite {
            self.spawn_shockwave(position, 44.0, GOLD, 0.5);
            self.start_hit_stop(0.05);
        }
    }
}
