//! Detects a strip or grid of frames in an image that has no sheet.

use crate::content::import::Image;
use glam::{IVec2, ivec2};

const MIN_CELL_SIDE: i32 = 8;
const MAX_CELLS_PER_AXIS: i32 = 64;
/// The silhouettes of two cells are compared at up to this many points on each axis.
const SAMPLES_PER_AXIS: i32 = 16;

/// Returns the frame size if `image` is evenly divided into separate figures with similar silhouettes.
pub fn detect_frame_size(image: &Image) -> Option<IVec2> {
    let (bounds, background) = (image.get_dimensions(), image.get_pixel(IVec2::ZERO));
    let is_figure = |point: IVec2| {
        let pixel = image.get_pixel(point);
        pixel >> 24 > 0 && pixel != background
    };
    let column_count = count_bands(bounds, is_figure);
    let counts =
        ivec2(column_count, count_bands(ivec2(bounds.y, bounds.x), |point| is_figure(ivec2(point.y, point.x))));
    let size = bounds / counts;
    let min_frame_count = if size.x == size.y { 2 } else { 3 };
    if counts.element_product() < min_frame_count || size.max_element() > size.min_element() * 3 {
        return None;
    }
    let samples = size.min(IVec2::splat(SAMPLES_PER_AXIS));
    let sample_silhouette = |cell: IVec2| -> Vec<bool> {
        iter_points(samples).map(|point| is_figure(cell * size + (point * 2 + 1) * size / (samples * 2))).collect()
    };
    let silhouettes: Vec<_> = iter_points(counts).map(sample_silhouette).filter(|cell| cell.contains(&true)).collect();
    let is_similar = |[a, b]: &&[Vec<bool>; 2]| {
        let count = |operator: fn(bool, bool) -> bool| a.iter().zip(b).filter(|&(&a, &b)| operator(a, b)).count();
        count(|a, b| a && b) * 2 >= count(|a, b| a || b)
    };
    let similar_pair_count = silhouettes.array_windows().filter(is_similar).count();
    (silhouettes.len() >= min_frame_count as usize && similar_pair_count * 2 >= silhouettes.len()).then_some(size)
}

fn iter_points(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
}

/// The largest number of equal vertical bands that each contain a figure, and whose borders cut almost none.
fn count_bands(bounds: IVec2, is_figure: impl Fn(IVec2) -> bool) -> i32 {
    let count_pixels = |x: i32| (0..bounds.y).filter(|&y| is_figure(ivec2(x, y))).count();
    let count_cut_pixels =
        |x: i32| (0..bounds.y).filter(|&y| is_figure(ivec2(x - 1, y)) && is_figure(ivec2(x, y))).count();
    let is_division = |&count: &i32| {
        let width = bounds.x / count;
        let is_separate = |index: i32| {
            let center_count = count_pixels(index * width + width / 2);
            center_count > 0 && (index == 0 || count_cut_pixels(index * width) * 8 <= center_count)
        };
        bounds.x % count == 0 && width >= MIN_CELL_SIDE && (0..count).all(is_separate)
    };
    (2..=MAX_CELLS_PER_AXIS).rfind(is_division).unwrap_or(1)
}
