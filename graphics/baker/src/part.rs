//! One primitive of a model: its shape, material, bone and transform stack, including looping motions.

use std::f32::consts::TAU;

use glam::{Affine3A, IVec3, Vec3};

use crate::pattern::hash_to_unit;
use crate::rig::{AnimationTime, make_rotation};
use crate::shape::{PlacedShape, Shape};

/// Level-of-detail threshold: `fine` parts are drawn at this zoom or above, and `coarse` parts below it.
const MIN_FINE_ZOOM: f32 = 1.9;

#[derive(Clone)]
pub struct Part {
    pub shape: Shape,
    /// Shapes subtracted from this one, each with the transform from this shape's local space to its own.
    pub cuts: Vec<PlacedShape>,
    pub material: usize,
    pub bone: usize,
    /// Applied in order, these transform the shape from local space to the model's rest pose.
    pub steps: Vec<TransformStep>,
    /// The phase offset of this part's looping motions, in cycles.
    pub phase: f32,
    /// If true, the part has no geometry and recolors the earlier parts of its bone inside its volume.
    pub is_decal: bool,
    pub is_blinking: bool,
    /// Level of detail: drawn only at high zoom (`Some(true)`) or only at low zoom (`Some(false)`).
    pub is_high_detail: Option<bool>,
    /// The animations, each with an optional frame index, in which the part is drawn. Empty means always.
    pub visible_in: Vec<(String, Option<usize>)>,
}

#[derive(Clone, Copy)]
pub enum TransformStep {
    Fixed(Affine3A),
    Looping { motion: Motion, pivot: Vec3 },
}

#[derive(Clone, Copy)]
pub enum Motion {
    /// Rotation per cycle about each axis, in degrees.
    Spin(Vec3),
    /// Oscillation amplitude about each axis, in degrees.
    Sway(Vec3),
    Bob(Vec3),
    /// Translates by this displacement per cycle while scaling up and then down. Used for smoke and bubbles.
    Drift(Vec3),
    Pulse(f32),
    Flicker(f32),
}

impl Motion {
    fn compute_transform(self, time: f32) -> Affine3A {
        let wave = libm::sinf(time * TAU);
        match self {
            Motion::Spin(degrees) => make_rotation(degrees * time),
            Motion::Sway(degrees) => make_rotation(degrees * wave),
            Motion::Bob(amplitude) => Affine3A::from_translation(amplitude * wave),
            Motion::Drift(displacement) => {
                let scale = 0.3 + 0.7 * libm::sinf(time * TAU / 2.0);
                Affine3A::from_translation(displacement * time) * Affine3A::from_scale(Vec3::splat(scale))
            }
            Motion::Pulse(amount) => Affine3A::from_scale(Vec3::splat(1.0 + amount * wave)),
            Motion::Flicker(amount) => {
                let jitter =
                    |axis| 1.0 + amount * (2.0 * hash_to_unit(IVec3::new((time * 64.0) as i32, axis, 0)) - 1.0);
                Affine3A::from_scale(Vec3::new(jitter(0), jitter(0), jitter(1)))
            }
        }
    }
}

impl Part {
    pub fn new((shape, transform): PlacedShape, material: usize, bone: usize) -> Part {
        let (cuts, visible_in, steps) = (Vec::new(), Vec::new(), vec![TransformStep::Fixed(transform)]);
        Part {
            shape,
            cuts,
            material,
            bone,
            steps,
            phase: 0.0,
            is_decal: false,
            is_blinking: false,
            is_high_detail: None,
            visible_in,
        }
    }

    pub fn signed_distance(&self, point: Vec3) -> f32 {
        let subtract = |distance: f32, (cut, to_cut): &PlacedShape| {
            distance.max(-cut.signed_distance(to_cut.transform_point3(point)))
        };
        self.cuts.iter().fold(self.shape.signed_distance(point), subtract)
    }

    /// Returns the local-to-model transform at `time`, in cycles. Looping motions are skipped if `time` is `None`.
    pub fn compute_transform(&self, time: Option<f32>) -> Affine3A {
        self.steps.iter().fold(Affine3A::IDENTITY, |accumulated, step| match (*step, time) {
            (TransformStep::Fixed(transform), _) => transform * accumulated,
            (TransformStep::Looping { motion, pivot }, Some(time)) => {
                apply_pivot(pivot, motion.compute_transform(self.compute_local_time(time))) * accumulated
            }
            (TransformStep::Looping { .. }, None) => accumulated,
        })
    }

    pub fn is_animated(&self) -> bool {
        self.is_blinking || self.steps.iter().any(|step| matches!(step, TransformStep::Looping { .. }))
    }

    pub fn is_emission_off(&self, anim_time: AnimationTime) -> bool {
        anim_time.is_corpse_frame() || self.is_blinking && self.compute_local_time(anim_time.normalized_time()) >= 0.5
    }

    pub fn is_visible(&self, anim_time: AnimationTime, zoom: f32) -> bool {
        let matches_frame = |(name, frame): &(String, Option<usize>)| {
            *name == anim_time.animation.name && frame.is_none_or(|frame| frame == anim_time.frame_index())
        };
        self.is_high_detail.is_none_or(|is_high_detail| is_high_detail == (zoom >= MIN_FINE_ZOOM))
            && (self.visible_in.is_empty() || self.visible_in.iter().any(matches_frame))
    }

    fn compute_local_time(&self, time: f32) -> f32 {
        (time + self.phase).rem_euclid(1.0)
    }
}

/// Returns `transform` applied about `pivot` instead of the origin.
pub fn apply_pivot(pivot: Vec3, transform: Affine3A) -> Affine3A {
    Affine3A::from_translation(pivot) * transform * Affine3A::from_translation(-pivot)
}
