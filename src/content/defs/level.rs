//! Level definitions: the town, dungeons and boss arenas, with authored or procedurally generated maps.

use super::{
    Ambience, Container, CreatureDef, Dialogue, Inlay, Item, Menu, ObjectDef, PackSpawn, Placement, RoomTemplate,
    Rules, ScriptTrigger, StoryCondition, TiledArt, Tileset, default_one,
};
use crate::content::import::schema::add_key_aliases;
use crate::content::{Id, ImageId, Rgb, Ticks, Tiles, is_same_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MAX_MAP_SIDE: usize = 1024;
pub const MAX_ENEMIES: usize = 50_000;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LevelDef {
    pub name: String,
    pub description: String,
    pub kind: LevelKind,
    pub level: u32,
    pub tileset: Option<Id<Tileset>>,
    pub is_dark: bool,
    /// Ambient light color.
    pub ambient: Option<Rgb>,
    /// The color of the ambient dust particles.
    #[serde(rename = "motes")]
    pub dust_color: Option<Rgb>,

    pub width: Option<u16>,
    pub height: Option<u16>,
    /// Rows of `legend` characters, or of tile names. Short rows are padded with wall.
    #[schemars(with = "Vec<String>")]
    pub tile_map: TileMap,
    pub generator: Option<Generator>,
    /// The art of a Tiled map, whose collision is in `tile_map`.
    #[serde(skip)]
    pub tiled_art: Option<TiledArt>,

    pub enemies: Vec<PlacedEnemy>,
    /// Spawned at random positions when both `enemies` and `packs` are empty.
    pub enemy_types: Vec<Id<CreatureDef>>,
    /// Enemy groups, easiest first. Later ones spawn further from the entrance.
    pub packs: Vec<Vec<PackMember>>,
    pub waves: Option<Waves>,
    /// Applied to every enemy in this level.
    pub enemy_power: super::Power,
    /// Total reward for clearing the level, or one wave, at the base `level`. Divided among enemies by `xp_value`.
    pub budget: Option<RewardBudget>,
    /// The arena that the boss portal leads to.
    pub boss_room: Option<Id<LevelDef>>,
    /// Location of the boss portal. Defaults to the far end of the map.
    pub boss_portal: Option<Placement>,
    /// Excludes it from the list of repeatable dungeons.
    pub story_only: bool,
    /// If not empty, `packs` spawn only at these points.
    #[serde(rename = "camps")]
    pub pack_spawns: Vec<PackSpawn>,
    pub objects: Vec<ObjectDef>,
    #[serde(rename = "cues")]
    pub triggers: Vec<ScriptTrigger>,
    #[serde(rename = "moods")]
    pub ambiences: Vec<Ambience>,

    pub npcs: Vec<Npc>,
    pub props: Vec<PlacedProp>,
    pub decorations: Vec<Decoration>,
    #[serde(rename = "rooms")]
    pub room_templates: Vec<RoomTemplate>,
    pub inlays: Vec<Inlay>,
    pub items: Vec<PlacedItem>,
    /// Lights that belong to no prop.
    pub lights: Vec<PlacedLight>,
    pub portals: Vec<Portal>,
    /// The image for `portal` tiles.
    pub portal_graphic: Option<ImageId>,
}

impl LevelDef {
    /// The index in `objects` of the object with this `id`.
    pub fn find_object_index(&self, id: &str) -> Option<usize> {
        self.objects.iter().position(|object| object.id == id)
    }

    /// The levels that its exits and its boss portal lead to.
    pub fn linked_levels(&self) -> impl Iterator<Item = Id<LevelDef>> {
        self.objects.iter().filter_map(|object| object.leads_to).chain(self.boss_room)
    }

    /// Every creature type that the level spawns, initially or through waves and triggers.
    pub fn creature_types(&self) -> impl Iterator<Item = Id<CreatureDef>> {
        let members = self.packs.iter().flatten().chain(self.objects.iter().flat_map(|object| &object.guards));
        (members.map(|member| member.creature))
            .chain(self.enemies.iter().filter_map(|placed| placed.creature))
            .chain(self.enemy_types.iter().copied())
            .chain(self.waves.iter().flat_map(|waves| &waves.enemies).map(|member| member.creature))
            .chain(self.triggers.iter().flat_map(ScriptTrigger::creature_types))
    }

    /// The enemy level at `tier`. Each wave counts as a tier.
    pub fn enemy_level_at_tier(&self, tier: u32, rules: &Rules) -> u32 {
        let step = self.waves.as_ref().map_or(rules.enemies.levels_per_tier, |waves| waves.levels_per_wave);
        self.level.saturating_add(tier.saturating_sub(1).saturating_mul(step)).min(rules.hero.max_level.max(1))
    }
}

/// Endless enemy waves.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Waves {
    /// The size of the first wave. Each wave is `growth` times the previous one, up to `most`.
    #[serde(rename = "first")]
    pub initial_size: u32,
    pub growth: f32,
    #[serde(rename = "most")]
    pub max_size: u32,
    pub levels_per_wave: u32,
    /// The delay before each wave, and the time over which it spawns.
    #[serde(rename = "rest")]
    pub delay: Ticks,
    #[serde(rename = "arrival")]
    pub spawn_duration: Ticks,
    /// The wave that a hero at the level's base `level` is expected to beat.
    #[serde(rename = "par")]
    pub expected_wave: u32,
    pub enemies: Vec<WaveMember>,
}

impl Waves {
    pub fn compute_size(&self, wave_number: u32) -> u32 {
        let size = self.initial_size as f32 * libm::powf(self.growth, wave_number.saturating_sub(1) as f32);
        (size.round() as u32).min(self.max_size).clamp(1, MAX_ENEMIES as u32)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct WaveMember {
    #[serde(rename = "type")]
    pub creature: Id<CreatureDef>,
    /// Relative weight in the composition of a wave.
    #[serde(default = "default_one")]
    #[serde(rename = "share")]
    pub weight: f32,
    #[serde(default)]
    pub from_wave: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LevelKind {
    Town,
    #[default]
    Dungeon,
    Arena,
}

/// A grid of tile names, stored as indices into `names`. Short rows are padded with wall.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct TileMap {
    pub width: usize,
    pub height: usize,
    pub names: Vec<String>,
    pub tiles: Vec<u8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Generator {
    pub style: LayoutStyle,
    pub width: u16,
    pub height: u16,
    /// The number of packs to spawn.
    #[serde(default)]
    pub packs: u16,
    /// Placed along the walls. Props that emit light are spaced evenly.
    #[serde(default)]
    pub props: Vec<Id<Prop>>,
    /// Placed in rows in large rooms.
    pub pillar: Option<Id<Prop>>,
    /// Laid along every corridor.
    pub corridor: Option<Inlay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LayoutStyle {
    Rooms,
    Caves,
    Maze,
    Open,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct PlacedEnemy {
    #[serde(rename = "type")]
    pub creature: Option<Id<CreatureDef>>,
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct PackMember {
    #[serde(rename = "type")]
    pub creature: Id<CreatureDef>,
    pub count: [u8; 2],
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct RewardBudget {
    pub experience: f32,
    pub paste: f32,
    pub scrap: f32,
}

impl RewardBudget {
    /// Scales the budget from `level_def.level` to `level`. Each character level costs more experience, so rewards grow
    /// with the tier.
    pub fn scale_to_level(self, level_def: &LevelDef, level: u32) -> Self {
        let growth = level as f32 / level_def.level as f32;
        Self { experience: self.experience * growth, paste: self.paste * growth.sqrt(), scrap: self.scrap * growth }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Npc {
    /// Objectives and quests refer to the NPC by this id or by `name`.
    pub id: String,
    pub name: String,
    /// The untranslated `name`. Set by the game.
    #[serde(rename = "english")]
    pub english_name: Option<String>,
    pub dialogue_id: Option<Id<Dialogue>>,
    /// Opened instead of a dialogue.
    pub opens_menu: Option<Menu>,
    pub sprite: Option<ImageId>,
    pub portrait: Option<ImageId>,
    pub x: Option<f32>,
    pub y: Option<f32>,
    /// Maximum distance from the spawn position.
    #[serde(rename = "wander")]
    pub wander_radius: Tiles,
    /// The NPC is present only while this condition holds.
    pub when: StoryCondition,
}

impl Npc {
    /// Whether `name` is its id or its English name.
    pub fn has_name(&self, name: &str) -> bool {
        self.id == name || is_same_name(self.english_name.as_ref().unwrap_or(&self.name), name)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PlacedLight {
    pub x: f32,
    pub y: f32,
    #[serde(rename = "colour")]
    pub color: Option<Rgb>,
    pub radius: Option<Tiles>,
    #[serde(default)]
    pub flicker: f32,
}

impl PlacedLight {
    pub fn to_light(&self) -> Light {
        Light {
            color: self.color.unwrap_or([255, 200, 140]),
            radius: self.radius.unwrap_or(5.0),
            flicker: self.flicker,
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PlacedProp {
    #[serde(rename = "type")]
    pub prop: Id<Prop>,
    pub x: f32,
    pub y: f32,
    #[serde(default)]
    pub when: StoryCondition,
}

/// An image with no behavior. Without a position it is placed on the `decoration` tiles, or else along the walls.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(transform = add_key_aliases("sprite", &["path", "graphic", "image"]))]
pub struct Decoration {
    #[serde(alias = "path", alias = "graphic", alias = "image")]
    pub sprite: Option<ImageId>,
    pub x: Option<f32>,
    pub y: Option<f32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = add_key_aliases("type", &["id", "item"]))]
pub struct PlacedItem {
    #[serde(rename = "type", alias = "id", alias = "item")]
    pub item: Id<Item>,
    pub x: f32,
    pub y: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Portal {
    /// Defaults to the town.
    pub target_scene: Option<Id<LevelDef>>,
    /// In units of 1/32 tile.
    pub location: [f32; 2],
    pub graphic: Option<ImageId>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prop {
    /// Defaults to `graphics/sprites/ID.png`.
    pub sprite: Option<ImageId>,
    /// Collision footprint in tiles: width (centered) and depth (extending north).
    pub solid: Option<[u8; 2]>,
    /// Drawn on the ground layer, below actors.
    pub flat: bool,
    pub light: Option<Light>,
    /// The label of an interactable prop.
    pub name: String,
    pub opens_menu: Option<Menu>,
    pub container: Option<Container>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct Light {
    #[serde(rename = "colour")]
    pub color: Rgb,
    pub radius: Tiles,
    #[serde(default)]
    pub flicker: f32,
}
