//! Places tooltip cards inside a rectangle, clear of their anchor where possible.

use super::Rect;
use std::ops::Range;

const GAP: f32 = 8.0;
/// The preferred outer width of a card.
const CARD_WIDTH: f32 = 326.0;
/// A card is narrower than this only if nothing else fits.
const NARROW_CARD_WIDTH: f32 = 210.0;
const MIN_CARD_WIDTH: f32 = 160.0;
/// The outer width of a card that is too tall at `CARD_WIDTH`.
const WIDE_CARD_WIDTH: f32 = 480.0;

/// Lays out cards around `anchor`. `measure_height` maps a card's index and outer width to its outer height.
pub(super) struct CardLayout<F> {
    pub anchor: Rect,
    pub bounds: Rect,
    pub card_count: usize,
    pub measure_height: F,
}

impl<F: Fn(usize, f32) -> f32> CardLayout<F> {
    /// The parts of `bounds` that are clear of `anchor`: its wider side, its narrower side, and above or below it.
    fn list_regions(&self) -> [Rect; 3] {
        let (anchor, bounds) = (self.anchor, self.bounds);
        let left = Rect { w: anchor.x - GAP - bounds.x, ..bounds };
        let right = Rect { x: anchor.right() + GAP, w: bounds.right() - anchor.right() - GAP, ..bounds };
        let above = Rect { h: anchor.y - GAP - bounds.y, ..bounds };
        let below = Rect { y: anchor.bottom() + GAP, h: bounds.bottom() - anchor.bottom() - GAP, ..bounds };
        let (wider, narrower) = if left.w > right.w { (left, right) } else { (right, left) };
        [wider, narrower, if above.h > below.h { above } else { below }]
    }

    /// Returns the first arrangement that fits on one side of `anchor`.
    pub fn place_beside_anchor(&self) -> Option<Vec<Rect>> {
        let [wider, _, taller] = self.list_regions();
        [CARD_WIDTH, WIDE_CARD_WIDTH].into_iter().find_map(|width| {
            let place_row = |region| self.place_even_row(region, 0..self.card_count, width);
            let has_width = |min_width| move |cards: &Vec<Rect>| cards.iter().all(|card| card.w >= min_width);
            place_row(wider)
                .filter(has_width(CARD_WIDTH))
                .or_else(|| self.place_column(wider, width).filter(has_width(NARROW_CARD_WIDTH)))
                .or_else(|| place_row(taller))
                .or_else(|| place_row(wider).filter(has_width(NARROW_CARD_WIDTH)))
        })
    }

    /// Tries a row in which the first card is wider, and then a card on each side of `anchor`.
    pub fn place_unevenly(&self) -> Option<Vec<Rect>> {
        let [wider, narrower, taller] = self.list_regions();
        let place_row = |region: Rect, first_fraction: f32| {
            let first_width = (region.w * first_fraction).floor();
            let other_width = ((region.w - first_width) / (self.card_count as f32 - 1.0) - GAP).floor();
            self.place_row(region, 0..self.card_count, |index| if index == 0 { first_width } else { other_width })
        };
        [0.56, 0.62, 0.7]
            .into_iter()
            .find_map(|fraction| place_row(wider, fraction).or_else(|| place_row(taller, fraction)))
            .or_else(|| {
                let first = self.place_even_row(wider, 0..1, WIDE_CARD_WIDTH)?;
                Some([first, self.place_even_row(narrower, 1..self.card_count, CARD_WIDTH)?].concat())
            })
    }

    /// Returns a row that may overlap `anchor`. A card taller than `bounds` is clipped.
    pub fn place_over_anchor(&self) -> Vec<Rect> {
        let columns = self.bounds.split_columns(self.card_count, GAP).enumerate();
        columns.map(|(index, card)| Rect { h: (self.measure_height)(index, card.w).min(card.h), ..card }).collect()
    }

    /// Returns a rectangle of the given size in `region`, as near to the anchor as possible. `None` if it is too large.
    fn place_block(&self, region: Rect, width: f32, height: f32) -> Option<Rect> {
        let block = Rect::from_center(self.anchor.center(), width, height).clamp_to(region);
        (height <= region.h).then_some(Rect { x: block.x.floor(), y: block.y.floor(), ..block })
    }

    fn place_even_row(&self, region: Rect, indices: Range<usize>, max_width: f32) -> Option<Vec<Rect>> {
        let width = ((region.w + GAP) / indices.len() as f32 - GAP).min(max_width).floor();
        self.place_row(region, indices, |_| width)
    }

    /// `get_width` maps a card's index to its outer width.
    fn place_row(&self, region: Rect, indices: Range<usize>, get_width: impl Fn(usize) -> f32) -> Option<Vec<Rect>> {
        let measure_card = |index| {
            let width = get_width(index);
            (width >= MIN_CARD_WIDTH).then(|| (width, (self.measure_height)(index, width)))
        };
        let sizes: Vec<(f32, f32)> = indices.map(measure_card).collect::<Option<_>>()?;
        let total_width = sizes.iter().map(|(w, _)| w + GAP).sum::<f32>() - GAP;
        let mut row = self.place_block(region, total_width, sizes.iter().map(|&(_, h)| h).reduce(f32::max)?)?;
        // The first card is the nearest to the anchor.
        let cut = if row.center().x < self.anchor.center().x { Rect::cut_right } else { Rect::cut_left };
        let cut_card = |(w, h)| {
            let card = cut(&mut row, w);
            cut(&mut row, GAP);
            Rect { h, ..card }
        };
        Some(sizes.into_iter().map(cut_card).collect())
    }

    fn place_column(&self, region: Rect, max_width: f32) -> Option<Vec<Rect>> {
        let width = region.w.min(max_width).floor();
        if width < MIN_CARD_WIDTH {
            return None;
        }
        let heights: Vec<f32> = (0..self.card_count).map(|index| (self.measure_height)(index, width)).collect();
        let mut column = self.place_block(region, width, heights.iter().map(|h| h + GAP).sum::<f32>() - GAP)?;
        Some(heights.into_iter().map(|h| Rect { h, ..column.cut_top(h + GAP) }).collect())
    }
}
