//! Builds a sheet from frames and named ranges of them: assigns animations and directions, and finds the anchor.

use super::file::{Playback, SheetFile};
use super::tag_names::{Direction, find_standard_animation, parse_tag_name};
use super::{STANDARD_ANIMATIONS, SheetAnimation, SheetFrame, SpriteSheet, validate_frames};
use crate::content::import::{Image, is_comment_key};
use anyhow::{Context, Result, ensure};
use glam::{IVec2, ivec2};
use std::{collections::BTreeMap, ops::RangeInclusive};

const MAX_TAGGED_FRAMES: usize = 8192;
/// A smaller figure is scaled as one of this size, so that the sprites of one set get the same scale.
const MIN_EXTENT: i32 = 16;
const DIRECTION_COUNT: usize = 8;

/// The frames of a grid or of an Aseprite sprite.
pub struct TaggedFrames {
    /// Trimmed. Each `offset` is from the top left corner of the canvas.
    pub frames: Vec<SheetFrame>,
    /// The size of an untrimmed frame.
    pub canvas_size: IVec2,
    /// With none, all frames form one loop.
    pub tags: Vec<Tag>,
}

/// One direction of an animation.
pub struct Tag {
    pub name: String,
    pub frames: RangeInclusive<usize>,
    pub playback: Playback,
    /// Applies if `name` has no direction.
    pub direction: Option<Direction>,
    /// Overrides the durations of the frames.
    pub frame_ms: Option<u16>,
}

/// The tags that have one name apart from their direction.
struct TagGroup {
    name: String,
    /// The name of its first tag, as written.
    label: String,
    /// Indexed by `Direction`.
    directions: [Option<Vec<SheetFrame>>; DIRECTION_COUNT],
}

/// A tag that is not a standard animation.
pub struct ExtraTag {
    pub label: String,
    /// The name by which a skill can play it. `None` if an earlier tag has the same name and direction.
    pub animation: Option<String>,
}

impl TaggedFrames {
    /// Validates and trims `frames`. The result has no tags.
    pub fn new(frames: Vec<SheetFrame>, canvas_size: IVec2, image: &Image) -> Result<Self> {
        ensure!(!frames.is_empty(), "it has no frames");
        validate_frames(&frames, image)?;
        Ok(Self { frames: frames.into_iter().map(|frame| frame.trim(image)).collect(), canvas_size, tags: Vec::new() })
    }

    pub fn build_sheet(mut self, options: &SheetFile) -> Result<(SpriteSheet, Vec<ExtraTag>)> {
        self.tags.retain(|tag| !is_comment_key(&tag.name));
        if self.tags.is_empty() {
            let (frames, playback) = (0..=self.frames.len() - 1, Playback::Forward);
            self.tags.push(Tag { name: "idle".into(), frames, playback, direction: None, frame_ms: None });
        }
        let mut extra_tags = Vec::new();
        let groups =
            self.group_tags(options.directions.first().copied().unwrap_or(Direction::East), &mut extra_tags)?;
        let standard_indices = assign_standard_animations(&groups);
        for (index, group) in groups.iter().enumerate() {
            if !standard_indices.values().any(|&assigned| assigned == index) {
                extra_tags.push(ExtraTag { label: group.label.clone(), animation: Some(group.name.clone()) });
            }
        }

        let idle_frames = groups[standard_indices["idle"]].directions.iter().flatten().flatten();
        let (min, max) = measure_bounds(idle_frames).unwrap_or((IVec2::ZERO, self.canvas_size));
        let size = max - min;
        let anchor = options.anchor.map_or_else(|| self.find_anchor(min, max), |[x, y]| ivec2(x.into(), y.into()));
        let named_indices = groups.iter().enumerate().map(|(index, group)| (group.name.as_str(), index));
        let animations = named_indices.chain(standard_indices).map(|(name, index)| {
            (name.to_owned(), groups[index].build_animation(anchor, options.mirror != Some(false)))
        });
        let sheet = SpriteSheet {
            height: options.height.map_or((anchor.y - min.y).max(1), i32::from),
            shadow_radius: options.shadow.map_or(size.x / 3, i32::from),
            glow: options.get_glow(),
            scale: options.scale,
            extent: size.max_element().max(self.canvas_size.max_element().min(MIN_EXTENT)).max(1),
            is_baked: false,
            animations: animations.collect(),
        };
        Ok((sheet, extra_tags))
    }

    fn group_tags(&self, default_direction: Direction, extra_tags: &mut Vec<ExtraTag>) -> Result<Vec<TagGroup>> {
        let (mut groups, mut frame_count) = (Vec::<TagGroup>::new(), 0);
        let mut undirected = Vec::new();
        for tag in &self.tags {
            let frames =
                self.frames.get(tag.frames.clone()).filter(|frames| !frames.is_empty()).with_context(|| {
                    let (from, to, last) = (tag.frames.start(), tag.frames.end(), self.frames.len() - 1);
                    format!(
                        "the animation \"{}\" has the frames {from} to {to}, but there are only 0 to {last}",
                        tag.name
                    )
                })?;
            frame_count += frames.len();
            ensure!(frame_count <= MAX_TAGGED_FRAMES, "its animations exceed the limit of {MAX_TAGGED_FRAMES} frames");
            let (name, direction) = parse_tag_name(&tag.name);
            let index = groups.iter().position(|group| group.name == name).unwrap_or_else(|| {
                groups.push(TagGroup { name, label: tag.name.clone(), directions: Default::default() });
                groups.len() - 1
            });
            match direction.or(tag.direction) {
                Some(direction) => groups[index].insert(direction, tag, frames, extra_tags),
                None => undirected.push((index, tag, frames)),
            }
        }
        // Beside `walk_right`, a plain `walk` is the front view.
        let get_free_direction = |group: &TagGroup| match group.directions[default_direction as usize] {
            Some(_) => Direction::South,
            None => default_direction,
        };
        let free_directions: Vec<_> = groups.iter().map(get_free_direction).collect();
        for (index, tag, frames) in undirected {
            groups[index].insert(free_directions[index], tag, frames, extra_tags);
        }
        Ok(groups)
    }

    /// The ground point of a figure with the bounding box `min..max`.
    fn find_anchor(&self, min: IVec2, max: IVec2) -> IVec2 {
        let (size, canvas_center, figure_center) = (max - min, self.canvas_size.x / 2, (min.x + max.x) / 2);
        // A weapon or tail shifts the bounding box, so prefer the canvas's center unless the figure is far from it.
        let x = if (figure_center - canvas_center).abs() <= size.x / 4 { canvas_center } else { figure_center };
        // The feet extend slightly below the ground point, as those of the built-in sprites do.
        ivec2(x, max.y - (size.y + 6) / 13)
    }
}

impl TagGroup {
    fn insert(&mut self, direction: Direction, tag: &Tag, frames: &[SheetFrame], extra_tags: &mut Vec<ExtraTag>) {
        match &mut self.directions[direction as usize] {
            Some(_) => extra_tags.push(ExtraTag { label: tag.name.clone(), animation: None }),
            slot => *slot = Some(tag.order_frames(frames)),
        }
    }

    fn build_animation(&self, anchor: IVec2, can_mirror: bool) -> SheetAnimation {
        let get_frames = |index: usize| -> Option<Vec<_>> {
            let frames = self.directions[index].as_ref()?;
            Some(frames.iter().map(|&frame| SheetFrame { offset: frame.offset - anchor, ..frame }).collect())
        };
        let get_mirrored = |index: usize| {
            let frames = get_frames((DIRECTION_COUNT * 3 / 2 - index) % DIRECTION_COUNT).filter(|_| can_mirror)?;
            Some(frames.into_iter().map(SheetFrame::mirror).collect::<Vec<_>>())
        };
        let available: Vec<_> = (0..DIRECTION_COUNT)
            .filter_map(|index| Some((index, get_frames(index).or_else(|| get_mirrored(index))?)))
            .collect();
        // Use the fewest evenly spaced directions that include every available one.
        let step = match available.len() {
            1 => DIRECTION_COUNT,
            _ => [4, 2].into_iter().find(|step| available.iter().all(|(index, _)| index % step == 0)).unwrap_or(1),
        };
        let find_nearest = |target: usize| {
            let get_distance = |index: usize| index.abs_diff(target).min(DIRECTION_COUNT - index.abs_diff(target));
            available.iter().min_by_key(|(index, _)| get_distance(*index)).map(|(_, frames)| frames.clone())
        };
        SheetAnimation { directions: (0..DIRECTION_COUNT).step_by(step).filter_map(find_nearest).collect() }
    }
}

impl Tag {
    /// One cycle of the animation.
    fn order_frames(&self, frames: &[SheetFrame]) -> Vec<SheetFrame> {
        let set_duration =
            |&frame: &SheetFrame| SheetFrame { duration_ms: self.frame_ms.unwrap_or(frame.duration_ms), ..frame };
        let mut ordered: Vec<_> = frames.iter().map(set_duration).collect();
        if matches!(self.playback, Playback::Reverse | Playback::PingpongReverse) {
            ordered.reverse();
        }
        if matches!(self.playback, Playback::Pingpong | Playback::PingpongReverse) && frames.len() > 2 {
            ordered.extend_from_within(1..frames.len() - 1);
            ordered[frames.len()..].reverse();
        }
        ordered
    }
}

/// By standard animation, an index in `groups`. The result always has `idle`.
fn assign_standard_animations(groups: &[TagGroup]) -> BTreeMap<&'static str, usize> {
    let mut indices = BTreeMap::new();
    for standard in STANDARD_ANIMATIONS {
        let exact = groups.iter().position(|group| group.name == standard);
        let synonymous = || groups.iter().position(|group| find_standard_animation(&group.name) == Some(standard));
        indices.extend(exact.or_else(synonymous).map(|index| (standard, index)));
    }
    for (missing, substitute) in [("idle", "walk"), ("attack", "cast"), ("cast", "attack"), ("spin", "attack")] {
        if let Some(&index) = indices.get(substitute) {
            indices.entry(missing).or_insert(index);
        }
    }
    let first_custom = groups.iter().position(|group| find_standard_animation(&group.name).is_none());
    indices.entry("idle").or_insert(first_custom.unwrap_or(0));
    indices
}

/// The bounding box of the visible pixels of `frames`, on the canvas.
fn measure_bounds<'a>(frames: impl Iterator<Item = &'a SheetFrame>) -> Option<(IVec2, IVec2)> {
    let boxes = frames.filter(|frame| !frame.is_blank()).map(|frame| (frame.offset, frame.offset + frame.size));
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
