//! Staged cutscenes, animated portraits and the death notice.

use super::layout::assert_legible;
use super::modding::{launch_client, write_file};
use super::{DEFAULT_SIZE, TestClient};
use crate::rules::arena::get_builtin_content;
use crate::support::encode_image;
use glam::{IVec2, ivec2};
use std::rc::Rc;
use tithefall::content::{Content, CutsceneKind};
use tithefall::render::{PortraitPose, PortraitRenderer, STAGE_HEIGHT, StageRenderer, StageView};
use tithefall::ui::{Bitmap, DrawCommand};

const SIZES: [IVec2; 3] = [ivec2(640, 480), DEFAULT_SIZE, ivec2(3440, 1440)];
const OPAQUE_BLUE: u32 = 0xff00_00ff;

impl TestClient {
    fn get_bitmaps(&self) -> Vec<Rc<Bitmap>> {
        let get_bitmap = |item| if let DrawCommand::Bitmap { bitmap, .. } = item { Some(bitmap) } else { None };
        self.app.build_frame().items.into_iter().filter_map(get_bitmap).collect()
    }

    /// Starts a new game with a mod of `files`.
    fn in_modded_opening(files: &[(&str, &[u8])]) -> Self {
        let home_directory = tempfile::tempdir().unwrap();
        files.iter().for_each(|(path, bytes)| write_file(&home_directory, &format!("mods/moss/{path}"), bytes));
        let mut client = launch_client(home_directory, None);
        ["New Game", "Begin"].iter().for_each(|label| client.click_label(label));
        client
    }
}

fn render_stage(content: &Content, name: &str, seconds: f32, reduce_flashing: bool) -> Bitmap {
    StageRenderer::default().render(StageView {
        content,
        stage: content.stages.get_by_name(name).unwrap(),
        hero_class: content.classes.values().next().unwrap(),
        is_condition_met: &|_| true,
        size: ivec2(320, STAGE_HEIGHT),
        seconds,
        reduce_flashing,
    })
}

fn compute_mean_color(pixels: &[u32]) -> glam::Vec3 {
    let to_vector = |pixel: &u32| glam::Vec3::from_slice(&pixel.to_be_bytes().map(f32::from)[1..]);
    pixels.iter().map(to_vector).sum::<glam::Vec3>() / pixels.len() as f32
}

#[test]
fn every_built_in_page_has_a_moving_stage_of_its_own() {
    let content = get_builtin_content();
    let mut names = std::collections::BTreeSet::new();
    for page in content.cutscenes.values().flat_map(|cutscene| &cutscene.pages) {
        let id = page.stage.unwrap_or_else(|| panic!("\"{}\" has no stage", page.heading));
        let (name, camera) = (content.stages.get_name(id), content.stages[id].camera);
        assert!(names.insert(name) && camera.from != camera.to, "{name}");
        assert!(render_stage(content, name, 1.0, false) != render_stage(content, name, 5.0, false), "{name}");
    }
}

#[test]
fn endings_differ_in_mean_color() {
    let content = get_builtin_content();
    let endings = content.cutscenes.values().filter(|cutscene| cutscene.kind == CutsceneKind::Ending);
    let colors = endings.map(|ending| {
        let names = ending.pages.iter().map(|page| content.stages.get_name(page.stage.unwrap()));
        compute_mean_color(&names.flat_map(|name| render_stage(content, name, 8.0, false).pixels).collect::<Vec<_>>())
    });
    let [rewrite, crash, merge] = colors.collect::<Vec<_>>()[..] else { panic!("expected three endings") };
    for (a, b) in [(rewrite, crash), (crash, merge), (merge, rewrite)] {
        assert!(a.distance(b) > 30.0, "{a} and {b}");
    }
}

#[test]
fn cutscenes_dialogue_and_death_are_legible_at_every_size() {
    for (screen, page_count) in [("opening", 3), ("merge", 8), ("dialogue", 1), ("death", 1)] {
        let mut client = TestClient::on_screen_in_language("es", screen, DEFAULT_SIZE);
        for page in 0..page_count {
            client.wait_seconds(8.0);
            for size in SIZES {
                client.app.resize(size);
                assert_legible(&client, &format!("page {page} of {screen} at {size}"));
                assert_eq!(client.get_bitmaps().len(), 1, "page {page} of {screen} at {size}");
            }
            client.press_control("Return");
        }
    }
}

#[test]
fn click_on_the_image_and_gamepad_turn_pages() {
    let mut client = TestClient::on_screen("opening", DEFAULT_SIZE);
    client.click_at(DEFAULT_SIZE.as_vec2() / 2.0);
    client.assert_text("Our records show");
    (0..2).for_each(|_| client.press_control("Pad A"));
    client.assert_text("If you have already paid,");
    client.press_control("Pad B");
    assert!(!client.has_text("Skip"));
}

#[test]
fn reduce_flashing_replaces_the_flash_transition() {
    let tales = br#"{"opening": {"pages": [{"text": "Hello.", "stage": "rewrite_line"}]}}"#;
    for reduce_flashing in [false, true] {
        let mut client = TestClient::in_modded_opening(&[("data/tales.json", tales)]);
        client.app.game.settings.reduce_flashing = reduce_flashing;
        client.wait_seconds(0.1);
        assert_eq!(compute_mean_color(&client.get_bitmaps()[0].pixels).min_element() > 200.0, !reduce_flashing);
    }
}

#[test]
fn mod_tale_without_a_stage_shows_its_text_and_still_portrait() {
    let tales =
        br#"{"opening": {"pages": [{"heading": "Moss", "text": "It grows.", "portrait": "graphics/moss.png"}]}}"#;
    let image = encode_image(44, 44, |_, _| OPAQUE_BLUE);
    let mut client = TestClient::in_modded_opening(&[("data/tales.json", tales), ("graphics/moss.png", &image)]);
    client.wait_seconds(2.0);
    client.assert_text("Moss It grows.");
    let [portrait] = &client.get_bitmaps()[..] else { panic!("expected only the portrait") };
    assert_eq!(portrait.get(portrait.width / 2, portrait.height / 2), OPAQUE_BLUE);
}

#[test]
fn stage_with_extreme_values_renders() {
    let stages = br#"{"void": {"sky": [], "camera": {"to": [1e12, -1e12], "during": [500, 0]}, "layers": [
        {"terrain": {"outline": "peaks", "size": [0, 1e12], "surface": "tiles"}, "parallax": -1e12},
        {"terrain": {"outline": "forest", "surface": "water"}, "at": [0, -1e12], "parallax": 0},
        {"clouds": {"height": -5, "wind": 1e12}, "light": {"radius": 1e12, "halo": 9, "disc": 1e12}, "parallax": 0},
        {"particles": {"count": 65535, "lifetime": 0, "velocity": [1e12, 0], "size": 0}, "parallax": 0},
        {"counter": {"rate": -1e12, "stroke": 255}, "hero": "figure", "animation": "none", "to": [1e12, 0], "parallax": 0}
    ]}}"#;
    let client = TestClient::in_modded_opening(&[("data/stages.json", stages)]);
    for seconds in [0.0, 1.0, 1e6] {
        assert_eq!(render_stage(&client.app.game.content, "void", seconds, false).height, STAGE_HEIGHT as usize);
    }
}

#[test]
fn repainted_portrait_replaces_the_built_in_bust() {
    let image = encode_image(96, 96, |_, _| OPAQUE_BLUE);
    let client = TestClient::in_modded_opening(&[("graphics/portraits/bob.png", &image)]);
    let content = &client.app.game.content;
    let bob = content.levels[content.rules.town].npcs.iter().find(|npc| npc.id == "bob").unwrap();
    let pose = PortraitPose { mood: Some("happy"), is_talking: true, seconds: 0.0 };
    let portrait = PortraitRenderer::default().render(content, bob.portrait, pose);
    assert_eq!(portrait.get(portrait.width / 2, portrait.height / 2), OPAQUE_BLUE);
}

#[test]
fn every_speaking_npc_talks_and_has_the_moods_of_their_dialogue() {
    let (content, mut renderer) = (get_builtin_content(), PortraitRenderer::default());
    let town = &content.levels[content.rules.town];
    for npc in content.levels.values().flat_map(|level| &level.npcs).filter(|npc| npc.dialogue_id.is_some()) {
        let mut render = |speaker: &tithefall::content::Npc, mood, is_talking| {
            renderer.render(
                content,
                speaker.portrait.or(speaker.sprite),
                PortraitPose { mood, is_talking, seconds: 0.0 },
            )
        };
        assert!(render(npc, None, true) != render(npc, None, false), "{} does not talk", npc.name);
        let base = npc.dialogue_id.unwrap();
        let dialogues = content.find_post_quest_dialogues(base).into_iter().map(|(_, id)| id).chain([base]);
        for node in dialogues.flat_map(|id| content.dialogues[id].nodes.values()).filter(|node| node.mood.is_some()) {
            let speaker = town.npcs.iter().find(|voice| Some(&voice.id) == node.speaker.as_ref()).unwrap_or(npc);
            let is_distinct = render(speaker, node.mood.as_deref(), false) != render(speaker, None, false);
            assert!(is_distinct, "{} has no mood {:?}", speaker.name, node.mood);
        }
    }
}

#[test]
fn death_drains_the_color_until_the_hero_returns() {
    let measure_redness = |client: &mut TestClient| {
        client.app.render_world();
        let pixels = &client.app.game.renderer.canvas.pixels;
        pixels.iter().filter(|&pixel| pixel >> 16 & 255 > pixel & 255).count() as f32 / pixels.len() as f32
    };
    let mut client = TestClient::on_screen("death", DEFAULT_SIZE);
    let fee = client.app.game.state().players[crate::support::HOST].death.unwrap().scrap_lost;
    ["Notice of Termination", &format!("Reopening fee: {fee} scrap")].iter().for_each(|text| client.assert_text(text));
    assert!(fee > 0 && measure_redness(&mut client) < 0.01);
    client.press_control("Pad A");
    client.wait_seconds(1.0);
    assert!(client.get_level_name() == "spawn_town" && measure_redness(&mut client) > 0.2);
    assert_eq!(client.app.game.renderer.camera.occluded_fraction, 0.0);
}
