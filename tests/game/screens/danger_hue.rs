//! The danger hue marks every enemy attack, and nothing else uses it.

use crate::rules::arena::{Arena, get_builtin_content, get_test_content};
use crate::support::HOST;
use glam::{ivec2, vec2};
use tithefall::content::{Content, Delivery, ImageId};
use tithefall::render::{TILE_SIZE, WorldRenderer, is_danger_color};
use tithefall::sim::spatial::Shape;
use tithefall::sim::{GameState, PlayerInput};

fn is_danger_pixel(pixel: u32) -> bool {
    let [_, rgb @ ..] = pixel.to_be_bytes();
    is_danger_color(rgb)
}

/// The paths of those of `images` that have a pixel of the danger hue.
fn list_offending_images(content: &Content, images: impl IntoIterator<Item = ImageId>) -> Vec<String> {
    let has_danger_pixel = |&id: &ImageId| {
        let (_, pixels) = content.images.load_pixels(id).unwrap().into_direct();
        pixels.into_iter().any(|pixel| pixel >> 24 > 0 && is_danger_pixel(pixel))
    };
    let images: std::collections::BTreeSet<_> = images.into_iter().collect();
    images.into_iter().filter(has_danger_pixel).map(|id| content.images.display_path(id)).collect()
}

#[test]
fn no_skill_status_or_summon_uses_the_danger_hue() {
    let content = get_builtin_content();
    // The renderer adds the hue to an enemy's attack, so no skill needs it, whoever casts it.
    for (id, skill) in content.skills.iter() {
        let colors = skill.visuals.accent.into_iter().chain([skill.visuals.color]);
        assert!(!colors.into_iter().any(is_danger_color), "{}", content.skills.get_name(id));
    }
    for (id, status) in content.statuses.iter() {
        assert!(!is_danger_color(status.color), "{}", content.statuses.get_name(id));
    }
    let enemy_skills: Vec<_> = (content.creatures.values())
        .flat_map(|creature| creature.phases.iter().flat_map(|phase| &phase.skills).chain(&creature.skills))
        .collect();
    let hero_skills = content.skills.iter().filter(|(id, _)| !enemy_skills.contains(&id));
    let minions = hero_skills.flat_map(|(_, skill)| match &skill.delivery {
        Delivery::Summon(summon) => &summon.creatures[..],
        _ => &[],
    });
    let sprites = (minions.map(|&id| content.creatures[id].sprite_path))
        .chain(content.skills.values().map(|skill| skill.visuals.sprite))
        .chain(content.classes.values().map(|class| class.base_sprite));
    assert_eq!(list_offending_images(content, sprites.flatten()), [""; 0]);
}

#[test]
fn no_prop_floor_or_light_uses_the_danger_hue() {
    let content = get_builtin_content();
    for (id, level_def) in content.levels.iter() {
        let templates = &level_def.room_templates;
        let corridor = level_def.generator.iter().flat_map(|generator| &generator.corridor);
        let inlays = templates.iter().flat_map(|template| &template.inlays).chain(&level_def.inlays).chain(corridor);
        let lights = templates.iter().flat_map(|template| &template.lights).chain(&level_def.lights);
        let inlay_colors = inlays.flat_map(|inlay| [inlay.color, inlay.border_color, inlay.motif_color]);
        let colors = inlay_colors.chain(lights.map(|light| light.color)).chain([level_def.dust_color]);
        assert!(!colors.flatten().any(is_danger_color), "{}", content.levels.get_name(id));
    }
    for (id, prop) in content.props.iter() {
        assert!(!prop.light.is_some_and(|light| is_danger_color(light.color)), "{}", content.props.get_name(id));
    }
    let tile_images = content.tilesets.values().flat_map(|tileset| tileset.0.values()).flat_map(|art| {
        let images = art.image.iter().chain(&art.face).chain(&art.variants).chain(&art.frames).chain(&art.decals);
        images.filter_map(|image| image.id).chain(art.fixtures.iter().copied())
    });
    let props = content.props.values().filter_map(|prop| prop.sprite);
    assert_eq!(list_offending_images(content, tile_images.chain(props)), [""; 0]);
}

#[test]
fn telegraph_outline_shows_through_a_crowd() {
    let content = get_test_content();
    let mut arena = Arena::new("stalker").with_high_life();
    arena.spawn_enemy("bailiff", vec2(2.0, 0.0));
    let find_circle = |state: &GameState| {
        state.world.iter_telegraphs(content).find_map(|telegraph| match telegraph.shape {
            Shape::Circle { position, radius } if radius < 4.0 => Some((position, radius)),
            _ => None,
        })
    };
    let mut ticks = (0..3000).map(|_| {
        arena.run_tick(PlayerInput::default());
        find_circle(&arena.state)
    });
    let (center, radius) = ticks.find_map(|circle| circle).expect("the Bailiff never marked a circle");
    let (hero, rim) = (arena.state.world.actors[HOST].position, center + vec2(radius - 1.0 / TILE_SIZE as f32, 0.0));
    // Each of them stands just south of the rim, and so is drawn over it.
    for step in 0..8 {
        let id = arena.spawn_enemy("debtor_husk", vec2(0.0, 0.0));
        let (actor, position) = (arena.get_actor_mut(id), rim + vec2(0.0, 0.3 + step as f32 * 0.08));
        (actor.position, actor.previous_position, actor.spawn_tick) = (position, position, Default::default());
    }
    assert!(hero.distance(rim) > 1.0);
    let mut renderer = WorldRenderer::new(ivec2(960, 540), 1.0);
    assert!(renderer.render(content, &arena.state));
    let pixel = (rim * TILE_SIZE as f32).as_ivec2();
    let row = renderer.canvas.clip_span(pixel.y, pixel.x - 2, pixel.x + 3).1;
    assert!(row.iter().any(|&pixel| is_danger_pixel(pixel)), "{row:x?}");
}
