//! `Actor` (a hero, a minion or an enemy) and `Actors`, their dense storage with generational IDs.

use crate::content::{AiRole, Condition, Content, CreatureDef, Id, MAX_CREATURE_SKILLS, Skill, Ticks, Tiles};
use crate::sim::{ActiveStatus, Flags, PlayerId};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut, Range};

/// A generational ID: stable across ticks, and resolves to `None` after the actor is removed. Indices are stable only
/// within a tick. The default ID names no actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    slot: u32,
    generation: u32,
}

impl ActorId {
    /// A small number that no other living actor has.
    pub fn slot(self) -> u32 {
        self.slot
    }
}

/// The radius of a human-sized actor. Ranges are measured between actors of this radius.
pub(in crate::sim) const DEFAULT_RADIUS: Tiles = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Faction {
    Ally,
    Enemy,
}

impl Faction {
    pub fn opposite(self) -> Self {
        if self == Self::Ally { Self::Enemy } else { Self::Ally }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AiState {
    Asleep,
    /// Waiting in ambush: invisible and cannot be hit.
    Hidden,
    Awake,
}

/// A skill in progress.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Action {
    pub skill: Id<Skill>,
    pub aim: Vec2,
    pub start_tick: Ticks,
    pub hit_tick: Ticks,
    pub end_tick: Ticks,
    pub has_hit: bool,
}

/// The fields that every pass over a crowd reads come first, so that they share cache lines.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C)]
pub struct Actor {
    pub statuses: Vec<ActiveStatus>,
    pub life: f32,
    pub faction: Faction,
    pub ai: AiState,
    /// `Some` for a hero: the player who controls it.
    pub player_id: Option<PlayerId>,
    /// `None` for a hero.
    pub creature: Option<Id<CreatureDef>>,
    pub radius: Tiles,
    pub position: Vec2,
    /// The position on the previous tick, for render interpolation.
    pub previous_position: Vec2,
    /// The tick at which a temporary minion is removed.
    pub(in crate::sim) expiry_tick: Ticks,
    pub action: Option<Action>,
    /// The requested movement direction, with a length of at most 1.
    pub heading: Vec2,
    /// The remaining knockback displacement.
    pub(in crate::sim) knockback: Vec2,
    /// In tiles per tick, including status effects.
    pub(in crate::sim) speed: f32,
    pub flags: Flags,

    pub facing: Vec2,
    pub max_life: f32,
    pub actor_id: ActorId,
    pub spawn_tick: Ticks,
    pub last_hit_tick: Option<Ticks>,
    pub(in crate::sim) stat_block_index: u32,
    pub(in crate::sim) target: Option<ActorId>,
    pub(in crate::sim) cooldown_end_ticks: [Ticks; MAX_CREATURE_SKILLS],
    pub(in crate::sim) stun_immunity_end_tick: Ticks,
    /// The actor that summoned this one. Summoned creatures give no reward.
    pub(in crate::sim) summoner: Option<ActorId>,
    /// The destination assigned by a convoy.
    pub(in crate::sim) convoy_destination: Option<Vec2>,
}

impl Actor {
    pub(in crate::sim) fn new(position: Vec2, faction: Faction, spawn_tick: Ticks) -> Self {
        Self {
            position,
            previous_position: position,
            facing: Vec2::Y,
            radius: DEFAULT_RADIUS,
            life: 1.0,
            max_life: 1.0,
            faction,
            ai: AiState::Awake,
            creature: None,
            player_id: None,
            actor_id: ActorId::default(),
            action: None,
            statuses: Vec::new(),
            flags: Flags::default(),
            spawn_tick,
            last_hit_tick: None,
            heading: Vec2::ZERO,
            stat_block_index: 0,
            speed: 0.0,
            knockback: Vec2::ZERO,
            target: None,
            cooldown_end_ticks: [spawn_tick; MAX_CREATURE_SKILLS],
            stun_immunity_end_tick: Ticks::ZERO,
            expiry_tick: Ticks::MAX,
            summoner: None,
            convoy_destination: None,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.life > 0.0
    }

    /// Evaluates a `Target*` condition with this actor as the target. Returns false for other conditions.
    pub(in crate::sim) fn meets_target_condition(&self, condition: Condition) -> bool {
        match condition {
            Condition::TargetHas(status) => self.statuses.iter().any(|active| active.status == status),
            Condition::TargetLifeBelow(fraction) => self.is_alive() && self.life < self.max_life * fraction,
            Condition::TargetLifeAbove(fraction) => self.life > self.max_life * fraction,
            _ => false,
        }
    }

    pub fn is_boss(&self, content: &Content) -> bool {
        self.creature.is_some_and(|id| content.creatures[id].is_boss())
    }

    pub fn is_hero(&self) -> bool {
        self.player_id.is_some()
    }

    /// Whether it is a hero or a hireling, which a boss's attacks and hostile projectiles do not pass through.
    pub fn is_full_combatant(&self, content: &Content) -> bool {
        self.is_hero() || self.is_hireling(content)
    }

    pub fn is_hireling(&self, content: &Content) -> bool {
        self.creature.is_some_and(|id| content.creatures[id].role == AiRole::Hireling)
    }

    pub fn is_summoned(&self) -> bool {
        self.summoner.is_some()
    }

    /// The center distance, minus the amount by which each radius exceeds `DEFAULT_RADIUS`.
    pub fn range_to(&self, other: &Actor) -> Tiles {
        self.position.distance(other.position)
            - (self.radius - DEFAULT_RADIUS).max(0.0)
            - (other.radius - DEFAULT_RADIUS).max(0.0)
    }

    /// The half-width of this actor's dash hitbox. Allies get a larger margin than enemies.
    pub(in crate::sim) fn get_dash_hit_radius(&self) -> Tiles {
        self.radius + if self.faction == Faction::Ally { 0.55 } else { 0.15 }
    }

    pub(in crate::sim) fn direction_to(&self, point: Vec2) -> Vec2 {
        (point - self.position).normalize_or(self.facing)
    }

    pub(in crate::sim) fn teleport(&mut self, destination: Vec2) {
        (self.position, self.previous_position, self.knockback) = (destination, destination, Vec2::ZERO);
    }
}

/// The heroes come first, in `PlayerId` order, and are never removed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Actors {
    list: Vec<Actor>,
    hero_count: usize,
    /// The generation and list index of each ID's slot. `slotmap` is not used, because it reorders its free list when
    /// deserialized, so a resumed game would assign other IDs.
    slots: Vec<(u32, u32)>,
    free_slots: Vec<u32>,
}

impl Actors {
    pub fn index_of(&self, actor_id: ActorId) -> Option<usize> {
        let &(generation, index) = self.slots.get(actor_id.slot as usize)?;
        (generation == actor_id.generation).then_some(index as usize)
    }

    pub fn find(&self, actor_id: ActorId) -> Option<&Actor> {
        self.index_of(actor_id).map(|index| &self.list[index])
    }

    pub(in crate::sim) fn add(&mut self, mut actor: Actor) -> usize {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push((1, 0));
            self.slots.len() as u32 - 1
        });
        let (generation, index) = &mut self.slots[slot as usize];
        (actor.actor_id, *index) = (ActorId { slot, generation: *generation }, self.list.len() as u32);
        self.list.push(actor);
        self.list.len() - 1
    }

    /// Adds the hero of the next `PlayerId`. This moves one other actor to the end.
    pub(in crate::sim) fn add_hero(&mut self, hero: Actor) {
        let last_index = self.add(hero);
        self.list.swap(self.hero_count, last_index);
        for index in [self.hero_count, last_index] {
            self.slots[self.list[index].actor_id.slot as usize].1 = index as u32;
        }
        self.hero_count += 1;
    }

    pub fn heroes(&self) -> &[Actor] {
        &self.list[..self.hero_count]
    }

    /// Every actor that is not a hero.
    pub fn creatures(&self) -> &[Actor] {
        &self.list[self.hero_count..]
    }

    pub fn creatures_mut(&mut self) -> &mut [Actor] {
        &mut self.list[self.hero_count..]
    }

    pub fn creature_indices(&self) -> Range<usize> {
        self.hero_count..self.list.len()
    }

    pub fn iter_living_heroes(&self) -> impl Iterator<Item = &Actor> {
        self.heroes().iter().filter(|hero| hero.is_alive())
    }

    pub fn has_living_hero(&self) -> bool {
        self.iter_living_heroes().next().is_some()
    }

    /// The player whose hero is nearest to `position`. A dead hero is chosen only if none is alive.
    pub fn find_nearest_player(&self, position: Vec2) -> PlayerId {
        let sort_key = |hero: &&Actor| (!hero.is_alive(), hero.position.distance_squared(position).to_bits());
        self.heroes().iter().min_by_key(sort_key).and_then(|hero| hero.player_id).unwrap_or(PlayerId::HOST)
    }

    pub fn find_nearest_hero(&self, position: Vec2) -> &Actor {
        &self[self.find_nearest_player(position)]
    }

    /// Removes the creatures that match `predicate`.
    pub(in crate::sim) fn remove_where(&mut self, predicate: impl Fn(&Actor) -> bool) {
        for index in self.creature_indices().rev() {
            if predicate(&self.list[index]) {
                let ActorId { slot, generation } = self.list.swap_remove(index).actor_id;
                self.slots[slot as usize].0 = generation.wrapping_add(1).max(1);
                self.free_slots.push(slot);
                if let Some(moved) = self.list.get(index) {
                    self.slots[moved.actor_id.slot as usize].1 = index as u32;
                }
            }
        }
    }
}

impl std::ops::Deref for Actors {
    type Target = [Actor];
    fn deref(&self) -> &[Actor] {
        &self.list
    }
}

impl std::ops::DerefMut for Actors {
    fn deref_mut(&mut self) -> &mut [Actor] {
        &mut self.list
    }
}

impl Index<usize> for Actors {
    type Output = Actor;
    fn index(&self, index: usize) -> &Actor {
        &self.list[index]
    }
}

impl IndexMut<usize> for Actors {
    fn index_mut(&mut self, index: usize) -> &mut Actor {
        &mut self.list[index]
    }
}

impl Index<PlayerId> for Actors {
    type Output = Actor;
    fn index(&self, player_id: PlayerId) -> &Actor {
        &self.list[player_id.index()]
    }
}

impl IndexMut<PlayerId> for Actors {
    fn index_mut(&mut self, player_id: PlayerId) -> &mut Actor {
        &mut self.list[player_id.index()]
    }
}
