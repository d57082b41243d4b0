//! The Catacombs: a roguelike mode with seeded floors and a party.
//!
//! A run is a separate `GameState`. Each floor is built only from the seed, the hero and `RunProgress`, so a run
//! resumed at a floor is identical to an uninterrupted one.

mod combos;
mod event_rooms;
mod floor;
mod hirelings;
mod hooks;
mod layout;
mod navigation;
mod party;
mod progress;
mod role_skills;
mod run;
mod secrets;

pub use combos::{ComboState, ComboStats};
pub use event_rooms::UnmetCost;
pub use floor::{FloorFeature, build_floor};
pub(super) use hooks::CatacombsHooks;
pub use layout::FloorRoom;
pub use party::{DownedState, Party, PartyMember};
pub use progress::{BranchProgress, RunProgress};

use crate::content::{CreatureDef, Id, PartyRole, Ticks};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The state of a run and of its current floor.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunState {
    pub progress: RunProgress,
    pub rooms: Vec<FloorRoom>,
    /// The interactables specific to this mode, each with its index in the world.
    pub features: Vec<(usize, FloorFeature)>,
    /// The prompt that awaits the player's choice. Cleared on the next tick.
    pub prompt: Option<RunPrompt>,
    pub result: Option<RunResult>,
    secrets: Vec<secrets::SecretRoom>,
    hazards: Vec<Vec2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunPrompt {
    /// `event` is an index into the event rooms in the content.
    Event { interactable: usize, event: usize },
    /// Between two floors.
    FloorCleared,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub outcome: RunOutcome,
    pub killer: Option<Id<CreatureDef>>,
    pub tick: Ticks,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    Won,
    Died,
    GaveUp,
}

/// The commands that are valid only during a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunCommand {
    /// Makes `member`, or all members if `None`, use their role skill on the target nearest to `aim`, or nearest to
    /// themselves if `aim` is `None`.
    Party {
        member: Option<PartyRole>,
        aim: Option<Vec2>,
    },
    /// Selects the choice with this index in an event room.
    Choose(usize),
    Train {
        member: PartyRole,
        branch: String,
    },
    TakeBoon(String),
    Descend,
    GiveUp,
}

/// The events of a run. Indices refer to the lists in `data/catacombs.json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunEvent {
    Combo(usize),
    SkillUsed(PartyRole),
    PotionUsed(PartyRole),
    MemberDowned(PartyRole),
    MemberRevived(PartyRole),
    SecretDetected(PartyRole),
    SecretOpened,
    StairsOpened,
    PromptOpened(RunPrompt),
    ChoiceResolved { event: usize, choice: usize, result: usize },
    Ended(RunOutcome),
}
