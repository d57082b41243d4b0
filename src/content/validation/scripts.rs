//! Validation of a level's scripted objects and triggers.

use super::story_analyzer::StoryAnalyzer;
use crate::content::Content;
use crate::content::defs::{Delivery, LevelDef, StoryCondition};

pub fn validate_scripts(content: &Content, analyzer: &StoryAnalyzer, level_def: &LevelDef) -> Vec<String> {
    let mut errors = Vec::new();
    let check_object_exists = |path: String, id: &String| {
        level_def.find_object_index(id).is_none().then(|| format!("{path}: there is no object \"{id}\" in this level"))
    };
    for (index, object) in level_def.objects.iter().enumerate() {
        let mut add_error = |message: &str| errors.push(format!("objects[{index}]: {message}"));
        if level_def.find_object_index(&object.id) != Some(index) {
            add_error(&format!("the id \"{}\" is used twice, so both objects share one completion state", object.id));
        }
        if object.prop.is_none() && object.trigger_radius <= 0.0 && object.name.is_empty() {
            add_error(&format!("\"{}\" has no name, prop or \"within\", so it cannot be activated", object.id));
        }
        let activates_object = |id| content.dialogues[id].all_options().any(|option| option.uses_object);
        if !object.is_lore() && !object.dialogue_id.is_none_or(activates_object) {
            add_error("no option of its dialogue has \"uses_object\", so it cannot be completed");
        }
        if let Some(escort) = &object.escort {
            errors.extend(check_object_exists(format!("objects[{index}].escort"), &escort.destination));
        }
    }
    for (index, trigger) in level_def.triggers.iter().enumerate() {
        errors.extend(
            trigger
                .during
                .iter()
                .chain(&trigger.near)
                .filter_map(|id| check_object_exists(format!("cues[{index}]"), id)),
        );
        for (hazard_index, hazard) in trigger.hazards.iter().enumerate() {
            if !matches!(content.skills[hazard.skill].delivery, Delivery::Zone(_) | Delivery::Projectile(_)) {
                errors.push(format!("cues[{index}].hazards[{hazard_index}]: its skill must be a zone or a projectile"));
            }
        }
        if trigger.convoy.as_ref().is_some_and(|convoy| convoy.route.len() < 2) {
            errors.push(format!("cues[{index}].convoy.route: fewer than 2 points, so no wagon spawns"));
        }
    }
    for spawn in level_def.pack_spawns.iter().filter(|spawn| !(1..=level_def.packs.len()).contains(&spawn.pack)) {
        errors.push(format!("camps: there is no pack {}; pack numbers start at 1", spawn.pack));
    }
    let conditions = (level_def.objects.iter().map(|object| &object.when))
        .chain(level_def.triggers.iter().map(|trigger| &trigger.when))
        .chain(level_def.ambiences.iter().map(|ambience| &ambience.when))
        .chain(level_def.props.iter().map(|prop| &prop.when))
        .chain(level_def.npcs.iter().map(|npc| &npc.when));
    errors.extend(validate_choices(analyzer, conditions));
    errors
}

pub fn validate_choices<'a>(
    analyzer: &StoryAnalyzer,
    conditions: impl Iterator<Item = &'a StoryCondition>,
) -> Vec<String> {
    let unknown: std::collections::BTreeSet<_> =
        conditions.filter_map(|when| analyzer.find_unknown_choice(when)).collect();
    unknown.into_iter().map(|choice| format!("when: no option or object remembers \"{choice}\"")).collect()
}
