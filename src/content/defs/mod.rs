//! Typed definitions for every data file. `docs/data.md` documents the same schema for modders.
//!
//! Doc comments on deserialized types and fields are exported as JSON Schema descriptions, so they name JSON keys.

mod catacombs;
mod creature;
mod hero;
mod level;
mod loot;
mod power;
mod room;
mod rules;
mod script;
mod skill;
mod skill_tree;
mod song;
mod sound;
mod stage;
mod story;
mod tiled_map;
mod tileset;

pub use catacombs::{
    Boon, Branch, BranchNode, Catacombs, CatacombsProps, Combo, ComboRequirement, EventChoice, EventCost, EventResult,
    EventRoom, FloorHazard, FloorScale, FloorScaledValue, FloorTheme, HirelingLines, MonsterSpawn, PartyAction,
    PartyRole, PartyRules, Perk, Perks, RewardRules, RoleDef, RoleDefs, RoomKind, StatusBonus,
};
pub use creature::{AiRole, CreatureDef, MAX_CREATURE_SKILLS, Phase, UNITS_PER_TILE, Ward};
pub use hero::{Class, ClassStats, Item, PasteNode, PasteTree};
pub use level::{
    Decoration, Generator, LayoutStyle, LevelDef, LevelKind, Light, MAX_ENEMIES, MAX_MAP_SIDE, Npc, PackMember,
    PlacedEnemy, PlacedItem, PlacedLight, PlacedProp, Portal, Prop, RewardBudget, TileMap, WaveMember, Waves,
};
pub use loot::{
    Affix, AffixTier, ByRarity, Container, ContainerSpawn, GearSlot, LootRules, LootTable, LootTables, Rarity,
    RarityRules, SlotImages, TradeRules,
};
pub use power::{
    Condition, DamageOverTime, Effect, EliteModifier, Flag, Power, Stat, StatModifier, Status, StatusApplication,
    StatusVisual, Trigger, TriggeredEffect,
};
pub use room::{
    BorderStyle, Inlay, InlayPart, InlayShape, MAX_DRAWN_ROOMS, MAX_INLAYS, MAX_PATH_POINTS, MAX_TEMPLATE_SIDE, Motif,
    ROOM_PURPOSES, RoomTemplate,
};
pub use rules::{
    AttributeRules, CombatRules, DamageMultipliers, Difficulty, DifficultyRules, EnemyRules, EnhancementRules,
    FootingRules, HeroRules, InteractableProps, MinionRules, PotionRules, Rules, TreeRules,
};
pub use script::{
    Ambience, Convoy, Cutscene, CutsceneKind, CutscenePage, Escort, Hazard, Hold, ObjectDef, PackSpawn, Placement,
    Reinforcements, ScriptTrigger, Tide, Trap,
};
pub use skill::{
    Channel, ConsumedResource, Damage, DamageType, Delivery, Nova, Pattern, Skill, SkillKind, SkillVisuals,
    SpawnAnimation, Summon, Throw, VfxStyle, Volley, Zone, ZoneLayout,
};
pub use skill_tree::{NodeKind, SkillNode, SkillTree, SkillTrees, Synergy};
pub use song::{
    BPM_RANGE, MusicCategory, MusicFile, Note, Notes, Part, PartPlayback, PitchReference, Scale, Section, Song,
};
pub use sound::{Filter, MAX_TONES, Sound, Tone, Waveform};
pub use stage::{
    CameraMove, Clouds, Counter, HeroImage, Interval, Motion, Particles, Stage, StageLayer, StageLight, Terrain,
    TerrainOutline, TerrainSurface, Transition,
};
pub use story::{
    Dialogue, DialogueNode, DialogueOption, DialogueStart, Menu, Objective, ObjectiveAction, Quest, QuestState,
    Rewards, StoryCondition,
};
pub use tiled_map::{
    TileReference, TiledArt, TiledFrame, TiledImage, TiledLayer, TiledLayerContent, TiledMap, TiledStamp, TiledTile,
};
pub use tileset::{
    AutotileRule, BackdropDef, BackdropStyle, Solidity, TileArt, TileImage, Tileset, WallOutline, get_tile_family,
    is_marker,
};

macro_rules! kinds {
    ($($kind:ty => $key:literal, $noun:literal;)*) => {
        $(impl super::ContentKind for $kind {
            const KEY: &'static str = $key;
            const NOUN: &'static str = $noun;
        })*

        /// The `ContentKind::NOUN` for `key`. A kind with no table, such as `rules`, is named by its key.
        pub fn get_kind_noun(key: &str) -> &str {
            match key {
                $($key => $noun,)*
                _ => key,
            }
        }
    };
}

// Type => key, noun;
kinds! {
    Affix => "affix", "affix";
    Class => "class", "class";
    CreatureDef => "enemy", "enemy";
    Dialogue => "dialogue", "dialogue";
    Item => "item", "item";
    EliteModifier => "modifier", "modifier";
    PasteTree => "paste_tree", "paste tree";
    LevelDef => "dungeon", "dungeon";
    Prop => "prop", "prop";
    Quest => "quest", "quest";
    Skill => "skill", "skill";
    SkillTrees => "skill_tree", "skill tree";
    Song => "song", "song";
    Sound => "sound", "sound";
    Stage => "stage", "stage";
    Status => "status", "status";
    Cutscene => "tale", "tale";
    Tileset => "tileset", "tileset";
}

fn default_one() -> f32 {
    1.0
}
