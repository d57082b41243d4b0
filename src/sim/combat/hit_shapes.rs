//! Skill hit shapes (hitboxes), shared by telegraphs and hit detection.

use crate::content::{Channel, Content, Delivery, Id, Nova, Skill, Stat, Ticks, Tiles};
use crate::sim::spatial::Shape;
use crate::sim::{Actor, Faction, World};
use glam::Vec2;

/// The shape of a hostile attack and the tick on which it hits.
#[derive(Clone, Copy, Debug)]
pub struct Telegraph {
    pub shape: Shape,
    pub start_tick: Ticks,
    pub hit_tick: Ticks,
}

impl World {
    pub fn get_skill_radius(&self, content: &Content, caster: &Actor, skill: Id<Skill>, base: Tiles) -> Tiles {
        self.compute_stat_total(content, caster, Stat::Radius, Some(skill)).apply_to(base).min(64.0)
    }

    /// Returns the shape that skill `id` covers when cast from `from` at `aim`.
    pub fn get_hit_shape(
        &self,
        content: &Content,
        caster: &Actor,
        id: Id<Skill>,
        from: Vec2,
        aim: Vec2,
    ) -> Option<Shape> {
        let direction = (aim - from).normalize_or(caster.facing);
        let scale_radius = |base| self.get_skill_radius(content, caster, id, base);
        let make_lane = |length: Tiles, width| {
            let length = self.map.clip_to_walls(from, from + direction * length.clamp(0.0, 64.0)).distance(from);
            Shape::Rectangle { position: from, direction, length, width }
        };
        Some(match &content.skills[id].delivery {
            &Delivery::Cone { radius, degrees } => Shape::Cone {
                position: from,
                direction,
                radius: scale_radius(radius),
                // At a half-angle of 180 degrees, rounding would exclude the point straight ahead.
                half_angle: (degrees / 2.0).clamp(0.0, 179.9).to_radians(),
            },
            &Delivery::Beam { length, width } => make_lane(length, scale_radius(width)),
            &Delivery::Dash { distance, .. } => make_lane(distance, caster.get_dash_hit_radius() * 2.0),
            &Delivery::Leap { radius, .. } => {
                Shape::Circle { position: clamp_aim(self, content, id, from, aim), radius: scale_radius(radius) }
            }
            &Delivery::Burst { radius }
            | &Delivery::Channel(Channel { radius, .. })
            | &Delivery::Nova(Nova { radius, .. }) => Shape::Circle { position: from, radius: scale_radius(radius) },
            _ => return None,
        })
    }

    /// Iterates over the telegraphs of hostile wind-ups and zones.
    pub fn iter_telegraphs<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = Telegraph> + 'a {
        let windups = self.iter_enemies().filter_map(move |actor| {
            let action = actor.action.filter(|action| !action.has_hit && content.skills[action.skill].telegraph)?;
            let shape = self.get_hit_shape(content, actor, action.skill, actor.position, action.aim)?;
            Some(Telegraph { shape, start_tick: action.start_tick, hit_tick: action.hit_tick })
        });
        let is_hostile = |zone: &&super::ActiveZone| {
            zone.attack.faction == Faction::Enemy && !content.skills[zone.attack.skill].for_allies
        };
        let zones = self.combat.zones.iter().filter(is_hostile).filter(|zone| self.now >= zone.telegraph_tick);
        windups.chain(zones.map(|zone| Telegraph {
            shape: zone.to_shape(),
            start_tick: zone.telegraph_tick,
            hit_tick: zone.hit_tick,
        }))
    }
}

/// Returns the point nearest to `aim` that is within the skill's range and in line of sight of `from`.
pub(super) fn clamp_aim(world: &World, content: &Content, id: Id<Skill>, from: Vec2, aim: Vec2) -> Vec2 {
    let range = content.skills[id].range.max(0.0);
    world.map.clip_to_walls(from, from.move_towards(aim, range)).move_towards(from, 0.01)
}
