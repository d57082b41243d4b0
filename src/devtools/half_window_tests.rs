//! Lays out crate-private screens in half of a window.

use crate::content::{LoadOptions, LoadResult, load_content};
use crate::devtools::screenshot_fixtures::stage_shot;
use crate::scenes::menus::inventory::{InventoryScreen, SidePanel};
use crate::scenes::menus::{paste_tree::PasteTreeScreen, skill_tree::SkillTreeScreen};
use crate::scenes::{Game, scene::Screen};
use crate::ui::{COMPACT_SIZE, DrawCommand, Focus, Rect};
use crate::{sim::ShopTab, storage::Storage};
use glam::{Vec2, ivec2};

/// Focuses each widget in turn, and asserts that the screen and its tooltip are drawn inside `bounds`.
fn assert_drawn_inside<S: Screen>(game: &Game, screen: &S, bounds: Rect) {
    let build_ui = |current| {
        let focus = Focus { current, is_using_keyboard: true, pressed: None };
        let mut ui = game.create_ui_with_min_size(COMPACT_SIZE, Vec2::ZERO, focus, 0.0);
        ui.screen = bounds;
        screen.build_ui(game, &mut ui);
        ui
    };
    for (button, _) in build_ui(None).widgets {
        let ui = build_ui(Some(button));
        for command in ui.commands.iter().chain(&ui.tooltip) {
            use DrawCommand::{Fill, Image, Skin, Text};
            if let Fill(rect, _) | Text { rect, .. } | Image { rect, .. } | Skin { rect, .. } = *command {
                assert_eq!(rect.clamp_to(bounds), rect, "{command:?} is outside {bounds:?}");
            }
        }
    }
}

#[test]
fn screens_are_drawn_inside_either_half_of_the_window() {
    let saves = tempfile::tempdir().unwrap();
    let LoadResult { content, mut report } = load_content(&LoadOptions::default()).unwrap();
    let class = content.classes.ids().next().unwrap();
    let game = Game::new(content, Storage::locate(Some(saves.path())), ivec2(1280, 720), 1, &mut report).unwrap();
    let game = &stage_shot(game, "vendor", class).unwrap().game;
    for bounds in Rect::new(0.0, 0.0, 1280.0, 720.0).split_columns(2, 0.0) {
        for panel in [SidePanel::Sheet, SidePanel::Stash, SidePanel::Vendor(ShopTab::Stock), SidePanel::Reroll] {
            assert_drawn_inside(game, &InventoryScreen::with_panel(panel), bounds);
        }
        assert_drawn_inside(game, &SkillTreeScreen::default(), bounds);
        assert_drawn_inside(game, &PasteTreeScreen::new(game), bounds);
    }
}
