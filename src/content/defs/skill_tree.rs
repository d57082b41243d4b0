//! Skill tree definitions.

use super::{Power, Skill};
use crate::content::{Id, ImageId, Rgb};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkillTrees {
    pub trees: Vec<SkillTree>,
}

/// The translation keys `tree.ID` and `tree.ID.about` take precedence over `name` and `description`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkillTree {
    pub id: String,
    pub name: String,
    pub description: String,
    #[serde(rename = "colour")]
    pub color: Option<Rgb>,
    pub nodes: Vec<SkillNode>,
}

/// The translation keys `node.ID`, `node.ID.about` and `node.ID.gist` take precedence over `name`, `description` and
/// `gist`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkillNode {
    pub id: String,
    pub name: String,
    /// Flavor text only: the tooltip's effect text is generated from `skill` and `power`.
    pub description: String,
    /// The node's purpose, in plain words and without numbers.
    #[serde(rename = "gist")]
    pub summary: String,
    pub icon: Option<ImageId>,
    pub kind: NodeKind,
    /// From 1 to 3. An ultimate has tier 4.
    pub tier: u8,
    pub max_rank: u8,
    /// Node ids that must all be learned first.
    #[serde(rename = "after")]
    pub prerequisites: Vec<String>,
    /// The skill that it grants. If the class starts with that skill, the first rank is free.
    pub skill: Option<Id<Skill>>,
    pub synergies: Vec<Synergy>,
    /// For a passive, multiplied by its rank.
    pub power: Power,
    /// When false, the node is labeled Later and cannot be allocated.
    #[serde(rename = "built")]
    pub is_implemented: bool,
    /// `power` at each rank, from rank 1. Precomputed by the loader, so that each triggered effect has a stable address
    /// and therefore one cooldown.
    #[serde(skip)]
    pub power_by_rank: Vec<Power>,
}

impl Default for SkillNode {
    fn default() -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            description: String::new(),
            summary: String::new(),
            icon: None,
            kind: NodeKind::Passive,
            tier: 1,
            max_rank: 5,
            prerequisites: Vec::new(),
            skill: None,
            synergies: Vec::new(),
            power: Power::default(),
            is_implemented: true,
            power_by_rank: Vec::new(),
        }
    }
}

impl SkillNode {
    pub const ULTIMATE_TIER: u8 = 4;

    pub fn power_at_rank(&self, rank: u8) -> Option<&Power> {
        self.power_by_rank.get(usize::from(rank.checked_sub(1)?))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Active,
    Passive,
    Ultimate,
}

/// Each point in `node` increases the potency of this node's skill by `more`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Synergy {
    pub node: String,
    pub more: f32,
}
