//! Development tools that stage the game.

#[cfg(test)]
mod half_window_tests;
pub mod screenshot_fixtures;
