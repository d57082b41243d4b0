//! How the Catacombs attach to combat and AI.

use super::party::HERO_MEMBER_INDEX;
use super::{combos, hirelings, party, role_skills};
use crate::content::{Content, CreatureDef, Id, PartyAction, Skill, StatusApplication, Ticks};
use crate::sim::combat::stats::ArchetypeKey;
use crate::sim::mode_hooks::{HitBonus, ModeHooks};
use crate::sim::{ActorId, PlayerId, StatBlock, World};

pub struct CatacombsHooks;

impl ModeHooks for CatacombsHooks {
    fn has_free_recovery(&self) -> bool {
        false
    }

    fn build_stat_block(&self, world: &World, content: &Content, archetype: ArchetypeKey) -> StatBlock {
        match &world.party {
            Some(party) => party.build_stat_block(content, archetype),
            None => StatBlock::for_creature(content, archetype, world.level),
        }
    }

    fn adjust_hero_stats(&self, world: &World, content: &Content, stat_block: &mut StatBlock) {
        if let Some(party) = &world.party
            && let Some(member) = party.members.get(HERO_MEMBER_INDEX)
        {
            party.apply_member_bonuses(content, member, stat_block);
        }
    }

    fn before_ai(&self, world: &mut World, content: &Content) {
        role_skills::update_party(world, content);
    }

    fn override_ai(&self, world: &mut World, content: &Content, index: usize) -> bool {
        let is_hireling = world.actors[index].is_hireling(content);
        if is_hireling {
            hirelings::update_hireling_ai(world, content, index);
        }
        is_hireling
    }

    fn select_target(&self, world: &World, content: &Content, enemy: usize, default_target: usize) -> usize {
        hirelings::select_party_target(world, content, enemy, default_target)
    }

    fn on_hit(
        &self,
        world: &mut World,
        content: &Content,
        attacker: ActorId,
        skill: Id<Skill>,
        target: usize,
    ) -> HitBonus {
        combos::record_party_hit(world, content, attacker, skill, target)
    }

    fn scale_status(
        &self,
        world: &World,
        content: &Content,
        application: StatusApplication,
        damage: f32,
        source_creature: Option<Id<CreatureDef>>,
    ) -> (f32, Ticks) {
        party::scale_status_for_floor(world, content, application, damage, source_creature)
    }

    fn on_potion(&self, world: &mut World, content: &Content, player_id: PlayerId) {
        combos::record_party_action(
            world,
            content,
            HERO_MEMBER_INDEX,
            PartyAction::Item,
            world.actors[player_id].position,
        );
    }
}
