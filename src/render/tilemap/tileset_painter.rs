//! Paints tiles from a tileset: flat tiles with decals and shadows, and raised walls with a face and a rim.

use super::inlay::InlayPainter;
use super::material::{Material, MaterialLoader};
use super::relief::{OUTER_FACE_HEIGHT, RIM_WIDTH, Relief, Surface, WALL_HEIGHT};
use super::wall_style::WallStyle;
use super::{CHUNK_TILES, MAGENTA, TilePainter, TilePixels, VOID_COLOR, composite_over, iter_offsets, sample_tiled};
use crate::content::{Images, LevelDef, Tileset, WallOutline};
use crate::render::canvas::{TILE_SIZE, VOID_PIXEL, WHITE, lerp_color, scale_color};
use crate::render::noise::{get_dither_threshold, hash_position, sample_noise, sample_white_noise};
use crate::sim::spatial::{Bevel, CARDINAL_OFFSETS, Map};
use crate::sim::worldgen::Furnishing;
use crate::ui::Bitmap;
use arrayvec::ArrayVec;
use glam::{IVec2, ivec2, vec2};
use std::{cell::RefCell, rc::Rc};

/// The greatest distance from a wall, in pixels, at which `shade_floor` darkens a pixel.
const MAX_SHADOW_LENGTH: f32 = 17.0;
/// In the order of the bits of an autotile's mask.
const CLOCKWISE_OFFSETS: [IVec2; 8] =
    [ivec2(0, -1), ivec2(1, -1), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 1), ivec2(-1, 0), ivec2(-1, -1)];
/// A tile and its neighbors, in the order in which they are searched for a floor or a wall that reaches into it.
const NEAREST_OFFSETS: [IVec2; 5] = [IVec2::ZERO, IVec2::Y, IVec2::NEG_Y, IVec2::X, IVec2::NEG_X];

/// Sets each pixel to the result of `shader` for its position in the tile.
fn fill(pixels: &mut TilePixels, shader: impl Fn(IVec2) -> u32) {
    for (row, y) in pixels.iter_mut().zip(0..) {
        row.iter_mut().zip(0..).for_each(|(pixel, x)| *pixel = shader(ivec2(x, y)) & 0xff_ffff);
    }
}

pub struct TilesetPainter {
    /// Indexed by the map's tile kind.
    materials: Vec<Material>,
    /// For walls beyond the edge of the map.
    default_wall: Material,
    wall_style: WallStyle,
    inlays: InlayPainter,
    /// The last chunk painted, the map's modification count then, and the chunk's relief. Tiles are painted by chunk.
    last_relief: RefCell<Option<(IVec2, u32, Relief)>>,
}

impl TilesetPainter {
    /// Without a `level`, there are no inlays.
    pub fn new(images: &Images, tileset: &Tileset, map: &Map, level: Option<(&LevelDef, &Furnishing)>) -> Self {
        let mut loader = MaterialLoader::new(images, tileset);
        let materials = map.names.iter().map(|name| loader.load_material(name)).collect();
        Self {
            materials,
            default_wall: loader.load_material("wall"),
            wall_style: tileset.get_art("wall").map(|wall| WallStyle::new(images, wall)).unwrap_or_default(),
            inlays: level
                .map(|(level_def, furnishing)| InlayPainter::new(&mut loader, level_def, furnishing))
                .unwrap_or_default(),
            last_relief: RefCell::default(),
        }
    }

    /// The mean color of the top of a wall.
    pub fn get_wall_color(&self) -> u32 {
        self.default_wall.compute_mean_color()
    }

    fn create_shader<'a>(&'a self, map: &'a Map, time_ms: u64) -> TileShader<'a> {
        TileShader {
            materials: &self.materials,
            default_wall: &self.default_wall,
            wall_style: &self.wall_style,
            map,
            time_ms,
        }
    }
}

impl TilePainter for TilesetPainter {
    fn paint_tile(&self, map: &Map, tile: IVec2, time_ms: u64, pixels: &mut TilePixels) -> Option<u64> {
        let (shader, chunk) = (self.create_shader(map, time_ms), tile.div_euclid(IVec2::splat(CHUNK_TILES)));
        let next_floor_ms = self.paint_floor(map, tile, time_ms, pixels);
        if pixels[0][0] != VOID_PIXEL {
            self.inlays.paint_tile(tile, pixels);
        }
        if !shader.is_raised(tile) && !CLOCKWISE_OFFSETS.iter().any(|&offset| shader.is_raised(tile + offset)) {
            return next_floor_ms;
        }
        // No face, rim or outer face reaches a tile this far from floor, so it stays void.
        if iter_offsets(ivec2(3, 6)).all(|offset| shader.is_raised(tile + offset - ivec2(1, 2)))
            && !shader.is_in_island(tile)
        {
            return None;
        }
        let mut last_relief = self.last_relief.borrow_mut();
        last_relief.take_if(|(old_chunk, version, _)| (*old_chunk, *version) != (chunk, map.removed_wall_count));
        let (.., relief) = last_relief.get_or_insert_with(|| {
            (chunk, map.removed_wall_count, Relief::new(chunk, self.wall_style.outline, |tile| shader.is_raised(tile)))
        });
        shader.draw_walls(tile, relief, pixels);
        let next_wall_ms = shader.get_material(tile).and_then(|material| material.get_next_frame_time(time_ms));
        next_floor_ms.into_iter().chain(next_wall_ms).min()
    }

    fn paint_floor(&self, map: &Map, tile: IVec2, time_ms: u64, pixels: &mut TilePixels) -> Option<u64> {
        let shader = self.create_shader(map, time_ms);
        *pixels = [[VOID_PIXEL; _]; _];
        // The cut corner of a wall shows the floor beside it.
        let reach = if self.wall_style.outline == WallOutline::Curved { NEAREST_OFFSETS.len() } else { 3 };
        let floor_tile =
            NEAREST_OFFSETS[..reach].iter().map(|&offset| tile + offset).find(|&other| !shader.is_raised(other))?;
        let material = shader.get_material(floor_tile)?;
        match shader.select_image(material, floor_tile) {
            None => fill(pixels, |_| MAGENTA),
            Some(image) => shader.draw_flat_tile(tile, material, image, pixels),
        }
        material.get_next_frame_time(time_ms)
    }
}

struct TileShader<'a> {
    materials: &'a [Material],
    default_wall: &'a Material,
    wall_style: &'a WallStyle,
    map: &'a Map,
    time_ms: u64,
}

impl TileShader<'_> {
    fn get_material(&self, tile: IVec2) -> Option<&Material> {
        let material_at = |tile: IVec2| self.map.get_kind(tile).map(|kind| &self.materials[kind]);
        let material = material_at(tile)?;
        if !material.is_marker {
            return Some(material);
        }
        let neighbors = CARDINAL_OFFSETS.map(|offset| tile + offset).into_iter();
        let mut floors = neighbors.filter(|&neighbor| !self.map.is_wall(neighbor)).filter_map(material_at);
        Some(floors.find(|floor| !floor.is_marker && !floor.is_low).unwrap_or(material))
    }

    fn select_image<'m>(&self, material: &'m Material, tile: IVec2) -> Option<&'m Bitmap> {
        let has_family = |other: &Material| other.family == material.family;
        // A tile counts as its base too, so that a tree leaves no hole in the grass.
        let is_match =
            |other: &Material| has_family(other) || (!other.has_edges && other.base.as_deref().is_some_and(has_family));
        material.select_image(tile, self.time_ms, || {
            let matches = CLOCKWISE_OFFSETS.map(|offset| self.get_material(tile + offset).is_none_or(is_match));
            matches.iter().rev().fold(0, |mask, &is_match| mask << 1 | u8::from(is_match))
        })
    }

    /// Whether `tile` is a wall that the game gives a face, a rim and a shadow.
    fn is_raised(&self, tile: IVec2) -> bool {
        self.map.is_wall(tile) && self.map.get_kind(tile).is_none_or(|kind| self.materials[kind].has_edges)
    }

    /// The corners of `tile` that a neighboring floor fills, so that the steps of an inlay become diagonals.
    fn find_inlay_corners(&self, tile: IVec2, material: &Material) -> ArrayVec<(Bevel, &Bitmap), 4> {
        let mut corners = ArrayVec::new();
        if !material.is_plain() || self.map.is_wall(tile) {
            return corners;
        }
        for side in [-1, 1] {
            let neighbor = tile + ivec2(side, 0);
            let is_inlay = |other: &&Material| other.is_plain() && !std::ptr::eq(*other, material);
            let Some(other) = self.get_material(neighbor).filter(is_inlay) else { continue };
            let Some(image) = self.select_image(other, tile).filter(|_| !self.map.is_wall(neighbor)) else { continue };
            let is_other = |tile| self.get_material(tile).is_some_and(|material| std::ptr::eq(material, other));
            let is_in_tile = |bevel: &Bevel| bevel.tile() == tile && bevel.direction.x == -side;
            corners
                .extend(Bevel::find_around(&is_other, tile).into_iter().filter(is_in_tile).map(|bevel| (bevel, image)));
        }
        corners
    }

    fn draw_flat_tile(&self, tile: IVec2, tile_material: &Material, tile_image: &Bitmap, pixels: &mut TilePixels) {
        let is_front = self.map.is_wall(tile) && !self.is_raised(tile) && !self.map.is_wall(tile + IVec2::Y);
        let tile_image = tile_material.wall_face.as_deref().filter(|_| is_front).unwrap_or(tile_image);
        let find_blend_image = |neighbor: IVec2| {
            let other =
                self.get_material(neighbor).filter(|_| !self.map.is_wall(neighbor) && !self.map.is_wall(tile))?;
            let is_blended =
                (other.has_ragged_edges || tile_material.has_ragged_edges) && !std::ptr::eq(other, tile_material);
            if is_blended { self.select_image(other, tile) } else { None }
        };
        let has_blended_edge = CLOCKWISE_OFFSETS.iter().any(|&offset| find_blend_image(tile + offset).is_some());
        let inlay_corners = self.find_inlay_corners(tile, tile_material);
        let base = tile_material.base.as_deref().and_then(|base| self.select_image(base, tile));
        let decal = if sample_white_noise(tile, 3) < tile_material.decal_chance {
            tile_material.decals.get(hash_position(tile, 2) as usize % tile_material.decals.len().max(1))
        } else {
            None
        };
        let decal = decal.map(|decal| {
            let slack = TILE_SIZE - ivec2(decal.width as i32, decal.height as i32);
            (decal, (slack.as_vec2() * vec2(sample_white_noise(tile, 4), sample_white_noise(tile, 5))).as_ivec2())
        });
        fill(pixels, |local_pixel| {
            let position = tile * TILE_SIZE + local_pixel;
            // The pixels that a diagonal passes through go to the floor below it, so that consecutive bevels line up.
            let is_in_corner =
                |(bevel, _): &&(Bevel, _)| bevel.contains((position.as_vec2() + vec2(0.5, 0.75)) / TILE_SIZE as f32);
            let mut image = inlay_corners.iter().find(is_in_corner).map_or(tile_image, |&(_, image)| image);
            if has_blended_edge {
                let distortion =
                    vec2(sample_noise(position.as_vec2()), sample_noise(position.as_vec2() + vec2(53.0, 71.0))) - 0.5;
                let source_tile = (position + (distortion * 30.0).as_ivec2()).div_euclid(IVec2::splat(TILE_SIZE));
                image = find_blend_image(source_tile).unwrap_or(image);
            }
            let pixel = sample_tiled(image, position);
            let mut color = if pixel >> 24 == 255 {
                pixel
            } else {
                composite_over(base.map_or(VOID_COLOR, |base| sample_tiled(base, position)), pixel)
            };
            if let Some((decal, top_left)) = decal {
                color = composite_over(
                    color,
                    decal.get((local_pixel.x - top_left.x) as usize, (local_pixel.y - top_left.y) as usize),
                );
            }
            color
        });
    }

    /// The top image and the material of the wall that `tile` belongs to, or that fills a corner of it.
    fn find_wall(&self, tile: IVec2) -> (Option<&Bitmap>, &Material) {
        let wall_tile = NEAREST_OFFSETS.into_iter().map(|offset| tile - offset).find(|&other| self.is_raised(other));
        let material = wall_tile.and_then(|tile| self.get_material(tile)).unwrap_or(self.default_wall);
        (self.select_image(material, wall_tile.unwrap_or(tile)), material)
    }

    /// Whether `tile` is part of a small block of wall, which has a solid top instead of a view of the backdrop.
    fn is_in_island(&self, tile: IVec2) -> bool {
        const MAX_ISLAND_TILES: usize = 48;
        let mut island = ArrayVec::<IVec2, MAX_ISLAND_TILES>::from_iter(self.is_raised(tile).then_some(tile));
        let mut index = 0;
        while let Some(&current) = island.get(index) {
            for neighbor in CARDINAL_OFFSETS.map(|offset| current + offset) {
                if self.is_raised(neighbor) && !island.contains(&neighbor) && island.try_push(neighbor).is_err() {
                    return false;
                }
            }
            index += 1;
        }
        !island.is_empty()
    }

    fn has_tall_face(&self, tile: IVec2) -> bool {
        let is_plain = |material: &Material| {
            material.wall_face.as_ref().map(Rc::as_ptr) == self.default_wall.wall_face.as_ref().map(Rc::as_ptr)
        };
        !self.is_raised(tile + IVec2::Y)
            && self.is_raised(tile)
            && self.is_raised(tile - IVec2::Y)
            && self.get_material(tile).is_none_or(is_plain)
    }

    /// Draws the walls in `tile` over its floor, and shades that floor.
    fn draw_walls(&self, tile: IVec2, relief: &Relief, pixels: &mut TilePixels) {
        let receives_shadow = self.get_material(tile).is_none_or(|material| material.has_edges || material.is_low);
        // A face takes its material from the tile at its foot, which is up to two tiles further down.
        let walls = [0, 1, 2].map(|y| self.find_wall(tile + ivec2(0, y)));
        let (style, fixtures) = (self.wall_style, self.wall_style.find_fixtures(tile, |tile| self.has_tall_face(tile)));
        let is_in_island = self.is_in_island(tile);
        let sample = |image: Option<&Bitmap>, position| {
            image.map_or(MAGENTA, |image| composite_over(VOID_COLOR, sample_tiled(image, position)) & WHITE)
        };
        for (row, y) in pixels.iter_mut().zip(0..) {
            for (pixel, x) in row.iter_mut().zip(0..) {
                let position = tile * TILE_SIZE + ivec2(x, y);
                let color = match relief.get(position) {
                    (Surface::Floor, distance) if !receives_shadow || distance > MAX_SHADOW_LENGTH => continue,
                    (Surface::Floor, distance) => {
                        shade_floor(add_floor_border(*pixel, style, distance), relief, position, distance)
                    }
                    (Surface::Face { height, slope }, _) => {
                        let (top, material) = walls[((y + i32::from(height)) / TILE_SIZE) as usize];
                        let texel = ivec2(position.x, TILE_SIZE - 1 - i32::from(height));
                        let color = match material.wall_face.as_deref().filter(|_| texel.y >= 0) {
                            Some(face) => sample(Some(face), texel),
                            None => scale_color(sample(top, texel), shade_plain_face(height, position.x)),
                        };
                        let color = match (fixtures.sample(position, height), style.trim_color) {
                            (Some(fixture), _) if fixture > WHITE => {
                                *pixel = fixture;
                                continue;
                            }
                            (Some(fixture), _) => fixture,
                            (None, Some(trim)) if matches!(height, 4 | 5 | 49) => lerp_color(color, trim, 0.85),
                            (None, _) => color,
                        };
                        let is_end = [-1, 1].iter().any(|&x| relief.get(position + ivec2(x, 0)).0 == Surface::Floor);
                        scale_color(
                            color,
                            if is_end { 0.45 } else { 1.0 - f32::from(slope) * if slope < 0 { -0.08 } else { 0.03 } },
                        )
                    }
                    (Surface::Top, distance) => shade_rim(sample(walls[0].0, position), style, distance),
                    (Surface::OuterFace { .. } | Surface::Void, _) if is_in_island => {
                        scale_color(sample(walls[0].0, position), 0.72)
                    }
                    (Surface::OuterFace { depth }, _) => {
                        let fraction = f32::from(depth) / f32::from(OUTER_FACE_HEIGHT);
                        if fraction * 2.0 - 1.0 > get_dither_threshold(position) {
                            *pixel = VOID_PIXEL;
                            continue;
                        }
                        scale_color(sample(walls[0].0, position), 0.42 - 0.26 * fraction)
                    }
                    (Surface::Void, _) => {
                        *pixel = VOID_PIXEL;
                        continue;
                    }
                };
                *pixel = color;
            }
        }
    }
}

/// `distance` is to the nearest wall.
fn add_floor_border(color: u32, style: &WallStyle, distance: f32) -> u32 {
    match (style.border_color, distance) {
        (Some(_), ..12.0) => lerp_color(color, VOID_COLOR, 0.3),
        (Some(border), ..13.5) => lerp_color(color, border, 0.8),
        _ => color,
    }
}

/// Light comes from the upper left, so shadows are longest from walls to the north and west.
fn shade_floor(color: u32, relief: &Relief, position: IVec2, distance: f32) -> u32 {
    let cast_distance = match relief.get(position - ivec2(3, 7)) {
        (Surface::Floor, cast_distance) => cast_distance,
        _ => 0.0,
    };
    let shadow = (1.0 - cast_distance / 9.0).max(1.0 - distance / 4.0);
    if shadow <= 0.0 { color } else { lerp_color(color, VOID_COLOR, (shadow * 3.0).ceil() / 3.0 * 0.45) }
}

/// The brightness of a face where it has no image of its own: a base, pilasters, and a cornice with its shadow.
fn shade_plain_face(height: u8, x: i32) -> f32 {
    const PILASTER_SPACING: i32 = 2 * TILE_SIZE;
    match (WALL_HEIGHT - 1 - height, (x + 4).rem_euclid(PILASTER_SPACING)) {
        (0..5, _) => 0.95,
        (5..8, _) => 0.36,
        _ if height < 5 => 0.5,
        _ if height == 5 => 0.95,
        (_, 0..7) => 0.9,
        (_, 7..10) => 0.48,
        _ => 0.68,
    }
}

/// `distance` is from the inner edge of the wall's top.
fn shade_rim(color: u32, style: &WallStyle, distance: f32) -> u32 {
    match distance {
        ..1.5 => scale_color(color, 0.4),
        ..2.5 if let Some(trim) = style.trim_color => lerp_color(color, trim, 0.8),
        ..3.5 => lerp_color(color, 0xff_f4e0, 0.16),
        _ if distance > f32::from(RIM_WIDTH) - 1.2 => scale_color(color, 0.35),
        _ if distance > f32::from(RIM_WIDTH) - 3.2 => lerp_color(color, 0xff_f4e0, 0.07),
        _ => color,
    }
}
