//! Quest and dialogue definitions, and story conditions.

use super::{Class, CreatureDef, Cutscene, Item, LevelDef};
use crate::content::import::schema::add_variant_alias;
use crate::content::{Content, Id, is_same_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Quest {
    pub id: String,
    pub name: String,
    pub description: String,
    /// The NPC who offers it in town. If unset, the teleporter offers it.
    pub giver: Option<String>,
    pub objectives: Vec<Objective>,
    /// Dialogue objectives count only after every earlier objective is complete. Kills always count.
    pub in_order: bool,
    pub rewards: Rewards,
    /// When false, it is locked until the previous quest is complete.
    pub is_unlocked: Option<bool>,
    #[serde(rename = "tilemap_scene_name")]
    pub level_id: Option<Id<LevelDef>>,
    /// `level_id` and every level reachable from it, in order.
    #[serde(skip)]
    pub levels: Vec<Id<LevelDef>>,
}

impl Quest {
    /// Whether the `target` of an `unlock` objective matches the id or name of this quest's level.
    pub fn is_unlocked_by(&self, content: &Content, target: &str) -> bool {
        self.level_id.is_some_and(|level_id| {
            let (id, name) = (content.levels.get_name(level_id), &content.levels[level_id].name);
            is_same_name(target, id) || is_same_name(target, content.locales.get_english_name::<LevelDef>(id, name))
        })
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Objective {
    pub description: String,
    /// The untranslated `description`. Set by the game.
    #[serde(rename = "english")]
    pub english_description: Option<String>,
    /// `kill`, `collect`, or any verb that a dialogue option or an object completes.
    #[serde(rename = "type")]
    pub verb: String,
    pub target: String,
    pub count: u32,
}

impl Objective {
    pub const KILL: &str = "kill";
    pub const COLLECT: &str = "collect";
    /// Its target is a level, which is locked in the teleporter until the objective is complete.
    pub const UNLOCK: &str = "unlock";

    pub fn matches_kill(&self, content: &Content, creature: Id<CreatureDef>) -> bool {
        let mut kinds = std::iter::once(creature).chain(content.creatures[creature].counts_as);
        let is_target = |kind: Id<CreatureDef>| {
            let (id, name) = (content.creatures.get_name(kind), &content.creatures[kind].name);
            self.matches_target(id, content.locales.get_english_name::<CreatureDef>(id, name))
        };
        self.verb == Self::KILL && kinds.any(is_target)
    }

    pub fn matches_item(&self, content: &Content, item: Id<Item>) -> bool {
        let (id, name) = (content.items.get_name(item), &content.items[item].name);
        self.verb != Self::KILL && self.matches_target(id, content.locales.get_english_name::<Item>(id, name))
    }

    pub fn matches_action(&self, action: &ObjectiveAction) -> bool {
        self.verb.eq_ignore_ascii_case(&action.verb) && is_same_name(&self.target, &action.target)
    }

    fn matches_target(&self, id: &str, name: &str) -> bool {
        is_same_name(&self.target, id) || is_same_name(&self.target, name)
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rewards {
    pub scrap: u32,
    pub exp: u32,
    pub item: Option<Id<Item>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Dialogue {
    pub start_node: String,
    /// The first entry whose condition holds overrides `start_node`.
    pub starts: Vec<DialogueStart>,
    pub nodes: BTreeMap<String, DialogueNode>,
}

impl Dialogue {
    /// In the id of a replacement dialogue, separates the base id from the number of the quest that enables it.
    pub const POST_QUEST_INFIX: &str = "_post_quest_";

    pub fn all_options(&self) -> impl Iterator<Item = &DialogueOption> {
        self.nodes.values().flat_map(|node| &node.options)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DialogueStart {
    #[serde(default)]
    pub when: StoryCondition,
    pub node: String,
    /// Used only the first time. Until then, its speaker shows a marker.
    #[serde(default)]
    pub once: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DialogueNode {
    /// The id of a town NPC who speaks this node instead of the default speaker.
    #[serde(rename = "voice")]
    pub speaker: Option<String>,
    /// An animation of the speaker's portrait. The built-in ones are happy, angry, sad and wry.
    pub mood: Option<String>,
    pub text: String,
    pub options: Vec<DialogueOption>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DialogueOption {
    pub text: String,
    pub next_node: Option<String>,
    pub when: StoryCondition,
    /// A choice flag stored in the save file, tested by `chose` and `not_chose`.
    #[serde(rename = "remembers")]
    pub sets_choice: Option<String>,
    pub triggers_quest: Option<Id<Quest>>,
    pub completes_objective: Option<ObjectiveAction>,
    /// Activates the object that started the dialogue.
    pub uses_object: bool,
    /// Returns the hero to town and plays this epilogue.
    pub ending: Option<Id<Cutscene>>,
    pub opens_menu: Option<Menu>,
}

impl DialogueOption {
    /// The `next_node` value that ends the dialogue.
    pub const END: &str = "end_dialogue";

    /// The id of the next node, or `None` if this option ends the dialogue.
    pub fn next_node_id(&self) -> Option<&str> {
        self.next_node.as_deref().filter(|&node| node != Self::END)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ObjectiveAction {
    #[serde(rename = "type")]
    pub verb: String,
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(transform = add_variant_alias("save_menu"))]
pub enum Menu {
    Teleporter,
    LevelUp,
    PasteTree,
    #[serde(alias = "save_menu")]
    Save,
    Vendor,
    Stash,
    Reroll,
    Catacombs,
}

/// A condition on the story state. Every field that is set must match.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct StoryCondition {
    pub quest: Option<Id<Quest>>,
    #[serde(rename = "is")]
    pub state: Option<QuestState>,
    /// Exactly this many of the quest's objectives are complete, counting from the first.
    pub step: Option<usize>,
    pub from_step: Option<usize>,
    /// When the step equals `from_step`, the minimum count of the current objective.
    pub from_count: u32,
    pub before_step: Option<usize>,
    pub chose: Option<String>,
    pub not_chose: Option<String>,
    pub class: Option<Id<Class>>,
    /// A nested condition that must be false.
    pub not: Option<Box<StoryCondition>>,
}

impl StoryCondition {
    pub fn is_unconditional(&self) -> bool {
        self.quest.is_none()
            && self.chose.is_none()
            && self.not_chose.is_none()
            && self.class.is_none()
            && self.not.is_none()
    }

    /// Whether a quest in `state` at `step` matches. The caller checks `from_count`.
    pub fn matches_progress(&self, state: QuestState, step: usize) -> bool {
        self.state.is_none_or(|expected| state == expected)
            && self.step.is_none_or(|expected| step == expected)
            && self.from_step.is_none_or(|first| step >= first)
            && self.before_step.is_none_or(|end| step < end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuestState {
    Locked,
    Available,
    Active,
    Done,
}
