//! `ScreenId` names a screen to open, so that screens do not import each other. `screen_factory` constructs it.

use super::Game;
use crate::content::{Cutscene, Id, Menu};
use crate::session::{InputSource, Session};
use crate::sim::{Event, GameState, RunEvent, RunPrompt};
use crate::storage::{Restoration, SaveSlot};
use crate::ui::Action;

pub enum ScreenId {
    Title,
    ClassSelect,
    /// With the mod of this name selected, if `Some`.
    Mods(Option<String>),
    /// For the sheet or Tiled tileset at this path.
    TilesetPicker(std::path::PathBuf),
    Options,
    SaveMenu,
    DamagedSave(SaveSlot),
    Gameplay,
    Pause,
    ResumePrompt,
    /// With the panel of a town service, if `Some`.
    Inventory(Option<Menu>),
    SkillTree,
    PasteTree,
    LevelUp,
    Journal,
    /// For the hotbar slot with this index.
    SkillPicker(usize),
    Dialogue,
    Teleporter,
    Cutscene(Id<Cutscene>),
    Death,
    Lobby,
    Leaderboard,
    RunPrompt(RunPrompt),
    RunSummary,
    GiveUp,
    Spectator(Box<dyn InputSource>, Exit),
    /// `title` is a translation key.
    Message {
        title: &'static str,
        lines: Vec<String>,
    },
    /// `action_key` is the translation key of the confirm button.
    Confirm {
        action_key: &'static str,
        text: String,
        on_confirm: ConfirmCallback,
    },
    SaveFailed {
        error: String,
        exit: Exit,
    },
}

pub type ConfirmCallback = Box<dyn Fn(&mut Game) -> anyhow::Result<()>>;

/// A way of leaving the current game. The game is saved first, and stays open if that fails.
#[derive(Default)]
pub enum Exit {
    #[default]
    Quit,
    ToTitle,
    /// From a run or a replay, to the waiting campaign hero or else to the title screen.
    FromRun,
    ToLoadedGame(Box<LoadedSession>),
}

pub struct LoadedSession {
    pub session: Session,
    pub restoration: Restoration,
    pub starts_paused: bool,
}

impl ScreenId {
    pub fn for_error(title: &'static str, error: &anyhow::Error) -> Self {
        log::warn!("{error:#}");
        Self::Message { title, lines: vec![format!("{error:#}")] }
    }

    /// The screen that `events` request, if any.
    pub fn for_events(state: &GameState, events: &[Event]) -> Option<Self> {
        events.iter().find_map(|event| {
            Some(match *event {
                Event::EndingChosen(ending) => Self::Cutscene(ending),
                Event::DialogueStarted => Self::Dialogue,
                Event::Run(RunEvent::PromptOpened(prompt)) => Self::RunPrompt(prompt),
                Event::MenuOpened(Menu::Teleporter) => Self::Teleporter,
                Event::MenuOpened(Menu::Catacombs) if state.run.is_none() => Self::Lobby,
                Event::MenuOpened(Menu::LevelUp) => Self::LevelUp,
                Event::MenuOpened(Menu::PasteTree) => Self::PasteTree,
                Event::MenuOpened(menu @ (Menu::Vendor | Menu::Stash | Menu::Reroll)) => Self::Inventory(Some(menu)),
                Event::MenuOpened(Menu::Save) => Self::SaveMenu,
                _ => return None,
            })
        })
    }

    pub fn for_action(action: Action) -> Option<Self> {
        Some(match action {
            Action::Pause => Self::Pause,
            Action::Inventory => Self::Inventory(None),
            Action::Skills => Self::SkillTree,
            Action::PasteTree => Self::PasteTree,
            Action::LevelUp => Self::LevelUp,
            Action::Journal => Self::Journal,
            _ => return None,
        })
    }
}
