//! Ray marching (sphere tracing) into a depth buffer. Each part is marched only inside its screen-space bounding box.
//!
//! View space is in pixels: x right, y down and z away from the camera, with the model's origin at zero.

use anyhow::{Result, ensure};
use glam::{Affine3A, IVec2, Mat3, Vec2, Vec3, vec3};

use crate::model::Model;
use crate::part::Part;
use crate::rig::AnimationTime;

/// Surfaces are dilated by this many pixels, which prevents gaps in thin parts.
const SURFACE_EPSILON: f32 = 0.14;
const MAX_STEPS: usize = 48;
const MAX_FRAME_SIZE: f32 = 2048.0;

#[derive(Clone, Copy)]
pub struct Camera {
    /// Degrees below the horizontal.
    pub pitch: f32,
    /// The model's rotation in degrees, from facing the camera towards screen right.
    pub yaw: f32,
    /// Pixels per model unit.
    pub zoom: f32,
    /// The image offset in pixels.
    pub offset: Vec2,
}

impl Camera {
    /// Returns the rotation from world space (x east, y north, z up) to view space.
    pub fn pitch_matrix(self) -> Mat3 {
        let (sin, cos) = libm::sincosf(self.pitch.to_radians());
        Mat3::from_cols(Vec3::X, vec3(0.0, -sin, cos), vec3(0.0, -cos, -sin))
    }

    pub fn view_matrix(self) -> Affine3A {
        let yaw_rotation = Mat3::from_rotation_z(self.yaw.to_radians());
        Affine3A::from_mat3_translation(self.pitch_matrix() * yaw_rotation * self.zoom, self.offset.extend(0.0))
    }
}

/// A part with its transform in one frame.
pub struct PosedPart<'a> {
    pub part: &'a Part,
    /// The index in `Model::parts`, which is source order.
    pub part_index: usize,
    pub from_view: Affine3A,
    /// The minimum number of pixels per local unit over the three axes.
    scale: f32,
    min: Vec3,
    max: Vec3,
}

impl<'a> PosedPart<'a> {
    fn new(part_index: usize, part: &'a Part, to_view: Affine3A) -> PosedPart<'a> {
        let matrix = Mat3::from(to_view.matrix3);
        let scale = matrix.x_axis.length().min(matrix.y_axis.length()).min(matrix.z_axis.length());
        let (center, half_extents) =
            (Vec3::from(to_view.translation), matrix.abs() * part.shape.compute_half_extents() + SURFACE_EPSILON * 2.0);
        PosedPart {
            part,
            part_index,
            from_view: to_view.inverse(),
            scale,
            min: center - half_extents,
            max: center + half_extents,
        }
    }

    /// Returns the signed distance in pixels from the view-space `point` to the surface.
    pub fn signed_distance(&self, point: Vec3) -> f32 {
        self.part.signed_distance(self.from_view.transform_point3(point)) * self.scale
    }

    pub fn bounds_contain(&self, margin: f32, point: Vec3) -> bool {
        (point + margin).cmpge(self.min).all() && (point - margin).cmple(self.max).all()
    }

    pub fn bounds_overlap(&self, margin: f32, other: &PosedPart) -> bool {
        (other.max + margin).cmpge(self.min).all() && (other.min - margin).cmple(self.max).all()
    }

    pub fn compute_normal(&self, point: Vec3) -> Vec3 {
        let offsets = [vec3(1.0, -1.0, -1.0), vec3(-1.0, -1.0, 1.0), vec3(-1.0, 1.0, -1.0), Vec3::ONE];
        let gradient: Vec3 = offsets.iter().map(|&offset| offset * self.signed_distance(point + offset * 0.2)).sum();
        gradient.normalize_or(Vec3::NEG_Z)
    }

    /// Returns the depth at which the ray through `pixel` hits the part, if it is less than `max_depth`.
    fn march_ray(&self, pixel: Vec2, max_depth: f32) -> Option<f32> {
        let origin = self.from_view.transform_point3(pixel.extend(0.0));
        let direction = Vec3::from(self.from_view.matrix3.z_axis);
        let (epsilon, depth_per_unit) = (SURFACE_EPSILON / self.scale, direction.length_recip());
        let extent = self.part.shape.compute_half_extents() + epsilon * 2.0;
        let (a, b) = ((-extent - origin) / direction, (extent - origin) / direction);
        let (mut depth, exit) = (a.min(b).max_element(), a.max(b).min_element().min(max_depth));
        for _ in 0..MAX_STEPS {
            if depth >= exit {
                break;
            }
            let distance = self.part.signed_distance(origin + direction * depth);
            if distance < epsilon {
                // Converge to a constant offset from the surface, which avoids artifacts on flat faces and their
                // patterns.
                return Some(depth + (distance - epsilon * 0.5) * depth_per_unit);
            }
            depth += distance * depth_per_unit;
        }
        None
    }
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub depth: f32,
    /// An index into [`DepthBuffer::solids`].
    pub solid: usize,
}

/// The nearest hit for each pixel, with an empty border of at least one pixel.
pub struct DepthBuffer<'a> {
    pub solids: Vec<PosedPart<'a>>,
    pub decals: Vec<PosedPart<'a>>,
    /// The top left pixel, in view space.
    pub top_left: IVec2,
    pub size: IVec2,
    pub hits: Vec<Option<Hit>>,
}

impl<'a> DepthBuffer<'a> {
    pub fn new(model: &'a Model, anim_time: AnimationTime, camera: Camera) -> Result<DepthBuffer<'a>> {
        let (view, bones) = (camera.view_matrix(), model.rig.compute_pose(anim_time));
        let visible_parts = model.parts.iter().enumerate().filter(|(_, part)| part.is_visible(anim_time, camera.zoom));
        let posed = visible_parts.map(|(part_index, part)| {
            PosedPart::new(
                part_index,
                part,
                view * bones[part.bone] * part.compute_transform(Some(anim_time.normalized_time())),
            )
        });
        let (decals, solids): (Vec<_>, Vec<_>) = posed.partition(|posed| posed.part.is_decal);

        let min = solids.iter().map(|solid| solid.min.truncate()).reduce(Vec2::min).unwrap_or_default().floor() - 1.0;
        let max = solids.iter().map(|solid| solid.max.truncate()).reduce(Vec2::max).unwrap_or_default().ceil() + 1.0;
        ensure!(
            (max - min).max_element() <= MAX_FRAME_SIZE,
            "{} exceeds the maximum frame size of {MAX_FRAME_SIZE} pixels",
            model.id()
        );
        let (top_left, size) = (min.as_ivec2(), (max - min).as_ivec2());

        let mut hits = vec![None::<Hit>; size.element_product() as usize];
        for (solid, posed) in solids.iter().enumerate() {
            let (from, to) = (posed.min.round().as_ivec3(), posed.max.round().as_ivec3());
            for pixel in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| IVec2::new(x, y))) {
                let hit = &mut hits[((pixel.y - top_left.y) * size.x + pixel.x - top_left.x) as usize];
                if let Some(depth) = posed.march_ray(pixel.as_vec2() + 0.5, hit.map_or(f32::MAX, |hit| hit.depth)) {
                    *hit = Some(Hit { depth, solid });
                }
            }
        }
        Ok(DepthBuffer { solids, decals, top_left, size, hits })
    }

    /// Returns the view-space position of the pixel at `index` and `depth`.
    pub fn get_view_position(&self, index: usize, depth: f32) -> Vec3 {
        let pixel = self.top_left + IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x);
        (pixel.as_vec2() + 0.5).extend(depth)
    }

    /// Iterates over the hits left, right, above and below the pixel at `index`, with their indices.
    pub fn iter_neighbors(&self, index: usize) -> impl Iterator<Item = (usize, Hit)> {
        let stride = self.size.x as usize;
        let indices = [index.wrapping_sub(1), index + 1, index.wrapping_sub(stride), index + stride];
        indices.into_iter().filter_map(|index| Some((index, (*self.hits.get(index)?)?)))
    }
}
