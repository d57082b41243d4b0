//! macOS linker settings.

use anyhow::{Context, Result, ensure};
use std::{path::Path, process::Command};

/// SDL's `@available` checks call `__isPlatformVersionAtLeast`. LTO strips the copy in Rust's standard library, so this
/// links the one in Clang's runtime.
pub fn link_clang_runtime() -> Result<()> {
    let output = Command::new("clang").arg("--print-resource-dir").output().context("cannot run clang")?;
    ensure!(output.status.success(), "clang --print-resource-dir failed: {}", String::from_utf8_lossy(&output.stderr));
    let library = Path::new(str::from_utf8(&output.stdout)?.trim()).join("lib/darwin/libclang_rt.osx.a");
    ensure!(library.is_file(), "{} does not exist; run xcode-select --install", library.display());
    println!("cargo::rustc-link-arg={}", library.display());
    Ok(())
}
