//! Inputs to the simulation: per-tick `PlayerInput`, discrete `Command`s, and `CommandError`.

use super::{Enhancement, InventoryCommand, MAX_PLAYERS, PlayerId, RunCommand};
use crate::content::Difficulty;
use arrayvec::ArrayVec;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The controls held during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerInput {
    /// A non-zero direction cancels `move_target`.
    #[serde(rename = "walk")]
    pub move_direction: Vec2,
    /// A pathfinding destination. The hero keeps moving to it after the control is released.
    #[serde(rename = "go_to")]
    pub move_target: Option<Vec2>,
    /// The world position under the cursor.
    pub aim: Vec2,
    /// A bitmask with one bit per hotbar slot.
    pub slots: u8,
    pub blink: bool,
}

impl PlayerInput {
    /// Whether no control is held.
    pub fn is_idle(&self) -> bool {
        *self == Self { aim: self.aim, ..Self::default() }
    }
}

/// Content is referenced by string ID, so that commands can be serialized in a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Walk to the interactable with this index and use it.
    Interact(usize),
    Drink(Potion),
    TownPortal,
    Gear(InventoryCommand),
    Run(RunCommand),
    /// Select the available dialogue reply with this index.
    Reply(usize),
    #[serde(rename = "end_talk")]
    EndDialogue,
    Teleport {
        #[serde(rename = "place")]
        level_name: String,
        tier: u32,
    },
    ReturnToTown,
    Enhance {
        #[serde(rename = "what")]
        enhancement: Enhancement,
        points: u32,
    },
    BuyPasteNode(String),
    /// Spend one point on the skill tree node with this ID.
    Learn(String),
    ResetSkills,
    SetSlot {
        slot: usize,
        skill: String,
    },
    Track(String),
    SetDifficulty(Difficulty),
    #[cfg(debug_assertions)]
    GainLevel,
}

/// One change of a `GameState`. A seed and a sequence of steps reproduce a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// The inputs in `PlayerId` order. A player without one is idle.
    Tick(ArrayVec<PlayerInput, MAX_PLAYERS>),
    Command(PlayerId, Command),
}

impl Step {
    /// A tick in which every player is idle.
    pub const IDLE: Self = Self::Tick(ArrayVec::new_const());

    /// A tick in which only `player_id` has `input`.
    pub fn from_input(player_id: PlayerId, input: PlayerInput) -> Self {
        let idle_inputs = std::iter::repeat_n(PlayerInput::default(), player_id.index());
        Self::Tick(idle_inputs.chain([input]).collect())
    }
}

/// One player's part of a `Step`.
#[derive(Clone, Debug, PartialEq)]
pub enum PlayerAction {
    Tick(PlayerInput),
    Command(Command),
}

impl PlayerAction {
    pub fn into_step(self, player_id: PlayerId) -> Step {
        match self {
            Self::Tick(input) => Step::from_input(player_id, input),
            Self::Command(command) => Step::Command(player_id, command),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Potion {
    Life,
    Mana,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CommandError {
    NoMana,
    NoTarget,
    NoPotion,
    AlreadyFull,
    NotReady,
    NoPoints,
    NoPaste,
    Locked,
    MaxRank,
    NothingToReset,
    NoResetItem,
    InCombat,
    PortalClosed,
    StairsSealed,
    /// The party already carries the maximum number of life potions that it may buy.
    PotionLimitReached,
    NoScrap,
    BagFull,
    StashFull,
    WrongSlot,
    /// The item belongs to a mod that is not loaded.
    ModNotLoaded,
    /// The command is not valid in the current state.
    NotAllowed,
}
