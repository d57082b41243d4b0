//! Content-addressed cache of baked files, keyed by model fingerprint and shared between output directories.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::output::OutputFile;

/// Reads the files from `entry_path`, or on a miss calls `bake` and stores the result. Cache I/O errors are ignored.
pub fn get_or_bake(entry_path: &Path, bake: impl FnOnce() -> Result<Vec<OutputFile>>) -> Result<Vec<OutputFile>> {
    if let Some(files) = fs::read(entry_path).ok().and_then(|bytes| deserialize_files(&bytes)) {
        return Ok(files);
    }
    let files = bake()?;
    // Write atomically, because another build may be reading the entry.
    let temp_path = entry_path.with_extension(std::process::id().to_string());
    let create_result = entry_path.parent().map_or(Ok(()), fs::create_dir_all);
    create_result
        .and_then(|()| fs::write(&temp_path, serialize_files(&files)))
        .and_then(|()| fs::rename(&temp_path, entry_path))
        .ok();
    Ok(files)
}

/// Serializes `files` as alternating paths and contents, each with a `u32` length prefix.
fn serialize_files(files: &[OutputFile]) -> Vec<u8> {
    let parts = files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
    parts.flat_map(|part| [&(part.len() as u32).to_le_bytes(), part].concat()).collect()
}

fn deserialize_files(mut bytes: &[u8]) -> Option<Vec<OutputFile>> {
    let mut parts = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk()?;
        let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        parts.push(part);
        bytes = rest;
    }
    let (pairs @ [_, ..], []) = parts.as_chunks() else { return None };
    pairs.iter().map(|[path, bytes]| Some((String::from_utf8(path.to_vec()).ok()?, bytes.to_vec()))).collect()
}

#[cfg(test)]
mod tests {

    use super::get_or_bake;
    use std::fs;

    #[test]
    fn entry_is_rebaked_only_if_corrupted() {
        let directory = tempfile::tempdir().unwrap();
        let entry_path = directory.path().join("creatures/rat/1");
        let files = |byte: u8| vec![("rat.png".to_owned(), vec![byte; 9]), ("rat.json".to_owned(), Vec::new())];
        assert_eq!(get_or_bake(&entry_path, || Ok(files(1))).unwrap(), files(1));
        assert_eq!(get_or_bake(&entry_path, || Ok(files(2))).unwrap(), files(1));
        fs::write(&entry_path, &fs::read(&entry_path).unwrap()[..18]).unwrap();
        assert_eq!(get_or_bake(&entry_path, || Ok(files(3))).unwrap(), files(3));
    }
}
