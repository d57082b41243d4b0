//! Skeletal animation: bones and keyframed animation tracks.

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, Vec3, vec3};

use crate::part::apply_pivot;
use crate::tokenizer::Tokens;

pub const KEYWORDS: [&str; 7] = ["bone", "joint", "pose", "anim", "edit", "key", "keep"];

const CHANNELS: [&str; 8] = ["pitch", "roll", "yaw", "x", "y", "z", "grow", "squash"];
/// The sign of each channel when mirrored to the other side of the body.
const MIRROR_SIGNS: Pose = [1.0, -1.0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0];

/// One bone's value in each channel.
type Pose = [f32; CHANNELS.len()];

struct Bone {
    name: String,
    parent: usize,
    joint: Vec3,
    /// Inherits the parent's translation but not its rotation, so that a weapon can be aimed directly.
    ignores_parent_rotation: bool,
    /// The value of each channel in animations that have no track for it.
    default_pose: Pose,
}

pub struct Animation {
    pub name: String,
    pub frame_count: usize,
    pub frame_ms: usize,
    is_looping: bool,
    tracks: Vec<Track>,
}

struct Track {
    bone: usize,
    channel: usize,
    /// Evenly spaced over the animation.
    keys: Vec<f32>,
    phase: f32,
}

/// A position in an animation. Fractional frames are interpolated.
#[derive(Clone, Copy)]
pub struct AnimationTime<'a> {
    pub animation: &'a Animation,
    pub frame: f32,
}

impl AnimationTime<'_> {
    pub fn frame_index(self) -> usize {
        self.frame as usize
    }

    pub fn is_corpse_frame(self) -> bool {
        self.animation.name == "die" && self.frame_index() + 2 >= self.animation.frame_count
    }

    /// The time of the parts' looping motions, from 0 to 1.
    pub fn normalized_time(self) -> f32 {
        if self.is_corpse_frame() { 0.0 } else { self.frame / self.animation.frame_count as f32 }
    }

    fn sample_track(self, track: &Track) -> f32 {
        let (key_count, frame_count) = (track.keys.len(), self.animation.frame_count as f32);
        let position = if self.animation.is_looping {
            (self.frame / frame_count + track.phase) * key_count as f32
        } else {
            self.frame / (frame_count - 1.0).max(1.0) * (key_count - 1) as f32
        };
        let (from, to) = (track.keys[position as usize % key_count], track.keys[(position as usize + 1) % key_count]);
        from + (to - from) * position.fract()
    }
}

/// Bone 0 is the static ground bone. Parents precede their children.
pub struct Rig {
    bones: Vec<Bone>,
    pub animations: Vec<Animation>,
    /// The index of the animation that `key` statements append to.
    current_animation: Option<usize>,
}

impl Default for Rig {
    fn default() -> Rig {
        let ground = Bone {
            name: "ground".into(),
            parent: 0,
            joint: Vec3::ZERO,
            ignores_parent_rotation: false,
            default_pose: Pose::default(),
        };
        Rig { bones: vec![ground], animations: Vec::new(), current_animation: None }
    }
}

impl Rig {
    pub fn find_bone(&self, name: &str) -> Result<usize> {
        self.bones.iter().position(|bone| bone.name == name).with_context(|| format!("no bone is named `{name}`"))
    }

    pub fn find_joint(&self, name: &str) -> Option<Vec3> {
        self.bones.iter().find(|bone| bone.name == name).map(|bone| bone.joint)
    }

    /// Returns the index of `bone`'s left/right counterpart, or `bone` if it has none.
    pub fn find_mirror_bone(&self, bone: usize) -> usize {
        let mirrored = match self.bones[bone].name.rsplit_once('.') {
            Some((stem, "l")) => format!("{stem}.r"),
            Some((stem, "r")) => format!("{stem}.l"),
            _ => return bone,
        };
        self.find_bone(&mirrored).unwrap_or(bone)
    }

    pub fn find_animation(&self, name: &str) -> Option<&Animation> {
        self.animations.iter().find(|animation| animation.name == name)
    }

    /// Adds an idle animation with no tracks if the rig has none.
    pub fn ensure_idle(&mut self, frame_count: usize, frame_ms: usize) {
        if self.find_animation("idle").is_none() {
            self.animations.push(Animation {
                name: "idle".into(),
                frame_count,
                frame_ms,
                is_looping: true,
                tracks: Vec::new(),
            });
        }
    }

    /// Returns each bone's transform relative to the rest pose.
    pub fn compute_pose(&self, anim_time: AnimationTime) -> Vec<Affine3A> {
        let mut poses: Vec<Pose> = self.bones.iter().map(|bone| bone.default_pose).collect();
        for track in &anim_time.animation.tracks {
            poses[track.bone][track.channel] = anim_time.sample_track(track);
        }
        let mut transforms = vec![Affine3A::IDENTITY];
        for (bone, [pitch, roll, yaw, x, y, z, grow, squash]) in self.bones.iter().zip(poses).skip(1) {
            let mut parent = transforms[bone.parent];
            if bone.ignores_parent_rotation {
                // Use the rotation of bone 1 (the root), so that a weapon still rotates when the whole body falls.
                let root = transforms.get(1).copied().unwrap_or(Affine3A::IDENTITY);
                let offset = parent.transform_point3(bone.joint) - root.transform_point3(bone.joint);
                parent = Affine3A::from_translation(offset) * root;
            }
            let scale =
                (vec3(1.0 + squash * 0.5, 1.0 + squash * 0.5, 1.0 - squash) * (1.0 + grow)).max(Vec3::splat(0.01));
            let local_transform =
                apply_pivot(bone.joint, make_rotation(vec3(pitch, roll, yaw)) * Affine3A::from_scale(scale));
            transforms.push(parent * Affine3A::from_translation(vec3(x, y, z)) * local_transform);
        }
        transforms
    }

    /// Parses and applies a statement whose `keyword` is one of [`KEYWORDS`].
    pub fn parse_statement(&mut self, keyword: &str, tokens: &mut Tokens) -> Result<()> {
        match keyword {
            "bone" => self.parse_bone(tokens)?,
            "joint" => {
                let (bone, joint) = (self.find_bone(tokens.expect_token("a bone")?)?, tokens.parse_vec3()?);
                let mirrored = self.find_mirror_bone(bone);
                self.bones[mirrored].joint = joint * vec3(-1.0, 1.0, 1.0);
                self.bones[bone].joint = joint;
            }
            "pose" | "key" => self.parse_channels(keyword == "key", tokens)?,
            "anim" => {
                let (name, frame_count, frame_ms) =
                    (tokens.parse_name()?.to_owned(), tokens.parse_count(64)?, tokens.parse_count(10_000)?);
                let animation =
                    Animation { name, frame_count, frame_ms, is_looping: tokens.accept("loop"), tracks: Vec::new() };
                let index = self.find_animation_index(&animation.name).unwrap_or(self.animations.len());
                self.animations.splice(index..self.animations.len().min(index + 1), [animation]);
                self.current_animation = Some(index);
            }
            "edit" => self.current_animation = Some(self.find_animation_index(tokens.parse_name()?)?),
            // `keep`
            _ => {
                let retained_names: Vec<_> = std::iter::from_fn(|| tokens.next_token()).collect();
                retained_names.iter().try_for_each(|name| self.find_animation_index(name).map(drop))?;
                self.animations.retain(|animation| retained_names.contains(&animation.name.as_str()));
                self.current_animation = None;
            }
        }
        Ok(())
    }

    fn find_animation_index(&self, name: &str) -> Result<usize> {
        let index = self.animations.iter().position(|animation| animation.name == name);
        index.with_context(|| format!("no animation is named `{name}`"))
    }

    fn parse_bone(&mut self, tokens: &mut Tokens) -> Result<()> {
        let (name, parent) = (tokens.expect_token("a name")?, self.find_bone(tokens.expect_token("a parent bone")?)?);
        ensure!(self.find_bone(name).is_err(), "bone `{name}` is already defined; use `joint` to move it");
        let (joint, ignores_parent_rotation, default_pose) =
            (tokens.parse_vec3()?, tokens.accept("level"), Pose::default());
        self.bones.push(Bone { name: name.to_owned(), parent, joint, ignores_parent_rotation, default_pose });
        if let Some(stem) = name.strip_suffix(".l") {
            let (parent, joint) = (self.find_mirror_bone(parent), joint * vec3(-1.0, 1.0, 1.0));
            self.bones.push(Bone { name: format!("{stem}.r"), parent, joint, ignores_parent_rotation, default_pose });
        }
        Ok(())
    }

    /// Parses `BONE (CHANNEL VALUE...)...`. `arm.*` targets both arms, mirrored; `arm.~` also offsets the right one by
    /// half a cycle.
    fn parse_channels(&mut self, is_keyed: bool, tokens: &mut Tokens) -> Result<()> {
        let target = tokens.expect_token("a bone")?;
        let (bone, mirror_phase) = match target.rsplit_once('.') {
            Some((stem, side @ ("*" | "~"))) => {
                (self.find_bone(&format!("{stem}.l"))?, Some(if side == "~" { 0.5 } else { 0.0 }))
            }
            _ => (self.find_bone(target)?, None),
        };
        while let Some(name) = tokens.next_token() {
            let Some(channel) = CHANNELS.iter().position(|&channel| channel == name) else {
                bail!("`{name}` is not one of {}", CHANNELS.join(", "));
            };
            let mut keys = vec![tokens.parse_number()?];
            while is_keyed && tokens.is_number_next() {
                keys.push(tokens.parse_number()?);
            }
            let mirrored = mirror_phase.map(|phase| {
                let keys = keys.iter().map(|key| key * MIRROR_SIGNS[channel]).collect();
                Track { bone: self.find_mirror_bone(bone), channel, keys, phase }
            });
            for track in [Track { bone, channel, keys, phase: 0.0 }].into_iter().chain(mirrored) {
                if is_keyed {
                    let animation =
                        &mut self.animations[self.current_animation.context("`key` requires a preceding `anim`")?];
                    ensure!(animation.is_looping || track.phase == 0.0, "`.~` requires a looping animation");
                    animation.tracks.push(track);
                } else {
                    self.bones[track.bone].default_pose[channel] = track.keys[0];
                }
            }
        }
        Ok(())
    }
}

/// Returns the rotation by the Euler angles `degrees`: about x, then y, then z.
pub fn make_rotation(degrees: Vec3) -> Affine3A {
    Affine3A::from_rotation_z(degrees.z.to_radians())
        * Affine3A::from_rotation_y(degrees.y.to_radians())
        * Affine3A::from_rotation_x(degrees.x.to_radians())
}
