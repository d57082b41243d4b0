//! Tilesets cut from a sheet: rewrites each path and cell of a tileset file as a `TileImage`.

use super::tiled::{self, ImportedTileset};
use super::{ContentSource, JsonReader, format_suggestion, get_extension, is_comment_key};
use crate::content::assets::source::{get_parent_directory, join_path};
use crate::content::{AutotileRule, Rgb};
use anyhow::{Context, Result, bail, ensure};
use glam::{UVec2, uvec2};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

const SHEET_KEY: &str = "sheet";
const SHEET_KEYS: [&str; 5] = ["image", "tile_size", "margin", "spacing", "colour_key"];
const MAX_IMAGE_BYTES: u64 = 256 << 20;

/// The layout of the cells in an image, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SheetGrid {
    pub image_size: UVec2,
    pub cell_size: UVec2,
    /// Before the first cell.
    pub margin: u32,
    /// Between cells.
    pub spacing: u32,
}

impl SheetGrid {
    /// The number of whole columns and rows.
    pub fn count_cells(self) -> UVec2 {
        let length =
            self.image_size.saturating_sub(UVec2::splat(self.margin)).saturating_add(UVec2::splat(self.spacing));
        length / self.cell_size.max(UVec2::ONE).saturating_add(UVec2::splat(self.spacing))
    }

    /// The top left of the cell with this `index` along the rows, if the image has it.
    pub fn find_cell_origin(self, index: u32) -> Option<UVec2> {
        let count = self.count_cells();
        let cell = uvec2(index.checked_rem(count.x)?, index / count.x);
        (cell.y < count.y).then(|| cell * self.cell_size.saturating_add(UVec2::splat(self.spacing)) + self.margin)
    }
}

/// Reads the size from the header of the PNG at `path`, in `source` or else in the built-in content.
pub fn read_image_size(source: &ContentSource, path: &str) -> Option<UVec2> {
    let bytes = [source, &ContentSource::BuiltIn]
        .into_iter()
        .find_map(|source| source.read_file(&source.resolve_path(path)?, MAX_IMAGE_BYTES).ok())?;
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    Some(decoder.read_header_info().ok()?.size().into())
}

struct Sheet {
    path: String,
    grid: SheetGrid,
    color_key: Option<Rgb>,
    tiled_tileset: Option<ImportedTileset>,
}

impl Sheet {
    fn get_cell_image(&self, index: u32) -> Result<Value> {
        let (count, size) = (self.grid.count_cells(), self.grid.cell_size);
        let origin = self.grid.find_cell_origin(index).with_context(|| {
            format!("there is no cell {index}: the sheet has {} columns and {} rows, counted from 0", count.x, count.y)
        })?;
        Ok(json!({"path": self.path, "rect": [origin.x, origin.y, size.x, size.y], "colour_key": self.color_key}))
    }

    fn parse_cell_index(&self, cell: &Value) -> Result<u32> {
        if !cell.is_array() {
            return JsonReader::deserialize_strict(cell);
        }
        let ([column, row], count): ([u32; 2], _) = (JsonReader::deserialize_strict(cell)?, self.grid.count_cells());
        ensure!(
            column < count.x && row < count.y,
            "there is no cell [{column}, {row}]: the sheet has {} columns and {} rows, counted from 0",
            count.x,
            count.y
        );
        Ok(row.saturating_mul(count.x).saturating_add(column))
    }
}

fn read_field<T: DeserializeOwned>(object: &Map<String, Value>, key: &str) -> Result<Option<T>> {
    JsonReader::deserialize_strict(object.get(key).unwrap_or_default()).context(key.to_owned())
}

fn normalize_keys(object: Map<String, Value>) -> Map<String, Value> {
    let fields = object.into_iter().filter(|(key, value)| !is_comment_key(key) && !value.is_null());
    fields.map(|(key, value)| (key.trim().to_lowercase(), value)).collect()
}

fn is_tiled_tileset(value: &Value) -> bool {
    value.as_str().is_some_and(|path| get_extension(path.trim()) == "tsx")
}

/// A tile may be called `sheet` too.
fn is_sheet_definition(value: &Value) -> bool {
    let has_grid =
        |(key, value): (&String, &Value)| key.trim().eq_ignore_ascii_case("tile_size") || is_tiled_tileset(value);
    is_tiled_tileset(value) || value.as_object().is_some_and(|object| object.iter().any(has_grid))
}

struct TilesetExpander<'a> {
    source: &'a ContentSource,
    /// The directory of the tileset file.
    directory: &'a str,
    used_paths: &'a mut BTreeSet<String>,
    warnings: Vec<String>,
}

/// Rewrites the tileset `tiles`, from the file at `path`. Returns warnings, each of which starts with a JSON path.
pub fn expand_tileset(
    tiles: &mut Map<String, Value>,
    source: &ContentSource,
    path: &str,
    used_paths: &mut BTreeSet<String>,
) -> Vec<String> {
    let mut expander =
        TilesetExpander { source, directory: get_parent_directory(path), used_paths, warnings: Vec::new() };
    let definition = tiles.get(SHEET_KEY).is_some_and(is_sheet_definition).then(|| tiles.shift_remove(SHEET_KEY));
    let sheet = definition.flatten().and_then(|definition| expander.read_sheet_or_warn(definition, SHEET_KEY));
    for (name, art) in tiles.iter_mut().filter(|(_, art)| !art.is_null()) {
        let mut fields = match art.take() {
            Value::Object(fields) => normalize_keys(fields),
            image => Map::from_iter([("image".to_owned(), image)]),
        };
        let own_sheet = fields.shift_remove(SHEET_KEY);
        let own_sheet = own_sheet.map(|definition| expander.read_sheet_or_warn(definition, &format!("{name}.sheet")));
        expander.expand_tile(name, &mut fields, own_sheet.as_ref().unwrap_or(&sheet).as_ref());
        *art = fields.into();
    }
    expander.warnings
}

impl TilesetExpander<'_> {
    fn read_sheet_or_warn(&mut self, definition: Value, json_path: &str) -> Option<Sheet> {
        let result = self.read_sheet(definition, json_path);
        result.inspect_err(|error| self.warnings.push(format!("{json_path}: {error:#}"))).ok()
    }

    fn read_sheet(&mut self, definition: Value, json_path: &str) -> Result<Sheet> {
        let fields = match definition {
            Value::Object(fields) => normalize_keys(fields),
            image => Map::from_iter([("image".to_owned(), image)]),
        };
        for key in fields.keys().filter(|key| !SHEET_KEYS.contains(&key.as_str())) {
            self.warnings
                .push(format!("{json_path}: the key \"{key}\" is not known{}", format_suggestion(key, SHEET_KEYS)));
        }
        let raw_path: String = read_field(&fields, "image")?.context("it has no \"image\"")?;
        let candidates = [raw_path.clone(), join_path(self.directory, &raw_path), format!("{raw_path}.png")];
        let path = candidates.iter().find_map(|path| self.source.resolve_path(path)).unwrap_or(raw_path);
        self.used_paths.insert(path.clone());
        let color_key = read_field(&fields, "colour_key")?;
        if get_extension(&path) == "tsx" {
            let tileset = tiled::import_tileset(self.source, &path, self.used_paths)?;
            let (image, grid) = tileset.sheet.as_ref().context("it is a collection of images; give each one's path")?;
            let (path, grid, color_key) = (image.path.clone(), *grid, color_key.or(image.color_key));
            return Ok(Sheet { path, grid, color_key, tiled_tileset: Some(tileset) });
        }
        let cell_size = match fields.get("tile_size") {
            Some(Value::Array(_)) => read_field::<[u32; 2]>(&fields, "tile_size")?.map(UVec2::from),
            _ => read_field(&fields, "tile_size")?.map(UVec2::splat),
        };
        let grid = SheetGrid {
            image_size: read_image_size(self.source, &path)
                .with_context(|| format!("the image \"{path}\" was not found, or is not a PNG"))?,
            cell_size: cell_size.filter(|size| size.min_element() > 0).context("tile_size must be at least 1")?,
            margin: read_field(&fields, "margin")?.unwrap_or(0),
            spacing: read_field(&fields, "spacing")?.unwrap_or(0),
        };
        Ok(Sheet { path, grid, color_key, tiled_tileset: None })
    }

    fn expand_tile(&mut self, name: &str, fields: &mut Map<String, Value>, sheet: Option<&Sheet>) {
        // A cell that is animated in its Tiled tileset is animated here.
        let cell_index = sheet.zip(fields.get("image")).and_then(|(sheet, cell)| sheet.parse_cell_index(cell).ok());
        let tiled_tileset = sheet.and_then(|sheet| sheet.tiled_tileset.as_ref());
        if let Some((frames, frame_ms)) =
            tiled_tileset.zip(cell_index).and_then(|(set, index)| set.get_animation(index))
        {
            fields.entry("frames").or_insert(frames.into());
            fields.entry("frame_ms").or_insert(frame_ms.into());
        }
        for (key, value) in fields {
            let json_path = format!("{name}.{key}");
            match (key.as_str(), value) {
                ("image" | "face", image) => *image = self.expand_image(image, sheet, &json_path),
                ("variants" | "frames" | "decals", Value::Array(images)) => {
                    for (index, image) in images.iter_mut().enumerate().filter(|(_, image)| !image.is_null()) {
                        *image = self.expand_image(image, sheet, &format!("{json_path}[{index}]"));
                    }
                }
                ("autotile", autotile) => {
                    let rules = list_autotile_rules(autotile, sheet, cell_index.unwrap_or(0));
                    let rules = rules.inspect_err(|error| self.warnings.push(format!("{json_path}: {error:#}")));
                    let expand_rule = |(mask, compared_bits, image)| {
                        let image = self.expand_image(&image, sheet, &json_path);
                        json!({"mask": mask, "compared_bits": compared_bits, "image": image})
                    };
                    *autotile = rules.unwrap_or_default().into_iter().map(expand_rule).collect();
                }
                _ => {}
            }
        }
    }

    /// An invalid `image` becomes one with no path, which is drawn magenta.
    fn expand_image(&mut self, image: &Value, sheet: Option<&Sheet>, json_path: &str) -> Value {
        let result = match (image, sheet) {
            (Value::String(path), _) if sheet.is_none() || path.trim().parse::<f64>().is_err() => {
                Ok(json!({"path": path}))
            }
            (_, Some(sheet)) => sheet.parse_cell_index(image).and_then(|index| sheet.get_cell_image(index)),
            _ => Err(anyhow::anyhow!(
                "expected a path in quotes; a cell needs a \"sheet\" with \"image\" and \"tile_size\""
            )),
        };
        result.inspect_err(|error| self.warnings.push(format!("{json_path}: {error:#}"))).unwrap_or_else(|_| json!({}))
    }
}

/// The `mask`, the `compared_bits` and the path or cell of each `AutotileRule`. A count stands for that many consecutive
/// cells from `first_cell`.
fn list_autotile_rules(autotile: &Value, sheet: Option<&Sheet>, first_cell: u32) -> Result<Vec<(u8, u8, Value)>> {
    let images: Vec<Value> = match (autotile, JsonReader::deserialize_strict::<u8>(autotile)) {
        (Value::Array(images), _) => images.clone(),
        (_, Ok(count)) => (0..count).map(|offset| first_cell.saturating_add(offset.into()).into()).collect(),
        (wang_set, _) => {
            let fields = match wang_set {
                Value::Object(fields) => normalize_keys(fields.clone()),
                name => Map::from_iter([("wang_set".to_owned(), name.clone())]),
            };
            let tileset = sheet.and_then(|sheet| sheet.tiled_tileset.as_ref());
            let tileset = tileset.context("a Wang set needs a \"sheet\" that is a .tsx file")?;
            let (name, color) = (read_field::<String>(&fields, "wang_set")?, read_field::<String>(&fields, "colour")?);
            let rules = tileset.list_wang_rules(name.as_deref(), color.as_deref())?;
            return Ok(rules.into_iter().map(|(mask, bits, index)| (mask, bits, index.into())).collect());
        }
    };
    let compared_bits = match images.len() {
        16 => AutotileRule::EDGE_BITS,
        47 => u8::MAX,
        count => bail!("expected 16 or 47 cells, found {count}"),
    };
    let masks = (0..=u8::MAX).filter(|&mask| AutotileRule::reduce_mask(mask) & compared_bits == mask);
    Ok(masks.zip(images).map(|(mask, image)| (mask, compared_bits, image)).collect())
}

/// Extends a tileset's JSON Schema with the forms that `expand_tileset` accepts.
pub fn add_sheets_to_schema(schema: &mut Value) {
    let (path, length) = (json!({"type": "string"}), json!({"type": "integer", "minimum": 0}));
    let list = |count: usize| json!({"type": "array", "items": length, "minItems": count, "maxItems": count});
    let fields = [path.clone(), json!({"anyOf": [length, list(2)]}), length.clone(), length.clone(), list(3)];
    let grid = super::schema::build_object_schema(
        SHEET_KEYS.map(String::from).into_iter().zip(fields).collect(),
        false.into(),
    );
    let sheet = json!({"description": "The image or Tiled tileset that cells are cut from.", "anyOf": [path, grid]});
    schema["$defs"]["TileArt"]["properties"][SHEET_KEY] = sheet.clone();
    schema["properties"][SHEET_KEY] = sheet;
    schema["additionalProperties"] = json!({"anyOf": [{"$ref": "#/$defs/tile_image"}, schema["additionalProperties"]]});
}
