//! The outlines of inlays, as signed distance fields in world pixels.

use crate::content::InlayShape;
use crate::render::noise::sample_noise;
use glam::{Vec2, vec2};
use std::f32::consts::{FRAC_1_SQRT_2, TAU};

/// A straight part of a path.
#[derive(Clone, Copy)]
pub struct Segment {
    start: Vec2,
    direction: Vec2,
    length: f32,
    /// The length of the path before it.
    start_distance: f32,
}

impl Segment {
    pub fn list_from_points(points: &[Vec2]) -> Vec<Self> {
        let mut distance = 0.0;
        let create_segment = |&[start, end]: &[Vec2; 2]| {
            let (direction, length) = ((end - start).try_normalize()?, start.distance(end));
            distance += length;
            Some(Self { start, direction, length, start_distance: distance - length })
        };
        points.array_windows().filter_map(create_segment).collect()
    }

    pub fn measure_distance(&self, point: Vec2) -> f32 {
        let offset = point - self.start;
        offset.distance(self.direction * offset.dot(self.direction).clamp(0.0, self.length))
    }
}

/// Where a pixel lies in a shape.
pub struct ShapeSample {
    /// The distance to the outline: positive inside.
    pub depth: f32,
    /// The offset from the center. On a path, the distances along it and across it.
    pub local: Vec2,
    /// The extent of `local`.
    pub half_size: Vec2,
}

impl ShapeSample {
    /// `None` if there are no `segments`. The nearest one is used, so that paths merge where they meet.
    pub fn from_path(segments: &[Segment], half_width: f32, point: Vec2) -> Option<Self> {
        let distances = segments.iter().map(|segment| (segment.measure_distance(point), segment));
        let (distance, segment) = distances.reduce(|best, next| if next.0 < best.0 { next } else { best })?;
        let offset = point - segment.start;
        let along = segment.start_distance + offset.dot(segment.direction).clamp(0.0, segment.length);
        let local = vec2(along, distance.copysign(segment.direction.perp_dot(offset)));
        Some(Self { depth: half_width - distance, local, half_size: Vec2::splat(half_width) })
    }

    pub fn from_area(shape: InlayShape, center: Vec2, half_size: Vec2, point: Vec2) -> Self {
        let local = point - center;
        let to_edges = half_size - local.abs();
        let measure_ellipse = |local: Vec2| {
            let (unit, gradient) = ((local / half_size).length(), (local / (half_size * half_size)).length());
            if unit < 0.01 { half_size.min_element() } else { (1.0 - unit) * unit / gradient }
        };
        let depth = match shape {
            InlayShape::Rectangle | InlayShape::Path => to_edges.min_element(),
            InlayShape::Ellipse => measure_ellipse(local),
            InlayShape::Diamond => (1.0 - (local.abs() / half_size).element_sum()) / half_size.recip().length(),
            InlayShape::Octagon => {
                to_edges.min_element().min((to_edges.element_sum() - half_size.min_element() * 0.58) * FRAC_1_SQRT_2)
            }
            InlayShape::Pool => {
                let (angle, phase) = (local.to_angle(), center.element_sum());
                let lobes = (2.0 * angle + phase).sin() * 0.07
                    + (3.0 * angle - phase).sin() * 0.08
                    + (5.0 * angle).sin() * 0.04;
                measure_ellipse(local * (1.19 + lobes)) - sample_noise(point) * 3.0
            }
        };
        Self { depth, local, half_size }
    }

    /// The radius, which is 1 on the inscribed ellipse, and the angle in turns.
    pub fn to_polar(&self) -> (f32, f32) {
        let unit = self.local / self.half_size;
        (unit.length(), unit.to_angle() / TAU + 1.0)
    }

    /// A position along the outline, at which a pattern with this `period` repeats a whole number of times.
    pub fn measure_along_outline(&self, shape: InlayShape, period: f32) -> f32 {
        let to_edges = self.half_size - self.local.abs();
        match shape {
            InlayShape::Ellipse | InlayShape::Pool => {
                self.to_polar().1 * (self.half_size.element_sum() * TAU / 8.0 / period).round() * 4.0 * period
            }
            InlayShape::Rectangle | InlayShape::Octagon if to_edges.x < to_edges.y => self.local.y,
            _ => self.local.x,
        }
    }
}
