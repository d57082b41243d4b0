//! Global command-line options, accepted before or after any subcommand.

use crate::content::{self, Content, LoadOptions, LoadResult};
use crate::storage::{Storage, WINDOW_HEIGHT_RANGE, WINDOW_WIDTH_RANGE};
use anyhow::{Result, ensure};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct GlobalOptions {
    /// Store saves and settings in this directory
    #[arg(long, global = true, value_name = "DIR")]
    pub saves: Option<PathBuf>,
    /// Load a mod from a directory or a zip file; may be repeated, and the last one wins
    #[arg(long = "mod", global = true, value_name = "DIR")]
    pub mods: Vec<PathBuf>,
    /// Use one tileset everywhere
    #[arg(long, global = true, value_name = "NAME_OR_FILE")]
    pub tileset: Option<String>,
    /// The seed of a new game or a map
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// The size of the window or image, such as 1280x720
    #[arg(long, global = true, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(u32, u32)>,
    /// The renderer of the window
    #[arg(long, global = true, value_enum, default_value_t)]
    pub renderer: Renderer,
    /// Show text in this language, such as `es`
    #[arg(long, global = true, value_name = "CODE")]
    pub language: Option<String>,
    /// Play no sound
    #[arg(long, global = true)]
    pub mute: bool,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Renderer {
    #[default]
    Auto,
    Gpu,
    Software,
}

impl GlobalOptions {
    pub fn open_storage(&self) -> Storage {
        Storage::locate(self.saves.as_deref())
    }

    /// Loads the enabled installed mods, then each `--mod`. An invalid mod is skipped and listed in the report.
    pub fn load_content(&self) -> Result<LoadResult> {
        let storage = self.open_storage();
        let settings = storage.load_settings_lenient().0;
        let mods = storage.list_enabled_mods(&settings).into_iter().chain(self.mods.iter().cloned()).collect();
        let mut loaded = content::load_content(&LoadOptions { mods, tileset: self.tileset.clone() })?;
        if let Some(code) = &self.language {
            loaded.content = loaded.content.with_language(code)?;
        }
        Ok(loaded)
    }

    /// Fails if any mod is invalid, since a headless command's result would then be misleading. Warnings are logged.
    pub fn load_content_strict(&self) -> Result<Content> {
        let LoadResult { content, report } = self.load_content()?;
        for warning in &report.warnings {
            log::warn!("{warning}");
        }
        ensure!(report.errors.is_empty(), "{}", report.errors.join("; "));
        Ok(content)
    }
}

fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let dimensions = text.split_once(['x', 'X', '×']);
    match dimensions.and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok())) {
        Some((width, height)) if WINDOW_WIDTH_RANGE.contains(&width) && WINDOW_HEIGHT_RANGE.contains(&height) => {
            Ok((width, height))
        }
        Some(_) => Err(format!(
            "the size must be from {}x{} to {}x{}",
            WINDOW_WIDTH_RANGE.start(),
            WINDOW_HEIGHT_RANGE.start(),
            WINDOW_WIDTH_RANGE.end(),
            WINDOW_HEIGHT_RANGE.end()
        )),
        None => Err("write the width and the height like 1280x720".into()),
    }
}
