//! The simulation. Once a game is set up, its state changes only by a `Step`: a tick with a `PlayerInput` for each
//! player, or one player's `Command`. It reports changes as `Event`s, and does not know which player is local.
//!
//! It is deterministic: it never reads the system clock or the file system, and never depends on hash map iteration
//! order, so the same seed and inputs give the same state on every machine.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod ai;
mod combat;
mod command;
mod event;
mod game_state;
mod items;
mod mode_hooks;
mod modes;
mod player;
mod quests;
mod rng;
mod script;
mod snapshot;
pub mod spatial;
mod tick;
mod world;
pub mod worldgen;

pub use combat::damage::apply_healing;
pub use combat::projectiles::fire_projectile_skill;
pub use combat::stats::{Flags, StatBlock, StatTotal};
pub use combat::status::apply_status_from;
pub use combat::{ActiveNova, ActiveStatus, ActiveZone, Projectile, Telegraph, ThrownProjectile};
pub use command::{Command, CommandError, PlayerAction, PlayerInput, Potion, Step};
pub use event::{Event, Hit};
pub use game_state::{Death, GameState, PlayStats, Player, Vitals};
pub use items::ground::drop_gear;
pub use items::{
    Currency, Gear, GroundItem, GroundItems, HeroRating, Inventory, InventoryCommand, InventorySlot, ItemGenerator,
    RolledAffix, ServiceSession, Shop, ShopTab,
};
pub use modes::catacombs::{
    BranchProgress, ComboState, ComboStats, DownedState, FloorFeature, FloorRoom, Party, PartyMember, RunCommand,
    RunEvent, RunOutcome, RunProgress, RunPrompt, RunResult, RunState, UnmetCost, build_floor,
};
pub use player::hero::{Attributes, Enhancement, Enhancements, HOTBAR_SLOTS, Hero, NodeState};
pub use player::id::{MAX_PLAYERS, PerPlayer, PlayerId};
pub use player::skill_tree::SkillLock;
pub use quests::{DialogueState, Guidance, QuestProgress, StoryState};
pub use rng::{Rng, RngStream};
pub use script::{Countdown, HoldState, ObjectState, ScriptDirective, ScriptEvent, ScriptState};
pub use world::spawn::set_hero_stat_block;
pub use world::spawn::spawn_enemy;
pub use world::travel::{Checkpoint, Destination};
pub use world::{
    Action, Actor, ActorId, AiState, Faction, HeroState, Interactable, InteractableKind, Loot, Pickup, Scenery, Wave,
    World,
};
