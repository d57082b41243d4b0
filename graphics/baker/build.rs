//! Hashes the baker's source code, so that a code change invalidates the cached images.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io};

fn main() -> io::Result<()> {
    let entries = fs::read_dir("src")?.chain(fs::read_dir("src/tiles")?);
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let mut hasher = DefaultHasher::new();
    for path in paths.iter().filter(|path| path.is_file()) {
        fs::read(path)?.hash(&mut hasher);
    }
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=BAKER_CODE_HASH={:016x}", hasher.finish());
    Ok(())
}
