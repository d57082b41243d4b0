//! Seeded fuzzer for file corruption and random input. `FUZZ_SEEDS=1000..9000` overrides the seed range, and
//! `FUZZ_SECONDS=120` runs consecutive seeds for that duration.

use glam::vec2;
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;
use tithefall::scenes::SceneStack;
use tithefall::sim::{Rng, RngStream};
use tithefall::ui::InputEvent;

/// Keys and buttons that are bound on at least one screen, plus one that is unbound.
const CONTROLS: &str = "Mouse1,Mouse2,Mouse4,Return,Return,Escape,Tab,Tab,Up,Down,Left,Right,W,A,S,D,Space,F,Q,E,T,I,N,P,\
                        L,J,X,Z,R,=,1,2,3,4,F5,F9,Delete,Backspace,Left Shift,Left Ctrl,Pause,Pad A,Pad A,Pad B,Pad X,Pad Y,\
                        Pad Start,Pad Back,Pad Up,Pad Down,Pad Left,Pad Right,Pad LB,Pad RB,Pad LT,Pad RT";

pub struct Fuzzer(Rng);

/// Runs `case` once per seed, and then fails with the list of seeds that panicked.
pub fn for_each_seed(count: u64, mut case: impl FnMut(&mut Fuzzer)) {
    let requested_seeds = std::env::var("FUZZ_SEEDS").ok().map(|range| {
        let (first, end) = range.split_once("..").expect("FUZZ_SEEDS must be a range such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let mut panics = |seed: &u64| {
        let failed = catch_unwind(AssertUnwindSafe(|| case(&mut Fuzzer::new(*seed)))).is_err();
        println!("seed {seed}{}", if failed { " FAILED" } else { "" });
        failed
    };
    let (start_time, seconds) = (Instant::now(), std::env::var("FUZZ_SECONDS").ok().map(|text| text.parse().unwrap()));
    let seeds = requested_seeds.unwrap_or(0..seconds.map_or(count, |_| u64::MAX));
    let has_time = |_: &u64| seconds.is_none_or(|seconds| start_time.elapsed().as_secs() < seconds);
    let failed: Vec<_> = seeds.take_while(has_time).filter(|seed| panics(seed)).collect();
    assert!(failed.is_empty(), "these seeds panicked: {failed:?}");
}

impl Fuzzer {
    pub fn new(seed: u64) -> Self {
        Self(Rng::new(seed, RngStream::Loot))
    }

    pub fn random_index(&mut self, end: usize) -> usize {
        ((self.0.next_f32() * end as f32) as usize).min(end.saturating_sub(1))
    }

    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.random_index(items.len())]
    }

    /// Applies one byte-level mutation: truncation, deletion, duplication, insertion or a bit flip.
    pub fn mutate_bytes(&mut self, bytes: &mut Vec<u8>) {
        const FRAGMENTS: [&[u8]; 12] =
            [b"\"", b"\\", b"\\ud800", b"/*", b"//", b"{", b"]", b",", b"-", b"e999", b"\0", b"\xff\xfe"];
        let offset = self.random_index(bytes.len());
        let end = bytes.len().min(offset + 1 + self.random_index(24));
        match self.random_index(5) {
            0 => bytes.truncate(offset),
            1 => drop(bytes.drain(offset..end)),
            2 => drop(bytes.splice(offset..offset, bytes[offset..end].to_vec())),
            3 => drop(bytes.splice(offset..offset, self.choose(&FRAGMENTS).to_vec())),
            _ => {
                if let Some(byte) = bytes.get_mut(offset) {
                    *byte ^= 1 << self.random_index(8);
                }
            }
        }
    }

    /// Mutates one value, usually preserving its type, so that the mutation passes deserialization.
    pub fn mutate_json(&mut self, root: &mut Value) {
        let mut paths = Vec::new();
        collect_json_pointers(root, String::new(), &mut paths);
        let other = root.pointer(self.choose::<String>(&paths)).cloned().unwrap();
        let value = root.pointer_mut(self.choose::<String>(&paths)).unwrap();
        let numbers = [0.0, -1.0, 1.0, 0.5, 1e-9, 255.0, 65535.0, 4294967295.0, 1e12, -1e12];
        match (self.random_index(8), &mut *value) {
            (0, _) => *value = other,
            (1, _) => *value = self.choose(&[json!(null), json!([]), json!({}), json!(""), json!(u64::MAX)]).clone(),
            (_, Value::Number(_)) => {
                let number: f64 = *self.choose(&numbers);
                *value = if number.fract() == 0.0 { json!(number as i64) } else { json!(number) };
            }
            (_, Value::Bool(flag)) => *flag ^= true,
            (2..5, Value::String(_)) if other.is_string() => *value = other,
            (_, Value::String(text)) => {
                *text = self.choose(&["", " ", "鍵\u{202e}\n{", "../..", "W"]).repeat(1 + self.random_index(60))
            }
            (2..5, Value::Array(items)) => items.extend(items.clone()),
            (_, Value::Array(items)) => items.truncate(self.random_index(items.len())),
            (_, Value::Object(keys)) => {
                let key = keys.keys().nth(self.random_index(keys.len())).cloned().unwrap_or_default();
                keys.shift_remove(&key);
            }
            (_, Value::Null) => *value = other,
        }
    }

    /// Serializes `value` with a few JSON-level or byte-level mutations.
    pub fn serialize_mutated(&mut self, mut value: Value) -> Vec<u8> {
        let corrupts_bytes = self.random_index(4) == 0;
        (0..self.random_index(3) + usize::from(!corrupts_bytes)).for_each(|_| self.mutate_json(&mut value));
        let mut bytes = format!("{value:#}").into_bytes();
        (0..usize::from(corrupts_bytes) * (1 + self.random_index(3))).for_each(|_| self.mutate_bytes(&mut bytes));
        bytes
    }

    /// Sends random keyboard, mouse and gamepad events. Most clicks target a UI control.
    pub fn send_random_input(&mut self, scene_stack: &mut SceneStack, iteration_count: usize) {
        let controls: Vec<_> = CONTROLS.split(',').collect();
        for _ in 0..iteration_count {
            if !scene_stack.is_running() {
                return;
            }
            let control = self.choose(&controls).to_string();
            let events = match self.random_index(21) {
                0..7 => {
                    let frame = scene_stack.build_frame();
                    let target = frame.controls.get(self.random_index(frame.controls.len()));
                    let position = target.map_or(vec2(640.0, 300.0), |(rect, _)| rect.center() * frame.unit);
                    let button = self.choose(&["Mouse1", "Mouse1", "Mouse2"]).to_string();
                    vec![InputEvent::Pointer(position), InputEvent::Down(button.clone()), InputEvent::Up(button)]
                }
                7..13 => vec![InputEvent::Down(control.clone()), InputEvent::Up(control)],
                13 => vec![InputEvent::Down(control)],
                14 => vec![InputEvent::Repeat(control.clone()), InputEvent::Up(control)],
                15 => vec![InputEvent::Pointer(vec2(self.0.range_f32(-99.0, 2000.0), self.0.range_f32(-99.0, 1000.0)))],
                16 => vec![InputEvent::Wheel(self.0.range_i32(-3, 3))],
                17 => vec![
                    self.choose(&[
                        InputEvent::Down("Mouse1".into()),
                        InputEvent::FocusLost,
                        InputEvent::GamepadDisconnected,
                    ])
                    .clone(),
                ],
                20 => vec![InputEvent::Stick(self.random_index(2), self.0.point_in_disk(1.0))],
                18 => {
                    scene_stack.resize(glam::ivec2(self.0.range_i32(64, 1400), self.0.range_i32(64, 800)));
                    vec![]
                }
                _ => {
                    scene_stack.render_world();
                    vec![]
                }
            };
            events.iter().for_each(|event| scene_stack.handle_input(event));
            scene_stack.update(*self.choose(&[0.0, 0.016, 0.1]));
        }
    }
}

fn collect_json_pointers(value: &Value, path: String, output: &mut Vec<String>) {
    let escaped = |key: &str| key.replace('~', "~0").replace('/', "~1");
    match value {
        Value::Object(keys) => keys
            .iter()
            .for_each(|(key, child)| collect_json_pointers(child, format!("{path}/{}", escaped(key)), output)),
        Value::Array(items) => items
            .iter()
            .zip(0..)
            .for_each(|(child, index)| collect_json_pointers(child, format!("{path}/{index}"), output)),
        _ => {}
    }
    output.push(path);
}
