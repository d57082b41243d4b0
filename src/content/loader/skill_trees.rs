//! Post-processing and validation of skill trees.

use super::normalize::to_title_case;
use crate::content::defs::{NodeKind, Skill, SkillNode, SkillTree, TreeRules};
use crate::content::{Content, StringTable};

/// Limited by the width of the window, as is the number of nodes in one tier.
pub const MAX_TREES: usize = 3;
const MAX_NODES_PER_TIER: usize = 5;
/// Far more than can be displayed. These limits bound the load time that a mod can cause.
const MAX_NODES: usize = 100;
const MAX_RANK: u8 = 30;

/// Overwrites `name` and `description` with the strings at `key` and `key.about`, where they exist.
fn apply_translations(text: &StringTable, key: &str, name: &mut String, description: &mut String) {
    for (key, field) in [(key.to_owned(), name), (format!("{key}.about"), description)] {
        if text.contains_key(&key) {
            text.get(&key).clone_into(field);
        }
    }
}

pub(crate) fn finalize_trees(content: &mut Content) {
    let Content { skill_trees, skills, text, .. } = content;
    for id in skill_trees.ids() {
        // Keep one extra tree, so that validation can warn about it.
        skill_trees[id].trees.truncate(MAX_TREES + 1);
        for tree in &mut skill_trees[id].trees {
            tree.nodes.truncate(MAX_NODES);
            apply_translations(text, &format!("tree.{}", tree.id), &mut tree.name, &mut tree.description);
            if tree.name.is_empty() {
                tree.name = to_title_case(&tree.id);
            }
            for node in &mut tree.nodes {
                let key = format!("node.{}", node.id);
                apply_translations(text, &key, &mut node.name, &mut node.description);
                let summary_key = format!("{key}.gist");
                if text.contains_key(&summary_key) {
                    text.get(&summary_key).clone_into(&mut node.summary);
                }
                if let Some(skill) = node.skill.map(|skill| &mut skills[skill]) {
                    apply_translations(text, &key, &mut skill.name, &mut skill.description);
                    sync_node_with_skill(node, skill);
                }
                finalize_node(node);
            }
        }
    }
}

/// Fills in a node's missing icon, name and description from its skill, and the skill's missing icon from the node.
fn sync_node_with_skill(node: &mut SkillNode, skill: &mut Skill) {
    (node.icon, skill.icon) = (node.icon.or(skill.icon), skill.icon.or(node.icon));
    for (node_text, skill_text) in [(&mut node.name, &skill.name), (&mut node.description, &skill.description)] {
        if node_text.is_empty() {
            node_text.clone_from(skill_text);
        }
    }
    if node.kind == NodeKind::Passive {
        node.kind = NodeKind::Active;
    }
}

fn finalize_node(node: &mut SkillNode) {
    if node.name.is_empty() {
        node.name = to_title_case(&node.id);
    }
    (node.tier, node.max_rank) = match node.kind {
        NodeKind::Ultimate => (SkillNode::ULTIMATE_TIER, 1),
        _ => (node.tier.clamp(1, SkillNode::ULTIMATE_TIER - 1), node.max_rank.clamp(1, MAX_RANK)),
    };
    let power_at_rank = |rank| node.power.scale_by_rank(if node.kind == NodeKind::Passive { rank } else { 1 });
    node.power_by_rank = (1..=node.max_rank).map(power_at_rank).collect();
}

/// Returns the validation errors. Each starts with its JSON path.
pub(crate) fn validate_trees(content: &Content, class: &str, trees: &[SkillTree]) -> Vec<String> {
    let mut errors = Vec::new();
    let Some(class) = content.classes.get_by_name(class) else {
        return vec![format!("there is no class \"{class}\", so these trees are unused")];
    };
    if trees.len() > MAX_TREES {
        errors.push(format!("trees: only the first {MAX_TREES} are used"));
    }
    let count_nodes_with_id =
        |id: &String| trees.iter().flat_map(|tree| &tree.nodes).filter(|node| node.id == *id).count();
    let count_paid_ranks = |node: &SkillNode| {
        u32::from(node.max_rank) - u32::from(node.skill.is_some_and(|skill| class.skills.contains(&skill)))
    };
    for (tree_index, tree) in trees.iter().enumerate() {
        for (index, node) in tree.nodes.iter().enumerate() {
            let mut add_error = |text: String| errors.push(format!("trees[{tree_index}].nodes[{index}]{text}"));
            if node.id.is_empty() || count_nodes_with_id(&node.id) > 1 {
                add_error(".id: every node of a class needs an id of its own".into());
            }
            if node.kind != NodeKind::Passive && node.skill.is_none() && node.is_implemented {
                add_error(".skill: an active or an ultimate needs a skill".into());
            }
            let links = node.prerequisites.iter().map(|id| ("after", id));
            for (key, id) in links.chain(node.synergies.iter().map(|synergy| ("synergies", &synergy.node))) {
                if count_nodes_with_id(id) == 0 {
                    add_error(format!(".{key}: there is no node \"{id}\""));
                }
            }
        }
        for tier in 1..=SkillNode::ULTIMATE_TIER {
            let count = tree.nodes.iter().filter(|node| node.tier == tier).count();
            let available: u32 =
                tree.nodes.iter().filter(|node| node.tier < tier && node.is_implemented).map(count_paid_ranks).sum();
            let required = content.rules.trees.points_to_unlock(tier);
            if count > 0 && available < required {
                errors.push(format!(
                    "trees[{tree_index}]: tier {tier} needs {required} points, but those below hold {available}"
                ));
            }
            if count > MAX_NODES_PER_TIER {
                errors
                    .push(format!("trees[{tree_index}]: tier {tier} has {count} nodes; only {MAX_NODES_PER_TIER} fit"));
            }
        }
    }
    errors
}

impl TreeRules {
    pub fn points_to_unlock(&self, tier: u8) -> u32 {
        usize::from(tier).checked_sub(2).and_then(|index| self.tiers.get(index)).copied().unwrap_or(0)
    }
}
