//! Stages the game on a named screen or in a named fight, for screenshots and tests.

mod campaign;
pub mod catacombs;
mod fight;
mod gear;
mod skills;

use crate::autopilot::staging::{level_up_to, prepare_hero_for_level};
use crate::content::import::format_suggestion;
use crate::content::{Class, Content, CreatureDef, Diagnostics, Id, LevelDef, LevelKind, Menu, Ticks};
use crate::scenes::menus::options::{OptionsScreen, Tab};
use crate::scenes::menus::teleporter::TeleporterScreen;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_factory::create_scene;
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, SceneStack};
use crate::session::Session;
use crate::sim::{Command, GameState, InteractableKind, PlayerId};
use crate::ui::{Action, InputEvent};
use anyhow::{Result, bail};

pub const SCREENS: [&str; 29] = [
    "title",
    "showreel",
    "class_select",
    "town",
    "dialogue",
    "death",
    "teleporter",
    "dungeons",
    "pause",
    "resume",
    "options",
    "options_display",
    "options_tilesets",
    "options_sound",
    "options_access",
    "options_gamepad",
    "controls",
    "level_up",
    "paste_tree",
    "skill_tree",
    "inventory",
    "stash",
    "vendor",
    "reroll",
    "loot",
    "journal",
    "save_menu",
    "mods",
    "map",
];

/// The overlay map, in the first dungeon that has no fog of war and no waves.
const OVERLAY_MAP: &str = "overlay_map";

pub fn list_shot_names(content: &Content) -> Vec<&str> {
    let levels = content
        .levels
        .iter()
        .filter(|(id, level_def)| level_def.kind != LevelKind::Town && *id != content.rules.class_room);
    let bosses = content
        .creatures
        .iter()
        .filter(|(_, creature)| creature.is_boss())
        .map(|(id, _)| content.creatures.get_name(id));
    let fights = levels.map(|(id, _)| content.levels.get_name(id)).chain(bosses);
    SCREENS
        .into_iter()
        .chain([OVERLAY_MAP])
        .chain(fights)
        .chain(campaign::list_shot_names(content))
        .chain(catacombs::list_screen_names(content))
        .chain(skills::list_ultimates(content))
        .collect()
}

pub fn stage_shot(mut game: Game, name: &str, class: Id<Class>) -> Result<SceneStack> {
    let content = &game.content;
    let mut state = GameState::new(content, class, game.state().seed);
    if SCREENS.contains(&name) {
        return Ok(stage_screen(game, state, name));
    }
    let lit_dungeon = content
        .levels
        .iter()
        .find(|(_, level_def)| level_def.generator.is_some() && level_def.waves.is_none() && !level_def.is_dark);
    if name == OVERLAY_MAP
        && let Some((level_id, _)) = lit_dungeon
    {
        prepare_hero_for_level(content, &mut state, level_id, None);
        game.start_session(Session::new(state));
        let mut app = SceneStack::with_screen(game, ScreenId::Gameplay);
        simulate_seconds(&mut app, 3.0);
        open_map(&mut app, Action::Map);
        return Ok(app);
    }
    if campaign::list_shot_names(content).any(|known| known == name) {
        return Ok(campaign::stage_town(game, state, name, None));
    } else if let Some((name, page_index)) = campaign::parse_page_name(content, name) {
        return Ok(campaign::stage_town(game, state, name, Some(page_index)));
    }
    if catacombs::list_screen_names(content).any(|known| known == name) {
        return Ok(catacombs::stage_screen(game, name, class));
    } else if let Some(run) = catacombs::stage_fight(content, class, game.state().seed, name) {
        game.start_session(Session::new(run));
        return Ok(fight::stage_best_tick(game));
    }
    let boss = content.creatures.find_id(name).filter(|&id| content.creatures[id].is_boss());
    let Some(level_id) = content.levels.find_id(name).or_else(|| Some(find_boss_level(content, boss?))) else {
        if let Some((class, skill)) = skills::find_skill(content, name) {
            return Ok(skills::stage_skill(game, name, class, skill));
        }
        bail!(
            "there is no shot \"{name}\"{}; `shot --list` names them all",
            format_suggestion(name, list_shot_names(content))
        );
    };
    prepare_hero_for_level(content, &mut state, level_id, boss);
    game.start_session(Session::new(state));
    Ok(fight::stage_best_tick(game))
}

fn open_map(app: &mut SceneStack, action: Action) {
    let key = app.game.controls.get_primary_control(action).to_owned();
    [InputEvent::Down(key.clone()), InputEvent::Up(key)].iter().for_each(|event| app.handle_input(event));
    simulate_seconds(app, 0.1);
}

fn find_boss_level(content: &Content, boss: Id<CreatureDef>) -> Id<LevelDef> {
    let is_boss =
        |id: Id<CreatureDef>| id == boss || content.creatures[id].by_class.values().any(|&variant| variant == boss);
    let mut levels = content.levels.iter();
    let found = levels.find(|(_, level_def)| level_def.enemies.iter().any(|spawn| spawn.creature.is_some_and(is_boss)));
    found.map_or(content.rules.class_room, |(id, _)| id)
}

/// Simulates `seconds`, one tick at a time.
pub fn simulate_seconds(app: &mut SceneStack, seconds: f32) {
    for tick in 0..Ticks::from_seconds(seconds).0 {
        app.update(Ticks::SECONDS_PER_TICK);
        // Particles are emitted only from what was rendered.
        if tick % 20 == 0 {
            app.render_world();
        }
    }
}

fn stage_screen(mut game: Game, mut state: GameState, name: &str) -> SceneStack {
    if matches!(name, "title" | "showreel" | "class_select" | "mods") {
        let mut app = SceneStack::new(game, &Diagnostics::default());
        if name == "class_select" {
            app.apply_transition(SceneTransition::Replace(ScreenId::ClassSelect));
        }
        if name == "mods" {
            let result = app.game.reload_mods();
            app.game.report_error(result);
            app.apply_transition(SceneTransition::Replace(ScreenId::Mods(None)));
        }
        simulate_seconds(
            &mut app,
            if name == "showreel" { crate::scenes::menus::title::IDLE_TIMEOUT_SECONDS + 4.0 } else { 1.0 },
        );
        return app;
    }
    if name == "death" {
        return campaign::stage_death(game, state);
    }
    let content = &game.content;
    if matches!(name, "level_up" | "paste_tree" | "skill_tree" | "inventory") {
        level_up_to(content, &mut state, 12);
        skills::learn_skills(content, &mut state, 9);
        state.players[PlayerId::HOST].hero.paste = content.rules.paste_per_node.saturating_mul(5) / 2;
        if let Some(node) = content.get_paste_nodes(state.get_host_hero().class).first() {
            state.apply_command(content, PlayerId::HOST, &Command::BuyPasteNode(node.id.clone())).ok();
        }
    }
    if matches!(name, "inventory" | "stash" | "vendor" | "reroll" | "loot") {
        level_up_to(content, &mut state, 12);
        gear::fill_inventory(content, &mut state);
    }
    game.start_new_game(state);
    let mut app = SceneStack::with_screen(game, ScreenId::Gameplay);
    simulate_seconds(&mut app, 3.0);
    match name {
        "stash" => gear::open_service(&mut app, Menu::Stash),
        "vendor" => gear::open_service(&mut app, Menu::Vendor),
        "reroll" => gear::open_service(&mut app, Menu::Reroll),
        "loot" => gear::drop_loot(&mut app),
        _ => {}
    }
    let scene = match name {
        "dialogue" => {
            let is_npc =
                |interactable: &crate::sim::Interactable| matches!(interactable.kind, InteractableKind::Npc(_));
            let npc_index = app.game.state().world.interactables.iter().position(is_npc).unwrap_or(0);
            app.game.send_command(Command::Interact(npc_index));
            simulate_seconds(&mut app, 2.0);
            None
        }
        "map" => {
            open_map(&mut app, Action::EnlargeMap);
            None
        }
        "teleporter" | "dungeons" => Some(TeleporterScreen::with_tab(&app.game, name == "teleporter").into_scene()),
        "save_menu" => create_scene(&mut app.game, ScreenId::SaveMenu),
        "options" => Some(OptionsScreen::with_tab(Tab::Game).into_scene()),
        "options_display" => Some(OptionsScreen::with_tab(Tab::Display).into_scene()),
        "options_tilesets" => Some(OptionsScreen::with_tab(Tab::Tilesets).into_scene()),
        "options_sound" => Some(OptionsScreen::with_tab(Tab::Sound).into_scene()),
        "options_access" => Some(OptionsScreen::with_tab(Tab::Accessibility).into_scene()),
        "options_gamepad" => Some(OptionsScreen::with_tab(Tab::Gamepad).into_scene()),
        "controls" => Some(OptionsScreen::with_tab(Tab::Controls).into_scene()),
        "pause" => create_scene(&mut app.game, ScreenId::Pause),
        "resume" => create_scene(&mut app.game, ScreenId::ResumePrompt),
        "level_up" => create_scene(&mut app.game, ScreenId::LevelUp),
        "paste_tree" => create_scene(&mut app.game, ScreenId::PasteTree),
        "skill_tree" => create_scene(&mut app.game, ScreenId::SkillTree),
        "inventory" => create_scene(&mut app.game, ScreenId::Inventory(None)),
        "journal" => create_scene(&mut app.game, ScreenId::Journal),
        _ => None,
    };
    if scene.is_some() {
        app.activate_top(scene);
    }
    app.update(0.0);
    app
}
