//! Constructs the screen that a `ScreenId` names. This is the only module that knows every screen.

use super::Game;
use super::catacombs::event::EventScreen;
use super::catacombs::intermission::IntermissionScreen;
use super::catacombs::leaderboard::LeaderboardScreen;
use super::catacombs::lobby::LobbyScreen;
use super::catacombs::summary::{GiveUpDialog, RunSummaryScreen};
use super::gameplay::GameplayScreen;
use super::menus::class_select::ClassSelectScreen;
use super::menus::cutscene::CutsceneScreen;
use super::menus::damaged_save::DamagedSaveDialog;
use super::menus::death::DeathScreen;
use super::menus::dialogs::{ConfirmDialog, MessageDialog, SaveFailedDialog};
use super::menus::dialogue::DialogueScreen;
use super::menus::hotbar::SkillPicker;
use super::menus::inventory::{InventoryScreen, SidePanel};
use super::menus::journal::JournalScreen;
use super::menus::level_up::LevelUpScreen;
use super::menus::mods::ModsScreen;
use super::menus::options::OptionsScreen;
use super::menus::paste_tree::PasteTreeScreen;
use super::menus::pause::PauseMenu;
use super::menus::resume_prompt::ResumePrompt;
use super::menus::save_menu::SaveMenu;
use super::menus::skill_tree::SkillTreeScreen;
use super::menus::teleporter::TeleporterScreen;
use super::menus::tileset_picker::TilesetPicker;
use super::menus::title::TitleScreen;
use super::scene::{Scene, Screen};
use super::screen_id::ScreenId;
use super::spectator::SpectatorScreen;
use crate::content::Menu;
use crate::sim::{RunPrompt, ShopTab};

/// `None` if the screen has nothing to show.
pub fn create_scene(game: &mut Game, screen: ScreenId) -> Option<Box<dyn Scene>> {
    Some(match screen {
        ScreenId::Title => TitleScreen::new(game).into_scene(),
        ScreenId::ClassSelect => ClassSelectScreen::new(game).into_scene(),
        ScreenId::Mods(selected_name) => ModsScreen::new(game, selected_name.as_deref()).into_scene(),
        ScreenId::TilesetPicker(path) => match TilesetPicker::new(game, &path) {
            Ok(picker) => picker.into_scene(),
            Err(error) => return create_scene(game, ScreenId::for_error("drop.failed", &error)),
        },
        ScreenId::Options => OptionsScreen::default().into_scene(),
        ScreenId::SaveMenu => SaveMenu::new(game).into_scene(),
        ScreenId::DamagedSave(slot) => DamagedSaveDialog(slot).into_scene(),
        ScreenId::Gameplay => GameplayScreen::new(game).into_scene(),
        ScreenId::Pause => PauseMenu.into_scene(),
        ScreenId::ResumePrompt => ResumePrompt.into_scene(),
        ScreenId::Inventory(service) => InventoryScreen::with_panel(match service {
            Some(Menu::Vendor) => SidePanel::Vendor(ShopTab::Stock),
            Some(Menu::Stash) => SidePanel::Stash,
            Some(Menu::Reroll) => SidePanel::Reroll,
            _ => SidePanel::Sheet,
        })
        .into_scene(),
        ScreenId::SkillTree => SkillTreeScreen::default().into_scene(),
        ScreenId::PasteTree => PasteTreeScreen::new(game).into_scene(),
        ScreenId::LevelUp => LevelUpScreen::default().into_scene(),
        ScreenId::Journal => JournalScreen::new(game).into_scene(),
        ScreenId::SkillPicker(slot) => SkillPicker::new(slot).into_scene(),
        ScreenId::Dialogue => DialogueScreen::default().into_scene(),
        ScreenId::Teleporter => TeleporterScreen::new(game).into_scene(),
        ScreenId::Cutscene(id) => CutsceneScreen::new(game, id, 0)?.into_scene(),
        ScreenId::Death => DeathScreen::default().into_scene(),
        ScreenId::Lobby => LobbyScreen::new(game).into_scene(),
        ScreenId::Leaderboard => match game.storage.load_run_results() {
            Ok(results) => LeaderboardScreen::new(results.best).into_scene(),
            Err(error) => return create_scene(game, ScreenId::for_error("results.unreadable", &error)),
        },
        ScreenId::RunPrompt(RunPrompt::Event { event, .. }) => EventScreen::new(event).into_scene(),
        ScreenId::RunPrompt(RunPrompt::FloorCleared) => IntermissionScreen::new(game).into_scene(),
        ScreenId::RunSummary => RunSummaryScreen.into_scene(),
        ScreenId::GiveUp => GiveUpDialog.into_scene(),
        ScreenId::Spectator(source, exit) => SpectatorScreen::new(source, exit).into_scene(),
        ScreenId::Message { title, lines } => MessageDialog::new(game, title, lines).into_scene(),
        ScreenId::Confirm { action_key, text, on_confirm } => {
            ConfirmDialog { action_key, text, on_confirm }.into_scene()
        }
        ScreenId::SaveFailed { error, exit } => SaveFailedDialog { error, exit }.into_scene(),
    })
}
