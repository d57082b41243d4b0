//! Reports the problems of the images that content uses as sprites.

use crate::content::assets::sheet::{STANDARD_ANIMATIONS, tags::ExtraTag};
use crate::content::{Content, Diagnostics, ImageId};
use std::collections::BTreeSet;

pub fn validate_sprites(content: &Content, report: &mut Diagnostics) {
    let is_played = |tag: &&ExtraTag| {
        let has_skill = |name: &str| content.skills.values().any(|skill| skill.animation.eq_ignore_ascii_case(name));
        tag.animation.as_deref().is_some_and(|name| !name.is_empty() && has_skill(name))
    };
    for id in collect_sprite_ids(content) {
        let Some(notes) = content.images.get_sprite_notes(id) else { continue };
        notes.warnings.iter().for_each(|warning| report.warn(warning));
        let unplayed = notes.extra_tags.iter().filter(|tag| !is_played(tag));
        let labels: Vec<_> = unplayed.map(|tag| format!("\"{}\"", tag.label)).collect();
        if !labels.is_empty() {
            report.warn(format!(
                "{}: the game never plays {}; it plays one each of {}, and any that a skill's \"animation\" names. \
                 Rename the others, or begin their names with _",
                content.images.display_path(id),
                labels.join(", "),
                STANDARD_ANIMATIONS.join(", ")
            ));
        }
    }
}

fn collect_sprite_ids(content: &Content) -> BTreeSet<ImageId> {
    let mut ids = Vec::new();
    for creature in content.creatures.values() {
        ids.extend([creature.sprite_path, creature.elite_sprite_path, creature.projectile_sprite_path]);
        ids.extend(creature.phases.iter().map(|phase| phase.sprite_path));
    }
    for level in content.levels.values() {
        ids.extend(level.npcs.iter().map(|npc| npc.sprite));
        ids.extend(level.decorations.iter().map(|decoration| decoration.sprite));
        ids.extend(level.portals.iter().map(|portal| portal.graphic).chain([level.portal_graphic]));
    }
    ids.extend(content.classes.values().flat_map(|class| [class.base_sprite, class.full_body_image]));
    ids.extend(content.statuses.values().flat_map(|status| [status.replacement_sprite, status.overlay_sprite]));
    ids.extend(content.skills.values().map(|skill| skill.visuals.sprite));
    ids.extend(content.props.values().map(|prop| prop.sprite));
    let tile_arts = content.tilesets.values().flat_map(|tileset| tileset.0.values());
    ids.extend(tile_arts.flat_map(|art| &art.fixtures).copied().map(Some));
    ids.extend(content.items.values().map(|item| item.sprite));
    ids.extend(content.loot.sprites.values().map(|sprites| Some(sprites.ground)));
    ids.into_iter().flatten().chain(content.rules.images.values().copied()).collect()
}
