//! Invariants of the built-in content.

use super::arena::get_builtin_content;
use tithefall::content::{
    CreatureDef, Delivery, Effect, Id, LevelDef, LoadOptions, LoadResult, Pattern, Skill, load_content,
};

fn get_enemies() -> impl Iterator<Item = &'static CreatureDef> {
    get_builtin_content().creatures.values().filter(|creature| creature.is_hostile())
}

fn get_skill_ids(creature: &CreatureDef) -> Vec<Id<Skill>> {
    let mut skills: Vec<_> =
        creature.phases.iter().flat_map(|phase| &phase.skills).chain(&creature.skills).copied().collect();
    skills.sort();
    skills.dedup();
    skills
}

#[test]
fn the_built_in_content_loads_without_a_warning() {
    let LoadResult { report, .. } = load_content(&LoadOptions::default()).unwrap();
    assert!(report.errors.is_empty() && report.warnings.is_empty(), "{report:#?}");
}

#[test]
fn every_boss_has_phases_with_lines_three_telegraphed_attacks_of_its_own_and_an_arena() {
    let content = get_builtin_content();
    let bosses: Vec<_> = content.creatures.iter().filter(|(_, creature)| creature.is_boss()).collect();
    assert!(bosses.len() >= 5);
    for &(id, boss) in &bosses {
        assert!(boss.phases.len() >= 2 && boss.phases.iter().all(|phase| !phase.line.is_empty()), "{}", boss.name);
        let is_own =
            |skill: &Id<Skill>| get_enemies().filter(|other| get_skill_ids(other).contains(skill)).count() == 1;
        let attacks = get_skill_ids(boss).into_iter().filter(is_own).filter(|&skill| content.skills[skill].telegraph);
        assert!(attacks.count() >= 3, "{}", boss.name);
        let spawns_boss =
            |level_def: &&LevelDef| {
                level_def.enemies.iter().filter_map(|placed| placed.creature).any(|placed| {
                    placed == id || content.creatures[placed].by_class.values().any(|&variant| variant == id)
                })
            };
        let floors = usize::from(content.catacombs.find_first_floor(Some(id), None).is_some());
        assert_eq!(content.levels.values().filter(spawns_boss).count() + floors, 1, "{}", boss.name);
    }
}

#[test]
fn only_bosses_attack_from_more_than_eight_tiles() {
    for enemy in get_enemies().filter(|enemy| !enemy.is_boss()) {
        for skill in enemy.skills.iter().map(|&skill| &get_builtin_content().skills[skill]) {
            assert!(skill.damage.is_none() || skill.range <= 8.0, "{}", enemy.name);
        }
    }
}

#[test]
fn enemy_projectiles_have_warm_colors_and_use_all_five_patterns() {
    let mut patterns = Vec::new();
    for skill in get_enemies().flat_map(get_skill_ids).map(|skill| &get_builtin_content().skills[skill]) {
        if let Delivery::Projectile(volley) = skill.delivery {
            let [red, green, blue] = skill.visuals.color;
            assert!(red >= 200 && red >= green && red > blue, "{}", skill.name);
            patterns.push(volley.pattern);
        }
    }
    for pattern in [Pattern::Single, Pattern::Spread, Pattern::Burst, Pattern::Circle, Pattern::Spiral] {
        assert!(patterns.contains(&pattern), "{pattern:?}");
    }
}

#[test]
fn every_enemy_spawns_in_some_level() {
    let content = get_builtin_content();
    for (id, enemy) in content.creatures.iter().filter(|(_, creature)| creature.is_hostile()) {
        let is_match = |other: Id<CreatureDef>| {
            other == id || content.creatures[other].by_class.values().any(|&variant| variant == id)
        };
        let spawns_enemy = |level_def: &LevelDef| level_def.creature_types().any(is_match);
        assert!(
            content.levels.values().any(spawns_enemy) || content.catacombs.creature_types().any(is_match),
            "{}",
            enemy.name
        );
    }
}

#[test]
fn every_status_has_a_source_and_an_icon() {
    let content = get_builtin_content();
    let nodes = content.paste_trees.values().flat_map(|tree| &tree.nodes).map(|node| &node.power);
    let powers = nodes.chain(content.modifiers.values().map(|modifier| &modifier.power));
    let powers = powers.chain(content.classes.ids().flat_map(|id| content.get_skill_nodes(id)).map(|node| &node.power));
    let powers = powers.chain(content.items.values().map(|item| &item.power));
    let powers = powers.chain(content.creatures.values().map(|creature| &creature.power));
    let of_skills = content.skills.values().flat_map(|skill| {
        let core = if let Delivery::Nova(nova) = &skill.delivery { &nova.core_effects[..] } else { &[] };
        skill.effects.iter().chain(&skill.on_use).chain(core)
    });
    let effects = powers.flat_map(|power| &power.triggered_effects).flat_map(|rule| &rule.effects).chain(of_skills);
    let applied = effects.filter_map(|effect| match effect {
        Effect::Inflict(application) | Effect::Gain(application) => Some(application.status),
        _ => None,
    });
    let obtainable: Vec<_> = applied.chain(content.modifiers.values().filter_map(|modifier| modifier.status)).collect();
    for (id, status) in content.statuses.iter() {
        let is_ward = get_enemies().any(|enemy| enemy.ward.is_some_and(|ward| ward.status == id));
        assert!((obtainable.contains(&id) || is_ward) && status.icon.is_some(), "{}", status.name);
    }
}

#[test]
fn descriptions_contain_no_hardcoded_numbers() {
    let content = get_builtin_content();
    let nodes = content.paste_trees.values().flat_map(|tree| &tree.nodes).map(|node| &node.description);
    let skills = content.skills.values().map(|skill| &skill.description);
    for text in nodes.chain(skills).chain(content.items.values().map(|item| &item.description)) {
        assert!(!text.contains(|c: char| c.is_ascii_digit()), "{text}");
    }
}
