//! Loot containers: chests, which a hero opens, and breakables, which an attack or contact destroys.

use super::ground;
use crate::content::{Container, Content, Id, Prop, Tiles};
use crate::sim::{Event, Faction, Scenery, World};
use glam::Vec2;

/// Upper bound on the range of the hero's attacks.
const MAX_BREAK_DISTANCE: Tiles = 12.0;
const BREAKABLE_RADIUS: Tiles = 0.4;

/// Drops a container's loot. Returns the scenery that replaces it.
fn drop_container_loot(world: &mut World, content: &Content, prop: Id<Prop>, position: Vec2) -> Option<Scenery> {
    let Container { loot_table, opened_prop: emptied, breakable: fragile } = content.props[prop].container.as_ref()?;
    world.events.push(Event::ContainerOpened { position, broken: *fragile });
    // A chest blocks its own tile, so its loot drops towards the nearest hero.
    let hero_position = world.actors.find_nearest_hero(position).position;
    let drop_position = if *fragile { position } else { position.move_towards(hero_position, 0.9) };
    for player_id in world.hero_states.ids() {
        ground::drop_from_loot_table(world, content, player_id, loot_table, 1.0, drop_position);
    }
    Some(Scenery {
        position,
        prop: Some(*emptied),
        sprite: content.props[*emptied].sprite,
        is_present: true,
        when: None,
    })
}

pub(in crate::sim) fn open_chest(world: &mut World, content: &Content, interactable: usize, prop: Id<Prop>) {
    let emptied = drop_container_loot(world, content, prop, world.interactables[interactable].position);
    world.interactables[interactable].is_present = emptied.is_none();
    world.scenery.extend(emptied);
}

pub(in crate::sim) fn update_breakables(world: &mut World, content: &Content) {
    for slot in (0..world.breakables.len()).rev() {
        let index = world.breakables[slot];
        let Scenery { position, prop, is_present: present, .. } = world.scenery[index];
        if present
            && position.distance_squared(world.actors.find_nearest_hero(position).position)
                < MAX_BREAK_DISTANCE * MAX_BREAK_DISTANCE
            && is_breakable_hit(world, position)
        {
            world.breakables.swap_remove(slot);
            if let Some(debris) = prop.and_then(|prop| drop_container_loot(world, content, prop, position)) {
                world.scenery[index] = debris;
            }
        }
    }
}

/// Whether a hero touches `position`, or an allied attack hit it during this tick.
fn is_breakable_hit(world: &World, position: Vec2) -> bool {
    let (hero, combat) = (world.actors.find_nearest_hero(position), &world.combat);
    let is_area_hit = |event: &Event| match event {
        Event::AreaHit { shape, faction: Faction::Ally, .. } => {
            shape.signed_distance(position) <= BREAKABLE_RADIUS && world.map.has_line_of_sight(shape.origin(), position)
        }
        _ => false,
    };
    hero.position.distance(position) <= hero.radius + BREAKABLE_RADIUS
        || world.events.iter().any(is_area_hit)
        || combat.projectiles.iter().any(|projectile| {
            projectile.attack.faction == Faction::Ally
                && projectile.position.distance(position) <= BREAKABLE_RADIUS + 0.2
        })
        || combat.novas.iter().any(|nova| {
            nova.attack.faction == Faction::Ally
                && nova.position.distance(position) <= nova.get_radius((world.now - nova.start_tick).0 as f32)
                && world.map.has_line_of_sight(nova.position, position)
        })
}
