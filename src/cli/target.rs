//! Arguments shared by `shot` and `sound`: the name of the target to render, or `--list`.

use super::{CommandOutput, GlobalOptions, play};
use crate::content::Content;
use crate::devtools::screenshot_fixtures;
use crate::scenes::SceneStack;
use crate::storage::find_class;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use std::borrow::Borrow;

#[derive(clap::Args)]
pub struct TargetArgs {
    // Each subcommand sets its own help text for this argument.
    #[arg(required_unless_present = "list")]
    name: Option<String>,
    /// Print every name, one per line
    #[arg(long)]
    list: bool,
    /// The hero's class
    #[arg(long, value_name = "ID", default_value = "technomancer")]
    class: String,
}

impl TargetArgs {
    /// `None` if `--list` was given.
    pub fn name(&self) -> Option<&str> {
        if self.list { None } else { self.name.as_deref() }
    }

    /// Sets up the gallery screen or fight `name`.
    pub fn stage_scene(&self, options: &GlobalOptions, content: Content, name: &str) -> Result<SceneStack> {
        let class = find_class(&content, &self.class)?;
        screenshot_fixtures::stage_shot(play::create_isolated_game(options, content)?, name, class)
    }
}

pub fn format_name_list(names: &[impl Borrow<str> + Serialize]) -> CommandOutput {
    CommandOutput::new(names.join("\n"), json!({ "names": names }))
}
