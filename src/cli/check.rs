//! The `check` command: loads files exactly as the game does, and reports validation errors and warnings.

use super::{CommandOutput, GlobalOptions};
use crate::content::{self, Content, Diagnostics, LoadResult, import};
use crate::storage::{self, Recording, Settings};
use crate::ui::InputMap;
use anyhow::Result;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A mod's directory or zip file, one of its data files, a tileset, a Tiled map, a save, a settings file or a recording
    path: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Content,
    Save,
    Settings,
    Recording,
}

/// A summary line, a JSON key, and the same data as a JSON value.
type FileSummary = (String, &'static str, Value);

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let target = args.path.as_deref().map(|path| (path, FileKind::detect(path)));
    let mut options = options.clone();
    if let Some((path, FileKind::Content)) = target {
        // A mod's files reference each other, so load the whole mod.
        options.mods.push(content::find_containing_mod(path).unwrap_or_else(|| path.to_owned()));
    }
    let LoadResult { content, mut report } = options.load_content()?;
    let summary = match target {
        Some((path, FileKind::Save)) => Some(check_save(&content, path, &mut report)),
        Some((path, FileKind::Settings)) => Some(check_settings(&content, path, &mut report)),
        Some((path, FileKind::Recording)) => Some(check_recording(&content, path)),
        Some((_, FileKind::Content)) | None => {
            decode_images(&content, &mut report);
            let decode_errors = content.music.iter().filter_map(|file| crate::audio::verify_music_file(file).err());
            for error in decode_errors {
                report.warn(format!("{error:#}"));
            }
            None
        }
    };
    let summary = summary.and_then(|summary| summary.inspect_err(|error| report.error(format!("{error:#}"))).ok());

    let (locale_lines, languages) = super::text::check_locales(&content, &mut report);
    let counts: Map<_, _> =
        content.count_entries().into_iter().map(|(kind, count)| (kind.into(), count.into())).collect();
    let conflicts = content.load_info.conflicts.iter();
    let conflicts: Vec<_> = conflicts
        .map(|conflict| {
            format!("{} overrides {}: {}", conflict.later.1, conflict.earlier.1, conflict.summarize_changes())
        })
        .collect();
    let mut json =
        json!({ "warnings": report.warnings, "conflicts": conflicts, "counts": counts, "languages": languages });
    let mut lines: Vec<_> = report.warnings.iter().map(|warning| format!("warning: {warning}")).collect();
    lines.extend(conflicts.iter().map(|conflict| format!("note: {conflict}")));
    if let Some((line, key, details)) = summary {
        json[key] = details;
        lines.push(line);
    } else if report.errors.is_empty() {
        lines.extend(locale_lines);
        let nonzero_counts = content.count_entries().into_iter().filter(|(_, count)| *count > 0);
        lines.push(nonzero_counts.map(|(kind, count)| format!("{kind}: {count}")).collect::<Vec<_>>().join(", "));
    }
    lines.push(format!("errors: {}, warnings: {}", report.errors.len(), report.warnings.len()));
    Ok(report.errors.iter().fold(CommandOutput::new(lines.join("\n"), json), CommandOutput::with_error))
}

impl FileKind {
    /// Detects the kind from the JSON keys, since a copy may have any name. Falls back to the file name if parsing
    /// fails.
    fn detect(path: &Path) -> Self {
        let value = import::parse_json_file(path).unwrap_or_default();
        let has_key = |key: &str| value.get(key).is_some_and(|value| !value.is_object());
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if path.is_dir() || content::find_containing_mod(path).is_some() {
            Self::Content
        } else if has_key("state_hash") {
            Self::Recording
        } else if has_key("class") || storage::SaveName::parse(&name).is_some() {
            Self::Save
        } else if has_key("zoom") || has_key("fullscreen") || name == storage::SETTINGS_FILE {
            Self::Settings
        } else {
            Self::Content
        }
    }
}

/// Decodes every image. Normal loading skips this for built-in images, to start faster.
fn decode_images(content: &Content, report: &mut Diagnostics) {
    for id in content.images.ids() {
        if let Err(error) = content.images.verify_image(id) {
            report.error(format!("{error:#}"));
        }
    }
}

fn check_save(content: &Content, path: &Path, report: &mut Diagnostics) -> Result<FileSummary> {
    let storage::LoadedGame { state, restoration, .. } = storage::load_save(content, path, storage::LoadMode::Resume)?;
    let is_exact = restoration == storage::Restoration::Exact;
    let resume_map_id = (is_exact && !state.is_in_town(content)).then(|| content.levels.get_name(state.world.level_id));
    match restoration {
        storage::Restoration::Exact | storage::Restoration::NoSnapshot => {}
        storage::Restoration::OtherRules => report.warn(format!(
            "{}: its snapshot is for another version or other mods, so it loads at the last checkpoint",
            path.display()
        )),
        storage::Restoration::Damaged => report.warn(format!(
            "{}: its snapshot is damaged or outdated by an edit, so it loads at the last checkpoint",
            path.display()
        )),
    }
    let is_altered = storage::is_altered(path);
    if is_altered {
        report.warn(format!("{}: it does not match its checksum, so it has been edited or damaged", path.display()));
    }
    for name in storage::list_unresolved_entries(content, &state) {
        report.warn(format!("{}: the game has no {name}, which is kept in the save and does nothing", path.display()));
    }
    let (hero, story) = (state.get_host_hero(), &state.story);
    let (node_count, completed_count) = (hero.paste_nodes.len(), story.completed.len());
    let line = format!(
        "Level {} {}. Paste: {}, paste nodes: {node_count}, quests completed: {completed_count}, unspent points: {}",
        hero.level,
        content.classes[hero.class].name,
        hero.paste,
        hero.count_unspent_enhancement_points()
    );
    let details = json!({
        "class": content.classes.get_name(hero.class),
        "level": hero.level,
        "paste": hero.paste,
        "paste_nodes": node_count,
        "quests_completed": completed_count,
        "active_quests": story.active,
        "enhancement_points": hero.count_unspent_enhancement_points(),
        "scrap": hero.scrap,
        "altered": is_altered,
        "resume_map_id": resume_map_id,
    });
    Ok((line, "save", details))
}

fn check_settings(content: &Content, path: &Path, report: &mut Diagnostics) -> Result<FileSummary> {
    let settings = Settings::read(path)?;
    let mut warnings = InputMap::new(&settings.bindings, &settings.pad_bindings).1;
    warnings.extend(crate::platform::validate_bindings(&settings));
    if let Some(code) = &settings.language
        && !content.locales.has_language(&code.to_lowercase())
    {
        warnings.push(format!("language: there is no language \"{code}\""));
    }
    if let Some(name) = &settings.tileset
        && content.tilesets.find_id(name).is_none()
    {
        warnings.push(format!("tileset: there is no tileset \"{name}\""));
    }
    for warning in warnings {
        report.warn(format!("{}: {warning}", path.display()));
    }
    let line = format!("Settings. Zoom: {}, actions with bindings: {}", settings.zoom, settings.bindings.len());
    Ok((line, "settings", serde_json::to_value(settings)?))
}

fn check_recording(content: &Content, path: &Path) -> Result<FileSummary> {
    let recording = Recording::read(path)?;
    recording.create_initial_state(content).map_err(|error| error.context(path.display().to_string()))?;
    let step_count = recording.iter_steps().count();
    let details = json!({ "class": recording.class, "seed": recording.seed, "steps": step_count });
    Ok((format!("A recording of {step_count} steps. `replay` verifies it."), "recording", details))
}
