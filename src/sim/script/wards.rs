//! Wards: an enemy has a status while a provider creature is alive within range.

use crate::content::{Content, StatusApplication, Ticks};
use crate::sim::combat::status;
use crate::sim::{Actor, AiState, Faction, World};

const UPDATE_INTERVAL_TICKS: u32 = 10;

pub(super) fn update_wards(world: &mut World, content: &Content) {
    if !world.now.0.is_multiple_of(UPDATE_INTERVAL_TICKS) {
        return;
    }
    let mut ward_links = std::mem::take(&mut world.script.ward_links);
    ward_links.clear();
    for index in world.actors.creature_indices() {
        let (actor, previous_count) = (&world.actors[index], ward_links.len());
        let Some(ward) = actor.creature.and_then(|id| content.creatures[id].ward) else { continue };
        let is_provider = |provider: &&Actor| {
            provider.creature == Some(ward.source)
                && provider.ai != AiState::Hidden
                && provider.position.distance(actor.position) < ward.range
        };
        // A provider cannot itself be warded: two enemies that warded each other would be unkillable.
        if actor.faction == Faction::Enemy && content.creatures[ward.source].ward.is_none() {
            ward_links
                .extend(world.iter_enemies().filter(is_provider).map(|provider| [provider.actor_id, actor.actor_id]));
        }
        if ward_links.len() > previous_count {
            let (status, duration) = (ward.status, Ticks(UPDATE_INTERVAL_TICKS + 2));
            status::apply_status_from(
                world,
                content,
                StatusApplication { status, duration, strength: 1.0, hit_damage_fraction: 0.0, chance: 1.0 },
                index,
                index,
            );
        }
    }
    world.script.ward_links = ward_links;
}
