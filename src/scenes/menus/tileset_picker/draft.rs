//! The mod that the picker writes. It is hidden in the mods directory until the player keeps it.

use super::sheet::SourceSheet;
use crate::content::{Content, LevelKind, LoadOptions, load_content};
use crate::render::WorldRenderer;
use crate::scenes::Game;
use crate::sim::GameState;
use crate::ui::{Bitmap, Color};
use anyhow::{Context, Result, bail};
use glam::IVec2;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

pub struct DraftMod {
    directory: PathBuf,
    /// The id of its tileset, which no loaded tileset has.
    pub name: String,
}

fn create_parent_directory(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

impl DraftMod {
    /// Copies the files of `sheet`.
    pub fn create(game: &Game, sheet: &SourceSheet) -> Result<Self> {
        let stem = sheet.files[0].0.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && *word != "tileset");
        let stem = Some(words.collect::<Vec<_>>().join("_")).filter(|stem| !stem.is_empty()).unwrap_or("tiles".into());
        let mut names = (1u32..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let is_free = |name: &String| {
            game.content.tilesets.find_id(name).is_none() && !game.storage.get_mods_directory().join(name).exists()
        };
        let name = names.find(is_free).unwrap_or_default();
        let draft = Self { directory: game.storage.find_free_mod_path(&format!(".{name}"), ".draft"), name };
        for (source, relative_path) in &sheet.files {
            let path = draft.directory.join("graphics").join(relative_path);
            let result = create_parent_directory(&path).and_then(|()| fs::copy(source, &path));
            result.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(draft)
    }

    /// Writes `tileset` as its tileset file, and returns the built-in content with that tileset everywhere.
    pub fn write_tileset(&self, tileset: &Value) -> Result<Content> {
        let path = self.directory.join(format!("data/tilesets/{}_tileset.json", self.name));
        // One tile on each line.
        let tiles = tileset.as_object().into_iter().flatten().map(|(name, art)| format!("  \"{name}\": {art}"));
        let text = format!("{{\n{}\n}}\n", tiles.collect::<Vec<_>>().join(",\n"));
        let result = create_parent_directory(&path).and_then(|()| fs::write(&path, text));
        result.with_context(|| format!("cannot write {}", path.display()))?;
        let loaded =
            load_content(&LoadOptions { mods: Vec::new(), tileset: Some(path.to_string_lossy().into_owned()) })?;
        if let Some(error) = loaded.report.errors.first() {
            bail!("{error}");
        }
        Ok(loaded.content)
    }

    /// Moves it to its own name in the mods directory, and returns that path.
    pub fn install(&self, game: &Game) -> Result<PathBuf> {
        let path = game.storage.find_free_mod_path(&self.name, "");
        fs::rename(&self.directory, &path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for DraftMod {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.directory);
    }
}

/// The entrance of the easiest lit dungeon of `content`, as the game draws it. `size` is in world pixels.
pub fn render_preview(content: &Content, size: IVec2) -> Option<Bitmap> {
    let mut state = GameState::new(content, content.classes.ids().next()?, 1);
    let lit_dungeons = content.levels.iter().filter(|(_, level)| level.kind == LevelKind::Dungeon && !level.is_dark);
    state.travel_to(content, lit_dungeons.min_by_key(|(_, level)| (level.generator.is_none(), level.level))?.0, 1);
    let mut renderer = WorldRenderer::new(size, 1.0);
    renderer.render(content, &state);
    let (canvas, size) = (&renderer.canvas, size.min(renderer.canvas.size).as_usizevec2());
    Some(Bitmap::from_fn(size.x, size.y, |x, y| Color::from_hex(canvas.pixels[y * canvas.size.x as usize + x]).0))
}
