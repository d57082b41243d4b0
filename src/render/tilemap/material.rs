//! `Material`: the images of one kind of tile, decoded and scaled to the grid.

use crate::content::{
    AutotileRule, ImageId, Images, Solidity, TileArt, TileImage, Tileset, get_tile_family, is_marker,
};
use crate::render::canvas::TILE_SIZE;
use crate::render::noise::hash_position;
use crate::ui::Bitmap;
use glam::IVec2;
use std::{collections::HashMap, rc::Rc};

const TILE_SIDE: usize = TILE_SIZE as usize;
const DEFAULT_FRAME_MS: u32 = 200;
const MAX_SPAN: u8 = 16;

/// How a tile's image is chosen from a material's.
enum Selection {
    /// By a hash of the tile's position.
    Random,
    Animation {
        frame_ms: u64,
    },
    /// For each mask of matching neighbors, the indices of the images that fit it best.
    Autotile(Vec<Vec<usize>>),
}

pub struct Material {
    /// `None` for a missing image.
    images: Vec<Option<Rc<Bitmap>>>,
    selection: Selection,
    /// An autotile joins the tiles of its family.
    pub family: String,
    pub wall_face: Option<Rc<Bitmap>>,
    /// The material that is drawn beneath it.
    pub base: Option<Box<Self>>,
    pub decals: Vec<Rc<Bitmap>>,
    pub decal_chance: f32,
    pub has_ragged_edges: bool,
    /// Whether the game draws its own rim and shadow.
    pub has_edges: bool,
    pub is_low: bool,
    /// The tile kind only marks a position, and is drawn as the adjacent floor.
    pub is_marker: bool,
}

impl Material {
    /// `None` if the image is missing. `get_neighbor_mask` is called only for an autotile.
    pub fn select_image(&self, tile: IVec2, time_ms: u64, get_neighbor_mask: impl FnOnce() -> u8) -> Option<&Bitmap> {
        let (hash, count) = (hash_position(tile, 1) as usize, self.images.len().max(1));
        let index = match &self.selection {
            Selection::Random => hash % count,
            Selection::Animation { frame_ms } => (time_ms / frame_ms) as usize % count,
            Selection::Autotile(table) => {
                let candidates = &table[usize::from(get_neighbor_mask())];
                candidates[hash % candidates.len()]
            }
        };
        self.images.get(index)?.as_deref()
    }

    pub fn compute_mean_color(&self) -> u32 {
        self.select_image(IVec2::ZERO, 0, || u8::MAX).map_or(0, |image| image.resize(1, 1).pixels[0])
    }

    /// Whether it is a still texture with straight edges, which a floor may overlap at a corner.
    pub fn is_plain(&self) -> bool {
        self.has_edges && !self.has_ragged_edges && !self.is_low && matches!(self.selection, Selection::Random)
    }

    /// When its image, or that of its base, changes next.
    pub fn get_next_frame_time(&self, time_ms: u64) -> Option<u64> {
        let own = match self.selection {
            Selection::Animation { frame_ms } => Some((time_ms / frame_ms + 1) * frame_ms),
            _ => None,
        };
        own.into_iter().chain(self.base.as_ref().and_then(|base| base.get_next_frame_time(time_ms))).min()
    }
}

fn build_autotile_table(rules: &[AutotileRule]) -> Vec<Vec<usize>> {
    let find_best = |mask: u8| {
        let min_mismatch = rules.iter().map(|rule| rule.measure_mismatch(mask)).min();
        (0..rules.len()).filter(|&index| Some(rules[index].measure_mismatch(mask)) == min_mismatch).collect()
    };
    (0..=u8::MAX).map(find_best).collect()
}

/// Builds the materials of one tileset, decoding each file once.
pub struct MaterialLoader<'a> {
    images: &'a Images,
    tileset: &'a Tileset,
    files: HashMap<ImageId, Option<Bitmap>>,
    scaled: HashMap<(TileImage, [usize; 2]), Rc<Bitmap>>,
}

impl<'a> MaterialLoader<'a> {
    pub fn new(images: &'a Images, tileset: &'a Tileset) -> Self {
        Self { images, tileset, files: HashMap::new(), scaled: HashMap::new() }
    }

    fn get_file(&mut self, id: ImageId) -> Option<&Bitmap> {
        self.files.entry(id).or_insert_with(|| self.images.load_pixels(id).ok().map(Bitmap::from)).as_ref()
    }

    /// The left, top, width and height of `image` in its file.
    fn get_rect(&mut self, image: TileImage) -> Option<[usize; 4]> {
        let file = self.get_file(image.id?)?;
        Some(image.rect.map_or([0, 0, file.width, file.height], |rect| rect.map(|value| value as usize)))
    }

    /// `get_size` maps the image's own width and height to those that it is scaled to.
    fn load_image(&mut self, image: TileImage, get_size: impl Fn([usize; 2]) -> [usize; 2]) -> Option<Rc<Bitmap>> {
        let [left, top, width, height] = self.get_rect(image)?;
        let size = get_size([width, height]);
        if !self.scaled.contains_key(&(image, size)) {
            let bitmap = self.get_file(image.id?)?.crop(left, top, width, height).with_color_key(image.color_key);
            self.scaled.insert((image, size), Rc::new(bitmap.resize(size[0], size[1])));
        }
        self.scaled.get(&(image, size)).cloned()
    }

    pub fn load_material(&mut self, name: &str) -> Material {
        let is_marker = is_marker(name) && self.tileset.get_art(name).is_none();
        let art = self.tileset.get_art_or_unknown(if is_marker { "floor" } else { name });
        let base_name = art.and_then(|art| art.base_tile.as_deref()).unwrap_or("floor");
        let base = self.tileset.get_art(base_name).filter(|&base| art.is_some_and(|art| !std::ptr::eq(art, base)));
        let base = base.map(|base| Box::new(self.convert_art(base_name, base)));
        Material { base, is_marker, ..self.convert_art(name, art.unwrap_or(&TileArt::default())) }
    }

    fn convert_art(&mut self, name: &str, art: &TileArt) -> Material {
        let (images, selection): (Vec<_>, _) = if !art.autotile.is_empty() {
            (
                art.autotile.iter().map(|rule| rule.image).collect(),
                Selection::Autotile(build_autotile_table(&art.autotile)),
            )
        } else if !art.frames.is_empty() {
            let frame_ms = art.frame_ms.unwrap_or(DEFAULT_FRAME_MS).max(1).into();
            (art.frames.clone(), Selection::Animation { frame_ms })
        } else {
            (art.image.iter().chain(&art.variants).copied().collect(), Selection::Random)
        };
        let side = usize::from(art.span.clamp(1, MAX_SPAN)) * TILE_SIDE;
        // Decals are enlarged as much as the tile is, so that both have one pixel size.
        let source_side = images.first().and_then(|&image| self.get_rect(image)).map_or(side, |[.., height]| height);
        let scale = (side as f32 / source_side as f32).max(1.0);
        let fit_decal = |size: [usize; 2]| {
            let scale = scale.min(TILE_SIDE as f32 / size[0].max(size[1]) as f32);
            size.map(|length| (length as f32 * scale).round() as usize)
        };
        let fit_face = |[width, height]: [usize; 2]| {
            [(width * TILE_SIDE / height.max(1)).min(usize::from(MAX_SPAN) * TILE_SIDE * 16), TILE_SIDE]
        };
        Material {
            images: images.into_iter().map(|image| self.load_image(image, |_| [side; 2])).collect(),
            selection,
            family: get_tile_family(name).to_owned(),
            wall_face: art.face.and_then(|image| self.load_image(image, fit_face)),
            base: None,
            decals: art.decals.iter().filter_map(|&image| self.load_image(image, fit_decal)).collect(),
            decal_chance: art.decal_chance,
            has_ragged_edges: art.ragged,
            has_edges: art.has_edges(),
            is_low: art.solid == Some(Solidity::Low),
            is_marker: false,
        }
    }
}
