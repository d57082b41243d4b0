//! Compresses the built-in fonts, so that the executable holds only those that it uses.

use anyhow::{Context, Result};
use flate2::{Compression, write::DeflateEncoder};
use std::{fs, io::Write, path::Path};

/// Each output name, and the index of its font in `typst_assets::fonts`. A test checks the families and weights.
const FONTS: [(&str, usize); 3] = [("serif_semibold", 4), ("serif_bold", 1), ("monospace", 16)];

/// Writes `NAME.deflate` to `output_directory` for each of `FONTS`.
pub fn compress_fonts(output_directory: &Path) -> Result<()> {
    for (name, index) in FONTS {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(typst_assets::fonts().nth(index).with_context(|| format!("no font has index {index}"))?)?;
        fs::write(output_directory.join(format!("{name}.deflate")), encoder.finish()?)?;
    }
    Ok(())
}
