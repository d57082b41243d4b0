//! Creates the window and selects the rendering backend.

use super::renderer::SdlRenderer;
use crate::ui::Bitmap;
use anyhow::{Context, Error, Result, ensure};
use glam::{IVec2, UVec2};
use sdl2::pixels::PixelFormatEnum;
use sdl2::video::Window;
use sdl2::{Sdl, VideoSubsystem, hint, surface::Surface};
use std::ffi::{CStr, c_char};

const NO_DISPLAY: &str = "there is no display to open a window on (commands such as `check` and `shot` need none)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// The GPU, unless it is emulated in software.
    Auto,
    Gpu,
    Software,
}

pub fn list_video_drivers() -> Vec<&'static str> {
    sdl2::video::drivers().collect()
}

pub fn list_audio_drivers() -> Vec<&'static str> {
    sdl2::audio::drivers().collect()
}

/// Shows `message` in a native message box, which needs no window, and blocks until it is dismissed.
pub fn show_error_box(message: &str) {
    use sdl2::messagebox::{MessageBoxFlag, show_simple_message_box};
    let result = show_simple_message_box(MessageBoxFlag::ERROR, "Tithefall", message, None);
    result.unwrap_or_else(|error| log::debug!("{error}"));
}

pub fn init_sdl() -> Result<Sdl> {
    // The name in the volume mixer and in the list of programs that block the screen saver.
    hint::set("SDL_APP_NAME", "Tithefall");
    // Otherwise Windows upscales a low-resolution image to a high-DPI window, which blurs the text.
    hint::set("SDL_WINDOWS_DPI_SCALING", "1");
    // Otherwise it is blocked in menus too.
    hint::set("SDL_VIDEO_ALLOW_SCREENSAVER", "1");
    // Otherwise closing the window cannot be distinguished from losing the display.
    hint::set("SDL_QUIT_ON_LAST_WINDOW_CLOSE", "0");
    if cfg!(unix) {
        // `ShutdownHandlers` handles them.
        hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
    }
    sdl2::init().map_err(Error::msg)
}

pub fn init_video(sdl: &Sdl) -> Result<VideoSubsystem> {
    let video = sdl.video().map_err(Error::msg).context(NO_DISPLAY)?;
    // Without a display SDL silently falls back to a headless driver. Accept that only if `SDL_VIDEODRIVER` is set.
    let is_headless = matches!(video.current_video_driver(), "offscreen" | "dummy" | "evdev");
    ensure!(!is_headless || std::env::var_os("SDL_VIDEODRIVER").is_some(), NO_DISPLAY);
    Ok(video)
}

/// Whether OpenGL is hardware accelerated. An emulated GPU is several times slower than the software renderer.
fn has_hardware_gpu(video: &VideoSubsystem) -> bool {
    const GL_RENDERER: u32 = 0x1f01;
    if !cfg!(target_os = "linux") {
        return true;
    }
    // Without a GPU device node OpenGL must be emulated, and loading the emulator would take longer than the rest of
    // the launch.
    if ["/dev/dri", "/dev/nvidia0", "/dev/dxg"].iter().all(|device| !std::path::Path::new(device).exists()) {
        return false;
    }
    let Ok(probe) = video.window("", 16, 16).opengl().hidden().build() else { return false };
    let Ok(_context) = probe.gl_create_context() else { return false };
    // SAFETY: the address is null or that of glGetString, whose signature this is, and a context is current.
    let get_string: Option<extern "system" fn(u32) -> *const c_char> =
        unsafe { std::mem::transmute(video.gl_get_proc_address("glGetString")) };
    let Some(name) = get_string.map(|get_string| get_string(GL_RENDERER)).filter(|name| !name.is_null()) else {
        return false;
    };
    // SAFETY: OpenGL returns a NUL-terminated string that lives as long as its context.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().to_lowercase();
    !["llvmpipe", "softpipe", "swrast", "software"].iter().any(|emulator| name.contains(emulator))
}

fn create_window(video: &VideoSubsystem, size: IVec2, icon: Option<&Bitmap>) -> Result<Window> {
    let mut window = video
        .window("Tithefall", size.x as u32, size.y as u32)
        .position_centered()
        .resizable()
        .allow_highdpi()
        .build()?;
    window.set_minimum_size(size.x.min(800) as u32, size.y.min(450) as u32)?;
    if let Some(icon) = icon {
        let (mut bytes, width) = (bytemuck::cast_slice(&icon.pixels).to_vec(), icon.width as u32);
        let surface = Surface::from_data(&mut bytes, width, icon.height as u32, width * 4, PixelFormatEnum::ARGB8888);
        window.set_icon(surface.map_err(Error::msg)?);
    }
    Ok(window)
}

pub fn open_window(
    video: &VideoSubsystem,
    backend: Backend,
    size: IVec2,
    icon: Option<&Bitmap>,
) -> Result<SdlRenderer<Window>> {
    hint::set("SDL_RENDER_BATCHING", "1");
    let size = video.display_usable_bounds(0).map_or(size, |bounds| size.min(UVec2::from(bounds.size()).as_ivec2()));
    let create_gpu_canvas =
        || Ok(create_window(video, size, icon)?.into_canvas().accelerated().present_vsync().build()?);
    let create_software_canvas = || {
        // With framebuffer acceleration on, SDL still presents every frame through the GPU. Only these drivers can
        // present without it.
        let has_native_framebuffer = matches!(video.current_video_driver(), "x11" | "windows");
        hint::set("SDL_FRAMEBUFFER_ACCELERATION", if has_native_framebuffer { "0" } else { "1" });
        anyhow::Ok(create_window(video, size, icon)?.into_canvas().software().build()?)
    };
    let canvas = match backend {
        Backend::Gpu => {
            create_gpu_canvas().map_err(|error: Error| error.context("the GPU cannot be used; try --renderer software"))
        }
        Backend::Auto if has_hardware_gpu(video) => create_gpu_canvas().or_else(|_| create_software_canvas()),
        Backend::Auto | Backend::Software => create_software_canvas(),
    }?;
    log::info!("drawing with {} on {}", canvas.info().name, video.current_video_driver());
    let creator = canvas.texture_creator();
    SdlRenderer::new(canvas, creator)
}
