//! The save format, and its conversion to and from `GameState`. `docs/saves.md` describes it.

use super::gear::{SavedInventory, list_unresolved_gear};
use super::{Header, Uid, ensure_version, legacy_save};
use crate::content::import::{JsonReader, format_suggestion};
use crate::content::{Class, Content, Id, LevelDef};
use crate::sim::{
    Checkpoint, Enhancements, GameState, HOTBAR_SLOTS, Hero, Loot, PlayStats, PlayerId, QuestProgress, StoryState,
    Vitals,
};
use anyhow::{Context, Result, bail, ensure};
use glam::{Vec2, vec2};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub const VERSION: u32 = 2;
const QUEST_TRACKER: &str = "quest_tracker";

/// Every key is required, since a missing one indicates corruption, except `quest_tracker` and keys added later.
#[derive(Clone, Serialize, Deserialize)]
pub struct SaveFile {
    version: u32,
    saved_at: String,
    /// These three are absent from format 1. `Lineage` describes them.
    pub hero_id: Option<Uid>,
    pub branch_id: Option<Uid>,
    #[serde(default)]
    pub sequence: u64,
    #[serde(serialize_with = "serialize_as_string")]
    seed: u64,
    pub class: String,
    level: u32,
    experience: u64,
    #[serde(rename = "place")]
    level_name: String,
    x: f32,
    y: f32,
    checkpoint: Option<Checkpoint>,
    stats: Vitals,
    enhancements: Enhancements,
    #[serde(default)]
    skill_ranks: BTreeMap<String, u8>,
    skills: Vec<String>,
    hotbar: [Option<String>; HOTBAR_SLOTS],
    paste_tree: PasteTree,
    scrap: u64,
    bag: BTreeMap<String, u32>,
    #[serde(default)]
    gear: SavedInventory,
    quest_tracker: Option<QuestTracker>,
    choices: BTreeSet<String>,
    tiers: BTreeMap<String, u32>,
    #[serde(rename = "tally")]
    play_stats: PlayStats,
}

#[derive(Clone, Serialize, Deserialize)]
struct PasteTree {
    acquired_paste_nodes: Vec<String>,
    paste: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct QuestTracker {
    active_quests: Vec<QuestProgress>,
    completed_quests: Vec<String>,
    current_active_quest_index: usize,
}

/// Many JSON tools would round a 64-bit integer.
fn serialize_as_string<S: serde::Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

/// A parsed and validated save. The save menu lists these without generating a town for each.
pub struct SaveData {
    pub seed: u64,
    pub hero: Hero,
    pub story: StoryState,
    pub play_stats: PlayStats,
    pub vitals: Option<Vitals>,
    /// The hero's position, if saved in town.
    pub position: Option<Vec2>,
    /// Where to restart without a snapshot, if saved outside town.
    pub checkpoint: Option<(Id<LevelDef>, Checkpoint)>,
    /// `None` for legacy saves.
    pub saved_at: Option<Timestamp>,
}

impl SaveData {
    pub fn from_json(content: &Content, mut value: Value) -> Result<Self> {
        let version = JsonReader::deserialize_strict::<Header>(&value)?.version;
        version.map_or(Ok(()), |version| ensure_version(version, VERSION))?;
        drop_empty_tracker(&mut value)?;
        ensure_not_misspelled(&value, "gear")?;
        // A current save that has lost its `version` must not be imported as a legacy save, which would discard most of
        // it.
        let is_legacy = version.is_none() && value.get("tally").is_none();
        let mut saved = if is_legacy {
            legacy_save::import_save(content, &value)?
        } else {
            JsonReader::deserialize_strict::<SaveFile>(&value)?.into_save_data(content)?
        };
        legacy_save::resolve_quest_ids(content, &mut saved.story);
        Ok(saved)
    }

    /// A new state in town with everything that the hero has earned.
    pub fn into_state(self, content: &Content) -> GameState {
        let mut state = GameState::resume(content, self.seed, self.hero, self.story, self.play_stats);
        state.restore_saved_hero(content, self.vitals, self.position);
        state
    }
}

impl SaveFile {
    pub fn from_state(content: &Content, state: &GameState) -> Self {
        // Exhaustive destructuring makes a new field a compile error here, instead of being omitted from saves.
        let Hero {
            class,
            level,
            experience,
            enhancements,
            skill_ranks,
            paste,
            paste_nodes,
            scrap,
            item_counts: bag,
            inventory: gear,
            hotbar,
        } = state.clone_hero_for_save(PlayerId::HOST);
        let StoryState { active, completed, tracked, choices, tiers } = state.story.clone();
        let skill_name = |skill| content.skills.get_name(skill).to_owned();
        // Credit uncollected paste pickups, as leaving through a portal does.
        let paste = state.world.pickups.iter().fold(paste, |paste, pickup| match pickup.loot {
            Loot::Paste(amount) => paste.saturating_add(amount),
            _ => paste,
        });
        let position = state.world.actors[PlayerId::HOST].position;
        Self {
            version: VERSION,
            saved_at: Timestamp::now().to_string(),
            hero_id: None,
            branch_id: None,
            sequence: 0,
            seed: state.seed,
            class: content.classes.get_name(class).to_owned(),
            level,
            experience,
            level_name: content.levels.get_name(state.world.level_id).to_owned(),
            x: position.x,
            y: position.y,
            checkpoint: state.get_checkpoint(content),
            stats: state.get_vitals(PlayerId::HOST),
            enhancements,
            skill_ranks,
            skills: state.get_host_hero().get_known_skills(content).into_iter().map(skill_name).collect(),
            hotbar: hotbar.map(|slot| slot.map(skill_name)),
            paste_tree: PasteTree { acquired_paste_nodes: paste_nodes, paste },
            scrap,
            bag,
            gear: SavedInventory::from_inventory(gear),
            quest_tracker: Some(QuestTracker {
                active_quests: active,
                completed_quests: completed,
                current_active_quest_index: tracked,
            }),
            choices,
            tiers,
            play_stats: state.play_stats,
        }
    }

    pub fn into_save_data(self, content: &Content) -> Result<SaveData> {
        let (max_level, spent) = (content.rules.hero.max_level.max(1), self.enhancements.count_spent_points());
        ensure!((1..=max_level).contains(&self.level), "level: must be from 1 to {max_level}, got {}", self.level);
        ensure!(spent <= self.level, "enhancements: {spent} points are spent, but the level gives {}", self.level);
        ensure_distinct("paste_tree.acquired_paste_nodes", &self.paste_tree.acquired_paste_nodes)?;
        let mut hero = Hero {
            class: find_class(content, &self.class)?,
            level: self.level,
            experience: self.experience,
            enhancements: self.enhancements,
            skill_ranks: self.skill_ranks.into_iter().filter(|&(_, points)| points > 0).collect(),
            paste: self.paste_tree.paste,
            paste_nodes: self.paste_tree.acquired_paste_nodes,
            scrap: self.scrap,
            item_counts: self.bag,
            inventory: Default::default(),
            hotbar: [None; HOTBAR_SLOTS],
        };
        self.gear.restore_into(content, &mut hero)?;
        let spent = hero.count_spent_skill_points();
        ensure!(spent <= self.level, "skill_ranks: {spent} points are spent, but the level gives {}", self.level);
        fill_hotbar(content, &mut hero, &self.hotbar, &self.skills);

        let has_quests = self.quest_tracker.is_some();
        let QuestTracker { active_quests: active, completed_quests: completed, current_active_quest_index: tracked } =
            self.quest_tracker.unwrap_or_default();
        // A duplicate quest would grant its reward twice.
        ensure_distinct(QUEST_TRACKER, active.iter().map(|progress| &progress.id).chain(&completed))?;
        let tracked = tracked.min(active.len().saturating_sub(1));
        let mut story = StoryState { active, completed, tracked, choices: self.choices, tiers: self.tiers };
        if !has_quests {
            start_first_quest(content, &mut story);
        }
        Ok(SaveData {
            seed: self.seed,
            hero,
            story,
            play_stats: self.play_stats,
            vitals: Some(self.stats),
            position: (self.level_name == content.levels.get_name(content.rules.town)).then_some(vec2(self.x, self.y)),
            checkpoint: content.levels.find_id(&self.level_name).zip(self.checkpoint),
            saved_at: Some(self.saved_at.parse().context("saved_at: not a valid timestamp")?),
        })
    }
}

/// A skill from a removed mod leaves its slot empty. A skill that is not in `saved_skills` takes a free slot.
fn fill_hotbar(content: &Content, hero: &mut Hero, slots: &[Option<String>], saved_skills: &[String]) {
    let known_skills = hero.get_known_skills(content);
    for (slot, name) in hero.hotbar.iter_mut().zip(slots) {
        *slot =
            name.as_deref().and_then(|name| content.skills.find_id(name)).filter(|skill| known_skills.contains(skill));
    }
    for skill in known_skills {
        let is_new = !saved_skills.iter().any(|name| name == content.skills.get_name(skill))
            && !hero.hotbar.contains(&Some(skill));
        if let Some(slot) = hero.hotbar.iter_mut().find(|slot| is_new && slot.is_none()) {
            *slot = Some(skill);
        }
    }
}

/// An empty `quest_tracker` means no quest data. A misspelled key is corruption and must not be treated as absent.
fn drop_empty_tracker(value: &mut Value) -> Result<()> {
    let Some(file) = value.as_object_mut() else { return Ok(()) };
    file.retain(|key, value| key != QUEST_TRACKER || value.as_object().is_none_or(|tracker| !tracker.is_empty()));
    ensure_not_misspelled(value, QUEST_TRACKER)
}

/// Fails if the key `optional` is absent but a similar key exists, so that a typo does not silently drop its data.
fn ensure_not_misspelled(value: &Value, optional: &str) -> Result<()> {
    let Some(file) = value.as_object() else { return Ok(()) };
    if !file.keys().any(|key| key.trim().eq_ignore_ascii_case(optional)) {
        for key in file.keys() {
            let hint = format_suggestion(key, [optional]);
            ensure!(hint.is_empty(), "the key \"{key}\" is not known{hint}");
        }
    }
    Ok(())
}

fn ensure_distinct<'a>(key: &str, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = BTreeSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => bail!("{key}: \"{name}\" is listed twice"),
        None => Ok(()),
    }
}

pub fn start_first_quest(content: &Content, story: &mut StoryState) {
    if let Some(first) = content.quests.ids().next() {
        story.start_quest(content, first, &mut Vec::new());
    }
}

pub fn find_class(content: &Content, name: &str) -> Result<Id<Class>> {
    content.classes.find_id(name).or_else(|| content.classes.find_id(&name.to_lowercase())).with_context(|| {
        let hint = format_suggestion(name, content.classes.names().iter().map(String::as_str));
        format!("class: there is no class \"{name}\"{hint}; it may belong to a mod that is not loaded")
    })
}

/// The hero's entries that the content lacks, such as `item "tin_cup"`. They stay in the save until their mod is
/// loaded.
pub fn list_unresolved_entries(content: &Content, state: &GameState) -> Vec<String> {
    let (hero, story) = (state.get_host_hero(), &state.story);
    let quests = story.active.iter().map(|progress| &progress.id).chain(&story.completed);
    let quests =
        quests.filter(|id| content.quests.find_id(id).is_none()).map(|id| ("quest", legacy_save::get_quest_name(id)));
    let is_node = |id: &String| content.get_paste_nodes(hero.class).iter().any(|node| node.id == *id);
    let nodes = hero.paste_nodes.iter().filter(|id| !is_node(id)).map(|id| ("paste node", id.as_str()));
    let items =
        hero.item_counts.keys().filter(|id| content.items.find_id(id).is_none()).map(|id| ("item", id.as_str()));
    let ranks = hero.skill_ranks.keys().filter(|id| hero.find_skill_node(content, id).is_none());
    let nodes = nodes.chain(ranks.map(|id| ("skill node", id.as_str())));
    quests
        .chain(nodes)
        .chain(items)
        .chain(list_unresolved_gear(content, hero))
        .map(|(kind, name)| format!("{kind} \"{name}\""))
        .collect()
}
