//! Primitive shapes: their signed distance functions (SDFs) in local space, and their parsers.

use anyhow::{Result, bail, ensure};
use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::rig::Rig;
use crate::tokenizer::Tokens;

pub const KEYWORDS: [&str; 10] =
    ["limb", "blob", "box", "robe", "cylinder", "ring", "wedge", "blade", "plate", "crescent"];

const ROBE_FOLD_DEPTH: f32 = 0.08;

/// Every shape is centered on its origin. Elongated shapes lie along z. `half_extent` is half the length or size.
#[derive(Clone)]
pub enum Shape {
    Limb { half_extent: f32, radii: Vec2 },
    Blob { radii: Vec3 },
    Box { half_extent: Vec3, bevel: f32, taper: f32 },
    Robe { half_extent: f32, radii: Vec2, folds: f32 },
    Cylinder { half_extent: f32, radii: Vec2 },
    Ring { radius: f32, thickness: f32 },
    Wedge { half_extent: Vec3, ridge: f32 },
    Blade { half_extent: f32, widths: Vec2, thickness: f32 },
    Plate { vertices: Vec<Vec2>, thickness: f32, bevel: f32 },
}

/// A shape and its local-to-model transform.
pub type PlacedShape = (Shape, Affine3A);

impl Shape {
    /// Returns the signed distance to `p`. It overestimates only slightly, so it is a safe ray marching step.
    pub fn signed_distance(&self, p: Vec3) -> f32 {
        let lerp_along_z = |half_extent: f32, end_values: Vec2| {
            end_values.x + (end_values.y - end_values.x) * (p.z / half_extent * 0.5 + 0.5).clamp(0.0, 1.0)
        };
        let slope_factor =
            |half_extent: f32, end_values: Vec2| vec2(2.0 * half_extent, end_values.y - end_values.x).normalize().x;
        match *self {
            Shape::Limb { half_extent, radii } => {
                (p - Vec3::Z * p.z.clamp(-half_extent, half_extent)).length() - lerp_along_z(half_extent, radii)
            }
            Shape::Blob { radii } => {
                let (scaled, gradient) = ((p / radii).length(), (p / (radii * radii)).length());
                if gradient > 0.0 { scaled * (scaled - 1.0) / gradient } else { -radii.min_element() }
            }
            Shape::Box { half_extent, bevel, taper } => {
                let section = half_extent.xy() * lerp_along_z(half_extent.z, vec2(1.0, taper));
                let outside = p.abs() - section.extend(half_extent.z) + bevel;
                let distance = outside.max(Vec3::ZERO).length() + outside.max_element().min(0.0) - bevel;
                distance * slope_factor(half_extent.z, vec2(1.0, taper) * half_extent.xy().max_element())
            }
            Shape::Robe { half_extent, radii, folds } => {
                let (radius, depth) =
                    (lerp_along_z(half_extent, radii), lerp_along_z(half_extent, vec2(ROBE_FOLD_DEPTH, 0.01)));
                // Far from the surface, use the outer radius of the folds as a bound, which avoids the trigonometry.
                let is_near = p.xy().length() < radius * (1.0 + depth) + 1.5;
                let fold = if is_near { libm::cosf(folds * libm::atan2f(p.x, p.y)) } else { 1.0 };
                let side = (p.xy().length() - radius * (1.0 + fold * depth)) * slope_factor(half_extent, radii) * 0.85;
                side.max(p.z.abs() - half_extent)
            }
            Shape::Cylinder { half_extent, radii } => ((p.xy().length() - lerp_along_z(half_extent, radii))
                * slope_factor(half_extent, radii))
            .max(p.z.abs() - half_extent),
            Shape::Ring { radius, thickness } => vec2(p.xy().length() - radius, p.z).length() - thickness,
            Shape::Wedge { half_extent, ridge } => {
                let from_ridge = vec2(p.y - ridge * half_extent.y, p.z - half_extent.z);
                let slope = |side: f32| {
                    from_ridge.dot(vec2(side * 2.0 * half_extent.z, half_extent.y * (1.0 - side * ridge)).normalize())
                };
                slope(1.0).max(slope(-1.0)).max(p.x.abs() - half_extent.x).max(-p.z - half_extent.z)
            }
            Shape::Blade { half_extent, widths, thickness } => {
                let width = lerp_along_z(half_extent, widths).max(0.05);
                let face_distance = (p.xy().abs() - vec2(width, 0.0)).dot(vec2(thickness, width).normalize());
                let tip_distance = (p.x.abs() * 1.6 + p.z - half_extent) * 0.53;
                face_distance.max(p.x.abs() - width).max(tip_distance).max(-p.z - half_extent)
            }
            Shape::Plate { ref vertices, thickness, bevel } => {
                let (edge, face) = (compute_polygon_distance(vertices, p.xz()), p.y.abs() - thickness);
                edge.max(face).max((edge + face + bevel) * std::f32::consts::FRAC_1_SQRT_2)
            }
        }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self, Shape::Box { .. } | Shape::Wedge { .. } | Shape::Blade { .. } | Shape::Plate { .. })
    }

    /// Returns the half extents of the shape's bounding box.
    pub fn compute_half_extents(&self) -> Vec3 {
        let radial_extent = |radius: f32, half_extent: f32| vec3(radius, radius, half_extent);
        match *self {
            Shape::Limb { half_extent, radii } => radial_extent(radii.max_element(), half_extent + radii.max_element()),
            Shape::Blob { radii: half_extent } | Shape::Wedge { half_extent, .. } => half_extent,
            Shape::Box { half_extent, taper, .. } => half_extent * radial_extent(taper.max(1.0), 1.0),
            Shape::Robe { half_extent, radii, .. } => {
                radial_extent(radii.max_element() * (1.0 + ROBE_FOLD_DEPTH), half_extent)
            }
            Shape::Cylinder { half_extent, radii } => radial_extent(radii.max_element(), half_extent),
            Shape::Ring { radius, thickness } => radial_extent(radius + thickness, thickness),
            Shape::Blade { half_extent, widths, thickness } => vec3(widths.max_element(), thickness, half_extent),
            Shape::Plate { ref vertices, thickness, .. } => {
                let max_extent = vertices.iter().fold(Vec2::ZERO, |max_extent, vertex| max_extent.max(vertex.abs()));
                vec3(max_extent.x, thickness, max_extent.y)
            }
        }
    }

    /// Parses a shape's arguments. A limb through more than two points produces several shapes.
    pub fn parse(keyword: &str, tokens: &mut Tokens, point_parser: &PointParser) -> Result<Vec<PlacedShape>> {
        let start = point_parser.parse_point(tokens)?;
        let translation = Affine3A::from_translation(start);
        let placed_shape = match keyword {
            "limb" => return parse_limb(start, tokens, point_parser),
            "blob" => (Shape::Blob { radii: parse_size(tokens)? }, translation),
            "box" => {
                let half_extent = parse_size(tokens)?;
                let bevel = tokens.parse_option("bevel")?.unwrap_or(0.5).clamp(0.0, half_extent.min_element());
                (
                    Shape::Box { half_extent, bevel, taper: tokens.parse_option("taper")?.unwrap_or(1.0).max(0.0) },
                    translation,
                )
            }
            "robe" | "cylinder" => {
                let (half_extent, transform) = compute_segment_transform(start, point_parser.parse_point(tokens)?)?;
                let radii = parse_radii(tokens)?;
                if keyword == "robe" {
                    (
                        Shape::Robe { half_extent, radii, folds: tokens.parse_option("folds")?.unwrap_or(7.0).round() },
                        transform,
                    )
                } else {
                    (Shape::Cylinder { half_extent, radii }, transform)
                }
            }
            "ring" => {
                let [radius, thickness] = parse_radii(tokens)?.to_array();
                (Shape::Ring { radius, thickness }, translation)
            }
            "wedge" => {
                let half_extent = parse_size(tokens)?;
                (
                    Shape::Wedge { half_extent, ridge: tokens.parse_option("ridge")?.unwrap_or(0.0).clamp(-1.0, 1.0) },
                    translation,
                )
            }
            "blade" => {
                let (half_extent, transform) = compute_segment_transform(start, point_parser.parse_point(tokens)?)?;
                let widths = parse_radii(tokens)?;
                let thickness = tokens.parse_option("thick")?.unwrap_or(0.7).max(0.1);
                let twist = Affine3A::from_rotation_z(tokens.parse_option("twist")?.unwrap_or(0.0).to_radians());
                (Shape::Blade { half_extent, widths, thickness }, transform * twist)
            }
            "plate" => {
                let thickness = tokens.parse_in_range(0.05..=500.0)?;
                let mut vertices = Vec::new();
                while tokens.is_number_next() {
                    vertices.push(tokens.parse_vec2()?);
                }
                ensure!(vertices.len() >= 3, "a plate requires at least 3 vertices, got {}", vertices.len());
                (Shape::Plate { vertices, thickness, bevel: tokens.parse_option("bevel")?.unwrap_or(0.0) }, translation)
            }
            "crescent" => {
                let vertices = build_crescent(parse_radii(tokens)?, tokens.parse_vec2()?);
                (
                    Shape::Plate {
                        vertices,
                        thickness: tokens.parse_option("thick")?.unwrap_or(0.4).max(0.05),
                        bevel: 0.0,
                    },
                    translation,
                )
            }
            _ => bail!("unknown shape `{keyword}`"),
        };
        Ok(vec![placed_shape])
    }
}

/// Parses points, which may be relative to a joint. The joint is looked up in these rigs, in order.
pub struct PointParser<'a>(pub Vec<&'a Rig>);

impl PointParser<'_> {
    /// Parses `x,y,z`, `joint` or `joint+x,y,z`.
    pub fn parse_point(&self, tokens: &mut Tokens) -> Result<Vec3> {
        if tokens.is_number_next() {
            return tokens.parse_vec3();
        }
        let token = tokens.expect_token("a point")?;
        let (name, offset) = token.split_once('+').unwrap_or((token, "0"));
        match self.0.iter().find_map(|rig| rig.find_joint(name)) {
            Some(joint) => Ok(joint + crate::tokenizer::parse_vector(offset)?),
            None => bail!("`{token}` is neither x,y,z nor a joint"),
        }
    }
}

fn parse_limb(start: Vec3, tokens: &mut Tokens, point_parser: &PointParser) -> Result<Vec<PlacedShape>> {
    let mut path = vec![start, point_parser.parse_point(tokens)?];
    // The radii terminate the path. They have one or two components, whereas a point has three or is a name.
    while !tokens.is_number_next() || tokens.peek().is_some_and(|token| token.split(',').count() == 3) {
        path.push(point_parser.parse_point(tokens)?);
    }
    let end_values = parse_radii(tokens)?;
    let radius = |index: usize| end_values.x + (end_values.y - end_values.x) * index as f32 / (path.len() - 1) as f32;
    let segments = path.windows(2).enumerate().map(|(index, pair)| {
        let (half_extent, transform) = compute_segment_transform(pair[0], pair[1])?;
        Ok((Shape::Limb { half_extent, radii: vec2(radius(index), radius(index + 1)) }, transform))
    });
    segments.collect()
}

fn parse_size(tokens: &mut Tokens) -> Result<Vec3> {
    let size = tokens.parse_vec3()?;
    ensure!(size.min_element() > 0.0, "each size component must be greater than 0, got {size}");
    Ok(size)
}

fn parse_radii(tokens: &mut Tokens) -> Result<Vec2> {
    let radii = tokens.parse_vec2()?;
    ensure!(radii.min_element() >= 0.0, "radii must be at least 0, got {radii}");
    Ok(radii)
}

/// Returns half the distance from `from` to `to`, and a transform at their midpoint with z along the segment and y
/// closest to north.
fn compute_segment_transform(from: Vec3, to: Vec3) -> Result<(f32, Affine3A)> {
    let Some(z) = (to - from).try_normalize() else { bail!("both endpoints are the same point, {from}") };
    let x = Vec3::Y.cross(z).try_normalize().unwrap_or(Vec3::X);
    Ok((from.distance(to) / 2.0, Affine3A::from_mat3_translation(Mat3::from_cols(x, z.cross(x), z), from.midpoint(to))))
}

/// Returns the polygon of a sword trail: narrow at `degrees.x` and widest just before `degrees.y`.
fn build_crescent(size: Vec2, degrees: Vec2) -> Vec<Vec2> {
    const STEPS: u8 = 12;
    let vertex = |step: u8, inset: f32| {
        let t = f32::from(step) / f32::from(STEPS);
        let width = size.y * libm::sinf(t * t * std::f32::consts::PI);
        Vec2::from_angle((degrees.x + (degrees.y - degrees.x) * t).to_radians()) * (size.x - width * inset)
    };
    (0..=STEPS).map(|step| vertex(step, 0.0)).chain((1..STEPS).rev().map(|step| vertex(step, 1.0))).collect()
}

fn compute_polygon_distance(vertices: &[Vec2], p: Vec2) -> f32 {
    let (mut min_distance_squared, mut is_inside) = (f32::MAX, false);
    for (&a, &b) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
        let (edge, offset) = (b - a, p - a);
        let t = (offset.dot(edge) / edge.length_squared().max(1e-9)).clamp(0.0, 1.0);
        min_distance_squared = min_distance_squared.min((offset - edge * t).length_squared());
        is_inside ^= (a.y > p.y) != (b.y > p.y) && offset.x < edge.x * offset.y / edge.y;
    }
    if is_inside { -min_distance_squared.sqrt() } else { min_distance_squared.sqrt() }
}
