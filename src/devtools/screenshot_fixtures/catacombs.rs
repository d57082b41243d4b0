//! Sets up a run on a given screen or in a given fight, for screenshots and tests.

use crate::content::{Class, Content, Id, PartyRole, Rarity};
use crate::scenes::catacombs::leaderboard::LeaderboardScreen;
use crate::scenes::scene::Screen;
use crate::scenes::screen_factory::create_scene;
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, SceneStack};
use crate::session::Session;
use crate::sim::{
    BranchProgress, Command, Faction, GameState, ItemGenerator, PlayStats, Rng, RngStream, RunCommand, RunOutcome,
    RunProgress, RunPrompt,
};
use crate::storage::RunResult;

const SCREENS: [&str; 5] =
    ["catacombs", "catacombs_results", "catacombs_branches", "catacombs_boons", "catacombs_summary"];

/// The names of the Catacombs screens. Fights are named by their level and boss ids instead.
pub fn list_screen_names(content: &Content) -> impl Iterator<Item = &str> {
    SCREENS.into_iter().chain(content.catacombs.events.iter().map(|event| content.props.get_name(event.prop)))
}

/// A run on `floor` with a full party of typical strength for that depth.
fn create_run_on_floor(content: &Content, class: Id<Class>, seed: u64, floor: u32) -> GameState {
    let mut hero = GameState::start_run(content, class, seed, &[]).get_host_hero().clone();
    (hero.level, hero.scrap) = (content.catacombs.get_floor_scale(floor).level + 1, 60 * u64::from(floor));
    let mut rng = Rng::new(seed, RngStream::Loot);
    for _ in 0..floor {
        let generated =
            ItemGenerator { content, rng: &mut rng, level: hero.level, hotbar: &hero.hotbar, rarity_bonus: 0.0 }
                .roll_gear(Rarity::Magic);
        if let Some((slot, gear)) =
            generated.and_then(|gear| Some((hero.inventory.find_slot_for(content, &gear)?, gear)))
        {
            hero.inventory.add_gear(content, gear, Some(slot));
        }
    }
    let mut progress =
        RunProgress { floor, cleared_floor: floor - 1, ..RunProgress::new(content, class, &PartyRole::ALL) };
    if floor > 1 {
        for role in PartyRole::ALL {
            if let Some(branch) = content.catacombs.roles[role].branches.get(role as usize % 2) {
                progress.training.extend([(role, BranchProgress { branch: branch.id.clone(), node_count: floor - 1 })]);
            }
        }
    }
    progress
        .boons
        .extend(content.catacombs.boons.iter().take(floor.saturating_sub(4) as usize).map(|boon| boon.id.clone()));
    GameState::from_run_progress(content, seed, hero, PlayStats::default(), progress)
}

/// A run on the floor of the theme level or boss `name`, with the party next to the boss if there is one.
pub fn stage_fight(content: &Content, class: Id<Class>, seed: u64, name: &str) -> Option<GameState> {
    let floor = content.catacombs.find_first_floor(content.creatures.find_id(name), content.levels.find_id(name))?;
    let mut state = create_run_on_floor(content, class, seed, floor);
    if let Some(boss) = state.world.find_boss(content).map(|boss| boss.position) {
        for (ally, x_offset) in
            state.world.actors.iter_mut().filter(|actor| actor.faction == Faction::Ally).zip([0.0, -1.5, 1.5, 3.0])
        {
            ally.position = boss + glam::vec2(x_offset, 5.0);
            ally.previous_position = ally.position;
        }
        // Mark every room visited, so that the party does not leave to explore.
        if let Some(run) = &mut state.run {
            for room in &mut run.rooms {
                room.is_visited = true;
            }
        }
    }
    Some(state)
}

pub fn stage_screen(mut game: Game, name: &str, class: Id<Class>) -> SceneStack {
    let (content, seed) = (&game.content, game.state().seed);
    let event = content.catacombs.events.iter().position(|event| content.props.get_name(event.prop) == name);
    let mut state = match name {
        "catacombs" | "catacombs_results" => GameState::new(content, class, seed),
        "catacombs_branches" => create_run_on_floor(content, class, seed, 2),
        _ => create_run_on_floor(content, class, seed, content.catacombs.floor_count().min(8)),
    };
    if matches!(name, "catacombs_branches" | "catacombs_boons")
        && let Some(run) = &mut state.run
    {
        run.progress.cleared_floor = run.progress.floor;
    }
    game.start_session(Session::new(state));
    let mut app = SceneStack::with_screen(game, ScreenId::Gameplay);
    super::simulate_seconds(&mut app, 0.5);
    let game = &mut app.game;
    let mut prompt = RunPrompt::FloorCleared;
    if let Some(run) = &mut game.session.edit_state().run {
        prompt = event.map_or(prompt, |event| RunPrompt::Event { interactable: run.get_stairs_index(), event });
        run.prompt = Some(prompt);
    }
    let scene = match name {
        "catacombs" => create_scene(game, ScreenId::Lobby),
        "catacombs_results" => Some(LeaderboardScreen::new(create_sample_results(&game.content)).into_scene()),
        "catacombs_summary" => {
            game.send_command(Command::Run(RunCommand::GiveUp));
            create_scene(game, ScreenId::RunSummary)
        }
        _ => create_scene(game, ScreenId::RunPrompt(prompt)),
    };
    game.notifications.pause_toasts();
    app.activate_top(scene);
    app.update(0.0);
    app
}

fn create_sample_results(content: &Content) -> Vec<RunResult> {
    let create_result = |(rank, class): (u32, Id<Class>)| RunResult {
        class: content.classes.get_name(class).to_owned(),
        seed: if rank == 1 { 20_310_704 } else { 481_516 + u64::from(rank) * 2342 },
        is_daily: rank == 1,
        hirelings: RunProgress::new(content, class, &PartyRole::ALL[rank as usize / 2..]).hirelings,
        fate: [RunOutcome::Won, RunOutcome::Died, RunOutcome::Died, RunOutcome::GaveUp][rank as usize],
        cleared: 20 - rank * 6,
        ticks: 130_000 - u64::from(rank) * 39_000,
        kills: 640 - u64::from(rank) * 190,
        level: 30 - rank * 8,
        replay: (rank < 3).then_some(rank),
    };
    (0..4).zip(content.classes.ids()).map(create_result).collect()
}
