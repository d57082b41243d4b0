//! A single-line progress indicator, written to stderr only if it is a terminal.

use crate::content::import::sanitize_message;
use std::io::{self, IsTerminal, Write};

/// An empty `line` clears the indicator.
pub fn show_progress(line: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r{:60}\r", sanitize_message(line));
    }
}
