//! Windows resources and linker settings.

use anyhow::Result;
use std::{env, fs, path::Path};

/// Sets the executable's icon and product name, and an 8 MiB stack to match other platforms.
pub fn configure_executable(graphics: &Path) -> Result<()> {
    let flag = if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);

    // An .ico file is a directory of entries followed by the image data, which may be PNG. A size of 256 is encoded as
    // 0.
    let icons = [("app_icon_32", 32), ("window_icon", 64), ("app_icon", 0)];
    let (mut list, mut images) = (vec![0, 0, 1, 0, icons.len() as u8, 0], Vec::new());
    for (name, side) in icons {
        let png = fs::read(graphics.join(format!("ui/{name}.png")))?;
        list.extend([side, side, 0, 0, 1, 0, 32, 0]);
        list.extend([png.len(), 6 + 16 * icons.len() + images.len()].iter().flat_map(|&n| (n as u32).to_le_bytes()));
        images.extend(png);
    }
    let icon = graphics.with_file_name("tithefall.ico");
    fs::write(&icon, [list, images].concat())?;
    let mut resource = winresource::WindowsResource::new();
    resource.set_icon(&icon.to_string_lossy()).set("ProductName", "Tithefall").set("FileDescription", "Tithefall");
    // The Rust toolchain includes no resource compiler, and the game runs without the resources.
    resource.compile().unwrap_or_else(|error| println!("cargo::warning=the executable will have no icon: {error}"));
    Ok(())
}
