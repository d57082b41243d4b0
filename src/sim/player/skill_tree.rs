//! Skill tree rules: points, ranks, prerequisites and respec (reset).

use crate::content::{Content, Id, Item, Skill, SkillNode, SkillTree};
use crate::sim::{CommandError, Enhancements, Hero, StatBlock};

/// A reason that a node cannot gain a rank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkillLock<'a> {
    Unimplemented,
    MaxRank,
    /// The points that the node's tier requires in its tree.
    Tier(u32),
    /// The ID of a prerequisite node that has not been learned.
    Prerequisite(&'a str),
    NoPoints,
}

impl Hero {
    /// Points in a removed mod's nodes stay spent until a reset, so that reinstalling the mod cannot exceed the point
    /// limit.
    pub fn count_unspent_skill_points(&self, content: &Content) -> u32 {
        self.level.min(content.rules.trees.max_points).saturating_sub(self.count_spent_skill_points())
    }

    pub fn count_spent_skill_points(&self) -> u32 {
        self.skill_ranks.values().map(|&points| u32::from(points)).sum()
    }

    fn get_node_points(&self, node: &str) -> u8 {
        self.skill_ranks.get(node).copied().unwrap_or(0)
    }

    pub fn count_tree_points(&self, tree: &SkillTree) -> u32 {
        tree.nodes.iter().map(|node| u32::from(self.get_node_points(&node.id))).sum()
    }

    pub fn find_skill_node<'a>(&self, content: &'a Content, id: &str) -> Option<&'a SkillNode> {
        content.get_skill_nodes(self.class).find(|node| node.id == id)
    }

    pub fn get_rank(&self, content: &Content, node: &SkillNode) -> u8 {
        let is_starting_skill = node.skill.is_some_and(|skill| content.classes[self.class].skills.contains(&skill));
        let spent = if node.is_implemented { self.get_node_points(&node.id) } else { 0 };
        spent.saturating_add(is_starting_skill.into()).min(node.max_rank)
    }

    /// Every reason that `node` cannot gain a rank. Empty if it can.
    pub fn get_skill_locks<'a>(&self, content: &Content, tree: &SkillTree, node: &'a SkillNode) -> Vec<SkillLock<'a>> {
        if !node.is_implemented {
            return vec![SkillLock::Unimplemented];
        } else if self.get_rank(content, node) >= node.max_rank {
            return vec![SkillLock::MaxRank];
        }
        let required_points = content.rules.trees.points_to_unlock(node.tier);
        let is_unlearned = |id: &&String| {
            self.find_skill_node(content, id).is_some_and(|prerequisite| self.get_rank(content, prerequisite) == 0)
        };
        let mut locks = Vec::new();
        if self.count_tree_points(tree) < required_points {
            locks.push(SkillLock::Tier(required_points));
        }
        locks.extend(node.prerequisites.iter().filter(is_unlearned).map(|id| SkillLock::Prerequisite(id)));
        if self.count_unspent_skill_points(content) == 0 {
            locks.push(SkillLock::NoPoints);
        }
        locks
    }

    /// Adds a rank to node `id`. A newly learned skill is assigned to the first empty hotbar slot, if any.
    pub fn learn_skill_node(&mut self, content: &Content, id: &str) -> Result<(), CommandError> {
        let mut nodes =
            content.get_skill_trees(self.class).iter().flat_map(|tree| tree.nodes.iter().map(move |n| (tree, n)));
        let (tree, node) = nodes.find(|(_, node)| node.id == id).ok_or(CommandError::NotAllowed)?;
        match self.get_skill_locks(content, tree, node).first() {
            Some(SkillLock::NoPoints) => return Err(CommandError::NoPoints),
            Some(SkillLock::MaxRank) => return Err(CommandError::MaxRank),
            Some(_) => return Err(CommandError::Locked),
            None => {}
        }
        let new_skill = node.skill.filter(|skill| !self.get_known_skills(content).contains(skill));
        *self.skill_ranks.entry(node.id.clone()).or_default() += 1;
        if let Some(slot) = self.hotbar.iter_mut().find(|slot| slot.is_none()) {
            *slot = new_skill;
        }
        Ok(())
    }

    /// The item that a reset consumes. `None` below level `free_reset_below`.
    pub fn get_reset_cost(&self, content: &Content) -> Option<Id<Item>> {
        let rules = &content.rules.trees;
        (self.level >= rules.free_reset_below).then_some(rules.reset_item)
    }

    pub fn can_reset_points(&self, content: &Content) -> Result<(), CommandError> {
        if self.skill_ranks.is_empty() && self.enhancements.count_spent_points() == 0 {
            Err(CommandError::NothingToReset)
        } else if self.get_reset_cost(content).is_some_and(|item| self.count_item(content, item) == 0) {
            Err(CommandError::NoResetItem)
        } else {
            Ok(())
        }
    }

    /// Refunds every skill point and Enhancement Point.
    pub fn reset_points(&mut self, content: &Content) -> Result<(), CommandError> {
        self.can_reset_points(content)?;
        if let Some(item) = self.get_reset_cost(content) {
            self.consume_item(content, item);
        }
        self.skill_ranks.clear();
        self.enhancements = Enhancements::default();
        let known = self.get_known_skills(content);
        self.hotbar = self.hotbar.map(|slot| slot.filter(|skill| known.contains(skill)));
        // Reassign starting skills that learned skills displaced, so that the hotbar is never empty.
        for skill in known {
            if !self.hotbar.contains(&Some(skill))
                && let Some(slot) = self.hotbar.iter_mut().find(|slot| slot.is_none())
            {
                *slot = Some(skill);
            }
        }
        Ok(())
    }

    pub(crate) fn iter_learned_skills<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = Id<Skill>> + 'a {
        content
            .get_skill_nodes(self.class)
            .filter(|node| self.get_rank(content, node) > 0)
            .filter_map(|node| node.skill)
    }

    /// The potency bonus of `node`'s skill from its own ranks and its synergies.
    pub fn compute_potency_bonus(&self, content: &Content, node: &SkillNode) -> f32 {
        let rank_bonus =
            f32::from(self.get_rank(content, node).saturating_sub(1)) * content.rules.trees.potency_per_rank;
        rank_bonus
            + node
                .synergies
                .iter()
                .map(|synergy| synergy.more * f32::from(self.get_node_points(&synergy.node)))
                .sum::<f32>()
    }

    pub(crate) fn add_skill_tree_bonuses(&self, content: &Content, stat_block: &mut StatBlock) {
        for node in content.get_skill_nodes(self.class) {
            let Some(power) = node.power_at_rank(self.get_rank(content, node)) else { continue };
            stat_block.add_power(power);
            if let Some(skill) = node.skill {
                stat_block.add_skill_potency(skill, self.compute_potency_bonus(content, node));
            }
        }
    }
}
