//! Area-of-effect shapes. The telegraph and the hit test use the same shape, so they always match.

use crate::content::Tiles;
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Circle {
        position: Vec2,
        radius: Tiles,
    },
    /// `half_angle` is the angle from the axis to either edge, in radians.
    Cone {
        position: Vec2,
        direction: Vec2,
        radius: Tiles,
        half_angle: f32,
    },
    Rectangle {
        position: Vec2,
        direction: Vec2,
        length: Tiles,
        width: Tiles,
    },
}

impl Shape {
    /// The source point. A wall between it and a target blocks the hit.
    pub fn origin(&self) -> Vec2 {
        let (Self::Circle { position, .. } | Self::Cone { position, .. } | Self::Rectangle { position, .. }) = *self;
        position
    }

    /// The center and radius of a bounding circle.
    pub fn bounding_circle(&self) -> (Vec2, Tiles) {
        match *self {
            Self::Circle { position, radius } | Self::Cone { position, radius, .. } => (position, radius),
            Self::Rectangle { position, direction, length, width } => {
                (position + direction * (length / 2.0), (length + width) / 2.0)
            }
        }
    }

    /// The signed distance from `point` to the shape: negative inside.
    pub fn signed_distance(&self, point: Vec2) -> Tiles {
        let offset = point - self.origin();
        match *self {
            Self::Circle { radius, .. } => offset.length() - radius,
            Self::Cone { direction, radius, half_angle, .. } => {
                let local = Vec2::new(offset.dot(direction), offset.perp_dot(direction).abs());
                let edge = Vec2::from_angle(half_angle);
                let to_edge = local.distance(edge * local.dot(edge).max(0.0));
                (offset.length() - radius).max(to_edge.copysign(edge.perp_dot(local)))
            }
            Self::Rectangle { direction, length, width, .. } => {
                let along = (offset.dot(direction) - length / 2.0).abs() - length / 2.0;
                along.max(offset.perp_dot(direction).abs() - width / 2.0)
            }
        }
    }
}
