//! The `export` command: writes the built-in data and images as an editable mod.

use super::CommandOutput;
use crate::content::{self, LoadOptions};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::{fs, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The output directory, which must be new or empty
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

pub fn run(Args { directory }: Args) -> Result<CommandOutput> {
    let is_empty = fs::read_dir(&directory).into_iter().flatten().next().is_none();
    ensure!(is_empty, "{}: the directory is not empty, and exporting could overwrite its files", directory.display());
    let content = content::load_content(&LoadOptions::default())?.content;
    let files = content::export_content(&content)?;
    for (path, bytes) in &files {
        let path = directory.join(path);
        let write_result = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes));
        write_result.with_context(|| format!("cannot write {}", path.display()))?;
    }
    let schema_count = files.keys().filter(|path| path.starts_with("schemas/")).count();
    let (name, file_count) = (directory.display(), files.len());
    Ok(CommandOutput::new(
        format!("Wrote {file_count} files to {name}. Play with `--mod {name}`, and your edits show as you save them."),
        json!({ "folder": directory.to_string_lossy(), "files": file_count, "schemas": schema_count }),
    ))
}
