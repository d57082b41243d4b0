//! The command-line interface: argument parsing, subcommand dispatch, output and exit status.

mod autoplay;
mod bench;
mod check;
mod export;
mod map;
mod map_image;
mod options;
mod output;
mod play;
mod progress;
mod replay;
mod screenshot;
mod sound;
mod target;
mod text;

pub use options::{GlobalOptions, Renderer};
pub use output::CommandOutput;

use crate::content::import::sanitize_message;
use crate::content::{Class, Content, Id};
use crate::platform::{self, console};
use clap::{Parser, Subcommand};
use std::{io::Write, process::ExitCode};

const USAGE_ERROR_EXIT_CODE: u8 = 2;

/// An action RPG about debt, hordes and the machine that eats both. With no command, it plays.
#[derive(Parser)]
#[command(name = "tithefall", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: GlobalOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Play the game
    Play(play::Args),
    /// Validate the content, a mod, one of its files, or a save
    Check(check::Args),
    /// Let the autopilot play a new game up to a goal
    Autoplay(autoplay::Args),
    /// Play a recording back and verify it
    Replay(replay::Args),
    /// Render a screen or a level to a PNG
    Shot(screenshot::Args),
    /// Render an effect, a song or a fight, and measure it
    Sound(sound::Args),
    /// List every translatable string, with its key
    Text(text::Args),
    /// Print a level's map as text
    Map(map::Args),
    /// Benchmark the game with a crowd of enemies
    Bench(bench::Args),
    /// Write the built-in data and images, with JSON Schemas, as a mod to edit
    Export(export::Args),
}

pub fn run() -> ExitCode {
    console::attach_to_parent();
    init_logger();
    let Cli { command, options } = match Cli::try_parse() {
        Ok(cli) => cli.with_all_mods(),
        Err(error) => return print_clap_error(&error),
    };
    let result = match command.unwrap_or_else(|| Command::Play(play::Args::default())) {
        Command::Play(args) => play::run(&options, args),
        Command::Check(args) => check::run(&options, args),
        Command::Autoplay(args) => autoplay::run(&options, args),
        Command::Replay(args) => replay::run(&options, args),
        Command::Shot(args) => screenshot::run(&options, args),
        Command::Sound(args) => sound::run(&options, args),
        Command::Text(args) => text::run(&options, args),
        Command::Map(args) => map::run(&options, args),
        Command::Bench(args) => bench::run(&options, args),
        Command::Export(args) => export::run(args),
    };
    let result = result.map_err(|error| format!("{error:#}")).inspect_err(|reason| alert_if_no_console(reason));
    result.unwrap_or_else(|reason| CommandOutput::empty().with_error(reason)).print(options.json)
}

/// Shows `message` in a dialog when there is no console, so that a startup failure is not silent.
fn alert_if_no_console(message: &str) {
    if console::is_desktop_launch() {
        platform::show_error_box(&message.lines().map(sanitize_message).collect::<Vec<_>>().join("\n"));
    }
}

impl Cli {
    /// Collects every `--mod` from the raw arguments, because clap lets those after the subcommand replace those before
    /// it.
    fn with_all_mods(mut self) -> Self {
        let mut args = std::env::args_os().skip(1).take_while(|arg| arg != "--");
        self.options.mods.clear();
        while let Some(arg) = args.next() {
            let inline_value = arg.to_str().and_then(|arg| arg.strip_prefix("--mod=")).map(Into::into);
            self.options.mods.extend(if arg == "--mod" { args.next().map(Into::into) } else { inline_value });
        }
        self
    }
}

/// `RUST_LOG` sets the log level. By default, `fontdb` does not warn about the system fonts that it skips.
fn init_logger() {
    // Symphonia's messages name no file, and the game reports each file that it cannot play.
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn,fontdb=error,symphonia=off"))
        .format(|out, record| {
            let level = if record.level() == log::Level::Warn { "warning" } else { record.level().as_str() };
            writeln!(out, "{}: {}", level.to_lowercase(), sanitize_message(&record.args().to_string()))
        })
        .init();
}

/// Prints a clap error, which also covers `--help` and `--version`.
fn print_clap_error(error: &clap::Error) -> ExitCode {
    let (text, is_usage_error) = (error.to_string(), error.use_stderr());
    if is_usage_error {
        alert_if_no_console(&text);
    }
    if !std::env::args_os().any(|arg| arg == "--json") {
        // A write error cannot be reported when the output stream is closed.
        let _ = error.print();
    } else if is_usage_error {
        let reason = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let _ = CommandOutput::empty().with_error(reason.split_whitespace().collect::<Vec<_>>().join(" ")).print(true);
    } else {
        return CommandOutput::new("", serde_json::json!({ "text": text })).print(true);
    }
    if is_usage_error { USAGE_ERROR_EXIT_CODE.into() } else { ExitCode::SUCCESS }
}

/// The index of the skill tree `name` of `class`, or 0 if `name` is `None`.
fn find_tree_index(content: &Content, class: Id<Class>, name: Option<&str>) -> anyhow::Result<usize> {
    let Some(name) = name else { return Ok(0) };
    let ids: Vec<&str> = content.get_skill_trees(class).iter().map(|tree| tree.id.as_str()).collect();
    ids.iter().position(|id| id.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = if ids.is_empty() { "it has none".to_owned() } else { format!("its trees are {}", ids.join(", ")) };
        anyhow::anyhow!("the class \"{}\" has no tree \"{name}\"; {known}", content.classes.get_name(class))
    })
}
