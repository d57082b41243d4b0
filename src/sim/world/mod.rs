//! `World`: the state of one loaded level (map, actors, pickups).
//!
//! Its methods only read. The systems that change it are free functions, and `sim::tick` lists their order.

mod actor;
pub(super) mod caches;
pub(super) mod interactable;
pub(super) mod movement;
pub(super) mod pickup;
pub(super) mod spawn;
pub(super) mod travel;
pub(super) mod waves;

pub use super::player::control::HeroState;
pub use actor::{Action, Actor, ActorId, Actors, AiState, Faction};
pub use interactable::{Interactable, InteractableKind, Scenery};
pub use pickup::{Loot, Pickup};
pub use waves::Wave;

use super::combat::CombatState;
use super::combat::stats::{ArchetypeKey, StatBlock, StatTotal, applies_to_skill};
use super::spatial::{FlowField, Fog, Map, SpatialGrid, world_to_tile};
use super::worldgen::Furnishing;
use super::{Event, GroundItems, PerPlayer, Rng, RngStream};
use crate::content::{Condition, Content, Difficulty, Id, LevelDef, RewardBudget, Skill, Stat, StatModifier, Ticks};
use crate::sim::PlayerId;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Serialize, Deserialize)]
pub struct World {
    pub level_id: Id<LevelDef>,
    pub level: u32,
    pub tier: u32,
    /// Unique to this instance of the level.
    pub seed: u64,
    pub now: Ticks,
    pub map: Map,
    pub fog: Fog,
    /// The heroes' spawn position.
    pub entrance: Vec2,
    pub actors: Actors,
    pub hero_states: PerPlayer<HeroState>,
    pub difficulty: Difficulty,
    pub combat: CombatState,
    pub pickups: Vec<Pickup>,
    pub ground: GroundItems,
    pub interactables: Vec<Interactable>,
    pub scenery: Vec<Scenery>,
    pub furnishing: Arc<Furnishing>,
    /// The number of enemies generated with the level. `kill_count` is how many of those are dead.
    pub initial_enemy_count: u32,
    pub kill_count: u32,
    pub wave: Option<Wave>,
    pub script: super::ScriptState,
    /// `Some` only in the Catacombs.
    pub party: Option<super::Party>,

    /// The rewards per point of an enemy's `xp_value` in this level.
    pub(super) reward_rates: RewardBudget,
    pub(super) stat_blocks: Vec<StatBlock>,
    stat_block_indices: BTreeMap<ArchetypeKey, u32>,
    /// Living, non-hidden actors, indexed by `Faction`, at their positions from the start of the tick.
    /// Shared between clones, so that `clone_for_snapshot` does not copy the cells.
    pub(super) grids: Arc<[SpatialGrid; 2]>,
    pub(super) flow_field: FlowField,
    pub(super) rng: Rng,
    pub(super) loot_rng: Rng,
    /// Indices into `scenery` of the breakables that are still intact.
    pub(super) breakables: Vec<usize>,
    /// Indices into `scenery` of the props that depend on the story.
    pub(super) conditional_scenery: Vec<usize>,
    pub(super) events: Vec<Event>,
}

impl World {
    /// Creates a world that contains only the host's hero.
    pub(super) fn empty(content: &Content, level_id: Id<LevelDef>, map: Map, entrance: Vec2, seed: u64) -> Self {
        let mut world = Self {
            level_id,
            level: content.levels[level_id].level,
            tier: 1,
            seed,
            now: Ticks::ZERO,
            fog: Fog::new(&map, content.levels[level_id].is_dark),
            map,
            entrance,
            actors: Actors::default(),
            hero_states: PerPlayer::default(),
            difficulty: Difficulty::default(),
            combat: CombatState::default(),
            pickups: Vec::new(),
            ground: GroundItems::default(),
            breakables: Vec::new(),
            conditional_scenery: Vec::new(),
            interactables: Vec::new(),
            scenery: Vec::new(),
            furnishing: Arc::default(),
            initial_enemy_count: 0,
            kill_count: 0,
            wave: None,
            script: Default::default(),
            party: None,
            reward_rates: RewardBudget {
                experience: 1.0,
                paste: content.rules.enemies.paste_per_experience,
                scrap: 0.2,
            },
            stat_blocks: Vec::new(),
            stat_block_indices: BTreeMap::new(),
            grids: Default::default(),
            flow_field: FlowField::default(),
            rng: Rng::new(seed, RngStream::Combat),
            loot_rng: Rng::new(seed, RngStream::Loot),
            events: Vec::new(),
        };
        spawn::add_hero(&mut world, entrance);
        world
    }

    pub(super) fn get_grid(&self, faction: Faction) -> &SpatialGrid {
        &self.grids[faction as usize]
    }

    pub fn get_stat_block(&self, actor: &Actor) -> &StatBlock {
        &self.stat_blocks[actor.stat_block_index as usize]
    }

    pub fn get_hero_stat_block(&self, player_id: PlayerId) -> &StatBlock {
        self.get_stat_block(&self.actors[player_id])
    }

    /// The player who owns `actor`, if it is a hero or a minion.
    pub fn get_owner(&self, actor: &Actor) -> Option<PlayerId> {
        self.get_stat_block(actor).owner
    }

    /// The owner of `actor`, or else the player whose hero is nearest to it.
    pub(super) fn find_responsible_player(&self, actor: &Actor) -> PlayerId {
        self.get_owner(actor).unwrap_or_else(|| self.actors.find_nearest_player(actor.position))
    }

    /// `None` unless `actor` is a hero.
    pub fn get_hero_state(&self, actor: &Actor) -> Option<&HeroState> {
        self.hero_states.get(actor.player_id?)
    }

    pub fn iter_enemies(&self) -> impl Iterator<Item = &Actor> {
        self.actors.iter().filter(|actor| actor.faction == Faction::Enemy)
    }

    /// Prefers an awake boss to a sleeping one.
    pub fn find_boss(&self, content: &Content) -> Option<&Actor> {
        self.iter_enemies().filter(|actor| actor.is_boss(content)).min_by_key(|boss| boss.ai != AiState::Awake)
    }

    pub fn find_active_boss(&self, content: &Content) -> Option<&Actor> {
        self.find_boss(content).filter(|boss| boss.ai == AiState::Awake)
    }

    pub fn is_elite(&self, actor: &Actor) -> bool {
        !self.get_stat_block(actor).modifiers().is_empty()
    }

    pub fn iter_minions(&self, player_id: PlayerId, skill: Id<Skill>) -> impl Iterator<Item = &Actor> {
        self.actors.iter().filter(move |actor| {
            let stat_block = self.get_stat_block(actor);
            actor.is_alive() && stat_block.owner == Some(player_id) && stat_block.minion_of() == Some(skill)
        })
    }

    pub fn is_visible(&self, position: Vec2) -> bool {
        self.fog.is_visible(&self.map, world_to_tile(position))
    }

    pub fn is_explored(&self, position: Vec2) -> bool {
        self.fog.is_explored(&self.map, world_to_tile(position))
    }

    /// Whether `actor` is visible to the players, who share their sight.
    pub fn is_actor_visible(&self, actor: &Actor) -> bool {
        actor.faction == Faction::Ally || (actor.ai != AiState::Hidden && self.is_visible(actor.position))
    }

    /// Sums the modifiers of `stat` that currently apply, including statuses and conditional modifiers.
    pub fn compute_stat_total(
        &self,
        content: &Content,
        actor: &Actor,
        stat: Stat,
        skill: Option<Id<Skill>>,
    ) -> StatTotal {
        let applies = |change: &StatModifier| {
            applies_to_skill(content, change, skill)
                && change.when.is_none_or(|when| self.is_condition_met(when, actor))
        };
        let mut total = self.get_stat_block(actor).compute_total_where(stat, applies);
        for active in &actor.statuses {
            let changes = content.statuses[active.status]
                .power
                .stats
                .iter()
                .filter(|change| change.stat == stat && applies(change));
            changes.for_each(|change| total.add(change, active.strength * f32::from(active.stacks)));
        }
        total
    }

    /// The current value of `stat`, with a base of 0 and no skill scope.
    pub fn compute_stat(&self, content: &Content, actor: &Actor, stat: Stat) -> f32 {
        self.compute_stat_total(content, actor, stat, None).apply_to(0.0)
    }

    pub(super) fn is_condition_met(&self, condition: Condition, owner: &Actor) -> bool {
        match condition {
            Condition::LifeBelow(fraction) => owner.life < owner.max_life * fraction,
            Condition::EnemyWithin(range) => {
                self.get_grid(owner.faction.opposite()).find_nearest(owner.position, range, |_| true).is_some()
            }
            // Maximum mana excludes conditional modifiers here, because it would otherwise depend on itself.
            Condition::ManaBelow(fraction) => self.get_hero_state(owner).is_some_and(|hero_state| {
                hero_state.mana
                    < self.get_stat_block(owner).compute_total_where(Stat::Mana, |_| false).apply_to(0.0) * fraction
            }),
            Condition::Moving(expected) => (owner.heading != Vec2::ZERO) == expected,
            Condition::Planted => self.get_hero_state(owner).is_some_and(|hero_state| hero_state.footing.is_planted),
            Condition::Channelling => self.get_hero_state(owner).is_some_and(|hero_state| hero_state.channel.is_some()),
            Condition::TargetHas(_) | Condition::TargetLifeBelow(_) | Condition::TargetLifeAbove(_) => false,
        }
    }

    /// Whether a boss is awake, or an awake enemy is within 1.5 times `aggro_range` of a hero.
    pub fn is_in_combat(&self, content: &Content) -> bool {
        let range = content.rules.enemies.aggro_range * 1.5;
        let is_near_hero =
            |enemy: &Actor| self.actors.iter_living_heroes().any(|hero| enemy.position.distance(hero.position) < range);
        self.find_active_boss(content).is_some()
            || self.iter_enemies().any(|enemy| enemy.ai == AiState::Awake && is_near_hero(enemy))
    }
}
