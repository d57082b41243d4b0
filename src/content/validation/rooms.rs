//! Reports the problems of a level's room templates and inlays.

use crate::content::{
    Content, Inlay, InlayShape, LevelDef, MAX_DRAWN_ROOMS, MAX_INLAYS, MAX_PATH_POINTS, MAX_TEMPLATE_SIDE,
    RoomTemplate, Tileset,
};
use std::collections::BTreeSet;

/// Returns warnings, each of which starts with a JSON path.
pub fn validate_rooms(content: &Content, level_def: &LevelDef) -> Vec<String> {
    let tileset = &content.tilesets[level_def.tileset.unwrap_or(content.rules.tileset)];
    let mut warnings = validate_inlays(tileset, "inlays", &level_def.inlays);
    for (index, template) in level_def.room_templates.iter().enumerate() {
        warnings.extend(validate_inlays(tileset, &format!("rooms[{index}].inlays"), &template.inlays));
        let problems = validate_template(template, level_def.generator.is_some());
        warnings.extend(problems.into_iter().map(|problem| format!("rooms[{index}]: {problem}")));
    }
    if level_def.room_templates.iter().map(|template| template.drawn_rooms.len()).sum::<usize>() > MAX_DRAWN_ROOMS {
        warnings.push(format!("rooms: only the first {MAX_DRAWN_ROOMS} entries of \"at\" are furnished"));
    }
    warnings
}

fn validate_template(template: &RoomTemplate, is_generated: bool) -> Vec<String> {
    let characters: BTreeSet<char> = template.iter_patterns().flat_map(|pattern| pattern.chars()).collect();
    let is_unknown = |&character: &char| !matches!(character, '.' | ' ') && template.get_prop(character).is_none();
    let unknown = characters.into_iter().filter(is_unknown);
    let mut problems: Vec<_> = unknown.map(|character| format!("its legend has no prop for \"{character}\"")).collect();
    let is_too_long = |pattern: &String| pattern.chars().count() > MAX_TEMPLATE_SIDE;
    if template.center.len() > MAX_TEMPLATE_SIDE || template.iter_patterns().any(is_too_long) {
        problems.push(format!("only the first {MAX_TEMPLATE_SIDE} rows and characters of a pattern are used"));
    }
    if !is_generated && template.drawn_rooms.is_empty() {
        problems.push("it is not used, because a drawn map needs \"at\"".into());
    }
    problems
}

fn validate_inlays(tileset: &Tileset, json_path: &str, inlays: &[Inlay]) -> Vec<String> {
    let mut warnings = Vec::new();
    if inlays.len() > MAX_INLAYS {
        warnings.push(format!("{json_path}: only the first {MAX_INLAYS} are painted"));
    }
    for (index, inlay) in inlays.iter().enumerate() {
        if inlay.shape == InlayShape::Path && !(2..=MAX_PATH_POINTS).contains(&inlay.points.len()) {
            warnings.push(format!("{json_path}[{index}]: it needs a \"shape\", or 2 to {MAX_PATH_POINTS} \"points\""));
        }
        if let Some(tile) = inlay.tile.as_ref().filter(|tile| tileset.get_art(tile).is_none()) {
            warnings.push(format!("{json_path}[{index}].tile: the tileset has no tile \"{tile}\""));
        }
    }
    warnings
}
