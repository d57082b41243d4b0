//! Diagnostics: load errors and warnings, grouped and sanitized for terminal output.

use std::collections::{HashMap, HashSet};
use std::fmt;

/// An error prevents a file from loading. A warning means that a fallback value is used.
#[derive(Clone, Default)]
pub struct Diagnostics {
    pub errors: Vec<String>,
    /// One for each kind of warning in each file.
    pub warnings: Vec<String>,
    /// Keyed by the file and the kind.
    groups: HashMap<(String, String), WarningGroup>,
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Diagnostics").field("errors", &self.errors).field("warnings", &self.warnings).finish()
    }
}

/// A mod can have thousands of files.
const MAX_WARNINGS: usize = 500;
/// How many repetitions of a warning are named after the first.
const MAX_EXAMPLES: usize = 8;

#[derive(Clone)]
struct WarningGroup {
    /// In `Diagnostics::warnings`.
    index: usize,
    first: String,
    examples: Vec<String>,
    message_hashes: HashSet<u64>,
}

/// A message of the form `FILE: JSON PATH: TEXT`, where the JSON path is optional.
struct MessageParts<'a> {
    file: &'a str,
    json_path: Vec<&'a str>,
    text: String,
}

impl<'a> MessageParts<'a> {
    fn new(message: &'a str) -> Self {
        let mut segments = message.split(": ").peekable();
        let file = segments.next().unwrap_or_default();
        let json_path = std::iter::from_fn(|| segments.next_if(|segment| !segment.contains(' '))).collect();
        Self { file, json_path, text: segments.collect::<Vec<_>>().join(": ") }
    }

    /// The text without its numbers, quoted values and suggestion.
    fn get_kind(&self) -> String {
        let unquoted: String = self.text.split('"').step_by(2).collect();
        unquoted.replace(" (did you mean ?)", "").replace(|c: char| c.is_ascii_digit(), "")
    }

    /// The JSON path, and the quoted values that the message `first` lacks.
    fn summarize(&self, first: &str) -> String {
        let values = self.text.split('"').skip(1).step_by(2).map(|value| format!("\"{value}\""));
        let path = self.json_path.iter().map(|segment| (*segment).to_owned());
        let summary = path.chain(values.filter(|value| !first.contains(value)).take(1)).collect::<Vec<_>>().join(" ");
        if summary.is_empty() { self.text.clone() } else { summary }
    }
}

impl Diagnostics {
    pub fn error(&mut self, message: impl AsRef<str>) {
        self.errors.push(sanitize_message(message.as_ref()));
    }

    /// A repetition of a warning in one file, with another JSON path or value, is counted in the first one's text.
    pub fn warn(&mut self, message: impl AsRef<str>) {
        let message = sanitize_message(message.as_ref());
        let (parts, hash) = (MessageParts::new(&message), xxhash_rust::xxh3::xxh3_64(message.as_bytes()));
        let key = (parts.file.to_owned(), parts.get_kind());
        if let Some(group) = self.groups.get_mut(&key) {
            if group.message_hashes.insert(hash) {
                if group.examples.len() < MAX_EXAMPLES {
                    group.examples.push(parts.summarize(&group.first));
                }
                let count = group.message_hashes.len();
                let ellipsis = if count > MAX_EXAMPLES + 1 { ", …" } else { "" };
                let (first, examples) = (&group.first, group.examples.join(", "));
                self.warnings[group.index] = format!("{first} ({count} times; also {examples}{ellipsis})");
            }
        } else if self.warnings.len() < MAX_WARNINGS {
            let (index, first) = (self.warnings.len(), message.clone());
            self.groups.insert(key, WarningGroup { index, first, examples: Vec::new(), message_hashes: [hash].into() });
            self.warnings.push(message);
        } else if self.warnings.len() == MAX_WARNINGS {
            self.warnings.push(format!("there are more than {MAX_WARNINGS} warnings; the rest are not listed"));
        }
    }
}

/// Escapes control characters and truncates `text`, so that file contents cannot inject escape sequences or flood a
/// terminal.
pub fn sanitize_message(text: &str) -> String {
    const MAX_LENGTH: usize = 1000;
    match text.char_indices().nth(MAX_LENGTH) {
        Some((end, _)) => escape_control_chars(&text[..end]) + "…",
        None => escape_control_chars(text),
    }
}

pub fn escape_control_chars(text: &str) -> String {
    let mut output = String::new();
    for c in text.chars() {
        match c {
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => output.extend(c.escape_unicode()),
            _ if c.is_control() => output.extend(c.escape_default()),
            _ => output.push(c),
        }
    }
    output
}

/// Returns ` (did you mean "x"?)` if a name in `known` is similar to `input`, or else an empty string.
pub fn format_suggestion<'a>(input: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let input: String = input.chars().take(64).collect();
    let scored = known.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&input, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((similarity, name)) if similarity >= 0.6 => format!(" (did you mean \"{name}\"?)"),
        _ => String::new(),
    }
}
