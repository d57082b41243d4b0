//! The `shot` command: renders a screenshot of a screen or a fight to a PNG with the game's renderer.

use super::target::{TargetArgs, format_name_list};
use super::{CommandOutput, GlobalOptions, play};
use crate::devtools::screenshot_fixtures;
use crate::platform::OffscreenRenderer;
use crate::scenes::SceneStack;
use anyhow::{Context, Result};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(mut_arg("name", |name| name.help("A screen, dungeon or boss")))]
pub struct Args {
    #[command(flatten)]
    subject: TargetArgs,
    /// The output image file [default: NAME.png]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Let the game run this much longer first
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=600_000))]
    after: u32,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let content = options.load_content_strict()?;
    let Some(name) = args.subject.name() else {
        return Ok(format_name_list(&screenshot_fixtures::list_shot_names(&content)));
    };
    let mut app = args.subject.stage_scene(options, content, name)?;
    screenshot_fixtures::simulate_seconds(&mut app, args.after as f32 / 1000.0);
    let output_path = args.out.unwrap_or_else(|| format!("{name}.png").into());
    write_png(&mut OffscreenRenderer::new(play::get_window_size(options))?, &mut app, &output_path)?;
    let size = play::get_window_size(options);
    Ok(CommandOutput::new(
        format!("Wrote {}", output_path.display()),
        json!({ "file": output_path.to_string_lossy(), "width": size.x, "height": size.y }),
    ))
}

pub fn write_png(offscreen: &mut OffscreenRenderer, app: &mut SceneStack, file: &Path) -> Result<()> {
    std::fs::write(file, offscreen.capture_frame(app)?.to_png()?).with_context(|| file.display().to_string())
}
