//! The executable's entry point.

// Do not open a console window on Windows. `platform::console` attaches to the parent's for CLI commands.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    tithefall::cli::run()
}
