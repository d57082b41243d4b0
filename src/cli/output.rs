//! `CommandOutput`: a subcommand's result, as human-readable text and as JSON.

use crate::content::import::{escape_control_chars, sanitize_message};
use serde_json::{Map, Value};
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

pub struct CommandOutput {
    text: String,
    json: Map<String, Value>,
    errors: Vec<String>,
}

impl CommandOutput {
    /// A successful result. `json` is an object, to which `ok` and `errors` are added.
    pub fn new(text: impl Into<String>, json: Value) -> Self {
        let json = if let Value::Object(json) = json { json } else { Map::new() };
        Self { text: text.into(), json, errors: Vec::new() }
    }

    /// A successful result with no output.
    pub fn empty() -> Self {
        Self::new("", Value::Null)
    }

    /// Marks the result as failed and keeps its partial output.
    pub fn with_error(mut self, reason: impl AsRef<str>) -> Self {
        self.errors.push(sanitize_message(reason.as_ref()));
        self
    }

    pub(super) fn print(self, as_json: bool) -> ExitCode {
        let Self { text, json, mut errors } = self;
        let output = if as_json {
            let mut object = Map::from_iter([("ok".into(), errors.is_empty().into())]);
            object.insert("errors".into(), errors.clone().into());
            object.extend(json);
            format!("{:#}\n", Value::Object(object))
        } else {
            text.lines().map(|line| escape_control_chars(line) + "\n").collect()
        };
        let mut stdout = io::stdout().lock();
        match stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush()) {
            // A reader such as `head` may close the pipe early.
            Err(write_error) if write_error.kind() != ErrorKind::BrokenPipe => {
                errors.push(format!("standard output: {write_error}"))
            }
            _ => {}
        }
        for error in &errors {
            let _ = writeln!(io::stderr(), "error: {error}");
        }
        if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
