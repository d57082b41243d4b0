//! Build script: bakes `graphics/` into the embedded PNG sprite sheets, compresses the fonts, and fails if SDL has no
//! video back end.

#[path = "build/fonts.rs"]
mod fonts;
#[path = "build/macos.rs"]
mod macos;
#[path = "build/windows.rs"]
mod windows;

use anyhow::{Context, Result, ensure};
use std::{env, fs, path::PathBuf};

fn main() -> Result<()> {
    // `data/` is embedded by a macro, which cargo would not rerun when a file is added.
    println!("cargo::rerun-if-changed=data");
    println!("cargo::rerun-if-changed=graphics");
    let (root, output_directory, target_os) =
        (get_env_path("CARGO_MANIFEST_DIR")?, get_env_path("OUT_DIR")?, env::var("CARGO_CFG_TARGET_OS")?);
    if target_os == "linux" {
        require_video()?;
    }
    fonts::compress_fonts(&output_directory)?;
    let baked = output_directory.join("graphics");
    baker::bake_with_store(&root.join("graphics"), &baked, get_env_path("BAKER_STORE").ok().as_deref())?;
    if target_os == "windows" {
        windows::configure_executable(&baked)?;
    } else if target_os == "macos" {
        macos::link_clang_runtime()?;
    }
    println!("cargo::rustc-env=EMBEDDED_GRAPHICS={}", baked.display());
    Ok(())
}

fn get_env_path(variable: &str) -> Result<PathBuf> {
    env::var_os(variable).map(PathBuf::from).with_context(|| format!("{variable} is not set"))
}

/// SDL silently omits each back end whose headers are missing, so this checks its generated configuration.
fn require_video() -> Result<()> {
    let path = get_env_path("DEP_SDL2_ROOT")?.join("include/SDL2/SDL_config.h");
    let config = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    ensure!(
        ["X11", "WAYLAND"].iter().any(|driver| config.contains(&format!("#define SDL_VIDEO_DRIVER_{driver} 1"))),
        "SDL was built with no video back end, because neither the X11 nor the Wayland headers were found, so the \
         game could not open a window.\nRun scripts/play, which installs them (libx11-dev, libxext-dev, \
         libwayland-dev and others) and builds SDL again."
    );
    Ok(())
}
