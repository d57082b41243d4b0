//! `ModeHooks`: the only points at which a game mode changes combat and AI. The defaults are the campaign's rules.

use super::PlayerId;
use super::combat::stats::ArchetypeKey;
use super::{ActorId, StatBlock, World};
use crate::content::{Content, CreatureDef, Id, Skill, StatusApplication, Ticks};

pub(super) struct HitBonus {
    /// Added to the damage roll, scaled by the skill's effectiveness.
    pub added_damage: f32,
    pub multiplier: f32,
}

impl HitBonus {
    pub const NONE: Self = Self { added_damage: 0.0, multiplier: 1.0 };
}

pub(super) trait ModeHooks {
    /// Whether heroes regenerate life out of combat, and a player with no life potion soon finds one.
    fn has_free_recovery(&self) -> bool {
        true
    }

    /// The stats of a creature that is not a minion.
    fn build_stat_block(&self, world: &World, content: &Content, archetype: ArchetypeKey) -> StatBlock {
        StatBlock::for_creature(content, archetype, world.level)
    }

    fn adjust_hero_stats(&self, _world: &World, _content: &Content, _stat_block: &mut StatBlock) {}

    /// Runs in each tick, after the players' input.
    fn before_ai(&self, _world: &mut World, _content: &Content) {}

    /// Updates the creature at `index` instead of the default AI. Returns whether it did.
    fn override_ai(&self, _world: &mut World, _content: &Content, _index: usize) -> bool {
        false
    }

    /// The actor index that `enemy` attacks, given the default AI's choice.
    fn select_target(&self, _world: &World, _content: &Content, _enemy: usize, default_target: usize) -> usize {
        default_target
    }

    /// Runs for each damaging hit, before its damage is rolled.
    fn on_hit(
        &self,
        _world: &mut World,
        _content: &Content,
        _attacker: ActorId,
        _skill: Id<Skill>,
        _target: usize,
    ) -> HitBonus {
        HitBonus::NONE
    }

    /// The damage per tick and the duration of `application`. `source_creature` is set only if the target is an ally.
    fn scale_status(
        &self,
        _world: &World,
        _content: &Content,
        application: StatusApplication,
        damage: f32,
        _source_creature: Option<Id<CreatureDef>>,
    ) -> (f32, Ticks) {
        (damage, application.duration)
    }

    fn on_potion(&self, _world: &mut World, _content: &Content, _player_id: PlayerId) {}
}
