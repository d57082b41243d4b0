//! Validates and rewrites a Tiled document before the `tiled` crate parses it.
//!
//! The crate has no limits, panics on a layer with too few tiles, and rejects some files that Tiled opens: layers in the
//! XML encoding, older tilesets, and color properties with no value.

use super::UnsupportedFile;
use crate::content::{MAX_ENEMIES, MAX_MAP_SIDE};
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};
use std::io::{self, Read};
use std::{borrow::Cow, fmt::Write};

const MAX_DEPTH: usize = 64;
/// Sixteen layers of the largest map.
const MAX_CELLS: u64 = 16 * (MAX_MAP_SIDE * MAX_MAP_SIDE) as u64;
const MAX_LAYERS: usize = 256;
const MAX_ELEMENTS: usize = 10 * MAX_ENEMIES;
/// The crate copies a template into each object that uses it.
const MAX_TEMPLATE_COPY_BYTES: usize = 64 << 20;
const MAX_CHUNK_COORDINATE: u32 = 1 << 20;
/// The side of the blocks in which the crate stores an infinite layer.
const CHUNK_SIDE: u64 = 16;

/// What the files of one map have used of the limits so far.
#[derive(Default)]
pub struct Budget {
    cell_count: u64,
    layer_count: usize,
    element_count: usize,
    template_use_count: usize,
}

fn get_attribute<'a>(element: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    Some(element.try_get_attribute(name).ok()??.value)
}

fn parse_attribute<T: std::str::FromStr>(element: &BytesStart, name: &str) -> Result<T> {
    let value = get_attribute(element, name).and_then(|value| value.parse().ok());
    value.with_context(|| format!("<{}> has no valid \"{name}\"", element.name().0))
}

/// `element` with each of `overrides` set.
fn set_attributes(element: &BytesStart, overrides: &[(&str, &str)]) -> BytesStart<'static> {
    let kept = element.attributes().flatten().filter(|kept| overrides.iter().all(|(name, _)| kept.key.0 != *name));
    let mut content = element.name().0.to_owned();
    for (name, value) in kept.map(|kept| (kept.key.0, kept.value)).chain(overrides.iter().map(|&(k, v)| (k, v.into())))
    {
        _ = write!(content, " {name}=\"{}\"", value.replace('"', "&quot;"));
    }
    BytesStart::from_content(content, element.name().0.len())
}

fn get_size(element: &BytesStart) -> Result<[u64; 2]> {
    let size = [parse_attribute(element, "width")?, parse_attribute(element, "height")?];
    let is_within_limit = size.iter().all(|&side| side <= MAX_MAP_SIDE as u64);
    ensure!(is_within_limit, "the map is larger than the limit of {MAX_MAP_SIDE} tiles a side");
    Ok(size)
}

struct Filter<'a> {
    reader: Reader<&'a [u8]>,
    writer: Writer<Vec<u8>>,
    budget: &'a mut Budget,
    depth: usize,
    is_infinite: bool,
    /// The number of tiles in the current finite layer.
    layer_tile_count: u64,
    /// The `encoding` and `compression` of the current `<data>`.
    data_format: [Option<String>; 2],
}

/// An error gives the line and column.
pub fn filter_document(bytes: &[u8], budget: &mut Budget) -> Result<Vec<u8>> {
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!has_errors, "this is not valid {} text; save it again from Tiled", encoding.name());
    if text.trim_start().starts_with('{') {
        bail!(UnsupportedFile("this is Tiled's JSON format; in Tiled, use Save As with the type .tmx or .tsx".into()));
    }
    let (reader, writer) = (Reader::from_str(&text), Writer::new(Vec::new()));
    let (depth, is_infinite, layer_tile_count, data_format) = Default::default();
    let mut filter = Filter { reader, writer, budget, depth, is_infinite, layer_tile_count, data_format };
    filter.reader.config_mut().expand_empty_elements = true;
    match filter.copy_events(text.len()) {
        Ok(()) => Ok(filter.writer.into_inner()),
        Err(error) if error.is::<UnsupportedFile>() => Err(error),
        Err(error) => {
            let before = &text[..text.floor_char_boundary(filter.reader.buffer_position() as usize)];
            let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
            Err(anyhow!("line {}, column {column}: {error}", before.matches('\n').count() + 1))
        }
    }
}

impl Filter<'_> {
    fn copy_events(&mut self, document_length: usize) -> Result<()> {
        loop {
            match self.reader.read_event()? {
                Event::Eof if self.depth == 0 => return Ok(()),
                Event::Eof => bail!("the file ends inside an element"),
                Event::Start(element) => self.copy_element(&element, document_length)?,
                event @ Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    self.writer.write_event(event)?;
                }
                Event::Decl(_) | Event::DocType(_) | Event::PI(_) | Event::Comment(_) => {}
                event => self.writer.write_event(event)?,
            }
        }
    }

    fn copy_element(&mut self, element: &BytesStart, document_length: usize) -> Result<()> {
        self.budget.element_count += 1;
        ensure!(self.budget.element_count <= MAX_ELEMENTS, "it has more than the limit of {MAX_ELEMENTS} elements");
        ensure!(self.depth < MAX_DEPTH, "it is nested deeper than the limit of {MAX_DEPTH} levels");
        let (name, has) = (element.local_name().into_inner(), |key: &str| get_attribute(element, key).is_some());
        let is_unset_color = get_attribute(element, "type").is_some_and(|kind| kind == "color")
            && get_attribute(element, "value").is_none_or(|value| value.is_empty());
        let overrides: &[_] = match name {
            "map" => {
                self.check_map(element)?;
                &[("version", "1")]
            }
            "layer" | "imagelayer" => {
                self.start_layer(element)?;
                &[]
            }
            "data" => {
                self.data_format =
                    ["encoding", "compression"].map(|key| Some(get_attribute(element, key)?.into_owned()));
                self.data_format[1].take_if(|compression| compression.is_empty());
                return self.copy_data(element);
            }
            "chunk" => return self.copy_chunk(element),
            "template" => {
                let copied_bytes = document_length.saturating_mul(self.budget.template_use_count);
                let limit = MAX_TEMPLATE_COPY_BYTES >> 20;
                ensure!(copied_bytes <= MAX_TEMPLATE_COPY_BYTES, "its copies exceed the limit of {limit} MiB");
                &[]
            }
            // The crate would take the end tag of a reference for that of its parent.
            "tileset" if has("source") => {
                self.writer.write_event(Event::Empty(element.borrow()))?;
                return self.skip_element(element);
            }
            // The cells are counted from the image itself, as in Tiled.
            "tileset" => &[("tilecount", "0"), ("columns", "1")],
            "image" if !has("source") => {
                bail!(UnsupportedFile("it has an embedded image; in Tiled, use a PNG file instead".into()))
            }
            "image" if !has("width") || !has("height") => &[("width", "0"), ("height", "0")],
            "wangset" if !has("type") => return self.skip_element(element),
            "property" | "item" if is_unset_color => return self.skip_element(element),
            _ => &[],
        };
        self.budget.template_use_count += usize::from(name == "object" && has("template"));
        self.depth += 1;
        let element = if overrides.is_empty() { element.borrow() } else { set_attributes(element, overrides) };
        Ok(self.writer.write_event(Event::Start(element))?)
    }

    fn skip_element(&mut self, element: &BytesStart) -> Result<()> {
        Ok(self.reader.read_to_end(element.name()).map(drop)?)
    }

    fn check_map(&mut self, map: &BytesStart) -> Result<()> {
        ensure!(self.depth == 0, "a <map> is inside another element");
        if let Some(orientation) = get_attribute(map, "orientation").filter(|orientation| orientation != "orthogonal") {
            bail!(UnsupportedFile(format!(
                "the map is {orientation}, and the game plays only orthogonal maps; in Tiled, set Orientation to \
                 Orthogonal in Map Properties"
            )));
        }
        self.is_infinite = get_attribute(map, "infinite").is_some_and(|infinite| infinite == "1");
        if self.is_infinite { Ok(()) } else { get_size(map).map(drop) }
    }

    fn start_layer(&mut self, layer: &BytesStart) -> Result<()> {
        self.budget.layer_count += 1;
        ensure!(self.budget.layer_count <= MAX_LAYERS, "it has more than the limit of {MAX_LAYERS} layers");
        if !self.is_infinite && layer.local_name().into_inner() == "layer" {
            self.layer_tile_count = get_size(layer)?.iter().product();
        }
        Ok(())
    }

    fn add_cells(&mut self, count: u64) -> Result<()> {
        self.budget.cell_count += count;
        ensure!(self.budget.cell_count <= MAX_CELLS, "its layers have more than the limit of {MAX_CELLS} tiles in all");
        Ok(())
    }

    fn copy_data(&mut self, data: &BytesStart) -> Result<()> {
        let [encoding, compression] = &self.data_format;
        let mut start = BytesStart::new("data").with_attributes([("encoding", encoding.as_deref().unwrap_or("csv"))]);
        start.extend_attributes(compression.as_deref().map(|compression| ("compression", compression)));
        self.writer.write_event(Event::Start(start))?;
        if self.is_infinite {
            self.depth += 1;
            return Ok(());
        }
        self.add_cells(self.layer_tile_count)?;
        self.copy_tiles(data, self.layer_tile_count)
    }

    fn copy_chunk(&mut self, chunk: &BytesStart) -> Result<()> {
        let [width, height] = get_size(chunk)?;
        for axis in ["x", "y"] {
            let is_in_range = parse_attribute::<i32>(chunk, axis)?.unsigned_abs() <= MAX_CHUNK_COORDINATE;
            ensure!(is_in_range, "a chunk is beyond the limit of {MAX_CHUNK_COORDINATE} tiles from the origin");
        }
        self.add_cells(width.next_multiple_of(CHUNK_SIDE) * height.next_multiple_of(CHUNK_SIDE))?;
        self.writer.write_event(Event::Start(chunk.borrow()))?;
        self.copy_tiles(chunk, width * height)
    }

    /// Copies the content and the end of `element`, which must have `expected_count` tiles.
    fn copy_tiles(&mut self, element: &BytesStart, expected_count: u64) -> Result<()> {
        let content = self.reader.read_text(element.name())?.into_inner();
        let text = match self.data_format[0].as_deref() {
            None => Cow::Owned(convert_to_csv(&content)?),
            Some(_) => Cow::Borrowed(content.trim().trim_end_matches(',')),
        };
        let actual_count = match self.data_format[0].as_deref() {
            None | Some("csv") => text.bytes().filter(|&byte| byte == b',').count() as u64 + 1,
            Some("base64") => count_base64_bytes(&text, self.data_format[1].as_deref(), expected_count * 4 + 4)? / 4,
            Some(other) => bail!("the layer encoding \"{other}\" is not known"),
        };
        ensure!(actual_count >= expected_count, "a layer has {actual_count} tiles, but its size is {expected_count}");
        ensure!(actual_count == expected_count, "a layer has more tiles than its size of {expected_count}");
        // Markup in the text would make the crate read only a part of it.
        ensure!(!text.contains(['<', '&']), "a layer's data has markup in it");
        self.writer.write_event(Event::Text(BytesText::from_escaped(text)))?;
        Ok(self.writer.write_event(Event::End(element.to_end()))?)
    }
}

/// Converts a sequence of `<tile gid="1"/>` elements.
fn convert_to_csv(xml: &str) -> Result<String> {
    let (mut reader, mut csv) = (Reader::from_str(xml), String::new());
    loop {
        match reader.read_event()? {
            Event::Eof => return Ok(csv.trim_end_matches(',').to_owned()),
            Event::Start(tile) | Event::Empty(tile) => {
                csv += get_attribute(&tile, "gid").as_deref().unwrap_or("0");
                csv.push(',');
            }
            _ => {}
        }
    }
}

/// The decoded length of `text`, counted up to `max_count`.
fn count_base64_bytes(text: &str, compression: Option<&str>, max_count: u64) -> Result<u64> {
    let bytes = BASE64_STANDARD.decode(text).map_err(|error| anyhow!("a layer's Base64 is damaged ({error})"))?;
    let decoder: Box<dyn Read> = match compression {
        None => Box::new(&*bytes),
        Some("zlib") => Box::new(flate2::bufread::ZlibDecoder::new(&*bytes)),
        Some("gzip") => Box::new(flate2::bufread::GzDecoder::new(&*bytes)),
        Some("zstd") => Box::new(zstd::Decoder::with_buffer(&*bytes)?),
        Some(other) => bail!("the layer compression \"{other}\" is not known"),
    };
    io::copy(&mut decoder.take(max_count), &mut io::sink()).map_err(|error| anyhow!("a layer is damaged ({error})"))
}
