//! The `autoplay` command: runs the autopilot until it reaches a goal, and reports the result.

use super::progress::show_progress;
use super::{CommandOutput, GlobalOptions, play, screenshot};
use crate::autopilot::{self, AutopilotOptions, AutopilotRunner, Goal, PointAllocation, StageStats};
use crate::content::{Class, Content, Cutscene, CutsceneKind, Difficulty, Id, PartyRole, TICKS_PER_SECOND, Ticks};
use crate::platform::OffscreenRenderer;
use crate::scenes::SceneStack;
use crate::session::{InputSource, Session};
use crate::sim::{Command, Event, GameState, PlayerId, Step};
use crate::storage::{Lineage, LoadMode, Recording, SaveCapture, load_save, reload_state};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::{cell::RefCell, num::NonZeroU64, rc::Rc};

const DEFAULT_SEED: u64 = 1;
const TICKS_PER_PROGRESS_UPDATE: u64 = 30 * TICKS_PER_SECOND as u64;
const FRAMES_PER_SCREENSHOT: u32 = 10 * TICKS_PER_SECOND;

#[derive(clap::Args)]
pub struct Args {
    /// The class to play, such as stalker
    #[arg(long, value_name = "ID")]
    class: String,
    /// The quest to finish, such as quest_001, the repeatable dungeon to clear, or a floor of the Catacombs: floor_5
    #[arg(long, value_name = "GOAL")]
    until: String,
    /// The skill tree to fill first [default: the class's first]
    #[arg(long, value_name = "ID")]
    tree: Option<String>,
    /// The ending to choose: rewrite, crash or merge [default: the first on offer]
    #[arg(long, value_name = "ID")]
    ending: Option<String>,
    /// What to spend Enhancement Points on
    #[arg(long, value_enum, default_value_t)]
    points: PointAllocation,
    /// Never dodge
    #[arg(long)]
    reckless: bool,
    /// Resume a save of that class instead of starting a new game
    #[arg(long, value_name = "SAVE", conflicts_with = "record")]
    from: Option<PathBuf>,
    /// Play at this difficulty: story, normal or hard
    #[arg(long, value_name = "NAME", value_parser = parse_difficulty)]
    difficulty: Option<Difficulty>,
    /// Record the game to a file that `replay` can verify
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save and reload the game state in memory at this interval
    #[arg(long, value_name = "TICKS", conflicts_with_all = ["watch", "shots"])]
    reload_every: Option<NonZeroU64>,
    /// Stop after this many ticks, even during a fight
    #[arg(long, value_name = "N")]
    max_ticks: Option<u64>,
    /// Save to the next free slot at the end
    #[arg(long)]
    save: bool,
    /// Show the game in a window as it is played
    #[arg(long)]
    watch: bool,
    /// Write a screenshot into this directory for every ten seconds of play
    #[arg(long, value_name = "DIR", conflicts_with = "watch")]
    shots: Option<PathBuf>,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let content = options.load_content_strict()?;
    let (class, goal) = args.resolve_class_and_goal(&content)?;
    let seed = options.seed.unwrap_or(DEFAULT_SEED);
    let is_catacombs = matches!(goal, Goal::Floor(_));
    ensure!(
        !is_catacombs || (args.from.is_none() && !args.save && args.difficulty.is_none()),
        "a run in the Catacombs takes no --from, --save or --difficulty"
    );
    let (state, lineage) = match &args.from {
        Some(path) => load_save(&content, path, LoadMode::Resume).map(|game| (game.state, game.lineage))?,
        None if is_catacombs => (GameState::start_run(&content, class, seed, &PartyRole::ALL), Lineage::for_new_hero()),
        None => (GameState::new(&content, class, seed), Lineage::for_new_hero()),
    };
    let actual_class = content.classes.get_name(state.get_host_hero().class);
    ensure!(
        state.get_host_hero().class == class,
        "the hero in that save is a {actual_class}, and --class says {}",
        args.class
    );
    let runner = AutopilotRunner::new(&content, &state, goal).with_preferred_tree(super::find_tree_index(
        &content,
        class,
        args.tree.as_deref(),
    )?);
    let runner = runner.with_options(AutopilotOptions {
        ending: args.resolve_ending(&content)?,
        points: args.points,
        never_dodges: args.reckless,
    });
    let end_tick = args.max_ticks.map(|ticks| state.play_stats.ticks.saturating_add(ticks));
    let source = Rc::new(RefCell::new(AutoplaySource { runner, end_tick }));
    let recording = args.record.is_some().then(|| Recording::from_new_game(&content, &state));
    let mut session = Session::new(state).with_recording(recording);
    if let Some(difficulty) = args.difficulty {
        session.apply_step(
            &content,
            &Step::Command(PlayerId::HOST, Command::SetDifficulty(difficulty)),
            &mut Vec::new(),
        );
    }
    let (content, session) = if args.watch || args.shots.is_some() {
        let mut app = play::create_spectator(options, content, session, source.clone())?;
        match &args.shots {
            Some(directory) => capture_screenshots(options, &mut app, directory)?,
            None => play::run_window(options, &mut app)?,
        }
        (app.game.content, app.game.session)
    } else {
        run_headless(&content, &mut session, &mut source.borrow_mut(), args.reload_every)?;
        (content, session)
    };
    show_progress("");

    // Write the files even if the autopilot is stuck, for debugging. A write error does not discard the report.
    let (state, storage) = (session.state(), options.open_storage());
    let record_result =
        args.record.as_ref().zip(session.recording()).map(|(path, recording)| recording.write(path, state));
    let saved = args.save.then(|| {
        let file = storage.create_slot(&SaveCapture::new(&content, state)?, &lineage)?;
        storage.set_last_played(&file).map(|()| file)
    });
    let output =
        build_report(&content, &source.borrow(), state, saved.as_ref().and_then(|saved| saved.as_deref().ok()));
    let errors = record_result.and_then(Result::err).into_iter().chain(saved.and_then(Result::err));
    Ok(errors.fold(output, |output, error| output.with_error(format!("{error:#}"))))
}

fn parse_difficulty(name: &str) -> Result<Difficulty, &'static str> {
    serde_json::from_value(name.to_lowercase().into()).map_err(|_| "the difficulties are story, normal and hard")
}

/// The autopilot, with a tick limit and progress output.
struct AutoplaySource {
    runner: AutopilotRunner,
    end_tick: Option<u64>,
}

impl AutoplaySource {
    fn is_at_limit(&self, state: &GameState) -> bool {
        self.end_tick.is_some_and(|end_tick| state.play_stats.ticks >= end_tick)
    }
}

impl InputSource for AutoplaySource {
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step> {
        if self.is_at_limit(state) { None } else { self.runner.next_step(content, state) }
    }

    fn observe_step(&mut self, content: &Content, state: &GameState, step: &Step, events: &[Event]) {
        self.runner.observe_step(content, state, step, events);
        if state.play_stats.ticks.is_multiple_of(TICKS_PER_PROGRESS_UPDATE)
            && let Some(stage) = self.runner.stages().last()
        {
            show_progress(&format!("Playing {}: level {}, {:.0} s", stage.name, stage.level, stage.seconds));
        }
    }
}

fn run_headless(
    content: &Content,
    session: &mut Session,
    source: &mut AutoplaySource,
    reload_interval: Option<NonZeroU64>,
) -> Result<()> {
    let mut events = Vec::new();
    while session.run_next_step(content, source, &mut events).is_some() {
        events.clear();
        if reload_interval.is_some_and(|interval| session.state().play_stats.ticks % interval == 0) {
            *session.edit_state() = reload_state(content, session.state())?;
        }
    }
    Ok(())
}

fn capture_screenshots(options: &GlobalOptions, app: &mut SceneStack, directory: &Path) -> Result<()> {
    std::fs::create_dir_all(directory).with_context(|| directory.display().to_string())?;
    let mut offscreen = OffscreenRenderer::new(play::get_window_size(options))?;
    for index in 1.. {
        for _ in 0..FRAMES_PER_SCREENSHOT {
            app.update(Ticks::SECONDS_PER_TICK);
        }
        if !app.is_running() {
            break;
        }
        let level_name = app.game.content.levels.get_name(app.game.state().world.level_id);
        let name: String =
            level_name.chars().map(|character| if character.is_alphanumeric() { character } else { '_' }).collect();
        screenshot::write_png(&mut offscreen, app, &directory.join(format!("{index:04}_{name}.png")))?;
    }
    Ok(())
}

impl Args {
    fn resolve_ending(&self, content: &Content) -> Result<Option<Id<Cutscene>>> {
        let Some(name) = &self.ending else { return Ok(None) };
        let endings = || content.cutscenes.ids().filter(|&id| content.cutscenes[id].kind == CutsceneKind::Ending);
        endings().find(|&id| content.cutscenes.get_name(id) == name).map(Some).with_context(|| {
            let names: Vec<_> = endings().map(|id| content.cutscenes.get_name(id)).collect();
            format!("there is no ending \"{name}\"; the endings are {}", names.join(", "))
        })
    }

    fn resolve_class_and_goal(&self, content: &Content) -> Result<(Id<Class>, Goal)> {
        let class = content.classes.find_id(&self.class).with_context(|| {
            format!("there is no class \"{}\"; the classes are {}", self.class, content.classes.names().join(", "))
        })?;
        let goal = Goal::from_name(content, &self.until).with_context(|| {
            let goals: Vec<_> = Goal::iter_all(content).map(|goal| goal.get_name(content)).collect();
            let (goals, depth) = (goals.join(", "), content.catacombs.floor_count());
            format!("there is no goal \"{}\"; the goals are {goals}, and floor_1 to floor_{depth}", self.until)
        })?;
        Ok((class, goal))
    }
}

fn build_report(content: &Content, source: &AutoplaySource, state: &GameState, saved: Option<&str>) -> CommandOutput {
    let runner = &source.runner;
    let ending = state.story.get_ending(content).map(|id| content.cutscenes.get_name(id));
    let (play_stats, hash) = (state.play_stats, state.state_hash());
    let json = json!({
        "reached": runner.get_outcome() == Some(autopilot::AutopilotOutcome::Reached),
        "ticks": play_stats.ticks,
        "level": state.get_host_hero().level,
        "kills": play_stats.kills,
        "deaths": play_stats.deaths,
        "paste_nodes": state.players[PlayerId::HOST].hero.paste_nodes.len(),
        "skill_ranks": state.players[PlayerId::HOST].hero.skill_ranks,
        "ending": ending,
        "state_hash": hash,
        "stages": runner.stages(),
        "saved": saved,
        "run": state.run.as_ref().map(|run| &run.progress),
    });
    let mut lines: Vec<_> = runner.stages().iter().map(format_stage).collect();
    lines.push(format!("{} kills in {} ticks, ending in the state {hash}.", play_stats.kills, play_stats.ticks));
    lines.extend(ending.map(|ending| format!("It chose the ending \"{ending}\".")));
    lines.extend(saved.map(|file| format!("Saved as {file}.")));
    let output = CommandOutput::new(lines.join("\n"), json);
    match runner.get_outcome() {
        Some(autopilot::AutopilotOutcome::Stalled(reason)) => output
            .with_error(format!("the autopilot is stuck in {}: {reason}", content.levels[state.world.level_id].name)),
        Some(autopilot::AutopilotOutcome::Reached) => output,
        None if source.is_at_limit(state) => output,
        None => output.with_error("the window was closed before the goal was reached"),
    }
}

fn format_stage(stage: &StageStats) -> String {
    let StageStats { name, seconds, level, deaths, lowest_life, .. } = stage;
    let boss = stage.boss_seconds.map_or(String::new(), |seconds| format!(" (boss {seconds:.0} s)"));
    format!("{name}: {seconds:.0} s{boss}, level {level}, deaths {deaths}, lowest life {:.0}%", lowest_life * 100.0)
}
