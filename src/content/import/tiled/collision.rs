//! Decides which cells of a Tiled map are solid.

use super::find_property;
use crate::content::{Solidity, TileMap, TiledMap};
use glam::{IVec2, Vec2, ivec2, vec2};
use tiled::{ObjectData, ObjectShape, Properties, TileData};

/// The names that a layer, a class or a boolean property may have to mean solid.
const SOLID_NAMES: [&str; 11] = [
    "solid",
    "solids",
    "wall",
    "walls",
    "collision",
    "collisions",
    "collide",
    "collides",
    "blocked",
    "obstacle",
    "obstacles",
];

/// `name` in lowercase, without digits, punctuation and the words "layer" and "tile".
pub fn normalize_name(name: &str) -> String {
    let lowercase = name.to_lowercase();
    let words = lowercase.split(|c: char| !c.is_alphabetic()).filter(|word| !["layer", "tile", "tiles"].contains(word));
    words.collect()
}

pub fn parse_solid_name(name: &str) -> Option<Solidity> {
    match normalize_name(name).as_str() {
        "low" => Some(Solidity::Low),
        name => SOLID_NAMES.contains(&name).then_some(Solidity::Wall),
    }
}

pub fn read_solid_property(properties: &Properties) -> Option<Solidity> {
    let is_walkable = || Some(Solidity::parse(&find_property(properties, "walkable")?)? != Solidity::Open);
    let explicit = SOLID_NAMES.iter().find_map(|name| Solidity::parse(&find_property(properties, name)?));
    explicit.or_else(|| Some(if is_walkable()? { Solidity::Open } else { Solidity::Wall }))
}

pub fn read_tile_solidity(tile: &TileData) -> Option<Solidity> {
    let has_shape = tile.collision.as_ref().is_some_and(|shapes| !shapes.object_data().is_empty());
    read_solid_property(&tile.properties).or(parse_solid_name(&tile.user_type)).or(has_shape.then_some(Solidity::Wall))
}

/// Layers are applied from the bottom up, so that a bridge that is not solid overrides the water below it.
pub struct CollisionGrid {
    size: IVec2,
    cell_size: Vec2,
    /// `None` where nothing is drawn.
    cells: Vec<Option<Solidity>>,
    /// Bounds the time that overlapping shapes take.
    remaining_tests: usize,
}

impl CollisionGrid {
    pub fn new(size: IVec2, cell_size: IVec2) -> Self {
        let cells = vec![None; size.element_product() as usize];
        Self { size, cell_size: cell_size.as_vec2(), cells, remaining_tests: 200_000_000 }
    }

    fn index_of(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// Records a tile at `cell`. If `solidity` is `None`, the cell keeps that of the layers below.
    pub fn add_tile(&mut self, cell: IVec2, solidity: Option<Solidity>) {
        if let Some(index) = self.index_of(cell) {
            self.cells[index] = solidity.or(self.cells[index]).or(Some(Solidity::Open));
        }
    }

    /// Applies `solidity` to each cell whose center is in `object`, and to those that its outline's corners enclose
    /// too narrowly for that. `origin` is its position in pixels. Returns false if the shapes are too complex.
    pub fn add_shape(&mut self, object: &ObjectData, origin: Vec2, solidity: Solidity) -> bool {
        let rotation = Vec2::from_angle(object.rotation.to_radians());
        let points: Vec<_> = list_outline(&object.shape)
            .into_iter()
            .map(|point| (origin + rotation.rotate(point)) / self.cell_size)
            .collect();
        let (min, max) =
            points.iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        let [first, last] = [min, max].map(|corner| corner.floor().as_ivec2().clamp(IVec2::ZERO, self.size - 1));
        let test_count = (last - first + 1).max(IVec2::ZERO).element_product() as usize * points.len();
        let Some(remaining_tests) = self.remaining_tests.checked_sub(test_count) else { return false };
        self.remaining_tests = remaining_tests;
        let is_line = matches!(object.shape, ObjectShape::Polyline { .. });
        let is_thin = is_line || (max - min).min_element() < 1.0;
        let edges = || points.iter().zip(points.iter().cycle().skip(1)).take(points.len() - usize::from(is_line));
        for cell in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| ivec2(x, y))) {
            let center = cell.as_vec2() + 0.5;
            let is_crossed = |(from, to): &(&Vec2, &Vec2)| {
                (from.y > center.y) != (to.y > center.y)
                    && center.x < from.x + (center.y - from.y) / (to.y - from.y) * (to.x - from.x)
            };
            let is_touched = |(&from, &to): (&Vec2, &Vec2)| {
                let fraction = ((center - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
                (from.lerp(to, fraction) - center).abs().max_element() < 0.499
            };
            if (!is_line && edges().filter(is_crossed).count() % 2 == 1) || (is_thin && edges().any(is_touched)) {
                self.add_tile(cell, Some(solidity));
            }
        }
        true
    }

    pub fn has_solid_cell(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_some_and(|solidity| solidity != Solidity::Open))
    }

    /// The cells where nothing is drawn are walls, unless there are no walls or no floor without them, or
    /// `has_background_image`. The hero arrives on `entrance`, or else on the floor nearest to the center.
    pub fn into_tile_map(self, has_background_image: bool, entrance: Option<IVec2>) -> TileMap {
        let is_void_solid =
            !has_background_image && self.has_solid_cell() && self.cells.contains(&Some(Solidity::Open));
        let void = if is_void_solid { Solidity::Wall } else { Solidity::Open };
        let mut tiles: Vec<u8> = self.cells.iter().map(|cell| cell.unwrap_or(void) as u8).collect();
        let target = entrance.unwrap_or(self.size / 2).clamp(IVec2::ZERO, self.size - 1);
        let measure_distance = |index: &usize| {
            let is_void = self.cells[*index].is_none() && entrance.is_none();
            (is_void, ivec2(*index as i32 % self.size.x, *index as i32 / self.size.x).distance_squared(target))
        };
        let floor = (0..tiles.len()).filter(|&index| tiles[index] == Solidity::Open as u8);
        let spawn_index = floor.min_by_key(measure_distance).or(self.index_of(target)).unwrap_or(0);
        tiles[spawn_index] = TiledMap::COLLISION_TILES.len() as u8 - 1;
        let names = TiledMap::COLLISION_TILES.map(String::from).into();
        TileMap { width: self.size.x as usize, height: self.size.y as usize, names, tiles }
    }
}

/// The corners of `shape`, relative to its object's position.
pub fn list_outline(shape: &ObjectShape) -> Vec<Vec2> {
    const ELLIPSE_CORNERS: u8 = 16;
    match *shape {
        ObjectShape::Ellipse { width, height } => (0..ELLIPSE_CORNERS)
            .map(|step| Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / f32::from(ELLIPSE_CORNERS)))
            .map(|direction| (direction + 1.0) * vec2(width, height) / 2.0)
            .collect(),
        ObjectShape::Rect { width, height }
        | ObjectShape::Capsule { width, height }
        | ObjectShape::Text { width, height, .. } => {
            vec![Vec2::ZERO, vec2(width, 0.0), vec2(width, height), vec2(0.0, height)]
        }
        ObjectShape::Polygon { ref points } | ObjectShape::Polyline { ref points } if !points.is_empty() => {
            points.iter().map(|&point| point.into()).collect()
        }
        _ => vec![Vec2::ZERO],
    }
}
