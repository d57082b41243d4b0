//! Level scripting definitions: interactable objects, script triggers, hazards and cutscenes.

use super::{
    CreatureDef, Dialogue, Item, LevelDef, Objective, ObjectiveAction, PackMember, PlacedEnemy, Prop, Skill,
    StoryCondition,
};
use crate::content::{Id, ImageId, Rgb, Ticks, Tiles};
use schemars::JsonSchema;
use serde::Deserialize;

/// An explicit tile of an authored map, or a rule for choosing a tile in any map.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Placement {
    pub x: Option<f32>,
    pub y: Option<f32>,
    /// The fraction of the path from the entrance to the far end.
    pub depth: f32,
    /// Chooses the tile furthest from that path.
    #[serde(rename = "aside")]
    pub off_path: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ObjectDef {
    pub id: String,
    pub name: String,
    #[serde(rename = "at")]
    pub placement: Placement,
    /// If unset, the object is an invisible position marker.
    pub prop: Option<Id<Prop>>,
    pub locked_prop: Option<Id<Prop>>,
    pub done_prop: Option<Id<Prop>>,
    pub guards: Vec<PackMember>,

    /// The object is locked unless this condition holds.
    pub when: StoryCondition,
    /// The messages shown when it is locked, and when it is completed.
    pub locked_line: String,
    pub line: String,
    /// The hero activates it by coming within this distance.
    #[serde(rename = "within")]
    pub trigger_radius: Tiles,
    pub dialogue_id: Option<Id<Dialogue>>,
    pub portrait: Option<ImageId>,

    pub hold: Option<Hold>,
    pub escort: Option<Escort>,
    pub trap: Option<Trap>,
    pub leads_to: Option<Id<LevelDef>>,
    /// The object is locked until an active objective matches this action.
    pub completes_objective: Option<ObjectiveAction>,
    /// It remains usable after its objective is complete.
    #[serde(rename = "spare")]
    pub usable_after_objective: bool,
    pub experience: u32,
    pub paste: u32,
}

impl ObjectDef {
    /// The choice flag that records that the object was used.
    pub fn format_choice_key(&self, level_name: &str) -> String {
        format!("{level_name}.{}", self.id)
    }

    pub fn matches_objective(&self, objective: &Objective) -> bool {
        self.completes_objective.as_ref().is_some_and(|action| objective.matches_action(action))
    }

    /// A lore object is completed as soon as it is read, and can be read again.
    pub fn is_lore(&self) -> bool {
        self.dialogue_id.is_some() && self.completes_objective.is_none() && self.leads_to.is_none()
    }
}

/// A timer that must elapse before an object is completed.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Hold {
    pub time: Ticks,
    /// The timer runs only while the hero is within this distance. With 0 it always runs.
    #[serde(default)]
    pub radius: Tiles,
    /// A creature that replaces the object and must survive.
    pub defend: Option<Id<CreatureDef>>,
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub failed_line: String,
}

/// A creature that spawns at the object and must be escorted to the object `to` to complete it.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Escort {
    #[serde(rename = "type")]
    pub creature: Id<CreatureDef>,
    #[serde(rename = "to")]
    pub destination: String,
    #[serde(default)]
    pub failed_line: String,
}

/// Once its object is completed, the first wagon within `range` triggers `skill`, with the hero as the caster.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Trap {
    pub skill: Id<Skill>,
    pub range: Tiles,
}

/// A scripted sequence that is active while all of its conditions hold.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScriptTrigger {
    pub when: StoryCondition,
    /// Condition: a boss is fighting in this phase (1-based).
    pub phase: Option<u8>,
    /// Condition: the hold or escort of this object is in progress.
    pub during: Option<String>,
    /// Condition: the hero has been near this object.
    pub near: Option<String>,
    /// The start and end times, measured from when the conditions became true.
    pub after: Ticks,
    pub until: Option<Ticks>,
    /// If set, the HUD shows a countdown to `after` with this label.
    pub countdown: Option<String>,

    pub title: String,
    pub line: String,
    /// The ambient light pulses in this color.
    pub ambient: Option<Rgb>,
    /// Spawned once, already alerted.
    pub enemies: Vec<PlacedEnemy>,
    /// Dropped at the hero's position.
    pub supplies: Vec<Id<Item>>,
    pub reinforcements: Option<Reinforcements>,
    pub hazards: Vec<Hazard>,
    /// The fraction of the hero's life drained per second.
    pub drain: f32,
    pub tide: Option<Tide>,
    pub convoy: Option<Convoy>,
}

impl ScriptTrigger {
    /// Every creature type that the trigger spawns.
    pub fn creature_types(&self) -> impl Iterator<Item = Id<CreatureDef>> {
        let packs = self.reinforcements.iter().flat_map(|reinforcements| reinforcements.packs.iter().flatten());
        let members = packs.chain(self.convoy.iter().flat_map(|convoy| &convoy.escort)).map(|member| member.creature);
        let placed = self.enemies.iter().filter_map(|placed| placed.creature);
        members.chain(placed).chain(self.convoy.iter().map(|convoy| convoy.wagon))
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Reinforcements {
    pub every: Ticks,
    /// Spawned in round-robin order.
    pub packs: Vec<Vec<PackMember>>,
    /// No pack spawns while this many are alive.
    #[serde(rename = "most")]
    pub max_alive: u16,
    /// Spawn tiles, used in round-robin order. If empty, packs spawn just out of sight.
    #[serde(default)]
    #[serde(rename = "from")]
    pub spawn_points: Vec<[f32; 2]>,
}

/// A zone or projectile skill that the level casts periodically.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Hazard {
    pub skill: Id<Skill>,
    /// The creature type that supplies the damage stat and is reported as the killer.
    #[serde(rename = "by")]
    pub source: Id<CreatureDef>,
    pub every: Ticks,
    #[serde(default)]
    pub offset: Ticks,
    /// Zones fill the line between these tiles, and projectiles travel along it. If unset, the skill is aimed at the
    /// hero.
    pub from: Option<[f32; 2]>,
    pub to: Option<[f32; 2]>,
    /// The width of a gap in the line, at a new position on each cast.
    #[serde(default)]
    pub gap: Tiles,
    /// The number of additional lines, each offset by `step` from the previous one and delayed by `lag`.
    #[serde(default)]
    pub extra: u8,
    #[serde(default)]
    pub step: [f32; 2],
    #[serde(default)]
    pub lag: Ticks,
}

/// Periodically damages every actor that is not within `radius` of a `shelter` prop.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Tide {
    pub every: Ticks,
    /// A fraction of maximum life.
    pub damage: f32,
    pub shelter: Id<Prop>,
    pub radius: Tiles,
    /// The distance between shelters in a generated map.
    #[serde(default)]
    pub spacing: Tiles,
    #[serde(default)]
    pub label: String,
}

/// Wagons that follow `route`. One that reaches the end respawns at the start.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Convoy {
    pub wagon: Id<CreatureDef>,
    /// Reduced if the objective requires fewer kills.
    pub count: u8,
    pub every: Ticks,
    pub route: Vec<[f32; 2]>,
    #[serde(default)]
    pub escort: Vec<PackMember>,
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub failed_line: String,
}

/// Overrides a level's description and lighting while `when` holds. The last match is used.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ambience {
    pub id: String,
    pub when: StoryCondition,
    pub description: Option<String>,
    pub ambient: Option<Rgb>,
    #[serde(rename = "motes")]
    pub dust_color: Option<Rgb>,
}

/// The spawn tile of one of the level's packs in an authored map.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PackSpawn {
    /// A 1-based index into the level's `packs`.
    pub pack: usize,
    pub x: f32,
    pub y: f32,
}

/// Pages of story text, each shown under a stage or the town.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cutscene {
    pub name: String,
    pub kind: CutsceneKind,
    pub pages: Vec<CutscenePage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CutsceneKind {
    Opening,
    #[default]
    Ending,
    /// Played after every ending.
    Credits,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CutscenePage {
    pub heading: String,
    pub text: String,
    /// The image. Without one, the page shows the town.
    pub stage: Option<Id<super::Stage>>,
    pub portrait: Option<ImageId>,
    pub when: StoryCondition,
}

impl Cutscene {
    /// The choice flag that records that the ending `id` was reached.
    pub fn format_choice_key(id: &str) -> String {
        format!("ending.{id}")
    }
}
