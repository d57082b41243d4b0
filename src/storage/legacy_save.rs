//! Imports legacy saves from the Python game, which have no `version` and identify quests only by name.
//!
//! A quest is first stored under the placeholder id `NAME | VERB TARGET | VERB TARGET`, with a count per objective.
//! Later saves keep that id until the content has a quest of that name, whose objectives may differ.

use super::save::{SaveData, find_class, start_first_quest};
use crate::content::import::JsonReader;
use crate::content::{Content, CreatureDef, Quest, is_same_name};
use crate::sim::{Hero, PlayStats, QuestProgress, StoryState};
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::{collections::BTreeSet, hash::Hasher};

const SEPARATOR: &str = " | ";

#[derive(Deserialize)]
struct LegacySaveFile {
    class: String,
    level: u32,
    #[serde(default)]
    paste_tree: PasteTree,
    #[serde(default)]
    quest_tracker: QuestTracker,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PasteTree {
    acquired_paste_nodes: Vec<String>,
    /// Legacy saves may hold a fractional amount.
    paste: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct QuestTracker {
    active_quests: Vec<LegacyQuest>,
    completed_quests: Vec<LegacyQuest>,
    /// -1 for none.
    current_active_quest_index: i64,
}

#[derive(Deserialize)]
struct LegacyQuest {
    name: String,
    #[serde(default)]
    objectives: Vec<LegacyObjective>,
    #[serde(default)]
    is_completed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LegacyObjective {
    #[serde(rename = "type")]
    verb: String,
    target: String,
    count: u32,
}

/// These saves have no seed, and the seed identifies the hero, so it is a hash of the whole file.
pub fn derive_seed(file: &Value) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(file.to_string().as_bytes());
    hasher.finish()
}

pub fn import_save(content: &Content, value: &Value) -> Result<SaveData> {
    let LegacySaveFile { class, level, paste_tree, quest_tracker } = JsonReader::deserialize_strict(value)?;
    ensure!(level > 0, "level: must be at least 1, got {level}");
    ensure!(paste_tree.paste >= 0.0, "paste_tree.paste: must not be negative, got {}", paste_tree.paste);
    let mut hero = Hero::new(content, find_class(content, &class)?);
    hero.level = level.min(content.rules.hero.max_level.max(1));
    hero.paste = paste_tree.paste as u64;
    hero.paste_nodes = remove_duplicates(paste_tree.acquired_paste_nodes);

    let story = quest_tracker.into_story(content);
    Ok(SaveData {
        seed: derive_seed(value),
        hero,
        story,
        play_stats: PlayStats::default(),
        vitals: None,
        position: None,
        checkpoint: None,
        saved_at: None,
    })
}

impl QuestTracker {
    fn into_story(self, content: &Content) -> StoryState {
        let (done, active): (Vec<_>, Vec<_>) = self.active_quests.into_iter().partition(|quest| quest.is_completed);
        let progress = |quest: LegacyQuest| {
            let objectives = quest.objectives.iter().map(|old| format!("{SEPARATOR}{} {}", old.verb, old.target));
            let id = quest.name + &objectives.collect::<String>();
            QuestProgress { id, counts: quest.objectives.iter().map(|objective| objective.count).collect() }
        };
        let mut story = StoryState {
            active: active.into_iter().map(progress).collect(),
            completed: self.completed_quests.into_iter().chain(done).map(|quest| quest.name).collect(),
            tracked: self.current_active_quest_index.try_into().unwrap_or(0),
            ..StoryState::default()
        };
        if story.active.is_empty() && story.completed.is_empty() {
            start_first_quest(content, &mut story);
        }
        story
    }
}

pub fn get_quest_name(id: &str) -> &str {
    id.split(SEPARATOR).next().unwrap_or(id)
}

/// Replaces each placeholder quest id with the real id, if the content now has a quest of that name.
pub fn resolve_quest_ids(content: &Content, story: &mut StoryState) {
    let find_by_name = |id: &str| {
        content.quests.values().find(|quest| {
            content.quests.find_id(id).is_none()
                && is_same_name(content.locales.get_english_name::<Quest>(&quest.id, &quest.name), get_quest_name(id))
        })
    };
    let resolved = story.completed.iter().map(|id| find_by_name(id).map_or(id, |quest| &quest.id).clone());
    story.completed = remove_duplicates(resolved.collect());
    for progress in &mut story.active {
        if let Some(quest) = find_by_name(&progress.id) {
            *progress = QuestProgress { id: quest.id.clone(), counts: migrate_counts(content, quest, progress) };
        }
    }
    let tracked = story.active.get(story.tracked).map(|progress| progress.id.clone());
    let mut seen: BTreeSet<_> = story.completed.iter().cloned().collect();
    story.active.retain(|progress| seen.insert(progress.id.clone()));
    story.tracked = story.active.iter().position(|progress| Some(&progress.id) == tracked.as_ref()).unwrap_or(0);
}

/// Matches objectives by target rather than index, since current quests have extra boss objectives.
fn migrate_counts(content: &Content, quest: &Quest, old: &QuestProgress) -> Vec<u32> {
    let legacy_objectives = old.id.split(SEPARATOR).skip(1).map(|text| text.split_once(' ').unwrap_or((text, "")));
    let legacy_objectives: Vec<_> = legacy_objectives.zip(&old.counts).collect();
    let counts = quest.objectives.iter().map(|objective| {
        let is_same = |verb: &str, target: &str| {
            let mut kill_targets = content.creatures.ids().filter(|&id| objective.matches_kill(content, id));
            is_same_name(target, &objective.target)
                || kill_targets.any(|id| {
                    is_same_name(
                        target,
                        content.locales.get_english_name::<CreatureDef>(
                            content.creatures.get_name(id),
                            &content.creatures[id].name,
                        ),
                    )
                })
                || is_same_name(
                    &format!("{verb} {target}"),
                    objective.english_description.as_ref().unwrap_or(&objective.description),
                )
        };
        let found = legacy_objectives.iter().find(|((verb, target), _)| is_same(verb, target));
        found.map_or(0, |&(_, &count)| count.min(objective.count))
    });
    counts.collect()
}

fn remove_duplicates(mut names: Vec<String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}
