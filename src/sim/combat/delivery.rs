//! Dispatches a cast on its `Delivery`, and implements the instant ones: melee, area of effect and blink.

use super::{
    AttackSnapshot, DamageSource, cast, chains, damage, effects, hit_shapes, persistent_skills, projectiles, summons,
    thrown,
};
use crate::content::{Content, Delivery, Id, Skill, Tiles, ZoneLayout};
use crate::sim::spatial::{Shape, world_to_tile};
use crate::sim::{Event, Faction, World};
use glam::Vec2;

/// A hero's hitbox against area attacks. It covers only the feet, so that a dodge that looks successful is.
pub(super) const HERO_HIT_RADIUS: Tiles = 0.1;

pub(super) fn deliver_skill(
    world: &mut World,
    content: &Content,
    caster: usize,
    id: Id<Skill>,
    from: Vec2,
    aim: Vec2,
    cause: DamageSource,
) {
    let (skill, attack) = (&content.skills[id], cast::snapshot_attack(world, content, caster, id, cause));
    let direction = (aim - from).normalize_or(world.actors[caster].facing);
    let shape = world.get_hit_shape(content, &world.actors[caster], id, from, aim);
    world.events.push(Event::Cast { skill: id, position: from, by_hero: world.actors[caster].is_hero() });
    match &skill.delivery {
        Delivery::None if attack.faction == Faction::Ally => {
            let shape = Shape::Circle { position: from, radius: 1.5 };
            world.events.push(Event::AreaHit { skill: id, shape, faction: attack.faction });
        }
        Delivery::None => {}
        Delivery::Touch => deliver_melee(world, content, caster, &attack, aim),
        Delivery::Cone { .. } | Delivery::Beam { .. } | Delivery::Burst { .. } | Delivery::Channel(_) => {
            if let Some(shape) = shape {
                world.events.push(Event::AreaHit { skill: id, shape, faction: attack.faction });
                hit_targets_in_shape(world, content, &attack, shape);
            }
        }
        Delivery::Projectile(volley) => {
            projectiles::start_volley(world, content, caster, attack, *volley, from, direction)
        }
        Delivery::Chain { .. } => chains::deliver_chain(world, content, caster, &attack, from, aim),
        Delivery::Nova(nova) => persistent_skills::spawn_nova(
            world,
            attack,
            from,
            world.get_skill_radius(content, &world.actors[caster], id, nova.radius),
            nova.growth_time,
        ),
        Delivery::Zone(zone) => {
            let aim = if zone.layout == ZoneLayout::Row { from + direction * skill.range } else { aim };
            let radius = world.get_skill_radius(content, &world.actors[caster], id, zone.radius);
            persistent_skills::spawn_zones(
                world,
                attack,
                zone,
                from,
                hit_shapes::clamp_aim(world, content, id, from, aim),
                radius,
            );
        }
        Delivery::Throw(throw) => thrown::spawn_thrown_projectiles(world, content, caster, attack, throw, from, aim),
        &Delivery::Leap { radius, time: duration } => {
            let radius = world.get_skill_radius(content, &world.actors[caster], id, radius);
            persistent_skills::start_leap(
                world,
                caster,
                attack,
                hit_shapes::clamp_aim(world, content, id, from, aim),
                radius,
                duration,
            );
        }
        &Delivery::Sacrifice { minions: summon_skill, count } => {
            let player_id = world.find_responsible_player(&world.actors[caster]);
            summons::sacrifice_minions(world, content, player_id, &attack, summon_skill, count, aim)
        }
        &Delivery::Dash { distance, speed } => {
            persistent_skills::start_dash(world, caster, attack, direction, distance, speed)
        }
        &Delivery::Blink { distance } => deliver_blink(world, caster, id, direction, distance),
        Delivery::Summon(summon) => {
            let position = from.move_towards(aim, skill.range.clamp(0.0, 3.0));
            summons::spawn_summons(
                world,
                content,
                caster,
                id,
                summon,
                if world.map.has_direct_path(from, position) { position } else { from },
            )
        }
    }
    effects::apply_effects(world, content, &skill.on_use, attack.source, caster, from, 0.0);
}

/// Hits every target in `shape` that is in line of sight of its origin.
pub(super) fn hit_targets_in_shape(world: &mut World, content: &Content, attack: &AttackSnapshot, shape: Shape) {
    for_each_target(world, content, attack, shape, |world, target| {
        damage::resolve_hit(world, content, attack, target, shape.origin(), 1.0, &content.skills[attack.skill].effects);
    });
}

pub(super) fn for_each_target(
    world: &mut World,
    content: &Content,
    attack: &AttackSnapshot,
    shape: Shape,
    mut callback: impl FnMut(&mut World, usize),
) {
    let mut targets = std::mem::take(&mut world.combat.target_buffer);
    let faction = if content.skills[attack.skill].for_allies { attack.faction } else { attack.faction.opposite() };
    let (center, bounding_radius) = shape.bounding_circle();
    world.get_grid(faction).query_circle(center, bounding_radius, |body| {
        let (actor, distance) = (&world.actors[body.actor_index as usize], shape.signed_distance(body.position));
        let is_hit = if actor.is_hero() {
            distance <= HERO_HIT_RADIUS
        } else {
            distance <= body.radius && (!attack.ignores_minions || actor.is_hireling(content))
        };
        if is_hit && world.map.has_line_of_sight(shape.origin(), body.position) {
            targets.push(body.actor_index as usize);
        }
    });
    targets.drain(..).for_each(|target| callback(world, target));
    world.combat.target_buffer = targets;
}

fn deliver_melee(world: &mut World, content: &Content, caster: usize, attack: &AttackSnapshot, aim: Vec2) {
    /// Extra range, so that a target that started to move away during the wind-up is still hit.
    const RANGE_TOLERANCE: Tiles = 0.25;
    let (actor, skill) = (&world.actors[caster], &content.skills[attack.skill]);
    let find_aimed_target = || {
        world.get_grid(actor.faction.opposite()).find_nearest(aim, 1.0, |_| true).map(|body| body.actor_index as usize)
    };
    let target = actor.target.map_or_else(find_aimed_target, |target| world.actors.index_of(target));
    let is_in_range = |&target: &usize| {
        actor.range_to(&world.actors[target]) <= skill.range + RANGE_TOLERANCE
            && world.map.has_line_of_sight(actor.position, world.actors[target].position)
    };
    if let Some(target) = target.filter(is_in_range) {
        damage::resolve_hit(world, content, attack, target, actor.position, 1.0, &skill.effects);
    }
}

/// Teleports `caster` past props, but not past the first wall.
fn deliver_blink(world: &mut World, caster: usize, skill: Id<Skill>, direction: Vec2, distance: Tiles) {
    let (from, radius) = (world.actors[caster].position, world.actors[caster].radius);
    let mut to = world.map.clip_to_walls(from, from + direction * distance.clamp(0.0, 64.0));
    // The destination must be reachable on foot, or a blink over a fence could trap the caster.
    let is_valid_destination = |to: Vec2| {
        let is_open =
            world.map.is_walkable(world_to_tile(to)) && world.map.is_walkable(world_to_tile(to + direction * radius));
        is_open && (world.map.has_direct_path(from, to) || world.map.find_path(from, to).first() == Some(&to))
    };
    while to != from && !is_valid_destination(to) {
        to = to.move_towards(from, 0.2);
    }
    let to = world.map.move_and_slide(to, Vec2::ZERO, radius);
    world.actors[caster].teleport(to);
    world.events.push(Event::Blinked { skill, from, to });
}
