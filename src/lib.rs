//! Tithefall. The modules below are in layers: each group depends only on the groups after it.

pub mod cli;

pub mod devtools;

pub mod platform;

pub mod scenes;

pub mod input;

pub mod audio;
pub mod render;
pub mod ui;

pub mod session;

pub mod autopilot;
pub mod storage;

pub mod sim;

pub mod content;
