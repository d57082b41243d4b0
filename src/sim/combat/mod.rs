//! Combat: skills from wind-up to damage. Data-driven: no skill, status or node is referenced by name.

pub(super) mod cast;
pub(super) mod chains;
pub(super) mod damage;
mod delivery;
pub(super) mod effects;
mod hit_shapes;
pub(super) mod instant_cast;
pub(super) mod persistent_skills;
pub(super) mod projectiles;
pub(super) mod scripted_attacks;
pub(super) mod stats;
pub(super) mod status;
pub(super) mod summons;
mod thrown;
pub(super) mod triggers;

pub(super) use damage::DeferredDamage;
pub use hit_shapes::Telegraph;
pub use persistent_skills::{ActiveNova, ActiveZone};
pub use projectiles::Projectile;
pub use status::ActiveStatus;
pub use thrown::ThrownProjectile;
pub(super) use triggers::TriggerStates;

use super::{ActorId, Faction, Flags, StatBlock, World};
use crate::content::{Content, Id, Skill, Ticks};
use crate::sim::PlayerId;
use serde::{Deserialize, Serialize};

/// The attacks in progress, and the queue of triggered effects.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CombatState {
    pub projectiles: Vec<Projectile>,
    pub zones: Vec<ActiveZone>,
    pub novas: Vec<ActiveNova>,
    pub thrown: Vec<ThrownProjectile>,
    /// The enemy that the minions were last directed to attack.
    pub(super) minion_target: Option<ActorId>,
    volleys: Vec<projectiles::ActiveVolley>,
    /// The volleys and zone casts that have hit a hero, each with the tick after which it cannot hit any more.
    spent_casts: Vec<(CastHit, Ticks)>,
    dashes: Vec<persistent_skills::ActiveDash>,
    trigger_queue: std::collections::VecDeque<triggers::QueuedTrigger>,
    trigger_states: TriggerStates,
    /// Scratch buffer for area-of-effect queries, reused so that a steady-state tick does not allocate.
    #[serde(skip)]
    target_buffer: Vec<usize>,
}

/// One cast's hit on one hero. A cast of many projectiles or circles hits each hero once.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct CastHit {
    caster: ActorId,
    skill: Id<Skill>,
    cast_tick: Ticks,
    target: ActorId,
}

impl CombatState {
    /// Remembers `hit` until `expiry_tick`. Returns whether it is the first of its cast on its target.
    fn record_cast_hit(&mut self, hit: CastHit, now: Ticks, expiry_tick: Ticks) -> bool {
        self.spent_casts.retain(|&(_, expiry_tick)| now <= expiry_tick);
        let is_first = self.spent_casts.iter().all(|(other, _)| *other != hit);
        if is_first {
            self.spent_casts.push((hit, expiry_tick));
        }
        is_first
    }

    /// Removes the attacks in progress that match `predicate`.
    pub(super) fn cancel_attacks(&mut self, predicate: impl Fn(&AttackSnapshot) -> bool) {
        self.projectiles.retain(|projectile| !predicate(&projectile.attack));
        self.volleys.retain(|volley| !predicate(&volley.attack));
        self.zones.retain(|zone| !predicate(&zone.attack));
        self.novas.retain(|nova| !predicate(&nova.attack));
        self.thrown.retain(|thrown| !predicate(&thrown.attack));
    }
}

/// The actor and skill that caused damage. Remains valid after the actor is removed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct DamageSource {
    actor_id: ActorId,
    stat_block: u32,
    skill: Option<Id<Skill>>,
    /// Multiplies the healing and statuses that it causes, and the damage of the skills that it triggers.
    strength: f32,
    /// Set if a triggered effect caused it. Its hits then trigger no further skills.
    is_triggered: bool,
}

impl DamageSource {
    fn new(actor_id: ActorId, stat_block: u32) -> Self {
        Self { actor_id, stat_block, skill: None, strength: 1.0, is_triggered: false }
    }
}

/// A skill combined with its caster's stats at cast time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AttackSnapshot {
    pub skill: Id<Skill>,
    pub faction: Faction,
    source: DamageSource,
    damage: Option<(f32, f32)>,
    crit_chance: f32,
    crit_multiplier: f32,
    flags: Flags,
    /// Set for a boss's telegraphed attack, which passes through minions.
    ignores_minions: bool,
}

impl AttackSnapshot {
    /// The player whose hero or minion made the attack.
    pub(super) fn get_owner(&self, stat_blocks: &[StatBlock]) -> Option<PlayerId> {
        stat_blocks[self.source.stat_block as usize].owner
    }
}

pub(super) fn update_combat(world: &mut World, content: &Content) {
    projectiles::update_volleys(world);
    projectiles::update_projectiles(world, content);
    thrown::update_thrown_projectiles(world, content);
    persistent_skills::update_dashes(world, content);
    persistent_skills::update_novas(world, content);
    persistent_skills::update_zones(world, content);
    status::update_statuses(world, content);
    for player_id in world.hero_states.ids() {
        damage::apply_deferred_damage(world, content, player_id);
    }
    triggers::process_trigger_queue(world, content);
}

fn get_damage_source(world: &World, index: usize) -> DamageSource {
    DamageSource::new(world.actors[index].actor_id, world.actors[index].stat_block_index)
}
