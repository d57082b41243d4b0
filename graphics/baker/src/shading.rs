//! Shading: converts a depth buffer to palette indices with lighting, ambient occlusion, patterns, edge lines and an
//! outline.

use std::cell::OnceCell;

use anyhow::Result;
use glam::{Vec3, vec3};

use crate::image::{Frame, Palette};
use crate::library::BlockKind;
use crate::material::{FIRST_LIT_SHADE, RAMP_LENGTH};
use crate::model::Model;
use crate::pattern::SurfacePoint;
use crate::raymarch::{Camera, DepthBuffer, Hit, PosedPart};
use crate::rig::AnimationTime;

/// The world-space direction towards the light: up, left and in front.
const KEY_LIGHT: Vec3 = vec3(-0.5, -0.48, 0.721);
/// The minimum brightness of each shade above the darkest.
const MATTE_THRESHOLDS: [f32; 4] = [0.2, 0.5, 0.79, 0.975];
const METAL_THRESHOLDS: [f32; 4] = [0.27, 0.56, 0.79, 0.935];
/// The minimum cosine between normal and view direction for an emissive material's middle and brightest shades.
const EMISSIVE_THRESHOLDS: [f32; 2] = [0.45, 0.93];

pub fn build_palette(model: &Model) -> Palette {
    let ramps = model.material_slots.iter().flat_map(|slot| slot.material.build_ramp());
    let emissive_slots = model.material_slots.iter().enumerate().filter(|(_, slot)| slot.material.is_emissive);
    let emissive =
        emissive_slots.flat_map(|(slot, _)| (FIRST_LIT_SHADE..5).map(move |shade| get_palette_index(slot, shade)));
    Palette { colors: std::iter::once([0; 3]).chain(ramps).collect(), emissive: emissive.collect() }
}

/// Shade -1 is the outline.
fn get_palette_index(slot: usize, shade: i32) -> u8 {
    ((slot * RAMP_LENGTH) as i32 + 2 + shade) as u8
}

pub fn render_frame(model: &Model, anim_time: AnimationTime, camera: Camera) -> Result<Frame> {
    let depth_buffer = DepthBuffer::new(model, anim_time, camera)?;
    let occluders = vec![OnceCell::new(); depth_buffer.solids.len()];
    let shader = Shader {
        model,
        occluders,
        anim_time,
        depth_buffer: &depth_buffer,
        zoom: camera.zoom,
        light_direction: camera.pitch_matrix() * KEY_LIGHT,
    };
    let shaded: Vec<_> = depth_buffer
        .hits
        .iter()
        .enumerate()
        .map(|(index, hit)| hit.map(|hit| shader.shade_pixel(index, hit)))
        .collect();
    // In the world, emissive parts bloom, which a dark outline would counteract. UI images need the outline.
    let outlines_emissive = matches!(model.kind, BlockKind::Icon | BlockKind::Ui);
    let pixels = shaded.iter().enumerate().map(|(index, pixel)| match *pixel {
        Some((slot, shade)) => get_palette_index(slot, shade),
        None => depth_buffer
            .iter_neighbors(index)
            .filter_map(|(neighbor, _)| shaded[neighbor])
            .find(|&(slot, shade)| {
                outlines_emissive || !model.material_slots[slot].material.is_emissive || shade < FIRST_LIT_SHADE
            })
            .map_or(0, |(slot, _)| get_palette_index(slot, -1)),
    });
    Ok(Frame { top_left: depth_buffer.top_left, size: depth_buffer.size, pixels: pixels.collect() }.trimmed())
}

struct Shader<'a> {
    model: &'a Model,
    anim_time: AnimationTime<'a>,
    depth_buffer: &'a DepthBuffer<'a>,
    zoom: f32,
    light_direction: Vec3,
    /// Per solid, computed lazily when its first pixel is shaded.
    occluders: Vec<OnceCell<Vec<&'a PosedPart<'a>>>>,
}

impl<'a> Shader<'a> {
    /// Returns the material slot and shade of one covered pixel.
    fn shade_pixel(&self, index: usize, hit: Hit) -> (usize, i32) {
        let (solid, point) =
            (&self.depth_buffer.solids[hit.solid], self.depth_buffer.get_view_position(index, hit.depth));
        let normal = solid.compute_normal(point);
        let later_decals =
            self.depth_buffer.decals.iter().rev().take_while(|decal| decal.part_index > solid.part_index);
        let mut decals = later_decals.filter(|decal| decal.part.bone == solid.part.bone);
        let surface_part = decals
            .find(|decal| decal.bounds_contain(0.0, point) && decal.signed_distance(point) < 0.1)
            .unwrap_or(solid)
            .part;

        let mut slot = surface_part.material;
        let (base, mut relief) = (&self.model.material_slots[slot], 0);
        if base.material.relief.is_some() || base.overlay_slot.is_some() {
            let to_rest = solid.part.compute_transform(None) * solid.from_view;
            let rest_normal = to_rest.transform_vector3(normal).normalize_or_zero();
            let surface = SurfacePoint::new(to_rest.transform_point3(point), rest_normal, -normal.z, self.zoom);
            relief = base.material.relief.map_or(0, |(relief, size)| relief.get_shade_offset(size, &surface));
            if base.material.overlay.as_ref().is_some_and(|(overlay, _)| overlay.covers(&surface)) {
                slot = base.overlay_slot.unwrap_or(slot);
            }
        }

        let material = &self.model.material_slots[slot].material;
        let count_thresholds =
            |thresholds: &[f32], value: f32| thresholds.iter().filter(|&&threshold| value >= threshold).count() as i32;
        if material.is_emissive {
            // Curved emissive parts are brighter at the center than at the rim. Flat ones, such as screens, keep their
            // base color.
            let intensity = if surface_part.is_decal || surface_part.shape.is_flat() {
                1
            } else {
                count_thresholds(&EMISSIVE_THRESHOLDS, -normal.z)
            };
            let lit_shade = (FIRST_LIT_SHADE + intensity + relief).clamp(FIRST_LIT_SHADE, 4);
            return (
                slot,
                if surface_part.is_emission_off(self.anim_time) {
                    i32::from(lit_shade > FIRST_LIT_SHADE)
                } else {
                    lit_shade
                },
            );
        }
        let brightness =
            (normal.dot(self.light_direction) * 0.5 + 0.5) * self.compute_occlusion(point, normal, hit.solid);
        let lit_shade =
            count_thresholds(if material.is_metal { &METAL_THRESHOLDS } else { &MATTE_THRESHOLDS }, brightness);
        (slot, (lit_shade + relief - self.compute_edge_darkening(index, hit, normal)).clamp(0, 4))
    }

    /// Returns the solids close enough to occlude `target`. Emissive parts never occlude, and only a part with cuts
    /// self-occludes.
    fn find_occluders(&self, target: &PosedPart) -> Vec<&'a PosedPart<'a>> {
        let occludes = |solid: &&PosedPart| {
            solid.bounds_overlap(self.get_occlusion_distance() * 2.3, target)
                && (solid.part_index != target.part_index || !solid.part.cuts.is_empty())
                && !self.model.material_slots[solid.part.material].material.is_emissive
        };
        self.depth_buffer.solids.iter().filter(occludes).collect()
    }

    /// In pixels. Scales with zoom, but is clamped so that faces in portraits do not become too dark.
    fn get_occlusion_distance(&self) -> f32 {
        1.6 * self.zoom.clamp(1.0, 3.0)
    }

    /// Returns the ambient occlusion factor: 1 if unoccluded, down to about 0.5 in a crease or under an overhang.
    fn compute_occlusion(&self, point: Vec3, normal: Vec3, solid_index: usize) -> f32 {
        let distance = self.get_occlusion_distance();
        let occluders =
            self.occluders[solid_index].get_or_init(|| self.find_occluders(&self.depth_buffer.solids[solid_index]));
        let clearance = |probe: Vec3, radius: f32| {
            let nearby = occluders.iter().filter(|solid| solid.bounds_contain(radius, probe));
            (nearby.fold(radius, |nearest, solid| nearest.min(solid.signed_distance(probe))) / radius).max(0.0)
        };
        let ambient = clearance(point + normal * distance, distance * 0.8);
        let direct = clearance(point + (normal * 0.4 + self.light_direction * 1.5) * distance, distance * 0.3);
        0.52 + 0.26 * ambient + 0.22 * direct
    }

    /// Returns the number of shades to darken by where a neighboring pixel of another part is closer to the camera.
    fn compute_edge_darkening(&self, index: usize, hit: Hit, normal: Vec3) -> i32 {
        let neighbors = self.depth_buffer.iter_neighbors(index).filter(|(_, other)| {
            let material = self.depth_buffer.solids[other.solid].part.material;
            other.solid != hit.solid && !self.model.material_slots[material].material.is_emissive
        });
        // Subtract the surface's own depth slope, so that grazing angles do not count as discontinuities.
        let slope = (normal.truncate().length() / normal.z.abs().max(0.01)).min(2.0);
        let depth_gap = neighbors.fold(0.0, |depth_gap, (_, other)| (hit.depth - other.depth).max(depth_gap)) - slope;
        let unit = self.zoom.sqrt();
        i32::from(depth_gap > 1.6 * unit) + i32::from(depth_gap > 3.6 * unit)
    }
}
