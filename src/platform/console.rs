//! Console detection. On Windows the game has no console of its own and attaches to its parent's.

use std::io::{self, IsTerminal};

/// Attaches output to the parent process's console, if it has one. Call it before anything is printed.
#[cfg(windows)]
pub fn attach_to_parent() {
    use windows_sys::Win32::System::Console::{
        ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
    };
    // SAFETY: these calls only pass the process's own handles around, and no other thread has started.
    unsafe {
        let original_handles = [STD_OUTPUT_HANDLE, STD_ERROR_HANDLE].map(|stream| (stream, GetStdHandle(stream)));
        if AttachConsole(ATTACH_PARENT_PROCESS) != 0 {
            // `AttachConsole` may replace a stream that was redirected to a file or a pipe, so restore those.
            for (stream, handle) in original_handles.into_iter().filter(|&(_, handle)| is_redirected(handle)) {
                SetStdHandle(stream, handle);
            }
        }
    }
}

#[cfg(not(windows))]
pub fn attach_to_parent() {}

#[cfg(windows)]
fn is_redirected(handle: std::os::windows::io::RawHandle) -> bool {
    use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
    // SAFETY: `GetFileType` accepts any value, and returns `FILE_TYPE_UNKNOWN` for an invalid handle.
    matches!(unsafe { GetFileType(handle) }, FILE_TYPE_DISK | FILE_TYPE_PIPE)
}

/// Whether the game was launched from the desktop, where stderr is not visible.
pub fn is_desktop_launch() -> bool {
    // A Windows shortcut may pass arguments, but has no stderr handle.
    #[cfg(windows)]
    if std::os::windows::io::AsRawHandle::as_raw_handle(&io::stderr()).is_null() {
        return true;
    }
    // Elsewhere a desktop redirects stderr, as a script does. A script passes arguments, and must not block on a
    // dialog.
    std::env::args_os().len() <= 1 && !io::stderr().is_terminal()
}
