//! Normalization: computes default and derived fields after deserialization.

use crate::content::defs::{
    CreatureDef, Damage, Delivery, Dialogue, DialogueOption, LevelDef, Objective, Skill, SkillKind, SkillVisuals,
    Summon, UNITS_PER_TILE, Volley,
};
use crate::content::{Content, Id, Ticks};
use std::collections::{BTreeMap, BTreeSet};

pub fn finalize_content(content: &mut Content) {
    macro_rules! name_after_id {
        ($($table:ident)*) => {$(
            for id in content.$table.ids() {
                let written = &content.$table[id].name;
                if written.is_empty() || written == content.$table.get_name(id) {
                    content.$table[id].name = to_title_case(content.$table.get_name(id));
                }
            }
        )*};
    }
    name_after_id!(classes skills statuses modifiers creatures items affixes quests levels);
    for id in content.items.ids() {
        if let Some(base) = content.items[id].base {
            content.items[id].slot = content.items[base].slot;
        }
    }
    super::skill_trees::finalize_trees(content);
    for id in content.creatures.ids() {
        add_basic_attacks(content, id);
    }
    for id in content.quests.ids() {
        content.quests[id].id = content.quests.get_name(id).to_owned();
        content.quests[id].objectives.iter_mut().for_each(parse_objective_description);
        content.quests[id].levels = find_reachable_levels(content, content.quests[id].level_id);
    }
    content.dialogues.ids().for_each(|id| normalize_node_links(&mut content.dialogues[id]));
    for id in content.levels.ids() {
        content.levels[id].level = content.levels[id].level.clamp(1, content.rules.hero.max_level.max(1));
    }
}

/// `first` and every level reachable from it, in breadth-first order.
fn find_reachable_levels(content: &Content, first: Option<Id<LevelDef>>) -> Vec<Id<LevelDef>> {
    let (mut levels, mut next_index) = (Vec::from_iter(first), 0);
    while let Some(&level_id) = levels.get(next_index) {
        next_index += 1;
        for linked in content.levels[level_id].linked_levels() {
            if !levels.contains(&linked) {
                levels.push(linked);
            }
        }
    }
    levels
}

/// Resolves links to dialogue nodes case-insensitively.
fn normalize_node_links(dialogue: &mut Dialogue) {
    let names: BTreeSet<String> = dialogue.nodes.keys().cloned().chain([DialogueOption::END.to_owned()]).collect();
    let by_lowercase: BTreeMap<_, _> = names.iter().map(|name| (name.to_lowercase(), name)).collect();
    let options = dialogue.nodes.values_mut().flat_map(|node| &mut node.options);
    let links = options.filter_map(|option| option.next_node.as_mut());
    for link in links.chain(dialogue.starts.iter_mut().map(|start| &mut start.node)).chain([&mut dialogue.start_node]) {
        if !names.contains(link)
            && let Some(name) = by_lowercase.get(&link.to_lowercase())
        {
            link.clone_from(name);
        }
    }
}

pub(crate) fn to_title_case(id: &str) -> String {
    let word =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    id.split('_').map(word).collect::<Vec<_>>().join(" ")
}

/// Converts `attack_range`, `spawn_on_cooldown` and related fields into regular skills.
fn add_basic_attacks(content: &mut Content, id: Id<CreatureDef>) {
    let (creature, rules) = (&content.creatures[id], &content.rules.enemies);
    let get_timing = |cooldown: Ticks| {
        (Ticks::from_millis(300).min(cooldown.mul_f32(0.4)), Ticks::from_millis(250).min(cooldown.mul_f32(0.4)))
    };
    let (windup, recovery) = get_timing(creature.attack_cooldown);
    let attack = Skill {
        name: creature.name.clone(),
        cooldown: creature.attack_cooldown,
        windup,
        recovery,
        damage: Some(Damage::default()),
        effects: creature.on_hit.clone(),
        ..Skill::default()
    };
    let mut basic_attacks = Vec::new();
    if creature.spawn_on_cooldown && !creature.enemies_to_spawn.is_empty() {
        let summon = Summon {
            creatures: creature.enemies_to_spawn.clone(),
            min: 1,
            max: 1,
            limit: creature.max_spawned_enemies,
            lifetime: None,
        };
        let (cooldown, range) = (creature.spawn_cooldown, rules.aggro_range * 1.5);
        basic_attacks.push((
            "spawn",
            Skill { cooldown, range, delivery: Delivery::Summon(summon), damage: None, ..attack.clone() },
        ));
    }
    let is_ranged = creature.attack_range > 0.0;
    if creature.melee && (!is_ranged || creature.is_hostile()) {
        // For a ranged enemy, `attack_cooldown` belongs to the projectile.
        let cooldown = if is_ranged { CreatureDef::default().attack_cooldown } else { creature.attack_cooldown };
        let (windup, recovery) = get_timing(cooldown);
        let (range, kind, delivery) = (creature.melee_range, SkillKind::Melee, Delivery::Touch);
        basic_attacks.push(("melee", Skill { range, kind, delivery, cooldown, windup, recovery, ..attack.clone() }));
    }
    if is_ranged {
        let range = creature.attack_range / UNITS_PER_TILE;
        let range = if creature.is_boss() { range } else { range.min(rules.max_projectile_range) };
        let volley =
            Volley { pattern: creature.ranged_attack_pattern, speed: rules.projectile_speed, distance: range + 2.0 };
        let visuals = SkillVisuals { sprite: creature.projectile_sprite_path, ..SkillVisuals::default() };
        basic_attacks.push(("shot", Skill { range, delivery: Delivery::Projectile(volley), visuals, ..attack }));
    }
    let name = content.creatures.get_name(id).to_owned();
    let basic_attacks: Vec<_> = basic_attacks
        .into_iter()
        .map(|(suffix, skill)| content.skills.push(format!("{name}:{suffix}"), skill))
        .collect();
    let creature = &mut content.creatures[id];
    creature.skills.extend(&basic_attacks);
    creature.phases.iter_mut().for_each(|phase| phase.skills.extend(&basic_attacks));
}

/// Parses a description such as "Kill 4 Pipe Rats" to fill in any missing `verb`, `count` and `target`.
fn parse_objective_description(objective: &mut Objective) {
    const NUMBER_WORDS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let number = |word: &str| {
        let word_index = NUMBER_WORDS.iter().position(|number| number.eq_ignore_ascii_case(word));
        word.parse().ok().or(word_index.map(|index| index as u32 + 1))
    };
    let mut words =
        objective.english_description.as_ref().unwrap_or(&objective.description).split_whitespace().peekable();
    let verb = words.next().unwrap_or_default();
    while words.next_if(|word| matches!(*word, "to" | "with" | "at" | "least" | "all")).is_some() {}
    let count = words.next_if(|word| number(word).is_some()).and_then(number);
    if objective.verb.is_empty() {
        objective.verb = verb.to_owned();
    }
    objective.verb = match objective.verb.to_lowercase().as_str() {
        "slay" | "defeat" | "beat" | "destroy" => Objective::KILL.to_owned(),
        "gather" => Objective::COLLECT.to_owned(),
        verb => verb.to_owned(),
    };
    if objective.target.is_empty() {
        objective.target = words.collect::<Vec<_>>().join(" ");
    }
    if objective.count == 0 {
        objective.count = count.unwrap_or(1).max(1);
    }
}
