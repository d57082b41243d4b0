//! Skills that last longer than one tick: area-of-effect zones, novas, dashes, leaps and channels.

use super::delivery::HERO_HIT_RADIUS;
use super::{AttackSnapshot, CastHit, damage, delivery, get_damage_source, projectiles};
use crate::content::{Content, Delivery, Stat, Ticks, Tiles, Zone, ZoneLayout};
use crate::sim::MAX_PLAYERS;
use crate::sim::player::control;
use crate::sim::spatial::Shape;
use crate::sim::world::spawn;
use crate::sim::{ActorId, CommandError, Event, Faction, PlayerId, World};
use arrayvec::ArrayVec;
use glam::Vec2;
use serde::{Deserialize, Serialize};

const MAX_ZONES: usize = 256;

/// One circle of a zone skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActiveZone {
    pub attack: AttackSnapshot,
    pub position: Vec2,
    pub radius: Tiles,
    pub telegraph_tick: Ticks,
    pub hit_tick: Ticks,
    pub end_tick: Ticks,
    /// Distinguishes the circles of one cast from those of the next.
    cast_tick: Ticks,
    next_pulse_tick: Ticks,
    interval: Ticks,
    /// The enemy that it tracks until `hit_tick`.
    tracked_target: Option<ActorId>,
    /// In tiles per tick.
    homing_speed: f32,
}

impl ActiveZone {
    pub fn to_shape(&self) -> Shape {
        Shape::Circle { position: self.position, radius: self.radius }
    }
}

/// A nova that is expanding or contracting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActiveNova {
    pub attack: AttackSnapshot,
    pub position: Vec2,
    pub max_radius: Tiles,
    pub start_tick: Ticks,
    growth_time: Ticks,
    /// The actors already hit, sorted.
    hit_actors: Vec<ActorId>,
}

impl ActiveNova {
    /// Returns the radius `age` ticks after `start_tick`. It grows to `max_radius`, then shrinks to 0.
    pub fn get_radius(&self, age: f32) -> Tiles {
        let progress = age / self.growth_time.0.max(1) as f32;
        self.max_radius * (1.0 - (1.0 - progress).powi(2)).max(0.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ActiveDash {
    attack: AttackSnapshot,
    velocity: Vec2,
    start_tick: Ticks,
    end_tick: Ticks,
    hit_actors: Vec<ActorId>,
    /// Set for a leap, which hits nothing in flight and everything within this radius on landing.
    landing_radius: Option<Tiles>,
}

/// Inserts `actor_id` into the sorted `hit_actors`. Returns whether it was absent.
pub(super) fn record_hit(hit_actors: &mut Vec<ActorId>, actor_id: ActorId) -> bool {
    hit_actors.binary_search(&actor_id).map_err(|index| hit_actors.insert(index, actor_id)).is_err()
}

impl World {
    /// Returns the start and end ticks of the leap that `actor_id` is making, if any.
    pub fn get_leap_ticks(&self, actor_id: ActorId) -> Option<(Ticks, Ticks)> {
        let mut leaps = self.combat.dashes.iter().filter(|dash| dash.landing_radius.is_some());
        leaps.find(|dash| dash.attack.source.actor_id == actor_id).map(|dash| (dash.start_tick, dash.end_tick))
    }
}

pub(super) fn spawn_zones(
    world: &mut World,
    attack: AttackSnapshot,
    definition: &Zone,
    from: Vec2,
    center: Vec2,
    radius: Tiles,
) {
    let mut enemies = Vec::new();
    if definition.layout == ZoneLayout::OnEnemies {
        world.get_grid(attack.faction.opposite()).query_circle(center, definition.scatter.min(64.0), |body| {
            let enemy = &world.actors[body.actor_index as usize];
            if enemy.is_alive() && world.map.has_line_of_sight(center, body.position) {
                enemies.push((enemy.actor_id, enemy.position));
            }
        });
        world.rng.shuffle(&mut enemies);
    }
    // A hostile row that a wall shortens gets fewer circles. Otherwise they would overlap and deal lethal damage.
    let max_count = (from.distance(center) / (radius * 1.3).max(0.1)).ceil().max(1.0) as u32;
    let is_hostile_row = definition.layout == ZoneLayout::Row && attack.faction == Faction::Enemy;
    let count = (u32::from(definition.extra) + 1).min(if is_hostile_row { max_count } else { u32::MAX });
    for index in 0..count {
        let is_same_skill = |zone: &ActiveZone| {
            zone.attack.skill == attack.skill && zone.attack.source.actor_id == attack.source.actor_id
        };
        let zones = &mut world.combat.zones;
        if definition
            .limit
            .is_some_and(|limit| zones.iter().filter(|zone| is_same_skill(zone)).count() >= usize::from(limit))
            && let Some(oldest) = zones.iter().position(is_same_skill)
        {
            zones.remove(oldest);
        }
        if zones.len() >= MAX_ZONES {
            return;
        }
        let tracked_target = enemies.pop();
        let position = match (definition.layout, tracked_target) {
            (_, Some((_, position))) => position,
            (ZoneLayout::Row, _) => from.lerp(center, (index + 1) as f32 / count as f32),
            (ZoneLayout::Scattered, _) if index == 0 => center,
            _ => spawn::pick_position_near(world, center, definition.scatter),
        };
        let telegraph_tick = world.now + definition.stagger.mul_f32(index as f32);
        let hit_tick = telegraph_tick + definition.delay;
        let interval = if definition.interval == Ticks::ZERO { Ticks::MAX } else { definition.interval };
        world.combat.zones.push(ActiveZone {
            attack,
            position,
            radius,
            telegraph_tick,
            hit_tick,
            end_tick: hit_tick + definition.duration,
            cast_tick: world.now,
            next_pulse_tick: hit_tick,
            interval,
            tracked_target: tracked_target.map(|(actor_id, _)| actor_id),
            homing_speed: (definition.homing_speed * Ticks::SECONDS_PER_TICK).clamp(0.0, 0.5),
        });
    }
}

fn move_zones(world: &mut World) {
    /// The range within which a homing zone acquires a target.
    const HOMING_RANGE: Tiles = 9.0;
    let mut zones = std::mem::take(&mut world.combat.zones);
    for zone in &mut zones {
        if world.now <= zone.hit_tick
            && let Some(enemy) = zone.tracked_target.and_then(|enemy| world.actors.find(enemy))
        {
            zone.position = enemy.position;
        } else if zone.homing_speed > 0.0 && world.now >= zone.hit_tick {
            let target =
                world.get_grid(zone.attack.faction.opposite()).find_nearest(zone.position, HOMING_RANGE, |body| {
                    world.map.has_line_of_sight(zone.position, body.position)
                });
            zone.position =
                target.map_or(zone.position, |target| zone.position.move_towards(target.position, zone.homing_speed));
        }
    }
    world.combat.zones = zones;
}

pub(super) fn update_zones(world: &mut World, content: &Content) {
    move_zones(world);
    let mut index = 0;
    while let Some(zone) = world.combat.zones.get_mut(index) {
        index += 1;
        if world.now >= zone.next_pulse_tick {
            let (attack, shape) = (zone.attack, zone.to_shape());
            if zone.next_pulse_tick == zone.hit_tick {
                world.events.push(Event::AreaHit { skill: attack.skill, shape, faction: attack.faction });
            }
            zone.next_pulse_tick = world.now + zone.interval;
            pulse_zone(world, content, index - 1);
        }
    }
    world.combat.zones.retain(|zone| world.now < zone.end_tick || zone.next_pulse_tick == zone.hit_tick);
}

/// Hits the targets in zone `index`. A pulse that is a duplicate for a hero also spares that hero's minions and
/// the allies that have no owner.
fn pulse_zone(world: &mut World, content: &Content, index: usize) {
    let (attack, shape) = (world.combat.zones[index].attack, world.combat.zones[index].to_shape());
    let spared_players: ArrayVec<PlayerId, MAX_PLAYERS> =
        world.hero_states.ids().filter(|&player_id| is_duplicate_zone_hit(world, player_id, index)).collect();
    delivery::for_each_target(world, content, &attack, shape, |world, target| {
        let owner = world.get_owner(&world.actors[target]);
        if owner.map_or(spared_players.is_empty(), |owner| !spared_players.contains(&owner)) {
            damage::resolve_hit(
                world,
                content,
                &attack,
                target,
                shape.origin(),
                1.0,
                &content.skills[attack.skill].effects,
            );
        }
    });
}

/// Whether the pulse of zone `index` must skip the hero of `player_id`. Records the hit otherwise.
///
/// The circles of one hostile cast hit each hero once, and persistent zones of one skill do not stack: overlapping
/// zones look like one, and would kill a hero before they could leave.
fn is_duplicate_zone_hit(world: &mut World, player_id: PlayerId, index: usize) -> bool {
    let (zones, hero) = (&world.combat.zones, &world.actors[player_id]);
    let contains_hero = |zone: &ActiveZone| {
        zone.attack.faction == Faction::Enemy
            && zone.hit_tick <= world.now
            && zone.to_shape().signed_distance(hero.position) <= HERO_HIT_RADIUS
    };
    let zone = &zones[index];
    if !contains_hero(zone) {
        false
    } else if zone.end_tick > zone.hit_tick {
        zones[..index].iter().any(|other| other.attack.skill == zone.attack.skill && contains_hero(other))
    } else {
        let to_hit = |zone: &ActiveZone| CastHit {
            caster: zone.attack.source.actor_id,
            skill: zone.attack.skill,
            cast_tick: zone.cast_tick,
            target: hero.actor_id,
        };
        let hit = to_hit(zone);
        let last_hit_tick = zones.iter().filter(|other| to_hit(other) == hit).map(|other| other.hit_tick).max();
        !world.combat.record_cast_hit(hit, world.now, last_hit_tick.unwrap_or(world.now))
    }
}

pub(super) fn spawn_nova(
    world: &mut World,
    attack: AttackSnapshot,
    position: Vec2,
    max_radius: Tiles,
    growth_time: Ticks,
) {
    if world.combat.novas.len() < MAX_ZONES {
        world.combat.novas.push(ActiveNova {
            attack,
            position,
            max_radius,
            start_tick: world.now,
            growth_time: growth_time.max(Ticks(1)),
            hit_actors: Vec::new(),
        });
    }
}

pub(super) fn update_novas(world: &mut World, content: &Content) {
    let mut novas = std::mem::take(&mut world.combat.novas);
    novas.retain_mut(|nova| {
        let (age, skill) = (world.now - nova.start_tick, &content.skills[nova.attack.skill]);
        if let Delivery::Nova(definition) = &skill.delivery
            && age <= nova.growth_time
        {
            let shape = Shape::Circle { position: nova.position, radius: nova.get_radius(age.0 as f32) };
            delivery::for_each_target(world, content, &nova.attack, shape, |world, target| {
                let actor = &world.actors[target];
                if record_hit(&mut nova.hit_actors, actor.actor_id) {
                    let is_in_core =
                        actor.position.distance(nova.position) - actor.radius <= nova.max_radius * definition.core;
                    let (scale, effects) = if is_in_core {
                        (definition.core_damage, &definition.core_effects)
                    } else {
                        (definition.outer_damage, &skill.effects)
                    };
                    damage::resolve_hit(world, content, &nova.attack, target, nova.position, scale, effects);
                }
            });
        }
        age < nova.growth_time + nova.growth_time
    });
    world.combat.novas = novas;
}

pub(super) fn start_dash(
    world: &mut World,
    caster: usize,
    attack: AttackSnapshot,
    direction: Vec2,
    distance: Tiles,
    speed: f32,
) {
    let step = (speed * Ticks::SECONDS_PER_TICK).clamp(0.01, 1.0);
    add_dash(world, caster, attack, direction * step, Ticks((distance.min(64.0) / step) as u32), None);
}

pub(super) fn start_leap(
    world: &mut World,
    caster: usize,
    attack: AttackSnapshot,
    to: Vec2,
    radius: Tiles,
    duration: Ticks,
) {
    let duration = duration.clamp(Ticks(1), Ticks::SECOND.mul_f32(5.0));
    let velocity = ((to - world.actors[caster].position) / duration.0 as f32).clamp_length_max(1.0);
    add_dash(world, caster, attack, velocity, duration, Some(radius));
}

fn add_dash(
    world: &mut World,
    caster: usize,
    attack: AttackSnapshot,
    velocity: Vec2,
    duration: Ticks,
    landing_radius: Option<Tiles>,
) {
    let from = world.actors[caster].position;
    let to = world.map.clip_to_walls(from, from + velocity * duration.0 as f32);
    world.events.push(Event::Dashed { skill: attack.skill, from, to, faction: attack.faction });
    if let Some(action) = &mut world.actors[caster].action {
        action.end_tick = action.end_tick + duration;
    }
    world.combat.dashes.retain(|dash| dash.attack.source.actor_id != attack.source.actor_id);
    world.combat.dashes.push(ActiveDash {
        attack,
        velocity,
        start_tick: world.now,
        end_tick: world.now + duration,
        hit_actors: Vec::new(),
        landing_radius,
    });
}

pub(super) fn update_dashes(world: &mut World, content: &Content) {
    let mut dashes = std::mem::take(&mut world.combat.dashes);
    dashes.retain_mut(|dash| {
        let can_move = |&caster: &usize| world.actors[caster].is_alive() && world.actors[caster].speed > 0.0;
        let Some(caster) = world.actors.index_of(dash.attack.source.actor_id).filter(can_move) else { return false };
        let actor = &mut world.actors[caster];
        let (from, radius) = (actor.position, actor.get_dash_hit_radius());
        if world.now >= dash.end_tick {
            if let Some(shape) = dash.landing_radius.map(|radius| Shape::Circle { position: from, radius }) {
                world.events.push(Event::AreaHit { skill: dash.attack.skill, shape, faction: dash.attack.faction });
                delivery::hit_targets_in_shape(world, content, &dash.attack, shape);
            }
            return false;
        }
        actor.position = world.map.move_and_slide(from, dash.velocity, actor.radius);
        if dash.landing_radius.is_some() {
            return true;
        }
        // End the dash when a wall deflects it, since sliding would leave the telegraphed lane.
        let is_on_course = actor.position.distance(from + dash.velocity) < dash.velocity.length() / 2.0;
        delivery::for_each_target(
            world,
            content,
            &dash.attack,
            Shape::Circle { position: world.actors[caster].position, radius },
            |world, target| {
                if record_hit(&mut dash.hit_actors, world.actors[target].actor_id) {
                    damage::resolve_hit(
                        world,
                        content,
                        &dash.attack,
                        target,
                        from,
                        1.0,
                        &content.skills[dash.attack.skill].effects,
                    );
                }
            },
        );
        is_on_course
    });
    world.combat.dashes = dashes;
}

pub(in crate::sim) fn update_channel(world: &mut World, content: &Content, player_id: PlayerId) {
    let Some((skill, next_hit_tick)) = world.hero_states[player_id].channel else { return };
    let Delivery::Channel(channel) = &content.skills[skill].delivery else { return };
    let hero = &world.actors[player_id];
    let (position, radius) = (hero.position, world.get_skill_radius(content, hero, skill, channel.radius));
    let mana_cost = world.compute_stat(content, hero, Stat::Mana) * channel.drain * Ticks::SECONDS_PER_TICK;
    if !world.can_pay_mana(player_id, mana_cost) {
        world.hero_states[player_id].channel = None;
        return world.events.push(Event::CommandRejected(CommandError::NoMana));
    }
    control::pay_mana(world, player_id, mana_cost);
    projectiles::destroy_projectiles(world, Faction::Enemy, position, radius);
    if world.now >= next_hit_tick {
        world.hero_states[player_id].channel =
            Some((skill, world.now + world.get_hero_stat_block(player_id).compute_channel_interval(channel)));
        delivery::deliver_skill(
            world,
            content,
            player_id.index(),
            skill,
            position,
            position,
            get_damage_source(world, player_id.index()),
        );
    }
}
