//! Cross-field content validation: inconsistent sizes, unreachable dialogue nodes and objectives that cannot be
//! completed.

mod rooms;
mod scripts;
mod sprites;
mod story_analyzer;

use super::defs::{
    Affix, CreatureDef, Dialogue, Item, LevelDef, MAX_CREATURE_SKILLS, MAX_TONES, Objective, PasteTree, Quest,
    Solidity, is_marker,
};
use super::import::format_suggestion;
use super::{Content, ContentKind, Diagnostics, Id};
use std::collections::{BTreeSet, HashMap};
use story_analyzer::StoryAnalyzer;

/// By content type and index, the file and JSON path of the definition.
pub type SourceLocations = HashMap<(&'static str, usize), String>;

pub fn validate_content(content: &Content, locations: &SourceLocations, report: &mut Diagnostics) {
    sprites::validate_sprites(content, report);
    let mut validator = Validator { content, locations, report, analyzer: StoryAnalyzer::new(content) };
    content.levels.ids().for_each(|id| validator.validate_level(id));
    content.dialogues.ids().for_each(|id| validator.validate_dialogue(id));
    content.quests.ids().for_each(|id| validator.validate_quest(id));
    for (id, cutscene) in content.cutscenes.iter() {
        let errors = scripts::validate_choices(&validator.analyzer, cutscene.pages.iter().map(|page| &page.when));
        errors.into_iter().for_each(|error| validator.warn(id, error));
    }
    for (id, stage) in content.stages.iter() {
        let errors = scripts::validate_choices(&validator.analyzer, stage.layers.iter().map(|layer| &layer.when));
        errors.into_iter().for_each(|error| validator.warn(id, error));
        for &included in stage.include.iter().filter(|&&included| !content.stages[included].include.is_empty()) {
            let name = content.stages.get_name(included);
            validator.warn(id, format!("include: what \"{name}\" includes is not drawn; list those stages here too"));
        }
    }
    content.creatures.ids().for_each(|id| validator.validate_creature(id));
    content.paste_trees.ids().for_each(|id| validator.validate_paste_tree(id));
    content.items.ids().for_each(|id| validator.validate_item(id));
    content.affixes.ids().for_each(|id| validator.validate_affix(id));
    for (id, set) in content.skill_trees.iter() {
        let errors = super::loader::skill_trees::validate_trees(content, content.skill_trees.get_name(id), &set.trees);
        errors.into_iter().for_each(|error| validator.warn(id, error));
    }
    for (id, song) in content.songs.iter() {
        song.validate().into_iter().for_each(|error| validator.warn(id, error));
    }
    for (id, _) in content.sounds.iter().filter(|(_, sound)| sound.tones.len() > MAX_TONES) {
        validator.warn(id, format!("tones: only the first {MAX_TONES} are played"));
    }
    for (id, tileset) in content.tilesets.iter() {
        for tile in ["floor", "wall"].into_iter().filter(|tile| !tileset.0.contains_key(*tile)) {
            validator.warn(id, format!("it has no \"{tile}\" tile"));
        }
        for (name, art) in &tileset.0 {
            if !art.has_image() {
                validator.warn(id, format!("{name}: it has no image, so it is drawn magenta"));
            }
            if let Some(base) = art.base_tile.as_ref().filter(|base| tileset.get_art(base).is_none()) {
                validator.warn(id, format!("{name}.base_tile: there is no tile \"{base}\""));
            }
        }
    }
}

struct Validator<'a> {
    content: &'a Content,
    locations: &'a SourceLocations,
    report: &'a mut Diagnostics,
    analyzer: StoryAnalyzer<'a>,
}

impl Validator<'_> {
    fn warn<T: ContentKind>(&mut self, id: Id<T>, message: String) {
        let location = self.locations.get(&(T::KEY, id.index())).map_or("", String::as_str);
        self.report.warn(format!("{location}: {message}"));
    }

    fn validate_level(&mut self, id: Id<LevelDef>) {
        let content = self.content;
        let level_def = &content.levels[id];
        let map = &level_def.tile_map;
        scripts::validate_scripts(content, &self.analyzer, level_def)
            .into_iter()
            .chain(rooms::validate_rooms(content, level_def))
            .for_each(|error| self.warn(id, error));
        if level_def.generator.is_some() || level_def.tiled_art.is_some() {
            return;
        }
        if map.names.iter().all(|tile| content.get_tile_solidity(level_def, tile) != Solidity::Open) {
            return self
                .warn(id, "it has no \"generator\" and no floor in \"tile_map\", so it is an empty room".into());
        }
        for (key, declared, actual) in [("width", level_def.width, map.width), ("height", level_def.height, map.height)]
        {
            if let Some(declared) = declared.filter(|&declared| usize::from(declared) != actual) {
                self.warn(id, format!("{key}: declared as {declared}, but tile_map gives {actual}"));
            }
        }
        let tileset = level_def.tileset.unwrap_or(content.rules.tileset);
        for tile in &map.names {
            if !is_marker(tile) && content.tilesets[tileset].get_art(tile).is_none() {
                let tileset_name = content.tilesets.get_name(tileset);
                self.warn(
                    id,
                    format!("tile_map: the tileset \"{tileset_name}\" has no tile \"{tile}\", so \"unknown\" is drawn"),
                );
            }
        }
        for (index, enemy) in level_def.enemies.iter().enumerate() {
            if !(0.0..map.width as f32).contains(&enemy.x) || !(0.0..map.height as f32).contains(&enemy.y) {
                self.warn(
                    id,
                    format!("enemies[{index}]: the position is outside the map, so the nearest floor tile is used"),
                );
            }
        }
    }

    fn validate_dialogue(&mut self, id: Id<Dialogue>) {
        let dialogue = &self.content.dialogues[id];
        let starts = dialogue.starts.iter().map(|start| ("starts".to_owned(), start.node.as_str()));
        let mut pending: Vec<_> = starts.chain([("start_node".to_owned(), dialogue.start_node.as_str())]).collect();
        let mut reached = BTreeSet::new();
        while let Some((link_path, name)) = pending.pop() {
            match dialogue.nodes.get(name) {
                None => {
                    let hint = format_suggestion(name, dialogue.nodes.keys().map(String::as_str));
                    self.warn(
                        id,
                        format!("{link_path}: there is no node \"{name}\"{hint}, so the dialogue ends there"),
                    );
                }
                Some(node) if reached.insert(name) => {
                    let options = node.options.iter().enumerate();
                    pending.extend(options.filter_map(|(index, option)| {
                        Some((format!("nodes.{name}.options[{index}]"), option.next_node_id()?))
                    }));
                }
                Some(_) => {}
            }
        }
        for name in dialogue.nodes.keys().filter(|name| !reached.contains(name.as_str())) {
            self.warn(id, format!("nodes.{name}: the node is unreachable: nothing leads to it"));
        }
        let conditions =
            dialogue.starts.iter().map(|start| &start.when).chain(dialogue.all_options().map(|option| &option.when));
        scripts::validate_choices(&self.analyzer, conditions).into_iter().for_each(|error| self.warn(id, error));
        for name in reached.difference(&self.analyzer.find_reachable_nodes(id)) {
            self.warn(id, format!("nodes.{name}: the node is unreachable: the conditions that lead to it never hold"));
        }
        let town_npcs = &self.content.levels[self.content.rules.town].npcs;
        for (name, speaker) in dialogue.nodes.iter().filter_map(|(name, node)| Some((name, node.speaker.as_ref()?))) {
            if town_npcs.iter().all(|npc| npc.id != *speaker) {
                self.warn(id, format!("nodes.{name}.voice: no NPC in town has the id \"{speaker}\""));
            }
        }
    }

    fn validate_quest(&mut self, id: Id<Quest>) {
        let content = self.content;
        for (index, objective) in content.quests[id].objectives.iter().enumerate() {
            let has_trigger = content.creatures.ids().any(|creature| objective.matches_kill(content, creature))
                || content.items.ids().any(|item| objective.matches_item(content, item))
                || (content.dialogues.values().flat_map(|dialogue| dialogue.nodes.values()))
                    .flat_map(|node| &node.options)
                    .any(|option| {
                        option.completes_objective.as_ref().is_some_and(|action| objective.matches_action(action))
                    });
            let objects = content.quests[id].levels.iter().flat_map(|&level_id| &content.levels[level_id].objects);
            let objects = objects.filter(|object| object.matches_objective(objective)).count() as u32;
            let Objective { verb, target, count, .. } = objective;
            if !has_trigger && (1..*count).contains(&objects) {
                self.warn(id, format!("objectives[{index}]: count is {count}, but only {objects} objects complete it"));
            } else if !has_trigger && objects == 0 {
                self.warn(
                    id,
                    format!("objectives[{index}]: no enemy, item or dialogue option completes \"{verb} {target}\""),
                );
            }
        }
    }

    fn validate_creature(&mut self, id: Id<CreatureDef>) {
        let creature = &self.content.creatures[id];
        if creature.health <= 0.0 {
            self.warn(id, format!("health: must be greater than 0, got {}; using 1", creature.health));
        }
        if creature
            .phases
            .iter()
            .map(|phase| &phase.skills)
            .chain([&creature.skills])
            .any(|skills| skills.len() > MAX_CREATURE_SKILLS)
        {
            self.warn(
                id,
                format!("skills: only the first {MAX_CREATURE_SKILLS} are used, including its basic attacks"),
            );
        }
    }

    fn validate_item(&mut self, id: Id<Item>) {
        let Some(base) = self.content.items[id].base.map(|base| &self.content.items[base]) else { return };
        if base.slot.is_none() || base.base.is_some() {
            self.warn(id, format!("base: \"{}\" must be gear that is not itself a unique", base.name));
        }
    }

    fn validate_affix(&mut self, id: Id<Affix>) {
        let Affix { slots, tiers, power, .. } = &self.content.affixes[id];
        if slots.is_empty() || tiers.is_empty() {
            self.warn(id, "it needs \"slots\" and \"tiers\", so it never rolls".into());
        }
        if tiers.iter().any(|tier| tier.roll[0] > tier.roll[1])
            || !tiers.is_sorted_by_key(|tier| (tier.level, tier.roll))
        {
            self.warn(id, "tiers: levels and rolls must rise from first to last".into());
        }
        if power.triggered_effects.iter().any(|effect| effect.is_stateful()) {
            self.warn(id, "power: a rule with \"every\" or \"cooldown\" does not scale with the roll".into());
        }
    }

    fn validate_paste_tree(&mut self, id: Id<PasteTree>) {
        let nodes = &self.content.paste_trees[id].nodes;
        for (index, node) in nodes.iter().enumerate() {
            for missing in node.prerequisites.iter().filter(|name| nodes.iter().all(|other| other.id != **name)) {
                self.warn(id, format!("nodes[{index}].after: there is no node \"{missing}\""));
            }
        }
    }
}
