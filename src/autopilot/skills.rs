//! Skill point allocation, and hotbar assignment of the preferred tree's skills.

use crate::content::{Content, SkillTree};
use crate::sim::{Command, Hero};
use std::cmp::Reverse;

/// `preferred_index` is the index of the skill tree that receives points first.
pub fn next_command(content: &Content, hero: &Hero, preferred_index: usize) -> Option<Command> {
    let trees = content.get_skill_trees(hero.class);
    let preferred_tree = trees.get(preferred_index)?;
    if hero.count_unspent_skill_points(content) > 0
        && let Some(command) =
            std::iter::once(preferred_tree).chain(trees).find_map(|tree| choose_node_to_learn(content, hero, tree))
    {
        return Some(command);
    }
    assign_hotbar_slot(content, hero, preferred_tree)
}

/// Picks the unlocked node with the lowest rank. Ties prefer the highest tier, and then active skills.
fn choose_node_to_learn(content: &Content, hero: &Hero, tree: &SkillTree) -> Option<Command> {
    let unlocked = tree.nodes.iter().filter(|node| hero.get_skill_locks(content, tree, node).is_empty());
    let best = unlocked.min_by_key(|node| (hero.get_rank(content, node), Reverse(node.tier), node.skill.is_none()))?;
    Some(Command::Learn(best.id.clone()))
}

/// Assigns a learned skill of `tree` that is not on the hotbar to a slot that is empty or holds another tree's skill.
/// Never replaces slot 0, the basic attack.
fn assign_hotbar_slot(content: &Content, hero: &Hero, tree: &SkillTree) -> Option<Command> {
    let unassigned =
        tree.nodes.iter().filter(|node| !hero.hotbar.contains(&node.skill) && hero.get_rank(content, node) > 0);
    let skill = unassigned.into_iter().find_map(|node| node.skill)?;
    let is_replaceable = |&slot: &usize| {
        hero.hotbar[slot].is_none_or(|assigned| tree.nodes.iter().all(|node| node.skill != Some(assigned)))
    };
    let slot = (1..hero.hotbar.len()).rev().find(is_replaceable)?;
    Some(Command::SetSlot { slot, skill: content.skills.get_name(skill).to_owned() })
}
