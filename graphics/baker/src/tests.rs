//! End-to-end tests from source text to output files.

use std::fs;
use std::path::{Path, PathBuf};

use glam::{IVec2, Vec3, vec3};

use crate::library::{BlockKind, Library};
use crate::model::Model;
use crate::rig::AnimationTime;
use crate::tokenizer::Line;
use crate::{atlas, bake_models, output};

const MATERIALS: &str = "material iron 565d78\nglow fire ff8028";

/// Builds the last model of `text`.
fn build_model(kind: BlockKind, text: &str) -> anyhow::Result<Model> {
    let mut library = Library::default();
    library.materials = Line::tokenize("materials.txt", MATERIALS);
    library.add_file(kind, "test", text)?;
    Model::build(&library, library.iter_models().last().unwrap())
}

fn get_part_center(model: &Model, part: usize) -> Vec3 {
    model.parts[part].compute_transform(None).translation.into()
}

#[test]
fn errors_report_file_line_and_cause() {
    for (line, cause) in [
        ("blob tin 0,0,0 2", "no material is named `tin`"),
        ("blob iron 0,0 2", "expected x,y,z"),
        ("blob iron 0,0,0 nan", "expected a number"),
        ("blob iron 0,0,0 2 wobble", "unknown option `wobble`"),
        ("limb iron 1,1,1 1,1,1 2", "the same point"),
        ("limb iron 0,0,0 1,1,1", "expected a point"),
        ("blob iron 0,0,0 2 repeat 500 1 repeat 500 1", "more than"),
        ("blob iron 0,0,0 2 only atack:3", "no animation is named `atack`"),
        ("cut blob 0,0,0 1", "requires a preceding part"),
        ("key ground x 1", "requires a preceding `anim`"),
        ("from a", "includes itself"),
        ("use a", "uses itself"),
    ] {
        let error = format!("{:#}", build_model(BlockKind::Prop, &format!("model a\n\n{line}")).err().expect(line));
        assert!(error.contains("props/test.model:3") && error.contains(cause), "{error}");
    }
}

#[test]
fn variant_overrides_inherited_joint_and_mirror_uses_opposite_bone() {
    let text = "model a\nbone arm.l ground 5,0,9\nblob iron arm.l+0,0,1 1 on arm.l mirror\n\
                model b\nfrom a\njoint arm.l 7,0,9";
    let model = build_model(BlockKind::Creature, text).unwrap();
    assert_eq!([get_part_center(&model, 0), get_part_center(&model, 1)], [vec3(7.0, 0.0, 10.0), vec3(-7.0, 0.0, 10.0)]);
    assert_eq!(model.parts[1].bone, model.rig.find_bone("arm.r").unwrap());
}

#[test]
fn alternating_keys_offset_right_side_by_half_a_cycle() {
    let text = "model a\nbone leg.l ground 2,0,0\nanim walk 4 100 loop\nkey leg.~ z 0 4\nblob iron 0,0,0 1";
    let rig = build_model(BlockKind::Creature, text).unwrap().rig;
    let heights = |frame| {
        let pose = rig.compute_pose(AnimationTime { animation: rig.find_animation("walk").unwrap(), frame });
        [pose[1].translation.z, pose[2].translation.z]
    };
    assert_eq!([heights(0.0), heights(1.0), heights(2.0)], [[0.0, 4.0], [2.0, 2.0], [4.0, 0.0]]);
}

#[test]
fn directions_are_ordered_clockwise_from_east() {
    let sprites =
        output::render_sprites(&build_model(BlockKind::Creature, "model a\nblob iron 0,-20,0 2").unwrap(), |_| true)
            .unwrap();
    let quadrant = |direction: usize| {
        let frame = &sprites[0].clips[0].directions[direction][0];
        (frame.top_left * 2 + frame.size).signum()
    };
    assert_eq!([0, 2, 4, 6].map(quadrant), [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]);
}

#[test]
fn icons_are_scaled_to_fit_for_any_model_size() {
    for radius in [2, 10, 300] {
        let model = build_model(BlockKind::Icon, &format!("model a\nblob iron 40,0,7 {radius}")).unwrap();
        let frame = output::render_still(&model).unwrap().unwrap().frame;
        assert_eq!(frame.size, IVec2::splat(32));
        assert!(frame.trimmed().size.min_element() >= 30, "radius {radius}");
    }
}

#[test]
fn every_frame_can_be_read_back_from_the_atlas() {
    let model = build_model(BlockKind::Creature, "model a\nlimb iron 0,0,0 4,-9,12 2 sway 30,0,0").unwrap();
    let sprites = output::render_sprites(&model, |_| true).unwrap();
    let frames = || sprites[0].clips[0].directions.iter().flatten();
    let atlas = atlas::pack_frames(frames());
    for frame in frames() {
        assert_eq!(atlas.image.cropped(atlas.positions[frame], frame.size).pixels, frame.pixels);
    }
}

#[test]
fn incremental_bake_rebuilds_changed_models_and_removes_stale_files() {
    let root = std::env::temp_dir().join(format!("baker-test-{}", std::process::id()));
    let (source_directory, output_directory) = (root.join("graphics"), root.join("out"));
    let sprite = |name: &str| -> PathBuf { output_directory.join(format!("sprites/{name}.png")) };
    let bake = |text: &str| {
        fs::write(source_directory.join("props/test.model"), text).unwrap();
        bake_models(&source_directory, &crate::Cache::open(&output_directory, None).unwrap()).unwrap();
    };
    fs::create_dir_all(source_directory.join("props")).unwrap();
    fs::write(source_directory.join("materials.txt"), MATERIALS).unwrap();

    bake("model same\nblob iron 0,0,0 3\nmodel changed\nblob iron 0,0,0 3\nmodel gone\nblob fire 0,0,0 3");
    for name in ["same", "changed"] {
        fs::write(sprite(name), "untouched").unwrap();
    }
    bake("model same\nblob iron 0,0,0 3\nmodel changed\nblob iron 0,0,0 4");

    assert_eq!(fs::read(sprite("same")).unwrap(), b"untouched");
    assert!(fs::read(sprite("changed")).unwrap().starts_with(b"\x89PNG"));
    assert!(!sprite("gone").exists());
    fs::remove_dir_all(root).unwrap();
}

#[test]
fn every_creature_has_the_required_animations() {
    let library = Library::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap();
    for block in library.iter_models().filter(|block| block.kind == BlockKind::Creature) {
        let rig = Model::build(&library, block).unwrap().rig;
        let required_animations = [("idle", 4), ("walk", 8), ("attack", 6), ("cast", 6), ("hurt", 2), ("die", 6)];
        for &(name, frame_count) in
            &required_animations[..if block.file_stem == "townsfolk" { 2 } else { required_animations.len() }]
        {
            assert_eq!(
                rig.find_animation(name).map(|animation| animation.frame_count),
                Some(frame_count),
                "{} {name}",
                block.name
            );
        }
    }
}
