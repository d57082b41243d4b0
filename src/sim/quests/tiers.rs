//! Repeatable dungeons: the kill requirement of the boss portal, and tier completion.

use crate::content::{Content, Id, LevelDef, LevelKind};
use crate::sim::{Event, GameState};

impl GameState {
    /// The remaining kills required to open the boss portal. `None` unless the level is a repeatable dungeon with a
    /// boss room.
    pub fn count_kills_to_open_portal(&self, content: &Content) -> Option<u32> {
        let world = &self.world;
        let required_kills = (world.initial_enemy_count as f32 * content.rules.enemies.cleared_fraction) as u32;
        let is_repeatable = content.levels[world.level_id].boss_room.is_some()
            && self.find_quest_for_level(content, world.level_id).is_none();
        is_repeatable.then(|| required_kills.saturating_sub(world.kill_count))
    }

    /// Records the tier as cleared if the dungeon's boss is dead or, with no boss, all of its enemies are.
    pub(crate) fn check_dungeon_cleared(&mut self, content: &Content) {
        let (world, level_def) = (&self.world, &content.levels[self.world.level_id]);
        let dungeon = match level_def.kind {
            _ if level_def.story_only || world.script.quest.is_some() => None,
            LevelKind::Arena if world.find_boss(content).is_none() => content.find_parent_level(world.level_id),
            LevelKind::Dungeon if level_def.waves.is_some() => None,
            LevelKind::Dungeon if level_def.boss_room.is_none() && world.kill_count >= world.initial_enemy_count => {
                Some(world.level_id)
            }
            _ => None,
        };
        if let Some(dungeon) = dungeon.filter(|&dungeon| self.find_quest_for_level(content, dungeon).is_none()) {
            self.suspended_level = None;
            self.record_cleared_tier(content, dungeon, self.world.tier);
        }
    }

    pub(crate) fn record_cleared_tier(&mut self, content: &Content, dungeon: Id<LevelDef>, tier: u32) {
        let best = self.story.tiers.entry(content.levels.get_name(dungeon).to_owned()).or_default();
        if tier > *best {
            *best = tier;
            self.events.push(Event::TierCleared(tier));
        }
    }

    /// The number of tiers or waves unlocked because the host's hero outlevels them. Waves of `MAX_SKIPPED_WAVE_SIZE` or more
    /// enemies are never skipped.
    pub(crate) fn count_outleveled_tiers(&self, content: &Content, dungeon: Id<LevelDef>) -> u32 {
        const MAX_SKIPPED_WAVE_SIZE: u32 = 1000;
        let (level_def, rules) = (&content.levels[dungeon], &content.rules);
        let is_outleveled = |&tier: &u32| {
            level_def.enemy_level_at_tier(tier, rules).saturating_add(rules.enemies.tier_skip_levels)
                <= self.get_host_hero().level
                && level_def.waves.as_ref().is_none_or(|waves| waves.compute_size(tier) < MAX_SKIPPED_WAVE_SIZE)
        };
        (1..self.get_host_hero().level).take_while(is_outleveled).count() as u32
    }

    /// The highest tier or wave cleared in `dungeon`, or 0.
    pub fn get_highest_cleared_tier(&self, content: &Content, dungeon: Id<LevelDef>) -> u32 {
        self.story.tiers.get(content.levels.get_name(dungeon)).copied().unwrap_or(0)
    }
}
