//! Converts a `.tmx` file into a `TiledMap` and the JSON of its dungeon.

use super::collision::{self, CollisionGrid, parse_solid_name, read_solid_property};
use super::objects::{DungeonJson, ObjectClass, convert_properties};
use super::{convert_image, find_property, run_loader, tileset, to_rgb};
use crate::content::defs::{
    Solidity, TileReference, TiledFrame, TiledLayer, TiledLayerContent, TiledMap, TiledStamp, TiledTile,
};
use crate::content::import::ContentSource;
use crate::content::import::tile_sheet::read_image_size;
use crate::content::{MAX_ENEMIES, MAX_MAP_SIDE};
use anyhow::{Result, ensure};
use glam::{IVec2, UVec2, Vec2, ivec2, uvec2, vec2};
use serde_json::{Map, Value};
use std::collections::{BTreeSet, HashMap};
use tiled::{ChunkData, Layer, LayerTileData, LayerType, ObjectAlignment, RenderOrder, TileLayer};

const MAX_CELL_SIDE: u32 = 512;
/// Tiles and layers may not reach further from their cell, since drawing a cell visits every tile that may cover it.
const MAX_OVERHANG_CELLS: i32 = 32;
const MAX_DISTINCT_TILES: usize = 100_000;
const MAX_CELLS: usize = 16 * MAX_MAP_SIDE * MAX_MAP_SIDE;
/// Keeps pixel arithmetic within `i32`.
const MAX_COORDINATE: f32 = 1e8;
const OVERHEAD_NAMES: [&str; 7] = ["overhead", "above", "over", "foreground", "roof", "roofs", "aboveplayer"];

pub struct ImportedMap {
    pub map: TiledMap,
    /// The keys of a dungeon file, other than `tile_map`.
    pub value: Map<String, Value>,
    pub warnings: Vec<String>,
}

/// What a layer inherits from its groups.
#[derive(Clone, Copy)]
struct LayerStyle {
    is_visible: bool,
    is_overhead: bool,
    solidity: Option<Solidity>,
    offset: Vec2,
    tint: [f32; 4],
}

impl LayerStyle {
    const ROOT: Self =
        Self { is_visible: true, is_overhead: false, solidity: None, offset: Vec2::ZERO, tint: [1.0; 4] };

    fn combine(self, layer: &Layer) -> Self {
        let mut tint = layer.tint_color.map_or([1.0; 4], |color| {
            [color.alpha, color.red, color.green, color.blue].map(|channel| f32::from(channel) / 255.0)
        });
        tint[0] *= layer.opacity.clamp(0.0, 1.0);
        let is_overhead = find_property(&layer.properties, "overhead").map(|value| value == "true");
        Self {
            is_visible: self.is_visible && layer.visible,
            is_overhead: is_overhead.unwrap_or(
                self.is_overhead || OVERHEAD_NAMES.contains(&collision::normalize_name(&layer.name).as_str()),
            ),
            solidity: read_solid_property(&layer.properties).or(parse_solid_name(&layer.name)).or(self.solidity),
            offset: self.offset + vec2(layer.offset_x, layer.offset_y),
            tint: std::array::from_fn(|channel| self.tint[channel] * tint[channel]),
        }
    }
}

fn flatten_layers<'map>(
    layers: impl Iterator<Item = Layer<'map>>,
    parent: LayerStyle,
    output: &mut Vec<(Layer<'map>, LayerStyle)>,
) {
    for layer in layers {
        match layer.layer_type() {
            LayerType::Group(group) => flatten_layers(group.layers(), parent.combine(&layer), output),
            _ => output.push((layer, parent.combine(&layer))),
        }
    }
}

fn to_pixel(position: Vec2) -> IVec2 {
    position.clamp(Vec2::splat(-MAX_COORDINATE), Vec2::splat(MAX_COORDINATE)).round().as_ivec2()
}

/// The first cell and the size of the map. An infinite map covers the chunks that have a tile.
fn find_bounds(map: &tiled::Map, layers: &[(Layer, LayerStyle)]) -> (IVec2, IVec2) {
    const CHUNK_SIDE: i32 = ChunkData::WIDTH as i32;
    if !map.infinite() {
        return (IVec2::ZERO, uvec2(map.width, map.height).as_ivec2());
    }
    let mut origins = Vec::new();
    for (layer, _) in layers {
        let Some(TileLayer::Infinite(tiles)) = layer.as_tile_layer() else { continue };
        let has_tile = |chunk: &ChunkData| {
            (0..CHUNK_SIDE * CHUNK_SIDE).any(|n| chunk.get_tile_data(n % CHUNK_SIDE, n / CHUNK_SIDE).is_some())
        };
        origins.extend(
            tiles.chunk_data().filter(|(_, chunk)| has_tile(chunk)).map(|(key, _)| IVec2::from(key) * CHUNK_SIDE),
        );
    }
    let [min, max] = [IVec2::min, IVec2::max].map(|select| origins.iter().copied().reduce(select).unwrap_or_default());
    (min, max - min + CHUNK_SIDE)
}

pub fn import_map(source: &ContentSource, path: &str, used_paths: &mut BTreeSet<String>) -> Result<ImportedMap> {
    let document = run_loader(source, used_paths, |loader| loader.load_tmx_map(path))?;
    let mut layers = Vec::new();
    flatten_layers(document.layers(), LayerStyle::ROOT, &mut layers);
    let ((origin, size), cell_size) =
        (find_bounds(&document, &layers), uvec2(document.tile_width, document.tile_height));
    ensure!(
        size.max_element() <= MAX_MAP_SIDE as i32,
        "the map is larger than the limit of {MAX_MAP_SIDE} tiles a side"
    );
    ensure!(size.min_element() > 0 && cell_size.min_element() > 0, "the map or its tiles have a size of 0");
    ensure!(
        cell_size.max_element() <= MAX_CELL_SIDE,
        "its tiles are larger than the limit of {MAX_CELL_SIDE} pixels a side"
    );
    let tile_layer_count = layers.iter().filter(|(layer, _)| layer.as_tile_layer().is_some()).count();
    let cell_count = tile_layer_count * size.element_product() as usize;
    ensure!(cell_count <= MAX_CELLS, "its layers have more than the limit of {MAX_CELLS} tiles in all");
    let map = TiledMap {
        size,
        cell_size: cell_size.as_ivec2(),
        is_order_reversed: [[RenderOrder::LeftDown, RenderOrder::LeftUp], [RenderOrder::RightUp, RenderOrder::LeftUp]]
            .map(|orders| orders.contains(&document.render_order)),
        background: document.background_color.map(to_rgb),
        ..TiledMap::default()
    };
    let (collision, dungeon) = (CollisionGrid::new(size, map.cell_size), DungeonJson::new(&document.properties));
    let (image_sizes, tile_indices, tile_solidities, warnings) = Default::default();
    let mut importer =
        MapImporter { source, origin, map, collision, dungeon, image_sizes, tile_indices, tile_solidities, warnings };
    // Each tileset's image is part of the mod, whether or not the map uses it.
    for tileset in document.tilesets() {
        let images = tileset.tiles().filter_map(|(_, tile)| tile.image.clone()).chain(tileset.image.clone());
        used_paths.extend(images.map(|image| convert_image(&image).path));
    }
    for (layer, style) in layers {
        importer.add_layer(layer, style)?;
    }
    used_paths.extend(importer.map.images.iter().map(|image| image.path.clone()));
    importer.finish()
}

struct MapImporter<'a> {
    source: &'a ContentSource,
    /// The first cell, in the file's coordinates.
    origin: IVec2,
    map: TiledMap,
    collision: CollisionGrid,
    dungeon: DungeonJson,
    /// Parallel to `map.images`. `None` if the image cannot be read.
    image_sizes: Vec<Option<UVec2>>,
    /// Indices into `map.tiles`, by the tileset's address and the tile's id.
    tile_indices: HashMap<(*const tiled::Tileset, u32), usize, fnv::FnvBuildHasher>,
    /// Parallel to `map.tiles`.
    tile_solidities: Vec<Option<Solidity>>,
    warnings: Vec<String>,
}

impl MapImporter<'_> {
    fn add_layer(&mut self, layer: Layer, style: LayerStyle) -> Result<()> {
        if style.is_visible && ([layer.parallax_x, layer.parallax_y] != [1.0; 2] || layer.blend_mode != "normal") {
            self.warnings.push(format!("the layer \"{}\" is drawn without its parallax and blend mode", layer.name));
        }
        // Objects and images are placed in pixels from the file's origin, and tiles in cells.
        let pixel_offset = style.offset - (self.origin * self.map.cell_size).as_vec2();
        let (content, offset) = match layer.layer_type() {
            LayerType::Tiles(tiles) => (self.convert_tiles(layer.map(), &tiles, style)?, style.offset),
            LayerType::Objects(objects) => (self.convert_objects(objects, style, pixel_offset)?, Vec2::ZERO),
            LayerType::Image(image_layer) if let Some(image) = &image_layer.image => {
                let frame = self.get_whole_image(image);
                let tile = TileReference::new(self.push_tile(vec![frame], frame.size, IVec2::ZERO, None)?, [false; 3]);
                let stamp = TiledStamp { tile, origin: to_pixel(pixel_offset), size: frame.size };
                (TiledLayerContent::Image(stamp, [image_layer.repeat_x, image_layer.repeat_y]), Vec2::ZERO)
            }
            LayerType::Image(_) | LayerType::Group(_) => return Ok(()),
        };
        let offset = to_pixel(offset);
        let is_near = offset.abs().cmple(self.map.cell_size * MAX_OVERHANG_CELLS).all();
        ensure!(is_near, "the layer \"{}\" is offset by more than the limit of {MAX_OVERHANG_CELLS} tiles", layer.name);
        if style.is_visible {
            self.map.layers.push(TiledLayer { content, offset, tint: style.tint, is_overhead: style.is_overhead });
        }
        Ok(())
    }

    fn convert_tiles(
        &mut self,
        document: &tiled::Map,
        layer: &TileLayer,
        style: LayerStyle,
    ) -> Result<TiledLayerContent> {
        let (size, cell_offset) = (self.map.size, to_pixel(style.offset / self.map.cell_size.as_vec2()));
        let mut cells = Vec::with_capacity(size.element_product() as usize);
        for cell in (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y))) {
            let [x, y] = (self.origin + cell).to_array();
            let tile: Option<&LayerTileData> = match layer {
                TileLayer::Finite(tiles) => tiles.get_tile_data(x, y),
                TileLayer::Infinite(tiles) => tiles.get_tile_data(x, y),
            };
            let Some(tile) = tile else {
                cells.push(None);
                continue;
            };
            let index = self.register_tile(&document.tilesets()[tile.tileset_index()], tile.id())?;
            cells.push(Some(TileReference::new(index, [tile.flip_h, tile.flip_v, tile.flip_d])));
            // A hidden layer counts only if it is there for collision. A low layer makes collision shapes low.
            if style.solidity.is_some() || (style.is_visible && !style.is_overhead) {
                let own = self.tile_solidities[index].filter(|own| *own != Solidity::Wall || style.solidity.is_none());
                self.collision.add_tile(cell + cell_offset, own.or(style.solidity));
            }
        }
        Ok(TiledLayerContent::Tiles(cells))
    }

    fn convert_objects(
        &mut self,
        layer: tiled::ObjectLayer,
        style: LayerStyle,
        offset: Vec2,
    ) -> Result<TiledLayerContent> {
        let mut stamps = Vec::new();
        for object in layer.objects() {
            let (tile, outline) = (object.get_tile(), collision::list_outline(&object.shape));
            let (min, max) = outline.iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
            let tile_data = tile.and_then(|tile| tile.get_tile());
            let class_name = match (&object.user_type, &tile_data) {
                (own, Some(tile_data)) if own.is_empty() => &tile_data.user_type,
                (own, _) => own,
            };
            let mut origin = offset + vec2(object.x, object.y);
            if let Some(tile) = tile {
                origin -= (max - min) * get_alignment(tile.get_tileset().object_alignment);
            }
            let class = ObjectClass::parse(if class_name.is_empty() { &object.name } else { class_name });
            let own_solidity = read_solid_property(&object.properties).or(parse_solid_name(class_name));
            let solidity = own_solidity.or(style.solidity);
            let mut warning = None;
            if let Some(class) = class {
                let mut fields =
                    tile_data.map(|tile_data| convert_properties(&tile_data.properties)).unwrap_or_default();
                fields.extend(convert_properties(&object.properties));
                let center = (origin + min.midpoint(max)) / self.map.cell_size.as_vec2();
                warning = self.dungeon.add_object(class, &object.name, fields, center).map(str::to_owned);
            } else if let Some(tile) = tile {
                let index = self.register_tile(tile.get_tileset(), tile.id())?;
                let natural_size = self.map.tiles[index].frames[0].size;
                let size = if min == max { natural_size } else { to_pixel(max - min) };
                let origin = to_pixel(origin) - IVec2::Y * if min == max { size.y } else { 0 };
                let tile = TileReference::new(index, [tile.flip_h, tile.flip_v, false]);
                stamps.extend(object.visible.then_some(TiledStamp { tile, origin, size }));
                // It stands on its bottom row of cells.
                if let Some(solidity) = solidity.or(self.tile_solidities[index]) {
                    let feet = (origin + ivec2(size.x / 2, size.y - 1)).div_euclid(self.map.cell_size);
                    self.collision.add_tile(feet, Some(solidity));
                }
                warning = (object.rotation != 0.0).then(|| "it is drawn without its rotation".to_owned());
            } else if let Some(solidity) = solidity {
                ensure!(self.collision.add_shape(&object, origin, solidity), "its collision shapes are too complex");
            } else {
                warning = Some(ObjectClass::format_unknown_class(class_name));
            }
            self.warnings.extend(warning.map(|warning| format!("objects[{}]: {warning}", object.id())));
        }
        if layer.draw_order == tiled::DrawOrder::TopDown {
            stamps.sort_by_key(|stamp| stamp.origin.y + stamp.size.y);
        }
        Ok(TiledLayerContent::Objects(stamps))
    }

    /// Returns the index in `map.images`, and the size if the image can be read.
    fn register_image(&mut self, image: &tiled::Image) -> (usize, Option<UVec2>) {
        let image = convert_image(image);
        let index = self.map.images.iter().position(|other| *other == image).unwrap_or_else(|| {
            self.image_sizes.push(read_image_size(self.source, &image.path));
            self.map.images.push(image);
            self.map.images.len() - 1
        });
        (index, self.image_sizes[index])
    }

    fn get_whole_image(&mut self, image: &tiled::Image) -> TiledFrame {
        let (index, size) = self.register_image(image);
        let size = size.map_or(ivec2(image.width, image.height), |size| size.as_ivec2());
        let size = size.clamp(IVec2::ONE, IVec2::splat(MAX_COORDINATE as i32));
        TiledFrame { image_index: Some(index), origin: IVec2::ZERO, size, duration_ms: 0 }
    }

    fn get_frame(&mut self, tileset: &tiled::Tileset, id: u32) -> TiledFrame {
        let size = uvec2(tileset.tile_width, tileset.tile_height).clamp(UVec2::ONE, UVec2::splat(1 << 16)).as_ivec2();
        let mut frame = TiledFrame { image_index: None, origin: IVec2::ZERO, size, duration_ms: 0 };
        if let Some(image) = &tileset.image {
            let (index, image_size) = self.register_image(image);
            // A missing image has its own warning.
            let origin =
                image_size.map_or(Some(UVec2::ZERO), |size| tileset::get_grid(tileset, size).find_cell_origin(id));
            (frame.image_index, frame.origin) = (origin.map(|_| index), origin.unwrap_or_default().as_ivec2());
        } else if let Some(tile) = tileset.get_tile(id)
            && let Some(image) = &tile.image
        {
            frame = self.get_whole_image(image);
            if let Some(rect) = tile.image_rect.filter(|rect| [rect.width, rect.height] != [image.width, image.height])
            {
                frame.origin = ivec2(rect.x, rect.y).clamp(IVec2::ZERO, frame.size);
                frame.size = ivec2(rect.width, rect.height).clamp(IVec2::ONE, frame.size);
            }
        }
        if frame.image_index.is_none() {
            self.warnings
                .push(format!("the tileset \"{}\" has no tile \"{id}\", so it is drawn magenta", tileset.name));
        }
        frame
    }

    /// Returns the index in `map.tiles`.
    fn register_tile(&mut self, tileset: &tiled::Tileset, id: u32) -> Result<usize> {
        let key = (std::ptr::from_ref(tileset), id);
        if let Some(&index) = self.tile_indices.get(&key) {
            return Ok(index);
        }
        let tile = tileset.get_tile(id);
        let animation = tile.as_ref().and_then(|tile| tile.animation.as_ref()).filter(|frames| !frames.is_empty());
        let frames: Vec<_> = match animation {
            Some(frames) => (frames.iter())
                .map(|frame| TiledFrame { duration_ms: frame.duration, ..self.get_frame(tileset, frame.tile_id) })
                .collect(),
            None => vec![self.get_frame(tileset, id)],
        };
        let (cell_size, mut size) = (self.map.cell_size, frames[0].size);
        let mut offset = to_pixel(ivec2(tileset.offset_x, tileset.offset_y).as_vec2());
        if tileset.tile_render_size == tiled::TileRenderSize::Grid {
            let scale = cell_size.as_vec2() / size.as_vec2();
            let is_stretched = tileset.fill_mode == tiled::FillMode::Stretch;
            size = to_pixel(size.as_vec2() * if is_stretched { scale } else { Vec2::splat(scale.min_element()) });
            offset += (cell_size - size) / 2 * ivec2(1, -1);
        }
        let is_near = (offset.abs() + size.max_element()).cmple(cell_size * MAX_OVERHANG_CELLS).all();
        ensure!(is_near, "a tile of \"{}\" reaches further than the limit of {MAX_OVERHANG_CELLS} cells", tileset.name);
        let index = self.push_tile(frames, size, offset, tile.and_then(|tile| collision::read_tile_solidity(&tile)))?;
        self.tile_indices.insert(key, index);
        Ok(index)
    }

    fn push_tile(
        &mut self,
        frames: Vec<TiledFrame>,
        size: IVec2,
        offset: IVec2,
        solidity: Option<Solidity>,
    ) -> Result<usize> {
        ensure!(
            self.map.tiles.len() < MAX_DISTINCT_TILES,
            "it uses more than the limit of {MAX_DISTINCT_TILES} different tiles"
        );
        self.map.tiles.push(TiledTile { frames, size, offset });
        self.tile_solidities.push(solidity);
        Ok(self.map.tiles.len() - 1)
    }

    fn finish(self) -> Result<ImportedMap> {
        let Self { mut map, collision, dungeon: DungeonJson { fields: mut value, entrance }, mut warnings, .. } = self;
        let enemy_count = value.get("enemies").and_then(Value::as_array).map_or(0, Vec::len);
        ensure!(enemy_count <= MAX_ENEMIES, "it has more than the limit of {MAX_ENEMIES} enemies");
        if !collision.has_solid_cell() {
            warnings.push(
                "nothing in it is solid, so all of it is floor; call a layer \"walls\", or give tiles a collision shape \
                 or the property \"solid\""
                    .into(),
            );
        }
        if entrance.is_none() {
            warnings.push("it has no object of the class \"entrance\", so the hero arrives near the centre".into());
        }
        let has_background_image = map.layers.iter().any(|layer| matches!(layer.content, TiledLayerContent::Image(..)));
        map.collision = collision.into_tile_map(has_background_image, entrance.map(|center| to_pixel(center.floor())));
        // The content hash covers the JSON, and must change with the collision but not with the art.
        let collision_hash = xxhash_rust::xxh3::xxh3_64_with_seed(&map.collision.tiles, map.size.x as u64);
        value.insert("_collision_hash".into(), collision_hash.into());
        Ok(ImportedMap { map, value, warnings })
    }
}

/// The point of a tile object that its position gives, as a fraction of its size.
fn get_alignment(alignment: ObjectAlignment) -> Vec2 {
    match alignment {
        ObjectAlignment::TopLeft => vec2(0.0, 0.0),
        ObjectAlignment::Top => vec2(0.5, 0.0),
        ObjectAlignment::TopRight => vec2(1.0, 0.0),
        ObjectAlignment::Left => vec2(0.0, 0.5),
        ObjectAlignment::Center => vec2(0.5, 0.5),
        ObjectAlignment::Right => vec2(1.0, 0.5),
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => vec2(0.0, 1.0),
        ObjectAlignment::Bottom => vec2(0.5, 1.0),
        ObjectAlignment::BottomRight => vec2(1.0, 1.0),
    }
}
