//! Parses the options after a shape or `use`, which transform, duplicate, animate and flag its parts in source order.

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, Vec3, vec3};

use crate::part::{Motion, Part, TransformStep, apply_pivot};
use crate::rig::{Rig, make_rotation};
use crate::shape::PointParser;
use crate::tokenizer::Tokens;

const MAX_PARTS: usize = 20_000;

/// The parts that one line has produced so far.
pub struct PartGroup {
    pub parts: Vec<Part>,
    /// The center of rotation, scaling and looping motions.
    pivot: Vec3,
    /// The phase offset between consecutive copies.
    stagger: f32,
}

impl PartGroup {
    pub fn new(parts: Vec<Part>, pivot: Vec3) -> PartGroup {
        PartGroup { parts, pivot, stagger: 0.0 }
    }

    pub fn apply_options(&mut self, tokens: &mut Tokens, rig: &Rig, point_parser: &PointParser) -> Result<()> {
        while let Some(option) = tokens.next_token() {
            match option {
                "pivot" => self.pivot = point_parser.parse_point(tokens)?,
                "at" => {
                    let offset = point_parser.parse_point(tokens)?;
                    self.push_step(TransformStep::Fixed(Affine3A::from_translation(offset)));
                    self.pivot += offset;
                }
                "turn" => {
                    self.push_step(TransformStep::Fixed(apply_pivot(self.pivot, make_rotation(tokens.parse_vec3()?))))
                }
                "scale" => {
                    let factors = tokens.parse_vec3()?;
                    ensure!(
                        factors.abs().min_element() >= 0.01,
                        "each `scale` factor must have a magnitude of at least 0.01, got {factors}"
                    );
                    self.push_step(TransformStep::Fixed(apply_pivot(self.pivot, Affine3A::from_scale(factors))));
                }
                "mirror" => self.add_mirrored_copies(rig),
                "stagger" => self.stagger = tokens.parse_number()?,
                "repeat" => {
                    let (count, step) = (tokens.parse_count(500)?, tokens.parse_vec3()?);
                    self.add_copies(count, |index| Affine3A::from_translation(step * index))?;
                }
                "fan" => {
                    let (count, step, pivot) = (tokens.parse_count(500)?, tokens.parse_vec3()?, self.pivot);
                    self.add_copies(count, |index| apply_pivot(pivot, make_rotation(step * index)))?;
                }
                "spin" => self.add_motion(Motion::Spin(tokens.parse_vec3()?)),
                "sway" => self.add_motion(Motion::Sway(tokens.parse_vec3()?)),
                "bob" => self.add_motion(Motion::Bob(tokens.parse_vec3()?)),
                "drift" => self.add_motion(Motion::Drift(tokens.parse_vec3()?)),
                "pulse" => self.add_motion(Motion::Pulse(tokens.parse_in_range(-0.95..=0.95)?)),
                "flicker" => self.add_motion(Motion::Flicker(tokens.parse_in_range(0.0..=0.95)?)),
                "phase" => {
                    let phase = tokens.parse_number()?;
                    self.for_each_part(|part| part.phase += phase);
                }
                "blink" => self.for_each_part(|part| part.is_blinking = true),
                "paint" => self.for_each_part(|part| part.is_decal = true),
                "fine" | "coarse" => self.for_each_part(|part| part.is_high_detail = Some(option == "fine")),
                "on" => {
                    let bone = rig.find_bone(tokens.expect_token("a bone")?)?;
                    self.for_each_part(|part| part.bone = bone);
                }
                "only" => {
                    let frame_filters = tokens
                        .expect_token("animations")?
                        .split(',')
                        .map(|text| parse_frame_filter(text, point_parser));
                    let visible_in = frame_filters.collect::<Result<Vec<_>>>()?;
                    self.for_each_part(|part| part.visible_in.clone_from(&visible_in));
                }
                _ => bail!("unknown option `{option}`"),
            }
            ensure!(self.parts.len() <= MAX_PARTS, "more than {MAX_PARTS} parts");
        }
        Ok(())
    }

    fn for_each_part(&mut self, modify: impl FnMut(&mut Part)) {
        self.parts.iter_mut().for_each(modify);
    }

    fn push_step(&mut self, step: TransformStep) {
        self.for_each_part(|part| part.steps.push(step));
    }

    fn add_motion(&mut self, motion: Motion) {
        self.push_step(TransformStep::Looping { motion, pivot: self.pivot });
    }

    fn add_mirrored_copies(&mut self, rig: &Rig) {
        for mut mirrored in self.parts.clone() {
            mirrored.steps.push(TransformStep::Fixed(Affine3A::from_scale(vec3(-1.0, 1.0, 1.0))));
            mirrored.bone = rig.find_mirror_bone(mirrored.bone);
            mirrored.phase += self.stagger;
            self.parts.push(mirrored);
        }
    }

    fn add_copies(&mut self, count: usize, transform: impl Fn(f32) -> Affine3A) -> Result<()> {
        ensure!(self.parts.len() * count <= MAX_PARTS, "more than {MAX_PARTS} parts");
        let originals = self.parts.clone();
        for index in 1..count {
            for mut copy in originals.iter().cloned() {
                copy.steps.push(TransformStep::Fixed(transform(index as f32)));
                copy.phase += self.stagger * index as f32;
                self.parts.push(copy);
            }
        }
        Ok(())
    }
}

/// Parses `animation` or `animation:frame`.
fn parse_frame_filter(text: &str, PointParser(rigs): &PointParser) -> Result<(String, Option<usize>)> {
    let (name, frame) = text.split_once(':').map_or((text, None), |(name, frame)| (name, Some(frame)));
    ensure!(
        name == "idle" || rigs.iter().any(|rig| rig.find_animation(name).is_some()),
        "no animation is named `{name}`"
    );
    Ok((name.to_owned(), frame.map(str::parse).transpose().context("expected animation:frame")?))
}
