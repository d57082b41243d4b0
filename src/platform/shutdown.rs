//! Turns signals, a lost X server and a Windows shutdown into `InputEvent::Terminate`.
//!
//! The last two end the process from inside an SDL call, so the scene stack must be reachable from a C callback. Wrap
//! each SDL call that communicates with the window system in `guard_sdl_call`.

use super::x11;
use crate::scenes::SceneStack;
use crate::ui::InputEvent;
use anyhow::Result;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::{cell::Cell, ptr::NonNull};

static IS_TERMINATION_REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

thread_local! {
    /// `Some` only while `guard_sdl_call` holds the exclusive borrow that the pointer was made from.
    static GUARDED_APP: Cell<Option<NonNull<SceneStack>>> = const { Cell::new(None) };
}

/// Runs `sdl_call`. If the window system ends the process during it, `app` receives `InputEvent::Terminate` first.
pub fn guard_sdl_call<T>(app: &mut SceneStack, sdl_call: impl FnOnce() -> T) -> T {
    struct ClearOnDrop;
    impl Drop for ClearOnDrop {
        fn drop(&mut self) {
            GUARDED_APP.set(None);
        }
    }
    GUARDED_APP.set(Some(NonNull::from(app)));
    let _clear = ClearOnDrop;
    sdl_call()
}

/// Whether the main loop must send `InputEvent::Terminate`.
pub fn is_termination_requested() -> bool {
    IS_TERMINATION_REQUESTED.load(Ordering::Relaxed)
}

/// For a callback after which the process may end. Outside `guard_sdl_call` it can only notify the main loop.
fn terminate_from_callback() {
    IS_TERMINATION_REQUESTED.store(true, Ordering::Relaxed);
    if let Some(mut app) = GUARDED_APP.take() {
        // SAFETY: `guard_sdl_call` is on this thread's stack and does not use its exclusive borrow, and `take` prevents
        // a nested callback from making a second reference.
        unsafe { app.as_mut() }.handle_input(&InputEvent::Terminate);
    }
}

/// The installed handlers. After the drop, signals have their default action again.
pub struct ShutdownHandlers {
    is_dropped: Arc<AtomicBool>,
}

impl ShutdownHandlers {
    /// Call it before the window is created: on Windows it discards the queued events.
    pub fn install(video: &sdl2::VideoSubsystem) -> Result<Self> {
        let handlers = Self { is_dropped: Arc::default() };
        #[cfg(unix)]
        install_signal_handlers(&handlers.is_dropped)?;
        #[cfg(windows)]
        install_end_session_filter();
        if video.current_video_driver() == "x11" {
            x11::set_io_error_handler(handle_x11_io_error);
        }
        Ok(handlers)
    }
}

impl Drop for ShutdownHandlers {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}

/// The handlers only set a flag. Waking the event loop from another thread would use the X connection, and at logout,
/// when that is lost too, Xlib would exit the process during the save.
#[cfg(unix)]
fn install_signal_handlers(use_default_action: &Arc<AtomicBool>) -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        // SAFETY: a zeroed `sigaction` is valid, and with a null new action the call only reads the current one.
        let is_ignored = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        };
        // `nohup` relies on an ignored signal staying ignored.
        if !is_ignored {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(use_default_action))?;
            signal_hook::flag::register(signal, Arc::clone(&IS_TERMINATION_REQUESTED))?;
        }
    }
    Ok(())
}

/// Xlib calls `exit` when this handler returns. An `atexit` hook would be too late to save, because it runs after the
/// thread-local destructors.
extern "C" fn handle_x11_io_error(_display: *mut c_void) -> c_int {
    log::error!("the connection to the X server was lost");
    terminate_from_callback();
    0
}

/// SDL ignores `WM_ENDSESSION`, and Windows may end the process as soon as the window procedure returns from it. SDL
/// calls an event filter from that procedure. `WM_QUERYENDSESSION` keeps its default answer, since another program may
/// still cancel the shutdown.
#[cfg(windows)]
fn install_end_session_filter() {
    use sdl2::sys::{self, SDL_EventType::SDL_SYSWMEVENT};
    use windows_sys::Win32::UI::WindowsAndMessaging::WM_ENDSESSION;

    /// The start of `SDL_SysWMmsg` on Windows, which is opaque in the bindings.
    #[repr(C)]
    struct WindowMessage {
        version: sys::SDL_version,
        subsystem: c_int,
        window: *mut c_void,
        id: u32,
        wparam: usize,
    }

    /// Returns 0 to keep a raw window message out of the event queue.
    unsafe extern "C" fn filter_event(_user_data: *mut c_void, event: *mut sys::SDL_Event) -> c_int {
        // SAFETY: SDL passes a valid event.
        if unsafe { (*event).type_ } != SDL_SYSWMEVENT as u32 {
            return 1;
        }
        // SAFETY: the `msg` of an `SDL_SYSWMEVENT` is valid during this call.
        let message = unsafe { &*(*event).syswm.msg.cast::<WindowMessage>() };
        // `wparam` is 0 if the shutdown was cancelled.
        if message.id == WM_ENDSESSION && message.wparam != 0 {
            terminate_from_callback();
        }
        0
    }

    // SAFETY: SDL's event subsystem is initialized, and `filter_event` may run on any thread.
    unsafe {
        sys::SDL_SetEventFilter(Some(filter_event), std::ptr::null_mut());
        sys::SDL_EventState(SDL_SYSWMEVENT as u32, sys::SDL_ENABLE as c_int);
    }
}
