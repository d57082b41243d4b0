//! The single integration test binary.

mod files;
mod fuzzer;
mod golden;
mod rules;
mod screens;
mod support;
