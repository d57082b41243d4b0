//! The `play` command, which is the default, and window setup shared with other commands.

use super::{CommandOutput, GlobalOptions, Renderer};
use crate::content::{Content, Diagnostics, LoadResult};
use crate::platform::{self, Backend};
use crate::scenes::{Game, SceneStack, run_with_crash_handler};
use crate::session::{InputSource, Session};
use crate::storage::SETTINGS_FILE;
use anyhow::Result;
use glam::{IVec2, UVec2};

#[derive(Default, clap::Args)]
pub struct Args {}

pub fn run(options: &GlobalOptions, _args: Args) -> Result<CommandOutput> {
    let import_errors = options.open_storage().import_package_files();
    let LoadResult { content, mut report } = options.load_content()?;
    for error in import_errors {
        report.warn(format!("{error:#}"));
    }
    let seed = options.seed.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond() as u64);
    let mut game = Game::new(content, options.open_storage(), get_window_size(options), seed, &mut report)?;
    game.settings.language = options.language.clone().or(game.settings.language.take());
    game.system_languages = sys_locale::get_locales().collect();
    if options.size.is_none()
        && let Some(size) = game.settings.window_size
    {
        game.renderer.camera.window_size = UVec2::from(size).as_ivec2();
    }
    let file = game.storage.directory().join(SETTINGS_FILE);
    for binding_warning in platform::validate_bindings(&game.settings) {
        report.warn(format!("{}: {binding_warning}", file.display()));
    }
    for error in &report.errors {
        log::error!("{error}");
    }
    for warning in &report.warnings {
        log::warn!("{warning}");
    }
    match run_with_crash_handler(&mut SceneStack::new(game, &report), |app| run_window(options, app)) {
        Ok(result) => result.map(|()| CommandOutput::empty()),
        Err(crash_message) => {
            platform::show_error_box(&crash_message);
            Ok(crash_message.lines().fold(CommandOutput::empty(), CommandOutput::with_error))
        }
    }
}

pub fn get_window_size(options: &GlobalOptions) -> IVec2 {
    UVec2::from(options.size.unwrap_or((1280, 720))).as_ivec2()
}

/// A `Game` with autosave disabled and default settings, so that its output is reproducible.
pub fn create_isolated_game(options: &GlobalOptions, content: Content) -> Result<Game> {
    let storage = options.open_storage().without_autosave();
    let mut game =
        Game::new(content, storage, get_window_size(options), options.seed.unwrap_or(1), &mut Diagnostics::default())?;
    (game.settings, game.renderer.camera.zoom) = (Default::default(), 1.0);
    game.controls.rebind(&game.settings.bindings, &game.settings.pad_bindings);
    Ok(game)
}

/// A scene stack in spectator mode, which shows `session` with steps from `source`.
pub fn create_spectator(
    options: &GlobalOptions,
    content: Content,
    session: Session,
    source: impl InputSource + 'static,
) -> Result<SceneStack> {
    let mut game = create_isolated_game(options, content)?;
    game.start_session(session);
    Ok(SceneStack::with_spectator(game, source))
}

pub fn run_window(options: &GlobalOptions, app: &mut SceneStack) -> Result<()> {
    let backend = match options.renderer {
        Renderer::Auto => Backend::Auto,
        Renderer::Gpu => Backend::Gpu,
        Renderer::Software => Backend::Software,
    };
    platform::run_main_loop(app, backend, options.mute)
}
