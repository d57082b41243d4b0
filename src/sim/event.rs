//! Events emitted by the simulation and consumed by rendering, audio and the UI.

use super::spatial::Shape;
use super::{ActorId, CommandError, Faction, InventorySlot, Loot, PlayerId, RunEvent, ScriptEvent};
use crate::content::{CreatureDef, Cutscene, DamageType, Id, LevelDef, Menu, Quest, Rarity, Skill};
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// An actor cast a skill.
    Cast {
        skill: Id<Skill>,
        position: Vec2,
        by_hero: bool,
    },
    /// A skill hit an area.
    AreaHit {
        skill: Id<Skill>,
        shape: Shape,
        faction: Faction,
    },
    /// One jump of a chain skill.
    ChainJumped {
        skill: Id<Skill>,
        from: Vec2,
        to: Vec2,
        jump: u8,
        faction: Faction,
    },
    Blinked {
        skill: Id<Skill>,
        from: Vec2,
        to: Vec2,
    },
    /// A dash or a leap began.
    Dashed {
        skill: Id<Skill>,
        from: Vec2,
        to: Vec2,
        faction: Faction,
    },
    ProjectileEnded {
        skill: Id<Skill>,
        position: Vec2,
    },
    Hit(Hit),
    Healed {
        target: ActorId,
        position: Vec2,
        amount: f32,
    },
    /// A creature was summoned or left the `Hidden` state.
    Spawned {
        creature: Id<CreatureDef>,
        position: Vec2,
        faction: Faction,
    },
    Died {
        creature: Id<CreatureDef>,
        position: Vec2,
        facing: Vec2,
        faction: Faction,
        elite: bool,
        experience: u64,
    },
    BossActivated(Id<CreatureDef>),
    PhaseStarted {
        boss: Id<CreatureDef>,
        phase: u8,
        position: Vec2,
    },
    /// A lethal hit was prevented.
    DeathPrevented {
        position: Vec2,
    },
    HeroDied {
        player_id: PlayerId,
        killer: Option<Id<CreatureDef>>,
    },
    PickedUp(PlayerId, Loot),
    /// A gear item was dropped and will land at `position`.
    GearDropped {
        rarity: Rarity,
        position: Vec2,
    },
    /// A hero reached the ground item with this ID.
    ReachedGear(PlayerId, u32),
    GearPickedUp(InventorySlot),
    /// This many abandoned gear items were moved to the vendor.
    GearRecovered(u32),
    /// The vendor sold `count` items that exceeded the capacity of her lost property.
    LostPropertySold {
        count: u32,
        scrap: u64,
    },
    /// An item was bought, sold or rerolled.
    Traded,
    /// A container was opened or broken and dropped its loot.
    ContainerOpened {
        position: Vec2,
        broken: bool,
    },
    LevelledUp {
        level: u32,
    },
    /// A hero reached the interactable with this index.
    ReachedInteractable(PlayerId, usize),
    TownPortalCompleted(PlayerId),
    LevelEntered,
    BossPortalOpened,
    DialogueStarted,
    MenuOpened(Menu),
    QuestStarted(Id<Quest>),
    ObjectiveAdvanced {
        quest: Id<Quest>,
        objective: usize,
        done: bool,
    },
    QuestCompleted(Id<Quest>),
    Script {
        level_id: Id<LevelDef>,
        event: ScriptEvent,
        position: Vec2,
    },
    EndingChosen(Id<Cutscene>),
    /// An event of a Catacombs run.
    Run(RunEvent),
    /// A tier or wave was cleared for the first time.
    TierCleared(u32),
    WaveStarted {
        number: u32,
        size: u32,
    },
    WaveCleared {
        number: u32,
        experience: u64,
    },
    /// An input or command was rejected.
    CommandRejected(CommandError),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub target: ActorId,
    /// `None` for the hero.
    pub creature: Option<Id<CreatureDef>>,
    pub faction: Faction,
    pub position: Vec2,
    /// The direction in which the attack was moving.
    pub direction: Vec2,
    pub amount: f32,
    pub kind: DamageType,
    /// `None` for damage over time and reflected damage.
    pub skill: Option<Id<Skill>>,
    pub critical: bool,
    pub blocked: bool,
}

impl Event {
    /// Whether it changes the level or asks the player something, so that the frame should run no further tick.
    pub fn interrupts_play(&self) -> bool {
        matches!(
            self,
            Self::LevelEntered
                | Self::DialogueStarted
                | Self::MenuOpened(_)
                | Self::EndingChosen(_)
                | Self::Run(RunEvent::PromptOpened(_))
        )
    }
}
