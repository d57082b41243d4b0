//! Game content as typed tables: the built-in data merged with mods.

mod assets;
mod defs;
mod export;
mod id;
pub mod import;
mod loader;
mod localization;
mod units;
mod validation;

pub use assets::font_face::{FontFace, Typeface};
pub use assets::{fonts::Fonts, skin::Skin};
pub use defs::{
    Affix, AffixTier, AiRole, Ambience, AttributeRules, AutotileRule, BPM_RANGE, BackdropDef, BackdropStyle, Boon,
    BorderStyle, Branch, BranchNode, ByRarity, Catacombs, CatacombsProps, Channel, Class, ClassStats, CombatRules,
    Combo, ComboRequirement, Condition, ConsumedResource, Container, ContainerSpawn, Convoy, CreatureDef, Cutscene,
    CutsceneKind, CutscenePage, Damage, DamageMultipliers, DamageOverTime, DamageType, Decoration, Delivery, Dialogue,
    DialogueNode, DialogueOption, DialogueStart, Difficulty, DifficultyRules, Effect, EliteModifier, EnemyRules,
    EnhancementRules, Escort, EventChoice, EventCost, EventResult, EventRoom, Filter, Flag, FloorHazard, FloorScale,
    FloorScaledValue, FloorTheme, FootingRules, GearSlot, Generator, Hazard, HeroRules, HirelingLines, Hold, Inlay,
    InlayPart, InlayShape, InteractableProps, Item, LayoutStyle, LevelDef, LevelKind, Light, LootRules, LootTable,
    LootTables, MAX_CREATURE_SKILLS, MAX_DRAWN_ROOMS, MAX_ENEMIES, MAX_INLAYS, MAX_MAP_SIDE, MAX_PATH_POINTS,
    MAX_TEMPLATE_SIDE, MAX_TONES, Menu, MinionRules, MonsterSpawn, Motif, MusicCategory, MusicFile, NodeKind, Note,
    Notes, Nova, Npc, ObjectDef, Objective, ObjectiveAction, PackMember, PackSpawn, Part, PartPlayback, PartyAction,
    PartyRole, PartyRules, PasteNode, PasteTree, Pattern, Perk, Perks, Phase, PitchReference, PlacedEnemy, PlacedItem,
    PlacedLight, PlacedProp, Placement, Portal, PotionRules, Power, Prop, Quest, QuestState, ROOM_PURPOSES, Rarity,
    RarityRules, Reinforcements, RewardBudget, RewardRules, Rewards, RoleDef, RoleDefs, RoomKind, RoomTemplate, Rules,
    Scale, ScriptTrigger, Section, Skill, SkillKind, SkillNode, SkillTree, SkillTrees, SkillVisuals, SlotImages,
    Solidity, Song, Sound, SpawnAnimation, Stat, StatModifier, Status, StatusApplication, StatusBonus, StatusVisual,
    StoryCondition, Summon, Synergy, Throw, Tide, TileArt, TileImage, TileMap, TileReference, TiledArt, TiledFrame,
    TiledLayer, TiledLayerContent, TiledMap, TiledStamp, Tileset, Tone, TradeRules, Trap, TreeRules, Trigger,
    TriggeredEffect, UNITS_PER_TILE, VfxStyle, Volley, WallOutline, Ward, WaveMember, Waveform, Waves, Zone,
    ZoneLayout, get_tile_family, is_marker,
};
pub use defs::{
    CameraMove, Clouds, Counter, HeroImage, Interval, Motion, Particles, Stage, StageLayer, StageLight, Terrain,
    TerrainOutline, TerrainSurface, Transition,
};
pub use export::export_content;
pub use id::{ContentKind, Id, Table};
pub use import::{Diagnostics, Image, ImageId, Images};
pub use loader::file_watcher::{FileWatcher, WatchedPaths};
pub use loader::load_info::{LoadInfo, LoadedMod, strip_mod_path};
use loader::skill_trees;
pub use loader::standalone::find_containing_mod;
pub use loader::{LoadOptions, LoadResult, load_content, verify_mod};
pub use localization::locales::{ENGLISH, Locales, PSEUDO, format_rare_word_key};
pub use localization::string_table::{DECIMAL_PLACEHOLDER, StringTable, THOUSANDS_PLACEHOLDER, is_same_name};
pub use units::{Rgb, TICKS_PER_SECOND, Ticks, Tiles};

/// All loaded definitions: rules, story, maps and text. A reload replaces it atomically.
pub struct Content {
    pub rules: Rules,
    pub loot: LootRules,
    pub catacombs: Catacombs,
    /// A hash of the data, which a replay recording must match.
    pub hash: String,

    pub text: StringTable,
    pub locales: Locales,
    pub fonts: std::sync::Arc<Fonts>,
    pub images: Images,
    pub classes: Table<Class>,
    pub skills: Table<Skill>,
    pub statuses: Table<Status>,
    pub modifiers: Table<EliteModifier>,
    pub creatures: Table<CreatureDef>,
    pub paste_trees: Table<PasteTree>,
    pub skill_trees: Table<SkillTrees>,
    pub items: Table<Item>,
    pub affixes: Table<Affix>,
    pub quests: Table<Quest>,
    pub dialogues: Table<Dialogue>,
    pub cutscenes: Table<Cutscene>,
    pub stages: Table<Stage>,
    pub levels: Table<LevelDef>,
    pub props: Table<Prop>,
    pub tilesets: Table<Tileset>,
    pub sounds: Table<Sound>,
    pub songs: Table<Song>,
    pub music: Vec<MusicFile>,
    /// A tileset that overrides every level's, from `LoadOptions::tileset`.
    pub forced_tileset: Option<Id<Tileset>>,
    pub load_info: LoadInfo,
}

impl Content {
    pub fn get_level_tileset(&self, level_id: Id<LevelDef>) -> Id<Tileset> {
        self.forced_tileset.or(self.levels[level_id].tileset).unwrap_or(self.rules.tileset)
    }

    /// For a drawn map. A forced tileset changes only the art, so it is ignored.
    pub fn get_tile_solidity(&self, level_def: &LevelDef, tile: &str) -> Solidity {
        match level_def.tiled_art {
            Some(_) => TiledMap::get_solidity(tile),
            None => self.tilesets[level_def.tileset.unwrap_or(self.rules.tileset)].get_solidity(tile),
        }
    }

    pub fn get_paste_nodes(&self, class: Id<Class>) -> &[PasteNode] {
        self.paste_trees.get_by_name(self.classes.get_name(class)).map_or(&[], |tree| &tree.nodes)
    }

    /// The stackable items that the vendor always stocks, with their prices.
    pub fn vendor_supplies(&self) -> impl Iterator<Item = (Id<Item>, u64)> {
        let stackable = self.items.iter().filter(|(_, item)| item.slot.is_none());
        stackable.filter_map(|(id, item)| Some((id, item.price?.into())))
    }

    pub fn get_skill_trees(&self, class: Id<Class>) -> &[SkillTree] {
        let all = self.skill_trees.get_by_name(self.classes.get_name(class)).map_or(&[][..], |set| &set.trees);
        &all[..all.len().min(skill_trees::MAX_TREES)]
    }

    pub fn get_skill_nodes(&self, class: Id<Class>) -> impl Iterator<Item = &SkillNode> {
        self.get_skill_trees(class).iter().flat_map(|tree| &tree.nodes)
    }

    /// The level whose boss portal leads to `arena`.
    pub fn find_parent_level(&self, arena: Id<LevelDef>) -> Option<Id<LevelDef>> {
        self.levels.iter().find(|(_, level_def)| level_def.boss_room == Some(arena)).map(|(id, _)| id)
    }

    /// The dialogues that replace `base`, each with the quest that must be complete first, in quest order.
    pub fn find_post_quest_dialogues(&self, base: Id<Dialogue>) -> Vec<(Id<Quest>, Id<Dialogue>)> {
        let replacements = self.quests.iter().filter_map(|(id, quest)| {
            let number: u32 = quest.id.strip_prefix("quest_")?.parse().ok()?;
            Some((
                number,
                id,
                self.dialogues.find_id(&format!(
                    "{}{}{number}",
                    self.dialogues.get_name(base),
                    Dialogue::POST_QUEST_INFIX
                ))?,
            ))
        });
        let mut replacements: Vec<_> = replacements.collect();
        replacements.sort();
        replacements.into_iter().map(|(_, quest, dialogue)| (quest, dialogue)).collect()
    }

    /// The number of entries of each kind, under the names that the `check` command reports.
    pub fn count_entries(&self) -> Vec<(&'static str, usize)> {
        let count_creatures =
            |predicate: fn(&CreatureDef) -> bool| self.creatures.values().filter(|c| predicate(c)).count();
        let npc_sprites = self.levels.values().flat_map(|level_def| &level_def.npcs).map(|npc| npc.sprite);
        let mut models: Vec<_> = (self.creatures.values().map(|creature| creature.sprite_path))
            .chain(self.classes.values().map(|class| class.base_sprite))
            .chain(npc_sprites)
            .flatten()
            .collect();
        models.sort();
        models.dedup();
        let count_items = |predicate: fn(&Item) -> bool| self.items.values().filter(|item| predicate(item)).count();
        vec![
            ("classes", self.classes.len()),
            ("enemies", count_creatures(CreatureDef::is_hostile)),
            ("models", models.len()),
            ("bosses", count_creatures(CreatureDef::is_boss)),
            ("quests", self.quests.len()),
            ("dialogues", self.dialogues.len()),
            ("dungeons", self.levels.values().filter(|level_def| level_def.kind == LevelKind::Dungeon).count()),
            ("tilesets", self.tilesets.len()),
            ("skill_nodes", self.classes.ids().map(|class| self.get_skill_nodes(class).count()).sum()),
            ("paste_nodes", self.paste_trees.values().map(|tree| tree.nodes.len()).sum()),
            ("item_bases", count_items(|item| item.slot.is_some() && item.base.is_none())),
            ("uniques", count_items(|item| item.base.is_some())),
            ("affixes", self.affixes.len()),
            ("songs", self.songs.len() + self.music.len()),
            ("sounds", self.sounds.len()),
        ]
    }
}
