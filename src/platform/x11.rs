//! Xlib calls that SDL does not make. Call them only when SDL's video driver is `x11`.

use sdl2::{sys, video::Window};
use std::ffi::{CStr, c_int, c_void};

type IoErrorHandler = extern "C" fn(display: *mut c_void) -> c_int;

/// `SDL_SysWMinfo` on X11, which is opaque in the bindings.
#[repr(C)]
struct WindowInfo {
    version: sys::SDL_version,
    subsystem: c_int,
    display: *mut c_void,
    rest: [u8; 56],
}

/// SDL loads the X11 libraries at run time, so that the executable starts without them. Returns null on failure.
fn load_function(library: &CStr, name: &CStr) -> *mut c_void {
    // SAFETY: both strings are NUL-terminated, and the handle is checked.
    unsafe {
        let handle = sys::SDL_LoadObject(library.as_ptr());
        if handle.is_null() { handle } else { sys::SDL_LoadFunction(handle, name.as_ptr()) }
    }
}

/// Xlib calls `handler` when the connection to the server is lost, and then exits the process.
pub fn set_io_error_handler(handler: IoErrorHandler) {
    // SAFETY: the address is null or that of `XSetIOErrorHandler`, whose signature this is.
    let set_handler: Option<extern "C" fn(IoErrorHandler) -> Option<IoErrorHandler>> =
        unsafe { std::mem::transmute(load_function(c"libX11.so.6", c"XSetIOErrorHandler")) };
    if let Some(set_handler) = set_handler {
        set_handler(handler);
    } else {
        log::warn!("cannot install the X11 I/O error handler: {}", sdl2::get_error());
    }
}

/// On a desktop without a D-Bus screen saver service, SDL 2.32 suspends the X server's screen saver but never resumes
/// it.
pub fn resume_screen_saver(window: &Window) {
    // SAFETY: the address is null or that of `XScreenSaverSuspend`, whose signature this is. `WindowInfo` has the layout
    // of `SDL_SysWMinfo`, and SDL fills it with its own open display.
    unsafe {
        let set_suspended: Option<unsafe extern "C" fn(display: *mut c_void, is_suspended: c_int)> =
            std::mem::transmute(load_function(c"libXss.so.1", c"XScreenSaverSuspend"));
        let mut info: WindowInfo = std::mem::zeroed();
        sys::SDL_GetVersion(&mut info.version);
        if let Some(set_suspended) = set_suspended
            && sys::SDL_GetWindowWMInfo(window.raw(), (&raw mut info).cast()) == sys::SDL_bool::SDL_TRUE
        {
            set_suspended(info.display, 0);
        }
    }
}
