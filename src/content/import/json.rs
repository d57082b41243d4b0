//! JSON parsing that accepts comments, trailing commas and byte order marks.

use super::parsed_json::ParsedJson;
use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::{ParseOptions, errors::ParseErrorKind};
use serde_json::Value;
use std::path::Path;

pub const MAX_JSON_BYTES: u64 = 32 << 20;
const MAX_DEPTH: usize = 64;

/// Treats a duplicate key as an error. For files where a wrong value is worse than a failure to load.
pub fn parse_json(bytes: &[u8]) -> Result<Value> {
    let (value, warnings) = parse_json_lenient(bytes)?;
    warnings.into_iter().next().map_or(Ok(value), |warning| Err(anyhow!(warning)))
}

/// Returns the value, and a warning for each duplicate key.
pub fn parse_json_lenient(bytes: &[u8]) -> Result<(Value, Vec<String>)> {
    let text = decode_text(bytes)?;
    ensure!(!text.trim().is_empty(), "the file is empty");
    // A missing comma may indicate a lost line, and a single backslash may be part of a path, so both are errors.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
        ..Default::default()
    };
    let depth_error = || anyhow!("it is nested deeper than the limit of {MAX_DEPTH} levels");
    let tree: ParsedJson = jsonc_parser::parse_to_serde_value(&text, &options).map_err(|error| match error.kind() {
        ParseErrorKind::NestingDepthExceeded => depth_error(),
        kind => {
            let excerpt = format_excerpt(text.get(error.range().start..).unwrap_or_default());
            anyhow!("line {}, column {}: {kind}{excerpt}", error.line_display(), error.column_display())
        }
    })?;
    ensure!(tree.depth <= MAX_DEPTH, depth_error());
    let warnings = tree.duplicate_key_warnings().collect();
    Ok((tree.value, warnings))
}

/// Formats an excerpt of `rest`, the text at which parsing stopped.
fn format_excerpt(rest: &str) -> String {
    let start: String = rest.lines().next().unwrap_or_default().chars().take(24).collect();
    match start.trim() {
        "" if rest.trim().is_empty() => ", at the end of the file".into(),
        "" => ", at the end of the line".into(),
        start if start.starts_with('\\') => format!(", at {start} (in a path, write / between directories)"),
        start => format!(", at {start}"),
    }
}

/// Error messages start with `path`.
pub fn parse_json_file(path: &Path) -> Result<Value> {
    crate::content::assets::source::read_limited(path, MAX_JSON_BYTES)
        .and_then(|bytes| parse_json(&bytes))
        .with_context(|| path.display().to_string())
}

/// Decodes UTF-8, or the encoding that a byte order mark names, and normalizes line endings.
fn decode_text(bytes: &[u8]) -> Result<String> {
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if has_errors {
        let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
        bail!("line {line}: this is not valid {} text; save the file as UTF-8", encoding.name());
    }
    Ok(text)
}
