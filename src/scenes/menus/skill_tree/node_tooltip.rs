//! Skill node tooltips: effects at the current and next rank, synergies and unmet requirements.

use crate::content::{NodeKind, SkillNode, SkillTree};
use crate::scenes::{Game, tooltips};
use crate::sim::SkillLock;
use crate::ui::{Color, Font, Paragraph, format_percent};

pub const ERROR_FONT: Font = Font { color: Color::RED, ..Font::SMALL };
const CAPTION_FONT: Font = Font { color: Color::AMBER, bold: true, ..Font::TINY };

/// Describes `node` for a copy of the hero at `rank`, so the values match those used in combat.
fn describe_rank(game: &Game, node: &SkillNode, rank: u8) -> Vec<Paragraph> {
    let (content, mut hero) = (&game.content, game.hero().clone());
    let missing_ranks = rank.saturating_sub(hero.get_rank(content, node));
    let points = hero.skill_ranks.entry(node.id.clone()).or_default();
    *points = points.saturating_add(missing_ranks);
    let stats = hero.compute_stat_block(content);
    let skill = node.skill.map_or_else(Vec::new, |skill| tooltips::describe_skill(game, &stats, skill));
    let power = node
        .power_at_rank(rank)
        .map_or_else(Vec::new, |power| tooltips::describe_power_with_stats(game, &stats, power, Font::SMALL));
    // Omit the name and flavor text, which are shown once for all ranks.
    skill.into_iter().skip(1).filter(|(_, font)| *font != tooltips::FLAVOR_FONT).chain(power).collect()
}

pub fn describe_node(game: &Game, tree: &SkillTree, node: &SkillNode) -> Vec<Paragraph> {
    let (content, hero) = (&game.content, game.hero());
    let rank = hero.get_rank(content, node);
    let get_node_name = |id: &str| hero.find_skill_node(content, id).map_or(id, |other| &other.name).to_owned();
    let kind = game.get_text(match node.kind {
        NodeKind::Active => "trees.active",
        NodeKind::Passive => "trees.passive",
        NodeKind::Ultimate => "trees.ultimate",
    });
    let heading = game.format_text("trees.rank", &[("kind", &kind), ("rank", &rank), ("most", &node.max_rank)]);
    let mut lines = vec![(node.name.clone(), Font::HEADING), (heading, Font::TINY)];
    if !node.summary.is_empty() {
        lines.push((node.summary.clone(), Font::SMALL.bold().with_color(Color::WHITE)));
    }

    let current_lines = describe_rank(game, node, rank.max(1));
    lines
        .push((game.get_text(if rank == 0 { "trees.first_rank" } else { "trees.this_rank" }).to_owned(), CAPTION_FONT));
    lines.extend(current_lines.iter().cloned());
    if (1..node.max_rank).contains(&rank) {
        lines.push((game.get_text("trees.next_rank").to_owned(), CAPTION_FONT));
        lines.extend(describe_rank(game, node, rank + 1).into_iter().filter(|line| !current_lines.contains(line)));
    }
    let format_synergy = |key, node: String, bonus: f32| {
        (
            game.format_text(key, &[("node", &node), ("more", &format_percent(bonus))]),
            Font::SMALL.with_color(Color::PURPLE),
        )
    };
    lines.extend(
        node.synergies.iter().map(|from| format_synergy("trees.synergy_from", get_node_name(&from.node), from.more)),
    );
    for other in content.get_skill_nodes(hero.class) {
        let outgoing = other.synergies.iter().filter(|to| to.node == node.id);
        lines.extend(outgoing.map(|to| format_synergy("trees.synergy_to", other.name.clone(), to.more)));
    }
    if !node.description.is_empty() {
        lines.push((node.description.clone(), tooltips::FLAVOR_FONT));
    }

    lines.extend(hero.get_skill_locks(content, tree, node).into_iter().filter_map(|lock| {
        let text = match lock {
            SkillLock::MaxRank => return None,
            SkillLock::Unimplemented => game.get_text("trees.unbuilt").to_owned(),
            SkillLock::Tier(points) => {
                game.format_text("trees.needs_points", &[("points", &points), ("tree", &tree.name)])
            }
            SkillLock::Prerequisite(id) => game.format_text("trees.needs_node", &[("node", &get_node_name(id))]),
            SkillLock::NoPoints => game.get_text("trees.no_points").to_owned(),
        };
        Some((text, ERROR_FONT))
    }));
    if rank > 0 && node.skill.is_some() && !hero.hotbar.contains(&node.skill) {
        lines.push((game.get_text("trees.unslotted").to_owned(), CAPTION_FONT));
    }
    lines
}
